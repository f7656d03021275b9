// Rules that move lanes: into a vector, out of one, and among the places of two.
#include "isel/aarch64/rules.h"

McOperand a64_lane_source(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  unsigned size = mt_size(inst->type);
  if (open_as(selector, value, IR_EXTRACT))
    return reads(value_register(selector, inst->a), a64_lane(size, inst->detail));
  if (mt_is_integer(inst->type)) return source_or_zero(selector, value);
  return reads(value_register(selector, value), a64_lane(size, 0));
}

// A float and the first lane of a vector are in the same place.
static McRegister copy_as(Selector *selector, MachineType type, IrValue value) {
  McRegister from = value_register(selector, value);
  McRegister reg = new_register(selector, type);
  emit_copy(selector, reg, from);
  return reg;
}

static McRegister extract(Selector *selector, const IrInst *inst) {
  if (mt_is_float(inst->type) && !inst->detail) return copy_as(selector, inst->type, inst->a);
  McOperand lane =
      reads(value_register(selector, inst->a), a64_lane(mt_size(inst->type), inst->detail));
  return COMPUTE(selector, mt_is_integer(inst->type) ? A64_UMOV : A64_DUP, inst->type, lane);
}

static McRegister insert(Selector *selector, const IrInst *inst) {
  if (mt_is_float(mt_lane(inst->type)) && !inst->detail &&
      inst_of(selector, inst->a)->op == IR_UNDEF)
    return copy_as(selector, inst->type, inst->b);
  McRegister reg = scratch_register(selector, inst->a);
  McOperand scalar = a64_lane_source(selector, inst->b);
  EMIT(selector, A64_INS, changes(reg, a64_lane(lane_size_of(inst->type), inst->detail)), scalar);
  return reg;
}

// Which of the bytes of two vectors each byte of the result is.
typedef struct {
  uint8_t picks[A64_VECTOR];
  McRegister sources[2];
  unsigned byte_count; // of the sources: 16 if they are the same
} Shuffle;

typedef enum { ZIP1, ZIP2, UZP1, UZP2, TRN1, TRN2, PERMUTATION_COUNT } Permutation;

static unsigned permuted_lane(Permutation permutation, unsigned lane, unsigned count) {
  unsigned is_second = permutation & 1;
  if (permutation <= ZIP2) return lane / 2 + is_second * count / 2 + lane % 2 * count;
  if (permutation <= UZP2) return lane * 2 + is_second;
  return (lane & ~1U) + is_second + lane % 2 * count;
}

static bool picks(const Shuffle *shuffle, unsigned byte, unsigned wanted) {
  return shuffle->picks[byte] == wanted % shuffle->byte_count;
}

static McRegister try_permutations(Selector *selector, const Shuffle *shuffle, unsigned size) {
  static const uint16_t opcodes[] = {A64_ZIP1, A64_ZIP2, A64_UZP1, A64_UZP2, A64_TRN1, A64_TRN2};
  MachineType type = mt_vector(mt_integer(size), A64_VECTOR);
  for (Permutation each = 0; each < PERMUTATION_COUNT; each++) {
    unsigned i = 0;
    while (i < A64_VECTOR &&
           picks(shuffle, i, permuted_lane(each, i / size, A64_VECTOR / size) * size + i % size))
      i++;
    if (i == A64_VECTOR)
      return COMPUTE(selector, opcodes[each], type, reads(shuffle->sources[0], shape_of(type)),
                     reads(shuffle->sources[1], shape_of(type)));
  }
  return 0;
}

