// The grammar of expressions, by precedence climbing.
#include "c/expression.h"

#include "c/builtin_call.h"
#include "c/constraint.h"
#include "c/declaration.h"
#include "c/entity.h"
#include "c/initializer.h"
#include "c/statement.h"
#include "c/warn.h"

typedef enum __attribute__((packed)) {
  BINDS_NOT,
  BINDS_ASSIGNMENT,
  BINDS_CONDITIONAL,
  BINDS_LOGICAL_OR,
  BINDS_LOGICAL_AND,
  BINDS_OR,
  BINDS_XOR,
  BINDS_AND,
  BINDS_EQUALITY,
  BINDS_RELATION,
  BINDS_SHIFT,
  BINDS_SUM,
  BINDS_PRODUCT
} Precedence;

typedef struct {
  Precedence precedence;
  ExprKind kind;
} Operator;

static const Operator operators[TOKEN_KIND_LIMIT] = {
    [TOKEN_STAR] = {BINDS_PRODUCT, EXPR_MUL},
    [TOKEN_SLASH] = {BINDS_PRODUCT, EXPR_DIV},
    [TOKEN_PERCENT] = {BINDS_PRODUCT, EXPR_REM},
    [TOKEN_PLUS] = {BINDS_SUM, EXPR_ADD},
    [TOKEN_MINUS] = {BINDS_SUM, EXPR_SUB},
    [TOKEN_SHIFT_LEFT] = {BINDS_SHIFT, EXPR_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT] = {BINDS_SHIFT, EXPR_SHIFT_RIGHT},
    [TOKEN_LESS] = {BINDS_RELATION, EXPR_LESS},
    [TOKEN_GREATER] = {BINDS_RELATION, EXPR_GREATER},
    [TOKEN_LESS_EQUAL] = {BINDS_RELATION, EXPR_LESS_EQUAL},
    [TOKEN_GREATER_EQUAL] = {BINDS_RELATION, EXPR_GREATER_EQUAL},
    [TOKEN_EQUAL_EQUAL] = {BINDS_EQUALITY, EXPR_EQUAL},
    [TOKEN_NOT_EQUAL] = {BINDS_EQUALITY, EXPR_NOT_EQUAL},
    [TOKEN_AMPERSAND] = {BINDS_AND, EXPR_AND},
    [TOKEN_CARET] = {BINDS_XOR, EXPR_XOR},
    [TOKEN_BAR] = {BINDS_OR, EXPR_OR},
    [TOKEN_AND_AND] = {BINDS_LOGICAL_AND, EXPR_LOGICAL_AND},
    [TOKEN_OR_OR] = {BINDS_LOGICAL_OR, EXPR_LOGICAL_OR},
    [TOKEN_QUESTION] = {BINDS_CONDITIONAL, EXPR_CONDITIONAL},
    [TOKEN_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_ASSIGN},
    [TOKEN_STAR_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_MUL},
    [TOKEN_SLASH_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_DIV},
    [TOKEN_PERCENT_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_REM},
    [TOKEN_PLUS_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_ADD},
    [TOKEN_MINUS_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_SUB},
    [TOKEN_SHIFT_LEFT_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_SHIFT_RIGHT},
    [TOKEN_AMPERSAND_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_AND},
    [TOKEN_CARET_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_XOR},
    [TOKEN_BAR_ASSIGN] = {BINDS_ASSIGNMENT, EXPR_OR},
};

// ---- Names

static const Expr *refer_to_entity(Parser *parser, Symbol *entity, const Type *type,
                                   SourceLoc loc) {
  use_symbol(parser, entity, loc);
  if (UNLIKELY(parser->body.may_be_inline_only)) note_private_state(parser, entity, loc);
  return entity_node(parser, entity, type, loc);
}

static bool names_the_function(Text name) {
  return text_is(name, "__func__") || text_is(name, "__FUNCTION__") ||
         text_is(name, "__PRETTY_FUNCTION__");
}

static const Expr *function_name(Parser *parser, SourceLoc loc) {
  const Function *function = parser->body.function;
  if (!function) report_extension(parser, loc, "'__func__' is not defined outside a function");
  Text name = text_of(function ? function->name : "");
  const Type *character = qualified(parser, basic_type(parser, TYPE_CHAR), QUALIFIER_CONST);
  name.length++;
  return string_object(parser, string_node(parser, character, name, loc));
}

