#include "driver/machine.h"

#include "driver/option_lists.h"

static void settle_target(Options *options, Diagnostics *diag) {
  const Choices *choices = &options->choices;
  const Target *target = options->code.target;
  if (choices->target_name) target = target_named(text_of(choices->target_name));
  if (!target) {
    diag_error(diag, 0, "unknown target '%s'", choices->target_name);
    diag_note(diag, 0, "the targets are x86_64, aarch64 and i386, each on Linux");
    return;
  }
  if (target_is_x86(target) && choices->word_bits) {
    target = choices->word_bits == 32 ? &target_i386 : &target_x86_64;
  }
  options->code.target = target;
  options->wants_musl =
      choices->target_name && text_ends_with(text_of(choices->target_name), "-musl");
}

static void refuse_x86_options(const Options *options, Diagnostics *diag) {
  if (options->choices.word_bits == 32) {
    diag_error(diag, 0, "'-m32' is for x86: Vitro has no 32-bit Arm target");
  }
  if (options->code.syntax == SYNTAX_INTEL) diag_error(diag, 0, "'-masm=intel' is for x86");
  if (options->code.marks_branch_targets) {
    diag_error(diag, 0, "'-fcf-protection' is for x86; AArch64 has '-mbranch-protection=standard'");
  }
}

static bool take_branch_protection(CodeOptions *code, const char *word) {
  static const struct {
    char name[12];
    bool marks;
    bool signs;
  } kinds[] = {{"none", false, false},   {"bti", true, false},        {"pac-ret", false, true},
               {"standard", true, true}, {"pac-ret+bti", true, true}, {"bti+pac-ret", true, true}};
  static const char option[] = "-mbranch-protection=";
  if (target_is_x86(code->target) || !text_starts_with(text_of(word), option)) return false;
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (strcmp(word + strlen(option), kinds[i].name) != 0) continue;
    code->marks_branch_targets = kinds[i].marks;
    code->signs_return_address = kinds[i].signs;
    return true;
  }
  return false;
}

static FeatureVerdict take_machine_word(Options *options, FeatureChoice *choice, const char *word,
                                        Diagnostics *diag) {
  const Target *target = options->code.target;
  if (take_branch_protection(&options->code, word)) return FEATURE_ACCEPTED;
  OptionLists lists = machine_options(target);
  Listing listing = look_up_option(&options->arena, &lists, word);
  if (listing == OPTION_HARMLESS) return FEATURE_ACCEPTED;
  FeatureVerdict verdict = listing == OPTION_LACKING
                               ? FEATURE_REFUSED
                               : features_choose(choice, target, text_of(word + 2));
  if (verdict == FEATURE_REFUSED) refuse_lacking(diag, word);
  if (verdict == FEATURE_UNKNOWN) refuse_unknown(diag, word);
  return verdict;
}

void settle_machine(Options *options, Diagnostics *diag) {
  settle_target(options, diag);
  if (!target_is_x86(options->code.target)) refuse_x86_options(options, diag);
  const StringVector *words = &options->choices.machine_words;
  FeatureChoice choice = {0};
  const char *too_old = NULL;
  for (uint32_t i = 0; i < words->count; i++) {
    if (take_machine_word(options, &choice, words->items[i], diag) == FEATURE_TOO_OLD)
      too_old = words->items[i];
  }
  Features required = options->code.target->features->required;
  if (too_old && (choice.enabled & required) != required)
    diag_warning(diag, 0, "in spite of '%s', the code will need a processor with SSE2", too_old);
  options->code.features = features_chosen(&choice, options->code.target);
}
