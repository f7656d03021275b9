// Each entry becomes a DataType once. What a type is made from is read with it, and has no cycle;
// members, which may lead back to it, are read later.
#include "inspect/entries.h"

enum { MOST_SPELT_TYPES = 4096, VECTOR_SIZE = 16 };

static const DataType void_type = {DATA_VOID, "void", .spelling = "void"};
static const DataType unknown_type = {DATA_UNKNOWN, "unknown", .spelling = "unknown"};

static const struct {
  int tag;
  DataKind kind;
  const char *name;
} tags[] = {
    {DW_TAG_base_type, DATA_SIGNED, NULL},
    {DW_TAG_pointer_type, DATA_POINTER, NULL},
    {DW_TAG_array_type, DATA_ARRAY, NULL},
    {DW_TAG_structure_type, DATA_STRUCT, NULL},
    {DW_TAG_union_type, DATA_UNION, NULL},
    {DW_TAG_enumeration_type, DATA_ENUM, NULL},
    {DW_TAG_subroutine_type, DATA_FUNCTION, NULL},
    {DW_TAG_typedef, DATA_TYPEDEF, NULL},
    {DW_TAG_const_type, DATA_QUALIFIED, "const"},
    {DW_TAG_volatile_type, DATA_QUALIFIED, "volatile"},
    {DW_TAG_restrict_type, DATA_QUALIFIED, "restrict"},
    {DW_TAG_atomic_type, DATA_QUALIFIED, "_Atomic"},
};

const DataType *data_type_plain(const DataType *type) {
  while (type->kind == DATA_TYPEDEF || type->kind == DATA_QUALIFIED) type = type->target;
  return type;
}

// ---- Reading

static const DataType *read_type(Program *program, Dwarf_Die *entry, unsigned depth);

static const DataType *read_target(Program *program, Dwarf_Die *entry, unsigned depth) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (!dwarf_attr_integrate(entry, DW_AT_type, &attribute)) return &void_type;
  if (dwarf_formref_die(&attribute, &target)) return read_type(program, &target, depth + 1);
  note_dwarf_fault(program);
  return &unknown_type;
}

static void read_encoding(DataType *type, Dwarf_Die *entry) {
  uint64_t encoding = 0;
  die_number(entry, DW_AT_encoding, &encoding);
  type->is_negatable = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  if (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char) {
    type->kind = DATA_CHARACTER;
  } else if (encoding == DW_ATE_float) {
    type->kind = DATA_FLOATING;
  } else if (encoding == DW_ATE_complex_float || encoding >= DW_ATE_lo_user) {
    type->kind = DATA_COMPLEX;
    type->has_integer_parts = encoding == DW_ATE_lo_user;
  } else if (encoding == DW_ATE_decimal_float) {
    type->kind = DATA_UNKNOWN;
  } else if (!type->is_negatable) {
    type->kind = DATA_UNSIGNED;
  }
}

static DataType array_of(const DataType *element, Dwarf_Die *range) {
  DataType array = {DATA_ARRAY, .target = element};
  array.has_count = die_number(range, DW_AT_count, &array.count);
  if (!array.has_count && die_number(range, DW_AT_upper_bound, &array.count)) {
    array.has_count = true;
    array.count++;
  }
  bool has_bound = dwarf_hasattr(range, DW_AT_count) || dwarf_hasattr(range, DW_AT_upper_bound);
  array.is_variable = element->is_variable || (has_bound && !array.has_count);
  array.has_size = array.has_count && element->has_size &&
                   !__builtin_mul_overflow(array.count, element->size, &array.size);
  return array;
}

