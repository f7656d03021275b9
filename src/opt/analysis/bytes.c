#include "opt/analysis/bytes.h"

#include "opt/unit.h"

bool can_extract_bytes(MachineType whole, uint32_t offset, MachineType part) {
  if (whole == part) return true;
  if (whole == MT_F80 || part == MT_F80) return false;
  if (mt_size(whole) == mt_size(part)) return true;
  if (mt_is_vector(whole)) return mt_size(part) <= sizeof(int64_t) && offset % mt_size(part) == 0;
  return whole != MT_F128;
}

static IrValue as_type(IrBuilder *builder, MachineType type, IrValue value) {
  return ir_convert(builder, IR_BITCAST, type, value);
}

static IrValue as_integer(IrBuilder *builder, IrValue value) {
  return as_type(builder, mt_integer(mt_size(ir_type(builder->function, value))), value);
}

IrValue extract_bytes(IrBuilder *builder, IrValue whole, uint32_t offset, MachineType type) {
  MachineType whole_type = ir_type(builder->function, whole);
  if (mt_size(whole_type) == mt_size(type)) return as_type(builder, type, whole);
  if (mt_is_vector(whole_type)) {
    IrValue lanes = as_type(builder, mt_vector(type, mt_size(whole_type)), whole);
    uint8_t lane = (uint8_t)(offset / mt_size(type));
    return ir_build(builder, (IrInst){.op = IR_EXTRACT, .type = type, .detail = lane, .a = lanes});
  }
  IrValue shifted = ir_binary_const(builder, IR_LSHR, as_integer(builder, whole), offset * 8);
  return as_type(builder, type, ir_resize(builder, mt_integer(mt_size(type)), shifted, false));
}

static IrValue moved_into_place(IrBuilder *builder, MachineType type, uint32_t offset,
                                IrValue part) {
  return ir_binary_const(builder, IR_SHL, ir_resize(builder, type, part, false), offset * 8);
}

IrValue insert_bytes(IrBuilder *builder, IrValue whole, uint32_t offset, IrValue part) {
  IrFunction *function = builder->function;
  MachineType type = ir_type(function, whole);
  MachineType part_type = ir_type(function, part);
  if (mt_size(type) == mt_size(part_type)) return as_type(builder, type, part);
  if (mt_is_vector(type)) {
    IrInst insert = {.op = IR_INSERT, .type = mt_vector(part_type, mt_size(type)), .b = part};
    insert.detail = (uint8_t)(offset / mt_size(part_type));
    insert.a = as_type(builder, insert.type, whole);
    return as_type(builder, type, ir_build(builder, insert));
  }
  MachineType bits_type = mt_integer(mt_size(type));
  IrValue ones = ir_const(function, mt_integer(mt_size(part_type)), -1);
  IrValue mask = ir_unary(builder, IR_NOT, moved_into_place(builder, bits_type, offset, ones));
  IrValue kept = ir_binary(builder, IR_AND, as_integer(builder, whole), mask);
  IrValue placed = moved_into_place(builder, bits_type, offset, as_integer(builder, part));
  return as_type(builder, type, ir_binary(builder, IR_OR, kept, placed));
}

IrValue load_again(IrFunction *function, IrValue load, uint32_t offset, MachineType type) {
  IrInst whole = *ir_inst(function, load);
  IrBuilder builder = ir_builder_before(function, load);
  IrValue address = ir_offset(&builder, whole.a, offset);
  return ir_load(&builder, type, address, access_to_part(&whole, offset));
}

IrValue repeated_byte(IrFunction *function, MachineType type, IrValue byte) {
  uint8_t bytes[IR_WIDEST_VALUE];
  memset(bytes, (uint8_t)ir_inst(function, byte)->bits, sizeof bytes);
  return ir_const_bytes(function, type, bytes);
}

static Global *constant_global(const Pass *pass, const IrInst *address) {
  Global *global =
      address->op == IR_GLOBAL ? pass->function->globals.items[address->a].ref.global : NULL;
  if (!global || !global_is_constant(pass, global)) return NULL;
  return (uint64_t)address->bits < global->size ? global : NULL;
}

IrValue constant_at(const Pass *pass, IrValue address, MachineType type) {
  IrFunction *function = pass->function;
  const Global *global = constant_global(pass, ir_inst(function, address));
  uint64_t offset = (uint64_t)ir_inst(function, address)->bits;
  if (!global || mt_size(type) > global->size - offset) return 0;
  const DataImage *image = &global->image;
  const DataAddress *hole = image_address_after(image, offset);
  if (hole && hole->offset < offset + mt_size(type)) {
    if (hole->offset != offset || hole->minus || hole->size != mt_size(type) ||
        type != pass->options->target->pointer_type)
      return 0;
    // A label has no symbol that another unit's object could refer to.
    if (hole->target->kind == GLOBAL_LABEL && pass->options->is_whole_program) return 0;
    return ir_global(function, global_ref(hole->target, pass->options), hole->addend);
  }
  uint8_t bytes[IR_WIDEST_VALUE] = {0};
  if (offset < image->length)
    memcpy(bytes, image->bytes + offset, MIN(mt_size(type), image->length - offset));
  return ir_const_bytes(function, type, bytes);
}

bool constant_string_at(const Pass *pass, IrValue address, Text *string) {
  const Global *global = constant_global(pass, ir_inst(pass->function, address));
  if (!global || global->image.address_count) return false;
  const DataImage *image = &global->image;
  uint64_t offset = (uint64_t)ir_inst(pass->function, address)->bits;
  *string = TEXT("");
  if (offset >= image->length) return true;
  string->bytes = (const char *)image->bytes + offset;
  string->length = strnlen(string->bytes, image->length - offset);
  return offset + string->length < global->size;
}
