// A switch that only picks constants becomes a look-up: in a new table, in the bits of one word, or
// by a multiplication if the constants rise evenly.
#include "ir/fold.h"
#include "opt/analysis/bounds.h"
#include "opt/unit.h"

enum { FEWEST_CASES = 4, LONGEST_TABLE = 4096, MOST_ENTRIES_PER_CASE = 8, MOST_TABLES = 4 };

typedef struct {
  Pass *pass;
  IrFunction *function;
  IrInst terminator;
  IrCaseVector cases;
  IrBlockId join;
  uint32_t length;
  uint32_t *predecessors; // by entry: the edge by which that value reaches the join
} Tabulator;

static IrEdge edge_for(const Tabulator *tabulator, uint32_t successor) {
  return ir_block(tabulator->function, tabulator->terminator.block)->successors.items[successor];
}

static IrEdge edge_of_entry(const Tabulator *tabulator, uint32_t index) {
  const IrCaseVector *cases = &tabulator->cases;
  return edge_for(tabulator, ir_switch_successor(cases, cases->items[0].low + index));
}

static bool find_length(Tabulator *tabulator) {
  const IrCaseVector *cases = &tabulator->cases;
  if (cases->count < FEWEST_CASES) return false;
  uint64_t extent = (uint64_t)VECTOR_LAST(cases).high - (uint64_t)cases->items[0].low;
  tabulator->length = (uint32_t)extent + 1;
  return extent < MIN(LONGEST_TABLE, (uint64_t)cases->count * MOST_ENTRIES_PER_CASE);
}

static bool can_be_data(const IrFunction *function, const IrInst *inst) {
  if (inst->op == IR_CONST) return mt_size(inst->type) <= sizeof inst->bits;
  const Global *global = inst->op == IR_GLOBAL ? function->globals.items[inst->a].ref.global : NULL;
  return global && global->kind != GLOBAL_THREAD_VARIABLE && global->kind != GLOBAL_LABEL;
}

static bool only_returns_data(const IrFunction *function, IrBlockId block) {
  IrInst *first = ir_inst(function, ir_block(function, block)->first);
  if (first->op != IR_RETURN) return false;
  IrOperands results = ir_operands(function, first);
  FOR_EACH_IN(result, results.items, results.count) {
    if (!can_be_data(function, ir_inst(function, result))) return false;
  }
  return true;
}

// If each entry just returns a constant, lets them all share one return.
static void join_returns(const Tabulator *tabulator) {
  IrFunction *function = tabulator->function;
  for (uint32_t i = 0; i < tabulator->length; i++)
    if (!only_returns_data(function, edge_of_entry(tabulator, i).block)) return;
  const AbiSignature *abi = &function->signature.abi;
  IrBlockId head = tabulator->terminator.block;
  IrBlockId join = ir_new_block(function);
  IrValue phis[ABI_MOST_RESULTS];
  for (uint32_t i = 0; i < abi->result_count; i++)
    phis[i] = ir_new_phi(function, join, abi->results[i].type);
  ir_append_list(&(IrBuilder){function, join, 0, tabulator->terminator.loc},
                 (IrInst){.op = IR_RETURN}, phis, abi->result_count);
  for (uint32_t way = 0; way < ir_block(function, head)->successors.count; way++) {
    IrBlockId target = ir_successor(function, head, way);
    if (!only_returns_data(function, target)) continue;
    for (uint32_t i = 0; i < abi->result_count; i++)
      ir_push_phi_operand(function, phis[i],
                          function->lists.items[ir_terminator(function, target)->b + i]);
    ir_void_notes_at_start(function, target, join);
    ir_redirect_edge(function, head, way, join);
  }
}

static bool find_entries(Tabulator *tabulator) {
  tabulator->join = edge_of_entry(tabulator, 0).block;
  tabulator->predecessors = ARENA_ARRAY(tabulator->pass->scratch, uint32_t, tabulator->length);
  for (uint32_t i = 0; i < tabulator->length; i++) {
    IrEdge edge = edge_of_entry(tabulator, i);
    if (edge.block != tabulator->join) return false;
    tabulator->predecessors[i] = edge.index;
  }
  return true;
}

static IrValue entry_of(const Tabulator *tabulator, IrValue phi, uint32_t index) {
  return ir_phi_operands(tabulator->function, phi)[tabulator->predecessors[index]];
}

static bool is_uniform(const Tabulator *tabulator, IrValue phi) {
  for (uint32_t i = 1; i < tabulator->length; i++)
    if (entry_of(tabulator, phi, i) != entry_of(tabulator, phi, 0)) return false;
  return true;
}

static bool picks_only_constants(const Tabulator *tabulator) {
  const IrFunction *function = tabulator->function;
  uint32_t table_count = 0;
  IR_FOR_EACH_PHI (phi, function, tabulator->join) {
    if (is_uniform(tabulator, phi)) continue;
    if (++table_count > MOST_TABLES) return false;
    for (uint32_t i = 0; i < tabulator->length; i++)
      if (!can_be_data(function, ir_inst(function, entry_of(tabulator, phi, i)))) return false;
  }
  return true;
}

