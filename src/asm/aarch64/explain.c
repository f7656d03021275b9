// Why no row fits. The rows that got furthest through the operands say what would have.
#include "asm/aarch64/syntax.h"

typedef struct {
  const A64Statement *statement;
  Buffer *out; // the choices so far
  Buffer choice;
  unsigned position;
} Explanation;

// Adds the choice that has just been written, unless it is there already.
static void add_choice(Explanation *explanation) {
  Buffer *out = explanation->out;
  const char *choice = buffer_terminated(&explanation->choice);
  if (!strstr(buffer_terminated(out), choice))
    buffer_format(out, "%s%s", out->length ? ", or " : "", choice);
  explanation->choice.length = 0;
}

static void describe_shape(Buffer *out, unsigned shape) {
  static const char others[][sizeof "an address that a register then adds to"] = {
      "a w register",
      "an x register",
      "a number or a label",
      "a shift",
      "a condition",
      "a float",
      "an address such as [x0]",
      "a pre-index such as [x0, 8]!",
      "a post-index such as [x0], 8",
      [A64_SHAPE_INDEXED - A64_SHAPE_W] = "an index such as [x0, x1]",
      [A64_SHAPE_POST_INDEXED - A64_SHAPE_W] = "a post-index such as [x0], x1"};
  if (!shape) {
    buffer_string(out, "nothing more");
  } else if (a64_is_lane(shape)) {
    buffer_format(out, "a lane such as v0.%s[1]", a64_shape_name(shape));
  } else if (shape >= A64_SHAPE_W) {
    buffer_string(out, others[shape - A64_SHAPE_W]);
  } else if (shape >= A64_8B) {
    buffer_format(out, "a .%s vector", a64_shape_name(shape));
  } else {
    buffer_format(out, "a%s %s register", shape == 2 || shape == 4 ? "n" : "",
                  a64_shape_name(shape));
  }
}

static void describe_lane(Buffer *out, A64Field field, unsigned size) {
  if (field == A64_FIELD_UPPER_D || field == A64_FIELD_UPPER_N) {
    buffer_string(out, "lane 1");
    return;
  }
  buffer_format(out, "a lane from 0 to %d", (16 >> size >> (field == A64_FIELD_LANE_PAIR_M)) - 1);
  if (field == A64_FIELD_LANE_M && size == 1) buffer_string(out, " of v0 to v15");
}

static void describe_shifts(Buffer *out, const A64Encoding *encoding, A64Field field) {
  unsigned details = a64_details_of(field);
  for (; details; details &= details - 1)
    buffer_format(out, "%s%s", a64_detail_name(lowest_bit(details)),
                  is_power_of_two(details) ? "" : "/");
  buffer_string(out, " with an amount that is ");
  a64_describe_numbers(out, encoding, field);
}

static void describe_field(Buffer *out, const A64Row *row, unsigned position,
                           const A64Encoding *encoding) {
  A64Field field = row->fields[position];
  unsigned shape = row->shapes[position];
  if (field <= A64_FIELD_RM_SP) {
    buffer_format(out, "a register other than %s",
                  field < A64_FIELD_RD_SP ? "sp" : "the zero register");
  } else if (field <= A64_FIELD_NEXT) {
    buffer_string(out, field == A64_FIELD_NEXT ? "the next register" : "an even register");
  } else if (a64_is_list(field)) {
    buffer_format(out, "a list of %u", a64_list_length(field));
    if (a64_is_lane(shape)) buffer_format(out, " with a lane from 0 to %d", (16 >> row->size) - 1);
  } else if (a64_is_lane(shape)) {
    describe_lane(out, field, row->size);
  } else if (field == A64_FIELD_INDEX) {
    buffer_format(out, row->size ? "an index shifted by 0 or %u" : "an index shifted by %u",
                  row->size);
  } else if (field == A64_FIELD_STRIDE) {
    buffer_string(out, "a post-index other than the zero register");
  } else if (shape == A64_SHAPE_SHIFT) {
    describe_shifts(out, encoding, field);
  } else if (shape == A64_SHAPE_CONDITION) {
    buffer_string(out, "a condition other than al and nv");
  } else {
    buffer_string(out, shape == A64_SHAPE_NUMBER ? "a number that is " : "an offset that is ");
    a64_describe_numbers(out, encoding, field);
  }
}

// Starts the choices afresh if a row gets further than any before. Returns whether it counts.
static bool reaches(Explanation *explanation, unsigned position) {
  if (position > explanation->position) explanation->out->length = 0;
  explanation->position = MAX(explanation->position, position);
  return position == explanation->position;
}

static void collect_fields(Explanation *explanation) {
  const McInst *inst = &explanation->statement->inst;
  for (const A64Row *row = a64_first_row(inst->opcode); row < a64_end_row(inst->opcode); row++) {
    if (a64_row_signature(row) != a64_signature(inst)) continue;
    A64Encoding encoding;
    if (!reaches(explanation, a64_place_operands(row, inst, &encoding))) continue;
    describe_field(&explanation->choice, row, explanation->position, &encoding);
    add_choice(explanation);
  }
}

static void collect_shapes(Explanation *explanation) {
  const McInst *inst = &explanation->statement->inst;
  for (const A64Row *row = a64_first_row(inst->opcode); row < a64_end_row(inst->opcode); row++) {
    if (!reaches(explanation, lowest_bit(a64_row_signature(row) ^ a64_signature(inst)) / 8))
      continue;
    describe_shape(&explanation->choice, row->shapes[explanation->position]);
    add_choice(explanation);
  }
}

static const McValue *value_of(const McInst *inst, McOperand operand) {
  if (operand.kind == MC_MEMORY) return &inst->displacement;
  return operand.kind == MC_IMMEDIATE ? &inst->immediate : NULL;
}

void a64_explain_mismatch(Assembler *as, const A64Statement *statement) {
  const McInst *inst = &statement->inst;
  Explanation explanation = {statement, .out = &as->scratch};
  as->scratch.length = 0;
  collect_fields(&explanation);
  bool has_right_shapes = as->scratch.length;
  if (!has_right_shapes) collect_shapes(&explanation);
  buffer_free(&explanation.choice);

  const char *choices = buffer_terminated(&as->scratch);
  Text name = statement->name;
  if (explanation.position == inst->operand_count)
    asm_fail(as, as->at, "'%.*s' needs another operand: %s", TEXT_ARGS(name), choices);
  const char *start = statement->starts[explanation.position];
  const McValue *value = value_of(inst, inst->operands[explanation.position]);
  if (has_right_shapes && value && value->modifier)
    asm_fail(as, start, "'%.*s' cannot take this kind of relocation here", TEXT_ARGS(name));
  bool is_unknown = has_right_shapes && value && value->referent;
  asm_fail(as, start, "here '%.*s' takes %s%s", TEXT_ARGS(name), choices,
           is_unknown ? ", and this value is not known yet" : "");
}
