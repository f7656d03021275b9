// What the files of the processors share.
#ifndef VITRO_INSPECT_PROCESSORS_H
#define VITRO_INSPECT_PROCESSORS_H

#include "inspect/processor.h"

extern const Processor x86_64_processor, i386_processor, aarch64_processor;

// Of one byte that is no instruction.
static inline Effect no_effect(void) {
  return (Effect){.length = 1,
                  .kind = DECODED_INVALID,
                  .copies_from = NO_REGISTER,
                  .copies_to = NO_REGISTER,
                  .paired = NO_REGISTER,
                  .index = NO_REGISTER,
                  .access.base = NO_REGISTER,
                  .sum.to = NO_REGISTER};
}

#endif
