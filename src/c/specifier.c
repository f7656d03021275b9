// Declaration specifiers: storage classes, qualifiers, and the words that make up a type.
#include "c/constraint.h"
#include "c/declaration.h"
#include "c/expression.h"
#include "c/record.h"

// The type specifiers seen so far.
typedef struct {
  const Type *base; // from the one word that is not a modifier
  bool is_named;    // by a typedef, a tag or typeof, which take no modifiers
  bool is_short;
  bool is_signed;
  bool is_unsigned;
  bool is_complex;
  uint8_t long_count;
  uint8_t qualifiers;
} TypeWords;

static bool has_modifier(const TypeWords *words) {
  return words->is_short | words->is_signed | words->is_unsigned | words->is_complex |
         words->long_count;
}

static void set_base(Parser *parser, TypeWords *words, const Type *type, bool is_named,
                     SourceLoc loc) {
  if (words->base && !type_is_error(words->base))
    report_error(parser, loc, "two or more data types in declaration specifiers");
  words->base = type;
  words->is_named = is_named;
}

static const Type *modified_integer(Parser *parser, const TypeWords *words, const Type *base) {
  bool has_size = words->is_short || words->long_count;
  if (base->kind == TYPE_BOOL || (has_size && base->kind != TYPE_INT)) return NULL;
  if (words->is_short && words->long_count) return NULL;
  if (base->kind == TYPE_BIT_INT) return bit_int_type(parser, base->width, words->is_unsigned);
  TypeKind kind = words->is_short ? TYPE_SHORT : base->kind + 2 * words->long_count;
  if (kind == TYPE_CHAR && (words->is_signed || words->is_unsigned)) kind = TYPE_SIGNED_CHAR;
  return basic_type(parser, kind + words->is_unsigned);
}

// Returns NULL if the words do not go together.
static const Type *modified_type(Parser *parser, const TypeWords *words) {
  bool has_sign = words->is_signed || words->is_unsigned;
  bool has_size = words->is_short || words->long_count;
  const Type *type = words->base;
  if (!type) type = basic_type(parser, has_sign || has_size ? TYPE_INT : TYPE_DOUBLE);
  if (type_is_error(type)) return type;
  if (words->is_named || (words->is_signed && words->is_unsigned)) return NULL;
  if (type_is_integer(type))
    type = modified_integer(parser, words, type);
  else if (type->kind == TYPE_DOUBLE && words->long_count == 1 && !has_sign && !words->is_short)
    type = basic_type(parser, TYPE_LONG_DOUBLE);
  else if (has_sign || has_size || type_is_void(type))
    return NULL;
  return type && words->is_complex ? complex_of(parser, type) : type;
}

static const Type *qualify(Parser *parser, const Type *type, unsigned qualifiers, SourceLoc loc) {
  if (type_is_error(type)) return type;
  if ((qualifiers & QUALIFIER_ATOMIC) && (type_is_array(type) || type_is_function(type))) {
    report_error(parser, loc, "'_Atomic'-qualified %s type",
                 type_is_array(type) ? "array" : "function");
    return type;
  }
  if (qualifiers & QUALIFIER_RESTRICT) check_restrict(parser, type, loc);
  if (!type_is_function(type)) return qualified(parser, type, qualifiers);
  report_extension(parser, loc, "ISO C forbids qualified function types");
  return type;
}

static void check_rare_type(Parser *parser, const TypeWords *words, const Type *type,
                            SourceLoc loc) {
  if (type->kind == TYPE_BIT_INT && type->width == 1 && !type->is_unsigned && !words->is_named)
    report_error(parser, loc, "a signed '_BitInt' needs at least 2 bits");
  else if (type_is_complex(type) && type_is_integer(type->base))
    report_extension(parser, loc, "ISO C does not support complex integer types");
  else if (type_is_complex(type) && !words->base)
    report_extension(parser, loc,
                     "ISO C does not support plain 'complex' meaning 'double complex'");
}

