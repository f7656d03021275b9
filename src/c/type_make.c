// Making types: the basic ones of the target, and all that derive from them.
//
// Pointers hang off what they point to, and the variants of a type that differ only in qualifiers
// form a ring, so neither is made twice.
#include "c/typing.h"

typedef struct TypeCopy {
  Type *type;
  struct TypeCopy *next;
} TypeCopy;

static Type *init_type(Type *type, TypeKind kind) {
  type->kind = kind;
  type->plain = type;
  type->next_variant = type;
  return type;
}

static Type *new_type(Parser *parser, TypeKind kind) {
  return init_type(ARENA_NEW(&parser->unit, Type), kind);
}

static void set_size(Type *type, uint64_t size, uint64_t alignment) {
  type->size = size;
  type->alignment_log2 = lowest_bit(alignment);
  type->is_complete = true;
}

static void shape_integer(const Target *target, Type *type, unsigned size, bool is_unsigned) {
  set_size(type, size, size == sizeof(int64_t) ? target->int64_alignment : size);
  type->machine_type = mt_integer(size);
  type->width = size * 8;
  type->is_unsigned = is_unsigned;
}

static void init_integers(Parser *parser) {
  const Target *target = parser->target;
  Type *basic = parser->types.basic;
  const unsigned sizes[] = {1, 2, 4, target->pointer_size, 8, 16};
  for (unsigned i = 0; i < COUNT_OF(sizes); i++) {
    shape_integer(target, &basic[TYPE_SIGNED_CHAR + 2 * i], sizes[i], false);
    shape_integer(target, &basic[TYPE_UNSIGNED_CHAR + 2 * i], sizes[i], true);
  }
  shape_integer(target, &basic[TYPE_CHAR], 1, parser->dialect.char_is_unsigned);
  shape_integer(target, &basic[TYPE_BOOL], 1, true);
  basic[TYPE_BOOL].width = 1;
  shape_integer(target, &basic[TYPE_NULLPTR], target->pointer_size, true);
}

static void init_reals(Parser *parser) {
  const Target *target = parser->target;
  for (unsigned kind = TYPE_FLOAT; kind <= TYPE_FLOAT128; kind++) {
    Type *type = &parser->types.basic[kind];
    if (kind <= TYPE_FLOAT32) {
      type->machine_type = MT_F32;
      set_size(type, 4, 4);
    } else if (kind <= TYPE_FLOAT64) {
      type->machine_type = MT_F64;
      set_size(type, 8, target->int64_alignment);
    } else if (kind <= TYPE_LONG_DOUBLE) {
      type->machine_type = target->long_double_type;
      set_size(type, target->long_double_size, target->long_double_alignment);
    } else {
      type->machine_type = MT_F128;
      set_size(type, 16, 16);
    }
  }
}

// The members are pointers, but for two cursors of type `cursor` from number `first_cursor` on.
static const Type *list_struct(Parser *parser, const char *name, const char (*names)[20],
                               unsigned count, unsigned first_cursor, TypeKind cursor) {
  Tag *tag = tag_new(parser, TAG_STRUCT, name, 0);
  tag->count = count;
  tag->members = ARENA_ARRAY(&parser->unit, Member, count);
  uint64_t offset = 0;
  for (unsigned i = 0; i < count; i++) {
    bool is_cursor = i == first_cursor || i == first_cursor + 1;
    const Type *type = is_cursor ? basic_type(parser, cursor) : parser->types.void_pointer;
    tag->members[i] = (Member){
        .name = identifier_intern(parser->identifiers, text_of(names[i]))->name,
        .type = type,
        .offset = offset,
        .alignment_log2 = type->alignment_log2,
    };
    offset += type->size;
  }
  set_size(tag->type, offset, parser->target->pointer_size);
  return tag->type;
}

