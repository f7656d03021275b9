// Warnings that follow control through a finished function: a missing return, a case that falls
// through, and a variable that is read before anything could have set it.
//
// One pass in source order serves all three. It counts a place as reachable only on good evidence,
// and a variable as set once any assignment to it has been seen, on whatever path.
#include "c/entity.h"
#include "c/expression.h"
#include "c/warn.h"

enum { CONDITION_DEPTH = 8 };

typedef struct {
  Parser *parser;
  bool is_quiet;
  bool is_reachable;
  bool *is_label_reached;
  bool *is_unset;
  bool *is_consumed;  // its value goes somewhere other than back into itself
  SourceLoc last_loc; // of the statement before, if it could fall through to a case label

  // Reads in a loop wait for its end, since an assignment further down may come first.
  uint32_t loop_depth;
  uint32_t certain_reads; // how many of them came before any branch
  bool has_branched;
  VECTOR(const Expr *) doubtful_reads;
  VECTOR(const Expr *) doubtful_sums; // which wait for the function's end
} Flow;

static void walk_list(Flow *flow, const Stmt *stmt);
static void walk(Flow *flow, const Expr *expr);

// 1 or 0 if a compiler may know the answer, or else -1.
static int likely_truth(Parser *parser, const Expr *expr, unsigned depth) {
  Constant constant;
  if (evaluate_constant(parser, expr, &constant))
    return constant.target ? 1 : constant_truth(constant.number);
  if (!depth--) return -1;
  if (expr_is_builtin(expr, BUILTIN_EXPECT)) return likely_truth(parser, expr->arguments[0], depth);
  switch (expr->kind) {
  case EXPR_CAST:
    return likely_truth(parser, expr->operand, depth);
  case EXPR_NOT: {
    int truth = likely_truth(parser, expr->operand, depth);
    return truth < 0 ? truth : !truth;
  }
  case EXPR_COMMA:
  case EXPR_ASSIGN:
    return likely_truth(parser, expr->right, depth);
  case EXPR_LOGICAL_AND:
  case EXPR_LOGICAL_OR: {
    int decisive = expr->kind == EXPR_LOGICAL_OR;
    return likely_truth(parser, expr->right, depth) == decisive ? decisive : -1;
  }
  case EXPR_LESS:
  case EXPR_GREATER_EQUAL:
    if (!expr->left->type->is_unsigned || !expr_is_zero(expr->right)) return -1;
    return expr->kind == EXPR_GREATER_EQUAL;
  default:
    return -1;
  }
}

// ---- Variables

static void report_unset(const Flow *flow, const Expr *read, bool is_certain) {
  const Local *local = read->local;
  report_warning(flow->parser, is_certain ? WARN_UNINITIALIZED : WARN_MAYBE_UNINITIALIZED,
                 read->loc, "'%s' %s used uninitialized", local->name,
                 is_certain ? "is" : "may be");
  report_note(flow->parser, local->loc, "'%s' was declared here", local->name);
}

static bool is_optimising(const Flow *flow) { return flow->parser->code->level != LEVEL_O0; }

static void leave_loop(Flow *flow) {
  if (--flow->loop_depth) return;
  for (uint32_t i = 0; i < flow->doubtful_reads.count; i++) {
    const Expr *read = flow->doubtful_reads.items[i];
    if (!flow->is_unset[read->local->index]) continue;
    flow->is_unset[read->local->index] = false;
    bool is_certain = i < flow->certain_reads;
    if (is_certain || !is_optimising(flow))
      report_unset(flow, read, is_certain);
    else
      VECTOR_PUSH(&flow->doubtful_sums, read);
  }
  flow->doubtful_reads.count = 0;
  flow->certain_reads = 0;
}

// gcc deletes a sum that nothing looks at before it would complain of it.
static void report_sums(Flow *flow) {
  for (uint32_t i = 0; i < flow->doubtful_sums.count; i++) {
    const Expr *read = flow->doubtful_sums.items[i];
    if (flow->is_consumed[read->local->index]) report_unset(flow, read, false);
  }
  VECTOR_FREE(&flow->doubtful_sums);
}

