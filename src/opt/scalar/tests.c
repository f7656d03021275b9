// Merging tests: a chain of branches that compare one value with constants, and that all leave for
// the same place, becomes one test of a range, or of a bit in a constant.
#include "opt/analysis/bounds.h"
#include "opt/analysis/span.h"
#include "opt/scalar/clean.h"
#include "opt/scalar/speculate.h"

enum { LONGEST_CHAIN = 16, MOST_WORK_BETWEEN = 3, LEAST_TESTS_FOR_BITS = 3 };

// Each link leaves by successor `exit` when the value is in `span`.
typedef struct {
  IrBlockId block;
  uint32_t exit;
  Span span;
} Link;

typedef struct {
  Link links[LONGEST_CHAIN];
  uint32_t count;
} Chain;

static bool make_link(const IrFunction *function, IrBlockId block, uint32_t exit, Link *link) {
  const IrInst *last = ir_terminator(function, block);
  *link = (Link){.block = block, .exit = exit};
  return last->op == IR_BRANCH &&
         span_of_test(function, ir_inst(function, last->a), !exit, &link->span);
}

static bool only_tests(const IrFunction *function, IrBlockId block) {
  if (ir_block(function, block)->predecessors.count != 1 || ir_block(function, block)->label)
    return false;
  uint32_t work = 0;
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->next &&
        (++work > MOST_WORK_BETWEEN || !has_bounds(inst->type) || !can_speculate(function, inst)))
      return false;
  }
  return true;
}

static IrEdge exit_of(const IrFunction *function, const Link *link) {
  return ir_block(function, link->block)->successors.items[link->exit];
}

static bool extend(const IrFunction *function, Chain *chain) {
  const Link *last = &chain->links[chain->count - 1];
  IrBlockId next = ir_successor(function, last->block, !last->exit);
  if (chain->count == LONGEST_CHAIN || !only_tests(function, next)) return false;
  Link *link = &chain->links[chain->count];
  for (uint32_t exit = 0; exit < 2; exit++) {
    if (make_link(function, next, exit, link) && link->span.value == last->span.value &&
        edges_are_alike(function, exit_of(function, link), exit_of(function, last))) {
      chain->count++;
      return true;
    }
  }
  return false;
}

// Makes the first link leave when `condition` holds, and skip the others when it does not.
static void replace_chain(IrFunction *function, const Chain *chain, IrValue condition) {
  const Link *first = &chain->links[0];
  IrValue branch = ir_block(function, first->block)->last;
  IrBuilder builder = ir_builder_before(function, branch);
  if (first->exit) condition = ir_binary_const(&builder, IR_XOR, condition, 1);
  ir_inst(function, branch)->a = condition;
  for (uint32_t i = 1; i < chain->count; i++) {
    ir_void_notes_at_end(function, chain->links[i].block, first->block);
    ir_keep_successor(function, chain->links[i].block, !chain->links[i].exit);
  }
}

// Two spans that touch or overlap make one.
static bool join_spans(Span one, Span other, uint64_t most, Span *both) {
  uint64_t start = (other.first - one.first) & most;
  if (start > one.extent + 1 || other.extent >= most - start) return false;
  *both = (Span){one.value, one.first, MAX(one.extent, start + other.extent)};
  return true;
}

static IrValue distance_into(IrBuilder *builder, Span span) {
  return ir_binary_const(builder, IR_SUB, span.value, (int64_t)span.first);
}

static IrValue is_at_most(IrBuilder *builder, IrValue value, uint64_t limit) {
  IrFunction *function = builder->function;
  return ir_compare(builder, IR_ULE, value,
                    ir_const(function, ir_type(function, value), (int64_t)limit));
}

static bool test_range(IrFunction *function, Chain *chain) {
  Span one = chain->links[0].span;
  Span other = chain->links[1].span;
  uint64_t most = unsigned_max(ir_type(function, one.value));
  IrBuilder builder = ir_builder_at_end(function, chain->links[0].block);
  Span both;
  if (!join_spans(one, other, most, &both) && !join_spans(other, one, most, &both)) {
    // Two values that differ in one bit, such as a letter's two cases.
    if (one.extent || other.extent || !is_power_of_two(one.first ^ other.first)) return false;
    IrValue blurred =
        ir_binary_const(&builder, IR_OR, one.value, (int64_t)(one.first ^ other.first));
    both = (Span){blurred, one.first | other.first, 0};
  }
  chain->count = 2;
  bool is_inverted = prefer_short_span(&both, most);
  IrValue is_inside = is_at_most(&builder, distance_into(&builder, both), both.extent);
  replace_chain(function, chain, ir_binary_const(&builder, IR_XOR, is_inside, is_inverted));
  return true;
}

static bool test_bits(IrFunction *function, Chain *chain) {
  MachineType word = function->options->target->pointer_type;
  uint64_t mask_bits = mt_bits(word);
  Span all = chain->links[0].span;
  uint32_t count = 0;
  for (uint64_t last = all.first; count < chain->count; count++) {
    Span span = chain->links[count].span;
    if (span.extent >= mask_bits ||
        span.first > unsigned_max(ir_type(function, span.value)) - span.extent)
      break;
    last = MAX(last, span.first + span.extent);
    if (last - MIN(all.first, span.first) >= mask_bits) break;
    all.first = MIN(all.first, span.first);
    all.extent = last - all.first;
  }
  if (count < LEAST_TESTS_FOR_BITS) return false;
  chain->count = count;
  if (all.first + all.extent < mask_bits && all.first < mask_bits)
    all = (Span){all.value, 0, all.first + all.extent};
  uint64_t mask = 0;
  for (uint32_t i = 0; i < count; i++) {
    Span span = chain->links[i].span;
    mask |= zero_extend(UINT64_MAX, (unsigned)span.extent + 1) << (span.first - all.first);
  }
  IrBuilder builder = ir_builder_at_end(function, chain->links[0].block);
  IrValue distance = distance_into(&builder, all);
  IrValue bits = ir_binary(&builder, IR_LSHR, ir_const(function, word, (int64_t)mask), distance);
  replace_chain(function, chain,
                ir_binary(&builder, IR_AND, is_at_most(&builder, distance, all.extent),
                          ir_resize(&builder, MT_I32, bits, false)));
  return true;
}

bool merge_tests(Pass *pass) {
  IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  bool changed = false;
  FOR_EACH_BLOCK(block, order) {
    for (uint32_t exit = 0; exit < 2; exit++) {
      Chain chain;
      chain.count = 1;
      if (!make_link(function, block, exit, &chain.links[0])) break;
      while (extend(function, &chain)) continue;
      changed |= chain.count > 1 && (test_bits(function, &chain) || test_range(function, &chain));
    }
  }
  return changed;
}
