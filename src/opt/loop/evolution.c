#include "opt/loop/evolution.h"

#include "opt/analysis/alias.h"
#include "opt/analysis/bounds.h"

enum { STRIDE_BUDGET = 24 };

static IrInst resolved_inst(const IrFunction *function, IrValue value) {
  IrInst *inst = ir_inst(function, value);
  ir_resolve_operands(function, inst);
  return *inst;
}

bool counter_stride(const Loop *loop, IrValue phi, Stride *stride) {
  const IrFunction *function = loop->function;
  const IrInst *inst = ir_inst(function, phi);
  if (inst->op != IR_PHI || inst->block != loop->header || !has_bounds(inst->type)) return false;
  IrInst next = resolved_inst(function, *latch_operand(loop, phi));
  if (next.op != IR_ADD && next.op != IR_OFFSET && next.op != IR_SUB) return false;
  IrValue step = next.a == phi ? next.b : next.op == IR_ADD && next.b == phi ? next.a : 0;
  if (!step || !is_invariant(loop, step)) return false;
  *stride = (Stride){next.op == IR_SUB ? -1 : 1, step, next.flags & IR_NO_SIGNED_WRAP};
  const IrInst *constant = ir_inst(function, step);
  if (!ir_is_integer(constant)) return true;
  *stride = (Stride){stride->factor * (int32_t)constant->bits, 0, stride->never_wraps};
  return fits_int32(constant->bits);
}

// The comparison that holds when a branch takes a successor.
static bool comparison_on(const IrFunction *function, IrBlockId block, uint32_t successor,
                          IrInst *test) {
  IrInst branch = resolved_inst(function, ir_block(function, block)->last);
  if (branch.op != IR_BRANCH) return false;
  *test = resolved_inst(function, branch.a);
  if (successor) test->condition = ir_inverted(test->condition);
  return test->op == IR_COMPARE && test->condition < IR_FEQ;
}

static bool says_below(const IrInst *test, IrValue value) {
  return (test->a == value && test->condition == IR_ULT) ||
         (test->b == value && test->condition == IR_UGT);
}

// A value that is below another is not the greatest, so adding one to it does not carry.
bool counter_never_carries(const Loop *loop, IrValue phi) {
  const IrFunction *function = loop->function;
  Stride stride;
  IrInst test;
  int exit = exit_successor(loop, loop->latch);
  if (!counter_stride(loop, phi, &stride) || stride.scale || stride.factor != 1 || exit < 0 ||
      !comparison_on(function, loop->latch, !exit, &test) ||
      !says_below(&test, *latch_operand(loop, phi)))
    return false;
  IrValue first = *entry_operand(loop, phi);
  if (ir_op(function, first) == IR_CONST) return ir_inst(function, first)->bits != -1;
  const IrEdgeVector *ways = &ir_block(function, loop->preheader)->predecessors;
  return ways->count == 1 &&
         comparison_on(function, ways->items[0].block, ways->items[0].index, &test) &&
         says_below(&test, first);
}

static bool scale_stride(const IrFunction *function, Stride *stride, IrValue by, bool is_shift) {
  const IrInst *constant = ir_inst(function, by);
  if (!ir_is_integer(constant)) {
    if (stride->scale || is_shift) return false;
    stride->scale = by;
    return true;
  }
  if (is_shift && (uint64_t)constant->bits >= 31) return false;
  int64_t factor = is_shift ? 1 << constant->bits : constant->bits;
  if (!fits_int32(factor)) return false;
  stride->factor *= factor;
  return fits_int32(stride->factor);
}

static bool add_strides(Stride *sum, Stride other, int sign) {
  sum->never_wraps &= other.never_wraps;
  if (!other.factor) return true;
  if (sum->factor && sum->scale != other.scale) return false;
  sum->scale = other.scale;
  sum->factor += sign * other.factor;
  return fits_int32(sum->factor);
}

static bool trace_stride(const Loop *loop, IrValue value, Stride *stride, int *budget);

static bool is_doubtful(const Loop *loop, IrValue extension) {
  const IndexVector *doubtful = loop->doubtful_extensions;
  for (uint32_t i = 0; doubtful && i < doubtful->count; i++)
    if (doubtful->items[i] == extension) return true;
  return false;
}

static bool trace_extension(const Loop *loop, IrValue value, Stride *stride, int *budget) {
  IrInst inst = *ir_inst(loop->function, value);
  if (!trace_stride(loop, inst.a, stride, budget)) return false;
  if (stride->never_wraps && (inst.op == IR_SEXT || inst.flags & IR_NON_NEGATIVE)) return true;
  stride->never_wraps = true;
  if ((inst.op == IR_ZEXT && counter_never_carries(loop, inst.a)) || is_doubtful(loop, value))
    return true;
  if (!loop->doubtful_extensions || stride->scale || stride->factor < 0 ||
      ir_type(loop->function, inst.a) != MT_I32)
    return false;
  VECTOR_PUSH_IN(loop->function->arena, loop->doubtful_extensions, value);
  return true;
}

