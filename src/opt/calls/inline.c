// Inlining. Callees are finished before their callers, so what is measured and copied is code that
// has already been optimised, and has had its own calls inlined.
#include "ir/copy.h"
#include "opt/analysis/facts.h"
#include "opt/analysis/frequency.h"
#include "opt/unit.h"

enum {
  LARGEST_SINGLE_CALLEE = 1500,
  LARGEST_GROWN_CALLER = 6000, // past this, only small callees go in
  LARGEST_HOT_CALLER = 15000,
  LARGEST_CALLER = 40000,
  HOT_ALLOWANCE = 400, // for a call that a profile has found hot
  LARGEST_SPECIALISED = 600,
  MOST_RECURSIVE_GROWTH = 60,
  HARMLESS_FRAME = 256,
  LARGEST_FRAME_FOR_CALLBACK = 8192,
  MOST_FRAME_GROWTH = 10,
  SLOT_ARGUMENT_BONUS = 8,
  FUNCTION_ARGUMENT_BONUS = 30
};

#define HOT_FREQUENCY 1.5F

// How many instructions a call may add, by where it is and whether the callee is declared inline.
typedef struct {
  uint16_t plain;
  uint16_t hinted;
  uint16_t hot;
  uint16_t hot_hinted;
} Allowance;

static const Allowance allowances[] = {[LEVEL_O1] = {4, 20, 8, 30},
                                       [LEVEL_OS] = {0, 0, 0, 1},
                                       [LEVEL_O2] = {40, 80, 80, 140},
                                       [LEVEL_O3] = {60, 160, 140, 260}};

typedef struct {
  Pass *pass;
  IrFunction *function;
  Frequencies frequencies; // found when first needed
  uint32_t size;
  uint64_t frame_size;
} Inliner;

static uint64_t frame_size(const IrFunction *function) {
  uint64_t size = 0;
  for (uint32_t i = 0; i < function->slots.count; i++) size += function->slots.items[i].size;
  return size;
}

static bool parts_match(const AbiPart *a, const AbiPart *b, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (a[i].type != b[i].type || a[i].place != b[i].place) return false;
  return true;
}

static bool signatures_match(const AbiSignature *call, const AbiSignature *callee) {
  return call->parameter_count >= callee->parameter_count &&
         call->result_count == callee->result_count &&
         parts_match(call->parameters, callee->parameters, callee->parameter_count) &&
         parts_match(call->results, callee->results, callee->result_count);
}

// The size of the part of the callee that the call's constant arguments leave, or more than
// `limit`.
static uint32_t specialised_size(const Inliner *inliner, const IrInst *call, IrFunction *callee,
                                 uint32_t limit) {
  Arena *scratch = inliner->pass->scratch;
  ArenaMark mark = arena_mark(scratch);
  Facts facts = {.function = callee, .arena = scratch};
  bool *is_reached = ARENA_ARRAY(scratch, bool, callee->blocks.count);
  uint32_t size = 0;
  is_reached[IR_ENTRY_BLOCK] = true;
  for (IrBlockId block = IR_ENTRY_BLOCK; block < callee->blocks.count && size <= limit; block++) {
    if (!is_reached[block]) continue;
    IR_FOR_EACH_INST (value, callee, block) {
      const IrInst *inst = ir_inst(callee, value);
      Bounds bounds = facts_derive(&facts, inst);
      if (inst->op == IR_PARAM) {
        const IrInst *argument =
            ir_inst(inliner->function, ir_argument(inliner->function, call, inst->a));
        if (ir_is_integer(argument)) bounds = bounds_exactly(argument->bits);
      }
      facts_define(&facts, value, bounds);
      if (bounds.low != bounds.high && inst->next) size += inst_size(callee, inst);
    }
    const IrBlock *ending = ir_block(callee, block);
    const IrInst *last = ir_inst(callee, ending->last);
    bool is_choice = last->op == IR_BRANCH || last->op == IR_SWITCH;
    int64_t forced =
        is_choice ? facts_forced_successor(&facts, last, facts_bounds(&facts, last->a)) : -1;
    if (forced < 0) size += inst_size(callee, last);
    for (uint32_t i = 0; i < ending->successors.count; i++)
      is_reached[ending->successors.items[i].block] |= forced < 0 || forced == i;
  }
  arena_rewind(scratch, mark);
  return size;
}

