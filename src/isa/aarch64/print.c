// Instructions as assembly text, in gcc's style: few "#" signs, and "beq" for "b.eq".
#include "isa/aarch64/table.h"

enum { REGISTER_BITS = 31 };

static void print_lane_index(Buffer *out, unsigned size) {
  if (!a64_is_lane(size)) return;
  buffer_byte(out, '[');
  buffer_unsigned(out, size & A64_LANE_INDEX);
  buffer_byte(out, ']');
}

static void print_vector(Buffer *out, McRegister reg, unsigned size) {
  buffer_byte(out, 'v');
  buffer_unsigned(out, reg & REGISTER_BITS);
  buffer_byte(out, '.');
  buffer_string(out, a64_shape_name(size));
}

void a64_print_register(Buffer *out, McRegister reg, unsigned size) {
  bool is_wide = size == sizeof(uint64_t);
  if (reg == A64_SP) {
    buffer_string(out, is_wide ? "sp" : "wsp");
  } else if (reg == A64_ZR) {
    buffer_string(out, is_wide ? "xzr" : "wzr");
  } else if (reg < A64_SP || size < A64_8B) {
    buffer_byte(out, reg >= A64_V0 ? *a64_shape_name(size) : is_wide ? 'x' : 'w');
    buffer_unsigned(out, reg & REGISTER_BITS);
  } else {
    print_vector(out, reg, size);
    print_lane_index(out, size);
  }
}

static void print_list(Buffer *out, McOperand first, unsigned length) {
  for (unsigned i = 0; i < length; i++) {
    buffer_string(out, i ? ", " : "{");
    print_vector(out, first.reg + i, first.size);
  }
  buffer_byte(out, '}');
  print_lane_index(out, first.size);
}

void a64_print_value(Buffer *out, const Object *object, McValue value) {
  if (value.modifier) {
    buffer_byte(out, ':');
    buffer_lower_case(out, text_of(a64_modifier_name(value.modifier)));
    buffer_byte(out, ':');
  }
  obj_print_value(out, object, (ObjValue){value.addend, .symbol = value.referent ? value.id : 0});
}

static void print_shift(Buffer *out, A64Detail detail, unsigned amount) {
  buffer_string(out, a64_detail_name(detail));
  if (!amount && detail < A64_SHIFT_LSL) return;
  buffer_byte(out, ' ');
  buffer_unsigned(out, amount);
}

static void print_index(Buffer *out, const McInst *inst) {
  static const A64Detail details[] = {A64_SHIFT_LSL, A64_EXTEND_UXTW, A64_EXTEND_SXTW,
                                      A64_EXTEND_SXTX};
  unsigned extension = inst->prefixes & A64_INDEX_EXTEND;
  bool is_narrow = extension == A64_INDEX_UXTW || extension == A64_INDEX_SXTW;
  bool is_shifted = inst->scale > 1 || inst->prefixes & A64_INDEX_SHIFTED;
  a64_print_register(out, inst->index, is_narrow ? sizeof(uint32_t) : sizeof(uint64_t));
  if (!extension && !is_shifted) return;
  buffer_text(out, TEXT(", "));
  buffer_string(out, a64_detail_name(details[extension / A64_INDEX_UXTW]));
  if (!is_shifted) return;
  buffer_byte(out, ' ');
  buffer_unsigned(out, lowest_bit(inst->scale));
}

static void print_address(Buffer *out, const Object *object, const McInst *inst, McRegister base) {
  McValue displacement = inst->displacement;
  bool is_post_index = inst->prefixes & A64_POST_INDEX;
  bool is_pre_index = inst->prefixes & A64_PRE_INDEX;
  buffer_byte(out, '[');
  a64_print_register(out, base, sizeof(uint64_t));
  if (is_post_index) buffer_byte(out, ']');
  if (inst->scale) {
    buffer_text(out, TEXT(", "));
    print_index(out, inst);
  } else if (displacement.addend || displacement.referent || is_pre_index || is_post_index) {
    buffer_text(out, displacement.referent ? TEXT(", #") : TEXT(", "));
    a64_print_value(out, object, displacement);
  }
  if (!is_post_index) buffer_text(out, is_pre_index ? TEXT("]!") : TEXT("]"));
}

static void print_number(Buffer *out, A64Field field, int64_t number) {
  switch (field) {
  case A64_FIELD_FLOAT:
  case A64_FIELD_SPLIT_FLOAT:
    buffer_format(out, "%#.7g", a64_float_value((unsigned)number));
    while (out->bytes[out->length - 1] == '0' && out->bytes[out->length - 2] != '.') out->length--;
    break;
  case A64_FIELD_FLOAT_ZERO:
    buffer_string(out, "#0.0");
    break;
  case A64_FIELD_CONDITION:
  case A64_FIELD_OPPOSITE:
    buffer_string(out, a64_condition_name((A64Condition)number));
    break;
  case A64_FIELD_BYTE_MASK:
  case A64_FIELD_SIXTEEN_BITS:
    buffer_format(out, "%#llx", (unsigned long long)number);
    break;
  default:
    if (!a64_has_names(field) || !a64_print_name(out, field, (unsigned)number))
      buffer_signed(out, number);
  }
}

static void print_operand(Buffer *out, const Object *object, const McInst *inst, McOperand operand,
                          A64Field field) {
  if (a64_is_list(field)) {
    print_list(out, operand, a64_list_length(field));
  } else if (operand.kind == MC_REGISTER) {
    a64_print_register(out, operand.reg, operand.size);
  } else if (operand.kind == MC_MEMORY) {
    print_address(out, object, inst, operand.reg);
  } else if (operand.kind == MC_DETAIL && operand.size < A64_CONDITION) {
    print_shift(out, operand.size, operand.reg);
  } else if (operand.kind == MC_DETAIL) {
    print_number(out, field, operand.reg);
  } else if (inst->immediate.referent || inst->immediate.modifier) {
    if (field == A64_FIELD_PIECE || field == A64_FIELD_LOW_SUMMAND) buffer_byte(out, '#');
    a64_print_value(out, object, inst->immediate);
  } else {
    print_number(out, field, inst->immediate.addend);
  }
}

void a64_print(Buffer *out, const Object *object, const McInst *inst) {
  A64Encoding encoding;
  const A64Row *row = a64_find_row(inst, &encoding);
  if (!row) INTERNAL_ERROR("no row of %s fits its operands", a64_names[inst->opcode]);
  buffer_text(out, a64_is_note(row->fields[0]) ? TEXT("\t.") : TEXT("\t"));
  if (inst->opcode == A64_BAL || inst->opcode == A64_BNV) {
    buffer_format(out, "b.%s", a64_condition_name(inst->opcode - A64_BEQ));
  } else {
    buffer_lower_case(out, text_of(a64_names[inst->opcode]));
  }
  for (unsigned i = 0; i < inst->operand_count; i++) {
    buffer_text(out, i ? TEXT(", ") : TEXT("\t"));
    print_operand(out, object, inst, inst->operands[i], row->fields[i]);
  }
  buffer_byte(out, '\n');
}
