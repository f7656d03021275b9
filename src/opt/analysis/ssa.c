// A variable may need a phi wherever the dominance of one of its assignments ends: in their
// iterated dominance frontier. Its value at a block then comes from the nearest such site or
// assignment that dominates the block. Each site's subtree is a range of the dominator tree's
// preorder, so a binary search finds the nearest, and no step costs as much as the whole graph.
//
// A frontier can stretch far past a variable's last use, so a short walk back is tried first.
#include "opt/analysis/ssa.h"

#include "base/search.h"

#include <stdlib.h>

enum { LONGEST_INSERTION_SORT = 24, NEARBY_BUDGET = 40, MOST_NEARBY_WAYS = 8 };

// A block that assigns the current variable, or that may need a phi for it.
typedef struct {
  uint32_t variable; // the rest is stale unless this is the current one
  IrValue assigned;
  IrValue phi;
  bool merges;
} Site;

// What the short walk found at the start of a block.
typedef struct {
  uint32_t variable;
  IrValue value;
} Nearby;

// From preorder position `start` on, `block` is the nearest dominating site.
typedef struct {
  uint32_t start;
  IrBlockId block;
} Stretch;

struct Ssa {
  IrFunction *function;
  Arena *arena;
  const IrOrder *order;
  const IrDominators *tree;
  IndexVector *frontiers; // by block; found when first needed
  Site *sites;            // by block
  Nearby *nearby;         // by block
  uint32_t variable;
  MachineType type;
  IndexVector site_blocks;
  VECTOR(Stretch) stretches; // empty until the first question
  IndexVector open_sites;
  IndexVector unfilled_phis;
};

Ssa *ssa_new(Pass *pass) {
  Ssa *ssa = ARENA_NEW(pass->scratch, Ssa);
  ssa->function = pass->function;
  ssa->arena = pass->scratch;
  ssa->tree = pass_dominators(pass);
  ssa->order = pass_order(pass);
  ssa->sites = NEW_BY_BLOCK(pass, Site);
  ssa->nearby = NEW_BY_BLOCK(pass, Nearby);
  return ssa;
}

void ssa_begin_variable(Ssa *ssa, MachineType type) {
  ssa->variable++;
  ssa->type = type;
  ssa->site_blocks.count = 0;
  ssa->stretches.count = 0;
}

static Site *make_site(Ssa *ssa, IrBlockId block) {
  Site *site = &ssa->sites[block];
  if (site->variable != ssa->variable) {
    *site = (Site){.variable = ssa->variable};
    VECTOR_PUSH_IN(ssa->arena, &ssa->site_blocks, block);
  }
  return site;
}

void ssa_assign(Ssa *ssa, IrBlockId block, IrValue value) {
  make_site(ssa, block)->assigned = value;
}

static void find_frontiers(Ssa *ssa) {
  const IrDominatorNode *nodes = ssa->tree->nodes;
  ssa->frontiers = ARENA_ARRAY(ssa->arena, IndexVector, ssa->function->blocks.count);
  FOR_EACH_BLOCK(block, ssa->order) {
    const IrEdgeVector *predecessors = &ir_block(ssa->function, block)->predecessors;
    for (uint32_t i = 0; i < predecessors->count; i++) {
      IrBlockId runner = predecessors->items[i].block;
      for (; runner != nodes[block].parent; runner = nodes[runner].parent) {
        IndexVector *frontier = &ssa->frontiers[runner];
        if (frontier->count && VECTOR_LAST(frontier) == block) break;
        VECTOR_PUSH_IN(ssa->arena, frontier, block);
      }
    }
  }
}

static int compare_indices(const void *a, const void *b) {
  return (load32(a) > load32(b)) - (load32(a) < load32(b));
}

