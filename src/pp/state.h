// The preprocessor's state, and what its files offer one another. Private to src/pp.
//
// Tokens flow from the lexer, through the expander's stack of contexts, into an array. A run ends
// when the array is full or at an event (a directive, a _Pragma, the end of a file), which
// pp_run then handles, with all earlier tokens already delivered.
#ifndef VITRO_PP_STATE_H
#define VITRO_PP_STATE_H

#include <setjmp.h>

#include "base/map.h"
#include "pp/pp.h"

enum {
  LIMIT_INCLUDE_DEPTH = 200,
  LIMIT_ARGUMENT_DEPTH = 1024,
  LIMIT_NESTING = 4096,
  LIMIT_EXPANSION_STEPS = 1 << 24,
  LIMIT_TOKEN_LENGTH = 1 << 24,
  LIMIT_NAMES = TOKEN_VALUE_LIMIT / 2, // the interned text of a literal counts as one
  BATCH_SIZE = 256
};

// ---- Names

// Identifier.flags
enum {
  NAME_IS_ACTIVE = 1, // a macro, or a word that the expander must see
  NAME_IS_POISONED = 2,
  NAME_WAS_PAINTED = 128 // so a token with this name may be a TOKEN_PAINTED
};

// Identifier.role
typedef enum {
  ROLE_NONE,
  ROLE_IF,
  ROLE_IFDEF,
  ROLE_IFNDEF,
  ROLE_ELIF,
  ROLE_ELIFDEF,
  ROLE_ELIFNDEF,
  ROLE_ELSE,
  ROLE_ENDIF,
  ROLE_DEFINE,
  ROLE_UNDEF,
  ROLE_INCLUDE,
  ROLE_INCLUDE_NEXT,
  ROLE_IMPORT,
  ROLE_EMBED,
  ROLE_LINE,
  ROLE_ERROR,
  ROLE_WARNING,
  ROLE_PRAGMA,
  ROLE_IDENT,
  ROLE_SCCS,
  ROLE_LAST_DIRECTIVE = ROLE_SCCS,
  ROLE_DEFINED,
  ROLE_VA_ARGS,
  ROLE_VA_OPT,
  // Macros that the preprocessor computes.
  ROLE_FIRST_BUILTIN,
  ROLE_FILE = ROLE_FIRST_BUILTIN,
  ROLE_FILE_NAME,
  ROLE_BASE_FILE,
  ROLE_LINE_NUMBER,
  ROLE_COUNTER,
  ROLE_INCLUDE_LEVEL,
  ROLE_DATE,
  ROLE_TIME,
  ROLE_TIMESTAMP,
  ROLE_PRAGMA_OPERATOR,
  ROLE_HAS_INCLUDE,
  ROLE_HAS_INCLUDE_NEXT,
  ROLE_HAS_EMBED,
  ROLE_HAS_ATTRIBUTE,
  ROLE_HAS_CPP_ATTRIBUTE,
  ROLE_HAS_C_ATTRIBUTE,
  ROLE_HAS_BUILTIN,
  ROLE_COUNT
} Role;

// ---- Tokens

// Hot loops handle a token as one word, so that it stays in a register. Its location is the low
// half.
enum { KIND_SHIFT = 32, SPACE_SHIFT = 40, VALUE_SHIFT = 41 };

typedef struct {
  const Token *first;
  const Token *end;
} TokenSpan;

// A growable array, borrowed from the preprocessor's pool.
typedef struct TokenList TokenList;
struct TokenList {
  Token *items;
  uint32_t count;
  uint32_t capacity;
  TokenList *next_free;
};

// The value of a literal, stray or comment is twice its length if its text stands at its location,
// or else one more than twice the index of its interned text.
enum { LITERAL_IS_INTERNED = 1, LONGEST_LITERAL_IN_PLACE = TOKEN_VALUE_LIMIT / 2 - 1 };

// ---- The lexer

typedef enum {
  STOP_NONE,
  STOP_FULL,
  STOP_MACRO,     // the last token may be a macro
  STOP_CLOSED,    // the last token closes the open parentheses
  STOP_DIRECTIVE, // the cursor is just past its '#'
  STOP_PRAGMA,    // a _Pragma waits to be obeyed
  STOP_END        // of the text, the line or the tokens being expanded
} Stop;

// A mode is a set of these.
enum {
  LEX_STOPS_AT_MACROS = NAME_IS_ACTIVE,
  LEX_CHECKS_POISON = NAME_IS_POISONED,
  LEX_ONE_LINE = 4, // stop before the newline
  LEX_MARKS_LINES = 8,
  LEX_KEEPS_COMMENTS = 16
};

