// The GOT, the PLT and the copies of libraries' variables, with the relocations that have the
// loader fill them in.
#include "link/relocation.h"

// .got.plt starts with the address of .dynamic and two words for the loader.
enum { RESERVED_PLT_WORDS = 3, LARGEST_COPY_ALIGNMENT = 4096, EXECUTABLE_MODULE = 1 };

// What a word of the GOT holds, or what the loader is to do for it.
typedef struct {
  uint32_t type; // zero if the loader has nothing to do
  const Symbol *symbol;
  uint64_t value; // or the addend
} WordContents;

static WordContents resolved(const Link *link, const Symbol *function) {
  return (WordContents){link->machine->dynamic.indirect, NULL, definition_address(function, 0)};
}

static uint64_t dynamic_address(const Link *link) {
  const InputSection *dynamic = &link->own[OWN_DYNAMIC];
  return section_is_present(dynamic) ? section_address(dynamic) : 0;
}

// Before the layout, only the type is to be trusted.
static WordContents contents_of(const Link *link, GotWord word) {
  const DynamicTypes *types = &link->machine->dynamic;
  const Symbol *symbol = word.symbol;
  const Symbol *imported = symbol && symbol->is_preemptible ? symbol : NULL;
  uint64_t address = symbol ? symbol->address : 0;
  uint64_t in_module = imported ? 0 : address - link->tls_address;
  switch (word.kind) {
  case GOT_ADDRESS:
    if (imported) return (WordContents){types->got_entry, imported, 0};
    if (is_known_by_resolver(link, symbol)) return resolved(link, symbol);
    bool moves = link->is_position_independent && symbol->section;
    return (WordContents){moves ? types->relative : 0, NULL, address};
  case GOT_TLS_MODULE:
    if (!imported && !link->is_shared) return (WordContents){0, NULL, EXECUTABLE_MODULE};
    return (WordContents){types->tls_module, imported, 0};
  case GOT_TLS_MODULE_OFFSET:
    return (WordContents){imported ? types->tls_module_offset : 0, imported, in_module};
  case GOT_TLS_OFFSET:
    if (imported || link->is_shared) return (WordContents){types->tls_offset, imported, in_module};
    return (WordContents){0, NULL, address - link->thread_pointer};
  case GOT_TLS_DESCRIPTOR:
    return (WordContents){types->tls_descriptor, imported, in_module};
  case GOT_TLS_DESCRIPTOR_ARGUMENT:
    return (WordContents){0, NULL, in_module};
  case GOT_TLS_BASE_OFFSET:
    return (WordContents){0, NULL, link->is_shared ? 0 : link->thread_pointer - link->tls_address};
  case GOT_DYNAMIC:
    break;
  }
  return (WordContents){0, NULL, dynamic_address(link)};
}

static uint8_t *put_word(const Link *link, uint8_t *out, uint64_t value) {
  return put_record(link, ELF_WORD, out, &value);
}

static void write_got(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  const Link *link = worker->link;
  for (uint32_t i = 0; i < link->got.count; i++)
    out = put_word(link, out, contents_of(link, link->got.items[i]).value);
}

// ---- The PLT

static uint64_t plt_word_address(const Link *link, uint64_t word) {
  return section_address(&link->own[OWN_GOT_PLT]) + word * size_of(link, ELF_WORD);
}

uint64_t plt_slot_address(const Link *link, uint32_t index) {
  return plt_word_address(link, (uint64_t)RESERVED_PLT_WORDS + index);
}

static uint64_t plt_entry_offset(const Link *link, OwnSection table, uint64_t index) {
  return (table == OWN_PLT ? plt_shape(link)->header_size : 0) +
         index * plt_shape(link)->entry_size;
}

uint64_t plt_address(const Link *link, const Symbol *symbol) {
  OwnSection table = plt_shape(link)->has_second_table ? OWN_PLT_SEC : OWN_PLT;
  return section_address(&link->own[table]) +
         plt_entry_offset(link, table, symbol_slots(link, symbol)->plt);
}