// One entry has a child for each dimension.
static void read_dimensions(Program *program, DataType *type, Dwarf_Die *entry) {
  VECTOR(Dwarf_Die) ranges = {0};
  FOR_EACH_CHILD(range, program, entry) {
    if (dwarf_tag(&range) == DW_TAG_subrange_type && ranges.count < DEEPEST_ENTRY) {
      VECTOR_PUSH(&ranges, range);
    }
  }
  const DataType *element = type->target;
  while (ranges.count) {
    *type = array_of(element, &VECTOR_POP(&ranges));
    if (ranges.count) element = arena_copy(&program->arena, type, sizeof *type);
  }
  type->is_vector = die_flag(entry, DW_AT_GNU_vector);
  VECTOR_FREE(&ranges);
}

static void read_parts(Program *program, DataType *type, Dwarf_Die *entry, unsigned depth) {
  type->target = read_target(program, entry, depth);
  type->has_size = die_number(entry, DW_AT_byte_size, &type->size);
  type->has_prototype = die_flag(entry, DW_AT_prototyped);
  if (type->kind == DATA_SIGNED) {
    read_encoding(type, entry);
  } else if (type->kind == DATA_ARRAY) {
    read_dimensions(program, type, entry);
  } else if (type->kind == DATA_POINTER) {
    type->has_size = true;
    type->size = program->binary.address_size;
  } else if (type->kind == DATA_ENUM) {
    type->is_negatable = data_type_plain(type->target)->is_negatable;
  } else if (type->kind == DATA_TYPEDEF || type->kind == DATA_QUALIFIED) {
    type->size = type->target->size;
    type->has_size = type->target->has_size;
    type->is_variable = type->target->is_variable;
  }
  die_number(entry, DW_AT_alignment, &type->alignment);
}

// While a type is being read it counts as unknown, which ends any cycle in a damaged file.
static const DataType *read_type(Program *program, Dwarf_Die *entry, unsigned depth) {
  const DataType *known = map_get(&program->types, KEY_OF(entry->addr));
  if (known || depth > DEEPEST_ENTRY) return known ? known : &unknown_type;
  Dwarf_Die *kept = arena_copy(&program->arena, entry, sizeof *entry);
  Text key = KEY_OF(kept->addr);
  map_put(&program->types, key, (void *)&unknown_type);
  DataType *type = ARENA_NEW(&program->arena, DataType);
  type->kind = DATA_UNKNOWN;
  type->name = dwarf_diename(entry);
  for (size_t i = 0; i < COUNT_OF(tags); i++) {
    if (tags[i].tag != dwarf_tag(entry)) continue;
    type->kind = tags[i].kind;
    if (tags[i].name) type->name = tags[i].name;
  }
  read_parts(program, type, entry, depth);
  type->entry = kept;
  map_put(&program->types, key, type);
  return type;
}

const DataType *die_as_type(Program *program, Dwarf_Die *entry) {
  return read_type(program, entry, 0);
}

const DataType *die_type(Program *program, Dwarf_Die *entry) {
  return read_target(program, entry, 0);
}

// A number, or in DWARF 2 an expression that adds one.
static uint64_t member_offset(Dwarf_Die *entry) {
  Dwarf_Attribute attribute;
  Dwarf_Op *steps;
  size_t count;
  uint64_t number;
  if (die_number(entry, DW_AT_data_member_location, &number)) return number;
  bool is_sum = dwarf_attr(entry, DW_AT_data_member_location, &attribute) &&
                dwarf_getlocation(&attribute, &steps, &count) == 0 && count == 1 &&
                steps->atom == DW_OP_plus_uconst;
  return is_sum ? steps->number : 0;
}

// Before DWARF 4, and in clang still, a bit-field is counted from the top of the unit that holds
// it.
static DataMember read_member(Program *program, Dwarf_Die *entry) {
  DataMember member = {dwarf_diename(entry), .type = die_type(program, entry)};
  uint64_t number;
  die_number(entry, DW_AT_alignment, &member.alignment);
  die_number(entry, DW_AT_const_value, (uint64_t *)&member.value);
  die_number(entry, DW_AT_bit_size, &member.bit_size);
  die_number(entry, DW_AT_data_bit_offset, &member.bit_offset);
  member.bit_offset += member_offset(entry) * 8;
  if (die_number(entry, DW_AT_bit_offset, &number)) {
    uint64_t unit_size = member.type->size;
    die_number(entry, DW_AT_byte_size, &unit_size);
    member.bit_offset += unit_size * 8 - number - member.bit_size;
  }
  return member;
}

