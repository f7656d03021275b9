// Threads that exit or are cancelled run their cleanups, and backtrace sees through a signal.
// Built with -fexceptions, the cleanups are landing pads; without, glibc finds them by longjmp.
#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "../programs/check.h"

static int order;
static sem_t is_waiting;
static void *return_address;
static int sightings;

static void note(void *digit) { order = order * 10 + (int)(long)digit; }

static __attribute__((noinline)) void end_thread(long waits) {
  char padding[100 + waits];
  __asm__ volatile("" : : "r"(padding));
  __builtin_unwind_init();
  pthread_cleanup_push(note, (void *)1);
  if (!waits) pthread_exit((void *)42);
  sem_post(&is_waiting);
  for (;;) pause();
  pthread_cleanup_pop(0);
}

static void *run_thread(void *waits) {
  pthread_cleanup_push(note, (char *)waits + 2);
  end_thread((long)waits);
  pthread_cleanup_pop(0);
  return 0;
}

static void *result_of_thread(long waits) {
  pthread_t thread;
  void *result = 0;
  order = 0;
  CHECK_EQUAL(pthread_create(&thread, 0, run_thread, (void *)waits), 0);
  if (waits) {
    sem_wait(&is_waiting);
    usleep(10000); // either order works, but the signal takes the harder path
    pthread_cancel(thread);
  }
  pthread_join(thread, &result);
  return result;
}

static void look_up_the_stack(int number __attribute__((unused))) {
  void *addresses[32];
  for (int i = backtrace(addresses, 32); i--;) sightings += addresses[i] == return_address;
}

static __attribute__((noinline)) void interrupt(void) {
  return_address = __builtin_return_address(0);
  signal(SIGUSR1, look_up_the_stack);
  CHECK_EQUAL(raise(SIGUSR1), 0);
}

int main(void) {
  sem_init(&is_waiting, 0, 0);
  CHECK(result_of_thread(0) == (void *)42);
  CHECK_EQUAL(order, 12);
  CHECK(result_of_thread(1) == PTHREAD_CANCELED);
  CHECK_EQUAL(order, 13);
  interrupt();
  CHECK_EQUAL(sightings, 1);
}
