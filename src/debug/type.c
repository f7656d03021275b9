// The entries of types.
//
// Asking for a type only reserves an anchor and queues it, so chains of any length need no
// recursion. The exception is a variably modified type: it refers to one copy of a variable, so it
// is written where it is wanted, and anew once another copy of such a variable has been written.
#include "debug/state.h"

struct TypeEntry {
  Anchor anchor;
  const Type *type;
  unsigned qualifiers; // those still to be put around the type, its typedef or its tag
  unsigned depth;      // among variably modified types
};

// The entries for one type, by their qualifiers.
typedef struct {
  TypeEntry *entries[2 * QUALIFIER_ATOMIC];
  uint32_t counts_written; // when they were made
} Variants;

static void write_type(Debug *debug, TypeEntry *entry);

// A typedef has qualifiers of its own, and those of an array belong to its elements.
static unsigned outer_qualifiers(const Type *type) {
  if (type->typedef_name) return type->qualifiers & ~type->typedef_name->type->qualifiers;
  return type->kind == TYPE_ARRAY ? 0 : type->qualifiers;
}

static const void *identity_of(const Type *type) {
  if (type->typedef_name) return type->typedef_name;
  return type->kind == TYPE_ARRAY ? type : type->plain;
}

static TypeEntry *new_entry(Debug *debug, const Type *type, unsigned qualifiers, unsigned depth) {
  return arena_copy(&debug->arena, &(TypeEntry){{0}, type, qualifiers, depth}, sizeof(TypeEntry));
}

// Returns NULL for void, and for what lies deeper than one declarator can reach.
static TypeEntry *entry_for(Debug *debug, const Type *type, unsigned qualifiers, unsigned depth) {
  enum { DEEPEST = 1024 };
  if (type->kind == TYPE_VOID && !type->typedef_name && !qualifiers) return NULL;
  bool is_tag = (type_is_record(type) || type_is_enum(type)) && !type->typedef_name;
  bool varies = type->is_variably_modified && !is_tag;
  if (varies && depth > DEEPEST) return NULL;
  void **slot = slot_by_address(debug, &debug->type_entries, identity_of(type));
  Variants *variants = *slot;
  if (!variants || (varies && variants->counts_written != debug->counts_written)) {
    *slot = variants = ARENA_NEW(&debug->arena, Variants);
    variants->counts_written = debug->counts_written;
  }
  if (variants->entries[qualifiers]) return variants->entries[qualifiers];
  TypeEntry *entry = new_entry(debug, type, qualifiers, varies ? depth + 1 : 0);
  variants->entries[qualifiers] = entry;
  if (varies)
    write_type(debug, entry);
  else
    VECTOR_PUSH(&debug->wanted_types, entry);
  return entry;
}

static const Anchor *anchor_of(const TypeEntry *entry) { return entry ? &entry->anchor : NULL; }

static const Anchor *inner_anchor(Debug *debug, const TypeEntry *outer, const Type *type) {
  return anchor_of(entry_for(debug, type, outer_qualifiers(type), outer->depth));
}

const Anchor *type_anchor(Debug *debug, const Type *type) {
  return anchor_of(entry_for(debug, type, outer_qualifiers(type), 0));
}

static bool is_packed(const Type *type) {
  for (uint32_t i = 0; type_is_record(type) && !type->typedef_name && i < type->tag->count; i++)
    if (type->tag->members[i].type->alignment_log2 > type->alignment_log2) return true;
  return false;
}

// Only where it cannot be told from the parts.
static void add_alignment(Debug *debug, const Type *type) {
  if (type->has_user_alignment || is_packed(type))
    entry_unsigned(debug, DW_AT_alignment, type_alignment(type));
}

static void write_qualified(Debug *debug, TypeEntry *entry) {
  static const DwarfTag tags[] = {DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type,
                                  DW_TAG_atomic_type};
  unsigned others = entry->qualifiers & (entry->qualifiers - 1);
  const Anchor *inner = anchor_of(entry_for(debug, entry->type, others, entry->depth));
  entry_open(debug, tags[lowest_bit(entry->qualifiers)], &entry->anchor);
  entry_reference(debug, DW_AT_type, inner);
  entry_close(debug, false);
}

static void write_typedef(Debug *debug, TypeEntry *entry) {
  const TypedefName *name = entry->type->typedef_name;
  const Anchor *inner = inner_anchor(debug, entry, name->type);
  entry_open(debug, DW_TAG_typedef, &entry->anchor);
  entry_string(debug, DW_AT_name, name->name);
  entry_position(debug, name->loc, false);
  entry_reference(debug, DW_AT_type, inner);
  add_alignment(debug, entry->type);
  entry_close(debug, false);
}

