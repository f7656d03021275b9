// Expressions, with GNU as's operators. They bind differently from C's: "|" is tighter than "+".
#include "asm/assembler.h"

typedef struct {
  uint8_t length; // zero if no operator is next
  uint8_t rank;
  ObjOperator operation;
} Operator;

void asm_enter_nesting(Assembler *as) {
  if (++as->expression_depth > ASM_DEEPEST_EXPRESSION)
    asm_fail(as, as->at, "this expression is nested more than %d deep", ASM_DEEPEST_EXPRESSION);
}

static unsigned __int128 digits_value(Assembler *as, Text word, Text digits, unsigned base) {
  unsigned __int128 value = 0;
  if (!digits.length) asm_fail(as, word.bytes, "this number has no digits");
  for (size_t i = 0; i < digits.length; i++) {
    unsigned digit = digit_value(digits.bytes[i]);
    if (digit >= base) asm_fail(as, word.bytes, "'%.*s' is not a whole number", TEXT_ARGS(word));
    if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value))
      asm_fail(as, word.bytes, "this number is too large");
  }
  return value;
}

unsigned __int128 asm_wide_literal(Assembler *as) {
  Text word = asm_word(as, "a number");
  Text digits = word;
  unsigned base = 10;
  // Headers that C shares with assembly leave C's suffixes on their numbers.
  while (digits.length > 1 && strchr("uUlL", digits.bytes[digits.length - 1])) digits.length--;
  char second = (char)(digits.length > 1 ? digits.bytes[1] | ' ' : 0);
  if (as->syntax == SYNTAX_INTEL && (digits.bytes[digits.length - 1] | ' ') == 'h') {
    base = 16;
    digits.length--;
  } else if (digits.bytes[0] == '0' && (second == 'x' || second == 'b')) {
    base = second == 'x' ? 16 : 2;
    digits = text_after(digits, 2);
  } else if (digits.bytes[0] == '0') {
    base = 8;
  }
  return digits_value(as, word, digits, base);
}

// "1b" or "1f"
static ObjValue numeric_label_use(Assembler *as, Text digits, char direction) {
  NumericLabel *label = asm_numeric_label(as, digits);
  if (direction == 'b' && !label->backward)
    asm_fail(as, as->at, "no label '%.*s:' comes before this", TEXT_ARGS(digits));
  if (direction == 'f' && !label->forward) {
    label->forward = obj_new_label(as->object);
    label->forward_loc = asm_loc(as, as->at);
  }
  asm_move_to(as, digits.bytes + digits.length + 1);
  return (ObjValue){.symbol = direction == 'b' ? label->backward : label->forward};
}

// Reads a decimal or hexadecimal number that is too short to overflow, and returns its end.
// Returns NULL for anything else.
static inline const char *scan_plain_number(const char *start, uint64_t *value) {
  enum { MOST_DECIMAL_DIGITS = 19, MOST_HEXADECIMAL_DIGITS = 16 };
  const char *at = start;
  uint64_t sum = 0;
  bool is_short;
  if (at[0] == '0' && at[1] == 'x') {
    at += 2;
    for (unsigned digit; (digit = digit_value(*at)) < 16; at++) sum = sum * 16 + digit;
    is_short = at - start > 2 && at - start <= 2 + MOST_HEXADECIMAL_DIGITS;
  } else {
    for (; is_digit(*at); at++) sum = sum * 10 + (uint64_t)(*at - '0');
    is_short = at > start && at - start <= (*start == '0' ? 1 : MOST_DECIMAL_DIGITS);
  }
  *value = sum;
  return is_short && !obj_continues_name(*at) ? at : NULL;
}

static ObjValue number(Assembler *as) {
  const char *start = as->at;
  uint64_t value;
  const char *end = scan_plain_number(start, &value);
  if (end) {
    asm_move_to(as, end);
    return (ObjValue){.addend = (int64_t)value};
  }
  for (end = start; is_digit(*end);) end++;
  if ((*end == 'b' || *end == 'f') && !obj_continues_name(end[1]))
    return numeric_label_use(as, (Text){start, (size_t)(end - start)}, *end);
  unsigned __int128 wide = asm_wide_literal(as);
  if (wide > UINT64_MAX) asm_fail(as, start, "this number does not fit in 64 bits");
  return (ObjValue){.addend = (int64_t)wide};
}

// 'a' or just 'a
static ObjValue character(Assembler *as) {
  const char *at = as->at + 1;
  if (*at == '\n') asm_fail(as, as->at, "expected a character after the quote");
  char c = *at++;
  if (c == '\\') c = asm_escape(&at);
  asm_move_to(as, at + (*at == '\''));
  return (ObjValue){.addend = (uint8_t)c};
}

