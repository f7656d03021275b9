// GNU as's options, for vitro-as and for what vitro-cc passes on with -Wa.
#include "asm/asm.h"

// These ask for what Vitro does anyway, or change nothing that a program or a linker could notice.
static const char needless_options[][36] = {"-f",
                                            "-D",
                                            "-k",
                                            "-Qy",
                                            "-Qn",
                                            "-s",
                                            "-EL",
                                            "-mabi=lp64",
                                            "-mverbose-error",
                                            "-mno-verbose-error",
                                            "--warn",
                                            "--no-pad-sections",
                                            "-mrelax-relocations=yes",
                                            "-mx86-used-note=no",
                                            "--nocompress-debug-sections",
                                            "--compress-debug-sections=none",
                                            "--size-check=error",
                                            "--elf-stt-common=no",
                                            "--generate-missing-build-notes=no"};

static bool take_flag(AsmOptions *options, Text word) {
  if (text_is(word, "--noexecstack") || text_is(word, "--execstack")) {
    options->marks_stack = true;
    options->stack_is_executable = text_is(word, "--execstack");
  } else if (text_is(word, "-g") || text_is(word, "--gen-debug") || text_is(word, "--gdwarf2")) {
    options->describes_source = true;
  } else if (text_is(word, "--32") || text_is(word, "--64")) {
    options->target = text_is(word, "--32") ? &target_i386 : &target_x86_64;
  } else if (text_is(word, "-L") || text_is(word, "--keep-locals")) {
    options->keeps_temporaries = true;
  } else if (text_is(word, "-W") || text_is(word, "--no-warn")) {
    options->hides_warnings = true;
  } else if (text_is(word, "--fatal-warnings")) {
    options->warnings_are_errors = true;
  } else if (text_is(word, "-msyntax=intel") || text_is(word, "-msyntax=att")) {
    options->syntax = text_ends_with(word, "intel") ? SYNTAX_INTEL : SYNTAX_ATT;
  } else {
    return false;
  }
  return true;
}

static bool take_dwarf_version(AsmOptions *options, Text word) {
  if (!text_starts_with(word, "--gdwarf-") || word.length != strlen("--gdwarf-") + 1) return false;
  char digit = word.bytes[word.length - 1];
  if (digit < '2' || digit > '5') return false;
  options->dwarf_version = (uint8_t)(digit - '0');
  options->describes_source = true;
  return true;
}

// Takes "NAME VALUE" as two words, or as one that starts with `joined`.
static size_t take_value(StringVector *values, Text name, const char *joined,
                         const char *const *arguments, size_t count, Diagnostics *diag) {
  if (text_is(name, arguments[0])) {
    if (count < 2) {
      diag_error(diag, 0, "'%s' needs a value", arguments[0]);
      return 1;
    }
    VECTOR_PUSH(values, arguments[1]);
    return 2;
  }
  if (!text_starts_with(text_of(arguments[0]), joined)) return 0;
  VECTOR_PUSH(values, arguments[0] + strlen(joined));
  return 1;
}

// The same, for a value with "=" in it, which a message calls `shape`.
static size_t take_pair(StringVector *pairs, const char *joined, const char *shape,
                        const char *const *arguments, size_t count, Diagnostics *diag) {
  uint32_t old_count = pairs->count;
  Text name = {joined, strlen(joined) - 1};
  size_t taken = take_value(pairs, name, joined, arguments, count, diag);
  if (pairs->count > old_count && !strchr(VECTOR_LAST(pairs), '='))
    diag_error(diag, 0, "%.*s needs %s, not '%s'", TEXT_ARGS(name), shape, VECTOR_POP(pairs));
  return taken;
}

size_t asm_take_option(AsmOptions *options, const char *const *arguments, size_t count,
                       Diagnostics *diag) {
  Text word = text_of(arguments[0]);
  for (size_t i = 0; i < COUNT_OF(needless_options); i++) {
    if (text_is(word, needless_options[i])) return 1;
  }
  if (text_starts_with(word, "-mtune=") || text_starts_with(word, "-march=") ||
      text_starts_with(word, "-mcpu="))
    return 1;
  if (take_flag(options, word) || take_dwarf_version(options, word)) return 1;
  if (text_is(word, "--x32")) {
    diag_error(diag, 0, "'%s' is not supported: Vitro has no x32 target", word.bytes);
    return 1;
  }
  size_t taken =
      take_pair(&options->definitions, "--defsym=", "NAME=VALUE", arguments, count, diag);
  if (taken) return taken;
  taken =
      take_pair(&options->prefix_maps, "--debug-prefix-map=", "OLD=NEW", arguments, count, diag);
  if (taken) return taken;
  return take_value(&options->include_directories, TEXT("-I"), "-I", arguments, count, diag);
}

void asm_options_free(AsmOptions *options) {
  VECTOR_FREE(&options->include_directories);
  VECTOR_FREE(&options->definitions);
  VECTOR_FREE(&options->prefix_maps);
}
