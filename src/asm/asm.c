// The assembler's two ways in: whole files, and pieces of inline assembly.
#include <elf.h>

#include "asm/assembler.h"

static const AsmMachine *const machines[ARCH_COUNT] = {
    [ARCH_X86_64] = &x86_64_syntax, [ARCH_I386] = &i386_syntax, [ARCH_AARCH64] = &aarch64_syntax};

Assembler *asm_new(Object *object, Dwarf *dwarf, const AsmOptions *options) {
  Assembler *as = heap_zeroed(1, sizeof *as);
  as->object = object;
  as->dwarf = dwarf;
  as->diag = object->diag;
  for (size_t i = 0; i < ARCH_COUNT; i++) {
    if (machines[i]->object_machine == object->machine) as->machine = machines[i];
  }
  as->is_aarch64 = as->machine == &aarch64_syntax;
  as->code_bits = 8 * object->machine->address_size;
  as->options = options;
  as->syntax = as->is_aarch64 ? SYNTAX_ATT : options->syntax;
  as->allows_bare_registers = options->syntax == SYNTAX_INTEL;
  as->row.flags = LINE_IS_STATEMENT;
  return as;
}

void asm_free(Assembler *as) {
  if (!as) return;
  for (size_t i = 0; i < COUNT_OF(as->expansions); i++) buffer_free(&as->expansions[i]);
  buffer_free(&as->scratch);
  buffer_free(&as->piece);
  map_free(&as->words);
  map_free(&as->register_aliases);
  map_free(&as->numeric_labels);
  map_free(&as->literal_labels);
  VECTOR_FREE(&as->section_stack);
  VECTOR_FREE(&as->conditions);
  VECTOR_FREE(&as->arguments);
  VECTOR_FREE(&as->places);
  arena_free(&as->arena);
  heap_free(as);
}

static void run_copy(Assembler *as, Text text, SourceLoc loc, const char *origin) {
  as->piece.length = 0;
  buffer_text(&as->piece, text);
  buffer_byte(&as->piece, '\n');
  asm_run_text(as, buffer_contents(&as->piece), loc, origin);
}

void asm_piece(Assembler *as, Text text, SourceLoc loc) {
  run_copy(as, text, loc, "the assembly text");
  if (as->has_pending_row) asm_note_instruction_place(as);
}

void asm_finish(Assembler *as) {
  if (as->has_stopped && as->diag->error_count) return;
  asm_finish_pools(as);
  if (as->conditions.count && !as->has_stopped)
    diag_error(as->diag, VECTOR_LAST(&as->conditions).loc, "this has no .endif");
  for (uint32_t i = 0; i < as->all_numeric_labels.count; i++) {
    const NumericLabel *label = as->all_numeric_labels.items[i];
    if (label->forward)
      diag_error(as->diag, label->forward_loc, "no label '%.*s:' comes after this",
                 TEXT_ARGS(label->digits));
  }
}

static void mark_stack(Object *object, bool is_executable) {
  obj_section(object, TEXT(".note.GNU-stack"))->flags = is_executable ? SHF_EXECINSTR : 0;
}

Object *asm_assemble(const AsmOptions *options, const AsmSource *sources, size_t source_count,
                     SourceMap *map, Diagnostics *diag) {
  const Target *target = options->target ? options->target : target_host();
  Object *object = obj_new(machines[target->architecture]->object_machine, diag);
  object->keeps_temporaries = options->keeps_temporaries;
  Dwarf *dwarf = dwarf_new(object);
  dwarf_set_version(dwarf, options->dwarf_version);
  Assembler *as = asm_new(object, dwarf, options);
  as->map = map;
  as->describes_source = options->describes_source;

  for (uint32_t i = 0; i < options->definitions.count; i++)
    run_copy(as, text_of(options->definitions.items[i]), 0, "--defsym");
  for (size_t i = 0; i < source_count; i++) asm_run_file(as, sources[i].path, sources[i].text, 0);
  asm_finish(as);
  if (source_count) asm_describe_source(as, sources[0].path);
  if (options->marks_stack) mark_stack(object, options->stack_is_executable);
  asm_free(as);

  dwarf_finish(dwarf);
  dwarf_free(dwarf);
  if (!diag->error_count && obj_finish(object)) return object;
  obj_free(object);
  return NULL;
}
