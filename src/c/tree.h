// The typed tree of one function, as the parser hands it over.
//
// A finished tree never changes and has no errors, so any thread may read it. All that a later
// declaration could alter is copied into it. Nodes are only as large as their kind needs, so never
// copy one whole. A node may have several parents, and is then evaluated for each.
//
// Every conversion that can change bits is a node, and an lvalue in the place of a value is loaded.
// All the arithmetic of variable-size types is spelled out in bytes, over hidden locals. Those, and
// the locals of compound literals, have no STMT_DECLARE.
//
// Recursion over a tree is bounded by EXPR_DEPTH_LIMIT and NESTING_LIMIT, provided that two chains
// are walked by loops: `left` from one binary expression to the next, and `otherwise` from one `if`
// to a list that starts with another.
#ifndef VITRO_C_TREE_H
#define VITRO_C_TREE_H

#include "base/real.h"
#include "c/builtin.h"
#include "c/outline.h"

enum { NESTING_LIMIT = 4096, EXPR_DEPTH_LIMIT = 3 * NESTING_LIMIT };

typedef struct Stmt Stmt;
typedef struct Function Function;

typedef struct {
  const char *name; // NULL for one that the parser made up, or an unnamed parameter
  const Type *type;
  uint32_t index;
  SourceLoc loc;
  uint8_t alignment_log2;
  bool is_parameter : 1;
  bool is_address_taken : 1; // also by the decay of an array in it
  bool is_modified : 1;      // assigned, updated or an asm output, in whole or in part
  bool is_register : 1;
  const char *register_name; // from asm("rax")

  // For a local of variable size, its size in bytes. It gets its memory at its STMT_DECLARE.
  const Expr *variable_size;
  const Declaration *outline; // of a hidden one that debug information needs

  // The parser's.
  bool was_array;             // a parameter, before its adjustment
  const Expr *constant_value; // of a const scalar
  uint32_t store_count;       // statements that only assign to it
} Local;

// Something to undo on leaving the scope of `local`. Each links to the one declared before it that
// is still in scope.
typedef struct Cleanup {
  const struct Cleanup *outer;
  const Local *local;
  const Expr *call; // NULL to give back the stack of a variable-size local, or only to bar jumps
  uint32_t depth;   // from 1
  bool has_calls;   // it or an outer one
} Cleanup;

// The cleanups from `from` outwards, up to but without `to`. Mostly both are NULL.
typedef struct {
  const Cleanup *from;
  const Cleanup *to;
} Unwind;

// A named label, a run of case labels, or the target of `break` or `continue`.
typedef struct {
  const char *name; // of a named one
  uint32_t index;
  SourceLoc loc;
  bool is_used;           // by any jump, switch, asm goto or &&
  bool is_jumped_back_to; // from further down, or perhaps by a computed goto
  bool is_defined;
  bool warns_of_falling; // the parser's
  Global *global;        // if its address is taken
  const Cleanup *cleanups;
  const Declaration *outline;
} Label;

enum {
  FUNCTION_NO_RETURN = 1 << 0,
  FUNCTION_RETURNS_TWICE = 1 << 1,
  FUNCTION_CONST = 1 << 2,
  FUNCTION_PURE = 1 << 3,
  FUNCTION_MALLOC = 1 << 4,
  FUNCTION_COLD = 1 << 5,
  FUNCTION_NO_INLINE = 1 << 6,
  FUNCTION_INLINE = 1 << 7,
  FUNCTION_ALWAYS_INLINE = 1 << 8,
  FUNCTION_NO_STACK_PROTECTOR = 1 << 9,
  FUNCTION_NAKED = 1 << 10,
  FUNCTION_REALIGNS_STACK = 1 << 11,
  FUNCTION_NO_THROW = 1 << 12,
  FUNCTION_OPAQUE = 1 << 13,
  FUNCTION_LIBRARY = 1 << 14, // the C library's function of that name, with its standard meaning
  FUNCTION_STACK_PROTECT = 1 << 15
};

// What was known of a function at a call.
typedef struct {
  uint32_t traits;     // FUNCTION_*
  bool result_matters; // attribute warn_unused_result or nodiscard
  bool complaint_is_error;
  const char *complaint; // from attribute error or warning

  // Of an always_inline function that is defined by now. It may call itself, directly or not.
  const Function *body;
} Callee;

// Part of an object gets a value, which has the part's type. An array is a global to copy from.
typedef struct {
  uint64_t offset;
  const Member *bit_field; // or NULL; its own `offset` is already counted
  const Expr *value;
} InitializerPart;

// The object is cleared if asked, and then the parts are stored in order. They may overlap.
typedef struct {
  bool clears;
  uint32_t count;
  InitializerPart parts[];
} Initializer;

