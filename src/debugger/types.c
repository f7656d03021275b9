#include "debugger/types.h"

enum { DEEPEST_PRINTED_TYPE = 16, MEMBER_INDENT = 4 };

#define BASIC_TYPE(kind, text, bytes, is_signed)                                                   \
  { kind, text, .size = (bytes), .has_size = true, .is_negatable = (is_signed), .spelling = (text) }

const DataType debug_void = {DATA_VOID, "void", .spelling = "void"};
const DataType debug_bool = BASIC_TYPE(DATA_UNSIGNED, "_Bool", 1, false);
const DataType debug_float = BASIC_TYPE(DATA_FLOATING, "float", 4, true);
const DataType debug_double = BASIC_TYPE(DATA_FLOATING, "double", 8, true);
const DataType debug_x87 = BASIC_TYPE(DATA_FLOATING, "i387_ext", 16, true);
const DataType debug_flags = BASIC_TYPE(DATA_UNSIGNED, "flags", 4, false);
const DataType debug_unknown_function = {DATA_FUNCTION, .target = &debug_void,
                                         .spelling = "<text variable, no debug info>"};

static const DataType integer_types[][2] = {
    {BASIC_TYPE(DATA_CHARACTER, "unsigned char", 1, false),
     BASIC_TYPE(DATA_CHARACTER, "signed char", 1, true)},
    {BASIC_TYPE(DATA_UNSIGNED, "unsigned short", 2, false),
     BASIC_TYPE(DATA_SIGNED, "short", 2, true)},
    {BASIC_TYPE(DATA_UNSIGNED, "unsigned int", 4, false), BASIC_TYPE(DATA_SIGNED, "int", 4, true)},
    {BASIC_TYPE(DATA_UNSIGNED, "unsigned long", 8, false),
     BASIC_TYPE(DATA_SIGNED, "long", 8, true)},
    {BASIC_TYPE(DATA_UNSIGNED, "unsigned __int128", 16, false),
     BASIC_TYPE(DATA_SIGNED, "__int128", 16, true)},
};

const DataType *integer_type(uint64_t size, bool is_signed) {
  return &integer_types[MIN(floor_log2(size | 1), COUNT_OF(integer_types) - 1)][is_signed];
}

static bool has_narrow_long(const Debuggee *debuggee) {
  return debuggee->target->pointer_size < sizeof(uint64_t);
}

const DataType *c_integer_type(const Debuggee *debuggee, uint64_t size, bool is_signed) {
  static const DataType types[] = {BASIC_TYPE(DATA_UNSIGNED, "unsigned long long", 8, false),
                                   BASIC_TYPE(DATA_SIGNED, "long long", 8, true)};
  return size == types->size && has_narrow_long(debuggee) ? &types[is_signed]
                                                          : integer_type(size, is_signed);
}

const DataType *long_type(const Debuggee *debuggee, bool is_signed) {
  static const DataType types[] = {BASIC_TYPE(DATA_UNSIGNED, "unsigned long", 4, false),
                                   BASIC_TYPE(DATA_SIGNED, "long", 4, true)};
  return has_narrow_long(debuggee) ? &types[is_signed] : integer_type(sizeof(uint64_t), is_signed);
}

const DataType *char_type(const Debuggee *debuggee) {
  static const DataType types[] = {BASIC_TYPE(DATA_CHARACTER, "char", 1, false),
                                   BASIC_TYPE(DATA_CHARACTER, "char", 1, true)};
  return &types[debuggee->target->char_is_signed];
}

const DataType *long_double_type(const Debuggee *debuggee) {
  static const DataType types[] = {BASIC_TYPE(DATA_FLOATING, "long double", 16, true),
                                   BASIC_TYPE(DATA_FLOATING, "long double", 12, true)};
  return &types[has_narrow_long(debuggee)];
}

