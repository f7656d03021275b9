// The wording of a step: a terse list of effects, and a sentence about the one that matters most.
#include <inttypes.h>
#include <stdlib.h>

#include "view/story_facts.h"
#include "view/words.h"

#define SAY(...) arena_format(facts->arena, __VA_ARGS__)

static bool is_return(const StepFacts *facts) { return facts->effects->kind == INSTRUCTION_RETURN; }
static bool is_call(const StepFacts *facts) {
  return facts->effects->kind == INSTRUCTION_CALL && !facts->asks_own_address;
}

// "%rbx", or "x29 and x30".
static const char *sources(const StepFacts *facts, const char *sigil) {
  return joined(facts->arena, SAY("%s%s", sigil, facts->source), " and ", facts->second_source);
}

static const char *register_named(const StepFacts *facts, int index) {
  return facts->cpu->registers[index].name;
}

// ---- Tersely

const char *change_text(StoryChange change, Arena *arena) {
  if (!change.before) return arena_format(arena, "%s = %s", change.name, change.after);
  return arena_format(arena, "%s: %s -> %s", change.name, change.before, change.after);
}

static const char *terse_return_address(const StepFacts *facts, const char *holder) {
  const char *place = strcmp(facts->return_place, facts->return_address)
                          ? SAY(" to %s", facts->return_place)
                          : " address";
  return SAY("%s = %s (return%s)", holder, facts->return_address, place);
}

static const char *terse_register(const StepFacts *facts, const RegisterFact *fact) {
  if (is_call(facts) && fact != facts->stack_pointer)
    return terse_return_address(facts, fact->name);
  const char *text = strcmp(fact->before, fact->after) == 0
                         ? SAY("%s = %s", fact->name, fact->after)
                         : SAY("%s %s -> %s", fact->name, fact->before, fact->after);
  return fact->variable ? SAY("%s (%s)", text, fact->variable) : text;
}

static const char *terse_write(const StepFacts *facts, const WriteFact *fact) {
  if (is_call(facts) && !facts->arguments) return terse_return_address(facts, fact->change.name);
  const char *text = change_text(fact->change, facts->arena);
  return facts->saved_for ? SAY("%s (%s's %s)", text, facts->saved_for, sources(facts, "")) : text;
}

static const char *terse_transfers(const StepFacts *facts) {
  return joined(facts->arena, facts->input ? SAY("read %s", facts->input) : NULL, "; ",
                facts->output ? SAY("wrote %s", facts->output) : NULL);
}

static const char *terse_call(const StepFacts *facts) {
  const char *call = facts->system_call ? SAY("system call %s", facts->system_call)
                                        : SAY("%s(%s)", facts->destination, facts->arguments);
  if (facts->landing) return SAY("%s goes to %s", call, facts->landing);
  return joined(facts->arena, call, " = ", facts->result);
}

static const char *terse_control(const StepFacts *facts) {
  if (facts->arguments || facts->system_call) return terse_call(facts);
  if (facts->effect.kind == DECODED_BRANCH && !facts->destination) return "not taken";
  // Where a direct call goes is plain from the instruction.
  if (!facts->destination || facts->asks_own_address ||
      (is_call(facts) && facts->effect.has_address && !facts->effects->reads.count))
    return NULL;
  const char *jump = SAY("%s = %s", register_named(facts, facts->cpu->counter), facts->destination);
  return facts->effect.kind == DECODED_BRANCH ? SAY("taken; %s", jump) : jump;
}

static const char *terse(const StepFacts *facts) {
  Arena *arena = facts->arena;
  const char *text = terse_control(facts);
  for (uint32_t i = 0; i < facts->registers.count && !facts->system_call; i++) {
    text = joined(arena, text, "; ", terse_register(facts, &facts->registers.items[i]));
  }
  for (uint32_t i = 0; i < facts->writes.count; i++)
    text = joined(arena, text, "; ", terse_write(facts, &facts->writes.items[i]));
  if (facts->untold_write_count)
    text = joined(arena, text, "; ", counted(arena, facts->untold_write_count, "more write"));
  if (facts->flags) text = joined(arena, text, "; ", SAY("flags set: %s", facts->flags));
  if (is_return(facts) && facts->function) text = joined(arena, text, "; ", "frame now stale");
  text = joined(arena, text, "; ", terse_transfers(facts));
  return text ? text : "";
}

