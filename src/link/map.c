// The files that describe a link: the map (-Map), and the list of inputs for make.
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "link/context.h"

enum { NAME_COLUMN = 24 };

static void save(Link *link, const char *path, Buffer *text) {
  Text contents = buffer_contents(text);
  fflush(stdout); // --trace and --print-memory-usage come first
  if (!file_write(path, &contents, 1, false))
    link_error(link, "cannot write '%s': %s", path, strerror(errno));
  buffer_free(text);
}

static void list_members(Link *link, Buffer *map) {
  buffer_string(map, "Archive members, and why each was linked\n\n");
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const ObjectFile *object = link->objects.items[i];
    if (!object->archive_path) continue;
    const char *wanter = object->wanting_object ? object->wanting_object->name : "the link";
    if (object->wanted_symbol) {
      buffer_format(map, "%s\n    %s wants %s\n", object->name, wanter,
                    object->wanted_symbol->name);
    } else {
      buffer_format(map, "%s\n    --whole-archive\n", object->name);
    }
  }
}

static void list_dropped(Link *link, Buffer *map) {
  buffer_string(map, "\nDiscarded input sections\n\n");
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const ObjectFile *object = link->objects.items[i];
    for (uint32_t j = 0; j < object->input_count; j++) {
      const InputSection *section = &object->inputs[j];
      if (section->state == SECTION_LIVE || !section->size) continue;
      buffer_format(map, " %-*s %#10" PRIx64 " %s\n", NAME_COLUMN - 1, section->name, section->size,
                    object->name);
    }
  }
}

static int compare_symbols(const void *left, const void *right) {
  const Symbol *a = *(Symbol *const *)left;
  const Symbol *b = *(Symbol *const *)right;
  uint32_t a_index = a->section->output->index;
  uint32_t b_index = b->section->output->index;
  if (a_index != b_index) return a_index < b_index ? -1 : 1;
  uint64_t a_address = definition_address(a, 0);
  uint64_t b_address = definition_address(b, 0);
  return a_address != b_address ? (a_address < b_address ? -1 : 1) : strcmp(a->name, b->name);
}

static SymbolVector placed_symbols(const Link *link) {
  SymbolVector symbols = {0};
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    Symbol *symbol = globals_at(&link->symbols, i);
    if (symbol->section && symbol->section->output) VECTOR_PUSH(&symbols, symbol);
  }
  if (symbols.count) qsort(symbols.items, symbols.count, sizeof(Symbol *), compare_symbols);
  return symbols;
}

// Lists the symbols from `*next` on that come before an address of the output section.
static void list_symbols(Buffer *map, const SymbolVector *symbols, uint32_t *next,
                         const OutputSection *output, uint64_t end) {
  for (; *next < symbols->count; ++*next) {
    const Symbol *symbol = symbols->items[*next];
    uint64_t address = definition_address(symbol, 0);
    if (symbol->section->output->index != output->index || address >= end) return;
    buffer_format(map, "%*s 0x%016" PRIx64 " %10s %s\n", NAME_COLUMN, "", address, "",
                  symbol->name);
  }
}

static void list_layout(Link *link, Buffer *map) {
  buffer_string(map, "\nMemory map\n");
  SymbolVector symbols = placed_symbols(link);
  uint32_t next = 0;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    if (output->is_omitted) continue;
    buffer_format(map, "\n%-*s 0x%016" PRIx64 " %#10" PRIx64, NAME_COLUMN, output->name,
                  output->address, output->size);
    if (output->load_address != output->address)
      buffer_format(map, " load address 0x%016" PRIx64, output->load_address);
    buffer_byte(map, '\n');
    for (uint32_t j = 0; output->area != AREA_SYMBOL_TABLES && j < output->members.count; j++) {
      const InputSection *member = output->members.items[j];
      if (!member->size) continue;
      list_symbols(map, &symbols, &next, output, section_address(member));
      buffer_format(map, " %-*s 0x%016" PRIx64 " %#10" PRIx64 " %s\n", NAME_COLUMN - 1,
                    member->name, section_address(member), member->size, member->object->name);
    }
    list_symbols(map, &symbols, &next, output, UINT64_MAX);
  }
  VECTOR_FREE(&symbols);
}

typedef struct {
  const Symbol *symbol;
  uint32_t order; // zero for the file that defines it
  const char *file;
} Mention;

static int compare_mentions(const void *left, const void *right) {
  const Mention *a = left;
  const Mention *b = right;
  return a->symbol != b->symbol ? strcmp(a->symbol->name, b->symbol->name)
                                : (a->order > b->order) - (a->order < b->order);
}

static void list_references(Link *link, Buffer *map) {
  VECTOR(Mention) mentions = {0};
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const ObjectFile *object = link->objects.items[i];
    for (uint32_t j = object->table.first_global; j < object->table.count; j++) {
      const Symbol *symbol = object->symbols[j];
      bool is_definition = symbol->kind >= SYMBOL_COMMON && symbol->object == object;
      VECTOR_PUSH(&mentions, (Mention){symbol, is_definition ? 0 : i + 1, object->name});
    }
  }
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    const Symbol *symbol = globals_at(&link->symbols, i);
    if (symbol->kind == SYMBOL_SHARED)
      VECTOR_PUSH(&mentions, (Mention){symbol, 0, symbol->library->path});
  }
  if (mentions.count) qsort(mentions.items, mentions.count, sizeof(Mention), compare_mentions);
  buffer_string(map, "\nCross references, with the defining file first\n\n");
  for (uint32_t i = 0; i < mentions.count; i++) {
    const Mention *mention = &mentions.items[i];
    bool is_first = !i || mention[-1].symbol != mention->symbol;
    buffer_format(map, "%-*s %s\n", NAME_COLUMN, is_first ? mention->symbol->name : "",
                  mention->file);
  }
  VECTOR_FREE(&mentions);
}

void write_map(Link *link) {
  const char *path = link->options.map_path;
  if (!path && !link->options.lists_references) return;
  Buffer map = {0};
  if (path) {
    list_members(link, &map);
    list_dropped(link, &map);
    list_layout(link, &map);
  }
  if (link->options.lists_references) list_references(link, &map);
  save(link, path ? path : "-", &map);
}

// Each input also gets an empty rule, so that make goes on if it is deleted.
void write_dependencies(Link *link) {
  if (!link->options.dependency_path) return;
  const Worker *reader = link->workers;
  Buffer text = {0};
  buffer_string(&text, quoted_for_make(link->arena, link->options.output_path));
  buffer_byte(&text, ':');
  for (uint32_t i = 0; i < reader->files.count; i++) {
    buffer_string(&text, " \\\n  ");
    buffer_string(&text, quoted_for_make(link->arena, reader->files.items[i].path));
  }
  buffer_byte(&text, '\n');
  for (uint32_t i = 0; i < reader->files.count; i++) {
    buffer_byte(&text, '\n');
    buffer_string(&text, quoted_for_make(link->arena, reader->files.items[i].path));
    buffer_string(&text, ":\n");
  }
  save(link, link->options.dependency_path, &text);
}
