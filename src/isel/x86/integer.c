// Rules for integer arithmetic and conversions.
#include "isel/x86/rules.h"

enum { MOST_PHI_OPERANDS_SEARCHED = 16 };

// Whether the value being selected is the next one of a loop's variable.
static bool is_stepping(const Selector *selector, const IrInst *variable) {
  if (variable->op != IR_PHI || variable->c > MOST_PHI_OPERANDS_SEARCHED) return false;
  for (uint32_t i = 0; i < variable->c; i++)
    if (selector->ir->lists.items[variable->b + i] == selector->current) return true;
  return false;
}

// How well a value serves as the operand that an instruction overwrites.
static unsigned fitness_to_overwrite(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (ir_op_is(inst->op, IR_FLOATS)) return 0;
  if (is_stepping(selector, inst)) return 5;
  if (is_open(selector, value)) return inst->op == IR_LOAD || inst->op == IR_PARAM ? 2 : 3;
  bool dies_here = selector->values[value].uses == 1 &&
                   ir_block(selector->ir, inst->block)->frequency >= selector->block->frequency;
  if (!dies_here) return 1;
  return inst->op == IR_PHI ? 4 : 3;
}

void order_operands(const Selector *selector, IrValue *first, IrValue *second) {
  if (fitness_to_overwrite(selector, *second) <= fitness_to_overwrite(selector, *first)) return;
  IrValue other = *first;
  *first = *second;
  *second = other;
}

// The taller tree goes first, so that fewer registers wait.
static McRegister two_address(Selector *selector, X86Mnemonic opcode, const IrInst *inst) {
  IrValue a = inst->a;
  IrValue b = inst->b;
  if (opcode != X86_SUB) order_operands(selector, &a, &b);
  unsigned size = working_size(inst->type);
  bool b_first = selector->values[b].depth > selector->values[a].depth || !is_open(selector, a);
  McRegister reg = b_first ? 0 : scratch_register(selector, a);
  Operand source =
      opcode == X86_IMUL ? integer_operand(selector, b, size) : integer_source(selector, b, size);
  if (b_first) reg = scratch_register(selector, a);
  emit2(selector, opcode, changes(reg, size), source);
  return reg;
}

static bool is_scaling(const Selector *selector, IrValue value) {
  if (selector->values[value].reg == AT_ADDRESS) return true;
  return is_open(selector, value) && scale_of(selector, inst_of(selector, value));
}

static bool adds_a_constant(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  return (inst->op == IR_ADD || inst->op == IR_OFFSET) && is_open(selector, value) &&
         is_small_constant(inst_of(selector, inst->b));
}

// Whether one lea does the work of two instructions.
static bool suits_lea(const Selector *selector, const IrInst *inst) {
  if (is_scaling(selector, inst->a) || is_scaling(selector, inst->b)) return true;
  if (inst_of(selector, inst->a)->op == IR_SLOT) return true;
  if (!selector->optimises || open_as(selector, inst->a, IR_LOAD) ||
      open_as(selector, inst->b, IR_LOAD))
    return false;
  if (is_small_constant(inst_of(selector, inst->b)))
    return open_as(selector, inst->a, IR_ADD) || open_as(selector, inst->a, IR_OFFSET);
  return adds_a_constant(selector, inst->a) || adds_a_constant(selector, inst->b);
}

static McRegister in_place(Selector *selector, X86Mnemonic opcode, IrValue value, unsigned size) {
  McRegister reg = scratch_register(selector, value);
  emit1(selector, opcode, changes(reg, size));
  return reg;
}

// A nearby instruction with the same operands, whose result the same mul or div also gives.
static IrValue find_partner(const Selector *selector, const IrInst *inst, IrOp op) {
  IrValue twin = find_twin(selector, inst, op);
  return twin && is_open(selector, twin) ? twin : 0;
}

// Emits a one-operand mul or div, which leaves its results in rax and rdx. Returns the one in
// `wanted`, and gives the other to `partner`.
static McRegister emit_double(Selector *selector, X86Mnemonic opcode, MachineType type,
                              const McRegister inputs[2], Operand source, unsigned wanted,
                              IrValue partner) {
  McInst *inst = emit_n(selector, opcode, &source, 1, 4);
  mc_add_hidden(inst, mc_fixed(inputs[0], mt_size(type), MC_USE, X86_RAX));
  if (inputs[1]) mc_add_hidden(inst, mc_fixed(inputs[1], mt_size(type), MC_USE, X86_RDX));
  unsigned other = wanted == X86_RAX ? X86_RDX : X86_RAX;
  if (partner)
    bind_register(selector, partner, fixed_result(selector, inst, type, other));
  else
    mc_add_hidden(inst, mc_fixed(MC_NO_REGISTER, mt_size(type), MC_DEF, other));
  return fixed_result(selector, inst, type, wanted);
}

