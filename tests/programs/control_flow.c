// Switches, gotos and conditions, and the calls that dead branches must not leave behind.
#include "check.h"

void never_defined(void);
int never_defined_either(void);

static int classify(unsigned value) {
  switch (value) {
  case 0:
    return 1;
  case 0x7ffffff0 ... 0x80000010:
    return 2;
  default:
  case 5:
    return 3;
  case 0xffffffff:
    return 4;
  }
}

static int classify_wide(Widest value) {
  switch (value) {
  case -1:
    return 1;
  case (Widest)1 << WORD_BITS ...((Widest)1 << WORD_BITS) + 9:
    return 2;
  case 3:
    return 3;
  }
  return 0;
}

static int unrolled_sum(int count) {
  int sum = 0;
  switch (count % 3)
    while (count > 0) {
    case 0:
      sum += count--;
    case 2:
      sum += count--;
    case 1:
      sum += count--;
    }
  return sum;
}

static int interpret(const char *code) {
  static void *const handlers[] = {&&stop, &&increment, &&twice};
  int value = 0;
  goto *handlers[*code++ - '0'];
increment:
  value++;
  goto *handlers[*code++ - '0'];
twice:
  value *= 2;
  goto *handlers[*code++ - '0'];
stop:
  return value;
}

static int dead_code(int value) {
  if (0) never_defined();
  if (sizeof(int) == 3 && value) never_defined();
  if (value && 0) never_defined();
  while (0) never_defined();
  if (0) {
    for (int i = 0; i < value; i++) never_defined();
  }
  switch (2) {
  case 1:
    never_defined();
  case 2:
    value++;
  }
  value += 1 ? 2 : never_defined_either();
  value += 1 || never_defined_either();
  goto inside;
  if (0) {
    never_defined();
  inside:
    value *= 10;
  }
  return value;
  never_defined();
}

static int calls;
static int counted(int value) { return calls++, value; }

static int leaves_expression(int value) {
  return 100 + ({
           if (value) return -1;
           7;
         });
}

static void *jump_buffer[5];
static __attribute__((noinline)) void jump_back(void) { __builtin_longjmp(jump_buffer, 1); }

static __attribute__((noinline)) int jumps(int value) {
  volatile int turns = 0;
  if (__builtin_setjmp(jump_buffer) && turns == 3) return value + turns;
  turns++;
  jump_back();
  return 0;
}

int main(void) {
  CHECK_EQUAL(classify(0), 1);
  CHECK_EQUAL(classify(0x7fffffef), 3);
  CHECK_EQUAL(classify(0x7fffffff), 2);
  CHECK_EQUAL(classify(0x80000010), 2);
  CHECK_EQUAL(classify(0x80000011), 3);
  CHECK_EQUAL(classify(5), 3);
  CHECK_EQUAL(classify(-1), 4);
  CHECK_EQUAL(classify_wide(-1), 1);
  CHECK_EQUAL(classify_wide(((Widest)1 << WORD_BITS) + 3), 2);
  CHECK_EQUAL(classify_wide(3), 3);
  CHECK_EQUAL(classify_wide(-1UL), 0);
  CHECK_EQUAL(unrolled_sum(10), 55);
  CHECK_EQUAL(interpret("121220"), 12);
  CHECK_EQUAL(dead_code(1), 50);
  CHECK_EQUAL(counted(6) ?: counted(7), 6);
  CHECK_EQUAL(counted(0) ?: counted(7), 7);
  CHECK_EQUAL(calls, 3);
  CHECK_EQUAL(leaves_expression(0), 107);
  CHECK_EQUAL(leaves_expression(1), -1);
  CHECK_EQUAL(jumps(10), 13);
}
