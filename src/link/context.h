// The state of one link, and the passes that link.c runs over it.
#ifndef VITRO_LINK_CONTEXT_H
#define VITRO_LINK_CONTEXT_H

#include "base/file.h"
#include "base/map.h"
#include "base/search.h"
#include "link/machine.h"
#include "link/options.h"
#include "link/output.h"

typedef struct Preparation Preparation;
typedef struct Script Script;
typedef struct Versions Versions;
typedef struct DynamicTables DynamicTables;
typedef struct SymbolTablePlan SymbolTablePlan;
typedef struct Stubs Stubs;

typedef struct {
  const char *path;
  FileContents contents;
} OpenFile;

typedef struct {
  size_t task;
  const char *message;
} Problem;

// What one thread owns. The first worker also runs all that is not parallel.
struct Worker {
  Link *link;
  Arena arena;
  size_t task;
  VECTOR(Problem) problems;
  VECTOR(OpenFile) files;
  SectionVector reached; // by --gc-sections, and still to be followed
  PlaceVector places;    // of the object being scanned, until their count is known
  Buffer scratch;
  char padding[64]; // keeps two workers off one cache line
};

// Where a symbol's entries are: each a number of words into .got, or of entries into .plt.
typedef struct {
  uint32_t got;
  uint32_t tls_pair;
  uint32_t tls_offset;
  uint32_t tls_descriptor;
  uint32_t plt;
} Slots;

typedef enum {
  GOT_ADDRESS,
  GOT_TLS_MODULE,
  GOT_TLS_MODULE_OFFSET,
  GOT_TLS_OFFSET,
  GOT_TLS_DESCRIPTOR,
  GOT_TLS_DESCRIPTOR_ARGUMENT,
  GOT_TLS_BASE_OFFSET,
  GOT_DYNAMIC
} GotKind;

typedef struct {
  GotKind kind;
  const Symbol *symbol;
} GotWord;

// A symbol that the linker defines, such as _end.
typedef struct {
  Symbol *symbol;
  uint8_t landmark;
  const char *section_name;
} Landmark;

struct Link {
  const LinkRequest *request;
  Diagnostics *diag;
  LinkOptions options;
  const Machine *machine;
  bool knows_machine; // until an option or an input tells, the host's stands in
  Worker *workers;
  uint32_t worker_count;
  Arena *arena; // the first worker's
  size_t loaded_bytes;
  bool has_failed;

  // ---- Link-time optimisation
  const Link *first;     // in the second link
  bool starts_again;     // the first ends here
  bool repeats_warnings; // the second has not got that far yet
  uint32_t input_index;  // the one being loaded

  // ---- Inputs
  VECTOR(Input) inputs;
  Map inputs_by_name;
  uint32_t script_depth;
  Script *script;
  Preparation *preparation;
  VECTOR(ObjectFile *) objects; // in the order in which they joined
  VECTOR(Library *) libraries;
  VECTOR(Library *) process; // those that the loader will bring in, as far as they are known
  Map libraries_by_name;
  ObjectFile own_object;

  // ---- Symbols
  SymbolTable symbols;
  Map wrappers;    // a symbol's name to the Symbol that references get instead
  Map warnings;    // a symbol's name to what its users are told
  Map kept_groups; // the name of a group of debug sections to its first InputSection
  SymbolVector commons;
  SymbolVector roots; // named by options and scripts
  VECTOR(Landmark) landmarks;
  Versions *versions;
  Symbol *entry;
  Symbol *init; // for DT_INIT and DT_FINI, if they get defined
  Symbol *fini;

  // ---- The kind of output
  bool is_position_independent;
  bool is_shared;
  bool is_relocatable;
  bool is_dynamic; // it has a .dynamic section
  bool has_loader; // that can look symbols up: not so in a static PIE
  bool is_huge;    // some addresses may be out of a 32-bit displacement's reach
  bool is_bare;    // it is laid out by a script, or written as a memory image
  bool has_relro;
  bool has_landing_pads;
  bool loads_headers;
  bool has_executable_stack;

