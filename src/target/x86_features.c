// The x86 feature table, the processors that -march= names, and asking the host what it has.
#include "target/x86_features.h"

static const FeatureInfo features[X86_FEATURE_COUNT] = {
#define X(constant, option, macro, needs) {option, macro, needs},
    X86_FEATURES(X)
#undef X
};

enum {
  NOCONA = X86_64_BASELINE | FEATURE_SSE3 | FEATURE_CX16,
  CORE2 = NOCONA | FEATURE_SSSE3 | FEATURE_SAHF,
  LEVEL_2 = CORE2 | FEATURE_SSE4_2,
  LEVEL_3 = LEVEL_2 | FEATURE_AVX2 | FEATURE_FMA | FEATURE_F16C | FEATURE_BMI | FEATURE_BMI2 |
            FEATURE_LZCNT | FEATURE_MOVBE,
  WESTMERE = LEVEL_2 | FEATURE_PCLMUL,
  SANDYBRIDGE = WESTMERE | FEATURE_AVX,
  IVYBRIDGE = SANDYBRIDGE | FEATURE_F16C | FEATURE_RDRND,
  HASWELL = IVYBRIDGE | LEVEL_3,
  BROADWELL = HASWELL | FEATURE_ADX | FEATURE_RDSEED | FEATURE_PRFCHW,
  SKYLAKE = BROADWELL | FEATURE_AES,
  CANNONLAKE = SKYLAKE | FEATURE_SHA,
  BONNELL = CORE2 | FEATURE_MOVBE,
  SILVERMONT = WESTMERE | FEATURE_MOVBE | FEATURE_RDRND | FEATURE_PRFCHW,
  GOLDMONT = SILVERMONT | FEATURE_AES | FEATURE_SHA | FEATURE_RDSEED | FEATURE_XSAVE,
  BARCELONA = NOCONA | FEATURE_ABM | FEATURE_SAHF | FEATURE_PRFCHW,
  BULLDOZER = BARCELONA | SANDYBRIDGE | FEATURE_AES,
  PILEDRIVER = BULLDOZER | FEATURE_BMI | FEATURE_F16C | FEATURE_FMA,
  ZEN = CANNONLAKE | FEATURE_ABM
};

static const ProcessorInfo processors[] = {
    {"x86-64", X86_64_BASELINE},
    {"x86-64-v2", LEVEL_2},
    {"x86-64-v3", LEVEL_3},
    {"x86-64-v4", LEVEL_3},
    {"pentium-m", X86_64_BASELINE},
    {"pentium4", X86_64_BASELINE},
    {"pentium4m", X86_64_BASELINE},
    {"prescott", X86_64_BASELINE | FEATURE_SSE3},
    {"nocona", NOCONA},
    {"core2", CORE2},
    {"nehalem", LEVEL_2},
    {"corei7", LEVEL_2},
    {"westmere", WESTMERE},
    {"sandybridge", SANDYBRIDGE},
    {"corei7-avx", SANDYBRIDGE},
    {"ivybridge", IVYBRIDGE},
    {"core-avx-i", IVYBRIDGE},
    {"haswell", HASWELL},
    {"core-avx2", HASWELL},
    {"broadwell", BROADWELL},
    {"skylake", SKYLAKE},
    {"skylake-avx512", SKYLAKE},
    {"cascadelake", SKYLAKE},
    {"cooperlake", SKYLAKE},
    {"cannonlake", CANNONLAKE},
    {"icelake-client", CANNONLAKE},
    {"icelake-server", CANNONLAKE},
    {"rocketlake", CANNONLAKE},
    {"tigerlake", CANNONLAKE},
    {"sapphirerapids", CANNONLAKE},
    {"alderlake", CANNONLAKE},
    {"bonnell", BONNELL},
    {"atom", BONNELL},
    {"silvermont", SILVERMONT},
    {"slm", SILVERMONT},
    {"goldmont", GOLDMONT},
    {"goldmont-plus", GOLDMONT},
    {"tremont", GOLDMONT},
    {"k8", X86_64_BASELINE},
    {"opteron", X86_64_BASELINE},
    {"athlon64", X86_64_BASELINE},
    {"k8-sse3", X86_64_BASELINE | FEATURE_SSE3},
    {"amdfam10", BARCELONA},
    {"barcelona", BARCELONA},
    {"btver1", BARCELONA | FEATURE_SSSE3},
    {"btver2", BULLDOZER | FEATURE_BMI | FEATURE_F16C | FEATURE_MOVBE},
    {"bdver1", BULLDOZER},
    {"bdver2", PILEDRIVER},
    {"bdver3", PILEDRIVER},
    {"bdver4", PILEDRIVER | HASWELL},
    {"znver1", ZEN},
    {"znver2", ZEN},
    {"znver3", ZEN},
    {"znver4", ZEN},
};

