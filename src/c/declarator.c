// Declarators: pointers, arrays and parameter lists around a name.
//
// A declarator reads from the name outwards, but its type is built from the specifiers inwards. So
// the steps are pushed on a stack as they are read, and applied as they are popped.
#include "c/constraint.h"
#include "c/declaration.h"
#include "c/expression.h"
#include "c/outliner.h"

typedef struct {
  Parser *parser;
  Declarator *declarator;
  DeclaratorUse use;
  unsigned steps;
  uint64_t pointee_attributes; // as in void (__attribute__((noreturn)) *f(void))(void)
} Reader;

static void count_step(Reader *reader) {
  Parser *parser = reader->parser;
  if (UNLIKELY(++reader->steps > DECLARATOR_LIMIT))
    exceed_limit(parser, here(parser), "a declarator", DECLARATOR_LIMIT);
}

static unsigned parse_qualifiers(Parser *parser, Attributes *attributes) {
  unsigned qualifiers = 0;
  for (;;) {
    if (keyword_is_qualifier(peek(parser)))
      qualifiers |= keyword_qualifier(advance(parser).kind);
    else if (at_attribute(parser))
      parse_attribute_list(parser, attributes);
    else
      return qualifiers;
  }
}

// ---- Parameter lists

const Type *adjusted_parameter_type(Parser *parser, const Type *type) {
  if (type_is_array(type)) return pointer_to(parser, type->base);
  return type_is_function(type) ? pointer_to(parser, type) : type;
}

static Symbol *declare_parameter(Parser *parser, Identifier *name, const Type *type,
                                 SourceLoc loc) {
  if (name && name->binding && !check_new_name(parser, name, SYMBOL_LOCAL, loc)) name = NULL;
  Symbol *symbol = declare_symbol(parser, SYMBOL_LOCAL, name, type, loc);
  symbol->is_parameter = true;
  return symbol;
}

static void parse_parameter(Parser *parser, bool is_first) {
  Specifiers specifiers = {0};
  parse_specifiers(parser, &specifiers);
  if (specifiers.is_implicit_int && here(parser) == specifiers.loc) {
    if (peek(parser) == TOKEN_IDENTIFIER)
      report_error(parser, here(parser), "unknown type name '%s'", word_at(parser, 0)->name);
    else
      syntax_error(parser, "declaration specifiers or '...'");
    specifiers.has_rare_word = false;
  }
  Declarator declarator;
  parse_declarator(parser, &specifiers, DECLARES_PARAMETER, &declarator);
  const Type *type = declarator.type;
  const char *name = declarator_name(&declarator);
  if ((specifiers.storage && specifiers.storage != STORAGE_REGISTER) || specifiers.is_inferred)
    report_error(parser, declarator.loc, "storage class specified for parameter '%s'", name);
  check_specifiers(parser, &specifiers, &declarator, DECLARING_PARAMETER);
  if (type_is_void(type) && !declarator.name) {
    if (type->qualifiers || specifiers.storage)
      report_error(parser, specifiers.loc, "'void' as only parameter may not be qualified");
    if (is_first && peek(parser) == TOKEN_RIGHT_PAREN) return;
    report_error(parser, specifiers.loc, "'void' must be the only parameter");
    type = error_type(parser);
  }
  Symbol *symbol = declare_parameter(parser, declarator.name, adjusted_parameter_type(parser, type),
                                     declarator.loc);
  symbol->is_register = specifiers.storage == STORAGE_REGISTER;
  symbol->was_array = declarator.was_array || type_is_array(type);
  symbol->attributes = declarator.attributes;
}

static void collect_parameter_types(Parser *parser, Type *function, Scope scope) {
  uint32_t count = 0;
  for (const Symbol *symbol = parser->declared; symbol != scope.declared; symbol = symbol->previous)
    count += symbol->is_parameter;
  const Type **types = arena_alloc(&parser->unit, count * sizeof *types);
  function->parameters = types;
  function->parameter_count = count;
  for (const Symbol *symbol = parser->declared; count; symbol = symbol->previous) {
    if (!symbol->is_parameter) continue;
    bool is_atomic = symbol->type->qualifiers & QUALIFIER_ATOMIC;
    types[--count] = is_atomic ? symbol->type : unqualified(parser, symbol->type);
  }
}

