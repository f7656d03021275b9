// Guessing why a symbol is undefined, so that the error can say what to do.
#include <ctype.h>
#include <dirent.h>

#include "link/context.h"

enum { SHORTEST_SHARED_PREFIX = 3, MOST_LIBRARIES_TRIED = 64, LETTERS_PER_SLIP = 5 };

// Their symbols' names say nothing of their own.
static const char common_libraries[][8] = {"m",        "c",      "z",      "crypt",
                                           "resolv",   "crypto", "ssl",    "ncurses",
                                           "readline", "stdc++", "atomic", "gomp"};

static bool archive_defines(const StaticLibrary *archive, const Symbol *symbol) {
  for (uint32_t i = 0; i < archive->entries.count; i++) {
    const IndexEntry *entry = &archive->entries.items[i];
    if (text_equal((Text){entry->name, entry->key.length}, (Text){symbol->name, symbol->length}))
      return true;
  }
  return false;
}

static bool library_defines(const Library *library, const Symbol *symbol) {
  Text name = {symbol->name, symbol->length};
  return elf_shared_find(&library->elf, name, elf_hash_gnu(name), NULL);
}

// ---- Definitions that are in the link, but out of reach

static bool explain_unreached(Link *link, const Symbol *symbol) {
  for (uint32_t i = 0; i < link->inputs.count; i++) {
    const Input *input = &link->inputs.items[i];
    if (input->kind == INPUT_ARCHIVE && archive_defines(input->archive, symbol)) {
      link_note(link,
                "%s defines it, but was searched before it was needed; name a library after "
                "the files that use it",
                input->archive->path);
      return true;
    }
    if (input->kind == INPUT_LIBRARY && library_defines(input->library, symbol)) {
      link_note(link, "%s defines it, but it is declared %s, so it must be defined in this link",
                input->library->path, symbol->visibility == STV_PROTECTED ? "protected" : "hidden");
      return true;
    }
  }
  return false;
}

static bool explain_indirect(Link *link, const Symbol *symbol) {
  for (uint32_t i = 0; i < link->process.count; i++) {
    const Library *library = link->process.items[i];
    if (!library->needer || !library_defines(library, symbol)) continue;
    link_note(link, "%s defines it, but only %s names that library; add it to the command",
              library->path, library->needer->path);
    return true;
  }
  return false;
}

static bool explain_static(Link *link, const Symbol *symbol) {
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const ObjectFile *object = link->objects.items[i];
    const ElfSymbols *table = &object->table;
    for (uint32_t j = 1; j < table->first_global; j++) {
      if (!elf_symbol_section(table, j)) continue;
      if (strcmp(table->names.bytes + table->items[j].st_name, symbol->name) != 0) continue;
      link_note(link, "%s defines it as static, which other files cannot use",
                describe_object(link->workers, object));
      return true;
    }
  }
  return false;
}

// Whether `mangled` is the name of a C++ function outside any namespace that C would call `plain`.
static bool is_mangling_of(const char *mangled, Text plain) {
  if (mangled[0] != '_' || mangled[1] != 'Z') return false;
  size_t length = 0;
  for (mangled += 2; isdigit((unsigned char)*mangled) && length <= plain.length; mangled++) {
    length = length * 10 + (size_t)(*mangled - '0');
  }
  return length && length == plain.length && strncmp(mangled, plain.bytes, length) == 0;
}

static bool explain_linkage(Link *link, const Symbol *symbol) {
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    const Symbol *other = globals_at(&link->symbols, i);
    if (other->kind != SYMBOL_DEFINED) continue;
    if (!is_mangling_of(other->name, (Text){symbol->name, symbol->length}) &&
        !is_mangling_of(symbol->name, (Text){other->name, other->length})) {
      continue;
    }
    link_note(link, "%s defines '%s'; between C and C++, declare it extern \"C\"",
              describe_object(link->workers, other->object),
              symbol_display_name(link->workers, other));
    return true;
  }
  return false;
}

// ---- Libraries that are not in the link

