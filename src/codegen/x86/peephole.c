// Small improvements that only show once registers are allocated. Each block is walked backwards,
// knowing which registers and flags are still needed after the instruction at hand.
#include "codegen/x86/polish.h"

// The condition of a jump, a set or a move that has one; otherwise X86_CC_COUNT.
static unsigned condition_of(const McInst *inst) {
  static const uint16_t families[] = {X86_JO, X86_SETO, X86_CMOVO};
  for (size_t i = 0; i < COUNT_OF(families); i++)
    if ((unsigned)(inst->opcode - families[i]) < X86_CC_COUNT) return inst->opcode - families[i];
  return X86_CC_COUNT;
}

FlagEffect x86_flag_effect(const McInst *inst) {
  switch (inst->opcode) {
  case X86_CMP:
  case X86_TEST:
  case X86_COMISS ... X86_VCOMISD:
  case X86_UCOMISS ... X86_VUCOMISD:
    return inst->operands[0].kind == MC_MEMORY || inst->operands[1].kind == MC_MEMORY
               ? FLAGS_CHANGED
               : FLAGS_COMPARED;
  case X86_MOV:
  case X86_MOVZX:
  case X86_MOVSX:
  case X86_LEA:
  case X86_JMP:
    return FLAGS_KEPT;
  default:
    return condition_of(inst) < X86_CC_COUNT ? FLAGS_KEPT : FLAGS_CHANGED;
  }
}

static FlagNeed flags_before(const McInst *inst, FlagNeed after) {
  unsigned pair = condition_of(inst) & ~1U;
  if (pair < X86_CC_COUNT)
    return MAX(after, pair == X86_CC_E || pair == X86_CC_S ? FLAGS_ZERO_OR_SIGN : FLAGS_ALL);
  switch (inst->opcode) {
  case X86_ADC:
  case X86_SBB:
    return FLAGS_ALL;
  case X86_ADD:
  case X86_SUB:
  case X86_AND:
  case X86_OR:
  case X86_XOR:
  case X86_NEG:
  case X86_CMP:
  case X86_TEST:
  case X86_BT:
  case X86_COMISS ... X86_VCOMISD:
  case X86_UCOMISS ... X86_VUCOMISD:
  case X86_CALL:
  case MC_ASM:
    return FLAGS_DEAD;
  default:
    return after;
  }
}

static bool has_byte(const Walk *walk, McRegister reg) {
  RegisterSet fitting = walk->function->machine->byte_registers;
  return !fitting || fitting & register_bit(reg);
}

// Later steps may give an operand another register, unless it is fixed.
static void pin_bytes(McInst *inst) {
  for (unsigned i = 0; i < inst->operand_count; i++)
    if (mc_is_byte_register(inst->operands[i]))
      inst->operands[i].fixed = (uint8_t)inst->operands[i].reg;
}

static bool is_general_copy(const McInst *inst) {
  return inst && inst->traits & MC_COPY && inst->opcode == X86_MOV;
}

static bool sets_register(const McInst *inst, McRegister reg) {
  return inst && inst->operand_count && inst->operands[0].kind == MC_REGISTER &&
         inst->operands[0].role & MC_DEF && inst->operands[0].reg == reg;
}

// Turns `reg op= x` into a lea that reads `source` and writes `target`, if there is one.
static bool make_lea(McInst *inst, McRegister target, McRegister source) {
  if (inst->operand_count != 2 || inst->immediate.referent != MC_NUMBER ||
      inst->operands[0].size < 4)
    return false;
  McOperand other = inst->operands[1];
  int64_t number = inst->immediate.addend;
  McRegister base = source;
  if (inst->opcode == X86_ADD && other.kind == MC_REGISTER) {
    inst->index = other.reg == inst->operands[0].reg ? source : other.reg;
    inst->scale = 1;
  } else if (other.kind == MC_IMMEDIATE &&
             (inst->opcode == X86_ADD || (inst->opcode == X86_SUB && number != INT32_MIN))) {
    inst->displacement.addend = inst->opcode == X86_ADD ? number : -number;
  } else if (inst->opcode == X86_SHL && other.kind == MC_IMMEDIATE && number >= 1 && number <= 3) {
    inst->index = source;
    inst->scale = number == 1 ? 1 : (uint8_t)(1 << number);
    base = number == 1 ? source : MC_NO_REGISTER;
  } else {
    return false;
  }
  inst->opcode = X86_LEA;
  inst->immediate.addend = 0;
  inst->operands[0] = mc_register(target, inst->operands[0].size, MC_DEF);
  inst->operands[1] = (McOperand){MC_MEMORY, 0, MC_USE, MC_NO_REGISTER, base};
  return true;
}

