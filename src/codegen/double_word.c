// Integers of two machine words, such as __int128, become pairs of ordinary values.
//
// Blocks are walked after those that dominate them, so an operand's halves are always there. Only
// phis are completed at the end. What takes a call is one by now.
//
// A target may take an instruction whole, as for an add and its carry. Then each of its wide
// operands is a PAIR of its own, and a wide result is only ever truncated, or shifted by a word and
// truncated.
#include "codegen/backend.h"
#include "codegen/expand.h"
#include "ir/graph.h"
#include "ir/notes.h"

typedef struct {
  IrValue low;
  IrValue high;
} Halves;

typedef struct {
  IrFunction *function;
  IrBuilder builder;
  MachineType word;
  int64_t word_bits;
  IrValue first_new; // the values from here on need no splitting
  Halves *halves;    // by value
  IndexVector wide_values;
} Splitter;

static bool is_wide(const Splitter *splitter, IrValue value) {
  return ir_type(splitter->function, value) == double_word(splitter->function);
}

static IrValue word_const(const Splitter *splitter, int64_t bits) {
  return ir_const(splitter->function, splitter->word, bits);
}

static Halves halves_of(const Splitter *splitter, IrValue value) {
  const IrInst *inst = ir_inst(splitter->function, value);
  if (inst->op != IR_CONST) {
    bool is_known = inst->op != IR_UNDEF && splitter->halves[value].low;
    return is_known ? splitter->halves[value]
                    : (Halves){word_const(splitter, 0), word_const(splitter, 0)};
  }
  int64_t words[2] = {0, 0};
  for (unsigned i = 0; i < 2; i++)
    memcpy(&words[i],
           ir_constant_bytes(splitter->function, inst) + (size_t)i * mt_size(splitter->word),
           mt_size(splitter->word));
  return (Halves){word_const(splitter, words[0]), word_const(splitter, words[1])};
}

static IrValue apply(Splitter *splitter, IrOp op, IrValue a, IrValue b) {
  return ir_binary(&splitter->builder, op, a, b);
}

static IrValue apply_number(Splitter *splitter, IrOp op, IrValue a, int64_t b) {
  return ir_binary_const(&splitter->builder, op, a, b);
}

static IrValue is_below(Splitter *splitter, IrValue a, IrValue b) {
  return ir_resize(&splitter->builder, splitter->word, ir_compare(&splitter->builder, IR_ULT, a, b),
                   false);
}

static Halves add_or_subtract(Splitter *splitter, IrOp op, Halves a, Halves b) {
  IrValue low = apply(splitter, op, a.low, b.low);
  IrValue high = apply(splitter, op, a.high, b.high);
  IrValue carry = op == IR_ADD ? is_below(splitter, low, b.low) : is_below(splitter, a.low, b.low);
  return (Halves){low, apply(splitter, op, high, carry)};
}

static bool is_sign_of(const Splitter *splitter, Halves value) {
  const IrInst *high = ir_inst(splitter->function, value.high);
  const IrInst *low = ir_inst(splitter->function, value.low);
  if (ir_is_integer(high) && ir_is_integer(low)) return high->bits == low->bits >> 63;
  return high->op == IR_ASHR && high->a == value.low &&
         high->b == word_const(splitter, splitter->word_bits - 1);
}

static Halves multiply(Splitter *splitter, Halves a, Halves b) {
  bool is_signed_word = is_sign_of(splitter, a) && is_sign_of(splitter, b);
  IrValue low = apply(splitter, IR_MUL, a.low, b.low);
  IrValue high = apply(splitter, is_signed_word ? IR_SMUL_HIGH : IR_UMUL_HIGH, a.low, b.low);
  IrValue zero = word_const(splitter, 0);
  if (is_signed_word) return (Halves){low, high};
  if (b.high != zero) high = apply(splitter, IR_ADD, high, apply(splitter, IR_MUL, a.low, b.high));
  if (a.high != zero) high = apply(splitter, IR_ADD, high, apply(splitter, IR_MUL, a.high, b.low));
  return (Halves){low, high};
}

