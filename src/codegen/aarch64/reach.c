// Branches in very long functions. A conditional one reaches 1 MB, or only 32 KB if it tests a bit,
// so one that may not reach goes to a jump that is placed right behind its block.
//
// Every distance is taken at its worst, as if each branch had such a jump, so one round is enough.
#include "codegen/aarch64/backend.h"

// Like gcc, this takes each line of an asm statement, and each part between semicolons, for one
// instruction. Where that is too little the assembler says so.
uint64_t a64_length_of(const McFunction *function, const McInst *inst) {
  if (inst->opcode != MC_ASM)
    return inst->opcode >= MC_FIRST_PSEUDO ? 0 : inst->traits & MC_BRANCH ? 2 : 1;
  Text text = function->asms.items[inst->immediate.addend].source->text;
  uint64_t length = 1;
  for (size_t i = 0; i < text.length; i++) length += text.bytes[i] == '\n' || text.bytes[i] == ';';
  return length;
}

typedef struct {
  int64_t start;
  int64_t end;
} Extent;

static Extent *measure_blocks(const McFunction *function) {
  Extent *extents = ARENA_ARRAY(function->arena, Extent, function->blocks.count);
  int64_t position = 0;
  MC_FOR_EACH_BLOCK (id, function) {
    position += ((int64_t)1 << mc_block(function, id)->alignment_log2) & -A64_INSTRUCTION_SIZE;
    extents[id].start = position;
    for (const McInst *inst = mc_block(function, id)->first; inst; inst = inst->next)
      position += (int64_t)a64_length_of(function, inst) * A64_INSTRUCTION_SIZE;
    extents[id].end = position;
  }
  return extents;
}

static void go_by_jump(McFunction *function, McBlockId from, McInst *branch) {
  McBlockId id = mc_new_block(function, from, 0);
  McInst *jump = mc_new_jump(function, mc_branch_target(branch), branch->loc);
  jump->debug_state = branch->debug_state;
  mc_insert_before(mc_block(function, id), NULL, jump);
  branch->immediate.id = id;
}

// The jump that ends a block counts too, as the two may yet trade targets.
void a64_extend_branches(McFunction *function) {
  enum { MARGIN = 4 * A64_INSTRUCTION_SIZE };
  const Extent *extents = measure_blocks(function);
  for (McBlockId id = mc_block(function, 0)->next, next; id; id = next) {
    next = mc_block(function, id)->next;
    McInst *first = mc_first_branch(mc_block(function, id));
    if (!first || first->opcode == A64_B || !mc_branch_target(first)) continue;
    bool tests_bit = first->opcode == A64_TBZ || first->opcode == A64_TBNZ;
    int64_t reach = (tests_bit ? A64_TEST_BRANCH_REACH : A64_CONDITIONAL_REACH) - MARGIN;
    for (McInst *branch = first; branch; branch = branch->next) {
      int64_t distance = extents[mc_branch_target(branch)].start - extents[id].end;
      if (distance < -reach || distance > reach) go_by_jump(function, id, branch);
    }
  }
}
