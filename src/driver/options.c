// Reads gcc's command line: matches each word against the table, then settles the defaults that
// depend on the whole line.
#include "driver/options.h"

#include <stdlib.h>

#include "driver/dependencies.h"
#include "driver/machine.h"
#include "driver/option_lists.h"
#include "driver/option_table.h"
#include "driver/words.h"

// A run of words that is being read.
typedef struct {
  Options *options;
  Diagnostics *diag;
  const char *const *next;
  const char *const *end;
  bool is_for_preprocessor; // there, -MD and -MMD are followed by a path
} Reader;

// A word as the table sees it.
typedef struct {
  const char *word;
  const char *value;
  bool is_negated;
} Match;

// ---- Names and their meanings

typedef struct {
  char name[20];
  uint8_t meaning;
} Keyword;

static const Keyword languages[] = {{"none", INPUT_BY_SUFFIX},
                                    {"c", INPUT_C},
                                    {"c-header", INPUT_HEADER},
                                    {"cpp-output", INPUT_PREPROCESSED},
                                    {"assembler", INPUT_ASSEMBLY},
                                    {"assembler-with-cpp", INPUT_ASSEMBLY_WITH_MACROS},
                                    {"", 0}};

static const Keyword suffixes[] = {{".c", INPUT_C},
                                   {".h", INPUT_HEADER},
                                   {".i", INPUT_PREPROCESSED},
                                   {".s", INPUT_ASSEMBLY},
                                   {".S", INPUT_ASSEMBLY_WITH_MACROS},
                                   {".sx", INPUT_ASSEMBLY_WITH_MACROS},
                                   {".cc", INPUT_FOREIGN},
                                   {".cpp", INPUT_FOREIGN},
                                   {".cxx", INPUT_FOREIGN},
                                   {".c++", INPUT_FOREIGN},
                                   {".C", INPUT_FOREIGN},
                                   {".hpp", INPUT_FOREIGN},
                                   {".ii", INPUT_FOREIGN},
                                   {".m", INPUT_FOREIGN},
                                   {".mm", INPUT_FOREIGN},
                                   {".f", INPUT_FOREIGN},
                                   {".f90", INPUT_FOREIGN},
                                   {"", 0}};

static const Keyword levels[] = {{"0", LEVEL_O0},    {"1", LEVEL_O1}, {"2", LEVEL_O2},
                                 {"s", LEVEL_OS},    {"z", LEVEL_OS}, {"g", LEVEL_OG},
                                 {"fast", LEVEL_O3}, {"", 0}};

// What follows "c", "gnu" or "iso9899:".
static const Keyword editions[] = {{"89", STANDARD_C89},
                                   {"90", STANDARD_C89},
                                   {"1990", STANDARD_C89},
                                   {"199409", STANDARD_C94},
                                   {"99", STANDARD_C99},
                                   {"9x", STANDARD_C99},
                                   {"1999", STANDARD_C99},
                                   {"199x", STANDARD_C99},
                                   {"11", STANDARD_C11},
                                   {"1x", STANDARD_C11},
                                   {"2011", STANDARD_C11},
                                   {"17", STANDARD_C17},
                                   {"18", STANDARD_C17},
                                   {"2017", STANDARD_C17},
                                   {"2018", STANDARD_C17},
                                   {"23", STANDARD_C23},
                                   {"2x", STANDARD_C23},
                                   {"2024", STANDARD_C23},
                                   {"", 0}};

static const Keyword *find_keyword(const Keyword *keywords, const char *name) {
  for (; keywords->name[0]; keywords++) {
    if (strcmp(keywords->name, name) == 0) return keywords;
  }
  return NULL;
}

InputKind input_kind_of(const char *path) {
  const char *suffix = strrchr(path, '.');
  const Keyword *keyword = suffix ? find_keyword(suffixes, suffix) : NULL;
  return keyword ? (InputKind)keyword->meaning : INPUT_LINKER_FILE;
}

// Returns what follows `prefix`, or NULL if the word does not start with it.
static const char *after(const char *word, const char *prefix) {
  for (; *prefix; prefix++) {
    if (*word++ != *prefix) return NULL;
  }
  return word;
}

// ---- Actions

static void read_words(Reader reader);

static void read_vector(Reader reader, StringVector words) {
  if (!words.count) return;
  reader.next = words.items;
  reader.end = words.items + words.count;
  read_words(reader);
}

static void add_input(Options *options, InputKind kind, const char *text) {
  VECTOR_PUSH_IN(&options->arena, &options->inputs, (Input){kind, text});
}

