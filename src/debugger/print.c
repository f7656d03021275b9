// Values as text, in gdb's forms. The text is ASCII whatever the program holds.
#include "debugger/types.h"
#include "debugger/value.h"
#include "inspect/values.h"

enum {
  MOST_ELEMENTS = 200,
  MOST_BRIEF_ELEMENTS = 24,
  LONGEST_UNFOLDED_RUN = 10,
  DEEPEST_VALUE = 20,
  LONGEST_TEXT = 1 << 20
};

typedef struct {
  Inquiry *inquiry;
  Buffer *out;
  ValueStyle style;
  char format;
} Printer;

static void print_value(const Printer *printer, Value value, unsigned depth);

static uint64_t element_limit(const Printer *printer) {
  return printer->style == STYLE_BRIEF ? MOST_BRIEF_ELEMENTS : MOST_ELEMENTS;
}

// ---- Characters and strings

static void print_character(Buffer *out, uint8_t character, char quote) {
  if (character == (uint8_t)quote || character == '\\') {
    buffer_format(out, "\\%c", character);
  } else if (character >= '\a' && character <= '\r') {
    buffer_format(out, "\\%c", "abtnvfr"[character - '\a']);
  } else {
    buffer_format(out, character >= ' ' && character <= '~' ? "%c" : "\\%03o", character);
  }
}

static void print_quoted_character(Buffer *out, uint8_t character) {
  buffer_byte(out, '\'');
  print_character(out, character, '\'');
  buffer_byte(out, '\'');
}

static size_t run_length(const uint8_t *bytes, size_t count, size_t size) {
  size_t length = 1;
  while (length < count && memcmp(bytes, bytes + length * size, size) == 0) length++;
  return length;
}

// Returns whether all of them were printed.
static bool print_characters(Buffer *out, const uint8_t *bytes, size_t count, size_t limit) {
  bool is_open = false;
  size_t at = 0;
  if (!count) buffer_string(out, "\"\"");
  for (size_t printed = 0; at < count && printed < limit;) {
    size_t run = run_length(bytes + at, count - at, 1);
    if (run > LONGEST_UNFOLDED_RUN) {
      buffer_string(out, is_open ? "\", " : at ? ", " : "");
      print_quoted_character(out, bytes[at]);
      buffer_format(out, " <repeats %zu times>", run);
    } else {
      if (!is_open) buffer_string(out, at ? ", \"" : "\"");
      for (size_t i = 0; i < run; i++) print_character(out, bytes[at], '"');
    }
    is_open = run <= LONGEST_UNFOLDED_RUN;
    at += run;
    printed += run;
  }
  if (is_open) buffer_byte(out, '"');
  return at == count;
}

static size_t print_limited_string(Inquiry *inquiry, uint64_t address, size_t limit, Buffer *out) {
  uint8_t bytes[MOST_ELEMENTS + 1];
  size_t count = cursor_read(inquiry->cursor, address, bytes, limit + 1);
  size_t length = strnlen((const char *)bytes, count);
  if (count) print_characters(out, bytes, MIN(length, limit), limit);
  if (length > limit) {
    buffer_string(out, "...");
    return limit;
  }
  if (length == count) {
    buffer_format(out, "<error: Cannot access memory at address 0x%llx>",
                  (unsigned long long)address + count);
  }
  return length + 1;
}

size_t print_string_at(Inquiry *inquiry, uint64_t address, Buffer *out) {
  return print_limited_string(inquiry, address, MOST_ELEMENTS, out);
}

// ---- Scalars

void print_address(Inquiry *inquiry, uint64_t address, int width, Buffer *out) {
  buffer_format(out, "0x%0*llx", width, (unsigned long long)address);
  const char *label = debuggee_label(inquiry->debuggee, address, inquiry->arena);
  if (label) buffer_format(out, " <%s>", label);
}

static void print_digits(Buffer *out, Wide number, unsigned base, uint64_t width) {
  if (number >= base || width > 1) print_digits(out, number / base, base, width ? width - 1 : 0);
  buffer_byte(out, "0123456789abcdef"[number % base]);
}

static void print_decimal(Buffer *out, Wide number, bool is_signed) {
  bool is_negative = is_signed && (__int128)number < 0;
  if (is_negative) buffer_byte(out, '-');
  print_digits(out, is_negative ? -number : number, 10, 0);
}

long double host_floating(Real number) {
  long double result = 0;
  real_encode(real_convert(target_host()->long_double_type == MT_F128 ? REAL_BINARY128 : REAL_X87,
                           number, NULL),
              &result);
  return result;
}

