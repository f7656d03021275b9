// Each line of output depends on one thing that the linker must get right.
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

extern char **environ;
extern char __ehdr_start[], etext[], edata[], end[];
extern const int __start_table[], __stop_table[];
extern int missing_variable __attribute__((weak));
int missing_function(void) __attribute__((weak));

// These are in features_other.c.
extern __thread int other_counter;
extern int tentative[];
int doubled(int value);
int (*doubled_from_other(void))(int);
const char *other_greeting(void);

static const int first_entry __attribute__((section("table"), used)) = 30;
static __thread char aligned_zeros[3] __attribute__((aligned(256)));
static __thread int own_counter = 5;
int tentative[2];
char order[8];

__attribute__((weak)) const char *chosen(void) { return "weak"; }

__attribute__((constructor)) static void plain_constructor(void) { strcat(order, "d"); }
__attribute__((constructor(300))) static void late_constructor(void) { strcat(order, "c"); }
__attribute__((constructor(101))) static void early_constructor(void) { strcat(order, "a"); }
__attribute__((destructor)) static void destructor(void) { puts("destructor"); }
static void at_exit(void) { puts("at exit"); }

static void *count(void *name) {
  printf("%s %d %d %d\n", (char *)name, ++own_counter, ++other_counter,
         (int)((uintptr_t)aligned_zeros % 256) + aligned_zeros[2]++);
  return NULL;
}

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *frames) {
  ++*(int *)frames;
  return context ? _URC_NO_REASON : _URC_END_OF_STACK;
}

int main(void) {
  pthread_t thread;
  count("main");
  pthread_create(&thread, NULL, count, "thread");
  pthread_join(thread, NULL);

  int sum = 0;
  for (const int *entry = __start_table; entry < __stop_table; entry++) sum += *entry;
  int frames = 0;
  _Unwind_Backtrace(count_frame, &frames);
  setenv("LINKED", "yes", 1);
  char **last = environ;
  while (last[1]) last++;
  tentative[99] = 1;
  errno = ERANGE;

  fprintf(stdout, "constructors %s\n", order);
  printf("table %d\n", sum);
  printf("weak %s %d %d\n", chosen(), &missing_variable != NULL, missing_function != NULL);
  printf("indirect %d %d\n", doubled(21), doubled == doubled_from_other());
  printf("merged %d\n", strcmp(other_greeting(), "good morning"));
  printf("environ %s\n", *last);
  printf("unwinds %d\n", frames >= 3);
  printf("image %.3s %d\n", __ehdr_start + 1,
         (char *)main < etext && edata <= (char *)tentative && (char *)(tentative + 100) <= end);
  printf("errno %d\n", errno == ERANGE);
  return atexit(at_exit);
}
