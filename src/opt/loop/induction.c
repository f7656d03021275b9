// Induction variables: makes addresses cheap to compute in each round.
//
// A narrow counter that indexes memory is widened. An address that takes more than an addressing
// mode is stepped instead of worked out. A counter left with nothing to do but count gives way to
// another.
#include <limits.h>

#include "opt/analysis/alias.h"
#include "opt/analysis/frequency.h"
#include "opt/analysis/uses.h"
#include "opt/loop/evolution.h"

#define LEAST_SHARE_OF_ROUNDS 0.3F

enum { MOST_STEPPED = 8, MOST_STEPPED_PRODUCTS = 2, LARGEST_SCALE = 8, DEEPEST_INDEX = 6 };

static MachineType word_type(const Loop *loop) {
  return loop->function->options->target->pointer_type;
}

// Adds a phi that starts at `first` and gains `step` just before `place`. Returns the phi.
static IrValue add_counter(const Loop *loop, IrValue first, IrOp op, IrValue step, IrValue place,
                           unsigned flags) {
  IrFunction *function = loop->function;
  IrValue phi = ir_new_phi(function, loop->header, ir_type(function, first));
  IrBuilder builder = ir_builder_before(function, place);
  IrValue next = ir_append(&builder, (IrInst){.op = op,
                                              .type = ir_type(function, first),
                                              .flags = (uint8_t)flags,
                                              .a = phi,
                                              .b = step});
  *entry_operand(loop, phi) = first;
  *latch_operand(loop, phi) = next;
  return phi;
}

// ---- Widening

typedef struct {
  const Loop *loop;
  IrValue narrow[2]; // the counter, and its next value
  IrValue wide[2];
  bool is_signed;
} Widening;

// Whether the value is the counter under operations that do not wrap, with invariants.
static bool follows_counter(const Widening *widening, IrValue value, unsigned depth) {
  const Loop *loop = widening->loop;
  value = ir_resolved(loop->function, value);
  const IrInst *inst = ir_inst(loop->function, value);
  if (value == widening->narrow[0] || value == widening->narrow[1]) return true;
  bool is_arithmetic =
      inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_MUL || inst->op == IR_SHL;
  if (!is_arithmetic || !widening->is_signed || !(inst->flags & IR_NO_SIGNED_WRAP) ||
      depth == DEEPEST_INDEX || is_invariant(loop, value))
    return false;
  if (is_invariant(loop, inst->b)) return follows_counter(widening, inst->a, depth + 1);
  return inst->op != IR_SHL && is_invariant(loop, inst->a) &&
         follows_counter(widening, inst->b, depth + 1);
}

static bool extends_counter(const Widening *widening, const IrInst *inst) {
  bool is_signed = inst->op == IR_SEXT || (inst->op == IR_ZEXT && inst->flags & IR_NON_NEGATIVE);
  return (widening->is_signed ? is_signed : inst->op == IR_ZEXT) &&
         inst->type == word_type(widening->loop) && follows_counter(widening, inst->a, 0);
}

static IrValue widened(const Widening *widening, IrBuilder *builder, IrValue value) {
  const Loop *loop = widening->loop;
  value = ir_resolved(loop->function, value);
  for (unsigned i = 0; i < 2; i++)
    if (value == widening->narrow[i]) return widening->wide[i];
  if (is_invariant(loop, value)) {
    IrBuilder outside = before_loop(loop);
    return ir_resize(&outside, word_type(loop), value, widening->is_signed);
  }
  IrInst inst = *ir_inst(loop->function, value);
  IrValue a = widened(widening, builder, inst.a);
  return ir_binary_flagged(builder, inst.op, a, widened(widening, builder, inst.b),
                           IR_NO_SIGNED_WRAP);
}

static void widen_use(const Widening *widening, IrValue value) {
  const Loop *loop = widening->loop;
  IrFunction *function = loop->function;
  IrInst inst = *ir_inst(function, value);
  IrBuilder builder = ir_builder_before(function, value);
  if (extends_counter(widening, &inst))
    ir_replace(function, value, widened(widening, &builder, inst.a));
}

