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

const char *elf_open_strings(const ElfFile *file, uint32_t index, Text *strings) {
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

// Counts that do not fit in the file's header are kept in the header of section zero.
static const char *open_section_table(ElfFile *file) {
  const ElfHeader *header = file->header;
  if (!header->e_shoff) return "it has no section table";
  if (header->e_shentsize != sizeof(Elf64_Shdr)) return "its section headers have the wrong size";
  if (!is_inside(file->bytes, header->e_shoff, sizeof(Elf64_Shdr))) {
    return "the section table lies outside the file";
  }
  file->sections = (const ElfSectionHeader *)(file->bytes.bytes + header->e_shoff);
  uint64_t count = header->e_shnum ? header->e_shnum : file->sections[0].sh_size;
  if (count > INT32_MAX || !is_inside(file->bytes, header->e_shoff, count * sizeof(Elf64_Shdr))) {
    return "the section table is cut short";
  }
  file->section_count = (uint32_t)count;
  uint32_t names = header->e_shstrndx;
  if (names == SHN_XINDEX) names = file->sections[0].sh_link;
  return elf_open_strings(file, names, &file->section_names);
}

const char *elf_open(ElfFile *file, Text bytes) {
  *file = (ElfFile){.bytes = bytes, .header = (const ElfHeader *)bytes.bytes};
  if (!elf_has_magic(bytes)) return "it is not an ELF file";
  if (bytes.length < sizeof(Elf64_Ehdr)) return "the ELF header is cut short";
  if (file->header->e_ident[EI_CLASS] != ELFCLASS64) return "it is not a 64-bit ELF file";
  if (file->header->e_ident[EI_DATA] != ELFDATA2LSB) return "it is not little-endian";
  const char *problem = open_section_table(file);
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
                             ElfSymbols *symbols) {
  uint64_t count = table->sh_size / sizeof(Elf64_Sym);
  if (table->sh_size % sizeof(Elf64_Sym) || !count || count > INT32_MAX) {
    return "the symbol table has the wrong size";
  }
  if (!table->sh_info || table->sh_info > count) return "the count of local symbols is wrong";
  *symbols = (ElfSymbols){.items = (const ElfSymbol *)elf_section_bytes(file, table).bytes,
                          .count = (uint32_t)count,
                          .first_global = table->sh_info};
  if (file->section_count >= SHN_LORESERVE) {
    const ElfSectionHeader *indexes = elf_find_section(file, SHT_SYMTAB_SHNDX);
    if (indexes) symbols->large_indexes = elf_section_bytes(file, indexes);
  }
  return elf_open_strings(file, table->sh_link, &symbols->names);
}
