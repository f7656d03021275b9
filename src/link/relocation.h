// Relocations are read twice: a scan finds which table entries they need, and once everything has
// an address they are applied. Both ask the same questions, which are here, so the answers agree.
#ifndef VITRO_LINK_RELOCATION_H
#define VITRO_LINK_RELOCATION_H

#include "link/context.h"

static inline const char *relocation_name(const Link *link, Place place) {
  return elf_relocation_name(machine_number(link), place_type(place));
}

void report_damaged_relocation(Worker *worker, Place place);
bool refuse_if_composed(Worker *worker, Place place);

static inline bool follows_at_same_offset(Place place) {
  return place.relocation != place.section->relocations &&
         place.relocation[-1].r_offset == place.relocation->r_offset;
}

// Returns NULL, after an error, unless the relocation is known and fills bytes before `end`.
static inline const RelocationType *checked_type(Worker *worker, Place place, uint64_t end) {
  const Machine *machine = worker->link->machine;
  const ElfRelocation *relocation = place.relocation;
  uint32_t number = ELF64_R_TYPE(relocation->r_info);
  const RelocationType *type = &machine->types[number < machine->type_count ? number : 0];
  if (LIKELY(number < machine->type_count && type->formula != FORMULA_UNSUPPORTED &&
             ELF64_R_SYM(relocation->r_info) < place.section->object->table.count &&
             relocation->r_offset <= end && type->size <= end - relocation->r_offset)) {
    return UNLIKELY(follows_at_same_offset(place)) && refuse_if_composed(worker, place) ? NULL
                                                                                        : type;
  }
  report_damaged_relocation(worker, place);
  return NULL;
}

static inline Symbol *place_symbol(Place place, Symbol *scratch) {
  return object_symbol(place.section->object, ELF64_R_SYM(place.relocation->r_info), scratch);
}

// An undefined symbol that the loader will not look for either.
static inline bool is_missing(const Symbol *symbol) {
  return symbol->kind == SYMBOL_UNDEFINED && !(symbol->needs & NEEDS_PLT);
}

// An indirect function is mostly known by its PLT entry. But an entry that needs a register set is
// no use to a caller with a pointer, so pointers then get what the resolver returns.
static inline bool is_known_by_resolver(const Link *link, const Symbol *symbol) {
  return symbol->type == STT_GNU_IFUNC && !symbol->is_preemptible &&
         link->is_position_independent && link->machine->plt_needs_got_register;
}

// Whether --no-relax prevents it. The other sequences call what a static executable may lack.
static inline bool is_relaxation_optional(Formula formula) {
  return formula == FORMULA_GOT_LOAD || formula == FORMULA_TLS_INITIAL;
}

// Only an executable knows at link time where its thread-local variables are.
static inline Relaxation possible_relaxation(const Link *link, Formula formula,
                                             const Symbol *symbol) {
  if (formula == FORMULA_GOT_LOAD) {
    bool is_near = symbol->section && !symbol->is_preemptible && !link->is_huge &&
                   !(symbol->section->flags & link->machine->large_section_flag);
    bool is_allowed = !link->options.omits_relaxation && !is_known_by_resolver(link, symbol);
    return is_near && is_allowed ? RELAX_TO_ADDRESS : RELAX_NOT;
  }
  if (formula < FORMULA_TLS_GENERAL || formula > FORMULA_TLS_INITIAL || link->is_shared)
    return RELAX_NOT;
  if (formula == FORMULA_TLS_INITIAL && (symbol->is_preemptible || link->options.omits_relaxation))
    return RELAX_NOT;
  return symbol->is_preemptible ? RELAX_TO_TLS_INITIAL : RELAX_TO_TLS_LOCAL;
}

static inline Relaxation choose_relaxation(const Link *link, Formula formula, Place place,
                                           const Symbol *symbol) {
  Relaxation relaxation = possible_relaxation(link, formula, symbol);
  bool is_kept =
      relaxation == RELAX_NOT || link->machine->recognise(formula, place) == SEQUENCE_KEPT;
  return is_kept ? RELAX_NOT : relaxation;
}

