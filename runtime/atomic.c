// The atomic operations that are not expanded in place: those on 16 bytes, and on any size at all.
//
// An object that lies within an aligned word, or double word where the processor can swap one, is
// changed by compare-and-swap, so these mix with inline code. Any other is guarded by a lock that
// its address picks. Every operation is sequentially consistent, whatever was asked.
#include "double_swap.h"

enum { CACHE_LINE = 64, LOCK_COUNT = 64 };

int sched_yield(void);

// Exported, so that the loader gives a program and its libraries the same locks.
__attribute__((weak, visibility("default"))) struct {
  _Alignas(CACHE_LINE) bool is_held;
} __vitro_atomic_locks[LOCK_COUNT];

static bool *lock(const void *object) {
  bool *is_held = &__vitro_atomic_locks[(uintptr_t)object / CACHE_LINE % LOCK_COUNT].is_held;
  while (__atomic_exchange_n(is_held, true, __ATOMIC_SEQ_CST)) sched_yield();
  return is_held;
}

static void unlock(bool *is_held) { __atomic_store_n(is_held, false, __ATOMIC_SEQ_CST); }

// The size of the aligned block around the object that the processor can swap, or zero.
static size_t block_size(size_t size, const void *object) {
  if ((uintptr_t)object % sizeof(Word) + size <= sizeof(Word)) return sizeof(Word);
  if ((uintptr_t)object % sizeof(Double) + size > sizeof(Double)) return 0;
  return can_swap_double() ? sizeof(Double) : 0;
}

// On failure, leaves the block's value in *expected.
static bool swap_block(void *block, size_t size, Double *expected, Double desired) {
  Double wanted = *expected;
  *expected = size == sizeof(Word)
                  ? __sync_val_compare_and_swap((Word *)block, low_half(wanted), low_half(desired))
                  : swap_double(block, wanted, desired);
  return *expected == wanted;
}

static Double load_block(void *block, size_t size) {
  return size == sizeof(Word) ? __atomic_load_n((Word *)block, __ATOMIC_SEQ_CST)
                              : load_double(block);
}

// What to do to an object: copy it to `old`, and replace it with `desired` if it equals `expected`.
// Each may be NULL, and `old` may be the same memory as either of the others. A compare-and-swap
// that succeeds leaves `old` alone: it may lie in a node that other threads can now reach.
typedef struct {
  const void *expected;
  const void *desired;
  void *old;
} Update;

static bool reports_old(Update update, bool stores) {
  return update.old && !(update.expected && stores);
}

static bool update_under_lock(size_t size, unsigned char *object, Update update) {
  bool *held = lock(object);
  bool stores =
      update.desired && (!update.expected || __builtin_memcmp(object, update.expected, size) == 0);
  for (size_t i = 0; i < size; i++) {
    unsigned char old = object[i];
    if (stores) object[i] = ((const unsigned char *)update.desired)[i];
    if (reports_old(update, stores)) ((unsigned char *)update.old)[i] = old;
  }
  unlock(held);
  return stores;
}

// Returns whether it stored.
static bool update_object(size_t size, void *object, Update update) {
  size_t span = block_size(size, object);
  if (!span) return update_under_lock(size, object, update);
  size_t offset = (uintptr_t)object & (span - 1);
  void *block = (char *)object - offset;
  Double old = load_block(block, span);
  bool stores = false;
  while (update.desired && !stores) {
    if (update.expected && __builtin_memcmp((char *)&old + offset, update.expected, size) != 0)
      break;
    Double changed = old;
    __builtin_memcpy((char *)&changed + offset, update.desired, size);
    stores = swap_block(block, span, &old, changed);
  }
  if (reports_old(update, stores)) __builtin_memcpy(update.old, (char *)&old + offset, size);
  return stores;
}

// The helpers have the names of builtins, so they are defined under others. The memory orders that
// callers pass last are not needed, and not declared.
#define ATOMIC_HELPER(Result, name, ...)                                                           \
  Result helper_##name(__VA_ARGS__) __asm__("__atomic_" #name);                                    \
  HELPER Result helper_##name(__VA_ARGS__)

ATOMIC_HELPER(bool, is_lock_free, size_t size, void *object) {
  return block_size(size, object) != 0;
}

ATOMIC_HELPER(void, load, size_t size, void *object, void *old) {
  update_object(size, object, (Update){.old = old});
}

ATOMIC_HELPER(void, store, size_t size, void *object, void *desired) {
  update_object(size, object, (Update){.desired = desired});
}

ATOMIC_HELPER(void, exchange, size_t size, void *object, void *desired, void *old) {
  update_object(size, object, (Update){.desired = desired, .old = old});
}

ATOMIC_HELPER(bool, compare_exchange, size_t size, void *object, void *expected, void *desired) {
  return update_object(size, object, (Update){expected, desired, expected});
}

#define DEFINE_UPDATE(size, Type, operation, result)                                               \
  static Type operation##_result_##size(Type old, Type operand) { return (Type)(result); }         \
  ATOMIC_HELPER(Type, fetch_##operation##_##size, void *object, Type operand) {                    \
    Type old = helper_load_##size(object);                                                         \
    while (                                                                                        \
        !helper_compare_exchange_##size(object, &old, operation##_result_##size(old, operand))) {  \
    }                                                                                              \
    return old;                                                                                    \
  }                                                                                                \
  ATOMIC_HELPER(Type, operation##_fetch_##size, void *object, Type operand) {                      \
    return operation##_result_##size(helper_fetch_##operation##_##size(object, operand), operand); \
  }

#define DEFINE_SIZED(size, Type)                                                                   \
  ATOMIC_HELPER(Type, load_##size, void *object) {                                                 \
    Type old;                                                                                      \
    helper_load(size, object, &old);                                                               \
    return old;                                                                                    \
  }                                                                                                \
  ATOMIC_HELPER(void, store_##size, void *object, Type value) {                                    \
    helper_store(size, object, &value);                                                            \
  }                                                                                                \
  ATOMIC_HELPER(Type, exchange_##size, void *object, Type value) {                                 \
    helper_exchange(size, object, &value, &value);                                                 \
    return value;                                                                                  \
  }                                                                                                \
  ATOMIC_HELPER(bool, compare_exchange_##size, void *object, void *expected, Type value) {         \
    return helper_compare_exchange(size, object, expected, &value);                                \
  }                                                                                                \
  DEFINE_UPDATE(size, Type, add, (old + operand))                                                  \
  DEFINE_UPDATE(size, Type, sub, (old - operand))                                                  \
  DEFINE_UPDATE(size, Type, and, (old & operand))                                                  \
  DEFINE_UPDATE(size, Type, or, (old | operand))                                                   \
  DEFINE_UPDATE(size, Type, xor, (old ^ operand))                                                  \
  DEFINE_UPDATE(size, Type, nand, ~(old & operand))

DEFINE_SIZED(1, uint8_t)
DEFINE_SIZED(2, uint16_t)
DEFINE_SIZED(4, uint32_t)
DEFINE_SIZED(8, uint64_t)

#ifdef __SIZEOF_INT128__
DEFINE_SIZED(16, Double)
#endif