// One lane in every place, or the lanes of each 2, 4 or 8 bytes in reverse.
static McRegister try_one_source(Selector *selector, const Shuffle *shuffle, unsigned size) {
  static const uint16_t reversals[] = {0, A64_REV16, A64_REV32, A64_REV64};
  MachineType type = mt_vector(mt_integer(size), A64_VECTOR);
  unsigned first = shuffle->picks[0];
  bool repeats = first % size == 0;
  bool reverses = repeats && first && first < A64_WORD && is_power_of_two(first + size);
  for (unsigned i = 0; i < A64_VECTOR; i++) {
    repeats &= picks(shuffle, i, first + i % size);
    reverses &= picks(shuffle, i, i ^ first);
  }
  McRegister reg = shuffle->sources[0];
  if (repeats) return COMPUTE(selector, A64_DUP, type, reads(reg, a64_lane(size, first / size)));
  if (!reverses) return 0;
  return COMPUTE(selector, reversals[lowest_bit(first + size)], type, reads(reg, shape_of(type)));
}

static McRegister try_window(Selector *selector, const Shuffle *shuffle) {
  for (unsigned i = 0; i < A64_VECTOR; i++)
    if (!picks(shuffle, i, shuffle->picks[0] + i)) return 0;
  return COMPUTE(selector, A64_EXT, MT_I8X16, reads(shuffle->sources[0], A64_16B),
                 reads(shuffle->sources[1], A64_16B), a64_small(shuffle->picks[0]));
}

// For an index past its table, tbl gives zero and tbx keeps what is there.
static McRegister look_up(Selector *selector, Shuffle shuffle) {
  McRegister reg = new_register(selector, MT_I8X16);
  for (unsigned i = 0; i * A64_VECTOR < shuffle.byte_count; i++) {
    McRegister indices = a64_vector_constant(selector, MT_I8X16, shuffle.picks);
    hoist_last(selector);
    EMIT(selector, i ? A64_TBX : A64_TBL, (i ? changes : writes)(reg, A64_16B),
         reads(shuffle.sources[i], A64_16B), reads(indices, A64_16B));
    for (unsigned byte = 0; byte < A64_VECTOR; byte++) shuffle.picks[byte] ^= A64_VECTOR;
  }
  return reg;
}

// The source of the first byte comes first, and one that gives nothing is left out.
static Shuffle read_shuffle(Selector *selector, const IrInst *inst) {
  const uint8_t *lanes = ir_constant_bytes(selector->ir, inst_of(selector, inst->c));
  unsigned size = lane_size_of(inst->type);
  bool swaps = lanes[0] * size & A64_VECTOR;
  Shuffle shuffle = {.byte_count = A64_VECTOR};
  for (unsigned i = 0; i < A64_VECTOR; i++) {
    unsigned pick = (lanes[i - i % size] * size + i % size + swaps * A64_VECTOR) % (2 * A64_VECTOR);
    shuffle.picks[i] = (uint8_t)(inst->a == inst->b ? pick % A64_VECTOR : pick);
    if (shuffle.picks[i] >= A64_VECTOR) shuffle.byte_count = 2 * A64_VECTOR;
  }
  shuffle.sources[0] = shuffle.sources[1] = value_register(selector, inst->values[swaps]);
  if (shuffle.byte_count > A64_VECTOR)
    shuffle.sources[1] = value_register(selector, inst->values[!swaps]);
  return shuffle;
}

static McRegister select_shuffle(Selector *selector, const IrInst *inst) {
  Shuffle shuffle = read_shuffle(selector, inst);
  McRegister reg = try_window(selector, &shuffle);
  for (unsigned size = A64_WORD; size && !reg; size /= 2) {
    if (shuffle.byte_count == A64_VECTOR) reg = try_one_source(selector, &shuffle, size);
    if (!reg) reg = try_permutations(selector, &shuffle, size);
  }
  return reg ? reg : look_up(selector, shuffle);
}

McRegister a64_select_lanes(Selector *selector, const IrInst *inst) {
  if (inst->op == IR_SPLAT)
    return COMPUTE(selector, A64_DUP, inst->type, a64_lane_source(selector, inst->a));
  if (inst->op == IR_SHUFFLE) return select_shuffle(selector, inst);
  return (inst->op == IR_EXTRACT ? extract : insert)(selector, inst);
}
