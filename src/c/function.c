// Function definitions: from the declarator to a finished tree.
//
// System headers define far more inline functions than a unit uses. The body of such a function is
// kept as tokens, and parsed after the external declaration that first refers to it.
#include "base/activity.h"
#include "c/constraint.h"
#include "c/entity.h"
#include "c/expression.h"
#include "c/outliner.h"
#include "c/statement.h"
#include "c/warn.h"

static uint32_t count_parameters(const Declarator *declarator) {
  uint32_t count = 0;
  for (const Symbol *symbol = declarator->parameters; symbol; symbol = symbol->previous)
    count += symbol->is_parameter;
  return count;
}

// Brings the symbols of the parameter list back into scope, in their first order.
static Scope reopen_parameters(Parser *parser, const Declarator *declarator) {
  Scope scope = open_scope(parser);
  Symbol *reversed = NULL;
  for (Symbol *symbol = declarator->parameters, *previous; symbol; symbol = previous) {
    previous = symbol->previous;
    symbol->previous = reversed;
    reversed = symbol;
  }
  for (Symbol *symbol = reversed, *next; symbol; symbol = next) {
    next = symbol->previous;
    bind_symbol(parser, symbol);
  }
  return scope;
}

// ---- Old-style parameters

static void parse_parameter_declaration(Parser *parser) {
  Specifiers specifiers = {0};
  parse_specifiers(parser, &specifiers);
  if (specifiers.storage && specifiers.storage != STORAGE_REGISTER)
    report_error(parser, specifiers.loc, "storage class specified for a parameter");
  if (accept(parser, TOKEN_SEMICOLON)) {
    report_violation(parser, WARN_ALWAYS, specifiers.loc, "empty declaration");
    return;
  }
  do {
    Declarator declarator;
    parse_declarator(parser, &specifiers, DECLARES_PARAMETER, &declarator);
    if (!declarator.name) syntax_error(parser, "identifier or '('");
    Symbol *symbol = declarator.name ? symbol_of(declarator.name) : NULL;
    if (!is_in_this_scope(parser, symbol) || !symbol->is_parameter) {
      report_error(parser, declarator.loc, "declaration for parameter '%s' but no such parameter",
                   declarator_name(&declarator));
    } else if (symbol->type) {
      report_error(parser, declarator.loc, "redefinition of parameter '%s'", symbol->name->name);
    } else {
      symbol->type = adjusted_parameter_type(parser, declarator.type);
      symbol->loc = declarator.loc;
      symbol->is_register = specifiers.storage == STORAGE_REGISTER;
      symbol->attributes = declarator.attributes;
    }
  } while (accept(parser, TOKEN_COMMA));
  expect(parser, TOKEN_SEMICOLON);
}

static void parse_parameter_declarations(Parser *parser, Declarator *declarator) {
  parser->in_parameters = true;
  parser->tree = &parser->unit;
  Scope scope = reopen_parameters(parser, declarator);
  while (peek(parser) != TOKEN_LEFT_BRACE && peek(parser) != TOKEN_END)
    parse_parameter_declaration(parser);
  declarator->parameters = parser->declared;
  declarator->parameter_sizes = take_pending_sizes(parser);
  close_scope(parser, scope);
  parser->tree = &parser->scratch;
  parser->in_parameters = false;
}