  // ---- Tables
  InputSection own[OWN_COUNT];
  VECTOR(Slots) slots;
  VECTOR(GotWord) got;
  SymbolVector plt;
  SymbolVector copies;
  uint32_t tls_module_slot;
  size_t relative_count;
  bool needs_tls_module; // these four are set by several threads at once
  bool needs_got_base;
  bool has_static_tls;
  bool calls_outside_code;
  bool has_text_relocations;
  DynamicTables *dynamic;
  SymbolTablePlan *symbol_table;
  VECTOR(MergeGroup *) merge_groups;
  Stubs *stubs;

  // ---- Layout
  OutputVector outputs;
  Map outputs_by_name;
  OutputSection **outputs_by_rule;
  VECTOR(Elf64_Phdr) segments;
  uint32_t reserved_segments; // so many program headers have room
  uint32_t section_count;
  uint32_t group_count; // with -r
  uint64_t header_address;
  uint64_t entry_address;
  uint64_t tls_address;
  uint64_t thread_pointer;
  uint64_t section_table_offset;
  uint64_t file_size;
};

static inline uint16_t machine_number(const Link *link) {
  return link->machine->target->elf_machine;
}

static inline size_t size_of(const Link *link, ElfRecord record) {
  return elf_record_size(link->machine->is_narrow, record);
}

// Writes a record, given in its 64-bit form, as the output has it. Returns its end.
static inline uint8_t *put_record(const Link *link, ElfRecord record, uint8_t *out,
                                  const void *wide) {
  return elf_put(link->machine->is_narrow, record, out, wide);
}

static inline uint32_t relocation_section_type(const Link *link) {
  return link->machine->is_narrow ? SHT_REL : SHT_RELA;
}

// What the names of such sections start with.
static inline const char *relocation_prefix(const Link *link) {
  return link->machine->is_narrow ? ".rel" : ".rela";
}

static inline const PltShape *plt_shape(const Link *link) {
  return &link->machine->plt_shapes[link->has_landing_pads];
}

// The section that _GLOBAL_OFFSET_TABLE_ is the start of.
static inline const InputSection *got_base_section(const Link *link) {
  return &link->own[link->machine->has_base_in_got ? OWN_GOT : OWN_GOT_PLT];
}

// ---- work.c: threads, errors and sorting

// How many threads may take part in work that would keep so many helpers busy.
uint32_t threads_for(const Link *link, size_t helpers);

typedef void LinkTask(Worker *worker, void *context, size_t index);

// Runs `task` for each index, on as many threads as so many `bytes` of input are worth.
// Errors come out in the order of the indexes.
void link_parallel(Link *link, size_t count, size_t bytes, LinkTask *task, void *context);

// The same, for each object and for each block of symbols.
void for_each_object(Link *link, void (*task)(Worker *worker, ObjectFile *object));
void for_each_symbol_block(Link *link, void (*task)(Worker *worker, Symbol *first, uint32_t count));

// Only the first may be called from a task.
void worker_error(Worker *worker, const char *format, ...) PRINTF_LIKE(2, 3);
void link_error(Link *link, const char *format, ...) PRINTF_LIKE(2, 3);
void link_warning(Link *link, const char *format, ...) PRINTF_LIKE(2, 3);
void link_note(Link *link, const char *format, ...) PRINTF_LIKE(2, 3);

// More errors would be dropped, so the work of wording them can be saved.
bool worker_has_said_enough(const Worker *worker);
bool is_past_error_limit(const Link *link);

// ---- Reading the inputs

// The first to name a machine decides. Returns whether the link is for this one, which may be NULL.
bool propose_machine(Link *link, const Machine *machine);

// Why an ELF file does not belong in this link, or NULL.
const char *machine_mismatch(Worker *worker, Text bytes);

// Reads a file that stays open to the end of the link. Returns NULL, with the cause in errno.
const char *read_input_file(Worker *worker, const char *path, Text *bytes);

