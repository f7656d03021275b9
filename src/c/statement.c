// The grammar of statements and blocks.
#include "c/statement.h"

#include "c/constraint.h"
#include "c/declaration.h"
#include "c/expression.h"
#include "c/outliner.h"
#include "c/warn.h"

void emit_declaration(Parser *parser, const Local *local, const Initializer *initializer) {
  Stmt *stmt = stmt_new(parser, STMT_DECLARE, local->loc, STMT_SIZE_THROUGH(initializer));
  stmt->local = local;
  stmt->initializer = initializer;
  emit(parser, stmt);
}

void push_cleanup(Parser *parser, const Local *local, const Expr *call) {
  const Cleanup *outer = parser->body.cleanups;
  Cleanup *cleanup = arena_alloc(parser->tree, sizeof *cleanup);
  *cleanup = (Cleanup){outer, local, call, outer ? outer->depth + 1 : 1,
                       call || (outer && outer->has_calls)};
  parser->body.cleanups = cleanup;
  if (call && parser->code->has_exceptions)
    emit(parser, stmt_new(parser, STMT_GUARD, local->loc, STMT_SIZE_THROUGH(guarded)))->guarded =
        cleanup;
}

// ---- Blocks

typedef struct {
  const Stmt **start;
  const Cleanup *cleanups;
  const Symbol *declared;
  SourceLoc loc;
} Block;

static Block begin_block(const Parser *parser) {
  return (Block){parser->body.tail, parser->body.cleanups, parser->declared, here(parser)};
}

// Braces that declare nothing leave no trace in the tree.
static void end_block(Parser *parser, Block block, SourceLoc end_loc) {
  if (parser->declared == block.declared) return;
  Stmt *stmt = stmt_new(parser, STMT_BLOCK, block.loc, STMT_SIZE_THROUGH(end_loc));
  stmt->body = *block.start;
  stmt->block_unwind = (Unwind){parser->body.cleanups, block.cleanups};
  stmt->outline = parser->code->describes ? outline_block(parser, block.declared) : NULL;
  stmt->end_loc = end_loc;
  parser->body.cleanups = block.cleanups;
  parser->body.tail = block.start;
  emit(parser, stmt);
}

static void parse_block_item(Parser *parser, bool *follows_statement);

static SourceLoc parse_braces(Parser *parser) {
  advance(parser);
  while (peek(parser) == KEYWORD_LABEL) parse_local_labels(parser);
  bool follows_statement = false;
  while (has_next_item(parser, TOKEN_RIGHT_BRACE)) parse_block_item(parser, &follows_statement);
  SourceLoc end_loc = here(parser);
  if (!accept(parser, TOKEN_RIGHT_BRACE)) syntax_error(parser, "declaration or statement");
  return end_loc;
}

SourceLoc parse_block_in_scope(Parser *parser) {
  Block block = begin_block(parser);
  SourceLoc end_loc = parse_braces(parser);
  end_block(parser, block, end_loc);
  return end_loc;
}

static void parse_block(Parser *parser) {
  Scope scope = open_scope(parser);
  enter_nesting(parser);
  parse_block_in_scope(parser);
  leave_nesting(parser);
  close_scope(parser, scope);
}

const Expr *parse_statement_expression(Parser *parser, SourceLoc loc) {
  if (!parser->body.function) {
    skip_brackets(parser);
    return invalid(parser, loc, "braced-group within expression allowed only inside a function");
  }
  report_extension(parser, loc, "ISO C forbids braced-groups within expressions");
  Expr *expr = expr_new(parser, EXPR_STATEMENTS, NULL, loc, EXPR_SIZE_THROUGH(unwind));
  Body *body = &parser->body;
  const Body outer = *body;
  const Expr *outer_sizes = take_pending_sizes(parser);
  bool was_static = parser->in_static_initializer;
  bool was_in_parameters = parser->in_parameters;
  Scope scope = open_scope(parser);
  Region *region = arena_alloc(parser->tree, sizeof *region);
  *region = (Region){body->region, parser->scope_depth, NULL};
  parser->in_static_initializer = false;
  parser->in_parameters = false;
  expr->statements = NULL;
  body->region = region;
  body->tail = &expr->statements;
  body->deepest = 0;
  parse_braces(parser);
  expr->outline = parser->code->describes ? outline_block(parser, scope.declared) : NULL;
  close_scope(parser, scope);

  expr->result = region->result;
  expr->type = expr->result ? unqualified(parser, expr->result->type) : void_type(parser);
  expr->unwind = (Unwind){body->cleanups, outer.cleanups};
  expr->flags = EXPR_HAS_EFFECTS;
  expr->depth = body->deepest + 1;
  body->region = outer.region;
  body->tail = outer.tail;
  body->cleanups = outer.cleanups;
  body->deepest = outer.deepest;
  if (expr->depth > body->deepest) note_deep_expression(parser, expr);
  parser->pending_sizes = outer_sizes;
  parser->in_static_initializer = was_static;
  parser->in_parameters = was_in_parameters;
  // As in gcc, a lone constant stays one.
  return !expr->statements && expr->result && expr_is_number(expr->result) ? expr->result : expr;
}

