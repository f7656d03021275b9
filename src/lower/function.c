// A whole function: its signature, the arrival of its parameters, and its returns.
#include "lower/lowering.h"

void begin_body(Lowering *lower, const Function *function) {
  lower->body.function = function;
  lower->body.bindings = ARENA_ARRAY(lower->arena, Binding, function->local_count);
  lower->body.labels = ARENA_ARRAY(lower->arena, LabelState, function->label_count);
  describe_locals(lower, function->outline);
}

// Making the slots first keeps them in the order of their declarations.
static void make_named_slots(Lowering *lower, const Function *function) {
  for (uint32_t i = 0; i < function->local_count; i++)
    if (function->locals[i]->name) local_slot(lower, function->locals[i]);
}

static void store_parameter(Lowering *lower, uint32_t index, AbiPassing passing,
                            const IrValue *parts) {
  const Type *arriving = lower->body.function->type->parameters[index];
  const Local *local = lower->body.function->locals[index];
  IrValue slot = local_slot(lower, local);
  IrValue value = join_value(lower, arriving, passing, parts, slot);
  if (!machine_type_of(lower, arriving)) return;
  Place place = whole_place(lower, slot, local->type);
  ir_store(&lower->builder, slot, convert_value(lower, value, arriving, local->type), place.access);
}

typedef struct {
  AbiPassing passing;
  uint32_t first_part;
} Arrival;

static Arrival *make_signature(Lowering *lower, const Function *function) {
  const Type *type = function->type;
  AbiSignature *abi = &lower->function->signature.abi;
  size_t most_parts = (size_t)type->parameter_count * ABI_MOST_PIECES + 1;
  abi->parameters = arena_alloc(lower->arena, most_parts * sizeof(AbiPart));
  abi->is_variadic = type->is_variadic;
  abi_set_convention(abi, convention_of(type));
  lower->function->signature.attributes = attributes_of(function->traits);
  lower->result_passing = add_result(lower, abi, type->base);
  Arrival *arrivals = arena_alloc(lower->arena, type->parameter_count * sizeof(Arrival));
  for (uint32_t i = 0; i < type->parameter_count; i++) {
    uint32_t part = abi->parameter_count;
    arrivals[i] = (Arrival){{.piece_count = 1}, part};
    if (!add_word_parameter(lower, abi, type->parameters[i]))
      arrivals[i].passing = add_parameter(lower, abi, type->parameters[i], true);
    if ((function->locals[i]->type->qualifiers & QUALIFIER_RESTRICT) && part < 64)
      lower->function->restrict_parameters |= (uint64_t)1 << part;
  }
  return arrivals;
}

static void receive_parameters(Lowering *lower, const Arrival *arrivals) {
  const AbiSignature *abi = &lower->function->signature.abi;
  IrValue *parts = arena_alloc(lower->arena, abi->parameter_count * sizeof(IrValue));
  for (uint32_t i = 0; i < abi->parameter_count; i++)
    parts[i] = ir_append(&lower->builder,
                         (IrInst){.op = IR_PARAM, .type = abi->parameters[i].type, .a = i});
  if (lower->result_passing.way == ABI_BY_REFERENCE) lower->body.result_address = parts[0];
  for (uint32_t i = 0; i < lower->body.function->type->parameter_count; i++)
    store_parameter(lower, i, arrivals[i].passing, parts + arrivals[i].first_part);
}

// A first statement at the function's own place computes the sizes in its parameters' types. That
// counts as prologue, so that a debugger stops after it. Returns the other statements.
static const Stmt *size_parameter_types(Lowering *lower, const Function *function) {
  const Stmt *first = function->body;
  if (!first || first->kind != STMT_EXPRESSION || first->loc != function->loc) return first;
  IrValue value = lower->function->insts.count;
  lower_effects(lower, first->value);
  for (; value < lower->function->insts.count; value++)
    ir_inst(lower->function, value)->loc = function->loc;
  return first->next;
}

// Fills `parts` from a `value` that is 0 if there is none, or if it is already at its address.
static void split_result(Lowering *lower, IrValue value, IrValue *parts) {
  const AbiSignature *abi = &lower->function->signature.abi;
  if (lower->body.result_address) {
    parts[0] = lower->body.result_address;
  } else if (value) {
    Operand result = {value, lower->body.function->type->base};
    split_value(lower, result, lower->result_passing, abi->results, parts);
  } else {
    for (uint32_t i = 0; i < abi->result_count; i++)
      parts[i] = ir_undef(lower->function, abi->results[i].type);
  }
}

