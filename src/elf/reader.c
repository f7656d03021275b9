#include "elf/reader.h"

static bool is_inside(Text bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.length && size <= bytes.length - offset;
}

uint16_t elf_machine(Text bytes) {
  if (!elf_has_magic(bytes) || bytes.length < sizeof(Elf32_Ehdr)) return EM_NONE;
  return load16(bytes.bytes + offsetof(Elf32_Ehdr, e_machine));
}

const char *elf_machine_name(uint16_t machine) {
  switch (machine) {
  case EM_X86_64:
    return "x86-64";
  case EM_386:
    return "i386";
  case EM_AARCH64:
    return "AArch64";
  case EM_ARM:
    return "32-bit Arm";
  case EM_RISCV:
    return "RISC-V";
  default:
    return "another machine";
  }
}

// The strings of section `index`. The last one is known to end in NUL.
static const char *open_strings(const ElfFile *file, uint32_t index, Text *strings) {
  if (index >= file->section_count) return "a string table's index is out of range";
  const ElfSectionHeader *section = &file->sections[index];
  if (section->sh_type != SHT_STRTAB) return "a string table has the wrong type";
  if (!is_inside(file->bytes, section->sh_offset, section->sh_size)) {
    return "a string table lies outside the file";
  }
  *strings = elf_section_bytes(file, section);
  if (!strings->length) *strings = (Text){"", 1};
  return strings->bytes[strings->length - 1] ? "a string table has no end" : NULL;
}

const void *elf_records(const ElfFile *file, ElfRecord record, uint64_t offset, size_t count,
                        Arena *arena) {
  if (!file->is_narrow) return file->bytes.bytes + offset;
  void *wide = arena_alloc(arena, count * elf_record_size(false, record));
  elf_widen(record, wide, file->bytes.bytes + offset, count);
  return wide;
}

// Counts that do not fit in the file's header are kept in the header of section zero.
static const char *open_section_table(ElfFile *file, Arena *arena) {
  const ElfHeader *header = file->header;
  size_t size = elf_record_size(file->is_narrow, ELF_SECTION);
  if (!header->e_shoff) return "it has no section table";
  if (header->e_shentsize != size) return "its section headers have the wrong size";
  if (!is_inside(file->bytes, header->e_shoff, size))
    return "the section table lies outside the file";
  uint64_t count = header->e_shnum;
  if (!count) {
    const ElfSectionHeader *first = elf_records(file, ELF_SECTION, header->e_shoff, 1, arena);
    count = first->sh_size;
  }
  if (!count || count > INT32_MAX || !is_inside(file->bytes, header->e_shoff, count * size)) {
    return "the section table is cut short";
  }
  file->sections = elf_records(file, ELF_SECTION, header->e_shoff, count, arena);
  file->section_count = (uint32_t)count;
  uint32_t names = header->e_shstrndx;
  if (names == SHN_XINDEX) names = file->sections[0].sh_link;
  return open_strings(file, names, &file->section_names);
}

const char *elf_open(ElfFile *file, Text bytes, Arena *arena) {
  *file = (ElfFile){.bytes = bytes};
  if (!elf_has_magic(bytes)) return "it is not an ELF file";
  file->is_narrow = bytes.length > EI_CLASS && elf_is_narrow(bytes);
  if (bytes.length < elf_record_size(file->is_narrow, ELF_FILE_HEADER))
    return "the ELF header is cut short";
  if (!file->is_narrow && bytes.bytes[EI_CLASS] != ELFCLASS64) return "its class is unknown";
  if (bytes.bytes[EI_DATA] != ELFDATA2LSB) return "it is not little-endian";
  file->header = elf_records(file, ELF_FILE_HEADER, 0, 1, arena);
  const char *problem = open_section_table(file, arena);
  if (problem) return problem;
  for (uint32_t i = 0; i < file->section_count; i++) {
    const ElfSectionHeader *section = &file->sections[i];
    if (section->sh_name >= file->section_names.length) return "a section's name is out of range";
    if (section->sh_type == SHT_NOBITS || section->sh_type == SHT_NULL) continue;
    if (!is_inside(bytes, section->sh_offset, section->sh_size)) {
      return "a section lies outside the file";
    }
  }
  return NULL;
}

const ElfSectionHeader *elf_find_section(const ElfFile *file, uint32_t type) {
  for (uint32_t i = 0; i < file->section_count; i++) {
    if (file->sections[i].sh_type == type) return &file->sections[i];
  }
  return NULL;
}

const char *elf_open_symbols(const ElfFile *file, const ElfSectionHeader *table,
                             ElfSymbols *symbols, Arena *arena) {
  size_t size = elf_record_size(file->is_narrow, ELF_SYMBOL);
  uint64_t count = table->sh_size / size;
  if (table->sh_size % size || !count || count > INT32_MAX) {
    return "the symbol table has the wrong size";
  }
  if (!table->sh_info || table->sh_info > count) return "the count of local symbols is wrong";
  *symbols = (ElfSymbols){.items = elf_records(file, ELF_SYMBOL, table->sh_offset, count, arena),
                          .count = (uint32_t)count,
                          .first_global = table->sh_info};
  if (file->section_count >= SHN_LORESERVE) {
    const ElfSectionHeader *indexes = elf_find_section(file, SHT_SYMTAB_SHNDX);
    if (indexes) symbols->large_indexes = elf_section_bytes(file, indexes);
  }
  return open_strings(file, table->sh_link, &symbols->names);
}
