// The table of directives, and the few that belong with no others.
#include "asm/directive.h"

#include <elf.h>
#include <stdio.h>

#include "base/real_format.h"

enum { MESSAGE_ERROR, MESSAGE_WARNING, MESSAGE_PRINT };

#define DO(handler) ASM_HANDLER_##handler

typedef struct {
  char name[22];
  uint8_t handler;
  uint8_t argument;
} Directive;

static const Directive directives[] = {
    {".byte", DO(integers), 1},
    {".dc.b", DO(integers), 1},
    {".2byte", DO(integers), 2},
    {".short", DO(integers), 2},
    {".hword", DO(integers), 2},
    {".dc.w", DO(integers), 2},
    {".4byte", DO(integers), 4},
    {".long", DO(integers), 4},
    {".int", DO(integers), 4},
    {".dc.l", DO(integers), 4},
    {".8byte", DO(integers), 8},
    {".quad", DO(integers), 8},
    {".dc.a", DO(integers), 0},
    {".octa", DO(wide_integers), 0},
    {".uleb128", DO(leb128s), false},
    {".sleb128", DO(leb128s), true},
    {".hfloat", DO(reals), REAL_BINARY16},
    {".float", DO(reals), REAL_BINARY32},
    {".single", DO(reals), REAL_BINARY32},
    {".double", DO(reals), REAL_BINARY64},
    {".ascii", DO(strings), 0},
    {".asciz", DO(strings), 1},
    {".string", DO(strings), 1},
    {".string8", DO(strings), 1},
    {".string16", DO(strings), 2},
    {".string32", DO(strings), 4},
    {".string64", DO(strings), 8},
    {".base64", DO(base64), 0},
    {".zero", DO(space), 0},
    {".skip", DO(space), 0},
    {".space", DO(space), 0},
    {".fill", DO(fill), 0},
    {".nops", DO(nops), 0},
    {".balign", DO(align), 1},
    {".balignw", DO(align), 2},
    {".balignl", DO(align), 4},
    {".p2align", DO(align), ASM_ALIGN_BY_POWER + 1},
    {".p2alignw", DO(align), ASM_ALIGN_BY_POWER + 2},
    {".p2alignl", DO(align), ASM_ALIGN_BY_POWER + 4},
    {".org", DO(origin), 0},
    {".reloc", DO(relocation), 0},

    {".section", DO(section), false},
    {".pushsection", DO(section), true},
    {".popsection", DO(pop_section), 0},
    {".previous", DO(previous), 0},
    {".subsection", DO(subsection), 0},
    {".text", DO(usual_section), ASM_TEXT},
    {".data", DO(usual_section), ASM_DATA},
    {".bss", DO(usual_section), ASM_BSS},
    {".ident", DO(ident), 0},

    {".globl", DO(binding), OBJ_GLOBAL},
    {".global", DO(binding), OBJ_GLOBAL},
    {".local", DO(binding), OBJ_LOCAL},
    {".weak", DO(binding), OBJ_WEAK},
    {".hidden", DO(visibility), STV_HIDDEN},
    {".protected", DO(visibility), STV_PROTECTED},
    {".internal", DO(visibility), STV_INTERNAL},
    {".type", DO(type), 0},
    {".size", DO(size), 0},
    {".comm", DO(common), false},
    {".lcomm", DO(common), true},
    {".set", DO(set), true},
    {".equ", DO(set), true},
    {".equiv", DO(set), false},
    {".weakref", DO(weakref), 0},
    {".symver", DO(version), 0},

    {".if", DO(if), ASM_IF_NOT + ASM_IF_ZERO},
    {".ifne", DO(if), ASM_IF_NOT + ASM_IF_ZERO},
    {".ifeq", DO(if), ASM_IF_ZERO},
    {".iflt", DO(if), ASM_IF_NEGATIVE},
    {".ifge", DO(if), ASM_IF_NOT + ASM_IF_NEGATIVE},
    {".ifgt", DO(if), ASM_IF_POSITIVE},
    {".ifle", DO(if), ASM_IF_NOT + ASM_IF_POSITIVE},
    {".ifdef", DO(if), ASM_IF_DEFINED},
    {".ifndef", DO(if), ASM_IF_NOT + ASM_IF_DEFINED},
    {".ifnotdef", DO(if), ASM_IF_NOT + ASM_IF_DEFINED},
    {".ifb", DO(if), ASM_IF_BLANK},
    {".ifnb", DO(if), ASM_IF_NOT + ASM_IF_BLANK},
    {".ifc", DO(if), ASM_IF_SAME_TEXT},
    {".ifnc", DO(if), ASM_IF_NOT + ASM_IF_SAME_TEXT},
    {".ifeqs", DO(if), ASM_IF_SAME_STRING},
    {".ifnes", DO(if), ASM_IF_NOT + ASM_IF_SAME_STRING},
    {".else", DO(else), false},
    {".elseif", DO(else), true},
    {".endif", DO(endif), 0},

    {".macro", DO(macro), 0},
    {".endm", DO(end_macro), 0},
    {".exitm", DO(exit_macro), 0},
    {".purgem", DO(purge_macro), 0},
    {".rept", DO(repeat), 0},
    {".rep", DO(repeat), 0},
    {".irp", DO(iterate), false},
    {".irpc", DO(iterate), true},
    {".endr", DO(end_repeat), 0},
    {".include", DO(include), 0},
    {".incbin", DO(include_bytes), 0},

    {".file", DO(file), 0},
    {".loc", DO(location), 0},
    {".cfi_startproc", DO(cfi_start), 0},
    {".cfi_endproc", DO(cfi_end), 0},
    {".cfi_escape", DO(cfi_escape), 0},
    {".cfi_sections", DO(cfi_sections), 0},
    {".cfi_personality", DO(cfi_pointer), false},
    {".cfi_lsda", DO(cfi_pointer), true},
    {".cfi_return_column", DO(cfi_return_column), 0},
    {".cfi_signal_frame", DO(cfi_signal_frame), 0},

    {".err", DO(message), MESSAGE_ERROR},
    {".error", DO(message), MESSAGE_ERROR},
    {".warning", DO(message), MESSAGE_WARNING},
    {".print", DO(message), MESSAGE_PRINT},
    {".end", DO(end), 0},

    // These are hints to a linker, state what is the default, or shape a listing.
    {".addrsig", DO(ignore), 0},
    {".addrsig_sym", DO(ignore), 0},
    {".cg_profile", DO(ignore), 0},
    {".extern", DO(ignore), 0},
    {".arch", DO(ignore), 0},
    {".noaltmacro", DO(ignore), 0},
    {".list", DO(ignore), 0},
    {".nolist", DO(ignore), 0},
    {".title", DO(ignore), 0},
    {".sbttl", DO(ignore), 0},
    {".psize", DO(ignore), 0},
    {".eject", DO(ignore), 0},

    {".altmacro", DO(refuse), 0},
    {".eqv", DO(refuse), 0},
    {".struct", DO(refuse), 0},
    {".stabs", DO(refuse), 0},
    {".stabn", DO(refuse), 0},
};

