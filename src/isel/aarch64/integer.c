// Rules for integer arithmetic and logic.
#include "isel/aarch64/rules.h"

enum { LARGEST_EXTENDED_SHIFT = 4 };

static Flexible flexible_number(int64_t number) { return (Flexible){{IMMEDIATE}, 1, number}; }

// The open constant shift that a value is, if an instruction can do that on the way.
static const IrInst *as_shift(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op < IR_SHL || inst->op > IR_ASHR || (inst->type < MT_I32 && inst->op != IR_SHL))
    return NULL;
  return open_with_number(selector, value, inst->op);
}

static Flexible shifted_operand(Selector *selector, IrValue value) {
  const IrInst *shift = as_shift(selector, value);
  if (!shift) return (Flexible){{source(selector, value)}, 1, 0};
  McOperand detail = a64_detail(A64_SHIFT_LSL + (shift->op - IR_SHL), shift_count(selector, shift));
  return (Flexible){{source(selector, shift->a), detail}, 2, 0};
}

IrValue a64_extension_of(const Selector *selector, IrValue value, A64Detail *extension) {
  const IrInst *inst = inst_of(selector, value);
  if (!is_open(selector, value)) return 0;
  unsigned bits = 0;
  if (inst->op == IR_SEXT || inst->op == IR_ZEXT) {
    bits = mt_bits(inst_of(selector, inst->a)->type);
    if (inst_of(selector, inst->a)->op == IR_LOAD && is_open(selector, inst->a)) return 0;
  } else if (open_with_number(selector, value, IR_AND)) {
    uint64_t mask = unsigned_bits(inst_of(selector, inst->b));
    if (mask == UINT8_MAX || mask == UINT16_MAX || mask == UINT32_MAX) bits = floor_log2(mask) + 1;
  }
  if (!bits || bits >= mt_bits(inst->type)) return 0;
  if (inst->op != IR_SEXT && a64_bits_in_use(selector, inst->a) <= bits) return 0;
  *extension = (inst->op == IR_SEXT ? A64_EXTEND_SXTB : A64_EXTEND_UXTB) + lowest_bit(bits / 8);
  return inst->a;
}

bool a64_folds_into_arithmetic(const Selector *selector, IrValue value) {
  A64Detail extension;
  return as_shift(selector, value) || a64_extension_of(selector, value, &extension);
}

Flexible a64_arithmetic_operand(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (ir_is_integer(inst) && a64_is_arithmetic_immediate(inst->bits))
    return flexible_number(inst->bits);
  unsigned count;
  McRegister field = a64_field_before_shift(selector, value, &count);
  if (field)
    return (Flexible){{reads(field, shape_of(inst->type)), a64_detail(A64_SHIFT_LSL, count)}, 2, 0};
  const IrInst *shift = open_with_number(selector, value, IR_SHL);
  count = shift ? shift_count(selector, shift) : 0;
  A64Detail extension;
  IrValue narrow = count <= LARGEST_EXTENDED_SHIFT
                       ? a64_extension_of(selector, shift ? shift->a : value, &extension)
                       : 0;
  if (!narrow) return shifted_operand(selector, value);
  return (Flexible){
      {reads(value_register(selector, narrow), 4), a64_detail(extension, count)}, 2, 0};
}

Flexible a64_logical_operand(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  unsigned size = shape_of(inst->type);
  if (ir_is_integer(inst) && a64_is_logical_immediate(unsigned_bits(inst), size))
    return flexible_number(sign_extend(unsigned_bits(inst), size * 8));
  if (inst->type < MT_I32 || (inst->op != IR_ROTL && inst->op != IR_ROTR) ||
      !open_with_number(selector, value, inst->op))
    return shifted_operand(selector, value);
  unsigned count = shift_count(selector, inst);
  McOperand detail = a64_detail(A64_SHIFT_ROR, (inst->op == IR_ROTL ? -count : count) % (size * 8));
  return (Flexible){{source(selector, inst->a), detail}, 2, 0};
}

void a64_emit_flexible(Selector *selector, unsigned opcode, const McOperand *leading,
                       unsigned count, Flexible last) {
  McInst *inst = append_new(selector, opcode, count + last.count, 0);
  for (unsigned i = 0; i < count; i++) inst->operands[i] = leading[i];
  for (unsigned i = 0; i < last.count; i++) inst->operands[count + i] = last.operands[i];
  inst->immediate.addend = last.number;
}

static McRegister compute_flexible(Selector *selector, unsigned opcode, MachineType type,
                                   McOperand first, Flexible last) {
  McRegister reg = new_register(selector, type);
  a64_emit_flexible(selector, opcode, OPERANDS(writes(reg, shape_of(type)), first), last);
  return reg;
}