#ifdef __x86_64__
#include <cpuid.h>

// The words of cpuid's answers that hold feature bits.
typedef enum { LEAF_1_ECX, LEAF_7_EBX, EXTENDED_ECX, CPUID_WORD_COUNT } CpuidWord;

static const struct {
  uint8_t word;
  uint8_t bit;
  uint32_t feature;
} cpuid_bits[] = {
    {LEAF_1_ECX, 0, FEATURE_SSE3},
    {LEAF_1_ECX, 1, FEATURE_PCLMUL},
    {LEAF_1_ECX, 9, FEATURE_SSSE3},
    {LEAF_1_ECX, 12, FEATURE_FMA},
    {LEAF_1_ECX, 13, FEATURE_CX16},
    {LEAF_1_ECX, 19, FEATURE_SSE4_1},
    {LEAF_1_ECX, 20, FEATURE_SSE4_2 | FEATURE_CRC32},
    {LEAF_1_ECX, 22, FEATURE_MOVBE},
    {LEAF_1_ECX, 23, FEATURE_POPCNT},
    {LEAF_1_ECX, 25, FEATURE_AES},
    {LEAF_1_ECX, 27, FEATURE_XSAVE}, // the bit that says that the kernel has enabled it
    {LEAF_1_ECX, 28, FEATURE_AVX},
    {LEAF_1_ECX, 29, FEATURE_F16C},
    {LEAF_1_ECX, 30, FEATURE_RDRND},
    {LEAF_7_EBX, 3, FEATURE_BMI},
    {LEAF_7_EBX, 5, FEATURE_AVX2},
    {LEAF_7_EBX, 8, FEATURE_BMI2},
    {LEAF_7_EBX, 18, FEATURE_RDSEED},
    {LEAF_7_EBX, 19, FEATURE_ADX},
    {LEAF_7_EBX, 29, FEATURE_SHA},
    {EXTENDED_ECX, 0, FEATURE_SAHF},
    {EXTENDED_ECX, 5, FEATURE_LZCNT | FEATURE_ABM},
    {EXTENDED_ECX, 8, FEATURE_PRFCHW},
};

static bool kernel_saves_ymm(void) {
  enum { XMM_AND_YMM_STATE = 6 };
  uint32_t low = 0;
  uint32_t high = 0;
  __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return (low & XMM_AND_YMM_STATE) == XMM_AND_YMM_STATE;
}

static Features ask_host(void) {
  unsigned words[CPUID_WORD_COUNT] = {0};
  unsigned unused = 0;
  __get_cpuid(1, &unused, &unused, &words[LEAF_1_ECX], &unused);
  __get_cpuid_count(7, 0, &unused, &words[LEAF_7_EBX], &unused, &unused);
  __get_cpuid(0x80000001, &unused, &unused, &words[EXTENDED_ECX], &unused);
  Features set = X86_64_BASELINE;
  for (size_t i = 0; i < COUNT_OF(cpuid_bits); i++)
    if (words[cpuid_bits[i].word] >> cpuid_bits[i].bit & 1) set |= cpuid_bits[i].feature;
  if (!(set & FEATURE_XSAVE) || !kernel_saves_ymm())
    set &= ~(Features)(FEATURE_AVX | FEATURE_AVX2 | FEATURE_FMA | FEATURE_F16C);
  return set;
}
#endif

const FeatureRules x86_feature_rules = {
    .features = features,
    .feature_count = X86_FEATURE_COUNT,
    .processors = processors,
    .processor_count = COUNT_OF(processors),
    .required = FEATURE_SSE | FEATURE_SSE2,
    .refused = "avx512 avxvnni amx- 3dnow sse4a fma4 xop tbm lwp gfni vaes vpclmulqdq rtm hle "
               "fsgsbase xsavec xsaves xsaveopt clflushopt clwb clzero mwaitx pku rdpid sgx shstk",
    .too_old = "i386 i486 i586 i686 pentium k6 athlon geode c3 winchip lakemont",
#ifdef __x86_64__
    .ask_host = ask_host,
#endif
};
