// Addresses: folding sums into an access, and reaching slots, globals and thread-local variables.
#include "isel/aarch64/rules.h"

// An offset from a symbol must leave the sum within reach of adrp.
enum { FARTHEST_SYMBOL_OFFSET = 1 << 20, FARTHEST_SLOT_OFFSET = 1 << 30 };

// Among a value's access sizes: another address is counted from it, so it needs a register anyway.
enum { STARTS_A_SUM = 1 << 7 };

static bool is_within(int64_t offset, int64_t limit) { return offset > -limit && offset < limit; }

static Address based_on(McRegister base, int64_t offset) {
  return (Address){.displacement.addend = offset, .base = base};
}

McRegister a64_address_register(Selector *selector, Address address) {
  McRegister reg = COMPUTE(selector, A64_ADD, MT_I64, reads(address.base, A64_WORD), IMMEDIATE);
  selector->block->last->immediate = address.displacement;
  if (address.base == selector->function->frame_register)
    selector->block->last->traits = MC_REPEATABLE;
  return reg;
}

// ---- Slots

// The frame has room to align such a slot at run time.
static int64_t slack_of(const Selector *selector, McSlotId slot) {
  int64_t alignment = (int64_t)1 << selector->function->slots.items[slot].alignment_log2;
  return MAX(alignment - aarch64_mc_machine.stack_alignment, 0);
}

static bool is_plain_slot(const Selector *selector, const IrInst *inst) {
  return inst->op == IR_SLOT && !slack_of(selector, inst->index) &&
         is_within(inst->bits, FARTHEST_SLOT_OFFSET);
}

McRegister a64_select_slot(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (is_plain_slot(selector, inst))
    return a64_address_register(selector, a64_slot_address(selector, inst->index, inst->bits));
  int64_t slack = slack_of(selector, inst->index);
  McRegister reg = a64_address_register(selector, a64_slot_address(selector, inst->index, slack));
  reg = a64_apply_number(selector, A64_AND, MT_I64, reg,
                         -(slack + aarch64_mc_machine.stack_alignment));
  return inst->bits ? a64_add_number(selector, MT_I64, reg, inst->bits) : reg;
}

// ---- Globals

static const IrGlobal *global_of(const Selector *selector, const IrInst *inst) {
  return &selector->ir->globals.items[inst->index];
}

// adrp cannot give zero, so a weak symbol goes through the GOT even in fixed code.
static bool is_direct(const Selector *selector, const IrInst *inst) {
  GlobalRef ref = global_of(selector, inst)->ref;
  return !ref.may_be_null && is_within(inst->bits, FARTHEST_SYMBOL_OFFSET) &&
         (ref.binds_locally || selector->ir->options->position == POSITION_FIXED);
}

McRegister a64_select_global(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (is_direct(selector, inst))
    return a64_set(selector, A64_SET_ADDRESS, MT_I64, global_value(inst, A64_PLAIN, inst->bits));
  if (!inst->bits)
    return a64_set(selector, A64_SET_FROM_GOT, MT_I64, global_value(inst, A64_GOT, 0));
  return a64_add_number(selector, MT_I64,
                        value_register(selector, global_of(selector, inst)->address), inst->bits);
}

static McRegister select_page(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  return a64_set(selector, A64_ADRP, MT_I64, global_value(inst, A64_PLAIN, inst->bits));
}

// An access can supply the low 12 bits of an aligned address, which leaves one instruction for the
// rest. The global's own address takes two, but serves every offset.
static Address global_address(Selector *selector, IrValue value, unsigned size) {
  enum { MOST_PAGES = 2 };
  const IrInst *inst = inst_of(selector, value);
  const IrGlobal *global = global_of(selector, inst);
  bool is_near = a64_is_offset(inst->bits, size);
  const uint8_t *offsets = a64_of(selector)->offsets_in_use;
  bool shares_base =
      is_near && offsets && offsets[inst->index] > (hoists_constants(selector) ? 1 : MOST_PAGES);
  bool is_aligned = size <= 1U << global->ref.alignment_log2 && inst->bits % size == 0;
  if (is_direct(selector, inst) && is_aligned && !shares_base)
    return (Address){.displacement = global_value(inst, A64_LO12, inst->bits),
                     .base = shared_constant(selector, value, CONSTANT_DERIVED, select_page)};
  return is_near ? based_on(value_register(selector, global->address), inst->bits)
                 : based_on(value_register(selector, value), 0);
}

