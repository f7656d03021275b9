// All that the linker knows of a processor: its relocations, its PLT, and the instruction
// sequences that can be made cheaper once the link shows where a symbol is.
#ifndef VITRO_LINK_MACHINE_H
#define VITRO_LINK_MACHINE_H

#include "link/input.h"

// How a relocation's value is worked out. In the psABI's letters: S is the symbol, A the addend,
// P the place, L the symbol's PLT entry, G its GOT entry, and GOT the base of the table.
typedef enum {
  FORMULA_UNSUPPORTED,
  FORMULA_NONE,
  FORMULA_ABSOLUTE,           // S + A
  FORMULA_RELATIVE,           // S + A - P
  FORMULA_CALL,               // L + A - P
  FORMULA_GOT_ENTRY,          // G + A - P
  FORMULA_GOT_LOAD,           // the same, in an instruction that may be rewritten
  FORMULA_GOT_ENTRY_INDEX,    // G + A - GOT
  FORMULA_GOT_BASE,           // GOT + A - P
  FORMULA_FROM_GOT_BASE,      // S + A - GOT
  FORMULA_CALL_FROM_GOT_BASE, // L + A - GOT
  FORMULA_SIZE,

  // Thread-local storage, from the most general model to the cheapest.
  FORMULA_TLS_GENERAL,
  FORMULA_TLS_DESCRIPTOR,
  FORMULA_TLS_DESCRIPTOR_CALL,
  FORMULA_TLS_MODULE,
  FORMULA_TLS_MODULE_OFFSET,
  FORMULA_TLS_INITIAL,
  FORMULA_TLS_LOCAL
} Formula;

typedef enum { RANGE_ANY, RANGE_SIGNED, RANGE_UNSIGNED, RANGE_EITHER } Range;

typedef struct {
  uint8_t formula;
  uint8_t size; // of the field, in bytes
  uint8_t range;
  char name[29];
} RelocationType;

// What a rewritten sequence gets in place of what it asked for.
typedef enum {
  RELAX_NOT,
  RELAX_TO_ADDRESS,    // the symbol's address, with no GOT entry
  RELAX_TO_TLS_LOCAL,  // its offset from the thread pointer, as a constant
  RELAX_TO_TLS_INITIAL // that offset, from a GOT entry
} Relaxation;

// A place in the output that is being filled.
typedef struct {
  uint8_t *bytes;
  uint64_t address;
} Site;

typedef struct {
  uint8_t *bytes;
  uint64_t address;
  uint64_t header_address;
  uint64_t slot_address; // the GOT entry that it jumps through; for the header, the first one
  uint32_t index;        // in .rela.plt
  bool has_landing_pads;
} PltEntry;

// The relocations that the loader applies.
typedef struct {
  uint32_t absolute;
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

typedef struct {
  uint16_t number;
  const char *emulation;
  const char *format;
  const char *architecture;
  const char *triple;
  const char *interpreter;
  uint64_t page_size;
  uint64_t image_base; // of a fixed-address executable
  uint32_t code_fill;
  uint32_t unwind_section_type;
  uint32_t large_section_flag;
  uint16_t large_common_index;
  uint32_t feature_property;    // the note that says which protections all code supports
  uint32_t landing_pad_feature; // its bit that the PLT must honour

  const RelocationType *types;
  uint32_t type_count;
  DynamicTypes dynamic;

  // Whether the instructions at a place are ones that `relax` knows.
  bool (*can_relax)(Formula formula, Place place);

  // Returns false if `target` is out of reach. A general or module sequence swallows the
  // relocation after it, which is that of its call.
  bool (*relax)(Formula formula, Relaxation relaxation, Place place, Site site, uint64_t target);

  // How many bytes, from the place on, `relax` may change.
  uint32_t (*relaxed_size)(Formula formula, Place place);

  // The address that a thread pointer would have, were the TLS segment itself a thread's block.
  uint64_t (*thread_pointer)(const Elf64_Phdr *tls);

  uint32_t plt_entry_size;  // and that of the header
  uint32_t plt_lazy_offset; // where in an entry its slot points until the loader binds it
  void (*write_plt_header)(PltEntry header);
  void (*write_plt_entry)(PltEntry entry);

  // With landing pads, calls go to a second table of these.
  void (*write_plt_jump)(PltEntry entry);

  // For .eh_frame: a CIE from its version on, which says that its FDEs hold 32-bit relative
  // addresses, and the rules for the first table, without landing pads and with them.
  Text plt_cie;
  Text plt_rules[2];
} Machine;

extern const Machine x86_64_link_machine;

#endif
