// The numbers of the AArch64 registers that hold values. Each kind is in encoding order.
#ifndef VITRO_TARGET_AARCH64_REGISTERS_H
#define VITRO_TARGET_AARCH64_REGISTERS_H

enum {
  A64_X0,
  A64_X8 = 8,   // the address for a result in memory
  A64_X16 = 16, // this and the next may be changed by a linker's stub
  A64_X17,
  A64_X18,
  A64_X19, // the first that a callee saves
  A64_FP = 29,
  A64_LR,
  A64_SP,
  A64_V0 // thirty-two of them
};

#endif
