// The code that the linker puts among the inputs' own, once it knows their addresses.
//
// - A thunk takes a branch whose target is out of reach, and jumps on through a register.
// - A landing is where such a jump goes, if the target is not marked as a place that one may land.
// - A detour takes an instruction away from an address where the processor could get it wrong.
//
// These stubs go in islands, which are empty sections spread through each output section of code.
// A new stub moves what follows it, so the layout and this pass take turns until it adds nothing.
// Stubs are never taken away, so that ends.
#include "link/relocation.h"
#include "link/script.h"

enum { STUB_ALIGNMENT = 4, ISLANDS_PER_REACH = 2, SPARE_REACH_DIVISOR = 8, ERRATUM_PERIOD = 4096 };

typedef enum { STUB_THUNK, STUB_LANDING, STUB_DETOUR } StubKind;

typedef struct Stub Stub;

struct Stub {
  StubKind kind;
  InputSection *island;
  uint64_t offset;
  Place place;          // the first branch that needed it; a detour has only the section
  uint64_t instruction; // the offset of a detour's
  Stub *next;           // a thunk's landing, or the next detour of the same section
};

typedef VECTOR(Stub *) StubVector;

struct Stubs {
  VECTOR(StubVector) by_island;
  Map by_target;     // from a StubKey
  Map by_relocation; // from a pointer to a branch's
  Map by_section;    // from a pointer to one, to its first detour
  uint32_t count;
};

typedef struct {
  const InputSection *island;
  const void *owner; // a Symbol, or the object of a local one
  uint64_t index;
  int64_t addend;
  uint64_t kind;
} StubKey;

static Stub **stub_slot(Link *link, Map *map, Text key) {
  if (!map_get(map, key)) key.bytes = arena_copy(link->arena, key.bytes, key.length);
  return (Stub **)map_slot(map, key);
}

static uint64_t stub_address(const Stub *stub) {
  return section_address(stub->island) + stub->offset;
}

static uint64_t branch_target(const Link *link, Place place) {
  Symbol scratch;
  Operands operands = {link, place_symbol(place, &scratch), relocation_target(place), 0};
  return term_value(&operands, TERM_CALL) + (uint64_t)place.relocation->r_addend;
}

uint64_t thunk_address(const Link *link, Place place) {
  const Stub *thunk =
      link->stubs ? map_get(&link->stubs->by_relocation, KEY_OF(place.relocation)) : NULL;
  return thunk ? stub_address(thunk) : 0;
}

// ---- Writing

static void report_stranded(Worker *worker, const Stub *stub) {
  const Place *place = &stub->place;
  uint64_t offset = place->relocation ? place->relocation->r_offset : stub->instruction;
  worker_error(worker, "%s: %s", describe_place(worker, place->section, offset),
               stub->kind == STUB_DETOUR
                   ? "the section is too large for --fix-cortex-a53-843419"
                   : "a branch's target is out of range, even through a thunk");
}

// Another thread may be writing the instruction's own section, so a copy of it is relocated here.
static bool write_detour(Worker *worker, const Stub *stub, Site site) {
  const InputSection *section = stub->place.section;
  uint8_t copy[LONGEST_REWRITE] = {0};
  Site instruction = {copy, section_address(section) + stub->instruction};
  store32(copy, load32(section->bytes + stub->instruction));
  for (uint32_t i = 0; i < section->relocation_count; i++) {
    if (section->relocations[i].r_offset == stub->instruction)
      apply_relocations(worker, section, i, 1, stub->instruction, instruction);
  }
  return worker->link->machine->thunking->avoid_erratum(instruction, site);
}

static bool write_stub(Worker *worker, const Stub *stub, Site site) {
  const Link *link = worker->link;
  const Thunking *thunking = link->machine->thunking;
  if (stub->kind == STUB_DETOUR) return write_detour(worker, stub, site);
  uint64_t target = stub->next ? stub_address(stub->next) : branch_target(link, stub->place);
  if (stub->kind == STUB_LANDING) return thunking->write_landing(site, target);
  return thunking->write_thunk(site, target, link->is_position_independent);
}

