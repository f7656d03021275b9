// Who sees each symbol: its version, whether it is exported, and whether another module's
// definition may take its place at run time.
#include "elf/demangle.h"
#include "link/script.h"

// ---- Patterns

static bool matches(Worker *worker, const SymbolPattern *pattern, const Symbol *symbol,
                    const char **demangled) {
  const char *name = symbol->name;
  if (pattern->is_demangled) {
    if (!*demangled) *demangled = demangle(&worker->arena, name);
    name = *demangled;
  }
  return pattern->is_pattern ? glob_matches(pattern->text, name) : strcmp(pattern->text, name) == 0;
}

// Returns the first of the patterns that matches, or NULL.
static const SymbolPattern *first_match(Worker *worker, const SymbolPatterns *patterns,
                                        const Symbol *symbol) {
  ArenaMark mark = arena_mark(&worker->arena);
  const char *demangled = NULL;
  uint32_t i = 0;
  while (i < patterns->count && !matches(worker, &patterns->items[i], symbol, &demangled)) i++;
  arena_rewind(&worker->arena, mark);
  return i < patterns->count ? &patterns->items[i] : NULL;
}

static bool is_plain_name(const SymbolPattern *pattern) {
  return !pattern->is_pattern && !pattern->is_demangled;
}

// An exact name beats a pattern, a pattern beats a lone star, and global beats local.
static uint32_t pattern_rank(const void *item) {
  const SymbolPattern *pattern = item;
  uint32_t vagueness = !pattern->is_pattern ? 0 : strcmp(pattern->text, "*") != 0 ? 1 : 2;
  return vagueness * 2 + (pattern->version == VER_NDX_LOCAL);
}

// Plain names are looked up. The rest stay in `patterns`, best first, to be tried on each symbol.
static void apply_plain_names(Link *link, SymbolPatterns *patterns,
                              void (*apply)(Link *link, const SymbolPattern *pattern)) {
  const SymbolPattern **order = ARENA_ARRAY(link->arena, const SymbolPattern *, patterns->count);
  for (uint32_t i = 0; i < patterns->count; i++) order[i] = &patterns->items[i];
  sort_pointers(order, patterns->count, pattern_rank);
  SymbolPatterns rest = {0};
  for (uint32_t i = 0; i < patterns->count; i++) {
    if (is_plain_name(order[i])) {
      apply(link, order[i]);
    } else {
      VECTOR_PUSH_IN(link->arena, &rest, *order[i]);
    }
  }
  *patterns = rest;
}

static void give_version(Link *link, const SymbolPattern *pattern) {
  Symbol *symbol = globals_find_name(&link->symbols, pattern->text);
  if (symbol && symbol->kind >= SYMBOL_COMMON) {
    if (!symbol->has_version) symbol->version = pattern->version;
    symbol->has_version = true;
  } else if (link->options.refuses_undefined_versions && pattern->version != VER_NDX_LOCAL) {
    link_error(link, "the version script names '%s', which is not defined", pattern->text);
  }
}

static void list_symbol(Link *link, const SymbolPattern *pattern) {
  Symbol *symbol = globals_find_name(&link->symbols, pattern->text);
  if (symbol) symbol->is_listed = true;
}

// ---- Versions in names: "name@VERSION", or "name@@VERSION" for the default one

static uint16_t version_number(Link *link, const char *name) {
  Versions *versions = link->versions;
  uint16_t number = find_version(versions, name);
  if (number || link->is_shared || versions->nodes.count == MOST_VERSIONS) return number;
  VECTOR_PUSH_IN(link->arena, &versions->nodes, (VersionNode){.name = name});
  return find_version(versions, name);
}

static void version_definition(Link *link, Symbol *symbol, const char *full_name, const char *at) {
  bool is_default = at[1] == '@';
  const char *version = at + 1 + is_default;
  uint16_t number = *version ? version_number(link, version) : VER_NDX_GLOBAL;
  if (number == VER_NDX_LOCAL) {
    link_error(link, "%s: no version script defines the version of '%s'", symbol->object->name,
               full_name);
  }
  symbol->version = number | (is_default ? 0 : ELF_VERSION_HIDDEN);
  symbol->has_version = true;
}

// A reference to "name@VERSION" is also served by "name@@VERSION" of this link.
static Symbol *default_definition(Link *link, const char *full_name, const char *at) {
  NameKey key = name_key((Text){full_name, (size_t)(at - full_name)}, false);
  Symbol *symbol = globals_find(&link->symbols, full_name, key);
  if (!symbol || symbol->kind != SYMBOL_DEFINED || !symbol->index) return NULL;
  const ElfSymbols *table = &symbol->object->table;
  const char *version = table->names.bytes + table->items[symbol->index].st_name + key.length;
  return *version && strcmp(version + 1, at) == 0 ? symbol : NULL;
}

// `.symver name, name@VERSION` leaves "name" in the object too, and only the versioned one counts.
static void hide_unversioned_twin(Link *link, const Symbol *symbol, const char *at) {
  NameKey key = name_key((Text){symbol->name, (size_t)(at - symbol->name)}, false);
  Symbol *twin = globals_find(&link->symbols, symbol->name, key);
  if (!twin || twin->has_version || twin->kind != SYMBOL_DEFINED) return;
  if (twin->section != symbol->section || twin->value != symbol->value) return;
  twin->version = VER_NDX_LOCAL;
  twin->has_version = true;
}

