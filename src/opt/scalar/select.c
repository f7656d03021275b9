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
  IrValue finals[MOST_BLOCKS]; // by place in `blocks`: the load or store that it ends with, or 0
  IrValue access;              // one of those; there are none, or one on each way, and all alike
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
  case IR_SELECT: // a float takes a mask and a blend, so a chain of them is slower than a branch
    return mt_is_float(inst->type) ? 4 : 1;
  case IR_THREAD_ADDRESS:
    return DEAR;
  default:
    return 1;
  }
}

static bool is_used_in_block(const IrFunction *function, IrValue value) {
  for (IrValue user = value; (user = ir_inst(function, user)->next);) {
    IrOperands operands = ir_operands(function, ir_inst(function, user));
    FOR_EACH_IN(operand, operands.items, operands.count) {
      if (ir_resolved(function, operand) == value) return true;
    }
  }
  return false;
}

// The block's last access, if that cannot be speculated but can wait until after its jump; or 0.
static IrValue final_access(const IrFunction *function, IrBlockId block, uint32_t reach) {
  IrValue value = ir_block(function, block)->last;
  if (ir_op(function, value) != IR_JUMP) return 0;
  do value = ir_inst(function, value)->previous;
  while (value && reach-- && !touches_memory(ir_op(function, value)));
  const IrInst *inst = ir_inst(function, value);
  if (inst->flags & IR_VOLATILE) return 0;
  bool can_wait =
      inst->op == IR_STORE || (inst->op == IR_LOAD && cost_of_inst(function, inst) == DEAR &&
                               !is_used_in_block(function, value));
  return can_wait ? value : 0;
}

// A return counts as one way out.
static IrEdge way_out(const IrBlock *block, uint32_t way) {
  return block->successors.count ? block->successors.items[way] : (IrEdge){.block = RETURNED};
}

static IrBlockId join_of(const Region *region) { return region->arrivals[0].block; }

static void add_block(Region *region, IrBlockId block) {
  const IrBlock *added = ir_block(region->function, block);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < region->arrival_count; i++)
    if (region->arrivals[i].block != block) region->arrivals[kept++] = region->arrivals[i];
  for (uint32_t way = 0; way < MAX(added->successors.count, 1); way++)
    region->arrivals[kept++] = way_out(added, way);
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
  IrValue final = region->finals[region->count] = final_access(function, id, allowance);
  IR_FOR_EACH_INST (value, function, id) {
    if (value != final) cost += cost_of_inst(function, ir_inst(function, value));
    if (cost > allowance || ++length > 2 * allowance) return false;
  }
  region->allowance = allowance;
  region->cost = cost;
  add_block(region, id);
  return true;
}

static bool find_join(Region *region) {
  while (count_arrivals(region, join_of(region)) < region->arrival_count) {
    if (region->count == MOST_BLOCKS) return false;
    uint32_t i = 0;
    while (i < region->arrival_count && !take_in(region, region->arrivals[i].block)) i++;
    if (i == region->arrival_count) return false;
  }
  return true;
}

// A choice of addresses would keep a variable in memory.
static bool addresses_may_be_chosen(const IrFunction *function, IrValue one, IrValue other) {
  one = ir_resolved(function, one);
  other = ir_resolved(function, other);
  return one == other || (ir_op(function, one) != IR_SLOT && ir_op(function, other) != IR_SLOT);
}

