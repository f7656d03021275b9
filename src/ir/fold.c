// Constant folding. A scalar is a vector of one lane, and a lane of any type is held in 128 bits:
// an integer sign-extended, a floating value as its encoding.
#include "ir/fold.h"

#include "base/search.h"
#include "ir/build.h"

typedef __int128 Lane;
typedef unsigned __int128 UnsignedLane;

enum { LANE_BITS = 128, VISIBLE_EXCEPTIONS = REAL_INVALID | REAL_DIVIDED_BY_ZERO | REAL_OVERFLOW };

// One lane's worth of an operation.
typedef struct {
  IrOp op;
  uint8_t detail;
  MachineType type;
  MachineType operand_type;
  Lane a, b;
} Step;

static UnsignedLane unsigned_lane(Lane value, unsigned bits) {
  return (UnsignedLane)value << (LANE_BITS - bits) >> (LANE_BITS - bits);
}

static Lane signed_lane(UnsignedLane value, unsigned bits) {
  return (Lane)(value << (LANE_BITS - bits)) >> (LANE_BITS - bits);
}

// A scalar is the same in every lane.
static Lane read_lane(const IrFunction *function, IrValue constant, unsigned lane) {
  const IrInst *inst = ir_inst(function, constant);
  if (mt_size(inst->type) <= sizeof inst->bits) return inst->bits;
  MachineType type = mt_lane(inst->type);
  size_t start = mt_is_vector(inst->type) ? lane * mt_size(type) : 0;
  UnsignedLane bits = 0;
  memcpy(&bits, ir_constant_bytes(function, inst) + start, mt_size(type));
  return mt_is_integer(type) ? signed_lane(bits, mt_bits(type)) : (Lane)bits;
}

RealFormat ir_real_format(MachineType type) {
  static const RealFormat formats[] = {REAL_BINARY32, REAL_BINARY64, REAL_X87, REAL_BINARY128};
  return formats[type - MT_F32];
}

static Real real_of_lane(MachineType type, Lane bits) {
  return real_decode(ir_real_format(type), &bits);
}

static Lane lane_of_real(Real value) {
  Lane bits = 0;
  real_encode(value, &bits);
  return bits;
}

Real ir_real_of(const IrFunction *function, IrValue constant) {
  return real_of_lane(ir_type(function, constant), read_lane(function, constant, 0));
}

IrValue ir_const_real(IrFunction *function, MachineType type, Real value) {
  Lane bits = lane_of_real(value);
  return ir_const_bytes(function, type, &bits);
}

// Both operands are sign-extended, and the condition is one for integers.
static bool condition_holds(IrCondition condition, Lane a, Lane b) {
  bool is_inverted = condition & 1;
  switch (condition & ~1) {
  case IR_SLT:
    return (a < b) != is_inverted;
  case IR_SGT:
    return (a > b) != is_inverted;
  case IR_ULT:
    return ((UnsignedLane)a < (UnsignedLane)b) != is_inverted;
  case IR_UGT:
    return ((UnsignedLane)a > (UnsignedLane)b) != is_inverted;
  default:
    return (a == b) != is_inverted;
  }
}

static bool order_satisfies(IrCondition condition, RealOrder order) {
  enum { LESS = 1, EQUAL = 2, GREATER = 4 };
  static const uint8_t accepted[IR_CONDITION_COUNT] = {
      [IR_FEQ] = EQUAL,           [IR_FLT] = LESS,
      [IR_FLE] = LESS | EQUAL,    [IR_FGT] = GREATER,
      [IR_FGE] = GREATER | EQUAL, [IR_FORDERED] = LESS | EQUAL | GREATER};
  return (accepted[condition & ~1] >> (order - REAL_LESS) & 1) != (condition & 1);
}

static bool compares_true(const Step *step) {
  if (mt_is_integer(step->operand_type)) return condition_holds(step->detail, step->a, step->b);
  return order_satisfies(step->detail, real_compare(real_of_lane(step->operand_type, step->a),
                                                    real_of_lane(step->operand_type, step->b)));
}

static bool overflows_unsigned(IrOverflow kind, UnsignedLane a, UnsignedLane b, UnsignedLane most) {
  if (kind == IR_UADD) return a > most - b;
  if (kind == IR_USUB) return a < b;
  return b && a > most / b;
}

static bool overflows(const Step *step) {
  unsigned bits = mt_bits(step->operand_type);
  UnsignedLane a = (UnsignedLane)step->a;
  UnsignedLane b = (UnsignedLane)step->b;
  UnsignedLane most = unsigned_lane(-1, bits);
  switch (step->detail) {
  case IR_SADD:
    return (step->b < 0) != (signed_lane(a + b, bits) < step->a);
  case IR_SSUB:
    return (step->b > 0) != (signed_lane(a - b, bits) < step->a);
  case IR_SMUL:
    return overflows_unsigned(IR_UMUL, step->a < 0 ? -a : a, step->b < 0 ? -b : b,
                              most / 2 + ((step->a < 0) != (step->b < 0)));
  default:
    return overflows_unsigned(step->detail, a & most, b & most, most);
  }
}

