// The line table, which is made from the points once the whole unit has been read.
#include "base/thread.h"
#include "codegen/emitter.h"

enum { POINTS_FOR_A_HELPER = 8192 };

void start_line_table(Emitter *emitter, LineSource source) {
  emitter->points.source = source;
  line_table_file(emitter, source.main_path);
}

static uint32_t number_file(FileNumbers *files, const char *path) {
  void **number = map_slot(&files->numbers, text_of(path));
  if (!*number) {
    VECTOR_PUSH(&files->paths, path);
    *number = (void *)(uintptr_t)files->paths.count;
  }
  return (uint32_t)(uintptr_t)*number;
}

uint32_t line_table_file(Emitter *emitter, const char *path) {
  return number_file(&emitter->points.files, path);
}

// Goes through the points in order.
typedef struct {
  Emitter *emitter;
  SourceMap *map;
  FileNumbers *files;
  const char *last_path;
  uint32_t last_file;
  LineRow last;
  uint32_t added_count;
} RowFinder;

static void write_files(Emitter *emitter, Buffer *text) {
  const Points *points = &emitter->points;
  for (uint32_t number = 0; number <= points->files.paths.count; number++) {
    const char *path = points->files.paths.items[number ? number - 1 : 0];
    if (points->source.rename) path = points->source.rename(points->source.context, path);
    LineFile file = {.directory = number ? (Text){0} : text_of(points->source.directory),
                     .name = text_of(path)};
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

// Returns a row whose file is 0 if the point has none. Rows from one macro's expansion are all at
// its use, and only the first of them is kept.
static inline LineRow next_row(RowFinder *finder, const Point *point) {
  const Emitter *emitter = finder->emitter;
  SourcePosition position =
      point->loc ? source_position(finder->map, point->loc) : (SourcePosition){0};
  if (!position.path) return (LineRow){0};
  if (position.path != finder->last_path)
    finder->last_file = number_file(finder->files, position.path);
  finder->last_path = position.path;
  LineRow row = {.file = finder->last_file,
                 .line = position.line,
                 .column = emitter->points.source.omits_columns ? 0 : position.column,
                 .flags = LINE_IS_STATEMENT | (point->ends_prologue ? LINE_PROLOGUE_END : 0)};
  LineRow last = finder->last;
  bool repeats = row.file == last.file && row.line == last.line && row.column == last.column;
  row.discriminator = resumes_line(emitter, point, row, last);
  finder->last = row;
  if (repeats && !point->ends_prologue && !point->starts_function) row.file = 0;
  return row;
}

static void add_rows(void *context) {
  RowFinder *finder = context;
  const Points *points = &finder->emitter->points;
  Dwarf *dwarf = finder->emitter->output.dwarf;
  line_expect_rows(dwarf, points->points.count);
  for (uint32_t i = 0; i < points->points.count; i++) {
    LineRow row = next_row(finder, &points->points.items[i]);
    if (!row.file) continue;
    line_add_row(dwarf, row, points->points.items[i].label);
    finder->added_count++;
  }
}

static void splice_rows(RowFinder *finder) {
  Emitter *emitter = finder->emitter;
  Buffer *text = emitter->output.text;
  Buffer spliced = {0};
  size_t copied = 0;
  for (uint32_t i = 0; i < emitter->points.points.count; i++) {
    const Point *point = &emitter->points.points.items[i];
    buffer_append(&spliced, text->bytes + copied, point->text_offset - copied);
    copied = point->text_offset;
    splice(emitter, &spliced, point, next_row(finder, point));
  }
  buffer_append(&spliced, text->bytes + copied, text->length - copied);
  text->length = 0;
  write_files(emitter, text);
  buffer_text(text, buffer_contents(&spliced));
  buffer_free(&spliced);
}

// The helper numbers files by itself, and they then get the numbers that they would have had.
// Returns whether it came, and added any rows.
static bool add_rows_meanwhile(Emitter *emitter, void (*write_entries)(void *context)) {
  const LineSource *source = &emitter->points.source;
  FileNumbers files = {0};
  RowFinder finder = {.emitter = emitter, .map = source_map_twin(source->map), .files = &files};
  Crew crew = {.work = add_rows, .context = &finder};
  crew_add(&crew);
  write_entries(source->context);
  crew_dismiss(&crew);
  IndexVector numbers = {0};
  VECTOR_PUSH(&numbers, 0);
  for (uint32_t i = 0; i < files.paths.count; i++)
    VECTOR_PUSH(&numbers, line_table_file(emitter, files.paths.items[i]));
  line_renumber_files(emitter->output.dwarf, finder.added_count, numbers.items);
  VECTOR_FREE(&numbers);
  VECTOR_FREE(&files.paths);
  map_free(&files.numbers);
  source_map_free(finder.map);
  return finder.added_count;
}

void emit_line_table(Emitter *emitter, void (*write_entries)(void *context)) {
  Points *points = &emitter->points;
  RowFinder finder = {.emitter = emitter, .map = points->source.map, .files = &points->files};
  bool has_rows = false;
  if (!emitter->output.text && points->points.count >= POINTS_FOR_A_HELPER)
    has_rows = add_rows_meanwhile(emitter, write_entries);
  else
    write_entries(points->source.context);
  if (emitter->output.text) {
    splice_rows(&finder);
  } else {
    if (!has_rows) add_rows(&finder);
    write_files(emitter, NULL);
  }
  VECTOR_FREE(&points->points);
}
