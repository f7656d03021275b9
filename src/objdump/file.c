// Going through files and archives, and the order of a dump's parts.
#include <ar.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "base/process.h"
#include "elf/archive.h"
#include "objdump/objdump.h"

void dump_flush(Dump *dump) {
  process_print(buffer_contents(&dump->out));
  dump->out.length = 0;
}

void dump_name(Dump *dump, const char *name, size_t width) {
  size_t end = dump->out.length + width;
  buffer_printable(&dump->out, text_of(name));
  if (dump->out.length < end) buffer_fill(&dump->out, ' ', end - dump->out.length);
}

void dump_report(Dump *dump, const char *name, const char *problem) {
  Buffer printable = {0};
  buffer_printable(&printable, text_of(name));
  diag_error(dump->diag, 0, "%s: %s", buffer_terminated(&printable), problem);
  buffer_free(&printable);
}

bool dump_is_listed(const Binary *binary, const BinarySection *section) {
  const GElf_Shdr *header = &section->header;
  if (header->sh_type == SHT_NULL) return false;
  if (header->sh_flags & SHF_ALLOC) return true;
  if (header->sh_type == SHT_STRTAB)
    return strcmp(section->name, ".strtab") != 0 && strcmp(section->name, ".shstrtab") != 0;
  if (header->sh_type == SHT_RELA || header->sh_type == SHT_REL)
    return !header->sh_info || header->sh_info >= binary->sections.count;
  return header->sh_type != SHT_SYMTAB && header->sh_type != SHT_SYMTAB_SHNDX;
}

bool dump_takes_section(Dump *dump, const BinarySection *section) {
  const StringVector *wanted = &dump->options->sections;
  if (!dump_is_listed(dump->binary, section)) return false;
  bool is_taken = !wanted->count;
  for (uint32_t i = 0; i < wanted->count; i++) {
    if (strcmp(wanted->items[i], section->name) == 0) is_taken = dump->was_section_found[i] = true;
  }
  return is_taken;
}

DumpSpan dump_span(const Dump *dump, const BinarySection *section) {
  uint64_t address = section->header.sh_addr;
  uint64_t start = dump->options->start;
  uint64_t stop = dump->options->stop;
  return (DumpSpan){start > address ? start - address : 0,
                    stop > address ? MIN(stop - address, section->header.sh_size) : 0};
}

#define HEADER_NUMBER(header, field, base)                                                         \
  header_number((header)->field, sizeof(header)->field, base)

static unsigned long header_number(const char *field, size_t size, int base) {
  char digits[sizeof(struct ar_hdr)] = {0};
  return strtoul(memcpy(digits, field, size), NULL, base);
}

// rw-r--r-- 0/0   4240 Jan  1 00:00 1970
static void dump_member_header(Dump *dump, const struct ar_hdr *header) {
  static const char permissions[] = "rwxrwxrwx";
  unsigned long mode = HEADER_NUMBER(header, ar_mode, 8);
  for (size_t i = 0; permissions[i]; i++)
    buffer_byte(&dump->out, mode >> (sizeof permissions - 2 - i) & 1 ? permissions[i] : '-');
  time_t seconds = (time_t)HEADER_NUMBER(header, ar_date, 10);
  struct tm local;
  char when[64] = "";
  if (localtime_r(&seconds, &local)) strftime(when, sizeof when, "%b %e %H:%M %Y", &local);
  buffer_format(&dump->out, " %lu/%lu %6lu %s ", HEADER_NUMBER(header, ar_uid, 10),
                HEADER_NUMBER(header, ar_gid, 10), HEADER_NUMBER(header, ar_size, 10), when);
}

