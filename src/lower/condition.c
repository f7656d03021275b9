// Conditions become branches, and paths that split meet again in a phi.
#include "lower/lowering.h"

void merge_add(Lowering *lower, Merge *merge, IrValue value) {
  if (!lower->builder.block) return;
  if (!merge->block) merge->block = ir_new_block(lower->function);
  if (value) VECTOR_PUSH_IN(lower->arena, &merge->values, value);
  ir_jump(&lower->builder, merge->block);
}

IrValue merge_finish(Lowering *lower, Merge *merge, MachineType type) {
  if (!merge->block) return type ? ir_undef(lower->function, type) : 0;
  const IrEdgeVector *paths = &ir_block(lower->function, merge->block)->predecessors;
  IrBlockId only = paths->count == 1 ? paths->items[0].block : 0;
  if (only == VECTOR_LAST(&lower->function->order)) {
    // A lone path that has only just ended simply goes on, which keeps its values in registers.
    IrBlock *block = ir_block(lower->function, only);
    ir_remove(lower->function, block->last);
    block->successors.count = 0;
    ir_block(lower->function, merge->block)->predecessors.count = 0;
    lower->builder.block = only;
    return type ? merge->values.items[0] : 0;
  }
  ir_start_block(&lower->builder, merge->block);
  return type ? ir_phi(&lower->builder, type, merge->values.items) : 0;
}

// Whether the cast gives zero exactly when its operand is zero.
static bool keeps_truth(const Expr *cast) {
  const Type *from = cast->operand->type;
  const Type *to = cast->type;
  if (to->kind == TYPE_BOOL) return true;
  if (!mt_is_integer(from->machine_type) || !mt_is_integer(to->machine_type)) return false;
  return to->kind == TYPE_BIT_INT ? false : to->size >= from->size;
}

static void invert(ChainLink *link) {
  IrBlockId if_true = link->if_true;
  link->if_true = link->if_false;
  link->if_false = if_true;
  if (link->hint) link->hint ^= IR_LIKELY | IR_UNLIKELY;
}

// Sets the right operand of && or || aside, and aims the left one at it.
static void split_logical(Lowering *lower, ChainLink *link) {
  ChainLink right = *link;
  right.expr = link->expr->right;
  right.block = ir_new_block(lower->function);
  VECTOR_PUSH_IN(lower->arena, &lower->chain, right);
  *(link->expr->kind == EXPR_LOGICAL_AND ? &link->if_true : &link->if_false) = right.block;
}

// Returns the operand that a branch on the link's expression comes down to first, or NULL.
static const Expr *step_down(Lowering *lower, ChainLink *link) {
  const Expr *expr = link->expr;
  switch (expr->kind) {
  case EXPR_LOGICAL_AND:
  case EXPR_LOGICAL_OR:
    split_logical(lower, link);
    return expr->left;
  case EXPR_NOT:
    invert(link);
    return expr->operand;
  case EXPR_EQUAL:
  case EXPR_NOT_EQUAL:
    if (!is_integer_zero(expr->right)) return NULL;
    if (expr->kind == EXPR_EQUAL) invert(link);
    return expr->left;
  case EXPR_CAST:
    return keeps_truth(expr) ? expr->operand : NULL;
  case EXPR_COMMA:
    lower_effects(lower, expr->left);
    return expr->right;
  case EXPR_BUILTIN:
    if (expr->builtin != BUILTIN_EXPECT) return NULL;
    link->hint = expr->arguments[1]->value ? IR_LIKELY : IR_UNLIKELY;
    return expr->arguments[0];
  default:
    return NULL;
  }
}

static void branch_on_conditional(Lowering *lower, const ChainLink *link) {
  IrBlockId then = ir_new_block(lower->function);
  IrBlockId otherwise = ir_new_block(lower->function);
  lower_branch(lower, link->expr->condition, then, otherwise, 0);
  ir_join_block(&lower->builder, then);
  lower_branch(lower, link->expr->then, link->if_true, link->if_false, link->hint);
  ir_join_block(&lower->builder, otherwise);
  lower_branch(lower, link->expr->otherwise, link->if_true, link->if_false, link->hint);
}

