// Which passes run, and in what order.
//
// A pass is skipped if nothing has changed since it last ran, so the lists can tidy up freely.
// What the tidying itself changes gives the simplifier nothing new to do.
#include "base/activity.h"
#include "ir/copy.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "opt/pass.h"

typedef enum __attribute__((packed)) {
#define X(function, name) PASS_##function,
  PASSES(X)
#undef X
      PASS_COUNT
} PassId;

// The levels that run a step. A function that calls setjmp gets only those for every level.
enum {
  O3 = 1 << LEVEL_O3,
  O2 = 1 << LEVEL_O2 | O3,
  OS = 1 << LEVEL_OS | O2,
  O1 = 1 << LEVEL_O1 | OS,
  O1_BUT_OS = O1 & ~(1 << LEVEL_OS),
  OG = 1 << LEVEL_OG | O1,
  ALWAYS = 1 << LEVEL_O0 | OG
};

typedef struct {
  PassId pass;
  uint8_t levels;
  bool follows_changes; // it runs only if the stage has changed something
} Step;

// clang-format off
#define FROM(levels, function) {PASS_##function, levels, false}
#define IF_CHANGED(levels, function) {PASS_##function, levels, true}
#define TIDY(levels) FROM(levels, simplify), FROM(levels, clean_graph), FROM(levels, remove_dead_code)
#define SCALARISE(levels) FROM(levels, split_slots), FROM(levels, promote_slots)

static const Step early_steps[] = {
  FROM(OG, promote_slots),
  SCALARISE(O1),
  FROM(ALWAYS, remove_dead_code),
  FROM(O1, widen_phis),
  TIDY(ALWAYS),
  FROM(OS, tabulate_switches),
  FROM(O1, merge_tests), // before threading takes them apart
};

static const Step main_steps[] = {
  FROM(OG, inline_calls),
  FROM(O1, clean_graph),
  TIDY(OG),
  SCALARISE(O1),
  FROM(O1, forward_loads),
  TIDY(O1),
  FROM(OS, inline_calls), // for calls that have become direct
  FROM(OS, loop_tail_recursion),
  FROM(O1, thread_jumps),
  SCALARISE(O1),
  FROM(OS, merge_bytes),
  FROM(O1, remove_dead_stores),
  TIDY(O1),
};

static const Step late_steps[] = {
  FROM(O2, inline_recursion),
  FROM(ALWAYS, answer_questions),
  FROM(OS, split_halves),
  FROM(O2, prove_signs),
  IF_CHANGED(OS, simplify),
  FROM(OS, clean_graph),
  IF_CHANGED(OS, remove_dead_code),
  FROM(O1, merge_tests),
  FROM(O2, carry_stored_values), // while a loop's test is still in its header
  FROM(O1_BUT_OS, rotate_loops),
  TIDY(ALWAYS),
  FROM(O2, expand_square_roots),
  FROM(O1_BUT_OS, hoist_invariants),
  FROM(OS, sink_loop_stores),
  FROM(O2, vectorise_short_loops),
  FROM(O2, remove_dead_code),
  FROM(OS, unroll_short_loops),
  TIDY(OS),
  FROM(OS, unroll_short_loops), // for the loops that were around those
  FROM(O2, unswitch_loops),
  TIDY(OS),
  SCALARISE(O1),
  FROM(OS, forward_loads),
  FROM(OS, thread_jumps),
  TIDY(O1),
  FROM(O2, unfold_state_machines), // while the states are still constants on edges
  TIDY(O2),
  FROM(OS, hoist_common_work),
  FROM(O1, convert_branches),
  TIDY(O1),
  FROM(O2, replace_loop_idioms),
  FROM(O1_BUT_OS, hoist_invariants),
  FROM(OG, expand_divisions),
  FROM(O2, vectorise_loops),
  TIDY(O2),
  FROM(O2, hoist_invariants), // what the tests for overlap have made invariant
  FROM(OS, unroll_loops),
  FROM(O1, widen_counters),
  TIDY(OG),
  SCALARISE(OS),
  FROM(O2, vectorise_packs),
  FROM(O2, remove_dead_code),
  FROM(O2, carry_stored_values),
  FROM(O2, reduce_strength),
  TIDY(OS),
  FROM(O2, replace_exit_tests),
  FROM(O2, unroll_loops_in_part),
  FROM(O2, unfold_state_machines),
  TIDY(O2),
  FROM(OS, merge_stores),
  FROM(O2, reassociate),
  FROM(O2, step_counters_in_place),
  FROM(O2, remove_dead_code),
  FROM(O1, sink_code),
  FROM(OG, localise_operands),
  FROM(OG, remove_dead_code),
  FROM(ALWAYS, share_slots),
  FROM(OS, mark_tail_calls),
  FROM(ALWAYS, lay_out_blocks),
};
// clang-format on

static const char pass_names[PASS_COUNT][16] = {
#define X(function, name) name,
    PASSES(X)
#undef X
};

static PassId pass_named(const char *name) {
  PassId id = 0;
  while (id < PASS_COUNT && strcmp(pass_names[id], name) != 0) id++;
  return id;
}

bool optimiser_has_pass(const char *name) {
  return strcmp(name, "all") == 0 || pass_named(name) < PASS_COUNT;
}

