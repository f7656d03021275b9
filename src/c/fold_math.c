// The functions of <math.h> on constants, as gcc folds them: `4 * atan(1)` can initialise a static
// variable, and `pow(2, 10)` needs no library.
//
// Each is summed as a series in binary128, which leaves far more bits than the result has. If the
// error could still change the rounding, or the library would set errno, the call stays a call.
#include "c/builtin_call.h"
#include "c/expression.h"

enum {
  TRUSTED_BITS = 95,
  SERIES_TERMS = 32,
  LARGEST_ARGUMENT_LOG2 = 9, // beyond it, reducing an angle or an exponent would lose too much
  EXPONENT_BIAS = 16383,
  EXPONENT_SHIFT = 48
};

static Real whole(int64_t number) { return real_from_integer(REAL_BINARY128, number, true, NULL); }
static Real plus(Real a, Real b) { return real_add(a, b, NULL); }
static Real minus(Real a, Real b) { return real_subtract(a, b, NULL); }
static Real times(Real a, Real b) { return real_multiply(a, b, NULL); }
static Real over(Real a, Real b) { return real_divide(a, b, NULL); }
static Real root(Real x) { return real_sqrt(x, NULL); }
static Real no_result(void) { return real_nan(REAL_BINARY128, false, 0); }

static Real constant(const char *digits) {
  Real value;
  real_parse(REAL_BINARY128, text_of(digits), &value, NULL);
  return value;
}

// Two pieces of pi / 2, each so short that its small multiples are exact.
static Real half_pi_high(void) { return constant("0x1921fb54442d18469898cc5170p-100"); }
static Real half_pi_low(void) { return constant("0x1b839a252049c1114cf98e804p-200"); }
static Real half_pi(void) { return plus(half_pi_high(), half_pi_low()); }
static Real log_of_two(void) { return constant("0xb17217f7d1cf79abc9e3b39803f2f6p-120"); }

static int exponent_of(Real x) {
  return (int)(real_with_sign(x, false).high >> EXPONENT_SHIFT) - EXPONENT_BIAS;
}

static int nearest_int(Real x) {
  return (int)real_to_integer(real_round_to_whole(x, REAL_TO_NEAREST), 32, true, NULL);
}

// ---- Series

// 1 + x / (first + 1)..(first + stride) * (1 + x / ... (1 + ...)), as exp, sin and cos have it.
static Real factorial_series(Real x, int first, int stride) {
  Real sum = whole(1);
  for (int n = first + SERIES_TERMS; n > first; n -= stride)
    sum = plus(whole(1), over(times(sum, x), whole(stride == 1 ? n : n * (n - 1))));
  return sum;
}

// x * (1 + step / 3 + step^2 / 5 + ...), as atan and atanh have it.
static Real odd_series(Real x, Real step) {
  Real sum = whole(0);
  for (int n = SERIES_TERMS; n >= 0; n--)
    sum = plus(over(whole(1), whole(2 * n + 1)), times(sum, step));
  return times(x, sum);
}

// ---- Functions

static Real exponential(Real x) {
  if (real_is_nan(x) || exponent_of(x) > LARGEST_ARGUMENT_LOG2) return no_result();
  int twos = nearest_int(over(x, log_of_two()));
  Real rest = minus(x, times(whole(twos), log_of_two()));
  return real_scale(factorial_series(rest, 0, 1), twos, NULL);
}

static Real logarithm(Real x) {
  if (real_compare(x, whole(0)) != REAL_GREATER) return no_result();
  int twos = exponent_of(times(x, root(whole(2))));
  Real near_one = real_scale(x, -twos, NULL);
  Real ratio = over(minus(near_one, whole(1)), plus(near_one, whole(1)));
  Real rest = times(whole(2), odd_series(ratio, times(ratio, ratio)));
  return plus(times(whole(twos), log_of_two()), rest);
}

// The sine of x plus so many quarter turns.
static Real sine(Real x, int quarters) {
  if (exponent_of(x) > LARGEST_ARGUMENT_LOG2) return no_result();
  int turned = nearest_int(over(x, half_pi()));
  x = minus(minus(x, times(whole(turned), half_pi_high())), times(whole(turned), half_pi_low()));
  unsigned quadrant = (unsigned)(turned + quarters);
  Real step = real_negate(times(x, x));
  Real value = quadrant & 1 ? factorial_series(step, 0, 2) : times(x, factorial_series(step, 1, 2));
  return quadrant & 2 ? real_negate(value) : value;
}

