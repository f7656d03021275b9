// -d and -D: a section as instructions, in runs from one symbol to the next.
//
//   1139:  e8 f2 fe ff ff    call   1030 <printf@plt>
#include <stdlib.h>

#include "base/search.h"
#include "objdump/arrows.h"
#include "objdump/source.h"

enum {
  X86_BYTES_A_LINE = 7,
  AARCH64_WORD = 4,
  DATA_BYTES_A_LINE = 16,
  // So many zeros are skipped anywhere, and fewer than the second count at the end of a run.
  LONG_ZEROS = 8,
  TRAILING_ZEROS = 3
};

typedef struct {
  const BinaryRelocation *relocation;
  uint64_t offset; // in the section
} Patch;

// Where AArch64 code turns into data or back.
typedef struct {
  uint32_t section;
  bool is_data;
  uint64_t address;
} Mapping;

typedef struct {
  Dump *dump;
  Disassembler *disassembler;
  Annotator *annotator; // or NULL
  bool has_words;       // instructions are shown as whole words, as on AArch64
  VECTOR(Mapping) mappings;
  Buffer text;  // of the instruction in hand
  Buffer place; // of the address in it
  Arrows arrows;

  // Of the section in hand.
  const BinarySection *section;
  unsigned address_width;
  VECTOR(Patch) patches;
  uint32_t next_patch;
} Listing;

// A stretch of a section under one symbol.
typedef struct {
  const BinarySymbol *symbol; // or NULL
  uint64_t start;
  uint64_t end;
  bool is_data;
} Run;

// What one line shows. The text of an instruction is in the listing.
typedef struct {
  enum { ITEM_INSTRUCTION, ITEM_DATA, ITEM_ZEROS } kind;
  uint64_t length;
  Decoded decoded;
} Item;

static uint64_t patch_offset(const void *patch) { return ((const Patch *)patch)->offset; }

// With -R they are the loader's relocations, and otherwise the linker's.
static void gather_patches(Listing *listing) {
  const Binary *binary = listing->dump->binary;
  const BinarySection *section = listing->section;
  uint64_t base = binary->header.e_type == ET_REL ? 0 : section->header.sh_addr;
  listing->patches.count = 0;
  if (dump_wants(listing->dump, DUMP_DYNAMIC_RELOCATIONS)) {
    for (uint32_t i = binary_first_slot(binary, base); i < binary->slots.count; i++) {
      const BinaryRelocation *slot = binary->slots.items[i];
      if (slot->offset - base >= section->bytes.length) break;
      VECTOR_PUSH(&listing->patches, (Patch){slot, slot->offset - base});
    }
    return;
  }
  for (uint32_t i = 0; i < section->relocations.count; i++) {
    const BinaryRelocation *relocation = &section->relocations.items[i];
    VECTOR_PUSH(&listing->patches, (Patch){relocation, relocation->offset - base});
  }
  SORT_BY(&listing->patches, patch_offset);
}

// The index of the first patch at the offset or after it.
static uint32_t first_patch(const Listing *listing, uint64_t offset) {
  uint32_t index;
  FIND_FIRST(index, listing->patches.count, listing->patches.items[index].offset >= offset);
  return index;
}

static const Patch *patch_at(const Listing *listing, uint64_t offset, uint64_t length) {
  uint32_t index = first_patch(listing, offset);
  bool is_inside =
      index < listing->patches.count && listing->patches.items[index].offset - offset < length;
  return is_inside ? &listing->patches.items[index] : NULL;
}

static int compare_mappings(const void *a, const void *b) {
  const Mapping *left = a;
  const Mapping *right = b;
  if (left->section != right->section) return left->section < right->section ? -1 : 1;
  if (left->address != right->address) return left->address < right->address ? -1 : 1;
  return right->is_data - left->is_data;
}

static void gather_mappings(Listing *listing) {
  const Binary *binary = listing->dump->binary;
  for (uint32_t i = 0; i < binary->symbols.count; i++) {
    const BinarySymbol *symbol = &binary->symbols.items[i];
    if (symbol->section && labels_is_mapping_symbol(binary, symbol))
      VECTOR_PUSH(&listing->mappings,
                  (Mapping){symbol->section->index, symbol->name[1] == 'd', symbol->value});
  }
  if (listing->mappings.count)
    qsort(listing->mappings.items, listing->mappings.count, sizeof(Mapping), compare_mappings);
}

static bool is_mapped_as_data(const Listing *listing, uint64_t address) {
  Mapping here = {listing->section->index, false, address};
  uint32_t index;
  FIND_FIRST(index, listing->mappings.count,
             compare_mappings(&listing->mappings.items[index], &here) > 0);
  return index && listing->mappings.items[index - 1].section == here.section &&
         listing->mappings.items[index - 1].is_data;
}

