// Atomic objects of every size, and the builtins, alone and between threads.
// flags: -pthread
#include "check.h"

#include <pthread.h>

struct three {
  char bytes[3];
};
struct large {
  long words[5];
};

static _Atomic int counter;
static _Atomic double total;
static _Atomic Widest wide;
static unsigned char toggled;
enum { THREADS = 3, TURNS = 5001 };

static void *work(void *unused) {
  for (int i = 0; i < TURNS; i++) {
    counter++;
    total += 0.5;
    wide += (Widest)1 << (WORD_BITS - 1);
    __atomic_fetch_xor(&toggled, 0x81, __ATOMIC_RELAXED);
  }
  return unused;
}

static void between_threads(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) CHECK_EQUAL(pthread_create(&threads[i], 0, work, 0), 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  CHECK_EQUAL(counter, THREADS * TURNS);
  CHECK_EQUAL(total * 2, THREADS * TURNS);
  CHECK_EQUAL(wide >> (WORD_BITS - 1), THREADS * TURNS);
  CHECK_EQUAL(toggled, 0x81);
}

static void objects(void) {
  _Atomic signed char small = 127;
  CHECK_EQUAL(small++, 127);
  CHECK_EQUAL(small -= 2, 126);
  CHECK_EQUAL(small *= 0.5, 63);
  _Atomic _Bool flag = 1;
  CHECK_EQUAL(flag += 1, 1);
  _Atomic long double extended = 1.5;
  CHECK(extended++ == 1.5 && extended == 2.5);
  _Atomic _Complex long double both = 1 + 2i;
  both *= 2;
  CHECK(both == 2 + 4i);
  long array[4];
  long *_Atomic cursor = array;
  CHECK(++cursor == array + 1);
  CHECK((cursor += 2) == array + 3);
  CHECK(cursor-- == array + 3 && cursor == array + 2);
  _Atomic struct three odd;
  odd = (struct three){{1, 2, 3}};
  struct three odd_copy = odd;
  CHECK_EQUAL(odd_copy.bytes[2], 3);
  _Atomic struct large large;
  large = (struct large){{1, 2, 3, 4, 5}};
  struct large large_copy = large;
  CHECK_EQUAL(large_copy.words[4], 5);
}

static void builtins(int order) {
  short value = 12, expected = 5;
  CHECK_EQUAL(__atomic_fetch_sub(&value, 2, order), 12);
  CHECK_EQUAL(__atomic_or_fetch(&value, 5, order), 15);
  CHECK_EQUAL(__atomic_nand_fetch(&value, 6, order), ~6);
  CHECK_EQUAL(__atomic_exchange_n(&value, 9, order), ~6);
  CHECK(!__atomic_compare_exchange_n(&value, &expected, 1, 0, order, __ATOMIC_RELAXED));
  CHECK_EQUAL(expected, 9);
  CHECK(__atomic_compare_exchange_n(&value, &expected, -1, 0, order, __ATOMIC_RELAXED));
  CHECK_EQUAL(__sync_val_compare_and_swap(&value, -1, 3), -1);
  CHECK(!__sync_bool_compare_and_swap(&value, -1, 4));
  __atomic_thread_fence(order);
  CHECK_EQUAL(__atomic_load_n(&value, __ATOMIC_ACQUIRE), 3);
}

int main(void) {
  objects();
  builtins(__ATOMIC_ACQ_REL);
  between_threads();
}
