// Constants that folding alone cannot see: addresses, and the contents of const objects.
//
// Most constant expressions are one node by the time that they are needed, and never come here.
#include "c/expression.h"
#include "c/image.h"

typedef struct {
  Parser *parser;
  bool reads_variables; // as gcc does in initializers, and when optimising
  uint32_t depth;
} Evaluator;

static bool evaluate(Evaluator *evaluator, const Expr *expr, Constant *result);

static bool is_number(Constant *result, const Expr *number) {
  *result = (Constant){.number = number};
  return number;
}

static bool evaluate_number(Evaluator *evaluator, const Expr *expr, Constant *result) {
  return evaluate(evaluator, expr, result) && !result->target;
}

static bool is_address_of(Parser *parser, Constant *result, Global *global, SourceLoc loc) {
  *result = (Constant){size_constant(parser, 0, loc), global, NULL};
  return true;
}

static void add_bytes(Parser *parser, Constant *address, Wide bytes) {
  const Expr *number = address->number;
  address->number = integer_node(parser, number->type, integer_value(number) + bytes, number->loc);
}

// ---- Objects

static bool evaluate_address(Evaluator *evaluator, const Expr *lvalue, Constant *result) {
  Parser *parser = evaluator->parser;
  uint64_t offset = 0;
  for (; lvalue->kind == EXPR_MEMBER || lvalue->kind == EXPR_PART; lvalue = lvalue->operand) {
    if (lvalue->kind == EXPR_MEMBER)
      offset += lvalue->member->offset;
    else if (lvalue->flags & EXPR_IMAGINARY)
      offset += lvalue->type->size;
  }
  if (lvalue->kind == EXPR_GLOBAL && lvalue->ref.global->kind != GLOBAL_THREAD_VARIABLE)
    is_address_of(parser, result, lvalue->ref.global, lvalue->loc);
  else if (lvalue->kind != EXPR_DEREF || !evaluate(evaluator, lvalue->operand, result))
    return false;
  if (offset) add_bytes(parser, result, offset);
  return true;
}

static const Global *locate(Evaluator *evaluator, const Expr *lvalue, uint64_t *offset) {
  Constant address;
  if (lvalue->type->qualifiers & QUALIFIER_VOLATILE) return NULL;
  if (!evaluate_address(evaluator, lvalue, &address) || !address.target) return NULL;
  const Global *global = address.target;
  bool is_literal = global->linkage == LINKAGE_PRIVATE;
  if (!global->has_value || global->is_weak || address.minus) return NULL;
  // A compound literal that is named on the spot cannot have changed yet.
  if (!global->is_read_only && !(is_literal && whole_object(lvalue)->kind == EXPR_GLOBAL))
    return NULL;
  if (!evaluator->reads_variables && !is_literal && !global->is_constexpr) return NULL;
  *offset = address.number->value;
  uint64_t size = expr_is_bit_field(lvalue) ? 0 : lvalue->type->size;
  return *offset <= global->size && size <= global->size - *offset ? global : NULL;
}

static bool evaluate_load(Evaluator *evaluator, const Expr *lvalue, Constant *result) {
  uint64_t offset;
  const Global *global = locate(evaluator, lvalue, &offset);
  const Member *bit_field = expr_is_bit_field(lvalue) ? lvalue->member : NULL;
  return global && image_read(evaluator->parser, &global->image, offset, lvalue, bit_field, result);
}

// ---- Operators

// 1 or 0, or -1 if it is not known. Only a weak symbol can have a null address.
static int evaluate_truth(Evaluator *evaluator, const Expr *expr) {
  Constant value;
  if (!evaluate(evaluator, expr, &value) || value.minus) return -1;
  if (!value.target) return constant_truth(value.number);
  return global_ref(value.target, evaluator->parser->code).may_be_null ? -1 : 1;
}

static bool is_truth(Parser *parser, Constant *result, const Expr *expr, int truth) {
  return truth >= 0 && is_number(result, small_integer(parser, expr->type, truth, expr->loc));
}

static bool evaluate_cast(Evaluator *evaluator, const Expr *cast, Constant *result) {
  Parser *parser = evaluator->parser;
  const Type *type = cast->type;
  if (type->kind == TYPE_BOOL)
    return is_truth(parser, result, cast, evaluate_truth(evaluator, cast->operand));
  if (!evaluate(evaluator, cast->operand, result)) return false;
  if (result->target) {
    // The distance between two labels is small enough for any integer.
    bool is_whole = type->size == parser->target->pointer_size;
    if (!mt_is_integer(type->machine_type) || (!is_whole && !result->minus)) return false;
  }
  result->number = fold_cast(parser, result->number, type);
  return true;
}

