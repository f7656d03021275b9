// The printer. It must cope with broken IR, since the verifier shows what it rejects.
#include "ir/fold.h"
#include "ir/text.h"

typedef struct {
  Buffer *out;
  const IrFunction *function;
  uint32_t *value_numbers;
  uint32_t *block_numbers;
  IndexVector blocks;
} Printer;

#define NAME_AT(names, index) ((index) < COUNT_OF(names) ? (names)[index] : NULL)

const char *ir_detail_name(IrOp op, unsigned detail) {
  static const char conditions[][sizeof "funordered"] = {
      "eq",  "ne",     "slt", "sge",    "sgt",      "sle",       "ult", "uge",
      "ugt", "ule",    "feq", "fne",    "flt",      "fnotlt",    "fle", "fnotle",
      "fgt", "fnotgt", "fge", "fnotge", "fordered", "funordered"};
  static const char overflows[][sizeof "sadd"] = {"sadd", "uadd", "ssub", "usub", "smul", "umul"};
  if (op == IR_COMPARE) return NAME_AT(conditions, detail);
  return op == IR_OVERFLOWS ? NAME_AT(overflows, detail) : NULL;
}

const char *ir_flag_name(unsigned bit) {
  static const char names[][sizeof "nonnegative"] = {"nowrap",   "exact", "volatile",   "likely",
                                                     "unlikely", "tail",  "nonnegative"};
  return NAME_AT(names, bit);
}

const char *ir_attribute_name(unsigned bit) {
  static const char names[][sizeof "nostackprotector"] = {
      "noreturn", "returnstwice", "const",   "pure",         "malloc",
      "cold",     "noinline",     "inline",  "alwaysinline", "nostackprotector",
      "naked",    "realigns",     "nothrow", "noipa",        "library"};
  return NAME_AT(names, bit);
}

static void print_bits(Buffer *out, uint32_t bits, const char *name_of(unsigned)) {
  for (unsigned bit = 0; name_of(bit); bit++)
    if (bits >> bit & 1) buffer_format(out, " %s", name_of(bit));
}

static void print_lane(Buffer *out, MachineType type, const uint8_t *bytes) {
  if (mt_is_float(type)) {
    real_print(out, real_decode(ir_real_format(type), bytes));
  } else if (type == MT_I128) {
    buffer_signed(out, (int64_t)load64(bytes + sizeof(uint64_t)));
    buffer_byte(out, ':');
    buffer_signed(out, (int64_t)load64(bytes));
  } else {
    uint64_t bits = 0;
    memcpy(&bits, bytes, mt_size(type));
    buffer_signed(out, sign_extend(bits, mt_bits(type)));
  }
}

static void print_constant(const Printer *printer, const IrInst *inst) {
  MachineType lane = mt_lane(inst->type);
  const uint8_t *bytes = ir_constant_bytes(printer->function, inst);
  buffer_string(printer->out, mt_name(inst->type));
  for (size_t i = 0; i < mt_lanes(inst->type); i++) {
    buffer_byte(printer->out, ' ');
    print_lane(printer->out, lane, bytes + i * mt_size(lane));
  }
}

static void print_address(const Printer *printer, const IrInst *inst) {
  if (inst->op == IR_SLOT) {
    buffer_format(printer->out, "$%u", inst->a);
  } else {
    const IrGlobal *global = &printer->function->globals.items[inst->a];
    buffer_byte(printer->out, '@');
    buffer_text(printer->out,
                global->ref.global ? global->ref.global->name : text_of(global->support_name));
  }
  if (inst->bits) buffer_format(printer->out, "%+lld", (long long)inst->bits);
}

static void print_value(const Printer *printer, IrValue value) {
  const IrInst *inst = ir_inst(printer->function, value);
  if (inst->op == IR_CONST)
    print_constant(printer, inst);
  else if (inst->op == IR_UNDEF)
    buffer_format(printer->out, "%s undef", mt_name(inst->type));
  else if (inst->op == IR_SLOT || inst->op == IR_GLOBAL)
    print_address(printer, inst);
  else if (printer->value_numbers[value])
    buffer_format(printer->out, "%%%u", printer->value_numbers[value]);
  else
    buffer_string(printer->out, value ? "removed" : "none");
}

static void print_operands(const Printer *printer, IrInst *inst) {
  IrOperands operands = ir_operands(printer->function, inst);
  const IrEdgeVector *predecessors = &ir_block(printer->function, inst->block)->predecessors;
  for (uint32_t i = 0; i < operands.count; i++) {
    buffer_string(printer->out, i ? ", " : " ");
    if (inst->op == IR_PHI && i < predecessors->count)
      buffer_format(printer->out, "b%u: ", printer->block_numbers[predecessors->items[i].block]);
    print_value(printer, operands.items[i]);
  }
}

static void print_field(Buffer *out, const char *name, uint32_t value) {
  if (value) buffer_format(out, " %s=%u", name, value);
}

// The fields that are not values.
static void print_fields(const Printer *printer, const IrInst *inst) {
  Buffer *out = printer->out;
  if (inst->op == IR_LOAD || inst->op == IR_STORE) {
    if (inst->detail) print_field(out, "align", 1U << inst->detail);
    print_field(out, "class", inst->c);
    return;
  }
  if (!ir_detail_name(inst->op, inst->detail)) print_field(out, "detail", inst->detail);
  if (inst->op == IR_PARAM) print_field(out, "index", inst->a);
  if (inst->op == IR_RESULT || inst->op == IR_PREFETCH) print_field(out, "index", inst->b);
  if (inst->op == IR_PREFETCH) print_field(out, "class", inst->c);
  if (inst->op == IR_CALL)
    print_bits(out, printer->function->signatures.items[inst->a]->attributes, ir_attribute_name);
  if (inst->op == IR_ASM || inst->op == IR_ASM_GOTO) {
    buffer_byte(out, ' ');
    buffer_quoted(out, printer->function->asms.items[inst->a]->text);
  }
}

