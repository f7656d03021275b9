// What x86 adds to inline assembly: pairs of registers, the x87's stack and the names of the flags.
#include "isel/asm.h"

#include <stdio.h>

#include "isel/x86/rules.h"

enum { X87_DEPTH = 8 };

static RegisterSet accumulator_pair(void) { return register_bit(X86_RAX) | register_bit(X86_RDX); }

// "A" is eax and edx. After a register that is named for a double word comes the next in gcc's
// order.
static void choose_pair(AsmStatement *statement, const IrAsmOperand *operand, unsigned fixed[2]) {
  static const uint8_t following[] = {
      [X86_RAX] = X86_RDX, [X86_RDX] = X86_RCX, [X86_RCX] = X86_RBX,
      [X86_RBX] = X86_RSI, [X86_RSI] = X86_RDI, [X86_RDI] = X86_RBP};
  IrAsmOperand halves[] = {*operand, *operand};
  if (is_power_of_two(operand->registers) || operand->registers == accumulator_pair()) {
    halves[0].registers = register_bit(lowest_bit(operand->registers));
    halves[1].registers = register_bit(following[lowest_bit(operand->registers)]);
  }
  for (unsigned half = 0; half < 2; half++)
    fixed[half] = choose_asm_register(statement, &halves[half], MT_I32);
}

// The text names only the low half. The high one is the next hidden operand.
void place_asm_pair(AsmStatement *statement, unsigned number) {
  Selector *selector = statement->selector;
  const IrAsmOperand *operand = &statement->source->operands[number];
  IrValue initial = initial_asm_value(statement, number);
  Pair inputs = {0};
  if (initial && is_pair(selector, inst_of(selector, initial)->type))
    inputs = pair_registers(selector, initial, operand->is_output);
  else if (initial)
    inputs.low = (operand->is_output ? scratch_register : value_register)(selector, initial);
  unsigned fixed[2];
  choose_pair(statement, operand, fixed);
  statement->places[number].operand = (int8_t)statement->hidden_count;
  for (unsigned half = 0; half < 2; half++) {
    McRegister input = half ? inputs.high : inputs.low;
    McRegister reg = input ? input : new_register(selector, MT_I32);
    statement->hidden[statement->hidden_count++] =
        mc_fixed(reg, 4, asm_role(operand, input), fixed[half]);
  }
}

McRegister keep_asm_pair(Selector *selector, IrValue value, McRegister low, McRegister high) {
  return keep_pair(selector, value, (Pair){low, high});
}

void asm_address(Selector *selector, IrValue value, McAsmOperand *place) {
  const Address *address = select_address(selector, value);
  if (address->scale || address->segment)
    address = new_address(selector, linear_address(selector, address), 0);
  place->fixed = memory(address, place->fixed.size).operand;
  place->value = address->displacement;
}

// The x87 inputs go on its stack: those that name a depth there, and the others below them.
// Returns how many the statement leaves behind.
static unsigned push_x87_inputs(AsmStatement *statement) {
  const IrAsm *source = statement->source;
  Operand stack[ASM_MOST_OPERANDS];
  unsigned depth = 0;
  unsigned left = 0;
  for (unsigned level = 0; level <= X87_DEPTH; level++) {
    for (unsigned i = 0; i < source->operand_count; i++) {
      const IrAsmOperand *operand = &source->operands[i];
      if (!is_on_x87(statement->selector, operand)) continue;
      bool is_exact = is_power_of_two(operand->registers);
      if (level != (is_exact ? lowest_bit(operand->registers) - X86_ST0 : X87_DEPTH)) continue;
      IrValue input = initial_asm_value(statement, i);
      unsigned reg = X86_ST0 + (is_exact ? level : depth);
      statement->places[i].fixed.reg = reg;
      if (!input) continue;
      stack[depth++] = x87_operand(statement->selector, input);
      left += !operand->is_output && !(source->clobbers & register_bit(reg));
    }
  }
  while (depth) emit1(statement->selector, X86_FLD, stack[--depth]);
  return left;
}

McRegister asm_flag(Selector *selector, unsigned condition, MachineType type) {
  return emit_set(selector, (Condition){condition, false}, type);
}

static void pop_x87_outputs(const AsmStatement *statement) {
  Selector *selector = statement->selector;
  IrValue results[ASM_MOST_OPERANDS] = {0};
  const IrInst *inst = inst_of(selector, statement->value);
  for (IrValue value = inst->next; (inst = inst_of(selector, value))->op == IR_RESULT;
       value = inst->next)
    results[inst->b] = value;
  for (unsigned level = 0; level < X87_DEPTH; level++) {
    for (unsigned i = 0; i < statement->source->operand_count; i++) {
      if (!statement->source->operands[i].is_output ||
          statement->places[i].fixed.reg != X86_ST0 + level)
        continue;
      if (results[i])
        x87_pop_as(selector, results[i]);
      else
        x87_drop(selector);
    }
  }
}

void select_asm(Selector *selector, IrValue value) {
  uint32_t errors = selector->diag->error_count;
  AsmStatement statement;
  begin_asm(&statement, selector, value);
  unsigned x87_left = push_x87_inputs(&statement);
  finish_asm(&statement);
  if (statement.is_goto) {
    if (x87_left && errors == selector->diag->error_count)
      refuse_asm(&statement, "'asm goto' with x87 operands is not supported");
    return;
  }
  pop_x87_outputs(&statement);
  while (x87_left--) x87_drop(selector);
}
