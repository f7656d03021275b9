// Summaries of finished functions: their size, effects and result, and whether they can be inlined.
#include "opt/analysis/alias.h"
#include "opt/analysis/facts.h"
#include "opt/unit.h"

enum { MOST_INLINED_CALLS = 2000, DEEPEST_INLINING = 32 };

uint32_t inst_size(const IrFunction *function, const IrInst *inst) {
  enum { CALL_SIZE = 3, BLOCK_MOVE_SIZE = 4 };
  switch (inst->op) {
  case IR_PARAM ... IR_RESULT:
  case IR_TRUNC:
  case IR_BITCAST:
  case IR_OBJECT_SIZE ... IR_LIFE_END:
  case IR_JUMP:
  case IR_RETURN:
  case IR_UNREACHABLE:
    return 0;
  case IR_OFFSET:
    return ir_op(function, inst->b) != IR_CONST;
  case IR_SEXT:
  case IR_ZEXT:
    return ir_op(function, inst->a) != IR_LOAD;
  case IR_CALL:
    return CALL_SIZE + inst->c - 1;
  case IR_COPY:
  case IR_FILL:
  case IR_ASM:
    return BLOCK_MOVE_SIZE;
  case IR_SWITCH:
    return 2 + ir_block(function, inst->block)->successors.count;
  default:
    return 1;
  }
}

// An address or a wide number takes as many bytes as another instruction.
static uint32_t count_long_operands(const IrFunction *function, IrInst *inst) {
  IrOperands operands = ir_operands(function, inst);
  uint32_t count = 0;
  for (uint32_t i = inst->op == IR_CALL; i < operands.count; i++) {
    const IrInst *operand = ir_inst(function, operands.items[i]);
    count += operand->op == IR_GLOBAL || (operand->op == IR_CONST && !fits_int32(operand->bits));
  }
  return count;
}

uint32_t block_size(const IrFunction *function, IrBlockId block) {
  uint32_t size = 0;
  IR_FOR_EACH_INST (value, function, block) {
    size += inst_size(function, ir_inst(function, value));
    if (ir_favours_size(function)) size += count_long_operands(function, ir_inst(function, value));
  }
  return size;
}

