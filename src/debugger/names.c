#include "debugger/names.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "debugger/types.h"

// ---- The program's names

static const ScopeVariable *variable_named(const Scope *scope, Text name) {
  for (; scope; scope = scope_around(scope)) {
    for (uint32_t i = 0; i < scope->variables.count; i++) {
      if (text_is(name, scope->variables.items[i].name)) return &scope->variables.items[i];
    }
  }
  return NULL;
}

Value find_name(Inquiry *inquiry, Text name) {
  Debuggee *debuggee = inquiry->debuggee;
  const ScopeVariable *variable = variable_named(inquiry->frame.scope, name);
  if (variable) return variable_value(inquiry, variable);
  const Item *function = inquiry->frame.function;
  RunningSymbol symbol =
      debuggee_symbol_named(debuggee, name, function ? function->declared.path : NULL);
  if (symbol.module == 0) return symbol_value(inquiry, symbol);
  const EnumConstant *constant = debuggee_constant_named(debuggee, name);
  if (constant) return value_of_integer(inquiry, constant->type, (Wide)constant->value);
  if (symbol.name) return symbol_value(inquiry, symbol);
  if (text_is(name, "NULL")) return value_of_integer(inquiry, pointer_to(debuggee, &debug_void), 0);
  if (text_is(name, "true") || text_is(name, "false"))
    return value_of_integer(inquiry, &debug_bool, text_is(name, "true"));
  return (Value){0};
}

Value fail_for_name(Inquiry *inquiry, Text name) {
  const Program *program = inquiry->debuggee->program;
  for (uint32_t i = 0; i < program->removed.count; i++) {
    if (text_is(name, program->removed.items[i].name))
      return inquiry_fail(inquiry, "\"%.*s\" has been optimized out.", TEXT_ARGS(name));
  }
  return inquiry_fail(inquiry, "No symbol \"%.*s\" in current context.", TEXT_ARGS(name));
}

Value find_in_function(Inquiry *inquiry, Text function, Text name) {
  Debuggee *debuggee = inquiry->debuggee;
  for (uint32_t i = 0; i < debuggee->program->items.count; i++) {
    const Item *item = &debuggee->program->items.items[i];
    if (item->owner && text_is(function, item->owner) && text_is(name, item->name)) {
      return symbol_value(inquiry,
                          debuggee_symbol_at(debuggee, item->range.start + debuggee->bias));
    }
  }
  Inquiry outer = *inquiry;
  while (!text_is(function, frame_name(debuggee, &outer.frame))) {
    if (!frame_go_out(debuggee, inquiry->cursor, &outer.frame)) {
      return inquiry_fail(inquiry, "No frame is currently executing in block %.*s.",
                          TEXT_ARGS(function));
    }
  }
  const ScopeVariable *variable = variable_named(outer.frame.scope, name);
  Value value = variable ? variable_value(&outer, variable) : fail_for_name(&outer, name);
  if (value.home == HOME_REGISTER && outer.frame.level) value.home = HOME_NONE;
  outer.frame = inquiry->frame;
  *inquiry = outer;
  return value;
}

// ---- Registers and the user's own variables

Value find_register(Inquiry *inquiry, Text name) {
  const Cpu *cpu = inquiry->debuggee->cpu;
  int reg = text_is(name, "pc")   ? cpu->counter
            : text_is(name, "sp") ? cpu->stack_pointer
            : text_is(name, "fp") ? cpu->frame_pointer
                                  : cpu_register_named(cpu, name);
  if (text_is(name, "lr")) reg = cpu_register_named(cpu, TEXT("x30"));
  if (reg != NO_REGISTER) return register_in_frame(inquiry, reg);
  for (reg = 0; reg < cpu->register_count; reg++) {
    const RegisterInfo *info = &cpu->registers[reg];
    bool is_vector = info->kind == REGISTER_VECTOR;
    for (uint64_t size = 1; (info->kind == REGISTER_GENERAL || is_vector) && size < info->size;
         size *= 2) {
      uint64_t part_size =
          info->size / 2 / size; // the widest first, since narrow ones may share its name
      if (!text_is(name, inquiry->debuggee->program->processor->register_name(
                             inquiry->arena, info->dwarf_number, part_size)))
        continue;
      Value part = register_in_frame(inquiry, reg);
      part.type = integer_type(part_size, true);
      if (is_vector && part_size >= sizeof(float))
        part.type = part_size == sizeof(float) ? &debug_float : &debug_double;
      return part;
    }
  }
  return (Value){0};
}

static Value kept_copy(Inquiry *inquiry, Value value) {
  Arena *arena = &inquiry->convenience->arena;
  value = value_loaded(inquiry, value);
  value.bytes = arena_copy(arena, value.bytes, value.type->size);
  if (value.missing) value.missing = arena_copy(arena, value.missing, MAX(value.type->size, 1));
  if (value.home == HOME_REGISTER) value.home = HOME_NONE;
  value.pointee = NULL;
  return value;
}

uint32_t convenience_remember(Inquiry *inquiry, Value value) {
  Convenience *convenience = inquiry->convenience;
  VECTOR_PUSH_IN(&convenience->arena, &convenience->history, kept_copy(inquiry, value));
  return convenience->history.count;
}

