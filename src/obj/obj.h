// An object file in the making: sections of bytes, the symbols that name places in them, and the
// holes (fixups) that can be filled only once those places are known.
//
// A section's bytes hold only what has a known size. A jump or an alignment is a fragment, which
// sits between two bytes and gets its size from relaxation. So a place in a section is a byte
// offset and a count of the fragments before it, until obj_finish turns both into an address.
#ifndef VITRO_OBJ_OBJ_H
#define VITRO_OBJ_OBJ_H

#include "base/buffer.h"
#include "base/diag.h"
#include "base/map.h"

typedef struct Object Object;

// Symbols are numbered densely from 1. Zero is "no symbol".
typedef uint32_t ObjSymbolId;

// How an address is reached, as "@PLT" says in assembly.
typedef enum __attribute__((packed)) {
  OBJ_PLAIN,
  OBJ_PLT,
  OBJ_GOTPCREL,
  OBJ_GOT,
  OBJ_GOTOFF,
  OBJ_GOTPLT,
  OBJ_PLTOFF,
  OBJ_SIZE,
  OBJ_TPOFF, // this and the rest are for thread-local symbols
  OBJ_GOTTPOFF,
  OBJ_TLSGD,
  OBJ_TLSLD,
  OBJ_DTPOFF,
  OBJ_TLSDESC,
  OBJ_TLSCALL,
  OBJ_NTPOFF, // these four are i386's own
  OBJ_GOTNTPOFF,
  OBJ_INDNTPOFF,
  OBJ_TLSLDM,
  OBJ_MODIFIER_COUNT
} ObjModifier;

// symbol - minus + addend
typedef struct {
  int64_t addend;
  ObjSymbolId symbol;
  ObjSymbolId minus;
  ObjModifier modifier;
} ObjValue;

static inline bool obj_is_number(ObjValue value) { return !value.symbol && !value.minus; }

typedef enum __attribute__((packed)) {
  OBJ_UNDEFINED,
  OBJ_LABEL,
  OBJ_NUMBER,  // `offset` is its value
  OBJ_COMMON,  // `offset` is the alignment
  OBJ_EQUATED, // `offset` is the index of its ObjExpression
  OBJ_RETIRED  // renamed by a symbol version: `offset` is the symbol that stands for it
} ObjSymbolKind;

// A symbol that is left OBJ_UNBOUND is local if it gets defined, and global if not.
typedef enum __attribute__((packed)) {
  OBJ_UNBOUND,
  OBJ_LOCAL,
  OBJ_GLOBAL,
  OBJ_WEAK,
  OBJ_UNIQUE
} ObjBinding;

typedef struct {
  uint32_t name; // an offset in the object's `names`; zero for an anonymous symbol
  uint32_t section;
  union {
    uint32_t fragment;
    uint32_t size; // after obj_finish: one more than an index in `sizes`, or zero
  };
  uint32_t offset;
  ObjSymbolKind kind;
  ObjBinding binding;
  uint8_t type : 4;       // STT_*
  uint8_t visibility : 2; // STV_*
  bool is_temporary : 1;  // left out of the symbol table unless a relocation needs it
  bool is_weakref : 1;    // an alias whose uses are weak references
  bool is_relocated : 1;  // a relocation names it
  bool is_used_weakly : 1;
  bool is_used_strongly : 1;
  bool is_printed : 1;        // it is anonymous, and has been written as text
  bool has_variant_calls : 1; // AArch64's .variant_pcs
  bool is_mentioned : 1;      // a value in assembly text refers to it
} ObjSymbol;

// What a fixup's bytes mean to the processor.
typedef enum __attribute__((packed)) {
  OBJ_FIELD_DATA,
  OBJ_FIELD_SIGNED,   // it gets sign-extended
  OBJ_FIELD_RELATIVE, // from the field's own address, as are the rest
  OBJ_FIELD_BRANCH,
  OBJ_FIELD_RELAXABLE, // a GOT entry's, in an instruction that the linker may rewrite
  OBJ_FIELD_RELAXABLE_PREFIXED,
  OBJ_FIELD_EXPLICIT // the relocation's type is given, and `minus` is a label at its place
} ObjField;

