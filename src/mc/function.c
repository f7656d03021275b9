#include "mc/function.h"

#include "mc/machine.h"

static void copy_slots(McFunction *function) {
  const IrFunction *source = function->source;
  VECTOR_RESERVE_IN(function->arena, &function->slots, source->slots.count + 8);
  for (uint32_t i = 0; i < source->slots.count; i++) {
    const IrSlot *slot = &source->slots.items[i];
    function->slots.items[i] =
        (McSlot){slot->size, 0, (McSlotKind)slot->kind, slot->alignment_log2};
  }
  function->slots.count = source->slots.count;
}

static void copy_blocks(McFunction *function) {
  const IrFunction *source = function->source;
  size_t edge_blocks = source->blocks.count / (source->options->level == LEVEL_O0 ? 4 : 1);
  size_t expected = source->blocks.count + edge_blocks + 4;
  VECTOR_RESERVE_IN(function->arena, &function->blocks, expected);
  VECTOR_RESERVE_IN(function->arena, &function->sequence, expected);
  for (IrBlockId id = 0; id < source->blocks.count; id++) {
    const IrBlock *block = ir_block(source, id);
    *mc_block(function, id) = (McBlock){.label = block->label,
                                        .frequency = block->frequency,
                                        .alignment_log2 = block->alignment_log2};
  }
  function->blocks.count = source->blocks.count;
  mc_block(function, IR_ENTRY_BLOCK)->frame = MC_OPENS_FRAME;
}

McFunction *mc_function_new(const IrFunction *source, const McMachine *machine) {
  McFunction *function = ARENA_NEW(source->arena, McFunction);
  function->arena = source->arena;
  function->source = source;
  function->machine = machine;
  function->outgoing_alignment = machine->stack_alignment;
  copy_slots(function);
  copy_blocks(function);
  VECTOR_RESERVE_IN(function->arena, &function->virtuals, source->insts.count);
  return function;
}

McBlockId mc_new_block(McFunction *function, McBlockId after, float frequency) {
  McBlockId id = function->blocks.count;
  VECTOR_PUSH_IN(function->arena, &function->blocks,
                 (McBlock){.next = mc_block(function, after)->next, .frequency = frequency});
  mc_block(function, after)->next = id;
  return id;
}

McSlotId mc_new_slot(McFunction *function, McSlotKind kind, uint32_t size, uint32_t alignment) {
  VECTOR_PUSH_IN(function->arena, &function->slots,
                 (McSlot){size, 0, kind, (uint8_t)lowest_bit(alignment)});
  return function->slots.count - 1;
}

McSlotId mc_new_spill_slot(McFunction *function, McRegister reg) {
  unsigned size = mc_virtual(function, reg)->size;
  return mc_new_slot(function, MC_SLOT_SPILL, size, MIN(size, function->machine->stack_alignment));
}

McValue mc_pool_constant(McFunction *function, const void *bytes, uint32_t size) {
  VECTOR_PUSH_IN(function->arena, &function->pool,
                 (McPoolEntry){.bytes = arena_copy(function->arena, bytes, size), .size = size});
  return (McValue){.id = function->pool.count - 1, .referent = MC_POOL};
}

McInst *mc_clone(McFunction *function, const McInst *inst) {
  McInst *copy = arena_copy(function->arena, inst, sizeof *inst);
  copy->operands =
      arena_copy(function->arena, inst->operands, mc_all_operands(inst) * sizeof(McOperand));
  return copy;
}

McInst *mc_first_branch(const McBlock *block) {
  McInst *first = NULL;
  for (McInst *inst = block->last; inst && inst->traits & MC_BRANCH; inst = inst->previous)
    first = inst;
  return first;
}

bool mc_is_short(const McBlock *block, unsigned most_instructions) {
  for (const McInst *inst = block->first; inst; inst = inst->next)
    if (inst->opcode == MC_ASM || !most_instructions--) return false;
  return true;
}

void mc_inline_jump(McFunction *function, McBlock *block) {
  const McBlock *target = mc_block(function, mc_branch_target(block->last));
  mc_remove(block, block->last);
  for (const McInst *inst = target->first; inst; inst = inst->next)
    mc_insert_before(block, NULL, mc_clone(function, inst));
  block->targets = target->targets;
  block->is_dispatch = target->is_dispatch;
}

static bool values_match(McValue a, McValue b) {
  return a.addend == b.addend && a.id == b.id && a.referent == b.referent &&
         a.modifier == b.modifier;
}

bool mc_insts_match(const McInst *a, const McInst *b) {
  if (a->opcode != b->opcode || a->operand_count != b->operand_count || a->scale != b->scale ||
      a->prefixes != b->prefixes || (a->scale && a->index != b->index) ||
      !values_match(a->immediate, b->immediate) || !values_match(a->displacement, b->displacement))
    return false;
  for (unsigned i = 0; i < a->operand_count; i++) {
    McOperand one = a->operands[i];
    McOperand other = b->operands[i];
    one.role = other.role;
    one.fixed = other.fixed;
    if (memcmp(&one, &other, sizeof one) != 0) return false;
  }
  return true;
}
