// The compilation unit of a program written in assembly. It tells a debugger which code the line
// table covers: all sections of code, as a list of ranges.
#include <elf.h>

#include "dwarf/state.h"

enum { UNIT_ABBREVIATION = 1 };

static ObjSymbolId enter(Object *object, const char *name) {
  obj_switch(object, obj_section(object, text_of(name)));
  return obj_here(object);
}

static void put_label(Object *object, ObjSymbolId label, unsigned size) {
  obj_value(object, (ObjValue){.symbol = label}, size, 0);
}

static void put_terminated(Object *object, const char *string) {
  obj_bytes(object, string, strlen(string) + 1);
}

// Returns a label at the list.
static ObjSymbolId put_ranges(Object *object, unsigned version) {
  unsigned address_size = object->machine->address_size;
  enter(object, version >= 5 ? ".debug_rnglists" : ".debug_ranges");
  ObjSection *list = object->current;
  size_t start = 0;
  if (version >= 5) {
    start = dwarf_begin_length(object);
    obj_integer(object, version, sizeof(uint16_t));
    obj_integer(object, address_size, 2);      // and no segments
    obj_integer(object, 0, DWARF_OFFSET_SIZE); // no table of offsets
  }
  ObjSymbolId label = obj_here(object);
  for (uint32_t i = 0; i < object->sections.count; i++) {
    ObjSection *code = object->sections.items[i];
    if (!(code->flags & SHF_EXECINSTR) || !(code->bytes.length || code->fragments.count)) continue;
    obj_switch(object, code);
    ObjSymbolId end = obj_here(object);
    obj_switch(object, list);
    if (version >= 5) obj_integer(object, DW_RLE_start_end, 1);
    put_label(object, code->start, address_size);
    put_label(object, end, address_size);
  }
  if (version >= 5) {
    obj_integer(object, DW_RLE_end_of_list, 1);
    dwarf_end_length(object, start);
  } else {
    obj_zeros(object, 2 * address_size);
  }
  return label;
}

static ObjSymbolId put_abbreviations(Object *object, unsigned version) {
  uint8_t offset_form = version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4;
  const uint8_t attributes[][2] = {
      {DW_AT_stmt_list, offset_form},   {DW_AT_low_pc, DW_FORM_addr},
      {DW_AT_ranges, offset_form},      {DW_AT_name, DW_FORM_string},
      {DW_AT_comp_dir, DW_FORM_string}, {DW_AT_producer, DW_FORM_string},
      {DW_AT_language, DW_FORM_data2},  {0, 0}};
  ObjSymbolId label = enter(object, ".debug_abbrev");
  obj_bytes(object, (char[]){UNIT_ABBREVIATION, DW_TAG_compile_unit, false}, 3);
  obj_bytes(object, attributes, sizeof attributes);
  obj_integer(object, 0, 1);
  return label;
}

void dwarf_describe_assembly(Dwarf *dwarf, const char *path, const char *directory) {
  Object *object = dwarf->object;
  unsigned version = dwarf_version(dwarf);
  unsigned address_size = object->machine->address_size;
  ObjSymbolId lines = enter(object, ".debug_line");
  ObjSymbolId abbreviations = put_abbreviations(object, version);
  ObjSymbolId ranges = put_ranges(object, version);

  enter(object, ".debug_info");
  size_t start = dwarf_begin_length(object);
  obj_integer(object, version, sizeof(uint16_t));
  if (version >= 5) obj_bytes(object, (char[]){DW_UT_compile, (char)address_size}, 2);
  put_label(object, abbreviations, DWARF_OFFSET_SIZE);
  if (version < 5) obj_integer(object, address_size, 1);
  obj_integer(object, UNIT_ABBREVIATION, 1);
  put_label(object, lines, DWARF_OFFSET_SIZE);
  obj_integer(object, 0, address_size);
  put_label(object, ranges, DWARF_OFFSET_SIZE);
  put_terminated(object, path);
  put_terminated(object, directory);
  put_terminated(object, "Vitro " VITRO_VERSION);
  obj_integer(object, DW_LANG_Mips_Assembler, sizeof(uint16_t));
  dwarf_end_length(object, start);
}
