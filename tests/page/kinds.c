// Values that are not in a plain slot, or not of a plain type.
#include <stdio.h>

_Thread_local int calls = 1;

static int twice(int n) { return 2 * n; }

int main(int argc, char **argv) {
  printf("ready");
  int count = 3;
  int squares[count];
  int grid[2][count];
  long double third = 1.0L / count;
  long double huge = -1.5e4000L;
  int *inside = &squares[2];
  int (*action)(int) = twice;
  char *line = NULL;
  size_t room = 0;
  for (int i = 0; i < count; i++, calls++) {
    squares[i] = i * i;
    grid[0][i] = i;
    grid[1][i] = count + i;
  }
  getline(&line, &room, stdin);
  return puts("") < 0;
}
