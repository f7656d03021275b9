// Relocations are read twice: a scan finds which table entries they need, and once everything has
// an address they are applied. Both ask the same questions, which are here, so the answers agree.
#ifndef VITRO_LINK_RELOCATION_H
#define VITRO_LINK_RELOCATION_H

#include "link/context.h"

enum { WORD_SIZE = 8 };

void report_damaged_relocation(Worker *worker, Place place);

// Returns NULL, after an error, unless the relocation is known and fills bytes before `end`.
static inline const RelocationType *checked_type(Worker *worker, Place place, uint64_t end) {
  const Machine *machine = worker->link->machine;
  const ElfRelocation *relocation = place.relocation;
  uint32_t number = ELF64_R_TYPE(relocation->r_info);
  const RelocationType *type = &machine->types[number < machine->type_count ? number : 0];
  if (LIKELY(number < machine->type_count && type->formula != FORMULA_UNSUPPORTED &&
             ELF64_R_SYM(relocation->r_info) < place.section->object->table.count &&
             relocation->r_offset <= end && type->size <= end - relocation->r_offset)) {
    return type;
  }
  report_damaged_relocation(worker, place);
  return NULL;
}

static inline Symbol *place_symbol(Place place, Symbol *scratch) {
  return object_symbol(place.section->object, ELF64_R_SYM(place.relocation->r_info), scratch);
}

// Only an executable knows at link time where its thread-local variables are.
static inline Relaxation choose_relaxation(const Link *link, Formula formula, Place place,
                                           const Symbol *symbol) {
  if (formula == FORMULA_GOT_LOAD) {
    bool is_near = symbol->section && !symbol->is_preemptible && !link->is_huge &&
                   !(symbol->section->flags & link->machine->large_section_flag);
    bool can_relax =
        is_near && !link->options.omits_relaxation && link->machine->can_relax(formula, place);
    return can_relax ? RELAX_TO_ADDRESS : RELAX_NOT;
  }
  if (formula < FORMULA_TLS_GENERAL || link->is_shared) return RELAX_NOT;
  if (formula == FORMULA_TLS_MODULE_OFFSET || formula == FORMULA_TLS_LOCAL) return RELAX_NOT;
  if (formula == FORMULA_TLS_INITIAL) {
    bool can_relax = !symbol->is_preemptible && link->machine->can_relax(formula, place);
    return can_relax ? RELAX_TO_TLS_LOCAL : RELAX_NOT;
  }
  return symbol->is_preemptible ? RELAX_TO_TLS_INITIAL : RELAX_TO_TLS_LOCAL;
}

// Whether a relaxed sequence ends in a call, whose relocation goes with it.
static inline bool swallows_call(Formula formula) {
  return formula == FORMULA_TLS_GENERAL || formula == FORMULA_TLS_MODULE;
}

// Whether the loader looks the symbol up to fill an absolute address. A fixed-address executable
// keeps its read-only sections clean by giving the symbol an address of its own instead.
static inline bool is_bound_by_loader(const Link *link, const InputSection *section,
                                      const RelocationType *type, const Symbol *symbol) {
  return symbol->is_preemptible && type->size == WORD_SIZE &&
         (link->is_position_independent || (section->flags & SHF_WRITE));
}

// The unwinding tables of a discarded function may outlive it, unused.
static inline bool may_refer_to_discarded(const InputSection *section) {
  Text name = text_of(section->name);
  return text_starts_with(name, ".gcc_except_table") || text_is(name, ".eh_frame");
}

void scan_relocations(Link *link);
void assign_symbol_addresses(Link *link);

// Every value is one term, plus the addend, less another term.
typedef enum {
  TERM_NONE,
  TERM_SYMBOL,
  TERM_PLACE,
  TERM_CALL, // the PLT entry if there is one, or else the symbol
  TERM_SIZE,
  TERM_TLS_BASE,
  TERM_THREAD_POINTER,
  TERM_GOT_BASE,
  TERM_GOT_ENTRY, // this and the rest are addresses of entries in the GOT
  TERM_TLS_PAIR,
  TERM_TLS_DESCRIPTOR,
  TERM_TLS_MODULE,
  TERM_TLS_OFFSET
} Term;

typedef struct {
  uint8_t plus;
  uint8_t minus;
} Terms;

extern const Terms formula_terms[];

// What the machine's `relax` is given.
Terms relaxed_terms(Formula formula, Relaxation relaxation);

typedef struct {
  const Link *link;
  const Symbol *symbol;
  uint64_t target; // S
  uint64_t place;  // P
} Operands;

uint64_t term_value(const Operands *operands, Term term);

// What S stands for in a relocation.
uint64_t relocation_target(Place place);

// Applies `count` relocations, from `first`, to the bytes of the section from `offset` on, which
// have been copied to `site`.
void apply_relocations(Worker *worker, const InputSection *section, uint32_t first, uint32_t count,
                       uint64_t offset, Site site);
void apply_debug_relocations(Worker *worker, const InputSection *section, uint8_t *out);

// ---- got.c: the entries that the scan asked for

void allocate_slots(Link *link);

static inline const Slots *symbol_slots(const Link *link, const Symbol *symbol) {
  return &link->slots.items[symbol->slots - 1];
}

static inline uint64_t got_address(const Link *link, uint32_t word) {
  return section_address(&link->own[OWN_GOT]) + (uint64_t)word * WORD_SIZE;
}

static inline uint64_t got_base(const Link *link) {
  return section_address(&link->own[OWN_GOT_PLT]);
}

uint64_t plt_address(const Link *link, const Symbol *symbol);
uint64_t plt_slot_address(const Link *link, uint32_t index);

// ---- observer.c

void observe_inputs(Link *link);
void observe_sections(Link *link);
void observe_open_relocations(Link *link);
void observe_relocation(const Link *link, Place place, uint64_t address);

#endif
