// The reader of the text form, for tests. It takes all that the printer writes but asm statements
// and labels. Signatures are not written: they are taken from the parameters, arguments and
// results.
#include <stdlib.h>

#include "base/ascii.h"
#include "base/map.h"
#include "ir/edit.h"
#include "ir/fold.h"
#include "ir/text.h"

typedef struct {
  IrModule *module;
  Arena *arena;
  const char *at;
  uint32_t line;
  const char *complaint;
  Map globals;

  IrFunction *function;
  IrBuilder builder;
  IndexVector values; // by the number in the text
  IndexVector blocks;
  IndexVector slots;
  IndexVector list;        // the operands of the current instruction
  IndexVector phi_sources; // for each phi's operand in turn, its block
} Reader;

static void complain(Reader *reader, const char *what) {
  if (!reader->complaint)
    reader->complaint = arena_format(reader->arena, "line %u: expected %s", reader->line, what);
  reader->at = "";
}

static void skip_blanks(Reader *reader) {
  reader->at += strspn(reader->at, " ");
  if (*reader->at == ';') reader->at += strcspn(reader->at, "\n");
}

static void skip_lines(Reader *reader) {
  for (skip_blanks(reader); *reader->at == '\n'; skip_blanks(reader)) {
    reader->at++;
    reader->line++;
  }
}

static bool accept(Reader *reader, const char *token) {
  skip_blanks(reader);
  size_t length = strlen(token);
  if (strncmp(reader->at, token, length) != 0 ||
      (length > 1 && is_word_byte(token[length - 1]) && is_word_byte(reader->at[length])))
    return false;
  reader->at += length;
  return true;
}

static void expect(Reader *reader, const char *token) {
  if (!accept(reader, token)) complain(reader, arena_format(reader->arena, "'%s'", token));
}

static int64_t read_integer(Reader *reader) {
  char *end = NULL;
  skip_blanks(reader);
  int64_t value = *reader->at == '\n' ? 0 : strtoll(reader->at, &end, 10);
  if (!end || end == reader->at)
    complain(reader, "a number");
  else
    reader->at = end;
  return value;
}

static uint32_t *numbered(Reader *reader, IndexVector *table) {
  enum { LARGEST_NUMBER = 1 << 20 };
  uint64_t number = (uint64_t)read_integer(reader);
  if (number > LARGEST_NUMBER) complain(reader, "a smaller number");
  number %= LARGEST_NUMBER + 1;
  while (table->count <= number) VECTOR_PUSH_IN(reader->arena, table, 0);
  return &table->items[number];
}

static uint32_t read_bits(Reader *reader, const char *name_of(unsigned)) {
  uint32_t bits = 0;
  for (unsigned bit = 0; name_of(bit); bit++)
    if (accept(reader, name_of(bit))) bits |= 1U << bit;
  return bits;
}

static uint32_t read_field(Reader *reader, const char *name) {
  return accept(reader, name) ? (uint32_t)read_integer(reader) : 0;
}

static uint8_t read_alignment(Reader *reader) {
  return (uint8_t)floor_log2(read_field(reader, "align=") | 1);
}

static MachineType accept_type(Reader *reader) {
  for (unsigned type = MT_I8; type < MT_COUNT; type++)
    if (accept(reader, mt_name(type))) return type;
  return MT_VOID;
}

static Global *read_global(Reader *reader) {
  Text name = {reader->at, 0};
  while (is_word_byte(name.bytes[name.length]) || name.bytes[name.length] == '.') name.length++;
  reader->at += name.length;
  void **entry = map_slot(&reader->globals, name);
  if (!*entry) {
    Global *global = global_new(reader->arena, &reader->module->globals, GLOBAL_VARIABLE, name);
    global->linkage = LINKAGE_EXTERNAL;
    *entry = global;
  }
  return *entry;
}

static IrBlockId read_block(Reader *reader) {
  expect(reader, "b");
  uint32_t *block = numbered(reader, &reader->blocks);
  if (!*block) *block = reader->builder.function ? ir_new_block(reader->function) : IR_ENTRY_BLOCK;
  return *block;
}

static void read_lane(Reader *reader, MachineType type, uint8_t *bytes) {
  if (mt_is_float(type)) {
    Real value = {.format = ir_real_format(type)};
    skip_blanks(reader);
    size_t length =
        real_read(value.format, (Text){reader->at, strcspn(reader->at, " ,\n")}, &value);
    reader->at += length;
    if (!length) complain(reader, "a floating number");
    real_encode(value, bytes);
    return;
  }
  int64_t halves[2] = {read_integer(reader)};
  if (type == MT_I128) {
    expect(reader, ":");
    halves[1] = halves[0];
    halves[0] = read_integer(reader);
  }
  memcpy(bytes, halves, mt_size(type));
}

static IrValue read_constant(Reader *reader) {
  MachineType type = accept_type(reader);
  if (type == MT_VOID) complain(reader, "an operand");
  if (type == MT_VOID || accept(reader, "undef")) return ir_undef(reader->function, type);
  uint8_t bytes[IR_WIDEST_VALUE] = {0};
  for (size_t i = 0; i < mt_lanes(type); i++)
    read_lane(reader, mt_lane(type), bytes + i * mt_size(mt_lane(type)));
  return ir_const_bytes(reader->function, type, bytes);
}

