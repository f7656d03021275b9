// The commands that show and change values.
#include <stdlib.h>

#include "debugger/names.h"
#include "debugger/operators.h"
#include "debugger/session.h"
#include "debugger/types.h"

// ---- print and its kin

static void print_expression(Session *session, const char *arguments, bool is_remembered) {
  Inquiry *inquiry = &session->inquiry;
  Format format = take_format(session, &arguments);
  DEMAND(session, !format.size, "Size letters are meaningless in \"print\" command.");
  DEMAND(session, !format.count, "Item count other than 1 is meaningless in \"print\" command.");
  DEMAND(session, format.letter != 'i', "Format letter \"i\" is meaningless in \"print\" command.");
  Value value = value_loaded(inquiry, evaluate(inquiry, *arguments ? arguments : "$"));
  DEMAND(session, type_kind(value.type) != DATA_UNKNOWN,
         "'%s' has unknown type; cast it to its declared type", arguments);
  if (is_remembered) PRINT(session, "$%u = ", convenience_remember(inquiry, value));
  PRINT(session, "%s%s", value_text(inquiry, value, STYLE_TYPED, format.letter),
        is_remembered ? "\n" : "");
}

void print_command(Session *session, const char *arguments) {
  print_expression(session, arguments, true);
}
void output_command(Session *session, const char *arguments) {
  print_expression(session, arguments, false);
}

void echo_command(Session *session, const char *arguments) {
  Value text =
      quoted_value(&session->inquiry, text_of(arena_format(&session->arena, "\"%s\"", arguments)));
  PRINT(session, "%s", (const char *)text.bytes);
}

// Up to the next comma that is outside all brackets and quotes.
static const char *take_operand(Session *session, const char **text) {
  const char *at = *text;
  char quote = 0;
  for (int depth = 0; *at && (quote || depth || *at != ','); at++) {
    if (quote && *at == '\\' && at[1])
      at++;
    else if (quote || strchr("'\"", *at))
      quote = quote == *at ? 0 : quote ? quote : *at;
    else
      depth += (strchr("([", *at) != NULL) - (strchr(")]", *at) != NULL);
  }
  const char *operand = arena_string(&session->arena, *text, (size_t)(at - *text));
  *text = at + (*at == ',');
  return operand;
}

static const char *string_of(Session *session, Value value) {
  Inquiry *inquiry = &session->inquiry;
  if (type_kind(value.type) == DATA_ARRAY) {
    value = value_loaded(inquiry, value);
    return arena_string(&session->arena, (const char *)value.bytes, value.type->size);
  }
  uint64_t address = (uint64_t)value_integer(inquiry, value);
  VECTOR(char) text = {0};
  do {
    VECTOR_PUSH_IN(&session->arena, &text,
                   address ? (char)value_integer(
                                 inquiry, value_in_memory(char_type(inquiry->debuggee), address++))
                           : 0);
  } while (VECTOR_LAST(&text));
  return address ? text.items : "(null)";
}

// `start` is the "%" with the flags, width and precision, which are known to be harmless.
static void print_conversion(Session *session, const char *start, Text length, char letter,
                             Value value) {
  Inquiry *inquiry = &session->inquiry;
  Arena *arena = &session->arena;
  if (letter == 's') {
    PRINT(session, arena_format(arena, "%ss", start), string_of(session, value));
    return;
  }
  bool is_signed = letter == 'd' || letter == 'i';
  uint64_t size = length.length && *length.bytes != 'h' ? 8 : 4 >> MIN(length.length, 2);
  if (letter == 'p' || (length.length == 1 && strchr("lzt", *length.bytes)))
    size = session->debuggee.cpu->address_size;
  if (strchr("eEfFgGaA", letter)) {
    PRINT(session, arena_format(arena, "%sL%c", start, letter),
          host_floating(value_floating(
              inquiry, value_converted(inquiry, value, long_double_type(inquiry->debuggee)))));
    return;
  }
  long long number = (long long)value_integer(
      inquiry, value_converted(inquiry, value, integer_type(size, is_signed)));
  if (letter == 'c')
    PRINT(session, arena_format(arena, "%sc", start), (int)number);
  else if (letter == 'p')
    PRINT(session, arena_format(arena, "%%#%sllx", start + 1), number);
  else
    PRINT(session, arena_format(arena, "%sll%c", start, letter), number);
}

static const char *after_width(const char *at) {
  enum { MOST_DIGITS = 4 };
  return at + MIN(strspn(at, "0123456789"), MOST_DIGITS);
}

