#include "ir/copy.h"

#include "ir/edit.h"
#include "ir/notes.h"

#define COPY_VECTOR(arena, to, from)                                                               \
  do {                                                                                             \
    (to)->items = arena_copy(arena, (from)->items, (from)->count * sizeof *(from)->items);         \
    (to)->capacity = (to)->count = (from)->count;                                                  \
  } while (0)

IrCopier ir_copier_new(IrFunction *to, const IrFunction *from, Arena *scratch) {
  return (IrCopier){.to = to,
                    .from = from,
                    .values = ARENA_ARRAY(scratch, IrValue, from->insts.count),
                    .blocks = ARENA_ARRAY(scratch, IrBlockId, from->blocks.count)};
}

static uint32_t add_scope(IrFunction *function, IrInlineScope scope) {
  VECTOR_PUSH_IN(function->arena, &function->inline_scopes, scope);
  return function->inline_scopes.count - 1;
}

void ir_copier_inline_at(IrCopier *copier, SourceLoc call, Arena *scratch) {
  copier->is_inlining = true;
  copier->to->inlined_call_count += 1 + copier->from->inlined_call_count;
  copier->to->inlining_depth = MAX(copier->to->inlining_depth, copier->from->inlining_depth + 1);
  copier->scope = add_scope(
      copier->to, (IrInlineScope){copier->from->home.global, call, copier->from->description});
  copier->scopes = ARENA_ARRAY(scratch, uint32_t, copier->from->inline_scopes.count);
  copier->variables = ARENA_ARRAY(scratch, uint32_t, copier->from->variables.count);
}

static SourceLoc inlined_loc(IrCopier *copier, SourceLoc loc);

static uint32_t inlined_scope(IrCopier *copier, uint32_t index) {
  if (!copier->scopes[index]) {
    IrInlineScope scope = copier->from->inline_scopes.items[index];
    scope.call = inlined_loc(copier, scope.call);
    copier->scopes[index] = add_scope(copier->to, scope);
  }
  return copier->scopes[index];
}

static uint32_t copied_variable(IrCopier *copier, uint32_t index) {
  if (!copier->is_inlining) return index;
  if (copier->variables[index]) return copier->variables[index] - 1;
  IrVariable variable = copier->from->variables.items[index];
  variable.inline_scope =
      1 +
      (variable.inline_scope ? inlined_scope(copier, variable.inline_scope - 1) : copier->scope);
  VECTOR_PUSH_IN(copier->to->arena, &copier->to->variables, variable);
  copier->variables[index] = copier->to->variables.count;
  return copier->variables[index] - 1;
}

static SourceLoc inlined_loc(IrCopier *copier, SourceLoc loc) {
  if (loc == copier->last_loc) return copier->last_copied_loc;
  IrInlinedPlace place = {loc, copier->scope};
  if (loc & IR_INLINED_LOC) {
    place = copier->from->inlined_places.items[loc & ~IR_INLINED_LOC];
    place.scope = inlined_scope(copier, place.scope);
  }
  copier->last_loc = loc;
  copier->last_copied_loc = copier->to->inlined_places.count | IR_INLINED_LOC;
  VECTOR_PUSH_IN(copier->to->arena, &copier->to->inlined_places, place);
  return copier->last_copied_loc;
}

static IrValue copied_value(IrCopier *copier, IrValue value);

static IrValue copy_address(IrCopier *copier, const IrInst *inst) {
  if (inst->op == IR_SLOT) {
    const IrSlot *slot = &copier->from->slots.items[inst->a];
    if (!inst->bits) return ir_new_slot(copier->to, *slot);
    return ir_displaced(copier->to, copied_value(copier, slot->address), inst->bits);
  }
  const IrGlobal *global = &copier->from->globals.items[inst->a];
  if (global->ref.global) return ir_global(copier->to, global->ref, inst->bits);
  return ir_displaced(copier->to, ir_support_function(copier->to, global->support_name),
                      inst->bits);
}

static NOINLINE IrValue copy_floating(IrCopier *copier, IrValue value) {
  const IrInst *inst = ir_inst(copier->from, value);
  if (inst->op == IR_NONE) return 0;
  if (ir_is_integer(inst)) return ir_const(copier->to, inst->type, inst->bits);
  if (inst->op == IR_CONST)
    return ir_const_bytes(copier->to, inst->type, ir_constant_bytes(copier->from, inst));
  return inst->op == IR_UNDEF ? ir_undef(copier->to, inst->type) : copy_address(copier, inst);
}

static IrValue copied_value(IrCopier *copier, IrValue value) {
  if (!copier->values[value]) copier->values[value] = copy_floating(copier, value);
  return copier->values[value];
}

