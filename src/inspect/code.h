// A function's instructions, and where the stack pointer and the frame pointer are at each.
//
// A depth counts down from the canonical frame address. The unwinding rules give one of the two
// pointers; following the instructions gives the other.
#ifndef VITRO_INSPECT_CODE_H
#define VITRO_INSPECT_CODE_H

#include "inspect/unwind.h"

typedef enum __attribute__((packed)) { PART_PROLOGUE, PART_BODY, PART_EPILOGUE } CodePart;

typedef struct {
  int64_t stack_depth;
  int64_t frame_depth; // zero while there is no frame pointer
  bool is_adrift;      // the stack pointer is further down by an amount known only at run time
} StackState;

typedef struct {
  uint64_t address;
  Effect effect;               // its address has any hole filled in, if that can be done
  const BinarySymbol *outside; // what it names in another file
  bool is_indirect;            // a call or a jump whose target is known only at run time
  int8_t own_base;   // of the access, before what is known of that register took its place
  bool finds_itself; // a call that only tells position-independent i386 code its own address

  // Set by code_follow.
  bool is_reached;
  bool leaves; // a jump to another function, in place of a call and a return
  CodePart part;
  StackState before;
} Instruction;

typedef struct {
  int reg;
  int64_t offset; // from the canonical frame address
} SavedAt;

typedef struct {
  Program *program;
  const Item *function;
  VECTOR(Instruction) instructions; // by address
  uint32_t entry;

  // Set by code_follow.
  VECTOR(SavedAt) saved;
  int64_t frame_depth; // zero if there is no frame pointer
  int64_t body_depth;  // of the stack pointer, after the prologue
  int64_t deepest;
  bool is_unbounded; // as with alloca
  bool has_rules;

  // Aligning the stack pointer skips up to `gap_size` bytes, from `gap_depth` down. Depths past
  // that point count all of them.
  int64_t gap_depth;
  int64_t gap_size;
} Code;

// The program has a processor.
Code code_decode(Program *program, const Item *function, Arena *arena);
void code_follow(Code *code, Arena *arena);

// Part of code_decode.
void code_join_addresses(Code *code);

// The instruction that holds an address, or that starts there; or NULL.
Instruction *code_around(const Code *code, uint64_t address);
Instruction *code_at(const Code *code, uint64_t address);

// Turns `reg` plus `*offset` into an offset from the canonical frame address, if it can.
bool code_rebase(const Code *code, StackState state, int reg, int64_t *offset);

// The same for the instruction's operand in memory.
bool code_frame_offset(const Code *code, const Instruction *instruction, int64_t *offset);

#endif
