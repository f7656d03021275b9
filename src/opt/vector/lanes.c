#include "opt/vector/lanes.h"

enum { DEEPEST_INVARIANT = 3 };

// Lanes that hold an integer's exact value.
typedef struct {
  MachineType lane;
  bool is_signed;
} Fit;

IrValue emit_binary(Widener *widener, IrOp op, IrValue a, IrValue b) {
  return emit(widener, (IrInst){.op = op, .type = ir_type(widener->function, a), .a = a, .b = b});
}

IrValue emit_as(Widener *widener, MachineType lane, IrValue vector) {
  return ir_convert(&widener->body, IR_BITCAST, vector_of(widener, lane), vector);
}

IrValue emit_shuffle(Widener *widener, IrValue a, IrValue b, uint32_t first, uint32_t step,
                     uint32_t hop) {
  MachineType type = ir_type(widener->function, a);
  uint32_t size = mt_size(mt_lane(type));
  uint8_t picks[IR_WIDEST_VALUE] = {0};
  for (uint32_t i = 0; i < mt_lanes(type); i++)
    picks[i * size] = (uint8_t)(first + i / 2 * step + i % 2 * hop);
  IrValue order = ir_const_bytes(widener->function, vector_of(widener, mt_integer(size)), picks);
  return emit(widener, (IrInst){.op = IR_SHUFFLE, .type = type, .a = a, .b = b, .c = order});
}

Lanes new_lanes(Widener *widener, MachineType lane) {
  Lanes lanes = {lane, (widener->width * mt_size(lane) - 1) / widener->vector_size + 1, {0}};
  widener->has_failed |= lanes.count > MOST_PARTS || vector_of(widener, lane) == MT_VOID;
  if (widener->has_failed) lanes.count = 0;
  return lanes;
}

static Lanes fail(Widener *widener) {
  widener->has_failed = true;
  return new_lanes(widener, MT_I32);
}

Lanes splat_lanes(Widener *widener, IrValue invariant) {
  Lanes lanes = new_lanes(widener, ir_type(widener->function, invariant));
  IrInst splat = {.op = IR_SPLAT, .type = vector_of(widener, lanes.lane), .a = invariant};
  for (uint32_t i = 0; i < lanes.count; i++)
    lanes.parts[i] = i ? lanes.parts[0] : ir_build(&widener->setup, splat);
  return lanes;
}

static Lanes constant_lanes(Widener *widener, MachineType lane, int64_t bits) {
  return splat_lanes(widener, ir_const(widener->function, lane, bits));
}

// Applies `inst` to each part. Its `b` stays as it is unless `b` is given.
static Lanes map_lanes(Widener *widener, IrInst inst, MachineType lane, Lanes a, const Lanes *b) {
  Lanes result = new_lanes(widener, lane);
  inst.type = vector_of(widener, lane);
  for (uint32_t i = 0; i < result.count; i++) {
    inst.a = a.parts[i];
    if (b) inst.b = b->parts[i];
    result.parts[i] = inst.op == IR_BITCAST ? emit_as(widener, lane, inst.a) : emit(widener, inst);
  }
  return result;
}

static Lanes combine_lanes(Widener *widener, IrOp op, Lanes a, Lanes b) {
  return map_lanes(widener, (IrInst){.op = op}, a.lane, a, &b);
}

static Lanes widen_once(Widener *widener, Lanes from, MachineType lane, bool is_signed) {
  Lanes result = new_lanes(widener, lane);
  for (uint32_t i = 0; i < result.count; i++) {
    uint8_t detail = (i % 2 ? IR_UPPER_HALF : 0) | (is_signed ? IR_SIGNED_LANES : 0);
    result.parts[i] = emit(widener, (IrInst){.op = IR_WIDEN,
                                             .type = vector_of(widener, lane),
                                             .detail = detail,
                                             .a = from.parts[i / 2]});
  }
  return result;
}

