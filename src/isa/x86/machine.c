// What obj/ must know about x86-64 and i386: their jumps, their padding and their relocations.
#include <elf.h>

#include "isa/x86/x86.h"

// A jump's form is the opcode of its short encoding.
enum {
  SHORT_JUMP_SIZE = 2,
  SHORT_JMP = 0xeb,
  LONG_JMP = 0xe9,
  LONG_JCC_ESCAPE = 0x0f,
  LONG_JCC_OFFSET = 0x10,
  LONGEST_NOP = 11
};

static uint8_t long_jump_size(uint8_t form) {
  return (form == SHORT_JMP ? 1 : 2) + sizeof(int32_t);
}

static void write_jump(char *to, uint8_t form, uint32_t size, int32_t distance) {
  if (size == SHORT_JUMP_SIZE) {
    to[0] = (char)form;
    to[1] = (char)distance;
    return;
  }
  to[0] = (char)(form == SHORT_JMP ? LONG_JMP : LONG_JCC_ESCAPE);
  to[1] = (char)(form + LONG_JCC_OFFSET);
  store32(to + size - sizeof distance, (uint32_t)distance);
}

// `nops` has a row for each length up to `longest`.
static void write_padding(char *to, size_t size, const uint8_t nops[][LONGEST_NOP],
                          size_t longest) {
  while (size) {
    size_t length = MIN(size, longest);
    memcpy(to, nops[length - 1], length);
    to += length;
    size -= length;
  }
}

// Each is one instruction: nop with ever longer addresses, and then with prefixes.
static void write_nops(char *to, size_t size) {
  static const uint8_t nops[LONGEST_NOP][LONGEST_NOP] = {
      {0x90},
      {0x66, 0x90},
      {0x0f, 0x1f, 0x00},
      {0x0f, 0x1f, 0x40},
      {0x0f, 0x1f, 0x44},
      {0x66, 0x0f, 0x1f, 0x44},
      {0x0f, 0x1f, 0x80},
      {0x0f, 0x1f, 0x84},
      {0x66, 0x0f, 0x1f, 0x84},
      {0x66, 0x2e, 0x0f, 0x1f, 0x84},
      {0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84},
  };
  write_padding(to, size, nops, COUNT_OF(nops));
}

// Not every 32-bit processor has the long nop, so these are ways to write "lea 0(%esi), %esi".
static void write_i386_nops(char *to, size_t size) {
  static const uint8_t nops[][LONGEST_NOP] = {
      {0x90},
      {0x66, 0x90},
      {0x8d, 0x76},
      {0x8d, 0x74, 0x26},
      {0x8d, 0x74, 0x26, 0x00, 0x90},
      {0x8d, 0xb6},
      {0x8d, 0xb4, 0x26},
  };
  write_padding(to, size, nops, COUNT_OF(nops));
}

static uint16_t plain_relocation(const Object *object, const ObjFixup *fixup) {
  static const uint8_t absolute[] = {
      [1] = R_X86_64_8, [2] = R_X86_64_16, [4] = R_X86_64_32, [8] = R_X86_64_64};
  static const uint8_t relative[] = {
      [1] = R_X86_64_PC8, [2] = R_X86_64_PC16, [4] = R_X86_64_PC32, [8] = R_X86_64_PC64};
  if (fixup->field == OBJ_FIELD_DATA) return absolute[fixup->size];
  if (fixup->field == OBJ_FIELD_SIGNED) return R_X86_64_32S;
  if (fixup->size < sizeof(int32_t)) return relative[fixup->size];
  if (fixup->field == OBJ_FIELD_BRANCH && fixup->symbol && fixup->addend == -fixup->size)
    return R_X86_64_PLT32;
  if (x86_is_got(object, fixup->symbol))
    return fixup->size == sizeof(int32_t) ? R_X86_64_GOTPC32 : R_X86_64_GOTPC64;
  return relative[fixup->size];
}

static uint16_t relocation_type(const Object *object, const ObjFixup *fixup) {
  static const struct {
    uint8_t narrow;
    uint8_t wide;
    bool is_relative;
  } modified[OBJ_MODIFIER_COUNT] = {
      [OBJ_PLT] = {R_X86_64_PLT32, 0, true},
      [OBJ_GOTPCREL] = {R_X86_64_GOTPCREL, R_X86_64_GOTPCREL64, true},
      [OBJ_GOT] = {R_X86_64_GOT32, R_X86_64_GOT64, false},
      [OBJ_GOTOFF] = {0, R_X86_64_GOTOFF64, false},
      [OBJ_GOTPLT] = {0, R_X86_64_GOTPLT64, false},
      [OBJ_PLTOFF] = {0, R_X86_64_PLTOFF64, false},
      [OBJ_SIZE] = {R_X86_64_SIZE32, R_X86_64_SIZE64, false},
      [OBJ_TPOFF] = {R_X86_64_TPOFF32, R_X86_64_TPOFF64, false},
      [OBJ_GOTTPOFF] = {R_X86_64_GOTTPOFF, 0, true},
      [OBJ_TLSGD] = {R_X86_64_TLSGD, 0, true},
      [OBJ_TLSLD] = {R_X86_64_TLSLD, 0, true},
      [OBJ_DTPOFF] = {R_X86_64_DTPOFF32, R_X86_64_DTPOFF64, false},
      [OBJ_TLSDESC] = {R_X86_64_GOTPC32_TLSDESC, 0, true},
  };
  if (!fixup->modifier) return plain_relocation(object, fixup);
  if (fixup->modifier == OBJ_TLSCALL) return fixup->size ? 0 : R_X86_64_TLSDESC_CALL;
  if (fixup->modifier == OBJ_GOTPCREL && fixup->field >= OBJ_FIELD_RELAXABLE)
    return fixup->field == OBJ_FIELD_RELAXABLE ? R_X86_64_GOTPCRELX : R_X86_64_REX_GOTPCRELX;
  if (fixup->field >= OBJ_FIELD_RELATIVE && !modified[fixup->modifier].is_relative) return 0;
  if (fixup->size == sizeof(int32_t)) return modified[fixup->modifier].narrow;
  return fixup->size == sizeof(int64_t) ? modified[fixup->modifier].wide : 0;
}

