// Expressions: the grammar, the checks and conversions of each operator, and folding.
//
// The functions for operators take operands as they were written. They check them, convert
// them, and fold what is constant, so the parser also uses them to spell out code of its own.
#ifndef VITRO_C_EXPRESSION_H
#define VITRO_C_EXPRESSION_H

#include "c/scope.h"
#include "c/typing.h"

typedef unsigned __int128 Wide;

// ---- The grammar

const Expr *parse_expression(Parser *parser);
const Expr *parse_assignment(Parser *parser);
const Expr *parse_conditional(Parser *parser);

// For an operand that only has its type looked at.
const Expr *parse_unevaluated(Parser *parser);

// Returns an EXPR_INTEGER, or NULL after reporting `complaint`.
const Expr *parse_integer_constant(Parser *parser, const char *complaint);

const Expr *parse_number_literal(Parser *parser);
const Expr *parse_character_literal(Parser *parser);
const Expr *parse_string_literal(Parser *parser);
const Expr *parse_call(Parser *parser, const Expr *function);
const Expr *parse_generic_selection(Parser *parser);
const Expr *parse_size_query(Parser *parser);

// Reads a string literal that must be a plain one. The result is followed by a NUL.
Text parse_plain_string(Parser *parser);

// The operand of sizeof or a cast, and what follows the braces of a compound literal.
const Expr *parse_unary(Parser *parser);
const Expr *parse_postfix(Parser *parser, const Expr *operand);

// Reads the parenthesised arguments onto `parser->operands`, and returns how many there are.
uint32_t parse_arguments_list(Parser *parser);

// Pops them. They stay where they are until more are parsed.
static inline const Expr **take_operands(Parser *parser, uint32_t count) {
  parser->operands.count -= count;
  return count ? &parser->operands.items[parser->operands.count] : NULL;
}

// ---- Nodes

#define EXPR_SIZE_THROUGH(field) (offsetof(Expr, field) + sizeof(__typeof__(((Expr *)0)->field)))

static inline Expr *expr_new(Parser *parser, ExprKind kind, const Type *type, SourceLoc loc,
                             size_t size) {
  Expr *expr = arena_alloc(parser->tree, size);
  expr->kind = kind;
  expr->flags = 0;
  expr->depth = 0;
  expr->loc = loc;
  expr->type = type;
  return expr;
}

void note_deep_expression(Parser *parser, const Expr *expr);

// Makes `expr` as deep as it must be to hold `operand`, and passes on any effects.
static inline void adopt(Parser *parser, Expr *expr, const Expr *operand) {
  expr->flags |= operand->flags & EXPR_HAS_EFFECTS;
  if (operand->depth < expr->depth) return;
  expr->depth = operand->depth + 1;
  if (UNLIKELY(expr->depth > parser->body.deepest)) note_deep_expression(parser, expr);
}

// For a node that has no parent yet.
static inline const Expr *flagged(const Expr *expr, unsigned flags) {
  ((Expr *)expr)->flags |= flags;
  return expr;
}

// Reading such an object is an effect.
static inline Expr *mark_access(Expr *lvalue) {
  if (UNLIKELY(lvalue->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)))
    lvalue->flags |= EXPR_HAS_EFFECTS;
  return lvalue;
}

static inline bool expr_is_error(const Expr *expr) { return type_is_error(expr->type); }
static inline bool expr_has_effects(const Expr *expr) { return expr->flags & EXPR_HAS_EFFECTS; }

static inline bool expr_is_builtin(const Expr *expr, Builtin builtin) {
  return expr->kind == EXPR_BUILTIN && expr->builtin == builtin;
}

static inline Wide integer_value(const Expr *integer) {
  return (Wide)(uint64_t)integer->value_high << 64 | (uint64_t)integer->value;
}

static inline bool integer_is_negative(const Expr *integer) {
  return !integer->type->is_unsigned && integer->value_high < 0;
}

static inline bool expr_is_zero(const Expr *expr) {
  return expr->kind == EXPR_INTEGER && !(expr->value | expr->value_high);
}

// `value` fits the type.
static inline Expr *small_integer(Parser *parser, const Type *type, uint64_t value, SourceLoc loc) {
  Expr *expr = expr_new(parser, EXPR_INTEGER, type, loc, EXPR_SIZE_THROUGH(value_high));
  expr->value = (int64_t)value;
  expr->value_high = 0;
  return expr;
}

static inline Expr *int_constant(Parser *parser, unsigned value, SourceLoc loc) {
  return small_integer(parser, int_type(parser), value, loc);
}

