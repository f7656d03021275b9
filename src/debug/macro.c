// .debug_macro, for -g3: each #define and #undef in the order of the unit, file within file.
#include "debug/state.h"

static uint32_t line_of(const Debug *debug, SourceLoc loc) {
  return loc ? source_position(debug->setup.map, loc).line : 0;
}

static void add_event(Debug *debug, Stream *macros, const MacroEvent *event) {
  static const uint8_t codes[] = {[MACRO_DEFINED] = DW_MACRO_define_strp,
                                  [MACRO_UNDEFINED] = DW_MACRO_undef_strp,
                                  [MACRO_FILE_ENTERED] = DW_MACRO_start_file,
                                  [MACRO_FILE_LEFT] = DW_MACRO_end_file};
  stream_byte(macros, codes[event->kind]);
  if (event->kind == MACRO_FILE_LEFT) return;
  stream_unsigned(macros, line_of(debug, event->loc));
  if (event->kind == MACRO_FILE_ENTERED)
    stream_unsigned(macros, line_table_file(debug->setup.emitter, event->text));
  else
    stream_symbol(macros, string_label(debug, event->text), DWARF_OFFSET_SIZE);
}

// A debugger takes the first file for the main one, so those that the command line includes are put
// inside that.
static void add_events(Debug *debug, Stream *macros, const MacroEventVector *log) {
  const MacroEvent *end = log->items + log->count;
  const MacroEvent *first_file = NULL;
  const MacroEvent *main_file = NULL;
  uint32_t depth = 0;
  for (const MacroEvent *event = log->items; event < end; event++) {
    if (event->kind == MACRO_FILE_LEFT) depth--;
    if (event->kind != MACRO_FILE_ENTERED || depth++) continue;
    main_file = event;
    if (!first_file) first_file = event;
  }
  for (const MacroEvent *event = log->items; event < end; event++) {
    if (event == first_file) add_event(debug, macros, main_file);
    if (event != main_file) add_event(debug, macros, event);
  }
}

ObjSymbolId write_macros(Debug *debug, ObjSymbolId lines) {
  enum { HAS_LINE_TABLE = 2 };
  const MacroEventVector *log = pp_macro_log(debug->setup.pp);
  if (!log->count) return 0;
  Stream macros = {0};
  ObjSymbolId start = stream_label(&macros, debug->output->object);
  stream_integer(&macros, DWARF_VERSION, sizeof(uint16_t));
  stream_byte(&macros, HAS_LINE_TABLE);
  stream_symbol(&macros, lines, DWARF_OFFSET_SIZE);
  add_events(debug, &macros, log);
  stream_byte(&macros, 0);
  stream_write(&macros, debug->output, ".debug_macro", false);
  return start;
}
