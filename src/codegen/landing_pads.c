// Lets an exception come back from a guarded call (see ir.h), by way of a landing pad:
//
//          call f
//          clear the exception register
//   rest:  ...
//
//   pad:   move the exception there, from where the unwinder leaves it
//          jump to rest
//
// At the pad the unwinder has restored all that a callee keeps. So the code goes on just as after a
// return, and no earlier step needs to know of an edge out of the middle of a block.
#include "codegen/frame.h"
#include "mc/machine.h"

// The personality routine uses the first register of every target.
enum { ARRIVAL_REGISTER = 0 };

static bool is_guarded_call(const McFunction *function, const McInst *inst) {
  for (unsigned i = inst->operand_count; inst->traits & MC_CALL && i < mc_all_operands(inst); i++)
    if (inst->operands[i].role == MC_DEF && inst->operands[i].size &&
        inst->operands[i].reg == function->machine->exception_register)
      return true;
  return false;
}

static McBlockId split_before(McFunction *function, McBlockId block, McInst *inst) {
  Cursor cursor = {function, block, inst, 0};
  split_at(&cursor);
  mc_block(function, cursor.block)->is_target = true;
  return cursor.block;
}

// The pad comes behind the block `last`.
static void add_pad(McFunction *function, const Backend *backend, McLanding *landing,
                    McBlockId last) {
  const McMachine *machine = function->machine;
  McInst *call = mc_block(function, landing->call)->first;
  landing->pad = mc_new_block(function, last, 0);
  McBlock *block = mc_block(function, landing->pad);
  block->is_landing_pad = block->is_target = true;
  McVirtual pointer = {.bank = MC_GENERAL, .size = function->source->options->target->pointer_size};
  McInst *move = machine->make_move(function, in_register(machine->exception_register),
                                    in_register(ARRIVAL_REGISTER), pointer);
  move->loc = call->loc;
  mc_insert_before(block, NULL, move);
  mc_insert_before(block, NULL, mc_new_jump(function, landing->rest, call->loc));

  McInst *onward = mc_new_jump(function, landing->rest, call->loc);
  onward->debug_state = call->debug_state;
  mc_insert_before(mc_block(function, landing->call), NULL, onward);
  backend->end_guarded_call(call, &(Cursor){function, landing->call, onward, call->loc},
                            &(Cursor){function, landing->pad, block->last, call->loc});
}

void add_landing_pads(McFunction *function, const Backend *backend) {
  McBlockId last = 0;
  MC_FOR_EACH_BLOCK (id, function) {
    for (McInst *inst = mc_block(function, id)->first, *next; inst; inst = next) {
      next = inst->next;
      if (!is_guarded_call(function, inst)) continue;
      McBlockId call = split_before(function, id, inst);
      mc_insert_before(mc_block(function, id), NULL, mc_new_jump(function, call, inst->loc));
      id = split_before(function, call, next);
      VECTOR_PUSH_IN(function->arena, &function->landings, (McLanding){call, id, 0});
    }
    last = id;
  }
  for (uint32_t i = function->landings.count; i-- > 0;)
    add_pad(function, backend, &function->landings.items[i], last);
}
