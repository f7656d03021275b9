// What every file needs: fixed-width integers, a few bit helpers, and the ways to give up.
#ifndef VITRO_BASE_BASE_H
#define VITRO_BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define VITRO_VERSION "0.1.0"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define FALLTHROUGH __attribute__((fallthrough))

// Whether this is a build with AddressSanitizer, which gcc and clang announce differently.
#if defined(__SANITIZE_ADDRESS__)
#define CHECKS_ADDRESSES 1
#elif defined(__has_feature)
#define CHECKS_ADDRESSES __has_feature(address_sanitizer)
#else
#define CHECKS_ADDRESSES 0
#endif

// Ends the process over a fault in Vitro itself, and says how to report it.
_Noreturn void internal_error_in(const char *function, const char *format, ...) PRINTF_LIKE(2, 3);
#define INTERNAL_ERROR(...) internal_error_in(__func__, __VA_ARGS__)

// An invariant that is cheap enough to hold in every build.
#define REQUIRE(condition) (LIKELY(condition) ? (void)0 : INTERNAL_ERROR("%s", #condition))

// The heap. These never return NULL: running out of memory ends the process with a message.
void *heap_alloc(size_t size);
void *heap_zeroed(size_t count, size_t size);
void *heap_resize(void *block, size_t size);
void heap_free(void *block);
_Noreturn void out_of_memory(void);

// A huge page costs more than the few ordinary ones that some programs mostly need.
typedef enum { HEAP_STARTS_HUGE, HEAP_STARTS_SMALL } HeapStart;

// These only make the heap faster. The first comes before any allocation, and the second before
// any thread is started.
void heap_prepare(HeapStart kind);
void heap_share_among(uint32_t thread_count);

// For work whose steps each free large tables and make new ones, which can then take the same
// pages.
void heap_keep_large_blocks(void);

// The name that messages without a source location start with.
const char *program_name(void);

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

static inline bool is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }

// `value` is not zero.
static inline unsigned floor_log2(uint64_t value) { return 63 - (unsigned)__builtin_clzll(value); }
static inline unsigned lowest_bit(uint64_t value) { return (unsigned)__builtin_ctzll(value); }

// Adds neighbouring counts in parallel. Unlike the builtin, this is no call on any processor.
static inline unsigned bit_count(uint64_t value) {
  uint64_t pairs = value - (value >> 1 & 0x5555555555555555);
  uint64_t nibbles = (pairs & 0x3333333333333333) + (pairs >> 2 & 0x3333333333333333);
  uint64_t bytes = (nibbles + (nibbles >> 4)) & 0x0f0f0f0f0f0f0f0f;
  return (unsigned)(bytes * 0x0101010101010101 >> 56);
}

static inline bool fits_int8(int64_t value) { return value == (int8_t)value; }
static inline bool fits_int32(int64_t value) { return value == (int32_t)value; }
static inline bool fits_uint32(int64_t value) { return (uint64_t)value <= UINT32_MAX; }

// `bits` is from 1 to 64.
static inline int64_t sign_extend(uint64_t value, unsigned bits) {
  return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t zero_extend(uint64_t value, unsigned bits) {
  return value << (64 - bits) >> (64 - bits);
}

// Unaligned accesses. Every host and every target is little-endian.
#define DEFINE_ACCESSORS(bits)                                                                     \
  static inline uint##bits##_t load##bits(const void *from) {                                      \
    uint##bits##_t value;                                                                          \
    memcpy(&value, from, sizeof value);                                                            \
    return value;                                                                                  \
  }                                                                                                \
  static inline void store##bits(void *to, uint##bits##_t value) {                                 \
    memcpy(to, &value, sizeof value);                                                              \
  }
DEFINE_ACCESSORS(16)
DEFINE_ACCESSORS(32)
DEFINE_ACCESSORS(64)
#undef DEFINE_ACCESSORS

#endif