static Lanes narrow_once(Widener *widener, Lanes from, MachineType lane, IrNarrowing how) {
  Lanes result = new_lanes(widener, lane);
  for (uint32_t i = 0; i < result.count; i++)
    result.parts[i] = emit(widener, (IrInst){.op = IR_NARROW,
                                             .type = vector_of(widener, lane),
                                             .detail = how,
                                             .a = from.parts[2 * i],
                                             .b = from.parts[MIN(2 * i + 1, from.count - 1)]});
  return result;
}

static bool fits(Bounds bounds, Fit fit) {
  if (fit.is_signed) return bounds_within(bounds, signed_min(fit.lane), signed_max(fit.lane));
  return bounds.low >= 0 && (uint64_t)bounds.high <= unsigned_max(fit.lane);
}

// The lanes hold values within `bounds`. Saturating is cheaper than truncating, where it is the
// same.
static Lanes resized(Widener *widener, Lanes lanes, MachineType lane, Bounds bounds) {
  while (!widener->has_failed && lanes.lane < lane)
    lanes = widen_once(widener, lanes, lanes.lane + 1, bounds.low < 0);
  while (!widener->has_failed && lanes.lane > lane) {
    MachineType half = lanes.lane - 1;
    IrNarrowing how = IR_TRUNCATING;
    if (half < MT_I32 && fits(bounds, (Fit){half, true})) how = IR_SATURATING_SIGNED;
    if (half == MT_I8 && fits(bounds, (Fit){half, false})) how = IR_SATURATING_UNSIGNED;
    lanes = narrow_once(widener, lanes, half, how);
  }
  return lanes;
}

static Fit narrowest_fit(Bounds bounds, MachineType type) {
  for (MachineType lane = MT_I8; lane < type; lane++) {
    if (fits(bounds, (Fit){lane, true})) return (Fit){lane, true};
    if (fits(bounds, (Fit){lane, false})) return (Fit){lane, false};
  }
  return (Fit){type, true};
}

static void define_bounds(const Widener *widener, IrValue value, unsigned depth) {
  const IrInst *inst = ir_inst(widener->function, value);
  const Facts *facts = widener->facts;
  if (!inst->block || (value < facts->of.count && facts->of.items[value].is_known)) return;
  if (is_invariant(widener->loop, value) && depth++ == DEEPEST_INVARIANT) return;
  for (unsigned i = 0; i < ir_op_infos[inst->op].value_count && inst->op != IR_LOAD; i++)
    define_bounds(widener, inst->values[i], depth);
  facts_define(widener->facts, value, facts_derive(facts, inst));
}

Bounds lane_bounds(const Widener *widener, IrValue value) {
  define_bounds(widener, value, 0);
  return facts_bounds(widener->facts, value);
}

static Fit fit_of(const Widener *widener, IrValue value) {
  return narrowest_fit(lane_bounds(widener, value), ir_type(widener->function, value));
}

static Forms *forms_of(const Widener *widener, IrValue value) {
  if (!widener->forms[value]) widener->forms[value] = ARENA_NEW(widener->arena, Forms);
  return widener->forms[value];
}

static unsigned width_index(MachineType lane) { return lowest_bit(mt_size(lane)); }

void set_lanes(Widener *widener, IrValue value, Lanes lanes) {
  forms_of(widener, value)->values[width_index(lanes.lane)] = lanes;
}

// ---- Masks

// Lanes in which two operands keep their order. If that takes unsigned ones, says so.
static Fit fit_for_order(const Widener *widener, IrInst inst) {
  Bounds both = bounds_union(lane_bounds(widener, inst.a), lane_bounds(widener, inst.b));
  return narrowest_fit(both, ir_type(widener->function, inst.a));
}

static Lanes compare_lanes(Widener *widener, IrInst inst) {
  MachineType lane = ir_type(widener->function, inst.a);
  if (vector_of(widener, lane) == MT_VOID) return fail(widener);
  if (inst.condition < IR_FEQ) {
    Fit fit = fit_for_order(widener, inst);
    lane = fit.lane;
    if (!fit.is_signed && inst.condition >= IR_SLT && inst.condition <= IR_SLE)
      inst.condition += IR_ULT - IR_SLT;
  }
  Lanes a = lanes_of(widener, inst.a, lane);
  Lanes b = lanes_of(widener, inst.b, lane);
  return map_lanes(widener, inst, mt_integer(mt_size(lane)), a, &b);
}

