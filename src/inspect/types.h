// C's types, as a program's debug information describes them.
#ifndef VITRO_INSPECT_TYPES_H
#define VITRO_INSPECT_TYPES_H

#include "base/vector.h"

typedef struct Program Program;
typedef struct DataType DataType;

typedef enum {
  DATA_VOID,
  DATA_SIGNED,
  DATA_UNSIGNED,
  DATA_CHARACTER,
  DATA_FLOATING,
  DATA_COMPLEX,
  DATA_POINTER,
  DATA_ARRAY,
  DATA_STRUCT,
  DATA_UNION,
  DATA_ENUM,
  DATA_FUNCTION,
  DATA_TYPEDEF,
  DATA_QUALIFIED, // its name is "const" or the like
  DATA_UNKNOWN
} DataKind;

// A member, a parameter of a function type, or an enumeration constant.
typedef struct {
  const char *name; // or NULL
  const DataType *type;
  uint64_t bit_offset;
  uint64_t bit_size;  // zero unless it is a bit-field
  uint64_t alignment; // if it asks for one
  int64_t value;
} DataMember;

typedef VECTOR(DataMember) DataMembers;

struct DataType {
  DataKind kind;
  const char *name;       // a tag has no keyword; NULL if there is none
  const DataType *target; // what it points at, holds, returns or stands for
  uint64_t size;
  uint64_t count;     // of an array
  uint64_t alignment; // if it asks for one
  bool has_size;
  bool has_count;
  bool is_variable;       // its size is known only at run time
  bool is_vector;         // an array that is a GNU vector
  bool is_negatable;      // a signed integer, character or enumeration
  bool has_integer_parts; // a complex type, as GNU C allows
  bool has_prototype;
  bool is_variadic;

  // Private.
  void *entry;
  bool has_members;
  DataMembers members;
  const char *spelling;
  uint64_t known_alignment;
};

// Without typedefs and qualifiers.
const DataType *data_type_plain(const DataType *type);

// These are read when first asked for, so a type that points at itself needs no care.
const DataMembers *data_type_members(Program *program, const DataType *type);

// As a cast would have it: "const struct item *".
const char *data_type_spelling(Program *program, const DataType *type);

// Zero if it is unknown, as for a packed struct, whose alignment DWARF need not record.
uint64_t data_type_alignment(Program *program, const DataType *type);

// Whether the alignment may be less than that, since nothing rules out that the type was packed.
bool data_type_may_be_packed(Program *program, const DataType *type);

#endif