static McRegister multiply_wide(Selector *selector, const IrInst *inst, bool is_signed,
                                unsigned wanted, IrValue partner) {
  bool swaps = inst_of(selector, inst->b)->op == IR_CONST;
  Operand source = integer_operand(selector, swaps ? inst->a : inst->b, mt_size(inst->type));
  McRegister inputs[2] = {value_register(selector, swaps ? inst->b : inst->a), 0};
  return emit_double(selector, is_signed ? X86_IMUL : X86_MUL, inst->type, inputs, source, wanted,
                     partner);
}

static McRegister select_divide(Selector *selector, const IrInst *inst) {
  static const IrOp partners[] = {
      [IR_SDIV] = IR_SREM, [IR_UDIV] = IR_UREM, [IR_SREM] = IR_SDIV, [IR_UREM] = IR_UDIV};
  bool is_signed = inst->op == IR_SDIV || inst->op == IR_SREM;
  MachineType type = MAX(inst->type, MT_I32);
  unsigned size = mt_size(type);
  Operand divisor = type == inst->type
                        ? integer_operand(selector, inst->b, size)
                        : reads(extended_register(selector, inst->b, type, is_signed), size);
  McRegister inputs[2] = {extended_register(selector, inst->a, type, is_signed), 0};
  if (is_signed) {
    McInst *spread = emit0(selector, size == 8 ? X86_CQO : X86_CDQ, 3);
    mc_add_hidden(spread, mc_fixed(inputs[0], size, MC_USE, X86_RAX));
    inputs[0] = fixed_result(selector, spread, type, X86_RAX);
    inputs[1] = fixed_result(selector, spread, type, X86_RDX);
  } else {
    inputs[1] = emit_number(selector, type, 0);
  }
  unsigned wanted = inst->op == IR_SDIV || inst->op == IR_UDIV ? X86_RAX : X86_RDX;
  return emit_double(selector, is_signed ? X86_IDIV : X86_DIV, type, inputs, divisor, wanted,
                     find_partner(selector, inst, partners[inst->op]));
}

// `factor` is 3, 5 or 9.
static McRegister multiply_by_lea(Selector *selector, MachineType type, McRegister reg,
                                  int64_t factor) {
  Address *address = new_address(selector, reg, 0);
  address->index = reg;
  address->scale = (uint8_t)(factor - 1);
  return address_register(selector, address, type);
}

static bool is_lea_factor(int64_t factor) { return factor == 3 || factor == 5 || factor == 9; }

// Returns 0 unless two quick instructions do it, which beats the three cycles of imul.
static McRegister multiply_quickly(Selector *selector, const IrInst *inst, int64_t factor) {
  unsigned shift = lowest_bit((uint64_t)factor);
  int64_t odd = factor >> shift;
  if (odd == -1) {
    McRegister reg = in_place(selector, X86_NEG, inst->a, working_size(inst->type));
    emit2(selector, X86_SHL, changes(reg, working_size(inst->type)), number(shift));
    return reg;
  }
  if (factor <= 2) return 0;
  if (is_lea_factor(odd)) {
    McRegister reg = multiply_by_lea(selector, inst->type, value_register(selector, inst->a), odd);
    if (shift) emit2(selector, X86_SHL, changes(reg, working_size(inst->type)), number(shift));
    return reg;
  }
  for (int64_t first = 3; first <= 9; first = first * 2 - 1) {
    if (factor % first || !is_lea_factor(factor / first)) continue;
    McRegister reg =
        multiply_by_lea(selector, inst->type, value_register(selector, inst->a), first);
    return multiply_by_lea(selector, inst->type, reg, factor / first);
  }
  bool adds = is_power_of_two((uint64_t)factor - 1);
  if (!adds && !is_power_of_two((uint64_t)factor + 1)) return 0;
  unsigned size = working_size(inst->type);
  close_value(selector, inst->a);
  McRegister reg = scratch_register(selector, inst->a);
  emit2(selector, X86_SHL, changes(reg, size), number(floor_log2((uint64_t)factor + 1)));
  emit2(selector, adds ? X86_ADD : X86_SUB, changes(reg, size),
        reads(value_register(selector, inst->a), size));
  return reg;
}

