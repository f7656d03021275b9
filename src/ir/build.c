// The builder. Every instruction of every -O0 function passes through here, so it folds only what
// is cheaper to fold than to compile; the optimiser knows the rest.
#include "ir/build.h"

#include "ir/fold.h"
#include "ir/notes.h"

// Enough for most functions.
enum {
  FIRST_INST_CAPACITY = 128,
  FIRST_LIST_CAPACITY = 64,
  FIRST_TABLE_CAPACITY = 16,
  FIRST_EDGE_CAPACITY = 2
};

IrFunction *ir_function_new(Arena *arena, const CodeOptions *options, size_t expected_values) {
  IrFunction *function = ARENA_NEW(arena, IrFunction);
  function->arena = arena;
  function->options = options;
  function->features = options->features;
  VECTOR_RESERVE_IN(arena, &function->insts, MAX(expected_values, FIRST_INST_CAPACITY));
  VECTOR_RESERVE_IN(arena, &function->blocks, FIRST_TABLE_CAPACITY);
  VECTOR_RESERVE_IN(arena, &function->order, FIRST_TABLE_CAPACITY);
  VECTOR_RESERVE_IN(arena, &function->slots, FIRST_TABLE_CAPACITY);
  VECTOR_RESERVE_IN(arena, &function->lists, FIRST_LIST_CAPACITY);
  VECTOR_RESERVE_IN(arena, &function->signatures, FIRST_TABLE_CAPACITY);
  VECTOR_RESERVE_IN(arena, &function->globals, FIRST_TABLE_CAPACITY);
  VECTOR_PUSH_IN(arena, &function->insts, (IrInst){0});
  ir_new_block(function); // block 0
  VECTOR_PUSH_IN(arena, &function->order, ir_new_block(function));
  return function;
}

IrBlockId ir_new_block(IrFunction *function) {
  *VECTOR_ADD_IN(function->arena, &function->blocks) = (IrBlock){0};
  return function->blocks.count - 1;
}

void ir_start_block(IrBuilder *builder, IrBlockId block) {
  ir_jump(builder, block);
  VECTOR_PUSH_IN(builder->function->arena, &builder->function->order, block);
  builder->block = block;
  builder->before = 0;
}

void ir_join_block(IrBuilder *builder, IrBlockId block) {
  if (builder->block || ir_block(builder->function, block)->predecessors.count)
    ir_start_block(builder, block);
}

// Makes room for an instruction at the builder's place. It is the function's last value.
static IrInst *link_new(IrBuilder *builder, MachineType type) {
  IrFunction *function = builder->function;
  IrValue value = function->insts.count;
  IrInst *added = VECTOR_ADD_IN(function->arena, &function->insts);
  function->types_used |= 1U << type;
  IrInst *insts = function->insts.items;
  IrBlock *block = ir_block(function, builder->block);
  IrValue *backward = builder->before ? &insts[builder->before].previous : &block->last;
  IrValue previous = *backward;
  added->type = type;
  added->previous = previous;
  added->next = builder->before;
  added->block = builder->block;
  added->loc = builder->loc;
  *backward = value;
  *(previous ? &insts[previous].next : &block->first) = value;
  return added;
}

// The caller has just stored `inst` field by field, and to load it whole would stall the processor.
static ALWAYS_INLINE IrValue append(IrBuilder *builder, IrInst inst) {
  if (UNLIKELY(!builder->block)) return ir_undef(builder->function, inst.type);
  IrInst *added = link_new(builder, inst.type);
  added->op = inst.op;
  added->flags = inst.flags;
  added->detail = inst.detail;
  added->a = inst.a;
  added->b = inst.b;
  added->c = inst.c;
  return builder->function->insts.count - 1;
}

IrValue ir_append(IrBuilder *builder, IrInst inst) {
  IrValue value = append(builder, inst);
  if (ir_op_is(inst.op, IR_ENDS_BLOCK)) builder->block = 0;
  return value;
}

void ir_remove(IrFunction *function, IrValue value) {
  IrInst *inst = ir_inst(function, value);
  if (value < function->notes_after.count)
    ir_move_notes(function, 0, value, inst->block, inst->previous);
  IrBlock *block = ir_block(function, inst->block);
  *(inst->previous ? &ir_inst(function, inst->previous)->next : &block->first) = inst->next;
  *(inst->next ? &ir_inst(function, inst->next)->previous : &block->last) = inst->previous;
  inst->op = IR_NONE;
  inst->a = 0;
  inst->block = 0;
}

