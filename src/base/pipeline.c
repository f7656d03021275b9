// Items in flight sit in a ring, where committed <= claimed <= submitted. Whoever finishes the
// oldest one commits it and all finished ones behind it, so no thread is set aside for that.
#include "base/pipeline.h"

#include "base/thread.h"
#include "base/vector.h"

enum { RING_SIZE = 128, BACKLOG_PER_HELPER = 6, IN_FLIGHT_PER_THREAD = 4 };

typedef struct {
  void *item;
  Arena results;
  bool is_processed;
  char apart[CACHE_LINE_SIZE]; // the arena changes all the time, while the next slot is filled
} Slot;

struct Pipeline {
  PipelineSetup setup;
  Crew crew;
  void *filling;
  Monitor monitor; // guards the rest
  uint32_t submitted;
  uint32_t claimed;
  uint32_t committed;
  uint32_t helper_count;
  bool is_committing;
  VECTOR(void *) spare_items;
  VECTOR(Arena) spare_arenas;
  Slot ring[RING_SIZE];
};

static Slot *slot_at(Pipeline *pipeline, uint32_t position) {
  return &pipeline->ring[position % RING_SIZE];
}

static void commit_finished(Pipeline *pipeline) {
  if (pipeline->is_committing) return;
  pipeline->is_committing = true;
  for (Slot *slot; (slot = slot_at(pipeline, pipeline->committed))->is_processed;) {
    monitor_leave(&pipeline->monitor);
    pipeline->setup.commit(pipeline->setup.context, slot->item);
    arena_trim(&slot->results);
    monitor_enter(&pipeline->monitor);
    VECTOR_PUSH(&pipeline->spare_arenas, slot->results);
    VECTOR_PUSH(&pipeline->spare_items, slot->item);
    slot->is_processed = false;
    pipeline->committed++;
    monitor_notify(&pipeline->monitor);
  }
  pipeline->is_committing = false;
}

// Returns false if no item is waiting.
static bool process_next(Pipeline *pipeline) {
  if (pipeline->claimed == pipeline->submitted) return false;
  Slot *slot = slot_at(pipeline, pipeline->claimed++);
  slot->results = pipeline->spare_arenas.count ? VECTOR_POP(&pipeline->spare_arenas) : (Arena){0};
  monitor_leave(&pipeline->monitor);
  pipeline->setup.process(pipeline->setup.context, slot->item, &slot->results);
  monitor_enter(&pipeline->monitor);
  slot->is_processed = true;
  commit_finished(pipeline);
  return true;
}

static void help(void *context) {
  Pipeline *pipeline = context;
  monitor_enter(&pipeline->monitor);
  while (process_next(pipeline)) continue;
  pipeline->helper_count--;
  monitor_leave(&pipeline->monitor);
}

static void work_until_in_flight(Pipeline *pipeline, uint32_t most) {
  while (pipeline->submitted - pipeline->committed > most) {
    if (!process_next(pipeline)) monitor_wait(&pipeline->monitor);
  }
}

Pipeline *pipeline_new(const PipelineSetup *setup) {
  Pipeline *pipeline = heap_zeroed(1, sizeof *pipeline);
  pipeline->setup = *setup;
  pipeline->crew = (Crew){.work = help, .context = pipeline};
  pipeline->monitor = (Monitor)MONITOR_INITIALIZER;
  return pipeline;
}

void *pipeline_take(Pipeline *pipeline) {
  monitor_enter(&pipeline->monitor);
  void *item = pipeline->spare_items.count ? VECTOR_POP(&pipeline->spare_items) : NULL;
  monitor_leave(&pipeline->monitor);
  pipeline->filling = item ? item : heap_zeroed(1, pipeline->setup.item_size);
  return pipeline->filling;
}

void pipeline_submit(Pipeline *pipeline) {
  monitor_enter(&pipeline->monitor);
  slot_at(pipeline, pipeline->submitted++)->item = pipeline->filling;
  pipeline->filling = NULL;
  bool wants_helper = pipeline->submitted > pipeline->setup.items_before_helpers &&
                      pipeline->submitted - pipeline->claimed > pipeline->helper_count;
  if (wants_helper && crew_add(&pipeline->crew)) pipeline->helper_count++;
  while (pipeline->submitted - pipeline->claimed > pipeline->helper_count * BACKLOG_PER_HELPER) {
    process_next(pipeline);
  }
  uint32_t most_in_flight = (pipeline->helper_count + 1) * IN_FLIGHT_PER_THREAD;
  work_until_in_flight(pipeline, MIN(most_in_flight, RING_SIZE - 1));
  monitor_leave(&pipeline->monitor);
}

void pipeline_drain(Pipeline *pipeline) {
  monitor_enter(&pipeline->monitor);
  work_until_in_flight(pipeline, 0);
  monitor_leave(&pipeline->monitor);
}

void pipeline_free(Pipeline *pipeline) {
  crew_dismiss(&pipeline->crew);
  if (pipeline->filling) VECTOR_PUSH(&pipeline->spare_items, pipeline->filling);
  while (pipeline->spare_items.count) {
    void *item = VECTOR_POP(&pipeline->spare_items);
    pipeline->setup.destroy(item);
    heap_free(item);
  }
  while (pipeline->spare_arenas.count) arena_free(&VECTOR_POP(&pipeline->spare_arenas));
  VECTOR_FREE(&pipeline->spare_arenas);
  VECTOR_FREE(&pipeline->spare_items);
  heap_free(pipeline);
}
