// The loop vectoriser. It puts a loop that does several rounds at once in front of the scalar one,
// which stays for the rounds left over and for arrays that turn out to overlap:
//
//   preheader -> checks -> setup -> body (loops) -> middle -> done -> exit
//       '----------'-----> scalar loop <--------------'
//
// The body is built first, joined to nothing, and dropped if it costs too much.
#include "opt/analysis/clone.h"
#include "opt/vector/streams.h"

enum { SMALLEST_VECTOR = 16, SMALLEST_PART = 4, LOOP_OVERHEAD = 2, LARGEST_DOUBLED = 12 };

typedef struct {
  const VectorPlan *plan;
  Widener widener;
  Cursor cursors[MOST_STREAMS];
  IrValue totals[MOST_REDUCTIONS]; // the phis that hold the reductions' lanes
  IrValue next_totals[MOST_REDUCTIONS];
} VectorLoop;

static uint32_t rounds_at_once(const VectorLoop *vector) {
  return vector->widener.width / vector->plan->flat_fields;
}

// ---- Reductions

static IrValue identity_of(IrFunction *function, IrOp op, MachineType type) {
  IrBuilder nowhere = {.function = function};
  switch (op) {
  case IR_FADD:
    return ir_const(function, type, 0);
  case IR_FMUL:
    return ir_convert(&nowhere, IR_SINT_TO_FLOAT, type, ir_const(function, MT_I32, 1));
  case IR_SMIN:
  case IR_SMAX:
    return ir_const(function, type, op == IR_SMIN ? signed_max(type) : signed_min(type));
  default:
    return ir_const(function, type, op == IR_AND || op == IR_UMIN ? -1 : op == IR_MUL);
  }
}

// Applies an operation that sums groups of narrow lanes, which a sum of all the lanes allows.
static Lanes sum_groups(Widener *widener, IrOp op, MachineType narrow, const IrValue sides[2],
                        MachineType lane) {
  Lanes a = lanes_of(widener, sides[0], narrow);
  Lanes b = lanes_of(widener, sides[1], narrow);
  MachineType type = vector_of(widener, op == IR_SUM_PRODUCTS ? MT_I32 : MT_I64);
  for (uint32_t i = 0; i < a.count; i++)
    a.parts[i] =
        emit_as(widener, lane,
                emit(widener, (IrInst){.op = op, .type = type, .a = a.parts[i], .b = b.parts[i]}));
  return a;
}

static bool is_short(const Widener *widener, IrValue value) {
  return bounds_within(lane_bounds(widener, value), INT16_MIN, INT16_MAX);
}

static Lanes lanes_of_term(Widener *widener, const Reduction *reduction, const Term *term,
                           MachineType lane) {
  IrFunction *function = widener->function;
  IrInst inst = *ir_inst(function, term->value);
  if (reduction->op == IR_ADD && !term->condition && lane > MT_I8 &&
      widener->width >= widener->vector_size) {
    IrValue sides[2];
    if (is_byte_distance(widener, term->value, sides))
      return sum_groups(widener, IR_SUM_DISTANCES, MT_I8, sides, lane);
    if (bounds_within(lane_bounds(widener, term->value), 0, UINT8_MAX))
      return sum_groups(widener, IR_SUM_DISTANCES, MT_I8,
                        (IrValue[]){term->value, ir_const(function, lane, 0)}, lane);
  }
  if (reduction->op == IR_ADD && !term->condition && lane == MT_I32 &&
      2 * widener->width >= widener->vector_size) {
    if (inst.op == IR_MUL && is_short(widener, inst.a) && is_short(widener, inst.b))
      return sum_groups(widener, IR_SUM_PRODUCTS, MT_I16, inst.values, lane);
    if ((inst.op == IR_SEXT || inst.op == IR_ZEXT) && is_short(widener, term->value))
      return sum_groups(widener, IR_SUM_PRODUCTS, MT_I16,
                        (IrValue[]){term->value, ir_const(function, lane, 1)}, lane);
  }
  Lanes lanes = lanes_of(widener, term->value, lane);
  if (!term->condition) return lanes;
  Lanes nothing = splat_lanes(widener, identity_of(function, reduction->op, lane));
  return select_lanes_by(widener, term->condition, term->when ? lanes : nothing,
                         term->when ? nothing : lanes);
}

