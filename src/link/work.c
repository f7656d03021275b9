// What all passes share: parallel loops, messages in a fixed order, and sorting.
#include "base/thread.h"
#include "link/context.h"

enum {
  BYTES_PER_THREAD = 1 << 20, // less work than this does not pay for waking a helper
  BYTES_PER_SYMBOL = 128,
  MOST_PROBLEMS_PER_TASK = 10,
  MOST_ERRORS = 50
};

// ---- Messages

bool is_past_error_limit(const Link *link) { return link->diag->error_count > MOST_ERRORS; }

static void report(Link *link, Severity severity, const char *format, va_list arguments) {
  if (severity == SEVERITY_ERROR) link->has_failed = true;
  if (is_past_error_limit(link)) return;
  if (link->diag->error_count == MOST_ERRORS && severity == SEVERITY_ERROR) {
    diag_error(link->diag, 0, "too many errors; the rest are not shown");
    return;
  }
  Buffer message = {0};
  buffer_vformat(&message, format, arguments);
  // Names come from files, and must not be able to steer the terminal.
  for (size_t i = 0; i < message.length; i++) {
    if ((uint8_t)message.bytes[i] < ' ' || message.bytes[i] == '\x7f') message.bytes[i] = '?';
  }
  const char *text = buffer_terminated(&message);
  if (severity == SEVERITY_ERROR) diag_error(link->diag, 0, "%s", text);
  if (severity == SEVERITY_WARNING) diag_warning(link->diag, 0, "%s", text);
  if (severity == SEVERITY_NOTE) diag_note(link->diag, 0, "%s", text);
  buffer_free(&message);
}

void link_error(Link *link, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(link, SEVERITY_ERROR, format, arguments);
  va_end(arguments);
}

void link_warning(Link *link, const char *format, ...) {
  if (link->options.omits_warnings) return;
  if (link->repeats_warnings) return;
  va_list arguments;
  va_start(arguments, format);
  report(link, link->options.has_fatal_warnings ? SEVERITY_ERROR : SEVERITY_WARNING, format,
         arguments);
  va_end(arguments);
}

void link_note(Link *link, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(link, SEVERITY_NOTE, format, arguments);
  va_end(arguments);
}

bool worker_has_said_enough(const Worker *worker) {
  uint32_t count = worker->problems.count;
  return count >= MOST_PROBLEMS_PER_TASK &&
         worker->problems.items[count - MOST_PROBLEMS_PER_TASK].task == worker->task;
}

void worker_error(Worker *worker, const char *format, ...) {
  if (worker_has_said_enough(worker)) return;
  Buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&message, format, arguments);
  va_end(arguments);
  const char *text = arena_string(&worker->arena, message.bytes, message.length);
  VECTOR_PUSH_IN(&worker->arena, &worker->problems, (Problem){worker->task, text});
  buffer_free(&message);
}

static uint32_t task_of_problem(const void *problem) {
  return (uint32_t)((const Problem *)problem)->task;
}

static void report_problems(Link *link) {
  VECTOR(const Problem *) all = {0};
  for (uint32_t i = 0; i < link->worker_count; i++) {
    Worker *worker = &link->workers[i];
    for (uint32_t j = 0; j < worker->problems.count; j++) {
      VECTOR_PUSH_IN(link->arena, &all, &worker->problems.items[j]);
    }
    worker->problems.count = 0;
  }
  sort_pointers(all.items, all.count, task_of_problem);
  for (uint32_t i = 0; i < all.count; i++) link_error(link, "%s", all.items[i]->message);
}

// ---- Loops

typedef struct {
  Link *link;
  LinkTask *task;
  void *context;
} Loop;

static void run_task(void *context, size_t index, uint32_t worker_number) {
  const Loop *loop = context;
  Worker *worker = &loop->link->workers[worker_number];
  worker->task = index;
  loop->task(worker, loop->context, index);
}

uint32_t threads_for(const Link *link, size_t helpers) {
  uint64_t threads = MIN(1 + helpers, link->worker_count);
  return (uint32_t)(link->options.thread_count ? MIN(threads, link->options.thread_count)
                                               : threads);
}

void link_parallel(Link *link, size_t count, size_t bytes, LinkTask *task, void *context) {
  Loop loop = {link, task, context};
  parallel_for(count, threads_for(link, bytes / BYTES_PER_THREAD), run_task, &loop);
  report_problems(link);
}

typedef void ObjectTask(Worker *worker, ObjectFile *object);
typedef void BlockTask(Worker *worker, Symbol *first, uint32_t count);

static void run_object_task(Worker *worker, void *context, size_t index) {
  ObjectTask **task = context;
  (*task)(worker, worker->link->objects.items[index]);
}

void for_each_object(Link *link, ObjectTask *task) {
  link_parallel(link, link->objects.count, link->loaded_bytes, run_object_task, &task);
}

static void run_block_task(Worker *worker, void *context, size_t index) {
  BlockTask **task = context;
  const SymbolTable *table = &worker->link->symbols;
  (*task)(worker, table->blocks.items[index], globals_in_block(table, index));
}

void for_each_symbol_block(Link *link, BlockTask *task) {
  size_t bytes = (size_t)link->symbols.count * BYTES_PER_SYMBOL;
  link_parallel(link, link->symbols.blocks.count, bytes, run_block_task, &task);
}
