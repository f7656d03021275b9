// Rules for calls: to the C library, and to functions that never return.
#include "opt/simplify/library.h"

#include "ir/fold.h"
#include "opt/analysis/alias.h"
#include "opt/analysis/bytes.h"
#include "opt/simplify/simplifier.h"
#include "opt/unit.h"

enum { MOST_ARGUMENTS = 4, LARGEST_INLINE_MOVE = 16 };

static MachineType type_of_letter(const IrFunction *function, char letter) {
  switch (letter) {
  case 'i':
    return MT_I32;
  case 'l':
    return MT_I64;
  case 'f':
    return MT_F32;
  case 'd':
    return MT_F64;
  default:
    return function->options->target->pointer_type;
  }
}

static bool has_types(const IrFunction *function, const AbiSignature *abi, const char *types) {
  if (abi->result_count != 1 || abi->parameter_count != strlen(types) - 1) return false;
  for (uint32_t i = 0; i < abi->parameter_count; i++)
    if (abi->parameters[i].type != type_of_letter(function, types[i + 1])) return false;
  return abi->results[0].type == type_of_letter(function, types[0]);
}

LibraryFunction library_function(const IrFunction *function, const IrInst *call) {
  static const struct {
    char name[14];
    uint8_t length;
    char types[MOST_ARGUMENTS + 2];
  } known[] = {
#define X(constant, name, types) {name, sizeof name - 1, types},
      LIBRARY_FUNCTIONS(X)
#undef X
  };
  if (call->op != IR_CALL || !(call_signature(function, call)->attributes & IR_LIBRARY))
    return LIBRARY_NONE;
  const IrInst *callee = ir_inst(function, function->lists.items[call->b]);
  if (callee->op != IR_GLOBAL || callee->bits) return LIBRARY_NONE;
  const IrGlobal *global = &function->globals.items[callee->a];
  Text name = global->ref.global ? global->ref.global->name : text_of(global->support_name);
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (text_equal(name, (Text){known[i].name, known[i].length}))
      return has_types(function, &call_signature(function, call)->abi, known[i].types)
                 ? i + 1
                 : LIBRARY_NONE;
  return LIBRARY_NONE;
}

bool is_stand_in(Text name) {
  static const char names[][8] = {"puts",   "putchar", "fputs",  "fputc",
                                  "floorf", "ceilf",   "truncf", "roundf"};
  for (size_t i = 0; i < COUNT_OF(names) && name.length < sizeof *names; i++)
    if (text_is(name, names[i])) return true;
  return false;
}

bool may_add_library_calls(const Pass *pass) {
  return !pass->unit->defines_stand_in && !is_stand_in(pass->function->home.global->name);
}

IrValue call_library(Pass *pass, IrBuilder *builder, const char *name, MachineType result,
                     const IrValue *arguments, uint32_t count) {
  IrValue values[MOST_ARGUMENTS + 1] = {ir_support_function(pass->function, name)};
  MachineType types[MOST_ARGUMENTS];
  for (uint32_t i = 0; i < count; i++) {
    values[i + 1] = arguments[i];
    types[i] = ir_type(pass->function, arguments[i]);
  }
  const Target *target = pass->options->target;
  IrSignature *signature = ARENA_NEW(pass->lasting, IrSignature);
  abi_scalar_signature(&signature->abi, pass->lasting, target, result, types, count);
  signature->attributes = IR_LIBRARY | (mt_is_float(result) ? IR_READS_NOTHING : 0);
  return ir_result(builder, result, ir_call(builder, signature, values), 0);
}

// A short move that may overlap loads its first and last bytes before it stores either.
static bool move_inline(Simplifier *simplifier, const IrValue *arguments) {
  IrBuilder *builder = &simplifier->builder;
  uint64_t size = 0;
  if (!is_constant(simplifier, arguments[2], &size) || size > LARGEST_INLINE_MOVE) return false;
  if (!size) return true;
  MachineType type = mt_integer(MIN(1U << floor_log2(size), sizeof(int64_t)));
  int64_t rest = (int64_t)size - mt_size(type);
  IrValue first = ir_load(builder, type, arguments[1], (IrAccess){0});
  if (rest) {
    IrValue last = ir_load(builder, type, ir_offset(builder, arguments[1], rest), (IrAccess){0});
    ir_store(builder, ir_offset(builder, arguments[0], rest), last, (IrAccess){0});
  }
  ir_store(builder, arguments[0], first, (IrAccess){0});
  return true;
}

static IrValue move_memory(Simplifier *simplifier, LibraryFunction which,
                           const IrValue *arguments) {
  IrInst move = {.op = IR_COPY, .a = arguments[0], .b = arguments[1], .c = arguments[2]};
  if (which == LIBRARY_MEMMOVE) return move_inline(simplifier, arguments) ? move.a : 0;
  if (which == LIBRARY_MEMSET) {
    move.op = IR_FILL;
    move.b = make_conversion(simplifier, IR_TRUNC, MT_I8, move.b);
  }
  simplify_access(simplifier, ir_append(&simplifier->builder, move));
  return which == LIBRARY_MEMPCPY ? make_binary(simplifier, IR_OFFSET, move.a, move.c) : move.a;
}

