// Objects, their sections, and what gets added to a section.
#include <elf.h>

#include "base/ascii.h"
#include "obj/layout.h"

enum {
  LONGEST_WRITTEN_ZEROS = 64, // longer runs become fragments, which take no memory
  FIRST_SYMBOL_CAPACITY = 64,
  CODE = SHF_ALLOC | SHF_EXECINSTR,
  DATA = SHF_ALLOC | SHF_WRITE
};

// A name stands for itself and for itself followed by a dot and more.
static const struct {
  char name[16];
  uint32_t type;
  uint32_t flags;
} usual_sections[] = {
    {".text", SHT_PROGBITS, CODE},
    {".data", SHT_PROGBITS, DATA},
    {".bss", SHT_NOBITS, DATA},
    {".rodata", SHT_PROGBITS, SHF_ALLOC},
    {".tdata", SHT_PROGBITS, DATA | SHF_TLS},
    {".tbss", SHT_NOBITS, DATA | SHF_TLS},
    {".init", SHT_PROGBITS, CODE},
    {".fini", SHT_PROGBITS, CODE},
    {".init_array", SHT_INIT_ARRAY, DATA},
    {".fini_array", SHT_FINI_ARRAY, DATA},
    {".preinit_array", SHT_PREINIT_ARRAY, DATA},
    {".ctors", SHT_PROGBITS, DATA},
    {".dtors", SHT_PROGBITS, DATA},
    {".data1", SHT_PROGBITS, DATA},
    {".rodata1", SHT_PROGBITS, SHF_ALLOC},
    {".noinit", SHT_NOBITS, DATA},
    {".eh_frame", SHT_PROGBITS, SHF_ALLOC},
    {".note.GNU-stack", SHT_PROGBITS, 0},
    {".note", SHT_NOTE, 0},
};

static bool is_in_family(Text name, const char *family) {
  size_t length = strlen(family);
  return text_starts_with(name, family) && (name.length == length || name.bytes[length] == '.');
}

// Reads the N of ".rodata.strN.A" or ".rodata.cstN". Returns zero for any other name.
static uint32_t merged_entry_size(Text name, const char *prefix) {
  if (!text_starts_with(name, prefix)) return 0;
  uint32_t size = 0;
  size_t at = strlen(prefix);
  for (; at < name.length && name.bytes[at] != '.'; at++) {
    if (!is_digit(name.bytes[at]) || size > UINT8_MAX) return 0;
    size = size * 10 + (uint32_t)(name.bytes[at] - '0');
  }
  return size;
}

static void give_usual_attributes(const Object *object, ObjSection *section) {
  Text name = section->key.name;
  section->type = SHT_PROGBITS;
  for (size_t i = 0; i < COUNT_OF(usual_sections); i++) {
    if (!is_in_family(name, usual_sections[i].name)) continue;
    section->type = usual_sections[i].type;
    section->flags = usual_sections[i].flags;
    break;
  }
  if (section->type >= SHT_INIT_ARRAY && section->type <= SHT_PREINIT_ARRAY) {
    section->entry_size = object->machine->address_size;
  } else if ((section->entry_size = merged_entry_size(name, ".rodata.str"))) {
    section->flags |= SHF_MERGE | SHF_STRINGS;
  } else if ((section->entry_size = merged_entry_size(name, ".rodata.cst"))) {
    section->flags |= SHF_MERGE;
  }
}

static ObjSection *new_section(Object *object, ObjSectionKey key) {
  ObjSection *section = ARENA_NEW(&object->arena, ObjSection);
  section->key = key;
  section->index = object->sections.count;
  section->alignment = 1;
  VECTOR_PUSH(&object->sections, section);
  section->start = obj_new_label(object);
  ObjSymbol *start = obj_symbol(object, section->start);
  start->kind = OBJ_LABEL;
  start->section = section->index;
  start->type = STT_SECTION;
  give_usual_attributes(object, section);
  return section;
}

ObjSection *obj_section_by_key(Object *object, ObjSectionKey key) {
  uint32_t numbers[] = {key.group, key.linked, key.unique, (uint32_t)key.subsection};
  ArenaMark mark = arena_mark(&object->arena);
  size_t name_size = key.name.length + 1;
  char *bytes = arena_zeroed(&object->arena, name_size + sizeof numbers);
  if (key.name.length) memcpy(bytes, key.name.bytes, key.name.length);
  memcpy(bytes + name_size, numbers, sizeof numbers);
  void **slot = map_slot(&object->section_by_key, (Text){bytes, name_size + sizeof numbers});
  if (*slot) {
    arena_rewind(&object->arena, mark);
    return *slot;
  }
  key.name.bytes = bytes;
  ObjSection *section = *slot = new_section(object, key);
  if (key.subsection) {
    key.subsection = 0;
    const ObjSection *whole = obj_section_by_key(object, key);
    section->type = whole->type;
    section->flags = whole->flags;
    object->has_subsections = true;
  }
  return section;
}

