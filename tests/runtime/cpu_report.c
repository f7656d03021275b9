// Prints what __builtin_cpu_supports and __builtin_cpu_is say for every name.
#include <stdio.h>

#include "../../src/target/x86_cpu_model.h"

#define SUPPORTS(name, ...) printf("%s %d\n", name, !!__builtin_cpu_supports(name));
#define IS(name, ...) printf("%s %d\n", name, !!__builtin_cpu_is(name));

int main(void) {
  X86_CPU_FEATURES(SUPPORTS)
  X86_CPU_LEVELS(SUPPORTS)
  X86_CPU_KINDS(IS)
}
