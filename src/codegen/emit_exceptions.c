// The tables that lead an unwinder to a function's landing pads.
//
// The function's unwind notes name C's personality routine, and a table in .gcc_except_table. The
// routine looks there for the call that is being unwound. runtime/unwind/personality.c reads it.
#include <elf.h>

#include "codegen/emitter.h"
#include "dwarf/constants.h"

// The notes are read-only, so they reach the routine through a pointer. It has gcc's name, and the
// linker keeps one copy.
#define PERSONALITY "__gcc_personality_v0"
#define PERSONALITY_POINTER "DW.ref." PERSONALITY

ExceptionTable announce_exception_table(Emitter *emitter) {
  Output *output = &emitter->output;
  ExceptionTable table = {obj_new_label(output->object), obj_new_label(output->object)};
  output_label(output, table.function_start);
  emitter->personality = obj_named(output->object, TEXT(PERSONALITY_POINTER));
  output_personality(output, emitter->personality, table.label);
  return table;
}

static void write_distance(Output *output, ObjSymbolId from, ObjSymbolId to) {
  output_leb128(output, (ObjValue){.symbol = to, .minus = from});
}

void emit_exception_table(Emitter *emitter, ExceptionTable table, const McFunction *function,
                          const ObjSymbolId *block_symbols) {
  // Pads count from the function's start, no types are caught, and the numbers are LEB128.
  static const uint8_t header[] = {DW_EH_PE_omit, DW_EH_PE_omit, DW_EH_PE_uleb128};
  Output *output = &emitter->output;
  ObjSection *section = section_for(emitter, ".gcc_except_table", function->source->home.global,
                                    emitter->options->function_sections);
  section->flags |= SHF_ALLOC;
  output_section(output, section);
  output_label(output, table.label);
  output_bytes(output, header, sizeof header, 1);
  ObjSymbolId first = obj_new_label(output->object);
  ObjSymbolId end = obj_new_label(output->object);
  write_distance(output, first, end);
  output_label(output, first);
  for (uint32_t i = 0; i < function->landings.count; i++) {
    McLanding landing = function->landings.items[i];
    write_distance(output, table.function_start, block_symbols[landing.call]);
    write_distance(output, block_symbols[landing.call], block_symbols[landing.rest]);
    write_distance(output, table.function_start, block_symbols[landing.pad]);
    output_zeros(output, 1); // no action: the pad only cleans up
  }
  output_label(output, end);
}

void emit_personality_pointer(Emitter *emitter) {
  Output *output = &emitter->output;
  ObjSymbolId pointer = emitter->personality;
  if (!pointer) return;
  unsigned size = emitter->options->target->pointer_size;
  output_shared_definition(output, TEXT(".data.rel.ro." PERSONALITY_POINTER), pointer, STT_OBJECT);
  output_align(output, lowest_bit(size), 0);
  output_size(output, pointer, size);
  output_label(output, pointer);
  output_value(output, (ObjValue){.symbol = obj_named(output->object, TEXT(PERSONALITY))}, size, 0);
}