// A section such as .bss has no bytes in the file. No item needs more of them than a line holds.
static const char *bytes_at(const Listing *listing, uint64_t offset) {
  static const char zeros[DATA_BYTES_A_LINE];
  Text bytes = listing->section->bytes;
  return bytes.length ? bytes.bytes + offset : zeros;
}

static uint64_t skipped_zeros(const Listing *listing, Text rest) {
  size_t count = listing->section->bytes.length ? 0 : rest.length;
  while (count < rest.length && !rest.bytes[count]) count++;
  if (count == rest.length) return count >= LONG_ZEROS || count < TRAILING_ZEROS ? count : 0;
  // The last few may start an instruction.
  return count >= LONG_ZEROS ? count & ~(size_t)3 : 0;
}

static Item read_item(Listing *listing, const Run *run, uint64_t offset) {
  Text rest = {bytes_at(listing, offset), run->end - offset};
  uint64_t address = listing->section->header.sh_addr + offset;
  uint64_t zeros = dump_wants(listing->dump, DUMP_ZEROS) ? 0 : skipped_zeros(listing, rest);
  if (zeros) return (Item){.kind = ITEM_ZEROS, .length = zeros};
  if (run->is_data) return (Item){.kind = ITEM_DATA, .length = MIN(rest.length, DATA_BYTES_A_LINE)};
  listing->text.length = 0;
  if (listing->mappings.count && rest.length >= AARCH64_WORD &&
      !dump_wants(listing->dump, DUMP_ALL_AS_CODE) && is_mapped_as_data(listing, address)) {
    buffer_format(&listing->text, ".word\t0x%08x", load32(rest.bytes));
    return (Item){.length = AARCH64_WORD};
  }
  Decoded decoded = disassemble(listing->disassembler, rest, address, &listing->text);
  return (Item){.length = decoded.length, .decoded = decoded};
}

static void route_arrows(Listing *listing, const Run *run) {
  listing->arrows.rows.count = 0;
  for (uint64_t offset = run->start; offset < run->end;) {
    Item item = read_item(listing, run, offset);
    const Decoded *decoded = &item.decoded;
    bool jumps =
        decoded->has_target && (decoded->kind == DECODED_JUMP || decoded->kind == DECODED_BRANCH);
    // Until it is relocated, a jump out of the function seems to lead to itself or just past it.
    jumps &= !patch_at(listing, offset, item.length);
    VECTOR_PUSH(&listing->arrows.rows, (ArrowRow){listing->section->header.sh_addr + offset,
                                                  decoded->address, .jumps = jumps});
    offset += item.length;
  }
  arrows_route(&listing->arrows);
}

static void write_address(Listing *listing, uint64_t offset) {
  Dump *dump = listing->dump;
  if (!dump_wants(dump, DUMP_NO_ADDRESSES)) {
    uint64_t address = listing->section->header.sh_addr + offset;
    unsigned digits = hexadecimal_length(address);
    if (digits < listing->address_width)
      buffer_fill(&dump->out, ' ', listing->address_width - digits);
    buffer_hexadecimal(&dump->out, address, 0);
    buffer_byte(&dump->out, ':');
  }
  buffer_byte(&dump->out, '\t');
}

// Writes `count` bytes, with room for `columns` of them.
static void write_bytes(Listing *listing, uint64_t offset, size_t count, size_t columns) {
  Dump *dump = listing->dump;
  const char *bytes = bytes_at(listing, offset);
  size_t unit = listing->has_words && count % AARCH64_WORD == 0 ? AARCH64_WORD : 1;
  dump_paint(dump, PAINT_FAINT);
  for (size_t i = 0; i < count; i += unit) {
    buffer_hexadecimal(&dump->out, unit == 1 ? (uint8_t)bytes[i] : load32(bytes + i), 2 * unit);
    buffer_byte(&dump->out, ' ');
  }
  dump_paint(dump, PAINT_PLAIN);
  if (count < columns) buffer_fill(&dump->out, ' ', (columns - count) / unit * (2 * unit + 1));
}