static void write_island(Worker *worker, const InputSection *island, uint8_t *out) {
  const StubVector *stubs = &worker->link->stubs->by_island.items[island->index];
  memset(out, 0, island->size);
  for (uint32_t i = 0; i < stubs->count; i++) {
    const Stub *stub = stubs->items[i];
    if (!write_stub(worker, stub, (Site){out + stub->offset, stub_address(stub)}))
      report_stranded(worker, stub);
  }
}

void take_detours(const Link *link, const InputSection *section, uint8_t *out) {
  const Stub *stub = map_get(&link->stubs->by_section, KEY_OF(section));
  for (; stub; stub = stub->next) {
    uint8_t unused[LONGEST_REWRITE];
    Site instruction = {out + stub->instruction, section_address(section) + stub->instruction};
    link->machine->thunking->avoid_erratum(instruction, (Site){unused, stub_address(stub)});
  }
}

// ---- Islands

// It follows the members so far.
static void add_island(Link *link, OutputSection *output) {
  const InputSection *last = output->members.count ? VECTOR_LAST(&output->members) : NULL;
  InputSection *island = own_section_new(link, "thunks", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
  island->offset = last ? last->offset + last->size : 0;
  island->index = link->stubs->by_island.count;
  set_writer(island, write_island, 0);
  VECTOR_PUSH_IN(link->arena, &link->stubs->by_island, (StubVector){0});
  VECTOR_PUSH_IN(link->arena, &output->islands, island);
  // A script's statements know their members by position.
  for (uint32_t i = 0; output->command && i < output->command->body.count; i++) {
    uint32_t *end = &output->command->body.items[i]->member_end;
    *end += *end && *end >= output->members.count;
  }
  output_add(link, output, island);
}

// The first comes before all the members, and the last after them.
static void add_islands(Link *link, OutputSection *output) {
  uint64_t spacing = link->machine->thunking->reach / ISLANDS_PER_REACH;
  SectionVector members = output->members;
  output->members = (SectionVector){0};
  add_island(link, output);
  for (uint32_t i = 0; i < members.count; i++) {
    InputSection *member = members.items[i];
    uint64_t end = member->offset + member->size;
    if (i && member->size && end - VECTOR_LAST(&output->islands)->offset > spacing)
      add_island(link, output);
    VECTOR_PUSH_IN(link->arena, &output->members, member);
  }
  add_island(link, output);
}

static uint64_t distance_between(uint64_t a, uint64_t b) { return a < b ? b - a : a - b; }

// Programs may count on what their code starts with, so the first island is the last resort.
static InputSection *island_near(Link *link, const InputSection *section, uint64_t offset) {
  OutputSection *output = section->output;
  if (!output->islands.count) add_islands(link, output);
  offset += section->offset;
  InputSection *best = VECTOR_LAST(&output->islands);
  for (uint32_t i = 1; i < output->islands.count; i++) {
    InputSection *island = output->islands.items[i];
    if (distance_between(island->offset, offset) < distance_between(best->offset, offset))
      best = island;
  }
  uint64_t reach = link->machine->thunking->reach;
  uint64_t distance = distance_between(best->offset, offset);
  bool is_too_far = distance > reach - reach / SPARE_REACH_DIVISOR && offset < distance;
  return is_too_far ? output->islands.items[0] : best;
}

// ---- Adding stubs

static uint64_t stub_size(const Link *link, StubKind kind) {
  const Thunking *thunking = link->machine->thunking;
  return kind == STUB_THUNK ? thunking->thunk_size : thunking->hop_size;
}

// An island amid the code grows by whole pages, or else each detour could bring on new errata.
static Stub *stub_new(Link *link, StubKind kind, InputSection *island, Place place) {
  StubVector *stubs = &link->stubs->by_island.items[island->index];
  const Stub *last = stubs->count ? VECTOR_LAST(stubs) : NULL;
  island->size = last ? last->offset + stub_size(link, last->kind) : 0;
  Stub *stub = ARENA_NEW(link->arena, Stub);
  *stub = (Stub){kind, island, section_extend(island, stub_size(link, kind), STUB_ALIGNMENT),
                 .place = place};
  if (link->options.avoids_erratum && island != VECTOR_LAST(&island->output->islands))
    island->size = align_up(island->size, ERRATUM_PERIOD);
  VECTOR_PUSH_IN(link->arena, stubs, stub);
  link->stubs->count++;
  return stub;
}

// Branches to one target share a stub in each island.
static Stub *shared_stub(Link *link, StubKind kind, InputSection *island, Place place) {
  const ObjectFile *object = place.section->object;
  uint32_t index = ELF64_R_SYM(place.relocation->r_info);
  const void *symbol = object->symbols[index];
  StubKey key = {island, symbol ? symbol : object, symbol ? 0 : index, place.relocation->r_addend,
                 kind};
  Stub **slot = stub_slot(link, &link->stubs->by_target, KEY_OF(key));
  if (!*slot) *slot = stub_new(link, kind, island, place);
  return *slot;
}

// Returns NULL if the branch's target needs none.
static Stub *landing_for(Link *link, Place place) {
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  const InputSection *section = symbol->section;
  if (!link->has_landing_pads || (symbol->needs & NEEDS_PLT) || !section || !section->bytes ||
      section->kind != SECTION_PLAIN || !(section->flags & SHF_EXECINSTR) ||
      section->size < sizeof(uint32_t)) {
    return NULL;
  }
  uint64_t offset = symbol->value + (uint64_t)place.relocation->r_addend;
  if (offset > section->size - sizeof(uint32_t)) return NULL;
  if (link->machine->thunking->is_landing_pad(section->bytes + offset)) return NULL;
  return shared_stub(link, STUB_LANDING, island_near(link, section, offset), place);
}

static bool needs_thunk(const Link *link, Place place) {
  const RelocationType *type = &link->machine->types[place_type(place)];
  if (!(type->traits & TRAIT_MAY_USE_THUNK)) return false;
  uint64_t address = section_address(place.section) + place.relocation->r_offset;
  uint64_t distance = branch_target(link, place) - address;
  if (is_in_range(type, distance) || !is_aligned(type, distance)) return false;
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  // A thunk changes a register, which code within one function does not expect.
  if (symbol->section == place.section && symbol->type != STT_FUNC && !(symbol->needs & NEEDS_PLT))
    return false;
  bool is_reached = symbol->kind == SYMBOL_DEFINED || (symbol->needs & NEEDS_PLT);
  return is_reached && !symbol_is_dropped(symbol) && !thunk_address(link, place);
}

static void add_thunks(Link *link, const InputSection *section) {
  for (uint32_t i = 0; i < section->relocation_count; i++) {
    Place place = {section, &section->relocations[i]};
    if (!needs_thunk(link, place)) continue;
    InputSection *island = island_near(link, section, place.relocation->r_offset);
    Stub *thunk = shared_stub(link, STUB_THUNK, island, place);
    thunk->next = landing_for(link, place);
    *stub_slot(link, &link->stubs->by_relocation, KEY_OF(place.relocation)) = thunk;
  }
}

// By the nearest of the symbols "$d" and "$x" that comes before the offset.
static bool is_data(const InputSection *section, uint64_t offset) {
  const ElfSymbols *table = &section->object->table;
  uint64_t start = 0;
  char kind = 'x';
  for (uint32_t i = 1; i < table->first_global; i++) {
    const ElfSymbol *symbol = &table->items[i];
    if (elf_symbol_section(table, i) != section->index) continue;
    const char *name = table->names.bytes + symbol->st_name;
    if (symbol->st_value < start || symbol->st_value > offset || name[0] != '$') continue;
    if ((name[1] != 'd' && name[1] != 'x') || (name[2] && name[2] != '.')) continue;
    start = symbol->st_value;
    kind = name[1];
  }
  return kind == 'd';
}

static void add_detour(Link *link, const InputSection *section, uint64_t offset) {
  Stub *first = map_get(&link->stubs->by_section, KEY_OF(section));
  for (const Stub *stub = first; stub; stub = stub->next) {
    if (stub->instruction == offset) return;
  }
  if (is_data(section, offset)) return;
  Stub *detour =
      stub_new(link, STUB_DETOUR, island_near(link, section, offset), (Place){section, NULL});
  detour->instruction = offset;
  detour->next = first;
  *stub_slot(link, &link->stubs->by_section, KEY_OF(section)) = detour;
}

static void add_detours(Link *link, const InputSection *section) {
  for (uint64_t offset = 0;; offset++) {
    offset = link->machine->thunking->find_erratum(section, section_address(section), offset);
    if (offset >= section->size) return;
    add_detour(link, section, offset);
  }
}

static bool is_code(const OutputSection *output) {
  return output_is_loaded(output) && (output->flags & SHF_EXECINSTR) && output->type != SHT_NOBITS;
}

static void for_each_code_section(Link *link, void (*visit)(Link *, const InputSection *)) {
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    if (!is_code(link->outputs.items[i])) continue;
    // New islands go in a new vector, and leave this one as it is.
    SectionVector members = link->outputs.items[i]->members;
    for (uint32_t j = 0; j < members.count; j++) {
      const InputSection *member = members.items[j];
      if (member->kind == SECTION_PLAIN && member->bytes && section_is_loaded(member) &&
          (member->flags & SHF_EXECINSTR)) {
        visit(link, member);
      }
    }
  }
}

