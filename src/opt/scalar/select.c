// If-conversion: branches over a little work become that work and some SELECTs, which cannot be
// mispredicted. In a loop that could then be vectorised, far more work is worth it.
//
// A region is the blocks between a branch and the first place where all its ways meet again. A phi
// in it, or at that join, becomes a tree of SELECTs with the shape of the region's branches. Ways
// that all return meet at RETURNED, where the results stand for phis.
#include "opt/analysis/alias.h"
#include "opt/loop/evolution.h"
#include "opt/scalar/speculate.h"

enum {
  MOST_BLOCKS = 16,
  MOST_WORK = 7,
  WORK_PER_EXTRA_BRANCH = 2,
  MOST_WORK_FOR_VECTORS = 60,
  DEAR = 1000,
  RETURNED = 0 // as a block
};

typedef struct {
  Pass *pass;
  IrFunction *function;
  uint32_t allowance;
  IrBlockId blocks[MOST_BLOCKS]; // in a forward order, from the head
  uint32_t count;
  IrEdge arrivals[2 * MOST_BLOCKS]; // the edges that leave it
  uint32_t arrival_count;
  IrValue store; // if all ways end by storing to one address: one of those stores
  uint32_t cost;
  IrBuilder builder; // with no block while the region is only being weighed
} Region;

static uint32_t cost_of_inst(const IrFunction *function, const IrInst *inst) {
  if (inst->op == IR_LOAD && !(inst->flags & IR_VOLATILE))
    return is_always_readable(function, inst->a, mt_size(inst->type)) ? 2 : DEAR;
  if (inst->op == IR_PHI || !inst->next) return 0;
  if (!can_speculate(function, inst) || inst->type == MT_I128 || inst->type == MT_F80 ||
      inst->type == MT_F128 || ir_type(function, inst->a) == MT_F80 ||
      ir_type(function, inst->a) == MT_F128)
    return DEAR;
  switch (inst->op) {
  case IR_TRUNC:
  case IR_BITCAST:
    return 0;
  case IR_MUL ... IR_UMUL_HIGH:
  case IR_SMIN ... IR_UMAX:
  case IR_FADD ... IR_FMUL:
    return 2;
  case IR_FCONVERT ... IR_FLOAT_TO_UINT:
    return 3;
  case IR_SDIV ... IR_UREM:
  case IR_FDIV:
  case IR_FSQRT:
    return MOST_WORK;
  case IR_THREAD_ADDRESS:
    return DEAR;
  default:
    return 1;
  }
}

// The store that a block ends with before a jump, or 0.
static IrValue final_store(const IrFunction *function, IrBlockId block) {
  const IrInst *last = ir_terminator(function, block);
  const IrInst *final = ir_inst(function, last->previous);
  return last->op == IR_JUMP && final->op == IR_STORE && !(final->flags & IR_VOLATILE)
             ? last->previous
             : 0;
}

static void add_block(Region *region, IrBlockId block) {
  const IrEdgeVector *successors = &ir_block(region->function, block)->successors;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < region->arrival_count; i++)
    if (region->arrivals[i].block != block) region->arrivals[kept++] = region->arrivals[i];
  for (uint32_t i = 0; i < successors->count; i++) region->arrivals[kept++] = successors->items[i];
  if (!successors->count) region->arrivals[kept++] = (IrEdge){.block = RETURNED};
  region->arrival_count = kept;
  region->blocks[region->count++] = block;
}

static uint32_t count_arrivals(const Region *region, IrBlockId block) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < region->arrival_count; i++) count += region->arrivals[i].block == block;
  return count;
}

static bool take_in(Region *region, IrBlockId id) {
  if (id == RETURNED) return false;
  const IrFunction *function = region->function;
  const IrBlock *block = ir_block(function, id);
  const IrInst *last = ir_inst(function, block->last);
  if (block->predecessors.count != count_arrivals(region, id) || block->label ||
      id == region->blocks[0] ||
      (last->op != IR_JUMP && last->op != IR_BRANCH && last->op != IR_RETURN) ||
      last->flags & (IR_LIKELY | IR_UNLIKELY))
    return false;
  uint32_t allowance = region->allowance + (last->op == IR_BRANCH ? WORK_PER_EXTRA_BRANCH : 0);
  uint32_t cost = region->cost;
  uint32_t length = 0;
  IR_FOR_EACH_INST (value, function, id) {
    if (value != final_store(function, id))
      cost += cost_of_inst(function, ir_inst(function, value));
    if (cost > allowance || ++length > 2 * allowance) return false;
  }
  region->allowance = allowance;
  region->cost = cost;
  add_block(region, id);
  return true;
}

