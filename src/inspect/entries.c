// Functions and variables, from the tree of .debug_info.
#include "inspect/entries.h"

#include "base/search.h"

void note_dwarf_fault(Program *program) {
  if (!program->fault) program->fault = dwarf_errmsg(-1);
}

static bool is_found(Program *program, int result) {
  if (result < 0) note_dwarf_fault(program);
  return result == 0;
}

bool die_first_child(Program *program, Dwarf_Die *parent, Dwarf_Die *child) {
  return is_found(program, dwarf_child(parent, child));
}

bool die_next_sibling(Program *program, Dwarf_Die *entry) {
  return is_found(program, dwarf_siblingof(entry, entry));
}

bool die_number(Dwarf_Die *entry, unsigned attribute_name, uint64_t *number) {
  Dwarf_Attribute attribute;
  return dwarf_formudata(dwarf_attr_integrate(entry, attribute_name, &attribute), number) == 0;
}

bool die_flag(Dwarf_Die *entry, unsigned attribute_name) {
  Dwarf_Attribute attribute;
  bool flag = false;
  dwarf_formflag(dwarf_attr_integrate(entry, attribute_name, &attribute), &flag);
  return flag;
}

static const char *die_string(Dwarf_Die *entry, unsigned attribute_name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(entry, attribute_name, &attribute));
}

const char *path_within(const char *directory, const char *path) {
  if (!directory || !path) return path;
  size_t length = strlen(directory);
  while (strncmp(path, directory, length) == 0 && path[length] == '/') path += length + 1;
  while (path[0] == '.' && path[1] == '/') path += 2;
  return path;
}

static SourcePosition position_by(Dwarf_Die *entry, unsigned file_name, unsigned line_name,
                                  unsigned column_name) {
  Dwarf_Attribute file;
  Dwarf_Die unit;
  Dwarf_Files *files;
  uint64_t index;
  uint64_t line = 0;
  uint64_t column = 0;
  if (dwarf_formudata(dwarf_attr_integrate(entry, file_name, &file), &index) ||
      !dwarf_cu_die(file.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
      dwarf_getsrcfiles(&unit, &files, NULL)) {
    return (SourcePosition){0};
  }
  die_number(entry, line_name, &line);
  die_number(entry, column_name, &column);
  const char *path = dwarf_filesrc(files, index, NULL, NULL);
  return (SourcePosition){path_within(die_string(&unit, DW_AT_comp_dir), path), (uint32_t)line,
                          (uint32_t)column};
}

static SourcePosition declared_at(Dwarf_Die *entry) {
  return position_by(entry, DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column);
}

SourcePosition die_call_position(Dwarf_Die *entry) {
  return position_by(entry, DW_AT_call_file, DW_AT_call_line, DW_AT_call_column);
}

static bool is_too_deep(Program *program, unsigned depth) {
  if (depth > DEEPEST_ENTRY) program->fault = "its entries are nested too deeply";
  return program->fault;
}

// ---- The items

typedef struct {
  Program *program;
  const char *directory;
  const char *unit;
  const char *producer;
  Map by_name;   // an object's common and thread-local items, which have no address yet
  Map by_offset; // a linked program's thread-local items
} Describer;

// Of several names for one address, prefers the entry's own.
static Item *item_starting_at(Program *program, uint64_t address, const char *name) {
  Item *found = NULL;
  for (uint32_t i = COUNT_BELOW(&program->items, item_start, address);
       address && i < program->items.count && program->items.items[i].range.start == address; i++) {
    Item *item = &program->items.items[i];
    if (!found || strcmp(item->symbol->name, name) == 0) found = item;
  }
  return found;
}

static void describe(const Describer *describer, Item *item, Dwarf_Die *entry) {
  Program *program = describer->program;
  item->name = dwarf_diename(entry);
  item->is_own = true;
  item->type = die_type(program, entry);
  item->declared = declared_at(entry);
  item->directory = describer->directory;
  item->unit = describer->unit;
  item->producer = describer->producer;
  item->entry = arena_copy(&program->arena, entry, sizeof *entry);
}

static void note_removed(Program *program, Dwarf_Die *entry) {
  if (dwarf_hasattr(entry, DW_AT_declaration)) return;
  uint64_t inlining = 0;
  die_number(entry, DW_AT_inline, &inlining);
  VECTOR_PUSH_IN(&program->arena, &program->removed,
                 (RemovedItem){dwarf_diename(entry), declared_at(entry),
                               inlining == DW_INL_inlined || inlining == DW_INL_declared_inlined});
}

static void describe_function(const Describer *describer, Dwarf_Die *entry) {
  Program *program = describer->program;
  if (dwarf_hasattr(entry, DW_AT_declaration)) return;
  VECTOR_PUSH_IN(&program->arena, &program->function_starts, declared_at(entry));
  Dwarf_Addr base;
  AddressRange range;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &range.start, &range.end)) > 0;) {
    Item *item = item_starting_at(program, range.start, dwarf_diename(entry));
    if (!item || !item->is_function) continue;
    describe(describer, item, entry);
    return;
  }
  note_removed(program, entry);
}

