// Declarations: what each declarator brings into being, at file scope or in a block.
#include "c/declaration.h"

#include "c/builtin_call.h"
#include "c/constraint.h"
#include "c/entity.h"
#include "c/expression.h"
#include "c/initializer.h"
#include "c/record.h"
#include "c/statement.h"

static bool in_function(const Parser *parser) { return parser->body.function; }

static void emit_pending_sizes(Parser *parser) {
  const Expr *sizes = take_pending_sizes(parser);
  if (sizes && in_function(parser)) emit_expression(parser, sizes, sizes->loc);
}

static void refuse_initializer(Parser *parser, const Declarator *declarator, const char *what) {
  if (!accept(parser, TOKEN_ASSIGN)) return;
  report_error(parser, declarator->loc, "%s '%s' is initialized like a variable", what,
               declarator->name->name);
  skip_initializer(parser);
}

// ---- Typedefs and functions

static void check_repeated_typedef(Parser *parser, const Symbol *old,
                                   const Declarator *declarator) {
  if (!types_are_same(old->type, declarator->type))
    report_error(parser, declarator->loc, "conflicting types for '%s'; have %s", old->name->name,
                 quoted_type(parser, declarator->type));
  else if (old->type->is_variably_modified)
    report_error(parser, declarator->loc,
                 "redefinition of typedef '%s' with variably modified type", old->name->name);
  else
    return;
  note_previous(parser, old);
}

// No jump may pass over the name, since that would leave the sizes in its type unset.
static void guard_sizes(Parser *parser, const Declarator *declarator) {
  if (!in_function(parser)) return;
  Local name = {.name = declarator->name->name, .type = declarator->type, .loc = declarator->loc};
  push_cleanup(parser, arena_copy(parser->tree, &name, sizeof name), NULL);
}

static void declare_typedef(Parser *parser, const Declarator *declarator) {
  Identifier *name = declarator->name;
  const Symbol *old = symbol_of(name);
  refuse_initializer(parser, declarator, "typedef");
  if (is_in_this_scope(parser, old) && old->kind == SYMBOL_TYPEDEF) {
    check_repeated_typedef(parser, old, declarator);
    if (!declarator->attributes.present) return;
  } else if (old) {
    check_new_name(parser, name, SYMBOL_TYPEDEF, declarator->loc);
  }
  Type *type = type_copy(parser, declarator->type);
  TypedefName *record = arena_alloc(&parser->unit, sizeof *record);
  *record = (TypedefName){name->name, declarator->type, declarator->loc};
  type->typedef_name = record;
  if (declarator->attributes.present)
    adorn_type(parser, type, &declarator->attributes, declarator->loc);
  declare_symbol(parser, SYMBOL_TYPEDEF, name, type, declarator->loc)->attributes =
      declarator->attributes;
}

static void declare_function(Parser *parser, const Specifiers *specifiers,
                             const Declarator *declarator) {
  const char *name = declarator->name->name;
  Storage storage = specifiers->storage;
  refuse_initializer(parser, declarator, "function");
  if (storage >= STORAGE_AUTO || (storage == STORAGE_STATIC && in_function(parser))) {
    report_error(parser, declarator->loc, "invalid storage class for function '%s'", name);
    return;
  }
  if (UNLIKELY(declarator->type->is_variably_modified))
    report_extension(parser, declarator->loc, "ISO C forbids a function of variably modified type");
  if (declarator->parameters && !declarator->type->has_prototype)
    report_violation(parser, WARN_ALWAYS, declarator->loc,
                     "parameter names (without types) in function declaration");
  // Old code declares the builtins that it uses.
  if (name[0] == '_' && bind_builtin(parser, declarator->name)) return;
  declare_entity(parser, specifiers, declarator, false);
}

// ---- Variables

static void set_static_value(Parser *parser, Symbol *entity, const Expr *value) {
  entity->is_defined = true;
  Global *global = global_of(parser, entity);
  update_global(parser, entity);
  StaticValue result = parse_static_initializer(parser, entity->type, value, entity->is_constexpr);
  entity->type = result.type;
  global->image = result.image;
  global->size = result.size;
  global->has_value = true;
  parser->has_constexpr |= entity->is_constexpr;
  update_global(parser, entity);
}

// Returns the error type, after a report, if no variable can be defined with this one.
static const Type *definable_type(Parser *parser, const Declarator *declarator, const Type *type,
                                  bool has_initializer) {
  const char *name = declarator->name->name;
  SourceLoc loc = declarator->loc;
  if (type_is_void(type))
    report_error(parser, loc, "variable or field '%s' declared void", name);
  else if (type->is_complete || (type_is_array(type) && has_initializer))
    return check_object_size(parser, type, name, loc) ? type : error_type(parser);
  else if (type_is_array(type))
    report_error(parser, loc, "array size missing in '%s'", name);
  else if (has_initializer)
    report_error(parser, loc, "variable '%s' has initializer but incomplete type", name);
  else
    report_error(parser, loc, "storage size of '%s' isn't known", name);
  return error_type(parser);
}