static bool trace_stride(const Loop *loop, IrValue value, Stride *stride, int *budget) {
  *stride = (Stride){0, 0, true};
  if (is_invariant(loop, value)) return true;
  IrInst inst = resolved_inst(loop->function, value);
  if (--*budget < 0 || !has_bounds(inst.type)) return false;
  Stride other;
  bool is_found = false;
  switch (inst.op) {
  case IR_PHI:
    return counter_stride(loop, value, stride);
  case IR_SEXT:
  case IR_ZEXT:
    return trace_extension(loop, value, stride, budget);
  case IR_ADD ... IR_SUB:
    is_found = trace_stride(loop, inst.a, stride, budget) &&
               trace_stride(loop, inst.b, &other, budget) &&
               add_strides(stride, other, inst.op == IR_SUB ? -1 : 1);
    break;
  case IR_MUL:
  case IR_SHL: {
    bool is_swapped = inst.op == IR_MUL && is_invariant(loop, inst.a);
    is_found = is_invariant(loop, inst.values[!is_swapped]) &&
               trace_stride(loop, inst.values[is_swapped], stride, budget) &&
               scale_stride(loop->function, stride, inst.values[!is_swapped], inst.op == IR_SHL);
    break;
  }
  case IR_NEG:
  case IR_NOT:
    is_found = trace_stride(loop, inst.a, stride, budget);
    stride->factor = -stride->factor;
    break;
  case IR_TRUNC:
    is_found =
        has_bounds(ir_type(loop->function, inst.a)) && trace_stride(loop, inst.a, stride, budget);
    break;
  default:
    break;
  }
  stride->never_wraps &= inst.op == IR_NOT || inst.flags & IR_NO_SIGNED_WRAP;
  return is_found;
}

bool find_stride(const Loop *loop, IrValue value, Stride *stride) {
  int budget = STRIDE_BUDGET;
  return trace_stride(loop, ir_resolved(loop->function, value), stride, &budget);
}

// Extending the leaves, not the result, is right even if the first round would not compute it.
IrValue first_value(const Loop *loop, IrBuilder *builder, IrValue value, MachineType type) {
  value = ir_resolved(loop->function, value);
  if (is_invariant(loop, value)) return ir_resize(builder, type, value, true);
  IrInst inst = *ir_inst(loop->function, value);
  if (inst.op == IR_PHI) return ir_resize(builder, type, *entry_operand(loop, value), true);
  if ((inst.op == IR_ZEXT && counter_never_carries(loop, inst.a)) || is_doubtful(loop, value)) {
    IrValue narrow = first_value(loop, builder, inst.a, ir_type(loop->function, inst.a));
    return ir_resize(builder, type, narrow, inst.op == IR_SEXT);
  }
  IrValue a = first_value(loop, builder, inst.a, type);
  if (inst.op >= IR_TRUNC) return a;
  if (inst.op == IR_NEG || inst.op == IR_NOT) return ir_unary(builder, inst.op, a);
  if (inst.op == IR_SHL)
    return ir_binary_const(builder, IR_MUL, a, (int64_t)1 << ir_inst(loop->function, inst.b)->bits);
  return ir_binary(builder, inst.op, a, first_value(loop, builder, inst.b, type));
}

IrValue stride_value(IrBuilder *builder, Stride stride, MachineType type) {
  if (!stride.scale) return ir_const(builder->function, type, stride.factor);
  return ir_binary_const(builder, IR_MUL, ir_resize(builder, type, stride.scale, true),
                         stride.factor);
}

static bool is_pointer_step(const Loop *loop, IrValue value) {
  if (ir_op(loop->function, value) == IR_PHI && !is_invariant(loop, value))
    value = *latch_operand(loop, value);
  return ir_op(loop->function, value) == IR_OFFSET;
}

IrValue value_after(const Loop *loop, IrBuilder *builder, IrValue value, IrValue rounds) {
  MachineType type = ir_type(loop->function, value);
  Stride stride;
  find_stride(loop, value, &stride);
  IrValue first = first_value(loop, builder, value, type);
  IrValue count = ir_resize(builder, type, rounds, false);
  IrValue distance = ir_binary(builder, IR_MUL, count, stride_value(builder, stride, type));
  return ir_binary(builder, is_pointer_step(loop, value) ? IR_OFFSET : IR_ADD, first, distance);
}

IrValue build_wrap_test(const Loop *loop, IrBuilder *builder, IrValue repeats) {
  IrFunction *function = loop->function;
  const IndexVector *doubtful = loop->doubtful_extensions;
  if (!doubtful->count) return ir_const(function, MT_I32, 0);
  IrValue wraps = ir_compare(builder, IR_UGT, repeats,
                             ir_const(function, ir_type(function, repeats), INT32_MAX));
  FOR_EACH_IN(extension, doubtful->items, doubtful->count) {
    IrValue most =
        ir_const(function, MT_I64, ir_op(function, extension) == IR_SEXT ? INT32_MAX : UINT32_MAX);
    wraps = ir_binary(
        builder, IR_OR, wraps,
        ir_compare(builder, IR_SGT, value_after(loop, builder, extension, repeats), most));
  }
  return wraps;
}

