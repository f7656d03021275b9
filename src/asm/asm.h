// The assembler: text goes in, and an object grows.
#ifndef VITRO_ASM_ASM_H
#define VITRO_ASM_ASM_H

#include "dwarf/dwarf.h"
#include "target/target.h"

typedef struct Assembler Assembler;

// A zeroed AsmOptions gives the defaults.
typedef struct {
  const Target *target; // for whole files; NULL is the host
  AsmSyntax syntax;
  StringVector include_directories; // -I, for .include and .incbin
  StringVector definitions;         // --defsym NAME=VALUE
  StringVector prefix_maps;         // --debug-prefix-map OLD=NEW
  StringVector *files_read; // if not NULL, gets the paths of included files, which the map owns
  uint8_t dwarf_version;    // 0 for the default
  bool describes_source;    // -g: debug information for the assembly text itself
  bool marks_stack;         // --execstack or --noexecstack: add .note.GNU-stack
  bool stack_is_executable;
  bool keeps_temporaries; // -L
  bool hides_warnings;    // -W
  bool warnings_are_errors;
} AsmOptions;

// Takes one of GNU as's options from the front of `arguments`, and returns how many words it took:
// zero if it is not an option that shapes the object. A bad value is reported. The words must
// outlive the options.
size_t asm_take_option(AsmOptions *options, const char *const *arguments, size_t count,
                       Diagnostics *diag);
void asm_options_free(AsmOptions *options);

typedef struct {
  const char *path;
  Text text; // may have the preprocessor's line markers
} AsmSource;

// Assembles the sources as one text, adding them to `map`, which they must outlive. Returns a
// finished object for the caller to free, or NULL after an error.
Object *asm_assemble(const AsmOptions *options, const AsmSource *sources, size_t source_count,
                     SourceMap *map, Diagnostics *diag);

// An assembler for a compiler's inline assembly. It reports to the object's diagnostics. The
// options must outlive it.
Assembler *asm_new(Object *object, Dwarf *dwarf, const AsmOptions *options);
void asm_free(Assembler *assembler);

// Assembles whole lines into the current section, and keeps nothing of `text`. Macros, numeric
// labels, the syntax and the section stack last from piece to piece, and a piece may leave another
// section current. All errors are reported at `loc`.
void asm_piece(Assembler *assembler, Text text, SourceLoc loc);

// Reports what the pieces left open. It comes before dwarf_finish.
void asm_finish(Assembler *assembler);

#endif
