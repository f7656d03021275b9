// Whether a loop's rounds can be done several at once.
//
// The vector loop keeps the order of the statements, and runs each for all its rounds before the
// next. That goes wrong only where a later statement of one round touches the same bytes as an
// earlier statement of a round soon after.
#include "opt/vector/plan.h"

#include "opt/scalar/speculate.h"

enum {
  MOST_CHECKS = 10,
  LARGEST_BODY = 300,
  DEEPEST_TERM = 12,
  STORES_UNDER_WAY = 64,
  LONGEST_STRIDE = 1 << 20
};

static bool has_vector_lanes(MachineType type) { return mt_vector(type, 16) != MT_VOID; }

const Stream *stream_of(const VectorPlan *plan, IrValue access) {
  const IrFunction *function = plan->loop->function;
  const IrInst *inst = ir_inst(function, access);
  int64_t offset = 0;
  IrValue base = split_address(function, inst->a, &offset);
  const Stream *stream = plan->streams;
  while (stream < plan->streams + plan->stream_count &&
         (stream->base != base || stream->type != ir_accessed_type(function, inst)))
    stream++;
  return stream;
}

static const char *add_stream(VectorPlan *plan, IrValue base, MachineType type, int64_t offset) {
  Stride stride;
  if (!find_stride(plan->loop, base, &stride)) return "an address does not move by a fixed step";
  bool is_backward = stride.factor == -(int64_t)mt_size(type);
  int64_t fields = is_backward ? 1 : stride.factor / mt_size(type);
  if (stride.scale || stride.factor % mt_size(type) || fields < 0 || stride.factor > LONGEST_STRIDE)
    return "it does not walk through neighbouring elements";
  if (plan->stream_count == MOST_STREAMS) return "it walks through too many arrays";
  plan->streams[plan->stream_count++] =
      (Stream){base, type, (uint32_t)fields, is_backward, .low = offset, .high = offset};
  return NULL;
}

static const char *add_access(VectorPlan *plan, IrValue access, uint32_t turn) {
  const IrFunction *function = plan->loop->function;
  const IrInst *inst = ir_inst(function, access);
  MachineType type = ir_accessed_type(function, inst);
  int64_t offset = 0;
  IrValue base = split_address(function, inst->a, &offset);
  if (!has_vector_lanes(type) || !fits_int32(offset))
    return "no vector holds the type that it accesses";
  Stream *stream = plan->streams + (stream_of(plan, access) - plan->streams);
  if (stream == plan->streams + plan->stream_count) {
    const char *refusal = add_stream(plan, base, type, offset);
    if (refusal) return refusal;
    stream->first_turn = turn;
  }
  if (inst->op == IR_STORE && !stream->fields) return "every round stores to the same place";
  if (access == plan->guarded_store && stream->fields > 1) return "it has branches";
  if (inst->op == IR_STORE) stream->last_store = access;
  stream->low = MIN(stream->low, offset);
  stream->high = MAX(stream->high, offset);
  stream->last_turn = turn;
  VECTOR_PUSH_IN(plan->pass->scratch, &stream->accesses, access);
  return NULL;
}

// Records are loaded and stored whole.
static const char *check_records(VectorPlan *plan, const Stream *stream) {
  const IrFunction *function = plan->loop->function;
  uint32_t stored = 0;
  if (is_gathered(stream))
    return stream->last_store || mt_size(stream->type) < sizeof(int32_t)
               ? "it does not walk through neighbouring elements"
               : NULL;
  if (stream->high - stream->low >= stream_stride(stream))
    return "it reaches into neighbouring records";
  FOR_EACH_IN(access, stream->accesses.items, stream->accesses.count) {
    int64_t offset = offset_of(function, access) - stream->low;
    if (offset % mt_size(stream->type)) return "its accesses overlap";
    uint32_t field = 1U << offset / mt_size(stream->type);
    if (ir_op(function, access) == IR_STORE)
      stored |= field;
    else if (stored & field)
      return "it reads a field that it has written";
  }
  plan->keeps_last_round |=
      stream->high - stream->low + mt_size(stream->type) < stream_stride(stream);
  return stored && stored + 1 != 1U << stream->fields ? "it stores only part of each record" : NULL;
}

