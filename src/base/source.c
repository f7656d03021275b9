#include "base/source.h"

#include "base/file.h"
#include "base/search.h"
#include "base/simd.h"
#include "base/vector.h"

enum {
  EXPANSIONS_A_BLOCK = 1024,
  BYTES_A_SPAN = 64,
  SPANS_A_PAGE = 32,
  BYTES_A_PAGE = SPANS_A_PAGE * BYTES_A_SPAN,
  TYPICAL_DEPTH = 32
};

static const SourceLoc last_loc = INT32_MAX;

// What finds the line and the column of any byte in a span of a file, with no search.
typedef struct {
  uint64_t line_ends; // a bit a byte
  uint32_t line;      // of its first byte, from zero
  uint32_t line_start;
} Span;

// Spans take a quarter as much memory as the text, so only a page that is asked about has them.
typedef struct {
  const Span *spans;
  uint32_t line; // of its first byte
  uint32_t line_start;
} Page;

typedef struct {
  SourceMark first_mark; // its location is that of the file's first byte
  VECTOR(SourceMark) later_marks;
  Text text;
  SourceLoc included_from;
  uint32_t recent_mark_count; // how many later marks came before the last place asked about
  VECTOR(Page) pages;         // only as far as lines have been asked for
} SourceFile;

typedef struct {
  const char *name;
  const SourceLoc *spellings;
  bool is_system;
} MacroBody;

typedef struct {
  SourceLoc start;
  SourceLoc use;
  uint32_t macro;
} Expansion;

struct SourceMap {
  Arena arena;
  bool is_twin; // all that is not in its arena is another map's
  VECTOR(SourceFile) files;
  uint32_t recent_file;
  SourceLoc next_file_loc;

  VECTOR(MacroBody) macros;
  VECTOR(Expansion *) blocks; // growing copies nothing; there is always room for one more
  uint32_t expansion_count;
  uint32_t recent_expansion;
  uint32_t recent_length; // in tokens, or zero if not known
  SourceLoc next_macro_loc;
};

SourceMap *source_map_new(void) {
  SourceMap *map = heap_zeroed(1, sizeof *map);
  map->next_file_loc = 1;
  map->next_macro_loc = SOURCE_FIRST_MACRO_LOC;
  return map;
}

static void free_tables(SourceMap *map) {
  for (uint32_t i = 0; i < map->files.count; i++) VECTOR_FREE(&map->files.items[i].later_marks);
  for (uint32_t i = 0; i < map->blocks.count; i++) heap_free(map->blocks.items[i]);
  VECTOR_FREE(&map->files);
  VECTOR_FREE(&map->macros);
  VECTOR_FREE(&map->blocks);
}

void source_map_free(SourceMap *map) {
  if (!map) return;
  if (!map->is_twin) free_tables(map);
  arena_free(&map->arena);
  heap_free(map);
}

SourceMap *source_map_twin(const SourceMap *map) {
  SourceMap *twin = heap_alloc(sizeof *twin);
  *twin = *map;
  twin->arena = (Arena){0};
  twin->is_twin = true;
  twin->files.items =
      arena_copy(&twin->arena, map->files.items, map->files.count * sizeof(SourceFile));
  for (SourceFile *file = twin->files.items; file < twin->files.items + twin->files.count; file++) {
    file->pages.capacity = file->pages.count;
    file->pages.items =
        arena_copy(&twin->arena, file->pages.items, file->pages.count * sizeof(Page));
  }
  return twin;
}

Arena *source_arena(SourceMap *map) { return &map->arena; }

// Of `count` numbers in rising order, `stride` bytes apart, counts those that are at most `key`.
static uint32_t count_up_to(const void *first, size_t stride, uint32_t count, uint32_t key) {
  uint32_t index;
  FIND_FIRST(index, count, load32((const char *)first + index * stride) > key);
  return index;
}

// ---- Files

SourceLoc source_add_file(SourceMap *map, const char *path, Text text, SourceLoc included_from) {
  SourceLoc start = map->next_file_loc;
  if (text.length >= SOURCE_FIRST_MACRO_LOC - start) return 0;
  map->next_file_loc += (uint32_t)text.length + 1; // the end of the file is a place too
  SourceMark mark = {.loc = start, .path = path, .line = 1, .included_from = included_from};
  *VECTOR_ADD(&map->files) =
      (SourceFile){.first_mark = mark, .text = text, .included_from = included_from};
  return start;
}

static uint32_t offset_in(const SourceFile *file, SourceLoc loc) {
  return loc - file->first_mark.loc;
}

static inline SourceFile *file_at(SourceMap *map, SourceLoc loc) {
  SourceFile *file = &map->files.items[map->recent_file];
  if (LIKELY(offset_in(file, loc) <= file->text.length)) return file;
  map->recent_file = count_up_to(map->files.items, sizeof *file, map->files.count, loc) - 1;
  return &map->files.items[map->recent_file];
}

