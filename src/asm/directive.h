// The directives' handlers. Each reads what follows the name, up to the end of the statement.
// Directives that differ in little share a handler, and tell it apart by its argument.
#ifndef VITRO_ASM_DIRECTIVE_H
#define VITRO_ASM_DIRECTIVE_H

#include "asm/assembler.h"

// clang-format off
#define ASM_EACH_HANDLER(X)                                                                        \
  /* data.c */                                                                                     \
  X(integers) X(wide_integers) X(leb128s) X(reals) X(strings) X(space) X(fill) X(nops) X(align)    \
  X(origin) X(relocation) X(base64)                                                                \
  /* section.c */                                                                                  \
  X(section) X(usual_section) X(subsection) X(previous) X(pop_section) X(ident)                    \
  /* symbol.c */                                                                                   \
  X(binding) X(visibility) X(type) X(size) X(common) X(set) X(weakref) X(version)                  \
  X(unreq) X(variant_calls)                                                                        \
  /* condition.c */                                                                                \
  X(if) X(else) X(endif)                                                                           \
  /* macro.c */                                                                                    \
  X(macro) X(end_macro) X(exit_macro) X(purge_macro) X(repeat) X(iterate) X(end_repeat)            \
  /* include.c */                                                                                  \
  X(include) X(include_bytes)                                                                      \
  /* debug.c */                                                                                    \
  X(file) X(location) X(cfi_start) X(cfi_end) X(cfi_record) X(cfi_escape) X(cfi_sections)          \
  X(cfi_pointer) X(cfi_return_column) X(cfi_signal_frame) X(cfi_b_key)                             \
  /* pool.c and aarch64/instruction.c */                                                           \
  X(pool) X(instruction_words) X(linker_note)                                                      \
  /* directive.c */                                                                                \
  X(syntax) X(code_bits) X(message) X(end) X(ignore) X(refuse)
// clang-format on

typedef enum {
  ASM_NO_HANDLER,
#define HANDLER(name) ASM_HANDLER_##name,
  ASM_EACH_HANDLER(HANDLER)
#undef HANDLER
} AsmHandler;

#define HANDLER(name) void asm_do_##name(Assembler *as, int argument);
ASM_EACH_HANDLER(HANDLER)
#undef HANDLER

#define ASM_NO_ARGUMENT int unused __attribute__((unused))

// The arguments that are not just a size or a flag.
enum { ASM_ALIGN_BY_POWER = 8 }; // added to the width of the fill

typedef enum { ASM_TEXT, ASM_DATA, ASM_BSS } AsmUsualSection;

typedef enum {
  ASM_IF_ZERO,
  ASM_IF_NEGATIVE,
  ASM_IF_POSITIVE,
  ASM_IF_DEFINED,
  ASM_IF_BLANK,
  ASM_IF_SAME_TEXT,
  ASM_IF_SAME_STRING,
  ASM_IF_NOT = 8 // added to any of them
} AsmTest;

// The name is in lower case, with its dot.
void asm_find_directive(const Assembler *as, Text name, AsmWord *word);
void asm_offer_directives(const Assembler *as, Suggestion *suggestion);
void asm_run_directive(Assembler *as, const AsmWord *word);

// Reads the value of "name = value".
void asm_assign(Assembler *as, Text name, bool may_redefine);

// Reads the rest of "name .req x0". Returns false if ".req" is not next.
bool asm_accept_req(Assembler *as, Text name);
void asm_expand_macro(Assembler *as, const AsmMacro *macro);

// Reads text up to a comma, which is how macros and .ifc take it.
Text asm_text_argument(Assembler *as, bool ends_at_blank);

// The rest of the statement, without the blanks and comments after it.
Text asm_rest_of_statement(Assembler *as);

#endif
