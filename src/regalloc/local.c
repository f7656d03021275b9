// The allocator of -O0: one backward walk over each block, with no analysis before it.
//
// Walking backwards, the first sight of a value is its last use, where it gets a register, and its
// definition frees that register. An instruction that needs a value in a certain register is thus
// met before the one that makes the value, which then makes it in the right place.
//
// A value that loses its register is reloaded there and marked, so that its definition, met later,
// stores it. The same goes for whatever is still in a register at the top of a block. Blocks are
// walked against dominance, so a definition is always met after its uses.
#include "regalloc/moves.h"
#include "regalloc/regalloc.h"

enum { SLOT_SIZE_CLASSES = 6 };

// Zeroed, it is a value that has not been met.
typedef struct {
  uint32_t slot_plus_one;
  McBlockId stored_in; // the last block whose definition stored it
  uint8_t reg_plus_one;
  bool awaits_store;
  bool crosses_blocks;
} Value;

typedef struct {
  McFunction *function;
  McBlockId block_id;
  McBlock *block;
  Value *values;
  McRegister holders[MC_MOST_REGISTERS];
  RegisterSet occupied;
  RegisterSet scratch; // those that cost no saving in the prologue
  RegisterSet written;
  IndexVector spare_slots[SLOT_SIZE_CLASSES];
  MoveSet after; // to follow the current instruction
  MoveSet before;
} Allocator;

static Value *value_of(const Allocator *allocator, McRegister virtual) {
  return &allocator->values[virtual - MC_FIRST_VIRTUAL];
}

static IndexVector *spare_slots(Allocator *allocator, McRegister virtual) {
  return &allocator->spare_slots[lowest_bit(mc_virtual(allocator->function, virtual)->size)];
}

// A spare slot is free only in the rest of the current block, so it suits no value that outlives
// it.
static McPlace slot_of(Allocator *allocator, McRegister virtual) {
  Value *value = value_of(allocator, virtual);
  if (!value->slot_plus_one) {
    IndexVector *spares = spare_slots(allocator, virtual);
    bool reuses = spares->count && !value->crosses_blocks;
    value->slot_plus_one =
        1 + (reuses ? VECTOR_POP(spares) : mc_new_spill_slot(allocator->function, virtual));
  }
  return in_slot(value->slot_plus_one - 1);
}

static inline void assign(Allocator *allocator, McRegister virtual, unsigned reg) {
  allocator->holders[reg] = virtual;
  allocator->occupied |= register_bit(reg);
  allocator->written |= register_bit(reg);
  value_of(allocator, virtual)->reg_plus_one = (uint8_t)(reg + 1);
}

static inline void release(Allocator *allocator, unsigned reg) {
  allocator->occupied &= ~register_bit(reg);
  value_of(allocator, allocator->holders[reg])->reg_plus_one = 0;
}

// From here up, the register's value is in its slot.
static NOINLINE void evict(Allocator *allocator, unsigned reg) {
  McRegister virtual = allocator->holders[reg];
  Value *value = value_of(allocator, virtual);
  value->awaits_store = true;
  value->crosses_blocks |= mc_virtual(allocator->function, virtual)->home != allocator->block_id;
  release(allocator, reg);

  // If this instruction has just displaced it, it is reloaded where it was before that.
  for (unsigned i = 0; i < allocator->after.count; i++) {
    Move *move = &allocator->after.items[i];
    if (move->value != virtual) continue;
    move->from = slot_of(allocator, virtual);
    return;
  }
  add_move(&allocator->after, in_register(reg), slot_of(allocator, virtual), virtual);
}

static inline unsigned cheapest(const Allocator *allocator, RegisterSet choices) {
  return lowest_bit(choices & allocator->scratch ? choices & allocator->scratch : choices);
}

// Returns a register outside `avoided` that holds nothing.
static inline unsigned free_register(Allocator *allocator, McRegister virtual,
                                     RegisterSet avoided) {
  const McVirtual *facts = mc_virtual(allocator->function, virtual);
  RegisterSet allowed = mc_registers_for(allocator->function, virtual) & ~avoided;
  RegisterSet free = allowed & ~allocator->occupied;
  if (facts->hint != MC_NO_REGISTER && free & register_bit(facts->hint)) return facts->hint;
  if (LIKELY(free)) return cheapest(allocator, free);
  REQUIRE(allowed);
  evict(allocator, floor_log2(allowed));
  return floor_log2(allowed);
}