static const Directive x86_directives[] = {
    {".value", DO(integers), 2},
    {".word", DO(integers), 2},
    {".tfloat", DO(reals), REAL_X87},
    {".align", DO(align), 1},
    {".largecomm", DO(common), false},
    {".att_syntax", DO(syntax), SYNTAX_ATT},
    {".intel_syntax", DO(syntax), SYNTAX_INTEL},
    {".code32", DO(code_bits), 32},
    {".code64", DO(code_bits), 64},
    {".code16", DO(refuse), 0},
};

static const Directive aarch64_directives[] = {
    {".word", DO(integers), 4},
    {".xword", DO(integers), 8},
    {".dword", DO(integers), 8},
    {".float16", DO(reals), REAL_BINARY16},
    {".align", DO(align), ASM_ALIGN_BY_POWER + 1},
    {".inst", DO(instruction_words), 0},
    {".ltorg", DO(pool), 0},
    {".pool", DO(pool), 0},
    {".unreq", DO(unreq), 0},
    {".variant_pcs", DO(variant_calls), 0},
    {".tlsdesccall", DO(linker_note), 0},
    {".tlsdescadd", DO(linker_note), 1},
    {".tlsdescldr", DO(linker_note), 2},
    {".cfi_b_key_frame", DO(cfi_b_key), 0},
    {".cpu", DO(ignore), 0},
    {".arch_extension", DO(ignore), 0},
};

