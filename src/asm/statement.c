// The main loop: labels, assignments, and statements whose first word says what they are.
//
// An included file, a macro or a repetition is read by a nested run of the same loop.
#include "asm/directive.h"

enum { LONGEST_KNOWN_NAME = 64, INPUT_OVERHEAD = 8 };

static AsmWord *new_word(Assembler *as, Text lower) {
  AsmWord *word = ARENA_NEW(&as->arena, AsmWord);
  if (lower.bytes[0] == '.') {
    asm_find_directive(as, lower, word);
  } else {
    word->instruction = as->machine->find_instruction(as, lower);
  }
  return word;
}

// Each spelling that has been met leads straight to the word.
AsmWord *asm_find_word(Assembler *as, Text name) {
  AsmWord *word = map_get(&as->words, name);
  if (LIKELY(word)) return word;
  char *lower = arena_copy(&as->arena, name.bytes, name.length);
  for (size_t i = 0; i < name.length; i++) lower[i] = lower_case(lower[i]);
  Text key = {lower, name.length};
  word = map_get(&as->words, key);
  if (!word) map_put(&as->words, key, word = new_word(as, key));
  if (!text_equal(key, name))
    map_put(&as->words, (Text){arena_copy(&as->arena, name.bytes, name.length), name.length}, word);
  return word;
}

unsigned asm_find_mnemonic(Text name, const void *mnemonics, unsigned count, size_t size) {
  char upper[LONGEST_KNOWN_NAME] = {0};
  if (name.length >= size) return count;
  for (size_t i = 0; i < name.length; i++) upper[i] = upper_case(name.bytes[i]);
  uint64_t front = load64(upper);
  const char *known = mnemonics;
  unsigned mnemonic = 0;
  for (; mnemonic < count; mnemonic++, known += size)
    if (load64(known) == front && memcmp(known, upper, size) == 0) break;
  return mnemonic;
}

char *asm_spell_mnemonic(Assembler *as, const char *mnemonic) {
  char *copy = arena_copy_string(&as->arena, mnemonic);
  for (char *at = copy; *at; at++) *at = lower_case(*at);
  return copy;
}

NumericLabel *asm_numeric_label(Assembler *as, Text digits) {
  while (digits.length > 1 && digits.bytes[0] == '0') digits = text_after(digits, 1);
  NumericLabel *label = map_get(&as->numeric_labels, digits);
  if (label) return label;
  label = ARENA_NEW(&as->arena, NumericLabel);
  digits.bytes = arena_copy(&as->arena, digits.bytes, digits.length);
  label->digits = digits;
  map_put(&as->numeric_labels, digits, label);
  VECTOR_PUSH_IN(&as->arena, &as->all_numeric_labels, label);
  return label;
}

static void define_numeric_label(Assembler *as) {
  const char *end = as->at;
  while (is_digit(*end)) end++;
  Text digits = {as->at, (size_t)(end - as->at)};
  asm_move_past(as, digits);
  if (!asm_accept(as, ':'))
    asm_fail(as, digits.bytes, "expected an instruction, a directive or a label");
  NumericLabel *label = asm_numeric_label(as, digits);
  label->backward = label->forward ? label->forward : obj_new_label(as->object);
  label->forward = 0;
  obj_define(as->object, label->backward);
}

static void define_label(Assembler *as, Text name) {
  ObjSymbolId id = obj_named(as->object, name);
  asm_require_undefined(as, id);
  obj_define(as->object, id);
}

static _Noreturn void fail_unknown(Assembler *as, Text name) {
  bool is_directive = name.bytes[0] == '.';
  const char *kind = is_directive ? "directive" : "instruction";
  name.length = MIN(name.length, LONGEST_KNOWN_NAME);
  Suggestion suggestion = {.wanted = name};
  if (is_directive) {
    asm_offer_directives(as, &suggestion);
  } else {
    as->machine->offer_names(as, &suggestion);
  }
  if (!suggestion.best.length)
    asm_fail(as, as->statement, "unknown %s '%.*s'", kind, TEXT_ARGS(name));
  asm_fail(as, as->statement, "unknown %s '%.*s'; did you mean '%.*s'?", kind, TEXT_ARGS(name),
           TEXT_ARGS(suggestion.best));
}