// `op a; mov d, a` needs no move if the result can be made in d.
static bool absorb_into_previous(const Walk *walk, const McInst *copy) {
  McInst *previous = copy->previous;
  McRegister target = copy->operands[0].reg;
  McRegister source = copy->operands[1].reg;
  if (!mc_is_dead(walk->function, walk->live, source) || !sets_register(previous, source) ||
      previous->traits & MC_CONSTRAINED ||
      (previous->operands[0].size == 1 && !has_byte(walk, target)))
    return false;
  if (previous->operands[0].role & MC_USE)
    return walk->flags == FLAGS_DEAD && make_lea(previous, target, source);
  for (unsigned i = 0; i < previous->operand_count; i++)
    if (previous->operands[i].role == MC_DEF) previous->operands[i].reg = target;
  return true;
}

// `mov d, a; op ... d` needs no move if the instruction can read a.
static void absorb_previous_copy(const Walk *walk, McInst *inst) {
  McInst *copy = inst->previous;
  if (!copy || !(copy->traits & MC_COPY)) return;
  McRegister target = copy->operands[0].reg;
  McRegister source = copy->operands[1].reg;
  bool became_lea = is_general_copy(copy) && walk->flags == FLAGS_DEAD &&
                    sets_register(inst, target) && make_lea(inst, target, source);
  if (!became_lea) mc_replace_reads(inst, target, source, false);
}

static bool is_self_test(const McInst *inst) {
  return inst->opcode == X86_TEST && inst->operands[0].kind == MC_REGISTER &&
         inst->operands[1].kind == MC_REGISTER && inst->operands[0].reg == inst->operands[1].reg;
}

static bool is_store(const McInst *inst) {
  return inst && inst->opcode == X86_MOV && inst->operands[0].kind == MC_MEMORY;
}

// `mov r, m; add r, 1; mov m, r; test r, r`, where only the flags are wanted, is `add m, 1`.
static bool update_in_memory(const Walk *walk, const McInst *test) {
  McRegister reg = test->operands[0].reg;
  McInst *store = test->previous;
  if (walk->flags != FLAGS_ZERO_OR_SIGN || !mc_is_dead(walk->function, walk->live, reg) ||
      !is_store(store))
    return false;
  McInst *step = store->previous;
  McOperand place = store->operands[0];
  if (!sets_register(step, reg) || step->opcode != X86_ADD || step->prefixes ||
      step->operands[1].kind != MC_IMMEDIATE || !fits_int8(step->immediate.addend) ||
      !sets_register(step->previous, reg) || place.size != test->operands[0].size ||
      step->operands[0].size < place.size || place.reg == reg ||
      (store->scale && store->index == reg) || store->operands[1].kind != MC_REGISTER ||
      store->operands[1].reg != reg)
    return false;
  McInst *load = step->previous;
  if (load->opcode != X86_MOV && load->opcode != X86_MOVZX) return false;
  McInst wanted = *store;
  wanted.opcode = load->opcode;
  wanted.operands = (McOperand[]){load->operands[0], place};
  if (!mc_insts_match(load, &wanted)) return false;
  store->opcode = X86_ADD;
  store->operands[1] = step->operands[1];
  store->immediate = step->immediate;
  mc_remove(walk->block, load);
  mc_remove(walk->block, step);
  return true;
}

// Logic sets every flag as a test of its result would; arithmetic only zero and sign.
static bool repeats_flags(const Walk *walk, const McInst *test) {
  const McInst *previous = test->previous;
  if (is_store(previous)) previous = previous->previous;
  if (!sets_register(previous, test->operands[0].reg) ||
      previous->operands[0].size != test->operands[0].size)
    return false;
  if (previous->opcode == X86_AND || previous->opcode == X86_OR || previous->opcode == X86_XOR)
    return true;
  return walk->flags == FLAGS_ZERO_OR_SIGN &&
         (previous->opcode == X86_ADD || previous->opcode == X86_SUB ||
          previous->opcode == X86_NEG);
}

