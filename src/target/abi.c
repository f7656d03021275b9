// The target-neutral side of calling conventions: describing types, and signatures of scalars.
#include "target/abi.h"

enum { WORD_BYTES = 8 };

static uint64_t byte_mask(unsigned offset, unsigned size) {
  return offset < ABI_LARGEST_DESCRIBED ? zero_extend(UINT64_MAX, size) << offset : 0;
}

static void add_floating_bytes(AbiType *type, unsigned offset, unsigned size) {
  type->float_bytes |= byte_mask(offset, MIN(size, WORD_BYTES));
  if (size > WORD_BYTES) type->upper_bytes |= byte_mask(offset + WORD_BYTES, size - WORD_BYTES);
}

// A vector of eight bytes is carried as an f64, but does not mix with one.
static void add_uniform(AbiType *type, MachineType carrier, bool is_vector) {
  if (type->uniform && (type->uniform != carrier || type->has_vector_leaf != is_vector))
    type->is_mixed = true;
  type->uniform = carrier;
  type->has_vector_leaf = is_vector;
}

void abi_add_scalar_leaf(AbiType *type, unsigned offset, MachineType leaf) {
  unsigned size = mt_size(leaf);
  add_uniform(type, leaf, false);
  type->is_mixed |= mt_is_integer(leaf);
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
  add_uniform(type, size == WORD_BYTES ? MT_F64 : MT_F32X4, true);
  type->is_mixed |= size != WORD_BYTES && size != 2 * WORD_BYTES;
  type->needs_memory |= offset % size != 0;
  if (mt_is_float(lane) ? is_lone_lane || lane > MT_F64 : lane == MT_I128 && !is_lone_lane)
    type->needs_memory = true;
  if (size < WORD_BYTES)
    type->integer_bytes |= byte_mask(offset, size);
  else
    add_floating_bytes(type, offset, size);
}

void abi_add_bit_field_leaf(AbiType *type, unsigned bit_offset, unsigned width) {
  type->is_mixed = true;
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
  if (member->uniform) add_uniform(type, member->uniform, member->has_vector_leaf);
  type->is_mixed |= member->is_mixed;
  type->needs_memory |= member->needs_memory;
  type->integer_bytes |= member->integer_bytes;
  type->x87_bytes |= member->x87_bytes;
  type->float_bytes |= member->float_bytes;
  type->upper_bytes |= member->upper_bytes;
}

AbiCut abi_in_words(uint64_t size, MachineType word) {
  AbiCut cut = {0};
  for (unsigned offset = 0; offset < size; offset += mt_size(word)) {
    unsigned bytes = MIN(size - offset, mt_size(word));
    abi_add_piece(&cut, bytes <= mt_size(MT_I32) ? MT_I32 : word, offset, bytes);
  }
  return cut;
}

AbiPassing abi_add_stack_parts(AbiSignature *signature, const AbiType *type, const AbiCut *cut,
                               uint32_t alignment, MachineType word) {
  alignment = MAX(alignment, mt_size(word));
  uint32_t start = align_up(signature->stack_size, alignment);
  signature->stack_size = start + align_up(type->size, mt_size(word));
  signature->stack_alignment = MAX(signature->stack_alignment, alignment);
  if (!type->scalar || cut->passing.way == ABI_BY_COPY) {
    uint8_t alignment_log2 = floor_log2(MIN(type->alignment, alignment));
    signature->parameters[signature->parameter_count++] =
        (AbiPart){ABI_STACK_COPY, word, 0, alignment_log2, start, type->size};
    return (AbiPassing){.way = ABI_BY_COPY};
  }
  for (unsigned i = 0; i < cut->passing.piece_count; i++)
    signature->parameters[signature->parameter_count++] =
        (AbiPart){ABI_STACK, cut->types[i], .stack_offset = start + cut->passing.pieces[i].offset};
  return cut->passing;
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
