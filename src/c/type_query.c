// The operators that ask about types: sizeof, _Alignof and _Generic.
#include "c/declaration.h"
#include "c/expression.h"
#include "c/initializer.h"
#include "target/x86_features.h"

// The operand of sizeof or _Alignof. `expr` is NULL for a type name.
typedef struct {
  TypeName name;
  const Expr *expr;
} Subject;

static Subject parse_subject(Parser *parser) {
  Subject subject = {0};
  if (peek(parser) == TOKEN_LEFT_PAREN && starts_type_name(parser, 1)) {
    SourceLoc loc = advance(parser).loc;
    subject.name = parse_type_name(parser);
    expect(parser, TOKEN_RIGHT_PAREN);
    if (peek(parser) != TOKEN_LEFT_BRACE) return subject;
    subject.expr = parse_postfix(parser, parse_compound_literal(parser, &subject.name, loc));
  } else {
    subject.expr = parse_unary(parser);
  }
  subject.name = (TypeName){.type = subject.expr->type};
  return subject;
}

static bool check_subject(Parser *parser, const Subject *subject, const char *keyword,
                          SourceLoc loc) {
  const Type *type = subject->name.type;
  if (type_is_error(type)) return false;
  if (subject->expr && expr_is_bit_field(subject->expr)) {
    report_error(parser, loc, "'%s' applied to a bit-field", keyword);
    return false;
  }
  if (type->is_complete) return true;
  if (type_is_void(type) || type_is_function(type)) {
    if (!parser->extensions)
      report_violation(parser, WARN_POINTER_ARITH, loc, "invalid application of '%s' to a %s type",
                       keyword, type_is_void(type) ? "void" : "function");
    return true;
  }
  report_error(parser, loc, "invalid application of '%s' to incomplete type %s", keyword,
               quoted_type(parser, type));
  return false;
}

static void warn_array_parameter(Parser *parser, const Expr *expr, SourceLoc loc) {
  if (!expr || expr->kind != EXPR_LOCAL || !expr->local->was_array) return;
  report_warning(parser, WARN_SIZEOF_ARRAY_ARGUMENT, loc,
                 "'sizeof' on array function parameter '%s' will return size of %s",
                 expr->local->name, quoted_type(parser, expr->type));
}

uint64_t standard_alignment(const Parser *parser, const Type *type) {
  enum { AVX_ALIGNMENT = 32 };
  bool has_avx = target_is_x86(parser->target) && (parser->pragmas.options.features & FEATURE_AVX);
  uint64_t widest = has_avx ? AVX_ALIGNMENT : parser->target->max_alignment;
  return type->has_user_alignment ? type_alignment(type) : MIN(type_alignment(type), widest);
}

static const Expr *fixed_size(Parser *parser, const Subject *subject, SourceLoc loc) {
  Expr *size = expr_new(parser, EXPR_INTEGER, parser->types.size, loc, EXPR_SIZE_THROUGH(measured));
  size->flags = EXPR_SIZEOF;
  size->value = (int64_t)subject->name.type->size;
  size->value_high = 0;
  size->measured_type = subject->name.type;
  size->measured = subject->expr;
  return size;
}

const Expr *parse_size_query(Parser *parser) {
  Token keyword = advance(parser);
  SourceLoc loc = keyword.loc;
  parser->unevaluated++;
  Subject subject = parse_subject(parser);
  parser->unevaluated--;
  const Type *type = subject.name.type;
  bool is_size = keyword.kind == KEYWORD_SIZEOF;
  if (!check_subject(parser, &subject, is_size ? "sizeof" : "__alignof__", loc))
    return error_node(parser);
  if (!is_size) {
    bool is_standard = keyword.kind == KEYWORD_ALIGNOF;
    if (subject.expr && is_standard)
      report_extension(parser, loc, "ISO C does not allow 'alignof (expression)'");
    if (subject.expr) return size_constant(parser, alignment_of_expression(subject.expr), loc);
    return size_constant(
        parser,
        is_standard ? standard_alignment(parser, type) : 1U << preferred_alignment_log2(type), loc);
  }
  warn_array_parameter(parser, subject.expr, loc);
  if (!type->is_variable_size) return fixed_size(parser, &subject, loc);
  const Expr *size = size_of(parser, type, loc);
  if (!subject.expr) return sequence(parser, subject.name.sizes, size);
  if (!expr_has_effects(subject.expr)) return size;
  return sequence(parser, address_as(parser, subject.expr, type, loc), size);
}

