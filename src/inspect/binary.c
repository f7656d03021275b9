// Reading a built ELF file with libelf, which hides the difference between its two classes.
#include "inspect/binary.h"

#include "base/search.h"
#include "inspect/stubs.h"

enum { VERSION_IS_HIDDEN = 0x8000, VERSION_NUMBER = 0x7fff };

const char *binary_string(const Binary *binary, uint32_t table, uint64_t offset) {
  if (table >= binary->sections.count) return "<corrupt>";
  Text strings = binary->sections.items[table].bytes;
  return offset < strings.length && !strings.bytes[strings.length - 1] ? strings.bytes + offset
                                                                       : "<corrupt>";
}

static const char *read_sections(Binary *binary) {
  size_t count;
  size_t names;
  if (elf_getshdrnum(binary->elf, &count) || elf_getshdrstrndx(binary->elf, &names) ||
      (!count && binary->header.e_shoff))
    return "its table of sections is damaged or cut short";
  binary->sections.items = ARENA_ARRAY(&binary->arena, BinarySection, count);
  binary->sections.count = (uint32_t)count;
  for (uint32_t i = 0; i < count; i++) {
    BinarySection *section = &binary->sections.items[i];
    const GElf_Shdr *header = gelf_getshdr(elf_getscn(binary->elf, i), &section->header);
    if (!header) return "its table of sections is damaged or cut short";
    section->index = i;
    section->bytes = TEXT("");
    if (header->sh_type == SHT_NOBITS || header->sh_type == SHT_NULL) continue;
    size_t size = binary->bytes.length;
    if (header->sh_offset > size || header->sh_size > size - header->sh_offset)
      return "a section runs past the end of the file";
    section->bytes = (Text){binary->bytes.bytes + header->sh_offset, header->sh_size};
  }
  if (count && names >= count) return "the names of its sections are missing";
  for (uint32_t i = 0; i < count; i++) {
    BinarySection *section = &binary->sections.items[i];
    section->name = binary_string(binary, (uint32_t)names, section->header.sh_name);
  }
  return NULL;
}

static const char *read_segments(Binary *binary) {
  size_t count;
  if (elf_getphdrnum(binary->elf, &count) ||
      (count < binary->header.e_phnum && binary->header.e_phoff))
    return "its table of segments is damaged or cut short";
  for (size_t i = 0; i < count; i++) {
    if (!gelf_getphdr(binary->elf, (int)i, VECTOR_ADD_IN(&binary->arena, &binary->segments)))
      return "its table of segments is damaged or cut short";
  }
  return NULL;
}

const BinarySection *binary_section_of_type(const Binary *binary, uint32_t type) {
  for (uint32_t i = 1; i < binary->sections.count; i++) {
    if (binary->sections.items[i].header.sh_type == type) return &binary->sections.items[i];
  }
  return NULL;
}

const GElf_Phdr *binary_segment_of_type(const Binary *binary, uint32_t type) {
  for (uint32_t i = 0; i < binary->segments.count; i++) {
    if (binary->segments.items[i].p_type == type) return &binary->segments.items[i];
  }
  return NULL;
}

Elf_Data *binary_table(const Binary *binary, const BinarySection *section) {
  return section ? elf_getdata(elf_getscn(binary->elf, section->index), NULL) : NULL;
}

// Each step of these two chains moves forward, and libelf refuses one that leaves the section.
static bool advance(int *offset, uint32_t step) {
  return step && !__builtin_add_overflow(*offset, step, offset);
}

static void read_defined_versions(Binary *binary, const BinarySection *section) {
  Elf_Data *data = binary_table(binary, section);
  size_t budget = section->bytes.length;
  GElf_Verdef entry;
  for (int at = 0; gelf_getverdef(data, at, &entry);) {
    BinaryVersion version = {
        .hash = entry.vd_hash, .number = entry.vd_ndx, .flags = entry.vd_flags};
    GElf_Verdaux name = {.vda_next = entry.vd_aux};
    for (int next = at;
         budget && advance(&next, name.vda_next) && gelf_getverdaux(data, next, &name); budget--) {
      const char *text = binary_string(binary, section->header.sh_link, name.vda_name);
      if (version.name) VECTOR_PUSH_IN(&binary->arena, &version.parents, text);
      if (!version.name) version.name = text;
    }
    if (version.name) VECTOR_PUSH_IN(&binary->arena, &binary->versions, version);
    if (!advance(&at, entry.vd_next)) return;
  }
}

