// Calls of builtins that have a signature: checked like any call, then replaced by what they mean.
#include "c/builtin_call.h"

#include "c/entity.h"
#include "c/expression.h"
#include "target/abi.h"

const Expr *refuse_argument(const BuiltinCall *call, uint32_t index, const char *what) {
  const Expr *argument = call->arguments[index];
  if (expr_is_error(argument)) return argument;
  return invalid(call->parser, argument->loc, "argument %u of '%s' must be %s", index + 1,
                 call->name, what);
}

const Expr *constant_argument(const BuiltinCall *call, uint32_t index, int64_t lowest,
                              int64_t highest) {
  Parser *parser = call->parser;
  const Expr *value = integer_constant(parser, call->arguments[index]);
  if (value && (__int128)integer_value(value) >= lowest &&
      (__int128)integer_value(value) <= highest)
    return value;
  refuse_argument(call, index,
                  arena_format(&parser->scratch, "a constant from %lld to %lld", (long long)lowest,
                               (long long)highest));
  return NULL;
}

// `result`, after the effects of the arguments from number `first` on.
static const Expr *after_arguments(const BuiltinCall *call, uint32_t first, const Expr *result) {
  const Expr *effects = NULL;
  for (uint32_t i = first; i < call->count; i++)
    if (expr_has_effects(call->arguments[i]))
      effects = sequence(call->parser, effects, call->arguments[i]);
  return sequence(call->parser, effects, result);
}

static const Expr *make_operation(const BuiltinCall *call, const Type *type) {
  Parser *parser = call->parser;
  Builtin builtin = call->info->operation;
  if (builtin == BUILTIN_SETJMP && parser->body.function)
    parser->body.function->calls_returns_twice = true;
  uint32_t count = builtin == BUILTIN_LONGJMP ? 1 : call->count;
  return make_builtin(parser, builtin, type, call->arguments, count, call->loc);
}

static const Expr *make_expect(const BuiltinCall *call, const Type *type) {
  const Expr *value = call->arguments[0];
  if (value->kind != EXPR_INTEGER && call->arguments[1]->kind == EXPR_INTEGER)
    return builtin_node(call->parser, BUILTIN_EXPECT, type, call->arguments, 2, call->loc);
  return after_arguments(call, 1, convert_exactly(call->parser, value, type));
}

static const Expr *make_prefetch(const BuiltinCall *call, const Type *type) {
  enum { HIGHEST_LOCALITY = 3 };
  Parser *parser = call->parser;
  const Expr *arguments[] = {call->arguments[0],
                             call->count > 1 ? constant_argument(call, 1, 0, 1)
                                             : int_constant(parser, 0, call->loc),
                             call->count > 2 ? constant_argument(call, 2, 0, HIGHEST_LOCALITY)
                                             : int_constant(parser, HIGHEST_LOCALITY, call->loc)};
  if (!arguments[1] || !arguments[2]) return error_node(parser);
  return builtin_node(parser, BUILTIN_PREFETCH, type, arguments, COUNT_OF(arguments), call->loc);
}

static const Expr *make_alloca(const BuiltinCall *call, const Type *type) {
  Parser *parser = call->parser;
  uint64_t alignment = parser->target->max_alignment;
  if (call->count > 1) {
    const Expr *bits = constant_argument(call, 1, 8, (int64_t)8 << ALIGNMENT_LOG2_LIMIT);
    if (!bits || !check_alignment(parser, bits->value / 8, call->loc)) return error_node(parser);
    alignment = MAX(alignment, (uint64_t)bits->value / 8);
  }
  const Expr *arguments[] = {call->arguments[0], size_constant(parser, alignment, call->loc)};
  return builtin_node(parser, BUILTIN_ALLOCA, type, arguments, COUNT_OF(arguments), call->loc);
}

static const Expr *make_object_size(const BuiltinCall *call, const Type *type) {
  const Expr *arguments[] = {call->arguments[0], constant_argument(call, 1, 0, 3)};
  if (!arguments[1]) return error_node(call->parser);
  const Expr *size = fold_object_size(call->parser, arguments[0], arguments[1]->value, call->loc);
  return size ? size
              : builtin_node(call->parser, BUILTIN_OBJECT_SIZE, type, arguments, 2, call->loc);
}