static bool is_callback(const Inliner *inliner, IrValue argument) {
  const Global *global = global_at(inliner->function, argument);
  return global && unit_function(inliner->pass->unit, global);
}

// The callee's frame would stay for as long as the caller's. Making a callback's calls direct is
// worth more of that, unless the caller is on the stack many times.
static bool frame_is_too_large(const Inliner *inliner, const IrInst *call,
                               const IrFunction *callee) {
  uint64_t size = frame_size(callee);
  if (size <= HARMLESS_FRAME + MOST_FRAME_GROWTH * inliner->frame_size) return false;
  if (size > LARGEST_FRAME_FOR_CALLBACK ||
      unit_function(inliner->pass->unit, inliner->function->home.global)->may_recurse)
    return true;
  for (uint32_t i = 1; i < call->c; i++)
    if (is_callback(inliner, inliner->function->lists.items[call->b + i])) return false;
  return true;
}

static uint32_t allowance_at(Inliner *inliner, const IrInst *call, const IrFunction *callee) {
  if (!inliner->frequencies.edges) inliner->frequencies = estimate_frequencies(inliner->pass);
  uint32_t attributes = callee->signature.attributes;
  bool is_guessed_cold = !inliner->function->heat && inliner->frequencies.is_cold[call->block];
  if (is_guessed_cold || inliner->size > LARGEST_CALLER ||
      (attributes | inliner->function->signature.attributes) & (IR_COLD | IR_NEVER_RAN))
    return 0;
  OptLevel level = inliner->pass->options->level;
  float heat = inliner->function->heat * ir_block(inliner->function, call->block)->frequency;
  if (heat >= 1 && level >= LEVEL_O2 && inliner->size <= LARGEST_HOT_CALLER) return HOT_ALLOWANCE;
  if (heat > 0) level = MIN(level, LEVEL_O1);
  if (inliner->size > LARGEST_GROWN_CALLER && level >= LEVEL_O2) level = LEVEL_O1;
  const Allowance *allowance = &allowances[level];
  bool is_hot = ir_block(inliner->function, call->block)->frequency >= HOT_FREQUENCY;
  uint32_t size = is_hot ? allowance->hot : allowance->plain;
  if (attributes & IR_INLINE_HINT) size = is_hot ? allowance->hot_hinted : allowance->hinted;
  for (uint32_t i = 1; i < call->c && level >= LEVEL_O2; i++) {
    IrValue argument = inliner->function->lists.items[call->b + i];
    if (ir_op(inliner->function, argument) == IR_SLOT) size += SLOT_ARGUMENT_BONUS;
    if (is_callback(inliner, argument)) size += FUNCTION_ARGUMENT_BONUS;
  }
  return size;
}

static bool has_constant_argument(const IrFunction *function, const IrInst *call) {
  for (uint32_t i = 1; i < call->c; i++)
    if (ir_is_integer(ir_inst(function, function->lists.items[call->b + i]))) return true;
  return false;
}

// Inlining a callee's only call removes the callee.
static bool is_only_call(const Inliner *inliner, const UnitFunction *callee) {
  const GlobalFacts *facts = unit_facts(inliner->pass->unit, callee->body->home.global);
  return facts->call_count == 1 && !facts->escapes &&
         !(callee->body->signature.attributes & (IR_COLD | IR_NEVER_RAN)) &&
         callee->size <= LARGEST_SINGLE_CALLEE && inliner->size <= LARGEST_GROWN_CALLER;
}