static uint16_t i386_relocation_type(const Object *object, const ObjFixup *fixup) {
  static const uint8_t plain[][sizeof(int32_t) + 1] = {
      {[1] = R_386_8, [2] = R_386_16, [4] = R_386_32},
      {[1] = R_386_PC8, [2] = R_386_PC16, [4] = R_386_PC32}};
  static const uint8_t modified[OBJ_MODIFIER_COUNT] = {
      [OBJ_PLT] = R_386_PLT32,          [OBJ_GOT] = R_386_GOT32,
      [OBJ_GOTOFF] = R_386_GOTOFF,      [OBJ_SIZE] = R_386_SIZE32,
      [OBJ_TPOFF] = R_386_TLS_LE_32,    [OBJ_GOTTPOFF] = R_386_TLS_IE_32,
      [OBJ_NTPOFF] = R_386_TLS_LE,      [OBJ_GOTNTPOFF] = R_386_TLS_GOTIE,
      [OBJ_INDNTPOFF] = R_386_TLS_IE,   [OBJ_TLSGD] = R_386_TLS_GD,
      [OBJ_TLSLDM] = R_386_TLS_LDM,     [OBJ_DTPOFF] = R_386_TLS_LDO_32,
      [OBJ_TLSDESC] = R_386_TLS_GOTDESC};
  bool is_relative = fixup->field >= OBJ_FIELD_RELATIVE;
  bool is_word = fixup->size == sizeof(int32_t);
  if (fixup->modifier == OBJ_TLSCALL) return fixup->size ? 0 : R_386_TLS_DESC_CALL;
  if (fixup->size > sizeof(int32_t)) return 0;
  if (!fixup->modifier)
    return is_word && x86_is_got(object, fixup->symbol) ? R_386_GOTPC
                                                        : plain[is_relative][fixup->size];
  if (fixup->field == OBJ_FIELD_RELAXABLE) return R_386_GOT32X;
  return is_word && (!is_relative || fixup->modifier == OBJ_PLT) ? modified[fixup->modifier] : 0;
}

enum { I386_ESP = 4, I386_EIP = 8, I386_ST0 = 11, I386_XMM0 = 21, I386_MM0 = 29, I386_ES = 40 };

int i386_dwarf_register(McRegister reg) {
  if (reg < X86_R8) return (int)reg;
  if (reg >= X86_XMM0 && reg < X86_ST0) return I386_XMM0 + (int)(reg - X86_XMM0);
  if (reg >= X86_ST0 && reg < X86_RIP) return I386_ST0 + (int)(reg - X86_ST0);
  if (reg == X86_RIP) return I386_EIP;
  if (reg >= X86_MM0 && reg < X86_ES) return I386_MM0 + (int)(reg - X86_MM0);
  return reg >= X86_ES && reg <= X86_GS ? I386_ES + (int)(reg - X86_ES) : -1;
}

enum { DWARF_RSP = 7, DWARF_RIP = 16, DWARF_XMM0, DWARF_ST0 = 33, DWARF_MM0 = 41, DWARF_ES = 50 };

int x86_dwarf_register(McRegister reg) {
  static const uint8_t first_eight[] = {0, 2, 1, 3, DWARF_RSP, 6, 4, 5};
  if (reg < X86_R8) return first_eight[reg];
  if (reg < X86_XMM0) return (int)reg;
  if (reg < X86_ST0) return DWARF_XMM0 + (int)(reg - X86_XMM0);
  if (reg < X86_RIP) return DWARF_ST0 + (int)(reg - X86_ST0);
  if (reg == X86_RIP) return DWARF_RIP;
  if (reg >= X86_MM0 && reg < X86_ES) return DWARF_MM0 + (int)(reg - X86_MM0);
  return reg >= X86_ES && reg <= X86_GS ? DWARF_ES + (int)(reg - X86_ES) : -1;
}

const ObjMachine x86_64_obj_machine = {.elf_machine = EM_X86_64,
                                       .address_size = 8,
                                       .short_jump_size = SHORT_JUMP_SIZE,
                                       .stack_register = DWARF_RSP,
                                       .return_register = DWARF_RIP,
                                       .entry_frame_size = 8,
                                       .long_jump_size = long_jump_size,
                                       .write_jump = write_jump,
                                       .write_nops = write_nops,
                                       .relocation_type = relocation_type};

const ObjMachine i386_obj_machine = {.elf_machine = EM_386,
                                     .address_size = 4,
                                     .short_jump_size = SHORT_JUMP_SIZE,
                                     .stack_register = I386_ESP,
                                     .return_register = I386_EIP,
                                     .entry_frame_size = 4,
                                     .long_jump_size = long_jump_size,
                                     .write_jump = write_jump,
                                     .write_nops = write_i386_nops,
                                     .relocation_type = i386_relocation_type};