static McRegister select_multiply(Selector *selector, const IrInst *inst) {
  if (inst->type == word_type(selector)) {
    IrValue high = find_partner(selector, inst, IR_UMUL_HIGH);
    if (high) return multiply_wide(selector, inst, false, X86_RAX, high);
    high = is_32_bit(selector) ? find_partner(selector, inst, IR_SMUL_HIGH) : 0;
    if (high) return multiply_wide(selector, inst, true, X86_RAX, high);
  }
  const IrInst *factor = inst_of(selector, inst->b);
  if (!is_small_constant(factor)) return two_address(selector, X86_IMUL, inst);
  bool wants_speed = selector->optimises && selector->ir->options->level != LEVEL_OS;
  McRegister reg = wants_speed && factor->bits ? multiply_quickly(selector, inst, factor->bits) : 0;
  if (reg) return reg;
  unsigned size = working_size(inst->type);
  Operand source = integer_operand(selector, inst->a, size);
  reg = new_register(selector, inst->type);
  emit3(selector, X86_IMUL, writes(reg, size), source, number(factor->bits));
  return reg;
}

// As the count is masked, `64 - n` is just `-n`.
static McRegister count_register(Selector *selector, IrValue count, unsigned mask) {
  count = bare_count(selector, count, mask);
  const IrInst *rest = selector->optimises ? open_as(selector, count, IR_SUB) : NULL;
  const IrInst *whole = rest ? inst_of(selector, rest->a) : NULL;
  if (!whole || !ir_is_integer(whole) || whole->bits & mask || rest->type > word_type(selector))
    return value_register(selector, count);
  return in_place(selector, X86_NEG, rest->b, 4);
}

static McRegister select_shift(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic opcodes[][2] = {
      {X86_SHL, X86_SHLX}, {X86_SHR, X86_SHRX}, {X86_SAR, X86_SARX}, {X86_ROL}, {X86_ROR}};
  const X86Mnemonic *opcode = opcodes[inst->op - IR_SHL];
  unsigned size = inst->op == IR_SHL ? working_size(inst->type) : mt_size(inst->type);
  unsigned mask = size == 8 ? 63 : 31;
  const IrInst *count = inst_of(selector, inst->b);
  if (ir_is_integer(count)) {
    McRegister reg = scratch_register(selector, inst->a);
    emit2(selector, opcode[0], changes(reg, size), number(count->bits & mask));
    return reg;
  }
  McRegister amount = count_register(selector, inst->b, mask);
  if (has_feature(selector, FEATURE_BMI2) && inst->op <= IR_ASHR && size >= 4) {
    Operand source = integer_operand(selector, inst->a, size);
    McRegister reg = new_register(selector, inst->type);
    emit3(selector, opcode[1], writes(reg, size), source, reads(amount, size));
    return reg;
  }
  McRegister reg = scratch_register(selector, inst->a);
  McInst *shift = emit2(selector, opcode[0], changes(reg, size), reads(amount, 1));
  shift->operands[1].fixed = X86_RCX;
  shift->traits = MC_CONSTRAINED;
  return reg;
}

// The low bytes of a value, zero-extended.
static McRegister low_bytes(Selector *selector, IrValue value, unsigned size, MachineType type) {
  const Address *place = open_place(selector, value);
  Operand source = place ? memory(place, size) : reads(value_register(selector, value), size);
  McRegister reg = new_register(selector, type);
  emit2(selector, size == 4 ? X86_MOV : X86_MOVZX, writes(reg, 4), source);
  return reg;
}

// The `n` of a mask of the low n bits, or 0.
static IrValue low_mask_width(const Selector *selector, IrValue mask) {
  const IrInst *less = open_as(selector, mask, IR_ADD);
  const IrInst *power = less ? open_as(selector, less->a, IR_SHL) : NULL;
  if (!power || !ir_is_integer(inst_of(selector, less->b)) ||
      !ir_is_integer(inst_of(selector, power->a)))
    return 0;
  bool fits = inst_of(selector, power->b)->type <= word_type(selector);
  return fits && inst_of(selector, less->b)->bits == -1 && inst_of(selector, power->a)->bits == 1
             ? power->b
             : 0;
}