static void parse_prototype(Parser *parser, Type *function, Scope scope) {
  function->has_prototype = true;
  bool is_first = true;
  do {
    if (peek(parser) == TOKEN_ELLIPSIS) {
      if (is_first && !is_c23(parser))
        report_error(parser, here(parser), "ISO C requires a named argument before '...'");
      advance(parser);
      function->is_variadic = true;
      break;
    }
    parse_parameter(parser, is_first);
    is_first = false;
  } while (accept(parser, TOKEN_COMMA));
  collect_parameter_types(parser, function, scope);
}

static bool at_identifier_list(const Parser *parser) {
  unsigned next = peek_at(parser, 1);
  return (next == TOKEN_COMMA || next == TOKEN_RIGHT_PAREN) && peek(parser) == TOKEN_IDENTIFIER &&
         !is_typedef_name(word_at(parser, 0));
}

// The parameters of an old-style definition have no types yet.
static void parse_identifier_list(Parser *parser) {
  do {
    SourceLoc loc = here(parser);
    Identifier *name = expect_identifier(parser);
    if (name) declare_parameter(parser, name, NULL, loc);
  } while (accept(parser, TOKEN_COMMA));
}

// The '(' has been read.
NOINLINE static void parse_parameter_list(Parser *parser, SourceLoc loc) {
  Derivation step = {.kind = TYPE_FUNCTION, .loc = loc};
  step.function = function_returning(parser, void_type(parser));
  const Expr *outer_sizes = take_pending_sizes(parser);
  bool was_in_parameters = parser->in_parameters;
  bool had_unspecified = parser->has_unspecified_length;
  parser->has_unspecified_length = false;
  Arena *tree = parser->tree;
  // These trees may become part of a function whose arena is not chosen yet.
  if (!parser->body.function) parser->tree = &parser->unit;
  parser->in_parameters = true;
  Scope scope = open_scope(parser);
  enter_nesting(parser);
  if (peek(parser) == TOKEN_RIGHT_PAREN)
    step.function->has_prototype = is_c23(parser);
  else if (at_identifier_list(parser))
    parse_identifier_list(parser);
  else
    parse_prototype(parser, step.function, scope);
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  if (parser->declared != scope.declared) step.parameters = parser->declared;
  step.parameter_sizes = parser->pending_sizes;
  close_scope(parser, scope);
  step.is_unspecified = parser->has_unspecified_length;
  parser->has_unspecified_length = had_unspecified;
  parser->in_parameters = was_in_parameters;
  parser->tree = tree;
  parser->pending_sizes = outer_sizes;
  VECTOR_PUSH(&parser->derivations, step);
}

// ---- Reading

NOINLINE static void parse_array_suffix(Parser *parser) {
  Derivation step = {.kind = TYPE_ARRAY, .loc = advance(parser).loc};
  Attributes ignored = {0};
  step.is_static = accept(parser, KEYWORD_STATIC);
  step.qualifiers = parse_qualifiers(parser, &ignored);
  step.is_static = step.is_static || accept(parser, KEYWORD_STATIC);
  if (!step.is_static && peek(parser) == TOKEN_STAR && peek_at(parser, 1) == TOKEN_RIGHT_BRACKET) {
    advance(parser);
    step.is_unspecified = parser->has_unspecified_length = true;
    if (!parser->in_parameters)
      report_error(parser, step.loc, "'[*]' not allowed in other than function prototype scope");
  } else if (peek(parser) != TOKEN_RIGHT_BRACKET || step.is_static) {
    enter_nesting(parser);
    step.length = value_of(parser, parse_assignment(parser));
    leave_nesting(parser);
  }
  expect(parser, TOKEN_RIGHT_BRACKET);
  VECTOR_PUSH(&parser->derivations, step);
}

// Tells the '(' that has just been read, of a parameter list, from one that groups.
static bool starts_parameter_list(Reader *reader) {
  Parser *parser = reader->parser;
  Attributes *attributes = &reader->declarator->attributes;
  uint64_t before = attributes->present;
  parse_attributes(parser, attributes);
  if (peek(parser) == TOKEN_STAR) reader->pointee_attributes |= attributes->present & ~before;
  if (reader->use == DECLARES_NAME) return false;
  unsigned kind = peek(parser);
  return kind == TOKEN_RIGHT_PAREN || kind == TOKEN_ELLIPSIS || keyword_starts_declaration(kind) ||
         at_type_name(parser);
}

static void read_pointers(Reader *reader);

