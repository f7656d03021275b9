// Addresses: folding sums into base + index * scale + displacement, and reaching globals.
#include "isel/x86/rules.h"

// The small code model keeps symbols 16 MB short of 2 GB, and an offset from one may use that room.
enum { LOWEST_SYMBOL_OFFSET = -(1 << 16), HIGHEST_SYMBOL_OFFSET = 1 << 24, LARGEST_SCALE_LOG2 = 3 };

// In the arena, addresses would spread out the instructions that later passes walk.
static inline Address *room_for_address(Selector *selector) {
  X86Selector *x86 = x86_of(selector);
  if (LIKELY(x86->address_count < USUAL_ADDRESS_COUNT))
    return &x86->addresses[x86->address_count++];
  return arena_alloc(selector->ir->arena, sizeof(Address));
}

Address *new_address(Selector *selector, McRegister base, int64_t displacement) {
  Address *address = room_for_address(selector);
  *address = (Address){.displacement.addend = displacement, .base = base};
  return address;
}

Address *slot_address(Selector *selector, McSlotId slot, int64_t offset) {
  Address *address = new_address(selector, selector->function->frame_register, offset);
  address->displacement.id = slot;
  address->displacement.referent = MC_SLOT;
  return address;
}

Address *scratch_address(Selector *selector, unsigned size) {
  unsigned alignment = MIN(1U << lowest_bit(size), selector->function->machine->stack_alignment);
  return slot_address(selector, mc_new_slot(selector->function, MC_SLOT_SPILL, size, alignment), 0);
}

static Address *symbol_address(Selector *selector, McRegister base, McValue value) {
  Address *address = new_address(selector, base, 0);
  address->displacement = value;
  return address;
}

Address *nearby_address(Selector *selector, McValue value) {
  if (!is_32_bit(selector)) return symbol_address(selector, X86_RIP, value);
  if (!counts_from_got(selector)) return symbol_address(selector, MC_NO_REGISTER, value);
  value.modifier = OBJ_GOTOFF;
  return symbol_address(selector, got_register(selector), value);
}

const Address *got_entry(Selector *selector, const IrInst *global) {
  Address *entry = nearby_address(selector, global_value(global, OBJ_PLAIN, 0));
  entry->displacement.modifier = is_32_bit(selector) ? OBJ_GOT : OBJ_GOTPCREL;
  return entry;
}

const Address *pool_address(Selector *selector, const void *bytes, unsigned size) {
  return nearby_address(selector, mc_pool_constant(selector->function, bytes, size));
}

const Address *displaced(Selector *selector, const Address *address, int64_t bytes) {
  Address *moved = room_for_address(selector);
  *moved = *address;
  moved->displacement.addend += bytes;
  return moved;
}

static bool is_near(int64_t offset) {
  return offset >= LOWEST_SYMBOL_OFFSET && offset <= HIGHEST_SYMBOL_OFFSET;
}

static bool has_fixed_addresses(const Selector *selector) {
  return selector->ir->options->position == POSITION_FIXED;
}

// An x86-64 executable reaches even a library's variable directly: the linker moves it there.
static bool is_direct(const Selector *selector, const IrInst *inst) {
  GlobalRef ref = selector->ir->globals.items[inst->index].ref;
  if (counts_from_got(selector)) return ref.binds_locally;
  if (ref.binds_locally || has_fixed_addresses(selector)) return true;
  return selector->ir->options->position == POSITION_EXECUTABLE && ref.global &&
         ref.global->kind == GLOBAL_VARIABLE && !ref.may_be_null;
}

static McRegister add_number(Selector *selector, McRegister reg, int64_t value) {
  if (is_32_bit(selector)) value = (int32_t)value;
  if (!value) return reg;
  Operand source =
      fits_int32(value) ? number(value) : reads(emit_number(selector, MT_I64, value), 8);
  emit2(selector, X86_ADD, changes(reg, word_size(selector)), source);
  return reg;
}