// After obj_finish, only those that the linker must fill are left: the relocations.
typedef struct {
  int64_t addend;
  ObjSymbolId symbol;
  ObjSymbolId minus;
  uint32_t offset;
  SourceLoc loc;
  uint8_t size;
  ObjField field;
  ObjModifier modifier;
  uint16_t type; // of the relocation; until then, the machine's note of a place in an instruction
} ObjFixup;

typedef enum __attribute__((packed)) {
  OBJ_SHORT_JUMP, // a jump's `operand` is its target
  OBJ_PLT_JUMP,   // short only if the target cannot be preempted
  OBJ_LONG_JUMP,
  OBJ_FAR_PLT_JUMP, // this and the next need a fixup
  OBJ_FAR_JUMP,
  OBJ_ZEROS, // `operand` is the count
  OBJ_ALIGN, // for this and the rest, `operand` is the index of an ObjStretch
  OBJ_SPACE,
  OBJ_ORIGIN,
  OBJ_ULEB,
  OBJ_SLEB
} ObjFragmentKind;

typedef struct {
  uint32_t offset;
  uint32_t shift; // the size of all fragments before this one
  uint32_t operand;
  uint16_t region; // counts the alignments before it
  ObjFragmentKind kind;
  uint8_t form; // which jump it is, to the machine
} ObjFragment;

enum { OBJ_FILL_NOPS = 0 };

// What a fragment other than a jump is made from.
typedef struct {
  ObjValue amount;  // the alignment, the number of patterns, the origin, or the LEB128 number
  uint64_t pattern; // what to fill with
  uint32_t most;    // an alignment that needs more bytes than this is skipped; 0 for no limit
  uint8_t width;    // of the pattern, or OBJ_FILL_NOPS
  SourceLoc loc;
} ObjStretch;

// What tells sections apart.
typedef struct {
  Text name;
  ObjSymbolId group;  // the signature of its group
  ObjSymbolId linked; // for SHF_LINK_ORDER: a symbol in the section that it follows
  uint32_t unique;    // zero, or one more than the number after "unique"
  int32_t subsection;
} ObjSectionKey;

typedef struct {
  uint32_t offset;
  uint32_t fragment;
} ObjCodeEnd;

typedef struct {
  Buffer bytes;
  VECTOR(ObjFragment) fragments;
  VECTOR(ObjFixup) fixups;
  uint32_t index;
  ObjSectionKey key;
  uint32_t type;  // SHT_*
  uint64_t flags; // SHF_*
  uint32_t entry_size;
  uint32_t alignment;
  ObjSymbolId start; // stands for the section in relocations
  bool is_comdat;
  bool is_relaxed;
  bool has_code; // this and the next are kept only for mapping symbols
  ObjCodeEnd code_end;
  uint64_t size; // known once it is relaxed
} ObjSection;

// All that differs between processors.
typedef struct {
  uint16_t elf_machine;
  uint8_t address_size;
  uint8_t instruction_size; // zero if it varies; otherwise there are no jump fragments
  uint8_t short_jump_size;
  uint8_t stack_register; // these two in DWARF's numbering
  uint8_t return_register;
  uint8_t entry_frame_size; // what a call leaves on the stack
  uint8_t (*long_jump_size)(uint8_t form);
  // Writes a jump of `size` bytes that goes `distance` from its end.
  void (*write_jump)(char *to, uint8_t form, uint32_t size, int32_t distance);
  void (*write_nops)(char *to, size_t size);
  // Fills a fixup that has a `type`, or reports that the value does not fit.
  void (*fill_instruction)(Object *object, char *place, const ObjFixup *fixup, int64_t value);
  // Returns zero if the machine has no relocation for the fixup.
  uint16_t (*relocation_type)(const Object *object, const ObjFixup *fixup);
} ObjMachine;

