// The compilation unit: its own entry, the order of all the others, and the sections that they
// fill.
#include <elf.h>

#include "base/file.h"
#include "debug/state.h"
#include "target/features.h"

Debug *debug_new(const DebugSetup *setup) {
  Debug *debug = heap_zeroed(1, sizeof *debug);
  debug->setup = *setup;
  debug->output = emitter_output(setup->emitter);
  debug->address_size = setup->code->target->pointer_size;
  emitter_observe(setup->emitter, record_function, debug);
  return debug;
}

static const char *mapped_path(void *context, const char *path) {
  Debug *debug = context;
  return path_mapped(&debug->arena, debug->setup.prefix_maps, path);
}

// Like gcc's, it names the options that shape the code.
static const char *producer(Debug *debug) {
  static const char standards[][3] = {"89", "94", "99", "11", "17", "23"};
  const CodeOptions *code = debug->setup.code;
  const FeatureRules *rules = code->target->features;
  Buffer text = {0};
  buffer_format(&text, "Vitro C%s %s -O%c", standards[debug->setup.standard], VITRO_VERSION,
                "0g1s23"[code->level]);
  for (Features extra = code->features & ~code->target->baseline_features; extra;
       extra &= extra - 1)
    buffer_format(&text, " -m%s", rules->features[lowest_bit(extra)].name);
  if (code->position == POSITION_SHARED) buffer_string(&text, " -fPIC");
  if (code->position == POSITION_FIXED) buffer_string(&text, " -fno-pie");
  const char *result = arena_string(&debug->arena, text.bytes, text.length);
  buffer_free(&text);
  return result;
}

static unsigned language_of(Standard standard) {
  return standard >= STANDARD_C11   ? DW_LANG_C11
         : standard == STANDARD_C99 ? DW_LANG_C99
                                    : DW_LANG_C89;
}

// Returns a label at the start of a section that someone else fills.
static ObjSymbolId label_section(Debug *debug, const char *name) {
  ObjSymbolId label = obj_new_label(debug->output->object);
  output_section(debug->output, obj_section(debug->output->object, text_of(name)));
  output_label(debug->output, label);
  return label;
}

// Lists the unit's code twice: for its entry, which gets the label, and for .debug_aranges.
static ObjSymbolId list_code(Debug *debug, Stream *address_ranges) {
  Stream *lists = &debug->range_lists;
  ObjSymbolId label = start_list(debug, lists);
  const EmittedFunction *functions = debug->functions.items;
  for (uint32_t first = 0, last = 0; first < debug->functions.count; first = ++last) {
    if (!functions[first].has_code)
      continue; // a length of zero could pass for the end of the table
    while (last + 1 < debug->functions.count &&
           functions[last + 1].section == functions[first].section)
      last++;
    ObjSymbolId start = functions[first].instance->stretches->start;
    ObjSymbolId end = functions[last].instance->stretches->end;
    stream_byte(lists, DW_RLE_start_end);
    stream_symbol(lists, start, debug->address_size);
    stream_symbol(lists, end, debug->address_size);
    stream_symbol(address_ranges, start, debug->address_size);
    stream_value(address_ranges, (ObjValue){.symbol = end, .minus = start}, debug->address_size);
  }
  stream_byte(lists, DW_RLE_end_of_list);
  return label;
}

static ObjSymbolId write_address_ranges(Debug *debug, ObjSymbolId unit) {
  enum { VERSION = 2, HEADER_SIZE = 16 };
  Stream ranges = {0};
  stream_integer(&ranges, 0, DWARF_OFFSET_SIZE);
  stream_integer(&ranges, VERSION, sizeof(uint16_t));
  stream_symbol(&ranges, unit, DWARF_OFFSET_SIZE);
  stream_byte(&ranges, (int)debug->address_size);
  buffer_fill(&ranges.bytes, 0, HEADER_SIZE - ranges.bytes.length);
  ObjSymbolId list = list_code(debug, &ranges);
  buffer_fill(&ranges.bytes, 0, (size_t)2 * debug->address_size);
  stream_write(&ranges, debug->output, ".debug_aranges", true);
  return list;
}