void convenience_set(Inquiry *inquiry, Text name, Value value) {
  Convenience *convenience = inquiry->convenience;
  value = kept_copy(inquiry, value);
  if (inquiry->error || inquiry->is_dry) return;
  name.bytes = arena_string(&convenience->arena, name.bytes, name.length);
  map_put(&convenience->variables, name, arena_copy(&convenience->arena, &value, sizeof value));
}

void convenience_free(Convenience *convenience) {
  map_free(&convenience->variables);
  arena_free(&convenience->arena);
}

// "$" is the last, "$$" the one before, "$$2" the one before that, and "$2" the second of all.
static Value history_value(Inquiry *inquiry, Text name) {
  uint32_t count = inquiry->convenience->history.count;
  bool counts_back = text_starts_with(name, "$");
  uint64_t number =
      name.length > counts_back ? strtoull(name.bytes + counts_back, NULL, 10) : counts_back;
  if (counts_back || !number) number = number < count ? count - number : 0;
  if (number && number <= count) return inquiry->convenience->history.items[number - 1];
  return inquiry_fail(inquiry, "History has not yet reached $%.*s.", TEXT_ARGS(name));
}

Value find_dollar_name(Inquiry *inquiry, Text name, bool *is_variable) {
  Value value = find_register(inquiry, name);
  if (value.type) return value;
  if (text_is(name, "_step"))
    return value_of_integer(inquiry, c_integer_type(inquiry->debuggee, sizeof(uint64_t), true),
                            cursor_step(inquiry->cursor));
  if (!inquiry->convenience)
    return inquiry_fail(inquiry, "There is no register $%.*s.", TEXT_ARGS(name));
  if (!name.length || *name.bytes == '$' || isdigit((uint8_t)*name.bytes))
    return history_value(inquiry, name);
  *is_variable = true;
  const Value *known = map_get(&inquiry->convenience->variables, name);
  return known ? *known : value_of_integer(inquiry, &debug_void, 0);
}

// ---- Constants

static Value floating_constant(Inquiry *inquiry, const char *text) {
  Real number;
  const char *suffix = text + real_parse(REAL_BINARY64, text_of(text), &number, NULL);
  const DataType *type = !*suffix                       ? &debug_double
                         : strcasecmp(suffix, "f") == 0 ? &debug_float
                         : strcasecmp(suffix, "l") == 0 ? long_double_type(inquiry->debuggee)
                                                        : NULL;
  if (!type) return inquiry_fail(inquiry, "Invalid number \"%s\".", text);
  real_parse(floating_format(inquiry->debuggee, type), text_of(text), &number, NULL);
  return value_of_floating(inquiry, type, number);
}

Value number_value(Inquiry *inquiry, Text token) {
  static const char *const suffixes[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu"};
  const char *text = arena_string(inquiry->arena, token.bytes, token.length);
  if (strpbrk(text, strncasecmp(text, "0x", 2) == 0 ? ".pP" : ".eE"))
    return floating_constant(inquiry, text);
  bool is_binary = strncasecmp(text, "0b", 2) == 0 && isdigit((uint8_t)text[2]);
  char *end;
  errno = 0;
  uint64_t number = is_binary ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
  if (errno) return inquiry_fail(inquiry, "Numeric constant too large.");
  for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
    if (strcasecmp(end, suffixes[i]) != 0) continue;
    bool is_unsigned = strchr(suffixes[i], 'u');
    bool fits = number <= (is_unsigned || *text == '0' ? UINT32_MAX : INT32_MAX);
    const DataType *type = DEBUG_INT;
    if (strchr(suffixes[i], 'l')) type = long_type(inquiry->debuggee, true);
    if (!fits || strstr(suffixes[i], "ll"))
      type = c_integer_type(inquiry->debuggee, sizeof number, true);
    if (is_unsigned || number >> (type->size * 8 - 1))
      type = c_integer_type(inquiry->debuggee, type->size, false);
    return value_of_integer(inquiry, type, number);
  }
  return inquiry_fail(inquiry, "Invalid number \"%s\".", text);
}

// `*at` is just after the backslash.
static char take_escape(const char **at) {
  static const char letters[] = "abtnvfr";
  bool is_hexadecimal = **at == 'x';
  size_t count =
      is_hexadecimal ? strspn(*at + 1, "0123456789abcdefABCDEF") : strspn(*at, "01234567");
  if (count) {
    char digits[4] = {0};
    count = MIN(count, sizeof digits - 1 - is_hexadecimal);
    memcpy(digits, *at + is_hexadecimal, count);
    *at += count + is_hexadecimal;
    return (char)strtoul(digits, NULL, is_hexadecimal ? 16 : 8);
  }
  char letter = *(*at)++;
  const char *known = strchr(letters, letter);
  return known ? (char)('\a' + (known - letters)) : letter == 'e' ? '\033' : letter;
}

Value quoted_value(Inquiry *inquiry, Text token) {
  char *bytes = arena_zeroed(inquiry->arena, token.length);
  size_t count = 0;
  for (const char *at = token.bytes + 1; at < token.bytes + token.length - 1;) {
    char character = *at++;
    bytes[count++] = character == '\\' ? take_escape(&at) : character;
  }
  if (*token.bytes == '"')
    return value_of_bytes(
        inquiry, array_type(inquiry->debuggee, char_type(inquiry->debuggee), count + 1), bytes);
  return count == 1 ? value_of_bytes(inquiry, char_type(inquiry->debuggee), bytes)
                    : inquiry_fail(inquiry, "Invalid character constant.");
}
