// Sixteen bytes at a time, for scanners. Only gathering the results differs between hosts.
#ifndef VITRO_BASE_SIMD_H
#define VITRO_BASE_SIMD_H

#include "base/base.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SIMD_WIDTH = 16, SIMD_ALL_LANES = 0xffff };

// Comparing with a character gives -1 in each lane where the comparison holds, else 0.
typedef signed char Bytes16 __attribute__((vector_size(SIMD_WIDTH)));
typedef uint8_t Unsigned16 __attribute__((vector_size(SIMD_WIDTH)));
typedef uint64_t Words2 __attribute__((vector_size(SIMD_WIDTH)));

static inline Bytes16 simd_load(const void *from) {
  Bytes16 bytes;
  memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

// Bit i of the result is the top bit of lane i.
static inline unsigned simd_mask(Bytes16 lanes) {
#ifdef __SSE2__
  return (unsigned)_mm_movemask_epi8((__m128i)lanes);
#else
  // Multiplying moves the top bit of each byte to its own place in the highest byte.
  const uint64_t tops = 0x8080808080808080U;
  const uint64_t gather = 0x0002040810204081U;
  Words2 words = (Words2)lanes;
  return (unsigned)((words[0] & tops) * gather >> 56 | (words[1] & tops) * gather >> 56 << 8);
#endif
}

// Bit i of the result says whether byte i is the wanted one.
static inline uint64_t simd_find_in_64(const char *bytes, signed char wanted) {
  uint64_t first = simd_mask(simd_load(bytes) == wanted);
  uint64_t second = simd_mask(simd_load(bytes + SIMD_WIDTH) == wanted);
  uint64_t third = simd_mask(simd_load(bytes + 2 * SIMD_WIDTH) == wanted);
  uint64_t fourth = simd_mask(simd_load(bytes + 3 * SIMD_WIDTH) == wanted);
  return first | second << SIMD_WIDTH | third << 2 * SIMD_WIDTH | fourth << 3 * SIMD_WIDTH;
}

// Moves the range to the top of the signed bytes, where one comparison tests both ends.
static inline Bytes16 simd_in_range(Bytes16 bytes, char first, char last) {
  Bytes16 moved = (Bytes16)((Unsigned16)bytes + (uint8_t)(INT8_MAX - last));
  return moved > (signed char)(INT8_MAX - 1 - (last - first));
}

// `mask` is not zero.
static inline unsigned simd_first(unsigned mask) { return (unsigned)__builtin_ctz(mask); }

#endif
