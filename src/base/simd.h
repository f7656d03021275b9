// Sixteen bytes at a time, for scanners. Only gathering the results differs between hosts.
#ifndef VITRO_BASE_SIMD_H
#define VITRO_BASE_SIMD_H

#include "base/base.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SIMD_WIDTH = 16 };

// Comparing with a character gives -1 in each lane where the comparison holds, else 0.
typedef signed char Bytes16 __attribute__((vector_size(SIMD_WIDTH)));
typedef uint8_t Unsigned16 __attribute__((vector_size(SIMD_WIDTH)));
typedef uint64_t Words2 __attribute__((vector_size(SIMD_WIDTH)));

static inline Bytes16 simd_load(const void *from) {
  Bytes16 bytes;
  memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

// A mask has one bit for each lane in which a comparison holds, the first lane's being the lowest.
typedef uint64_t SimdMask;

#ifdef __SSE2__
enum { SIMD_BITS_A_LANE = 1, SIMD_STRIDE = 4 * SIMD_WIDTH };
#define SIMD_ALL_LANES ((SimdMask)0xffff)

static inline SimdMask simd_mask(Bytes16 lanes) {
  return (unsigned)_mm_movemask_epi8((__m128i)lanes);
}

// A mask of the wanted byte among SIMD_STRIDE of them, which is as many as fit in one.
static inline SimdMask simd_find(const char *bytes, signed char wanted) {
  SimdMask first = simd_mask(simd_load(bytes) == wanted);
  SimdMask second = simd_mask(simd_load(bytes + SIMD_WIDTH) == wanted);
  SimdMask third = simd_mask(simd_load(bytes + 2 * SIMD_WIDTH) == wanted);
  SimdMask fourth = simd_mask(simd_load(bytes + 3 * SIMD_WIDTH) == wanted);
  return first | second << SIMD_WIDTH | third << 2 * SIMD_WIDTH | fourth << 3 * SIMD_WIDTH;
}

// The mask with one bit a lane, whatever the host.
static inline uint64_t simd_packed(SimdMask mask) { return mask; }

// How many lanes come before the first in which the comparison fails.
static inline unsigned simd_leading(Bytes16 lanes) { return lowest_bit(~simd_mask(lanes)); }
#else
enum { SIMD_BITS_A_LANE = 4, SIMD_STRIDE = SIMD_WIDTH };
#define SIMD_ALL_LANES ((SimdMask)0x1111111111111111)

// NEON cannot gather single bits, but one instruction keeps the middle byte of each pair of lanes.
static inline SimdMask simd_mask(Bytes16 lanes) {
  typedef uint16_t Pairs __attribute__((vector_size(SIMD_WIDTH)));
  typedef uint8_t Middles __attribute__((vector_size(SIMD_WIDTH / 2)));
  return (SimdMask) __builtin_convertvector((Pairs)lanes >> SIMD_BITS_A_LANE, Middles) &
         SIMD_ALL_LANES;
}

static inline SimdMask simd_find(const char *bytes, signed char wanted) {
  return simd_mask(simd_load(bytes) == wanted);
}

static inline uint64_t simd_packed(SimdMask mask) {
  uint64_t pairs = (mask | mask >> 3) & 0x0303030303030303;
  uint64_t fours = (pairs | pairs >> 6) & 0x000f000f000f000f;
  return fours * 0x0001001001001000 >> 48;
}

static inline unsigned simd_leading(Bytes16 lanes) {
  SimdMask others = simd_mask(~lanes);
  return others ? lowest_bit(others) / SIMD_BITS_A_LANE : SIMD_WIDTH;
}
#endif

// Bit i of the result says whether byte i is the wanted one.
static inline uint64_t simd_find_in_64(const char *bytes, signed char wanted) {
  uint64_t found = 0;
  for (unsigned i = 0; i < 64; i += SIMD_STRIDE)
    found |= simd_packed(simd_find(bytes + i, wanted)) << i;
  return found;
}

// Counts the wanted byte in `width_count` times SIMD_WIDTH of them. That count is below 256.
static inline unsigned simd_count(const char *bytes, unsigned width_count, signed char wanted) {
  Unsigned16 counts = {0};
  for (unsigned i = 0; i < width_count; i++)
    counts -= (Unsigned16)(simd_load(bytes + i * SIMD_WIDTH) == wanted);
  unsigned total = 0;
  for (unsigned i = 0; i < SIMD_WIDTH; i++) total += counts[i];
  return total;
}

// Moves the range to the top of the signed bytes, where one comparison tests both ends.
static inline Bytes16 simd_in_range(Bytes16 bytes, char first, char last) {
  Bytes16 moved = (Bytes16)((Unsigned16)bytes + (uint8_t)(INT8_MAX - last));
  return moved > (signed char)(INT8_MAX - 1 - (last - first));
}

// `mask` is not zero.
static inline unsigned simd_first(SimdMask mask) { return lowest_bit(mask) / SIMD_BITS_A_LANE; }

#endif