static void clear_by_xor(McInst *inst) {
  if (inst->opcode != X86_MOV || inst->operands[0].kind != MC_REGISTER ||
      inst->operands[1].kind != MC_IMMEDIATE || inst->immediate.addend ||
      inst->immediate.referent != MC_NUMBER)
    return;
  inst->opcode = X86_XOR;
  inst->operands[0].size = 4;
  inst->operands[1] = inst->operands[0];
  inst->traits = 0;
}

// `cmp; set r; movzx d, r` waits for the old r. Clearing d before the comparison is quicker.
static bool clear_before_setting(const Walk *walk, const McInst *extend) {
  McInst *set = extend->previous;
  if (extend->opcode != X86_MOVZX || extend->operands[1].kind != MC_REGISTER) return false;
  McRegister target = extend->operands[0].reg;
  if (!has_byte(walk, target) || !sets_register(set, extend->operands[1].reg) ||
      (unsigned)(set->opcode - X86_SETO) >= X86_CC_COUNT ||
      (target != set->operands[0].reg &&
       !mc_is_dead(walk->function, walk->live, set->operands[0].reg)))
    return false;
  McInst *compare = set->previous;
  if (!compare || (compare->opcode != X86_CMP && compare->opcode != X86_TEST) ||
      mc_effects(walk->function, compare).read & register_bit(target))
    return false;
  McInst *clear = mc_new_inst(walk->function, X86_XOR, 2, 0, compare->loc);
  clear->operands[0] = clear->operands[1] = mc_register(target, 4, MC_DEF);
  mc_insert_before(walk->block, compare, clear);
  set->operands[0] = mc_register(target, 1, MC_USE | MC_DEF);
  return true;
}

// After `add a, b`, the carry flag already says whether a is now below b.
static bool repeats_carry(const McInst *compare) {
  const McInst *add = compare->previous;
  const McInst *user = compare->next;
  return compare->opcode == X86_CMP && user && user->opcode == X86_ADC &&
         compare->operands[0].kind == MC_REGISTER && compare->operands[1].kind == MC_REGISTER &&
         sets_register(add, compare->operands[0].reg) && add->opcode == X86_ADD &&
         add->operands[0].size == compare->operands[0].size &&
         add->operands[1].kind == MC_REGISTER && add->operands[1].reg == compare->operands[1].reg &&
         add->operands[1].reg != add->operands[0].reg;
}

// Returns whether the instruction is still needed.
static bool improve(const Walk *walk, McInst *inst) {
  if (mc_is_useless(walk->function, walk->live, inst)) return false;
  if (walk->function->machine->byte_registers) pin_bytes(inst);
  absorb_previous_copy(walk, inst);
  if (inst->traits & MC_COPY)
    return inst->operands[0].reg != inst->operands[1].reg && !absorb_into_previous(walk, inst);
  if (is_self_test(inst)) return !update_in_memory(walk, inst) && !repeats_flags(walk, inst);
  if (repeats_carry(inst) || clear_before_setting(walk, inst)) return false;
  if (walk->flags == FLAGS_DEAD) clear_by_xor(inst);
  if (ir_favours_size(walk->function->source)) x86_shorten(walk, inst);
  return true;
}

void x86_polish(McFunction *function, const McFlow *flow) {
  const RegisterSet *live_on_entry = mc_find_live_registers(function, flow);
  for (uint32_t i = flow->count; i-- > 0;) {
    Walk walk = {function, mc_block(function, flow->nodes[i].id),
                 mc_live_on_exit(&flow->nodes[i], live_on_entry), FLAGS_DEAD};
    MC_FOR_EACH_INST_BACKWARDS (inst, walk.block) {
      if (!improve(&walk, inst)) {
        mc_remove(walk.block, inst);
        continue;
      }
      walk.live = live_before(mc_effects(function, inst), walk.live);
      walk.flags = flags_before(inst, walk.flags);
    }
  }
}
