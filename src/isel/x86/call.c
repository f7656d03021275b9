// Rules for a function's entry, its calls and its returns. Where each value goes was settled by
// the ABI classifier, and stands in the signature.
#include "isel/x86/rules.h"
#include "target/x86_64.h"

enum { MOST_REGISTER_PARTS = X86_64_INTEGER_ARGUMENTS + X86_64_VECTOR_ARGUMENTS };

static bool is_x87(AbiPart part) { return part.place == ABI_REGISTER && part.reg >= X86_ST0; }

// va_arg reads the argument registers that the named parameters left, from the save area.
static void save_variable_arguments(Selector *selector, McInst *entry, const AbiSignature *abi) {
  McSlotId area = mc_new_slot(selector->function, MC_SLOT_TEMPORARY, X86_64_SAVE_AREA_SIZE, 16);
  x86_of(selector)->save_area = area;
  for (unsigned i = abi->integer_registers_used; i < X86_64_INTEGER_ARGUMENTS; i++)
    emit_store_register(selector, slot_address(selector, area, 8L * i),
                        fixed_result(selector, entry, MT_I64, x86_64_integer_arguments[i]), MT_I64);
  for (unsigned i = abi->vector_registers_used; i < X86_64_VECTOR_ARGUMENTS; i++)
    emit_store_register(selector,
                        slot_address(selector, area, X86_64_SAVED_VECTORS_START + 16L * i),
                        fixed_result(selector, entry, MT_F32X4, X86_XMM0 + i), MT_F32X4);
}

static void take_parameter(Selector *selector, McInst *entry, IrValue value, AbiPart part) {
  if (part.place == ABI_REGISTER) {
    bind_register(selector, value, fixed_result(selector, entry, part.type, part.reg));
    return;
  }
  const Address *address =
      slot_address(selector, x86_of(selector)->incoming_slot, part.stack_offset);
  if (part.place == ABI_STACK_COPY || part.type == MT_F80) {
    bind_address(selector, value, address);
    return;
  }
  bind_register(selector, value, emit_load(selector, part.type, address));
  selector->block->last->traits = MC_REPEATABLE;
}

void select_entry(Selector *selector) {
  const AbiSignature *abi = &selector->ir->signature.abi;
  x86_of(selector)->incoming_slot = mc_new_slot(selector->function, MC_SLOT_INCOMING, 0, 1);
  McInst *entry = emit0(selector, MC_MARK, MOST_REGISTER_PARTS);
  if (selector->ir->signature.attributes & IR_NAKED) return;
  if (abi->is_variadic) save_variable_arguments(selector, entry, abi);
  IrValue value = ir_block(selector->ir, IR_ENTRY_BLOCK)->first;
  for (const IrInst *inst; (inst = inst_of(selector, value))->op == IR_PARAM; value = inst->next)
    if (selector->values[value].uses)
      take_parameter(selector, entry, value, abi->parameters[inst->a]);
  set_stack_guard(selector);
}

static void pass_on_stack(Selector *selector, IrValue value, AbiPart part) {
  const Address *place = new_address(selector, X86_RSP, part.stack_offset);
  if (part.place == ABI_STACK_COPY)
    emit_copy_bytes(selector, place, select_address(selector, value), part.size);
  else
    emit_store(selector, place, value);
}

typedef struct {
  McOperand operands[MOST_REGISTER_PARTS + 1];
  unsigned count;
} Arguments;

// Those that take work come first, and simple ones last, so that few registers wait.
static void pass_in_registers(Selector *selector, const AbiPart *parts, const IrValue *values,
                              uint32_t count, Arguments *arguments) {
  for (unsigned is_simple = 0; is_simple < 2; is_simple++) {
    for (uint32_t i = count; i-- > 0;) {
      if (parts[i].place != ABI_REGISTER || is_x87(parts[i]) ||
          (selector->values[values[i]].depth <= 1) != is_simple)
        continue;
      bool is_constant = ir_op_is(inst_of(selector, values[i])->op, IR_FLOATS);
      McRegister reg = (is_constant ? scratch_register : value_register)(selector, values[i]);
      arguments->operands[arguments->count++] =
          mc_fixed(reg, mt_size(parts[i].type), MC_USE, parts[i].reg);
    }
  }
}

static void attach_arguments(McInst *inst, const Arguments *arguments) {
  for (unsigned i = 0; i < arguments->count; i++) mc_add_hidden(inst, arguments->operands[i]);
}

static Operand callee_operand(Selector *selector, IrValue value, McValue *target) {
  const IrInst *callee = inst_of(selector, value);
  const CodeOptions *options = selector->ir->options;
  if (callee->op != IR_GLOBAL || callee->bits) return integer_operand(selector, value, 8);
  bool is_local = selector->ir->globals.items[callee->index].ref.binds_locally;
  if (options->avoids_plt && !is_local) {
    Address *entry = new_address(selector, X86_RIP, 0);
    entry->displacement = global_value(callee, OBJ_GOTPCREL, 0);
    return memory(entry, 8);
  }
  bool is_plain = is_local || options->position == POSITION_FIXED;
  *target = global_value(callee, is_plain ? OBJ_PLAIN : OBJ_PLT, 0);
  return (Operand){.operand = {.kind = MC_TARGET}};
}

