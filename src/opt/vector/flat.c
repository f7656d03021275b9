// Loops that do the same to every field of their records, as in
//
//   out[3 * i] += in[3 * i] * x; out[3 * i + 1] += in[3 * i + 1] * x; out[3 * i + 2] += ...
//
// Vectors can take such records as they lie, with the first field's work standing for all.
#include "opt/vector/plan.h"

enum { MOST_FLAT_FIELDS = 8, MATCH_BUDGET = 1000 };

typedef struct {
  const VectorPlan *plan;
  const IrFunction *function;
  uint32_t field; // the one being matched with the first
  int budget;
} Matcher;

static bool is_field(const Matcher *matcher, const Stream *stream, IrValue access, uint32_t field) {
  return offset_of(matcher->function, access) == stream->low + field * mt_size(stream->type);
}

static bool loads_match(const Matcher *matcher, IrValue first, IrValue other) {
  const Stream *stream = stream_of(matcher->plan, first);
  if (stream != stream_of(matcher->plan, other)) return false;
  if (!stream->fields)
    return offset_of(matcher->function, first) == offset_of(matcher->function, other);
  return is_field(matcher, stream, first, 0) && is_field(matcher, stream, other, matcher->field);
}

// The first's flags must promise no more than the other's.
static bool values_match(Matcher *matcher, IrValue first, IrValue other) {
  const Loop *loop = matcher->plan->loop;
  if (is_invariant(loop, first) || is_invariant(loop, other)) return first == other;
  const IrInst *a = ir_inst(matcher->function, first);
  const IrInst *b = ir_inst(matcher->function, other);
  if (--matcher->budget < 0 || a->op != b->op || a->type != b->type || a->op == IR_PHI)
    return false;
  if (a->op == IR_LOAD) return loads_match(matcher, first, other);
  if (a->detail != b->detail || a->flags & ~b->flags) return false;
  unsigned matched = 0;
  unsigned count = ir_op_infos[a->op].value_count;
  while (matched < count && values_match(matcher, a->values[matched], b->values[matched]))
    matched++;
  return matched == count || (ir_op_is(a->op, IR_COMMUTES) && values_match(matcher, a->a, b->b) &&
                              values_match(matcher, a->b, b->a));
}

static bool stores_match(Matcher *matcher, const Stream *stream) {
  IrValue stored[MOST_FLAT_FIELDS] = {0};
  FOR_EACH_IN(access, stream->accesses.items, stream->accesses.count) {
    int64_t offset = offset_of(matcher->function, access) - stream->low;
    IrValue *value = &stored[offset / mt_size(stream->type)];
    if (offset % mt_size(stream->type) || *value) return false;
    if (ir_op(matcher->function, access) == IR_STORE)
      *value = ir_inst(matcher->function, access)->b;
  }
  for (matcher->field = 1; matcher->field < stream->fields; matcher->field++)
    if (!stored[0] || !stored[matcher->field] ||
        !values_match(matcher, stored[0], stored[matcher->field]))
      return false;
  return true;
}

uint32_t count_flat_fields(const VectorPlan *plan) {
  Matcher matcher = {plan, plan->loop->function, 0, MATCH_BUDGET};
  uint32_t fields = 0;
  bool has_store = false;
  if (plan->reduction_count || plan->guarded_store) return 1;
  for (const Stream *stream = plan->streams; stream < plan->streams + plan->stream_count;
       stream++) {
    if (!stream->fields) continue;
    if (!fields) fields = stream->fields;
    if (stream->fields != fields || fields == 1 || fields > MOST_FLAT_FIELDS ||
        stream->high - stream->low + mt_size(stream->type) != stream_stride(stream) ||
        (stream->last_store && !stores_match(&matcher, stream)))
      return 1;
    has_store |= stream->last_store != 0;
  }
  return has_store ? fields : 1;
}
