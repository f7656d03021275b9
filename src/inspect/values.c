#include "inspect/values.h"

#include <stdlib.h>

#include "base/utf8.h"

enum { LONGEST_VALUE = 40, DEEPEST_VALUE = 16, FLOAT_DIGITS = 9, DOUBLE_DIGITS = 17 };

static const char *finish(Buffer *buffer, Arena *arena) {
  const char *text = arena_string(arena, buffer->bytes ? buffer->bytes : "", buffer->length);
  buffer_free(buffer);
  return text;
}

// With the fewest digits that read back as the same number.
static const char *floating_text(uint64_t bits, bool is_float, Arena *arena) {
  float narrow;
  double value;
  memcpy(&narrow, &bits, sizeof narrow);
  memcpy(&value, &bits, sizeof value);
  if (is_float) value = narrow;
  for (int digits = 6;; digits++) {
    const char *text = arena_format(arena, "%.*g", digits, value);
    bool is_same = is_float ? strtof(text, NULL) == narrow : strtod(text, NULL) == value;
    if (is_same || digits == (is_float ? FLOAT_DIGITS : DOUBLE_DIGITS)) return text;
  }
}

static const char *integer_text(Program *program, const DataType *type, uint64_t bits,
                                unsigned width, Arena *arena) {
  bits = zero_extend(bits, width);
  const DataMembers *constants = type->kind == DATA_ENUM ? data_type_members(program, type) : NULL;
  for (uint32_t i = 0; constants && i < constants->count; i++) {
    const DataMember *constant = &constants->items[i];
    if (constant->name && zero_extend((uint64_t)constant->value, width) == bits)
      return constant->name;
  }
  if (type->kind == DATA_CHARACTER && type->is_negatable && bits >= ' ' && bits <= '~') {
    return arena_format(arena, bits == '\'' || bits == '\\' ? "'\\%c'" : "'%c'", (int)bits);
  }
  if (type->is_negatable) return arena_format(arena, "%lld", (long long)sign_extend(bits, width));
  bool is_plain =
      type->kind == DATA_UNSIGNED || type->kind == DATA_CHARACTER || type->kind == DATA_ENUM;
  return arena_format(arena, is_plain ? "%llu" : "%#llx", (unsigned long long)bits);
}

const char *scalar_text(Program *program, const DataType *type, uint64_t bits, Arena *arena) {
  type = data_type_plain(type);
  if (type->kind == DATA_FLOATING &&
      (type->size == sizeof(float) || type->size == sizeof(double))) {
    return floating_text(bits, type->size == sizeof(float), arena);
  }
  unsigned size = type->size && type->size < sizeof bits ? (unsigned)type->size : sizeof bits;
  return integer_text(program, type, bits, size * 8, arena);
}

// ---- Strings and addresses

bool string_at(const Program *program, uint64_t address, Text *string) {
  Text bytes = program_bytes_at(program, address);
  for (size_t at = 0; at < bytes.length;) {
    uint32_t code;
    unsigned length = utf8_decode(text_after(bytes, at), &code);
    *string = (Text){bytes.bytes, at};
    if (length && !code) return true;
    if (!length || (code < ' ' && (code < '\a' || code > '\r') && code != '\033')) return false;
    at += length;
  }
  return false;
}

const char *string_text(Text string, Arena *arena) {
  Buffer quoted = {0};
  buffer_quoted(&quoted, (Text){string.bytes, MIN(string.length, LONGEST_VALUE)});
  if (string.length > LONGEST_VALUE) buffer_string(&quoted, "...");
  return finish(&quoted, arena);
}

const char *address_name(const Program *program, uint64_t address, Arena *arena) {
  const Item *item = program_item_at(program, address);
  if (item && item->range.start == address) return item->name;
  if (item) {
    return arena_format(arena, item->is_function ? "%s+%#llx" : "%s+%llu", item->name,
                        (unsigned long long)(address - item->range.start));
  }
  const BinarySection *section = program_section_at(program, address);
  Text string;
  bool is_constant = section && !(section->header.sh_flags & (SHF_WRITE | SHF_EXECINSTR));
  return is_constant && string_at(program, address, &string) ? string_text(string, arena) : NULL;
}

// ---- Whole objects

typedef struct {
  Program *program;
  Arena *arena;
  Buffer text;
} Writer;

static void write_value(Writer *writer, const DataType *type, uint64_t address, unsigned depth);

