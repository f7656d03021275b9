// The outline of a unit: what each scope declares, for debug information.
//
// Trees are dropped as soon as they are compiled, but an outline lasts as long as the unit. It is
// made only with CodeOptions.describes.
#ifndef VITRO_C_OUTLINE_H
#define VITRO_C_OUTLINE_H

#include "c/type.h"
#include "global/global.h"

typedef enum __attribute__((packed)) {
  DECLARED_PARAMETER,
  DECLARED_LOCAL,
  DECLARED_COUNT,  // the hidden local that has the length of the array `type`; it is in no list
  DECLARED_STATIC, // a variable with a Global, which may be defined elsewhere
  DECLARED_TYPE,
  DECLARED_LABEL, // in no list either
  DECLARED_BLOCK,
  DECLARED_FUNCTION
} DeclarationKind;

typedef struct Declaration {
  DeclarationKind kind;
  uint8_t alignment_log2; // of a variable
  bool is_inline : 1;
  bool never_returns : 1;
  uint32_t local_index;
  SourceLoc loc;
  const char *name;
  const Type *type;
  const Global *global;
  const struct Declaration *first; // of those in a block, or in a function with its parameters
  const struct Declaration *next;
} Declaration;

#endif
