// What the files of obj/ share while an object gets its addresses.
#ifndef VITRO_OBJ_LAYOUT_H
#define VITRO_OBJ_LAYOUT_H

#include "obj/obj.h"

// Marks the data that follows each section's last instruction.
void obj_mark_last_data(Object *object);

// Appends each subsection to its section. No instruction may be added afterwards.
void obj_join_subsections(Object *object);

// Gives each fragment its size. Past the last fragment is one more, whose shift is the sum of all.
void obj_relax(Object *object, ObjSection *section);

// Makes the offset of each label from `first` on its address. Their sections are relaxed.
void obj_place_labels(Object *object, ObjSymbolId first);

// Puts the fragments' bytes in among the section's own. Labels must have their addresses.
void obj_write_fragments(Object *object, ObjSection *section);

// Both replace equated symbols by what they stand for. The first uses only distances that
// relaxation cannot change; the second uses addresses, and reports what has no value.
ObjValue obj_evaluate_early(Object *object, ObjValue value);
ObjValue obj_evaluate(Object *object, ObjValue value);

static inline uint32_t obj_relaxed_address(const ObjSection *section, const ObjSymbol *label) {
  return label->offset + (label->fragment ? section->fragments.items[label->fragment].shift : 0);
}

// A symbol's name for a message.
const char *obj_describe(Object *object, ObjSymbolId id);

#endif
