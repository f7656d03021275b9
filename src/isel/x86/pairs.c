// Rules for double words whose halves are better done together than one by one: sums and orderings,
// and in 32-bit mode much else.
//
// The legaliser has split the rest. Each operand here is a PAIR of two words. A result's register
// is its low half, and its `note` is the high one.
#include "isel/x86/rules.h"

enum { HALF = 4, HALF_BITS = 32 };

static bool fits_in_word(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_ZEXT || (ir_is_integer(inst) && fits_uint32(inst->bits));
}

bool x86_64_takes_pairs(const IrFunction *function, const IrInst *inst) {
  (void)function;
  return inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_NEG ||
         (inst->op == IR_COMPARE && inst->condition > IR_NE);
}

bool i386_takes_pairs(const IrFunction *function, const IrInst *inst) {
  switch (inst->op) {
  case IR_UDIV:
  case IR_UREM:
    return fits_in_word(function, inst->b);
  case IR_SHL ... IR_ASHR:
    return !ir_is_integer(ir_inst(function, inst->b));
  case IR_RESULT:
  case IR_SINT_TO_FLOAT:
  case IR_FLOAT_TO_SINT:
  case IR_BITCAST:
  case IR_SPLAT ... IR_INSERT:
  case IR_ATOMIC_LOAD ... IR_ATOMIC_CAS:
  case IR_ASM:
  case IR_SWITCH:
  case IR_ASM_GOTO:
    return true;
  default:
    return x86_64_takes_pairs(function, inst);
  }
}

static IrValue half_of(const Selector *selector, IrValue pair, unsigned half) {
  return inst_of(selector, pair)->values[half];
}

Pair pair_registers(Selector *selector, IrValue pair, bool will_change) {
  McRegister (*get)(Selector *, IrValue) = will_change ? scratch_register : value_register;
  McRegister low = get(selector, half_of(selector, pair, 0));
  return (Pair){low, get(selector, half_of(selector, pair, 1))};
}

static void pair_sources(Selector *selector, IrValue pair, Operand sources[2]) {
  for (unsigned half = 0; half < 2; half++)
    sources[half] = integer_source(selector, half_of(selector, pair, half), word_size(selector));
}

McRegister pair_to_vector(Selector *selector, Pair pair) {
  McRegister low = move_between_banks(selector, pair.low, MT_F32);
  McRegister high = move_between_banks(selector, pair.high, MT_F32);
  return sse_binary(selector, X86_PUNPCKLDQ, MT_F64, low, reads(high, 16), NO_IMMEDIATE);
}

Pair vector_to_pair(Selector *selector, McRegister reg) {
  enum { SECOND_LANE_DOWN = 0xe5 };
  McRegister low = move_between_banks(selector, reg, MT_I32);
  reg = sse_unary(selector, X86_PSHUFD, MT_F32, reads(reg, 16), SECOND_LANE_DOWN);
  return (Pair){low, move_between_banks(selector, reg, MT_I32)};
}

Pair load_pair(Selector *selector, const Address *address) {
  McRegister low = emit_load(selector, MT_I32, address);
  return (Pair){low, emit_load(selector, MT_I32, displaced(selector, address, HALF))};
}

McRegister keep_pair(Selector *selector, IrValue value, Pair pair) {
  selector->values[value].note = pair.high;
  mc_virtual(selector->function, pair.high)->is_shared = true;
  return pair.low;
}

static McRegister copy_of(Selector *selector, Operand source) {
  if (source.operand.kind != MC_REGISTER)
    return emit_to_new(selector, X86_MOV, word_type(selector), source);
  McRegister reg = new_register(selector, word_type(selector));
  emit_copy(selector, reg, source.operand.reg);
  return reg;
}

void compare_halves(Selector *selector, const Operand a[2], const Operand b[2]) {
  Operand low = a[0];
  if (low.operand.kind == MC_IMMEDIATE ||
      (low.operand.kind == MC_MEMORY && b[0].operand.kind == MC_MEMORY))
    low = reads(copy_of(selector, low), word_size(selector));
  emit2(selector, X86_CMP, low, b[0]);
  emit2(selector, X86_SBB, changes(copy_of(selector, a[1]), word_size(selector)), b[1]);
}

// The zero flag tells of the high halves alone, so "greater" swaps the operands.
X86Condition compare_pairs(Selector *selector, IrCondition ordering, IrValue a, IrValue b) {
  IrCondition positive = ordering & ~1;
  bool swaps = positive == IR_SGT || positive == IR_UGT;
  Operand operands[2][2];
  pair_sources(selector, a, operands[swaps]);
  pair_sources(selector, b, operands[!swaps]);
  compare_halves(selector, operands[0], operands[1]);
  return (ordering < IR_ULT ? X86_CC_L : X86_CC_B) ^ (ordering & 1);
}

