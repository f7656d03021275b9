// Each entry of the stack is a plain word as wide as an address, or has one of the program's base
// types. Whatever cannot be worked out counts as optimised away.
#include "debugger/dwarf_machine.h"

#include "debugger/locate.h"
#include "debugger/operators.h"
#include "debugger/types.h"

enum { STACK_ROOM = 64, MOST_OPERATIONS = 10000, DEEPEST_EXPRESSION = 8 };

typedef struct {
  Wide bits;
  const DataType *type; // NULL for a plain word
} Entry;

typedef struct {
  Inquiry *inquiry;
  Dwarf_Attribute *attribute;
  unsigned depth;
  bool is_at_entry; // registers and memory are read as they were when the function began
  unsigned *budget; // of operations, shared with inner expressions
  Entry *stack;
  unsigned count;
  Spot spot;
} StackMachine;

static Spot run_steps(StackMachine machine, const Dwarf_Op *steps, size_t count);

static void give_up(StackMachine *machine) { machine->spot.kind = SPOT_NONE; }

// ---- The stack

static unsigned width_of(const StackMachine *machine, const DataType *type) {
  return 8 * (type ? (unsigned)type->size : machine->inquiry->debuggee->cpu->address_size);
}

static void push(StackMachine *machine, Entry entry) {
  unsigned spare = 8 * sizeof entry.bits - width_of(machine, entry.type);
  entry.bits = entry.bits << spare >> spare;
  if (machine->count == STACK_ROOM)
    give_up(machine);
  else
    machine->stack[machine->count++] = entry;
}

static void push_word(StackMachine *machine, uint64_t word) { push(machine, (Entry){word, NULL}); }

static Entry peek(StackMachine *machine, uint64_t index) {
  if (index < machine->count) return machine->stack[machine->count - 1 - index];
  give_up(machine);
  return (Entry){0};
}

static Entry pop(StackMachine *machine) {
  Entry entry = peek(machine, 0);
  machine->count -= machine->count > 0;
  return entry;
}

// A plain word is signed, but for the few operations that say otherwise.
static Value value_of(const StackMachine *machine, Entry entry, bool is_word_signed) {
  const DataType *type =
      entry.type ? entry.type : long_type(machine->inquiry->debuggee, is_word_signed);
  return value_of_integer(machine->inquiry, type, entry.bits);
}

static void push_converted(StackMachine *machine, Value value, const DataType *type) {
  Inquiry *inquiry = machine->inquiry;
  value = value_loaded(
      inquiry, value_converted(inquiry, value, type ? type : long_type(inquiry->debuggee, false)));
  Entry entry = {0, type};
  memcpy(&entry.bits, value.bytes, value.type->size);
  push(machine, entry);
}

// The base type that the operation names; NULL for the plain word.
static const DataType *type_of_step(StackMachine *machine, const Dwarf_Op *step) {
  Dwarf_Die die;
  Dwarf_Attribute attribute;
  Dwarf_Word encoding = 0;
  bool is_conversion = step->atom == DW_OP_convert || step->atom == DW_OP_GNU_convert ||
                       step->atom == DW_OP_reinterpret || step->atom == DW_OP_GNU_reinterpret;
  if (is_conversion && !step->number) return NULL;
  int size = dwarf_getlocation_die(machine->attribute, step, &die) ? 0 : dwarf_bytesize(&die);
  if (size <= 0 || size > (int)sizeof(Wide)) {
    give_up(machine);
    return NULL;
  }
  dwarf_formudata(dwarf_attr(&die, DW_AT_encoding, &attribute), &encoding);
  if (encoding != DW_ATE_float)
    return integer_type((uint64_t)size,
                        encoding == DW_ATE_signed || encoding == DW_ATE_signed_char);
  DataType type = {DATA_FLOATING, dwarf_diename(&die), .size = (uint64_t)size, .has_size = true};
  return arena_copy(machine->inquiry->arena, &type, sizeof type);
}

// ---- The program's state

