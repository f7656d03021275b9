// The syntax of asm statements. What their text and constraints mean is for lowering to say.
#include "c/expression.h"
#include "c/statement.h"
#include "target/inline_asm.h"

typedef struct {
  Parser *parser;
  AsmStatement *statement;
  VECTOR(AsmOperand) operands;
  bool owes_colon; // half of a "::" is still to come
} AsmReader;

// Returns whether the next section is there and has items.
static bool enter_section(AsmReader *reader) {
  Parser *parser = reader->parser;
  if (reader->owes_colon)
    reader->owes_colon = false;
  else if (accept(parser, TOKEN_COLON_COLON))
    reader->owes_colon = true;
  else if (!accept(parser, TOKEN_COLON))
    return false;
  reader->statement->is_basic = false;
  unsigned kind = peek(parser);
  return !reader->owes_colon && kind != TOKEN_COLON && kind != TOKEN_COLON_COLON &&
         kind != TOKEN_RIGHT_PAREN;
}

static void check_output(Parser *parser, const Expr *value) {
  const Expr *object = whole_object(value);
  if (!expr_is_lvalue(value))
    report_error(parser, value->loc, "lvalue required in 'asm' statement");
  else if (value->type->qualifiers & QUALIFIER_CONST)
    report_error(parser, value->loc, "read-only location used as 'asm' output");
  else if (object->kind == EXPR_LOCAL)
    ((Local *)object->local)->is_modified = true;
}

static void parse_operand(AsmReader *reader, bool is_output) {
  Parser *parser = reader->parser;
  AsmOperand operand = {.loc = here(parser)};
  if (accept(parser, TOKEN_LEFT_BRACKET)) {
    const Identifier *name = expect_identifier(parser);
    operand.name = name ? name->name : NULL;
    expect(parser, TOKEN_RIGHT_BRACKET);
  }
  Text text = parse_plain_string(parser);
  operand.constraint = text.bytes;
  operand.value = parse_in_parentheses(parser);
  AsmConstraint constraint;
  bool is_memory = asm_parse_constraint(parser->target, text, &constraint) &&
                   constraint.allows_memory && !constraint.registers;
  if (is_memory && expr_is_lvalue(operand.value)) {
    const Expr *value = operand.value;
    operand.value = address_as(parser, value, value->type, value->loc);
    operand.value = operand.value->kind == EXPR_ADDRESS ? operand.value->operand : value;
  } else if (!is_output) {
    operand.value = value_of(parser, operand.value);
  }
  if (is_output) check_output(parser, operand.value);
  VECTOR_PUSH_IN(parser->tree, &reader->operands, operand);
}

static uint32_t parse_operands(AsmReader *reader, bool is_output) {
  uint32_t first = reader->operands.count;
  if (!enter_section(reader)) return 0;
  do parse_operand(reader, is_output);
  while (accept(reader->parser, TOKEN_COMMA));
  return reader->operands.count - first;
}

static void parse_clobbers(AsmReader *reader) {
  Parser *parser = reader->parser;
  StringVector clobbers = {0};
  if (!enter_section(reader)) return;
  do VECTOR_PUSH_IN(parser->tree, &clobbers, parse_plain_string(parser).bytes);
  while (accept(parser, TOKEN_COMMA));
  reader->statement->clobbers = clobbers.items;
  reader->statement->clobber_count = clobbers.count;
}

static void parse_labels(AsmReader *reader) {
  Parser *parser = reader->parser;
  VECTOR(const Label *) labels = {0};
  if (!enter_section(reader)) syntax_error(parser, "':' and labels");
  do VECTOR_PUSH_IN(parser->tree, &labels, parse_label_use(parser, NULL));
  while (accept(parser, TOKEN_COMMA));
  reader->statement->labels = labels.items;
  reader->statement->label_count = labels.count;
}

void parse_asm_statement(Parser *parser) {
  SourceLoc loc = advance(parser).loc;
  AsmStatement *statement = ARENA_NEW(parser->tree, AsmStatement);
  AsmReader reader = {.parser = parser, .statement = statement};
  bool is_goto = false;
  for (;;) {
    if (accept(parser, KEYWORD_VOLATILE))
      statement->is_volatile = true;
    else if (accept(parser, KEYWORD_GOTO))
      is_goto = true;
    else if (!accept(parser, KEYWORD_INLINE))
      break;
  }
  expect(parser, TOKEN_LEFT_PAREN);
  statement->text = parse_plain_string(parser);
  statement->is_basic = true;
  statement->output_count = parse_operands(&reader, true);
  statement->input_count = parse_operands(&reader, false);
  statement->operands = reader.operands.items;
  parse_clobbers(&reader);
  if (is_goto) parse_labels(&reader);
  expect(parser, TOKEN_RIGHT_PAREN);
  expect(parser, TOKEN_SEMICOLON);
  emit(parser, stmt_new(parser, STMT_ASM, loc, STMT_SIZE_THROUGH(assembly)))->assembly = statement;
}
