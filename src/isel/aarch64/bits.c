// Rules for extensions, masks and constant shifts, which are all one kind of instruction here: it
// takes a field of bits from one place and puts it in another.
#include "isel/aarch64/rules.h"

enum { MOST_VALUES_SEARCHED = 16 };

bool a64_loads_signed(const Selector *selector, IrValue load) {
  const IrInst *next = inst_of(selector, inst_of(selector, load)->next);
  return next->op == IR_SEXT && next->a == load;
}

// A cycle of phis adds no bits, so `phi`, which is being looked into, counts for none.
static unsigned search_bits(const Selector *selector, IrValue value, IrValue phi, int *budget) {
  const IrInst *inst = inst_of(selector, value);
  unsigned written = inst->type == MT_I64 ? 64 : 32;
  if (value == phi) return 0;
  if (--*budget < 0) return 64;
  switch (inst->op) {
  case IR_CONST:
    return inst->bits ? floor_log2(unsigned_bits(inst)) + 1 : 0;
  case IR_LOAD:
    return a64_loads_signed(selector, value) ? 64 : mt_bits(inst->type);
  case IR_COMPARE:
  case IR_OVERFLOWS:
    return 1;
  case IR_ZEXT:
    return mt_bits(inst_of(selector, inst->a)->type);
  case IR_TRUNC:
    return search_bits(selector, inst->a, phi, budget);
  case IR_AND:
    return ir_is_integer(inst_of(selector, inst->b)) ? search_bits(selector, inst->b, 0, budget)
                                                     : written;
  case IR_LSHR:
    return mt_bits(inst->type) -
           (ir_is_integer(inst_of(selector, inst->b)) ? shift_count(selector, inst) : 0);
  case IR_OR:
  case IR_XOR:
  case IR_SELECT:
  case IR_PHI: {
    IrOperands operands = ir_operands(selector->ir, ir_inst(selector->ir, value));
    unsigned limit = inst->op == IR_PHI ? 64 : written;
    unsigned most = 0;
    for (uint32_t i = inst->op == IR_SELECT; i < operands.count && most < limit; i++) {
      unsigned bits =
          search_bits(selector, operands.items[i], inst->op == IR_PHI ? value : phi, budget);
      most = MAX(most, bits);
    }
    return MIN(most, limit);
  }
  default:
    return inst->op >= IR_ADD && inst->op <= IR_BSWAP ? written : 64;
  }
}

unsigned a64_bits_in_use(const Selector *selector, IrValue value) {
  int budget = MOST_VALUES_SEARCHED;
  return search_bits(selector, value, 0, &budget);
}

// `width` bits of `source` from bit `from` on, moved to bit `to`, with zeros around them.
typedef struct {
  IrValue source;
  unsigned from;
  unsigned width;
  unsigned to;
} Field;

static Field whole(const Selector *selector, IrValue value) {
  return (Field){value, 0, mt_bits(inst_of(selector, value)->type), 0};
}

// What is left from bit `low` up to, but not including, bit `high`.
static Field clipped(Field field, unsigned low, unsigned high) {
  low = MAX(low, field.to);
  high = MIN(high, field.to + field.width);
  return (Field){field.source, field.from + low - field.to, high > low ? high - low : 0, low};
}

static bool is_run_of_ones(uint64_t mask) { return mask && !(mask & (mask + (mask & -mask))); }

static bool moves_field(const Selector *selector, const IrInst *inst) {
  if (inst->op == IR_ZEXT || inst->op == IR_TRUNC) return true;
  if (inst->op != IR_AND && inst->op != IR_SHL && inst->op != IR_LSHR) return false;
  const IrInst *constant = inst_of(selector, inst->b);
  return ir_is_integer(constant) && (inst->op != IR_AND || is_run_of_ones(unsigned_bits(constant)));
}

static Field moved(const Selector *selector, Field field, const IrInst *inst) {
  if (inst->op == IR_AND) {
    uint64_t mask = unsigned_bits(inst_of(selector, inst->b));
    return clipped(field, lowest_bit(mask), floor_log2(mask) + 1);
  }
  if (inst->op == IR_SHL) field.to += shift_count(selector, inst);
  if (inst->op != IR_LSHR) return clipped(field, 0, mt_bits(inst->type));
  field = clipped(field, shift_count(selector, inst), mt_bits(inst->type));
  field.to -= shift_count(selector, inst);
  return field;
}