void printf_command(Session *session, const char *arguments) {
  Inquiry *inquiry = &session->inquiry;
  DEMAND(session, *arguments == '"', "Bad format string");
  const char *at = string_of(session, evaluate(inquiry, take_operand(session, &arguments)));
  size_t former_length = session->out.length;
  while (*at && !inquiry->error) {
    if (*at != '%' || at[1] == '%') {
      buffer_byte(&session->out, *at);
      at += 1 + (*at == '%');
      continue;
    }
    const char *end = after_width(at + 1 + strspn(at + 1, "-+ #0"));
    if (*end == '.') end = after_width(end + 1);
    Text length = {end, strspn(end, "hlLzjt")};
    char letter = end[length.length];
    if (!letter || !strchr("diouxXcspeEfFgGaA", letter))
      FAIL(session, "Unrecognized format specifier in printf");
    if (!*arguments) FAIL(session, "Wrong number of arguments for specified format-string");
    if (inquiry->error) break;
    print_conversion(session, arena_string(&session->arena, at, (size_t)(end - at)), length, letter,
                     evaluate(inquiry, take_operand(session, &arguments)));
    at = end + length.length + 1;
  }
  if (*arguments) FAIL(session, "Wrong number of arguments for specified format-string");
  if (inquiry->error) session->out.length = former_length;
}

// Scripts written for gdb often begin by turning off what this debugger never does.
static bool takes_setting(Session *session, const char *name, const char *value) {
  if (strcmp(name, "confirm") == 0) {
    session->confirms = strcmp(value, "off") != 0;
    return true;
  }
  if ((strcmp(name, "print") == 0 || strcmp(name, "p") == 0) &&
      text_starts_with(text_of(value), "pretty")) {
    session->debuggee.prints_pretty = !text_ends_with(text_of(value), "off");
    return true;
  }
  if (strcmp(name, "history") == 0 && text_starts_with(text_of(value), "save")) {
    session->saves_history = !text_ends_with(text_of(value), "off");
    return true;
  }
  if (strcmp(name, "disassembly-flavor") == 0) {
    bool is_intel = strcmp(value, "intel") == 0;
    if (!is_intel && strcmp(value, "att") != 0) return false;
    run_set_syntax(session->debuggee.run, is_intel ? SYNTAX_INTEL : SYNTAX_ATT);
    return true;
  }
  bool is_paging =
      strcmp(name, "pagination") == 0 || strcmp(name, "height") == 0 || strcmp(name, "width") == 0;
  return is_paging &&
         (strcmp(value, "off") == 0 || strcmp(value, "0") == 0 || strcmp(value, "unlimited") == 0);
}

void set_command(Session *session, const char *arguments) {
  const char *rest = arguments;
  const char *word = take_word(session, &rest);
  if (strcmp(word, "var") == 0 || strcmp(word, "variable") == 0) {
    arguments = rest;
  } else if (!strchr(rest, '=') && takes_setting(session, word, rest)) {
    return;
  }
  DEMAND(session, *arguments, "Argument required (expression to compute).");
  DEMAND(session, strchr(arguments, '=') || strstr(arguments, "++") || strstr(arguments, "--"),
         "\"%s\" is neither an assignment nor a setting that this debugger has.", arguments);
  evaluate(&session->inquiry, arguments);
}

// ---- Types

void whatis_command(Session *session, const char *arguments) {
  bool is_type_name;
  const DataType *type =
      evaluate_type(&session->inquiry, *arguments ? arguments : "$", &is_type_name);
  RETURN_IF_FAILED(session);
  if (is_type_name && type->kind == DATA_TYPEDEF) type = type->target;
  PRINT(session, "type = %s\n", data_type_spelling(session->debuggee.program, type));
}

void ptype_command(Session *session, const char *arguments) {
  bool is_type_name;
  const DataType *type =
      evaluate_type(&session->inquiry, *arguments ? arguments : "$", &is_type_name);
  RETURN_IF_FAILED(session);
  PRINT(session, "type = ");
  print_type_in_full(&session->debuggee, type, &session->out);
  PRINT(session, "\n");
}

// ---- Displays

static void show_display(Session *session, const Display *display) {
  const Scope *scope = session->inquiry.frame.scope;
  while (display->scope && scope && scope != display->scope) scope = scope_around(scope);
  if (display->scope && !scope) return;
  Inquiry inquiry = session_aside(session);
  Format format = display->format;
  if (format.letter == 'i' || format.letter == 's' || format.size || format.count) {
    PRINT(session, "%u: x%s%s\n", display->number, display->format_text, display->expression);
    uint64_t address = evaluate_integer(&inquiry, display->expression);
    if (!inquiry.error) examine(session, &inquiry, format, address);
  } else {
    PRINT(session, "%u: %s%s = ", display->number, display->format_text, display->expression);
    Value value = evaluate(&inquiry, display->expression);
    if (!inquiry.error)
      PRINT(session, "%s\n", value_text(&inquiry, value, STYLE_TYPED, format.letter));
  }
  if (inquiry.error) PRINT(session, "<error: %s>\n", inquiry.error);
}

