// Resolution: taking the inputs in order, and settling which definition each name stands for.
//
// The order of the command line decides, as in GNU ld, so this pass is serial. All that can be done
// for an object alone, hashing its names included, is done ahead of it in parallel.
#include <stdio.h>

#include "link/script.h"

// A low guess at how much of the archives a link uses, which saves growing the symbol table.
enum { INDEX_ENTRIES_PER_SYMBOL = 3 };

// Of two definitions, the higher rank wins, and then the earlier.
typedef enum { RANK_UNDEFINED, RANK_WEAK, RANK_COMMON, RANK_STRONG } Rank;

static Rank rank_of(SymbolKind kind, unsigned binding) {
  if (kind == SYMBOL_COMMON) return RANK_COMMON;
  if (kind != SYMBOL_DEFINED) return RANK_UNDEFINED;
  return binding == STB_WEAK ? RANK_WEAK : RANK_STRONG;
}

// The most restrictive visibility that any object gives a symbol holds for all.
static void restrict_visibility(Symbol *symbol, unsigned visibility) {
  if (visibility == STV_DEFAULT) return;
  if (symbol->visibility == STV_DEFAULT || visibility < symbol->visibility) {
    symbol->visibility = visibility;
  }
}

// While a symbol is common, its value is its alignment and its index that of the largest size.
static void merge_common(Link *link, Symbol *symbol, ObjectFile *object, uint32_t index) {
  const ElfSymbol *entry = &object->table.items[index];
  symbol->value = MAX(symbol->value, entry->st_value);
  if (link->options.warns_of_common) {
    link_warning(link, "%s: '%s' is also a common symbol of %s", object->name, symbol->name,
                 symbol->object->name);
  }
  if (entry->st_size <= symbol_declared_size(symbol)) return;
  symbol->object = object;
  symbol->index = index;
}

// What came before groups. The start-up files of older C libraries for i386 still have these.
static bool is_linked_once(const InputSection *section) {
  return section && text_starts_with(text_of(section->name), ".gnu.linkonce.");
}

static bool is_harmless_duplicate(const Link *link, const Symbol *symbol, const ElfSymbol *entry,
                                  const InputSection *section) {
  if (link->options.allows_duplicates || is_linked_once(section) || is_linked_once(symbol->section))
    return true;
  if (symbol->binding == STB_GNU_UNIQUE && ELF64_ST_BIND(entry->st_info) == STB_GNU_UNIQUE) {
    return true;
  }
  return !symbol->section && entry->st_shndx == SHN_ABS && symbol->value == entry->st_value;
}

static void define(Link *link, Symbol *symbol, ObjectFile *object, uint32_t index,
                   InputSection *section) {
  const ElfSymbol *entry = &object->table.items[index];
  SymbolKind kind = section || entry->st_shndx == SHN_ABS ? SYMBOL_DEFINED : SYMBOL_COMMON;
  Rank rank = rank_of(kind, ELF64_ST_BIND(entry->st_info));
  Rank old_rank = rank_of(symbol->kind, symbol->binding);
  if (rank > old_rank) {
    if (kind == SYMBOL_COMMON) VECTOR_PUSH_IN(link->arena, &link->commons, symbol);
    symbol->kind = (uint8_t)kind;
    symbol->type = ELF64_ST_TYPE(entry->st_info);
    symbol->binding = ELF64_ST_BIND(entry->st_info);
    symbol->object = object;
    symbol->index = index;
    symbol->section = section;
    symbol->value = entry->st_value;
  } else if (rank == RANK_COMMON && old_rank == RANK_COMMON) {
    merge_common(link, symbol, object, index);
  } else if (symbol->object == object && symbol->section == section &&
             symbol->value == entry->st_value) {
    // `.symver name, name@@VERSION` leaves both in the object, and the versioned one counts.
    if (strchr(object->table.names.bytes + entry->st_name, '@')) symbol->index = index;
  } else if (rank == RANK_STRONG && !is_harmless_duplicate(link, symbol, entry, section)) {
    report_duplicate(link, symbol, object, index);
  }
}

