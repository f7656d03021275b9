// The scan of relocations: checking each one, and noting the GOT and PLT entries, the copies and
// the work for the loader that it needs. Objects are scanned in parallel.
#include "link/relocation.h"

typedef struct {
  Worker *worker;
  Link *link;
  ObjectFile *object;
  Place place;
  const RelocationType *type;
  Symbol *symbol;
  Symbol scratch;
} Scan;

void report_damaged_relocation(Worker *worker, Place place) {
  const Machine *machine = worker->link->machine;
  const char *object = place.section->object->name;
  uint32_t type = place_type(place);
  const char *name = relocation_name(worker->link, place);
  bool is_supported =
      type < machine->type_count && machine->types[type].formula != FORMULA_UNSUPPORTED;
  if (!is_supported && !name) {
    worker_error(worker, "%s: unknown relocation type %u in '%s'", object, type,
                 place.section->name);
  } else if (!is_supported) {
    worker_error(worker, "%s: %s in '%s' is not supported in an object", object, name,
                 place.section->name);
  } else {
    worker_error(worker,
                 "%s: damaged object: a relocation's symbol or offset is out of range in '%s'",
                 object, place.section->name);
  }
}

// The gABI makes the result of one the addend of the next, which no compiler for these machines
// asks for. A relocation that fills nothing, as a mark on a call, may share any place.
bool refuse_if_composed(Worker *worker, Place place) {
  const Machine *machine = worker->link->machine;
  unsigned count = 0;
  for (Place other = place;; other.relocation--) {
    uint32_t type = place_type(other);
    count += type < machine->type_count && machine->types[type].size;
    if (count == 2 || !count || !follows_at_same_offset(other)) break;
  }
  if (count < 2) return false;
  worker_error(worker, "%s: several relocations fill one place, which is not supported",
               describe_place(worker, place.section, place.relocation->r_offset));
  return true;
}

static void refuse(Scan *scan, const char *reason) {
  worker_error(scan->worker, "%s: %s against '%s' %s",
               describe_place(scan->worker, scan->place.section, scan->place.relocation->r_offset),
               relocation_name(scan->link, scan->place),
               symbol_display_name(scan->worker, scan->symbol), reason);
}

static void refuse_fixed_address(Scan *scan) {
  refuse(scan, scan->link->is_shared
                   ? "cannot be used in a shared library; recompile with -fPIC"
                   : "cannot be used in a position-independent executable; recompile with -fPIE, "
                     "or link with -no-pie");
}

static void set_flag(bool *flag) { __atomic_store_n(flag, true, __ATOMIC_RELAXED); }

static void need(Scan *scan, unsigned needs) {
  Symbol *symbol = scan->symbol;
  if (symbol == &scan->scratch) {
    symbol = scan->symbol = arena_copy(&scan->worker->arena, symbol, sizeof *symbol);
    scan->object->symbols[symbol->index] = symbol;
    VECTOR_PUSH_IN(&scan->worker->arena, &scan->object->needy_locals, symbol);
  }
  if (symbol->is_preemptible) needs |= NEEDS_DYNAMIC_SYMBOL;
  if ((__atomic_load_n(&symbol->needs, __ATOMIC_RELAXED) & needs) != needs) {
    __atomic_fetch_or(&symbol->needs, (uint8_t)needs, __ATOMIC_RELAXED);
  }
}

static bool is_writable_by_loader(const InputSection *section) {
  return (section->flags & SHF_WRITE) && section->kind != SECTION_FRAMES;
}

static void leave_to_loader(Scan *scan, PlaceVector *places) {
  const InputSection *section = scan->place.section;
  if (!is_writable_by_loader(section)) {
    if (scan->link->options.allows_text_relocations == CHOICE_NO ||
        section->kind == SECTION_FRAMES) {
      refuse(scan, "would have the loader write to a read-only section; recompile with -fPIC");
    }
    if (!scan->object->text_relocation.section) scan->object->text_relocation = scan->place;
  }
  VECTOR_PUSH_IN(&scan->worker->arena, places, scan->place);
}

// Code that was compiled for a fixed address gets one for a library's symbol too: a function's PLT
// entry stands for it everywhere, and a variable moves into the executable.
static void need_fixed_address(Scan *scan) {
  const Symbol *symbol = scan->symbol;
  if (symbol->kind != SYMBOL_SHARED) return;
  const ElfSymbol *entry = &symbol->library->elf.symbols.items[symbol->index];
  if (symbol->type == STT_FUNC) {
    need(scan, NEEDS_FIXED_ADDRESS | NEEDS_PLT);
  } else if (ELF64_ST_VISIBILITY(entry->st_other) == STV_PROTECTED) {
    refuse(scan, "needs a copy of a library's protected variable; recompile with -fPIC");
  } else if (scan->link->options.refuses_copies) {
    refuse(scan, "needs a copy relocation, which -z nocopyreloc forbids; recompile with -fPIC");
  } else {
    need(scan, NEEDS_FIXED_ADDRESS);
  }
}