static bool find_join(Region *region) {
  while (count_arrivals(region, region->arrivals[0].block) < region->arrival_count) {
    if (region->count == MOST_BLOCKS) return false;
    uint32_t i = 0;
    while (i < region->arrival_count && !take_in(region, region->arrivals[i].block)) i++;
    if (i == region->arrival_count) return false;
  }
  return true;
}

// Either no block stores, or exactly those that jump to the join do, all alike.
static bool stores_match(Region *region) {
  const IrFunction *function = region->function;
  uint32_t count = 0;
  for (uint32_t i = 1; i < region->count; i++) {
    IrValue store = final_store(function, region->blocks[i]);
    if (!store) continue;
    if (!count++) region->store = store;
    const IrInst *one = ir_inst(function, store);
    const IrInst *other = ir_inst(function, region->store);
    if (ir_successor(function, region->blocks[i], 0) != region->arrivals[0].block ||
        ir_resolved(function, one->a) != ir_resolved(function, other->a) ||
        ir_type(function, one->b) != ir_type(function, other->b))
      return false;
  }
  return !count || count == region->arrival_count;
}

// Floats are chosen in their own registers, which is cheap only if they were compared there.
static bool can_select(const Region *region, IrValue condition, MachineType type) {
  const IrFunction *function = region->function;
  const IrInst *test = ir_inst(function, condition);
  if (type != MT_F32 && type != MT_F64) return type <= function->options->target->pointer_type;
  return region->allowance >= MOST_WORK_FOR_VECTORS ||
         (test->op == IR_COMPARE && ir_type(function, test->a) == type);
}

static IrValue choose(Region *region, IrValue condition, IrValue if_true, IrValue if_false,
                      MachineType type) {
  if (!if_true || !if_false || if_true == if_false) return if_true ? if_true : if_false;
  if (region->builder.block) return ir_select(&region->builder, condition, if_true, if_false);
  region->cost += can_select(region, condition, type) ? 1 : DEAR;
  return UINT32_MAX - region->cost; // unlike any other value
}

// What a phi, or with 0 the final stores, will have by an edge into `target`.
static IrValue value_by_edge(const Region *region, IrValue phi, IrBlockId from, IrEdge edge) {
  const IrFunction *function = region->function;
  return ir_resolved(function, phi ? ir_phi_operands(function, phi)[edge.index]
                                   : ir_inst(function, final_store(function, from))->b);
}

// Works back from `target` to the head. A way that misses the target may give anything. For
// RETURNED, `phi` is the number of a result.
static IrValue choose_among_ways(Region *region, IrValue phi, IrBlockId target, MachineType type) {
  const IrFunction *function = region->function;
  IrValue chosen[MOST_BLOCKS] = {0};
  for (uint32_t i = region->count; i-- > 0;) {
    const IrBlock *block = ir_block(function, region->blocks[i]);
    IrValue ways[2] = {0};
    if (target == RETURNED && !block->successors.count)
      ways[0] =
          ir_resolved(function, function->lists.items[ir_inst(function, block->last)->b + phi]);
    for (uint32_t way = 0; way < block->successors.count; way++) {
      IrEdge edge = block->successors.items[way];
      if (edge.block == target) ways[way] = value_by_edge(region, phi, region->blocks[i], edge);
      for (uint32_t later = i + 1; later < region->count && edge.block != target; later++)
        if (region->blocks[later] == edge.block) ways[way] = chosen[later];
    }
    chosen[i] = choose(region, ir_inst(function, block->last)->a, ways[0], ways[1], type);
  }
  return chosen[0];
}

static IrValue choose_stored(Region *region) {
  MachineType type = ir_type(region->function, ir_inst(region->function, region->store)->b);
  return choose_among_ways(region, 0, region->arrivals[0].block, type);
}

static void choose_results(Region *region, IrValue *results) {
  const AbiSignature *abi = &region->function->signature.abi;
  for (uint32_t i = 0; i < abi->result_count; i++)
    results[i] = choose_among_ways(region, i, RETURNED, abi->results[i].type);
}

static bool is_worth_converting(Region *region) {
  const IrFunction *function = region->function;
  if (!find_join(region) || !stores_match(region)) return false;
  if (region->store) choose_stored(region);
  if (region->arrivals[0].block == RETURNED) choose_results(region, (IrValue[ABI_MOST_RESULTS]){0});
  for (uint32_t i = 1; i <= region->count; i++) {
    IrBlockId block = i < region->count ? region->blocks[i] : region->arrivals[0].block;
    IR_FOR_EACH_PHI (phi, function, block) {
      choose_among_ways(region, phi, block, ir_type(function, phi));
      if (region->cost > region->allowance) return false;
    }
  }
  return region->cost <= region->allowance;
}

