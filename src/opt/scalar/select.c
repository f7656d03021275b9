// If-conversion: a branch over a little work becomes that work and a SELECT for each phi, which
// cannot be mispredicted.
#include "opt/analysis/alias.h"
#include "opt/scalar/speculate.h"

enum { MOST_WORK = 6, MOST_SELECTS = 4, DEAR = MOST_WORK + 1 };

// One way from the branch to the join: an edge, perhaps through a block of its own.
typedef struct {
  IrBlockId block;
  IrEdge arrival;
  IrValue store; // if that is the block's last instruction
} Arm;

typedef struct {
  Pass *pass;
  IrFunction *function;
  IrValue branch;
  Arm arms[2];
} Converter;

static Arm arm_of(const IrFunction *function, IrBlockId head, uint32_t successor) {
  IrEdge edge = ir_block(function, head)->successors.items[successor];
  const IrBlock *block = ir_block(function, edge.block);
  const IrInst *last = ir_inst(function, block->last);
  if (block->predecessors.count != 1 || last->op != IR_JUMP || block->label)
    return (Arm){0, edge, 0};
  const IrInst *final = ir_inst(function, last->previous);
  bool ends_in_store = final->op == IR_STORE && !(final->flags & IR_VOLATILE);
  return (Arm){edge.block, block->successors.items[0], ends_in_store ? last->previous : 0};
}

// Floating work could raise an exception that the source does not.
static uint32_t cost_of_inst(const Converter *converter, const IrInst *inst) {
  const IrFunction *function = converter->function;
  if (inst->op == IR_LOAD && !(inst->flags & IR_VOLATILE))
    return is_always_readable(function, inst->a, mt_size(inst->type)) ? 2 : DEAR;
  if (!can_speculate(function, inst) || inst->type == MT_I128) return DEAR;
  switch (inst->op) {
  case IR_TRUNC:
  case IR_BITCAST:
    return 0;
  case IR_MUL ... IR_UMUL_HIGH:
  case IR_SMIN ... IR_UMAX:
    return 2;
  case IR_FADD ... IR_FMUL:
    return converter->pass->options->fast_math ? 2 : DEAR;
  case IR_SDIV ... IR_UREM:
  case IR_FDIV:
  case IR_FSQRT:
  case IR_FCONVERT ... IR_FLOAT_TO_UINT:
  case IR_THREAD_ADDRESS:
    return DEAR;
  default:
    return 1;
  }
}

static uint32_t cost_of_arm(const Converter *converter, const Arm *arm) {
  uint32_t cost = 0;
  if (!arm->block) return 0;
  IR_FOR_EACH_INST (value, converter->function, arm->block) {
    const IrInst *inst = ir_inst(converter->function, value);
    if (inst->next && value != arm->store) cost += cost_of_inst(converter, inst);
    if (cost > MOST_WORK) break;
  }
  return cost;
}

// Floats are chosen in their own registers, which is cheap only if they were compared there.
static bool can_select(const Converter *converter, MachineType type) {
  const IrFunction *function = converter->function;
  const IrInst *test = ir_inst(function, ir_inst(function, converter->branch)->a);
  if (type == MT_F32 || type == MT_F64)
    return test->op == IR_COMPARE && ir_type(function, test->a) == type;
  return type <= converter->pass->options->target->pointer_type;
}

// Both arms may end by storing to one address.
static bool stores_match(const Converter *converter) {
  const IrFunction *function = converter->function;
  const IrInst *one = ir_inst(function, converter->arms[0].store);
  const IrInst *other = ir_inst(function, converter->arms[1].store);
  if (one->op != IR_STORE || other->op != IR_STORE) return one->op == other->op;
  return ir_resolved(function, one->a) == ir_resolved(function, other->a) &&
         ir_type(function, one->b) == ir_type(function, other->b) &&
         can_select(converter, ir_type(function, one->b));
}

