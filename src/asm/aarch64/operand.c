// Reading operands: registers, lists of them, addresses, shifts and numbers.
#include "asm/aarch64/syntax.h"

enum { VECTOR_COUNT = 32 };

static inline McOperand register_operand(McRegister reg, unsigned size) {
  return (McOperand){MC_REGISTER, (uint8_t)size, 0, MC_NO_REGISTER, reg};
}

static const McOperand no_register = {0};

// Reads a letter and a number, as in "x12", and moves the cursor past them.
static inline McOperand scan_numbered_register(const char **cursor) {
  static const uint8_t sizes[UINT8_MAX + 1] = {
      ['w'] = 4, ['x'] = 8, ['b'] = 1,  ['h'] = 2,
      ['s'] = 4, ['d'] = 8, ['q'] = 16, ['v'] = A64_BARE_VECTOR};
  const char *at = *cursor;
  uint8_t letter = (uint8_t)(*at++ | ' ');
  if (!sizes[letter] || !is_digit(*at)) return no_register;
  unsigned number = (unsigned)(*at++ - '0');
  if (number && is_digit(*at)) number = number * 10 + (unsigned)(*at++ - '0');
  bool is_general = letter >= 'w';
  if (number >= (is_general ? A64_SP : VECTOR_COUNT)) return no_register;
  *cursor = at;
  return register_operand(number + (is_general ? A64_X0 : A64_V0), sizes[letter]);
}

// One with a name of its own, or with one that .req gave it.
static McOperand named_register(const Assembler *as, Text word) {
  static const struct {
    char name[4];
    uint8_t reg;
    uint8_t size;
  } names[] = {{"sp", A64_SP, 8}, {"wzr", A64_ZR, 4}, {"xzr", A64_ZR, 8},  {"wsp", A64_SP, 4},
               {"fp", A64_FP, 8}, {"lr", A64_LR, 8},  {"ip0", A64_X16, 8}, {"ip1", A64_X17, 8}};
  uint32_t spelling = 0;
  for (size_t i = MIN(word.length, sizeof spelling); i--;)
    spelling = spelling << 8 | (uint8_t)(word.bytes[i] | ' ');
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (load32(names[i].name) == spelling) return register_operand(names[i].reg, names[i].size);
  }
  uintptr_t packed = (uintptr_t)map_get(&as->register_aliases, word);
  return packed ? register_operand(packed & UINT8_MAX, (unsigned)(packed >> 8)) : no_register;
}

// Reads what follows a vector register's dot. A lane is given as lane 0.
static uint8_t read_arrangement(Assembler *as) {
  Text word = asm_word(as, "an arrangement such as 16b");
  for (unsigned shape = A64_8B; shape <= A64_2H; shape++) {
    if (obj_is_word(word, a64_shape_name(shape))) return (uint8_t)shape;
  }
  for (unsigned shape = A64_LANE_B; shape <= A64_LANE_4B; shape += A64_LANE_H - A64_LANE_B) {
    if (obj_is_word(word, a64_shape_name(shape))) return (uint8_t)shape;
  }
  asm_fail(as, word.bytes, "'%.*s' is no arrangement of lanes, as 16b, 4s and s are",
           TEXT_ARGS(word));
}

static NOINLINE McOperand accept_rarer_register(Assembler *as) {
  const char *end = as->at;
  while (obj_continues_name(*end) && *end != '.') end++;
  const char *scanned = as->at;
  McOperand reg = scan_numbered_register(&scanned);
  if (scanned != end || !reg.size) reg = named_register(as, (Text){as->at, (size_t)(end - as->at)});
  if (!reg.size || (*end == '.' && reg.size != A64_BARE_VECTOR)) return no_register;
  asm_move_to(as, end + (*end == '.'));
  if (*end == '.') reg.size = read_arrangement(as);
  return reg;
}

static inline McOperand accept_register(Assembler *as) {
  const char *at = as->at;
  if (!obj_starts_name(*at)) return no_register;
  McOperand reg = scan_numbered_register(&at);
  if (UNLIKELY(obj_continues_name(*at))) return accept_rarer_register(as);
  asm_move_to(as, at);
  return reg;
}

