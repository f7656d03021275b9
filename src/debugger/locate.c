// From what DWARF says of a variable to its value, which may be in pieces or not in memory at all.
#include "debugger/locate.h"

#include "debugger/dwarf_machine.h"
#include "debugger/types.h"

enum { LONGEST_POINTER_CHAIN = 4 };

static uint64_t read_word(Inquiry *inquiry, uint64_t address) {
  return (uint64_t)value_integer(inquiry,
                                 value_in_memory(long_type(inquiry->debuggee, false), address));
}

// Each thread has a list with two words for each file that has thread-local variables.
uint64_t locate_thread_local(Inquiry *inquiry, int module, uint64_t offset) {
  const Cpu *cpu = inquiry->debuggee->cpu;
  uint64_t position = 0;
  for (int i = 0; i <= module; i++) position += debuggee_has_thread_locals(inquiry->debuggee, i);
  int reg = 0;
  while (cpu->registers[reg].kind != REGISTER_THREAD) reg++;
  uint64_t list =
      read_word(inquiry, cursor_register(inquiry->cursor, reg) + cpu->thread_vector_offset);
  return read_word(inquiry, list + 2 * position * cpu->address_size) + offset;
}

// A variable that is being looked for, and how many optimised pointers have led to it.
typedef struct {
  Inquiry *inquiry;
  Dwarf_Attribute location;
  unsigned depth;
} Quest;

static Value find_variable(Quest quest, Dwarf_Die *variable, const DataType *type);

// An x87 register holds any floating type in its own format.
static Value value_in_register(Inquiry *inquiry, const DataType *type, uint64_t dwarf_number) {
  int reg = cpu_register_for_dwarf(inquiry->debuggee->cpu, (unsigned)dwarf_number);
  if (reg == NO_REGISTER) return value_missing(inquiry, type);
  Value whole = register_in_frame(inquiry, reg);
  if (type->size > whole.type->size) return value_missing(inquiry, type);
  if (whole.type == &debug_x87 && type_kind(type) == DATA_FLOATING &&
      type->size <= sizeof(double)) {
    return value_of_floating(inquiry, type, value_floating(inquiry, whole));
  }
  whole.type = type;
  return whole;
}

// The pointer itself is missing, but what it would point at may be known.
static Value implicit_pointer(Quest quest, const DataType *type, const Dwarf_Op *step) {
  Inquiry *inquiry = quest.inquiry;
  Value pointer = value_missing(inquiry, type);
  Dwarf_Die die;
  if (type_kind(type) != DATA_POINTER || quest.depth++ == LONGEST_POINTER_CHAIN ||
      dwarf_getlocation_die(&quest.location, step, &die))
    return pointer;
  const DataType *wanted = data_type_plain(type)->target;
  const DataType *whole = die_type(inquiry->debuggee->program, &die);
  uint64_t offset = step->number2;
  if (!wanted->size || offset > LARGEST_VALUE || wanted->size > LARGEST_VALUE) return pointer;
  if (!whole->size)
    whole = bytes_type(inquiry->debuggee, offset + wanted->size); // as for a string literal
  if (offset + wanted->size > whole->size) return pointer;
  Value pointee = find_variable(quest, &die, whole);
  if (offset || wanted->size != whole->size)
    pointee =
        value_member(inquiry, pointee, &(DataMember){.type = wanted, .bit_offset = offset * 8});
  pointee.type = wanted;
  pointer.pointee = arena_copy(inquiry->arena, &pointee, sizeof pointee);
  return pointer;
}

static Value value_at_spot(Quest quest, const DataType *type, Spot spot) {
  Inquiry *inquiry = quest.inquiry;
  if (spot.kind == SPOT_MEMORY) return value_in_memory(type, (uint64_t)spot.number);
  inquiry->used_registers = true;
  if (spot.kind == SPOT_REGISTER) return value_in_register(inquiry, type, (uint64_t)spot.number);
  if (spot.kind == SPOT_POINTER) return implicit_pointer(quest, type, spot.step);
  if (spot.kind == SPOT_NUMBER && type->size <= sizeof spot.number)
    return value_of_bytes(inquiry, type, &spot.number);
  if (spot.kind == SPOT_BYTES && type->size <= spot.block.length)
    return value_of_bytes(inquiry, type, spot.block.data);
  return value_missing(inquiry, type);
}

