#include "isel/calls.h"

enum { SMALLEST_PROTECTED_BUFFER = 8 };

static bool is_allocated(const Selector *selector, AbiPart part) {
  const RegisterSet *registers = selector->function->machine->registers;
  return part.place == ABI_REGISTER &&
         (registers[MC_GENERAL] | registers[MC_VECTOR]) & register_bit(part.reg);
}

// Those that take work come first, and simple ones last, so that few registers wait.
void pass_in_registers(Selector *selector, const AbiPart *parts, const IrValue *values,
                       uint32_t count, Arguments *arguments) {
  arguments->count = 0;
  for (unsigned is_simple = 0; is_simple < 2; is_simple++) {
    for (uint32_t i = count; i-- > 0;) {
      if ((selector->values[values[i]].depth <= 1) != is_simple ||
          !is_allocated(selector, parts[i]))
        continue;
      bool is_constant = ir_op_is(inst_of(selector, values[i])->op, IR_FLOATS);
      McRegister reg = (is_constant ? scratch_register : value_register)(selector, values[i]);
      arguments->operands[arguments->count++] =
          mc_fixed(reg, mt_size(parts[i].type), MC_USE, parts[i].reg);
    }
  }
}

void attach_arguments(McInst *inst, const Arguments *arguments) {
  for (unsigned i = 0; i < arguments->count; i++) mc_add_hidden(inst, arguments->operands[i]);
}

void check_complaint(Selector *selector, const IrSignature *signature, IrValue callee) {
  const IrInst *inst = inst_of(selector, callee);
  const Global *global =
      inst->op == IR_GLOBAL ? selector->ir->globals.items[inst->index].ref.global : NULL;
  Text name = global ? global->name : TEXT("a function");
  (signature->complaint_is_error ? diag_error : diag_warning)(
      selector->diag, ir_source_loc(selector->ir, selector->loc),
      "call to '%.*s' declared with attribute %s: %s", TEXT_ARGS(name),
      signature->complaint_is_error ? "error" : "warning", signature->complaint);
}

static IrValue after_results(const Selector *selector, IrValue call) {
  IrValue value = inst_of(selector, call)->next;
  while (inst_of(selector, value)->op == IR_RESULT) value = inst_of(selector, value)->next;
  return value;
}

bool is_last_act(const Selector *selector, IrValue call) {
  return inst_of(selector, call)->flags & IR_TAIL_CALL && !selector->has_guard &&
         inst_of(selector, after_results(selector, call))->op == IR_RETURN;
}

void finish_call(Selector *selector, McInst *call, IrValue value, bool jumps,
                 IrValue results[ABI_MOST_RESULTS]) {
  call->traits |= MC_CONSTRAINED | (jumps ? MC_BRANCH | MC_EXIT : MC_CALL);
  selector->has_left = jumps;
  if (jumps) return;
  const IrInst *inst = inst_of(selector, value);
  const AbiSignature *abi = &selector->ir->signatures.items[inst->a]->abi;
  selector->function->makes_calls = true;
  selector->function->outgoing_size = MAX(selector->function->outgoing_size, abi->stack_size);
  selector->call_count++;
  memset(results, 0, ABI_MOST_RESULTS * sizeof *results);
  for (value = inst->next; (inst = inst_of(selector, value))->op == IR_RESULT; value = inst->next) {
    AbiPart part = abi->results[inst->b];
    if (!selector->values[value].uses) continue;
    results[inst->b] = value;
    if (is_allocated(selector, part))
      bind_register(selector, value, fixed_result(selector, call, part.type, part.reg));
  }
}

static bool wants_guard(const Selector *selector) {
  const IrFunction *function = selector->ir;
  StackProtection protection = function->options->stack_protection;
  if (protection == PROTECT_NONE || function->signature.attributes & IR_NO_STACK_PROTECTOR)
    return false;
  if (protection == PROTECT_ALL || selector->function->moves_stack_pointer) return true;
  for (uint32_t i = 0; i < function->slots.count; i++) {
    const IrSlot *slot = &function->slots.items[i];
    if (slot->is_character_array && slot->size >= SMALLEST_PROTECTED_BUFFER) return true;
    if (protection == PROTECT_STRONG && slot->size && (slot->is_array || slot->is_address_taken))
      return true;
  }
  return false;
}

bool make_guard_slot(Selector *selector) {
  unsigned size = selector->ir->options->target->pointer_size;
  selector->has_guard = wants_guard(selector);
  if (selector->has_guard)
    selector->guard_slot = mc_new_slot(selector->function, MC_SLOT_GUARD, size, size);
  return selector->has_guard;
}

bool begin_return(Selector *selector) {
  if (selector->has_left) {
    selector->has_left = false;
    return false;
  }
  if (!selector->has_guard) return true;
  if (!selector->guard_failure) selector->guard_failure = new_block(selector, 0);
  McBlockId intact = new_block(selector, 1);
  selector->rules->test_guard(selector, selector->guard_failure);
  emit_jump(selector, intact);
  start_block(selector, intact);
  return true;
}
