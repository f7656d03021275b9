// __builtin_constant_p and __builtin_object_size. The simplifier answers them as soon as it knows.
// Once inlining can tell it no more, the pass here gives the rest their cautious answers.
#include "opt/analysis/alias.h"
#include "opt/simplify/library.h"
#include "opt/simplify/simplifier.h"

// The bits of an OBJECT_SIZE's mode.
enum { ASKS_OF_MEMBER = 1, ASKS_FOR_LEAST = 2 };

// The size of the object that starts at `base`, or -1.
static int64_t size_of_object(const IrFunction *function, IrValue base) {
  const IrInst *inst = ir_inst(function, base);
  if (inst->op == IR_SLOT) return function->slots.items[inst->a].size;
  if (inst->op == IR_GLOBAL) {
    const Global *global = function->globals.items[inst->a].ref.global;
    return global && global->size && global->definition != DEFINITION_NONE ? (int64_t)global->size
                                                                           : -1;
  }
  const IrInst *call = inst->op == IR_RESULT ? ir_inst(function, inst->a) : inst;
  LibraryFunction which = library_function(function, call);
  if (which != LIBRARY_MALLOC && which != LIBRARY_CALLOC) return -1;
  int64_t size = 1;
  for (uint32_t i = 0; i + 1 < call->c; i++) {
    const IrInst *factor = ir_inst(function, call_argument(function, call, i));
    if (!ir_is_integer(factor) || factor->bits < 0 || !fits_int32(factor->bits)) return -1;
    size *= factor->bits;
  }
  return size;
}

IrValue answer_if_known(Simplifier *simplifier, IrInst inst) {
  if (inst.op == IR_IS_CONSTANT)
    return op_of(simplifier, inst.a) == IR_CONST ? constant(simplifier, inst.type, 1) : 0;
  int64_t offset = 0;
  int64_t size =
      size_of_object(simplifier->function, split_address(simplifier->function, inst.a, &offset));
  if (size < 0 || inst.detail == (ASKS_OF_MEMBER | ASKS_FOR_LEAST)) return 0;
  return constant(simplifier, inst.type,
                  offset < 0 || offset > size ? 0 : (uint64_t)(size - offset));
}

bool answer_questions(Pass *pass) {
  IrFunction *function = pass->function;
  Aliases aliases = {0};
  bool changed = false;
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst inst = *ir_inst(function, value);
    if (inst.op != IR_IS_CONSTANT && inst.op != IR_OBJECT_SIZE) continue;
    int64_t answer = 0;
    if (inst.op == IR_OBJECT_SIZE && !(inst.detail & ASKS_FOR_LEAST)) {
      if (!aliases.function) aliases = find_aliases(pass);
      answer = size_of_object(function, root_of(&aliases, inst.a));
    }
    if (ir_inst(function, value)->block)
      ir_replace(function, value, ir_const(function, inst.type, answer));
    changed = true;
  }
  return changed;
}