static bool is_piece(const Dwarf_Op *step) {
  return step->atom == DW_OP_piece || step->atom == DW_OP_bit_piece;
}

// A byte is missing if any bit of it is.
static void place_bits(Value whole, uint64_t start, Value piece, uint64_t first, uint64_t count) {
  uint8_t *bytes = (uint8_t *)whole.bytes;
  uint8_t *missing = (uint8_t *)whole.missing;
  for (uint64_t i = 0; i < count; i++) {
    uint64_t bit = start + i;
    bytes[bit / 8] |= (piece.bytes[(first + i) / 8] >> (first + i) % 8 & 1) << bit % 8;
    missing[bit / 8] = value_is_missing(piece) || (bit % 8 && missing[bit / 8]);
  }
}

static Value join_pieces(Quest quest, const DataType *type, const Dwarf_Op *steps, size_t count) {
  enum { LARGEST_PIECE = 1 << 16 };
  Inquiry *inquiry = quest.inquiry;
  Value whole = value_missing(inquiry, type);
  uint64_t bit = 0;
  for (size_t start = 0, end; start < count && !inquiry->error; start = end + 1) {
    for (end = start; !is_piece(&steps[end]);) end++;
    bool is_in_bits = steps[end].atom == DW_OP_bit_piece;
    uint64_t first = is_in_bits ? steps[end].number2 : 0;
    uint64_t size = is_in_bits ? steps[end].number : steps[end].number * 8;
    if (steps[end].number > LARGEST_PIECE || first > LARGEST_PIECE || size > type->size * 8 - bit)
      break;
    Spot spot = run_expression(inquiry, &quest.location, steps + start, end - start);
    Value piece = value_at_spot(quest, bytes_type(inquiry->debuggee, (first + size + 7) / 8), spot);
    place_bits(whole, bit, value_loaded(inquiry, piece), first, size);
    bit += size;
  }
  return whole;
}

static Value constant_value(Quest quest, Dwarf_Die *variable, const DataType *type) {
  Dwarf_Attribute attribute;
  Dwarf_Word number;
  Spot spot = {.kind = SPOT_NONE};
  if (!dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
    return value_at_spot(quest, type, spot);
  const char *string = dwarf_formstring(&attribute);
  if (string) {
    spot = (Spot){SPOT_BYTES, .block = {strlen(string) + 1, (unsigned char *)string}};
  } else if (dwarf_formblock(&attribute, &spot.block) == 0) {
    spot.kind = SPOT_BYTES;
  } else if (dwarf_formudata(&attribute, &number) == 0) {
    bool is_signed = attribute.form == DW_FORM_sdata || attribute.form == DW_FORM_implicit_const;
    spot = (Spot){SPOT_NUMBER, .number = is_signed ? (Wide)(int64_t)number : number};
  }
  return value_at_spot(quest, type, spot);
}

static Value find_variable(Quest quest, Dwarf_Die *variable, const DataType *type) {
  Inquiry *inquiry = quest.inquiry;
  Dwarf_Block block;
  Dwarf_Op *steps;
  size_t count;
  if (!dwarf_attr_integrate(variable, DW_AT_location, &quest.location))
    return constant_value(quest, variable, type);
  inquiry->used_registers |= dwarf_formblock(&quest.location, &block) != 0;
  if (!expression_here(inquiry, &quest.location, &steps, &count))
    return value_missing(inquiry, type);
  if (is_piece(&steps[count - 1])) return join_pieces(quest, type, steps, count);
  return value_at_spot(quest, type, run_expression(inquiry, &quest.location, steps, count));
}

Value locate_variable(Inquiry *inquiry, Dwarf_Die *variable, const DataType *type) {
  return find_variable((Quest){.inquiry = inquiry}, variable, type);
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
  return dwarf_formudata(attribute, number) == 0 || run_for_number(inquiry, attribute, number);
}
