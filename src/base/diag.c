// Recording diagnostics: which are kept, and as what. Printing is in diag_print.c.
#include "base/diag.h"

#include "base/search.h"

// The pragmas in force at a place are a chain of rules, newest first. Chains share their tails, so
// a push only remembers a head, and the whole history stays for warnings that are found late.
typedef struct Rule Rule;
struct Rule {
  const Rule *older;
  Warning warning;
  Treatment treatment;
};

typedef struct {
  SourceLoc loc;
  const Rule *rules;
} RuleChange;

struct DiagPragmas {
  Arena arena;
  const Rule *rules;
  VECTOR(const Rule *) pushed;
  VECTOR(RuleChange) changes; // in the order of the unit
};

// ---- Options

static bool parse_color(DiagOptions *options, const char *option) {
  static const struct {
    char option[28];
    ColorChoice color;
  } spellings[] = {
      {"-fdiagnostics-color", COLOR_ALWAYS},    {"-fdiagnostics-color=always", COLOR_ALWAYS},
      {"-fno-diagnostics-color", COLOR_NEVER},  {"-fdiagnostics-color=never", COLOR_NEVER},
      {"-fdiagnostics-color=auto", COLOR_AUTO},
  };
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    if (strcmp(option, spellings[i].option) != 0) continue;
    options->color = spellings[i].color;
    return true;
  }
  return false;
}

// Options that only adjust a layout which Vitro has one form of.
static bool is_cosmetic(Text name) {
  static const char prefixes[][36] = {
      "message-length=",
      "diagnostics-urls=",
      "diagnostics-show-location=",
      "diagnostics-format=text",
      "diagnostics-show-line-numbers",
      "diagnostics-show-labels",
      "track-macro-expansion",
      "diagnostics-path-format=",
  };
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (text_starts_with(name, prefixes[i])) return true;
  }
  return false;
}

WarningOptionResult diag_parse_option(DiagOptions *options, const char *option) {
  WarningOptionResult result = warning_parse_option(&options->warnings, option);
  if (result != WARNING_OPTION_OTHER || !text_starts_with(text_of(option), "-f")) return result;
  bool is_off = text_starts_with(text_of(option), "-fno-");
  Text name = text_of(option + strlen(is_off ? "-fno-" : "-f"));
  if (text_is(name, "diagnostics-show-caret")) {
    options->hides_source = is_off;
  } else if (text_is(name, "diagnostics-show-option")) {
    options->hides_option = is_off;
  } else if (text_is(name, "show-column")) {
    options->hides_column = is_off;
  } else if (text_is(name, "diagnostics-plain-output")) {
    options->hides_source = true;
    options->color = COLOR_NEVER;
  } else if (!parse_color(options, option) && !is_cosmetic(name)) {
    return WARNING_OPTION_OTHER;
  }
  return WARNING_OPTION_TAKEN;
}

void diag_configure(Diagnostics *diag, const DiagOptions *options, SourceMap *map) {
  diag->options = options;
  diag->map = map;
  const WarningOptions *warnings = &options->warnings;
  for (Warning warning = 0; warning < WARNING_COUNT; warning++)
    diag->is_unwanted[warning] = warnings->is_silent || !warning_is_enabled(warnings, warning);
}

// ---- Pragmas

static DiagPragmas *pragmas_of(Diagnostics *diag) {
  if (!diag->pragmas) diag->pragmas = heap_zeroed(1, sizeof *diag->pragmas);
  return diag->pragmas;
}

static void change_rules(Diagnostics *diag, SourceLoc loc, const Rule *rules) {
  DiagPragmas *pragmas = pragmas_of(diag);
  // A macro can put its arguments and its pragmas in any order; the search needs them sorted.
  SourceLoc previous = pragmas->changes.count ? VECTOR_LAST(&pragmas->changes).loc : 0;
  if (source_is_before(diag->map, loc, previous)) loc = previous;
  pragmas->rules = rules;
  VECTOR_PUSH_IN(&pragmas->arena, &pragmas->changes, (RuleChange){loc, rules});
}

