// Rules for conversions: dropping those that change nothing, and doing arithmetic no wider than its
// result is needed.
#include "opt/simplify/simplifier.h"

enum { DEEPEST_NARROWING = 4 };

static bool keeps_low_bits(IrOp op) {
  return op == IR_ADD || op == IR_SUB || op == IR_MUL || (op >= IR_AND && op <= IR_XOR) ||
         op == IR_NEG || op == IR_NOT;
}

// How many conversions would go, less how many would be needed, if a value were computed as `type`.
static int narrowing_gain(const Simplifier *simplifier, IrValue value, MachineType type,
                          unsigned depth) {
  IrInst inst = inst_of(simplifier, value);
  uint64_t count = 0;
  if (inst.op == IR_CONST) return 0;
  if (is_extension(inst.op) || inst.op == IR_PAIR) return has_one_use(simplifier, value);
  if (!has_one_use(simplifier, value) || depth == DEEPEST_NARROWING) return -1;
  int gain = -1;
  if (keeps_low_bits(inst.op) ||
      (has_constant(simplifier, inst, IR_SHL, &count) && count < mt_bits(type))) {
    gain = narrowing_gain(simplifier, inst.a, type, depth + 1);
    if (inst.b && inst.op != IR_SHL) gain += narrowing_gain(simplifier, inst.b, type, depth + 1);
  }
  return MAX(gain, -1);
}

// C promotes a narrow value before it can be rotated.
static IrValue find_narrow_rotation(Simplifier *simplifier, MachineType type, IrInst both) {
  IrInst left = inst_of(simplifier, both.a);
  IrInst right = inst_of(simplifier, both.b);
  uint64_t up = 0;
  uint64_t down = 0;
  if (!has_constant(simplifier, left, IR_SHL, &up) ||
      !has_constant(simplifier, right, IR_LSHR, &down) || left.a != right.a ||
      up + down != mt_bits(type) ||
      !bounds_within(bounds_of(simplifier, left.a), 0, (int64_t)unsigned_max(type)))
    return 0;
  return make_with_constant(simplifier, IR_ROTL,
                            make_conversion(simplifier, IR_TRUNC, type, left.a), up);
}

static IrValue narrow_arithmetic(Simplifier *simplifier, IrInst inst, IrInst wide) {
  if (wide.op == IR_OR && has_bounds(wide.type)) {
    IrValue rotation = find_narrow_rotation(simplifier, inst.type, wide);
    if (!rotation) rotation = find_narrow_rotation(simplifier, inst.type, commuted(wide));
    if (rotation) return rotation;
  }
  if (!keeps_low_bits(wide.op) && wide.op != IR_SHL) return 0;
  if (narrowing_gain(simplifier, inst.a, inst.type, 0) < 0) return 0;
  IrValue a = make_conversion(simplifier, IR_TRUNC, inst.type, wide.a);
  IrValue b = wide.b && wide.op != IR_SHL ? make_conversion(simplifier, IR_TRUNC, inst.type, wide.b)
                                          : wide.b;
  return make_binary(simplifier, wide.op, a, b);
}

static IrValue simplify_truncation(Simplifier *simplifier, IrInst inst) {
  IrInst wide = inst_of(simplifier, inst.a);
  uint64_t count = 0;
  if (wide.op == IR_TRUNC || wide.op == IR_PAIR || is_extension(wide.op))
    return make_resized(simplifier, wide.op, inst.type, wide.a);
  if (wide.op == IR_LOAD) return load_part(simplifier, inst.a, 0, inst.type);
  if ((wide.op == IR_LSHR || wide.op == IR_ASHR) && is_constant(simplifier, wide.b, &count) &&
      count % 8 == 0 && count <= mt_bits(wide.type) - mt_bits(inst.type) &&
      has_one_use(simplifier, inst.a)) {
    IrValue part = load_part(simplifier, wide.a, (uint32_t)count / 8, inst.type);
    if (part) return part;
    IrInst placed = inst_of(simplifier, wide.a);
    if (placed.op == IR_SHL && placed.b == wide.b)
      return make_conversion(simplifier, IR_TRUNC, inst.type, placed.a);
  }
  IrValue stripped = keeping_bits(simplifier, inst.a, unsigned_max(inst.type));
  if (stripped != inst.a) return make_conversion(simplifier, IR_TRUNC, inst.type, stripped);
  return narrow_arithmetic(simplifier, inst, wide);
}