// An identifier that has no binding, which the parser has just stepped over.
NOINLINE static const Expr *parse_unbound_name(Parser *parser, Identifier *name, SourceLoc loc) {
  if (names_the_function(identifier_text(name))) return function_name(parser, loc);
  if (bind_builtin(parser, name)) return parse_builtin(parser, symbol_of(name), loc);
  if (peek(parser) == TOKEN_LEFT_PAREN) {
    Symbol *entity = declare_implicitly(parser, name, loc);
    return entity ? refer_to_entity(parser, entity, entity->type, loc) : error_node(parser);
  }
  bool is_inside = parser->body.function;
  report_error(parser, loc, "'%s' undeclared %s%s", name->name,
               is_inside ? "(first use in this function)" : "here (not in a function)",
               suggest_name(parser, name, false));
  suggest_header(parser, name, loc);
  declare_symbol(parser, SYMBOL_UNDECLARED, name, error_type(parser), loc);
  return error_node(parser);
}

NOINLINE static const Expr *parse_other_name(Parser *parser, Identifier *name, SourceLoc loc) {
  load_definition(parser, name);
  Symbol *symbol = symbol_of(name);
  if (!symbol) return parse_unbound_name(parser, name, loc);
  switch (symbol->kind) {
  case SYMBOL_LOCAL:
    // An old-style parameter whose declaration is still to come.
    if (!symbol->type) return invalid(parser, loc, "'%s' undeclared here", name->name);
    use_symbol(parser, symbol, loc);
    return local_node(parser, parameter_local(parser, symbol), loc);
  case SYMBOL_ENTITY:
    return refer_to_entity(parser, symbol, symbol->type, loc);
  case SYMBOL_LINK:
    symbol->use_count++;
    return refer_to_entity(parser, symbol->entity, symbol->type, loc);
  case SYMBOL_ENUMERATOR: {
    use_symbol(parser, symbol, loc);
    Wide value = symbol->type->is_unsigned ? (Wide)symbol->value : (Wide)(int64_t)symbol->value;
    return flagged(integer_node(parser, symbol->type, value, loc), EXPR_ENUMERATOR);
  }
  case SYMBOL_BUILTIN:
    return parse_builtin(parser, symbol, loc);
  case SYMBOL_TYPEDEF:
    report_error(parser, loc, "expected expression before '%s'", name->name);
    panic(parser);
    return error_node(parser);
  default:
    return error_node(parser);
  }
}

static inline const Expr *parse_name(Parser *parser) {
  Token token = advance(parser);
  Identifier *name = identifier_of(parser->identifiers, token);
  Symbol *symbol = symbol_of(name);
  if (!symbol || symbol->kind != SYMBOL_LOCAL || !symbol->local)
    return parse_other_name(parser, name, token.loc);
  use_symbol(parser, symbol, token.loc);
  return local_node(parser, symbol->local, token.loc);
}

// ---- Postfix and prefix operators

// A longer run of suffixes is cut into parts, each of which leaves a pointer in a hidden variable.
enum { LONGEST_RUN = 1024 };

static const Expr *parse_suffix_run(Parser *parser, const Expr *expr);

static bool can_cut_run(const Parser *parser, const Expr *expr) {
  unsigned next = peek(parser);
  return (next == TOKEN_ARROW || next == TOKEN_LEFT_BRACKET || next == TOKEN_LEFT_PAREN) &&
         type_is_pointer(expr->type) && parser->body.function && !parser->in_static_initializer;
}

// The parts make one chain of commas, which is no deeper for being longer. It comes before the
// first operand of the last part, and which part is last shows only when that has been parsed.
NOINLINE static const Expr *parse_long_run(Parser *parser, const Expr *expr) {
  const Expr *parts = NULL;
  Expr *start;
  do {
    const Expr *saved = save_value(parser, value_of(parser, expr), &parts);
    start = (Expr *)sequence(parser, int_constant(parser, 0, expr->loc), saved);
    expr = parse_suffix_run(parser, flagged(start, EXPR_HAS_EFFECTS));
  } while (can_cut_run(parser, expr));
  if (!parts) return expr;
  start->left = parts;
  ((Expr *)expr)->depth += parts->depth;
  if (expr->depth > parser->body.deepest) note_deep_expression(parser, expr);
  return expr;
}

