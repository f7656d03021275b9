// Switch statements and their case labels.
#include <stdlib.h>

#include "c/expression.h"
#include "c/statement.h"
#include "c/warn.h"

struct Switch {
  const Type *type;
  const Cleanup *cleanups;
  const Region *region;
  const Label *default_label;
  SourceLoc default_loc;

  // A label that directly follows another shares its Label.
  Label *last_label;
  const Stmt **after_last_label;
};

static bool is_below(const Expr *a, const Expr *b) {
  if (a->type->is_unsigned) return integer_value(a) < integer_value(b);
  return (__int128)integer_value(a) < (__int128)integer_value(b);
}

static const Label *label_here(Parser *parser, Switch *owner, SourceLoc loc) {
  if (owner->region != parser->body.region)
    report_error(parser, loc, "switch jumps into statement expression");
  check_jump(parser, owner->cleanups, parser->body.cleanups, "switch jumps", loc);
  if (owner->after_last_label != parser->body.tail) {
    owner->last_label = label_new(parser, NULL, loc);
    owner->last_label->is_used = true;
    owner->last_label->warns_of_falling = !parser->body.has_fallthrough;
    emit_label(parser, owner->last_label, loc);
    owner->after_last_label = parser->body.tail;
  }
  parser->body.has_fallthrough = false;
  return owner->last_label;
}

static const Expr *parse_case_value(Parser *parser, const Switch *owner, SourceLoc loc) {
  const Expr *value =
      parse_integer_constant(parser, "case label does not reduce to an integer constant");
  return value && owner ? integer_node(parser, owner->type, integer_value(value), loc) : NULL;
}

static void add_default(Parser *parser, Switch *owner, SourceLoc loc) {
  if (owner->default_label) {
    report_error(parser, loc, "multiple default labels in one switch");
    report_note(parser, owner->default_loc, "this is the first default label");
  }
  owner->default_label = label_here(parser, owner, loc);
  owner->default_loc = loc;
}

void parse_case_label(Parser *parser) {
  if (UNLIKELY(wants(parser, WARN_IMPLICIT_FALLTHROUGH)))
    parser->body.has_fallthrough |= follows_fallthrough_comment(parser);
  Token keyword = advance(parser);
  SourceLoc loc = keyword.loc;
  Switch *owner = parser->body.current_switch;
  Case item = {0};
  if (!owner)
    report_error(parser, loc, "%s label not within a switch statement",
                 keyword.kind == KEYWORD_CASE ? "case" : "'default'");
  if (keyword.kind == KEYWORD_CASE) {
    item.low = parse_case_value(parser, owner, loc);
    item.high = item.low;
    if (accept(parser, TOKEN_ELLIPSIS)) {
      report_extension(parser, loc, "range expressions in switch statements are non-standard");
      item.high = parse_case_value(parser, owner, loc);
    }
  } else if (owner) {
    add_default(parser, owner, loc);
  }
  expect(parser, TOKEN_COLON);
  if (!item.low || !item.high) return;
  item.label = label_here(parser, owner, loc);
  if (is_below(item.high, item.low))
    report_warning(parser, WARN_ALWAYS, loc, "empty range specified");
  else
    VECTOR_PUSH(&parser->cases, item);
}

// Equal values stay in source order, as their labels' numbers say.
static int compare_cases(const void *first, const void *second) {
  const Case *a = first;
  const Case *b = second;
  if (is_below(a->low, b->low)) return -1;
  if (is_below(b->low, a->low)) return 1;
  return (a->label->index > b->label->index) - (a->label->index < b->label->index);
}

static void sort_cases(Parser *parser, Case *cases, uint32_t count) {
  bool is_sorted = true;
  for (uint32_t i = 1; i < count; i++) is_sorted &= is_below(cases[i - 1].low, cases[i].low);
  if (!is_sorted) qsort(cases, count, sizeof *cases, compare_cases);
  for (uint32_t i = 1; i < count; i++) {
    if (is_below(cases[i - 1].high, cases[i].low)) continue;
    bool has_range = cases[i].low != cases[i].high || cases[i - 1].low != cases[i - 1].high;
    report_error(parser, cases[i].low->loc, "duplicate %scase value",
                 has_range ? "(or overlapping) " : "");
    report_note(parser, cases[i - 1].low->loc, "previously used here");
  }
}

void parse_switch(Parser *parser) {
  Body *body = &parser->body;
  Stmt *stmt = stmt_new(parser, STMT_SWITCH, advance(parser).loc, STMT_SIZE_THROUGH(case_count));
  emit(parser, stmt);
  Scope scope = open_scope(parser);
  const Expr *written = parse_in_parentheses(parser);
  const Expr *value = value_of(parser, written);
  if (!type_is_integer(value->type)) {
    if (!expr_is_error(value)) report_error(parser, value->loc, "switch quantity not an integer");
    value = int_constant(parser, 0, value->loc);
  }
  // A narrow _BitInt is not promoted, but a switch on it needs no more than one on an int.
  const Type *type = value->type->size < int_type(parser)->size
                         ? int_type(parser)
                         : promoted_type(parser, value->type);
  stmt->condition = convert(parser, value, type);

  Switch state = {.type = type, .cleanups = body->cleanups, .region = body->region};
  JumpTarget break_target = {.cleanups = body->cleanups};
  Switch *outer_switch = body->current_switch;
  JumpTarget *outer_break = body->break_target;
  uint32_t first = parser->cases.count;
  body->current_switch = &state;
  body->break_target = &break_target;
  stmt->body = parse_substatement(parser);
  body->current_switch = outer_switch;
  body->break_target = outer_break;
  close_scope(parser, scope);

  uint32_t count = parser->cases.count - first;
  Case *cases =
      count ? arena_copy(parser->tree, &parser->cases.items[first], count * sizeof *cases) : NULL;
  parser->cases.count = first;
  sort_cases(parser, cases, count);
  stmt->cases = cases;
  stmt->case_count = count;
  stmt->default_label = state.default_label;
  stmt->break_label = break_target.label;
  if (type_is_enum(written->type)) warn_enum_switch(parser, stmt, written->type);
}
