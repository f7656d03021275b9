// Runs the operations that need a helper on seeded operands, in every rounding direction, and
// prints a digest of the results and exceptions of each. Any two right runtime libraries print the
// same.
#include <fenv.h>
#include <stdio.h>
#include <string.h>

#include "random.h"

// Words and double words, and the names of the helpers for them.
#ifdef __SIZEOF_INT128__
typedef __int128 Signed;
typedef unsigned __int128 Unsigned;
#define WORD(verb, count) __##verb##di##count
#define DOUBLE(verb, count) __##verb##ti##count
#else
typedef int64_t Signed;
typedef uint64_t Unsigned;
#define WORD(verb, count) __##verb##si##count
#define DOUBLE(verb, count) __##verb##di##count
#endif

typedef _Float128 Quad;
typedef long double Long;

#define HALF_RANGE ((double)((Unsigned)1 << (BITS - 1)))

enum { ROUNDS = 2000, BITS = 8 * sizeof(Unsigned), LONG_BYTES = __LDBL_MANT_DIG__ == 64 ? 10 : 16 };

static volatile struct {
  Unsigned u, v;
  Signed i, j;
  int count;
  Quad q, r;
  Long l;
  double d;
  float f;
  Quad parts[4];
} in;

static uint64_t digest;

static void absorb(const volatile void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) digest = (digest ^ ((unsigned char *)bytes)[i]) * 0x100000001b3;
}

#define RANDOMISE(field, exponent_bits, stored_bits)                                               \
  memcpy((void *)&in.field, (Wide[]){random_encoding(exponent_bits, stored_bits)}, sizeof in.field)

