// The AArch64 rules as the selector calls them: which rule takes which operation.
#include "isel/aarch64/rules.h"

#include "ir/build.h"
#include "isel/asm.h"

// What gcc gives to brk for a trap.
enum { TRAP_NUMBER = 1000 };

bool a64_selects(const IrFunction *function, const IrInst *inst) {
  if (inst->op == IR_COPY || inst->op == IR_FILL)
    return is_short_block_move(function, inst, A64_LONGEST_INLINE_COPY);
  if (inst->op < IR_ADD || inst->op >= IR_BITCAST || inst->op == IR_SELECT) return true;
  if (mt_is_vector(inst->type)) return a64_selects_vector(function, inst);
  if (inst->type == MT_F128 || ir_type(function, inst->a) == MT_F128)
    return inst->op == IR_FNEG || inst->op == IR_FABS;
  if (inst->op == IR_SMUL_HIGH || inst->op == IR_UMUL_HIGH || inst->op == IR_ROTL ||
      inst->op == IR_ROTR)
    return inst->type >= MT_I32;
  return inst->op < IR_SMIN || inst->op > IR_UMAX;
}

static McRegister select_bitcast(Selector *selector, const IrInst *inst) {
  if (bank_of(inst->type) == bank_of(inst_of(selector, inst->a)->type))
    return value_register(selector, inst->a);
  const IrInst *load = open_as(selector, inst->a, IR_LOAD);
  if (load) return a64_select_load(selector, load, inst->type, false);
  return a64_change_bank(selector, value_register(selector, inst->a), inst->type);
}

static McRegister select_value(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  switch (inst->op) {
  case IR_CONST:
  case IR_UNDEF:
    return a64_select_constant(selector, inst);
  case IR_SLOT:
    return a64_select_slot(selector, value);
  case IR_GLOBAL:
    return a64_select_global(selector, value);
  case IR_THREAD_ADDRESS:
    return a64_select_thread_address(selector, inst);
  case IR_LOAD:
    return a64_select_load(selector, inst, inst->type, a64_loads_signed(selector, value));
  case IR_COMPARE:
  case IR_OVERFLOWS:
    if (mt_is_vector(inst->type)) return a64_select_vector(selector, inst);
    return COMPUTE(selector, A64_CSET, inst->type,
                   a64_condition(a64_select_condition(selector, value)));
  case IR_SELECT:
    return a64_select_choice(selector, inst);
  case IR_FADD ... IR_FSQRT:
  case IR_FCONVERT ... IR_FLOAT_TO_UINT:
    return a64_select_float(selector, inst);
  case IR_BITCAST:
    return select_bitcast(selector, inst);
  case IR_SPLAT ... IR_SHUFFLE:
    return a64_select_lanes(selector, inst);
  case IR_WIDEN ... IR_AVERAGE:
    return a64_select_widths(selector, inst);
  case IR_FRAME_ADDRESS ... IR_REGISTER_ARGUMENTS:
    return a64_select_frame_value(selector, inst);
  default:
    if (mt_is_vector(inst->type)) return a64_select_vector(selector, inst);
    return a64_select_integer(selector, value);
  }
}

// A plain base register suits every instruction that a statement may use its operand in.
static void asm_address(Selector *selector, IrValue address, McAsmOperand *place) {
  place->fixed = memory_at(value_register(selector, address), place->fixed.size);
}

static McRegister asm_flag(Selector *selector, unsigned condition, MachineType type) {
  return COMPUTE(selector, A64_CSET, type, a64_condition(condition));
}

static void select_terminator(Selector *selector, const IrInst *inst) {
  if (inst->op == IR_JUMP) {
    select_jump(selector, inst);
  } else if (inst->op == IR_BRANCH) {
    a64_select_branch(selector, inst);
  } else if (inst->op == IR_SWITCH) {
    select_switch(selector, inst);
  } else if (inst->op == IR_GOTO) {
    EMIT(selector, A64_BR, source(selector, inst->a));
    finish_goto(selector);
  } else if (inst->op == IR_RETURN && !(selector->ir->signature.attributes & IR_NAKED)) {
    a64_select_return(selector, inst);
  } else if (inst->op != IR_UNREACHABLE) {
    EMIT(selector, A64_BRK, IMMEDIATE)->immediate.addend = TRAP_NUMBER;
  }
}

static void select_ordered_effect(Selector *selector, IrValue value, IrOp op) {
  AsmStatement statement;
  switch (op) {
  case IR_LOAD:
    bind_register(selector, value, select_value(selector, value));
    break;
  case IR_ALLOCA ... IR_STACK_RESTORE:
    a64_select_stack_effect(selector, value);
    break;
  case IR_CALL:
    a64_select_call(selector, value);
    break;
  case IR_ASM:
  case IR_ASM_GOTO:
    begin_asm(&statement, selector, value);
    finish_asm(&statement);
    break;
  default:
    a64_select_atomic(selector, value);
  }
}

static void select_effect(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op >= IR_STORE && inst->op <= IR_PREFETCH) {
    a64_select_memory_effect(selector, inst);
  } else if (inst->op >= IR_JUMP && inst->op != IR_ASM_GOTO) {
    select_terminator(selector, inst);
  } else {
    select_ordered_effect(selector, value, inst->op);
    a64_of(selector)->barrier = selector->block->last;
  }
}

static bool share(Selector *selector, IrValue value) {
  return a64_share_address(selector, value) || share_comparison(selector, value);
}

static void prepare(Selector *selector) {
  if (selector->ir->options->stack_protection != PROTECT_NONE)
    a64_of(selector)->canary = ir_support_function(selector->ir, "__stack_chk_guard");
  if (selector->optimises) a64_survey_accesses(selector);
}

const SelectionRules a64_rules = {
    .selector_size = sizeof(A64Selector),
    .shares_constants = true,
    .prepare = prepare,
    .enter = a64_select_entry,
    .finish = a64_emit_guard_failure,
    .value = select_value,
    .effect = select_effect,
    .share = share,
    .change_bank = a64_change_bank,
    .asm_address = asm_address,
    .asm_flag = asm_flag,
    .test_guard = a64_test_guard,
    .switch_operand = value_register,
    .test_bits = a64_test_bits,
    .test_case = a64_test_case,
    .jump_table = a64_jump_table,
};
