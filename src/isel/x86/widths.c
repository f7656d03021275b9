// Rules that widen or narrow the lanes of vectors.
#include "isel/x86/rules.h"

// Orders for pshufd, shufps and vpermq: two bits a lane, the lowest first.
enum { UPPER_HALF_DOWN = 0xee, EVEN_LANES = 0x88, MIDDLE_SWAPPED = 0xd8 };

McRegister extend_lanes(Selector *selector, MachineType type, Operand source, bool is_signed) {
  static const X86Mnemonic opcodes[][3] = {{X86_PMOVZXBW, X86_PMOVZXWD, X86_PMOVZXDQ},
                                           {X86_PMOVSXBW, X86_PMOVSXWD, X86_PMOVSXDQ}};
  return sse_unary(selector, opcodes[is_signed][mt_lane(type) - MT_I16], type, source,
                   NO_IMMEDIATE);
}

// One half of a vector, as the low bytes of a register or in memory.
static Operand half_of(Selector *selector, IrValue value, bool is_upper) {
  MachineType type = inst_of(selector, value)->type;
  unsigned size = mt_size(type) / 2;
  const IrInst *load = open_as(selector, value, IR_LOAD);
  if (load)
    return memory(displaced(selector, select_address(selector, load->a), is_upper ? size : 0),
                  size);
  McRegister reg = value_register(selector, value);
  if (is_upper && size == 16) reg = upper_half(selector, reg);
  if (is_upper && size == 8)
    reg = sse_unary(selector, X86_PSHUFD, type, reads(reg, 16), UPPER_HALF_DOWN);
  return reads(reg, size);
}

// Each lane is interleaved with its upper part: zeros, or its sign.
static McRegister widen_by_interleaving(Selector *selector, const IrInst *inst) {
  MachineType from = inst_of(selector, inst->a)->type;
  unsigned lane_size = mt_size(mt_lane(from));
  X86Mnemonic opcode = interleaving(lane_size, inst->detail & IR_UPPER_HALF);
  McRegister reg = sse_first(selector, inst->a);
  if (inst->detail & IR_SIGNED_LANES && lane_size < 4) {
    reg = sse_apply(selector, opcode, inst->type, reg, reg);
    return sse_apply_number(selector, lane_size == 1 ? X86_PSRAW : X86_PSRAD, inst->type, reg,
                            8L * lane_size);
  }
  if (!(inst->detail & IR_SIGNED_LANES))
    return sse_apply(selector, opcode, inst->type, reg,
                     value_register(selector, x86_of(selector)->zero_vector));
  return sse_apply(selector, opcode, inst->type, reg,
                   sse_apply(selector, X86_PCMPGTD, from, sse_zero(selector, from), reg));
}

static McRegister widen(Selector *selector, const IrInst *inst) {
  bool is_upper = inst->detail & IR_UPPER_HALF;
  if (mt_lane(inst->type) == MT_F64) {
    bool takes_floats = mt_lane(inst_of(selector, inst->a)->type) == MT_F32;
    return sse_unary(selector, takes_floats ? X86_CVTPS2PD : X86_CVTDQ2PD, inst->type,
                     half_of(selector, inst->a, is_upper), NO_IMMEDIATE);
  }
  if (mt_size(inst->type) == 16 && (is_upper || !has_feature(selector, FEATURE_SSE4_1)))
    return widen_by_interleaving(selector, inst);
  return extend_lanes(selector, inst->type, half_of(selector, inst->a, is_upper),
                      inst->detail & IR_SIGNED_LANES);
}

static McRegister narrow_doubles(Selector *selector, const IrInst *inst) {
  X86Mnemonic opcode = mt_lane(inst->type) == MT_F32 ? X86_CVTPD2PS : X86_CVTTPD2DQ;
  unsigned size = mt_size(inst->type);
  McRegister low =
      sse_unary(selector, opcode, MT_F32X4, vector_source(selector, inst->a, size), NO_IMMEDIATE);
  McRegister high =
      sse_unary(selector, opcode, MT_F32X4, vector_source(selector, inst->b, size), NO_IMMEDIATE);
  return size == 16 ? sse_apply(selector, X86_PUNPCKLQDQ, inst->type, low, high)
                    : join_halves(selector, inst->type, low, high);
}

McRegister pack_halves(Selector *selector, MachineType type, const IrValue *sources, unsigned width,
                       bool takes_upper) {
  McRegister parts[2];
  for (unsigned i = 0; i < 2; i++) {
    parts[i] = sse_first(selector, sources[i]);
    if (width == 1 && !takes_upper) {
      parts[i] = sse_binary(selector, X86_PAND, type, parts[i],
                            sse_pattern(selector, type, 2, UINT8_MAX), NO_IMMEDIATE);
      continue;
    }
    if (!takes_upper) parts[i] = sse_apply_number(selector, X86_PSLLD, type, parts[i], 16);
    parts[i] =
        sse_apply_number(selector, width == 1 ? X86_PSRLW : X86_PSRAD, type, parts[i], 8L * width);
  }
  return sse_apply(selector, width == 1 ? X86_PACKUSWB : X86_PACKSSDW, type, parts[0], parts[1]);
}

// The 256-bit packs work on each half alone, which leaves the middle quarters swapped.
static McRegister narrow(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic packs[][2] = {[IR_SATURATING_SIGNED] = {X86_PACKSSWB, X86_PACKSSDW},
                                         [IR_SATURATING_UNSIGNED] = {X86_PACKUSWB, X86_PACKUSDW}};
  if (mt_lane(inst_of(selector, inst->a)->type) == MT_F64) return narrow_doubles(selector, inst);
  unsigned width = mt_size(mt_lane(inst->type));
  unsigned size = mt_size(inst->type);
  McRegister reg;
  if (width == 4) {
    Operand second = vector_source(selector, inst->b, size);
    reg = sse_binary(selector, X86_SHUFPS, inst->type, sse_first(selector, inst->a), second,
                     EVEN_LANES);
  } else if (inst->detail == IR_TRUNCATING) {
    reg = pack_halves(selector, inst->type, (IrValue[]){inst->a, inst->b}, width, false);
  } else {
    reg = sse_on_values(selector, packs[inst->detail][width - 1], inst);
  }
  return size == 16 ? reg : permute_quarters(selector, inst->type, reg, MIDDLE_SWAPPED);
}

McRegister select_widths(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  switch (inst->op) {
  case IR_WIDEN:
    return widen(selector, inst);
  case IR_NARROW:
    return narrow(selector, inst);
  case IR_SUM_DISTANCES:
    return sse_on_values(selector, X86_PSADBW, inst);
  case IR_SUM_PRODUCTS:
    return sse_on_values(selector, X86_PMADDWD, inst);
  default:
    return sse_on_values(selector, mt_lane(inst->type) == MT_I8 ? X86_PAVGB : X86_PAVGW, inst);
  }
}