static void take_level(Reader *reader, const char *name) {
  Options *options = reader->options;
  const Keyword *level = find_keyword(levels, *name ? name : "1");
  if (!level && name[strspn(name, "0123456789")]) {
    diag_error(reader->diag, 0, "the level in '-O%s' should be a number, 'g', 's', 'z' or 'fast'",
               name);
  }
  options->code.level = level ? (OptLevel)level->meaning : LEVEL_O3;
  options->choices.is_fast = strcmp(name, "fast") == 0;
}

static void take_standard(Reader *reader, const char *name) {
  const char *gnu = after(name, "gnu");
  const char *strict = name[0] == 'c' ? name + 1 : after(name, "iso9899:");
  const char *year = gnu ? gnu : strict;
  const Keyword *edition = year ? find_keyword(editions, year) : NULL;
  if (edition) {
    reader->options->pp.dialect.standard = (Standard)edition->meaning;
    reader->options->pp.dialect.is_strict = !gnu;
  } else if (year && after(year, "++")) {
    diag_warning(reader->diag, 0, "'-std=%s' is for C++, and has no effect on C", name);
  } else {
    diag_error(reader->diag, 0, "unrecognized command-line option '-std=%s'", name);
    diag_note(reader->diag, 0, "the standards are c89, c99, c11, c17, c23 and their gnu forms");
  }
}

static void take_language(Reader *reader, const char *name) {
  const Keyword *language = find_keyword(languages, name);
  if (language) {
    reader->options->language = (InputKind)language->meaning;
  } else {
    diag_error(reader->diag, 0, "language '%s' not recognized: Vitro takes C and assembly", name);
  }
}

static void take_dependencies(Reader *reader, const OptionRow *row) {
  Options *options = reader->options;
  options->dependencies.scope = (DependencyScope)row->on;
  if (row->off) {
    options->dependencies.replaces_output = true;
    options->stage = STAGE_PREPROCESS;
    options->diag.warnings.is_silent = true;
  } else if (reader->is_for_preprocessor && reader->next < reader->end) {
    options->dependencies.path = *reader->next++;
  }
}

static void *field_of(Options *options, const OptionRow *row) {
  return (char *)options + row->field_offset;
}

static void store(Options *options, const OptionRow *row, uint64_t value) {
  memcpy(field_of(options, row), &value, row->field_size);
}

static void take_number(Reader *reader, const OptionRow *row, Match match) {
  char *end;
  uint64_t number = strtoull(match.value, &end, 10);
  bool fits = number == zero_extend(number, row->field_size * 8);
  if (*end || end == match.value || !fits || (row->on && !is_power_of_two(number))) {
    diag_error(reader->diag, 0, "'%s' needs %s", match.word,
               row->on ? "a small power of two" : "a number");
  }
  store(reader->options, row, number);
}

static void take_list(Options *options, const OptionRow *row, const char *list) {
  StringVector parts = split_list(&options->arena, list, ',');
  for (uint32_t i = 0; i < parts.count; i++) {
    if (row->action == ACTION_APPEND_LIST) {
      VECTOR_PUSH_IN(&options->arena, (StringVector *)field_of(options, row), parts.items[i]);
    } else if (*parts.items[i]) {
      add_input(options, INPUT_LINKER_WORD, parts.items[i]);
    }
  }
}

