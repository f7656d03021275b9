// Switches: dense runs of cases become jump tables or masks of bits, and a binary search picks
// among the rest.
#include "isel/selector.h"

enum {
  FEWEST_TABLE_CASES = 4,
  FEWEST_MASK_CASES = 3,
  MASK_BITS = 64,
  MOST_ENTRIES_PER_CASE = 10,
  MOST_ENTRIES_PER_CASE_FOR_SIZE = 3,
  MOST_TESTS_IN_A_ROW = 3
};

// Cases that one test covers: a single one, or those of a table or a mask.
typedef struct {
  const IrCase *cases;
  uint32_t count;
  bool is_bit_test; // they have one target, and fit in a word with a bit for each value
} Cluster;

typedef struct {
  Selector *selector;
  McRegister reg;
  MachineType type;
  McBlockId *targets; // by successor
  bool default_is_unreachable;
  bool is_one_cluster;
  uint64_t largest; // that the operand can be, seen as unsigned
} Switch;

static CaseRange range_of(Cluster cluster) {
  int64_t low = cluster.cases[0].low;
  return (CaseRange){low, (uint64_t)cluster.cases[cluster.count - 1].high - (uint64_t)low};
}

// Returns the longest dense run that starts at the first case. The search stops at a gap that all
// remaining cases could not make up for, or after a stretch of failures, so it stays linear.
static Cluster longest_cluster(const IrCase *cases, uint32_t count, unsigned entries_per_case) {
  enum { PATIENCE = 64 };
  uint32_t best = 1;
  for (uint32_t n = 2; n <= count && n <= best + PATIENCE; n++) {
    uint64_t span = range_of((Cluster){cases, n, false}).span;
    if (span >= (uint64_t)count * entries_per_case) break;
    if (span < (uint64_t)n * entries_per_case) best = n;
  }
  uint32_t alike = 1;
  while (alike < count && cases[alike].successor == cases[0].successor &&
         range_of((Cluster){cases, alike + 1, true}).span < MASK_BITS)
    alike++;
  if (alike >= FEWEST_MASK_CASES && (alike >= best || best < FEWEST_TABLE_CASES))
    return (Cluster){cases, alike, true};
  return (Cluster){cases, best >= FEWEST_TABLE_CASES ? best : 1, false};
}

static void emit_bit_test(const Switch *plan, Cluster cluster, McBlockId otherwise) {
  CaseRange range = range_of(cluster);
  if (range.low > 0 && range.span + (uint64_t)range.low < MASK_BITS)
    range = (CaseRange){0, range.span + (uint64_t)range.low};
  uint64_t mask = 0;
  for (uint32_t i = 0; i < cluster.count; i++) {
    CaseRange each = range_of((Cluster){cluster.cases + i, 1, false});
    mask |= zero_extend(UINT64_MAX, (unsigned)each.span + 1)
            << ((uint64_t)each.low - (uint64_t)range.low);
  }
  plan->selector->rules->test_bits(plan->selector, plan->reg, plan->type, range, mask,
                                   plan->targets[cluster.cases[0].successor], otherwise);
}

McValue add_jump_table(Selector *selector, IndexVector targets) {
  McFunction *function = selector->function;
  selector->block->targets = targets;
  VECTOR_PUSH_IN(function->arena, &function->pool, (McPoolEntry){.table_of = selector->block_id});
  return (McValue){.id = function->pool.count - 1, .referent = MC_POOL};
}

static void emit_table(const Switch *plan, Cluster cluster, McBlockId otherwise) {
  CaseRange range = range_of(cluster);
  // Starting at zero saves a subtraction for the price of a few entries.
  if (range.low > 0 && range.low < FEWEST_TABLE_CASES)
    range = (CaseRange){0, range.span + (uint64_t)range.low};
  // And covering all that the operand can be saves the test of its range.
  if (plan->is_one_cluster && plan->largest / 2 <= range.span &&
      (uint64_t)range.low <= plan->largest) {
    range = (CaseRange){0, MAX(plan->largest, range.span + (uint64_t)range.low)};
    otherwise = 0;
  }
  IndexVector table = {0};
  VECTOR_RESERVE_IN(plan->selector->ir->arena, &table, range.span + 1);
  for (uint32_t i = 0; i < cluster.count; i++) {
    const IrCase *each = &cluster.cases[i];
    while (table.count < (uint64_t)each->low - (uint64_t)range.low)
      table.items[table.count++] = plan->targets[0];
    while (table.count <= (uint64_t)each->high - (uint64_t)range.low)
      table.items[table.count++] = plan->targets[each->successor];
  }
  while (table.count <= range.span) table.items[table.count++] = plan->targets[0];
  plan->selector->rules->jump_table(plan->selector, plan->reg, plan->type, range, table, otherwise);
}

