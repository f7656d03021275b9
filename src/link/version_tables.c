// The tables of symbol versions: those that the output defines, those that it needs from each
// library, and which of them each dynamic symbol has.
#include "link/dynamic.h"

static void append_definition(Link *link, const VersionNode *node, uint16_t number, bool is_last) {
  Buffer *table = &link->dynamic->version_definitions;
  uint32_t name_count = 1 + node->parents.count;
  uint32_t size = (uint32_t)(sizeof(Elf64_Verdef) + name_count * sizeof(Elf64_Verdaux));
  Elf64_Verdef definition = {.vd_version = VER_DEF_CURRENT,
                             .vd_flags = number == VER_NDX_GLOBAL ? VER_FLG_BASE : 0,
                             .vd_ndx = number,
                             .vd_cnt = (uint16_t)name_count,
                             .vd_hash = elf_hash_sysv(text_of(node->name)),
                             .vd_aux = sizeof definition,
                             .vd_next = is_last ? 0 : size};
  buffer_append(table, &definition, sizeof definition);
  for (uint32_t i = 0; i < name_count; i++) {
    Elf64_Verdaux name = {add_dynamic_string(link, i ? node->parents.items[i - 1] : node->name),
                          i + 1 < name_count ? sizeof name : 0};
    buffer_append(table, &name, sizeof name);
  }
}

// The first definition names the file itself.
static void define_versions(Link *link) {
  const LinkOptions *options = &link->options;
  uint32_t count = link->versions->nodes.count;
  if (!count) return;
  VersionNode base = {.name = options->soname ? options->soname : basename(options->output_path)};
  append_definition(link, &base, VER_NDX_GLOBAL, false);
  for (uint32_t i = 0; i < count; i++) {
    append_definition(link, &link->versions->nodes.items[i], (uint16_t)(FIRST_NAMED_VERSION + i),
                      i + 1 == count);
  }
}

// Numbers the libraries' versions that are used, after the output's own.
static void number_needed_versions(Link *link) {
  const SymbolVector *symbols = &link->dynamic->symbols;
  uint32_t next_number = FIRST_NAMED_VERSION + link->versions->nodes.count;
  for (uint32_t i = 0; i < symbols->count; i++) {
    Symbol *symbol = symbols->items[i];
    if (symbol->kind != SYMBOL_SHARED) continue;
    Library *library = symbol->library;
    if (!elf_shared_version_name(&library->elf, symbol->index)) continue;
    if (!library->version_numbers) {
      library->version_numbers = ARENA_ARRAY(link->arena, uint16_t, library->elf.version_count);
      link->dynamic->needing_count++;
    }
    uint32_t own_number = elf_shared_version(&library->elf, symbol->index) & ELF_VERSION_NUMBER;
    uint16_t *number = &library->version_numbers[own_number];
    if (!*number) *number = (uint16_t)next_number++;
    symbol->version = *number;
  }
  if (next_number > ELF_VERSION_NUMBER) link_error(link, "the output has too many symbol versions");
}

static void append_needs(Link *link, const Library *library, bool is_last) {
  Buffer *table = &link->dynamic->version_needs;
  uint32_t count = 0;
  for (uint32_t i = 0; i < library->elf.version_count; i++)
    count += library->version_numbers[i] != 0;
  uint32_t size = (uint32_t)(sizeof(Elf64_Verneed) + count * sizeof(Elf64_Vernaux));
  Elf64_Verneed need = {VER_NEED_CURRENT, (uint16_t)count, library->name_offset, sizeof need,
                        is_last ? 0 : size};
  buffer_append(table, &need, sizeof need);
  for (uint32_t i = 0; i < library->elf.version_count; i++) {
    if (!library->version_numbers[i]) continue;
    const char *name = library->elf.version_names[i];
    Elf64_Vernaux version = {.vna_hash = elf_hash_sysv(text_of(name)),
                             .vna_other = library->version_numbers[i],
                             .vna_name = add_dynamic_string(link, name),
                             .vna_next = --count ? sizeof version : 0};
    buffer_append(table, &version, sizeof version);
  }
}

static void write_symbol_versions(Worker *worker, const InputSection *section, uint8_t *out) {
  const SymbolVector *symbols = &worker->link->dynamic->symbols;
  for (size_t i = 0; i < section->size / sizeof(uint16_t); i++) {
    store16(out + i * sizeof(uint16_t), i ? symbols->items[i - 1]->version : VER_NDX_LOCAL);
  }
}

static void set_table(InputSection *section, const Buffer *table, uint32_t count) {
  set_contents(section, table->bytes, table->length);
  if (section_is_present(section)) section->output->info = count;
}

void plan_version_tables(Link *link) {
  DynamicTables *tables = link->dynamic;
  define_versions(link);
  number_needed_versions(link);
  uint32_t remaining = tables->needing_count;
  for (uint32_t i = 0; i < link->libraries.count; i++) {
    const Library *library = link->libraries.items[i];
    if (library->version_numbers) append_needs(link, library, --remaining == 0);
  }
  set_table(&link->own[OWN_VERDEF], &tables->version_definitions, link->versions->nodes.count + 1);
  set_table(&link->own[OWN_VERNEED], &tables->version_needs, tables->needing_count);
  if (tables->version_definitions.length || tables->version_needs.length) {
    set_writer(&link->own[OWN_VERSYM], write_symbol_versions,
               ((uint64_t)tables->symbols.count + 1) * sizeof(uint16_t));
  }
}
