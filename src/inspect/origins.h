// The variable that an instruction's address was made from, which need not be the one that is
// there: "a[4]" may be the same bytes as "b".
#ifndef VITRO_INSPECT_ORIGINS_H
#define VITRO_INSPECT_ORIGINS_H

#include "inspect/frame.h"

typedef struct {
  int64_t start; // in the frame, from the canonical frame address; otherwise an address
  uint64_t size; // zero if the variable is unknown
} AddressOrigin;

// The compiler's notes say which it is. Without them it is known only in unoptimised code, and only
// where the address is taken or indexed.
AddressOrigin address_origin(const Frame *frame, const Instruction *instruction,
                             SourcePosition position);

#endif