static void read_needed_versions(Binary *binary, const BinarySection *section) {
  Elf_Data *data = binary_table(binary, section);
  uint32_t strings = section->header.sh_link;
  size_t budget = section->bytes.length;
  GElf_Verneed library;
  for (int at = 0; gelf_getverneed(data, at, &library);) {
    GElf_Vernaux entry = {.vna_next = library.vn_aux};
    for (int next = at;
         budget && advance(&next, entry.vna_next) && gelf_getvernaux(data, next, &entry);
         budget--) {
      BinaryVersion version = {.name = binary_string(binary, strings, entry.vna_name),
                               .library = binary_string(binary, strings, library.vn_file),
                               .hash = entry.vna_hash,
                               .number = entry.vna_other,
                               .flags = entry.vna_flags};
      VECTOR_PUSH_IN(&binary->arena, &binary->versions, version);
    }
    if (!advance(&at, library.vn_next)) return;
  }
}

static void read_versions(Binary *binary) {
  const BinarySection *defined = binary_section_of_type(binary, SHT_GNU_verdef);
  const BinarySection *needed = binary_section_of_type(binary, SHT_GNU_verneed);
  const BinarySection *numbers = binary_section_of_type(binary, SHT_GNU_versym);
  if (defined) read_defined_versions(binary, defined);
  if (needed) read_needed_versions(binary, needed);
  binary->has_versions = numbers && (defined || needed);
  if (!binary->has_versions) return;

  const BinaryVersion **by_number = heap_zeroed(VERSION_NUMBER + 1, sizeof *by_number);
  for (uint32_t i = 0; i < binary->versions.count; i++)
    by_number[binary->versions.items[i].number & VERSION_NUMBER] = &binary->versions.items[i];
  size_t count = MIN(binary->dynamic_symbols.count, numbers->bytes.length / sizeof(uint16_t));
  for (size_t i = 0; i < count; i++) {
    BinarySymbol *symbol = &binary->dynamic_symbols.items[i];
    uint16_t number = load16(numbers->bytes.bytes + i * sizeof number);
    const BinaryVersion *version = by_number[number & VERSION_NUMBER];
    symbol->has_base_version = (number & VERSION_NUMBER) == VER_NDX_GLOBAL;
    if (version && !symbol->has_base_version) symbol->version = version->name;
    symbol->is_default_version = !(number & VERSION_IS_HIDDEN) && !(version && version->library);
  }
  heap_free(by_number);
}

static const char *read_symbols(Binary *binary, uint32_t type, BinarySymbols *symbols) {
  const BinarySection *table = binary_section_of_type(binary, type);
  if (!table) return NULL;
  Elf_Data *data = binary_table(binary, table);
  Elf_Data *large_indexes =
      type == SHT_SYMTAB ? binary_table(binary, binary_section_of_type(binary, SHT_SYMTAB_SHNDX))
                         : NULL;
  size_t count = table->bytes.length / gelf_fsize(binary->elf, ELF_T_SYM, 1, EV_CURRENT);
  symbols->items = ARENA_ARRAY(&binary->arena, BinarySymbol, count);
  for (; symbols->count < count; symbols->count++) {
    GElf_Sym entry;
    uint32_t index;
    if (!gelf_getsymshndx(data, large_indexes, (int)symbols->count, &entry, &index))
      return "its table of symbols is damaged";
    if (entry.st_shndx != SHN_XINDEX) index = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : 0;
    BinarySymbol symbol = {.name = binary_string(binary, table->header.sh_link, entry.st_name),
                           .value = entry.st_value,
                           .size = entry.st_size,
                           .type = GELF_ST_TYPE(entry.st_info),
                           .binding = GELF_ST_BIND(entry.st_info),
                           .other = entry.st_other};
    if (index && index < binary->sections.count) {
      symbol.section = &binary->sections.items[index];
      if (binary->header.e_type == ET_REL) symbol.value += symbol.section->header.sh_addr;
      if (symbol.type == STT_SECTION && !*symbol.name) symbol.name = symbol.section->name;
    } else if (entry.st_shndx != SHN_UNDEF) {
      symbol.special = entry.st_shndx == SHN_COMMON ? SHN_COMMON : SHN_ABS;
    }
    symbols->items[symbols->count] = symbol;
  }
  return NULL;
}