static IrValue build_offset(IrBuilder *builder, IrValue pointer, int64_t bytes, IrValue constant) {
  IrFunction *function = builder->function;
  const IrInst *base = ir_inst(function, pointer);
  MachineType type = base->type;
  if (!bytes) return pointer;
  if (base->op == IR_SLOT || base->op == IR_GLOBAL) return ir_displaced(function, pointer, bytes);
  if (base->op == IR_CONST)
    return ir_const(function, type, (int64_t)((uint64_t)base->bits + (uint64_t)bytes));
  if (base->op == IR_OFFSET && ir_is_integer(ir_inst(function, base->b))) {
    bytes = (int64_t)((uint64_t)bytes + (uint64_t)ir_inst(function, base->b)->bits);
    pointer = base->a;
    constant = 0;
    if (!bytes) return pointer;
  }
  if (!constant) constant = ir_const(function, type, bytes);
  return append(builder, (IrInst){.op = IR_OFFSET, .type = type, .a = pointer, .b = constant});
}

IrValue ir_offset(IrBuilder *builder, IrValue pointer, int64_t bytes) {
  return build_offset(builder, pointer, bytes, 0);
}

// The right operand of `inst` is the integer `bits`, and its left is not constant.
static ALWAYS_INLINE IrValue build_with_constant(IrBuilder *builder, IrInst inst, int64_t bits) {
  switch (inst.op) {
  case IR_OFFSET:
    return build_offset(builder, inst.a, bits, inst.b);
  case IR_ADD:
  case IR_SUB:
  case IR_OR ... IR_ROTR:
    if (bits == 0) return inst.a;
    break;
  case IR_AND:
    if (bits == 0) return inst.b;
    if (bits == -1) return inst.a;
    break;
  case IR_MUL:
    if (bits == 0) return inst.b;
    FALLTHROUGH;
  case IR_SDIV:
  case IR_UDIV:
    if (bits == 1) return inst.a;
    if (bits < 0 || !is_power_of_two((uint64_t)bits)) break;
    if (inst.op == IR_SDIV && !(inst.flags & IR_EXACT)) break;
    inst.op = inst.op == IR_MUL ? IR_SHL : inst.op == IR_SDIV ? IR_ASHR : IR_LSHR;
    inst.b = ir_const(builder->function, inst.type, floor_log2((uint64_t)bits));
    break;
  default:
    break;
  }
  return append(builder, inst);
}

static NOINLINE IrValue fold_or_append(IrBuilder *builder, IrInst inst) {
  IrValue folded = ir_fold(builder->function, inst);
  return folded ? folded : append(builder, inst);
}

IrValue ir_binary_flagged(IrBuilder *builder, IrOp op, IrValue a, IrValue b, unsigned flags) {
  const IrInst *left = ir_inst(builder->function, a);
  const IrInst *right = ir_inst(builder->function, b);
  IrInst inst = {.op = op, .type = left->type, .flags = (uint8_t)flags, .a = a, .b = b};
  if (UNLIKELY(left->op == IR_CONST)) {
    if (right->op == IR_CONST) return fold_or_append(builder, inst);
    if (!ir_op_is(op, IR_COMMUTES)) return append(builder, inst);
    inst.a = b;
    inst.b = a;
    right = left;
  }
  if (ir_is_integer(right)) return build_with_constant(builder, inst, right->bits);
  return append(builder, inst);
}

IrValue ir_binary(IrBuilder *builder, IrOp op, IrValue a, IrValue b) {
  return ir_binary_flagged(builder, op, a, b, 0);
}

IrValue ir_binary_const(IrBuilder *builder, IrOp op, IrValue a, int64_t b) {
  MachineType type = ir_type(builder->function, a);
  if (op >= IR_SHL && op <= IR_ROTR && type > MT_I64) type = MT_I32;
  return ir_binary_flagged(builder, op, a, ir_const(builder->function, type, b), 0);
}

static bool is_extension(IrOp op) { return op == IR_SEXT || op == IR_ZEXT; }

