// The stack can be unwound from every instruction, as profilers and asynchronous cancellation need.
// The trap flag raises a signal after each one, and the handler must find its way back to main's
// caller, and to the registers that it had.
#include <signal.h>
#include <stdarg.h>
#include <unwind.h>
#include <x86intrin.h>

#include "../programs/check.h"

#define APART static __attribute__((noinline))

enum { TRAP_FLAG = 0x100 };

static const int preserved[] = {3, 6, 12, 13, 14, 15}; // DWARF's rbx, rbp and r12 to r15
static _Unwind_Ptr outer_address;
static _Unwind_Word outer_sum;
static volatile long steps;
static volatile long sink;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *sum) {
  if (_Unwind_GetIP(frame) != outer_address) return _URC_NO_REASON;
  *(_Unwind_Word *)sum = _Unwind_GetCFA(frame);
  for (int i = 0; i < 6; i++) *(_Unwind_Word *)sum += (i + 2) * _Unwind_GetGR(frame, preserved[i]);
  return _URC_NORMAL_STOP;
}

static void after_instruction(int number __attribute__((unused))) {
  _Unwind_Word sum = 0;
  _Unwind_Backtrace(visit, &sum);
  if (!steps++) outer_sum = sum;
  CHECK(sum != 0);
  CHECK_EQUAL(sum, outer_sum);
}

APART long add_all(int count, ...) {
  va_list list;
  va_start(list, count);
  long sum = 0;
  while (count--) sum += va_arg(list, long);
  va_end(list);
  return sum;
}

APART long realigned(int size) {
  _Alignas(64) volatile char fixed[64];
  char variable[size];
  fixed[0] = 1;
  for (int i = 0; i < size; i += 7) variable[i] = (char)sink;
  return add_all(8, 1L, 2L, 3L, 4L, 5L, 6L, (long)fixed[0], (long)variable[sink % 2 * 7]);
}

APART long busy(long depth) {
  if (depth <= 0) return 1;
  long a = sink, b = sink, c = sink, d = sink, e = sink;
  if (depth == 1) return realigned(100 + (int)a % 2);
  return busy(depth - 1) * a + busy(depth - 2) * b + c * d * e;
}

APART long large_frame(void) {
  volatile char bytes[20000];
  bytes[0] = 3;
  return busy(bytes[0]) + bytes[0];
}

// The flag is pushed and popped without unwind information, in a function that has a frame pointer.
APART void set_stepping(int size, int is_on) {
  volatile char frame[size];
  frame[0] = 0;
  __writeeflags((__readeflags() & ~TRAP_FLAG) | (is_on ? TRAP_FLAG : frame[0]));
}

int main(int count, char **words __attribute__((unused))) {
  outer_address = (_Unwind_Ptr)__builtin_return_address(0);
  signal(SIGTRAP, after_instruction);
  set_stepping(count, 1);
  sink = large_frame();
  set_stepping(count, 0);
  CHECK(steps > 100);
}