// As each psABI declares it.
static const Type *make_va_list(Parser *parser) {
  static const char x86_64[][20] = {"gp_offset", "fp_offset", "overflow_arg_area", "reg_save_area"};
  static const char aarch64[][20] = {"__stack", "__gr_top", "__vr_top", "__gr_offs", "__vr_offs"};
  if (parser->target == &target_i386) return pointer_to(parser, basic_type(parser, TYPE_CHAR));
  if (parser->target == &target_aarch64)
    return list_struct(parser, "__va_list", aarch64, COUNT_OF(aarch64), 3, TYPE_INT);
  const Type *tag =
      list_struct(parser, "__va_list_tag", x86_64, COUNT_OF(x86_64), 0, TYPE_UNSIGNED_INT);
  return array_of(parser, tag, 1, 0);
}

void type_table_init(Parser *parser) {
  TypeTable *table = &parser->types;
  for (unsigned kind = 0; kind < TYPE_KIND_COUNT; kind++) init_type(&table->basic[kind], kind);
  init_integers(parser);
  init_reals(parser);
  table->basic[TYPE_VOID].size = 1;
  set_size(&table->basic[TYPE_ERROR], 1, 1);
  table->basic[TYPE_ERROR].pointer = &table->basic[TYPE_ERROR];
  table->size = integer_of_size(parser, parser->target->pointer_size, true);
  table->ptrdiff = integer_of_size(parser, parser->target->pointer_size, false);
  TypeKind wchar =
      (parser->target->wchar_is_long ? TYPE_LONG : TYPE_INT) + !parser->target->wchar_is_signed;
  table->wchar = basic_type(parser, parser->dialect.has_short_wchar ? TYPE_UNSIGNED_SHORT : wchar);
  table->void_pointer = pointer_to(parser, void_type(parser));
  table->va_list = make_va_list(parser);
}

const Type *integer_of_size(const Parser *parser, uint64_t size, bool is_unsigned) {
  TypeKind last = parser->target->has_int128 ? TYPE_INT128 : TYPE_LONG_LONG;
  for (unsigned kind = TYPE_SIGNED_CHAR; kind <= last; kind += 2)
    if (basic_type(parser, kind)->size == size) return basic_type(parser, kind + is_unsigned);
  return NULL;
}

// ---- Variants

Type *type_copy(Parser *parser, const Type *type) {
  Type *copy = arena_alloc(&parser->unit, sizeof *copy);
  *copy = *type;
  copy->pointer = NULL;
  copy->next_variant = copy;
  if (!type->is_complete && (type_is_record(type) || type_is_enum(type))) {
    TypeCopy *link = ARENA_NEW(&parser->unit, TypeCopy);
    *link = (TypeCopy){copy, type->tag->incomplete_copies};
    type->tag->incomplete_copies = link;
  }
  return copy;
}

// An atomic object that fits a machine access is aligned for it.
static void align_atomic(Type *type) {
  if (!(type->qualifiers & QUALIFIER_ATOMIC) || type_is_array(type)) return;
  if (is_power_of_two(type->size) && type->size <= 16)
    type->alignment_log2 = MAX(type->alignment_log2, lowest_bit(type->size));
}

const Type *type_with_qualifiers(Parser *parser, const Type *type, unsigned qualifiers) {
  if (type->typedef_name && (type->typedef_name->type->qualifiers & ~qualifiers))
    type = type->plain;
  Type *last = type->next_variant;
  for (;; last = last->next_variant) {
    if (last->qualifiers == qualifiers) return last;
    if (last == type) break;
  }
  Type *variant = type_copy(parser, type);
  variant->qualifiers = qualifiers;
  if (type_is_array(type)) variant->base = type_with_qualifiers(parser, type->base, qualifiers);
  align_atomic(variant);
  variant->next_variant = last->next_variant;
  last->next_variant = variant;
  return variant;
}

// ---- Derived types