// Counts through those of all machines, and then the machine's own. Returns NULL past the last.
static const Directive *directive_at(const Assembler *as, size_t i) {
  if (i < COUNT_OF(directives)) return &directives[i];
  i -= COUNT_OF(directives);
  if (as->is_aarch64) return i < COUNT_OF(aarch64_directives) ? &aarch64_directives[i] : NULL;
  return i < COUNT_OF(x86_directives) ? &x86_directives[i] : NULL;
}

void asm_find_directive(const Assembler *as, Text name, AsmWord *word) {
  const Directive *directive;
  for (size_t i = 0; (directive = directive_at(as, i)); i++) {
    if (name.length < 2 || name.bytes[1] != directive->name[1]) continue;
    if (!text_is(name, directive->name)) continue;
    word->handler = directive->handler;
    word->argument = directive->argument;
    return;
  }
  if (!text_starts_with(name, ".cfi_")) return;
  Text rest = {name.bytes + strlen(".cfi_"), name.length - strlen(".cfi_")};
  for (unsigned operation = 0; operation < CFI_OPERATION_COUNT; operation++) {
    if (!text_is(rest, cfi_syntax[operation].name)) continue;
    word->handler = DO(cfi_record);
    word->argument = operation;
  }
}

void asm_offer_directives(const Assembler *as, Suggestion *suggestion) {
  const Directive *directive;
  for (size_t i = 0; (directive = directive_at(as, i)); i++)
    suggestion_offer(suggestion, text_of(directive->name));
}

void asm_run_directive(Assembler *as, const AsmWord *word) {
  switch (word->handler) {
#define HANDLER(name)                                                                              \
  case DO(name):                                                                                   \
    asm_do_##name(as, word->argument);                                                             \
    break;
    ASM_EACH_HANDLER(HANDLER)
#undef HANDLER
  }
}

// The padding of a 32-bit object would change a register in 64-bit code.
void asm_do_code_bits(Assembler *as, int bits) {
  if (bits > 8 * as->object->machine->address_size)
    asm_fail(as, as->statement, "Vitro does not support '.code64' in a 32-bit object");
  as->code_bits = (uint8_t)bits;
}

void asm_do_syntax(Assembler *as, int syntax) {
  as->syntax = (AsmSyntax)syntax;
  as->allows_bare_registers =
      asm_accept_word(as, "noprefix") || (!asm_accept_word(as, "prefix") && syntax == SYNTAX_INTEL);
}

void asm_do_message(Assembler *as, int kind) {
  Text message = asm_at_end(as) ? TEXT("the source asks for this message") : asm_string(as);
  if (kind == MESSAGE_ERROR) asm_fail(as, as->statement, "%s", message.bytes);
  if (kind == MESSAGE_WARNING) {
    asm_warn(as, as->statement, "%s", message.bytes);
  } else {
    puts(message.bytes);
  }
}

void asm_do_end(Assembler *as, ASM_NO_ARGUMENT) {
  if (!as->map) asm_fail(as, as->statement, "inline assembly cannot end the file");
  as->has_stopped = true;
}

void asm_do_ignore(Assembler *as, ASM_NO_ARGUMENT) { asm_skip_statement(as); }

void asm_do_refuse(Assembler *as, ASM_NO_ARGUMENT) {
  as->at = as->statement;
  Text name = asm_peek_word(as);
  asm_fail(as, as->statement, "Vitro does not support '%.*s'", TEXT_ARGS(name));
}