// Returns whether the loader fills the place from the symbol.
static bool scan_for_loader(Scan *scan) {
  if (!loader_type(scan->link, scan->place, scan->type, scan->symbol)) return false;
  if (scan->symbol->is_preemptible) need(scan, NEEDS_DYNAMIC_SYMBOL);
  leave_to_loader(scan, &scan->object->symbolic_places);
  return true;
}

static void scan_absolute(Scan *scan) {
  const Symbol *symbol = scan->symbol;
  if (scan_for_loader(scan)) return;
  if (!scan->link->is_position_independent) {
    if (symbol->is_preemptible) need_fixed_address(scan);
  } else if (symbol->is_preemptible ||
             (symbol->section && scan->type->size != size_of(scan->link, ELF_WORD))) {
    refuse_fixed_address(scan);
  } else if (symbol->section) {
    leave_to_loader(scan, &scan->worker->places);
  }
}

static void scan_relative(Scan *scan) {
  const Symbol *symbol = scan->symbol;
  const Link *link = scan->link;
  bool moves = link->is_position_independent;
  if (symbol->kind == SYMBOL_UNDEFINED) {
    // No distance from code that moves gives a null pointer, but a call is guarded by another test.
    bool is_address = scan->type->formula == FORMULA_RELATIVE &&
                      scan->type->minus != TERM_GOT_BASE && symbol->visibility == STV_DEFAULT;
    if (moves && (is_address || symbol->is_preemptible)) refuse_fixed_address(scan);
  } else if (symbol->is_preemptible && link->is_shared) {
    refuse_fixed_address(scan);
  } else if (symbol->is_preemptible) {
    need_fixed_address(scan);
  } else if (is_known_by_resolver(link, symbol) && scan->type->formula != FORMULA_CALL) {
    refuse(scan, "cannot reach an indirect function from code that moves; recompile with -fPIC");
  } else if (moves && !symbol->section) {
    refuse(scan, "cannot reach an absolute address from code that moves; link with -no-pie");
  }
}

static void scan_call(Scan *scan) {
  if (scan->symbol->is_preemptible) {
    need(scan, NEEDS_PLT);
  } else {
    scan_relative(scan);
  }
}

// Code that is not position-independent calls this way, and has no register set for the PLT.
static void scan_relative_or_call(Scan *scan) {
  if (scan_for_loader(scan)) return;
  if (scan->symbol->type == STT_FUNC && (scan->place.section->flags & SHF_EXECINSTR)) {
    scan_call(scan);
  } else {
    scan_relative(scan);
  }
}

static void need_entry(Scan *scan, Formula formula) {
  Link *link = scan->link;
  if (link->is_position_independent && scan->type->size && !scan->type->encoding &&
      subtracted_term(link, scan->type, scan->place) == TERM_NONE) {
    refuse_fixed_address(scan);
  }
  if (formula == FORMULA_GOT_ENTRY || formula == FORMULA_GOT_LOAD) need(scan, NEEDS_GOT);
  if (formula == FORMULA_TLS_GENERAL) need(scan, NEEDS_TLS_PAIR);
  if (formula == FORMULA_TLS_DESCRIPTOR) need(scan, NEEDS_TLS_DESCRIPTOR);
  if (formula == FORMULA_TLS_MODULE) set_flag(&link->needs_tls_module);
  if (formula == FORMULA_TLS_INITIAL) need(scan, NEEDS_TLS_OFFSET);
  if (formula == FORMULA_TLS_INITIAL && link->is_shared) set_flag(&link->has_static_tls);
}

// Returns whether the next relocation is used up too.
static bool scan_table_use(Scan *scan, Formula formula) {
  const Link *link = scan->link;
  if (scan->type->encoding && scan->place.relocation->r_addend)
    refuse(scan, "has an addend, which an entry of the GOT cannot have");
  Relaxation relaxation = possible_relaxation(link, formula, scan->symbol);
  Sequence sequence =
      relaxation == RELAX_NOT ? SEQUENCE_KEPT : link->machine->recognise(formula, scan->place);
  if (sequence == SEQUENCE_KEPT) {
    need_entry(scan, formula);
    return false;
  }
  if (sequence == SEQUENCE_BROKEN) {
    refuse(scan, is_relaxation_optional(formula)
                     ? "is in an instruction that cannot be rewritten; link with --no-relax"
                     : "is not in one of the instruction sequences that the psABI prescribes");
  } else if (relaxation == RELAX_TO_ADDRESS && link->is_position_independent &&
             scan->type->minus == TERM_BASE_REGISTER &&
             !link->machine->has_base_register(scan->place)) {
    refuse_fixed_address(scan);
  }
  if (relaxation == RELAX_TO_TLS_INITIAL) need(scan, NEEDS_TLS_OFFSET);
  return scan->type->traits & TRAIT_ENDS_IN_CALL;
}