// The start of an initializer: whether there is one, and its value if that had to be read early.
typedef struct {
  bool is_present;
  const Expr *value;
} Start;

NOINLINE static void declare_external_variable(Parser *parser, const Specifiers *specifiers,
                                               const Declarator *declarator, Start start) {
  const char *name = declarator->name->name;
  bool is_extern = specifiers->storage == STORAGE_EXTERN;
  if (specifiers->storage == STORAGE_REGISTER &&
      has_attribute(&declarator->attributes, ATTRIBUTE_ASM_NAME))
    report_error(parser, declarator->loc, "global register variables are not supported");
  else if (specifiers->storage >= STORAGE_AUTO && !specifiers->is_inferred)
    report_error(parser, declarator->loc, "file-scope declaration of '%s' specifies '%s'", name,
                 specifiers->storage == STORAGE_AUTO ? "auto" : "register");
  else if (declarator->type->is_variably_modified)
    report_error(parser, declarator->loc,
                 "object with variably modified type must have no linkage");
  else if (is_extern && start.is_present && in_function(parser))
    report_error(parser, declarator->loc, "'%s' has both 'extern' and initializer", name);
  else if (is_extern && start.is_present && !(declarator->type->qualifiers & QUALIFIER_CONST))
    report_warning(parser, WARN_ALWAYS, declarator->loc, "'%s' initialized and declared 'extern'",
                   name);
  Symbol *entity = declare_entity(parser, specifiers, declarator, start.is_present);
  if (start.is_present) {
    entity->type = definable_type(parser, declarator, entity->type, true);
    set_static_value(parser, entity, start.value);
  } else if (!is_extern) {
    entity->is_tentative = true;
    revisit_at_end(parser, entity);
    global_of(parser, entity);
    update_global(parser, entity);
  }
}

NOINLINE static void declare_static_variable(Parser *parser, const Specifiers *specifiers,
                                             Declarator *declarator, Start start) {
  if (declarator->type->is_variable_size) {
    report_error(parser, declarator->loc, "storage size of '%s' isn't constant",
                 declarator->name->name);
    declarator->type = error_type(parser);
  }
  declarator->type = definable_type(parser, declarator, declarator->type, start.is_present);
  Symbol *entity = declare_static_local(parser, specifiers, declarator);
  entity->is_defined = true;
  if (parser->body.may_be_inline_only) note_private_state(parser, entity, declarator->loc);
  global_of(parser, entity);
  if (start.is_present) set_static_value(parser, entity, start.value);
}

static void add_cleanup_call(Parser *parser, const Local *local, const AttributeValue *attribute) {
  SourceLoc loc = attribute->loc;
  load_definition(parser, attribute->function);
  Symbol *symbol = symbol_of(attribute->function);
  if (symbol && symbol->kind == SYMBOL_LINK) symbol = symbol->entity;
  if (!symbol || symbol->kind != SYMBOL_ENTITY || !type_is_function(symbol->type)) {
    report_error(parser, loc, "cleanup argument not a function");
    return;
  }
  use_symbol(parser, symbol, loc);
  const Expr *address = address_as(parser, local_node(parser, local, loc), local->type, loc);
  const Expr *function = entity_node(parser, symbol, symbol->type, loc);
  push_cleanup(parser, local, make_call(parser, function, symbol, &address, 1, loc));
}

static void apply_local_attributes(Parser *parser, Local *local, Symbol *symbol) {
  const Attributes *attributes = &symbol->attributes;
  uint64_t alignment = requested_alignment(attributes);
  if (alignment) local->alignment_log2 = MAX(local->alignment_log2, lowest_bit(alignment));
  if (has_attribute(attributes, ATTRIBUTE_SECTION))
    report_error(parser, local->loc, "section attribute cannot be specified for local variables");
  if (local->is_register) local->register_name = attribute_string(attributes, ATTRIBUTE_ASM_NAME);
}

static const Expr *constant_of(const Local *local, const Initializer *initializer) {
  const Type *type = local->type;
  if (type->qualifiers != QUALIFIER_CONST || !type_is_scalar(type) || initializer->count != 1)
    return NULL;
  return expr_is_number(initializer->parts[0].value) ? initializer->parts[0].value : NULL;
}