static const Expr *make_frame_query(const BuiltinCall *call, const Type *type) {
  const Expr *level = constant_argument(call, 0, 0, UINT16_MAX);
  if (!level) return error_node(call->parser);
  return builtin_node(call->parser, call->info->operation, type, &level, 1, call->loc);
}

static const Expr *make_variadic(const BuiltinCall *call, const Type *type) {
  Parser *parser = call->parser;
  Function *function = parser->body.function;
  if (!function || !function->type->is_variadic)
    return invalid(parser, call->loc, "'%s' used in function with fixed arguments",
                   call->info->name);
  if (call->info->form == FORM_VA_START && function->type->convention & CONVENTION_MICROSOFT)
    return invalid(parser, call->loc, "'va_start' is not supported in an 'ms_abi' function");
  if (call->info->form == FORM_VA_START)
    return builtin_node(parser, BUILTIN_VA_START, type, call->arguments, 1, call->loc);
  function->uses_argument_pack = true;
  return builtin_node(parser, call->info->operation, type, NULL, 0, call->loc);
}

static const Expr *make_power(const BuiltinCall *call, const Type *type) {
  static const char names[][10] = {"__powisf2", "__powidf2", "__powixf2", "__powitf2"};
  return call_runtime(call->parser, names[type->machine_type - MT_F32], type, call->arguments,
                      call->count, call->loc);
}

static const Expr *make_place(const BuiltinCall *call, const Type *type) {
  Parser *parser = call->parser;
  SourcePosition position = source_position(parser->diag->map, call->loc);
  if (call->info->form == FORM_LINE) return int_constant(parser, position.line, call->loc);
  const Function *function = parser->body.function;
  Text text = text_of(call->info->form == FORM_FILE
                          ? pp_mapped_path(parser->pp, &parser->unit, position.path)
                      : function ? function->name
                                 : "");
  text.length++;
  return value_of(parser, string_node(parser, type->base, text, call->loc));
}

// Returns NULL to leave the call as it is.
static const Expr *replace_call(const BuiltinCall *call, const Type *type) {
  Parser *parser = call->parser;
  switch (call->info->form) {
  case FORM_CALL:
    return NULL;
  case FORM_OPERATION:
    return make_operation(call, type);
  case FORM_FIRST:
    return after_arguments(call, 1, convert_exactly(parser, call->arguments[0], type));
  case FORM_NOTHING:
    return after_arguments(call, 0, void_node(parser, call->loc));
  case FORM_EXPECT:
    return make_expect(call, type);
  case FORM_PREFETCH:
    return make_prefetch(call, type);
  case FORM_ALLOCA:
    return make_alloca(call, type);
  case FORM_OBJECT_SIZE:
    return make_object_size(call, type);
  case FORM_FRAME:
    return make_frame_query(call, type);
  case FORM_VA_START:
  case FORM_VA_PACK:
    return make_variadic(call, type);
  case FORM_POWER:
    return make_power(call, type);
  case FORM_PART:
    return flagged(make_part(parser, call->arguments[0], call->info->operation, call->loc),
                   EXPR_NO_LVALUE);
  case FORM_CONJUGATE:
    return unary_operation(parser, EXPR_COMPLEMENT, call->arguments[0], call->loc);
  case FORM_LINE:
  case FORM_FILE:
  case FORM_FUNCTION:
    return make_place(call, type);
  case FORM_CPU_INIT ... FORM_SAVE_REGISTERS:
    return make_processor_builtin(call);
  default:
    return fold_library_call(call, type);
  }
}

const Expr *replace_known_call(Parser *parser, const Expr *call, const BuiltinInfo *info) {
  if (info->form == FORM_CALL) return call;
  BuiltinCall parts = {
      parser, info, info->name, (const Expr **)call->arguments, call->argument_count, call->loc};
  const Expr *replacement = replace_call(&parts, call->type);
  if (replacement) return replacement;
  return info->traits & IN_LIBRARY ? call : refuse_argument(&parts, 0, "a string literal");
}

