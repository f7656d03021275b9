// The stack machine holds only words. Whatever needs more, such as floating arithmetic, counts as
// optimised away.
#include "debugger/locate.h"

#include "debugger/types.h"

enum { STACK_ROOM = 64, MOST_OPERATIONS = 10000, DEEPEST_EXPRESSION = 8, WORD_BITS = 64 };

typedef enum { SPOT_MEMORY, SPOT_REGISTER, SPOT_WORD, SPOT_BYTES, SPOT_NONE } SpotKind;

// Where an expression with no pieces says that a value is.
typedef struct {
  SpotKind kind;
  uint64_t number; // the address, the register or the value
  Dwarf_Block block;
} Spot;

typedef struct {
  Inquiry *inquiry;
  Dwarf_Attribute *attribute;
  unsigned depth;
  bool is_at_entry; // registers are read as they were when the function began
  uint64_t stack[STACK_ROOM];
  unsigned count;
  Spot spot;
} StackMachine;

static Spot run_steps(StackMachine machine, const Dwarf_Op *steps, size_t count);

static void give_up(StackMachine *machine) { machine->spot.kind = SPOT_NONE; }

static void push(StackMachine *machine, uint64_t word) {
  if (machine->count == STACK_ROOM)
    give_up(machine);
  else
    machine->stack[machine->count++] = word;
}

static uint64_t peek(StackMachine *machine, uint64_t index) {
  if (index < machine->count) return machine->stack[machine->count - 1 - index];
  give_up(machine);
  return 0;
}

static uint64_t pop(StackMachine *machine) {
  uint64_t word = peek(machine, 0);
  machine->count -= machine->count > 0;
  return word;
}

static uint64_t read_register(StackMachine *machine, uint64_t dwarf_number) {
  Inquiry *inquiry = machine->inquiry;
  const Cpu *cpu = inquiry->debuggee->cpu;
  int reg = cpu_register_for_dwarf(cpu, (unsigned)dwarf_number);
  const Registers *registers = (machine->is_at_entry ? frame_entry_registers : frame_registers)(
      inquiry->debuggee, inquiry->cursor, &inquiry->frame);
  if (reg != NO_REGISTER && registers) return register_value(cpu, registers, reg);
  give_up(machine);
  return 0;
}

static uint64_t read_word(Inquiry *inquiry, uint64_t address, uint64_t size) {
  return (uint64_t)value_integer(inquiry, value_in_memory(integer_type(size, false), address));
}

static bool steps_here(const Inquiry *inquiry, Dwarf_Attribute *attribute, Dwarf_Op **steps,
                       size_t *count) {
  uint64_t address = inquiry->frame.site - inquiry->debuggee->bias;
  return dwarf_getlocation_addr(attribute, address, steps, count, 1) == 1 && *count;
}

// The number that another expression comes to; if it names a register, that register's contents.
static uint64_t run_inner(StackMachine *machine, Dwarf_Attribute *attribute, bool is_at_entry) {
  Dwarf_Op *steps;
  size_t count;
  StackMachine inner = {machine->inquiry, attribute, machine->depth + 1,
                        .is_at_entry = is_at_entry};
  Spot spot = {.kind = SPOT_NONE};
  if (attribute && inner.depth < DEEPEST_EXPRESSION &&
      steps_here(inner.inquiry, attribute, &steps, &count)) {
    spot = run_steps(inner, steps, count);
  }
  if (spot.kind == SPOT_REGISTER) spot.number = read_register(&inner, spot.number);
  if (spot.kind >= SPOT_BYTES || inner.spot.kind == SPOT_NONE) give_up(machine);
  return spot.number;
}

static uint64_t frame_base(StackMachine *machine) {
  const Item *function = machine->inquiry->frame.function;
  Dwarf_Attribute base;
  return run_inner(machine, function ? dwarf_attr(function->entry, DW_AT_frame_base, &base) : NULL,
                   false);
}

