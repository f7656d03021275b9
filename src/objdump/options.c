// GNU objdump's command line.
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

#include "objdump/objdump.h"

const char dump_help[] =
    "Usage: vitro-objdump OPTION... [FILE]...\n"
    "Shows what is in ELF objects, archives, libraries and programs for x86-64, i386 and AArch64.\n"
    "\n"
    "What to show:\n"
    "  -d, --disassemble[=NAME]   the code, or that of one function\n"
    "  -D, --disassemble-all      every section as code\n"
    "  -S, --source               the code among its source lines\n"
    "  -f, --file-headers         the machine, the kind of file and its entry point\n"
    "  -p, --private-headers      the segments, the dynamic section and the versions\n"
    "  -h, --section-headers      the sections\n"
    "  -a, --archive-headers      each member's mode, size and time\n"
    "  -t, --syms                 the symbols; -T, --dynamic-syms for the loader's\n"
    "  -r, --reloc                the relocations; -R, --dynamic-reloc for the loader's\n"
    "  -x, --all-headers          the same as -a -f -p -h -t -r\n"
    "  -s, --full-contents        the bytes of each section\n"
    "\n"
    "How to show it:\n"
    "  -j, --section=NAME         only this section; may be repeated\n"
    "  --start-address=N, --stop-address=N\n"
    "  -M intel, -M att           the syntax of x86 code\n"
    "  -l, --line-numbers         each instruction's file and line\n"
    "  -C, --demangle             C++ names as in the source\n"
    "  -w, --wide                 break no lines\n"
    "  -z, --disassemble-zeroes   do not skip runs of zeros\n"
    "  --no-show-raw-insn, --no-addresses\n"
    "  --disassembler-color=on|off, --visualize-jumps[=off]\n"
    "                             both are on for a terminal\n"
    "  --help, --version, @FILE\n"
    "\n"
    "Examples:\n"
    "  vitro-objdump -dr shop.o\n"
    "  vitro-objdump -M intel -S --disassemble=main shop\n";

enum { START = UINT8_MAX + 1, STOP, SHOW_BYTES, NO_BYTES, NO_ADDRESSES, COLOUR, ARROWS };

static const struct {
  char name[22];
  uint16_t code; // its letter, if it has one
  uint8_t value;
  uint32_t flags;
} known[] = {
    {"archive-headers", 'a', no_argument, DUMP_ARCHIVE_HEADERS},
    {"file-headers", 'f', no_argument, DUMP_FILE_HEADER},
    {"private-headers", 'p', no_argument, DUMP_PRIVATE_HEADERS},
    {"section-headers", 'h', no_argument, DUMP_SECTION_HEADERS},
    {"headers", 'h', no_argument, DUMP_SECTION_HEADERS},
    {"all-headers", 'x', no_argument,
     DUMP_ARCHIVE_HEADERS | DUMP_FILE_HEADER | DUMP_PRIVATE_HEADERS | DUMP_SECTION_HEADERS |
         DUMP_SYMBOLS | DUMP_RELOCATIONS},
    {"syms", 't', no_argument, DUMP_SYMBOLS},
    {"dynamic-syms", 'T', no_argument, DUMP_DYNAMIC_SYMBOLS},
    {"reloc", 'r', no_argument, DUMP_RELOCATIONS},
    {"dynamic-reloc", 'R', no_argument, DUMP_DYNAMIC_RELOCATIONS},
    {"full-contents", 's', no_argument, DUMP_CONTENTS},
    {"disassemble", 'd', optional_argument, DUMP_CODE},
    {"disassemble-all", 'D', no_argument, DUMP_CODE | DUMP_ALL_AS_CODE},
    {"source", 'S', no_argument, DUMP_CODE | DUMP_SOURCE},
    {"line-numbers", 'l', no_argument, DUMP_LINES},
    {"disassemble-zeroes", 'z', no_argument, DUMP_ZEROS},
    {"wide", 'w', no_argument, DUMP_WIDE},
    {"demangle", 'C', optional_argument, DUMP_DEMANGLED},
    {"help", 'H', no_argument, DUMP_HELP},
    {"version", 'v', no_argument, DUMP_VERSION},
    {"version", 'V', no_argument, DUMP_VERSION},
    {"section", 'j', required_argument, 0},
    {"disassembler-options", 'M', required_argument, 0},
    {"start-address", START, required_argument, 0},
    {"stop-address", STOP, required_argument, 0},
    {"show-raw-insn", SHOW_BYTES, no_argument, 0},
    {"no-show-raw-insn", NO_BYTES, no_argument, DUMP_NO_BYTES},
    {"no-addresses", NO_ADDRESSES, no_argument, DUMP_NO_ADDRESSES},
    {"disassembler-color", COLOUR, required_argument, DUMP_COLOUR},
    {"visualize-jumps", ARROWS, optional_argument, DUMP_ARROWS},
};

