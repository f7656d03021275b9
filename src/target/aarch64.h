// Facts of AArch64 and its procedure call standard that more than one stage needs.
#ifndef VITRO_TARGET_AARCH64_H
#define VITRO_TARGET_AARCH64_H

#include "target/aarch64_registers.h"
#include "target/features.h"

// constant, option, macro, what it needs
#define A64_FEATURES(X)                                                                            \
  X(FP, "fp", "", 0)                                                                               \
  X(SIMD, "simd", "__ARM_NEON", A64_FEATURE_FP)                                                    \
  X(CRC, "crc", "__ARM_FEATURE_CRC32", 0)                                                          \
  X(LSE, "lse", "__ARM_FEATURE_ATOMICS", 0)                                                        \
  X(RDMA, "rdma", "__ARM_FEATURE_QRDMX", 0)                                                        \
  X(DOTPROD, "dotprod", "__ARM_FEATURE_DOTPROD", 0)                                                \
  X(AES, "aes", "__ARM_FEATURE_AES", 0)                                                            \
  X(SHA2, "sha2", "__ARM_FEATURE_SHA2", 0)                                                         \
  X(CRYPTO, "crypto", "__ARM_FEATURE_CRYPTO", A64_FEATURE_AES | A64_FEATURE_SHA2)                  \
  X(SHA512, "sha512", "__ARM_FEATURE_SHA512", A64_FEATURE_SHA2)                                    \
  X(SHA3, "sha3", "__ARM_FEATURE_SHA3", A64_FEATURE_SHA512)

enum {
#define X(constant, option, macro, needs) A64_FEATURE_BIT_##constant,
  A64_FEATURES(X)
#undef X
      A64_FEATURE_COUNT
};

enum {
#define X(constant, option, macro, needs) A64_FEATURE_##constant = 1 << A64_FEATURE_BIT_##constant,
  A64_FEATURES(X)
#undef X
      A64_BASELINE = A64_FEATURE_FP | A64_FEATURE_SIMD
};

enum { A64_INTEGER_ARGUMENTS = 8, A64_VECTOR_ARGUMENTS = 8 };

// va_start's register save area: x0 to x7, then q0 to q7. Those that hold named arguments are never
// read from it.
enum {
  A64_SAVED_VECTORS_START = A64_INTEGER_ARGUMENTS * 8,
  A64_SAVE_AREA_SIZE = A64_SAVED_VECTORS_START + A64_VECTOR_ARGUMENTS * 16
};

extern const AsmRules aarch64_asm_rules;
extern const FeatureRules aarch64_feature_rules;

#endif
