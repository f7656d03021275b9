// Expressions are evaluated as they are parsed. An operand that C would not evaluate is parsed with
// the inquiry dry, which gives its type alone. After a failure the rest of the text counts as
// ended.
#include "debugger/expression.h"

#include <ctype.h>

#include "debugger/names.h"
#include "debugger/operators.h"
#include "debugger/types.h"

enum { DEEPEST_EXPRESSION = 4096, LONGEST_EXPRESSION = 1 << 16, QUOTED_CONTEXT = 40 };

// Any other kind is the operator's character, or their PAIR.
enum { WORD_END, WORD_NAME, WORD_DOLLAR, WORD_NUMBER, WORD_QUOTED, WORD_ASSIGNMENT };

typedef struct {
  int kind;
  int operation; // of an assignment such as "+="; zero for "="
  Text text;
} Word;

typedef struct {
  Inquiry *inquiry;
  Word word;
  unsigned depth;
  Word variable; // the latest convenience variable
  Value variable_value;
} Reader;

// ---- Words

static bool is_name_character(char character) {
  return isalnum((uint8_t)character) || character == '_' || character == '$' || character & 0x80;
}

static const char *end_of_number(const char *at) {
  bool is_hexadecimal = strncasecmp(at, "0x", 2) == 0;
  for (;; at++) {
    bool is_sign =
        (*at == '+' || *at == '-') && tolower((uint8_t)at[-1]) == (is_hexadecimal ? 'p' : 'e');
    if (!is_name_character(*at) && *at != '.' && !is_sign) return at;
  }
}

static const char *end_of_quoted(Inquiry *inquiry, const char *start) {
  const char *at = start + 1;
  while (*at && *at != *start) at += 1 + (*at == '\\' && at[1]);
  if (!*at)
    inquiry_fail(inquiry,
                 *start == '"' ? "Unterminated string in expression." : "Unmatched single quote.");
  return at + (*at != '\0');
}

