// Shared libraries: which symbols they supply, which of them the output needs, and what they ask of
// the output in turn.
//
// A library's symbols never enter the symbol table. Once all objects are in, each name that is
// still undefined is looked up in the libraries' own hash tables.
#include <stdio.h>

#include "link/context.h"

static bool is_strong_unversioned_need(const ElfShared *elf, uint32_t index) {
  const ElfSymbol *entry = &elf->symbols.items[index];
  return entry->st_shndx == SHN_UNDEF && ELF64_ST_BIND(entry->st_info) == STB_GLOBAL &&
         elf_shared_version(elf, index) <= VER_NDX_GLOBAL;
}

void load_library(Link *link, Library *library) {
  Library *same = map_get(&link->libraries_by_name, text_of(library->needed_name));
  if (same) {
    same->is_needed |= library->is_needed;
    return;
  }
  if (link->options.traces_files) puts(library->path);
  VECTOR_PUSH_IN(link->arena, &link->libraries, library);
  map_put(&link->libraries_by_name, text_of(library->needed_name), library);
  // These may draw members out of later archives. A need with a version names another library.
  const ElfShared *elf = &library->elf;
  for (uint32_t i = 1, end = elf_shared_undefined_end(elf); i < end; i++) {
    if (!is_strong_unversioned_need(elf, i)) continue;
    globals_intern_name(link, elf_shared_symbol_name(elf, i))->is_required_by_library = true;
  }
}

typedef struct {
  Library *library; // NULL if none has it
  uint32_t index;
} Definition;

typedef enum { AMONG_NAMED, AMONG_NEEDED, AMONG_PROCESS } Scope;

// "name@VERSION" asks for that version.
static Definition find_definition(const Link *link, const char *name, Scope scope) {
  Library *const *libraries = scope == AMONG_PROCESS ? link->process.items : link->libraries.items;
  uint32_t count = scope == AMONG_PROCESS ? link->process.count : link->libraries.count;
  if (!count) return (Definition){0};
  const char *at = strchrnul(name, '@');
  Text plain = {name, (size_t)(at - name)};
  uint32_t hash = elf_hash_gnu(plain);
  for (uint32_t i = 0; i < count; i++) {
    if (scope == AMONG_NEEDED && !libraries[i]->is_needed) continue;
    uint32_t index = elf_shared_find(&libraries[i]->elf, plain, hash, *at ? at + 1 : NULL);
    if (index) return (Definition){libraries[i], index};
  }
  return (Definition){0};
}

static bool may_import(const Symbol *symbol) {
  return symbol->kind == SYMBOL_UNDEFINED && symbol->visibility == STV_DEFAULT;
}

bool is_defined_in_library(const Link *link, const Symbol *symbol) {
  return may_import(symbol) && find_definition(link, symbol->name, AMONG_NAMED).library;
}

void import_symbol(const Link *link, Symbol *symbol, Library *library, uint32_t index) {
  const ElfSymbol *entry = &library->elf.symbols.items[index];
  unsigned type = ELF64_ST_TYPE(entry->st_info);
  symbol->kind = SYMBOL_SHARED;
  symbol->library = library;
  symbol->index = index;
  // Assembly often leaves a function's type unstated.
  const ElfFile *file = &library->elf.file;
  bool is_code = type == STT_NOTYPE && entry->st_shndx < file->section_count &&
                 (file->sections[entry->st_shndx].sh_flags & SHF_EXECINSTR);
  symbol->type = type == STT_GNU_IFUNC || is_code ? STT_FUNC : type;
  symbol->has_variant_calls = (entry->st_other & link->machine->variant_call_flag) != 0;
  symbol->has_version = strchr(symbol->name, '@') != NULL;
  if (symbol->is_traced) fprintf(stderr, "%s: definition of %s\n", library->path, symbol->name);
}

// A weak reference alone does not make an --as-needed library needed, so those wait.
static void bind_required(Link *link, SymbolVector *weak) {
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    Symbol *symbol = globals_at(&link->symbols, i);
    if (!may_import(symbol)) continue;
    if (!symbol->is_required) {
      if (symbol->is_referenced) VECTOR_PUSH_IN(link->arena, weak, symbol);
      continue;
    }
    Definition definition = find_definition(link, symbol->name, AMONG_NAMED);
    if (!definition.library) continue;
    import_symbol(link, symbol, definition.library, definition.index);
    definition.library->is_needed = true;
  }
}

// ---- What the libraries themselves need

static bool checks_libraries(const Link *link) {
  Choice allowed = link->options.allows_library_undefined;
  return allowed == CHOICE_NO || (allowed == CHOICE_UNSET && !link->is_shared);
}

static void enter_process(Link *link, Library *library) {
  if (library->is_in_process) return;
  library->is_in_process = true;
  VECTOR_PUSH_IN(link->arena, &link->process, library);
}

// A shared library exports all that it has, so its link needs the others only to check them.
static Library *find_dependency(Link *link, const Library *needer, const char *name) {
  Library *library = map_get(&link->libraries_by_name, text_of(name));
  bool is_output = link->options.soname && strcmp(name, link->options.soname) == 0;
  if (library || is_output || (link->is_shared && !checks_libraries(link))) return library;
  library = open_dependency(link, needer, name);
  if (library) {
    map_put(&link->libraries_by_name, text_of(name), library);
  } else if (checks_libraries(link)) {
    link_warning(link, "%s: needs %s, which cannot be found; name its folder with -rpath-link",
                 needer->path, name);
  }
  return library;
}

