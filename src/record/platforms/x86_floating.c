// The right results of x86's floating instructions, from the host's own processor.
//
// The emulator raises no sticky flags, picks its own NaNs, and works out the transcendental
// functions in double precision. So each floating instruction is also run here, rewritten to use
// fixed registers and a copy of its memory operand, with all traps masked. Only the instructions
// listed below get here, and they touch nothing else.
//
// On a host of another kind the emulator's results stand, where they are known to be right.
#include "record/platforms/x86.h"

enum { X87_FIRST = 0xd8, X87_MISCELLANY = 0xd9, X87_LAST = 0xdf, EXCEPTIONS = 0x3f };

static bool is_x87(const X86Code *code) { return is_between(code->opcode, X87_FIRST, X87_LAST); }

// For each opcode from 0xd8 on, a bit for each ModRM byte from 0xc0 on, or for each extension with
// an operand in memory. Left out are those that move the status or the environment, and those that
// are no instruction.
static bool is_x87_arithmetic(const X86Code *code) {
  static const uint64_t on_registers[] = {
      0xffffffffffffffff, 0xffff7f33ff00ffff, 0x00000200ffffffff, 0x00ffff00ffffffff,
      0xffffffffffffffff, 0x0000ffffffffffff, 0xffffffff02ffffff, 0x00ffff00ffffffff};
  static const uint8_t on_memory[] = {0xff, 0x0d, 0xff, 0xaf, 0xff, 0x0f, 0xff, 0xff};
  unsigned row = code->opcode - X87_FIRST;
  return names_memory(code) ? on_memory[row] >> opcode_extension(code) & 1
                            : on_registers[row] >> *code->modrm % 64 & 1;
}

// The prefix that picks among the four forms of a vector instruction, or zero.
static uint8_t form_prefix(const X86Code *code) {
  return code->repeat ? code->repeat : code->has_operand_size ? 0x66 : 0;
}

static bool is_vector_arithmetic(const X86Code *code) {
  unsigned opcode = code->opcode;
  if (is_among(opcode, MAP_0F, "\x51\x58\x59\x5a\x5c\x5d\x5e\x5f\xc2")) return true;
  switch (form_prefix(code)) {
  case 0:
    return is_among(opcode, MAP_0F, "\x2e\x2f\x52\x53\x5b");
  case 0x66:
    return is_among(opcode, MAP_0F, "\x2e\x2f\x5b\x7c\x7d\xd0\xe6") ||
           is_among(opcode, MAP_0F3A, "\x08\x09\x0a\x0b\x40\x41");
  case 0xf3:
    return is_among(opcode, MAP_0F, "\x2a\x2c\x2d\x52\x53\x5b");
  default:
    return is_among(opcode, MAP_0F, "\x2a\x2c\x2d\x7c\x7d\xd0\xe6");
  }
}

static bool stores_x87_environment(const X86Code *code) {
  enum { STORE_ENVIRONMENT = 6 };
  return code->opcode == X87_MISCELLANY && names_memory(code) &&
         opcode_extension(code) == STORE_ENVIRONMENT;
}

bool x86_may_have_wrong_floating_result(const X86Code *code) {
  if (code->opcode == X87_WAIT || stores_x87_environment(code)) return true;
  return !code->has_lock && (is_x87(code) ? is_x87_arithmetic(code) : is_vector_arithmetic(code));
}

// fcomi and its kin, which set the ordinary flags.
static bool is_x87_comparison(const X86Code *code) {
  return is_among(code->opcode, 0, "\xdb\xdf") && is_between(*code->modrm, 0xe8, 0xf7);
}

#ifdef __x86_64__

enum { X87_SIZE = 10, X87_DEPTH = 8, RETURN = 0xc3, MXCSR_MASK_SHIFT = 7 };

// No traps, and rounding to nearest.
enum { USUAL_MODES = EXCEPTIONS << MXCSR_MASK_SHIFT };

// The ModRM byte's memory operand becomes (%rdx).
enum { AT_RDX = 2, FIRST_FROM_SECOND = 0xc1 };

