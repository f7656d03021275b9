// Writing the entries of .debug_info.
//
// An entry starts with the code of an abbreviation, which lists its attributes and their forms.
// That is known only when the entry closes, so one byte is kept for it, and nearly always suffices.
#include "debug/state.h"

enum { TAG_WORD, CHILDREN_WORD, FIRST_ATTRIBUTE_WORD };

void entry_open(Debug *debug, DwarfTag tag, Anchor *anchor) {
  OpenEntry *entry = &debug->entry;
  entry->words[TAG_WORD] = tag;
  entry->count = FIRST_ATTRIBUTE_WORD;
  entry->start = debug->info.bytes.length;
  entry->first_hole = debug->info.holes.count;
  entry->first_reference = debug->references.count;
  if (anchor) anchor->offset = (uint32_t)entry->start;
  stream_byte(&debug->info, 0);
}

static uint32_t abbreviation_code(Debug *debug) {
  const OpenEntry *entry = &debug->entry;
  Text key = {(const char *)entry->words, entry->count * sizeof entry->words[0]};
  uintptr_t code = (uintptr_t)map_get(&debug->abbreviation_codes, key);
  if (code) return (uint32_t)code;
  code = debug->abbreviation_codes.count + 1;
  key.bytes = arena_copy(&debug->arena, key.bytes, key.length);
  map_put(&debug->abbreviation_codes, key, (void *)code);
  stream_unsigned(&debug->abbreviations, code);
  for (uint32_t i = 0; i < entry->count; i++)
    stream_unsigned(&debug->abbreviations, entry->words[i]);
  stream_integer(&debug->abbreviations, 0, 2);
  return (uint32_t)code;
}

static void widen_code(Debug *debug, unsigned extra) {
  const OpenEntry *entry = &debug->entry;
  Stream *info = &debug->info;
  size_t length = info->bytes.length - entry->start;
  buffer_extend(&info->bytes, extra);
  memmove(info->bytes.bytes + entry->start + extra, info->bytes.bytes + entry->start, length);
  for (uint32_t i = entry->first_hole; i < info->holes.count; i++)
    info->holes.items[i].offset += extra;
  for (uint32_t i = entry->first_reference; i < debug->references.count; i++)
    debug->references.items[i].offset += extra;
}

void entry_close(Debug *debug, bool has_children) {
  debug->entry.words[CHILDREN_WORD] = has_children;
  uint32_t code = abbreviation_code(debug);
  unsigned size = obj_leb128_size(code, false);
  if (size > 1) widen_code(debug, size - 1);
  obj_write_leb128(debug->info.bytes.bytes + debug->entry.start, code, false, size);
}

static Stream *add_attribute(Debug *debug, DwarfAttribute name, DwarfForm form) {
  OpenEntry *entry = &debug->entry;
  REQUIRE(entry->count < COUNT_OF(entry->words));
  entry->words[entry->count++] = name;
  entry->words[entry->count++] = form;
  return &debug->info;
}

void entry_flag(Debug *debug, DwarfAttribute name) {
  add_attribute(debug, name, DW_FORM_flag_present);
}

void entry_unsigned(Debug *debug, DwarfAttribute name, uint64_t value) {
  stream_unsigned(add_attribute(debug, name, DW_FORM_udata), value);
}

void entry_signed(Debug *debug, DwarfAttribute name, int64_t value) {
  stream_signed(add_attribute(debug, name, DW_FORM_sdata), value);
}

void entry_value(Debug *debug, DwarfAttribute name, DwarfForm form, ObjValue value) {
  unsigned size = form == DW_FORM_addr ? debug->address_size : DWARF_OFFSET_SIZE;
  stream_value(add_attribute(debug, name, form), value, size);
}

void entry_block(Debug *debug, DwarfAttribute name, DwarfForm form, const Stream *block) {
  stream_block(add_attribute(debug, name, form), block);
}

// The linker merges equal strings, so each needs a label of its own rather than an offset.
ObjSymbolId string_label(Debug *debug, const char *string) {
  Text text = text_of(string);
  void **label = map_slot(&debug->string_labels, text);
  if (!*label) {
    *label = (void *)(uintptr_t)stream_label(&debug->strings, debug->output->object);
    buffer_append(&debug->strings.bytes, string, text.length + 1);
  }
  return (ObjSymbolId)(uintptr_t)*label;
}

// A short string costs less in place than its offset and the relocation of that.
void entry_string(Debug *debug, DwarfAttribute name, const char *string) {
  enum { LONGEST_IN_PLACE = 7 };
  if (!string) return;
  size_t length = strnlen(string, LONGEST_IN_PLACE + 1);
  if (length <= LONGEST_IN_PLACE)
    buffer_append(&add_attribute(debug, name, DW_FORM_string)->bytes, string, length + 1);
  else
    entry_value(debug, name, DW_FORM_strp, (ObjValue){.symbol = string_label(debug, string)});
}

void entry_reference(Debug *debug, DwarfAttribute name, const Anchor *anchor) {
  if (!anchor) return;
  Stream *info = add_attribute(debug, name, DW_FORM_ref4);
  if (!anchor->offset)
    VECTOR_PUSH(&debug->references, (Reference){anchor, (uint32_t)info->bytes.length});
  stream_integer(info, anchor->offset, DWARF_OFFSET_SIZE);
}

void resolve_references(Debug *debug) {
  for (uint32_t i = 0; i < debug->references.count; i++) {
    const Reference *reference = &debug->references.items[i];
    REQUIRE(reference->anchor->offset);
    store32(debug->info.bytes.bytes + reference->offset, reference->anchor->offset);
  }
}

void entry_position(Debug *debug, SourceLoc loc, bool is_call) {
  SourcePosition position = loc ? source_position(debug->setup.map, loc) : (SourcePosition){0};
  if (!position.path || !position.line) return;
  if (position.path != debug->last_path)
    debug->last_file = line_table_file(debug->setup.emitter, position.path);
  debug->last_path = position.path;
  entry_unsigned(debug, is_call ? DW_AT_call_file : DW_AT_decl_file, debug->last_file);
  entry_unsigned(debug, is_call ? DW_AT_call_line : DW_AT_decl_line, position.line);
  if (debug->setup.omits_columns) return;
  entry_unsigned(debug, is_call ? DW_AT_call_column : DW_AT_decl_column, position.column);
}

void **slot_by_address(Debug *debug, Map *map, const void *address) {
  ArenaMark mark = arena_mark(&debug->arena);
  void **slot =
      map_slot(map, (Text){arena_copy(&debug->arena, &address, sizeof address), sizeof address});
  if (*slot) arena_rewind(&debug->arena, mark);
  return slot;
}