static bool subtract_addresses(Constant *left, const Constant *right) {
  if (!right->target) return true;
  if (!left->target || left->minus || right->minus) return false;
  if (left->target == right->target) {
    left->target = NULL;
    return true;
  }
  left->minus = right->target;
  return left->target->kind == GLOBAL_LABEL && left->minus->kind == GLOBAL_LABEL;
}

static bool compare_addresses(Parser *parser, const Expr *expr, Constant *left, Constant *right) {
  if (left->minus || right->minus) return false;
  if (left->target == right->target) {
    left->target = NULL;
    return true;
  }
  const Constant *number = left->target ? right : left;
  Global *target = left->target ? left->target : right->target;
  if (expr->kind > EXPR_NOT_EQUAL || number->target || !expr_is_zero(number->number)) return false;
  if (global_ref(target, parser->code).may_be_null) return false;
  *left = (Constant){.number = size_constant(parser, 1, expr->loc)};
  *right = (Constant){.number = size_constant(parser, 0, expr->loc)};
  return true;
}

static bool evaluate_pointer_arithmetic(Parser *parser, const Expr *expr, Constant *left,
                                        const Constant *right) {
  uint64_t size = expr->left->type->base->size;
  Wide operand = integer_value(right->number);
  if (expr->kind != EXPR_POINTER_DIFFERENCE) {
    add_bytes(parser, left, (expr->kind == EXPR_POINTER_ADD ? operand : -operand) * size);
    return !right->target;
  }
  if (!subtract_addresses(left, right) || !size || (left->target && size != 1)) return false;
  __int128 bytes = wrap_to_type(integer_value(left->number) - operand, expr->type);
  left->number = integer_node(parser, expr->type, bytes / (__int128)size, expr->loc);
  return true;
}

// `left` holds the value of the left operand, and gets the result.
static bool evaluate_binary(Evaluator *evaluator, const Expr *expr, Constant *left) {
  Parser *parser = evaluator->parser;
  Constant right;
  if (!evaluate(evaluator, expr->right, &right)) return false;
  if (expr->kind >= EXPR_POINTER_ADD)
    return evaluate_pointer_arithmetic(parser, expr, left, &right);
  if (expr_is_comparison(expr)) {
    if (!compare_addresses(parser, expr, left, &right)) return false;
  } else if (expr->kind == EXPR_SUB) {
    if (!subtract_addresses(left, &right)) return false;
  } else if (expr->kind == EXPR_ADD && !left->target) {
    left->target = right.target;
    left->minus = right.minus;
  } else if (right.target || (left->target && expr->kind != EXPR_ADD)) {
    return false;
  }
  left->number = fold_binary(parser, expr->kind, left->number, right.number, expr->type, expr->loc);
  return left->number;
}

static bool is_arithmetic_step(const Expr *expr) {
  return expr->kind >= EXPR_ADD && expr->kind < EXPR_LOGICAL_AND && type_is_scalar(expr->type);
}

// A chain has no limit on its length, so it is walked by a loop.
static bool evaluate_chain(Evaluator *evaluator, const Expr *expr, Constant *result) {
  Parser *parser = evaluator->parser;
  uint32_t first = parser->chain.count;
  for (; is_arithmetic_step(expr); expr = expr->left) VECTOR_PUSH(&parser->chain, expr);
  bool is_constant = evaluate(evaluator, expr, result);
  while (is_constant && parser->chain.count > first)
    is_constant = evaluate_binary(evaluator, VECTOR_POP(&parser->chain), result);
  parser->chain.count = first;
  return is_constant;
}

static bool evaluate_logical(Evaluator *evaluator, const Expr *expr, Constant *result) {
  int truth = evaluate_truth(evaluator, expr->left);
  if (truth == (expr->kind == EXPR_LOGICAL_AND)) truth = evaluate_truth(evaluator, expr->right);
  return is_truth(evaluator->parser, result, expr, truth);
}

static bool evaluate_builtin(Evaluator *evaluator, const Expr *expr, Constant *result) {
  Parser *parser = evaluator->parser;
  Constant imaginary;
  switch (expr->builtin) {
  case BUILTIN_EXPECT:
    return evaluate(evaluator, expr->arguments[0], result);
  case BUILTIN_CONSTANT_P:
    return is_truth(parser, result, expr, evaluate_number(evaluator, expr->arguments[0], result));
  case BUILTIN_COMPLEX:
    return evaluate_number(evaluator, expr->arguments[0], result) &&
           evaluate_number(evaluator, expr->arguments[1], &imaginary) &&
           is_number(result, complex_node(parser, result->number, imaginary.number, expr->loc));
  default:
    return false;
  }
}