static PltEntry plt_start(const Link *link, OwnSection table, uint8_t *out) {
  return (PltEntry){.site = {out, section_address(&link->own[table])},
                    .header_address = section_address(&link->own[OWN_PLT]),
                    .slot_address = plt_word_address(link, 0),
                    .got_base = got_base(link),
                    .has_landing_pads = link->has_landing_pads,
                    .is_position_independent = link->is_position_independent};
}

static void write_entries(const Link *link, OwnSection table, uint8_t *out,
                          void (*write)(PltEntry entry)) {
  for (uint32_t i = 0; i < link->plt.count; i++) {
    PltEntry entry = plt_start(link, table, out);
    entry.site = site_at(entry.site, (int64_t)plt_entry_offset(link, table, i));
    entry.slot_address = plt_slot_address(link, i);
    entry.index = i;
    write(entry);
  }
}

// Its code has no relocations to report an overflow, and reaches this far on every machine.
static void check_plt_reach(Worker *worker, const InputSection *table) {
  const Link *link = worker->link;
  uint64_t distance = plt_word_address(link, 0) - section_address(table);
  if (link->machine->is_narrow || (fits_int32((int64_t)(distance - table->size)) &&
                                   fits_int32((int64_t)(distance + link->own[OWN_GOT_PLT].size))))
    return;
  worker_error(worker, "'%s' is more than 2 GB from '.got.plt'", table->name);
}

static void write_plt(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  check_plt_reach(worker, section);
  link->machine->write_plt_header(plt_start(link, OWN_PLT, out));
  write_entries(link, OWN_PLT, out, link->machine->write_plt_entry);
}

static void write_plt_jumps(Worker *worker, const InputSection *section, uint8_t *out) {
  check_plt_reach(worker, section);
  write_entries(worker->link, OWN_PLT_SEC, out, worker->link->machine->write_plt_jump);
}

static WordContents plt_slot_contents(const Link *link, uint32_t index) {
  const Symbol *symbol = link->plt.items[index];
  if (!symbol->is_preemptible) return resolved(link, symbol);
  return (WordContents){link->machine->dynamic.jump_slot, symbol, 0};
}

// Where a slot leads until it is bound. A 32-bit loader reads a resolver's address from there.
static uint64_t unbound_slot(const Link *link, uint32_t index) {
  const PltShape *shape = plt_shape(link);
  WordContents contents = plt_slot_contents(link, index);
  if (!contents.symbol && link->machine->is_narrow) return contents.value;
  uint64_t offset = plt_entry_offset(link, OWN_PLT, index) + shape->lazy_offset;
  return section_address(&link->own[OWN_PLT]) + (shape->binds_in_header ? 0 : offset);
}

static void write_plt_slots(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  const Link *link = worker->link;
  for (uint32_t i = 0; i < RESERVED_PLT_WORDS; i++)
    out = put_word(link, out, i ? 0 : dynamic_address(link));
  for (uint32_t i = 0; i < link->plt.count; i++) out = put_word(link, out, unbound_slot(link, i));
}

// ---- The loader's relocations

static inline uint8_t *put_relocation(const Link *link, uint8_t *out, uint64_t address,
                                      WordContents contents) {
  Elf64_Rela relocation = {
      address, ELF64_R_INFO(contents.symbol ? contents.symbol->number : 0, contents.type),
      (int64_t)contents.value};
  return put_record(link, ELF_RELOCATION, out, &relocation);
}

static void write_plt_relocations(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  const Link *link = worker->link;
  for (uint32_t i = 0; i < link->plt.count; i++)
    out = put_relocation(link, out, plt_slot_address(link, i), plt_slot_contents(link, i));
}

static WordContents symbolic_contents(const Link *link, Place place) {
  Symbol scratch;
  const Symbol *symbol = place_symbol(place, &scratch);
  if (!symbol->is_preemptible) return resolved(link, symbol);
  return (WordContents){loader_type(link, place, &link->machine->types[place_type(place)], symbol),
                        place.section->object->symbols[ELF64_R_SYM(place.relocation->r_info)],
                        (uint64_t)place.relocation->r_addend};
}

static uint8_t *put_places(const Link *link, uint8_t *out, const PlaceVector *places,
                           bool are_relative) {
  for (uint32_t i = 0; i < places->count; i++) {
    Place place = places->items[i];
    WordContents contents = {link->machine->dynamic.relative, NULL,
                             (uint64_t)place.relocation->r_addend};
    if (are_relative) {
      contents.value += relocation_target(place);
    } else {
      contents = symbolic_contents(link, place);
    }
    out = put_relocation(link, out, section_address(place.section) + place.relocation->r_offset,
                         contents);
  }
  return out;
}

