#include "link/observer.h"

#include "link/relocation.h"

static const char term_letters[][4] = {[TERM_SYMBOL] = "S",         [TERM_PLACE] = "P",
                                       [TERM_PLACE_PAGE] = "P",     [TERM_CALL] = "L",
                                       [TERM_SIZE] = "Z",           [TERM_GOT_BASE] = "GOT",
                                       [TERM_GOT_PAGE] = "GOT",     [TERM_BASE_REGISTER] = "GOT",
                                       [TERM_GOT_ENTRY] = "G",      [TERM_TLS_PAIR] = "G",
                                       [TERM_TLS_DESCRIPTOR] = "G", [TERM_TLS_MODULE] = "G",
                                       [TERM_TLS_OFFSET] = "G",     [TERM_TLS_BASE] = "TLS",
                                       [TERM_THREAD_POINTER] = "TP"};

static LinkFormula spell(const RelocationType *type, Terms terms, bool has_addend) {
  if (!terms.plus || !type->size) return (LinkFormula){0};
  return (LinkFormula){.plus = term_letters[terms.plus],
                       .minus = terms.minus ? term_letters[terms.minus] : NULL,
                       .has_addend = has_addend,
                       .is_plus_paged = terms.minus == TERM_PLACE_PAGE,
                       .is_minus_paged =
                           terms.minus == TERM_PLACE_PAGE || terms.minus == TERM_GOT_PAGE,
                       .first_bit = type->first_bit,
                       .end_bit = type->encoding ? type->end_bit : 0};
}

bool link_describe_type(uint16_t machine, uint32_t number, LinkFormula *formula, unsigned *size) {
  const Machine *known = machine_of_target(target_of_machine(machine));
  if (!known || number >= known->type_count) return false;
  const RelocationType *type = &known->types[number];
  Term plus = type->formula == FORMULA_RELATIVE_OR_CALL ? TERM_SYMBOL : formula_term(type->formula);
  *formula = spell(type, (Terms){plus, type->minus}, true);
  *size = type->size;
  return type->formula != FORMULA_UNSUPPORTED;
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

static void add_arithmetic(const Link *link, const Filling *filling, LinkRelocation *relocation) {
  const Symbol *symbol = filling->operands.symbol;
  Terms terms = filling->terms;
  if (terms.plus == TERM_CALL && !(symbol->needs & NEEDS_PLT)) terms.plus = TERM_SYMBOL;
  relocation->formula =
      spell(filling->type, terms, filling->addend || filling->relaxation == RELAX_NOT);
  relocation->addend = filling->addend;
  relocation->plus = filling->plus;
  relocation->minus = filling->minus;
  if (terms.minus == TERM_PLACE_PAGE) relocation->minus = filling->operands.place;
  if (terms.minus == TERM_GOT_PAGE) relocation->minus = got_base(link);
  relocation->value = filling->value;
  if (terms.plus >= TERM_GOT_ENTRY) {
    relocation->slot = filling->plus;
  } else if ((symbol->needs & NEEDS_PLT) && filling->plus == plt_address(link, symbol)) {
    relocation->slot = plt_slot_address(link, symbol_slots(link, symbol)->plt);
  }
  if (!filling->thunk) return;
  relocation->thunk = relocation->plus = filling->thunk;
  relocation->thunk_target = filling->plus + (uint64_t)filling->addend;
  relocation->formula.plus = "T";
  relocation->formula.has_addend = false;
}

void observe_relocation(const Link *link, Place place, const Filling *filling) {
  static const LinkOutcome outcomes[] = {[RELAX_NOT] = LINK_FILLED,
                                         [RELAX_TO_ADDRESS] = LINK_TO_ADDRESS,
                                         [RELAX_TO_TLS_LOCAL] = LINK_TO_TLS_LOCAL,
                                         [RELAX_TO_TLS_INITIAL] = LINK_TO_TLS_INITIAL};
  if (symbol_is_dropped(filling->operands.symbol)) return;
  LinkRelocation relocation = identify(place, outcomes[filling->relaxation]);
  relocation.address = filling->operands.place - (uint64_t)filling->rewrite.distance;
  relocation.rewritten_size = filling->rewrite.size;
  if (filling->terms.plus) add_arithmetic(link, filling, &relocation);
  tell(link, &relocation);

  bool ends_in_call = link->machine->types[place_type(place)].traits & TRAIT_ENDS_IN_CALL;
  if (filling->relaxation == RELAX_NOT || !ends_in_call) return;
  tell(link, &(LinkRelocation){.section = relocation.section,
                               .index = relocation.index + 1,
                               .outcome = LINK_SWALLOWED});
}
