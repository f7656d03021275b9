// gcc's builtin functions, and the functions of the C library that the compiler knows.
//
// One table has both, since most library functions can also be called as __builtin_NAME.
#ifndef VITRO_C_BUILTIN_CALL_H
#define VITRO_C_BUILTIN_CALL_H

#include "c/scope.h"

// What becomes of a call.
typedef enum __attribute__((packed)) {
  // These have a signature, which their arguments are converted to.
  FORM_CALL,
  FORM_OPERATION, // the row's `operation`
  FORM_FIRST,     // its first argument
  FORM_NOTHING,
  FORM_EXPECT,
  FORM_PREFETCH,
  FORM_ALLOCA,
  FORM_OBJECT_SIZE,
  FORM_FRAME,
  FORM_VA_START,
  FORM_VA_PACK,
  FORM_INFINITY,
  FORM_NAN, // `operation` says whether it signals
  FORM_SQUARE_ROOT,
  FORM_ROUND, // `operation` is a RealRounding
  FORM_MATH,  // `operation` is a MathFunction
  FORM_POWER,
  FORM_PART, // `operation` says whether it is the imaginary one
  FORM_CONJUGATE,
  FORM_STRING_LENGTH,
  FORM_STRING_COMPARE,
  FORM_LINE,
  FORM_FILE,
  FORM_FUNCTION,
  FORM_CPU_INIT,
  FORM_CPU_SUPPORTS,
  FORM_CPU_IS,
  FORM_INSTRUCTION, // the one that its name ends with
  FORM_TIME_STAMP,
  FORM_THREAD_POINTER,
  FORM_SAVE_REGISTERS,

  // These take arguments of many types. Their signature has a '_' for each.
  FORM_CLASSIFY,
  FORM_REAL_PAIR,
  FORM_COMPARE, // `operation` is an ExprKind
  FORM_FPCLASSIFY,
  FORM_COMPLEX,
  FORM_OVERFLOW,
  FORM_OVERFLOW_P,
  FORM_SHUFFLE,
  FORM_SHUFFLE_VECTOR,
  FORM_TGMATH,
  FORM_ATOMIC,          // operands by value, then an order
  FORM_ATOMIC_FETCH,    // the same, giving the old value
  FORM_ATOMIC_INDIRECT, // operands by address
  FORM_ATOMIC_FLAG,
  FORM_ATOMIC_LOCK_FREE, // `operation` says whether it must always be
  FORM_SYNC,
  FORM_SYNC_FETCH,
  FORM_SYNC_COMPARE, // `operation` says whether it gives a bool

  // These have a syntax of their own, or do not evaluate their arguments.
  FORM_VA_ARG,
  FORM_OFFSETOF,
  FORM_TYPES_COMPATIBLE,
  FORM_CHOOSE,
  FORM_CONVERT_VECTOR,
  FORM_CONSTANT_P,
  FORM_CLASSIFY_TYPE
} BuiltinForm;

typedef enum {
  MATH_EXP,
  MATH_EXP2,
  MATH_LOG,
  MATH_LOG2,
  MATH_LOG10,
  MATH_POW,
  MATH_SIN,
  MATH_COS,
  MATH_TAN,
  MATH_ASIN,
  MATH_ACOS,
  MATH_ATAN,
  MATH_ATAN2,
  MATH_HYPOT,
  MATH_LDEXP,
  MATH_FMAX,
  MATH_FMIN
} MathFunction;

// BuiltinInfo.traits
enum {
  IN_LIBRARY = 1 << 0,
  REAL_SUFFIXES = 1 << 1,    // also with f, l, f128 and so on after its name
  INTEGER_SUFFIXES = 1 << 2, // also with l, ll and imax
  NEVER_RETURNS = 1 << 3,
  READS_NOTHING = 1 << 4,
  WRITES_NOTHING = 1 << 5,
  ALLOCATES = 1 << 6,
  LIKE_PRINTF = 1 << 7, // its format comes just before the "..." or the va_list
  LIKE_SCANF = 1 << 8
};

struct BuiltinInfo {
  char name[30];
  char signature[9]; // the result, then the parameters: see type_of_letter
  BuiltinForm form;
  uint8_t operation;
  uint16_t traits;
};

// A call whose arguments have been read.
typedef struct {
  Parser *parser;
  const BuiltinInfo *info;
  const char *name;
  const Expr **arguments;
  uint32_t count;
  SourceLoc loc;
} BuiltinCall;

// ---- The table

// Whether the name is in one of the families that gcc keeps for builtins.
bool is_builtin_name(Text name);

// If the name is a builtin's, makes it mean that from now on.
bool bind_builtin(Parser *parser, Identifier *name);

// The row of the library function or the builtin that `symbol` is, or NULL.
const BuiltinInfo *library_entry(Parser *parser, const Symbol *symbol);
uint32_t library_traits(const BuiltinInfo *info);

// The prototype that the library gives the name, or NULL.
const Type *library_prototype(Parser *parser, const Identifier *name);

// ---- Calls

// After the builtin's name.
const Expr *parse_builtin(Parser *parser, Symbol *symbol, SourceLoc loc);

// Calls that the parser makes up: of a builtin, and of a function of the runtime library.
const Expr *call_builtin_named(Parser *parser, const char *name, const Expr **arguments,
                               uint32_t count, SourceLoc loc);
const Expr *call_runtime(Parser *parser, const char *name, const Type *result,
                         const Expr **arguments, uint32_t count, SourceLoc loc);

// Replaces the call of a function with a signature, if there is anything better.
const Expr *replace_known_call(Parser *parser, const Expr *call, const BuiltinInfo *info);

// Makes the operation's node, or the constant that it comes to.
const Expr *make_builtin(Parser *parser, Builtin builtin, const Type *type,
                         const Expr *const *arguments, uint32_t count, SourceLoc loc);

// Returns NULL unless the arguments are constants that the library call can be folded for.
const Expr *fold_library_call(const BuiltinCall *call, const Type *type);
const Expr *fold_math(const BuiltinCall *call, const Type *type);
const Expr *fold_object_size(Parser *parser, const Expr *pointer, unsigned mode, SourceLoc loc);

const Expr *make_generic_builtin(const BuiltinCall *call);
const Expr *make_atomic_builtin(const BuiltinCall *call);
const Expr *make_processor_builtin(const BuiltinCall *call);
const Expr *parse_special_builtin(Parser *parser, const BuiltinInfo *info, SourceLoc loc);

// Reports that argument `index`, from 0, must be `what`.
const Expr *refuse_argument(const BuiltinCall *call, uint32_t index, const char *what);

// Returns NULL, after a report, unless the argument is a constant from `lowest` to `highest`.
const Expr *constant_argument(const BuiltinCall *call, uint32_t index, int64_t lowest,
                              int64_t highest);

// What holds a va_list's state: the va_list itself, or its one element.
static inline const Type *list_contents(const Parser *parser) {
  const Type *list = parser->types.va_list;
  return list->kind == TYPE_ARRAY ? list->base : list;
}

const Expr *list_address(Parser *parser, const Expr *list);

#endif