static const char *event(const StepFacts *facts) {
  const char *text = NULL;
  if (facts->arguments || facts->system_call) {
    text = terse_call(facts);
  } else if (is_call(facts)) {
    text = SAY("calls %s", facts->destination);
  } else if (is_return(facts)) {
    text = joined(facts->arena, "returns", " ", facts->result);
  }
  return joined(facts->arena, text, "; ", terse_transfers(facts));
}

// ---- As a sentence

// "a", "a and b", "a, b and c".
static const char *listed(const StepFacts *facts, StringVector parts) {
  const char *text = NULL;
  for (uint32_t i = 0; i < parts.count; i++)
    text = joined(facts->arena, text, i + 1 == parts.count ? " and " : ", ", parts.items[i]);
  return text;
}

static const char *tell_of_outside_call(const StepFacts *facts) {
  StringVector deeds = {0};
  if (facts->input) VECTOR_PUSH_IN(facts->arena, &deeds, SAY("read %s", facts->input));
  for (uint32_t i = 0; i < facts->writes.count; i++) {
    const StoryChange *change = &facts->writes.items[i].change;
    VECTOR_PUSH_IN(facts->arena, &deeds, SAY("set %s to %s", change->name, change->after));
  }
  if (facts->output) VECTOR_PUSH_IN(facts->arena, &deeds, SAY("wrote %s", facts->output));
  if (facts->result) VECTOR_PUSH_IN(facts->arena, &deeds, SAY("returned %s", facts->result));
  if (facts->landing) VECTOR_PUSH_IN(facts->arena, &deeds, SAY("went on at %s", facts->landing));
  const char *call = facts->system_call ? SAY("made the system call %s", facts->system_call)
                                        : SAY("called %s(%s) in the library", facts->destination,
                                              facts->arguments);
  return joined(facts->arena, call, ", which ", listed(facts, deeds));
}

static const char *tell_of_return(const StepFacts *facts) {
  const char *text =
      SAY("%s to %s", joined(facts->arena, "returned", " ", facts->result), facts->destination);
  return facts->function ? SAY("%s, which leaves the frame of %s stale", text, facts->function)
                         : text;
}

// ", 8 bytes below %rbp", or nothing.
static const char *whereabouts(const StepFacts *facts) {
  const Access *access = &facts->effect.access;
  bool is_in_frame = access->base == facts->processor->frame_pointer ||
                     access->base == facts->processor->stack_pointer;
  if (!access->size || !is_in_frame || access->is_indexed) return "";
  const char *base =
      SAY("%s%s", facts->sigil, facts->processor->register_name(facts->arena, access->base, 0));
  if (!access->displacement) return SAY(", where %s points", base);
  return SAY(", %s %s %s", counted(facts->arena, (uint64_t)llabs(access->displacement), "byte"),
             access->displacement < 0 ? "below" : "above", base);
}

static const char *tell_of_write(const StepFacts *facts) {
  const WriteFact *write = &facts->writes.items[0];
  const StoryChange *change = &write->change;
  const char *from = facts->source ? SAY(" from %s", sources(facts, facts->sigil)) : "";
  if (facts->saved_for) {
    return SAY("pushed %s, to keep %s %s for %s", sources(facts, facts->sigil),
               facts->second_source ? "their values" : "its value", change->after,
               facts->saved_for);
  }
  if (facts->effect.is_push) return SAY("pushed %s%s onto the stack", change->after, from);
  const char *place = write->is_variable ? change->name
                                         : SAY("the memory at %.*s", (int)strlen(change->name) - 2,
                                               change->name + 1);
  if (facts->effects->reads.count && change->before)
    return SAY("changed %s from %s to %s", place, change->before, change->after);
  return SAY("stored %s%s in %s%s", change->after, from, place, whereabouts(facts));
}

static bool starts_with_any(const StepFacts *facts, const char *stems) {
  return text_starts_with_any(text_of(facts->instruction), stems);
}

