// Binary search in a table of named rows.
#include "c/name_table.h"

static int compare_name(const char *row, Text name) {
  for (size_t i = 0; i < name.length; i++)
    if (row[i] != name.bytes[i]) return (unsigned char)row[i] - (unsigned char)name.bytes[i];
  return row[name.length] != '\0';
}

const void *find_by_name(const void *rows, size_t count, size_t row_size, Text name) {
  size_t low = 0;
  size_t high = count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    const char *row = (const char *)rows + middle * row_size;
    int order = compare_name(row, name);
    if (!order) return row;
    if (order < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return NULL;
}