static void act(Reader *reader, const OptionRow *row, Match match) {
  Options *options = reader->options;
  Arena *arena = &options->arena;
  const char *value = match.value;
  switch (row->action) {
  case ACTION_NONE:
    break;
  case ACTION_REFUSE:
    refuse_lacking(reader->diag, match.word);
    break;
  case ACTION_SET:
    store(options, row, match.is_negated ? row->off : row->on);
    break;
  case ACTION_STRING:
    *(const char **)field_of(options, row) = value;
    break;
  case ACTION_APPEND:
    VECTOR_PUSH_IN(arena, (StringVector *)field_of(options, row), value);
    break;
  case ACTION_APPEND_LIST:
  case ACTION_LINKER_LIST:
    take_list(options, row, value);
    break;
  case ACTION_STAGE:
    options->stage = MIN(options->stage, (Stage)row->on);
    break;
  case ACTION_LEVEL:
    take_level(reader, value);
    break;
  case ACTION_DEBUG_LEVEL:
    options->code.describes = row->on > 0;
    options->pp.logs_macros = row->on > 2;
    break;
  case ACTION_STANDARD:
    take_standard(reader, value);
    break;
  case ACTION_LANGUAGE:
    take_language(reader, value);
    break;
  case ACTION_MACRO:
    VECTOR_PUSH_IN(arena, &options->pp.macros, (MacroOption){value, row->on});
    break;
  case ACTION_DEPENDENCIES:
    take_dependencies(reader, row);
    break;
  case ACTION_TARGET:
    VECTOR_PUSH_IN(arena, &options->dependencies.targets,
                   row->on ? quoted_for_make(arena, value) : value);
    break;
  case ACTION_PREFIX_MAP:
    if (!strchr(value, '=')) diag_error(reader->diag, 0, "'%s' takes OLD=NEW", row->name);
    VECTOR_PUSH(&options->assembler.prefix_maps, value);
    if (row->on) VECTOR_PUSH_IN(arena, &options->pp.prefix_maps, value);
    break;
  case ACTION_PROFILE:
    store(options, row, true);
    options->profile.place = value;
    break;
  case ACTION_PROBE:
    if (!options->probe) options->probe = (Probe)row->on;
    if (!options->probe_subject) options->probe_subject = value;
    break;
  case ACTION_INPUT:
    add_input(options, (InputKind)row->on, value);
    break;
  case ACTION_LINKER_OPTION:
    add_input(options, INPUT_LINKER_WORD, row->name);
    add_input(options, INPUT_LINKER_WORD, value);
    break;
  case ACTION_NUMBER:
    take_number(reader, row, match);
    break;
  case ACTION_ALIAS:
    read_vector(*reader, split_list(arena, row->alias, ' '));
    break;
  }
}

// ---- Matching

// On success a NULL value in a form that has one means that it is the next word.
static bool matches(const OptionRow *row, Match *match) {
  const char *word = match->word;
  if (word[1] != row->name[1]) return false;
  const char *rest = after(word, row->name);
  if (!rest) {
    const char *negated = row->form == FORM_SWITCH ? negated_name(word) : NULL;
    match->is_negated = negated && strcmp(negated, row->name + 2) == 0;
    return match->is_negated;
  }
  if (row->form == FORM_JOINED || (row->form == FORM_VALUE && *rest)) {
    match->value = rest;
  } else if (row->form == FORM_LONG && *rest == '=') {
    match->value = rest + 1;
  }
  return match->value || !*rest;
}

static bool take_from_table(Reader *reader, const char *word) {
  for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
    Match match = {.word = word};
    if (!matches(row, &match)) continue;
    if (row->form >= FORM_VALUE && !match.value) {
      if (reader->next == reader->end) {
        diag_error(reader->diag, 0, "missing argument to '%s'", word);
        return true;
      }
      match.value = *reader->next++;
    }
    act(reader, row, match);
    return true;
  }
  return false;
}

static bool take_from_lists(Reader *reader, const char *word) {
  Listing listing = look_up_option(&reader->options->arena, &general_options, word);
  if (listing == OPTION_LACKING) refuse_lacking(reader->diag, word);
  return listing != OPTION_UNLISTED;
}

static bool put_off_machine_word(Options *options, const char *word) {
  if (word[1] != 'm') return false;
  VECTOR_PUSH_IN(&options->arena, &options->choices.machine_words, word);
  return true;
}

static bool take_option(Reader *reader, const char *word) {
  return take_from_table(reader, word) ||
         diag_parse_option(&reader->options->diag, word) == WARNING_OPTION_TAKEN ||
         put_off_machine_word(reader->options, word) || take_from_lists(reader, word);
}

// gcc takes many of its long options with two dashes as well.
static bool take_doubled_option(Reader *reader, const char *word) {
  static const char doubled[] = "--print-* --dump* --pedantic* --ansi --shared --static* --pie "
                                "--no-pie --pipe --save-temps* --trigraphs ";
  return text_is_among(text_of(word), doubled) && take_option(reader, word + 1);
}

static void read_words(Reader reader) {
  while (reader.next < reader.end) {
    const char *word = *reader.next++;
    if (word[0] != '-' || !word[1]) {
      InputKind language = reader.options->language;
      add_input(reader.options, language ? language : input_kind_of(word), word);
    } else if (!take_option(&reader, word) && !take_doubled_option(&reader, word)) {
      refuse_unknown(reader.diag, word);
    } else {
      VECTOR_PUSH_IN(&reader.options->arena, &reader.options->words, word);
    }
  }
}

// ---- Defaults