static void add_dependency(Link *link, const Library *needer, const char *name) {
  Library *library = find_dependency(link, needer, name);
  if (!library) return;
  enter_process(link, library);
  const char *version =
      checks_libraries(link) ? elf_shared_missing_version(&needer->elf, name, &library->elf) : NULL;
  if (!version) return;
  (link->options.only_warns_of_undefined ? link_warning : link_error)(
      link, "%s: needs the version '%s', which %s lacks", needer->path, version, library->path);
}

static void add_with_dependencies(Link *link, Library *library) {
  uint32_t next = link->process.count;
  enter_process(link, library);
  for (; next < link->process.count; next++) {
    const Library *needer = link->process.items[next];
    const ElfShared *elf = &needer->elf;
    for (size_t i = 0; i < elf->dynamic_count; i++) {
      if (elf->dynamic[i].d_tag == DT_NEEDED)
        add_dependency(link, needer, elf_string(elf->symbols.names, elf->dynamic[i].d_un.d_val));
    }
  }
}

static void report_library_need(Link *link, const Library *library, const Symbol *symbol) {
  if (!checks_libraries(link)) return;
  const char *name = symbol_display_name(link->workers, symbol);
  if (symbol->kind != SYMBOL_UNDEFINED) {
    link_error(link, "%s: needs '%s', which is hidden in %s", library->path, name,
               symbol->object->name);
  } else if (link->options.only_warns_of_undefined) {
    link_warning(link, "%s: undefined reference to '%s'", library->path, name);
  } else {
    link_error(link, "%s: undefined reference to '%s'", library->path, name);
  }
}

// A library that is named with --as-needed is also needed if another has a use for it and forgot to
// say so.
static void serve_need(Link *link, const Library *library, const Symbol *symbol) {
  bool is_hidden = symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL;
  if (symbol->kind != SYMBOL_UNDEFINED && !is_hidden) return;
  if (find_definition(link, symbol->name, AMONG_PROCESS).library) return;
  Library *supplier = find_definition(link, symbol->name, AMONG_NAMED).library;
  if (!supplier) {
    report_library_need(link, library, symbol);
  } else if (!link->is_shared) {
    supplier->is_needed = true;
    add_with_dependencies(link, supplier);
  }
}

static void serve_needs_of(Link *link, const Library *library) {
  const ElfShared *elf = &library->elf;
  for (uint32_t i = 1, end = elf_shared_undefined_end(elf); i < end; i++) {
    if (elf->symbols.items[i].st_shndx != SHN_UNDEF) continue;
    const char *name = elf_shared_symbol_name(elf, i);
    Symbol *symbol = globals_find_name(&link->symbols, name);
    if (symbol) symbol->is_seen_by_library = true;
    if (is_strong_unversioned_need(elf, i))
      serve_need(link, library, symbol ? symbol : &(Symbol){.name = name});
  }
}

static void serve_needed_libraries(Link *link) {
  for (uint32_t i = 0; i < link->libraries.count; i++) {
    Library *library = link->libraries.items[i];
    if (library->is_needed) add_with_dependencies(link, library);
  }
  for (uint32_t i = 0; i < link->process.count; i++) serve_needs_of(link, link->process.items[i]);
}

// ---- Interposition: an executable's own malloc must be the one that libc calls

static void mark_definitions_of(Link *link, const ElfShared *elf) {
  for (uint32_t i = elf->symbols.first_global; i < elf->symbols.count; i++) {
    Symbol *symbol = globals_find_name(&link->symbols, elf_shared_symbol_name(elf, i));
    if (symbol) symbol->is_seen_by_library = true;
  }
}

// It goes through the names of whichever side has fewer.
static void mark_interposers(Link *link) {
  size_t library_symbols = 0;
  for (uint32_t i = 0; i < link->process.count; i++)
    library_symbols += link->process.items[i]->elf.symbols.count;
  if (library_symbols < link->symbols.count) {
    for (uint32_t i = 0; i < link->process.count; i++)
      mark_definitions_of(link, &link->process.items[i]->elf);
    return;
  }
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    Symbol *symbol = globals_at(&link->symbols, i);
    if (symbol->kind < SYMBOL_COMMON || symbol->visibility == STV_HIDDEN) continue;
    if (find_definition(link, symbol->name, AMONG_PROCESS).library)
      symbol->is_seen_by_library = true;
  }
}

void bind_to_libraries(Link *link) {
  if (!link->libraries.count) return;
  SymbolVector weak = {0};
  bind_required(link, &weak);
  serve_needed_libraries(link);
  for (uint32_t i = 0; i < weak.count; i++) {
    Definition definition = find_definition(link, weak.items[i]->name, AMONG_NEEDED);
    if (definition.library)
      import_symbol(link, weak.items[i], definition.library, definition.index);
  }
  if (!link->is_shared && !link->options.exports_all) mark_interposers(link);
}
