#include "ir/verify.h"

#include <stdio.h>

#include "ir/graph.h"
#include "ir/text.h"

typedef struct {
  const IrFunction *function;
  IrOrder order;
  IrDominators tree;
  uint32_t *position; // by value: its place in its block, from 1
} Verifier;

static bool has_integer_lanes(MachineType type) { return mt_is_integer(mt_lane(type)); }
static bool has_float_lanes(MachineType type) { return mt_is_float(mt_lane(type)); }

static bool is_mask_for(MachineType mask, MachineType type) {
  return mt_is_vector(mask) && has_integer_lanes(mask) && mt_size(mask) == mt_size(type) &&
         mt_lanes(mask) == mt_lanes(type);
}

static bool conversion_fits(IrOp op, MachineType to, MachineType from) {
  if (op == IR_BITCAST) return mt_size(to) == mt_size(from) && to != MT_F80 && from != MT_F80;
  if (to == MT_VOID || mt_lanes(to) != mt_lanes(from)) return false;
  switch (op) {
  case IR_TRUNC:
    return has_integer_lanes(to) && has_integer_lanes(from) && mt_size(to) < mt_size(from);
  case IR_SEXT:
  case IR_ZEXT:
    return has_integer_lanes(to) && has_integer_lanes(from) && mt_size(to) > mt_size(from);
  case IR_FCONVERT:
    return has_float_lanes(to) && has_float_lanes(from) && to != from;
  case IR_SINT_TO_FLOAT:
  case IR_UINT_TO_FLOAT:
    return has_float_lanes(to) && has_integer_lanes(from) && mt_lane(from) >= MT_I32;
  default:
    return has_float_lanes(from) && has_integer_lanes(to) && mt_lane(to) >= MT_I32;
  }
}

static bool parts_fit(const IrFunction *function, const AbiPart *parts, const IrValue *values,
                      uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    bool is_copy = parts[i].place == ABI_STACK_COPY;
    MachineType wanted = is_copy ? function->options->target->pointer_type : parts[i].type;
    if (ir_type(function, values[i]) != wanted) return false;
  }
  return true;
}

static bool list_fits(const IrFunction *function, IrInst *inst) {
  IrOperands list = ir_operands(function, inst);
  const AbiSignature *abi = &function->signature.abi;
  switch (inst->op) {
  case IR_PHI:
    for (uint32_t i = 0; i < list.count; i++)
      if (ir_type(function, list.items[i]) != inst->type) return false;
    return list.count == ir_block(function, inst->block)->predecessors.count;
  case IR_CALL:
    abi = &function->signatures.items[inst->a]->abi;
    return list.count == abi->parameter_count + 1 &&
           parts_fit(function, abi->parameters, list.items + 1, abi->parameter_count);
  case IR_RETURN:
    return list.count == abi->result_count &&
           parts_fit(function, abi->results, list.items, list.count);
  default:
    return list.count == function->asms.items[inst->a]->operand_count;
  }
}

