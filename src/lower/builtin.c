// Builtin operations: those on bits, on reals and on the frame, and the way to all the others.
#include "ir/fold.h"
#include "lower/lowering.h"

// ---- Integers

static IrValue integer_builtin(Lowering *lower, Builtin builtin, IrValue value) {
  IrBuilder *builder = &lower->builder;
  MachineType type = type_of_value(lower, value);
  switch (builtin) {
  case BUILTIN_CLZ:
    return ir_unary(builder, IR_CLZ, value);
  case BUILTIN_CTZ:
    return ir_unary(builder, IR_CTZ, value);
  case BUILTIN_CLRSB: {
    // Copies of the sign become leading zeros, and a low one keeps the count defined.
    IrValue signs = ir_binary_const(builder, IR_ASHR, value, mt_bits(type) - 1);
    value = ir_binary_const(builder, IR_SHL, ir_binary(builder, IR_XOR, value, signs), 1);
    return ir_unary(builder, IR_CLZ, ir_binary_const(builder, IR_OR, value, 1));
  }
  case BUILTIN_FFS: {
    IrValue position = ir_binary_const(builder, IR_ADD, ir_unary(builder, IR_CTZ, value), 1);
    return ir_select(builder, value, position, constant(lower, type, 0));
  }
  case BUILTIN_POPCOUNT:
    return ir_unary(builder, IR_POPCOUNT, value);
  case BUILTIN_PARITY:
    return ir_binary_const(builder, IR_AND, ir_unary(builder, IR_POPCOUNT, value), 1);
  default:
    return ir_unary(builder, builtin == BUILTIN_BSWAP ? IR_BSWAP : IR_ABS, value);
  }
}

// ---- Reals

static IrValue infinity(Lowering *lower, MachineType type) {
  return real_constant(lower, type, real_infinity(ir_real_format(type)));
}

static IrValue smallest_normal(Lowering *lower, MachineType type) {
  static const int16_t exponents[] = {-126, -1022, -16382, -16382};
  Real one = real_from_integer(ir_real_format(type), 1, false, NULL);
  return real_constant(lower, type, real_scale(one, exponents[type - MT_F32], NULL));
}

static IrValue sign_bit(Lowering *lower, IrValue value, const Type *type) {
  enum { X87_BYTES = 10 };
  if (type->size <= mt_size(MT_I64)) {
    IrValue bits = value_to_bits(lower, value, type, mt_integer((unsigned)type->size));
    return compare_with(lower, IR_SLT, bits, 0);
  }
  int64_t last = (type->machine_type == MT_F80 ? X87_BYTES : (int64_t)type->size) - 1;
  IrValue top = load_at(lower, MT_I8, address_of_value(lower, value, type), last);
  return compare_with(lower, IR_SLT, top, 0);
}

static IrValue copy_sign(Lowering *lower, IrValue value, IrValue sign, const Type *type) {
  IrBuilder *builder = &lower->builder;
  IrValue size = ir_unary(builder, IR_FABS, value);
  if (type->size > mt_size(MT_I64)) {
    IrValue negated = ir_unary(builder, IR_FNEG, size);
    return ir_select(builder, sign_bit(lower, sign, type), negated, size);
  }
  MachineType integer = mt_integer((unsigned)type->size);
  int64_t top_bit = (int64_t)((uint64_t)1 << (mt_bits(integer) - 1));
  sign = ir_binary_const(builder, IR_AND, value_to_bits(lower, sign, type, integer), top_bit);
  size = value_to_bits(lower, size, type, integer);
  return value_from_bits(lower, ir_binary(builder, IR_OR, size, sign), type);
}