static bool is_extended(const Widening *widening) {
  FOR_EACH_BLOCK(block, widening->loop) {
    IR_FOR_EACH_INST (value, widening->loop->function, block) {
      if (extends_counter(widening, ir_inst(widening->loop->function, value))) return true;
    }
  }
  return false;
}

// The narrow counter lives on as the wide one's low half, which costs nothing.
static bool widen_counter(const Loop *loop, IrValue phi) {
  IrFunction *function = loop->function;
  MachineType type = ir_type(function, phi);
  Stride stride;
  if (type >= word_type(loop) || !counter_stride(loop, phi, &stride)) return false;
  Widening widening = {loop, {phi, *latch_operand(loop, phi)}, .is_signed = stride.never_wraps};
  if ((!stride.never_wraps && !counter_never_carries(loop, phi)) || !is_extended(&widening))
    return false;
  IrBuilder builder = before_loop(loop);
  IrValue first =
      ir_resize(&builder, word_type(loop), *entry_operand(loop, phi), widening.is_signed);
  widening.wide[0] =
      add_counter(loop, first, IR_ADD, stride_value(&builder, stride, word_type(loop)),
                  widening.narrow[1], IR_NO_SIGNED_WRAP);
  widening.wide[1] = *latch_operand(loop, widening.wide[0]);
  FOR_EACH_BLOCK(block, loop) {
    IR_FOR_EACH_INST (value, function, block) {
      widen_use(&widening, value);
    }
  }
  for (unsigned i = 0; i < 2; i++) {
    builder = ir_builder_after(function, widening.wide[i]);
    ir_replace(function, widening.narrow[i], ir_resize(&builder, type, widening.wide[i], false));
  }
  return true;
}

// Each try walks the loop, so only the first few phis get one.
bool widen_counters(Pass *pass) {
  enum { MOST_TRIED = 16 };
  Loops loops = find_loops(pass);
  bool changed = false;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
    unsigned tried = 0;
    IR_FOR_EACH_PHI (phi, pass->function, loop->header) {
      if (!loop->latch || tried++ == MOST_TRIED) break;
      changed |= widen_counter(loop, phi);
    }
  }
  return changed;
}

// ---- Strength reduction

typedef struct {
  IrValue base;
  Stride stride;
  IrValue only_address; // that is made from the base, or 0 if there are several
  uint32_t size;        // of an access
} Walk;

typedef struct {
  const Loop *loop;
  Walk walks[MOST_STEPPED];
  uint32_t count;
} Reducer;

static bool is_counter(const Loop *loop, IrValue value) {
  Stride stride;
  return counter_stride(loop, value, &stride);
}

// An x86 scales an index by up to 8, and adds a displacement too. AArch64 scales only by the size
// of the access, and has no room left for a displacement.
static bool can_index(const Loop *loop, int64_t scale, uint32_t size, bool is_displaced) {
  if (!target_is_x86(loop->function->options->target))
    return !is_displaced && (scale == 1 || scale == size);
  return scale > 0 && scale <= LARGEST_SCALE && is_power_of_two((uint64_t)scale);
}

// Whether an address is a counter, or an invariant plus a counter that an addressing mode can
// scale.
static bool is_cheap(const Loop *loop, IrValue address, uint32_t size, bool is_displaced) {
  const IrInst *inst = ir_inst(loop->function, address);
  if (inst->op != IR_OFFSET) return inst->op == IR_PHI;
  if (is_invariant(loop, inst->b))
    return is_counter(loop, inst->a) && can_index(loop, 1, size, is_displaced);
  const IrInst *index = ir_inst(loop->function, inst->b);
  const IrInst *count = ir_inst(loop->function, index->b);
  bool is_scaled = index->op == IR_SHL && ir_is_integer(count) && (uint64_t)count->bits < CHAR_BIT;
  return (is_invariant(loop, inst->a) || is_counter(loop, inst->a)) &&
         is_counter(loop, is_scaled ? index->a : inst->b) &&
         can_index(loop, is_scaled ? 1 << count->bits : 1, size, is_displaced);
}

