// Runs the operations that need a helper on seeded operands, in every rounding direction, and
// prints a digest of the results and exceptions of each. Any two right runtime libraries print the
// same.
#include <fenv.h>
#include <stdio.h>
#include <string.h>

#include "random.h"

typedef __int128 Int128;
typedef unsigned __int128 Uint128;
typedef __float128 Quad;
typedef long double Long;

enum { ROUNDS = 4000 };

static volatile struct {
  Uint128 u, v;
  Int128 i, j;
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
  memcpy((void *)&in.field, &(Uint128){random_encoding(exponent_bits, stored_bits)},               \
         sizeof in.field)

// A part of a complex number: moderate, or one of the values that Annex G treats apart.
static Quad random_part(void) {
  static const double special[] = {0, -0.0, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
  if (!random_below(4)) return special[random_below(5)];
  return ((int)random_below(2000000) - 1000000) / 1024.0;
}

static void start_round(int round) {
  static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  in.i = (Int128)(in.u = random_integer());
  in.j = (Int128)(in.v = random_integer() | 2);
  in.count = (int)random_below(128);
  RANDOMISE(q, 15, 112);
  RANDOMISE(r, 15, 112);
  RANDOMISE(l, 15, 64);
  RANDOMISE(d, 11, 52);
  RANDOMISE(f, 8, 23);
  for (int i = 0; i < 4; i++) in.parts[i] = random_part();
  fesetround(directions[round % 4]);
}

// Which NaN comes out of an operation is left open, and so is x87's padding.
#define ABSORB(value)                                                                              \
  ((value) != (value) ? absorb("nan", 3)                                                           \
                      : absorb(&(value), _Generic(value, Long : 10, default                        \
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
    printf("%s %016lx\n", name, digest);                                                           \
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
  VALUE_IF(in.field > -0x1p127 && in.field < 0x1p127, (Int128)in.field);                           \
  VALUE_IF(in.field > -1 && in.field < 0x1p128, (Uint128)in.field)

Uint128 __ashlti3(Uint128, int), __lshrti3(Uint128, int), __ashrti3(Uint128, int);
Uint128 __multi3(Uint128, Uint128), __negti2(Uint128), __udivmodti4(Uint128, Uint128, Uint128 *);
Int128 __divmodti4(Int128, Int128, Int128 *), __addvti3(Int128, Int128), __absvti2(Int128);
int __clzti2(Uint128), __ctzti2(Uint128), __ffsti2(Uint128), __clrsbti2(Uint128);
int __popcountti2(Uint128), __parityti2(Uint128), __ffsdi2(uint64_t), __clrsbdi2(uint64_t);
int __cmpti2(Int128, Int128), __ucmpti2(Uint128, Uint128), __mulvsi3(int, int);
Quad __negtf2(Quad), __powitf2(Quad, int);
double __powidf2(double, int);
uint64_t __fixunsdfdi(double);

static void run_integers(void) {
  VALUE(in.u / in.v);
  VALUE(in.u % in.v);
  VALUE_IF(in.j != -1, in.i / in.j);
  VALUE_IF(in.j != -1, in.i % in.j);
  VALUE(__udivmodti4(in.u, in.v, (Uint128 *)&in.u));
  VALUE((__divmodti4(in.i, in.j, (Int128 *)&in.j), in.j));
  VALUE(__ashlti3(in.u, in.count));
  VALUE(__lshrti3(in.u, in.count));
  VALUE(__ashrti3(in.u, in.count));
  VALUE(__multi3(in.u, in.v));
  VALUE(__negti2(in.u));
  VALUE(__cmpti2(in.i, in.j));
  VALUE(__ucmpti2(in.u, in.v));
  VALUE(__clzti2(in.v));
  VALUE_IF(in.u, __ctzti2(in.u));
  VALUE(__ffsti2(in.u));
  VALUE(__ffsdi2((uint64_t)in.u));
  VALUE(__clrsbti2(in.u));
  VALUE(__clrsbdi2((uint64_t)in.u));
  VALUE(__popcountti2(in.u));
  VALUE(__parityti2(in.u));
  VALUE(__addvti3(in.i >> 1, in.j >> 1));
  VALUE(__absvti2(in.i >> 1));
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
  WITH_EXCEPTIONS((Int128)in.q);
  WITH_EXCEPTIONS((Uint128)in.q);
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
  VALUE(__powidf2(in.d, in.count - 64));
  VALUE(__powitf2(in.q, in.count - 64));
  COMPLEX_VALUE(float, *);
  COMPLEX_VALUE(float, /);
  COMPLEX_VALUE(double, *);
  COMPLEX_VALUE(double, /);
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
  WITH_EXCEPTIONS((Int128)(_Float16)in.i);
#endif
}

int main(void) {
  run_integers();
  run_conversions();
  run_arithmetic();
  run_binary16();
}
