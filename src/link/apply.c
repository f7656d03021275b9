// Applying relocations: working out each value, and storing it if it fits.
#include <inttypes.h>

#include "link/relocation.h"

static void assign_address(const Link *link, Symbol *symbol) {
  bool is_known_by_plt_entry = (symbol->needs & NEEDS_PLT) &&
                               (!symbol->is_preemptible || symbol->needs & NEEDS_FIXED_ADDRESS);
  if (is_known_by_plt_entry) {
    symbol->address = plt_address(link, symbol);
  } else if (symbol->kind == SYMBOL_UNDEFINED && symbol->type == STT_TLS) {
    symbol->address = link->thread_pointer;
  } else if (!symbol_is_dropped(symbol)) {
    symbol->address = definition_address(symbol, 0);
  }
}

static void assign_block_addresses(Worker *worker, Symbol *symbols, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) assign_address(worker->link, &symbols[i]);
}

static void assign_object_addresses(Worker *worker, ObjectFile *object) {
  const ElfSymbols *table = &object->table;
  uint64_t *addresses = object->addresses =
      arena_alloc(&worker->arena, table->count * sizeof(uint64_t));
  for (uint32_t i = 0; i < table->first_global; i++) {
    if (!object->is_plain[i]) continue;
    Symbol local;
    describe_local(object, i, &local);
    addresses[i] = definition_address(&local, 0);
  }
  for (uint32_t i = table->first_global; i < table->count; i++)
    addresses[i] = object->symbols[i]->address;
  const SymbolVector *locals = &object->needy_locals;
  for (uint32_t i = 0; i < locals->count; i++) assign_address(worker->link, locals->items[i]);
}

void assign_symbol_addresses(Link *link) {
  for_each_symbol_block(link, assign_block_addresses);
  for_each_object(link, assign_object_addresses);
}

uint64_t relocation_target(Place place) {
  const ObjectFile *object = place.section->object;
  uint32_t index = ELF64_R_SYM(place.relocation->r_info);
  if (object->is_plain[index]) return object->addresses[index];
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  if (symbol != &scratch && symbol->type != STT_SECTION) return symbol->address;
  return symbol_is_dropped(symbol) ? 0 : definition_address(symbol, place.relocation->r_addend);
}

// ---- Storing

static inline bool is_in_range(const RelocationType *type, uint64_t value) {
  unsigned bits = type->size * 8U;
  bool fits_signed = (int64_t)value == sign_extend(value, bits);
  if (type->range == RANGE_SIGNED) return fits_signed;
  if (type->range == RANGE_ANY) return true;
  return value == zero_extend(value, bits) || (type->range == RANGE_EITHER && fits_signed);
}

static inline void store_field(uint8_t *field, unsigned size, uint64_t value) {
  if (size == sizeof(uint32_t)) {
    store32(field, (uint32_t)value);
  } else if (size == sizeof(uint64_t)) {
    store64(field, value);
  } else if (size == sizeof(uint16_t)) {
    store16(field, (uint16_t)value);
  } else {
    *field = (uint8_t)value;
  }
}

static NOINLINE void report_overflow(Worker *worker, Place place, const RelocationType *type,
                                     uint64_t value) {
  Symbol scratch;
  bool is_negative = (int64_t)value < 0;
  worker_error(worker,
               "%s: %s against '%s' is out of range: %s0x%" PRIx64 " does not fit in %u bits%s",
               describe_place(worker, place.section, place.relocation->r_offset), type->name,
               symbol_display_name(worker, place_symbol(place, &scratch)), is_negative ? "-" : "",
               is_negative ? -value : value, type->size * 8U,
               worker->link->is_huge ? "; so much data needs -mcmodel=medium" : "");
}

// Applies the commonest kinds to a plain symbol, without a look at the symbol itself. Returns false
// for all else, a value that does not fit included.
static inline bool apply_plain(const ObjectFile *object, const RelocationType *type,
                               const ElfRelocation *relocation, Site site) {
  uint32_t index = ELF64_R_SYM(relocation->r_info);
  if (!object->is_plain[index] || type->formula > FORMULA_CALL || !type->size) return false;
  uint64_t value = object->addresses[index] + (uint64_t)relocation->r_addend -
                   (type->formula == FORMULA_ABSOLUTE ? 0 : site.address);
  store_field(site.bytes, type->size, value);
  return is_in_range(type, value);
}

