// For small code: of blocks that end with the same instructions and go on to the same places, one
// keeps that tail and the others jump to it. Returns come to share one epilogue this way.
//
// A tail is its first instruction and the tail after that, so equal tails are found by a look-up
// for each instruction. Blocks go last first, and one that is merged whole lets its sources match.
#include "codegen/backend.h"
#include "mc/machine.h"

// Rough sizes in bytes.
enum { JUMP_SIZE = 3, PLAIN_SIZE = 3, ADDRESS_SIZE = 3, FRAME_SIZE = 2, RESTORE_SIZE = 2 };

// Where the one copy of a tail starts. `block` is for its first instruction.
typedef struct Tail {
  McInst *inst;
  struct Tail *rest;
  McBlockId block;
  uint32_t hash;
} Tail;

typedef struct {
  McFunction *function;
  Tail **table;
  uint32_t mask;
  unsigned epilogue_size;
} Merger;

// Returns where the tail is in the table, or would be.
static Tail **find_tail(const Merger *merger, const McInst *inst, const Tail *rest,
                        uint32_t *hash) {
  uint64_t sum = hash_mix(rest ? rest->hash : 0, (uint64_t)inst->opcode << 32 | inst->immediate.id);
  sum = hash_mix(hash_mix(sum, (uint64_t)inst->immediate.addend), inst->displacement.id);
  sum = hash_mix(sum, (uint64_t)inst->displacement.addend);
  for (unsigned i = 0; i < inst->operand_count; i++) sum = hash_mix(sum, inst->operands[i].reg);
  *hash = (uint32_t)(sum >> 32);
  for (uint32_t at = *hash;; at++) {
    Tail **slot = &merger->table[at & merger->mask];
    if (!*slot || ((*slot)->rest == rest && mc_insts_match((*slot)->inst, inst))) return slot;
  }
}

static unsigned size_of(const Merger *merger, const McBlock *block, const McInst *inst) {
  if (inst->traits & MC_EXIT) return merger->epilogue_size + 1;
  if (inst == block->last && block->next && mc_branch_target(inst) == block->next) return 0;
  bool has_address = inst->immediate.referent == MC_GLOBAL || inst->displacement.referent;
  return PLAIN_SIZE + (has_address ? ADDRESS_SIZE : 0);
}

// Makes the tail a block of its own, if it is not one yet.
static McBlockId isolate(McFunction *function, Tail *tail) {
  McBlockId whole = tail->block;
  if (!tail->inst->previous && mc_block(function, whole)->frame != MC_OPENS_FRAME) return whole;
  McBlockId id = mc_new_block(function, whole, mc_block(function, whole)->frequency);
  McBlock *head = mc_block(function, whole);
  McBlock *block = mc_block(function, id);
  block->first = tail->inst;
  block->last = head->last;
  head->last = tail->inst->previous;
  *(head->last ? &head->last->next : &head->first) = NULL;
  tail->inst->previous = NULL;
  McInst *jump = mc_new_jump(function, id, tail->inst->loc);
  jump->debug_state = tail->inst->debug_state;
  mc_insert_before(head, NULL, jump);
  for (; tail && tail->block == whole; tail = tail->rest) tail->block = id;
  return id;
}

// A variable's place is known in the shared code only if both copies agreed on it.
static void replace_tail(McFunction *function, McBlockId id, McInst *first, Tail *kept) {
  McBlockId target = isolate(function, kept);
  McBlock *block = mc_block(function, id);
  McInst *jump = mc_new_jump(function, target, first->loc);
  jump->debug_state = first->debug_state;
  for (McInst *inst = first, *copy = kept->inst; inst; inst = inst->next, copy = copy->next) {
    while (!mc_insts_match(copy, inst))
      copy = mc_block(function, jump_target(function, copy))->first;
    if (copy->debug_state != inst->debug_state) copy->debug_state = 0;
    mc_remove(block, inst);
  }
  mc_insert_before(block, NULL, jump);
}

static void merge_block(const Merger *merger, McBlockId id) {
  McFunction *function = merger->function;
  const McBlock *block = mc_block(function, id);
  if (block->targets.count) return;
  for (McInst *inst = mc_first_branch(block); inst; inst = inst->next)
    if (mc_branch_target(inst)) inst->immediate.id = final_target(function, inst->immediate.id);
  Tail *known = NULL;
  McInst *first_known = NULL;
  unsigned saving = 0;
  uint32_t hash = 0;
  McInst *inst = block->last;
  for (Tail **slot; inst && *(slot = find_tail(merger, inst, known, &hash));
       inst = inst->previous) {
    known = *slot;
    first_known = inst;
    saving += size_of(merger, block, inst);
  }
  // With nothing left of a block, the branches to it go straight to the other copy.
  if (known && saving > (inst ? JUMP_SIZE : 0) && !jump_target(function, first_known))
    replace_tail(function, id, first_known, known);
  for (; inst && inst->opcode != MC_ASM && inst->opcode != MC_MARK; inst = inst->previous) {
    Tail **slot = find_tail(merger, inst, known, &hash);
    Tail *tail = ARENA_NEW(function->arena, Tail);
    *tail = (Tail){.inst = inst, .rest = known, .block = id, .hash = hash};
    known = *slot = tail;
  }
}

void merge_tails(McFunction *function) {
  if (function->source->calls_returns_twice) return;
  IndexVector order = {0};
  uint32_t count = 1;
  MC_FOR_EACH_BLOCK (id, function) {
    VECTOR_PUSH_IN(function->arena, &order, id);
    for (const McInst *inst = mc_block(function, id)->first; inst; inst = inst->next) count++;
  }
  RegisterSet saved = function->written & function->machine->callee_saved;
  Merger merger = {function, .mask = (4U << floor_log2(count)) - 1,
                   .epilogue_size =
                       RESTORE_SIZE * bit_count(saved) + (function->makes_calls ? FRAME_SIZE : 0)};
  merger.table = ARENA_ARRAY(function->arena, Tail *, merger.mask + 1);
  while (order.count) merge_block(&merger, VECTOR_POP(&order));
}
