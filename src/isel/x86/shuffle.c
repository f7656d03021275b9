// Rules for shuffles. Whatever its lanes, a shuffle is looked at as a choice of bytes, and the
// cheapest instruction that makes that choice wins.
#include "isel/x86/rules.h"

enum { HALF = 16, ZERO_BYTE = 0x80 };

typedef struct {
  Selector *selector;
  MachineType type;
  unsigned size;
  IrValue sources[2];
  uint8_t picks[IR_WIDEST_VALUE]; // bytes of the first source, then of the second
} Shuffle;

static bool uses_source(const Shuffle *shuffle, unsigned source) {
  for (unsigned i = 0; i < shuffle->size; i++)
    if (shuffle->picks[i] / shuffle->size == source) return true;
  return false;
}

static void swap_sources(Shuffle *shuffle) {
  IrValue first = shuffle->sources[0];
  shuffle->sources[0] = shuffle->sources[1];
  shuffle->sources[1] = first;
  for (unsigned i = 0; i < shuffle->size; i++) shuffle->picks[i] ^= (uint8_t)shuffle->size;
}

static bool is_zero(const Shuffle *shuffle, unsigned source) {
  return is_all(shuffle->selector, inst_of(shuffle->selector, shuffle->sources[source]), 0);
}

// Whether byte `at` of the result is byte `byte` of a source. All of a zero source is alike.
static bool picks_byte(const Shuffle *shuffle, unsigned at, unsigned source, unsigned byte) {
  unsigned picked = shuffle->picks[at];
  if (shuffle->sources[picked / shuffle->size] != shuffle->sources[source]) return false;
  return picked % shuffle->size == byte || is_zero(shuffle, source);
}

// Whether the bytes move in whole pieces of `width`.
static bool moves_pieces(const Shuffle *shuffle, unsigned width) {
  for (unsigned i = 0; i < shuffle->size; i++)
    if (shuffle->picks[i] != shuffle->picks[i - i % width] / width * width + i % width)
      return false;
  return true;
}

// Most 256-bit instructions work on each half alone, and on both in the same way.
static bool repeats_in_halves(const Shuffle *shuffle) {
  for (unsigned i = 0; i < HALF && shuffle->size > HALF; i++)
    if (shuffle->picks[i] & HALF || shuffle->picks[i + HALF] != shuffle->picks[i] + HALF)
      return false;
  return true;
}

// Two bits for each of four pieces from `start`, as pshufd and its kin take them.
static int piece_order(const Shuffle *shuffle, unsigned start, unsigned width) {
  int order = 0;
  for (unsigned i = 0; i < 4; i++)
    order |= (int)(shuffle->picks[start + i * width] / width % 4) << 2 * i;
  return order;
}

static Operand source_operand(const Shuffle *shuffle, unsigned source) {
  return vector_source(shuffle->selector, shuffle->sources[source], shuffle->size);
}

static McRegister on_both(const Shuffle *shuffle, X86Mnemonic opcode, unsigned first,
                          int immediate) {
  Operand second = source_operand(shuffle, !first);
  return sse_binary(shuffle->selector, opcode, shuffle->type,
                    sse_first(shuffle->selector, shuffle->sources[first]), second, immediate);
}

// Whether half of the 16-bit lanes stay, and the others move only among themselves.
static bool permutes_words(const Shuffle *shuffle, unsigned moving) {
  for (unsigned i = 0; i < HALF; i++)
    if (i / 8 == moving ? shuffle->picks[i] / 8 != moving : shuffle->picks[i] != i) return false;
  return moves_pieces(shuffle, 2);
}

static McRegister try_permute(const Shuffle *shuffle) {
  Selector *selector = shuffle->selector;
  if (uses_source(shuffle, 1)) return 0;
  if (moves_pieces(shuffle, 4))
    return sse_unary(selector, X86_PSHUFD, shuffle->type, source_operand(shuffle, 0),
                     piece_order(shuffle, 0, 4));
  for (unsigned moving = 0; moving < 2; moving++)
    if (permutes_words(shuffle, moving))
      return sse_unary(selector, moving ? X86_PSHUFHW : X86_PSHUFLW, shuffle->type,
                       source_operand(shuffle, 0), piece_order(shuffle, moving * 8, 2));
  return 0;
}

static bool interleaves(const Shuffle *shuffle, unsigned width, unsigned start) {
  for (unsigned i = 0; i < HALF; i++)
    if (!picks_byte(shuffle, i, i / width % 2, start + i / (2 * width) * width + i % width))
      return false;
  return true;
}

