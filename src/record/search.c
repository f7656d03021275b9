// Finds the next or the last breakpoint, write or return. Only segments that may match are
// replayed.
#include "record/cursor_state.h"
#include "record/recorder.h"

typedef struct {
  Cursor *cursor;
  Recording *recording;
  const Search *search;
} Hunt;

// The last segment has no checkpoint after it to tell.
static bool may_be_written(const Hunt *hunt, uint32_t segment) {
  const Recording *recording = hunt->recording;
  bool is_last = segment + 1 == recording->checkpoints.count;
  for (size_t i = 0; i < hunt->search->watch_count; i++) {
    if (is_last || history_was_written(&recording->history, hunt->search->watches[i], segment + 1))
      return true;
  }
  return false;
}

static bool may_match(const Hunt *hunt, uint32_t segment) {
  const Search *search = hunt->search;
  const Checkpoint *checkpoint = &hunt->recording->checkpoints.items[segment];
  const Filter *filter = &hunt->recording->filters.items[checkpoint->time / CHECKPOINT_INTERVAL];
  for (size_t i = 0; i < search->breakpoint_count; i++) {
    if (filter_may_have(filter, search->breakpoints[i])) return true;
  }
  return checkpoint->least_depth < search->depth_below || may_be_written(hunt, segment);
}

static bool writes_to_watch(const Hunt *hunt, const Notes *notes, Found *found) {
  for (uint32_t i = notes[0].writes; i < notes[1].writes; i++) {
    const WindowWrite *write = &hunt->cursor->window.writes.items[i];
    for (size_t index = 0; index < hunt->search->watch_count; index++) {
      AddressRange watch = hunt->search->watches[index];
      if (!ranges_overlap(watch, (AddressRange){write->address, write->address + write->size}))
        continue;
      *found = (Found){FOUND_WRITE, index};
      return true;
    }
  }
  return false;
}

static bool is_place_to_stop(const Hunt *hunt, Found *found) {
  uint64_t pc = cursor_pc(hunt->cursor);
  for (size_t index = 0; index < hunt->search->breakpoint_count; index++) {
    if (hunt->search->breakpoints[index] != pc) continue;
    *found = (Found){FOUND_BREAKPOINT, index};
    return true;
  }
  *found = (Found){FOUND_DEPTH, 0};
  return cursor_depth(hunt->cursor) < hunt->search->depth_below;
}

static bool walk_forwards(const Hunt *hunt, Time from, Time to, Found *found) {
  cursor_go_to(hunt->cursor, from);
  for (const Notes *notes;
       cursor_time(hunt->cursor) < to && (notes = cursor_next_notes(hunt->cursor));) {
    bool writes = writes_to_watch(hunt, notes, found);
    cursor_forward(hunt->cursor);
    if (writes || is_place_to_stop(hunt, found)) return true;
  }
  return false;
}

static bool walk_backwards(const Hunt *hunt, Time from, Time to, Found *found) {
  for (Time time = from; time > to && cursor_go_to(hunt->cursor, time - 1); time--) {
    const Notes *notes = cursor_next_notes(hunt->cursor);
    if (notes && (writes_to_watch(hunt, notes, found) || is_place_to_stop(hunt, found)))
      return true;
  }
  return false;
}

static Found give_up(const Hunt *hunt, Time time, FoundKind kind) {
  cursor_go_to(hunt->cursor, time);
  return (Found){kind, 0};
}

static Found hunt_forwards(const Hunt *hunt) {
  Recording *recording = hunt->recording;
  for (Time time = cursor_time(hunt->cursor);;) {
    if (time >= recording->time) {
      time = recording->time;
      if (!recording_grow(recording))
        return give_up(hunt, time, recording->ending.kind ? FOUND_NOTHING : FOUND_INTERRUPTED);
    }
    uint32_t segment = recording_segment_at(recording, time);
    Time end = recording_segment_end(recording, segment);
    if (may_match(hunt, segment)) {
      Found found;
      if (walk_forwards(hunt, time, end, &found)) return found;
      if (!recording_may_continue(recording, end)) return give_up(hunt, end, FOUND_INTERRUPTED);
    }
    time = end;
  }
}

static Found hunt_backwards(const Hunt *hunt) {
  const Recording *recording = hunt->recording;
  for (Time time = cursor_time(hunt->cursor); time > 0;) {
    uint32_t segment = recording_segment_at(recording, time - 1);
    Time start = recording->checkpoints.items[segment].time;
    if (may_match(hunt, segment)) {
      Found found;
      if (walk_backwards(hunt, time, start, &found)) return found;
      if (!recording_may_continue(recording, start)) return give_up(hunt, start, FOUND_INTERRUPTED);
    }
    time = start;
  }
  return give_up(hunt, 0, FOUND_NOTHING);
}

Found cursor_search(Cursor *cursor, Direction direction, const Search *search) {
  Hunt hunt = {.cursor = cursor, .recording = cursor->recording, .search = search};
  return direction == FORWARDS ? hunt_forwards(&hunt) : hunt_backwards(&hunt);
}
