// Rules for a function's entry, its calls and its returns.
#include "isel/aarch64/rules.h"
#include "isel/calls.h"
#include "isel/stack.h"
#include "target/aarch64.h"

// x16, x18 and x30 hold values only where an asm statement names them, and x18 even then not if it
// has to stand in for x16 as the spare register.
static void withhold_registers(Selector *selector) {
  RegisterSet withheld = register_bit(A64_X16) | register_bit(A64_X18) | register_bit(A64_LR);
  for (uint32_t i = 0; i < selector->ir->asms.count; i++) {
    const IrAsm *statement = selector->ir->asms.items[i];
    for (uint32_t j = 0; j < statement->operand_count; j++)
      if (is_power_of_two(statement->operands[j].registers))
        withheld &= ~statement->operands[j].registers;
  }
  if (!(withheld & register_bit(A64_X16))) withheld |= register_bit(A64_X18);
  selector->function->allocatable &= ~withheld;
}

// va_arg reads the argument registers that the named parameters left, from the save area.
static void save_variable_arguments(Selector *selector, McInst *entry, const AbiSignature *abi) {
  selector->save_area = mc_new_slot(selector->function, MC_SLOT_TEMPORARY, A64_SAVE_AREA_SIZE, 16);
  Address area = a64_slot_address(selector, selector->save_area, 0);
  for (unsigned i = abi->integer_registers_used; i < A64_INTEGER_ARGUMENTS; i++)
    a64_store(selector, MT_I64, displaced(area, (int64_t)A64_WORD * i),
              fixed_result(selector, entry, MT_I64, A64_X0 + i));
  for (unsigned i = abi->vector_registers_used; i < A64_VECTOR_ARGUMENTS; i++)
    a64_store(selector, MT_F128, displaced(area, A64_SAVED_VECTORS_START + (int64_t)A64_VECTOR * i),
              fixed_result(selector, entry, MT_F128, A64_V0 + i));
}

static McRegister take_parameter(Selector *selector, McInst *entry, AbiPart part) {
  if (part.place == ABI_REGISTER) return fixed_result(selector, entry, part.type, part.reg);
  Address address = a64_slot_address(selector, selector->incoming_slot, part.stack_offset);
  if (part.place == ABI_STACK_COPY) return a64_address_register(selector, address);
  a64_of(selector)->barrier = selector->block->last;
  McRegister reg = a64_load(selector, part.type, address, false);
  selector->block->last->traits = MC_REPEATABLE;
  return reg;
}

void a64_select_entry(Selector *selector) {
  const AbiSignature *abi = &selector->ir->signature.abi;
  withhold_registers(selector);
  if (selector->optimises) a64_survey_globals(selector);
  selector->incoming_slot = mc_new_slot(selector->function, MC_SLOT_INCOMING, 0, 1);
  McInst *entry = append_new(selector, MC_MARK, 0,
                             abi->is_variadic ? MOST_REGISTER_PARTS
                                              : MIN(abi->parameter_count, MOST_REGISTER_PARTS));
  if (selector->ir->signature.attributes & IR_NAKED) return;
  if (abi->is_variadic) save_variable_arguments(selector, entry, abi);
  IrValue value = ir_block(selector->ir, IR_ENTRY_BLOCK)->first;
  for (const IrInst *inst; (inst = inst_of(selector, value))->op == IR_PARAM; value = inst->next)
    if (selector->values[value].uses)
      bind_register(selector, value, take_parameter(selector, entry, abi->parameters[inst->a]));
  if (make_guard_slot(selector)) a64_set_guard(selector);
}

static void pass_on_stack(Selector *selector, IrValue value, AbiPart part) {
  Address place = {.displacement.addend = part.stack_offset, .base = A64_SP};
  if (part.place == ABI_STACK_COPY)
    a64_copy_bytes(selector, place, a64_block_address(selector, value), part.size);
  else
    a64_store_value(selector, place, value);
}

static bool is_called_by_name(const Selector *selector, const IrInst *callee) {
  return callee->op == IR_GLOBAL && !callee->bits &&
         (!selector->ir->options->avoids_plt ||
          selector->ir->globals.items[callee->index].ref.binds_locally);
}

void a64_select_call(Selector *selector, IrValue value) {
  static const uint16_t opcodes[][2] = {{A64_BLR, A64_BL}, {A64_BR, A64_B}};
  Call parts = begin_call(selector, value);
  const AbiSignature *abi = parts.abi;
  for (uint32_t i = 0; abi->stack_size && i < abi->parameter_count; i++)
    if (abi->parameters[i].place != ABI_REGISTER)
      pass_on_stack(selector, parts.arguments[i], abi->parameters[i]);

  // A tail call's target goes in x17: the epilogue leaves it alone, and `bti c` admits it.
  bool jumps = is_last_act(selector, value) && !abi->stack_size;
  const IrInst *callee = inst_of(selector, parts.callee);
  bool is_named = is_called_by_name(selector, callee);
  McOperand target = is_named ? TARGET : source(selector, parts.callee);
  if (jumps && !is_named) target.fixed = A64_X17;

  Arguments arguments;
  pass_in_registers(selector, abi->parameters, parts.arguments, abi->parameter_count, &arguments);
  McInst *call =
      a64_emit(selector, opcodes[jumps][is_named], &target, 1, call_room(&arguments, abi));
  if (is_named) call->immediate = global_value(callee, A64_PLAIN, 0);
  attach_arguments(call, &arguments);
  IrValue results[ABI_MOST_RESULTS];
  finish_call(selector, call, value, jumps, results);
}

void a64_select_return(Selector *selector, const IrInst *inst) {
  if (!begin_return(selector)) return;
  Arguments results;
  pass_results(selector, inst, A64_NOP, &results);
  McInst *leave = append_new(selector, A64_RET, 0, results.count);
  attach_arguments(leave, &results);
  leave->traits |= MC_BRANCH | MC_EXIT;
}
