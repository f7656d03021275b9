// Each edge gets a weight from the heuristics of Ball and Larus, and the entry's one run flows down
// the edges in proportion. A loop's header runs a fixed number of times for each entry, and what
// leaves the loop is then scaled to equal what went in. With a profile the weights are measured,
// and the loop itself is scaled along with its exits.
#include "opt/analysis/frequency.h"

#include "opt/unit.h"

#define LOOP_RUNS 8.0F
#define MOST_MEASURED_RUNS 1e5F
#define RARE_SHARE 0.005F
#define EXIT_WEIGHT (1 / (LOOP_RUNS - 1))
#define COLD_WEIGHT 0.001F
#define UNLIKELY_WEIGHT 0.02F
#define DOUBTFUL_WEIGHT 0.55F
#define RETURN_WEIGHT 0.7F
#define CALL_WEIGHT 0.7F
#define LEAST_FREQUENCY 1e-9F

// Loops that hold a deeper nest than this count as plain code, which keeps the numbers finite and
// the work linear.
enum { TALLEST_WEIGHED_LOOP = 6 };

typedef struct {
  uint32_t loop;
  uint32_t first_exit;
  float entered;
} OpenLoop;

typedef struct {
  Pass *pass;
  IrFunction *function;
  const IrLoopForest *forest;
  Frequencies result;
  bool *leads_to_error; // by block
  bool *has_call;
  VECTOR(OpenLoop) open_loops;
  VECTOR(IrEdge) exits; // of the open loops, each as its source and successor number
} Estimator;

static void survey_block(const Estimator *estimator, IrBlockId block) {
  const IrFunction *function = estimator->function;
  const IrBlock *ending = ir_block(function, block);
  bool is_doomed = ir_op(function, ending->last) != IR_RETURN;
  for (uint32_t i = 0; i < ending->successors.count; i++)
    is_doomed &= estimator->leads_to_error[ending->successors.items[i].block];
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op != IR_CALL) continue;
    estimator->has_call[block] = true;
    is_doomed |= (call_signature(function, inst)->attributes & IR_COLD) != 0;
  }
  estimator->leads_to_error[block] = is_doomed;
}

// Equality, and being negative, are the rare cases.
static bool is_doubtful(const IrFunction *function, const IrInst *test, bool outcome) {
  if (test->op != IR_COMPARE) return false;
  IrCondition condition = outcome ? test->condition : ir_inverted(test->condition);
  const IrInst *right = ir_inst(function, test->b);
  if (condition == IR_EQ) return ir_op(function, test->a) != IR_AND;
  if (condition == IR_FEQ || condition == IR_FUNORDERED) return true;
  return (condition == IR_SLT || condition == IR_SLE) && ir_is_integer(right) &&
         right->bits >= -1 && right->bits <= 1;
}

static bool is_hinted_against(const IrInst *terminator, uint32_t successor) {
  return terminator->op == IR_BRANCH && terminator->flags & (successor ? IR_LIKELY : IR_UNLIKELY);
}

static float edge_weight(const Estimator *estimator, IrBlockId block, uint32_t successor) {
  const IrFunction *function = estimator->function;
  const IrLoopForest *forest = estimator->forest;
  const IrInst *terminator = ir_terminator(function, block);
  IrBlockId target = ir_successor(function, block, successor);
  if (estimator->leads_to_error[target]) return COLD_WEIGHT;
  if (is_hinted_against(terminator, successor)) return UNLIKELY_WEIGHT;
  if (!ir_loop_contains(forest, &forest->loops[forest->loop_of[block]], target)) return EXIT_WEIGHT;
  if (terminator->op != IR_BRANCH) return 1;
  float weight =
      is_doubtful(function, ir_inst(function, terminator->a), !successor) ? DOUBTFUL_WEIGHT : 1;
  if (ir_block(function, target)->predecessors.count > 1) return weight;
  if (ir_terminator(function, target)->op == IR_RETURN) weight *= RETURN_WEIGHT;
  return estimator->has_call[target] ? weight * CALL_WEIGHT : weight;
}

// A branch that never ran, or that a pass has made, says nothing.
static bool is_measured(const IrBlock *block) {
  float most = 0;
  for (uint32_t i = 0; i < block->successors.count; i++)
    most = MAX(most, block->successors.items[i].weight);
  return most >= 1;
}

static float *edge_entry(const Estimator *estimator, IrEdge from) {
  return &estimator->result.edges[estimator->result.first_edge[from.block] + from.index];
}

static void share_out(Estimator *estimator, IrBlockId id) {
  const IrLoopForest *forest = estimator->forest;
  const IrBlock *block = ir_block(estimator->function, id);
  float *edges = edge_entry(estimator, (IrEdge){id, .index = 0});
  float total = 0;
  bool is_weighed = is_measured(block);
  for (uint32_t i = 0; i < block->successors.count; i++) {
    edges[i] = block->successors.count == 1 ? 1
               : is_weighed                 ? block->successors.items[i].weight
                                            : edge_weight(estimator, id, i);
    total += edges[i];
  }
  for (uint32_t i = 0; i < block->successors.count; i++) {
    edges[i] = MAX(edges[i] * block->frequency / total, LEAST_FREQUENCY);
    if (estimator->open_loops.count &&
        !ir_loop_contains(forest, &forest->loops[forest->loop_of[id]],
                          block->successors.items[i].block))
      VECTOR_PUSH_IN(estimator->pass->scratch, &estimator->exits, (IrEdge){id, .index = i});
  }
}