static void test_in_a_row(const Switch *plan, const Cluster *clusters, uint32_t count) {
  Selector *selector = plan->selector;
  for (uint32_t i = 0; i < count; i++) {
    bool is_last = i + 1 == count;
    McBlockId otherwise = is_last ? plan->targets[0] : new_block(selector, 0.7F);
    bool must_match = is_last && plan->default_is_unreachable;
    McBlockId target = plan->targets[clusters[i].cases[0].successor];
    if (clusters[i].is_bit_test && !must_match) {
      emit_bit_test(plan, clusters[i], otherwise);
    } else if (clusters[i].count > 1 && !clusters[i].is_bit_test) {
      emit_table(plan, clusters[i], must_match ? 0 : otherwise);
    } else if (must_match) {
      emit_jump(selector, target);
    } else {
      selector->rules->test_case(selector, plan->reg, plan->type, CASE_WITHIN,
                                 range_of(clusters[i]), target);
      emit_jump(selector, otherwise);
    }
    if (!is_last) start_block(selector, otherwise);
  }
}

static void search(const Switch *plan, const Cluster *clusters, uint32_t count) {
  Selector *selector = plan->selector;
  if (count <= MOST_TESTS_IN_A_ROW) {
    test_in_a_row(plan, clusters, count);
    return;
  }
  uint32_t half = count / 2;
  McBlockId below = new_block(selector, 0.5F);
  McBlockId above = new_block(selector, 0.5F);
  selector->rules->test_case(selector, plan->reg, plan->type, CASE_BELOW, range_of(clusters[half]),
                             below);
  emit_jump(selector, above);
  start_block(selector, above);
  search(plan, clusters + half, count - half);
  start_block(selector, below);
  search(plan, clusters, half);
}

static bool is_unreachable(const Selector *selector, IrBlockId block) {
  return inst_of(selector, ir_block(selector->ir, block)->first)->op == IR_UNREACHABLE;
}

static uint64_t largest_value(const Selector *selector, const IrInst *inst) {
  if (inst->op == IR_ZEXT)
    return zero_extend(UINT64_MAX, mt_bits(inst_of(selector, inst->a)->type));
  uint64_t largest = zero_extend(UINT64_MAX, mt_bits(inst->type));
  if ((inst->op != IR_AND && inst->op != IR_LSHR) || !ir_is_integer(inst_of(selector, inst->b)))
    return largest;
  uint64_t bits = (uint64_t)inst_of(selector, inst->b)->bits;
  return inst->op == IR_AND ? largest & bits : largest >> bits % mt_bits(inst->type);
}

void select_switch(Selector *selector, const IrInst *inst) {
  Arena *arena = selector->ir->arena;
  const IrEdgeVector *successors = &ir_block(selector->ir, selector->ir_block)->successors;
  Switch plan = {.selector = selector,
                 .reg = selector->rules->switch_operand(selector, inst->a),
                 .type = inst_of(selector, inst->a)->type,
                 .targets = ARENA_ARRAY(arena, McBlockId, successors->count),
                 .default_is_unreachable =
                     selector->optimises && is_unreachable(selector, successors->items[0].block),
                 .largest = largest_value(selector, inst_of(selector, inst->a))};
  mc_virtual(selector->function, plan.reg)->is_shared = true;
  for (uint32_t i = 0; i < successors->count; i++) plan.targets[i] = edge_target(selector, i);

  IrCaseVector cases = selector->ir->switches.items[inst->b];
  unsigned entries_per_case = selector->ir->options->level == LEVEL_OS
                                  ? MOST_ENTRIES_PER_CASE_FOR_SIZE
                                  : MOST_ENTRIES_PER_CASE;
  if (selector->ir->options->avoids_jump_tables) entries_per_case = 0;
  Cluster *clusters = ARENA_ARRAY(arena, Cluster, cases.count);
  uint32_t count = 0;
  for (uint32_t done = 0; done < cases.count; done += clusters[count++].count)
    clusters[count] = longest_cluster(cases.items + done, cases.count - done, entries_per_case);
  plan.is_one_cluster = count == 1;
  if (count)
    search(&plan, clusters, count);
  else
    emit_jump(selector, plan.targets[0]);
}
