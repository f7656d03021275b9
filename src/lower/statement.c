// Statements become blocks and the jumps between them.
#include "lower/lowering.h"

IrBlockId label_block(Lowering *lower, const Label *label) {
  LabelState *state = &lower->body.labels[label->index];
  if (!state->block) state->block = ir_new_block(lower->function);
  return state->block;
}

static void place_label(Lowering *lower, const Label *label) {
  if (!label->is_used) return;
  IrBlockId block = label_block(lower, label);
  if (label->is_jumped_back_to || label->global) {
    ir_block(lower->function, block)->label = label->global;
    ir_start_block(&lower->builder, block);
    lower->oldest_label = 0;
    lower->body.has_loop_label = true;
  } else {
    ir_join_block(&lower->builder, block);
    lower->oldest_label = MIN(lower->oldest_label, block);
  }
}

// Returns the block for a break or continue label, or a new one where there is no label.
static IrBlockId exit_block(Lowering *lower, const Label *label) {
  if (!label) return ir_new_block(lower->function);
  lower->body.labels[label->index].lives = lower->lives.count;
  return label_block(lower, label);
}

void keep_for_debugger(Lowering *lower, IrBlockId block) {
  if (block && !lower->optimises)
    ir_inst(lower->function, ir_block(lower->function, block)->last)->detail = 1;
}

static void lower_goto(Lowering *lower, const Stmt *stmt) {
  lower_unwind(lower, stmt->unwind);
  if (!stmt->label->name) end_lives(lower, lower->body.labels[stmt->label->index].lives);
  IrBlockId from = lower->builder.block;
  set_loc(lower, stmt->loc);
  ir_jump(&lower->builder, label_block(lower, stmt->label));
  keep_for_debugger(lower, from);
}

static void lower_computed_goto(Lowering *lower, const Stmt *stmt) {
  IrValue address = lower_value(lower, stmt->value);
  if (lower->body.caller)
    diag_error(lower->diag, stmt->loc, "cannot inline '%s', which has a computed goto",
               lower->body.function->name);
  merge_add(lower, &lower->computed_gotos, address);
}

static void lower_if(Lowering *lower, const Stmt *stmt) {
  IrBuilder *builder = &lower->builder;
  IrBlockId end = ir_new_block(lower->function);
  for (;;) {
    IrBlockId then = ir_new_block(lower->function);
    IrBlockId otherwise = stmt->otherwise ? ir_new_block(lower->function) : end;
    lower_branch(lower, stmt->condition, then, otherwise, 0);
    ir_join_block(builder, then);
    lower_statements(lower, stmt->body);
    if (!stmt->otherwise) break;
    ir_jump(builder, end);
    ir_join_block(builder, otherwise);
    stmt = stmt->otherwise;
    if (stmt->kind != STMT_IF || stmt->next) {
      lower_statements(lower, stmt);
      break;
    }
    set_loc(lower, stmt->loc);
  }
  ir_join_block(builder, end);
}

// Takes the blocks from `first` on out of the layout, and returns them.
static IndexVector lift_blocks(Lowering *lower, uint32_t first) {
  IndexVector *order = &lower->function->order;
  IndexVector lifted = {.count = order->count - first};
  lifted.items = arena_copy(lower->arena, order->items + first, lifted.count * sizeof(IrBlockId));
  order->count = first;
  return lifted;
}

static void lower_loop_body(Lowering *lower, const Stmt *stmt) {
  IrBlockId next = stmt->continue_label ? exit_block(lower, stmt->continue_label) : 0;
  lower_statements(lower, stmt->body);
  if (next) ir_join_block(&lower->builder, next);
}

// At -O0 the test is laid out below the body, as in textbooks, so that a turn takes one jump.
static void lower_loop(Lowering *lower, const Stmt *stmt) {
  IrBuilder *builder = &lower->builder;
  IrBlockId head = ir_new_block(lower->function);
  IrBlockId exit = exit_block(lower, stmt->break_label);
  uint32_t head_position = lower->function->order.count;
  IndexVector test = {0};
  ir_start_block(builder, head);
  if (stmt->condition && !(stmt->condition->kind == EXPR_INTEGER && stmt->condition->value)) {
    IrBlockId body = ir_new_block(lower->function);
    lower_branch(lower, stmt->condition, body, exit, 0);
    if (!lower->optimises) test = lift_blocks(lower, head_position);
    ir_join_block(builder, body);
  }
  lower_loop_body(lower, stmt);
  if (stmt->step) {
    set_loc(lower, stmt->step->loc);
    lower_effects(lower, stmt->step);
  }
  ir_jump(builder, head);
  for (uint32_t i = 0; i < test.count; i++)
    VECTOR_PUSH_IN(lower->arena, &lower->function->order, test.items[i]);
  ir_join_block(builder, exit);
}

static void lower_do(Lowering *lower, const Stmt *stmt) {
  const Expr *condition = stmt->condition;
  IrBlockId exit = stmt->break_label ? exit_block(lower, stmt->break_label) : 0;
  if (is_integer_zero(condition)) {
    // The usual wrapping of a macro's statements is no loop at all.
    lower_loop_body(lower, stmt);
  } else {
    IrBlockId head = ir_new_block(lower->function);
    if (!exit) exit = ir_new_block(lower->function);
    ir_start_block(&lower->builder, head);
    lower_loop_body(lower, stmt);
    lower_branch(lower, condition, head, exit, 0);
  }
  if (exit) ir_join_block(&lower->builder, exit);
}

static void lower_switch(Lowering *lower, const Stmt *stmt) {
  IrBlockId exit = exit_block(lower, stmt->break_label);
  lower_switch_dispatch(lower, stmt, exit);
  lower_statements(lower, stmt->body);
  ir_join_block(&lower->builder, exit);
}

static void lower_block(Lowering *lower, const Stmt *stmt) {
  Scope scope = open_scope(lower, stmt->outline);
  lower_statements(lower, stmt->body);
  if (stmt->block_unwind.from) end_cleanups(lower, stmt->block_unwind);
  if (lower->optimises || stmt->outline) close_scope(lower, scope);
}

static void lower_statement(Lowering *lower, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_EXPRESSION:
    lower_effects(lower, stmt->value);
    break;
  case STMT_DECLARE:
    lower_declaration(lower, stmt);
    break;
  case STMT_GUARD:
    begin_guard(lower, stmt->guarded);
    break;
  case STMT_BLOCK:
    lower_block(lower, stmt);
    break;
  case STMT_IF:
    lower_if(lower, stmt);
    break;
  case STMT_LOOP:
    lower_loop(lower, stmt);
    break;
  case STMT_DO:
    lower_do(lower, stmt);
    break;
  case STMT_SWITCH:
    lower_switch(lower, stmt);
    break;
  case STMT_LABEL:
    place_label(lower, stmt->label);
    break;
  case STMT_GOTO:
    lower_goto(lower, stmt);
    break;
  case STMT_COMPUTED_GOTO:
    lower_computed_goto(lower, stmt);
    break;
  case STMT_RETURN:
    lower_return(lower, stmt);
    break;
  case STMT_ASM:
    lower_asm(lower, stmt);
    break;
  }
}

void lower_statements(Lowering *lower, const Stmt *list) {
  uint32_t temporaries_in_use = lower->temporaries_in_use;
  for (const Stmt *stmt = list; stmt; stmt = stmt->next) {
    set_loc(lower, stmt->loc);
    lower_statement(lower, stmt);
    lower->temporaries_in_use = temporaries_in_use;
  }
}
