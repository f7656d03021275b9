// The rule for inline assembly. To the allocator a statement is one instruction with hidden
// operands; its text is filled in when the function is emitted.
#include <stdio.h>

#include "isel/x86/rules.h"
#include "target/inline_asm.h"

enum { X87_DEPTH = 8 };

typedef struct {
  Selector *selector;
  const IrAsm *source;
  const IrValue *values;
  McAsmOperand *places;
  McOperand hidden[2 * ASM_MOST_OPERANDS];
  unsigned hidden_count;
  RegisterSet reserved; // clobbered, or the only choice of some operand
  bool is_goto;
} Statement;

static void refuse(const Statement *statement, const char *message) {
  Selector *selector = statement->selector;
  diag_error(selector->diag, ir_source_loc(selector->ir, selector->loc), "%s", message);
}

static RegisterSet x87_registers(void) { return ((RegisterSet)(1 << X87_DEPTH) - 1) << X86_ST0; }

static RegisterSet accumulator_pair(void) { return register_bit(X86_RAX) | register_bit(X86_RDX); }

static bool is_on_x87(const IrAsmOperand *operand) {
  return operand->kind == ASM_REGISTER && operand->tied_to < 0 && operand->registers &&
         !(operand->registers & ~x87_registers());
}

// The operand's type as seen by the registers that it may be in.
static MachineType register_type(const IrAsmOperand *operand) {
  if (operand->registers & x86_machine.registers[bank_of(operand->type)]) return operand->type;
  if (mt_size(operand->type) > 8) return MT_VOID;
  if (!mt_is_integer(operand->type)) return mt_integer(mt_size(operand->type));
  return operand->type == MT_I64 ? MT_F64 : MT_F32;
}

// The allocator knows "any register" and "this one", so a narrower choice is made here.
static unsigned choose_register(Statement *statement, const IrAsmOperand *operand,
                                MachineType type) {
  const McFunction *function = statement->selector->function;
  RegisterSet usable = function->machine->registers[bank_of(type)] & function->allocatable;
  RegisterSet allowed = operand->registers & usable;
  if (type == MT_I8 && allowed & function->machine->byte_registers)
    allowed &= function->machine->byte_registers;
  bool must_be_known = statement->is_goto && operand->is_output;
  if (allowed == usable && !must_be_known) return MC_NO_REGISTER;
  if (!is_power_of_two(allowed)) allowed &= ~statement->reserved;
  if (!allowed) {
    refuse(statement, "'asm' operand has impossible constraints");
    return MC_NO_REGISTER;
  }
  statement->reserved |= register_bit(lowest_bit(allowed));
  return lowest_bit(allowed);
}

static void add_hidden(Statement *statement, unsigned number, McOperand operand) {
  statement->places[number].operand = (int8_t)statement->hidden_count;
  statement->hidden[statement->hidden_count++] = operand;
}

// The input that an output starts from: its own, or one that is tied to it.
static IrValue initial_value(const Statement *statement, unsigned output) {
  for (unsigned i = 0; i < statement->source->operand_count; i++) {
    const IrAsmOperand *operand = &statement->source->operands[i];
    if (i == output ? operand->is_input : operand->tied_to == (int)output)
      return statement->values[i];
  }
  return 0;
}

static unsigned role_of(const IrAsmOperand *operand, bool has_input) {
  return (has_input ? MC_USE : 0) | (operand->is_output ? MC_DEF : 0) |
         (operand->is_early ? MC_EARLY : 0);
}

// Only a double word has a high half, even if it is tied to one.
static Pair input_registers(Selector *selector, IrValue input, MachineType type, bool will_change) {
  MachineType own = inst_of(selector, input)->type;
  if (is_pair(selector, own)) return pair_registers(selector, input, will_change);
  McRegister reg = (will_change ? scratch_register : value_register)(selector, input);
  return (Pair){bank_of(own) == bank_of(type) ? reg : move_between_banks(selector, reg, type), 0};
}

// "A" is eax and edx. After a register that is named for a double word comes the next in gcc's
// order.
static void choose_pair(Statement *statement, const IrAsmOperand *operand, unsigned fixed[2]) {
  static const uint8_t following[] = {
      [X86_RAX] = X86_RDX, [X86_RDX] = X86_RCX, [X86_RCX] = X86_RBX,
      [X86_RBX] = X86_RSI, [X86_RSI] = X86_RDI, [X86_RDI] = X86_RBP};
  IrAsmOperand halves[] = {*operand, *operand};
  if (is_power_of_two(operand->registers) || operand->registers == accumulator_pair()) {
    halves[0].registers = register_bit(lowest_bit(operand->registers));
    halves[1].registers = register_bit(following[lowest_bit(operand->registers)]);
  }
  for (unsigned half = 0; half < 2; half++)
    fixed[half] = choose_register(statement, &halves[half], MT_I32);
}