static void declare_local(Parser *parser, const Specifiers *specifiers,
                          const Declarator *declarator, Start start) {
  Identifier *name = declarator->name;
  SourceLoc loc = declarator->loc;
  const Type *type = declarator->type;
  // The limit on a frame is for the whole of it, and is checked when that is known.
  if (!type->is_complete || (start.is_present && !type_is_scalar(type)))
    type = definable_type(parser, declarator, type, start.is_present);
  if (specifiers->is_thread_local)
    report_error(parser, loc, "function-scope '%s' implicitly auto and declared '_Thread_local'",
                 name->name);
  if (name->binding) check_new_name(parser, name, SYMBOL_LOCAL, loc);
  Local *local = local_new(parser, name, type, loc);
  local->is_register = specifiers->storage == STORAGE_REGISTER;
  Symbol *symbol = declare_symbol(parser, SYMBOL_LOCAL, name, type, loc);
  symbol->local = local;
  symbol->attributes = declarator->attributes;
  if (symbol->attributes.present) apply_local_attributes(parser, local, symbol);
  if (type->is_variable_size) local->variable_size = size_of(parser, type, loc);

  const Initializer *initializer = NULL;
  if (start.is_present) {
    initializer = parse_local_initializer(parser, &local->type, start.value);
    symbol->type = local->type;
    local->constant_value = constant_of(local, initializer);
  }
  emit_declaration(parser, local, initializer);
  if (type->is_variable_size) push_cleanup(parser, local, NULL);
  const AttributeValue *cleanup = find_attribute(&symbol->attributes, ATTRIBUTE_CLEANUP);
  if (cleanup) add_cleanup_call(parser, local, cleanup);
}

static const Expr *infer_type(Parser *parser, const Specifiers *specifiers, Declarator *declarator,
                              bool has_initializer) {
  if (!has_initializer || declarator->type->plain != specifiers->type->plain) {
    report_error(parser, declarator->loc,
                 "an inferred type needs a plain identifier and an initializer");
    declarator->type = error_type(parser);
    return NULL;
  }
  const Symbol *outer = specifiers->has_auto_type ? NULL : symbol_of(declarator->name);
  uint32_t outer_uses = outer ? outer->use_count : 0;
  const Expr *value = value_of(parser, parse_assignment(parser));
  if (outer && outer->use_count != outer_uses)
    report_error(parser, declarator->loc,
                 "'%s' is used in its own initializer, before its type is known",
                 declarator->name->name);
  if (value->type->is_variably_modified && in_function(parser)) {
    // The sizes in the type may be computed by the value itself.
    value = save_value(parser, value, &parser->pending_sizes);
  }
  declarator->type =
      qualified(parser, unqualified(parser, value->type), specifiers->type->qualifiers);
  return value;
}

static void declare_variable(Parser *parser, const Specifiers *specifiers, Declarator *declarator) {
  Start start = {.is_present = accept(parser, TOKEN_ASSIGN)};
  if (UNLIKELY(specifiers->is_inferred))
    start.value = infer_type(parser, specifiers, declarator, start.is_present);
  if (UNLIKELY(specifiers->is_constexpr)) {
    declarator->type = qualified(parser, declarator->type, QUALIFIER_CONST);
    check_constexpr_type(parser, declarator->type, declarator->loc);
    if (!start.is_present)
      report_error(parser, declarator->loc, "'constexpr' requires an initialized data declaration");
  }
  check_specifiers(parser, specifiers, declarator, DECLARING_VARIABLE);
  emit_pending_sizes(parser);
  if (!in_function(parser) || specifiers->storage == STORAGE_EXTERN)
    declare_external_variable(parser, specifiers, declarator, start);
  else if (specifiers->storage == STORAGE_STATIC || specifiers->is_constexpr)
    declare_static_variable(parser, specifiers, declarator, start);
  else
    declare_local(parser, specifiers, declarator, start);
}

// ---- The grammar

void parse_static_assertion(Parser *parser) {
  SourceLoc loc = advance(parser).loc;
  expect(parser, TOKEN_LEFT_PAREN);
  const Expr *value =
      parse_integer_constant(parser, "expression in static assertion is not constant");
  const Expr *message = NULL;
  if (accept(parser, TOKEN_COMMA)) {
    if (peek(parser) != TOKEN_STRING) syntax_error(parser, "string literal");
    message = parse_string_literal(parser);
  } else {
    report_before(parser, STANDARD_C23, loc,
                  "ISO C does not support omitting the string in '_Static_assert' before C2X");
  }
  expect(parser, TOKEN_RIGHT_PAREN);
  if (value && expr_is_zero(value) && message)
    report_error(parser, loc, "static assertion failed: \"%s\"", message->string.bytes);
  else if (value && expr_is_zero(value))
    report_error(parser, loc, "static assertion failed");
  expect(parser, TOKEN_SEMICOLON);
}

