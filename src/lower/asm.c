// Extended asm: choosing a kind of place for each operand, and storing the outputs afterwards.
#include "base/ascii.h"
#include "lower/lowering.h"
#include "target/inline_asm.h"

typedef struct {
  Lowering *lower;
  const AsmRules *rules;
  const AsmStatement *source;
  SourceLoc loc;
  uint32_t count;
  bool is_crowded; // so an operand that may be in memory goes there
  IrAsmOperand *operands;
  IrValue values[ASM_MOST_OPERANDS];
  Place outputs[ASM_MOST_OPERANDS];
  IrValue temporaries[ASM_MOST_OPERANDS]; // that stand in for outputs, until the statement is over
} Assembly;

// ---- Operands

// Narrows the operand's registers to one kind that can hold the type, and returns the machine type
// that it has there, or void if none can.
static MachineType choose_registers(const Assembly *assembly, const Type *type,
                                    RegisterSet *registers) {
  const AsmRules *rules = assembly->rules;
  MachineType own = machine_type_of(assembly->lower, type);
  RegisterSet integers = *registers & rules->integer_registers;
  RegisterSet vectors = *registers & rules->vector_registers;
  RegisterSet x87 = *registers & rules->x87_registers;
  uint64_t size = type->size;
  unsigned words = rules->has_register_pairs && !is_power_of_two(integers) ? 2 : 1;
  bool fits_integer =
      is_power_of_two(size) && size <= words * mt_size(assembly->lower->pointer_type);
  bool fits_vector = mt_is_vector(own) || mt_is_integer(own) ||
                     (own != MT_F80 && (size == 4 || size == 8 || size == 16));
  if (integers && fits_integer && (mt_is_integer(own) || !vectors || !fits_vector)) {
    *registers = integers;
    return mt_integer((unsigned)size);
  }
  if (vectors && fits_vector) {
    *registers = vectors;
    if (own && !mt_is_integer(own)) return own;
    return size <= 4 ? MT_F32 : size == 8 ? MT_F64 : MT_I64X2;
  }
  *registers = x87;
  return x87 && own >= MT_F32 && own <= MT_F80 ? MT_F80 : MT_VOID;
}

static IrValue to_register(Lowering *lower, IrValue value, const Type *type, MachineType held) {
  if (held == MT_F80) return ir_convert(&lower->builder, IR_FCONVERT, held, value);
  if (type->size >= mt_size(held)) return value_to_bits(lower, value, type, held);
  return ir_convert(&lower->builder, IR_BITCAST, held,
                    ir_resize(&lower->builder, MT_I32, value, false));
}

static IrValue from_register(Lowering *lower, IrValue value, const Type *type) {
  IrBuilder *builder = &lower->builder;
  MachineType held = type_of_value(lower, value);
  if (held == MT_F80) return ir_convert(builder, IR_FCONVERT, type->machine_type, value);
  if (type->size < mt_size(held))
    value = ir_resize(builder, type->machine_type, ir_convert(builder, IR_BITCAST, MT_I32, value),
                      false);
  return value_from_bits(lower, value, type);
}

// A variable declared with asm("name") is in that register when it is an operand.
static RegisterSet allowed_registers(const Assembly *assembly, const Expr *expr,
                                     RegisterSet registers) {
  if (!registers || expr->kind != EXPR_LOCAL || !expr->local->register_name) return registers;
  int reg = assembly->rules->register_named(text_of(expr->local->register_name));
  if (reg < 0)
    diag_error(assembly->lower->diag, expr->local->loc, "unknown register '%s'",
               expr->local->register_name);
  return reg < 0 || reg == assembly->rules->stack_pointer ? registers : ONLY_REGISTER(reg);
}

static bool refuse(const Assembly *assembly, uint32_t index, const char *problem) {
  const AsmOperand *operand = &assembly->source->operands[index];
  diag_error(assembly->lower->diag, operand->loc, "asm constraint \"%s\" %s", operand->constraint,
             problem);
  return false;
}

static bool put_in_memory(Assembly *assembly, uint32_t index, const AsmConstraint *constraint,
                          IrValue address) {
  if (!constraint->allows_memory)
    return refuse(assembly, index, "cannot hold a value of this type");
  IrAsmOperand *operand = &assembly->operands[index];
  operand->kind = ASM_MEMORY;
  operand->type = machine_type_of(assembly->lower, assembly->source->operands[index].value->type);
  assembly->values[index] = address;
  return true;
}

// In a crowded statement, takes the integer registers from an operand that may be in memory.
static bool gives_up_registers(const Assembly *assembly, const AsmConstraint *constraint,
                               IrAsmOperand *operand) {
  RegisterSet integers = operand->registers & assembly->rules->integer_registers;
  if (!assembly->is_crowded || !constraint->allows_memory || !integers) return false;
  operand->registers ^= integers;
  return true;
}