static void read_local(Flow *flow, const Expr *read, bool is_updated) {
  if (!flow->is_reachable || !flow->is_unset[read->local->index] || flow->is_quiet) return;
  // When optimising, gcc may find a branch dead; but only then does it follow a sum round a loop.
  if (flow->has_branched && is_optimising(flow) != is_updated) return;
  flow->certain_reads += !flow->has_branched;
  flow->loop_depth++;
  VECTOR_PUSH(&flow->doubtful_reads, read);
  leave_loop(flow);
}

static void store_to(Flow *flow, const Expr *lvalue) {
  const Expr *object = whole_object(lvalue);
  if (object->kind == EXPR_LOCAL) flow->is_unset[object->local->index] = false;
  if (lvalue->kind != EXPR_LOCAL) walk(flow, lvalue);
}

static void walk_initializer(Flow *flow, const Initializer *initializer) {
  for (uint32_t i = 0; initializer && i < initializer->count; i++)
    walk(flow, initializer->parts[i].value);
}

// ---- Expressions

// Walks a test. Returns whether it can come out false, and leaves whether it can come out true.
static bool walk_test(Flow *flow, const Expr *condition) {
  walk(flow, condition);
  int truth = likely_truth(flow->parser, condition, CONDITION_DEPTH);
  flow->has_branched |= truth < 0;
  bool can_fail = flow->is_reachable && truth != 1;
  flow->is_reachable &= truth != 0;
  return can_fail;
}

static void walk_chain(Flow *flow, const Expr *expr) {
  Parser *parser = flow->parser;
  uint32_t base = parser->operands.count;
  for (; expr_is_binary(expr); expr = expr->left) VECTOR_PUSH(&parser->operands, expr);
  walk(flow, expr);
  while (parser->operands.count > base) {
    const Expr *link = VECTOR_POP(&parser->operands);
    bool may_skip =
        flow->is_reachable && link->kind >= EXPR_LOGICAL_AND && link->kind != EXPR_COMMA;
    flow->has_branched |= may_skip;
    walk(flow, link->right);
    flow->is_reachable |= may_skip && link->left->kind != EXPR_INTEGER;
  }
}

static bool has_equal_arms(const Expr *expr) {
  return expr->then && expr->then->kind == EXPR_INTEGER && expr->otherwise->kind == EXPR_INTEGER &&
         expr->then->value == expr->otherwise->value;
}

static void walk_conditional(Flow *flow, const Expr *expr) {
  if (has_equal_arms(expr) && !expr_has_effects(expr)) return;
  bool can_fail = walk_test(flow, expr->condition);
  if (expr->then) walk(flow, expr->then);
  bool then_returns = flow->is_reachable;
  flow->is_reachable = can_fail;
  walk(flow, expr->otherwise);
  flow->is_reachable |= then_returns;
}

static void walk_call(Flow *flow, const Expr *expr) {
  if (expr_is_builtin(expr, BUILTIN_CONSTANT_P) || expr_is_builtin(expr, BUILTIN_OBJECT_SIZE))
    return;
  if (expr->kind == EXPR_CALL) walk(flow, expr->function);
  for (uint32_t i = 0; i < expr->argument_count; i++)
    if (expr->arguments[i]) walk(flow, expr->arguments[i]);
  if (expr->kind == EXPR_CALL
          ? expr->callee->traits & FUNCTION_NO_RETURN
          : expr->builtin == BUILTIN_UNREACHABLE || expr->builtin == BUILTIN_TRAP ||
                expr->builtin == BUILTIN_LONGJMP)
    flow->is_reachable = false;
}

static void walk_update(Flow *flow, const Expr *expr, bool is_consumed) {
  walk(flow, expr->right);
  if (expr->left->kind != EXPR_LOCAL) {
    walk(flow, expr->left);
    return;
  }
  flow->is_consumed[expr->left->local->index] |= is_consumed;
  read_local(flow, expr->left, expr->operation == EXPR_ADD || expr->operation == EXPR_MUL);
}

static void walk_for_effect(Flow *flow, const Expr *expr) {
  if (expr->kind == EXPR_UPDATE)
    walk_update(flow, expr, false);
  else if (expr_has_effects(expr))
    walk(flow, expr);
}

