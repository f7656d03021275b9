// Symbols, and the table that finds them by name.
#include <elf.h>

#include "base/ascii.h"
#include "obj/layout.h"

enum { SMALLEST_NAME_TABLE = 64, LOCAL_COMMON_SUBSECTION = 1 };

ObjSymbolId obj_new_labels(Object *object, uint32_t count) {
  ObjSymbolId first = object->symbols.count;
  VECTOR_RESERVE(&object->symbols, (size_t)first + count);
  object->symbols.count += count;
  ObjSymbol *labels = obj_symbol(object, first);
  for (uint32_t i = 0; i < count; i++) labels[i] = (ObjSymbol){.is_temporary = true};
  return first;
}

ObjSymbolId obj_here(Object *object) {
  ObjSymbolId id = obj_new_label(object);
  obj_define(object, id);
  return id;
}

static bool has_name(const Object *object, ObjSymbolId id, Text name) {
  size_t start = obj_symbol(object, id)->name;
  const char *bytes = object->names.bytes + start;
  return name.length < object->names.length - start && !bytes[name.length] &&
         text_equal((Text){bytes, name.length}, name);
}

// Returns the name's slot, or the empty one where it belongs.
static ObjNameSlot *probe(const Object *object, Text name, uint32_t hash) {
  for (uint32_t i = hash;; i++) {
    ObjNameSlot *slot = &object->name_slots[i & (object->name_capacity - 1)];
    if (!slot->symbol || (slot->hash == hash && has_name(object, slot->symbol, name))) return slot;
  }
}

static void grow_name_table(Object *object) {
  uint32_t capacity = MAX(object->name_capacity * 2, SMALLEST_NAME_TABLE);
  ObjNameSlot *slots = heap_zeroed(capacity, sizeof *slots);
  for (uint32_t i = 0; i < object->name_capacity; i++) {
    ObjNameSlot old = object->name_slots[i];
    if (!old.symbol) continue;
    uint32_t at = old.hash;
    while (slots[at & (capacity - 1)].symbol) at++;
    slots[at & (capacity - 1)] = old;
  }
  heap_free(object->name_slots);
  object->name_slots = slots;
  object->name_capacity = capacity;
}

ObjSymbolId obj_find(const Object *object, Text name) {
  return object->name_count ? probe(object, name, text_hash(name))->symbol : 0;
}

// Returns the anonymous symbol that has been printed with this name, or zero.
static ObjSymbolId find_printed(const Object *object, Text name) {
  if (!text_starts_with(name, ".L") || text_starts_with(name, ".L0")) return 0;
  uint64_t id = 0;
  for (size_t i = strlen(".L"); i < name.length; i++) {
    if (!is_digit(name.bytes[i])) return 0;
    id = id * 10 + (uint64_t)(name.bytes[i] - '0');
    if (id >= object->symbols.count) return 0;
  }
  return obj_symbol(object, (ObjSymbolId)id)->is_printed ? (ObjSymbolId)id : 0;
}

ObjSymbolId obj_named(Object *object, Text name) {
  ObjSymbolId printed = find_printed(object, name);
  if (printed) return printed;
  if (object->name_count >= object->name_capacity / 4 * 3) grow_name_table(object);
  uint32_t hash = text_hash(name);
  ObjNameSlot *slot = probe(object, name, hash);
  if (slot->symbol) return slot->symbol;
  if (name.length >= UINT32_MAX - object->names.length) out_of_memory();

  *slot = (ObjNameSlot){hash, obj_new_label(object)};
  object->name_count++;
  ObjSymbol *symbol = obj_symbol(object, slot->symbol);
  symbol->name = (uint32_t)object->names.length;
  symbol->is_temporary = text_starts_with(name, ".L") && !object->keeps_temporaries;
  buffer_text(&object->names, name);
  buffer_byte(&object->names, '\0');
  return slot->symbol;
}

ObjSymbolId obj_renew(Object *object, ObjSymbolId id) {
  ObjSymbolId fresh = obj_new_label(object);
  Text name = text_of(obj_name(object, id));
  probe(object, name, text_hash(name))->symbol = fresh;
  ObjSymbol *old = obj_symbol(object, id);
  *obj_symbol(object, fresh) = (ObjSymbol){.name = old->name,
                                           .binding = old->binding,
                                           .type = old->type,
                                           .visibility = old->visibility,
                                           .is_temporary = old->is_temporary};
  old->binding = OBJ_LOCAL;
  old->is_temporary = true;
  return fresh;
}

const char *obj_describe(Object *object, ObjSymbolId id) {
  const ObjSymbol *symbol = obj_symbol(object, id);
  if (symbol->name) return arena_format(&object->arena, "'%s'", obj_name(object, id));
  if (symbol->kind != OBJ_LABEL) return "a value";
  return arena_format(&object->arena, "a place in %s",
                      object->sections.items[symbol->section]->key.name.bytes);
}

bool obj_check_undefined(Object *object, ObjSymbolId id, SourceLoc loc) {
  if (obj_symbol(object, id)->kind == OBJ_UNDEFINED) return true;
  diag_error(object->diag, loc, "symbol '%s' is already defined", obj_name(object, id));
  return false;
}

void obj_equate(Object *object, ObjSymbolId id, ObjValue value, SourceLoc loc) {
  ObjSymbol *symbol = obj_symbol(object, id);
  symbol->kind = OBJ_EQUATED;
  symbol->offset = object->expressions.count;
  *VECTOR_ADD(&object->expressions) = (ObjExpression){.left = value, .loc = loc};
}

void obj_weakref(Object *object, ObjSymbolId id, ObjSymbolId target, SourceLoc loc) {
  obj_equate(object, id, (ObjValue){.symbol = target}, loc);
  obj_symbol(object, id)->is_weakref = true;
  obj_symbol(object, id)->is_temporary = true;
}

static void reserve_in_bss(Object *object, ObjSymbolId id, uint64_t size, uint32_t alignment) {
  ObjSection *current = object->current;
  ObjSectionKey key = {.name = TEXT(".bss"), .subsection = LOCAL_COMMON_SUBSECTION};
  obj_switch(object, obj_section_by_key(object, key));
  obj_align(object, alignment, 0);
  obj_define(object, id);
  obj_zeros(object, size);
  obj_switch(object, current);
}

void obj_common(Object *object, ObjSymbolId id, uint64_t size, uint32_t alignment) {
  ObjSymbol *symbol = obj_symbol(object, id);
  if (symbol->type == STT_NOTYPE) symbol->type = STT_OBJECT;
  obj_set_size(object, id, (ObjValue){.addend = (int64_t)size}, 0);
  if (symbol->binding == OBJ_LOCAL) {
    reserve_in_bss(object, id, size, alignment);
    return;
  }
  symbol->kind = OBJ_COMMON;
  symbol->offset = alignment;
  if (symbol->binding == OBJ_UNBOUND) symbol->binding = OBJ_GLOBAL;
}

void obj_set_size(Object *object, ObjSymbolId id, ObjValue size, SourceLoc loc) {
  VECTOR_PUSH(&object->sizes, (ObjSize){size, id, loc});
}

void obj_add_version(Object *object, ObjVersion version) {
  version.name.bytes = arena_string(&object->arena, version.name.bytes, version.name.length);
  VECTOR_PUSH(&object->versions, version);
}

void obj_add_file_name(Object *object, Text name) {
  VECTOR_PUSH(&object->file_names, arena_string(&object->arena, name.bytes, name.length));
}
