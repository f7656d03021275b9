// Follows the stack pointer and the frame pointer along every path through a function.
//
// A call may never return, and then the code after it belongs to some other path. So the way past a
// call is taken last, and gives way to any other.
#include "inspect/code.h"

typedef struct {
  Instruction *instruction;
  StackState state;
} Visit;

typedef VECTOR(Visit) Visits;

typedef struct {
  int16_t reg;
  int64_t offset;
} FrameRule;

typedef struct {
  Code *code;
  const Processor *processor;
  Arena *arena;
  FrameRule *rules; // by instruction
  Visits waiting;
  Visits after_calls;
  StackState at_dispatch; // of the deepest indirect jump
  bool has_dispatch;
  int64_t frame_pointer_saved_at;
} Follower;

// ---- The unwinding rules

static void note_saved(Follower *follower, int reg, int64_t offset) {
  Code *code = follower->code;
  for (uint32_t i = 0; i < code->saved.count; i++) {
    if (code->saved.items[i].reg == reg && code->saved.items[i].offset == offset) return;
  }
  VECTOR_PUSH_IN(follower->arena, &code->saved, (SavedAt){reg, offset});
}

typedef VECTOR(SavedRegister) SavedRegisters;

// Registers that are saved at a distance from the frame pointer must wait until that is known.
static SavedRegisters read_rules(Follower *follower) {
  Code *code = follower->code;
  SavedRegisters late = {0};
  UnwindRule rule = {.range = {0}};
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    uint64_t address = code->instructions.items[i].address;
    if (!range_holds(rule.range, address)) {
      if (!unwind_rule_at(code->program, address, &rule)) {
        rule = (UnwindRule){{address, UINT64_MAX}, NO_REGISTER, .saved_count = 0};
      }
      code->has_rules |= rule.range.end != UINT64_MAX;
      for (const SavedRegister *saved = rule.saved; saved < rule.saved + rule.saved_count;
           saved++) {
        if (saved->place.reg != CFA_REGISTER) {
          VECTOR_PUSH_IN(follower->arena, &late, *saved);
        } else if (fits_int32(saved->place.number)) {
          note_saved(follower, saved->reg, saved->place.number);
        }
      }
    }
    follower->rules[i] = (FrameRule){(int16_t)rule.frame_register, rule.frame_offset};
  }
  return late;
}

// ---- One instruction

static void move_stack_pointer(Follower *follower, const Effect *effect, StackState *state) {
  Code *code = follower->code;
  if (effect->stack == STACK_GROWS) {
    state->stack_depth += effect->amount;
  } else if (effect->stack == STACK_FROM_FRAME && state->frame_depth) {
    state->stack_depth = state->frame_depth - effect->amount;
    state->is_adrift = false;
  } else if (effect->stack == STACK_ALIGNED && !code->gap_size && !state->is_adrift) {
    code->gap_depth = state->stack_depth;
    code->gap_size = MAX(effect->amount - follower->processor->word, 0);
    state->stack_depth += code->gap_size;
  } else if (effect->stack != STACK_SAME) {
    state->is_adrift = true;
  }
}

// AArch64 pushes only the first of the registers that it saves, and stores the rest.
static bool may_save(const Processor *processor, const Effect *effect) {
  return effect->is_push || (!processor->pushed_by_call && effect->copies_to == MEMORY_OPERAND);
}

// Pointing the register anywhere but at its own saved value makes no frame pointer of it.
static StackState state_after(Follower *follower, Instruction *instruction) {
  const Processor *processor = follower->processor;
  Effect *effect = &instruction->effect;
  StackState state = instruction->before;
  move_stack_pointer(follower, effect, &state);
  bool uses_stack = effect->access.base == processor->stack_pointer && !effect->access.is_indexed;
  int64_t depth = instruction->before.stack_depth - effect->access.displacement;
  if (may_save(processor, effect) && effect->copies_from == processor->frame_pointer &&
      uses_stack && !state.frame_depth) {
    follower->frame_pointer_saved_at = depth;
  }
  if (effect->written >> processor->frame_pointer & 1) state.frame_depth = 0;
  if (effect->written >> processor->frame_pointer & 1 && uses_stack && !effect->access.size &&
      depth && depth == follower->frame_pointer_saved_at) {
    state.frame_depth = follower->code->frame_depth = depth;
    effect->access.base = NO_REGISTER;
    instruction->part = PART_PROLOGUE;
  }
  return state;
}

