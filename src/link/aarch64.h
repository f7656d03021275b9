// AArch64's instructions, as far as the linker reads and writes them.
#ifndef VITRO_LINK_AARCH64_H
#define VITRO_LINK_AARCH64_H

#include "link/machine.h"

// With all operands zero. The destination goes in the lowest five bits, and the base in the next.
#define A64_ADR 0x10000000U
#define A64_ADRP 0x90000000U
#define A64_ADD_IMMEDIATE 0x91000000U
#define A64_ADD_REGISTER 0x8b000000U
#define A64_LOAD 0xf9400000U // of 64 bits, at an unsigned offset
#define A64_MOVZ 0xd2800000U
#define A64_MOVK 0xf2800000U
#define A64_BRANCH 0x14000000U
#define A64_CALL 0x94000000U
#define A64_BRANCH_TO_REGISTER 0xd61f0000U
#define A64_READ_THREAD_POINTER 0xd53bd040U
#define A64_NOP 0xd503201fU
#define A64_LANDING_PAD 0xd503245fU // bti c

#define A64_ADRP_MASK 0x9f000000U
#define A64_LOAD_MASK 0xffc00000U

enum {
  INSTRUCTION_SIZE = 4,
  REGISTER_MASK = 31,
  BASE_SHIFT = 5,
  SECOND_SOURCE_SHIFT = 16,
  HALFWORD_SHIFT = 21, // of the field that says which 16 bits a move sets
  X0 = 0,
  X1 = 1,
  X16 = 16, // the psABI lets the linker's code change these two
  X17 = 17
};

static inline uint32_t destination_of(uint32_t instruction) { return instruction & REGISTER_MASK; }

static inline uint32_t base_of(uint32_t instruction) {
  return instruction >> BASE_SHIFT & REGISTER_MASK;
}

static inline uint32_t with_registers(uint32_t instruction, uint32_t destination, uint32_t base) {
  return instruction | destination | base << BASE_SHIFT;
}

// Writes an instruction that a relocation of this type aims at `target`, and steps past it.
// Returns false if that is out of reach.
bool aarch64_put(Site *site, uint32_t instruction, uint32_t type, uint64_t target);

static inline void put_plain(Site *site, uint32_t instruction) {
  aarch64_put(site, instruction, R_AARCH64_NONE, 0);
}

extern const Thunking aarch64_thunking;

#endif