void diag_pragma_push(Diagnostics *diag) {
  DiagPragmas *pragmas = pragmas_of(diag);
  VECTOR_PUSH_IN(&pragmas->arena, &pragmas->pushed, pragmas->rules);
}

void diag_pragma_pop(Diagnostics *diag, SourceLoc loc) {
  DiagPragmas *pragmas = pragmas_of(diag);
  change_rules(diag, loc, pragmas->pushed.count ? VECTOR_POP(&pragmas->pushed) : NULL);
}

// With one rule a warning at most, a chain stays short however many pragmas there are.
static const Rule *rules_without(Arena *arena, const Rule *rules, Warning warning) {
  if (!rules || rules->warning == warning) return rules ? rules->older : NULL;
  Rule copy = *rules;
  copy.older = rules_without(arena, rules->older, warning);
  return copy.older == rules->older ? rules : arena_copy(arena, &copy, sizeof copy);
}

bool diag_pragma_treat(Diagnostics *diag, SourceLoc loc, const char *option, Treatment treatment) {
  Warning warning;
  if (!text_starts_with(text_of(option), "-W")) return false;
  if (!warning_find(text_of(option + strlen("-W")), &warning)) return false;
  if (warning == WARNING_COUNT) return true;
  DiagPragmas *pragmas = pragmas_of(diag);
  Rule rule = {rules_without(&pragmas->arena, pragmas->rules, warning), warning, treatment};
  change_rules(diag, loc, arena_copy(&pragmas->arena, &rule, sizeof rule));
  if (treatment == TREAT_AS_IGNORED) return true;
  for (Warning member = warning; member < WARNING_COUNT; member++) {
    if (warning_is_in_group(member, warning)) diag->is_unwanted[member] = false;
  }
  return true;
}

static const Rule *rules_at(const Diagnostics *diag, SourceLoc loc) {
  if (!diag->pragmas) return NULL;
  const RuleChange *changes = diag->pragmas->changes.items;
  uint32_t next;
  FIND_FIRST(next, diag->pragmas->changes.count,
             !source_is_before(diag->map, changes[next].loc, loc));
  return next ? changes[next - 1].rules : NULL;
}

// As on the command line, whatever names the warning itself beats a rule for its group.
static const Rule *rule_for(const Diagnostics *diag, Warning warning, SourceLoc loc) {
  const Rule *group_rule = NULL;
  for (const Rule *rule = rules_at(diag, loc); rule; rule = rule->older) {
    if (rule->warning == warning) return rule;
    if (!group_rule && warning_is_in_group(warning, rule->warning)) group_rule = rule;
  }
  return diag->options->warnings.enabled[warning] == CHOICE_NO ? NULL : group_rule;
}

// ---- Recording

// A #warning is what a system header says on purpose.
static bool is_hidden_by_place(const Diagnostics *diag, const Diagnostic *record) {
  if (!diag->map || diag->options->warnings.covers_system_headers) return false;
  if (record->warning == WARN_CPP) return false;
  return source_is_system(diag->map, record->loc) ||
         source_is_system(diag->map, source_use(diag->map, record->loc));
}

static Treatment treatment_of(const Diagnostics *diag, const Diagnostic *record) {
  const WarningOptions *options = &diag->options->warnings;
  if (options->is_silent || diag->is_unwanted[record->warning] || is_hidden_by_place(diag, record))
    return TREAT_AS_IGNORED;
  const Rule *rule = rule_for(diag, record->warning, record->loc);
  if (rule) return rule->treatment;
  if (!warning_is_enabled(options, record->warning)) return TREAT_AS_IGNORED;
  Choice choice = warning_error_choice(options, record->warning);
  if (choice != CHOICE_UNSET) return choice == CHOICE_YES ? TREAT_AS_ERROR : TREAT_AS_WARNING;
  bool is_error = options->all_are_errors ||
                  (options->pedantic_are_errors && record->severity == SEVERITY_PEDANTIC);
  return is_error ? TREAT_AS_ERROR : TREAT_AS_WARNING;
}

