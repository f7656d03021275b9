// flags: -pthread
// Atomic objects that no single instruction covers stay whole when threads race on them.
#include <pthread.h>
#include <stdatomic.h>

#include "check.h"

enum { THREADS = 3, ROUNDS = 20000 };

#define DEFINE_COUNTER(name, Type, count)                                                          \
  typedef struct {                                                                                 \
    Type copies[count];                                                                            \
  } name##_value;                                                                                  \
  static _Atomic name##_value name;                                                                \
  static void bump_##name(void) {                                                                  \
    name##_value old = atomic_load(&name);                                                         \
    name##_value new;                                                                              \
    do {                                                                                           \
      CHECK_EQUAL(old.copies[0], old.copies[(count)-1]);                                           \
      for (int i = 0; i < (count); i++) new.copies[i] = old.copies[i] + 1;                         \
    } while (!atomic_compare_exchange_weak(&name, &old, new));                                     \
  }

DEFINE_COUNTER(three_bytes, unsigned char, 3)
DEFINE_COUNTER(twelve_bytes, int, 3)
DEFINE_COUNTER(sixteen_bytes, long, 2)
DEFINE_COUNTER(eighty_bytes, long, 10)

static _Atomic UnsignedWidest wide;

static void *race(void *unused) {
  for (int i = 0; i < ROUNDS; i++) {
    bump_three_bytes();
    bump_twelve_bytes();
    bump_sixteen_bytes();
    bump_eighty_bytes();
    wide += ~0UL;
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, race, 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  CHECK_EQUAL(atomic_load(&three_bytes).copies[2], THREADS * ROUNDS % 256);
  CHECK_EQUAL(atomic_load(&twelve_bytes).copies[2], THREADS * ROUNDS);
  CHECK_EQUAL(atomic_load(&sixteen_bytes).copies[1], THREADS * ROUNDS);
  CHECK_EQUAL(atomic_exchange(&eighty_bytes, (eighty_bytes_value){{7}}).copies[9],
              THREADS * ROUNDS);
  CHECK_EQUAL(atomic_load(&eighty_bytes).copies[0], 7);
  CHECK(atomic_exchange(&wide, 12) == (UnsignedWidest)~0UL * THREADS * ROUNDS);
  CHECK_EQUAL(atomic_fetch_xor(&wide, 6), 12);
  CHECK_EQUAL(wide |= 1, 11);
  CHECK(!atomic_is_lock_free(&eighty_bytes));
  atomic_flag flag = ATOMIC_FLAG_INIT;
  CHECK(!(atomic_flag_test_and_set)(&flag));
  CHECK(atomic_flag_test_and_set(&flag));
  (atomic_flag_clear)(&flag);
  CHECK(!atomic_flag_test_and_set(&flag));
}
