// Messages about symbols: undefined, defined twice, or marked as unwise to use.
#include <inttypes.h>

#include "link/relocation.h"

enum { MOST_USES_SHOWN = 3, MOST_SYMBOLS_DETAILED = 100, MOST_SYMBOLS_EXPLAINED = 10 };

// Returns the function or variable that covers an offset, or failing that the label before it.
static uint32_t enclosing_symbol(const InputSection *section, uint64_t offset) {
  const ElfSymbols *table = &section->object->table;
  uint32_t best = 0;
  for (uint32_t i = 1; i < table->count; i++) {
    const ElfSymbol *symbol = &table->items[i];
    if (elf_symbol_section(table, i) != section->index || symbol->st_value > offset) continue;
    if (offset - symbol->st_value < symbol->st_size) return i;
    bool is_label = !symbol->st_size && i >= table->first_global;
    if (is_label && (!best || symbol->st_value > table->items[best].st_value)) best = i;
  }
  return best;
}

// Returns NULL if the object does not name exactly one source file.
static const char *source_name(const ObjectFile *object) {
  const char *name = NULL;
  for (uint32_t i = 1; i < object->table.first_global; i++) {
    const ElfSymbol *symbol = &object->table.items[i];
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FILE) continue;
    if (name) return NULL;
    name = object->table.names.bytes + symbol->st_name;
  }
  return name;
}

const char *describe_object(Worker *worker, const ObjectFile *object) {
  const char *source = source_name(object);
  if (!source || !*source || strcmp(basename(source), basename(object->name)) == 0)
    return object->name;
  return arena_format(&worker->arena, "%s (from %s)", object->name, source);
}

const char *describe_place(Worker *worker, const InputSection *section, uint64_t offset) {
  ObjectFile *object = section->object;
  if (worker_has_said_enough(worker)) return object->name;
  const char *file = describe_object(worker, object);
  uint32_t index = enclosing_symbol(section, offset);
  if (!index)
    return arena_format(&worker->arena, "%s: at %s+0x%" PRIx64, file, section->name, offset);
  Symbol named = {.name = object->table.names.bytes + object->table.items[index].st_name};
  return arena_format(&worker->arena, "%s: in %s '%s'", file,
                      section->flags & SHF_EXECINSTR ? "function" : "variable",
                      symbol_display_name(worker, &named));
}

static const char *describe(Link *link, Place place) {
  return describe_place(link->workers, place.section, place.relocation->r_offset);
}

void report_duplicate(Link *link, const Symbol *symbol, ObjectFile *object, uint32_t index) {
  if (is_past_error_limit(link)) return;
  Worker *worker = link->workers;
  link_error(link, "%s: multiple definition of '%s'", describe_object(worker, object),
             symbol_display_name(worker, symbol));
  if (object != symbol->object && strcmp(object->name, symbol->object->name) == 0) {
    link_note(link, "two inputs are called %s; is one file named twice?", object->name);
    return;
  }
  link_note(link, "it is first defined in %s", describe_object(worker, symbol->object));
  const InputSection *section = object->sections[elf_symbol_section(&object->table, index)];
  if (section && section->type == SHT_NOBITS && symbol->section &&
      symbol->section->type == SHT_NOBITS) {
    link_note(link, "if a header declares it, write 'extern' there and define it in one file");
  }
}

// ---- Undefined symbols

typedef struct {
  const Symbol *symbol;
  PlaceVector uses; // the first in each section
} Undefined;

typedef VECTOR(Undefined *) UndefinedVector;

static UndefinedVector gather_undefined(Link *link) {
  UndefinedVector all = {0};
  Map by_name = {0};
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const PlaceVector *places = &link->objects.items[i]->undefined_places;
    for (uint32_t j = 0; j < places->count; j++) {
      Symbol scratch;
      Place place = places->items[j];
      const Symbol *symbol = place_symbol(place, &scratch);
      Undefined **slot = (Undefined **)map_slot(&by_name, (Text){symbol->name, symbol->length});
      if (!*slot) {
        *slot = ARENA_NEW(link->arena, Undefined);
        (*slot)->symbol = symbol;
        VECTOR_PUSH_IN(link->arena, &all, *slot);
      }
      PlaceVector *uses = &(*slot)->uses;
      if (!uses->count || VECTOR_LAST(uses).section != place.section)
        VECTOR_PUSH_IN(link->arena, uses, place);
    }
  }
  map_free(&by_name);
  return all;
}

void report_undefined(Link *link) {
  UndefinedVector all = gather_undefined(link);
  bool is_error = !link->options.only_warns_of_undefined;
  for (uint32_t i = 0; i < all.count && !is_past_error_limit(link); i++) {
    const Symbol *symbol = all.items[i]->symbol;
    const PlaceVector *uses = &all.items[i]->uses;
    // Finding the function takes a walk over the object's symbols.
    bool is_detailed = i < MOST_SYMBOLS_DETAILED;
    const char *place =
        is_detailed ? describe(link, uses->items[0]) : uses->items[0].section->object->name;
    (is_error ? link_error : link_warning)(link, "%s: undefined reference to '%s'", place,
                                           symbol_display_name(link->workers, symbol));
    if (!is_detailed) continue;
    for (uint32_t j = 1; j < MIN(uses->count, MOST_USES_SHOWN); j++) {
      link_note(link, "%s: also used here", describe(link, uses->items[j]));
    }
    if (uses->count > MOST_USES_SHOWN)
      link_note(link, "and in %u more places", uses->count - MOST_USES_SHOWN);
    if (is_error && i < MOST_SYMBOLS_EXPLAINED) explain_undefined(link, symbol);
  }
}

// Each warning is given once.
void report_warned_uses(Link *link) {
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const PlaceVector *places = &link->objects.items[i]->warned_places;
    for (uint32_t j = 0; j < places->count; j++) {
      Symbol scratch;
      Symbol *symbol = place_symbol(places->items[j], &scratch);
      if (!symbol->has_warning) continue;
      symbol->has_warning = false;
      link_warning(link, "%s: %s", describe(link, places->items[j]),
                   (const char *)map_get(&link->warnings, (Text){symbol->name, symbol->length}));
    }
  }
}
