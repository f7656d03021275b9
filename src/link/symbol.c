// The table of global symbols, and their names as people read them.
#include "elf/demangle.h"
#include "link/context.h"

// Returns the name's slot, or the empty one where it belongs.
static inline HashSlot *find_slot(const SymbolTable *table, const char *name, NameKey key) {
  for (uint32_t index = key.hash;; index++) {
    HashSlot *slot = &table->names.slots[index & table->names.mask];
    if (!slot->number) return slot;
    if (slot->hash != key.hash) continue;
    const Symbol *symbol = globals_at(table, slot->number - 1);
    if (symbol->length == key.length && memcmp(symbol->name, name, key.length) == 0) return slot;
  }
}

Symbol *globals_find(const SymbolTable *table, const char *name, NameKey key) {
  const HashSlot *slot = find_slot(table, name, key);
  return slot->number ? globals_at(table, slot->number - 1) : NULL;
}

Symbol *globals_find_name(const SymbolTable *table, const char *name) {
  return globals_find(table, name, name_key(text_of(name), false));
}

Symbol *globals_intern(Link *link, const char *name, NameKey key) {
  SymbolTable *table = &link->symbols;
  HashSlot *slot = find_slot(table, name, key);
  if (slot->number) return globals_at(table, slot->number - 1);
  if (table->count % SYMBOL_BLOCK_SIZE == 0) {
    // Each symbol fills one cache line exactly.
    char *block = arena_alloc(link->arena, (SYMBOL_BLOCK_SIZE + 1) * sizeof(Symbol));
    block += -(uintptr_t)block % sizeof(Symbol);
    VECTOR_PUSH_IN(link->arena, &table->blocks, (Symbol *)block);
  }
  Symbol *symbol = globals_at(table, table->count++);
  *symbol = (Symbol){.name = name, .length = key.length, .version = VER_NDX_GLOBAL};
  *slot = (HashSlot){key.hash, table->count};
  hash_slots_reserve(&table->names, table->count);
  return symbol;
}

Symbol *globals_intern_name(Link *link, const char *name) {
  return globals_intern(link, name, name_key(text_of(name), false));
}

Text symbol_plain_name(const Symbol *symbol) {
  const char *at = symbol->has_version ? memchr(symbol->name, '@', symbol->length) : NULL;
  return (Text){symbol->name, at ? (size_t)(at - symbol->name) : symbol->length};
}

uint64_t symbol_declared_size(const Symbol *symbol) {
  if (symbol->kind == SYMBOL_UNDEFINED || !symbol->index) return 0;
  if (symbol->kind == SYMBOL_SHARED)
    return symbol->library->elf.symbols.items[symbol->index].st_size;
  return symbol->object->table.items[symbol->index].st_size;
}

const char *symbol_display_name(Worker *worker, const Symbol *symbol) {
  if (symbol->type == STT_SECTION && symbol->section) return symbol->section->name;
  if (worker->link->options.keeps_mangled_names) return symbol->name;
  return demangle(&worker->arena, symbol->name);
}