static void finish_type(Parser *parser, Specifiers *specifiers, const TypeWords *words) {
  const Type *type = has_modifier(words) ? modified_type(parser, words) : words->base;
  if (!type && has_modifier(words)) {
    report_error(parser, specifiers->loc, "invalid combination of type specifiers");
    type = error_type(parser);
  } else if (!type) {
    type = int_type(parser);
    specifiers->is_inferred |=
        is_c23(parser) && (specifiers->storage == STORAGE_AUTO || specifiers->is_constexpr);
    specifiers->is_implicit_int = !specifiers->is_inferred;
    specifiers->has_rare_word = true;
  }
  if (UNLIKELY(words->is_complex || type->kind == TYPE_BIT_INT))
    check_rare_type(parser, words, type, specifiers->loc);
  if (specifiers->is_inferred) {
    if (words->base) report_error(parser, specifiers->loc, "two or more data types in declaration");
    specifiers->type = qualified(parser, type, words->qualifiers);
    return;
  }
  if (words->qualifiers) type = qualify(parser, type, words->qualifiers, specifiers->loc);
  specifiers->type = type;
}

// ---- Specifiers with operands

static const Type *parse_type_operand(Parser *parser) {
  TypeName name = parse_type_name(parser);
  if (name.sizes) parser->pending_sizes = sequence(parser, parser->pending_sizes, name.sizes);
  return name.type;
}

static const Type *parse_atomic_operand(Parser *parser, SourceLoc loc) {
  const Type *type = parse_type_operand(parser);
  if (type->qualifiers) report_error(parser, loc, "'_Atomic' applied to a qualified type");
  return qualify(parser, type, QUALIFIER_ATOMIC, loc);
}

static const Type *parse_typeof_expression(Parser *parser) {
  parser->unevaluated++;
  const Expr *expr = parse_expression(parser);
  parser->unevaluated--;
  const Type *type = expr->type;
  if (expr_is_bit_field(expr)) report_error(parser, expr->loc, "'typeof' applied to a bit-field");
  // Any operand of a variably modified type is evaluated, for its casts may compute sizes.
  if (type->is_variably_modified && expr_has_effects(expr)) {
    const Expr *use = type_is_pointer(type) ? expr : address_as(parser, expr, type, expr->loc);
    parser->pending_sizes = sequence(parser, parser->pending_sizes, use);
  }
  return expr_is_lvalue(expr) ? type : unqualified(parser, type);
}

static const Type *parse_bit_int(Parser *parser, SourceLoc loc) {
  report_before(parser, STANDARD_C23, loc, "ISO C does not support '_BitInt' before C2X");
  const Expr *width =
      parse_integer_constant(parser, "'_BitInt' argument is not an integer constant expression");
  if (!width) return error_type(parser);
  if (integer_is_negative(width) || expr_is_zero(width))
    report_error(parser, loc, "'_BitInt' argument is not a positive integer constant expression");
  else if (integer_value(width) > widest_integer(parser->target))
    report_error(parser, loc, "'_BitInt' wider than %u bits is not supported",
                 widest_integer(parser->target));
  else
    return bit_int_type(parser, width->value, false);
  return error_type(parser);
}

NOINLINE static const Type *parse_type_operator(Parser *parser, Token keyword) {
  const Type *type;
  expect(parser, TOKEN_LEFT_PAREN);
  enter_nesting(parser);
  if (keyword.kind == KEYWORD_BIT_INT)
    type = parse_bit_int(parser, keyword.loc);
  else if (keyword.kind == KEYWORD_ATOMIC)
    type = parse_atomic_operand(parser, keyword.loc);
  else
    type = at_type_name(parser) ? parse_type_operand(parser) : parse_typeof_expression(parser);
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  return keyword.kind == KEYWORD_TYPEOF_UNQUAL ? unqualified(parser, type) : type;
}

NOINLINE static void parse_alignas(Parser *parser, Specifiers *specifiers, SourceLoc loc) {
  AttributeValue value = {.kind = ATTRIBUTE_ALIGNED, .loc = loc};
  expect(parser, TOKEN_LEFT_PAREN);
  enter_nesting(parser);
  if (at_type_name(parser)) {
    const Type *type = parse_type_name(parser).type;
    if (type->is_complete)
      value.number = standard_alignment(parser, type);
    else
      report_error(parser, loc, "invalid application of '_Alignas' to %s, which has no alignment",
                   quoted_type(parser, type));
  } else {
    const Expr *number =
        parse_integer_constant(parser, "requested alignment is not an integer constant");
    if (number) value.number = number->value;
  }
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  specifiers->has_alignas = specifiers->has_rare_word = true;
  if (value.number && check_alignment(parser, value.number, loc))
    add_attribute(parser, &specifiers->attributes, value);
}

