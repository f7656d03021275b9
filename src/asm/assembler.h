// The assembler's state, and the scanning that all its parts share.
//
// There are no tokens: each part reads the text where it stands. Three rules keep that simple.
// - Every text ends in a newline, at which all scanning stops, so nothing checks for the end.
// - After anything is read, so are the blanks and comments that follow it.
// - An error abandons the statement by a long jump, so no part checks for another's failure.
#ifndef VITRO_ASM_ASSEMBLER_H
#define VITRO_ASM_ASSEMBLER_H

#include <setjmp.h>

#include "asm/asm.h"
#include "base/ascii.h"
#include "base/real.h"

enum {
  ASM_DEEPEST_EXPRESSION = 4096,
  ASM_DEEPEST_INPUT = 200,      // of includes, macros and repetitions together
  ASM_MOST_EXPANSION = 1 << 27, // the bytes of text that one statement of a file may stand for
  ASM_RECENT_WORD_BITS = 8,
  ASM_MOST_WARNINGS = 1000
};

typedef struct AsmMacro AsmMacro;
typedef struct AsmPool AsmPool;

// What the first word of a statement means. It is worked out when the word is first met.
typedef struct {
  const AsmMacro *macro;
  const void *instruction; // the machine's record of it
  uint8_t handler;         // an AsmHandler, if it is a directive
  uint8_t argument;
} AsmWord;

// A word of up to eight bytes, which are compared at once.
typedef struct {
  uint64_t spelling;
  const AsmWord *word;
} RecentWord;

// All that the assembler must know of a processor's syntax.
typedef struct {
  // Returns what `assemble` needs to know of a name in lower case, or NULL if it is no instruction.
  const void *(*find_instruction)(Assembler *as, Text name);
  // Reads the operands. The name has been read.
  void (*assemble)(Assembler *as, const void *instruction, Text name);
  void (*offer_names)(Assembler *as, Suggestion *suggestion);
  // Reads a register if one is next. Returns a positive number for it, or zero.
  uintptr_t (*accept_register)(Assembler *as, bool may_be_bare);
  // Returns -1 if DWARF has no number for that register.
  int (*dwarf_register)(uintptr_t reg);
  const ObjMachine *object_machine;
} AsmMachine;

extern const AsmMachine x86_64_syntax;
extern const AsmMachine i386_syntax;
extern const AsmMachine aarch64_syntax;

// A text that is being read: a file, a piece of inline assembly, or an expansion.
typedef struct AsmInput {
  const char *start;
  const char *end;
  SourceLoc loc; // of `start` if the text is in the source map, and otherwise of all of it
  bool is_mapped;
  uint32_t depth;
  const char *origin;  // the path, or what a message calls text that is not in the map
  uint32_t line_shift; // what line markers have added to the true line
  // A newline inside a comment ends the statement, and the next one starts after the comment.
  const char *comment_newline;
  const char *comment_end;
  jmp_buf recovery;
} AsmInput;

// The definitions of "1:" on either side of the current place.
typedef struct {
  Text digits;
  ObjSymbolId backward;
  ObjSymbolId forward;
  SourceLoc forward_loc;
} NumericLabel;

typedef struct {
  ObjSection *current;
  ObjSection *previous;
} SectionPair;

typedef struct {
  SourceLoc loc;
  bool has_else;
} OpenCondition;

typedef struct {
  ObjSymbolId label;
  SourceLoc loc;
} InstructionPlace;

struct Assembler {
  const char *at;
  const char *statement; // where it starts
  AsmInput *input;
  Object *object;
  Dwarf *dwarf;
  Diagnostics *diag;
  const AsmMachine *machine;
  const AsmOptions *options;
  SourceMap *map; // NULL for inline assembly
  SourceLoc last_mark;
  Arena arena;
  Map words;
  RecentWord recent_words[1 << ASM_RECENT_WORD_BITS];
  Buffer scratch; // holds a string, until the next is read
  Buffer piece;
  AsmSyntax syntax;
  uint8_t code_bits; // the size of an address in the code, as .code32 can set it
  bool allows_bare_registers;
  bool is_aarch64; // where "#" starts a comment only at the start of a statement
  uint32_t expression_depth;
  uint32_t error_count;
  uint32_t warning_count;
  bool has_stopped;

