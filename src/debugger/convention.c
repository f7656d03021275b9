// Arguments and results in their registers. The compiler's own classifier says which those are.
#include "debugger/types.h"
#include "debugger/value.h"
#include "target/aarch64_registers.h"
#include "target/abi.h"
#include "target/x86_registers.h"

// Beyond these, a value is looked for only where the debug information puts it.
enum { MOST_VISITS = 512, MOST_PARAMETERS = 128 };

// From the number that the compiler knows the register by.
static const RegisterInfo *recorded_register(Inquiry *inquiry, unsigned reg) {
  const Cpu *cpu = inquiry->debuggee->cpu;
  const char *name;
  if (!target_is_x86(inquiry->debuggee->target)) {
    name = arena_format(inquiry->arena, reg < A64_V0 ? "x%u" : "v%u", reg % A64_V0);
  } else if (reg >= X86_XMM0) {
    name = reg < X86_ST0 ? arena_format(inquiry->arena, "xmm%u", reg - X86_XMM0)
                         : arena_format(inquiry->arena, "st%u", reg - X86_ST0);
  } else {
    static const char *const stems[] = {
        [X86_RAX] = "ax", [X86_RCX] = "cx", [X86_RDX] = "dx", [X86_RSI] = "si",
        [X86_RDI] = "di", [X86_R8] = "8",   [X86_R9] = "9"};
    name = arena_format(inquiry->arena, "%c%s", cpu->address_size == sizeof(uint64_t) ? 'r' : 'e',
                        stems[reg]);
  }
  return &cpu->registers[cpu_register_named(cpu, text_of(name))];
}

static MachineType scalar_of(const Debuggee *debuggee, const DataType *type) {
  static const MachineType floating_types[] = {[REAL_BINARY16] = MT_VOID,
                                               [REAL_BINARY32] = MT_F32,
                                               [REAL_BINARY64] = MT_F64,
                                               [REAL_X87] = MT_F80,
                                               [REAL_BINARY128] = MT_F128};
  if (type->kind == DATA_FLOATING) return floating_types[floating_format(debuggee, type)];
  if (!is_power_of_two(type->size) || type->size > mt_size(MT_I128)) return MT_VOID;
  return type_is_integral(type) || type->kind == DATA_POINTER ? mt_integer((unsigned)type->size)
                                                              : MT_VOID;
}

// Uses up `visits` for a type whose passing is in doubt, as with an empty array within a word.
static void add_leaves(const Debuggee *debuggee, AbiType *described, const DataType *type,
                       uint64_t offset, unsigned *visits) {
  type = data_type_plain(type);
  if (type->kind == DATA_ARRAY && !type->size && offset % sizeof(uint64_t)) *visits = 0;
  if (!*visits || !--*visits || !type->size || offset + type->size > described->size) return;
  if (scalar_of(debuggee, type)) {
    abi_add_scalar_leaf(described, (unsigned)offset, scalar_of(debuggee, type));
  } else if (type->is_vector && scalar_of(debuggee, data_type_plain(type->target))) {
    abi_add_vector_leaf(described, (unsigned)offset,
                        scalar_of(debuggee, data_type_plain(type->target)), (unsigned)type->size);
  } else if (type->kind == DATA_ARRAY || type->kind == DATA_COMPLEX) {
    DataType half = {DATA_FLOATING, type->name, .size = type->size / 2};
    const DataType *element = type->kind == DATA_ARRAY ? type->target : &half;
    for (uint64_t at = 0; element->size && at < type->size; at += element->size) {
      add_leaves(debuggee, described, element, offset + at, visits);
    }
  } else if (type_has_members(type)) {
    const DataMembers *members = data_type_members(debuggee->program, type);
    for (uint32_t i = 0; i < members->count && *visits; i++) {
      const DataMember *member = &members->items[i];
      uint64_t bit = offset * 8 + member->bit_offset;
      if (!member->bit_size)
        add_leaves(debuggee, described, member->type, bit / 8, visits);
      else if (bit + member->bit_size <= described->size * 8)
        abi_add_bit_field_leaf(described, (unsigned)bit, (unsigned)member->bit_size);
    }
  }
}

// The alignment is 0 if the type cannot be described.
static AbiType describe(const Debuggee *debuggee, const DataType *type) {
  type = data_type_plain(type);
  uint32_t alignment = (uint32_t)MAX(data_type_alignment(debuggee->program, type), 1);
  AbiType described = {.size = type->size,
                       .alignment = alignment,
                       .member_alignment = alignment,
                       .scalar = scalar_of(debuggee, type),
                       .is_complex = type->kind == DATA_COMPLEX,
                       .is_vector = type->is_vector};
  if (described.scalar || type->size > ABI_LARGEST_DESCRIBED) return described;
  unsigned visits = MOST_VISITS;
  add_leaves(debuggee, &described, type, 0, &visits);
  if (!visits) return (AbiType){0};
  described.is_mixed |=
      (uint64_t)__builtin_popcountll(described.float_bytes | described.upper_bytes) != type->size;
  return described;
}

