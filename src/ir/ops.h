// The IR's operations, in one table.
//
// Arithmetic takes operands of its own type and works lane by lane on vectors. A "bool" is an i32
// that is 0 or 1. A list is kept in the function's pool: `b` is its start and `c` its length.
#ifndef VITRO_IR_OPS_H
#define VITRO_IR_OPS_H

#include "base/base.h"

// An operation with none of these traits is a pure function of its operands.
enum {
  IR_FLOATS = 1 << 0, // a constant: in no block, and usable anywhere
  IR_COMMUTES = 1 << 1,
  IR_MAY_TRAP = 1 << 2, // can be removed, but not run where it would not have run
  IR_READS = 1 << 3,    // depends on memory
  IR_EFFECT = 1 << 4,   // stays, and in order with other effects
  IR_PINNED = 1 << 5,   // means what it does only in its own place
  IR_LIST = 1 << 6,
  IR_ENDS_BLOCK = 1 << 7
};

// name, spelling, how many of a, b and c are values, traits
// clang-format off
#define IR_OPS(X)                                                                                  \
  X(NONE, "none", 0, IR_FLOATS)       /* value 0, and removed instructions, whose `a` is the */    \
                                      /* value that replaces them */                               \
  X(CONST, "const", 0, IR_FLOATS)     /* `bits`, sign-extended for integers; past 8 bytes, */      \
                                      /* `a` indexes the wide constants */                         \
  X(UNDEF, "undef", 0, IR_FLOATS)                                                                  \
  X(SLOT, "slot", 0, IR_FLOATS)       /* the address of slot `a`, plus `bits` */                   \
  X(GLOBAL, "global", 0, IR_FLOATS)   /* the address of the function's global `a`, plus `bits` */  \
                                                                                                   \
  X(PARAM, "param", 0, IR_PINNED)     /* part `a` of the signature; these lead the entry block */  \
  X(PHI, "phi", 0, IR_PINNED | IR_LIST) /* one value a predecessor; these lead their block; */     \
                                        /* `a`, if more than `c`, is the list's capacity */        \
  X(RESULT, "result", 1, IR_PINNED)   /* result `b` of the call or asm `a`, right after it; for */ \
                                      /* an asm goto, first in a successor of its own */           \
                                                                                                   \
  X(ADD, "add", 2, IR_COMMUTES)                                                                    \
  X(OFFSET, "offset", 2, 0)           /* pointer `a` plus `b` bytes, within the same object */     \
  X(SUB, "sub", 2, 0)                                                                              \
  X(MUL, "mul", 2, IR_COMMUTES)                                                                    \
  X(SMUL_HIGH, "smulhigh", 2, IR_COMMUTES)                                                         \
  X(UMUL_HIGH, "umulhigh", 2, IR_COMMUTES)                                                         \
  X(SDIV, "sdiv", 2, IR_MAY_TRAP)                                                                  \
  X(UDIV, "udiv", 2, IR_MAY_TRAP)                                                                  \
  X(SREM, "srem", 2, IR_MAY_TRAP)                                                                  \
  X(UREM, "urem", 2, IR_MAY_TRAP)                                                                  \
  X(AND, "and", 2, IR_COMMUTES)                                                                    \
  X(OR, "or", 2, IR_COMMUTES)                                                                      \
  X(XOR, "xor", 2, IR_COMMUTES)                                                                    \
  X(SHL, "shl", 2, 0)                 /* the count is any scalar integer up to i64, or a vector */ \
  X(LSHR, "lshr", 2, 0)               /* like `a`; from the width up, the result is arbitrary */   \
  X(ASHR, "ashr", 2, 0)                                                                            \
  X(ROTL, "rotl", 2, 0)               /* the count is taken modulo the width */                    \
  X(ROTR, "rotr", 2, 0)                                                                            \
  X(SMIN, "smin", 2, IR_COMMUTES)                                                                  \
  X(SMAX, "smax", 2, IR_COMMUTES)                                                                  \
  X(UMIN, "umin", 2, IR_COMMUTES)                                                                  \
  X(UMAX, "umax", 2, IR_COMMUTES)                                                                  \
  X(NEG, "neg", 1, 0)                                                                              \
  X(NOT, "not", 1, 0)                                                                              \
  X(ABS, "abs", 1, 0)                                                                              \
  X(CLZ, "clz", 1, 0)                 /* i32 and i64; arbitrary for zero, like CTZ */              \
  X(CTZ, "ctz", 1, 0)                                                                              \
  X(POPCOUNT, "popcount", 1, 0)                                                                    \
  X(BSWAP, "bswap", 1, 0)             /* i16 to i128 */                                            \
                                                                                                   \
  X(FADD, "fadd", 2, IR_COMMUTES)                                                                  \
  X(FSUB, "fsub", 2, 0)                                                                            \
  X(FMUL, "fmul", 2, IR_COMMUTES)                                                                  \
  X(FDIV, "fdiv", 2, 0)                                                                            \
  X(FNEG, "fneg", 1, 0)                                                                            \
  X(FABS, "fabs", 1, 0)                                                                            \
  X(FSQRT, "fsqrt", 1, 0)             /* never sets errno */                                       \
                                                                                                   \
  X(COMPARE, "compare", 2, 0)         /* by `condition`: a bool, or for vectors an integer */      \
                                      /* vector of the same shape whose lanes are 0 or -1 */       \
  X(OVERFLOWS, "overflows", 2, 0)     /* a bool: whether operation `detail`, an IrOverflow, */     \
                                      /* does not fit the operands' type */                        \
  X(SELECT, "select", 3, 0)           /* `a` ? `b` : `c`; `a` is an integer or a COMPARE's mask */ \
                                                                                                   \
  X(TRUNC, "trunc", 1, 0)             /* conversions take scalars, or vectors of as many lanes */  \
  X(SEXT, "sext", 1, 0)                                                                            \
  X(ZEXT, "zext", 1, 0)                                                                            \
  X(FCONVERT, "fconvert", 1, 0)                                                                    \
  X(SINT_TO_FLOAT, "sitof", 1, 0)     /* the integer side of these four is i32 or wider */         \
  X(UINT_TO_FLOAT, "uitof", 1, 0)                                                                  \
  X(FLOAT_TO_SINT, "ftosi", 1, 0)                                                                  \
  X(FLOAT_TO_UINT, "ftoui", 1, 0)                                                                  \
  X(BITCAST, "bitcast", 1, 0)         /* between types of one size, but not f80 */                 \
  X(PAIR, "pair", 2, 0)               /* a double word from its low half `a` and high half `b` */  \
                                                                                                   \
  X(SPLAT, "splat", 1, 0)                                                                          \
  X(EXTRACT, "extract", 1, 0)         /* lane `detail` of `a` */                                   \
  X(INSERT, "insert", 2, 0)           /* `a` with `b` in lane `detail` */                          \
  X(SHUFFLE, "shuffle", 3, 0)         /* lanes of `a` then `b`, picked by the constant integer */  \
                                      /* vector `c` of the same shape */                           \
                                                                                                   \
  X(WIDEN, "widen", 1, 0)             /* half of the lanes of `a`, twice as wide; see IrWidening */\
  X(NARROW, "narrow", 2, 0)           /* the lanes of `a` then `b`, half as wide; see IrNarrowing */\
  X(SUM_DISTANCES, "sumdistances", 2, 0) /* each i64: the sum of |a - b| over 8 unsigned bytes */  \
  X(SUM_PRODUCTS, "sumproducts", 2, 0)   /* each i32: the sum of a * b over 2 signed i16 */        \
  X(AVERAGE, "average", 2, IR_COMMUTES)  /* (a + b + 1) / 2 of unsigned i8 or i16 lanes */         \
                                                                                                   \
  X(LOAD, "load", 1, IR_READS | IR_MAY_TRAP) /* `detail`: log2 of the alignment; `c`: alias */     \
  X(STORE, "store", 2, IR_EFFECT)            /* class, 0 for any; stores `b` at `a` */             \
  X(COPY, "copy", 3, IR_EFFECT)       /* `c` bytes from `b` to `a`, which are equal or apart */    \
  X(FILL, "fill", 3, IR_EFFECT)       /* `c` bytes at `a` with the i8 `b` */                       \
  X(PREFETCH, "prefetch", 1, IR_EFFECT) /* `b`: 1 for writing; `c`: locality */                    \
  X(THREAD_ADDRESS, "threadaddress", 1, 0) /* this thread's copy of the GLOBAL `a` */              \
                                                                                                   \
  X(ATOMIC_LOAD, "atomicload", 1, IR_EFFECT)   /* on integers; `detail` is the memory order */     \
  X(ATOMIC_STORE, "atomicstore", 2, IR_EFFECT)                                                     \
  X(ATOMIC_SWAP, "atomicswap", 2, IR_EFFECT)   /* these three give the old value */                \
  X(ATOMIC_ADD, "atomicadd", 2, IR_EFFECT)                                                         \
  X(ATOMIC_CAS, "atomiccas", 3, IR_EFFECT)     /* stores `c` at `a` if `b` is there */             \
  X(FENCE, "fence", 0, IR_EFFECT)                                                                  \
                                                                                                   \
  X(ALLOCA, "alloca", 1, IR_EFFECT)   /* `detail`: log2 of the alignment */                        \
  X(STACK_SAVE, "stacksave", 0, IR_EFFECT)                                                         \
  X(STACK_RESTORE, "stackrestore", 1, IR_EFFECT)                                                   \
  X(FRAME_ADDRESS, "frameaddress", 0, 0)                                                           \
  X(RETURN_ADDRESS, "returnaddress", 0, 0)                                                         \
  X(STACK_ARGUMENTS, "stackarguments", 0, 0)       /* the incoming argument area */                \
  X(REGISTER_ARGUMENTS, "registerarguments", 0, 0) /* va_start's register save area */             \
                                                                                                   \
  X(OBJECT_SIZE, "objectsize", 1, 0)  /* questions that the optimiser answers; `detail` is the */  \
  X(IS_CONSTANT, "isconstant", 1, 0)  /* builtin's mode. They never reach code generation */       \
  X(LIFE_START, "lifestart", 1, IR_EFFECT) /* nor do these: outside them, what the SLOT `a` */     \
  X(LIFE_END, "lifeend", 1, IR_EFFECT)     /* holds does not matter. An end may be left out */     \
                                                                                                   \
  X(CALL, "call", 0, IR_EFFECT | IR_LIST) /* by signature `a`; the callee, then one value a */     \
                                          /* part. Its own type is void: see RESULT */             \
  X(ASM, "asm", 0, IR_EFFECT | IR_LIST)   /* statement `a`; one value an operand, or none */       \
                                                                                                   \
  X(JUMP, "jump", 0, IR_EFFECT | IR_ENDS_BLOCK)                                                    \
  X(BRANCH, "branch", 1, IR_EFFECT | IR_ENDS_BLOCK) /* successor 0 if the integer `a` is not 0 */  \
  X(SWITCH, "switch", 1, IR_EFFECT | IR_ENDS_BLOCK) /* on an i32 or i64, by table `b`; */          \
                                                    /* successor 0 is the default */               \
  X(GOTO, "goto", 1, IR_EFFECT | IR_ENDS_BLOCK)     /* to the successor whose address is `a` */    \
  X(ASM_GOTO, "asmgoto", 0, IR_EFFECT | IR_LIST | IR_ENDS_BLOCK) /* successor 0 falls through */   \
  X(RETURN, "return", 0, IR_EFFECT | IR_LIST | IR_ENDS_BLOCK)    /* one value a result part */     \
  X(TRAP, "trap", 0, IR_EFFECT | IR_ENDS_BLOCK)                                                    \
  X(UNREACHABLE, "unreachable", 0, IR_EFFECT | IR_ENDS_BLOCK)

