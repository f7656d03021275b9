// flags: -Wall -Wextra -Wshadow -Wcast-qual -pedantic -Werror
// The intrinsics that touch the processor's state, and the ways in which people combine the rest.
// targets: x86_64 i386
#include <cpuid.h>
#include <x86intrin.h>

#include "check.h"

#define FOUR_LANES 4, 3, 2, 1

static volatile float two_and_a_half = 2.5F;

inline int low_sum(__m128i a, __m128i b) { return _mm_cvtsi128_si32(_mm_add_epi32(a, b)); }
extern int low_sum(__m128i a, __m128i b);

static __attribute__((noinline)) int rounded(void) {
  return _mm_cvtss_si32(_mm_set_ss(two_and_a_half));
}

static __attribute__((target("avx2"))) int through_halves(__m128i a) {
  __m256i wide = _mm256_inserti128_si256(_mm256_castsi128_si256(a), _mm_slli_epi32(a, 4), 1);
  int lane = _mm256_extract_epi32(wide, 7);
  _mm256_zeroupper();
  return lane;
}

static __attribute__((target("xsave"))) long long saved_state(void) { return _xgetbv(0); }

static __attribute__((target("rdrnd"))) int has_random_bits(void) {
  unsigned bits = 0;
  for (int tries = 0; tries < 100 && !_rdrand32_step(&bits); tries++) _mm_pause();
  return bits != 0;
}

int main(void) {
  CHECK_EQUAL(rounded(), 2);
  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
  CHECK_EQUAL(rounded(), 3);
  CHECK_EQUAL(_MM_GET_ROUNDING_MODE(), _MM_ROUND_UP);
  CHECK(_MM_GET_EXCEPTION_STATE() & _MM_EXCEPT_INEXACT);
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
  CHECK_EQUAL(_mm_getcsr() & ~_MM_EXCEPT_MASK, 0x5fc0);
  _mm_setcsr(_MM_MASK_MASK);

  __m128i counting = _mm_set_epi32(FOUR_LANES);
  __m128i reversed = _mm_shuffle_epi32(counting, _MM_SHUFFLE(0, 1, 2, 3));
  CHECK_EQUAL(low_sum(counting, reversed), 5);
  CHECK_EQUAL(low_sum(_mm_srli_si128(_mm_shuffle_epi32(reversed, 0x1b), 4), counting), 3);
  CHECK_EQUAL(_mm_cvtsi128_si32(_mm_xor_si128(counting, (__m128i){3, 0})), 2);
  CHECK_EQUAL(_mm_extract_epi16(counting++, 2), 2);
  CHECK_EQUAL(_mm_cvtsi128_si32(counting--), 2);

  __m128 rows[4];
  for (int i = 0; i < 4; i++) rows[i] = _mm_add_ps(_mm_setr_ps(0, 1, 2, 3), _mm_set1_ps(10.0F * i));
  _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
  CHECK_EQUAL(rows[1][3], 31);
  CHECK_EQUAL(rows[2][0], 2);

  char *block = _mm_malloc(512, 64);
  CHECK_EQUAL((size_t)block % 64, 0);
  _mm_prefetch(block, _MM_HINT_T0);
  _mm_storeu_si128((__m128i *)(block + 1), counting);
  CHECK_EQUAL(block[5], 2);
  CHECK_EQUAL(low_sum(reversed, _mm_loadu_si128((const __m128i *)(block + 5))), 6);
  _fxsave(block);
  CHECK_EQUAL(*(short *)block, 0x37f);
  _mm_free(block);

  unsigned long long before = __rdtsc();
  CHECK(__rdtsc() != before || __rdtsc() != before);
  CHECK(__readeflags() & 2);

  unsigned long top_bit = ~(~0UL >> 1);
  CHECK_EQUAL(_lrotl(top_bit, 1), 1);
  CHECK_EQUAL(_lrotr(1, 1), top_bit);

  unsigned a = 0, b = 0, c = 0, d = 0;
  CHECK(__get_cpuid(1, &a, &b, &c, &d));
  CHECK(d & bit_SSE2);
  CHECK(!__get_cpuid(0x7fff, &a, &b, &c, &d));
  if (c & bit_OSXSAVE) CHECK(saved_state() & 1);
  if (c & bit_RDRND) CHECK(has_random_bits());
  if (__builtin_cpu_supports("avx2")) CHECK_EQUAL(through_halves(counting), 64);
}