// The 32 bits that a 64-bit factor only extends, which may be a constant's; else 0.
static IrValue narrow_factor(const Selector *selector, IrValue value, IrOp extension) {
  const IrInst *inst = inst_of(selector, value);
  if (ir_is_integer(inst))
    return (extension == IR_SEXT ? fits_int32 : fits_uint32)(inst->bits) ? value : 0;
  return open_as(selector, value, extension) && inst_of(selector, inst->a)->type == MT_I32 ? inst->a
                                                                                           : 0;
}

typedef enum { PRODUCT_ALONE, PRODUCT_ADDED, PRODUCT_SUBTRACTED } ProductUse;

static McRegister emit_product(Selector *selector, const IrInst *product, ProductUse use,
                               IrValue other) {
  static const uint16_t opcodes[][3] = {{A64_SMULL, A64_SMADDL, A64_SMSUBL},
                                        {A64_UMULL, A64_UMADDL, A64_UMSUBL},
                                        {A64_MUL, A64_MADD, A64_MSUB}};
  enum { PLAIN = 2 };
  unsigned form = product->type == MT_I64 ? 0 : PLAIN;
  while (form < PLAIN && !(narrow_factor(selector, product->a, IR_SEXT + form) &&
                           narrow_factor(selector, product->b, IR_SEXT + form)))
    form++;
  McOperand operands[3];
  for (unsigned i = 0; i < 2; i++) {
    IrValue factor = product->values[i];
    operands[i] =
        form == PLAIN
            ? source(selector, factor)
            : reads(value_register(selector, narrow_factor(selector, factor, IR_SEXT + form)), 4);
  }
  if (other) operands[2] = source_or_zero(selector, other);
  return a64_compute(selector, opcodes[form][use], product->type, operands, other ? 3 : 2);
}

// Whether a factor is 1 + 2^n or 1 - 2^n, so that one instruction with a shift multiplies by it.
static bool is_one_step(const IrInst *factor) {
  return ir_is_integer(factor) && factor->type >= MT_I32 &&
         is_power_of_two(factor->bits > 0 ? (uint64_t)factor->bits - 1
                                          : 1 - (uint64_t)factor->bits);
}

static McRegister select_multiply(Selector *selector, const IrInst *inst) {
  const IrInst *factor = inst_of(selector, inst->b);
  if (!is_one_step(factor) || factor->bits == INT32_MIN + 1)
    return emit_product(selector, inst, PRODUCT_ALONE, 0);
  McOperand word = source(selector, inst->a);
  return COMPUTE(selector, factor->bits > 0 ? A64_ADD : A64_SUB, inst->type, word, word,
                 a64_detail(A64_SHIFT_LSL, lowest_bit((uint64_t)factor->bits - 1)));
}

static const IrInst *as_product(const Selector *selector, IrValue value) {
  const IrInst *product = open_as(selector, value, IR_MUL);
  return product && !is_one_step(inst_of(selector, product->b)) ? product : NULL;
}

static McRegister add_constant(Selector *selector, const IrInst *inst, int64_t number) {
  if (inst->op == IR_SUB) number = (int64_t)(0 - (uint64_t)number);
  return a64_add_number(selector, inst->type, value_register(selector, inst->a), number);
}

// Out of a loop, two additions of 12 bits are no more work than making the number.
static bool adds_in_steps(const Selector *selector, const IrInst *sum) {
  const IrInst *constant = inst_of(selector, sum->b);
  return ir_is_integer(constant) && (a64_is_arithmetic_immediate(constant->bits) ||
                                     !(hoists_constants(selector) || as_product(selector, sum->a)));
}

// `x + (a < b)` or `x - (a < b)`. Where the bool is a carry, as in arithmetic on several words, the
// instruction that takes it in can also make x.
static McRegister add_bool(Selector *selector, const IrInst *inst, IrValue rest, IrValue test) {
  const IrInst *inner = inst->op == IR_OFFSET ? NULL : open_as(selector, rest, inst->op);
  bool subtracts = inst->op == IR_SUB;
  if (inner && (inst_of(selector, test)->op != IR_COMPARE || as_product(selector, inner->a) ||
                as_product(selector, inner->b) || inst_of(selector, inner->b)->op == IR_CONST))
    inner = NULL;
  McOperand first = source(selector, inner ? inner->a : rest);
  McOperand second = inner ? source(selector, inner->b) : reads(A64_ZR, first.size);
  A64Condition condition = a64_select_condition(selector, test);
  if (condition == (subtracts ? A64_CC_LO : A64_CC_HS))
    return COMPUTE(selector, subtracts ? A64_SBC : A64_ADC, inst->type, first, second);
  if (inner)
    first.reg = COMPUTE(selector, subtracts ? A64_SUB : A64_ADD, inst->type, first, second);
  if (!subtracts) return COMPUTE(selector, A64_CINC, inst->type, first, a64_condition(condition));
  second = reads(COMPUTE(selector, A64_CSET, inst->type, a64_condition(condition)), first.size);
  return COMPUTE(selector, A64_SUB, inst->type, first, second);
}