static inline unsigned register_for(Allocator *allocator, McRegister virtual, RegisterSet avoided) {
  unsigned reg_plus_one = value_of(allocator, virtual)->reg_plus_one;
  if (reg_plus_one) return reg_plus_one - 1;
  unsigned reg = free_register(allocator, virtual, avoided);
  assign(allocator, virtual, reg);
  return reg;
}

static inline bool needs_store(const Allocator *allocator, const Value *value) {
  return value->awaits_store || (value->crosses_blocks && value->stored_in != allocator->block_id);
}

// Stores what a definition left in `reg`, for the reloads below it.
static NOINLINE void store(Allocator *allocator, McRegister virtual, unsigned reg) {
  add_move(&allocator->after, slot_of(allocator, virtual), in_register(reg), virtual);
  Value *value = value_of(allocator, virtual);
  value->awaits_store = false;
  value->stored_in = allocator->block_id;
}

// Lets later-met values use the slots that the stores after the current instruction fill.
static NOINLINE void recycle_slots(Allocator *allocator) {
  for (unsigned i = 0; i < allocator->after.count; i++) {
    const Move *move = &allocator->after.items[i];
    Value *value = value_of(allocator, move->value);
    if (!move->to.is_slot || value->crosses_blocks || value->awaits_store) continue;
    VECTOR_PUSH_IN(allocator->function->arena, spare_slots(allocator, move->value), move->to.id);
    value->slot_plus_one = 0;
  }
}

static inline bool is_virtual_with(const McOperand *operand, unsigned role) {
  return operand->role & role && mc_is_virtual(operand->reg);
}

static ALWAYS_INLINE void allocate_uses(Allocator *allocator, McInst *inst, RegisterSet taken) {
  for (unsigned i = 0, count = mc_all_operands(inst); i < count; i++) {
    McOperand *operand = &inst->operands[i];
    if (!is_virtual_with(operand, MC_USE)) continue;
    operand->reg = register_for(allocator, operand->reg, taken);
    taken |= register_bit(operand->reg);
  }
  if (inst->scale && mc_is_virtual(inst->index))
    inst->index = register_for(allocator, inst->index, taken);
}

// Nearly every instruction: any register will do for each operand.
static inline void allocate_plain(Allocator *allocator, McInst *inst) {
  RegisterSet defined = 0;
  RegisterSet born = 0;
  for (unsigned i = 0; i < inst->operand_count; i++) {
    McOperand *operand = &inst->operands[i];
    if (!is_virtual_with(operand, MC_DEF)) continue;
    McRegister virtual = operand->reg;
    operand->reg = register_for(allocator, virtual, defined);
    if (UNLIKELY(needs_store(allocator, value_of(allocator, virtual))))
      store(allocator, virtual, operand->reg);
    defined |= register_bit(operand->reg);
    if (!(operand->role & MC_USE)) born |= register_bit(operand->reg);
  }
  for (RegisterSet rest = born; rest; rest &= rest - 1) release(allocator, lowest_bit(rest));

  McOperand *operands = inst->operands;
  if (inst->traits & MC_COPY && born && mc_is_virtual(operands[1].reg) &&
      !value_of(allocator, operands[1].reg)->reg_plus_one &&
      mc_registers_for(allocator->function, operands[1].reg) & register_bit(operands[0].reg))
    assign(allocator, operands[1].reg, operands[0].reg);
  allocate_uses(allocator, inst, defined & ~born);
}

typedef struct {
  RegisterSet read;      // by fixed operands
  RegisterSet written;   // by fixed operands
  RegisterSet early;     // unfit for any operand that is only read
  RegisterSet destroyed; // by a call
  unsigned first_result; // no operand before this one is written
  bool has_free_operands;
} Demands;

static inline Demands demands_of(const Allocator *allocator, const McInst *inst) {
  Demands demands = {.destroyed = inst->traits & MC_CALL ? allocator->scratch : 0,
                     .first_result = mc_all_operands(inst),
                     .has_free_operands = inst->scale};
  for (unsigned i = mc_all_operands(inst); i-- > 0;) {
    const McOperand *operand = &inst->operands[i];
    if (LIKELY(operand->role == MC_USE && operand->fixed != MC_NO_REGISTER)) {
      demands.read |= register_bit(operand->fixed);
      continue;
    }
    if (!operand->role) continue;
    if (operand->role & MC_DEF) demands.first_result = i;
    if (operand->fixed == MC_NO_REGISTER) {
      demands.has_free_operands = true;
      continue;
    }
    if (operand->role & MC_USE) demands.read |= register_bit(operand->fixed);
    if (operand->role & MC_DEF) demands.written |= register_bit(operand->fixed);
    if (operand->role & MC_EARLY) demands.early |= register_bit(operand->fixed);
  }
  return demands;
}

