// Usage: recorded PATTERN SIZE ROUNDS. Six kinds of work, for the recorder's table.
#include <stdlib.h>
#include <string.h>

static unsigned seed = 1;

static unsigned next_random(void) {
  seed = seed * 1664525 + 1013904223;
  return seed >> 8;
}

static long count_leaves(int size) {
  return size < 2 ? 1 : count_leaves(size / 2) + count_leaves(size - size / 2);
}

static void sort(unsigned *items, int size) {
  for (int i = 0; i < size; i++) items[i] = next_random();
  for (int gap = size / 3; gap > 0; gap = gap == 2 ? 1 : gap / 3) {
    for (int i = gap; i < size; i++) {
      unsigned item = items[i];
      int at = i;
      for (; at >= gap && items[at - gap] > item; at -= gap) items[at] = items[at - gap];
      items[at] = item;
    }
  }
}

static void build_and_free_list(int size) {
  void **list = NULL;
  for (int i = 0; i < size; i++) {
    void **node = malloc(8 + next_random() % 64);
    *node = list;
    list = node;
  }
  for (void **next; list; list = next) {
    next = *list;
    free(list);
  }
}

static void scatter(int size) {
  static long long table[1 << 24];
  for (int i = 0; i < size; i++) table[next_random()] += i;
}

static void integrate(int size) {
  static double area;
  for (int i = 0; i < size; i++) area += 4 / (1 + (double)i * i / size / size) / size;
}

static void copy(int size) {
  static unsigned source[250000];
  static unsigned target[250000];
  for (int i = 0; !source[size - 1]; i++) source[i] = next_random() | 1;
  source[next_random() % size]++;
  memcpy(target, source, size * sizeof *source);
}

// For a breakpoint.
static void finished(void) {}

int main(int argc, char **argv) {
  static unsigned items[250000];
  if (argc != 4) return 1;
  int size = atoi(argv[2]);
  for (int round = atoi(argv[3]); round > 0; round--) {
    if (argv[1][0] == 'c') count_leaves(size);
    if (argv[1][0] == 'f') integrate(size);
    if (argv[1][0] == 'l') build_and_free_list(size);
    if (argv[1][0] == 'm') copy(size);
    if (argv[1][0] == 's' && argv[1][1] == 'o') sort(items, size);
    if (argv[1][0] == 's' && argv[1][1] == 'c') scatter(size);
  }
  finished();
  return 0;
}