// Runs the instruction and a return that are at `code`. The call must keep clear of the red zone.
#define CALL_CODE "lea -128(%%rsp), %%rsp\n call *%[code]\n lea 128(%%rsp), %%rsp\n"
#define LOAD_FLAGS "lea -128(%%rsp), %%rsp\n push %[flags]\n popf\n lea 128(%%rsp), %%rsp\n"
#define STORE_FLAGS "lea -128(%%rsp), %%rsp\n pushf\n pop %[flags]\n lea 128(%%rsp), %%rsp\n"

// Writing near code that has just run is slow, so each instruction keeps its slot if it can.
static const void *executable(Machine *machine, uint64_t code) {
  uint64_t *slot = &machine_host_code(machine)[(hash_mix(0, code) >> 32) % HOST_CODE_SLOTS];
  if (*slot != code) *slot = code;
  return slot;
}

// Made from the last byte to the first.
static uint64_t vector_code(const X86Code *code, uint8_t last_byte) {
  uint64_t bytes = RETURN;
  if (code->opcode >= MAP_0F3A || code->opcode == MAP_0F + 0xc2) bytes = bytes << 8 | last_byte;
  bytes = bytes << 8 | (names_memory(code) ? AT_RDX : FIRST_FROM_SECOND);
  bytes = bytes << 8 | (uint8_t)code->opcode;
  if (code->opcode >= MAP_0F3A) bytes = bytes << 8 | 0x3a;
  bytes = bytes << 8 | 0x0f;
  if (code->rex & REX_WIDE) bytes = bytes << 8 | 0x40 | REX_WIDE;
  return form_prefix(code) ? bytes << 8 | form_prefix(code) : bytes;
}

typedef char Vector __attribute__((vector_size(MAX_REGISTER_SIZE)));

// The second operand is in a vector, in memory or in `integer`, as the instruction has it.
typedef struct {
  const void *code;
  Vector first;
  Vector second;
  uint64_t integer;
} VectorOperands;

typedef struct {
  Vector vector;
  uint64_t integer;
  uint64_t flags;
  uint32_t modes;
} VectorResults;

static inline VectorResults run_vector(const VectorOperands *operands) {
  VectorResults results = {.integer = 0};
  __asm__ volatile(
      "movaps %[first], %%xmm0\n movaps (%%rdx), %%xmm1\n" CALL_CODE STORE_FLAGS
      "movaps %%xmm0, %[vector]\n stmxcsr %[modes]"
      : [vector] "=m"(results.vector), [modes] "=m"(results.modes), [flags] "=&r"(results.flags),
        "+a"(results.integer)
      : [code] "r"(operands->code), [first] "m"(operands->first), "c"(operands->integer),
        "d"(&operands->second)
      : "xmm0", "xmm1", "cc", "memory");
  return results;
}

static void set_host_modes(uint32_t modes) { __asm__ volatile("ldmxcsr %0" : : "m"(modes)); }

// Changing the host's modes is slow. Vitro has the usual ones and never looks at its sticky flags,
// so the program's are left there. Its next instruction then mostly runs with nothing changed.
static VectorResults run_vector_in_modes(const VectorOperands *operands, uint32_t modes) {
  VectorResults results;
  if ((modes & ~EXCEPTIONS) == USUAL_MODES) {
    results = run_vector(operands);
    if (!(results.modes & ~modes)) return results;
  }
  set_host_modes(modes);
  results = run_vector(operands);
  set_host_modes(USUAL_MODES | (results.modes & EXCEPTIONS));
  return results;
}