// In "(__attribute__((stdcall)) *name)(int)" the convention is that of the list after the group.
// `outer` are the attributes that were present before it.
static void read_group(Reader *reader, uint64_t outer) {
  Parser *parser = reader->parser;
  Attributes *attributes = &reader->declarator->attributes;
  Attributes own = {attributes->present & ~outer & CONVENTION_ATTRIBUTES, attributes->values};
  attributes->present &= ~own.present;
  enter_nesting(parser);
  read_pointers(reader);
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  if (!own.present || peek(parser) != TOKEN_LEFT_PAREN) {
    attributes->present |= own.present;
    return;
  }
  parse_parameter_list(parser, advance(parser).loc);
  VECTOR_LAST(&parser->derivations).function->convention = requested_convention(parser, &own);
}

static void read_direct_declarator(Reader *reader) {
  Parser *parser = reader->parser;
  Declarator *declarator = reader->declarator;
  SourceLoc loc = here(parser);
  if (peek(parser) == TOKEN_IDENTIFIER && reader->use != DECLARES_TYPE) {
    declarator->loc = loc;
    declarator->name = identifier_of(parser->identifiers, advance(parser));
  } else if (accept(parser, TOKEN_LEFT_PAREN)) {
    count_step(reader);
    uint64_t outer = declarator->attributes.present;
    if (starts_parameter_list(reader))
      parse_parameter_list(parser, loc);
    else
      read_group(reader, outer);
  } else if (reader->use == DECLARES_NAME) {
    syntax_error(parser, "identifier or '('");
  }
  for (;; count_step(reader)) {
    if (peek(parser) == TOKEN_LEFT_PAREN)
      parse_parameter_list(parser, advance(parser).loc);
    else if (peek(parser) != TOKEN_LEFT_BRACKET)
      return;
    else if (at_standard_attribute(parser))
      parse_attribute_list(parser, &declarator->attributes);
    else
      parse_array_suffix(parser);
  }
}

static void read_pointers(Reader *reader) {
  Parser *parser = reader->parser;
  if (!accept(parser, TOKEN_STAR)) {
    read_direct_declarator(reader);
    return;
  }
  count_step(reader);
  unsigned qualifiers = parse_qualifiers(parser, &reader->declarator->attributes);
  read_pointers(reader);
  VECTOR_PUSH(&parser->derivations, (Derivation){.kind = TYPE_POINTER, .qualifiers = qualifiers});
}

// ---- Building

const Expr *save_size(Parser *parser, const Expr *size) {
  return save_value(parser, size, &parser->pending_sizes);
}

static const Type *refuse_type(Parser *parser, const Declarator *declarator, const char *before,
                               const char *after) {
  const char *name = declarator->name
                         ? arena_format(&parser->scratch, "'%s'", declarator->name->name)
                         : "type name";
  report_error(parser, declarator->loc, "%s%s%s", before, name, after);
  return error_type(parser);
}

static const Type *variable_array(Parser *parser, const Type *element, const Expr *length,
                                  SourceLoc loc) {
  Type *array = incomplete_array_of(parser, element);
  array->is_complete = true;
  array->is_variable_size = true;
  array->is_variably_modified = true;
  if (!length || (type_is_array(element) && element->is_variable_size && !element->variable_size))
    return array;
  if (length->kind == EXPR_INTEGER) array->length = length->value;
  // A debugger needs the length itself, and -g may not change the code.
  length = save_size(parser, convert(parser, length, parser->types.size));
  if (parser->code->describes) outline_count(parser, length, array);
  array->variable_size = save_size(
      parser, binary_operation(parser, EXPR_MUL, length, size_of(parser, element, loc), loc));
  return array;
}

static bool check_element(Parser *parser, const Declarator *declarator, const Type *element) {
  if (type_is_void(element) || type_is_function(element))
    refuse_type(parser, declarator, "declaration of ",
                type_is_void(element) ? " as array of voids" : " as array of functions");
  else if (!element->is_complete)
    report_error(parser, declarator->loc, "array type has incomplete element type %s",
                 quoted_type(parser, element));
  else if (element->size & (type_alignment(element) - 1))
    report_error(parser, declarator->loc,
                 "alignment of array elements is greater than element size");
  else
    return true;
  return false;
}

