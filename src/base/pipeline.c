// Items in flight sit in a ring, where committed <= claimed <= submitted. No thread is set aside
// for committing: one that is between items does it.
//
// Memory is slow to move from one processor's cache to another's. So each thread gets its own
// arenas back, and commits its own results unless they are holding the filler up.
#include "base/pipeline.h"

#include "base/thread.h"
#include "base/vector.h"

enum { RING_SIZE = 128, BACKLOG_PER_HELPER = 4, IN_FLIGHT_PER_THREAD = 6 };

typedef enum { OWN, ANYONES } Whose;

typedef struct {
  Arena arena;
  pthread_t user;
} Results;

typedef struct {
  void *item;
  Results results;
  bool is_processed;
  char apart[CACHE_LINE_SIZE]; // the arena changes all the time, while the next slot is filled
} Slot;

struct Pipeline {
  PipelineSetup setup;
  Crew crew;
  void *filling;
  bool allows_helpers;
  Monitor monitor; // guards the rest
  uint32_t submitted;
  uint32_t claimed;
  uint32_t committed;
  uint32_t helper_count;
  bool is_committing;
  bool is_closing;
  VECTOR(void *) spare_items;
  VECTOR(Results) spare_results;
  Slot ring[RING_SIZE];
};

static Slot *slot_at(Pipeline *pipeline, uint32_t position) {
  return &pipeline->ring[position % RING_SIZE];
}

static bool can_commit(Pipeline *pipeline, Whose whose) {
  const Slot *slot = slot_at(pipeline, pipeline->committed);
  return slot->is_processed &&
         (whose == ANYONES || pthread_equal(slot->results.user, pthread_self()));
}

// Returns whether there was anything to commit.
static bool commit_finished(Pipeline *pipeline, Whose whose) {
  if (pipeline->is_committing || !can_commit(pipeline, whose)) return false;
  pipeline->is_committing = true;
  while (can_commit(pipeline, whose)) {
    Slot *slot = slot_at(pipeline, pipeline->committed);
    monitor_leave(&pipeline->monitor);
    pipeline->setup.commit(pipeline->setup.context, slot->item);
    arena_trim(&slot->results.arena);
    monitor_enter(&pipeline->monitor);
    VECTOR_PUSH(&pipeline->spare_results, slot->results);
    VECTOR_PUSH(&pipeline->spare_items, slot->item);
    slot->is_processed = false;
    pipeline->committed++;
    monitor_notify(&pipeline->monitor);
  }
  pipeline->is_committing = false;
  return true;
}

static Results own_results(Pipeline *pipeline) {
  Results *spares = pipeline->spare_results.items;
  pthread_t self = pthread_self();
  for (uint32_t i = pipeline->spare_results.count; i-- > 0;) {
    if (!pthread_equal(spares[i].user, self)) continue;
    Results results = spares[i];
    memmove(spares + i, spares + i + 1, (--pipeline->spare_results.count - i) * sizeof *spares);
    return results;
  }
  return (Results){.user = self};
}

// Returns false if no item is waiting.
static bool process_next(Pipeline *pipeline) {
  if (pipeline->claimed == pipeline->submitted) return false;
  Slot *slot = slot_at(pipeline, pipeline->claimed++);
  slot->results = own_results(pipeline);
  monitor_leave(&pipeline->monitor);
  pipeline->setup.process(pipeline->setup.context, slot->item, &slot->results.arena);
  monitor_enter(&pipeline->monitor);
  slot->is_processed = true;
  return true;
}

// A helper stays for a moment when it runs out of work, since calling it back costs the filler
// more.
static void help(void *context) {
  Pipeline *pipeline = context;
  monitor_enter(&pipeline->monitor);
  do {
    commit_finished(pipeline, OWN);
  } while (process_next(pipeline) || (!pipeline->is_closing && monitor_poll(&pipeline->monitor)));
  pipeline->helper_count--;
  monitor_leave(&pipeline->monitor);
}

static void work_until_in_flight(Pipeline *pipeline, uint32_t most) {
  while (pipeline->submitted - pipeline->committed > most) {
    if (!commit_finished(pipeline, ANYONES) && !process_next(pipeline))
      monitor_wait(&pipeline->monitor);
  }
}

Pipeline *pipeline_new(const PipelineSetup *setup) {
  Pipeline *pipeline = heap_zeroed(1, sizeof *pipeline);
  pipeline->setup = *setup;
  pipeline->crew = (Crew){.work = help, .context = pipeline};
  pipeline->monitor = (Monitor)MONITOR_INITIALIZER;
  return pipeline;
}

void pipeline_allow_helpers(Pipeline *pipeline) { pipeline->allows_helpers = true; }

// This waits until the filler is back for more, as a helper is no use for the last item.
static void share_backlog(Pipeline *pipeline) {
  bool wants_helper =
      pipeline->allows_helpers && pipeline->submitted - pipeline->claimed > pipeline->helper_count;
  if (wants_helper && crew_add(&pipeline->crew)) pipeline->helper_count++;
  while (pipeline->submitted - pipeline->claimed > pipeline->helper_count * BACKLOG_PER_HELPER) {
    process_next(pipeline);
  }
  commit_finished(pipeline, pipeline->helper_count ? OWN : ANYONES);
  uint32_t most_in_flight = (pipeline->helper_count + 1) * IN_FLIGHT_PER_THREAD;
  work_until_in_flight(pipeline, MIN(most_in_flight, RING_SIZE - 1));
}

void *pipeline_take(Pipeline *pipeline) {
  monitor_enter(&pipeline->monitor);
  share_backlog(pipeline);
  void *item = pipeline->spare_items.count ? VECTOR_POP(&pipeline->spare_items) : NULL;
  monitor_leave(&pipeline->monitor);
  pipeline->filling = item ? item : heap_zeroed(1, pipeline->setup.item_size);
  return pipeline->filling;
}

void pipeline_submit(Pipeline *pipeline) {
  monitor_enter(&pipeline->monitor);
  slot_at(pipeline, pipeline->submitted++)->item = pipeline->filling;
  pipeline->filling = NULL;
  monitor_notify(&pipeline->monitor);
  monitor_leave(&pipeline->monitor);
}

void pipeline_drain(Pipeline *pipeline) {
  monitor_enter(&pipeline->monitor);
  work_until_in_flight(pipeline, 0);
  monitor_leave(&pipeline->monitor);
}

void pipeline_free(Pipeline *pipeline) {
  monitor_enter(&pipeline->monitor);
  pipeline->is_closing = true;
  monitor_notify(&pipeline->monitor);
  monitor_leave(&pipeline->monitor);
  crew_dismiss(&pipeline->crew);
  if (pipeline->filling) VECTOR_PUSH(&pipeline->spare_items, pipeline->filling);
  while (pipeline->spare_items.count) {
    void *item = VECTOR_POP(&pipeline->spare_items);
    pipeline->setup.destroy(item);
    heap_free(item);
  }
  while (pipeline->spare_results.count) arena_free(&VECTOR_POP(&pipeline->spare_results).arena);
  VECTOR_FREE(&pipeline->spare_results);
  VECTOR_FREE(&pipeline->spare_items);
  heap_free(pipeline);
}
