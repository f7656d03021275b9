// Labels, and the statements that jump: goto, break, continue and return.
//
// A goto may come before its label, so what it has to clean up is settled at the end of the
// function.
#include "c/entity.h"
#include "c/expression.h"
#include "c/statement.h"
#include "c/warn.h"

typedef struct {
  Label label;
  const Region *region;
  bool may_be_unused;
} LabelState;

struct Jump {
  Jump *next;
  Stmt *stmt; // NULL for an asm goto
  const LabelState *target;
  const Cleanup *cleanups;
  const Region *region;
  SourceLoc loc;
};

Label *label_new(Parser *parser, const Identifier *name, SourceLoc loc) {
  LabelState *state = arena_alloc(parser->tree, sizeof *state);
  *state = (LabelState){
      .label = {.name = name ? name->name : NULL, .index = parser->labels.count, .loc = loc}};
  VECTOR_PUSH(&parser->labels, &state->label);
  return &state->label;
}

void emit_label(Parser *parser, Label *label, SourceLoc loc) {
  label->is_defined = true;
  label->loc = loc;
  label->cleanups = parser->body.cleanups;
  ((LabelState *)label)->region = parser->body.region;
  emit(parser, stmt_new(parser, STMT_LABEL, loc, STMT_SIZE_THROUGH(label)))->label = label;
}

// A label that __label__ has not declared belongs to the whole function.
static Label *label_named(Parser *parser, Identifier *name, SourceLoc loc) {
  Symbol *symbol = name->label;
  if (symbol) return symbol->label;
  symbol = symbol_new(&parser->scratch, SYMBOL_LABEL, name, NULL, loc);
  symbol->label = label_new(parser, name, loc);
  symbol->previous = parser->body.labels;
  parser->body.labels = symbol;
  name->label = symbol;
  return symbol->label;
}

void parse_local_labels(Parser *parser) {
  advance(parser);
  do {
    SourceLoc loc = here(parser);
    Identifier *name = expect_identifier(parser);
    if (!name) return;
    if (is_in_this_scope(parser, name->label))
      report_error(parser, loc, "duplicate label declaration '%s'", name->name);
    declare_symbol(parser, SYMBOL_LABEL, name, NULL, loc)->label = label_new(parser, name, loc);
  } while (accept(parser, TOKEN_COMMA));
  expect(parser, TOKEN_SEMICOLON);
}

void parse_named_label(Parser *parser) {
  SourceLoc loc = here(parser);
  Label *label = label_named(parser, expect_identifier(parser), loc);
  advance(parser);
  Attributes attributes = {0};
  while (peek(parser) == KEYWORD_ATTRIBUTE) parse_attribute_list(parser, &attributes);
  if (label->is_defined) {
    report_error(parser, loc, "duplicate label '%s'", label->name);
    report_note(parser, label->loc, "previous definition of '%s'", label->name);
    return;
  }
  ((LabelState *)label)->may_be_unused = has_attribute(&attributes, ATTRIBUTE_UNUSED);
  emit_label(parser, label, loc);
}

const Label *parse_label_use(Parser *parser, Stmt *stmt) {
  SourceLoc loc = here(parser);
  Identifier *name = expect_identifier(parser);
  if (!name) return NULL;
  Body *body = &parser->body;
  Label *label = label_named(parser, name, loc);
  label->is_used = true;
  label->is_jumped_back_to |= label->is_defined || body->in_loop_step;
  Jump *jump = arena_alloc(&parser->scratch, sizeof *jump);
  *jump = (Jump){body->jumps, stmt, (LabelState *)label, body->cleanups, body->region, loc};
  body->jumps = jump;
  return label;
}

const Expr *parse_label_address(Parser *parser, SourceLoc loc) {
  Identifier *name = expect_identifier(parser);
  if (!name) return error_node(parser);
  if (!parser->body.function)
    return invalid(parser, loc, "label '%s' referenced outside of any function", name->name);
  report_extension(parser, loc, "taking the address of a label is non-standard");
  Label *label = label_named(parser, name, loc);
  label->is_used = true;
  label->is_jumped_back_to = true;
  if (!label->global) label->global = private_global(parser, GLOBAL_LABEL, void_type(parser), loc);
  Expr *expr = expr_new(parser, EXPR_LABEL_ADDRESS, parser->types.void_pointer, loc,
                        EXPR_SIZE_THROUGH(label));
  expr->label = label;
  return expr;
}

// ---- Statements

static Stmt *emit_jump(Parser *parser, StmtKind kind, SourceLoc loc, const Cleanup *kept) {
  Stmt *stmt = emit(parser, stmt_new(parser, kind, loc, STMT_SIZE_THROUGH(unwind)));
  stmt->unwind = (Unwind){parser->body.cleanups, kept};
  return stmt;
}

static void parse_computed_goto(Parser *parser, SourceLoc loc) {
  report_extension(parser, loc, "ISO C forbids 'goto *expr;'");
  const Expr *value = value_of(parser, parse_expression(parser));
  if (is_null_pointer_constant(value)) value = convert(parser, value, parser->types.void_pointer);
  if (!type_is_pointer(value->type) && !expr_is_error(value))
    report_error(parser, value->loc, "computed goto must be pointer type");
  emit_jump(parser, STMT_COMPUTED_GOTO, loc, parser->body.cleanups)->value = value;
}

