// Instruction selection for x86.
#ifndef VITRO_ISEL_X86_X86_H
#define VITRO_ISEL_X86_X86_H

#include "isa/x86/x86.h"
#include "isel/isel.h"
#include "target/x86_features.h"

enum {
  // The general dynamic sequence for the thread-local symbol in `displacement`. The linker knows
  // its bytes, so nothing may come between its instructions.
  X86_TLS_CALL = MC_FIRST_TARGET_PSEUDO,

  // Puts the GOT's address in its operand, and changes the flags.
  X86_FIND_GOT
};

// Two facts of a callee are kept in the value that the call's operand leaves unused.
static inline McValue *x86_callee_facts(McInst *call) {
  return call->operands[0].kind == MC_TARGET ? &call->displacement : &call->immediate;
}

// How many bytes of its arguments it pops, and how many results it pushes on the x87's stack.
static inline int64_t *x86_popped_size(McInst *call) { return &x86_callee_facts(call)->addend; }
static inline uint32_t *x86_x87_results(McInst *call) { return &x86_callee_facts(call)->id; }

enum { X86_PAGE_SIZE = 4096 };

extern const SelectionRules x86_rules;
extern const McMachine x86_64_mc_machine;
extern const McMachine i386_mc_machine;

static inline X86Mode x86_mode_for(const McFunction *function) {
  return function->source->options->target == &target_x86_64 ? X86_MODE_64 : X86_MODE_32;
}

// Whether a rule selects the instruction as it is. The legaliser rewrites the rest.
bool x86_selects(const IrFunction *function, const IrInst *inst);

// Whether a rule takes an instruction on a double word whole.
bool x86_64_takes_pairs(const IrFunction *function, const IrInst *inst);
bool i386_takes_pairs(const IrFunction *function, const IrInst *inst);

// The VEX form of an SSE mnemonic in a function that may use AVX, where mixing the two is slow.
static inline unsigned x86_vector_opcode(const McFunction *function, X86Mnemonic sse) {
  return function->source->features & FEATURE_AVX ? x86_vex_twin(sse) : sse;
}

#endif