// Finds a script or a list by its path or in the library folders. Reports a failure.
bool read_script_file(Link *link, const char *name, const char **path, Text *text);
void open_argument(Link *link, InputArgument argument, const char *script_path);
void open_inputs(Link *link);
void unmap_inputs(Link *link);
Text wrap_raw_input(Link *link, const char *path, Text data);

// As -l does, but a library that is not there is no error.
bool open_library_if_present(Link *link, const char *name);

// The folders that -l searches, in order.
StringVector library_folders(Link *link);

void begin_preparation(Link *link);
void prepare_soon(Link *link, ObjectFile *object);
void prepare_now(Link *link, ObjectFile *object);
void end_preparation(Link *link);

void load_inputs(Link *link);
void load_object(Link *link, ObjectFile *object);

// Marks a symbol as wanted by an option or a script.
Symbol *add_root(Link *link, const char *name);
void allocate_commons(Link *link);

void index_archive(Worker *worker, StaticLibrary *archive);
void load_whole_archive(Link *link, StaticLibrary *archive);

// Loads the members that define what is still undefined. Returns whether there were any.
bool search_archive(Link *link, StaticLibrary *archive);

void load_library(Link *link, Library *library);
bool is_defined_in_library(const Link *link, const Symbol *symbol);
void import_symbol(const Link *link, Symbol *symbol, Library *library, uint32_t index);
void bind_to_libraries(Link *link);

// Returns NULL if it is nowhere to be found.
Library *open_dependency(Link *link, const Library *needer, const char *name);

void offer_recompilation(Link *link);
void repeat_choice_of_objects(Link *link);

// ---- Deciding what stays and who sees it

void define_landmarks(Link *link);

// __start_NAME and __stop_NAME, for a section whose name could be a C identifier.
bool has_used_bounds(Worker *worker, const char *section);
void define_section_bounds(Link *link);
void locate_landmarks(Link *link);

// Makes `symbol` the linker's own, at a place in the image that is settled later.
void define_in_image(Link *link, Symbol *symbol);

// Settles which symbols are local, exported and preemptible.
void decide_exports(Link *link);
void decide_export(Worker *worker, Symbol *symbol);

// The first is part of preparing an object, whose sections are then still in the cache.
void prepare_collection(Worker *worker, ObjectFile *object);
void collect_garbage(Link *link);

void read_frames(Worker *worker, InputSection *section);
void drop_dead_frames(ObjectFile *object);
void plan_frame_tables(Link *link);
void write_frames(Worker *worker, const InputSection *section, uint8_t *out);

void merge_properties(Link *link);
void plan_build_id(Link *link);

// Where in the file a hash of the output goes, or zero.
uint64_t build_id_offset(const Link *link);

// ---- Reports

void report_undefined(Link *link);

// Adds notes on where the definition of a symbol might be.
void explain_undefined(Link *link, const Symbol *symbol);
void report_warned_uses(Link *link);
void report_duplicate(Link *link, const Symbol *symbol, ObjectFile *object, uint32_t index);
void write_map(Link *link);
void write_dependencies(Link *link);

// ---- The symbol table, and -r

void plan_symbol_table(Link *link);

// The entry for a symbol in .symtab or .dynsym, but for its name.
Elf64_Sym output_symbol(const Link *link, const Symbol *symbol);

// Local symbols for the linker's own code, which may come after the layout. The second follows the
// last call of the first.
void add_label(Link *link, const char *name, InputSection *section, uint64_t offset);
void list_labels(Link *link);

// For .symtab_shndx, which has a word for each symbol: zero, or a section's index that is too large
// for the symbol itself.
static inline void put_large_index(uint8_t *table, uint32_t symbol, uint32_t index) {
  if (index >= SHN_LORESERVE) store32(table + (size_t)symbol * sizeof index, index);
}

void write_large_indexes(const Link *link, uint8_t *out);

// Tells each symbol its index in .symtab.
void number_symbols(Link *link);
void lay_out_relocatable(Link *link);

// A 32-bit file has its addends in the sections themselves.
void restate_addends(Worker *worker, const InputSection *section, uint8_t *out);

#endif
