// Structs that travel in whole registers keep their members apart, in loops and across calls.
#include "check.h"

#define TRY(Name, First, Second, linkage)                                                          \
  typedef struct {                                                                                 \
    First x;                                                                                       \
    Second y;                                                                                      \
  } Name;                                                                                          \
  linkage Name add_##Name(Name a, Name b) { return (Name){a.x + b.x, a.y + 2 * b.y}; }             \
  linkage Name pick_##Name(Name a, Name b) {                                                       \
    if (a.x > b.y) return (Name){b.x, -1};                                                         \
    return a.y > 20 ? a : (Name){b.x - 1, a.y + 1};                                                \
  }                                                                                                \
  __attribute__((noinline)) Name walk_##Name(Name *items, int count) {                             \
    Name one = {1, 2}, other = items[0];                                                           \
    for (int i = 1; i < count; i++) {                                                              \
      Name kept = one;                                                                             \
      one = items[i].x > 0 ? add_##Name(other, items[i]) : other;                                  \
      other = i % 3 ? kept : pick_##Name(kept, items[i]);                                          \
      items[i - 1] = add_##Name(items[i - 1], one);                                                \
    }                                                                                              \
    return add_##Name(one, other);                                                                 \
  }                                                                                                \
  static void try_##Name(void) {                                                                   \
    Name items[] = {{3, 4}, {5, -6}, {-7, 8}, {9, 10}, {11, -12}, {1, 14}, {2, 3}};                \
    Name result = walk_##Name(items, 7);                                                           \
    CHECK(result.x == 23 && result.y == -17);                                                      \
    CHECK(items[4].x == 29 && items[4].y == 68);                                                   \
  }

#define APART __attribute__((noinline))
TRY(Floats, float, float, static inline)
TRY(Integers, int, int, static inline)
TRY(Mixed, int, float, static inline)
TRY(CalledFloats, float, float, APART)
TRY(CalledMixed, float, int, APART)

int main(void) {
  try_Floats();
  try_Integers();
  try_Mixed();
  try_CalledFloats();
  try_CalledMixed();
}