static void write_pointer(Debug *debug, TypeEntry *entry) {
  const Type *type = entry->type;
  const Anchor *inner = type->base ? inner_anchor(debug, entry, type->base) : NULL;
  entry_open(debug, DW_TAG_pointer_type, &entry->anchor);
  entry_unsigned(debug, DW_AT_byte_size, type->size);
  entry_reference(debug, DW_AT_type, inner);
  entry_close(debug, false);
}

static unsigned encoding_of(const Type *type) {
  if (type->kind == TYPE_BOOL) return DW_ATE_boolean;
  if (type->kind == TYPE_COMPLEX)
    return type_is_real(type->base) ? DW_ATE_complex_float : DW_ATE_lo_user;
  if (type_is_real(type)) return DW_ATE_float;
  if (type_is_character(type)) return type->is_unsigned ? DW_ATE_unsigned_char : DW_ATE_signed_char;
  return type->is_unsigned ? DW_ATE_unsigned : DW_ATE_signed;
}

static void write_base_type(Debug *debug, TypeEntry *entry) {
  const Type *type = entry->type->plain;
  entry_open(debug, DW_TAG_base_type, &entry->anchor);
  entry_string(debug, DW_AT_name, parser_type_name(debug->setup.parser, type));
  entry_unsigned(debug, DW_AT_byte_size, type->size);
  if (type->kind == TYPE_BIT_INT && type->width < type->size * 8)
    entry_unsigned(debug, DW_AT_bit_size, type->width);
  entry_unsigned(debug, DW_AT_encoding, encoding_of(type));
  entry_close(debug, false);
}

static void write_dimension(Debug *debug, const Type *array, const Anchor *index) {
  entry_open(debug, DW_TAG_subrange_type, NULL);
  entry_reference(debug, DW_AT_type, index);
  const Anchor *count =
      array->is_variable_size ? *slot_by_address(debug, &debug->array_counts, array->plain) : NULL;
  if (count)
    entry_reference(debug, DW_AT_count, count);
  else if (array->is_complete && (array->length || !array->is_variable_size))
    entry_unsigned(debug, DW_AT_count, array->length);
  entry_close(debug, false);
}

// An array of arrays is one entry with several dimensions.
static void write_array(Debug *debug, TypeEntry *entry) {
  const Type *type = entry->type;
  const Type *element = type->base;
  while (element->kind == TYPE_ARRAY && !element->typedef_name) element = element->base;
  const Anchor *inner = inner_anchor(debug, entry, element);
  const Anchor *index =
      type_anchor(debug, parser_basic_type(debug->setup.parser, TYPE_UNSIGNED_LONG));
  entry_open(debug, DW_TAG_array_type, &entry->anchor);
  if (type->kind == TYPE_VECTOR) entry_flag(debug, DW_AT_GNU_vector);
  entry_reference(debug, DW_AT_type, inner);
  entry_close(debug, true);
  for (; type != element; type = type->base) write_dimension(debug, type, index);
  end_children(debug);
}

static void write_function_type(Debug *debug, TypeEntry *entry) {
  const Type *type = entry->type;
  uint32_t count = type->has_prototype ? type->parameter_count : 0;
  const Anchor **parameters = ARENA_ARRAY(&debug->arena, const Anchor *, count);
  for (uint32_t i = 0; i < count; i++)
    parameters[i] = inner_anchor(debug, entry, type->parameters[i]);
  const Anchor *result = inner_anchor(debug, entry, type->base);
  bool is_open_ended = type->is_variadic || !type->has_prototype;
  entry_open(debug, DW_TAG_subroutine_type, &entry->anchor);
  if (type->has_prototype) entry_flag(debug, DW_AT_prototyped);
  entry_reference(debug, DW_AT_type, result);
  entry_close(debug, count || is_open_ended);
  for (uint32_t i = 0; i < count; i++) {
    entry_open(debug, DW_TAG_formal_parameter, NULL);
    entry_reference(debug, DW_AT_type, parameters[i]);
    entry_close(debug, false);
  }
  if (is_open_ended) write_ellipsis(debug);
  if (count || is_open_ended) end_children(debug);
}

void write_ellipsis(Debug *debug) {
  entry_open(debug, DW_TAG_unspecified_parameters, NULL);
  entry_close(debug, false);
}