static McRegister try_interleave(const Shuffle *shuffle) {
  for (unsigned width = 1; width < HALF; width *= 2)
    for (unsigned high = 0; high < 2; high++)
      if (interleaves(shuffle, width, high * 8))
        return on_both(shuffle, interleaving(width, high), 0, NO_IMMEDIATE);
  return 0;
}

// Whether the result is 16 bytes in a row from the first source and then the second.
static bool slides(const Shuffle *shuffle, unsigned distance) {
  for (unsigned i = 0; i < HALF; i++)
    if (!picks_byte(shuffle, i, (i + distance) / HALF, (i + distance) % HALF)) return false;
  return true;
}

static McRegister try_slide(const Shuffle *shuffle) {
  Selector *selector = shuffle->selector;
  for (unsigned distance = 1; distance < HALF; distance++) {
    if (!slides(shuffle, distance)) continue;
    for (unsigned zero = 0; zero < 2; zero++)
      if (is_zero(shuffle, zero))
        return sse_binary(selector, zero ? X86_PSRLDQ : X86_PSLLDQ, shuffle->type,
                          sse_first(selector, shuffle->sources[!zero]),
                          number(zero ? distance : HALF - distance), NO_IMMEDIATE);
    if (has_feature(selector, FEATURE_SSSE3))
      return on_both(shuffle, X86_PALIGNR, 1, (int)distance);
  }
  return 0;
}

// shufps takes two lanes from each source.
static McRegister try_two_and_two(const Shuffle *shuffle) {
  for (unsigned i = 0; i < HALF; i += 4)
    if (shuffle->sources[shuffle->picks[i] / shuffle->size] != shuffle->sources[i / 8]) return 0;
  return moves_pieces(shuffle, 4) ? on_both(shuffle, X86_SHUFPS, 0, piece_order(shuffle, 0, 4)) : 0;
}

// Takes the even or the odd bytes or words of both sources.
static McRegister try_pack(const Shuffle *shuffle) {
  for (unsigned width = 1; width <= 2; width++) {
    unsigned start = shuffle->picks[0];
    bool matches = start == 0 || start == width;
    for (unsigned i = 0; i < HALF; i++)
      matches &= picks_byte(shuffle, i, i / 8, start + i % 8 / width * 2 * width + i % width);
    if (matches)
      return pack_halves(shuffle->selector, shuffle->type, shuffle->sources, width, start);
  }
  return 0;
}

// Two sources whose bytes stay in place, or move in 32-bit lanes: arrange each, then blend.
static McRegister try_blend(const Shuffle *shuffle) {
  Selector *selector = shuffle->selector;
  uint8_t mask[IR_WIDEST_VALUE];
  bool moves[2] = {false, false};
  for (unsigned i = 0; i < shuffle->size; i++) {
    mask[i] = shuffle->picks[i] < shuffle->size ? UINT8_MAX : 0;
    moves[!mask[i]] |= shuffle->picks[i] % shuffle->size != i;
  }
  if ((moves[0] || moves[1]) && !moves_pieces(shuffle, 4)) return 0;
  McRegister arranged[2];
  for (unsigned i = 0; i < 2; i++)
    arranged[i] = moves[i] ? sse_unary(selector, X86_PSHUFD, shuffle->type,
                                       source_operand(shuffle, i), piece_order(shuffle, 0, 4))
                           : sse_first(selector, shuffle->sources[i]);
  McRegister chooser =
      emit_load(selector, shuffle->type, pool_address(selector, mask, shuffle->size));
  return sse_blend(selector, shuffle->type, chooser, arranged[0],
                   reads(arranged[1], shuffle->size));
}

static McRegister try_within_halves(Shuffle *shuffle) {
  McRegister reg = try_permute(shuffle);
  for (unsigned round = 0; round < 2 && !reg; round++) {
    reg = try_interleave(shuffle);
    if (!reg) reg = try_slide(shuffle);
    if (!reg) reg = try_two_and_two(shuffle);
    if (!reg) reg = try_pack(shuffle);
    swap_sources(shuffle);
  }
  return reg || !uses_source(shuffle, 1) ? reg : try_blend(shuffle);
}

static McRegister pick_halves(const Shuffle *shuffle) {
  Selector *selector = shuffle->selector;
  Operand first = reads(value_register(selector, shuffle->sources[0]), shuffle->size);
  Operand second = source_operand(shuffle, 1);
  Operand order = number(shuffle->picks[0] / HALF | shuffle->picks[HALF] / HALF << 4);
  McRegister reg = new_register(selector, shuffle->type);
  emit_n(selector, X86_VPERM2F128, (Operand[]){writes(reg, shuffle->size), first, second, order}, 4,
         0);
  return reg;
}