// Nothing is known of such a symbol but that it must be in some other module.
static bool is_left_to_loader(const Scan *scan) {
  const Symbol *symbol = scan->symbol;
  return symbol->kind == SYMBOL_UNDEFINED && symbol->is_required && scan->link->is_shared;
}

static void scan_tls_offset(Scan *scan, Formula formula) {
  if (formula != FORMULA_TLS_MODULE_OFFSET && scan->link->is_shared) {
    refuse_fixed_address(scan);
  } else if (scan->symbol->kind == SYMBOL_SHARED || is_left_to_loader(scan)) {
    refuse(scan, "cannot reach a library's thread-local variable; recompile with -fPIC");
  }
}

static bool may_stay_undefined(const Link *link, const Symbol *symbol) {
  if (!symbol->is_required) return true;
  if (symbol->visibility != STV_DEFAULT || strchr(symbol->name, '@')) return false;
  Choice choice = link->options.allows_undefined;
  return choice == CHOICE_YES || (choice == CHOICE_UNSET && link->is_shared);
}

// Returns whether the relocation is still worth scanning.
static bool check_symbol(Scan *scan, Formula formula) {
  Symbol *symbol = scan->symbol;
  Arena *arena = &scan->worker->arena;
  if (symbol->kind == SYMBOL_UNDEFINED) {
    if (may_stay_undefined(scan->link, symbol)) return true;
    VECTOR_PUSH_IN(arena, &scan->object->undefined_places, scan->place);
    return scan->link->options.only_warns_of_undefined || (scan->type->traits & TRAIT_ENDS_IN_CALL);
  }
  if (symbol_is_dropped(symbol)) {
    if (!may_refer_to_discarded(scan->place.section)) {
      refuse(scan, arena_format(arena, "refers to '%s' of %s, which was discarded",
                                symbol->section->name, symbol->object->name));
    }
    return false;
  }
  if (formula != FORMULA_SIZE &&
      symbol_is_thread_local(symbol) != (formula >= FORMULA_TLS_GENERAL)) {
    const char *file = symbol->kind == SYMBOL_SHARED ? symbol->library->path : symbol->object->name;
    refuse(scan, arena_format(arena, "does not suit its definition in %s, which is %sthread-local",
                              file, symbol_is_thread_local(symbol) ? "" : "not "));
    return false;
  }
  if (symbol->has_warning && symbol->object != scan->object) {
    VECTOR_PUSH_IN(arena, &scan->object->warned_places, scan->place);
  }
  // An indirect function is known by its PLT entry, whose slot the resolver fills.
  if (symbol->type == STT_GNU_IFUNC && !symbol->is_preemptible) need(scan, NEEDS_PLT);
  return true;
}

static bool counts_from_got(const RelocationType *type) {
  return type->minus >= TERM_GOT_BASE && type->minus <= TERM_BASE_REGISTER;
}

// Returns whether the next relocation is used up too.
static bool scan_relocation(Scan *scan) {
  Link *link = scan->link;
  Formula formula = scan->type->formula;
  if (formula == FORMULA_NONE) return false;
  bool is_plain = scan->object->is_plain[ELF64_R_SYM(scan->place.relocation->r_info)];
  if ((!is_plain || formula >= FORMULA_TLS_GENERAL) && !check_symbol(scan, formula)) return false;
  if (formula > FORMULA_CALL && scan->place.section->kind == SECTION_FRAMES) {
    refuse(scan, "has no meaning in .eh_frame");
  }
  if (formula == FORMULA_GOT_BASE || counts_from_got(scan->type)) set_flag(&link->needs_got_base);
  if (formula_term(formula) >= TERM_GOT_ENTRY) return scan_table_use(scan, formula);
  if (formula == FORMULA_ABSOLUTE) scan_absolute(scan);
  if (formula == FORMULA_RELATIVE) scan_relative(scan);
  if (formula == FORMULA_RELATIVE_OR_CALL) scan_relative_or_call(scan);
  if (formula == FORMULA_CALL) scan_call(scan);
  if (formula == FORMULA_SIZE && is_left_to_loader(scan))
    refuse(scan, "needs the size of a symbol that no input defines");
  if (formula >= FORMULA_TLS_MODULE_OFFSET) scan_tls_offset(scan, formula);
  return false;
}

