// Look-up in constant tables whose rows start with a name, and are sorted by it.
//
// Such tables cost nothing at start-up, which matters more than the speed of one search.
#ifndef VITRO_C_NAME_TABLE_H
#define VITRO_C_NAME_TABLE_H

#include "base/text.h"

// Returns the row, or NULL.
const void *find_by_name(const void *rows, size_t count, size_t row_size, Text name);

#define FIND_BY_NAME(table, name) find_by_name(table, COUNT_OF(table), sizeof((table)[0]), name)

#endif