static void check_empty_declaration(Parser *parser, const Specifiers *specifiers) {
  const Type *type = specifiers->type;
  bool is_unnamed = specifiers->has_tag && type_is_record(type) && !type->tag->name;
  if (is_unnamed) index_members(parser, type->tag);
  check_specifiers(parser, specifiers, NULL, DECLARING_NOTHING);
  bool has_only_attributes =
      specifiers->is_implicit_int && peek_at(parser, -1) == TOKEN_RIGHT_BRACKET;
  if (type_is_error(type) || has_only_attributes ||
      (specifiers->is_implicit_int && specifiers->attributes.present))
    return;
  if (!specifiers->has_tag)
    report_violation(parser, WARN_ALWAYS, specifiers->loc,
                     specifiers->is_implicit_int ? "empty declaration"
                                                 : "useless type name in empty declaration");
  else if (is_unnamed)
    report_violation(parser, WARN_ALWAYS, type->tag->loc,
                     "unnamed struct/union that defines no instances");
  else if (specifiers->storage)
    report_violation(parser, WARN_ALWAYS, specifiers->loc,
                     "useless storage class specifier in empty declaration");
}

static bool starts_definition(const Parser *parser, const Declarator *declarator) {
  if (!declarator->has_parameter_list) return false;
  if (peek(parser) == TOKEN_LEFT_BRACE) return true;
  return declarator->parameters && !declarator->type->has_prototype &&
         (keyword_starts_declaration(peek(parser)) || peek(parser) == TOKEN_IDENTIFIER);
}

static void refuse_nested_function(Parser *parser, const Declarator *declarator, SourceLoc start) {
  report_error(parser, declarator->loc, "nested functions are not supported");
  if (source_position(parser->diag->map, start).column == 1)
    report_note(parser, start, "this is still inside '%s'; is a '}' missing before it?",
                parser->body.function->name);
  declare_symbol(parser, SYMBOL_UNDECLARED, declarator->name, error_type(parser), declarator->loc);
  while (peek(parser) != TOKEN_LEFT_BRACE && peek(parser) != TOKEN_END) advance(parser);
  if (peek(parser) == TOKEN_LEFT_BRACE) skip_brackets(parser);
}

static void declare(Parser *parser, const Specifiers *specifiers, Declarator *declarator) {
  if (specifiers->is_implicit_int)
    report_implicit(parser, WARN_IMPLICIT_INT, declarator->loc,
                    "type defaults to 'int' in declaration of '%s'", declarator->name->name);
  if (specifiers->storage == STORAGE_TYPEDEF) {
    check_specifiers(parser, specifiers, declarator, DECLARING_TYPEDEF);
    declare_typedef(parser, declarator);
  } else if (type_is_function(declarator->type)) {
    check_specifiers(parser, specifiers, declarator, DECLARING_FUNCTION);
    declare_function(parser, specifiers, declarator);
  } else {
    declare_variable(parser, specifiers, declarator);
  }
  if (UNLIKELY(declarator->type->is_variably_modified)) guard_sizes(parser, declarator);
}

// Returns false if the first declarator began a function definition.
static bool parse_declarators(Parser *parser, const Specifiers *specifiers) {
  Specifiers current = *specifiers;
  for (bool is_first = true;; is_first = false) {
    Declarator declarator;
    parse_declarator(parser, &current, DECLARES_NAME, &declarator);
    if (!declarator.name) return true;
    load_definition(parser, declarator.name);
    if (is_first && starts_definition(parser, &declarator)) {
      if (in_function(parser))
        refuse_nested_function(parser, &declarator, specifiers->loc);
      else
        parse_function_definition(parser, specifiers, &declarator);
      return false;
    }
    declare(parser, specifiers, &declarator);
    if (!accept(parser, TOKEN_COMMA)) return true;
    current.attributes = specifiers->attributes;
    parse_attributes(parser, &current.attributes);
  }
}

void parse_attributed_declaration(Parser *parser, Attributes attributes) {
  if (peek(parser) == KEYWORD_STATIC_ASSERT) {
    parse_static_assertion(parser);
    return;
  }
  Specifiers specifiers = {.attributes = attributes, .has_rare_word = attributes.present};
  parse_specifiers(parser, &specifiers);
  if (peek(parser) == TOKEN_SEMICOLON)
    check_empty_declaration(parser, &specifiers);
  else if (!parse_declarators(parser, &specifiers))
    return;
  if (UNLIKELY(parser->pending_sizes)) emit_pending_sizes(parser);
  if (!accept(parser, TOKEN_SEMICOLON)) missing_semicolon(parser, "',' or ';'");
}

void parse_declaration(Parser *parser) { parse_attributed_declaration(parser, (Attributes){0}); }
