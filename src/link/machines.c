// Finding a machine by any of its names.
#include "link/machine.h"

static const Machine *const machines[] = {&x86_64_link_machine, &i386_link_machine,
                                          &aarch64_link_machine};

const Machine *machine_of_target(const Target *target) {
  for (size_t i = 0; i < COUNT_OF(machines); i++) {
    if (machines[i]->target == target) return machines[i];
  }
  return NULL;
}

static bool is_among(const Spellings spellings, const char *name) {
  return *name && (strcmp(spellings[0], name) == 0 || strcmp(spellings[1], name) == 0);
}

const Machine *machine_with_emulation(const char *name) {
  for (size_t i = 0; i < COUNT_OF(machines); i++) {
    if (is_among(machines[i]->emulations, name)) return machines[i];
  }
  return NULL;
}

const Machine *machine_with_format(Text name) {
  for (size_t i = 0; i < COUNT_OF(machines); i++) {
    if (text_is(name, machines[i]->format)) return machines[i];
  }
  return NULL;
}

const Machine *machine_with_architecture(const char *name) {
  for (size_t i = 0; i < COUNT_OF(machines); i++) {
    if (is_among(machines[i]->architectures, name)) return machines[i];
  }
  return NULL;
}
