// What C's operators do to values, whatever text they came from.
#ifndef VITRO_DEBUGGER_OPERATORS_H
#define VITRO_DEBUGGER_OPERATORS_H

#include "debugger/value.h"

// An operator of two characters has both in its number.
#define PAIR(first, second) ((first) << 8 | (second))

Value value_converted(Inquiry *inquiry, Value value, const DataType *type);
bool value_is_true(Inquiry *inquiry, Value value);
Value value_of_truth(Inquiry *inquiry, bool truth);

// One of "+-~!*&".
Value apply_unary(Inquiry *inquiry, int operation, Value operand);

// Arithmetic, comparisons, and '@'.
Value apply_binary(Inquiry *inquiry, int operation, Value left, Value right);

Value apply_subscript(Inquiry *inquiry, Value base, Value index);

// As in gdb, "." and "->" are alike: both go through a pointer if there is one.
Value apply_member(Inquiry *inquiry, Value whole, Text name);

// The type of `?:` with these arms.
const DataType *type_in_common(Inquiry *inquiry, Value left, Value right);

#endif
