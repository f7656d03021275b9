// Modes 1 and 3 of __builtin_object_size stop at the end of the member, also through a wrapper.
// levels: -O2
#include "check.h"

struct record {
  char name[10];
  int number;
  char tail[2];
};

static inline __attribute__((always_inline)) long room(char *pointer) {
  return __builtin_object_size(pointer, 1);
}

static struct record outside;
static struct record *volatile unknown = &outside;

int main(void) {
  struct record local, *pointer = unknown;
  CHECK_EQUAL(__builtin_object_size(local.name, 0), 20);
  CHECK_EQUAL(__builtin_object_size(&local.name[3], 1), 7);
  CHECK_EQUAL(__builtin_object_size(&local.name[3], 3), 7);
  CHECK_EQUAL(__builtin_object_size(pointer->name, 1), 10);
  CHECK_EQUAL(__builtin_object_size(pointer->tail, 1), __SIZE_MAX__);
  CHECK_EQUAL(room(local.name), 10);
}