// Bits leave the `source` half for the other one. They go in two steps, since one of a whole word
// is not defined.
static Halves shift(Splitter *splitter, IrOp op, Halves value, IrValue count) {
  IrBuilder *builder = &splitter->builder;
  bool is_left = op == IR_SHL;
  IrValue source = is_left ? value.low : value.high;
  IrValue receiver = is_left ? value.high : value.low;
  IrValue within = apply_number(splitter, IR_AND, count, splitter->word_bits - 1);
  IrValue rest = apply_number(splitter, IR_XOR, within, splitter->word_bits - 1);
  IrOp back = is_left ? IR_LSHR : IR_SHL;
  const IrInst *known = ir_inst(splitter->function, rest);
  IrValue crossing = ir_is_integer(known) && known->bits + 1 < splitter->word_bits
                         ? apply_number(splitter, back, source, known->bits + 1)
                         : apply(splitter, back, apply_number(splitter, back, source, 1), rest);
  IrValue filled = apply(splitter, IR_OR,
                         apply(splitter, is_left ? IR_SHL : IR_LSHR, receiver, within), crossing);
  IrValue shifted = apply(splitter, op, source, within);
  IrValue emptied = op == IR_ASHR ? apply_number(splitter, op, source, splitter->word_bits - 1)
                                  : word_const(splitter, 0);
  IrValue is_far =
      compare_with(builder, IR_NE, apply_number(splitter, IR_AND, count, splitter->word_bits), 0);
  source = ir_select(builder, is_far, emptied, shifted);
  receiver = ir_select(builder, is_far, shifted, filled);
  return is_left ? (Halves){source, receiver} : (Halves){receiver, source};
}

static IrCondition unsigned_condition(IrCondition ordering) {
  return ordering < IR_ULT ? ordering + (IR_ULT - IR_SLT) : ordering;
}

static IrValue compare(Splitter *splitter, IrCondition condition, Halves a, Halves b) {
  IrBuilder *builder = &splitter->builder;
  if (condition <= IR_NE) {
    IrValue low = apply(splitter, IR_XOR, a.low, b.low);
    return compare_with(builder, condition,
                        apply(splitter, IR_OR, low, apply(splitter, IR_XOR, a.high, b.high)), 0);
  }
  IrValue by_low = ir_compare(builder, unsigned_condition(condition), a.low, b.low);
  IrValue by_high = ir_compare(builder, condition, a.high, b.high);
  return ir_select(builder, ir_compare(builder, IR_EQ, a.high, b.high), by_low, by_high);
}

static IrAccess access_of(const Splitter *splitter, IrInst inst) {
  return (IrAccess){inst.c, (uint8_t)MIN(inst.detail, lowest_bit(mt_size(splitter->word))),
                    inst.flags};
}

static Halves load(Splitter *splitter, IrValue address, IrAccess access) {
  IrBuilder *builder = &splitter->builder;
  IrValue low = ir_load(builder, splitter->word, address, access);
  return (Halves){low, ir_load(builder, splitter->word,
                               ir_offset(builder, address, mt_size(splitter->word)), access)};
}

static void store(Splitter *splitter, IrValue address, Halves value, IrAccess access) {
  IrBuilder *builder = &splitter->builder;
  ir_store(builder, address, value.low, access);
  ir_store(builder, ir_offset(builder, address, mt_size(splitter->word)), value.high, access);
}

static Halves make_from_narrow(Splitter *splitter, IrInst inst) {
  IrBuilder *builder = &splitter->builder;
  if (inst.op == IR_PAIR) return (Halves){inst.a, inst.b};
  if (inst.op == IR_LOAD) return load(splitter, inst.a, access_of(splitter, inst));
  if (inst.op == IR_BITCAST) {
    IrValue slot = temporary_slot(splitter->function, inst.type);
    ir_store(builder, slot, inst.a, (IrAccess){0});
    return load(splitter, slot, (IrAccess){0});
  }
  IrValue low = ir_resize(builder, splitter->word, inst.a, inst.op == IR_SEXT);
  return (Halves){low, inst.op == IR_SEXT
                           ? apply_number(splitter, IR_ASHR, low, splitter->word_bits - 1)
                           : word_const(splitter, 0)};
}

