// Links its first argument from memory, and prints each relocation that the linker applies.
#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "link/link.h"

static void print_relocation(void *context, const LinkRelocation *relocation) {
  fprintf(context, "%s %s+%" PRIu64 " at %" PRIx64 ": %s = %" PRIx64 ", %" PRId64 " -> %x\n",
          relocation->file, relocation->section, relocation->offset, relocation->address,
          relocation->symbol, relocation->symbol_address, relocation->addend,
          load32(relocation->linked_bytes));
}

int main(int argc, char **argv) {
  FileContents object;
  if (argc < 2 || !file_read(argv[1], &object)) return 2;
  LinkImage image = {argv[1], argv[1], object.text};
  LinkRequest request = {.arguments = (const char *const *)argv + 1,
                         .argument_count = (size_t)argc - 1,
                         .images = &image,
                         .image_count = 1,
                         .observe = print_relocation,
                         .observer_context = stdout};
  Diagnostics diag = {0};
  bool has_succeeded = link_run(&request, &diag);
  diag_print(&diag, NULL);
  diag_free(&diag);
  file_release(&object);
  return !has_succeeded;
}