// A symbol that is a number by now is used as that number, so that it can be set again later.
static ObjValue symbol_use(Assembler *as) {
  bool is_quoted = *as->at == '"';
  Text name = asm_name(as);
  if (name.length == 1 && !is_quoted &&
      (name.bytes[0] == '.' || (name.bytes[0] == '$' && as->syntax == SYNTAX_INTEL)))
    return (ObjValue){.symbol = obj_here(as->object)};
  ObjValue value = {.symbol = obj_named(as->object, name)};
  ObjSymbol *symbol = obj_symbol(as->object, value.symbol);
  if (symbol->kind == OBJ_EQUATED && *as->at != '@') {
    value = obj_simplify(as->object, value);
    if (!value.symbol) return value;
  }
  symbol->is_mentioned = true;
  return value;
}

static ObjModifier modifier(Assembler *as) {
  for (unsigned known = OBJ_PLT; known < OBJ_MODIFIER_COUNT; known++) {
    if (asm_accept_word(as, obj_modifier_name(known))) return known;
  }
  asm_fail_expecting(as, "a kind of relocation, such as PLT or GOTPCREL");
}

static ObjValue operand(Assembler *as);

static ObjValue nested_operand(Assembler *as) {
  asm_enter_nesting(as);
  ObjValue value = operand(as);
  asm_leave_nesting(as);
  return value;
}

static ObjValue unary(Assembler *as, char sign) {
  SourceLoc loc = asm_loc(as, as->at);
  ObjValue value = nested_operand(as);
  if (sign == '+') return value;
  if (sign == '!') {
    value = obj_combine(as->object, OBJ_EQUAL, value, (ObjValue){0}, loc);
  } else if (sign == '~') {
    return obj_combine(as->object, OBJ_OR_NOT, (ObjValue){0}, value, loc);
  }
  return obj_combine(as->object, OBJ_SUBTRACT, (ObjValue){0}, value, loc);
}

static ObjValue parenthesised(Assembler *as, char closing) {
  asm_enter_nesting(as);
  ObjValue value = asm_expression_of_rank(as, ASM_RANK_EITHER);
  asm_leave_nesting(as);
  asm_expect(as, closing);
  return value;
}

static ObjValue primary(Assembler *as) {
  char c = *as->at;
  if (is_digit(c)) return number(as);
  if (as->syntax == SYNTAX_INTEL && asm_accept_word(as, "not")) return unary(as, '~');
  if (obj_continues_name(c) || c == '"') return symbol_use(as);
  if (c == '\'') return character(as);
  if (asm_accept(as, '(')) return parenthesised(as, ')');
  if (as->syntax == SYNTAX_ATT && asm_accept(as, '[')) return parenthesised(as, ']');
  if (c != '-' && c != '+' && c != '~' && c != '!') asm_fail_expecting(as, "a number or a name");
  asm_move_to(as, as->at + 1);
  return unary(as, c);
}

static ObjValue operand(Assembler *as) {
  ObjValue value = primary(as);
  if (asm_accept(as, '@')) value.modifier = modifier(as);
  return value;
}

static Operator word_operator(Assembler *as) {
  static const struct {
    char name[4];
    uint8_t rank;
    ObjOperator operation;
  } words[] = {{"mod", ASM_RANK_PRODUCT, OBJ_REMAINDER},
               {"shl", ASM_RANK_PRODUCT, OBJ_SHIFT_LEFT},
               {"shr", ASM_RANK_PRODUCT, OBJ_SHIFT_RIGHT},
               {"and", ASM_RANK_BITS, OBJ_AND},
               {"or", ASM_RANK_BITS, OBJ_OR},
               {"xor", ASM_RANK_BITS, OBJ_XOR},
               {"eq", ASM_RANK_COMPARISON, OBJ_EQUAL},
               {"ne", ASM_RANK_COMPARISON, OBJ_NOT_EQUAL},
               {"lt", ASM_RANK_COMPARISON, OBJ_LESS},
               {"le", ASM_RANK_COMPARISON, OBJ_LESS_EQUAL},
               {"gt", ASM_RANK_COMPARISON, OBJ_GREATER},
               {"ge", ASM_RANK_COMPARISON, OBJ_GREATER_EQUAL}};
  Text word = asm_peek_word(as);
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (obj_is_word(word, words[i].name))
      return (Operator){(uint8_t)word.length, words[i].rank, words[i].operation};
  }
  return (Operator){0};
}

static Operator angle_operator(const char *at) {
  bool is_less = at[0] == '<';
  if (at[1] == at[0])
    return (Operator){2, ASM_RANK_PRODUCT, is_less ? OBJ_SHIFT_LEFT : OBJ_SHIFT_RIGHT};
  if (at[1] == '=')
    return (Operator){2, ASM_RANK_COMPARISON, is_less ? OBJ_LESS_EQUAL : OBJ_GREATER_EQUAL};
  if (is_less && at[1] == '>') return (Operator){2, ASM_RANK_COMPARISON, OBJ_NOT_EQUAL};
  return (Operator){1, ASM_RANK_COMPARISON, is_less ? OBJ_LESS : OBJ_GREATER};
}

