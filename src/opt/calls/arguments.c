// Constant arguments: a parameter for which every call in the program passes the same constant is
// that constant. For a callback, this makes its calls direct, so that they can be inlined.
#include "opt/unit.h"

// What the calls so far pass.
typedef struct {
  const IrFunction *caller; // NULL before the first
  IrValue value;            // 0 if they differ
} Argument;

static bool is_same_constant(Argument argument, const IrFunction *caller, IrValue value) {
  const IrInst *one = ir_inst(argument.caller, argument.value);
  const IrInst *other = ir_inst(caller, value);
  return one->op == other->op && one->type == other->type && one->bits == other->bits &&
         global_at(argument.caller, argument.value) == global_at(caller, value);
}

static void note_call(const IrFunction *caller, const IrInst *call, const IrFunction *callee,
                      Argument *arguments) {
  const AbiSignature *abi = &callee->signature.abi;
  for (uint32_t i = 0; i < abi->parameter_count; i++) {
    IrValue value = i + 1 < call->c ? ir_argument(caller, call, i) : 0;
    const IrInst *inst = ir_inst(caller, value);
    if (caller == callee && inst->op == IR_PARAM && inst->a == i) continue;
    const Global *global = global_at(caller, value);
    bool is_constant = (ir_is_integer(inst) || (global && global->kind != GLOBAL_LABEL)) &&
                       inst->type == abi->parameters[i].type &&
                       abi->parameters[i].place != ABI_STACK_COPY;
    if (arguments[i].caller && !is_same_constant(arguments[i], caller, value)) is_constant = false;
    arguments[i] = (Argument){caller, is_constant ? value : 0};
  }
}

// The parameter stays, unused, so the function's calls need not change.
static bool bind_parameters(IrFunction *function, const Argument *arguments) {
  IrValue param = ir_block(function, IR_ENTRY_BLOCK)->first;
  for (; ir_op(function, param) == IR_PARAM; param = ir_inst(function, param)->next) {
    Argument argument = arguments[ir_inst(function, param)->a];
    if (!argument.value) continue;
    IrInst inst = *ir_inst(argument.caller, argument.value);
    Global *global = global_at(argument.caller, argument.value);
    ir_replace(function, param,
               global ? ir_global(function, global_ref(global, function->options), 0)
                      : ir_const(function, inst.type, inst.bits));
  }
  bool changed = function->has_replacements;
  ir_apply_replacements(function);
  return changed;
}

static bool has_only_known_calls(const Unit *unit, const IrFunction *function) {
  return function && function->options->level >= LEVEL_OS &&
         !unit_facts(unit, function->home.global)->escapes &&
         !(function->signature.attributes & (IR_NO_INLINE | IR_NAKED));
}

bool unit_bind_arguments(Unit *unit, Arena *arena) {
  Arena scratch = {0};
  Argument **arguments = ARENA_ARRAY(&scratch, Argument *, unit->functions.count);
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    const IrFunction *body = unit->functions.items[i].body;
    if (has_only_known_calls(unit, body))
      arguments[i] = ARENA_ARRAY(&scratch, Argument, body->signature.abi.parameter_count);
  }
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    const IrFunction *caller = unit->functions.items[i].body;
    for (IrValue value = 1; caller && value < caller->insts.count; value++) {
      const IrInst *inst = ir_inst(caller, value);
      const Global *global = inst->op == IR_CALL ? called_global(caller, inst) : NULL;
      const UnitFunction *callee = global ? unit_function(unit, global) : NULL;
      if (callee && arguments[callee - unit->functions.items])
        note_call(caller, inst, callee->body, arguments[callee - unit->functions.items]);
    }
  }
  bool changed = false;
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    if (!arguments[i]) continue;
    unit->functions.items[i].body->arena = arena;
    changed |= bind_parameters(unit->functions.items[i].body, arguments[i]);
  }
  arena_free(&scratch);
  return changed;
}
