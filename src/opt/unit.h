// What the passes know about the rest of the unit: its functions, and how its globals are used.
#ifndef VITRO_OPT_UNIT_H
#define VITRO_OPT_UNIT_H

#include "base/thread.h"
#include "opt/analysis/bounds.h"
#include "opt/pass.h"

// What a call may do to memory that its caller can see: a bit for each kind of scalar in an alias
// class. An access of class 0 sets them all.
typedef struct {
  uint32_t kinds_read;
  uint32_t kinds_written;
  bool always_returns; // so a call that writes nothing, and whose results are unused, can go
} Effects;

typedef struct {
  IrFunction *body;
  uint32_t turn;    // its place in the main stage: it may look at the functions with earlier turns
  bool may_recurse; // or call a function that may, as far as the unit shows
  bool is_done;     // with the main stage; under the unit's monitor

  VECTOR(Global *) new_data; // made in the early stage, and still to join the unit

  // Known once it is done.
  uint32_t size;
  const char *inlining_obstacle;
  Effects effects;
  Bounds result; // the first
  bool never_returns;
  bool has_loop;
  Diagnostics diag;
  Buffer printed;
} UnitFunction;

// As found between stages. Passes only ever remove uses, so they stay true.
typedef struct {
  uint32_t function; // its index plus one
  uint32_t call_count;
  bool is_wanted;
  bool escapes; // its address may be in memory, in another function's hands or in another unit
  bool is_written;
} GlobalFacts;

struct Unit {
  VECTOR(UnitFunction) functions;
  VECTOR(GlobalFacts) facts; // by id
  VECTOR(Global *) pending;  // wanted, but what they refer to may not be yet
  bool defines_stand_in;     // a function of its own with such a name as puts, unless it is weak
  Monitor monitor;
};

static inline GlobalFacts *unit_facts(const Unit *unit, const Global *global) {
  return &unit->facts.items[global->id];
}

// Returns NULL if the unit has no body for the global.
static inline UnitFunction *unit_function(const Unit *unit, const Global *global) {
  uint32_t function = unit_facts(unit, global)->function;
  return function ? &unit->functions.items[function - 1] : NULL;
}

// Forgets `is_wanted`, but for the globals that must be emitted.
void unit_want_roots(Unit *unit, const GlobalList *globals);

// Spreads `is_wanted` to what the wanted code and data refer to, until that is done or it meets a
// function with no body, which it returns. With `follows_inline_bodies`, the bodies that are only
// for inlining count too.
Global *unit_spread_wanted(Unit *unit, bool follows_inline_bodies);

// Sets the other facts from the wanted functions and data.
void unit_find_uses(Unit *unit, const GlobalList *globals);

// Replaces the parameters that are always the same constant, and returns whether there were any.
// What the functions grow by goes in `arena`.
bool unit_bind_arguments(Unit *unit, Arena *arena);

// Gives each wanted function its turn, callees first, and returns their indices in that order.
IndexVector unit_assign_turns(Unit *unit);

// The global that a value is the exact address of, or NULL.
static inline Global *global_at(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_GLOBAL && !inst->bits ? function->globals.items[inst->a].ref.global : NULL;
}

static inline Global *called_global(const IrFunction *function, const IrInst *call) {
  return global_at(function, function->lists.items[call->b]);
}

static inline const IrSignature *call_signature(const IrFunction *function, const IrInst *call) {
  return function->signatures.items[call->a];
}

// The address of a new read-only global. Only the early stage may ask for one.
IrValue new_constant_data(Pass *pass, DataImage image, unsigned alignment);

// Gives the new globals their ids, in an order that does not depend on threads.
void unit_adopt_new_data(Unit *unit, GlobalList *globals);

// Whether a variable holds its initial value for ever.
bool global_is_constant(const Pass *pass, Global *global);

// The callee's record if it is done with the main stage, which this waits for if its turn is
// earlier. Otherwise NULL.
const UnitFunction *finished_callee(const Pass *pass, const IrInst *call);

Effects call_effects(const Pass *pass, const IrInst *call);
Bounds result_bounds(const Pass *pass, const IrInst *result);
bool call_never_returns(const Pass *pass, const IrInst *call);

// Returns why no call of the function can be inlined, or NULL.
const char *find_inlining_obstacle(const IrFunction *function);

// Records what callers will want to know, and wakes those that wait.
void finish_function(Pass *pass, UnitFunction *record);

// Roughly, the machine instructions that an instruction or a function will take.
uint32_t inst_size(const IrFunction *function, const IrInst *inst);
uint32_t block_size(const IrFunction *function, IrBlockId block);
uint32_t function_size(const IrFunction *function);

#endif
