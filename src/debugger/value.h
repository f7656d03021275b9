// The program's values at one moment: variables, their parts, and their text.
//
// Failures are sticky. The first is kept in Inquiry.error, and every function goes on to return
// something harmless, so a caller checks once, at the end.
#ifndef VITRO_DEBUGGER_VALUE_H
#define VITRO_DEBUGGER_VALUE_H

#include "base/real.h"
#include "base/wide.h"
#include "debugger/frames.h"

enum { LARGEST_VALUE = 1 << 24 };

typedef enum { HOME_NONE, HOME_MEMORY, HOME_REGISTER } ValueHome;

typedef struct Value {
  const DataType *type;
  ValueHome home;
  uint64_t address; // in memory, or the offset in the register
  int reg;          // as the recording numbers them
  uint8_t bit_offset;
  uint8_t bit_size;       // zero unless it is a bit-field
  const uint8_t *bytes;   // NULL while it is in memory and has not been read
  const uint8_t *missing; // for each byte, whether it was optimised away; NULL if none was

  // What a pointer that was optimised away would point at, or NULL.
  const struct Value *pointee;
} Value;

typedef struct Convenience Convenience;

// A question about one moment, asked from one frame.
typedef struct {
  Debuggee *debuggee;
  Cursor *cursor;
  Arena *arena; // for values and texts
  StackFrame frame;
  const char *error;

  Convenience *convenience; // $1 and $name, or NULL

  // If set, assignments are allowed. It is asked before each, and returns an objection or NULL.
  const char *(*before_change)(void *context);
  void *context;

  // While this is set only types count: all reads give zeros and nothing changes.
  bool is_dry;

  // What the answer depended on.
  VECTOR(AddressRange) reads;
  bool used_locals;
  bool used_registers; // or a variable that moves between places
} Inquiry;

// From the innermost frame.
Inquiry inquiry_at(Debuggee *debuggee, Cursor *cursor, Arena *arena);

// Returns an int of zero.
Value inquiry_fail(Inquiry *inquiry, const char *format, ...) PRINTF_LIKE(2, 3);

// ---- Making and reading values

Value value_in_memory(const DataType *type, uint64_t address);
Value value_of_bytes(Inquiry *inquiry, const DataType *type, const void *bytes);
Value value_of_integer(Inquiry *inquiry, const DataType *type, Wide bits);
Value value_of_floating(Inquiry *inquiry, const DataType *type, Real number);
Value value_missing(Inquiry *inquiry, const DataType *type);

// How many bytes it lies in.
uint64_t value_span(Value value);

// The same value with its bytes.
Value value_loaded(Inquiry *inquiry, Value value);
bool value_is_missing(Value value); // in any part

// Of a scalar. An integer is extended as its type says.
Wide value_integer(Inquiry *inquiry, Value value);
Real value_floating(Inquiry *inquiry,
                    Value value); // in its own format, or an integer in the widest

Value value_member(Inquiry *inquiry, Value whole, const DataMember *member);
Value value_element(Inquiry *inquiry, Value array, int64_t index);

// Changes the program: see cursor_set_memory. Both values have the same type.
void value_store(Inquiry *inquiry, Value target, Value source);

// ---- Variables

typedef struct {
  const char *name;
  Value value;
  bool is_parameter;
} NamedValue;

typedef VECTOR(NamedValue) NamedValues;

// Those in scope in the inquiry's frame, from the innermost block outwards.
NamedValues frame_variables(Inquiry *inquiry);

Value variable_value(Inquiry *inquiry, const ScopeVariable *variable);
Value symbol_value(Inquiry *inquiry, RunningSymbol symbol);

// The register as the inquiry's frame has it.
Value register_in_frame(Inquiry *inquiry, int reg);

// The smallest variable, member or element that holds all of a range, such as "pen.qty" or
// "table[3]", among the globals and the live frames. An empty range asks for the largest that
// starts there. The name is NULL if there is none.
NamedValue holder_of(Inquiry *inquiry, AddressRange range);

// Just after a function's return. The type is NULL if it returns nothing or that is unknown.
Value returned_value(Inquiry *inquiry, const Item *function);

// The function's parameter of that position as its caller passed it, given the registers at its
// entry. The type is NULL if it did not come in registers.
Value passed_value(Inquiry *inquiry, const Item *function, uint32_t position,
                   const Registers *registers);

// ---- Text

typedef enum {
  STYLE_PLAIN, // as gdb's `info locals` has it
  STYLE_TYPED, // as gdb's `print`: a pointer has its type in front
  STYLE_BRIEF  // a pointer is "&pen" or a string if it can be, and long values are cut short
} ValueStyle;

// `format` is one of gdb's letters "xzdutocafs", or zero. What cannot be read is said in the text,
// and is no failure.
const char *value_text(Inquiry *inquiry, Value value, ValueStyle style, char format);

// The characters at an address up to a NUL, between quotes. Returns how many bytes it took.
size_t print_string_at(Inquiry *inquiry, uint64_t address, Buffer *out);

// The number as the host's C library can print it.
long double host_floating(Real number);

// "0x40114d <main+39>", padded with zeros to `width` digits.
void print_address(Inquiry *inquiry, uint64_t address, int width, Buffer *out);

#endif
