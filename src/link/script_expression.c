// The expressions of linker scripts: C's operators, on 64-bit numbers, and functions that ask
// about the layout.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "link/script.h"

enum { DEEPEST_EXPRESSION = 4096, KILOBYTE_BITS = 10, MEGABYTE_BITS = 20 };

typedef enum {
  NUMBER,
  SYMBOL,
  DOT,
  NEGATE,
  NOT,
  COMPLEMENT,
  CHOOSE,
  CHAIN, // its operand and then its steps, from the left, so that no length needs recursion
  MULTIPLY,
  DIVIDE,
  REMAINDER,
  ADD,
  SUBTRACT,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  EQUAL,
  NOT_EQUAL,
  BIT_AND,
  BIT_XOR,
  BIT_OR,
  BOTH,
  EITHER,
  // Functions of values.
  ABSOLUTE,
  ALIGN,
  MAXIMUM,
  MINIMUM,
  LOG2_CEILING,
  DATA_SEGMENT_ALIGN,
  DATA_SEGMENT_END,
  DATA_SEGMENT_RELRO_END,
  // Functions of a name.
  FIRST_WITH_NAME,
  ADDRESS_OF = FIRST_WITH_NAME,
  LOAD_ADDRESS_OF,
  SIZE_OF,
  ALIGNMENT_OF,
  ORIGIN,
  LENGTH,
  DEFINED,
  CONSTANT,
  SEGMENT_START,
  HEADERS_SIZE
} Operation;

struct Expression {
  Operation operation;
  uint32_t height;
  uint64_t number;
  const char *name; // also a number's spelling
  Expression *operands[3];
  Expression *next_step; // of a chain: an operator that has only its second operand
};

// Longer marks come before those that they start with.
static const struct {
  char mark[3];
  uint8_t precedence;
  uint8_t operation;
} binary_operators[] = {{"<<", 8, SHIFT_LEFT},    {">>", 8, SHIFT_RIGHT},
                        {"<=", 7, LESS_OR_EQUAL}, {">=", 7, GREATER_OR_EQUAL},
                        {"==", 6, EQUAL},         {"!=", 6, NOT_EQUAL},
                        {"&&", 2, BOTH},          {"||", 1, EITHER},
                        {"*", 10, MULTIPLY},      {"/", 10, DIVIDE},
                        {"%", 10, REMAINDER},     {"+", 9, ADD},
                        {"-", 9, SUBTRACT},       {"<", 7, LESS},
                        {">", 7, GREATER},        {"&", 5, BIT_AND},
                        {"^", 4, BIT_XOR},        {"|", 3, BIT_OR}};

static const struct {
  char name[23];
  uint8_t operation;
  uint8_t operand_count;
} functions[] = {{"ABSOLUTE", ABSOLUTE, 1},
                 {"ALIGN", ALIGN, 2},
                 {"BLOCK", ALIGN, 2},
                 {"NEXT", ALIGN, 2},
                 {"MAX", MAXIMUM, 2},
                 {"MIN", MINIMUM, 2},
                 {"LOG2CEIL", LOG2_CEILING, 1},
                 {"DATA_SEGMENT_ALIGN", DATA_SEGMENT_ALIGN, 2},
                 {"DATA_SEGMENT_END", DATA_SEGMENT_END, 1},
                 {"DATA_SEGMENT_RELRO_END", DATA_SEGMENT_RELRO_END, 2},
                 {"ADDR", ADDRESS_OF, 0},
                 {"LOADADDR", LOAD_ADDRESS_OF, 0},
                 {"SIZEOF", SIZE_OF, 0},
                 {"ALIGNOF", ALIGNMENT_OF, 0},
                 {"ORIGIN", ORIGIN, 0},
                 {"LENGTH", LENGTH, 0},
                 {"DEFINED", DEFINED, 0},
                 {"CONSTANT", CONSTANT, 0},
                 {"SEGMENT_START", SEGMENT_START, 1}};

// ---- Parsing

