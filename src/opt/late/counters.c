// Counters that step in place. A use of a counter's old value after its step, as in `while (n--)`
// or after a loop of `*p++`, would keep both values alive and cost a copy in every round. Such a
// use takes the new value instead.
#include "opt/analysis/bounds.h"
#include "opt/loop/evolution.h"

typedef struct {
  const Loop *loop;
  int64_t step;
  IrValue stepped_back; // its old value, as made from the new one
} Counter;

static bool test_new_value(const Counter *counter, IrValue phi) {
  const Loop *loop = counter->loop;
  IrFunction *function = loop->function;
  IrValue branch = ir_block(function, loop->latch)->last;
  IrInst test = *ir_inst(function, ir_inst(function, branch)->a);
  if (test.op != IR_COMPARE || test.a != phi || !ir_is_integer(ir_inst(function, test.b)))
    return false;
  IrValue next = *latch_operand(loop, phi);
  Bounds limit = bounds_exactly(ir_inst(function, test.b)->bits);
  bool keeps_order =
      test.condition < IR_ULT && ir_inst(function, next)->flags & IR_NO_SIGNED_WRAP &&
      bounds_rule_out_wrap(IR_ADD, ir_type(function, phi), limit, bounds_exactly(counter->step));
  if (test.condition > IR_NE && !keeps_order) return false;
  IrBuilder builder = ir_builder_before(function, branch);
  IrValue condition = ir_compare(&builder, test.condition, next,
                                 ir_binary_const(&builder, IR_ADD, test.b, counter->step));
  ir_inst(function, branch)->a = condition;
  return true;
}

// It is made in the latch, from where it will sink out of the loop.
static IrValue stepped_back(Counter *counter, IrValue phi) {
  IrFunction *function = counter->loop->function;
  if (counter->stepped_back) return counter->stepped_back;
  IrValue next = *latch_operand(counter->loop, phi);
  IrBuilder builder = ir_builder_at_end(function, counter->loop->latch);
  IrInst back = {.op = ir_op(function, next) == IR_OFFSET ? IR_OFFSET : IR_ADD,
                 .type = ir_type(function, next),
                 .a = next};
  back.b = ir_const(function, back.type, -counter->step);
  return counter->stepped_back = ir_append(&builder, back);
}

// A phi's use would leave no block to sink to, and would need the copy anyway.
static bool replace_uses_outside(Pass *pass, Counter *const *counters, uint32_t count) {
  IrFunction *function = pass->function;
  bool changed = false;
  for (IrValue user = 1; user < count; user++) {
    IrBlockId block = ir_inst(function, user)->block;
    if (!block || ir_op(function, user) == IR_PHI) continue;
    for (uint32_t i = 0; i < ir_operands(function, ir_inst(function, user)).count; i++) {
      IrValue operand = ir_operands(function, ir_inst(function, user)).items[i];
      if (operand >= count || !counters[operand] || loop_has_block(counters[operand]->loop, block))
        continue;
      IrValue replacement = stepped_back(counters[operand], operand);
      ir_operands(function, ir_inst(function, user)).items[i] = replacement;
      changed = true;
    }
  }
  return changed;
}

bool step_counters_in_place(Pass *pass) {
  Loops loops = find_loops(pass);
  if (!loops.count) return false;
  uint32_t count = pass->function->insts.count;
  Counter **counters = NEW_BY_VALUE(pass, Counter *);
  bool changed = false;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
    if (loop->height || !loop->latch || exit_successor(loop, loop->latch) < 0) continue;
    bool has_one_exit = leaves_only_from_latch(loop);
    IR_FOR_EACH_PHI (phi, pass->function, loop->header) {
      Stride stride;
      if (!counter_stride(loop, phi, &stride) || stride.scale) continue;
      Counter counter = {loop, stride.factor, 0};
      changed |= test_new_value(&counter, phi);
      if (has_one_exit) counters[phi] = arena_copy(pass->scratch, &counter, sizeof counter);
    }
  }
  return replace_uses_outside(pass, counters, count) || changed;
}
