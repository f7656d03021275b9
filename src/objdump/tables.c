// -t, -T, -r, -R and -s: symbols, relocations and raw contents.
#include "objdump/objdump.h"

enum { VERSION_WIDTH = 13, RELOCATION_TYPE_WIDTH = 16, BYTES_A_LINE = 16, BYTES_A_GROUP = 4 };

static const char *home_of(const BinarySymbol *symbol) {
  if (symbol->section) return symbol->section->name;
  return symbol->special == SHN_ABS ? "*ABS*" : symbol->special == SHN_COMMON ? "*COM*" : "*UND*";
}

// Seven columns of one letter: the binding, weak, two that ELF never uses, indirect, which table
// or a mere marker, and the type.
static void dump_symbol_letters(Dump *dump, const BinarySymbol *symbol, bool is_dynamic) {
  char letters[] = "       ";
  bool is_defined = symbol->section || symbol->special == SHN_ABS;
  if (symbol->binding == STB_LOCAL) letters[0] = 'l';
  if (symbol->binding == STB_GLOBAL && is_defined) letters[0] = 'g';
  if (symbol->binding == STB_GNU_UNIQUE) letters[0] = 'u';
  if (symbol->binding == STB_WEAK) letters[1] = 'w';
  if (symbol->type == STT_GNU_IFUNC) letters[4] = 'i';
  if (is_dynamic) letters[5] = 'D';
  if (symbol->type == STT_SECTION || symbol->type == STT_FILE) letters[5] = 'd';
  if (symbol->type == STT_FUNC) letters[6] = 'F';
  if (symbol->type == STT_FILE) letters[6] = 'f';
  if (symbol->type == STT_OBJECT || symbol->type == STT_COMMON) letters[6] = 'O';
  buffer_string(&dump->out, letters);
}

// A version in parentheses is not the default one.
static void dump_symbol_version(Dump *dump, const BinarySymbol *symbol) {
  Buffer *out = &dump->out;
  size_t end = out->length + VERSION_WIDTH;
  const char *name = symbol->version ? symbol->version : symbol->has_base_version ? "Base" : "";
  bool is_hidden = *name && !symbol->is_default_version;
  buffer_string(out, is_hidden ? " (" : "  ");
  dump_name(dump, name, 0);
  if (is_hidden) buffer_byte(out, ')');
  if (out->length < end) buffer_fill(out, ' ', end - out->length);
}

static void dump_symbol(Dump *dump, const BinarySymbol *symbol, bool is_dynamic) {
  static const char visibilities[][12] = {"", " .internal", " .hidden", " .protected"};
  Buffer *out = &dump->out;
  bool is_common = symbol->special == SHN_COMMON;
  dump_address(dump, is_common ? symbol->size : symbol->value);
  buffer_byte(out, ' ');
  dump_symbol_letters(dump, symbol, is_dynamic);
  buffer_byte(out, ' ');
  dump_name(dump, home_of(symbol), 0);
  buffer_byte(out, '\t');
  dump_address(dump, is_common ? symbol->value : symbol->size);
  if (dump->binary->has_versions) dump_symbol_version(dump, symbol);
  if (symbol->other < COUNT_OF(visibilities)) {
    buffer_string(out, visibilities[symbol->other]);
  } else {
    buffer_format(out, " 0x%02x", symbol->other);
  }
  buffer_byte(out, ' ');
  labels_print_name(out, &dump->labels, symbol);
  dump_end_line(dump);
}

static void require_dynamic(Dump *dump) {
  if (!binary_section_of_type(dump->binary, SHT_DYNSYM))
    dump_report(dump, dump->name, "not a dynamic object");
}

void dump_symbols(Dump *dump, bool are_dynamic) {
  const BinarySymbols *symbols =
      are_dynamic ? &dump->binary->dynamic_symbols : &dump->binary->symbols;
  if (are_dynamic) require_dynamic(dump);
  buffer_string(&dump->out, are_dynamic ? "DYNAMIC SYMBOL TABLE:\n" : "SYMBOL TABLE:\n");
  if (symbols->count <= 1) buffer_string(&dump->out, "no symbols\n");
  for (uint32_t i = 1; i < symbols->count; i++) {
    const BinarySymbol *symbol = &symbols->items[i];
    bool is_chosen = !dump->options->sections.count ||
                     (symbol->section && dump_takes_section(dump, symbol->section));
    if (is_chosen && !labels_is_mapping_symbol(dump->binary, symbol))
      dump_symbol(dump, symbol, are_dynamic);
  }
  buffer_string(&dump->out, "\n\n");
}