// The longest chain of open operations that one instruction can do.
static Field field_of(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (!is_open(selector, value) || !moves_field(selector, inst)) return whole(selector, value);
  Field field = moved(selector, field_of(selector, inst->a), inst);
  if (field.width && (!field.from || !field.to || field.from == field.to)) return field;
  return moved(selector, whole(selector, inst->a), inst);
}

static uint64_t mask_of(Field field) { return zero_extend(UINT64_MAX, field.width) << field.to; }

// The type of a field that is the first bytes of an open load, or else void.
static MachineType loaded_part(const Selector *selector, Field field) {
  bool is_whole_bytes = field.width >= 8 && is_power_of_two(field.width);
  return open_as(selector, field.source, IR_LOAD) && is_whole_bytes && !field.from && !field.to
             ? mt_integer(field.width / 8)
             : MT_VOID;
}

static McRegister emit_on_field(Selector *selector, unsigned opcode, MachineType type,
                                unsigned size, const McOperand *operands, unsigned count) {
  McRegister reg = a64_compute(selector, opcode, type, operands, count);
  selector->block->last->operands[0].size = (uint8_t)size;
  return reg;
}

static McRegister emit_field(Selector *selector, Field field, MachineType type) {
  MachineType part = loaded_part(selector, field);
  if (part)
    return widen_register(
        selector, a64_select_load(selector, inst_of(selector, field.source), part, false), type);
  unsigned position = MAX(field.from, field.to);
  unsigned size = position + field.width > 32 ? 8 : 4;
  bool reaches_top = position + field.width == size * 8;
  McOperand word = reads(value_register(selector, field.source), size);
  if (!position && a64_bits_in_use(selector, field.source) <= field.width)
    return widen_register(selector, word.reg, type);
  if (!position && reaches_top) return emit_on_field(selector, A64_MOV, type, size, &word, 1);
  if (field.from == field.to) {
    McRegister reg = emit_on_field(selector, A64_AND, type, size, OPERANDS(word, IMMEDIATE));
    selector->block->last->immediate.addend = sign_extend(mask_of(field), size * 8);
    return reg;
  }
  McOperand operands[] = {word, a64_small(position), a64_small(field.width)};
  if (reaches_top)
    return emit_on_field(selector, field.to ? A64_LSL : A64_LSR, type, size, operands, 2);
  return emit_on_field(selector, field.to ? A64_UBFIZ : A64_UBFX, type, size, operands, 3);
}

// What field_of would give, were an instruction able to move a field between any two places.
static Field free_field_of(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (!is_open(selector, value) || !moves_field(selector, inst)) return whole(selector, value);
  Field field = moved(selector, free_field_of(selector, inst->a), inst);
  return field.width ? field : whole(selector, value);
}

McRegister a64_field_before_shift(Selector *selector, IrValue value, unsigned *count) {
  Field field = free_field_of(selector, value);
  if (!field.from || !field.to || field.from == field.to) return 0;
  *count = field.to;
  field.to = 0;
  return emit_field(selector, field, inst_of(selector, value)->type);
}

// The same as emit_field, but that the field's top bit fills the register above it.
static McRegister emit_signed_field(Selector *selector, Field field, MachineType type) {
  MachineType part = loaded_part(selector, field);
  if (part && part < MT_I64)
    return widen_register(
        selector, a64_select_load(selector, inst_of(selector, field.source), part, true), type);
  unsigned position = MAX(field.from, field.to);
  unsigned size = position + field.width > 32 ? 8 : shape_of(type);
  McOperand word = reads(value_register(selector, field.source), size);
  if (position + field.width == size * 8)
    return emit_on_field(selector, field.to ? A64_LSL : A64_ASR, type, size,
                         OPERANDS(word, a64_small(position)));
  if (!position && field.width >= 8 && is_power_of_two(field.width)) {
    static const uint16_t opcodes[] = {A64_SXTB, A64_SXTH, A64_SXTW};
    return COMPUTE(selector, opcodes[lowest_bit(field.width / 8)], type, reads(word.reg, 4));
  }
  return emit_on_field(selector, field.to ? A64_SBFIZ : A64_SBFX, type, size,
                       OPERANDS(word, a64_small(position), a64_small(field.width)));
}

