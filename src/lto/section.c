#include "lto/section.h"

#define MAGIC "VITROLTO"

enum { FORMAT_VERSION = 1, PART_COUNT = 4 };

typedef struct {
  char magic[sizeof MAGIC - 1];
  uint64_t version;
  uint64_t fingerprint;
  uint64_t checksum; // of the parts, which follow in order
  uint64_t sizes[PART_COUNT];
} Header;

void lto_store(Object *object, const StoredUnit *unit) {
  const Text parts[PART_COUNT] = {unit->directory, unit->options, unit->profile, unit->source};
  Header header = {.magic = MAGIC, .version = FORMAT_VERSION};
  for (int i = 0; i < PART_COUNT; i++) {
    header.sizes[i] = parts[i].length;
    header.checksum = text_checksum(header.checksum, parts[i]);
  }
  ObjSection *section = obj_section(object, TEXT(ELF_LTO_SECTION));
  section->flags = SHF_EXCLUDE;
  buffer_append(&section->bytes, &header, sizeof header);
  for (int i = 0; i < PART_COUNT; i++) buffer_text(&section->bytes, parts[i]);
  section->size = section->bytes.length;
}

static bool is_lto_section(const ElfFile *file, const ElfSectionHeader *section) {
  return strcmp(elf_section_name(file, section), ELF_LTO_SECTION) == 0;
}

static Text stored_bytes(const ElfFile *file) {
  const ElfSectionHeader *section = file->sections;
  while (!is_lto_section(file, section)) section++;
  return elf_section_bytes(file, section);
}

static uint64_t sum_of_symbols(const ElfFile *file, const ElfSectionHeader *table) {
  ElfSymbols symbols;
  Arena arena = {0};
  if (elf_open_symbols(file, table, &symbols, &arena)) symbols = (ElfSymbols){0};
  uint64_t sum = 0;
  for (uint32_t i = symbols.first_global; i < symbols.count; i++) {
    const ElfSymbol *symbol = &symbols.items[i];
    sum += text_checksum(symbol->st_info + ((uint64_t)symbol->st_other << 8),
                         text_of(elf_string(symbols.names, symbol->st_name)));
  }
  arena_free(&arena);
  return sum;
}

// Changes when objcopy, strip or `ld -r` changes a section or a global symbol, but not when they
// merely reorder them.
static uint64_t fingerprint(const ElfFile *file) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < file->section_count; i++) {
    const ElfSectionHeader *section = &file->sections[i];
    if (section->sh_type == SHT_SYMTAB) sum += sum_of_symbols(file, section);
    bool is_contents = section->sh_type == SHT_PROGBITS || section->sh_flags & SHF_ALLOC;
    if (!is_contents || is_lto_section(file, section)) continue;
    uint64_t kind = hash_mix(section->sh_size, section->sh_flags);
    sum += text_checksum(text_checksum(kind, text_of(elf_section_name(file, section))),
                         elf_section_bytes(file, section));
  }
  return sum;
}

void lto_seal(Buffer *file) {
  ElfFile elf;
  Arena arena = {0};
  REQUIRE(!elf_open(&elf, buffer_contents(file), &arena));
  size_t offset = (size_t)(stored_bytes(&elf).bytes - file->bytes);
  store64(file->bytes + offset + offsetof(Header, fingerprint), fingerprint(&elf));
  arena_free(&arena);
}

StoredVerdict lto_load(const ElfFile *file, StoredUnit *unit) {
  Text rest = stored_bytes(file);
  Header header;
  if (rest.length < sizeof header || !text_starts_with(rest, MAGIC)) return STORED_DAMAGED;
  memcpy(&header, rest.bytes, sizeof header);
  if (header.version != FORMAT_VERSION)
    return header.version > FORMAT_VERSION ? STORED_NEWER : STORED_DAMAGED;
  rest = text_after(rest, sizeof header);
  Text *parts[PART_COUNT] = {&unit->directory, &unit->options, &unit->profile, &unit->source};
  uint64_t checksum = 0;
  for (int i = 0; i < PART_COUNT; i++) {
    if (header.sizes[i] > rest.length) return STORED_DAMAGED;
    *parts[i] = (Text){rest.bytes, header.sizes[i]};
    rest = text_after(rest, header.sizes[i]);
    checksum = text_checksum(checksum, *parts[i]);
  }
  bool ends_options = !unit->options.length || !unit->options.bytes[unit->options.length - 1];
  if (checksum != header.checksum || !ends_options) return STORED_DAMAGED;
  return rest.length || header.fingerprint != fingerprint(file) ? STORED_STALE : STORED_USABLE;
}
