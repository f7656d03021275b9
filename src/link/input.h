// What goes into a link: objects and their sections, archives, and shared libraries.
#ifndef VITRO_LINK_INPUT_H
#define VITRO_LINK_INPUT_H

#include "base/vector.h"
#include "elf/archive.h"
#include "elf/shared.h"

typedef struct Link Link;
typedef struct Worker Worker;
typedef struct Symbol Symbol;
typedef struct ObjectFile ObjectFile;
typedef struct InputSection InputSection;
typedef struct OutputSection OutputSection;
typedef struct MergeInput MergeInput;

typedef VECTOR(Symbol *) SymbolVector;
typedef VECTOR(InputSection *) SectionVector;

typedef enum {
  SECTION_PLAIN,
  SECTION_MERGED,   // strings or constants, of which the output holds one copy each
  SECTION_FRAMES,   // .eh_frame, which loses the records of dropped functions
  SECTION_GENERATED // made by the linker, straight into the output
} SectionKind;

typedef enum {
  SECTION_LIVE,
  SECTION_UNREACHED, // by --gc-sections, so far or for good
  SECTION_DISCARDED  // as a second copy of a group, or by a script
} SectionState;

// Fills all `section->size` bytes of `out`.
typedef void SectionWriter(Worker *worker, const InputSection *section, uint8_t *out);

// A run of bytes that moves as one. What the linker makes itself is also an InputSection.
struct InputSection {
  OutputSection *output; // NULL until it is placed
  uint64_t offset;       // in `output`
  uint8_t kind;
  uint8_t state;
  uint8_t alignment_log2;
  bool is_kept : 1;         // whatever --gc-sections finds
  bool is_tied : 1;         // to others of its group
  bool may_have_bounds : 1; // __start_NAME and __stop_NAME, which keep it
  uint32_t flags;
  uint64_t size;
  ObjectFile *object;
  const char *name;
  const uint8_t *bytes; // NULL for zeros
  const ElfRelocation *relocations;
  union {
    MergeInput *merge;
    SectionWriter *write;
    uint32_t first_frame; // in the object's `frames`, from 1: unwinding rules that name more
  };
  uint32_t relocation_count;
  uint32_t type;
  uint32_t index; // in the object; a generated section's writer may use it as it likes
  uint16_t rule;  // that places it: a row of the default table or a script's pattern, from 1
  uint16_t entry_size;
};

// A CIE or an FDE of .eh_frame.
typedef struct {
  InputSection *section;
  InputSection *function; // NULL for a CIE
  uint32_t offset;
  uint32_t size;
  uint32_t output_offset; // from the start of what is left of `section`
  uint32_t first_relocation;
  uint32_t relocation_count;
  uint32_t function_offset; // in its section
  uint32_t cie;             // the index of its record
  unsigned next_frame : 31; // of the same function, from 1
  unsigned is_live : 1;
} FrameRecord;

// One relocation of an input section.
typedef struct {
  const InputSection *section;
  const ElfRelocation *relocation;
} Place;

typedef VECTOR(Place) PlaceVector;

static inline uint32_t place_type(Place place) { return ELF64_R_TYPE(place.relocation->r_info); }

// From the place to that of the section's next relocation. It is huge if there is none.
static inline uint64_t next_relocation_distance(Place place) {
  const ElfRelocation *next = place.relocation + 1;
  if (next == place.section->relocations + place.section->relocation_count) return UINT64_MAX;
  return next->r_offset - place.relocation->r_offset;
}

// What the symbol table needs to know of a name, worked out once and in parallel.
typedef struct {
  uint32_t hash;
  uint32_t length;
} NameKey;

typedef enum {
  OBJECT_UNTOUCHED,
  OBJECT_QUEUED,
  OBJECT_BEING_PREPARED,
  OBJECT_PREPARED
} ObjectStage;

struct ObjectFile {
  const char *name;         // for messages: "main.o" or "libc.a(puts.o)"
  const char *file_name;    // "main.o" or "puts.o"
  const char *archive_path; // or NULL
  Text bytes;               // for a member that is not yet opened, only a guess at the length
  const Archive *archive;   // until the member is opened
  uint64_t member_offset;
  const char *problem; // why it cannot be linked
  uint8_t stage;
  bool is_loaded;
  bool has_versioned_names;
  bool has_dependent_sections;
  bool uses_gnu_extensions;
  bool wants_executable_stack;
  bool is_excluded_from_exports;
  bool has_stored_unit; // from -flto
  bool is_recompiled;
  uint32_t input_index; // of the input that was being loaded when it joined

