// Asks the processor what it is, for __builtin_cpu_supports and __builtin_cpu_is.
//
// An IFUNC resolver may call this before the program is relocated, so it uses no library function
// and no table of pointers.
#include <cpuid.h>

#include "../runtime.h"
#include "target/x86_cpu_model.h"

#define COUNT(table) (sizeof(table) / sizeof((table)[0]))

HELPER unsigned __cpu_model[CPU_MODEL_WORDS];
HELPER unsigned __cpu_features2[3];

enum { EAX, EBX, ECX, EDX };

typedef enum {
  BASIC_EAX,
  BASIC_ECX,
  BASIC_EDX,
  MORE_EBX,
  MORE_ECX,
  MORE_EDX,
  MORE_1_EAX,
  XSAVE_EAX,
  TRACE_EBX,
  KEYS_EBX,
  EXTENDED_ECX,
  EXTENDED_EDX,
  SIZES_EBX,
  ANSWER_COUNT
} Answer;

static const struct {
  unsigned leaf;
  uint8_t subleaf;
  uint8_t reg;
} questions[ANSWER_COUNT] = {
    [BASIC_EAX] = {1, 0, EAX},
    [BASIC_ECX] = {1, 0, ECX},
    [BASIC_EDX] = {1, 0, EDX},
    [MORE_EBX] = {7, 0, EBX},
    [MORE_ECX] = {7, 0, ECX},
    [MORE_EDX] = {7, 0, EDX},
    [MORE_1_EAX] = {7, 1, EAX},
    [XSAVE_EAX] = {0xd, 1, EAX},
    [TRACE_EBX] = {0x14, 0, EBX},
    [KEYS_EBX] = {0x19, 0, EBX},
    [EXTENDED_ECX] = {0x80000001, 0, ECX},
    [EXTENDED_EDX] = {0x80000001, 0, EDX},
    [SIZES_EBX] = {0x80000008, 0, EBX},
};

// The bits of XCR0 that say the kernel saves these registers.
enum { STATE_NONE = 0, STATE_YMM = 0x6, STATE_ZMM = 0xe6, STATE_TILES = 0x60000 };

enum {
#define X(name, bit, answer, state) HAS_##bit,
  X86_CPU_FEATURES(X)
#undef X
      FIRST_LEVEL,
  END_OF_LEVEL = FIRST_LEVEL
};

static const struct {
  unsigned mask;
  Answer answer;
  unsigned state;
} features[] = {
#define X(name, bit, answer, state) {bit_##bit, answer, STATE_##state},
    X86_CPU_FEATURES(X)
#undef X
};

// What each of the psABI's levels needs besides the one before it.
static const uint8_t level_needs[] = {
    HAS_LM,       HAS_SSE2,     END_OF_LEVEL, HAS_CMPXCHG16B, HAS_LAHF_LM,  HAS_POPCNT,
    HAS_SSE4_2,   END_OF_LEVEL, HAS_AVX2,     HAS_BMI,        HAS_BMI2,     HAS_F16C,
    HAS_FMA,      HAS_LZCNT,    HAS_MOVBE,    END_OF_LEVEL,   HAS_AVX512BW, HAS_AVX512CD,
    HAS_AVX512DQ, HAS_AVX512VL, END_OF_LEVEL,
};

enum {
#define X(name, constant, word, value) constant = (value),
  X86_CPU_KINDS(X)
#undef X
      OTHER_VENDOR = AMD + 1
};

// The first row that takes in an AMD processor's family and model counts.
static const struct {
  uint8_t family;
  uint8_t first_model;
  uint8_t last_model;
  uint8_t type;
  uint8_t subtype;
} amd_kinds[] = {
    {0x10, 2, 2, AMDFAM10H, BARCELONA},
    {0x10, 4, 4, AMDFAM10H, SHANGHAI},
    {0x10, 8, 8, AMDFAM10H, ISTANBUL},
    {0x10, 0, 0xff, AMDFAM10H, 0},
    {0x14, 0, 0xff, BTVER1, 0},
    {0x15, 2, 2, AMDFAM15H, BDVER2},
    {0x15, 0, 0x0f, AMDFAM15H, BDVER1},
    {0x15, 0x10, 0x2f, AMDFAM15H, BDVER2},
    {0x15, 0x30, 0x4f, AMDFAM15H, BDVER3},
    {0x15, 0x50, 0xff, AMDFAM15H, BDVER4},
    {0x16, 0, 0xff, BTVER2, 0},
    {0x17, 0, 0x2f, AMDFAM17H, ZNVER1},
    {0x17, 0x30, 0xff, AMDFAM17H, ZNVER2},
    {0x19, 0, 0xff, AMDFAM19H, ZNVER3},
};