static bool is_rising(IrCondition condition) {
  return condition == IR_SLT || condition == IR_SLE || condition == IR_ULT || condition == IR_ULE;
}

static bool is_inclusive(IrCondition condition) { return condition > IR_NE && condition & 1; }

// Whether a constant limit is so far from the end of the type that no step can wrap past it.
static bool limit_leaves_room(const IrFunction *function, const ExitTest *test) {
  const IrInst *limit = ir_inst(function, test->limit);
  if (!ir_is_integer(limit) || test->condition == IR_NE) return false;
  uint64_t most = unsigned_max(limit->type);
  uint64_t least = test->condition < IR_ULT ? (uint64_t)signed_min(limit->type) : 0;
  uint64_t place = ((uint64_t)limit->bits - least) & most;
  uint64_t room = test->step > 0 ? most - place : place;
  return room >= (uint64_t)(test->step > 0 ? test->step : -test->step);
}

bool find_exit_test(const Loop *loop, ExitTest *test) {
  const IrFunction *function = loop->function;
  int exit = loop->latch ? exit_successor(loop, loop->latch) : -1;
  IrInst compare;
  if (exit < 0 || !comparison_on(function, loop->latch, !exit, &compare)) return false;
  *test = is_invariant(loop, compare.b)
              ? (ExitTest){compare.a, compare.b, compare.condition, 0, false}
              : (ExitTest){compare.b, compare.a, ir_swapped(compare.condition), 0, false};
  Stride stride;
  if (!is_invariant(loop, test->limit) || !find_stride(loop, test->tested, &stride) ||
      stride.scale || test->condition == IR_EQ)
    return false;
  test->step = sign_extend((uint64_t)stride.factor, mt_bits(ir_type(function, test->tested)));
  uint64_t size = (uint64_t)(test->step > 0 ? test->step : -test->step);
  if (!size || test->step != stride.factor ||
      (test->condition != IR_NE && is_rising(test->condition) != (test->step > 0)))
    return false;
  bool cannot_wrap =
      is_pointer_step(loop, test->tested) || (stride.never_wraps && test->condition < IR_ULT);
  if (cannot_wrap || (size == 1 && !is_inclusive(test->condition)) ||
      limit_leaves_room(function, test))
    return true;
  // Wrapping would only bring the same values round again.
  test->needs_progress = true;
  return is_power_of_two(size);
}

static IrValue count_repeats(IrBuilder *builder, const ExitTest *test, IrValue first,
                             IrValue limit) {
  static const IrOp further[IR_FEQ] = {
      [IR_SLT] = IR_SMAX, [IR_SLE] = IR_SMAX, [IR_SGT] = IR_SMIN, [IR_SGE] = IR_SMIN,
      [IR_ULT] = IR_UMAX, [IR_ULE] = IR_UMAX, [IR_UGT] = IR_UMIN, [IR_UGE] = IR_UMIN};
  IrFunction *function = builder->function;
  int64_t size = test->step > 0 ? test->step : -test->step;
  if (is_inclusive(test->condition))
    limit = ir_binary_const(builder, IR_ADD, limit, test->step > 0 ? 1 : -1);
  if (test->condition != IR_NE) limit = ir_binary(builder, further[test->condition], limit, first);
  IrValue distance = test->step > 0 ? ir_binary(builder, IR_SUB, limit, first)
                                    : ir_binary(builder, IR_SUB, first, limit);
  MachineType type = MAX(ir_type(function, distance), function->options->target->pointer_type);
  distance = ir_resize(builder, type, distance, false);
  IrValue whole = ir_binary_const(builder, IR_UDIV, distance, size);
  if (size == 1 || test->condition == IR_NE) return whole;
  IrValue rest = ir_compare(builder, IR_NE, ir_binary_const(builder, IR_UREM, distance, size),
                            ir_const(function, type, 0));
  return ir_binary(builder, IR_ADD, whole, ir_resize(builder, type, rest, false));
}

IrValue build_repeat_count(const Loop *loop, IrBuilder *builder, const ExitTest *test) {
  IrFunction *function = loop->function;
  MachineType type = ir_type(function, test->tested);
  IrValue first = first_value(loop, builder, test->tested, type);
  IrValue limit = ir_resolved(function, test->limit);
  // Two addresses in one object compare as their offsets do.
  int64_t first_offset = 0;
  int64_t limit_offset = 0;
  if (is_pointer_step(loop, test->tested) && ir_op(function, first) != IR_UNDEF &&
      split_address(function, first, &first_offset) ==
          split_address(function, limit, &limit_offset)) {
    first = ir_const(function, type, (int64_t)((uint64_t)first_offset + INT32_MAX));
    limit = ir_const(function, type, (int64_t)((uint64_t)limit_offset + INT32_MAX));
  }
  return count_repeats(builder, test, first, limit);
}

bool constant_repeat_count(const Loop *loop, const ExitTest *test, uint64_t *count) {
  IrBuilder nowhere = {.function = loop->function};
  IrValue repeats = build_repeat_count(loop, &nowhere, test);
  *count = (uint64_t)ir_inst(loop->function, repeats)->bits;
  return ir_op(loop->function, repeats) == IR_CONST;
}
