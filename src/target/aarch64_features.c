// The AArch64 feature table, and the architectures and processors that -march= and -mcpu= name.
#include "target/aarch64.h"

static const FeatureInfo features[A64_FEATURE_COUNT] = {
#define X(constant, option, macro, needs) {option, macro, needs},
    A64_FEATURES(X)
#undef X
};

enum {
  WITH_CRC = A64_BASELINE | A64_FEATURE_CRC,
  VERSION_8_1 = WITH_CRC | A64_FEATURE_LSE | A64_FEATURE_RDMA,
  WITH_DOTPROD = VERSION_8_1 | A64_FEATURE_DOTPROD
};

static const ProcessorInfo processors[] = {
    {"armv8-a", A64_BASELINE},     {"generic", A64_BASELINE},     {"xgene1", A64_BASELINE},
    {"armv8.1-a", VERSION_8_1},    {"armv8.2-a", VERSION_8_1},    {"armv8.3-a", VERSION_8_1},
    {"armv8.4-a", WITH_DOTPROD},   {"armv8.5-a", WITH_DOTPROD},   {"armv8.6-a", WITH_DOTPROD},
    {"armv8.7-a", WITH_DOTPROD},   {"armv8.8-a", WITH_DOTPROD},   {"armv8.9-a", WITH_DOTPROD},
    {"armv9-a", WITH_DOTPROD},     {"armv9.1-a", WITH_DOTPROD},   {"armv9.2-a", WITH_DOTPROD},
    {"armv9.3-a", WITH_DOTPROD},   {"armv9.4-a", WITH_DOTPROD},   {"cortex-a34", WITH_CRC},
    {"cortex-a35", WITH_CRC},      {"cortex-a53", WITH_CRC},      {"cortex-a57", WITH_CRC},
    {"cortex-a72", WITH_CRC},      {"cortex-a73", WITH_CRC},      {"exynos-m1", WITH_CRC},
    {"falkor", WITH_CRC},          {"thunderx", WITH_CRC},        {"cortex-a55", WITH_DOTPROD},
    {"cortex-a65", WITH_DOTPROD},  {"cortex-a75", WITH_DOTPROD},  {"cortex-a76", WITH_DOTPROD},
    {"cortex-a77", WITH_DOTPROD},  {"cortex-a78", WITH_DOTPROD},  {"cortex-a510", WITH_DOTPROD},
    {"cortex-a710", WITH_DOTPROD}, {"cortex-x1", WITH_DOTPROD},   {"cortex-x2", WITH_DOTPROD},
    {"neoverse-e1", WITH_DOTPROD}, {"neoverse-n1", WITH_DOTPROD}, {"neoverse-n2", WITH_DOTPROD},
    {"neoverse-v1", WITH_DOTPROD}, {"neoverse-v2", WITH_DOTPROD}, {"a64fx", VERSION_8_1},
    {"ampere1", WITH_DOTPROD},     {"apple-m1", WITH_DOTPROD},    {"thunderx2t99", VERSION_8_1},
    {"tsv110", WITH_DOTPROD},
};

#ifdef __aarch64__
#include <sys/auxv.h>

static Features ask_host(void) {
  static const struct {
    uint32_t capability;
    uint32_t feature;
  } bits[] = {{HWCAP_CRC32, A64_FEATURE_CRC},     {HWCAP_ATOMICS, A64_FEATURE_LSE},
              {HWCAP_ASIMDRDM, A64_FEATURE_RDMA}, {HWCAP_ASIMDDP, A64_FEATURE_DOTPROD},
              {HWCAP_AES, A64_FEATURE_AES},       {HWCAP_SHA2, A64_FEATURE_SHA2},
              {HWCAP_SHA512, A64_FEATURE_SHA512}, {HWCAP_SHA3, A64_FEATURE_SHA3}};
  Features set = A64_BASELINE;
  for (size_t i = 0; i < COUNT_OF(bits); i++)
    if (getauxval(AT_HWCAP) & bits[i].capability) set |= bits[i].feature;
  return set;
}
#endif

const FeatureRules aarch64_feature_rules = {
    .features = features,
    .feature_count = A64_FEATURE_COUNT,
    .processors = processors,
    .processor_count = COUNT_OF(processors),
    .required = A64_BASELINE,
    .refused = "sve sme memtag tme ls64 f32mm f64mm",
    .unused = "sm4 fp16 bf16 i8mm rcpc profile rng sb ssbs "
              "predres flagm pauth mops",
    .has_modifiers = true,
#ifdef __aarch64__
    .ask_host = ask_host,
#endif
};
