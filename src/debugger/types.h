// The types that expressions need and the program may not describe, and questions about any type.
#ifndef VITRO_DEBUGGER_TYPES_H
#define VITRO_DEBUGGER_TYPES_H

#include "base/real.h"
#include "debugger/debuggee.h"

extern const DataType debug_void, debug_bool, debug_float, debug_double;
extern const DataType debug_x87, debug_flags, debug_unknown_function;

// `size` is 1, 2, 4, 8 or 16.
const DataType *integer_type(uint64_t size, bool is_signed);
#define DEBUG_INT integer_type(4, true)

// These are as the program's target has them. The first calls 8 bytes "long long" on i386.
const DataType *c_integer_type(const Debuggee *debuggee, uint64_t size, bool is_signed);
const DataType *long_type(const Debuggee *debuggee, bool is_signed);
const DataType *char_type(const Debuggee *debuggee);
const DataType *long_double_type(const Debuggee *debuggee);
RealFormat floating_format(const Debuggee *debuggee, const DataType *type);

const DataType *pointer_to(Debuggee *debuggee, const DataType *target);
const DataType *array_type(Debuggee *debuggee, const DataType *element, uint64_t count);
const DataType *bytes_type(Debuggee *debuggee, uint64_t size);
const DataType *complex_part(Debuggee *debuggee, const DataType *type);

// That of a variable with a symbol and no debug information.
const DataType *undescribed_type(Debuggee *debuggee, uint64_t size);

// A typedef or a tag with its keyword, or NULL.
const DataType *type_named(Debuggee *debuggee, const char *spelling);

// As data_type_plain, but a struct that is only declared gives way to its definition elsewhere.
const DataType *type_defined(Debuggee *debuggee, const DataType *type);

// These look through typedefs and qualifiers.
static inline DataKind type_kind(const DataType *type) { return data_type_plain(type)->kind; }
bool type_is_integral(const DataType *type);
bool type_is_numeric(const DataType *type);
bool type_is_boolean(const DataType *type);
bool type_has_members(const DataType *type);

// As gdb's `ptype` has it: the outermost struct, union or enumeration is written out.
void print_type_in_full(Debuggee *debuggee, const DataType *type, Buffer *out);

#endif