static Halves split(Splitter *splitter, IrInst inst) {
  IrBuilder *builder = &splitter->builder;
  if (inst.op == IR_PHI) {
    IrValue low = ir_new_phi(splitter->function, inst.block, splitter->word);
    return (Halves){low, ir_new_phi(splitter->function, inst.block, splitter->word)};
  }
  if (inst.op == IR_SELECT) {
    Halves b = halves_of(splitter, inst.b);
    Halves c = halves_of(splitter, inst.c);
    IrValue low = ir_select(builder, inst.a, b.low, c.low);
    return (Halves){low, ir_select(builder, inst.a, b.high, c.high)};
  }
  if (!is_wide(splitter, inst.a)) return make_from_narrow(splitter, inst);
  Halves a = halves_of(splitter, inst.a);
  switch (inst.op) {
  case IR_ADD:
  case IR_SUB:
    return add_or_subtract(splitter, inst.op, a, halves_of(splitter, inst.b));
  case IR_NEG:
    return add_or_subtract(splitter, IR_SUB,
                           (Halves){word_const(splitter, 0), word_const(splitter, 0)}, a);
  case IR_MUL:
    return multiply(splitter, a, halves_of(splitter, inst.b));
  case IR_AND ... IR_XOR: {
    Halves b = halves_of(splitter, inst.b);
    IrValue low = apply(splitter, inst.op, a.low, b.low);
    return (Halves){low, apply(splitter, inst.op, a.high, b.high)};
  }
  case IR_SHL ... IR_ASHR:
    return shift(splitter, inst.op, a, inst.b);
  case IR_NOT:
  case IR_BSWAP: {
    IrValue first = ir_unary(builder, inst.op, a.low);
    IrValue second = ir_unary(builder, inst.op, a.high);
    return inst.op == IR_NOT ? (Halves){first, second} : (Halves){second, first};
  }
  default:
    INTERNAL_ERROR("no way to split %s", ir_op_name(inst.op));
  }
}

// Rewrites an instruction that takes a double word but does not give one.
static void consume(Splitter *splitter, IrValue value, IrInst inst) {
  IrFunction *function = splitter->function;
  IrBuilder *builder = &splitter->builder;
  if (inst.op == IR_STORE) {
    store(splitter, inst.a, halves_of(splitter, inst.b), access_of(splitter, inst));
    ir_remove(function, value);
  } else if (inst.op == IR_COMPARE) {
    Halves a = halves_of(splitter, inst.a);
    ir_replace(function, value, compare(splitter, inst.condition, a, halves_of(splitter, inst.b)));
  } else if (inst.op == IR_TRUNC) {
    ir_replace(function, value,
               ir_resize(builder, inst.type, halves_of(splitter, inst.a).low, false));
  } else {
    REQUIRE(inst.op == IR_BITCAST);
    IrValue slot = temporary_slot(function, inst.type);
    store(splitter, slot, halves_of(splitter, inst.a), (IrAccess){0});
    ir_replace(function, value, ir_load(builder, inst.type, slot, (IrAccess){0}));
  }
}

static IrValue pair_of(Splitter *splitter, IrValue value) {
  Halves halves = halves_of(splitter, value);
  return ir_append(
      &splitter->builder,
      (IrInst){.op = IR_PAIR, .type = splitter->word + 1, .a = halves.low, .b = halves.high});
}

// An asm's constant may have to be written as one number.
static bool stays_constant(const Splitter *splitter, IrInst inst, uint32_t operand) {
  return ir_op_is(inst.op, IR_LIST) &&
         splitter->function->asms.items[inst.a]->operands[operand].kind == ASM_IMMEDIATE;
}

