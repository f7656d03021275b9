// The AArch64 Linux target and its calling convention (AAPCS64, "Parameter passing").
//
// Floats, short vectors, and records of up to four of one kind of them go in vector registers, one
// in each. Anything else of up to 16 bytes goes in integer registers, and what is larger goes as
// the address of a copy. Once a value has not fitted, no later one uses registers of its kind.
#include <elf.h>

#include "target/aarch64.h"
#include "target/abi.h"

enum { WORD_SIZE = 8, PAIR_SIZE = 16, MOST_UNIFORM_MEMBERS = 4 };

static const uint8_t integer_arguments[A64_INTEGER_ARGUMENTS] = {0, 1, 2, 3, 4, 5, 6, 7};

// The standard's homogeneous aggregates, among which it counts complex numbers.
static bool is_uniform(const AbiType *type) {
  return type->uniform && !type->is_mixed &&
         type->size <= MOST_UNIFORM_MEMBERS * mt_size(type->uniform);
}

static AbiCut cut_value(const AbiType *type) {
  if (type->scalar && !mt_is_integer(type->scalar)) return abi_whole(type->scalar, type->size);
  if (is_uniform(type)) {
    AbiCut cut = {0};
    unsigned size = mt_size(type->uniform);
    for (unsigned at = 0; at < type->size; at += size) abi_add_piece(&cut, type->uniform, at, size);
    return cut;
  }
  if (type->size > PAIR_SIZE) return (AbiCut){.passing.way = ABI_BY_REFERENCE};
  return abi_in_words(type->size, MT_I64);
}

static AbiPassing add_cut(AbiSignature *signature, const AbiType *type, const AbiCut *cut) {
  bool is_integer = mt_is_integer(cut->types[0]);
  uint8_t *used =
      is_integer ? &signature->integer_registers_used : &signature->vector_registers_used;
  unsigned limit = is_integer ? A64_INTEGER_ARGUMENTS : A64_VECTOR_ARGUMENTS;
  unsigned count = cut->passing.piece_count;
  uint32_t alignment = MIN(type->member_alignment, PAIR_SIZE);
  if (is_integer && count == 2 && alignment == PAIR_SIZE) *used += *used % 2;
  if (*used + count > limit) {
    *used = limit;
    return abi_add_stack_parts(signature, type, cut, alignment, MT_I64);
  }
  for (unsigned i = 0; i < count; i++)
    abi_add_register_part(signature, cut->types[i], (is_integer ? A64_X0 : A64_V0) + (*used)++);
  return cut->passing;
}

static AbiPassing add_parameter(AbiSignature *signature, const AbiType *type, Features features,
                                bool is_named) {
  (void)features;
  (void)is_named;
  AbiCut cut = cut_value(type);
  if (cut.passing.way == ABI_IN_PIECES) return add_cut(signature, type, &cut);
  AbiType pointer = abi_scalar_type(MT_I64);
  AbiCut address = cut_value(&pointer);
  add_cut(signature, &pointer, &address);
  return cut.passing;
}

// The address for a result in memory has a register of its own, and is not handed back.
static AbiPassing add_result(AbiSignature *signature, const AbiType *type, Features features) {
  (void)features;
  AbiCut cut = cut_value(type);
  if (cut.passing.way == ABI_BY_REFERENCE) abi_add_register_part(signature, MT_I64, A64_X8);
  for (unsigned i = 0; i < cut.passing.piece_count; i++)
    abi_add_result_part(signature, cut.types[i],
                        (mt_is_integer(cut.types[i]) ? A64_X0 : A64_V0) + i);
  return cut.passing;
}

static const AbiRules abi_rules = {add_result, add_parameter, integer_arguments,
                                   A64_INTEGER_ARGUMENTS, A64_VECTOR_ARGUMENTS};

const Target target_aarch64 = {
    .architecture = ARCH_AARCH64,
    .name = "aarch64",
    .triple = "aarch64-linux-gnu",
    .multiarch = "aarch64-linux-gnu",
    .dynamic_linker = "/lib/ld-linux-aarch64.so.1",
    .elf_machine = EM_AARCH64,
    .pointer_type = MT_I64,
    .long_double_type = MT_F128,
    .pointer_size = WORD_SIZE,
    .long_double_size = 16,
    .long_double_alignment = 16,
    .int64_alignment = 8,
    .max_alignment = 16,
    .has_int128 = true,
    .unnamed_bit_fields_align = true,
    .baseline_features = A64_BASELINE,
    .abi = &abi_rules,
    .inline_asm = &aarch64_asm_rules,
    .features = &aarch64_feature_rules,
};
