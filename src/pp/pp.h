// The preprocessor: turns one source file into tokens for the parser, or into text for -E.
//
// It works a batch ahead of the parser and reads none of the parser's state. Pragmas travel as
// tokens, so they take effect in order.
#ifndef VITRO_PP_PP_H
#define VITRO_PP_PP_H

#include "base/buffer.h"
#include "base/diag.h"
#include "base/file.h"
#include "pp/identifier.h"
#include "pp/options.h"
#include "target/target.h"

typedef struct Preprocessor Preprocessor;

// The arguments must outlive the result, which holds the text of the files that `map` points into:
// print diagnostics before pp_free.
Preprocessor *pp_new(const PpOptions *options, const CodeOptions *code, SourceMap *map,
                     Diagnostics *diag);
void pp_free(Preprocessor *pp);

// Makes `path` read as a copy of this text, whatever is on the disk.
void pp_supply(Preprocessor *pp, const char *path, Text text);

// Names the main file; "-" is standard input. Returns false, after an error, if it is unreadable.
bool pp_open(Preprocessor *pp, const char *path, PpInput input);

// The name of the unit's source. For a .i file, once its first line is read, that is the original.
const char *pp_main_path(const Preprocessor *pp);

// The working directory in which a .i file was made, if it says; otherwise NULL.
const char *pp_directory(const Preprocessor *pp);

// A path as __FILE__ gives it, after -fmacro-prefix-map.
const char *pp_mapped_path(const Preprocessor *pp, Arena *arena, const char *path);

IdentifierTable *pp_identifiers(Preprocessor *pp);
const Dialect *pp_dialect(const Preprocessor *pp);

// ---- Tokens for the parser

enum { TOKEN_LOOKAHEAD = 3 };

// next[0] is the current token. next[-1] and up to next[TOKEN_LOOKAHEAD] may be read too.
// To replay saved tokens, point a stream at them with a limit that it never reaches.
typedef struct {
  const Token *next;
  const Token *limit;
  Preprocessor *pp;
} TokenStream;

// Call once, after pp_open and after marking the keywords.
TokenStream pp_tokens(Preprocessor *pp);

// Brings in the next batch, which moves the tokens. `next` must be at `limit`.
void pp_refill(TokenStream *stream);

// The tokens of a definition that `#pragma vitro on_demand` has kept for this name, ready to be
// replayed. NULL after an error.
const Token *pp_take_definition(Preprocessor *pp, Identifier *name);

// The text of any token, without line splices. It lasts as long as the preprocessor.
Text pp_spelling(Preprocessor *pp, Token token);

// ---- Text for -E

// Appends the whole preprocessed unit to `out`. Call after pp_open, in place of pp_tokens.
void pp_print(Preprocessor *pp, Buffer *out);

// ---- The history of macros, for debug information

typedef enum { MACRO_DEFINED, MACRO_UNDEFINED, MACRO_FILE_ENTERED, MACRO_FILE_LEFT } MacroEventKind;

typedef struct {
  MacroEventKind kind;
  SourceLoc loc;    // of the directive; zero for entering the main file and for leaving any
  const char *text; // "NAME BODY" or "NAME(A,B) BODY"; "NAME"; the file's path; NULL
} MacroEvent;

typedef VECTOR(MacroEvent) MacroEventVector;

// In the order of the unit, and empty without PpOptions.logs_macros. The predefined macros and the
// files of the command line come before the main file is entered, and are on line zero.
const MacroEventVector *pp_macro_log(const Preprocessor *pp);

// ---- The files that were read

typedef struct {
  const char *path;
  FileIdentity identity; // zero for a header that -MG let be missing
  bool is_system;        // a system header, or included by one
} Dependency;

typedef VECTOR(Dependency) DependencyVector;

// Each file once, in order of first use, starting with the main file.
const DependencyVector *pp_dependencies(const Preprocessor *pp);

#endif