static void add_with_carry(Selector *selector, IrOp op, Pair pair, const Operand sources[2]) {
  emit2(selector, op == IR_SUB ? X86_SUB : X86_ADD, changes(pair.low, word_size(selector)),
        sources[0]);
  emit2(selector, op == IR_SUB ? X86_SBB : X86_ADC, changes(pair.high, word_size(selector)),
        sources[1]);
}

static Pair select_sum(Selector *selector, const IrInst *inst) {
  IrValue a = inst->a;
  IrValue b = inst->b;
  IrValue lows[] = {half_of(selector, a, 0), half_of(selector, b, 0)};
  if (inst->op == IR_ADD) order_operands(selector, &lows[0], &lows[1]);
  if (lows[0] != half_of(selector, a, 0)) {
    a = inst->b;
    b = inst->a;
  }
  Operand sources[2];
  pair_sources(selector, b, sources);
  Pair sum = pair_registers(selector, a, true);
  add_with_carry(selector, inst->op, sum, sources);
  return sum;
}

static Pair negate(Selector *selector, const IrInst *inst) {
  Pair pair = pair_registers(selector, inst->a, true);
  emit1(selector, X86_NEG, changes(pair.low, word_size(selector)));
  emit2(selector, X86_ADC, changes(pair.high, word_size(selector)), number(0));
  emit1(selector, X86_NEG, changes(pair.high, word_size(selector)));
  return pair;
}

// As if it changed the count, which then stays in its register for the next one.
static void shift_by_count(McInst *shift) {
  shift->operands[shift->operand_count - 1].fixed = X86_RCX;
  shift->traits = MC_CONSTRAINED;
}

// The processor shifts by less than a word, so the count's next bit then moves the halves along.
static Pair shift(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic opcodes[] = {X86_SHL, X86_SHR, X86_SAR};
  bool is_left = inst->op == IR_SHL;
  McRegister count = scratch_register(selector, inst->b);
  Pair pair = pair_registers(selector, inst->a, true);
  McRegister source = is_left ? pair.low : pair.high;
  McRegister receiver = is_left ? pair.high : pair.low;
  shift_by_count(emit3(selector, is_left ? X86_SHLD : X86_SHRD, changes(receiver, HALF),
                       reads(source, HALF), changes(count, 1)));
  shift_by_count(
      emit2(selector, opcodes[inst->op - IR_SHL], changes(source, HALF), changes(count, 1)));
  McRegister filling = inst->op == IR_ASHR ? copy_of(selector, reads(source, HALF))
                                           : emit_number(selector, MT_I32, 0);
  if (inst->op == IR_ASHR) emit2(selector, X86_SAR, changes(filling, HALF), number(HALF_BITS - 1));
  emit2(selector, X86_TEST, reads(count, 1), number(HALF_BITS));
  emit2(selector, X86_CMOVO + X86_CC_NE, changes(receiver, HALF), reads(source, HALF));
  emit2(selector, X86_CMOVO + X86_CC_NE, changes(source, HALF), reads(filling, HALF));
  return pair;
}

static int64_t open_shift_count(const Selector *selector, IrValue value, IrOp op) {
  const IrInst *shift = open_as(selector, value, op);
  return shift && ir_is_integer(inst_of(selector, shift->b)) ? inst_of(selector, shift->b)->bits
                                                             : 0;
}

// Recognises `a << n | b >> 32 - n`, which is what a constant shift of a double word has become.
McRegister select_funnel_shift(Selector *selector, const IrInst *inst) {
  bool is_left = open_as(selector, inst->a, IR_SHL);
  int64_t count = open_shift_count(selector, inst->a, is_left ? IR_SHL : IR_LSHR);
  int64_t rest = open_shift_count(selector, inst->b, is_left ? IR_LSHR : IR_SHL);
  if (inst->type != MT_I32 || count <= 0 || count >= HALF_BITS || rest != HALF_BITS - count)
    return 0;
  Operand source = reads(value_register(selector, inst_of(selector, inst->b)->a), HALF);
  McRegister reg = scratch_register(selector, inst_of(selector, inst->a)->a);
  emit3(selector, is_left ? X86_SHLD : X86_SHRD, changes(reg, HALF), source, number(count));
  return reg;
}

// Returns the quotient as the low half, and the remainder as the high one.
static Pair divide_step(Selector *selector, Pair dividend, Operand divisor) {
  McInst *inst = emit_n(selector, X86_DIV, &divisor, 1, 4);
  mc_add_hidden(inst, mc_fixed(dividend.low, HALF, MC_USE, X86_RAX));
  mc_add_hidden(inst, mc_fixed(dividend.high, HALF, MC_USE, X86_RDX));
  McRegister quotient = fixed_result(selector, inst, MT_I32, X86_RAX);
  return (Pair){quotient, fixed_result(selector, inst, MT_I32, X86_RDX)};
}

