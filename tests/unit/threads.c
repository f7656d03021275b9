// Exercises the parallel loop and the pipeline, and prints the most threads that ran at once.
#include <sched.h>
#include <stdio.h>

#include "base/pipeline.h"
#include "base/process.h"
#include "base/thread.h"

enum { OUTER_COUNT = 8, INNER_COUNT = 500, ITEM_COUNT = 5000, MOST_WORKERS = 64 };

static uint32_t running;
static uint32_t most_running;

static void note_running(void) {
  uint32_t now = __atomic_add_fetch(&running, 1, __ATOMIC_SEQ_CST);
  uint32_t most = __atomic_load_n(&most_running, __ATOMIC_SEQ_CST);
  while (now > most && !__atomic_compare_exchange_n(&most_running, &most, now, false,
                                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
  if (now > 1) sched_yield();
  __atomic_sub_fetch(&running, 1, __ATOMIC_SEQ_CST);
}

typedef struct {
  uint8_t visits[INNER_COUNT];
  uint32_t visits_by_worker[MOST_WORKERS];
} Tally;

static void visit(void *context, size_t index, uint32_t worker) {
  Tally *tally = context;
  REQUIRE(worker < thread_limit());
  note_running();
  tally->visits[index]++;
  tally->visits_by_worker[worker]++;
}

static void run_inner_loop(void *context, size_t index, uint32_t worker) {
  (void)context, (void)index, (void)worker;
  Tally tally = {0};
  parallel_for(INNER_COUNT, INNER_COUNT, visit, &tally);
  uint32_t total = 0;
  for (int i = 0; i < MOST_WORKERS; i++) total += tally.visits_by_worker[i];
  REQUIRE(total == INNER_COUNT);
  for (int i = 0; i < INNER_COUNT; i++) REQUIRE(tally.visits[i] == 1);
}

typedef struct {
  uint64_t number;
  const uint64_t *square;
} Item;

static void square(void *context, void *item, Arena *results) {
  (void)context;
  Item *numbers = item;
  for (uint64_t i = numbers->number % 7; i > 0; i--) note_running();
  uint64_t product = numbers->number * numbers->number;
  numbers->square = arena_copy(results, &product, sizeof product);
}

static void check_order(void *context, void *item) {
  uint64_t *expected = context;
  REQUIRE(*((Item *)item)->square == *expected * *expected);
  ++*expected;
}

static void forget(void *item) { (void)item; }

static void run_pipeline(void) {
  uint64_t committed = 0;
  Pipeline *pipeline =
      pipeline_new(&(PipelineSetup){&committed, sizeof(Item), square, check_order, forget});
  pipeline_allow_helpers(pipeline);
  for (uint64_t i = 0; i < ITEM_COUNT; i++) {
    ((Item *)pipeline_take(pipeline))->number = i;
    pipeline_submit(pipeline);
    if (i % 1000 != 999) continue;
    pipeline_drain(pipeline);
    REQUIRE(committed == i + 1);
  }
  pipeline_free(pipeline);
}

static int run(int argc, char **argv) {
  (void)argc, (void)argv;
  parallel_for(OUTER_COUNT, OUTER_COUNT, run_inner_loop, NULL);
  run_pipeline();
  printf("%u\n", most_running);
  return 0;
}

int main(int argc, char **argv) { return process_run(run, HEAP_STARTS_SMALL, argc, argv); }
