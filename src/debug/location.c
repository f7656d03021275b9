// Where a local variable is: one expression if it stays in one place, and otherwise a list.
#include "debug/state.h"

// Some bytes of a variable, somewhere, for a while.
typedef struct {
  VariableRange range;
  uint64_t rounding; // of a slot; see slot_distance
} Piece;

typedef VECTOR(Piece) PieceVector;

typedef struct {
  Debug *debug;
  const FunctionReport *report;
  PieceVector active; // those that hold at the point reached, by offset
} Locator;

ObjSymbolId start_list(Debug *debug, Stream *lists) {
  if (!lists->bytes.length) {
    stream_integer(lists, 0, DWARF_OFFSET_SIZE);
    stream_integer(lists, DWARF_VERSION, sizeof(uint16_t));
    stream_byte(lists, (int)debug->address_size);
    stream_byte(lists, 0);                       // no segments
    stream_integer(lists, 0, DWARF_OFFSET_SIZE); // no table of offsets
  }
  return stream_label(lists, debug->output->object);
}

void add_offset_pair(Stream *lists, ObjSymbolId base, ObjSymbolId start, ObjSymbolId end) {
  _Static_assert((int)DW_LLE_offset_pair == DW_RLE_offset_pair, "one entry serves both lists");
  stream_byte(lists, DW_LLE_offset_pair);
  stream_value(lists, (ObjValue){.symbol = start, .minus = base}, HOLE_LEB128);
  stream_value(lists, (ObjValue){.symbol = end, .minus = base}, HOLE_LEB128);
}

static void add_register(Stream *out, int64_t number, bool is_pointer) {
  if (!is_pointer && number <= DW_OP_reg31 - DW_OP_reg0) {
    stream_byte(out, DW_OP_reg0 + (int)number);
    return;
  }
  stream_byte(out, is_pointer ? DW_OP_bregx : DW_OP_regx);
  stream_unsigned(out, (uint64_t)number);
  if (is_pointer) stream_signed(out, 0);
}

static void add_frame_address(Stream *out, const Piece *piece) {
  stream_byte(out, DW_OP_fbreg);
  stream_signed(out, piece->range.where.number);
  if (!piece->rounding) return;
  stream_byte(out, DW_OP_consts);
  stream_signed(out, -(int64_t)piece->rounding);
  stream_byte(out, DW_OP_and);
}

// Returns whether it has left the value on DWARF's stack, rather than given the bytes themselves.
static bool add_constant(Stream *out, const IrFunction *function, IrValue value) {
  const IrInst *constant = ir_inst(function, value);
  // An entry of the stack is only as wide as an address.
  if (ir_is_integer(constant) &&
      mt_size(constant->type) <= function->options->target->pointer_size) {
    stream_byte(out, DW_OP_consts);
    stream_signed(out, constant->bits);
    return true;
  }
  stream_byte(out, DW_OP_implicit_value);
  stream_unsigned(out, mt_size(constant->type));
  buffer_append(&out->bytes, ir_constant_bytes(function, constant), mt_size(constant->type));
  return false;
}

// With `is_pointer`, what the piece holds is the address of the variable.
static void add_place(const Locator *locator, const Piece *piece, bool is_pointer) {
  Stream *out = &locator->debug->scratch;
  Where where = piece->range.where;
  switch (where.kind) {
  case WHERE_REGISTER:
    add_register(out, where.number, is_pointer);
    return;
  case WHERE_FRAME:
    add_frame_address(out, piece);
    if (is_pointer) stream_byte(out, DW_OP_deref);
    return;
  case WHERE_CONSTANT:
    if (!add_constant(out, locator->report->source, where.constant)) return;
    break;
  case WHERE_FRAME_ADDRESS:
    add_frame_address(out, piece);
    break;
  case WHERE_SYMBOL_ADDRESS:
    stream_byte(out, DW_OP_addr);
    stream_value(out, (ObjValue){.symbol = where.symbol, .addend = where.number},
                 locator->debug->address_size);
    break;
  }
  if (!is_pointer) stream_byte(out, DW_OP_stack_value);
}

static void end_piece(Stream *out, uint64_t size) {
  if (!size) return;
  stream_byte(out, DW_OP_piece);
  stream_unsigned(out, size);
}

// A piece with no place stands for bytes that are nowhere. A debugger would take missing bytes at
// the end for zeros, so those get one too.
static const Stream *expression_of_active(const Locator *locator, const Declaration *declaration) {
  Stream *out = &locator->debug->scratch;
  uint64_t covered = 0;
  stream_clear(out);
  for (uint32_t i = 0; i < locator->active.count; i++) {
    const Piece *piece = &locator->active.items[i];
    if (piece->range.offset < covered) continue;
    end_piece(out, piece->range.offset - covered);
    add_place(locator, piece,
              declaration->kind == DECLARED_LOCAL && declaration->type->is_variable_size);
    if (!piece->range.size) return out;
    end_piece(out, piece->range.size);
    covered = (uint64_t)piece->range.offset + piece->range.size;
  }
  if (covered < declaration->type->size) end_piece(out, declaration->type->size - covered);
  return out;
}

