// Values and addresses, written as C would write them.
#ifndef VITRO_INSPECT_VALUES_H
#define VITRO_INSPECT_VALUES_H

#include "inspect/program.h"

// A scalar of up to eight bytes: "-3", "'p'", "2.5", "RED".
const char *scalar_text(Program *program, const DataType *type, uint64_t bits, Arena *arena);

// What the file holds for an object at an address. A long value ends in "...".
const char *initial_value_text(Program *program, const DataType *type, uint64_t address,
                               Arena *arena);

// The characters from an address up to a NUL, if there is one and they all could be typed.
bool string_at(const Program *program, uint64_t address, Text *string);

// Between quotes. A long one is followed by "...".
const char *string_text(Text string, Arena *arena);

// "fee", "table+8" or a string between quotes; NULL if nothing is known to be there.
const char *address_name(const Program *program, uint64_t address, Arena *arena);

#endif