static void keep_whole(Splitter *splitter, IrValue value, IrInst inst) {
  IrFunction *function = splitter->function;
  for (uint32_t i = 0; i < ir_operands(function, &inst).count; i++) {
    IrValue operand = ir_operands(function, &inst).items[i];
    if (!is_wide(splitter, operand) || stays_constant(splitter, inst, i)) continue;
    IrValue pair = pair_of(splitter, operand);
    ir_operands(function, ir_inst(function, value)).items[i] = pair;
  }
  if (!is_wide(splitter, value)) return;
  IrBuilder after = ir_builder_after(function, value);
  IrInst cut = {.op = IR_TRUNC, .type = splitter->word, .a = value};
  IrValue low = ir_append(&after, cut);
  IrValue count = word_const(splitter, splitter->word_bits);
  cut.a = ir_append(&after, (IrInst){.op = IR_LSHR, .type = inst.type, .a = value, .b = count});
  splitter->halves[value] = (Halves){low, ir_append(&after, cut)};
}

// Returns 0 unless one half decides an ordering, as the upper one does for a sign.
static IrValue compare_one_half(Splitter *splitter, IrInst inst) {
  Halves a = halves_of(splitter, inst.a);
  Halves b = halves_of(splitter, inst.b);
  IrCondition as_unsigned = unsigned_condition(inst.condition);
  if (a.high == b.high) return ir_compare(&splitter->builder, as_unsigned, a.low, b.low);
  bool is_at_edge = b.low == word_const(splitter, as_unsigned <= IR_UGE ? 0 : -1);
  return is_at_edge ? ir_compare(&splitter->builder, inst.condition, a.high, b.high) : 0;
}

static void offer_whole(Splitter *splitter, IrValue value, IrInst inst) {
  IrValue simpler = inst.op == IR_COMPARE ? compare_one_half(splitter, inst) : 0;
  if (simpler)
    ir_replace(splitter->function, value, simpler);
  else
    keep_whole(splitter, value, inst);
}

static bool has_wide_operand(const Splitter *splitter, IrInst *inst) {
  IrOperands operands = ir_operands(splitter->function, inst);
  for (uint32_t i = 0; i < operands.count; i++)
    if (is_wide(splitter, operands.items[i])) return true;
  return false;
}

static void visit(Splitter *splitter, IrValue value, Diagnostics *diag) {
  IrFunction *function = splitter->function;
  splitter->builder = ir_builder_before(function, value);
  ir_resolve_operands(function, ir_inst(function, value));
  IrInst inst = *ir_inst(function, value);
  if ((inst.op == IR_BRANCH || inst.op == IR_SELECT) && is_wide(splitter, inst.a)) {
    Halves condition = halves_of(splitter, inst.a);
    inst.a = apply(splitter, IR_OR, condition.low, condition.high);
    ir_inst(function, value)->a = inst.a;
  }
  if (inst.op >= IR_SHL && inst.op <= IR_ROTR && is_wide(splitter, inst.b)) {
    inst.b = halves_of(splitter, inst.b).low;
    ir_inst(function, value)->b = inst.b;
  }
  if (!is_wide(splitter, value) && !has_wide_operand(splitter, &inst)) return;
  if (target_takes_pairs(function, &inst)) {
    offer_whole(splitter, value, inst);
  } else if (inst.op == IR_ASM || inst.op == IR_ASM_GOTO || inst.op == IR_RESULT) {
    diag_error(diag, ir_source_loc(function, inst.loc),
               "an 'asm' operand that takes two registers is not supported");
  } else if (is_wide(splitter, value)) {
    splitter->halves[value] = split(splitter, inst);
    VECTOR_PUSH_IN(function->arena, &splitter->wide_values, value);
  } else {
    consume(splitter, value, inst);
  }
}