// Arguments arrive promoted, unless an earlier prototype says that they do not.
static void type_old_style_parameters(Parser *parser, Declarator *declarator) {
  uint32_t count = count_parameters(declarator);
  const Symbol *old = find_entity(parser, declarator->name);
  const Type *prototype = old && !old->is_implicit && old->loc ? old->type : NULL;
  if (prototype && !prototype->has_prototype) prototype = NULL;
  if (prototype && prototype->parameter_count != count) {
    if (!count)
      report_error(parser, declarator->loc, "number of arguments doesn't match prototype");
    prototype = NULL;
  }
  const Type **types = ARENA_ARRAY(&parser->unit, const Type *, count);
  Type *type = function_returning(parser, declarator->type->base);
  type->has_old_style_parameters = count;
  type->parameters = types;
  type->parameter_count = count;
  for (Symbol *symbol = declarator->parameters; symbol; symbol = symbol->previous) {
    if (!symbol->is_parameter) continue;
    if (!symbol->type) {
      report_implicit(parser, WARN_IMPLICIT_INT, symbol->loc, "type of '%s' defaults to 'int'",
                      symbol->name ? symbol->name->name : "");
      symbol->type = int_type(parser);
    }
    const Type *declared = unqualified(parser, symbol->type);
    count--;
    bool is_exact = prototype && types_match_unqualified(prototype->parameters[count], declared);
    types[count] = is_exact ? prototype->parameters[count] : argument_type(parser, declared);
  }
  type->has_prototype = prototype;
  type->is_variadic = prototype && prototype->is_variadic;
  declarator->type = type;
}

// ---- The body

static FunctionOptions options_of(Parser *parser, const Symbol *entity, FunctionOptions options) {
  for (const AttributeValue *value = entity->attributes.values; value; value = value->next) {
    if (value->kind == ATTRIBUTE_TARGET && value->string)
      apply_target_option(parser, &options, text_of(value->string), value->loc);
    if (value->kind == ATTRIBUTE_OPTIMIZE && value->string)
      apply_optimize_option(parser, &options, text_of(value->string), value->loc);
  }
  return options;
}

static void describe_function(Parser *parser, Function *function, Symbol *entity,
                              const Declarator *declarator, FunctionOptions options) {
  Global *global = global_of(parser, entity);
  update_global(parser, entity);
  options = options_of(parser, entity, options);
  function->home = (FunctionHome){.global = global,
                                  .section = global->extras ? global->extras->section : NULL,
                                  .alignment_log2 = global->alignment_log2,
                                  .is_discardable = global->is_discardable,
                                  .is_retained = global->is_retained};
  function->name = entity->name->name;
  function->type = declarator->type;
  function->traits = function_traits(entity);
  function->features = options.features;
  function->wraps_signed = options.wraps_signed;
  function->strict_aliasing = options.strict_aliasing;
  function->loc = declarator->loc;
  function->is_inline_only = global->definition == DEFINITION_INLINE_ONLY;
  function->is_main =
      text_is(identifier_text(entity->name), "main") && declarator->type->base->kind == TYPE_INT;
}

// The hidden locals that the parameters' types need are in the list already, and move up.
static void number_parameters(Parser *parser, const Declarator *declarator) {
  uint32_t count = count_parameters(declarator);
  uint32_t hidden = parser->locals.count;
  VECTOR_RESERVE(&parser->locals, count + hidden + 1);
  Local **locals = parser->locals.items;
  memmove(locals + count, locals, hidden * sizeof *locals);
  parser->locals.count += count;
  for (Symbol *symbol = declarator->parameters; symbol; symbol = symbol->previous) {
    if (!symbol->is_parameter) continue;
    if (!symbol->type->is_complete) {
      report_error(parser, symbol->loc, "parameter %u ('%s') has incomplete type", count,
                   symbol->name ? symbol->name->name : "");
      symbol->type = error_type(parser);
    } else if (symbol->type->is_variable_size) {
      report_error(parser, symbol->loc, "passing a struct of variable size is not supported");
    }
    if (!symbol->name && !parser->has_errors)
      report_before(parser, STANDARD_C23, symbol->loc,
                    "ISO C does not support omitting parameter names in function definitions "
                    "before C2X");
    locals[--count] = parameter_local(parser, symbol);
  }
  for (uint32_t i = 0; i < parser->locals.count; i++) locals[i]->index = i;
}

static void *copy_list(Arena *arena, const void *items, uint32_t count) {
  return count ? arena_copy(arena, items, count * sizeof(void *)) : NULL;
}

