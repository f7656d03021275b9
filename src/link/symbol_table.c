// .symtab and .strtab.
//
// The table is made in parts: the local symbols of each object, then for each block of the global
// table the symbols that became local, and then those that stayed global. Each part is a member of
// both output sections, so parts are measured and written in parallel like any other sections.
#include "link/context.h"

enum { PREFETCH_DISTANCE = 8 };

typedef struct {
  const char *name;
  uint32_t length;
  uint32_t index; // in the object or in the block
} Listed;

typedef struct {
  ObjectFile *object; // one of these two is NULL
  Symbol *block;
  Listed *listed;
  uint32_t count;
  InputSection symbols;
  InputSection strings;
} Part;

struct SymbolTablePlan {
  Part *parts; // and one more, for the labels
  uint32_t part_count;
  VECTOR(Symbol) labels;
};

Elf64_Sym output_symbol(const Link *link, const Symbol *symbol) {
  unsigned binding = symbol->binding;
  if (symbol->kind < SYMBOL_COMMON) binding = symbol->is_required ? STB_GLOBAL : STB_WEAK;
  Elf64_Sym entry = {.st_info = ELF64_ST_INFO(symbol->is_local ? STB_LOCAL : binding, symbol->type),
                     .st_other = symbol->visibility};
  if (symbol->has_variant_calls) entry.st_other |= link->machine->variant_call_flag;
  if (symbol->kind < SYMBOL_COMMON && !symbol->section) {
    if (symbol->needs & NEEDS_FIXED_ADDRESS) entry.st_value = symbol->address;
    return entry;
  }
  entry.st_size = symbol_declared_size(symbol);
  entry.st_value = definition_address(symbol, 0);
  if (symbol->kind == SYMBOL_COMMON) {
    entry.st_shndx = symbol->object->table.items[symbol->index].st_shndx;
  } else {
    entry.st_shndx = symbol->section ? elf_short_index(symbol->section->output->index) : SHN_ABS;
  }
  if (symbol->type == STT_TLS) entry.st_value -= link->tls_address;
  return entry;
}

static bool is_listed_local(const Link *link, const ObjectFile *object, uint32_t index) {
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

static Text global_name(const Link *link, const Symbol *symbol) {
  if (!link->is_relocatable || !symbol->index) return (Text){symbol->name, symbol->length};
  // The next link must see any "@@VERSION".
  const ElfSymbols *table = &symbol->object->table;
  return text_of(table->names.bytes + table->items[symbol->index].st_name);
}

// ---- Writing

static const Symbol *listed_symbol(const Part *part, const Listed *listed, Symbol *scratch) {
  return part->object ? object_symbol(part->object, listed->index, scratch)
                      : &part->block[listed->index];
}

static uint32_t first_number(const Link *link, const Part *part) {
  return (uint32_t)(part->symbols.offset / size_of(link, ELF_SYMBOL));
}

static void write_symbols(Worker *worker, const InputSection *section, uint8_t *out) {
  const Part *part = &worker->link->symbol_table->parts[section->index];
  uint64_t name_offset = part->strings.offset;
  for (const Listed *listed = part->listed; listed < part->listed + part->count; listed++) {
    Symbol scratch;
    Elf64_Sym entry = output_symbol(worker->link, listed_symbol(part, listed, &scratch));
    entry.st_name = (uint32_t)name_offset;
    name_offset += listed->length + 1;
    out = put_record(worker->link, ELF_SYMBOL, out, &entry);
  }
}

static void write_strings(Worker *worker, const InputSection *section, uint8_t *out) {
  const Part *part = &worker->link->symbol_table->parts[section->index];
  for (uint32_t i = 0; i < part->count; i++) {
    if (i + PREFETCH_DISTANCE < part->count)
      __builtin_prefetch(part->listed[i + PREFETCH_DISTANCE].name);
    out = mempcpy(out, part->listed[i].name, part->listed[i].length + 1);
  }
}

void write_large_indexes(const Link *link, uint8_t *out) {
  const SymbolTablePlan *plan = link->symbol_table;
  for (const Part *part = plan->parts; part < plan->parts + plan->part_count; part++) {
    for (uint32_t i = 0; i < part->count; i++) {
      Symbol scratch;
      const InputSection *section = listed_symbol(part, &part->listed[i], &scratch)->section;
      if (section) put_large_index(out, first_number(link, part) + i, section->output->index);
    }
  }
}

// ---- Planning

static void list(Worker *worker, Part *part, Text name, uint32_t index) {
  buffer_append(&worker->scratch, &(Listed){name.bytes, (uint32_t)name.length, index},
                sizeof(Listed));
  part->count++;
  part->strings.size += name.length + 1;
}

static void list_locals(Worker *worker, Part *part, ObjectFile *object) {
  const ElfSymbols *table = &object->table;
  part->object = object;
  for (uint32_t i = 1; i < table->first_global; i++) {
    if (is_listed_local(worker->link, object, i))
      list(worker, part, text_of(table->names.bytes + table->items[i].st_name), i);
  }
}

static void list_globals(Worker *worker, Part *part, size_t block, bool are_local) {
  const Link *link = worker->link;
  part->block = link->symbols.blocks.items[block];
  for (uint32_t i = 0; i < globals_in_block(&link->symbols, block); i++) {
    const Symbol *symbol = &part->block[i];
    if (symbol->is_local == are_local && is_listed_global(link, symbol))
      list(worker, part, global_name(link, symbol), i);
  }
}

static void begin_part(Worker *worker, Part *part, size_t index) {
  const Link *link = worker->link;
  *part = (Part){.symbols = link->own[OWN_SYMTAB], .strings = link->own[OWN_STRTAB]};
  part->symbols.index = part->strings.index = (uint32_t)index;
  set_writer(&part->symbols, write_symbols, 0);
  set_writer(&part->strings, write_strings, 0);
  worker->scratch.length = 0;
}

static void end_part(Worker *worker, Part *part) {
  part->listed = arena_copy(&worker->arena, worker->scratch.bytes, worker->scratch.length);
  part->symbols.size = part->count * size_of(worker->link, ELF_SYMBOL);
}

static void add_part(Link *link, Part *part) {
  output_add(link, part->symbols.output, &part->symbols);
  output_add(link, part->strings.output, &part->strings);
}

static void plan_part(Worker *worker, void *context, size_t index) {
  const Link *link = worker->link;
  Part *part = (Part *)context + index;
  begin_part(worker, part, index);
  if (index < link->objects.count) {
    list_locals(worker, part, link->objects.items[index]);
  } else {
    size_t block = index - link->objects.count;
    list_globals(worker, part, block % link->symbols.blocks.count,
                 block < link->symbols.blocks.count);
  }
  end_part(worker, part);
}

// A file symbol with no name, so that what follows is not taken for the last object's.
static void end_files(Link *link) {
  static const Elf64_Sym no_file = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FILE),
                                    .st_shndx = SHN_ABS};
  InputSection *section = arena_copy(link->arena, &link->own[OWN_SYMTAB], sizeof *section);
  uint8_t *bytes = arena_alloc(link->arena, sizeof no_file);
  put_record(link, ELF_SYMBOL, bytes, &no_file);
  set_contents(section, bytes, size_of(link, ELF_SYMBOL));
  output_add(link, section->output, section);
  SymbolTablePlan *plan = link->symbol_table;
  begin_part(link->workers, &plan->parts[plan->part_count], plan->part_count);
  add_part(link, &plan->parts[plan->part_count]);
}

