// Optional instruction sets: their names, their macros, and the processors that have them.
#ifndef VITRO_TARGET_FEATURES_H
#define VITRO_TARGET_FEATURES_H

#include "base/text.h"
#include "target/target.h"

// Names are arrays rather than pointers, so that the tables need no relocation at start-up.
typedef struct {
  char name[12];  // as in -mNAME and target("NAME")
  char macro[40]; // defined as 1 while the feature is on
  Features needs; // directly; each has a lower bit than the feature itself
} FeatureInfo;

typedef struct {
  char name[16];
  Features features; // what they need is implied
} ProcessorInfo;

struct FeatureRules {
  const FeatureInfo *features; // entry i describes bit i
  uint32_t feature_count;
  const ProcessorInfo *processors;
  uint32_t processor_count;
  Features required;          // Vitro cannot make code without these
  const char *refused;        // real features that Vitro lacks: name prefixes between spaces
  const char *unused;         // the same, of those that it accepts and has no use for
  const char *too_old;        // the same, of processors that lack what is required
  bool has_modifiers;         // features are named as in "armv8-a+crc+nolse", and not as options
  Features (*ask_host)(void); // NULL where Vitro is not running on this target
};

typedef enum {
  FEATURE_ACCEPTED,
  FEATURE_TOO_OLD, // a processor that the code will not run on
  FEATURE_UNKNOWN,
  FEATURE_REFUSED // a real one that Vitro cannot honour, such as avx512f or no-sse2
} FeatureVerdict;

// What a series of options has asked for. As in gcc, a named feature wins over the processor,
// whichever comes first. A zeroed one gives the target's baseline.
typedef struct {
  Features processor;
  Features enabled;
  Features disabled;
} FeatureChoice;

// `name` is what follows -m: "avx2", "no-bmi", "arch=haswell" or "cpu=cortex-a72+lse".
// "tune=..." changes nothing.
// A processor with AVX-512 gives those of its features that Vitro has.
FeatureVerdict features_choose(FeatureChoice *choice, const Target *target, Text name);

Features features_chosen(const FeatureChoice *choice, const Target *target);

// Applies the comma-separated names of target("...") to `*features`. Unless all are accepted,
// `*culprit` is the first that is not.
FeatureVerdict features_apply_attribute(Features *features, const Target *target, Text names,
                                        Text *culprit);

#endif
