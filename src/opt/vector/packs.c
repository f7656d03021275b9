// Vectors for straight-line code: stores to neighbouring elements whose values are worked out in
// the same way become one store of a vector.
//
// A *pack* is one scalar for each lane. From the stored values down, a pack becomes one vector
// operation, one load, a constant or a splat, or else its lanes are gathered one by one. Scalars
// that are also used elsewhere stay, and then save nothing.
#include "opt/analysis/alias.h"
#include "opt/analysis/uses.h"
#include "opt/vector/lanes.h"

enum { VECTOR_SIZE = 16, MOST_LANES = 4, MOST_PACKS = 64, DEEPEST_PACK = 12, LONGEST_REACH = 160 };

typedef enum { PACK_GATHER, PACK_SPLAT, PACK_CONSTANT, PACK_LOAD, PACK_OPERATION } PackKind;

typedef struct Pack {
  IrValue lanes[MOST_LANES];
  PackKind kind;
  struct Pack *operands[2];
  IrValue vector; // once it is built
} Pack;

typedef struct {
  Pass *pass;
  IrFunction *function;
  Aliases aliases;
  uint32_t *use_counts;
  uint32_t *turns; // by value: its place in its block
  uint32_t old_count;
  IrBlockId block;
  MachineType type;
  uint32_t lane_count;
  IrValue stores[MOST_LANES]; // by rising address
  Pack packs[MOST_PACKS];
  uint32_t pack_count;
  uint32_t cost;
} Packer;

static bool is_here(const Packer *packer, IrValue value) {
  return value < packer->old_count && ir_inst(packer->function, value)->block == packer->block;
}

static IrValue latest_of(const Packer *packer, const IrValue *values) {
  IrValue latest = values[0];
  FOR_EACH_IN(value, values, packer->lane_count) {
    if (packer->turns[value] > packer->turns[latest]) latest = value;
  }
  return latest;
}

// Whether the second access is so many bytes after the first.
static bool follows(const IrFunction *function, IrValue first, IrValue second, int64_t bytes) {
  int64_t offsets[2] = {0};
  return split_address(function, ir_inst(function, first)->a, &offsets[0]) ==
             split_address(function, ir_inst(function, second)->a, &offsets[1]) &&
         (uint64_t)offsets[1] - (uint64_t)offsets[0] == (uint64_t)bytes;
}

// Whether each of the accesses can be put off until the last of them.
static bool can_meet(const Packer *packer, const IrValue *accesses) {
  const IrFunction *function = packer->function;
  IrValue last = latest_of(packer, accesses);
  FOR_EACH_IN(access, accesses, packer->lane_count) {
    const IrInst *moved = ir_inst(function, access);
    Place place = place_of(&packer->aliases, moved);
    if (moved->flags & IR_VOLATILE || packer->turns[last] - packer->turns[access] > LONGEST_REACH)
      return false;
    for (IrValue value = access; value != last;) {
      const IrInst *inst = ir_inst(function, value = ir_inst(function, value)->next);
      if (!touches_memory(inst->op)) continue;
      if (inst->op > IR_STORE || may_write(&packer->aliases, inst, &place) ||
          (moved->op == IR_STORE && may_read(&packer->aliases, inst, &place)))
        return false;
    }
  }
  return true;
}

static bool are_neighbours(const Packer *packer, const IrValue *loads) {
  for (uint32_t i = 1; i < packer->lane_count; i++)
    if (!follows(packer->function, loads[0], loads[i], i * mt_size(mt_lane(packer->type))))
      return false;
  return can_meet(packer, loads);
}

static bool has_vector_form(const IrInst *inst) {
  return inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_MUL ||
         (inst->op >= IR_AND && inst->op <= IR_XOR) ||
         (inst->op >= IR_FADD && inst->op <= IR_FSQRT);
}

static PackKind kind_of(const Packer *packer, const IrValue *lanes) {
  const IrInst *first = ir_inst(packer->function, lanes[0]);
  bool are_same = true;
  bool are_alike = true;
  bool are_constant = true;
  FOR_EACH_IN(lane, lanes, packer->lane_count) {
    are_same &= lane == lanes[0];
    are_alike &= is_here(packer, lane) && ir_op(packer->function, lane) == first->op;
    are_constant &= ir_op(packer->function, lane) == IR_CONST;
  }
  if (are_constant || are_same) return are_constant ? PACK_CONSTANT : PACK_SPLAT;
  if (are_alike && first->op == IR_LOAD && are_neighbours(packer, lanes)) return PACK_LOAD;
  return are_alike && has_vector_form(first) ? PACK_OPERATION : PACK_GATHER;
}

