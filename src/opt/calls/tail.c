// Calls that are the last thing a function does. One to the function itself becomes a loop; another
// is marked, so that the back end can jump to the callee.
#include "opt/analysis/alias.h"
#include "opt/unit.h"

enum { MOST_BLOCKS_TO_RETURN = 3 };

// A call, and what happens between it and the return.
typedef struct {
  IrValue call;
  IrValue pending; // an ADD or MUL of the call's result, or 0
} Tail;

typedef VECTOR(Tail) Tails;

// The callee could see the frame that a tail call gives up.
static bool frame_is_visible(Pass *pass) {
  const IrFunction *function = pass->function;
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrOp op = ir_op(function, value);
    if (op >= IR_ALLOCA && op <= IR_REGISTER_ARGUMENTS) return true;
  }
  if (!function->slots.count) return false;
  Aliases aliases = find_aliases(pass);
  for (uint32_t i = 0; i < function->slots.count; i++)
    if (aliases.roots.uses[function->slots.items[i].address] & ROOT_ESCAPES) return true;
  return false;
}

static IrValue before_lifetime_ends(const IrFunction *function, IrValue value) {
  do value = ir_inst(function, value)->previous;
  while (ir_op(function, value) == IR_LIFE_END);
  return value;
}

// Finds what is returned if the block does nothing more after its terminator's jump.
static bool find_returned(const IrFunction *function, IrBlockId block, unsigned depth,
                          IrValue *values) {
  const IrInst *last = ir_terminator(function, block);
  if (last->op == IR_RETURN) {
    for (uint32_t i = 0; i < last->c; i++) values[i] = function->lists.items[last->b + i];
    return true;
  }
  if (last->op != IR_JUMP || depth == MOST_BLOCKS_TO_RETURN) return false;
  IrEdge edge = ir_block(function, block)->successors.items[0];
  IrValue work = before_lifetime_ends(function, ir_block(function, edge.block)->last);
  if ((work && ir_op(function, work) != IR_PHI) ||
      !find_returned(function, edge.block, depth + 1, values))
    return false;
  for (uint32_t i = 0; i < function->signature.abi.result_count; i++)
    if (ir_inst(function, values[i])->block == edge.block)
      values[i] = ir_phi_operands(function, values[i])[edge.index];
  return true;
}

static bool returns_results_of(const IrFunction *function, IrValue call, const IrValue *values) {
  const AbiSignature *own = &function->signature.abi;
  const AbiSignature *callee = &call_signature(function, ir_inst(function, call))->abi;
  for (uint32_t i = 0; i < callee->result_count; i++)
    if (callee->results[i].type == MT_F80 && i >= own->result_count) return false;
  for (uint32_t i = 0; i < own->result_count; i++) {
    const IrInst *result = ir_inst(function, values[i]);
    if (result->op != IR_RESULT || result->a != call || result->b != i ||
        callee->results[i].reg != own->results[i].reg)
      return false;
  }
  return true;
}

static bool find_tail(const IrFunction *function, IrBlockId block, bool allows_pending,
                      Tail *tail) {
  *tail = (Tail){before_lifetime_ends(function, ir_block(function, block)->last), 0};
  IrOp op = ir_op(function, tail->call);
  if (allows_pending && (op == IR_ADD || op == IR_MUL)) {
    tail->pending = tail->call;
    tail->call = ir_inst(function, tail->call)->previous;
  }
  if (ir_op(function, tail->call) == IR_RESULT) tail->call = ir_inst(function, tail->call)->a;
  IrValue values[ABI_MOST_RESULTS] = {0};
  if (ir_op(function, tail->call) != IR_CALL || !find_returned(function, block, 0, values))
    return false;
  if (tail->pending) {
    const IrInst *pending = ir_inst(function, tail->pending);
    if (values[0] != tail->pending || values[1] || pending->a == pending->b) return false;
    values[0] = pending->a == pending->previous ? pending->a : pending->b;
  }
  return returns_results_of(function, tail->call, values);
}

static bool is_recursive(const IrFunction *function, const IrInst *call) {
  const AbiSignature *own = &function->signature.abi;
  if (called_global(function, call) != function->home.global || call->c != own->parameter_count + 1)
    return false;
  for (uint32_t i = 0; i < own->parameter_count; i++)
    if (own->parameters[i].place == ABI_STACK_COPY ||
        ir_type(function, ir_argument(function, call, i)) != own->parameters[i].type)
      return false;
  return true;
}

// Gives each parameter a phi in a new block after the entry, which is returned.
static IrBlockId make_loop_header(IrFunction *function) {
  IrValue first = ir_first_movable(function, IR_ENTRY_BLOCK);
  IrBlockId header = ir_split_block(function, first);
  IrBuilder builder = {function, IR_ENTRY_BLOCK, 0, function->loc};
  ir_jump(&builder, header);
  IrValue param = ir_block(function, IR_ENTRY_BLOCK)->first;
  for (; ir_op(function, param) == IR_PARAM; param = ir_inst(function, param)->next) {
    builder = ir_builder_before(function, param);
    IrValue incoming = ir_append(&builder, *ir_inst(function, param));
    IrValue phi = ir_new_phi(function, header, ir_type(function, param));
    ir_phi_operands(function, phi)[0] = incoming;
    ir_replace(function, param, phi);
  }
  return header;
}

