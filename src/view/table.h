// The text of the views: lines and tables that are ASCII and fit the page.
//
// Names come from files that are not trusted, so all text passes through here. Control characters
// and other alphabets are spelt as C would escape them, and what is too wide goes on below.
#ifndef VITRO_VIEW_TABLE_H
#define VITRO_VIEW_TABLE_H

#include "base/buffer.h"
#include "view/words.h"

enum { PAGE_WIDTH = 100 };

typedef struct {
  Arena *arena;
  const char *indent;
  const char *alignments; // 'l' or 'r' for each column
  StringVector cells;
} Table;

Table table_new(Arena *arena, const char *indent, const char *alignments);

// Takes a cell for each column. NULL is an empty one, and so are those left off the end.
void table_add_row(Table *table, const char *const *cells, size_t count);
#define TABLE_ROW(table, ...)                                                                      \
  table_add_row(table, (const char *[]){__VA_ARGS__},                                              \
                sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))

// A column with nothing in it takes no room.
void table_print(const Table *table, Buffer *out);

// The escaping that tables and prose apply. Applying it again changes nothing.
const char *as_ascii(Arena *arena, const char *string);

// An empty line, unless nothing has been printed yet.
void part_from_last(Buffer *out);

// One line of prose, with no newline in `format`.
void print_prose(Buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
