// Rules for the instructions that stay in place: accesses and terminators.
#include "opt/analysis/bytes.h"
#include "opt/simplify/simplifier.h"

IrValue load_part(Simplifier *simplifier, IrValue load, uint32_t offset, MachineType type) {
  IrInst whole = inst_of(simplifier, load);
  if (whole.op != IR_LOAD || whole.flags & IR_VOLATILE || !has_one_use(simplifier, load)) return 0;
  return load_again(simplifier->function, load, offset, type);
}

static bool simplify_store(Simplifier *simplifier, IrValue store) {
  IrInst *inst = ir_inst(simplifier->function, store);
  IrInst stored = inst_of(simplifier, inst->b);
  if (stored.op == IR_UNDEF) {
    ir_remove(simplifier->function, store);
    return true;
  }
  if (stored.op != IR_BITCAST || mt_size(stored.type) > sizeof(int64_t)) return false;
  inst->b = stored.a;
  return true;
}

// A copy or fill of the size of an integer is a load and a store.
static bool simplify_move(Simplifier *simplifier, IrValue move) {
  IrInst inst = inst_of(simplifier, move);
  IrBuilder *builder = &simplifier->builder;
  uint64_t size = 0;
  if (!is_constant(simplifier, inst.c, &size)) return false;
  if (size && inst.a != inst.b) {
    if (size > simplifier->pass->options->target->pointer_size || !is_power_of_two(size))
      return false;
    if (inst.op == IR_FILL && size > 1 && op_of(simplifier, inst.b) != IR_CONST) return false;
    MachineType type = mt_integer((unsigned)size);
    IrValue value = inst.b;
    if (inst.op == IR_COPY) {
      value = constant_at(simplifier->pass, inst.b, type);
      if (!value) value = ir_load(builder, type, inst.b, (IrAccess){0});
    } else if (size > 1) {
      value = repeated_byte(simplifier->function, type, inst.b);
    }
    ir_store(builder, inst.a, value, (IrAccess){0});
  }
  ir_remove(simplifier->function, move);
  return true;
}

bool simplify_access(Simplifier *simplifier, IrValue access) {
  IrInst inst = inst_of(simplifier, access);
  if (inst.flags & IR_VOLATILE) return false;
  if (inst.op == IR_STORE) return simplify_store(simplifier, access);
  if (inst.op != IR_LOAD) return simplify_move(simplifier, access);
  IrValue known =
      op_of(simplifier, inst.a) == IR_GLOBAL ? constant_at(simplifier->pass, inst.a, inst.type) : 0;
  if (known) replace_value(simplifier, access, known);
  return known != 0;
}

// The normal form of a condition is a bool that is not an inverted one.
static bool simplify_branch(Simplifier *simplifier, IrValue branch) {
  IrFunction *function = simplifier->function;
  IrValue condition = ir_inst(function, branch)->a;
  if (op_of(simplifier, condition) != IR_COMPARE)
    condition = make_test(simplifier, IR_NE, condition, 0);
  IrInst test = inst_of(simplifier, condition);
  IrInst *inst = ir_inst(function, branch);
  if (test.op == IR_XOR && is_exactly(simplifier, test.b, 1)) {
    condition = test.a;
    ir_swap_successors(function, inst->block, 0, 1);
    if (inst->flags & (IR_LIKELY | IR_UNLIKELY)) inst->flags ^= IR_LIKELY | IR_UNLIKELY;
  }
  bool changed = inst->a != condition;
  inst->a = condition;
  return changed;
}

// If the cases cover all that the operand can be, the default needs no way of its own.
static bool drop_default(Simplifier *simplifier, IrInst inst) {
  IrFunction *function = simplifier->function;
  IrCaseVector *cases = &function->switches.items[inst.b];
  Bounds bounds = bounds_of(simplifier, inst.a);
  if (!cases->count || cases->items[0].low > bounds.low || VECTOR_LAST(cases).high < bounds.high)
    return false;
  for (uint32_t i = 0; i < cases->count; i++)
    if (!cases->items[i].successor || (i && cases->items[i].low != cases->items[i - 1].high + 1))
      return false;
  uint32_t last = ir_block(function, inst.block)->successors.count - 1;
  ir_remove_edge(function, inst.block, 0);
  for (uint32_t i = 0; i < cases->count; i++)
    if (cases->items[i].successor == last) cases->items[i].successor = 0;
  return true;
}

static bool simplify_switch(Simplifier *simplifier, IrValue terminator) {
  IrFunction *function = simplifier->function;
  IrInst inst = inst_of(simplifier, terminator);
  IrCaseVector cases = function->switches.items[inst.b];
  if (cases.count != 1 || cases.items[0].successor != 1 ||
      ir_block(function, inst.block)->successors.count != 2)
    return drop_default(simplifier, inst);
  uint64_t low = (uint64_t)cases.items[0].low;
  IrValue is_outside =
      make_test(simplifier, IR_UGT, make_with_constant(simplifier, IR_ADD, inst.a, -low),
                (uint64_t)cases.items[0].high - low);
  ir_inst(function, terminator)->op = IR_BRANCH;
  ir_inst(function, terminator)->a = is_outside;
  return true;
}

bool simplify_terminator(Simplifier *simplifier, IrValue terminator) {
  bool changed = op_of(simplifier, terminator) == IR_BRANCH
                     ? simplify_branch(simplifier, terminator)
                     : simplify_switch(simplifier, terminator);
  IrInst inst = inst_of(simplifier, terminator);
  int64_t successor =
      facts_forced_successor(&simplifier->facts, &inst, bounds_of(simplifier, inst.a));
  if (successor < 0) return changed;
  ir_keep_successor(simplifier->function, inst.block, (uint32_t)successor);
  return true;
}
