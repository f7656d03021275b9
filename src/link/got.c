// The GOT, the PLT and the copies of libraries' variables, with the relocations that have the
// loader fill them in.
#include "link/relocation.h"

// .got.plt starts with the address of .dynamic and two words for the loader.
enum { RESERVED_PLT_WORDS = 3, LARGEST_COPY_ALIGNMENT = 4096 };

// What a word of the GOT holds, or what the loader is to do for it.
typedef struct {
  uint32_t type; // zero if the loader has nothing to do
  const Symbol *symbol;
  uint64_t value; // or the addend
} WordContents;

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
    bool moves = link->is_position_independent && symbol->section;
    return (WordContents){moves ? types->relative : 0, NULL, address};
  case GOT_TLS_MODULE:
    return (WordContents){types->tls_module, imported, 0};
  case GOT_TLS_MODULE_OFFSET:
    return (WordContents){imported ? types->tls_module_offset : 0, imported, in_module};
  case GOT_TLS_OFFSET:
    if (imported || link->is_shared) return (WordContents){types->tls_offset, imported, in_module};
    return (WordContents){0, NULL, address - link->thread_pointer};
  case GOT_TLS_DESCRIPTOR:
    return (WordContents){types->tls_descriptor, imported, in_module};
  case GOT_ZERO:
    break;
  }
  return (WordContents){0};
}

static void write_got(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  for (uint32_t i = 0; i < section->size / WORD_SIZE; i++) {
    store64(out + (size_t)i * WORD_SIZE, contents_of(link, link->got.items[i]).value);
  }
}

// ---- The PLT

uint64_t plt_slot_address(const Link *link, uint32_t index) {
  return got_base(link) + ((uint64_t)RESERVED_PLT_WORDS + index) * WORD_SIZE;
}

static uint64_t plt_entry_address(const Link *link, OwnSection table, uint32_t index) {
  uint64_t entries_before = index + (table == OWN_PLT);
  return section_address(&link->own[table]) + entries_before * link->machine->plt_entry_size;
}

uint64_t plt_address(const Link *link, const Symbol *symbol) {
  OwnSection table = link->has_landing_pads ? OWN_PLT_SEC : OWN_PLT;
  return plt_entry_address(link, table, symbol_slots(link, symbol)->plt);
}

static PltEntry plt_entry(const Link *link, OwnSection table, uint32_t index, uint8_t *out) {
  uint64_t address = plt_entry_address(link, table, index);
  return (PltEntry){.bytes = out + (address - section_address(&link->own[table])),
                    .address = address,
                    .header_address = section_address(&link->own[OWN_PLT]),
                    .slot_address = plt_slot_address(link, index),
                    .index = index,
                    .has_landing_pads = link->has_landing_pads};
}

static void write_plt(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  link->machine->write_plt_header((PltEntry){
      .bytes = out, .address = section_address(section), .slot_address = got_base(link)});
  for (uint32_t i = 0; i < link->plt.count; i++) {
    link->machine->write_plt_entry(plt_entry(link, OWN_PLT, i, out));
  }
}

static void write_plt_jumps(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  for (uint32_t i = 0; i < section->size / link->machine->plt_entry_size; i++) {
    link->machine->write_plt_jump(plt_entry(link, OWN_PLT_SEC, i, out));
  }
}

static void write_plt_slots(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  memset(out, 0, section->size);
  if (link->is_dynamic) store64(out, section_address(&link->own[OWN_DYNAMIC]));
  uint32_t lazy_offset = link->has_landing_pads ? 0 : link->machine->plt_lazy_offset;
  for (uint32_t i = 0; i < link->plt.count; i++) {
    store64(out + ((size_t)RESERVED_PLT_WORDS + i) * WORD_SIZE,
            plt_entry_address(link, OWN_PLT, i) + lazy_offset);
  }
}

// ---- The loader's relocations

static uint8_t *put_relocation(uint8_t *out, uint64_t address, WordContents contents) {
  Elf64_Rela relocation = {
      address, ELF64_R_INFO(contents.symbol ? contents.symbol->number : 0, contents.type),
      (int64_t)contents.value};
  return mempcpy(out, &relocation, sizeof relocation);
}

