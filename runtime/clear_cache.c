// Making freshly written code safe to run. An x86 keeps its instruction cache coherent by itself.
#include "runtime.h"

HELPER void __clear_cache(void *start, void *end) {
  (void)start;
  (void)end;
}