static IrValue simplify_extension(Simplifier *simplifier, IrInst inst) {
  IrInst narrow = inst_of(simplifier, inst.a);
  if (narrow.op == inst.op || narrow.op == IR_ZEXT)
    return make_conversion(simplifier, narrow.op, inst.type, narrow.a);
  if (narrow.op == IR_TRUNC && has_bounds(type_of(simplifier, narrow.a))) {
    Bounds whole = bounds_of(simplifier, narrow.a);
    bool loses_nothing =
        inst.op == IR_ZEXT ? bounds_within(whole, 0, (int64_t)unsigned_max(narrow.type))
                           : bounds_within(whole, signed_min(narrow.type), signed_max(narrow.type));
    if (loses_nothing) return make_resized(simplifier, inst.op, inst.type, narrow.a);
  }
  // On 64-bit processors, extending with zeros is mostly free.
  if (inst.op == IR_SEXT && is_non_negative(simplifier, inst.a))
    return make(simplifier,
                (IrInst){.op = IR_ZEXT, .type = inst.type, .flags = IR_NON_NEGATIVE, .a = inst.a});
  return 0;
}

static IrValue simplify_bitcast(Simplifier *simplifier, IrInst inst) {
  IrInst operand = inst_of(simplifier, inst.a);
  if (operand.op == IR_UNDEF) return ir_undef(simplifier->function, inst.type);
  if (operand.op == IR_BITCAST)
    return make_conversion(simplifier, IR_BITCAST, inst.type, operand.a);
  return load_part(simplifier, inst.a, 0, inst.type);
}

static IrValue simplify_pair(Simplifier *simplifier, IrInst inst) {
  IrInst low = inst_of(simplifier, inst.a);
  IrInst high = inst_of(simplifier, inst.b);
  if (is_exactly(simplifier, inst.b, 0))
    return make_conversion(simplifier, IR_ZEXT, inst.type, inst.a);
  if (low.op != IR_TRUNC || high.op != IR_TRUNC || type_of(simplifier, low.a) != inst.type)
    return 0;
  IrInst shifted = inst_of(simplifier, high.a);
  bool is_upper_half = shifted.op == IR_LSHR && shifted.a == low.a &&
                       is_exactly(simplifier, shifted.b, mt_bits(low.type));
  return is_upper_half ? low.a : 0;
}

static IrValue simplify_to_float(Simplifier *simplifier, IrInst inst) {
  IrInst operand = inst_of(simplifier, inst.a);
  if (inst.op == IR_UINT_TO_FLOAT)
    return is_non_negative(simplifier, inst.a)
               ? make_conversion(simplifier, IR_SINT_TO_FLOAT, inst.type, inst.a)
               : 0;
  if (operand.op != IR_SEXT || type_of(simplifier, operand.a) < MT_I32) return 0;
  return make_conversion(simplifier, inst.op, inst.type, operand.a);
}

IrValue simplify_conversion(Simplifier *simplifier, IrInst inst) {
  if (inst.op == IR_BITCAST) return simplify_bitcast(simplifier, inst);
  if (mt_is_vector(inst.type)) return 0;
  switch (inst.op) {
  case IR_TRUNC:
    return simplify_truncation(simplifier, inst);
  case IR_SEXT:
  case IR_ZEXT:
    return simplify_extension(simplifier, inst);
  case IR_FCONVERT:
    return simplify_float(simplifier, inst);
  case IR_SINT_TO_FLOAT:
  case IR_UINT_TO_FLOAT:
    return simplify_to_float(simplifier, inst);
  case IR_PAIR:
    return simplify_pair(simplifier, inst);
  default:
    return 0;
  }
}