static bool types_fit(const IrFunction *function, IrInst *inst) {
  if (ir_op_is(inst->op, IR_LIST)) return list_fits(function, inst);
  MachineType types[3] = {MT_VOID, MT_VOID, MT_VOID};
  for (unsigned i = 0; i < ir_op_infos[inst->op].value_count; i++) {
    types[i] = ir_type(function, inst->values[i]);
    if (types[i] == MT_VOID && inst->op != IR_RESULT) return false;
  }
  MachineType pointer = function->options->target->pointer_type;
  MachineType type = inst->type;
  MachineType a = types[0];
  MachineType b = types[1];
  switch (inst->op) {
  case IR_ADD ... IR_XOR:
  case IR_SMIN ... IR_UMAX:
    return has_integer_lanes(type) && a == type && b == type;
  case IR_SHL ... IR_ROTR:
    return has_integer_lanes(type) && a == type && (b <= MT_I64 || (b == a && mt_is_vector(b)));
  case IR_NEG ... IR_BSWAP:
    return has_integer_lanes(type) && a == type;
  case IR_FADD ... IR_FDIV:
    return has_float_lanes(type) && a == type && b == type;
  case IR_FNEG ... IR_FSQRT:
    return has_float_lanes(type) && a == type;
  case IR_COMPARE:
    return a == b && has_float_lanes(a) == (inst->condition >= IR_FEQ) &&
           (mt_is_vector(a) ? is_mask_for(type, a) : type == MT_I32);
  case IR_OVERFLOWS:
    return a == b && mt_is_integer(a) && type == MT_I32;
  case IR_SELECT:
    return b == type && types[2] == type && (mt_is_integer(a) || is_mask_for(a, type));
  case IR_TRUNC ... IR_BITCAST:
    return conversion_fits(inst->op, type, a);
  case IR_PAIR:
    return a == b && mt_is_integer(a) && mt_size(type) == 2 * mt_size(a);
  case IR_SPLAT:
    return mt_is_vector(type) && a == mt_lane(type);
  case IR_EXTRACT:
    return mt_is_vector(a) && type == mt_lane(a) && inst->detail < mt_lanes(a);
  case IR_INSERT:
    return mt_is_vector(a) && a == type && b == mt_lane(a) && inst->detail < mt_lanes(a);
  case IR_SHUFFLE:
    return a == type && b == type && is_mask_for(types[2], type) &&
           ir_op(function, inst->c) == IR_CONST;
  case IR_WIDEN ... IR_AVERAGE:
    return mt_is_vector(type) && mt_size(a) == mt_size(type) && (b == a || inst->op == IR_WIDEN);
  case IR_LOAD:
  case IR_ATOMIC_LOAD:
    return a == pointer && type != MT_VOID;
  case IR_STORE:
  case IR_ATOMIC_STORE:
    return a == pointer && type == MT_VOID;
  case IR_COPY:
  case IR_FILL:
    return a == pointer && b == (inst->op == IR_COPY ? pointer : MT_I8) && types[2] == pointer;
  case IR_BRANCH:
    return mt_is_integer(a);
  case IR_SWITCH:
    return a == MT_I32 || a == MT_I64;
  case IR_LIFE_START:
  case IR_LIFE_END:
    return ir_op(function, inst->a) == IR_SLOT;
  default:
    return true;
  }
}

static bool is_in_place(const IrFunction *function, const IrInst *inst) {
  const IrInst *previous = ir_inst(function, inst->previous);
  switch (inst->op) {
  case IR_PHI:
    return !inst->previous || previous->op == IR_PHI;
  case IR_PARAM:
    return inst->block == IR_ENTRY_BLOCK && (!inst->previous || previous->op == IR_PARAM);
  case IR_RESULT:
    if (previous->op == IR_RESULT) return previous->a == inst->a;
    return inst->previous == inst->a || ir_op(function, inst->a) == IR_ASM_GOTO;
  default:
    return !ir_op_is(inst->op, IR_FLOATS) && ir_op_is(inst->op, IR_ENDS_BLOCK) == !inst->next;
  }
}

static const char *find_operand_fault(const Verifier *verifier, IrValue user, uint32_t index) {
  const IrFunction *function = verifier->function;
  IrInst *inst = ir_inst(function, user);
  IrValue value = ir_operands(function, inst).items[index];
  if (!value) return inst->op == IR_ASM || inst->op == IR_ASM_GOTO ? NULL : "a missing operand";
  if (value >= function->insts.count || ir_op(function, value) == IR_NONE)
    return "an operand that was removed";
  if (ir_op_is(ir_op(function, value), IR_FLOATS)) return NULL;
  IrBlockId home = ir_inst(function, value)->block;
  IrBlockId place = inst->block;
  if (inst->op == IR_PHI) {
    if (index >= ir_block(function, place)->predecessors.count) return "too many operands";
    place = ir_predecessor(function, place, index);
    if (!verifier->order.rank[place]) return NULL;
  } else if (home == place) {
    return verifier->position[value] < verifier->position[user] ? NULL : "a use before its value";
  }
  if (verifier->order.rank[home] && ir_dominates(&verifier->tree, home, place)) return NULL;
  return "an operand that does not dominate it";
}

static const char *find_inst_fault(const Verifier *verifier, IrValue value) {
  IrInst *inst = ir_inst(verifier->function, value);
  if (!is_in_place(verifier->function, inst)) return "the wrong place";
  for (uint32_t i = 0; i < ir_operands(verifier->function, inst).count; i++) {
    const char *fault = find_operand_fault(verifier, value, i);
    if (fault) return fault;
  }
  return types_fit(verifier->function, inst) ? NULL : "operands of the wrong type or number";
}