// Long division by one word. The first step leaves less than the divisor, so the second fits.
static Pair divide(Selector *selector, const IrInst *inst) {
  Pair dividend = pair_registers(selector, inst->a, false);
  Operand divisor = reads(value_register(selector, half_of(selector, inst->b, 0)), HALF);
  Pair first =
      divide_step(selector, (Pair){dividend.high, emit_number(selector, MT_I32, 0)}, divisor);
  Pair second = divide_step(selector, (Pair){dividend.low, first.high}, divisor);
  if (inst->op == IR_UDIV) return (Pair){second.low, first.low};
  return (Pair){second.high, emit_number(selector, MT_I32, 0)};
}

static Pair select_whole(Selector *selector, const IrInst *inst) {
  switch (inst->op) {
  case IR_ADD:
  case IR_SUB:
    return select_sum(selector, inst);
  case IR_NEG:
    return negate(selector, inst);
  case IR_UDIV:
  case IR_UREM:
    return divide(selector, inst);
  case IR_SHL ... IR_ASHR:
    return shift(selector, inst);
  case IR_FLOAT_TO_SINT:
    return truncate_to_pair(selector, inst);
  case IR_EXTRACT:
    return extract_pair(selector, inst);
  default: {
    REQUIRE(inst->op == IR_BITCAST);
    const Address *place = open_place(selector, inst->a);
    return place ? load_pair(selector, place)
                 : vector_to_pair(selector, value_register(selector, inst->a));
  }
  }
}

McRegister select_pair(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_PAIR) {
    close_value(selector, inst->a);
    close_value(selector, inst->b);
    return IN_HALVES;
  }
  if (inst->op == IR_LSHR && inst_of(selector, inst->a)->op != IR_PAIR) {
    close_value(selector, inst->a);
    return selector->values[inst->a].note;
  }
  return keep_pair(selector, value, select_whole(selector, inst));
}

static Pair compare_and_swap(Selector *selector, const Address *address, Pair expected,
                             Pair desired) {
  McInst *swap = emit_n(selector, X86_CMPXCHG8B, (Operand[]){memory(address, 2 * HALF)}, 1, 6);
  swap->prefixes |= X86_PREFIX_LOCK;
  mc_add_hidden(swap, mc_fixed(expected.low, HALF, MC_USE, X86_RAX));
  mc_add_hidden(swap, mc_fixed(expected.high, HALF, MC_USE, X86_RDX));
  mc_add_hidden(swap, mc_fixed(desired.low, HALF, MC_USE, X86_RBX));
  mc_add_hidden(swap, mc_fixed(desired.high, HALF, MC_USE, X86_RCX));
  McRegister low = fixed_result(selector, swap, MT_I32, X86_RAX);
  return (Pair){low, fixed_result(selector, swap, MT_I32, X86_RDX)};
}

// A guess at the old value may be torn, but then the swap fails, and there is another try.
static Pair swap_until_done(Selector *selector, const IrInst *inst, const Address *address) {
  Pair operand = pair_registers(selector, inst->b, false);
  McBlockId done = new_block(selector, 1);
  McBlockId again = new_block(selector, 0.1F);
  McBlockId attempt = new_block(selector, 1);
  emit_jump(selector, attempt);
  start_block(selector, attempt);
  Pair guess = load_pair(selector, address);
  Pair desired = operand;
  if (inst->op == IR_ATOMIC_ADD) {
    desired.low = copy_of(selector, reads(operand.low, HALF));
    desired.high = copy_of(selector, reads(operand.high, HALF));
    add_with_carry(selector, IR_ADD, desired,
                   (Operand[]){reads(guess.low, HALF), reads(guess.high, HALF)});
  }
  Pair old = compare_and_swap(selector, address, guess, desired);
  emit_branch(selector, X86_CC_NE, again);
  emit_jump(selector, done);
  start_block(selector, again);
  emit_jump(selector, attempt);
  start_block(selector, done);
  return old;
}

// An aligned access of 8 bytes from an xmm register is atomic.
void select_atomic_pair(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  const Address *address = new_address(selector, value_register(selector, inst->a), 0);
  Pair old;
  if (inst->op == IR_ATOMIC_STORE) {
    emit_store_register(selector, address,
                        pair_to_vector(selector, pair_registers(selector, inst->b, false)), MT_F64);
    if (inst->detail == IR_SEQ_CST) emit0(selector, X86_MFENCE, 0);
    return;
  }
  if (inst->op == IR_ATOMIC_LOAD) {
    old = vector_to_pair(selector, emit_load(selector, MT_F64, address));
  } else if (inst->op == IR_ATOMIC_CAS) {
    Pair expected = pair_registers(selector, inst->b, false);
    old = compare_and_swap(selector, address, expected, pair_registers(selector, inst->c, false));
  } else {
    old = swap_until_done(selector, inst, address);
  }
  bind_register(selector, value, keep_pair(selector, value, old));
}