Object *obj_new(const ObjMachine *machine, Diagnostics *diag) {
  Object *object = heap_zeroed(1, sizeof *object);
  object->machine = machine;
  object->diag = diag;
  buffer_byte(&object->names, '\0');
  VECTOR_RESERVE(&object->symbols, FIRST_SYMBOL_CAPACITY);
  obj_new_label(object); // takes up the id that means "no symbol"
  object->current = obj_section(object, TEXT(".text"));
  obj_section(object, TEXT(".data"));
  obj_section(object, TEXT(".bss"));
  return object;
}

void obj_free(Object *object) {
  if (!object) return;
  for (uint32_t i = 0; i < object->sections.count; i++) {
    ObjSection *section = object->sections.items[i];
    buffer_free(&section->bytes);
    VECTOR_FREE(&section->fragments);
    VECTOR_FREE(&section->fixups);
  }
  VECTOR_FREE(&object->sections);
  VECTOR_FREE(&object->symbols);
  VECTOR_FREE(&object->stretches);
  VECTOR_FREE(&object->expressions);
  VECTOR_FREE(&object->sizes);
  VECTOR_FREE(&object->versions);
  VECTOR_FREE(&object->file_names);
  VECTOR_FREE(&object->evaluation_stack);
  buffer_free(&object->names);
  map_free(&object->section_by_key);
  heap_free(object->name_slots);
  arena_free(&object->arena);
  heap_free(object);
}

void obj_stretch(Object *object, ObjFragmentKind kind, ObjStretch stretch) {
  if (kind == OBJ_ALIGN) {
    uint32_t alignment = (uint32_t)stretch.amount.addend;
    if (alignment <= 1) return;
    object->current->alignment = MAX(object->current->alignment, alignment);
  }
  obj_add_fragment(object, kind, object->stretches.count, 0);
  VECTOR_PUSH(&object->stretches, stretch);
}

void obj_zeros(Object *object, uint64_t count) {
  if (count > UINT32_MAX) {
    obj_stretch(object, OBJ_SPACE, (ObjStretch){.amount.addend = INT64_MAX, .width = 1});
  } else if (count > LONGEST_WRITTEN_ZEROS || object->current->type == SHT_NOBITS) {
    obj_add_fragment(object, OBJ_ZEROS, (uint32_t)count, 0);
  } else {
    buffer_fill(&object->current->bytes, 0, count);
  }
}

void obj_align(Object *object, uint32_t alignment, uint32_t most) {
  uint8_t width = object->current->flags & SHF_EXECINSTR ? OBJ_FILL_NOPS : 1;
  obj_stretch(object, OBJ_ALIGN,
              (ObjStretch){.amount.addend = alignment, .most = most, .width = width});
}

void obj_value(Object *object, ObjValue value, unsigned size, SourceLoc loc) {
  ObjSection *section = object->current;
  if (obj_is_number(value)) {
    obj_integer(object, (uint64_t)value.addend, size);
    return;
  }
  *VECTOR_ADD(&section->fixups) = (ObjFixup){.addend = value.addend,
                                             .symbol = value.symbol,
                                             .minus = value.minus,
                                             .offset = (uint32_t)section->bytes.length,
                                             .loc = loc,
                                             .size = (uint8_t)size,
                                             .modifier = value.modifier};
  obj_integer(object, 0, size);
}

enum { LEB128_BITS = 7, LEB128_MORE = 1 << LEB128_BITS };

unsigned obj_leb128_size(int64_t value, bool is_signed) {
  uint64_t bits = (uint64_t)value;
  if (is_signed) bits = (value < 0 ? ~bits : bits) << 1;
  return floor_log2(bits | 1) / LEB128_BITS + 1;
}

void obj_write_leb128(char *to, int64_t value, bool is_signed, unsigned size) {
  for (; size > 1; size--) {
    *to++ = (char)(value | LEB128_MORE);
    value = is_signed ? value >> LEB128_BITS : (int64_t)((uint64_t)value >> LEB128_BITS);
  }
  *to = (char)(value & (LEB128_MORE - 1));
}

void obj_leb128(Object *object, ObjValue value, bool is_signed, SourceLoc loc) {
  if (obj_is_number(value)) {
    obj_append_leb128(&object->current->bytes, value.addend, is_signed);
  } else {
    obj_stretch(object, is_signed ? OBJ_SLEB : OBJ_ULEB, (ObjStretch){.amount = value, .loc = loc});
  }
}