static StackState corrected(const Follower *follower, Visit visit) {
  FrameRule rule = follower->rules[visit.instruction - follower->code->instructions.items];
  if (rule.reg == follower->processor->stack_pointer) {
    visit.state.stack_depth = rule.offset;
    visit.state.is_adrift = false;
  } else if (rule.reg == follower->processor->frame_pointer) {
    visit.state.frame_depth = rule.offset;
  }
  return visit.state;
}

// Returns whether there is anything new to pass on. A path that comes back with the stack pointer
// elsewhere is a loop that moves it.
static bool arrive(Follower *follower, Visit visit, bool is_sure) {
  Instruction *instruction = visit.instruction;
  StackState state = corrected(follower, visit);
  if (instruction->is_reached) {
    bool differs = state.is_adrift || state.stack_depth != instruction->before.stack_depth;
    if (!is_sure || !differs || instruction->before.is_adrift) return false;
    state = instruction->before;
    state.is_adrift = true;
  }
  instruction->is_reached = true;
  instruction->before = state;
  return true;
}

static void pass_on(Follower *follower, Instruction *instruction) {
  const Code *code = follower->code;
  const Effect *effect = &instruction->effect;
  StackState state = state_after(follower, instruction);
  if (effect->kind == DECODED_JUMP || effect->kind == DECODED_BRANCH) {
    bool is_direct = effect->has_address && !instruction->is_indirect && !instruction->outside;
    Instruction *target = is_direct ? code_at(code, effect->address) : NULL;
    if (target) VECTOR_PUSH_IN(follower->arena, &follower->waiting, (Visit){target, state});
    instruction->leaves = !target && !instruction->is_indirect;
    if (instruction->is_indirect && state.stack_depth >= follower->at_dispatch.stack_depth) {
      follower->has_dispatch = true;
      follower->at_dispatch = state;
    }
  }
  Instruction *next = instruction + 1;
  if (effect->kind == DECODED_JUMP || effect->kind == DECODED_RETURN ||
      next == code->instructions.items + code->instructions.count ||
      next->address != instruction->address + effect->length) {
    return;
  }
  Visits *visits = effect->kind == DECODED_CALL ? &follower->after_calls : &follower->waiting;
  VECTOR_PUSH_IN(follower->arena, visits, (Visit){next, state});
}

static void follow_from(Follower *follower, Visit first) {
  VECTOR_PUSH_IN(follower->arena, &follower->waiting, first);
  while (follower->waiting.count || follower->after_calls.count) {
    bool is_sure = follower->waiting.count;
    Visit visit = is_sure ? VECTOR_POP(&follower->waiting) : VECTOR_POP(&follower->after_calls);
    if (arrive(follower, visit, is_sure)) pass_on(follower, visit.instruction);
  }
}

// What no path has reached is a case of a jump table, or else dead, or run by an unwinder.
static void follow_the_rest(Follower *follower) {
  Code *code = follower->code;
  for (uint32_t i = 0; follower->has_dispatch && i < code->instructions.count; i++) {
    Instruction *instruction = &code->instructions.items[i];
    if (instruction->is_reached || instruction->effect.is_filler) continue;
    follow_from(follower, (Visit){instruction, follower->at_dispatch});
  }
}

// ---- The whole

// The body is the least depth at which the frame is used, since x86 may push arguments on top.
static void measure(Code *code) {
  int64_t word = code->program->processor->pushed_by_call;
  int64_t least = INT64_MAX;
  code->deepest = word;
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    const Instruction *instruction = &code->instructions.items[i];
    const Effect *effect = &instruction->effect;
    if (!instruction->is_reached) continue;
    int64_t depth = instruction->before.stack_depth;
    int64_t offset;
    code->deepest = MAX(code->deepest, depth);
    // Under a rule that names another register, the stack pointer may be on its way back.
    code->is_unbounded |= instruction->before.is_adrift && effect->kind != DECODED_RETURN;
    bool is_use =
        effect->stack == STACK_SAME && code_frame_offset(code, instruction, &offset) &&
        offset < -word &&
        (effect->access.size ||
         (depth > word && effect->access.base == code->program->processor->stack_pointer));
    if (word && is_use && depth >= code->gap_depth + code->gap_size) least = MIN(least, depth);
  }
  code->body_depth = MIN(least, code->deepest);
}

