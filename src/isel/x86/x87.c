// Rules for long double, and for what else only the x87 can do in 32-bit mode: conversions with
// long long.
//
// Its registers are a stack, so no value stays there: each root is stored to a slot. Within a tree
// the left operand is worked out on the stack, once the right one has an address. So the stack is
// empty whenever other code runs.
#include "isel/x86/rules.h"

enum { ROUND_TOWARDS_ZERO = 0xc00 };

static Operand stack_top(unsigned depth) {
  return (Operand){.operand = mc_register(X86_ST0 + depth, X87_SIZE, 0)};
}

static unsigned access_size(MachineType type) { return type == MT_F80 ? X87_SIZE : mt_size(type); }

void x87_drop(Selector *selector) { emit1(selector, X86_FSTP, stack_top(0)); }

static const Address *pop_to_slot(Selector *selector, MachineType type) {
  const Address *address = scratch_address(selector, mt_size(type));
  emit1(selector, X86_FSTP, memory(address, access_size(type)));
  return address;
}

void x87_pop_as(Selector *selector, IrValue value) {
  MachineType type = inst_of(selector, value)->type;
  const Address *address = pop_to_slot(selector, type);
  if (type == MT_F80)
    bind_address(selector, value, address);
  else
    bind_register(selector, value, emit_load(selector, type, address));
}

// The x87 reads nothing but memory.
Operand x87_operand(Selector *selector, IrValue value) {
  static const uint8_t zeros[16];
  const IrInst *inst = inst_of(selector, value);
  const Address *address;
  if (inst->type == MT_F80 && !is_open(selector, value)) {
    address = bound_address(selector, value);
  } else if (open_as(selector, value, IR_LOAD) || open_as(selector, value, IR_PARAM)) {
    address = open_place(selector, value);
  } else if (inst->op == IR_PAIR) {
    address = scratch_address(selector, mt_size(inst->type)); // in one store, as it will be read
    emit_store_register(selector, address,
                        pair_to_vector(selector, pair_registers(selector, value, false)), MT_F64);
  } else if (inst->op == IR_CONST || inst->op == IR_UNDEF) {
    const uint8_t *bytes = inst->op == IR_CONST ? ir_constant_bytes(selector->ir, inst) : zeros;
    address = pool_address(selector, bytes, mt_size(inst->type));
  } else if (inst->type == MT_F80) {
    x87_push(selector, value);
    address = pop_to_slot(selector, MT_F80);
  } else {
    address = scratch_address(selector, mt_size(inst->type));
    emit_store(selector, address, value);
  }
  return memory(address, access_size(inst->type));
}

static void push_operation(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic opcodes[] = {X86_FADDP, X86_FSUBP, X86_FMULP, X86_FDIVP,
                                        X86_FCHS,  X86_FABS,  X86_FSQRT};
  if (inst->op > IR_FDIV) {
    x87_push(selector, inst->a);
    emit0(selector, opcodes[inst->op - IR_FADD], 0);
    return;
  }
  Operand right = x87_operand(selector, inst->b);
  x87_push(selector, inst->a);
  emit1(selector, X86_FLD, right);
  emit2(selector, opcodes[inst->op - IR_FADD], stack_top(1), stack_top(0));
}

static void push_open(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op >= IR_FADD && inst->op <= IR_FSQRT)
    push_operation(selector, inst);
  else if (inst->op == IR_FCONVERT || inst->op == IR_SINT_TO_FLOAT)
    emit1(selector, inst->op == IR_FCONVERT ? X86_FLD : X86_FILD, x87_operand(selector, inst->a));
  else if (inst->op == IR_LOAD || ir_op_is(inst->op, IR_FLOATS))
    emit1(selector, X86_FLD, x87_operand(selector, value));
  else
    INTERNAL_ERROR("no rule for %s of f80", ir_op_name(inst->op));
}

void x87_push(Selector *selector, IrValue value) {
  if (inst_of(selector, value)->type == MT_F80 && is_open(selector, value))
    push_open(selector, value);
  else
    emit1(selector, X86_FLD, x87_operand(selector, value));
}

