// Finds the addresses that take several instructions to make, as with AArch64's adrp and add, or
// with the register that points at the GOT on i386.
//
// A register is known where every path gives it the same value. Knowledge only ever shrinks, so the
// sweeps end. The last one rewrites each effect as if the instruction had the whole address.
#include "inspect/code.h"

enum { GENERAL_REGISTERS = 32 };

typedef struct {
  bool is_reached;
  uint64_t known;
  int8_t bases[GENERAL_REGISTERS]; // as Sum.from, but no register other than the two pointers
  int64_t numbers[GENERAL_REGISTERS];

  // One slot of the frame that holds an address in the file, since i386 often spills the GOT's.
  Access spill; // of size zero if there is none
  int64_t spilled;
} Knowledge;

typedef struct {
  Code *code;
  const Processor *processor;
  Knowledge **at_joins; // by instruction; NULL where only the one before leads
  Knowledge at_cases;   // of jump tables
  Knowledge now;
  bool has_changed;
} Sweeper;

static bool is_same_slot(Access a, Access b) {
  return a.size && a.size == b.size && a.base == b.base && a.displacement == b.displacement &&
         !a.is_indexed && !b.is_indexed;
}

static void merge(Sweeper *sweeper, Knowledge *into, const Knowledge *from) {
  if (!from->is_reached) return;
  uint64_t known = into->known & from->known;
  for (int reg = 0; reg < GENERAL_REGISTERS; reg++) {
    if (into->bases[reg] != from->bases[reg] || into->numbers[reg] != from->numbers[reg])
      known &= ~followed_bit(reg);
  }
  sweeper->has_changed |= !into->is_reached || known != into->known;
  into->known = known;
  if (into->spill.size &&
      (!is_same_slot(into->spill, from->spill) || into->spilled != from->spilled)) {
    into->spill.size = 0;
    sweeper->has_changed = true;
  }
  if (!into->is_reached) *into = *from;
}

static bool is_pointer(const Sweeper *sweeper, int reg) {
  return reg == sweeper->processor->stack_pointer || reg == sweeper->processor->frame_pointer;
}

// Puts what is known of the registers in their place. Returns false if one is not known.
static bool settle(const Sweeper *sweeper, Sum *sum) {
  const Knowledge *now = &sweeper->now;
  if (sum->factor != NO_REGISTER) {
    if (!(now->known & followed_bit(sum->factor)) || now->bases[sum->factor] != NO_REGISTER)
      return false;
    sum->addend = (int64_t)((uint64_t)sum->addend * (uint64_t)now->numbers[sum->factor]);
    sum->factor = NO_REGISTER;
  }
  if (!(now->known & followed_bit(sum->from)))
    return sum->from < 0 || is_pointer(sweeper, sum->from);
  sum->addend = (int64_t)((uint64_t)sum->addend + (uint64_t)now->numbers[sum->from]);
  sum->from = now->bases[sum->from];
  return true;
}

// i386 finds where it is by calling a function that only copies its return address.
static Sum sum_of_call(const Sweeper *sweeper, const Instruction *call) {
  const Processor *processor = sweeper->processor;
  Text code = program_bytes_at(sweeper->code->program, call->effect.address);
  Sum sum = {(int64_t)call->address + call->effect.length, NO_REGISTER, FILE_ADDRESS, NO_REGISTER};
  if (!processor->pushed_by_call || call->is_indirect || !code.length) return sum;
  Effect first = processor->effect_of(code, 0);
  code = text_after(code, first.length);
  if (first.copies_from == MEMORY_OPERAND && first.access.base == processor->stack_pointer &&
      !first.access.displacement && processor->effect_of(code, 0).kind == DECODED_RETURN) {
    sum.to = first.copies_to;
  }
  return sum;
}

static void follow_spill(Sweeper *sweeper, const Effect *effect) {
  Knowledge *now = &sweeper->now;
  int8_t from = effect->copies_from;
  bool is_overwritten =
      effect->copies_to == MEMORY_OPERAND && is_same_slot(now->spill, effect->access);
  if (is_overwritten ||
      (effect->kind == DECODED_OTHER && effect->written & followed_bit(now->spill.base)))
    now->spill.size = 0;
  if (!now->spill.size && effect->copies_to == MEMORY_OPERAND && !effect->is_push &&
      sweeper->processor->pushed_by_call && now->known & followed_bit(from) &&
      now->bases[from] == FILE_ADDRESS && is_pointer(sweeper, effect->access.base)) {
    now->spill = effect->access;
    now->spilled = now->numbers[from];
  }
}

