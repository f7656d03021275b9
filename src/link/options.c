// Reading GNU ld's command line.
//
// A long option takes one dash or two, and its value after "=" or as the next word. A one-letter
// option's value may follow it directly. What the tables lack is an error, never ignored.
#include "link/options.h"

#include <ctype.h>
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/file.h"
#include "elf/compression.h"

typedef enum {
  // These take no value.
  SET_BYTE,
  SET_BITS,
  NO_EFFECT, // it asks for what happens anyway, or tunes only another linker's own work
  START_GROUP,
  END_GROUP,
  PUSH_STATE,
  POP_STATE,
  PRINT_MAP,
  BUILD_ID, // may have one after "="

  FIRST_WITH_VALUE,
  SET_STRING = FIRST_WITH_VALUE,
  SET_NUMBER,
  ADD_STRING,
  ADD_INPUT,
  VALUE_WITHOUT_EFFECT,
  KEYWORD, // the value names a row of the keyword table
  CHOOSE,  // "name=value" names a row of the keyword table
  IMAGE_BASE,
  START_SECTION,
  START_NAMED_SECTION,
  EXCLUDE_LIBRARIES,
  RUN_PATH
} Action;

typedef struct {
  char name[44];
  uint8_t action;
  uint16_t field;
  uint32_t value;
} Option;

#define FIELD(name) offsetof(LinkOptions, name)
#define BYTE(name, value) SET_BYTE, FIELD(name), value
#define BITS(name, value) SET_BITS, FIELD(name), value
#define STRING(name) SET_STRING, FIELD(name), 0
#define NUMBER(name) SET_NUMBER, FIELD(name), 0
#define LIST(name) ADD_STRING, FIELD(name), 0
#define INPUT(kind) ADD_INPUT, 0, kind
#define ACTION(action) action, 0, 0

static const Option letter_options[] = {
    {"L", LIST(folders)},
    {"l", INPUT(ARGUMENT_LIBRARY)},
    {"o", STRING(output_path)},
    {"m", STRING(emulation)},
    {"z", ACTION(KEYWORD)},
    {"(", ACTION(START_GROUP)},
    {")", ACTION(END_GROUP)},
    {"E", BYTE(exports_all, true)},
    {"F", LIST(filters)},
    {"I", STRING(interpreter)},
    {"M", ACTION(PRINT_MAP)},
    {"N", BYTE(paging, PAGING_JOINED)},
    {"O", ACTION(VALUE_WITHOUT_EFFECT)},
    {"R", ACTION(RUN_PATH)},
    {"S", BYTE(strip, STRIP_DEBUG)},
    {"T", INPUT(ARGUMENT_SCRIPT)},
    {"V", BYTE(prints_version, true)},
    {"X", BYTE(discard, DISCARD_LABELS)},
    {"d", BYTE(defines_common, true)},
    {"e", STRING(entry)},
    {"f", LIST(auxiliaries)},
    {"g", ACTION(NO_EFFECT)},
    {"h", STRING(soname)},
    {"i", BYTE(output_kind, OUTPUT_RELOCATABLE)},
    {"n", BYTE(paging, PAGING_NONE)},
    {"r", BYTE(output_kind, OUTPUT_RELOCATABLE)},
    {"s", BYTE(strip, STRIP_ALL)},
    {"t", BYTE(traces_files, true)},
    {"u", LIST(undefined)},
    {"v", BYTE(prints_version, true)},
    {"x", BYTE(discard, DISCARD_ALL_LOCALS)},
    {"y", LIST(traced)},
};