// Each thread has a vector of two words for each file that has thread-local variables. On x86-64,
// the second word that the thread pointer leads to points at that vector.
uint64_t locate_thread_local(Inquiry *inquiry, int module, uint64_t offset) {
  const Cpu *cpu = inquiry->debuggee->cpu;
  uint64_t word = cpu->address_size;
  uint64_t position = 0;
  for (int i = 0; i <= module; i++) position += debuggee_has_thread_locals(inquiry->debuggee, i);
  for (int reg = 0; reg < cpu->register_count; reg++) {
    if (cpu->registers[reg].kind != REGISTER_THREAD) continue;
    uint64_t vector = read_word(inquiry, cursor_register(inquiry->cursor, reg) + word, word);
    return read_word(inquiry, vector + 2 * word * position, word) + offset;
  }
  inquiry_fail(inquiry, "Cannot find thread-local variables on this target");
  return 0;
}

// Returns false if the operation is not one of two words.
static bool combine(unsigned atom, uint64_t left, uint64_t right, uint64_t *result) {
  switch (atom) {
  case DW_OP_and:
    *result = left & right;
    return true;
  case DW_OP_or:
    *result = left | right;
    return true;
  case DW_OP_xor:
    *result = left ^ right;
    return true;
  case DW_OP_plus:
    *result = left + right;
    return true;
  case DW_OP_minus:
    *result = left - right;
    return true;
  case DW_OP_mul:
    *result = left * right;
    return true;
  case DW_OP_div:
    *result = right ? (uint64_t)((__int128)(int64_t)left / (int64_t)right) : 0;
    return right;
  case DW_OP_mod:
    *result = right ? left % right : 0;
    return right;
  case DW_OP_shl:
    *result = right < WORD_BITS ? left << right : 0;
    return true;
  case DW_OP_shr:
    *result = right < WORD_BITS ? left >> right : 0;
    return true;
  case DW_OP_shra:
    *result = (uint64_t)((int64_t)left >> MIN(right, WORD_BITS - 1));
    return true;
  case DW_OP_eq:
    *result = left == right;
    return true;
  case DW_OP_ne:
    *result = left != right;
    return true;
  case DW_OP_lt:
    *result = (int64_t)left < (int64_t)right;
    return true;
  case DW_OP_le:
    *result = (int64_t)left <= (int64_t)right;
    return true;
  case DW_OP_gt:
    *result = (int64_t)left > (int64_t)right;
    return true;
  case DW_OP_ge:
    *result = (int64_t)left >= (int64_t)right;
    return true;
  default:
    return false;
  }
}

static void rearrange(StackMachine *machine, unsigned atom) {
  uint64_t top = pop(machine);
  uint64_t second = pop(machine);
  uint64_t result = 0;
  if (atom == DW_OP_swap || atom == DW_OP_rot) {
    uint64_t third = atom == DW_OP_rot ? pop(machine) : 0;
    push(machine, top);
    if (atom == DW_OP_rot) push(machine, third);
    result = second;
  } else if (!combine(atom, second, top, &result)) {
    give_up(machine);
  }
  push(machine, result);
}

static void run_with_attribute(StackMachine *machine, const Dwarf_Op *step) {
  Dwarf_Attribute inner;
  Dwarf_Addr address = 0;
  if (dwarf_getlocation_attr(machine->attribute, step, &inner)) {
    give_up(machine);
  } else if (step->atom == DW_OP_addrx) {
    dwarf_formaddr(&inner, &address);
    push(machine, address + machine->inquiry->debuggee->bias);
  } else if (step->atom == DW_OP_implicit_value) {
    machine->spot.kind = dwarf_formblock(&inner, &machine->spot.block) ? SPOT_NONE : SPOT_BYTES;
  } else {
    push(machine, run_inner(machine, &inner, true));
  }
}

