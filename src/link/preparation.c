// Preparing objects ahead of the serial pass that resolves their symbols.
//
// That pass queues each object as soon as it expects to want it, and helper threads work through
// the queue. When the pass comes to an object that is not ready, it prepares that one itself, or
// another while a helper finishes it, so no thread waits while there is work.
#include "base/thread.h"
#include "link/context.h"

enum { BYTES_PER_HELPER = 512 << 10 };

struct Preparation {
  Link *link;
  Crew crew;
  Monitor monitor; // guards the rest, and each object's `stage`
  VECTOR(ObjectFile *) queue;
  uint32_t next;
  size_t queued_bytes;
  uint32_t helper_count;
  IndexVector idle_workers;
};

static ObjectFile *next_in_queue(Preparation *preparation) {
  while (preparation->next < preparation->queue.count) {
    ObjectFile *object = preparation->queue.items[preparation->next++];
    if (object->stage == OBJECT_QUEUED) return object;
  }
  return NULL;
}

// Leaves the monitor while it works.
static void prepare(Preparation *preparation, Worker *worker, ObjectFile *object) {
  if (object->stage == OBJECT_QUEUED) preparation->queued_bytes -= object->bytes.length;
  object->stage = OBJECT_BEING_PREPARED;
  monitor_leave(&preparation->monitor);
  object_prepare(worker, object);
  monitor_enter(&preparation->monitor);
  object->stage = OBJECT_PREPARED;
  monitor_notify(&preparation->monitor);
}

static void help(void *context) {
  Preparation *preparation = context;
  monitor_enter(&preparation->monitor);
  uint32_t worker = VECTOR_POP(&preparation->idle_workers);
  for (ObjectFile *object; (object = next_in_queue(preparation));) {
    prepare(preparation, &preparation->link->workers[worker], object);
  }
  preparation->idle_workers.items[preparation->idle_workers.count++] = worker;
  preparation->helper_count--;
  monitor_leave(&preparation->monitor);
}

void begin_preparation(Link *link) {
  Preparation *preparation = link->preparation = ARENA_NEW(link->arena, Preparation);
  *preparation =
      (Preparation){link, {.work = help, .context = preparation}, .monitor = MONITOR_INITIALIZER};
  for (uint32_t i = 1; i < link->worker_count; i++)
    VECTOR_PUSH_IN(link->arena, &preparation->idle_workers, i);
}

void prepare_soon(Link *link, ObjectFile *object) {
  Preparation *preparation = link->preparation;
  monitor_enter(&preparation->monitor);
  object->stage = OBJECT_QUEUED;
  VECTOR_PUSH_IN(link->arena, &preparation->queue, object);
  preparation->queued_bytes += object->bytes.length;
  uint32_t wanted = threads_for(link, preparation->queued_bytes / BYTES_PER_HELPER) - 1;
  if (preparation->helper_count < wanted && crew_add(&preparation->crew))
    preparation->helper_count++;
  monitor_leave(&preparation->monitor);
}

void prepare_now(Link *link, ObjectFile *object) {
  Preparation *preparation = link->preparation;
  monitor_enter(&preparation->monitor);
  while (object->stage != OBJECT_PREPARED) {
    ObjectFile *next = object->stage == OBJECT_BEING_PREPARED ? next_in_queue(preparation) : object;
    if (next) {
      prepare(preparation, link->workers, next);
    } else {
      monitor_wait(&preparation->monitor);
    }
  }
  monitor_leave(&preparation->monitor);
}

void end_preparation(Link *link) {
  Preparation *preparation = link->preparation;
  monitor_enter(&preparation->monitor);
  preparation->next = preparation->queue.count;
  monitor_leave(&preparation->monitor);
  crew_dismiss(&preparation->crew);
}