// An AArch64 instruction that awaits a relocation is shown as reaching its symbol.
static void name_address(Listing *listing, uint64_t offset, const Decoded *decoded) {
  Dump *dump = listing->dump;
  const Patch *patch = listing->has_words ? patch_at(listing, offset, AARCH64_WORD) : NULL;
  const BinarySymbol *symbol =
      patch && dump->binary->header.e_type == ET_REL ? patch->relocation->symbol : NULL;
  Buffer *place = &listing->place;
  place->length = 0;
  if (symbol && !symbol->section) {
    buffer_string(place, "0 ");
    labels_print_place(place, &dump->labels, listing->section, symbol, symbol->value);
  } else {
    labels_print(place, &dump->labels, listing->section, symbol ? symbol->value : decoded->address);
  }
  const char *space =
      dump_wants(dump, DUMP_NO_ADDRESSES) ? memchr(place->bytes, ' ', place->length) : NULL;
  size_t skipped = space ? (size_t)(space + 1 - place->bytes) : 0;
  dump_paint(dump, PAINT_SYMBOL);
  buffer_append(&dump->out, place->bytes + skipped, place->length - skipped);
  dump_paint(dump, PAINT_PLAIN);
}

static void write_instruction(Listing *listing, uint64_t offset, const Decoded *decoded) {
  Dump *dump = listing->dump;
  const char *text = listing->text.bytes;
  bool has_address = decoded->has_target || decoded->has_reference;
  size_t split = has_address ? decoded->address_at : listing->text.length;
  dump_paint(dump, decoded->kind == DECODED_INVALID ? PAINT_INVALID
                   : decoded->kind                  ? PAINT_CONTROL
                                                    : PAINT_NAME);
  buffer_append(&dump->out, text, decoded->name_end);
  dump_paint(dump, PAINT_PLAIN);
  dump_operands(dump, (Text){text + decoded->name_end, split - decoded->name_end});
  if (has_address) name_address(listing, offset, decoded);
  buffer_append(&dump->out, text + split, listing->text.length - split);
}

static void write_margin(Listing *listing, uint32_t row, bool is_first_line) {
  if (!listing->arrows.lane_count) return;
  dump_paint(listing->dump, PAINT_CONTROL);
  (is_first_line ? arrows_draw : arrows_draw_below)(&listing->dump->out, &listing->arrows, row);
  dump_paint(listing->dump, PAINT_PLAIN);
}

// The line is left open, for the relocations of a wide listing.
static void write_item(Listing *listing, uint64_t offset, const Item *item, uint32_t row) {
  Dump *dump = listing->dump;
  bool is_data = item->kind == ITEM_DATA;
  bool has_bytes = !dump_wants(dump, DUMP_NO_BYTES);
  size_t columns = is_data              ? DATA_BYTES_A_LINE
                   : listing->has_words ? AARCH64_WORD
                                        : X86_BYTES_A_LINE;
  size_t first_count = dump_wants(dump, DUMP_WIDE) ? item->length : MIN(item->length, columns);
  write_address(listing, offset);
  write_margin(listing, row, true);
  if (has_bytes) {
    write_bytes(listing, offset, first_count, columns);
    buffer_text(&dump->out, is_data ? TEXT("    ") : TEXT("\t"));
  }
  if (is_data) {
    dump_as_characters(dump, (Text){bytes_at(listing, offset), item->length});
  } else {
    write_instruction(listing, offset, &item->decoded);
  }
  for (size_t done = first_count; has_bytes && done < item->length; done += columns) {
    buffer_byte(&dump->out, '\n');
    write_address(listing, offset + done);
    write_margin(listing, row, false);
    write_bytes(listing, offset + done, MIN(item->length - done, columns), 0);
  }
}

// Ends the line, and shows the relocations that start before `end`.
static void write_patches(Listing *listing, uint64_t end) {
  Dump *dump = listing->dump;
  bool is_shown = dump_wants(dump, DUMP_RELOCATIONS | DUMP_DYNAMIC_RELOCATIONS);
  for (; is_shown && listing->next_patch < listing->patches.count; listing->next_patch++) {
    const Patch *patch = &listing->patches.items[listing->next_patch];
    if (patch->offset >= end) break;
    buffer_string(&dump->out, dump_wants(dump, DUMP_WIDE) ? "\t" : "\n\t\t\t");
    dump_paint(dump, PAINT_RELOCATION);
    if (!dump_wants(dump, DUMP_NO_ADDRESSES)) {
      buffer_hexadecimal(&dump->out, listing->section->header.sh_addr + patch->offset, 0);
      buffer_string(&dump->out, ": ");
    }
    dump_relocation_type(dump, patch->relocation, 0);
    buffer_byte(&dump->out, '\t');
    dump_relocation_value(dump, patch->relocation, 0);
    dump_paint(dump, PAINT_PLAIN);
  }
  dump_end_line(dump);
}

