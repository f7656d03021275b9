// The entries of functions, blocks, inlined calls and the variables in them.
//
// An inlined function has one abstract entry, with its name and its parameters. Each inlined call
// refers to that, and adds where the code and the parameters are.
#include "debug/state.h"

static bool is_linked_by_name(const Declaration *declaration) {
  return declaration->global->linkage == LINKAGE_EXTERNAL;
}

static void add_name(Debug *debug, const Declaration *declaration) {
  const Global *global = declaration->global;
  entry_string(debug, DW_AT_name, declaration->name);
  entry_position(debug, declaration->loc, false);
  if (!global || !is_linked_by_name(declaration)) return;
  entry_flag(debug, DW_AT_external);
  if (!text_is(global->name, declaration->name))
    entry_string(debug, DW_AT_linkage_name,
                 arena_string(&debug->arena, global->name.bytes, global->name.length));
}

// ---- Variables

static void open_variable(Debug *debug, const Declaration *declaration, Anchor *anchor) {
  const Anchor *type = type_anchor(debug, declaration->type);
  entry_open(debug,
             declaration->kind == DECLARED_PARAMETER ? DW_TAG_formal_parameter : DW_TAG_variable,
             anchor);
  add_name(debug, declaration);
  entry_reference(debug, DW_AT_type, type);
  if (declaration->alignment_log2 > preferred_alignment_log2(declaration->type))
    entry_unsigned(debug, DW_AT_alignment, (uint64_t)1 << declaration->alignment_log2);
}

static void close_local(Debug *debug, const Variable *variable) {
  if (variable && variable->expression)
    entry_block(debug, DW_AT_location, DW_FORM_exprloc, variable->expression);
  else if (variable && variable->label)
    entry_value(debug, DW_AT_location, DW_FORM_sec_offset, (ObjValue){.symbol = variable->label});
  entry_close(debug, false);
}

// GNU's tools have no relocation for the place of an AArch64 thread's variable, so debuggers go by
// its symbol.
static void add_static_location(Debug *debug, const Global *global, ObjSymbolId symbol) {
  if (global->kind == GLOBAL_THREAD_VARIABLE && !target_is_x86(debug->setup.code->target)) return;
  Stream *expression = &debug->scratch;
  stream_clear(expression);
  if (global->kind == GLOBAL_THREAD_VARIABLE) {
    stream_byte(expression,
                debug->address_size == sizeof(uint64_t) ? DW_OP_const8u : DW_OP_const4u);
    stream_value(expression, (ObjValue){.symbol = symbol, .modifier = OBJ_DTPOFF},
                 debug->address_size);
    stream_byte(expression, DW_OP_form_tls_address);
  } else {
    stream_byte(expression, DW_OP_addr);
    stream_symbol(expression, symbol, debug->address_size);
  }
  entry_block(debug, DW_AT_location, DW_FORM_exprloc, expression);
}

// A small constant that was optimised away can still be printed.
static void add_static_value(Debug *debug, const Global *global) {
  enum { LARGEST = 64 };
  const DataImage *image = &global->image;
  if (!global->is_read_only || image->address_count || !global->size || global->size > LARGEST)
    return;
  Stream *bytes = &debug->scratch;
  stream_clear(bytes);
  buffer_append(&bytes->bytes, image->bytes, image->length);
  buffer_fill(&bytes->bytes, 0, global->size - image->length);
  entry_block(debug, DW_AT_const_value, DW_FORM_block, bytes);
}

void write_static(Debug *debug, const Declaration *declaration) {
  const Global *global = declaration->global;
  ObjSymbolId symbol = emitted_symbol(debug->setup.emitter, global);
  open_variable(debug, declaration, NULL);
  if (!global->definition || global->definition == DEFINITION_WEAKREF)
    entry_flag(debug, DW_AT_declaration);
  else if (symbol)
    add_static_location(debug, global, symbol);
  else
    add_static_value(debug, global);
  entry_close(debug, false);
}

static void write_count(Debug *debug, const Variable *variable) {
  const Anchor *type =
      type_anchor(debug, parser_basic_type(debug->setup.parser, TYPE_UNSIGNED_LONG));
  Anchor *anchor = ARENA_NEW(&debug->arena, Anchor);
  *slot_by_address(debug, &debug->array_counts, variable->declaration->type) = anchor;
  debug->counts_written++;
  entry_open(debug, DW_TAG_variable, anchor);
  entry_flag(debug, DW_AT_artificial);
  entry_reference(debug, DW_AT_type, type);
  close_local(debug, variable);
}

static void write_label(Debug *debug, const Variable *label) {
  entry_open(debug, DW_TAG_label, NULL);
  add_name(debug, label->declaration);
  entry_value(debug, DW_AT_low_pc, DW_FORM_addr, (ObjValue){.symbol = label->label});
  entry_close(debug, false);
}

// ---- Scopes

static const Variable **place_of_local(Debug *debug, const Declaration *local) {
  while (debug->by_local.count <= local->local_index) VECTOR_PUSH(&debug->by_local, NULL);
  return &debug->by_local.items[local->local_index];
}

// `origins` has the abstract entries of the parameters of an inlined call, and is otherwise NULL.
static void write_local(Debug *debug, const Declaration *declaration, const Anchor *origins) {
  const Variable **place = place_of_local(debug, declaration);
  if (origins && declaration->kind == DECLARED_PARAMETER) {
    const Anchor *type =
        declaration->type->is_variably_modified ? type_anchor(debug, declaration->type) : NULL;
    entry_open(debug, DW_TAG_formal_parameter, NULL);
    entry_reference(debug, DW_AT_abstract_origin, &origins[declaration->local_index]);
    entry_reference(debug, DW_AT_type, type);
  } else {
    open_variable(debug, declaration, NULL);
  }
  close_local(debug, *place);
  *place = NULL;
}

