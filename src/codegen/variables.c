// Follows values through the finished code, to tell where each variable is.
//
// Two kinds of fact flow along it: this place holds this IR value, and this variable now has this
// IR value. At a join only those hold that hold on every way in. A variable is wherever its value
// is, and nowhere if that is not known, so a debugger may be told too little but nothing false.
#include "codegen/variables.h"

#include <stdlib.h>

#include "ir/notes.h"
#include "mc/machine.h"
#include "mc/physical.h"
#include "regalloc/places.h"

// Past this many facts of a kind the oldest go, which keeps the work linear.
enum { MOST_FACTS = 96 };

// Until the last run, `debug_state` is an instruction's first event. This stands for none.
#define IS_LIVE UINT32_MAX

// For a holding, `key.variable` is the place.
typedef struct {
  McPiece key;
  IrValue value;
} Fact;

typedef struct {
  Fact *items;
  uint32_t count;
} Facts;

typedef struct {
  Facts holdings;
  Facts assignments;
} Knowledge;

typedef struct {
  McPiece piece;
  Where where;
} Whereabouts;

struct McDebugState {
  const Whereabouts *items; // in the order of their pieces
  uint32_t count;
};

typedef struct {
  McFunction *function;
  const IrFunction *source;
  bool *matters;        // by value: a variable may have it
  uint32_t *next_event; // links those with one anchor; all of these count from 1
  uint32_t *at_start;   // by block
  uint32_t *at_end;
  Knowledge now;
  bool has_changed;
} Tracer;

static void add_fact(Facts *facts, Fact fact) {
  if (facts->count == MOST_FACTS)
    memmove(facts->items, facts->items + 1, --facts->count * sizeof fact);
  facts->items[facts->count++] = fact;
}

static void hold(Tracer *tracer, uint32_t place, IrValue value) {
  add_fact(&tracer->now.holdings, (Fact){{place, 0, 0}, value});
  tracer->has_changed = true;
}

static void overwrite(Tracer *tracer, RegisterSet registers, uint32_t slot_place) {
  Facts *holdings = &tracer->now.holdings;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < holdings->count; i++) {
    uint32_t place = holdings->items[i].key.variable;
    if (place < FIRST_SLOT_PLACE ? !(registers & register_bit(place)) : place != slot_place)
      holdings->items[kept++] = holdings->items[i];
  }
  tracer->has_changed |= kept != holdings->count;
  holdings->count = kept;
}

static bool overlap(McPiece a, McPiece b) {
  return a.variable == b.variable &&
         (!a.size || !b.size || (a.offset < b.offset + b.size && b.offset < a.offset + a.size));
}

static void assign(Tracer *tracer, McPiece piece, IrValue value) {
  Facts *assignments = &tracer->now.assignments;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < assignments->count; i++)
    if (!overlap(assignments->items[i].key, piece))
      assignments->items[kept++] = assignments->items[i];
  assignments->count = kept;
  if (value) add_fact(assignments, (Fact){piece, value});
  tracer->has_changed = true;
}

static void run_instruction(Tracer *tracer, const McInst *inst) {
  bool is_move = inst->traits & (MC_COPY | MC_SPILL_MOVE);
  unsigned to = is_move && mc_move_target(inst);
  bool writes_memory = inst->operand_count && inst->operands[to].kind == MC_MEMORY;
  overwrite(tracer, mc_effects(tracer->function, inst).written,
            writes_memory ? slot_place(inst) : 0);
  if (!is_move) return;
  unsigned size = inst->operands[0].size;
  Facts *holdings = &tracer->now.holdings;
  for (uint32_t i = holdings->count; i-- > 0 && holdings->count < MOST_FACTS;) {
    Fact fact = holdings->items[i];
    if (fact.key.variable == operand_place(inst, !to) &&
        mt_size(ir_type(tracer->source, fact.value)) <= size)
      hold(tracer, operand_place(inst, to), fact.value);
  }
}

