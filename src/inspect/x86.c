// The processors of the x86 family, on Zydis's decoder.
#include <Zydis/Zydis.h>

#include "inspect/processors.h"
#include "isa/x86/x86.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R12 = 12, RIP = 16, XMM0, ST0 = 33 };
enum { XMM16 = 67 };
enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, EIP, I386_ST0 = 11, I386_XMM0 = 21 };
enum { CANARY_OFFSET = 0x28, I386_CANARY_OFFSET = 0x14 };

typedef struct {
  const Processor *processor;
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  uint64_t address;
  Effect effect;
} Reading;

// ---- Registers

static const char *general_name(unsigned encoding, uint64_t size) {
  ZydisRegister first = size == 2 ? ZYDIS_REGISTER_AX : ZYDIS_REGISTER_RAX;
  if (size == 3 || size == 4) first = ZYDIS_REGISTER_EAX;
  if (size == 1) first = encoding < 4 ? ZYDIS_REGISTER_AL : ZYDIS_REGISTER_SPL - 4;
  return ZydisRegisterGetString(first + encoding);
}

static const char *other_name(Arena *arena, int number, uint64_t size, int xmm0, int st0,
                              int vector_count) {
  const char *width = size == 32 ? "y" : size == 64 ? "z" : "x";
  if (number >= xmm0 && number < xmm0 + vector_count) {
    return arena_format(arena, "%smm%d", width, number - xmm0);
  }
  if (number >= XMM16 && number < XMM16 + 16) {
    return arena_format(arena, "%smm%d", width, number - XMM16 + 16);
  }
  if (number >= st0 && number < st0 + 8) return arena_format(arena, "st(%d)", number - st0);
  return arena_format(arena, "register%d", number);
}

static const char *x86_64_register_name(Arena *arena, int number, uint64_t size) {
  if (number >= RIP) return other_name(arena, number, size, XMM0, ST0, 16);
  McRegister encoding = X86_RAX;
  while (encoding < X86_R15 && x86_dwarf_register(encoding) != number) encoding++;
  return general_name(encoding, size);
}

static const char *i386_register_name(Arena *arena, int number, uint64_t size) {
  if (number >= EIP) return other_name(arena, number, size, I386_XMM0, I386_ST0, 8);
  return general_name((unsigned)number, size == 2 || (size == 1 && number < ESP) ? size : 4);
}

static int8_t number_of(const Reading *reading, ZydisRegister reg) {
  bool is_wide = reading->processor == &x86_64_processor;
  reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
  if (reg >= ZYDIS_REGISTER_ZMM0 && reg <= ZYDIS_REGISTER_ZMM15) {
    return (int8_t)((is_wide ? XMM0 : I386_XMM0) + (reg - ZYDIS_REGISTER_ZMM0));
  }
  if (reg < ZYDIS_REGISTER_RAX || reg > ZYDIS_REGISTER_R15) return NO_REGISTER;
  McRegister encoding = reg - ZYDIS_REGISTER_RAX;
  return (int8_t)(is_wide ? x86_dwarf_register(encoding) : (int)encoding);
}

// ---- Instructions

static DecodedKind kind_of(const ZydisDecodedInstruction *instruction) {
  switch (instruction->meta.category) {
  case ZYDIS_CATEGORY_CALL:
    return DECODED_CALL;
  case ZYDIS_CATEGORY_UNCOND_BR:
    return DECODED_JUMP;
  case ZYDIS_CATEGORY_COND_BR:
    return DECODED_BRANCH;
  case ZYDIS_CATEGORY_RET:
    return DECODED_RETURN;
  default:
    return DECODED_OTHER;
  }
}

static void read_memory_operand(Reading *reading, const ZydisDecodedOperand *operand) {
  Effect *effect = &reading->effect;
  const ZydisDecodedOperandMem *memory = &operand->mem;
  if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS) {
    int64_t canary = reading->processor == &x86_64_processor ? CANARY_OFFSET : I386_CANARY_OFFSET;
    effect->reads_canary = !memory->base && memory->disp.value == canary;
    return;
  }
  bool is_touched = memory->type != ZYDIS_MEMOP_TYPE_AGEN;
  effect->access = (Access){memory->disp.value, is_touched ? operand->size / 8 : 0,
                            number_of(reading, memory->base), memory->index != 0};
  effect->index = number_of(reading, memory->index);
  effect->is_index_scaled = memory->scale > 1;
  effect->is_relative = memory->base == ZYDIS_REGISTER_RIP;
  if (memory->base && !effect->is_relative) return;
  effect->has_address = true;
  effect->address = (uint64_t)memory->disp.value;
  if (effect->is_relative) effect->address += reading->address + effect->length;
}

