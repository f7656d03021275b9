// The builtin operations that reach lowering.
//
// The parser checks and converts their arguments, folds them where those are constant, and brings
// whole families down to one operation. The rest of gcc's builtins never get here: they become
// constants, other expressions, or ordinary calls of a library function.
#ifndef VITRO_C_BUILTIN_H
#define VITRO_C_BUILTIN_H

// The result has the type of the expression. "Constant" arguments are EXPR_INTEGER.
typedef enum __attribute__((packed)) {
  BUILTIN_EXPECT, // (value, constant)
  BUILTIN_UNREACHABLE,
  BUILTIN_TRAP,
  BUILTIN_PREFETCH,       // (pointer, constant: for writing, constant: locality)
  BUILTIN_ALLOCA,         // (size, constant: alignment in bytes)
  BUILTIN_CONSTANT_P,     // (a scalar with no side effects)
  BUILTIN_OBJECT_SIZE,    // (a pointer with no side effects, constant: mode)
  BUILTIN_FRAME_ADDRESS,  // (constant: level)
  BUILTIN_RETURN_ADDRESS, // (constant: level)
  BUILTIN_SETJMP,         // (pointer to five words)
  BUILTIN_LONGJMP,        // (the same pointer)

  // (an integer of 32 or 64 bits; for the last two, of any size from 16 bits up)
  BUILTIN_CLZ,
  BUILTIN_CTZ,
  BUILTIN_CLRSB,
  BUILTIN_FFS,
  BUILTIN_POPCOUNT,
  BUILTIN_PARITY,
  BUILTIN_BSWAP,
  BUILTIN_ABS,

  // (a, b, pointer): a, b and what is pointed to are three integer types that may all differ.
  BUILTIN_ADD_OVERFLOW,
  BUILTIN_SUB_OVERFLOW,
  BUILTIN_MUL_OVERFLOW,

  // (a real of any type)
  BUILTIN_FABS,
  BUILTIN_SIGNBIT,
  BUILTIN_ISNAN,
  BUILTIN_ISINF_SIGN, // -1, 0 or 1
  BUILTIN_ISFINITE,
  BUILTIN_ISNORMAL,
  // (two reals of one type)
  BUILTIN_COPYSIGN,
  BUILTIN_ISUNORDERED,
  BUILTIN_ISLESSGREATER,
  BUILTIN_COMPLEX, // (real part, imaginary part); these may be integers too

  // A "list" is the address of a va_list's contents.
  BUILTIN_VA_START,        // (list)
  BUILTIN_VA_COPY,         // (list, list)
  BUILTIN_VA_ARG,          // (list)
  BUILTIN_VA_ARG_PACK,     // only as the last argument of a call, in an always_inline function
  BUILTIN_VA_ARG_PACK_LEN, // only in an always_inline function

  BUILTIN_SHUFFLE,        // (a, b or NULL, mask vector); lanes are taken modulo their count
  BUILTIN_SHUFFLE_VECTOR, // (a, b, one constant a lane, or -1); a and b may differ in length
  BUILTIN_CONVERT_VECTOR, // (a), lane by lane

  // (pointer, operands, order). The pointer is to an integer or a pointer of 1 to 16 bytes, and the
  // operands have that type. An order need not be constant.
  BUILTIN_ATOMIC_LOAD,
  BUILTIN_ATOMIC_STORE,
  BUILTIN_ATOMIC_EXCHANGE,
  BUILTIN_ATOMIC_COMPARE_EXCHANGE, // (pointer, pointer to expected, desired, order)
  BUILTIN_ATOMIC_COMPARE_SWAP,     // (pointer, expected, desired, order): the old value
  BUILTIN_ATOMIC_ADD, // these six give the new value, or with EXPR_YIELDS_OLD the old one
  BUILTIN_ATOMIC_SUB,
  BUILTIN_ATOMIC_AND,
  BUILTIN_ATOMIC_OR,
  BUILTIN_ATOMIC_XOR,
  BUILTIN_ATOMIC_NAND,
  BUILTIN_THREAD_FENCE, // (order)
  BUILTIN_SIGNAL_FENCE, // (order)

  BUILTIN_COUNT
} Builtin;

// The last argument of an atomic builtin: C's memory orders, and that of the __sync builtins.
enum {
  ORDER_RELAXED,
  ORDER_CONSUME,
  ORDER_ACQUIRE,
  ORDER_RELEASE,
  ORDER_ACQ_REL,
  ORDER_SEQ_CST,
  ORDER_FULL_BARRIER
};

#endif