static IrValue classify_real(Lowering *lower, Builtin builtin, IrValue value) {
  IrBuilder *builder = &lower->builder;
  MachineType type = type_of_value(lower, value);
  if (builtin == BUILTIN_ISNAN) return ir_compare(builder, IR_FUNORDERED, value, value);
  IrValue huge = infinity(lower, type);
  if (builtin == BUILTIN_ISINF_SIGN) {
    IrValue is_top = ir_compare(builder, IR_FEQ, value, huge);
    IrValue is_bottom = ir_compare(builder, IR_FEQ, value, ir_unary(builder, IR_FNEG, huge));
    return ir_binary(builder, IR_SUB, is_top, is_bottom);
  }
  IrValue size = ir_unary(builder, IR_FABS, value);
  IrValue is_finite = ir_compare(builder, IR_FLT, size, huge);
  if (builtin == BUILTIN_ISFINITE) return is_finite;
  IrValue is_large = ir_compare(builder, IR_FGE, size, smallest_normal(lower, type));
  return ir_binary(builder, IR_AND, is_finite, is_large);
}

// For the builtins of one or two reals.
static IrValue lower_real_builtin(Lowering *lower, const Expr *expr) {
  IrBuilder *builder = &lower->builder;
  const Type *type = expr->arguments[0]->type;
  IrValue a = lower_value(lower, expr->arguments[0]);
  IrValue b = expr->argument_count > 1 ? lower_value(lower, expr->arguments[1]) : 0;
  set_loc(lower, expr->loc);
  switch (expr->builtin) {
  case BUILTIN_FABS:
    return ir_unary(builder, IR_FABS, a);
  case BUILTIN_SIGNBIT:
    return sign_bit(lower, a, type);
  case BUILTIN_COPYSIGN:
    return copy_sign(lower, a, b, type);
  case BUILTIN_ISUNORDERED:
    return ir_compare(builder, IR_FUNORDERED, a, b);
  case BUILTIN_ISLESSGREATER: {
    IrValue is_less = ir_compare(builder, IR_FLT, a, b);
    return ir_binary(builder, IR_OR, is_less, ir_compare(builder, IR_FGT, a, b));
  }
  case BUILTIN_COMPLEX:
    return make_complex(lower, expr->type, a, b);
  default:
    return classify_real(lower, expr->builtin, a);
  }
}

// ---- The frame

// A frame starts with its caller's frame pointer, and the return address lies above that.
static IrValue walk_frames(Lowering *lower, const Expr *expr) {
  enum { DEEPEST_LEVEL = 0xffff };
  MachineType type = lower->pointer_type;
  uint64_t level = (uint64_t)expr->arguments[0]->value;
  bool wants_frame = expr->builtin == BUILTIN_FRAME_ADDRESS;
  if (level > DEEPEST_LEVEL) {
    diag_error(lower->diag, expr->loc, "the frame level is more than %d", DEEPEST_LEVEL);
    level = 0;
  }
  if (!wants_frame && !level)
    return ir_append(&lower->builder, (IrInst){.op = IR_RETURN_ADDRESS, .type = type});
  IrValue frame = ir_append(&lower->builder, (IrInst){.op = IR_FRAME_ADDRESS, .type = type});
  while (level--) frame = load_at(lower, type, frame, 0);
  return wants_frame ? frame : load_at(lower, type, frame, mt_size(type));
}

static IrValue lower_alloca(Lowering *lower, const Expr *expr) {
  IrInst inst = {.op = IR_ALLOCA, .type = lower->pointer_type};
  inst.a = lower_value(lower, expr->arguments[0]);
  inst.detail = floor_log2((uint64_t)expr->arguments[1]->value);
  lower->alloca_count++;
  return ir_append(&lower->builder, inst);
}

// Without the optimiser, only what the parser has folded is constant.
static IrValue lower_constant_p(Lowering *lower, const Expr *expr) {
  const Expr *operand = expr->arguments[0];
  if (!lower->optimises || !operand->type->machine_type) return constant(lower, MT_I32, 0);
  IrValue value = lower_value(lower, operand);
  if (ir_op(lower->function, value) == IR_CONST) return constant(lower, MT_I32, 1);
  return ir_append(&lower->builder, (IrInst){.op = IR_IS_CONSTANT, .type = MT_I32, .a = value});
}

// ---- Variable arguments

