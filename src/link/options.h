// GNU ld's command line, as a record.
#ifndef VITRO_LINK_OPTIONS_H
#define VITRO_LINK_OPTIONS_H

#include "link/digest.h"
#include "link/link.h"

typedef enum { OUTPUT_FIXED, OUTPUT_PIE, OUTPUT_SHARED, OUTPUT_RELOCATABLE } OutputKind;
typedef enum { STRIP_NOTHING, STRIP_DEBUG, STRIP_ALL } Strip;
typedef enum { DISCARD_LABELS, DISCARD_NO_LOCALS, DISCARD_ALL_LOCALS } Discard;
typedef enum { SYMBOLIC_NOTHING, SYMBOLIC_FUNCTIONS, SYMBOLIC_ALL } Symbolic;
// -n drops the padding that lets a file be mapped, and -N also joins code and data, writable.
typedef enum { PAGING_FULL, PAGING_NONE, PAGING_JOINED } Paging;
typedef enum { HASH_GNU, HASH_SYSV, HASH_BOTH } HashStyle;

// The options that hold from where they stand, for the inputs after them.
typedef struct {
  bool is_static;
  bool is_as_needed;
  bool is_whole_archive;
  bool is_raw; // -b binary
} InputMode;

typedef enum {
  ARGUMENT_FILE,
  ARGUMENT_LIBRARY,    // -l
  ARGUMENT_SCRIPT,     // -T
  ARGUMENT_DEFINITION, // --defsym
  ARGUMENT_GROUP_START,
  ARGUMENT_GROUP_END
} ArgumentKind;

typedef struct {
  ArgumentKind kind;
  InputMode mode;
  const char *name;
} InputArgument;

typedef VECTOR(InputArgument) InputArguments;

typedef struct {
  const char *section;
  uint64_t address;
} SectionStart;

// The small choices are single bytes, so that one table can set them all.
typedef struct {
  InputArguments inputs;
  InputMode mode; // at the end of the command line

  uint8_t output_kind;
  uint8_t strip;
  uint8_t discard;
  uint8_t symbolic;
  uint8_t hash_style;
  uint8_t paging;
  uint8_t executable_stack;         // a Choice
  uint8_t allows_undefined;         // a Choice, for references from objects
  uint8_t allows_library_undefined; // a Choice, for references from shared libraries
  uint8_t allows_text_relocations;  // a Choice; by default they get a warning
  uint8_t has_frame_index;          // a Choice
  uint8_t debug_compression;        // zero, or an ELFCOMPRESS number
  bool allows_duplicates;
  bool only_warns_of_undefined;
  bool refuses_undefined_versions;
  bool refuses_copies;
  bool warns_of_common;
  bool has_fatal_warnings;
  bool defines_common;
  bool collects_garbage;
  bool prints_garbage;
  bool keeps_visible; // under --gc-sections
  bool exports_all;
  bool lists_data;
  bool has_default_version;
  bool omits_warnings;
  bool binds_now;
  bool omits_relro;
  bool omits_interpreter;
  bool omits_relaxation;
  bool omits_default_folders;
  bool avoids_erratum;
  bool keeps_mangled_names;
  bool uses_old_rpath;
  bool is_flat_binary;
  bool traces_files;
  bool lists_references;
  bool prints_memory_usage;
  bool prints_help;
  bool prints_version;
  bool stops_after_version;

  uint32_t dynamic_flags; // for DT_FLAGS_1
  uint32_t forced_x86_features;
  uint32_t forced_aarch64_features;
  uint64_t thread_count;
  uint64_t page_size;
  uint64_t file_page_size; // each segment starts on a new one of these in the file
  uint64_t stack_size;
  uint64_t image_base;
  bool has_image_base;
  IdStyle build_id_style;
  uint32_t build_id_size;
  const uint8_t *build_id; // NULL if it is a hash of the output
  VECTOR(SectionStart) section_starts;

  const char *output_path;
  const char *entry;
  const char *emulation;
  const char *format;
  const char *interpreter;
  const char *soname;
  const char *sysroot;
  const char *map_path;
  const char *dependency_path;
  const char *init_function;
  const char *fini_function;

  StringVector folders;
  StringVector run_paths;
  StringVector dependency_folders; // -rpath-link
  StringVector undefined;
  StringVector required;
  StringVector wrapped;
  StringVector traced;
  StringVector version_scripts;
  StringVector dynamic_lists;
  StringVector exported_patterns;
  StringVector exported_lists;
  StringVector excluded_libraries;
  StringVector filters;
  StringVector auxiliaries;
} LinkOptions;

bool link_options_parse(LinkOptions *options, const LinkRequest *request, Arena *arena,
                        Diagnostics *diag);

void link_print_help(void);
void link_print_version(void);

#endif
