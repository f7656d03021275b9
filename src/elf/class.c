// Each record is a list of fields, which says where each lies in either class.
#include "elf/class.h"

typedef struct {
  uint8_t offset;
  uint8_t size;
} Extent;

typedef struct {
  Extent narrow;
  Extent wide;
} Field;

enum { MOST_FIELDS = 14 };

#define EXTENT(Type, name)                                                                         \
  { offsetof(Type, name), sizeof(((Type *)0)->name) }
#define FIELD(type, name)                                                                          \
  { EXTENT(Elf32_##type, name), EXTENT(Elf64_##type, name) }

// The upper three bytes of a 32-bit r_info are the symbol, and the lowest is the type.
#define INFO(narrow_byte, size, wide_byte)                                                         \
  {                                                                                                \
    {offsetof(Elf32_Rel, r_info) + (narrow_byte), size}, {                                         \
      offsetof(Elf64_Rela, r_info) + (wide_byte), size                                             \
    }                                                                                              \
  }

// A field of no size ends each list.
static const Field fields[ELF_RECORD_COUNT][MOST_FIELDS + 1] = {
    [ELF_WORD] = {{{0, sizeof(Elf32_Addr)}, {0, sizeof(Elf64_Addr)}}},
    [ELF_FILE_HEADER] = {FIELD(Ehdr, e_ident), FIELD(Ehdr, e_type), FIELD(Ehdr, e_machine),
                         FIELD(Ehdr, e_version), FIELD(Ehdr, e_entry), FIELD(Ehdr, e_phoff),
                         FIELD(Ehdr, e_shoff), FIELD(Ehdr, e_flags), FIELD(Ehdr, e_ehsize),
                         FIELD(Ehdr, e_phentsize), FIELD(Ehdr, e_phnum), FIELD(Ehdr, e_shentsize),
                         FIELD(Ehdr, e_shnum), FIELD(Ehdr, e_shstrndx)},
    [ELF_SEGMENT] = {FIELD(Phdr, p_type), FIELD(Phdr, p_flags), FIELD(Phdr, p_offset),
                     FIELD(Phdr, p_vaddr), FIELD(Phdr, p_paddr), FIELD(Phdr, p_filesz),
                     FIELD(Phdr, p_memsz), FIELD(Phdr, p_align)},
    [ELF_SECTION] = {FIELD(Shdr, sh_name), FIELD(Shdr, sh_type), FIELD(Shdr, sh_flags),
                     FIELD(Shdr, sh_addr), FIELD(Shdr, sh_offset), FIELD(Shdr, sh_size),
                     FIELD(Shdr, sh_link), FIELD(Shdr, sh_info), FIELD(Shdr, sh_addralign),
                     FIELD(Shdr, sh_entsize)},
    [ELF_SYMBOL] = {FIELD(Sym, st_name), FIELD(Sym, st_info), FIELD(Sym, st_other),
                    FIELD(Sym, st_shndx), FIELD(Sym, st_value), FIELD(Sym, st_size)},
    [ELF_RELOCATION] = {FIELD(Rel, r_offset), INFO(0, 1, 0), INFO(1, 3, sizeof(Elf64_Word))},
    [ELF_DYNAMIC] = {FIELD(Dyn, d_tag), FIELD(Dyn, d_un)},
    [ELF_COMPRESSION_HEADER] = {FIELD(Chdr, ch_type), FIELD(Chdr, ch_size),
                                FIELD(Chdr, ch_addralign)}};

// Files are little-endian, so the narrow form of a field is the start of the wide one.
static inline void copy_field(char *to, const char *from, size_t size) {
  if (size == sizeof(uint32_t)) {
    store32(to, load32(from));
  } else {
    while (size--) to[size] = from[size];
  }
}

void elf_widen(ElfRecord record, void *wide, const void *narrow, size_t count) {
  size_t wide_size = elf_record_size(false, record);
  size_t narrow_size = elf_record_size(true, record);
  memset(wide, 0, count * wide_size);
  for (const Field *field = fields[record]; field->narrow.size; field++) {
    char *to = (char *)wide + field->wide.offset;
    const char *from = (const char *)narrow + field->narrow.offset;
    size_t size = field->narrow.size;
    for (size_t i = 0; i < count; i++) copy_field(to + i * wide_size, from + i * narrow_size, size);
  }
}

void elf_narrow(ElfRecord record, void *narrow, const void *wide, size_t count) {
  char *to = narrow;
  const char *from = wide;
  for (size_t i = 0; i < count; i++) {
    for (const Field *field = fields[record]; field->narrow.size; field++)
      copy_field(to + field->narrow.offset, from + field->wide.offset, field->narrow.size);
    to += elf_record_size(true, record);
    from += elf_record_size(false, record);
  }
}

Elf64_Ehdr elf_new_header(bool is_narrow, uint16_t type, uint16_t machine,
                          bool uses_gnu_extensions) {
  return (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
                                  is_narrow ? ELFCLASS32 : ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                                  uses_gnu_extensions ? ELFOSABI_GNU : ELFOSABI_NONE},
                      .e_type = type,
                      .e_machine = machine,
                      .e_version = EV_CURRENT,
                      .e_ehsize = (uint16_t)elf_record_size(is_narrow, ELF_FILE_HEADER),
                      .e_shentsize = (uint16_t)elf_record_size(is_narrow, ELF_SECTION)};
}

void elf_count_sections(Elf64_Ehdr *file, Elf64_Shdr *first, uint32_t count, uint32_t names) {
  file->e_shnum = count < SHN_LORESERVE ? (uint16_t)count : 0;
  file->e_shstrndx = elf_short_index(names);
  if (count >= SHN_LORESERVE) first->sh_size = count;
  if (names >= SHN_LORESERVE) first->sh_link = names;
}
