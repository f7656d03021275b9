// Mapping symbols, for a machine whose instructions all have one size: "$x" marks where code starts
// in a section, and "$d" where data does, so that a disassembler can tell them apart.
//
// Adding data costs nothing here. A section only remembers where its last instruction ended, and
// whatever has been added since then is data, unless it is padding made of nops.
#include <elf.h>

#include "obj/layout.h"

static void add_mapping_symbol(Object *object, const ObjSection *section, Text name) {
  ObjSymbolId id = obj_new_label(object);
  *obj_symbol(object, id) = (ObjSymbol){.name = (uint32_t)object->names.length,
                                        .section = section->index,
                                        .fragment = section->code_end.fragment,
                                        .offset = section->code_end.offset,
                                        .kind = OBJ_LABEL,
                                        .binding = OBJ_LOCAL};
  buffer_text(&object->names, name);
  buffer_byte(&object->names, '\0');
}

static bool is_nops(const Object *object, const ObjFragment *fragment) {
  return fragment->kind == OBJ_ALIGN &&
         object->stretches.items[fragment->operand].width == OBJ_FILL_NOPS;
}

// Marks the data since the last instruction. Returns whether there is any.
static bool mark_data(Object *object, ObjSection *section) {
  ObjCodeEnd *end = &section->code_end;
  for (; end->fragment < section->fragments.count; end->fragment++) {
    const ObjFragment *fragment = &section->fragments.items[end->fragment];
    if (fragment->offset > end->offset || !is_nops(object, fragment)) break;
  }
  if (end->offset == section->bytes.length && end->fragment == section->fragments.count)
    return false;
  add_mapping_symbol(object, section, TEXT("$d"));
  return true;
}

// A fragment would keep distances across it unknown until the end, so there is one only if needed.
static void align_after_data(Object *object, const ObjSection *section) {
  uint32_t size = object->machine->instruction_size;
  uint64_t length = section->bytes.length - section->code_end.offset;
  if (section->code_end.fragment == section->fragments.count) {
    obj_zeros(object, align_up(length, size) - length);
  } else {
    obj_align(object, size, 0);
  }
}

void obj_resume_code(Object *object) {
  ObjSection *section = object->current;
  bool follows_data = mark_data(object, section);
  if (follows_data) align_after_data(object, section);
  obj_end_instruction(object);
  if (follows_data || !section->has_code) add_mapping_symbol(object, section, TEXT("$x"));
  section->has_code = true;
  section->alignment = MAX(section->alignment, object->machine->instruction_size);
}

void obj_mark_last_data(Object *object) {
  object->has_last_mappings = true;
  for (uint32_t i = 0; i < object->sections.count; i++) {
    ObjSection *section = object->sections.items[i];
    if (section->has_code || section->flags & SHF_EXECINSTR) mark_data(object, section);
  }
}
