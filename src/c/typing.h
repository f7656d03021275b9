// Making types, comparing them, and spelling them in messages.
#ifndef VITRO_C_TYPING_H
#define VITRO_C_TYPING_H

#include "c/state.h"

enum { ALIGNMENT_LOG2_LIMIT = 28 };

void type_table_init(Parser *parser);

static inline const Type *basic_type(const Parser *parser, TypeKind kind) {
  return &parser->types.basic[kind];
}

static inline const Type *int_type(const Parser *parser) { return basic_type(parser, TYPE_INT); }
static inline const Type *void_type(const Parser *parser) { return basic_type(parser, TYPE_VOID); }
static inline const Type *error_type(const Parser *parser) {
  return basic_type(parser, TYPE_ERROR);
}

static inline bool type_is_error(const Type *type) { return type->kind == TYPE_ERROR; }
static inline bool type_is_void(const Type *type) { return type->kind == TYPE_VOID; }
static inline bool type_is_array(const Type *type) { return type->kind == TYPE_ARRAY; }
static inline bool type_is_function(const Type *type) { return type->kind == TYPE_FUNCTION; }
static inline bool type_is_vector(const Type *type) { return type->kind == TYPE_VECTOR; }
static inline bool type_is_complex(const Type *type) { return type->kind == TYPE_COMPLEX; }

// The part of a complex type, or else the type itself.
static inline const Type *part_type(const Type *type) {
  return type_is_complex(type) ? type->base : type;
}

// What is left of an array after all its dimensions, or else the type itself.
static inline const Type *element_type(const Type *type) {
  while (type_is_array(type)) type = type->base;
  return type;
}

static inline RealFormat real_format_of(const Type *type) {
  return REAL_BINARY32 + (type->machine_type - MT_F32);
}

// The size that no type may exceed.
static inline uint64_t type_size_limit(const Parser *parser) {
  return ((uint64_t)1 << (parser->types.ptrdiff->width - 1)) - 1;
}

// ---- Making types

// A variant for the caller to change.
Type *type_copy(Parser *parser, const Type *type);
const Type *type_with_qualifiers(Parser *parser, const Type *type, unsigned qualifiers);

static inline const Type *qualified(Parser *parser, const Type *type, unsigned added) {
  if (LIKELY(!(added & ~type->qualifiers))) return type;
  return type_with_qualifiers(parser, type, type->qualifiers | added);
}

static inline const Type *unqualified(Parser *parser, const Type *type) {
  return type->qualifiers ? type_with_qualifiers(parser, type, 0) : type;
}

// The most pointers, arrays and records that lie inside one another in the type, not counting a
// record behind a pointer. Typedefs could make that any number, so NESTING_LIMIT bounds it.
uint32_t type_depth(const Type *type);
void check_type_depth(Parser *parser, uint32_t depth);

const Type *new_pointer_type(Parser *parser, const Type *base);

static inline const Type *pointer_to(Parser *parser, const Type *base) {
  return LIKELY(base->pointer) ? base->pointer : new_pointer_type(parser, base);
}

Type *incomplete_array_of(Parser *parser, const Type *element);

// Reports a size that is too large.
const Type *array_of(Parser *parser, const Type *element, uint64_t length, SourceLoc loc);

// One with no prototype, for the caller to fill.
Type *function_returning(Parser *parser, const Type *result);
const Type *complex_of(Parser *parser, const Type *part);
const Type *vector_of(Parser *parser, const Type *lane, uint64_t length);
const Type *lane_mask_of(Parser *parser, const Type *vector);
const Type *bit_int_type(Parser *parser, unsigned width, bool is_unsigned);
const Type *bit_field_value_type(Parser *parser, unsigned width, bool is_unsigned);

// The standard type of `size` bytes, or NULL.
const Type *integer_of_size(const Parser *parser, uint64_t size, bool is_unsigned);
const Type *unsigned_version(Parser *parser, const Type *integer);

// The same pointer, array or function type, derived from another base.
const Type *type_rebased(Parser *parser, const Type *type, const Type *base);

Tag *tag_new(Parser *parser, TagKind kind, const char *name, SourceLoc loc);

// Spreads the finished `tag->type` to the variants that were made of it before.
void tag_complete(Tag *tag);

// ---- Relations

bool types_are_compatible(const Type *a, const Type *b);
bool types_match_unqualified(const Type *a, const Type *b);
bool pointees_match(const Type *a, const Type *b); // the same, but _Atomic counts
bool types_are_same(const Type *a, const Type *b);
const Type *composite_type(Parser *parser, const Type *a, const Type *b);

// The integer promotions; any other type only loses its qualifiers and name.
static inline const Type *promoted_type(const Parser *parser, const Type *type) {
  if (type->kind < TYPE_INT) return int_type(parser);
  return type->kind < TYPE_BIT_INT ? basic_type(parser, type->kind) : type->plain;
}

// The default argument promotions.
const Type *argument_type(Parser *parser, const Type *type);

// The usual arithmetic conversions.
const Type *common_type(Parser *parser, const Type *a, const Type *b);

// ---- Spelling. The results last until the end of the external declaration.

const char *type_spelling(Parser *parser, const Type *type);

// In quotes, and followed by what its typedef names stand for.
const char *quoted_type(Parser *parser, const Type *type);
const char *tag_keyword(TagKind kind);

#endif