static void run_events(Tracer *tracer, uint32_t first, const McInst *inst) {
  for (uint32_t index = first; index && index != IS_LIVE; index = tracer->next_event[index]) {
    const McEvent *event = &tracer->function->events.items[index - 1];
    if (event->kind == EVENT_ASSIGNED)
      assign(tracer, event->piece, event->value);
    else
      hold(tracer, operand_place(inst, event->operand), event->value);
  }
}

static void cross_with(const Tracer *tracer, Facts *facts, uint32_t first) {
  Fact renamed[MOST_FACTS];
  Facts fresh = {renamed, 0};
  const McEvent *events = tracer->function->events.items;
  for (uint32_t index = first; index; index = tracer->next_event[index])
    for (uint32_t i = 0; i < facts->count; i++)
      if (facts->items[i].value == events[index - 1].incoming)
        add_fact(&fresh, (Fact){facts->items[i].key, events[index - 1].value});
  for (uint32_t index = first; index; index = tracer->next_event[index]) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < facts->count; i++)
      if (facts->items[i].value != events[index - 1].value) facts->items[kept++] = facts->items[i];
    facts->count = kept;
  }
  for (uint32_t i = 0; i < fresh.count; i++) add_fact(facts, fresh.items[i]);
}

// All of an edge's phis take their values at once. What was true of an incoming value is then also
// true of its phi, and what was true of the phi's old value no longer is.
static void cross_edge(Tracer *tracer, uint32_t first) {
  cross_with(tracer, &tracer->now.holdings, first);
  cross_with(tracer, &tracer->now.assignments, first);
}

// A slot or a callee-saved register is likelier to last, which makes for fewer ranges.
static bool find_place(const Tracer *tracer, IrValue value, RegisterSet unusable, Where *where) {
  unsigned best = 0;
  for (uint32_t i = 0; i < tracer->now.holdings.count; i++) {
    uint32_t place = tracer->now.holdings.items[i].key.variable;
    if (tracer->now.holdings.items[i].value != value) continue;
    bool is_slot = place >= FIRST_SLOT_PLACE;
    if (!is_slot && unusable & register_bit(place)) continue;
    unsigned merit =
        is_slot ? 3 : 1 + !!(tracer->function->machine->callee_saved & register_bit(place));
    if (merit <= best) continue;
    best = merit;
    *where = is_slot ? (Where){WHERE_FRAME, {place - FIRST_SLOT_PLACE}, 0}
                     : (Where){WHERE_REGISTER, {0}, place};
  }
  return best;
}

// Until the frame is laid out, a Where in it has the slot's number in place of a constant.
static bool locate(const Tracer *tracer, IrValue value, RegisterSet unusable, Where *where) {
  const IrInst *inst = ir_inst(tracer->source, value);
  if (inst->op == IR_CONST) *where = (Where){WHERE_CONSTANT, {value}, 0};
  if (inst->op == IR_SLOT) *where = (Where){WHERE_FRAME_ADDRESS, {inst->index}, inst->bits};
  if (inst->op == IR_GLOBAL) *where = (Where){WHERE_SYMBOL_ADDRESS, {inst->index}, inst->bits};
  if (ir_op_is(inst->op, IR_FLOATS)) return inst->op != IR_UNDEF && inst->op != IR_NONE;
  const IrInst *whole = inst->op == IR_TRUNC ? ir_inst(tracer->source, inst->a) : inst;
  const McSlotId *arrivals = tracer->function->parameter_slots;
  if (whole->op == IR_PARAM && arrivals && arrivals[whole->index]) {
    *where = (Where){WHERE_FRAME, {arrivals[whole->index]}, 0};
    return true;
  }
  return find_place(tracer, value, unusable, where) ||
         (inst->op == IR_TRUNC && find_place(tracer, inst->a, unusable, where));
}

