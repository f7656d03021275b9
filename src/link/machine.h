// All that the linker knows of a processor: its relocations, its PLT, and the instruction
// sequences that can be made cheaper once the link shows where a symbol is.
#ifndef VITRO_LINK_MACHINE_H
#define VITRO_LINK_MACHINE_H

#include "elf/relocation_names.h"
#include "link/input.h"
#include "target/target.h"

// What a relocation leads to. In the psABIs' letters: S is the symbol, L its PLT entry, G its GOT
// entry, and GOT the base of that table.
typedef enum {
  FORMULA_UNSUPPORTED,
  FORMULA_NONE,
  FORMULA_ABSOLUTE,         // S, as a whole address
  FORMULA_RELATIVE,         // S, in a way that holds wherever the image is loaded
  FORMULA_RELATIVE_OR_CALL, // the same, but the machine's calls use it too
  FORMULA_CALL,             // L
  FORMULA_GOT_ENTRY,        // G
  FORMULA_GOT_LOAD,         // the same, in an instruction that may be rewritten
  FORMULA_GOT_BASE,         // GOT
  FORMULA_SIZE,

  // Thread-local storage, from the most general model to the cheapest.
  FORMULA_TLS_GENERAL,
  FORMULA_TLS_DESCRIPTOR,
  FORMULA_TLS_MODULE,
  FORMULA_TLS_INITIAL,
  FORMULA_TLS_MODULE_OFFSET,
  FORMULA_TLS_LOCAL,
  FORMULA_TLS_LOCAL_NEGATED
} Formula;

// Every value is the formula's term, plus the addend, less another term.
typedef enum {
  TERM_NONE,
  TERM_PLACE,
  TERM_PLACE_PAGE, // and what it is taken from is rounded down to its page too
  TERM_GOT_BASE,
  TERM_GOT_PAGE,
  TERM_BASE_REGISTER, // the GOT's base if the instruction adds a register, or else nothing
  TERM_SYMBOL,
  TERM_CALL, // the PLT entry if there is one, or else the symbol
  TERM_SIZE,
  TERM_TLS_BASE,
  TERM_THREAD_POINTER,
  TERM_GOT_ENTRY, // this and the rest are addresses of entries in the GOT
  TERM_TLS_PAIR,
  TERM_TLS_DESCRIPTOR,
  TERM_TLS_MODULE,
  TERM_TLS_OFFSET
} Term;

// A page, to the instructions that count in them.
static inline uint64_t page_of(uint64_t address) { return address & ~(uint64_t)0xfff; }

typedef enum { RANGE_ANY, RANGE_SIGNED, RANGE_UNSIGNED, RANGE_EITHER } Range;

enum {
  TRAIT_ALIGNED = 1 << 0,      // the bits below those that are stored must be zero
  TRAIT_ENDS_IN_CALL = 1 << 1, // a rewritten sequence swallows the next relocation, its call's
  TRAIT_MAY_USE_THUNK = 1 << 2
};

typedef struct {
  uint8_t formula;
  uint8_t minus; // a Term
  uint8_t size;  // of the field, or of the instruction that holds it, in bytes
  uint8_t range;
  uint8_t first_bit; // of the value's that are stored
  uint8_t end_bit;
  uint8_t encoding; // zero for whole bytes; any other is for the machine's `encode`
  uint8_t traits;
} RelocationType;

static inline uint64_t distance_from_place(const RelocationType *type, uint64_t target,
                                           uint64_t place) {
  if (type->minus == TERM_PLACE) return target - place;
  return type->minus == TERM_PLACE_PAGE ? page_of(target) - page_of(place) : target;
}

static inline bool is_in_range(const RelocationType *type, uint64_t value) {
  if (type->range == RANGE_ANY) return true;
  bool fits_signed = (int64_t)value == sign_extend(value, type->end_bit);
  if (type->range == RANGE_SIGNED) return fits_signed;
  return value == zero_extend(value, type->end_bit) || (type->range == RANGE_EITHER && fits_signed);
}

static inline bool is_aligned(const RelocationType *type, uint64_t value) {
  return !(type->traits & TRAIT_ALIGNED) || !(value & ((1U << type->first_bit) - 1));
}

// What a rewritten sequence gets in place of what it asked for.
typedef enum {
  RELAX_NOT,
  RELAX_TO_ADDRESS,    // the symbol's address, with no GOT entry
  RELAX_TO_TLS_LOCAL,  // its offset from the thread pointer, as a constant
  RELAX_TO_TLS_INITIAL // that offset, from a GOT entry
} Relaxation;

typedef enum {
  SEQUENCE_KNOWN,
  SEQUENCE_KEPT,  // it cannot be rewritten, and works as it is
  SEQUENCE_BROKEN // it must be rewritten and cannot be
} Sequence;

// The relocation that rewritten instructions have in place of the old one.
typedef struct {
  uint32_t type;    // zero if nothing is left to fill
  uint32_t size;    // of what was rewritten, from the old place on
  int32_t distance; // from the old place to the new
  int32_t addend;
} Rewrite;