static void describe_variable(const Describer *describer, Dwarf_Die *entry, const char *owner) {
  Program *program = describer->program;
  Dwarf_Attribute location;
  Dwarf_Op *steps;
  size_t count;
  Place place = {.kind = PLACE_COMPUTED};
  if (dwarf_attr(entry, DW_AT_location, &location) &&
      dwarf_getlocation(&location, &steps, &count) == 0) {
    place = place_of_expression(&location, steps, count, place);
  }
  const char *name = dwarf_diename(entry);
  Item *item = NULL;
  if (place.kind == PLACE_STATIC) item = item_starting_at(program, (uint64_t)place.number, name);
  if (place.kind == PLACE_THREAD) {
    item = map_get(&describer->by_offset, KEY_OF(place.number));
  }
  bool is_static = place.kind == PLACE_STATIC || place.kind == PLACE_THREAD;
  if (is_static && !owner && (!item || strcmp(item->symbol->name, name) != 0)) {
    Item *named = map_get(&describer->by_name, text_of(name));
    if (named) item = named;
  }
  // On AArch64, compilers give a thread-local variable no location.
  if (!is_static && !owner && !dwarf_hasattr(entry, DW_AT_declaration)) {
    Item *named = map_get(&describer->by_name, text_of(name));
    if (named && named->symbol->type == STT_TLS && !named->type) item = named;
  }
  if (item && !item->is_function) {
    describe(describer, item, entry);
    item->owner = owner;
  } else if (!owner) {
    note_removed(program, entry);
  }
}

static void describe_children(const Describer *describer, Dwarf_Die *parent, const char *owner,
                              unsigned depth) {
  if (is_too_deep(describer->program, depth)) return;
  FOR_EACH_CHILD(entry, describer->program, parent) {
    int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_namespace) {
      describe_children(describer, &entry, owner, depth + 1);
    } else if (tag == DW_TAG_variable && dwarf_diename(&entry)) {
      describe_variable(describer, &entry, owner);
    } else if (tag == DW_TAG_subprogram && dwarf_diename(&entry)) {
      describe_function(describer, &entry);
      describe_children(describer, &entry, dwarf_diename(&entry), depth + 1);
    }
  }
}

// A function that was inlined and also emitted has two entries, and only one has an address.
static void drop_survivors(Program *program) {
  Map emitted = {0};
  for (Item *item = program->items.items; item < program->items.items + program->items.count;
       item++) {
    map_put(&emitted, text_of(item->name), item);
  }
  uint32_t count = 0;
  for (uint32_t i = 0; i < program->removed.count; i++) {
    RemovedItem removed = program->removed.items[i];
    void **seen = map_slot(&emitted, text_of(removed.name));
    if (!*seen) program->removed.items[count++] = removed;
    *seen = program;
  }
  program->removed.count = count;
  map_free(&emitted);
}

static bool next_unit(Program *program, Dwarf_CU **cursor, Dwarf_Die *unit) {
  Dwarf *dwarf = program->lines ? source_lines_dwarf(program->lines) : NULL;
  if (!dwarf || !is_found(program, dwarf_get_units(dwarf, *cursor, cursor, NULL, NULL, unit, NULL)))
    return false;
  if (!unit->addr && !program->fault) program->fault = "a unit has an unknown version";
  return !program->fault;
}

static uint64_t line_key(const void *position) { return ((const SourcePosition *)position)->line; }