static void refuse_depth(ScriptLexer *lexer) {
  script_error(lexer, "the expression nests more than %d deep", DEEPEST_EXPRESSION);
}

static Expression *node(ScriptLexer *lexer, Operation operation, Expression *first,
                        Expression *second) {
  Expression *expression = ARENA_NEW(lexer->link->arena, Expression);
  *expression = (Expression){operation, .operands = {first, second}};
  expression->height = 1 + MAX(first ? first->height : 0, second ? second->height : 0);
  if (expression->height > DEEPEST_EXPRESSION) refuse_depth(lexer);
  return expression;
}

static Expression *named(ScriptLexer *lexer, const char *name) {
  Expression *expression = node(lexer, strcmp(name, ".") == 0 ? DOT : SYMBOL, NULL, NULL);
  expression->name = name;
  return expression;
}

static Expression *parse_number(ScriptLexer *lexer, const char *word) {
  Expression *expression = named(lexer, word);
  char *end;
  errno = 0;
  bool is_suffixed_hexadecimal = tolower((unsigned char)word[strlen(word) - 1]) == 'h';
  expression->operation = NUMBER;
  expression->number = strtoull(word, &end, is_suffixed_hexadecimal ? 16 : 0);
  int suffix = tolower((unsigned char)*end);
  if (suffix == 'k' || suffix == 'm')
    expression->number <<= suffix == 'k' ? KILOBYTE_BITS : MEGABYTE_BITS;
  if (suffix == 'k' || suffix == 'm' || suffix == 'h') end++;
  if (errno || *end) script_error(lexer, "'%s' is not a number", word);
  return expression;
}

// Follows the opening parenthesis.
static Expression *parse_call(ScriptLexer *lexer, Operation operation, unsigned operand_count) {
  const char *name = operation >= FIRST_WITH_NAME ? script_word(lexer, WORDS_OF_SECTIONS) : NULL;
  if (name && operand_count) script_expect(lexer, ",");
  Expression *first = operand_count ? script_parse_expression(lexer) : NULL;
  Expression *second = NULL;
  if (operation == ALIGN && !script_sees(lexer, ",")) {
    second = first;
    first = named(lexer, ".");
  } else if (operand_count == 2) {
    script_expect(lexer, ",");
    second = script_parse_expression(lexer);
  }
  script_expect(lexer, ")");
  if (operation == DATA_SEGMENT_RELRO_END) lexer->link->script->ends_relro = true;
  Expression *call = node(lexer, operation, first, second);
  call->name = name;
  return call;
}

static Expression *parse_primary(ScriptLexer *lexer) {
  if (script_accept(lexer, "(")) {
    Expression *inner = script_parse_expression(lexer);
    script_expect(lexer, ")");
    return inner;
  }
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    if (!script_accept_call(lexer, functions[i].name)) continue;
    return parse_call(lexer, functions[i].operation, functions[i].operand_count);
  }
  if (script_accept_word(lexer, "SIZEOF_HEADERS")) {
    lexer->link->script->leaves_room_for_headers = true;
    return node(lexer, HEADERS_SIZE, NULL, NULL);
  }
  if (!script_sees_word(lexer, WORDS_OF_EXPRESSION)) script_unexpected(lexer, "an expression");
  const char *word = script_word(lexer, WORDS_OF_EXPRESSION);
  bool is_number = isdigit((unsigned char)*word) && !lexer->was_quoted;
  return is_number ? parse_number(lexer, word) : named(lexer, word);
}

// All recursion passes through here.
static Expression *parse_unary(ScriptLexer *lexer) {
  if (++lexer->depth > DEEPEST_EXPRESSION) refuse_depth(lexer);
  Expression *expression;
  if (script_accept(lexer, "-")) {
    expression = node(lexer, NEGATE, parse_unary(lexer), NULL);
  } else if (script_accept(lexer, "!")) {
    expression = node(lexer, NOT, parse_unary(lexer), NULL);
  } else if (script_accept(lexer, "~")) {
    expression = node(lexer, COMPLEMENT, parse_unary(lexer), NULL);
  } else {
    expression = script_accept(lexer, "+") ? parse_unary(lexer) : parse_primary(lexer);
  }
  lexer->depth--;
  return expression;
}