static IrValue lower_pack_builtin(Lowering *lower, const Expr *expr) {
  if (!lower->body.caller || expr->builtin == BUILTIN_VA_ARG_PACK)
    diag_error(lower->diag, expr->loc,
               "'%s' forwards its variable arguments, so every call of it must be inlined",
               lower->body.function->name);
  return constant(lower, MT_I32, lower->body.pack_count);
}

static IrValue lower_list_builtin(Lowering *lower, const Expr *expr) {
  IrValue list = lower_value(lower, expr->arguments[0]);
  if (expr->builtin == BUILTIN_VA_ARG) return lower_va_arg(lower, list, expr->type);
  if (expr->builtin == BUILTIN_VA_COPY)
    copy_bytes(lower, list, lower_value(lower, expr->arguments[1]),
               expr->arguments[0]->type->base->size, 0);
  else if (!lower->body.caller)
    lower_va_start(lower, list);
  else
    diag_error(lower->diag, expr->loc, "cannot inline '%s', which uses va_start",
               lower->body.function->name);
  return 0;
}

static void lower_prefetch(Lowering *lower, const Expr *expr) {
  IrInst inst = {.op = IR_PREFETCH, .a = lower_value(lower, expr->arguments[0])};
  inst.b = (uint32_t)expr->arguments[1]->value;
  inst.c = (uint32_t)expr->arguments[2]->value;
  ir_append(&lower->builder, inst);
}

IrValue lower_builtin(Lowering *lower, const Expr *expr) {
  set_loc(lower, expr->loc);
  switch (expr->builtin) {
  case BUILTIN_EXPECT:
    return lower_value(lower, expr->arguments[0]);
  case BUILTIN_UNREACHABLE:
  case BUILTIN_TRAP:
    ir_append(&lower->builder,
              (IrInst){.op = expr->builtin == BUILTIN_TRAP ? IR_TRAP : IR_UNREACHABLE});
    return 0;
  case BUILTIN_PREFETCH:
    lower_prefetch(lower, expr);
    return 0;
  case BUILTIN_ALLOCA:
    return lower_alloca(lower, expr);
  case BUILTIN_CONSTANT_P:
    return lower_constant_p(lower, expr);
  case BUILTIN_OBJECT_SIZE:
    return lower_object_size(lower, expr);
  case BUILTIN_FRAME_ADDRESS:
  case BUILTIN_RETURN_ADDRESS:
    return walk_frames(lower, expr);
  case BUILTIN_SETJMP:
    return lower_setjmp(lower, lower_value(lower, expr->arguments[0]));
  case BUILTIN_LONGJMP:
    lower_longjmp(lower, lower_value(lower, expr->arguments[0]));
    return 0;
  case BUILTIN_CLZ ... BUILTIN_ABS: {
    IrValue result = integer_builtin(lower, expr->builtin, lower_value(lower, expr->arguments[0]));
    return ir_resize(&lower->builder, expr->type->machine_type, result, false);
  }
  case BUILTIN_ADD_OVERFLOW ... BUILTIN_MUL_OVERFLOW:
    return lower_overflow_builtin(lower, expr);
  case BUILTIN_FABS ... BUILTIN_COMPLEX:
    return lower_real_builtin(lower, expr);
  case BUILTIN_VA_START ... BUILTIN_VA_ARG:
    return lower_list_builtin(lower, expr);
  case BUILTIN_VA_ARG_PACK:
  case BUILTIN_VA_ARG_PACK_LEN:
    return lower_pack_builtin(lower, expr);
  case BUILTIN_SHUFFLE:
    return lower_shuffle(lower, expr);
  case BUILTIN_SHUFFLE_VECTOR:
    return lower_shuffle_vector(lower, expr);
  case BUILTIN_CONVERT_VECTOR:
    return lower_convert_vector(lower, expr);
  case BUILTIN_ATOMIC_LOAD ... BUILTIN_SIGNAL_FENCE:
    return lower_atomic_builtin(lower, expr);
  case BUILTIN_COUNT:
    break;
  }
  INTERNAL_ERROR("builtin %d", expr->builtin);
}
