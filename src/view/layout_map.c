// The map of memory, alone or beside another build's.
#include "view/layout.h"

static const char *const occupant_kinds[] = {[HOLDS_FUNCTION] = "function",
                                             [HOLDS_VARIABLE] = "variable",
                                             [HOLDS_STRING] = "string",
                                             [HOLDS_CONSTANT] = "constant"};

bool is_position_independent(const Program *program) {
  return program->binary.header.e_type == ET_DYN;
}

const char *kind_of_file(const Program *program) {
  return program->is_object                 ? "object"
         : is_position_independent(program) ? "position-independent"
                                            : "fixed";
}

static const char *occupant_name(const Occupant *occupant, Arena *arena) {
  if (occupant->item && occupant->item->owner) {
    return arena_format(arena, "%s in %s", occupant->name, occupant->item->owner);
  }
  return occupant->name ? occupant->name : "(constant)";
}

// ---- The map as text

static const char *occupant_facts(const Region *region, const Occupant *occupant, Arena *arena) {
  const Item *item = occupant->item;
  if (!item) return NULL;
  const char *linkage = item_linkage(item);
  const char *facts = item->is_function && *linkage == 'g' ? NULL : linkage;
  facts = joined(arena, facts, "  ", position_text(arena, item->declared));
  if (occupant->value) return joined(arena, facts, "  = ", occupant->value);
  return joined(arena, facts, "  ", region->file_size || !occupant->size ? NULL : "zeroed");
}

// A region's own line, and then one for each thing in it.
static void add_region_rows(Table *table, const Program *program, const Region *region,
                            uint64_t base) {
  Arena *arena = table->arena;
  const char *start =
      program->is_object ? NULL : address_text(arena, base + region->section->header.sh_addr);
  const char *note = region->is_per_thread       ? "each thread gets a copy"
                     : region->becomes_read_only ? "read-only once the loader has filled it in"
                     : !region->section          ? "the linker will put these in .bss"
                                                 : NULL;
  TABLE_ROW(table, region->name, start, region->permissions, decimal_text(arena, region->file_size),
            decimal_text(arena, region->memory_size), note);
  for (uint32_t i = region->occupants.count; i-- > 0;) {
    const Occupant *occupant = &region->occupants.items[i];
    const char *address =
        address_text(arena, (region->is_per_thread ? 0 : base) + occupant->address);
    if (program->is_object) address = region->section ? joined(arena, "+", "", address) : NULL;
    TABLE_ROW(table, joined(arena, "  ", "", occupant_name(occupant, arena)), address, NULL, NULL,
              decimal_text(arena, occupant->size), occupant_facts(region, occupant, arena));
  }
}

static void add_run_time_rows(Table *table, const MemoryMap *map) {
  static const char later[] = "at run time";
  const char *libraries = all_joined(table->arena, &map->libraries, ", ");
  libraries = joined(table->arena, libraries, ", ", map->loader ? "the loader" : NULL);
  if (!map->program->binary.header.e_entry && !libraries) return;
  TABLE_ROW(table, "stack", later, map->stack_permissions, "-", "-", "frames; grows down");
  if (libraries) {
    TABLE_ROW(table, "libs", later, NULL, "-", "-",
              joined(table->arena, libraries, ", ", "large malloc blocks"));
  }
  TABLE_ROW(table, "heap", later, "rw-", "-", "-", "malloc blocks; grows up");
}

static const char *addresses_text(const Program *program, RunningLayout *running, Arena *arena) {
  if (running) {
    return arena_format(arena, "%s; load base %s", running_moment(running, arena),
                        address_text(arena, running->run.bias));
  }
  return program->is_object ? "an object, not yet linked, so addresses count from each section"
         : is_position_independent(program)
             ? "position-independent, so the loader adds one base to all these addresses"
             : "fixed addresses, the same in every run";
}

static void print_map(ViewRequest *request, const MemoryMap *map, RunningLayout *running) {
  const Program *program = map->program;
  Arena *arena = request->arena;
  part_from_last(request->out);
  print_prose(request->out, "%s: %s", program->name, addresses_text(program, running, arena));
  Table table = table_new(arena, "  ", "lrlrrl");
  TABLE_ROW(&table, "REGION", "START", "PERM", "IN FILE", "IN MEMORY", "HOLDS");
  if (running) {
    add_running_rows(&table, running);
  } else if (!program->is_object) {
    add_run_time_rows(&table, map);
  }
  for (uint32_t i = 0; i < map->regions.count; i++)
    add_region_rows(&table, program, &map->regions.items[i], running ? running->run.bias : 0);
  table_print(&table, request->out);
  if (!program->lines) {
    print_prose(request->out,
                "lines and values unknown: it has no debug information, which -g adds");
  }
  if (!map->hidden_sections && !map->hidden_symbols) return;
  const char *symbols = map->hidden_symbols ? counted(arena, map->hidden_symbols, "symbol") : NULL;
  const char *sections =
      map->hidden_sections ? counted(arena, map->hidden_sections, "section") : NULL;
  print_prose(request->out, "%s hidden: %s; --all shows them",
              joined(arena, sections, " and ", symbols),
              symbols ? "tables, start-up and library code" : "tables");
}

// ---- The map as JSON

