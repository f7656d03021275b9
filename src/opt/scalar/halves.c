// Taking apart words that only carry two values of half their size.
//
// A small struct travels in whole registers, so its members are *joined* by a shift and an or, and
// taken out again by shifts. Once calls are inlined, the loads, stores and phis in between can work
// on the halves. Floats that do have to cross a call move between the lanes of a vector instead.
#include "opt/analysis/bytes.h"

enum { HALF_SIZE = 4, HALF_BITS = 32, MOST_PHI_ROUNDS = 6 };

typedef enum { USED_HALVED = 1, USED_AS_CARGO = 2, USED_WHOLE = 4 } Usage;

static IrValue without_bitcast(const IrFunction *function, IrValue value) {
  value = ir_resolved(function, value);
  const IrInst *inst = ir_inst(function, value);
  bool is_cast = inst->op == IR_BITCAST && !mt_is_vector(ir_type(function, inst->a));
  return is_cast ? ir_resolved(function, inst->a) : value;
}

static bool shifts_by_half(const IrFunction *function, const IrInst *inst, IrOp op) {
  return inst->op == op && inst->type == MT_I64 && ir_op(function, inst->b) == IR_CONST &&
         ir_inst(function, inst->b)->bits == HALF_BITS;
}

// What a word was extended from, or 0.
static IrValue extended_half(const IrFunction *function, IrValue word) {
  const IrInst *inst = ir_inst(function, word);
  bool is_half = inst->op == IR_ZEXT && ir_type(function, inst->a) == MT_I32;
  return is_half ? without_bitcast(function, inst->a) : 0;
}

static bool is_joined(const IrFunction *function, IrValue word, IrValue halves[2]) {
  const IrInst *inst = ir_inst(function, without_bitcast(function, word));
  for (unsigned side = 0; inst->op == IR_OR && side < 2; side++) {
    const IrInst *high = ir_inst(function, inst->values[!side]);
    if (!shifts_by_half(function, high, IR_SHL)) continue;
    halves[0] = extended_half(function, inst->values[side]);
    halves[1] = extended_half(function, high->a);
    return halves[0] && halves[1];
  }
  return false;
}

static bool takes_half(const IrFunction *function, const IrInst *inst) {
  return (inst->op == IR_TRUNC && inst->type == MT_I32 && ir_type(function, inst->a) == MT_I64) ||
         shifts_by_half(function, inst, IR_LSHR);
}

// A set of Usage for each value.
static uint8_t *find_usages(const Pass *pass) {
  IrFunction *function = pass->function;
  uint8_t *usages = NEW_BY_VALUE(pass, uint8_t);
  ir_apply_replacements(function);
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (!inst->block) continue;
    IrOperands operands = ir_operands(function, inst);
    bool carries = inst->op == IR_PHI || inst->op == IR_BITCAST;
    for (uint32_t i = 0; i < operands.count; i++)
      usages[operands.items[i]] |= takes_half(function, inst)               ? USED_HALVED
                                   : carries || (inst->op == IR_STORE && i) ? USED_AS_CARGO
                                                                            : USED_WHOLE;
  }
  return usages;
}

static IrValue half_of(IrBuilder *builder, IrValue word, unsigned side, MachineType type) {
  IrValue halves[2];
  if (is_joined(builder->function, word, halves))
    return extract_bytes(builder, halves[side], 0, type);
  return extract_bytes(builder, word, side * HALF_SIZE, type);
}

// The halves get the types of those in `model`.
static void halve_phi(IrFunction *function, IrValue phi, const IrValue model[2],
                      IrBuilder *joiner) {
  IrInst whole = *ir_inst(function, phi);
  IrValue joined = ir_const(function, MT_I64, 0);
  for (unsigned side = 0; side < 2; side++) {
    MachineType type = ir_type(function, model[side]);
    IrValue half = ir_new_phi(function, whole.block, type);
    for (uint32_t i = 0; i < whole.c; i++) {
      IrValue last = ir_block(function, ir_predecessor(function, whole.block, i))->last;
      IrBuilder builder = ir_builder_before(function, last);
      IrValue operand = ir_resolved(function, ir_phi_operands(function, phi)[i]);
      operand = half_of(&builder, operand, side, type);
      ir_phi_operands(function, half)[i] = operand;
    }
    IrValue bits = ir_resize(joiner, MT_I64, extract_bytes(joiner, half, 0, MT_I32), false);
    joined =
        side ? ir_binary(joiner, IR_OR, joined, ir_binary_const(joiner, IR_SHL, bits, HALF_BITS))
             : bits;
  }
  ir_replace(function, phi, extract_bytes(joiner, joined, 0, whole.type));
}