// It opens the library as -l would, in a copy of the link whose inputs and errors are thrown away.
static bool would_define(Link *link, const char *name, const Symbol *symbol) {
  Diagnostics ignored = {0};
  Link trial = *link;
  trial.diag = &ignored;
  trial.inputs.count = trial.inputs.capacity = 0;
  trial.inputs.items = NULL;
  trial.options.mode.is_whole_archive = false;
  open_library_if_present(&trial, name);
  link->inputs_by_name = trial.inputs_by_name;
  diag_free(&ignored);
  for (uint32_t i = 0; i < trial.inputs.count; i++) {
    const Input *input = &trial.inputs.items[i];
    if (input->kind == INPUT_LIBRARY && library_defines(input->library, symbol)) return true;
    if (input->kind != INPUT_ARCHIVE) continue;
    index_archive(link->workers, input->archive);
    if (archive_defines(input->archive, symbol)) return true;
  }
  return false;
}

// The system has too many libraries to open, but most symbols start like their library's name.
static bool is_worth_trying(const char *folder, Text name, const Symbol *symbol) {
  Text path = text_of(folder);
  if (!text_starts_with(path, "/usr/") && !text_starts_with(path, "/lib")) return true;
  return name.length >= SHORTEST_SHARED_PREFIX &&
         strncasecmp(name.bytes, symbol->name, SHORTEST_SHARED_PREFIX) == 0;
}

static const char *find_library_in(Link *link, const char *folder, const Symbol *symbol) {
  DIR *listing = opendir(folder);
  if (!listing) return NULL;
  const char *best = NULL;
  unsigned tried = 0;
  for (const struct dirent *entry; tried < MOST_LIBRARIES_TRIED && (entry = readdir(listing));) {
    Text file = text_of(entry->d_name);
    if (!text_starts_with(file, "lib") ||
        !(text_ends_with(file, ".so") || text_ends_with(file, ".a")))
      continue;
    const char *start = file.bytes + strlen("lib");
    Text stem = {start, (size_t)(strrchr(start, '.') - start)};
    if (!is_worth_trying(folder, stem, symbol)) continue;
    const char *name = arena_string(link->arena, stem.bytes, stem.length);
    tried++;
    if ((!best || strcmp(name, best) < 0) && would_define(link, name, symbol)) best = name;
  }
  closedir(listing);
  return best;
}

static bool suggest_library(Link *link, const Symbol *symbol) {
  const char *name = NULL;
  for (size_t i = 0; !name && i < COUNT_OF(common_libraries); i++) {
    if (would_define(link, common_libraries[i], symbol)) name = common_libraries[i];
  }
  StringVector folders = library_folders(link);
  for (uint32_t i = 0; !name && i < folders.count; i++)
    name = find_library_in(link, folders.items[i], symbol);
  if (name) link_note(link, "lib%s defines it; add -l%s after the files that use it", name, name);
  return name;
}

// ---- Misspellings

static bool suggest_near_name(Link *link, const Symbol *symbol) {
  Suggestion suggestion = {.wanted = {symbol->name, symbol->length}};
  const char *file = NULL;
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    const Symbol *other = globals_at(&link->symbols, i);
    if (other->kind != SYMBOL_DEFINED || !other->index) continue;
    suggestion_offer(&suggestion, (Text){other->name, other->length});
    if (suggestion.best.bytes == other->name) file = other->object->name;
  }
  for (uint32_t i = 0; i < link->libraries.count; i++) {
    const ElfShared *elf = &link->libraries.items[i]->elf;
    for (uint32_t j = elf->symbols.first_global; j < elf->symbols.count; j++) {
      if (elf->symbols.items[j].st_shndx == SHN_UNDEF) continue;
      Text name = text_of(elf_shared_symbol_name(elf, j));
      // Among a library's thousands of names, some look a little like any short word.
      Suggestion offered = suggestion;
      suggestion_offer(&offered, name);
      if (offered.best.bytes != name.bytes ||
          offered.best_distance > symbol->length / LETTERS_PER_SLIP)
        continue;
      suggestion = offered;
      file = link->libraries.items[i]->path;
    }
  }
  if (!file) return false;
  Symbol near = {.name = suggestion.best.bytes};
  link_note(link, "did you mean '%s', which %s defines?", symbol_display_name(link->workers, &near),
            file);
  return true;
}

void explain_undefined(Link *link, const Symbol *symbol) {
  if (explain_unreached(link, symbol) || explain_indirect(link, symbol) ||
      explain_static(link, symbol) || explain_linkage(link, symbol))
    return;
  if (strcmp(symbol->name, "main") == 0) {
    link_note(link, "a program starts in 'main'; to compile one file of several, use -c");
    suggest_near_name(link, symbol);
  } else if (!suggest_library(link, symbol) && !suggest_near_name(link, symbol)) {
    link_note(link, "no input defines it; add the source file, object or library that does");
  }
}