void describe_items(Program *program) {
  Describer describer = {.program = program};
  for (uint32_t i = 0; i < program->items.count; i++) {
    Item *item = &program->items.items[i];
    const BinarySymbol *symbol = item->symbol;
    if (symbol->type == STT_TLS && !program->is_object) {
      map_put(&describer.by_offset, KEY_OF(symbol->value), item);
    }
    if (symbol->type == STT_TLS || !symbol->section) {
      map_put(&describer.by_name, text_of(item->name), item);
    }
  }
  Dwarf_Die unit;
  for (Dwarf_CU *cursor = NULL; next_unit(program, &cursor, &unit);) {
    describer.directory = die_string(&unit, DW_AT_comp_dir);
    program->directory = describer.directory;
    describer.unit = dwarf_diename(&unit);
    describer.producer = die_string(&unit, DW_AT_producer);
    describe_children(&describer, &unit, NULL, 0);
  }
  map_free(&describer.by_name);
  map_free(&describer.by_offset);
  drop_survivors(program);
  SORT_BY(&program->function_starts, line_key);
}

uint32_t program_last_line_of(const Program *program, SourcePosition function) {
  for (uint32_t i = COUNT_BELOW(&program->function_starts, line_key, function.line + 1ULL);
       i < program->function_starts.count; i++) {
    SourcePosition next = program->function_starts.items[i];
    if (next.path && strcmp(next.path, function.path) == 0) return next.line - 1;
  }
  return UINT32_MAX;
}

// ---- Inside a function

typedef struct {
  Program *program;
  Place frame_base;
  FunctionScope scope;
} ScopeReader;

static void read_variable(ScopeReader *reader, Dwarf_Die *entry, const char *owner) {
  Program *program = reader->program;
  ProgramVariable variable = {.name = dwarf_diename(entry),
                              .type = die_type(program, entry),
                              .declared = declared_at(entry),
                              .owner = owner,
                              .is_parameter = dwarf_tag(entry) == DW_TAG_formal_parameter,
                              .places = die_places(program, entry, reader->frame_base)};
  if (!variable.name && variable.is_parameter) variable.name = "(unnamed)";
  if (!variable.name || die_flag(entry, DW_AT_declaration) || die_flag(entry, DW_AT_artificial))
    return;
  VECTOR_PUSH_IN(&program->arena, &reader->scope.variables, variable);
}

static void read_block(ScopeReader *reader, Dwarf_Die *block, const char *owner, unsigned depth) {
  if (is_too_deep(reader->program, depth)) return;
  FOR_EACH_CHILD(entry, reader->program, block) {
    int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
      read_variable(reader, &entry, owner);
    } else if (tag == DW_TAG_lexical_block) {
      read_block(reader, &entry, owner, depth + 1);
    } else if (tag == DW_TAG_inlined_subroutine && dwarf_diename(&entry)) {
      InlinedCall call = {dwarf_diename(&entry), die_call_position(&entry)};
      VECTOR_PUSH_IN(&reader->program->arena, &reader->scope.inlined_calls, call);
      read_block(reader, &entry, call.callee, depth + 1);
    }
  }
}

FunctionScope program_read_scope(Program *program, const Item *function) {
  if (!function->entry) return (FunctionScope){0};
  ScopeReader reader = {program, .frame_base = die_frame_base(function->entry)};
  read_block(&reader, function->entry, NULL, 0);
  return reader.scope;
}

// ---- Types by name

typedef struct {
  Program *program;
  const char *spelling;
  Suggestion *near;
  DataTypes found;
} TypeFinder;

static bool names_a_type(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_typedef ||
         tag == DW_TAG_enumeration_type || tag == DW_TAG_base_type;
}

static void find_types_in(TypeFinder *finder, Dwarf_Die *parent, unsigned depth) {
  Program *program = finder->program;
  if (is_too_deep(program, depth)) return;
  FOR_EACH_CHILD(entry, program, parent) {
    find_types_in(finder, &entry, depth + 1);
    if (!names_a_type(dwarf_tag(&entry)) || !dwarf_diename(&entry)) continue;
    const DataType *type = die_as_type(program, &entry);
    const char *spelling = data_type_spelling(program, type);
    if (strcmp(spelling, finder->spelling) == 0 ||
        strcmp(dwarf_diename(&entry), finder->spelling) == 0) {
      VECTOR_PUSH_IN(&program->arena, &finder->found, type);
    } else {
      suggestion_offer(finder->near, text_of(spelling));
    }
  }
}

DataTypes program_find_types(Program *program, const char *spelling, Suggestion *near) {
  TypeFinder finder = {program, spelling, .near = near};
  Dwarf_Die unit;
  for (Dwarf_CU *cursor = NULL; next_unit(program, &cursor, &unit);)
    find_types_in(&finder, &unit, 0);
  return finder.found;
}