McRegister select_global_address(Selector *selector, const IrInst *inst) {
  bool direct = is_direct(selector, inst);
  int64_t offset = direct && is_near(inst->bits) ? inst->bits : 0;
  McValue value = global_value(inst, OBJ_PLAIN, offset);
  unsigned size = word_size(selector);
  McRegister reg = new_register(selector, word_type(selector));
  if (has_fixed_addresses(selector))
    emit2(selector, X86_MOV, writes(reg, offset < 0 ? size : 4), number(0))->immediate = value;
  else if (direct)
    emit2(selector, X86_LEA, writes(reg, size), memory(nearby_address(selector, value), 0));
  else
    emit2(selector, X86_MOV, writes(reg, size), memory(got_entry(selector, inst), size));
  if (!counts_from_got(selector)) selector->block->last->traits = MC_REPEATABLE;
  return add_number(selector, reg, inst->bits - offset);
}

static TlsModel tls_model(const Selector *selector, const IrInst *global) {
  return selector->ir->globals.items[global->index].ref.tls_model;
}

Address *in_thread_block(Selector *selector, McValue offset) {
  Address *address = symbol_address(selector, MC_NO_REGISTER, offset);
  address->segment = is_32_bit(selector) ? X86_PREFIX_GS : X86_PREFIX_FS;
  return address;
}

// The distance from the thread pointer, which the linker knows in an executable.
static McValue thread_offset(const Selector *selector, const IrInst *global, int64_t addend) {
  return global_value(global, is_32_bit(selector) ? OBJ_NTPOFF : OBJ_TPOFF, addend);
}

// Where the loader puts that distance.
static const Address *thread_offset_entry(Selector *selector, const IrInst *global) {
  Address *entry = nearby_address(selector, global_value(global, OBJ_PLAIN, 0));
  ObjModifier narrow = counts_from_got(selector) ? OBJ_GOTNTPOFF : OBJ_INDNTPOFF;
  entry->displacement.modifier = is_32_bit(selector) ? narrow : OBJ_GOTTPOFF;
  return entry;
}

static McRegister ask_for_thread_address(Selector *selector, const IrInst *global) {
  McInst *call = emit0(selector, X86_TLS_CALL, 2);
  call->displacement = global_value(global, OBJ_TLSGD, 0);
  call->traits = MC_CALL;
  if (is_32_bit(selector)) mc_add_hidden(call, got_in_ebx(selector));
  selector->function->makes_calls = true;
  return fixed_result(selector, call, word_type(selector), X86_RAX);
}

McRegister select_thread_address(Selector *selector, IrValue value) {
  const IrInst *global = inst_of(selector, inst_of(selector, value)->a);
  if (tls_model(selector, global) < TLS_INITIAL_EXEC)
    return add_number(selector, ask_for_thread_address(selector, global), global->bits);
  McRegister reg =
      emit_load(selector, word_type(selector), in_thread_block(selector, (McValue){0}));
  unsigned size = word_size(selector);
  if (tls_model(selector, global) == TLS_LOCAL_EXEC)
    reg = address_register(selector,
                           symbol_address(selector, reg, thread_offset(selector, global, 0)),
                           word_type(selector));
  else
    emit2(selector, X86_ADD, changes(reg, size),
          memory(thread_offset_entry(selector, global), size));
  return add_number(selector, reg, global->bits);
}

McRegister address_register(Selector *selector, const Address *address, MachineType type) {
  McRegister reg = emit_to_new(selector, X86_LEA, type, memory(address, 0));
  bool is_steady = address->base == X86_RIP || address->base == selector->function->frame_register;
  if (is_steady && !address->scale) selector->block->last->traits = MC_REPEATABLE;
  return reg;
}

McRegister linear_address(Selector *selector, const Address *address) {
  Address plain = *address;
  plain.segment = 0;
  McRegister reg = address_register(selector, &plain, word_type(selector));
  Address self = {.base = MC_NO_REGISTER, .segment = address->segment};
  if (self.segment)
    emit2(selector, X86_ADD, changes(reg, word_size(selector)), memory(&self, word_size(selector)));
  return reg;
}

