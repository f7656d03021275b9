// One variable of each kind of type, for a debugger to print.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum colour { RED, GREEN = 5, BLUE = -2 };
enum { LONELY = 77 };
typedef struct node {
  struct node *next;
  const char *name;
  union {
    int whole;
    float real;
  };
  unsigned low : 3, : 2;
  signed high : 9;
  enum colour colour;
  char tail[];
} Node;
typedef int (*Handler)(const Node *restrict, ...);
typedef int Lanes __attribute__((vector_size(16)));
struct opaque;
struct only_in_a_cast {
  short first, second;
};

Node last = {0, "last", {.whole = 7}, 5, -100, BLUE};
static volatile uint8_t bytes[2][3] = {{1, 2, 3}, {4, 5, 6}};
const long double precise = 1.25L;
_Thread_local int per_thread = 11;
_Atomic long counter = 12;
_Alignas(64) unsigned __int128 wide = (unsigned __int128)1 << 100;
_Complex double point = 1 + 2i;
Lanes lanes = {1, 2, 3, 4};
Handler handler;
int (*old_style)();
struct opaque *secret;
bool flag = true;
void *anything = &last;
int renamed __asm__("linked_name") = 13;

static void stop(void) {}

static long corner(int rows, int columns, long grid[rows][columns]) {
  stop();
  return grid[rows - 1][columns - 1];
}

int main(int count, char **words) {
  static short calls = 3;
  typedef unsigned char Byte;
  struct local {
    Byte tag;
  } local = {'x'};
  enum { INNER = 4 };
  _Alignas(128) int aligned = LONELY + INNER;
  long grid[count + 1][count + 2];
  for (int row = 0; row <= count; row++)
    for (int column = 0; column < count + 2; column++) grid[row][column] = 10 * row + column;
  int shadowed = 1;
  {
    double shadowed = 2.5;
    corner(count + 1, count + 2, grid);
    calls += shadowed;
  }
  fflush(stdout);
  bool is_right = words && aligned == 81 && local.tag && shadowed && bytes[0][0];
  return ((struct only_in_a_cast *)anything)->first + !is_right;
}