static bool fold_division(const Step *step, Lane *result) {
  unsigned bits = mt_bits(step->type);
  UnsignedLane a = unsigned_lane(step->a, bits);
  UnsignedLane b = unsigned_lane(step->b, bits);
  if (!b) return false;
  if (step->op == IR_UDIV || step->op == IR_UREM)
    *result = (Lane)(step->op == IR_UDIV ? a / b : a % b);
  else if (step->b == -1)
    *result = step->op == IR_SDIV ? (Lane)-a : 0;
  else
    *result = step->op == IR_SDIV ? step->a / step->b : step->a % step->b;
  return true;
}

static UnsignedLane rotated_left(UnsignedLane value, UnsignedLane count, unsigned bits) {
  count &= bits - 1;
  return count ? value << count | value >> (bits - count) : value;
}

static UnsignedLane swapped_bytes(UnsignedLane value, unsigned bits) {
  UnsignedLane swapped = 0;
  for (unsigned at = 0; at < bits; at += 8) swapped = swapped << 8 | (uint8_t)(value >> at);
  return swapped;
}

// A count past the width gives an arbitrary result: here, that of shifting bit by bit, as gcc's.
static UnsignedLane fold_bits(const Step *step) {
  unsigned bits = mt_bits(step->type);
  UnsignedLane a = unsigned_lane(step->a, bits);
  UnsignedLane count = (UnsignedLane)step->b;
  switch (step->op) {
  case IR_SHL:
    return count < bits ? a << count : 0;
  case IR_LSHR:
    return count < bits ? a >> count : 0;
  case IR_ASHR:
    return (UnsignedLane)(step->a >> MIN(count, bits - 1));
  case IR_ROTL:
    return rotated_left(a, count, bits);
  case IR_ROTR:
    return rotated_left(a, -count, bits);
  case IR_CLZ:
    return a ? bits - 1 - floor_log2((uint64_t)a) : bits;
  case IR_CTZ:
    return a ? lowest_bit((uint64_t)a) : bits;
  case IR_POPCOUNT:
    return bit_count((uint64_t)a);
  default:
    return swapped_bytes(a, bits);
  }
}

static UnsignedLane fold_arithmetic(const Step *step) {
  unsigned bits = mt_bits(step->operand_type);
  UnsignedLane a = unsigned_lane(step->a, bits);
  UnsignedLane b = unsigned_lane(step->b, bits);
  switch (step->op) {
  case IR_ADD:
  case IR_OFFSET:
    return a + b;
  case IR_SUB:
    return a - b;
  case IR_MUL:
    return a * b;
  case IR_SMUL_HIGH:
    return (UnsignedLane)(step->a * step->b >> bits);
  case IR_UMUL_HIGH:
    return a * b >> bits;
  case IR_AND:
    return a & b;
  case IR_OR:
    return a | b;
  case IR_XOR:
    return a ^ b;
  case IR_SMIN:
    return step->a < step->b ? a : b;
  case IR_SMAX:
    return step->a > step->b ? a : b;
  case IR_UMIN:
    return MIN(a, b);
  case IR_UMAX:
    return MAX(a, b);
  case IR_NEG:
    return -a;
  case IR_NOT:
    return ~a;
  case IR_ABS:
    return step->a < 0 ? -a : a;
  case IR_TRUNC:
  case IR_ZEXT:
    return a;
  case IR_SEXT:
    return (UnsignedLane)step->a;
  case IR_PAIR:
    return a | b << bits;
  default:
    return fold_bits(step);
  }
}

static Real fold_real(const Step *step, unsigned *flags) {
  RealFormat format = ir_real_format(step->type);
  if (step->op == IR_SINT_TO_FLOAT)
    return real_from_integer(format, (UnsignedLane)step->a, true, flags);
  if (step->op == IR_UINT_TO_FLOAT)
    return real_from_integer(format, unsigned_lane(step->a, mt_bits(step->operand_type)), false,
                             flags);
  Real a = real_of_lane(step->operand_type, step->a);
  Real b = real_of_lane(step->operand_type, step->b);
  switch (step->op) {
  case IR_FADD:
    return real_add(a, b, flags);
  case IR_FSUB:
    return real_subtract(a, b, flags);
  case IR_FMUL:
    return real_multiply(a, b, flags);
  case IR_FDIV:
    return real_divide(a, b, flags);
  case IR_FNEG:
    return real_negate(a);
  case IR_FABS:
    return real_with_sign(a, false);
  case IR_FSQRT:
    return real_sqrt(a, flags);
  default:
    return real_convert(format, a, flags);
  }
}

