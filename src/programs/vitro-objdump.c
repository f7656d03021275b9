// vitro-objdump: what is in an ELF file, with GNU objdump's command line.
#include <unistd.h>

#include "base/activity.h"
#include "base/process.h"
#include "objdump/objdump.h"

static void dump_files(Dump *dump) {
  const DumpOptions *options = dump->options;
  for (uint32_t i = 0; i < options->files.count; i++) {
    Activity outer = activity_begin_file("listing", options->files.items[i]);
    dump_path(dump, options->files.items[i]);
    activity_end(outer);
  }
  bool has_found_any = false;
  for (uint32_t i = 0; i < options->sections.count; i++)
    has_found_any |= dump->was_section_found[i];
  for (uint32_t i = 0; i < options->sections.count && !has_found_any; i++)
    diag_error(dump->diag, 0, "no file has a section '%s' to show", options->sections.items[i]);
}

static int run(int argc, char **argv) {
  Diagnostics diag = {0};
  DumpOptions options = dump_read_options(argc, argv, isatty(STDOUT_FILENO), &diag);
  Dump dump = {.options = &options, .diag = &diag};
  dump.was_section_found = heap_zeroed(options.sections.count + 1, sizeof(bool));
  if (options.flags & DUMP_HELP) {
    buffer_string(&dump.out, dump_help);
  } else if (options.flags & DUMP_VERSION) {
    buffer_string(&dump.out, "vitro-objdump (Vitro) " VITRO_VERSION
                             "\nIt takes the options of GNU objdump.\n");
  } else if (!diag.error_count) {
    dump_files(&dump);
  }
  dump_flush(&dump);
  int status = diag.error_count != 0;
  diag_print(&diag, NULL);
  diag_free(&diag);
  buffer_free(&dump.out);
  heap_free(dump.was_section_found);
  VECTOR_FREE(&options.sections);
  VECTOR_FREE(&options.files);
  return status;
}

int main(int argc, char **argv) { return process_run(run, HEAP_STARTS_SMALL, argc, argv); }
