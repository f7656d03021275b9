// Arithmetic on addresses that may not be known yet.
//
// A value is linear: symbol - minus + addend. Any other operation on unknown operands becomes an
// anonymous equated symbol. Those can chain without limit, so they are evaluated with a stack on
// the heap, and each is evaluated once an epoch.
#include "obj/layout.h"

enum {
  // Before layout, these bound the work for one value. What is left unknown waits for layout.
  MOST_EARLY_STEPS = 64,
  MOST_EARLY_FRAGMENTS = 1024
};

typedef enum { BEFORE_LAYOUT, WITH_LAYOUT } Phase;

static int64_t wrapping_add(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }
static int64_t wrapping_negate(int64_t a) { return (int64_t)(0 - (uint64_t)a); }

// Finds a - b for labels of one section, if only runs of zeros lie between them.
static bool fixed_distance(const Object *object, const ObjSymbol *a, const ObjSymbol *b,
                           int64_t *distance) {
  uint32_t first = MIN(a->fragment, b->fragment);
  uint32_t end = MAX(a->fragment, b->fragment);
  if (end - first > MOST_EARLY_FRAGMENTS) return false;
  int64_t zeros = 0;
  for (uint32_t i = first; i < end; i++) {
    const ObjFragment *fragment = &object->sections.items[a->section]->fragments.items[i];
    if (fragment->kind != OBJ_ZEROS) return false;
    zeros += fragment->operand;
  }
  *distance = (int64_t)a->offset - b->offset + (a->fragment == end ? zeros : -zeros);
  return true;
}

// Clears both symbols if their difference is known, and adds that to `addend`.
static inline void cancel(Object *object, Phase phase, ObjSymbolId *plus, ObjSymbolId *minus,
                          int64_t *addend) {
  if (!*plus || !*minus) return;
  int64_t distance = 0;
  if (*plus != *minus) {
    const ObjSymbol *a = obj_symbol(object, *plus);
    const ObjSymbol *b = obj_symbol(object, *minus);
    if (a->kind != OBJ_LABEL || b->kind != OBJ_LABEL || a->section != b->section) return;
    if (phase == WITH_LAYOUT) {
      distance = obj_address(object, *plus);
      distance -= obj_address(object, *minus);
    } else if (!fixed_distance(object, a, b, &distance)) {
      return;
    }
  }
  *addend = wrapping_add(*addend, distance);
  *plus = 0;
  *minus = 0;
}

static ObjValue negated(ObjValue value) {
  return (ObjValue){wrapping_negate(value.addend), value.minus, value.symbol, value.modifier};
}

// Returns false if the sum is not linear.
static bool add(Object *object, Phase phase, ObjValue a, ObjValue b, ObjValue *sum) {
  if (a.modifier && b.modifier) return false;
  int64_t addend = wrapping_add(a.addend, b.addend);
  if (!a.modifier) cancel(object, phase, &a.symbol, &b.minus, &addend);
  if (!b.modifier) cancel(object, phase, &b.symbol, &a.minus, &addend);
  if ((a.symbol && b.symbol) || (a.minus && b.minus)) return false;
  *sum = (ObjValue){addend, a.symbol | b.symbol, a.minus | b.minus, a.modifier | b.modifier};
  return true;
}

static int64_t divide(ObjOperator operation, int64_t a, int64_t b) {
  if (b == -1) return operation == OBJ_DIVIDE ? wrapping_negate(a) : 0;
  return operation == OBJ_DIVIDE ? a / b : a % b;
}

