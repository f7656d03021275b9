// Linker scripts: their tokens, their tree, and the layout that SECTIONS describes.
#ifndef VITRO_LINK_SCRIPT_H
#define VITRO_LINK_SCRIPT_H

#include "link/dynamic.h"

// ---- script_lexer.c

// What a word is depends on where it stands: "a*b-c" is one pattern, or an expression.
typedef enum { WORDS_OF_EXPRESSION, WORDS_OF_PATHS, WORDS_OF_SECTIONS, WORDS_OF_VERSIONS } WordKind;

// After the first error, the text seems to end.
typedef struct {
  Link *link;
  const char *path;
  const char *cursor;
  const char *end;
  uint32_t line;
  uint32_t depth;
  uint32_t include_depth;
  bool has_failed;
  bool was_quoted; // the word last taken
} ScriptLexer;

ScriptLexer script_start(Link *link, const char *path, Text text);
void script_error(ScriptLexer *lexer, const char *format, ...) PRINTF_LIKE(2, 3);
void script_unexpected(ScriptLexer *lexer, const char *wanted);
void script_stop(ScriptLexer *lexer);
bool script_at_end(ScriptLexer *lexer);

// These take punctuation.
bool script_sees(ScriptLexer *lexer, const char *mark);
bool script_accept(ScriptLexer *lexer, const char *mark);
void script_expect(ScriptLexer *lexer, const char *mark);

// Takes the closing mark of a list, if it comes next; NULL stands for the end of the text.
// Also true after an error.
bool script_closes(ScriptLexer *lexer, const char *mark);

bool script_accept_word(ScriptLexer *lexer, const char *word);

// Takes a keyword only if "(" follows, and that too.
bool script_accept_call(ScriptLexer *lexer, const char *word);

bool script_sees_word(ScriptLexer *lexer, WordKind kind);

// Returns "" after an error.
const char *script_word(ScriptLexer *lexer, WordKind kind);

// Whether a name matches a pattern with *, ? and [...].
bool glob_matches(const char *pattern, const char *name);

// ---- script_expression.c

typedef struct Expression Expression;
typedef struct Region Region;

typedef struct {
  uint64_t number;
  OutputSection *section; // that it is an address in, or NULL
} Value;

// Inside an output section, a plain number counts from the section's start.
typedef enum { VALUE_NUMBER, VALUE_FIXED_ADDRESS, VALUE_ADDRESS } ValueKind;

typedef struct {
  const char *path;
  uint32_t line;
} ScriptPlace;

// The state of one walk over the script. Walks repeat until nothing moves.
typedef struct {
  Link *link;
  uint64_t dot;
  OutputSection *section; // whose body the walk is in
  OutputSection *nearest; // that or the one before, or the first
  ScriptPlace place;
  bool is_final;        // so errors are real
  uint64_t fingerprint; // of all that the walk has worked out
} Evaluation;

Expression *script_parse_expression(ScriptLexer *lexer);

// For "name += value" and its kin. Returns NULL if no such operator comes next.
Expression *parse_assigned_value(ScriptLexer *lexer, const char *name);
Value script_evaluate(Evaluation *evaluation, const Expression *expression);
void evaluation_error(Evaluation *evaluation, const char *format, ...) PRINTF_LIKE(2, 3);

// The four bytes that a fill repeats. "0x90" means one byte, where "0x00000090" means four.
uint32_t script_evaluate_fill(Evaluation *evaluation, const Expression *expression);

// Known before the layout, since the scan of relocations must know what moves with the image.
ValueKind script_value_kind(const Link *link, const Expression *expression);

// The symbol that is all of the expression, or NULL.
const Symbol *script_alias(const Link *link, const Expression *expression);

// Makes each symbol that the expression uses a root.
void expression_add_roots(Link *link, const Expression *expression);

// ---- script_parser.c

// An InputSection's `rule` from here on is a script's.
enum { FIRST_SCRIPT_RULE = 1 << 15, MOST_WALKS = 32 };

typedef enum { SORT_NOT, SORT_BY_NAME, SORT_BY_ALIGNMENT, SORT_BY_PRIORITY } SortOrder;

typedef struct {
  const char *name;
  StringVector excluded_files;
} SectionPattern;

// "file(sections)" in the body of an output section.
typedef struct {
  ScriptPlace place;
  const char *file;
  StringVector excluded_files;
  VECTOR(SectionPattern) sections;
  bool sorts_files;
  SortOrder orders[2]; // the outer and the inner
  bool is_kept;
  OutputCommand *command;
  SectionVector matches;
} InputRule;

