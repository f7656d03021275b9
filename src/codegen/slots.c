// The layout of a frame, from the top down:
//
//   the return address and the saved registers
//   the stack protector's guard, and then the arrays, which can thus overrun nothing but it
//   the local variables, the first one lowest, as in a struct
//   the parameters, the first one highest
//   temporaries and spilled values
//   the arguments that calls take on the stack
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
  return layout.depth;
}

int64_t slot_distance(const McFunction *code, uint32_t slot, uint64_t *rounding) {
  uint64_t alignment = (uint64_t)1 << code->slots.items[slot].alignment_log2;
  uint64_t slack = alignment - MIN(alignment, code->machine->stack_alignment);
  *rounding = slack ? alignment : 0;
  return code->slots.items[slot].offset - code->frame_register_depth + (int64_t)slack;
}