static uint64_t register_bit(const Reading *reading, ZydisRegister reg) {
  return followed_bit(number_of(reading, reg));
}

// A conditional move may leave the old value. An exclusive or of a register with itself gives zero
// whatever it held.
static uint64_t registers_read(const Reading *reading) {
  const ZydisDecodedOperand *operands = reading->operands;
  uint64_t read = 0;
  for (unsigned i = 0; i < reading->instruction.operand_count; i++) {
    const ZydisDecodedOperand *operand = &operands[i];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
      if (operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE))
        read |= register_bit(reading, operand->reg.value);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
               operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
      read |= register_bit(reading, operand->mem.base) | register_bit(reading, operand->mem.index);
    }
  }
  bool is_xor = strstr(ZydisMnemonicGetString(reading->instruction.mnemonic), "xor");
  bool has_no_memory =
      operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER && operands[1].type == operands[0].type;
  return is_xor && has_no_memory && is_power_of_two(read) ? 0 : read;
}

static void read_operands(Reading *reading) {
  Effect *effect = &reading->effect;
  for (unsigned i = 0; i < reading->instruction.operand_count; i++) {
    const ZydisDecodedOperand *operand = &reading->operands[i];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
      int8_t number = number_of(reading, operand->reg.value);
      if (number >= 0 && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        effect->written |= 1ULL << number;
      }
    } else if (i >= reading->instruction.operand_count_visible) {
      continue;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
      read_memory_operand(reading, operand);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
      effect->has_address = effect->is_relative = true;
      effect->address = reading->address + effect->length + operand->imm.value.u;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !effect->has_address) {
      effect->has_immediate = true;
      effect->address = operand->imm.value.u;
    }
  }
}

static int8_t end_of_copy(const Reading *reading, unsigned index) {
  const ZydisDecodedOperand *operand = &reading->operands[index];
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) return MEMORY_OPERAND;
  if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER) return NO_REGISTER;
  return number_of(reading, operand->reg.value);
}

// Copying the stack pointer or the frame pointer takes an address, as lea does.
static void read_copy(Reading *reading) {
  Effect *effect = &reading->effect;
  effect->copies_to = end_of_copy(reading, 0);
  effect->copies_from = end_of_copy(reading, 1);
  bool is_pointer = effect->copies_from == reading->processor->stack_pointer ||
                    effect->copies_from == reading->processor->frame_pointer;
  if (is_pointer && effect->copies_to >= 0) effect->access = (Access){.base = effect->copies_from};
}

static void read_push_or_pop(Reading *reading, bool is_push) {
  Effect *effect = &reading->effect;
  uint16_t size = reading->instruction.operand_width / 8;
  effect->is_push = is_push;
  effect->is_pop = !is_push;
  effect->stack = STACK_GROWS;
  effect->amount = is_push ? size : -size;
  int8_t other = end_of_copy(reading, 0);
  if (other == MEMORY_OPERAND) return;
  effect->access = (Access){is_push ? -size : 0, size, reading->processor->stack_pointer, false};
  effect->copies_from = is_push ? other : MEMORY_OPERAND;
  effect->copies_to = is_push ? MEMORY_OPERAND : other;
}

// The instruction writes the stack pointer, and is no push, pop, call or return.
static void read_stack_change(Reading *reading) {
  Effect *effect = &reading->effect;
  const Processor *processor = reading->processor;
  ZydisMnemonic mnemonic = reading->instruction.mnemonic;
  int64_t number = effect->has_immediate ? reading->operands[1].imm.value.s : 0;
  bool takes_address = !effect->access.size && !effect->access.is_indexed;
  effect->stack = STACK_GROWS;
  if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
    effect->stack = STACK_FROM_FRAME;
    effect->amount = processor->word;
  } else if (number && (mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_ADD)) {
    effect->amount = mnemonic == ZYDIS_MNEMONIC_SUB ? number : -number;
  } else if (number < 0 && mnemonic == ZYDIS_MNEMONIC_AND) {
    effect->stack = STACK_ALIGNED;
    effect->amount = -number;
  } else if (takes_address && effect->access.base == processor->stack_pointer) {
    effect->amount = -effect->access.displacement;
  } else if (takes_address && effect->access.base == processor->frame_pointer) {
    effect->stack = STACK_FROM_FRAME;
    effect->amount = effect->access.displacement;
  } else {
    effect->stack = STACK_COMPUTED;
  }
  effect->access.base = NO_REGISTER;
  effect->has_immediate = false;
}

