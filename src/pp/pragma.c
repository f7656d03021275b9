// Pragmas: obeying the preprocessor's own, and passing the others to the parser or the -E output.
#include "pp/directive.h"
#include "pp/include.h"
#include "pp/literal.h"
#include "pp/macro.h"
#include "pp/token_list.h"
#include "target/features.h"

// These go on from PragmaKind.
enum {
  PRAGMA_ONCE = PRAGMA_GCC_RESET_OPTIONS + 1,
  PRAGMA_PUSH_MACRO,
  PRAGMA_POP_MACRO,
  PRAGMA_SYSTEM_HEADER,
  PRAGMA_POISON,
  PRAGMA_WARNING,
  PRAGMA_ERROR,
  PRAGMA_VITRO,
  PRAGMA_DEPENDENCY,
  PRAGMA_LAST_UNPRINTED = PRAGMA_DEPENDENCY,
  PRAGMA_MESSAGE,
  PRAGMA_DIAGNOSTIC,
  PRAGMA_HINT, // changes no meaning
  PRAGMA_UNKNOWN
};

static const struct {
  bool follows_gcc; // the word "GCC" comes first
  char name[24];
  uint8_t kind;
} pragmas[] = {
    {false, "once", PRAGMA_ONCE},
    {false, "push_macro", PRAGMA_PUSH_MACRO},
    {false, "pop_macro", PRAGMA_POP_MACRO},
    {false, "message", PRAGMA_MESSAGE},
    {false, "vitro", PRAGMA_VITRO},
    {false, "pack", PRAGMA_PACK},
    {false, "weak", PRAGMA_WEAK},
    {false, "redefine_extname", PRAGMA_REDEFINE_EXTNAME},
    {false, "scalar_storage_order", PRAGMA_SCALAR_STORAGE_ORDER},
    {false, "STDC", PRAGMA_STDC},
    {true, "diagnostic", PRAGMA_DIAGNOSTIC},
    {true, "system_header", PRAGMA_SYSTEM_HEADER},
    {true, "poison", PRAGMA_POISON},
    {true, "warning", PRAGMA_WARNING},
    {true, "error", PRAGMA_ERROR},
    {true, "dependency", PRAGMA_DEPENDENCY},
    {true, "visibility", PRAGMA_GCC_VISIBILITY},
    {true, "target", PRAGMA_GCC_TARGET},
    {true, "optimize", PRAGMA_GCC_OPTIMIZE},
    {true, "push_options", PRAGMA_GCC_PUSH_OPTIONS},
    {true, "pop_options", PRAGMA_GCC_POP_OPTIONS},
    {true, "reset_options", PRAGMA_GCC_RESET_OPTIONS},
    {true, "unroll", PRAGMA_HINT},
    {true, "ivdep", PRAGMA_HINT},
};

static bool accept_word(Preprocessor *pp, TokenSpan *span, const char *word) {
  if (span_is_empty(*span) || !token_is_word(*span->first)) return false;
  if (strcmp(pp_name(pp, *span->first)->name, word) != 0) return false;
  span->first++;
  return true;
}

// Takes the words that name the pragma.
static unsigned take_kind(Preprocessor *pp, TokenSpan *span) {
  bool follows_gcc = accept_word(pp, span, "GCC");
  for (size_t i = 0; i < COUNT_OF(pragmas); i++) {
    if (pragmas[i].follows_gcc == follows_gcc && accept_word(pp, span, pragmas[i].name))
      return pragmas[i].kind;
  }
  return PRAGMA_UNKNOWN;
}

// Joins strings, which may be in parentheses; a comma between two is kept. The result is in
// pp->text, or NULL, after a warning, if the operands are anything else.
static const char *string_operand(Preprocessor *pp, TokenSpan span, SourceLoc loc) {
  TokenSpan inside;
  if (span_take_parenthesized(&span, &inside)) span = inside;
  bool is_valid = !span_is_empty(span);
  pp->text.length = 0;
  for (const Token *token = span.first; is_valid && token < span.end; token++) {
    is_valid = token->kind == TOKEN_STRING || token->kind == TOKEN_COMMA;
    if (token->kind == TOKEN_STRING) literal_string(pp, *token, ENCODING_PLAIN, &pp->text);
    if (token->kind == TOKEN_COMMA) buffer_byte(&pp->text, ',');
  }
  if (is_valid) return buffer_terminated(&pp->text);
  diag_warn(pp->diag, WARN_PRAGMAS, loc, "expected a string in this #pragma");
  return NULL;
}

