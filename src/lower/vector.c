// GNU vectors. One that fits a register is an IR value. Any other is held in memory, and is worked
// on in chunks: the widest vectors that registers hold, or else single lanes. With NEON, a
// vector of 8 bytes is worked on as the low half of one chunk.
#include "lower/lowering.h"
#include "target/x86_features.h"

enum { NARROW_VECTOR = 16, WIDE_VECTOR = 32, MOST_LANES = 32 };

MachineType vector_machine_type(const Lowering *lower, const Type *lane, uint64_t size) {
  bool has_wide =
      target_is_x86(lower->options->target) && (lower->function->features & FEATURE_AVX);
  if (size != NARROW_VECTOR && (size != WIDE_VECTOR || !has_wide)) return MT_VOID;
  return mt_vector(lane->machine_type, (unsigned)size);
}

static MachineType chunk_type(const Lowering *lower, const Type *type) {
  if (type->size == NARROW_VECTOR / 2 && type->length > 1 && !target_is_x86(lower->options->target))
    return mt_vector(type->base->machine_type, NARROW_VECTOR);
  for (unsigned size = WIDE_VECTOR; size >= NARROW_VECTOR; size /= 2) {
    MachineType chunk = size <= type->size ? vector_machine_type(lower, type->base, size) : MT_VOID;
    if (chunk) return chunk;
  }
  return type->base->machine_type;
}

// Floats fill the upper half too, as what lay there could raise an exception.
static IrValue load_half_chunk(Lowering *lower, MachineType chunk, IrValue address) {
  IrValue half = load_at(lower, MT_F64, address, 0);
  IrInst whole = {
      .op = IR_INSERT, .type = MT_F64X2, .a = ir_undef(lower->function, MT_F64X2), .b = half};
  if (mt_is_float(mt_lane(chunk))) whole = (IrInst){.op = IR_SPLAT, .type = MT_F64X2, .a = half};
  return ir_convert(&lower->builder, IR_BITCAST, chunk, ir_build(&lower->builder, whole));
}

static void store_chunk(Lowering *lower, Operand vector, uint64_t offset, IrValue chunk) {
  if (mt_size(type_of_value(lower, chunk)) > vector.type->size) {
    IrValue halves = ir_convert(&lower->builder, IR_BITCAST, MT_F64X2, chunk);
    chunk = ir_build(&lower->builder, (IrInst){.op = IR_EXTRACT, .type = MT_F64, .a = halves});
  }
  store_at(lower, vector.value, (int64_t)offset, chunk);
}

// A scalar shift count serves for every chunk.
static IrValue chunk_of(Lowering *lower, Operand operand, MachineType chunk, uint64_t offset) {
  if (machine_type_of(lower, operand.type)) return operand.value;
  if (mt_size(chunk) > operand.type->size) return load_half_chunk(lower, chunk, operand.value);
  return load_at(lower, chunk, operand.value, (int64_t)offset);
}

// With no right operand the operation is unary.
static IrValue apply_to_chunk(Lowering *lower, ExprKind operation, const Type *lane, IrValue left,
                              IrValue right) {
  if (!right) return machine_unary(lower, operation, lane, left);
  IrValue result = machine_binary(lower, operation, lane, left, right);
  if (operation < EXPR_EQUAL || mt_is_vector(type_of_value(lower, left))) return result;
  result = ir_resize(&lower->builder, mt_integer((unsigned)lane->size), result, false);
  return ir_unary(&lower->builder, IR_NEG, result);
}

IrValue vector_binary(Lowering *lower, ExprKind operation, Operand left, Operand right) {
  const Type *type = left.type;
  if (machine_type_of(lower, type))
    return apply_to_chunk(lower, operation, type->base, left.value, right.value);
  MachineType chunk = chunk_type(lower, type);
  bool divides = operation == EXPR_DIV || operation == EXPR_REM;
  if (divides && mt_size(chunk) > type->size && mt_is_integer(mt_lane(chunk)))
    chunk = mt_lane(chunk);
  IrValue result = new_temporary(lower, type);
  for (uint64_t offset = 0; offset < type->size; offset += mt_size(chunk)) {
    IrValue a = chunk_of(lower, left, chunk, offset);
    IrValue b = right.value ? chunk_of(lower, right, chunk, offset) : 0;
    store_chunk(lower, (Operand){result, type}, offset,
                apply_to_chunk(lower, operation, type->base, a, b));
  }
  return result;
}