// Only the register that points at the GOT needs following.
static void read_sum(Reading *reading) {
  Effect *effect = &reading->effect;
  const Processor *processor = reading->processor;
  bool adds = reading->instruction.mnemonic == ZYDIS_MNEMONIC_ADD && effect->has_immediate;
  int8_t to = end_of_copy(reading, 0);
  int8_t from = (int8_t)(adds ? to : effect->copies_from);
  if (to < 0 || to >= EIP || from < 0 || from == processor->stack_pointer ||
      from == processor->frame_pointer || reading->operands[0].size != 8 * processor->word) {
    return;
  }
  effect->sum = (Sum){adds ? reading->operands[1].imm.value.s : 0, to, from, NO_REGISTER};
}

static void read_meaning(Reading *reading) {
  Effect *effect = &reading->effect;
  const ZydisDecodedInstruction *instruction = &reading->instruction;
  ZydisInstructionCategory category = instruction->meta.category;
  if (category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_POP) {
    read_push_or_pop(reading, category == ZYDIS_CATEGORY_PUSH);
    return;
  }
  if (category == ZYDIS_CATEGORY_DATAXFER && instruction->operand_count_visible == 2 &&
      instruction->mnemonic != ZYDIS_MNEMONIC_XCHG) {
    read_copy(reading);
  }
  if (reading->processor->builds_addresses && reading->instruction.operand_count_visible == 2)
    read_sum(reading);
  effect->is_sum = instruction->mnemonic == ZYDIS_MNEMONIC_ADD && !effect->has_immediate;
  effect->has_immediate &= category == ZYDIS_CATEGORY_DATAXFER ||
                           effect->written >> reading->processor->stack_pointer & 1;
  if (effect->kind == DECODED_OTHER && effect->written >> reading->processor->stack_pointer & 1) {
    read_stack_change(reading);
  }
}

static Effect effect_on(const Processor *processor, Text code, uint64_t address) {
  ZydisDecoder decoder;
  bool is_wide = processor == &x86_64_processor;
  ZydisDecoderInit(&decoder, is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  Reading reading;
  reading.processor = processor;
  reading.address = address;
  Effect *effect = &reading.effect;
  *effect = no_effect();
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.bytes, code.length, &reading.instruction,
                                           reading.operands))) {
    return *effect;
  }
  ZydisMnemonic mnemonic = reading.instruction.mnemonic;
  effect->length = reading.instruction.length;
  effect->kind = kind_of(&reading.instruction);
  effect->is_filler = mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
                      mnemonic == ZYDIS_MNEMONIC_ENDBR32;
  if (effect->is_filler) return *effect;
  effect->read = registers_read(&reading);
  read_operands(&reading);
  read_meaning(&reading);
  return *effect;
}

static Effect x86_64_effect(Text code, uint64_t address) {
  return effect_on(&x86_64_processor, code, address);
}

static Effect i386_effect(Text code, uint64_t address) {
  return effect_on(&i386_processor, code, address);
}

const Processor x86_64_processor = {
    .name = "x86_64",
    .word = 8,
    .red_zone = 128,
    .pushed_by_call = 8,
    .has_sigil = true,
    .stack_pointer = RSP,
    .frame_pointer = RBP,
    .return_address = RIP,
    .integer_result = RAX,
    .floating_result = XMM0,
    .long_double_result = ST0,
    .callee_saved = 1 << RBX | 1 << RBP | 0xf << R12,
    .argument_registers = 1 << RDI | 1 << RSI | 1 << RDX | 1 << RCX | 3 << R8 | 0xff << XMM0,
    .register_name = x86_64_register_name,
    .effect_of = x86_64_effect,
};

const Processor i386_processor = {
    .name = "i386",
    .word = 4,
    .pushed_by_call = 4,
    .has_sigil = true,
    .builds_addresses = true,
    .stack_pointer = ESP,
    .frame_pointer = EBP,
    .return_address = EIP,
    .integer_result = EAX,
    .floating_result = I386_ST0,
    .long_double_result = I386_ST0,
    .callee_saved = 1 << EBX | 1 << EBP | 1 << ESI | 1 << EDI,
    .argument_registers = 1 << EAX | 1 << EDX | 1 << ECX, // under regparm
    .register_name = i386_register_name,
    .effect_of = i386_effect,
};