static bool has_telling_argument(const IrFunction *function, const IrInst *call) {
  for (uint32_t i = 1; i < call->c; i++) {
    const Global *global = global_at(function, function->lists.items[call->b + i]);
    if (global && global->kind != GLOBAL_STRING && global->definition == DEFINITION_HERE)
      return true;
  }
  return has_constant_argument(function, call);
}

// Other units need the callee as it is, but this one's only call can have a copy made to measure.
static bool is_worth_specialising(Inliner *inliner, const IrInst *call,
                                  const UnitFunction *callee) {
  return inliner->pass->options->level >= LEVEL_O2 && callee->has_loop &&
         unit_facts(inliner->pass->unit, callee->body->home.global)->call_count == 1 &&
         callee->size <= LARGEST_SINGLE_CALLEE && inliner->size <= LARGEST_GROWN_CALLER &&
         has_telling_argument(inliner->function, call) && allowance_at(inliner, call, callee->body);
}

// Inlined code is compiled with its new function's options. They differ only between units.
static bool options_agree(const CodeOptions *a, const CodeOptions *b) {
  return a->fast_math == b->fast_math && a->math_sets_errno == b->math_sets_errno &&
         a->rounding_varies == b->rounding_varies && a->contracts_floats == b->contracts_floats &&
         a->uses_builtins == b->uses_builtins && a->keeps_null_checks == b->keeps_null_checks &&
         a->avoids_jump_tables == b->avoids_jump_tables && a->syntax == b->syntax &&
         a->stack_protection == b->stack_protection && a->probes_stack == b->probes_stack &&
         (a->has_unwind_tables || !b->has_exceptions);
}

typedef struct {
  bool is_yes;
  const char *reason;
} Verdict;

static Verdict weigh_call(Inliner *inliner, const IrInst *call, const UnitFunction *callee) {
  const IrFunction *function = inliner->function;
  const CodeOptions *options = inliner->pass->options;
  if (!callee) return (Verdict){false, "the call is recursive"};
  if (callee->inlining_obstacle) return (Verdict){false, callee->inlining_obstacle};
  if (callee->body->features & ~function->features)
    return (Verdict){false, "it needs instructions that the caller may not use"};
  if (!options_agree(options, callee->body->options))
    return (Verdict){false, "its unit was compiled with other options"};
  if (!signatures_match(&call_signature(function, call)->abi, &callee->body->signature.abi))
    return (Verdict){false, "the call does not match its parameters"};
  if (callee->body->signature.attributes & IR_ALWAYS_INLINE)
    return (Verdict){true, "it is marked always_inline"};
  if (!options->inlines || !callee->body->options->inlines || options->level == LEVEL_OG)
    return (Verdict){false, "inlining is turned off"};
  if (frame_is_too_large(inliner, call, callee->body))
    return (Verdict){false, "its frame is too large"};
  uint32_t limit = inst_size(function, call);
  if (callee->size <= limit) return (Verdict){true, "it is no larger than the call"};
  if (is_only_call(inliner, callee)) return (Verdict){true, "this is its only call"};
  if (is_worth_specialising(inliner, call, callee))
    return (Verdict){true, "its only call here gives its loops constants to work with"};
  if (callee->size > LARGEST_SPECIALISED) return (Verdict){false, "it is too large"};
  limit += allowance_at(inliner, call, callee->body);
  if (callee->size <= limit) return (Verdict){true, "it is small"};
  if (has_constant_argument(function, call) &&
      specialised_size(inliner, call, callee->body, limit) <= limit)
    return (Verdict){true, "constant arguments make it small"};
  return (Verdict){false, "it is too large"};
}

