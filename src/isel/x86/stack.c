// Rules that concern the stack itself: alloca, the frame's addresses, and the stack protector.
#include "isel/stack.h"
#include "isel/x86/rules.h"

// glibc keeps the canary this many words into each thread's control block.
enum { CANARY_WORDS = 5 };

static const Address *canary(Selector *selector) {
  return in_thread_block(selector,
                         (McValue){.addend = (int64_t)CANARY_WORDS * word_size(selector)});
}

void set_stack_guard(Selector *selector) {
  emit_store_register(selector, slot_address(selector, selector->guard_slot, 0),
                      emit_load(selector, word_type(selector), canary(selector)),
                      word_type(selector));
}

// The subtraction leaves no copy of the canary behind in the register.
void test_stack_guard(Selector *selector, McBlockId failure) {
  McRegister reg =
      emit_load(selector, word_type(selector), slot_address(selector, selector->guard_slot, 0));
  emit2(selector, X86_SUB, changes(reg, word_size(selector)),
        memory(canary(selector), word_size(selector)));
  emit_branch(selector, X86_CC_NE, failure);
}

void emit_guard_failure(Selector *selector) {
  const IrInst *callee = begin_guard_failure(selector);
  if (!callee) return;
  McRegister got = counts_from_got(selector) ? find_got_here(selector) : 0;
  McInst *call = emit_n(selector, X86_CALL, &(Operand){.operand = {.kind = MC_TARGET}}, 1, 1);
  call->immediate = global_value(callee, OBJ_PLT, 0);
  call->traits = MC_CALL;
  if (got) mc_add_hidden(call, mc_fixed(got, 4, MC_USE, X86_RBX));
}

McRegister select_frame_value(Selector *selector, const IrInst *inst) {
  if (inst->op == IR_FRAME_ADDRESS) return read_stack_register(selector, X86_RBP);
  if (inst->op == IR_RETURN_ADDRESS)
    return emit_load(
        selector, word_type(selector),
        slot_address(selector, selector->incoming_slot, -(int64_t)word_size(selector)));
  McSlotId slot = inst->op == IR_STACK_ARGUMENTS ? selector->incoming_slot : selector->save_area;
  return address_register(selector, slot_address(selector, slot, 0), word_type(selector));
}

static void touch_stack(Selector *selector) {
  emit2(selector, X86_OR, memory(new_address(selector, X86_RSP, 0), word_size(selector)),
        number(0));
}

static void take_page_from(Selector *selector, McRegister reg) {
  emit2(selector, X86_SUB, changes(reg, word_size(selector)), number(X86_PAGE_SIZE));
}

static void branch_below_page(Selector *selector, McRegister size, McBlockId target) {
  emit2(selector, X86_CMP, reads(size, word_size(selector)), number(X86_PAGE_SIZE));
  emit_branch(selector, X86_CC_B, target);
}

static const DescentRules descent_rules = {branch_below_page, take_page_from, touch_stack};

static McRegister select_alloca(Selector *selector, const IrInst *inst) {
  int64_t step = selector->function->outgoing_alignment;
  int64_t alignment = (int64_t)1 << inst->detail;
  int64_t slack = MAX(alignment - step, 0);
  McRegister size = scratch_register(selector, inst->a);
  emit2(selector, X86_ADD, changes(size, word_size(selector)), number(slack + step - 1));
  emit2(selector, X86_AND, changes(size, word_size(selector)), number(-step));
  bool probes = selector->ir->options->probes_stack;
  if (probes) descend_at_run_time(selector, &descent_rules, size);
  emit2(selector, X86_SUB, changes(X86_RSP, word_size(selector)), reads(size, word_size(selector)));
  if (probes) touch_stack(selector);

  Address *start = slot_address(selector, dynamic_slot(selector), slack);
  start->base = X86_RSP;
  McRegister reg = address_register(selector, start, word_type(selector));
  if (slack) emit2(selector, X86_AND, changes(reg, word_size(selector)), number(-alignment));
  return reg;
}

void select_stack_effect(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_ALLOCA)
    bind_register(selector, value, select_alloca(selector, inst));
  else if (inst->op == IR_STACK_SAVE)
    bind_register(selector, value, read_stack_register(selector, X86_RSP));
  else
    emit2(selector, X86_MOV, writes(X86_RSP, word_size(selector)),
          integer_operand(selector, inst->a, word_size(selector)));
}