static void write_plt_relocations(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  const DynamicTypes *types = &link->machine->dynamic;
  for (uint32_t i = 0; i < section->size / sizeof(Elf64_Rela); i++) {
    const Symbol *symbol = link->plt.items[i];
    WordContents contents = {types->jump_slot, symbol, 0};
    if (!symbol->is_preemptible) {
      contents = (WordContents){types->indirect, NULL, definition_address(symbol, 0)};
    }
    out = put_relocation(out, plt_slot_address(link, i), contents);
  }
}

static uint8_t *put_places(const Link *link, uint8_t *out, const PlaceVector *places,
                           bool are_relative) {
  const DynamicTypes *types = &link->machine->dynamic;
  for (uint32_t i = 0; i < places->count; i++) {
    Place place = places->items[i];
    WordContents contents = {types->relative, NULL, (uint64_t)place.relocation->r_addend};
    if (are_relative) {
      contents.value += relocation_target(place);
    } else {
      contents.type = types->absolute;
      contents.symbol = place.section->object->symbols[ELF64_R_SYM(place.relocation->r_info)];
    }
    out =
        put_relocation(out, section_address(place.section) + place.relocation->r_offset, contents);
  }
  return out;
}

// The relative ones come first, which lets the loader run through them without a look at each.
static void write_relocations(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  const Link *link = worker->link;
  const DynamicTypes *types = &link->machine->dynamic;
  uint8_t *others = out + link->relative_count * sizeof(Elf64_Rela);
  for (uint32_t i = 0; i < link->objects.count; i++) {
    out = put_places(link, out, &link->objects.items[i]->relative_places, true);
    others = put_places(link, others, &link->objects.items[i]->symbolic_places, false);
  }
  for (uint32_t i = 0; i < link->got.count; i++) {
    WordContents contents = contents_of(link, link->got.items[i]);
    uint8_t **cursor = contents.type == types->relative ? &out : &others;
    if (contents.type) *cursor = put_relocation(*cursor, got_address(link, i), contents);
  }
  for (uint32_t i = 0; i < link->copies.count; i++) {
    const Symbol *symbol = link->copies.items[i];
    others = put_relocation(others, symbol->address, (WordContents){types->copy, symbol, 0});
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
      import_symbol(alias, symbol->library, i);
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
    slots.tls_descriptor = add_pair(link, GOT_TLS_DESCRIPTOR, GOT_ZERO, symbol);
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
  uint64_t entry_size = link->machine->plt_entry_size;
  set_writer(&own[OWN_GOT], write_got, (uint64_t)link->got.count * WORD_SIZE);
  set_writer(&own[OWN_RELA_DYN], write_relocations, count_relocations(link) * sizeof(Elf64_Rela));
  if (count || link->needs_got_base) {
    set_writer(&own[OWN_GOT_PLT], write_plt_slots, (RESERVED_PLT_WORDS + count) * WORD_SIZE);
  }
  if (!count) return;
  set_writer(&own[OWN_PLT], write_plt, (count + 1) * entry_size);
  set_writer(&own[OWN_RELA_PLT], write_plt_relocations, count * sizeof(Elf64_Rela));
  if (link->has_landing_pads) set_writer(&own[OWN_PLT_SEC], write_plt_jumps, count * entry_size);
}

void allocate_slots(Link *link) {
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    Symbol *symbol = globals_at(&link->symbols, i);
    if (symbol->needs & ~NEEDS_DYNAMIC_SYMBOL) allocate_for(link, symbol);
  }
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const SymbolVector *locals = &link->objects.items[i]->needy_locals;
    for (uint32_t j = 0; j < locals->count; j++) allocate_for(link, locals->items[j]);
  }
  if (link->needs_tls_module)
    link->tls_module_slot = add_pair(link, GOT_TLS_MODULE, GOT_ZERO, NULL);
  sort_pointers(link->plt.items, link->plt.count, indirect_last);
  for (uint32_t i = 0; i < link->plt.count; i++)
    link->slots.items[link->plt.items[i]->slots - 1].plt = i;
  size_tables(link);
}