// The text names only the low half. The high one is the next hidden operand.
static void place_in_pair(Statement *statement, unsigned number, Pair inputs) {
  const IrAsmOperand *operand = &statement->source->operands[number];
  unsigned fixed[2];
  choose_pair(statement, operand, fixed);
  statement->places[number].operand = (int8_t)statement->hidden_count;
  for (unsigned half = 0; half < 2; half++) {
    McRegister input = half ? inputs.high : inputs.low;
    McRegister reg = input ? input : new_register(statement->selector, MT_I32);
    statement->hidden[statement->hidden_count++] =
        mc_fixed(reg, 4, role_of(operand, input), fixed[half]);
  }
}

static void place_in_register(Statement *statement, unsigned number) {
  Selector *selector = statement->selector;
  const IrAsmOperand *operand = &statement->source->operands[number];
  MachineType type = register_type(operand);
  if (type == MT_VOID || type == MT_F80) {
    refuse(statement, "'asm' operand does not fit the registers of its constraint");
    return;
  }
  IrValue input = initial_value(statement, number);
  Pair inputs = input ? input_registers(selector, input, type, operand->is_output) : (Pair){0};
  if (is_pair(selector, type)) {
    place_in_pair(statement, number, inputs);
    return;
  }
  McRegister reg = input ? inputs.low : new_register(selector, type);
  McVirtual *virtual = mc_virtual(selector->function, reg);
  virtual->size = (uint8_t)MAX(virtual->size, mt_size(type));
  add_hidden(statement, number,
             mc_fixed(reg, mt_size(type), role_of(operand, input),
                      choose_register(statement, operand, type)));
}

static void place_in_memory(Statement *statement, unsigned number) {
  Selector *selector = statement->selector;
  const Address *address = select_address(selector, statement->values[number]);
  if (address->scale || address->segment)
    address = new_address(selector, linear_address(selector, address), 0);
  McAsmOperand *place = &statement->places[number];
  place->fixed = memory(address, place->fixed.size).operand;
  place->value = address->displacement;
  if (mc_is_virtual(address->base)) add_hidden(statement, number, place->fixed);
}

static void place_immediate(Statement *statement, unsigned number) {
  const IrInst *inst = inst_of(statement->selector, statement->values[number]);
  McAsmOperand *place = &statement->places[number];
  place->fixed.kind = MC_IMMEDIATE;
  if (inst->op == IR_GLOBAL)
    place->value = global_value(inst, OBJ_PLAIN, inst->bits);
  else if (ir_is_integer(inst))
    place->value.addend = inst->bits;
  else
    refuse(statement, "impossible constraint in 'asm': the operand is not a constant");
}

static void place_operands(Statement *statement) {
  const IrAsm *source = statement->source;
  for (unsigned i = 0; i < source->operand_count; i++) {
    const IrAsmOperand *operand = &source->operands[i];
    bool takes_both = operand->registers == accumulator_pair() &&
                      mt_size(operand->type) > word_size(statement->selector);
    if (operand->kind == ASM_REGISTER && (is_power_of_two(operand->registers) || takes_both))
      statement->reserved |= operand->registers;
  }
  for (unsigned i = 0; i < source->operand_count; i++) {
    const IrAsmOperand *operand = &source->operands[i];
    statement->places[i] =
        (McAsmOperand){-1, mc_register(MC_NO_REGISTER, mt_size(operand->type), 0), {0}};
    if (operand->kind == ASM_MEMORY) place_in_memory(statement, i);
    if (operand->kind == ASM_IMMEDIATE) place_immediate(statement, i);
    if (operand->kind != ASM_REGISTER || operand->tied_to >= 0 || is_on_x87(operand)) continue;
    bool is_stack =
        operand->registers == register_bit(X86_RSP) ||
        operand->registers == register_bit(statement->selector->function->frame_register);
    if (is_stack && !is_pair(statement->selector, operand->type))
      statement->places[i].fixed.reg = lowest_bit(operand->registers);
    else
      place_in_register(statement, i);
  }
}

