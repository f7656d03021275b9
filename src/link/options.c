// Reading GNU ld's command line.
//
// A long option takes one dash or two, and its value after "=" or as the next word. A one-letter
// option's value may follow it directly. What the tables lack is an error, never ignored.
#include "link/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/file.h"
#include "link/machine.h"
#include "link/option_tables.h"

enum { UUID_SIZE = 16, HEXADECIMAL = 16 };

typedef struct {
  LinkOptions *options;
  Arena *arena;
  Diagnostics *diag;
  const char *argument;
  VECTOR(InputMode) saved_modes;
  uint32_t group_depth;
} Parser;

static bool has_name(const Option *option, Text name) {
  return name.length && name.length < sizeof option->name && !option->name[name.length] &&
         option->name[0] == name.bytes[0] && memcmp(option->name, name.bytes, name.length) == 0;
}

static const Option *find_option(const Option *table, Text name) {
  for (size_t i = 0; table[i].name[0]; i++) {
    if (has_name(&table[i], name)) return &table[i];
  }
  return NULL;
}

static uint64_t parse_number(Parser *parser, const char *text, int base) {
  char *end;
  errno = 0;
  uint64_t number = strtoull(text, &end, base);
  if (errno || *end || !isxdigit((unsigned char)*text)) {
    diag_error(parser->diag, 0, "'%s' after '%s' is not a number", text, parser->argument);
  }
  return number;
}

static void add_input(Parser *parser, ArgumentKind kind, const char *name) {
  LinkOptions *options = parser->options;
  VECTOR_PUSH_IN(parser->arena, &options->inputs, (InputArgument){kind, options->mode, name});
}

static bool parse_given_build_id(Parser *parser, const char *digits) {
  size_t size = strlen(digits) / 2;
  if (!size || strspn(digits, "0123456789abcdefABCDEF") != size * 2 || digits[size * 2]) {
    return false;
  }
  uint8_t *bytes = arena_alloc(parser->arena, size);
  for (size_t i = 0; i < size; i++) {
    char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
    bytes[i] = (uint8_t)strtoul(pair, NULL, HEXADECIMAL);
  }
  parser->options->build_id = bytes;
  parser->options->build_id_size = (uint32_t)size;
  return true;
}

static void parse_build_id(Parser *parser, const char *value) {
  LinkOptions *options = parser->options;
  Text style = text_of(value ? value : "fast");
  options->build_id = NULL;
  options->build_id_style = text_is(style, "sha1")  ? ID_SHA1
                            : text_is(style, "md5") ? ID_MD5
                                                    : ID_FAST;
  if (text_is(style, "none")) {
    options->build_id_size = 0;
  } else if (text_is(style, "sha1") || text_is(style, "fast") || text_is(style, "tree")) {
    options->build_id_size = SHA1_SIZE;
  } else if (text_is(style, "md5")) {
    options->build_id_size = MD5_SIZE;
  } else if (text_is(style, "uuid")) {
    uint8_t *bytes = arena_alloc(parser->arena, UUID_SIZE);
    if (getentropy(bytes, UUID_SIZE) != 0) diag_error(parser->diag, 0, "no random build ID");
    options->build_id = bytes;
    options->build_id_size = UUID_SIZE;
  } else if (!text_starts_with(style, "0x") || !parse_given_build_id(parser, style.bytes + 2)) {
    diag_error(parser->diag, 0, "unknown style of build ID '%s'", style.bytes);
  }
}

static void add_section_start(Parser *parser, const char *section, const char *address) {
  SectionStart start = {section, parse_number(parser, address, HEXADECIMAL)};
  VECTOR_PUSH_IN(parser->arena, &parser->options->section_starts, start);
}

static void parse_section_start(Parser *parser, const char *value) {
  const char *equals = strchr(value, '=');
  if (!equals) {
    diag_error(parser->diag, 0, "'--section-start' takes SECTION=ADDRESS, not '%s'", value);
    return;
  }
  add_section_start(parser, arena_string(parser->arena, value, (size_t)(equals - value)),
                    equals + 1);
}