void a64_survey_globals(Selector *selector) {
  const IrFunction *function = selector->ir;
  uint8_t *counts = ARENA_ARRAY(function->arena, uint8_t, function->globals.count);
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_GLOBAL && selector->values[value].uses && counts[inst->index] < UINT8_MAX)
      counts[inst->index]++;
  }
  a64_of(selector)->offsets_in_use = counts;
}

// ---- Thread-local variables

static McRegister thread_pointer(Selector *selector) {
  return a64_set(selector, A64_MRS, MT_I64, (McValue){.addend = A64_TPIDR_EL0});
}

// The distance of a variable from the thread pointer, which only the loader knows.
static McRegister thread_offset(Selector *selector, const IrInst *global) {
  if (global_of(selector, global)->ref.tls_model == TLS_INITIAL_EXEC)
    return a64_set(selector, A64_SET_FROM_GOT, MT_I64, global_value(global, A64_GOTTPREL, 0));
  McInst *call = append_new(selector, A64_CALL_DESCRIPTOR, 0, 2);
  call->immediate = global_value(global, A64_PLAIN, 0);
  mc_add_hidden(call, mc_fixed(MC_NO_REGISTER, A64_WORD, MC_DEF, A64_LR));
  selector->function->makes_calls = true;
  return fixed_result(selector, call, MT_I64, A64_X0);
}

McRegister a64_select_thread_address(Selector *selector, const IrInst *inst) {
  const IrInst *global = inst_of(selector, inst->a);
  McRegister reg;
  if (global_of(selector, global)->ref.tls_model == TLS_LOCAL_EXEC) {
    reg = COMPUTE(selector, A64_ADD, MT_I64, reads(thread_pointer(selector), A64_WORD), IMMEDIATE,
                  a64_detail(A64_SHIFT_LSL, lowest_bit(A64_PAGE_SIZE)));
    selector->block->last->immediate = global_value(global, A64_TPREL_HI12, 0);
    reg = a64_address_register(
        selector,
        (Address){.displacement = global_value(global, A64_TPREL_LO12_NC, 0), .base = reg});
  } else {
    McOperand offset = reads(thread_offset(selector, global), A64_WORD);
    reg = COMPUTE(selector, A64_ADD, MT_I64, reads(thread_pointer(selector), A64_WORD), offset);
  }
  return global->bits ? a64_add_number(selector, MT_I64, reg, global->bits) : reg;
}

// ---- Sums

static const IrInst *as_sum(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  return (inst->op == IR_OFFSET || inst->op == IR_ADD) && is_open(selector, value) ? inst : NULL;
}

// What an access can do to its index: extend 32 bits, and then multiply by its own size.
typedef struct {
  IrValue value;
  uint8_t scale; // 0 if the index has a shift of another size
  uint8_t extension;
} Index;

static Index index_of(const Selector *selector, IrValue value, unsigned size) {
  Index index = {value, 1, 0};
  const IrInst *shift = open_with_number(selector, value, IR_SHL);
  if (shift)
    index =
        (Index){shift->a, shift_count(selector, shift) == lowest_bit(size) ? (uint8_t)size : 0, 0};
  A64Detail extension;
  IrValue narrow = a64_extension_of(selector, index.value, &extension);
  if (narrow && (extension == A64_EXTEND_UXTW || extension == A64_EXTEND_SXTW))
    return (Index){narrow, index.scale,
                   extension == A64_EXTEND_UXTW ? A64_INDEX_UXTW : A64_INDEX_SXTW};
  if (narrow && !shift) index.scale = 0;
  return index;
}