static const char *read_relocations(Binary *binary, const BinarySection *table,
                                    const BinarySymbols *symbols, BinaryRelocations *relocations) {
  bool has_addends = table->header.sh_type == SHT_RELA;
  Elf_Data *data = binary_table(binary, table);
  size_t count = table->bytes.length /
                 gelf_fsize(binary->elf, has_addends ? ELF_T_RELA : ELF_T_REL, 1, EV_CURRENT);
  VECTOR_RESERVE_IN(&binary->arena, relocations, relocations->count + count);
  for (size_t i = 0; i < count; i++) {
    GElf_Rela entry;
    GElf_Rel plain;
    if (has_addends ? !gelf_getrela(data, (int)i, &entry) : !gelf_getrel(data, (int)i, &plain))
      return "a table of relocations is damaged";
    if (!has_addends) entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    uint64_t index = GELF_R_SYM(entry.r_info);
    if (index && index >= symbols->count) return "a relocation names a symbol that is not there";
    relocations->items[relocations->count++] =
        (BinaryRelocation){entry.r_offset, entry.r_addend, index ? &symbols->items[index] : NULL,
                           GELF_R_TYPE(entry.r_info)};
  }
  return NULL;
}

static uint64_t slot_address(const void *slot) {
  return (*(const BinaryRelocation *const *)slot)->offset;
}

static const char *read_all_relocations(Binary *binary) {
  BinarySection *sections = binary->sections.items;
  uint32_t count = binary->sections.count;
  size_t total = 0;
  for (uint32_t i = 1; i < count; i++) {
    const GElf_Shdr *header = &sections[i].header;
    if ((header->sh_type != SHT_RELA && header->sh_type != SHT_REL) || header->sh_link >= count)
      continue;
    total += header->sh_size;
    if (total > binary->bytes.length) return "its tables of relocations overlap";
    const char *problem = NULL;
    if (sections[header->sh_link].header.sh_type == SHT_DYNSYM) {
      problem = read_relocations(binary, &sections[i], &binary->dynamic_symbols,
                                 &binary->dynamic_relocations);
    } else if (!(header->sh_flags & SHF_ALLOC) && header->sh_info && header->sh_info < count) {
      binary->has_link_relocations = true;
      problem = read_relocations(binary, &sections[i], &binary->symbols,
                                 &sections[header->sh_info].relocations);
    }
    if (problem) return problem;
  }
  for (uint32_t i = 0; i < binary->dynamic_relocations.count; i++)
    VECTOR_PUSH_IN(&binary->arena, &binary->slots, &binary->dynamic_relocations.items[i]);
  SORT_BY(&binary->slots, slot_address);
  return NULL;
}

const char *binary_open(Binary *binary, Text bytes) {
  *binary = (Binary){0};
  if (!text_starts_with(bytes, ELFMAG)) return "file format not recognized";
  // libelf reads its tables in place, and an archive aligns its members to two bytes only.
  if ((uintptr_t)bytes.bytes % sizeof(uint64_t))
    bytes.bytes = arena_copy(&binary->arena, bytes.bytes, bytes.length);
  binary->bytes = bytes;
  elf_version(EV_CURRENT);
  binary->elf = elf_memory((char *)bytes.bytes, bytes.length);
  if (!gelf_getehdr(binary->elf, &binary->header)) return "its ELF header is damaged or cut short";
  if (binary->header.e_ident[EI_DATA] != ELFDATA2LSB) return "it is for a big-endian machine";
  binary->address_size =
      gelf_getclass(binary->elf) == ELFCLASS64 ? sizeof(uint64_t) : sizeof(uint32_t);
  const char *problem = read_sections(binary);
  if (!problem) problem = read_segments(binary);
  if (!problem) problem = read_symbols(binary, SHT_SYMTAB, &binary->symbols);
  if (!problem) problem = read_symbols(binary, SHT_DYNSYM, &binary->dynamic_symbols);
  if (!problem) problem = read_all_relocations(binary);
  if (problem) return problem;
  read_versions(binary);
  binary_find_stubs(binary);
  return NULL;
}

void binary_close(Binary *binary) {
  elf_end(binary->elf);
  arena_free(&binary->arena);
}

const BinarySection *binary_section_named(const Binary *binary, const char *name) {
  for (uint32_t i = 1; i < binary->sections.count; i++) {
    if (strcmp(binary->sections.items[i].name, name) == 0) return &binary->sections.items[i];
  }
  return NULL;
}

// Thread-local zeros take no room among the others.
const BinarySection *binary_section_at(const Binary *binary, uint64_t address) {
  for (uint32_t i = 1; i < binary->sections.count; i++) {
    const GElf_Shdr *header = &binary->sections.items[i].header;
    bool has_room = header->sh_flags & SHF_ALLOC &&
                    !(header->sh_flags & SHF_TLS && header->sh_type == SHT_NOBITS);
    if (has_room && address - header->sh_addr < header->sh_size) return &binary->sections.items[i];
  }
  return NULL;
}

uint32_t binary_first_slot(const Binary *binary, uint64_t address) {
  uint32_t index;
  FIND_FIRST(index, binary->slots.count, binary->slots.items[index]->offset >= address);
  return index;
}
