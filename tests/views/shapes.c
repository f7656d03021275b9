// One of each thing that a frame or a map of memory can hold.
#include <stdio.h>
#include <string.h>

struct point { int x, y; double z; };
enum colour { RED, GREEN };
static int counter = -3;
const char *names[] = {"a", "b\n"};
struct point origin = {1, 2, 2.5};
struct point *start = &origin;
enum colour paint = GREEN;
char word[8] = "hi";
char zeros[1000];
_Thread_local int mine = 4;
int (*hook)(int);

static int add(int a, int b) {
  int sum = a + b;
  return sum;
}

long many(char a, short b, int c, long d, int e, int f, int g, struct point h, float k) {
  return a + b + c + d + e + f + g + h.y + k;
}

int vla(int n) {
  int v[n];
  return scanf("%d", v);
}

int factorial(int n) { return n ? n * factorial(n - 1) : 1; }

int never_called(void) { return 7; }

int main(int argc, char **argv) {
  int unused;
  char text[20];
  int three = 3;
  int wasted = argc * 3;
  static int calls;
  strcpy(text, argv[0]);
  calls += add(argc, counter++);
  if (hook) hook(1);
  printf("%s %ld\n", text, many(1, 2, three, 4, 5, 6, 7, *start, 1.5f));
  return vla(calls) + factorial(argc);
}