static void walk(Flow *flow, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_LOCAL:
    flow->is_consumed[expr->local->index] = true;
    read_local(flow, expr, false);
    break;
  case EXPR_CAST:
    if (!type_is_void(expr->type) || expr_has_effects(expr)) walk(flow, expr->operand);
    break;
  case EXPR_DEREF ... EXPR_PART:
  case EXPR_ADDRESS:
  case EXPR_BITCAST ... EXPR_NOT:
    walk(flow, expr->operand);
    break;
  case EXPR_LITERAL:
    walk_initializer(flow, expr->initializer);
    break;
  case EXPR_ADD ... EXPR_COMMA:
    walk_chain(flow, expr);
    break;
  case EXPR_ASSIGN:
    walk(flow, expr->right);
    store_to(flow, expr->left);
    break;
  case EXPR_LANE:
    walk(flow, expr->left);
    walk(flow, expr->right);
    break;
  case EXPR_UPDATE:
    walk_update(flow, expr, true);
    break;
  case EXPR_CONDITIONAL:
    walk_conditional(flow, expr);
    break;
  case EXPR_CALL:
  case EXPR_BUILTIN:
    walk_call(flow, expr);
    break;
  case EXPR_STATEMENTS:
    walk_list(flow, expr->statements);
    if (expr->result) walk(flow, expr->result);
    break;
  default:
    break;
  }
}

// ---- Statements

static void reach(Flow *flow, const Label *label) {
  if (label && flow->is_reachable) flow->is_label_reached[label->index] = true;
}

static void arrive(Flow *flow, const Label *label) {
  if (label) flow->is_reachable |= flow->is_label_reached[label->index];
}

static void walk_label(Flow *flow, const Stmt *stmt) {
  const Stmt *next = stmt->next;
  bool does_nothing = !next || next->kind == STMT_GOTO || next->kind == STMT_LABEL ||
                      (next->kind == STMT_RETURN && !next->value) || next->kind == STMT_BLOCK;
  if (stmt->label->warns_of_falling && flow->is_reachable && flow->last_loc && !does_nothing &&
      !flow->is_quiet) {
    report_warning(flow->parser, WARN_IMPLICIT_FALLTHROUGH, flow->last_loc,
                   "this statement may fall through");
    report_note(flow->parser, stmt->loc, "here");
  }
  arrive(flow, stmt->label);
}

static void walk_if(Flow *flow, const Stmt *stmt) {
  bool any_returns = false;
  for (;; stmt = stmt->otherwise) {
    bool can_fail = walk_test(flow, stmt->condition);
    walk_list(flow, stmt->body);
    any_returns |= flow->is_reachable;
    flow->is_reachable = can_fail;
    if (!stmt->otherwise || stmt->otherwise->kind != STMT_IF || stmt->otherwise->next) break;
  }
  walk_list(flow, stmt->otherwise);
  flow->is_reachable |= any_returns;
}

static void walk_loop(Flow *flow, const Stmt *stmt) {
  bool can_end = false;
  flow->loop_depth++;
  if (stmt->kind == STMT_LOOP && stmt->condition) can_end = walk_test(flow, stmt->condition);
  walk_list(flow, stmt->body);
  arrive(flow, stmt->continue_label);
  if (stmt->step) walk_for_effect(flow, stmt->step);
  if (stmt->kind == STMT_DO) can_end = walk_test(flow, stmt->condition);
  leave_loop(flow);
  flow->is_reachable = can_end;
  arrive(flow, stmt->break_label);
}

static void walk_switch(Flow *flow, const Stmt *stmt) {
  const Expr *value = stmt->condition;
  walk(flow, value);
  flow->has_branched = true;
  bool is_matched = false;
  for (uint32_t i = 0; i < stmt->case_count; i++) {
    const Case *item = &stmt->cases[i];
    if (value->kind == EXPR_INTEGER && item->low == item->high && item->low->value != value->value)
      continue;
    is_matched = value->kind == EXPR_INTEGER;
    reach(flow, item->label);
  }
  if (!is_matched) reach(flow, stmt->default_label);
  // The cases may cover all that a narrow type can hold.
  const Expr *written = value->kind == EXPR_CAST ? value->operand : value;
  bool is_narrow = written->type->size == 1 || expr_is_bit_field(written);
  bool can_miss = flow->is_reachable && !stmt->default_label && !is_matched && !is_narrow;
  flow->is_reachable = false;
  walk_list(flow, stmt->body);
  flow->is_reachable |= can_miss;
  arrive(flow, stmt->break_label);
}

