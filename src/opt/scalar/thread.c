// Jump threading: where the way into a block decides the way out, that way in gets its own copy of
// the block, with no test. This is what removes the flags that inlined functions return.
//
// One walk finds the routes on the unchanged graph; then they are built.
#include "opt/analysis/clone.h"
#include "opt/analysis/facts.h"
#include "opt/unit.h"

enum {
  LONGEST_ROUTE = 4,
  MOST_COPIED = 8,
  MOST_COPIED_FOR_SIZE = 2,
  MOST_PHIS = 24,
  MOST_SHARED_COPIES = 16,
  NEVER_COPIED = UINT16_MAX
};

typedef struct {
  IrBlockId blocks[LONGEST_ROUTE];
  uint32_t exits[LONGEST_ROUTE];
  uint32_t length;
} Path;

typedef struct {
  IrEdge from; // a block, and one of its successors by number
  Path path;
  IrBlockId copy;   // of the path's first block, once it is built
  uint32_t earlier; // the route built before with the same first block, plus one
} Route;

typedef struct {
  Pass *pass;
  IrFunction *function;
  Facts facts;
  uint16_t *costs; // by block: of copying it, plus one; 0 until asked for
  VECTOR(Route) routes;
} Threader;

// Copying a loop's header would give the loop a second entry.
static uint32_t measure(const Threader *threader, IrBlockId id) {
  const IrFunction *function = threader->function;
  const uint32_t *rank = pass_order(threader->pass)->rank;
  const IrBlock *block = ir_block(function, id);
  for (uint32_t i = 0; i < block->predecessors.count; i++)
    if (rank[block->predecessors.items[i].block] >= rank[id]) return NEVER_COPIED;
  uint32_t size = 0;
  uint32_t count = 0;
  for (IrValue value = block->first; value != block->last; value = ir_inst(function, value)->next) {
    if (++count > MOST_PHIS + MOST_COPIED) return NEVER_COPIED;
    if (value != ir_inst(function, block->last)->a)
      size += inst_size(function, ir_inst(function, value));
  }
  return block->successors.count && block_can_be_cloned(function, id) ? size : NEVER_COPIED;
}

static uint32_t cost_of(const Threader *threader, IrBlockId block) {
  if (!threader->costs[block])
    threader->costs[block] = (uint16_t)MIN(measure(threader, block) + 1, NEVER_COPIED);
  return threader->costs[block] - 1U;
}

static IrValue on_edge(const IrFunction *function, IrValue value, IrEdge edge) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_PHI && inst->block == edge.block
             ? ir_phi_operands(function, value)[edge.index]
             : value;
}

// Assumes what the block computes when it is entered by `edge`. Returns the way out, or -1.
static int64_t run_block(Threader *threader, IrEdge edge) {
  const IrFunction *function = threader->function;
  Facts *facts = &threader->facts;
  IR_FOR_EACH_INST (value, function, edge.block) {
    IrInst inst = *ir_inst(function, value);
    if (!inst.next)
      return facts_forced_successor(facts, &inst,
                                    facts_bounds(facts, inst.op == IR_JUMP ? 0 : inst.a));
    if (!has_bounds(inst.type)) continue;
    if (inst.op == IR_COMPARE) {
      inst.a = on_edge(function, inst.a, edge);
      inst.b = on_edge(function, inst.b, edge);
    }
    Bounds bounds = inst.op == IR_PHI ? facts_bounds(facts, on_edge(function, value, edge))
                                      : facts_derive(facts, &inst);
    facts_assume_bounds(facts, value, bounds);
  }
  return -1;
}

// A route must skip a test, which is worth finding out before any facts are.
static bool reaches_a_test(const Threader *threader, IrBlockId block, uint32_t allowance) {
  for (uint32_t length = 0; length < LONGEST_ROUTE && cost_of(threader, block) <= allowance;
       length++) {
    if (ir_block(threader->function, block)->successors.count > 1) return true;
    allowance -= cost_of(threader, block);
    block = ir_successor(threader->function, block, 0);
  }
  return false;
}