uint32_t function_size(const IrFunction *function) {
  uint32_t size = 0;
  for (IrBlockId block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
    size += block_size(function, block);
  return size;
}

const UnitFunction *finished_callee(const Pass *pass, const IrInst *call) {
  Unit *unit = pass->unit;
  const Global *global = pass->stage == STAGE_EARLY ? NULL : called_global(pass->function, call);
  UnitFunction *callee = global ? unit_function(unit, global) : NULL;
  if (!callee) return NULL;
  if (pass->stage == STAGE_LATE) return callee->is_done ? callee : NULL;
  if (callee->turn >= unit_function(unit, pass->function->home.global)->turn) return NULL;
  if (__atomic_load_n(&callee->is_done, __ATOMIC_ACQUIRE)) return callee;
  monitor_enter(&unit->monitor);
  while (!callee->is_done) monitor_wait(&unit->monitor);
  monitor_leave(&unit->monitor);
  return callee;
}

static bool copies_arguments(const AbiSignature *abi) {
  for (uint32_t i = 0; abi->stack_size && i < abi->parameter_count; i++)
    if (abi->parameters[i].place == ABI_STACK_COPY) return true;
  return false;
}

Effects call_effects(const Pass *pass, const IrInst *call) {
  const IrSignature *signature = call_signature(pass->function, call);
  const UnitFunction *callee = finished_callee(pass, call);
  Effects effects = callee ? callee->effects : (Effects){ALL_KINDS, ALL_KINDS, false};
  if (signature->attributes & (IR_READS_NOTHING | IR_WRITES_NOTHING)) {
    effects.kinds_written = 0;
    effects.always_returns = !(signature->attributes & IR_NO_RETURN);
    if (signature->attributes & IR_READS_NOTHING) effects.kinds_read = 0;
  }
  if (effects.kinds_read != ALL_KINDS && copies_arguments(&signature->abi))
    effects.kinds_read = ALL_KINDS;
  // Any callee may read the direction of rounding, which only another call can change.
  if (pass->options->rounding_varies) effects.kinds_read = ALL_KINDS;
  return effects;
}

bool call_never_returns(const Pass *pass, const IrInst *call) {
  if (call_signature(pass->function, call)->attributes & IR_NO_RETURN) return true;
  const UnitFunction *callee = finished_callee(pass, call);
  return callee && callee->never_returns;
}

Bounds result_bounds(const Pass *pass, const IrInst *result) {
  const IrInst *call = ir_inst(pass->function, result->a);
  const UnitFunction *callee =
      call->op == IR_CALL && !result->b ? finished_callee(pass, call) : NULL;
  Bounds any = bounds_of_type(result->type);
  const AbiSignature *abi = callee ? &callee->body->signature.abi : NULL;
  bool matches =
      abi && abi->result_count && abi->results[0].type == result->type && has_bounds(result->type);
  return matches ? bounds_assuming(any, IR_EQ, callee->result) : any;
}

static uint32_t kinds_at(const Aliases *aliases, IrValue address, uint32_t alias_class) {
  IrValue root = root_of(aliases, address);
  return ir_op(aliases->function, root) == IR_SLOT ? 0 : kinds_of_class(alias_class);
}

static Effects inst_effects(const Aliases *aliases, const IrInst *inst) {
  const Effects anything = {ALL_KINDS, ALL_KINDS, false};
  if (inst->flags & IR_VOLATILE) return anything;
  switch (inst->op) {
  case IR_LOAD:
    return (Effects){kinds_at(aliases, inst->a, inst->c), 0, true};
  case IR_STORE:
    return (Effects){0, kinds_at(aliases, inst->a, inst->c), true};
  case IR_COPY:
    return (Effects){kinds_at(aliases, inst->b, 0), kinds_at(aliases, inst->a, 0), true};
  case IR_FILL:
    return (Effects){0, kinds_at(aliases, inst->a, 0), true};
  case IR_CALL:
    return call_effects(aliases->pass, inst);
  case IR_PREFETCH:
  case IR_TRAP:
  case IR_UNREACHABLE:
    return (Effects){0, 0, false};
  case IR_ATOMIC_LOAD ... IR_FENCE:
  case IR_FRAME_ADDRESS ... IR_REGISTER_ARGUMENTS:
  case IR_ASM:
  case IR_ASM_GOTO:
    return anything;
  default:
    return (Effects){0, 0, true};
  }
}

// What happens on the way to a call that never returns still counts: longjmp can make it visible.
static void find_effects(Pass *pass, UnitFunction *record) {
  const IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  Aliases aliases = find_aliases(pass);
  Effects total = {0, 0, true};
  record->never_returns = true;
  Bounds result = {INT64_MAX, INT64_MIN, 0};
  FOR_EACH_BLOCK(block, order) {
    IR_FOR_EACH_INST (value, function, block) {
      Effects effects = inst_effects(&aliases, ir_inst(function, value));
      total.kinds_read |= effects.kinds_read;
      total.kinds_written |= effects.kinds_written;
      total.always_returns &= effects.always_returns;
    }
    const IrBlock *ending = ir_block(function, block);
    const IrInst *last = ir_inst(function, ending->last);
    if (last->op == IR_RETURN) record->never_returns = false;
    if (last->op == IR_RETURN && last->c)
      result = bounds_union(result, facts_glance(pass->function, function->lists.items[last->b]));
    for (uint32_t i = 0; i < ending->successors.count; i++)
      if (order->rank[ending->successors.items[i].block] <= order->rank[block])
        record->has_loop = true;
  }
  total.always_returns &= !record->has_loop;
  record->effects = total;
  if (result.low <= result.high) record->result = result;
}

static const char *obstacle_in(const IrInst *inst) {
  switch (inst->op) {
  case IR_ALLOCA:
    return "it allocates on the stack at run time";
  case IR_FRAME_ADDRESS:
  case IR_RETURN_ADDRESS:
    return "it looks at its own frame";
  case IR_STACK_ARGUMENTS:
  case IR_REGISTER_ARGUMENTS:
    return "it takes variable arguments";
  case IR_GOTO:
    return "it has a computed goto";
  default:
    return NULL;
  }
}

const char *find_inlining_obstacle(const IrFunction *function) {
  Global *global = function->home.global;
  uint32_t attributes = function->signature.attributes;
  bool all_definitions_agree =
      global->definition == DEFINITION_INLINE_ONLY ||
      ((attributes & (IR_INLINE_HINT | IR_ALWAYS_INLINE)) && !global->is_weak);
  if (attributes & (IR_NO_INLINE | IR_NAKED)) return "an attribute forbids it";
  if (!all_definitions_agree && !definition_is_final(global, function->options))
    return "another definition may replace it when the program is linked or loaded";
  // Every inlined call leaves a scope to be copied, even one that leaves no code.
  if (function->inlined_call_count > MOST_INLINED_CALLS) return "it holds too many inlined calls";
  if (function->inlining_depth >= DEEPEST_INLINING) return "its inlined calls nest too deeply";
  if (function->calls_returns_twice) return "it calls setjmp";
  for (IrBlockId block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
    if (ir_block(function, block)->label) return "it takes the address of a label";
    IR_FOR_EACH_INST (value, function, block) {
      const char *obstacle = obstacle_in(ir_inst(function, value));
      if (obstacle) return obstacle;
    }
  }
  return NULL;
}

void finish_function(Pass *pass, UnitFunction *record) {
  const IrFunction *function = pass->function;
  record->size = function_size(function);
  record->inlining_obstacle = find_inlining_obstacle(function);
  record->effects = (Effects){ALL_KINDS, ALL_KINDS, false};
  record->result = bounds_of_type(MT_I64);
  bool is_opaque =
      function->signature.attributes & (IR_NAKED | IR_OPAQUE) || function->calls_returns_twice;
  if (!is_opaque && pass->options->level != LEVEL_OG &&
      definition_is_final(function->home.global, pass->options))
    find_effects(pass, record);
  Monitor *monitor = &pass->unit->monitor;
  monitor_enter(monitor);
  __atomic_store_n(&record->is_done, true, __ATOMIC_RELEASE);
  monitor_notify(monitor);
  monitor_leave(monitor);
}
