// The line table, which is made from the points once the whole unit has been read.
#include "codegen/emitter.h"

void start_line_table(Emitter *emitter, LineSource source) {
  emitter->points.source = source;
  line_table_file(emitter, source.main_path);
}

uint32_t line_table_file(Emitter *emitter, const char *path) {
  Points *points = &emitter->points;
  void **number = map_slot(&points->file_numbers, text_of(path));
  if (!*number) {
    VECTOR_PUSH(&points->paths,
                points->source.rename ? points->source.rename(points->source.context, path) : path);
    *number = (void *)(uintptr_t)points->paths.count;
  }
  return (uint32_t)(uintptr_t)*number;
}

// Returns a row whose file is 0 if the point has none.
static LineRow row_at(Emitter *emitter, const Point *point, const char **last_path,
                      uint32_t *last_file) {
  SourcePosition position =
      point->loc ? source_position(emitter->points.source.map, point->loc) : (SourcePosition){0};
  if (!position.path) return (LineRow){0};
  if (position.path != *last_path) *last_file = line_table_file(emitter, position.path);
  *last_path = position.path;
  return (LineRow){.file = *last_file,
                   .line = position.line,
                   .column = emitter->points.source.omits_columns ? 0 : position.column,
                   .flags = LINE_IS_STATEMENT | (point->ends_prologue ? LINE_PROLOGUE_END : 0)};
}

static void write_files(Emitter *emitter, Buffer *text) {
  const Points *points = &emitter->points;
  for (uint32_t number = 0; number <= points->paths.count; number++) {
    LineFile file = {.directory = number ? (Text){0} : text_of(points->source.directory),
                     .name = text_of(points->paths.items[number ? number - 1 : 0])};
    if (!text) {
      line_define_file(emitter->output.dwarf, number, file, 0);
      continue;
    }
    buffer_format(text, "\t.file\t%u ", number);
    if (!number) {
      buffer_quoted(text, file.directory);
      buffer_byte(text, ' ');
    }
    buffer_quoted(text, file.name);
    buffer_byte(text, '\n');
  }
}

static void splice(Emitter *emitter, Buffer *text, const Point *point, LineRow row) {
  if (point->label) {
    obj_print_symbol(text, emitter->output.object, point->label);
    buffer_string(text, ":\n");
  }
  if (row.file)
    buffer_format(text, "\t.loc\t%u %u %u%s%s\n", row.file, row.line, row.column,
                  point->ends_prologue ? " prologue_end" : "",
                  row.discriminator ? " discriminator 1" : "");
}

// A loop's step and test come after its body, as a second block of an earlier line. Told so, gdb
// takes their rows as one stretch, and `until` then leaves the loop.
static bool resumes_line(const Emitter *emitter, const Point *point, LineRow row, LineRow last) {
  return row.line < last.line && row.file == last.file && !point->starts_function &&
         emitter->options->level == LEVEL_O0;
}

// Rows from one macro's expansion are all at its use, and only the first of them is kept.
void emit_line_table(Emitter *emitter) {
  Buffer *text = emitter->output.text;
  const Points *points = &emitter->points;
  Buffer spliced = {0};
  size_t copied = 0;
  const char *last_path = NULL;
  uint32_t last_file = 0;
  LineRow last = {0};
  if (!text) line_expect_rows(emitter->output.dwarf, points->points.count);
  for (const Point *point = points->points.items;
       point < points->points.items + points->points.count; point++) {
    LineRow row = row_at(emitter, point, &last_path, &last_file);
    bool repeats = row.file == last.file && row.line == last.line && row.column == last.column;
    row.discriminator = resumes_line(emitter, point, row, last);
    if (row.file) last = row;
    if (repeats && !point->ends_prologue && !point->starts_function) row.file = 0;
    if (!text) {
      if (row.file) line_add_row(emitter->output.dwarf, row, point->label);
      continue;
    }
    buffer_append(&spliced, text->bytes + copied, point->text_offset - copied);
    copied = point->text_offset;
    splice(emitter, &spliced, point, row);
  }
  VECTOR_FREE(&emitter->points.points);
  if (!text) {
    write_files(emitter, NULL);
    return;
  }
  buffer_append(&spliced, text->bytes + copied, text->length - copied);
  text->length = 0;
  write_files(emitter, text);
  buffer_text(text, buffer_contents(&spliced));
  buffer_free(&spliced);
}