static McRegister select_sum(Selector *selector, const IrInst *inst) {
  bool subtracts = inst->op == IR_SUB;
  if (adds_in_steps(selector, inst))
    return add_constant(selector, inst, inst_of(selector, inst->b)->bits);
  for (unsigned i = 2; i-- > subtracts;) {
    const IrInst *product = as_product(selector, inst->values[i]);
    if (product)
      return emit_product(selector, product, PRODUCT_ADDED + subtracts, inst->values[!i]);
    IrValue test = a64_as_bool(selector, inst->values[i]);
    if (test) return add_bool(selector, inst, inst->values[!i], test);
  }
  bool swaps = !subtracts && !a64_folds_into_arithmetic(selector, inst->b) &&
               a64_folds_into_arithmetic(selector, inst->a);
  McOperand first = source(selector, inst->values[swaps]);
  return compute_flexible(selector, subtracts ? A64_SUB : A64_ADD, inst->type, first,
                          a64_arithmetic_operand(selector, inst->values[!swaps]));
}

static unsigned fitness_to_come_last(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_CONST) return 3;
  if (!is_open(selector, value)) return 0;
  return inst->op == IR_NOT ? 2 : inst->op >= IR_SHL && inst->op <= IR_ROTR;
}

static McRegister select_logic(Selector *selector, IrValue value) {
  static const uint16_t opcodes[][2] = {{A64_AND, A64_BIC}, {A64_ORR, A64_ORN}, {A64_EOR, A64_EON}};
  const IrInst *inst = inst_of(selector, value);
  if (a64_is_chain(selector, value))
    return COMPUTE(selector, A64_CSET, inst->type,
                   a64_condition(a64_select_condition(selector, value)));
  McRegister reg = inst->op == IR_AND ? a64_select_field(selector, value) : 0;
  if (inst->op == IR_OR) reg = a64_select_insertion(selector, inst);
  if (reg) return reg;
  bool swaps = fitness_to_come_last(selector, inst->a) > fitness_to_come_last(selector, inst->b);
  McOperand first = source(selector, inst->values[swaps]);
  const IrInst *inverse = open_as(selector, inst->values[!swaps], IR_NOT);
  Flexible last = inverse ? shifted_operand(selector, inverse->a)
                          : a64_logical_operand(selector, inst->values[!swaps]);
  return compute_flexible(selector, opcodes[inst->op - IR_AND][inverse != NULL], inst->type, first,
                          last);
}

static McRegister select_unary(Selector *selector, const IrInst *inst) {
  IrValue test = inst->op == IR_NEG ? a64_as_bool(selector, inst->a) : 0;
  if (test)
    return COMPUTE(selector, A64_CSETM, inst->type,
                   a64_condition(a64_select_condition(selector, test)));
  Flexible operand = shifted_operand(selector, inst->a);
  return a64_compute(selector, inst->op == IR_NEG ? A64_NEG : A64_MVN, inst->type, operand.operands,
                     operand.count);
}

static McRegister select_high_product(Selector *selector, const IrInst *inst) {
  bool is_signed = inst->op == IR_SMUL_HIGH;
  if (inst->type == MT_I64) return a64_apply(selector, is_signed ? A64_SMULH : A64_UMULH, inst);
  McOperand a = source(selector, inst->a);
  McOperand b = source(selector, inst->b);
  McRegister product = COMPUTE(selector, is_signed ? A64_SMULL : A64_UMULL, MT_I64, a, b);
  return a64_apply_number(selector, A64_LSR, MT_I64, product, 32);
}

