// --why: how one symbol came from its object to its address, and what keeps it.
#include "view/layout.h"

static const char *const fates[] = {[FATE_PLACED] = "placed",
                                    [FATE_NOT_LINKED] = "not linked",
                                    [FATE_DROPPED] = "dropped by the linker",
                                    [FATE_IN_LIBRARY] = "in a library",
                                    [FATE_REMOVED] = "removed by the compiler"};

static const char *running_text(const SymbolStory *story, const RunningLayout *running,
                                Arena *arena) {
  const char *address = address_text(arena, story->address);
  if (story->item->symbol->type == STT_TLS) return "one copy in each thread";
  if (!is_position_independent(story->program)) {
    return arena_format(arena, "running %s (fixed address: load base 0)", address);
  }
  if (running) {
    uint64_t base = running->run.bias;
    return arena_format(arena, "running %s (load base %s)",
                        address_text(arena, base + story->address), address_text(arena, base));
  }
  return arena_format(arena, "running base + %s (the loader picks the base)", address);
}

static const char *journey_text(const SymbolStory *story, const RunningLayout *running,
                                Arena *arena) {
  const char *object = NULL;
  if (story->object) {
    object = arena_format(arena, "%s %s+%s", story->object, story->object_section,
                          address_text(arena, story->object_offset));
  }
  const char *address = address_text(arena, story->address);
  switch (story->fate) {
  case FATE_PLACED:
    return joined(
        arena, object, " -> ",
        arena_format(arena, "linked %s -> %s", address, running_text(story, running, arena)));
  case FATE_NOT_LINKED:
    return joined(arena, object, " -> ", "not linked, so it has no address yet");
  case FATE_DROPPED:
    return joined(arena, object, " -> ",
                  "dropped by the linker: nothing that is kept refers to this definition");
  case FATE_IN_LIBRARY:
    return joined(arena, "in a shared library, where the loader finds it",
                  "; calls go to its stub at ", story->address ? address : NULL);
  default:
    return story->was_inlined ? "removed by the compiler: every call of it was inlined"
                              : "removed: no code that is kept needs it";
  }
}

static void print_story(ViewRequest *request, const SymbolStory *story,
                        const RunningLayout *running) {
  Arena *arena = request->arena;
  print_prose(request->out, "%s  %s", story->name, journey_text(story, running, arena));
  if (story->fate == FATE_PLACED && !story->object) {
    print_prose(request->out,
                "  offset in its object unknown: no object among the inputs defines it");
  }
  Buffer chain = {0};
  for (uint32_t i = 0; i < story->chain.count; i++) {
    const char *at = position_text(arena, story->chain.items[i].at);
    buffer_format(&chain, "%s%s", i ? " -> " : "", story->chain.items[i].name);
    if (at) buffer_format(&chain, " (%s)", at);
  }
  if (chain.length) {
    print_prose(request->out, "  %s: %s", story->fate == FATE_PLACED ? "kept" : "needed",
                buffer_terminated(&chain));
  } else if (story->fate == FATE_PLACED) {
    print_prose(request->out,
                "  kept with the rest of its section: no reference was found that leads to it");
  }
  buffer_free(&chain);
}

static void write_story(const SymbolStory *story, Json *json) {
  json_open_object(json, NULL);
  json_string(json, "name", story->name);
  json_string(json, "fate", fates[story->fate]);
  json_position(json, story->declared);
  json_string(json, "object", story->object);
  json_string(json, "object_section", story->object_section);
  json_if_known(json, "object_offset", story->object, (int64_t)story->object_offset);
  json_if_known(json, "address", story->item || story->address, (int64_t)story->address);
  json_string(json, "addresses", story->program ? kind_of_file(story->program) : NULL);
  json_open_array(json, "chain");
  for (uint32_t i = 0; i < story->chain.count; i++) {
    json_open_object(json, NULL);
    json_string(json, "name", story->chain.items[i].name);
    json_position(json, story->chain.items[i].at);
    json_close_object(json);
  }
  json_close_array(json);
  json_close_object(json);
}

bool show_story(const LayoutPage *page, const char *name) {
  ViewRequest *request = page->request;
  SymbolStories stories = stories_of(page->subject, name, request->arena);
  if (!stories.count) {
    view_fail(request, VIEW_FAILED, "no symbol '%s': %s", name,
              subject_explain_missing(page->subject, name, request->arena));
    return false;
  }
  if (page->json) json_open_array(page->json, "why");
  for (uint32_t i = 0; i < stories.count; i++) {
    if (page->json) {
      write_story(&stories.items[i], page->json);
    } else {
      print_story(request, &stories.items[i], page->running);
    }
  }
  if (page->json) json_close_array(page->json);
  return true;
}