// The relative ones come first, which lets the loader run through them without a look at each.
static void write_relocations(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  const Link *link = worker->link;
  const DynamicTypes *types = &link->machine->dynamic;
  uint8_t *others = out + link->relative_count * size_of(link, ELF_RELOCATION);
  for (uint32_t i = 0; i < link->objects.count; i++) {
    out = put_places(link, out, &link->objects.items[i]->relative_places, true);
    others = put_places(link, others, &link->objects.items[i]->symbolic_places, false);
  }
  for (uint32_t i = 0; i < link->got.count; i++) {
    WordContents contents = contents_of(link, link->got.items[i]);
    uint8_t **cursor = contents.type == types->relative ? &out : &others;
    if (contents.type) *cursor = put_relocation(link, *cursor, got_address(link, i), contents);
  }
  for (uint32_t i = 0; i < link->copies.count; i++) {
    const Symbol *symbol = link->copies.items[i];
    others = put_relocation(link, others, symbol->address, (WordContents){types->copy, symbol, 0});
  }
}

static size_t count_relocations(Link *link) {
  size_t others = link->copies.count;
  for (uint32_t i = 0; i < link->objects.count; i++) {
    link->relative_count += link->objects.items[i]->relative_places.count;
    others += link->objects.items[i]->symbolic_places.count;
  }
  for (uint32_t i = 0; i < link->got.count; i++) {
    uint32_t type = contents_of(link, link->got.items[i]).type;
    if (type == link->machine->dynamic.relative) {
      link->relative_count++;
    } else if (type) {
      others++;
    }
  }
  return link->relative_count + others;
}

// ---- Copies

static void move_into(Symbol *symbol, InputSection *section, uint64_t offset) {
  symbol->section = section;
  symbol->value = offset;
  symbol->is_preemptible = symbol->is_exported = true;
}

// The library may know the variable by other names, as environ is __environ, and all must move.
static void move_aliases(Link *link, const Symbol *symbol) {
  const ElfShared *elf = &symbol->library->elf;
  const ElfSymbol *entry = &elf->symbols.items[symbol->index];
  for (uint32_t i = elf->symbols.first_global; i < elf->symbols.count; i++) {
    const ElfSymbol *other = &elf->symbols.items[i];
    if (other->st_value != entry->st_value || other->st_shndx != entry->st_shndx) continue;
    if (ELF64_ST_TYPE(other->st_info) != ELF64_ST_TYPE(entry->st_info)) continue;
    if (elf_shared_version(elf, i) & ELF_VERSION_HIDDEN) continue;
    Symbol *alias = globals_intern_name(link, elf_shared_symbol_name(elf, i));
    if (alias->kind == SYMBOL_UNDEFINED && !alias->is_referenced)
      import_symbol(link, alias, symbol->library, i);
    if (alias->kind == SYMBOL_SHARED && alias->library == symbol->library) {
      move_into(alias, symbol->section, symbol->value);
    }
  }
}

static void allocate_copy(Link *link, Symbol *symbol) {
  const ElfShared *elf = &symbol->library->elf;
  const ElfSymbol *entry = &elf->symbols.items[symbol->index];
  if (!entry->st_size || entry->st_size > INT32_MAX || entry->st_shndx >= elf->file.section_count) {
    link_error(link,
               "%s: '%s' has no usable size, so code must reach it through the GOT; "
               "recompile with -fPIC",
               symbol->library->path, symbol->name);
    return;
  }
  const ElfSectionHeader *home = &elf->file.sections[entry->st_shndx];
  uint64_t known_bits = entry->st_value | MAX(home->sh_addralign, 1) | LARGEST_COPY_ALIGNMENT;
  bool is_read_only = !(home->sh_flags & SHF_WRITE) ||
                      strcmp(elf_section_name(&elf->file, home), ".data.rel.ro") == 0;
  InputSection *section = &link->own[is_read_only ? OWN_READ_ONLY_COPIES : OWN_COPIES];
  move_into(symbol, section,
            section_extend(section, entry->st_size, (uint64_t)1 << lowest_bit(known_bits)));
  move_aliases(link, symbol);
  VECTOR_PUSH_IN(link->arena, &link->copies, symbol);
}

