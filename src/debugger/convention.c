// Arguments and results in their registers. The compiler's own classifier says which those are.
#include "debugger/types.h"
#include "debugger/value.h"
#include "target/abi.h"
#include "target/x86_registers.h"

enum { DEEPEST_LEAF = 64 };

// DWARF's number for each of the first registers in the target's order.
static const uint8_t dwarf_numbers[] = {[X86_RAX] = 0, [X86_RDX] = 1, [X86_RCX] = 2, [X86_RBX] = 3,
                                        [X86_RSI] = 4, [X86_RDI] = 5, [X86_RBP] = 6, [X86_RSP] = 7};

static int recorded_register(const Cpu *cpu, unsigned reg) {
  unsigned number = reg < X86_R8 ? dwarf_numbers[reg] : reg + (reg >= X86_XMM0);
  return cpu_register_for_dwarf(cpu, number);
}

static MachineType scalar_of(const DataType *type) {
  if (!is_power_of_two(type->size) || type->size > mt_size(MT_I128)) return MT_VOID;
  if (type_is_integral(type) || type->kind == DATA_POINTER) return mt_integer((unsigned)type->size);
  if (type->kind != DATA_FLOATING) return MT_VOID;
  if (type->size < mt_size(MT_F80)) return type->size == sizeof(double) ? MT_F64 : MT_F32;
  return type->name && strstr(type->name, "128") ? MT_F128 : MT_F80;
}

static void add_leaves(Program *program, AbiType *described, const DataType *type, uint64_t offset,
                       unsigned depth) {
  type = data_type_plain(type);
  if (depth > DEEPEST_LEAF || !type->size || offset + type->size > described->size) return;
  if (scalar_of(type)) {
    abi_add_scalar_leaf(described, (unsigned)offset, scalar_of(type));
  } else if (type->is_vector && scalar_of(data_type_plain(type->target))) {
    abi_add_vector_leaf(described, (unsigned)offset, scalar_of(data_type_plain(type->target)),
                        (unsigned)type->size);
  } else if (type->kind == DATA_ARRAY || type->kind == DATA_COMPLEX) {
    DataType half = {DATA_FLOATING, type->name, .size = type->size / 2};
    const DataType *element = type->kind == DATA_ARRAY ? type->target : &half;
    for (uint64_t at = 0; element->size && at < type->size; at += element->size) {
      add_leaves(program, described, element, offset + at, depth + 1);
    }
  } else if (type_has_members(type)) {
    const DataMembers *members = data_type_members(program, type);
    for (uint32_t i = 0; i < members->count; i++) {
      const DataMember *member = &members->items[i];
      uint64_t bit = offset * 8 + member->bit_offset;
      if (!member->bit_size)
        add_leaves(program, described, member->type, bit / 8, depth + 1);
      else if (bit + member->bit_size <= described->size * 8)
        abi_add_bit_field_leaf(described, (unsigned)bit, (unsigned)member->bit_size);
    }
  }
}

static AbiType describe(Program *program, const DataType *type) {
  type = data_type_plain(type);
  uint64_t alignment = data_type_alignment(program, type);
  AbiType described = {type->size, (uint32_t)MAX(alignment, 1), scalar_of(type),
                       .is_complex = type->kind == DATA_COMPLEX, .is_vector = type->is_vector};
  if (!described.scalar && type->size <= ABI_LARGEST_DESCRIBED)
    add_leaves(program, &described, type, 0, 0);
  return described;
}

static Value gather(Inquiry *inquiry, const DataType *type, AbiPassing passing,
                    const AbiPart *parts, const Registers *registers) {
  const Cpu *cpu = inquiry->debuggee->cpu;
  uint8_t bytes[ABI_LARGEST_DESCRIBED] = {0};
  if (passing.way != ABI_IN_PIECES || type->size > sizeof bytes) return (Value){0};
  for (unsigned i = 0; i < passing.piece_count; i++) {
    if (parts[i].place != ABI_REGISTER) return (Value){0};
    const RegisterInfo *info = &cpu->registers[recorded_register(cpu, parts[i].reg)];
    memcpy(bytes + passing.pieces[i].offset, registers->bytes + info->offset,
           MIN(info->size, passing.pieces[i].size));
  }
  return value_of_bytes(inquiry, type, bytes);
}

static AbiPassing add_result(Program *program, AbiSignature *signature, const Item *function) {
  if (type_kind(function->type) == DATA_VOID) return (AbiPassing){0};
  AbiType described = describe(program, function->type);
  return target_x86_64.abi->add_result(signature, &described, target_x86_64.baseline_features);
}

// gcc gives a function whose convention it has changed a name such as "f.isra.0".
static bool keeps_convention(const Item *function) {
  return function && function->type && !strchr(function->symbol->name, '.');
}

Value returned_value(Inquiry *inquiry, const Item *function) {
  if (!keeps_convention(function) || type_kind(function->type) == DATA_VOID) return (Value){0};
  AbiPart hidden[ABI_MOST_PIECES];
  AbiSignature signature = {.parameters = hidden};
  AbiPassing passing = add_result(inquiry->debuggee->program, &signature, function);
  if (passing.way == ABI_BY_REFERENCE) {
    return value_in_memory(function->type,
                           cursor_register(inquiry->cursor, inquiry->debuggee->cpu->result));
  }
  return gather(inquiry, function->type, passing, signature.results,
                cursor_registers(inquiry->cursor));
}

Value passed_value(Inquiry *inquiry, const Item *function, uint32_t position,
                   const Registers *registers) {
  if (!keeps_convention(function)) return (Value){0};
  Program *program = inquiry->debuggee->program;
  const DataType *type = type_of_function(inquiry->debuggee, function);
  const DataMembers *parameters = data_type_members(program, type);
  AbiSignature signature = {
      .parameters = ARENA_ARRAY(inquiry->arena, AbiPart, (position + 2) * ABI_MOST_PIECES)};
  add_result(program, &signature, function);
  for (uint32_t i = 0; i < parameters->count; i++) {
    const DataType *parameter = parameters->items[i].type;
    const AbiPart *parts = signature.parameters + signature.parameter_count;
    AbiType described = describe(program, parameter);
    AbiPassing passing = target_x86_64.abi->add_parameter(&signature, &described,
                                                          target_x86_64.baseline_features, true);
    bool was_widened = !type->has_prototype && described.scalar == MT_F32;
    if (i == position)
      return was_widened ? (Value){0} : gather(inquiry, parameter, passing, parts, registers);
  }
  return (Value){0};
}