void dump_relocation_type(Dump *dump, const BinaryRelocation *relocation, size_t width) {
  const char *name = binary_relocation_name(dump->binary, relocation->type);
  if (name) {
    dump_name(dump, name, width);
  } else {
    buffer_format(&dump->out, "%-*u", (int)width, relocation->type);
  }
}

void dump_relocation_value(Dump *dump, const BinaryRelocation *relocation, unsigned digits) {
  Buffer *out = &dump->out;
  int64_t addend = relocation->addend;
  if (relocation->symbol) {
    labels_print_versioned_name(out, &dump->labels, relocation->symbol);
  } else {
    buffer_string(out, "*ABS*");
  }
  if (!addend) return;
  buffer_string(out, addend < 0 ? "-0x" : "+0x");
  buffer_hexadecimal(out, addend < 0 ? -(uint64_t)addend : (uint64_t)addend, digits);
}

static void dump_relocation_table(Dump *dump, const BinaryRelocations *relocations) {
  Buffer *out = &dump->out;
  unsigned digits = 2 * dump->binary->address_size;
  buffer_format(out, "\n%-*s TYPE              VALUE\n", (int)digits, "OFFSET");
  for (uint32_t i = 0; i < relocations->count; i++) {
    const BinaryRelocation *relocation = &relocations->items[i];
    if (relocation->offset < dump->options->start || relocation->offset > dump->options->stop)
      continue;
    dump_address(dump, relocation->offset);
    buffer_byte(out, ' ');
    dump_relocation_type(dump, relocation, RELOCATION_TYPE_WIDTH);
    buffer_string(out, "  ");
    dump_relocation_value(dump, relocation, digits);
    dump_end_line(dump);
  }
  buffer_string(out, "\n\n");
}

void dump_relocations(Dump *dump) {
  for (uint32_t i = 0; i < dump->binary->sections.count; i++) {
    const BinarySection *section = &dump->binary->sections.items[i];
    if (!dump_takes_section(dump, section) || !section->relocations.count) continue;
    buffer_string(&dump->out, "RELOCATION RECORDS FOR [");
    dump_name(dump, section->name, 0);
    buffer_string(&dump->out, "]:");
    dump_relocation_table(dump, &section->relocations);
  }
}

void dump_dynamic_relocations(Dump *dump) {
  require_dynamic(dump);
  buffer_string(&dump->out, "DYNAMIC RELOCATION RECORDS");
  if (dump->binary->dynamic_relocations.count) {
    dump_relocation_table(dump, &dump->binary->dynamic_relocations);
  } else {
    buffer_string(&dump->out, " (none)\n\n");
  }
}

void dump_as_characters(Dump *dump, Text bytes) {
  for (size_t i = 0; i < bytes.length; i++)
    buffer_byte(&dump->out, bytes.bytes[i] >= ' ' && bytes.bytes[i] <= '~' ? bytes.bytes[i] : '.');
}

static void dump_line_of_contents(Dump *dump, uint64_t address, unsigned digits, Text bytes) {
  Buffer *out = &dump->out;
  buffer_byte(out, ' ');
  buffer_hexadecimal(out, address, digits);
  for (size_t i = 0; i < BYTES_A_LINE; i++) {
    if (i % BYTES_A_GROUP == 0) buffer_byte(out, ' ');
    if (i < bytes.length) {
      buffer_hexadecimal(out, (uint8_t)bytes.bytes[i], 2);
    } else {
      buffer_text(out, TEXT("  "));
    }
  }
  buffer_text(out, TEXT("  "));
  dump_as_characters(dump, bytes);
  buffer_fill(out, ' ', BYTES_A_LINE - bytes.length);
  dump_end_line(dump);
}

void dump_contents(Dump *dump) {
  enum { FEWEST_DIGITS = 4 };
  for (uint32_t i = 0; i < dump->binary->sections.count; i++) {
    const BinarySection *section = &dump->binary->sections.items[i];
    DumpSpan span = dump_span(dump, section);
    if (!dump_takes_section(dump, section) || span.start >= span.end || !section->bytes.length)
      continue;
    buffer_string(&dump->out, "Contents of section ");
    dump_name(dump, section->name, 0);
    buffer_string(&dump->out, ":\n");
    uint64_t base = section->header.sh_addr;
    unsigned digits = MAX(hexadecimal_length(base + span.end - 1), FEWEST_DIGITS);
    for (uint64_t at = span.start; at < span.end; at += BYTES_A_LINE)
      dump_line_of_contents(dump, base + at, digits,
                            (Text){section->bytes.bytes + at, MIN(span.end - at, BYTES_A_LINE)});
  }
}