static void note_access(Reducer *reducer, IrValue address, uint32_t size) {
  const Loop *loop = reducer->loop;
  int64_t offset = 0;
  Walk walk = {split_address(loop->function, address, &offset), {0}, address, size};
  uint32_t at = 0;
  while (at < reducer->count && reducer->walks[at].base != walk.base) at++;
  if (at < reducer->count) {
    if (reducer->walks[at].only_address != address) reducer->walks[at].only_address = 0;
  } else if (at < MOST_STEPPED && !is_invariant(loop, walk.base) &&
             !is_cheap(loop, walk.base, size, offset) &&
             find_stride(loop, walk.base, &walk.stride) && walk.stride.factor) {
    reducer->walks[reducer->count++] = walk;
  }
}

// A wide integer counter whose stride, times a scale that an addressing mode has, is the walk's.
static IrValue find_index(const Loop *loop, const Walk *walk, int64_t *scale) {
  Stride stride = walk->stride;
  IR_FOR_EACH_PHI (phi, loop->function, loop->header) {
    Stride own;
    if (ir_type(loop->function, phi) != word_type(loop) || !counter_stride(loop, phi, &own) ||
        !own.factor || own.scale != stride.scale ||
        ir_op(loop->function, *latch_operand(loop, phi)) == IR_OFFSET)
      continue;
    *scale = stride.factor / own.factor;
    if (*scale * own.factor == stride.factor &&
        can_index(loop, *scale, walk->size, !walk->only_address))
      return phi;
  }
  return 0;
}

// What a value with a stride would be if a counter were zero. Returns 0 if it follows another one.
static IrValue value_at_zero(const Loop *loop, IrBuilder *builder, IrValue value, IrValue counter) {
  value = ir_resolved(loop->function, value);
  IrInst inst = *ir_inst(loop->function, value);
  if (value == counter) return ir_const(loop->function, inst.type, 0);
  if (is_invariant(loop, value)) return value;
  if ((inst.op < IR_ADD || inst.op > IR_MUL) && inst.op != IR_SHL) return 0;
  IrValue a = value_at_zero(loop, builder, inst.a, counter);
  IrValue b = a ? value_at_zero(loop, builder, inst.b, counter) : 0;
  return b ? ir_binary(builder, inst.op, a, b) : 0;
}

// Returns the address in the current round, by a counter that there is or else a new one.
static IrValue step_address(const Loop *loop, const Walk *walk) {
  IrFunction *function = loop->function;
  IrBuilder outside = before_loop(loop);
  int64_t scale = 0;
  IrValue index = find_index(loop, walk, &scale);
  if (!index)
    return add_counter(loop, first_value(loop, &outside, walk->base, word_type(loop)), IR_OFFSET,
                       stride_value(&outside, walk->stride, word_type(loop)),
                       ir_block(function, loop->latch)->last, 0);
  IrValue origin = value_at_zero(loop, &outside, walk->base, index);
  if (!origin)
    origin =
        ir_binary(&outside, IR_OFFSET, first_value(loop, &outside, walk->base, word_type(loop)),
                  ir_binary_const(&outside, IR_MUL, *entry_operand(loop, index), -scale));
  IrBuilder inside = ir_builder_before(function, walk->base);
  return ir_binary(&inside, IR_OFFSET, origin, ir_binary_const(&inside, IR_MUL, index, scale));
}

static bool runs_often(const Loop *loop, IrBlockId block) {
  return ir_block(loop->function, block)->frequency >=
         LEAST_SHARE_OF_ROUNDS * ir_block(loop->function, loop->header)->frequency;
}

