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
  if (!object->addresses)
    object->addresses = arena_alloc(&worker->arena, table->count * sizeof(uint64_t));
  uint64_t *addresses = object->addresses;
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

int64_t load_addend(const RelocationType *type, const uint8_t *field) {
  if (type->size == sizeof(uint32_t)) return (int32_t)load32(field);
  if (type->size == sizeof(uint16_t)) return (int16_t)load16(field);
  return type->size ? (int8_t)*field : 0;
}

inline void store_field(uint8_t *field, unsigned size, uint64_t value) {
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

// Returns whether the value fits.
static ALWAYS_INLINE bool store_value(const Machine *machine, const RelocationType *type,
                                      uint8_t *field, uint64_t value) {
  if (LIKELY(!type->encoding)) {
    store_field(field, type->size, value);
    return is_in_range(type, value);
  }
  machine->encode(type, field, value);
  return is_in_range(type, value) && is_aligned(type, value);
}

static const char *advice_on_range(const Link *link, Place place, const RelocationType *type) {
  const RelocationType *original = &link->machine->types[place_type(place)];
  if (type != original && is_relaxation_optional(original->formula))
    return "; link with --no-relax";
  if (type->minus == TERM_GOT_PAGE) return "; so large a GOT needs -fPIC in place of -fpic";
  return link->is_huge && link->machine->large_section_flag ? "; so much data needs -mcmodel=medium"
                                                            : "";
}

// `type` may be what the relocation was rewritten to.
static NOINLINE void report_misfit(Worker *worker, Place place, const RelocationType *type,
                                   uint64_t value) {
  Symbol scratch;
  const char *where = describe_place(worker, place.section, place.relocation->r_offset);
  const char *name = relocation_name(worker->link, place);
  const char *symbol = symbol_display_name(worker, place_symbol(place, &scratch));
  const char *sign = (int64_t)value < 0 ? "-" : "";
  uint64_t size = *sign ? -value : value;
  if (!is_aligned(type, value)) {
    worker_error(worker,
                 "%s: %s against '%s' is misaligned: %s0x%" PRIx64 " is not a multiple of %u",
                 where, name, symbol, sign, size, 1U << type->first_bit);
    return;
  }
  worker_error(
      worker, "%s: %s against '%s' is out of range: %s0x%" PRIx64 " does not fit in %u bits%s",
      where, name, symbol, sign, size, type->end_bit, advice_on_range(worker->link, place, type));
}

// Applies the commonest kinds to a plain symbol, without a look at the symbol itself. Returns false
// for all else, a value that does not fit included.
static ALWAYS_INLINE bool apply_plain(const Machine *machine, const ObjectFile *object,
                                      const RelocationType *type, const ElfRelocation *relocation,
                                      Site site) {
  uint32_t index = ELF64_R_SYM(relocation->r_info);
  if (!object->is_plain[index] || type->formula > FORMULA_CALL || type->minus > TERM_PLACE_PAGE ||
      !type->size)
    return false;
  uint64_t target = object->addresses[index] + (uint64_t)relocation->r_addend;
  return store_value(machine, type, site.bytes, distance_from_place(type, target, site.address));
}

// ---- Loaded sections

Term formula_term(Formula formula) {
  static const uint8_t terms[] = {[FORMULA_ABSOLUTE] = TERM_SYMBOL,
                                  [FORMULA_RELATIVE] = TERM_SYMBOL,
                                  [FORMULA_RELATIVE_OR_CALL] = TERM_CALL,
                                  [FORMULA_CALL] = TERM_CALL,
                                  [FORMULA_GOT_ENTRY] = TERM_GOT_ENTRY,
                                  [FORMULA_GOT_LOAD] = TERM_GOT_ENTRY,
                                  [FORMULA_GOT_BASE] = TERM_GOT_BASE,
                                  [FORMULA_SIZE] = TERM_SIZE,
                                  [FORMULA_TLS_GENERAL] = TERM_TLS_PAIR,
                                  [FORMULA_TLS_DESCRIPTOR] = TERM_TLS_DESCRIPTOR,
                                  [FORMULA_TLS_MODULE] = TERM_TLS_MODULE,
                                  [FORMULA_TLS_INITIAL] = TERM_TLS_OFFSET,
                                  [FORMULA_TLS_MODULE_OFFSET] = TERM_SYMBOL,
                                  [FORMULA_TLS_LOCAL] = TERM_SYMBOL,
                                  [FORMULA_TLS_LOCAL_NEGATED] = TERM_THREAD_POINTER};
  return terms[formula];
}

uint64_t term_value(const Operands *operands, Term term) {
  const Link *link = operands->link;
  const Symbol *symbol = operands->symbol;
  switch (term) {
  case TERM_NONE:
  case TERM_BASE_REGISTER:
    break;
  case TERM_SYMBOL:
    return operands->target;
  case TERM_PLACE:
    return operands->place;
  case TERM_PLACE_PAGE:
    return page_of(operands->place);
  case TERM_CALL:
    return symbol->needs & NEEDS_PLT ? plt_address(link, symbol) : operands->target;
  case TERM_SIZE:
    return symbol_declared_size(symbol);
  case TERM_TLS_BASE:
    return link->tls_address;
  case TERM_THREAD_POINTER:
    return link->thread_pointer;
  case TERM_GOT_BASE:
    return got_base(link);
  case TERM_GOT_PAGE:
    return page_of(got_base(link));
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

static void work_out(Filling *filling, Place place) {
  const RelocationType *type = filling->type;
  Terms terms = {formula_term(type->formula), subtracted_term(filling->operands.link, type, place)};
  filling->terms = terms;
  filling->plus = term_value(&filling->operands, terms.plus);
  filling->minus = term_value(&filling->operands, terms.minus);
  uint64_t sum = filling->plus + (uint64_t)filling->addend;
  filling->value = (terms.minus == TERM_PLACE_PAGE ? page_of(sum) : sum) - filling->minus;
}

// A 32-bit loader finds its addend in the place.
static uint64_t left_for_loader(const Link *link, const Filling *filling) {
  if (!link->machine->is_narrow) return 0;
  const Symbol *symbol = filling->operands.symbol;
  return symbol->is_preemptible ? (uint64_t)filling->addend : definition_address(symbol, 0);
}

// A call to a missing weak function is never made, however far away address zero is. The psABI of
// a machine with short branches has it go on to the next instruction.
static void aim_call(Filling *filling, Place place) {
  const RelocationType *type = filling->type;
  if (is_missing(filling->operands.symbol)) {
    if (type->encoding) {
      filling->terms = (Terms){0};
      filling->value = type->size;
    }
    filling->value = (uint64_t)sign_extend(filling->value, type->end_bit);
  } else if (!is_in_range(type, filling->value)) {
    filling->thunk = thunk_address(filling->operands.link, place);
    if (filling->thunk) filling->value = filling->thunk - filling->operands.place;
  }
}

// The same psABI lets a missing weak symbol be at the place itself, where zero is out of reach.
static void aim_at_missing(Filling *filling) {
  if (!is_missing(filling->operands.symbol) || is_in_range(filling->type, filling->value)) return;
  filling->terms = (Terms){0};
  filling->value = 0;
}

static void fill(Worker *worker, Place place, uint8_t *field, Filling *filling) {
  const Link *link = worker->link;
  const RelocationType *type = filling->type;
  if (loader_type(link, place, type, filling->operands.symbol)) {
    filling->value = left_for_loader(link, filling);
  } else {
    work_out(filling, place);
    if (type->formula == FORMULA_CALL) aim_call(filling, place);
    if (type->formula == FORMULA_RELATIVE && type->encoding) aim_at_missing(filling);
    // Where addresses have 32 bits, one near the top is also a small negative number.
    if (link->machine->is_narrow && type->range != RANGE_ANY)
      filling->value = (uint64_t)sign_extend(filling->value, 32);
  }
  if (UNLIKELY(!store_value(link->machine, type, field, filling->value)))
    report_misfit(worker, place, type, filling->value);
}

// Returns whether the next relocation is used up too.
static NOINLINE bool apply_relocation(Worker *worker, Place place, Site site) {
  const Link *link = worker->link;
  const RelocationType *type = &link->machine->types[place_type(place)];
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  if (type->formula > FORMULA_CALL && symbol_is_dropped(symbol)) return false;
  Filling filling = {.relaxation = choose_relaxation(link, type->formula, place, symbol),
                     .type = type,
                     .addend = place.relocation->r_addend};
  if (filling.relaxation != RELAX_NOT) {
    filling.rewrite = link->machine->relax(type->formula, filling.relaxation, place, site.bytes);
    filling.type = &link->machine->types[filling.rewrite.type];
    filling.addend = filling.rewrite.addend;
    site = site_at(site, filling.rewrite.distance);
  }
  filling.operands = (Operands){link, symbol, relocation_target(place), site.address};
  if (filling.type->size) fill(worker, place, site.bytes, &filling);
  if (UNLIKELY(link->request->observer)) observe_relocation(link, place, &filling);
  return filling.relaxation != RELAX_NOT && (type->traits & TRAIT_ENDS_IN_CALL);
}

void apply_relocations(Worker *worker, const InputSection *section, uint32_t first, uint32_t count,
                       uint64_t offset, Site site) {
  const Machine *machine = worker->link->machine;
  const RelocationType *types = machine->types;
  const ObjectFile *object = section->object;
  bool is_observed = worker->link->request->observer;
  for (uint32_t i = first; i < first + count; i++) {
    Place place = {section, &section->relocations[i]};
    Site field = site_at(site, (int64_t)(place.relocation->r_offset - offset));
    if (UNLIKELY(is_observed) ||
        !apply_plain(machine, object, &types[place_type(place)], place.relocation, field))
      i += apply_relocation(worker, place, field);
  }
}

// ---- Debug sections, which the scan passes over: they need no table entries

// What stands for an address in dropped code. Zero would end these two kinds of list early.
static uint64_t tombstone(const InputSection *section) {
  return strcmp(section->name, ".debug_ranges") == 0 || strcmp(section->name, ".debug_loc") == 0;
}

// These name a definition itself, and never an entry of a table.
static NOINLINE void apply_debug_relocation(Worker *worker, Place place, const RelocationType *type,
                                            Site field) {
  const Link *link = worker->link;
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  int64_t addend = place.relocation->r_addend;
  Term plus = formula_term(type->formula);
  if (plus >= TERM_THREAD_POINTER || type->minus == TERM_THREAD_POINTER || type->encoding) {
    worker_error(worker, "%s: %s has no meaning in '%s', which is not loaded",
                 place.section->object->name, relocation_name(link, place), place.section->name);
    return;
  }
  if (symbol_is_dropped(symbol)) {
    store_field(field.bytes, type->size, tombstone(place.section));
    return;
  }
  Operands operands = {link, symbol, definition_address(symbol, addend), field.address};
  uint64_t value = term_value(&operands, plus == TERM_CALL ? TERM_SYMBOL : plus) +
                   (uint64_t)addend - term_value(&operands, type->minus);
  if (!store_value(link->machine, type, field.bytes, value))
    report_misfit(worker, place, type, value);
}

// Most of the rest name a string, by an offset from its section's symbol.
static ALWAYS_INLINE bool apply_to_string(const Machine *machine, const ObjectFile *object,
                                          const RelocationType *type,
                                          const ElfRelocation *relocation, Site site) {
  uint32_t index = ELF64_R_SYM(relocation->r_info);
  const ElfSymbol *symbol = &object->table.items[index];
  if (symbol->st_info != ELF64_ST_INFO(STB_LOCAL, STT_SECTION) ||
      type->formula != FORMULA_ABSOLUTE || type->encoding)
    return false;
  const InputSection *strings = object->sections[elf_symbol_section(&object->table, index)];
  if (!strings || strings->kind != SECTION_MERGED || strings->state != SECTION_LIVE) return false;
  uint64_t offset = symbol->st_value + (uint64_t)relocation->r_addend;
  return store_value(machine, type, site.bytes, merged_address(strings, offset));
}

void apply_debug_relocations(Worker *worker, const InputSection *section, uint8_t *out) {
  const Machine *machine = worker->link->machine;
  const ObjectFile *object = section->object;
  Site start = {out, section_address(section)};
  for (uint32_t i = 0; i < section->relocation_count; i++) {
    Place place = {section, &section->relocations[i]};
    const RelocationType *type = checked_type(worker, place, section->size);
    if (!type) return;
    Site field = site_at(start, (int64_t)place.relocation->r_offset);
    if (type->size && !apply_plain(machine, object, type, place.relocation, field) &&
        !apply_to_string(machine, object, type, place.relocation, field))
      apply_debug_relocation(worker, place, type, field);
  }
}
