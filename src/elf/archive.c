#include "elf/archive.h"

#include "base/ascii.h"

#include <ar.h>

#define THIN_MAGIC "!<thin>\n"

bool archive_has_magic(Text bytes) {
  return text_starts_with(bytes, ARMAG) || text_starts_with(bytes, THIN_MAGIC);
}

// A header's fields are padded with spaces.
static Text field_text(const char *field, size_t size) {
  while (size && field[size - 1] == ' ') size--;
  return (Text){field, size};
}

// No field is long enough to overflow.
static bool parse_decimal(Text digits, uint64_t *value) {
  *value = 0;
  for (size_t i = 0; i < digits.length; i++) {
    if (!is_digit(digits.bytes[i])) return false;
    *value = *value * 10 + (uint64_t)(digits.bytes[i] - '0');
  }
  return digits.length > 0;
}

static bool is_table(Text name) {
  return text_is(name, "/") || text_is(name, "//") || text_is(name, "/SYM64/");
}

// Leaves the name as the header has it.
static const char *read_header(const Archive *archive, uint64_t offset, ArchiveMember *member) {
  Text bytes = archive->bytes;
  if (offset > bytes.length || bytes.length - offset < sizeof(struct ar_hdr)) {
    return "a member's header lies outside the file";
  }
  const struct ar_hdr *header = (const struct ar_hdr *)(bytes.bytes + offset);
  uint64_t size;
  if (memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0 ||
      !parse_decimal(field_text(header->ar_size, sizeof header->ar_size), &size)) {
    return "a member's header is malformed";
  }
  member->name = field_text(header->ar_name, sizeof header->ar_name);
  if (archive->is_thin && !is_table(member->name)) size = 0;
  offset += sizeof *header;
  if (size > bytes.length - offset) return "a member is cut short";
  member->bytes = (Text){bytes.bytes + offset, size};
  member->next = align_up(offset + size, 2);
  return NULL;
}

const char *archive_member_at(const Archive *archive, uint64_t offset, ArchiveMember *member) {
  const char *problem = read_header(archive, offset, member);
  if (problem) return problem;
  Text *name = &member->name;
  if (text_starts_with(*name, "/")) {
    // In a thin archive, ar leaves the slash of a short name behind the number.
    const char *space = memchr(name->bytes, ' ', name->length);
    Text digits = {name->bytes + 1, (space ? (size_t)(space - name->bytes) : name->length) - 1};
    uint64_t start;
    if (!parse_decimal(digits, &start) || start >= archive->long_names.length) {
      return "a member's name is out of range";
    }
    name->bytes = archive->long_names.bytes + start;
    const char *end = memchr(name->bytes, '\n', archive->long_names.length - start);
    if (!end) return "a member's name has no end";
    name->length = (size_t)(end - name->bytes);
  }
  if (text_ends_with(*name, "/")) name->length--;
  return NULL;
}

// The index is a big-endian count, so many offsets, and so many names.
static const char *open_index(Archive *archive, Text index, uint32_t offset_size) {
  if (index.length < offset_size) return "the symbol index is cut short";
  archive->has_index = true;
  archive->offset_size = offset_size;
  archive->symbol_offsets = index.bytes;
  uint64_t count = archive_symbol_member(archive, 0);
  if (count >= index.length / offset_size || count > INT32_MAX) {
    return "the symbol index has more entries than room";
  }
  size_t names_start = (count + 1) * offset_size;
  archive->symbol_count = (uint32_t)count;
  archive->symbol_offsets += offset_size;
  archive->symbol_names = (Text){index.bytes + names_start, index.length - names_start};
  return NULL;
}

const char *archive_open(Archive *archive, Text bytes) {
  *archive = (Archive){
      .bytes = bytes, .is_thin = text_starts_with(bytes, THIN_MAGIC), .first_member = SARMAG};
  while (archive->first_member < bytes.length) {
    ArchiveMember table;
    const char *problem = read_header(archive, archive->first_member, &table);
    if (problem) return problem;
    if (!is_table(table.name)) break;
    if (text_is(table.name, "//")) {
      archive->long_names = table.bytes;
    } else {
      bool is_narrow = text_is(table.name, "/");
      problem = open_index(archive, table.bytes, is_narrow ? sizeof(uint32_t) : sizeof(uint64_t));
      if (problem) return problem;
    }
    archive->first_member = table.next;
  }
  return NULL;
}
