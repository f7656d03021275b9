// Plain constructors of expression nodes and locals.
#include "c/expression.h"

void note_deep_expression(Parser *parser, const Expr *expr) {
  if (expr->depth <= EXPR_DEPTH_LIMIT)
    parser->body.deepest = expr->depth;
  else
    exceed_limit(parser, expr->loc, "an expression", NESTING_LIMIT);
}

Wide wrap_to_type(Wide value, const Type *type) {
  if (LIKELY(type->width <= 64))
    return type->is_unsigned ? (Wide)zero_extend(value, type->width)
                             : (Wide)sign_extend(value, type->width);
  unsigned spare = 128 - type->width;
  value <<= spare;
  return type->is_unsigned ? value >> spare : (Wide)((__int128)value >> spare);
}

Expr *integer_node(Parser *parser, const Type *type, Wide value, SourceLoc loc) {
  value = wrap_to_type(value, type);
  Expr *expr = small_integer(parser, type, (uint64_t)value, loc);
  expr->value_high = (int64_t)(value >> 64);
  return expr;
}

Expr *real_node(Parser *parser, const Type *type, Real value, SourceLoc loc) {
  Expr *expr = expr_new(parser, EXPR_REAL, type, loc, EXPR_SIZE_THROUGH(real));
  expr->real = value;
  return expr;
}

Expr *global_node(Parser *parser, Global *global, const Type *type, SourceLoc loc) {
  Expr *expr = expr_new(parser, EXPR_GLOBAL, type, loc, EXPR_SIZE_THROUGH(ref));
  expr->ref = global_ref(global, parser->code);
  return mark_access(expr);
}

// `bytes` ends with the terminator, and is copied.
Expr *string_node(Parser *parser, const Type *character, Text bytes, SourceLoc loc) {
  const Type *type = array_of(parser, character, bytes.length / character->size, loc);
  Expr *expr = expr_new(parser, EXPR_STRING, type, loc, EXPR_SIZE_THROUGH(string));
  expr->string = (Text){arena_copy(parser->tree, bytes.bytes, bytes.length), bytes.length};
  return expr;
}

Expr *unary_node(Parser *parser, ExprKind kind, const Type *type, const Expr *operand,
                 SourceLoc loc) {
  Expr *expr = expr_new(parser, kind, type, loc, EXPR_SIZE_THROUGH(operand));
  expr->operand = operand;
  adopt(parser, expr, operand);
  return expr;
}

Expr *binary_node(Parser *parser, ExprKind kind, const Type *type, const Expr *left,
                  const Expr *right, SourceLoc loc) {
  Expr *expr = expr_new(parser, kind, type, loc, EXPR_SIZE_THROUGH(right));
  expr->left = left;
  expr->right = right;
  if (expr_is_binary(left) && expr_is_binary(expr)) {
    // A chain is walked by a loop, so it is no deeper for being longer.
    expr->flags = left->flags & EXPR_HAS_EFFECTS;
    expr->depth = left->depth;
  } else {
    adopt(parser, expr, left);
  }
  adopt(parser, expr, right);
  return expr;
}

static bool builtin_has_effects(Builtin builtin) {
  if (builtin >= BUILTIN_ATOMIC_LOAD) return true;
  if (builtin >= BUILTIN_VA_START && builtin <= BUILTIN_VA_ARG) return true;
  if (builtin >= BUILTIN_ADD_OVERFLOW && builtin <= BUILTIN_MUL_OVERFLOW) return true;
  if (builtin >= BUILTIN_UNREACHABLE && builtin <= BUILTIN_ALLOCA) return true;
  return builtin == BUILTIN_SETJMP || builtin == BUILTIN_LONGJMP;
}

Expr *builtin_node(Parser *parser, Builtin builtin, const Type *type, const Expr *const *arguments,
                   uint32_t count, SourceLoc loc) {
  Expr *expr = expr_new(parser, EXPR_BUILTIN, type, loc, EXPR_SIZE_THROUGH(builtin));
  const Expr **copies = arena_alloc(parser->tree, count * sizeof *copies);
  expr->builtin = builtin;
  expr->arguments = copies;
  expr->argument_count = count;
  if (builtin_has_effects(builtin)) expr->flags = EXPR_HAS_EFFECTS;
  for (uint32_t i = 0; i < count; i++) {
    copies[i] = arguments[i];
    if (copies[i]) adopt(parser, expr, copies[i]);
  }
  return expr;
}