static bool is_bool(const Widener *widener, IrValue value) {
  return bounds_within(lane_bounds(widener, value), 0, 1);
}

static Lanes make_mask(Widener *widener, IrValue value, MachineType lane) {
  const Bounds all_or_none = {-1, 0, UINT64_MAX};
  IrInst inst = *ir_inst(widener->function, value);
  if (inst.op == IR_COMPARE)
    return resized(widener, compare_lanes(widener, inst), lane, all_or_none);
  if (inst.op >= IR_AND && inst.op <= IR_XOR && is_bool(widener, inst.a) &&
      is_bool(widener, inst.b)) {
    Lanes a = mask_of(widener, inst.a, lane);
    return combine_lanes(widener, inst.op, a, mask_of(widener, inst.b, lane));
  }
  IrInst test = {.op = IR_COMPARE,
                 .condition = IR_NE,
                 .a = value,
                 .b = ir_const(widener->function, inst.type, 0)};
  return resized(widener, compare_lanes(widener, test), lane, all_or_none);
}

Lanes mask_of(Widener *widener, IrValue value, MachineType lane) {
  if (widener->has_failed) return fail(widener);
  if (is_invariant(widener->loop, value)) {
    IrFunction *function = widener->function;
    return splat_lanes(widener, ir_select(&widener->setup, value, ir_const(function, lane, -1),
                                          ir_const(function, lane, 0)));
  }
  Lanes *known = &forms_of(widener, value)->masks[width_index(lane)];
  if (!known->count) *known = make_mask(widener, value, lane);
  return *known;
}

Lanes select_lanes_by(Widener *widener, IrValue condition, Lanes if_true, Lanes if_false) {
  Lanes mask = mask_of(widener, condition, mt_integer(mt_size(if_true.lane)));
  Lanes result = new_lanes(widener, if_true.lane);
  for (uint32_t i = 0; i < result.count; i++)
    result.parts[i] = emit(widener, (IrInst){.op = IR_SELECT,
                                             .type = vector_of(widener, result.lane),
                                             .a = mask.parts[i],
                                             .b = if_true.parts[i],
                                             .c = if_false.parts[i]});
  return result;
}

// ---- Integers

static Lanes apply_in(Widener *widener, IrInst inst, MachineType lane) {
  Lanes a = lanes_of(widener, inst.a, lane);
  if (ir_op_infos[inst.op].value_count == 1)
    return map_lanes(widener, (IrInst){.op = inst.op}, lane, a, NULL);
  return combine_lanes(widener, inst.op, a, lanes_of(widener, inst.b, lane));
}

static Lanes counter_lanes(Widener *widener, IrValue phi, MachineType lane) {
  Stride stride;
  if (!counter_stride(widener->loop, phi, &stride) || stride.scale) return fail(widener);
  IrValue current = ir_resize(
      &widener->body, lane, value_after(widener->loop, &widener->body, phi, widener->round), false);
  Lanes lanes = new_lanes(widener, lane);
  IrValue splat =
      emit(widener, (IrInst){.op = IR_SPLAT, .type = vector_of(widener, lane), .a = current});
  int64_t distance = widener->is_reversed ? (widener->width - 1) * stride.factor : 0;
  int64_t step = widener->is_reversed ? -stride.factor : stride.factor;
  for (uint32_t i = 0; i < lanes.count; i++) {
    uint8_t bytes[IR_WIDEST_VALUE];
    for (uint32_t at = 0; at < widener->vector_size; at += mt_size(lane), distance += step)
      memcpy(bytes + at, &distance, mt_size(lane));
    lanes.parts[i] = emit_binary(
        widener, IR_ADD, splat, ir_const_bytes(widener->function, vector_of(widener, lane), bytes));
  }
  return lanes;
}

