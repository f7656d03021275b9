// Rules for float and double, alone and in vectors.
#include "isel/x86/rules.h"

// Which of PS, PD, SS and SD works on the type.
static unsigned form_of(MachineType type) {
  return (mt_lane(type) == MT_F64) + 2 * !mt_is_vector(type);
}

// The table lists a family in that order, each followed by its VEX twin.
static X86Mnemonic for_type(X86Mnemonic packed_single, MachineType type) {
  enum { STEP = X86_ADDPD - X86_ADDPS };
  return packed_single + STEP * form_of(type);
}

// A conversion writes only the low lane, so it would wait for whatever last wrote its register.
static McRegister into_fresh(Selector *selector, X86Mnemonic opcode, MachineType type,
                             Operand source) {
  return sse_binary(selector, opcode, type, sse_zero(selector, type), source, NO_IMMEDIATE);
}

static McRegister change_sign(Selector *selector, const IrInst *inst) {
  uint8_t bytes[IR_WIDEST_VALUE];
  unsigned size = whole_size(inst->type);
  unsigned lane_size = mt_size(mt_lane(inst->type));
  uint8_t flip = inst->op == IR_FABS ? UINT8_MAX : 0;
  for (unsigned i = 0; i < size; i++) bytes[i] = ((i + 1) % lane_size ? 0 : 0x80) ^ flip;
  return sse_binary(selector, flip ? X86_ANDPS : X86_XORPS, inst->type,
                    sse_first(selector, inst->a), memory(pool_address(selector, bytes, size), size),
                    NO_IMMEDIATE);
}

static Operand float_source(Selector *selector, IrValue value) {
  return vector_source(selector, value, mt_size(inst_of(selector, value)->type));
}

static McRegister convert_vector(Selector *selector, const IrInst *inst) {
  bool makes_doubles = mt_lane(inst->type) == MT_F64;
  bool takes_doubles = mt_lane(inst_of(selector, inst->a)->type) == MT_F64;
  X86Mnemonic opcode = makes_doubles ? X86_CVTPS2PD : X86_CVTPD2PS;
  if (inst->op == IR_SINT_TO_FLOAT) opcode = makes_doubles ? X86_CVTDQ2PD : X86_CVTDQ2PS;
  if (inst->op == IR_FLOAT_TO_SINT) opcode = takes_doubles ? X86_CVTTPD2DQ : X86_CVTTPS2DQ;
  return sse_unary(selector, opcode, inst->type, float_source(selector, inst->a), NO_IMMEDIATE);
}

static McRegister convert(Selector *selector, const IrInst *inst) {
  MachineType from = inst_of(selector, inst->a)->type;
  bool makes_double = inst->type == MT_F64;
  if (mt_is_vector(from)) return convert_vector(selector, inst);
  if (from == MT_F80 || is_pair(selector, from)) return select_from_x87(selector, inst);
  if (inst->op == IR_FLOAT_TO_SINT)
    return sse_unary(selector, from == MT_F64 ? X86_CVTTSD2SI : X86_CVTTSS2SI, inst->type,
                     float_source(selector, inst->a), NO_IMMEDIATE);
  if (inst->op == IR_FCONVERT)
    return into_fresh(selector, makes_double ? X86_CVTSS2SD : X86_CVTSD2SS, inst->type,
                      float_source(selector, inst->a));
  return into_fresh(selector, makes_double ? X86_CVTSI2SD : X86_CVTSI2SS, inst->type,
                    integer_operand(selector, inst->a, mt_size(from)));
}

// Returns 0 unless the sum has an open product, and fusing the two is allowed.
static McRegister select_fused(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic opcodes[][4] = {
      {X86_VFMADD231PS, X86_VFMADD231PD, X86_VFMADD231SS, X86_VFMADD231SD},
      {X86_VFMSUB231PS, X86_VFMSUB231PD, X86_VFMSUB231SS, X86_VFMSUB231SD},
      {X86_VFNMADD231PS, X86_VFNMADD231PD, X86_VFNMADD231SS, X86_VFNMADD231SD}};
  if (!selector->optimises || !selector->ir->options->contracts_floats ||
      !has_feature(selector, FEATURE_FMA))
    return 0;
  for (unsigned i = 0; i < 2; i++) {
    const IrInst *product = open_as(selector, inst->values[i], IR_FMUL);
    if (!product) continue;
    unsigned size = mt_size(inst->type);
    Operand factor = reads(value_register(selector, product->a), size);
    Operand other = float_source(selector, product->b);
    McRegister reg = scratch_register(selector, inst->values[!i]);
    emit3(selector, opcodes[inst->op == IR_FADD ? 0 : 1 + i][form_of(inst->type)],
          changes(reg, size), factor, other);
    return reg;
  }
  return 0;
}