// Returns -1 if there is none.
static int operand_named(const Assembly *assembly, Text name) {
  for (uint32_t i = 0; i < assembly->count; i++) {
    const char *own = assembly->source->operands[i].name;
    if (own && text_is(name, own)) return (int)i;
  }
  return -1;
}

static int tied_output(const Assembly *assembly, const AsmConstraint *constraint) {
  return constraint->tied_name.length ? operand_named(assembly, constraint->tied_name)
                                      : constraint->tied_to;
}

static bool has_tied_input(const Assembly *assembly, uint32_t output) {
  for (uint32_t i = assembly->source->output_count; i < assembly->count; i++) {
    Text text = text_of(assembly->source->operands[i].constraint);
    AsmConstraint constraint;
    if (asm_parse_constraint(assembly->lower->options->target, text, &constraint) &&
        tied_output(assembly, &constraint) == (int)output)
      return true;
  }
  return false;
}

static bool add_output(Assembly *assembly, uint32_t index, const AsmConstraint *constraint) {
  Lowering *lower = assembly->lower;
  const Expr *expr = assembly->source->operands[index].value;
  IrAsmOperand *operand = &assembly->operands[index];
  Place *place = &assembly->outputs[index];
  *place = lower_place(lower, expr);
  if (constraint->flag >= 0) {
    operand->kind = ASM_FLAG;
    operand->type = MT_I32;
    operand->flag = (uint8_t)constraint->flag;
    return type_is_integer(expr->type) || refuse(assembly, index, "needs an integer");
  }
  operand->registers = allowed_registers(assembly, expr, constraint->registers);
  bool needs_copy = assembly->is_crowded && !has_tied_input(assembly, index) &&
                    gives_up_registers(assembly, constraint, operand);
  operand->type = choose_registers(assembly, expr->type, &operand->registers);
  if (!operand->type && needs_copy) {
    IrValue copy = assembly->temporaries[index] = new_temporary(lower, expr->type);
    Place own = whole_place(lower, copy, expr->type->plain);
    if (constraint->is_input) store_place(lower, &own, load_place(lower, place));
    return put_in_memory(assembly, index, constraint, copy);
  }
  if (!operand->type && place->bit_field) return refuse(assembly, index, "cannot take a bit-field");
  if (!operand->type) return put_in_memory(assembly, index, constraint, place->address);
  if (constraint->is_input)
    assembly->values[index] =
        to_register(lower, load_place(lower, place), expr->type, operand->type);
  return true;
}

static bool tie_to_output(Assembly *assembly, uint32_t index, AsmConstraint *constraint) {
  int output = tied_output(assembly, constraint);
  if (output < 0 || (uint32_t)output >= assembly->source->output_count)
    return refuse(assembly, index, "names no output");
  const IrAsmOperand *tied = &assembly->operands[output];
  if (tied->kind != ASM_REGISTER || tied->is_input)
    return refuse(assembly, index, "must name an output that is in a register and is not \"+\"");
  assembly->operands[index].tied_to = (int8_t)output;
  *constraint = (AsmConstraint){.registers = tied->registers};
  return true;
}

static bool suits_as_immediate(const Lowering *lower, const AsmConstraint *constraint,
                               Operand operand) {
  const IrInst *inst = ir_inst(lower->function, operand.value);
  if (!mt_is_integer(operand.type->machine_type)) return false;
  // The optimiser may yet make a constant of it. If not, code generation says so.
  if (!constraint->registers && !constraint->allows_memory && !ir_is_integer(inst)) return true;
  if (!ir_is_integer(inst) || !constraint->allows_number) return false;
  int64_t unsigned_bits = (int64_t)zero_extend((uint64_t)inst->bits, mt_bits(inst->type));
  return (inst->bits >= constraint->lowest && inst->bits <= constraint->highest) ||
         (unsigned_bits >= constraint->lowest && unsigned_bits <= constraint->highest);
}