// ---- Handing out the entries

static uint32_t add_word(Link *link, GotKind kind, const Symbol *symbol) {
  VECTOR_PUSH_IN(link->arena, &link->got, (GotWord){kind, symbol});
  return link->got.count - 1;
}

static uint32_t add_pair(Link *link, GotKind first, GotKind second, const Symbol *symbol) {
  add_word(link, first, symbol);
  return add_word(link, second, symbol) - 1;
}

static void allocate_for(Link *link, Symbol *symbol) {
  unsigned needs = symbol->needs;
  if ((needs & (NEEDS_FIXED_ADDRESS | NEEDS_PLT)) == NEEDS_FIXED_ADDRESS && !symbol->section) {
    allocate_copy(link, symbol);
  }
  Slots slots = {0};
  if (needs & NEEDS_GOT) slots.got = add_word(link, GOT_ADDRESS, symbol);
  if (needs & NEEDS_TLS_OFFSET) slots.tls_offset = add_word(link, GOT_TLS_OFFSET, symbol);
  if (needs & NEEDS_TLS_PAIR) {
    slots.tls_pair = add_pair(link, GOT_TLS_MODULE, GOT_TLS_MODULE_OFFSET, symbol);
  }
  if (needs & NEEDS_TLS_DESCRIPTOR) {
    slots.tls_descriptor = add_pair(link, GOT_TLS_DESCRIPTOR, GOT_TLS_DESCRIPTOR_ARGUMENT, symbol);
  }
  if (needs & NEEDS_PLT) VECTOR_PUSH_IN(link->arena, &link->plt, symbol);
  VECTOR_PUSH_IN(link->arena, &link->slots, slots);
  symbol->slots = link->slots.count;
}

// A resolver may call through the other entries, so they are bound before any resolver runs.
static uint32_t indirect_last(const void *symbol) {
  return !((const Symbol *)symbol)->is_preemptible;
}

static void size_tables(Link *link) {
  InputSection *own = link->own;
  uint64_t count = link->plt.count;
  size_t word_size = size_of(link, ELF_WORD);
  size_t relocation_size = size_of(link, ELF_RELOCATION);
  set_writer(&own[OWN_GOT], write_got, link->got.count * word_size);
  set_writer(&own[OWN_RELA_DYN], write_relocations, count_relocations(link) * relocation_size);
  if (count || (link->needs_got_base && !link->machine->has_base_in_got))
    set_writer(&own[OWN_GOT_PLT], write_plt_slots, (RESERVED_PLT_WORDS + count) * word_size);
  if (!count) return;
  set_writer(&own[OWN_PLT], write_plt, plt_entry_offset(link, OWN_PLT, count));
  own[OWN_PLT].entry_size = plt_shape(link)->entry_size;
  set_writer(&own[OWN_RELA_PLT], write_plt_relocations, count * relocation_size);
  if (plt_shape(link)->has_second_table)
    set_writer(&own[OWN_PLT_SEC], write_plt_jumps, plt_entry_offset(link, OWN_PLT_SEC, count));
}

void allocate_slots(Link *link) {
  if (link->needs_got_base && link->machine->has_base_in_got) add_word(link, GOT_DYNAMIC, NULL);
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    Symbol *symbol = globals_at(&link->symbols, i);
    if (symbol->needs & ~NEEDS_DYNAMIC_SYMBOL) allocate_for(link, symbol);
  }
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const SymbolVector *locals = &link->objects.items[i]->needy_locals;
    for (uint32_t j = 0; j < locals->count; j++) allocate_for(link, locals->items[j]);
  }
  if (link->needs_tls_module)
    link->tls_module_slot = add_pair(link, GOT_TLS_MODULE, GOT_TLS_BASE_OFFSET, NULL);
  sort_pointers(link->plt.items, link->plt.count, indirect_last);
  for (uint32_t i = 0; i < link->plt.count; i++)
    link->slots.items[link->plt.items[i]->slots - 1].plt = i;
  size_tables(link);
}