static int by_piece(const McPiece *a, const McPiece *b) {
  if (a->variable != b->variable) return a->variable < b->variable ? -1 : 1;
  if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
  return (a->size > b->size) - (a->size < b->size);
}

static int whereabouts_by_piece(const void *a, const void *b) { return by_piece(a, b); }

static bool same_whereabouts(const Whereabouts *a, const Whereabouts *b) {
  return !by_piece(&a->piece, &b->piece) && a->where.kind == b->where.kind &&
         a->where.constant == b->where.constant && a->where.number == b->where.number;
}

// Returns the number of the state that the present knowledge gives; 0 is the empty one.
static uint32_t current_state(const Tracer *tracer, RegisterSet unusable) {
  McFunction *function = tracer->function;
  Whereabouts found[MOST_FACTS];
  uint32_t count = 0;
  for (uint32_t i = 0; i < tracer->now.assignments.count; i++) {
    found[count].piece = tracer->now.assignments.items[i].key;
    uint32_t known = 0;
    while (by_piece(&found[known].piece, &found[count].piece)) known++;
    if (known == count)
      count +=
          locate(tracer, tracer->now.assignments.items[i].value, unusable, &found[count].where);
  }
  if (!count) return 0;
  qsort(found, count, sizeof *found, whereabouts_by_piece);
  const McDebugState *last = VECTOR_LAST(&function->debug_states);
  uint32_t same = 0;
  while (same < MIN(count, last->count) && same_whereabouts(&found[same], &last->items[same]))
    same++;
  if (same != count || same != last->count) {
    McDebugState state = {arena_copy(function->arena, found, count * sizeof *found), count};
    VECTOR_PUSH_IN(function->arena, &function->debug_states,
                   arena_copy(function->arena, &state, sizeof state));
  }
  return function->debug_states.count - 1;
}

// In the last run, each instruction's events give way to its state. During a call, a debugger sees
// the caller as at the call itself, but without the registers that the callee may change.
static void run_block(Tracer *tracer, McBlockId id, bool is_last_run) {
  const McFunction *function = tracer->function;
  run_events(tracer, tracer->at_start[id], NULL);
  tracer->has_changed = true;
  uint32_t state = 0;
  for (McInst *inst = mc_block(function, id)->first; inst; inst = inst->next) {
    uint32_t events = inst->debug_state;
    if (is_last_run) {
      RegisterSet unusable = inst->traits & MC_CALL ? ~function->machine->callee_saved : 0;
      if (tracer->has_changed || unusable) state = current_state(tracer, unusable);
      tracer->has_changed = unusable;
      inst->debug_state = state;
    }
    run_instruction(tracer, inst);
    run_events(tracer, events, inst);
  }
  cross_edge(tracer, tracer->at_end[id]);
}

// Returns whether `on_entry` changed.
static bool meet(Arena *arena, const Facts *facts, Facts *on_entry) {
  if (!on_entry->items) {
    *on_entry = (Facts){arena_copy(arena, facts->items, facts->count * sizeof(Fact)), facts->count};
    return true;
  }
  uint32_t count = on_entry->count;
  on_entry->count = 0;
  // The two are mostly in the same order, so each search goes on from where the last one ended.
  for (uint32_t i = 0, j = 0; i < count; i++) {
    bool is_found = false;
    for (uint32_t left = facts->count; left && !is_found; left--) {
      is_found = memcmp(&facts->items[j], &on_entry->items[i], sizeof(Fact)) == 0;
      if (++j == facts->count) j = 0;
    }
    if (is_found) on_entry->items[on_entry->count++] = on_entry->items[i];
  }
  return on_entry->count != count;
}