// ---- Macros and files

static void save_or_restore_macro(Preprocessor *pp, TokenSpan operands, SourceLoc loc, bool saves) {
  const char *text = string_operand(pp, operands, loc);
  if (!text) return;
  Identifier *name = identifier_intern(&pp->identifiers, text_of(text));
  if (name->role == ROLE_DEFINED) return;
  if (saves) {
    VECTOR_PUSH(&pp->saved_macros, (SavedMacro){name, name->macro});
    return;
  }
  for (uint32_t i = pp->saved_macros.count; i--;) {
    SavedMacro *saved = &pp->saved_macros.items[i];
    if (saved->name != name) continue;
    macro_bind(pp, name, NULL);
    macro_announce(pp, name, loc);
    macro_bind(pp, name, saved->macro);
    if (name->macro && name->macro != &pp->builtin_macro) macro_announce(pp, name, loc);
    memmove(saved, saved + 1, (--pp->saved_macros.count - i) * sizeof *saved);
    return;
  }
}

static void poison(Preprocessor *pp, TokenSpan names) {
  for (const Token *token = names.first; token < names.end; token++) {
    if (!token_is_word(*token)) {
      diag_error(pp->diag, token->loc, "invalid #pragma GCC poison directive");
      return;
    }
    Identifier *name = pp_name(pp, *token);
    if (name->macro)
      diag_warning(pp->diag, token->loc, "poisoning existing macro \"%s\"", name->name);
    macro_bind(pp, name, NULL);
    *name_flags(pp, name->token) |= NAME_IS_POISONED;
    pp->has_poison = true;
  }
}

static bool is_in_main_file(const Preprocessor *pp) {
  return pp->has_reached_main && pp->frames.count == 1;
}

static void mark_once(Preprocessor *pp, SourceLoc loc) {
  if (is_in_main_file(pp)) diag_warning(pp->diag, loc, "#pragma once in main file");
  if (pp_frame(pp)->file) include_mark_once(pp, pp_frame(pp)->file);
}

static void mark_system_header(Preprocessor *pp, SourceLoc loc) {
  if (is_in_main_file(pp)) {
    diag_warning(pp->diag, loc, "#pragma system_header ignored outside include file");
    return;
  }
  Frame *frame = pp_frame(pp);
  frame->is_trusted = true;
  if (frame->is_system) return;
  frame->is_system = true;
  SourceMark mark = source_mark_at(pp->map, directive_next_line(pp));
  mark.is_system = true;
  source_add_mark(pp->map, mark);
  print_file_change(pp, mark.loc, FILE_CONTINUES);
}

// The user's own code is always read, so that its faults are reported.
static bool may_skip_lines(const Preprocessor *pp) {
  return !pp->printer && !pp->contexts.count && pp_frame(pp)->is_system;
}

// ---- Diagnostics

static void report(Preprocessor *pp, unsigned kind, TokenSpan operands, SourceLoc loc) {
  const char *message = string_operand(pp, operands, loc);
  if (!message) return;
  if (kind == PRAGMA_MESSAGE) diag_remark(pp->diag, loc, "#pragma message: %s", message);
  if (kind == PRAGMA_WARNING) diag_warning(pp->diag, loc, "%s", message);
  if (kind == PRAGMA_ERROR) diag_error(pp->diag, loc, "%s", message);
}

// A macro's arguments are written after its name, so a _Pragma that follows them in the expansion
// must count as standing after them in the file.
static SourceLoc place_of_effect(Preprocessor *pp, SourceLoc loc) {
  SourceLoc use = source_use(pp->map, loc);
  if (pp->furthest_output > use) return pp->furthest_output + 1;
  if (pp->contexts.count) pp->furthest_output = use;
  return loc;
}

static void control_warnings(Preprocessor *pp, TokenSpan operands, SourceLoc loc) {
  static const char treatments[][8] = {
      [TREAT_AS_IGNORED] = "ignored", [TREAT_AS_WARNING] = "warning", [TREAT_AS_ERROR] = "error"};
  SourceLoc place = place_of_effect(pp, loc);
  if (accept_word(pp, &operands, "push")) {
    diag_pragma_push(pp->diag);
    return;
  }
  if (accept_word(pp, &operands, "pop")) {
    diag_pragma_pop(pp->diag, place);
    return;
  }
  for (Treatment treatment = 0; treatment < COUNT_OF(treatments); treatment++) {
    if (!accept_word(pp, &operands, treatments[treatment])) continue;
    const char *option = string_operand(pp, operands, loc);
    if (option && !diag_pragma_treat(pp->diag, place, option, treatment))
      diag_warn(pp->diag, WARN_PRAGMAS, loc, "unknown option '%s' in #pragma GCC diagnostic",
                option);
    return;
  }
  if (!accept_word(pp, &operands, "ignored_attributes"))
    diag_warn(pp->diag, WARN_PRAGMAS, loc,
              "expected push, pop, ignored, warning or error after #pragma GCC diagnostic");
}