// A remainder takes the quotient first, which a nearby division then shares.
static McRegister select_divide(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  bool is_signed = inst->op == IR_SDIV || inst->op == IR_SREM;
  bool wants_remainder = inst->op >= IR_SREM;
  MachineType type = MAX(inst->type, MT_I32);
  McOperand dividend = reads(a64_extended(selector, inst->a, type, is_signed), shape_of(type));
  McOperand divisor = reads(a64_extended(selector, inst->b, type, is_signed), shape_of(type));
  IrOp twin_op = wants_remainder ? IR_UDIV - is_signed : IR_UREM - is_signed;
  IrValue twin = find_twin(selector, inst, twin_op);
  IrValue division = wants_remainder ? twin : value;
  McRegister quotient = division ? selector->values[division].reg : 0;
  if (!quotient) {
    quotient = COMPUTE(selector, is_signed ? A64_SDIV : A64_UDIV, type, dividend, divisor);
    if (twin) bind_register(selector, division, quotient);
  }
  if (!wants_remainder) return quotient;
  return COMPUTE(selector, A64_MSUB, type, reads(quotient, shape_of(type)), divisor, dividend);
}

static McRegister select_shift(Selector *selector, IrValue value) {
  static const uint16_t opcodes[] = {A64_LSL, A64_LSR, A64_ASR, A64_ROR, A64_ROR};
  const IrInst *inst = inst_of(selector, value);
  MachineType type = MAX(inst->type, MT_I32);
  bool is_constant = ir_is_integer(inst_of(selector, inst->b));
  if (is_constant && inst->op <= IR_ASHR) return a64_select_field(selector, value);
  McRegister word = inst->op == IR_SHL ? value_register(selector, inst->a)
                                       : a64_extended(selector, inst->a, type, inst->op == IR_ASHR);
  if (is_constant) {
    unsigned count = shift_count(selector, inst);
    return a64_apply_number(selector, A64_ROR, type, word,
                            (inst->op == IR_ROTL ? -count : count) % mt_bits(type));
  }
  McRegister count = value_register(selector, bare_count(selector, inst->b, mt_bits(type) - 1));
  if (inst->op == IR_ROTL) count = COMPUTE(selector, A64_NEG, MT_I32, reads(count, 4));
  return COMPUTE(selector, opcodes[inst->op - IR_SHL], type, reads(word, shape_of(type)),
                 reads(count, shape_of(type)));
}

static McRegister select_absolute(Selector *selector, const IrInst *inst) {
  MachineType type = MAX(inst->type, MT_I32);
  McOperand word = reads(a64_extended(selector, inst->a, type, true), shape_of(type));
  EMIT(selector, A64_CMP, word, IMMEDIATE);
  return COMPUTE(selector, A64_CNEG, type, word, a64_condition(A64_CC_LT));
}

// Only NEON counts bits: those of each byte, which it then adds up.
static McRegister count_bits(Selector *selector, const IrInst *inst) {
  MachineType type = MAX(inst->type, MT_I32);
  McRegister reg = a64_change_bank(selector, a64_extended(selector, inst->a, type, false),
                                   type == MT_I64 ? MT_F64 : MT_F32);
  McRegister counts = new_register(selector, MT_F64);
  EMIT(selector, A64_CNT, writes(counts, A64_8B), reads(reg, A64_8B));
  McRegister total = new_register(selector, MT_F32);
  EMIT(selector, A64_ADDV, writes(total, 1), reads(counts, A64_8B));
  McRegister result = new_register(selector, inst->type);
  EMIT(selector, A64_FMOV, writes(result, 4), reads(total, 4));
  return result;
}

McRegister a64_select_integer(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  switch (inst->op) {
  case IR_ADD ... IR_SUB:
    return select_sum(selector, inst);
  case IR_MUL:
    return select_multiply(selector, inst);
  case IR_SMUL_HIGH:
  case IR_UMUL_HIGH:
    return select_high_product(selector, inst);
  case IR_SDIV ... IR_UREM:
    return select_divide(selector, value);
  case IR_AND ... IR_XOR:
    return select_logic(selector, value);
  case IR_SHL ... IR_ROTR:
    return select_shift(selector, value);
  case IR_NEG:
  case IR_NOT:
    return select_unary(selector, inst);
  case IR_ABS:
    return select_absolute(selector, inst);
  case IR_CLZ:
    return a64_apply(selector, A64_CLZ, inst);
  case IR_CTZ:
    return COMPUTE(selector, A64_CLZ, inst->type,
                   reads(a64_apply(selector, A64_RBIT, inst), shape_of(inst->type)));
  case IR_POPCOUNT:
    return count_bits(selector, inst);
  case IR_BSWAP:
    return a64_apply(selector, inst->type == MT_I16 ? A64_REV16 : A64_REV, inst);
  case IR_TRUNC:
    return value_register(selector, inst->a);
  case IR_SEXT:
  case IR_ZEXT:
    return a64_select_field(selector, value);
  default:
    INTERNAL_ERROR("no rule for %s of %s", ir_op_name(inst->op), mt_name(inst->type));
  }
}
