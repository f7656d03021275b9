#include "view/links_watch.h"

static WatchedObject *add_object(WatchedLink *watched, const char *name, Text bytes, bool is_own) {
  WatchedObject *object = ARENA_NEW(watched->arena, WatchedObject);
  *object = (WatchedObject){
      .name = arena_copy_string(watched->arena, name), .bytes = bytes, .is_own = is_own};
  VECTOR_PUSH_IN(watched->arena, &watched->objects, object);
  return object;
}

static void add_own_objects(WatchedLink *watched) {
  for (uint32_t i = watched->objects.count; i < watched->build.objects.count; i++) {
    const BuiltFile *file = &watched->build.objects.items[i];
    WatchedObject *object = add_object(watched, file->name, file->bytes, true);
    void **slot = map_slot(&watched->objects_by_name, text_of(object->name));
    if (!*slot) *slot = object;
  }
}

// An archive may hold two members of one name, so the others are told apart by where they lie.
static WatchedObject *find_object(WatchedLink *watched, LinkSection section, bool is_wanted) {
  WatchedObject *object = map_get(&watched->objects_by_name, text_of(section.file));
  if (object || !is_wanted) return object;
  Text place = KEY_OF(section.object.bytes);
  object = map_get(&watched->objects_by_bytes, place);
  if (object) return object;
  Text bytes = {arena_copy(watched->arena, section.object.bytes, section.object.length),
                section.object.length};
  object = add_object(watched, section.file, bytes, false);
  place.bytes = arena_copy(watched->arena, place.bytes, place.length);
  map_put(&watched->objects_by_bytes, place, object);
  return object;
}

static WatchedSection *find_section(WatchedLink *watched, LinkSection section, bool is_wanted) {
  WatchedObject *object = find_object(watched, section, is_wanted);
  if (!object) return NULL;
  while (object->sections.count <= section.index)
    VECTOR_PUSH_IN(watched->arena, &object->sections, (WatchedSection){0});
  return &object->sections.items[section.index];
}

static void see_file(void *context, const char *path) {
  WatchedLink *watched = context;
  VECTOR_PUSH_IN(watched->arena, &watched->files, arena_copy_string(watched->arena, path));
}

static void see_section(void *context, LinkSection section, uint64_t address) {
  WatchedLink *watched = context;
  WatchedSection *kept = find_section(watched, section, watched->keeps_all);
  if (!kept) return;
  kept->is_placed = true;
  kept->address = address;
}

static void see_relocation(void *context, const LinkRelocation *relocation) {
  WatchedLink *watched = context;
  WatchedSection *section = find_section(watched, relocation->section,
                                         watched->keeps_all || relocation->outcome == LINK_OPEN);
  if (!section) {
    watched->ignored_count++;
    return;
  }
  LinkRelocation *copy = arena_copy(watched->arena, relocation, sizeof *relocation);
  copy->section = (LinkSection){0};
  copy->home = arena_copy_string(watched->arena, relocation->home);
  while (section->relocations.count <= relocation->index)
    VECTOR_PUSH_IN(watched->arena, &section->relocations, NULL);
  section->relocations.items[relocation->index] = copy;
}

static void prepare_link(void *context, LinkRequest *request) {
  WatchedLink *watched = context;
  add_own_objects(watched);
  request->observer = &watched->observer;
}

ViewStatus watch_link(WatchedLink *watched, ViewRequest *request, bool is_versus) {
  *watched = (WatchedLink){.arena = request->arena,
                           .keeps_all = request->shows_all,
                           .observer = {watched, see_file, see_section, see_relocation}};
  request->build.link = LINK_IF_WHOLE;
  request->build.prepare_link = prepare_link;
  request->build.context = watched;
  ViewStatus status = view_build(request, is_versus, &watched->build);
  add_own_objects(watched);
  return status;
}

void watched_link_free(WatchedLink *watched) {
  map_free(&watched->objects_by_name);
  map_free(&watched->objects_by_bytes);
  build_free(&watched->build);
}