static IrValue accumulate(Widener *widener, const Reduction *reduction, IrValue total) {
  MachineType lane = ir_type(widener->function, reduction->phi);
  widener->has_failed |= bytes_in(widener, lane) < widener->vector_size;
  for (const Term *term = reduction->terms; term < reduction->terms + reduction->term_count;
       term++) {
    Lanes lanes = lanes_of_term(widener, reduction, term, lane);
    if (widener->has_failed) break;
    for (; lanes.count > 1; lanes.count /= 2)
      for (uint32_t i = 0; i < lanes.count / 2; i++)
        lanes.parts[i] =
            emit_binary(widener, reduction->op, lanes.parts[2 * i], lanes.parts[2 * i + 1]);
    IrOp op = !term->is_subtracted ? reduction->op : reduction->op == IR_ADD ? IR_SUB : IR_FSUB;
    total = emit_binary(widener, op, total, lanes.parts[0]);
  }
  return total;
}

// Folds the upper half of the lanes onto the lower, until one is left.
static IrValue combine_all_lanes(Widener *widener, IrOp op, IrValue vector) {
  MachineType type = ir_type(widener->function, vector);
  IrValue zero = ir_const(widener->function, type, 0);
  for (uint32_t half = mt_lanes(type) / 2; half; half /= 2)
    vector = emit_binary(widener, op, vector, emit_shuffle(widener, vector, zero, half, 2, 1));
  return emit(widener, (IrInst){.op = IR_EXTRACT, .type = mt_lane(type), .a = vector});
}

// ---- The loop

static void build_body(VectorLoop *vector) {
  Widener *widener = &vector->widener;
  IrFunction *function = widener->function;
  const VectorPlan *plan = vector->plan;
  widener->setup = (IrBuilder){function, ir_new_block(function), 0, loop_loc(plan->loop)};
  widener->body = (IrBuilder){function, ir_new_block(function), 0, loop_loc(plan->loop)};
  widener->round =
      ir_new_phi(function, widener->body.block, function->options->target->pointer_type);
  for (uint32_t i = 0; i < plan->reduction_count; i++)
    vector->totals[i] = ir_new_phi(function, widener->body.block,
                                   vector_of(widener, ir_type(function, plan->reductions[i].phi)));
  start_streams(widener, plan, vector->cursors);
  FOR_EACH_IN(value, plan->body.items, plan->body.count) { widener->forms[value] = NULL; }
  FOR_EACH_IN(value, plan->body.items, plan->body.count) {
    widener->body.loc = ir_inst(function, value)->loc;
    if (!widener->has_failed &&
        (ir_op(function, value) == IR_LOAD || ir_op(function, value) == IR_STORE))
      widen_access(widener, plan, vector->cursors, value);
  }
  for (uint32_t i = 0; i < plan->reduction_count; i++)
    vector->next_totals[i] = accumulate(widener, &plan->reductions[i], vector->totals[i]);
}

