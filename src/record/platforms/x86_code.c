// Sorts x86 instructions by the care that they need, and carries out those that the emulator must
// not.
//
// The program is told of a baseline processor, so the C library picks its SSE2 routines. The
// emulator would run some later instructions wrongly without a word, so those are refused here.
#include <signal.h>

#include "record/platforms/x86.h"

const char *const x86_flag_names[32] = {[0] = "CF", [2] = "PF", [4] = "AF",  [6] = "ZF",
                                        [7] = "SF", [9] = "IF", [10] = "DF", [11] = "OF"};

void x86_prepare_engine(uc_engine *engine) {
  static const struct {
    int number;
    uint64_t value;
  } settings[] = {
      {UC_X86_REG_CR4, 0x600}, // or fxsave leaves out the vectors, and lazy binding destroys them
      {UC_X86_REG_EFLAGS, 0x202}, // interrupts are on
      {UC_X86_REG_MXCSR, 0x1f80}, // no traps, round to nearest
      {UC_X86_REG_FPCW, 0x37f},   // the same, at full precision
      {UC_X86_REG_FPTAG, 0xffff}, // the stack is empty
  };
  for (size_t i = 0; i < COUNT_OF(settings); i++)
    uc_reg_write(engine, settings[i].number, &settings[i].value);
}

// ---- Decoding

enum {
  LOAD_SEGMENT = 0x8e,
  INTERRUPT = 0xcd,
  CALL = 0xe8,
  INDIRECT = 0xff,
  SYSCALL = MAP_0F + 0x05,
  RDTSC = MAP_0F + 0x31,
  CPUID = MAP_0F + 0xa2
};

static bool take_prefix(X86Code *code, uint8_t byte, bool is_64_bit) {
  if (is_64_bit && is_between(byte, 0x40, 0x4f)) {
    code->rex = byte;
    return true;
  }
  if (byte == 0x66) {
    code->has_operand_size = true;
  } else if (byte == 0x67) {
    code->has_address_size = true;
  } else if (byte == 0xf0) {
    code->has_lock = true;
  } else if (byte == 0xf2 || byte == 0xf3) {
    code->repeat = byte;
  } else if (byte == 0x64 || byte == 0x65) {
    code->segment = byte;
  } else if ((byte & 0xe7) != 0x26) { // the four segments that start at zero
    return false;
  }
  code->rex = 0; // it counts only as the last prefix
  return true;
}

X86Code x86_take_apart(const uint8_t *bytes, bool is_64_bit) {
  X86Code code = {0};
  const uint8_t *at = bytes;
  while (at < bytes + MAX_INSTRUCTION_LENGTH - 1 && take_prefix(&code, *at, is_64_bit)) at++;
  if (*at == 0x0f) {
    at++;
    code.opcode = *at == 0x38 ? MAP_0F38 : *at == 0x3a ? MAP_0F3A : MAP_0F;
    at += code.opcode != MAP_0F;
  }
  code.opcode += *at;
  code.modrm = at + 1;
  return code;
}

int x86_general_index(unsigned number) {
  static const uint8_t first_eight[] = {INDEX_AX, INDEX_CX, INDEX_DX, INDEX_BX,
                                        INDEX_SP, INDEX_BP, INDEX_SI, INDEX_DI};
  return number < INDEX_R8 ? first_eight[number] : (int)number;
}

// Whether the operand is a whole vector in memory, and is not allowed to be anywhere.
bool x86_needs_alignment(const X86Code *code) {
  unsigned byte = code->opcode & UINT8_MAX;
  if (code->opcode < MAP_0F || !names_memory(code)) return false;
  if (code->opcode >= MAP_0F3A)
    return code->has_operand_size && is_among(byte, 0, "\x08\x09\x0c\x0d\x0e\x0f\x40\x41\x42\xdf");
  if (code->opcode >= MAP_0F38) // all but the widening moves and crc32
    return code->has_operand_size && byte < 0xf0 && !is_between(byte & ~0x10U, 0x20, 0x25);
  if (code->repeat == 0xf3) return is_among(byte, 0, "\x12\x16\x5b\x70");
  if (code->repeat) return is_among(byte, 0, "\x70\x7c\x7d\xd0\xe6");
  if (is_among(byte, 0, "\x14\x15\x28\x29\x2b\x5b\xc2\xc6")) return true;
  if (is_between(byte, 0x51, 0x5f) && byte != 0x5a) return true;
  return code->has_operand_size && (is_between(byte, 0x60, 0x6d) ||
                                    is_among(byte, 0, "\x5a\x6f\x70\x74\x75\x76\x7c\x7d\x7f") ||
                                    (byte >= 0xd0 && byte != 0xd6));
}

