// Encoding: find the row, and put each operand in its field.
#include "isa/aarch64/table.h"

enum {
  RD_AT = 0,
  RN_AT = 5,
  RA_AT = 10,
  RM_AT = 16,
  REGISTER_BITS = 31,
  SUMMAND_SHIFTED_AT = 22,
  PIECE_AT = 21
};

static inline bool is_vector(McRegister reg) { return reg - A64_V0 <= REGISTER_BITS; }

static inline unsigned shape_of(const McInst *inst, McOperand operand) {
  if (LIKELY(operand.kind == MC_REGISTER)) {
    if (is_vector(operand.reg))
      return a64_is_lane(operand.size) ? operand.size & ~(unsigned)A64_LANE_INDEX : operand.size;
    return A64_SHAPE_W + (operand.size == sizeof(uint64_t));
  }
  if (operand.kind == MC_MEMORY)
    return (inst->scale ? A64_SHAPE_INDEXED : A64_SHAPE_AT) +
           (inst->prefixes & (A64_PRE_INDEX | A64_POST_INDEX));
  if (operand.kind != MC_DETAIL || operand.size == A64_SMALL) return A64_SHAPE_NUMBER;
  if (operand.size == A64_CONDITION) return A64_SHAPE_CONDITION;
  return operand.size == A64_FLOAT ? A64_SHAPE_FLOAT : A64_SHAPE_SHIFT;
}

static inline uint64_t signature_of(const McInst *inst) {
  uint64_t signature = 0;
  for (unsigned i = inst->operand_count; i--;)
    signature = signature << 8 | shape_of(inst, inst->operands[i]);
  return signature;
}

uint64_t a64_signature(const McInst *inst) { return signature_of(inst); }

static inline bool place_register(A64Encoding *encoding, A64Field field, McRegister reg) {
  static const uint32_t places[] = {[A64_FIELD_RD] = 1 << RD_AT,
                                    [A64_FIELD_RN] = 1 << RN_AT,
                                    [A64_FIELD_RM] = 1 << RM_AT,
                                    [A64_FIELD_RA] = 1 << RA_AT,
                                    [A64_FIELD_RN_AND_RM] = 1 << RN_AT | 1 << RM_AT,
                                    [A64_FIELD_RD_SP] = 1 << RD_AT,
                                    [A64_FIELD_RN_SP] = 1 << RN_AT,
                                    [A64_FIELD_RM_SP] = 1 << RM_AT};
  encoding->word |= (reg & REGISTER_BITS) * places[field];
  return field >= A64_FIELD_RD_SP ? reg <= A64_SP : reg != A64_SP && reg <= A64_ZR;
}

// The index is in the bits that Arm calls H, L and M. The last is part of the register's number
// unless the lanes are of 16 bits.
static bool place_lane_m(A64Encoding *encoding, McRegister reg, unsigned index, unsigned size) {
  unsigned half = index << (size - 1);
  encoding->word |= (half & 4) << 9 | (half & 3) << 20;
  return (size > 1 || reg < A64_V0 + 16) && half < 8 && place_register(encoding, A64_FIELD_RM, reg);
}

static bool place_list(A64Encoding *encoding, A64Field field, const McInst *inst,
                       McOperand operand) {
  unsigned byte = a64_is_lane(operand.size) ? (operand.size & A64_LANE_INDEX) << encoding->size : 0;
  encoding->word |= (byte & 8) << 27 | (byte & 7) << 10;
  encoding->before = (inst->prefixes >> A64_LIST_SHIFT) % A64_LONGEST_LIST + 1;
  return encoding->before == a64_list_length(field) && byte < 16 &&
         place_register(encoding, field >= A64_FIELD_TABLE_1 ? A64_FIELD_RN : A64_FIELD_RD,
                        operand.reg);
}

static NOINLINE bool place_special_register(A64Encoding *encoding, A64Field field,
                                            const McInst *inst, const McOperand *operand) {
  McRegister reg = operand->reg;
  unsigned size = encoding->size;
  unsigned index = operand->size & A64_LANE_INDEX;
  switch (field) {
  case A64_FIELD_EVEN_RD:
  case A64_FIELD_EVEN_RM:
    return reg % 2 == 0 &&
           place_register(encoding, field == A64_FIELD_EVEN_RD ? A64_FIELD_RD : A64_FIELD_RM, reg);
  case A64_FIELD_NEXT:
    return reg != A64_SP && (reg & REGISTER_BITS) == operand[-1].reg + 1;
  case A64_FIELD_LANE_D:
  case A64_FIELD_LANE_N:
    encoding->word |= (2 * index + 1) << size << RM_AT;
    return index << size < 16 &&
           place_register(encoding, field == A64_FIELD_LANE_D ? A64_FIELD_RD : A64_FIELD_RN, reg);
  case A64_FIELD_LANE_FROM:
    encoding->word |= index << size << 11;
    return index << size < 16 && place_register(encoding, A64_FIELD_RN, reg);
  case A64_FIELD_LANE_M:
    return place_lane_m(encoding, reg, index, size);
  case A64_FIELD_LANE_PAIR_M:
    return place_lane_m(encoding, reg, index, size + 1);
  case A64_FIELD_WORD_M:
    encoding->word |= index << 12;
    return index < 4 && place_register(encoding, A64_FIELD_RM, reg);
  case A64_FIELD_UPPER_D:
  case A64_FIELD_UPPER_N:
    return index == 1 &&
           place_register(encoding, field == A64_FIELD_UPPER_D ? A64_FIELD_RD : A64_FIELD_RN, reg);
  default:
    return place_list(encoding, field, inst, *operand);
  }
}