uint32_t type_depth(const Type *type) {
  uint32_t arrays = 0;
  for (; type_is_array(type); type = type->base) arrays++;
  if (type_is_pointer(type)) return arrays + type->depth;
  if (!type_is_function(type)) return type_is_record(type) ? arrays + type->tag->depth : arrays;
  uint32_t depth = type_is_pointer(type->base) ? type->base->depth : 0;
  for (uint32_t i = 0; i < type->parameter_count; i++)
    if (type_is_pointer(type->parameters[i])) depth = MAX(depth, type->parameters[i]->depth);
  return depth;
}

void check_type_depth(Parser *parser, uint32_t depth) {
  if (depth > NESTING_LIMIT) exceed_limit(parser, here(parser), "a type", NESTING_LIMIT);
}

static Type *derive(Parser *parser, TypeKind kind, const Type *base) {
  Type *type = new_type(parser, kind);
  type->base = base;
  type->is_variably_modified = base->is_variably_modified;
  return type;
}

const Type *new_pointer_type(Parser *parser, const Type *base) {
  Type *pointer = derive(parser, TYPE_POINTER, base);
  shape_integer(parser->target, pointer, parser->target->pointer_size, true);
  pointer->depth = type_is_record(base) ? 1 : type_depth(base) + 1;
  check_type_depth(parser, pointer->depth);
  ((Type *)base)->pointer = pointer;
  return pointer;
}

Type *incomplete_array_of(Parser *parser, const Type *element) {
  Type *array = derive(parser, TYPE_ARRAY, element);
  if (!type_is_arithmetic(element)) check_type_depth(parser, type_depth(array));
  array->qualifiers = element->qualifiers;
  array->alignment_log2 = element->alignment_log2;
  array->has_user_alignment = element->has_user_alignment;
  return array;
}

const Type *array_of(Parser *parser, const Type *element, uint64_t length, SourceLoc loc) {
  uint64_t limit = type_size_limit(parser);
  if (length > limit || (unsigned __int128)length * element->size > limit) {
    report_error(parser, loc, "size of array exceeds maximum object size %llu",
                 (unsigned long long)limit);
    return error_type(parser);
  }
  Type *array = incomplete_array_of(parser, element);
  array->length = length;
  array->size = length * element->size;
  array->is_complete = true;
  return array;
}

Type *function_returning(Parser *parser, const Type *result) {
  Type *function = derive(parser, TYPE_FUNCTION, result);
  function->size = 1;
  return function;
}

const Type *type_rebased(Parser *parser, const Type *type, const Type *base) {
  if (base == type->base) return type;
  if (type_is_pointer(type)) return qualified(parser, pointer_to(parser, base), type->qualifiers);
  if (type_is_array(type) && !type->is_variable_size)
    return type->is_complete ? array_of(parser, base, type->length, here(parser))
                             : incomplete_array_of(parser, base);
  Type *copy = type_copy(parser, type);
  copy->plain = copy;
  copy->typedef_name = NULL;
  copy->base = base;
  return copy;
}

// Returns the one type that has the facts of `wanted`.
static const Type *intern(Parser *parser, Type wanted) {
  TypeTable *table = &parser->types;
  for (uint32_t i = 0; i < table->interned.count; i++) {
    const Type *type = table->interned.items[i];
    if (type->kind == wanted.kind && type->base == wanted.base && type->size == wanted.size &&
        type->width == wanted.width && type->is_unsigned == wanted.is_unsigned &&
        type->is_lane_mask == wanted.is_lane_mask &&
        type->is_bit_field_value == wanted.is_bit_field_value)
      return type;
  }
  Type *type = init_type(arena_copy(&parser->unit, &wanted, sizeof wanted), wanted.kind);
  VECTOR_PUSH_IN(&parser->unit, &table->interned, type);
  return type;
}

const Type *complex_of(Parser *parser, const Type *part) {
  Type type = {.kind = TYPE_COMPLEX, .base = part->plain};
  set_size(&type, 2 * part->size, type_alignment(part->plain));
  return intern(parser, type);
}