static const char *tell_of_register(const StepFacts *facts, const RegisterFact *fact) {
  const char *name = SAY("%s%s", facts->sigil, fact->name);
  if (fact->variable) name = SAY("%s (%s)", name, fact->variable);
  if (facts->effect.is_pop) return SAY("popped %s off the stack into %s", fact->after, name);
  if (facts->effect.copies_from == MEMORY_OPERAND ||
      (facts->effects->reads.count && starts_with_any(facts, "mov ld fld fild"))) {
    return SAY("loaded %s from %s into %s", fact->after,
               facts->loaded_from ? facts->loaded_from : "memory", name);
  }
  if (facts->source)
    return SAY("copied %s from %s%s to %s", fact->after, facts->sigil, facts->source, name);
  bool ignores_old =
      starts_with_any(facts, "mov lea adr fmov cset") ||
      (!facts->processor->has_sigil &&
       !(facts->effect.read & followed_bit(facts->cpu->registers[fact->index].dwarf_number)));
  if (ignores_old || strcmp(fact->before, fact->after) == 0)
    return SAY("set %s to %s", name, fact->after);
  const char *text = SAY("changed %s from %s to %s", name, fact->before, fact->after);
  return joined(facts->arena, text, ", using ", facts->loaded_from);
}

static const char *tell_of_stack_pointer(const StepFacts *facts) {
  int sp = facts->cpu->stack_pointer;
  int64_t change = (int64_t)(register_value(facts->cpu, &facts->effects->after, sp) -
                             register_value(facts->cpu, &facts->effects->before, sp));
  const char *bytes =
      counted(facts->arena, change < 0 ? -(uint64_t)change : (uint64_t)change, "byte");
  return change < 0 ? SAY("moved %s%s down, to make room for %s", facts->sigil,
                          register_named(facts, sp), bytes)
                    : SAY("moved %s%s up, which gives back %s", facts->sigil,
                          register_named(facts, sp), bytes);
}

static const char *tell_of_registers(const StepFacts *facts) {
  StringVector deeds = {0};
  for (const RegisterFact *fact = facts->registers.items;
       fact < facts->registers.items + facts->registers.count; fact++) {
    if (fact != facts->stack_pointer) {
      VECTOR_PUSH_IN(facts->arena, &deeds, tell_of_register(facts, fact));
    } else if (!facts->effect.is_pop || facts->effect.stack == STACK_FROM_FRAME) {
      VECTOR_PUSH_IN(facts->arena, &deeds, tell_of_stack_pointer(facts));
    }
  }
  return listed(facts, deeds);
}

static const char *sentence(const StepFacts *facts) {
  if (facts->arguments || facts->system_call) return tell_of_outside_call(facts);
  if (facts->asks_own_address)
    return joined(facts->arena, "called a helper to learn its own address", ", which ",
                  tell_of_registers(facts));
  if (is_call(facts) && !facts->cpu->pushed_by_call)
    return SAY("called %s, and put the return address %s in the link register", facts->destination,
               facts->return_place);
  if (is_call(facts))
    return SAY("called %s, and pushed the return address %s", facts->destination,
               facts->return_place);
  if (is_return(facts)) return tell_of_return(facts);
  if (facts->effect.kind == DECODED_BRANCH && !facts->destination)
    return "did not jump, as the condition is false";
  if (facts->effect.kind == DECODED_BRANCH)
    return SAY("jumped to %s, as the condition is true", facts->destination);
  if (facts->destination) return SAY("jumped to %s", facts->destination);
  if (facts->writes.count) return tell_of_write(facts);
  const char *text = tell_of_registers(facts);
  if (text) return text;
  if (facts->flags) {
    const char *what = facts->loaded_from ? facts->loaded_from : "its operands";
    return SAY("compared %s, which set %s", what,
               strcmp(facts->flags, "none") ? SAY("the flags %s", facts->flags) : "no flag");
  }
  const Effects *effects = facts->effects;
  Registers after = effects->after;
  memcpy(after.bytes + facts->cpu->registers[facts->cpu->counter].offset, &effects->address,
         facts->cpu->address_size);
  return memcmp(&after, &effects->before, sizeof after) ? "changed only flags or floating registers"
                                                        : "changed nothing";
}

void put_into_words(const StepFacts *facts, Story *story) {
  story->instruction = facts->instruction;
  story->terse = terse(facts);
  story->event = event(facts);
  story->sentence = SAY("%s.", sentence(facts));
}
