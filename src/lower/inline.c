// Expanding an always_inline function in the place of its call, at every -O level.
//
// Headers rely on it: such a function often has no other definition, and may forward its "..." with
// __builtin_va_arg_pack.
#include "lower/lowering.h"
#include "target/features.h"

enum { EXPANSION_DEPTH_LIMIT = 256, EXPANSION_COUNT_LIMIT = 1 << 18 };

static bool takes_label_addresses(const Function *function) {
  for (uint32_t i = 0; i < function->label_count; i++)
    if (function->labels[i]->global) return true;
  return false;
}

static bool is_held_alike(const Type *a, const Type *b) {
  return a->machine_type == b->machine_type && a->size == b->size &&
         (a->machine_type || a->kind == b->kind);
}

// A call that saw no prototype need not match the definition.
static bool matches_definition(const Expr *call, const Type *type) {
  if (call->argument_count < type->parameter_count) return false;
  for (uint32_t i = 0; i < type->parameter_count; i++)
    if (!is_held_alike(call->arguments[i]->type, type->parameters[i])) return false;
  return is_held_alike(call->type, type->base);
}

static bool is_being_expanded(const Body *body, const Function *function) {
  while (body && body->function != function) body = body->caller;
  return body;
}

bool can_expand_call(const Lowering *lower, const Expr *call) {
  const Function *callee = call->callee->body;
  return !callee->calls_returns_twice && !takes_label_addresses(callee) &&
         matches_definition(call, callee->type) && !is_being_expanded(&lower->body, callee);
}

static bool check_expansion(Lowering *lower, const Expr *call) {
  const Function *callee = call->callee->body;
  const FeatureRules *rules = lower->options->target->features;
  Features missing = callee->features & ~lower->function->features;
  if (missing) {
    const char *name = rules->features[floor_log2(missing)].name;
    diag_error(lower->diag, call->loc,
               "cannot inline always_inline function '%s': it needs -m%s or target(\"%s\")",
               callee->name, name, name);
    return false;
  }
  lower->nested_expansions = lower->body.depth ? lower->nested_expansions + 1 : 0;
  if (lower->nested_expansions > EXPANSION_COUNT_LIMIT) {
    diag_fatal(lower->diag, call->loc, "one call leads to more than %d always_inline calls",
               EXPANSION_COUNT_LIMIT);
    return false;
  }
  if (lower->body.depth < EXPANSION_DEPTH_LIMIT) return true;
  diag_fatal(lower->diag, call->loc, "always_inline functions are nested more than %d deep",
             EXPANSION_DEPTH_LIMIT);
  return false;
}

// A parameter that never changes is just its argument, so a constant stays one even at -O0.
static void bind_parameter(Lowering *lower, const Local *local, Operand argument, uint64_t room) {
  bool is_in_register = machine_type_of(lower, local->type);
  IrValue value = is_in_register ? convert_value(lower, argument.value, argument.type, local->type)
                                 : argument.value;
  bool needs_slot = local->is_modified || local->is_address_taken ||
                    (local->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC));
  if (is_in_register && !needs_slot) {
    lower->body.bindings[local->index].value = value;
    // At -O0 a debugger finds variables only in slots.
    if (lower->optimises)
      describe_value(lower, local, value);
    else
      store_at(lower, new_local_slot(lower, local), 0, value);
    lower->body.bindings[local->index].room = room <= UINT32_MAX ? room : 0;
    return;
  }
  Place place = whole_place(lower, local_slot(lower, local), local->type);
  store_place(lower, &place, value);
}

IrValue expand_call(Lowering *lower, const Expr *call, const Operand *arguments, uint32_t count) {
  const Function *callee = call->callee->body;
  MachineType result_type = machine_type_of(lower, call->type);
  bool is_in_memory = !result_type && call->type->kind != TYPE_VOID;
  IrValue result_address = is_in_memory ? new_temporary(lower, call->type) : 0;
  if (!check_expansion(lower, call))
    return result_type ? ir_undef(lower->function, result_type) : result_address;

  Body caller = lower->body;
  uint32_t named = callee->type->parameter_count;
  uint32_t outer = enter_inline_scope(lower, callee->home.global, callee->outline);
  lower->body = (Body){.caller = &caller,
                       .depth = caller.depth + 1,
                       .scope = lower->scope,
                       .result_address = result_address,
                       .pack = arguments + named,
                       .pack_count = count - named};
  bool tells_aliases = lower->tells_aliases;
  uint8_t signed_flags = lower->signed_flags;
  if (!callee->strict_aliasing) lower->tells_aliases = false;
  if (callee->wraps_signed) lower->signed_flags = 0;
  begin_body(lower, callee);
  Scope lives = open_scope(lower, NULL);
  for (uint32_t i = 0; i < named; i++)
    bind_parameter(lower, callee->locals[i], arguments[i],
                   room_in_member(&caller, call->arguments[i]));
  lower_statements(lower, callee->body);
  end_body(lower);
  IrValue result = merge_finish(lower, &lower->body.returns, result_type);
  close_scope(lower, lives);
  describe_labels(lower);
  lower->tells_aliases = tells_aliases;
  lower->signed_flags = signed_flags;
  lower->body = caller;
  leave_inline_scope(lower, outer);
  return is_in_memory ? result_address : result;
}
