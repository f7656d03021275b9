// Which physical registers hold something that is still needed, once all are allocated.
#ifndef VITRO_MC_PHYSICAL_H
#define VITRO_MC_PHYSICAL_H

#include "mc/flow.h"

typedef struct {
  RegisterSet read;
  RegisterSet written;
} RegisterEffects;

RegisterEffects mc_effects(const McFunction *function, const McInst *inst);

static inline RegisterSet live_before(RegisterEffects effects, RegisterSet live_after) {
  return (live_after & ~effects.written) | effects.read;
}

// Only an allocatable register is followed, so no other is ever dead.
static inline bool mc_is_dead(const McFunction *function, RegisterSet live, McRegister reg) {
  return function->allocatable & ~live & register_bit(reg);
}

// Whether an instruction only sets a register that is not `live` after it.
static inline bool mc_is_useless(const McFunction *function, RegisterSet live, const McInst *inst) {
  return inst->traits & (MC_COPY | MC_REPEATABLE) &&
         mc_is_dead(function, live, inst->operands[0].reg);
}

// Returns the registers that are live on entry to each node of the flow.
RegisterSet *mc_find_live_registers(const McFunction *function, const McFlow *flow);
RegisterSet mc_live_on_exit(const McFlowNode *node, const RegisterSet *live_on_entry);

// Makes an instruction read `to` wherever it read `from`. Returns false, and changes nothing, if it
// needs `from` itself. With `only_ask` it never changes anything.
bool mc_replace_reads(McInst *inst, McRegister from, McRegister to, bool only_ask);

#endif
