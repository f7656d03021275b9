// Statements, labels and jumps.
//
// Each statement is appended to the list that `body.tail` is the end of.
#ifndef VITRO_C_STATEMENT_H
#define VITRO_C_STATEMENT_H

#include "c/scope.h"

// Where `break` or `continue` goes. The label is made when the first one needs it.
struct JumpTarget {
  Label *label;
  const Cleanup *cleanups;
};

// A statement expression. Nothing may jump into one.
struct Region {
  Region *outer;
  uint32_t scope_depth;
  const Expr *result;
};

#define STMT_SIZE_THROUGH(field) (offsetof(Stmt, field) + sizeof(__typeof__(((Stmt *)0)->field)))

static inline Stmt *stmt_new(Parser *parser, StmtKind kind, SourceLoc loc, size_t size) {
  Stmt *stmt = arena_alloc(parser->tree, size);
  stmt->kind = kind;
  stmt->loc = loc;
  stmt->next = NULL;
  return stmt;
}

static inline Stmt *emit(Parser *parser, Stmt *stmt) {
  *parser->body.tail = stmt;
  parser->body.tail = &stmt->next;
  return stmt;
}

static inline void emit_expression(Parser *parser, const Expr *value, SourceLoc loc) {
  emit(parser, stmt_new(parser, STMT_EXPRESSION, loc, STMT_SIZE_THROUGH(value)))->value = value;
}

void emit_declaration(Parser *parser, const Local *local, const Initializer *initializer);

// `call` runs, or with NULL the stack shrinks, whenever the current scope is left.
void push_cleanup(Parser *parser, const Local *local, const Expr *call);

// Parses a block whose scope the caller has opened. Returns the place of its '}'.
SourceLoc parse_block_in_scope(Parser *parser);

// Parses the body of an `if`, a loop or a switch into a list of its own.
const Stmt *parse_substatement(Parser *parser);

// "( expression )"
const Expr *parse_in_parentheses(Parser *parser);

// From the '{'. `loc` is that of the '(' before it.
const Expr *parse_statement_expression(Parser *parser, SourceLoc loc);

void parse_switch(Parser *parser);
void parse_case_label(Parser *parser);
void parse_asm_statement(Parser *parser);

// ---- Labels and jumps

Label *label_new(Parser *parser, const Identifier *name, SourceLoc loc);
void emit_label(Parser *parser, Label *label, SourceLoc loc);

// Reads the name of a label that is jumped to. `stmt` is the goto, or NULL for an asm goto.
const Label *parse_label_use(Parser *parser, Stmt *stmt);
const Expr *parse_label_address(Parser *parser, SourceLoc loc);
void parse_named_label(Parser *parser);
void parse_local_labels(Parser *parser);
void parse_goto(Parser *parser);
void parse_break_or_continue(Parser *parser);
void parse_return(Parser *parser);

// Reports a jump from where `from` is in force that would enter the scope of a variable-size local.
// Returns the cleanups that the jump has to run.
Unwind check_jump(Parser *parser, const Cleanup *from, const Cleanup *to, const char *what,
                  SourceLoc loc);

// Resolves the gotos at the end of a function.
void finish_labels(Parser *parser);

#endif
