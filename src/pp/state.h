// The preprocessor's state. Private to src/pp.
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
  LIMIT_NAMES = NAME_PAGES * TOKEN_VALUE_LIMIT, // more than a unit's text has room to spell
  LIMIT_MADE_LITERALS = TOKEN_VALUE_LIMIT / 2,
  BATCH_SIZE = 1024
};

// ---- Names

// IdentifierTable.flags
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
// or else one more than twice the index of its text among the preprocessor's `literals`.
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

typedef struct {
  uint32_t name; // its index
  SourceLoc loc;
  Text text;
} WaitingDefinition;

typedef struct Printer Printer;

struct Preprocessor {
  IdentifierTable identifiers;
  IdentifierTable literals;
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
  MacroEventVector macro_log;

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
  const char *directory; // where a .i file says that it was made, or NULL
  SourceLoc command_line_loc;
  uint32_t forced_includes_done;
  bool has_reached_main;

  // Pragmas.
  TokenList *pending_pragma;
  SourceLoc pending_pragma_loc;
  SourceLoc furthest_output; // tracked while an expansion holds diagnostic pragmas, else zero
  VECTOR(SavedMacro) saved_macros;
  VECTOR(WaitingDefinition) waiting_definitions; // in the order of their names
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

static inline void pp_log(Preprocessor *pp, MacroEventKind kind, SourceLoc loc, const char *text) {
  if (pp->options->logs_macros) VECTOR_PUSH(&pp->macro_log, (MacroEvent){kind, loc, text});
}

// Whether to complain that something from this standard is used.
bool pp_is_too_new(const Preprocessor *pp, Standard standard);

// Under -pedantic, says that the code is not ISO C.
static inline void pp_report_extension(Preprocessor *pp, SourceLoc loc, const char *message) {
  if (UNLIKELY(diag_wants(pp->diag, WARN_PEDANTIC)) && pp->input == PP_INPUT_C)
    diag_pedantic(pp->diag, WARN_PEDANTIC, loc, "%s", message);
}

static inline Identifier *pp_name(const Preprocessor *pp, Token token) {
  return identifier_of(&pp->identifiers, token);
}

static inline Role pp_role(const Preprocessor *pp, Token token) {
  return token_is_word(token) ? pp_name(pp, token)->role : ROLE_NONE;
}

// Those of a name, painted or not. Any other token gets the empty name's, which stay zero.
static inline uint8_t *name_flags(const Preprocessor *pp, Token token) {
  return &pp->identifiers.flags[identifier_index(&pp->identifiers, token)];
}

// Keeps a name from ever being expanded.
static inline void pp_paint(const Preprocessor *pp, Token *token) {
  *name_flags(pp, *token) |= NAME_WAS_PAINTED;
  token->kind = TOKEN_PAINTED + (token->kind - token_kind(*token));
}

static inline Frame *pp_frame(const Preprocessor *pp) { return &VECTOR_LAST(&pp->frames); }

#endif
