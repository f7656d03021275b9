// C types, as the stages after the parser see them.
//
// A type lives as long as its unit. Once complete it never changes, apart from the fields marked as
// the parser's. An incomplete struct, union or enum may be completed while a worker is running, so
// of a type that is only pointed to, or whose address only is taken, a worker reads nothing but
// `qualifiers`.
//
// A qualified type and a typedef are whole copies of the type that they vary, so every question is
// one load. An enum is its underlying integer type with a tag.
#ifndef VITRO_C_TYPE_H
#define VITRO_C_TYPE_H

#include "base/map.h"
#include "base/source.h"
#include "target/target.h"

typedef struct Type Type;
typedef struct Tag Tag;
typedef struct Expr Expr;

typedef enum __attribute__((packed)) {
  TYPE_BOOL,
  TYPE_CHAR,
  TYPE_SIGNED_CHAR,
  TYPE_UNSIGNED_CHAR,
  TYPE_SHORT,
  TYPE_UNSIGNED_SHORT,
  TYPE_INT,
  TYPE_UNSIGNED_INT,
  TYPE_LONG,
  TYPE_UNSIGNED_LONG,
  TYPE_LONG_LONG,
  TYPE_UNSIGNED_LONG_LONG,
  TYPE_INT128,
  TYPE_UNSIGNED_INT128,
  TYPE_BIT_INT, // _BitInt; also the value of a bit-field that is wider than int, as in gcc
  TYPE_FLOAT,
  TYPE_FLOAT32,
  TYPE_FLOAT32X,
  TYPE_DOUBLE,
  TYPE_FLOAT64,
  TYPE_FLOAT64X,
  TYPE_LONG_DOUBLE,
  TYPE_FLOAT128,
  TYPE_COMPLEX, // of a floating or an integer `base`
  TYPE_POINTER,
  TYPE_NULLPTR, // held like a pointer, and always zero
  TYPE_VECTOR,  // `length` lanes of `base`; the size is any power of two
  TYPE_STRUCT,
  TYPE_UNION,
  TYPE_ARRAY,
  TYPE_FUNCTION,
  TYPE_VOID,
  TYPE_ERROR, // stands in after a diagnostic, and never leaves the parser
  TYPE_KIND_COUNT
} TypeKind;

// The qualifiers of an array are those of its elements, and are set on both.
enum {
  QUALIFIER_CONST = 1 << 0,
  QUALIFIER_VOLATILE = 1 << 1,
  QUALIFIER_RESTRICT = 1 << 2,
  QUALIFIER_ATOMIC = 1 << 3
};

typedef struct {
  const char *name;
  const Type *type; // as written in the typedef
  SourceLoc loc;
} TypedefName;

struct Type {
  TypeKind kind;
  MachineType machine_type; // of an integer, a real or a pointer; otherwise MT_VOID
  uint8_t qualifiers;
  uint8_t alignment_log2;
  uint8_t width; // an integer's value bits: 1 for bool, and for TYPE_BIT_INT perhaps below its size
  uint8_t convention;   // of a function: a Convention
  bool is_unsigned : 1; // also set for bool and pointers
  bool is_complete : 1;
  bool is_variable_size : 1; // `size` is 0; only the parser needs more than that
  bool is_variably_modified : 1;
  bool may_alias : 1;
  bool has_user_alignment : 1;
  bool is_transparent : 1; // a union that is passed as its first member
  bool has_prototype : 1;
  bool is_variadic : 1;
  bool is_bit_field_value : 1; // a TYPE_BIT_INT that the user did not write
  bool has_old_style_parameters : 1;
  bool never_returns : 1; // a function
  bool is_lane_mask : 1;  // what comparing vectors gives; it converts to any vector of its size
  uint64_t size;          // 1 for void and functions
  const Type *base;       // what is pointed to or returned, or the element, lane or complex part
  union {
    uint64_t length;          // of a vector, or a complete array of fixed size
    uint32_t parameter_count; // of a function
    uint32_t depth;           // of a pointer: see type_depth
  };
  union {
    Tag *tag;                      // of a struct, union or enum; NULL for other arithmetic types
    const Type *const *parameters; // adjusted; for an old-style definition, also promoted
    const Expr *variable_size;     // of an array, in bytes; NULL for [*]
  };
  const Type *plain; // with no qualifiers, attributes or typedef name; one object for each tag
  const TypedefName *typedef_name;