// ---- The list

static void set_storage(Parser *parser, Specifiers *specifiers, Token keyword) {
  Storage storage = STORAGE_TYPEDEF + (keyword.kind - KEYWORD_TYPEDEF);
  Storage old = specifiers->storage;
  if (old && old != storage && is_c23(parser) && (old == STORAGE_AUTO || storage == STORAGE_AUTO)) {
    specifiers->is_inferred = true;
    if (storage == STORAGE_AUTO) return;
  } else if (old) {
    report_error(parser, keyword.loc, "multiple storage classes in declaration specifiers");
  }
  specifiers->storage = storage;
}

static void set_modifier(Parser *parser, bool *flag, Token keyword) {
  if (*flag)
    report_error(parser, keyword.loc, "duplicate '%s'",
                 identifier_of(parser->identifiers, keyword)->name);
  *flag = true;
}

static void add_long(Parser *parser, TypeWords *words, SourceLoc loc) {
  if (words->long_count == 2)
    report_error(parser, loc, "'long long long' is too long");
  else
    words->long_count++;
}

// A type straight after "struct S { ... }" starts the next declaration, and the ';' is missing.
static void check_end_of_definition(Parser *parser, Specifiers *specifiers, TypeWords *words) {
  unsigned kind = peek(parser);
  if (kind < KEYWORD_VOID || kind > KEYWORD_ENUM || kind == KEYWORD_COMPLEX ||
      peek_at(parser, -1) != TOKEN_RIGHT_BRACE)
    return;
  missing_semicolon(parser, "';', identifier or '('");
  *specifiers = (Specifiers){.loc = here(parser)};
  *words = (TypeWords){0};
}

static const Type *available_type(Parser *parser, TypeKind kind, SourceLoc loc) {
  if (LIKELY(kind != TYPE_INT128)) return basic_type(parser, kind);
  report_extension(parser, loc, "ISO C does not support '__int128' types");
  if (parser->target->has_int128) return basic_type(parser, kind);
  report_error(parser, loc, "'__int128' is not supported on this target");
  return basic_type(parser, TYPE_INT);
}

static void parse_keyword_specifier(Parser *parser, Specifiers *specifiers, TypeWords *words) {
  // By keyword, from KEYWORD_VOID.
  static const TypeKind bases[] = {TYPE_VOID,     TYPE_BOOL,    TYPE_CHAR,     TYPE_INT,
                                   TYPE_INT128,   TYPE_FLOAT,   TYPE_DOUBLE,   TYPE_FLOAT32,
                                   TYPE_FLOAT32X, TYPE_FLOAT64, TYPE_FLOAT64X, TYPE_FLOAT128};
  Token keyword = advance(parser);
  SourceLoc loc = keyword.loc;
  switch (keyword.kind) {
  case KEYWORD_TYPEDEF ... KEYWORD_REGISTER:
    set_storage(parser, specifiers, keyword);
    break;
  case KEYWORD_THREAD_LOCAL:
    set_modifier(parser, &specifiers->is_thread_local, keyword);
    specifiers->has_rare_word = true;
    break;
  case KEYWORD_CONSTEXPR:
    set_modifier(parser, &specifiers->is_constexpr, keyword);
    specifiers->has_rare_word = true;
    break;
  case KEYWORD_INLINE:
    specifiers->is_inline = specifiers->has_rare_word = true;
    break;
  case KEYWORD_NORETURN:
    specifiers->attributes.present |= ATTRIBUTE_BIT(NO_RETURN);
    specifiers->is_no_return = specifiers->has_rare_word = true;
    break;
  case KEYWORD_CONST ... KEYWORD_ATOMIC:
    if (keyword.kind == KEYWORD_ATOMIC && peek(parser) == TOKEN_LEFT_PAREN)
      set_base(parser, words, parse_type_operator(parser, keyword), true, loc);
    else
      words->qualifiers |= keyword_qualifier(keyword.kind);
    break;
  case KEYWORD_VOID ... KEYWORD_FLOAT128:
    set_base(parser, words, available_type(parser, bases[keyword.kind - KEYWORD_VOID], loc), false,
             loc);
    break;
  case KEYWORD_SHORT:
    set_modifier(parser, &words->is_short, keyword);
    break;
  case KEYWORD_LONG:
    add_long(parser, words, loc);
    break;
  case KEYWORD_SIGNED:
    set_modifier(parser, &words->is_signed, keyword);
    break;
  case KEYWORD_UNSIGNED:
    set_modifier(parser, &words->is_unsigned, keyword);
    break;
  case KEYWORD_COMPLEX:
    set_modifier(parser, &words->is_complex, keyword);
    break;
  case KEYWORD_REFUSED_TYPE:
    report_error(parser, loc, "'%s' is not supported",
                 identifier_of(parser->identifiers, keyword)->name);
    words->base = error_type(parser);
    break;
  case KEYWORD_STRUCT ... KEYWORD_ENUM:
    specifiers->has_tag = true;
    set_base(parser, words, parse_tagged_type(parser, keyword), true, loc);
    check_end_of_definition(parser, specifiers, words);
    break;
  case KEYWORD_AUTO_TYPE:
    specifiers->is_inferred = specifiers->has_auto_type = true;
    break;
  case KEYWORD_ALIGNAS:
    parse_alignas(parser, specifiers, loc);
    break;
  default:
    set_base(parser, words, parse_type_operator(parser, keyword), keyword.kind != KEYWORD_BIT_INT,
             loc);
  }
}

