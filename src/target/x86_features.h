// The optional instruction sets of x86, as bits of a Features.
#ifndef VITRO_TARGET_X86_FEATURES_H
#define VITRO_TARGET_X86_FEATURES_H

#include "target/features.h"

// constant, option, macro, what it needs
#define X86_FEATURES(X)                                                                            \
  X(MMX, "mmx", "__MMX__", 0)                                                                      \
  X(FXSR, "fxsr", "__FXSR__", 0)                                                                   \
  X(SSE, "sse", "__SSE__", 0)                                                                      \
  X(SSE2, "sse2", "__SSE2__", FEATURE_SSE)                                                         \
  X(SSE3, "sse3", "__SSE3__", FEATURE_SSE2)                                                        \
  X(SSSE3, "ssse3", "__SSSE3__", FEATURE_SSE3)                                                     \
  X(SSE4_1, "sse4.1", "__SSE4_1__", FEATURE_SSSE3)                                                 \
  X(POPCNT, "popcnt", "__POPCNT__", 0)                                                             \
  X(CRC32, "crc32", "__CRC32__", 0)                                                                \
  X(SSE4_2, "sse4.2", "__SSE4_2__", FEATURE_SSE4_1 | FEATURE_POPCNT | FEATURE_CRC32)               \
  X(XSAVE, "xsave", "__XSAVE__", 0)                                                                \
  X(AVX, "avx", "__AVX__", FEATURE_SSE4_2 | FEATURE_XSAVE)                                         \
  X(AVX2, "avx2", "__AVX2__", FEATURE_AVX)                                                         \
  X(FMA, "fma", "__FMA__", FEATURE_AVX)                                                            \
  X(F16C, "f16c", "__F16C__", FEATURE_AVX)                                                         \
  X(AES, "aes", "__AES__", FEATURE_SSE2)                                                           \
  X(PCLMUL, "pclmul", "__PCLMUL__", FEATURE_SSE2)                                                  \
  X(SHA, "sha", "__SHA__", FEATURE_SSE2)                                                           \
  X(LZCNT, "lzcnt", "__LZCNT__", 0)                                                                \
  X(ABM, "abm", "__ABM__", FEATURE_LZCNT | FEATURE_POPCNT)                                         \
  X(BMI, "bmi", "__BMI__", 0)                                                                      \
  X(BMI2, "bmi2", "__BMI2__", 0)                                                                   \
  X(MOVBE, "movbe", "__MOVBE__", 0)                                                                \
  X(CX16, "cx16", "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16", 0)                                        \
  X(SAHF, "sahf", "__LAHF_SAHF__", 0)                                                              \
  X(ADX, "adx", "__ADX__", 0)                                                                      \
  X(RDRND, "rdrnd", "__RDRND__", 0)                                                                \
  X(RDSEED, "rdseed", "__RDSEED__", 0)                                                             \
  X(PRFCHW, "prfchw", "__PRFCHW__", 0)

enum {
#define X(constant, option, macro, needs) FEATURE_BIT_##constant,
  X86_FEATURES(X)
#undef X
      X86_FEATURE_COUNT
};

enum {
#define X(constant, option, macro, needs) FEATURE_##constant = 1 << FEATURE_BIT_##constant,
  X86_FEATURES(X)
#undef X
      X86_64_BASELINE = FEATURE_MMX | FEATURE_FXSR | FEATURE_SSE | FEATURE_SSE2,
  I386_BASELINE = X86_64_BASELINE | FEATURE_SAHF
};

extern const FeatureRules x86_feature_rules;

#endif