// A plain symbol that has no relocation here may yet turn out to be a number.
static NOINLINE bool place_symbol(A64Encoding *encoding, A64Field field, const McValue *value) {
  if (encoding->waiting || field < A64_FIELD_NOTE_CALL || field > A64_FIELD_SIXTEEN_BITS)
    return false;
  encoding->waiting = value;
  encoding->waiting_field = field;
  if (!value->modifier) return true;
  unsigned shift = a64_modifier_shift(value->modifier);
  if (shift)
    encoding->word |= field == A64_FIELD_PIECE ? shift / 16 << PIECE_AT : 1U << SUMMAND_SHIFTED_AT;
  return shift < 8U << encoding->size && a64_relocation(value->modifier, field, encoding->size);
}

static inline bool place_value(A64Encoding *encoding, A64Field field, const McValue *value) {
  if (value->referent || value->modifier) return place_symbol(encoding, field, value);
  return a64_place_number(encoding, field, value->addend, 0);
}

static bool place_index(A64Encoding *encoding, const McInst *inst) {
  static const uint8_t options[] = {A64_EXTEND_UXTX, A64_EXTEND_UXTW, A64_EXTEND_SXTW,
                                    A64_EXTEND_SXTX};
  uint32_t option = options[(inst->prefixes & A64_INDEX_EXTEND) / A64_INDEX_UXTW];
  uint32_t is_shifted =
      encoding->size ? inst->scale > 1 : (inst->prefixes & A64_INDEX_SHIFTED) != 0;
  encoding->word |= option << 13 | is_shifted << 12;
  return (inst->scale == 1 || inst->scale == 1 << encoding->size) &&
         place_register(encoding, A64_FIELD_RM, inst->index);
}

static inline bool place_address(A64Encoding *encoding, A64Field field, const McInst *inst,
                                 McRegister base) {
  if (!place_register(encoding, A64_FIELD_RN_SP, base)) return false;
  if (!inst->scale) return place_value(encoding, field, &inst->displacement);
  if (inst->displacement.addend || inst->displacement.referent) return false;
  if (field == A64_FIELD_INDEX) return place_index(encoding, inst);
  return inst->index < A64_SP && place_register(encoding, A64_FIELD_RM, inst->index);
}

unsigned a64_details_of(A64Field field) {
  enum { SHIFTS = 1 << A64_SHIFT_LSL | 1 << A64_SHIFT_LSR | 1 << A64_SHIFT_ASR };
  switch (field) {
  case A64_FIELD_SUM_SHIFT:
    return SHIFTS;
  case A64_FIELD_ANY_SHIFT:
    return SHIFTS | 1 << A64_SHIFT_ROR;
  case A64_FIELD_EXTENSION:
    return (1 << A64_SHIFT_LSL) - 1;
  case A64_FIELD_ONES:
    return 1 << A64_SHIFT_MSL;
  default:
    return 1 << A64_SHIFT_LSL;
  }
}

static inline bool place_operand(A64Encoding *encoding, A64Field field, const McInst *inst,
                                 const McOperand *operand) {
  if (LIKELY(field <= A64_FIELD_RM_SP)) return place_register(encoding, field, operand->reg);
  switch (operand->kind) {
  case MC_MEMORY:
    return place_address(encoding, field, inst, operand->reg);
  case MC_REGISTER:
    return place_special_register(encoding, field, inst, operand);
  case MC_DETAIL:
    return (operand->size >= A64_CONDITION || a64_details_of(field) >> operand->size & 1) &&
           a64_place_number(encoding, field, operand->reg, operand->size);
  default:
    return place_value(encoding, field, &inst->immediate);
  }
}

static ALWAYS_INLINE unsigned place_operands(const A64Row *row, const McInst *inst,
                                             A64Encoding *encoding) {
  *encoding = (A64Encoding){.word = row->bits, .size = row->size};
  unsigned placed = 0;
  while (placed < inst->operand_count &&
         place_operand(encoding, row->fields[placed], inst, &inst->operands[placed]))
    placed++;
  return placed;
}

unsigned a64_place_operands(const A64Row *row, const McInst *inst, A64Encoding *encoding) {
  return place_operands(row, inst, encoding);
}

const A64Row *a64_find_row(const McInst *inst, A64Encoding *encoding) {
  uint64_t signature = signature_of(inst);
  const A64Row *end = a64_end_row(inst->opcode);
  for (const A64Row *row = a64_first_row(inst->opcode); row < end; row++) {
    if (a64_row_signature(row) == signature &&
        place_operands(row, inst, encoding) == inst->operand_count)
      return row;
  }
  return NULL;
}

void a64_add_encoding(Object *object, const A64Encoding *encoding, SourceLoc loc) {
  obj_begin_instruction(object);
  if (encoding->waiting) {
    a64_add_fixup(object, encoding, loc);
    if (a64_is_note(encoding->waiting_field)) return;
  }
  obj_integer(object, encoding->word, A64_INSTRUCTION_SIZE);
  obj_end_instruction(object);
}

void a64_encode(Object *object, const McInst *inst) {
  A64Encoding encoding;
  if (!a64_find_row(inst, &encoding))
    INTERNAL_ERROR("no row of %s fits its operands", a64_names[inst->opcode]);
  a64_add_encoding(object, &encoding, 0);
}
