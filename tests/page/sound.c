// Writes that look like overruns and are not, and values of many kinds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum colour { RED, GREEN };
struct odd { unsigned low : 3; int high : 5; enum colour colour; float ratio; };
int table[4], after_table[4];

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

// Optimised code uses rbp like any other register.
#if __x86_64__
void set_second(int *first, int *second);
__asm__(".text\n.type set_second, @function\nset_second:\n"
        "push %rbp; mov %rdi, %rbp; lea (%rsi), %rbp; movl $1, (%rbp); pop %rbp; ret\n"
        ".size set_second, .-set_second");
#else
static void set_second(int *first, int *second) { *second = first != second; }
#endif

struct named { char name[4]; int count; };

static void wipe(void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) ((char *)bytes)[i] = 0;
}

int main(void) {
  int first[4], second[4], a, b;
  struct odd odd = {5, -3, GREEN, 0.1f};
  for (int *end = &first[4]; end > first;) *--end = 1;
  for (int i = 1; i <= 4; i++) second[i - 1] = table[i - 1] = 9 - i;
  memcpy(after_table, second, sizeof second);
  qsort(second, 4, sizeof *second, compare);
  sscanf("1 2", "%d %d", &a, &b);
  set_second(&a, &b);
  struct named one, two;
  wipe(&one, sizeof one);
  memset(&two, 0, a + 7 - (a - 1));
  while (one.count < 4) one.name[one.count++] = 'x';
  sscanf("abc 1", "%s %d", two.name, &two.count);
  one = two;
  int *zeros = memset(malloc(200), 0, 200);
  a += zeros[40];
  for (int round = 0; round < 2; round++) {
    char *text = realloc(strdup("ab"), 40);
    strcat(text, "cd");
    free(text);
  }
  return odd.low - 5;
}
