// What runs as scopes are left: cleanup attributes, and giving back the stack of arrays.
//
// Under -fexceptions a cleanup also has a *guard*. Each call in its scope then branches on its
// exception to one more copy of the cleanup, which goes on to the next guard or to the unwinder.
#include "lower/lowering.h"

static bool is_guarded(const Lowering *lower, const Cleanup *cleanup) {
  return lower->guard && lower->guard->cleanup == cleanup;
}

// Each way out of a scope has its own calls, so their number can be the square of the source's
// size.
static bool count_cleanup_call(Lowering *lower, const Cleanup *cleanup) {
  enum { CLEANUP_CALL_LIMIT = 1 << 18 };
  if (++lower->cleanup_calls <= CLEANUP_CALL_LIMIT) return true;
  diag_fatal(lower->diag, cleanup->local->loc,
             "the function needs more than %d calls of cleanup functions", CLEANUP_CALL_LIMIT);
  return false;
}

// Giving back the stack of one array gives back that of all later ones too.
static void run_cleanups(Lowering *lower, Unwind unwind) {
  IrValue stack = 0;
  for (const Cleanup *cleanup = unwind.from; cleanup != unwind.to; cleanup = cleanup->outer) {
    if (!lower->builder.block) return;
    if (cleanup->call && !count_cleanup_call(lower, cleanup)) return;
    if (is_guarded(lower, cleanup)) lower->guard = lower->guard->outer;
    if (cleanup->call) lower_effects(lower, cleanup->call);
    if (cleanup->call || !cleanup->local->variable_size) continue;
    // As with gcc, memory from alloca outlives the arrays that were allocated before it.
    const Binding *binding = &lower->body.bindings[cleanup->local->index];
    if (binding->allocas_before == lower->alloca_count) stack = binding->saved_stack;
  }
  if (stack && lower->builder.block)
    ir_append(&lower->builder, (IrInst){.op = IR_STACK_RESTORE, .a = stack});
}

void lower_unwind(Lowering *lower, Unwind unwind) {
  Guard *guard = lower->guard;
  run_cleanups(lower, unwind);
  lower->guard = guard;
}

void begin_guard(Lowering *lower, const Cleanup *cleanup) {
  Guard *guard = ARENA_NEW(lower->arena, Guard);
  *guard = (Guard){.outer = lower->guard, .cleanup = cleanup};
  lower->guard = guard;
}

void guard_call(Lowering *lower, IrValue call) {
  IrBuilder *builder = &lower->builder;
  if (!builder->block) return;
  IrValue exception = ir_result(builder, lower->pointer_type, call, IR_EXCEPTION_RESULT);
  IrBlockId thrown = ir_new_block(lower->function);
  IrBlockId returned = ir_new_block(lower->function);
  ir_branch(builder, exception, thrown, returned, IR_UNLIKELY);
  ir_join_block(builder, thrown);
  merge_add(lower, &lower->guard->exceptions, exception);
  ir_join_block(builder, returned);
}

static void pass_on(Lowering *lower, IrValue exception) {
  if (lower->guard) {
    merge_add(lower, &lower->guard->exceptions, exception);
    return;
  }
  Operand argument = {exception, unsigned_type_of(lower->pointer_type)};
  call_support_function(lower, "_Unwind_Resume", NULL, &argument, 1);
  ir_append(&lower->builder, (IrInst){.op = IR_UNREACHABLE});
}

static void end_guard(Lowering *lower) {
  Guard *guard = lower->guard;
  lower->guard = guard->outer;
  if (!guard->exceptions.block) return;
  IrBlockId rest = ir_new_block(lower->function);
  ir_jump(&lower->builder, rest);
  set_loc(lower, guard->cleanup->call->loc);
  IrValue exception = merge_finish(lower, &guard->exceptions, lower->pointer_type);
  lower_effects(lower, guard->cleanup->call);
  pass_on(lower, exception);
  ir_join_block(&lower->builder, rest);
}

void end_cleanups(Lowering *lower, Unwind unwind) {
  lower_unwind(lower, unwind);
  for (const Cleanup *cleanup = unwind.from; cleanup != unwind.to; cleanup = cleanup->outer)
    if (is_guarded(lower, cleanup)) end_guard(lower);
}