// The loader's type of relocation if it fills the place by a look-up or a resolver, or else zero. A
// fixed-address executable keeps its read-only sections clean by giving the symbol an address of
// its own instead.
static inline uint32_t loader_type(const Link *link, Place place, const RelocationType *type,
                                   const Symbol *symbol) {
  const DynamicTypes *types = &link->machine->dynamic;
  if (type->formula == FORMULA_RELATIVE_OR_CALL) {
    bool may_be_copied =
        !link->is_shared && symbol->kind == SYMBOL_SHARED && symbol->type != STT_FUNC;
    return symbol->is_preemptible && link->is_position_independent && !may_be_copied
               ? types->distance
               : 0;
  }
  if (type->formula != FORMULA_ABSOLUTE || type->size != size_of(link, ELF_WORD)) return 0;
  if (is_known_by_resolver(link, symbol) && !place.relocation->r_addend) return types->indirect;
  bool is_writable = link->is_position_independent || (place.section->flags & SHF_WRITE);
  return symbol->is_preemptible && is_writable ? types->absolute : 0;
}

// The unwinding tables of a discarded function may outlive it, unused.
static inline bool may_refer_to_discarded(const InputSection *section) {
  Text name = text_of(section->name);
  return text_starts_with(name, ".gcc_except_table") || text_is(name, ".eh_frame");
}

void scan_relocations(Link *link);
void assign_symbol_addresses(Link *link);

typedef struct {
  uint8_t plus;
  uint8_t minus;
} Terms;

Term formula_term(Formula formula);

static inline Term subtracted_term(const Link *link, const RelocationType *type, Place place) {
  // In an executable, the code that found the module's block now yields the thread pointer.
  if (type->minus == TERM_TLS_BASE && !link->is_shared && (place.section->flags & SHF_EXECINSTR))
    return TERM_THREAD_POINTER;
  if (type->minus != TERM_BASE_REGISTER) return type->minus;
  return link->machine->has_base_register(place) ? TERM_GOT_BASE : TERM_NONE;
}

typedef struct {
  const Link *link;
  const Symbol *symbol;
  uint64_t target; // S
  uint64_t place;  // P
} Operands;

uint64_t term_value(const Operands *operands, Term term);

// What S stands for in a relocation.
uint64_t relocation_target(Place place);

// How one place gets its value.
typedef struct {
  Relaxation relaxation;
  Rewrite rewrite;
  const RelocationType *type; // after any rewriting
  Operands operands;
  Terms terms; // none if there is nothing to work out
  int64_t addend;
  uint64_t plus;
  uint64_t minus;
  uint64_t value;
  uint64_t thunk; // its address, if the branch goes there instead
} Filling;

// The addend that a 32-bit object keeps in a field, and the reverse.
int64_t load_addend(const RelocationType *type, const uint8_t *field);
void store_field(uint8_t *field, unsigned size, uint64_t value);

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
  return section_address(&link->own[OWN_GOT]) + word * size_of(link, ELF_WORD);
}

static inline uint64_t got_base(const Link *link) {
  return got_base_section(link)->output ? section_address(got_base_section(link)) : 0;
}

uint64_t plt_address(const Link *link, const Symbol *symbol);
uint64_t plt_slot_address(const Link *link, uint32_t index);

// ---- thunks.c

// Returns whether it added any, which calls for a new layout.
bool add_stubs(Link *link);
void name_own_code(Link *link);
void free_stubs(Link *link);

// Of the thunk that a branch was given, or zero.
uint64_t thunk_address(const Link *link, Place place);

// Mends a section's instructions, once they are relocated in `out`.
void take_detours(const Link *link, const InputSection *section, uint8_t *out);

// ---- observer.c

void observe_inputs(Link *link);
void observe_sections(Link *link);
void observe_open_relocations(Link *link);
void observe_relocation(const Link *link, Place place, const Filling *filling);

#endif