// Thunks are looked for only if the code is large, or if this finds a branch that leaves it.
static void note_far_call(Scan *scan, Place place) {
  const Symbol *symbol = place_symbol(place, &scan->scratch);
  if (symbol->kind != SYMBOL_DEFINED) return;
  if (!symbol->section || !(symbol->section->flags & SHF_EXECINSTR))
    set_flag(&scan->link->calls_outside_code);
}

// Deals with the commonest kinds by far, without a look at the symbol. Returns false for all else.
static inline bool scan_plain(Scan *scan, Place place, const RelocationType *type) {
  const Link *link = scan->link;
  if (type->formula > FORMULA_CALL || counts_from_got(type)) return false;
  if (type->formula != FORMULA_ABSOLUTE || !link->is_position_independent) return true;
  if (type->size != size_of(link, ELF_WORD) || !is_writable_by_loader(place.section)) return false;
  VECTOR_PUSH_IN(&scan->worker->arena, &scan->worker->places, place);
  return true;
}

// The relocations fill bytes before `end`.
static void scan_run(Scan *scan, const InputSection *section, uint32_t first, uint32_t count,
                     uint64_t end) {
  const bool *is_plain = scan->object->is_plain;
  for (uint32_t i = first; i < first + count; i++) {
    Place place = {section, &section->relocations[i]};
    const RelocationType *type = checked_type(scan->worker, place, end);
    if (!type) return;
    if (UNLIKELY(type->traits & TRAIT_MAY_USE_THUNK)) note_far_call(scan, place);
    if (is_plain[ELF64_R_SYM(place.relocation->r_info)] && scan_plain(scan, place, type)) continue;
    scan->place = place;
    scan->type = type;
    scan->symbol = place_symbol(place, &scan->scratch);
    if (!scan_relocation(scan) || ++i == first + count) continue;
    if (!checked_type(scan->worker, (Place){section, place.relocation + 1}, end)) return;
  }
}

static void find_plain_globals(Worker *worker, Symbol *symbols, uint32_t count) {
  (void)worker;
  for (uint32_t i = 0; i < count; i++) symbols[i].is_plain = symbol_is_plain(&symbols[i]);
}

static void find_plain_symbols(Worker *worker, ObjectFile *object) {
  const ElfSymbols *table = &object->table;
  bool *is_plain = object->is_plain = arena_alloc(&worker->arena, table->count);
  for (uint32_t i = 0; i < table->first_global; i++) {
    Symbol local;
    describe_local(object, i, &local);
    is_plain[i] = symbol_is_plain(&local);
  }
  for (uint32_t i = table->first_global; i < table->count; i++)
    is_plain[i] = object->symbols[i]->is_plain;
}

static void scan_object(Worker *worker, ObjectFile *object) {
  Scan scan = {.worker = worker, .link = worker->link, .object = object};
  drop_dead_frames(object);
  find_plain_symbols(worker, object);
  for (uint32_t i = 0; i < object->input_count; i++) {
    const InputSection *section = &object->inputs[i];
    if (section->kind != SECTION_PLAIN || !section->output || !section_is_loaded(section)) continue;
    scan_run(&scan, section, 0, section->relocation_count, section->size);
  }
  for (uint32_t i = 0; i < object->frames.count; i++) {
    const FrameRecord *frame = &object->frames.items[i];
    if (!frame->is_live) continue;
    scan_run(&scan, frame->section, frame->first_relocation, frame->relocation_count,
             frame->offset + frame->size);
  }
  uint32_t count = worker->places.count;
  object->relative_places = (PlaceVector){
      arena_copy(&worker->arena, worker->places.items, count * sizeof(Place)), count, count};
  worker->places.count = 0;
}

static void report_text_relocations(Link *link) {
  for (uint32_t i = 0; i < link->objects.count; i++) {
    Place place = link->objects.items[i]->text_relocation;
    if (!place.section) continue;
    link->has_text_relocations = true;
    if (link->options.allows_text_relocations != CHOICE_UNSET) continue;
    link_warning(link,
                 "%s: the loader will write to this read-only section (DT_TEXTREL); "
                 "recompile with -fPIC",
                 describe_place(link->workers, place.section, place.relocation->r_offset));
  }
}

void scan_relocations(Link *link) {
  for_each_symbol_block(link, find_plain_globals);
  for_each_object(link, scan_object);
  report_undefined(link);
  observe_open_relocations(link);
  report_warned_uses(link);
  if (!link->has_failed) report_text_relocations(link);
}
