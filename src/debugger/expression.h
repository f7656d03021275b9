// C expressions, evaluated at a moment of a recording.
//
// All of C's operators and casts are there, but for calls. So are gdb's additions: $rsp and other
// registers, $1 and $name, ARRAY@COUNT, and FUNCTION::VARIABLE.
#ifndef VITRO_DEBUGGER_EXPRESSION_H
#define VITRO_DEBUGGER_EXPRESSION_H

#include "debugger/value.h"

struct Convenience {
  Arena arena;
  VECTOR(Value) history; // $1 is the first
  Map variables;
};

// Keeps a copy of the value as the next of the history, and returns its number.
uint32_t convenience_remember(Inquiry *inquiry, Value value);
void convenience_set(Inquiry *inquiry, Text name, Value value);
void convenience_free(Convenience *convenience);

// A failure is in `inquiry->error`. Once the value has been loaded, `inquiry->reads` holds all the
// memory whose change could change it.
Value evaluate(Inquiry *inquiry, const char *text);

// The type that the text names, or that it has as an expression. Nothing is read or changed.
const DataType *evaluate_type(Inquiry *inquiry, const char *text, bool *is_type_name);

bool evaluate_truth(Inquiry *inquiry, const char *text);

// Arrays and functions give their addresses.
uint64_t evaluate_integer(Inquiry *inquiry, const char *text);

#endif