static const Type *derive_array(Parser *parser, Declarator *declarator, const Type *element,
                                const Derivation *step, bool is_parameter) {
  const Expr *length = step->length;
  if ((step->is_static || step->qualifiers) && !is_parameter)
    report_error(parser, step->loc, "static or type qualifiers in non-parameter array declarator");
  if (!check_element(parser, declarator, element) || (length && expr_is_error(length)))
    return error_type(parser);
  if (type_is_record(element) && element->tag->holds_flexible_array)
    report_extension(parser, declarator->loc,
                     "invalid use of structure with flexible array member");
  if (length && !type_is_integer(length->type))
    return refuse_type(parser, declarator, "size of array ", " has non-integer type");
  bool may_vary = parser->body.function || parser->in_parameters;
  const Expr *constant = length ? constant_length(parser, length) : NULL;
  if (constant) length = constant;
  if (length && !constant && !may_vary)
    return refuse_type(parser, declarator, "variably modified ", " at file scope");
  bool is_fixed = constant;
  if (is_fixed && integer_is_negative(length))
    return refuse_type(parser, declarator, "size of array ", " is negative");
  if (is_fixed && expr_is_zero(length))
    report_extension(parser, declarator->loc, "ISO C forbids zero-size array");
  if (length && !is_fixed && !parser->extensions)
    report_violation(parser, WARN_VLA, declarator->loc,
                     "ISO C90 forbids variable length array '%s'", declarator_name(declarator));
  if (is_parameter) {
    declarator->was_array = true;
    if (length && expr_has_effects(length))
      parser->pending_sizes = sequence(parser, parser->pending_sizes, length);
    return qualified(parser, pointer_to(parser, element), step->qualifiers);
  }
  if (!length && !step->is_unspecified) return incomplete_array_of(parser, element);
  if (!is_fixed || element->is_variable_size)
    return variable_array(parser, element, length, step->loc);
  return array_of(parser, element, length->value_high ? UINT64_MAX : (uint64_t)length->value,
                  declarator->loc);
}

static const Type *derive_function(Parser *parser, Declarator *declarator, const Type *result,
                                   const Derivation *step, bool is_outermost) {
  if (type_is_array(result) || type_is_function(result))
    return refuse_type(parser, declarator, "",
                       type_is_array(result) ? " declared as function returning an array"
                                             : " declared as function returning a function");
  if (result->qualifiers & ~QUALIFIER_ATOMIC)
    report_warning(parser, WARN_IGNORED_QUALIFIERS, declarator->loc,
                   "type qualifiers ignored on function return type");
  step->function->base = unqualified(parser, result);
  step->function->is_variably_modified = result->is_variably_modified;
  if (is_outermost) {
    declarator->has_parameter_list = true;
    declarator->has_unspecified_length = step->is_unspecified;
    declarator->parameters = step->parameters;
    declarator->parameter_sizes = step->parameter_sizes;
  } else if (step->parameters && !step->function->has_prototype) {
    report_violation(parser, WARN_ALWAYS, step->loc,
                     "parameter names (without types) in function declaration");
  }
  return step->function;
}

static const Type *derive_pointer(Parser *parser, const Declarator *declarator, const Type *pointee,
                                  const Derivation *step) {
  const Type *type = qualified(parser, pointer_to(parser, pointee), step->qualifiers);
  if (UNLIKELY(type_is_function(pointee)) && (step->qualifiers & QUALIFIER_RESTRICT))
    check_restrict(parser, type, declarator->loc);
  return type;
}

static const Type *build_type(const Reader *reader, const Type *type, uint32_t first_step) {
  Parser *parser = reader->parser;
  while (parser->derivations.count > first_step) {
    const Derivation *step = &VECTOR_POP(&parser->derivations);
    bool is_outermost = parser->derivations.count == first_step;
    if (step->kind == TYPE_FUNCTION)
      type = derive_function(parser, reader->declarator, type, step, is_outermost);
    else if (type_is_error(type))
      continue;
    else if (step->kind == TYPE_POINTER)
      type = derive_pointer(parser, reader->declarator, type, step);
    else
      type = derive_array(parser, reader->declarator, type, step,
                          is_outermost && reader->use == DECLARES_PARAMETER);
  }
  return type;
}

static void parse_asm_name(Parser *parser, Attributes *attributes) {
  AttributeValue value = {.kind = ATTRIBUTE_ASM_NAME, .loc = advance(parser).loc};
  expect(parser, TOKEN_LEFT_PAREN);
  value.string = parse_plain_string(parser).bytes;
  expect(parser, TOKEN_RIGHT_PAREN);
  add_attribute(parser, attributes, value);
}

