// The expressions of #if: C's operators on intmax_t and uintmax_t, by precedence climbing.
#include "pp/directive.h"
#include "pp/lexer.h"
#include "pp/literal.h"
#include "pp/token_list.h"

typedef struct {
  uint64_t bits;
  bool is_unsigned;
} Value;

typedef struct {
  Preprocessor *pp;
  TokenSpan rest;
  SourceLoc loc; // of the latest token
  uint32_t depth;
  bool is_skipped; // in an operand whose value does not matter
  bool has_failed;
} Evaluation;

enum { PRECEDENCE_COMMA = 1, PRECEDENCE_CHOICE };

// Zero for what is not a binary operator.
static const uint8_t precedences[TOKEN_KIND_LIMIT] = {[TOKEN_COMMA] = PRECEDENCE_COMMA,
                                                      [TOKEN_QUESTION] = PRECEDENCE_CHOICE,
                                                      [TOKEN_OR_OR] = 3,
                                                      [TOKEN_AND_AND] = 4,
                                                      [TOKEN_BAR] = 5,
                                                      [TOKEN_CARET] = 6,
                                                      [TOKEN_AMPERSAND] = 7,
                                                      [TOKEN_EQUAL_EQUAL] = 8,
                                                      [TOKEN_NOT_EQUAL] = 8,
                                                      [TOKEN_LESS] = 9,
                                                      [TOKEN_GREATER] = 9,
                                                      [TOKEN_LESS_EQUAL] = 9,
                                                      [TOKEN_GREATER_EQUAL] = 9,
                                                      [TOKEN_SHIFT_LEFT] = 10,
                                                      [TOKEN_SHIFT_RIGHT] = 10,
                                                      [TOKEN_PLUS] = 11,
                                                      [TOKEN_MINUS] = 11,
                                                      [TOKEN_STAR] = 12,
                                                      [TOKEN_SLASH] = 12,
                                                      [TOKEN_PERCENT] = 12};

static Value binary(Evaluation *evaluation, unsigned lowest);

static Value truth(bool is_true) { return (Value){is_true, false}; }

static bool is_negative(Value value) { return !value.is_unsigned && (int64_t)value.bits < 0; }

static Token take(Evaluation *evaluation) {
  Token token = *evaluation->rest.first++;
  evaluation->loc = token.loc;
  return token;
}

// Only the first error of an expression is reported; the rest of it is dropped.
static PRINTF_LIKE(2, 3) Value fail(Evaluation *evaluation, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!evaluation->has_failed)
    diag_report(evaluation->pp->diag, SEVERITY_ERROR, WARN_ALWAYS, evaluation->loc, format,
                arguments);
  va_end(arguments);
  evaluation->has_failed = true;
  evaluation->rest.first = evaluation->rest.end;
  return truth(false);
}

static Value fail_at_token(Evaluation *evaluation, Token token, const char *problem) {
  if (token.kind == TOKEN_STRAY) {
    stray_report(evaluation->pp, token);
    evaluation->has_failed = true;
  }
  Text text = pp_spelling(evaluation->pp, token);
  return fail(evaluation, "%s before token \"%.*s\"", problem, TEXT_ARGS(text));
}

static void expect(Evaluation *evaluation, TokenKind kind, const char *problem) {
  if (span_is_empty(evaluation->rest)) {
    fail(evaluation, "%s in expression", problem);
    return;
  }
  Token token = take(evaluation);
  if (token.kind != kind) fail_at_token(evaluation, token, "missing binary operator");
}

static void descend(Evaluation *evaluation) {
  if (++evaluation->depth > LIMIT_NESTING)
    pp_give_up(evaluation->pp, evaluation->loc, "expression is nested deeper than the limit of %d",
               LIMIT_NESTING);
}

static Value nested(Evaluation *evaluation, unsigned lowest) {
  descend(evaluation);
  Value value = binary(evaluation, lowest);
  evaluation->depth--;
  return value;
}

// ---- Operands

static Value number(Evaluation *evaluation, Token token) {
  Number literal = literal_number(evaluation->pp, token);
  if (literal.is_floating) return fail(evaluation, "floating constant in preprocessor expression");
  if (literal.is_imaginary) return fail(evaluation, "imaginary number in preprocessor expression");
  if (literal.high) return fail(evaluation, "integer constant is too large for #if");
  return (Value){literal.low, literal.is_unsigned || literal.low > INT64_MAX};
}

