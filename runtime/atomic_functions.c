// The operations of <stdatomic.h> that C requires as functions as well as macros.
#include <stdatomic.h>

#include "runtime.h"

HELPER void(atomic_thread_fence)(memory_order order) { atomic_thread_fence(order); }
HELPER void(atomic_signal_fence)(memory_order order) { atomic_signal_fence(order); }
HELPER void(atomic_flag_clear)(volatile atomic_flag *flag) { atomic_flag_clear(flag); }

HELPER void(atomic_flag_clear_explicit)(volatile atomic_flag *flag, memory_order order) {
  atomic_flag_clear_explicit(flag, order);
}

HELPER bool(atomic_flag_test_and_set)(volatile atomic_flag *flag) {
  return atomic_flag_test_and_set(flag);
}

HELPER bool(atomic_flag_test_and_set_explicit)(volatile atomic_flag *flag, memory_order order) {
  return atomic_flag_test_and_set_explicit(flag, order);
}
