// The i386 Linux target and its calling convention (System V psABI, "Function Calling Sequence").
//
// Arguments go on the stack, but for the first three SSE vectors and what `regparm` and its like
// ask for. Every struct is returned through a hidden pointer, which the callee pops.
#include <elf.h>

#include "target/abi.h"
#include "target/i386.h"

enum { XMM_SIZE = 16, MMX_SIZE = 8 };

static AbiCut cut_scalar(const AbiType *type) {
  if (mt_is_integer(type->scalar)) return abi_in_words(type->size, MT_I32);
  return abi_whole(type->scalar, type->size);
}

// For a vector that no register holds: whether gcc takes it for a block of bytes.
static bool is_just_bytes(const AbiType *vector) {
  return vector->size > XMM_SIZE || vector->needs_memory;
}

static bool is_integer_like(const AbiType *type) {
  if (type->scalar) return mt_is_integer(type->scalar);
  if (type->is_vector) return is_just_bytes(type);
  return !type->is_complex && !type->wraps_non_integer;
}

// An integer or a record uses up its number of registers even if it then goes on the stack.
static bool take_integer_registers(AbiSignature *signature, const AbiType *type, AbiCut *cut) {
  static const uint8_t registers[2][3] = {{X86_RAX, X86_RDX, X86_RCX}, {X86_RCX, X86_RDX}};
  unsigned count = signature->convention & CONVENTION_REGISTER_COUNT;
  unsigned first = signature->integer_registers_used;
  if (first == count || !is_integer_like(type)) return false;
  uint64_t end = first + align_up(type->size, I386_WORD_SIZE) / I386_WORD_SIZE;
  signature->integer_registers_used = MIN(end, count);
  bool starts_at_ecx = signature->convention & CONVENTION_STARTS_AT_ECX;
  if (end > count || (starts_at_ecx && (!type->scalar || end > first + 1))) return false;
  *cut = abi_in_words(type->size, MT_I32);
  for (unsigned i = first; i < end; i++)
    abi_add_register_part(signature, MT_I32, registers[starts_at_ecx][i]);
  return true;
}

static bool take_vector_register(AbiSignature *signature, const AbiType *type) {
  if (!mt_is_vector(type->scalar) || signature->vector_registers_used == I386_VECTOR_ARGUMENTS)
    return false;
  abi_add_register_part(signature, type->scalar, X86_XMM0 + signature->vector_registers_used++);
  return true;
}

static AbiPassing add_parameter(AbiSignature *signature, const AbiType *type, Features features,
                                bool is_named) {
  (void)features;
  if (!type->size) return (AbiPassing){0};
  AbiCut cut = type->scalar ? cut_scalar(type) : (AbiCut){0};
  bool all_on_stack = !is_named || (signature->convention & CONVENTION_ALL_ON_STACK);
  if (!all_on_stack &&
      (take_integer_registers(signature, type, &cut) || take_vector_register(signature, type)))
    return cut.passing;
  bool is_aligned = type->scalar ? type->scalar >= MT_F128 : type->has_aligned_leaf;
  AbiPassing passing =
      abi_add_stack_parts(signature, type, &cut, is_aligned ? type->alignment : 0, MT_I32);
  if (!all_on_stack && (signature->convention & CONVENTION_CALLEE_POPS))
    signature->popped_size = signature->stack_size;
  return passing;
}

// With no MMX registers, a vector of eight bytes goes as it does with gcc's -mno-mmx.
static bool is_returned_in_memory(const AbiType *type) {
  if (type->scalar) return type->scalar == MT_F128;
  if (type->is_vector) return type->size >= MMX_SIZE || is_just_bytes(type);
  return !type->is_complex || type->size > 2 * I386_WORD_SIZE;
}

static AbiPassing add_result(AbiSignature *signature, const AbiType *type, Features features) {
  if (is_returned_in_memory(type)) {
    AbiType pointer = abi_scalar_type(MT_I32);
    add_parameter(signature, &pointer, features, true);
    if (!(signature->convention & CONVENTION_REGISTER_COUNT))
      signature->popped_size = I386_WORD_SIZE;
    abi_add_result_part(signature, MT_I32, X86_RAX);
    return (AbiPassing){.way = ABI_BY_REFERENCE};
  }
  AbiCut cut = type->scalar ? cut_scalar(type) : abi_in_words(type->size, MT_I32);
  MachineType first = cut.types[0];
  abi_add_result_part(signature, first,
                      mt_is_vector(first)  ? X86_XMM0
                      : mt_is_float(first) ? X86_ST0
                                           : X86_RAX);
  if (cut.passing.piece_count == 2) abi_add_result_part(signature, MT_I32, X86_RDX);
  return cut.passing;
}

static const AbiRules abi_rules = {.add_result = add_result,
                                   .add_parameter = add_parameter,
                                   .vector_register_count = I386_VECTOR_ARGUMENTS};

const Target target_i386 = {
    .architecture = ARCH_I386,
    .name = "i386",
    .triple = "i686-linux-gnu",
    .multiarch = "i386-linux-gnu",
    .dynamic_linker = "/lib/ld-linux.so.2",
    .elf_machine = EM_386,
    .pointer_type = MT_I32,
    .long_double_type = MT_F80,
    .pointer_size = I386_WORD_SIZE,
    .long_double_size = I386_LONG_DOUBLE_SIZE,
    .long_double_alignment = I386_WORD_SIZE,
    .int64_alignment = I386_WORD_SIZE,
    .max_alignment = XMM_SIZE,
    .char_is_signed = true,
    .wchar_is_signed = true,
    .wchar_is_long = true,
    .baseline_features = I386_BASELINE,
    .impossible_features = FEATURE_CX16,
    .abi = &abi_rules,
    .inline_asm = &i386_asm_rules,
    .features = &x86_feature_rules,
};