COLD static void report_unknown_type(Parser *parser) {
  const Identifier *name = word_at(parser, 0);
  SourceLoc loc = advance(parser).loc;
  const Symbol *tag = name->tag;
  if (tag) {
    report_error(parser, loc, "unknown type name '%s'; use '%s' keyword to refer to the type",
                 name->name, tag_keyword(tag->type->tag->kind));
    return;
  }
  report_error(parser, loc, "unknown type name '%s'%s", name->name,
               suggest_name(parser, name, true));
  suggest_header(parser, name, loc);
}

// Returns false if the identifier is not a type, but starts the declarator.
static bool parse_typedef_name(Parser *parser, const Specifiers *specifiers, TypeWords *words) {
  if (words->base || has_modifier(words) || specifiers->is_inferred) return false;
  Symbol *symbol = symbol_of(word_at(parser, 0));
  if (symbol && symbol->kind == SYMBOL_TYPEDEF) {
    use_symbol(parser, symbol, advance(parser).loc);
    words->base = symbol->type;
  } else if (at_unknown_type(parser)) {
    report_unknown_type(parser);
    words->base = error_type(parser);
  }
  words->is_named = words->base;
  return words->base;
}

NOINLINE static void parse_specifier_list(Parser *parser, Specifiers *specifiers) {
  TypeWords words = {0};
  for (;;) {
    unsigned kind = peek(parser);
    if (kind == TOKEN_IDENTIFIER) {
      if (!parse_typedef_name(parser, specifiers, &words)) break;
    } else if (kind >= KEYWORD_TYPEDEF && kind < KEYWORD_ATTRIBUTE) {
      parse_keyword_specifier(parser, specifiers, &words);
    } else if (at_attribute(parser)) {
      parse_attribute_list(parser, &specifiers->attributes);
      specifiers->has_rare_word = true;
    } else {
      break;
    }
  }
  finish_type(parser, specifiers, &words);
}

// `specifiers` holds the attributes that were read already, and is otherwise zero.
void parse_specifiers(Parser *parser, Specifiers *specifiers) {
  specifiers->loc = here(parser);
  // Half of all lists are one typedef name.
  unsigned next = peek_at(parser, 1);
  bool is_alone = !is_keyword(next) && next != TOKEN_LEFT_BRACKET;
  if (!is_alone || peek(parser) != TOKEN_IDENTIFIER || !is_typedef_name(word_at(parser, 0))) {
    parse_specifier_list(parser, specifiers);
    return;
  }
  Symbol *symbol = symbol_of(word_at(parser, 0));
  specifiers->type = symbol->type;
  use_symbol(parser, symbol, advance(parser).loc);
}
