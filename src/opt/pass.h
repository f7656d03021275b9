// What a pass is given, and the list of passes.
//
// A pass returns whether it changed the function. It may leave replacements unapplied, blocks
// unreachable and values unused. It ignores the function's `order`, which only layout sets.
#ifndef VITRO_OPT_PASS_H
#define VITRO_OPT_PASS_H

#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/notes.h"
#include "opt/opt.h"

typedef struct Unit Unit;

// Every function goes through a stage before any goes through the next.
typedef enum {
  STAGE_EARLY, // on its own
  STAGE_MAIN,  // after the functions that it calls; the result is what gets inlined
  STAGE_LATE   // only if code is wanted for it
} Stage;

// Facts about the graph, each worked out when it is first asked for after an edge changed.
typedef struct {
  Arena *arena;
  uint32_t version;
  uint32_t block_count;
  IrOrder order;
  IrDominators dominators;
  IrLoopForest loops;
} GraphCache;

typedef struct {
  IrFunction *function;
  const CodeOptions *options;
  Unit *unit;
  Stage stage;
  Arena *scratch; // emptied after each pass
  Arena *lasting; // for what the functions that inline this one will share, such as signatures
  GraphCache graph;
  OptReporting reporting;
  Diagnostics *diag;
  Buffer *printed;
} Pass;

// Asking for any of these clears the unreachable blocks. If an edge has changed, it also overwrites
// what all three returned before; until then a pass may go on using what it was given.
const IrOrder *pass_order(Pass *pass);
const IrDominators *pass_dominators(Pass *pass);
const IrLoopForest *pass_loops(Pass *pass);

// Zeroed side tables, for the values or blocks that there are now.
#define NEW_BY_VALUE(pass, Type) ARENA_ARRAY((pass)->scratch, Type, (pass)->function->insts.count)
#define NEW_BY_BLOCK(pass, Type) ARENA_ARRAY((pass)->scratch, Type, (pass)->function->blocks.count)

#define FOR_EACH_IN(item, items, count)                                                            \
  for (uint32_t item, item##_cursor = 0, item##_bound = (count);                                   \
       item##_cursor < item##_bound && ((item) = (items)[item##_cursor], true); item##_cursor++)

#define FOR_EACH_BLOCK(block, order) FOR_EACH_IN(block, (order)->blocks, (order)->count)

static inline bool pass_favours_size(const Pass *pass) { return ir_favours_size(pass->function); }

// The arguments are evaluated only if the remark was asked for.
#define REMARK_DONE(pass, ...)                                                                     \
  (UNLIKELY((pass)->reporting.remarks_done) ? pass_remark(pass, "optimized", __VA_ARGS__) : (void)0)
#define REMARK_MISSED(pass, ...)                                                                   \
  (UNLIKELY((pass)->reporting.remarks_missed) ? pass_remark(pass, "missed", __VA_ARGS__) : (void)0)

void pass_remark(const Pass *pass, const char *kind, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(4, 5);

// function, name
#define PASSES(X)                                                                                  \
  X(split_slots, "split")                                                                          \
  X(split_halves, "halves")                                                                        \
  X(promote_slots, "promote")                                                                      \
  X(simplify, "simplify")                                                                          \
  X(clean_graph, "clean")                                                                          \
  X(remove_dead_code, "dead-code")                                                                 \
  X(inline_calls, "inline")                                                                        \
  X(forward_loads, "loads")                                                                        \
  X(remove_dead_stores, "dead-stores")                                                             \
  X(expand_divisions, "divisions")                                                                 \
  X(expand_square_roots, "square-roots")                                                           \
  X(merge_bytes, "bytes")                                                                          \
  X(merge_stores, "merge-stores")                                                                  \
  X(convert_branches, "select")                                                                    \
  X(hoist_common_work, "common")                                                                   \
  X(prove_signs, "signs")                                                                          \
  X(merge_tests, "tests")                                                                          \
  X(reassociate, "reassociate")                                                                    \
  X(step_counters_in_place, "counters")                                                            \
  X(sink_code, "sink")                                                                             \
  X(localise_operands, "localise")                                                                 \
  X(thread_jumps, "thread")                                                                        \
  X(loop_tail_recursion, "tail-recursion")                                                         \
  X(rotate_loops, "rotate")                                                                        \
  X(hoist_invariants, "hoist")                                                                     \
  X(sink_loop_stores, "loop-stores")                                                               \
  X(unswitch_loops, "unswitch")                                                                    \
  X(replace_loop_idioms, "idioms")                                                                 \
  X(unroll_short_loops, "unroll-short")                                                            \
  X(vectorise_loops, "vectorise")                                                                  \
  X(vectorise_packs, "vectorise-packs")                                                            \
  X(unroll_loops, "unroll")                                                                        \
  X(unroll_loops_in_part, "unroll-part")                                                           \
  X(widen_counters, "widen")                                                                       \
  X(reduce_strength, "strength")                                                                   \
  X(replace_exit_tests, "exit-tests")                                                              \
  X(answer_questions, "questions")                                                                 \
  X(widen_phis, "widen-phis")                                                                      \
  X(tabulate_switches, "tables")                                                                   \
  X(vectorise_short_loops, "vectorise-short")                                                      \
  X(carry_stored_values, "carry")                                                                  \
  X(inline_recursion, "inline-self")                                                               \
  X(unfold_state_machines, "states")                                                               \
  X(mark_tail_calls, "tail-calls")                                                                 \
  X(share_slots, "share-slots")                                                                    \
  X(lay_out_blocks, "layout")

#define X(function, name) bool function(Pass *pass);
PASSES(X)
#undef X

// Runs the passes of `pass->stage` for the unit's level.
void run_stage(Pass *pass);

// Runs the pass of this name, which exists.
void run_named_pass(Pass *pass, const char *name);

#endif