static McRegister select_and(Selector *selector, const IrInst *inst) {
  const IrInst *mask = inst_of(selector, inst->b);
  if (ir_is_integer(mask) && mask->bits > 0 && fits_uint32(mask->bits)) {
    for (unsigned size = 1; size < mt_size(inst->type); size *= 2)
      if ((uint64_t)mask->bits == zero_extend(UINT64_MAX, size * 8))
        return low_bytes(selector, inst->a, size, inst->type);
    McRegister reg = scratch_register(selector, inst->a);
    emit2(selector, X86_AND, changes(reg, 4), number((int32_t)mask->bits));
    return reg;
  }
  for (unsigned i = 0; i < 2 && has_feature(selector, FEATURE_BMI2); i++) {
    IrValue width = inst->type >= MT_I32 ? low_mask_width(selector, inst->values[i]) : 0;
    if (!width) continue;
    unsigned size = mt_size(inst->type);
    Operand count = reads(value_register(selector, width), size);
    Operand source = integer_operand(selector, inst->values[!i], size);
    McRegister reg = new_register(selector, inst->type);
    emit3(selector, X86_BZHI, writes(reg, size), source, count);
    return reg;
  }
  for (unsigned i = 0; i < 2 && has_feature(selector, FEATURE_BMI); i++) {
    const IrInst *inverse = open_as(selector, inst->values[i], IR_NOT);
    if (!inverse) continue;
    unsigned size = working_size(inst->type);
    Operand inverted = reads(value_register(selector, inverse->a), size);
    Operand other = integer_operand(selector, inst->values[!i], size);
    McRegister reg = new_register(selector, inst->type);
    emit3(selector, X86_ANDN, writes(reg, size), inverted, other);
    return reg;
  }
  return two_address(selector, X86_AND, inst);
}

// Whether the value's register is known to be zero above its type's width. `budget` bounds the
// search through phis, among which a cycle is harmless.
static bool is_zero_extended(const Selector *selector, IrValue value, IrValue from, int *budget) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_LOAD) return true;
  if (inst->type != MT_I32) return false;
  if (inst->op != IR_PHI)
    return (inst->op >= IR_ADD && inst->op <= IR_SELECT) || inst->op == IR_ZEXT ||
           inst->op == IR_SEXT || inst->op == IR_CONST;
  for (uint32_t i = 0; i < inst->c; i++) {
    IrValue operand = selector->ir->lists.items[inst->b + i];
    if (operand == value || operand == from) continue;
    if (--*budget < 0 || !is_zero_extended(selector, operand, value, budget)) return false;
  }
  return true;
}

McRegister extended_register(Selector *selector, IrValue value, MachineType type, bool is_signed) {
  const IrInst *inst = inst_of(selector, value);
  unsigned size = mt_size(inst->type);
  if (inst->type == type) return value_register(selector, value);
  if (is_signed)
    return emit_to_new(selector, X86_MOVSX, type, integer_operand(selector, value, size));
  int budget = MOST_PHI_OPERANDS_SEARCHED;
  if (!is_zero_extended(selector, value, 0, &budget)) {
    const IrInst *cut = open_as(selector, value, IR_TRUNC);
    return low_bytes(selector, cut ? cut->a : value, size, type);
  }
  return widen_register(selector, value_register(selector, value), type);
}

static McRegister select_count(Selector *selector, const IrInst *inst) {
  unsigned size = mt_size(inst->type);
  bool reverses = inst->op == IR_CLZ && !has_feature(selector, FEATURE_LZCNT);
  // A processor without tzcnt runs it as bsf, which differs only for zero.
  X86Mnemonic opcode = inst->op == IR_CTZ ? X86_TZCNT : X86_POPCNT;
  if (inst->op == IR_CLZ) opcode = reverses ? X86_BSR : X86_LZCNT;
  McRegister reg =
      emit_to_new(selector, opcode, inst->type, integer_operand(selector, inst->a, size));
  if (reverses) emit2(selector, X86_XOR, changes(reg, 4), number(size * 8 - 1));
  return reg;
}

static McRegister select_byte_swap(Selector *selector, const IrInst *inst) {
  if (inst->type != MT_I16) return in_place(selector, X86_BSWAP, inst->a, mt_size(inst->type));
  McRegister reg = scratch_register(selector, inst->a);
  emit2(selector, X86_ROL, changes(reg, 2), number(8));
  return reg;
}

