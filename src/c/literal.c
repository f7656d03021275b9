// Numbers, characters and strings: the types that C gives to what the preprocessor has decoded.
#include "pp/literal.h"

#include "c/expression.h"

static const Type *bit_precise_type(Parser *parser, Wide value, bool is_unsigned, SourceLoc loc) {
  unsigned width = 1;
  while (width < 128 && value >> width) width++;
  width += !is_unsigned;
  if (width <= widest_integer(parser->target)) return bit_int_type(parser, width, is_unsigned);
  report_error(parser, loc, "integer constant is too large for '_BitInt(%u)'",
               widest_integer(parser->target));
  return int_type(parser);
}

// The first type of the standard's list that can hold the value.
static const Type *integer_literal_type(Parser *parser, const Number *number, SourceLoc loc) {
  for (unsigned kind = TYPE_INT + 2 * number->long_count; kind <= TYPE_UNSIGNED_LONG_LONG; kind++) {
    const Type *type = basic_type(parser, kind);
    bool may_be_unsigned = number->is_unsigned || number->radix != 10 ||
                           (parser->dialect.standard < STANDARD_C99 && kind == TYPE_UNSIGNED_LONG);
    if (type->is_unsigned ? !may_be_unsigned : number->is_unsigned) continue;
    if (number->low <= zero_extend(UINT64_MAX, type->width - !type->is_unsigned)) return type;
  }
  report_violation(parser, WARN_ALWAYS, loc, "integer constant is so large that it is unsigned");
  return basic_type(parser, parser->target->has_int128 ? TYPE_INT128 : TYPE_UNSIGNED_LONG_LONG);
}

static const Expr *integer_literal(Parser *parser, const Number *number, SourceLoc loc) {
  if (!number->is_bit_precise)
    return small_integer(parser, integer_literal_type(parser, number, loc), number->low, loc);
  Wide value = (Wide)number->high << 64 | number->low;
  return integer_node(parser, bit_precise_type(parser, value, number->is_unsigned, loc), value,
                      loc);
}

static const Type *real_literal_type(Parser *parser, Text suffix) {
  static const struct {
    char suffix[5];
    TypeKind kind;
  } suffixes[] = {{"f", TYPE_FLOAT},       {"l", TYPE_LONG_DOUBLE}, {"d", TYPE_DOUBLE},
                  {"w", TYPE_LONG_DOUBLE}, {"q", TYPE_FLOAT128},    {"f32", TYPE_FLOAT32},
                  {"f32x", TYPE_FLOAT32X}, {"f64", TYPE_FLOAT64},   {"f64x", TYPE_FLOAT64X},
                  {"f128", TYPE_FLOAT128}};
  if (!suffix.length) return basic_type(parser, TYPE_DOUBLE);
  Text rest = {suffix.bytes + 1, suffix.length - 1};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    if ((suffix.bytes[0] | ('a' - 'A')) == suffixes[i].suffix[0] &&
        text_is(rest, suffixes[i].suffix + 1))
      return basic_type(parser, suffixes[i].kind);
  return NULL;
}

static const Expr *real_literal(Parser *parser, const Number *number, SourceLoc loc) {
  const Type *type = real_literal_type(parser, number->suffix);
  if (!type)
    return invalid(parser, loc, "invalid or unsupported suffix \"%.*s\" on floating constant",
                   TEXT_ARGS(number->suffix));
  if (strchr("dDqQwW", number->suffix.length ? number->suffix.bytes[0] : ' '))
    report_extension(parser, loc, "non-standard suffix on floating constant");
  Real value = {.format = real_format_of(type)};
  unsigned exceptions = 0;
  real_parse(value.format, number->digits, &value, &exceptions);
  if (exceptions & REAL_OVERFLOW)
    report_warning(parser, WARN_OVERFLOW, loc, "floating constant exceeds range of %s",
                   quoted_type(parser, type));
  else if ((exceptions & REAL_UNDERFLOW) && real_is_zero(value))
    report_warning(parser, WARN_OVERFLOW, loc, "floating constant truncated to zero");
  return real_node(parser, type, value, loc);
}

const Expr *parse_number_literal(Parser *parser) {
  Token token = advance(parser);
  Number number = literal_number(parser->pp, token);
  const Expr *value = number.is_floating ? real_literal(parser, &number, token.loc)
                                         : integer_literal(parser, &number, token.loc);
  if (!number.is_imaginary || expr_is_error(value)) return value;
  report_extension(parser, token.loc, "imaginary constants are a GCC extension");
  const Expr *zero = fold_cast(parser, int_constant(parser, 0, token.loc), value->type);
  return complex_node(parser, zero, value, token.loc);
}

static const Type *unit_type(Parser *parser, Encoding encoding) {
  switch (encoding) {
  case ENCODING_PLAIN:
    return basic_type(parser, TYPE_CHAR);
  case ENCODING_UTF8:
    return basic_type(parser, is_c23(parser) ? TYPE_UNSIGNED_CHAR : TYPE_CHAR);
  case ENCODING_WIDE:
    return parser->types.wchar;
  default:
    return integer_of_size(parser, literal_unit_size(parser->pp, encoding), true);
  }
}

const Expr *parse_character_literal(Parser *parser) {
  Token token = advance(parser);
  Encoding encoding = literal_encoding(parser->pp, token);
  const Type *type = encoding == ENCODING_PLAIN ? int_type(parser) : unit_type(parser, encoding);
  return integer_node(parser, type, (Wide)literal_character(parser->pp, token), token.loc);
}

// Decodes a run of adjacent strings into `parser->text`, with the terminator.
static Encoding read_strings(Parser *parser) {
  uint32_t first = parser->saved_tokens.count;
  Encoding encoding = ENCODING_PLAIN;
  while (peek(parser) == TOKEN_STRING) {
    Token token = advance(parser);
    Encoding own = literal_encoding(parser->pp, token);
    if (own && encoding && own != encoding)
      report_error(parser, token.loc, "unsupported non-standard concatenation of string literals");
    encoding = MAX(encoding, own);
    VECTOR_PUSH(&parser->saved_tokens, token);
  }
  parser->text.length = 0;
  for (uint32_t i = first; i < parser->saved_tokens.count; i++)
    literal_string(parser->pp, parser->saved_tokens.items[i], encoding, &parser->text);
  parser->saved_tokens.count = first;
  buffer_fill(&parser->text, 0, literal_unit_size(parser->pp, encoding));
  return encoding;
}

const Expr *parse_string_literal(Parser *parser) {
  SourceLoc loc = here(parser);
  const Type *character = unit_type(parser, read_strings(parser));
  return string_node(parser, character, buffer_contents(&parser->text), loc);
}

Text parse_plain_string(Parser *parser) {
  SourceLoc loc = here(parser);
  if (peek(parser) != TOKEN_STRING) syntax_error(parser, "string literal");
  if (read_strings(parser) > ENCODING_UTF8)
    report_error(parser, loc, "a wide string is invalid in this context");
  Text text = buffer_contents(&parser->text);
  return (Text){arena_copy(&parser->unit, text.bytes, text.length), text.length - 1};
}
