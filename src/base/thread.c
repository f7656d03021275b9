#include "base/thread.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/activity.h"
#include "base/crash.h"
#include "base/jobserver.h"
#include "base/process.h"

enum {
  // A helper's stack and its own heap take address space, of which `ulimit -v` may allow little.
  ADDRESS_SPACE_PER_THREAD = 1 << 30,
  LOCK_ATTEMPTS = 200,
  BUSY_POLLS = 100000, // about 40 microseconds
  YIELDING_POLLS = 1500
};

// Processors belong to the whole process, so this is global.
static struct {
  Monitor monitor;
  pthread_once_t once;
  uint32_t limit;
  Jobserver jobserver;
  uint32_t running; // threads that have work or have been called to some
  uint32_t idle;    // helpers that have not
  Crew *calling;    // the crews that await a helper
} pool = {.monitor = MONITOR_INITIALIZER, .once = PTHREAD_ONCE_INIT, .running = 1};

void monitor_enter(Monitor *monitor) {
  for (int i = 0; i < LOCK_ATTEMPTS; i++) {
    if (pthread_mutex_trylock(&monitor->mutex) == 0) return;
  }
  pthread_mutex_lock(&monitor->mutex);
}

void monitor_leave(Monitor *monitor) { pthread_mutex_unlock(&monitor->mutex); }

// Giving way to another process can lose this thread a whole time slice, so the first polls do not.
bool monitor_poll(Monitor *monitor) {
  uint32_t seen = monitor->news_count;
  monitor_leave(monitor);
  for (int i = 0; i < BUSY_POLLS + YIELDING_POLLS; i++) {
    if (__atomic_load_n(&monitor->news_count, __ATOMIC_RELAXED) != seen) break;
    if (i >= BUSY_POLLS) sched_yield();
  }
  monitor_enter(monitor);
  return monitor->news_count != seen;
}

void monitor_wait(Monitor *monitor) {
  if (!monitor_poll(monitor)) pthread_cond_wait(&monitor->news, &monitor->mutex);
}

void monitor_notify(Monitor *monitor) {
  __atomic_store_n(&monitor->news_count, monitor->news_count + 1, __ATOMIC_RELAXED);
  pthread_cond_broadcast(&monitor->news);
}

static uint64_t wanted_threads(void) {
  const char *setting = getenv("VITRO_THREADS");
  uint64_t count = setting ? strtoul(setting, NULL, 10) : 0;
  if (count) return count;
  cpu_set_t processors;
  if (sched_getaffinity(0, sizeof processors, &processors) != 0) return 1;
  return (uint64_t)CPU_COUNT(&processors);
}

static void set_up_pool(void) {
  uint64_t limit = wanted_threads();
  struct rlimit space;
  if (getrlimit(RLIMIT_AS, &space) == 0) {
    limit = MIN(limit, space.rlim_cur / ADDRESS_SPACE_PER_THREAD + 1);
  }
  jobserver_connect(&pool.jobserver, getenv("MAKEFLAGS"));
  if (pool.jobserver.is_announced && pool.jobserver.descriptor < 0) limit = 1;
  pool.limit = (uint32_t)MIN(limit, MOST_THREADS);
  heap_share_among(pool.limit);
}

uint32_t thread_limit(void) {
  pthread_once(&pool.once, set_up_pool);
  return pool.limit;
}

static bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
  bool is_started = pthread_create(thread, &attributes, run, argument) == 0;
  pthread_attr_destroy(&attributes);
  return is_started;
}