// Either no block has a final access, or exactly those that jump to the join do, all alike.
static bool accesses_match(Region *region) {
  const IrFunction *function = region->function;
  uint32_t count = 0;
  for (uint32_t i = 1; i < region->count; i++) {
    if (!region->finals[i]) continue;
    if (!count++) region->access = region->finals[i];
    const IrInst *one = ir_inst(function, region->finals[i]);
    const IrInst *other = ir_inst(function, region->access);
    if (ir_successor(function, region->blocks[i], 0) != join_of(region) || one->op != other->op ||
        !addresses_may_be_chosen(function, one->a, other->a) ||
        ir_accessed_type(function, one) != ir_accessed_type(function, other))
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

// What differs from way to way: a phi of `target`, or else an operand of the instructions that end
// the ways there, which are final accesses or returns.
typedef struct {
  IrBlockId target;
  MachineType type;
  IrValue phi;
  uint32_t operand;
} Variant;

static IrValue value_by_edge(const Region *region, const Variant *variant, uint32_t from,
                             IrEdge edge) {
  const IrFunction *function = region->function;
  if (variant->phi)
    return ir_resolved(function, ir_phi_operands(function, variant->phi)[edge.index]);
  IrValue ending = edge.block == RETURNED ? ir_block(function, region->blocks[from])->last
                                          : region->finals[from];
  return ir_resolved(function,
                     ir_operands(function, ir_inst(function, ending)).items[variant->operand]);
}

// Works back from the target to the head. A way that misses the target may give anything.
static IrValue choose_among_ways(Region *region, Variant variant) {
  const IrFunction *function = region->function;
  IrValue chosen[MOST_BLOCKS] = {0};
  for (uint32_t i = region->count; i-- > 0;) {
    const IrBlock *block = ir_block(function, region->blocks[i]);
    IrValue ways[2] = {0};
    for (uint32_t way = 0; way < MAX(block->successors.count, 1); way++) {
      IrEdge edge = way_out(block, way);
      if (edge.block == variant.target) ways[way] = value_by_edge(region, &variant, i, edge);
      for (uint32_t later = i + 1; later < region->count && edge.block != variant.target; later++)
        if (region->blocks[later] == edge.block) ways[way] = chosen[later];
    }
    chosen[i] = choose(region, ir_inst(function, block->last)->a, ways[0], ways[1], variant.type);
  }
  return chosen[0];
}

static IrValue choose_for_phi(Region *region, IrValue phi) {
  const IrInst *inst = ir_inst(region->function, phi);
  return choose_among_ways(region, (Variant){inst->block, inst->type, .phi = phi});
}

// `model` is one of the instructions that end the ways.
static void choose_operands(Region *region, IrValue model, IrValue *chosen) {
  const IrFunction *function = region->function;
  for (uint32_t i = 0; i < ir_operands(function, ir_inst(function, model)).count; i++) {
    IrValue operand =
        ir_resolved(function, ir_operands(function, ir_inst(function, model)).items[i]);
    chosen[i] = choose_among_ways(
        region, (Variant){join_of(region), ir_type(function, operand), .operand = i});
  }
}

// A final access or a return, if the ways end with those; otherwise 0.
static IrValue common_ending(const Region *region) {
  return join_of(region) == RETURNED
             ? ir_block(region->function, region->blocks[region->count - 1])->last
             : region->access;
}

// How many of the ways give a phi of the join what their final access loads.
static uint32_t count_loaded(const Region *region, IrValue phi) {
  const IrFunction *function = region->function;
  uint32_t count = 0;
  for (uint32_t i = 1; i < region->count; i++) {
    if (!region->finals[i]) continue;
    IrEdge edge = ir_block(function, region->blocks[i])->successors.items[0];
    count += edge.block == ir_inst(function, phi)->block &&
             ir_phi_operands(function, phi)[edge.index] == region->finals[i];
  }
  return count;
}

static bool is_worth_converting(Region *region) {
  const IrFunction *function = region->function;
  if (!find_join(region) || !accesses_match(region)) return false;
  if (common_ending(region))
    choose_operands(region, common_ending(region), (IrValue[ABI_MOST_RESULTS]){0});
  for (uint32_t i = 1; i <= region->count; i++) {
    IR_FOR_EACH_PHI (phi, function, i < region->count ? region->blocks[i] : join_of(region)) {
      uint32_t loaded = count_loaded(region, phi);
      if (!loaded) choose_for_phi(region, phi);
      if (region->cost > region->allowance || (loaded && loaded < region->arrival_count))
        return false;
    }
  }
  return region->cost <= region->allowance;
}

static IrValue merge_final_accesses(Region *region) {
  IrFunction *function = region->function;
  IrInst merged = *ir_inst(function, region->access);
  FOR_EACH_IN(final, region->finals, region->count) {
    if (!final) continue;
    merged.c = common_class(merged.c, ir_inst(function, final)->c);
    merged.detail = MIN(merged.detail, ir_inst(function, final)->detail);
  }
  choose_operands(region, region->access, merged.values);
  return ir_append(&region->builder, merged);
}

static void jump_to_join(Region *region) {
  IrFunction *function = region->function;
  IrValue merged = region->access ? merge_final_accesses(region) : 0;
  IR_FOR_EACH_PHI (phi, function, join_of(region)) {
    ir_push_phi_operand(function, phi,
                        count_loaded(region, phi) ? merged : choose_for_phi(region, phi));
  }
  ir_add_edge(function, region->blocks[0], join_of(region));
  ir_keep_successor(function, region->blocks[0], 2);
}

static void return_from_head(Region *region) {
  IrFunction *function = region->function;
  IrValue results[ABI_MOST_RESULTS];
  choose_operands(region, common_ending(region), results);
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
      ir_replace(function, phi, choose_for_phi(region, phi));
    }
    for (IrValue value = ir_block(function, block)->first, next;
         (next = ir_inst(function, value)->next); value = next)
      if (value != region->finals[i]) speculate_before(function, value, region->builder.before);
  }
  (join_of(region) == RETURNED ? return_from_head : jump_to_join)(region);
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