  Map register_aliases;
  Map numeric_labels;
  VECTOR(NumericLabel *) all_numeric_labels;
  ObjSection *previous_section;
  VECTOR(SectionPair) section_stack;
  VECTOR(AsmPool *) pools; // by the section's index
  Map literal_labels;

  VECTOR(OpenCondition) conditions;
  VECTOR(Text) arguments; // of the macro that is being expanded
  Buffer expansions[ASM_DEEPEST_INPUT];
  uint64_t expanded_size;
  uint32_t macro_count; // of expansions so far, for "\@"
  uint32_t macro_depth;
  bool exits_macro;

  LineRow row; // from the last .loc
  bool has_pending_row;
  bool has_rows;
  bool describes_source;
  VECTOR(InstructionPlace) places;
};

// ---- Messages (scan.c). `where` points into the current input.

static inline SourceLoc asm_loc(const Assembler *as, const char *where) {
  const AsmInput *input = as->input;
  return input->is_mapped ? input->loc + (SourceLoc)(where - input->start) : input->loc;
}

_Noreturn void asm_fail(Assembler *as, const char *where, const char *format, ...)
    PRINTF_LIKE(3, 4);
void asm_warn(Assembler *as, const char *where, const char *format, ...) PRINTF_LIKE(3, 4);

// Fails with "expected WHAT", and says what is there instead.
_Noreturn void asm_fail_expecting(Assembler *as, const char *what);

// ---- Scanning (scan.c)

void asm_skip_comments(Assembler *as);

static inline bool asm_is_blank(char c) { return c == ' ' || c == '\t'; }

static inline const char *asm_line_end(const char *at) {
  while (*at != '\n') at++;
  return at;
}

// Goes on from `at`, past any blanks and comments.
static inline void asm_move_to(Assembler *as, const char *at) {
  while (asm_is_blank(*at)) at++;
  as->at = at;
  if (UNLIKELY(*at == '#' || *at == '/' || *at == '\r' || *at == '\f')) asm_skip_comments(as);
}

static inline bool asm_at_end(const Assembler *as) { return *as->at == '\n' || *as->at == ';'; }

static inline bool asm_accept(Assembler *as, char c) {
  if (*as->at != c) return false;
  asm_move_to(as, as->at + 1);
  return true;
}

void asm_expect(Assembler *as, char c);

// For a word with bytes beyond ASCII. Fails on a character that only looks like one of ASCII's.
Text asm_peek_foreign_word(Assembler *as);

// The run of name characters that is next, perhaps empty. It is not read yet.
static inline Text asm_peek_word(Assembler *as) {
  const char *at = as->at;
  while ((int8_t)obj_name_classes[(uint8_t)*at] > 0) at++; // OBJ_BEYOND_ASCII is the sign bit
  if (UNLIKELY(obj_continues_name(*at))) return asm_peek_foreign_word(as);
  return (Text){as->at, (size_t)(at - as->at)};
}

static inline void asm_move_past(Assembler *as, Text word) {
  asm_move_to(as, word.bytes + word.length);
}

// Reads the word if it is next, in any case.
bool asm_accept_word(Assembler *as, const char *word);

// Reads a word, which a message calls `what`.
static inline Text asm_word(Assembler *as, const char *what) {
  Text word = asm_peek_word(as);
  if (!word.length) asm_fail_expecting(as, what);
  asm_move_past(as, word);
  return word;
}

// Reads a symbol's name, which may be in quotes, and then is in the scratch buffer.
Text asm_name(Assembler *as);

static inline ObjSymbolId asm_symbol(Assembler *as) { return obj_named(as->object, asm_name(as)); }
void asm_require_undefined(Assembler *as, ObjSymbolId id);

// Reads a string in quotes, appending its bytes to `out`.
void asm_string_into(Assembler *as, Buffer *out);

// The same, into the scratch buffer, with a NUL after it.
Text asm_string(Assembler *as);