McOperand a64_accept_register(Assembler *as) { return accept_register(as); }

// Reads "[2]" if it is next. The arrangement before it then gives only the size of the lane.
static uint8_t with_lane_index(Assembler *as, uint8_t size, const char *start) {
  if (size == A64_BARE_VECTOR)
    asm_fail(as, start, "a vector register needs an arrangement, as in v0.16b");
  if (!a64_is_lane(size) && (*as->at != '[' || size > A64_2D)) return size;
  if (!a64_is_lane(size)) size = a64_lane(1U << (size - A64_8B) / 2, 0);
  asm_expect(as, '[');
  size += (uint8_t)asm_number_between(as, 0, A64_LANE_INDEX, "a lane's index");
  asm_expect(as, ']');
  return size;
}

static McOperand list_member(Assembler *as) {
  const char *start = as->at;
  McOperand reg = accept_register(as);
  if (reg.size < A64_8B) asm_fail(as, start, "expected a vector register such as v0.16b");
  return reg;
}

// {v0.4s, v1.4s}, {v0.4s - v3.4s} or {v0.s, v1.s}[2]
static McOperand read_list(Assembler *as, McInst *inst) {
  const char *start = as->at;
  asm_expect(as, '{');
  McOperand first = list_member(as);
  unsigned length = 1;
  for (bool is_range; (is_range = asm_accept(as, '-')) || asm_accept(as, ',');) {
    const char *where = as->at;
    McOperand next = list_member(as);
    unsigned distance = (next.reg - first.reg) % VECTOR_COUNT;
    if (next.size != first.size || (is_range ? distance + 1 < length : distance != length))
      asm_fail(as, where, "a list's registers must follow each other, in one arrangement");
    length = distance + 1;
    if (length > A64_LONGEST_LIST)
      asm_fail(as, where, "a list can have at most %d registers", A64_LONGEST_LIST);
  }
  asm_expect(as, '}');
  inst->prefixes |= (length - 1) << A64_LIST_SHIFT;
  first.size = with_lane_index(as, first.size, start);
  return first;
}

static A64Modifier read_modifier(Assembler *as) {
  Text word = asm_word(as, "a kind of relocation, such as lo12");
  asm_expect(as, ':');
  for (unsigned known = A64_PLAIN + 1; known < A64_MODIFIER_COUNT; known++) {
    if (obj_is_word(word, a64_modifier_name(known))) return known;
  }
  if (obj_is_word(word, "tprel")) return A64_TPREL_LO12;
  asm_fail(as, word.bytes, "unknown kind of relocation '%.*s'", TEXT_ARGS(word));
}

// [#] [:modifier:] expression
static inline McValue read_value(Assembler *as) {
  asm_accept(as, '#');
  A64Modifier modifier = asm_accept(as, ':') ? read_modifier(as) : A64_PLAIN;
  const char *start = as->at;
  ObjValue value = asm_expression(as);
  if (LIKELY(obj_is_number(value) && !modifier)) return (McValue){.addend = value.addend};
  if (value.modifier)
    asm_fail(as, start, "AArch64 spells a relocation as in :got:name, not with @");
  if (obj_is_number(value) && modifier >= A64_PREL_G0)
    asm_fail(as, start, "this kind of relocation needs a symbol");
  value = asm_with_one_symbol(as, value, start);
  return (McValue){value.addend, value.symbol, value.symbol ? MC_SYMBOL : MC_NUMBER, modifier};
}

// Reads "lsl", "sxtw" and the like. Returns -1 if none is next.
static int accept_shift_name(Assembler *as) {
  Text word = asm_peek_word(as);
  uint32_t spelling = 0;
  if (word.length > sizeof spelling) return -1;
  for (size_t i = word.length; i--;) spelling = spelling << 8 | (uint8_t)(word.bytes[i] | ' ');
  for (int detail = 0; detail < A64_CONDITION; detail++) {
    if (load32(a64_detail_name(detail)) != spelling) continue;
    asm_move_past(as, word);
    return detail;
  }
  return -1;
}