static void print_floating(const Printer *printer, Value value) {
  Real number = value_floating(printer->inquiry, value);
  int digits = value.type->size <= sizeof(float) ? 9 : value.type->size == sizeof(double) ? 17 : 21;
  if (printer->style == STYLE_BRIEF && value.type->size <= sizeof(double) &&
      value.type->size >= sizeof(float)) {
    uint64_t bits = 0;
    memcpy(&bits, value.bytes, value.type->size);
    buffer_string(printer->out, scalar_text(printer->inquiry->debuggee->program, value.type, bits,
                                            printer->inquiry->arena));
  } else if (number.format == REAL_BINARY128) { // which the host may have no type for
    real_print(printer->out, number);
    if (text_ends_with(buffer_contents(printer->out), ".0")) printer->out->length -= strlen(".0");
  } else {
    buffer_format(printer->out, "%.*Lg", digits, host_floating(number));
  }
}

static void print_formatted(const Printer *printer, Value value) {
  Inquiry *inquiry = printer->inquiry;
  Buffer *out = printer->out;
  uint64_t size = value.type->size;
  Wide number = value_integer(inquiry, value);
  Wide bits = value_integer(inquiry, value_of_integer(inquiry, integer_type(size, false), number));
  switch (printer->format) {
  case 'x':
  case 'z':
    buffer_string(out, "0x");
    print_digits(out, bits, 16, printer->format == 'z' ? 2 * size : 0);
    break;
  case 'o':
    if (bits) buffer_byte(out, '0');
    print_digits(out, bits, 8, 0);
    break;
  case 't':
    print_digits(out, bits, 2, 0);
    break;
  case 'u':
    print_decimal(out, bits, false);
    break;
  case 'a':
    print_address(inquiry, (uint64_t)number, 0, out);
    break;
  case 'c':
    print_decimal(
        out, data_type_plain(value.type)->is_negatable ? (Wide)(int8_t)number : (uint8_t)number,
        true);
    buffer_byte(out, ' ');
    print_quoted_character(out, (uint8_t)number);
    break;
  case 'd':
    print_decimal(out,
                  value_integer(inquiry, value_of_integer(inquiry, integer_type(size, true), bits)),
                  true);
    break;
  default:
    print_decimal(out, number, data_type_plain(value.type)->is_negatable);
  }
}

// An enumeration whose constants are single bits is a set of flags.
static void print_enumeration(const Printer *printer, const DataType *type, Wide number) {
  const DataMembers *constants = data_type_members(printer->inquiry->debuggee->program, type);
  unsigned width = type->size && type->size < sizeof(uint64_t) ? (unsigned)type->size * 8 : 64;
  uint64_t rest = zero_extend((uint64_t)number, width);
  bool is_set = rest != 0;
  for (uint32_t i = 0; i < constants->count; i++) {
    uint64_t bits = (uint64_t)constants->items[i].value;
    if (!constants->items[i].name) return;
    if (zero_extend(bits, width) == rest) {
      buffer_string(printer->out, constants->items[i].name);
      return;
    }
    is_set &= !bits || is_power_of_two(bits);
  }
  if (!is_set) {
    print_decimal(printer->out, number, type->is_negatable);
    return;
  }
  const char *separator = "(";
  for (uint32_t i = 0; i < constants->count; i++) {
    if (!(rest & (uint64_t)constants->items[i].value)) continue;
    buffer_format(printer->out, "%s%s", separator, constants->items[i].name);
    rest &= ~(uint64_t)constants->items[i].value;
    separator = " | ";
  }
  if (rest) buffer_format(printer->out, "%sunknown: 0x%llx", separator, (unsigned long long)rest);
  buffer_byte(printer->out, ')');
}

static void print_flags(const Printer *printer, uint32_t flags) {
  const char *const *names = printer->inquiry->debuggee->cpu->flag_names;
  buffer_string(printer->out, "[ ");
  for (; flags; flags &= flags - 1) {
    if (names[lowest_bit(flags)]) buffer_format(printer->out, "%s ", names[lowest_bit(flags)]);
  }
  buffer_byte(printer->out, ']');
}

