// The definitions of enums: the values of the enumerators, and the type that holds them all.
#include "c/declaration.h"
#include "c/expression.h"
#include "c/record.h"

typedef struct {
  __int128 lowest;
  __int128 highest;
  __int128 next;
  const Type *last_type;
} Range;

void set_underlying_type(Tag *tag, const Type *integer) {
  Type *type = tag->type;
  type->kind = integer->kind;
  type->machine_type = integer->machine_type;
  type->size = integer->size;
  type->alignment_log2 = integer->alignment_log2;
  type->width = integer->width;
  type->is_unsigned = integer->is_unsigned;
  type->is_complete = true;
}

static bool holds(const Type *type, __int128 value) {
  return (__int128)wrap_to_type(value, type) == value;
}

// Until the enum is complete, an enumerator that is too large for int keeps the type of its value.
static const Type *enumerator_type(Parser *parser, const Tag *tag, __int128 value,
                                   const Type *written, SourceLoc loc) {
  if (tag->has_fixed_type) {
    if (!holds(tag->type, value))
      report_error(parser, loc, "enumerator value outside the range of underlying type");
    return tag->type;
  }
  if (holds(int_type(parser), value)) return int_type(parser);
  report_before(parser, STANDARD_C23, loc, "ISO C restricts enumerator values to range of 'int'");
  if (written->size <= sizeof(int64_t) && holds(written, value)) return written;
  const Type *widest =
      integer_of_size(parser, sizeof(int64_t), value > INT64_MAX || written->is_unsigned);
  if (!holds(widest, value)) report_error(parser, loc, "overflow in enumeration values");
  return widest;
}

static void parse_enumerator(Parser *parser, Tag *tag, bool repeats, Range *range) {
  SourceLoc loc = here(parser);
  Identifier *name = expect_identifier(parser);
  if (!name) return;
  load_definition(parser, name);
  Attributes attributes = {0};
  parse_attributes(parser, &attributes);
  __int128 value = range->next;
  const Type *written = range->last_type;
  if (accept(parser, TOKEN_ASSIGN)) {
    const Expr *expr = parse_conditional(parser);
    const Expr *constant = integer_constant(parser, expr);
    if (constant) {
      value = (__int128)integer_value(constant);
      written = promoted_type(parser, constant->type);
    } else if (!expr_is_error(expr)) {
      report_error(parser, loc, "enumerator value for '%s' is not an integer constant", name->name);
    }
  }
  const Type *type = enumerator_type(parser, tag, value, written, loc);
  value = (__int128)wrap_to_type(value, type);
  *range = (Range){MIN(range->lowest, value), MAX(range->highest, value), value + 1, type};
  VECTOR_PUSH(&parser->enumerators, (Enumerator){name->name, (uint64_t)value, loc});
  bool is_repeated = repeats && name->binding && symbol_of(name)->kind == SYMBOL_ENUMERATOR;
  if (name->binding && !is_repeated && !check_new_name(parser, name, SYMBOL_ENUMERATOR, loc))
    return;
  Symbol *symbol = declare_symbol(parser, SYMBOL_ENUMERATOR, name, type, loc);
  symbol->value = (uint64_t)value;
  symbol->attributes = attributes;
}

static const Type *underlying_type(Parser *parser, const Tag *tag, Range range,
                                   const Attributes *attributes) {
  bool is_short = parser->options->short_enums || has_attribute(attributes, ATTRIBUTE_PACKED);
  const Type *type = NULL;
  for (unsigned size = is_short ? 1 : int_type(parser)->size; size <= sizeof(int64_t); size *= 2) {
    type = integer_of_size(parser, size, range.lowest >= 0);
    if (holds(type, range.lowest) && holds(type, range.highest)) break;
  }
  const AttributeValue *mode = find_attribute(attributes, ATTRIBUTE_MODE);
  const Type *chosen = mode ? type_with_mode(parser, type, mode) : type;
  if (!type_is_integer(chosen)) return type;
  if (!holds(chosen, range.lowest) || !holds(chosen, range.highest))
    report_error(parser, tag->loc, "enumeration values exceed range of the enum's type");
  return chosen;
}

static void retype_wide_enumerators(Parser *parser, const Tag *tag) {
  for (uint32_t i = 0; i < tag->count; i++) {
    Symbol *symbol = symbol_of(identifier_named(tag->enumerators[i].name));
    if (symbol->kind == SYMBOL_ENUMERATOR && (symbol->type != int_type(parser) || is_c23(parser)))
      symbol->type = tag->type;
  }
}

void parse_enum_body(Parser *parser, Tag *tag, const Tag *repeated, Attributes *attributes) {
  uint32_t first = parser->enumerators.count;
  Range range = {.last_type = int_type(parser)};
  advance(parser);
  if (peek(parser) == TOKEN_RIGHT_BRACE)
    report_error(parser, here(parser), "empty enum is invalid");
  while (peek(parser) != TOKEN_RIGHT_BRACE) {
    parse_enumerator(parser, tag, repeated, &range);
    if (accept(parser, TOKEN_COMMA)) continue;
    if (peek(parser) != TOKEN_RIGHT_BRACE) syntax_error(parser, "',' or '}'");
    break;
  }
  expect(parser, TOKEN_RIGHT_BRACE);
  while (peek(parser) == KEYWORD_ATTRIBUTE) parse_attribute_list(parser, attributes);
  tag->count = parser->enumerators.count - first;
  parser->enumerators.count = first;
  if (tag->count)
    tag->enumerators = arena_copy(&parser->unit, &parser->enumerators.items[first],
                                  tag->count * sizeof(Enumerator));
  if (tag->has_fixed_type) return;
  set_underlying_type(tag, underlying_type(parser, tag, range, attributes));
  if (!holds(int_type(parser), range.lowest) || !holds(int_type(parser), range.highest))
    retype_wide_enumerators(parser, tag);
}