static void run_named_step(StackMachine *machine, const Dwarf_Op *step) {
  Inquiry *inquiry = machine->inquiry;
  uint64_t top = machine->count ? peek(machine, 0) : 0;
  switch (step->atom) {
  case DW_OP_addr:
    push(machine, step->number + inquiry->debuggee->bias);
    break;
  case DW_OP_bregx:
    push(machine, read_register(machine, step->number) + step->number2);
    break;
  case DW_OP_regx:
    machine->spot = (Spot){SPOT_REGISTER, .number = step->number};
    break;
  case DW_OP_fbreg:
    push(machine, frame_base(machine) + step->number);
    break;
  case DW_OP_call_frame_cfa:
    push(machine, inquiry->frame.frame_address);
    break;
  case DW_OP_deref:
    push(machine, read_word(inquiry, pop(machine), inquiry->debuggee->cpu->address_size));
    break;
  case DW_OP_deref_size:
    push(machine, read_word(inquiry, pop(machine), step->number));
    break;
  case DW_OP_plus_uconst:
    push(machine, pop(machine) + step->number);
    break;
  case DW_OP_neg:
    push(machine, -pop(machine));
    break;
  case DW_OP_not:
    push(machine, ~pop(machine));
    break;
  case DW_OP_abs:
    push(machine, (int64_t)pop(machine) < 0 ? -top : top);
    break;
  case DW_OP_dup:
    push(machine, peek(machine, 0));
    break;
  case DW_OP_over:
    push(machine, peek(machine, 1));
    break;
  case DW_OP_pick:
    push(machine, peek(machine, step->number));
    break;
  case DW_OP_drop:
    pop(machine);
    break;
  case DW_OP_stack_value:
    machine->spot.kind = machine->count ? SPOT_WORD : SPOT_NONE;
    break;
  case DW_OP_form_tls_address:
  case DW_OP_GNU_push_tls_address:
    push(machine, locate_thread_local(inquiry, 0, pop(machine)));
    break;
  case DW_OP_addrx:
  case DW_OP_implicit_value:
  case DW_OP_entry_value:
  case DW_OP_GNU_entry_value:
    run_with_attribute(machine, step);
    break;
  case DW_OP_nop:
  case DW_OP_GNU_uninit:
    break;
  default:
    rearrange(machine, step->atom);
  }
}

static void run_step(StackMachine *machine, const Dwarf_Op *step) {
  unsigned atom = step->atom;
  if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
    push(machine, atom - DW_OP_lit0);
  } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
    push(machine, step->number);
  } else if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
    machine->spot = (Spot){SPOT_REGISTER, .number = atom - DW_OP_reg0};
  } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
    push(machine, read_register(machine, atom - DW_OP_breg0) + step->number);
  } else {
    run_named_step(machine, step);
  }
}

static size_t jump_target(const Dwarf_Op *steps, size_t count, const Dwarf_Op *jump) {
  enum { JUMP_SIZE = 3 };
  uint64_t offset = jump->offset + JUMP_SIZE + (uint64_t)(int16_t)jump->number;
  size_t index = 0;
  while (index < count && steps[index].offset != offset) index++;
  return index;
}

static Spot run_steps(StackMachine machine, const Dwarf_Op *steps, size_t count) {
  unsigned budget = MOST_OPERATIONS;
  for (size_t at = 0; at < count && machine.spot.kind != SPOT_NONE;) {
    const Dwarf_Op *step = &steps[at++];
    if (!budget--) {
      give_up(&machine);
    } else if (step->atom != DW_OP_skip && step->atom != DW_OP_bra) {
      run_step(&machine, step);
    } else if (step->atom == DW_OP_skip || pop(&machine)) {
      at = jump_target(steps, count, step);
    }
  }
  if (machine.spot.kind == SPOT_MEMORY || machine.spot.kind == SPOT_WORD) {
    machine.spot.number = pop(&machine);
  }
  return machine.spot;
}

// ---- From spots to values

