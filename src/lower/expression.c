// Expressions: one dispatch for their values, one for their effects alone, and the operator chains.
//
// Where C leaves the order open, programs come to rely on gcc's, so operands go from left to right.
// One that a call cannot change waits until after the call, so that fewer values must survive it.
#include "lower/lowering.h"
#include "target/inline_asm.h"

IrValue real_constant(Lowering *lower, MachineType type, Real real) {
  uint64_t words[2] = {real.low, real.high};
  return ir_const_bytes(lower->function, type, words);
}

static IrValue integer_constant(Lowering *lower, const Expr *expr) {
  if (UNLIKELY(expr->type->machine_type == MT_I128))
    return ir_const_bytes(lower->function, MT_I128, &expr->value); // `value_high` follows it
  return constant(lower, expr->type->machine_type, expr->value);
}

static IrValue read_lvalue(Lowering *lower, const Expr *expr) {
  Place place = lower_place(lower, expr);
  // Reading a variable counts as part of the operation that uses it, as with gcc.
  if (expr->kind > EXPR_GLOBAL) set_loc(lower, expr->loc);
  return load_place(lower, &place);
}

static bool is_stack_pointer(const Lowering *lower, const Local *local) {
  const AsmRules *rules = lower->options->target->inline_asm;
  return rules->register_named(text_of(local->register_name)) == rules->stack_pointer;
}

static NOINLINE IrValue read_unusual_local(Lowering *lower, const Expr *expr) {
  IrValue bound = lower->body.bindings[expr->local->index].value;
  if (bound) return bound;
  if (!expr->local->register_name || !is_stack_pointer(lower, expr->local))
    return read_lvalue(lower, expr);
  IrInst save = {.op = IR_STACK_SAVE, .type = lower->pointer_type};
  return convert_value(lower, ir_append(&lower->builder, save), unsigned_type_of(save.type),
                       expr->type);
}

static IrValue read_local(Lowering *lower, const Expr *expr) {
  IrValue slot = plain_slot(lower, expr);
  if (!slot) return read_unusual_local(lower, expr);
  return ir_load(&lower->builder, expr->type->machine_type, slot,
                 (IrAccess){.alignment_log2 = expr->type->alignment_log2});
}

static IrValue lower_literal(Lowering *lower, const Expr *expr) {
  IrValue vector = vector_from_initializer(lower, expr->type, expr->initializer);
  return vector ? vector : read_lvalue(lower, expr);
}

static IrValue lower_cast(Lowering *lower, const Expr *expr) {
  if (expr->type->kind == TYPE_VOID) {
    lower_effects(lower, expr->operand);
    return 0;
  }
  IrValue value = lower_value(lower, expr->operand);
  return convert_value(lower, value, expr->operand->type, expr->type);
}

static IrValue lower_bitcast(Lowering *lower, const Expr *expr) {
  IrValue value = lower_value(lower, expr->operand);
  MachineType type = machine_type_of(lower, expr->type);
  if (type) return value_to_bits(lower, value, expr->operand->type, type);
  return address_of_value(lower, value, expr->operand->type);
}

static IrValue lower_unary(Lowering *lower, const Expr *expr) {
  Operand operand = {lower_value(lower, expr->operand), expr->operand->type};
  set_loc(lower, expr->loc);
  if (expr->type->kind == TYPE_COMPLEX) return complex_unary(lower, expr->kind, operand);
  if (expr->type->kind == TYPE_VECTOR) return vector_unary(lower, expr->kind, operand);
  return machine_unary(lower, expr->kind, expr->type, operand.value);
}

static IrValue lower_not(Lowering *lower, const Expr *expr) {
  IrValue value = lower_value(lower, expr->operand);
  set_loc(lower, expr->loc);
  return compare_with(lower, IR_EQ, truth_value(lower, value, expr->operand->type), 0);
}

static bool is_arithmetic(const Expr *expr) {
  return expr->kind >= EXPR_ADD && expr->kind <= EXPR_POINTER_DIFFERENCE;
}