static McRegister select_absolute(Selector *selector, const IrInst *inst) {
  unsigned size = working_size(inst->type);
  close_value(selector, inst->a);
  McRegister original = value_register(selector, inst->a);
  McRegister reg = in_place(selector, X86_NEG, inst->a, mt_size(inst->type));
  emit2(selector, X86_CMOVO + X86_CC_S, changes(reg, size), reads(original, size));
  return reg;
}

// The open comparison that a value is the bool of, if the carry flag can stand for it.
static const IrInst *as_carry(const Selector *selector, IrValue value) {
  const IrInst *widened = open_as(selector, value, IR_ZEXT);
  const IrInst *compare = open_as(selector, widened ? widened->a : value, IR_COMPARE);
  if (!compare || !selector->optimises || compare->type != MT_I32 ||
      is_pair(selector, inst_of(selector, compare->a)->type))
    return NULL;
  return compare->condition == IR_ULT || compare->condition == IR_UGT ? compare : NULL;
}

// Recognises `x + (a < b)` and `x - (a < b)`, as in arithmetic on several words. Returns 0
// otherwise.
static McRegister select_with_carry(Selector *selector, const IrInst *inst) {
  bool is_first = inst->op == IR_ADD && as_carry(selector, inst->a);
  const IrInst *compare = as_carry(selector, inst->values[!is_first]);
  if (!compare) return 0;
  IrValue rest = inst->values[is_first];
  unsigned size = working_size(inst->type);
  const IrInst *inner = open_as(selector, rest, inst->op);
  Operand source = inner ? integer_source(selector, inner->b, size) : number(0);
  McRegister reg = scratch_register(selector, inner ? inner->a : rest);
  bool swaps = compare->condition == IR_UGT;
  unsigned compared = mt_size(inst_of(selector, compare->a)->type);
  Operand first = reads(value_register(selector, compare->values[swaps]), compared);
  emit2(selector, X86_CMP, first, integer_source(selector, compare->values[!swaps], compared));
  emit2(selector, inst->op == IR_ADD ? X86_ADC : X86_SBB, changes(reg, size), source);
  return reg;
}

static McRegister select_sum(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  McRegister reg = inst->op == IR_OFFSET ? 0 : select_with_carry(selector, inst);
  if (reg) return reg;
  if (inst->op == IR_SUB) return two_address(selector, X86_SUB, inst);
  const IrInst *negation = open_as(selector, inst->b, IR_NEG);
  if (negation && inst->op == IR_OFFSET)
    return two_address(selector, X86_SUB,
                       &(IrInst){.type = inst->type, .a = inst->a, .b = negation->a});
  return suits_lea(selector, inst) ? select_by_lea(selector, value)
                                   : two_address(selector, X86_ADD, inst);
}

McRegister select_integer(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  switch (inst->op) {
  case IR_ADD ... IR_SUB:
    return select_sum(selector, value);
  case IR_MUL:
    return select_multiply(selector, inst);
  case IR_SMUL_HIGH:
  case IR_UMUL_HIGH:
    return multiply_wide(selector, inst, inst->op == IR_SMUL_HIGH, X86_RDX,
                         find_partner(selector, inst, IR_MUL));
  case IR_SDIV ... IR_UREM:
    return select_divide(selector, inst);
  case IR_AND:
    return select_and(selector, inst);
  case IR_OR: {
    McRegister reg = is_32_bit(selector) ? select_funnel_shift(selector, inst) : 0;
    return reg ? reg : two_address(selector, X86_OR, inst);
  }
  case IR_XOR:
    return two_address(selector, X86_XOR, inst);
  case IR_SHL ... IR_ROTR:
    return select_shift(selector, inst);
  case IR_NEG:
  case IR_NOT:
    return in_place(selector, inst->op == IR_NEG ? X86_NEG : X86_NOT, inst->a,
                    working_size(inst->type));
  case IR_ABS:
    return select_absolute(selector, inst);
  case IR_CLZ ... IR_POPCOUNT:
    return select_count(selector, inst);
  case IR_BSWAP:
    return select_byte_swap(selector, inst);
  case IR_TRUNC:
    return value_register(selector, inst->a);
  case IR_SEXT:
  case IR_ZEXT:
    return extended_register(selector, inst->a, inst->type, inst->op == IR_SEXT);
  default:
    INTERNAL_ERROR("no rule for %s of %s", ir_op_name(inst->op), mt_name(inst->type));
  }
}