// How well `next` goes in the lane after that of `value`.
static unsigned likeness(const Packer *packer, IrValue value, IrValue next, unsigned depth) {
  const IrInst *one = ir_inst(packer->function, value);
  const IrInst *other = ir_inst(packer->function, next);
  if (value == next) return 2;
  if (one->op != other->op) return 0;
  if (one->op == IR_LOAD) return 1 + 2 * follows(packer->function, value, next, mt_size(one->type));
  if (!depth || !has_vector_form(one) || ir_op_infos[one->op].value_count < 2) return 1;
  unsigned best = 0;
  for (unsigned side = 0; side < 2; side++)
    best = MAX(best, likeness(packer, one->a, other->values[side], depth - 1) +
                         likeness(packer, one->b, other->values[!side], depth - 1));
  return 1 + best;
}

static void pair_operands(const Packer *packer, const IrValue *lanes,
                          IrValue sides[2][MOST_LANES]) {
  for (uint32_t i = 0; i < packer->lane_count; i++) {
    const IrInst *inst = ir_inst(packer->function, lanes[i]);
    unsigned scores[2] = {0};
    for (unsigned swap = 0; i && ir_op_is(inst->op, IR_COMMUTES) && swap < 2; swap++)
      scores[swap] = likeness(packer, sides[0][i - 1], inst->values[swap], 1) +
                     likeness(packer, sides[1][i - 1], inst->values[!swap], 1);
    sides[0][i] = inst->values[scores[1] > scores[0]];
    sides[1][i] = inst->values[scores[1] <= scores[0]];
  }
}

// Returns NULL if there are too many.
static Pack *plan_pack(Packer *packer, const IrValue *lanes, unsigned depth) {
  size_t size = packer->lane_count * sizeof *lanes;
  for (Pack *known = packer->packs; known < packer->packs + packer->pack_count; known++)
    if (memcmp(known->lanes, lanes, size) == 0) return known;
  if (packer->pack_count == MOST_PACKS) return NULL;
  Pack *pack = &packer->packs[packer->pack_count++];
  *pack = (Pack){.kind = depth < DEEPEST_PACK ? kind_of(packer, lanes) : PACK_GATHER};
  memcpy(pack->lanes, lanes, size);
  if (pack->kind != PACK_OPERATION) {
    packer->cost += pack->kind == PACK_GATHER ? packer->lane_count : 1;
    return pack;
  }
  IrValue sides[2][MOST_LANES];
  IrOp op = ir_op(packer->function, lanes[0]);
  pair_operands(packer, lanes, sides);
  packer->cost += vector_cost(packer->function, op, packer->type);
  for (unsigned i = 0; i < ir_op_infos[op].value_count; i++) {
    pack->operands[i] = plan_pack(packer, sides[i], depth + 1);
    if (!pack->operands[i]) return NULL;
  }
  return pack;
}

static bool is_replaced(const Packer *packer, IrValue value) {
  bool has_vector = false;
  for (const Pack *pack = packer->packs; pack < packer->packs + packer->pack_count; pack++) {
    FOR_EACH_IN(lane, pack->lanes, packer->lane_count) {
      if (lane == value && pack->kind < PACK_LOAD) return false;
      has_vector |= lane == value;
    }
  }
  return has_vector;
}

// Takes away one use of a value, or with a `change` of 1 gives it back. Returns how many scalar
// instructions go with it.
static uint32_t count_freed(const Packer *packer, IrValue value, int change) {
  if (!is_here(packer, value) || !is_replaced(packer, value)) return 0;
  uint32_t *uses = &packer->use_counts[value];
  bool was_unused = !*uses;
  *uses += (uint32_t)change;
  if (*uses && !was_unused) return 0;
  const IrInst *inst = ir_inst(packer->function, value);
  uint32_t count = 1;
  for (unsigned i = 0; inst->op != IR_LOAD && i < ir_op_infos[inst->op].value_count; i++)
    count += count_freed(packer, inst->values[i], change);
  return count;
}

static IrValue build_gather(const Packer *packer, const Pack *pack, IrBuilder *builder) {
  IrValue vector = ir_undef(packer->function, packer->type);
  for (uint32_t i = 0; i < packer->lane_count; i++)
    vector = ir_append(builder, (IrInst){.op = IR_INSERT,
                                         .type = packer->type,
                                         .detail = (uint8_t)i,
                                         .a = vector,
                                         .b = pack->lanes[i]});
  return vector;
}

static IrValue build_constant(const Packer *packer, const Pack *pack) {
  uint8_t bytes[IR_WIDEST_VALUE] = {0};
  size_t size = mt_size(mt_lane(packer->type));
  for (uint32_t i = 0; i < packer->lane_count; i++)
    memcpy(bytes + i * size,
           ir_constant_bytes(packer->function, ir_inst(packer->function, pack->lanes[i])), size);
  return ir_const_bytes(packer->function, packer->type, bytes);
}

// The address of the first lane may be worked out later than some others, but not than the last.
static IrValue build_load(const Packer *packer, const Pack *pack) {
  IrBuilder builder = ir_builder_before(packer->function, latest_of(packer, pack->lanes));
  return ir_load(&builder, packer->type, ir_inst(packer->function, pack->lanes[0])->a,
                 (IrAccess){0});
}

