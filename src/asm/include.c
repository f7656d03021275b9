// .include and .incbin. A file is looked for as it is named, and then in each -I directory.
#include <errno.h>

#include "asm/directive.h"
#include "base/file.h"

enum { OPENING_COST = 4096 }; // in bytes of expansion

// Returns a path that lasts as long as messages can refer to it.
static const char *find_file(Assembler *as) {
  const char *start = as->at;
  const char *name = asm_string(as).bytes;
  const StringVector *directories = &as->options->include_directories;
  Arena *arena = asm_lasting_arena(as);
  const char *path = arena_format(arena, "%s%s", strcmp(name, "-") ? "" : "./", name);
  asm_charge(as, OPENING_COST);
  FileIdentity identity;
  for (uint32_t i = 0; !file_identify(path, &identity); i++) {
    if (i == directories->count || name[0] == '/')
      asm_fail(as, start, "cannot find a regular file named '%s'", name);
    path = arena_format(arena, "%s/%s", directories->items[i], name);
  }
  if (as->options->files_read) VECTOR_PUSH(as->options->files_read, path);
  return path;
}

static FileContents read_file(Assembler *as, const char *path) {
  FileContents contents;
  if (!file_read(path, &contents)) asm_fail(as, as->statement, "%s: %s", path, strerror(errno));
  return contents;
}

void asm_do_include(Assembler *as, ASM_NO_ARGUMENT) {
  const char *path = find_file(as);
  FileContents contents = read_file(as, path);
  Text text = contents.text;
  text.bytes = arena_copy(asm_lasting_arena(as), text.bytes, text.length);
  file_release(&contents);
  if (as->input->depth) asm_charge(as, text.length);
  asm_run_file(as, path, text, asm_loc(as, as->statement));
}

// .incbin "FILE" [, SKIP [, COUNT]]
void asm_do_include_bytes(Assembler *as, ASM_NO_ARGUMENT) {
  const char *path = find_file(as);
  uint64_t skip = asm_accept(as, ',') ? (uint64_t)asm_number(as) : 0;
  uint64_t count = asm_accept(as, ',') ? (uint64_t)asm_number(as) : 0;
  FileContents contents = read_file(as, path);
  size_t size = contents.text.length;
  if (!count) count = size - skip;
  bool is_inside = skip <= size && count <= size - skip;
  bool fits = count + as->object->current->bytes.length <= UINT32_MAX;
  if (is_inside && fits) obj_bytes(as->object, contents.text.bytes + skip, count);
  file_release(&contents);
  if (!is_inside) asm_fail(as, as->statement, "'%s' has only %zu bytes", path, size);
  if (!fits) asm_fail(as, as->statement, "a section cannot be larger than 4 GB");
}