static void merge_final_stores(Region *region) {
  IrFunction *function = region->function;
  IrInst store = *ir_inst(function, region->store);
  IrAccess access = {store.c, store.detail, 0};
  for (uint32_t i = 1; i < region->count; i++) {
    const IrInst *other = ir_inst(function, final_store(function, region->blocks[i]));
    if (other->op == IR_STORE)
      access = (IrAccess){common_class(access.alias_class, other->c),
                          MIN(access.alignment_log2, other->detail), 0};
  }
  ir_store(&region->builder, store.a, choose_stored(region), access);
}

static void jump_to_join(Region *region) {
  IrFunction *function = region->function;
  IrBlockId join = region->arrivals[0].block;
  if (region->store) merge_final_stores(region);
  IR_FOR_EACH_PHI (phi, function, join) {
    ir_push_phi_operand(function, phi,
                        choose_among_ways(region, phi, join, ir_type(function, phi)));
  }
  ir_add_edge(function, region->blocks[0], join);
  ir_keep_successor(function, region->blocks[0], 2);
}

static void return_from_head(Region *region) {
  IrFunction *function = region->function;
  IrValue results[ABI_MOST_RESULTS];
  choose_results(region, results);
  IrBuilder builder = ir_reopen_block(function, region->blocks[0]);
  ir_append_list(&builder, (IrInst){.op = IR_RETURN}, results,
                 function->signature.abi.result_count);
}

static void convert(Region *region) {
  IrFunction *function = region->function;
  IrBlockId head = region->blocks[0];
  region->builder = ir_builder_at_end(function, head);
  for (uint32_t i = 1; i < region->count; i++) {
    IrBlockId block = region->blocks[i];
    ir_void_notes_at_end(function, block, head);
    IR_FOR_EACH_PHI (phi, function, block) {
      ir_replace(function, phi, choose_among_ways(region, phi, block, ir_type(function, phi)));
    }
    for (IrValue value;
         (value = ir_block(function, block)->first) != final_store(function, block) &&
         ir_inst(function, value)->next;)
      speculate_before(function, value, region->builder.before);
  }
  (region->arrivals[0].block == RETURNED ? return_from_head : jump_to_join)(region);
  for (uint32_t i = 1; i < region->count; i++) ir_clear_block(function, region->blocks[i]);
}

static bool convert_at(Pass *pass, IrBlockId head, uint32_t allowance) {
  const IrInst *last = ir_terminator(pass->function, head);
  if (last->op != IR_BRANCH || last->flags & (IR_LIKELY | IR_UNLIKELY)) return false;
  Region region = {pass, pass->function, .allowance = allowance};
  add_block(&region, head);
  if (!is_worth_converting(&region)) return false;
  REMARK_DONE(pass, last->loc, "branch turned into conditional moves");
  convert(&region);
  return true;
}

static bool may_vectorise(const Loop *loop, const IrInst *inst, IrValue value) {
  const IrFunction *function = loop->function;
  Stride stride;
  if (inst->op == IR_LOAD || inst->op == IR_STORE)
    return find_stride(loop, inst->a, &stride) && !stride.scale &&
           stride.factor >= -(int64_t)sizeof(int64_t);
  if (inst->op == IR_PHI && inst->block == loop->header)
    return counter_stride(loop, value, &stride) || mt_is_integer(inst->type) ||
           function->options->fast_math;
  return !touches_memory(inst->op) && inst->op != IR_SWITCH;
}

static bool is_likely_to_vectorise(const Loop *loop) {
  ExitTest test;
  bool has_access = false;
  if (loop->height || loop->count == 1 || !leaves_only_from_latch(loop) ||
      !find_exit_test(loop, &test))
    return false;
  FOR_EACH_BLOCK(block, loop) {
    IR_FOR_EACH_INST (value, loop->function, block) {
      const IrInst *inst = ir_inst(loop->function, value);
      if (!may_vectorise(loop, inst, value)) return false;
      has_access |= touches_memory(inst->op);
    }
  }
  return has_access;
}

// Backwards, so that inner regions go first.
bool convert_branches(Pass *pass) {
  Loops loops = pass->options->level >= LEVEL_O2 && !pass->options->avoids_vectors
                    ? find_loops(pass)
                    : (Loops){0};
  const IrOrder *order = pass_order(pass);
  bool *is_for_vectors = NEW_BY_BLOCK(pass, bool);
  for (Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
    loop->doubtful_extensions = ARENA_NEW(pass->scratch, IndexVector);
    if (!is_likely_to_vectorise(loop)) continue;
    FOR_EACH_BLOCK(block, loop) { is_for_vectors[block] = block != loop->latch; }
  }
  bool changed = false;
  for (uint32_t i = order->count; i-- > 0;)
    changed |= convert_at(pass, order->blocks[i],
                          is_for_vectors[order->blocks[i]] ? MOST_WORK_FOR_VECTORS : MOST_WORK);
  return changed;
}
