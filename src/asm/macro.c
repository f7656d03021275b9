// Macros and repetitions. A body is kept as text; an expansion is that text with the arguments put
// in, and is then assembled like any other.
#include "asm/directive.h"

typedef struct {
  Text name;
  Text fallback;
  bool is_required;
  bool takes_rest;
} Parameter;

struct AsmMacro {
  const char *origin; // for messages
  Text body;
  VECTOR(Parameter) parameters;
};

enum { MOST_PARAMETERS = 256 };

static Text kept(Assembler *as, Text text) {
  return (Text){arena_copy(&as->arena, text.bytes, text.length), text.length};
}

static bool is_part_of_word(const Assembler *as, char c) {
  return obj_continues_name(c) || strchr("\"'\\", c) || (!as->is_aarch64 && strchr("*%-([{}", c));
}

// GNU as drops every blank that is not between two words, before it looks for arguments. So "1 + 2"
// is one argument. On x86, where an operand can start with a minus, "1 -2" is two.
static bool blank_separates(const Assembler *as, char before, char after) {
  return is_part_of_word(as, before) && is_part_of_word(as, after);
}

// Brackets hide blanks, but not commas: "[x0, x1]" is two arguments.
static Text text_up_to(Assembler *as, bool ends_at_comma, bool ends_at_blank) {
  const char *start = as->at;
  const char *end = start;
  size_t depth = 0;
  while (!asm_at_end(as)) {
    char c = *as->at;
    if (ends_at_comma && c == ',') break;
    if (!depth && ends_at_blank && as->at > end && blank_separates(as, end[-1], c)) break;
    if (c == '(' || c == '[') depth++;
    if ((c == ')' || c == ']') && depth) depth--;
    end = c == '"' || c == '\'' ? asm_skip_quoted(as->at) : as->at + 1;
    asm_move_to(as, end);
  }
  return (Text){start, (size_t)(end - start)};
}

Text asm_text_argument(Assembler *as, bool ends_at_blank) {
  return text_up_to(as, true, ends_at_blank);
}

Text asm_rest_of_statement(Assembler *as) { return text_up_to(as, false, false); }

// Reads an argument, less any quotes around it, and the comma after it.
static Text argument(Assembler *as) {
  Text text = asm_text_argument(as, true);
  asm_accept(as, ',');
  bool is_quoted = text.length >= 2 && text.bytes[0] == '"' && text.bytes[text.length - 1] == '"' &&
                   asm_skip_quoted(text.bytes) == text.bytes + text.length;
  return is_quoted ? (Text){text.bytes + 1, text.length - 2} : text;
}

// Reads up to the directive that ends the current one, and returns the text between the two.
static Text read_body(Assembler *as, AsmHandler ending) {
  const char *opening = as->statement;
  if (!asm_at_end(as)) asm_fail_expecting(as, "the end of the statement");
  const char *start = as->at;
  uint32_t depth = 0;
  for (const AsmWord *word; (word = asm_skip_to_directive(as));) {
    bool repeats = word->handler == ASM_HANDLER_repeat || word->handler == ASM_HANDLER_iterate;
    if (ending == ASM_HANDLER_end_macro ? word->handler == ASM_HANDLER_macro : repeats) depth++;
    if (word->handler != ending || depth--) continue;
    Text body = {start, (size_t)(as->statement - start)};
    as->statement = opening;
    return body;
  }
  as->statement = opening;
  asm_fail(as, opening, "this has no %s", ending == ASM_HANDLER_end_macro ? ".endm" : ".endr");
}

// Returns the parameter's index, or the count if there is none of that name.
static uint32_t find_parameter(const AsmMacro *macro, Text name) {
  uint32_t i = 0;
  while (i < macro->parameters.count && !text_equal(macro->parameters.items[i].name, name)) i++;
  return i;
}