static bool is_private(const Expr *expr, unsigned depth) {
  if (!depth || has_effects(expr)) return false;
  switch (expr->kind) {
  case EXPR_INTEGER:
  case EXPR_REAL:
    return true;
  case EXPR_LOCAL:
    return !expr->local->is_address_taken;
  case EXPR_ADDRESS:
    return expr->operand->kind <= EXPR_GLOBAL;
  case EXPR_MEMBER:
  case EXPR_CAST:
    return is_private(expr->operand, depth - 1);
  default:
    return is_arithmetic(expr) && is_private(expr->left, depth - 1) &&
           is_private(expr->right, depth - 1);
  }
}

bool can_wait_for_calls(const Expr *expr) {
  enum { DEPTH_WORTH_A_LOOK = 4 };
  return is_private(expr, DEPTH_WORTH_A_LOOK);
}

// Where the operands could change places, gcc reads a lone variable last.
static bool starts_on_the_right(const Expr *expr) {
  if (LIKELY(!has_effects(expr->right)) || has_effects(expr->left)) return false;
  ExprKind kind = expr->kind;
  bool could_swap = kind == EXPR_ADD || kind == EXPR_MUL ||
                    (kind >= EXPR_AND && kind <= EXPR_XOR) || expr_is_comparison(expr);
  return (could_swap && expr->left->kind <= EXPR_GLOBAL) || can_wait_for_calls(expr->left);
}

static IrValue finish_binary(Lowering *lower, const Expr *expr, IrValue left, IrValue right) {
  set_loc(lower, expr->loc);
  return compute_binary(lower, expr->kind, (Operand){left, expr->left->type},
                        (Operand){right, expr->right->type});
}

static IrValue lower_arithmetic(Lowering *lower, const Expr *expr) {
  uint32_t base = lower->chain.count;
  for (; is_arithmetic(expr->left) && !starts_on_the_right(expr); expr = expr->left)
    VECTOR_ADD_IN(lower->arena, &lower->chain)->expr = expr;
  IrValue right = starts_on_the_right(expr) ? lower_value(lower, expr->right) : 0;
  IrValue value = lower_value(lower, expr->left);
  value = finish_binary(lower, expr, value, right ? right : lower_value(lower, expr->right));
  while (lower->chain.count > base) {
    expr = VECTOR_POP(&lower->chain).expr;
    value = finish_binary(lower, expr, value, lower_value(lower, expr->right));
  }
  return value;
}

// Runs all of a comma chain but its last operand, which it returns.
static const Expr *lower_commas(Lowering *lower, const Expr *expr) {
  uint32_t base = lower->chain.count;
  for (; expr->kind == EXPR_COMMA; expr = expr->left)
    VECTOR_ADD_IN(lower->arena, &lower->chain)->expr = expr->right;
  for (; lower->chain.count > base; expr = VECTOR_POP(&lower->chain).expr)
    lower_effects(lower, expr);
  return expr;
}

// A result held in memory is copied out, since the variables inside end with the statements.
static IrValue lower_statement_expression(Lowering *lower, const Expr *expr, bool is_used) {
  Scope scope = open_scope(lower, expr->outline);
  lower_statements(lower, expr->statements);
  if (expr->result) set_loc(lower, expr->result->loc);
  IrValue value = 0;
  if (expr->result && is_used)
    value = snapshot(lower, lower_value(lower, expr->result), expr->type);
  else if (expr->result)
    lower_effects(lower, expr->result);
  // One of variable size has no copy, so the stack that it may be on is kept, as if from alloca.
  lower->alloca_count += value && expr->type->is_variable_size;
  end_cleanups(lower, expr->unwind);
  close_scope(lower, scope);
  return value;
}

static IrValue label_address(Lowering *lower, const Label *label) {
  return ir_global(lower->function, (GlobalRef){.global = label->global, .binds_locally = true}, 0);
}

