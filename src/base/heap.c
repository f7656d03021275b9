// The heap: the C library's, set up so that fresh memory is cheap.
//
// The first touch of an ordinary page is a fault, which costs more than all the work then done in
// it. One huge page stands for 512 of them and costs as much as 40, so the heap asks for those.
// This is only advice: where the kernel has none, all works as before.
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/base.h"

enum {
  HUGE_PAGE_SIZE = 2 << 20,
  LONGEST_STEP = 32 * HUGE_PAGE_SIZE,
  STEPS_IN_A_LIMIT = 32,
  THREADS_A_HEAP = 4
};

// The heap belongs to the whole process, so its state is global.
static void *unused_start; // the block that fills the way to the first huge page
static uintptr_t advised_end;

static void advise(uintptr_t start, uintptr_t end) {
  start &= -(uintptr_t)getpagesize();
  madvise((void *)start, end - start, MADV_HUGEPAGE);
}

// The heap grows at the program break, and what is added there starts without advice.
static void follow_break(void) {
  uintptr_t known = __atomic_load_n(&advised_end, __ATOMIC_RELAXED);
  uintptr_t end = (uintptr_t)sbrk(0);
  if (LIKELY(end <= known) || !known) return;
  __atomic_store_n(&advised_end, end, __ATOMIC_RELAXED);
  advise(known, end);
}

// A large block may be a mapping of its own.
static void *finish_block(void *block, size_t size) {
  if (!block) out_of_memory();
  follow_break();
  if (size >= HUGE_PAGE_SIZE)
    advise((uintptr_t)block, (uintptr_t)block + malloc_usable_size(block));
  return block;
}

#ifdef M_TOP_PAD
// Each step of growth leaves up to two huge pages' worth in ordinary ones, so steps are long. They
// take only address space, unless `ulimit` is short of that.
static int growth_step(void) {
  static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
  uint64_t step = LONGEST_STEP;
  for (size_t i = 0; i < COUNT_OF(resources); i++) {
    struct rlimit limit;
    if (getrlimit(resources[i], &limit) == 0) step = MIN(step, limit.rlim_cur / STEPS_IN_A_LIMIT);
  }
  return (int)step;
}

void heap_prepare(void) {
  // Memory that goes back to the kernel has to be faulted in again, so the heap only ever grows.
  // A sanitizer has a heap of its own, and refuses.
  if (!mallopt(M_TRIM_THRESHOLD, INT32_MAX)) return;
  mallopt(M_TOP_PAD, growth_step());
  mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE);
  advised_end = (uintptr_t)sbrk(0);
  unused_start = heap_alloc(1);
  unused_start = heap_resize(unused_start, -(uintptr_t)unused_start % HUGE_PAGE_SIZE);
}

// The C library would give each thread a heap of its own, in ordinary pages.
void heap_share_among(uint32_t thread_count) {
  mallopt(M_ARENA_MAX, (int)((thread_count + THREADS_A_HEAP - 1) / THREADS_A_HEAP));
}
#else
void heap_prepare(void) {}
void heap_share_among(uint32_t thread_count) { (void)thread_count; }
#endif

void *heap_alloc(size_t size) { return finish_block(malloc(MAX(size, 1)), size); }

void *heap_zeroed(size_t count, size_t size) {
  return finish_block(calloc(MAX(count, 1), size), count * size);
}

void *heap_resize(void *block, size_t size) {
  return finish_block(realloc(block, MAX(size, 1)), size);
}

void heap_free(void *block) { free(block); }