static void make_signature_last(Arena *arena, IrSignature *signature) {
  AbiSignature *abi = &signature->abi;
  abi->parameters = arena_copy(arena, abi->parameters, abi->parameter_count * sizeof(AbiPart));
  signature->complaint = arena_copy_string(arena, signature->complaint);
}

static uint32_t copy_signature(const IrCopier *copier, const IrSignature *signature) {
  if (copier->lasting) {
    IrSignature *copy = arena_copy(copier->lasting, signature, sizeof *copy);
    make_signature_last(copier->lasting, copy);
    signature = copy;
  }
  VECTOR_PUSH_IN(copier->to->arena, &copier->to->signatures, signature);
  return copier->to->signatures.count - 1;
}

static uint32_t copy_asm(const IrCopier *copier, const IrAsm *statement) {
  Arena *arena = copier->lasting;
  if (arena) {
    IrAsm *copy = arena_copy(arena, statement, sizeof *copy);
    copy->operands = arena_copy(arena, copy->operands, copy->operand_count * sizeof(IrAsmOperand));
    copy->text.bytes = arena_string(arena, copy->text.bytes, copy->text.length);
    statement = copy;
  }
  VECTOR_PUSH_IN(copier->to->arena, &copier->to->asms, statement);
  return copier->to->asms.count - 1;
}

uint32_t ir_copy_cases(IrFunction *to, IrCaseVector cases) {
  IrCaseVector *copy = VECTOR_ADD_IN(to->arena, &to->switches);
  COPY_VECTOR(to->arena, copy, &cases);
  return to->switches.count - 1;
}

static void map_list(IrCopier *copier, IrValue copy) {
  IrOperands list = ir_operands(copier->to, ir_inst(copier->to, copy));
  for (uint32_t i = 0; i < list.count; i++) list.items[i] = copied_value(copier, list.items[i]);
}

// A phi's operands are left for later, since they may not have been copied yet.
static IrValue copy_inst(IrCopier *copier, IrBuilder *builder, IrInst inst) {
  const IrFunction *from = copier->from;
  builder->loc = copier->is_inlining ? inlined_loc(copier, inst.loc) : inst.loc;
  if (!ir_op_is(inst.op, IR_LIST)) {
    for (unsigned i = 0; i < ir_op_infos[inst.op].value_count; i++)
      inst.values[i] = copied_value(copier, inst.values[i]);
    if (inst.op == IR_SWITCH) inst.b = ir_copy_cases(copier->to, from->switches.items[inst.b]);
    if (inst.op == IR_LIFE_START)
      copier->to->slots.items[ir_inst(copier->to, inst.a)->a].has_lifetime = true;
    return ir_append(builder, inst);
  }
  if (inst.op == IR_CALL)
    inst.a = copy_signature(copier, from->signatures.items[inst.a]);
  else if (inst.op == IR_ASM || inst.op == IR_ASM_GOTO)
    inst.a = copy_asm(copier, from->asms.items[inst.a]);
  else
    inst.a = 0;
  IrValue copy = ir_append_list(builder, inst, from->lists.items + inst.b, inst.c);
  if (inst.op != IR_PHI) map_list(copier, copy);
  return copy;
}

static void copy_edges(const IrCopier *copier, IrEdgeVector *to, const IrEdgeVector *from) {
  to->items = arena_alloc(copier->to->arena, from->count * sizeof(IrEdge));
  to->capacity = to->count = from->count;
  for (uint32_t i = 0; i < from->count; i++)
    to->items[i] =
        (IrEdge){copier->blocks[from->items[i].block], from->items[i].index, from->items[i].weight};
}

static void copy_block(IrCopier *copier, IrBlockId id) {
  const IrBlock *block = ir_block(copier->from, id);
  IrBlock *copy = ir_block(copier->to, copier->blocks[id]);
  copy->label = block->label;
  copy_edges(copier, &copy->predecessors, &block->predecessors);
  copy_edges(copier, &copy->successors, &block->successors);
  IrBuilder builder = {copier->to, copier->blocks[id], 0, 0};
  IR_FOR_EACH_INST (value, copier->from, id) {
    if (!copier->values[value])
      copier->values[value] = copy_inst(copier, &builder, *ir_inst(copier->from, value));
  }
}

// A slot or a global that only a note speaks of is not worth keeping.
static IrValue noted_value(IrCopier *copier, IrValue value) {
  value = ir_resolved(copier->from, value);
  return ir_op(copier->from, value) == IR_CONST ? copied_value(copier, value)
                                                : copier->values[value];
}

