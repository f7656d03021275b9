// The GOT's address, through which 32-bit code that may be loaded anywhere reaches its data and
// calls other modules. It is a value like any other, so it can be spilled and takes no fixed
// register.
#include "isel/x86/rules.h"

McRegister got_register(Selector *selector) {
  X86Selector *x86 = x86_of(selector);
  if (!x86->got) {
    x86->got = mc_new_virtual(selector->function, MC_GENERAL, x86->word_size, IR_ENTRY_BLOCK);
    mc_virtual(selector->function, x86->got)->is_shared = true;
  }
  if (!x86->got_users.count || VECTOR_LAST(&x86->got_users) != selector->ir_block)
    VECTOR_PUSH_IN(selector->ir->arena, &x86->got_users, selector->ir_block);
  return x86->got;
}

// The optimising allocator keeps a value that outlives an instruction out of its fixed registers.
// Saying that the call gives the address back lets it stay in ebx throughout.
McOperand got_in_ebx(Selector *selector) {
  return mc_fixed(got_register(selector), 4, selector->optimises ? MC_USE | MC_DEF : MC_USE,
                  X86_RBX);
}

McRegister find_got_here(Selector *selector) {
  McRegister reg = new_register(selector, MT_I32);
  emit1(selector, X86_FIND_GOT, writes(reg, 4));
  return reg;
}

// What arrives in fixed registers is taken first.
static void define_in(Selector *selector, IrBlockId id) {
  McBlock *block = mc_block(selector->function, id);
  McInst *first = block->first;
  SourceLoc loc = id == IR_ENTRY_BLOCK ? selector->ir->loc : first->loc;
  McInst *inst = mc_new_inst(selector->function, X86_FIND_GOT, 1, 0, loc);
  inst->operands[0] = mc_register(x86_of(selector)->got, 4, MC_DEF);
  mc_insert_after(block, first->opcode == MC_MARK ? first : NULL, inst);
}

static float frequency_of(const Selector *selector, IrBlockId block) {
  return ir_block(selector->ir, block)->frequency;
}

// The coldest block that dominates all the users, and of equals the latest.
static IrBlockId best_common_place(Selector *selector) {
  IrDominators dominators = ir_find_dominators(selector->ir, &selector->order, selector->ir->arena);
  const IndexVector *users = &x86_of(selector)->got_users;
  IrBlockId common = users->items[0];
  for (uint32_t i = 1; i < users->count; i++)
    while (!ir_dominates(&dominators, common, users->items[i]))
      common = dominators.nodes[common].parent;
  IrBlockId best = common;
  for (IrBlockId block = common; block != IR_ENTRY_BLOCK;) {
    block = dominators.nodes[block].parent;
    if (frequency_of(selector, block) < frequency_of(selector, best)) best = block;
  }
  return best;
}

// An asm goto can leave flags for the start of a block, and longjmp can return to anywhere.
static bool must_be_early(const Selector *selector) {
  return !selector->optimises || selector->function->asms.count ||
         selector->ir->calls_returns_twice || selector->ir->options->level == LEVEL_OS;
}

// Where only rare paths need the address, as to report errors, each finds it for itself.
void define_got_register(Selector *selector) {
  const IndexVector *users = &x86_of(selector)->got_users;
  if (!users->count) return;
  if (must_be_early(selector) || users->items[0] == IR_ENTRY_BLOCK) {
    define_in(selector, IR_ENTRY_BLOCK);
    return;
  }
  IrBlockId common = best_common_place(selector);
  float separately = 0;
  for (uint32_t i = 0; i < users->count; i++) separately += frequency_of(selector, users->items[i]);
  if (separately * 2 >= frequency_of(selector, common)) {
    define_in(selector, common);
    return;
  }
  for (uint32_t i = 0; i < users->count; i++) define_in(selector, users->items[i]);
}
