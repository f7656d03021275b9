// The processors whose programs can be recorded, and their registers by name and number.
#include "record/platform.h"

static const Platform *const platforms[] = {&x86_64_platform, &i386_platform, &aarch64_platform};

const Cpu *cpu_for(uint16_t machine) {
  for (size_t i = 0; i < COUNT_OF(platforms); i++) {
    if (platforms[i]->cpu.machine == machine) return &platforms[i]->cpu;
  }
  return NULL;
}

int cpu_register_named(const Cpu *cpu, Text name) {
  for (int i = 0; i < cpu->register_count; i++) {
    if (text_is(name, cpu->registers[i].name)) return i;
  }
  return NO_REGISTER;
}

int cpu_register_for_dwarf(const Cpu *cpu, unsigned dwarf_number) {
  for (int i = 0; i < cpu->register_count; i++) {
    int number = cpu->registers[i].dwarf_number;
    if (number != NO_REGISTER && (unsigned)number == dwarf_number) return i;
  }
  return NO_REGISTER;
}
