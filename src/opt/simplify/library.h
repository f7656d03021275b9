// Recognising calls to the C library's functions.
#ifndef VITRO_OPT_SIMPLIFY_LIBRARY_H
#define VITRO_OPT_SIMPLIFY_LIBRARY_H

#include "opt/pass.h"

// constant, name, the result and then the parameters: pointer or size, int, long long, float,
// double
#define LIBRARY_FUNCTIONS(X)                                                                       \
  X(MEMCPY, "memcpy", "pppp")                                                                      \
  X(MEMPCPY, "mempcpy", "pppp")                                                                    \
  X(MEMMOVE, "memmove", "pppp")                                                                    \
  X(MEMSET, "memset", "ppip")                                                                      \
  X(MEMCPY_CHECKED, "__memcpy_chk", "ppppp")                                                       \
  X(MEMPCPY_CHECKED, "__mempcpy_chk", "ppppp")                                                     \
  X(MEMMOVE_CHECKED, "__memmove_chk", "ppppp")                                                     \
  X(MEMSET_CHECKED, "__memset_chk", "ppipp")                                                       \
  X(STRCPY, "strcpy", "ppp")                                                                       \
  X(STRCPY_CHECKED, "__strcpy_chk", "pppp")                                                        \
  X(MEMCMP, "memcmp", "ippp")                                                                      \
  X(STRCMP, "strcmp", "ipp")                                                                       \
  X(STRNCMP, "strncmp", "ippp")                                                                    \
  X(STRLEN, "strlen", "pp")                                                                        \
  X(MALLOC, "malloc", "pp")                                                                        \
  X(CALLOC, "calloc", "ppp")                                                                       \
  X(ABS, "abs", "ii")                                                                              \
  X(LABS, "labs", "pp")                                                                            \
  X(LLABS, "llabs", "ll")                                                                          \
  X(FABS, "fabs", "dd")                                                                            \
  X(FABSF, "fabsf", "ff")                                                                          \
  X(SQRT, "sqrt", "dd")                                                                            \
  X(SQRTF, "sqrtf", "ff")                                                                          \
  X(FLOOR, "floor", "dd")                                                                          \
  X(CEIL, "ceil", "dd")                                                                            \
  X(TRUNC, "trunc", "dd")                                                                          \
  X(ROUND, "round", "dd")                                                                          \
  X(POW, "pow", "ddd")

typedef enum {
  LIBRARY_NONE,
#define X(constant, name, types) LIBRARY_##constant,
  LIBRARY_FUNCTIONS(X)
#undef X
} LibraryFunction;

// LIBRARY_NONE unless the call has the standard meaning and the standard types.
LibraryFunction library_function(const IrFunction *function, const IrInst *call);

static inline IrValue call_argument(const IrFunction *function, const IrInst *call,
                                    uint32_t index) {
  return ir_resolved(function, ir_argument(function, call, index));
}

// Whether a name is that of a function which a rule may call in place of another.
bool is_stand_in(Text name);

// False where such a call could reach the wrong function, or the one that it is in.
bool may_add_library_calls(const Pass *pass);

// Calls a function of the C library that takes scalars, and returns its result.
IrValue call_library(Pass *pass, IrBuilder *builder, const char *name, MachineType result,
                     const IrValue *arguments, uint32_t count);

#endif