static bool value_fits(const Widener *widener, IrValue value, MachineType lane, bool is_signed) {
  return fits(lane_bounds(widener, value), (Fit){lane, is_signed});
}

// Lanes of 32 bits whose lower halves hold a short. With `clears`, the upper halves are zero.
static Lanes short_factor(Widener *widener, IrValue value, bool clears) {
  IrInst inst = *ir_inst(widener->function, value);
  if (is_invariant(widener->loop, value))
    return splat_lanes(widener, ir_resize(&widener->setup, MT_I32,
                                          ir_resize(&widener->setup, MT_I16, value, false), false));
  if (inst.op == IR_SEXT && ir_type(widener->function, inst.a) <= MT_I16)
    return widen_once(widener, lanes_of(widener, value, MT_I16), MT_I32, false);
  Lanes lanes = lanes_of(widener, value, MT_I32);
  if (!clears || lane_bounds(widener, value).low >= 0) return lanes;
  return combine_lanes(widener, IR_AND, lanes, constant_lanes(widener, MT_I32, UINT16_MAX));
}

// If the upper half of one factor's lanes is zero, a sum of two 16-bit products is just the one.
static Lanes multiply(Widener *widener, IrInst inst, MachineType lane) {
  if (lane != MT_I32 || !value_fits(widener, inst.a, MT_I16, true) ||
      !value_fits(widener, inst.b, MT_I16, true))
    return apply_in(widener, inst, lane);
  Lanes a = short_factor(widener, inst.a, false);
  Lanes b = short_factor(widener, inst.b, true);
  Lanes result = new_lanes(widener, lane);
  for (uint32_t i = 0; i < result.count; i++)
    result.parts[i] = emit(widener, (IrInst){.op = IR_SUM_PRODUCTS,
                                             .type = vector_of(widener, lane),
                                             .a = emit_as(widener, MT_I16, a.parts[i]),
                                             .b = emit_as(widener, MT_I16, b.parts[i])});
  return result;
}

static bool has_constant(const Widener *widener, IrInst inst, IrOp op, int64_t bits) {
  const IrInst *right = ir_inst(widener->function, inst.b);
  return inst.op == op && ir_is_integer(right) && right->bits == bits;
}

// (a + b + 1) >> 1, with the additions in either order.
static bool is_average(const Widener *widener, IrInst inst, MachineType lane, IrInst *sum) {
  if (lane > MT_I16 || inst.type <= lane || !has_constant(widener, inst, IR_LSHR, 1)) return false;
  *sum = *ir_inst(widener->function, inst.a);
  if (sum->op != IR_ADD) return false;
  IrInst inner = *ir_inst(widener->function, sum->a);
  if (has_constant(widener, *sum, IR_ADD, 1) && inner.op == IR_ADD)
    *sum = inner;
  else if (inner.op == IR_ADD && has_constant(widener, inner, IR_ADD, 1))
    sum->a = inner.a;
  else
    return false;
  sum->op = IR_AVERAGE;
  return value_fits(widener, sum->a, lane, false) && value_fits(widener, sum->b, lane, false);
}

static Lanes shift_by(Widener *widener, IrOp op, Lanes lanes, int64_t count) {
  IrInst inst = {.op = op, .b = ir_const(widener->function, MT_I32, count)};
  return map_lanes(widener, inst, lanes.lane, lanes, NULL);
}

// A product of two shorts that is shifted right by 16 or more needs only its upper half. A constant
// factor may be scaled to make it so.
static bool shift_high_product(Widener *widener, IrInst inst, int64_t count, MachineType lane,
                               Lanes *result) {
  enum { HALF_BITS = 16 };
  IrInst product = *ir_inst(widener->function, inst.a);
  if (product.op != IR_MUL || product.type != MT_I32 || is_invariant(widener->loop, inst.a))
    return false;
  const IrInst *factor = ir_inst(widener->function, product.b);
  bool may_scale = inst.op == IR_ASHR || lane <= MT_I16 || lane_bounds(widener, product.a).low >= 0;
  if (count < HALF_BITS && may_scale && ir_is_integer(factor) && factor->bits > 0 &&
      factor->bits < 1 << count) {
    product.b = ir_const(widener->function, MT_I32, factor->bits << (HALF_BITS - count));
    count = HALF_BITS;
  }
  bool is_signed = !value_fits(widener, product.a, MT_I16, false) ||
                   !value_fits(widener, product.b, MT_I16, false);
  if (count < HALF_BITS || (is_signed && !(value_fits(widener, product.a, MT_I16, true) &&
                                           value_fits(widener, product.b, MT_I16, true))))
    return false;
  product.op = is_signed ? IR_SMUL_HIGH : IR_UMUL_HIGH;
  *result = apply_in(widener, product, MT_I16);
  if (count > HALF_BITS) *result = shift_by(widener, inst.op, *result, count - HALF_BITS);
  return true;
}