// An x87 register holds any floating type in its own format.
static Entry read_register(StackMachine *machine, uint64_t dwarf_number, const DataType *type) {
  Inquiry *inquiry = machine->inquiry;
  const Cpu *cpu = inquiry->debuggee->cpu;
  int reg = cpu_register_for_dwarf(cpu, (unsigned)dwarf_number);
  const Registers *registers = (machine->is_at_entry ? frame_entry_registers : frame_registers)(
      inquiry->debuggee, inquiry->cursor, &inquiry->frame);
  Entry entry = {0, type};
  if (reg == NO_REGISTER || !registers) {
    give_up(machine);
    return entry;
  }
  const RegisterInfo *info = &cpu->registers[reg];
  const uint8_t *bytes = registers->bytes + info->offset;
  if (info->kind == REGISTER_X87 && type && type->kind == DATA_FLOATING)
    real_encode(
        real_convert(floating_format(inquiry->debuggee, type), real_decode(REAL_X87, bytes), NULL),
        &entry.bits);
  else
    memcpy(&entry.bits, bytes, info->size);
  return entry;
}

static void push_from_register(StackMachine *machine, uint64_t dwarf_number, uint64_t offset) {
  push_word(machine, (uint64_t)read_register(machine, dwarf_number, NULL).bits + offset);
}

static void dereference(StackMachine *machine, uint64_t size, const DataType *type) {
  Inquiry *inquiry = machine->inquiry;
  const DataType *bytes = bytes_type(inquiry->debuggee, MIN(size, sizeof(Wide)));
  Cursor *present = inquiry->cursor;
  if (machine->is_at_entry && frame_entry_registers(inquiry->debuggee, present, &inquiry->frame))
    inquiry->cursor = debuggee_scout(inquiry->debuggee);
  else if (machine->is_at_entry)
    give_up(machine);
  Value value = value_loaded(inquiry, value_in_memory(bytes, (uint64_t)pop(machine).bits));
  inquiry->cursor = present;
  Entry entry = {0, type};
  memcpy(&entry.bits, value.bytes, bytes->size);
  push(machine, entry);
}

// gcc says where a parameter arrives by an empty range, if it counts as changed straight away.
static bool expression_on_entry(Dwarf_Attribute *attribute, uint64_t entry, Dwarf_Op **steps,
                                size_t *count) {
  Dwarf_Addr base;
  Dwarf_Addr start;
  Dwarf_Addr end;
  return dwarf_getlocations(attribute, 0, &base, &start, &end, steps, count) > 0 &&
         start == entry && end == entry && *count;
}

bool expression_here(const Inquiry *inquiry, Dwarf_Attribute *attribute, Dwarf_Op **steps,
                     size_t *count) {
  uint64_t address = inquiry->frame.site - inquiry->debuggee->bias;
  const Item *function = inquiry->frame.function;
  if (function && address == function->range.start &&
      expression_on_entry(attribute, address, steps, count))
    return true;
  return dwarf_getlocation_addr(attribute, address, steps, count, 1) == 1 && *count;
}

// What another expression comes to in the frame of `inquiry`.
static Entry run_inner(StackMachine *machine, Inquiry *inquiry, Dwarf_Attribute *attribute,
                       bool is_at_entry) {
  Dwarf_Op *steps;
  size_t count;
  StackMachine inner = {inquiry, attribute, machine->depth + 1, is_at_entry,
                        .budget = machine->budget};
  Spot spot = {.kind = SPOT_NONE};
  if (attribute && inner.depth < DEEPEST_EXPRESSION &&
      expression_here(inquiry, attribute, &steps, &count))
    spot = run_steps(inner, steps, count);
  Entry entry = {spot.number, spot.type};
  if (spot.kind == SPOT_REGISTER) entry = read_register(&inner, (uint64_t)spot.number, NULL);
  if (spot.kind >= SPOT_BYTES || inner.spot.kind == SPOT_NONE) give_up(machine);
  return entry;
}

static uint64_t frame_base(StackMachine *machine) {
  const Item *function = machine->inquiry->frame.function;
  Dwarf_Attribute base;
  return (uint64_t)run_inner(machine, machine->inquiry,
                             function ? dwarf_attr(function->entry, DW_AT_frame_base, &base) : NULL,
                             false)
      .bits;
}