// A size that no format has, as in damaged debug information, gets the next smaller format.
RealFormat floating_format(const Debuggee *debuggee, const DataType *type) {
  enum { X87_SIZE = 10, QUAD_SIZE = 16 };
  type = data_type_plain(type);
  if (type->size < sizeof(float)) return REAL_BINARY16;
  if (type->size < sizeof(double)) return REAL_BINARY32;
  if (type->size < X87_SIZE) return REAL_BINARY64;
  bool is_quad =
      debuggee->target->long_double_type == MT_F128 || (type->name && strstr(type->name, "128"));
  return is_quad && type->size >= QUAD_SIZE ? REAL_BINARY128 : REAL_X87;
}

// A condition is evaluated again at each hit, so equal types are made only once.
static const DataType *made_once(Debuggee *debuggee, DataType wanted) {
  uint64_t parts[] = {wanted.kind, (uintptr_t)wanted.target, wanted.count, wanted.size};
  Text key = {(const char *)parts, sizeof parts};
  const DataType *known = map_get(&debuggee->types, key);
  if (known) return known;
  key.bytes = arena_copy(&debuggee->arena, parts, sizeof parts);
  DataType *type = arena_copy(&debuggee->arena, &wanted, sizeof wanted);
  map_put(&debuggee->types, key, type);
  return type;
}

const DataType *pointer_to(Debuggee *debuggee, const DataType *target) {
  return made_once(debuggee, (DataType){DATA_POINTER, .target = target,
                                        .size = debuggee->cpu->address_size, .has_size = true});
}

const DataType *array_type(Debuggee *debuggee, const DataType *element, uint64_t count) {
  DataType array = {DATA_ARRAY, .target = element, .count = count, .has_count = true};
  array.has_size = !__builtin_mul_overflow(count, element->size, &array.size);
  if (!array.has_size) array.size = UINT64_MAX;
  return made_once(debuggee, array);
}

// Only the name of a complex integer tells whether it has a sign.
const DataType *complex_part(Debuggee *debuggee, const DataType *type) {
  type = data_type_plain(type);
  uint64_t size = type->size / 2;
  if (type->has_integer_parts)
    return integer_type(size, !type->name || !strstr(type->name, "unsigned"));
  return made_once(debuggee, (DataType){DATA_FLOATING, type->name, .target = type, .size = size,
                                        .has_size = true});
}

const DataType *bytes_type(Debuggee *debuggee, uint64_t size) {
  return array_type(debuggee, integer_type(1, false), size);
}

const DataType *undescribed_type(Debuggee *debuggee, uint64_t size) {
  return made_once(debuggee,
                   (DataType){DATA_UNKNOWN, "<data variable, no debug info>", .size = size});
}

const DataType *type_named(Debuggee *debuggee, const char *spelling) {
  const DataType *best = map_get(&debuggee->types, text_of(spelling));
  if (best) return best == &debug_void ? NULL : best;
  Suggestion near = {.wanted = text_of(spelling)};
  DataTypes found = program_find_types(debuggee->program, spelling, &near);
  for (uint32_t i = 0; i < found.count; i++) {
    const DataType *type = found.items[i];
    bool is_meant = strcmp(data_type_spelling(debuggee->program, type), spelling) == 0;
    if (is_meant && (!best || (type->has_size && !best->has_size))) best = type;
  }
  map_put(&debuggee->types, text_of(arena_format(&debuggee->arena, "%s", spelling)),
          (void *)(best ? best : &debug_void));
  return best;
}

const DataType *type_defined(Debuggee *debuggee, const DataType *type) {
  type = data_type_plain(type);
  if (type->has_size || !type->name || !type_has_members(type)) return type;
  const DataType *defined = type_named(debuggee, data_type_spelling(debuggee->program, type));
  return defined ? defined : type;
}

bool type_is_integral(const DataType *type) {
  DataKind kind = type_kind(type);
  return kind == DATA_SIGNED || kind == DATA_UNSIGNED || kind == DATA_CHARACTER ||
         kind == DATA_ENUM;
}

bool type_is_numeric(const DataType *type) {
  return type_is_integral(type) || type_kind(type) == DATA_FLOATING;
}

bool type_is_boolean(const DataType *type) {
  type = data_type_plain(type);
  return type->kind == DATA_UNSIGNED && type->name &&
         (strcmp(type->name, "_Bool") == 0 || strcmp(type->name, "bool") == 0);
}