// `b` is not zero in a division.
static int64_t calculate(ObjOperator operation, int64_t a, int64_t b) {
  switch (operation) {
  case OBJ_MULTIPLY:
    return (int64_t)((uint64_t)a * (uint64_t)b);
  case OBJ_DIVIDE:
  case OBJ_REMAINDER:
    return divide(operation, a, b);
  case OBJ_SHIFT_LEFT:
    return (uint64_t)b < 64 ? (int64_t)((uint64_t)a << b) : 0;
  case OBJ_SHIFT_RIGHT:
    return (uint64_t)b < 64 ? (int64_t)((uint64_t)a >> b) : 0;
  case OBJ_AND:
    return a & b;
  case OBJ_OR:
    return a | b;
  case OBJ_OR_NOT:
    return a | ~b;
  case OBJ_XOR:
    return a ^ b;
  case OBJ_EQUAL:
    return -(a == b);
  case OBJ_NOT_EQUAL:
    return -(a != b);
  case OBJ_LESS:
    return -(a < b);
  case OBJ_LESS_EQUAL:
    return -(a <= b);
  case OBJ_GREATER:
    return -(a > b);
  case OBJ_GREATER_EQUAL:
    return -(a >= b);
  case OBJ_BOTH:
    return a && b;
  case OBJ_EITHER:
    return a || b;
  default:
    INTERNAL_ERROR("a linear operator");
  }
}

static bool divides_by_zero(ObjOperator operation, ObjValue right) {
  return (operation == OBJ_DIVIDE || operation == OBJ_REMAINDER) && obj_is_number(right) &&
         !right.addend;
}

// Returns false if the result cannot be had yet.
static bool apply(Object *object, Phase phase, ObjOperator operation, ObjValue left, ObjValue right,
                  ObjValue *result) {
  if (operation <= OBJ_ADD) return add(object, phase, left, right, result);
  if (operation == OBJ_SUBTRACT) return add(object, phase, left, negated(right), result);
  bool compares = operation >= OBJ_EQUAL && operation <= OBJ_GREATER_EQUAL;
  if (compares && !obj_is_number(left)) {
    if (!add(object, phase, left, negated(right), &left)) return false;
    right = (ObjValue){0};
  }
  if (!obj_is_number(left) || !obj_is_number(right)) return false;
  if (divides_by_zero(operation, right)) return false;
  *result = (ObjValue){.addend = calculate(operation, left.addend, right.addend)};
  return true;
}

static ObjExpression *expression_of(const Object *object, ObjSymbolId id) {
  const ObjSymbol *symbol = obj_symbol(object, id);
  return symbol->kind == OBJ_EQUATED ? obj_expression(object, symbol) : NULL;
}

static bool is_stale(const Object *object, ObjSymbolId id) {
  const ObjExpression *expression = expression_of(object, id);
  return expression && expression->epoch != object->epoch;
}

static ObjValue meaning(const Object *object, ObjSymbolId id) {
  const ObjSymbol *symbol = obj_symbol(object, id);
  if (symbol->kind == OBJ_NUMBER) return (ObjValue){.addend = symbol->offset};
  const ObjExpression *expression = expression_of(object, id);
  return expression && !is_stale(object, id) ? expression->result : (ObjValue){.symbol = id};
}

// Puts in the results of the equated symbols. Returns false if that is not linear.
static bool substitute(Object *object, Phase phase, ObjValue *value) {
  ObjValue plus = meaning(object, value->symbol);
  ObjValue minus = meaning(object, value->minus);
  plus.addend = wrapping_add(plus.addend, value->addend);
  if (value->modifier) plus.modifier = value->modifier;
  return add(object, phase, plus, negated(minus), value);
}

static void report(Object *object, ObjExpression *expression, const char *format,
                   const char *name) {
  if (!expression->has_failed) diag_error(object->diag, expression->loc, format, name);
  expression->has_failed = true;
}

static void report_unknown(Object *object, ObjExpression *expression, ObjValue left,
                           ObjValue right) {
  if (divides_by_zero(expression->operation, right)) {
    report(object, expression, "division by zero%s", "");
    return;
  }
  ObjValue unknown = obj_is_number(right) ? left : right;
  report(object, expression, "this arithmetic needs the address of %s, which only the linker knows",
         obj_describe(object, unknown.symbol ? unknown.symbol : unknown.minus));
}

