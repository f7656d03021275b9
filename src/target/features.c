// Turning feature and processor names into a set that holds all that its members need.
#include "target/features.h"

static Features with_needs(const FeatureRules *rules, Features set) {
  for (uint32_t bit = rules->feature_count; bit-- > 0;)
    if (set >> bit & 1) set |= rules->features[bit].needs;
  return set;
}

static Features with_dependents(const FeatureRules *rules, Features set) {
  for (uint32_t bit = 0; bit < rules->feature_count; bit++)
    if (rules->features[bit].needs & set) set |= (Features)1 << bit;
  return set;
}

// Returns no features for an unknown name.
static Features processor_features(const FeatureRules *rules, Text name) {
  if (text_is(name, "native") && rules->ask_host) return rules->ask_host();
  for (uint32_t i = 0; i < rules->processor_count; i++)
    if (text_is(name, rules->processors[i].name))
      return with_needs(rules, rules->processors[i].features);
  return 0;
}

static Features feature_named(const FeatureRules *rules, Text name, bool is_off) {
  // "sse4" turns both of its halves on, and "no-sse4" turns both off.
  if (text_is(name, "sse4")) name = is_off ? TEXT("sse4.1") : TEXT("sse4.2");
  for (uint32_t bit = 0; bit < rules->feature_count; bit++)
    if (text_is(name, rules->features[bit].name)) return (Features)1 << bit;
  return 0;
}

static FeatureVerdict choose_feature(FeatureChoice *choice, const FeatureRules *rules, Text name) {
  bool is_off = text_take_prefix(&name, rules->has_modifiers ? "no" : "no-");
  Features feature = feature_named(rules, name, is_off);
  if (!feature) {
    if (text_starts_with_any(name, rules->unused)) return FEATURE_ACCEPTED;
    if (!text_starts_with_any(name, rules->refused)) return FEATURE_UNKNOWN;
    return is_off ? FEATURE_ACCEPTED : FEATURE_REFUSED;
  }
  if (is_off && (feature & rules->required)) return FEATURE_REFUSED;
  if (is_off) {
    choice->disabled |= with_dependents(rules, feature);
  } else {
    choice->enabled |= with_needs(rules, feature);
    choice->disabled &= ~with_needs(rules, feature);
  }
  return FEATURE_ACCEPTED;
}

static FeatureVerdict choose_processor(FeatureChoice *choice, const FeatureRules *rules,
                                       Text name) {
  Features features = processor_features(rules, name);
  if (!features)
    return text_starts_with_any(name, rules->too_old) ? FEATURE_TOO_OLD : FEATURE_UNKNOWN;
  choice->processor = features;
  return FEATURE_ACCEPTED;
}

// Takes what comes before the next '+'.
static Text next_part(Text *text) {
  const char *plus = memchr(text->bytes, '+', text->length);
  Text part = {text->bytes, plus ? (size_t)(plus - text->bytes) : text->length};
  *text = text_after(*text, part.length);
  return part;
}

FeatureVerdict features_choose(FeatureChoice *choice, const Target *target, Text name) {
  const FeatureRules *rules = target->features;
  if (text_take_prefix(&name, "tune=")) return FEATURE_ACCEPTED;
  bool is_processor = text_take_prefix(&name, "arch=");
  if (!rules->has_modifiers)
    return is_processor ? choose_processor(choice, rules, name)
                        : choose_feature(choice, rules, name);
  FeatureVerdict verdict = FEATURE_ACCEPTED;
  if (is_processor || text_take_prefix(&name, "cpu="))
    verdict = choose_processor(choice, rules, next_part(&name));
  while (verdict == FEATURE_ACCEPTED && text_take_prefix(&name, "+"))
    verdict = choose_feature(choice, rules, next_part(&name));
  return verdict == FEATURE_ACCEPTED && name.length ? FEATURE_UNKNOWN : verdict;
}

Features features_chosen(const FeatureChoice *choice, const Target *target) {
  return (target->baseline_features | choice->processor | choice->enabled) &
         ~(choice->disabled | target->impossible_features);
}

FeatureVerdict features_apply_attribute(Features *features, const Target *target, Text names,
                                        Text *culprit) {
  FeatureChoice choice = {.processor = *features};
  for (size_t start = 0, end = 0; start < names.length; start = ++end) {
    while (end < names.length && names.bytes[end] != ',') end++;
    *culprit = (Text){names.bytes + start, end - start};
    if (text_is(*culprit, "default")) continue;
    FeatureVerdict verdict = features_choose(&choice, target, *culprit);
    if (verdict != FEATURE_ACCEPTED) return verdict;
  }
  *features = features_chosen(&choice, target);
  return FEATURE_ACCEPTED;
}