// Reads the character after a backslash, and what belongs to it.
char asm_escape(const char **cursor);

// Returns the end of the string or character constant that starts at `at`.
const char *asm_skip_quoted(const char *at);

// Goes to the end of the statement.
void asm_skip_statement(Assembler *as);

// ---- Expressions (expression.c)

// How tightly the binary operators bind.
typedef enum {
  ASM_RANK_EITHER = 1,
  ASM_RANK_BOTH,
  ASM_RANK_COMPARISON,
  ASM_RANK_SUM,
  ASM_RANK_BITS,
  ASM_RANK_PRODUCT
} AsmRank;

// Reads operators of at least that rank. The value is not simplified.
ObjValue asm_expression_of_rank(Assembler *as, AsmRank rank);

// Simplifies and checks the value of the expression that starts at `where`.
ObjValue asm_settled(Assembler *as, ObjValue value, const char *where);

// These read a whole expression.
ObjValue asm_expression(Assembler *as);
int64_t asm_number(Assembler *as);

// A message calls the number `what`.
int64_t asm_number_between(Assembler *as, int64_t least, int64_t most, const char *what);

// A difference of symbols gets a symbol of its own, since an McValue has room for only one.
static inline ObjValue asm_with_one_symbol(Assembler *as, ObjValue value, const char *where) {
  if (!value.minus) return value;
  ObjSymbolId id = obj_new_label(as->object);
  obj_equate(as->object, id, value, asm_loc(as, where));
  return (ObjValue){.symbol = id};
}

// Reads a floating-point literal (data.c).
Real asm_real(Assembler *as, RealFormat format);

// Reads an integer literal of up to 128 bits.
unsigned __int128 asm_wide_literal(Assembler *as);

void asm_enter_nesting(Assembler *as);
static inline void asm_leave_nesting(Assembler *as) { as->expression_depth--; }

// ---- Statements (statement.c)

// Assembles the input's text, inside the current one if there is one.
void asm_run(Assembler *as, AsmInput *input);

// The same, for text that is in no file. A message calls it `origin`.
void asm_run_text(Assembler *as, Text text, SourceLoc loc, const char *origin);

// For what messages may refer to after the assembler is gone.
static inline Arena *asm_lasting_arena(Assembler *as) {
  return as->map ? source_arena(as->map) : &as->arena;
}

// Reads the name that a statement starts with, which may be a prefix in braces.
Text asm_first_word(Assembler *as);

// Assembles a whole file.
void asm_run_file(Assembler *as, const char *path, Text text, SourceLoc included_from);

// Charges text that a statement stands for against the limit.
void asm_charge(Assembler *as, uint64_t size);

AsmWord *asm_find_word(Assembler *as, Text name);
// Looks through a machine's `count` mnemonics, which are in upper case and padded with NULs to
// `size` bytes each. Returns `count` if the name is none of them.
unsigned asm_find_mnemonic(Text name, const void *mnemonics, unsigned count, size_t size);
// A copy in lower case, with room for one more letter.
char *asm_spell_mnemonic(Assembler *as, const char *mnemonic);
NumericLabel *asm_numeric_label(Assembler *as, Text digits);

// Leaves the current statement, and skips to the next that is a directive. Returns NULL at the end
// of the input; otherwise the directive's name has been read, and `as->statement` is at it.
const AsmWord *asm_skip_to_directive(Assembler *as);

// ---- Literal pools (pool.c)

// Reads a value of `size` bytes, and returns the label that it will have in the section's pool.
ObjSymbolId asm_pool_entry(Assembler *as, unsigned size);
void asm_finish_pools(Assembler *as);

// ---- Debug information (debug.c)

// A machine calls this just before it adds an instruction.
void asm_note_instruction_place(Assembler *as);

static inline void asm_before_instruction(Assembler *as) {
  if (as->has_pending_row || as->describes_source) asm_note_instruction_place(as);
}

// Makes the line table for -g, and a compilation unit for any line table that has none.
void asm_describe_source(Assembler *as, const char *path);

#endif