// Returns whether it is a call that only copies its return address.
static bool take_effect(Sweeper *sweeper, const Instruction *instruction) {
  const Effect *effect = &instruction->effect;
  Knowledge *now = &sweeper->now;
  bool is_call = effect->kind == DECODED_CALL;
  Sum sum = is_call ? sum_of_call(sweeper, instruction) : effect->sum;
  if (effect->copies_from == MEMORY_OPERAND && is_same_slot(now->spill, effect->access))
    sum = (Sum){now->spilled, effect->copies_to, FILE_ADDRESS, NO_REGISTER};
  follow_spill(sweeper, effect);
  bool is_known =
      sum.to >= 0 && settle(sweeper, &sum) && !(sum.from >= 0 && is_pointer(sweeper, sum.to));
  if (is_call && !is_known) now->known &= sweeper->processor->callee_saved;
  now->known &= ~effect->written;
  for (int reg = 0; reg < GENERAL_REGISTERS; reg++) {
    if (effect->written & followed_bit(now->bases[reg])) now->known &= ~followed_bit(reg);
  }
  if (!is_known || (sum.from == FILE_ADDRESS && sweeper->code->program->is_object))
    return is_call && is_known;
  now->known |= followed_bit(sum.to);
  now->bases[sum.to] = sum.from;
  now->numbers[sum.to] = sum.addend;
  return is_call;
}

static void rewrite(const Sweeper *sweeper, Effect *effect) {
  Access *access = &effect->access;
  Sum sum = effect->sum;
  if (access->base != NO_REGISTER) {
    sum = (Sum){access->displacement, access->base, access->base, NO_REGISTER};
    Sum index = {1, .from = NO_REGISTER, .factor = effect->index};
    if (effect->index >= 0 && !effect->is_index_scaled && settle(sweeper, &index)) {
      sum.addend += index.addend;
      access->is_indexed = false;
    }
  }
  bool is_made_here = sum.from == FILE_ADDRESS;
  if (sum.to == NO_REGISTER || is_made_here || !settle(sweeper, &sum)) return;
  if (effect->stack == STACK_COMPUTED && sum.from == sweeper->processor->stack_pointer) {
    effect->stack = fits_int32(sum.addend) ? STACK_GROWS : STACK_COMPUTED;
    effect->amount = -sum.addend;
  } else if (sum.from >= 0 && effect->stack == STACK_SAME) {
    access->base = sum.from;
    access->displacement = sum.addend;
  } else if (sum.from == FILE_ADDRESS && (access->size || effect->copies_from < 0)) {
    effect->has_address = true;
    effect->address = (uint64_t)sum.addend;
  }
}

// A far offset is added in two parts, and the first leads to nothing in particular.
static void forget_half_address(Effect *first, const Effect *second) {
  enum { LOW_PART = 4096 };
  int8_t reg = first->sum.to;
  bool goes_on = reg >= 0 && (second->access.base == reg || second->sum.from == reg);
  if (goes_on && !first->access.size && first->sum.addend && first->sum.addend % LOW_PART == 0)
    first->access.base = NO_REGISTER;
}

static Knowledge **join_after(const Sweeper *sweeper, const Instruction *jump) {
  const Effect *effect = &jump->effect;
  bool is_jump = effect->kind == DECODED_JUMP || effect->kind == DECODED_BRANCH;
  const Instruction *target =
      is_jump && effect->is_relative ? code_at(sweeper->code, effect->address) : NULL;
  return target ? &sweeper->at_joins[target - sweeper->code->instructions.items] : NULL;
}

static void sweep(Sweeper *sweeper, bool rewrites) {
  Code *code = sweeper->code;
  Knowledge *now = &sweeper->now;
  now->is_reached = false;
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    Instruction *instruction = &code->instructions.items[i];
    Knowledge *join = sweeper->at_joins[i];
    if (i == code->entry) *now = (Knowledge){.is_reached = true};
    if (join) merge(sweeper, join, now);
    if (join || !now->is_reached) *now = join ? *join : sweeper->at_cases;
    if (!now->is_reached) continue;
    Instruction plain = *instruction;
    if (rewrites && i) forget_half_address(&instruction[-1].effect, &plain.effect);
    if (rewrites) rewrite(sweeper, &instruction->effect);
    instruction->finds_itself = take_effect(sweeper, &plain);
    Knowledge **target = join_after(sweeper, &plain);
    bool is_jump = plain.effect.kind == DECODED_JUMP;
    if (target) merge(sweeper, *target, now);
    if (is_jump && plain.is_indirect) merge(sweeper, &sweeper->at_cases, now);
    if (is_jump || plain.effect.kind == DECODED_RETURN) now->is_reached = false;
  }
}

void code_join_addresses(Code *code) {
  Arena arena = {0};
  Sweeper sweeper = {code, code->program->processor,
                     .at_joins = ARENA_ARRAY(&arena, Knowledge *, code->instructions.count)};
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    Knowledge **join = join_after(&sweeper, &code->instructions.items[i]);
    if (join && !*join) *join = ARENA_NEW(&arena, Knowledge);
  }
  do {
    sweeper.has_changed = false;
    sweep(&sweeper, false);
  } while (sweeper.has_changed);
  sweep(&sweeper, true);
  arena_free(&arena);
}
