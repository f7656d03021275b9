// Symbols, and the table of the global ones.
//
// Symbols lie side by side in blocks, in the order in which the link first met their names. That
// order does not depend on threads, and a block is the unit of work for passes over all symbols.
#ifndef VITRO_LINK_SYMBOL_H
#define VITRO_LINK_SYMBOL_H

#include "link/hash_slots.h"
#include "link/input.h"

typedef enum {
  SYMBOL_UNDEFINED,
  SYMBOL_SHARED, // defined in a shared library
  SYMBOL_COMMON,
  SYMBOL_DEFINED
} SymbolKind;

// What a symbol's relocations ask the linker to make for it.
enum {
  NEEDS_GOT = 1 << 0,
  NEEDS_PLT = 1 << 1,
  NEEDS_FIXED_ADDRESS = 1 << 2, // a copy of a library's variable, or a PLT entry as the address
  NEEDS_TLS_PAIR = 1 << 3,
  NEEDS_TLS_OFFSET = 1 << 4,
  NEEDS_TLS_DESCRIPTOR = 1 << 5,
  NEEDS_DYNAMIC_SYMBOL = 1 << 6
};

struct Symbol {
  uint64_t address; // as code sees it, once sections have theirs
  uint8_t kind;
  uint8_t needs; // set by several threads at once
  uint16_t version;
  unsigned type : 4;
  unsigned binding : 4;
  unsigned visibility : 2;
  unsigned is_referenced : 1; // by an object
  unsigned is_required : 1;   // by an object, and not weakly
  unsigned is_required_by_library : 1;
  unsigned is_seen_by_library : 1; // which refers to it or defines it too
  unsigned is_listed : 1;          // by --dynamic-list or --export-dynamic-symbol
  unsigned is_exported : 1;
  unsigned is_local : 1;       // in the output
  unsigned is_preemptible : 1; // only the loader knows which definition counts
  unsigned is_wrapped : 1;
  unsigned is_traced : 1;
  unsigned has_version : 1; // from its name or from an exact match in a version script
  unsigned has_warning : 1;
  unsigned names_taken_group : 1;
  unsigned is_needed_outside : 1; // of the objects that are compiled again
  unsigned has_variant_calls : 1; // see variant_call_flag
  unsigned is_plain : 1;          // see symbol_is_plain
  InputSection *section;          // NULL if it is absolute or not defined
  const char *name;               // ends in NUL
  uint32_t length;
  uint32_t index; // in its file's symbol table; zero if the linker defines it
  union {
    ObjectFile *object;
    Library *library;
  };
  uint64_t value;
  uint32_t slots;  // in the link's `slots`, from 1
  uint32_t number; // its index in .dynsym, or with -r in .symtab
};

enum { SYMBOL_BLOCK_SIZE = 1024 };

typedef struct {
  VECTOR(Symbol *) blocks;
  uint32_t count;
  HashSlots names; // never without slots
} SymbolTable;

// A new symbol is undefined. `name` ends where the key says, and outlives the link.
Symbol *globals_intern(Link *link, const char *name, NameKey key);
Symbol *globals_intern_name(Link *link, const char *name);

// Both return NULL for a name that the link has not met.
Symbol *globals_find(const SymbolTable *table, const char *name, NameKey key);
Symbol *globals_find_name(const SymbolTable *table, const char *name);

static inline Symbol *globals_at(const SymbolTable *table, uint32_t index) {
  return &table->blocks.items[index / SYMBOL_BLOCK_SIZE][index % SYMBOL_BLOCK_SIZE];
}

static inline uint32_t globals_in_block(const SymbolTable *table, size_t block) {
  return (uint32_t)MIN(table->count - block * SYMBOL_BLOCK_SIZE, SYMBOL_BLOCK_SIZE);
}

// A look-up reads a slot, a symbol and its name, and in a large link each misses the cache. A loop
// over many names calls these with the keys that come one, two and three strides ahead. They must
// be inlined: gcc takes a function that only prefetches to do nothing, and drops the call.
enum { PREFETCH_STRIDE = 4 };

static ALWAYS_INLINE void globals_prefetch_symbol(const SymbolTable *table, NameKey near,
                                                  NameKey far) {
  const HashSlots *names = &table->names;
  __builtin_prefetch(&names->slots[far.hash & names->mask]);
  HashSlot slot = names->slots[near.hash & names->mask];
  if (slot.hash == near.hash && slot.number) __builtin_prefetch(globals_at(table, slot.number - 1));
}

static ALWAYS_INLINE void globals_prefetch(const SymbolTable *table, NameKey near, NameKey middle,
                                           NameKey far) {
  globals_prefetch_symbol(table, middle, far);
  HashSlot slot = table->names.slots[near.hash & table->names.mask];
  if (slot.hash != near.hash || !slot.number) return;
  const char *name = globals_at(table, slot.number - 1)->name;
  __builtin_prefetch(name);
  __builtin_prefetch(name + near.length);
}

// The name without its "@VERSION".
Text symbol_plain_name(const Symbol *symbol);
uint64_t symbol_declared_size(const Symbol *symbol);

static inline void describe_local(ObjectFile *object, uint32_t index, Symbol *symbol) {
  const ElfSymbol *entry = &object->table.items[index];
  *symbol = (Symbol){.kind = SYMBOL_DEFINED,
                     .type = ELF64_ST_TYPE(entry->st_info),
                     .is_local = true,
                     .has_variant_calls = entry->st_other > STV_PROTECTED,
                     .section = object->sections[elf_symbol_section(&object->table, index)],
                     .name = object->table.names.bytes + entry->st_name,
                     .index = index,
                     .object = object,
                     .value = entry->st_value};
}

// Any symbol of an object. A local one that has no Symbol is described in `scratch`.
static inline Symbol *object_symbol(ObjectFile *object, uint32_t index, Symbol *scratch) {
  if (object->symbols[index]) return object->symbols[index];
  describe_local(object, index, scratch);
  return scratch;
}

static inline bool symbol_is_thread_local(const Symbol *symbol) {
  return symbol->section ? symbol->section->flags & SHF_TLS : symbol->type == STT_TLS;
}

// Whether its section is left out of the output.
static inline bool symbol_is_dropped(const Symbol *symbol) {
  return symbol->section && symbol->section->state != SECTION_LIVE;
}

// Most symbols are just an address in the image. A section's symbol is not, if each addend picks
// out a different merged string.
static inline bool symbol_is_plain(const Symbol *symbol) {
  const InputSection *section = symbol->section;
  return section && !symbol->is_preemptible && !symbol->has_warning &&
         symbol->type != STT_GNU_IFUNC && section->state == SECTION_LIVE &&
         !(section->flags & SHF_TLS) &&
         (symbol->type != STT_SECTION || section->kind != SECTION_MERGED);
}

// The name for messages: demangled, or that of its section.
const char *symbol_display_name(Worker *worker, const Symbol *symbol);

#endif