// ---- Structs, unions and enums

static void open_tag(Debug *debug, TypeEntry *entry) {
  static const DwarfTag tags[] = {DW_TAG_structure_type, DW_TAG_union_type,
                                  DW_TAG_enumeration_type};
  const Type *type = entry->type->plain;
  entry_open(debug, tags[type->tag->kind], &entry->anchor);
  entry_string(debug, DW_AT_name, type->tag->name);
  if (!type->is_complete) {
    entry_flag(debug, DW_AT_declaration);
    return;
  }
  if (!type->is_variable_size) entry_unsigned(debug, DW_AT_byte_size, type->size);
  add_alignment(debug, type);
  entry_position(debug, type->tag->loc, false);
}

static void write_enum(Debug *debug, TypeEntry *entry) {
  const Type *type = entry->type->plain;
  const Tag *tag = type->tag;
  const Anchor *underlying = type_anchor(debug, parser_basic_type(debug->setup.parser, type->kind));
  open_tag(debug, entry);
  if (type->is_complete) entry_reference(debug, DW_AT_type, underlying);
  entry_close(debug, tag->count);
  for (uint32_t i = 0; i < tag->count; i++) {
    entry_open(debug, DW_TAG_enumerator, NULL);
    entry_string(debug, DW_AT_name, tag->enumerators[i].name);
    if (type->is_unsigned)
      entry_unsigned(debug, DW_AT_const_value, tag->enumerators[i].value);
    else
      entry_signed(debug, DW_AT_const_value, (int64_t)tag->enumerators[i].value);
    entry_close(debug, false);
  }
  if (tag->count) end_children(debug);
}

// Padding is left out, and so is a member whose place is not known until run time.
static bool is_shown(const Member *member) {
  return (member->name || !member->is_bit_field) && !member->variable_offset;
}

static void write_member(Debug *debug, const Member *member, const Anchor *type) {
  entry_open(debug, DW_TAG_member, NULL);
  entry_string(debug, DW_AT_name, member->name);
  entry_position(debug, member->loc, false);
  entry_reference(debug, DW_AT_type, type);
  if (member->has_user_alignment)
    entry_unsigned(debug, DW_AT_alignment, 1U << member->alignment_log2);
  if (member->is_bit_field) {
    entry_unsigned(debug, DW_AT_bit_size, member->bit_width);
    entry_unsigned(debug, DW_AT_data_bit_offset, member->offset * 8 + member->bit_offset);
  } else {
    entry_unsigned(debug, DW_AT_data_member_location, member->offset);
  }
  entry_close(debug, false);
}

static void write_record(Debug *debug, TypeEntry *entry) {
  const Tag *tag = entry->type->tag;
  const Anchor **types = ARENA_ARRAY(&debug->arena, const Anchor *, tag->count);
  bool has_members = false;
  for (uint32_t i = 0; i < tag->count; i++) {
    if (is_shown(&tag->members[i])) types[i] = type_anchor(debug, tag->members[i].type);
    has_members |= types[i] != NULL;
  }
  open_tag(debug, entry);
  entry_close(debug, has_members);
  for (uint32_t i = 0; i < tag->count; i++)
    if (types[i]) write_member(debug, &tag->members[i], types[i]);
  if (has_members) end_children(debug);
}

static void write_type(Debug *debug, TypeEntry *entry) {
  const Type *type = entry->type;
  if (entry->qualifiers)
    write_qualified(debug, entry);
  else if (type->typedef_name)
    write_typedef(debug, entry);
  else if (type_is_enum(type))
    write_enum(debug, entry);
  else if (type_is_arithmetic(type))
    write_base_type(debug, entry);
  else if (type_is_scalar(type))
    write_pointer(debug, entry);
  else if (type_is_record(type))
    write_record(debug, entry);
  else if (type->kind == TYPE_FUNCTION)
    write_function_type(debug, entry);
  else
    write_array(debug, entry);
}

void write_type_here(Debug *debug, const Type *type) {
  TypeEntry *entry = entry_for(debug, type, outer_qualifiers(type), 0);
  if (entry && !entry->anchor.offset) write_type(debug, entry);
}

void write_wanted_types(Debug *debug) {
  for (uint32_t i = 0; i < debug->wanted_types.count; i++) {
    TypeEntry *entry = debug->wanted_types.items[i];
    if (!entry->anchor.offset) write_type(debug, entry);
  }
}
