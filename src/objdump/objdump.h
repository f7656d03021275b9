// vitro-objdump: what is in an ELF file, in GNU objdump's words and layout.
#ifndef VITRO_OBJDUMP_OBJDUMP_H
#define VITRO_OBJDUMP_OBJDUMP_H

#include "base/diag.h"
#include "disassemble/disassemble.h"
#include "inspect/labels.h"

// What the options without a value ask for.
enum {
  DUMP_ARCHIVE_HEADERS = 1 << 0,
  DUMP_FILE_HEADER = 1 << 1,
  DUMP_PRIVATE_HEADERS = 1 << 2,
  DUMP_SECTION_HEADERS = 1 << 3,
  DUMP_SYMBOLS = 1 << 4,
  DUMP_DYNAMIC_SYMBOLS = 1 << 5,
  DUMP_RELOCATIONS = 1 << 6,
  DUMP_DYNAMIC_RELOCATIONS = 1 << 7,
  DUMP_CONTENTS = 1 << 8,
  DUMP_CODE = 1 << 9,
  DUMP_ANY_PART = (1 << 10) - 1,

  DUMP_ALL_AS_CODE = 1 << 10,
  DUMP_SOURCE = 1 << 11,
  DUMP_LINES = 1 << 12,
  DUMP_ZEROS = 1 << 13,
  DUMP_WIDE = 1 << 14,
  DUMP_DEMANGLED = 1 << 15,
  DUMP_NO_BYTES = 1 << 16,
  DUMP_NO_ADDRESSES = 1 << 17,
  DUMP_COLOUR = 1 << 18,
  DUMP_ARROWS = 1 << 19,
  DUMP_HELP = 1 << 20,
  DUMP_VERSION = 1 << 21
};

typedef struct {
  uint32_t flags;
  AsmSyntax syntax;
  const char *function; // --disassemble=NAME, or NULL
  uint64_t start;
  uint64_t stop;
  StringVector sections; // -j; none means all
  StringVector files;
} DumpOptions;

extern const char dump_help[];

// On a terminal, colour and arrows are on unless the options say otherwise.
DumpOptions dump_read_options(int argc, char **argv, bool is_on_terminal, Diagnostics *diag);

typedef struct {
  const DumpOptions *options;
  Diagnostics *diag;
  Buffer out;
  bool *was_section_found; // for each -j

  // Of the file in hand.
  const char *name;
  const Binary *binary;
  Labels labels;
} Dump;

static inline bool dump_wants(const Dump *dump, uint32_t flags) {
  return dump->options->flags & flags;
}

// Dumps a file, or each member of an archive.
void dump_path(Dump *dump, const char *path);

// Writes out what has been gathered. The second does so only once there is plenty.
void dump_flush(Dump *dump);

static inline void dump_end_line(Dump *dump) {
  enum { PLENTY = 1 << 16 };
  buffer_byte(&dump->out, '\n');
  if (dump->out.length >= PLENTY) dump_flush(dump);
}

// At the file's own width: 8 or 16 digits.
static inline void dump_address(Dump *dump, uint64_t value) {
  unsigned size = dump->binary->address_size;
  buffer_hexadecimal(&dump->out, zero_extend(value, 8 * size), 2 * size);
}

// Reports an error about a file.
void dump_report(Dump *dump, const char *name, const char *problem);

typedef enum {
  PAINT_PLAIN,
  PAINT_FAINT,
  PAINT_HEADING,
  PAINT_NAME,
  PAINT_CONTROL,
  PAINT_INVALID,
  PAINT_REGISTER,
  PAINT_NUMBER,
  PAINT_SYMBOL,
  PAINT_RELOCATION,
  PAINT_SOURCE
} Paint;

void dump_write_paint(Dump *dump, Paint paint);

// Colours what follows, if colour is on.
static inline void dump_paint(Dump *dump, Paint paint) {
  if (dump_wants(dump, DUMP_COLOUR)) dump_write_paint(dump, paint);
}

// An instruction's operands, with their registers and numbers in colour.
void dump_operands(Dump *dump, Text text);

// Text from the file, with spaces after it up to `width`.
void dump_name(Dump *dump, const char *name, size_t width);

// The tables that only describe other sections do not count as sections.
bool dump_is_listed(const Binary *binary, const BinarySection *section);

// Whether it is listed, and -j lets it through.
bool dump_takes_section(Dump *dump, const BinarySection *section);

// The part of a section between --start-address and --stop-address, as offsets.
typedef struct {
  uint64_t start;
  uint64_t end;
} DumpSpan;

DumpSpan dump_span(const Dump *dump, const BinarySection *section);

const char *dump_format_name(const Binary *binary);
void dump_file_header(Dump *dump);
void dump_section_headers(Dump *dump);
void dump_private_headers(Dump *dump);
void dump_symbols(Dump *dump, bool are_dynamic);
void dump_relocations(Dump *dump);
void dump_dynamic_relocations(Dump *dump);
void dump_contents(Dump *dump);
void dump_code(Dump *dump);

// The two halves of a relocation: "R_X86_64_PC32", and "counter-0x4" with so many digits at least.
void dump_relocation_type(Dump *dump, const BinaryRelocation *relocation, size_t width);
void dump_relocation_value(Dump *dump, const BinaryRelocation *relocation, unsigned digits);

// Bytes as the right-hand column of a hexadecimal dump shows them.
void dump_as_characters(Dump *dump, Text bytes);

#endif