// A part of a complex number: moderate, or one of the values that Annex G treats apart.
static Quad random_part(void) {
  static const double special[] = {0, -0.0, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
  if (!random_below(4)) return special[random_below(5)];
  return ((int)random_below(2000000) - 1000000) / 1024.0;
}

static Unsigned random_double_word(void) {
  Unsigned value;
  memcpy(&value, (Wide[]){random_integer()}, sizeof value);
  return value;
}

static void start_round(int round) {
  static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  in.i = (Signed)(in.u = random_double_word());
  in.j = (Signed)(in.v = random_double_word() | 2);
  in.count = (int)random_below(BITS);
  RANDOMISE(q, 15, 112);
  RANDOMISE(r, 15, 112);
  RANDOMISE(l, 15, LONG_BYTES * 8 - 16);
  RANDOMISE(d, 11, 52);
  RANDOMISE(f, 8, 23);
  for (int i = 0; i < 4; i++) in.parts[i] = random_part();
  fesetround(directions[round % 4]);
}

// Which NaN comes out of an operation is left open, and so is x87's padding.
#define ABSORB(value)                                                                              \
  ((value) != (value) ? absorb("nan", 3)                                                           \
                      : absorb(&(value), _Generic(value, Long                                      \
                                                  : LONG_BYTES, default                            \
                                                  : sizeof(value))))

#define RUN(name, condition, body)                                                                 \
  do {                                                                                             \
    digest = 0;                                                                                    \
    random_state = 1;                                                                              \
    for (int round = 0; round < ROUNDS; round++) {                                                 \
      start_round(round);                                                                          \
      if (!(condition)) continue;                                                                  \
      feclearexcept(FE_ALL_EXCEPT);                                                                \
      body                                                                                         \
    }                                                                                              \
    printf("%s %016llx\n", name, (unsigned long long)digest);                                      \
  } while (0)

#define VALUE_IF(condition, expression)                                                            \
  RUN(#expression, condition, volatile __auto_type value = expression; ABSORB(value);)
#define VALUE(expression) VALUE_IF(1, expression)
#define WITH_EXCEPTIONS_IF(condition, expression)                                                  \
  RUN(#expression, condition, volatile __auto_type value = expression;                             \
      absorb(&(int){fetestexcept(FE_ALL_EXCEPT)}, sizeof(int)); ABSORB(value);)
#define WITH_EXCEPTIONS(expression) WITH_EXCEPTIONS_IF(1, expression)

#define COMPLEX(Type, first) __builtin_complex((Type)in.parts[first], (Type)in.parts[(first) + 1])
#define COMPLEX_VALUE(Type, symbol)                                                                \
  RUN(#Type " complex " #symbol, round % 4 == 0,                                                   \
      __auto_type value = COMPLEX(Type, 0) symbol COMPLEX(Type, 2);                                \
      Type real = __real__ value + 0; Type imaginary = __imag__ value + 0; ABSORB(real);           \
      ABSORB(imaginary);)

#define TO_INTEGERS(field)                                                                         \
  VALUE_IF(in.field > -HALF_RANGE && in.field < HALF_RANGE, (Signed)in.field);                     \
  VALUE_IF(in.field > -1 && in.field < 2 * HALF_RANGE, (Unsigned)in.field)

Unsigned DOUBLE(ashl, 3)(Unsigned, int), DOUBLE(lshr, 3)(Unsigned, int),
    DOUBLE(ashr, 3)(Unsigned, int);
Unsigned DOUBLE(mul, 3)(Unsigned, Unsigned), DOUBLE(neg, 2)(Unsigned),
    DOUBLE(udivmod, 4)(Unsigned, Unsigned, Unsigned *);
Signed DOUBLE(divmod, 4)(Signed, Signed, Signed *), DOUBLE(addv, 3)(Signed, Signed),
    DOUBLE(absv, 2)(Signed);
int DOUBLE(clz, 2)(Unsigned), DOUBLE(ctz, 2)(Unsigned), DOUBLE(ffs, 2)(Unsigned),
    DOUBLE(clrsb, 2)(Unsigned);
int DOUBLE(popcount, 2)(Unsigned), DOUBLE(parity, 2)(Unsigned), WORD(ffs, 2)(unsigned long),
    WORD(clrsb, 2)(unsigned long);
int DOUBLE(cmp, 2)(Signed, Signed), DOUBLE(ucmp, 2)(Unsigned, Unsigned), __mulvsi3(int, int);
Quad __negtf2(Quad), __powitf2(Quad, int);
double __powidf2(double, int);
uint64_t __fixunsdfdi(double);

static void run_integers(void) {
  VALUE(in.u / in.v);
  VALUE(in.u % in.v);
  VALUE_IF(in.j != -1, in.i / in.j);
  VALUE_IF(in.j != -1, in.i % in.j);
  VALUE(DOUBLE(udivmod, 4)(in.u, in.v, (Unsigned *)&in.u));
  VALUE((DOUBLE(divmod, 4)(in.i, in.j, (Signed *)&in.j), in.j));
  VALUE(DOUBLE(ashl, 3)(in.u, in.count));
  VALUE(DOUBLE(lshr, 3)(in.u, in.count));
  VALUE(DOUBLE(ashr, 3)(in.u, in.count));
  VALUE(DOUBLE(mul, 3)(in.u, in.v));
  VALUE(DOUBLE(neg, 2)(in.u));
  VALUE(DOUBLE(cmp, 2)(in.i, in.j));
  VALUE(DOUBLE(ucmp, 2)(in.u, in.v));
  VALUE(DOUBLE(clz, 2)(in.v));
  VALUE_IF(in.u, DOUBLE(ctz, 2)(in.u));
  VALUE(DOUBLE(ffs, 2)(in.u));
  VALUE(WORD(ffs, 2)((unsigned long)in.u));
  VALUE(DOUBLE(clrsb, 2)(in.u));
  VALUE(WORD(clrsb, 2)((unsigned long)in.u));
  VALUE(DOUBLE(popcount, 2)(in.u));
  VALUE(DOUBLE(parity, 2)(in.u));
  VALUE(DOUBLE(addv, 3)(in.i >> 1, in.j >> 1));
  VALUE(DOUBLE(absv, 2)(in.i >> 1));
  VALUE(__mulvsi3((short)in.i, (short)in.j));
}

static void run_conversions(void) {
  WITH_EXCEPTIONS((float)in.q);
  WITH_EXCEPTIONS((double)in.q);
  WITH_EXCEPTIONS((Long)in.q);
  WITH_EXCEPTIONS((Quad)in.f);
  WITH_EXCEPTIONS((Quad)in.d);
  WITH_EXCEPTIONS((Quad)in.l);
  WITH_EXCEPTIONS((int)in.q);
  WITH_EXCEPTIONS((unsigned)in.q);
  WITH_EXCEPTIONS((long)in.q);
  WITH_EXCEPTIONS((unsigned long)in.q);
  WITH_EXCEPTIONS((Signed)in.q);
  WITH_EXCEPTIONS((Unsigned)in.q);
  WITH_EXCEPTIONS((Quad)(int)in.i);
  WITH_EXCEPTIONS((Quad)(unsigned)in.i);
  WITH_EXCEPTIONS((Quad)(long)in.i);
  WITH_EXCEPTIONS((Quad)(unsigned long)in.i);
  WITH_EXCEPTIONS((Quad)in.i);
  WITH_EXCEPTIONS((Quad)in.u);
  VALUE((float)in.i);
  VALUE((float)in.u);
  VALUE((double)in.i);
  VALUE((double)in.u);
  VALUE((Long)in.i);
  VALUE((Long)in.u);
  TO_INTEGERS(f);
  TO_INTEGERS(d);
  TO_INTEGERS(l);
  VALUE_IF(in.d >= 0 && in.d < 0x1p64, __fixunsdfdi(in.d));
}

static void run_arithmetic(void) {
  WITH_EXCEPTIONS(in.q + in.r);
  WITH_EXCEPTIONS(in.q - in.r);
  WITH_EXCEPTIONS(in.q * in.r);
  WITH_EXCEPTIONS(in.q / in.r);
  WITH_EXCEPTIONS(in.q == in.r);
  WITH_EXCEPTIONS(in.q != in.r);
  WITH_EXCEPTIONS(in.q < in.r);
  WITH_EXCEPTIONS(in.q <= in.r);
  WITH_EXCEPTIONS(in.q > in.r);
  WITH_EXCEPTIONS(in.q >= in.r);
  WITH_EXCEPTIONS(__builtin_isunordered(in.q, in.r));
  VALUE(__negtf2(in.q));
  VALUE(__powitf2(in.q, in.count - BITS / 2));
  COMPLEX_VALUE(float, /);
  COMPLEX_VALUE(double, *);
#ifdef __x86_64__ // elsewhere libgcc fuses these operations, or does them with more precision
  VALUE(__powidf2(in.d, in.count - BITS / 2));
  COMPLEX_VALUE(float, *);
  COMPLEX_VALUE(double, /);
#endif
  COMPLEX_VALUE(Long, *);
  COMPLEX_VALUE(Long, /);
  COMPLEX_VALUE(Quad, *);
  COMPLEX_VALUE(Quad, /);
}

static void run_binary16(void) {
#ifdef WITH_BINARY16
  WITH_EXCEPTIONS((float)(_Float16)in.f);
  WITH_EXCEPTIONS((double)(_Float16)in.d);
  WITH_EXCEPTIONS((Long)(_Float16)in.l);
  WITH_EXCEPTIONS((Quad)(_Float16)in.q);
  WITH_EXCEPTIONS((Signed)(_Float16)(in.i % 65504));
#endif
}

int main(void) {
  run_integers();
  run_conversions();
  run_arithmetic();
  run_binary16();
}
