// The unwind tables are right at every instruction: single-stepping through functions with each
// kind of frame, a backtrace always gets out to the same callers.
// flags: -fstack-clash-protection
// targets: x86_64 i386
#define _GNU_SOURCE
#include <execinfo.h>
#include <signal.h>

#include "check.h"

#define KEPT __attribute__((noinline, noipa))

static volatile int is_stepping, steps, failures;
static void *outermost[2];

static void on_step(int signal) {
  void *frames[64];
  int count = backtrace(frames, 64);
  if (!signal) {
    outermost[0] = frames[count - 1];
    outermost[1] = frames[count - 2];
  }
  steps++;
  failures += frames[count - 1] != outermost[0] || frames[count - 2] != outermost[1];
}

KEPT static long leaf(long a) { return a * 3; }
KEPT static void fill(volatile char *bytes) { bytes[0] = 1; }

KEPT static long saves_registers(long a, long b, long c) {
  if (a < 0) return b;
  long x = leaf(a), y = leaf(b), z = leaf(c);
  if (x > 20) return x * y + z + a;
  return leaf(x + y + z) + a + b + c;
}

KEPT static long returns_early(long *p) {
  if (!p) return 0;
  return leaf(*p) + *p;
}

KEPT static long jumps_on(long a) { return leaf(leaf(a) + a); }

// On i386, such a function pops the address of its result.
typedef struct {
  long parts[3];
} Triple;

KEPT static Triple triple(long a) { return (Triple){{a, a, a}}; }
KEPT static long takes_struct(long a) { return triple(a).parts[1] + triple(a).parts[2]; }

KEPT static long grows(int size) {
  char bytes[size];
  fill(bytes);
  return leaf(size) + bytes[0];
}

KEPT static long large(void) {
  _Alignas(64) char bytes[40000];
  fill(bytes);
  return bytes[0];
}

KEPT static void start_stepping(void) { __asm__ volatile("int3"); }

static void on_trap(int signal, siginfo_t *info, void *context) {
  enum { TRAP_FLAG = 0x100 };
  greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
  *flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
  if (info->si_signo) on_step(signal);
}

int main(void) {
  on_step(0);
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, 0);
  long five = 5;
  is_stepping = 1;
  start_stepping();
  long sum = saves_registers(-1, 2, 3) + saves_registers(1, 2, 3) + saves_registers(9, 2, 3);
  sum += returns_early(0) + returns_early(&five) + jumps_on(2) + grows(10000) + large();
  sum += takes_struct(1);
  is_stepping = 0;
  CHECK_EQUAL(sum, 30290);
  CHECK(steps > 100);
  CHECK_EQUAL(failures, 0);
  return 0;
}
