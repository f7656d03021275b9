// The sections that the linker makes itself.
//
// They all exist from the start, empty, so that they are placed by name like any others, by a
// script too. Later passes give them sizes, and either bytes or a function that writes them.
#include "link/relocation.h"

enum {
  A = SHF_ALLOC,
  AW = SHF_ALLOC | SHF_WRITE,
  AX = SHF_ALLOC | SHF_EXECINSTR,
  NONE = OWN_COUNT,
  WORD = 0,    // as an alignment
  SIZE_OF = 64 // plus an ElfRecord, as an entry's size
};

static const struct {
  char name[20];
  uint32_t type;
  uint8_t flags;
  uint8_t alignment;
  uint8_t entry_size;
  uint8_t linked;
  bool is_essential; // the program would be wrong without it
} descriptions[OWN_COUNT] = {
    [OWN_INTERP] = {".interp", SHT_PROGBITS, A, 1, 0, NONE, false},
    [OWN_PROPERTIES] = {".note.gnu.property", SHT_NOTE, A, WORD, 0, NONE, false},
    [OWN_BUILD_ID] = {".note.gnu.build-id", SHT_NOTE, A, 4, 0, NONE, false},
    [OWN_HASH] = {".hash", SHT_HASH, A, WORD, 4, OWN_DYNSYM, false},
    [OWN_GNU_HASH] = {".gnu.hash", SHT_GNU_HASH, A, WORD, 0, OWN_DYNSYM, false},
    [OWN_DYNSYM] = {".dynsym", SHT_DYNSYM, A, WORD, SIZE_OF + ELF_SYMBOL, OWN_DYNSTR, true},
    [OWN_DYNSTR] = {".dynstr", SHT_STRTAB, A, 1, 0, NONE, true},
    [OWN_VERSYM] = {".gnu.version", SHT_GNU_versym, A, 2, 2, OWN_DYNSYM, true},
    [OWN_VERDEF] = {".gnu.version_d", SHT_GNU_verdef, A, WORD, 0, OWN_DYNSTR, true},
    [OWN_VERNEED] = {".gnu.version_r", SHT_GNU_verneed, A, WORD, 0, OWN_DYNSTR, true},
    [OWN_RELA_DYN] = {".rela.dyn", SHT_RELA, A, WORD, SIZE_OF + ELF_RELOCATION, OWN_DYNSYM, true},
    [OWN_RELA_PLT] = {".rela.plt", SHT_RELA, A | SHF_INFO_LINK, WORD, SIZE_OF + ELF_RELOCATION,
                      OWN_DYNSYM, true},
    [OWN_PLT] = {".plt", SHT_PROGBITS, AX, 16, 16, NONE, true},
    [OWN_PLT_SEC] = {".plt.sec", SHT_PROGBITS, AX, 16, 16, NONE, true},
    [OWN_FRAME_INDEX] = {".eh_frame_hdr", SHT_PROGBITS, A, 4, 0, NONE, false},
    [OWN_PLT_FRAMES] = {".eh_frame", SHT_PROGBITS, A, 1, 0, NONE, false},
    [OWN_FRAME_END] = {".eh_frame", SHT_PROGBITS, A, 4, 0, NONE, false},
    [OWN_READ_ONLY_COPIES] = {".data.rel.ro", SHT_PROGBITS, AW, 1, 0, NONE, true},
    [OWN_DYNAMIC] = {".dynamic", SHT_DYNAMIC, AW, WORD, SIZE_OF + ELF_DYNAMIC, OWN_DYNSTR, true},
    [OWN_GOT] = {".got", SHT_PROGBITS, AW, WORD, SIZE_OF + ELF_WORD, NONE, true},
    [OWN_GOT_PLT] = {".got.plt", SHT_PROGBITS, AW, WORD, SIZE_OF + ELF_WORD, NONE, true},
    [OWN_COPIES] = {".dynbss", SHT_NOBITS, AW, 1, 0, NONE, true},
    [OWN_COMMENT] = {".comment", SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1, 1, NONE, false},
    [OWN_SYMTAB] = {".symtab", SHT_SYMTAB, 0, WORD, SIZE_OF + ELF_SYMBOL, OWN_STRTAB, false},
    [OWN_STRTAB] = {".strtab", SHT_STRTAB, 0, 1, 0, NONE, false},
    [OWN_SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 1, 0, NONE, false},
};

InputSection *own_section_new(Link *link, const char *name, uint32_t type, uint32_t flags) {
  InputSection *section = ARENA_NEW(link->arena, InputSection);
  *section =
      (InputSection){.object = &link->own_object, .name = name, .type = type, .flags = flags};
  return section;
}

void set_contents(InputSection *section, const void *bytes, size_t size) {
  section->bytes = bytes;
  section->size = size;
}

void set_writer(InputSection *section, SectionWriter *write, uint64_t size) {
  section->kind = SECTION_GENERATED;
  section->write = write;
  section->size = size;
}

uint64_t section_extend(InputSection *section, uint64_t size, uint64_t alignment) {
  uint64_t offset = align_up(section->size, alignment);
  section->size = offset + size;
  section->alignment_log2 = (uint8_t)MAX(section->alignment_log2, floor_log2(alignment));
  return offset;
}

static InputSection describe_own(Link *link, OwnSection which) {
  size_t alignment = descriptions[which].alignment;
  size_t entry_size = descriptions[which].entry_size;
  if (alignment == WORD) alignment = size_of(link, ELF_WORD);
  if (entry_size >= SIZE_OF) entry_size = size_of(link, (ElfRecord)(entry_size - SIZE_OF));
  InputSection section = {.object = &link->own_object,
                          .name = descriptions[which].name,
                          .type = descriptions[which].type,
                          .flags = descriptions[which].flags,
                          .alignment_log2 = (uint8_t)floor_log2(alignment),
                          .entry_size = (uint16_t)entry_size,
                          .rule = (uint16_t)default_rule(descriptions[which].name)};
  if (section.type == SHT_RELA && link->machine->is_narrow) {
    section.type = SHT_REL;
    section.name = arena_format(link->arena, ".rel%s", section.name + strlen(".rela"));
  }
  return section;
}

void create_own_sections(Link *link) {
  static const char comment[] = "Linker: Vitro " VITRO_VERSION;
  link->own_object.name = link->own_object.file_name = "<linker>";
  for (uint32_t i = 0; i < OWN_COUNT; i++) {
    link->own[i] = describe_own(link, i);
  }
  set_contents(&link->own[OWN_SHSTRTAB], "", 1);
  if (!link->is_relocatable) set_contents(&link->own[OWN_COMMENT], comment, sizeof comment);
}

void connect_own_sections(Link *link) {
  for (uint32_t i = 0; i < OWN_COUNT; i++) {
    const InputSection *section = &link->own[i];
    if (!section->size) continue;
    if (!section->output && descriptions[i].is_essential) {
      link_error(link, "the script discards '%s', which this output needs", section->name);
    }
    if (!section->output || descriptions[i].linked == NONE) continue;
    const InputSection *linked = &link->own[descriptions[i].linked];
    if (descriptions[i].type == SHT_RELA && !link->is_dynamic) linked = &link->own[OWN_SYMTAB];
    if (section_is_present(linked)) section->output->linked = linked->output;
  }
  if (section_is_present(&link->own[OWN_RELA_PLT])) {
    link->own[OWN_RELA_PLT].output->described = link->own[OWN_GOT_PLT].output;
  }
}
