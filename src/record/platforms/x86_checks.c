// Looks at an x86 instruction before it runs: where its operand is, and the right result of the few
// integer instructions that the emulator gets wrong.
#include "record/platforms/x86.h"

enum {
  SHIFT_BYTE = 0xd2,
  NEGATE_BYTE = 0xf6,
  LEFT_DOUBLE_BY_CL = MAP_0F + 0xa5,
  COMPARE_AND_EXCHANGE = MAP_0F + 0xb1
};

// Extensions of the opcode.
enum { NEGATE = 3, LEFT = 4, RIGHT = 5, RIGHT_SIGNED = 7 };

static unsigned operand_bits(const X86Code *code) {
  if (code->opcode == SHIFT_BYTE || code->opcode == NEGATE_BYTE) return 8;
  return code->rex & REX_WIDE ? 64 : code->has_operand_size ? 16 : 32;
}

static bool is_shift_of_memory(const X86Code *code) {
  return names_memory(code) &&
         (is_among(code->opcode, MAP_0F, "\xa4\xa5\xac\xad") ||
          (is_among(code->opcode, 0, "\xd2\xd3") && opcode_extension(code) >= LEFT));
}

static bool is_locked_negation(const X86Code *code) {
  return code->has_lock && is_among(code->opcode, 0, "\xf6\xf7") &&
         opcode_extension(code) == NEGATE;
}

static bool is_narrow_exchange(const X86Code *code) {
  return code->opcode == COMPARE_AND_EXCHANGE && operand_bits(code) == 32;
}

bool x86_has_wrong_integer_result(const X86Code *code) {
  return is_shift_of_memory(code) || is_locked_negation(code) || is_narrow_exchange(code);
}

static uint64_t general(const Machine *machine, unsigned number) {
  return machine_register(machine, x86_general_index(number));
}

static uint64_t operand_address(const Machine *machine, const X86Code *code) {
  enum { USES_SIB = 4, NO_INDEX = 4, NO_BASE = 5 };
  const Cpu *cpu = &machine->platform->cpu;
  const uint8_t *byte = code->modrm;
  unsigned mode = *byte >> 6;
  unsigned base = *byte++ & 7;
  bool is_relative = mode == 0 && base == NO_BASE && cpu->address_size == sizeof(uint64_t);
  uint64_t address = is_relative ? machine->current.address + machine->current.length : 0;
  if (base == USES_SIB) {
    unsigned index = (*byte >> 3 & 7) + (code->rex & REX_INDEX ? 8 : 0);
    if (index != NO_INDEX) address = general(machine, index) << (*byte >> 6);
    base = *byte++ & 7;
  }
  bool has_base = mode != 0 || base != NO_BASE;
  if (has_base) address += general(machine, base + (code->rex & REX_BASE ? 8 : 0));
  if (mode == 1) address += (uint64_t)(int8_t)*byte;
  if (mode == 2 || !has_base) address += (uint64_t)(int32_t)load32(byte);
  if (code->has_address_size) address = (uint32_t)address;
  if (code->segment) address += machine_register(machine, cpu->counter + AFTER_THREAD);
  return zero_extend(address, cpu->address_size * 8);
}

static void foresee_flags(const Machine *machine, Outcome *outcome, uint64_t mask, uint64_t flags) {
  const Cpu *cpu = &machine->platform->cpu;
  store64(outcome_register(cpu, outcome, cpu->flags), flags);
  outcome->flag_mask = mask;
}

// The carry is the last bit that leaves the operand, and a count of zero changes no flag.
static void foresee_shift(const Machine *machine, const X86Code *code, uint8_t last_byte,
                          uint64_t operand, Outcome *outcome) {
  bool is_double = code->opcode > MAP_0F;
  unsigned way = !is_double                          ? opcode_extension(code)
                 : code->opcode <= LEFT_DOUBLE_BY_CL ? LEFT
                                                     : RIGHT;
  unsigned bits = operand_bits(code);
  uint64_t count =
      is_double && code->opcode % 2 == 0 ? last_byte : machine_register(machine, INDEX_CX);
  count %= MAX(bits, 32);
  if (count == 0) return;
  uint64_t top = operand >> (bits - 1) & 1;
  uint64_t extended = way == RIGHT_SIGNED ? (uint64_t)sign_extend(operand, bits) : operand;
  bool is_right = way == RIGHT || way == RIGHT_SIGNED;
  uint64_t carry = (is_right ? extended >> (count - 1) : extended << (count - 1) >> (bits - 1)) & 1;
  uint64_t new_top = !is_right   ? operand >> (bits - 2) & 1
                     : is_double ? general(machine, reg_field(code)) & 1
                                 : way == RIGHT_SIGNED && top;
  foresee_flags(machine, outcome, CARRY_FLAG | OVERFLOW_FLAG,
                carry * CARRY_FLAG | (top ^ new_top) * OVERFLOW_FLAG);
}

static uint64_t flags_of_negation(uint64_t operand, unsigned bits) {
  uint64_t result = zero_extend(-operand, bits);
  return (operand ? CARRY_FLAG : ZERO_FLAG) | (operand % 16 ? ADJUST_FLAG : 0) |
         (__builtin_parity((uint8_t)result) ? 0 : PARITY_FLAG) |
         (result >> (bits - 1) ? SIGN_FLAG : 0) |
         (operand && result == operand ? OVERFLOW_FLAG : 0);
}

// Whichever of the accumulator and the destination is not written keeps its upper half.
static void foresee_exchange(const Machine *machine, const X86Code *code, uint64_t operand,
                             Outcome *outcome) {
  bool is_equal = (uint32_t)machine_register(machine, INDEX_AX) == operand;
  if (!is_equal && names_memory(code)) return;
  int destination = names_memory(code) ? NO_REGISTER : x86_general_index(rm_field(code));
  int kept = is_equal ? INDEX_AX : destination;
  if (is_equal && kept == destination) return;
  store64(outcome_register(&machine->platform->cpu, outcome, kept),
          machine_register(machine, kept));
}

Verdict x86_foresee(Machine *machine, const uint8_t *bytes, Outcome *outcome) {
  X86Code code = x86_take_apart(bytes, machine->platform->cpu.address_size == sizeof(uint64_t));
  uint8_t last_byte = bytes[machine->current.length - 1];
  if (names_memory(&code)) outcome->address = operand_address(machine, &code);
  if (outcome->address % STRICT_ALIGNMENT && x86_needs_alignment(&code)) return VERDICT_MISALIGNED;
  if (machine->current.handling == HANDLING_ALIGNED) return VERDICT_RUNS;
  if (names_memory(&code)) // if that is not mapped, the emulator will find the fault
    memory_get(&machine->memory, outcome->address, outcome->bytes, sizeof outcome->bytes);
  if (machine->current.uses_floating)
    return x86_foresee_floating(machine, &code, last_byte, outcome);
  unsigned bits = operand_bits(&code);
  uint64_t operand = zero_extend(
      names_memory(&code) ? load64(outcome->bytes) : general(machine, rm_field(&code)), bits);
  if (is_shift_of_memory(&code)) {
    foresee_shift(machine, &code, last_byte, operand, outcome);
  } else if (is_locked_negation(&code)) {
    foresee_flags(machine, outcome, ARITHMETIC_FLAGS, flags_of_negation(operand, bits));
  } else {
    foresee_exchange(machine, &code, operand, outcome);
  }
  return VERDICT_RUNS;
}
