// The .dynamic section: the loader's table of contents.
#include "link/dynamic.h"

// The entries are listed twice: to count them, with no `out`, and to write them.
typedef struct {
  const Link *link;
  uint8_t *out;
  size_t count;
} Listing;

static void add(Listing *listing, int64_t tag, uint64_t value) {
  Elf64_Dyn entry = {tag, {value}};
  if (listing->out) listing->out = put_record(listing->link, ELF_DYNAMIC, listing->out, &entry);
  listing->count++;
}

// Returns whether the output has the table.
static bool add_table(Listing *listing, int64_t tag, OwnSection which) {
  const InputSection *section = &listing->link->own[which];
  if (section_is_present(section)) add(listing, tag, section_address(section));
  return section_is_present(section);
}

static void add_function(Listing *listing, int64_t tag, const Symbol *symbol) {
  if (symbol->kind == SYMBOL_DEFINED && !symbol_is_dropped(symbol))
    add(listing, tag, symbol->address);
}

static void add_array(Listing *listing, int64_t tag, int64_t size_tag, const char *name) {
  const OutputSection *output = output_find(listing->link, name);
  if (!output || !output->members.count) return;
  add(listing, tag, output->address);
  add(listing, size_tag, output->size);
}

static void add_flags(Listing *listing) {
  const Link *link = listing->link;
  const LinkOptions *options = &link->options;
  bool is_symbolic = link->is_shared && options->symbolic == SYMBOLIC_ALL;
  uint64_t flags = (options->binds_now ? DF_BIND_NOW : 0) | (is_symbolic ? DF_SYMBOLIC : 0) |
                   (link->has_text_relocations ? DF_TEXTREL : 0) |
                   (link->has_static_tls ? DF_STATIC_TLS : 0) |
                   (options->dynamic_flags & DF_1_ORIGIN ? DF_ORIGIN : 0);
  uint64_t more_flags = options->dynamic_flags | (options->binds_now ? DF_1_NOW : 0) |
                        (options->output_kind == OUTPUT_PIE ? DF_1_PIE : 0);
  if (link->has_text_relocations) add(listing, DT_TEXTREL, 0);
  if (flags) add(listing, DT_FLAGS, flags);
  if (more_flags) add(listing, DT_FLAGS_1, more_flags);
}

static void add_plt_tags(Listing *listing) {
  const Link *link = listing->link;
  if (plt_shape(link)->dynamic_tag) add(listing, plt_shape(link)->dynamic_tag, 0);
  for (uint32_t i = 0; link->machine->variant_call_flag && i < link->plt.count; i++) {
    if (!link->plt.items[i]->has_variant_calls) continue;
    add(listing, link->machine->variant_call_tag, 0);
    return;
  }
}

typedef struct {
  int64_t table;
  int64_t size;
  int64_t entry_size;
  int64_t relative_count;
} RelocationTags;

static void add_relocation_tables(Listing *listing) {
  static const RelocationTags all_tags[] = {{DT_RELA, DT_RELASZ, DT_RELAENT, DT_RELACOUNT},
                                            {DT_REL, DT_RELSZ, DT_RELENT, DT_RELCOUNT}};
  const Link *link = listing->link;
  const RelocationTags *tags = &all_tags[link->machine->is_narrow];
  if (add_table(listing, DT_JMPREL, OWN_RELA_PLT)) {
    add(listing, DT_PLTRELSZ, link->own[OWN_RELA_PLT].size);
    add(listing, DT_PLTREL, (uint64_t)tags->table);
    add_table(listing, DT_PLTGOT, OWN_GOT_PLT);
    add_plt_tags(listing);
  }
  if (add_table(listing, tags->table, OWN_RELA_DYN)) {
    add(listing, tags->size, link->own[OWN_RELA_DYN].size);
    add(listing, tags->entry_size, size_of(link, ELF_RELOCATION));
    if (link->relative_count) add(listing, tags->relative_count, link->relative_count);
  }
}