static Expression *parse_binary(ScriptLexer *lexer, unsigned lowest_precedence) {
  Expression *left = parse_unary(lexer);
  Expression *last = NULL;
  // A fill's expression may be followed by the next section's name.
  while (!script_sees(lexer, "/DISCARD/")) {
    size_t i = 0;
    while (i < COUNT_OF(binary_operators) && !script_sees(lexer, binary_operators[i].mark)) i++;
    if (i == COUNT_OF(binary_operators) || binary_operators[i].precedence < lowest_precedence)
      break;
    script_accept(lexer, binary_operators[i].mark);
    Expression *right = parse_binary(lexer, binary_operators[i].precedence + 1U);
    if (!last) last = left = node(lexer, CHAIN, left, NULL);
    last->next_step = node(lexer, binary_operators[i].operation, NULL, right);
    last = last->next_step;
    left->height = MAX(left->height, last->height);
  }
  return left;
}

Expression *script_parse_expression(ScriptLexer *lexer) {
  Expression *condition = parse_binary(lexer, 0);
  if (!script_accept(lexer, "?")) return condition;
  lexer->depth++;
  Expression *if_true = script_parse_expression(lexer);
  script_expect(lexer, ":");
  Expression *if_false = script_parse_expression(lexer);
  lexer->depth--;
  Expression *choice = node(lexer, CHOOSE, if_true, if_false);
  choice->operands[2] = condition;
  choice->height = MAX(choice->height, condition->height + 1);
  return choice;
}

Expression *parse_assigned_value(ScriptLexer *lexer, const char *name) {
  if (script_accept(lexer, "=")) return script_parse_expression(lexer);
  for (size_t i = 0; i < COUNT_OF(binary_operators); i++) {
    char mark[sizeof binary_operators[i].mark + 1];
    memcpy(stpcpy(mark, binary_operators[i].mark), "=", sizeof "=");
    Operation operation = binary_operators[i].operation;
    if ((operation >= LESS && operation <= NOT_EQUAL) || !script_accept(lexer, mark)) continue;
    return node(lexer, operation, named(lexer, name), script_parse_expression(lexer));
  }
  return NULL;
}

// ---- What can be told before the layout

const Symbol *script_alias(const Link *link, const Expression *expression) {
  return expression->operation == SYMBOL ? globals_find_name(&link->symbols, expression->name)
                                         : NULL;
}

static ValueKind kind_of_result(const Link *link, const Expression *expression, ValueKind first) {
  const Expression *operand = expression->operands[1];
  ValueKind second = operand ? script_value_kind(link, operand) : VALUE_NUMBER;
  const Symbol *symbol = script_alias(link, expression);
  switch (expression->operation) {
  case SYMBOL:
    return symbol && symbol->section ? VALUE_ADDRESS : VALUE_NUMBER;
  case DOT:
  case ADDRESS_OF:
  case DATA_SEGMENT_ALIGN:
  case SEGMENT_START:
    return VALUE_ADDRESS;
  case ABSOLUTE:
  case LOAD_ADDRESS_OF:
  case ORIGIN:
    return VALUE_FIXED_ADDRESS;
  case SUBTRACT:
    return second == VALUE_NUMBER ? first : first == second ? VALUE_NUMBER : VALUE_FIXED_ADDRESS;
  case ADD:
  case BIT_AND:
  case BIT_OR:
  case CHOOSE:
  case CHAIN:
  case ALIGN:
  case MAXIMUM:
  case MINIMUM:
  case DATA_SEGMENT_END:
  case DATA_SEGMENT_RELRO_END:
    return MAX(first, second);
  case MULTIPLY:
  case DIVIDE:
  case SHIFT_LEFT:
  case SHIFT_RIGHT:
    return MIN(first, VALUE_FIXED_ADDRESS);
  default:
    return VALUE_NUMBER;
  }
}