static const Expr *parse_suffixes(Parser *parser, const Expr *expr) {
  expr = parse_suffix_run(parser, expr);
  return UNLIKELY(expr->depth >= LONGEST_RUN) && can_cut_run(parser, expr)
             ? parse_long_run(parser, expr)
             : expr;
}

static inline const Expr *parse_suffix_run(Parser *parser, const Expr *expr) {
  while (LIKELY(expr->depth < LONGEST_RUN) || !can_cut_run(parser, expr)) {
    SourceLoc loc = here(parser);
    unsigned kind = peek(parser);
    switch (kind) {
    case TOKEN_LEFT_PAREN:
      expr = parse_call(parser, expr);
      break;
    case TOKEN_LEFT_BRACKET: {
      advance(parser);
      enter_nesting(parser);
      const Expr *index = parse_expression(parser);
      leave_nesting(parser);
      expect(parser, TOKEN_RIGHT_BRACKET);
      expr = make_index(parser, expr, index, loc);
      break;
    }
    case TOKEN_DOT:
    case TOKEN_ARROW: {
      advance(parser);
      Identifier *name = expect_identifier(parser);
      if (!name) return error_node(parser);
      expr = kind == TOKEN_DOT ? make_member(parser, expr, name, loc)
                               : make_arrow(parser, expr, name, loc);
      break;
    }
    case TOKEN_PLUS_PLUS:
    case TOKEN_MINUS_MINUS:
      advance(parser);
      expr = make_increment(parser, kind == TOKEN_PLUS_PLUS ? EXPR_ADD : EXPR_SUB, expr, true, loc);
      break;
    default:
      return expr;
    }
  }
  return expr;
}

static inline bool starts_suffix(unsigned kind) {
  const uint64_t starters = 1 << TOKEN_LEFT_PAREN | 1 << TOKEN_LEFT_BRACKET | 1 << TOKEN_DOT |
                            1 << TOKEN_ARROW | 1 << TOKEN_PLUS_PLUS | 1 << TOKEN_MINUS_MINUS;
  return kind <= TOKEN_MINUS_MINUS && (starters >> kind & 1);
}

const Expr *parse_postfix(Parser *parser, const Expr *operand) {
  return starts_suffix(peek(parser)) ? parse_suffixes(parser, operand) : operand;
}