static bool add_input(Assembly *assembly, uint32_t index, AsmConstraint *constraint) {
  Lowering *lower = assembly->lower;
  const Expr *expr = assembly->source->operands[index].value;
  IrAsmOperand *operand = &assembly->operands[index];
  bool is_tied = constraint->tied_to >= 0 || constraint->tied_name.length;
  if (is_tied && !tie_to_output(assembly, index, constraint)) return false;
  operand->registers =
      is_tied ? constraint->registers : allowed_registers(assembly, expr, constraint->registers);
  // The address of a copy takes no register.
  bool needs_copy = gives_up_registers(assembly, constraint, operand) || expr_is_bit_field(expr);
  operand->type = choose_registers(assembly, expr->type, &operand->registers);
  bool may_be_immediate = constraint->allows_number && expr->kind == EXPR_INTEGER;
  if (!operand->type && constraint->allows_memory && !may_be_immediate && !needs_copy)
    return put_in_memory(assembly, index, constraint, lower_address(lower, expr));

  IrValue value = lower_value(lower, expr);
  if (suits_as_immediate(lower, constraint, (Operand){value, expr->type})) {
    operand->kind = ASM_IMMEDIATE;
    operand->type = expr->type->machine_type;
    assembly->values[index] = value;
  } else if (operand->type) {
    assembly->values[index] = to_register(lower, value, expr->type, operand->type);
  } else if (constraint->allows_number && !constraint->allows_memory) {
    return refuse(assembly, index, "does not allow this value");
  } else {
    return put_in_memory(assembly, index, constraint, address_of_value(lower, value, expr->type));
  }
  return true;
}

// Whether the operands and clobbers may want more integer registers than a frame pointer leaves.
static bool is_crowded(const Assembly *assembly) {
  const Target *target = assembly->lower->options->target;
  RegisterSet integers = assembly->rules->integer_registers;
  unsigned wanted = 0;
  for (uint32_t i = 0; i < assembly->source->clobber_count; i++) {
    int reg = assembly->rules->register_named(text_of(assembly->source->clobbers[i]));
    wanted += reg >= 0 && integers & ONLY_REGISTER(reg);
  }
  for (uint32_t i = 0; i < assembly->count; i++) {
    const AsmOperand *operand = &assembly->source->operands[i];
    AsmConstraint constraint;
    if (!asm_parse_constraint(target, text_of(operand->constraint), &constraint)) return false;
    if (constraint.registers & integers)
      wanted += operand->value->type->size > target->pointer_size ? 2 : 1;
    else
      wanted += constraint.allows_memory;
  }
  return wanted >= bit_count(integers);
}

static bool add_operand(Assembly *assembly, uint32_t index) {
  AsmConstraint constraint;
  Text text = text_of(assembly->source->operands[index].constraint);
  if (!asm_parse_constraint(assembly->lower->options->target, text, &constraint))
    return refuse(assembly, index, "is not supported");
  bool is_output = index < assembly->source->output_count;
  if (constraint.is_output != is_output)
    return refuse(assembly, index,
                  is_output ? "of an output lacks '=' or '+'" : "of an input has '=' or '+'");
  assembly->operands[index] = (IrAsmOperand){.kind = ASM_REGISTER,
                                             .is_output = is_output,
                                             .is_input = constraint.is_input,
                                             .is_early = constraint.is_early,
                                             .tied_to = -1};
  return is_output ? add_output(assembly, index, &constraint)
                   : add_input(assembly, index, &constraint);
}

static void add_clobbers(const Assembly *assembly, IrAsm *statement) {
  for (uint32_t i = 0; i < assembly->source->clobber_count; i++) {
    const char *name = assembly->source->clobbers[i];
    int reg = assembly->rules->register_named(text_of(name));
    if (strcmp(name, "memory") == 0)
      statement->clobbers_memory = true;
    else if (reg == ASM_UNKNOWN_REGISTER)
      diag_error(assembly->lower->diag, assembly->loc, "unknown register '%s' in asm clobbers",
                 name);
    else if (reg >= 0 && reg != assembly->rules->stack_pointer)
      statement->clobbers |= ONLY_REGISTER(reg);
  }
}

// ---- The text

static int label_named(const Assembly *assembly, Text name) {
  for (uint32_t i = 0; i < assembly->source->label_count; i++)
    if (text_is(name, assembly->source->labels[i]->name)) return (int)(assembly->count + i);
  return -1;
}

// To gcc each "+" operand is also a hidden input, numbered after the others and before the labels.
static unsigned without_hidden_inputs(const Assembly *assembly, unsigned number) {
  if (number < assembly->count) return number;
  unsigned hidden = 0;
  for (uint32_t i = 0; i < assembly->source->output_count; i++)
    if (assembly->operands[i].is_input && assembly->count + hidden++ == number) return i;
  return number - hidden;
}

// Writes the number of the operand that `at` names, if it names one, and returns what follows.
static const char *renumber(const Assembly *assembly, const char *at, const char *end,
                            Buffer *out) {
  const char *close = *at == '[' ? memchr(at, ']', (size_t)(end - at)) : NULL;
  if (close) {
    Text name = {at + 1, (size_t)(close - at - 1)};
    int number = operand_named(assembly, name);
    if (number < 0) number = label_named(assembly, name);
    if (number < 0)
      diag_error(assembly->lower->diag, assembly->loc, "this asm has no operand named '%.*s'",
                 TEXT_ARGS(name));
    buffer_signed(out, number);
    return close + 1;
  }
  if (!is_digit(*at)) return at;
  unsigned number = 0;
  for (; at < end && is_digit(*at) && number < UINT16_MAX; at++) number = number * 10 + (*at - '0');
  buffer_unsigned(out, without_hidden_inputs(assembly, number));
  return at;
}

