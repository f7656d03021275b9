// Rules for calls and returns.
#include "isel/calls.h"
#include "isel/x86/rules.h"

static bool is_x87(AbiPart part) { return part.place == ABI_REGISTER && part.reg >= X86_ST0; }

static void pass_on_stack(Selector *selector, IrValue value, AbiPart part) {
  const Address *place = new_address(selector, X86_RSP, part.stack_offset);
  if (part.place == ABI_STACK_COPY)
    emit_copy_bytes(selector, place, select_address(selector, value), part.size);
  else
    emit_store(selector, place, value);
}

static Operand callee_operand(Selector *selector, IrValue value, McValue *target) {
  const IrInst *callee = inst_of(selector, value);
  const CodeOptions *options = selector->ir->options;
  if (callee->op != IR_GLOBAL || callee->bits)
    return integer_operand(selector, value, word_size(selector));
  bool is_local = selector->ir->globals.items[callee->index].ref.binds_locally;
  if (options->avoids_plt && !is_local)
    return memory(got_entry(selector, callee), word_size(selector));
  bool is_plain = is_local || options->position == POSITION_FIXED;
  *target = global_value(callee, is_plain ? OBJ_PLAIN : OBJ_PLT, 0);
  return (Operand){.operand = {.kind = MC_TARGET}};
}

// An i386's PLT finds the GOT in ebx, which a tail call would have to restore.
static bool needs_got_in_ebx(const Selector *selector, IrValue value) {
  const IrInst *callee = inst_of(selector, value);
  return counts_from_got(selector) && callee->op == IR_GLOBAL && !callee->bits &&
         !selector->ir->options->avoids_plt &&
         !selector->ir->globals.items[callee->index].ref.binds_locally;
}

// In 32-bit mode, a tail call's arguments go where the function's own are. A computed target needs
// a register that none of them takes.
static bool can_replace_arguments(const Selector *selector, const AbiSignature *abi,
                                  IrValue callee) {
  const AbiSignature *own = &selector->ir->signature.abi;
  if (abi->stack_size > own->stack_size || abi->popped_size != own->popped_size ||
      abi->stack_alignment > selector->function->machine->stack_alignment ||
      needs_got_in_ebx(selector, callee))
    return false;
  for (uint32_t i = 0; i < abi->parameter_count; i++) {
    AbiPart part = abi->parameters[i];
    if (part.place == ABI_STACK_COPY || part.type == MT_F80 ||
        (part.place == ABI_REGISTER && part.reg == X86_RCX))
      return false;
  }
  return true;
}

static bool can_jump_to(Selector *selector, IrValue call, const AbiSignature *abi, IrValue callee) {
  // A Microsoft function's caller counts on registers that the callee may change.
  if (selector->ir->signature.abi.convention & CONVENTION_MICROSOFT) return false;
  if (selector->function->machine->stack_alignment < 16) return false; // the callee needs more
  return is_last_act(selector, call) &&
         (is_32_bit(selector) ? can_replace_arguments(selector, abi, callee) : !abi->stack_size);
}

// The allocator may read a parameter from the stack again at any use, and would see through a
// plain copy. So what must outlast the stores of a tail call takes a move that it cannot remove.
static McRegister detached(Selector *selector, McRegister reg) {
  McVirtual facts = *mc_virtual(selector->function, reg);
  if (!facts.is_shared) return reg;
  McRegister copy = mc_new_virtual(selector->function, facts.bank, facts.size, selector->block_id);
  emit_copy(selector, copy, reg);
  selector->block->last->traits = 0;
  return copy;
}

static bool is_in_place(const Selector *selector, IrValue value, AbiPart part) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op != IR_PARAM) return false;
  AbiPart own = selector->ir->signature.abi.parameters[inst->index];
  return own.place == ABI_STACK && own.stack_offset == part.stack_offset;
}

