// Rules that set the flags, and those that read them: branches, bools and conditional moves.
#include "isel/x86/rules.h"

static const X86Condition integer_codes[] = {
    [IR_EQ] = X86_CC_E,  [IR_NE] = X86_CC_NE,  [IR_SLT] = X86_CC_L, [IR_SGE] = X86_CC_GE,
    [IR_SGT] = X86_CC_G, [IR_SLE] = X86_CC_LE, [IR_ULT] = X86_CC_B, [IR_UGE] = X86_CC_AE,
    [IR_UGT] = X86_CC_A, [IR_ULE] = X86_CC_BE};

static Condition inverse(Condition condition) {
  return (Condition){condition.code ^ 1, condition.heeds_parity};
}

// A floating comparison sets the flags as an unsigned one does, and a NaN gives "below and equal".
// So only "above" tells an ordered answer, and "less" swaps its operands.
Condition float_condition(IrCondition condition, bool *swaps) {
  IrCondition positive = condition & ~1;
  *swaps = positive == IR_FLT || positive == IR_FLE;
  Condition result = {X86_CC_NP, false};
  if (positive == IR_FEQ) result = (Condition){X86_CC_E, true};
  if (positive == IR_FLT || positive == IR_FGT) result.code = X86_CC_A;
  if (positive == IR_FLE || positive == IR_FGE) result.code = X86_CC_AE;
  return condition == positive ? result : inverse(result);
}

// Tests the bits of `mask`, in as few bytes as hold them.
static void test_constant(Selector *selector, IrValue value, int64_t mask) {
  unsigned size = mt_size(inst_of(selector, value)->type);
  const IrInst *load = open_as(selector, value, IR_LOAD);
  const IrInst *widened = open_as(selector, value, IR_ZEXT);
  if (widened && (uint64_t)mask <= UINT8_MAX) {
    test_constant(selector, widened->a, mask);
    return;
  }
  unsigned byte = load && mask ? lowest_bit((uint64_t)mask) / 8 : 0;
  if (!load && is_32_bit(selector) && (uint64_t)mask <= UINT8_MAX) {
    emit2(selector, X86_TEST, integer_operand(selector, value, 4),
          number(mask)); // few registers have a byte
    return;
  }
  if ((uint64_t)mask >> byte * 8 <= UINT8_MAX) {
    Operand source = load ? memory(displaced(selector, select_address(selector, load->a), byte), 1)
                          : reads(value_register(selector, value), 1);
    emit2(selector, X86_TEST, source, number((int8_t)(mask >> byte * 8)));
    return;
  }
  emit2(selector, X86_TEST, integer_operand(selector, value, size), number(mask));
}

// Recognises `x & 1 << n` and `x >> n & 1`.
static bool test_one_bit(Selector *selector, const IrInst *both) {
  IrValue word = 0;
  IrValue position = 0;
  const IrInst *down = open_as(selector, both->a, IR_LSHR);
  if (down && is_constant(selector, both->b, 1)) {
    word = down->a;
    position = down->b;
  }
  for (unsigned i = 0; i < 2 && !word; i++) {
    const IrInst *up = open_as(selector, both->values[i], IR_SHL);
    if (!up || !is_constant(selector, up->a, 1)) continue;
    word = both->values[!i];
    position = up->b;
  }
  if (!word || both->type < MT_I32) return false;
  unsigned size = mt_size(both->type);
  const IrInst *constant = inst_of(selector, position);
  Operand bit = ir_is_integer(constant) ? number(constant->bits & (size * 8 - 1))
                                        : reads(value_register(selector, position), size);
  emit2(selector, X86_BT, reads(value_register(selector, word), size), bit);
  return true;
}

// Returns the condition for "not zero".
static Condition test_for_zero(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  unsigned size = mt_size(inst->type);
  IrOp op = is_open(selector, value) ? inst->op : IR_NONE;
  if (op == IR_ZEXT || op == IR_SEXT) return select_condition(selector, inst->a);
  if (op == IR_AND && test_one_bit(selector, inst)) return (Condition){X86_CC_B, false};
  if (op == IR_AND && is_small_constant(inst_of(selector, inst->b))) {
    test_constant(selector, inst->a, inst_of(selector, inst->b)->bits);
  } else if (op == IR_AND) {
    Operand first = integer_operand(selector, inst->a, size);
    emit2(selector, X86_TEST, first, reads(value_register(selector, inst->b), size));
  } else if (op == IR_LOAD || op == IR_PARAM) {
    emit2(selector, X86_CMP, integer_operand(selector, value, size), number(0));
  } else {
    Operand reg = reads(value_register(selector, value), size);
    emit2(selector, X86_TEST, reg, reg);
  }
  return (Condition){X86_CC_NE, false};
}

static Condition compare_integers(Selector *selector, IrCondition condition, IrValue a, IrValue b) {
  if (condition <= IR_NE && is_constant(selector, b, 0)) {
    Condition nonzero = select_condition(selector, a);
    return condition == IR_NE ? nonzero : inverse(nonzero);
  }
  unsigned size = mt_size(inst_of(selector, a)->type);
  bool first_may_be_memory = !open_as(selector, b, IR_LOAD) && !open_as(selector, b, IR_PARAM);
  Operand first = first_may_be_memory ? integer_operand(selector, a, size)
                                      : reads(value_register(selector, a), size);
  if (first.operand.kind == MC_REGISTER && is_constant(selector, b, 0))
    emit2(selector, X86_TEST, first, first);
  else
    emit2(selector, X86_CMP, first, integer_source(selector, b, size));
  return (Condition){integer_codes[condition], false};
}

