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

// "name@VERSION" asks for that version.
static Definition find_definition(const Link *link, const char *name, bool only_needed) {
  const char *at = strchrnul(name, '@');
  Text plain = {name, (size_t)(at - name)};
  uint32_t hash = link->libraries.count ? elf_hash_gnu(plain) : 0;
  for (uint32_t i = 0; i < link->libraries.count; i++) {
    Library *library = link->libraries.items[i];
    if (only_needed && !library->is_needed) continue;
    uint32_t index = elf_shared_find(&library->elf, plain, hash, *at ? at + 1 : NULL);
    if (index) return (Definition){library, index};
  }
  return (Definition){0};
}

static bool may_import(const Symbol *symbol) {
  return symbol->kind == SYMBOL_UNDEFINED && symbol->visibility == STV_DEFAULT;
}

bool is_defined_in_library(const Link *link, const Symbol *symbol) {
  return may_import(symbol) && find_definition(link, symbol->name, false).library;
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
    Definition definition = find_definition(link, symbol->name, false);
    if (!definition.library) continue;
    import_symbol(link, symbol, definition.library, definition.index);
    definition.library->is_needed = true;
  }
}

// ---- What the libraries themselves need

// The libraries that the loader will bring in: those that the output needs, and theirs in turn.
typedef struct {
  VECTOR(Library *) libraries;
  bool is_incomplete; // one of them was not on the command line
} Process;

static void enter_process(Link *link, Process *process, Library *library) {
  if (!library) process->is_incomplete = true;
  if (!library || library->is_in_process) return;
  library->is_in_process = true;
  VECTOR_PUSH_IN(link->arena, &process->libraries, library);
}

static void add_with_dependencies(Link *link, Process *process, Library *library) {
  uint32_t next = process->libraries.count;
  enter_process(link, process, library);
  for (; next < process->libraries.count; next++) {
    const ElfShared *elf = &process->libraries.items[next]->elf;
    for (size_t i = 0; i < elf->dynamic_count; i++) {
      if (elf->dynamic[i].d_tag != DT_NEEDED) continue;
      const char *name = elf_string(elf->symbols.names, elf->dynamic[i].d_un.d_val);
      enter_process(link, process, map_get(&link->libraries_by_name, text_of(name)));
    }
  }
}

static void report_library_need(Link *link, const Library *library, const Symbol *symbol) {
  Choice allowed = link->options.allows_library_undefined;
  if (allowed == CHOICE_YES || (allowed == CHOICE_UNSET && link->is_shared)) return;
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

static void serve_needs_of(Link *link, Process *process, const Library *library) {
  const ElfShared *elf = &library->elf;
  for (uint32_t i = 1, end = elf_shared_undefined_end(elf); i < end; i++) {
    if (elf->symbols.items[i].st_shndx != SHN_UNDEF) continue;
    Symbol *symbol = globals_find_name(&link->symbols, elf_shared_symbol_name(elf, i));
    if (!symbol) continue;
    symbol->is_seen_by_library = true;
    bool is_hidden = symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL;
    if (!is_strong_unversioned_need(elf, i) || (symbol->kind != SYMBOL_UNDEFINED && !is_hidden)) {
      continue;
    }
    Library *supplier = find_definition(link, symbol->name, false).library;
    if (!supplier) {
      if (!process->is_incomplete) report_library_need(link, library, symbol);
    } else if (!supplier->is_in_process && !link->is_shared) {
      supplier->is_needed = true;
      add_with_dependencies(link, process, supplier);
    }
  }
}

static void serve_needed_libraries(Link *link) {
  Process process = {0};
  for (uint32_t i = 0; i < link->libraries.count; i++) {
    Library *library = link->libraries.items[i];
    if (library->is_needed) add_with_dependencies(link, &process, library);
  }
  for (uint32_t i = 0; i < process.libraries.count; i++)
    serve_needs_of(link, &process, process.libraries.items[i]);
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
  for (uint32_t i = 0; i < link->libraries.count; i++) {
    const Library *library = link->libraries.items[i];
    if (library->is_needed) library_symbols += library->elf.symbols.count;
  }
  if (library_symbols < link->symbols.count) {
    for (uint32_t i = 0; i < link->libraries.count; i++) {
      const Library *library = link->libraries.items[i];
      if (library->is_needed) mark_definitions_of(link, &library->elf);
    }
    return;
  }
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    Symbol *symbol = globals_at(&link->symbols, i);
    if (symbol->kind < SYMBOL_COMMON || symbol->visibility == STV_HIDDEN) continue;
    if (find_definition(link, symbol->name, true).library) symbol->is_seen_by_library = true;
  }
}

void bind_to_libraries(Link *link) {
  if (!link->libraries.count) return;
  SymbolVector weak = {0};
  bind_required(link, &weak);
  serve_needed_libraries(link);
  for (uint32_t i = 0; i < weak.count; i++) {
    Definition definition = find_definition(link, weak.items[i]->name, true);
    if (definition.library)
      import_symbol(link, weak.items[i], definition.library, definition.index);
  }
  if (!link->is_shared && !link->options.exports_all) mark_interposers(link);
}