NOINLINE static const Expr *parse_cast(Parser *parser, SourceLoc loc) {
  TypeName name = parse_type_name(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  if (peek(parser) == TOKEN_LEFT_BRACE)
    return parse_postfix(parser, parse_compound_literal(parser, &name, loc));
  const Expr *cast = make_cast(parser, parse_unary(parser), name.type, loc);
  return name.sizes ? sequence(parser, name.sizes, cast) : cast;
}

NOINLINE static const Expr *parse_parenthesized(Parser *parser) {
  enter_nesting(parser);
  SourceLoc loc = advance(parser).loc;
  const Expr *expr;
  if (at_type_name(parser) || at_literal_storage(parser)) {
    expr = parse_cast(parser, loc);
    leave_nesting(parser);
    return expr;
  }
  expr = peek(parser) == TOKEN_LEFT_BRACE ? parse_statement_expression(parser, loc)
                                          : parse_expression(parser);
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  return parse_postfix(parser, flagged(expr, EXPR_PARENTHESIZED));
}

static const Expr *parse_extension(Parser *parser) {
  parser->extensions++;
  const Expr *operand = parse_unary(parser);
  parser->extensions--;
  return operand;
}

static const Expr *parse_prefixed(Parser *parser) {
  Token token = *parser->tokens.next;
  SourceLoc loc = token.loc;
  switch (token.kind) {
  case KEYWORD_SIZEOF:
  case KEYWORD_ALIGNOF:
  case KEYWORD_GNU_ALIGNOF:
    return parse_size_query(parser);
  case KEYWORD_GENERIC:
    return parse_postfix(parser, flagged(parse_generic_selection(parser), EXPR_PARENTHESIZED));
  default:
    advance(parser);
  }
  switch (token.kind) {
  case TOKEN_AMPERSAND:
    return make_address(parser, parse_unary(parser), loc);
  case TOKEN_STAR:
    return make_dereference(parser, parse_unary(parser), loc);
  case TOKEN_PLUS:
    return unary_operation(parser, EXPR_ADD, parse_unary(parser), loc);
  case TOKEN_MINUS:
    return unary_operation(parser, EXPR_NEGATE, parse_unary(parser), loc);
  case TOKEN_TILDE:
    return unary_operation(parser, EXPR_COMPLEMENT, parse_unary(parser), loc);
  case TOKEN_BANG:
    return unary_operation(parser, EXPR_NOT, parse_unary(parser), loc);
  case TOKEN_PLUS_PLUS:
    return make_increment(parser, EXPR_ADD, parse_unary(parser), false, loc);
  case TOKEN_MINUS_MINUS:
    return make_increment(parser, EXPR_SUB, parse_unary(parser), false, loc);
  case TOKEN_AND_AND:
    return parse_label_address(parser, loc);
  case KEYWORD_EXTENSION:
    return parse_extension(parser);
  default:
    return make_part(parser, parse_unary(parser), token.kind == KEYWORD_IMAG, loc);
  }
}

static const Expr *parse_predefined_constant(Parser *parser) {
  Token token = advance(parser);
  const Type *type = basic_type(parser, token.kind == KEYWORD_NULLPTR ? TYPE_NULLPTR : TYPE_BOOL);
  return small_integer(parser, type, token.kind == KEYWORD_TRUE, token.loc);
}

NOINLINE static const Expr *parse_other_unary(Parser *parser) {
  switch (peek(parser)) {
  case TOKEN_NUMBER:
    return parse_postfix(parser, parse_number_literal(parser));
  case TOKEN_CHARACTER:
    return parse_postfix(parser, parse_character_literal(parser));
  case TOKEN_STRING:
    return parse_postfix(parser, parse_string_literal(parser));
  case KEYWORD_TRUE:
  case KEYWORD_FALSE:
  case KEYWORD_NULLPTR:
    return parse_postfix(parser, parse_predefined_constant(parser));
  case TOKEN_AMPERSAND:
  case TOKEN_STAR:
  case TOKEN_PLUS:
  case TOKEN_MINUS:
  case TOKEN_TILDE:
  case TOKEN_BANG:
  case TOKEN_PLUS_PLUS:
  case TOKEN_MINUS_MINUS:
  case TOKEN_AND_AND:
  case KEYWORD_SIZEOF:
  case KEYWORD_ALIGNOF:
  case KEYWORD_GNU_ALIGNOF:
  case KEYWORD_GENERIC:
  case KEYWORD_EXTENSION:
  case KEYWORD_REAL:
  case KEYWORD_IMAG: {
    enter_nesting(parser);
    const Expr *expr = parser->panic.is_active ? error_node(parser) : parse_prefixed(parser);
    leave_nesting(parser);
    return expr;
  }
  default:
    syntax_error(parser, "expression");
    return error_node(parser);
  }
}

NOINLINE static const Expr *parse_named_operand(Parser *parser) {
  return parse_postfix(parser, parse_name(parser));
}

NOINLINE static const Expr *parse_small_integer(Parser *parser) {
  Token token = advance(parser);
  return parse_postfix(parser, int_constant(parser, token.value, token.loc));
}

// Each common kind of operand has a function of its own, so that none pays for the others' frames.
static inline const Expr *parse_operand(Parser *parser) {
  unsigned kind = peek(parser);
  if (kind == TOKEN_IDENTIFIER) return parse_named_operand(parser);
  if (kind == TOKEN_LEFT_PAREN) return parse_parenthesized(parser);
  return kind == TOKEN_SMALL_INTEGER ? parse_small_integer(parser) : parse_other_unary(parser);
}

const Expr *parse_unary(Parser *parser) { return parse_operand(parser); }

// ---- Binary operators

static const Expr *parse_operators(Parser *parser, const Expr *left, Precedence lowest);

// Parses an operand, and all the operators after it that bind at least as tightly as `lowest`.
static inline const Expr *parse_binary(Parser *parser, Precedence lowest) {
  const Expr *left = parse_operand(parser);
  return operators[peek(parser)].precedence < lowest ? left : parse_operators(parser, left, lowest);
}

NOINLINE static const Expr *parse_logical(Parser *parser, const Expr *left, Operator infix,
                                          SourceLoc loc) {
  left = test_of(parser, left);
  bool is_skipped = constant_truth(left) == (infix.kind == EXPR_LOGICAL_OR);
  parser->unevaluated += is_skipped;
  const Expr *right = test_of(parser, parse_binary(parser, infix.precedence + 1));
  parser->unevaluated -= is_skipped;
  if (UNLIKELY(wants(parser, WARN_PARENTHESES)))
    warn_precedence(parser, infix.kind, left, right, loc);
  return make_logical(parser, infix.kind, left, right, loc);
}

NOINLINE static const Expr *parse_arms(Parser *parser, const Expr *condition, SourceLoc loc) {
  condition = test_of(parser, condition);
  int truth = constant_truth(condition);
  const Expr *then = NULL;
  enter_nesting(parser);
  parser->unevaluated += truth == 0;
  if (peek(parser) != TOKEN_COLON)
    then = parse_expression(parser);
  else
    report_extension(parser, loc, "ISO C forbids omitting the middle term of a '?:' expression");
  parser->unevaluated += (truth == 1) - (truth == 0);
  expect(parser, TOKEN_COLON);
  const Expr *otherwise = parse_conditional(parser);
  parser->unevaluated -= truth == 1;
  leave_nesting(parser);
  return make_conditional(parser, condition, then, otherwise, loc);
}

static const Expr *parse_assigned(Parser *parser, const Expr *left, ExprKind kind, SourceLoc loc) {
  enter_nesting(parser);
  const Expr *right = parse_assignment(parser);
  leave_nesting(parser);
  return kind == EXPR_ASSIGN ? make_assignment(parser, left, right, loc)
                             : make_update(parser, kind, left, right, loc);
}

static const Expr *parse_operators(Parser *parser, const Expr *left, Precedence lowest) {
  for (;;) {
    Operator infix = operators[peek(parser)];
    if (infix.precedence < lowest) return left;
    SourceLoc loc = advance(parser).loc;
    if (infix.precedence >= BINDS_OR) {
      const Expr *right = parse_binary(parser, infix.precedence + 1);
      if (UNLIKELY(wants(parser, WARN_PARENTHESES)))
        warn_precedence(parser, infix.kind, left, right, loc);
      left = binary_operation(parser, infix.kind, left, right, loc);
    } else if (infix.precedence == BINDS_ASSIGNMENT) {
      return parse_assigned(parser, left, infix.kind, loc);
    } else if (infix.precedence == BINDS_CONDITIONAL) {
      left = parse_arms(parser, left, loc);
    } else {
      left = parse_logical(parser, left, infix, loc);
    }
  }
}

const Expr *parse_conditional(Parser *parser) { return parse_binary(parser, BINDS_CONDITIONAL); }
const Expr *parse_assignment(Parser *parser) { return parse_binary(parser, BINDS_ASSIGNMENT); }

NOINLINE static const Expr *parse_commas(Parser *parser, const Expr *expr) {
  while (peek(parser) == TOKEN_COMMA) {
    SourceLoc loc = advance(parser).loc;
    expr = make_comma(parser, expr, parse_assignment(parser), loc);
  }
  return expr;
}

const Expr *parse_expression(Parser *parser) {
  const Expr *expr = parse_binary(parser, BINDS_ASSIGNMENT);
  return peek(parser) == TOKEN_COMMA ? parse_commas(parser, expr) : expr;
}

const Expr *parse_unevaluated(Parser *parser) {
  parser->unevaluated++;
  const Expr *expr = parse_assignment(parser);
  parser->unevaluated--;
  return expr;
}

const Expr *parse_integer_constant(Parser *parser, const char *complaint) {
  SourceLoc loc = here(parser);
  const Expr *expr = parse_conditional(parser);
  const Expr *constant = integer_constant(parser, expr);
  if (!constant && !expr_is_error(expr)) report_error(parser, loc, "%s", complaint);
  return constant;
}