// The check is not needed if the size surely fits the room, which is the last argument.
static IrValue move_checked(Simplifier *simplifier, LibraryFunction which,
                            const IrValue *arguments) {
  if (facts_decide(&simplifier->facts, IR_ULE, arguments[2], arguments[3]) != ANSWER_YES) return 0;
  if (!move_memory(simplifier, which, arguments))
    call_library(simplifier->pass, &simplifier->builder, "memmove",
                 type_of(simplifier, arguments[0]), arguments, 3);
  if (which != LIBRARY_MEMPCPY) return arguments[0];
  return make_binary(simplifier, IR_OFFSET, arguments[0], arguments[2]);
}

static IrValue copy_string(Simplifier *simplifier, LibraryFunction which,
                           const IrValue *arguments) {
  Text string;
  if (!constant_string_at(simplifier->pass, arguments[1], &string)) return 0;
  IrValue size = constant(simplifier, type_of(simplifier, arguments[0]), string.length + 1);
  IrValue moved[] = {arguments[0], arguments[1], size,
                     which == LIBRARY_STRCPY ? size : arguments[2]};
  return move_checked(simplifier, LIBRARY_MEMCPY, moved);
}

static IrValue first_byte(Simplifier *simplifier, IrValue address) {
  IrValue byte = ir_load(&simplifier->builder, MT_I8, address, (IrAccess){0});
  return make_conversion(simplifier, IR_ZEXT, MT_I32, byte);
}

static IrValue compare_memory(Simplifier *simplifier, LibraryFunction which,
                              const IrValue *arguments) {
  uint64_t limit = UINT64_MAX;
  if (which != LIBRARY_STRCMP && !is_constant(simplifier, arguments[2], &limit)) return 0;
  if (!limit || arguments[0] == arguments[1]) return constant(simplifier, MT_I32, 0);
  Text a;
  Text b;
  bool knows_a = constant_string_at(simplifier->pass, arguments[0], &a);
  bool knows_b = constant_string_at(simplifier->pass, arguments[1], &b);
  if (knows_a && knows_b && (which != LIBRARY_MEMCMP || limit <= MIN(a.length, b.length) + 1)) {
    int order = memcmp(a.bytes, b.bytes, MIN(limit, MIN(a.length, b.length)));
    if (!order && limit > MIN(a.length, b.length))
      order = (a.length > b.length) - (a.length < b.length);
    return constant(simplifier, MT_I32, (uint64_t)((order > 0) - (order < 0)));
  }
  if (limit != 1 && (which == LIBRARY_MEMCMP || !knows_b || b.length)) return 0;
  IrValue left = first_byte(simplifier, arguments[0]);
  return make_binary(simplifier, IR_SUB, left, first_byte(simplifier, arguments[1]));
}

static IrValue word_at(Simplifier *simplifier, IrBuilder *builder, IrValue address, int64_t offset,
                       MachineType type) {
  address = ir_offset(builder, address, offset);
  IrValue known = constant_at(simplifier->pass, address, type);
  return known ? known : ir_load(builder, type, address, (IrAccess){0});
}

IrValue memory_difference(Simplifier *simplifier, IrValue call) {
  IrFunction *function = simplifier->function;
  IrInst inst = inst_of(simplifier, call);
  uint64_t size = 0;
  if (library_function(function, &inst) != LIBRARY_MEMCMP ||
      !is_constant(simplifier, call_argument(function, &inst, 2), &size) || !size ||
      size > LARGEST_INLINE_MOVE)
    return 0;
  MachineType type = mt_integer(MIN(1U << floor_log2(size), sizeof(int64_t)));
  IrBuilder builder = ir_builder_before(function, call);
  IrValue difference = constant(simplifier, type, 0);
  for (uint64_t done = 0; done < size; done += mt_size(type)) {
    int64_t offset = (int64_t)MIN(done, size - mt_size(type));
    IrValue a = word_at(simplifier, &builder, call_argument(function, &inst, 0), offset, type);
    IrValue b = word_at(simplifier, &builder, call_argument(function, &inst, 1), offset, type);
    difference = make_binary(simplifier, IR_OR, difference, make_binary(simplifier, IR_XOR, a, b));
  }
  return difference;
}

static IrValue square_root(Simplifier *simplifier, IrValue operand) {
  IrInst root = {.op = IR_FSQRT, .type = type_of(simplifier, operand), .a = operand};
  const CodeOptions *options = simplifier->pass->options;
  return options->math_sets_errno ? ir_fold(simplifier->function, root) : make(simplifier, root);
}