// ---- _Generic

typedef struct {
  const Type *selector;
  const Expr *match;
  const Expr *fallback;
  VECTOR(const Type *) types;
} Selection;

// Each type is compared with the first so many, which keeps the time linear.
enum { MOST_COMPARED_ASSOCIATIONS = 256 };

static bool is_new_association(Selection *selection, const Type *type) {
  for (uint32_t i = 0; i < selection->types.count; i++)
    if (selection->types.items[i]->kind == type->kind &&
        types_are_compatible(selection->types.items[i], type))
      return false;
  if (selection->types.count < MOST_COMPARED_ASSOCIATIONS && !type_is_error(type))
    VECTOR_PUSH(&selection->types, type);
  return true;
}

static void parse_association(Parser *parser, Selection *selection) {
  SourceLoc loc = here(parser);
  const Expr **place = &selection->fallback;
  if (accept(parser, KEYWORD_DEFAULT)) {
    if (*place) report_error(parser, loc, "duplicate 'default' case in '_Generic'");
  } else {
    const Type *type = parse_type_name(parser).type;
    if (type_is_function(type))
      report_error(parser, loc, "'_Generic' association has function type");
    else if (!type->is_complete)
      report_error(parser, loc, "'_Generic' association has incomplete type");
    else if (type->is_variably_modified)
      report_error(parser, loc, "'_Generic' association has variable length type");
    bool is_known = !type_is_error(type) && !type_is_error(selection->selector);
    place = is_known && types_are_compatible(type, selection->selector) ? &selection->match : NULL;
    if (place && *place)
      report_error(parser, loc, "'_Generic' selector matches multiple associations");
    else if (!is_new_association(selection, type))
      report_error(parser, loc, "'_Generic' specifies two compatible types");
  }
  expect(parser, TOKEN_COLON);
  if (place == &selection->match)
    *place = parse_assignment(parser);
  else if (place)
    *place = parse_unevaluated(parser);
  else
    parse_unevaluated(parser);
}

static const Type *parse_selector(Parser *parser) {
  if (at_type_name(parser)) {
    report_extension(parser, here(parser),
                     "ISO C does not allow a type as the selector of '_Generic'");
    return parse_type_name(parser).type;
  }
  const Expr *expr = parse_unevaluated(parser);
  const Type *type = expr->type;
  if (type_is_array(type)) return pointer_to(parser, type->base);
  if (type_is_function(type)) return pointer_to(parser, type);
  return unqualified(parser, type);
}

const Expr *parse_generic_selection(Parser *parser) {
  SourceLoc loc = advance(parser).loc;
  report_before(parser, STANDARD_C11, loc, "ISO C99 does not support '_Generic'");
  expect(parser, TOKEN_LEFT_PAREN);
  SourceLoc selector_loc = here(parser);
  Selection selection = {.selector = parse_selector(parser)};
  expect(parser, TOKEN_COMMA);
  do parse_association(parser, &selection);
  while (accept(parser, TOKEN_COMMA));
  expect(parser, TOKEN_RIGHT_PAREN);
  VECTOR_FREE(&selection.types);
  if (type_is_error(selection.selector)) return error_node(parser);
  if (selection.match || selection.fallback)
    return selection.match ? selection.match : selection.fallback;
  return invalid(parser, selector_loc,
                 "'_Generic' selector of type %s is not compatible with any association",
                 quoted_type(parser, selection.selector));
}