static const Option long_options[] = {
    {"as-needed", BYTE(mode.is_as_needed, true)},
    {"no-as-needed", BYTE(mode.is_as_needed, false)},
    {"whole-archive", BYTE(mode.is_whole_archive, true)},
    {"no-whole-archive", BYTE(mode.is_whole_archive, false)},
    {"static", BYTE(mode.is_static, true)},
    {"Bstatic", BYTE(mode.is_static, true)},
    {"dn", BYTE(mode.is_static, true)},
    {"non_shared", BYTE(mode.is_static, true)},
    {"Bdynamic", BYTE(mode.is_static, false)},
    {"dy", BYTE(mode.is_static, false)},
    {"call_shared", BYTE(mode.is_static, false)},
    {"push-state", ACTION(PUSH_STATE)},
    {"pop-state", ACTION(POP_STATE)},
    {"start-group", ACTION(START_GROUP)},
    {"end-group", ACTION(END_GROUP)},
    {"library", INPUT(ARGUMENT_LIBRARY)},
    {"library-path", LIST(folders)},
    {"script", INPUT(ARGUMENT_SCRIPT)},
    {"defsym", INPUT(ARGUMENT_DEFINITION)},
    {"sysroot", STRING(sysroot)},
    {"nostdlib", BYTE(omits_default_folders, true)},

    {"output", STRING(output_path)},
    {"pie", BYTE(output_kind, OUTPUT_PIE)},
    {"pic-executable", BYTE(output_kind, OUTPUT_PIE)},
    {"no-pie", BYTE(output_kind, OUTPUT_FIXED)},
    {"shared", BYTE(output_kind, OUTPUT_SHARED)},
    {"Bshareable", BYTE(output_kind, OUTPUT_SHARED)},
    {"relocatable", BYTE(output_kind, OUTPUT_RELOCATABLE)},
    {"dc", BYTE(defines_common, true)},
    {"dp", BYTE(defines_common, true)},
    {"oformat", ACTION(CHOOSE)},
    {"entry", STRING(entry)},
    {"init", STRING(init_function)},
    {"fini", STRING(fini_function)},
    {"dynamic-linker", STRING(interpreter)},
    {"no-dynamic-linker", BYTE(omits_interpreter, true)},
    {"soname", STRING(soname)},
    {"filter", LIST(filters)},
    {"auxiliary", LIST(auxiliaries)},
    {"rpath", LIST(run_paths)},
    {"enable-new-dtags", BYTE(uses_old_rpath, false)},
    {"disable-new-dtags", BYTE(uses_old_rpath, true)},
    {"hash-style", ACTION(CHOOSE)},
    {"build-id", ACTION(BUILD_ID)},
    {"eh-frame-hdr", BYTE(has_frame_index, CHOICE_YES)},
    {"no-eh-frame-hdr", BYTE(has_frame_index, CHOICE_NO)},
    {"relax", BYTE(omits_relaxation, false)},
    {"no-relax", BYTE(omits_relaxation, true)},
    {"nmagic", BYTE(paging, PAGING_NONE)},
    {"omagic", BYTE(paging, PAGING_JOINED)},
    {"no-omagic", BYTE(paging, PAGING_FULL)},
    {"Ttext", ACTION(START_NAMED_SECTION)},
    {"Tdata", ACTION(START_NAMED_SECTION)},
    {"Tbss", ACTION(START_NAMED_SECTION)},
    {"Ttext-segment", ACTION(IMAGE_BASE)},
    {"image-base", ACTION(IMAGE_BASE)},
    {"section-start", ACTION(START_SECTION)},

    {"undefined", LIST(undefined)},
    {"require-defined", LIST(required)},
    {"wrap", LIST(wrapped)},
    {"export-dynamic", BYTE(exports_all, true)},
    {"no-export-dynamic", BYTE(exports_all, false)},
    {"export-dynamic-symbol", LIST(exported_patterns)},
    {"export-dynamic-symbol-list", LIST(exported_lists)},
    {"dynamic-list", LIST(dynamic_lists)},
    {"version-script", LIST(version_scripts)},
    {"undefined-version", BYTE(refuses_undefined_versions, false)},
    {"no-undefined-version", BYTE(refuses_undefined_versions, true)},
    {"exclude-libs", ACTION(EXCLUDE_LIBRARIES)},
    {"Bsymbolic", BYTE(symbolic, SYMBOLIC_ALL)},
    {"Bsymbolic-functions", BYTE(symbolic, SYMBOLIC_FUNCTIONS)},
    {"Bno-symbolic", BYTE(symbolic, SYMBOLIC_NOTHING)},
    {"no-undefined", BYTE(allows_undefined, CHOICE_NO)},
    {"allow-shlib-undefined", BYTE(allows_library_undefined, CHOICE_YES)},
    {"no-allow-shlib-undefined", BYTE(allows_library_undefined, CHOICE_NO)},
    {"unresolved-symbols", ACTION(CHOOSE)},
    {"warn-unresolved-symbols", BYTE(only_warns_of_undefined, true)},
    {"error-unresolved-symbols", BYTE(only_warns_of_undefined, false)},
    {"allow-multiple-definition", BYTE(allows_duplicates, true)},

    {"gc-sections", BYTE(collects_garbage, true)},
    {"no-gc-sections", BYTE(collects_garbage, false)},
    {"print-gc-sections", BYTE(prints_garbage, true)},
    {"no-print-gc-sections", BYTE(prints_garbage, false)},
    {"strip-all", BYTE(strip, STRIP_ALL)},
    {"strip-debug", BYTE(strip, STRIP_DEBUG)},
    {"discard-all", BYTE(discard, DISCARD_ALL_LOCALS)},
    {"discard-locals", BYTE(discard, DISCARD_LABELS)},
    {"discard-none", BYTE(discard, DISCARD_NO_LOCALS)},
    {"compress-debug-sections", ACTION(CHOOSE)},

    {"Map", STRING(map_path)},
    {"cref", BYTE(lists_references, true)},
    {"print-map", ACTION(PRINT_MAP)},
    {"print-memory-usage", BYTE(prints_memory_usage, true)},
    {"dependency-file", STRING(dependency_path)},
    {"trace", BYTE(traces_files, true)},
    {"trace-symbol", LIST(traced)},
    {"warn-common", BYTE(warns_of_common, true)},
    {"fatal-warnings", BYTE(has_fatal_warnings, true)},
    {"no-fatal-warnings", BYTE(has_fatal_warnings, false)},
    {"demangle", BYTE(keeps_mangled_names, false)},
    {"no-demangle", BYTE(keeps_mangled_names, true)},
    {"threads", NUMBER(thread_count)},
    {"help", BYTE(prints_help, true)},
    {"version", BYTE(stops_after_version, true)},

    // gcc names its LTO plug-in on every link. An object that would need it is refused.
    {"plugin", ACTION(VALUE_WITHOUT_EFFECT)},
    {"plugin-opt", ACTION(VALUE_WITHOUT_EFFECT)},
    // The libraries that other libraries need are left to the loader.
    {"rpath-link", ACTION(VALUE_WITHOUT_EFFECT)},
    {"no-copy-dt-needed-entries", ACTION(NO_EFFECT)},
    {"no-add-needed", ACTION(NO_EFFECT)},
    {"EL", ACTION(NO_EFFECT)},
    {"check-sections", ACTION(NO_EFFECT)},
    {"no-keep-memory", ACTION(NO_EFFECT)},
    {"reduce-memory-overheads", ACTION(NO_EFFECT)},
    {"sort-common", ACTION(NO_EFFECT)},
    {"sort-section", ACTION(CHOOSE)},
    {"orphan-handling", ACTION(CHOOSE)},
    {"no-warn-mismatch", ACTION(NO_EFFECT)},
    {"warn-once", ACTION(NO_EFFECT)},
    {"warn-textrel", ACTION(NO_EFFECT)},
    {"warn-shared-textrel", ACTION(NO_EFFECT)},
    {"no-warn-execstack", ACTION(NO_EFFECT)},
    {"no-warn-rwx-segments", ACTION(NO_EFFECT)},
    {"no-warn-search-mismatch", ACTION(NO_EFFECT)},
    {"no-ld-generated-unwind-info", ACTION(NO_EFFECT)},
};

