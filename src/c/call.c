// Function calls: their arguments, and what is known of the callee.
#include "c/builtin_call.h"
#include "c/entity.h"
#include "c/expression.h"
#include "c/warn.h"

static const Callee unknown_callee = {0};
static const Callee never_returning_callee = {.traits = FUNCTION_NO_RETURN};

uint32_t parse_arguments_list(Parser *parser) {
  uint32_t count = 0;
  expect(parser, TOKEN_LEFT_PAREN);
  if (accept(parser, TOKEN_RIGHT_PAREN)) return 0;
  enter_nesting(parser);
  do {
    VECTOR_PUSH(&parser->operands, parse_assignment(parser));
    count++;
  } while (accept(parser, TOKEN_COMMA));
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  return count;
}

static const char *callee_name(const Expr *function, const Symbol *symbol) {
  if (symbol) return symbol->name->name;
  while (function->kind == EXPR_ADDRESS || function->kind == EXPR_DEREF)
    function = function->operand;
  if (function->kind == EXPR_MEMBER) return function->member->name;
  return function->kind == EXPR_LOCAL && function->local->name ? function->local->name : "function";
}

static const Expr *promote_argument(Parser *parser, const Expr *argument) {
  const Expr *value = value_of(parser, argument);
  if (type_is_void(value->type))
    return invalid(parser, value->loc, "invalid use of void expression");
  return convert(parser, value, argument_type(parser, value->type));
}

static bool ends_with_argument_pack(const Expr *const *arguments, uint32_t count) {
  return count && expr_is_builtin(arguments[count - 1], BUILTIN_VA_ARG_PACK);
}

static bool check_argument_count(Parser *parser, const Type *type, const Symbol *symbol, Use use,
                                 uint32_t count, SourceLoc loc) {
  if (!type->has_prototype || count == type->parameter_count) return true;
  if (type->is_variadic && count > type->parameter_count) return true;
  report_error(parser, loc, "too %s arguments to function '%s'",
               count < type->parameter_count ? "few" : "many", use.function);
  if (symbol && symbol->loc) report_note(parser, symbol->loc, "declared here");
  return false;
}

static bool convert_arguments(Parser *parser, const Type *type, Use use, const Expr **arguments,
                              uint32_t count) {
  uint32_t fixed = type->has_prototype ? type->parameter_count : 0;
  bool is_valid = true;
  for (uint32_t i = 0; i < count; i++) {
    use.argument = i + 1;
    const Expr *argument = i < fixed ? convert_for(parser, arguments[i], type->parameters[i], use)
                                     : promote_argument(parser, arguments[i]);
    if (UNLIKELY(argument->type->is_variable_size))
      argument =
          invalid(parser, argument->loc, "passing a struct of variable size is not supported");
    is_valid &= !expr_is_error(argument);
    arguments[i] = argument;
  }
  return is_valid;
}

static const Type *result_type(Parser *parser, const Type *function, SourceLoc loc) {
  const Type *type = unqualified(parser, function->base);
  if (type->is_variable_size)
    report_error(parser, loc, "returning a struct of variable size is not supported");
  else if (!type->is_complete && !type_is_void(type))
    report_error(parser, loc, "invalid use of undefined type %s", quoted_type(parser, type));
  else
    return type;
  return error_type(parser);
}

static void note_callee(Function *caller, const Callee *callee) {
  if (callee->traits & FUNCTION_RETURNS_TWICE) caller->calls_returns_twice = true;
  if (callee->body) caller->inlined_size += callee->body->own_size + callee->body->inlined_size;
}

const Expr *make_call(Parser *parser, const Expr *function, Symbol *symbol, const Expr **arguments,
                      uint32_t count, SourceLoc loc) {
  function = value_of(parser, function);
  if (expr_is_error(function)) return function;
  if (!type_is_pointer(function->type) || !type_is_function(function->type->base))
    return invalid(parser, loc, "called object is not a function or function pointer");
  const Type *type = function->type->base;
  Use use = {.kind = USE_ARGUMENT, .function = callee_name(function, symbol)};
  if (!check_argument_count(parser, type, symbol, use,
                            count - ends_with_argument_pack(arguments, count), loc) ||
      !convert_arguments(parser, type, use, arguments, count))
    return error_node(parser);

  Expr *call =
      expr_new(parser, EXPR_CALL, result_type(parser, type, loc), loc, EXPR_SIZE_THROUGH(callee));
  const Expr **copies = arena_alloc(parser->tree, count * sizeof *copies);
  call->flags = EXPR_HAS_EFFECTS;
  call->function = function;
  call->arguments = copies;
  call->argument_count = count;
  call->callee = type->never_returns ? &never_returning_callee : &unknown_callee;
  adopt(parser, call, function);
  for (uint32_t i = 0; i < count; i++) {
    copies[i] = arguments[i];
    adopt(parser, call, copies[i]);
  }
  if (!symbol) return call;
  call->callee = callee_of(parser, symbol);
  if (parser->body.function) note_callee(parser->body.function, call->callee);
  if (UNLIKELY(wants_call_checks(parser))) warn_call(parser, call, symbol);
  return call;
}

Symbol *called_entity(Parser *parser, const Expr *function) {
  while (function->kind == EXPR_ADDRESS || function->kind == EXPR_DEREF)
    function = function->operand;
  if (function->kind != EXPR_GLOBAL || !type_is_function(function->type)) return NULL;
  return parser->global_entities.items[function->ref.global->id];
}

// Old code declares library functions with no prototype. If the call suits it, it gets the real
// one.
static const Expr *with_best_type(Parser *parser, const Expr *function, Symbol *entity,
                                  uint32_t count) {
  if (!(callee_of(parser, entity)->traits & FUNCTION_LIBRARY)) return function;
  const Type *real = library_prototype(parser, entity->name);
  if (count < real->parameter_count || (count > real->parameter_count && !real->is_variadic))
    return function;
  return entity_node(parser, entity, type_rebased(parser, real, entity->type->base), function->loc);
}

const Expr *call_expression(Parser *parser, const Expr *function, const Expr **arguments,
                            uint32_t count) {
  Symbol *entity = called_entity(parser, function);
  if (entity && UNLIKELY(!entity->type->has_prototype))
    function = with_best_type(parser, function, entity, count);
  const Expr *call = make_call(parser, function, entity, arguments, count, function->loc);
  if (call->kind != EXPR_CALL || !(call->callee->traits & FUNCTION_LIBRARY) ||
      !call->function->type->base->has_prototype)
    return call;
  return replace_known_call(parser, call, entity->function->library);
}

const Expr *parse_call(Parser *parser, const Expr *function) {
  uint32_t count = parse_arguments_list(parser);
  return call_expression(parser, function, take_operands(parser, count), count);
}