// The operators of assembly. A comparison that holds gives -1.
typedef enum __attribute__((packed)) {
  OBJ_SAME, // the left value alone
  OBJ_ADD,
  OBJ_SUBTRACT,
  OBJ_MULTIPLY,
  OBJ_DIVIDE,
  OBJ_REMAINDER,
  OBJ_SHIFT_LEFT,
  OBJ_SHIFT_RIGHT,
  OBJ_AND,
  OBJ_OR,
  OBJ_OR_NOT,
  OBJ_XOR,
  OBJ_EQUAL,
  OBJ_NOT_EQUAL,
  OBJ_LESS,
  OBJ_LESS_EQUAL,
  OBJ_GREATER,
  OBJ_GREATER_EQUAL,
  OBJ_BOTH,
  OBJ_EITHER
} ObjOperator;

typedef struct {
  ObjValue left;
  ObjValue right;
  ObjValue result; // valid while `epoch` is the object's
  uint32_t epoch;
  SourceLoc loc;
  ObjOperator operation;
  bool is_being_evaluated;
  bool has_failed;
} ObjExpression;

typedef struct {
  ObjValue size;
  ObjSymbolId symbol;
  SourceLoc loc;
} ObjSize;

// What becomes of a symbol's plain name when it gets a version.
typedef enum { OBJ_KEEP_NAME, OBJ_LOCALISE_NAME, OBJ_HIDE_NAME, OBJ_REMOVE_NAME } ObjPlainName;

typedef struct {
  Text name;
  ObjSymbolId symbol;
  ObjSymbolId versioned; // made by obj_finish
  ObjPlainName plain_name;
  SourceLoc loc;
} ObjVersion;

typedef struct {
  uint32_t hash;
  ObjSymbolId symbol;
} ObjNameSlot;

struct Object {
  ObjSection *current;
  VECTOR(ObjSymbol) symbols;
  VECTOR(ObjSection *) sections;
  const ObjMachine *machine;
  Diagnostics *diag;
  Arena arena;
  Buffer names; // each ends in NUL
  ObjNameSlot *name_slots;
  uint32_t name_count;
  uint32_t name_capacity;
  Map section_by_key;
  VECTOR(ObjStretch) stretches;
  VECTOR(ObjExpression) expressions;
  VECTOR(ObjSize) sizes;
  VECTOR(ObjVersion) versions;
  StringVector file_names;
  IndexVector evaluation_stack;
  uint32_t epoch; // changes whenever an address may have
  uint32_t relaxation_depth;
  bool has_subsections;
  bool has_last_mappings; // the data that ends each section is marked
  bool has_addresses;     // labels' offsets have become addresses
  bool keeps_temporaries;
};

// The object starts in .text, and has .data and .bss too.
Object *obj_new(const ObjMachine *machine, Diagnostics *diag);
void obj_free(Object *object);

// Beyond this many errors, those who add to an object or finish it stop looking for more.
enum { OBJ_MOST_ERRORS = 100 };

static inline bool obj_is_hopeless(const Object *object) {
  return object->diag->error_count >= OBJ_MOST_ERRORS;
}

// Relaxes, fills what fixups it can, and leaves relocations for the rest. Afterwards a section's
// bytes are its contents and a label's offset is its address. Returns false after an error.
bool obj_finish(Object *object);

// Sections. A new one gets the type and flags that are usual for its name (".rodata.x", ".tbss",
// ".init_array.00100"), which the caller may then change. The name is copied.
ObjSection *obj_section_by_key(Object *object, ObjSectionKey key);

static inline ObjSection *obj_section(Object *object, Text name) {
  return obj_section_by_key(object, (ObjSectionKey){.name = name});
}

static inline void obj_switch(Object *object, ObjSection *section) { object->current = section; }

// Symbols. A caller sets `binding`, `type` and `visibility` directly. The address holds until the
// next symbol is made.
static inline ObjSymbol *obj_symbol(const Object *object, ObjSymbolId id) {
  return &object->symbols.items[id];
}

// Finds or makes the symbol. The name is copied. One that starts with ".L" is temporary.
ObjSymbolId obj_named(Object *object, Text name);
ObjSymbolId obj_find(const Object *object, Text name);