static void refer(Symbol *symbol, ObjectFile *object, const ElfSymbol *entry) {
  if (symbol->kind == SYMBOL_UNDEFINED && !symbol->is_referenced) {
    symbol->object = object;
    symbol->type = ELF64_ST_TYPE(entry->st_info);
  }
  symbol->is_referenced = true;
  // The code of a discarded group counts on the kept group to define the same names.
  if (ELF64_ST_BIND(entry->st_info) != STB_WEAK || entry->st_shndx != SHN_UNDEF) {
    symbol->is_required = true;
  }
}

static void resolve_symbol(Link *link, ObjectFile *object, uint32_t index) {
  const ElfSymbol *entry = &object->table.items[index];
  Symbol *symbol = object->symbols[index];
  uint32_t section_index = elf_symbol_section(&object->table, index);
  InputSection *section = object->sections[section_index];
  bool is_defined =
      section_index ? section && section->state != SECTION_DISCARDED && section->object == object
                    : entry->st_shndx != SHN_UNDEF;
  if (UNLIKELY(symbol->is_traced)) {
    fprintf(stderr, "%s: %s %s\n", object->name, is_defined ? "definition of" : "reference to",
            symbol->name);
  }
  if (UNLIKELY(symbol->is_wrapped) && entry->st_shndx == SHN_UNDEF) {
    symbol = map_get(&link->wrappers, (Text){symbol->name, symbol->length});
    object->symbols[index] = symbol;
  }
  if (entry->st_other) {
    restrict_visibility(symbol, ELF64_ST_VISIBILITY(entry->st_other));
    symbol->has_variant_calls |= (entry->st_other & link->machine->variant_call_flag) != 0;
  }
  if (is_defined) {
    define(link, symbol, object, index, section);
  } else {
    refer(symbol, object, entry);
  }
}

static void intern_symbols(Link *link, ObjectFile *object) {
  const ElfSymbols *table = &object->table;
  uint32_t count = table->count - table->first_global;
  for (uint32_t i = 0; i < count; i++) {
    if (i + 3 * PREFETCH_STRIDE < count) {
      const NameKey *keys = &object->keys[i];
      globals_prefetch(&link->symbols, keys[PREFETCH_STRIDE], keys[2 * PREFETCH_STRIDE],
                       keys[3 * PREFETCH_STRIDE]);
      __builtin_prefetch(table->names.bytes +
                         table->items[table->first_global + i + PREFETCH_STRIDE].st_name);
    }
    uint32_t index = table->first_global + i;
    const char *name = table->names.bytes + table->items[index].st_name;
    NameKey key = object->keys[i];
    if (UNLIKELY(object->has_versioned_names) && name[key.length]) {
      name = arena_string(link->arena, name, key.length);
    }
    object->symbols[index] = globals_intern(link, name, key);
  }
}

// ---- COMDAT groups: of those with one name, only the first is linked

// A group is named by a symbol, mostly one that it defines, so the symbol table serves for both.
static Symbol *group_signature(Link *link, ObjectFile *object, uint32_t group) {
  uint32_t index = object->file.sections[group].sh_info;
  Symbol scratch;
  Symbol *symbol = object_symbol(object, index, &scratch);
  if (symbol != &scratch) return symbol;
  bool is_unnamed = symbol->type == STT_SECTION && symbol->section;
  return globals_intern_name(link, is_unnamed ? symbol->section->name : symbol->name);
}

// Debug sections outside a group refer into it by section, as the macros of a header do. The kept
// copy stands in for a discarded one.
static void share_debug_group(Link *link, ObjectFile *object, uint32_t index,
                              const Symbol *signature, bool is_first) {
  InputSection *section = object->sections[index];
  InputSection **kept =
      (InputSection **)map_slot(&link->kept_groups, (Text){signature->name, signature->length});
  if (is_first) {
    *kept = section;
  } else if (*kept && (*kept)->size == section->size) {
    object->sections[index] = *kept;
  }
}

