// State machines: in `for (;;) switch (state) { ... state = NEXT; ... }`, each way round the loop
// mostly knows its next case. The blocks from there to the switch are copied once for each state,
// and in a copy the switch folds away.
//
// The result is a cycle with several entries, which is no loop to the other passes, so this is
// late.
#include "opt/analysis/clone.h"
#include "opt/unit.h"

enum {
  MOST_BLOCKS = 8,
  MOST_STATES = 16,
  MOST_WAYS = 96,
  LARGEST_COPY = 24,
  MOST_CLIMBS = 16,
  MOST_MACHINES = 4
};

// An edge into a block with a phi of the state, from outside the way to the switch.
typedef struct {
  IrEdge from;
  uint32_t target; // indexes `blocks`
  uint32_t state;  // indexes `states`; MOST_STATES if it is not known
} Way;

typedef struct {
  IrFunction *function;
  const IrDominators *tree;
  const IrLoopForest *forest;
  IrInst terminator;
  IrValue state;                 // the phi that the switch tests
  IrBlockId blocks[MOST_BLOCKS]; // on the way to the switch, whose own is first
  uint32_t block_count;
  IrValue states[MOST_STATES];
  uint32_t state_count;
  Way ways[MOST_WAYS];
  uint32_t way_count;
} Machine;

// The one value for which the switch takes this successor, or 0.
static IrValue case_value(const Machine *machine, uint32_t successor) {
  const IrCaseVector *cases = &machine->function->switches.items[machine->terminator.b];
  const IrCase *found = NULL;
  for (uint32_t i = 0; i < cases->count && successor; i++) {
    if (cases->items[i].successor != successor) continue;
    if (found || cases->items[i].low != cases->items[i].high) return 0;
    found = &cases->items[i];
  }
  return found ? ir_const(machine->function, ir_type(machine->function, machine->state), found->low)
               : 0;
}

// The state on an edge that leaves it unchanged, if only one case leads there.
static IrValue unchanged_state(const Machine *machine, IrEdge from) {
  for (uint32_t climbs = 0; from.block != machine->blocks[0]; climbs++) {
    const IrEdgeVector *ways = &ir_block(machine->function, from.block)->predecessors;
    if (climbs == MOST_CLIMBS || from.block == IR_ENTRY_BLOCK) return 0;
    from = ways->count == 1 ? ways->items[0]
                            : (IrEdge){machine->tree->nodes[from.block].parent, .index = 0};
  }
  return case_value(machine, from.index);
}

static uint32_t state_index(Machine *machine, IrValue value) {
  if (ir_op(machine->function, value) != IR_CONST) return MOST_STATES;
  uint32_t index = 0;
  while (index < machine->state_count && machine->states[index] != value) index++;
  if (index == machine->state_count && index < MOST_STATES)
    machine->states[machine->state_count++] = value;
  return index;
}

static uint32_t block_index(const Machine *machine, IrBlockId block) {
  uint32_t index = 0;
  while (index < machine->block_count && machine->blocks[index] != block) index++;
  return index;
}

// Walks back from the end of a block, where `value` is the state that the switch will see.
static bool trace_back(Machine *machine, IrBlockId block, IrValue value) {
  IrFunction *function = machine->function;
  uint32_t index = block_index(machine, block);
  if (index < machine->block_count) return index != 0;
  if (index == MOST_BLOCKS || !block_can_be_cloned(function, block)) return false;
  machine->blocks[machine->block_count++] = block;
  bool has_phi = ir_inst(function, value)->block == block;
  for (uint32_t i = 0; i < ir_block(function, block)->predecessors.count; i++) {
    IrEdge from = ir_block(function, block)->predecessors.items[i];
    IrValue operand = has_phi ? ir_phi_operands(function, value)[i] : value;
    const IrInst *inst = ir_inst(function, operand);
    bool is_new_phi = inst->op == IR_PHI &&
                      !ir_dominates(machine->tree, inst->block, machine->blocks[0]) &&
                      machine->forest->loop_of[inst->block] == machine->forest->loop_of[block];
    if (!has_phi || is_new_phi) {
      if (!trace_back(machine, from.block, operand)) return false;
      continue;
    }
    if (machine->way_count == MOST_WAYS || ir_has_fixed_edges(function, from.block)) return false;
    if (operand == machine->state && unchanged_state(machine, from))
      operand = ir_phi_operands(function, value)[i] = unchanged_state(machine, from);
    machine->ways[machine->way_count++] = (Way){from, index, state_index(machine, operand)};
  }
  return true;
}

static bool find_machine(Machine *machine) {
  const IrFunction *function = machine->function;
  const IrInst *tested = ir_inst(function, machine->terminator.a);
  uint32_t loop = machine->forest->loop_of[machine->terminator.block];
  machine->state = machine->terminator.a;
  if (!loop || tested->op != IR_PHI || tested->block != machine->forest->loops[loop].header ||
      function->switches.items[machine->terminator.b].count > MOST_STATES ||
      !trace_back(machine, machine->terminator.block, machine->state))
    return false;
  uint32_t size = 0;
  uint32_t known_count = 0;
  FOR_EACH_IN(block, machine->blocks, machine->block_count) { size += block_size(function, block); }
  for (uint32_t i = 0; i < machine->way_count; i++)
    known_count += machine->ways[i].state < MOST_STATES;
  return size - inst_size(function, &machine->terminator) <= LARGEST_COPY &&
         2 * known_count > machine->way_count;
}

// A way may start in a block that is itself copied, so each of its copies is redirected too.
static void unfold(Cloner *cloner, const Machine *machine) {
  IrBlockId copies[MOST_STATES + 1][MOST_BLOCKS];
  memcpy(copies[MOST_STATES], machine->blocks, sizeof machine->blocks);
  for (uint32_t state = 0; state < machine->state_count; state++) {
    clone_blocks(cloner, machine->blocks, machine->block_count);
    for (uint32_t i = 0; i < machine->block_count; i++)
      copies[state][i] = cloned_block(cloner, machine->blocks[i]);
  }
  for (const Way *way = machine->ways; way < machine->ways + machine->way_count; way++) {
    IrBlockId target = copies[way->state][way->target];
    uint32_t source = block_index(machine, way->from.block);
    for (uint32_t state = 0; state < machine->state_count && source < machine->block_count; state++)
      if (state != way->state)
        redirect_to_twin(machine->function, copies[state][source], way->from.index, target);
    if (way->state < MOST_STATES)
      redirect_to_twin(machine->function, way->from.block, way->from.index, target);
  }
}

static bool unfold_one(Pass *pass) {
  IrFunction *function = pass->function;
  const IrLoopForest *forest = pass_loops(pass);
  const IrDominators *tree = pass_dominators(pass);
  Cloner cloner = {.pass = pass};
  FOR_EACH_IN(block, forest->blocks, forest->loops[0].end) {
    IrInst terminator = *ir_terminator(function, block);
    if (terminator.op != IR_SWITCH) continue;
    Machine machine = {function, tree, forest, .terminator = terminator};
    if (!find_machine(&machine)) continue;
    REMARK_DONE(pass, terminator.loc, "switch unfolded: its cases jump straight to each other");
    unfold(&cloner, &machine);
    break;
  }
  return clone_finish(&cloner);
}

// Unfolding one machine changes the graph that the next would be found in.
bool unfold_state_machines(Pass *pass) {
  uint32_t count = 0;
  while (pass->function->switches.count && count < MOST_MACHINES && unfold_one(pass)) count++;
  return count;
}