static IrValue build(const Packer *packer, Pack *pack, IrBuilder *builder) {
  if (pack->vector) return pack->vector;
  IrInst inst = {.op = IR_SPLAT, .type = packer->type, .a = pack->lanes[0]};
  if (pack->kind == PACK_OPERATION) {
    inst.op = ir_op(packer->function, pack->lanes[0]);
    for (unsigned i = 0; i < ir_op_infos[inst.op].value_count; i++)
      inst.values[i] = build(packer, pack->operands[i], builder);
  }
  pack->vector = pack->kind == PACK_GATHER     ? build_gather(packer, pack, builder)
                 : pack->kind == PACK_CONSTANT ? build_constant(packer, pack)
                 : pack->kind == PACK_LOAD     ? build_load(packer, pack)
                                               : ir_append(builder, inst);
  return pack->vector;
}

// A mere copy is left alone: a wide load has to wait for narrow stores that are still under way.
static bool pack_stores(Packer *packer) {
  IrFunction *function = packer->function;
  IrValue values[MOST_LANES];
  for (uint32_t i = 0; i < packer->lane_count; i++)
    values[i] = ir_inst(function, packer->stores[i])->b;
  packer->pack_count = 0;
  packer->cost = 1;
  Pack *root = kind_of(packer, values) == PACK_OPERATION ? plan_pack(packer, values, 0) : NULL;
  if (!root) return false;
  uint32_t saving = packer->lane_count;
  FOR_EACH_IN(value, values, packer->lane_count) { saving += count_freed(packer, value, -1); }
  if (4 * packer->cost > 3 * saving || !can_meet(packer, packer->stores)) {
    FOR_EACH_IN(value, values, packer->lane_count) { count_freed(packer, value, 1); }
    return false;
  }
  IrBuilder builder = ir_builder_before(function, latest_of(packer, packer->stores));
  REMARK_DONE(packer->pass, builder.loc, "%u stores and their arithmetic vectorised",
              packer->lane_count);
  IrValue vector = build(packer, root, &builder);
  ir_store(&builder, ir_inst(function, packer->stores[0])->a, vector, (IrAccess){0});
  FOR_EACH_IN(store, packer->stores, packer->lane_count) { ir_remove(function, store); }
  return true;
}

static bool may_be_packed(const IrFunction *function, const IrInst *inst) {
  if (inst->op != IR_STORE) return false;
  const IrInst *stored = ir_inst(function, inst->b);
  return has_vector_form(stored) && mt_size(stored->type) * MOST_LANES >= VECTOR_SIZE &&
         mt_vector(stored->type, VECTOR_SIZE) != MT_VOID;
}

// Looks among the stores nearby for those of the elements after store number `first`.
static bool find_neighbours(Packer *packer, const IndexVector *stores, uint32_t first) {
  enum { REACH = 16 };
  const IrFunction *function = packer->function;
  IrValue start = packer->stores[0] = stores->items[first];
  if (ir_op(function, start) != IR_STORE) return false;
  MachineType lane = ir_type(function, ir_inst(function, start)->b);
  packer->type = mt_vector(lane, VECTOR_SIZE);
  packer->lane_count = mt_lanes(packer->type);
  for (uint32_t i = 1; i < packer->lane_count; i++) {
    packer->stores[i] = 0;
    for (uint32_t at = MAX(first, REACH) - REACH; at < MIN(first + REACH, stores->count); at++) {
      const IrInst *inst = ir_inst(function, stores->items[at]);
      if (inst->op == IR_STORE && ir_type(function, inst->b) == lane &&
          follows(function, start, stores->items[at], i * mt_size(lane)))
        packer->stores[i] = stores->items[at];
    }
    if (!packer->stores[i]) return false;
  }
  return true;
}

static bool pack_block(Packer *packer, const IndexVector *stores) {
  Pass *pass = packer->pass;
  bool changed = false;
  for (uint32_t i = 0; i < stores->count; i++) {
    if (!find_neighbours(packer, stores, i)) continue;
    if (!packer->use_counts) {
      packer->aliases = find_aliases(pass);
      packer->use_counts = count_uses(pass);
    }
    changed |= pack_stores(packer);
  }
  return changed;
}

bool vectorise_packs(Pass *pass) {
  IrFunction *function = pass->function;
  Packer packer = {pass, function, .turns = NEW_BY_VALUE(pass, uint32_t),
                   .old_count = function->insts.count};
  IndexVector stores = {0};
  bool changed = false;
  FOR_EACH_BLOCK(block, pass_order(pass)) {
    uint32_t turn = 0;
    stores.count = 0;
    IR_FOR_EACH_INST (value, function, block) {
      packer.turns[value] = ++turn;
      if (may_be_packed(function, ir_inst(function, value)))
        VECTOR_PUSH_IN(pass->scratch, &stores, value);
    }
    packer.block = block;
    changed |= stores.count > 1 && pack_block(&packer, &stores);
  }
  return changed;
}