static bool takes_a_join(const IrFunction *function, IrValue phi, IrValue halves[2]) {
  FOR_EACH_IN(operand, ir_phi_operands(function, phi), ir_inst(function, phi)->c) {
    if (is_joined(function, operand, halves)) return true;
  }
  return false;
}

static bool halve_phis(Pass *pass, const uint8_t *usages) {
  IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  bool changed = false;
  FOR_EACH_BLOCK(block, order) {
    IrBuilder joiner = ir_builder_before(function, ir_first_movable(function, block));
    IR_FOR_EACH_PHI (phi, function, block) {
      IrValue halves[2];
      MachineType type = ir_type(function, phi);
      if ((type != MT_I64 && type != MT_F64) || !takes_a_join(function, phi, halves)) continue;
      if (usages[phi] & USED_WHOLE && ir_type(function, halves[0]) != MT_F32) continue;
      halve_phi(function, phi, halves, &joiner);
      changed = true;
    }
  }
  return changed;
}

static bool halve_store(IrFunction *function, IrValue store) {
  IrInst whole = *ir_inst(function, store);
  IrValue halves[2];
  if (whole.flags & IR_VOLATILE || !is_joined(function, whole.b, halves)) return false;
  IrBuilder builder = ir_builder_before(function, store);
  for (unsigned side = 0; side < 2; side++)
    ir_store(&builder, ir_offset(&builder, whole.a, side * HALF_SIZE), halves[side],
             access_to_part(&whole, side * HALF_SIZE));
  ir_remove(function, store);
  return true;
}

static bool load_half(IrFunction *function, IrValue value) {
  IrInst inst = *ir_inst(function, value);
  const IrInst *load = ir_inst(function, inst.a);
  if (load->op != IR_LOAD || load->flags & IR_VOLATILE) return false;
  IrValue half = load_again(function, inst.a, inst.op == IR_LSHR ? HALF_SIZE : 0, MT_I32);
  IrBuilder builder = ir_builder_before(function, value);
  ir_replace(function, value, ir_resize(&builder, inst.type, half, false));
  return true;
}

static bool extract_float(IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, ir_inst(function, value)->a);
  if (inst->op != IR_TRUNC) return false;
  bool is_high = shifts_by_half(function, ir_inst(function, inst->a), IR_LSHR);
  IrValue word = without_bitcast(function, is_high ? ir_inst(function, inst->a)->a : inst->a);
  if (ir_type(function, word) != MT_F64) return false;
  IrBuilder builder = ir_builder_before(function, value);
  IrValue vector = insert_bytes(&builder, ir_undef(function, MT_F64X2), 0, word);
  ir_replace(function, value, extract_bytes(&builder, vector, is_high * HALF_SIZE, MT_F32));
  return true;
}

static bool join_floats(IrFunction *function, IrValue value) {
  IrValue halves[2];
  if (!is_joined(function, value, halves) || ir_type(function, halves[0]) != MT_F32 ||
      ir_type(function, halves[1]) != MT_F32)
    return false;
  IrBuilder builder = ir_builder_before(function, value);
  IrValue vector = ir_undef(function, MT_F32X4);
  for (unsigned side = 0; side < 2; side++)
    vector = insert_bytes(&builder, vector, side * HALF_SIZE, halves[side]);
  ir_replace(function, value, extract_bytes(&builder, vector, 0, MT_F64));
  return true;
}

static bool has_halves(const IrFunction *function) {
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (shifts_by_half(function, inst, IR_SHL) || shifts_by_half(function, inst, IR_LSHR))
      return true;
  }
  return false;
}

bool split_halves(Pass *pass) {
  IrFunction *function = pass->function;
  if (!has_halves(function)) return false;
  bool changed = false;
  pass_order(pass); // so that no use in an unreachable block counts
  const uint8_t *usages = find_usages(pass);
  for (unsigned round = 0; round < MOST_PHI_ROUNDS && halve_phis(pass, usages); round++) {
    usages = find_usages(pass);
    changed = true;
  }
  for (IrValue value = 1, count = function->insts.count; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (!inst->block) continue;
    if (inst->op == IR_STORE)
      changed |= halve_store(function, value);
    else if (takes_half(function, inst))
      changed |= usages[inst->a] == USED_HALVED && load_half(function, value);
    else if (inst->op == IR_BITCAST && inst->type == MT_F32)
      changed |= extract_float(function, value);
    else if (inst->op == IR_BITCAST && inst->type == MT_F64)
      changed |= join_floats(function, value);
  }
  return changed;
}
