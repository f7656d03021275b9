// Rules for atomic operations, with the usual mapping of C's memory orders. A load that acquires
// never passes an earlier store that releases, so these two also give sequential consistency.
#include "isel/aarch64/rules.h"
#include "target/aarch64.h"

// By whether it acquires, whether it releases, and its size.
#define BY_ORDER(name)                                                                             \
  {                                                                                                \
    {A64_SIZED(name), A64_SIZED(name##L)}, { A64_SIZED(name##A), A64_SIZED(name##AL) }             \
  }

static const uint16_t single_instructions[][2][2][3] = {BY_ORDER(SWP), BY_ORDER(LDADD),
                                                        BY_ORDER(CAS)};

static McOperand place_of(Selector *selector, const IrInst *inst, MachineType type) {
  return memory_at(value_register(selector, inst->a), mt_size(type));
}

static McRegister select_load(Selector *selector, const IrInst *inst) {
  static const uint16_t opcodes[] = A64_SIZED(LDAR);
  if (!a64_acquires(inst->detail)) return a64_select_load(selector, inst, inst->type, false);
  return COMPUTE(selector, opcodes[a64_size_form(mt_size(inst->type))], inst->type,
                 place_of(selector, inst, inst->type));
}

static void select_store(Selector *selector, const IrInst *inst) {
  static const uint16_t opcodes[] = A64_SIZED(STLR);
  MachineType type = inst_of(selector, inst->b)->type;
  McOperand word = source_or_zero(selector, inst->b);
  if (inst->detail == IR_RELAXED)
    a64_store(selector, type, a64_select_address(selector, inst->a, mt_size(type)), word.reg);
  else
    EMIT(selector, opcodes[a64_size_form(mt_size(type))], word, place_of(selector, inst, type));
}

static McRegister update_at_once(Selector *selector, const IrInst *inst) {
  unsigned opcode =
      single_instructions[inst->op - IR_ATOMIC_SWAP][a64_acquires(inst->detail)]
                         [a64_releases(inst->detail)][a64_size_form(mt_size(inst->type))];
  McOperand place = place_of(selector, inst, inst->type);
  McOperand given = source_or_zero(selector, inst->op == IR_ATOMIC_CAS ? inst->c : inst->b);
  if (inst->op == IR_ATOMIC_CAS) {
    McRegister old = scratch_register(selector, inst->b);
    EMIT(selector, opcode, changes(old, given.size), given, place);
    return old;
  }
  McRegister old = new_register(selector, inst->type);
  EMIT(selector, opcode, given, writes(old, given.size), place);
  return old;
}

static McOperand written_early(Selector *selector, MachineType type) {
  return mc_register(new_register(selector, type), shape_of(type), MC_DEF | MC_EARLY);
}

static McRegister update_in_loop(Selector *selector, const IrInst *inst) {
  McOperand operands[4] = {written_early(selector, inst->type)};
  operands[1] = place_of(selector, inst, inst->type);
  operands[2] = source(selector, inst->op == IR_ATOMIC_CAS ? inst->c : inst->b);
  if (inst->op == IR_ATOMIC_ADD) operands[3] = written_early(selector, inst->type);
  if (inst->op == IR_ATOMIC_CAS) operands[3] = source(selector, inst->b);
  McInst *loop = a64_emit(selector, A64_SWAP_LOOP + (inst->op - IR_ATOMIC_SWAP), operands,
                          inst->op == IR_ATOMIC_SWAP ? 3 : 4, 0);
  loop->immediate.addend = inst->detail;
  loop->traits = MC_CONSTRAINED;
  return operands[0].reg;
}

void a64_select_atomic(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_FENCE) {
    if (a64_releases(inst->detail) || a64_acquires(inst->detail))
      EMIT(selector, A64_DMB,
           a64_small(a64_releases(inst->detail) ? A64_BARRIER_ISH : A64_BARRIER_ISHLD));
  } else if (inst->op == IR_ATOMIC_STORE) {
    select_store(selector, inst);
  } else if (inst->op == IR_ATOMIC_LOAD) {
    bind_register(selector, value, select_load(selector, inst));
  } else {
    bool has_lse = selector->ir->features & A64_FEATURE_LSE;
    bind_register(selector, value, (has_lse ? update_at_once : update_in_loop)(selector, inst));
  }
}
