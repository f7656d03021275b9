// `vitro layout --run`: the parts of memory that exist only while the program runs.
#include "debugger/location.h"
#include "view/layout.h"
#include "view/run_open.h"

enum { DEFAULT_STEP_LIMIT = 100 * 1000 * 1000, MOST_FRAMES_NAMED = 8 };

// ---- Getting there

static ViewStatus go_to_location(ViewRequest *request, RunningLayout *running, const char *text) {
  Inquiry inquiry = inquiry_at(&running->debuggee, running->cursor, request->arena);
  Location location = location_find(&inquiry, text, NULL);
  if (inquiry.error) return view_fail(request, VIEW_FAILED, "--at %s: %s", text, inquiry.error);
  if (location_reach(&inquiry, &location)) return VIEW_DONE;
  const Ending *ending = recording_ending(running->run.recording);
  return view_fail(request, VIEW_FAILED, "the program never gets to %s: %s", text,
                   ending->kind ? ending->text : "interrupted");
}

ViewStatus running_layout_open(ViewRequest *request, const Subject *subject, size_t first_option,
                               const char *location, RunningLayout *running) {
  Run *run = &running->run;
  if (!subject->build.linked.name)
    return view_fail(request, VIEW_FAILED, "--run needs a whole program");
  run->build =
      (Build){.linked = subject->build.linked, .was_given_linked = subject->build.was_given_linked};
  ViewStatus status = view_start_run(
      request, (RunWishes){.first_option = first_option, .default_limit = DEFAULT_STEP_LIMIT}, run);
  if (status != VIEW_DONE) return status;
  running->cursor = cursor_new(run->recording);
  debuggee_open(&running->debuggee, run);
  cursor_go_to_step(running->cursor, 0);
  const Ending *ending = recording_ending(run->recording);
  if (!recording_is_own_code(run->recording, cursor_pc(running->cursor))) {
    status = view_fail(request, VIEW_FAILED, "the program never gets to its own code: %s",
                       ending->kind ? ending->text : "interrupted");
  } else if (location) {
    status = go_to_location(request, running, location);
  }
  view_end_progress();
  return status;
}

void running_layout_close(RunningLayout *running) {
  if (running->cursor) debuggee_close(&running->debuggee);
  cursor_free(running->cursor);
  run_close(&running->run);
}

// ---- What is there

static const Site *site_at(RunningLayout *running, uint64_t address) {
  return run_site(&running->run, cursor_time(running->cursor), address);
}

const char *running_moment(RunningLayout *running, Arena *arena) {
  const Site *site = site_at(running, cursor_pc(running->cursor));
  const char *text =
      arena_format(arena, "after %s", counted(arena, cursor_step(running->cursor), "step"));
  return joined(arena, joined(arena, text, ", in ", site->name), " at ",
                position_text(arena, site->position));
}

void running_update_values(RunningLayout *running, MemoryMap *map, Arena *arena) {
  for (Region *region = map->regions.items; region < map->regions.items + map->regions.count;
       region++) {
    for (uint32_t i = 0; i < region->occupants.count && !region->is_per_thread; i++) {
      Occupant *occupant = &region->occupants.items[i];
      if (occupant->kind != HOLDS_VARIABLE) continue;
      uint64_t address = occupant->address + running->run.bias;
      const Item *item = site_at(running, address)->item;
      Inquiry inquiry = inquiry_at(&running->debuggee, running->cursor, arena);
      occupant->value =
          item && item->type
              ? value_text(&inquiry, value_in_memory(item->type, address), STYLE_BRIEF, 0)
              : "unknown: no type";
    }
  }
}

// The user's own functions, from the outermost in.
static const char *frame_names(RunningLayout *running, Arena *arena) {
  const Cursor *cursor = running->cursor;
  const char *names = NULL;
  unsigned count = 0;
  for (uint32_t level = 0; level <= cursor_depth(cursor); level++) {
    uint64_t address = level ? cursor_call(cursor, level - 1)->site : cursor_pc(cursor);
    if (!recording_is_own_code(running->run.recording, address)) continue;
    if (count++ == MOST_FRAMES_NAMED) return joined(arena, "...", ", ", names);
    names = joined(arena, site_at(running, address)->name, ", ", names);
  }
  return names;
}

