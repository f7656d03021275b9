// .symtab and .strtab.
//
// The table is made in parts: the local symbols of each object, then for each block of the global
// table the symbols that became local, and then those that stayed global. Each part is a member of
// both output sections, so parts are measured and written in parallel like any other sections.
#include "link/context.h"

typedef enum { PART_LOCALS, PART_DEMOTED, PART_GLOBALS } PartKind;

typedef struct {
  PartKind kind;
  uint32_t source; // the index of the object or of the block
  InputSection symbols;
  InputSection strings;
} Part;

struct SymbolTablePlan {
  Part *parts;
  uint32_t part_count;
};

Elf64_Sym output_symbol(const Link *link, const Symbol *symbol) {
  unsigned binding = symbol->binding;
  if (symbol->kind < SYMBOL_COMMON) binding = symbol->is_required ? STB_GLOBAL : STB_WEAK;
  Elf64_Sym entry = {.st_info = ELF64_ST_INFO(symbol->is_local ? STB_LOCAL : binding, symbol->type),
                     .st_other = symbol->visibility};
  if (symbol->kind < SYMBOL_COMMON && !symbol->section) {
    if (symbol->needs & NEEDS_FIXED_ADDRESS) entry.st_value = symbol->address;
    return entry;
  }
  entry.st_size = symbol_declared_size(symbol);
  entry.st_value = definition_address(symbol, 0);
  if (symbol->kind == SYMBOL_COMMON) {
    entry.st_shndx = symbol->object->table.items[symbol->index].st_shndx;
  } else {
    entry.st_shndx = symbol->section ? (uint16_t)symbol->section->output->index : SHN_ABS;
  }
  if (symbol->type == STT_TLS) entry.st_value -= link->tls_address;
  return entry;
}

static bool is_listed_local(const Link *link, const Object *object, uint32_t index) {
  const ElfSymbol *entry = &object->table.items[index];
  if (ELF64_ST_TYPE(entry->st_info) == STT_SECTION) return false;
  // With -r, relocations may still refer to any of them.
  Discard discard = link->is_relocatable ? DISCARD_NO_LOCALS : link->options.discard;
  const char *name = object->table.names.bytes + entry->st_name;
  if (discard == DISCARD_ALL_LOCALS ||
      (discard == DISCARD_LABELS && name[0] == '.' && name[1] == 'L'))
    return false;
  const InputSection *section = object->sections[elf_symbol_section(&object->table, index)];
  return section ? section->state == SECTION_LIVE
                 : link->is_relocatable || entry->st_shndx == SHN_ABS;
}

static bool is_listed_global(const Link *link, const Symbol *symbol) {
  if (symbol->is_plain) return true;
  if (symbol->kind >= SYMBOL_COMMON || symbol->section) return !symbol_is_dropped(symbol);
  if (!link->is_relocatable) return symbol->needs;
  return symbol->is_referenced || symbol->is_required;
}

// Returns the part's next symbol from `*cursor` on, or NULL.
static inline Symbol *next_symbol(const Link *link, const Part *part, uint32_t *cursor,
                                  Symbol *scratch) {
  if (part->kind == PART_LOCALS) {
    Object *object = link->objects.items[part->source];
    while (++*cursor < object->table.first_global) {
      if (is_listed_local(link, object, *cursor)) return object_symbol(object, *cursor, scratch);
    }
    return NULL;
  }
  Symbol *block = link->symbols.blocks.items[part->source];
  while (*cursor < globals_in_block(&link->symbols, part->source)) {
    Symbol *symbol = &block[(*cursor)++];
    if (symbol->is_local == (part->kind == PART_DEMOTED) && is_listed_global(link, symbol)) {
      return symbol;
    }
  }
  return NULL;
}

static inline Text listed_name(const Link *link, const Part *part, const Symbol *symbol) {
  if (part->kind == PART_LOCALS) return text_of(symbol->name);
  if (!link->is_relocatable || !symbol->index) return (Text){symbol->name, symbol->length};
  // The next link must see any "@@VERSION".
  const ElfSymbols *table = &symbol->object->table;
  return text_of(table->names.bytes + table->items[symbol->index].st_name);
}

static void write_symbols(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  const Part *part = &link->symbol_table->parts[section->index];
  uint64_t name_offset = part->strings.offset;
  Symbol scratch;
  uint32_t cursor = 0;
  for (const Symbol *symbol; (symbol = next_symbol(link, part, &cursor, &scratch));) {
    Elf64_Sym entry = output_symbol(link, symbol);
    entry.st_name = (uint32_t)name_offset;
    name_offset += listed_name(link, part, symbol).length + 1;
    out = mempcpy(out, &entry, sizeof entry);
  }
}