// Returns -1 if there is none, which only an extension allows.
static int read_shift_amount(Assembler *as, int detail) {
  if (detail < A64_SHIFT_LSL && (asm_at_end(as) || *as->at == ']')) return -1;
  asm_accept(as, '#');
  return (int)asm_number_between(as, 0, 63, "a shift");
}

// x1, "x1, lsl 3" or "w1, sxtw"
static void read_index(Assembler *as, McInst *inst, McOperand index, const char *start) {
  int detail = A64_SHIFT_LSL;
  int amount = -1;
  if (asm_accept(as, ',')) {
    detail = accept_shift_name(as);
    if (detail < 0) asm_fail_expecting(as, "lsl, uxtw, sxtw or sxtx");
    amount = read_shift_amount(as, detail);
  }
  bool is_narrow = detail == A64_EXTEND_UXTW || detail == A64_EXTEND_SXTW;
  bool is_wide = detail == A64_SHIFT_LSL || detail == A64_EXTEND_SXTX;
  bool is_general = index.reg < A64_SP || index.reg == A64_ZR;
  if (!is_general || !(index.size == sizeof(uint64_t) ? is_wide : is_narrow))
    asm_fail(as, start,
             "an index is an x register, perhaps with lsl, or a w register with uxtw or sxtw");
  inst->index = index.reg;
  inst->scale = (uint8_t)(1 << MIN(MAX(amount, 0), 7));
  if (detail != A64_SHIFT_LSL)
    inst->prefixes |= is_wide                     ? A64_INDEX_SXTX
                      : detail == A64_EXTEND_UXTW ? A64_INDEX_UXTW
                                                  : A64_INDEX_SXTW;
  if (!amount) inst->prefixes |= A64_INDEX_SHIFTED;
}

static void read_offset(Assembler *as, McInst *inst) {
  const char *start = as->at;
  McOperand index = accept_register(as);
  if (index.size) {
    read_index(as, inst, index, start);
  } else {
    inst->displacement = read_value(as);
  }
}

// [base], [base, offset], [base, offset]! or [base], offset
static McOperand read_address(Assembler *as, McInst *inst) {
  asm_expect(as, '[');
  const char *start = as->at;
  McOperand base = accept_register(as);
  if (base.size != sizeof(uint64_t) || base.reg > A64_SP)
    asm_fail(as, start, "an address starts with an x register or sp");
  bool has_offset = asm_accept(as, ',');
  if (has_offset) read_offset(as, inst);
  asm_expect(as, ']');
  if (has_offset && asm_accept(as, '!')) {
    inst->prefixes |= A64_PRE_INDEX;
  } else if (!has_offset && asm_accept(as, ',')) {
    start = as->at;
    read_offset(as, inst);
    if (inst->scale > 1 || inst->prefixes & A64_INDEX_EXTEND)
      asm_fail(as, start, "a post-index is a number or a plain x register");
    inst->prefixes |= A64_POST_INDEX;
  }
  base.kind = MC_MEMORY;
  return base;
}

static McOperand read_float(Assembler *as) {
  asm_accept(as, '#');
  const char *start = as->at;
  char bytes[2 * sizeof(uint64_t)];
  real_encode(asm_real(as, REAL_BINARY64), bytes);
  if (!load64(bytes)) return a64_small(0);
  int byte = a64_float_immediate(load64(bytes), sizeof(double));
  if (byte < 0)
    asm_fail(as, start,
             "a float in an instruction must be 16 to 31, times or divided by a power of two, from "
             "0.125 to 31 in size");
  return a64_detail(A64_FLOAT, (unsigned)byte);
}

McOperand a64_number_operand(McInst *inst, int64_t number) {
  if ((uint64_t)number <= UINT8_MAX) return a64_small((unsigned)number);
  inst->immediate = (McValue){.addend = number};
  return (McOperand){.kind = MC_IMMEDIATE};
}