static bool may_have_far_branch(const Link *link) {
  uint64_t start = UINT64_MAX;
  uint64_t end = 0;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    if (!is_code(output)) continue;
    start = MIN(start, output->address);
    end = MAX(end, output->address + output->size);
  }
  return link->calls_outside_code || (start < end && end - start >= link->machine->thunking->reach);
}

bool add_stubs(Link *link) {
  if (!link->machine->thunking || link->has_failed) return false;
  if (!link->stubs) link->stubs = ARENA_NEW(link->arena, Stubs);
  uint32_t earlier = link->stubs->count;
  if (may_have_far_branch(link)) {
    script_assign_addresses(link, false);
    assign_symbol_addresses(link);
    for_each_code_section(link, add_thunks);
  }
  if (link->options.avoids_erratum) for_each_code_section(link, add_detours);
  if (link->stubs->count == earlier) return false;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    if (link->outputs.items[i]->islands.count) lay_out_members(link->outputs.items[i]);
  }
  return true;
}

// ---- Their symbols

static const char *stub_name(Link *link, const Stub *stub) {
  if (stub->kind == STUB_DETOUR) return "__erratum_843419_detour";
  Symbol scratch;
  const Symbol *symbol = place_symbol(stub->place, &scratch);
  return arena_format(link->arena, "__%s_to_%s", stub->kind == STUB_THUNK ? "thunk" : "landing",
                      symbol->type == STT_SECTION && symbol->section ? symbol->section->name
                                                                     : symbol->name);
}

void name_own_code(Link *link) {
  if (!link->machine->has_mapping_symbols) return;
  if (section_is_present(&link->own[OWN_PLT])) add_label(link, "$x", &link->own[OWN_PLT], 0);
  for (uint32_t i = 0; link->stubs && i < link->stubs->by_island.count; i++) {
    const StubVector *stubs = &link->stubs->by_island.items[i];
    for (uint32_t j = 0; j < stubs->count; j++) {
      const Stub *stub = stubs->items[j];
      if (!j) add_label(link, "$x", stub->island, 0);
      add_label(link, stub_name(link, stub), stub->island, stub->offset);
    }
  }
  list_labels(link);
}

void free_stubs(Link *link) {
  if (!link->stubs) return;
  map_free(&link->stubs->by_target);
  map_free(&link->stubs->by_relocation);
  map_free(&link->stubs->by_section);
}