static NOINLINE IrValue lower_compound(Lowering *lower, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_GLOBAL:
  case EXPR_DEREF:
  case EXPR_MEMBER:
  case EXPR_PART:
    return read_lvalue(lower, expr);
  case EXPR_LANE:
    return lower_lane(lower, expr);
  case EXPR_LITERAL:
    return lower_literal(lower, expr);
  case EXPR_REAL:
    return real_constant(lower, expr->type->machine_type, expr->real);
  case EXPR_ADDRESS:
    return lower_address(lower, expr->operand);
  case EXPR_LABEL_ADDRESS:
    return label_address(lower, expr->label);
  case EXPR_CAST:
    return lower_cast(lower, expr);
  case EXPR_BITCAST:
    return lower_bitcast(lower, expr);
  case EXPR_SPLAT:
    return lower_splat(lower, expr);
  case EXPR_NEGATE:
  case EXPR_COMPLEMENT:
    return lower_unary(lower, expr);
  case EXPR_NOT:
    return lower_not(lower, expr);
  case EXPR_ADD ... EXPR_POINTER_DIFFERENCE:
    return lower_arithmetic(lower, expr);
  case EXPR_LOGICAL_AND:
  case EXPR_LOGICAL_OR:
    return lower_logical(lower, expr);
  case EXPR_COMMA:
    return lower_value(lower, lower_commas(lower, expr));
  case EXPR_ASSIGN:
    return lower_assignment(lower, expr, true);
  case EXPR_UPDATE:
    return lower_update(lower, expr, true);
  case EXPR_CONDITIONAL:
    return lower_conditional(lower, expr, expr->type->kind != TYPE_VOID);
  case EXPR_CALL:
    return lower_call(lower, expr, 0);
  case EXPR_BUILTIN:
    return lower_builtin(lower, expr);
  case EXPR_STATEMENTS:
    return lower_statement_expression(lower, expr, expr->type->kind != TYPE_VOID);
  default:
    INTERNAL_ERROR("expression kind %d", expr->kind);
  }
}

// Half of all expressions are leaves, which need none of the frame that the others do.
IrValue lower_value(Lowering *lower, const Expr *expr) {
  if (expr->kind == EXPR_LOCAL) return read_local(lower, expr);
  if (expr->kind == EXPR_INTEGER) return integer_constant(lower, expr);
  return lower_compound(lower, expr);
}

static void lower_logical_effects(Lowering *lower, const Expr *expr) {
  IrBlockId right = ir_new_block(lower->function);
  IrBlockId end = ir_new_block(lower->function);
  bool is_and = expr->kind == EXPR_LOGICAL_AND;
  lower_branch(lower, expr->left, is_and ? right : end, is_and ? end : right, 0);
  ir_join_block(&lower->builder, right);
  lower_effects(lower, expr->right);
  ir_join_block(&lower->builder, end);
}

void lower_effects(Lowering *lower, const Expr *expr) {
  if (!has_effects(expr)) return;
  switch (expr->kind) {
  case EXPR_ASSIGN:
    lower_assignment(lower, expr, false);
    break;
  case EXPR_UPDATE:
    lower_update(lower, expr, false);
    break;
  case EXPR_CAST:
    lower_effects(lower, expr->operand);
    break;
  case EXPR_COMMA:
    lower_effects(lower, lower_commas(lower, expr));
    break;
  case EXPR_LOGICAL_AND:
  case EXPR_LOGICAL_OR:
    lower_logical_effects(lower, expr);
    break;
  case EXPR_CONDITIONAL:
    lower_conditional(lower, expr, false);
    break;
  case EXPR_STATEMENTS:
    lower_statement_expression(lower, expr, false);
    break;
  default:
    lower_value(lower, expr);
  }
}

void lower_into(Lowering *lower, const Expr *expr, IrValue address) {
  bool is_in_memory = !machine_type_of(lower, expr->type);
  if (is_in_memory && expr->kind == EXPR_LITERAL) {
    lower_initializer(lower, address, expr->type, expr->initializer);
    return;
  }
  bool is_call = is_in_memory && expr->kind == EXPR_CALL;
  IrValue value = is_call ? lower_call(lower, expr, address) : lower_value(lower, expr);
  if (!is_in_memory || value != address) put_value(lower, address, value, expr->type);
}
