#include "base/base.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_INTERNAL_ERROR = 4 };

const char *program_name(void) { return program_invocation_short_name; }

void internal_error_in(const char *function, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s: internal error in %s: ", program_name(), function);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputs("\nThis is a fault in Vitro. Please report it with the command and its input.\n", stderr);
  exit(EXIT_INTERNAL_ERROR);
}

void out_of_memory(void) {
  fprintf(stderr, "%s: error: out of memory\n", program_name());
  exit(EXIT_FAILURE);
}