static void walk_asm(Flow *flow, const AsmStatement *assembly) {
  for (uint32_t i = 0; i < assembly->output_count; i++) store_to(flow, assembly->operands[i].value);
  for (uint32_t i = 0; i < assembly->label_count; i++) reach(flow, assembly->labels[i]);
}

static void walk_declaration(Flow *flow, const Stmt *stmt) {
  const Local *local = stmt->local;
  walk_initializer(flow, stmt->initializer);
  flow->is_unset[local->index] = !stmt->initializer && !local->is_address_taken &&
                                 !local->register_name && !local->type->qualifiers &&
                                 mt_size(local->type->machine_type);
}

static void walk_statement(Flow *flow, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_EXPRESSION:
    walk_for_effect(flow, stmt->value);
    break;
  case STMT_DECLARE:
    walk_declaration(flow, stmt);
    break;
  case STMT_GUARD:
    break;
  case STMT_BLOCK:
    walk_list(flow, stmt->body);
    break;
  case STMT_IF:
    walk_if(flow, stmt);
    break;
  case STMT_LOOP:
  case STMT_DO:
    walk_loop(flow, stmt);
    break;
  case STMT_SWITCH:
    walk_switch(flow, stmt);
    break;
  case STMT_LABEL:
    walk_label(flow, stmt);
    break;
  case STMT_ASM:
    walk_asm(flow, stmt->assembly);
    break;
  default:
    if (stmt->kind == STMT_GOTO)
      reach(flow, stmt->label);
    else if (stmt->value)
      walk(flow, stmt->value);
    flow->is_reachable = false;
  }
}

static void walk_list(Flow *flow, const Stmt *stmt) {
  for (flow->last_loc = 0; stmt; stmt = stmt->next) {
    walk_statement(flow, stmt);
    bool is_plain = stmt->kind == STMT_EXPRESSION && expr_has_effects(stmt->value);
    if (stmt->kind != STMT_BLOCK) flow->last_loc = is_plain ? stmt->loc : 0;
  }
}

void warn_missing_return(Parser *parser, SourceLoc end_loc) {
  report_warning(parser, WARN_RETURN_TYPE, end_loc, "control reaches end of non-void function");
}

void warn_flow(Parser *parser, const Function *function) {
  if (parser->has_errors || (function->traits & FUNCTION_NAKED)) return;
  // gcc looks only at the inline functions that it compiles, which is not known yet.
  bool is_inline = function->traits & FUNCTION_INLINE;
  Flow flow = {.parser = parser,
               .is_quiet = is_inline,
               .is_reachable = true,
               .is_label_reached = ARENA_ARRAY(&parser->scratch, bool, function->label_count),
               .is_unset = ARENA_ARRAY(&parser->scratch, bool, function->local_count),
               .is_consumed = ARENA_ARRAY(&parser->scratch, bool, function->local_count)};
  bool is_one_loop = function->calls_returns_twice;
  for (uint32_t i = 0; i < function->label_count; i++)
    is_one_loop |= function->labels[i]->is_jumped_back_to;
  flow.loop_depth = is_one_loop;
  parser->unevaluated++;
  walk_list(&flow, function->body);
  parser->unevaluated--;
  if (is_one_loop) leave_loop(&flow);
  VECTOR_FREE(&flow.doubtful_reads);
  report_sums(&flow);
  bool returns_zero = function->is_main && parser->dialect.standard >= STANDARD_C99;
  if (!flow.is_reachable || type_is_void(function->type->base) || returns_zero) return;
  if (is_inline)
    parser->body.symbol->function->lacks_return = true;
  else
    warn_missing_return(parser, function->end_loc);
}