// All that a declarator may have beyond plain stars and a name.
NOINLINE static void parse_any_declarator(Parser *parser, DeclaratorUse use, unsigned stars,
                                          Declarator *declarator) {
  Reader reader = {parser, declarator, use, stars, 0};
  uint32_t first_step = parser->derivations.count;
  read_pointers(&reader);
  if (peek(parser) == KEYWORD_ASM && use == DECLARES_NAME)
    parse_asm_name(parser, &declarator->attributes);
  parse_attributes(parser, &declarator->attributes);
  const Type *type = build_type(&reader, declarator->type, first_step);
  if (type_is_function(type)) declarator->attributes.present &= ~reader.pointee_attributes;
  declarator->type = declared_type(parser, type, &declarator->attributes);
}

static bool ends_declarator(unsigned kind) {
  return kind == TOKEN_COMMA || kind == TOKEN_RIGHT_PAREN || kind == TOKEN_SEMICOLON ||
         kind == TOKEN_ASSIGN;
}

static const Type *aliasing(Parser *parser, const Type *type) {
  Type *alias = type_copy(parser, type);
  alias->may_alias = true;
  return alias;
}

void parse_declarator(Parser *parser, const Specifiers *specifiers, DeclaratorUse use,
                      Declarator *declarator) {
  const Type *type = specifiers->type;
  if (UNLIKELY(has_attribute(&specifiers->attributes, ATTRIBUTE_MAY_ALIAS)))
    type = aliasing(parser, type);
  // The first stars apply first, so they need no place on the stack.
  unsigned stars = 0;
  for (; peek(parser) == TOKEN_STAR && stars < DECLARATOR_LIMIT; stars++) {
    unsigned next = peek_at(parser, 1);
    if (is_keyword(next) || next == TOKEN_LEFT_BRACKET) break;
    advance(parser);
    type = pointer_to(parser, type);
  }
  *declarator =
      (Declarator){.loc = here(parser), .type = type, .attributes = specifiers->attributes};
  bool has_name = peek(parser) == TOKEN_IDENTIFIER;
  if (!ends_declarator(peek_at(parser, has_name)) || specifiers->attributes.present ||
      use == (has_name ? DECLARES_TYPE : DECLARES_NAME))
    parse_any_declarator(parser, use, stars, declarator);
  else if (has_name)
    declarator->name = identifier_of(parser->identifiers, advance(parser));
}

// A compound literal may have the storage classes of a variable that is defined on the spot.
static void check_type_name(Parser *parser, const Specifiers *specifiers,
                            const Declarator *declarator) {
  Storage storage = specifiers->storage;
  bool is_literal = peek(parser) == TOKEN_RIGHT_PAREN && peek_at(parser, 1) == TOKEN_LEFT_BRACE;
  bool has_frame = parser->body.function || parser->in_parameters;
  bool suits_literal = storage == STORAGE_STATIC || (storage == STORAGE_REGISTER && has_frame);
  if (specifiers->is_inferred || (storage && !(is_literal && suits_literal && is_c23(parser))))
    report_error(parser, specifiers->loc, "storage class specified for type name");
  else if (is_literal && specifiers->is_thread_local && !storage && parser->body.function)
    report_error(parser, specifiers->loc,
                 "compound literal implicitly auto and declared '_Thread_local'");
  check_specifiers(parser, specifiers, declarator,
                   is_literal ? DECLARING_LITERAL : DECLARING_TYPE_NAME);
}

TypeName parse_type_name(Parser *parser) {
  const Expr *outer_sizes = take_pending_sizes(parser);
  Specifiers specifiers = {0};
  if (!at_type_name(parser) && !at_unknown_type(parser) && !at_literal_storage(parser))
    syntax_error(parser, "specifier-qualifier-list");
  parse_specifiers(parser, &specifiers);
  if (parser->code->describes) outline_mention(parser, specifiers.type);
  TypeName name = {.type = specifiers.type,
                   .storage = specifiers.storage,
                   .is_constexpr = specifiers.is_constexpr,
                   .is_thread_local = specifiers.is_thread_local};
  bool needs_check = specifiers.storage | specifiers.is_inferred | specifiers.has_rare_word;
  if (peek(parser) != TOKEN_RIGHT_PAREN || specifiers.attributes.present || needs_check) {
    Declarator declarator;
    parse_declarator(parser, &specifiers, DECLARES_TYPE, &declarator);
    if (needs_check) check_type_name(parser, &specifiers, &declarator);
    name.type = declarator.type;
    if (declarator.attributes.present) {
      Type *adorned = type_copy(parser, name.type);
      adorn_type(parser, adorned, &declarator.attributes, declarator.loc);
      name.type = adorned;
    }
  }
  name.sizes = parser->pending_sizes;
  parser->pending_sizes = outer_sizes;
  return name;
}