static Value character(Evaluation *evaluation, Token token) {
  Preprocessor *pp = evaluation->pp;
  bool is_unsigned = literal_unit_is_unsigned(pp, literal_encoding(pp, token));
  return (Value){(uint64_t)literal_character(pp, token), is_unsigned};
}

static Value leftover_name(Evaluation *evaluation, Token token) {
  Preprocessor *pp = evaluation->pp;
  if (pp->dialect.standard >= STANDARD_C23) {
    Text name = pp_spelling(pp, token);
    if (text_is(name, "true") || text_is(name, "false")) return truth(text_is(name, "true"));
  }
  if (!evaluation->is_skipped && diag_wants(pp->diag, WARN_UNDEF))
    diag_warn(pp->diag, WARN_UNDEF, token.loc, "\"%s\" is not defined, evaluates to 0",
              pp_name(pp, token)->name);
  return truth(false);
}

static void note_overflow(const Evaluation *evaluation, bool overflows, SourceLoc loc) {
  if (overflows && !evaluation->is_skipped)
    diag_pedantic(evaluation->pp->diag, WARN_ALWAYS, loc,
                  "integer overflow in preprocessor expression");
}

static Value unary(Evaluation *evaluation);

static Value prefixed(Evaluation *evaluation, Token prefix) {
  descend(evaluation);
  Value value = unary(evaluation);
  evaluation->depth--;
  if (prefix.kind == TOKEN_BANG) return truth(!value.bits);
  if (prefix.kind == TOKEN_TILDE) value.bits = ~value.bits;
  if (prefix.kind != TOKEN_MINUS) return value;
  note_overflow(evaluation, !value.is_unsigned && (int64_t)value.bits == INT64_MIN, prefix.loc);
  return (Value){-value.bits, value.is_unsigned};
}

static Value unary(Evaluation *evaluation) {
  if (span_is_empty(evaluation->rest)) return fail(evaluation, "expected a value in expression");
  Token token = take(evaluation);
  switch (token.kind) {
  case TOKEN_SMALL_INTEGER:
    return (Value){token.value, false};
  case TOKEN_NUMBER:
    return number(evaluation, token);
  case TOKEN_CHARACTER:
    return character(evaluation, token);
  case TOKEN_LEFT_PAREN: {
    Value value = nested(evaluation, PRECEDENCE_COMMA);
    expect(evaluation, TOKEN_RIGHT_PAREN, "missing ')'");
    return value;
  }
  case TOKEN_BANG:
  case TOKEN_TILDE:
  case TOKEN_PLUS:
  case TOKEN_MINUS:
    return prefixed(evaluation, token);
  default:
    if (token_is_name(token)) return leftover_name(evaluation, token);
    return fail_at_token(evaluation, token, "expected a value");
  }
}

// ---- Operators

// A negative count shifts the other way, as in gcc.
static Value shift(Value value, Value count, bool goes_left) {
  uint64_t distance = is_negative(count) ? -count.bits : count.bits;
  uint64_t fill = is_negative(value) ? UINT64_MAX : 0;
  if (goes_left != is_negative(count)) {
    value.bits = distance < 64 ? value.bits << distance : 0;
  } else {
    value.bits = distance < 64 ? ((value.bits ^ fill) >> distance) ^ fill : fill;
  }
  return value;
}

static uint64_t divide(Evaluation *evaluation, Token sign, Value left, Value right) {
  bool wants_quotient = sign.kind == TOKEN_SLASH;
  if (!right.bits) {
    if (evaluation->is_skipped) return 0;
    evaluation->loc = sign.loc;
    return fail(evaluation, "division by zero in #if").bits;
  }
  if (left.is_unsigned || right.is_unsigned)
    return wants_quotient ? left.bits / right.bits : left.bits % right.bits;
  int64_t a = (int64_t)left.bits;
  int64_t b = (int64_t)right.bits;
  if (b != -1) return (uint64_t)(wants_quotient ? a / b : a % b);
  note_overflow(evaluation, wants_quotient && a == INT64_MIN, sign.loc);
  return wants_quotient ? -left.bits : 0;
}

