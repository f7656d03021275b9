// The matcher: the classes that an operand is in, and the first row that takes them.
// It is inline, for the encoder's sake. Others reach it through table.h.
#ifndef VITRO_ISA_X86_MATCH_H
#define VITRO_ISA_X86_MATCH_H

#include "isa/x86/table.h"

#define HOT static inline __attribute__((always_inline))

// Two more bits of an operand's set, which no row asks for.
#define NEEDS_REX ((X86Classes)1 << X86_CLASS_COUNT)   // spl, bpl, sil or dil
#define FORBIDS_REX ((X86Classes)2 << X86_CLASS_COUNT) // ah, ch, dh or bh
_Static_assert(X86_CLASS_COUNT + 2 <= 64, "the classes fit in one word");

// A register is in the classes that both its number and its size allow.
extern const X86Classes x86_classes_by_number[X86_REGISTER_LIMIT];
extern const X86Classes x86_classes_by_size[UINT8_MAX + 1];

// Of memory, by the size of the access.
extern const X86Classes x86_classes_by_access[UINT8_MAX + 1];

#define ANY_ADDRESS (X86_IN(I8) | X86_IN(I16) | X86_IN(I32) | X86_IN(S32) | X86_IN(I64))
#define ANY_SIGNED_BYTE (ANY_ADDRESS | X86_IN(S8) | X86_IN(S8_OF_16) | X86_IN(S8_OF_32))

HOT X86Classes classes_of_large_number(int64_t number) {
  X86Classes classes = X86_IN(I64);
  if (fits_int32(number)) classes |= X86_IN(S32);
  if (!obj_fits(number, 4)) return classes;
  classes |= X86_IN(I32) | (fits_int8((int32_t)number) ? X86_IN(S8_OF_32) : 0);
  if (!obj_fits(number, 2)) return classes;
  classes |= X86_IN(I16) | (fits_int8((int16_t)number) ? X86_IN(S8_OF_16) : 0);
  return classes | (obj_fits(number, 1) ? X86_IN(I8) : 0);
}

HOT X86Classes classes_of_value(const McValue *value) {
  if (value->referent != MC_NUMBER) return ANY_ADDRESS;
  if (!fits_int8(value->addend)) return classes_of_large_number(value->addend);
  return value->addend == 1 ? ANY_SIGNED_BYTE | X86_IN(ONE) : ANY_SIGNED_BYTE;
}

HOT X86Classes classes_of_register(const McOperand *operand) {
  if (UNLIKELY(operand->reg >= X86_REGISTER_LIMIT)) return 0;
  return x86_classes_by_number[operand->reg] & x86_classes_by_size[operand->size];
}

HOT X86Classes classes_of_memory(const McOperand *operand) {
  return x86_classes_by_access[operand->size] | X86_IN(MEMORY);
}

HOT X86Classes classes_of(const McInst *inst, const McOperand *operand) {
  if (operand->kind == MC_REGISTER) return classes_of_register(operand);
  if (operand->kind == MC_MEMORY) {
    X86Classes classes = classes_of_memory(operand);
    if (!inst->scale) return operand->reg == MC_NO_REGISTER ? classes | X86_IN(ABSOLUTE) : classes;
    if (LIKELY(inst->index < X86_XMM0 || inst->index >= MC_FIRST_VIRTUAL)) return classes;
    return inst->prefixes & X86_PREFIX_YMM_INDEX ? X86_IN(YMM_INDEXED) : X86_IN(XMM_INDEXED);
  }
  return operand->kind == MC_TARGET ? X86_IN(TARGET) : classes_of_value(&inst->immediate);
}

// For the rare instructions with more than two operands, or two immediates.
X86Classes x86_classes_of_later_operand(const McInst *inst, unsigned i);

HOT X86Signature signature_of(const McInst *inst, X86Mode mode) {
  X86Signature signature = {{X86_IN(NONE), X86_IN(NONE), X86_IN(NONE), X86_IN(NONE)}, mode};
  if (inst->operand_count > 0) signature.of[0] = classes_of(inst, &inst->operands[0]);
  if (inst->operand_count > 1) signature.of[1] = classes_of(inst, &inst->operands[1]);
  if (UNLIKELY(inst->operand_count > 2 || inst->opcode == X86_ENTER)) {
    signature.of[1] = x86_classes_of_later_operand(inst, 1);
    signature.of[2] = x86_classes_of_later_operand(inst, 2);
    signature.of[3] = x86_classes_of_later_operand(inst, 3);
  }
  return signature;
}

// Unless it `heeds_mode`, the row may be one of the other mode's.
HOT const X86Row *first_fitting_row(X86Mnemonic mnemonic, const X86Signature *signature,
                                    bool heeds_mode) {
  const X86Row *end = x86_end_row(mnemonic);
  for (const X86Row *row = x86_first_row(mnemonic); row != end; row++) {
    if (heeds_mode ? x86_row_fits(row, signature) : x86_operands_fit(row, signature)) return row;
  }
  return NULL;
}

#endif
