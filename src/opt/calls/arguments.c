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

// The parameter keeps its place, unused, so the function's signature need not change.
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
         !(function->signature.attributes & (IR_OPAQUE | IR_NAKED));
}

// What is not passed need not be worked out, and an address no longer escapes by it.
static void drop_arguments(IrFunction *caller, IrValue call, const IrFunction *callee,
                           const Argument *arguments) {
  for (uint32_t i = 0; i < callee->signature.abi.parameter_count; i++) {
    if (!arguments[i].value) continue;
    IrValue nothing = ir_undef(caller, callee->signature.abi.parameters[i].type);
    caller->lists.items[ir_inst(caller, call)->b + 1 + i] = nothing;
  }
}

typedef struct {
  IrFunction *caller;
  IrValue call;
  uint32_t callee;
} KnownCall;

static bool bind_once(const Unit *unit, Arena *scratch) {
  const UnitFunction *functions = unit->functions.items;
  Argument **arguments = ARENA_ARRAY(scratch, Argument *, unit->functions.count);
  for (uint32_t i = 0; i < unit->functions.count; i++)
    if (has_only_known_calls(unit, functions[i].body))
      arguments[i] =
          ARENA_ARRAY(scratch, Argument, functions[i].body->signature.abi.parameter_count);
  VECTOR(KnownCall) calls = {0};
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    IrFunction *caller = functions[i].body;
    for (IrValue value = 1; caller && value < caller->insts.count; value++) {
      const IrInst *inst = ir_inst(caller, value);
      const Global *global = inst->op == IR_CALL ? called_global(caller, inst) : NULL;
      const UnitFunction *callee = global ? unit_function(unit, global) : NULL;
      if (!callee || !arguments[callee - functions]) continue;
      note_call(caller, inst, callee->body, arguments[callee - functions]);
      VECTOR_PUSH_IN(scratch, &calls, (KnownCall){caller, value, (uint32_t)(callee - functions)});
    }
  }
  bool changed = false;
  for (uint32_t i = 0; i < unit->functions.count; i++)
    changed |= arguments[i] && bind_parameters(functions[i].body, arguments[i]);
  for (const KnownCall *known = calls.items; known < calls.items + calls.count; known++)
    drop_arguments(known->caller, known->call, functions[known->callee].body,
                   arguments[known->callee]);
  return changed;
}

// A constant that one round binds may be passed on, for the next to find.
bool unit_bind_arguments(Unit *unit, Arena *arena) {
  enum { MOST_ROUNDS = 3 };
  for (uint32_t i = 0; i < unit->functions.count; i++)
    if (unit->functions.items[i].body) unit->functions.items[i].body->arena = arena;
  Arena scratch = {0};
  unsigned rounds = 0;
  while (rounds < MOST_ROUNDS && bind_once(unit, &scratch)) rounds++;
  arena_free(&scratch);
  return rounds;
}