typedef enum __attribute__((packed)) {
  // Lvalues. MEMBER, PART and LANE are values instead if their operand is one.
  EXPR_LOCAL,
  EXPR_GLOBAL,  // a function, a static variable or a string
  EXPR_DEREF,   // *operand
  EXPR_MEMBER,  // operand.member; its type has the qualifiers of both. See EXPR_CAST for values
  EXPR_PART,    // __real__ operand, or with EXPR_IMAGINARY __imag__; the operand is complex
  EXPR_LANE,    // left[right] of a vector
  EXPR_LITERAL, // `local`, after `initializer` has run on it
  EXPR_STRING,  // never leaves the parser
  EXPR_ERROR,   // nor does this

  EXPR_INTEGER, // of an integer, pointer or nullptr_t type
  EXPR_REAL,
  EXPR_ADDRESS, // &operand, or its decay; an operand that is not an lvalue needs a temporary
  EXPR_LABEL_ADDRESS,

  // Between any two scalar types, or from anything to void. A bit-field is read as its declared
  // type, which a cast may then narrow to int or to a TYPE_BIT_INT.
  EXPR_CAST,
  EXPR_BITCAST, // between a vector and a vector or an integer of the same size
  EXPR_SPLAT,   // a vector from one lane
  EXPR_NEGATE,
  EXPR_COMPLEMENT, // for a complex operand, the conjugate
  EXPR_NOT,        // of any scalar

  // Binary. Both operands have one type, and so has the result unless noted. The exceptions: a
  // shift count is any integer, or for a vector a vector or an integer; and ADD, SUB, MUL and DIV
  // may have one complex operand and one of its part type (for DIV only on the right).
  EXPR_ADD,
  EXPR_SUB,
  EXPR_MUL,
  EXPR_DIV,
  EXPR_REM,
  EXPR_AND,
  EXPR_OR,
  EXPR_XOR,
  EXPR_SHIFT_LEFT,
  EXPR_SHIFT_RIGHT,
  EXPR_EQUAL, // comparisons give an int, or for vectors lanes of 0 and -1; pointer types may differ
  EXPR_NOT_EQUAL,
  EXPR_LESS,
  EXPR_GREATER_EQUAL,
  EXPR_GREATER,
  EXPR_LESS_EQUAL,
  EXPR_POINTER_ADD, // a pointer and a ptrdiff_t; these three count in the size of left's pointee
  EXPR_POINTER_SUB,
  EXPR_POINTER_DIFFERENCE,
  EXPR_LOGICAL_AND, // of any two scalars
  EXPR_LOGICAL_OR,
  EXPR_COMMA,

  EXPR_ASSIGN,      // left = right; its value is what `left` then holds, as for a bit-field
  EXPR_UPDATE,      // left op= right, ++ and --
  EXPR_CONDITIONAL, // with no `then`, the value of the condition, converted to the type
  EXPR_CALL,
  EXPR_BUILTIN,
  EXPR_STATEMENTS, // ({ statements; result; }), and `unwind` once the result is computed
} ExprKind;

// Expr.flags
enum {
  EXPR_YIELDS_OLD = 1 << 0, // x++ and x--
  EXPR_IMAGINARY = 1 << 0,
  EXPR_HAS_EFFECTS = 1 << 1, // it or an operand calls, stores, jumps or is volatile

  // The parser's.
  EXPR_PARENTHESIZED = 1 << 2,

  EXPR_NOT_STRICTLY_CONSTANT = 1 << 3, // folded, but no integer constant expression
  EXPR_ENUMERATOR = 1 << 4,
  EXPR_SIZEOF = 1 << 5,
  EXPR_NO_LVALUE = 1 << 6
};

struct Expr {
  ExprKind kind;
  uint8_t flags;
  uint16_t depth;
  SourceLoc loc;
  const Type *type; // may have qualifiers or a typedef name even if it is not an lvalue
  union {
    struct {
      const Expr *operand;
      const Member *member;
    };
    struct {
      const Expr *left;
      const Expr *right;

      // An update converts `left` to `operation_type`, applies the binary `operation` with
      // `right` (which suits that already), and converts back. Atomic if `left` is.
      const Type *operation_type;
      ExprKind operation;
    };
    struct {
      int64_t value; // extended to 128 bits as the type's sign says
      int64_t value_high;