static Verdict foresee_vector(Machine *machine, const X86Code *code, uint8_t last_byte,
                              Outcome *outcome) {
  const Cpu *cpu = &machine->platform->cpu;
  int first_index = cpu->counter + AFTER_XMM0 + (int)reg_field(code);
  VectorOperands operands = {.code = executable(machine, vector_code(code, last_byte))};
  machine_get_register(machine, first_index, &operands.first);
  if (names_memory(code))
    memcpy(&operands.second, outcome->bytes, sizeof operands.second);
  else if (code->opcode == MAP_0F + 0x2a)
    operands.integer = machine_register(machine, x86_general_index(rm_field(code)));
  else
    machine_get_register(machine, cpu->counter + AFTER_XMM0 + (int)rm_field(code),
                         &operands.second);
  uint32_t before = 0;
  machine_get_register(machine, cpu->counter + AFTER_MXCSR, &before);
  uint32_t traps = ~before >> MXCSR_MASK_SHIFT & EXCEPTIONS;
  VectorResults results = run_vector_in_modes(&operands, ((uint16_t)before & ~traps) | USUAL_MODES);
  if (results.modes & traps) return VERDICT_FLOATING_TRAP;
  store32(outcome_register(cpu, outcome, cpu->counter + AFTER_MXCSR),
          before | (results.modes & EXCEPTIONS));
  if (is_among(code->opcode, MAP_0F, "\x2e\x2f")) {
    store64(outcome_register(cpu, outcome, cpu->flags), results.flags);
    outcome->flag_mask = ARITHMETIC_FLAGS;
  } else if (is_among(code->opcode, MAP_0F, "\x2c\x2d")) {
    store64(outcome_register(cpu, outcome, x86_general_index(reg_field(code))), results.integer);
  } else {
    memcpy(outcome_register(cpu, outcome, first_index), &results.vector, sizeof results.vector);
  }
  return VERDICT_RUNS;
}

// As fnsave lays it out.
typedef struct {
  uint32_t control;
  uint32_t status;
  uint32_t tags;
  uint32_t last_instruction[4];
  uint8_t stack[X87_DEPTH][X87_SIZE];
} X87Image;

// How many bytes it stores, by its opcode and extension.
static size_t x87_store_size(const X86Code *code) {
  static const uint8_t sizes[][8] = {
      {0, 0, 4, 4}, {0, 4, 4, 4, 0, 0, 0, 10}, {0, 8, 8, 8}, {0, 2, 2, 2, 0, 0, 10, 8}};
  bool may_store = names_memory(code) && code->opcode % 2;
  return may_store ? sizes[(code->opcode - X87_FIRST) / 2][opcode_extension(code)] : 0;
}

static Verdict foresee_x87(Machine *machine, const X86Code *code, Outcome *outcome) {
  const Cpu *cpu = &machine->platform->cpu;
  int first = cpu->counter + AFTER_ST0;
  uint32_t traps = ~machine_register(machine, cpu->counter + AFTER_X87_CONTROL) & EXCEPTIONS;
  X87Image image = {(uint32_t)machine_register(machine, cpu->counter + AFTER_X87_CONTROL) | traps,
                    (uint32_t)machine_register(machine, cpu->counter + AFTER_X87_STATUS),
                    .tags = (uint32_t)machine_register(machine, cpu->counter + AFTER_X87_TAGS)};
  for (int i = 0; i < X87_DEPTH; i++) machine_get_register(machine, first + i, image.stack[i]);
  unsigned modrm = names_memory(code) ? opcode_extension(code) << 3 | AT_RDX : *code->modrm;
  uint64_t flags = machine_register(machine, cpu->flags) & ARITHMETIC_FLAGS;
  __asm__ volatile("frstor %[image]\n" LOAD_FLAGS CALL_CODE STORE_FLAGS "fnsave %[image]"
                   : [image] "+m"(image), [flags] "+r"(flags)
                   : [code] "r"(executable(machine, code->opcode | modrm << 8 | RETURN << 16)),
                     "d"(outcome->bytes)
                   : "cc", "memory");
  if (image.status & traps) return VERDICT_UNSUPPORTED_TRAP;
  store32(outcome_register(cpu, outcome, cpu->counter + AFTER_X87_STATUS), image.status);
  for (int i = 0; i < X87_DEPTH; i++)
    memcpy(outcome_register(cpu, outcome, first + i), image.stack[i], X87_SIZE);
  store32(outcome_register(cpu, outcome, cpu->counter + AFTER_X87_TAGS), image.tags);
  if (is_x87_comparison(code)) {
    store64(outcome_register(cpu, outcome, cpu->flags), flags);
    outcome->flag_mask = ARITHMETIC_FLAGS;
  }
  outcome->size = x87_store_size(code);
  return VERDICT_RUNS;
}

