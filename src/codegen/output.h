// The fork at the end of the road: each of these either adds to an object or writes the line of
// assembly that would. An object is kept for text too, for its symbols and sections.
#ifndef VITRO_CODEGEN_OUTPUT_H
#define VITRO_CODEGEN_OUTPUT_H

#include "asm/asm.h"
#include "mc/function.h"

typedef struct {
  Object *object;
  Dwarf *dwarf;
  Buffer *text;         // NULL when the object is the output
  Assembler *assembler; // made for the first inline asm
  AsmOptions asm_options;
  bool knows_section; // whether the text so far is sure to be in the object's current section
} Output;

void output_begin(Output *output, const ObjMachine *machine, AsmSyntax syntax, Buffer *text,
                  Diagnostics *diag);
void output_file_name(Output *output, const char *name);

// Returns false after an error.
bool output_finish(Output *output);
void output_free(Output *output);

void output_section(Output *output, ObjSection *section);

// Pads by at most `most` bytes; zero is no limit.
void output_align(Output *output, unsigned alignment_log2, unsigned most);
void output_label(Output *output, ObjSymbolId symbol);

void output_binding(Output *output, ObjSymbolId symbol, ObjBinding binding);
void output_type(Output *output, ObjSymbolId symbol, unsigned type);
void output_visibility(Output *output, ObjSymbolId symbol, Visibility visibility);
// Opens a section for a hidden symbol that many objects define, of which the linker keeps one.
void output_shared_definition(Output *output, Text section_name, ObjSymbolId symbol, unsigned type);
void output_size(Output *output, ObjSymbolId symbol, uint64_t size);
void output_size_to_here(Output *output, ObjSymbolId symbol);
void output_common(Output *output, ObjSymbolId symbol, uint64_t size, uint32_t alignment);
void output_alias(Output *output, ObjSymbolId symbol, ObjSymbolId target, bool is_weakref,
                  SourceLoc loc);
void output_version(Output *output, ObjSymbolId symbol, const char *name, SourceLoc loc);

// As text, the bytes are grouped in numbers of `unit` bytes, or in a string for a unit of 1.
void output_bytes(Output *output, const uint8_t *bytes, uint64_t size, unsigned unit);
void output_zeros(Output *output, uint64_t size);
void output_value(Output *output, ObjValue value, unsigned size, SourceLoc loc);

void output_leb128(Output *output, ObjValue value); // unsigned

// Adds the note that tells the linker and the loader of one property of the code.
void output_property(Output *output, uint32_t type, uint32_t bits);

// Puts the unwind notes in .debug_frame, which is not loaded, in place of .eh_frame.
void output_unwind_for_debugger(Output *output);
void output_procedure_start(Output *output, SourceLoc loc);
// Gives the open procedure the address of a pointer to its personality routine, and its table.
void output_personality(Output *output, ObjSymbolId pointer, ObjSymbolId table);
void output_unwind(Output *output, CfiRecord record, SourceLoc loc);
void output_procedure_end(Output *output, SourceLoc loc);

// The user's own assembly.
void output_asm(Output *output, Text text, SourceLoc loc);

#endif
