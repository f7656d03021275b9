// Rules for a function's entry, where its parameters arrive.
//
// In 32-bit mode nearly all arrive on the stack, and stay there: the place of arrival serves as the
// variable's slot, or is where the value is read whenever it has no register.
#include "ir/build.h"
#include "isel/calls.h"
#include "isel/stack.h"
#include "isel/x86/rules.h"

// va_arg reads the argument registers that the named parameters left, from the save area.
static void save_variable_arguments(Selector *selector, McInst *entry, const AbiSignature *abi) {
  McSlotId area = mc_new_slot(selector->function, MC_SLOT_TEMPORARY, X86_64_SAVE_AREA_SIZE, 16);
  selector->save_area = area;
  for (unsigned i = abi->integer_registers_used; i < X86_64_INTEGER_ARGUMENTS; i++)
    emit_store_register(selector, slot_address(selector, area, 8L * i),
                        fixed_result(selector, entry, MT_I64, x86_64_integer_arguments[i]), MT_I64);
  for (unsigned i = abi->vector_registers_used; i < X86_64_VECTOR_ARGUMENTS; i++)
    emit_store_register(selector,
                        slot_address(selector, area, X86_64_SAVED_VECTORS_START + 16L * i),
                        fixed_result(selector, entry, MT_F32X4, X86_XMM0 + i), MT_F32X4);
}

const Address *parameter_address(Selector *selector, const IrInst *parameter) {
  return slot_address(selector, selector->function->parameter_slots[parameter->index], 0);
}

static void make_parameter_slots(Selector *selector, const AbiSignature *abi) {
  McFunction *function = selector->function;
  function->parameter_slots = ARENA_ARRAY(function->arena, McSlotId, abi->parameter_count);
  for (uint32_t i = 0; i < abi->parameter_count; i++) {
    AbiPart part = abi->parameters[i];
    if (part.place != ABI_STACK) continue;
    function->parameter_slots[i] = mc_new_slot(function, MC_SLOT_INCOMING, mt_size(part.type), 1);
    VECTOR_LAST(&function->slots).offset = (int32_t)part.stack_offset;
  }
}

// Bytes that go unchanged from the stack to a variable's slot, and nowhere else.
typedef struct {
  IrValue parameter;
  McSlotId slot;
  int64_t start; // in the argument area, of the slot if it lay there
  uint64_t from; // these two are within the slot
  uint64_t to;
} Arrival;

// Returns false unless the effect is such a store or copy.
static bool find_arrival(const Selector *selector, const IrInst *write, Arrival *arrival) {
  if (write->op != IR_STORE && write->op != IR_COPY) return false;
  const IrInst *place = inst_of(selector, write->a);
  const IrInst *written = inst_of(selector, write->b);
  IrValue source =
      written->op == IR_TRUNC && selector->values[write->b].uses == 1 ? written->a : write->b;
  const IrInst *parameter = inst_of(selector, source);
  if (place->op != IR_SLOT || parameter->op != IR_PARAM || selector->values[source].uses != 1)
    return false;
  AbiPart part = selector->ir->signature.abi.parameters[parameter->index];
  if (part.place != (write->op == IR_COPY ? ABI_STACK_COPY : ABI_STACK)) return false;
  if (write->op == IR_COPY && !is_constant(selector, write->c, part.size)) return false;
  uint64_t size = write->op == IR_COPY ? part.size : align_up(ir_value_size(part.type), 4);
  *arrival = (Arrival){source, place->index, part.stack_offset - place->bits, (uint64_t)place->bits,
                       (uint64_t)place->bits + size};
  return true;
}

// At -O0 nothing counts on a double's alignment. An array must stay under the protector's guard.
static bool can_stay(const Selector *selector, Arrival arrival) {
  const IrSlot *slot = &selector->ir->slots.items[arrival.slot];
  int64_t alignment = (int64_t)1 << slot->alignment_log2;
  bool is_aligned = (alignment <= selector->function->machine->stack_alignment &&
                     arrival.start % alignment == 0) ||
                    (!selector->optimises && alignment <= (int64_t)sizeof(double));
  return slot->kind == SLOT_PARAMETER && !arrival.from && arrival.to >= slot->size && is_aligned &&
         !(slot->is_array && selector->ir->options->stack_protection != PROTECT_NONE);
}

