// A target as a record of data, and the options that shape the code made for it.
#ifndef VITRO_TARGET_TARGET_H
#define VITRO_TARGET_TARGET_H

#include "target/machine_type.h"

typedef enum { ARCH_X86_64 } Architecture;

// Optional instruction sets, one bit each.
typedef uint64_t Features;

// Physical registers, one bit each, numbered as the target's instruction table numbers them.
typedef uint64_t RegisterSet;

typedef struct AbiRules AbiRules;
typedef struct AsmRules AsmRules;
typedef struct FeatureRules FeatureRules;

typedef struct {
  Architecture architecture;
  const char *triple; // "x86_64-linux-gnu"
  MachineType pointer_type;
  MachineType long_double_type;
  uint8_t pointer_size; // also the size of long
  uint8_t long_double_size;
  uint8_t long_double_alignment;
  uint8_t int64_alignment; // of long long and double, as members
  uint8_t max_alignment;
  bool char_is_signed;
  bool wchar_is_signed;
  bool has_int128;
  Features baseline_features;
  const AbiRules *abi;
  const AsmRules *inline_asm;
  const FeatureRules *features;
} Target;

extern const Target target_x86_64;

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
  bool marks_branch_targets; // -fcf-protection
  bool omits_frame_pointer;
  bool avoids_red_zone;
  bool avoids_plt;
  bool has_unwind_tables;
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
  bool contracts_floats;    // -ffp-contract=fast
  bool is_whole_program;    // the unit is being compiled again at the link, with others
  bool has_partial_profile; // -fprofile-partial-training
  bool describes;           // -g
  bool reports_spills;      // -fopt-info-missed; it needs `describes`
  bool verifies;            // check the IR and the allocation after each step
} CodeOptions;

#endif