// A right shift needs lanes that hold its whole operand, or else all the bits that it will keep.
static Lanes shift(Widener *widener, IrValue value, IrInst inst, MachineType lane) {
  const IrInst *count = ir_inst(widener->function, inst.b);
  int64_t bits = count->bits;
  Bounds bounds = lane_bounds(widener, value);
  if (!ir_is_integer(count)) {
    if (inst.type < MT_I32 || (!is_invariant(widener->loop, inst.b) && count->type != inst.type))
      return fail(widener);
    Lanes shifted = is_invariant(widener->loop, inst.b)
                        ? map_lanes(widener, (IrInst){.op = inst.op, .b = inst.b}, inst.type,
                                    lanes_of(widener, inst.a, inst.type), NULL)
                        : apply_in(widener, inst, inst.type);
    return resized(widener, shifted, lane, bounds);
  }
  if (bits < 0 || bits >= mt_bits(inst.type)) return fail(widener);
  if (inst.op == IR_SHL)
    return bits < mt_bits(lane) ? shift_by(widener, IR_SHL, lanes_of(widener, inst.a, lane), bits)
                                : constant_lanes(widener, lane, 0);
  IrInst sum;
  if (is_average(widener, inst, lane, &sum)) return apply_in(widener, sum, lane);
  Lanes high;
  if (shift_high_product(widener, inst, bits, lane, &high))
    return resized(widener, high, lane, bounds);
  bool may_be_negative = lane_bounds(widener, inst.a).low < 0;
  MachineType exact =
      inst.op == IR_LSHR && may_be_negative ? inst.type : fit_of(widener, inst.a).lane;
  MachineType used = MIN(MAX(lane, MT_I16), inst.type);
  while (used < exact && mt_bits(used) < mt_bits(lane) + bits) used++;
  if (used < exact) bounds = (Bounds){0, (int64_t)(unsigned_max(used) >> bits), UINT64_MAX};
  IrOp op = used >= exact && may_be_negative ? inst.op : IR_LSHR;
  if (op == IR_LSHR && bits >= mt_bits(used)) return constant_lanes(widener, lane, 0);
  return resized(
      widener, shift_by(widener, op, lanes_of(widener, inst.a, used), MIN(bits, mt_bits(used) - 1)),
      lane, bounds);
}

static Lanes rotate(Widener *widener, IrValue value, IrInst inst, MachineType lane) {
  const IrInst *count = ir_inst(widener->function, inst.b);
  int64_t width = mt_bits(inst.type);
  int64_t up = (int64_t)((inst.op == IR_ROTL ? (uint64_t)count->bits : -(uint64_t)count->bits) %
                         (uint64_t)width);
  if (!ir_is_integer(count) || !up) return fail(widener);
  Lanes whole = lanes_of(widener, inst.a, inst.type);
  Lanes high = shift_by(widener, IR_SHL, whole, up);
  return resized(widener,
                 combine_lanes(widener, IR_OR, high, shift_by(widener, IR_LSHR, whole, width - up)),
                 lane, lane_bounds(widener, value));
}