static inline const SourceMark *mark_before(SourceFile *file, SourceLoc loc) {
  const SourceMark *marks = file->later_marks.items;
  uint32_t total = file->later_marks.count;
  uint32_t count = file->recent_mark_count;
  if ((count && marks[count - 1].loc > loc) || (count < total && marks[count].loc <= loc))
    count = file->recent_mark_count = count_up_to(marks, sizeof *marks, total, loc);
  return count ? &marks[count - 1] : &file->first_mark;
}

// `ends` are those of the span's line ends that come before some byte. Returns where that byte's
// line starts.
static inline uint32_t line_start_after(const Span *span, uint32_t span_start, uint64_t ends) {
  uint32_t after_last = span_start + floor_log2(ends | 1) + 1;
  return ends ? after_last : span->line_start;
}

static uint64_t line_ends_at(Text text, uint32_t start) {
  if (LIKELY(start + BYTES_A_SPAN <= text.length)) return simd_find_in_64(text.bytes + start, '\n');
  uint64_t ends = 0;
  for (uint32_t i = 0; start + i < text.length; i++)
    ends |= (uint64_t)(text.bytes[start + i] == '\n') << i;
  return ends;
}

// The text goes on past this page.
static Page page_after(const SourceFile *file, uint32_t index) {
  const Page *page = &file->pages.items[index];
  const char *bytes = file->text.bytes + (size_t)index * BYTES_A_PAGE;
  const char *last_end = memrchr(bytes, '\n', BYTES_A_PAGE);
  return (Page){NULL, page->line + simd_count(bytes, BYTES_A_PAGE / SIMD_WIDTH, '\n'),
                last_end ? (uint32_t)(last_end + 1 - file->text.bytes) : page->line_start};
}

static NOINLINE void make_spans(SourceMap *map, SourceFile *file, uint32_t index) {
  if (!file->pages.count) VECTOR_PUSH_IN(&map->arena, &file->pages, (Page){0});
  while (file->pages.count <= index) {
    Page next = page_after(file, file->pages.count - 1);
    VECTOR_PUSH_IN(&map->arena, &file->pages, next);
  }
  Page *page = &file->pages.items[index];
  Span *spans = arena_alloc(&map->arena, SPANS_A_PAGE * sizeof *spans);
  Span span = {0, page->line, page->line_start};
  for (uint32_t i = 0, start = index * BYTES_A_PAGE; i < SPANS_A_PAGE; i++, start += BYTES_A_SPAN) {
    span.line_ends = line_ends_at(file->text, start);
    spans[i] = span;
    span.line += bit_count(span.line_ends);
    span.line_start = line_start_after(&span, start, span.line_ends);
  }
  page->spans = spans;
}

// The line and the column in the file itself, both from zero.
static inline SourcePosition true_position(SourceMap *map, SourceFile *file, SourceLoc loc) {
  uint32_t offset = offset_in(file, loc);
  uint32_t within = offset % BYTES_A_SPAN;
  uint32_t page = offset / BYTES_A_PAGE;
  if (UNLIKELY(page >= file->pages.count || !file->pages.items[page].spans))
    make_spans(map, file, page);
  const Span *span = &file->pages.items[page].spans[offset / BYTES_A_SPAN % SPANS_A_PAGE];
  uint64_t ends = span->line_ends & (((uint64_t)1 << within) - 1);
  return (SourcePosition){.line = span->line + bit_count(ends),
                          .column = offset - line_start_after(span, offset - within, ends)};
}

// A stored mark's line is the amount to add to a line index, so that using it needs no search.
void source_add_mark(SourceMap *map, SourceMark mark) {
  SourceFile *file = file_at(map, mark.loc);
  if (mark.loc == file->first_mark.loc) {
    file->first_mark = mark;
    return;
  }
  mark.line -= true_position(map, file, mark.loc).line;
  VECTOR_PUSH(&file->later_marks, mark);
}

void source_root_last_file(SourceMap *map, const char *folder) {
  const SourceFile *file = &VECTOR_LAST(&map->files);
  for (uint32_t i = 0; i < file->later_marks.count; i++) {
    SourceMark *mark = &file->later_marks.items[i];
    mark->path = path_from(&map->arena, folder, mark->path);
  }
}

SourceMark source_mark_at(SourceMap *map, SourceLoc loc) {
  SourceFile *file = file_at(map, loc);
  SourceMark mark = *mark_before(file, loc);
  mark.loc = loc;
  mark.line += true_position(map, file, loc).line;
  return mark;
}

SourceLoc source_includer(SourceMap *map, SourceLoc loc) {
  return mark_before(file_at(map, loc), loc)->included_from;
}

// ---- Macros

static NOINLINE void add_block(SourceMap *map) {
  VECTOR_PUSH(&map->blocks, heap_alloc(EXPANSIONS_A_BLOCK * sizeof(Expansion)));
}

uint32_t source_add_macro(SourceMap *map, const char *name, SourceLoc loc,
                          const SourceLoc *spellings) {
  if (!map->blocks.count) add_block(map);
  VECTOR_PUSH(&map->macros, (MacroBody){name, spellings, source_is_system(map, loc)});
  return map->macros.count - 1;
}