static inline Expr *size_constant(Parser *parser, uint64_t value, SourceLoc loc) {
  return small_integer(parser, parser->types.size, value, loc);
}

static inline Expr *local_node(Parser *parser, const Local *local, SourceLoc loc) {
  Expr *expr = expr_new(parser, EXPR_LOCAL, local->type, loc, EXPR_SIZE_THROUGH(local));
  expr->local = local;
  return mark_access(expr);
}

// These check nothing and fold nothing. An integer wraps to its type.
Expr *integer_node(Parser *parser, const Type *type, Wide value, SourceLoc loc);
Expr *real_node(Parser *parser, const Type *type, Real value, SourceLoc loc);
Expr *global_node(Parser *parser, Global *global, const Type *type, SourceLoc loc);
Expr *string_node(Parser *parser, const Type *character, Text bytes, SourceLoc loc);
Expr *unary_node(Parser *parser, ExprKind kind, const Type *type, const Expr *operand,
                 SourceLoc loc);
Expr *binary_node(Parser *parser, ExprKind kind, const Type *type, const Expr *left,
                  const Expr *right, SourceLoc loc);
Expr *builtin_node(Parser *parser, Builtin builtin, const Type *type, const Expr *const *arguments,
                   uint32_t count, SourceLoc loc);
Expr *literal_node(Parser *parser, const Local *local, const Initializer *initializer,
                   SourceLoc loc);
Expr *conditional_node(Parser *parser, const Type *type, const Expr *condition, const Expr *then,
                       const Expr *otherwise, SourceLoc loc);
const Expr *complex_node(Parser *parser, const Expr *real, const Expr *imaginary, SourceLoc loc);
const Expr *void_node(Parser *parser, SourceLoc loc);
const Expr *error_node(Parser *parser);

// Reports an error, and returns what stands in for the expression.
COLD const Expr *invalid(Parser *parser, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);

// `first`, if it is not NULL, and then `value`.
const Expr *sequence(Parser *parser, const Expr *first, const Expr *value);

Local *local_new(Parser *parser, const Identifier *name, const Type *type, SourceLoc loc);
Local *parameter_local(Parser *parser, Symbol *parameter);

// Returns what reads `value` again without evaluating it again, after adding the evaluation to the
// sequence `*setup`.
const Expr *save_value(Parser *parser, const Expr *value, const Expr **setup);

// ---- Conversions

const Expr *adjust_value(Parser *parser, const Expr *expr);

// The expression as an operand: an array or a function decays, and a bit-field narrows.
static inline const Expr *value_of(Parser *parser, const Expr *expr) {
  bool is_plain = expr->type->kind < TYPE_STRUCT && !expr_is_bit_field(expr);
  return LIKELY(is_plain && !parser->has_constexpr) ? expr : adjust_value(parser, expr);
}

// Gives a value that came from the bit-field the type that such a value has.
const Expr *narrow_bit_field(Parser *parser, const Expr *value, const Member *bit_field);

const Expr *convert_exactly(Parser *parser, const Expr *value, const Type *type);
const Expr *convert_bits(Parser *parser, const Expr *value, const Type *type);

// Converts between scalar types. One with the same representation may be left as it is.
static inline const Expr *convert(Parser *parser, const Expr *value, const Type *type) {
  return LIKELY(value->type->plain == type->plain) ? value : convert_bits(parser, value, type);
}

static inline const Expr *promote(Parser *parser, const Expr *value) {
  return convert(parser, value, promoted_type(parser, value->type));
}

typedef enum { USE_ASSIGNMENT, USE_INITIALIZER, USE_RETURN, USE_ARGUMENT } UseKind;

// Where a value goes, for messages.
typedef struct {
  UseKind kind;
  uint32_t argument;    // from 1
  const char *function; // that the argument is for
} Use;

const Expr *convert_checked(Parser *parser, const Expr *value, const Type *type, Use use);

// Converts as if by assignment.
static inline const Expr *convert_for(Parser *parser, const Expr *expr, const Type *type, Use use) {
  const Expr *value = value_of(parser, expr);
  bool is_same = value->type->plain == type->plain && type_is_scalar(type);
  return LIKELY(is_same) ? value : convert_checked(parser, value, type, use);
}

const Expr *make_cast(Parser *parser, const Expr *operand, const Type *type, SourceLoc loc);

// The expression as a test: any scalar value.
const Expr *test_of(Parser *parser, const Expr *expr);
bool is_null_pointer_constant(const Expr *expr);
bool vectors_are_interchangeable(const Parser *parser, const Type *a, const Type *b);

// ---- Operators

bool expr_is_lvalue(const Expr *expr);