static size_t list_entries(const Link *link, uint8_t *out) {
  const DynamicTables *tables = link->dynamic;
  Listing listing = {link, out, 0};
  for (uint32_t i = 0; i < tables->names.count; i++) {
    add(&listing, tables->names.items[i].d_tag, tables->names.items[i].d_un.d_val);
  }
  add_function(&listing, DT_INIT, link->init);
  add_function(&listing, DT_FINI, link->fini);
  add_array(&listing, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ, ".preinit_array");
  add_array(&listing, DT_INIT_ARRAY, DT_INIT_ARRAYSZ, ".init_array");
  add_array(&listing, DT_FINI_ARRAY, DT_FINI_ARRAYSZ, ".fini_array");
  add_table(&listing, DT_HASH, OWN_HASH);
  add_table(&listing, DT_GNU_HASH, OWN_GNU_HASH);
  add_table(&listing, DT_STRTAB, OWN_DYNSTR);
  add_table(&listing, DT_SYMTAB, OWN_DYNSYM);
  add(&listing, DT_STRSZ, link->own[OWN_DYNSTR].size);
  add(&listing, DT_SYMENT, size_of(link, ELF_SYMBOL));
  // The loader leaves its list of modules here, for debuggers.
  if (!link->is_shared) add(&listing, DT_DEBUG, 0);
  add_relocation_tables(&listing);
  add_flags(&listing);
  if (add_table(&listing, DT_VERDEF, OWN_VERDEF)) {
    add(&listing, DT_VERDEFNUM, link->versions->nodes.count + 1);
  }
  if (add_table(&listing, DT_VERNEED, OWN_VERNEED))
    add(&listing, DT_VERNEEDNUM, tables->needing_count);
  add_table(&listing, DT_VERSYM, OWN_VERSYM);
  add(&listing, DT_NULL, 0);
  return listing.count;
}

static void write_dynamic(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  list_entries(worker->link, out);
}

// ---- The entries that name something

uint32_t add_dynamic_string(Link *link, const char *string) {
  Buffer *strings = &link->dynamic->strings;
  uint32_t offset = (uint32_t)strings->length;
  buffer_append(strings, string, strlen(string) + 1);
  return offset;
}

static uint32_t add_name(Link *link, int64_t tag, const char *name) {
  uint32_t offset = add_dynamic_string(link, name);
  VECTOR_PUSH_IN(link->arena, &link->dynamic->names, (Elf64_Dyn){tag, {offset}});
  return offset;
}

static void add_run_path(Link *link) {
  const StringVector *paths = &link->options.run_paths;
  Buffer joined = {0};
  for (uint32_t i = 0; i < paths->count; i++) {
    uint32_t first = 0;
    while (strcmp(paths->items[first], paths->items[i]) != 0) first++;
    if (first < i) continue;
    if (i) buffer_byte(&joined, ':');
    buffer_string(&joined, paths->items[i]);
  }
  if (paths->count) {
    add_name(link, link->options.uses_old_rpath ? DT_RPATH : DT_RUNPATH,
             buffer_terminated(&joined));
  }
  buffer_free(&joined);
}

static void add_names(Link *link) {
  const LinkOptions *options = &link->options;
  add_dynamic_string(link, "");
  for (uint32_t i = 0; i < link->libraries.count; i++) {
    Library *library = link->libraries.items[i];
    if (library->is_needed) library->name_offset = add_name(link, DT_NEEDED, library->needed_name);
  }
  if (options->soname) add_name(link, DT_SONAME, options->soname);
  for (uint32_t i = 0; i < options->filters.count; i++)
    add_name(link, DT_FILTER, options->filters.items[i]);
  for (uint32_t i = 0; i < options->auxiliaries.count; i++) {
    add_name(link, DT_AUXILIARY, options->auxiliaries.items[i]);
  }
  // glibc's start-up code for a static PIE crashes on one.
  if (link->has_loader) add_run_path(link);
}

void plan_dynamic_tables(Link *link) {
  if (!link->is_dynamic) return;
  link->dynamic = ARENA_NEW(link->arena, DynamicTables);
  if (link->has_loader && !link->is_shared && !link->options.omits_interpreter) {
    const char *path = link->options.interpreter ? link->options.interpreter
                                                 : link->machine->target->dynamic_linker;
    set_contents(&link->own[OWN_INTERP], path, strlen(path) + 1);
  }
  add_names(link);
  choose_dynamic_symbols(link);
  plan_version_tables(link);
  plan_dynamic_symbol_tables(link);
  set_writer(&link->own[OWN_DYNAMIC], write_dynamic,
             list_entries(link, NULL) * size_of(link, ELF_DYNAMIC));
}