// Makes the name of `id` stand for a fresh undefined symbol. Earlier uses keep the old one.
ObjSymbolId obj_renew(Object *object, ObjSymbolId id);

// Makes `count` anonymous symbols with consecutive ids, and returns the first.
ObjSymbolId obj_new_labels(Object *object, uint32_t count);

static inline ObjSymbolId obj_new_label(Object *object) { return obj_new_labels(object, 1); }

// Empty for an anonymous symbol. The text holds until the next symbol is named.
static inline const char *obj_name(const Object *object, ObjSymbolId id) {
  return object->names.bytes + obj_symbol(object, id)->name;
}

// Reports an error and returns false if the symbol is defined already.
bool obj_check_undefined(Object *object, ObjSymbolId id, SourceLoc loc);

// Puts an undefined symbol at the end of the current section.
static inline void obj_define(Object *object, ObjSymbolId id) {
  const ObjSection *section = object->current;
  ObjSymbol *symbol = obj_symbol(object, id);
  symbol->kind = OBJ_LABEL;
  symbol->section = section->index;
  symbol->fragment = section->fragments.count;
  symbol->offset = (uint32_t)section->bytes.length;
}

// A cheaper obj_equate, for a small number.
static inline void obj_define_number(Object *object, ObjSymbolId id, uint32_t number) {
  obj_symbol(object, id)->kind = OBJ_NUMBER;
  obj_symbol(object, id)->offset = number;
}

// Returns a new anonymous label at the end of the current section.
ObjSymbolId obj_here(Object *object);

// These three define an undefined symbol, as .set, .comm and .weakref do. A common symbol that is
// OBJ_LOCAL gets room in .bss.
void obj_equate(Object *object, ObjSymbolId id, ObjValue value, SourceLoc loc);
void obj_common(Object *object, ObjSymbolId id, uint64_t size, uint32_t alignment);
void obj_weakref(Object *object, ObjSymbolId id, ObjSymbolId target, SourceLoc loc);

// A function's size is {.symbol = obj_here(object), .minus = id}.
void obj_set_size(Object *object, ObjSymbolId id, ObjValue size, SourceLoc loc);

// As .symver does. The name, such as "f@V1" or "f@@V2", is copied.
void obj_add_version(Object *object, ObjVersion version);
void obj_add_file_name(Object *object, Text name);

// Contents, added to the current section.
static inline void obj_bytes(Object *object, const void *bytes, size_t size) {
  buffer_append(&object->current->bytes, bytes, size);
}

// `size` is from 1 to 8.
static inline void obj_integer(Object *object, uint64_t value, unsigned size) {
  Buffer *bytes = &object->current->bytes;
  store64(buffer_reserve(bytes, sizeof value), value);
  bytes->length += size;
}

// Where instructions have one size, these two go around each. They align it, and mark the changes
// between code and data.
void obj_resume_code(Object *object);

static inline void obj_begin_instruction(Object *object) {
  const ObjSection *section = object->current;
  if (UNLIKELY(!section->has_code || section->code_end.offset != section->bytes.length ||
               section->code_end.fragment != section->fragments.count))
    obj_resume_code(object);
}

static inline void obj_end_instruction(Object *object) {
  ObjSection *section = object->current;
  section->code_end = (ObjCodeEnd){(uint32_t)section->bytes.length, section->fragments.count};
}

void obj_zeros(Object *object, uint64_t count);

// `size` is 1, 2, 4 or 8.
void obj_value(Object *object, ObjValue value, unsigned size, SourceLoc loc);
void obj_leb128(Object *object, ObjValue value, bool is_signed, SourceLoc loc);

// Writes a LEB128 number of exactly `size` bytes, which must be enough.
void obj_write_leb128(char *to, int64_t value, bool is_signed, unsigned size);
unsigned obj_leb128_size(int64_t value, bool is_signed);