// pshufb picks any byte of its own half, or zero. Each source, and each with its halves swapped,
// supplies the bytes that it can.
static McRegister by_byte_tables(const Shuffle *shuffle) {
  enum { HALVES_SWAPPED = 0x4e };
  Selector *selector = shuffle->selector;
  unsigned size = shuffle->size;
  McRegister result = 0;
  for (unsigned part = 0; part < 4; part++) {
    unsigned source = part / 2;
    unsigned crossing = part % 2 * HALF;
    uint8_t table[IR_WIDEST_VALUE];
    bool supplies = false;
    for (unsigned i = 0; i < size; i++) {
      unsigned picked = shuffle->picks[i];
      bool is_here = picked / size == source && ((picked % size ^ i) & HALF) == crossing;
      table[i] = is_here ? picked % HALF : ZERO_BYTE;
      supplies |= is_here;
    }
    if (!supplies) continue;
    McRegister reg = sse_first(selector, shuffle->sources[source]);
    if (crossing) reg = permute_quarters(selector, shuffle->type, reg, HALVES_SWAPPED);
    reg = sse_binary(selector, X86_PSHUFB, shuffle->type, reg,
                     memory(pool_address(selector, table, size), size), NO_IMMEDIATE);
    result = result ? sse_binary(selector, X86_POR, shuffle->type, result, reads(reg, size),
                                 NO_IMMEDIATE)
                    : reg;
  }
  return result;
}

static McRegister through_memory(const Shuffle *shuffle) {
  Selector *selector = shuffle->selector;
  unsigned size = shuffle->size;
  const Address *sources = scratch_address(selector, 2 * size);
  const Address *result = scratch_address(selector, size);
  for (unsigned i = 0; i < 2; i++)
    if (uses_source(shuffle, i))
      emit_store(selector, displaced(selector, sources, (int64_t)i * size), shuffle->sources[i]);
  MachineType lane = MIN(mt_integer(mt_size(mt_lane(shuffle->type))), word_type(selector));
  for (unsigned i = 0; i < size; i += mt_size(lane))
    emit_store_register(selector, displaced(selector, result, i),
                        emit_load(selector, lane, displaced(selector, sources, shuffle->picks[i])),
                        lane);
  return emit_load(selector, shuffle->type, result);
}

static Shuffle describe(Selector *selector, const IrInst *inst) {
  Shuffle shuffle = {selector, inst->type, mt_size(inst->type), {inst->a, inst->b}, {0}};
  const uint8_t *lanes = ir_constant_bytes(selector->ir, inst_of(selector, inst->c));
  unsigned width = mt_size(mt_lane(inst->type));
  unsigned limit = inst->a == inst->b ? shuffle.size : 2 * shuffle.size;
  for (unsigned i = 0; i < shuffle.size; i++)
    shuffle.picks[i] = (uint8_t)((lanes[i - i % width] * width + i % width) % limit);
  if (!uses_source(&shuffle, 0)) swap_sources(&shuffle);
  if (!uses_source(&shuffle, 1)) shuffle.sources[1] = shuffle.sources[0];
  return shuffle;
}

McRegister select_shuffle(Selector *selector, const IrInst *inst) {
  Shuffle shuffle = describe(selector, inst);
  bool is_wide = shuffle.size > HALF;
  if (shuffle.sources[0] == shuffle.sources[1] || is_wide) {
    close_value(selector, shuffle.sources[0]);
    close_value(selector, shuffle.sources[1]);
  }
  if (is_wide && moves_pieces(&shuffle, HALF)) return pick_halves(&shuffle);
  if (is_wide && !has_feature(selector, FEATURE_AVX2)) {
    McRegister reg = repeats_in_halves(&shuffle) ? try_two_and_two(&shuffle) : 0;
    return reg ? reg : through_memory(&shuffle);
  }
  McRegister reg = repeats_in_halves(&shuffle) ? try_within_halves(&shuffle) : 0;
  if (reg) return reg;
  if (is_wide && !uses_source(&shuffle, 1) && moves_pieces(&shuffle, 8))
    return permute_quarters(selector, inst->type, value_register(selector, shuffle.sources[0]),
                            piece_order(&shuffle, 0, 8));
  return has_feature(selector, FEATURE_SSSE3) ? by_byte_tables(&shuffle) : through_memory(&shuffle);
}
