// The numbers of the x86 registers that hold values. Each kind is in encoding order.
#ifndef VITRO_TARGET_X86_REGISTERS_H
#define VITRO_TARGET_X86_REGISTERS_H

enum {
  X86_RAX,
  X86_RCX,
  X86_RDX,
  X86_RBX,
  X86_RSP,
  X86_RBP,
  X86_RSI,
  X86_RDI,
  X86_R8,
  X86_R9,
  X86_R10,
  X86_R11,
  X86_R12,
  X86_R13,
  X86_R14,
  X86_R15,
  X86_XMM0,                // sixteen of them, and the ymm registers that they are part of
  X86_ST0 = X86_XMM0 + 16, // eight of them
  X86_VALUE_REGISTER_COUNT = X86_ST0 + 8
};

#endif
