// Why an instruction fits no row: which operand is at fault, and what could stand there.
//
// The rows that come closest have the fewest operands that do not fit. Of those operands, the one
// written last gets the blame, since the others were fine when the reader got to them.
#include "asm/x86/syntax.h"

// What the closest rows want, by operand.
typedef struct {
  unsigned fewest_misfits;
  X86Classes wanted[X86_MOST_OPERANDS];
  unsigned counts; // the operand counts of all rows, as bits
} Survey;

static unsigned operand_count(const X86Row *row) {
  unsigned count = 0;
  while (count < X86_MOST_OPERANDS && row->operands[count] != X86_CLASS_NONE) count++;
  return count;
}

static void survey_reading(Survey *survey, const McInst *inst, X86Reading reading, X86Mode mode) {
  X86Signature signature = x86_signature(inst, mode);
  for (const X86Row *row = x86_first_row(inst->opcode); row < x86_end_row(inst->opcode); row++) {
    if (!x86_row_suits(row, reading) || !x86_mode_has_row(mode, row)) continue;
    unsigned count = operand_count(row);
    survey->counts |= 1U << (count - (reading.immediate != 0));
    if (count != inst->operand_count) continue;
    unsigned misfits = 0;
    for (unsigned i = 0; i < count; i++) misfits += !x86_operand_fits(row, &signature, i);
    if (misfits > survey->fewest_misfits) continue;
    if (misfits < survey->fewest_misfits) *survey = (Survey){misfits, {0}, survey->counts};
    for (unsigned i = 0; i < count; i++) {
      if (!x86_operand_fits(row, &signature, i))
        survey->wanted[i] |= (X86Classes)1 << row->operands[i];
    }
  }
}

static void start_item(Buffer *out, bool is_first, bool is_last) {
  if (!is_first) buffer_string(out, is_last ? ", or " : ", ");
}

static _Noreturn void explain_count(Assembler *as, const X86Statement *statement, unsigned counts) {
  Buffer *out = &as->scratch;
  for (unsigned rest = counts; rest; rest &= rest - 1) {
    if (rest != counts) buffer_string(out, is_power_of_two(rest) ? " or " : ", ");
    buffer_unsigned(out, lowest_bit(rest));
  }
  asm_fail(as, statement->name.bytes, "'%.*s' takes %s operand%s, not %u",
           TEXT_ARGS(statement->name), buffer_terminated(out), counts == 1U << 1 ? "" : "s",
           statement->inst.operand_count);
}

// Leaves out each class that another one covers.
static X86Classes broadest(X86Classes classes) {
  static const X86Classes covers[X86_CLASS_COUNT] = {
      [X86_CLASS_R8] = X86_IN(AL),
      [X86_CLASS_R16] = X86_IN(AX),
      [X86_CLASS_R32] = X86_IN(EAX),
      [X86_CLASS_R64] = X86_IN(RAX),
      [X86_CLASS_RM8] = X86_IN(R8) | X86_IN(AL) | X86_IN(M8),
      [X86_CLASS_RM16] = X86_IN(R16) | X86_IN(AX) | X86_IN(M16),
      [X86_CLASS_RM32] = X86_IN(R32) | X86_IN(EAX) | X86_IN(M32),
      [X86_CLASS_RM64] = X86_IN(R64) | X86_IN(RAX) | X86_IN(M64),
      [X86_CLASS_I8] = X86_IN(ONE),
      [X86_CLASS_I16] = X86_IN(S8_OF_16),
      [X86_CLASS_I32] = X86_IN(S8_OF_32),
      [X86_CLASS_S32] = X86_IN(S8),
      [X86_CLASS_I64] = X86_IN(S32)};
  const X86Classes exotic = 2 * X86_IN(DR) - X86_IN(SEGMENT); // those two, and all between
  X86Classes kept = classes & ~exotic ? classes & ~exotic : classes;
  for (X86Classes rest = classes; rest; rest &= rest - 1) kept &= ~covers[lowest_bit(rest)];
  return kept;
}

static void describe_operand(Buffer *out, const McInst *inst, McOperand operand, AsmSyntax syntax) {
  if (operand.kind == MC_REGISTER) {
    x86_print_register(out, operand.reg, operand.size, syntax);
    if (operand.reg < X86_XMM0) buffer_format(out, ", which has %u bits", 8 * operand.size);
  } else if (operand.kind == MC_MEMORY) {
    if (operand.size) buffer_format(out, "%u-bit ", 8 * operand.size);
    buffer_string(out, "memory");
  } else if (operand.kind == MC_TARGET || inst->immediate.referent != MC_NUMBER) {
    buffer_string(out, "an address");
  } else {
    buffer_string(out, "a number");
  }
}