  ElfFile file;
  ElfSymbols table;
  InputSection *inputs;
  uint32_t input_count;
  InputSection **sections;      // by index in the file; NULL for those that are not contents
  InputSection **next_in_group; // by the same index, in rings, for --gc-sections; may be NULL
  Symbol **symbols;     // by index in the file; NULL for a local one that needs no table entry
  NameKey *keys;        // of the global symbols
  IndexVector groups;   // the indexes of its SHT_GROUP sections
  IndexVector warnings; // the indexes of its .gnu.warning.SYMBOL sections
  Text properties;
  VECTOR(FrameRecord) frames;
  uint32_t live_frame_count;        // of FDEs
  const Symbol *wanted_symbol;      // that drew it out of its archive
  const ObjectFile *wanting_object; // which first mentioned that, if any did

  // By index in the file: whether a symbol is plain, and if so its address. A relocation then reads
  // two small arrays, where a Symbol and its section would each miss the cache.
  bool *is_plain;
  union {
    uint64_t *addresses;
    InputSection **targets; // before that, for --gc-sections: its section, until that is followed
  };

  // What the scan of its relocations finds.
  SymbolVector needy_locals;
  PlaceVector relative_places; // to which the loader adds the load address
  PlaceVector symbolic_places; // to which it adds a symbol's address
  PlaceVector undefined_places;
  PlaceVector warned_places;
  Place text_relocation;

  uint32_t *local_numbers; // for -r: each local symbol's index in the output
};

typedef struct Library {
  const char *path;
  const struct Library *needer; // if the command line does not name it
  const char *needed_name;      // for DT_NEEDED
  uint32_t name_offset;         // of that, in .dynstr
  ElfShared elf;
  bool is_needed;
  bool is_in_process;        // needed, or needed by one that is
  uint16_t *version_numbers; // what the output calls each of its versions; zero if unused
} Library;

typedef struct {
  const char *name;
  NameKey key;
  uint32_t member;
  uint32_t next; // in the same slot, from 1
} IndexEntry;

typedef struct {
  uint64_t offset;
  ObjectFile *object; // NULL until somebody wants it
} Member;

typedef struct {
  const char *path;
  Archive archive;
  const char *problem;
  VECTOR(IndexEntry) entries;
  VECTOR(Member) members;
  uint32_t *slots; // a hash table of entries, numbered from 1, made when a first member is drawn
  uint32_t slot_mask;
} StaticLibrary;

typedef enum {
  INPUT_OBJECT,
  INPUT_ARCHIVE,
  INPUT_WHOLE_ARCHIVE,
  INPUT_LIBRARY,
  INPUT_GROUP_START,
  INPUT_GROUP_END
} InputKind;

typedef struct {
  InputKind kind;
  union {
    ObjectFile *object;
    StaticLibrary *archive;
    Library *library;
  };
} Input;

// Splits an object into sections and checks all but its relocations. It touches nothing shared,
// and leaves any fault in `object->problem`, since an archive's member may never be used.
void object_prepare(Worker *worker, ObjectFile *object);

// Finds a member's name and bytes, and returns the offset of the next one.
uint64_t open_member(Worker *worker, ObjectFile *object);

// The key of a symbol's name. "name@@VERSION" is the default version, and so has the key of "name".
NameKey name_key(Text name, bool may_have_version);

// For messages: "main.o (from main.c)", and that with ": in function 'main'".
const char *describe_object(Worker *worker, const ObjectFile *object);
const char *describe_place(Worker *worker, const InputSection *section, uint64_t offset);

static inline bool section_is_loaded(const InputSection *section) {
  return section->flags & SHF_ALLOC;
}

// Only the start: the processor follows a longer run by itself.
static ALWAYS_INLINE void prefetch_start(const void *bytes, size_t size) {
  enum { MOST_BYTES = 8 * CACHE_LINE_SIZE };
  for (size_t i = 0; i < MIN(size, MOST_BYTES); i += CACHE_LINE_SIZE)
    __builtin_prefetch((const char *)bytes + i);
}

// A section with SHF_LINK_ORDER describes another, and stays only if that does. Returns NULL for
// any other section.
static inline InputSection *described_section(const InputSection *section) {
  if (!(section->flags & SHF_LINK_ORDER)) return NULL;
  const ObjectFile *object = section->object;
  uint32_t index = object->file.sections[section->index].sh_link;
  return index < object->file.section_count ? object->sections[index] : NULL;
}

// The sections of a group, after its word of flags.
static inline Text group_members(const ObjectFile *object, uint32_t group) {
  Text words = elf_section_bytes(&object->file, &object->file.sections[group]);
  return (Text){words.bytes + sizeof(uint32_t), words.length - sizeof(uint32_t)};
}

#endif