// The value of a TOKEN_LINE_START.
enum {
  LINE_IS_NEW,     // the next token starts a line
  LINE_MAY_DIFFER, // the next token may be on a later line
  LINE_OF_MACRO    // an expansion follows, of the name at this token's location
};

// The text is followed by a newline or a NUL, and FILE_PADDING bytes past its end can be read.
typedef struct {
  const char *cursor;
  const char *end;
  uint32_t loc_bias;   // added to an address, gives its location
  int64_t open_parens; // outside a macro's arguments, too many ever to be closed
  const char *hash;    // of the latest directive
  Stop stop;
  bool at_line_start;
  bool has_space;
  bool is_quiet; // the text has no locations, so nothing in it is reported
} Lexer;

#define ENDLESS_PARENS (INT64_MAX / 2)

static inline Lexer lexer_for(Text text, SourceLoc loc) {
  return (Lexer){.cursor = text.bytes,
                 .open_parens = ENDLESS_PARENS,
                 .end = text.bytes + text.length,
                 .loc_bias = loc - (uint32_t)(uintptr_t)text.bytes};
}

static inline SourceLoc lexer_loc(const Lexer *lexer, const char *at) {
  return (uint32_t)(uintptr_t)at + lexer->loc_bias;
}

// ---- Macros

typedef struct {
  Token *tokens; // each one's location is its index
  uint32_t token_count;
  uint32_t parameter_count; // the variable arguments count as one
  uint32_t source_number;   // from source_add_macro
  bool is_function_like;
  bool is_variadic;
  bool needs_substitution; // it has parameters in it, or ##
  bool is_constant;        // one token, which is not a name
  bool has_option;         // __VA_OPT__
  bool is_disabled;        // while its own expansion is being read
} MacroBody;

struct Macro {
  const char *text; // from just after the name to the end of the logical line
  uint32_t length;
  SourceLoc loc;   // of the text
  MacroBody *body; // NULL until it is needed
};

static inline SourceLoc macro_name_loc(const Identifier *name, const Macro *macro) {
  return macro->loc - MIN(name->length, macro->loc - 1);
}

// Tokens that are read before any more of the file.
typedef struct {
  const Token *next;
  const Token *end;
  MacroBody *macro; // to enable again afterwards
  TokenList *owned;
  SourceLoc loc_bias;
  bool ends_with_space;
  bool is_barrier; // reading ends here rather than going on to what is beneath
} Context;

// ---- Files

typedef struct {
  const char *path;
  FileContents contents;
  Text text;         // the contents, made ready for the lexer on first entry
  Identifier *guard; // while this is defined, the file has no effect
  int error;         // errno, if it could not be read
  bool is_listed;    // among the dependencies
} File;

typedef struct {
  Text path; // empty, or ending in '/'
  bool is_system;
} Folder;

typedef struct {
  Lexer lexer;          // saved here while an inner file is read
  File *file;           // NULL for text that the preprocessor made
  uint32_t next_folder; // where #include_next starts, or NO_FOLDER
  uint32_t outer_conditionals;
  const char *start;
  bool has_conditional;
  bool is_system;
  bool is_trusted; // its macros are checked only if they are used
} Frame;

enum { NO_FOLDER = INT32_MAX };

typedef struct {
  SourceLoc loc;
  Identifier *guard; // if it is an #ifndef that starts its file
  bool was_taken;
  bool has_else;
} Conditional;

typedef struct {
  Text bytes;        // still to be delivered
  TokenList *suffix; // NULL when no #embed is under way
  SourceLoc loc;
} Embedding;

typedef struct {
  Identifier *name;
  Macro *macro;
} SavedMacro;

typedef struct Printer Printer;

struct Preprocessor {
  IdentifierTable identifiers;
  Lexer lexer;
  unsigned text_mode; // for lexing outside directives
  Stop event;         // what ended the last run
  Dialect dialect;
  PpInput input;
  const PpOptions *options;
  const CodeOptions *code;
  SourceMap *map;
  Diagnostics *diag;
  Printer *printer; // under -E
  Arena arena;
  Arena scratch; // used as a stack
  Buffer text;   // for building one spelling at a time
  Buffer window; // the lexer's copy of text without its line splices
  jmp_buf give_up;
  bool has_finished;
  bool has_strays;
  bool has_poison;

