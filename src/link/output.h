// What comes out of a link: sections, the segments that load them, and their addresses.
#ifndef VITRO_LINK_OUTPUT_H
#define VITRO_LINK_OUTPUT_H

#include "link/symbol.h"

typedef struct MergeGroup MergeGroup;
typedef struct OutputCommand OutputCommand;

// The parts of an image, in the order of their addresses.
typedef enum {
  AREA_INTERPRETER,
  AREA_NOTES,
  AREA_LOADER_TABLES,
  AREA_CODE,
  AREA_CONSTANTS,
  AREA_TLS_DATA,
  AREA_TLS_ZEROS,
  AREA_RELRO, // written by the loader, and read-only from then on
  AREA_DATA,
  AREA_ZEROS,
  AREA_LARGE_DATA, // past the reach of 32-bit displacements
  AREA_LARGE_ZEROS,
  AREA_UNLOADED,
  AREA_SYMBOL_TABLES
} Area;

struct OutputSection {
  uint64_t address;
  uint64_t load_address; // differs only where a script says so
  uint64_t file_offset;
  uint64_t size;
  uint64_t alignment;
  uint64_t flags;
  uint64_t entry_size;
  const char *name;
  uint32_t type;
  uint32_t info;
  OutputSection *linked;    // for sh_link
  OutputSection *described; // for sh_info, in place of `info`
  uint32_t index;           // in the section table; an omitted one has that of a neighbour
  uint32_t name_offset;
  uint32_t fill; // four bytes, repeated in the gaps between members
  Area area;
  bool is_omitted;          // empty: it gives its symbols an address, but has no header
  bool has_ordered_members; // with SHF_LINK_ORDER
  SectionVector members;
  SectionVector islands; // those of the members that hold thunks
  MergeGroup *merge_groups;
  OutputSection *relocations; // with -r
  OutputCommand *command;     // the script's, if it has one
};

typedef VECTOR(OutputSection *) OutputVector;

// The sections that the linker makes. Those that stay empty are omitted.
typedef enum {
  OWN_INTERP,
  OWN_PROPERTIES,
  OWN_BUILD_ID,
  OWN_HASH,
  OWN_GNU_HASH,
  OWN_DYNSYM,
  OWN_DYNSTR,
  OWN_VERSYM,
  OWN_VERDEF,
  OWN_VERNEED,
  OWN_RELA_DYN,
  OWN_RELA_PLT,
  OWN_PLT,
  OWN_PLT_SEC,
  OWN_FRAME_INDEX,
  OWN_PLT_FRAMES,
  OWN_FRAME_END,
  OWN_READ_ONLY_COPIES,
  OWN_DYNAMIC,
  OWN_GOT,
  OWN_GOT_PLT,
  OWN_COPIES,
  OWN_COMMENT,
  OWN_SYMTAB,
  OWN_STRTAB,
  OWN_SHSTRTAB,
  OWN_COUNT
} OwnSection;

static inline uint64_t section_address(const InputSection *section) {
  return section->output->address + section->offset;
}

// Where a byte of a merged section ends up.
uint64_t merged_address(const InputSection *section, uint64_t offset);

// The address of the symbol's own definition, which is not dropped. A section's symbol stands for
// whichever string its addend picks out; the caller still adds the addend.
static inline uint64_t definition_address(const Symbol *symbol, int64_t addend) {
  const InputSection *section = symbol->section;
  if (!section) return symbol->value;
  if (LIKELY(section->kind != SECTION_MERGED)) return section_address(section) + symbol->value;
  if (symbol->type != STT_SECTION) return merged_address(section, symbol->value);
  return merged_address(section, symbol->value + (uint64_t)addend) - (uint64_t)addend;
}

static inline bool output_is_loaded(const OutputSection *output) {
  return (output->flags & SHF_ALLOC) && !output->is_omitted;
}

// .tbss describes each thread's memory, and takes none at its own address.
static inline uint64_t output_extent(const OutputSection *output) {
  return output->area == AREA_TLS_ZEROS ? 0 : output->size;
}

static inline uint64_t output_file_size(const OutputSection *output) {
  return output->type == SHT_NOBITS || output->is_omitted ? 0 : output->size;
}

// ---- placement.c: which output section each input section joins, and in what order

// The row of the default table that takes a section of this name, or zero.
uint32_t default_rule(const char *name);

// Whether a section's name says that it runs with no reference to it, as .init_array does.
bool is_run_at_start_or_exit(const char *name);

// The order of a constructor's section, from its name: lower runs sooner.
uint32_t init_priority(const InputSection *section);

OutputSection *output_section_new(Link *link, const char *name);
OutputSection *output_find(const Link *link, const char *name);
void output_add(Link *link, OutputSection *output, InputSection *section);
void place_sections(Link *link);

// Once every member has its size: works out the output section's own attributes and area, and lays
// its members end to end.
void settle_output(Link *link, OutputSection *output);
void lay_out_members(OutputSection *output);
Area output_area(const Link *link, const OutputSection *output);

// Sorts output sections by area, and within an area by custom.
void sort_outputs(OutputVector *outputs);

// Puts sections with SHF_LINK_ORDER in the order of those that they describe.
void sort_ordered_members(OutputVector *outputs);

// ---- merge.c

void add_merged_section(Link *link, OutputSection *output, InputSection *section);
void merge_sections(Link *link);
void free_merge_groups(Link *link);

// ---- own_sections.c

void create_own_sections(Link *link);

// A generated section that belongs to no file.
InputSection *own_section_new(Link *link, const char *name, uint32_t type, uint32_t flags);

// Makes room at the end of a section, and returns its offset.
uint64_t section_extend(InputSection *section, uint64_t size, uint64_t alignment);

// Gives the output sections that hold the linker's tables their links to each other.
void connect_own_sections(Link *link);

static inline bool section_is_present(const InputSection *section) {
  return section->output && section->size;
}

void set_contents(InputSection *section, const void *bytes, size_t size);
void set_writer(InputSection *section, SectionWriter *write, uint64_t size);

// ---- layout.c and segments.c

// Puts a member at the first offset from `end` on that suits it, and returns its own end.
static inline uint64_t place_member(InputSection *member, uint64_t end) {
  member->offset = align_up(end, (uint64_t)1 << member->alignment_log2);
  return member->offset + member->size;
}

// The address that -Ttext, --section-start or the like gives a section.
bool find_section_start(const Link *link, const char *name, uint64_t *address);
uint64_t headers_size(const Link *link);
void assign_addresses(Link *link);

// Also gives the loaded sections their places in the file.
void build_segments(Link *link);
void assign_file_offsets(Link *link);

// ---- write.c, compress.c and headers.c

// Writes the bytes of an output section from offset `start` up to `end`. Neither is inside a
// member.
void write_range(Worker *worker, const OutputSection *output, uint32_t first_member, uint64_t start,
                 uint64_t end, uint8_t *out);
void compress_debug_sections(Link *link);
void write_output(Link *link);
SectionWriter write_file_header;
SectionWriter write_section_table;
void number_sections(Link *link);

#endif