// Nearly every statement starts with one of a few dozen short words.
static const AsmWord *find_first_word(Assembler *as, Text name) {
  if (name.length > sizeof(uint64_t) || as->input->end - name.bytes < (ptrdiff_t)sizeof(uint64_t))
    return asm_find_word(as, name);
  uint64_t spelling = zero_extend(load64(name.bytes), 8 * (unsigned)name.length);
  RecentWord *recent = &as->recent_words[hash_mix(0, spelling) >> (64 - ASM_RECENT_WORD_BITS)];
  if (recent->spelling != spelling) *recent = (RecentWord){spelling, asm_find_word(as, name)};
  return recent->word;
}

static void run_word(Assembler *as, Text name) {
  const AsmWord *word = find_first_word(as, name);
  if (word->macro) {
    asm_expand_macro(as, word->macro);
  } else if (word->instruction) {
    as->machine->assemble(as, word->instruction, name);
  } else if (word->handler) {
    asm_run_directive(as, word);
  } else {
    fail_unknown(as, name);
  }
}

static Text braced_word(Assembler *as) {
  const char *start = as->at;
  as->at++;
  Text word = {start, asm_peek_word(as).length + 2};
  as->at = start + word.length - 1;
  asm_expect(as, '}');
  return word;
}

static inline Text first_word(Assembler *as) {
  return *as->at == '{' ? braced_word(as) : asm_word(as, "an instruction, a directive or a label");
}

Text asm_first_word(Assembler *as) { return first_word(as); }

// # 12 "file.S" 1
static NOINLINE void read_line_marker(Assembler *as, const char *at) {
  const char *next_line = asm_line_end(at) + 1;
  uint64_t line = 0;
  for (at++; asm_is_blank(*at);) at++;
  if (!is_digit(*at)) return;
  for (; is_digit(*at) && line <= INT32_MAX; at++) line = line * 10 + (uint64_t)(*at - '0');
  while (asm_is_blank(*at)) at++;
  const char *end = *at == '"' ? asm_skip_quoted(at) : at;
  if (end < at + 2 || end[-1] != '"' || next_line >= as->input->end) return;

  SourceLoc loc = asm_loc(as, next_line);
  if (loc <= as->last_mark) return;
  as->last_mark = loc;
  as->at = at;
  SourceMark mark = source_mark_at(as->map, loc);
  uint32_t true_line = mark.line - as->input->line_shift;
  Text path = asm_string(as);
  // gcc marks inline assembly with the line of its C statement, and then goes back to "".
  mark.line = path.length ? (uint32_t)line : true_line;
  if (!path.length) {
    mark.path = as->input->origin;
  } else if (!text_is(path, mark.path)) {
    mark.path = arena_string(source_arena(as->map), path.bytes, path.length);
  }
  as->input->line_shift = mark.line - true_line;
  source_add_mark(as->map, mark);
}

// Moves from the start of a line to what the line starts with.
static inline void start_line(Assembler *as, const char *at) {
  if (UNLIKELY(*at == '#') && as->input->is_mapped) read_line_marker(as, at);
  asm_move_to(as, at);
  if (UNLIKELY(*as->at == '/')) as->at = asm_line_end(as->at);
}

// Moves from the end of a statement to the start of the next. Returns false at the input's end.
static inline bool find_statement(Assembler *as) {
  const AsmInput *input = as->input;
  const char *end = input->end;
  while (asm_at_end(as) || *as->at == '#') {
    if (UNLIKELY(*as->at == '#')) as->at = asm_line_end(as->at);
    const char *next = as->at == input->comment_newline ? input->comment_end : as->at + 1;
    if (next >= end) return false;
    as->statement = next;
    if (*as->at == '\n') {
      start_line(as, next);
    } else {
      asm_move_to(as, next);
    }
  }
  as->statement = as->at;
  return as->at < end;
}

// A label counts as a statement, and is the only one that another may follow directly.
static void statement(Assembler *as) {
  if (is_digit(*as->at)) {
    define_numeric_label(as);
    return;
  }
  bool is_quoted = *as->at == '"';
  Text name = is_quoted ? asm_name(as) : first_word(as);
  if (asm_accept(as, ':')) {
    define_label(as, name);
    return;
  }
  if (asm_accept(as, '=')) {
    asm_assign(as, name, true);
  } else if (is_quoted) {
    asm_fail_expecting(as, "':' after a name in quotes");
  } else if (LIKELY(as->at[0] != '.' || as->at[1] != 'r') || !asm_accept_req(as, name)) {
    run_word(as, name);
  }
  if (!asm_at_end(as) && !as->has_stopped) asm_fail_expecting(as, "the end of the statement");
}