// The words after -z, and the values of the options that choose. A word may have several rows.
static const Option keywords[] = {
    {"now", BYTE(binds_now, true)},
    {"lazy", BYTE(binds_now, false)},
    {"relro", BYTE(omits_relro, false)},
    {"norelro", BYTE(omits_relro, true)},
    {"execstack", BYTE(executable_stack, CHOICE_YES)},
    {"noexecstack", BYTE(executable_stack, CHOICE_NO)},
    {"defs", BYTE(allows_undefined, CHOICE_NO)},
    {"undefs", BYTE(allows_undefined, CHOICE_YES)},
    {"muldefs", BYTE(allows_duplicates, true)},
    {"text", BYTE(allows_text_relocations, CHOICE_NO)},
    {"notext", BYTE(allows_text_relocations, CHOICE_YES)},
    {"textoff", BYTE(allows_text_relocations, CHOICE_YES)},
    {"nocopyreloc", BYTE(refuses_copies, true)},
    {"global", BITS(dynamic_flags, DF_1_GLOBAL)},
    {"initfirst", BITS(dynamic_flags, DF_1_INITFIRST)},
    {"interpose", BITS(dynamic_flags, DF_1_INTERPOSE)},
    {"loadfltr", BITS(dynamic_flags, DF_1_LOADFLTR)},
    {"nodefaultlib", BITS(dynamic_flags, DF_1_NODEFLIB)},
    {"nodelete", BITS(dynamic_flags, DF_1_NODELETE)},
    {"nodlopen", BITS(dynamic_flags, DF_1_NOOPEN)},
    {"nodump", BITS(dynamic_flags, DF_1_NODUMP)},
    {"origin", BITS(dynamic_flags, DF_1_ORIGIN)},
    {"ibt", BITS(forced_features, GNU_PROPERTY_X86_FEATURE_1_IBT)},
    {"shstk", BITS(forced_features, GNU_PROPERTY_X86_FEATURE_1_SHSTK)},
    {"max-page-size", NUMBER(page_size)},
    {"stack-size", NUMBER(stack_size)},
    {"common-page-size", ACTION(VALUE_WITHOUT_EFFECT)},
    {"combreloc", ACTION(NO_EFFECT)},
    {"separate-code", ACTION(NO_EFFECT)},
    {"noseparate-code", ACTION(NO_EFFECT)},
    {"nostart-stop-gc", ACTION(NO_EFFECT)},
    {"nopack-relative-relocs", ACTION(NO_EFFECT)},

    {"sort-section=alignment", ACTION(NO_EFFECT)},
    {"orphan-handling=place", ACTION(NO_EFFECT)},
    {"hash-style=gnu", BYTE(hash_style, HASH_GNU)},
    {"hash-style=sysv", BYTE(hash_style, HASH_SYSV)},
    {"hash-style=both", BYTE(hash_style, HASH_BOTH)},
    {"oformat=binary", BYTE(is_flat_binary, true)},
    {"oformat=elf64-x86-64", BYTE(is_flat_binary, false)},
    {"compress-debug-sections=none", BYTE(debug_compression, 0)},
    {"compress-debug-sections=zlib", BYTE(debug_compression, ELF_COMPRESS_ZLIB)},
    {"compress-debug-sections=zlib-gabi", BYTE(debug_compression, ELF_COMPRESS_ZLIB)},
    {"compress-debug-sections=zstd", BYTE(debug_compression, ELF_COMPRESS_ZSTD)},
    {"unresolved-symbols=ignore-all", BYTE(allows_undefined, CHOICE_YES)},
    {"unresolved-symbols=ignore-all", BYTE(allows_library_undefined, CHOICE_YES)},
    {"unresolved-symbols=report-all", BYTE(allows_undefined, CHOICE_NO)},
    {"unresolved-symbols=report-all", BYTE(allows_library_undefined, CHOICE_NO)},
    {"unresolved-symbols=ignore-in-object-files", BYTE(allows_undefined, CHOICE_YES)},
    {"unresolved-symbols=ignore-in-shared-libs", BYTE(allows_undefined, CHOICE_NO)},
    {"unresolved-symbols=ignore-in-shared-libs", BYTE(allows_library_undefined, CHOICE_YES)},
};