static bool evaluate_conditional(Evaluator *evaluator, const Expr *expr, Constant *result) {
  int truth = evaluate_truth(evaluator, expr->condition);
  if (truth <= 0) return !truth && evaluate(evaluator, expr->otherwise, result);
  if (expr->then) return evaluate(evaluator, expr->then, result);
  return evaluate(evaluator, convert(evaluator->parser, expr->condition, expr->type), result);
}

static bool evaluate_node(Evaluator *evaluator, const Expr *expr, Constant *result) {
  Parser *parser = evaluator->parser;
  switch (expr->kind) {
  case EXPR_INTEGER:
  case EXPR_REAL:
    return is_number(result, expr);
  case EXPR_LOCAL:
    return evaluator->reads_variables && is_number(result, expr->local->constant_value);
  case EXPR_GLOBAL:
  case EXPR_DEREF:
  case EXPR_MEMBER:
    return evaluate_load(evaluator, expr, result);
  case EXPR_PART:
    return evaluate_number(evaluator, expr->operand, result) &&
           is_number(result, result->number->arguments[expr->flags & EXPR_IMAGINARY]);
  case EXPR_ADDRESS:
    return evaluate_address(evaluator, expr->operand, result);
  case EXPR_LABEL_ADDRESS:
    return is_address_of(parser, result, expr->label->global, expr->loc);
  case EXPR_CAST:
    return evaluate_cast(evaluator, expr, result);
  case EXPR_NEGATE:
  case EXPR_COMPLEMENT:
    return evaluate_number(evaluator, expr->operand, result) &&
           is_number(result, fold_unary(parser, expr->kind, result->number, expr->type, expr->loc));
  case EXPR_NOT: {
    int truth = evaluate_truth(evaluator, expr->operand);
    return truth >= 0 && is_truth(parser, result, expr, !truth);
  }
  case EXPR_LOGICAL_AND:
  case EXPR_LOGICAL_OR:
    return evaluate_logical(evaluator, expr, result);
  case EXPR_COMMA:
    return false;
  case EXPR_CONDITIONAL:
    return evaluate_conditional(evaluator, expr, result);
  case EXPR_BUILTIN:
    return evaluate_builtin(evaluator, expr, result);
  default:
    return is_arithmetic_step(expr) && evaluate_chain(evaluator, expr, result);
  }
}

static bool evaluate(Evaluator *evaluator, const Expr *expr, Constant *result) {
  if (!type_is_scalar(expr->type) || evaluator->depth == EXPR_DEPTH_LIMIT) return false;
  evaluator->depth++;
  bool is_constant = evaluate_node(evaluator, expr, result);
  evaluator->depth--;
  return is_constant;
}

// ---- Questions

static bool evaluate_root(Evaluator evaluator, const Expr *expr, Constant *constant) {
  evaluator.parser->needs_constant = true;
  bool is_constant = evaluate(&evaluator, expr, constant);
  evaluator.parser->needs_constant = false;
  return is_constant;
}

bool evaluate_constant(Parser *parser, const Expr *expr, Constant *constant) {
  return evaluate_root((Evaluator){.parser = parser, .reads_variables = true}, expr, constant);
}

const Global *locate_constant_object(Parser *parser, const Expr *lvalue, uint64_t *offset) {
  return locate(&(Evaluator){.parser = parser, .reads_variables = true}, lvalue, offset);
}

static const Expr *evaluate_integer(Evaluator evaluator, const Expr *expr) {
  if (!type_is_integer(expr->type)) return NULL;
  if (expr->kind == EXPR_INTEGER) return expr;
  Constant constant;
  if (!evaluate_root(evaluator, expr, &constant) || constant.target) return NULL;
  return fold_cast(evaluator.parser, constant.number, expr->type->plain);
}

const Expr *integer_constant(Parser *parser, const Expr *expr) {
  bool reads_variables = parser->code->level != LEVEL_O0;
  return evaluate_integer((Evaluator){.parser = parser, .reads_variables = reads_variables}, expr);
}

const Expr *constant_length(Parser *parser, const Expr *expr) {
  return evaluate_integer((Evaluator){.parser = parser}, expr);
}

bool constant_string(const Expr *pointer, Text *string) {
  uint64_t offset = 0;
  while (pointer->kind == EXPR_CAST) pointer = pointer->operand;
  if (pointer->kind == EXPR_POINTER_ADD && pointer->right->kind == EXPR_INTEGER) {
    offset = pointer->right->value * pointer->type->base->size;
    pointer = pointer->left;
  }
  if (pointer->kind != EXPR_ADDRESS || pointer->operand->kind != EXPR_GLOBAL) return false;
  const Global *global = pointer->operand->ref.global;
  if (global->character_size != 1 || offset >= global->image.length) return false;
  *string = text_of((const char *)global->image.bytes + offset);
  return true;
}