static bool fold_floating(const CodeOptions *options, const Step *step, Lane *result) {
  unsigned flags = 0;
  Real value = fold_real(step, &flags);
  *result = lane_of_real(value);
  bool is_sum = step->op == IR_FADD || step->op == IR_FSUB;
  if (options->rounding_varies && real_depends_on_rounding(value, is_sum, flags)) return false;
  return !(flags & VISIBLE_EXCEPTIONS);
}

static bool fold_step(const CodeOptions *options, const Step *step, Lane *result) {
  switch (step->op) {
  case IR_SDIV ... IR_UREM:
    return fold_division(step, result);
  case IR_FADD ... IR_FSQRT:
  case IR_FCONVERT ... IR_UINT_TO_FLOAT:
    return fold_floating(options, step, result);
  case IR_FLOAT_TO_SINT:
  case IR_FLOAT_TO_UINT:
    *result = (Lane)real_to_integer(real_of_lane(step->operand_type, step->a), mt_bits(step->type),
                                    step->op == IR_FLOAT_TO_SINT, NULL);
    return true;
  case IR_COMPARE:
    *result = compares_true(step);
    return true;
  case IR_OVERFLOWS:
    *result = overflows(step);
    return true;
  case IR_SMUL_HIGH:
  case IR_UMUL_HIGH:
    if (step->type == MT_I128) return false;
    FALLTHROUGH;
  default:
    *result = (Lane)fold_arithmetic(step);
    return true;
  }
}

static Lane shuffled_lane(const IrFunction *function, const IrInst *inst, unsigned lane) {
  unsigned lanes = mt_lanes(inst->type);
  unsigned pick = (unsigned)read_lane(function, inst->c, lane) & (2 * lanes - 1);
  return read_lane(function, pick < lanes ? inst->a : inst->b, pick & (lanes - 1));
}

static bool fold_lane(const IrFunction *function, const IrInst *inst, unsigned lane, Lane *result) {
  switch (inst->op) {
  case IR_SELECT:
    *result = read_lane(function, read_lane(function, inst->a, lane) ? inst->b : inst->c, lane);
    return true;
  case IR_SPLAT:
  case IR_EXTRACT:
    *result = read_lane(function, inst->a, inst->detail);
    return true;
  case IR_INSERT:
    *result = read_lane(function, lane == inst->detail ? inst->b : inst->a, lane);
    return true;
  case IR_SHUFFLE:
    *result = shuffled_lane(function, inst, lane);
    return true;
  default:
    break;
  }
  Step step = {inst->op,
               inst->detail,
               mt_lane(inst->type),
               mt_lane(ir_type(function, inst->a)),
               read_lane(function, inst->a, lane),
               0};
  if (ir_op_infos[inst->op].value_count > 1) step.b = read_lane(function, inst->b, lane);
  if (!fold_step(function->options, &step, result)) return false;
  if (inst->op == IR_COMPARE && mt_is_vector(inst->type)) *result = -*result;
  return true;
}

IrValue ir_fold(IrFunction *function, IrInst inst) {
  if (inst.op < IR_ADD || inst.op > IR_SHUFFLE) return 0;
  for (unsigned i = 0; i < ir_op_infos[inst.op].value_count; i++)
    if (ir_op(function, inst.values[i]) != IR_CONST) return 0;
  if (inst.op == IR_BITCAST)
    return ir_const_bytes(function, inst.type,
                          ir_constant_bytes(function, ir_inst(function, inst.a)));
  Lane result = 0;
  if (inst.type <= MT_I64)
    return fold_lane(function, &inst, 0, &result) ? ir_const(function, inst.type, (int64_t)result)
                                                  : 0;
  uint8_t bytes[IR_WIDEST_VALUE];
  size_t lane_size = mt_size(mt_lane(inst.type));
  for (unsigned lane = 0; lane < mt_lanes(inst.type); lane++) {
    if (!fold_lane(function, &inst, lane, &result)) return 0;
    memcpy(bytes + lane * lane_size, &result, lane_size);
  }
  return ir_const_bytes(function, inst.type, bytes);
}

uint32_t ir_switch_successor(const IrCaseVector *cases, int64_t value) {
  uint32_t at;
  FIND_FIRST(at, cases->count, cases->items[at].high >= value);
  return at < cases->count && cases->items[at].low <= value ? cases->items[at].successor : 0;
}

bool ir_lanes_fit_32_bits(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  if (inst->op == IR_AND || inst->op == IR_SPLAT)
    return ir_lanes_fit_32_bits(function, inst->op == IR_AND ? inst->b : inst->a);
  if (inst->op == IR_LSHR)
    return ir_is_integer(ir_inst(function, inst->b)) && ir_inst(function, inst->b)->bits >= 32;
  if (inst->op == IR_WIDEN) return !(inst->detail & IR_SIGNED_LANES);
  if (inst->op != IR_CONST) return inst->op == IR_ZEXT;
  const uint8_t *bytes = ir_constant_bytes(function, inst);
  for (unsigned offset = 0; offset < mt_size(inst->type); offset += 8)
    if (load32(bytes + offset + 4)) return false;
  return true;
}