// A load that straddles two stores just made would stall, so the rounds done at once must also
// divide a short distance.
static void limit_by_distances(VectorPlan *plan, const Stream *stream) {
  const IrFunction *function = plan->loop->function;
  const IrValue *accesses = stream->accesses.items;
  int64_t size = mt_size(stream->type);
  for (uint32_t later = 1; later < stream->accesses.count; later++) {
    for (uint32_t earlier = 0; earlier < later; earlier++) {
      if (ir_op(function, accesses[earlier]) == IR_LOAD &&
          ir_op(function, accesses[later]) == IR_LOAD)
        continue;
      int64_t distance =
          offset_of(function, accesses[later]) - offset_of(function, accesses[earlier]);
      if (stream->is_backward) distance = -distance;
      if (ir_op(function, accesses[later]) == IR_LOAD && distance < 0) distance = -distance;
      if (distance <= 0) continue;
      int64_t rounds = distance / size;
      if (rounds < STORES_UNDER_WAY) rounds &= -rounds;
      plan->most_rounds_at_once = (uint32_t)MIN(plan->most_rounds_at_once, rounds);
    }
  }
}

static bool streams_may_meet(const Aliases *aliases, const Stream *a, const Stream *b) {
  const IrFunction *function = aliases->function;
  if (!a->last_store && !b->last_store) return false;
  FOR_EACH_IN(one, a->accesses.items, a->accesses.count) {
    Place place = place_at(aliases, a->base, UNKNOWN_SIZE, ir_inst(function, one)->c);
    FOR_EACH_IN(other, b->accesses.items, b->accesses.count) {
      Place other_place = place_at(aliases, b->base, UNKNOWN_SIZE, ir_inst(function, other)->c);
      if (places_may_overlap(&place, &other_place)) return true;
    }
  }
  return false;
}

static const char *check_streams(VectorPlan *plan, const Aliases *aliases) {
  for (const Stream *stream = plan->streams; stream < plan->streams + plan->stream_count;
       stream++) {
    const char *refusal = stream->fields > plan->flat_fields ? check_records(plan, stream) : NULL;
    if (refusal) return refusal;
    if (stream->fields == 1 && stream->last_store) limit_by_distances(plan, stream);
    for (const Stream *earlier = plan->streams; earlier < stream; earlier++) {
      if (!streams_may_meet(aliases, earlier, stream)) continue;
      if (earlier->base == stream->base) return "it accesses one array as several types";
      VECTOR_PUSH_IN(plan->pass->scratch, &plan->checks, (OverlapCheck){earlier, stream});
    }
  }
  if (plan->most_rounds_at_once < 2) return "a round depends on the one before";
  return plan->checks.count > MOST_CHECKS ? "too many of its arrays may overlap" : NULL;
}

static bool may_be_reordered(const VectorPlan *plan, IrOp op) {
  if (op == IR_FADD || op == IR_FMUL) return plan->pass->options->fast_math;
  return op == IR_ADD || op == IR_MUL || (op >= IR_AND && op <= IR_XOR) ||
         (op >= IR_SMIN && op <= IR_UMAX);
}