Address a64_select_address(Selector *selector, IrValue value, unsigned size) {
  const IrInst *inst = inst_of(selector, value);
  if (is_plain_slot(selector, inst)) return a64_slot_address(selector, inst->index, inst->bits);
  if (inst->op == IR_GLOBAL) return global_address(selector, value, size);
  if (!as_sum(selector, value)) return based_on(value_register(selector, value), 0);

  const IrInst *offset = inst_of(selector, inst->b);
  if (ir_is_integer(offset) && a64_is_offset(offset->bits, size))
    return based_on(value_register(selector, inst->a), offset->bits);
  if (ir_is_integer(offset) && !hoists_constants(selector) && offset->bits % size == 0) {
    int64_t low = offset->bits & (A64_PAGE_SIZE - 1);
    McRegister base = value_register(selector, inst->a);
    return based_on(a64_add_number(selector, MT_I64, base, offset->bits - low), low);
  }
  Index index = index_of(selector, inst->b, size);
  const IrInst *product = open_as(selector, inst->b, IR_MUL);
  if (!index.scale || product) return based_on(value_register(selector, value), 0);
  McRegister base = value_register(selector, inst->a);
  return (Address){{0}, base, value_register(selector, index.value), index.scale, index.extension};
}

Address a64_block_address(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (is_plain_slot(selector, inst)) return a64_slot_address(selector, inst->index, inst->bits);
  const IrInst *offset = as_sum(selector, value) ? inst_of(selector, inst->b) : NULL;
  if (offset && ir_is_integer(offset) && a64_is_pair_offset(offset->bits, A64_VECTOR))
    return based_on(value_register(selector, inst->a), offset->bits);
  return based_on(value_register(selector, value), 0);
}

void a64_survey_accesses(Selector *selector) {
  const IrFunction *function = selector->ir;
  uint8_t *sizes = ARENA_ARRAY(function->arena, uint8_t, function->insts.count);
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_OFFSET) sizes[inst->a] |= STARTS_A_SUM;
    if (inst->op != IR_LOAD && inst->op != IR_STORE) continue;
    unsigned size = mt_size(ir_accessed_type(function, inst));
    sizes[inst->a] |= (uint8_t)size;
    if (ir_op(function, inst->a) == IR_OFFSET)
      sizes[ir_inst(function, inst->a)->b] |= (uint8_t)size;
  }
  a64_of(selector)->access_sizes = sizes;
}

// A value with several uses has a register already, or has been left open for them all.
static void hold(Selector *selector, IrValue value) {
  if (selector->values[value].uses == 1) close_value(selector, value);
}

static bool share_shift(Selector *selector, IrValue value, unsigned sizes) {
  const IrInst *inst = inst_of(selector, value);
  if (!open_with_number(selector, value, IR_SHL) || inst->type != MT_I64) return false;
  if (sizes && sizes != (uint64_t)1 << shift_count(selector, inst)) return false;
  hold(selector, sizes ? index_of(selector, value, sizes).value : inst->a);
  return true;
}

// A value that each use can fold for nothing stays open. An indexed address holds two registers
// where its sum would hold one, which is too dear to carry into hotter blocks.
bool a64_share_address(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  const uint8_t *all_sizes = a64_of(selector)->access_sizes;
  if (!all_sizes || selector->values[value].marks & USED_IN_HOTTER_BLOCK) return false;
  unsigned sizes = all_sizes[value];
  if (sizes & STARTS_A_SUM) return false;
  if (inst->op != IR_OFFSET) return share_shift(selector, value, sizes);
  if (!sizes) return false;
  const IrInst *offset = inst_of(selector, inst->b);
  if (ir_is_integer(offset)) {
    if (!a64_is_offset(offset->bits, 1U << lowest_bit(sizes)) ||
        !a64_is_offset(offset->bits, 1U << floor_log2(sizes)))
      return false;
    hold(selector, inst->a);
    return true;
  }
  Index index = index_of(selector, inst->b, sizes);
  if (!is_power_of_two(sizes) || !index.scale || open_as(selector, inst->b, IR_MUL)) return false;
  hold(selector, inst->a);
  hold(selector, index.value);
  return true;
}