      // The parser's, with EXPR_SIZEOF: the type, and the operand if it was an expression.
      const Type *measured_type;
      const Expr *measured;
    };
    struct {
      const Local *local;
      const Initializer *initializer;
    };
    struct {
      const Expr *condition; // any scalar, here and in statements
      const Expr *then;
      const Expr *otherwise;
    };
    struct {
      const Expr *const *arguments; // converted or promoted; their types say how they are passed
      uint32_t argument_count;
      Builtin builtin;
      const Expr *function; // a pointer: for a direct call, the ADDRESS of a GLOBAL
      const Callee *callee; // never NULL
    };
    struct {
      const Stmt *statements;
      const Expr *result;         // NULL if the type is void
      const Declaration *outline; // or NULL, here and in STMT_BLOCK
      Unwind unwind;
    };
    Real real;
    GlobalRef ref;
    const Label *label;
    Text string; // the bytes of EXPR_STRING, with the terminator
  };
};

static inline bool expr_is_binary(const Expr *expr) {
  return expr->kind >= EXPR_ADD && expr->kind <= EXPR_COMMA;
}

static inline bool expr_is_comparison(const Expr *expr) {
  return expr->kind >= EXPR_EQUAL && expr->kind <= EXPR_LESS_EQUAL;
}

static inline bool expr_is_bit_field(const Expr *expr) {
  return expr->kind == EXPR_MEMBER && expr->member->is_bit_field;
}

// Both are constants of the switch's type, and the same node unless it is a range.
typedef struct {
  const Expr *low;
  const Expr *high;
  const Label *label;
} Case;

typedef struct {
  const char *name; // from [name], or NULL
  const char *constraint;
  const Expr *value; // an array has decayed, unless only memory is allowed
  SourceLoc loc;
} AsmOperand;

typedef struct {
  Text text;
  const AsmOperand *operands; // the outputs, then the inputs
  const char *const *clobbers;
  const Label *const *labels;
  uint32_t output_count;
  uint32_t input_count;
  uint32_t clobber_count;
  uint32_t label_count;
  bool is_volatile; // as written
  bool is_basic;
} AsmStatement;

typedef enum __attribute__((packed)) {
  STMT_EXPRESSION, // `value`
  STMT_DECLARE,    // `local`, with an `initializer` or NULL; a jump may pass it by
  STMT_GUARD,      // from here to the end of its scope, an exception too runs the cleanup `guarded`
  STMT_BLOCK,      // `body`, then `block_unwind`
  STMT_IF,         // `condition`, `body`, `otherwise`
  STMT_LOOP,       // for and while: `condition` or NULL, `body`, `continue_label`, `step` or NULL
  STMT_DO,         // `body`, `continue_label`, `condition`
  STMT_SWITCH,     // on the promoted `condition`; its labels are anywhere in `body`
  STMT_LABEL,      // `label`; it stands alone, before the statement that it marks
  STMT_GOTO,       // `unwind`, then on to `label`; break and continue too
  STMT_COMPUTED_GOTO, // to `value`
  STMT_RETURN,        // `value` or NULL, then `unwind`; the value is void in a void function
  STMT_ASM
} StmtKind;

// Statements come in lists, and an empty list is NULL.
struct Stmt {
  StmtKind kind;
  SourceLoc loc;
  const Stmt *next;
  union {
    struct {
      union {
        const Expr *value;
        const Label *label;
      };
      Unwind unwind;
    };
    struct {
      const Local *local;
      const Initializer *initializer;
    };
    struct {
      const Stmt *body;
      union {
        struct {
          Unwind block_unwind;
          const Declaration *outline;
          SourceLoc end_loc;
        };
        struct {
          const Expr *condition;
          union {
            const Stmt *otherwise;
            const Label *break_label; // just after a loop or switch; NULL if no `break` needs it
          };
          union {
            struct {
              const Label *continue_label; // NULL likewise
              const Expr *step;
            };
            struct {
              const Case *cases; // rising, in the order of the type, with no overlap
              const Label *default_label;
              uint32_t case_count;
            };
          };
        };
      };
    };
    const AsmStatement *assembly;
    const Cleanup *guarded;
  };
};

struct Function {
  FunctionHome home;
  const char *name;
  const Type *type; // its parameter types say how values arrive; the locals' types may differ
  uint32_t traits;  // FUNCTION_*
  Features features;
  bool wraps_signed; // these two stand in for the unit's options
  bool strict_aliasing;
  SourceLoc loc;
  SourceLoc end_loc;
  bool is_main;        // returns 0 at its end
  bool is_inline_only; // for inlining; it is never emitted
  bool is_kept;        // in the unit's arena
  bool calls_returns_twice;
  bool uses_argument_pack;
  uint32_t local_count; // the parameters are the first ones
  uint32_t label_count;

  // How much work it is, in bytes of tree: its own, and that of the always_inline functions that it
  // calls, at any depth. Both are estimates.
  float own_size;
  float inlined_size;

  const Local *const *locals;
  const Label *const *labels;
  const Stmt *body;
  const Declaration *outline; // NULL without CodeOptions.describes
};

#endif