static IrValue after_results(const Selector *selector, IrValue call) {
  IrValue value = inst_of(selector, call)->next;
  while (inst_of(selector, value)->op == IR_RESULT) value = inst_of(selector, value)->next;
  return value;
}

static bool can_jump_to(Selector *selector, IrValue call, const AbiSignature *abi) {
  return inst_of(selector, call)->flags & IR_TAIL_CALL && !abi->stack_size &&
         !x86_of(selector)->has_guard &&
         inst_of(selector, after_results(selector, call))->op == IR_RETURN;
}

static void take_results(Selector *selector, McInst *call, IrValue value, const AbiSignature *abi) {
  IrValue results[ABI_MOST_RESULTS] = {0};
  const IrInst *inst = inst_of(selector, value);
  for (value = inst->next; (inst = inst_of(selector, value))->op == IR_RESULT; value = inst->next)
    if (selector->values[value].uses) results[inst->b] = value;
  for (unsigned i = 0; i < abi->result_count; i++) {
    AbiPart part = abi->results[i];
    if (!results[i]) {
      if (is_x87(part)) x87_drop(selector);
    } else if (is_x87(part)) {
      x87_pop_as(selector, results[i]);
    } else {
      bind_register(selector, results[i], fixed_result(selector, call, part.type, part.reg));
    }
  }
}

static void check_complaint(Selector *selector, const IrSignature *signature, IrValue callee) {
  const IrInst *inst = inst_of(selector, callee);
  const Global *global =
      inst->op == IR_GLOBAL ? selector->ir->globals.items[inst->index].ref.global : NULL;
  Text name = global ? global->name : TEXT("a function");
  (signature->complaint_is_error ? diag_error : diag_warning)(
      selector->diag, ir_source_loc(selector->ir, selector->loc),
      "call to '%.*s' declared with attribute %s: %s", TEXT_ARGS(name),
      signature->complaint_is_error ? "error" : "warning", signature->complaint);
}

void select_call(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  const IrSignature *signature = selector->ir->signatures.items[inst->a];
  const AbiSignature *abi = &signature->abi;
  const IrValue *values = selector->ir->lists.items + inst->b;
  if (signature->complaint) check_complaint(selector, signature, values[0]);
  for (uint32_t i = 0; abi->stack_size && i < abi->parameter_count; i++)
    if (abi->parameters[i].place != ABI_REGISTER)
      pass_on_stack(selector, values[1 + i], abi->parameters[i]);

  // A tail call's target must outlive the epilogue, so it goes in a register that is not restored.
  bool jumps = can_jump_to(selector, value, abi);
  McValue target = {0};
  Operand callee = callee_operand(selector, values[0], &target);
  if (jumps && callee.operand.kind == MC_MEMORY && callee.operand.reg != X86_RIP)
    callee = reads(emit_load(selector, MT_I64, callee.address), 8);
  if (jumps && callee.operand.kind == MC_REGISTER) callee.operand.fixed = X86_R11;

  Arguments arguments;
  arguments.count = 0;
  pass_in_registers(selector, abi->parameters, values + 1, abi->parameter_count, &arguments);
  if (abi->is_variadic)
    arguments.operands[arguments.count++] =
        mc_fixed(emit_number(selector, MT_I32, abi->vector_registers_used), 4, MC_USE, X86_RAX);
  McInst *call =
      emit_n(selector, jumps ? X86_JMP : X86_CALL, &callee, 1, arguments.count + abi->result_count);
  call->immediate = target;
  attach_arguments(call, &arguments);
  call->traits |= MC_CONSTRAINED | (jumps ? MC_BRANCH | MC_EXIT : MC_CALL);
  x86_of(selector)->has_left = jumps;
  if (jumps) return;
  selector->function->makes_calls = true;
  selector->function->outgoing_size = MAX(selector->function->outgoing_size, abi->stack_size);
  take_results(selector, call, value, abi);
}

void select_return(Selector *selector, const IrInst *inst) {
  if (x86_of(selector)->has_left) {
    x86_of(selector)->has_left = false;
    return;
  }
  check_stack_guard(selector);
  const AbiPart *parts = selector->ir->signature.abi.results;
  const IrValue *values = selector->ir->lists.items + inst->b;
  if (inst->c && is_x87(parts[0])) {
    Operand top = x87_operand(selector, values[0]);
    if (inst->c > 1) x87_push(selector, values[1]);
    emit1(selector, X86_FLD, top);
  }
  Arguments results;
  results.count = 0;
  pass_in_registers(selector, parts, values, inst->c, &results);
  if (!selector->optimises && inst->detail && !inst->c) emit0(selector, X86_NOP, 0);
  if (selector->ir->end_loc) selector->loc = selector->ir->end_loc;
  McInst *leave = emit0(selector, X86_RET, results.count);
  attach_arguments(leave, &results);
  leave->traits |= MC_BRANCH | MC_EXIT;
}