static void find_route(Threader *threader, IrEdge from) {
  const IrFunction *function = threader->function;
  IrEdge edge = ir_block(function, from.block)->successors.items[from.index];
  uint32_t allowance = pass_favours_size(threader->pass) ? MOST_COPIED_FOR_SIZE : MOST_COPIED;
  if (ir_block(function, edge.block)->predecessors.count == 1 ||
      !reaches_a_test(threader, edge.block, allowance))
    return;
  uint32_t mark = facts_mark(&threader->facts);
  facts_assume_edge(&threader->facts, from.block, from.index);
  Route route = {.from = from};
  Path path = {0};
  while (path.length < LONGEST_ROUTE && cost_of(threader, edge.block) <= allowance) {
    int64_t exit = run_block(threader, edge);
    if (exit < 0) break;
    const IrBlock *block = ir_block(function, edge.block);
    allowance -= cost_of(threader, edge.block);
    path.blocks[path.length] = edge.block;
    path.exits[path.length++] = (uint32_t)exit;
    if (block->successors.count > 1) route.path = path;
    edge = block->successors.items[exit];
  }
  facts_rewind(&threader->facts, mark);
  if (route.path.length) VECTOR_PUSH_IN(threader->pass->scratch, &threader->routes, route);
}

static void find_routes(Threader *threader) {
  const IrFunction *function = threader->function;
  Facts *facts = &threader->facts;
  FOR_EACH_IN(block, facts->tree->preorder, pass_order(threader->pass)->count) {
    facts_enter_block(facts, block);
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (!has_bounds(inst->type)) continue;
      facts_define(facts, value,
                   inst->op == IR_PHI ? facts_derive_phi(facts, value) : facts_derive(facts, inst));
    }
    if (ir_has_fixed_edges(function, block)) continue;
    for (uint32_t i = 0; i < ir_block(function, block)->successors.count; i++)
      find_route(threader, (IrEdge){block, .index = i});
  }
}

// An earlier route may have taken one of its edges.
static bool is_intact(const IrFunction *function, const Route *route) {
  IrEdge from = route->from;
  for (uint32_t i = 0; i < route->path.length; i++) {
    if (ir_successor(function, from.block, from.index) != route->path.blocks[i]) return false;
    from = (IrEdge){route->path.blocks[i], .index = route->path.exits[i]};
  }
  return true;
}

static IrBlockId shared_copy(const Threader *threader, const Route *route) {
  uint32_t other = route->earlier;
  for (uint32_t i = 0; other && i < MOST_SHARED_COPIES; i++) {
    const Route *built = &threader->routes.items[other - 1];
    if (memcmp(&built->path, &route->path, sizeof route->path) == 0) return built->copy;
    other = built->earlier;
  }
  return 0;
}

bool thread_jumps(Pass *pass) {
  IrFunction *function = pass->function;
  if (pass_order(pass)->count < 4) return false;
  Threader threader = {pass, function, facts_new(pass), .costs = NEW_BY_BLOCK(pass, uint16_t)};
  find_routes(&threader);
  uint32_t *latest = NEW_BY_BLOCK(pass, uint32_t);
  Cloner cloner = {.pass = pass};
  for (uint32_t i = 0; i < threader.routes.count; i++) {
    Route *route = &threader.routes.items[i];
    if (!is_intact(function, route)) continue;
    route->earlier = latest[route->path.blocks[0]];
    route->copy = shared_copy(&threader, route);
    if (!route->copy) {
      route->copy = clone_path(&cloner, route->path.blocks, route->path.exits, route->path.length);
      latest[route->path.blocks[0]] = i + 1;
    }
    redirect_to_twin(function, route->from.block, route->from.index, route->copy);
  }
  return clone_finish(&cloner);
}
