// A place is written when it changes, and a file's lines as the code first reaches them.
#include "objdump/source.h"

#include "base/file.h"
#include "base/map.h"
#include "inspect/lines.h"

enum { CONTEXT_LINES = 5 };

typedef struct {
  FileContents contents;
  VECTOR(Text) lines; // none if the file cannot be read
  uint32_t last_line;
  uint32_t furthest_line;
} SourceFile;

struct Annotator {
  Dump *dump;
  SourceLines *lines; // or NULL
  Arena arena;
  Map files_by_path;
  VECTOR(SourceFile *) files;
  LinePlace previous;
};

Annotator *annotator_new(Dump *dump) {
  Annotator *annotator = heap_zeroed(1, sizeof *annotator);
  annotator->dump = dump;
  annotator->lines = source_lines_open(dump->binary);
  return annotator;
}

void annotator_free(Annotator *annotator) {
  if (!annotator) return;
  for (uint32_t i = 0; i < annotator->files.count; i++)
    file_release(&annotator->files.items[i]->contents);
  source_lines_close(annotator->lines);
  map_free(&annotator->files_by_path);
  arena_free(&annotator->arena);
  heap_free(annotator);
}

// The path comes from the binary, so it must not lead to a device or a pipe.
static SourceFile *file_at(Annotator *annotator, const char *path) {
  void **slot = map_slot(&annotator->files_by_path, text_of(path));
  if (*slot) return *slot;
  SourceFile *file = *slot = ARENA_NEW(&annotator->arena, SourceFile);
  FileIdentity identity;
  if (!file_identify(path, &identity) || !file_read(path, &file->contents)) return file;
  VECTOR_PUSH_IN(&annotator->arena, &annotator->files, file);
  for (Text rest = file->contents.text; rest.length;) {
    Text line = text_take_line(&rest);
    line.length -= text_ends_with(line, "\r");
    VECTOR_PUSH_IN(&annotator->arena, &file->lines, line);
  }
  return file;
}

static void write_source_line(Dump *dump, Text line) {
  dump_paint(dump, PAINT_SOURCE);
  for (const char *tab; (tab = memchr(line.bytes, '\t', line.length));) {
    size_t length = (size_t)(tab - line.bytes);
    buffer_printable(&dump->out, (Text){line.bytes, length});
    buffer_byte(&dump->out, '\t');
    line = (Text){tab + 1, line.length - length - 1};
  }
  buffer_printable(&dump->out, line);
  dump_paint(dump, PAINT_PLAIN);
  dump_end_line(dump);
}

// A line comes with the few before it, unless those have been shown.
static void write_source(Annotator *annotator, LinePlace place) {
  SourceFile *file = file_at(annotator, place.path);
  if (place.line == file->last_line) return;
  uint32_t first = place.line > CONTEXT_LINES ? place.line - CONTEXT_LINES : 1;
  if (file->furthest_line >= first) first = MIN(file->furthest_line + 1, place.line);
  for (uint64_t line = first; line <= MIN(place.line, file->lines.count); line++)
    write_source_line(annotator->dump, file->lines.items[line - 1]);
  file->furthest_line = MAX(file->furthest_line, place.line);
  file->last_line = place.line;
}

static void write_place(Annotator *annotator, LinePlace place) {
  Dump *dump = annotator->dump;
  LinePlace *previous = &annotator->previous;
  if (place.function && (!previous->function || strcmp(place.function, previous->function) != 0)) {
    size_t start = dump->out.length;
    labels_print_name(&dump->out, &dump->labels, &(BinarySymbol){.name = place.function});
    bool has_parameters = memchr(dump->out.bytes + start, '(', dump->out.length - start);
    buffer_string(&dump->out, has_parameters ? ":\n" : "():\n");
    *previous = (LinePlace){.function = place.function};
  }
  if (!place.line ||
      (place.line == previous->line && place.discriminator == previous->discriminator))
    return;
  dump_name(dump, place.path, 0);
  buffer_format(&dump->out, ":%u", place.line);
  if (place.discriminator) buffer_format(&dump->out, " (discriminator %u)", place.discriminator);
  dump_end_line(dump);
  previous->line = place.line;
  previous->discriminator = place.discriminator;
}

void annotate(Annotator *annotator, const BinarySection *section, uint64_t address,
              const BinarySymbol *symbol) {
  LinePlace place =
      annotator->lines ? source_lines_find(annotator->lines, section, address) : (LinePlace){0};
  if (!place.path) place.line = 0;
  bool has_symbols = annotator->dump->binary->symbols.count;
  if (!place.function && symbol && has_symbols && !symbol->is_stub && symbol->value <= address)
    place.function = symbol->name;
  if (dump_wants(annotator->dump, DUMP_LINES)) write_place(annotator, place);
  if (dump_wants(annotator->dump, DUMP_SOURCE) && place.line) write_source(annotator, place);
}
