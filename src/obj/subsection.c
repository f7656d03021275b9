// Subsections: parts of a section that are filled side by side, and joined in order of number.
//
// Until then each is a section of its own. Afterwards it is empty, and no symbol is in it.
#include <stdlib.h>

#include "obj/layout.h"

// Where a subsection's start went.
typedef struct {
  uint32_t section;
  uint32_t fragment;
  uint32_t offset;
} Move;

static int compare_numbers(const void *a, const void *b) {
  const ObjSection *left = *(ObjSection *const *)a;
  const ObjSection *right = *(ObjSection *const *)b;
  if (left->key.subsection == right->key.subsection) return left->index < right->index ? -1 : 1;
  return left->key.subsection < right->key.subsection ? -1 : 1;
}

static Move append(ObjSection *whole, ObjSection *part) {
  Move move = {whole->index, whole->fragments.count, (uint32_t)whole->bytes.length};
  buffer_text(&whole->bytes, buffer_contents(&part->bytes));
  for (uint32_t i = 0; i < part->fragments.count; i++) {
    part->fragments.items[i].offset += move.offset;
    VECTOR_PUSH(&whole->fragments, part->fragments.items[i]);
  }
  for (uint32_t i = 0; i < part->fixups.count; i++) {
    part->fixups.items[i].offset += move.offset;
    VECTOR_PUSH(&whole->fixups, part->fixups.items[i]);
  }
  whole->alignment = MAX(whole->alignment, part->alignment);
  part->bytes.length = 0;
  part->fragments.count = 0;
  part->fixups.count = 0;
  return move;
}

void obj_join_subsections(Object *object) {
  if (object->machine->instruction_size && !object->has_last_mappings) obj_mark_last_data(object);
  if (!object->has_subsections) return;
  object->has_subsections = false;
  uint32_t count = object->sections.count;
  ObjSection **sorted = arena_copy(&object->arena, object->sections.items, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, compare_numbers);

  Move *moves = ARENA_ARRAY(&object->arena, Move, count);
  for (uint32_t i = 0; i < count; i++) {
    ObjSection *part = sorted[i];
    ObjSectionKey key = part->key;
    key.subsection = 0;
    moves[part->index] = part->key.subsection ? append(obj_section_by_key(object, key), part)
                                              : (Move){.section = part->index};
    if (part->key.subsection) obj_symbol(object, part->start)->type = 0;
  }
  for (ObjSymbolId id = 1; id < object->symbols.count; id++) {
    ObjSymbol *symbol = obj_symbol(object, id);
    if (symbol->kind != OBJ_LABEL) continue;
    Move move = moves[symbol->section];
    symbol->section = move.section;
    symbol->fragment += move.fragment;
    symbol->offset += move.offset;
  }
}
