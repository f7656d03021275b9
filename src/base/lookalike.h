// The characters that word processors, slides and web pages put in place of what was typed.
#ifndef VITRO_BASE_LOOKALIKE_H
#define VITRO_BASE_LOOKALIKE_H

#include "base/base.h"

typedef struct {
  const char *name; // "en dash"; NULL if the character is not a lookalike
  char meant;       // zero if it should just go
  char advice[32];  // "write '-' instead"
} Lookalike;

Lookalike lookalike_of(uint32_t code);

#endif