static void claim_group(Link *link, ObjectFile *object, uint32_t group) {
  Text members = group_members(object, group);
  if (!(load32(members.bytes - sizeof(uint32_t)) & GRP_COMDAT)) return;
  Symbol *signature = group_signature(link, object, group);
  bool is_first = !signature->names_taken_group;
  signature->names_taken_group = true;
  for (size_t i = 0; i < members.length; i += sizeof(uint32_t)) {
    uint32_t index = load32(members.bytes + i);
    InputSection *section = object->sections[index];
    if (!section || section->object != object) continue;
    if (!is_first) section->state = SECTION_DISCARDED;
    if (!i && !section_is_loaded(section))
      share_debug_group(link, object, index, signature, is_first);
  }
}

// ---- Objects

// A section named .gnu.warning.gets holds what to tell those who call gets.
static void note_warnings(Link *link, const ObjectFile *object) {
  for (uint32_t i = 0; i < object->warnings.count; i++) {
    const ElfSectionHeader *header = &object->file.sections[object->warnings.items[i]];
    const char *name = elf_section_name(&object->file, header) + strlen(".gnu.warning.");
    Text message = elf_section_bytes(&object->file, header);
    globals_intern_name(link, name)->has_warning = true;
    map_put(&link->warnings, text_of(name),
            arena_string(link->arena, message.bytes, message.length));
  }
}

void load_object(Link *link, ObjectFile *object) {
  prepare_now(link, object);
  object->is_loaded = true;
  object->input_index = link->input_index;
  if (object->problem) {
    link_error(link, "%s: %s", object->name, object->problem);
    return;
  }
  if (link->options.traces_files) puts(object->name);
  VECTOR_PUSH_IN(link->arena, &link->objects, object);
  link->loaded_bytes += object->bytes.length;
  intern_symbols(link, object);
  for (uint32_t i = 0; i < object->groups.count; i++) {
    claim_group(link, object, object->groups.items[i]);
  }
  for (uint32_t i = object->table.first_global; i < object->table.count; i++) {
    resolve_symbol(link, object, i);
  }
  note_warnings(link, object);
}

// ---- What the options say about symbols

// The symbol is kept if something defines it, but draws no member out of an archive.
static Symbol *add_optional_root(Link *link, const char *name) {
  Symbol *symbol = globals_intern_name(link, name);
  VECTOR_PUSH_IN(link->arena, &link->roots, symbol);
  return symbol;
}

Symbol *add_root(Link *link, const char *name) {
  Symbol *symbol = add_optional_root(link, name);
  symbol->is_required = true;
  return symbol;
}

static void redirect(Link *link, const char *from, const char *to) {
  globals_intern_name(link, from)->is_wrapped = true;
  map_put(&link->wrappers, text_of(from), globals_intern_name(link, to));
}

static void apply_symbol_options(Link *link) {
  const LinkOptions *options = &link->options;
  for (uint32_t i = 0; i < options->wrapped.count; i++) {
    const char *name = options->wrapped.items[i];
    redirect(link, name, arena_format(link->arena, "__wrap_%s", name));
    redirect(link, arena_format(link->arena, "__real_%s", name), name);
  }
  for (uint32_t i = 0; i < options->traced.count; i++) {
    globals_intern_name(link, options->traced.items[i])->is_traced = true;
  }
  for (uint32_t i = 0; i < options->undefined.count; i++)
    add_root(link, options->undefined.items[i]);
  for (uint32_t i = 0; i < options->required.count; i++) add_root(link, options->required.items[i]);
  const char *entry = options->entry ? options->entry : link->script->entry;
  if (!entry && !link->is_shared && !link->is_relocatable) entry = "_start";
  if (entry) link->entry = add_root(link, entry);
  link->init = add_optional_root(link, options->init_function ? options->init_function : "_init");
  link->fini = add_optional_root(link, options->fini_function ? options->fini_function : "_fini");
  script_add_roots(link);
}