// Looks under `parent` for what the call that returns to `address` says that it passed.
static bool find_passed(Program *program, Dwarf_Die *parent, uint64_t address, Dwarf_Off parameter,
                        unsigned depth, Dwarf_Attribute *value) {
  enum { DEEPEST_BLOCK = 256 };
  Dwarf_Attribute attribute;
  Dwarf_Addr return_address = 0;
  dwarf_formaddr(dwarf_attr(parent, DW_AT_call_return_pc, &attribute), &return_address);
  FOR_EACH_CHILD(child, program, parent) {
    Dwarf_Die named;
    if (return_address != address) {
      if (depth < DEEPEST_BLOCK &&
          find_passed(program, &child, address, parameter, depth + 1, value))
        return true;
    } else if (dwarf_formref_die(dwarf_attr(&child, DW_AT_call_parameter, &attribute), &named) &&
               dwarf_dieoffset(&named) == parameter) {
      return dwarf_attr(&child, DW_AT_call_value, value);
    }
  }
  return false;
}

// For a parameter that is no longer passed at all, the caller says what it would have been.
static void push_unpassed(StackMachine *machine, const Dwarf_Op *step) {
  Inquiry caller = *machine->inquiry;
  Debuggee *debuggee = caller.debuggee;
  Dwarf_Die parameter;
  Dwarf_Attribute value;
  bool has_caller = caller.frame.called_at != END_OF_TIME;
  if (has_caller) caller.frame = frame_at_level(debuggee, caller.cursor, caller.frame.level + 1);
  bool is_known =
      has_caller && caller.frame.function && caller.frame.function->entry &&
      !dwarf_getlocation_die(machine->attribute, step, &parameter) &&
      find_passed(debuggee->program, caller.frame.function->entry, caller.frame.pc - debuggee->bias,
                  dwarf_dieoffset(&parameter), 0, &value);
  push(machine, run_inner(machine, &caller, is_known ? &value : NULL, false));
  if (caller.error) give_up(machine);
}

// ---- Operations

// C's operator for an operation on two entries, or zero.
static int operator_of(unsigned atom) {
  static const int operators[] = {[DW_OP_and] = '&',
                                  [DW_OP_or] = '|',
                                  [DW_OP_xor] = '^',
                                  [DW_OP_plus] = '+',
                                  [DW_OP_minus] = '-',
                                  [DW_OP_mul] = '*',
                                  [DW_OP_div] = '/',
                                  [DW_OP_mod] = '%',
                                  [DW_OP_shl] = PAIR('<', '<'),
                                  [DW_OP_shr] = PAIR('>', '>'),
                                  [DW_OP_shra] = PAIR('>', '>'),
                                  [DW_OP_eq] = PAIR('=', '='),
                                  [DW_OP_ne] = PAIR('!', '='),
                                  [DW_OP_lt] = '<',
                                  [DW_OP_le] = PAIR('<', '='),
                                  [DW_OP_gt] = '>',
                                  [DW_OP_ge] = PAIR('>', '=')};
  return atom < COUNT_OF(operators) ? operators[atom] : 0;
}

static void combine(StackMachine *machine, unsigned atom) {
  Entry right = pop(machine);
  Entry left = pop(machine);
  Value first = value_of(machine, left, atom != DW_OP_mod);
  Value second = value_of(machine, right, atom != DW_OP_mod);
  if (atom == DW_OP_shl || atom == DW_OP_shr || atom == DW_OP_shra) {
    first.type = integer_type(first.type->size, atom == DW_OP_shra);
    unsigned width = width_of(machine, left.type);
    if (right.bits >= width && atom != DW_OP_shra)
      first = value_of(machine, (Entry){0, first.type}, false);
    second = value_of_integer(machine->inquiry, DEBUG_INT, MIN(right.bits, width - 1));
  }
  Inquiry aside = *machine->inquiry; // a division by zero is no failure of the user's
  Value result = apply_binary(&aside, operator_of(atom), first, second);
  if (aside.error) give_up(machine);
  push_converted(machine, result, atom >= DW_OP_eq ? NULL : left.type);
}