IrValue vector_unary(Lowering *lower, ExprKind operation, Operand operand) {
  return vector_binary(lower, operation, operand, (Operand){0});
}

IrValue lower_splat(Lowering *lower, const Expr *expr) {
  MachineType chunk = chunk_type(lower, expr->type);
  IrValue value = lower_value(lower, expr->operand);
  if (mt_is_vector(chunk))
    value = ir_build(&lower->builder, (IrInst){.op = IR_SPLAT, .type = chunk, .a = value});
  if (machine_type_of(lower, expr->type)) return value;
  IrValue result = new_temporary(lower, expr->type);
  for (uint64_t offset = 0; offset < expr->type->size; offset += mt_size(chunk))
    store_chunk(lower, (Operand){result, expr->type}, offset, value);
  return result;
}

// ---- Single lanes

static IrValue lane_of(Lowering *lower, Operand vector, uint64_t index) {
  const Type *lane = vector.type->base;
  if (!machine_type_of(lower, vector.type))
    return load_at(lower, lane->machine_type, vector.value, (int64_t)(index * lane->size));
  IrInst extract = {.op = IR_EXTRACT, .type = lane->machine_type, .a = vector.value};
  extract.detail = (uint8_t)index;
  return ir_build(&lower->builder, extract);
}

IrValue lower_lane(Lowering *lower, const Expr *expr) {
  const Type *type = expr->left->type;
  const Expr *index = expr->right;
  if (index->kind == EXPR_INTEGER && (uint64_t)index->value < type->length &&
      machine_type_of(lower, type))
    return lane_of(lower, (Operand){lower_value(lower, expr->left), type}, (uint64_t)index->value);
  Place place = lower_place(lower, expr);
  return load_place(lower, &place);
}

// A lane that is 0 rather than a value is zero.
static IrValue build_in_register(Lowering *lower, MachineType type, const IrValue *lanes) {
  unsigned count = mt_lanes(type);
  unsigned size = mt_size(mt_lane(type));
  uint8_t bytes[IR_WIDEST_VALUE] = {0};
  bool is_splat = lanes[0];
  for (unsigned i = 0; i < count; i++) {
    const IrInst *lane = ir_inst(lower->function, lanes[i]);
    if (lane->op == IR_CONST)
      memcpy(bytes + i * size, ir_constant_bytes(lower->function, lane), size);
    is_splat &= lanes[i] == lanes[0];
  }
  if (is_splat)
    return ir_build(&lower->builder, (IrInst){.op = IR_SPLAT, .type = type, .a = lanes[0]});
  IrValue vector = ir_const_bytes(lower->function, type, bytes);
  for (unsigned i = 0; i < count; i++) {
    if (!lanes[i] || ir_op(lower->function, lanes[i]) == IR_CONST) continue;
    IrInst insert = {.op = IR_INSERT, .type = type, .detail = i, .a = vector, .b = lanes[i]};
    vector = ir_build(&lower->builder, insert);
  }
  return vector;
}

static IrValue build_vector(Lowering *lower, const Type *type, const IrValue *lanes) {
  MachineType machine_type = machine_type_of(lower, type);
  if (machine_type) return build_in_register(lower, machine_type, lanes);
  IrValue result = new_temporary(lower, type);
  for (uint64_t i = 0; i < type->length; i++)
    if (lanes[i]) store_at(lower, result, (int64_t)(i * type->base->size), lanes[i]);
  return result;
}

IrValue vector_from_initializer(Lowering *lower, const Type *type, const Initializer *initializer) {
  if (type->kind != TYPE_VECTOR || !machine_type_of(lower, type)) return 0;
  for (uint32_t i = 0; i < initializer->count; i++)
    if (initializer->parts[i].value->type->machine_type != type->base->machine_type) return 0;
  IrValue lanes[MOST_LANES] = {0};
  for (uint32_t i = 0; i < initializer->count; i++) {
    const InitializerPart *part = &initializer->parts[i];
    lanes[part->offset / type->base->size] = lower_value(lower, part->value);
  }
  return build_vector(lower, type, lanes);
}

// ---- Builtins

static Operand lower_operand(Lowering *lower, const Expr *expr) {
  return (Operand){lower_value(lower, expr), expr->type};
}