  // Expansion.
  VECTOR(Context) contexts;
  VECTOR(TokenList *) lists;
  TokenList *free_lists;
  size_t steps;
  SourceLoc outermost_use;
  uint32_t argument_depth;
  uint32_t counter;
  int64_t start_time;    // zero until it is asked for
  bool carries_space;    // the next token takes the space of a macro's name
  bool needs_line_check; // under -E: a macro's arguments may have run over several lines
  bool is_in_directive;
  bool is_in_condition;
  Token variadic_name; // __VA_ARGS__
  Macro builtin_macro; // stands for each macro that the preprocessor computes
  Embedding embedding;

  // Files.
  VECTOR(Frame) frames;
  VECTOR(Conditional) conditionals;
  VECTOR(Folder) folders;
  uint32_t first_angle_folder;
  VECTOR(File *) files;
  Map files_by_path;
  Map once_files; // by identity
  Map subfolders;
  DependencyVector dependencies;
  File *main_file;
  const char *main_path;
  SourceLoc command_line_loc;
  uint32_t forced_includes_done;
  bool has_reached_main;

  // Pragmas.
  TokenList *pending_pragma;
  SourceLoc pending_pragma_loc;
  SourceLoc furthest_output; // tracked while an expansion holds diagnostic pragmas, else zero
  VECTOR(SavedMacro) saved_macros;
  Features features;
  Macro macro_for_one; // a pattern for the macros of features
  VECTOR(Features) saved_features;

  // The parser's batch. The first token is the one before the stream's.
  Token *batch_end;
  Token batch[BATCH_SIZE];
};

// ---- pp.c