// ---- The walk over the inputs

static void index_input(Worker *worker, void *context, size_t index) {
  const Input *input = (const Input *)context + index;
  if (input->kind == INPUT_ARCHIVE) index_archive(worker, input->archive);
}

static void prepare_inputs(Link *link) {
  size_t index_bytes = 0;
  size_t index_entries = 0;
  for (uint32_t i = 0; i < link->inputs.count; i++) {
    const Input *input = &link->inputs.items[i];
    if (input->kind != INPUT_ARCHIVE) continue;
    index_bytes += input->archive->archive.symbol_names.length;
    index_entries += input->archive->archive.symbol_count;
  }
  hash_slots_reserve(&link->symbols.names, 1 + index_entries / INDEX_ENTRIES_PER_SYMBOL);
  link_parallel(link, link->inputs.count, index_bytes, index_input, link->inputs.items);
  begin_preparation(link);
  for (uint32_t i = 0; i < link->inputs.count; i++) {
    const Input *input = &link->inputs.items[i];
    if (input->kind == INPUT_OBJECT) prepare_soon(link, input->object);
  }
}

static void search_group(Link *link, uint32_t start, uint32_t end) {
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (uint32_t i = start; i < end; i++) {
      const Input *input = &link->inputs.items[i];
      if (input->kind == INPUT_ARCHIVE) has_grown |= search_archive(link, input->archive);
    }
  }
}

void load_inputs(Link *link) {
  prepare_inputs(link);
  apply_symbol_options(link);
  IndexVector group_starts = {0};
  for (uint32_t i = 0; i < link->inputs.count; i++) {
    const Input *input = &link->inputs.items[i];
    link->input_index = i;
    switch (input->kind) {
    case INPUT_OBJECT:
      load_object(link, input->object);
      break;
    case INPUT_ARCHIVE:
      search_archive(link, input->archive);
      break;
    case INPUT_WHOLE_ARCHIVE:
      load_whole_archive(link, input->archive);
      break;
    case INPUT_LIBRARY:
      load_library(link, input->library);
      break;
    case INPUT_GROUP_START:
      VECTOR_PUSH_IN(link->arena, &group_starts, i);
      break;
    case INPUT_GROUP_END:
      search_group(link, VECTOR_POP(&group_starts), i);
      break;
    }
  }
  end_preparation(link);
}

// ---- Common symbols

// It becomes a section of zeros in the object that asked for the most room.
static void allocate_common(const Link *link, Symbol *symbol) {
  ObjectFile *object = symbol->object;
  bool is_large = object->table.items[symbol->index].st_shndx != SHN_COMMON;
  InputSection *section = symbol->section = &object->inputs[object->input_count++];
  *section =
      (InputSection){.object = object,
                     .name = is_large ? "LARGE_COMMON" : "COMMON",
                     .type = SHT_NOBITS,
                     .flags = SHF_ALLOC | SHF_WRITE,
                     .state = link->options.collects_garbage ? SECTION_UNREACHED : SECTION_LIVE};
  if (link->is_relocatable) section->name = is_large ? ".lbss" : ".bss";
  if (is_large) section->flags |= link->machine->large_section_flag;
  if (symbol->type == STT_TLS) {
    section->name = ".tbss";
    section->flags |= SHF_TLS;
  } else {
    symbol->type = STT_OBJECT;
  }
  section->rule = (uint16_t)default_rule(section->name);
  symbol->kind = SYMBOL_DEFINED;
  symbol->value = section_extend(section, symbol_declared_size(symbol), MAX(symbol->value, 1));
}

void allocate_commons(Link *link) {
  for (uint32_t i = 0; i < link->commons.count; i++) {
    Symbol *symbol = link->commons.items[i];
    if (symbol->kind == SYMBOL_COMMON) allocate_common(link, symbol);
  }
}