static bool should_inline(Inliner *inliner, IrInst *call) {
  Pass *pass = inliner->pass;
  const Global *global = called_global(inliner->function, call);
  if (!global || call->flags & IR_WEIGHED || !unit_function(pass->unit, global)) return false;
  call->flags |= IR_WEIGHED;
  if (!inliner->size) inliner->size = function_size(inliner->function);
  const UnitFunction *callee = finished_callee(pass, call);
  Verdict verdict = weigh_call(inliner, call, callee);
  if (!verdict.is_yes) {
    REMARK_MISSED(pass, call->loc, "'%.*s' not inlined: %s", TEXT_ARGS(global->name),
                  verdict.reason);
    return false;
  }
  REMARK_DONE(pass, call->loc, "'%.*s' inlined into '%.*s': %s", TEXT_ARGS(global->name),
              TEXT_ARGS(inliner->function->home.global->name), verdict.reason);
  inliner->size += callee->size;
  return true;
}

// Where the copy of a callee goes on, with a phi for each result of the call.
typedef struct {
  IrFunction *function;
  IrBlockId block;
  IrValue phis[IR_EXCEPTION_RESULT + 1];
  uint32_t result_count;
} Exit;

static void join_return(const Exit *exit, IrBlockId block) {
  IrFunction *function = exit->function;
  IrInst last = *ir_terminator(function, block);
  if (last.op != IR_RETURN) return;
  IrBuilder builder = ir_reopen_block(function, block);
  ir_jump(&builder, exit->block);
  for (uint32_t i = 0; i < last.c; i++)
    ir_push_phi_operand(function, exit->phis[i], function->lists.items[last.b + i]);
  IrValue thrown = exit->phis[IR_EXCEPTION_RESULT];
  if (thrown)
    ir_push_phi_operand(function, thrown, ir_const(function, ir_type(function, thrown), 0));
}

// What would have unwound a guarded call now comes out of the calls in the copy.
static void join_exceptions(const Exit *exit, IrBlockId block) {
  IrFunction *function = exit->function;
  IrValue thrown = exit->phis[IR_EXCEPTION_RESULT];
  for (IrValue value = ir_block(function, block)->last; value;
       value = ir_inst(function, value)->previous) {
    IrInst inst = *ir_inst(function, value);
    if (inst.op != IR_CALL || !ir_may_throw(call_signature(function, &inst)) ||
        ir_exception_of(function, value))
      continue;
    IrBlockId rest = ir_split_block(function, ir_builder_after(function, value).before);
    IrBuilder builder = {function, block, 0, inst.loc};
    IrValue exception = ir_result(&builder, ir_type(function, thrown), value, IR_EXCEPTION_RESULT);
    ir_branch(&builder, exception, exit->block, rest, IR_UNLIKELY);
    for (uint32_t i = 0; i < exit->result_count; i++)
      ir_push_phi_operand(function, exit->phis[i],
                          ir_undef(function, ir_type(function, exit->phis[i])));
    ir_push_phi_operand(function, thrown, exception);
  }
}

// Leads every way out of the copy to `after`, where phis replace the call's results.
static void join_exits(const IrCopier *copier, IrValue call, IrBlockId after) {
  IrFunction *function = copier->to;
  const AbiSignature *abi = &copier->from->signature.abi;
  Exit exit = {function, after, .result_count = abi->result_count};
  for (uint32_t i = 0; i < abi->result_count; i++)
    exit.phis[i] = ir_new_phi(function, after, abi->results[i].type);
  IrValue exception = ir_exception_of(function, call);
  if (exception)
    exit.phis[IR_EXCEPTION_RESULT] = ir_new_phi(function, after, ir_type(function, exception));
  for (IrBlockId source = IR_ENTRY_BLOCK; source < copier->from->blocks.count; source++) {
    join_return(&exit, copier->blocks[source]);
    if (exception) join_exceptions(&exit, copier->blocks[source]);
  }
  for (IrValue result; (result = ir_inst(function, call)->next);)
    ir_replace(function, result, exit.phis[ir_inst(function, result)->b]);
}

