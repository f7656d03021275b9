// Finding a target by its name.
#include "target/target.h"

static const Target *target_for(Architecture architecture) {
  if (architecture == ARCH_X86_64) return &target_x86_64;
  return architecture == ARCH_I386 ? &target_i386 : &target_aarch64;
}

const Target *target_host(void) {
#ifdef __aarch64__
  return &target_aarch64;
#else
  return &target_x86_64;
#endif
}

static const struct {
  char name[8];
  uint8_t architecture;
} spellings[] = {{"x86_64", ARCH_X86_64}, {"x86-64", ARCH_X86_64},   {"amd64", ARCH_X86_64},
                 {"i386", ARCH_I386},     {"i486", ARCH_I386},       {"i586", ARCH_I386},
                 {"i686", ARCH_I386},     {"aarch64", ARCH_AARCH64}, {"arm64", ARCH_AARCH64}};

// What follows the architecture: nothing, or perhaps a vendor and then Linux.
static bool names_linux(Text rest) {
  if (!rest.length) return true;
  return rest.bytes[0] == '-' &&
         (text_ends_with(rest, "-linux") || text_ends_with(rest, "-linux-gnu") ||
          text_ends_with(rest, "-linux-musl"));
}

const Target *target_named(Text name) {
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    if (!text_starts_with(name, spellings[i].name)) continue;
    size_t length = strlen(spellings[i].name);
    if (names_linux(text_after(name, length))) return target_for(spellings[i].architecture);
  }
  return NULL;
}

const Target *target_of_machine(uint16_t elf_machine) {
  for (unsigned i = 0; i < ARCH_COUNT; i++) {
    if (target_for(i)->elf_machine == elf_machine) return target_for(i);
  }
  return NULL;
}

const Target *target_in_name(const char *path) {
  const char *name = basename(path);
  for (const char *dash = name; (dash = strchr(dash, '-')); dash++) {
    const Target *target = target_named((Text){name, (size_t)(dash - name)});
    if (target) return target;
  }
  return NULL;
}

const Target *target_of_program(const char *path) {
  const Target *target = target_in_name(path);
  return target ? target : target_host();
}
