// A variable may need a phi wherever the dominance of one of its assignments ends: in their
// iterated dominance frontier. Its value at a block then comes from the nearest such site or
// assignment that dominates the block. Each site's subtree is a range of the dominator tree's
// preorder, so a binary search finds the nearest, and no step costs as much as the whole graph.
//
// A frontier can stretch far past a variable's last use, so a short walk back is tried first. And
// below an assignment that dominates all the others, the sites outside its subtree do not matter.
#include "opt/analysis/ssa.h"

#include "base/search.h"

enum { NEARBY_BUDGET = 40, MOST_NEARBY_WAYS = 8 };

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
  IrBlockId scope; // the stretches serve the blocks that it strictly dominates
  VECTOR(uint64_t) sorted_sites;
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

// Whether `upper` is above `lower` in the tree.
static bool is_above(const Ssa *ssa, IrBlockId upper, IrBlockId lower) {
  return upper != lower && ir_dominates(ssa->tree, upper, lower);
}

// Only iterated frontiers are wanted. So a block in an inner loop need not list an outer one's
// header, which the inner header does, and the way up can leap there.
static void add_to_frontiers(Ssa *ssa, IrBlockId block, IrBlockId runner) {
  IrBlockId top = ssa->tree->nodes[block].parent;
  while (runner != top) {
    IndexVector *frontier = &ssa->frontiers[runner];
    IrBlockId latest = frontier->count ? VECTOR_LAST(frontier) : 0;
    if (latest == block) return;
    if (latest && is_above(ssa, latest, runner) && is_above(ssa, top, latest)) {
      runner = latest;
    } else {
      VECTOR_PUSH_IN(ssa->arena, frontier, block);
      runner = ssa->tree->nodes[runner].parent;
    }
  }
}

static void find_frontiers(Ssa *ssa) {
  ssa->frontiers = ARENA_ARRAY(ssa->arena, IndexVector, ssa->function->blocks.count);
  for (uint32_t i = ssa->order->count; i-- > 0;) {
    IrBlockId block = ssa->order->blocks[i];
    const IrEdgeVector *predecessors = &ir_block(ssa->function, block)->predecessors;
    for (uint32_t j = 0; j < predecessors->count; j++)
      add_to_frontiers(ssa, block, predecessors->items[j].block);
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

// The assignment that dominates the others and the block, or else the entry.
static IrBlockId scope_for(const Ssa *ssa, IrBlockId block) {
  const IndexVector *sites = &ssa->site_blocks;
  IrBlockId top = block;
  FOR_EACH_IN(site, sites->items, sites->count) {
    if (ssa->tree->nodes[site].start < ssa->tree->nodes[top].start) top = site;
  }
  FOR_EACH_IN(site, sites->items, sites->count) {
    if (!ir_dominates(ssa->tree, top, site)) return IR_ENTRY_BLOCK;
  }
  return is_above(ssa, top, block) ? top : IR_ENTRY_BLOCK;
}

static void find_stretches(Ssa *ssa, IrBlockId scope) {
  IndexVector *sites = &ssa->site_blocks;
  if (!ssa->frontiers) find_frontiers(ssa);
  ssa->scope = scope;
  ssa->sorted_sites.count = 0;
  for (uint32_t i = 0; i < sites->count; i++) {
    IrBlockId site = sites->items[i];
    const IndexVector *frontier = &ssa->frontiers[site];
    FOR_EACH_IN(block, frontier->items, frontier->count) {
      if (is_above(ssa, scope, block)) make_site(ssa, block)->merges = true;
    }
    VECTOR_PUSH_IN(ssa->arena, &ssa->sorted_sites, sort_pair(ssa->tree->nodes[site].start, site));
  }
  sort_pairs(ssa->sorted_sites.items, sites->count);
  ssa->stretches.count = 0;
  VECTOR_PUSH_IN(ssa->arena, &ssa->stretches, (Stretch){0, 0});
  for (uint32_t i = 0; i < sites->count; i++) {
    IrBlockId site = (IrBlockId)ssa->sorted_sites.items[i];
    close_sites_up_to(ssa, ssa->tree->nodes[site].start);
    VECTOR_PUSH_IN(ssa->arena, &ssa->open_sites, site);
    VECTOR_PUSH_IN(ssa->arena, &ssa->stretches, (Stretch){ssa->tree->nodes[site].start, site});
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
    if (only && is_above(ssa, only, block)) return ssa->sites[only].assigned;
    int budget = NEARBY_BUDGET;
    IrValue nearby = find_nearby(ssa, block, &budget);
    if (nearby) return nearby;
    find_stretches(ssa, scope_for(ssa, block));
  }
  if (!is_above(ssa, ssa->scope, block)) find_stretches(ssa, IR_ENTRY_BLOCK);
  const Site *site = &ssa->sites[block];
  if (site->variable != ssa->variable || !site->merges)
    return far_value_at_end(ssa, ssa->tree->nodes[block].parent);
  IrValue phi = phi_at(ssa, block);
  fill_phis(ssa);
  return phi;
}