static Real angle(Real y, Real x) {
  enum { HALVINGS = 4 };
  if (real_is_zero(x))
    return real_is_zero(y) ? no_result() : real_with_sign(half_pi(), real_sign(y));
  Real slope = over(y, x);
  if (!real_is_finite(times(slope, slope))) return no_result();
  for (int i = 0; i < HALVINGS; i++)
    slope = over(slope, plus(whole(1), root(plus(whole(1), times(slope, slope)))));
  Real value = real_scale(odd_series(slope, real_negate(times(slope, slope))), HALVINGS, NULL);
  if (!real_sign(x)) return value;
  return plus(value, real_with_sign(times(whole(2), half_pi()), real_sign(y)));
}

// A small whole power is multiplied out, since it may lie exactly between two results.
static Real power(Real x, Real y, unsigned *exceptions) {
  int count = nearest_int(y);
  if (real_compare(whole(count), y) != REAL_EQUAL || exponent_of(y) > LARGEST_ARGUMENT_LOG2)
    return exponential(times(y, logarithm(x)));
  Real product = whole(1);
  *exceptions = 0;
  for (int bit = LARGEST_ARGUMENT_LOG2; bit >= 0; bit--) {
    product = real_multiply(product, product, exceptions);
    if ((count < 0 ? -count : count) >> bit & 1) product = real_multiply(product, x, exceptions);
  }
  return count < 0 ? real_divide(whole(1), product, exceptions) : product;
}

// Leaves REAL_INEXACT in `*exceptions`, unless the result is known to be exact.
static Real compute(MathFunction function, Real x, Real y, unsigned *exceptions) {
  Real other_side = root(times(minus(whole(1), x), plus(whole(1), x)));
  switch (function) {
  case MATH_EXP:
    return exponential(x);
  case MATH_EXP2:
    return power(whole(2), x, exceptions);
  case MATH_LOG:
    return logarithm(x);
  case MATH_LOG2:
    return over(logarithm(x), log_of_two());
  case MATH_LOG10:
    return over(logarithm(x), logarithm(whole(10)));
  case MATH_POW:
    return power(x, y, exceptions);
  case MATH_SIN:
    return sine(x, 0);
  case MATH_COS:
    return sine(x, 1);
  case MATH_TAN:
    return over(sine(x, 0), sine(x, 1));
  case MATH_ASIN:
    return angle(x, other_side);
  case MATH_ACOS:
    return angle(other_side, x);
  case MATH_ATAN:
    return angle(x, whole(1));
  case MATH_ATAN2:
    return angle(x, y);
  case MATH_HYPOT:
    return root(plus(times(x, x), times(y, y)));
  case MATH_LDEXP:
    *exceptions = 0;
    return real_scale(x, nearest_int(y), exceptions);
  default:
    *exceptions = 0;
    if (real_is_zero(x) && real_is_zero(y)) return no_result();
    return (real_compare(x, y) == REAL_GREATER) == (function == MATH_FMAX) ? x : y;
  }
}

const Expr *fold_math(const BuiltinCall *call, const Type *type) {
  const Type *widest = basic_type(call->parser, TYPE_FLOAT128);
  Real operands[2];
  for (uint32_t i = 0; i < COUNT_OF(operands); i++) {
    const Expr *argument = call->arguments[MIN(i, call->count - 1)];
    if (!expr_is_number(argument)) return NULL;
    operands[i] = fold_cast(call->parser, argument, widest)->real;
    if (!real_is_finite(operands[i])) return NULL;
  }
  unsigned exceptions = REAL_INEXACT;
  Real value = compute(call->info->operation, operands[0], operands[1], &exceptions);
  Real error = real_scale(value, -TRUSTED_BITS, NULL);
  RealFormat format = real_format_of(type);
  bool is_doubtful = (exceptions & REAL_INEXACT) &&
                     !real_identical(real_convert(format, plus(value, error), NULL),
                                     real_convert(format, minus(value, error), NULL));
  value = real_convert(format, value, &exceptions);
  if (is_doubtful || !real_is_finite(value) || (exceptions & ~REAL_INEXACT)) return NULL;
  if (exceptions && rounds_at_run_time(call->parser)) return NULL;
  return real_node(call->parser, type, value, call->loc);
}
