// The matcher's tables, and its entry points for all but the encoder.
#include "isa/x86/match.h"

#define SIZED_1 (X86_IN(R8) | X86_IN(RM8))
#define SIZED_2 (X86_IN(R16) | X86_IN(RM16))
#define SIZED_4 (X86_IN(R32) | X86_IN(RM32) | X86_IN(R32_M8) | X86_IN(R32_M16))
#define SIZED_8 (X86_IN(R64) | X86_IN(RM64))
#define GENERAL (SIZED_1 | SIZED_2 | SIZED_4 | SIZED_8)
#define NARROW_VECTOR                                                                              \
  (X86_IN(XMM) | X86_IN(XM8) | X86_IN(XM16) | X86_IN(XM32) | X86_IN(XM64) | X86_IN(XM128))
#define WIDE_VECTOR (X86_IN(YMM) | X86_IN(YM256))
#define MMX (X86_IN(MM) | X86_IN(MM32) | X86_IN(MM64))
#define OF_ANY_SIZE                                                                                \
  (NARROW_VECTOR | X86_IN(XMM0) | MMX | X86_IN(ST) | X86_IN(ST0) | X86_IN(SEGMENT) | X86_IN(FS) |  \
   X86_IN(GS) | X86_IN(ES) | X86_IN(CS) | X86_IN(SS) | X86_IN(DS) | X86_IN(CR) | X86_IN(DR))

const X86Classes x86_classes_by_number[X86_REGISTER_LIMIT] = {
    [X86_RAX] = GENERAL | X86_IN(AL) | X86_IN(AX) | X86_IN(EAX) | X86_IN(RAX),
    [X86_RCX] = GENERAL | X86_IN(CL),
    [X86_RDX] = GENERAL | X86_IN(DX),
    [X86_RBX] = GENERAL,
    [X86_RSP... X86_RDI] = GENERAL | NEEDS_REX,
    [X86_R8... X86_R15] = GENERAL,
    [X86_XMM0] = NARROW_VECTOR | WIDE_VECTOR | X86_IN(XMM0),
    [X86_XMM0 + 1 ... X86_XMM0 + 15] = NARROW_VECTOR | WIDE_VECTOR,
    [X86_ST0] = X86_IN(ST) | X86_IN(ST0),
    [X86_ST0 + 1 ... X86_ST0 + 7] = X86_IN(ST),
    [X86_AH... X86_AH + 3] = SIZED_1 | FORBIDS_REX,
    [X86_MM0... X86_MM0 + 7] = MMX,
    [X86_ES] = X86_IN(SEGMENT) | X86_IN(ES),
    [X86_CS] = X86_IN(SEGMENT) | X86_IN(CS),
    [X86_SS] = X86_IN(SEGMENT) | X86_IN(SS),
    [X86_DS] = X86_IN(SEGMENT) | X86_IN(DS),
    [X86_FS] = X86_IN(SEGMENT) | X86_IN(FS),
    [X86_GS] = X86_IN(SEGMENT) | X86_IN(GS),
    [X86_CR0... X86_CR0 + 15] = X86_IN(CR),
    [X86_DR0... X86_DR0 + 15] = X86_IN(DR)};

const X86Classes x86_classes_by_size[UINT8_MAX + 1] = {
    [0] = OF_ANY_SIZE,
    [1] = OF_ANY_SIZE | SIZED_1 | X86_IN(AL) | X86_IN(CL) | NEEDS_REX | FORBIDS_REX,
    [2] = OF_ANY_SIZE | SIZED_2 | X86_IN(AX) | X86_IN(DX),
    [4] = OF_ANY_SIZE | SIZED_4 | X86_IN(EAX) | X86_IN(CL), // inline assembly shifts by ecx
    [8] = OF_ANY_SIZE | SIZED_8 | X86_IN(RAX),
    [10] = OF_ANY_SIZE,
    [16] = OF_ANY_SIZE,
    [32] = WIDE_VECTOR};

#define MEMORY_1 (X86_IN(M8) | X86_IN(RM8) | X86_IN(R32_M8) | X86_IN(XM8))
#define MEMORY_2 (X86_IN(M16) | X86_IN(RM16) | X86_IN(R32_M16) | X86_IN(XM16))
#define MEMORY_4 (X86_IN(M32) | X86_IN(RM32) | X86_IN(XM32) | X86_IN(MM32))
#define MEMORY_8 (X86_IN(M64) | X86_IN(RM64) | X86_IN(XM64) | X86_IN(MM64))
#define MEMORY_16 (X86_IN(M128) | X86_IN(XM128))
#define MEMORY_32 (X86_IN(M256) | X86_IN(YM256))

const X86Classes x86_classes_by_access[UINT8_MAX + 1] = {
    [0] = MEMORY_1 | MEMORY_2 | MEMORY_4 | MEMORY_8 | X86_IN(M80) | MEMORY_16 | MEMORY_32,
    [1] = MEMORY_1,
    [2] = MEMORY_2,
    [4] = MEMORY_4,
    [8] = MEMORY_8,
    [10] = X86_IN(M80),
    [16] = MEMORY_16,
    [32] = MEMORY_32};

X86Classes x86_classes_of_later_operand(const McInst *inst, unsigned i) {
  if (i >= inst->operand_count) return X86_IN(NONE);
  const McOperand *operand = &inst->operands[i];
  bool is_second_immediate = inst->opcode == X86_ENTER && operand->kind == MC_IMMEDIATE;
  return is_second_immediate ? classes_of_value(&inst->displacement) : classes_of(inst, operand);
}

X86Signature x86_signature(const McInst *inst, X86Mode mode) { return signature_of(inst, mode); }

const X86Row *x86_find_row(const McInst *inst, X86Mode mode) {
  X86Signature signature = x86_signature(inst, mode);
  return first_fitting_row(inst->opcode, &signature, true);
}

bool x86_has_row(const McInst *inst, X86Mode mode) { return x86_find_row(inst, mode); }