// Closes the body, and leaves its builder in the middle block.
static void close_body(VectorLoop *vector, IrValue rounds) {
  Widener *widener = &vector->widener;
  IrFunction *function = widener->function;
  IrBlockId body = ir_inst(function, widener->round)->block;
  IrBlockId middle = ir_new_block(function);
  ir_push_phi_operand(function, widener->round, ir_const(function, ir_type(function, rounds), 0));
  IrValue width = ir_const(function, ir_type(function, rounds), rounds_at_once(vector));
  IrValue next =
      ir_binary_flagged(&widener->body, IR_ADD, widener->round, width, IR_NO_SIGNED_WRAP);
  ir_push_phi_operand(function, widener->round, next);
  for (uint32_t i = 0; i < vector->plan->reduction_count; i++) {
    const Reduction *reduction = &vector->plan->reductions[i];
    IrValue identity = identity_of(function, reduction->op, ir_type(function, reduction->phi));
    ir_push_phi_operand(function, vector->totals[i], splat_lanes(widener, identity).parts[0]);
    ir_push_phi_operand(function, vector->totals[i], vector->next_totals[i]);
  }
  ir_jump(&widener->setup, body);
  ir_branch(&widener->body, ir_compare(&widener->body, IR_NE, next, rounds), body, middle, 0);
  widener->body.block = middle;
}

// What a reduction's phi or result, or a value with a stride, is after the vector loop. The latter
// is asked for in round `round`.
static IrValue value_in_middle(VectorLoop *vector, IrValue value, IrValue round) {
  Widener *widener = &vector->widener;
  for (uint32_t i = 0; i < vector->plan->reduction_count; i++) {
    const Reduction *reduction = &vector->plan->reductions[i];
    if (value != reduction->phi && value != reduction->result) continue;
    IrValue total = combine_all_lanes(widener, reduction->op, vector->next_totals[i]);
    return emit_binary(widener, reduction->op, total,
                       *entry_operand(widener->loop, reduction->phi));
  }
  return value_after(widener->loop, &widener->body, value, round);
}

// The way out for when no round is left over. Each value used after the loop has a stand-in there.
static IrBlockId build_done(VectorLoop *vector, Cloner *cloner, const bool *escapes,
                            IrValue repeats) {
  const Loop *loop = vector->plan->loop;
  IrFunction *function = loop->function;
  IrBuilder builder = {function, ir_new_block(function), 0, loop_loc(loop)};
  IrBlockId done = builder.block;
  FOR_EACH_IN(value, vector->plan->body.items, vector->plan->body.count) {
    if (!escapes[value]) continue;
    IrValue last = value_in_middle(vector, value, repeats);
    clone_adopt(cloner, value,
                ir_append_list(&builder, (IrInst){.op = IR_PHI, .type = ir_type(function, value)},
                               &last, 1));
  }
  ir_append(&builder, (IrInst){.op = IR_JUMP});
  add_edge_like(
      function, done,
      ir_block(function, loop->latch)->successors.items[exit_successor(loop, loop->latch)]);
  return done;
}

// Returns a block that leads to `setup` if the tests at run time pass, or else to the scalar loop.
static IrBlockId build_checks(const VectorLoop *vector, IrValue repeats, IrBlockId setup) {
  const Loop *loop = vector->plan->loop;
  IrFunction *function = loop->function;
  IrBlockId block = ir_new_block(function);
  IrBuilder builder = {function, block, 0, loop_loc(loop)};
  IrValue wraps = build_wrap_test(loop, &builder, repeats);
  IrValue overlaps = build_overlap_test(vector->plan, &builder, repeats, rounds_at_once(vector));
  ir_append(&builder, (IrInst){.op = IR_BRANCH, .a = ir_binary(&builder, IR_OR, wraps, overlaps)});
  add_edge_like(function, block, ir_block(function, loop->preheader)->successors.items[0]);
  ir_add_edge(function, block, setup);
  return block;
}

