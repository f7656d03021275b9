// -p: what the loader reads. That is the segments, the dynamic section and the symbol versions.
#include <inttypes.h>

#include "objdump/objdump.h"

typedef struct {
  uint32_t number;
  char name[20];
} Named;

static const Named segment_types[] = {
    {PT_NULL, "NULL"},       {PT_LOAD, "LOAD"},      {PT_DYNAMIC, "DYNAMIC"},
    {PT_INTERP, "INTERP"},   {PT_NOTE, "NOTE"},      {PT_SHLIB, "SHLIB"},
    {PT_PHDR, "PHDR"},       {PT_TLS, "TLS"},        {PT_GNU_EH_FRAME, "EH_FRAME"},
    {PT_GNU_STACK, "STACK"}, {PT_GNU_RELRO, "RELRO"}};

#define TAG(name)                                                                                  \
  { DT_##name, #name }
static const Named text_tags[] = {TAG(NEEDED),  TAG(SONAME),    TAG(RPATH),
                                  TAG(RUNPATH), TAG(CONFIG),    TAG(DEPAUDIT),
                                  TAG(AUDIT),   TAG(AUXILIARY), TAG(FILTER)};
static const Named number_tags[] = {
    TAG(PLTRELSZ),     TAG(PLTGOT),     TAG(HASH),          TAG(STRTAB),
    TAG(SYMTAB),       TAG(RELA),       TAG(RELASZ),        TAG(RELAENT),
    TAG(STRSZ),        TAG(SYMENT),     TAG(INIT),          TAG(FINI),
    TAG(SYMBOLIC),     TAG(REL),        TAG(RELSZ),         TAG(RELENT),
    TAG(PLTREL),       TAG(DEBUG),      TAG(TEXTREL),       TAG(JMPREL),
    TAG(BIND_NOW),     TAG(INIT_ARRAY), TAG(FINI_ARRAY),    TAG(INIT_ARRAYSZ),
    TAG(FINI_ARRAYSZ), TAG(FLAGS),      TAG(PREINIT_ARRAY), TAG(PREINIT_ARRAYSZ),
    TAG(RELR),         TAG(RELRSZ),     TAG(RELRENT),       TAG(CHECKSUM),
    TAG(GNU_HASH),     TAG(RELACOUNT),  TAG(RELCOUNT),      TAG(FLAGS_1),
    TAG(VERSYM),       TAG(VERDEF),     TAG(VERDEFNUM),     TAG(VERNEED),
    TAG(VERNEEDNUM)};
#undef TAG

static const char *name_in(const Named *table, size_t count, uint64_t number) {
  for (size_t i = 0; i < count; i++) {
    if (table[i].number == number) return table[i].name;
  }
  return NULL;
}

static void dump_segments(Dump *dump) {
  const Binary *binary = dump->binary;
  Buffer *out = &dump->out;
  int digits = 2 * (int)binary->address_size;
  if (binary->segments.count) buffer_string(out, "\nProgram Header:\n");
  for (uint32_t i = 0; i < binary->segments.count; i++) {
    const GElf_Phdr *segment = &binary->segments.items[i];
    const char *name = name_in(segment_types, COUNT_OF(segment_types), segment->p_type);
    if (name) {
      buffer_format(out, "%8s", name);
    } else {
      buffer_format(out, "%#8x", segment->p_type);
    }
    buffer_format(
        out, " off    0x%0*" PRIx64 " vaddr 0x%0*" PRIx64 " paddr 0x%0*" PRIx64 " align 2**%u\n",
        digits, segment->p_offset, digits, segment->p_vaddr, digits, segment->p_paddr,
        floor_log2(segment->p_align | 1));
    buffer_format(out, "         filesz 0x%0*" PRIx64 " memsz 0x%0*" PRIx64 " flags %c%c%c", digits,
                  segment->p_filesz, digits, segment->p_memsz, segment->p_flags & PF_R ? 'r' : '-',
                  segment->p_flags & PF_W ? 'w' : '-', segment->p_flags & PF_X ? 'x' : '-');
    dump_end_line(dump);
  }
}

static void dump_dynamic_section(Dump *dump) {
  const BinarySection *section = binary_section_of_type(dump->binary, SHT_DYNAMIC);
  if (!section) return;
  Buffer *out = &dump->out;
  Elf_Data *table = binary_table(dump->binary, section);
  buffer_string(out, "\nDynamic Section:\n");
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(table, i, &entry) && entry.d_tag != DT_NULL; i++) {
    const char *text_name = name_in(text_tags, COUNT_OF(text_tags), (uint64_t)entry.d_tag);
    const char *name =
        text_name ? text_name : name_in(number_tags, COUNT_OF(number_tags), (uint64_t)entry.d_tag);
    if (name) {
      buffer_format(out, "  %-20s ", name);
    } else {
      buffer_format(out, "  %#-20" PRIx64 " ", (uint64_t)entry.d_tag);
    }
    if (text_name) {
      dump_name(dump, binary_string(dump->binary, section->header.sh_link, entry.d_un.d_val), 0);
    } else {
      buffer_string(out, "0x");
      dump_address(dump, entry.d_un.d_val);
    }
    dump_end_line(dump);
  }
}

static void dump_defined_version(Dump *dump, const BinaryVersion *version) {
  buffer_format(&dump->out, "%u 0x%02x 0x%08x ", version->number, version->flags, version->hash);
  dump_name(dump, version->name, 0);
  if (version->parents.count) buffer_string(&dump->out, "\n\t");
  for (uint32_t i = 0; i < version->parents.count; i++) {
    dump_name(dump, version->parents.items[i], 0);
    buffer_byte(&dump->out, ' ');
  }
}

// The definitions come first.
static void dump_versions(Dump *dump) {
  Buffer *out = &dump->out;
  const char *library = NULL;
  for (uint32_t i = 0; i < dump->binary->versions.count; i++) {
    const BinaryVersion *version = &dump->binary->versions.items[i];
    if (!version->library) {
      if (!i) buffer_string(out, "\nVersion definitions:\n");
      dump_defined_version(dump, version);
    } else {
      if (!library) buffer_string(out, "\nVersion References:\n");
      if (version->library != library) {
        buffer_string(out, "  required from ");
        dump_name(dump, library = version->library, 0);
        buffer_string(out, ":\n");
      }
      buffer_format(out, "    0x%08x 0x%02x %02u ", version->hash, version->flags, version->number);
      dump_name(dump, version->name, 0);
    }
    dump_end_line(dump);
  }
}

void dump_private_headers(Dump *dump) {
  dump_segments(dump);
  dump_dynamic_section(dump);
  dump_versions(dump);
  if (dump->binary->header.e_machine == EM_AARCH64)
    buffer_format(&dump->out, "private flags = 0x%x:\n", dump->binary->header.e_flags);
}