// NAME [:req | :vararg] [=FALLBACK]
static void read_parameter(Assembler *as, AsmMacro *macro) {
  const char *start = as->at;
  Parameter parameter = {.name = kept(as, asm_word(as, "a parameter's name"))};
  if (find_parameter(macro, parameter.name) < macro->parameters.count)
    asm_fail(as, start, "the macro has a parameter of this name already");
  if (macro->parameters.count == MOST_PARAMETERS)
    asm_fail(as, start, "a macro can have at most %d parameters", MOST_PARAMETERS);
  if (asm_accept(as, ':')) {
    parameter.is_required = asm_accept_word(as, "req");
    parameter.takes_rest = !parameter.is_required && asm_accept_word(as, "vararg");
    if (!parameter.is_required && !parameter.takes_rest)
      asm_fail_expecting(as, "'req' or 'vararg'");
  }
  if (asm_accept(as, '=')) {
    parameter.fallback = kept(as, argument(as));
  } else {
    asm_accept(as, ',');
  }
  VECTOR_PUSH_IN(&as->arena, &macro->parameters, parameter);
}

void asm_do_macro(Assembler *as, ASM_NO_ARGUMENT) {
  Text name = asm_word(as, "the macro's name");
  AsmMacro *macro = ARENA_NEW(&as->arena, AsmMacro);
  macro->origin = arena_format(&as->arena, "the expansion of '%.*s'", TEXT_ARGS(name));
  asm_accept(as, ',');
  while (!asm_at_end(as)) read_parameter(as, macro);
  macro->body = kept(as, read_body(as, ASM_HANDLER_end_macro));
  AsmWord *word = asm_find_word(as, name);
  if (word->macro) asm_fail(as, name.bytes, "macro '%.*s' is already defined", TEXT_ARGS(name));
  if (word->handler) asm_fail(as, name.bytes, "'%.*s' is a directive", TEXT_ARGS(name));
  word->macro = macro;
}

void asm_do_purge_macro(Assembler *as, ASM_NO_ARGUMENT) {
  do {
    Text name = asm_word(as, "a macro's name");
    AsmWord *word = asm_find_word(as, name);
    if (!word->macro) asm_warn(as, name.bytes, "there is no macro '%.*s'", TEXT_ARGS(name));
    word->macro = NULL;
  } while (asm_accept(as, ','));
}

void asm_do_end_macro(Assembler *as, ASM_NO_ARGUMENT) {
  asm_fail(as, as->statement, "this needs a .macro before it");
}

void asm_do_end_repeat(Assembler *as, ASM_NO_ARGUMENT) {
  asm_fail(as, as->statement, "this needs a .rept, .irp or .irpc before it");
}

void asm_do_exit_macro(Assembler *as, ASM_NO_ARGUMENT) {
  if (!as->macro_depth) asm_fail(as, as->statement, "this must be inside a macro");
  as->exits_macro = true;
}

// Puts in what follows a backslash: "\name", "\@", or "\()", which only ends a name.
static const char *substitute(Assembler *as, Buffer *out, const AsmMacro *macro, const Text *values,
                              Text rest) {
  if (text_starts_with(rest, "()")) return rest.bytes + 2;
  if (text_starts_with(rest, "@")) {
    buffer_unsigned(out, as->macro_count);
    return rest.bytes + 1;
  }
  Text name = {rest.bytes, 0};
  while (name.length < rest.length && obj_continues_name(rest.bytes[name.length])) name.length++;
  uint32_t index = find_parameter(macro, name);
  if (index == macro->parameters.count) {
    buffer_byte(out, '\\');
    return rest.bytes;
  }
  asm_charge(as, values[index].length);
  buffer_text(out, values[index]);
  return name.bytes + name.length;
}

// Each depth of input has a buffer of its own, so an expansion stays while those inside it run.
static Text expand(Assembler *as, const AsmMacro *macro, const Text *values) {
  Buffer *out = &as->expansions[as->input->depth];
  const char *at = macro->body.bytes;
  const char *end = at + macro->body.length;
  asm_charge(as, macro->body.length);
  out->length = 0;
  for (const char *backslash; (backslash = memchr(at, '\\', (size_t)(end - at)));) {
    buffer_append(out, at, (size_t)(backslash - at));
    at = substitute(as, out, macro, values, (Text){backslash + 1, (size_t)(end - backslash - 1)});
  }
  buffer_append(out, at, (size_t)(end - at));
  buffer_byte(out, '\n');
  return buffer_contents(out);
}