// A value that is used before it is made starts as a removed instruction, to be replaced by it.
static IrValue read_value(Reader *reader) {
  IrFunction *function = reader->function;
  if (accept(reader, "%")) {
    uint32_t *value = numbered(reader, &reader->values);
    if (!*value) {
      *value = function->insts.count;
      VECTOR_PUSH_IN(function->arena, &function->insts, (IrInst){0});
    }
    return *value;
  }
  IrValue address = 0;
  if (accept(reader, "@"))
    address = ir_global(function, global_ref(read_global(reader), function->options), 0);
  else if (!accept(reader, "$"))
    return read_constant(reader);
  else if (!(address = *numbered(reader, &reader->slots)))
    complain(reader, "a declared slot");
  return *reader->at == '+' || *reader->at == '-'
             ? ir_displaced(function, address, read_integer(reader))
             : address;
}

static void read_operands(Reader *reader, IrOp op) {
  reader->list.count = 0;
  skip_blanks(reader);
  if (ir_op_is(op, IR_LIST) ? *reader->at == '\n' : !ir_op_infos[op].value_count) return;
  do {
    if (op == IR_PHI) {
      VECTOR_PUSH_IN(reader->arena, &reader->phi_sources, read_block(reader));
      expect(reader, ":");
    }
    VECTOR_PUSH_IN(reader->arena, &reader->list, read_value(reader));
  } while (accept(reader, ","));
  if (!ir_op_is(op, IR_LIST) && reader->list.count != ir_op_infos[op].value_count)
    complain(reader, "another number of operands");
}

static void read_fields(Reader *reader, IrInst *inst) {
  IrFunction *function = reader->function;
  inst->flags = (uint8_t)read_bits(reader, ir_flag_name);
  inst->detail |= read_alignment(reader) | read_field(reader, "detail=");
  *(inst->op == IR_PARAM ? &inst->a : &inst->b) |= read_field(reader, "index=");
  inst->c |= read_field(reader, "class=");
  if (inst->op == IR_SWITCH) {
    inst->b = function->switches.count;
    VECTOR_PUSH_IN(function->arena, &function->switches, (IrCaseVector){0});
  } else if (inst->op == IR_CALL) {
    IrSignature *signature = ARENA_NEW(reader->arena, IrSignature);
    signature->attributes = read_bits(reader, ir_attribute_name);
    inst->a = function->signatures.count;
    VECTOR_PUSH_IN(function->arena, &function->signatures, signature);
  }
}

static void read_successors(Reader *reader, IrBlockId block, IrOp op) {
  IrFunction *function = reader->function;
  if (!accept(reader, "->")) return;
  ir_add_edge(function, block, read_block(reader));
  while (accept(reader, ",")) {
    if (op == IR_SWITCH) {
      IrCase item = {.low = read_integer(reader),
                     .successor = ir_block(function, block)->successors.count};
      item.high = accept(reader, "to") ? read_integer(reader) : item.low;
      expect(reader, ":");
      VECTOR_PUSH_IN(function->arena, &VECTOR_LAST(&function->switches), item);
    }
    ir_add_edge(function, block, read_block(reader));
  }
}

static void read_inst(Reader *reader) {
  IrValue placeholder = 0;
  if (*reader->at == '%') {
    placeholder = read_value(reader);
    expect(reader, "=");
  }
  IrInst inst = {.op = IR_PARAM};
  while (inst.op < IR_OP_COUNT && !accept(reader, ir_op_name(inst.op))) inst.op++;
  IrBlockId block = reader->builder.block;
  if (inst.op == IR_OP_COUNT || inst.op == IR_ASM || inst.op == IR_ASM_GOTO || !block) {
    complain(reader, block ? "an operation" : "a block");
    return;
  }
  if (accept(reader, ".")) inst.type = accept_type(reader);
  for (unsigned detail = 0; ir_detail_name(inst.op, detail); detail++)
    if (accept(reader, ir_detail_name(inst.op, detail))) inst.detail = (uint8_t)detail;
  read_operands(reader, inst.op);
  if (reader->complaint) return;
  for (unsigned i = 0; i < ir_op_infos[inst.op].value_count; i++)
    inst.values[i] = reader->list.items[i];
  read_fields(reader, &inst);
  IrValue value =
      ir_op_is(inst.op, IR_LIST)
          ? ir_append_list(&reader->builder, inst, reader->list.items, reader->list.count)
          : ir_append(&reader->builder, inst);
  if (placeholder) ir_inst(reader->function, placeholder)->a = value;
  read_successors(reader, block, inst.op);
}