// Clamping to just what narrower lanes hold is what a saturating narrowing does.
static bool saturate(Widener *widener, IrValue value, MachineType lane, Lanes *result) {
  Bounds bounds = lane_bounds(widener, value);
  Fit fit = {lane, bounds.low < 0 || lane != MT_I8};
  if (lane > MT_I16 || !fits(bounds, fit)) return false;
  int64_t least = fit.is_signed ? signed_min(lane) : 0;
  int64_t most = fit.is_signed ? signed_max(lane) : UINT8_MAX;
  IrValue inner = value;
  for (;; inner = ir_inst(widener->function, inner)->a) {
    IrInst inst = *ir_inst(widener->function, inner);
    if (inst.op < IR_SMIN || inst.op > IR_UMAX) break;
    bool is_clamp =
        has_constant(widener, inst, IR_SMAX, least) || has_constant(widener, inst, IR_SMIN, most) ||
        (has_constant(widener, inst, IR_UMIN, most) && lane_bounds(widener, inst.a).low >= 0);
    if (!is_clamp) break;
  }
  MachineType wide = value_fits(widener, inner, MT_I16, true) ? MT_I16 : MT_I32;
  if (inner == value || wide <= lane || wide > ir_type(widener->function, inner) ||
      !value_fits(widener, inner, wide, true))
    return false;
  *result =
      resized(widener, lanes_of(widener, inner, wide), lane, (Bounds){least, most, UINT64_MAX});
  return true;
}

static Lanes extreme(Widener *widener, IrValue value, IrInst inst, MachineType lane) {
  Lanes result;
  if (saturate(widener, value, lane, &result)) return result;
  Fit fit = fit_for_order(widener, inst);
  if (!fit.is_signed && inst.op <= IR_SMAX) inst.op += IR_UMIN - IR_SMIN;
  return resized(widener, apply_in(widener, inst, fit.lane), lane, lane_bounds(widener, value));
}

bool is_byte_distance(const Widener *widener, IrValue value, IrValue sides[2]) {
  const IrInst *inst = ir_inst(widener->function, value);
  if (inst->op == IR_ZEXT || inst->op == IR_SEXT) inst = ir_inst(widener->function, inst->a);
  if (inst->op != IR_ABS || inst->type == MT_I8) return false;
  IrInst difference = *ir_inst(widener->function, inst->a);
  sides[0] = difference.a;
  sides[1] = difference.b;
  return difference.op == IR_SUB && value_fits(widener, sides[0], MT_I8, false) &&
         value_fits(widener, sides[1], MT_I8, false);
}

static Lanes absolute(Widener *widener, IrValue value, IrInst inst, MachineType lane) {
  IrValue sides[2];
  if (is_byte_distance(widener, value, sides)) {
    Lanes larger = apply_in(widener, (IrInst){.op = IR_UMAX, .a = sides[0], .b = sides[1]}, MT_I8);
    return combine_lanes(
        widener, IR_SUB, larger,
        apply_in(widener, (IrInst){.op = IR_UMIN, .a = sides[0], .b = sides[1]}, MT_I8));
  }
  Fit fit = fit_of(widener, inst.a);
  if (!fit.is_signed) return lanes_of(widener, inst.a, lane);
  return resized(widener, apply_in(widener, inst, fit.lane), lane, lane_bounds(widener, value));
}

static Lanes from_floats(Widener *widener, IrInst inst, MachineType lane) {
  MachineType from = ir_type(widener->function, inst.a);
  if (vector_of(widener, from) == MT_VOID || (inst.op != IR_BITCAST && inst.type != MT_I32))
    return fail(widener);
  Lanes floats = lanes_of(widener, inst.a, from);
  Lanes whole = mt_size(from) == mt_size(inst.type)
                    ? map_lanes(widener, (IrInst){.op = inst.op}, inst.type, floats, NULL)
                    : narrow_once(widener, floats, MT_I32, IR_TRUNCATING);
  return resized(widener, whole, lane, bounds_of_type(inst.type));
}