McRegister select_x87(Selector *selector, IrValue value) {
  x87_push(selector, value);
  x87_pop_as(selector, value);
  return AT_ADDRESS;
}

// Before SSE3, a store rounds by the control word, which must be changed around it.
static void store_truncated(Selector *selector, Operand place) {
  if (has_feature(selector, FEATURE_SSE3)) {
    emit1(selector, X86_FISTTP, place);
    return;
  }
  const Address *usual = scratch_address(selector, 2);
  const Address *truncating = scratch_address(selector, 2);
  emit1(selector, X86_FNSTCW, memory(usual, 2));
  McRegister word = emit_load(selector, MT_I16, usual);
  emit2(selector, X86_OR, changes(word, 4), number(ROUND_TOWARDS_ZERO));
  emit_store_register(selector, truncating, word, MT_I16);
  emit1(selector, X86_FLDCW, memory(truncating, 2));
  emit1(selector, X86_FISTP, place);
  emit1(selector, X86_FLDCW, memory(usual, 2));
}

static const Address *truncate_by_x87(Selector *selector, const IrInst *conversion) {
  x87_push(selector, conversion->a);
  const Address *address = scratch_address(selector, mt_size(conversion->type));
  store_truncated(selector, memory(address, mt_size(conversion->type)));
  return address;
}

// Changing the control word can take longer than all this: round in any way, and step back towards
// zero if that went away from it. No double is close enough to 2^63 to be rounded past it.
Pair truncate_to_pair(Selector *selector, const IrInst *conversion) {
  if (has_feature(selector, FEATURE_SSE3) || inst_of(selector, conversion->a)->type == MT_F80)
    return load_pair(selector, truncate_by_x87(selector, conversion));
  x87_push(selector, conversion->a);
  const Address *address = scratch_address(selector, sizeof(int64_t));
  emit1(selector, X86_FLD, stack_top(0));
  emit1(selector, X86_FISTP, memory(address, sizeof(int64_t)));
  emit0(selector, X86_FABS, 0);
  emit1(selector, X86_FILD, memory(address, sizeof(int64_t)));
  emit0(selector, X86_FABS, 0);
  emit2(selector, X86_FUCOMIP, stack_top(0), stack_top(1));
  x87_drop(selector);
  Pair step = {.low = emit_set(selector, (Condition){X86_CC_A, false}, MT_I32)};
  Pair rounded = load_pair(selector, address);
  step.high = emit_to_new(selector, X86_MOV, MT_I32, reads(rounded.high, 4));
  emit2(selector, X86_SHR, changes(step.high, 4), number(31));
  emit2(selector, X86_AND, changes(step.high, 4), reads(step.low, 4));
  emit1(selector, X86_NEG, changes(step.high, 4));
  emit2(selector, X86_OR, changes(step.low, 4), reads(step.high, 4));
  emit2(selector, X86_SUB, changes(rounded.low, 4), reads(step.low, 4));
  emit2(selector, X86_SBB, changes(rounded.high, 4), reads(step.high, 4));
  return rounded;
}

McRegister select_from_x87(Selector *selector, const IrInst *conversion) {
  MachineType type = conversion->type;
  if (mt_is_integer(type)) return emit_load(selector, type, truncate_by_x87(selector, conversion));
  if (conversion->op == IR_SINT_TO_FLOAT)
    emit1(selector, X86_FILD, x87_operand(selector, conversion->a));
  else
    x87_push(selector, conversion->a);
  return emit_load(selector, type, pop_to_slot(selector, type));
}

Condition select_x87_condition(Selector *selector, const IrInst *compare) {
  bool swaps;
  Condition condition = float_condition(compare->condition, &swaps);
  Operand first = x87_operand(selector, compare->values[swaps]);
  x87_push(selector, compare->values[!swaps]);
  emit1(selector, X86_FLD, first);
  emit2(selector, float_signals(compare->condition) ? X86_FCOMIP : X86_FUCOMIP, stack_top(0),
        stack_top(1));
  x87_drop(selector);
  return condition;
}