static void print_integer(const Printer *printer, Value value) {
  const DataType *type = data_type_plain(value.type);
  Wide number = value_integer(printer->inquiry, value);
  bool is_brief = printer->style == STYLE_BRIEF;
  if (type == &debug_flags) {
    print_flags(printer, (uint32_t)number);
  } else if (type->kind == DATA_ENUM) {
    print_enumeration(printer, type, number);
  } else if (type_is_boolean(type) && number <= 1) {
    buffer_string(printer->out, number ? "true" : "false");
  } else if (type->kind == DATA_CHARACTER && is_brief && number >= ' ' && number <= '~') {
    print_quoted_character(printer->out, (uint8_t)number);
  } else {
    print_decimal(printer->out, number, type->is_negatable);
    if (type->kind != DATA_CHARACTER || is_brief) return;
    buffer_byte(printer->out, ' ');
    print_quoted_character(printer->out, (uint8_t)number);
  }
}

static bool print_brief_pointer(const Printer *printer, const DataType *target, uint64_t address) {
  Inquiry *inquiry = printer->inquiry;
  if (!address || !cursor_mapping_at(inquiry->cursor, address)) return false;
  bool is_plain_char = target->name && strcmp(target->name, "char") == 0;
  if (target->kind == DATA_CHARACTER && (target->is_negatable || is_plain_char)) {
    print_limited_string(inquiry, address, MOST_BRIEF_ELEMENTS, printer->out);
    return true;
  }
  if (target->kind == DATA_FUNCTION) {
    const char *label = debuggee_label(inquiry->debuggee, address, inquiry->arena);
    if (label) buffer_string(printer->out, label);
    return label;
  }
  NamedValue holder = holder_of(inquiry, (AddressRange){address, address});
  if (!holder.name || holder.value.address != address) return false;
  bool decays = type_kind(holder.value.type) == DATA_ARRAY;
  buffer_format(printer->out, "%s%s", decays ? "" : "&", holder.name);
  return true;
}

static void print_pointer(const Printer *printer, Value value, unsigned depth) {
  Inquiry *inquiry = printer->inquiry;
  const DataType *target = data_type_plain(data_type_plain(value.type)->target);
  uint64_t address = (uint64_t)value_integer(inquiry, value);
  if (printer->style == STYLE_BRIEF && print_brief_pointer(printer, target, address)) return;
  bool is_string = target->kind == DATA_CHARACTER;
  bool is_plain_string = is_string && value.type->kind != DATA_TYPEDEF && target->name &&
                         strcmp(target->name, "char") == 0;
  if (printer->style == STYLE_TYPED && !depth && !is_plain_string) {
    buffer_format(printer->out, "(%s) ",
                  data_type_spelling(inquiry->debuggee->program, value.type));
  }
  print_address(inquiry, address, 0, printer->out);
  if (!is_string || !address) return;
  buffer_byte(printer->out, ' ');
  print_string_at(inquiry, address, printer->out);
}

static void print_complex(const Printer *printer, Value value, unsigned depth) {
  const DataType *part = complex_part(printer->inquiry->debuggee, value.type);
  print_value(printer, (Value){part, .bytes = value.bytes}, depth);
  buffer_string(printer->out, " + ");
  print_value(printer, (Value){part, .bytes = value.bytes + part->size}, depth);
  buffer_byte(printer->out, 'i');
}

// ---- Aggregates

static void print_members(const Printer *printer, Value value, unsigned depth) {
  const DataMembers *members =
      data_type_members(printer->inquiry->debuggee->program, data_type_plain(value.type));
  bool is_pretty = printer->inquiry->debuggee->prints_pretty && printer->style != STYLE_BRIEF;
  buffer_string(printer->out, members->count ? "{" : "{<No data fields>");
  for (uint32_t i = 0; i < members->count; i++) {
    const DataMember *member = &members->items[i];
    if (i) buffer_string(printer->out, is_pretty ? "," : ", ");
    if (is_pretty) buffer_format(printer->out, "\n%*s", (int)(depth + 1) * 2, "");
    if (member->name && printer->style != STYLE_BRIEF)
      buffer_format(printer->out, "%s = ", member->name);
    print_value(printer, value_member(printer->inquiry, value, member), depth + 1);
  }
  if (is_pretty) buffer_format(printer->out, "\n%*s", (int)depth * 2, "");
  buffer_byte(printer->out, '}');
}

static void print_text_array(const Printer *printer, Value value, uint64_t count) {
  if (printer->style == STYLE_BRIEF)
    count = strnlen((const char *)value.bytes, count);
  else if (count && !value.bytes[count - 1])
    count--;
  if (!print_characters(printer->out, value.bytes, count, element_limit(printer)))
    buffer_string(printer->out, "...");
}