static bool is_saved_at(const Code *code, int reg, int64_t offset) {
  for (uint32_t i = 0; i < code->saved.count; i++) {
    if (code->saved.items[i].reg == reg && code->saved.items[i].offset == offset) return true;
  }
  return false;
}

// With no rules to say so, a register is saved if it must be kept and is pushed before any branch.
static void find_saves(Follower *follower) {
  Code *code = follower->code;
  const Processor *processor = follower->processor;
  uint64_t untouched = processor->callee_saved | followed_bit(processor->return_address);
  for (uint32_t i = code->entry; i < code->instructions.count; i++) {
    const Instruction *instruction = &code->instructions.items[i];
    const Effect *effect = &instruction->effect;
    int64_t offset;
    if (effect->kind != DECODED_OTHER) return;
    if (may_save(processor, effect) && untouched & followed_bit(effect->copies_from) &&
        code_frame_offset(code, instruction, &offset)) {
      note_saved(follower, effect->copies_from, offset);
      if (untouched & followed_bit(effect->paired))
        note_saved(follower, effect->paired, offset + effect->access.size / 2);
    }
    untouched &= ~effect->written;
  }
}

static bool takes_frame_apart(const Effect *effect) {
  return effect->stack == STACK_FROM_FRAME || (effect->stack == STACK_GROWS && effect->amount < 0);
}

static bool moves_saved(const Code *code, const Instruction *instruction, int reg) {
  int64_t offset;
  return code_frame_offset(code, instruction, &offset) && is_saved_at(code, reg, offset);
}

static bool builds_frame(const Code *code, const Instruction *instruction) {
  const Effect *effect = &instruction->effect;
  int64_t depth = instruction->before.stack_depth + effect->amount;
  if (instruction->before.is_adrift) return false;
  if (may_save(code->program->processor, effect))
    return moves_saved(code, instruction, effect->copies_from);
  return effect->stack == STACK_ALIGNED ||
         (effect->stack == STACK_GROWS && effect->amount > 0 && depth <= code->body_depth &&
          !takes_frame_apart(
              &instruction[instruction != code->instructions.items ? -1 : 0].effect));
}

static void mark_parts(Code *code) {
  bool is_leaving = false;
  for (uint32_t i = code->instructions.count; i-- > 0;) {
    Instruction *instruction = &code->instructions.items[i];
    const Effect *effect = &instruction->effect;
    if (effect->kind != DECODED_OTHER) {
      is_leaving =
          effect->kind == DECODED_RETURN ||
          (effect->kind == DECODED_JUMP && (instruction->leaves || instruction->is_indirect));
      if (is_leaving && !instruction->is_indirect) instruction->part = PART_EPILOGUE;
    } else if (takes_frame_apart(effect)) {
      bool ends_frame = effect->stack == STACK_FROM_FRAME ||
                        instruction->before.stack_depth + effect->amount < code->body_depth;
      if (is_leaving && ends_frame) instruction->part = PART_EPILOGUE;
    } else if (is_leaving && moves_saved(code, instruction, effect->copies_to)) {
      instruction->part = PART_EPILOGUE;
    } else if (builds_frame(code, instruction) || (i == code->entry && effect->is_filler)) {
      instruction->part = PART_PROLOGUE;
    }
  }
}

void code_follow(Code *code, Arena *arena) {
  const Processor *processor = code->program->processor;
  Follower follower = {code, processor, arena,
                       .rules = ARENA_ARRAY(arena, FrameRule, code->instructions.count)};
  SavedRegisters late = read_rules(&follower);
  if (code->instructions.count) {
    Instruction *entry = &code->instructions.items[code->entry];
    follow_from(&follower, (Visit){entry, {.stack_depth = processor->pushed_by_call}});
  }
  follow_the_rest(&follower);
  measure(code);
  StackState body = {code->body_depth, code->frame_depth, false};
  for (uint32_t i = 0; i < late.count; i++) {
    Place place = late.items[i].place;
    if (code_rebase(code, body, place.reg, &place.number)) {
      note_saved(&follower, late.items[i].reg, place.number);
    }
  }
  if (!code->has_rules) find_saves(&follower);
  mark_parts(code);
}
