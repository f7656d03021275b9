// Small improvements that only show once registers are allocated. Each block is walked backwards,
// knowing which registers are still needed after the instruction at hand.
#include "codegen/aarch64/backend.h"
#include "mc/physical.h"

enum { STEP_REACH = 24 };

// More padding before a loop costs these processors more than it saves.
enum { LOOP_ALIGNMENT_LOG2 = 3 };

typedef struct {
  McFunction *function;
  McBlock *block;
  RegisterSet live;
} Walk;

// Only these of the instructions that the rules use change the flags.
FlagEffect a64_flag_effect(const McInst *inst) {
  switch (inst->opcode) {
  case A64_CMP:
  case A64_CMN:
  case A64_TST:
  case A64_FCMP:
  case A64_FCMPE:
    return FLAGS_COMPARED;
  case A64_ADDS:
  case A64_SUBS:
  case A64_CCMP:
  case A64_CCMN:
  case A64_FCCMP:
  case A64_FCCMPE:
  case A64_BL:
  case A64_BLR:
  case MC_ASM:
    return FLAGS_CHANGED;
  default:
    return FLAGS_KEPT;
  }
}

// The bytes by which `add r, r, n` or `sub r, r, n` moves a pointer, or 0 for anything else.
static int64_t step_of(const McInst *inst) {
  if ((inst->opcode != A64_ADD && inst->opcode != A64_SUB) || inst->operand_count != 3 ||
      inst->operands[2].kind != MC_IMMEDIATE || inst->immediate.referent != MC_NUMBER ||
      inst->operands[0].reg != inst->operands[1].reg || inst->operands[0].size != A64_WORD ||
      inst->operands[0].reg == A64_SP)
    return 0;
  return inst->opcode == A64_ADD ? inst->immediate.addend : -inst->immediate.addend;
}

// The nearest instruction on one side that has to do with a register, unless a call is nearer.
static McInst *nearest_user(const Walk *walk, const McInst *from, McRegister reg, bool is_later) {
  McInst *inst = is_later ? from->next : from->previous;
  for (unsigned count = 0; inst && count < STEP_REACH; count++) {
    RegisterEffects effects = mc_effects(walk->function, inst);
    if (inst->traits & MC_CALL || inst->opcode == MC_ASM) break;
    if ((effects.read | effects.written) & register_bit(reg)) return inst;
    inst = is_later ? inst->next : inst->previous;
  }
  return NULL;
}

static bool can_write_back(const McInst *inst, McRegister reg, int64_t step) {
  static const uint16_t accesses[] = {A64_LDR, A64_LDRB,  A64_LDRH, A64_LDRSB, A64_LDRSH, A64_LDRSW,
                                      A64_LDP, A64_LDPSW, A64_STR,  A64_STRB,  A64_STRH,  A64_STP};
  bool is_access = false;
  for (size_t i = 0; inst && i < COUNT_OF(accesses); i++) is_access |= inst->opcode == accesses[i];
  if (!is_access || inst->scale || inst->prefixes || inst->displacement.referent != MC_NUMBER)
    return false;
  McOperand memory = inst->operands[inst->operand_count - 1];
  for (unsigned i = 0; i + 1 < inst->operand_count; i++)
    if (inst->operands[i].reg == reg) return false;
  return memory.reg == reg && (inst->operand_count == 3 ? a64_is_pair_offset(step, memory.size / 2)
                                                        : a64_is_unscaled_offset(step));
}

// An access through a pointer, just before or after its step, can make the step itself. A mark then
// stands for the addition, so that debug information still finds the new value.
static void step_in_access(const Walk *walk, McInst *addition) {
  int64_t step = step_of(addition);
  McRegister reg = addition->operands[0].reg;
  for (unsigned is_later = 0; step && is_later < 2; is_later++) {
    McInst *access = nearest_user(walk, addition, reg, is_later);
    if (!can_write_back(access, reg, step)) continue;
    int64_t from_old = access->displacement.addend + (is_later ? step : 0);
    if (from_old && from_old != step) continue;
    access->prefixes = from_old ? A64_PRE_INDEX : A64_POST_INDEX;
    access->displacement.addend = step;
    access->operands[access->operand_count - 1].role |= MC_DEF;
    addition->opcode = MC_MARK;
    addition->operand_count = 1;
    addition->operands[0].role |= MC_USE;
    if (is_later) {
      mc_remove(walk->block, addition);
      mc_insert_after(walk->block, access, addition);
    }
    return;
  }
}

// `op a; mov d, a` needs no move if the result can be made in d.
static bool absorb_into_previous(const Walk *walk, const McInst *copy) {
  McInst *previous = copy->previous;
  McRegister source = copy->operands[1].reg;
  if (!previous || !mc_is_dead(walk->function, walk->live, source) ||
      previous->traits & MC_CONSTRAINED || !previous->operand_count ||
      previous->operands[0].role != MC_DEF || previous->operands[0].reg != source ||
      previous->operands[1].role & MC_DEF)
    return false;
  previous->operands[0].reg = copy->operands[0].reg;
  return true;
}

// Returns whether the instruction is still needed.
static bool improve(const Walk *walk, McInst *inst) {
  if (mc_is_useless(walk->function, walk->live, inst)) return false;
  if (inst->traits & MC_COPY)
    return inst->operands[0].reg != inst->operands[1].reg && !absorb_into_previous(walk, inst);
  return true;
}

void a64_polish(McFunction *function, const McFlow *flow) {
  const RegisterSet *live_on_entry = mc_find_live_registers(function, flow);
  for (uint32_t i = 0; i < flow->count; i++) {
    Walk walk = {function, mc_block(function, flow->nodes[i].id),
                 mc_live_on_exit(&flow->nodes[i], live_on_entry)};
    walk.block->alignment_log2 = MIN(walk.block->alignment_log2, LOOP_ALIGNMENT_LOG2);
    for (McInst *inst = walk.block->last, *previous; inst; inst = previous) {
      previous = inst->previous;
      if (!improve(&walk, inst)) {
        mc_remove(walk.block, inst);
        continue;
      }
      walk.live = live_before(mc_effects(function, inst), walk.live);
      if (inst->opcode == A64_ADD || inst->opcode == A64_SUB) step_in_access(&walk, inst);
    }
  }
}