// ---- Sorting

static bool is_system_call(const X86Code *code, bool is_64_bit) {
  return is_64_bit ? code->opcode == SYSCALL : code->opcode == INTERRUPT && *code->modrm == 0x80;
}

static InstructionKind kind_of(const X86Code *code, bool is_64_bit) {
  enum { CALL_THROUGH = 2, JUMP_THROUGH = 4 };
  // A call of the very next instruction only pushes its address, for code to find itself by.
  if (code->opcode == CALL) return load32(code->modrm) ? INSTRUCTION_CALL : INSTRUCTION_PLAIN;
  if (is_among(code->opcode, 0, "\xc2\xc3")) return INSTRUCTION_RETURN;
  if (code->opcode == INDIRECT && opcode_extension(code) == CALL_THROUGH) return INSTRUCTION_CALL;
  if (code->opcode == INDIRECT && opcode_extension(code) == JUMP_THROUGH)
    return INSTRUCTION_INDIRECT_JUMP;
  return is_system_call(code, is_64_bit) ? INSTRUCTION_SYSTEM_CALL : INSTRUCTION_PLAIN;
}

// i386's C library loads %gs once, with the segment that it has just asked the kernel for.
static bool selects_thread_segment(const X86Code *code, bool is_64_bit) {
  enum { GS = 5 };
  return !is_64_bit && code->opcode == LOAD_SEGMENT && opcode_extension(code) == GS &&
         !names_memory(code);
}

// Segments and their tables, and other ways into the kernel.
static bool uses_segments(unsigned opcode, bool is_64_bit) {
  return is_among(opcode, 0, "\x8c\x8e\x9a\xca\xcb\xcd\xcf\xea") ||
         (!is_64_bit && is_among(opcode, 0, "\x06\x07\x0e\x16\x17\x1e\x1f\x63\xce")) ||
         is_among(opcode, MAP_0F, "\x34\xa0\xa1\xa8\xa9\xb2\xb4\xb5") ||
         is_between(opcode, MAP_0F, SYSCALL);
}

// Those that the emulator takes, and then gets wrong.
static bool is_mishandled(const X86Code *code) {
  unsigned opcode = code->opcode;
  bool is_on_one_register = !names_memory(code) && reg_field(code) == rm_field(code);
  bool is_on_mmx = !code->has_operand_size && !code->repeat;
  if (is_among(opcode, 0, "\x62\xc4\xc5")) return true;               // AVX and BMI
  if (is_among(opcode, 0, "\x9e\x9f")) return code->rex;              // sahf and lahf
  if (is_among(opcode, MAP_0F, "\x0e\x0f\x78\x79")) return true;      // 3DNow! and SSE4a
  if (opcode == MAP_0F + 0xc7) return !names_memory(code);            // rdrand
  if (is_among(opcode, MAP_0F, "\x2a\x2c\x2d")) return !code->repeat; // between floats and MMX
  if (is_among(opcode, MAP_0F3A, "\x60\x61")) return true;            // pcmpestri and pcmpestrm
  if (opcode >= MAP_0F38 && is_on_mmx) return true;
  return is_among(opcode, MAP_0F38, "\x01\x02\x03\x05\x06\x07") &&
         is_on_one_register; // phadd and phsub
}