// The field whose top bit is the value's sign, and which leaves out at most `dropped` low bits.
static Field signed_field_of(const Selector *selector, IrValue value, unsigned dropped) {
  Field field = field_of(selector, value);
  Field all = whole(selector, value);
  return field.to <= dropped && field.to + field.width == all.width ? field : all;
}

McRegister a64_extended(Selector *selector, IrValue value, MachineType type, bool is_signed) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->type == type) return value_register(selector, value);
  if (ir_is_integer(inst))
    return a64_number(selector, type, is_signed ? inst->bits : (int64_t)unsigned_bits(inst));
  if (!is_signed || a64_bits_in_use(selector, value) < mt_bits(inst->type))
    return emit_field(selector, field_of(selector, value), type);
  if (inst->op == IR_LOAD && !is_open(selector, value) && a64_loads_signed(selector, value))
    return value_register(selector, value);
  return emit_signed_field(selector, signed_field_of(selector, value, 0), type);
}

// Its register must be zero above 32 bits for a type of no more, so a wider source stays out.
static McRegister shift_right_signed(Selector *selector, const IrInst *inst) {
  unsigned count = shift_count(selector, inst);
  Field field = signed_field_of(selector, inst->a, count);
  if (inst->type < MT_I64 && field.from + field.width > 32) field = whole(selector, inst->a);
  field = clipped(field, count, mt_bits(inst->type));
  field.to = 0;
  McOperand word = reads(value_register(selector, field.source), shape_of(inst->type));
  if (field.from + field.width == word.size * 8U)
    return COMPUTE(selector, A64_ASR, inst->type, word, a64_small(field.from));
  return COMPUTE(selector, A64_SBFX, inst->type, word, a64_small(field.from),
                 a64_small(field.width));
}

McRegister a64_select_field(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_SEXT) return a64_extended(selector, inst->a, inst->type, true);
  if (inst->op == IR_ASHR) return shift_right_signed(selector, inst);
  if (!moves_field(selector, inst)) return 0;
  const IrInst *extension = inst->op == IR_SHL ? open_as(selector, inst->a, IR_SEXT) : NULL;
  if (extension && shift_count(selector, inst) && !open_as(selector, extension->a, IR_LOAD))
    return emit_signed_field(selector, moved(selector, whole(selector, extension->a), inst),
                             inst->type);
  return emit_field(selector, field_of(selector, value), inst->type);
}

// `high << n | low >> (width - n)`
static McRegister join_ends(Selector *selector, const IrInst *high, const IrInst *low) {
  if (!high || !low || high->type < MT_I32 ||
      shift_count(selector, high) + shift_count(selector, low) != mt_bits(high->type))
    return 0;
  McOperand upper = source(selector, high->a);
  McOperand lower = source(selector, low->a);
  return COMPUTE(selector, A64_EXTR, high->type, upper, lower,
                 a64_small(shift_count(selector, low)));
}

// `word & ~mask | field`. Above a narrow type the word would keep bits that the AND clears.
static McRegister insert_field(Selector *selector, const IrInst *cleared, IrValue inserted) {
  if (!cleared ||
      (cleared->type < MT_I32 && a64_bits_in_use(selector, cleared->a) > mt_bits(cleared->type)))
    return 0;
  Field field = field_of(selector, inserted);
  uint64_t hole =
      zero_extend(~(uint64_t)inst_of(selector, cleared->b)->bits, mt_bits(cleared->type));
  unsigned size = shape_of(cleared->type);
  if (hole != mask_of(field) || (field.from && field.to) || field.from + field.width > size * 8)
    return 0;
  McOperand bits = reads(value_register(selector, field.source), size);
  McRegister reg = scratch_register(selector, cleared->a);
  EMIT(selector, field.to ? A64_BFI : A64_BFXIL, changes(reg, size), bits,
       a64_small(MAX(field.from, field.to)), a64_small(field.width));
  return reg;
}

McRegister a64_select_insertion(Selector *selector, const IrInst *inst) {
  McRegister reg = 0;
  for (unsigned i = 0; i < 2 && !reg; i++) {
    IrValue one = inst->values[i];
    IrValue other = inst->values[!i];
    reg = join_ends(selector, open_with_number(selector, one, IR_SHL),
                    open_with_number(selector, other, IR_LSHR));
    if (!reg) reg = insert_field(selector, open_with_number(selector, one, IR_AND), other);
  }
  return reg;
}