static void find_values_that_matter(Tracer *tracer) {
  const IrFunction *source = tracer->source;
  IndexVector stack = {0};
  for (uint32_t i = 0; i < tracer->function->events.count; i++) {
    const McEvent *event = &tracer->function->events.items[i];
    if (event->kind != EVENT_MADE) VECTOR_PUSH_IN(source->arena, &stack, event->value);
    while (stack.count) {
      IrValue value = VECTOR_POP(&stack);
      IrInst *inst = ir_inst(source, value);
      bool passes_on = !tracer->matters[value] && (inst->op == IR_PHI || inst->op == IR_TRUNC);
      tracer->matters[value] = true;
      IrOperands operands = ir_operands(source, inst);
      for (uint32_t j = 0; passes_on && j < operands.count; j++)
        VECTOR_PUSH_IN(source->arena, &stack, operands.items[j]);
    }
  }
}

// An assignment whose anchor was removed falls back on the instruction before that.
static void link_events(Tracer *tracer, const McFlow *flow) {
  const McFunction *function = tracer->function;
  for (uint32_t node = 0; node < flow->count; node++)
    for (McInst *inst = mc_block(function, flow->nodes[node].id)->first; inst; inst = inst->next)
      inst->debug_state = IS_LIVE;
  for (uint32_t index = function->events.count; index; index--) {
    const McEvent *event = &function->events.items[index - 1];
    McInst *after = event->after;
    if (event->kind != EVENT_ASSIGNED &&
        (!tracer->matters[event->value] || (after && !after->debug_state)))
      continue;
    while (after && !after->debug_state) after = after->previous;
    uint32_t *head =
        event->kind == EVENT_PHI ? &tracer->at_end[event->block] : &tracer->at_start[event->block];
    if (after) head = &after->debug_state;
    tracer->next_event[index] = *head;
    *head = index;
  }
}

// Even a parameter that nothing uses arrives in its register, and has its name from the first byte.
static void receive_parameters(Tracer *tracer) {
  const IrFunction *source = tracer->source;
  IR_FOR_EACH_INST (value, source, IR_ENTRY_BLOCK) {
    IR_FOR_EACH_NOTE (index, source, value) {
      const IrNote *note = ir_note(source, index);
      McPiece piece = {note->variable, note->offset, note->size};
      if (ir_op(source, note->value) == IR_PARAM) assign(tracer, piece, note->value);
    }
    if (ir_op(source, value) != IR_PARAM) break;
    AbiPart part = source->signature.abi.parameters[ir_inst(source, value)->a];
    if (part.place == ABI_REGISTER) hold(tracer, part.reg, value);
  }
}

static void load(Facts *to, const Facts *from) {
  to->count = from->count;
  if (from->count) memcpy(to->items, from->items, from->count * sizeof(Fact));
}

void locate_variables(McFunction *function, const McFlow *flow) {
  if (!function->events.count) return;
  Arena *arena = function->arena;
  Fact room[2][MOST_FACTS];
  Tracer tracer = {function,
                   function->source,
                   ARENA_ARRAY(arena, bool, function->source->insts.count),
                   ARENA_ARRAY(arena, uint32_t, function->events.count + 1),
                   ARENA_ARRAY(arena, uint32_t, function->blocks.count),
                   ARENA_ARRAY(arena, uint32_t, function->blocks.count),
                   {{room[0], 0}, {room[1], 0}},
                   false};
  find_values_that_matter(&tracer);
  link_events(&tracer, flow);
  VECTOR_PUSH_IN(arena, &function->debug_states, ARENA_NEW(arena, McDebugState));

  Knowledge *on_entry = ARENA_ARRAY(arena, Knowledge, flow->count);
  bool *is_stale = ARENA_ARRAY(arena, bool, flow->count);
  receive_parameters(&tracer);
  is_stale[0] = meet(arena, &tracer.now.holdings, &on_entry[0].holdings);
  meet(arena, &tracer.now.assignments, &on_entry[0].assignments);
  for (bool is_settled = false, is_last_run = false; !is_last_run;) {
    is_last_run = is_settled;
    is_settled = true;
    for (uint32_t node = 0; node < flow->count; node++) {
      if (!is_stale[node] && !is_last_run) continue;
      is_stale[node] = false;
      load(&tracer.now.holdings, &on_entry[node].holdings);
      load(&tracer.now.assignments, &on_entry[node].assignments);
      run_block(&tracer, flow->nodes[node].id, is_last_run);
      for (uint32_t i = 0; i < flow->nodes[node].successors.count; i++) {
        uint32_t next = flow->nodes[node].successors.items[i];
        is_stale[next] |= meet(arena, &tracer.now.holdings, &on_entry[next].holdings);
        is_stale[next] |= meet(arena, &tracer.now.assignments, &on_entry[next].assignments);
        is_settled &= next > node || !is_stale[next];
      }
    }
  }
}