static void dump_parts(Dump *dump, const struct ar_hdr *member) {
  buffer_byte(&dump->out, '\n');
  dump_name(dump, dump->name, 0);
  buffer_format(&dump->out, ":     file format %s\n", dump_format_name(dump->binary));
  if (dump_wants(dump, DUMP_ARCHIVE_HEADERS)) {
    if (member) dump_member_header(dump, member);
    dump_name(dump, dump->name, 0);
    dump_end_line(dump);
  }
  if (dump_wants(dump, DUMP_FILE_HEADER)) dump_file_header(dump);
  if (dump_wants(dump, DUMP_PRIVATE_HEADERS)) dump_private_headers(dump);
  dump_end_line(dump);
  if (dump_wants(dump, DUMP_SECTION_HEADERS)) dump_section_headers(dump);
  if (dump_wants(dump, DUMP_SYMBOLS)) dump_symbols(dump, false);
  if (dump_wants(dump, DUMP_DYNAMIC_SYMBOLS)) dump_symbols(dump, true);
  // A disassembly has its relocations among the instructions.
  if (!dump_wants(dump, DUMP_CODE)) {
    if (dump_wants(dump, DUMP_RELOCATIONS)) dump_relocations(dump);
    if (dump_wants(dump, DUMP_DYNAMIC_RELOCATIONS)) dump_dynamic_relocations(dump);
  }
  if (dump_wants(dump, DUMP_CONTENTS)) dump_contents(dump);
  if (dump_wants(dump, DUMP_CODE)) dump_code(dump);
}

static void dump_elf(Dump *dump, const char *name, Text bytes, const struct ar_hdr *member) {
  Binary binary;
  const char *problem = binary_open(&binary, bytes);
  if (problem) {
    dump_report(dump, name, problem);
  } else {
    Arena demangling = {0};
    dump->name = name;
    dump->binary = &binary;
    dump->labels = dump_wants(dump, DUMP_CODE) ? labels_of(&binary) : (Labels){.binary = &binary};
    dump->labels.is_like_gnu = true;
    dump->labels.demangling = dump_wants(dump, DUMP_DEMANGLED) ? &demangling : NULL;
    dump_parts(dump, member);
    labels_free(&dump->labels);
    arena_free(&demangling);
    dump->binary = NULL;
  }
  binary_close(&binary);
}

// A thin archive names its members relative to itself.
static void dump_thin_member(Dump *dump, Arena *arena, const char *archive, const char *name,
                             const struct ar_hdr *member) {
  const char *slash = strrchr(archive, '/');
  if (slash && name[0] != '/')
    name = arena_format(arena, "%.*s/%s", (int)(slash - archive), archive, name);
  FileIdentity identity;
  FileContents contents;
  if (!file_identify(name, &identity) || !file_read(name, &contents)) {
    dump_report(dump, name, "this member of a thin archive cannot be read");
    return;
  }
  dump_elf(dump, name, contents.text, member);
  file_release(&contents);
}

static void dump_archive(Dump *dump, const char *path, Text bytes) {
  Archive archive;
  Arena arena = {0};
  const char *problem = archive_open(&archive, bytes);
  buffer_string(&dump->out, "In archive ");
  dump_name(dump, path, 0);
  buffer_string(&dump->out, ":\n");
  for (uint64_t offset = archive.first_member; !problem && offset < bytes.length;) {
    ArchiveMember member;
    if ((problem = archive_member_at(&archive, offset, &member))) break;
    const struct ar_hdr *header = (const struct ar_hdr *)(bytes.bytes + offset);
    const char *name = arena_string(&arena, member.name.bytes, member.name.length);
    if (archive.is_thin) {
      dump_thin_member(dump, &arena, path, name, header);
    } else {
      dump_elf(dump, name, member.bytes, header);
    }
    offset = member.next;
  }
  if (problem) dump_report(dump, path, problem);
  arena_free(&arena);
}

void dump_path(Dump *dump, const char *path) {
  FileContents contents;
  if (!file_read(path, &contents)) {
    dump_report(dump, path, strerror(errno));
    return;
  }
  if (archive_has_magic(contents.text)) {
    dump_archive(dump, path, contents.text);
  } else {
    dump_elf(dump, path, contents.text, NULL);
  }
  file_release(&contents);
}
