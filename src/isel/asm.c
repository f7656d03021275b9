#include "isel/asm.h"

void refuse_asm(const AsmStatement *statement, const char *message) {
  Selector *selector = statement->selector;
  diag_error(selector->diag, ir_source_loc(selector->ir, selector->loc), "%s", message);
}

static bool takes_two_registers(const Selector *selector, MachineType type) {
  return type == selector->ir->options->target->pointer_type + 1;
}

// The operand's type as seen by the registers that it may be in.
static MachineType register_type(const Selector *selector, const IrAsmOperand *operand) {
  if (operand->registers & selector->function->machine->registers[bank_of(operand->type)])
    return operand->type;
  if (mt_size(operand->type) > sizeof(double)) return MT_VOID;
  if (!mt_is_integer(operand->type)) return mt_integer(mt_size(operand->type));
  return operand->type == MT_I64 ? MT_F64 : MT_F32;
}

// The allocator knows "any register" and "this one", so a narrower choice is made here.
unsigned choose_asm_register(AsmStatement *statement, const IrAsmOperand *operand,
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
    refuse_asm(statement, "'asm' operand has impossible constraints");
    return MC_NO_REGISTER;
  }
  statement->reserved |= register_bit(lowest_bit(allowed));
  return lowest_bit(allowed);
}

static void add_hidden(AsmStatement *statement, unsigned number, McOperand operand) {
  statement->places[number].operand = (int8_t)statement->hidden_count;
  statement->hidden[statement->hidden_count++] = operand;
}

IrValue initial_asm_value(const AsmStatement *statement, unsigned output) {
  for (unsigned i = 0; i < statement->source->operand_count; i++) {
    const IrAsmOperand *operand = &statement->source->operands[i];
    if (i == output ? operand->is_input : operand->tied_to == (int)output)
      return statement->values[i];
  }
  return 0;
}

static void place_in_register(AsmStatement *statement, unsigned number) {
  Selector *selector = statement->selector;
  const IrAsmOperand *operand = &statement->source->operands[number];
  MachineType type = register_type(selector, operand);
  if (type == MT_VOID || type == MT_F80) {
    refuse_asm(statement, "'asm' operand does not fit the registers of its constraint");
    return;
  }
  if (takes_two_registers(selector, type)) {
    selector->rules->place_asm_pair(statement, number);
    return;
  }
  IrValue input = initial_asm_value(statement, number);
  McRegister reg;
  if (input) {
    if (inst_of(selector, input)->op == IR_PAIR)
      input = inst_of(selector, input)->a; // its low half
    reg = (operand->is_output ? scratch_register : value_register)(selector, input);
    if (bank_of(inst_of(selector, input)->type) != bank_of(type))
      reg = selector->rules->change_bank(selector, reg, type);
    widen_register(selector, reg, type);
  } else {
    reg = new_register(selector, type);
  }
  add_hidden(statement, number,
             mc_fixed(reg, mt_size(type), asm_role(operand, input),
                      choose_asm_register(statement, operand, type)));
}

// Operands with one base share its register.
static void place_in_memory(AsmStatement *statement, unsigned number) {
  McAsmOperand *place = &statement->places[number];
  statement->selector->rules->asm_address(statement->selector, statement->values[number], place);
  if (!mc_is_virtual(place->fixed.reg)) return;
  for (unsigned i = 0; i < statement->hidden_count; i++)
    if (statement->hidden[i].kind == MC_MEMORY && statement->hidden[i].reg == place->fixed.reg)
      place->operand = (int8_t)i;
  if (place->operand < 0) add_hidden(statement, number, place->fixed);
}

static void place_immediate(AsmStatement *statement, unsigned number) {
  const IrInst *inst = inst_of(statement->selector, statement->values[number]);
  McAsmOperand *place = &statement->places[number];
  place->fixed.kind = MC_IMMEDIATE;
  if (inst->op == IR_GLOBAL)
    place->value = global_value(inst, 0, inst->bits);
  else if (ir_is_integer(inst))
    place->value.addend = inst->bits;
  else
    refuse_asm(statement, "impossible constraint in 'asm': the operand is not a constant");
}

static bool is_stack_register(const McFunction *function, RegisterSet registers) {
  const McMachine *machine = function->machine;
  return !(registers & function->allocatable) &&
         (registers == register_bit(machine->stack_pointer) ||
          registers == register_bit(machine->frame_pointer));
}

void begin_asm(AsmStatement *statement, Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  const IrAsm *source = selector->ir->asms.items[inst->a];
  *statement = (AsmStatement){
      .selector = selector,
      .value = value,
      .source = source,
      .values = selector->ir->lists.items + inst->b,
      .places = ARENA_ARRAY(selector->ir->arena, McAsmOperand, source->operand_count),
      .reserved = source->clobbers,
      .is_goto = inst->op == IR_ASM_GOTO};
  for (unsigned i = 0; i < source->operand_count; i++) {
    const IrAsmOperand *operand = &source->operands[i];
    int needed = 1 + takes_two_registers(selector, operand->type);
    if (operand->kind == ASM_REGISTER && __builtin_popcountll(operand->registers) <= needed)
      statement->reserved |= operand->registers;
  }
  for (unsigned i = 0; i < source->operand_count; i++) {
    const IrAsmOperand *operand = &source->operands[i];
    statement->places[i] =
        (McAsmOperand){-1, mc_register(MC_NO_REGISTER, mt_size(operand->type), 0), {0}};
    if (operand->kind == ASM_MEMORY) place_in_memory(statement, i);
    if (operand->kind == ASM_IMMEDIATE) place_immediate(statement, i);
    if (operand->kind != ASM_REGISTER || operand->tied_to >= 0 || is_on_x87(selector, operand))
      continue;
    if (is_stack_register(selector->function, operand->registers) &&
        !takes_two_registers(selector, operand->type))
      statement->places[i].fixed.reg = lowest_bit(operand->registers);
    else
      place_in_register(statement, i);
  }
}