void parse_goto(Parser *parser) {
  SourceLoc loc = advance(parser).loc;
  if (accept(parser, TOKEN_STAR)) {
    parse_computed_goto(parser, loc);
  } else {
    Stmt *stmt = emit_jump(parser, STMT_GOTO, loc, NULL);
    stmt->label = parse_label_use(parser, stmt);
  }
  expect(parser, TOKEN_SEMICOLON);
}

void parse_break_or_continue(Parser *parser) {
  Token keyword = advance(parser);
  bool is_break = keyword.kind == KEYWORD_BREAK;
  JumpTarget *target = is_break ? parser->body.break_target : parser->body.continue_target;
  if (target) {
    if (!target->label) {
      target->label = label_new(parser, NULL, keyword.loc);
      target->label->is_used = true;
      target->label->is_defined = true;
      target->label->cleanups = target->cleanups;
    }
    emit_jump(parser, STMT_GOTO, keyword.loc, target->cleanups)->label = target->label;
  } else {
    report_error(parser, keyword.loc,
                 is_break ? "break statement not within loop or switch"
                          : "continue statement not within a loop");
  }
  expect(parser, TOKEN_SEMICOLON);
}

// A return that does not match its function always gets a warning, unless -Wno-return-type is
// given.
static Warning mismatch_warning(const Parser *parser) {
  bool is_refused = parser->diag->options->warnings.enabled[WARN_RETURN_TYPE] == CHOICE_NO;
  return is_refused || wants(parser, WARN_RETURN_TYPE) ? WARN_RETURN_TYPE : WARN_ALWAYS;
}

static const Expr *parse_returned_value(Parser *parser, const Function *function, SourceLoc loc) {
  const Type *type = function->type->base;
  if (peek(parser) == TOKEN_SEMICOLON) {
    if (!type_is_void(type) && !type_is_error(type)) {
      report_implicit(parser, mismatch_warning(parser), loc,
                      "'return' with no value, in function returning non-void");
    }
    return NULL;
  }
  const Expr *value = parse_expression(parser);
  if (!type_is_void(type)) {
    value = convert_for(parser, value, type, (Use){.kind = USE_RETURN});
    if (type_is_pointer(type)) warn_returned_address(parser, value);
    return value;
  }
  if (type_is_void(value->type))
    report_extension(parser, loc,
                     "ISO C forbids 'return' with expression, in function returning void");
  else if (!expr_is_error(value))
    report_violation(parser, mismatch_warning(parser), value->loc,
                     "'return' with a value, in function returning void");
  return make_cast(parser, value, type, value->loc);
}

void parse_return(Parser *parser) {
  SourceLoc loc = advance(parser).loc;
  const Function *function = parser->body.function;
  if (function->traits & FUNCTION_NO_RETURN)
    report_warning(parser, WARN_ALWAYS, loc,
                   "function declared 'noreturn' has a 'return' statement");
  const Expr *value = parse_returned_value(parser, function, loc);
  emit_jump(parser, STMT_RETURN, loc, NULL)->value = value;
  expect(parser, TOKEN_SEMICOLON);
}

// ---- Resolving

static uint32_t depth_of(const Cleanup *cleanup) { return cleanup ? cleanup->depth : 0; }

Unwind check_jump(Parser *parser, const Cleanup *from, const Cleanup *to, const char *what,
                  SourceLoc loc) {
  const Cleanup *common = from;
  const Local *entered = NULL;
  while (common != to) {
    if (depth_of(common) > depth_of(to)) {
      common = common->outer;
    } else {
      if (!to->call) entered = to->local;
      to = to->outer;
    }
  }
  if (entered) {
    report_error(parser, loc, "%s into scope of identifier with variably modified type", what);
    report_note(parser, entered->loc, "'%s' declared here", entered->name);
  }
  return (Unwind){from, common};
}

static void resolve_jump(Parser *parser, const Jump *jump) {
  const LabelState *target = jump->target;
  if (!target->label.is_defined) return;
  const Region *region = jump->region;
  while (region && region != target->region) region = region->outer;
  if (region != target->region) report_error(parser, jump->loc, "jump into statement expression");
  Unwind unwind = check_jump(parser, jump->cleanups, target->label.cleanups, "jump", jump->loc);
  if (jump->stmt) jump->stmt->unwind = unwind;
}

void finish_labels(Parser *parser) {
  for (const Symbol *symbol = parser->body.labels; symbol; symbol = symbol->previous)
    symbol->name->label = NULL;
  for (const Jump *jump = parser->body.jumps; jump; jump = jump->next) resolve_jump(parser, jump);
  for (uint32_t i = 0; i < parser->labels.count; i++) {
    const Label *label = parser->labels.items[i];
    if (label->is_used && !label->is_defined)
      report_error(parser, label->loc, "label '%s' used but not defined", label->name);
    else if (!label->is_used && !parser->has_errors && !((const LabelState *)label)->may_be_unused)
      report_warning(parser, WARN_UNUSED_LABEL, label->loc, "label '%s' %s but not %s", label->name,
                     label->is_defined ? "defined" : "declared",
                     label->is_defined ? "used" : "defined");
  }
}