// As with gcc, squaring does not set errno when it overflows.
static IrValue power(Simplifier *simplifier, const IrValue *arguments) {
  IrValue two =
      make_conversion(simplifier, IR_SINT_TO_FLOAT, MT_F64, constant(simplifier, MT_I32, 2));
  return arguments[1] == two ? make_binary(simplifier, IR_FMUL, arguments[0], arguments[0]) : 0;
}

// A float rounded to a whole number is still a float.
static IrValue round_as_float(Simplifier *simplifier, LibraryFunction which, IrValue argument) {
  static const char names[][8] = {"floorf", "ceilf", "truncf", "roundf"};
  IrValue narrow =
      op_of(simplifier, argument) == IR_FCONVERT ? exactly_as(simplifier, argument, MT_F32) : 0;
  if (!narrow || !may_add_library_calls(simplifier->pass)) return 0;
  IrValue whole = call_library(simplifier->pass, &simplifier->builder, names[which - LIBRARY_FLOOR],
                               MT_F32, &narrow, 1);
  return make_conversion(simplifier, IR_FCONVERT, MT_F64, whole);
}

// Returns the call's result if it has been done some other way.
static IrValue do_without_call(Simplifier *simplifier, LibraryFunction which,
                               const IrValue *arguments) {
  Text string;
  switch (which) {
  case LIBRARY_MEMCPY ... LIBRARY_MEMSET:
    return move_memory(simplifier, which, arguments);
  case LIBRARY_MEMCPY_CHECKED ... LIBRARY_MEMSET_CHECKED:
    return move_checked(simplifier, which - LIBRARY_MEMCPY_CHECKED + LIBRARY_MEMCPY, arguments);
  case LIBRARY_STRCPY:
  case LIBRARY_STRCPY_CHECKED:
    return copy_string(simplifier, which, arguments);
  case LIBRARY_MEMCMP ... LIBRARY_STRNCMP:
    return compare_memory(simplifier, which, arguments);
  case LIBRARY_STRLEN:
    if (!constant_string_at(simplifier->pass, arguments[0], &string)) return 0;
    return constant(simplifier, type_of(simplifier, arguments[0]), string.length);
  case LIBRARY_ABS ... LIBRARY_LLABS:
    return make_unary(simplifier, IR_ABS, arguments[0]);
  case LIBRARY_FABS:
  case LIBRARY_FABSF:
    return make_unary(simplifier, IR_FABS, arguments[0]);
  case LIBRARY_SQRT:
  case LIBRARY_SQRTF:
    return square_root(simplifier, arguments[0]);
  case LIBRARY_FLOOR ... LIBRARY_ROUND:
    return round_as_float(simplifier, which, arguments[0]);
  case LIBRARY_POW:
    return power(simplifier, arguments);
  default:
    return 0;
  }
}

static bool end_block_at(IrFunction *function, IrValue call) {
  IrValue rest = ir_builder_after(function, call).before;
  if (ir_op(function, rest) == IR_UNREACHABLE) return false;
  IrBuilder builder = ir_reopen_block(function, ir_inst(function, call)->block);
  for (; ir_op(function, rest) != IR_NONE; rest = ir_inst(function, rest)->next)
    ir_replace(function, rest, ir_undef(function, ir_type(function, rest)));
  ir_append(&builder, (IrInst){.op = IR_UNREACHABLE});
  return true;
}

// Only an unknown function throws, and a callee that reaches one may write anything.
static bool drop_guard(Simplifier *simplifier, const IrInst *call, IrValue exception) {
  if (call_effects(simplifier->pass, call).kinds_written == ALL_KINDS &&
      library_function(simplifier->function, call) == LIBRARY_NONE)
    return false;
  replace_value(simplifier, exception,
                ir_const(simplifier->function, type_of(simplifier, exception), 0));
  simplifier->changed = true;
  return true;
}

bool simplify_call(Simplifier *simplifier, IrValue call) {
  IrFunction *function = simplifier->function;
  IrValue exception = ir_exception_of(function, call);
  if (exception && !drop_guard(simplifier, ir_inst(function, call), exception)) return false;
  IrInst inst = inst_of(simplifier, call);
  if (call_never_returns(simplifier->pass, &inst)) return end_block_at(function, call);
  LibraryFunction which = library_function(function, &inst);
  if (which == LIBRARY_NONE) return simplify_output(simplifier, call);
  IrValue arguments[MOST_ARGUMENTS] = {0};
  for (uint32_t i = 0; i + 1 < inst.c; i++) arguments[i] = call_argument(function, &inst, i);
  IrValue result = do_without_call(simplifier, which, arguments);
  if (!result) return false;
  const Global *callee = called_global(function, &inst);
  if (callee)
    REMARK_DONE(simplifier->pass, inst.loc, "'%.*s' folded: %s", TEXT_ARGS(callee->name),
                op_of(simplifier, result) == IR_CONST ? "its result is known"
                                                      : "the compiler knows what it does");
  if (op_of(simplifier, inst.next) == IR_RESULT) replace_value(simplifier, inst.next, result);
  ir_remove(function, call);
  return true;
}