// The variable or other root that `lvalue` is a member or a part of.
const Expr *whole_object(const Expr *lvalue);

// The address of `operand` as a pointer to `pointee`, with no checks.
const Expr *address_as(Parser *parser, const Expr *operand, const Type *pointee, SourceLoc loc);
const Expr *make_address(Parser *parser, const Expr *operand, SourceLoc loc);
const Expr *make_dereference(Parser *parser, const Expr *operand, SourceLoc loc);
const Expr *make_index(Parser *parser, const Expr *base, const Expr *index, SourceLoc loc);
const Expr *make_member(Parser *parser, const Expr *record, Identifier *name, SourceLoc loc);
const Expr *make_arrow(Parser *parser, const Expr *pointer, Identifier *name, SourceLoc loc);
const Expr *make_part(Parser *parser, const Expr *operand, bool is_imaginary, SourceLoc loc);

// `kind` is EXPR_NEGATE, EXPR_COMPLEMENT, EXPR_NOT, or EXPR_ADD for unary plus.
const Expr *unary_operation(Parser *parser, ExprKind kind, const Expr *operand, SourceLoc loc);
const Expr *binary_operation(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                             SourceLoc loc);
const Expr *make_logical(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                         SourceLoc loc);
const Expr *make_comma(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc);
const Expr *make_conditional(Parser *parser, const Expr *condition, const Expr *then,
                             const Expr *otherwise, SourceLoc loc);
const Expr *make_assignment(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc);
const Expr *make_update(Parser *parser, ExprKind operation, const Expr *left, const Expr *right,
                        SourceLoc loc);
const Expr *make_increment(Parser *parser, ExprKind operation, const Expr *operand, bool yields_old,
                           SourceLoc loc);

// `arguments` are converted in place. `symbol` is the function, if the call names it.
const Expr *make_call(Parser *parser, const Expr *function, Symbol *symbol, const Expr **arguments,
                      uint32_t count, SourceLoc loc);

// The same for a call as written, which may turn out to be of a library function that folds.
const Expr *call_expression(Parser *parser, const Expr *function, const Expr **arguments,
                            uint32_t count);

// The size of a complete type, in bytes.
const Expr *size_of(Parser *parser, const Type *type, SourceLoc loc);
uint64_t alignment_of_expression(const Expr *expr);

// What _Alignof says. Unlike __alignof__, it stops at the widest register unless more was asked
// for.
uint64_t standard_alignment(const Parser *parser, const Type *type);
const char *operator_spelling(ExprKind kind);

// ---- Constants

// Of an EXPR_BUILTIN.
bool expr_is_complex_number(const Expr *expr);

// Whether it is an integer, a real, or a complex made of those.
static inline bool expr_is_number(const Expr *expr) {
  if (expr->kind == EXPR_BUILTIN) return expr_is_complex_number(expr);
  return expr->kind == EXPR_INTEGER || expr->kind == EXPR_REAL;
}

int number_truth(const Expr *expr);

// 1 or 0, or -1 if it is not a number.
static inline int constant_truth(const Expr *expr) {
  return expr_is_number(expr) ? number_truth(expr) : -1;
}

// Each takes numbers that suit the operation, and returns NULL if the result is not constant.
const Expr *fold_cast(Parser *parser, const Expr *number, const Type *type);
bool cast_is_inexact(const Expr *number, const Type *type);

// Under -frounding-math an inexact result is left to the program, unless a constant is needed.
bool rounds_at_run_time(const Parser *parser);
const Expr *fold_unary(Parser *parser, ExprKind kind, const Expr *number, const Type *type,
                       SourceLoc loc);
const Expr *fold_binary(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                        const Type *type, SourceLoc loc);

Wide wrap_to_type(Wide value, const Type *type);
bool integer_fits(const Expr *integer, const Type *type);

// What the linker can compute: target - minus + number.
typedef struct {
  const Expr *number;
  Global *target;
  Global *minus;
} Constant;

// Tries harder than the folding above: it follows addresses, and reads objects that are const.
bool evaluate_constant(Parser *parser, const Expr *expr, Constant *constant);

// Finds the const object with a known value that an aggregate lvalue is part of.
const Global *locate_constant_object(Parser *parser, const Expr *lvalue, uint64_t *offset);

// An EXPR_INTEGER where the language wants an integer constant expression, or NULL.
const Expr *integer_constant(Parser *parser, const Expr *expr);

// The same for the length of an array, which a const variable never makes constant.
const Expr *constant_length(Parser *parser, const Expr *expr);

// The characters, without the terminator, that a pointer into a string literal points to.
bool constant_string(const Expr *pointer, Text *string);

#endif