static Handling handling_of(const X86Code *code, bool is_64_bit) {
  unsigned opcode = code->opcode;
  if (is_system_call(code, is_64_bit) || opcode == RDTSC || opcode == CPUID ||
      selects_thread_segment(code, is_64_bit))
    return HANDLING_PERFORMED;
  if (is_among(opcode, MAP_0F, "\x0b\xb9\xff")) return HANDLING_ILLEGAL; // ud2, ud1, ud0
  if (opcode == 0xcc) return HANDLING_TRAP;
  // Ports, hlt, cli and sti; control registers, caches and the like.
  if (is_among(opcode, 0, "\x6c\x6d\x6e\x6f\xe4\xe5\xe6\xe7\xec\xed\xee\xef\xf4\xfa\xfb") ||
      is_among(opcode, MAP_0F, "\x06\x07\x08\x09\x20\x21\x22\x23\x30\x32\x33\x35"))
    return HANDLING_PRIVILEGED;
  if (uses_segments(opcode, is_64_bit) || is_mishandled(code) ||
      (!is_64_bit && code->has_address_size))
    return HANDLING_UNSUPPORTED;
  if (code->repeat && is_among(opcode, 0, "\xa4\xa5\xa6\xa7\xaa\xab\xac\xad\xae\xaf"))
    return HANDLING_REPEATED;
  if (x86_may_have_wrong_floating_result(code) || x86_has_wrong_integer_result(code))
    return HANDLING_CHECKED;
  return x86_needs_alignment(code) ? HANDLING_ALIGNED : HANDLING_EMULATED;
}

static bool uses_floating(unsigned opcode) {
  if (opcode < MAP_0F) return is_between(opcode, 0xd8, 0xdf) || opcode == X87_WAIT;
  unsigned byte = opcode - MAP_0F;
  return !is_between(byte, 0x18, 0x1f) && !is_between(byte, 0x40, 0x4f) &&
         (!is_between(byte, 0x80, 0xc1) || byte == 0xae);
}

void x86_classify(const uint8_t *bytes, bool is_64_bit, Classified *instruction) {
  X86Code code = x86_take_apart(bytes, is_64_bit);
  instruction->kind = kind_of(&code, is_64_bit);
  instruction->handling = handling_of(&code, is_64_bit);
  instruction->uses_floating = uses_floating(code.opcode);
}

bool x86_has_finished_repeating(const Machine *machine) {
  return machine_register(machine, INDEX_CX) == 0;
}

int x86_signal_for_interrupt(uint32_t number) {
  enum { DIVIDE_ERROR = 0, DEBUG = 1, X87_ERROR = 16 };
  if (number == DEBUG) return SIGTRAP;
  return number == DIVIDE_ERROR || number == X87_ERROR ? SIGFPE : SIGSEGV;
}

// ---- Carrying out

static void perform_cpuid(const Cpu *cpu, Registers *registers) {
  static const uint32_t leaves[][5] = {
      // leaf, eax, ebx, ecx, edx
      {0, 1, 0x68747541, 0x444d4163, 0x69746e65}, // "AuthenticAMD", the first maker of x86-64
      {1, 0xf48, 0x800, 0, X86_BASELINE_FEATURES}, {0x80000000, 0x80000006, 0, 0, 0},
      {0x80000001, 0xf48, 0, 0, 0x20100800},      // syscall, no-execute, 64-bit mode
      {0x80000005, 0, 0, 0x40020140, 0x40020140}, // first-level caches of 64 KB
      {0x80000006, 0, 0, 0x04008140, 0},          // a second-level cache of 1 MB
  };
  uint32_t wanted = (uint32_t)register_value(cpu, registers, INDEX_AX);
  const uint32_t *answer = (const uint32_t[5]){0};
  for (size_t i = 0; i < COUNT_OF(leaves); i++) {
    if (leaves[i][0] == wanted) answer = leaves[i];
  }
  for (int i = INDEX_AX; i <= INDEX_DX; i++)
    register_set(cpu, registers, i, answer[1 + i - INDEX_AX]);
}

void x86_perform(const Cpu *cpu, const uint8_t *bytes, Registers *registers, Time time) {
  enum { INDEX_R11 = INDEX_R8 + 3 };
  unsigned opcode = x86_take_apart(bytes, cpu->address_size == sizeof(uint64_t)).opcode;
  if (opcode == CPUID) {
    perform_cpuid(cpu, registers);
  } else if (opcode == RDTSC) { // a cycle an instruction, so that runs agree
    register_set(cpu, registers, INDEX_AX, (uint32_t)time);
    register_set(cpu, registers, INDEX_DX, time >> 32);
  } else if (opcode == SYSCALL) {
    register_set(cpu, registers, INDEX_CX, register_value(cpu, registers, cpu->counter));
    register_set(cpu, registers, INDEX_R11, register_value(cpu, registers, cpu->flags));
  }
}
