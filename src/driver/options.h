// What a gcc command line asks for. It is read-only once parsed, so all jobs share it.
#ifndef VITRO_DRIVER_OPTIONS_H
#define VITRO_DRIVER_OPTIONS_H

#include "asm/asm.h"
#include "c/parse.h"
#include "opt/opt.h"
#include "target/features.h"

// Where the work stops, from the earliest to the latest.
typedef enum {
  STAGE_PREPROCESS,
  STAGE_CHECK, // -fsyntax-only
  STAGE_COMPILE,
  STAGE_ASSEMBLE,
  STAGE_LINK
} Stage;

typedef enum {
  INPUT_BY_SUFFIX, // -x none
  INPUT_C,
  INPUT_HEADER,
  INPUT_PREPROCESSED,
  INPUT_ASSEMBLY_WITH_MACROS,
  INPUT_ASSEMBLY,
  INPUT_FOREIGN, // source in another language
  INPUT_LINKER_FILE,
  INPUT_LIBRARY,    // the NAME of -lNAME
  INPUT_LINKER_WORD // from -Wl, and the like, whose place among the files matters
} InputKind;

typedef struct {
  InputKind kind;
  const char *text;
} Input;

static inline bool input_is_source(InputKind kind) { return kind < INPUT_FOREIGN; }
static inline bool input_is_file(InputKind kind) { return kind <= INPUT_LINKER_FILE; }

// Questions that are answered in place of any work.
typedef enum {
  PROBE_NONE,
  PROBE_HELP,
  PROBE_COMPLETION,
  PROBE_VERSION,
  PROBE_MACHINE,
  PROBE_MAJOR_VERSION,
  PROBE_FULL_VERSION,
  PROBE_SYSROOT,
  PROBE_SEARCH_FOLDERS,
  PROBE_MULTIARCH,
  PROBE_MULTI_FOLDER,
  PROBE_MULTI_LIBRARY,
  PROBE_MULTI_OS_FOLDER,
  PROBE_RUNTIME,
  PROBE_PROGRAM_NAME,
  PROBE_FILE_NAME
} Probe;

typedef enum { DEPEND_ON_NOTHING, DEPEND_ON_USER_FILES, DEPEND_ON_ALL_FILES } DependencyScope;
typedef enum { TEMPORARIES_NOWHERE, TEMPORARIES_HERE, TEMPORARIES_BY_OUTPUT } TemporariesPlace;

typedef struct {
  DependencyScope scope;
  bool replaces_output;   // -M or -MM, not -MD or -MMD
  bool has_phony_targets; // -MP
  const char *path;       // -MF
  StringVector targets;   // -MT and -MQ, ready for make
} DependencyOptions;

typedef struct {
  bool is_shared;
  bool is_static;
  bool is_static_pie;
  bool is_relocatable;
  bool is_fixed; // -no-pie
  bool omits_start_files;
  bool omits_default_libraries;
  bool omits_libc;
  bool has_static_unwinder; // -static-libgcc
  StringVector folders;     // -L
} LinkOptions;

typedef struct {
  bool generates;
  bool uses;
  const char *place; // a folder, or for use also a file; NULL for beside the object
} ProfileOptions;

// Settings whose default depends on other options, which may come later.
typedef struct {
  Choice omits_frame_pointer;
  Choice strict_aliasing;
  Choice inlines;
  Choice uses_builtins;
  Choice fast_math;
  Choice contracts_floats;
  Choice math_sets_errno;
  Choice char_is_unsigned;
  Choice has_gnu89_inline;
  Choice names_directory;         // -fworking-directory
  Choice optimises_whole_program; // -flto
  const char *target_name;        // --target
  uint8_t word_bits;              // -m32 or -m64
  StringVector machine_words;     // the -m options whose meaning depends on the target
  bool has_asynchronous_unwind_tables;
  bool is_fast; // the last level was -Ofast
} Choices;

typedef struct {
  Arena arena; // holds the vectors and strings of all that follows
  VECTOR(Input) inputs;
  StringVector words; // each option as it was given, without any separate value
  InputKind language; // the -x in force
  Stage stage;
  const char *output;
  TemporariesPlace temporaries;
  Probe probe;
  const char *probe_subject;
  bool is_verbose;
  bool is_dry_run; // -###
  bool has_threads;
  bool writes_debug_information;
  bool describes_unused_types;
  bool omits_columns; // -gno-column-info

  bool wants_musl; // the triple says so
  const char *sysroot;
  const char *header_sysroot; // -isysroot
  StringVector prefixes;      // -B
  StringVector late_folders;  // -idirafter

  Choices choices;
  DiagOptions diag;
  DependencyOptions dependencies;
  StringVector preprocessor_words; // from -Wp, and -Xpreprocessor
  PpOptions pp;
  ParseOptions parse;
  OptReporting reporting;
  ProfileOptions profile;
  CodeOptions code;
  StringVector assembler_words; // from -Wa, and -Xassembler
  AsmOptions assembler;
  LinkOptions link;
} Options;

// Fills `*options`, which must not move afterwards. Faults are reported to `diag`.
void options_parse(Options *options, int argc, char **argv, Diagnostics *diag);
void options_free(Options *options);

// What the suffix of a file's name says that it holds.
InputKind input_kind_of(const char *path);

#endif