static void write_declarations(Debug *debug, const Instance *instance, const Anchor *origins) {
  for (const Variable *variable = instance->variables; variable; variable = variable->next) {
    if (variable->declaration->kind == DECLARED_COUNT)
      write_count(debug, variable);
    else if (variable->declaration->kind == DECLARED_LABEL)
      write_label(debug, variable);
    else
      *place_of_local(debug, variable->declaration) = variable;
  }
  for (const Declaration *inner = instance->declaration->first; inner; inner = inner->next) {
    if (inner->kind == DECLARED_TYPE)
      write_type_here(debug, inner->type);
    else if (inner->kind == DECLARED_STATIC)
      write_static(debug, inner);
    else
      write_local(debug, inner, origins);
  }
}

static void add_code(Debug *debug, const Stretch *stretch) {
  ObjSymbolId base = stretch->start;
  if (!stretch->next) {
    entry_value(debug, DW_AT_low_pc, DW_FORM_addr, (ObjValue){.symbol = base});
    entry_value(debug, DW_AT_high_pc, DW_FORM_data4,
                (ObjValue){.symbol = stretch->end, .minus = base});
    return;
  }
  Stream *lists = &debug->range_lists;
  entry_value(debug, DW_AT_ranges, DW_FORM_sec_offset,
              (ObjValue){.symbol = start_list(debug, lists)});
  stream_byte(lists, DW_RLE_base_address);
  stream_symbol(lists, base, debug->address_size);
  for (; stretch; stretch = stretch->next)
    add_offset_pair(lists, base, stretch->start, stretch->end);
  stream_byte(lists, DW_RLE_end_of_list);
}

// The function's own anchor comes first, and then one for each parameter.
static Anchor *abstract_anchors(Debug *debug, const Declaration *function) {
  void **slot = slot_by_address(debug, &debug->abstract_functions, function);
  if (!*slot) {
    *slot = ARENA_ARRAY(&debug->arena, Anchor, function->type->parameter_count + 1);
    VECTOR_PUSH(&debug->inlined, function);
  }
  return *slot;
}

static void write_instance(Debug *debug, const Instance *instance);

static bool has_contents(const Instance *instance) {
  return instance->declaration->first || instance->variables || instance->children;
}

static void write_children(Debug *debug, const Instance *instance) {
  for (const Instance *child = instance->children; child; child = child->next)
    write_instance(debug, child);
}

static void write_instance(Debug *debug, const Instance *instance) {
  const Declaration *declaration = instance->declaration;
  if (declaration->kind == DECLARED_LABEL) {
    write_children(debug, instance);
    return;
  }
  const Anchor *origins =
      declaration->kind == DECLARED_FUNCTION ? abstract_anchors(debug, declaration) : NULL;
  entry_open(debug, origins ? DW_TAG_inlined_subroutine : DW_TAG_lexical_block, NULL);
  entry_reference(debug, DW_AT_abstract_origin, origins);
  add_code(debug, instance->stretches);
  if (origins) entry_position(debug, instance->call, true);
  entry_close(debug, has_contents(instance));
  write_declarations(debug, instance, origins ? origins + 1 : NULL);
  write_children(debug, instance);
  if (has_contents(instance)) end_children(debug);
}

// ---- Functions

static void open_function(Debug *debug, const Declaration *function, Anchor *anchor) {
  const Anchor *result = type_anchor(debug, function->type->base);
  entry_open(debug, DW_TAG_subprogram, anchor);
  add_name(debug, function);
  if (function->type->has_prototype) entry_flag(debug, DW_AT_prototyped);
  if (function->never_returns) entry_flag(debug, DW_AT_noreturn);
  entry_reference(debug, DW_AT_type, result);
}

void write_function(Debug *debug, const Instance *instance) {
  const Type *type = instance->declaration->type;
  bool has_children = has_contents(instance) || type->is_variadic;
  open_function(debug, instance->declaration, NULL);
  add_code(debug, instance->stretches);
  stream_clear(&debug->scratch);
  stream_byte(&debug->scratch, DW_OP_call_frame_cfa);
  entry_block(debug, DW_AT_frame_base, DW_FORM_exprloc, &debug->scratch);
  entry_close(debug, has_children);
  write_declarations(debug, instance, NULL);
  if (type->is_variadic) write_ellipsis(debug);
  write_children(debug, instance);
  if (has_children) end_children(debug);
}

void write_abstract_functions(Debug *debug) {
  for (uint32_t i = 0; i < debug->inlined.count; i++) {
    const Declaration *function = debug->inlined.items[i];
    Anchor *anchors = abstract_anchors(debug, function);
    open_function(debug, function, anchors);
    entry_unsigned(debug, DW_AT_inline,
                   function->is_inline ? DW_INL_declared_inlined : DW_INL_inlined);
    entry_close(debug, function->type->parameter_count);
    for (const Declaration *inner = function->first; inner; inner = inner->next) {
      if (inner->kind != DECLARED_PARAMETER) continue;
      open_variable(debug, inner, &anchors[1 + inner->local_index]);
      entry_close(debug, false);
    }
    if (function->type->parameter_count) end_children(debug);
  }
}