ValueKind script_value_kind(const Link *link, const Expression *expression) {
  const Expression *first = expression->operands[0];
  ValueKind kind = first ? script_value_kind(link, first) : VALUE_NUMBER;
  for (; expression; expression = expression->next_step)
    kind = kind_of_result(link, expression, kind);
  return kind;
}

void expression_add_roots(Link *link, const Expression *expression) {
  for (; expression; expression = expression->next_step) {
    if (expression->operation == SYMBOL) add_root(link, expression->name);
    for (size_t i = 0; i < COUNT_OF(expression->operands); i++)
      expression_add_roots(link, expression->operands[i]);
  }
}

// ---- Evaluating

void evaluation_error(Evaluation *evaluation, const char *format, ...) {
  if (!evaluation->is_final) return;
  Buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&message, format, arguments);
  va_end(arguments);
  link_error(evaluation->link, "%s:%u: %s", evaluation->place.path, evaluation->place.line,
             buffer_terminated(&message));
  buffer_free(&message);
}

static Value plain(uint64_t number) { return (Value){number, NULL}; }

// Until a walk assigns a symbol, it has the value that an object gave it. Failing that, a use sees
// ahead to the value from the walk before, but DEFINED does not.
static const Symbol *visible_symbol(const Link *link, const char *name, bool may_look_ahead) {
  const ScriptSymbol *assigned = map_get(&link->script->symbols, text_of(name));
  if (assigned && assigned->walk != link->script->walk) {
    if (assigned->original.kind == SYMBOL_DEFINED) return &assigned->original;
    if (!may_look_ahead) return NULL;
  }
  const Symbol *symbol = globals_find_name(&link->symbols, name);
  return symbol && symbol->kind == SYMBOL_DEFINED ? symbol : NULL;
}

static Value symbol_value(Evaluation *evaluation, const char *name) {
  const Symbol *symbol = visible_symbol(evaluation->link, name, true);
  if (symbol && (!symbol->section || symbol->section->output)) {
    return (Value){definition_address(symbol, 0), symbol->section ? symbol->section->output : NULL};
  }
  evaluation_error(evaluation, symbol ? "'%s' is in a discarded section" : "undefined symbol '%s'",
                   name);
  return plain(0);
}

static Value section_property(Evaluation *evaluation, Operation operation, const char *name) {
  OutputSection *output = output_find(evaluation->link, name);
  if (!output) {
    evaluation_error(evaluation, "there is no output section '%s'", name);
    return plain(0);
  }
  if (operation == ADDRESS_OF) return (Value){output->address, output};
  if (operation == LOAD_ADDRESS_OF) return plain(output->load_address);
  return plain(operation == SIZE_OF ? output->size : output->alignment);
}

static Value evaluate_named(Evaluation *evaluation, const Expression *expression) {
  Link *link = evaluation->link;
  const char *name = expression->name;
  const Region *region;
  uint64_t address;
  switch (expression->operation) {
  case ORIGIN:
  case LENGTH:
    region = find_region(link, name);
    if (region) return plain(expression->operation == ORIGIN ? region->start : region->size);
    evaluation_error(evaluation, "there is no memory region '%s'", name);
    return plain(0);
  case DEFINED:
    return plain(visible_symbol(link, name, false) != NULL);
  case CONSTANT:
    if (strcmp(name, "MAXPAGESIZE") == 0) return plain(link->options.page_size);
    if (strcmp(name, "COMMONPAGESIZE") != 0)
      evaluation_error(evaluation, "unknown constant '%s'", name);
    return plain(link->machine->common_page_size);
  case SEGMENT_START:
    if (strcmp(name, "text-segment") == 0 && link->options.has_image_base) {
      return plain(link->options.image_base);
    }
    if (find_section_start(link, arena_format(link->arena, ".%s", name), &address))
      return plain(address);
    return script_evaluate(evaluation, expression->operands[0]);
  case HEADERS_SIZE:
    return plain(headers_size(link));
  default:
    return section_property(evaluation, expression->operation, name);
  }
}

