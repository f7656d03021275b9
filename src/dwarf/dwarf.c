// The life of a Dwarf, and what its tables have in common.
#include "dwarf/state.h"

enum { USUAL_VERSION = 3, VERSION_WITH_FILE_ZERO = 5 };

Dwarf *dwarf_new(Object *object) {
  Dwarf *dwarf = heap_zeroed(1, sizeof *dwarf);
  dwarf->object = object;
  return dwarf;
}

void dwarf_free(Dwarf *dwarf) {
  if (!dwarf) return;
  frames_free(&dwarf->frames);
  VECTOR_FREE(&dwarf->lines.files);
  VECTOR_FREE(&dwarf->lines.rows);
  heap_free(dwarf);
}

void dwarf_set_version(Dwarf *dwarf, unsigned version) { dwarf->version = version; }

unsigned dwarf_version(const Dwarf *dwarf) {
  if (line_has_file(dwarf, 0)) return VERSION_WITH_FILE_ZERO;
  return dwarf->version ? dwarf->version : USUAL_VERSION;
}

void dwarf_finish(Dwarf *dwarf) {
  if (dwarf->object->diag->error_count) return;
  frames_write(dwarf);
  lines_write(dwarf);
}

size_t dwarf_begin_length(Object *object) {
  obj_integer(object, 0, sizeof(uint32_t));
  return object->current->bytes.length;
}

void dwarf_end_length(Object *object, size_t start) {
  ObjSection *section = object->current;
  store32(section->bytes.bytes + start - sizeof(uint32_t),
          (uint32_t)(section->bytes.length - start));
  // Asking for an address may have relaxed this very section, which has grown since.
  section->is_relaxed = false;
}
