// Bit-fields. An access stays within the field's run of bytes, since another thread may be using
// the members around it, and since a packed struct may end there.
#include "lower/lowering.h"

enum { WORD_BITS = 64 };

// Some bits of a run, counted from the run's start.
typedef struct {
  IrValue run_address;
  uint32_t run_size;
  uint64_t first;
  unsigned width;
  unsigned unit_size; // the widest access to make, unless the bits span more
  IrAccess access;
} Bits;

// The bytes that one access covers, and where the bits are in them.
typedef struct {
  IrValue address;
  unsigned size;
  unsigned shift;
  MachineType type; // to compute in
} Unit;

static Bits bits_of(Lowering *lower, const Place *place) {
  const Member *field = place->bit_field;
  IrValue run = ir_offset(&lower->builder, place->address, -(int64_t)field->run_bytes_before);
  uint64_t first = (uint64_t)field->run_bytes_before * 8 + field->bit_offset;
  unsigned unit_size = mt_size(lower->pointer_type);
  // A device register has a width, which AAPCS64 says is that of the declared type.
  if (place->type->qualifiers & QUALIFIER_VOLATILE) unit_size = MIN(unit_size, field->type->size);
  return (Bits){
      run, field->run_size, first, field->bit_width, unit_size, {.flags = place->access.flags}};
}

// Neighbours use the same unit where they can, so that a load can be fed by the store before it.
static Unit unit_of(Lowering *lower, Bits bits) {
  uint64_t start = bits.first / 8;
  unsigned needed = (bits.first % 8 + bits.width + 7) / 8;
  unsigned size = 1U << floor_log2(MIN(bits.run_size, bits.unit_size));
  if (size < needed) {
    size = needed;
  } else {
    uint64_t aligned = start - start % size;
    if (aligned + size >= start + needed) start = aligned;
    start = MIN(start, bits.run_size - size);
  }
  return (Unit){ir_offset(&lower->builder, bits.run_address, (int64_t)start), size,
                (unsigned)(bits.first - start * 8), size <= 4 ? MT_I32 : MT_I64};
}

// Leaves in `bits` as many as one word reaches, and returns the others, if any.
static Bits split_off_excess(Bits *bits) {
  Bits excess = *bits;
  bits->width = MIN(bits->width, WORD_BITS - bits->first % 8);
  excess.first += bits->width;
  excess.width -= bits->width;
  return excess;
}

static IrValue extract(Lowering *lower, IrValue value, unsigned shift, unsigned width,
                       bool is_signed) {
  IrBuilder *builder = &lower->builder;
  unsigned spare = mt_bits(type_of_value(lower, value)) - width;
  if (is_signed || width >= WORD_BITS || shift == spare) {
    value = ir_binary_const(builder, IR_SHL, value, spare - shift);
    return ir_binary_const(builder, is_signed ? IR_ASHR : IR_LSHR, value, spare);
  }
  value = ir_binary_const(builder, IR_LSHR, value, shift);
  return ir_binary_const(builder, IR_AND, value, (int64_t)zero_extend(UINT64_MAX, width));
}

IrValue extend_from_width(Lowering *lower, IrValue value, unsigned width, bool is_signed) {
  return extract(lower, value, 0, width, is_signed);
}

static IrValue load_bits(Lowering *lower, Bits bits, MachineType type, bool is_signed) {
  IrBuilder *builder = &lower->builder;
  Bits excess = split_off_excess(&bits);
  bool extends_sign = is_signed && !excess.width;
  Unit unit = unit_of(lower, bits);
  IrValue value = load_bytes(lower, unit.type, unit.address, unit.size, bits.access);
  value = extract(lower, value, unit.shift, bits.width, extends_sign);
  value = ir_resize(builder, type, value, extends_sign);
  if (!excess.width) return value;
  IrValue high = load_bits(lower, excess, type, is_signed);
  return ir_binary(builder, IR_OR, value, ir_binary_const(builder, IR_SHL, high, bits.width));
}

IrValue load_bit_field(Lowering *lower, const Place *place) {
  return load_bits(lower, bits_of(lower, place), place->type->machine_type,
                   !place->type->is_unsigned);
}

static void store_bits(Lowering *lower, Bits bits, IrValue value) {
  IrBuilder *builder = &lower->builder;
  Unit unit = unit_of(lower, bits);
  value = ir_resize(builder, unit.type, value, false);
  if (bits.width < unit.size * 8) {
    uint64_t mask = zero_extend(UINT64_MAX, bits.width);
    IrValue others = load_bytes(lower, unit.type, unit.address, unit.size, bits.access);
    others = ir_binary_const(builder, IR_AND, others, (int64_t) ~(mask << unit.shift));
    value = ir_binary_const(builder, IR_AND, value, (int64_t)mask);
    value = ir_binary(builder, IR_OR, others, ir_binary_const(builder, IR_SHL, value, unit.shift));
  }
  store_bytes(lower, unit.address, value, unit.size, bits.access);
}

void store_bit_field(Lowering *lower, const Place *place, IrValue value) {
  for (Bits bits = bits_of(lower, place); bits.width;) {
    Bits excess = split_off_excess(&bits);
    store_bits(lower, bits, value);
    if (excess.width) value = ir_binary_const(&lower->builder, IR_LSHR, value, bits.width);
    bits = excess;
  }
}