static void run_expansion(Assembler *as, const AsmMacro *macro, Text text) {
  asm_run_text(as, text, asm_loc(as, as->statement), macro->origin);
}

// Reads "NAME=" if that is next and names a parameter.
static bool accept_keyword(Assembler *as, const AsmMacro *macro, uint32_t *index) {
  const char *start = as->at;
  Text name = asm_peek_word(as);
  asm_move_past(as, name);
  if (name.length && as->at[0] == '=' && as->at[1] != '=') {
    *index = find_parameter(macro, name);
    if (*index == macro->parameters.count)
      asm_fail(as, start, "the macro has no parameter '%.*s'", TEXT_ARGS(name));
    return asm_accept(as, '=');
  }
  as->at = start;
  return false;
}

static const Text *read_arguments(Assembler *as, const AsmMacro *macro) {
  uint32_t count = macro->parameters.count;
  const Parameter *parameters = macro->parameters.items;
  as->arguments.count = 0;
  for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&as->arguments, parameters[i].fallback);
  for (uint32_t position = 0; !asm_at_end(as);) {
    uint32_t index = position;
    bool takes_rest = index < count && parameters[index].takes_rest;
    if (takes_rest || !accept_keyword(as, macro, &index)) position++;
    if (index >= count) asm_fail(as, as->at, "too many arguments: the macro takes %u", count);
    Text value = parameters[index].takes_rest ? asm_rest_of_statement(as) : argument(as);
    if (value.length) as->arguments.items[index] = value;
  }
  for (uint32_t i = 0; i < count; i++) {
    if (parameters[i].is_required && !as->arguments.items[i].length)
      asm_fail(as, as->statement, "the macro needs a value for '%.*s'",
               TEXT_ARGS(parameters[i].name));
  }
  return as->arguments.items;
}

void asm_expand_macro(Assembler *as, const AsmMacro *macro) {
  Text text = expand(as, macro, read_arguments(as, macro));
  uint32_t open_conditions = as->conditions.count;
  as->macro_count++;
  as->macro_depth++;
  run_expansion(as, macro, text);
  as->macro_depth--;
  if (as->exits_macro) as->conditions.count = MIN(as->conditions.count, open_conditions);
  as->exits_macro = false;
}

static bool goes_on(const Assembler *as) { return !as->has_stopped && !as->exits_macro; }

// The body is read where it stands, so messages can point into it.
void asm_do_repeat(Assembler *as, ASM_NO_ARGUMENT) {
  int64_t count = asm_number(as);
  Text body = read_body(as, ASM_HANDLER_end_repeat);
  if (count < 0) asm_fail(as, as->statement, "the count of repetitions is negative");
  asm_charge(as, MIN((uint64_t)count, ASM_MOST_EXPANSION) * (body.length + 1));
  AsmInput input = {.start = body.bytes,
                    .end = body.bytes + body.length,
                    .loc = asm_loc(as, body.bytes),
                    .is_mapped = as->input->is_mapped,
                    .origin = as->input->origin};
  uint32_t error_count = as->error_count;
  while (count-- && goes_on(as) && as->error_count == error_count) asm_run(as, &input);
}

// .irp NAME, VALUES... or .irpc NAME, CHARACTERS. With no values, the body runs once with none.
void asm_do_iterate(Assembler *as, int by_character) {
  Parameter parameter = {.name = asm_word(as, "a parameter's name")};
  AsmMacro macro = {.origin = "the repeated text", .parameters = {&parameter, 1, 1}};
  asm_accept(as, ',');
  const char *values = as->at;
  asm_skip_statement(as);
  macro.body = read_body(as, ASM_HANDLER_end_repeat);
  const char *end = as->at;
  as->at = values;
  do {
    Text value = argument(as);
    const char *next = as->at;
    size_t step = by_character && value.length ? 1 : value.length;
    size_t offset = 0;
    do {
      as->at = end;
      run_expansion(as, &macro, expand(as, &macro, &(Text){value.bytes + offset, step}));
      offset += step;
    } while (offset < value.length && goes_on(as));
    as->at = next;
  } while (!asm_at_end(as) && goes_on(as));
  as->at = end;
}