static void branch_on_value(Lowering *lower, const ChainLink *link) {
  const Expr *expr = link->expr;
  if (expr->kind == EXPR_CONDITIONAL && expr->then) {
    branch_on_conditional(lower, link);
    return;
  }
  set_loc(lower, expr->loc);
  IrValue value = lower_value(lower, expr);
  MachineType type = expr->type->machine_type;
  bool is_address = ir_op_is(ir_op(lower->function, value), IR_FLOATS);
  if (!mt_is_integer(type) || type == MT_I128 || is_address)
    value = truth_value(lower, value, expr->type);
  ir_branch(&lower->builder, value, link->if_true, link->if_false, link->hint);
}

void lower_branch(Lowering *lower, const Expr *condition, IrBlockId if_true, IrBlockId if_false,
                  unsigned hint) {
  uint32_t base = lower->chain.count;
  ChainLink link = {condition, 0, if_true, if_false, hint};
  for (;;) {
    for (const Expr *operand; (operand = step_down(lower, &link));) link.expr = operand;
    branch_on_value(lower, &link);
    if (lower->chain.count == base) return;
    link = VECTOR_POP(&lower->chain);
    ir_join_block(&lower->builder, link.block);
  }
}

IrValue lower_logical(Lowering *lower, const Expr *expr) {
  IrBlockId if_true = ir_new_block(lower->function);
  IrBlockId if_false = ir_new_block(lower->function);
  Merge merge = {0};
  lower_branch(lower, expr, if_true, if_false, 0);
  ir_join_block(&lower->builder, if_true);
  merge_add(lower, &merge, constant(lower, MT_I32, 1));
  ir_join_block(&lower->builder, if_false);
  merge_add(lower, &merge, constant(lower, MT_I32, 0));
  return merge_finish(lower, &merge, MT_I32);
}

// A value held in memory goes to `temporary`, and the merge then carries nothing.
static void add_arm(Lowering *lower, Merge *merge, const Expr *arm, bool is_used,
                    IrValue temporary) {
  IrValue value = 0;
  set_loc(lower, arm->loc);
  if (!is_used)
    lower_effects(lower, arm);
  else if (temporary)
    lower_into(lower, arm, temporary);
  else
    value = lower_value(lower, arm);
  merge_add(lower, merge, value);
}

// The first arm of `a ?: b`.
static void add_condition_as_arm(Lowering *lower, Merge *merge, const Expr *expr, IrValue temporary,
                                 IrBlockId otherwise) {
  const Type *type = expr->condition->type;
  IrBlockId then = ir_new_block(lower->function);
  IrValue value = lower_value(lower, expr->condition);
  ir_branch(&lower->builder, truth_value(lower, value, type), then, otherwise, 0);
  ir_join_block(&lower->builder, then);
  value = convert_value(lower, value, type, expr->type);
  if (temporary) put_value(lower, temporary, value, expr->type);
  merge_add(lower, merge, value);
}

IrValue lower_conditional(Lowering *lower, const Expr *expr, bool is_used) {
  MachineType type = is_used ? machine_type_of(lower, expr->type) : MT_VOID;
  if (is_used && expr->type->is_variable_size) type = lower->pointer_type;
  IrValue temporary = is_used && !type ? new_temporary(lower, expr->type) : 0;
  IrBlockId otherwise = ir_new_block(lower->function);
  Merge merge = {0};
  if (expr->then) {
    IrBlockId then = ir_new_block(lower->function);
    lower_branch(lower, expr->condition, then, otherwise, 0);
    ir_join_block(&lower->builder, then);
    add_arm(lower, &merge, expr->then, is_used, temporary);
  } else {
    add_condition_as_arm(lower, &merge, expr, temporary, otherwise);
  }
  ir_join_block(&lower->builder, otherwise);
  add_arm(lower, &merge, expr->otherwise, is_used, temporary);
  IrValue value = merge_finish(lower, &merge, type);
  return temporary ? temporary : value;
}