// Decides whether the record is kept, and with what severity.
static bool admit(Diagnostics *diag, Diagnostic *record) {
  if (record->severity == SEVERITY_NOTE) return !diag->dropped_last;
  diag->dropped_last = diag->has_stopped;
  bool is_warning = record->severity == SEVERITY_WARNING || record->severity == SEVERITY_PEDANTIC;
  if (is_warning && diag->options && !diag->has_stopped) {
    Treatment treatment = treatment_of(diag, record);
    diag->dropped_last = treatment == TREAT_AS_IGNORED;
    if (treatment == TREAT_AS_ERROR) record->severity = SEVERITY_ERROR;
  }
  return !diag->dropped_last;
}

// A macro that uses an argument twice makes its fault twice.
static bool repeats_last(const Diagnostics *diag, const Diagnostic *record) {
  if (!record->loc || record->severity == SEVERITY_NOTE) return false;
  uint32_t count = diag->records.count;
  while (count && diag->records.items[count - 1].severity == SEVERITY_NOTE) count--;
  const Diagnostic *last = count ? &diag->records.items[count - 1] : NULL;
  return last && last->loc == record->loc && strcmp(last->message, record->message) == 0;
}

static void keep(Diagnostics *diag, Diagnostic record) {
  if (repeats_last(diag, &record)) {
    diag->dropped_last = true;
    heap_free(record.message);
  } else {
    VECTOR_PUSH(&diag->records, record);
  }
  if (record.severity < SEVERITY_ERROR) return;
  diag->error_count++;
  uint32_t limit = diag->options ? diag->options->warnings.max_errors : 0;
  if (record.severity == SEVERITY_FATAL || diag->error_count == limit) diag->has_stopped = true;
}

void diag_report(Diagnostics *diag, Severity severity, Warning warning, SourceLoc loc,
                 const char *format, va_list arguments) {
  Diagnostic record = {severity, warning, loc, NULL};
  if (!admit(diag, &record)) return;
  Buffer message = {0};
  buffer_vformat(&message, format, arguments);
  buffer_byte(&message, '\0');
  record.message = heap_resize(message.bytes, message.length);
  keep(diag, record);
}

#define REPORT(severity, warning)                                                                  \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  diag_report(diag, severity, warning, loc, format, arguments);                                    \
  va_end(arguments)

void diag_error(Diagnostics *diag, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_ERROR, WARN_ALWAYS);
}

void diag_fatal(Diagnostics *diag, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_FATAL, WARN_ALWAYS);
}

void diag_warning(Diagnostics *diag, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_WARNING, WARN_ALWAYS);
}

void diag_note(Diagnostics *diag, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_NOTE, WARN_ALWAYS);
}

void diag_remark(Diagnostics *diag, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_REMARK, WARN_ALWAYS);
}

void diag_warn(Diagnostics *diag, Warning warning, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_WARNING, warning);
}

void diag_pedantic(Diagnostics *diag, Warning warning, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_PEDANTIC, warning);
}

void diag_take(Diagnostics *diag, Diagnostics *from) {
  for (uint32_t i = 0; i < from->records.count; i++) {
    Diagnostic record = from->records.items[i];
    if (admit(diag, &record)) {
      keep(diag, record);
    } else {
      heap_free(record.message);
    }
  }
  from->records.count = 0;
  from->error_count = 0;
}

void diag_free(Diagnostics *diag) {
  for (uint32_t i = 0; i < diag->records.count; i++) heap_free(diag->records.items[i].message);
  VECTOR_FREE(&diag->records);
  if (diag->pragmas) arena_free(&diag->pragmas->arena);
  heap_free(diag->pragmas);
  *diag = (Diagnostics){0};
}
