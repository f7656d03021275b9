// Rules that move single lanes into and out of vectors.
#include "isel/x86/rules.h"

static unsigned lane_size(MachineType type) { return mt_size(mt_lane(type)); }
static MachineType narrow_type(MachineType type) { return mt_vector(mt_lane(type), 16); }

// Returns a vector register, free to be changed, with the scalar in its lowest lane.
static McRegister in_lowest_lane(Selector *selector, IrValue value) {
  MachineType type = inst_of(selector, value)->type;
  if (!mt_is_integer(type)) return sse_first(selector, value);
  if (is_pair(selector, type)) {
    McRegister reg = pair_to_vector(selector, pair_registers(selector, value, false));
    return widen_register(selector, reg, MT_I64X2);
  }
  return sse_unary(selector, type == MT_I64 ? X86_MOVQ : X86_MOVD, MT_I64X2,
                   integer_operand(selector, value, working_size(type)), NO_IMMEDIATE);
}

static McRegister splat(Selector *selector, MachineType type, IrValue scalar) {
  static const X86Mnemonic broadcasts[] = {X86_VPBROADCASTB, X86_VPBROADCASTW, X86_VPBROADCASTD,
                                           X86_VPBROADCASTQ};
  enum { LOW_HALF_TWICE = 0x44 };
  unsigned size = lane_size(type);
  McRegister reg = in_lowest_lane(selector, scalar);
  if (has_feature(selector, FEATURE_AVX2))
    return emit_to_new(selector, broadcasts[lowest_bit(size)], type, reads(reg, size));
  MachineType narrow = narrow_type(type);
  for (; size < 4; size *= 2)
    reg =
        sse_binary(selector, interleaving(size, false), narrow, reg, reads(reg, 16), NO_IMMEDIATE);
  reg = sse_unary(selector, X86_PSHUFD, narrow, reads(reg, 16), size == 8 ? LOW_HALF_TWICE : 0);
  return type == narrow ? reg : join_halves(selector, type, reg, reg);
}

// Returns NULL unless the vector is an open load.
static const Address *lane_in_memory(Selector *selector, const IrInst *inst) {
  const Address *place = open_place(selector, inst->a);
  return place ? displaced(selector, place, (int64_t)inst->detail * mt_size(inst->type)) : NULL;
}

// Returns the 16 bytes that have the lane, and its offset in them.
static McRegister half_with_lane(Selector *selector, const IrInst *inst, unsigned *offset) {
  McRegister reg = value_register(selector, inst->a);
  *offset = inst->detail * mt_size(inst->type) % 16;
  return inst->detail * mt_size(inst->type) < 16 ? reg : upper_half(selector, reg);
}

// For lanes of 4 or 8 bytes.
static McRegister lane_to_bottom(Selector *selector, const IrInst *inst) {
  unsigned offset;
  McRegister reg = half_with_lane(selector, inst, &offset);
  unsigned first = offset / 4;
  if (!first) return reg;
  return sse_unary(selector, X86_PSHUFD, narrow_type(inst_of(selector, inst->a)->type),
                   reads(reg, 16), (int)(first | (first | 1) << 2));
}

Pair extract_pair(Selector *selector, const IrInst *inst) {
  const Address *place = lane_in_memory(selector, inst);
  return place ? load_pair(selector, place)
               : vector_to_pair(selector, lane_to_bottom(selector, inst));
}

static McRegister extract(Selector *selector, const IrInst *inst) {
  const Address *place = lane_in_memory(selector, inst);
  if (place) return emit_load(selector, inst->type, place);
  if (mt_size(inst->type) < 4) {
    unsigned offset;
    McRegister reg = half_with_lane(selector, inst, &offset);
    reg = sse_unary(selector, X86_PEXTRW, inst->type, reads(reg, 16), (int)offset / 2);
    if (offset % 2) emit2(selector, X86_SHR, changes(reg, 4), number(8));
    return reg;
  }
  McRegister reg = lane_to_bottom(selector, inst);
  return mt_is_integer(inst->type) ? move_between_banks(selector, reg, inst->type) : reg;
}