static void forget_arrival(Selector *selector, IrValue write, Arrival arrival) {
  selector->values[arrival.parameter].uses = 0;
  selector->values[inst_of(selector, write)->b].marks = 0;
  selector->function->parameter_slots[inst_of(selector, arrival.parameter)->index] = 0;
  ir_remove(selector->ir, write);
}

// The stores that lead the function are dropped where the slot can be the place of arrival. A long
// long has two of them.
static void leave_variables_in_place(Selector *selector) {
  IR_FOR_EACH_INST (value, selector->ir, IR_ENTRY_BLOCK) {
    const IrInst *inst = inst_of(selector, value);
    if (!ir_op_is(inst->op, IR_EFFECT | IR_READS)) continue;
    Arrival first;
    Arrival second;
    if (!find_arrival(selector, inst, &first)) return;
    bool has_second = find_arrival(selector, inst_of(selector, inst->next), &second) &&
                      second.slot == first.slot && second.start == first.start &&
                      second.from == first.to;
    if (has_second) first.to = second.to;
    if (!can_stay(selector, first)) return;
    McSlot *slot = &selector->function->slots.items[first.slot];
    slot->kind = MC_SLOT_INCOMING;
    slot->offset = (int32_t)first.start;
    if (has_second) forget_arrival(selector, inst->next, second);
    forget_arrival(selector, value, first);
  }
}

// A value that is read only once stays open, so that its user can take it from memory.
static void take_from_own_slot(Selector *selector, IrValue value) {
  const ValueState *state = &selector->values[value];
  const IrInst *inst = inst_of(selector, value);
  if (state->uses == 1 && !(state->marks & USED_IN_HOTTER_BLOCK) && mt_size(inst->type) < 16)
    return;
  bind_register(selector, value,
                emit_load(selector, inst->type, parameter_address(selector, inst)));
  selector->block->last->traits = MC_REPEATABLE | MC_SPILL_MOVE;
}

static void take_parameter(Selector *selector, McInst *entry, IrValue value, AbiPart part) {
  if (part.place == ABI_REGISTER) {
    bind_register(selector, value, fixed_result(selector, entry, part.type, part.reg));
    return;
  }
  const Address *address = slot_address(selector, selector->incoming_slot, part.stack_offset);
  if (part.place == ABI_STACK_COPY || part.type == MT_F80) {
    bind_address(selector, value, address);
  } else if (is_32_bit(selector)) {
    take_from_own_slot(selector, value);
  } else {
    bind_register(selector, value, emit_load(selector, part.type, address));
    selector->block->last->traits = MC_REPEATABLE;
  }
}

void select_entry(Selector *selector) {
  const AbiSignature *abi = &selector->ir->signature.abi;
  selector->incoming_slot = mc_new_slot(selector->function, MC_SLOT_INCOMING, 0, 1);
  McInst *entry = emit0(selector, MC_MARK, X86_MOST_REGISTER_PARTS);
  if (selector->ir->signature.attributes & IR_NAKED) return;
  if (is_32_bit(selector)) {
    make_parameter_slots(selector, abi);
    leave_variables_in_place(selector);
  } else if (abi->is_variadic) {
    save_variable_arguments(selector, entry, abi);
  }
  IrValue value = ir_block(selector->ir, IR_ENTRY_BLOCK)->first;
  for (const IrInst *inst; (inst = inst_of(selector, value))->op == IR_PARAM; value = inst->next)
    if (selector->values[value].uses)
      take_parameter(selector, entry, value, abi->parameters[inst->a]);
  if (make_guard_slot(selector)) set_stack_guard(selector);
}
