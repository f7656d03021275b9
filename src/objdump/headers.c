// -f and -h: the file's header and its sections, in the terms of GNU's object library.
#include <inttypes.h>

#include "objdump/objdump.h"

static const struct {
  uint16_t machine;
  uint8_t address_size;
  char format[20];
  char architecture[12];
} formats[] = {{EM_X86_64, 8, "elf64-x86-64", "i386:x86-64"},
               {EM_X86_64, 4, "elf32-x86-64", "i386:x64-32"},
               {EM_386, 4, "elf32-i386", "i386"},
               {EM_AARCH64, 8, "elf64-littleaarch64", "aarch64"},
               {EM_NONE, 4, "elf32-little", "UNKNOWN!"},
               {EM_NONE, 8, "elf64-little", "UNKNOWN!"}};

static size_t format_of(const Binary *binary) {
  size_t i = 0;
  while (formats[i].address_size != binary->address_size ||
         (formats[i].machine != EM_NONE && formats[i].machine != binary->header.e_machine))
    i++;
  return i;
}

const char *dump_format_name(const Binary *binary) { return formats[format_of(binary)].format; }

typedef struct {
  bool holds;
  const char *name;
} Property;

static void dump_properties(Dump *dump, const Property *properties, size_t count) {
  const char *separator = "";
  for (size_t i = 0; i < count; i++) {
    if (!properties[i].holds) continue;
    buffer_format(&dump->out, "%s%s", separator, properties[i].name);
    separator = ", ";
  }
}

void dump_file_header(Dump *dump) {
  const Binary *binary = dump->binary;
  // By their bits in the number that is shown.
  const Property properties[] = {
      [0] = {binary->has_link_relocations, "HAS_RELOC"},
      [1] = {binary->header.e_type == ET_EXEC, "EXEC_P"},
      [4] = {binary->symbols.count || binary->dynamic_symbols.count, "HAS_SYMS"},
      [6] = {binary->header.e_type == ET_DYN, "DYNAMIC"},
      [8] = {binary->segments.count, "D_PAGED"}};
  unsigned bits = 0;
  for (size_t i = 0; i < COUNT_OF(properties); i++) bits |= (unsigned)properties[i].holds << i;
  buffer_format(&dump->out, "architecture: %s, flags 0x%08x:\n",
                formats[format_of(binary)].architecture, bits);
  dump_properties(dump, properties, COUNT_OF(properties));
  buffer_string(&dump->out, "\nstart address 0x");
  dump_address(dump, binary->header.e_entry);
  dump_end_line(dump);
}

// Where the section is put before the program runs, which for firmware may be elsewhere.
static uint64_t load_address(const Binary *binary, const GElf_Shdr *section) {
  for (uint32_t i = 0; section->sh_flags & SHF_ALLOC && i < binary->segments.count; i++) {
    const GElf_Phdr *segment = &binary->segments.items[i];
    uint64_t offset = section->sh_addr - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && offset < segment->p_memsz) return segment->p_paddr + offset;
  }
  return section->sh_addr;
}

static void dump_section_properties(Dump *dump, const BinarySection *section) {
  uint64_t flags = section->header.sh_flags;
  Text name = text_of(section->name);
  bool has_contents = section->header.sh_type != SHT_NOBITS;
  bool is_loaded = flags & SHF_ALLOC && has_contents;
  bool is_group = section->header.sh_type == SHT_GROUP;
  bool is_dwarf = !(flags & SHF_ALLOC) &&
                  (text_starts_with(name, ".debug") || text_starts_with(name, ".zdebug") ||
                   text_starts_with(name, ".gnu.debuglto_.debug_"));
  bool is_note = !(flags & SHF_ALLOC) && (text_starts_with(name, ".note.gnu") ||
                                          text_starts_with(name, ".gnu.build.attributes"));
  bool is_older_debugging =
      !(flags & SHF_ALLOC) && (text_starts_with(name, ".stab") || text_is(name, ".gdb_index"));
  bool is_comdat = is_group && section->bytes.length && section->bytes.bytes[0] & GRP_COMDAT;
  const Property properties[] = {
      {has_contents, "CONTENTS"},
      {flags & SHF_ALLOC, "ALLOC"},
      {is_loaded, "LOAD"},
      {section->relocations.count, "RELOC"},
      {!(flags & SHF_WRITE), "READONLY"},
      {flags & SHF_EXECINSTR, "CODE"},
      {is_loaded && !(flags & SHF_EXECINSTR), "DATA"},
      {is_dwarf || is_older_debugging, "DEBUGGING"},
      {flags & SHF_EXCLUDE, "EXCLUDE"},
      {is_dwarf || is_note, "OCTETS"},
      {flags & SHF_TLS, "THREAD_LOCAL"},
      {is_group, "GROUP"},
      {is_comdat || (text_starts_with(name, ".gnu.linkonce") && !(flags & SHF_GROUP)),
       "LINK_ONCE_DISCARD"}};
  dump_properties(dump, properties, COUNT_OF(properties));
}

void dump_section_headers(Dump *dump) {
  enum { NAME_WIDTH = 13 };
  const Binary *binary = dump->binary;
  Buffer *out = &dump->out;
  bool is_wide = dump_wants(dump, DUMP_WIDE);
  size_t width = NAME_WIDTH;
  for (uint32_t i = 0; is_wide && i < binary->sections.count; i++) {
    const BinarySection *section = &binary->sections.items[i];
    if (dump_takes_section(dump, section)) width = MAX(width, strlen(section->name));
  }
  int digits = 2 * (int)binary->address_size;
  buffer_format(out, "Sections:\nIdx %-*s Size      %-*s  %-*s  File off  Algn%s\n", (int)width,
                "Name", digits, "VMA", digits, "LMA", is_wide ? "  Flags" : "");
  for (uint32_t i = 0, number = 0; i < binary->sections.count; i++) {
    const BinarySection *section = &binary->sections.items[i];
    const GElf_Shdr *header = &section->header;
    number += dump_is_listed(binary, section);
    if (!dump_takes_section(dump, section)) continue;
    buffer_format(out, "%3u ", number - 1);
    dump_name(dump, section->name, width);
    buffer_format(out, " %08" PRIx64 "  %0*" PRIx64 "  %0*" PRIx64 "  %08" PRIx64 "  2**%u%s",
                  header->sh_size, digits, header->sh_addr, digits, load_address(binary, header),
                  header->sh_offset, floor_log2(header->sh_addralign | 1),
                  is_wide ? "  " : "\n                  ");
    dump_section_properties(dump, section);
    dump_end_line(dump);
  }
}