// Fixes the register of a result that may be in any, if it can to the one it is wanted in.
static void choose_result_register(Allocator *allocator, McOperand *operand, RegisterSet wanted,
                                   Demands *demands) {
  RegisterSet avoided = demands->read | demands->written;
  unsigned reg =
      wanted & ~avoided ? lowest_bit(wanted) : free_register(allocator, operand->reg, avoided);
  operand->fixed = (uint8_t)reg;
  demands->written |= register_bit(reg);
  if (operand->role & (MC_EARLY | MC_USE)) demands->early |= register_bit(reg);
}

// Hands each result over from where the instruction leaves it to where it is wanted.
static void allocate_results(Allocator *allocator, McInst *inst, Demands *demands) {
  RegisterSet wanted[UINT8_MAX];
  for (unsigned i = demands->first_result; i < mc_all_operands(inst); i++) {
    if (!is_virtual_with(&inst->operands[i], MC_DEF)) continue;
    unsigned reg_plus_one = value_of(allocator, inst->operands[i].reg)->reg_plus_one;
    wanted[i] = reg_plus_one ? register_bit(reg_plus_one - 1) : 0;
    if (reg_plus_one) release(allocator, reg_plus_one - 1);
  }
  for (unsigned i = demands->first_result; i < mc_all_operands(inst); i++) {
    McOperand *operand = &inst->operands[i];
    if (!is_virtual_with(operand, MC_DEF)) continue;
    if (operand->fixed == MC_NO_REGISTER)
      choose_result_register(allocator, operand, wanted[i], demands);
    if (wanted[i])
      add_move(&allocator->after, in_register(lowest_bit(wanted[i])), in_register(operand->fixed),
               operand->reg);
    if (needs_store(allocator, value_of(allocator, operand->reg)))
      store(allocator, operand->reg, operand->fixed);
  }
}

// Gets the values that merely live through the instruction out of its way.
static void displace_bystanders(Allocator *allocator, RegisterSet needed) {
  for (RegisterSet rest = allocator->occupied & needed; rest; rest &= rest - 1) {
    unsigned reg = lowest_bit(rest);
    McRegister virtual = allocator->holders[reg];
    RegisterSet refuges =
        mc_registers_for(allocator->function, virtual) & ~allocator->occupied & ~needed;
    if (!refuges) {
      evict(allocator, reg);
      continue;
    }
    unsigned refuge = cheapest(allocator, refuges);
    add_move(&allocator->after, in_register(reg), in_register(refuge), virtual);
    release(allocator, reg);
    assign(allocator, virtual, refuge);
  }
}

static void allocate_fixed_uses(Allocator *allocator, McInst *inst) {
  for (unsigned i = 0; i < mc_all_operands(inst); i++) {
    McOperand *operand = &inst->operands[i];
    if (!operand->role || operand->fixed == MC_NO_REGISTER) continue;
    if (is_virtual_with(operand, MC_USE)) {
      unsigned reg_plus_one = value_of(allocator, operand->reg)->reg_plus_one;
      if (reg_plus_one)
        add_move(&allocator->before, in_register(operand->fixed), in_register(reg_plus_one - 1),
                 operand->reg);
      else
        assign(allocator, operand->reg, operand->fixed);
    }
    operand->reg = operand->fixed;
  }
}

// A fixed use can come from a register that a later operand then takes from its value.
static RegisterSet sources_of(const MoveSet *moves) {
  RegisterSet sources = 0;
  for (unsigned i = 0; i < moves->count; i++)
    if (!moves->items[i].from.is_slot) sources |= register_bit(moves->items[i].from.id);
  return sources;
}

