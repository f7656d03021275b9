// A tour of the C library: arguments, input, files, the heap, mathematics, clocks and longjmp.
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static jmp_buf escape;

static void sink(int depth) {
  if (depth == 0) longjmp(escape, 7);
  if (depth > 0) sink(depth - 1);
}

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void use_heap(void) {
  int *numbers = calloc(20, sizeof *numbers);
  for (int i = 0; i < 20; i++) numbers[i] = i * 37 % 11;
  qsort(numbers, 20, sizeof *numbers, by_value);
  char *large = malloc(200000);
  memset(large, 'x', 9000);
  strcpy(large, "kept");
  large = realloc(large, 900000);
  printf("%d %d %s\n", numbers[0], numbers[19], large);
  free(large);
  free(numbers);
}

static void use_files(void) {
  char word[16] = "";
  FILE *file = fopen("scratch.txt", "w+");
  fputs("one two\n", file);
  fseek(file, 4, SEEK_SET);
  if (fscanf(file, "%15s", word) == 1) puts(word);
  fclose(file);
  printf("%d\n", remove("scratch.txt"));
  printf("%d\n", fopen("scratch.txt", "r") == NULL);
}

static void use_mathematics(double x) {
  printf("%.12f %.12f %.12f %.17g\n", sin(x), exp(x), pow(x, 1.5), sqrt(x));
  printf("%.17g %.18Lf %.18Lf %.18Lf\n", fmod(1e22 * x, 7.3), 1.0L / x, logl(x), expl(x));
}

int main(int argc, char **argv) {
  double x = 3;
  if (scanf("%lf", &x) != 1) puts("no input");
  for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
  use_heap();
  use_files();
  use_mathematics(x);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  printf("%d\n", labs(time(NULL) - now.tv_sec) < 100 && now.tv_sec > 1000000000);
  if (setjmp(escape) == 0) sink(5);
  return 3;
}