// Whether `value` is `from` with terms combined into it, which are added to the reduction.
static bool gather_terms(const VectorPlan *plan, Reduction *reduction, IrValue value, IrValue from,
                         Term term, unsigned depth) {
  const IrInst *inst = ir_inst(plan->loop->function, value);
  if (value == from) return true;
  if (is_invariant(plan->loop, value) || depth == DEEPEST_TERM) return false;
  Reduction before = *reduction;
  for (unsigned side = 0; side < 2; side++, *reduction = before) {
    if (inst->op == IR_SELECT) {
      IrValue plain = inst->values[1 + side];
      Term conditional = {.condition = inst->a, .when = side};
      if (!term.condition &&
          gather_terms(plan, reduction, inst->values[2 - side], plain, conditional,
                       DEEPEST_TERM - 2) &&
          gather_terms(plan, reduction, plain, from, term, depth + 2))
        return true;
      continue;
    }
    term.is_subtracted = inst->op == IR_SUB || inst->op == IR_FSUB;
    IrOp op = !term.is_subtracted ? inst->op : inst->op == IR_SUB ? IR_ADD : IR_FADD;
    if (!may_be_reordered(plan, op) || (reduction->op != IR_NONE && reduction->op != op) ||
        (term.is_subtracted && side) || reduction->term_count == MOST_TERMS)
      return false;
    term.value = inst->values[!side];
    reduction->op = op;
    reduction->terms[reduction->term_count++] = term;
    if (gather_terms(plan, reduction, inst->values[side], from, term, depth + 1)) return true;
  }
  return false;
}

static const char *add_phi(VectorPlan *plan, IrValue phi) {
  Stride stride;
  if (counter_stride(plan->loop, phi, &stride)) return NULL;
  MachineType type = ir_type(plan->loop->function, phi);
  Reduction reduction = {.phi = phi, .result = *latch_operand(plan->loop, phi)};
  if (plan->reduction_count < MOST_REDUCTIONS && has_vector_lanes(type) &&
      reduction.result != phi &&
      gather_terms(plan, &reduction, reduction.result, phi, (Term){0}, 0) && reduction.term_count) {
    plan->reductions[plan->reduction_count++] = reduction;
    return NULL;
  }
  return mt_is_float(type) && !plan->pass->options->fast_math
             ? "reordering its floating arithmetic would change the result"
             : "a value is carried from one round to the next";
}

static bool has_final_value(const VectorPlan *plan, IrValue value) {
  Stride stride;
  for (uint32_t i = 0; i < plan->reduction_count; i++)
    if (plan->reductions[i].result == value) return true;
  return find_stride(plan->loop, value, &stride);
}

// The one store of a block between the header and the latch, if the rest of that block may run in
// every round. Otherwise 0.
static IrValue find_guarded_store(const Loop *loop) {
  enum { TRIANGLE = 3 };
  const IrFunction *function = loop->function;
  if (loop->count != TRIANGLE || !loop->latch || !leaves_only_from_latch(loop) ||
      ir_terminator(function, loop->header)->op != IR_BRANCH ||
      ir_block(function, loop->latch)->predecessors.count != 2 ||
      ir_op(function, ir_block(function, loop->latch)->first) == IR_PHI)
    return 0;
  IrValue store = 0;
  IR_FOR_EACH_INST (value, function, loop->blocks[1]) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_STORE && !store)
      store = value;
    else if (inst->op != IR_JUMP && !can_speculate(function, inst))
      return 0;
  }
  return store;
}

const char *plan_vector_loop(VectorPlan *plan, const Aliases *aliases, const bool *escapes) {
  const Loop *loop = plan->loop;
  const IrFunction *function = loop->function;
  plan->guarded_store = find_guarded_store(loop);
  if (loop->count > 1 && !plan->guarded_store) return "it has branches";
  if (!find_exit_test(loop, &plan->test)) return "its number of rounds is not known when it starts";
  plan->most_rounds_at_once = UINT32_MAX;
  uint32_t turn = 0;
  bool last_round_matters = false;
  FOR_EACH_BLOCK(block, loop) {
    IR_FOR_EACH_INST (value, function, block) {
      VECTOR_PUSH_IN(plan->pass->scratch, &plan->body, value);
    }
  }
  FOR_EACH_IN(value, plan->body.items, plan->body.count) {
    const IrInst *inst = ir_inst(function, value);
    const char *refusal = NULL;
    if (inst->flags & IR_VOLATILE || (touches_memory(inst->op) && inst->op > IR_STORE))
      refusal = "it makes a call, or has some other effect";
    else if (inst->op == IR_LOAD || inst->op == IR_STORE)
      refusal = add_access(plan, value, turn);
    else if (inst->op == IR_PHI)
      refusal = add_phi(plan, value);
    if (refusal) return refusal;
    if (++turn > LARGEST_BODY) return "it is too large";
    last_round_matters |= escapes[value] && !has_final_value(plan, value);
  }
  plan->keeps_last_round = last_round_matters;
  if (!plan->stream_count && !plan->reduction_count) return "it has nothing to do in vectors";
  plan->flat_fields = count_flat_fields(plan);
  return check_streams(plan, aliases);
}