// ---- Loaded sections

const Terms formula_terms[] = {
    [FORMULA_ABSOLUTE] = {TERM_SYMBOL, TERM_NONE},
    [FORMULA_RELATIVE] = {TERM_SYMBOL, TERM_PLACE},
    [FORMULA_CALL] = {TERM_CALL, TERM_PLACE},
    [FORMULA_GOT_ENTRY] = {TERM_GOT_ENTRY, TERM_PLACE},
    [FORMULA_GOT_LOAD] = {TERM_GOT_ENTRY, TERM_PLACE},
    [FORMULA_GOT_ENTRY_INDEX] = {TERM_GOT_ENTRY, TERM_GOT_BASE},
    [FORMULA_GOT_BASE] = {TERM_GOT_BASE, TERM_PLACE},
    [FORMULA_FROM_GOT_BASE] = {TERM_SYMBOL, TERM_GOT_BASE},
    [FORMULA_CALL_FROM_GOT_BASE] = {TERM_CALL, TERM_GOT_BASE},
    [FORMULA_SIZE] = {TERM_SIZE, TERM_NONE},
    [FORMULA_TLS_GENERAL] = {TERM_TLS_PAIR, TERM_PLACE},
    [FORMULA_TLS_DESCRIPTOR] = {TERM_TLS_DESCRIPTOR, TERM_PLACE},
    [FORMULA_TLS_MODULE] = {TERM_TLS_MODULE, TERM_PLACE},
    [FORMULA_TLS_MODULE_OFFSET] = {TERM_SYMBOL, TERM_TLS_BASE},
    [FORMULA_TLS_INITIAL] = {TERM_TLS_OFFSET, TERM_PLACE},
    [FORMULA_TLS_LOCAL] = {TERM_SYMBOL, TERM_THREAD_POINTER},
};

Terms relaxed_terms(Formula formula, Relaxation relaxation) {
  if (formula == FORMULA_TLS_DESCRIPTOR_CALL || formula == FORMULA_TLS_MODULE) return (Terms){0};
  if (relaxation == RELAX_TO_ADDRESS) return (Terms){TERM_SYMBOL, TERM_NONE};
  if (relaxation == RELAX_TO_TLS_LOCAL) return (Terms){TERM_SYMBOL, TERM_THREAD_POINTER};
  return (Terms){TERM_TLS_OFFSET, TERM_NONE};
}

uint64_t term_value(const Operands *operands, Term term) {
  const Link *link = operands->link;
  const Symbol *symbol = operands->symbol;
  switch (term) {
  case TERM_NONE:
    break;
  case TERM_SYMBOL:
    return operands->target;
  case TERM_PLACE:
    return operands->place;
  case TERM_CALL:
    return symbol->needs & NEEDS_PLT ? plt_address(link, symbol) : operands->target;
  case TERM_SIZE:
    return symbol_declared_size(symbol);
  case TERM_TLS_BASE:
    // In an executable, the sequence that found the module now yields the thread pointer.
    return link->is_shared ? link->tls_address : link->thread_pointer;
  case TERM_THREAD_POINTER:
    return link->thread_pointer;
  case TERM_GOT_BASE:
    return got_base(link);
  case TERM_GOT_ENTRY:
    return got_address(link, symbol_slots(link, symbol)->got);
  case TERM_TLS_PAIR:
    return got_address(link, symbol_slots(link, symbol)->tls_pair);
  case TERM_TLS_DESCRIPTOR:
    return got_address(link, symbol_slots(link, symbol)->tls_descriptor);
  case TERM_TLS_MODULE:
    return got_address(link, link->tls_module_slot);
  case TERM_TLS_OFFSET:
    return got_address(link, symbol_slots(link, symbol)->tls_offset);
  }
  return 0;
}

static uint64_t evaluate(const Operands *operands, Terms terms) {
  return term_value(operands, terms.plus) - term_value(operands, terms.minus);
}