static bool has_enough_registers(const McFunction *function, const McInst *inst, McBank bank) {
  RegisterSet spare = function->machine->registers[bank] & function->allocatable;
  int inputs = 0;
  int outputs = 0;
  for (unsigned i = 0; i < inst->hidden_count; i++) {
    McOperand operand = inst->operands[i];
    if (operand.fixed != MC_NO_REGISTER) {
      spare &= ~register_bit(operand.fixed);
    } else if (mc_virtual(function, operand.reg)->bank == bank) {
      spare &= mc_registers_for(function, operand.reg);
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

static McInst *emit_statement(AsmStatement *statement) {
  Selector *selector = statement->selector;
  McFunction *function = selector->function;
  RegisterSet clobbers = statement->source->clobbers;
  if (function->frame_register == function->machine->frame_pointer &&
      clobbers & register_bit(function->frame_register))
    refuse_asm(statement, "'asm' cannot clobber the frame pointer here: it is in use");
  clobbers &= function->allocatable;
  McInst *inst = append_new(selector, MC_ASM, 0, statement->hidden_count + bit_count(clobbers));
  inst->immediate.addend = function->asms.count;
  for (unsigned i = 0; i < statement->hidden_count; i++) mc_add_hidden(inst, statement->hidden[i]);
  for (; clobbers; clobbers &= clobbers - 1)
    mc_add_hidden(inst, mc_fixed(MC_NO_REGISTER, 0, MC_DEF | MC_EARLY, lowest_bit(clobbers)));
  if (has_clashing_registers(inst))
    refuse_asm(statement, "'asm' operands or clobbers ask for the same register");
  else if (!has_enough_registers(function, inst, MC_GENERAL) ||
           !has_enough_registers(function, inst, MC_VECTOR))
    refuse_asm(statement, "'asm' operand has impossible constraints: there are too few registers");
  selector->values[statement->value].note = function->asms.count;
  VECTOR_PUSH_IN(function->arena, &function->asms,
                 (McAsm){statement->source, statement->places, inst});
  return inst;
}

// Returns an operand with no role if the output has no such half in a register.
static McOperand output_operand(const Selector *selector, const McAsm *statement, uint32_t number,
                                unsigned half) {
  int8_t position = statement->operands[number].operand;
  MachineType type = register_type(selector, &statement->source->operands[number]);
  if (position < 0 || (half && !takes_two_registers(selector, type)))
    return mc_register(MC_NO_REGISTER, 0, 0);
  return statement->inst->operands[position + half];
}

// With a `mark`, the registers arrive there.
static void take_output(Selector *selector, IrValue result, const McAsm *statement, McInst *mark) {
  const IrInst *inst = inst_of(selector, result);
  const IrAsmOperand *operand = &statement->source->operands[inst->b];
  MachineType type = register_type(selector, operand);
  McRegister halves[2];
  for (unsigned half = 0; half < 2; half++) {
    McOperand output = output_operand(selector, statement, inst->b, half);
    MachineType part = type - takes_two_registers(selector, type);
    halves[half] =
        mark && output.role ? fixed_result(selector, mark, part, output.fixed) : output.reg;
  }
  McRegister reg = halves[0];
  if (operand->kind == ASM_FLAG)
    reg = selector->rules->asm_flag(selector, operand->flag, MAX(inst->type, MT_I32));
  else if (!mc_is_virtual(reg))
    reg = read_stack_register(selector, statement->operands[inst->b].fixed.reg);
  else if (mc_is_virtual(halves[1]))
    reg = selector->rules->keep_asm_pair(selector, result, reg, halves[1]);
  else if (mc_virtual(selector->function, reg)->bank != bank_of(inst->type))
    reg = selector->rules->change_bank(selector, reg, inst->type);
  bind_register(selector, result, reg);
}

void finish_asm(AsmStatement *statement) {
  Selector *selector = statement->selector;
  McInst *emitted = emit_statement(statement);
  if (statement->is_goto) {
    emitted->traits |= MC_BRANCH;
    target_all_successors(selector);
    emit_jump(selector, selector->block->targets.items[0]);
    return;
  }
  const McAsm *record = &VECTOR_LAST(&selector->function->asms);
  const IrInst *inst = inst_of(selector, statement->value);
  for (IrValue value = inst->next; (inst = inst_of(selector, value))->op == IR_RESULT;
       value = inst->next)
    if (!is_on_x87(selector, &statement->source->operands[inst->b]))
      take_output(selector, value, record, NULL);
}

// Nothing can follow an asm goto in its own block, so its outputs cross over in fixed registers.
void land_asm_outputs(Selector *selector, IrValue first_result) {
  IrValue jump = inst_of(selector, first_result)->a;
  const McAsm *statement = &selector->function->asms.items[selector->values[jump].note];
  McInst *mark = append_new(selector, MC_MARK, 0, 2 * statement->source->operand_count);
  for (IrValue value = first_result; inst_of(selector, value)->op == IR_RESULT;
       value = inst_of(selector, value)->next)
    take_output(selector, value, statement, mark);
}
