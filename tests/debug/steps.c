// Each kind of statement, for a debugger to step through.
#define TWICE(value) ((value) + (value))

static int total;

static void note(int value) {
  if (value < 0)
    return;
  total += value;
}

static int sign(int value) {
  if (value > 0)
    return 1;
  else if (value < 0)
    return -1;
  return 0;
}

static int sum(int a, int b, int c) {
  return a + b + c;
}

int main(void) {
  int count = 0;
  int unset;
  for (int i = 0; i < 4; i++) {
    if (i == 1)
      continue;
    if (i == 3)
      break;
    count += TWICE(i);
  }
  while (count > 2)
    count--;
  do {
    note(count - 1);
  } while (count-- > 0 &&
           total < 100);
  switch (sign(count)) {
  case -1:
    unset = 4;
    break;
  default:
    unset = 5;
  }
  count = sum(count,
              unset,
              sign(0));
again:
  if (count++ < 4)
    goto again;
  return count - 5;
}