// `lane` is no wider than the value needs.
static Lanes make_integers(Widener *widener, IrValue value, IrInst inst, MachineType lane) {
  switch (inst.op) {
  case IR_PHI:
    return counter_lanes(widener, value, lane);
  case IR_LOAD:
    return resized(widener, forms_of(widener, value)->values[width_index(inst.type)], lane,
                   bounds_of_type(inst.type));
  case IR_OFFSET:
    inst.op = IR_ADD;
    FALLTHROUGH;
  case IR_ADD:
  case IR_SUB:
  case IR_AND ... IR_XOR:
  case IR_NEG:
  case IR_NOT:
    return apply_in(widener, inst, lane);
  case IR_MUL:
    return multiply(widener, inst, lane);
  case IR_SHL ... IR_ASHR:
    return shift(widener, value, inst, lane);
  case IR_ROTL:
  case IR_ROTR:
    return rotate(widener, value, inst, lane);
  case IR_SMIN ... IR_UMAX:
    return extreme(widener, value, inst, lane);
  case IR_ABS:
    return absolute(widener, value, inst, lane);
  case IR_TRUNC ... IR_ZEXT:
    return has_bounds(ir_type(widener->function, inst.a)) ? lanes_of(widener, inst.a, lane)
                                                          : fail(widener);
  case IR_FLOAT_TO_SINT:
  case IR_BITCAST:
    return from_floats(widener, inst, lane);
  default:
    return fail(widener);
  }
}

// ---- Floats

static Lanes to_floats(Widener *widener, IrInst inst) {
  MachineType from = ir_type(widener->function, inst.a);
  if (inst.op == IR_SINT_TO_FLOAT && has_bounds(from) && value_fits(widener, inst.a, MT_I32, true))
    from = MT_I32;
  if (vector_of(widener, from) == MT_VOID || (inst.op == IR_SINT_TO_FLOAT && from != MT_I32))
    return fail(widener);
  Lanes source = lanes_of(widener, inst.a, from);
  if (mt_size(from) < mt_size(inst.type)) return widen_once(widener, source, inst.type, true);
  if (mt_size(from) > mt_size(inst.type))
    return narrow_once(widener, source, inst.type, IR_TRUNCATING);
  return map_lanes(widener, (IrInst){.op = inst.op}, inst.type, source, NULL);
}

static Lanes make_lanes(Widener *widener, IrValue value, MachineType lane) {
  IrInst inst = *ir_inst(widener->function, value);
  if (inst.op == IR_COMPARE)
    return combine_lanes(widener, IR_AND, mask_of(widener, value, lane),
                         constant_lanes(widener, lane, 1));
  MachineType needed = mt_is_float(lane) ? lane : fit_of(widener, value).lane;
  if (inst.op == IR_MUL || (inst.op >= IR_SHL && inst.op <= IR_ASHR)) needed = MAX(needed, MT_I16);
  if (inst.op == IR_ZEXT && ir_op(widener->function, inst.a) == IR_COMPARE)
    needed = MIN(MT_I32, lane);
  if (needed < lane)
    return resized(widener, lanes_of(widener, value, needed), lane, lane_bounds(widener, value));
  if (inst.op == IR_SELECT) {
    Lanes if_true = lanes_of(widener, inst.b, lane);
    return select_lanes_by(widener, inst.a, if_true, lanes_of(widener, inst.c, lane));
  }
  if (!mt_is_float(lane)) return make_integers(widener, value, inst, lane);
  if (inst.op >= IR_FADD && inst.op <= IR_FSQRT) return apply_in(widener, inst, lane);
  bool converts = inst.op == IR_FCONVERT || inst.op == IR_SINT_TO_FLOAT || inst.op == IR_BITCAST;
  return converts ? to_floats(widener, inst) : fail(widener);
}

Lanes lanes_of(Widener *widener, IrValue value, MachineType lane) {
  if (widener->has_failed || vector_of(widener, ir_type(widener->function, value)) == MT_VOID)
    return fail(widener);
  if (is_invariant(widener->loop, value))
    return splat_lanes(widener,
                       mt_is_float(lane) ? value : ir_resize(&widener->setup, lane, value, false));
  Lanes *known = &forms_of(widener, value)->values[width_index(lane)];
  if (!known->count) *known = make_lanes(widener, value, lane);
  return *known;
}