_Noreturn void pp_give_up(Preprocessor *pp, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(3, 4);

// Handles the event that ended the last run, and makes another. Returns the end of the new tokens.
Token *pp_run(Preprocessor *pp, Token *out, const Token *limit);

// Runs the current file to its end for the sake of its directives.
void pp_run_silently(Preprocessor *pp);

// Defines the first macros, and enters the first file.
void pp_start(Preprocessor *pp);

// Whether to complain that something from this standard is used.
bool pp_is_too_new(const Preprocessor *pp, Standard standard);

static inline Identifier *pp_name(const Preprocessor *pp, Token token) {
  return identifier_of(&pp->identifiers, token);
}

static inline Role pp_role(const Preprocessor *pp, Token token) {
  return token_is_word(token) ? pp_name(pp, token)->role : ROLE_NONE;
}

// The flags of a name, painted or not, and zero for any other token. Names and punctuators
// alternate at random, so this is done without a branch.
static inline unsigned name_flags(Identifier *const *names, uint64_t token) {
  uint64_t is_name = (uint8_t)(token >> KIND_SHIFT) >= TOKEN_PAINTED;
  return names[token >> VALUE_SHIFT & -is_name]->flags;
}

// Keeps a name from ever being expanded.
static inline void pp_paint(const Preprocessor *pp, Token *token) {
  pp_name(pp, *token)->flags |= NAME_WAS_PAINTED;
  token->kind = TOKEN_PAINTED;
}

static inline Frame *pp_frame(const Preprocessor *pp) { return &VECTOR_LAST(&pp->frames); }

// ---- token.c

void list_fill_pool(Preprocessor *pp);

static inline TokenList *list_borrow(Preprocessor *pp) {
  if (UNLIKELY(!pp->free_lists)) list_fill_pool(pp);
  TokenList *list = pp->free_lists;
  pp->free_lists = list->next_free;
  list->count = 0;
  return list;
}

static inline void list_return(Preprocessor *pp, TokenList *list) {
  list->next_free = pp->free_lists;
  pp->free_lists = list;
}

static inline TokenSpan list_span(const TokenList *list) {
  return (TokenSpan){list->items, list->items + list->count};
}

// Returns where the next token goes, with room for several.
static inline Token *list_room(TokenList *list) {
  enum { LEAST_ROOM = 8 };
  VECTOR_RESERVE(list, (size_t)list->count + LEAST_ROOM);
  return list->items + list->count;
}

void list_append(TokenList *list, TokenSpan span);

static inline bool span_is_empty(TokenSpan span) { return span.first == span.end; }

// Takes the first token if it is of this kind.
static inline bool span_accept(TokenSpan *span, TokenKind kind) {
  if (span_is_empty(*span) || span->first->kind != kind) return false;
  span->first++;
  return true;
}

// Takes "(", the tokens up to the matching ")", and that. Returns false if they are not there.
bool span_take_parenthesized(TokenSpan *span, TokenSpan *inside);

// Whether it is a word, painted or not.
static inline bool token_is_name(Token token) {
  return token_is_word(token) || token.kind == TOKEN_PAINTED;
}

// Whether its value says where its text is.
static inline bool token_has_text(Token token) {
  return (token.kind >= TOKEN_NUMBER && token.kind <= TOKEN_STRING) || token.kind == TOKEN_STRAY ||
         token.kind == TOKEN_COMMENT;
}

void token_check_length(Preprocessor *pp, size_t length, SourceLoc loc);
Token token_from_text(Preprocessor *pp, TokenKind kind, Text text, SourceLoc loc);
Token token_from_number(Preprocessor *pp, uint64_t value, SourceLoc loc);
Token token_from_string(Preprocessor *pp, Text contents, SourceLoc loc);
void token_append_spelling(Preprocessor *pp, Buffer *out, Token token);

// Unlike buffer_quoted, this leaves UTF-8 readable.
void buffer_string_literal(Buffer *out, Text contents);

// Spells the tokens with one space wherever they have any between them.
void span_append_spelling(Preprocessor *pp, Buffer *out, TokenSpan span);

// The same, as a string that lasts until pp->text is next used.
const char *span_spelling(Preprocessor *pp, TokenSpan span);

// ---- lexer.c

// Lexes until `limit` or another reason to stop, which it leaves in the lexer.
Token *lex_tokens(Preprocessor *pp, Lexer *lexer, Token *out, const Token *limit, unsigned mode);

// The next token of the current line, or TOKEN_END.
Token lex_one(Preprocessor *pp, unsigned mode);

// Moves to the next line if that is plainly a directive, and past its '#'.
bool lex_next_directive(Lexer *lexer);

// The rest of the lexer's line, in a borrowed list.
TokenList *lex_line(Preprocessor *pp, Lexer *lexer, unsigned mode);

// Lexes pp->text into a borrowed list, with every token at `loc`.
TokenList *lex_made_text(Preprocessor *pp, SourceLoc loc);

// ---- skip.c. Each returns where it ends.

// `body` is just past the opening "/*" or "//". A line comment ends before its newline.
const char *skip_block_comment(Preprocessor *pp, const Lexer *lexer, const char *body);
const char *skip_line_comment(const Lexer *lexer, const char *body);

// Over white space, newlines and comments, reporting nothing.
const char *skip_blanks(const Lexer *lexer, const char *at);

// To the newline that ends the logical line. Tells whether it passed a '#' or a '%'.
const char *skip_line(Preprocessor *pp, const char *at, bool *may_have_hash);

// Moves the lexer past the '#' of the next directive. Returns false at the end of the file.
bool skip_to_directive(Preprocessor *pp);

// ---- stray.c

// Reports a stray. Returns the token that was most likely meant, or TOKEN_END.
Token stray_report(Preprocessor *pp, Token stray);

// If the text of a stray is a literal that is not closed, returns its quote; else zero.
char stray_open_quote(Text text);

// ---- macro.c

void macro_define(Preprocessor *pp);
void macro_undefine(Preprocessor *pp);
void macro_bind(Identifier *name, Macro *macro);

// Reads the name that a directive is about. Returns NULL after an error.
Identifier *macro_read_name(Preprocessor *pp, const char *directive);

// Sets macro->body. Returns false, after an error, if the definition is malformed.
bool macro_prepare(Preprocessor *pp, const Identifier *name, Macro *macro);

// The text of a definition as tokens, in a borrowed list.
TokenList *macro_lex(Preprocessor *pp, const Macro *macro);

// The index in such a list of the first token after any parameters.
uint32_t macro_body_start(const TokenList *line);

// ---- expand.c

// Makes fully expanded tokens until `limit`, an event or a barrier, and sets pp->event.
Token *expand_tokens(Preprocessor *pp, Token *out, const Token *limit);

// Appends the expansion of `span`, which reads nothing beyond it.
void expand_argument_span(Preprocessor *pp, TokenSpan span, TokenList *out);

// The expansion of a directive's operands, in a borrowed list. Gives `line` back.
TokenList *expand_line(Preprocessor *pp, TokenList *line);

// Has the list read next, and takes it over.
void expand_push(Preprocessor *pp, TokenList *list);

// The next token before the barrier, unexpanded, or TOKEN_END.
Token expand_take_raw(Preprocessor *pp);

// If a '(' comes next, reads up to its ')' and returns what is between, in a borrowed list.
TokenList *expand_take_operands(Preprocessor *pp, Token name);

void expand_count_steps(Preprocessor *pp, size_t steps);

// ---- substitute.c

typedef struct {
  TokenSpan raw;
  TokenList *expanded_in; // NULL until it has been expanded
  uint32_t expanded_start;
  uint32_t expanded_count;
} Argument;

typedef struct {
  MacroBody *body;
  Argument *arguments;
  SourceLoc loc;       // of the body's first token in this expansion
  bool omits_variadic; // there is not even a comma for the variable arguments
  // Whether the latest run of elements began or ended with one that came to nothing. A ## beside a
  // __VA_OPT__ then has nothing to paste to.
  bool starts_with_nothing;
  bool ends_with_nothing;
  bool ends_with_space; // which belongs to the token after the expansion
  TokenList *side_list; // holds expanded arguments that the result cannot be trusted to keep
} Invocation;

// The body with its arguments and operators applied, in a borrowed list.
TokenList *substitute(Preprocessor *pp, Invocation *invocation);

// ---- builtin.c

void builtin_install_names(Preprocessor *pp);
const char *role_name(Role role);

// Takes NAME or SCOPE::NAME from the span. Returns false if neither is there.
bool builtin_take_scoped_name(Preprocessor *pp, TokenSpan *span, Text *scope, Text *name);

// Replaces `*token`, a name with a role. Returns false if it yields no token.
bool builtin_expand(Preprocessor *pp, Token *token);

// ---- directive.c

void directive_run(Preprocessor *pp);

// Warns if the tokens, which follow a complete directive, are any.
void directive_check_end(Preprocessor *pp, TokenSpan rest, const char *directive);

// The same for the rest of the current line, which it passes.
void directive_finish(Preprocessor *pp, const char *directive);

SourceLoc directive_next_line(const Preprocessor *pp);

// ---- conditional.c

bool conditional_has_elifdef(const Preprocessor *pp);
void conditional_run(Preprocessor *pp, Token word);
void conditional_check_closed(Preprocessor *pp);

// ---- evaluate.c

// Returns false after an error. The tokens are already expanded.
bool evaluate(Preprocessor *pp, TokenSpan span, SourceLoc loc, int64_t *value);

// ---- search.c

typedef struct {
  Text name;
  SourceLoc loc;
  bool is_angled;
  bool is_next;     // #include_next
  bool is_resource; // #embed
} HeaderName;

typedef struct {
  File *file; // NULL if it was not found
  uint32_t next_folder;
  bool is_system;
} FoundFile;

void search_set_up(Preprocessor *pp);
File *search_path(Preprocessor *pp, const char *path);
FoundFile search_header(Preprocessor *pp, const HeaderName *header);

// Finds the file and lists it as a dependency. Gives up if it is missing, unless under -MG.
FoundFile search_required(Preprocessor *pp, const HeaderName *header);
void search_add_dependency(Preprocessor *pp, File *file, bool is_system);

// ---- include.c

// Reads the header's name from the current line. Returns the tokens after it in a borrowed list,
// or NULL after an error.
TokenList *include_read_name(Preprocessor *pp, HeaderName *header);

// The same from tokens, which it takes from the span. Returns false after an error.
bool include_take_name(Preprocessor *pp, TokenSpan *span, HeaderName *header);

void include_run(Preprocessor *pp, Token name);
void include_mark_once(Preprocessor *pp, File *file);

// Starts to read text that the preprocessor made. Returns its location.
SourceLoc include_enter_text(Preprocessor *pp, const char *name, Text text, bool is_trusted);
void include_leave(Preprocessor *pp);

// Reads the files of which only the macros count: those of -imacros, and stdc-predef.h.
void include_read_macro_files(Preprocessor *pp);

// Enters the next file that -include names, or after those the main one.
void include_enter_next_root(Preprocessor *pp);

// ---- embed.c

typedef enum { EMBED_NOT_FOUND, EMBED_FOUND, EMBED_EMPTY } EmbedStatus;

void embed_run(Preprocessor *pp, Token name);
EmbedStatus embed_probe(Preprocessor *pp, TokenSpan operands, SourceLoc loc);

// Has the next piece of pp->embedding read.
void embed_push_more(Preprocessor *pp);

// ---- pragma.c

// Obeys, prints or passes on the pragma, and gives the list back.
void pragma_run(Preprocessor *pp, TokenList *line, SourceLoc loc);

// ---- predefined.c

// Defines the compiler's own macros, and then those of the command line.
void predefined_define(Preprocessor *pp);
void predefined_change_features(Preprocessor *pp, Features features);

// ---- print.c. Each does nothing unless the output is text.

typedef enum { FILE_CONTINUES, FILE_ENTERED, FILE_RESUMED } FileChange;

void print_file_change(Preprocessor *pp, SourceLoc loc, FileChange change);
void print_directive(Preprocessor *pp, SourceLoc loc, const char *name, TokenSpan operands);
void print_definition(Preprocessor *pp, const Identifier *name, SourceLoc loc);
void print_inclusion(Preprocessor *pp, Token directive, const HeaderName *header);

#endif
