#include "debugger/scope.h"

#include "base/search.h"
#include "debugger/types.h"
#include "inspect/entries.h"

typedef struct {
  Debuggee *debuggee;
  Scope *function;
} TreeReader;

static bool has_location_list(Dwarf_Die *entry) {
  Dwarf_Attribute attribute;
  Dwarf_Block block;
  return dwarf_attr(entry, DW_AT_location, &attribute) && dwarf_formblock(&attribute, &block) != 0;
}

static void add_variable(const TreeReader *reader, Scope *scope, Dwarf_Die *entry) {
  Debuggee *debuggee = reader->debuggee;
  if (!dwarf_diename(entry) || die_flag(entry, DW_AT_declaration)) return;
  reader->function->has_location_lists |= has_location_list(entry);
  VECTOR_PUSH_IN(&debuggee->arena, &scope->variables,
                 (ScopeVariable){dwarf_diename(entry), die_type(debuggee->program, entry),
                                 dwarf_tag(entry) == DW_TAG_formal_parameter,
                                 arena_copy(&debuggee->arena, entry, sizeof *entry)});
}

// gcc lists the parameters of an inlined call backwards, so their declarations give the order.
static uint64_t declaration_order(const void *variable) {
  Dwarf_Attribute attribute;
  Dwarf_Die origin = *(Dwarf_Die *)((const ScopeVariable *)variable)->entry;
  dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute), &origin);
  return dwarf_dieoffset(&origin);
}

static void read_scope(const TreeReader *reader, Scope *scope, Dwarf_Die *entry, unsigned depth) {
  Arena *arena = &reader->debuggee->arena;
  Dwarf_Addr base;
  AddressRange range;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &range.start, &range.end)) > 0;) {
    if (range.start < range.end) VECTOR_PUSH_IN(arena, &scope->ranges, range);
  }
  if (dwarf_entrypc(entry, &scope->entry_address) && scope->ranges.count) {
    scope->entry_address = scope->ranges.items[0].start;
  }
  if (depth > DEEPEST_ENTRY) return;
  FOR_EACH_CHILD(child, reader->debuggee->program, entry) {
    int tag = dwarf_tag(&child);
    if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
      add_variable(reader, scope, &child);
    if (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine) continue;
    Scope *inner = ARENA_NEW(arena, Scope);
    inner->parent = scope;
    if (tag == DW_TAG_inlined_subroutine) {
      inner->name = dwarf_diename(&child);
      inner->call = die_call_position(&child);
    }
    read_scope(reader, inner, &child, depth + 1);
    VECTOR_PUSH_IN(arena, &scope->children, inner);
  }
  SORT_BY(&scope->variables, declaration_order);
}

const Scope *scope_of_function(Debuggee *debuggee, const Item *function) {
  if (!function || !function->entry || !function->is_function) return NULL;
  void **slot = map_slot(&debuggee->scopes, KEY_OF(function->entry));
  if (!*slot) {
    Scope *scope = *slot = ARENA_NEW(&debuggee->arena, Scope);
    scope->name = function->name;
    read_scope(&(TreeReader){debuggee, scope}, scope, function->entry, 0);
    scope->entry_address = function->range.start;
  }
  return *slot;
}

bool scope_holds(const Scope *scope, uint64_t address) {
  for (uint32_t i = 0; i < scope->ranges.count; i++) {
    if (range_holds(scope->ranges.items[i], address)) return true;
  }
  return false;
}

const Scope *scope_at(Debuggee *debuggee, uint64_t address) {
  const Item *function = debuggee_function_at(debuggee, address + debuggee->bias);
  const Scope *scope = scope_of_function(debuggee, function);
  for (uint32_t i = 0; scope && i < scope->children.count;) {
    const Scope *child = scope->children.items[i++];
    if (!scope_holds(child, address)) continue;
    scope = child;
    i = 0;
  }
  return scope;
}

const Scope *scope_function(const Scope *scope) {
  while (scope && !scope->name) scope = scope->parent;
  return scope;
}

// ---- Names outside any scope

static void add_constants(Debuggee *debuggee, Dwarf_Die *parent, unsigned depth) {
  Program *program = debuggee->program;
  if (depth > DEEPEST_ENTRY) return;
  FOR_EACH_CHILD(entry, program, parent) {
    int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
      add_constants(debuggee, &entry, depth + 1);
    if (tag != DW_TAG_enumeration_type) continue;
    const DataType *type = die_as_type(program, &entry);
    const DataMembers *members = data_type_members(program, type);
    for (uint32_t i = 0; i < members->count; i++) {
      if (!members->items[i].name) continue;
      EnumConstant constant = {type, members->items[i].value};
      void **slot = map_slot(&debuggee->constants, text_of(members->items[i].name));
      if (!*slot) *slot = arena_copy(&debuggee->arena, &constant, sizeof constant);
    }
  }
}

const EnumConstant *debuggee_constant_named(Debuggee *debuggee, Text name) {
  if (!debuggee->constants.count && debuggee->program->lines) {
    Dwarf *dwarf = source_lines_dwarf(debuggee->program->lines);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
      if (unit.addr) add_constants(debuggee, &unit, 0);
    }
    map_put(&debuggee->constants, TEXT(" "), NULL); // so that the map is not empty
  }
  return map_get(&debuggee->constants, name);
}

// A function's entry lists its parameters just as that of a function type does. Its abstract
// instance, if it has one, has them all and in order.
const DataType *type_of_function(Debuggee *debuggee, const Item *function) {
  if (!function || !function->entry) return &debug_unknown_function;
  void **slot = map_slot(&debuggee->types, KEY_OF(function->entry));
  if (!*slot) {
    Dwarf_Attribute attribute;
    Dwarf_Die *entry = arena_copy(&debuggee->arena, function->entry, sizeof *entry);
    dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), entry);
    DataType type = {DATA_FUNCTION, .target = function->type, .entry = entry,
                     .has_prototype = die_flag(entry, DW_AT_prototyped)};
    *slot = arena_copy(&debuggee->arena, &type, sizeof type);
  }
  return *slot;
}
