// Choosing among the symbols near an address, by the rules that GNU objdump's output shows.
#include "inspect/labels.h"

#include <stdlib.h>

#include "base/search.h"
#include "disassemble/disassemble.h"
#include "elf/demangle.h"

bool labels_is_mapping_symbol(const Binary *binary, const BinarySymbol *symbol) {
  const char *name = symbol->name;
  return binary->header.e_machine == EM_AARCH64 && name[0] == '$' &&
         (name[1] == 'x' || name[1] == 'd') && (!name[2] || name[2] == '.');
}

static bool names_a_place(const Binary *binary, const BinarySymbol *symbol) {
  Text name = text_of(symbol->name);
  if (!name.length || symbol->type == STT_FILE || labels_is_mapping_symbol(binary, symbol))
    return false;
  if (symbol->type == STT_SECTION)
    return text_starts_with(name, ".plt") || text_starts_with(name, ".got");
  return symbol->section || symbol->special == SHN_ABS;
}

// Lower is better: a function, then a variable, then any label; and a global before a local.
static unsigned rank(const BinarySymbol *symbol) {
  Text name = text_of(symbol->name);
  bool is_like_a_file =
      name.length > 2 && (text_ends_with(name, ".o") || text_ends_with(name, ".a"));
  unsigned kind = symbol->type == STT_FUNC      ? 0
                  : symbol->type == STT_OBJECT  ? 1
                  : symbol->type != STT_SECTION ? 2
                                                : 3;
  unsigned reach = symbol->binding == STB_GLOBAL ? 0 : symbol->binding != STB_LOCAL ? 1 : 2;
  return is_like_a_file << 4 | kind << 2 | reach;
}

static int compare(const void *a, const void *b) {
  const BinarySymbol *left = *(const BinarySymbol *const *)a;
  const BinarySymbol *right = *(const BinarySymbol *const *)b;
  if (left->value != right->value) return left->value < right->value ? -1 : 1;
  if (rank(left) != rank(right)) return rank(left) < rank(right) ? -1 : 1;
  if (left->size != right->size) return left->size > right->size ? -1 : 1;
  if ((left->name[0] == '.') != (right->name[0] == '.')) return left->name[0] == '.' ? 1 : -1;
  int order = strcmp(left->name, right->name);
  return order ? order : left < right ? -1 : 1;
}

static uint32_t section_index(const BinarySymbol *symbol) {
  return symbol->section ? symbol->section->index : 0;
}

// Keeps the order within each section.
static void group_by_section(Labels *labels) {
  uint32_t count = labels->binary->sections.count;
  uint32_t *starts = labels->section_starts = heap_zeroed((size_t)count + 3, sizeof *starts);
  labels->by_section = heap_zeroed((size_t)labels->sorted.count + 1, sizeof *labels->by_section);
  for (uint32_t i = 0; i < labels->sorted.count; i++)
    starts[section_index(labels->sorted.items[i]) + 2]++;
  for (uint32_t i = 2; i < count + 2; i++) starts[i] += starts[i - 1];
  for (uint32_t i = 0; i < labels->sorted.count; i++) {
    const BinarySymbol *symbol = labels->sorted.items[i];
    labels->by_section[starts[section_index(symbol) + 1]++] = symbol;
  }
}

Labels labels_of(const Binary *binary) {
  Labels labels = {.binary = binary};
  const BinarySymbols *symbols =
      binary->symbols.count > 1 ? &binary->symbols : &binary->dynamic_symbols;
  for (uint32_t i = 1; i < symbols->count; i++) {
    if (names_a_place(binary, &symbols->items[i])) VECTOR_PUSH(&labels.sorted, &symbols->items[i]);
  }
  for (uint32_t i = 0; i < binary->stubs.count; i++)
    VECTOR_PUSH(&labels.sorted, &binary->stubs.items[i]);
  if (labels.sorted.count) qsort(labels.sorted.items, labels.sorted.count, sizeof(void *), compare);
  group_by_section(&labels);
  return labels;
}

void labels_free(Labels *labels) {
  VECTOR_FREE(&labels->sorted);
  heap_free(labels->by_section);
  heap_free(labels->section_starts);
}

typedef struct {
  const BinarySymbol *const *items;
  uint32_t count;
} Run;

static Run run_of_section(const Labels *labels, const BinarySection *section) {
  const uint32_t *starts = &labels->section_starts[section->index];
  return (Run){labels->by_section + starts[0], starts[1] - starts[0]};
}

// The index of the first symbol past the address.
static uint32_t first_after(Run run, uint64_t address) {
  uint32_t index;
  FIND_FIRST(index, run.count, run.items[index]->value > address);
  return index;
}

