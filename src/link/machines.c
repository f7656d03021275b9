// Finding a machine by any of its names.
#include "link/machine.h"

static const Machine *const machines[] = {&x86_64_link_machine, &i386_link_machine,
                                          &aarch64_link_machine};

const Machine *machine_numbered(uint16_t number) {
  for (size_t i = 0; i < COUNT_OF(machines); i++) {
    if (machines[i]->number == number) return machines[i];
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

const Machine *machine_of_program(const char *path) {
  static const struct {
    char prefix[10];
    uint16_t number;
  } prefixes[] = {{"x86_64-", EM_X86_64}, {"aarch64-", EM_AARCH64}, {"i386-", EM_386},
                  {"i486-", EM_386},      {"i586-", EM_386},        {"i686-", EM_386}};
  Text name = text_of(basename(path));
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (text_starts_with(name, prefixes[i].prefix)) return machine_numbered(prefixes[i].number);
  }
  return NULL;
}

const Machine *host_machine(void) {
#if defined(__aarch64__)
  return &aarch64_link_machine;
#elif defined(__i386__)
  return &i386_link_machine;
#else
  return &x86_64_link_machine;
#endif
}