static void print_cases(const Printer *printer, const IrInst *inst) {
  const IrCaseVector *cases = &printer->function->switches.items[inst->b];
  for (uint32_t i = 0; i < cases->count; i++) {
    IrCase item = cases->items[i];
    buffer_format(printer->out, ", %lld", (long long)item.low);
    if (item.high != item.low) buffer_format(printer->out, " to %lld", (long long)item.high);
    IrBlockId target = ir_successor(printer->function, inst->block, item.successor);
    buffer_format(printer->out, ": b%u", printer->block_numbers[target]);
  }
}

static void print_successors(const Printer *printer, const IrInst *inst) {
  const IrEdgeVector *successors = &ir_block(printer->function, inst->block)->successors;
  uint32_t count = inst->op == IR_SWITCH ? 1 : successors->count;
  for (uint32_t i = 0; i < count; i++)
    buffer_format(printer->out, "%sb%u", i ? ", " : " -> ",
                  printer->block_numbers[successors->items[i].block]);
  if (inst->op == IR_SWITCH) print_cases(printer, inst);
}

static void print_inst(const Printer *printer, IrValue value) {
  Buffer *out = printer->out;
  IrInst *inst = ir_inst(printer->function, value);
  buffer_string(out, "  ");
  if (printer->value_numbers[value]) buffer_format(out, "%%%u = ", printer->value_numbers[value]);
  buffer_string(out, ir_op_name(inst->op));
  if (inst->type != MT_VOID) buffer_format(out, ".%s", mt_name(inst->type));
  const char *detail = ir_detail_name(inst->op, inst->detail);
  if (detail) buffer_format(out, " %s", detail);
  print_operands(printer, inst);
  print_bits(out, inst->flags, ir_flag_name);
  print_fields(printer, inst);
  if (ir_op_is(inst->op, IR_ENDS_BLOCK)) print_successors(printer, inst);
  buffer_byte(out, '\n');
}

static void print_block(const Printer *printer, IrBlockId id) {
  const IrBlock *block = ir_block(printer->function, id);
  buffer_format(printer->out, "b%u:", printer->block_numbers[id]);
  if (block->label) buffer_format(printer->out, " @%.*s", TEXT_ARGS(block->label->name));
  if (block->alignment_log2) print_field(printer->out, "align", 1U << block->alignment_log2);
  if (block->frequency > 0) buffer_format(printer->out, " ; runs %.3g", (double)block->frequency);
  buffer_byte(printer->out, '\n');
  IR_FOR_EACH_INST (value, printer->function, id) print_inst(printer, value);
}

static void print_head(Buffer *out, const IrFunction *function) {
  const Global *global = function->home.global;
  buffer_format(out, "function @%.*s", TEXT_ARGS(global->name));
  if (global->linkage != LINKAGE_EXTERNAL) buffer_string(out, " static");
  print_bits(out, function->signature.attributes, ir_attribute_name);
  buffer_string(out, " {\n");
  for (uint32_t i = 0; i < function->slots.count; i++) {
    const IrSlot *slot = &function->slots.items[i];
    if (!slot->size) continue;
    buffer_format(out, "  slot $%u size=%u align=%u", i, slot->size, 1U << slot->alignment_log2);
    if (slot->name) buffer_format(out, " ; %s", slot->name);
    buffer_byte(out, '\n');
  }
}

static void add_block(Printer *printer, IrBlockId block) {
  if (printer->block_numbers[block] || !ir_block(printer->function, block)->first) return;
  VECTOR_PUSH(&printer->blocks, block);
  printer->block_numbers[block] = printer->blocks.count;
}

// Blocks that are not yet in `order` come last.
static void number_all(Printer *printer) {
  const IrFunction *function = printer->function;
  for (uint32_t i = 0; i < function->order.count; i++) add_block(printer, function->order.items[i]);
  for (IrBlockId block = 1; block < function->blocks.count; block++) add_block(printer, block);
  uint32_t count = 0;
  for (uint32_t i = 0; i < printer->blocks.count; i++) {
    IR_FOR_EACH_INST (value, function, printer->blocks.items[i]) {
      const IrInst *inst = ir_inst(function, value);
      if (inst->type != MT_VOID) printer->value_numbers[value] = ++count;
      if (ir_op(function, inst->next) == IR_RESULT && inst->type == MT_VOID)
        printer->value_numbers[value] = ++count;
      if (inst->op == IR_ASM_GOTO) printer->value_numbers[value] = ++count;
    }
  }
}

void ir_print(Buffer *buffer, const IrFunction *function) {
  Printer printer = {buffer,
                     function,
                     heap_zeroed(function->insts.count, sizeof(uint32_t)),
                     heap_zeroed(function->blocks.count, sizeof(uint32_t)),
                     {0}};
  number_all(&printer);
  print_head(buffer, function);
  for (uint32_t i = 0; i < printer.blocks.count; i++)
    print_block(&printer, printer.blocks.items[i]);
  buffer_string(buffer, "}\n");
  heap_free(printer.value_numbers);
  heap_free(printer.block_numbers);
  VECTOR_FREE(&printer.blocks);
}