IrValue ir_convert(IrBuilder *builder, IrOp op, MachineType type, IrValue a) {
  const IrInst *operand = ir_inst(builder->function, a);
  IrInst inst = {.op = op, .type = type, .a = a};
  if (operand->type == type && op >= IR_TRUNC && op <= IR_BITCAST) return a;
  if (operand->op == IR_CONST) return fold_or_append(builder, inst);
  if (is_extension(operand->op)) {
    if (op == IR_TRUNC) return ir_resize(builder, type, operand->a, operand->op == IR_SEXT);
    if (op == IR_SEXT || op == operand->op) {
      inst.op = operand->op;
      inst.a = operand->a;
    }
  }
  return append(builder, inst);
}

IrValue ir_unary(IrBuilder *builder, IrOp op, IrValue a) {
  return ir_convert(builder, op, ir_type(builder->function, a), a);
}

IrValue ir_resize(IrBuilder *builder, MachineType type, IrValue a, bool is_signed) {
  MachineType from = ir_type(builder->function, a);
  if (from == type) return a;
  IrOp extension = is_signed ? IR_SEXT : IR_ZEXT;
  return ir_convert(builder, mt_size(type) < mt_size(from) ? IR_TRUNC : extension, type, a);
}

static MachineType comparison_type(MachineType operand) {
  if (LIKELY(!mt_is_vector(operand))) return MT_I32;
  return mt_vector(mt_integer(mt_size(mt_lane(operand))), mt_size(operand));
}

IrValue ir_compare(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b) {
  const IrInst *left = ir_inst(builder->function, a);
  const IrInst *right = ir_inst(builder->function, b);
  IrInst inst = {.op = IR_COMPARE, .condition = condition, .a = a, .b = b};
  inst.type = comparison_type(left->type);
  if (UNLIKELY(left->op == IR_CONST)) {
    if (right->op == IR_CONST) return fold_or_append(builder, inst);
    return ir_compare(builder, ir_swapped(condition), b, a);
  }
  if (condition <= IR_NE && ir_is_integer(right) && right->bits == 0) {
    if (ir_is_never_null(builder->function, a))
      return ir_const(builder->function, MT_I32, condition == IR_NE);
    if (left->op == IR_COMPARE) {
      if (condition == IR_NE) return a;
      inst = *left;
      inst.condition = ir_inverted(inst.condition);
    }
  }
  return append(builder, inst);
}

IrValue ir_select(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false) {
  const IrInst *test = ir_inst(builder->function, condition);
  if (ir_is_integer(test)) return test->bits ? if_true : if_false;
  if (if_true == if_false) return if_true;
  IrInst inst = {.op = IR_SELECT, .a = condition, .b = if_true, .c = if_false};
  inst.type = ir_type(builder->function, if_true);
  return fold_or_append(builder, inst);
}

IrValue ir_build(IrBuilder *builder, IrInst inst) {
  switch (inst.op) {
  case IR_ADD ... IR_UMAX:
    return ir_binary_flagged(builder, inst.op, inst.a, inst.b, inst.flags);
  case IR_COMPARE:
    return ir_compare(builder, inst.condition, inst.a, inst.b);
  case IR_SELECT:
    return ir_select(builder, inst.a, inst.b, inst.c);
  case IR_TRUNC ... IR_BITCAST:
    return ir_convert(builder, inst.op, inst.type, inst.a);
  default:
    break;
  }
  IrValue folded = ir_fold(builder->function, inst);
  return folded ? folded : ir_append(builder, inst);
}

IrValue ir_load(IrBuilder *builder, MachineType type, IrValue address, IrAccess access) {
  return append(builder, (IrInst){.op = IR_LOAD,
                                  .type = type,
                                  .flags = access.flags,
                                  .detail = access.alignment_log2,
                                  .a = address,
                                  .c = access.alias_class});
}

void ir_store(IrBuilder *builder, IrValue address, IrValue value, IrAccess access) {
  append(builder, (IrInst){.op = IR_STORE,
                           .flags = access.flags,
                           .detail = access.alignment_log2,
                           .a = address,
                           .b = value,
                           .c = access.alias_class});
}

// Returns where the list starts in the function's pool of them.
static inline uint32_t add_list(IrFunction *function, const IrValue *values, uint32_t count) {
  IndexVector *lists = &function->lists;
  // `values` may lie in the pool itself: an arena keeps the old bytes when the pool moves.
  VECTOR_RESERVE_IN(function->arena, lists, (size_t)lists->count + count + 1);
  uint32_t start = lists->count;
  for (uint32_t i = 0; i < count; i++) lists->items[start + i] = values[i];
  lists->count += count;
  return start;
}

