// The target-neutral side of calling conventions: describing types, and signatures of scalars.
#include "target/abi.h"

enum { WORD_BYTES = 8 };

static uint64_t byte_mask(unsigned offset, unsigned size) {
  return zero_extend(UINT64_MAX, size) << offset;
}

static void add_floating_bytes(AbiType *type, unsigned offset, unsigned size) {
  type->float_bytes |= byte_mask(offset, MIN(size, WORD_BYTES));
  if (size > WORD_BYTES) type->upper_bytes |= byte_mask(offset + WORD_BYTES, size - WORD_BYTES);
}

void abi_add_scalar_leaf(AbiType *type, unsigned offset, MachineType leaf) {
  unsigned size = mt_size(leaf);
  type->needs_memory |= offset % size != 0;
  if (mt_is_integer(leaf))
    type->integer_bytes |= byte_mask(offset, size);
  else if (leaf == MT_F80)
    type->x87_bytes |= byte_mask(offset, size);
  else
    add_floating_bytes(type, offset, size);
}

// The psABI is silent on vectors of one lane and on those below eight bytes: these are gcc's rules.
void abi_add_vector_leaf(AbiType *type, unsigned offset, MachineType lane, unsigned size) {
  bool is_lone_lane = size == mt_size(lane);
  type->needs_memory |= offset % size != 0;
  if (mt_is_float(lane) ? is_lone_lane || lane > MT_F64 : lane == MT_I128 && !is_lone_lane)
    type->needs_memory = true;
  else if (size < WORD_BYTES)
    type->integer_bytes |= byte_mask(offset, size);
  else
    add_floating_bytes(type, offset, size);
}

void abi_add_bit_field_leaf(AbiType *type, unsigned bit_offset, unsigned width) {
  type->integer_bytes |= byte_mask(bit_offset / 8, (bit_offset % 8 + width + 7) / 8);
}

static bool has_word(uint64_t bytes, unsigned word) {
  return (uint8_t)(bytes >> word * WORD_BYTES);
}

// In a union that is not in memory, integers overlay both words of an x87 value or neither, and a
// float overlays it only where an integer already does. The order of the members matters.
static bool spoils_x87(const AbiType *type, const AbiType *member) {
  for (unsigned word = 0; word < 2; word++) {
    uint64_t floats =
        type->float_bytes | type->upper_bytes | member->float_bytes | member->upper_bytes;
    if (has_word(floats, word) && !has_word(type->integer_bytes | member->integer_bytes, word))
      return true;
  }
  return member->x87_bytes &&
         has_word(member->integer_bytes, 0) != has_word(member->integer_bytes, 1);
}

void abi_add_member(AbiType *type, const AbiType *member) {
  if (type->x87_bytes | member->x87_bytes) type->needs_memory |= spoils_x87(type, member);
  type->needs_memory |= member->needs_memory;
  type->integer_bytes |= member->integer_bytes;
  type->x87_bytes |= member->x87_bytes;
  type->float_bytes |= member->float_bytes;
  type->upper_bytes |= member->upper_bytes;
}

void abi_scalar_signature(AbiSignature *signature, Arena *arena, const Target *target,
                          MachineType result, const MachineType *parameters, uint32_t count) {
  // A scalar takes two parts at most, and the result may add a hidden one.
  *signature = (AbiSignature){.parameters = ARENA_ARRAY(arena, AbiPart, 2 * count + 1)};
  if (result != MT_VOID) {
    AbiType type = abi_scalar_type(result);
    target->abi->add_result(signature, &type, target->baseline_features);
  }
  for (uint32_t i = 0; i < count; i++) {
    AbiType type = abi_scalar_type(parameters[i]);
    target->abi->add_parameter(signature, &type, target->baseline_features, true);
  }
}