static void parse_excluded_libraries(Parser *parser, const char *list) {
  while (*list) {
    size_t length = strcspn(list, ",:");
    VECTOR_PUSH_IN(parser->arena, &parser->options->excluded_libraries,
                   arena_string(parser->arena, list, length));
    list += length + (list[length] != '\0');
  }
}

// Given a file, -R means --just-symbols.
static void add_run_path(Parser *parser, const char *path) {
  FileIdentity identity;
  if (file_identify(path, &identity))
    diag_error(parser->diag, 0, "'-R' takes a folder, and '%s' is a file", path);
  VECTOR_PUSH_IN(parser->arena, &parser->options->run_paths, path);
}

static void apply(Parser *parser, const Option *option, const char *value);

static bool apply_keyword(Parser *parser, const char *word) {
  size_t name_length = strcspn(word, "=");
  bool is_known = false;
  for (const Option *keyword = link_keywords; keyword->name[0]; keyword++) {
    bool takes_value = keyword->action >= FIRST_WITH_VALUE;
    if (takes_value && !word[name_length]) continue;
    if (!has_name(keyword, takes_value ? (Text){word, name_length} : text_of(word))) continue;
    apply(parser, keyword, takes_value ? word + name_length + 1 : NULL);
    is_known = true;
  }
  return is_known;
}

static void refuse_value(Parser *parser, const char *name, const char *value) {
  diag_error(parser->diag, 0, "unsupported value '%s' for '--%s'", value, name);
}

static void choose(Parser *parser, const char *name, const char *value) {
  if (!apply_keyword(parser, arena_format(parser->arena, "%s=%s", name, value)))
    refuse_value(parser, name, value);
}

static bool is_raw_format(Parser *parser, const char *name, const char *format) {
  if (strcmp(format, "binary") == 0) return true;
  if (!machine_with_format(text_of(format))) refuse_value(parser, name, format);
  return false;
}

static void apply(Parser *parser, const Option *option, const char *value) {
  LinkOptions *options = parser->options;
  void *field = (char *)options + option->field;
  switch ((Action)option->action) {
  case SET_BYTE:
    *(uint8_t *)field = (uint8_t)option->value;
    break;
  case SET_BITS:
    *(uint32_t *)field |= option->value;
    break;
  case SET_STRING:
    *(const char **)field = value;
    break;
  case SET_NUMBER:
    *(uint64_t *)field = parse_number(parser, value, 0);
    break;
  case ADD_STRING:
    VECTOR_PUSH_IN(parser->arena, (StringVector *)field, value);
    break;
  case ADD_INPUT:
    add_input(parser, (ArgumentKind)option->value, value);
    break;
  case NO_EFFECT:
  case VALUE_WITHOUT_EFFECT:
    break;
  case START_GROUP:
    parser->group_depth++;
    add_input(parser, ARGUMENT_GROUP_START, NULL);
    break;
  case END_GROUP:
    if (!parser->group_depth--) diag_error(parser->diag, 0, "'--end-group' ends no group");
    add_input(parser, ARGUMENT_GROUP_END, NULL);
    break;
  case PUSH_STATE:
    VECTOR_PUSH_IN(parser->arena, &parser->saved_modes, options->mode);
    break;
  case POP_STATE:
    if (parser->saved_modes.count) {
      options->mode = VECTOR_POP(&parser->saved_modes);
    } else {
      diag_error(parser->diag, 0, "'--pop-state' has no '--push-state' before it");
    }
    break;
  case PRINT_MAP:
    options->map_path = "-";
    break;
  case BUILD_ID:
    parse_build_id(parser, value);
    break;
  case KEYWORD:
    if (!apply_keyword(parser, value)) {
      diag_error(parser->diag, 0, "unsupported linker option '-z %s'", value);
    }
    break;
  case CHOOSE:
    choose(parser, option->name, value);
    break;
  case CHOOSE_INPUT_FORMAT:
    options->mode.is_raw = strcmp(value, "default") != 0 && is_raw_format(parser, "format", value);
    break;
  case CHOOSE_OUTPUT_FORMAT:
    options->is_flat_binary = is_raw_format(parser, option->name, value);
    options->format = options->is_flat_binary ? NULL : value;
    break;
  case IMAGE_BASE:
    options->image_base = parse_number(parser, value, HEXADECIMAL);
    options->has_image_base = true;
    break;
  case START_SECTION:
    parse_section_start(parser, value);
    break;
  case START_NAMED_SECTION:
    add_section_start(parser, arena_format(parser->arena, ".%s", option->name + 1), value);
    break;
  case RUN_PATH:
    add_run_path(parser, value);
    break;
  case EXCLUDE_LIBRARIES:
    parse_excluded_libraries(parser, value);
    break;
  }
}