IrValue ir_append_list(IrBuilder *builder, IrInst inst, const IrValue *values, uint32_t count) {
  inst.b = add_list(builder->function, values, count);
  inst.c = count;
  IrValue value = append(builder, inst);
  if (ir_op_is(inst.op, IR_ENDS_BLOCK)) builder->block = 0;
  return value;
}

IrValue ir_phi(IrBuilder *builder, MachineType type, const IrValue *values) {
  IrFunction *function = builder->function;
  const IrBlock *block = ir_block(function, builder->block);
  uint32_t count = block->predecessors.count;
  if (!count) return ir_undef(function, type);
  uint32_t same = 1;
  while (same < count && values[same] == values[0]) same++;
  if (same == count) return values[0];
  IrBuilder head = *builder;
  head.before = ir_op(function, block->last) == IR_PHI ? 0 : block->first;
  return ir_append_list(&head, (IrInst){.op = IR_PHI, .type = type}, values, count);
}

IrValue ir_call(IrBuilder *builder, const IrSignature *signature, const IrValue *values) {
  IrFunction *function = builder->function;
  if (!builder->block) return 0;
  uint32_t count = signature->abi.parameter_count + 1;
  IrInst call = {.op = IR_CALL,
                 .a = function->signatures.count,
                 .b = add_list(function, values, count),
                 .c = count};
  VECTOR_PUSH_IN(function->arena, &function->signatures, signature);
  if (signature->attributes & IR_RETURNS_TWICE) function->calls_returns_twice = true;
  return append(builder, call);
}

IrValue ir_result(IrBuilder *builder, MachineType type, IrValue call, uint32_t index) {
  return append(builder, (IrInst){.op = IR_RESULT, .type = type, .a = call, .b = index});
}

static inline void push_edge(Arena *arena, IrEdgeVector *edges, IrBlockId block, uint32_t index) {
  if (!edges->capacity) {
    edges->items = arena_alloc(arena, FIRST_EDGE_CAPACITY * sizeof(IrEdge));
    edges->capacity = FIRST_EDGE_CAPACITY;
  }
  *VECTOR_ADD_IN(arena, edges) = (IrEdge){.block = block, .index = index};
}

void ir_add_edge(IrFunction *function, IrBlockId from, IrBlockId to) {
  if (!from) return;
  IrEdgeVector *successors = &ir_block(function, from)->successors;
  IrEdgeVector *predecessors = &ir_block(function, to)->predecessors;
  push_edge(function->arena, successors, to, predecessors->count);
  push_edge(function->arena, predecessors, from, successors->count - 1);
  function->graph_version++;
}

void ir_jump(IrBuilder *builder, IrBlockId target) {
  if (!builder->block) return;
  append(builder, (IrInst){.op = IR_JUMP});
  ir_add_edge(builder->function, builder->block, target);
  builder->block = 0;
}

void ir_branch(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false,
               unsigned flags) {
  const IrInst *test = ir_inst(builder->function, condition);
  if (ir_is_integer(test)) {
    ir_jump(builder, test->bits ? if_true : if_false);
    return;
  }
  append(builder, (IrInst){.op = IR_BRANCH, .flags = (uint8_t)flags, .a = condition});
  ir_add_edge(builder->function, builder->block, if_true);
  ir_add_edge(builder->function, builder->block, if_false);
  builder->block = 0;
}

void ir_switch(IrBuilder *builder, IrValue value, IrCaseVector cases, const IrBlockId *targets,
               uint32_t target_count) {
  IrFunction *function = builder->function;
  const IrInst *test = ir_inst(function, value);
  if (ir_is_integer(test) || !cases.count || !builder->block) {
    ir_jump(builder, targets[ir_switch_successor(&cases, test->bits)]);
    return;
  }
  append(builder, (IrInst){.op = IR_SWITCH, .a = value, .b = function->switches.count});
  VECTOR_PUSH_IN(function->arena, &function->switches, cases);
  for (uint32_t i = 0; i < target_count; i++) ir_add_edge(function, builder->block, targets[i]);
  builder->block = 0;
}