static void open_unit(Debug *debug, const char *directory) {
  Stream *info = &debug->info;
  ObjSymbolId unit = label_section(debug, ".debug_info");
  ObjSymbolId lines = label_section(debug, ".debug_line");
  stream_integer(info, 0, DWARF_OFFSET_SIZE);
  stream_integer(info, DWARF_VERSION, sizeof(uint16_t));
  stream_byte(info, DW_UT_compile);
  stream_byte(info, (int)debug->address_size);
  stream_symbol(info, stream_label(&debug->abbreviations, debug->output->object),
                DWARF_OFFSET_SIZE);

  entry_open(debug, DW_TAG_compile_unit, NULL);
  entry_string(debug, DW_AT_producer, producer(debug));
  entry_unsigned(debug, DW_AT_language, language_of(debug->setup.standard));
  entry_string(debug, DW_AT_name, mapped_path(debug, pp_main_path(debug->setup.pp)));
  entry_string(debug, DW_AT_comp_dir, directory);
  entry_value(debug, DW_AT_stmt_list, DW_FORM_sec_offset, (ObjValue){.symbol = lines});
  if (debug->functions.count) {
    entry_value(debug, DW_AT_low_pc, DW_FORM_addr, (ObjValue){0});
    entry_value(debug, DW_AT_ranges, DW_FORM_sec_offset,
                (ObjValue){.symbol = write_address_ranges(debug, unit)});
  }
  ObjSymbolId macros = write_macros(debug, lines);
  if (macros) entry_value(debug, DW_AT_macros, DW_FORM_sec_offset, (ObjValue){.symbol = macros});
  entry_close(debug, true);
}

static void write_entries(void *context) {
  Debug *debug = context;
  const Declaration *outline = parser_outline(debug->setup.parser, debug->setup.lists_unused_types);
  for (const Declaration *declaration = outline; declaration; declaration = declaration->next) {
    if (declaration->kind == DECLARED_STATIC)
      write_static(debug, declaration);
    else
      type_anchor(debug, declaration->type);
  }
  for (uint32_t i = 0; i < debug->functions.count; i++)
    write_function(debug, debug->functions.items[i].instance);
  write_abstract_functions(debug);
  write_wanted_types(debug);
  end_children(debug);
  resolve_references(debug);
}

static void write_sections(Debug *debug) {
  ObjSection *strings = obj_section(debug->output->object, TEXT(".debug_str"));
  strings->flags = SHF_MERGE | SHF_STRINGS;
  strings->entry_size = 1;
  stream_byte(&debug->abbreviations, 0);
  stream_write(&debug->strings, debug->output, ".debug_str", false);
  stream_write(&debug->abbreviations, debug->output, ".debug_abbrev", false);
  stream_write(&debug->location_lists, debug->output, ".debug_loclists", true);
  stream_write(&debug->range_lists, debug->output, ".debug_rnglists", true);
  stream_write(&debug->info, debug->output, ".debug_info", true);
}

static const char *unit_directory(Debug *debug) {
  const char *original = pp_directory(debug->setup.pp);
  return original ? mapped_path(debug, original)
                  : working_directory(&debug->arena, debug->setup.prefix_maps);
}

void debug_write(Debug *debug) {
  const DebugSetup *setup = &debug->setup;
  const char *directory = setup->directory ? setup->directory : unit_directory(debug);
  start_line_table(setup->emitter, (LineSource){setup->map, directory, pp_main_path(setup->pp),
                                                mapped_path, debug, setup->omits_columns});
  open_unit(debug, directory);
  emit_line_table(setup->emitter, write_entries);
  write_sections(debug);
}

void debug_free(Debug *debug) {
  Stream *streams[] = {&debug->info,           &debug->abbreviations, &debug->strings,
                       &debug->location_lists, &debug->range_lists,   &debug->scratch};
  Map *maps[] = {&debug->abbreviation_codes, &debug->string_labels, &debug->type_entries,
                 &debug->array_counts, &debug->abstract_functions};
  for (size_t i = 0; i < COUNT_OF(streams); i++) stream_free(streams[i]);
  for (size_t i = 0; i < COUNT_OF(maps); i++) map_free(maps[i]);
  VECTOR_FREE(&debug->functions);
  VECTOR_FREE(&debug->references);
  VECTOR_FREE(&debug->wanted_types);
  VECTOR_FREE(&debug->inlined);
  VECTOR_FREE(&debug->by_local);
  arena_free(&debug->arena);
  heap_free(debug);
}