// The callee's slots live only as long as the call would have.
static void mark_lifetimes(IrBuilder *before, IrBlockId after, uint32_t first_slot) {
  IrFunction *function = before->function;
  IrBuilder behind = ir_builder_before(function, ir_first_movable(function, after));
  for (uint32_t i = first_slot; i < function->slots.count; i++) {
    IrSlot *slot = &function->slots.items[i];
    if (!slot->has_lifetime) ir_append(before, (IrInst){.op = IR_LIFE_START, .a = slot->address});
    slot->has_lifetime = true;
    ir_append(&behind, (IrInst){.op = IR_LIFE_END, .a = slot->address});
  }
}

// A compact copy's blocks are numbered in a forward order.
static void inline_call(Pass *pass, IrValue call, const IrFunction *callee) {
  IrFunction *function = pass->function;
  IrInst inst = *ir_inst(function, call);

  ArenaMark mark = arena_mark(pass->scratch);
  IrBlockId after = ir_split_block(function, ir_builder_after(function, call).before);
  IrCopier copier = ir_copier_new(function, callee, pass->scratch);
  ir_copier_inline_at(&copier, inst.loc, pass->scratch);
  for (IrBlockId block = IR_ENTRY_BLOCK; block < callee->blocks.count; block++)
    copier.blocks[block] = ir_new_block(function);
  IrValue param = ir_block(callee, IR_ENTRY_BLOCK)->first;
  for (; ir_op(callee, param) == IR_PARAM; param = ir_inst(callee, param)->next)
    copier.values[param] = ir_argument(function, &inst, ir_inst(callee, param)->a);
  uint32_t first_slot = function->slots.count;
  ir_copy_blocks(&copier, &(IrOrder){.blocks = callee->order.items, .count = callee->order.count});
  join_exits(&copier, call, after);
  ir_remove(function, call);
  IrBuilder builder = {function, inst.block, 0, inst.loc};
  mark_lifetimes(&builder, after, first_slot);
  ir_jump(&builder, copier.blocks[IR_ENTRY_BLOCK]);
  arena_rewind(pass->scratch, mark);
}

bool inline_calls(Pass *pass) {
  IrFunction *function = pass->function;
  Inliner inliner = {pass, function, .frame_size = frame_size(function)};
  IndexVector chosen = {0};
  const IrOrder *order = pass_order(pass);
  FOR_EACH_BLOCK(block, order) {
    IR_FOR_EACH_INST (value, function, block) {
      IrInst *inst = ir_inst(function, value);
      if (inst->op == IR_CALL && should_inline(&inliner, inst))
        VECTOR_PUSH_IN(pass->scratch, &chosen, value);
    }
  }
  // Last first, so that each split moves only the instructions up to the next call.
  for (uint32_t i = chosen.count; i-- > 0;)
    inline_call(pass, chosen.items[i],
                finished_callee(pass, ir_inst(function, chosen.items[i]))->body);
  return chosen.count;
}

// A small recursive function spends much of its time on calls, most of them at the bottom, where
// it does least. One level of itself inlined halves them.
bool inline_recursion(Pass *pass) {
  IrFunction *function = pass->function;
  IndexVector calls = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_CALL && called_global(function, inst) == function->home.global &&
        signatures_match(&call_signature(function, inst)->abi, &function->signature.abi))
      VECTOR_PUSH_IN(pass->scratch, &calls, value);
  }
  if (!calls.count || !pass->options->inlines ||
      (uint64_t)function_size(function) * calls.count > MOST_RECURSIVE_GROWTH ||
      frame_size(function) || find_inlining_obstacle(function))
    return false;
  const IrFunction *copy =
      ir_compact_copy(function, pass_order(pass), pass->scratch, NULL, pass->scratch);
  FOR_EACH_IN(call, calls.items, calls.count) {
    REMARK_DONE(pass, ir_inst(function, call)->loc, "'%.*s' inlined into itself: it is small",
                TEXT_ARGS(function->home.global->name));
    inline_call(pass, call, copy);
  }
  function->restrict_parameters = 0;
  return true;
}
