// The x86-64 Linux target and its calling convention (System V psABI, "Parameter Passing").
//
// A value is cut into eightbytes, each with a class that names a kind of register. It travels in
// registers only if there are enough for all of its eightbytes; otherwise all of it is on the
// stack.
#include <elf.h>

#include "target/abi.h"
#include "target/x86_64.h"

enum { EIGHTBYTE = 8, XMM_SIZE = 16, YMM_SIZE = 32 };

const uint8_t x86_64_integer_arguments[X86_64_INTEGER_ARGUMENTS] = {X86_RDI, X86_RSI, X86_RDX,
                                                                    X86_RCX, X86_R8,  X86_R9};

typedef enum { CLASS_NONE, CLASS_INTEGER, CLASS_SSE, CLASS_SSEUP, CLASS_X87 } Class;

static Class eightbyte_class(const AbiType *type, unsigned offset) {
  if ((uint8_t)(type->integer_bytes >> offset)) return CLASS_INTEGER;
  if ((uint8_t)(type->x87_bytes >> offset)) return CLASS_X87;
  if ((uint8_t)(type->float_bytes >> offset)) return CLASS_SSE;
  return (uint8_t)(type->upper_bytes >> offset) ? CLASS_SSEUP : CLASS_NONE;
}

static AbiCut cut_scalar(MachineType type, bool has_ymm) {
  if (type == MT_I128) return abi_in_words(mt_size(type), MT_I64);
  if (mt_size(type) == YMM_SIZE && !has_ymm) return (AbiCut){.passing.way = ABI_BY_COPY};
  return abi_whole(type, mt_size(type));
}

static bool is_one_vector(const AbiType *type) {
  for (unsigned offset = EIGHTBYTE; offset < type->size; offset += EIGHTBYTE)
    if (eightbyte_class(type, offset) != CLASS_SSEUP) return false;
  return eightbyte_class(type, 0) == CLASS_SSE;
}

static AbiCut cut_aggregate(const AbiType *type, bool has_ymm) {
  const AbiCut in_memory = {.passing.way = ABI_BY_COPY};
  if (type->needs_memory) return in_memory;
  if (type->size == YMM_SIZE && has_ymm && is_one_vector(type))
    return abi_whole(MT_F32X8, YMM_SIZE);
  if (type->size > XMM_SIZE) return in_memory;
  if (type->size == XMM_SIZE && is_one_vector(type)) return abi_whole(MT_F32X4, XMM_SIZE);
  if (eightbyte_class(type, 0) == CLASS_X87 && eightbyte_class(type, EIGHTBYTE) == CLASS_X87)
    return abi_whole(MT_F80, XMM_SIZE);
  AbiCut cut = {0};
  for (unsigned offset = 0; offset < type->size; offset += EIGHTBYTE) {
    unsigned size = MIN(type->size - offset, EIGHTBYTE);
    Class class = eightbyte_class(type, offset);
    if (class == CLASS_INTEGER)
      abi_add_piece(&cut, size <= 4 ? MT_I32 : MT_I64, offset, size);
    else if (class != CLASS_NONE)
      abi_add_piece(&cut, size <= 4 ? MT_F32 : MT_F64, offset, size);
  }
  return cut;
}

static AbiCut cut_value(const AbiType *type, bool has_ymm) {
  return type->scalar ? cut_scalar(type->scalar, has_ymm) : cut_aggregate(type, has_ymm);
}

static bool fits_registers(const AbiSignature *signature, const AbiCut *cut) {
  unsigned integers = signature->integer_registers_used;
  unsigned vectors = signature->vector_registers_used;
  for (unsigned i = 0; i < cut->passing.piece_count; i++) {
    if (cut->types[i] == MT_F80) return false;
    integers += mt_is_integer(cut->types[i]);
    vectors += !mt_is_integer(cut->types[i]);
  }
  return integers <= X86_64_INTEGER_ARGUMENTS && vectors <= X86_64_VECTOR_ARGUMENTS;
}

static const AbiRules abi_rules;

static void add_register_part(AbiSignature *signature, MachineType type) {
  if (mt_is_integer(type))
    abi_take_integer_register(signature, &abi_rules, type);
  else
    abi_add_register_part(signature, type, X86_XMM0 + signature->vector_registers_used++);
}

static AbiPassing add_parameter(AbiSignature *signature, const AbiType *type, Features features,
                                bool is_named) {
  if (signature->convention & CONVENTION_MICROSOFT)
    return microsoft_add_parameter(signature, type, is_named);
  // The register save area has no room for a whole ymm register.
  AbiCut cut = cut_value(type, is_named && (features & FEATURE_AVX));
  if (cut.passing.way == ABI_BY_COPY || !fits_registers(signature, &cut))
    return abi_add_stack_parts(signature, type, &cut, type->alignment, MT_I64);
  for (unsigned i = 0; i < cut.passing.piece_count; i++) add_register_part(signature, cut.types[i]);
  return cut.passing;
}

static AbiPassing add_result(AbiSignature *signature, const AbiType *type, Features features) {
  if (signature->convention & CONVENTION_MICROSOFT) return microsoft_add_result(signature, type);
  AbiCut cut = cut_value(type, features & FEATURE_AVX);
  if (type->is_complex && type->x87_bytes) {
    cut = abi_whole(MT_F80, XMM_SIZE);
    abi_add_piece(&cut, MT_F80, XMM_SIZE, XMM_SIZE);
  }
  if (cut.passing.way == ABI_BY_COPY) {
    add_register_part(signature, MT_I64);
    abi_add_result_part(signature, MT_I64, X86_RAX);
    return (AbiPassing){.way = ABI_BY_REFERENCE};
  }
  uint8_t integer = X86_RAX;
  uint8_t vector = X86_XMM0;
  for (unsigned i = 0; i < cut.passing.piece_count; i++) {
    AbiPart part = {.place = ABI_REGISTER, .type = cut.types[i], .reg = integer};
    if (mt_is_integer(part.type))
      integer = X86_RDX;
    else
      part.reg = part.type == MT_F80 ? X86_ST0 + i : vector++;
    signature->results[signature->result_count++] = part;
  }
  return cut.passing;
}

static const AbiRules abi_rules = {add_result, add_parameter, x86_64_integer_arguments,
                                   X86_64_INTEGER_ARGUMENTS, X86_64_VECTOR_ARGUMENTS};

const Target target_x86_64 = {
    .architecture = ARCH_X86_64,
    .name = "x86_64",
    .triple = "x86_64-linux-gnu",
    .multiarch = "x86_64-linux-gnu",
    .dynamic_linker = "/lib64/ld-linux-x86-64.so.2",
    .elf_machine = EM_X86_64,
    .pointer_type = MT_I64,
    .long_double_type = MT_F80,
    .pointer_size = 8,
    .long_double_size = 16,
    .long_double_alignment = 16,
    .int64_alignment = 8,
    .max_alignment = 16,
    .char_is_signed = true,
    .wchar_is_signed = true,
    .has_int128 = true,
    .baseline_features = X86_64_BASELINE,
    .abi = &abi_rules,
    .inline_asm = &x86_64_asm_rules,
    .features = &x86_feature_rules,
};