// The result is taken before the cleanups run, since they may change where it came from.
static void leave_body(Lowering *lower, IrValue value, Unwind unwind) {
  if (lower->body.caller) {
    MachineType type = machine_type_of(lower, lower->body.function->type->base);
    lower_unwind(lower, unwind);
    merge_add(lower, &lower->body.returns,
              value || !type ? value : ir_undef(lower->function, type));
    return;
  }
  IrValue parts[ABI_MOST_RESULTS];
  SourceLoc loc = lower->builder.loc;
  split_result(lower, value, parts);
  // Returning gives back the stack anyway.
  if (unwind.from && unwind.from->has_calls) lower_unwind(lower, unwind);
  lower->builder.loc = loc;
  ir_append_list(&lower->builder, (IrInst){.op = IR_RETURN}, parts,
                 lower->function->signature.abi.result_count);
}

void lower_return(Lowering *lower, const Stmt *stmt) {
  IrValue value = 0;
  if (stmt->value && lower->body.result_address)
    lower_into(lower, stmt->value, lower->body.result_address);
  else if (stmt->value)
    value = lower_value(lower, stmt->value);
  set_loc(lower, stmt->loc);
  IrBlockId from = lower->builder.block;
  leave_body(lower, value, stmt->unwind);
  if (!stmt->value && !stmt->unwind.from) keep_for_debugger(lower, from);
}

void end_body(Lowering *lower) {
  const Function *function = lower->body.function;
  if (!lower->builder.block) return;
  set_loc(lower, function->end_loc);
  if (function->traits & FUNCTION_NAKED) {
    ir_append(&lower->builder, (IrInst){.op = IR_TRAP});
    return;
  }
  MachineType type = function->type->base->machine_type;
  leave_body(lower, function->is_main && type ? constant(lower, type, 0) : 0, (Unwind){0});
}

// All computed gotos share one block, so that the edges are as many as gotos plus labels.
static void dispatch_computed_gotos(Lowering *lower, const Function *function) {
  IrValue address = merge_finish(lower, &lower->computed_gotos, lower->pointer_type);
  IrBlockId dispatch = lower->builder.block;
  bool has_targets = false;
  for (uint32_t i = 0; i < function->label_count; i++) {
    if (!function->labels[i]->global) continue;
    ir_add_edge(lower->function, dispatch, label_block(lower, function->labels[i]));
    has_targets = true;
  }
  ir_append(&lower->builder,
            has_targets ? (IrInst){.op = IR_GOTO, .a = address} : (IrInst){.op = IR_TRAP});
}

// Growing the array of values would copy it, and leave the old one behind in the arena. Inlined
// code makes fewer of them, as constant arguments decide its conditions.
static size_t expected_values(const Function *function) {
  enum { TREE_BYTES_A_VALUE = 20, INLINED_BYTES_A_VALUE = 64, MOST_INLINED_VALUES = 1 << 16 };
  float inlined = MIN(function->inlined_size / INLINED_BYTES_A_VALUE, (float)MOST_INLINED_VALUES);
  return (size_t)(function->own_size / TREE_BYTES_A_VALUE + inlined);
}

IrFunction *lower_function(const Function *function, const CodeOptions *options, Arena *arena,
                           Diagnostics *diag) {
  uint32_t errors_before = diag->error_count;
  IrFunction *result = ir_function_new(arena, options, expected_values(function));
  result->home = function->home;
  result->features = function->features;
  result->loc = function->loc;
  result->end_loc = function->end_loc;
  result->description = function->outline;
  result->calls_returns_twice = function->calls_returns_twice;
  Lowering lower = {
      .builder = {.function = result, .block = IR_ENTRY_BLOCK, .loc = function->loc},
      .function = result,
      .arena = arena,
      .options = options,
      .abi = options->target->abi,
      .diag = diag,
      .pointer_type = options->target->pointer_type,
      .optimises = options->level != LEVEL_O0,
      .tells_aliases = options->level != LEVEL_O0 && function->strict_aliasing,
      .signed_flags = function->wraps_signed ? 0 : IR_NO_SIGNED_WRAP,
  };
  begin_body(&lower, function);
  const Arrival *arrivals = make_signature(&lower, function);
  if (!(function->traits & FUNCTION_NAKED)) {
    make_named_slots(&lower, function);
    receive_parameters(&lower, arrivals);
  }
  Scope scope = open_scope(&lower, NULL);
  lower_statements(&lower, size_parameter_types(&lower, function));
  end_body(&lower);
  close_scope(&lower, scope);
  describe_labels(&lower);
  if (lower.computed_gotos.block) dispatch_computed_gotos(&lower, function);
  return diag->error_count == errors_before ? result : NULL;
}