static bool reduce_loop(const Loop *loop) {
  IrFunction *function = loop->function;
  Reducer reducer = {.loop = loop};
  FOR_EACH_BLOCK(block, loop) {
    if (!runs_often(loop, block)) continue;
    IR_FOR_EACH_INST (value, function, block) {
      IrInst *inst = ir_inst(function, value);
      if (inst->op != IR_LOAD && inst->op != IR_STORE) continue;
      ir_resolve_operands(function, inst);
      note_access(&reducer, inst->a, mt_size(ir_accessed_type(function, inst)));
    }
  }
  IrValue stepped[MOST_STEPPED];
  for (uint32_t i = 0; i < reducer.count; i++) {
    Walk *walk = &reducer.walks[i];
    if (walk->only_address && !can_index(loop, 1, walk->size, true))
      walk->base = walk->only_address;
    stepped[i] = step_address(loop, walk);
  }
  for (uint32_t i = 0; i < reducer.count; i++)
    ir_replace(function, reducer.walks[i].base, stepped[i]);
  return reducer.count;
}

// Where no address could be stepped, as when an unsigned index may wrap, a product still can.
static bool reduce_products(const Loop *loop) {
  IrFunction *function = loop->function;
  unsigned count = 0;
  FOR_EACH_BLOCK(block, loop) {
    if (!runs_often(loop, block)) continue;
    IR_FOR_EACH_INST (value, function, block) {
      Stride stride;
      MachineType type = ir_type(function, value);
      if (ir_op(function, value) != IR_MUL || type > word_type(loop) ||
          count == MOST_STEPPED_PRODUCTS || !find_stride(loop, value, &stride) || !stride.factor ||
          !stride.scale)
        continue;
      IrBuilder outside = before_loop(loop);
      IrValue first = first_value(loop, &outside, value, type);
      ir_replace(function, value,
                 add_counter(loop, first, IR_ADD, stride_value(&outside, stride, type),
                             ir_block(function, loop->latch)->last, 0));
      count++;
    }
  }
  return count;
}

bool reduce_strength(Pass *pass) {
  Loops loops = find_loops(pass);
  if (loops.count) estimate_frequencies(pass);
  bool changed = false;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++)
    changed |= !loop->height && loop->latch && (reduce_loop(loop) || reduce_products(loop));
  return changed;
}

// ---- The exit test

// The counter whose only work is the exit test, or 0.
static IrValue idle_counter(const Loop *loop, const ExitTest *test, const uint32_t *use_counts) {
  const IrFunction *function = loop->function;
  IrValue tested = test->tested;
  if (ir_op(function, tested) == IR_TRUNC && use_counts[tested] == 1)
    tested = ir_inst(function, tested)->a;
  IrValue phi = ir_op(function, tested) == IR_PHI ? tested : ir_inst(function, tested)->a;
  if (!is_counter(loop, phi)) return 0;
  IrValue next = *latch_operand(loop, phi);
  return (tested == phi || tested == next) && use_counts[phi] + use_counts[next] == 3 ? phi : 0;
}

static bool retest(const Loop *loop, const uint32_t *use_counts) {
  IrFunction *function = loop->function;
  ExitTest test;
  if (loop->height || !find_exit_test(loop, &test) || test.needs_progress) return false;
  IrValue idle = idle_counter(loop, &test, use_counts);
  // Another counter comes back to a value only after 2^64 / step rounds, so the count must be
  // small.
  if (!idle || ir_type(function, test.tested) >= word_type(loop)) return false;
  IR_FOR_EACH_PHI (phi, function, loop->header) {
    Stride stride;
    if (phi == idle || ir_type(function, phi) != word_type(loop) ||
        !counter_stride(loop, phi, &stride) || stride.scale || !stride.factor)
      continue;
    IrBuilder builder = before_loop(loop);
    IrValue next = *latch_operand(loop, phi);
    IrValue end = value_after(loop, &builder, next, build_repeat_count(loop, &builder, &test));
    IrValue branch = ir_block(function, loop->latch)->last;
    builder = ir_builder_before(function, branch);
    IrValue condition =
        ir_compare(&builder, exit_successor(loop, loop->latch) ? IR_NE : IR_EQ, next, end);
    ir_inst(function, branch)->a = condition;
    return true;
  }
  return false;
}

bool replace_exit_tests(Pass *pass) {
  Loops loops = find_loops(pass);
  const uint32_t *use_counts = loops.count ? count_uses(pass) : NULL;
  bool changed = false;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++)
    changed |= retest(loop, use_counts);
  return changed;
}