static Word scan_operator(const char *at) {
  static const char *const pairs[] = {
      "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "++", "--", "::"};
  Word word = {(uint8_t)*at, .text = {at, 1}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++) {
    if (strncmp(at, pairs[i], 2) == 0) word = (Word){PAIR(at[0], at[1]), .text = {at, 2}};
  }
  bool may_assign =
      word.text.length == 1 ? strchr("+-*/%&|^", *at) != NULL : at[0] == at[1] && strchr("<>", *at);
  if (may_assign && at[word.text.length] == '=')
    return (Word){WORD_ASSIGNMENT, word.kind, {at, word.text.length + 1}};
  if (word.kind < ' ')
    word.kind = '\\'; // which is no operator either, and is not taken for a WORD_
  return word.kind == '=' ? (Word){WORD_ASSIGNMENT, 0, word.text} : word;
}

static Word word_after(Inquiry *inquiry, Word word) {
  const char *at = word.text.bytes + word.text.length;
  while (isspace((uint8_t)*at)) at++;
  const char *end = at;
  int kind = WORD_END;
  if (isdigit((uint8_t)*at) || (*at == '.' && isdigit((uint8_t)at[1]))) {
    kind = WORD_NUMBER;
    end = end_of_number(at);
  } else if (is_name_character(*at)) {
    kind = *at == '$' ? WORD_DOLLAR : WORD_NAME;
    while (is_name_character(*end)) end++;
  } else if (*at == '"' || *at == '\'') {
    kind = WORD_QUOTED;
    end = end_of_quoted(inquiry, at);
  } else if (*at) {
    return scan_operator(at);
  }
  return (Word){kind, .text = {at, (size_t)(end - at)}};
}

static int next_kind(const Reader *reader) {
  return reader->inquiry->error ? WORD_END : reader->word.kind;
}

static Word take(Reader *reader) {
  Word word = reader->word;
  reader->word = word_after(reader->inquiry, word);
  return word;
}

static bool accept(Reader *reader, int kind) {
  if (next_kind(reader) != kind) return false;
  take(reader);
  return true;
}

static Value syntax_error(Reader *reader) {
  return inquiry_fail(reader->inquiry, "A syntax error in expression, near `%.*s'.", QUOTED_CONTEXT,
                      reader->word.text.bytes);
}

static Text expect(Reader *reader, int kind) {
  Text text = reader->word.text;
  if (!accept(reader, kind)) syntax_error(reader);
  return text;
}

// The whole expression is at depth one, and is nested in nothing.
static bool descend(Reader *reader) {
  if (reader->depth++ > DEEPEST_EXPRESSION)
    inquiry_fail(reader->inquiry, "The expression is nested more than %d deep.",
                 DEEPEST_EXPRESSION);
  return !reader->inquiry->error;
}

// ---- Type names

typedef enum {
  KEY_VOID,
  KEY_BOOL,
  KEY_CHAR,
  KEY_SHORT,
  KEY_INT,
  KEY_LONG,
  KEY_INT128,
  KEY_FLOAT,
  KEY_DOUBLE,
  KEY_SIGNED,
  KEY_UNSIGNED,
  KEY_CONST,
  KEY_VOLATILE,
  KEY_STRUCT,
  KEY_UNION,
  KEY_ENUM,
  KEY_NONE
} TypeKeyword;

static TypeKeyword keyword_of(Word word) {
  static const char *const spellings[] = {
      "void",   "_Bool",  "char",     "short", "int",      "long",   "__int128", "float",
      "double", "signed", "unsigned", "const", "volatile", "struct", "union",    "enum"};
  TypeKeyword key = 0;
  while (key < KEY_NONE && !text_is(word.text, spellings[key])) key++;
  return key;
}

static const DataType *typedef_named(Reader *reader, Word word) {
  Inquiry aside = *reader->inquiry;
  aside.is_dry = true;
  if (word.kind != WORD_NAME || find_name(&aside, word.text).type) return NULL;
  return type_named(aside.debuggee, arena_string(aside.arena, word.text.bytes, word.text.length));
}

static bool starts_type(Reader *reader, Word word) {
  return keyword_of(word) != KEY_NONE || typedef_named(reader, word);
}

static const DataType *tagged_type(Reader *reader) {
  Inquiry *inquiry = reader->inquiry;
  Text keyword = take(reader).text;
  Text tag = expect(reader, WORD_NAME);
  const DataType *type =
      type_named(inquiry->debuggee,
                 arena_format(inquiry->arena, "%.*s %.*s", TEXT_ARGS(keyword), TEXT_ARGS(tag)));
  return type
             ? type
             : inquiry_fail(inquiry, "No %.*s type named %.*s.", TEXT_ARGS(keyword), TEXT_ARGS(tag))
                   .type;
}

// `counts` says how often each keyword was given.
static const DataType *basic_type(const Debuggee *debuggee, const unsigned *counts) {
  bool is_signed = !counts[KEY_UNSIGNED];
  if (counts[KEY_VOID]) return &debug_void;
  if (counts[KEY_BOOL]) return &debug_bool;
  if (counts[KEY_FLOAT]) return &debug_float;
  if (counts[KEY_DOUBLE]) return counts[KEY_LONG] ? long_double_type(debuggee) : &debug_double;
  if (counts[KEY_CHAR] && !counts[KEY_SIGNED] && is_signed) return char_type(debuggee);
  if (counts[KEY_LONG] == 1) return long_type(debuggee, is_signed);
  uint64_t size = counts[KEY_CHAR]     ? 1
                  : counts[KEY_SHORT]  ? 2
                  : counts[KEY_INT128] ? 16
                  : counts[KEY_LONG]   ? 8
                                       : 4;
  return c_integer_type(debuggee, size, is_signed);
}

// Qualifiers change no value, and are dropped.
static const DataType *specifiers(Reader *reader) {
  unsigned counts[KEY_NONE] = {0};
  bool has_basic = false;
  const DataType *named = NULL;
  while (next_kind(reader) == WORD_NAME) {
    TypeKeyword key = keyword_of(reader->word);
    if (key == KEY_NONE) {
      if (named || has_basic || !(named = typedef_named(reader, reader->word))) break;
      take(reader);
    } else if (key >= KEY_STRUCT) {
      named = tagged_type(reader);
    } else {
      counts[key]++;
      has_basic |= key < KEY_CONST;
      take(reader);
    }
  }
  return named ? named : basic_type(reader->inquiry->debuggee, counts);
}

static const DataType *array_suffixes(Reader *reader, const DataType *element) {
  if (!accept(reader, '[') || !descend(reader)) return element;
  Value count = number_value(reader->inquiry, expect(reader, WORD_NUMBER));
  expect(reader, ']');
  element = array_suffixes(reader, element);
  reader->depth--;
  return array_type(reader->inquiry->debuggee, element,
                    (uint64_t)value_integer(reader->inquiry, count));
}

static unsigned count_stars(Reader *reader) {
  unsigned count = 0;
  for (; accept(reader, '*'); count++) {
    if (count == DEEPEST_EXPRESSION)
      inquiry_fail(reader->inquiry, "The type is nested more than %d deep.", DEEPEST_EXPRESSION);
    while (keyword_of(reader->word) == KEY_CONST || keyword_of(reader->word) == KEY_VOLATILE)
      take(reader);
  }
  return count;
}

// Reads such forms as "char **", "int [4]" and "int (*)[4]".
static const DataType *type_name(Reader *reader) {
  const DataType *type = specifiers(reader);
  for (unsigned i = count_stars(reader); i > 0; i--)
    type = pointer_to(reader->inquiry->debuggee, type);
  unsigned inner_stars = 0;
  if (accept(reader, '(')) {
    inner_stars = count_stars(reader);
    expect(reader, ')');
    if (next_kind(reader) == '(')
      inquiry_fail(reader->inquiry, "A function type can be named only by a typedef.");
  }
  type = array_suffixes(reader, type);
  for (; inner_stars > 0; inner_stars--) type = pointer_to(reader->inquiry->debuggee, type);
  return type;
}

// Takes "(TYPE)" if that is next, and otherwise returns NULL.
static const DataType *parenthesised_type(Reader *reader) {
  if (next_kind(reader) != '(' || !starts_type(reader, word_after(reader->inquiry, reader->word)))
    return NULL;
  take(reader);
  const DataType *type = type_name(reader);
  expect(reader, ')');
  return type;
}

// ---- Operands

static Value expression(Reader *reader);
static Value unary(Reader *reader);

static Value name_expression(Reader *reader) {
  Text name = take(reader).text;
  if (accept(reader, PAIR(':', ':')))
    return find_in_function(reader->inquiry, name, expect(reader, WORD_NAME));
  Value value = find_name(reader->inquiry, name);
  return value.type ? value : fail_for_name(reader->inquiry, name);
}

static Value dollar_expression(Reader *reader) {
  Word word = take(reader);
  bool is_variable = false;
  Value value = find_dollar_name(reader->inquiry, (Text){word.text.bytes + 1, word.text.length - 1},
                                 &is_variable);
  if (is_variable) {
    reader->variable = word;
    reader->variable_value = value;
  }
  return value;
}

static Value primary(Reader *reader) {
  switch (next_kind(reader)) {
  case WORD_NAME:
    return name_expression(reader);
  case WORD_DOLLAR:
    return dollar_expression(reader);
  case WORD_NUMBER:
    return number_value(reader->inquiry, take(reader).text);
  case WORD_QUOTED:
    return quoted_value(reader->inquiry, take(reader).text);
  default:
    break;
  }
  if (!accept(reader, '(')) return syntax_error(reader);
  Value value = expression(reader);
  expect(reader, ')');
  return value;
}

// What is assigned to: the program's object, or else one of the user's own variables.
typedef struct {
  Value value;
  Text variable;
} Destination;

static Destination destination_of(const Reader *reader, Value value) {
  Text name = reader->variable.text;
  bool is_variable = name.bytes && value.bytes == reader->variable_value.bytes &&
                     value.type == reader->variable_value.type;
  return (Destination){value, is_variable ? (Text){name.bytes + 1, name.length - 1} : (Text){0}};
}

static Value assign(Inquiry *inquiry, Destination destination, int operation, Value source) {
  Value target = destination.value;
  if (operation) source = apply_binary(inquiry, operation, target, source);
  if (destination.variable.bytes) {
    convenience_set(inquiry, destination.variable, source);
    return source;
  }
  source = value_loaded(inquiry, value_converted(inquiry, source, target.type));
  value_store(inquiry, target, source);
  target.bytes = NULL;
  return target.home == HOME_MEMORY ? target : source;
}

static Value increment(Reader *reader, int kind, Value operand) {
  return assign(reader->inquiry, destination_of(reader, operand),
                kind == PAIR('+', '+') ? '+' : '-',
                value_of_integer(reader->inquiry, DEBUG_INT, 1));
}

static Value postfix(Reader *reader) {
  Inquiry *inquiry = reader->inquiry;
  for (Value value = primary(reader);;) {
    int kind = next_kind(reader);
    if (accept(reader, '[')) {
      value = apply_subscript(inquiry, value, expression(reader));
      expect(reader, ']');
    } else if (accept(reader, '.') || accept(reader, PAIR('-', '>'))) {
      value = apply_member(inquiry, value, expect(reader, WORD_NAME));
    } else if (accept(reader, PAIR('+', '+')) || accept(reader, PAIR('-', '-'))) {
      value = value_loaded(inquiry, value);
      increment(reader, kind, value);
      value.home = HOME_NONE;
    } else if (kind == '(') {
      return inquiry_fail(inquiry, "Calling the program's functions is not supported.");
    } else {
      return value;
    }
  }
}

// Parses an operand, and evaluates it only if it is wanted.
static Value operand_if(Reader *reader, bool is_wanted, Value (*parse)(Reader *)) {
  bool was_dry = reader->inquiry->is_dry;
  reader->inquiry->is_dry |= !is_wanted;
  Value value = parse(reader);
  reader->inquiry->is_dry = was_dry;
  return value;
}

static Value size_or_alignment(Reader *reader) {
  Inquiry *inquiry = reader->inquiry;
  bool wants_size = text_is(take(reader).text, "sizeof");
  const DataType *type = parenthesised_type(reader);
  type = type_defined(inquiry->debuggee, type ? type : operand_if(reader, false, unary).type);
  uint64_t number = wants_size ? type->size : data_type_alignment(inquiry->debuggee->program, type);
  if (type->kind == DATA_VOID || type->kind == DATA_FUNCTION) number = 1;
  if (!number && !(wants_size && type->has_size))
    return inquiry_fail(inquiry, "That is not known of this type.");
  return value_of_integer(inquiry, long_type(inquiry->debuggee, false), number);
}

static Value prefixed(Reader *reader) {
  int kind = next_kind(reader);
  if (kind >= ' ' && kind <= '~' && strchr("+-~!*&", kind)) {
    take(reader);
    return apply_unary(reader->inquiry, kind, unary(reader));
  }
  if (accept(reader, PAIR('+', '+')) || accept(reader, PAIR('-', '-')))
    return increment(reader, kind, unary(reader));
  if (text_is(reader->word.text, "sizeof") || text_is(reader->word.text, "_Alignof"))
    return size_or_alignment(reader);
  if (accept(reader, '{')) {
    const DataType *type = type_name(reader);
    expect(reader, '}');
    Value address = value_converted(reader->inquiry, unary(reader),
                                    long_type(reader->inquiry->debuggee, false));
    return value_in_memory(type, (uint64_t)value_integer(reader->inquiry, address));
  }
  const DataType *type = parenthesised_type(reader);
  return type ? value_converted(reader->inquiry, unary(reader), type) : postfix(reader);
}

static Value unary(Reader *reader) {
  Value value = descend(reader) ? prefixed(reader) : syntax_error(reader);
  reader->depth--;
  return value;
}

// ---- Operators

// Zero for a word that is no binary operator.
static int precedence_of(int kind) {
  static const int levels[][4] = {{PAIR('|', '|')},
                                  {PAIR('&', '&')},
                                  {'|'},
                                  {'^'},
                                  {'&'},
                                  {PAIR('=', '='), PAIR('!', '=')},
                                  {'<', '>', PAIR('<', '='), PAIR('>', '=')},
                                  {PAIR('<', '<'), PAIR('>', '>')},
                                  {'@'},
                                  {'+', '-'},
                                  {'*', '/', '%'}};
  for (size_t level = 0; kind != WORD_END && level < COUNT_OF(levels); level++) {
    for (size_t i = 0; i < COUNT_OF(levels[0]); i++) {
      if (levels[level][i] == kind) return (int)level + 1;
    }
  }
  return 0;
}

static Value binary(Reader *reader, int lowest) {
  Inquiry *inquiry = reader->inquiry;
  Value left = unary(reader);
  for (int precedence; (precedence = precedence_of(next_kind(reader))) >= lowest;) {
    int kind = take(reader).kind;
    if (kind != PAIR('&', '&') && kind != PAIR('|', '|')) {
      left = apply_binary(inquiry, kind, left, binary(reader, precedence + 1));
      continue;
    }
    bool was_dry = inquiry->is_dry;
    bool truth = value_is_true(inquiry, left);
    bool is_settled = truth == (kind == PAIR('|', '|'));
    inquiry->is_dry |= is_settled;
    bool other = value_is_true(inquiry, binary(reader, precedence + 1));
    inquiry->is_dry = was_dry;
    left = value_of_truth(inquiry, is_settled ? truth : other);
  }
  return left;
}

static Value assignment(Reader *reader);

static Value choice(Reader *reader, Value condition) {
  Inquiry *inquiry = reader->inquiry;
  bool truth = value_is_true(inquiry, condition);
  Value first = operand_if(reader, truth, expression);
  expect(reader, ':');
  Value second = operand_if(reader, !truth, assignment);
  Value chosen = truth ? first : second;
  return type_is_numeric(chosen.type)
             ? value_converted(inquiry, chosen, type_in_common(inquiry, first, second))
             : chosen;
}

static Value assignment(Reader *reader) {
  Value value = binary(reader, 1);
  if (next_kind(reader) != '?' && next_kind(reader) != WORD_ASSIGNMENT) return value;
  descend(reader);
  if (accept(reader, '?')) {
    value = choice(reader, value);
  } else if (next_kind(reader) == WORD_ASSIGNMENT) {
    Destination destination = destination_of(reader, value);
    int operation = take(reader).operation;
    value = assign(reader->inquiry, destination, operation, assignment(reader));
  }
  reader->depth--;
  return value;
}

static Value expression(Reader *reader) {
  Value value = assignment(reader);
  while (accept(reader, ',')) value = assignment(reader);
  return value;
}

// ---- The whole

static Reader start_reading(Inquiry *inquiry, const char *text) {
  if (strlen(text) > LONGEST_EXPRESSION)
    inquiry_fail(inquiry, "The expression is longer than %d characters.", LONGEST_EXPRESSION);
  return (Reader){inquiry, .word = word_after(inquiry, (Word){.text = {text, 0}})};
}

static Value whole_expression(Reader *reader) {
  Value value = expression(reader);
  return reader->inquiry->error || reader->word.kind != WORD_END ? syntax_error(reader) : value;
}

// An assignment takes effect as soon as it has been read, so a text that may hold one is read dry
// first, lest a mistake further on leave it half done.
Value evaluate(Inquiry *inquiry, const char *text) {
  Reader reader = start_reading(inquiry, text);
  if (inquiry->before_change && strchr(text, '=') && !strchr(text, ',')) {
    Reader trial = reader;
    operand_if(&trial, false, whole_expression);
  }
  return whole_expression(&reader);
}

const DataType *evaluate_type(Inquiry *inquiry, const char *text, bool *is_type_name) {
  Reader reader = start_reading(inquiry, text);
  *is_type_name = starts_type(&reader, reader.word);
  if (!*is_type_name) return operand_if(&reader, false, whole_expression).type;
  const DataType *type = type_name(&reader);
  expect(&reader, WORD_END);
  return type;
}

bool evaluate_truth(Inquiry *inquiry, const char *text) {
  return value_is_true(inquiry, evaluate(inquiry, text));
}

uint64_t evaluate_integer(Inquiry *inquiry, const char *text) {
  return (uint64_t)value_integer(inquiry, value_converted(inquiry, evaluate(inquiry, text),
                                                          integer_type(sizeof(uint64_t), false)));
}
