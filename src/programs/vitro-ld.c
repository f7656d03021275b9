// vitro-ld: the linker, with GNU ld's command line.
#include <stdlib.h>

#include "base/process.h"
#include "link/link.h"

static int run(int argc, char **argv) {
  LinkRequest request = {.program = argv[0],
                         .arguments = (const char *const *)argv + 1,
                         .argument_count = (size_t)argc - 1,
                         .process_exits = !PROCESS_FREES_AT_EXIT};
  Diagnostics diag = {0};
  bool has_succeeded = link_run(&request, &diag);
  diag_print(&diag, NULL);
  diag_free(&diag);
  return has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) { return process_run(run, HEAP_STARTS_HUGE, argc, argv); }