// An address in the making. Its terms all have one type.
typedef struct {
  Selector *selector;
  Address *address;
  MachineType type;
} Sum;

static void add_register(const Sum *sum, McRegister reg, unsigned scale) {
  Address *address = sum->address;
  if (scale == 1 && address->base == MC_NO_REGISTER) {
    address->base = reg;
    return;
  }
  if (address->scale)
    *address = (Address){.base = address_register(sum->selector, address, sum->type)};
  address->index = reg;
  address->scale = (uint8_t)scale;
}

static bool add_displacement(Address *address, int64_t bytes, unsigned scale) {
  if (!fits_int32(bytes)) return false;
  int64_t total = address->displacement.addend + bytes * scale;
  if (address->displacement.referent == MC_NUMBER ? !fits_int32(total) : !is_near(total))
    return false;
  address->displacement.addend = total;
  return true;
}

// Takes a slot or a fixed address as the displacement.
static bool add_referent(Address *address, McValue value, McRegister base) {
  if (address->displacement.referent != MC_NUMBER) return false;
  if (base != MC_NO_REGISTER && address->base != MC_NO_REGISTER) return false;
  value.addend += address->displacement.addend;
  if (!is_near(value.addend)) return false;
  address->displacement = value;
  if (base != MC_NO_REGISTER) address->base = base;
  return true;
}

// The frame has room to align such a slot at run time.
static bool is_overaligned(const Selector *selector, McSlotId slot) {
  return 1U << selector->function->slots.items[slot].alignment_log2 >
         selector->function->machine->stack_alignment;
}

static void add_slot(const Sum *sum, const IrInst *inst) {
  Selector *selector = sum->selector;
  McValue value = {inst->bits, inst->index, MC_SLOT, 0};
  bool is_plain = !is_overaligned(selector, inst->index);
  if (is_plain && add_referent(sum->address, value, selector->function->frame_register)) return;

  int64_t alignment = (int64_t)1 << selector->function->slots.items[inst->index].alignment_log2;
  int64_t slack = is_plain ? 0 : alignment - selector->function->machine->stack_alignment;
  McRegister reg =
      address_register(selector, slot_address(selector, inst->index, slack), word_type(selector));
  if (!is_plain) emit2(selector, X86_AND, changes(reg, word_size(selector)), number(-alignment));
  if (!add_displacement(sum->address, inst->bits, 1)) add_number(selector, reg, inst->bits);
  add_register(sum, reg, 1);
}

static void add_shared(const Sum *sum, const Address *shared) {
  Address *address = sum->address;
  bool is_empty = address->base == MC_NO_REGISTER && !address->scale &&
                  address->displacement.referent == MC_NUMBER;
  int64_t bytes = address->displacement.addend;
  if (is_empty) {
    Address merged = *shared;
    if (add_displacement(&merged, bytes, 1)) {
      *address = merged;
      return;
    }
  } else if (shared->base == MC_NO_REGISTER && shared->displacement.referent == MC_NUMBER &&
             add_displacement(address, shared->displacement.addend, 1)) {
    if (shared->scale) add_register(sum, shared->index, shared->scale);
    return;
  }
  add_register(sum, address_register(sum->selector, shared, sum->type), 1);
}

static void add_scaled(const Sum *sum, IrValue value, unsigned scale) {
  const IrInst *inner = open_as(sum->selector, value, IR_ADD);
  if (inner && ir_is_integer(inst_of(sum->selector, inner->b)) &&
      add_displacement(sum->address, inst_of(sum->selector, inner->b)->bits, scale))
    value = inner->a;
  add_register(sum, value_register(sum->selector, value), scale);
}

unsigned scale_of(const Selector *selector, const IrInst *inst) {
  if (inst->op != IR_SHL) return 0;
  const IrInst *count = inst_of(selector, inst->b);
  return ir_is_integer(count) && (uint64_t)count->bits <= LARGEST_SCALE_LOG2 ? 1U << count->bits
                                                                             : 0;
}

