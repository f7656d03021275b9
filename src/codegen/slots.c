// The layout of a frame, from the top down:
//
//   the return address and the saved registers
//   the stack protector's guard, and then the arrays, which can thus overrun nothing but it
//   the local variables, the first one lowest, as in a struct
//   the parameters, the first one highest
//   temporaries and spilled values
//   the arguments that calls take on the stack
//
// An optimised frame that is too large for short offsets has its slots in order of use instead,
// with the most used for their size nearest to the register that reaches them.
#include <stdlib.h>

#include "codegen/backend.h"
#include "codegen/debug.h"
#include "mc/machine.h"

typedef struct {
  McFunction *function;
  uint64_t depth;
  bool has_guard;
} Layout;

// A slot that wants more alignment than the stack has gets room to find it at run time.
static void place(Layout *layout, McSlot *slot) {
  uint64_t alignment = (uint64_t)1 << slot->alignment_log2;
  uint64_t given = MIN(alignment, layout->function->machine->stack_alignment);
  layout->depth = align_up(layout->depth + slot->size + (alignment - given), given);
  slot->offset = (int32_t)-MIN(layout->depth, INT32_MAX);
}

static bool is_guarded_array(const Layout *layout, McSlotId id) {
  const IrFunction *source = layout->function->source;
  return layout->has_guard && id < source->slots.count && source->slots.items[id].is_array;
}

static void place_kind(Layout *layout, McSlotKind kind, bool is_reversed) {
  uint32_t count = layout->function->slots.count;
  for (uint32_t i = 0; i < count; i++) {
    McSlotId id = is_reversed ? count - 1 - i : i;
    McSlot *slot = &layout->function->slots.items[id];
    if (slot->kind == kind && !is_guarded_array(layout, id)) place(layout, slot);
  }
}

typedef struct {
  float density;
  McSlotId id;
} SlotUsage;

static int by_density(const void *left, const void *right) {
  const SlotUsage *a = left;
  const SlotUsage *b = right;
  if (a->density != b->density) return a->density < b->density ? -1 : 1;
  return a->id < b->id ? -1 : 1;
}

static void place_by_use(Layout *layout) {
  McFunction *function = layout->function;
  uint32_t count = function->slots.count;
  SlotUsage *usages = ARENA_ARRAY(function->arena, SlotUsage, count);
  MC_FOR_EACH_BLOCK (id, function) {
    for (const McInst *inst = mc_block(function, id)->first; inst; inst = inst->next)
      if (inst->displacement.referent == MC_SLOT) usages[inst->displacement.id].density++;
  }
  for (McSlotId id = 0; id < count; id++)
    usages[id] = (SlotUsage){usages[id].density / (float)(function->slots.items[id].size + 1), id};
  qsort(usages, count, sizeof *usages, by_density);
  bool is_reached_from_below = function->frame_register == function->machine->stack_pointer;
  for (uint32_t i = 0; i < count; i++) {
    McSlotId id = usages[is_reached_from_below ? i : count - 1 - i].id;
    McSlot *slot = &function->slots.items[id];
    if (slot->kind <= MC_SLOT_SPILL && !is_guarded_array(layout, id)) place(layout, slot);
  }
}

uint64_t lay_out_slots(McFunction *function, uint32_t saved_size) {
  Layout layout = {function, saved_size, false};
  if (function->source->options->stack_protection != PROTECT_NONE) {
    place_kind(&layout, MC_SLOT_GUARD, false);
    layout.has_guard = layout.depth > saved_size;
    for (McSlotId id = function->slots.count; id-- > 0;)
      if (is_guarded_array(&layout, id)) place(&layout, &function->slots.items[id]);
  }
  uint64_t top = layout.depth;
  place_kind(&layout, MC_SLOT_LOCAL, true);
  if (function->source->options->level == LEVEL_O0 && layout.depth > top)
    layout.depth = align_up(layout.depth, function->machine->stack_alignment);
  place_kind(&layout, MC_SLOT_PARAMETER, false);
  place_kind(&layout, MC_SLOT_TEMPORARY, false);
  place_kind(&layout, MC_SLOT_SPILL, false);
  if (function->source->options->level >= LEVEL_OS &&
      layout.depth - top + function->outgoing_size > INT8_MAX) {
    layout.depth = top;
    place_by_use(&layout);
  }
  return layout.depth;
}

int64_t slot_distance(const McFunction *code, uint32_t slot, uint64_t *rounding) {
  uint64_t alignment = (uint64_t)1 << code->slots.items[slot].alignment_log2;
  uint64_t slack = alignment - MIN(alignment, code->machine->stack_alignment);
  *rounding = slack ? alignment : 0;
  return code->slots.items[slot].offset - code->frame_register_depth + (int64_t)slack;
}