typedef enum {
  STATEMENT_ASSIGN,
  STATEMENT_ASSERT,
  STATEMENT_OUTPUT,
  STATEMENT_INPUT,
  STATEMENT_DATA
} StatementKind;

typedef struct {
  StatementKind kind;
  ScriptPlace place;
  const char *name; // of what is assigned, or an assertion's message
  Expression *value;
  bool is_provided;
  bool is_hidden;
  bool is_in_section;
  ValueKind value_kind;
  Symbol *symbol; // NULL for "." and for a PROVIDE that nobody wants
  OutputCommand *command;
  InputRule *rule;
  uint32_t data_size;
  uint32_t member_end; // it places the output section's members up to this one
  uint8_t *data;
} Statement;

typedef VECTOR(Statement *) StatementVector;

typedef enum { ALWAYS, ONLY_IF_READ_ONLY, ONLY_IF_WRITABLE } Condition;

struct OutputCommand {
  const char *name;
  Expression *address;
  Expression *load_address;
  Expression *alignment;
  Expression *member_alignment;
  Expression *fill;
  const char *region;
  const char *load_region;
  StringVector segments;
  Condition condition;
  bool is_disabled; // by its condition
  bool is_discard;
  bool has_no_contents; // (NOLOAD)
  bool is_unloaded;     // (INFO) and its kin
  bool is_read_only;
  StatementVector body;
  OutputSection *output;
};

struct Region {
  const char *name;
  const char *attributes;
  Expression *origin;
  Expression *length;
  ScriptPlace place;
  uint64_t start;
  uint64_t size;
  uint64_t next;
  const OutputSection *last; // placed in it
};

// An entry of PHDRS.
typedef struct {
  const char *name;
  uint32_t type;
  bool has_headers;
  Expression *flags;
  Expression *load_address;
} SegmentCommand;

// A symbol that the script assigns.
typedef struct {
  Symbol original;      // as the objects left it
  InputSection *anchor; // its section, unless it is absolute
  const Statement *last_assignment;
  uint32_t walk; // the last that assigned it
} ScriptSymbol;

struct Script {
  bool has_sections;
  bool leaves_room_for_headers;
  bool ends_relro; // it has a DATA_SEGMENT_RELRO_END
  const char *entry;
  StatementVector statements;  // assignments, assertions and output sections
  StatementVector assignments; // all of them, however deep
  VECTOR(InputRule *) rules;
  VECTOR(Region) regions;
  Map region_aliases;
  VECTOR(SegmentCommand) segments;
  Map symbols;   // to ScriptSymbol
  uint32_t walk; // counts them, from 1
  uint64_t relro_end;
};

// Opens the files that the script names as it goes, in `mode`.
void parse_script(Link *link, const char *path, Text text, InputMode mode);
void parse_defsym(Link *link, const char *text);

Statement *script_statement_new(ScriptLexer *lexer, StatementKind kind, StatementVector *list);

// Reads one of the statements that may stand anywhere, if one comes next.
bool parse_common_statement(ScriptLexer *lexer, StatementVector *list);

// Reads items up to `closer`, or to the end if that is NULL, and those of any INCLUDE among them.
typedef void ItemParser(ScriptLexer *lexer, void *context);
void script_parse_items(ScriptLexer *lexer, const char *closer, ItemParser *parse_item,
                        void *context);

// Reads "KEYWORD(expression)", or returns NULL if that does not come next.
Expression *parse_call_of(ScriptLexer *lexer, const char *keyword);

// ---- script_sections.c

void parse_sections(ScriptLexer *lexer);

// ---- version_script.c

// Returns VER_NDX_LOCAL if there is none of that name.
uint16_t find_version(const Versions *versions, const char *name);
void parse_versions(ScriptLexer *lexer, const char *closer);
void parse_dynamic_list(ScriptLexer *lexer);

// ---- script_placement.c

void script_add_roots(Link *link);
void script_define_symbols(Link *link);

// Gives each section the rule that matches it first, and applies KEEP and /DISCARD/.
void script_claim_sections(Link *link);
void script_place_sections(Link *link);

// Finds a place in the script for each output section that it does not mention.
void script_adopt_orphans(Link *link);

// ---- script_layout.c

Region *find_region(const Link *link, const char *name);

// Walks the script until it settles. With no SECTIONS, that only gives its symbols their values.
void script_assign_addresses(Link *link, bool is_final);

#endif