bool type_has_members(const DataType *type) {
  return type_kind(type) == DATA_STRUCT || type_kind(type) == DATA_UNION;
}

// ---- Types written out

static void print_declaration(Debuggee *debuggee, const DataType *type, const char *name,
                              unsigned depth, Buffer *out);

static void print_constants(const DataMembers *constants, Buffer *out) {
  uint64_t expected = 0;
  for (uint32_t i = 0; i < constants->count; i++) {
    const DataMember *constant = &constants->items[i];
    buffer_format(out, "%s%s", i ? ", " : "", constant->name ? constant->name : "");
    if ((uint64_t)constant->value != expected)
      buffer_format(out, " = %lld", (long long)constant->value);
    expected = (uint64_t)constant->value + 1;
  }
}

static void print_body(Debuggee *debuggee, const DataType *type, unsigned depth, Buffer *out) {
  const DataMembers *members = data_type_members(debuggee->program, type);
  if (type->kind == DATA_ENUM) {
    print_constants(members, out);
    return;
  }
  buffer_string(out, type->has_size ? "\n" : "\n    <incomplete type>\n");
  for (uint32_t i = 0; i < members->count; i++) {
    const DataMember *member = &members->items[i];
    buffer_fill(out, ' ', (depth + 1) * MEMBER_INDENT);
    print_declaration(debuggee, member->type, member->name ? member->name : "", depth + 1, out);
    if (member->bit_size) buffer_format(out, " : %u", (unsigned)member->bit_size);
    buffer_string(out, ";\n");
  }
  buffer_fill(out, ' ', depth * MEMBER_INDENT);
}

// In the spelling of a type, a name goes before the first bracket that does not open "(*".
static void print_declarator(const char *declarator, const char *name, Buffer *out) {
  size_t at = strcspn(declarator, "[()");
  while (declarator[at] == '(' && declarator[at + 1] == '*') {
    at += 1 + strcspn(declarator + at + 1, "[()");
  }
  bool needs_gap = *name && (!at || declarator[at - 1] != '*');
  buffer_format(out, "%.*s%s%s%s", (int)at, declarator, needs_gap ? " " : "", name,
                declarator + at);
}

static void print_declaration(Debuggee *debuggee, const DataType *type, const char *name,
                              unsigned depth, Buffer *out) {
  const DataType *base = type;
  while (base->kind == DATA_POINTER || base->kind == DATA_ARRAY || base->kind == DATA_QUALIFIED ||
         base->kind == DATA_FUNCTION) {
    base = base->target;
  }
  const char *whole = data_type_spelling(debuggee->program, type);
  const char *specifier = data_type_spelling(debuggee->program, base);
  const char *found = strstr(whole, specifier);
  bool has_body = base->kind == DATA_STRUCT || base->kind == DATA_UNION || base->kind == DATA_ENUM;
  if (!found || !has_body || (depth && base->name) || depth > DEEPEST_PRINTED_TYPE) {
    print_declarator(whole, name, out);
    return;
  }
  size_t length = base->name ? strlen(specifier) : strcspn(specifier, " ");
  buffer_format(out, "%.*s {", (int)((size_t)(found - whole) + length), whole);
  print_body(debuggee, type_defined(debuggee, base), depth, out);
  buffer_byte(out, '}');
  print_declarator(found + strlen(specifier), name, out);
}

static const DataType *without_typedefs(Debuggee *debuggee, const DataType *type) {
  if (type->kind == DATA_TYPEDEF) return without_typedefs(debuggee, type->target);
  if (type->kind != DATA_POINTER && type->kind != DATA_ARRAY && type->kind != DATA_QUALIFIED)
    return type;
  DataType *copy = arena_copy(&debuggee->arena, type, sizeof *type);
  copy->target = without_typedefs(debuggee, type->target);
  copy->spelling = NULL;
  return copy;
}

void print_type_in_full(Debuggee *debuggee, const DataType *type, Buffer *out) {
  print_declaration(debuggee, without_typedefs(debuggee, type), "", 0, out);
}