// ---- Statements

static bool ends_region(Parser *parser) {
  const Region *region = parser->body.region;
  if (LIKELY(!region) || region->scope_depth != parser->scope_depth) return false;
  while (accept(parser, TOKEN_SEMICOLON)) continue;
  return peek(parser) == TOKEN_RIGHT_BRACE;
}

static const Expr *parse_discarded(Parser *parser) {
  const Expr *value = value_of(parser, parse_expression(parser));
  warn_discarded(parser, value);
  return value;
}

static void parse_expression_statement(Parser *parser) {
  SourceLoc loc = here(parser);
  const Expr *value = value_of(parser, parse_expression(parser));
  expect(parser, TOKEN_SEMICOLON);
  if (ends_region(parser) && !type_is_void(value->type)) {
    parser->body.region->result = value;
    return;
  }
  warn_discarded(parser, value);
  emit_expression(parser, value, loc);
}

const Expr *parse_in_parentheses(Parser *parser) {
  expect(parser, TOKEN_LEFT_PAREN);
  const Expr *expr = parse_expression(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  return expr;
}

static void check_empty_body(Parser *parser, const char *keyword) {
  if (peek(parser) != TOKEN_SEMICOLON) return;
  if (peek_at(parser, 1) == KEYWORD_ELSE && *keyword == 'i') return;
  report_warning(parser, WARN_EMPTY_BODY, here(parser),
                 "suggest braces around empty body in an '%s' statement", keyword);
}

// The statement that `guard` controls.
static const Stmt *parse_guarded(Parser *parser, Token guard) {
  SourceLoc loc = here(parser);
  bool has_braces = peek(parser) == TOKEN_LEFT_BRACE;
  const Stmt *list = parse_substatement(parser);
  if (UNLIKELY(wants(parser, WARN_MISLEADING_INDENTATION)) && !has_braces && list &&
      list->kind != STMT_IF && guard.kind != KEYWORD_DO)
    warn_indentation(parser, guard, loc);
  return list;
}

static void parse_then(Parser *parser, Stmt *stmt, Token keyword) {
  bool is_nested_if = peek(parser) == KEYWORD_IF;
  check_empty_body(parser, "if");
  stmt->body = parse_guarded(parser, keyword);
  if (is_nested_if && stmt->body->kind == STMT_IF && stmt->body->otherwise &&
      peek(parser) != KEYWORD_ELSE)
    report_warning(parser, WARN_DANGLING_ELSE, stmt->loc,
                   "suggest explicit braces to avoid ambiguous 'else'");
}

// A chain of else-ifs is read by a loop, so its length has no limit.
static void parse_if(Parser *parser) {
  uint32_t depth = parser->scope_depth;
  Scope scope = open_scope(parser);
  const Stmt **tail = NULL;
  for (;; parser->scope_depth++) {
    Token keyword = advance(parser);
    Stmt *stmt = stmt_new(parser, STMT_IF, keyword.loc, STMT_SIZE_THROUGH(otherwise));
    emit(parser, stmt);
    if (!tail) tail = parser->body.tail;
    stmt->condition = test_of(parser, parse_in_parentheses(parser));
    parse_then(parser, stmt, keyword);
    stmt->otherwise = NULL;
    if (peek(parser) != KEYWORD_ELSE) break;
    keyword = advance(parser);
    if (peek(parser) != KEYWORD_IF) {
      check_empty_body(parser, "else");
      stmt->otherwise = parse_guarded(parser, keyword);
      break;
    }
    parser->body.tail = &stmt->otherwise;
  }
  parser->body.tail = tail;
  close_scope(parser, scope);
  parser->scope_depth = depth;
}

static void parse_loop_body(Parser *parser, Stmt *loop, Token keyword) {
  Body *body = &parser->body;
  JumpTarget *outer_break = body->break_target;
  JumpTarget *outer_continue = body->continue_target;
  JumpTarget break_target = {.cleanups = body->cleanups};
  JumpTarget continue_target = break_target;
  body->break_target = &break_target;
  body->continue_target = &continue_target;
  loop->body = parse_guarded(parser, keyword);
  loop->break_label = break_target.label;
  loop->continue_label = continue_target.label;
  body->break_target = outer_break;
  body->continue_target = outer_continue;
}

static Stmt *new_loop(Parser *parser, StmtKind kind, SourceLoc loc) {
  Stmt *loop = stmt_new(parser, kind, loc, STMT_SIZE_THROUGH(step));
  loop->condition = NULL;
  loop->step = NULL;
  return loop;
}

static void parse_while(Parser *parser) {
  Token keyword = advance(parser);
  Stmt *loop = emit(parser, new_loop(parser, STMT_LOOP, keyword.loc));
  Scope scope = open_scope(parser);
  loop->condition = test_of(parser, parse_in_parentheses(parser));
  parse_loop_body(parser, loop, keyword);
  close_scope(parser, scope);
}

static void parse_do(Parser *parser) {
  Token keyword = advance(parser);
  Stmt *loop = new_loop(parser, STMT_DO, keyword.loc);
  parse_loop_body(parser, loop, keyword);
  const Stmt **body_end = parser->body.last_list_end;
  if (!accept(parser, KEYWORD_WHILE)) syntax_error(parser, "'while'");
  loop->condition = test_of(parser, parse_in_parentheses(parser));
  expect(parser, TOKEN_SEMICOLON);
  // The do-while that makes a macro one statement needs no loop.
  if (!expr_is_zero(loop->condition) || loop->break_label || loop->continue_label) {
    emit(parser, loop);
  } else if (loop->body) {
    *parser->body.tail = loop->body;
    parser->body.tail = body_end;
  }
}

static bool at_declaration(const Parser *parser) {
  int distance = 0;
  while (distance < TOKEN_LOOKAHEAD && peek_at(parser, distance) == KEYWORD_EXTENSION) distance++;
  if (keyword_starts_declaration(peek_at(parser, distance))) return true;
  return starts_type_name(parser, distance) || at_unknown_type(parser);
}

static void parse_extended_declaration(Parser *parser) {
  uint32_t extensions = parser->extensions;
  while (accept(parser, KEYWORD_EXTENSION)) parser->extensions++;
  parse_declaration(parser);
  parser->extensions = extensions;
}

static void parse_for_clauses(Parser *parser, Stmt *loop) {
  expect(parser, TOKEN_LEFT_PAREN);
  SourceLoc loc = here(parser);
  if (at_declaration(parser) || at_standard_attribute(parser)) {
    if (parser->dialect.standard < STANDARD_C99)
      report_error(parser, loc,
                   "'for' loop initial declarations are only allowed in C99 or C11 mode");
    const Symbol *outer = parser->declared;
    parse_extended_declaration(parser);
    if (UNLIKELY(wants(parser, WARN_PEDANTIC))) check_loop_declaration(parser, outer);
  } else {
    if (peek(parser) != TOKEN_SEMICOLON) emit_expression(parser, parse_discarded(parser), loc);
    expect(parser, TOKEN_SEMICOLON);
  }
  if (peek(parser) != TOKEN_SEMICOLON) loop->condition = test_of(parser, parse_expression(parser));
  expect(parser, TOKEN_SEMICOLON);
  bool was_in_step = parser->body.in_loop_step;
  parser->body.in_loop_step = true;
  if (peek(parser) != TOKEN_RIGHT_PAREN) loop->step = parse_discarded(parser);
  parser->body.in_loop_step = was_in_step;
  expect(parser, TOKEN_RIGHT_PAREN);
  if (parser->panic.is_active) parser->panic.is_in_for_clauses = true;
}

static void parse_for(Parser *parser) {
  Scope scope = open_scope(parser);
  Block block = begin_block(parser);
  Token keyword = advance(parser);
  Stmt *loop = new_loop(parser, STMT_LOOP, keyword.loc);
  parse_for_clauses(parser, loop);
  parse_loop_body(parser, emit(parser, loop), keyword);
  end_block(parser, block, parser->tokens.next[-1].loc);
  close_scope(parser, scope);
}

static inline void parse_unlabeled_statement(Parser *parser) {
  switch (peek(parser)) {
  case TOKEN_LEFT_BRACE:
    parse_block(parser);
    break;
  case TOKEN_SEMICOLON:
    advance(parser);
    break;
  case KEYWORD_IF:
    parse_if(parser);
    break;
  case KEYWORD_WHILE:
    parse_while(parser);
    break;
  case KEYWORD_DO:
    parse_do(parser);
    break;
  case KEYWORD_FOR:
    parse_for(parser);
    break;
  case KEYWORD_SWITCH:
    parse_switch(parser);
    break;
  case KEYWORD_GOTO:
    parse_goto(parser);
    break;
  case KEYWORD_BREAK:
  case KEYWORD_CONTINUE:
    parse_break_or_continue(parser);
    break;
  case KEYWORD_RETURN:
    parse_return(parser);
    break;
  case KEYWORD_ASM:
    parse_asm_statement(parser);
    break;
  case KEYWORD_ELSE:
    report_error(parser, advance(parser).loc, "'else' without a previous 'if'");
    break;
  default:
    parse_expression_statement(parser);
  }
}

// Reads a label or a pragma, which may stand before any statement. Returns false if none does.
static inline bool parse_prefix(Parser *parser) {
  unsigned kind = peek(parser);
  if (kind == TOKEN_IDENTIFIER && peek_at(parser, 1) == TOKEN_COLON)
    parse_named_label(parser);
  else if (kind == KEYWORD_CASE || kind == KEYWORD_DEFAULT)
    parse_case_label(parser);
  else if (kind == TOKEN_PRAGMA)
    parse_pragma(parser);
  else
    return false;
  return true;
}

static void apply_to_statement(Parser *parser, const Attributes *attributes) {
  if (attributes->present & (ATTRIBUTE_BIT(NO_DISCARD) | ATTRIBUTE_BIT(NO_RETURN)))
    report_violation(parser, WARN_ATTRIBUTES, here(parser), "attribute ignored on a statement");
  if (!has_attribute(attributes, ATTRIBUTE_FALLTHROUGH)) return;
  check_fallthrough(parser);
  parser->body.has_fallthrough = true;
}

// Attributes may start a declaration, or be a statement of their own, such as `fallthrough`.
static void parse_attributed_item(Parser *parser) {
  Attributes attributes = {0};
  parse_attributes(parser, &attributes);
  if (at_declaration(parser))
    parse_attributed_declaration(parser, attributes);
  else
    apply_to_statement(parser, &attributes);
}

static void warn_mixed_declaration(Parser *parser) {
  const char *message = "ISO C90 forbids mixed declarations and code";
  if (wants(parser, WARN_DECLARATION_AFTER_STATEMENT))
    report_warning(parser, WARN_DECLARATION_AFTER_STATEMENT, here(parser), "%s", message);
  else
    report_before(parser, STANDARD_C99, here(parser), message);
}

static void check_after_label(Parser *parser) {
  if (peek_at(parser, -1) != TOKEN_COLON || at_attribute(parser) ||
      peek_at(parser, 1) == TOKEN_COLON)
    return;
  if (peek(parser) == TOKEN_RIGHT_BRACE || at_declaration(parser))
    report_before(parser, STANDARD_C23, here(parser), "a label needs a statement before C2X");
}

static void parse_block_item(Parser *parser, bool *follows_statement) {
  if (parse_prefix(parser)) {
    if (UNLIKELY(wants(parser, WARN_PEDANTIC))) check_after_label(parser);
  } else if (at_attribute(parser)) {
    parse_attributed_item(parser);
  } else if (at_declaration(parser)) {
    if (*follows_statement && peek(parser) != KEYWORD_EXTENSION) warn_mixed_declaration(parser);
    *follows_statement = false;
    parse_extended_declaration(parser);
  } else {
    *follows_statement = true;
    parse_unlabeled_statement(parser);
  }
}

const Stmt *parse_substatement(Parser *parser) {
  const Stmt *list = NULL;
  const Stmt **tail = parser->body.tail;
  parser->body.tail = &list;
  if (peek(parser) == TOKEN_LEFT_BRACE) {
    parse_block(parser);
  } else {
    Scope scope = open_scope(parser);
    Attributes attributes = {0};
    enter_nesting(parser);
    do parse_attributes(parser, &attributes);
    while (parse_prefix(parser));
    if (attributes.present) apply_to_statement(parser, &attributes);
    parse_unlabeled_statement(parser);
    leave_nesting(parser);
    close_scope(parser, scope);
  }
  parser->body.last_list_end = list ? parser->body.tail : NULL;
  parser->body.tail = tail;
  return list;
}