const DataMembers *data_type_members(Program *program, const DataType *type) {
  if (type->has_members || !type->entry) return &type->members;
  DataType *own = (DataType *)type;
  own->has_members = true;
  FOR_EACH_CHILD(child, program, type->entry) {
    int tag = dwarf_tag(&child);
    own->is_variadic |= tag == DW_TAG_unspecified_parameters;
    if (tag == DW_TAG_member || tag == DW_TAG_enumerator || tag == DW_TAG_formal_parameter) {
      VECTOR_PUSH_IN(&program->arena, &own->members, read_member(program, &child));
    }
  }
  return &type->members;
}

// ---- Spelling: the declarator grows from the inside out.

typedef struct {
  Program *program;
  unsigned budget; // of types to visit, since parameters can double the length at each level
} Speller;

static const char *spell(Speller *speller, const DataType *type);

static const char *spell_parameters(Speller *speller, const DataType *function) {
  Arena *arena = &speller->program->arena;
  const DataMembers *parameters = data_type_members(speller->program, function);
  if (!function->has_prototype) return "";
  const char *list = parameters->count ? "" : "void";
  for (uint32_t i = 0; i < parameters->count && speller->budget; i++) {
    list = arena_format(arena, "%s%s%s", list, i ? ", " : "",
                        spell(speller, parameters->items[i].type));
  }
  return function->is_variadic ? arena_format(arena, "%s, ...", list) : list;
}

static const char *spell_specifier(Arena *arena, const DataType *type) {
  const char *keyword = type->kind == DATA_STRUCT  ? "struct "
                        : type->kind == DATA_UNION ? "union "
                        : type->kind == DATA_ENUM  ? "enum "
                                                   : "";
  const char *name = type->name ? type->name : *keyword ? "{...}" : "unknown";
  // gcc has its own order for these words.
  static const char *const usual[][2] = {{"long int", "long"},
                                         {"short int", "short"},
                                         {"long long int", "long long"},
                                         {"long unsigned int", "unsigned long"},
                                         {"short unsigned int", "unsigned short"},
                                         {"long long unsigned int", "unsigned long long"},
                                         {"__int128 unsigned", "unsigned __int128"}};
  for (size_t i = 0; i < COUNT_OF(usual); i++) {
    if (strcmp(name, usual[i][0]) == 0) return usual[i][1];
  }
  return arena_format(arena, "%s%s", keyword, name);
}

static const char *with_suffix(Speller *speller, const char *declarator, const DataType *type) {
  Arena *arena = &speller->program->arena;
  if (*declarator == '*') declarator = arena_format(arena, "(%s)", declarator);
  if (type->kind == DATA_FUNCTION) {
    return arena_format(arena, "%s(%s)", declarator, spell_parameters(speller, type));
  }
  if (!type->has_count)
    return arena_format(arena, "%s[%s]", declarator, type->is_variable ? "*" : "");
  return arena_format(arena, type->is_vector ? "%svector(%llu)" : "%s[%llu]", declarator,
                      (unsigned long long)type->count);
}

// The qualifiers of an array are those of its elements, and gcc gives both.
static const char *spell(Speller *speller, const DataType *type) {
  Arena *arena = &speller->program->arena;
  const char *declarator = "";
  const char *qualifiers = "";
  for (;; type = type->target) {
    if (!speller->budget) return "...";
    speller->budget--;
    if (type->kind == DATA_QUALIFIED) {
      if (strstr(qualifiers, type->name)) continue;
      qualifiers = arena_format(arena, "%s%s ", qualifiers, type->name);
    } else if (type->kind == DATA_POINTER) {
      int length = (int)strlen(qualifiers) - (*qualifiers && !*declarator);
      declarator = arena_format(arena, "*%.*s%s", length, qualifiers, declarator);
      qualifiers = "";
    } else if (type->kind == DATA_ARRAY || type->kind == DATA_FUNCTION) {
      declarator = with_suffix(speller, declarator, type);
    } else {
      const char *gap = *declarator && *declarator != '[' ? " " : "";
      return arena_format(arena, "%s%s%s%s", qualifiers, spell_specifier(arena, type), gap,
                          declarator);
    }
  }
}

