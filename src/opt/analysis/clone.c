#include "opt/analysis/clone.h"

#include "ir/copy.h"
#include "opt/analysis/ssa.h"

bool block_can_be_cloned(const IrFunction *function, IrBlockId block) {
  if (ir_block(function, block)->label || ir_has_fixed_edges(function, block)) return false;
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    // An asm statement may define labels.
    if (inst->op == IR_ASM && function->asms.items[inst->a]->text.length &&
        memchr(function->asms.items[inst->a]->text.bytes, ':',
               function->asms.items[inst->a]->text.length))
      return false;
    if (inst->op == IR_RESULT && ir_op(function, inst->a) == IR_ASM_GOTO) return false;
  }
  return true;
}

static CloneEntry *entry_in(const Cloner *cloner, CloneMap *map, uint32_t index) {
  if (index >= map->count) {
    VECTOR_RESERVE_IN(cloner->pass->scratch, map, (size_t)index + 1);
    memset(map->items + map->count, 0, (map->capacity - map->count) * sizeof *map->items);
    map->count = map->capacity;
  }
  return &map->items[index];
}

static uint32_t latest_copy(const Cloner *cloner, const CloneMap *map, uint32_t index) {
  bool is_copied = index < map->count && map->items[index].batch == cloner->batch;
  return is_copied ? map->items[index].copy : index;
}

IrBlockId cloned_block(const Cloner *cloner, IrBlockId block) {
  return latest_copy(cloner, &cloner->blocks, block);
}

static IrValue cloned_value(const Cloner *cloner, IrValue value) {
  return latest_copy(cloner, &cloner->values, ir_resolved(cloner->pass->function, value));
}

static void record_copy(Cloner *cloner, IrValue value, IrValue copy) {
  CloneEntry *younger = entry_in(cloner, &cloner->values, copy);
  CloneEntry *entry = &cloner->values.items[value];
  entry->copy = copy;
  entry->batch = cloner->batch;
  if (ir_type(cloner->pass->function, value) == MT_VOID) return;
  if (!entry->original) {
    entry->original = value;
    VECTOR_PUSH_IN(cloner->pass->scratch, &cloner->originals, value);
  }
  younger->original = entry->original;
  younger->next = entry->next;
  entry->next = copy;
}

void clone_adopt(Cloner *cloner, IrValue value, IrValue member) {
  cloner->batch++;
  record_copy(cloner, value, member);
}

// A copied phi starts with no operands, and gains them with its block's edges.
static void copy_block(Cloner *cloner, IrBlockId block, bool ends_in_jump) {
  IrFunction *function = cloner->pass->function;
  IrBlockId copy = ir_new_block_after(function, block);
  *entry_in(cloner, &cloner->blocks, block) = (CloneEntry){.copy = copy, .batch = cloner->batch};
  IR_FOR_EACH_INST (value, function, block) {
    IrInst inst = *ir_inst(function, value);
    IrBuilder builder = {function, copy, 0, inst.loc};
    if (!inst.next && ends_in_jump) inst = (IrInst){.op = IR_JUMP};
    if (inst.op == IR_PHI) inst.a = inst.c = 0;
    if (inst.op == IR_SWITCH) inst.b = ir_copy_cases(function, function->switches.items[inst.b]);
    record_copy(cloner, value,
                ir_op_is(inst.op, IR_LIST)
                    ? ir_append_list(&builder, inst, function->lists.items + inst.b, inst.c)
                    : ir_append(&builder, inst));
  }
}

static void copy_notes(const Cloner *cloner, IrBlockId block) {
  IrFunction *function = cloner->pass->function;
  IR_FOR_EACH_INST (value, function, block) {
    IrValue previous = ir_inst(function, value)->previous;
    IR_FOR_EACH_NOTE (note, function, value) {
      IrNote copy = *ir_note(function, note);
      copy.value = cloned_value(cloner, copy.value);
      ir_add_note(function, cloned_block(cloner, block), cloned_value(cloner, previous), copy);
    }
  }
}

// Gives the copy the outgoing edges from `first` up to `end`.
static void connect_copy(Cloner *cloner, IrBlockId block, uint32_t first, uint32_t end) {
  IrFunction *function = cloner->pass->function;
  IrBlockId copy = cloned_block(cloner, block);
  IR_FOR_EACH_INST (value, function, copy) {
    if (ir_op(function, value) == IR_PHI) continue;
    IrOperands operands = ir_operands(function, ir_inst(function, value));
    for (uint32_t i = 0; i < operands.count; i++)
      operands.items[i] = cloned_value(cloner, operands.items[i]);
  }
  if (function->notes.count) copy_notes(cloner, block);
  for (uint32_t i = first; i < end; i++) {
    IrEdge edge = ir_block(function, block)->successors.items[i];
    ir_add_edge(function, copy, cloned_block(cloner, edge.block));
    VECTOR_LAST(&ir_block(function, copy)->successors).weight = edge.weight;
    IR_FOR_EACH_PHI (phi, function, edge.block) {
      IrValue operand = cloned_value(cloner, ir_phi_operands(function, phi)[edge.index]);
      ir_push_phi_operand(function, cloned_value(cloner, phi), operand);
    }
  }
}