static Value arithmetic(Evaluation *evaluation, Token sign, Value left, Value right) {
  bool is_unsigned = left.is_unsigned || right.is_unsigned;
  int64_t a = (int64_t)left.bits;
  int64_t b = (int64_t)right.bits;
  int64_t result;
  bool overflows = sign.kind == TOKEN_PLUS    ? __builtin_add_overflow(a, b, &result)
                   : sign.kind == TOKEN_MINUS ? __builtin_sub_overflow(a, b, &result)
                                              : __builtin_mul_overflow(a, b, &result);
  note_overflow(evaluation, overflows && !is_unsigned, sign.loc);
  return (Value){(uint64_t)result, is_unsigned};
}

static bool is_less(Value left, Value right) {
  if (left.is_unsigned || right.is_unsigned) return left.bits < right.bits;
  return (int64_t)left.bits < (int64_t)right.bits;
}

static Value apply(Evaluation *evaluation, Token sign, Value left, Value right) {
  bool is_unsigned = left.is_unsigned || right.is_unsigned;
  // clang-format off
  switch (sign.kind) {
  case TOKEN_COMMA:         return right;
  case TOKEN_OR_OR:         return truth(left.bits || right.bits);
  case TOKEN_AND_AND:       return truth(left.bits && right.bits);
  case TOKEN_BAR:           return (Value){left.bits | right.bits, is_unsigned};
  case TOKEN_CARET:         return (Value){left.bits ^ right.bits, is_unsigned};
  case TOKEN_AMPERSAND:     return (Value){left.bits & right.bits, is_unsigned};
  case TOKEN_EQUAL_EQUAL:   return truth(left.bits == right.bits);
  case TOKEN_NOT_EQUAL:     return truth(left.bits != right.bits);
  case TOKEN_LESS:          return truth(is_less(left, right));
  case TOKEN_GREATER:       return truth(is_less(right, left));
  case TOKEN_LESS_EQUAL:    return truth(!is_less(right, left));
  case TOKEN_GREATER_EQUAL: return truth(!is_less(left, right));
  case TOKEN_SHIFT_LEFT:    return shift(left, right, true);
  case TOKEN_SHIFT_RIGHT:   return shift(left, right, false);
  case TOKEN_SLASH:
  case TOKEN_PERCENT:       return (Value){divide(evaluation, sign, left, right), is_unsigned};
  default:                  return arithmetic(evaluation, sign, left, right);
  }
  // clang-format on
}

static Value choice(Evaluation *evaluation, Value condition) {
  bool was_skipped = evaluation->is_skipped;
  evaluation->is_skipped = was_skipped || !condition.bits;
  Value first = nested(evaluation, PRECEDENCE_COMMA);
  expect(evaluation, TOKEN_COLON, "'?' without following ':'");
  evaluation->is_skipped = was_skipped || condition.bits;
  Value second = nested(evaluation, PRECEDENCE_CHOICE);
  evaluation->is_skipped = was_skipped;
  return (Value){condition.bits ? first.bits : second.bits,
                 first.is_unsigned || second.is_unsigned};
}

// Reads operators of at least the `lowest` precedence.
static Value binary(Evaluation *evaluation, unsigned lowest) {
  Value left = unary(evaluation);
  while (!span_is_empty(evaluation->rest) && precedences[evaluation->rest.first->kind] >= lowest) {
    Token sign = take(evaluation);
    if (sign.kind == TOKEN_QUESTION) {
      left = choice(evaluation, left);
      continue;
    }
    if (sign.kind == TOKEN_COMMA && !evaluation->is_skipped)
      pp_report_extension(evaluation->pp, sign.loc, "comma operator in operand of #if");
    bool was_skipped = evaluation->is_skipped;
    evaluation->is_skipped |= sign.kind == (left.bits ? TOKEN_OR_OR : TOKEN_AND_AND);
    Value right = binary(evaluation, precedences[sign.kind] + 1U);
    evaluation->is_skipped = was_skipped;
    left = apply(evaluation, sign, left, right);
  }
  return left;
}

bool evaluate_condition(Preprocessor *pp, TokenSpan span, SourceLoc loc, int64_t *value) {
  Evaluation evaluation = {.pp = pp, .rest = span, .loc = loc};
  *value = (int64_t)binary(&evaluation, PRECEDENCE_COMMA).bits;
  if (!span_is_empty(evaluation.rest))
    fail_at_token(&evaluation, take(&evaluation), "missing binary operator");
  return !evaluation.has_failed;
}
