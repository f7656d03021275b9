// Rules that concern the stack itself: alloca, the frame's addresses, and the stack protector.
#include "isel/stack.h"
#include "isel/aarch64/rules.h"

static McRegister load_canary(Selector *selector) {
  Address address = {.base = a64_select_global(selector, a64_of(selector)->canary)};
  return a64_load(selector, MT_I64, address, false);
}

// Leaves no copy of the canary behind in a register.
static void wipe(Selector *selector, McRegister reg) {
  EMIT(selector, A64_EOR, changes(reg, A64_WORD), reads(reg, A64_WORD), reads(reg, A64_WORD));
}

void a64_set_guard(Selector *selector) {
  McRegister canary = load_canary(selector);
  a64_store(selector, MT_I64, a64_slot_address(selector, selector->guard_slot, 0), canary);
  wipe(selector, canary);
}

void a64_test_guard(Selector *selector, McBlockId failure) {
  McRegister canary = load_canary(selector);
  McRegister guard =
      a64_load(selector, MT_I64, a64_slot_address(selector, selector->guard_slot, 0), false);
  EMIT(selector, A64_SUBS, changes(guard, A64_WORD), reads(guard, A64_WORD),
       reads(canary, A64_WORD));
  wipe(selector, canary);
  a64_branch(selector, A64_CC_NE, failure);
}

void a64_emit_guard_failure(Selector *selector) {
  const IrInst *callee = begin_guard_failure(selector);
  if (!callee) return;
  McInst *call = EMIT(selector, A64_BL, TARGET);
  call->immediate = global_value(callee, A64_PLAIN, 0);
  call->traits = MC_CALL;
}

// The frame record is the caller's x29 and then the return address. That may be signed, and only
// x30 can be stripped of its signature on every processor.
static McRegister select_return_address(Selector *selector) {
  Address place = {.displacement.addend = A64_WORD, .base = A64_FP};
  McRegister reg = a64_load(selector, MT_I64, place, false);
  McInst *strip = append_new(selector, A64_XPACLRI, 0, 2);
  mc_add_hidden(strip, mc_fixed(reg, A64_WORD, MC_USE, A64_LR));
  return fixed_result(selector, strip, MT_I64, A64_LR);
}

McRegister a64_select_frame_value(Selector *selector, const IrInst *inst) {
  if (inst->op == IR_FRAME_ADDRESS) return read_stack_register(selector, A64_FP);
  if (inst->op == IR_RETURN_ADDRESS) return select_return_address(selector);
  McSlotId slot = inst->op == IR_STACK_ARGUMENTS ? selector->incoming_slot : selector->save_area;
  return a64_address_register(selector, a64_slot_address(selector, slot, 0));
}

// It reads, since what is there may be in use if the stack pointer has not moved.
static void touch_stack(Selector *selector) {
  EMIT(selector, A64_LDR, reads(A64_ZR, A64_WORD), memory_at(A64_SP, A64_WORD));
}

static void take_page_from(Selector *selector, McRegister reg) {
  EMIT(selector, A64_SUB, writes(reg, A64_WORD), reads(reg, A64_WORD), IMMEDIATE)
      ->immediate.addend = A64_PAGE_SIZE;
}

static void branch_below_page(Selector *selector, McRegister size, McBlockId target) {
  EMIT(selector, A64_CMP, reads(size, A64_WORD), IMMEDIATE)->immediate.addend = A64_PAGE_SIZE;
  a64_branch(selector, A64_CC_LO, target);
}

static const DescentRules descent_rules = {branch_below_page, take_page_from, touch_stack};

static McRegister select_alloca(Selector *selector, const IrInst *inst) {
  int64_t step = aarch64_mc_machine.stack_alignment;
  int64_t alignment = (int64_t)1 << inst->detail;
  int64_t slack = MAX(alignment - step, 0);
  McRegister size =
      a64_add_number(selector, MT_I64, value_register(selector, inst->a), slack + step - 1);
  size = a64_apply_number(selector, A64_AND, MT_I64, size, -step);
  bool probes = selector->ir->options->probes_stack;
  if (probes) descend_at_run_time(selector, &descent_rules, size);
  EMIT(selector, A64_SUB, writes(A64_SP, A64_WORD), reads(A64_SP, A64_WORD), reads(size, A64_WORD));
  if (probes) touch_stack(selector);

  Address start = a64_slot_address(selector, dynamic_slot(selector), slack);
  start.base = A64_SP;
  McRegister reg = a64_address_register(selector, start);
  return slack ? a64_apply_number(selector, A64_AND, MT_I64, reg, -alignment) : reg;
}

void a64_select_stack_effect(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_ALLOCA)
    bind_register(selector, value, select_alloca(selector, inst));
  else if (inst->op == IR_STACK_SAVE)
    bind_register(selector, value, read_stack_register(selector, A64_SP));
  else
    EMIT(selector, A64_MOV, writes(A64_SP, A64_WORD), source(selector, inst->a));
}
