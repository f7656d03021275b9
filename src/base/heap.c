// The heap: the C library's, set up so that fresh memory is cheap.
//
// The first touch of an ordinary page is a fault, which costs more than all the work then done in
// it. One huge page stands for 512 of them and costs as much as 40, so the heap starts with those.
// This is only advice: where the kernel has none, ordinary pages serve.
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/base.h"

enum {
  HUGE_PAGE_SIZE = 2 << 20,
  // About as much as the kernel keeps at hand. Some virtual machines lend the rest of their free
  // huge pages to the host, and getting one back is slower than faulting in ordinary ones.
  HUGE_PART_SIZE = 16 * HUGE_PAGE_SIZE,
  GROWTH_STEP = 4 * HUGE_PAGE_SIZE,
  THREADS_A_HEAP = 4
};

static void *checked(void *block) {
  if (!block) out_of_memory();
  return block;
}

void *heap_alloc(size_t size) { return checked(malloc(MAX(size, 1))); }
void *heap_zeroed(size_t count, size_t size) { return checked(calloc(MAX(count, 1), size)); }
void *heap_resize(void *block, size_t size) { return checked(realloc(block, MAX(size, 1))); }
void heap_free(void *block) { free(block); }

#ifdef M_TOP_PAD
static bool is_plentiful(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur / 8 >= HUGE_PART_SIZE;
}

// The heap ends at the program break, and begins wherever that first was. A block that is never
// touched fills the way from there to the first huge page.
static void start_with_huge_pages(void) {
  static void *volatile filler;
  mallopt(M_TOP_PAD, HUGE_PART_SIZE + HUGE_PAGE_SIZE);
  filler = heap_alloc(1);
  size_t distance = -(uintptr_t)filler % HUGE_PAGE_SIZE;
  madvise((char *)filler + distance, HUGE_PART_SIZE, MADV_HUGEPAGE);
  filler = heap_resize(filler, distance);
}

void heap_prepare(void) {
  // Memory that goes back to the kernel has to be faulted in again, so the heap only ever grows.
  // A sanitizer has a heap of its own, and refuses.
  if (!mallopt(M_TRIM_THRESHOLD, INT32_MAX)) return;
  mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE);
  if (is_plentiful(RLIMIT_AS) && is_plentiful(RLIMIT_DATA)) start_with_huge_pages();
  mallopt(M_TOP_PAD, GROWTH_STEP);
}

// The C library would give each thread a heap of its own, in ordinary pages.
void heap_share_among(uint32_t thread_count) {
  mallopt(M_ARENA_MAX, (int)((thread_count + THREADS_A_HEAP - 1) / THREADS_A_HEAP));
}
#else
void heap_prepare(void) {}
void heap_share_among(uint32_t thread_count) { (void)thread_count; }
#endif