typedef enum __attribute__((packed)) {
#define X(name, spelling, values, traits) IR_##name,
  IR_OPS(X)
#undef X
  IR_OP_COUNT
} IrOp;

// Each condition is next to its opposite, so that flipping the low bit inverts it.
typedef enum __attribute__((packed)) {
  IR_EQ, IR_NE,
  IR_SLT, IR_SGE, IR_SGT, IR_SLE,
  IR_ULT, IR_UGE, IR_UGT, IR_ULE,
  IR_FEQ, IR_FNE,                         // FNE and the "not" forms hold for a NaN
  IR_FLT, IR_FNOT_LT, IR_FLE, IR_FNOT_LE,
  IR_FGT, IR_FNOT_GT, IR_FGE, IR_FNOT_GE,
  IR_FORDERED, IR_FUNORDERED,
  IR_CONDITION_COUNT
} IrCondition;
// clang-format on

typedef enum { IR_SADD, IR_UADD, IR_SSUB, IR_USUB, IR_SMUL, IR_UMUL } IrOverflow;

// The bits of a WIDEN's `detail`. An f32, or a signed i32, may also widen to an f64.
typedef enum { IR_UPPER_HALF = 1, IR_SIGNED_LANES = 2 } IrWidening;

// A NARROW's `detail`. The two that saturate take signed i16 or i32 lanes. An f64 may also narrow
// to an f32 or to a signed i32, as by FCONVERT and FLOAT_TO_SINT.
typedef enum { IR_TRUNCATING, IR_SATURATING_SIGNED, IR_SATURATING_UNSIGNED } IrNarrowing;

// The values of __ATOMIC_RELAXED and the rest, then an order that binds only the compiler.
typedef enum {
  IR_RELAXED,
  IR_CONSUME,
  IR_ACQUIRE,
  IR_RELEASE,
  IR_ACQ_REL,
  IR_SEQ_CST,
  IR_SIGNAL_ORDER
} IrMemoryOrder;

typedef struct {
  uint8_t value_count;
  uint8_t traits;
} IrOpInfo;

extern const IrOpInfo ir_op_infos[IR_OP_COUNT];

static inline bool ir_op_is(IrOp op, unsigned traits) { return ir_op_infos[op].traits & traits; }
const char *ir_op_name(IrOp op);

static inline IrCondition ir_inverted(IrCondition condition) { return condition ^ 1; }

// The condition that gives the same answer with the operands exchanged.
IrCondition ir_swapped(IrCondition condition);

#endif