static bool call_pass(Pass *pass, PassId id) {
  switch (id) {
#define X(function, name)                                                                          \
  case PASS_##function:                                                                            \
    return function(pass);
    PASSES(X)
#undef X
  default:
    return false;
  }
}

// Until layout, the order of the blocks is only for show.
static void order_for_reading(Pass *pass) {
  IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  function->order.count = 0;
  FOR_EACH_BLOCK(block, order) { VECTOR_PUSH_IN(function->arena, &function->order, block); }
}

static void report(Pass *pass, PassId id, bool changed) {
  const char *wanted = pass->reporting.print_after;
  bool prints =
      wanted && (strcmp(wanted, pass_names[id]) == 0 || (changed && strcmp(wanted, "all") == 0));
  if ((prints || pass->options->verifies) && id != PASS_lay_out_blocks) order_for_reading(pass);
  if (pass->options->verifies) ir_verify(pass->function, pass_names[id]);
  if (!prints) return;
  buffer_format(pass->printed, "; after %s\n", pass_names[id]);
  ir_print(pass->printed, pass->function);
}

static bool run_pass(Pass *pass, PassId id) {
  Activity outer = activity_begin("optimising", pass->function->home.global->name);
  current_activity.pass = pass_names[id];
  OptReporting reporting = pass->reporting;
  if (reporting.remarks_from && !text_starts_with(text_of(pass_names[id]), reporting.remarks_from))
    pass->reporting.remarks_done = pass->reporting.remarks_missed = false;
  bool changed = call_pass(pass, id);
  pass->reporting = reporting;
  ir_apply_replacements(pass->function);
  // Every pass may count on all code being reachable.
  pass_order(pass);
  arena_trim(pass->scratch);
  report(pass, id, changed);
  activity_end(outer);
  return changed;
}

void run_named_pass(Pass *pass, const char *name) { run_pass(pass, pass_named(name)); }

// Side tables cover removed instructions too, so a large function that is mostly those is copied.
static void compact_if_sparse(Pass *pass) {
  enum { LARGE = 20000 };
  IrFunction *function = pass->function;
  if (function->insts.count < LARGE) return;
  uint32_t removed = 0;
  for (IrValue value = 0; value < function->insts.count; value++)
    removed += ir_op(function, value) == IR_NONE;
  if (removed < function->insts.count / 2) return;
  *function = *ir_compact_copy(function, pass_order(pass), function->arena, NULL, pass->scratch);
  pass->graph = (GraphCache){.arena = pass->graph.arena};
  arena_reset(pass->scratch);
}

static bool is_turned_off(const CodeOptions *options, PassId id) {
  switch (id) {
  case PASS_loop_tail_recursion:
  case PASS_mark_tail_calls:
    return options->keeps_calls;
  case PASS_vectorise_short_loops:
  case PASS_vectorise_loops:
  case PASS_vectorise_packs:
    return options->avoids_vectors;
  case PASS_unroll_short_loops:
  case PASS_unroll_loops:
  case PASS_unroll_loops_in_part:
    return options->avoids_unrolling;
  default:
    return false;
  }
}

// Every pass is linear, but a function that is far larger than the processor's caches costs several
// times more for each instruction. Only generated code is that large.
static OptLevel level_for(const Pass *pass) {
  enum { MOST_BLOCKS_FOR_ALL_PASSES = 1 << 16 };
  const IrFunction *function = pass->function;
  if (function->calls_returns_twice) return LEVEL_O0;
  if (function->blocks.count <= MOST_BLOCKS_FOR_ALL_PASSES)
    return pass_favours_size(pass) ? MIN(pass->options->level, LEVEL_OS) : pass->options->level;
  if (pass->stage == STAGE_LATE)
    REMARK_MISSED(pass, function->loc,
                  "only the passes of -Og run: the function has more than %d blocks",
                  MOST_BLOCKS_FOR_ALL_PASSES);
  return LEVEL_OG;
}

static void run_steps(Pass *pass, const Step *steps, size_t count) {
  OptLevel level = level_for(pass);
  uint32_t version = 1;
  uint32_t version_after[PASS_COUNT] = {0};
  for (const Step *step = steps; step < steps + count; step++) {
    if (!(step->levels >> level & 1) || version_after[step->pass] == version ||
        is_turned_off(pass->options, step->pass) || (step->follows_changes && version == 1))
      continue;
    bool stays_simple = version_after[PASS_simplify] == version &&
                        (step->pass == PASS_clean_graph || step->pass == PASS_remove_dead_code);
    version += run_pass(pass, step->pass);
    if (stays_simple) version_after[PASS_simplify] = version;
    version_after[step->pass] = version;
    if (step->pass == PASS_remove_dead_code && pass->stage != STAGE_LATE) compact_if_sparse(pass);
  }
}

void run_stage(Pass *pass) {
  if (pass->stage == STAGE_EARLY) run_steps(pass, early_steps, COUNT_OF(early_steps));
  if (pass->stage == STAGE_MAIN) run_steps(pass, main_steps, COUNT_OF(main_steps));
  if (pass->stage == STAGE_LATE) run_steps(pass, late_steps, COUNT_OF(late_steps));
}
