// The optimising allocator, after the "greedy" design of LLVM.
//
// Fixed operands become copies to and from physical registers, and as many copies as can be are
// coalesced away. Each virtual register is then one interval. Long ones get a register first, and
// short ones fill the holes, evicting what is used less densely. One that still finds none is
// split: first into a region of blocks where some register is free, and the rest; then around its
// uses. Only at the end is the code rewritten, with a move wherever a value changes its place.
#include "regalloc/global.h"

#include "regalloc/regalloc.h"

static void insert_copy(McFunction *function, McBlock *block, McInst *before, McRegister to,
                        McRegister from, SourceLoc loc) {
  McVirtual value = *mc_virtual(function, MAX(to, from));
  McInst *copy = function->machine->make_move(function, in_register(to), in_register(from), value);
  copy->loc = loc;
  mc_insert_before(block, before, copy);
}

// The results of a branch are taken by its successors.
static void expose_fixed_operands(McFunction *function, McBlock *block, McInst *inst) {
  McInst *next = inst->next;
  for (unsigned i = 0; i < mc_all_operands(inst); i++) {
    McOperand *operand = &inst->operands[i];
    if (!operand->role || operand->fixed == MC_NO_REGISTER) continue;
    if (mc_is_virtual(operand->reg) && operand->role & MC_USE)
      insert_copy(function, block, inst, operand->fixed, operand->reg, inst->loc);
    if (mc_is_virtual(operand->reg) && operand->role & MC_DEF && !(inst->traits & MC_BRANCH))
      insert_copy(function, block, next, operand->reg, operand->fixed, inst->loc);
    operand->reg = operand->fixed;
  }
}

static bool is_allocatable(const McFunction *function, McRegister reg) {
  return reg < MC_MOST_REGISTERS && function->allocatable & register_bit(reg);
}

// A physical register lives from one instruction to a later one of the same block.
static void reserve_for(GlobalAllocator *allocator, const McInst *inst, Position position,
                        Position *written_at) {
  McFunction *function = allocator->function;
  for (unsigned i = 0; i < mc_all_operands(inst); i++) {
    McOperand operand = inst->operands[i];
    if (operand.role & MC_USE && is_allocatable(function, operand.reg))
      reserve(&allocator->occupancy[operand.reg], (Span){written_at[operand.reg], position + 1});
  }
  RegisterSet written = inst->traits & MC_CALL ? mc_destroyed_by(function, inst) : 0;
  for (unsigned i = 0; i < mc_all_operands(inst); i++) {
    McOperand operand = inst->operands[i];
    if (!(operand.role & MC_DEF) || !is_allocatable(function, operand.reg)) continue;
    written |= register_bit(operand.reg);
    if (operand.role & MC_EARLY)
      reserve(&allocator->occupancy[operand.reg], (Span){position, position + 1});
  }
  allocator->saved |= written & function->machine->callee_saved;
  for (; written; written &= written - 1) {
    written_at[lowest_bit(written)] = position + 1;
    reserve(&allocator->occupancy[lowest_bit(written)], (Span){position + 1, position + 2});
  }
}

static void reserve_physical_registers(GlobalAllocator *allocator) {
  const Liveness *liveness = &allocator->liveness;
  size_t words = liveness->end / 64 + 1;
  for (RegisterSet rest = allocator->function->allocatable; rest; rest &= rest - 1) {
    uint64_t *bits = ARENA_ARRAY(allocator->arena, uint64_t, 3 * words);
    allocator->occupancy[lowest_bit(rest)] =
        (Occupancy){bits, bits + words, bits + 2 * words, NULL};
  }
  Position written_at[MC_MOST_REGISTERS] = {0};
  for (Position position = 0; position < liveness->end; position += 2) {
    const McInst *inst = next_inst_at(liveness, position);
    InstState *state = &allocator->insts[position / 2];
    *state = (InstState){{MC_NO_REGISTER, MC_NO_REGISTER}, false};
    if (!inst || !(inst->traits & (MC_COPY | MC_CONSTRAINED | MC_CALL))) continue;
    reserve_for(allocator, inst, position, written_at);
    for (unsigned i = 0; i < 2 && inst->traits & MC_COPY; i++)
      if (!mc_is_virtual(inst->operands[i].reg))
        state->assigned[i] = (uint8_t)inst->operands[i].reg;
  }
}

static const McInst *repeatable_definition(const Liveness *liveness, const Lifetime *lifetime) {
  const McInst *found = NULL;
  for (uint32_t i = 0; i < lifetime->use_count; i++) {
    if (!(lifetime->uses[i].role & MC_DEF)) continue;
    if (found) return NULL;
    found = inst_at(liveness, lifetime->uses[i].position);
  }
  return found && found->traits & MC_REPEATABLE ? mc_clone(liveness->function, found) : NULL;
}

void allocate_globally(McFunction *function, McFlow flow) {
  for (uint32_t i = 0; i < flow.count; i++) {
    McBlock *block = mc_block(function, flow.nodes[i].id);
    MC_FOR_EACH_INST (inst, block)
      if (inst->traits & MC_CONSTRAINED) expose_fixed_operands(function, block, inst);
  }
  Arena scratch = {0};
  GlobalAllocator allocator = {.function = function,
                               .arena = &scratch,
                               .liveness = find_liveness(function, flow, &scratch),
                               .virtuals =
                                   ARENA_ARRAY(&scratch, VirtualState, function->virtuals.count)};
  // After a longjmp, values that seemed dead are read again, so none may take over another's place.
  if (!function->source->calls_returns_twice) coalesce(&allocator.liveness);
  allocator.insts = arena_alloc(&scratch, allocator.liveness.end / 2 * sizeof(InstState));
  reserve_physical_registers(&allocator);
  VECTOR_RESERVE_IN(&scratch, &allocator.intervals, function->virtuals.count);
  VECTOR_RESERVE_IN(&scratch, &allocator.queue, function->virtuals.count);
  for (uint32_t i = 0; i < function->virtuals.count; i++) {
    const Lifetime *lifetime = &allocator.liveness.lifetimes[i];
    if (!lifetime->use_count) continue;
    allocator.virtuals[i] =
        (VirtualState){repeatable_definition(&allocator.liveness, lifetime), MC_NO_REGISTER, false};
    add_interval(&allocator, MC_FIRST_VIRTUAL + i, *lifetime, STAGE_WAIT);
  }
  assign_intervals(&allocator);
  rewrite_code(&allocator);
  arena_free(&scratch);
}