static void choose_syntax(DumpOptions *options, const char *list, Diagnostics *diag) {
  for (const char *at = list; *at; at += *at == ',') {
    Text word = {at, strcspn(at, ",")};
    if (text_is(word, "intel") || text_is(word, "att")) {
      options->syntax = text_is(word, "intel") ? SYNTAX_INTEL : SYNTAX_ATT;
    } else {
      diag_error(diag, 0, "-M takes 'intel' or 'att', not '%.*s'", TEXT_ARGS(word));
    }
    at += word.length;
  }
}

static uint64_t read_address(const char *text, Diagnostics *diag) {
  char *end;
  errno = 0;
  uint64_t address = strtoull(text, &end, 0);
  if (errno || end == text || *end) diag_error(diag, 0, "'%s' is not an address", text);
  return address;
}

static bool is_switched_on(const char *value, bool is_on_terminal, Diagnostics *diag) {
  Text word = text_of(value ? value : "on");
  if (text_is(word, "terminal")) return is_on_terminal;
  if (text_is(word, "on") || text_is(word, "color") || text_starts_with(word, "extended"))
    return true;
  if (!text_is(word, "off")) diag_error(diag, 0, "expected 'on' or 'off', not '%s'", value);
  return false;
}

static void take_value(DumpOptions *options, int code, bool is_on_terminal, Diagnostics *diag) {
  if (code == 'd') options->function = optarg;
  if (code == 'j') VECTOR_PUSH(&options->sections, optarg);
  if (code == 'M') choose_syntax(options, optarg, diag);
  if (code == START) options->start = read_address(optarg, diag);
  if (code == STOP) options->stop = read_address(optarg, diag);
  if (code == SHOW_BYTES) options->flags &= ~DUMP_NO_BYTES;
  if ((code == COLOUR || code == ARROWS) && !is_switched_on(optarg, is_on_terminal, diag))
    options->flags &= code == COLOUR ? ~DUMP_COLOUR : ~DUMP_ARROWS;
}

static void report_bad_option(int code, const char *word, Diagnostics *diag) {
  if (code == ':') {
    diag_error(diag, 0, "'%s' needs a value", word);
  } else if (optopt && optopt <= UINT8_MAX && !text_starts_with(text_of(word), "--")) {
    diag_error(diag, 0, "unrecognized option '-%c'; see --help", optopt);
  } else {
    diag_error(diag, 0, "unrecognized option '%s'; see --help", word);
  }
}

DumpOptions dump_read_options(int argc, char **argv, bool is_on_terminal, Diagnostics *diag) {
  DumpOptions options = {.stop = UINT64_MAX};
  const char *no_colour = getenv("NO_COLOR");
  if (is_on_terminal) options.flags = DUMP_ARROWS | (no_colour && *no_colour ? 0 : DUMP_COLOUR);

  struct option long_options[COUNT_OF(known) + 1] = {0};
  char letters[2 * COUNT_OF(known) + 2] = ":";
  for (size_t i = 0, length = 1; i < COUNT_OF(known); i++) {
    long_options[i] = (struct option){known[i].name, known[i].value, NULL, known[i].code};
    if (known[i].code > UINT8_MAX) continue;
    letters[length++] = (char)known[i].code;
    if (known[i].value == required_argument) letters[length++] = ':';
  }
  for (int code; (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
    if (code == '?' || code == ':') report_bad_option(code, argv[optind - 1], diag);
    for (size_t i = 0; i < COUNT_OF(known); i++)
      options.flags |= known[i].code == code ? known[i].flags : 0;
    take_value(&options, code, is_on_terminal, diag);
  }
  for (int i = optind; i < argc; i++) VECTOR_PUSH(&options.files, argv[i]);
  if (!options.files.count) VECTOR_PUSH(&options.files, "a.out");
  if (options.start >= options.stop)
    diag_error(diag, 0, "the start address must be below the stop address");
  if (!(options.flags & (DUMP_ANY_PART | DUMP_HELP | DUMP_VERSION)) && !diag->error_count)
    diag_error(diag, 0,
               "say what to show, such as -d for the code or -t for the symbols; see --help");
  return options;
}
