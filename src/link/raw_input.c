// -b binary: a file of any kind, linked as data between the symbols _binary_NAME_start and
// _binary_NAME_end. It is wrapped in an ELF object, so nothing else need know of it.
#include <ctype.h>

#include "link/context.h"

enum { NO_SECTION, DATA, SYMBOLS, STRINGS, SECTION_COUNT };
enum { NO_SYMBOL, START, END, SIZE, SYMBOL_COUNT };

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
  Elf64_Sym symbols[SYMBOL_COUNT] = {0};
  symbols[START] = wrapper_symbol(&strings, path, "_start", DATA, 0);
  symbols[END] = wrapper_symbol(&strings, path, "_end", DATA, data.length);
  symbols[SIZE] = wrapper_symbol(&strings, path, "_size", SHN_ABS, data.length);

  // The file is its header, the section table, the symbols, the strings and the data.
  propose_machine(link, link->machine);
  Elf64_Ehdr header = elf_new_header(link->machine->is_narrow, ET_REL, machine_number(link), false);
  header.e_shoff = header.e_ehsize;
  header.e_shnum = SECTION_COUNT;
  header.e_shstrndx = STRINGS;
  size_t symbols_offset = header.e_shoff + SECTION_COUNT * size_of(link, ELF_SECTION);
  size_t strings_offset = symbols_offset + SYMBOL_COUNT * size_of(link, ELF_SYMBOL);
  size_t data_offset = strings_offset + strings.length;
  Elf64_Shdr sections[SECTION_COUNT] = {
      [DATA] = {.sh_name = 1,
                .sh_type = SHT_PROGBITS,
                .sh_flags = SHF_ALLOC | SHF_WRITE,
                .sh_offset = data_offset,
                .sh_size = data.length},
      [SYMBOLS] = {.sh_type = SHT_SYMTAB,
                   .sh_offset = symbols_offset,
                   .sh_size = strings_offset - symbols_offset,
                   .sh_link = STRINGS,
                   .sh_info = START},
      [STRINGS] = {.sh_type = SHT_STRTAB, .sh_offset = strings_offset, .sh_size = strings.length}};

  uint8_t *bytes = arena_alloc(link->arena, data_offset + data.length);
  uint8_t *out = put_record(link, ELF_FILE_HEADER, bytes, &header);
  for (size_t i = 0; i < SECTION_COUNT; i++) out = put_record(link, ELF_SECTION, out, &sections[i]);
  for (size_t i = 0; i < SYMBOL_COUNT; i++) out = put_record(link, ELF_SYMBOL, out, &symbols[i]);
  memcpy(mempcpy(out, strings.bytes, strings.length), data.bytes, data.length);
  buffer_free(&strings);
  return (Text){(const char *)bytes, data_offset + data.length};
}
