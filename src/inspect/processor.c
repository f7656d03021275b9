// Choosing the processor for a machine.
#include <elf.h>

#include "inspect/processors.h"

const Processor *processor_for(uint16_t elf_machine) {
  if (elf_machine == EM_X86_64) return &x86_64_processor;
  if (elf_machine == EM_386) return &i386_processor;
  return elf_machine == EM_AARCH64 ? &aarch64_processor : NULL;
}
