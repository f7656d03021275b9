// What the command line tells the preprocessor. Read-only, so units on several threads share it.
#ifndef VITRO_PP_OPTIONS_H
#define VITRO_PP_OPTIONS_H

#include "base/text.h"
#include "base/vector.h"
#include "target/target.h"

typedef enum {
  STANDARD_C89,
  STANDARD_C94,
  STANDARD_C99,
  STANDARD_C11,
  STANDARD_C17,
  STANDARD_C23
} Standard;

// Which C this is. The parser reads it too.
typedef struct {
  Standard standard;
  bool is_strict;        // -std=cNN or -ansi, not -std=gnuNN
  bool has_trigraphs;    // -trigraphs; strict modes before C23 have them anyway
  bool forbids_dollars;  // -fno-dollars-in-identifiers
  bool is_freestanding;  // -ffreestanding
  bool char_is_unsigned; // the target's default, unless -f[un]signed-char says otherwise
  bool has_short_wchar;  // -fshort-wchar
  bool has_gnu89_inline; // -fgnu89-inline, or a standard before C99
} Dialect;

typedef enum {
  PP_INPUT_C,
  PP_INPUT_ASSEMBLY,    // .S
  PP_INPUT_PREPROCESSED // .i: only line markers and pragmas count, and no macro expands
} PpInput;

typedef struct {
  const char *text; // NAME, NAME=BODY or NAME(PARAMETERS)=BODY
  bool is_removal;  // -U, not -D
} MacroOption;

// The parser's answers to __has_attribute and its kin. `scope` is empty if there is no "::".
typedef struct {
  long (*has_attribute)(Text scope, Text name);
  long (*has_c_attribute)(Text scope, Text name);
  bool (*has_builtin)(const Target *target, Text name);
} PpQueries;

typedef enum {
  DUMP_NO_MACROS,
  DUMP_ONLY_MACROS, // -dM
  DUMP_DEFINITIONS, // -dD
  DUMP_NAMES        // -dN
} MacroDump;

typedef struct {
  Dialect dialect;
  PpQueries queries;

  // Searched in this order. Duplicates are dropped as gcc drops them.
  StringVector quote_folders;        // -iquote
  StringVector user_folders;         // -I
  StringVector system_folders;       // -isystem, then the standard folders, then -idirafter
  const char *missing_header_advice; // or NULL
  StringVector embed_folders;        // --embed-dir=

  VECTOR(MacroOption) macros;  // in command-line order; -pthread is -D_REENTRANT
  StringVector macro_files;    // -imacros
  StringVector included_files; // -include
  StringVector prefix_maps;    // OLD=NEW, from -fmacro-prefix-map and -ffile-prefix-map

  bool omits_target_macros;    // -undef
  bool omits_stdc_predef;      // -nostdinc
  bool allows_missing_headers; // -MG
  bool lists_headers;          // -H
  bool logs_macros;            // -g3
  bool shows_search_path;      // -v
  uint32_t max_include_depth;  // -fmax-include-depth; zero means the default

  // For pp_print alone.
  bool omits_line_markers; // -P
  bool keeps_comments;     // -C
  bool keeps_includes;     // -dI
  bool names_directory;    // -fworking-directory
  MacroDump macro_dump;
  StringVector marker_maps; // OLD=NEW, for the paths in line markers
} PpOptions;

#endif