  // The parser's.
  Type *pointer;
  Type *next_variant;
};

typedef struct {
  const char *name; // NULL for an anonymous struct or union, or an unnamed bit-field
  const Type *type; // as declared
  uint64_t offset;  // in bytes
  SourceLoc loc;
  uint8_t alignment_log2;
  bool is_bit_field; // those of zero width are kept too

  // A bit-field starts `bit_offset` bits into the byte at `offset`. With its neighbours it fills a
  // run of bytes, and an access may touch any of those, but no others.
  uint8_t bit_offset; // below 8
  uint8_t bit_width;
  uint32_t run_bytes_before; // from the start of the run to `offset`
  uint32_t run_size;

  // The parser's.
  bool is_packed : 1;
  bool is_deprecated : 1;
  bool has_user_alignment : 1;
  const Expr *variable_offset; // added to `offset`, after a member of variable size
} Member;

typedef struct {
  const char *name;
  uint64_t value; // extended as the enum's type says
  SourceLoc loc;
} Enumerator;

typedef enum __attribute__((packed)) { TAG_STRUCT, TAG_UNION, TAG_ENUM } TagKind;

struct Tag {
  const char *name; // NULL if it has none
  SourceLoc loc;
  uint32_t id; // from 1, in order of declaration
  TagKind kind;
  bool has_flexible_array : 1;
  bool has_const_member : 1; // these four look into members too
  bool has_volatile_member : 1;
  bool has_array : 1;
  bool has_character_array : 1;
  uint32_t count;
  union {
    Member *members; // in order of declaration
    Enumerator *enumerators;
  };

  // The parser's.
  bool is_being_defined;
  bool is_defined;
  bool is_indexed; // see index_members
  bool has_fixed_type;
  bool is_deprecated;
  bool may_be_unused;
  bool is_no_discard;
  bool holds_flexible_array; // it or a member does
  uint16_t depth;            // see type_depth
  uint8_t member_qualifiers; // of all members, and theirs

  Type *type;
  const Tag *namesake; // in C23, the last unlike definition with the same name
  const Expr *variable_size;
  Map *members_by_name; // of a large one, or one with anonymous members
  struct TypeCopy *incomplete_copies;
};

static inline bool type_is_integer(const Type *type) { return type->kind <= TYPE_BIT_INT; }
static inline bool type_is_enum(const Type *type) { return type_is_integer(type) && type->tag; }
static inline bool type_is_pointer(const Type *type) { return type->kind == TYPE_POINTER; }
static inline bool type_is_arithmetic(const Type *type) { return type->kind <= TYPE_COMPLEX; }
static inline bool type_is_scalar(const Type *type) { return type->kind <= TYPE_NULLPTR; }

// A floating type that is not complex.
static inline bool type_is_real(const Type *type) {
  return type->kind >= TYPE_FLOAT && type->kind <= TYPE_FLOAT128;
}

static inline bool type_is_character(const Type *type) {
  return type->kind >= TYPE_CHAR && type->kind <= TYPE_UNSIGNED_CHAR;
}

static inline bool type_is_record(const Type *type) {
  return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static inline uint64_t type_alignment(const Type *type) {
  return (uint64_t)1 << type->alignment_log2;
}

// What a variable gets, and __alignof__ gives. It is more than a member gets only on i386, for the
// scalars of eight bytes.
static inline unsigned preferred_alignment_log2(const Type *type) {
  enum { EIGHT_LOG2 = 3 };
  const Type *part = type;
  while (part->kind == TYPE_ARRAY || part->kind == TYPE_COMPLEX) part = part->base;
  bool has_eight = part->machine_type && part->size == 1 << EIGHT_LOG2;
  return has_eight && !type->has_user_alignment ? MAX(EIGHT_LOG2, type->alignment_log2)
                                                : type->alignment_log2;
}

#endif