static void write_run(Listing *listing, const Run *run) {
  Dump *dump = listing->dump;
  uint64_t base = listing->section->header.sh_addr;
  buffer_byte(&dump->out, '\n');
  if (!dump_wants(dump, DUMP_NO_ADDRESSES)) {
    dump_address(dump, base + run->start);
    buffer_byte(&dump->out, ' ');
  }
  dump_paint(dump, PAINT_HEADING);
  labels_print_place(&dump->out, &dump->labels, listing->section, run->symbol, base + run->start);
  dump_paint(dump, PAINT_PLAIN);
  buffer_string(&dump->out, ":\n");

  if (dump_wants(dump, DUMP_ARROWS)) route_arrows(listing, run);
  listing->next_patch = first_patch(listing, run->start);
  uint32_t row = 0;
  for (uint64_t offset = run->start; offset < run->end; row++) {
    Item item = read_item(listing, run, offset);
    if (item.kind == ITEM_ZEROS) {
      buffer_string(&dump->out, "\t...");
    } else {
      if (listing->annotator)
        annotate(listing->annotator, listing->section, base + offset, run->symbol);
      write_item(listing, offset, &item, row);
    }
    offset += item.length;
    write_patches(listing, offset);
  }
}

static bool is_named(Dump *dump, Buffer *scratch, const BinarySymbol *symbol, const char *name) {
  if (strcmp(symbol->name, name) == 0) return true;
  scratch->length = 0;
  labels_print_name(scratch, &dump->labels, symbol);
  return text_is(buffer_contents(scratch), name);
}

// A function that --disassemble names goes on past the labels inside it, up to its size.
static void write_section(Listing *listing, DumpSpan span) {
  Dump *dump = listing->dump;
  const BinarySection *section = listing->section;
  const char *function = dump->options->function;
  uint64_t base = section->header.sh_addr;
  uint64_t wanted_end = function ? 0 : span.end;
  for (uint64_t offset = span.start; offset < span.end;) {
    const BinarySymbol *symbol = labels_find_in(&dump->labels, section, base + offset);
    const BinarySymbol *next = labels_next_in(&dump->labels, section, base + offset);
    Run run = {symbol, offset, next ? MIN(next->value - base, span.end) : span.end, false};
    bool is_under_symbol = symbol && symbol != next;
    run.is_data =
        is_under_symbol && symbol->type == STT_OBJECT && !dump_wants(dump, DUMP_ALL_AS_CODE);
    offset = run.end;
    if (function && is_under_symbol && is_named(dump, &listing->place, symbol, function))
      wanted_end =
          symbol->type == STT_FUNC && symbol->size ? symbol->value - base + symbol->size : run.end;
    run.end = MIN(run.end, wanted_end);
    if (run.start < run.end) write_run(listing, &run);
  }
}

// Whole groups of four leading zeros are left out, but for one zero.
static unsigned address_width(const Binary *binary, const BinarySection *section) {
  unsigned digits = hexadecimal_length(section->header.sh_addr + section->header.sh_size);
  return MIN((unsigned)align_up(digits + 1, 4), 2 * binary->address_size);
}

void dump_code(Dump *dump) {
  const Binary *binary = dump->binary;
  Listing listing = {.dump = dump,
                     .disassembler =
                         disassembler_new(binary->header.e_machine, dump->options->syntax),
                     .has_words = binary->header.e_machine == EM_AARCH64};
  if (!listing.disassembler) {
    dump_report(dump, dump->name, "only x86-64, i386 and AArch64 code can be disassembled");
    return;
  }
  if (dump_wants(dump, DUMP_SOURCE | DUMP_LINES)) listing.annotator = annotator_new(dump);
  gather_mappings(&listing);
  bool takes_data = dump_wants(dump, DUMP_ALL_AS_CODE) || dump->options->sections.count;
  for (uint32_t i = 0; i < binary->sections.count; i++) {
    const BinarySection *section = listing.section = &binary->sections.items[i];
    DumpSpan span = dump_span(dump, section);
    if (!dump_takes_section(dump, section) || span.start >= span.end) continue;
    if (!takes_data && !(section->header.sh_flags & SHF_EXECINSTR)) continue;
    buffer_string(&dump->out, "\nDisassembly of section ");
    dump_name(dump, section->name, 0);
    buffer_string(&dump->out, ":\n");
    listing.address_width = address_width(binary, section);
    gather_patches(&listing);
    write_section(&listing, span);
  }
  annotator_free(listing.annotator);
  disassembler_free(listing.disassembler);
  buffer_free(&listing.text);
  buffer_free(&listing.place);
  VECTOR_FREE(&listing.mappings);
  VECTOR_FREE(&listing.patches);
  VECTOR_FREE(&listing.arrows.rows);
}