typedef struct {
  const char *region;
  const char *holds;
  AddressRange range;
  uint8_t permissions;
} Area;

typedef VECTOR(Area) Areas;

static Area area_of(RunningLayout *running, const Mapping *mapping, Arena *arena) {
  Area area = {"mapped",
               "large malloc blocks, or the library's own tables",
               {mapping->start, mapping->end},
               mapping->permissions};
  if (mapping->kind == MAPPING_STACK) {
    area.region = "stack";
    area.holds = arena_format(arena, "%s; grows down, and its pointer is at %s",
                              joined(arena, frame_names(running, arena), "", ""),
                              address_text(arena, cursor_sp(running->cursor)));
  } else if (mapping->kind == MAPPING_HEAP) {
    area.region = "heap";
    area.holds = "malloc blocks; grows up";
  } else if (mapping->kind == MAPPING_MODULE) {
    area.region = "libs";
    area.holds = recording_module(running->run.recording, mapping->module)->name;
  } else if (mapping->kind == MAPPING_FILE) {
    area.holds = "a file";
  }
  return area;
}

// From the highest down. All the parts of a library make one area.
static Areas list_areas(RunningLayout *running, Arena *arena) {
  Areas areas = {0};
  uint32_t count;
  const Mapping *mappings = cursor_mappings(running->cursor, &count);
  while (count--) {
    const Mapping *mapping = &mappings[count];
    if (mapping->kind == MAPPING_MODULE && mapping->module == 0) continue;
    Area area = area_of(running, mapping, arena);
    if (mapping->kind == MAPPING_MODULE && areas.count && VECTOR_LAST(&areas).holds == area.holds) {
      VECTOR_LAST(&areas).range.start = mapping->start;
    } else {
      VECTOR_PUSH_IN(arena, &areas, area);
    }
  }
  return areas;
}

static const char *permissions_text(const Area *area, Arena *arena) {
  if (strcmp(area->region, "libs") == 0) return NULL;
  return arena_format(arena, "%c%c%c", area->permissions & MAY_READ ? 'r' : '-',
                      area->permissions & MAY_WRITE ? 'w' : '-',
                      area->permissions & MAY_EXECUTE ? 'x' : '-');
}

void add_running_rows(Table *table, RunningLayout *running) {
  Arena *arena = table->arena;
  Areas areas = list_areas(running, arena);
  bool has_heap = false;
  for (const Area *area = areas.items; area < areas.items + areas.count; area++) {
    has_heap |= strcmp(area->region, "heap") == 0;
    TABLE_ROW(
        table, area->region, address_text(arena, area->range.start), permissions_text(area, arena),
        "-",
        joined(arena, decimal_text(arena, (area->range.end - area->range.start) / 1024), "", "K"),
        area->holds);
  }
  if (!has_heap) TABLE_ROW(table, "heap", "(none yet)", NULL, NULL, NULL, "grows up");
}

void write_running(Json *json, RunningLayout *running, Arena *arena) {
  json_open_object(json, "running");
  json_unsigned(json, "step", cursor_step(running->cursor));
  json_position(json, site_at(running, cursor_pc(running->cursor))->position);
  json_unsigned(json, "load_base", running->run.bias);
  json_unsigned(json, "stack_pointer", cursor_sp(running->cursor));
  json_open_array(json, "areas");
  Areas areas = list_areas(running, arena);
  for (const Area *area = areas.items; area < areas.items + areas.count; area++) {
    json_open_object(json, NULL);
    json_string(json, "region", area->region);
    json_unsigned(json, "address", area->range.start);
    json_unsigned(json, "size", area->range.end - area->range.start);
    json_string(json, "permissions", permissions_text(area, arena));
    json_string(json, "holds", area->holds);
    json_close_object(json);
  }
  json_close_array(json);
  json_close_object(json);
}