void plan_symbol_table(Link *link) {
  InputSection *symbols = &link->own[OWN_SYMTAB];
  InputSection *strings = &link->own[OWN_STRTAB];
  if (link->options.strip == STRIP_ALL && !link->is_relocatable) return;
  if (link->options.is_flat_binary) return;
  symbols->size = size_of(link, ELF_SYMBOL);
  strings->size = 1;
  SymbolTablePlan *plan = link->symbol_table = ARENA_NEW(link->arena, SymbolTablePlan);
  plan->part_count = link->objects.count + 2 * link->symbols.blocks.count;
  plan->parts = arena_alloc(link->arena, (plan->part_count + 1) * sizeof(Part));
  link_parallel(link, plan->part_count, link->loaded_bytes, plan_part, plan->parts);
  uint64_t strings_size = strings->size;
  for (uint32_t i = 0; i < plan->part_count; i++) {
    Part *part = &plan->parts[i];
    if (i == link->objects.count && !link->is_relocatable) end_files(link);
    if (i == link->objects.count + link->symbols.blocks.count) {
      uint64_t size = 0;
      const SectionVector *members = &symbols->output->members;
      for (uint32_t j = 0; j < members->count; j++) size += members->items[j]->size;
      symbols->output->info = (uint32_t)(size / size_of(link, ELF_SYMBOL));
    }
    add_part(link, part);
    strings_size += part->strings.size;
  }
  if (strings_size > UINT32_MAX) link_error(link, "the symbols' names exceed 4 GB; link with -s");
}

void add_label(Link *link, const char *name, InputSection *section, uint64_t offset) {
  if (!link->symbol_table) return;
  Symbol label = {.kind = SYMBOL_DEFINED,
                  .type = *name == '$' ? STT_NOTYPE : STT_FUNC,
                  .is_local = true,
                  .section = section,
                  .name = name,
                  .value = offset};
  VECTOR_PUSH_IN(link->arena, &link->symbol_table->labels, label);
}

void list_labels(Link *link) {
  SymbolTablePlan *plan = link->symbol_table;
  if (!plan) return;
  Part *part = &plan->parts[plan->part_count];
  begin_part(link->workers, part, plan->part_count);
  part->block = plan->labels.items;
  for (uint32_t i = 0; i < plan->labels.count; i++)
    list(link->workers, part, text_of(part->block[i].name), i);
  end_part(link->workers, part);
  part->symbols.output->info += part->count;
  lay_out_members(part->symbols.output);
  lay_out_members(part->strings.output);
}

static void number_part(Worker *worker, void *context, size_t index) {
  const Part *part = (const Part *)context + index;
  ObjectFile *object = part->object;
  if (object)
    object->local_numbers = ARENA_ARRAY(&worker->arena, uint32_t, object->table.first_global);
  uint32_t first = first_number(worker->link, part);
  for (uint32_t i = 0; i < part->count; i++) {
    uint32_t source = part->listed[i].index;
    *(object ? &object->local_numbers[source] : &part->block[source].number) = first + i;
  }
}

void number_symbols(Link *link) {
  SymbolTablePlan *plan = link->symbol_table;
  link_parallel(link, plan->part_count, link->loaded_bytes, number_part, plan->parts);
}