static void join_up(VectorLoop *vector, Cloner *cloner, const bool *escapes) {
  const VectorPlan *plan = vector->plan;
  const Loop *loop = plan->loop;
  IrFunction *function = loop->function;
  Widener *widener = &vector->widener;
  IrBlockId setup = widener->setup.block;
  IrBuilder before = before_loop(loop);
  IrValue repeats = ir_resize(&before, ir_type(function, widener->round),
                              build_repeat_count(loop, &before, &plan->test), false);
  IrValue available = ir_binary_const(&before, IR_ADD, repeats, !plan->keeps_last_round);
  IrValue rounds = ir_binary_const(&before, IR_AND, available, -(int64_t)rounds_at_once(vector));
  IrValue is_short =
      ir_compare(&before, IR_ULT, available,
                 ir_const(function, ir_type(function, rounds), rounds_at_once(vector)));
  close_body(vector, rounds);
  FOR_EACH_BLOCK(block, loop) { ir_void_notes_at_start(function, block, setup); }

  IndexVector resumed = {0};
  IR_FOR_EACH_PHI (phi, function, loop->header) {
    VECTOR_PUSH_IN(plan->pass->scratch, &resumed, value_in_middle(vector, phi, rounds));
  }
  IrBlockId done = plan->keeps_last_round ? 0 : build_done(vector, cloner, escapes, repeats);
  if (done) {
    IrValue is_finished = ir_compare(&widener->body, IR_EQ, rounds, available);
    IrBlockId middle = widener->body.block;
    ir_append(&widener->body, (IrInst){.op = IR_BRANCH, .a = is_finished});
    ir_add_edge(function, middle, done);
    ir_add_edge(function, middle, loop->header);
  } else {
    ir_jump(&widener->body, loop->header);
  }
  uint32_t next = 0;
  IR_FOR_EACH_PHI (phi, function, loop->header) {
    ir_push_phi_operand(function, phi, resumed.items[next++]);
  }
  ir_add_edge(function, loop->preheader, build_checks(vector, repeats, setup));
  ir_inst(function, before.before)->op = IR_BRANCH;
  ir_inst(function, before.before)->a = is_short;
}

// Enough rounds to fill a vector with the narrowest elements, or two vectors in a short loop.
static void choose_width(const VectorPlan *plan, Widener *widener) {
  uint32_t narrowest = sizeof(int64_t);
  uint32_t widest = 1;
  bool has_records = false;
  bool goes_forwards = false;
  for (const Stream *stream = plan->streams; stream < plan->streams + plan->stream_count;
       stream++) {
    if (stream->fields) narrowest = MIN(narrowest, mt_size(stream->type));
    widest = MAX(widest, mt_size(stream->type));
    has_records |= stream->fields > 1;
    goes_forwards |= stream->fields && !stream->is_backward;
    widener->is_reversed |= stream->is_backward;
  }
  widener->is_reversed &= !goes_forwards;
  for (uint32_t i = 0; i < plan->reduction_count; i++)
    narrowest = MIN(narrowest, mt_size(ir_type(widener->function, plan->reductions[i].phi)));
  widener->vector_size =
      has_records || plan->guarded_store ? SMALLEST_VECTOR : vector_size_for(widener->function);
  widener->width = widener->vector_size / narrowest;
  if (narrowest == widest && narrowest >= sizeof(int32_t) &&
      loop_size(plan->loop) <= 2 * LARGEST_DOUBLED)
    widener->width *= 2;
  uint64_t most = plan->most_rounds_at_once;
  uint64_t repeats = 0;
  if (constant_repeat_count(plan->loop, &plan->test, &repeats) && repeats < most)
    most = repeats + !plan->keeps_last_round;
  while (widener->width > most) widener->width /= 2;
  uint32_t filled = widener->width * narrowest;
  if (filled < widener->vector_size) widener->vector_size = SMALLEST_VECTOR;
  widener->has_failed =
      widener->width < 2 || filled < (has_records ? SMALLEST_VECTOR : SMALLEST_PART);
}

// The fewest rounds, from two up, whose fields fill whole vectors.
static void choose_flat_width(const VectorPlan *plan, Widener *widener) {
  uint32_t narrowest = sizeof(int64_t);
  for (const Stream *stream = plan->streams; stream < plan->streams + plan->stream_count; stream++)
    if (stream->fields) narrowest = MIN(narrowest, mt_size(stream->type));
  widener->vector_size = vector_size_for(widener->function);
  widener->width = 2 * plan->flat_fields;
  while (widener->width * narrowest % widener->vector_size) widener->width *= 2;
}