static IrValue make_table(const Tabulator *tabulator, IrValue phi, MachineType type) {
  IrFunction *function = tabulator->function;
  Arena *arena = tabulator->pass->lasting;
  uint8_t size = (uint8_t)mt_size(type);
  uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, tabulator->length * size);
  VECTOR(DataAddress) addresses = {0};
  for (uint32_t i = 0; i < tabulator->length; i++) {
    const IrInst *entry = ir_inst(function, entry_of(tabulator, phi, i));
    if (entry->op == IR_CONST)
      memcpy(bytes + i * size, ir_constant_bytes(function, entry), size);
    else
      VECTOR_PUSH_IN(arena, &addresses,
                     (DataAddress){i * size, entry->bits,
                                   function->globals.items[entry->a].ref.global, NULL, size});
  }
  DataImage image = {bytes, tabulator->length * size, addresses.items, addresses.count};
  return new_constant_data(tabulator->pass, image, size);
}

static IrValue look_up(const Tabulator *tabulator, IrBuilder *builder, IrValue phi, IrValue index) {
  IrFunction *function = tabulator->function;
  MachineType type = ir_type(function, phi);
  uint64_t first = (uint64_t)ir_inst(function, entry_of(tabulator, phi, 0))->bits;
  uint64_t step = (uint64_t)ir_inst(function, entry_of(tabulator, phi, 1))->bits - first;
  bool are_integers = true;
  bool is_even = true;
  Bounds bounds = bounds_exactly((int64_t)first);
  uint64_t mask = 0;
  for (uint32_t i = 0; i < tabulator->length; i++) {
    const IrInst *entry = ir_inst(function, entry_of(tabulator, phi, i));
    are_integers &= ir_is_integer(entry);
    is_even &= (uint64_t)entry->bits == first + i * step;
    bounds = bounds_union(bounds, bounds_exactly(entry->bits));
    mask |= (uint64_t)entry->bits << i % 64;
  }
  if (are_integers && is_even)
    return ir_binary_const(
        builder, IR_ADD,
        ir_binary_const(builder, IR_MUL, ir_resize(builder, type, index, false), (int64_t)step),
        (int64_t)first);
  MachineType word = function->options->target->pointer_type;
  if (are_integers && bounds_within(bounds, 0, 1) && tabulator->length <= mt_bits(word)) {
    IrValue bits = ir_binary(builder, IR_LSHR, ir_const(function, word, (int64_t)mask), index);
    return ir_binary_const(builder, IR_AND, ir_resize(builder, type, bits, false), 1);
  }
  MachineType stored = are_integers ? MT_I8 : type;
  while (stored < type &&
         !bounds_within(bounds, bounds.low < 0 ? signed_min(stored) : 0,
                        bounds.low < 0 ? signed_max(stored) : (int64_t)unsigned_max(stored)))
    stored++;
  IrValue table = make_table(tabulator, phi, stored);
  IrValue distance = ir_binary_const(
      builder, IR_MUL, ir_resize(builder, ir_type(function, table), index, false), mt_size(stored));
  IrValue entry =
      ir_load(builder, stored, ir_binary(builder, IR_OFFSET, table, distance), (IrAccess){0});
  return ir_resize(builder, type, entry, bounds.low < 0);
}

static void tabulate(const Tabulator *tabulator) {
  IrFunction *function = tabulator->function;
  IrBlockId head = tabulator->terminator.block;
  IrBuilder builder = ir_builder_at_end(function, head);
  IrValue index =
      ir_binary_const(&builder, IR_SUB, tabulator->terminator.a, tabulator->cases.items[0].low);
  IrValue is_outside = ir_compare(&builder, IR_UGE, index,
                                  ir_const(function, ir_type(function, index), tabulator->length));
  IrBuilder inside = {function, ir_new_block(function), 0, builder.loc};
  IrBlockId block = inside.block;
  IR_FOR_EACH_PHI (phi, function, tabulator->join) {
    ir_push_phi_operand(function, phi,
                        is_uniform(tabulator, phi) ? entry_of(tabulator, phi, 0)
                                                   : look_up(tabulator, &inside, phi, index));
  }
  ir_jump(&inside, tabulator->join);
  ir_keep_successor(function, head, 0);
  ir_add_edge(function, head, block);
  ir_inst(function, builder.before)->op = IR_BRANCH;
  ir_inst(function, builder.before)->a = is_outside;
}

bool tabulate_switches(Pass *pass) {
  IrFunction *function = pass->function;
  if (!function->switches.count) return false;
  const IrOrder *order = pass_order(pass);
  bool changed = false;
  FOR_EACH_BLOCK(block, order) {
    Tabulator tabulator = {pass, function, .terminator = *ir_terminator(function, block)};
    if (tabulator.terminator.op != IR_SWITCH) continue;
    tabulator.cases = function->switches.items[tabulator.terminator.b];
    if (!find_length(&tabulator)) continue;
    join_returns(&tabulator);
    if (!find_entries(&tabulator) || !picks_only_constants(&tabulator)) continue;
    REMARK_DONE(pass, tabulator.terminator.loc, "switch turned into a look-up");
    tabulate(&tabulator);
    changed = true;
  }
  return changed;
}
