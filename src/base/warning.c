#include "base/warning.h"

#include <stdlib.h>

#include "base/ascii.h"
#include "base/warning_names.h"

enum { LONGEST_NAME = 40 };

static const char names[WARNING_COUNT][LONGEST_NAME] = {
#define X(identifier, name, group) [WARN_##identifier] = {name},
    WARNINGS(X)
#undef X
};

static const uint16_t groups[WARNING_COUNT] = {
#define X(identifier, name, group) [WARN_##identifier] = WARN_##group,
    WARNINGS(X)
#undef X
};

static const struct {
  char alias[LONGEST_NAME];
  char name[LONGEST_NAME];
} aliases[] = {
    {"comments", "comment"},
    {"missing-format-attribute", "suggest-attribute=format"},
    {"shadow=global", "shadow"},
};

const char *warning_name(Warning warning) { return names[warning]; }

// ---- Names

// Steps through gcc's names, starting from an empty text. Returns false after the last.
static bool next_gcc_name(Text *name) {
  const char *start = (name->bytes ? name->bytes + name->length : gcc_warning_names) + 1;
  if (!*start) return false;
  *name = (Text){start, (size_t)(strchr(start, ' ') - start)};
  return true;
}

static Text without_value(Text name) {
  const char *equals = memchr(name.bytes, '=', name.length);
  return equals ? (Text){name.bytes, (size_t)(equals - name.bytes)} : name;
}

static bool gcc_knows(Text name) {
  for (Text known = {0}; next_gcc_name(&known);) {
    bool takes_value = known.bytes[known.length - 1] == '=';
    if (takes_value ? text_equal(without_value(known), without_value(name))
                    : text_equal(known, name))
      return true;
  }
  return false;
}

static Warning warning_named(Text name) {
  for (size_t i = 0; i < COUNT_OF(aliases); i++) {
    if (text_is(name, aliases[i].alias)) name = text_of(aliases[i].name);
  }
  Warning warning = WARN_ALWAYS + 1;
  while (warning < WARNING_COUNT && !text_is(name, names[warning])) warning++;
  return warning;
}

// Returns the N of "name=N", or -1.
static int level_in(Text name) {
  if (name.length != without_value(name).length + 2) return -1;
  char digit = name.bytes[name.length - 1];
  return is_digit(digit) ? digit - '0' : -1;
}

bool warning_find(Text name, Warning *warning) {
  *warning = warning_named(name);
  if (*warning < WARNING_COUNT) return true;
  if (!gcc_knows(name)) return false;
  if (level_in(name) >= 0 || text_ends_with(name, "="))
    *warning = warning_named(without_value(name));
  return true;
}

Text warning_suggest(const char *option) {
  Suggestion suggestion = {.wanted = text_of(option)};
  text_take_prefix(&suggestion.wanted, "-W");
  text_take_prefix(&suggestion.wanted, "no-");
  text_take_prefix(&suggestion.wanted, "error=");
  for (Text known = {0}; next_gcc_name(&known);)
    suggestion_offer(&suggestion, text_ends_with(known, "=") ? without_value(known) : known);
  return suggestion.best;
}

// ---- Options

static Choice choice_of(bool is_yes) { return is_yes ? CHOICE_YES : CHOICE_NO; }

static void enable(WarningOptions *options, Warning warning, Text name, bool is_on) {
  int level = level_in(name);
  options->enabled[warning] = choice_of(is_on && level != 0);
  options->level[warning] = (uint8_t)MAX(level, 0);
  if (warning == WARN_FORMAT) options->enabled[WARN_FORMAT_2] = CHOICE_UNSET;
  if (warning == WARN_FORMAT_2) options->enabled[WARN_FORMAT] = CHOICE_YES;
}

// `name` is what follows -W or -Wno-. Returns whether the option is acceptable.
static bool choose(WarningOptions *options, Text name, bool is_on) {
  bool is_about_errors = text_take_prefix(&name, "error=");
  if (text_is(name, "error-implicit-function-declaration"))
    is_about_errors = text_take_prefix(&name, "error-");
  Warning warning;
  // Like gcc, let any warning be turned off, so that flags for newer compilers do no harm.
  if (!warning_find(name, &warning)) return !is_on && !is_about_errors;
  if (warning == WARNING_COUNT) return true;
  if (is_about_errors) options->is_error[warning] = choice_of(is_on);
  if (is_on || !is_about_errors) enable(options, warning, name, is_on);
  return true;
}

static WarningOptionResult parse_name(WarningOptions *options, Text name) {
  if (text_starts_with(name, "l,") || text_starts_with(name, "a,") || text_starts_with(name, "p,"))
    return WARNING_OPTION_OTHER;
  if (!name.length) name = TEXT("extra");
  bool is_on = !text_take_prefix(&name, "no-");
  if (text_is(name, "error")) {
    options->all_are_errors = is_on;
  } else if (text_is(name, "fatal-errors")) {
    options->max_errors = is_on;
  } else if (text_is(name, "system-headers")) {
    options->covers_system_headers = is_on;
  } else if (!text_starts_with(name, "larger-than-") && !choose(options, name, is_on)) {
    return WARNING_OPTION_UNKNOWN;
  }
  return WARNING_OPTION_TAKEN;
}

WarningOptionResult warning_parse_option(WarningOptions *options, const char *option) {
  Text text = text_of(option);
  if (text_take_prefix(&text, "-W")) return parse_name(options, text);
  if (text_starts_with(text, "--pedantic")) text_take_prefix(&text, "-");
  if (text_is(text, "-w")) {
    options->is_silent = true;
  } else if (text_is(text, "-pedantic") || text_is(text, "-pedantic-errors")) {
    options->enabled[WARN_PEDANTIC] = CHOICE_YES;
    options->pedantic_are_errors |= text_ends_with(text, "-errors");
  } else if (text_take_prefix(&text, "-fmax-errors=")) {
    if (!text.length || text.bytes[strspn(text.bytes, "0123456789")]) return WARNING_OPTION_UNKNOWN;
    options->max_errors = (uint32_t)strtoul(text.bytes, NULL, 10);
  } else {
    return WARNING_OPTION_OTHER;
  }
  return WARNING_OPTION_TAKEN;
}

// ---- Groups

// The row that stands for a warning's group, or WARN_ALWAYS if there is none.
static Warning group_of(Warning warning) {
  Warning group = groups[warning];
  if (group == WARN_ALL_OR_PEDANTIC) return WARN_ALL;
  if (group == WARN_UNUSED_AND_EXTRA) return WARN_EXTRA;
  return group == WARN_ON_REQUEST ? WARN_ALWAYS : group;
}

bool warning_is_in_group(Warning warning, Warning group) {
  while (warning != WARN_ALWAYS && warning != group) warning = group_of(warning);
  return warning == group;
}

bool warning_is_enabled(const WarningOptions *options, Warning warning) {
  while (warning != WARN_ALWAYS) {
    if (options->enabled[warning]) return options->enabled[warning] == CHOICE_YES;
    Warning group = groups[warning];
    if (group == WARN_ON_REQUEST) return false;
    if (group == WARN_ALL_OR_PEDANTIC && options->enabled[WARN_PEDANTIC] == CHOICE_YES) return true;
    if (group == WARN_UNUSED_AND_EXTRA && !warning_is_enabled(options, WARN_UNUSED)) return false;
    warning = group_of(warning);
  }
  return true;
}

Choice warning_error_choice(const WarningOptions *options, Warning warning) {
  while (warning != WARN_ALWAYS && !options->is_error[warning]) warning = group_of(warning);
  return options->is_error[warning];
}