static IrValue operand_by(const IrFunction *function, IrValue phi, const Arm *arm) {
  return ir_resolved(function, ir_phi_operands(function, phi)[arm->arrival.index]);
}

static bool is_worth_converting(const Converter *converter) {
  const IrFunction *function = converter->function;
  const Arm *arms = converter->arms;
  if (arms[0].arrival.block != arms[1].arrival.block || !stores_match(converter)) return false;
  uint32_t selects = arms[0].store != 0;
  IR_FOR_EACH_PHI (phi, function, arms[0].arrival.block) {
    if (operand_by(function, phi, &arms[0]) == operand_by(function, phi, &arms[1])) continue;
    if (++selects > MOST_SELECTS || !can_select(converter, ir_type(function, phi))) return false;
  }
  uint32_t work = cost_of_arm(converter, &arms[0]) + cost_of_arm(converter, &arms[1]);
  return work + selects <= MOST_WORK + 1 && work <= MOST_WORK;
}

static void hoist_arm(const Converter *converter, const Arm *arm) {
  IrFunction *function = converter->function;
  for (IrValue value; arm->block && (value = ir_block(function, arm->block)->first) != arm->store &&
                      ir_inst(function, value)->next;)
    speculate_before(function, value, converter->branch);
}

static void convert(const Converter *converter) {
  IrFunction *function = converter->function;
  const Arm *arms = converter->arms;
  IrBlockId join = arms[0].arrival.block;
  hoist_arm(converter, &arms[0]);
  hoist_arm(converter, &arms[1]);
  IrBuilder builder = ir_builder_before(function, converter->branch);
  IrValue condition = ir_inst(function, converter->branch)->a;
  if (arms[0].store) {
    IrInst store = *ir_inst(function, arms[0].store);
    IrInst other = *ir_inst(function, arms[1].store);
    ir_store(&builder, store.a, ir_select(&builder, condition, store.b, other.b),
             (IrAccess){common_class(store.c, other.c), MIN(store.detail, other.detail), 0});
  }
  IR_FOR_EACH_PHI (phi, function, join) {
    ir_push_phi_operand(function, phi,
                        ir_select(&builder, condition, operand_by(function, phi, &arms[0]),
                                  operand_by(function, phi, &arms[1])));
  }
  ir_add_edge(function, builder.block, join);
  ir_keep_successor(function, builder.block, 2);
  for (unsigned i = 0; i < 2; i++)
    if (arms[i].block) ir_clear_block(function, arms[i].block);
}

// So that the block can be an arm of an outer branch. Only a short join is worth the moving.
static void absorb_join(IrFunction *function, IrBlockId head) {
  IrBlockId join = ir_successor(function, head, 0);
  const IrBlock *block = ir_block(function, join);
  if (block->predecessors.count != 1 || block->label || ir_op(function, block->last) != IR_JUMP)
    return;
  uint32_t length = 0;
  IR_FOR_EACH_INST (value, function, join) {
    if (++length > MOST_WORK + MOST_SELECTS) return;
  }
  IR_FOR_EACH_PHI (phi, function, join) {
    ir_replace(function, phi, ir_phi_operands(function, phi)[0]);
  }
  ir_reopen_block(function, head);
  ir_absorb_block(function, head, join);
}

bool convert_branches(Pass *pass) {
  IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  bool changed = false;
  for (uint32_t i = order->count; i-- > 0;) {
    IrBlockId head = order->blocks[i];
    const IrInst *last = ir_inst(function, ir_block(function, head)->last);
    if (last->op != IR_BRANCH || last->flags & (IR_LIKELY | IR_UNLIKELY)) continue;
    Converter converter = {pass,
                           function,
                           ir_block(function, head)->last,
                           {arm_of(function, head, 0), arm_of(function, head, 1)}};
    if (!is_worth_converting(&converter)) continue;
    REMARK_DONE(pass, last->loc, "branch turned into a conditional move");
    convert(&converter);
    absorb_join(function, head);
    changed = true;
  }
  return changed;
}