// Returns whether the next relocation is used up too.
static NOINLINE bool apply_relocation(Worker *worker, Place place, Site site) {
  const Link *link = worker->link;
  const RelocationType *type = &link->machine->types[ELF64_R_TYPE(place.relocation->r_info)];
  Formula formula = type->formula;
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  Operands operands = {link, symbol, relocation_target(place), site.address};
  if (formula > FORMULA_CALL) {
    if (symbol_is_dropped(symbol)) return false;
    Relaxation relaxation = choose_relaxation(link, formula, place, symbol);
    if (relaxation != RELAX_NOT) {
      uint64_t target = evaluate(&operands, relaxed_terms(formula, relaxation));
      if (!link->machine->relax(formula, relaxation, place, site, target)) {
        report_overflow(worker, place, type, target - site.address);
      }
      return swallows_call(formula);
    }
  }
  if (!type->size) return false;
  uint64_t value =
      evaluate(&operands, formula_terms[formula]) + (uint64_t)place.relocation->r_addend;
  if (formula == FORMULA_ABSOLUTE && is_bound_by_loader(link, place.section, type, symbol))
    value = 0;
  // A call to a missing weak function is never made, however far away address zero is.
  if (UNLIKELY(!is_in_range(type, value)) && (formula != FORMULA_CALL || operands.target)) {
    report_overflow(worker, place, type, value);
  }
  store_field(site.bytes, type->size, value);
  return false;
}

void apply_relocations(Worker *worker, const InputSection *section, uint32_t first, uint32_t count,
                       uint64_t offset, Site site) {
  const RelocationType *types = worker->link->machine->types;
  const ObjectFile *object = section->object;
  bool is_observed = worker->link->request->observer;
  for (uint32_t i = first; i < first + count; i++) {
    Place place = {section, &section->relocations[i]};
    uint64_t distance = place.relocation->r_offset - offset;
    Site field = {site.bytes + distance, site.address + distance};
    const RelocationType *type = &types[ELF64_R_TYPE(place.relocation->r_info)];
    if (!apply_plain(object, type, place.relocation, field))
      i += apply_relocation(worker, place, field);
    if (UNLIKELY(is_observed)) observe_relocation(worker->link, place, field.address);
  }
}

// ---- Debug sections, which the scan passes over: they need no table entries

// What stands for an address in dropped code. Zero would end these two kinds of list early.
static uint64_t tombstone(const InputSection *section) {
  return strcmp(section->name, ".debug_ranges") == 0 || strcmp(section->name, ".debug_loc") == 0;
}

void apply_debug_relocations(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  uint64_t nowhere = tombstone(section);
  uint64_t address = section_address(section);
  for (uint32_t i = 0; i < section->relocation_count; i++) {
    Place place = {section, &section->relocations[i]};
    const RelocationType *type = checked_type(worker, place, section->size);
    if (!type) return;
    uint64_t offset = place.relocation->r_offset;
    Site field = {out + offset, address + offset};
    if (!type->size || apply_plain(section->object, type, place.relocation, field)) continue;
    Symbol scratch;
    const Symbol *symbol = place_symbol(place, &scratch);
    int64_t addend = place.relocation->r_addend;
    if (symbol_is_dropped(symbol)) {
      store_field(field.bytes, type->size, nowhere);
      continue;
    }
    uint64_t value = definition_address(symbol, addend) + (uint64_t)addend;
    if (type->formula == FORMULA_TLS_MODULE_OFFSET) {
      value -= link->tls_address;
    } else if (type->formula == FORMULA_RELATIVE || type->formula == FORMULA_CALL) {
      value -= field.address;
    } else if (type->formula == FORMULA_SIZE) {
      value = symbol_declared_size(symbol) + (uint64_t)addend;
    } else if (type->formula != FORMULA_ABSOLUTE) {
      worker_error(worker, "%s: %s has no meaning in '%s', which is not loaded",
                   section->object->name, type->name, section->name);
      return;
    }
    if (UNLIKELY(!is_in_range(type, value))) report_overflow(worker, place, type, value);
    store_field(field.bytes, type->size, value);
  }
}