static bool chosen(Choice choice, bool otherwise) {
  return choice == CHOICE_UNSET ? otherwise : choice == CHOICE_YES;
}

static void settle_code(Options *options) {
  const Choices *choices = &options->choices;
  CodeOptions *code = &options->code;
  // It is the optimiser that adds the counters.
  if (options->profile.generates) code->level = MAX(code->level, LEVEL_OG);
  bool is_x86 = target_is_x86(code->target);
  code->omits_frame_pointer =
      chosen(choices->omits_frame_pointer, is_x86 && code->level > LEVEL_O0);
  code->contracts_floats =
      chosen(choices->contracts_floats, !is_x86 && !options->pp.dialect.is_strict);
  code->strict_aliasing = chosen(choices->strict_aliasing, code->level > LEVEL_O1);
  code->inlines = code->level > LEVEL_O0 && chosen(choices->inlines, code->level > LEVEL_OG);
  code->uses_builtins = chosen(choices->uses_builtins, !options->pp.dialect.is_freestanding);
  code->fast_math = chosen(choices->fast_math, choices->is_fast);
  code->math_sets_errno = chosen(choices->math_sets_errno, !code->fast_math);
  code->has_unwind_tables |= choices->has_asynchronous_unwind_tables | code->has_exceptions;
}

static void settle_front_end(Options *options) {
  Dialect *dialect = &options->pp.dialect;
  dialect->char_is_unsigned =
      chosen(options->choices.char_is_unsigned, !options->code.target->char_is_signed);
  dialect->has_gnu89_inline =
      chosen(options->choices.has_gnu89_inline, dialect->standard < STANDARD_C99);
  options->pp.queries = (PpQueries){c_has_attribute, c_has_standard_attribute, c_has_builtin};
  options->pp.shows_search_path = options->is_verbose;
  options->parse.code = &options->code;
  if (options->has_threads) {
    // It goes first, so that the user's own -D or -U wins.
    VECTOR_ADD_IN(&options->arena, &options->pp.macros);
    MacroOption *macros = options->pp.macros.items;
    memmove(macros + 1, macros, (options->pp.macros.count - 1) * sizeof *macros);
    macros[0] = (MacroOption){"_REENTRANT", false};
  }
}

// To name a spilled variable, the compiler follows variables as it does for -g.
static void settle_descriptions(Options *options) {
  options->writes_debug_information = options->code.describes;
  bool writes_text = options->stage == STAGE_PREPROCESS || options->temporaries;
  options->pp.names_directory =
      writes_text && chosen(options->choices.names_directory, options->code.describes);
  options->code.reports_spills = options->reporting.remarks_missed &&
                                 !options->reporting.remarks_from && options->code.level > LEVEL_O0;
  options->code.describes |= options->code.reports_spills;
}

static void settle_assembler(Options *options, Diagnostics *diag) {
  options->assembler.target = options->code.target;
  options->assembler.describes_source = options->writes_debug_information;
  for (uint32_t i = 0; i < options->pp.user_folders.count; i++) {
    VECTOR_PUSH(&options->assembler.include_directories, options->pp.user_folders.items[i]);
  }
  const StringVector *words = &options->assembler_words;
  for (size_t i = 0, taken; i < words->count; i += MAX(taken, 1)) {
    taken = asm_take_option(&options->assembler, words->items + i, words->count - i, diag);
    if (!taken) diag_error(diag, 0, "unrecognized assembler option '%s'", words->items[i]);
  }
}

void options_parse(Options *options, int argc, char **argv, Diagnostics *diag) {
  *options = (Options){
      .stage = STAGE_LINK,
      .sysroot = "",
      .choices = {.has_asynchronous_unwind_tables = true},
      .pp = {.dialect = {.standard = STANDARD_C17}},
      .code = {.target = target_of_program(argv[0]), .position = POSITION_EXECUTABLE},
  };
  const char *const *words = (const char *const *)argv;
  read_words((Reader){options, diag, words + 1, words + argc, false});
  read_vector((Reader){.options = options, .diag = diag, .is_for_preprocessor = true},
              options->preprocessor_words);
  settle_machine(options, diag);
  settle_code(options);
  settle_front_end(options);
  settle_descriptions(options);
  settle_assembler(options, diag);
  const char *pass = options->reporting.print_after;
  if (pass && !optimiser_has_pass(pass)) diag_error(diag, 0, "there is no pass named '%s'", pass);
}

void options_free(Options *options) {
  asm_options_free(&options->assembler);
  arena_free(&options->arena);
}