static void change_top(StackMachine *machine, unsigned atom) {
  Inquiry *inquiry = machine->inquiry;
  Entry top = pop(machine);
  Value value = value_of(machine, top, true);
  bool changes = atom != DW_OP_abs || real_sign(value_floating(inquiry, value));
  push_converted(machine,
                 changes ? apply_unary(inquiry, atom == DW_OP_not ? '~' : '-', value) : value,
                 top.type);
}

static void rotate(StackMachine *machine, unsigned count) {
  Entry top = peek(machine, 0);
  if (machine->count < count) {
    give_up(machine);
    return;
  }
  Entry *lowest = machine->stack + machine->count - count;
  memmove(lowest + 1, lowest, (count - 1) * sizeof top);
  *lowest = top;
}

static void run_with_attribute(StackMachine *machine, const Dwarf_Op *step) {
  Dwarf_Attribute inner;
  Dwarf_Addr address = 0;
  Dwarf_Block block;
  if (dwarf_getlocation_attr(machine->attribute, step, &inner)) {
    give_up(machine);
  } else if (step->atom == DW_OP_addrx) {
    dwarf_formaddr(&inner, &address);
    push_word(machine, address + machine->inquiry->debuggee->bias);
  } else if (step->atom == DW_OP_implicit_value) {
    machine->spot.kind = dwarf_formblock(&inner, &machine->spot.block) ? SPOT_NONE : SPOT_BYTES;
  } else if (step->atom == DW_OP_const_type || step->atom == DW_OP_GNU_const_type) {
    Entry entry = {0, type_of_step(machine, step)};
    if (!dwarf_formblock(&inner, &block))
      memcpy(&entry.bits, block.data, MIN(block.length, sizeof entry.bits));
    push(machine, entry);
  } else {
    push(machine,
         run_inner(machine, machine->inquiry, &inner, step->atom != DW_OP_GNU_variable_value));
  }
}

static void run_rare_step(StackMachine *machine, const Dwarf_Op *step) {
  switch (step->atom) {
  case DW_OP_regval_type:
  case DW_OP_GNU_regval_type:
    push(machine, read_register(machine, step->number, type_of_step(machine, step)));
    break;
  case DW_OP_deref_type:
  case DW_OP_GNU_deref_type:
    dereference(machine, step->number, type_of_step(machine, step));
    break;
  case DW_OP_convert:
  case DW_OP_GNU_convert:
    push_converted(machine, value_of(machine, pop(machine), false), type_of_step(machine, step));
    break;
  case DW_OP_reinterpret:
  case DW_OP_GNU_reinterpret:
    push(machine, (Entry){pop(machine).bits, type_of_step(machine, step)});
    break;
  case DW_OP_implicit_pointer:
  case DW_OP_GNU_implicit_pointer:
    machine->spot = (Spot){SPOT_POINTER, .step = step};
    break;
  case DW_OP_GNU_parameter_ref:
    push_unpassed(machine, step);
    break;
  case DW_OP_form_tls_address:
  case DW_OP_GNU_push_tls_address:
    push_word(machine, locate_thread_local(machine->inquiry, 0, (uint64_t)pop(machine).bits));
    break;
  case DW_OP_addrx:
  case DW_OP_implicit_value:
  case DW_OP_const_type:
  case DW_OP_GNU_const_type:
  case DW_OP_entry_value:
  case DW_OP_GNU_entry_value:
  case DW_OP_GNU_variable_value:
    run_with_attribute(machine, step);
    break;
  case DW_OP_nop:
  case DW_OP_GNU_uninit:
    break;
  default:
    give_up(machine);
  }
}