// The x87 inputs go on its stack: those that name a depth there, and the others below them.
// Returns how many the statement leaves behind.
static unsigned push_x87_inputs(Statement *statement) {
  const IrAsm *source = statement->source;
  Operand stack[ASM_MOST_OPERANDS];
  unsigned depth = 0;
  unsigned left = 0;
  for (unsigned level = 0; level <= X87_DEPTH; level++) {
    for (unsigned i = 0; i < source->operand_count; i++) {
      const IrAsmOperand *operand = &source->operands[i];
      if (!is_on_x87(operand)) continue;
      bool is_exact = is_power_of_two(operand->registers);
      if (level != (is_exact ? lowest_bit(operand->registers) - X86_ST0 : X87_DEPTH)) continue;
      IrValue input = initial_value(statement, i);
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

static bool has_enough_registers(const Statement *statement, const McInst *inst, McBank bank) {
  const McFunction *function = statement->selector->function;
  RegisterSet spare = function->machine->registers[bank] & function->allocatable;
  int inputs = 0;
  int outputs = 0;
  for (unsigned i = 0; i < inst->hidden_count; i++) {
    McOperand operand = inst->operands[i];
    if (operand.fixed != MC_NO_REGISTER) {
      spare &= ~register_bit(operand.fixed);
    } else if (mc_virtual(function, operand.reg)->bank == bank) {
      inputs += (operand.role & (MC_USE | MC_EARLY)) != 0;
      outputs += (operand.role & MC_DEF) != 0;
    }
  }
  return MAX(inputs, outputs) <= __builtin_popcountll(spare);
}

static bool has_clashing_registers(const McInst *inst) {
  RegisterSet read = 0;
  RegisterSet written = 0;
  for (unsigned i = 0; i < inst->hidden_count; i++) {
    McOperand operand = inst->operands[i];
    if (operand.fixed == MC_NO_REGISTER) continue;
    RegisterSet bit = register_bit(operand.fixed);
    RegisterSet reads_bit = operand.role & (MC_USE | MC_EARLY) ? bit : 0;
    RegisterSet writes_bit = operand.role & MC_DEF ? bit : 0;
    if (read & reads_bit || written & writes_bit) return true;
    read |= reads_bit;
    written |= writes_bit;
  }
  return false;
}

static McInst *emit_statement(Statement *statement) {
  Selector *selector = statement->selector;
  McFunction *function = selector->function;
  RegisterSet clobbers = statement->source->clobbers;
  if (clobbers & register_bit(X86_RBP) && function->frame_register == X86_RBP)
    refuse(statement, is_32_bit(selector)
                          ? "'asm' cannot clobber ebp here: it is the frame pointer"
                          : "'asm' cannot clobber rbp here: it is the frame pointer");
  clobbers &= function->allocatable;
  McInst *inst =
      emit0(selector, MC_ASM, statement->hidden_count + (unsigned)__builtin_popcountll(clobbers));
  inst->immediate.addend = function->asms.count;
  for (unsigned i = 0; i < statement->hidden_count; i++) mc_add_hidden(inst, statement->hidden[i]);
  for (; clobbers; clobbers &= clobbers - 1)
    mc_add_hidden(inst, mc_fixed(MC_NO_REGISTER, 0, MC_DEF | MC_EARLY, lowest_bit(clobbers)));
  if (has_clashing_registers(inst))
    refuse(statement, "'asm' operands or clobbers ask for the same register");
  else if (!has_enough_registers(statement, inst, MC_GENERAL) ||
           !has_enough_registers(statement, inst, MC_VECTOR))
    refuse(statement, "'asm' operand has impossible constraints: there are too few registers");
  VECTOR_PUSH_IN(function->arena, &function->asms,
                 (McAsm){statement->source, statement->places, inst});
  return inst;
}

// `flag` is a condition's suffix, in any of its spellings.
static X86Condition flag_condition(const char *flag) {
  static const char *const spellings[X86_CC_COUNT / 2] = {" o ", " b c nae ", " e z ",   " be na ",
                                                          " s ", " p pe ",    " l nge ", " le ng "};
  static const char *const opposites[X86_CC_COUNT / 2] = {
      " no ", " ae nb nc ", " ne nz ", " a nbe ", " ns ", " np po ", " ge nl ", " g nle "};
  char word[sizeof " nae "];
  snprintf(word, sizeof word, " %s ", flag);
  for (X86Condition condition = 0; condition < X86_CC_COUNT; condition++)
    if (strstr((condition & 1 ? opposites : spellings)[condition / 2], word)) return condition;
  INTERNAL_ERROR("no condition is called '%s'", flag);
}

// `place` has no high half unless the operand is in two general registers.
static void take_output(Selector *selector, IrValue result, const McAsm *statement, Pair place) {
  const IrInst *inst = inst_of(selector, result);
  const IrAsmOperand *operand = &statement->source->operands[inst->b];
  if (operand->kind == ASM_FLAG) {
    Condition condition = {flag_condition(operand->flag), false};
    place.low = emit_set(selector, condition, MAX(inst->type, MT_I32));
  } else if (!mc_is_virtual(place.low)) {
    unsigned stack = statement->operands[inst->b].fixed.reg;
    place.low =
        emit_to_new(selector, X86_MOV, word_type(selector), reads(stack, word_size(selector)));
  } else if (mc_virtual(selector->function, place.low)->bank != bank_of(inst->type)) {
    place.low = move_between_banks(selector, place.low, inst->type);
  }
  bind_register(selector, result, place.high ? keep_pair(selector, result, place) : place.low);
}

// Returns an operand with no role if the output has no such half in a register.
static McOperand output_operand(const Selector *selector, const McAsm *statement, uint32_t number,
                                unsigned half) {
  int8_t position = statement->operands[number].operand;
  if (position < 0 ||
      (half && !is_pair(selector, register_type(&statement->source->operands[number]))))
    return mc_register(half ? 0 : MC_NO_REGISTER, 0, 0);
  return statement->inst->operands[position + half];
}

static void take_outputs(Selector *selector, IrValue value, const McAsm *statement) {
  IrValue results[ASM_MOST_OPERANDS] = {0};
  const IrAsm *source = statement->source;
  const IrInst *inst = inst_of(selector, value);
  for (value = inst->next; (inst = inst_of(selector, value))->op == IR_RESULT; value = inst->next) {
    results[inst->b] = value;
    if (!is_on_x87(&source->operands[inst->b]))
      take_output(selector, value, statement,
                  (Pair){output_operand(selector, statement, inst->b, 0).reg,
                         output_operand(selector, statement, inst->b, 1).reg});
  }
  for (unsigned level = 0; level < X87_DEPTH; level++) {
    for (unsigned i = 0; i < source->operand_count; i++) {
      if (!source->operands[i].is_output || statement->operands[i].fixed.reg != X86_ST0 + level)
        continue;
      if (results[i])
        x87_pop_as(selector, results[i]);
      else
        x87_drop(selector);
    }
  }
}

void select_asm(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  const IrAsm *source = selector->ir->asms.items[inst->a];
  uint32_t errors = selector->diag->error_count;
  Statement statement = {.selector = selector,
                         .source = source,
                         .values = selector->ir->lists.items + inst->b,
                         .places =
                             ARENA_ARRAY(selector->ir->arena, McAsmOperand, source->operand_count),
                         .reserved = source->clobbers,
                         .is_goto = inst->op == IR_ASM_GOTO};
  place_operands(&statement);
  unsigned x87_left = push_x87_inputs(&statement);
  McInst *emitted = emit_statement(&statement);
  selector->values[value].note = selector->function->asms.count - 1;
  if (statement.is_goto) {
    if (x87_left && errors == selector->diag->error_count)
      refuse(&statement, "'asm goto' with x87 operands is not supported");
    emitted->traits |= MC_BRANCH;
    target_all_successors(selector);
    emit_jump(selector, selector->block->targets.items[0]);
    return;
  }
  take_outputs(selector, value, &VECTOR_LAST(&selector->function->asms));
  while (x87_left--) x87_drop(selector);
}

// Nothing can follow an asm goto in its own block, so its outputs cross over in fixed registers.
void land_asm_goto(Selector *selector, IrValue first_result) {
  IrValue jump = inst_of(selector, first_result)->a;
  const McAsm *statement = &selector->function->asms.items[selector->values[jump].note];
  McInst *mark = emit0(selector, MC_MARK, 2 * statement->source->operand_count);
  const IrInst *inst;
  for (IrValue value = first_result; (inst = inst_of(selector, value))->op == IR_RESULT;
       value = inst->next) {
    MachineType type = register_type(&statement->source->operands[inst->b]);
    McRegister halves[2];
    for (unsigned half = 0; half < 2; half++) {
      McOperand output = output_operand(selector, statement, inst->b, half);
      halves[half] =
          output.role
              ? fixed_result(selector, mark, is_pair(selector, type) ? MT_I32 : type, output.fixed)
              : output.reg;
    }
    take_output(selector, value, statement, (Pair){halves[0], halves[1]});
  }
}
