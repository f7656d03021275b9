// What every target's rules for entries, calls and returns share. Where each value goes was settled
// by the ABI classifier, and stands in the signature.
#ifndef VITRO_ISEL_CALLS_H
#define VITRO_ISEL_CALLS_H

#include "isel/selector.h"

enum { MOST_REGISTER_PARTS = 20 };

// The hidden operands that a call or a return will have.
typedef struct {
  McOperand operands[MOST_REGISTER_PARTS];
  unsigned count;
} Arguments;

// Selects the values that travel in registers that the allocator knows, which the x87's are not.
void pass_in_registers(Selector *selector, const AbiPart *parts, const IrValue *values,
                       uint32_t count, Arguments *arguments);
void attach_arguments(McInst *inst, const Arguments *arguments);

// The parts of a CALL.
typedef struct {
  const AbiSignature *abi;
  IrValue callee;
  const IrValue *arguments;
} Call;

// This also reports a call to a function with the attribute `error` or `warning`.
Call begin_call(Selector *selector, IrValue value);

// Whether only the epilogue follows a call, so that it can be a jump if its arguments allow.
bool is_last_act(const Selector *selector, IrValue call);

// The room that a call needs for hidden operands: its arguments, its results and an exception.
static inline unsigned call_room(const Arguments *arguments, const AbiSignature *abi) {
  return arguments->count + abi->result_count + 1;
}

// Gives a call its traits, and tells the frame of it. Unless it jumps, this fills `results` with
// the value of each result that is used, and binds those in registers that the allocator knows.
void finish_call(Selector *selector, McInst *call, IrValue value, bool jumps,
                 IrValue results[ABI_MOST_RESULTS]);

// Returns false if a tail call has left already. Otherwise checks the stack protector's guard.
bool begin_return(Selector *selector);
// Comes just before the instruction that returns. A `return;` at -O0 gets a no-op to stop at.
void pass_results(Selector *selector, const IrInst *inst, unsigned no_op, Arguments *results);

#endif