static void report_unknown(Parser *parser, Text name) {
  Suggestion suggestion = {.wanted = name};
  for (size_t i = 0; link_long_options[i].name[0]; i++) {
    suggestion_offer(&suggestion, text_of(link_long_options[i].name));
  }
  diag_error(parser->diag, 0, "unsupported linker option '%s'", parser->argument);
  if (suggestion.best.length) {
    diag_note(parser->diag, 0, "did you mean '--%.*s'?", TEXT_ARGS(suggestion.best));
  }
}

// "-emit-relocs" is an option that Vitro lacks, and not "-e mit-relocs".
static bool is_letter_option(const Option *letter, Text name) {
  if (letter->action < FIRST_WITH_VALUE) return name.length == 1;
  return !strchr("efFhuy", letter->name[0]) || !memchr(name.bytes, '-', name.length) ||
         memchr(name.bytes, '.', name.length);
}

// Returns the option, and sets `value` if the same word holds one.
static const Option *identify(Parser *parser, const char **value) {
  const char *argument = parser->argument;
  bool has_two_dashes = argument[1] == '-';
  const char *start = argument + 1 + has_two_dashes;
  Text name = {start, strcspn(start, "=")};
  // As in GNU ld, a single dash before "o" always names the output.
  bool may_be_long = has_two_dashes || (*start != 'o' && *start != 'L');
  const Option *option = may_be_long ? find_option(link_long_options, name) : NULL;
  if (option) {
    *value = start[name.length] ? start + name.length + 1 : NULL;
    if (!*value || option->action >= BUILD_ID) return option;
    diag_error(parser->diag, 0, "'--%s' takes no value", option->name);
    return NULL;
  }
  if (!has_two_dashes) {
    option = find_option(link_letter_options, (Text){start, 1});
    *value = start[1] ? start + 1 : NULL;
    if (option && is_letter_option(option, name)) return option;
  }
  report_unknown(parser, name);
  return NULL;
}

static void check_combinations(const LinkOptions *options, Diagnostics *diag) {
  if (options->page_size && (!is_power_of_two(options->page_size) || options->page_size >> 31)) {
    diag_error(diag, 0, "'-z max-page-size' takes a power of two, up to 1 GB");
  }
  if (options->output_kind == OUTPUT_RELOCATABLE && options->collects_garbage) {
    diag_error(diag, 0, "'--gc-sections' is not supported with '-r'");
  }
  if (options->is_flat_binary && options->output_kind != OUTPUT_FIXED) {
    diag_error(diag, 0, "'--oformat binary' needs a fixed address: drop -pie, -shared or -r");
  }
}

bool link_options_parse(LinkOptions *options, const LinkRequest *request, Arena *arena,
                        Diagnostics *diag) {
  *options = (LinkOptions){.thread_count = request->thread_count};
  Parser parser = {.options = options, .arena = arena, .diag = diag};
  uint32_t earlier_errors = diag->error_count;
  for (size_t i = 0; i < request->argument_count; i++) {
    parser.argument = request->arguments[i];
    if (parser.argument[0] != '-' || !parser.argument[1]) {
      add_input(&parser, ARGUMENT_FILE, parser.argument);
      continue;
    }
    const char *value = NULL;
    const Option *option = identify(&parser, &value);
    if (!option) continue;
    if (!value && option->action >= FIRST_WITH_VALUE) {
      if (++i == request->argument_count) {
        diag_error(diag, 0, "'%s' needs a value", parser.argument);
        break;
      }
      value = request->arguments[i];
    }
    apply(&parser, option, value);
  }
  check_combinations(options, diag);
  if (diag->error_count != earlier_errors) return false;
  for (; parser.group_depth; parser.group_depth--) add_input(&parser, ARGUMENT_GROUP_END, NULL);
  return true;
}
