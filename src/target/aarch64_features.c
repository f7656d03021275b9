// The AArch64 feature table, and the architectures and processors that -march= and -mcpu= name.
#include "target/aarch64.h"

static const FeatureInfo features[A64_FEATURE_COUNT] = {
#define X(constant, option, macro, needs) {option, macro, needs},
    A64_FEATURES(X)
#undef X
};

enum { WITH_CRC = A64_BASELINE | A64_FEATURE_CRC, VERSION_8_1 = WITH_CRC | A64_FEATURE_LSE };

static const ProcessorInfo processors[] = {
    {"armv8-a", A64_BASELINE},
    {"armv8.1-a", VERSION_8_1},
    {"armv8.2-a", VERSION_8_1},
};

const FeatureRules aarch64_feature_rules = {
    .features = features,
    .feature_count = A64_FEATURE_COUNT,
    .processors = processors,
    .processor_count = COUNT_OF(processors),
    .required = A64_BASELINE,
    .refused = "sve",
};