// Addresses and counters cost little in either loop.
static uint32_t scalar_cost(const VectorPlan *plan) {
  Loop loop = *plan->loop;
  loop.doubtful_extensions = NULL;
  uint32_t cost = LOOP_OVERHEAD;
  FOR_EACH_IN(value, plan->body.items, plan->body.count) {
    IrOp op = ir_op(loop.function, value);
    Stride stride;
    bool is_free = op == IR_PHI || ir_op_is(op, IR_ENDS_BLOCK) ||
                   (op >= IR_TRUNC && op <= IR_ZEXT) || find_stride(&loop, value, &stride);
    cost += !is_free + (op >= IR_SMIN && op <= IR_ABS);
  }
  return cost;
}

static const char *build_if_worthwhile(VectorLoop *vector) {
  Widener *widener = &vector->widener;
  (vector->plan->flat_fields > 1 ? choose_flat_width : choose_width)(vector->plan, widener);
  if (widener->has_failed) return "it has too few rounds that are independent";
  build_body(vector);
  if (widener->has_failed) return "it does something that vectors cannot";
  // The vector loop must win by a third, to pay for starting and finishing.
  return 4 * (widener->cost + LOOP_OVERHEAD) <=
                 3 * rounds_at_once(vector) * scalar_cost(vector->plan)
             ? NULL
             : "vectors would be no faster";
}

// Whether vectors can take the place of a short loop altogether.
static bool is_short_and_even(const Loop *loop) {
  ExitTest test;
  uint64_t repeats = 0;
  return find_exit_test(loop, &test) && constant_repeat_count(loop, &test, &repeats) &&
         (repeats == 1 || repeats == 3);
}

static bool vectorise(Pass *pass, bool only_short) {
  Loops loops = find_loops(pass);
  uint32_t count = 0;
  for (uint32_t i = 0; i < loops.count; i++)
    if (!loops.items[i].height && (!only_short || is_short_and_even(&loops.items[i])))
      loops.items[count++] = loops.items[i];
  loops.count = count;
  if (!loops.count) return false;
  const bool *escapes = find_escaping_values(pass);
  Aliases aliases = find_aliases(pass);
  Facts facts = facts_new(pass);
  Forms **forms = NEW_BY_VALUE(pass, Forms *);
  Cloner cloner = {.pass = pass};
  bool changed = false;
  for (Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
    loop->doubtful_extensions = ARENA_NEW(pass->scratch, IndexVector);
    VectorPlan plan = {.pass = pass, .loop = loop};
    VectorLoop vector = {&plan,
                         .widener = {loop, pass->function, pass->scratch, &facts, .forms = forms}};
    const char *refusal = plan_vector_loop(&plan, &aliases, escapes);
    if (only_short && (refusal || plan.checks.count || loop->doubtful_extensions->count ||
                       plan.keeps_last_round || plan.reduction_count || plan.guarded_store))
      continue;
    if (!refusal) refusal = build_if_worthwhile(&vector);
    if (only_short && refusal) continue;
    if (refusal) {
      REMARK_MISSED(pass, loop_loc(loop), "loop not vectorised: %s", refusal);
      continue;
    }
    REMARK_DONE(pass, loop_loc(loop), "loop vectorised, %u rounds at once in %u-byte vectors%s",
                rounds_at_once(&vector), vector.widener.vector_size,
                plan.checks.count ? ", after a test that its arrays do not overlap" : "");
    join_up(&vector, &cloner, escapes);
    changed = true;
  }
  clone_finish(&cloner);
  return changed;
}

// Before short loops are unrolled, which would hide what they have in common.
bool vectorise_short_loops(Pass *pass) { return vectorise(pass, true); }

bool vectorise_loops(Pass *pass) { return vectorise(pass, false); }