// What a builtin calls, if it comes to that. Its own name has "__builtin_" before the function's.
static const Expr *function_behind(Parser *parser, const Symbol *builtin, SourceLoc loc) {
  if (!(builtin->builtin->traits & IN_LIBRARY))
    return small_integer(parser, pointer_to(parser, builtin->type), 0, loc);
  Text name = text_of(builtin->name->name + strlen("__builtin_"));
  Symbol *entity =
      external_entity(parser, identifier_intern(parser->identifiers, name), builtin->type);
  return entity_node(parser, entity, builtin->type, loc);
}

static const Expr *call_builtin(Parser *parser, Symbol *symbol, const Expr **arguments,
                                uint32_t count, SourceLoc loc) {
  const Expr *function = function_behind(parser, symbol, loc);
  const Expr *call = make_call(parser, function, symbol, arguments, count, loc);
  return expr_is_error(call) ? call : replace_known_call(parser, call, symbol->builtin);
}

const Expr *call_builtin_named(Parser *parser, const char *name, const Expr **arguments,
                               uint32_t count, SourceLoc loc) {
  Identifier *identifier = identifier_intern(parser->identifiers, text_of(name));
  if (!bind_builtin(parser, identifier)) return invalid(parser, loc, "'%s' is redefined", name);
  return call_builtin(parser, symbol_of(identifier), arguments, count, loc);
}

const Expr *call_runtime(Parser *parser, const char *name, const Type *result,
                         const Expr **arguments, uint32_t count, SourceLoc loc) {
  Type *type = function_returning(parser, result);
  const Type **parameters = ARENA_ARRAY(&parser->unit, const Type *, count);
  for (uint32_t i = 0; i < count; i++) parameters[i] = unqualified(parser, arguments[i]->type);
  type->parameters = parameters;
  type->parameter_count = count;
  type->has_prototype = true;
  Symbol *entity =
      external_entity(parser, identifier_intern(parser->identifiers, text_of(name)), type);
  return make_call(parser, entity_node(parser, entity, type, loc), NULL, arguments, count, loc);
}

static const Expr *call_generic(const BuiltinCall *call) {
  const char *signature = call->info->signature;
  size_t needed = strspn(signature, "_");
  if (call->count < needed || (call->count > needed && !signature[needed]))
    return invalid(call->parser, call->loc, "too %s arguments to function '%s'",
                   call->count < needed ? "few" : "many", call->name);
  for (uint32_t i = 0; i < call->count; i++) {
    if (call->info->form != FORM_OVERFLOW_P || i < 2)
      call->arguments[i] = value_of(call->parser, call->arguments[i]);
    if (expr_is_error(call->arguments[i])) return call->arguments[i];
  }
  return call->info->form >= FORM_ATOMIC ? make_atomic_builtin(call) : make_generic_builtin(call);
}

static const Expr *parse_builtin_use(Parser *parser, Symbol *symbol, SourceLoc loc) {
  const BuiltinInfo *info = symbol->builtin;
  if (peek(parser) != TOKEN_LEFT_PAREN) {
    if (info->traits & IN_LIBRARY) return function_behind(parser, symbol, loc);
    return invalid(parser, loc, "built-in function '%s' must be directly called",
                   symbol->name->name);
  }
  if (info->form >= FORM_VA_ARG) return parse_special_builtin(parser, info, loc);
  uint32_t count = parse_arguments_list(parser);
  const Expr **arguments = take_operands(parser, count);
  for (uint32_t i = 0; symbol->type && i < count && info->signature[i + 1] == 'A'; i++)
    arguments[i] = list_address(parser, arguments[i]);
  if (symbol->type) return call_builtin(parser, symbol, arguments, count, loc);
  return call_generic(&(BuiltinCall){parser, info, symbol->name->name, arguments, count, loc});
}

// Whatever operators it is made of, the user did not write them, so they get no warnings.
const Expr *parse_builtin(Parser *parser, Symbol *symbol, SourceLoc loc) {
  return flagged(parse_builtin_use(parser, symbol, loc), EXPR_PARENTHESIZED);
}