static void activate(Locator *locator, Piece piece) {
  PieceVector *active = &locator->active;
  uint32_t at = active->count;
  VECTOR_ADD_IN(locator->report->source->arena, active);
  for (; at && active->items[at - 1].range.offset > piece.range.offset; at--)
    active->items[at] = active->items[at - 1];
  active->items[at] = piece;
}

static void retire_until(PieceVector *active, CodePoint point) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < active->count; i++)
    if (active->items[i].range.to > point) active->items[kept++] = active->items[i];
  active->count = kept;
}

static const Stream *keep_expression(Debug *debug, const Stream *expression) {
  Stream *kept = arena_copy(&debug->arena, expression, sizeof *kept);
  kept->bytes.bytes = arena_copy(&debug->arena, expression->bytes.bytes, expression->bytes.length);
  if (kept->holes.count)
    kept->holes.items =
        arena_copy(&debug->arena, kept->holes.items, kept->holes.count * sizeof(Hole));
  return kept;
}

static void add_list_entry(const Locator *locator, Variable *variable, CodePoint from,
                           CodePoint to) {
  Debug *debug = locator->debug;
  const FunctionReport *report = locator->report;
  const Stream *expression = expression_of_active(locator, variable->declaration);
  if (from == report->first_point && to == report->end_point) {
    variable->expression = keep_expression(debug, expression);
    return;
  }
  Emitter *emitter = debug->setup.emitter;
  Stream *lists = &debug->location_lists;
  ObjSymbolId base = point_label(emitter, report->first_point);
  if (!variable->label) {
    variable->label = start_list(debug, lists);
    stream_byte(lists, DW_LLE_base_address);
    stream_symbol(lists, base, debug->address_size);
  }
  add_offset_pair(lists, base, point_label(emitter, from), point_label(emitter, to));
  stream_block(lists, expression);
}

// The variable's slots are active already. `range` up to `end` are its other places, by their
// starts.
static void locate(Locator *locator, Variable *variable, const VariableRange *range,
                   const VariableRange *end) {
  const FunctionReport *report = locator->report;
  for (CodePoint from = report->first_point, to; from < report->end_point; from = to) {
    for (; range < end && range->from <= from; range++) activate(locator, (Piece){.range = *range});
    retire_until(&locator->active, from);
    to = range < end ? range->from : report->end_point;
    for (uint32_t i = 0; i < locator->active.count; i++)
      to = MIN(to, locator->active.items[i].range.to);
    if (locator->active.count) add_list_entry(locator, variable, from, to);
  }
  if (variable->label) stream_byte(&locator->debug->location_lists, DW_LLE_end_of_list);
}

static Piece slot_piece(const FunctionReport *report, uint32_t index) {
  const IrSlot *slot = &report->source->slots.items[index];
  Piece piece = {.range = {.offset = slot->variable_offset,
                           .size = slot->is_piece ? slot->size : 0,
                           .from = report->first_point,
                           .to = report->end_point,
                           .where.kind = WHERE_FRAME}};
  piece.range.where.number =
      slot_distance(report->code, slot->host ? slot->host - 1 : index, &piece.rounding);
  return piece;
}

static void activate_part(Locator *locator, Piece piece, uint64_t start, uint64_t end) {
  if (start >= end || piece.rounding) return;
  piece.range.offset = (uint32_t)start;
  piece.range.size = (uint32_t)(end - start);
  piece.range.where.number += (int64_t)start;
  activate(locator, piece);
}

static void activate_slot(Locator *locator, uint32_t index, const Declaration *declaration) {
  const IrSlot *slot = &locator->report->source->slots.items[index];
  Piece piece = slot_piece(locator->report, index);
  if (slot->variable) {
    activate(locator, piece);
  } else if (!declaration->type->is_variable_size) {
    activate_part(locator, piece, 0, slot->stale_start);
    activate_part(locator, piece, slot->stale_end, declaration->type->size);
  }
}

void locate_all(Debug *debug, const FunctionReport *report, Variable *const *variables) {
  const IrFunction *function = report->source;
  // The slots of each variable, as chains of their numbers plus one.
  uint32_t *first_slot = ARENA_ARRAY(function->arena, uint32_t, function->variables.count);
  uint32_t *next_slot = ARENA_ARRAY(function->arena, uint32_t, function->slots.count);
  for (uint32_t i = function->slots.count; i-- > 0;) {
    const IrSlot *slot = &function->slots.items[i];
    uint32_t variable = slot->variable ? slot->variable : slot->stale_variable;
    bool has_memory = slot->size || slot->host || function->options->level == LEVEL_O0;
    if (!variable || !has_memory) continue;
    next_slot[i] = first_slot[variable - 1];
    first_slot[variable - 1] = i + 1;
  }
  Locator locator = {.debug = debug, .report = report};
  uint32_t next_range = 0;
  for (uint32_t i = 0; i < function->variables.count; i++) {
    uint32_t first_range = next_range;
    while (next_range < report->range_count && report->ranges[next_range].variable == i)
      next_range++;
    if (!variables[i]) continue;
    locator.active.count = 0;
    for (uint32_t slot = first_slot[i]; slot; slot = next_slot[slot - 1])
      activate_slot(&locator, slot - 1, variables[i]->declaration);
    const VariableRange *ranges = first_range < next_range ? report->ranges + first_range : NULL;
    locate(&locator, variables[i], ranges, ranges ? report->ranges + next_range : NULL);
  }
}