// In Intel's "[4*rax]" the product is the address's business.
static bool scales_register(Assembler *as) {
  const char *at = as->at;
  asm_move_to(as, at + 1);
  bool is_register = as->machine->accept_register(as, false);
  as->at = at;
  return is_register;
}

static Operator next_operator(Assembler *as) {
  const char *at = as->at;
  switch (*at) {
  case '+':
    return (Operator){1, ASM_RANK_SUM, OBJ_ADD};
  case '-':
    return (Operator){1, ASM_RANK_SUM, OBJ_SUBTRACT};
  case '*':
    if (as->syntax == SYNTAX_INTEL && scales_register(as)) return (Operator){0};
    return (Operator){1, ASM_RANK_PRODUCT, OBJ_MULTIPLY};
  case '/':
    return (Operator){1, ASM_RANK_PRODUCT, OBJ_DIVIDE};
  case '%':
    return (Operator){1, ASM_RANK_PRODUCT, OBJ_REMAINDER};
  case '&':
    return at[1] == '&' ? (Operator){2, ASM_RANK_BOTH, OBJ_BOTH}
                        : (Operator){1, ASM_RANK_BITS, OBJ_AND};
  case '|':
    return at[1] == '|' ? (Operator){2, ASM_RANK_EITHER, OBJ_EITHER}
                        : (Operator){1, ASM_RANK_BITS, OBJ_OR};
  case '^':
    return (Operator){1, ASM_RANK_BITS, OBJ_XOR};
  case '!':
    return at[1] == '=' ? (Operator){2, ASM_RANK_COMPARISON, OBJ_NOT_EQUAL}
                        : (Operator){1, ASM_RANK_BITS, OBJ_OR_NOT};
  case '=':
    return (Operator){at[1] == '=' ? 2 : 1, ASM_RANK_COMPARISON, OBJ_EQUAL};
  case '<':
  case '>':
    return angle_operator(at);
  default:
    return as->syntax == SYNTAX_INTEL && obj_starts_name(*at) ? word_operator(as) : (Operator){0};
  }
}

ObjValue asm_expression_of_rank(Assembler *as, AsmRank rank) {
  ObjValue left = operand(as);
  while (*as->at != '\n' && *as->at != ',') {
    Operator next = next_operator(as);
    if (next.rank < rank) break;
    SourceLoc loc = asm_loc(as, as->at);
    asm_move_to(as, as->at + next.length);
    ObjValue right = asm_expression_of_rank(as, next.rank + 1);
    left = obj_combine(as->object, next.operation, left, right, loc);
  }
  return left;
}

ObjValue asm_settled(Assembler *as, ObjValue value, const char *where) {
  if (!obj_is_number(value)) return obj_simplify(as->object, value);
  if (value.modifier) asm_fail(as, where, "@%s needs a symbol", obj_modifier_name(value.modifier));
  return value;
}

// Most expressions are one number, perhaps negative. Reads it if nothing can continue it.
static inline bool accept_lone_number(Assembler *as, int64_t *number) {
  bool is_negative = *as->at == '-';
  uint64_t value;
  const char *end = scan_plain_number(as->at + is_negative, &value);
  if (!end) return false;
  if (*end == ' ' && (is_digit(end[1]) || (as->syntax == SYNTAX_ATT && obj_starts_name(end[1])))) {
    end++;
  } else if (*end != '\n' && *end != ',' && *end != '(' && *end != ']') {
    return false;
  }
  as->at = end;
  *number = (int64_t)(is_negative ? 0 - value : value);
  return true;
}

static NOINLINE ObjValue whole_expression(Assembler *as) {
  const char *start = as->at;
  return asm_settled(as, asm_expression_of_rank(as, ASM_RANK_EITHER), start);
}

ObjValue asm_expression(Assembler *as) {
  int64_t number;
  return accept_lone_number(as, &number) ? (ObjValue){.addend = number} : whole_expression(as);
}

static NOINLINE int64_t computed_number(Assembler *as) {
  const char *start = as->at;
  ObjValue value = whole_expression(as);
  if (obj_is_number(value)) return value.addend;
  const ObjSymbol *symbol = obj_symbol(as->object, value.symbol);
  if (symbol->kind == OBJ_UNDEFINED && symbol->name)
    asm_fail(as, start, "this must be a number, and '%s' is not defined yet",
             obj_name(as->object, value.symbol));
  asm_fail(as, start, "this must be a number that is known here");
}

int64_t asm_number(Assembler *as) {
  int64_t number;
  return accept_lone_number(as, &number) ? number : computed_number(as);
}

int64_t asm_number_between(Assembler *as, int64_t least, int64_t most, const char *what) {
  const char *start = as->at;
  int64_t value = asm_number(as);
  if (value < least || value > most)
    asm_fail(as, start, "%s must be from %lld to %lld", what, (long long)least, (long long)most);
  return value;
}