static _Noreturn void explain_operand(Assembler *as, const X86Statement *statement,
                                      unsigned position, X86Classes wanted) {
  Buffer *out = &as->scratch;
  X86Classes classes = broadest(wanted);
  X86Classes numbers = classes & -X86_IN(ONE);
  bool is_too_large = numbers && statement->operands[position].kind == MC_IMMEDIATE;
  if (is_too_large) classes = numbers;
  for (X86Classes rest = classes; rest; rest &= rest - 1) {
    start_item(out, rest == classes, is_power_of_two(rest));
    buffer_string(out, x86_class_name((X86Class)lowest_bit(rest)));
  }
  buffer_string(out, is_too_large ? " here, and this one does not fit" : " here, not ");
  if (!is_too_large)
    describe_operand(out, &statement->inst, statement->operands[position], as->syntax);
  asm_fail(as, statement->starts[position], "'%.*s' takes %s", TEXT_ARGS(statement->name),
           buffer_terminated(out));
}

// Learners reach for the instruction pointer as for any other register.
static void explain_instruction_pointer(Assembler *as, const X86Statement *statement,
                                        X86Mnemonic mnemonic) {
  for (unsigned i = 0; i < statement->inst.operand_count; i++) {
    McOperand operand = statement->operands[i];
    if (operand.kind != MC_REGISTER || operand.reg != X86_RIP) continue;
    const char *advice = mnemonic == X86_POP    ? "'ret' pops into it"
                         : mnemonic == X86_PUSH ? "'call' pushes it"
                         : i == 0               ? "'jmp' changes it"
                         : x86_mode(as) == X86_MODE_32
                             ? "'call' and then 'pop' reads it"
                             : "'lea' with an address relative to rip reads it";
    asm_fail(as, statement->starts[i], "the instruction pointer cannot be an operand; %s", advice);
  }
}

// Textbooks often show 32-bit code.
static void explain_narrow_stack(Assembler *as, const X86Statement *statement,
                                 X86Mnemonic mnemonic) {
  McOperand operand = statement->operands[0];
  if ((mnemonic != X86_PUSH && mnemonic != X86_POP) || statement->inst.operand_count != 1 ||
      x86_mode(as) == X86_MODE_32)
    return;
  bool is_register = operand.kind == MC_REGISTER && operand.reg < X86_XMM0;
  bool has_suffix = (statement->name.bytes[statement->name.length - 1] | ' ') == 'l';
  if (!has_suffix && !(is_register && operand.size == sizeof(int32_t))) return;
  Buffer *out = &as->scratch;
  buffer_format(out, "%s%s", mnemonic == X86_PUSH ? "push" : "pop", has_suffix ? "q" : "");
  if (is_register) {
    buffer_byte(out, ' ');
    x86_print_register(out, operand.reg, sizeof(int64_t), as->syntax);
  }
  asm_fail(as, statement->name.bytes, "x86-64 cannot push or pop 32 bits; write '%s'",
           buffer_terminated(out));
}

void x86_explain_mismatch(Assembler *as, X86Statement *statement, const X86Name *name) {
  as->scratch.length = 0;
  X86Mnemonic first = name->readings[0].mnemonic;
  explain_instruction_pointer(as, statement, first);
  explain_narrow_stack(as, statement, first);

  bool may_extend = name->readings[0].source_size && statement->operands[0].kind == MC_REGISTER;
  if (statement->is_string && statement->inst.operand_count && !may_extend)
    asm_fail(as, statement->name.bytes,
             "'%.*s' has fixed operands (rsi, rdi, rax), so leave them out",
             TEXT_ARGS(statement->name));

  Survey survey = {.fewest_misfits = X86_MOST_OPERANDS};
  for (unsigned i = 0; i < name->count; i++) {
    McInst inst = x86_apply_reading(as, statement, name->readings[i]);
    survey_reading(&survey, &inst, name->readings[i], x86_mode(as));
  }
  if (!survey.counts)
    asm_fail(as, statement->name.bytes, "'%.*s' exists only in %d-bit code",
             TEXT_ARGS(statement->name), x86_mode(as) == X86_MODE_32 ? 64 : 32);
  unsigned count = statement->inst.operand_count;
  for (unsigned i = 0; i < count; i++) {
    unsigned position = as->syntax == SYNTAX_ATT ? i : count - 1 - i;
    if (survey.wanted[position]) explain_operand(as, statement, position, survey.wanted[position]);
  }
  explain_count(as, statement, survey.counts);
}