static void scale_loop(const Estimator *estimator, const IrLoop *loop, float factor) {
  FOR_EACH_IN(id, estimator->forest->blocks + loop->start, loop->end - loop->start) {
    IrBlock *block = ir_block(estimator->function, id);
    block->frequency = MAX(block->frequency * factor, LEAST_FREQUENCY);
    for (uint32_t i = 0; i < block->successors.count; i++)
      *edge_entry(estimator, (IrEdge){id, .index = i}) *= factor;
  }
}

static void close_loop(Estimator *estimator) {
  OpenLoop open = VECTOR_POP(&estimator->open_loops);
  const IrLoopForest *forest = estimator->forest;
  const IrLoop *parent = &forest->loops[forest->loops[open.loop].parent];
  float total = 0;
  for (uint32_t i = open.first_exit; i < estimator->exits.count; i++)
    total += *edge_entry(estimator, estimator->exits.items[i]);
  if (estimator->function->heat && total > 0) {
    float factor = MIN(open.entered / total, MOST_MEASURED_RUNS / LOOP_RUNS);
    scale_loop(estimator, &forest->loops[open.loop], factor);
    total *= factor;
  }
  uint32_t kept = open.first_exit;
  for (uint32_t i = open.first_exit; i < estimator->exits.count; i++) {
    IrEdge exit = estimator->exits.items[i];
    *edge_entry(estimator, exit) *= open.entered / total;
    if (!ir_loop_contains(forest, parent,
                          ir_successor(estimator->function, exit.block, exit.index)))
      estimator->exits.items[kept++] = exit;
  }
  estimator->exits.count = kept;
}

static void gather(Estimator *estimator, IrBlockId id) {
  const IrLoopForest *forest = estimator->forest;
  IrBlock *block = ir_block(estimator->function, id);
  bool *is_cold = estimator->result.is_cold;
  float total = id == IR_ENTRY_BLOCK ? 1 : 0;
  bool is_reentered = false;
  is_cold[id] = id != IR_ENTRY_BLOCK;
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    IrEdge from = block->predecessors.items[i];
    if (forest->position[from.block] >= forest->position[id]) {
      is_reentered = true;
      continue;
    }
    total += *edge_entry(estimator, from);
    const IrInst *way = ir_terminator(estimator->function, from.block);
    is_cold[id] &= is_cold[from.block] || is_hinted_against(way, from.index) ||
                   (estimator->leads_to_error[id] && !estimator->leads_to_error[from.block]);
  }
  block->frequency = MAX(total, LEAST_FREQUENCY);
  const IrLoop *loop = &forest->loops[forest->loop_of[id]];
  // A cycle with several entries is no loop, but it runs like one.
  float around = loop->header ? ir_block(estimator->function, loop->header)->frequency : 1;
  if (is_reentered && loop->header != id)
    block->frequency =
        MAX(block->frequency, MIN(block->frequency * LOOP_RUNS, around * LOOP_RUNS / 2));
  if (loop->header != id || loop->height > TALLEST_WEIGHED_LOOP) return;
  VECTOR_PUSH_IN(estimator->pass->scratch, &estimator->open_loops,
                 (OpenLoop){forest->loop_of[id], estimator->exits.count, block->frequency});
  block->frequency *= LOOP_RUNS;
}

// Against a hint is not cold enough here: what is rare in a hot loop may still run often.
static void find_measured_cold_blocks(Estimator *estimator) {
  while (estimator->open_loops.count) close_loop(estimator);
  const IrLoopForest *forest = estimator->forest;
  FOR_EACH_IN(id, forest->blocks, forest->loops[0].end) {
    IrBlockId header = forest->loops[forest->loop_of[id]].header;
    float around = header ? ir_block(estimator->function, header)->frequency : 1;
    bool is_rare = ir_block(estimator->function, id)->frequency < around * RARE_SHARE;
    estimator->result.is_cold[id] = is_rare || (header && estimator->result.is_cold[header]) ||
                                    (id == header && around < RARE_SHARE);
  }
}

Frequencies estimate_frequencies(Pass *pass) {
  Estimator estimator = {pass, pass->function, pass_loops(pass),
                         .leads_to_error = NEW_BY_BLOCK(pass, bool),
                         .has_call = NEW_BY_BLOCK(pass, bool)};
  const IrLoopForest *forest = estimator.forest;
  Frequencies *result = &estimator.result;
  uint32_t block_count = forest->loops[0].end;
  uint32_t edge_count = 0;
  result->first_edge = NEW_BY_BLOCK(pass, uint32_t);
  result->is_cold = NEW_BY_BLOCK(pass, bool);
  for (uint32_t i = block_count; i-- > 0;) {
    survey_block(&estimator, forest->blocks[i]);
    result->first_edge[forest->blocks[i]] = edge_count;
    edge_count += ir_block(pass->function, forest->blocks[i])->successors.count;
  }
  result->edges = ARENA_ARRAY(pass->scratch, float, edge_count);
  for (uint32_t i = 0; i < block_count; i++) {
    while (estimator.open_loops.count &&
           forest->loops[VECTOR_LAST(&estimator.open_loops).loop].end <= i)
      close_loop(&estimator);
    gather(&estimator, forest->blocks[i]);
    share_out(&estimator, forest->blocks[i]);
  }
  if (pass->function->heat) find_measured_cold_blocks(&estimator);
  return estimator.result;
}