static uint64_t round_up(uint64_t value, uint64_t unit) {
  return unit && value % unit ? value + (unit - value % unit) : value;
}

static uint64_t divide(Evaluation *evaluation, Operation operation, uint64_t a, uint64_t b) {
  if (!b) {
    evaluation_error(evaluation, "division by zero");
    return 0;
  }
  if (b == UINT64_MAX) return operation == DIVIDE ? -a : 0;
  return (uint64_t)(operation == DIVIDE ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static uint64_t compute(Evaluation *evaluation, Operation operation, uint64_t a, uint64_t b) {
  Link *link = evaluation->link;
  switch (operation) {
  case NEGATE:
    return -a;
  case NOT:
    return !a;
  case COMPLEMENT:
    return ~a;
  case MULTIPLY:
    return a * b;
  case DIVIDE:
  case REMAINDER:
    return divide(evaluation, operation, a, b);
  case ADD:
    return a + b;
  case SUBTRACT:
    return a - b;
  case SHIFT_LEFT:
    return b < 64 ? a << b : 0;
  case SHIFT_RIGHT:
    return b < 64 ? a >> b : 0;
  case LESS:
    return a < b;
  case LESS_OR_EQUAL:
    return a <= b;
  case GREATER:
    return a > b;
  case GREATER_OR_EQUAL:
    return a >= b;
  case EQUAL:
    return a == b;
  case NOT_EQUAL:
    return a != b;
  case BIT_AND:
    return a & b;
  case BIT_XOR:
    return a ^ b;
  case BIT_OR:
    return a | b;
  case BOTH:
    return a && b;
  case EITHER:
    return a || b;
  case ALIGN:
    return round_up(a, b);
  case MAXIMUM:
    return MAX(a, b);
  case MINIMUM:
    return MIN(a, b);
  case LOG2_CEILING:
    return a > 1 ? floor_log2(a - 1) + 1 : 0;
  case DATA_SEGMENT_ALIGN:
    return round_up(evaluation->dot, a) + (a ? evaluation->dot % a : 0);
  case DATA_SEGMENT_RELRO_END:
    if (!link->has_relro) return b;
    link->script->relro_end = align_up(a + b, link->options.page_size);
    return link->script->relro_end - a;
  default:
    return a;
  }
}

Value script_evaluate(Evaluation *evaluation, const Expression *expression) {
  Operation operation = expression->operation;
  Expression *const *operands = expression->operands;
  if (operation == NUMBER) return plain(expression->number);
  if (operation == DOT) return (Value){evaluation->dot, evaluation->nearest};
  if (operation == SYMBOL) return symbol_value(evaluation, expression->name);
  if (operation >= FIRST_WITH_NAME) return evaluate_named(evaluation, expression);
  if (operation == CHOOSE)
    return script_evaluate(evaluation, operands[!script_evaluate(evaluation, operands[2]).number]);
  Value value = script_evaluate(evaluation, operands[0]);
  for (const Expression *step = expression; step; step = step->next_step) {
    Value second = step->operands[1] ? script_evaluate(evaluation, step->operands[1]) : plain(0);
    value.number = compute(evaluation, step->operation, value.number, second.number);
    if (!value.section) value.section = second.section;
  }
  return value;
}

uint32_t script_evaluate_fill(Evaluation *evaluation, const Expression *expression) {
  uint32_t pattern = (uint32_t)script_evaluate(evaluation, expression).number;
  if (expression->operation != NUMBER || strncasecmp(expression->name, "0x", 2) != 0)
    return pattern;
  size_t size = (strlen(expression->name) - 1) / 2;
  if (size == 1) return pattern * 0x01010101U;
  if (size == 2) return pattern * 0x00010001U;
  if (size != sizeof pattern) evaluation_error(evaluation, "a fill must have 1, 2 or 4 bytes");
  return pattern;
}