static Value gather(Inquiry *inquiry, const DataType *type, AbiPassing passing,
                    const AbiPart *parts, const Registers *registers) {
  uint8_t bytes[ABI_LARGEST_DESCRIBED + MAX_REGISTER_SIZE] = {0};
  if (passing.way == ABI_BY_REFERENCE && parts->place == ABI_REGISTER)
    return value_in_memory(
        type, load64(registers->bytes + recorded_register(inquiry, parts->reg)->offset));
  if (passing.way != ABI_IN_PIECES || type->size > ABI_LARGEST_DESCRIBED) return (Value){0};
  for (unsigned i = 0; i < passing.piece_count; i++) {
    if (parts[i].place != ABI_REGISTER) return (Value){0};
    const RegisterInfo *info = recorded_register(inquiry, parts[i].reg);
    const uint8_t *contents = registers->bytes + info->offset;
    AbiPiece piece = passing.pieces[i];
    if (info->kind == REGISTER_X87 && piece.size <= sizeof(double)) {
      RealFormat format = piece.size == sizeof(double) ? REAL_BINARY64 : REAL_BINARY32;
      real_encode(real_convert(format, real_decode(REAL_X87, contents), NULL),
                  bytes + piece.offset);
    } else {
      memcpy(bytes + piece.offset, contents, MIN(info->size, piece.size));
    }
  }
  return value_of_bytes(inquiry, type, bytes);
}

static bool add_result(const Debuggee *debuggee, AbiSignature *signature, const Item *function,
                       AbiPassing *passing) {
  if (type_kind(function->type) == DATA_VOID) return true;
  AbiType described = describe(debuggee, function->type);
  if (!described.alignment) return false;
  *passing =
      debuggee->target->abi->add_result(signature, &described, debuggee->target->baseline_features);
  return true;
}

// Those of the call that has just returned.
static const Registers *registers_at_call(Inquiry *inquiry) {
  Cursor *scout = debuggee_scout(inquiry->debuggee);
  cursor_go_to(scout, cursor_time(inquiry->cursor) - 1);
  if (cursor_depth(scout)) cursor_go_to(scout, cursor_call(scout, 0)->time);
  return cursor_registers(scout);
}

Value returned_value(Inquiry *inquiry, const Item *function) {
  if (!item_keeps_convention(function) || type_kind(function->type) == DATA_VOID) return (Value){0};
  AbiPart hidden[ABI_MOST_PIECES];
  AbiSignature signature = {.parameters = hidden};
  AbiPassing passing = {0};
  if (!add_result(inquiry->debuggee, &signature, function, &passing)) return (Value){0};
  if (passing.way == ABI_BY_REFERENCE && !signature.result_count) // its address is not returned
    return gather(inquiry, function->type, passing, hidden, registers_at_call(inquiry));
  return gather(inquiry, function->type, passing, signature.results,
                cursor_registers(inquiry->cursor));
}

Value passed_value(Inquiry *inquiry, const Item *function, uint32_t position,
                   const Registers *registers) {
  if (!item_keeps_convention(function) || position >= MOST_PARAMETERS) return (Value){0};
  Program *program = inquiry->debuggee->program;
  const DataType *type = type_of_function(inquiry->debuggee, function);
  const DataMembers *parameters = data_type_members(program, type);
  AbiSignature signature = {
      .parameters = ARENA_ARRAY(inquiry->arena, AbiPart, (position + 2) * ABI_MOST_PIECES)};
  const Target *target = inquiry->debuggee->target;
  if (!add_result(inquiry->debuggee, &signature, function, &(AbiPassing){0})) return (Value){0};
  for (uint32_t i = 0; i < parameters->count; i++) {
    const DataType *parameter = parameters->items[i].type;
    const AbiPart *parts = signature.parameters + signature.parameter_count;
    AbiType described = describe(inquiry->debuggee, parameter);
    if (!described.alignment) break;
    AbiPassing passing =
        target->abi->add_parameter(&signature, &described, target->baseline_features, true);
    bool was_widened = !type->has_prototype && described.scalar == MT_F32;
    if (i == position)
      return was_widened ? (Value){0} : gather(inquiry, parameter, passing, parts, registers);
  }
  return (Value){0};
}