// `function` is zeroed but for `is_kept`.
static void parse_body(Parser *parser, Function *function, Symbol *entity,
                       const Declarator *declarator, FunctionOptions options) {
  describe_function(parser, function, entity, declarator, options);
  Activity outer = activity_begin("parsing", function->home.global->name);
  parser->tree = function->is_kept ? &parser->unit : parser->offered_arena;
  parser->body = (Body){.function = function,
                        .symbol = entity,
                        .tail = &function->body,
                        .may_be_inline_only =
                            function->is_inline_only && !entity->function->is_defined_extern};
  parser->labels.count = 0;
  ArenaMark start = arena_mark(parser->tree);
  Scope scope = reopen_parameters(parser, declarator);
  number_parameters(parser, declarator);
  if (declarator->parameter_sizes)
    emit_expression(parser, declarator->parameter_sizes, declarator->loc);
  function->end_loc = parse_block_in_scope(parser);
  if (parser->code->describes) function->outline = outline_function(parser, function, scope);
  close_scope(parser, scope);
  finish_labels(parser);
  function->local_count = parser->locals.count;
  function->locals = copy_list(parser->tree, parser->locals.items, parser->locals.count);
  function->label_count = parser->labels.count;
  function->labels = copy_list(parser->tree, parser->labels.items, parser->labels.count);
  function->own_size = (float)arena_used_since(parser->tree, start);
  if (wants_flow_checks(parser)) warn_flow(parser, function);
  parser->body = (Body){0};
  parser->tree = &parser->scratch;
  parser->locals.count = 0;
  VECTOR_PUSH(&parser->ready, (ExternalDefinition){.function = function, .loc = function->loc});
  activity_end(outer);
}

// ---- Deferred bodies

// Saves tokens until the braces balance or the stream's batch ends. Returns how many are then open.
static uint32_t save_batch(Parser *parser, uint32_t depth) {
  const Token *first = parser->tokens.next;
  const Token *end = first;
  do {
    depth += (end->kind == TOKEN_LEFT_BRACE) - (end->kind == TOKEN_RIGHT_BRACE);
  } while (++end != parser->tokens.limit && depth && end->kind != TOKEN_END);
  size_t count = (size_t)(end - first);
  VECTOR_RESERVE(&parser->saved_tokens, parser->saved_tokens.count + count);
  memcpy(parser->saved_tokens.items + parser->saved_tokens.count, first, count * sizeof *first);
  parser->saved_tokens.count += (uint32_t)count;
  parser->tokens.next = end - 1;
  advance(parser);
  return depth;
}

static const Token *save_body_tokens(Parser *parser) {
  uint32_t first = parser->saved_tokens.count;
  // A stream may look one token back, and a few ahead.
  VECTOR_PUSH(&parser->saved_tokens, parser->tokens.next[-1]);
  uint32_t depth = save_batch(parser, 0);
  while (depth && peek(parser) != TOKEN_END) depth = save_batch(parser, depth);
  if (depth) missing_punctuator(parser, TOKEN_RIGHT_BRACE);
  for (int i = 0; i <= TOKEN_LOOKAHEAD; i++) VECTOR_PUSH(&parser->saved_tokens, (Token){0});
  size_t size = (parser->saved_tokens.count - first) * sizeof(Token);
  parser->saved_tokens.count = first;
  return (const Token *)arena_copy(&parser->unit, &parser->saved_tokens.items[first], size) + 1;
}

static void defer_body(Parser *parser, FunctionState *state, Function *function,
                       const Declarator *declarator) {
  DeferredBody *deferred = arena_alloc(&parser->unit, sizeof *deferred);
  *deferred = (DeferredBody){.tokens = save_body_tokens(parser),
                             .declarator = *declarator,
                             .options = parser->pragmas.options,
                             .function = function};
  for (Symbol **link = &deferred->declarator.parameters; *link; link = &(*link)->previous)
    *link = arena_copy(&parser->unit, *link, sizeof **link);
  state->deferred = deferred;
}

