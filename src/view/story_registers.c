// Which registers a step wrote, by the names that its instruction gives them.
#include "view/story_facts.h"
#include "view/words.h"

static bool mentions(const char *instruction, const char *name) {
  for (const char *at = instruction; (at = strstr(at, name)); at++) {
    if (at > instruction && strchr("% ,", at[-1]) && strchr(", ", at[strlen(name)])) return true;
  }
  return false;
}

// The part of the register that the instruction names, as its size.
static unsigned named_size(const StepFacts *facts, int dwarf_number, const char **name) {
  for (unsigned size = sizeof(uint64_t); size; size /= 2) {
    const char *part = facts->processor->register_name(facts->arena, dwarf_number, size);
    if (!mentions(facts->instruction, part)) continue;
    *name = part;
    return MIN(size, facts->cpu->address_size);
  }
  return facts->cpu->address_size;
}

// x86's scalar instructions end in "sd" or "ss", and conversions in what they convert to. AArch64's
// name the register as d0 or s0.
static const char *vector_text(const Telling *telling, const char *name, const uint8_t *bytes,
                               unsigned size) {
  Text mnemonic = {telling->facts.instruction, strcspn(telling->facts.instruction, " ")};
  if (text_starts_with(mnemonic, "cvt")) mnemonic.length = MIN(mnemonic.length, strlen("cvtsi2sd"));
  double wide;
  float narrow;
  memcpy(&wide, bytes, sizeof wide);
  memcpy(&narrow, bytes, sizeof narrow);
  if (*name == 'd' || text_ends_with(mnemonic, "sd"))
    return arena_format(telling->arena, "%.15g", wide);
  if (*name == 's' || text_ends_with(mnemonic, "ss"))
    return arena_format(telling->arena, "%g", (double)narrow);
  return bytes_text(telling, bytes, size);
}

static const char *register_text(const Telling *telling, const RegisterFact *fact,
                                 const Registers *registers, unsigned size) {
  const RegisterInfo *info = &telling->facts.cpu->registers[fact->index];
  const uint8_t *bytes = registers->bytes + info->offset;
  if (info->kind == REGISTER_X87)
    return arena_format(telling->arena, "%.15Lg", host_floating(real_decode(REAL_X87, bytes)));
  return info->kind == REGISTER_GENERAL ? word_text(telling, load64(bytes), size)
                                        : vector_text(telling, fact->name, bytes, info->size);
}

// Of the x87 stack only the top is told, and not what a store uncovers.
static bool is_told(const StepFacts *facts, const RegisterInfo *info) {
  if (info->kind != REGISTER_X87)
    return info->kind == REGISTER_GENERAL || info->kind == REGISTER_VECTOR;
  return strcmp(info->name, "st0") == 0 && !facts->effects->writes.count &&
         !strstr(facts->instruction, "com") && !strstr(facts->instruction, "fstp");
}

static bool is_comparison(const char *instruction) {
  Text mnemonic = {instruction, strcspn(instruction, " ")};
  return memmem(mnemonic.bytes, mnemonic.length, "cm", 2)
             ? !text_starts_with(mnemonic, "cmov") && !strstr(instruction, " v")
             : strstr(instruction, "comi") || text_starts_with(mnemonic, "test") ||
                   text_is(mnemonic, "tst") || text_is(mnemonic, "subs");
}

// A register that is written counts even if it gets the value that it had.
static bool was_written(const StepFacts *facts, const RegisterInfo *info) {
  const Effects *effects = facts->effects;
  if (memcmp(effects->before.bytes + info->offset, effects->after.bytes + info->offset,
             info->size) != 0)
    return true;
  return info->kind != REGISTER_X87 && effects->kind == INSTRUCTION_PLAIN &&
         facts->effect.written & followed_bit(info->dwarf_number);
}

static const char *flags_text(const StepFacts *facts) {
  uint64_t flags = register_value(facts->cpu, &facts->effects->after, facts->cpu->flags);
  const char *text = NULL;
  for (unsigned bit = 0; bit < 32; bit++) {
    const char *name = facts->cpu->flag_names[bit];
    if (name && flags >> bit & 1 && strcmp(name, "IF") != 0)
      text = joined(facts->arena, text, " ", name);
  }
  return text ? text : "none";
}

static const char *source_name(const StepFacts *facts, int dwarf_number) {
  const char *name = facts->processor->register_name(facts->arena, dwarf_number, 0);
  named_size(facts, dwarf_number, &name);
  return name;
}

void find_registers(Telling *telling) {
  StepFacts *facts = &telling->facts;
  for (int i = 0; i < facts->cpu->register_count; i++) {
    const RegisterInfo *info = &facts->cpu->registers[i];
    if (!is_told(facts, info) || !was_written(facts, info)) continue;
    RegisterFact fact = {.index = i, .name = info->name};
    unsigned size =
        info->kind == REGISTER_X87 ? 0 : named_size(facts, info->dwarf_number, &fact.name);
    fact.after = register_text(telling, &fact, &telling->effects->after, size);
    fact.before = info->kind == REGISTER_X87
                      ? fact.after
                      : register_text(telling, &fact, &telling->effects->before, size);
    VECTOR_PUSH_IN(telling->arena, &facts->registers, fact);
  }
  for (uint32_t i = 0; i < facts->registers.count; i++) {
    if (facts->registers.items[i].index == facts->cpu->stack_pointer)
      facts->stack_pointer = &facts->registers.items[i];
  }
  if (is_comparison(facts->instruction)) facts->flags = flags_text(facts);
  if (facts->effect.copies_from < 0) return;
  facts->source = source_name(facts, facts->effect.copies_from);
  if (facts->effect.paired >= 0) facts->second_source = source_name(facts, facts->effect.paired);
}

void find_variables_in_registers(Telling *telling, Inquiry *inquiry) {
  const Scope *function = scope_function(inquiry->frame.scope);
  if (!telling->facts.registers.count || !function || telling->effects->kind != INSTRUCTION_PLAIN)
    return;
  NamedValues variables = frame_variables(inquiry);
  for (uint32_t i = 0; i < telling->facts.registers.count; i++) {
    RegisterFact *fact = &telling->facts.registers.items[i];
    for (const NamedValue *variable = variables.items; variable < variables.items + variables.count;
         variable++) {
      if (variable->value.home != HOME_REGISTER || variable->value.reg != fact->index ||
          fact->variable)
        continue;
      fact->variable = variable->name;
      VECTOR_PUSH_IN(telling->arena, &telling->story->changes,
                     (StoryChange){variable->name, NULL, brief_value(inquiry, variable->value)});
    }
  }
}
