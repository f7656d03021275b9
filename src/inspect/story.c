// The way of one symbol: from the source to an object, and from there to its linked address.
#include "inspect/memory.h"

typedef struct {
  const char *name;
  Arena *arena;
  SymbolStories stories;
} Teller;

static SymbolStory *add_story(Teller *teller, Fate fate, SourcePosition declared) {
  if (declared.path) declared.path = arena_format(teller->arena, "%s", declared.path);
  VECTOR_PUSH_IN(teller->arena, &teller->stories,
                 (SymbolStory){teller->name, fate, .declared = declared});
  return &VECTOR_LAST(&teller->stories);
}

static void tell_of_linked(Teller *teller, Program *program) {
  for (uint32_t i = 0; i < program->items.count; i++) {
    const Item *item = &program->items.items[i];
    if (!item_is_named(item, teller->name)) continue;
    SymbolStory *story = add_story(teller, FATE_PLACED, item->declared);
    story->program = program;
    story->item = item;
    story->address = item->range.start;
    story->chain = reference_chain_to(program, item, teller->name, teller->arena);
  }
}

static void tell_of_library(Teller *teller, Program *program) {
  const Binary *binary = &program->binary;
  for (uint32_t i = 1; !teller->stories.count && i < binary->dynamic_symbols.count; i++) {
    if (!symbol_stands_for(&binary->dynamic_symbols.items[i], teller->name)) continue;
    SymbolStory *story = add_story(teller, FATE_IN_LIBRARY, (SourcePosition){0});
    story->program = program;
    story->chain = reference_chain_to(program, NULL, teller->name, teller->arena);
    for (uint32_t j = 0; j < binary->stubs.count; j++) {
      if (symbol_stands_for(&binary->stubs.items[j], teller->name))
        story->address = binary->stubs.items[j].value;
    }
  }
}

static void tell_of_removed(Teller *teller, const Program *program) {
  for (uint32_t i = 0; i < program->removed.count; i++) {
    const RemovedItem *removed = &program->removed.items[i];
    if (strcmp(removed->name, teller->name) != 0) continue;
    add_story(teller, FATE_REMOVED, removed->declared)->was_inlined = removed->was_inlined;
  }
}

// With no debug information to tell two of one name apart, they come in the order of the objects.
static SymbolStory *story_in_link(Teller *teller, const Item *in_object) {
  for (uint32_t i = 0; i < teller->stories.count; i++) {
    SymbolStory *story = &teller->stories.items[i];
    const Item *item = story->item;
    if (item && !story->object && strcmp(item->symbol->name, in_object->symbol->name) == 0 &&
        item->range.end - item->range.start == in_object->range.end - in_object->range.start &&
        (!item->unit || !in_object->unit || strcmp(item->unit, in_object->unit) == 0)) {
      return story;
    }
  }
  return NULL;
}

static void tell_of_object(Teller *teller, const Program *object, bool is_linked) {
  for (uint32_t i = 0; i < object->items.count; i++) {
    const Item *item = &object->items.items[i];
    if (!item_is_named(item, teller->name)) continue;
    SymbolStory *story = story_in_link(teller, item);
    if (!story)
      story = add_story(teller, is_linked ? FATE_DROPPED : FATE_NOT_LINKED, item->declared);
    const BinarySection *section = item->symbol->section;
    story->object = object->name;
    story->object_section = arena_format(teller->arena, "%s", section ? section->name : "(common)");
    story->object_offset = section ? item->symbol->value : 0;
  }
  tell_of_removed(teller, object);
}

SymbolStories stories_of(Subject *subject, const char *name, Arena *arena) {
  Teller teller = {.name = name, .arena = arena};
  const Build *build = &subject->build;
  if (build->linked.name) tell_of_linked(&teller, subject->programs);
  for (uint32_t i = 0; i < build->objects.count; i++) {
    Program object;
    Diagnostics unwanted = {0};
    if (program_open(&object, &build->objects.items[i], &unwanted)) {
      tell_of_object(&teller, &object, build->linked.name);
    }
    program_close(&object);
    diag_free(&unwanted);
  }
  if (build->was_given_linked) tell_of_removed(&teller, subject->programs);
  if (build->linked.name) tell_of_library(&teller, subject->programs);
  return teller.stories;
}
