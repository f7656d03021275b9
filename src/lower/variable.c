// Storage in the frame: slots for variables and temporaries, and what happens as scopes open and
// close.
#include "lower/lowering.h"

enum { LARGEST_SLOT = INT32_MAX, ARRAY_ALIGNMENT_LOG2 = 4 };

static uint32_t checked_size(Lowering *lower, uint64_t size, SourceLoc loc) {
  if (size <= LARGEST_SLOT) return (uint32_t)size;
  diag_error(lower->diag, loc,
             "an object of %llu bytes is too large for a frame (the limit is 2 GB)",
             (unsigned long long)size);
  return 0;
}

static void note_arrays(IrSlot *slot, const Type *type) {
  while (type->kind == TYPE_ARRAY) {
    type = type->base;
    slot->is_array = true;
    slot->is_character_array = type_is_character(type);
  }
  if (!type_is_record(type)) return;
  slot->is_array |= type->tag->has_array;
  slot->is_character_array |= type->tag->has_character_array;
}

// The x86-64 psABI aligns each array of 16 bytes or more to 16, and code with SSE relies on it.
static unsigned slot_alignment_log2(const Lowering *lower, const Local *local) {
  bool is_raised = local->type->kind == TYPE_ARRAY && local->type->size >> ARRAY_ALIGNMENT_LOG2 &&
                   lower->options->target->architecture == ARCH_X86_64;
  return MAX(local->alignment_log2, is_raised ? ARRAY_ALIGNMENT_LOG2 : 0);
}

IrValue new_local_slot(Lowering *lower, const Local *local) {
  IrSlot slot = {.name = local->name, .loc = local->loc, .variable = variable_of(lower, local)};
  slot.kind = local->name ? SLOT_LOCAL : SLOT_TEMPORARY;
  if (local->is_parameter && !lower->body.caller) slot.kind = SLOT_PARAMETER;
  if (local->variable_size) {
    slot.size = mt_size(lower->pointer_type);
    slot.alignment_log2 = lowest_bit(slot.size);
  } else {
    slot.size = checked_size(lower, local->type->size, local->loc);
    slot.alignment_log2 = slot_alignment_log2(lower, local);
    slot.is_address_taken = local->is_address_taken;
    note_arrays(&slot, local->type);
  }
  return ir_new_slot(lower->function, slot);
}

// The optimiser does best with a slot for each temporary. Without it, that would make the frames of
// big functions huge.
IrValue new_scratch(Lowering *lower, uint64_t size, unsigned alignment_log2) {
  SourceLoc loc = ir_source_loc(lower->function, lower->builder.loc);
  IrSlot wanted = {.size = checked_size(lower, size, loc), .alignment_log2 = alignment_log2};
  if (lower->optimises) return ir_new_slot(lower->function, wanted);
  if (lower->temporaries_in_use == lower->temporaries.count)
    VECTOR_PUSH_IN(lower->arena, &lower->temporaries, ir_new_slot(lower->function, wanted));
  IrValue address = lower->temporaries.items[lower->temporaries_in_use++];
  IrSlot *slot = slot_at(lower, address);
  slot->size = MAX(slot->size, wanted.size);
  slot->alignment_log2 = MAX(slot->alignment_log2, wanted.alignment_log2);
  return address;
}

IrValue new_temporary(Lowering *lower, const Type *type) {
  return new_scratch(lower, type->size, MAX(type->alignment_log2, type->plain->alignment_log2));
}

// ---- Lives: they tell the optimiser which slots can share memory, and which stores are dead.

static void start_life(Lowering *lower, IrValue address) {
  if (!lower->builder.block) return;
  IrValue start = ir_append(&lower->builder, (IrInst){.op = IR_LIFE_START, .a = address});
  VECTOR_PUSH_IN(lower->arena, &lower->lives,
                 (Life){address, start, lower->function->blocks.count});
}

void end_lives(Lowering *lower, uint32_t kept) {
  // Leaving out an end is harmless, and keeps many exits from many variables linear.
  enum { MOST_ENDS_AN_EXIT = 32 };
  for (uint32_t i = kept; i < MIN(lower->lives.count, kept + MOST_ENDS_AN_EXIT); i++)
    ir_append(&lower->builder, (IrInst){.op = IR_LIFE_END, .a = lower->lives.items[i].address});
}

Scope open_scope(Lowering *lower, const Declaration *outline) {
  Scope scope = {lower->lives.count, lower->oldest_label, lower->scope};
  lower->oldest_label = UINT32_MAX;
  if (outline) {
    enter_inline_scope(lower, NULL, outline);
    describe_locals(lower, outline);
  }
  return scope;
}

// A label whose block is older than a declaration may be reached by a jump that passes the
// declaration by. Such a variable gets no start, and so is alive everywhere.
void close_scope(Lowering *lower, Scope scope) {
  for (uint32_t i = scope.life_count; i < lower->lives.count; i++)
    if (lower->oldest_label < lower->lives.items[i].first_new_block)
      ir_remove(lower->function, lower->lives.items[i].start);
  end_lives(lower, scope.life_count);
  lower->lives.count = scope.life_count;
  lower->oldest_label = MIN(lower->oldest_label, scope.oldest_label);
  if (lower->scope != scope.inline_scope) leave_inline_scope(lower, scope.inline_scope);
}

// ---- Declarations

static void allocate_variable_size(Lowering *lower, const Local *local) {
  IrBuilder *builder = &lower->builder;
  IrValue size = lower_value(lower, local->variable_size);
  Binding *binding = &lower->body.bindings[local->index];
  binding->saved_stack =
      ir_append(builder, (IrInst){.op = IR_STACK_SAVE, .type = lower->pointer_type});
  binding->allocas_before = lower->alloca_count;
  IrInst allocate = {.op = IR_ALLOCA, .type = lower->pointer_type, .a = size};
  allocate.detail = local->alignment_log2;
  store_at(lower, local_slot(lower, local), 0, ir_append(builder, allocate));
}

static bool deserves_life(const Lowering *lower, const Local *local) {
  return lower->optimises && local->is_address_taken && local->name;
}

// After a jump back, a variable is initialised while it is alive, and a function that makes its new
// value may read the old one through a pointer. So the new one is made elsewhere.
static bool may_be_read_meanwhile(const Lowering *lower, const Stmt *declaration) {
  const Initializer *initializer = declaration->initializer;
  return lower->body.has_loop_label && declaration->local->is_address_taken &&
         type_is_record(declaration->local->type) && initializer->count == 1 &&
         initializer->parts[0].value->type->size == declaration->local->type->size;
}

void lower_declaration(Lowering *lower, const Stmt *stmt) {
  const Local *local = stmt->local;
  if (UNLIKELY(local->variable_size)) {
    allocate_variable_size(lower, local);
    if (!stmt->initializer) return;
    // Only "= {}" can initialise one.
    IrInst clear = {.op = IR_FILL, .b = constant(lower, MT_I8, 0)};
    clear.a = load_at(lower, lower->pointer_type, local_slot(lower, local), 0);
    clear.c = lower_value(lower, local->variable_size);
    ir_append(&lower->builder, clear);
    return;
  }
  if (deserves_life(lower, local)) start_life(lower, local_slot(lower, local));
  if (!stmt->initializer) return;
  IrValue slot = local_slot(lower, local);
  bool goes_round = may_be_read_meanwhile(lower, stmt);
  IrValue place = goes_round ? new_temporary(lower, local->type) : slot;
  lower_initializer(lower, place, local->type, stmt->initializer);
  if (goes_round) put_value(lower, slot, place, local->type);
}