static void copy_notes(IrCopier *copier, IrBlockId block) {
  const IrFunction *from = copier->from;
  IrValue after = 0;
  IR_FOR_EACH_INST (value, from, block) {
    IR_FOR_EACH_NOTE (note, from, value) {
      IrNote copy = *ir_note(from, note);
      copy.variable = copied_variable(copier, copy.variable);
      copy.value = noted_value(copier, copy.value);
      ir_add_note(copier->to, copier->blocks[block], after, copy);
    }
    if (!copier->is_inlining || ir_op(from, value) != IR_PARAM) after = copier->values[value];
  }
}

void ir_copy_blocks(IrCopier *copier, const IrOrder *order) {
  IrFunction *to = copier->to;
  uint32_t first_slot = to->slots.count;
  for (uint32_t i = 0; i < order->count; i++) copy_block(copier, order->blocks[i]);
  for (uint32_t i = 0; i < order->count; i++) {
    IR_FOR_EACH_PHI (phi, to, copier->blocks[order->blocks[i]]) {
      map_list(copier, phi);
    }
  }
  to->graph_version++;
  if (!copier->from->variables.count) return;
  for (uint32_t i = 0; i < order->count; i++) copy_notes(copier, order->blocks[i]);
  for (uint32_t i = first_slot; i < to->slots.count; i++) {
    IrSlot *slot = &to->slots.items[i];
    if (slot->variable) slot->variable = copied_variable(copier, slot->variable - 1) + 1;
    if (slot->stale_variable)
      slot->stale_variable = copied_variable(copier, slot->stale_variable - 1) + 1;
  }
}

// Room that is never touched costs a large array nothing, and saves moving it when it grows.
static size_t with_headroom(size_t count) {
  enum { LARGE = 2048 };
  return count < LARGE ? count : count + count / 2;
}

// Reserves what the copy needs, and a little for the constants that turn out to be unused.
static void reserve_room(IrFunction *copy, const IrFunction *function, const IrOrder *order) {
  size_t inst_count = 1;
  size_t list_length = 1;
  for (uint32_t i = 0; i < function->insts.count; i++) {
    const IrInst *inst = ir_inst(function, i);
    inst_count += inst->op != IR_NONE;
    if (ir_op_is(inst->op, IR_LIST)) list_length += inst->c;
  }
  VECTOR_RESERVE_IN(copy->arena, &copy->insts, with_headroom(inst_count));
  VECTOR_RESERVE_IN(copy->arena, &copy->lists, with_headroom(list_length));
  VECTOR_RESERVE_IN(copy->arena, &copy->blocks, with_headroom(order->count + 1));
  VECTOR_RESERVE_IN(copy->arena, &copy->order, order->count);
  VECTOR_RESERVE_IN(copy->arena, &copy->globals, function->globals.count);
  ir_expect_constants(copy, function->constants.count, function->globals.count);
  VECTOR_PUSH_IN(copy->arena, &copy->insts, (IrInst){0});
  ir_new_block(copy);
}

static void add_block(IrCopier *copier, IrBlockId block) {
  copier->blocks[block] = ir_new_block(copier->to);
  VECTOR_PUSH_IN(copier->to->arena, &copier->to->order, copier->blocks[block]);
}

IrFunction *ir_compact_copy(const IrFunction *function, const IrOrder *order, Arena *arena,
                            Arena *lasting, Arena *scratch) {
  IrFunction *copy = ARENA_NEW(arena, IrFunction);
  copy->arena = arena;
  copy->options = function->options;
  copy->home = function->home;
  copy->signature = function->signature;
  copy->features = function->features;
  copy->loc = function->loc;
  copy->heat = function->heat;
  copy->inlined_call_count = function->inlined_call_count;
  copy->inlining_depth = function->inlining_depth;
  copy->end_loc = function->end_loc;
  copy->description = function->description;
  copy->calls_returns_twice = function->calls_returns_twice;
  copy->restrict_parameters = function->restrict_parameters;
  if (lasting) make_signature_last(lasting, &copy->signature);
  COPY_VECTOR(arena, &copy->inlined_places, &function->inlined_places);
  COPY_VECTOR(arena, &copy->inline_scopes, &function->inline_scopes);
  COPY_VECTOR(arena, &copy->variables, &function->variables);
  reserve_room(copy, function, order);

  IrCopier copier = ir_copier_new(copy, function, scratch);
  copier.lasting = lasting;
  for (uint32_t i = 0; i < order->count; i++) add_block(&copier, order->blocks[i]);
  ir_copy_blocks(&copier, order);
  for (IrBlockId block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
    if (copier.blocks[block] || !ir_block(function, block)->label) continue;
    add_block(&copier, block);
    copy_block(&copier, block);
  }
  return copy;
}