const AsmWord *asm_skip_to_directive(Assembler *as) {
  asm_skip_statement(as);
  while (find_statement(as)) {
    const char *end = as->at;
    while (obj_continues_name(*end)) end++;
    Text name = {as->at, (size_t)(end - as->at)};
    asm_move_past(as, name);
    if (name.length && asm_accept(as, ':')) continue;
    if (name.length && name.bytes[0] == '.') return asm_find_word(as, name);
    asm_skip_statement(as);
  }
  return NULL;
}

void asm_charge(Assembler *as, uint64_t size) {
  as->expanded_size += MIN(size, ASM_MOST_EXPANSION) + INPUT_OVERHEAD;
  if (as->expanded_size <= ASM_MOST_EXPANSION) return;
  as->has_stopped = true;
  asm_fail(as, as->statement, "this expands to more than %d MB of text", ASM_MOST_EXPANSION >> 20);
}

static NOINLINE void run_statements(Assembler *as) {
  bool is_outermost = !as->input->depth;
  while (!as->has_stopped && !as->exits_macro && find_statement(as)) {
    if (UNLIKELY(obj_is_hopeless(as->object))) {
      diag_error(as->diag, 0, "too many errors in the assembly text");
      as->has_stopped = true;
      return;
    }
    if (is_outermost) as->expanded_size = 0;
    statement(as);
  }
}

void asm_run(Assembler *as, AsmInput *input) {
  AsmInput *outer = as->input;
  const char *at = as->at;
  const char *outer_statement = as->statement;
  if (input->start == input->end) return;
  input->depth = outer ? outer->depth + 1 : 0;
  if (input->depth == ASM_DEEPEST_INPUT) {
    as->has_stopped = true;
    asm_fail(as, as->statement,
             "macros, repetitions and included files are nested more than %d deep",
             ASM_DEEPEST_INPUT);
  }
  as->input = input;
  input->comment_newline = NULL;
  if (_setjmp(input->recovery) == 0) {
    as->statement = input->start;
    start_line(as, input->start);
  } else if (!as->has_stopped) {
    as->expression_depth = 0;
    asm_skip_statement(as);
  }
  run_statements(as);
  as->input = outer;
  as->at = at;
  as->statement = outer_statement;
}

void asm_run_text(Assembler *as, Text text, SourceLoc loc, const char *origin) {
  AsmInput input; // not cleared, since its recovery point is large
  input.start = text.bytes;
  input.end = text.bytes + text.length;
  input.loc = loc;
  input.is_mapped = false;
  input.origin = origin;
  asm_run(as, &input);
}

void asm_run_file(Assembler *as, const char *path, Text text, SourceLoc included_from) {
  if (text_starts_with(text, "\xff\xfe") || text_starts_with(text, "\xfe\xff")) {
    diag_error(as->diag, included_from, "%s is in UTF-16; save it as UTF-8", path);
    return;
  }
  if (text_starts_with(text, "\177ELF")) {
    diag_error(as->diag, included_from, "%s is an ELF file, not assembly text", path);
    return;
  }
  if (text.length && !memchr(text.bytes, '\n', text.length) &&
      memchr(text.bytes, '\r', text.length - 1)) {
    diag_error(as->diag, included_from, "%s ends its lines with CR alone; save it with LF", path);
    return;
  }
  text = text_without_byte_order_mark(text);
  if (!text_ends_with(text, "\n")) {
    char *ended = arena_string(asm_lasting_arena(as), text.bytes, text.length);
    ended[text.length] = '\n';
    text = (Text){ended, text.length + 1};
  }
  AsmInput input = {.start = text.bytes, .end = text.bytes + text.length, .origin = path};
  input.is_mapped = as->map;
  input.loc = as->map ? source_add_file(as->map, path, text, included_from) : included_from;
  if (as->map && !input.loc) {
    diag_error(as->diag, included_from, "%s: there is more than 1 GB of assembly text", path);
    return;
  }
  SourceLoc last_mark = as->last_mark;
  asm_run(as, &input);
  as->last_mark = last_mark;
}