// No relocation of an instruction of fixed size changes more bytes, and no hop is longer.
enum { LONGEST_REWRITE = 12 };

// A place in the output that is being filled.
typedef struct {
  uint8_t *bytes;
  uint64_t address;
} Site;

static inline Site site_at(Site site, int64_t distance) {
  return (Site){site.bytes + distance, site.address + (uint64_t)distance};
}

typedef struct {
  Site site;
  uint64_t header_address;
  uint64_t slot_address; // the GOT entry that it jumps through; for the header, the first one
  uint64_t got_base;
  uint32_t index; // in .rela.plt
  bool has_landing_pads;
  bool is_position_independent;
} PltEntry;

typedef struct {
  uint8_t header_size;
  uint8_t entry_size;
  uint8_t lazy_offset;   // where in an entry its slot points until the loader binds it
  bool binds_in_header;  // the slot points at the header instead
  bool has_second_table; // which calls go to, and whose entries only jump
  int64_t dynamic_tag;   // that tells the loader of this shape, or zero
  Text unwinding_rules;
} PltShape;

// The relocations that the loader applies.
typedef struct {
  uint32_t absolute;
  uint32_t distance; // only where there is a FORMULA_RELATIVE_OR_CALL
  uint32_t relative;
  uint32_t indirect;
  uint32_t copy;
  uint32_t got_entry;
  uint32_t jump_slot;
  uint32_t tls_module;
  uint32_t tls_module_offset;
  uint32_t tls_offset;
  uint32_t tls_descriptor;
} DynamicTypes;

// The pieces of code that thunks.c puts among the inputs' own.
typedef struct {
  uint64_t reach; // of a branch, either way
  uint32_t thunk_size;
  uint32_t hop_size; // of a landing or a detour: one instruction and a branch

  // Each returns false if the target is out of reach.
  bool (*write_thunk)(Site site, uint64_t target, bool is_position_independent);
  bool (*write_landing)(Site site, uint64_t target);
  bool (*is_landing_pad)(const uint8_t *instruction);

  // Returns the offset of the first instruction, from `offset` on, that an erratum could strike,
  // or else the section's size.
  uint64_t (*find_erratum)(const InputSection *section, uint64_t address, uint64_t offset);

  // Mends that instruction, which has been relocated, and fills in the detour that it may take.
  bool (*avoid_erratum)(Site instruction, Site detour);
} Thunking;

typedef char Spellings[2][16]; // the second may be empty

typedef struct {
  const Target *target;
  bool is_narrow; // 32-bit files, with the addends in the bytes to be filled
  Spellings emulations;
  char format[20];
  Spellings architectures;
  uint64_t page_size;        // the largest that a system may have
  uint64_t common_page_size; // and the usual one
  uint64_t image_base;       // of a fixed-address executable
  uint32_t code_fill;
  uint32_t unwind_section_type;
  uint32_t large_section_flag;
  uint16_t large_common_index;
  uint32_t feature_property;    // the note that says which protections all code supports
  uint32_t landing_pad_feature; // its bit that the PLT must honour
  bool has_base_in_got;         // _GLOBAL_OFFSET_TABLE_ is at .got, and not at .got.plt
  bool has_mapping_symbols;     // $x and $d tell code from data
  bool plt_needs_got_register;  // if it is position-independent

  // A function with this bit of st_other keeps more registers than a lazy binding would.
  uint8_t variant_call_flag;
  int64_t variant_call_tag;

  const RelocationType *types;
  uint32_t type_count;
  DynamicTypes dynamic;
  void (*encode)(const RelocationType *type, uint8_t *instruction, uint64_t value);
  bool (*has_base_register)(Place place);

  Sequence (*recognise)(Formula formula, Place place);
  Rewrite (*relax)(Formula formula, Relaxation relaxation, Place place, uint8_t *bytes);

  // The address that a thread pointer would have, were the TLS segment itself a thread's block.
  uint64_t (*thread_pointer)(const Elf64_Phdr *tls);

  PltShape plt_shapes[2]; // without landing pads and with them
  void (*write_plt_header)(PltEntry header);
  void (*write_plt_entry)(PltEntry entry);
  void (*write_plt_jump)(PltEntry entry); // of the second table

  // For .eh_frame: a CIE from its version on, which says that its FDEs hold 32-bit relative
  // addresses. It is empty if the PLT needs no rules.
  Text plt_cie;

  const Thunking *thunking; // NULL if branches reach everywhere
} Machine;

extern const Machine x86_64_link_machine;
extern const Machine i386_link_machine;
extern const Machine aarch64_link_machine;

// ---- machines.c. Each returns NULL if there is none.

const Machine *machine_of_target(const Target *target); // which may be NULL
const Machine *machine_with_emulation(const char *name);
const Machine *machine_with_format(Text name);
const Machine *machine_with_architecture(const char *name);

#endif