static void read_versioned_names(Link *link, ObjectFile *object) {
  const ElfSymbols *table = &object->table;
  for (uint32_t i = table->first_global; i < table->count; i++) {
    const char *name = table->names.bytes + table->items[i].st_name;
    const char *at = strchr(name, '@');
    Symbol *symbol = object->symbols[i];
    if (!at) continue;
    if (symbol->kind == SYMBOL_UNDEFINED) {
      Symbol *definition = default_definition(link, name, at);
      if (definition) object->symbols[i] = definition;
    } else if (symbol->kind == SYMBOL_DEFINED && symbol->object == object && symbol->index == i) {
      version_definition(link, symbol, name, at);
      if (at[1] != '@') hide_unversioned_twin(link, symbol, strchr(symbol->name, '@'));
    }
  }
}

static void read_lists(Link *link, const StringVector *names, bool are_version_scripts) {
  for (uint32_t i = 0; i < names->count; i++) {
    const char *path;
    Text text;
    if (!read_script_file(link, names->items[i], &path, &text)) continue;
    ScriptLexer lexer = script_start(link, path, text);
    if (are_version_scripts) {
      parse_versions(&lexer, NULL);
    } else {
      parse_dynamic_list(&lexer);
    }
  }
}

static void add_default_version(Link *link) {
  const LinkOptions *options = &link->options;
  Versions *versions = link->versions;
  const char *name = options->soname ? options->soname : basename(options->output_path);
  if (!find_version(versions, name))
    VECTOR_PUSH_IN(link->arena, &versions->nodes, (VersionNode){.name = name});
  versions->fallback = find_version(versions, name);
}

// By custom, each version is also an absolute symbol of its own name.
static void define_version_symbols(Link *link) {
  for (uint32_t i = 0; link->has_loader && i < link->versions->nodes.count; i++) {
    Symbol *symbol = globals_intern_name(link, link->versions->nodes.items[i].name);
    if (symbol->kind != SYMBOL_UNDEFINED) continue;
    define_in_image(link, symbol);
    symbol->section = NULL;
    symbol->type = STT_OBJECT;
    symbol->version = (uint16_t)(FIRST_NAMED_VERSION + i);
    symbol->has_version = true;
  }
}

void assign_versions(Link *link) {
  const LinkOptions *options = &link->options;
  Versions *versions = link->versions;
  read_lists(link, &options->version_scripts, true);
  read_lists(link, &options->dynamic_lists, false);
  read_lists(link, &options->exported_lists, false);
  for (uint32_t i = 0; i < options->exported_patterns.count; i++) {
    const char *text = options->exported_patterns.items[i];
    VECTOR_PUSH_IN(link->arena, &versions->listed,
                   (SymbolPattern){text, VER_NDX_GLOBAL, strpbrk(text, "*?["), false});
  }
  if (link->has_failed) return;
  for (uint32_t i = 0; i < link->objects.count; i++) {
    ObjectFile *object = link->objects.items[i];
    if (object->has_versioned_names) read_versioned_names(link, object);
  }
  if (options->has_default_version) add_default_version(link);
  define_version_symbols(link);
  apply_plain_names(link, &versions->patterns, give_version);
  apply_plain_names(link, &versions->listed, list_symbol);
}

// ---- Exports

static bool binds_within(const Link *link, const Symbol *symbol) {
  if (symbol->visibility == STV_PROTECTED) return true;
  if (symbol->is_listed || symbol->binding == STB_GNU_UNIQUE) return false;
  bool is_function = symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
  return link->options.symbolic == SYMBOLIC_ALL || link->options.dynamic_lists.count ||
         link->options.lists_data || (link->options.symbolic == SYMBOLIC_FUNCTIONS && is_function);
}

static void apply_patterns(Worker *worker, Symbol *symbol) {
  const Versions *versions = worker->link->versions;
  if (versions->patterns.count && !symbol->has_version) {
    const SymbolPattern *pattern = first_match(worker, &versions->patterns, symbol);
    if (pattern) symbol->version = pattern->version;
  }
  if (versions->fallback && symbol->version == VER_NDX_GLOBAL) symbol->version = versions->fallback;
  if (worker->link->options.lists_data && symbol->type == STT_OBJECT) symbol->is_listed = true;
  if (versions->listed.count && first_match(worker, &versions->listed, symbol))
    symbol->is_listed = true;
}

void decide_export(Worker *worker, Symbol *symbol) {
  const Link *link = worker->link;
  if (symbol->kind < SYMBOL_COMMON) {
    symbol->is_preemptible = link->has_loader && symbol->visibility == STV_DEFAULT;
    return;
  }
  apply_patterns(worker, symbol);
  symbol->is_local = symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL ||
                     symbol->version == VER_NDX_LOCAL || symbol->object->is_excluded_from_exports;
  symbol->is_exported = link->has_loader && !symbol->is_local &&
                        (link->is_shared || link->options.exports_all ||
                         symbol->is_seen_by_library || symbol->is_listed);
  symbol->is_preemptible = link->is_shared && symbol->is_exported && !binds_within(link, symbol);
}

static void decide_block(Worker *worker, Symbol *symbols, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) decide_export(worker, &symbols[i]);
}

void decide_exports(Link *link) { for_each_symbol_block(link, decide_block); }