// An x87 register holds any floating type in its own format.
static Value value_in_register(Inquiry *inquiry, const DataType *type, uint64_t dwarf_number) {
  int reg = cpu_register_for_dwarf(inquiry->debuggee->cpu, (unsigned)dwarf_number);
  if (reg == NO_REGISTER) return value_missing(inquiry, type);
  Value whole = register_in_frame(inquiry, reg);
  if (type->size > whole.type->size) return value_missing(inquiry, type);
  if (whole.type == &debug_long_double && type_kind(type) == DATA_FLOATING &&
      type->size < whole.type->size) {
    return value_of_floating(inquiry, type, value_floating(inquiry, whole));
  }
  whole.type = type;
  return whole;
}

static Value value_at_spot(Inquiry *inquiry, const DataType *type, Spot spot) {
  if (spot.kind == SPOT_MEMORY) return value_in_memory(type, spot.number);
  inquiry->used_registers = true;
  if (spot.kind == SPOT_REGISTER) return value_in_register(inquiry, type, spot.number);
  if (spot.kind == SPOT_WORD && type->size <= sizeof spot.number)
    return value_of_bytes(inquiry, type, &spot.number);
  if (spot.kind == SPOT_BYTES && type->size <= spot.block.length)
    return value_of_bytes(inquiry, type, spot.block.data);
  return value_missing(inquiry, type);
}

static Value join_pieces(StackMachine machine, const DataType *type, const Dwarf_Op *steps,
                         size_t count) {
  Inquiry *inquiry = machine.inquiry;
  Value whole = value_missing(inquiry, type);
  uint64_t offset = 0;
  for (size_t start = 0, end; start < count && !inquiry->error; start = end + 1) {
    for (end = start; end < count && steps[end].atom != DW_OP_piece;) end++;
    if (end == count || steps[end].number > type->size - offset) break;
    uint64_t size = steps[end].number;
    Spot spot = run_steps(machine, steps + start, end - start);
    Value piece = value_at_spot(inquiry, array_type(inquiry->debuggee, &debug_char, size), spot);
    memcpy((uint8_t *)whole.bytes + offset, value_loaded(inquiry, piece).bytes, size);
    memset((uint8_t *)whole.missing + offset, value_is_missing(piece), size);
    offset += size;
  }
  return whole;
}

static Value constant_value(Inquiry *inquiry, Dwarf_Die *variable, const DataType *type) {
  Dwarf_Attribute attribute;
  Spot spot = {.kind = SPOT_NONE};
  if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute)) {
    if (dwarf_formblock(&attribute, &spot.block) == 0)
      spot.kind = SPOT_BYTES;
    else if (dwarf_formudata(&attribute, &spot.number) == 0)
      spot.kind = SPOT_WORD;
  }
  return value_at_spot(inquiry, type, spot);
}

Value locate_variable(Inquiry *inquiry, Dwarf_Die *variable, const DataType *type) {
  Dwarf_Attribute location;
  Dwarf_Block block;
  Dwarf_Op *steps;
  size_t count;
  if (!dwarf_attr_integrate(variable, DW_AT_location, &location))
    return constant_value(inquiry, variable, type);
  inquiry->used_registers |= dwarf_formblock(&location, &block) != 0;
  if (!steps_here(inquiry, &location, &steps, &count)) return value_missing(inquiry, type);
  StackMachine machine = {inquiry, .attribute = &location};
  if (steps[count - 1].atom == DW_OP_piece) return join_pieces(machine, type, steps, count);
  return value_at_spot(inquiry, type, run_steps(machine, steps, count));
}

bool locate_number(Inquiry *inquiry, Dwarf_Attribute *attribute, uint64_t *number) {
  Dwarf_Die variable;
  if (dwarf_formref_die(attribute, &variable)) {
    const DataType *type = die_type(inquiry->debuggee->program, &variable);
    Value value = locate_variable(inquiry, &variable, type);
    if (value_is_missing(value)) return false;
    *number = (uint64_t)value_integer(inquiry, value);
    return true;
  }
  if (dwarf_formudata(attribute, number) == 0) return true;
  StackMachine machine = {.inquiry = inquiry};
  *number = run_inner(&machine, attribute, false);
  return machine.spot.kind != SPOT_NONE;
}