static inline void obj_append_leb128(Buffer *out, int64_t value, bool is_signed) {
  enum { ONE_BYTE_LIMIT = 1 << 7 };
  if (LIKELY((uint64_t)value + (is_signed ? ONE_BYTE_LIMIT / 2 : 0) < ONE_BYTE_LIMIT)) {
    buffer_byte(out, (int)(value & (ONE_BYTE_LIMIT - 1)));
    return;
  }
  unsigned size = obj_leb128_size(value, is_signed);
  obj_write_leb128(buffer_extend(out, size), value, is_signed, size);
}

// Whether the bits above the low `size` bytes are all alike, so that ~0x80 fits in a byte.
static inline bool obj_fits(int64_t value, unsigned size) {
  return size >= sizeof value || value >> 8 * size == 0 || value >> 8 * size == -1;
}

// Pads with nops in code and with zeros elsewhere, unless that takes more than `most` bytes.
// Zero is no limit.
void obj_align(Object *object, uint32_t alignment, uint32_t most);

// The general form of the above: `kind` is OBJ_ALIGN or later.
void obj_stretch(Object *object, ObjFragmentKind kind, ObjStretch stretch);

static inline void obj_add_fragment(Object *object, ObjFragmentKind kind, uint32_t operand,
                                    uint8_t form) {
  ObjSection *section = object->current;
  *VECTOR_ADD(&section->fragments) = (ObjFragment){
      .offset = (uint32_t)section->bytes.length, .operand = operand, .kind = kind, .form = form};
}

// How far the object and its current section had come.
typedef struct {
  ObjSymbolId symbol;
  uint32_t fixup;
  bool has_fragments;
} ObjMark;

static inline ObjMark obj_mark(const Object *object) {
  const ObjSection *section = object->current;
  return (ObjMark){object->symbols.count, section->fixups.count, section->fragments.count > 0};
}

// If it can be done already, relaxes what has been added since `start`, while that is in the cache.
// The finished object is the same either way. Since then the section has not changed, and no older
// symbol has been defined.
void obj_settle_jumps(Object *object, ObjMark start);

// Arithmetic. What cannot be worked out yet becomes an anonymous equated symbol.
ObjValue obj_combine(Object *object, ObjOperator operation, ObjValue left, ObjValue right,
                     SourceLoc loc);

// Works out as much as is known so far: the result is a number if the value is one already.
ObjValue obj_simplify(Object *object, ObjValue value);

static inline ObjExpression *obj_expression(const Object *object, const ObjSymbol *equated) {
  return &object->expressions.items[equated->offset];
}

// Whether the symbol stands for a value, and not for a place of its own.
static inline bool obj_is_equated(const ObjSymbol *symbol) {
  return symbol->kind == OBJ_EQUATED || symbol->kind == OBJ_NUMBER;
}

static inline bool obj_is_local(const ObjSymbol *symbol) { return symbol->binding <= OBJ_LOCAL; }

// Returns a label's address in its section, to which nothing may be added afterwards.
uint32_t obj_address(Object *object, ObjSymbolId label);

// What a byte may be in a name that has no quotes.
enum { OBJ_CONTINUES_NAME = 1, OBJ_STARTS_NAME = 2, OBJ_BEYOND_ASCII = 0x80 };
extern const uint8_t obj_name_classes[UINT8_MAX + 1];

static inline bool obj_starts_name(char c) {
  return obj_name_classes[(uint8_t)c] & OBJ_STARTS_NAME;
}
static inline bool obj_continues_name(char c) { return obj_name_classes[(uint8_t)c]; }

// Assembly's own words may be in any case.
bool obj_same_word(Text a, Text b);

static inline bool obj_is_word(Text text, const char *word) {
  return obj_same_word(text, text_of(word));
}

// Assembly text. An odd name is quoted. An anonymous symbol is ".L" and its id, and once it has
// been printed obj_named finds it by that, so that an operand of inline assembly can be read back.
void obj_print_symbol(Buffer *out, const Object *object, ObjSymbolId id);
void obj_print_value(Buffer *out, const Object *object, ObjValue value);
void obj_print_modifier(Buffer *out, ObjModifier modifier);
void obj_print_addend(Buffer *out, int64_t addend);
const char *obj_modifier_name(ObjModifier modifier);

#endif