static bool cases_fit(const IrCaseVector *cases, uint32_t successor_count) {
  for (uint32_t i = 0; i < cases->count; i++) {
    const IrCase *item = &cases->items[i];
    if (item->low > item->high || item->successor >= successor_count) return false;
    if (i && item[-1].high >= item->low) return false;
  }
  return successor_count > 0;
}

static bool successors_fit(const IrFunction *function, const IrBlock *block) {
  const IrInst *last = ir_inst(function, block->last);
  uint32_t count = block->successors.count;
  switch (last->op) {
  case IR_JUMP:
    return count == 1;
  case IR_BRANCH:
    return count == 2;
  case IR_SWITCH:
    return cases_fit(&function->switches.items[last->b], count);
  case IR_ASM_GOTO:
    return count > 0;
  case IR_GOTO:
    return true;
  default:
    return count == 0;
  }
}

static bool edges_match(const IrFunction *function, IrBlockId id, bool are_outgoing) {
  const IrBlock *block = ir_block(function, id);
  const IrEdgeVector *edges = are_outgoing ? &block->successors : &block->predecessors;
  for (uint32_t i = 0; i < edges->count; i++) {
    IrEdge edge = edges->items[i];
    const IrBlock *other = ir_block(function, edge.block);
    const IrEdgeVector *opposite = are_outgoing ? &other->predecessors : &other->successors;
    if (edge.index >= opposite->count || opposite->items[edge.index].block != id ||
        opposite->items[edge.index].index != i)
      return false;
  }
  return true;
}

static const char *find_block_fault(const Verifier *verifier, IrBlockId id) {
  const IrFunction *function = verifier->function;
  const IrBlock *block = ir_block(function, id);
  IrValue previous = 0;
  IR_FOR_EACH_INST (value, function, id) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->block != id || inst->previous != previous) return "broken links";
    verifier->position[value] = verifier->position[previous] + 1;
    previous = value;
  }
  if (block->last != previous) return "broken links";
  if (!ir_op_is(ir_op(function, previous), IR_ENDS_BLOCK)) return "no terminator";
  if (!edges_match(function, id, true) || !edges_match(function, id, false))
    return "an edge whose ends disagree";
  if (id == IR_ENTRY_BLOCK && block->predecessors.count) return "an edge to the entry";
  return successors_fit(function, block) ? NULL : "the wrong successors";
}

// The number that the printer gives to a block of `order`, or 0.
static uint32_t printed_number(const IrFunction *function, IrBlockId block) {
  uint32_t number = 0;
  for (uint32_t i = 0; i < function->order.count; i++) {
    number += ir_block(function, function->order.items[i])->first != 0;
    if (function->order.items[i] == block) return number;
  }
  return 0;
}

const char *ir_find_fault(const IrFunction *function, Arena *arena) {
  Verifier verifier = {.function = function, .order = ir_find_order(function, arena)};
  verifier.tree = ir_find_dominators(function, &verifier.order, arena);
  verifier.position = ARENA_ARRAY(arena, uint32_t, function->insts.count);
  for (uint32_t i = 0; i < verifier.order.count; i++) {
    IrBlockId block = verifier.order.blocks[i];
    const char *fault = find_block_fault(&verifier, block);
    if (fault) return arena_format(arena, "b%u has %s", printed_number(function, block), fault);
    IR_FOR_EACH_INST (value, function, block) {
      fault = find_inst_fault(&verifier, value);
      if (!fault) continue;
      return arena_format(arena, "instruction %u of b%u (%s) has %s", verifier.position[value],
                          printed_number(function, block), ir_op_name(ir_op(function, value)),
                          fault);
    }
  }
  return NULL;
}

void ir_verify(const IrFunction *function, const char *step) {
  Arena arena = {0};
  const char *fault = ir_find_fault(function, &arena);
  if (fault) {
    Buffer text = {0};
    ir_print(&text, function);
    fputs(buffer_terminated(&text), stderr);
    INTERNAL_ERROR("in '%.*s' after %s, %s", TEXT_ARGS(function->home.global->name), step, fault);
  }
  arena_free(&arena);
}