// The models of Intel's family 6.
static const struct {
  uint8_t type;
  uint8_t subtype;
  uint8_t models[6];
} intel_kinds[] = {
    {ATOM, 0, {0x1c, 0x26}},
    {SILVERMONT, 0, {0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5d}},
    {GOLDMONT, 0, {0x5c, 0x5f}},
    {GOLDMONT_PLUS, 0, {0x7a}},
    {TREMONT, 0, {0x86, 0x96, 0x9c}},
    {KNL, 0, {0x57}},
    {KNM, 0, {0x85}},
    {CORE2, 0, {0x0f, 0x17, 0x1d}},
    {COREI7, NEHALEM, {0x1a, 0x1e, 0x1f, 0x2e}},
    {COREI7, WESTMERE, {0x25, 0x2c, 0x2f}},
    {COREI7, SANDYBRIDGE, {0x2a, 0x2d}},
    {COREI7, IVYBRIDGE, {0x3a, 0x3e}},
    {COREI7, HASWELL, {0x3c, 0x3f, 0x45, 0x46}},
    {COREI7, BROADWELL, {0x3d, 0x47, 0x4f, 0x56}},
    {COREI7, SKYLAKE, {0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6}},
    {COREI7, SKYLAKE_AVX512, {0x55}},
    {COREI7, CANNONLAKE, {0x66}},
    {COREI7, ICELAKE_CLIENT, {0x7d, 0x7e, 0x9d}},
    {COREI7, ICELAKE_SERVER, {0x6a, 0x6c}},
    {COREI7, TIGERLAKE, {0x8c, 0x8d}},
    {COREI7, ROCKETLAKE, {0xa7}},
    {COREI7, ALDERLAKE, {0x97, 0x9a, 0xbf}},
    {COREI7, SAPPHIRERAPIDS, {0x8f}},
};

static unsigned *feature_word(unsigned number) {
  return number < 32 ? &__cpu_model[CPU_WORD_FEATURES] : &__cpu_features2[number / 32 - 1];
}

static void set_feature(unsigned number) { *feature_word(number) |= 1U << number % 32; }
static bool has_feature(unsigned number) { return *feature_word(number) >> number % 32 & 1; }

// Under a hypervisor each cpuid takes microseconds, so no leaf is asked for twice.
static void ask_processor(unsigned highest_basic, unsigned answers[ANSWER_COUNT]) {
  const unsigned extended = 0x80000000;
  unsigned highest_extended = __get_cpuid_max(extended, NULL);
  int registers[4] = {0};
  for (size_t i = 0; i < ANSWER_COUNT; i++) {
    unsigned leaf = questions[i].leaf;
    answers[i] = 0;
    if (leaf > (leaf & extended ? highest_extended : highest_basic)) continue;
    if (!i || leaf != questions[i - 1].leaf || questions[i].subleaf != questions[i - 1].subleaf) {
      __cpuidex(registers, (int)leaf, questions[i].subleaf);
    }
    answers[i] = (unsigned)registers[questions[i].reg];
  }
}

static void find_features(const unsigned answers[ANSWER_COUNT]) {
  unsigned saved = 0;
  if (answers[BASIC_ECX] & bit_OSXSAVE) __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  for (unsigned i = 0; i < COUNT(features); i++) {
    bool is_usable = (saved & features[i].state) == features[i].state;
    if (is_usable && answers[features[i].answer] & features[i].mask) set_feature(i);
  }
  unsigned level = FIRST_LEVEL;
  for (size_t i = 0; i < COUNT(level_needs); i++) {
    if (level_needs[i] == END_OF_LEVEL) {
      set_feature(level++);
    } else if (!has_feature(level_needs[i])) {
      break;
    }
  }
}

static void set_kind(unsigned type, unsigned subtype) {
  // Three generations share one model number.
  if (subtype == SKYLAKE_AVX512 && has_feature(HAS_AVX512VNNI)) {
    subtype = has_feature(HAS_AVX512BF16) ? COOPERLAKE : CASCADELAKE;
  }
  __cpu_model[CPU_WORD_TYPE] = type;
  __cpu_model[CPU_WORD_SUBTYPE] = subtype;
}

// The family and the model each have four bits in the signature, and more in an extension.
static void find_kind(unsigned vendor, unsigned signature) {
  unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
  unsigned model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
  for (size_t i = 0; vendor == AMD && i < COUNT(amd_kinds); i++) {
    if (family != amd_kinds[i].family) continue;
    if (model < amd_kinds[i].first_model || model > amd_kinds[i].last_model) continue;
    set_kind(amd_kinds[i].type, amd_kinds[i].subtype);
    return;
  }
  for (size_t i = 0; vendor == INTEL && family == 6 && i < COUNT(intel_kinds); i++) {
    for (size_t j = 0; j < COUNT(intel_kinds[i].models) && intel_kinds[i].models[j]; j++) {
      if (model == intel_kinds[i].models[j]) set_kind(intel_kinds[i].type, intel_kinds[i].subtype);
    }
  }
}

// Runs before the program's own constructors. A second call does nothing.
HELPER __attribute__((constructor(101))) int __cpu_indicator_init(void) {
  if (__cpu_model[CPU_WORD_VENDOR]) return 0;
  unsigned maker = 0;
  unsigned answers[ANSWER_COUNT];
  ask_processor(__get_cpuid_max(0, &maker), answers);
  unsigned vendor = OTHER_VENDOR;
  if (maker == signature_INTEL_ebx) vendor = INTEL;
  if (maker == signature_AMD_ebx) vendor = AMD;
  find_features(answers);
  find_kind(vendor, answers[BASIC_EAX]);
  __cpu_model[CPU_WORD_VENDOR] = vendor;
  return 0;
}