static Verdict foresee_arithmetic(Machine *machine, const X86Code *code, uint8_t last_byte,
                                  Outcome *outcome) {
  return is_x87(code) ? foresee_x87(machine, code, outcome)
                      : foresee_vector(machine, code, last_byte, outcome);
}

#else

// The transcendental functions with their helpers, fisttp, and the approximations.
static bool is_beyond_the_emulator(const X86Code *code) {
  enum { TRUNCATING_STORE = 1 };
  if (code->opcode == X87_MISCELLANY)
    return is_among(*code->modrm, 0, "\xf0\xf1\xf2\xf3\xf4\xf5\xf8\xf9\xfb\xfd\xfe\xff");
  if (is_among(code->opcode, 0, "\xdb\xdd\xdf"))
    return names_memory(code) && opcode_extension(code) == TRUNCATING_STORE;
  return is_among(code->opcode, MAP_0F, "\x52\x53");
}

// Whether a lane of an addition, subtraction, multiplication or division has two different NaNs.
static bool chooses_between_nans(Machine *machine, const X86Code *code, const Outcome *outcome) {
  if (!is_among(code->opcode, MAP_0F, "\x58\x59\x5c\x5e")) return false;
  int xmm0 = machine->platform->cpu.counter + AFTER_XMM0;
  uint8_t first[2 * MAX_REGISTER_SIZE] = {0};
  uint8_t second[2 * MAX_REGISTER_SIZE] = {0};
  machine_get_register(machine, xmm0 + (int)reg_field(code), first);
  memcpy(second, outcome->bytes, sizeof outcome->bytes);
  if (!names_memory(code)) machine_get_register(machine, xmm0 + (int)rm_field(code), second);
  bool is_double = form_prefix(code) == 0x66 || form_prefix(code) == 0xf2;
  unsigned bits = is_double ? 64 : 32;
  uint64_t infinity = is_double ? 0x7ff0000000000000 : 0x7f800000;
  for (unsigned at = 0; at < (code->repeat ? 1U : MAX_REGISTER_SIZE); at += bits / 8) {
    if (zero_extend(load64(first + at), bits - 1) > infinity &&
        zero_extend(load64(second + at), bits - 1) > infinity &&
        memcmp(first + at, second + at, bits / 8) != 0)
      return true;
  }
  return false;
}

static Verdict foresee_arithmetic(Machine *machine, const X86Code *code, uint8_t last_byte,
                                  Outcome *outcome) {
  (void)last_byte;
  const Cpu *cpu = &machine->platform->cpu;
  if (is_x87_comparison(code)) { // the emulator lets it keep three flags that it should clear
    store64(outcome_register(cpu, outcome, cpu->flags), 0);
    outcome->flag_mask = OVERFLOW_FLAG | SIGN_FLAG | ADJUST_FLAG;
  }
  return is_beyond_the_emulator(code) || chooses_between_nans(machine, code, outcome)
             ? VERDICT_NEEDS_HOST
             : VERDICT_RUNS;
}

#endif

// The emulator neither masks the traps after storing the environment, nor takes one that is
// pending.
Verdict x86_foresee_floating(Machine *machine, const X86Code *code, uint8_t last_byte,
                             Outcome *outcome) {
  if (code->opcode != X87_WAIT && !stores_x87_environment(code))
    return foresee_arithmetic(machine, code, last_byte, outcome);
  const Cpu *cpu = &machine->platform->cpu;
  uint64_t control = machine_register(machine, cpu->counter + AFTER_X87_CONTROL);
  uint64_t pending =
      machine_register(machine, cpu->counter + AFTER_X87_STATUS) & ~control & EXCEPTIONS;
  if (code->opcode == X87_WAIT) return pending ? VERDICT_UNSUPPORTED_TRAP : VERDICT_RUNS;
  store64(outcome_register(cpu, outcome, cpu->counter + AFTER_X87_CONTROL), control | EXCEPTIONS);
  return VERDICT_RUNS;
}