static void run_named_step(StackMachine *machine, const Dwarf_Op *step) {
  Inquiry *inquiry = machine->inquiry;
  switch (step->atom) {
  case DW_OP_addr:
    push_word(machine, step->number + inquiry->debuggee->bias);
    break;
  case DW_OP_bregx:
    push_from_register(machine, step->number, step->number2);
    break;
  case DW_OP_regx:
    machine->spot = (Spot){SPOT_REGISTER, .number = step->number};
    break;
  case DW_OP_fbreg:
    push_word(machine, frame_base(machine) + step->number);
    break;
  case DW_OP_call_frame_cfa:
    push_word(machine, inquiry->frame.frame_address);
    break;
  case DW_OP_deref:
  case DW_OP_deref_size:
    dereference(machine,
                step->atom == DW_OP_deref ? inquiry->debuggee->cpu->address_size : step->number,
                NULL);
    break;
  case DW_OP_plus_uconst: {
    Entry top = pop(machine);
    push(machine, (Entry){top.bits + step->number, top.type});
    break;
  }
  case DW_OP_neg:
  case DW_OP_not:
  case DW_OP_abs:
    change_top(machine, step->atom);
    break;
  case DW_OP_dup:
  case DW_OP_over:
  case DW_OP_pick:
    push(machine,
         peek(machine, step->atom == DW_OP_pick ? step->number : step->atom == DW_OP_over));
    break;
  case DW_OP_swap:
  case DW_OP_rot:
    rotate(machine, step->atom == DW_OP_swap ? 2 : 3);
    break;
  case DW_OP_drop:
    pop(machine);
    break;
  case DW_OP_stack_value:
    machine->spot.kind = machine->count ? SPOT_NUMBER : SPOT_NONE;
    break;
  default:
    run_rare_step(machine, step);
  }
}

static void run_step(StackMachine *machine, const Dwarf_Op *step) {
  unsigned atom = step->atom;
  if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
    push_word(machine, atom - DW_OP_lit0);
  } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
    push_word(machine, step->number);
  } else if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
    machine->spot = (Spot){SPOT_REGISTER, .number = atom - DW_OP_reg0};
  } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
    push_from_register(machine, atom - DW_OP_breg0, step->number);
  } else if (operator_of(atom)) {
    combine(machine, atom);
  } else {
    run_named_step(machine, step);
  }
}

// ---- Whole expressions

static size_t jump_target(const Dwarf_Op *steps, size_t count, const Dwarf_Op *jump) {
  enum { JUMP_SIZE = 3 };
  uint64_t offset = jump->offset + JUMP_SIZE + (uint64_t)(int16_t)jump->number;
  size_t index = 0;
  while (index < count && steps[index].offset != offset) index++;
  return index;
}

static Spot run_steps(StackMachine machine, const Dwarf_Op *steps, size_t count) {
  Entry stack[STACK_ROOM];
  machine.stack = stack;
  for (size_t at = 0; at < count && machine.spot.kind != SPOT_NONE;) {
    const Dwarf_Op *step = &steps[at++];
    if (!*machine.budget) return (Spot){.kind = SPOT_NONE};
    --*machine.budget;
    if (step->atom != DW_OP_skip && step->atom != DW_OP_bra) {
      run_step(&machine, step);
    } else if (step->atom == DW_OP_skip || pop(&machine).bits) {
      at = jump_target(steps, count, step);
    }
  }
  if (machine.spot.kind == SPOT_MEMORY || machine.spot.kind == SPOT_NUMBER) {
    Entry top = pop(&machine);
    machine.spot.number = top.bits;
    machine.spot.type = top.type;
  }
  return machine.spot;
}

Spot run_expression(Inquiry *inquiry, Dwarf_Attribute *attribute, const Dwarf_Op *steps,
                    size_t count) {
  unsigned budget = MOST_OPERATIONS;
  return run_steps((StackMachine){inquiry, attribute, .budget = &budget}, steps, count);
}

bool run_for_number(Inquiry *inquiry, Dwarf_Attribute *attribute, uint64_t *number) {
  unsigned budget = MOST_OPERATIONS;
  StackMachine machine = {inquiry, .budget = &budget};
  *number = (uint64_t)run_inner(&machine, inquiry, attribute, false).bits;
  return machine.spot.kind != SPOT_NONE;
}