// Builds `count` lanes from their scalars, by interleaving ever wider pieces.
static McRegister assemble(Selector *selector, MachineType type, const IrValue *lanes,
                           unsigned count) {
  if (count == 1)
    return lanes[0] ? in_lowest_lane(selector, lanes[0]) : sse_zero(selector, narrow_type(type));
  unsigned half = count / 2;
  unsigned half_size = half * lane_size(type);
  bool has_upper = false;
  for (unsigned i = half; i < count; i++) has_upper |= lanes[i] != 0;
  McRegister low = assemble(selector, type, lanes, half);
  if (!has_upper && half == 1 && half_size >= 4 && mt_is_integer(mt_lane(type))) return low;
  McRegister high = has_upper ? assemble(selector, type, lanes + half, half)
                              : sse_zero(selector, narrow_type(type));
  if (half_size == 16) return join_halves(selector, type, low, high);
  return sse_binary(selector, interleaving(half_size, false), narrow_type(type), low,
                    reads(high, 16), NO_IMMEDIATE);
}

// Returns 0 unless a chain of open inserts sets every lane, or starts from zeros.
static McRegister insert_all(Selector *selector, const IrInst *inst) {
  IrValue lanes[IR_WIDEST_VALUE] = {0};
  unsigned count = mt_lanes(inst->type);
  unsigned found = 0;
  IrValue rest = 0;
  for (const IrInst *link = inst; link; link = open_as(selector, rest, IR_INSERT)) {
    if (!lanes[link->detail]) {
      lanes[link->detail] = link->b;
      found++;
    }
    rest = link->a;
  }
  const IrInst *start = inst_of(selector, rest);
  if (found < count && start->op != IR_UNDEF && !is_all(selector, start, 0)) return 0;
  unsigned needed = 1;
  for (unsigned i = 0; i < count; i++)
    while ((lanes[i] || start->op != IR_UNDEF) && i >= needed) needed *= 2;
  return assemble(selector, inst->type, lanes, mt_size(inst->type) > 16 ? count : needed);
}

static McRegister insert_by_mask(Selector *selector, const IrInst *inst) {
  uint8_t bytes[IR_WIDEST_VALUE] = {0};
  unsigned size = mt_size(inst->type);
  memset(bytes + (size_t)inst->detail * lane_size(inst->type), UINT8_MAX, lane_size(inst->type));
  Operand old = vector_source(selector, inst->a, size);
  McRegister fresh = splat(selector, inst->type, inst->b);
  McRegister mask = emit_load(selector, inst->type, pool_address(selector, bytes, size));
  return sse_blend(selector, inst->type, mask, fresh, old);
}

static McRegister insert(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic opcodes[] = {X86_PINSRB, X86_PINSRW, X86_PINSRD, X86_PINSRQ};
  McRegister whole = insert_all(selector, inst);
  if (whole) return whole;
  MachineType lane = mt_lane(inst->type);
  if (mt_size(inst->type) > 16) return insert_by_mask(selector, inst);
  if (mt_is_integer(lane) && !is_pair(selector, lane) &&
      (lane == MT_I16 || has_feature(selector, FEATURE_SSE4_1))) {
    Operand scalar = reads(value_register(selector, inst->b), working_size(lane));
    return sse_binary(selector, opcodes[lane - MT_I8], inst->type, sse_first(selector, inst->a),
                      scalar, inst->detail);
  }
  if (mt_size(lane) != 8 && (mt_size(lane) != 4 || inst->detail))
    return insert_by_mask(selector, inst);
  X86Mnemonic opcode = mt_size(lane) == 4 ? X86_MOVSS : X86_MOVSD;
  Operand scalar = reads(in_lowest_lane(selector, inst->b), 16);
  return sse_binary(selector, inst->detail ? X86_PUNPCKLQDQ : opcode, inst->type,
                    sse_first(selector, inst->a), scalar, NO_IMMEDIATE);
}

McRegister select_lanes(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_SPLAT) return splat(selector, inst->type, inst->a);
  return (inst->op == IR_EXTRACT ? extract : insert)(selector, inst);
}
