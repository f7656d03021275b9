// Machine instructions: what the instruction selector and the assembly parser make, and what a
// target's instruction table encodes or prints.
#ifndef VITRO_MC_INST_H
#define VITRO_MC_INST_H

#include "base/source.h"

// Physical registers are the numbers below MC_NO_REGISTER.
typedef uint32_t McRegister;
enum { MC_NO_REGISTER = 255, MC_FIRST_VIRTUAL = 256 };

typedef enum __attribute__((packed)) {
  MC_REGISTER,
  MC_IMMEDIATE, // the instruction's `immediate`
  MC_MEMORY,    // `reg` is the base, and the instruction has the rest of the address
  MC_TARGET,    // where a direct jump or call goes: the instruction's `immediate`
  MC_DETAIL     // such as a shift or a condition: `size` says which, and `reg` is its small number
} McOperandKind;

// What an instruction does with an operand's register. Only the register allocator looks.
enum {
  MC_USE = 1,
  MC_DEF = 2,  // with MC_USE: changed in place
  MC_EARLY = 4 // written before all uses are read, so it shares a register with none of them
};

typedef struct {
  McOperandKind kind;
  uint8_t size; // in bytes: of the register, or of the access; 0 where it has none, as for lea
  uint8_t role;
  uint8_t fixed; // the physical register that a virtual one must be in, or MC_NO_REGISTER
  McRegister reg;
} McOperand;

// What McValue.id counts. The encoder and the printer see only the first two.
typedef enum __attribute__((packed)) {
  MC_NUMBER,
  MC_SYMBOL, // of the object being made
  MC_GLOBAL,
  MC_BLOCK,
  MC_SLOT,
  MC_POOL
} McReferent;

// A number, or an address plus a number.
typedef struct {
  int64_t addend;
  uint32_t id;
  McReferent referent;
  uint8_t modifier; // how the address is reached, as "@PLT" says in assembly; 0 for plainly
} McValue;

typedef struct McInst {
  struct McInst *previous;
  struct McInst *next;
  McOperand *operands; // the destination first, as in Intel syntax
  uint16_t opcode;     // a mnemonic of the target's table
  uint8_t operand_count;
  uint8_t hidden_count; // further operands, which assembly does not spell: a call's arguments
  SourceLoc loc;
  McValue immediate;
  McValue displacement;
  McRegister index; // counts only if `scale` is not zero
  uint8_t scale;
  uint8_t traits;       // for code generation alone
  uint16_t prefixes;    // the target's bits: lock, rep, a segment
  uint32_t debug_state; // for code generation alone: where the variables are
} McInst;

#endif