// When that would leave the other operands too few registers, the fixed ones come from slots.
static void unload_sources(Allocator *allocator, const McInst *inst, const Demands *demands) {
  const McFunction *function = allocator->function;
  RegisterSet left = function->machine->registers[MC_GENERAL] & function->allocatable &
                     ~(demands->read | demands->early | sources_of(&allocator->before));
  int wanted = inst->scale != 0;
  for (unsigned i = 0; i < mc_all_operands(inst); i++)
    wanted += is_virtual_with(&inst->operands[i], MC_USE);
  if (!wanted || wanted <= __builtin_popcountll(left)) return;
  for (unsigned i = 0; i < allocator->before.count; i++) {
    Move *move = &allocator->before.items[i];
    if (demands->read & register_bit(move->from.id)) continue;
    if (allocator->occupied & register_bit(move->from.id)) evict(allocator, move->from.id);
    move->from = slot_of(allocator, move->value);
  }
}

static NOINLINE void allocate_constrained(Allocator *allocator, McInst *inst) {
  Demands demands = demands_of(allocator, inst);
  allocate_results(allocator, inst, &demands);
  displace_bystanders(allocator, demands.read | demands.written | demands.destroyed);
  allocate_fixed_uses(allocator, inst);
  if (demands.has_free_operands) {
    if (UNLIKELY(allocator->before.count)) unload_sources(allocator, inst, &demands);
    allocate_uses(allocator, inst, demands.read | demands.early | sources_of(&allocator->before));
  }
  allocator->written |= demands.read | demands.written;
  if (allocator->before.count)
    insert_moves(allocator->function, allocator->block, inst, &allocator->before, inst->loc);
}

// Where only some registers can be named as a byte, gives each such operand one of them for good.
static NOINLINE void confine_bytes(Allocator *allocator, McInst *inst) {
  RegisterSet fitting = allocator->function->machine->byte_registers;
  for (unsigned i = 0; i < inst->operand_count; i++) {
    McOperand *operand = &inst->operands[i];
    if (!mc_is_byte_register(*operand) || operand->fixed != MC_NO_REGISTER ||
        mc_virtual(allocator->function, operand->reg)->bank != MC_GENERAL)
      continue;
    unsigned reg_plus_one = value_of(allocator, operand->reg)->reg_plus_one;
    Demands demands = demands_of(allocator, inst);
    RegisterSet choices = fitting & ~demands.read & ~demands.written;
    RegisterSet best = reg_plus_one ? choices & register_bit(reg_plus_one - 1) : 0;
    if (!best) best = choices & ~allocator->occupied;
    bool is_repeated =
        i && inst->operands[0].reg == operand->reg && mc_is_byte_register(inst->operands[0]);
    operand->fixed =
        is_repeated ? inst->operands[0].fixed : (uint8_t)lowest_bit(best ? best : choices);
    inst->traits |= MC_CONSTRAINED;
  }
}

static void reload_at_top(Allocator *allocator) {
  for (RegisterSet rest = allocator->occupied; rest; rest &= rest - 1)
    evict(allocator, lowest_bit(rest));
  McInst *first = allocator->block->first;
  insert_moves(allocator->function, allocator->block, first, &allocator->after, first->loc);
}

static void allocate_block(Allocator *allocator, McBlockId id) {
  McBlock *block = mc_block(allocator->function, id);
  allocator->block_id = id;
  allocator->block = block;
  bool confines_bytes = allocator->function->machine->byte_registers;
  for (McInst *inst = block->last, *previous; inst; inst = previous) {
    previous = inst->previous;
    if (UNLIKELY(confines_bytes)) confine_bytes(allocator, inst);
    if (UNLIKELY(inst->traits & (MC_CONSTRAINED | MC_CALL)))
      allocate_constrained(allocator, inst);
    else
      allocate_plain(allocator, inst);
    if (UNLIKELY(allocator->after.count)) {
      recycle_slots(allocator);
      insert_moves(allocator->function, block, inst->next, &allocator->after, inst->loc);
    }
    if (inst->traits & MC_COPY && inst->operands[0].reg == inst->operands[1].reg)
      mc_remove(block, inst);
  }
  if (allocator->occupied) reload_at_top(allocator);
}

void allocate_locally(McFunction *function) {
  const McMachine *machine = function->machine;
  Allocator allocator;
  memset(&allocator, 0, offsetof(Allocator, after));
  allocator.after.count = 0;
  allocator.before.count = 0;
  allocator.function = function;
  allocator.values = ARENA_ARRAY(function->arena, Value, function->virtuals.count);
  allocator.scratch = function->allocatable & ~machine->callee_saved;
  for (uint32_t i = function->sequence.count; i-- > 0;)
    allocate_block(&allocator, function->sequence.items[i]);
  function->written = allocator.written;
}
