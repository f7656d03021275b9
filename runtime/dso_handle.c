// The identity of an executable or a shared library, under which atexit registers its handlers.
#include "runtime.h"

HELPER void *__dso_handle = &__dso_handle;

extern void __cxa_finalize(void *handle) __attribute__((weak));

// A library's handlers must run before dlclose unmaps their code. The priority puts them just
// after the destructors that have none.
__attribute__((destructor(65534))) static void run_exit_handlers(void) {
  if (__cxa_finalize) __cxa_finalize(__dso_handle);
}
