// The x86 rules as the selector calls them: which rule takes which operation, and the branches.
#include "isel/x86/rules.h"
#include "ir/build.h"

bool x86_selects(const IrFunction *function, const IrInst *inst) {
  if (inst->op == IR_COPY || inst->op == IR_FILL)
    return is_short_block_move(function, inst, X86_LONGEST_INLINE_COPY);
  if (inst->op == IR_PHI || inst->op == IR_SELECT) return inst->type != MT_F80;
  if (inst->op < IR_ADD || inst->op >= IR_BITCAST) return true;
  if (mt_is_vector(inst->type)) return selects_vector(function, inst);
  if (inst->type == MT_F128 || ir_type(function, inst->a) == MT_F128)
    return inst->op == IR_FNEG || inst->op == IR_FABS;
  switch (inst->op) {
  case IR_SMUL_HIGH:
  case IR_UMUL_HIGH:
    return inst->type >= MT_I32;
  case IR_POPCOUNT:
    return function->features & FEATURE_POPCNT;
  case IR_SMIN ... IR_UMAX:
  case IR_UINT_TO_FLOAT:
  case IR_FLOAT_TO_UINT:
    return false;
  default:
    return true;
  }
}

static McRegister select_bitcast(Selector *selector, const IrInst *inst) {
  if (bank_of(inst->type) == bank_of(inst_of(selector, inst->a)->type))
    return value_register(selector, inst->a);
  if (is_pair(selector, inst_of(selector, inst->a)->type))
    return pair_to_vector(selector, pair_registers(selector, inst->a, false));
  const Address *place = open_place(selector, inst->a);
  if (place) return emit_load(selector, inst->type, place);
  return move_between_banks(selector, value_register(selector, inst->a), inst->type);
}

static McRegister select_value(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->type == MT_F80) return select_x87(selector, value);
  if (UNLIKELY(is_pair(selector, inst->type))) return select_pair(selector, value);
  if (selector->values[value].reg == AT_ADDRESS)
    return address_register(selector, bound_address(selector, value), inst->type);
  switch (inst->op) {
  case IR_CONST:
  case IR_UNDEF:
    if (!mt_is_integer(inst->type)) return select_vector_constant(selector, inst);
    return emit_number(selector, inst->type, inst->op == IR_CONST ? inst->bits : 0);
  case IR_SLOT:
    return select_by_lea(selector, value);
  case IR_GLOBAL:
    return select_global_address(selector, inst);
  case IR_THREAD_ADDRESS:
    return select_thread_address(selector, value);
  case IR_LOAD:
    return emit_load(selector, inst->type, select_address(selector, inst->a));
  case IR_PARAM:
    return emit_load(selector, inst->type, parameter_address(selector, inst));
  case IR_COMPARE:
  case IR_OVERFLOWS:
    if (mt_is_vector(inst->type)) return select_vector(selector, value);
    return emit_set(selector, select_condition(selector, value), inst->type);
  case IR_SELECT:
    return select_choice(selector, inst);
  case IR_FADD ... IR_FSQRT:
  case IR_FCONVERT ... IR_FLOAT_TO_UINT:
    return select_float(selector, value);
  case IR_BITCAST:
    return select_bitcast(selector, inst);
  case IR_SPLAT ... IR_INSERT:
    return select_lanes(selector, value);
  case IR_SHUFFLE:
    return select_shuffle(selector, inst);
  case IR_WIDEN ... IR_AVERAGE:
    return select_widths(selector, value);
  case IR_FRAME_ADDRESS ... IR_REGISTER_ARGUMENTS:
    return select_frame_value(selector, inst);
  default:
    return (mt_is_vector(inst->type) ? select_vector : select_integer)(selector, value);
  }
}

static void select_effect(Selector *selector, IrValue value) {
  x86_of(selector)->address_count = 0;
  const IrInst *inst = inst_of(selector, value);
  switch (inst->op) {
  case IR_LOAD:
    bind_register(selector, value, select_value(selector, value));
    break;
  case IR_ALLOCA ... IR_STACK_RESTORE:
    select_stack_effect(selector, value);
    break;
  case IR_CALL:
    select_call(selector, value);
    break;
  case IR_ASM:
  case IR_ASM_GOTO:
    select_asm(selector, value);
    break;
  case IR_JUMP:
    select_jump(selector, inst);
    break;
  case IR_BRANCH:
    select_branch(selector, inst);
    break;
  case IR_SWITCH:
    select_switch(selector, inst);
    break;
  case IR_GOTO:
    emit1(selector, X86_JMP, integer_operand(selector, inst->a, word_size(selector)));
    finish_goto(selector);
    break;
  case IR_RETURN:
    if (!(selector->ir->signature.attributes & IR_NAKED)) {
      select_return(selector, inst);
      break;
    }
    FALLTHROUGH;
  case IR_TRAP:
    emit0(selector, X86_UD2, 0);
    break;
  case IR_UNREACHABLE:
    break;
  default:
    select_memory_effect(selector, value);
  }
}

static bool share(Selector *selector, IrValue value) {
  return share_address(selector, value) || share_comparison(selector, value);
}

static void finish(Selector *selector) {
  emit_guard_failure(selector);
  define_got_register(selector);
}

static void prepare(Selector *selector) {
  x86_of(selector)->word = selector->ir->options->target->pointer_type;
  x86_of(selector)->word_size = selector->ir->options->target->pointer_size;
  if (selector->ir->types_used >> MT_I8X16)
    x86_of(selector)->zero_vector = ir_const(selector->ir, MT_I64X2, 0);
}

const SelectionRules x86_rules = {
    .selector_size = sizeof(X86Selector),
    .prepare = prepare,
    .enter = select_entry,
    .finish = finish,
    .value = select_value,
    .effect = select_effect,
    .share = share,
    .change_bank = move_between_banks,
    .asm_address = asm_address,
    .asm_flag = asm_flag,
    .place_asm_pair = place_asm_pair,
    .keep_asm_pair = keep_asm_pair,
    .test_guard = test_stack_guard,
    .switch_operand = select_switch_operand,
    .test_bits = select_bit_test,
    .test_case = select_case_test,
    .jump_table = select_jump_table,
};