static Expansion *expansion_number(const SourceMap *map, uint32_t number) {
  return &map->blocks.items[number / EXPANSIONS_A_BLOCK][number % EXPANSIONS_A_BLOCK];
}

SourceLoc source_add_expansion(SourceMap *map, uint32_t macro, uint32_t token_count,
                               SourceLoc use) {
  SourceLoc start = map->next_macro_loc;
  if (UNLIKELY(token_count > last_loc - start)) return 0;
  map->next_macro_loc += token_count;
  *expansion_number(map, map->expansion_count++) = (Expansion){start, use, macro};
  if (UNLIKELY(map->expansion_count == map->blocks.count * EXPANSIONS_A_BLOCK)) add_block(map);
  return start;
}

uint32_t source_expansion_count(const SourceMap *map) { return map->expansion_count; }

void source_forget_expansions(SourceMap *map, uint32_t kept_count) {
  if (kept_count == map->expansion_count) return;
  map->next_macro_loc = expansion_number(map, kept_count)->start;
  map->expansion_count = kept_count;
  map->recent_expansion = 0;
  map->recent_length = 0;
}

static bool starts_after(const SourceMap *map, uint32_t number, SourceLoc loc) {
  return number >= map->expansion_count || expansion_number(map, number)->start > loc;
}

// Gallops outwards from the last answer, since questions come in nearly the order of the text.
static NOINLINE void find_expansion(SourceMap *map, SourceLoc loc) {
  uint32_t low = map->recent_expansion;
  uint32_t high = low + 1;
  for (uint32_t step = 1; starts_after(map, low, loc); step *= 2) {
    high = low;
    low -= MIN(low, step);
  }
  for (uint32_t step = 1; !starts_after(map, high, loc); step *= 2) {
    low = high;
    high += step;
  }
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    if (starts_after(map, middle, loc)) {
      high = middle;
    } else {
      low = middle;
    }
  }
  map->recent_expansion = low;
  SourceLoc end =
      high < map->expansion_count ? expansion_number(map, high)->start : map->next_macro_loc;
  map->recent_length = end - expansion_number(map, low)->start;
}

static inline const Expansion *expansion_at(SourceMap *map, SourceLoc loc) {
  const Expansion *recent = expansion_number(map, map->recent_expansion);
  if (loc - recent->start < map->recent_length) return recent;
  find_expansion(map, loc);
  return expansion_number(map, map->recent_expansion);
}

SourceExpansion source_expansion(SourceMap *map, SourceLoc loc) {
  const Expansion *expansion = expansion_at(map, loc);
  const MacroBody *body = &map->macros.items[expansion->macro];
  return (SourceExpansion){body->name, body->spellings[loc - expansion->start], expansion->use};
}

// ---- Questions

SourceLoc source_use(SourceMap *map, SourceLoc loc) {
  while (source_is_in_macro(loc)) loc = expansion_at(map, loc)->use;
  return loc;
}

// The place in a file where the token is written.
static SourceLoc source_spelling(SourceMap *map, SourceLoc loc) {
  return source_is_in_macro(loc) ? source_expansion(map, loc).spelling : loc;
}

SourcePosition source_position(SourceMap *map, SourceLoc loc) {
  loc = source_use(map, loc);
  if (!loc) return (SourcePosition){0};
  SourceFile *file = file_at(map, loc);
  const SourceMark *mark = mark_before(file, loc);
  if (mark->has_no_lines) return (SourcePosition){.path = mark->path};
  SourcePosition position = true_position(map, file, loc);
  return (SourcePosition){mark->path, mark->line + position.line, position.column + 1};
}

bool source_is_system(SourceMap *map, SourceLoc loc) {
  if (source_is_in_macro(loc)) return map->macros.items[expansion_at(map, loc)->macro].is_system;
  return loc && mark_before(file_at(map, loc), loc)->is_system;
}

// Lists `loc`, then each macro use and #include that leads to it, ending in the main file.
static void list_ancestors(SourceMap *map, SourceLoc loc, IndexVector *ancestors) {
  VECTOR_RESERVE(ancestors, TYPICAL_DEPTH);
  while (loc) {
    VECTOR_PUSH(ancestors, loc);
    loc = source_is_in_macro(loc) ? expansion_at(map, loc)->use : file_at(map, loc)->included_from;
  }
}

bool source_is_before(SourceMap *map, SourceLoc a, SourceLoc b) {
  IndexVector left = {0};
  IndexVector right = {0};
  list_ancestors(map, a, &left);
  list_ancestors(map, b, &right);
  while (left.count && right.count && VECTOR_LAST(&left) == VECTOR_LAST(&right)) {
    left.count--;
    right.count--;
  }
  bool is_before = right.count && (!left.count || VECTOR_LAST(&left) < VECTOR_LAST(&right));
  VECTOR_FREE(&left);
  VECTOR_FREE(&right);
  return is_before;
}

Text source_text(SourceMap *map, SourceLoc loc, size_t *offset) {
  loc = source_spelling(map, loc);
  const SourceFile *file = file_at(map, loc);
  *offset = offset_in(file, loc);
  return file->text;
}