const char *data_type_spelling(Program *program, const DataType *type) {
  if (!type->spelling) {
    ((DataType *)type)->spelling = spell(&(Speller){program, MOST_SPELT_TYPES}, type);
  }
  return type->spelling;
}

// ---- Alignment

static uint64_t alignment_within(Program *program, const DataType *type, unsigned depth);

static uint64_t alignment_of_members(Program *program, const DataType *type, unsigned depth) {
  const DataMembers *members = data_type_members(program, type);
  uint64_t most = 1;
  for (uint32_t i = 0; i < members->count; i++) {
    const DataMember *member = &members->items[i];
    uint64_t alignment = member->alignment;
    if (!alignment) alignment = alignment_within(program, member->type, depth + 1);
    if (!alignment || (!member->bit_size && member->bit_offset / 8 % alignment)) return 0;
    most = MAX(most, alignment);
  }
  return type->has_size && type->size % most == 0 ? most : 0;
}

static uint64_t alignment_within(Program *program, const DataType *type, unsigned depth) {
  if (type->alignment) return type->alignment;
  if (type->known_alignment || depth > DEEPEST_ENTRY) return type->known_alignment;
  if (type->kind == DATA_STRUCT || type->kind == DATA_UNION) {
    return ((DataType *)type)->known_alignment = alignment_of_members(program, type, depth);
  }
  bool is_atomic = type->kind == DATA_QUALIFIED && strcmp(type->name, "_Atomic") == 0;
  if (type->is_vector || (is_atomic && is_power_of_two(type->size) && type->size <= VECTOR_SIZE)) {
    return type->size;
  }
  if (type->kind == DATA_ARRAY || type->kind == DATA_TYPEDEF || type->kind == DATA_QUALIFIED) {
    return alignment_within(program, type->target, depth + 1);
  }
  uint64_t size = type->kind == DATA_COMPLEX ? type->size / 2 : type->size;
  bool is_capped = program->binary.header.e_machine == EM_386 && size < VECTOR_SIZE;
  return is_capped ? MIN(size, program->binary.address_size) : size;
}

uint64_t data_type_alignment(Program *program, const DataType *type) {
  return alignment_within(program, type, 0);
}

static bool is_from_vitro(const DataType *type) {
  Dwarf_Die unit;
  Dwarf_Attribute attribute;
  if (!type->entry || !dwarf_diecu(type->entry, &unit, NULL, NULL)) return false;
  const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
  return producer && text_starts_with(text_of(producer), "Vitro");
}

// Packing to half the alignment would leave no gap as large as that half.
bool data_type_may_be_packed(Program *program, const DataType *type) {
  uint64_t half = data_type_alignment(program, type) / 2;
  while (!type->alignment && (type->kind == DATA_ARRAY || type != data_type_plain(type)))
    type = type->target;
  bool is_record = type->kind == DATA_STRUCT || type->kind == DATA_UNION;
  if (!half || type->alignment || !is_record || is_from_vitro(type)) return false;
  const DataMembers *members = data_type_members(program, type);
  uint64_t end = 0; // in bits
  for (const DataMember *member = members->items; member < members->items + members->count;
       member++) {
    if (member->bit_offset >= end + 8 * half) return false;
    end = MAX(end,
              member->bit_offset + (member->bit_size ? member->bit_size : 8 * member->type->size));
  }
  return 8 * type->size < end + 8 * half;
}
