// Operations that become calls to the C library or to Vitro's runtime, which uses libgcc's names.
#include "codegen/backend.h"
#include "codegen/expand.h"

enum { MOST_ARGUMENTS = 3 };

static bool is_conversion(IrOp op) { return op >= IR_FCONVERT && op <= IR_FLOAT_TO_UINT; }

bool needs_support_call(const IrFunction *function, const IrInst *inst) {
  if (inst->op >= IR_SDIV && inst->op <= IR_UREM)
    return inst->type == double_word(function) && !target_takes_pairs(function, inst);
  return is_conversion(inst->op) &&
         (inst->type == MT_I128 || ir_type(function, inst->a) == MT_I128);
}

static IrValue call_support(IrBuilder *builder, const char *name, MachineType result,
                            const IrValue *arguments, uint32_t count) {
  IrFunction *function = builder->function;
  MachineType wide = double_word(function);
  MachineType types[MOST_ARGUMENTS];
  for (uint32_t i = 0; i < count; i++) types[i] = ir_type(function, arguments[i]);
  IrSignature *signature = ARENA_NEW(function->arena, IrSignature);
  abi_scalar_signature(&signature->abi, function->arena, function->options->target, result, types,
                       count);
  bool returns_in_memory = result == MT_F128 && signature->abi.results[0].type != result;
  IrValue values[2 + 2 * MOST_ARGUMENTS] = {ir_support_function(function, name)};
  IrValue *next = values + 1;
  if (returns_in_memory) *next++ = temporary_slot(function, result);
  for (uint32_t i = 0; i < count; i++) {
    *next++ = types[i] == wide ? low_word(builder, arguments[i]) : arguments[i];
    if (types[i] == wide) *next++ = high_word(builder, arguments[i]);
  }
  IrValue call = ir_call(builder, signature, values);
  if (result == MT_VOID) return call;
  if (returns_in_memory) return ir_load(builder, result, values[1], (IrAccess){0});
  if (result != wide) return ir_result(builder, result, call, 0);
  IrValue low = ir_result(builder, wide - 1, call, 0);
  IrValue high = ir_result(builder, wide - 1, call, 1);
  return ir_build(builder, (IrInst){.op = IR_PAIR, .type = wide, .a = low, .b = high});
}

static const char *mode_name(MachineType type) {
  static const char *const names[] = {
      [MT_I32] = "si", [MT_I64] = "di", [MT_I128] = "ti", [MT_F32] = "sf",
      [MT_F64] = "df", [MT_F80] = "xf", [MT_F128] = "tf"};
  return names[type];
}

static IrValue convert(IrBuilder *builder, IrInst inst) {
  static const char *const verbs[] = {"extend", "float", "floatun", "fix", "fixuns"};
  MachineType from = ir_type(builder->function, inst.a);
  bool is_floating = inst.op == IR_FCONVERT;
  const char *verb = is_floating && inst.type < from ? "trunc" : verbs[inst.op - IR_FCONVERT];
  const char *name = arena_format(builder->function->arena, "__%s%s%s%s", verb, mode_name(from),
                                  mode_name(inst.type), is_floating ? "2" : "");
  return call_support(builder, name, inst.type, &inst.a, 1);
}

// Each function returns an integer that compares with zero as its operands do with each other.
static IrValue compare(IrBuilder *builder, IrInst inst) {
  static const struct {
    const char *verb;
    IrCondition test;
  } ways[] = {{"eq", IR_EQ},  {"lt", IR_SLT}, {"le", IR_SLE},
              {"gt", IR_SGT}, {"ge", IR_SGE}, {"unord", IR_EQ}};
  unsigned way = (inst.condition - IR_FEQ) / 2;
  const char *name = arena_format(builder->function->arena, "__%s%s2", ways[way].verb,
                                  mode_name(ir_type(builder->function, inst.a)));
  IrValue order = call_support(builder, name, MT_I32, inst.values, 2);
  return compare_with(builder, ways[way].test ^ (inst.condition & 1), order, 0);
}

IrValue expand_to_call(IrBuilder *builder, IrInst inst) {
  static const char *const verbs[IR_OP_COUNT] = {
      [IR_SDIV] = "div", [IR_UDIV] = "udiv", [IR_SREM] = "mod", [IR_UREM] = "umod",
      [IR_FADD] = "add", [IR_FSUB] = "sub",  [IR_FMUL] = "mul", [IR_FDIV] = "div"};
  IrFunction *function = builder->function;
  if (is_conversion(inst.op)) return convert(builder, inst);
  if (inst.op == IR_COMPARE) return compare(builder, inst);
  bool is_long_double = inst.type == function->options->target->long_double_type;
  if (inst.op == IR_FSQRT)
    return call_support(builder, is_long_double ? "sqrtl" : "sqrtf128", inst.type, &inst.a, 1);
  if (inst.op == IR_COPY || inst.op == IR_FILL) {
    if (inst.op == IR_FILL) inst.b = ir_resize(builder, MT_I32, inst.b, false);
    inst.c = ir_resize(builder, function->options->target->pointer_type, inst.c, false);
    return call_support(builder, inst.op == IR_COPY ? "memcpy" : "memset", MT_VOID, inst.values, 3);
  }
  if (!verbs[inst.op])
    INTERNAL_ERROR("no way to do %s of %s", ir_op_name(inst.op), mt_name(inst.type));
  const char *name = arena_format(function->arena, "__%s%s3", verbs[inst.op], mode_name(inst.type));
  return call_support(builder, name, inst.type, inst.values, 2);
}