// `total` is the phi that gathers what is to be added to, or multiplied into, the final result.
static void loop_back(IrFunction *function, Tail tail, IrBlockId header, IrValue total, IrOp op) {
  IrInst call = *ir_inst(function, tail.call);
  IrBuilder builder = ir_reopen_block(function, call.block);
  IrValue next_total = total;
  if (tail.pending) {
    IrInst pending = *ir_inst(function, tail.pending);
    next_total =
        ir_binary(&builder, op, total, pending.a == pending.previous ? pending.b : pending.a);
    ir_remove(function, tail.pending);
  }
  while (ir_op(function, ir_inst(function, tail.call)->next) == IR_RESULT)
    ir_remove(function, ir_inst(function, tail.call)->next);
  ir_remove(function, tail.call);
  ir_jump(&builder, header);
  IR_FOR_EACH_PHI (phi, function, header) {
    const IrInst *param = ir_inst(function, ir_phi_operands(function, phi)[0]);
    ir_push_phi_operand(function, phi,
                        phi == total ? next_total : ir_argument(function, &call, param->a));
  }
}

static void apply_total(IrFunction *function, IrValue total, IrOp op) {
  for (IrBlockId block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
    IrValue last = ir_block(function, block)->last;
    if (ir_op(function, last) != IR_RETURN) continue;
    IrBuilder builder = ir_builder_before(function, last);
    uint32_t at = ir_inst(function, last)->b;
    IrValue result = ir_binary(&builder, op, total, function->lists.items[at]);
    function->lists.items[at] = result;
  }
}

bool loop_tail_recursion(Pass *pass) {
  IrFunction *function = pass->function;
  Tails tails = {0};
  IrOp op = IR_NONE;
  const IrOrder *order = pass_order(pass);
  FOR_EACH_BLOCK(block, order) {
    Tail tail;
    if (!find_tail(function, block, true, &tail) ||
        !is_recursive(function, ir_inst(function, tail.call)))
      continue;
    if (tail.pending && op != IR_NONE && op != ir_op(function, tail.pending)) continue;
    if (tail.pending) op = ir_op(function, tail.pending);
    VECTOR_PUSH_IN(pass->scratch, &tails, tail);
  }
  if (!tails.count || !definition_is_final(function->home.global, pass->options) ||
      frame_is_visible(pass))
    return false;
  IrBlockId header = make_loop_header(function);
  IrValue total = 0;
  if (op != IR_NONE) {
    total = ir_new_phi(function, header, function->signature.abi.results[0].type);
    ir_phi_operands(function, total)[0] =
        ir_const(function, ir_type(function, total), op == IR_MUL);
  }
  for (uint32_t i = 0; i < tails.count; i++) {
    REMARK_DONE(pass, ir_inst(function, tails.items[i].call)->loc, "recursive call made a loop");
    loop_back(function, tails.items[i], header, total, op);
  }
  if (total) apply_total(function, total, op);
  // Each promise of restrict held for one call only.
  function->restrict_parameters = 0;
  return true;
}

// The bytes of its own arguments that a function's tail call may overwrite. Only the i386 back end
// does that, as it could hardly make a tail call otherwise.
static uint32_t reusable_size(const IrFunction *function) {
  return function->options->target->architecture == ARCH_I386 ? function->signature.abi.stack_size
                                                              : 0;
}

static void return_at_once(IrFunction *function, IrValue call) {
  IrValue values[ABI_MOST_RESULTS];
  IrBlockId block = ir_inst(function, call)->block;
  find_returned(function, block, 0, values);
  IrBuilder builder = ir_reopen_block(function, block);
  ir_append_list(&builder, (IrInst){.op = IR_RETURN}, values, function->signature.abi.result_count);
}

bool mark_tail_calls(Pass *pass) {
  IrFunction *function = pass->function;
  IndexVector calls = {0};
  const IrOrder *order = pass_order(pass);
  FOR_EACH_BLOCK(block, order) {
    Tail tail;
    if (!find_tail(function, block, false, &tail)) continue;
    if (call_signature(function, ir_inst(function, tail.call))->abi.stack_size <=
        reusable_size(function))
      VECTOR_PUSH_IN(pass->scratch, &calls, tail.call);
  }
  if (!calls.count || frame_is_visible(pass)) return false;
  FOR_EACH_IN(call, calls.items, calls.count) {
    ir_inst(function, call)->flags |= IR_TAIL_CALL;
    return_at_once(function, call);
  }
  return true;
}
