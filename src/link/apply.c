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

static uint64_t call_target(const Link *link, const Symbol *symbol, uint64_t target) {
  return symbol->needs & NEEDS_PLT ? plt_address(link, symbol) : target;
}

// The value but for the addend. `target` is S, and `place` is P.
static inline uint64_t evaluate(const Link *link, Formula formula, const Symbol *symbol,
                                uint64_t target, uint64_t place) {
  switch (formula) {
  case FORMULA_RELATIVE:
    return target - place;
  case FORMULA_CALL:
    return call_target(link, symbol, target) - place;
  case FORMULA_GOT_ENTRY:
  case FORMULA_GOT_LOAD:
    return got_address(link, symbol_slots(link, symbol)->got) - place;
  case FORMULA_GOT_ENTRY_INDEX:
    return got_address(link, symbol_slots(link, symbol)->got) - got_base(link);
  case FORMULA_GOT_BASE:
    return got_base(link) - place;
  case FORMULA_FROM_GOT_BASE:
    return target - got_base(link);
  case FORMULA_CALL_FROM_GOT_BASE:
    return call_target(link, symbol, target) - got_base(link);
  case FORMULA_SIZE:
    return symbol_declared_size(symbol);
  case FORMULA_TLS_GENERAL:
    return got_address(link, symbol_slots(link, symbol)->tls_pair) - place;
  case FORMULA_TLS_DESCRIPTOR:
    return got_address(link, symbol_slots(link, symbol)->tls_descriptor) - place;
  case FORMULA_TLS_MODULE:
    return got_address(link, link->tls_module_slot) - place;
  case FORMULA_TLS_MODULE_OFFSET:
    // In an executable, the sequence that found the module now yields the thread pointer.
    return target - (link->is_shared ? link->tls_address : link->thread_pointer);
  case FORMULA_TLS_INITIAL:
    return got_address(link, symbol_slots(link, symbol)->tls_offset) - place;
  case FORMULA_TLS_LOCAL:
    return target - link->thread_pointer;
  default:
    return target;
  }
}

static uint64_t relaxed_target(const Link *link, Formula formula, Relaxation relaxation,
                               const Symbol *symbol, uint64_t target) {
  if (relaxation == RELAX_TO_ADDRESS || formula == FORMULA_TLS_DESCRIPTOR_CALL) return target;
  if (relaxation == RELAX_TO_TLS_LOCAL) return target - link->thread_pointer;
  return got_address(link, symbol_slots(link, symbol)->tls_offset);
}

static NOINLINE void observe(Worker *worker, Place place, Site site) {
  const Link *link = worker->link;
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  LinkRelocation relocation = {.file = place.section->object->name,
                               .section = place.section->name,
                               .offset = place.relocation->r_offset,
                               .address = site.address,
                               .type = ELF64_R_TYPE(place.relocation->r_info),
                               .symbol = symbol_display_name(worker, symbol),
                               .symbol_address =
                                   call_target(link, symbol, relocation_target(place)),
                               .addend = place.relocation->r_addend,
                               .linked_bytes = site.bytes};
  link->request->observe(link->request->observer_context, &relocation);
}

// Returns whether the next relocation is used up too.
static NOINLINE bool apply_relocation(Worker *worker, Place place, Site site) {
  const Link *link = worker->link;
  const RelocationType *type = &link->machine->types[ELF64_R_TYPE(place.relocation->r_info)];
  Formula formula = type->formula;
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  uint64_t target = relocation_target(place);
  if (formula > FORMULA_CALL) {
    if (symbol_is_dropped(symbol)) return false;
    Relaxation relaxation = choose_relaxation(link, formula, place, symbol);
    if (relaxation != RELAX_NOT) {
      target = relaxed_target(link, formula, relaxation, symbol, target);
      if (!link->machine->relax(formula, relaxation, place, site, target)) {
        report_overflow(worker, place, type, target - site.address);
      }
      return swallows_call(formula);
    }
  }
  if (!type->size) return false;
  uint64_t value =
      evaluate(link, formula, symbol, target, site.address) + (uint64_t)place.relocation->r_addend;
  if (formula == FORMULA_ABSOLUTE && is_bound_by_loader(link, place.section, type, symbol))
    value = 0;
  // A call to a missing weak function is never made, however far away address zero is.
  if (UNLIKELY(!is_in_range(type, value)) && (formula != FORMULA_CALL || target)) {
    report_overflow(worker, place, type, value);
  }
  store_field(site.bytes, type->size, value);
  return false;
}

void apply_relocations(Worker *worker, const InputSection *section, uint32_t first, uint32_t count,
                       uint64_t offset, Site site) {
  const RelocationType *types = worker->link->machine->types;
  const ObjectFile *object = section->object;
  bool is_observed = worker->link->request->observe;
  for (uint32_t i = first; i < first + count; i++) {
    Place place = {section, &section->relocations[i]};
    uint64_t distance = place.relocation->r_offset - offset;
    Site field = {site.bytes + distance, site.address + distance};
    const RelocationType *type = &types[ELF64_R_TYPE(place.relocation->r_info)];
    if (!apply_plain(object, type, place.relocation, field))
      i += apply_relocation(worker, place, field);
    if (UNLIKELY(is_observed)) observe(worker, place, field);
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