// The operands have been evaluated, as far as they will be.
static void compute(Object *object, Phase phase, ObjSymbolId id) {
  ObjExpression *expression = expression_of(object, id);
  ObjValue left = expression->left;
  ObjValue right = expression->right;
  ObjValue result = {0};
  bool is_known = !expression->has_failed && substitute(object, phase, &left) &&
                  substitute(object, phase, &right) &&
                  apply(object, phase, expression->operation, left, right, &result);
  if (phase == WITH_LAYOUT) {
    if (!is_known) report_unknown(object, expression, left, right);
  } else if (is_known) {
    // What is known now stays true, so later evaluations can skip the chain that led here.
    *expression = (ObjExpression){.left = result, .loc = expression->loc};
  } else {
    result.symbol = id;
  }
  expression->result = result;
  expression->epoch = object->epoch;
}

static ObjSymbolId stale_operand(const Object *object, const ObjExpression *expression) {
  ObjSymbolId operands[] = {expression->left.symbol, expression->left.minus,
                            expression->right.symbol, expression->right.minus};
  for (size_t i = 0; i < COUNT_OF(operands); i++) {
    if (is_stale(object, operands[i])) return operands[i];
  }
  return 0;
}

// An address may take a relaxation, which evaluates too, above this call's part of the stack.
static void evaluate_symbol(Object *object, Phase phase, ObjSymbolId root) {
  if (!is_stale(object, root)) return;
  IndexVector *stack = &object->evaluation_stack;
  uint32_t base = stack->count;
  VECTOR_PUSH(stack, root);
  for (uint64_t steps = 0; stack->count > base; steps++) {
    ObjSymbolId id = VECTOR_LAST(stack);
    ObjExpression *expression = expression_of(object, id);
    expression->is_being_evaluated = true;
    ObjSymbolId operand = stale_operand(object, expression);
    if (operand && expression_of(object, operand)->is_being_evaluated) {
      report(object, expression, "%s is defined in terms of itself", obj_describe(object, operand));
    } else if (operand && (phase == WITH_LAYOUT || steps < MOST_EARLY_STEPS)) {
      VECTOR_PUSH(stack, operand);
      continue;
    }
    compute(object, phase, id);
    expression->is_being_evaluated = false;
    stack->count--;
  }
}

static ObjValue evaluate(Object *object, Phase phase, ObjValue value) {
  if (!obj_is_equated(obj_symbol(object, value.symbol)) &&
      !obj_is_equated(obj_symbol(object, value.minus))) {
    if (!value.modifier) cancel(object, phase, &value.symbol, &value.minus, &value.addend);
    return value;
  }
  uint32_t epoch;
  do {
    epoch = object->epoch;
    evaluate_symbol(object, phase, value.symbol);
    evaluate_symbol(object, phase, value.minus);
  } while (epoch != object->epoch);
  substitute(object, phase, &value);
  return value;
}

// The results are good for this call alone, since what is undefined now may get defined.
ObjValue obj_evaluate_early(Object *object, ObjValue value) {
  object->epoch++;
  value = evaluate(object, BEFORE_LAYOUT, value);
  object->epoch++;
  return value;
}

ObjValue obj_evaluate(Object *object, ObjValue value) {
  return evaluate(object, WITH_LAYOUT, value);
}

ObjValue obj_simplify(Object *object, ObjValue value) {
  if (!value.minus && !obj_is_equated(obj_symbol(object, value.symbol))) return value;
  ObjValue simple = obj_evaluate_early(object, value);
  return obj_is_number(simple) && !simple.modifier ? simple : value;
}

ObjValue obj_combine(Object *object, ObjOperator operation, ObjValue left, ObjValue right,
                     SourceLoc loc) {
  ObjValue result = {0};
  if (apply(object, BEFORE_LAYOUT, operation, left, right, &result)) return result;
  result.symbol = obj_new_label(object);
  obj_equate(object, result.symbol, left, loc);
  ObjExpression *expression = expression_of(object, result.symbol);
  expression->operation = operation;
  expression->right = right;
  if (divides_by_zero(operation, right)) report_unknown(object, expression, left, right);
  return result;
}