// An address relative to rip can have no other term.
static bool add_global(const Sum *sum, const IrInst *inst) {
  Selector *selector = sum->selector;
  if (has_fixed_addresses(selector))
    return add_referent(sum->address, global_value(inst, OBJ_PLAIN, inst->bits), MC_NO_REGISTER);
  return is_32_bit(selector) && is_direct(selector, inst) &&
         add_referent(sum->address, global_value(inst, OBJ_GOTOFF, inst->bits),
                      got_register(selector));
}

// Returns false if the value can only be added as a register.
static bool add_term(const Sum *sum, IrValue value);

static void add_value(const Sum *sum, IrValue value) {
  if (!add_term(sum, value)) add_register(sum, value_register(sum->selector, value), 1);
}

static bool add_term(const Sum *sum, IrValue value) {
  Selector *selector = sum->selector;
  const IrInst *inst = inst_of(selector, value);
  if (selector->values[value].reg == AT_ADDRESS) {
    add_shared(sum, bound_address(selector, value));
    return true;
  }
  if (!is_open(selector, value)) return false;
  switch (inst->op) {
  case IR_CONST:
    return add_displacement(sum->address, inst->bits, 1);
  case IR_SLOT:
    add_slot(sum, inst);
    return true;
  case IR_GLOBAL:
    return add_global(sum, inst);
  case IR_OFFSET:
  case IR_ADD:
    add_value(sum, inst->a);
    add_value(sum, inst->b);
    return true;
  default:
    if (!scale_of(selector, inst)) return false;
    add_scaled(sum, inst->a, scale_of(selector, inst));
    return true;
  }
}

static Address *sum_address(Selector *selector, IrValue value) {
  Sum sum = {selector, new_address(selector, MC_NO_REGISTER, 0), inst_of(selector, value)->type};
  add_value(&sum, value);
  return sum.address;
}

const Address *select_address(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_SLOT && !is_overaligned(selector, inst->index) && is_near(inst->bits))
    return slot_address(selector, inst->index, inst->bits);
  if (inst->op == IR_GLOBAL && is_direct(selector, inst) && is_near(inst->bits))
    return nearby_address(selector, global_value(inst, OBJ_PLAIN, inst->bits));
  if (inst->op == IR_THREAD_ADDRESS) {
    const IrInst *global = inst_of(selector, inst->a);
    if (tls_model(selector, global) == TLS_LOCAL_EXEC && is_near(global->bits))
      return in_thread_block(selector, thread_offset(selector, global, global->bits));
  }
  return sum_address(selector, value);
}

McRegister select_by_lea(Selector *selector, IrValue value) {
  const Address *address = sum_address(selector, value);
  if (mc_is_virtual(address->base) && !address->scale && !address->displacement.addend &&
      address->displacement.referent == MC_NUMBER &&
      inst_of(selector, value)->type == word_type(selector))
    return address->base;
  return address_register(selector, address, inst_of(selector, value)->type);
}

void bind_address(Selector *selector, IrValue value, const Address *address) {
  X86Selector *x86 = x86_of(selector);
  selector->values[value].reg = AT_ADDRESS;
  selector->values[value].note = x86->shared_addresses.count;
  VECTOR_PUSH_IN(selector->ir->arena, &x86->shared_addresses,
                 arena_copy(selector->ir->arena, address, sizeof *address));
  if (mc_is_virtual(address->base)) mc_virtual(selector->function, address->base)->is_shared = true;
  if (address->scale) mc_virtual(selector->function, address->index)->is_shared = true;
}

// An indexed address holds two registers where its sum would hold one, which is too dear to carry
// into other blocks.
bool share_address(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op != IR_OFFSET && !scale_of(selector, inst)) return false;
  const Address *address = sum_address(selector, value);
  if (address->scale && mc_is_virtual(address->base) &&
      selector->values[value].marks & USED_IN_HOTTER_BLOCK)
    bind_register(selector, value, address_register(selector, address, inst->type));
  else
    bind_address(selector, value, address);
  return true;
}