static void write_strings(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  const Part *part = &link->symbol_table->parts[section->index];
  Symbol scratch;
  uint32_t cursor = 0;
  for (const Symbol *symbol; (symbol = next_symbol(link, part, &cursor, &scratch));) {
    Text name = listed_name(link, part, symbol);
    out = mempcpy(out, name.bytes, name.length + 1);
  }
}

static void measure_part(Worker *worker, void *context, size_t index) {
  const Link *link = worker->link;
  Part *part = (Part *)context + index;
  uint32_t objects = link->objects.count;
  uint32_t blocks = link->symbols.blocks.count;
  part->kind = index < objects            ? PART_LOCALS
               : index < objects + blocks ? PART_DEMOTED
                                          : PART_GLOBALS;
  part->source = (uint32_t)(index < objects ? index : (index - objects) % blocks);
  uint64_t count = 0;
  uint64_t strings_size = 0;
  Symbol scratch;
  uint32_t cursor = 0;
  for (const Symbol *symbol; (symbol = next_symbol(link, part, &cursor, &scratch)); count++) {
    strings_size += listed_name(link, part, symbol).length + 1;
  }
  part->symbols = link->own[OWN_SYMTAB];
  part->strings = link->own[OWN_STRTAB];
  part->symbols.index = part->strings.index = (uint32_t)index;
  set_writer(&part->symbols, write_symbols, count * sizeof(Elf64_Sym));
  set_writer(&part->strings, write_strings, strings_size);
}

// A file symbol with no name, so that what follows is not taken for the last object's.
static void end_files(Link *link) {
  static const Elf64_Sym no_file = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FILE),
                                    .st_shndx = SHN_ABS};
  InputSection *section = arena_copy(link->arena, &link->own[OWN_SYMTAB], sizeof *section);
  set_contents(section, &no_file, sizeof no_file);
  output_add(link, section->output, section);
}

void plan_symbol_table(Link *link) {
  InputSection *symbols = &link->own[OWN_SYMTAB];
  InputSection *strings = &link->own[OWN_STRTAB];
  if (link->options.strip == STRIP_ALL && !link->is_relocatable) return;
  if (link->options.is_flat_binary) return;
  symbols->size = sizeof(Elf64_Sym);
  strings->size = 1;
  SymbolTablePlan *plan = link->symbol_table = ARENA_NEW(link->arena, SymbolTablePlan);
  plan->part_count = link->objects.count + 2 * link->symbols.blocks.count;
  plan->parts = arena_alloc(link->arena, plan->part_count * sizeof(Part));
  link_parallel(link, plan->part_count, link->loaded_bytes, measure_part, plan->parts);
  uint64_t strings_size = strings->size;
  for (uint32_t i = 0; i < plan->part_count; i++) {
    Part *part = &plan->parts[i];
    if (i == link->objects.count && !link->is_relocatable) end_files(link);
    if (part->kind == PART_GLOBALS && !part->source) {
      uint64_t size = 0;
      const SectionVector *members = &symbols->output->members;
      for (uint32_t j = 0; j < members->count; j++) size += members->items[j]->size;
      symbols->output->info = (uint32_t)(size / sizeof(Elf64_Sym));
    }
    output_add(link, symbols->output, &part->symbols);
    output_add(link, strings->output, &part->strings);
    strings_size += part->strings.size;
  }
  if (strings_size > UINT32_MAX) link_error(link, "the symbols' names exceed 4 GB; link with -s");
}

static void number_part(Worker *worker, void *context, size_t index) {
  const Link *link = worker->link;
  const Part *part = (const Part *)context + index;
  Object *object = part->kind == PART_LOCALS ? link->objects.items[part->source] : NULL;
  if (object)
    object->local_numbers = ARENA_ARRAY(&worker->arena, uint32_t, object->table.first_global);
  uint32_t number = (uint32_t)(part->symbols.offset / sizeof(Elf64_Sym));
  Symbol scratch;
  uint32_t cursor = 0;
  for (Symbol *symbol; (symbol = next_symbol(link, part, &cursor, &scratch)); number++) {
    *(object ? &object->local_numbers[cursor] : &symbol->number) = number;
  }
}

void number_symbols(Link *link) {
  SymbolTablePlan *plan = link->symbol_table;
  link_parallel(link, plan->part_count, link->loaded_bytes, number_part, plan->parts);
}
