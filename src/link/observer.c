#include "link/observer.h"

#include "link/relocation.h"

static const char term_letters[][4] = {
    [TERM_SYMBOL] = "S",     [TERM_PLACE] = "P",          [TERM_CALL] = "L",
    [TERM_SIZE] = "Z",       [TERM_GOT_BASE] = "GOT",     [TERM_GOT_ENTRY] = "G",
    [TERM_TLS_PAIR] = "G",   [TERM_TLS_DESCRIPTOR] = "G", [TERM_TLS_MODULE] = "G",
    [TERM_TLS_OFFSET] = "G", [TERM_TLS_BASE] = "TLS",     [TERM_THREAD_POINTER] = "TP"};

static LinkFormula spell(Terms terms, bool has_addend) {
  return (LinkFormula){terms.plus ? term_letters[terms.plus] : NULL,
                       terms.minus ? term_letters[terms.minus] : NULL, has_addend};
}

bool link_describe_type(uint16_t machine, uint32_t type, LinkFormula *formula, unsigned *size) {
  const Machine *known = &x86_64_link_machine;
  if (machine != known->number || type >= known->type_count) return false;
  *formula = spell(formula_terms[known->types[type].formula], true);
  *size = known->types[type].size;
  return known->types[type].formula != FORMULA_UNSUPPORTED;
}

static LinkSection name_section(const InputSection *section) {
  return (LinkSection){section->object->name, section->object->bytes, section->index};
}

void observe_inputs(Link *link) {
  const LinkObserver *observer = link->request->observer;
  for (uint32_t i = 0; observer && i < link->inputs.count; i++) {
    const Input *input = &link->inputs.items[i];
    if (input->kind == INPUT_OBJECT) {
      observer->see_file(observer->context, input->object->name);
    } else if (input->kind == INPUT_LIBRARY) {
      observer->see_file(observer->context, input->library->path);
    } else if (input->kind == INPUT_ARCHIVE || input->kind == INPUT_WHOLE_ARCHIVE) {
      observer->see_file(observer->context, input->archive->path);
    }
  }
}

void observe_sections(Link *link) {
  const LinkObserver *observer = link->request->observer;
  for (uint32_t i = 0; observer && i < link->objects.count; i++) {
    const ObjectFile *object = link->objects.items[i];
    for (const InputSection *section = object->inputs;
         section < object->inputs + object->input_count; section++) {
      if (!section->output || !section_is_loaded(section) || !section->bytes ||
          section->kind == SECTION_MERGED)
        continue;
      observer->see_section(observer->context, name_section(section), section_address(section));
    }
  }
}

// ---- Relocations

static LinkRelocation identify(Place place, LinkOutcome outcome) {
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  LinkRelocation relocation = {.section = name_section(place.section),
                               .index = (uint32_t)(place.relocation - place.section->relocations),
                               .outcome = outcome,
                               .is_preemptible = symbol->is_preemptible};
  if (symbol->kind == SYMBOL_SHARED) relocation.home = symbol->library->path;
  if (symbol->kind == SYMBOL_DEFINED) relocation.home = symbol->object->name;
  return relocation;
}

static void tell(const Link *link, const LinkRelocation *relocation) {
  link->request->observer->see_relocation(link->request->observer->context, relocation);
}

void observe_open_relocations(Link *link) {
  for (uint32_t i = 0; link->request->observer && link->has_failed && i < link->objects.count;
       i++) {
    const PlaceVector *places = &link->objects.items[i]->undefined_places;
    for (uint32_t j = 0; j < places->count; j++) {
      LinkRelocation relocation = identify(places->items[j], LINK_OPEN);
      tell(link, &relocation);
    }
  }
}

static Terms terms_used(const Link *link, Formula formula, Relaxation relaxation,
                        const Symbol *symbol) {
  if (relaxation != RELAX_NOT) return relaxed_terms(formula, relaxation);
  Terms terms = formula_terms[formula];
  if (terms.plus == TERM_CALL && !(symbol->needs & NEEDS_PLT)) terms.plus = TERM_SYMBOL;
  if (terms.minus == TERM_TLS_BASE && !link->is_shared) terms.minus = TERM_THREAD_POINTER;
  return terms;
}

void observe_relocation(const Link *link, Place place, uint64_t address) {
  static const LinkOutcome outcomes[] = {[RELAX_NOT] = LINK_FILLED,
                                         [RELAX_TO_ADDRESS] = LINK_TO_ADDRESS,
                                         [RELAX_TO_TLS_LOCAL] = LINK_TO_TLS_LOCAL,
                                         [RELAX_TO_TLS_INITIAL] = LINK_TO_TLS_INITIAL};
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  if (symbol_is_dropped(symbol)) return;
  const RelocationType *type = &link->machine->types[ELF64_R_TYPE(place.relocation->r_info)];
  Relaxation relaxation = choose_relaxation(link, type->formula, place, symbol);
  Terms terms = terms_used(link, type->formula, relaxation, symbol);
  if (relaxation == RELAX_TO_ADDRESS) terms.minus = TERM_PLACE;
  if (type->formula == FORMULA_ABSOLUTE && is_bound_by_loader(link, place.section, type, symbol))
    terms = (Terms){0};

  LinkRelocation relocation = identify(place, outcomes[relaxation]);
  Operands operands = {link, symbol, relocation_target(place), address};
  relocation.address = address;
  relocation.formula = spell(terms, terms.plus && relaxation <= RELAX_TO_ADDRESS);
  relocation.plus = term_value(&operands, terms.plus);
  relocation.minus = term_value(&operands, terms.minus);
  relocation.value = relocation.plus - relocation.minus +
                     (relocation.formula.has_addend ? (uint64_t)place.relocation->r_addend : 0);
  if (terms.plus >= TERM_GOT_ENTRY) {
    relocation.slot = relocation.plus;
  } else if (terms.plus && (symbol->needs & NEEDS_PLT) &&
             relocation.plus == plt_address(link, symbol)) {
    relocation.slot = plt_slot_address(link, symbol_slots(link, symbol)->plt);
  }
  if (relaxation != RELAX_NOT)
    relocation.rewritten_size = link->machine->relaxed_size(type->formula, place);
  tell(link, &relocation);

  if (relaxation == RELAX_NOT || !swallows_call(type->formula)) return;
  tell(link, &(LinkRelocation){.section = relocation.section,
                               .index = relocation.index + 1,
                               .outcome = LINK_SWALLOWED});
}