void clone_blocks(Cloner *cloner, const IrBlockId *blocks, uint32_t count) {
  cloner->batch++;
  FOR_EACH_IN(block, blocks, count) { copy_block(cloner, block, false); }
  FOR_EACH_IN(block, blocks, count) {
    connect_copy(cloner, block, 0, ir_block(cloner->pass->function, block)->successors.count);
  }
}

IrBlockId clone_path(Cloner *cloner, const IrBlockId *blocks, const uint32_t *exits,
                     uint32_t count) {
  cloner->batch++;
  FOR_EACH_IN(block, blocks, count) { copy_block(cloner, block, true); }
  for (uint32_t i = 0; i < count; i++) connect_copy(cloner, blocks[i], exits[i], exits[i] + 1);
  return cloned_block(cloner, blocks[0]);
}

void redirect_to_twin(IrFunction *function, IrBlockId from, uint32_t successor, IrBlockId twin) {
  IrEdge edge = ir_block(function, from)->successors.items[successor];
  IrValue twin_phi = ir_block(function, twin)->first;
  IR_FOR_EACH_PHI (phi, function, edge.block) {
    ir_push_phi_operand(function, twin_phi, ir_phi_operands(function, phi)[edge.index]);
    twin_phi = ir_inst(function, twin_phi)->next;
  }
  ir_redirect_edge(function, from, successor, twin);
}

void add_edge_like(IrFunction *function, IrBlockId from, IrEdge like) {
  ir_add_edge(function, from, like.block);
  IR_FOR_EACH_PHI (phi, function, like.block) {
    ir_push_phi_operand(function, phi, ir_phi_operands(function, phi)[like.index]);
  }
}

// A use of a family outside the block of the member that it names.
typedef struct {
  IrValue user;
  uint32_t operand;
  uint32_t next;
} FarUse;

typedef VECTOR(FarUse) FarUses;

// The block where an operand is needed.
static IrBlockId place_of_use(const IrFunction *function, const IrInst *user, uint32_t operand) {
  return user->op == IR_PHI ? ir_predecessor(function, user->block, operand) : user->block;
}

// Chains each family's far uses from `first`, which is by original.
static FarUses find_far_uses(const Cloner *cloner, uint32_t *first) {
  const IrFunction *function = cloner->pass->function;
  FarUses uses = {0};
  VECTOR_PUSH_IN(cloner->pass->scratch, &uses, (FarUse){0});
  for (IrValue user = 1; user < function->insts.count; user++) {
    IrInst *inst = ir_inst(function, user);
    if (!inst->block) continue;
    IrOperands operands = ir_operands(function, inst);
    for (uint32_t i = 0; i < operands.count; i++) {
      IrValue value = operands.items[i];
      IrValue original = value < cloner->values.count ? cloner->values.items[value].original : 0;
      if (!original || ir_inst(function, value)->block == place_of_use(function, inst, i)) continue;
      VECTOR_PUSH_IN(cloner->pass->scratch, &uses, (FarUse){user, i, first[original]});
      first[original] = uses.count - 1;
    }
  }
  return uses;
}

// Finding which member a note means could take a new phi, which would change the code.
static void void_far_notes(const Cloner *cloner) {
  const IrFunction *function = cloner->pass->function;
  for (IrValue user = 1; user < function->insts.count; user++) {
    IrBlockId block = ir_inst(function, user)->block;
    for (uint32_t note = block ? ir_notes_before(function, user) : 0; note;
         note = ir_note(function, note)->next) {
      IrValue value = ir_resolved(function, ir_note(function, note)->value);
      bool has_family = value < cloner->values.count && cloner->values.items[value].original;
      if (has_family && ir_inst(function, value)->block != block)
        ir_note(function, note)->value = 0;
    }
  }
}

bool clone_finish(Cloner *cloner) {
  if (!cloner->batch) return false;
  IrFunction *function = cloner->pass->function;
  ir_apply_replacements(function);
  if (function->notes.count) void_far_notes(cloner);
  Ssa *ssa = ssa_new(cloner->pass);
  uint32_t *first = NEW_BY_VALUE(cloner->pass, uint32_t);
  FarUses uses = find_far_uses(cloner, first);
  FOR_EACH_IN(original, cloner->originals.items, cloner->originals.count) {
    if (!first[original]) continue;
    ssa_begin_variable(ssa, ir_type(function, original));
    for (IrValue member = original; member; member = cloner->values.items[member].next)
      if (ir_inst(function, member)->block)
        ssa_assign(ssa, ir_inst(function, member)->block, member);
    for (uint32_t i = first[original]; i; i = uses.items[i].next) {
      FarUse use = uses.items[i];
      IrBlockId place = place_of_use(function, ir_inst(function, use.user), use.operand);
      IrValue value = ir_op(function, use.user) == IR_PHI ? ssa_value_at_end(ssa, place)
                                                          : ssa_value_at_start(ssa, place);
      ir_operands(function, ir_inst(function, use.user)).items[use.operand] = value;
    }
  }
  return true;
}