McRegister select_float(Selector *selector, IrValue value) {
  static const X86Mnemonic families[] = {X86_ADDPS, X86_SUBPS, X86_MULPS, X86_DIVPS};
  const IrInst *inst = inst_of(selector, value);
  bool is_double = mt_lane(inst->type) == MT_F64;
  switch (inst->op) {
  case IR_FADD ... IR_FDIV: {
    McRegister fused = inst->op <= IR_FSUB ? select_fused(selector, inst) : 0;
    if (fused) return fused;
    return sse_on_values(selector, for_type(families[inst->op - IR_FADD], inst->type), inst);
  }
  case IR_FNEG:
  case IR_FABS:
    return change_sign(selector, inst);
  case IR_FSQRT:
    if (!mt_is_vector(inst->type))
      return into_fresh(selector, is_double ? X86_SQRTSD : X86_SQRTSS, inst->type,
                        float_source(selector, inst->a));
    return sse_unary(selector, is_double ? X86_SQRTPD : X86_SQRTPS, inst->type,
                     float_source(selector, inst->a), NO_IMMEDIATE);
  default:
    return convert(selector, inst);
  }
}

Condition select_float_condition(Selector *selector, const IrInst *compare) {
  bool swaps;
  Condition condition = float_condition(compare->condition, &swaps);
  MachineType type = inst_of(selector, compare->a)->type;
  bool signals = float_signals(compare->condition);
  X86Mnemonic opcode = signals ? X86_COMISS : X86_UCOMISS;
  if (type == MT_F64) opcode = signals ? X86_COMISD : X86_UCOMISD;
  Operand first = reads(value_register(selector, compare->values[swaps]), mt_size(type));
  emit2(selector, x86_vector_opcode(selector->function, opcode), first,
        float_source(selector, compare->values[!swaps]));
  return condition;
}

McRegister select_float_mask(Selector *selector, const IrInst *compare) {
  enum { EQUAL, LESS, LESS_OR_EQUAL, UNORDERED, NOT = 4 };
  static const uint8_t predicates[] = {
      EQUAL, NOT | EQUAL, LESS,          NOT | LESS,          LESS_OR_EQUAL,   NOT | LESS_OR_EQUAL,
      LESS,  NOT | LESS,  LESS_OR_EQUAL, NOT | LESS_OR_EQUAL, NOT | UNORDERED, UNORDERED};
  bool swaps = compare->condition >= IR_FGT && compare->condition <= IR_FNOT_GE;
  MachineType type = inst_of(selector, compare->a)->type;
  Operand second = float_source(selector, compare->values[!swaps]);
  return sse_binary(selector, for_type(X86_CMPPS, type), type,
                    sse_first(selector, compare->values[swaps]), second,
                    predicates[compare->condition - IR_FEQ]);
}

// minss is exactly `a < b ? a : b`, and maxss `a > b ? a : b`, NaNs included.
static McRegister select_extreme(Selector *selector, const IrInst *inst, const IrInst *compare) {
  IrCondition positive = compare->condition & ~1;
  bool is_inverted = positive != compare->condition;
  IrValue chosen = is_inverted ? inst->c : inst->b;
  IrValue other = is_inverted ? inst->b : inst->c;
  bool is_straight = chosen == compare->a && other == compare->b;
  bool is_crossed = chosen == compare->b && other == compare->a;
  if ((positive != IR_FLT && positive != IR_FGT) || (!is_straight && !is_crossed)) return 0;
  X86Mnemonic family = (positive == IR_FLT) == is_straight ? X86_MINPS : X86_MAXPS;
  Operand second = float_source(selector, other);
  return sse_binary(selector, for_type(family, inst->type), inst->type, sse_first(selector, chosen),
                    second, NO_IMMEDIATE);
}

McRegister select_float_choice(Selector *selector, const IrInst *inst) {
  const IrInst *compare = open_as(selector, inst->a, IR_COMPARE);
  bool compares_alike = compare && inst_of(selector, compare->a)->type == inst->type &&
                        mt_is_float(mt_lane(inst->type));
  McRegister extreme = compares_alike ? select_extreme(selector, inst, compare) : 0;
  if (extreme) return extreme;
  if (!compares_alike && !mt_is_vector(inst_of(selector, inst->a)->type)) return 0;

  unsigned size = whole_size(inst->type);
  McRegister mask =
      compares_alike ? select_float_mask(selector, compare) : sse_first(selector, inst->a);
  if (is_all(selector, inst_of(selector, inst->b), 0))
    return sse_binary(selector, X86_ANDNPS, inst->type, mask,
                      vector_source(selector, inst->c, size), NO_IMMEDIATE);
  McRegister if_set = sse_first(selector, inst->b);
  if (is_all(selector, inst_of(selector, inst->c), 0))
    return sse_binary(selector, X86_ANDPS, inst->type, if_set, reads(mask, size), NO_IMMEDIATE);
  return sse_blend(selector, inst->type, mask, if_set, vector_source(selector, inst->c, size));
}