void parse_wanted_bodies(Parser *parser) {
  while (parser->wanted_bodies.count && !parser->diag->error_count) {
    Symbol *entity = VECTOR_POP(&parser->wanted_bodies);
    const DeferredBody *deferred = entity->function->deferred;
    if (!deferred) continue;
    entity->function->deferred = NULL;
    TokenStream real_tokens = parser->tokens;
    parser->tokens.next = deferred->tokens;
    parser->tokens.limit = NULL;
    parser->locals.count = 0;
    parse_body(parser, deferred->function, entity, &deferred->declarator, deferred->options);
    parser->tokens = real_tokens;
    parser->panic.is_active = false;
  }
}

// ---- Definitions

static void check_head(Parser *parser, const Specifiers *specifiers, Declarator *declarator) {
  const Type *result = declarator->type->base;
  SourceLoc loc = declarator->loc;
  if (specifiers->storage == STORAGE_TYPEDEF || specifiers->storage >= STORAGE_AUTO)
    report_error(parser, loc, "invalid storage class for function '%s'", declarator->name->name);
  check_specifiers(parser, specifiers, declarator, DECLARING_FUNCTION);
  if (declarator->has_unspecified_length)
    report_error(parser, loc, "'[*]' not allowed in other than function prototype scope");
  if (specifiers->is_implicit_int)
    report_implicit(parser, WARN_IMPLICIT_INT, loc, "return type defaults to 'int'");
  if (!result->is_complete && !type_is_void(result)) {
    report_error(parser, loc, "return type is an incomplete type");
    declarator->type = type_rebased(parser, declarator->type, error_type(parser));
  }
  if (declarator->type->has_prototype) return;
  if (is_c23(parser) && !wants(parser, WARN_OLD_STYLE_DEFINITION))
    report_violation(parser, WARN_ALWAYS, loc, "old-style function definition");
  else
    report_warning(parser, WARN_OLD_STYLE_DEFINITION, loc, "old-style function definition");
  if (peek(parser) != TOKEN_LEFT_BRACE) parse_parameter_declarations(parser, declarator);
  type_old_style_parameters(parser, declarator);
}

void parse_function_definition(Parser *parser, const Specifiers *specifiers,
                               Declarator *declarator) {
  check_head(parser, specifiers, declarator);
  if (peek(parser) != TOKEN_LEFT_BRACE) {
    missing_punctuator(parser, TOKEN_LEFT_BRACE);
    return;
  }
  const Symbol *old = specifiers->is_inline ? find_entity(parser, declarator->name) : NULL;
  bool was_called_for_inlining =
      old && old->is_evaluated && has_attribute(&old->attributes, ATTRIBUTE_ALWAYS_INLINE);
  Symbol *entity = declare_entity(parser, specifiers, declarator, true);
  FunctionState *state = function_state(parser, entity);
  *state = (FunctionState){.is_defined_inline = specifiers->is_inline,
                           .is_defined_extern = specifiers->storage == STORAGE_EXTERN};
  entity->is_defined = true;
  if (was_called_for_inlining && is_inline_only(parser, entity) && !state->is_defined_extern) {
    // Those calls are compiled already, and no other unit need define the function.
    state->is_defined_inline = false;
    entity->attributes.present |= ATTRIBUTE_BIT(WEAK);
  }
  bool is_optional = is_discardable(parser, entity) || is_inline_only(parser, entity);
  bool is_kept = is_optional || parser->options->keeps_all_functions ||
                 has_attribute(&entity->attributes, ATTRIBUTE_ALWAYS_INLINE);
  Function *function = ARENA_NEW(is_kept ? &parser->unit : parser->offered_arena, Function);
  function->is_kept = is_kept;
  if (is_kept) state->body = function;
  if (is_optional) revisit_at_end(parser, entity);
  if (is_optional && entity->is_inline && !entity->global && !parser->locals.count &&
      !declarator->parameter_sizes && is_system_code(parser, declarator->loc))
    defer_body(parser, state, function, declarator);
  else
    parse_body(parser, function, entity, declarator, parser->pragmas.options);
}