// ---- The parser's

// The macros of the instruction sets follow the target. The parser reports bad operands.
static void follow_target(Preprocessor *pp, unsigned kind, TokenSpan operands, SourceLoc loc) {
  Features features = pp->features;
  if (kind == PRAGMA_GCC_PUSH_OPTIONS) VECTOR_PUSH(&pp->saved_features, features);
  if (kind == PRAGMA_GCC_POP_OPTIONS && pp->saved_features.count)
    features = VECTOR_POP(&pp->saved_features);
  if (kind == PRAGMA_GCC_RESET_OPTIONS) features = pp->code->features;
  const char *names = kind == PRAGMA_GCC_TARGET ? string_operand(pp, operands, loc) : NULL;
  Text culprit;
  if (names) features_apply_attribute(&features, pp->code->target, text_of(names), &culprit);
  predefined_change_features(pp, features);
}

static void pass_to_parser(Preprocessor *pp, PragmaKind kind, TokenSpan operands, SourceLoc loc) {
  TokenList *list = list_borrow(pp);
  VECTOR_PUSH(list, (Token){.loc = loc, .kind = TOKEN_PRAGMA, .value = kind});
  list_append(list, operands);
  for (uint32_t i = 0; i < list->count; i++) {
    if (token_is_word(list->items[i])) pp_paint(pp, &list->items[i]);
  }
  VECTOR_PUSH(list, (Token){.loc = loc, .kind = TOKEN_PRAGMA_END});
  expand_push(pp, list);
}

static void obey(Preprocessor *pp, unsigned kind, TokenSpan operands, SourceLoc loc) {
  switch (kind) {
  case PRAGMA_ONCE:
    mark_once(pp, loc);
    break;
  case PRAGMA_PUSH_MACRO:
  case PRAGMA_POP_MACRO:
    save_or_restore_macro(pp, operands, loc, kind == PRAGMA_PUSH_MACRO);
    break;
  case PRAGMA_SYSTEM_HEADER:
    mark_system_header(pp, loc);
    break;
  case PRAGMA_VITRO:
    if (accept_word(pp, &operands, "on_demand") && may_skip_lines(pp)) on_demand_run(pp);
    break;
  case PRAGMA_POISON:
    poison(pp, operands);
    break;
  case PRAGMA_MESSAGE:
  case PRAGMA_WARNING:
  case PRAGMA_ERROR:
    if (kind != PRAGMA_MESSAGE || !pp->printer) report(pp, kind, operands, loc);
    break;
  case PRAGMA_DIAGNOSTIC:
    control_warnings(pp, operands, loc);
    break;
  default:
    if (kind >= PRAGMA_ONCE) break;
    follow_target(pp, kind, operands, loc);
    if (!pp->printer) pass_to_parser(pp, kind, operands, loc);
  }
}

void pragma_run(Preprocessor *pp, TokenList *line, SourceLoc loc) {
  TokenSpan operands = list_span(line);
  unsigned kind = take_kind(pp, &operands);
  size_t name_length = (size_t)(operands.first - line->items);
  if (kind == PRAGMA_MESSAGE || kind == PRAGMA_REDEFINE_EXTNAME) {
    pp_paint(pp, line->items);
    line = expand_line(pp, line);
    operands = (TokenSpan){line->items + name_length, line->items + line->count};
  }
  if (kind < PRAGMA_ONCE || kind > PRAGMA_LAST_UNPRINTED)
    print_directive(pp, loc, "pragma", list_span(line));
  if (kind == PRAGMA_UNKNOWN && !pp->printer && line->count)
    diag_warn(pp->diag, WARN_UNKNOWN_PRAGMAS, loc, "ignoring '#pragma %s'",
              span_spelling(pp, (TokenSpan){line->items, line->items + MIN(line->count, 2)}));
  obey(pp, kind, operands, loc);
  list_return(pp, line);
}