static Condition test_overflow(Selector *selector, const IrInst *inst) {
  MachineType type = inst_of(selector, inst->a)->type;
  unsigned size = mt_size(type);
  if (inst->detail == IR_UMUL || (inst->detail == IR_SMUL && size == 1)) {
    Operand source = integer_operand(selector, inst->b, size);
    McRegister factor = value_register(selector, inst->a);
    McInst *multiply =
        emit_n(selector, inst->detail == IR_UMUL ? X86_MUL : X86_IMUL, &source, 1, 3);
    mc_add_hidden(multiply, mc_fixed(factor, size, MC_USE, X86_RAX));
    mc_add_hidden(multiply, mc_fixed(MC_NO_REGISTER, size, MC_DEF, X86_RAX));
    mc_add_hidden(multiply, mc_fixed(MC_NO_REGISTER, size, MC_DEF, X86_RDX));
    return (Condition){X86_CC_O, false};
  }
  bool multiplies = inst->detail == IR_SMUL;
  Operand source = (multiplies ? integer_operand : integer_source)(selector, inst->b, size);
  if (inst->detail == IR_SSUB || inst->detail == IR_USUB)
    emit2(selector, X86_CMP, reads(value_register(selector, inst->a), size), source);
  else
    emit2(selector, multiplies ? X86_IMUL : X86_ADD,
          changes(scratch_register(selector, inst->a), size), source);
  return (Condition){inst->detail == IR_UADD || inst->detail == IR_USUB ? X86_CC_B : X86_CC_O,
                     false};
}

Condition select_condition(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (open_as(selector, value, IR_OVERFLOWS)) return test_overflow(selector, inst);
  if (!open_as(selector, value, IR_COMPARE)) return test_for_zero(selector, value);
  MachineType type = inst_of(selector, inst->a)->type;
  if (UNLIKELY(is_pair(selector, type)))
    return (Condition){compare_pairs(selector, inst->condition, inst->a, inst->b), false};
  if (mt_is_integer(type)) return compare_integers(selector, inst->condition, inst->a, inst->b);
  return (type == MT_F80 ? select_x87_condition : select_float_condition)(selector, inst);
}

static McRegister set_byte(Selector *selector, X86Condition code) {
  McRegister reg = new_register(selector, MT_I8);
  emit1(selector, X86_SETO + code, writes(reg, 1));
  return reg;
}

McRegister emit_set(Selector *selector, Condition condition, MachineType type) {
  McRegister reg = set_byte(selector, condition.code);
  if (condition.heeds_parity) {
    bool is_equality = condition.code == X86_CC_E;
    McRegister parity = set_byte(selector, is_equality ? X86_CC_NP : X86_CC_P);
    emit2(selector, is_equality ? X86_AND : X86_OR, changes(reg, 1), reads(parity, 1));
  }
  return type == MT_I8 ? reg : emit_to_new(selector, X86_MOVZX, type, reads(reg, 1));
}

static void emit_branches(Selector *selector, Condition condition, McBlockId if_true,
                          McBlockId if_false) {
  if (condition.heeds_parity)
    emit_branch(selector, X86_CC_P, condition.code == X86_CC_E ? if_false : if_true);
  emit_branch(selector, condition.code, if_true);
  emit_jump(selector, if_false);
}

void select_branch(Selector *selector, const IrInst *inst) {
  Condition condition = select_condition(selector, inst->a);
  McBlockId if_false = edge_target(selector, 1);
  emit_branches(selector, condition, edge_target(selector, 0), if_false);
}

// There is no conditional move for vector registers.
static McRegister choose_by_branch(Selector *selector, const IrInst *inst) {
  close_value(selector, inst->b);
  McRegister reg = scratch_register(selector, inst->c);
  Condition condition = select_condition(selector, inst->a);
  McBlockId join = new_block(selector, 1);
  McBlockId arm = new_block(selector, 0.5F);
  emit_branches(selector, condition, arm, join);
  start_block(selector, arm);
  emit_copy(selector, reg, value_register(selector, inst->b));
  emit_jump(selector, join);
  start_block(selector, join);
  return reg;
}

McRegister select_choice(Selector *selector, const IrInst *inst) {
  if (!mt_is_integer(inst->type)) {
    McRegister reg = select_float_choice(selector, inst);
    return reg ? reg : choose_by_branch(selector, inst);
  }
  IrValue kept = inst->c;
  IrValue moved = inst->b;
  order_operands(selector, &kept, &moved);
  if (ir_op_is(inst_of(selector, moved)->op, IR_FLOATS) && !is_open(selector, kept) &&
      selector->values[kept].uses > 1) {
    IrValue constant = moved;
    moved = kept;
    kept = constant;
  }
  unsigned size = working_size(inst->type);
  Operand source = reads(value_register(selector, moved), size);
  McRegister old = value_register(selector, kept);
  Condition condition = select_condition(selector, inst->a);
  if (condition.heeds_parity) {
    emit_set(selector, condition, MT_I8);
    condition = (Condition){X86_CC_NE, false};
  }

  // The copy comes after the comparison, so that it can be the value's last use.
  McRegister reg = new_register(selector, inst->type);
  emit_copy(selector, reg, old);
  emit2(selector, X86_CMOVO + (condition.code ^ (kept != inst->c)), changes(reg, size), source);
  return reg;
}
