// Tracing pointers to their roots, and finding which roots escape.
//
// A phi starts out with the root of its first operand, in the hope that the others agree; so a
// pointer that steps through an array in a loop keeps the array as its root.
#include "opt/analysis/alias.h"

enum { MOST_HOPEFUL_ROUNDS = 4 };

typedef struct {
  const IrFunction *function;
  Roots roots;
  const IrBlockId *blocks;
  uint32_t block_count;
  IndexVector hopeful_phis;
  Arena *arena;
} Tracer;

// The root that all the traced values share, or `otherwise`.
static IrValue common_root(const Roots *roots, const IrValue *values, uint32_t count,
                           IrValue otherwise) {
  IrValue common = 0;
  for (uint32_t i = 0; i < count; i++) {
    IrValue root = roots->of[values[i]];
    if (root && common && root != common) return otherwise;
    if (root) common = root;
  }
  return common ? common : otherwise;
}

static IrValue root_of_phi(const Tracer *tracer, IrValue phi) {
  const IrFunction *function = tracer->function;
  return common_root(&tracer->roots, ir_phi_operands(function, phi), ir_inst(function, phi)->c,
                     phi);
}

// A phi that is already its own root has been found to mix roots.
static void trace_blocks(Tracer *tracer, bool is_hopeful) {
  const IrFunction *function = tracer->function;
  IrValue *roots = tracer->roots.of;
  tracer->hopeful_phis.count = 0;
  FOR_EACH_IN(block, tracer->blocks, tracer->block_count) {
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (inst->op == IR_OFFSET) {
        roots[value] = roots[inst->a];
      } else if (inst->op == IR_SELECT) {
        roots[value] = common_root(&tracer->roots, inst->values + 1, 2, value);
      } else if (inst->op == IR_PHI && is_hopeful && roots[value] != value) {
        roots[value] = root_of_phi(tracer, value);
        if (roots[value] != value) VECTOR_PUSH_IN(tracer->arena, &tracer->hopeful_phis, value);
      } else {
        roots[value] = value;
      }
    }
  }
}

// Returns whether every hope came true. If not, forgets all that rested on them.
static bool confirm_phis(const Tracer *tracer) {
  IrValue *roots = tracer->roots.of;
  uint32_t failed = 0;
  IrValue *phis = tracer->hopeful_phis.items;
  FOR_EACH_IN(phi, phis, tracer->hopeful_phis.count) {
    if (root_of_phi(tracer, phi) != roots[phi]) phis[failed++] = phi;
  }
  if (!failed) return true;
  for (IrValue value = 1; value < tracer->roots.count; value++)
    if (roots[value] != value && ir_inst(tracer->function, value)->block) roots[value] = 0;
  FOR_EACH_IN(phi, phis, failed) { roots[phi] = phi; }
  return false;
}

static void note_uses(const Tracer *tracer, IrValue value) {
  const Roots *roots = &tracer->roots;
  IrInst *inst = ir_inst(tracer->function, value);
  IrOperands operands = ir_operands(tracer->function, inst);
  uint32_t first_escaping = 0;
  uint8_t volatility = inst->flags & IR_VOLATILE ? ROOT_ESCAPES : 0;
  switch (inst->op) {
  case IR_LOAD:
    roots->uses[roots->of[inst->a]] |= ROOT_READ | volatility;
    return;
  case IR_COPY:
    roots->uses[roots->of[inst->b]] |= ROOT_READ | volatility;
    FALLTHROUGH;
  case IR_STORE:
  case IR_FILL:
    roots->uses[roots->of[inst->a]] |= ROOT_WRITTEN | volatility;
    first_escaping = inst->op == IR_STORE ? 1 : 2;
    break;
  case IR_PHI:
  case IR_SELECT:
    if (roots->of[value] != value) return;
    break;
  case IR_OFFSET:
  case IR_CALL:
    first_escaping = 1;
    break;
  case IR_SUB:
    if (roots->of[inst->a] == roots->of[inst->b]) return;
    break;
  case IR_COMPARE:
  case IR_BRANCH:
  case IR_PREFETCH:
  case IR_OBJECT_SIZE ... IR_LIFE_END:
    return;
  default:
    break;
  }
  for (uint32_t i = first_escaping; i < operands.count; i++)
    roots->uses[roots->of[operands.items[i]]] |= ROOT_ESCAPES;
}

Roots find_roots(const IrFunction *function, const IrBlockId *blocks, uint32_t block_count,
                 Arena *arena) {
  uint32_t count = function->insts.count;
  Roots roots = {ARENA_ARRAY(arena, IrValue, count), ARENA_ARRAY(arena, uint8_t, count), count};
  Tracer tracer = {function, roots, blocks, block_count, {0}, arena};
  for (IrValue value = 1; value < count; value++) {
    int64_t offset = 0;
    IrOp op = ir_op(function, value);
    if (op != IR_NONE && op <= IR_GLOBAL) roots.of[value] = split_address(function, value, &offset);
  }
  uint32_t round = 0;
  do trace_blocks(&tracer, round++ < MOST_HOPEFUL_ROUNDS);
  while (!confirm_phis(&tracer));
  FOR_EACH_IN(block, blocks, block_count) {
    IR_FOR_EACH_INST (value, function, block) {
      note_uses(&tracer, value);
    }
  }
  return roots;
}