static const BinarySymbol *nearest(Run run, uint64_t address) {
  if (!run.count) return NULL;
  uint32_t index = first_after(run, address);
  if (!index) return run.items[0];
  uint64_t value = run.items[index - 1]->value;
  if (index == 1 || run.items[index - 2]->value != value) return run.items[index - 1];
  return run.items[value ? first_after(run, value - 1) : 0];
}

const BinarySymbol *labels_find_in(const Labels *labels, const BinarySection *section,
                                   uint64_t address) {
  return nearest(run_of_section(labels, section), address);
}

const BinarySymbol *labels_next_in(const Labels *labels, const BinarySection *section,
                                   uint64_t address) {
  Run run = run_of_section(labels, section);
  uint32_t index = first_after(run, address);
  return index < run.count ? run.items[index] : NULL;
}

static bool keeps_to_section(const Labels *labels, const BinarySection *section, uint64_t address) {
  return section && labels->binary->has_link_relocations &&
         address - section->header.sh_addr < section->header.sh_size;
}

const BinarySymbol *labels_find(const Labels *labels, const BinarySection *section,
                                uint64_t address) {
  if (keeps_to_section(labels, section, address)) return labels_find_in(labels, section, address);
  const BinarySymbol *best = nearest((Run){labels->sorted.items, labels->sorted.count}, address);
  if (!best || !section || best->section == section) return best;
  const BinarySymbol *own = labels_find_in(labels, section, best->value);
  return own && own->value == best->value ? own : best;
}

void labels_print_name(Buffer *out, const Labels *labels, const BinarySymbol *symbol) {
  const char *name = symbol->name;
  if (labels->demangling) {
    // A stub's "@plt" or a version is no part of the mangled name.
    arena_reset(labels->demangling);
    size_t length = name_stem(name).length;
    const char *stem = demangle(labels->demangling, arena_string(labels->demangling, name, length));
    name = arena_format(labels->demangling, "%s%s", stem, name + length);
  }
  buffer_printable(out, text_of(name));
}

void labels_print_versioned_name(Buffer *out, const Labels *labels, const BinarySymbol *symbol) {
  labels_print_name(out, labels, symbol);
  if (!labels->is_like_gnu || (!symbol->version && !symbol->has_base_version)) return;
  bool is_default = symbol->is_default_version && (symbol->section || symbol->special);
  buffer_text(out, is_default ? TEXT("@@") : TEXT("@"));
  buffer_printable(out, text_of(symbol->version ? symbol->version : "Base"));
}

void labels_print_place(Buffer *out, const Labels *labels, const BinarySection *section,
                        const BinarySymbol *symbol, uint64_t address) {
  uint64_t start = symbol ? symbol->value : section->header.sh_addr;
  bool is_from_elsewhere =
      symbol && !symbol->section && !symbol->special && labels->binary->header.e_type != ET_REL;
  buffer_byte(out, '<');
  if (symbol) {
    labels_print_versioned_name(out, labels, symbol);
  } else {
    buffer_printable(out, text_of(section->name));
  }
  if (address != start && !is_from_elsewhere) {
    buffer_text(out, address < start ? TEXT("-0x") : TEXT("+0x"));
    buffer_hexadecimal(out, address < start ? start - address : address - start, 0);
  }
  buffer_byte(out, '>');
}

// The symbol whose address the loader puts at this one, or NULL.
static const BinarySymbol *slot_symbol(const Binary *binary, uint64_t address) {
  for (uint32_t i = binary_first_slot(binary, address); i < binary->slots.count; i++) {
    const BinaryRelocation *slot = binary->slots.items[i];
    if (slot->offset != address) break;
    if (slot->symbol && slot->symbol->special != SHN_ABS) return slot->symbol;
  }
  return NULL;
}

void labels_print(Buffer *out, const Labels *labels, const BinarySection *section,
                  uint64_t address) {
  const BinarySymbol *symbol = labels_find(labels, section, address);
  if (!labels->sorted.count || (!symbol && !section)) {
    buffer_text(out, TEXT("0x"));
    buffer_hexadecimal(out, address, 0);
    return;
  }
  buffer_hexadecimal(out, address, 0);
  buffer_byte(out, ' ');
  bool may_be_slot = symbol && symbol->section != section && !symbol->is_stub;
  const BinarySymbol *filler = may_be_slot ? slot_symbol(labels->binary, address) : NULL;
  if (filler && !labels->is_like_gnu) address = filler->value;
  labels_print_place(out, labels, section, filler ? filler : symbol, address);
}
