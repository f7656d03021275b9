// The way of one symbol: from the source to an object, and from there to its linked address.
#include "inspect/memory.h"

typedef struct {
  const char *name;
  Arena *arena;
  SymbolStories stories;
  ThreadUses global_uses; // if it is thread-local
} Teller;

static SymbolStory *add_story(Teller *teller, Fate fate, SourcePosition declared) {
  declared.path = arena_copy_string(teller->arena, declared.path);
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
    if (item->symbol->type == STT_TLS) continue;
    story->chain = reference_chain_to(program, item, teller->name, (ThreadUses){0}, teller->arena);
  }
}

static void tell_of_library(Teller *teller, Program *program) {
  const Binary *binary = &program->binary;
  for (uint32_t i = 1; !teller->stories.count && i < binary->dynamic_symbols.count; i++) {
    if (!symbol_stands_for(&binary->dynamic_symbols.items[i], teller->name)) continue;
    SymbolStory *story = add_story(teller, FATE_IN_LIBRARY, (SourcePosition){0});
    story->program = program;
    story->chain =
        reference_chain_to(program, NULL, teller->name, teller->global_uses, teller->arena);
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

static bool is_linked_form(const Item *item, const Item *in_object) {
  return strcmp(item->symbol->name, in_object->symbol->name) == 0 &&
         item->range.end - item->range.start == in_object->range.end - in_object->range.start &&
         (!item->unit || !in_object->unit || strcmp(item->unit, in_object->unit) == 0);
}

// A hole may name a variable of its own object by a label near it.
static bool leads_to(const Teller *teller, const Program *object, const Hole *hole,
                     const Item *own) {
  if (!hole->symbol || hole->symbol->type != STT_TLS) return false;
  if (!own)
    return hole->symbol->binding != STB_LOCAL && symbol_stands_for(hole->symbol, teller->name);
  uint64_t address = program_symbol_address(object, hole->symbol) + (uint64_t)hole->addend;
  return hole->symbol == own->symbol ||
         (text_starts_with(text_of(hole->symbol->name), ".L") && range_holds(own->range, address));
}

// Adds the object's uses of its `own` variable, or with NULL of the global one.
static void find_thread_uses(Teller *teller, const Program *linked, const Program *object,
                             const Item *own, ThreadUses *uses) {
  const Item *last = NULL;
  for (const Hole *hole = object->holes.items; hole < object->holes.items + object->holes.count;
       hole++) {
    const Item *user =
        leads_to(teller, object, hole, own) ? program_item_at(object, hole->address) : NULL;
    if (!user || user == last || !user->is_function) continue;
    last = user;
    for (const Item *item = linked->items.items; item < linked->items.items + linked->items.count;
         item++) {
      if (!is_linked_form(item, user)) continue;
      VECTOR_PUSH_IN(teller->arena, uses,
                     (ThreadUse){item, item->range.start + (hole->address - user->range.start)});
    }
  }
}

static void trace_thread_local(Teller *teller, Program *linked, SymbolStory *story,
                               ThreadUses uses) {
  if (!story->item || story->item->symbol->type != STT_TLS || story->chain.count) return;
  story->chain = reference_chain_to(linked, NULL, teller->name, uses, teller->arena);
}

// With no debug information to tell two of one name apart, they come in the order of the objects.
static SymbolStory *story_in_link(Teller *teller, const Item *in_object) {
  for (uint32_t i = 0; i < teller->stories.count; i++) {
    SymbolStory *story = &teller->stories.items[i];
    const Item *item = story->item;
    if (item && !story->object && is_linked_form(item, in_object)) return story;
  }
  return NULL;
}

static void tell_of_object(Teller *teller, const Program *object, Program *linked) {
  if (linked) find_thread_uses(teller, linked, object, NULL, &teller->global_uses);
  for (uint32_t i = 0; i < object->items.count; i++) {
    const Item *item = &object->items.items[i];
    if (!item_is_named(item, teller->name)) continue;
    SymbolStory *story = story_in_link(teller, item);
    if (!story) story = add_story(teller, linked ? FATE_DROPPED : FATE_NOT_LINKED, item->declared);
    const BinarySection *section = item->symbol->section;
    story->object = object->name;
    story->object_section = arena_copy_string(teller->arena, section ? section->name : "(common)");
    story->object_offset = section ? item->symbol->value : 0;
    if (!linked || item->symbol->type != STT_TLS) continue;
    ThreadUses own_uses = {0};
    bool is_static = item->symbol->binding == STB_LOCAL;
    find_thread_uses(teller, linked, object, item, is_static ? &own_uses : &teller->global_uses);
    if (is_static) trace_thread_local(teller, linked, story, own_uses);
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
      tell_of_object(&teller, &object, build->linked.name ? subject->programs : NULL);
    }
    program_close(&object);
    diag_free(&unwanted);
  }
  for (uint32_t i = 0; i < teller.stories.count; i++)
    trace_thread_local(&teller, subject->programs, &teller.stories.items[i], teller.global_uses);
  if (build->was_given_linked) tell_of_removed(&teller, subject->programs);
  if (build->linked.name) tell_of_library(&teller, subject->programs);
  return teller.stories;
}