static void sort_indices(uint32_t *items, uint32_t count) {
  if (count > LONGEST_INSERTION_SORT) {
    qsort(items, count, sizeof *items, compare_indices);
    return;
  }
  for (uint32_t i = 1; i < count; i++) {
    uint32_t item = items[i];
    uint32_t at = i;
    for (; at && items[at - 1] > item; at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

static void close_sites_up_to(Ssa *ssa, uint32_t position) {
  IndexVector *open = &ssa->open_sites;
  while (open->count && ssa->tree->nodes[VECTOR_LAST(open)].end <= position) {
    uint32_t end = ssa->tree->nodes[VECTOR_POP(open)].end;
    VECTOR_PUSH_IN(ssa->arena, &ssa->stretches,
                   (Stretch){end, open->count ? VECTOR_LAST(open) : 0});
  }
}

static void find_stretches(Ssa *ssa) {
  IndexVector *sites = &ssa->site_blocks;
  if (!ssa->frontiers) find_frontiers(ssa);
  for (uint32_t i = 0; i < sites->count; i++) {
    const IndexVector *frontier = &ssa->frontiers[sites->items[i]];
    FOR_EACH_IN(block, frontier->items, frontier->count) { make_site(ssa, block)->merges = true; }
    sites->items[i] = ssa->tree->nodes[sites->items[i]].start;
  }
  sort_indices(sites->items, sites->count);
  VECTOR_PUSH_IN(ssa->arena, &ssa->stretches, (Stretch){0, 0});
  FOR_EACH_IN(position, sites->items, sites->count) {
    close_sites_up_to(ssa, position);
    VECTOR_PUSH_IN(ssa->arena, &ssa->open_sites, ssa->tree->preorder[position]);
    VECTOR_PUSH_IN(ssa->arena, &ssa->stretches, (Stretch){position, ssa->tree->preorder[position]});
  }
  close_sites_up_to(ssa, UINT32_MAX);
}

static IrValue phi_at(Ssa *ssa, IrBlockId block) {
  Site *site = &ssa->sites[block];
  if (ssa->nearby[block].variable == ssa->variable) return ssa->nearby[block].value;
  if (!site->phi) {
    site->phi = ir_new_phi(ssa->function, block, ssa->type);
    VECTOR_PUSH_IN(ssa->arena, &ssa->unfilled_phis, site->phi);
  }
  return site->phi;
}

static IrValue look_up_at_end(Ssa *ssa, IrBlockId block) {
  uint32_t position = ssa->tree->nodes[block].start;
  uint32_t next;
  FIND_FIRST(next, ssa->stretches.count, ssa->stretches.items[next].start > position);
  IrBlockId site = ssa->stretches.items[next - 1].block;
  if (!site) return ir_undef(ssa->function, ssa->type);
  return ssa->sites[site].assigned ? ssa->sites[site].assigned : phi_at(ssa, site);
}

static void fill_phis(Ssa *ssa) {
  IrFunction *function = ssa->function;
  while (ssa->unfilled_phis.count) {
    IrValue phi = VECTOR_POP(&ssa->unfilled_phis);
    IrBlockId block = ir_inst(function, phi)->block;
    for (uint32_t i = 0; i < ir_inst(function, phi)->c; i++) {
      IrValue operand = look_up_at_end(ssa, ir_predecessor(function, block, i));
      ir_phi_operands(function, phi)[i] = operand;
    }
  }
}

static IrValue assigned_in(const Ssa *ssa, IrBlockId block) {
  return ssa->sites[block].variable == ssa->variable ? ssa->sites[block].assigned : 0;
}

// Returns 0 unless every way back meets an assignment soon, without going round a loop.
static IrValue find_nearby(Ssa *ssa, IrBlockId block, int *budget) {
  IrFunction *function = ssa->function;
  if (ssa->nearby[block].variable == ssa->variable) return ssa->nearby[block].value;
  uint32_t count = ir_block(function, block)->predecessors.count;
  if (--*budget < 0 || !count || count > MOST_NEARBY_WAYS) return 0;
  IrValue operands[MOST_NEARBY_WAYS];
  for (uint32_t i = 0; i < count; i++)
    if (ssa->order->rank[ir_predecessor(function, block, i)] >= ssa->order->rank[block]) return 0;
  for (uint32_t i = 0; i < count; i++) {
    IrBlockId from = ir_predecessor(function, block, i);
    operands[i] = assigned_in(ssa, from) ? assigned_in(ssa, from) : find_nearby(ssa, from, budget);
    if (!operands[i]) return 0;
  }
  IrBuilder builder = ir_builder_before(function, ir_block(function, block)->first);
  ssa->nearby[block] = (Nearby){ssa->variable, ir_phi(&builder, ssa->type, operands)};
  return ssa->nearby[block].value;
}

static IrValue far_value_at_end(Ssa *ssa, IrBlockId block) {
  IrValue value = look_up_at_end(ssa, block);
  fill_phis(ssa);
  return value;
}

IrValue ssa_value_at_end(Ssa *ssa, IrBlockId block) {
  return assigned_in(ssa, block) ? assigned_in(ssa, block) : ssa_value_at_start(ssa, block);
}

IrValue ssa_value_at_start(Ssa *ssa, IrBlockId block) {
  if (block == IR_ENTRY_BLOCK) return ir_undef(ssa->function, ssa->type);
  if (!ssa->stretches.count) {
    // The commonest case by far: one assignment, above every use.
    IrBlockId only = ssa->site_blocks.count == 1 ? ssa->site_blocks.items[0] : 0;
    if (only && only != block && ir_dominates(ssa->tree, only, block))
      return ssa->sites[only].assigned;
    int budget = NEARBY_BUDGET;
    IrValue nearby = find_nearby(ssa, block, &budget);
    if (nearby) return nearby;
    find_stretches(ssa);
  }
  const Site *site = &ssa->sites[block];
  if (site->variable != ssa->variable || !site->merges)
    return far_value_at_end(ssa, ssa->tree->nodes[block].parent);
  IrValue phi = phi_at(ssa, block);
  fill_phis(ssa);
  return phi;
}
