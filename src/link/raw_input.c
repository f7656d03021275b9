// -b binary: a file of any kind, linked as data between the symbols _binary_NAME_start and
// _binary_NAME_end. It is wrapped in an ELF object, so nothing else need know of it.
#include <ctype.h>

#include "link/context.h"

enum { NO_SECTION, DATA, SYMBOLS, STRINGS, SECTION_COUNT };
enum { NO_SYMBOL, START, END, SIZE, SYMBOL_COUNT };

// The strings and then the data follow.
typedef struct {
  Elf64_Ehdr header;
  Elf64_Shdr sections[SECTION_COUNT];
  Elf64_Sym symbols[SYMBOL_COUNT];
} Wrapper;

static Elf64_Sym wrapper_symbol(Buffer *strings, const char *path, const char *suffix,
                                uint16_t section, uint64_t value) {
  Elf64_Sym symbol = {.st_name = (uint32_t)strings->length,
                      .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
                      .st_shndx = section,
                      .st_value = value};
  buffer_string(strings, "_binary_");
  for (; *path; path++) buffer_byte(strings, isalnum((unsigned char)*path) ? *path : '_');
  buffer_append(strings, suffix, strlen(suffix) + 1);
  return symbol;
}

Text wrap_raw_input(Link *link, const char *path, Text data) {
  static const char section_names[] = "\0.data";
  Buffer strings = {0};
  buffer_append(&strings, section_names, sizeof section_names);
  Wrapper wrapper = {
      .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
                 .e_type = ET_REL,
                 .e_machine = link->machine->number,
                 .e_shoff = offsetof(Wrapper, sections),
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = SECTION_COUNT,
                 .e_shstrndx = STRINGS}};
  wrapper.symbols[START] = wrapper_symbol(&strings, path, "_start", DATA, 0);
  wrapper.symbols[END] = wrapper_symbol(&strings, path, "_end", DATA, data.length);
  wrapper.symbols[SIZE] = wrapper_symbol(&strings, path, "_size", SHN_ABS, data.length);
  size_t data_offset = sizeof wrapper + strings.length;
  wrapper.sections[DATA] = (Elf64_Shdr){.sh_name = 1,
                                        .sh_type = SHT_PROGBITS,
                                        .sh_flags = SHF_ALLOC | SHF_WRITE,
                                        .sh_offset = data_offset,
                                        .sh_size = data.length};
  wrapper.sections[SYMBOLS] = (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                                           .sh_offset = offsetof(Wrapper, symbols),
                                           .sh_size = sizeof wrapper.symbols,
                                           .sh_link = STRINGS,
                                           .sh_info = START};
  wrapper.sections[STRINGS] =
      (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = sizeof wrapper, .sh_size = strings.length};

  char *bytes = arena_alloc(link->arena, data_offset + data.length);
  memcpy(mempcpy(bytes, &wrapper, sizeof wrapper), strings.bytes, strings.length);
  memcpy(bytes + data_offset, data.bytes, data.length);
  buffer_free(&strings);
  return (Text){bytes, data_offset + data.length};
}
