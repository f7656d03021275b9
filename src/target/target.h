// A target as a record of data, and the options that shape the code made for it.
#ifndef VITRO_TARGET_TARGET_H
#define VITRO_TARGET_TARGET_H

#include "base/text.h"
#include "target/machine_type.h"

typedef enum { ARCH_X86_64, ARCH_I386, ARCH_AARCH64 } Architecture;

enum { ARCH_COUNT = ARCH_AARCH64 + 1 };

// Optional instruction sets, one bit each.
typedef uint64_t Features;

// Physical registers, one bit each, numbered as the target's instruction table numbers them.
typedef uint64_t RegisterSet;

#define ONLY_REGISTER(reg) ((RegisterSet)1 << (reg))
#define REGISTER_SERIES(first, count) ((ONLY_REGISTER(count) - 1) << (first))

typedef struct AbiRules AbiRules;
typedef struct AsmRules AsmRules;
typedef struct FeatureRules FeatureRules;

typedef struct {
  Architecture architecture;
  const char *name;           // "i386"
  const char *triple;         // "i686-linux-gnu", as in the name of a cross compiler
  const char *multiarch;      // "i386-linux-gnu", as in the names of Debian's folders
  const char *dynamic_linker; // glibc's
  uint16_t elf_machine;
  MachineType pointer_type;
  MachineType long_double_type;
  uint8_t pointer_size; // also the size of long
  uint8_t long_double_size;
  uint8_t long_double_alignment;
  uint8_t int64_alignment; // of long long and double, as members
  uint8_t max_alignment;
  bool char_is_signed;
  bool wchar_is_signed;
  bool wchar_is_long;
  bool has_int128;
  bool unnamed_bit_fields_align; // their record, as named ones do
  Features baseline_features;
  Features impossible_features; // of the processor, but not in this mode
  const AbiRules *abi;
  const AsmRules *inline_asm;
  const FeatureRules *features;
} Target;

extern const Target target_x86_64;
extern const Target target_i386;
extern const Target target_aarch64;

// The one that Vitro itself runs on, which is the default.
const Target *target_host(void);

// Takes an architecture ("i686", "arm64") or a Linux triple ("aarch64-unknown-linux-gnu").
// Returns NULL for any other text.
const Target *target_named(Text name);

// For an ELF file's e_machine. Returns NULL for any other machine.
const Target *target_of_machine(uint16_t elf_machine);

// The target that a program's name asks for, as "/usr/bin/aarch64-linux-gnu-vitro-cc" does. For any
// other name the first gives NULL, and the second the host's.
const Target *target_in_name(const char *path);
const Target *target_of_program(const char *path);

// In bits. It is also the limit of _BitInt.
static inline unsigned widest_integer(const Target *target) {
  return target->has_int128 ? 128 : 64;
}

static inline bool target_is_x86(const Target *target) {
  return target->architecture != ARCH_AARCH64;
}

typedef enum { POSITION_FIXED, POSITION_EXECUTABLE, POSITION_SHARED } PositionModel;
typedef enum { PROTECT_NONE, PROTECT_ARRAYS, PROTECT_STRONG, PROTECT_ALL } StackProtection;
typedef enum { LEVEL_O0, LEVEL_OG, LEVEL_O1, LEVEL_OS, LEVEL_O2, LEVEL_O3 } OptLevel;
typedef enum { SYNTAX_ATT, SYNTAX_INTEL } AsmSyntax;

// Fixed for a whole unit, so any thread may read it.
typedef struct {
  const Target *target;
  Features features;
  OptLevel level;
  PositionModel position; // -fno-pie, -fPIE, -fPIC
  StackProtection stack_protection;
  AsmSyntax syntax;
  bool probes_stack;         // -fstack-clash-protection
  bool marks_branch_targets; // -fcf-protection, -mbranch-protection=bti
  bool signs_return_address; // -mbranch-protection=pac-ret
  bool omits_frame_pointer;
  bool avoids_red_zone;
  bool realigns_stack; // -mstackrealign
  bool avoids_plt;
  bool avoids_jump_tables;
  bool has_unwind_tables;
  bool has_exceptions; // -fexceptions
  bool function_sections;
  bool data_sections;
  bool wraps_signed; // -fwrapv
  bool strict_aliasing;
  bool keeps_null_checks; // -fno-delete-null-pointer-checks
  bool inlines;
  bool keeps_calls;      // -fno-optimize-sibling-calls
  bool avoids_vectors;   // -fno-tree-vectorize
  bool avoids_unrolling; // -fno-unroll-loops
  bool uses_builtins;
  bool fast_math;
  bool math_sets_errno;
  bool rounding_varies;     // -frounding-math
  bool contracts_floats;    // -ffp-contract=fast
  bool is_whole_program;    // the unit is being compiled again at the link, with others
  bool has_partial_profile; // -fprofile-partial-training
  bool describes;           // -g
  bool reports_spills;      // -fopt-info-missed; it needs `describes`
  bool verifies;            // check the IR and the allocation after each step
} CodeOptions;

#endif