// Linux may queue a new thread behind the one that made it, and notice the idle processor only
// milliseconds later. Forbidding this processor for a moment moves the thread at once.
static void send_elsewhere(pthread_t thread) {
  cpu_set_t allowed;
  int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(here, &others);
  if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

static void stop_running(uint32_t count) {
  pool.running -= count;
  jobserver_hold(&pool.jobserver, pool.running ? pool.running - 1 : 0);
}

static void *serve_crews(void *unused) {
  CrashStack stack;
  crash_watch_thread(&stack);
  monitor_enter(&pool.monitor);
  for (;;) {
    while (!pool.calling) monitor_wait(&pool.monitor);
    Crew *crew = pool.calling;
    if (--crew->awaited == 0) pool.calling = crew->next;
    crew->working++;
    Activity idle = activity_begin_file(NULL, crew->file);
    monitor_leave(&pool.monitor);
    crew->work(crew->context);
    activity_end(idle);
    monitor_enter(&pool.monitor);
    crew->working--;
    pool.idle++;
    stop_running(1);
    monitor_notify(&pool.monitor);
  }
  return unused;
}

static bool reserve_helper(void) {
  if (pool.running >= pool.limit || !jobserver_hold(&pool.jobserver, pool.running)) return false;
  pool.running++;
  if (pool.idle) {
    pool.idle--;
    return true;
  }
  pthread_t thread;
  if (!start_thread(&thread, serve_crews, NULL)) {
    stop_running(1);
    return false;
  }
  send_elsewhere(thread);
  pthread_detach(thread);
  return true;
}

bool crew_add(Crew *crew) {
  if (thread_limit() == 1) return false;
  monitor_enter(&pool.monitor);
  bool is_added = reserve_helper();
  if (is_added) {
    crew->file = current_activity.file;
    if (crew->awaited++ == 0) {
      crew->next = pool.calling;
      pool.calling = crew;
    }
    monitor_notify(&pool.monitor);
  }
  monitor_leave(&pool.monitor);
  return is_added;
}

static void cancel_calls(Crew *crew) {
  Crew **link = &pool.calling;
  while (*link != crew) link = &(*link)->next;
  *link = crew->next;
  pool.idle += crew->awaited;
  stop_running(crew->awaited);
  crew->awaited = 0;
}

void crew_dismiss(Crew *crew) {
  monitor_enter(&pool.monitor);
  if (crew->awaited) cancel_calls(crew);
  if (crew->working) {
    // Meanwhile this thread's processor is free for a helper of those it waits for.
    pool.running--;
    while (crew->working) monitor_wait(&pool.monitor);
    pool.running++;
  }
  monitor_leave(&pool.monitor);
}

typedef struct {
  LoopBody body;
  void *context;
  size_t count;
  size_t next_index;
  uint32_t next_worker;
} Loop;

static void run_loop(void *context) {
  Loop *loop = context;
  uint32_t worker = __atomic_fetch_add(&loop->next_worker, 1, __ATOMIC_RELAXED);
  for (;;) {
    size_t index = __atomic_fetch_add(&loop->next_index, 1, __ATOMIC_RELAXED);
    if (index >= loop->count) return;
    loop->body(loop->context, index, worker);
  }
}

void parallel_for(size_t count, size_t most_threads, LoopBody body, void *context) {
  Loop loop = {.body = body, .context = context, .count = count};
  Crew crew = {.work = run_loop, .context = &loop};
  size_t threads = 1;
  while (threads < MIN(count, most_threads) && threads < thread_limit() && crew_add(&crew)) {
    threads++;
  }
  run_loop(&loop);
  if (threads > 1) crew_dismiss(&crew);
}

static void *call_work(void *context) {
  Crew *call = context;
  CrashStack stack;
  crash_watch_thread(&stack);
  call->work(call->context);
  return NULL;
}

static bool deepen_own_stack(void) {
  // A leak checker notes the first thread's stack before main, and loses track if it grows.
  if (PROCESS_FREES_AT_EXIT) return false;
  struct rlimit stack;
  if (getrlimit(RLIMIT_STACK, &stack) != 0) return false;
  if (stack.rlim_cur >= THREAD_STACK_SIZE) return true;
  stack.rlim_cur = THREAD_STACK_SIZE;
  return setrlimit(RLIMIT_STACK, &stack) == 0;
}

void thread_call_with_deep_stack(ThreadWork work, void *context) {
  Crew call = {.work = work, .context = context};
  pthread_t thread;
  if (!deepen_own_stack() && start_thread(&thread, call_work, &call)) {
    // Ctrl-C must interrupt the thread that does the work.
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, NULL);
    pthread_join(thread, NULL);
  } else {
    work(context);
  }
}