static Text numbered_text(const Assembly *assembly) {
  Text text = assembly->source->text;
  const char *end = text.bytes + text.length;
  Buffer out = {0};
  for (const char *at = text.bytes; at < end;) {
    buffer_byte(&out, *at);
    if (*at++ != '%' || at == end || assembly->source->is_basic) continue;
    bool is_escape = *at == '%';
    if (!is_digit(*at) && *at != '[') buffer_byte(&out, *at++);
    if (!is_escape && at < end) at = renumber(assembly, at, end, &out);
  }
  text =
      (Text){arena_string(assembly->lower->arena, buffer_terminated(&out), out.length), out.length};
  buffer_free(&out);
  return text;
}

// ---- The statement

static bool has_result(const IrAsmOperand *operand) {
  return operand->is_output && operand->kind != ASM_MEMORY;
}

static void store_outputs(const Assembly *assembly, IrValue inst) {
  Lowering *lower = assembly->lower;
  IrValue results[ASM_MOST_OPERANDS] = {0};
  for (uint32_t i = 0; i < assembly->count; i++)
    if (has_result(&assembly->operands[i]))
      results[i] = ir_result(&lower->builder, assembly->operands[i].type, inst, i);
  for (uint32_t i = 0; i < assembly->count; i++) {
    const Place *place = &assembly->outputs[i];
    if (assembly->temporaries[i])
      store_place(lower, place, value_at(lower, assembly->temporaries[i], place->type));
    if (!results[i]) continue;
    store_place(lower, place,
                assembly->operands[i].kind == ASM_FLAG
                    ? convert_value(lower, results[i], unsigned_type_of(MT_I32), place->type)
                    : from_register(lower, results[i], place->type));
  }
}

static IrValue append_as(Lowering *lower, IrOp op, const IrAsm *statement, const IrValue *values) {
  IrInst inst = {.op = op, .a = lower->function->asms.count};
  VECTOR_PUSH_IN(lower->arena, &lower->function->asms, statement);
  return ir_append_list(&lower->builder, inst, values, statement->operand_count);
}

IrValue append_asm(Lowering *lower, const IrAsm *statement, const IrValue *values) {
  return append_as(lower, IR_ASM, statement, values);
}

// Each way out has a block of its own, which stores the outputs.
static void append_asm_goto(const Assembly *assembly, const IrAsm *statement) {
  Lowering *lower = assembly->lower;
  const AsmStatement *source = assembly->source;
  IrBlockId from = lower->builder.block;
  IrValue inst = append_as(lower, IR_ASM_GOTO, statement, assembly->values);
  IrBlockId end = ir_new_block(lower->function);
  for (uint32_t i = 0; i <= source->label_count; i++) {
    IrBlockId exit = ir_new_block(lower->function);
    ir_add_edge(lower->function, from, exit);
    ir_join_block(&lower->builder, exit);
    store_outputs(assembly, inst);
    ir_jump(&lower->builder, i ? label_block(lower, source->labels[i - 1]) : end);
  }
  ir_join_block(&lower->builder, end);
}

void lower_asm(Lowering *lower, const Stmt *stmt) {
  const AsmStatement *source = stmt->assembly;
  Assembly assembly = {.lower = lower,
                       .rules = lower->options->target->inline_asm,
                       .source = source,
                       .loc = stmt->loc,
                       .count = source->output_count + source->input_count};
  if (assembly.count > ASM_MOST_OPERANDS) {
    diag_error(lower->diag, stmt->loc, "an asm has more than %d operands", ASM_MOST_OPERANDS);
    return;
  }
  assembly.is_crowded = is_crowded(&assembly);
  assembly.operands = ARENA_ARRAY(lower->arena, IrAsmOperand, assembly.count);
  for (uint32_t i = 0; i < assembly.count; i++)
    if (!add_operand(&assembly, i)) return;
  IrAsm *statement = ARENA_NEW(lower->arena, IrAsm);
  *statement =
      (IrAsm){.text = numbered_text(&assembly),
              .operands = assembly.operands,
              .operand_count = assembly.count,
              .clobbers_memory = source->is_basic,
              .is_volatile = source->is_volatile || !source->output_count || source->label_count,
              .is_basic = source->is_basic};
  add_clobbers(&assembly, statement);
  set_loc(lower, stmt->loc);
  if (source->label_count)
    append_asm_goto(&assembly, statement);
  else
    store_outputs(&assembly, append_asm(lower, statement, assembly.values));
}