// `picks` index the lanes of `a` and then those of `b`; a negative one leaves its lane undefined.
static IrValue pick_lanes(Lowering *lower, const Type *type, Operand a, Operand b,
                          const int64_t *picks) {
  MachineType machine_type = machine_type_of(lower, type);
  IrValue *lanes = ARENA_ARRAY(lower->arena, IrValue, type->length);
  if (machine_type && a.type->size == type->size && b.type->size == type->size) {
    MachineType index_type = mt_integer((unsigned)type->base->size);
    for (uint64_t i = 0; i < type->length; i++)
      lanes[i] = constant(lower, index_type, picks[i] < 0 ? (int64_t)i : picks[i]);
    IrValue mask = build_in_register(lower, mt_vector(index_type, mt_size(machine_type)), lanes);
    return ir_build(
        &lower->builder,
        (IrInst){.op = IR_SHUFFLE, .type = machine_type, .a = a.value, .b = b.value, .c = mask});
  }
  for (uint64_t i = 0; i < type->length; i++) {
    uint64_t pick = (uint64_t)picks[i];
    if (picks[i] < 0) continue;
    lanes[i] =
        pick < a.type->length ? lane_of(lower, a, pick) : lane_of(lower, b, pick - a.type->length);
  }
  return build_vector(lower, type, lanes);
}

IrValue lower_shuffle_vector(Lowering *lower, const Expr *expr) {
  Operand a = lower_operand(lower, expr->arguments[0]);
  Operand b = lower_operand(lower, expr->arguments[1]);
  int64_t *picks = ARENA_ARRAY(lower->arena, int64_t, expr->type->length);
  for (uint64_t i = 0; i < expr->type->length; i++) picks[i] = expr->arguments[2 + i]->value;
  return pick_lanes(lower, expr->type, a, b, picks);
}

// Lays the two vectors side by side in memory, where a computed index can reach their lanes.
static IrValue shuffle_by_variable(Lowering *lower, Operand a, Operand b, Operand mask) {
  const Type *type = a.type;
  IrValue both = new_scratch(lower, 2 * type->size, type->alignment_log2);
  put_value(lower, both, a.value, type);
  put_value(lower, ir_offset(&lower->builder, both, (int64_t)type->size), b.value, type);
  IrValue *lanes = ARENA_ARRAY(lower->arena, IrValue, type->length);
  for (uint64_t i = 0; i < type->length; i++) {
    IrValue index = ir_resize(&lower->builder, lower->pointer_type, lane_of(lower, mask, i), false);
    index = ir_binary_const(&lower->builder, IR_AND, index, (int64_t)(2 * type->length - 1));
    IrValue address = index_pointer(lower, both, index, (int64_t)type->base->size);
    lanes[i] = load_at(lower, type->base->machine_type, address, 0);
  }
  return build_vector(lower, type, lanes);
}

IrValue lower_shuffle(Lowering *lower, const Expr *expr) {
  Operand a = lower_operand(lower, expr->arguments[0]);
  Operand b = expr->arguments[1] ? lower_operand(lower, expr->arguments[1]) : a;
  Operand mask = lower_operand(lower, expr->arguments[2]);
  const IrInst *known = ir_inst(lower->function, mask.value);
  if (known->op != IR_CONST || !mt_is_vector(known->type))
    return shuffle_by_variable(lower, a, b, mask);
  const uint8_t *bytes = ir_constant_bytes(lower->function, known);
  uint64_t choices = expr->arguments[1] ? 2 * a.type->length : a.type->length;
  int64_t picks[MOST_LANES] = {0};
  for (uint64_t i = 0; i < a.type->length; i++)
    picks[i] = (int64_t)(bytes[i * mask.type->base->size] % choices);
  return pick_lanes(lower, expr->type, a, b, picks);
}

IrValue lower_convert_vector(Lowering *lower, const Expr *expr) {
  Operand vector = lower_operand(lower, expr->arguments[0]);
  const Type *from = vector.type->base;
  const Type *to = expr->type->base;
  MachineType result = machine_type_of(lower, expr->type);
  // The IR converts no integer below i32 to a real or back.
  bool has_narrow_step = type_is_real(from) != type_is_real(to) && MIN(from->size, to->size) < 4;
  if (result && machine_type_of(lower, vector.type) && !has_narrow_step)
    return convert_lanes(lower, vector.value, from, to, result);
  IrValue *lanes = ARENA_ARRAY(lower->arena, IrValue, expr->type->length);
  for (uint64_t i = 0; i < expr->type->length; i++)
    lanes[i] = convert_value(lower, lane_of(lower, vector, i), from, to);
  return build_vector(lower, expr->type, lanes);
}
