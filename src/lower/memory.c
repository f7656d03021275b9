// Moving bytes: between addresses, and between memory and values of any type.
#include "lower/lowering.h"

void copy_bytes(Lowering *lower, IrValue to, IrValue from, uint64_t size, unsigned flags) {
  if (!size) return;
  IrValue count = constant(lower, lower->pointer_type, (int64_t)size);
  ir_append(&lower->builder,
            (IrInst){.op = IR_COPY, .flags = flags, .a = to, .b = from, .c = count});
}

void fill_bytes(Lowering *lower, IrValue to, IrValue byte, uint64_t size) {
  if (!size) return;
  IrValue count = constant(lower, lower->pointer_type, (int64_t)size);
  ir_append(&lower->builder, (IrInst){.op = IR_FILL, .a = to, .b = byte, .c = count});
}

// A floating piece with an odd size is the tail of a packed struct, and is moved as an integer.
IrValue load_bytes(Lowering *lower, MachineType type, IrValue address, unsigned size,
                   IrAccess access) {
  IrBuilder *builder = &lower->builder;
  if (size == mt_size(type)) return ir_load(builder, type, address, access);
  MachineType integer = mt_integer(mt_size(type));
  IrValue value = 0;
  for (unsigned offset = 0, step; offset < size; offset += step) {
    step = 1U << floor_log2(size - offset);
    IrValue part = ir_load(builder, mt_integer(step), ir_offset(builder, address, offset), access);
    part = ir_binary_const(builder, IR_SHL, ir_resize(builder, integer, part, false), offset * 8);
    value = value ? ir_binary(builder, IR_OR, value, part) : part;
  }
  return ir_convert(builder, IR_BITCAST, type, value);
}

void store_bytes(Lowering *lower, IrValue address, IrValue value, unsigned size, IrAccess access) {
  IrBuilder *builder = &lower->builder;
  MachineType type = type_of_value(lower, value);
  if (size == mt_size(type)) {
    ir_store(builder, address, value, access);
    return;
  }
  value = ir_convert(builder, IR_BITCAST, mt_integer(mt_size(type)), value);
  for (unsigned offset = 0, step; offset < size; offset += step) {
    step = 1U << floor_log2(size - offset);
    IrValue part = ir_binary_const(builder, IR_LSHR, value, offset * 8);
    part = ir_resize(builder, mt_integer(step), part, false);
    ir_store(builder, ir_offset(builder, address, offset), part, access);
  }
}

IrValue value_at(Lowering *lower, IrValue address, const Type *type) {
  MachineType machine_type = machine_type_of(lower, type);
  if (!machine_type) return address;
  return wrap_to_width(lower, load_at(lower, machine_type, address, 0), type);
}

void put_value(Lowering *lower, IrValue address, IrValue value, const Type *type) {
  if (machine_type_of(lower, type))
    store_at(lower, address, 0, value);
  else
    copy_bytes(lower, address, value, type->size, 0);
}

static IrValue put_in_temporary(Lowering *lower, IrValue value, const Type *type) {
  IrValue temporary = new_temporary(lower, type);
  put_value(lower, temporary, value, type);
  return temporary;
}

IrValue address_of_value(Lowering *lower, IrValue value, const Type *type) {
  return machine_type_of(lower, type) ? put_in_temporary(lower, value, type) : value;
}

IrValue snapshot(Lowering *lower, IrValue value, const Type *type) {
  if (machine_type_of(lower, type) || type->is_variable_size) return value;
  return put_in_temporary(lower, value, type);
}

static bool can_bitcast(MachineType a, MachineType b) {
  return a == b || (a && b && a != MT_F80 && b != MT_F80);
}

IrValue value_to_bits(Lowering *lower, IrValue value, const Type *type, MachineType bits_type) {
  if (can_bitcast(machine_type_of(lower, type), bits_type))
    return ir_convert(&lower->builder, IR_BITCAST, bits_type, value);
  return load_at(lower, bits_type, address_of_value(lower, value, type), 0);
}

IrValue value_from_bits(Lowering *lower, IrValue bits, const Type *type) {
  MachineType machine_type = machine_type_of(lower, type);
  if (can_bitcast(machine_type, type_of_value(lower, bits)))
    return wrap_to_width(lower, ir_convert(&lower->builder, IR_BITCAST, machine_type, bits), type);
  IrValue temporary = new_temporary(lower, type);
  store_at(lower, temporary, 0, bits);
  return value_at(lower, temporary, type);
}