// Everything is read before anything is stored, since the parameters are in the same places.
static void replace_arguments(Selector *selector, const AbiSignature *abi, const IrValue *values,
                              Arguments *arguments) {
  McRegister *sources = ARENA_ARRAY(selector->ir->arena, McRegister, abi->parameter_count);
  for (unsigned i = 0; i < arguments->count; i++)
    arguments->operands[i].reg = detached(selector, arguments->operands[i].reg);
  for (uint32_t i = 0; i < abi->parameter_count; i++) {
    bool is_constant = inst_of(selector, values[i])->op == IR_CONST;
    if (abi->parameters[i].place == ABI_STACK && !is_constant &&
        !is_in_place(selector, values[i], abi->parameters[i]))
      sources[i] = detached(selector, value_register(selector, values[i]));
  }
  for (uint32_t i = 0; i < abi->parameter_count; i++) {
    AbiPart part = abi->parameters[i];
    const Address *place = slot_address(selector, selector->incoming_slot, part.stack_offset);
    if (sources[i])
      emit_store_register(selector, place, sources[i], part.type);
    else if (part.place == ABI_STACK && !is_in_place(selector, values[i], part))
      emit_store(selector, place, values[i]);
  }
}

// A tail call's target must outlive the epilogue, so it goes in a register that is not restored.
static Operand lasting_target(Selector *selector, Operand callee) {
  if (callee.operand.kind == MC_MEMORY && callee.operand.reg != X86_RIP)
    callee = reads(emit_load(selector, word_type(selector), callee.address), word_size(selector));
  if (callee.operand.kind != MC_REGISTER) return callee;
  if (is_32_bit(selector)) callee.operand.reg = detached(selector, callee.operand.reg);
  callee.operand.fixed = is_32_bit(selector) ? X86_RCX : X86_R11;
  return callee;
}

// What a callee needs besides its arguments.
static void pass_extras(Selector *selector, const AbiSignature *abi, IrValue callee,
                        Arguments *arguments) {
  if (abi->is_variadic && !is_32_bit(selector))
    arguments->operands[arguments->count++] =
        mc_fixed(emit_number(selector, MT_I32, abi->vector_registers_used), 4, MC_USE, X86_RAX);
  else if (needs_got_in_ebx(selector, callee))
    arguments->operands[arguments->count++] = got_in_ebx(selector);
}

void select_call(Selector *selector, IrValue value) {
  Call parts = begin_call(selector, value);
  const AbiSignature *abi = parts.abi;
  bool jumps = can_jump_to(selector, value, abi, parts.callee);
  for (uint32_t i = 0; abi->stack_size && !jumps && i < abi->parameter_count; i++)
    if (abi->parameters[i].place != ABI_REGISTER)
      pass_on_stack(selector, parts.arguments[i], abi->parameters[i]);

  McValue target = {0};
  Operand callee = callee_operand(selector, parts.callee, &target);
  if (jumps) callee = lasting_target(selector, callee);
  Arguments arguments;
  pass_in_registers(selector, abi->parameters, parts.arguments, abi->parameter_count, &arguments);
  if (jumps && abi->stack_size) replace_arguments(selector, abi, parts.arguments, &arguments);
  pass_extras(selector, abi, parts.callee, &arguments);
  McInst *call =
      emit_n(selector, jumps ? X86_JMP : X86_CALL, &callee, 1, call_room(&arguments, abi));
  call->immediate = target;
  attach_arguments(call, &arguments);
  IrValue results[ABI_MOST_RESULTS];
  finish_call(selector, call, value, jumps, results);
  if (jumps) return;
  *x86_popped_size(call) = abi->popped_size;
  for (unsigned i = 0; i < abi->result_count && is_x87(abi->results[i]); i++) {
    ++*x86_x87_results(call);
    if (results[i])
      x87_pop_as(selector, results[i]);
    else
      x87_drop(selector);
  }
}

void select_return(Selector *selector, const IrInst *inst) {
  if (!begin_return(selector)) return;
  const AbiPart *parts = selector->ir->signature.abi.results;
  const IrValue *values = selector->ir->lists.items + inst->b;
  if (inst->c && is_x87(parts[0])) {
    Operand top = x87_operand(selector, values[0]);
    if (inst->c > 1) x87_push(selector, values[1]);
    emit1(selector, X86_FLD, top);
  }
  Arguments results;
  pass_results(selector, inst, X86_NOP, &results);
  uint32_t popped = selector->ir->signature.abi.popped_size;
  if (popped > UINT16_MAX)
    diag_error(selector->diag, selector->ir->loc,
               "a function cannot pop more than 65,535 bytes of arguments");
  McInst *leave =
      emit_n(selector, X86_RET, (Operand[]){number(popped)}, popped != 0, results.count);
  attach_arguments(leave, &results);
  leave->traits |= MC_BRANCH | MC_EXIT;
}
