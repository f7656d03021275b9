// Link-time optimisation, as the linker sees it.
//
// An object made with -flto has ordinary machine code too, so a first link settles which members
// and definitions count, and who uses each symbol. The caller then compiles those objects again,
// together. A second link takes the very same objects in the same order, with the new bytes.
#include "link/context.h"

static Symbol *global_of(const ObjectFile *object, uint32_t index) {
  return object->symbols[object->table.first_global + index];
}

static uint32_t global_count(const ObjectFile *object) {
  return object->table.count - object->table.first_global;
}

// --wrap, --defsym and their kin change what a name means, and the compiler knows nothing of them.
static bool has_bent_names(const Link *link, const ObjectFile *object) {
  for (uint32_t i = 0; i < global_count(object); i++) {
    const ElfSymbol *entry = &object->table.items[object->table.first_global + i];
    const Symbol *symbol = global_of(object, i);
    Text name = text_of(object->table.names.bytes + entry->st_name);
    bool is_defined = entry->st_shndx != SHN_UNDEF;
    bool is_strong = ELF64_ST_BIND(entry->st_info) == STB_GLOBAL && entry->st_shndx != SHN_COMMON;
    bool is_replaced = is_strong ? symbol->object != object : symbol->object == &link->own_object;
    if (map_get(&link->wrappers, name) || (is_defined && is_replaced)) return true;
  }
  return object->has_versioned_names;
}

static void mark_needed_outside(const ObjectFile *object) {
  for (uint32_t i = 0; i < global_count(object); i++)
    global_of(object, i)->is_needed_outside = true;
}

bool link_needs_symbol(const Link *link, Text name) {
  const Symbol *symbol = globals_find(&link->symbols, name.bytes, name_key(name, false));
  return !symbol || symbol->is_needed_outside || symbol->is_exported;
}

void offer_recompilation(Link *link) {
  const LinkRecompiler *recompiler = link->request->recompiler;
  link->repeats_warnings = false;
  if (!recompiler || link->first) return;
  VECTOR(ObjectFile *) taken = {0};
  for (uint32_t i = 0; i < link->objects.count; i++) {
    ObjectFile *object = link->objects.items[i];
    object->is_recompiled = object->has_stored_unit && !has_bent_names(link, object) &&
                            recompiler->take(recompiler->context, object->name, &object->file);
    if (object->is_recompiled) VECTOR_PUSH_IN(link->arena, &taken, object);
  }
  if (!taken.count) return;
  for (uint32_t i = 0; i < link->objects.count; i++)
    if (!link->objects.items[i]->is_recompiled) mark_needed_outside(link->objects.items[i]);
  for (uint32_t i = 0; i < link->roots.count; i++) link->roots.items[i]->is_needed_outside = true;
  Text *objects = ARENA_ARRAY(link->arena, Text, taken.count);
  link->starts_again = recompiler->compile(recompiler->context, link, objects);
  link->has_failed |= !link->starts_again;
  for (uint32_t i = 0; i < taken.count; i++) taken.items[i]->bytes = objects[i];
}

static Input fresh_copy(Link *link, const ObjectFile *old) {
  ObjectFile *object = ARENA_NEW(link->arena, ObjectFile);
  *object = (ObjectFile){.name = old->name,
                         .file_name = old->file_name,
                         .archive_path = old->archive_path,
                         .bytes = old->bytes,
                         .is_excluded_from_exports = old->is_excluded_from_exports,
                         .wanted_symbol = old->wanted_symbol,
                         .wanting_object = old->wanting_object};
  return (Input){.kind = INPUT_OBJECT, .object = object};
}

// The archives come last, only for what the new code calls and the old did not, such as memcpy.
void repeat_choice_of_objects(Link *link) {
  const Link *first = link->first;
  if (!first) return;
  const Input *given = link->inputs.items;
  uint32_t count = link->inputs.count;
  memset(&link->inputs, 0, sizeof link->inputs);
  for (uint32_t i = 0, next = 0; i < count; i++) {
    for (; next < first->objects.count && first->objects.items[next]->input_index == i; next++)
      VECTOR_PUSH_IN(link->arena, &link->inputs, fresh_copy(link, first->objects.items[next]));
    if (given[i].kind == INPUT_LIBRARY) VECTOR_PUSH_IN(link->arena, &link->inputs, given[i]);
  }
  VECTOR_PUSH_IN(link->arena, &link->inputs, (Input){.kind = INPUT_GROUP_START});
  for (uint32_t i = 0; i < count; i++)
    if (given[i].kind == INPUT_ARCHIVE) VECTOR_PUSH_IN(link->arena, &link->inputs, given[i]);
  VECTOR_PUSH_IN(link->arena, &link->inputs, (Input){.kind = INPUT_GROUP_END});
}
