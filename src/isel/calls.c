#include "isel/calls.h"

#include "isel/stack.h"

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

static void check_complaint(Selector *selector, const IrSignature *signature, IrValue callee) {
  const IrInst *inst = inst_of(selector, callee);
  const Global *global =
      inst->op == IR_GLOBAL ? selector->ir->globals.items[inst->index].ref.global : NULL;
  Text name = global ? global->name : TEXT("a function");
  (signature->complaint_is_error ? diag_error : diag_warning)(
      selector->diag, ir_source_loc(selector->ir, selector->loc),
      "call to '%.*s' declared with attribute %s: %s", TEXT_ARGS(name),
      signature->complaint_is_error ? "error" : "warning", signature->complaint);
}

Call begin_call(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  const IrSignature *signature = selector->ir->signatures.items[inst->a];
  const IrValue *values = selector->ir->lists.items + inst->b;
  if (signature->complaint) check_complaint(selector, signature, values[0]);
  return (Call){&signature->abi, values[0], values + 1};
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

// The unwinder restores only the registers that every callee must keep.
static void receive_exception(Selector *selector, McInst *call, IrValue result) {
  McFunction *function = selector->function;
  function->makes_guarded_calls = true;
  if (call->immediate.referent == MC_GLOBAL)
    selector->ir->globals.items[call->immediate.id].spared = 0;
  bind_register(selector, result,
                fixed_result(selector, call, inst_of(selector, result)->type,
                             function->machine->exception_register));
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
    if (!selector->values[value].uses) continue;
    if (UNLIKELY(inst->b == IR_EXCEPTION_RESULT)) {
      receive_exception(selector, call, value);
      continue;
    }
    AbiPart part = abi->results[inst->b];
    results[inst->b] = value;
    if (is_allocated(selector, part))
      bind_register(selector, value, fixed_result(selector, call, part.type, part.reg));
  }
}

bool begin_return(Selector *selector) {
  if (selector->has_left) {
    selector->has_left = false;
    return false;
  }
  if (selector->has_guard) check_guard(selector);
  return true;
}

void pass_results(Selector *selector, const IrInst *inst, unsigned no_op, Arguments *results) {
  const IrFunction *function = selector->ir;
  pass_in_registers(selector, function->signature.abi.results, function->lists.items + inst->b,
                    inst->c, results);
  if (!selector->optimises && inst->detail && !inst->c) append_new(selector, no_op, 0, 0);
  if (function->end_loc) selector->loc = function->end_loc;
}