static void write_occupant(const Region *region, const Occupant *occupant, Json *json) {
  const Item *item = occupant->item;
  json_open_object(json, NULL);
  json_string(json, "kind", occupant_kinds[occupant->kind]);
  json_string(json, "name", occupant->name);
  json_string(json, "symbol", item ? item->symbol->name : NULL);
  json_unsigned(json, "address", occupant->address);
  json_unsigned(json, "size", occupant->size);
  json_string(json, "linkage", item ? item_linkage(item) : NULL);
  json_position(json, item ? item->declared : (SourcePosition){0});
  json_string(json, "value", occupant->value);
  json_bool(json, "zeroed", !region->file_size);
  json_close_object(json);
}

static void write_region(const Region *region, Json *json) {
  json_open_object(json, NULL);
  json_string(json, "name", region->name);
  json_unsigned(json, "address", region->section ? region->section->header.sh_addr : 0);
  json_string(json, "permissions", region->permissions);
  json_bool(json, "becomes_read_only", region->becomes_read_only);
  json_bool(json, "per_thread", region->is_per_thread);
  json_unsigned(json, "file_size", region->file_size);
  json_unsigned(json, "memory_size", region->memory_size);
  json_open_array(json, "holds");
  for (uint32_t i = 0; i < region->occupants.count; i++)
    write_occupant(region, &region->occupants.items[i], json);
  json_close_array(json);
  json_close_object(json);
}

static void write_map(const MemoryMap *map, Json *json) {
  json_open_object(json, NULL);
  json_string(json, "name", map->program->name);
  json_string(json, "kind", kind_of_file(map->program));
  json_string(json, "loader", map->loader);
  json_string(json, "stack_permissions", map->program->is_object ? NULL : map->stack_permissions);
  json_strings(json, "libraries", &map->libraries);
  json_open_array(json, "regions");
  for (uint32_t i = 0; i < map->regions.count; i++) write_region(&map->regions.items[i], json);
  json_close_array(json);
  json_unsigned(json, "hidden_sections", map->hidden_sections);
  json_unsigned(json, "hidden_symbols", map->hidden_symbols);
  json_close_object(json);
}

void show_memory(const LayoutPage *page) {
  ViewRequest *request = page->request;
  if (page->json) json_open_array(page->json, "files");
  for (uint32_t i = 0; i < page->subject->program_count; i++) {
    MemoryMap map = memory_map_of(&page->subject->programs[i], request->shows_all, request->arena);
    if (page->running) running_update_values(page->running, &map, request->arena);
    if (page->json) {
      write_map(&map, page->json);
    } else {
      print_map(request, &map, page->running);
    }
  }
  if (page->json) json_close_array(page->json);
}

// ---- Two builds

typedef struct {
  const char *name;
  const char *where[2];
  uint64_t sizes[2];
} Comparison;

typedef struct {
  Arena *arena;
  Map by_key;
  VECTOR(Comparison *) rows;
} Comparer;

static void compare(Comparer *comparer, int side, const char *key, Comparison seen) {
  Comparison **row = (Comparison **)map_slot(&comparer->by_key, text_of(key));
  if (!*row) {
    *row = ARENA_NEW(comparer->arena, Comparison);
    (*row)->name = seen.name;
    VECTOR_PUSH_IN(comparer->arena, &comparer->rows, *row);
  }
  (*row)->where[side] = seen.where[0];
  (*row)->sizes[side] += seen.sizes[0];
}

static void compare_map(Comparer comparers[2], int side, const MemoryMap *map) {
  Arena *arena = comparers->arena;
  bool is_object = map->program->is_object;
  for (const Region *region = map->regions.items; region < map->regions.items + map->regions.count;
       region++) {
    const char *start = is_object ? "" : address_text(arena, region->section->header.sh_addr);
    compare(&comparers[0], side, region->name,
            (Comparison){region->name, {start}, {region->memory_size}});
    for (uint32_t i = region->occupants.count; i-- > 0;) {
      const Occupant *occupant = &region->occupants.items[i];
      if (!occupant->item) continue;
      const char *name = occupant_name(occupant, arena);
      const char *where = joined(arena, region->name, is_object ? "+" : " ",
                                 address_text(arena, occupant->address));
      compare(&comparers[1], side, joined(arena, name, " ", occupant->item->unit),
              (Comparison){name, {where}, {occupant->size}});
    }
  }
}

void print_memory_pair(ViewRequest *request, Subject subjects[2]) {
  Arena *arena = request->arena;
  Comparer comparers[2] = {{.arena = arena}, {.arena = arena}}; // regions, and what they hold
  for (int side = 0; side < 2; side++) {
    for (uint32_t i = 0; i < subjects[side].program_count; i++) {
      MemoryMap map = memory_map_of(&subjects[side].programs[i], request->shows_all, arena);
      compare_map(comparers, side, &map);
    }
  }
  Table table = table_new(arena, "  ", "llrlrr");
  TABLE_ROW(&table, "NAME", "AS GIVEN", "SIZE", joined(arena, "WITH", " ", request->versus), "SIZE",
            "CHANGE");
  for (Comparer *comparer = comparers; comparer < comparers + 2; comparer++) {
    for (uint32_t i = 0; i < comparer->rows.count; i++) {
      const Comparison *row = comparer->rows.items[i];
      long long change = (long long)(row->sizes[1] - row->sizes[0]);
      TABLE_ROW(&table, row->name, row->where[0] ? row->where[0] : "absent",
                decimal_text(arena, row->sizes[0]), row->where[1] ? row->where[1] : "absent",
                decimal_text(arena, row->sizes[1]),
                change ? arena_format(arena, "%+lld", change) : NULL);
    }
    map_free(&comparer->by_key);
  }
  table_print(&table, request->out);
}