Expr *literal_node(Parser *parser, const Local *local, const Initializer *initializer,
                   SourceLoc loc) {
  Expr *expr = expr_new(parser, EXPR_LITERAL, local->type, loc, EXPR_SIZE_THROUGH(initializer));
  expr->local = local;
  expr->initializer = initializer;
  for (uint32_t i = 0; i < initializer->count; i++)
    adopt(parser, expr, initializer->parts[i].value);
  return mark_access(expr);
}

Expr *conditional_node(Parser *parser, const Type *type, const Expr *condition, const Expr *then,
                       const Expr *otherwise, SourceLoc loc) {
  Expr *expr = expr_new(parser, EXPR_CONDITIONAL, type, loc, EXPR_SIZE_THROUGH(otherwise));
  expr->condition = condition;
  expr->then = then;
  expr->otherwise = otherwise;
  adopt(parser, expr, condition);
  if (then) adopt(parser, expr, then);
  adopt(parser, expr, otherwise);
  return expr;
}

const Expr *complex_node(Parser *parser, const Expr *real, const Expr *imaginary, SourceLoc loc) {
  const Expr *parts[] = {real, imaginary};
  return builtin_node(parser, BUILTIN_COMPLEX, complex_of(parser, real->type), parts, 2, loc);
}

const Expr *void_node(Parser *parser, SourceLoc loc) {
  return unary_node(parser, EXPR_CAST, void_type(parser), int_constant(parser, 0, loc), loc);
}

const Expr *error_node(Parser *parser) {
  return expr_new(parser, EXPR_ERROR, error_type(parser), here(parser), offsetof(Expr, operand));
}

const Expr *invalid(Parser *parser, SourceLoc loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(parser, SEVERITY_ERROR, WARN_ALWAYS, loc, format, arguments);
  va_end(arguments);
  return error_node(parser);
}

const Expr *sequence(Parser *parser, const Expr *first, const Expr *value) {
  if (!first || expr_is_error(value)) return value;
  return binary_node(parser, EXPR_COMMA, unqualified(parser, value->type), first, value,
                     value->loc);
}

// ---- Locals

static Local *unnumbered_local(Arena *arena, const Identifier *name, const Type *type,
                               SourceLoc loc) {
  Local *local = arena_alloc(arena, sizeof *local);
  *local = (Local){.name = name ? name->name : NULL,
                   .type = type,
                   .loc = loc,
                   .alignment_log2 = type->alignment_log2};
  return local;
}

Local *local_new(Parser *parser, const Identifier *name, const Type *type, SourceLoc loc) {
  Local *local = unnumbered_local(parser->tree, name, type, loc);
  local->alignment_log2 = preferred_alignment_log2(type);
  local->index = parser->locals.count;
  VECTOR_PUSH(&parser->locals, local);
  return local;
}

// It gets its number only if its declarator turns out to start a definition.
Local *parameter_local(Parser *parser, Symbol *parameter) {
  if (parameter->local) return parameter->local;
  Local *local = unnumbered_local(parser->tree, parameter->name, parameter->type, parameter->loc);
  local->is_parameter = true;
  local->is_register = parameter->is_register;
  local->was_array = parameter->was_array;
  parameter->local = local;
  return local;
}

const Expr *save_value(Parser *parser, const Expr *value, const Expr **setup) {
  if (expr_is_number(value) || expr_is_error(value)) return value;
  Local *local = local_new(parser, NULL, value->type->plain, value->loc);
  local->is_modified = true;
  const Expr *place = local_node(parser, local, value->loc);
  Expr *store = binary_node(parser, EXPR_ASSIGN, local->type, place, value, value->loc);
  *setup = sequence(parser, *setup, flagged(store, EXPR_HAS_EFFECTS));
  return place;
}