// The lowest address that a stream reaches. Two that go backwards in step are seen in a mirror,
// where they go forwards.
static IrValue start_of(const VectorPlan *plan, IrBuilder *builder, const Stream *stream,
                        IrValue repeats, bool is_in_step) {
  IrValue base =
      first_value(plan->loop, builder, stream->base, ir_type(builder->function, stream->base));
  if (stream->is_backward && is_in_step)
    return ir_unary(builder, IR_NEG,
                    ir_offset(builder, base, stream->high + mt_size(stream->type)));
  if (stream->is_backward)
    base = ir_binary(builder, IR_SUB, base,
                     ir_binary_const(builder, IR_MUL, repeats, stream_stride(stream)));
  return ir_offset(builder, base, stream->low);
}

static int64_t extent_of(const Stream *stream) {
  return MAX(stream->high - stream->low + mt_size(stream->type), stream_stride(stream));
}

// Whether `distance` is more than `least` and less than `most`.
static IrValue is_between(IrBuilder *builder, IrValue distance, IrValue least, IrValue most) {
  IrValue first = ir_binary_const(builder, IR_ADD, least, 1);
  return ir_compare(builder, IR_ULT, ir_binary(builder, IR_SUB, distance, first),
                    ir_binary(builder, IR_SUB, most, first));
}

// Streams that move in step need only be a vector's length apart. Others must never meet at all.
static IrValue build_check(const VectorPlan *plan, IrBuilder *builder, OverlapCheck check,
                           IrValue repeats, uint32_t width) {
  IrFunction *function = builder->function;
  const Stream *earlier = check.earlier;
  const Stream *later = check.later;
  bool are_in_step =
      stream_stride(earlier) == stream_stride(later) && earlier->is_backward == later->is_backward;
  IrValue start = start_of(plan, builder, earlier, repeats, are_in_step);
  IrValue distance =
      ir_binary(builder, IR_SUB, start_of(plan, builder, later, repeats, are_in_step), start);
  MachineType type = ir_type(function, distance);
  IrValue rounds = are_in_step ? ir_const(function, type, width - 1) : repeats;
  IrValue ahead = ir_binary_const(builder, IR_ADD,
                                  ir_binary_const(builder, IR_MUL, rounds, stream_stride(earlier)),
                                  extent_of(earlier));
  IrValue behind = ir_binary_const(builder, IR_ADD,
                                   ir_binary_const(builder, IR_MUL, rounds, stream_stride(later)),
                                   extent_of(later));
  if (are_in_step && earlier->last_turn < later->first_turn)
    behind = ir_const(function, type, extent_of(later) - stream_stride(later));
  return is_between(builder, distance, ir_unary(builder, IR_NEG, behind), ahead);
}

IrValue build_overlap_test(const VectorPlan *plan, IrBuilder *builder, IrValue repeats,
                           uint32_t width) {
  IrValue overlaps = ir_const(builder->function, MT_I32, 0);
  for (uint32_t i = 0; i < plan->checks.count; i++)
    overlaps = ir_binary(builder, IR_OR, overlaps,
                         build_check(plan, builder, plan->checks.items[i], repeats, width));
  return overlaps;
}
