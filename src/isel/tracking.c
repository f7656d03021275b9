// For debug information: which instruction makes each value, and where variables take on values.
//
// Both go in a list beside the code, so that no later step can act on them.
#include "ir/edit.h"
#include "ir/notes.h"
#include "isel/selector.h"

// A value's last instruction is among the latest, unless it only renames an older value.
enum { MOST_SEARCHED = 48 };

typedef struct {
  uint32_t rank; // of the IR instruction that it stands before
  const IrNote *note;
} PendingNote;

struct Tracker {
  uint32_t *ranks; // by value: its place in the order of selection
  uint32_t last_rank;
  VECTOR(PendingNote) pending;
  uint32_t placed; // how many of those
};

void start_tracking(Selector *selector) {
  if (!selector->ir->options->describes || !selector->ir->notes.count) return;
  selector->tracker = ARENA_NEW(selector->ir->arena, Tracker);
  selector->tracker->ranks = ARENA_ARRAY(selector->ir->arena, uint32_t, selector->ir->insts.count);
}

static void add_event(Selector *selector, McEvent event) {
  event.block = selector->block_id;
  VECTOR_PUSH_IN(selector->ir->arena, &selector->function->events, event);
}

void track_instruction(Selector *selector, IrValue value) {
  Tracker *tracker = selector->tracker;
  tracker->ranks[value] = ++tracker->last_rank;
  IR_FOR_EACH_NOTE (note, selector->ir, value) {
    VECTOR_PUSH_IN(selector->ir->arena, &tracker->pending,
                   (PendingNote){tracker->last_rank, ir_note(selector->ir, note)});
  }
}

// An open value is selected later than it stands, and the notes behind it wait for that.
void place_notes(Selector *selector) {
  Tracker *tracker = selector->tracker;
  for (; tracker->placed < tracker->pending.count; tracker->placed++) {
    PendingNote pending = tracker->pending.items[tracker->placed];
    if (pending.rank > tracker->ranks[selector->current]) return;
    add_event(selector, (McEvent){.kind = EVENT_ASSIGNED,
                                  .after = selector->block->last,
                                  .value = ir_resolved(selector->ir, pending.note->value),
                                  .piece = {pending.note->variable, pending.note->offset,
                                            pending.note->size}});
  }
  tracker->pending.count = tracker->placed = 0;
}

void track_value(Selector *selector, IrValue value, McRegister reg) {
  McInst *inst = selector->block->last;
  for (unsigned step = 0; inst && step < MOST_SEARCHED; inst = inst->previous, step++) {
    for (unsigned i = 0; i < mc_all_operands(inst); i++) {
      if (inst->operands[i].reg != reg || !(inst->operands[i].role & MC_DEF)) continue;
      add_event(selector,
                (McEvent){.kind = EVENT_MADE, .after = inst, .value = value, .operand = i});
      return;
    }
  }
}

void track_second_operand(Selector *selector, const McInst *inst) {
  McEvent *events = selector->function->events.items;
  for (uint32_t i = selector->function->events.count, left = MOST_SEARCHED; i-- > 0 && left;) {
    if (events[i].kind != EVENT_MADE) continue;
    if (events[i].after == inst) events[i].operand = 1;
    left--;
  }
}

void track_phi(Selector *selector, IrValue phi, IrValue incoming) {
  add_event(selector, (McEvent){.kind = EVENT_PHI, .value = phi, .incoming = incoming});
}