// ldr x0, =value
static McOperand read_literal(Assembler *as, McInst *inst) {
  const char *start = as->at;
  unsigned size = inst->opcode == A64_LDRSW ? sizeof(int32_t) : inst->operands[0].size;
  if ((inst->opcode != A64_LDR && inst->opcode != A64_LDRSW) || inst->operand_count != 1 ||
      (size != sizeof(uint32_t) && size != sizeof(uint64_t)))
    asm_fail(as, start, "'=' is for ldr into a register of 32 or 64 bits");
  asm_expect(as, '=');
  asm_accept(as, '#');
  inst->immediate = (McValue){.id = asm_pool_entry(as, size), .referent = MC_SYMBOL};
  return (McOperand){.kind = MC_TARGET};
}

int a64_condition_named(Text word) {
  if (word.length != 2) return -1;
  char lower[] = {(char)(word.bytes[0] | ' '), (char)(word.bytes[1] | ' ')};
  for (int condition = 0; condition < A64_CC_COUNT; condition++) {
    if (load16(a64_condition_name(condition)) == load16(lower)) return condition;
  }
  if (obj_is_word(word, "hs")) return A64_CC_HS;
  return obj_is_word(word, "lo") || obj_is_word(word, "ul") ? A64_CC_LO : -1;
}

// z0.s, p1/m and the like
static void refuse_scalable_register(Assembler *as) {
  const char *at = as->at + (*as->at == '{');
  while (asm_is_blank(*at)) at++;
  if (((*at | ' ') != 'z' && (*at | ' ') != 'p') || !is_digit(at[1])) return;
  const char *end = at + 2 + is_digit(at[2]);
  if (*end == '.' || *end == '/' || *end == ',')
    asm_fail(as, at, "Vitro does not support SVE, whose register this is");
}

static McOperand read_other_operand(Assembler *as, A64Statement *statement, unsigned expects) {
  McInst *inst = &statement->inst;
  if (*as->at == '=') return read_literal(as, inst);
  if (*as->at == '{') {
    refuse_scalable_register(as);
    statement->lists |= 1 << inst->operand_count;
    return read_list(as, inst);
  }
  int detail = expects & A64_EXPECTS_SHIFT ? accept_shift_name(as) : -1;
  if (detail >= 0) {
    int amount = read_shift_amount(as, detail);
    return a64_detail(detail, (unsigned)MAX(amount, 0));
  }
  if (expects & A64_EXPECTS_FLOAT) return read_float(as);
  if (obj_starts_name(*as->at) && !(expects & A64_EXPECTS_LABEL)) {
    Text word = asm_peek_word(as);
    int condition = expects & A64_EXPECTS_CONDITION ? a64_condition_named(word) : -1;
    if (condition >= 0 || expects & A64_EXPECTS_NAME) {
      asm_move_past(as, word);
      statement->names |= (condition < 0) << inst->operand_count;
      return condition < 0 ? a64_small(0) : a64_condition(condition);
    }
    if (!obj_find(as->object, word)) refuse_scalable_register(as);
  }
  McValue value = read_value(as);
  if (!value.referent && !value.modifier) return a64_number_operand(inst, value.addend);
  inst->immediate = value;
  return (McOperand){.kind = MC_IMMEDIATE};
}

static inline McOperand read_operand(Assembler *as, A64Statement *statement, unsigned expects) {
  const char *start = as->at;
  if (*start == '[') return read_address(as, &statement->inst);
  McOperand reg = expects & A64_EXPECTS_LABEL ? no_register : accept_register(as);
  if (!reg.size) return read_other_operand(as, statement, expects);
  if (reg.size >= A64_BARE_VECTOR) reg.size = with_lane_index(as, reg.size, start);
  return reg;
}

void a64_read_operands(Assembler *as, A64Statement *statement, const A64Name *name) {
  McInst *inst = &statement->inst;
  if (asm_at_end(as)) return;
  do {
    unsigned position = inst->operand_count;
    if (position == A64_MOST_OPERANDS)
      asm_fail(as, as->at, "'%.*s' has too many operands", TEXT_ARGS(statement->name));
    statement->starts[position] = as->at;
    statement->operands[position] = read_operand(as, statement, name->expects[position]);
    inst->operand_count++;
  } while (asm_accept(as, ','));
  if (!asm_at_end(as)) asm_fail_expecting(as, "a comma or the end of the statement");
}