void show_displays(Session *session) {
  for (uint32_t i = 0; i < session->displays.count; i++)
    show_display(session, &session->displays.items[i]);
}

// The outermost block in which the expression means something.
static const Scope *scope_needed(Session *session, const char *expression) {
  const Scope *needed = NULL;
  for (const Scope *scope = session->inquiry.frame.scope;; scope = scope_around(scope)) {
    Inquiry inquiry = session_aside(session);
    inquiry.frame.scope = scope;
    inquiry.is_dry = true;
    evaluate(&inquiry, expression);
    if (inquiry.error && !needed) FAIL(session, "%s", inquiry.error);
    if (inquiry.error || !scope) return inquiry.error ? needed : NULL;
    needed = scope;
  }
}

void display_command(Session *session, const char *arguments) {
  if (!*arguments) {
    show_displays(session);
    return;
  }
  const char *expression = arguments;
  Display display = {.format = take_format(session, &expression)};
  display.scope = scope_needed(session, expression);
  RETURN_IF_FAILED(session);
  display.number = ++session->last_display;
  display.format_text =
      arena_string(&session->lasting, arguments, (size_t)(expression - arguments));
  display.expression = session_keep(session, expression);
  VECTOR_PUSH_IN(&session->lasting, &session->displays, display);
  if (session->is_running) show_display(session, &display);
}

void undisplay_command(Session *session, const char *arguments) {
  if (!*arguments) session->displays.count = 0;
  while (*arguments) {
    const char *word = take_word(session, &arguments);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < session->displays.count; i++) {
      Display display = session->displays.items[i];
      if (display.number != strtoull(word, NULL, 10)) session->displays.items[kept++] = display;
    }
    DEMAND(session, kept < session->displays.count, "No display number %s.", word);
    session->displays.count = kept;
  }
}

void info_display(Session *session, const char *arguments) {
  (void)arguments;
  PRINT(session, session->displays.count
                     ? "Auto-display expressions now in effect:\nNum Enb Expression\n"
                     : "There are no auto-display expressions now.\n");
  for (uint32_t i = 0; i < session->displays.count; i++) {
    const Display *display = &session->displays.items[i];
    PRINT(session, "%u:   y  %s%s\n", display->number, display->format_text, display->expression);
  }
}

// ---- Variables and registers

void print_variables(Session *session, const StackFrame *frame, bool wants_parameters,
                     const char *indent) {
  Inquiry inquiry = session_aside(session);
  inquiry.frame = *frame;
  NamedValues variables = frame_variables(&inquiry);
  size_t former_length = session->out.length;
  for (const NamedValue *each = variables.items; each < variables.items + variables.count; each++) {
    if (each->is_parameter == wants_parameters)
      PRINT(session, "%s%s = %s\n", indent, each->name,
            value_text(&inquiry, each->value, STYLE_PLAIN, 0));
  }
  if (session->out.length > former_length) return;
  PRINT(session, "%s\n",
        !frame->scope      ? "No symbol table info available."
        : wants_parameters ? "No arguments."
                           : "No locals.");
}

void info_locals(Session *session, const char *arguments) {
  (void)arguments;
  DEMAND(session, session->is_running, "No frame selected.");
  print_variables(session, &session->inquiry.frame, false, "");
}

void info_args(Session *session, const char *arguments) {
  (void)arguments;
  DEMAND(session, session->is_running, "No frame selected.");
  print_variables(session, &session->inquiry.frame, true, "");
}

static void print_register(Session *session, const char *name, Value value) {
  Inquiry *inquiry = &session->inquiry;
  PRINT(session, "%-14s ", name);
  if (value.type->size <= sizeof(uint64_t))
    PRINT(session, "%-18s  ", value_text(inquiry, value, STYLE_PLAIN, 'x'));
  PRINT(session, "%s\n", value_text(inquiry, value, STYLE_PLAIN, value.type->size == 1 ? 'd' : 0));
}

static void print_registers(Session *session, RegisterKind last_kind) {
  const Cpu *cpu = session->debuggee.cpu;
  for (int reg = 0; reg < cpu->register_count; reg++) {
    if (cpu->registers[reg].kind <= last_kind)
      print_register(session, cpu->registers[reg].name, register_in_frame(&session->inquiry, reg));
  }
}

void info_registers(Session *session, const char *arguments) {
  DEMAND(session, session->is_running, "The program has no registers now.");
  if (!*arguments) print_registers(session, REGISTER_THREAD);
  while (*arguments) {
    const char *name = take_word(session, &arguments);
    name += *name == '$';
    Value value = find_register(&session->inquiry, text_of(name));
    DEMAND(session, value.type || strcmp(name, "all") == 0, "Invalid register `%s'", name);
    if (value.type)
      print_register(session, name, value);
    else
      print_registers(session, REGISTER_CONTROL);
  }
}
