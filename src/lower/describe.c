// What debug information needs of the IR: its variables, and which scope each instruction is in.
//
// A block or a label is an inline scope with no callee, so the inliner carries it along like any
// other. None of this may change an instruction, a slot or the order in which they are made.
#include "ir/notes.h"
#include "lower/lowering.h"

SourceLoc scoped_loc(Lowering *lower, SourceLoc loc) {
  IrFunction *function = lower->function;
  IrInlinedPlace place = {loc, lower->scope - 1};
  const IrInlinedPlace *last =
      function->inlined_places.count ? &VECTOR_LAST(&function->inlined_places) : NULL;
  if (!last || last->loc != place.loc || last->scope != place.scope)
    VECTOR_PUSH_IN(lower->arena, &function->inlined_places, place);
  return IR_INLINED_LOC | (function->inlined_places.count - 1);
}

static uint32_t add_variable(Lowering *lower, const Declaration *declaration, uint32_t scope) {
  VECTOR_PUSH_IN(lower->arena, &lower->function->variables,
                 (IrVariable){declaration, scope, declaration->name, declaration->loc});
  return lower->function->variables.count;
}

void describe_locals(Lowering *lower, const Declaration *outline) {
  for (const Declaration *inner = outline ? outline->first : NULL; inner; inner = inner->next) {
    if (inner->kind > DECLARED_LOCAL) continue;
    Binding *binding = &lower->body.bindings[inner->local_index];
    binding->variable = add_variable(lower, inner, lower->scope);
    if (binding->address) slot_at(lower, binding->address)->variable = binding->variable;
  }
}

uint32_t variable_of(Lowering *lower, const Local *local) {
  if (local->outline) return add_variable(lower, local->outline, lower->body.scope);
  return lower->body.bindings[local->index].variable;
}

void describe_value(Lowering *lower, const Local *local, IrValue value) {
  uint32_t variable = lower->body.bindings[local->index].variable;
  IrBlockId block = lower->builder.block;
  if (!variable) return;
  ir_add_note(lower->function, block, ir_block(lower->function, block)->last,
              (IrNote){.variable = variable - 1, .value = value});
}

uint32_t enter_inline_scope(Lowering *lower, Global *callee, const Declaration *outline) {
  uint32_t outer = lower->scope;
  IrInlineScope scope = {callee, lower->builder.loc, outline};
  VECTOR_PUSH_IN(lower->arena, &lower->function->inline_scopes, scope);
  lower->scope = lower->function->inline_scopes.count;
  return outer;
}

void leave_inline_scope(Lowering *lower, uint32_t outer) {
  lower->builder.loc = lower->function->inline_scopes.items[lower->scope - 1].call;
  lower->scope = outer;
}

// The scope covers the first instructions after the label, as far as they share one of their own.
static void describe_label(Lowering *lower, const Declaration *outline, IrBlockId block) {
  IrFunction *function = lower->function;
  IrValue first = ir_block(function, block)->first;
  if (!first) return;
  SourceLoc saved_loc = lower->builder.loc;
  lower->builder.loc = ir_inst(function, first)->loc;
  uint32_t around = ir_scope_at(function, lower->builder.loc);
  uint32_t outer = enter_inline_scope(lower, NULL, outline);
  IR_FOR_EACH_INST (value, function, block) {
    IrInst *inst = ir_inst(function, value);
    if (ir_scope_at(function, inst->loc) != around) break;
    inst->loc = scoped_loc(lower, ir_source_loc(function, inst->loc));
  }
  lower->scope = outer;
  lower->builder.loc = saved_loc;
}

void describe_labels(Lowering *lower) {
  const Function *function = lower->body.function;
  for (uint32_t i = 0; function->outline && i < function->label_count; i++)
    if (function->labels[i]->outline && lower->body.labels[i].block)
      describe_label(lower, function->labels[i]->outline, lower->body.labels[i].block);
}