static Type vector_shape(const Parser *parser, const Type *lane, uint64_t length) {
  Type type = {.kind = TYPE_VECTOR, .base = lane->plain, .length = length};
  uint64_t size = length * lane->size;
  uint64_t most = target_is_x86(parser->target) ? (uint64_t)1 << ALIGNMENT_LOG2_LIMIT
                                                : parser->target->max_alignment;
  set_size(&type, size, MIN(size, most));
  return type;
}

const Type *vector_of(Parser *parser, const Type *lane, uint64_t length) {
  return intern(parser, vector_shape(parser, lane, length));
}

const Type *lane_mask_of(Parser *parser, const Type *vector) {
  Type type =
      vector_shape(parser, integer_of_size(parser, vector->base->size, false), vector->length);
  type.is_lane_mask = true;
  return intern(parser, type);
}

static Type bit_int_shape(const Parser *parser, unsigned width, bool is_unsigned) {
  Type type = {.kind = TYPE_BIT_INT};
  unsigned size = 1;
  while (size * 8 < width) size *= 2;
  shape_integer(parser->target, &type, size, is_unsigned);
  type.width = width;
  return type;
}

const Type *bit_int_type(Parser *parser, unsigned width, bool is_unsigned) {
  Type type = bit_int_shape(parser, width, is_unsigned);
  // The x86 psABIs see a wide one as a struct of 64-bit pieces, and AArch64's as an __int128.
  if (target_is_x86(parser->target))
    set_size(&type, type.size, MIN(type.size, parser->target->int64_alignment));
  return intern(parser, type);
}

const Type *bit_field_value_type(Parser *parser, unsigned width, bool is_unsigned) {
  Type type = bit_int_shape(parser, width, is_unsigned);
  type.is_bit_field_value = true;
  return intern(parser, type);
}

const Type *unsigned_version(Parser *parser, const Type *integer) {
  if (integer->is_unsigned) return integer;
  if (integer->kind == TYPE_BIT_INT) return bit_int_type(parser, integer->width, true);
  return basic_type(parser, MAX(integer->kind, TYPE_SIGNED_CHAR) + 1);
}

// ---- Tags

Tag *tag_new(Parser *parser, TagKind kind, const char *name, SourceLoc loc) {
  static const TypeKind kinds[] = {TYPE_STRUCT, TYPE_UNION, TYPE_UNSIGNED_INT};
  Tag *tag = ARENA_NEW(&parser->unit, Tag);
  tag->kind = kind;
  tag->name = name;
  tag->loc = loc;
  tag->id = ++parser->types.tag_count;
  tag->type = new_type(parser, kinds[kind]);
  tag->type->tag = tag;
  if (kind == TAG_ENUM) {
    shape_integer(parser->target, tag->type, int_type(parser)->size, true);
    tag->type->is_complete = false;
  }
  return tag;
}

void tag_complete(Tag *tag) {
  const Type *type = tag->type;
  for (TypeCopy *link = tag->incomplete_copies; link; link = link->next) {
    Type *copy = link->type;
    if (tag->kind == TAG_ENUM) {
      copy->kind = type->kind;
      copy->machine_type = type->machine_type;
      copy->width = type->width;
      copy->is_unsigned = type->is_unsigned;
    }
    copy->size = type->size;
    copy->alignment_log2 = MAX(copy->alignment_log2, type->alignment_log2);
    if (!copy->has_user_alignment) copy->alignment_log2 = type->alignment_log2;
    copy->has_user_alignment |= type->has_user_alignment;
    copy->is_variable_size = type->is_variable_size;
    copy->is_variably_modified = type->is_variably_modified;
    copy->may_alias |= type->may_alias;
    copy->is_transparent |= type->is_transparent;
    copy->is_complete = true;
    align_atomic(copy);
  }
  tag->incomplete_copies = NULL;
}