static void print_elements(const Printer *printer, Value value, unsigned depth) {
  const DataType *type = data_type_plain(value.type);
  uint64_t size = type->target->size;
  if (!type->size || !size) {
    Value first = value_of_integer(
        printer->inquiry, pointer_to(printer->inquiry->debuggee, type->target), value.address);
    if (value.home == HOME_MEMORY)
      print_pointer(printer, first, depth + 1);
    else
      buffer_string(printer->out, "{}");
    return;
  }
  bool is_text = type_kind(type->target) == DATA_CHARACTER && size == 1 && !type->is_vector;
  if (is_text && (!printer->format || printer->format == 's') && !value_is_missing(value)) {
    print_text_array(printer, value, type->count);
    return;
  }
  uint64_t at = 0;
  buffer_byte(printer->out, '{');
  for (uint64_t printed = 0; at < type->count && printed < element_limit(printer);) {
    if (at) buffer_string(printer->out, ", ");
    print_value(printer, value_element(printer->inquiry, value, (int64_t)at), depth + 1);
    size_t run = value.missing ? 1 : run_length(value.bytes + at * size, type->count - at, size);
    bool is_folded = run > LONGEST_UNFOLDED_RUN;
    if (is_folded) buffer_format(printer->out, " <repeats %zu times>", run);
    at += is_folded ? run : 1;
    printed += is_folded ? LONGEST_UNFOLDED_RUN : 1;
  }
  buffer_string(printer->out, at < type->count ? "...}" : "}");
}

static bool is_wholly_missing(Value value) {
  return value.missing && !memchr(value.missing, 0, MAX(value.type->size, 1));
}

static void print_scalar(const Printer *printer, Value value, unsigned depth) {
  DataKind kind = type_kind(value.type);
  bool is_formatted = printer->format && printer->format != 's';
  if (value_is_missing(value)) {
    buffer_string(printer->out, "<optimized out>");
  } else if (kind == DATA_COMPLEX) {
    print_complex(printer, value, depth);
  } else if (value.type->size > sizeof(Wide)) {
    buffer_string(printer->out, "<unsupported type>");
  } else if (kind == DATA_FLOATING && (!is_formatted || printer->format == 'f')) {
    print_floating(printer, value);
  } else if (is_formatted) {
    print_formatted(printer, value);
  } else if (kind == DATA_POINTER) {
    print_pointer(printer, value, depth);
  } else {
    print_integer(printer, value);
  }
}

static void print_value(const Printer *printer, Value value, unsigned depth) {
  Inquiry *inquiry = printer->inquiry;
  if (type_has_members(value.type) && !value.bytes)
    value.type = type_defined(inquiry->debuggee, value.type);
  value = value_loaded(inquiry, value);
  DataKind kind = type_kind(value.type);
  if (inquiry->error) return;
  if (value.pointee) {
    buffer_string(printer->out, "<synthetic pointer>");
  } else if (is_wholly_missing(value)) {
    buffer_string(printer->out, "<optimized out>");
  } else if (depth > DEEPEST_VALUE || printer->out->length > LONGEST_TEXT) {
    buffer_string(printer->out, "{...}");
  } else if (kind == DATA_ARRAY) {
    print_elements(printer, value, depth);
  } else if (type_has_members(value.type)) {
    if (value.type->has_size)
      print_members(printer, value, depth);
    else
      buffer_string(printer->out, "<incomplete type>");
  } else if (kind == DATA_FUNCTION) {
    buffer_format(printer->out, "{%s} ",
                  data_type_spelling(inquiry->debuggee->program, value.type));
    print_address(inquiry, value.address, 0, printer->out);
  } else if (kind == DATA_VOID) {
    buffer_string(printer->out, "void");
  } else if (kind == DATA_UNKNOWN) {
    buffer_string(printer->out, "<unknown type: cast it to its declared type>");
  } else {
    print_scalar(printer, value, depth);
  }
}

const char *value_text(Inquiry *inquiry, Value value, ValueStyle style, char format) {
  Buffer out = {0};
  Inquiry aside = *inquiry;
  aside.error = NULL;
  aside.reads.count = aside.reads.capacity = 0;
  aside.reads.items = NULL;
  print_value(&(Printer){&aside, &out, style, format}, value, 0);
  if (aside.error) buffer_format(&out, "<error: %s>", aside.error);
  const char *text = arena_format(inquiry->arena, "%s", buffer_terminated(&out));
  buffer_free(&out);
  return text;
}