void report_spills(const McFunction *function, Diagnostics *diag) {
  const IrFunction *source = function->source;
  bool *is_spilled = ARENA_ARRAY(function->arena, bool, source->variables.count);
  for (uint32_t i = 0; i < function->debug_states.count; i++) {
    const McDebugState *state = function->debug_states.items[i];
    for (uint32_t j = 0; j < state->count; j++)
      is_spilled[state->items[j].piece.variable] |= state->items[j].where.kind == WHERE_FRAME;
  }
  for (uint32_t i = 0; i < source->variables.count; i++) {
    const IrVariable *variable = &source->variables.items[i];
    if (is_spilled[i] && variable->name)
      diag_remark(diag, variable->loc,
                  "missed: '%s' spilled in '%.*s': no register can hold it throughout%s",
                  variable->name, TEXT_ARGS(source->home.global->name),
                  function->makes_calls ? ", or across calls" : "");
  }
}

// ---- From states to ranges

static int by_variable_and_start(const void *left, const void *right) {
  const VariableRange *a = left;
  const VariableRange *b = right;
  if (a->variable != b->variable) return a->variable < b->variable ? -1 : 1;
  if (a->from != b->from) return a->from < b->from ? -1 : 1;
  return a->offset < b->offset ? -1 : 1;
}

static void add_range(const McFunction *function, RangeVector *ranges, Whereabouts whereabouts,
                      CodePoint from, CodePoint to) {
  Where where = whereabouts.where;
  if (where.kind == WHERE_FRAME || where.kind == WHERE_FRAME_ADDRESS) {
    uint64_t rounding;
    where.number += slot_distance(function, where.constant, &rounding);
    if (rounding || !function->slots.items[where.constant].size) return;
  }
  McPiece piece = whereabouts.piece;
  VECTOR_PUSH_IN(function->arena, ranges,
                 (VariableRange){piece.variable, piece.offset, piece.size, from, to, where});
}

RangeVector list_variable_ranges(const McFunction *function, const IndexVector *states,
                                 CodePoint first) {
  RangeVector ranges = {0};
  if (!function->debug_states.count) return ranges;
  CodePoint starts[2][MOST_FACTS];
  const McDebugState *old = function->debug_states.items[0];
  for (uint32_t point = 0; point <= states->count; point++) {
    const McDebugState *fresh =
        function->debug_states.items[point < states->count ? states->items[point] : 0];
    const CodePoint *old_starts = starts[point % 2];
    CodePoint *fresh_starts = starts[(point + 1) % 2];
    for (uint32_t j = 0; j < fresh->count; j++) fresh_starts[j] = first + point;
    for (uint32_t i = 0, j = 0; i < old->count; i++) {
      while (j < fresh->count && by_piece(&fresh->items[j].piece, &old->items[i].piece) < 0) j++;
      if (j < fresh->count && same_whereabouts(&old->items[i], &fresh->items[j]))
        fresh_starts[j] = old_starts[i];
      else
        add_range(function, &ranges, old->items[i], old_starts[i], first + point);
    }
    old = fresh;
  }
  if (ranges.count) qsort(ranges.items, ranges.count, sizeof(VariableRange), by_variable_and_start);
  return ranges;
}
