// The heap: the C library's, set up so that fresh memory is cheap.
//
// The first touch of an ordinary page is a fault, which costs more than all the work then done in
// it. One huge page stands for 512 of them and costs as much as 40, so the heap asks for those.
// This is only advice: where the kernel has none, ordinary pages serve.
//
// A huge page can also be far dearer than the ordinary ones that it stands for: the kernel may have
// to move memory to make one, and a virtual machine may have lent its spare ones to the host. So
// each is touched and timed just before the heap reaches it, and the first slow one is the last.
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"

enum {
  HUGE_PAGE_SIZE = 2 << 20,
  HUGE_GROWTH_STEP = 16 * HUGE_PAGE_SIZE,
  UNTIMED_SIZE = 2 * HUGE_PAGE_SIZE, // the kernel nearly always has so much at hand
  SMALL_HEAP_SIZE = 128 << 10,
  TIMING_LEAD = HUGE_PAGE_SIZE / 2,
  SLOW_FAULT_NANOSECONDS = 1000 * 1000,
  GROWTH_STEP = 4 * HUGE_PAGE_SIZE,
  THREADS_A_HEAP = 4
};

// There is one heap for the process, and it ends at the program break.
static uintptr_t untimed_start = UINTPTR_MAX; // so it stays if there are to be no more huge pages
static uintptr_t advised_end;

// A clock on the wall would also count the time that other processes had meanwhile.
static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (int64_t)now.tv_sec * 1000 * 1000 * 1000 + now.tv_nsec;
}

static void advise_from(uintptr_t start, int advice) {
  uintptr_t end = (uintptr_t)sbrk(0);
  madvise((void *)start, end - start, advice);
  __atomic_store_n(&advised_end, end, __ATOMIC_RELAXED);
}

// Another thread may be using the page already, so the touch is a write that changes nothing.
static NOINLINE void time_page_at(uintptr_t place) {
  uintptr_t page = place - place % HUGE_PAGE_SIZE;
  uintptr_t rest = page + HUGE_PAGE_SIZE;
  if (rest > (uintptr_t)sbrk(0)) return;
  __atomic_store_n(&untimed_start, rest, __ATOMIC_RELAXED);
  if (rest > __atomic_load_n(&advised_end, __ATOMIC_RELAXED)) advise_from(page, MADV_HUGEPAGE);
  int64_t start = nanoseconds();
  __atomic_fetch_add((volatile char *)page, 0, __ATOMIC_RELAXED);
  if (nanoseconds() - start < SLOW_FAULT_NANOSECONDS) return;
  advise_from(rest, MADV_NOHUGEPAGE);
  __atomic_store_n(&untimed_start, UINTPTR_MAX, __ATOMIC_RELAXED);
}

static void *checked(void *block, size_t size) {
  if (!block) out_of_memory();
  uintptr_t ahead = (uintptr_t)block + size + TIMING_LEAD;
  if (UNLIKELY(ahead >= __atomic_load_n(&untimed_start, __ATOMIC_RELAXED))) time_page_at(ahead);
  return block;
}

void *heap_alloc(size_t size) { return checked(malloc(MAX(size, 1)), size); }

void *heap_zeroed(size_t count, size_t size) {
  return checked(calloc(MAX(count, 1), size), count * size);
}

void *heap_resize(void *block, size_t size) { return checked(realloc(block, MAX(size, 1)), size); }
void heap_free(void *block) { free(block); }

#ifdef M_TOP_PAD
static bool is_plentiful(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur / 8 >= HUGE_GROWTH_STEP;
}

// Unless the heap starts small, a block that is never touched fills the way to the first huge page.
static void ask_for_huge_pages(HeapStart kind) {
  static void *volatile filler;
  mallopt(M_TOP_PAD, HUGE_GROWTH_STEP);
  filler = heap_alloc(1);
  uintptr_t first_page = align_up((uintptr_t)filler, HUGE_PAGE_SIZE);
  if (kind == HEAP_STARTS_SMALL || first_page >= (uintptr_t)sbrk(0)) {
    untimed_start = MAX(first_page, (uintptr_t)filler + SMALL_HEAP_SIZE + TIMING_LEAD);
    return;
  }
  advise_from(first_page, MADV_HUGEPAGE);
  untimed_start = first_page + UNTIMED_SIZE;
  filler = heap_resize(filler, first_page - (uintptr_t)filler);
}

void heap_prepare(HeapStart kind) {
  // Memory that goes back to the kernel has to be faulted in again, so the heap only ever grows.
  // A sanitizer has a heap of its own, and refuses.
  if (!mallopt(M_TRIM_THRESHOLD, INT32_MAX)) return;
  mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE);
  mallopt(M_TOP_PAD, GROWTH_STEP);
  if (is_plentiful(RLIMIT_AS) && is_plentiful(RLIMIT_DATA)) ask_for_huge_pages(kind);
}

// The C library would give each thread a heap of its own, in ordinary pages.
void heap_share_among(uint32_t thread_count) {
  mallopt(M_ARENA_MAX, (int)((thread_count + THREADS_A_HEAP - 1) / THREADS_A_HEAP));
}

void heap_keep_large_blocks(void) { mallopt(M_MMAP_MAX, 0); }
#else
void heap_keep_large_blocks(void) {}
void heap_prepare(HeapStart kind) { (void)kind; }
void heap_share_among(uint32_t thread_count) { (void)thread_count; }
#endif