// Puts a phi's operands in the order of its block's predecessors.
static void order_phi(Reader *reader, IrValue phi, IrBlockId *sources) {
  const IrInst *inst = ir_inst(reader->function, phi);
  const IrEdgeVector *predecessors = &ir_block(reader->function, inst->block)->predecessors;
  IrValue *operands = ir_phi_operands(reader->function, phi);
  const IrValue *written = arena_copy(reader->arena, operands, inst->c * sizeof *operands);
  for (uint32_t i = 0; i < MIN(inst->c, predecessors->count); i++) {
    uint32_t at = 0;
    while (at < inst->c && sources[at] != predecessors->items[i].block) at++;
    operands[i] = at < inst->c ? written[at] : 0;
    if (at < inst->c) sources[at] = 0;
  }
}

static void set_parameter(Reader *reader, AbiSignature *abi, uint32_t index, MachineType type) {
  AbiPart *parts = ARENA_ARRAY(reader->arena, AbiPart, MAX(abi->parameter_count, index + 1));
  for (uint32_t i = 0; i < abi->parameter_count; i++) parts[i] = abi->parameters[i];
  parts[index].type = type;
  abi->parameters = parts;
  abi->parameter_count = MAX(abi->parameter_count, index + 1);
}

static void set_result(AbiSignature *abi, uint32_t index, MachineType type) {
  if (index >= ABI_MOST_RESULTS) return;
  abi->results[index].type = type;
  abi->result_count = (uint8_t)MAX(abi->result_count, index + 1);
}

static AbiSignature *abi_of_call(const IrFunction *function, const IrInst *call) {
  return (AbiSignature *)&function->signatures.items[call->a]->abi;
}

static void complete_function(Reader *reader) {
  IrFunction *function = reader->function;
  IrBlockId *sources = reader->phi_sources.items;
  function->has_replacements = true;
  ir_apply_replacements(function);
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst *inst = ir_inst(function, value);
    IrOperands operands = ir_operands(function, inst);
    if (inst->op == IR_PHI) {
      order_phi(reader, value, sources);
      sources += inst->c;
    }
    if (inst->op == IR_PARAM) set_parameter(reader, &function->signature.abi, inst->a, inst->type);
    if (inst->op == IR_RESULT && ir_op(function, inst->a) == IR_CALL)
      set_result(abi_of_call(function, ir_inst(function, inst->a)), inst->b, inst->type);
    for (uint32_t i = 0; i < operands.count; i++) {
      MachineType type = ir_type(function, operands.items[i]);
      if (inst->op == IR_RETURN) set_result(&function->signature.abi, i, type);
      if (inst->op == IR_CALL && i) set_parameter(reader, abi_of_call(function, inst), i - 1, type);
    }
  }
}

static Global *read_definition(Reader *reader, GlobalKind kind) {
  expect(reader, "@");
  Global *global = read_global(reader);
  global->kind = kind;
  global->definition = DEFINITION_HERE;
  global->is_discardable = accept(reader, "static");
  global->linkage = global->is_discardable ? LINKAGE_INTERNAL : LINKAGE_EXTERNAL;
  return global;
}

static void read_slot(Reader *reader) {
  expect(reader, "$");
  uint32_t *address = numbered(reader, &reader->slots);
  IrSlot slot = {.size = read_field(reader, "size=")};
  slot.alignment_log2 = read_alignment(reader);
  *address = ir_new_slot(reader->function, slot);
}

static void read_block_head(Reader *reader) {
  IrBlockId block = read_block(reader);
  expect(reader, ":");
  if (reader->builder.function) ir_start_block(&reader->builder, block);
  reader->builder = (IrBuilder){reader->function, block, 0, 0};
}

static void read_function(Reader *reader, const CodeOptions *options) {
  IrFunction *function = reader->function = ir_function_new(reader->arena, options, 0);
  VECTOR_PUSH_IN(reader->arena, &reader->module->functions, function);
  function->home.global = read_definition(reader, GLOBAL_FUNCTION);
  function->signature.attributes = read_bits(reader, ir_attribute_name);
  expect(reader, "{");
  reader->builder = (IrBuilder){0};
  reader->values.count = reader->blocks.count = reader->slots.count = reader->phi_sources.count = 0;
  for (skip_lines(reader); !reader->complaint && !accept(reader, "}"); skip_lines(reader)) {
    if (accept(reader, "slot"))
      read_slot(reader);
    else if (reader->at[0] == 'b' && is_digit(reader->at[1]))
      read_block_head(reader);
    else
      read_inst(reader);
  }
  if (!reader->complaint) complete_function(reader);
}

static void read_data(Reader *reader) {
  Global *global = read_definition(reader, GLOBAL_VARIABLE);
  global->is_read_only = accept(reader, "const");
  global->size = read_field(reader, "size=");
  if (!accept(reader, "\"")) return;
  global->image =
      (DataImage){.bytes = (const uint8_t *)reader->at, .length = strcspn(reader->at, "\"\n")};
  reader->at += global->image.length;
  expect(reader, "\"");
}

const char *ir_parse(IrModule *module, const char *text, const CodeOptions *options, Arena *arena) {
  Reader reader = {.module = module, .arena = arena, .at = text, .line = 1};
  for (skip_lines(&reader); *reader.at; skip_lines(&reader)) {
    if (accept(&reader, "data")) {
      read_data(&reader);
    } else {
      expect(&reader, "function");
      read_function(&reader, options);
    }
  }
  map_free(&reader.globals);
  return reader.complaint;
}