static const char *pointer_text(const Writer *writer, uint64_t address) {
  uint64_t target;
  const BinarySymbol *outside;
  if (!program_pointer_at(writer->program, address, &target, &outside)) return "unknown";
  if (outside) {
    return arena_format(writer->arena, target ? "&%s+%llu" : "&%s", outside->name,
                        (unsigned long long)target);
  }
  bool is_number = writer->program->binary.header.e_type != ET_EXEC &&
                   !program_hole_in(writer->program, (AddressRange){address, address + 1});
  const char *name = is_number ? NULL : address_name(writer->program, target, writer->arena);
  if (name) return *name == '"' ? name : arena_format(writer->arena, "&%s", name);
  if (writer->program->is_object && !is_number) return "an address";
  return target ? arena_format(writer->arena, "%#llx", (unsigned long long)target) : "NULL";
}

// Returns false, having said so, if there is no room for another part.
static bool start_part(Writer *writer, uint64_t index) {
  if (index) buffer_string(&writer->text, ", ");
  if (writer->text.length < LONGEST_VALUE) return true;
  buffer_string(&writer->text, "...");
  return false;
}

static const char *bit_field_text(const Writer *writer, const DataMember *member,
                                  uint64_t address) {
  Text bytes = program_bytes_at(writer->program, address + member->bit_offset / 8);
  unsigned shift = member->bit_offset % 8;
  uint64_t bits = 0;
  if (member->bit_size > 64 - shift) return "unknown";
  memcpy(&bits, bytes.bytes, MIN(bytes.length, sizeof bits));
  return integer_text(writer->program, data_type_plain(member->type), bits >> shift,
                      (unsigned)member->bit_size, writer->arena);
}

// A union is written by its first member, as its initialiser would be.
static void write_members(Writer *writer, const DataType *type, uint64_t address, unsigned depth) {
  const DataMembers *members = data_type_members(writer->program, type);
  uint32_t count = type->kind == DATA_UNION ? MIN(members->count, 1) : members->count;
  for (uint32_t i = 0; i < count && start_part(writer, i); i++) {
    const DataMember *member = &members->items[i];
    if (member->bit_size) {
      buffer_string(&writer->text, bit_field_text(writer, member, address));
    } else {
      write_value(writer, member->type, address + member->bit_offset / 8, depth + 1);
    }
  }
}

static bool holds_string(const Writer *writer, const DataType *array, uint64_t address,
                         Text *string) {
  if (data_type_plain(array->target)->kind != DATA_CHARACTER ||
      !string_at(writer->program, address, string) || string->length >= array->size) {
    return false;
  }
  size_t size = MIN(array->size, program_bytes_at(writer->program, address).length);
  for (size_t i = string->length; i < size; i++) {
    if (string->bytes[i]) return false;
  }
  return true;
}

static void write_value(Writer *writer, const DataType *type, uint64_t address, unsigned depth) {
  type = data_type_plain(type);
  Text bytes = program_bytes_at(writer->program, address);
  Text string;
  const char *text = "unknown";
  bool is_aggregate =
      type->kind == DATA_ARRAY || type->kind == DATA_STRUCT || type->kind == DATA_UNION;
  if (type->kind == DATA_ARRAY && holds_string(writer, type, address, &string)) {
    text = string_text(string, writer->arena);
  } else if (is_aggregate && depth < DEEPEST_VALUE) {
    buffer_byte(&writer->text, '{');
    if (type->kind != DATA_ARRAY) write_members(writer, type, address, depth);
    for (uint64_t i = 0; i < type->count && start_part(writer, i); i++) {
      write_value(writer, type->target, address + i * type->target->size, depth + 1);
    }
    text = "}";
  } else if (type->kind == DATA_POINTER ||
             program_hole_in(writer->program, (AddressRange){address, address + 1})) {
    text = pointer_text(writer, address);
  } else if (type->size <= MIN(bytes.length, sizeof(uint64_t))) {
    uint64_t bits = 0;
    memcpy(&bits, bytes.bytes, type->size);
    text = scalar_text(writer->program, type, bits, writer->arena);
  } else if (type->size <= bytes.length) {
    text = arena_format(writer->arena, "(%llu bytes)", (unsigned long long)type->size);
  }
  buffer_string(&writer->text, text);
}

const char *initial_value_text(Program *program, const DataType *type, uint64_t address,
                               Arena *arena) {
  Writer writer = {.program = program, .arena = arena};
  write_value(&writer, type, address, 0);
  return finish(&writer.text, arena);
}