static void complete_phi(const Splitter *splitter, IrValue phi) {
  IrFunction *function = splitter->function;
  for (uint32_t i = 0; i < ir_inst(function, phi)->c; i++) {
    Halves operand = halves_of(splitter, ir_phi_operands(function, phi)[i]);
    ir_phi_operands(function, splitter->halves[phi].low)[i] = operand.low;
    ir_phi_operands(function, splitter->halves[phi].high)[i] = operand.high;
  }
}

// A variable that had a double word now has a piece for each half.
static void split_notes(Splitter *splitter) {
  IrFunction *function = splitter->function;
  uint32_t size = mt_size(splitter->word);
  for (uint32_t i = 1, count = function->notes.count; i < count; i++) {
    IrNote low = *ir_note(function, i);
    IrValue value = low.value ? ir_resolved(function, low.value) : 0;
    if (!value || value >= splitter->first_new || !splitter->halves[value].low) continue;
    Halves halves = splitter->halves[value];
    VECTOR_PUSH_IN(function->arena, &function->notes,
                   (IrNote){low.variable, low.offset + size, size, halves.high, low.next});
    *ir_note(function, i) =
        (IrNote){low.variable, low.offset, size, halves.low, function->notes.count - 1};
  }
}

static void mark_needed(IrFunction *function, IrValue root, bool *is_needed, IndexVector *stack) {
  is_needed[root] = true;
  VECTOR_PUSH_IN(function->arena, stack, root);
  while (stack->count) {
    IrOperands operands = ir_operands(function, ir_inst(function, VECTOR_POP(stack)));
    for (uint32_t i = 0; i < operands.count; i++) {
      if (is_needed[operands.items[i]]) continue;
      is_needed[operands.items[i]] = true;
      VECTOR_PUSH_IN(function->arena, stack, operands.items[i]);
    }
  }
}

// Often only one half of a result is needed. The other would keep its operands in registers.
static void drop_unneeded_halves(IrFunction *function, IrOrder order) {
  bool *is_needed = ARENA_ARRAY(function->arena, bool, function->insts.count);
  IndexVector stack = {0};
  for (uint32_t i = 0; i < order.count; i++) {
    IR_FOR_EACH_INST (value, function, order.blocks[i]) {
      const IrInst *inst = ir_inst(function, value);
      bool stays = ir_op_is(inst->op, IR_EFFECT) || inst->flags & IR_VOLATILE ||
                   inst->op == IR_PARAM || inst->op == IR_RESULT;
      if (stays) mark_needed(function, value, is_needed, &stack);
    }
  }
  for (uint32_t i = 0; i < order.count; i++) {
    IR_FOR_EACH_INST (value, function, order.blocks[i]) {
      if (!is_needed[value]) ir_remove(function, value);
    }
  }
}

void split_double_words(IrFunction *function, Diagnostics *diag) {
  MachineType wide = double_word(function);
  if (!(function->types_used & 1U << wide)) return;
  IrOrder order = ir_drop_unreachable_blocks(function, function->arena);
  Splitter splitter = {.function = function,
                       .word = wide - 1,
                       .word_bits = mt_bits(wide) / 2,
                       .first_new = function->insts.count,
                       .halves = ARENA_ARRAY(function->arena, Halves, function->insts.count)};
  for (uint32_t i = 0; i < order.count; i++) {
    IR_FOR_EACH_INST (value, function, order.blocks[i]) {
      if (value < splitter.first_new) visit(&splitter, value, diag);
    }
  }
  for (uint32_t i = 0; i < splitter.wide_values.count; i++)
    if (ir_op(function, splitter.wide_values.items[i]) == IR_PHI)
      complete_phi(&splitter, splitter.wide_values.items[i]);
  split_notes(&splitter);
  for (uint32_t i = 0; i < splitter.wide_values.count; i++)
    ir_remove(function, splitter.wide_values.items[i]);
  ir_apply_replacements(function);
  if (wide == MT_I64) drop_unneeded_halves(function, order);
}