enum { LONG_ID_SIZE = 20, SHORT_ID_SIZE = 16, HEXADECIMAL = 16 };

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

static const Option *find_option(const Option *table, size_t count, Text name) {
  for (size_t i = 0; i < count; i++) {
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
  Text style = text_of(value ? value : "sha1");
  options->build_id = NULL;
  if (text_is(style, "none")) {
    options->build_id_size = 0;
  } else if (text_is(style, "sha1") || text_is(style, "fast") || text_is(style, "tree")) {
    options->build_id_size = LONG_ID_SIZE;
  } else if (text_is(style, "md5")) {
    options->build_id_size = SHORT_ID_SIZE;
  } else if (text_is(style, "uuid")) {
    uint8_t *bytes = arena_alloc(parser->arena, SHORT_ID_SIZE);
    if (getentropy(bytes, SHORT_ID_SIZE) != 0) diag_error(parser->diag, 0, "no random build ID");
    options->build_id = bytes;
    options->build_id_size = SHORT_ID_SIZE;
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
  for (size_t i = 0; i < COUNT_OF(keywords); i++) {
    const Option *keyword = &keywords[i];
    bool takes_value = keyword->action >= FIRST_WITH_VALUE;
    if (takes_value && !word[name_length]) continue;
    if (!has_name(keyword, takes_value ? (Text){word, name_length} : text_of(word))) continue;
    apply(parser, keyword, takes_value ? word + name_length + 1 : NULL);
    is_known = true;
  }
  return is_known;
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
    if (!apply_keyword(parser, arena_format(parser->arena, "%s=%s", option->name, value))) {
      diag_error(parser->diag, 0, "unsupported value '%s' for '--%s'", value, option->name);
    }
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
  for (size_t i = 0; i < COUNT_OF(long_options); i++) {
    suggestion_offer(&suggestion, text_of(long_options[i].name));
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
  const Option *option =
      may_be_long ? find_option(long_options, COUNT_OF(long_options), name) : NULL;
  if (option) {
    *value = start[name.length] ? start + name.length + 1 : NULL;
    if (!*value || option->action >= BUILD_ID) return option;
    diag_error(parser->diag, 0, "'--%s' takes no value", option->name);
    return NULL;
  }
  if (!has_two_dashes) {
    option = find_option(letter_options, COUNT_OF(letter_options), (Text){start, 1});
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
