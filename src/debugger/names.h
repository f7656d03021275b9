// What the words of an expression stand for: names, gdb's "$" names, and constants.
#ifndef VITRO_DEBUGGER_NAMES_H
#define VITRO_DEBUGGER_NAMES_H

#include "debugger/expression.h"

// A variable, a function or an enumeration constant. The type is NULL if there is none.
Value find_name(Inquiry *inquiry, Text name);
Value fail_for_name(Inquiry *inquiry, Text name);

// FUNCTION::VARIABLE, in the innermost call of the function that is live.
Value find_in_function(Inquiry *inquiry, Text function, Text name);

// `name` is what follows the "$". `*is_variable` tells whether it is the user's to set.
Value find_dollar_name(Inquiry *inquiry, Text name, bool *is_variable);

// By any of its names, such as "rax", "eax" or "pc". The type is NULL if there is none.
Value find_register(Inquiry *inquiry, Text name);

Value number_value(Inquiry *inquiry, Text token);

// A character or a string, with its quotes.
Value quoted_value(Inquiry *inquiry, Text token);

#endif
