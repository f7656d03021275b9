// Moving through a recording, and changing its past.
//
// The window is always on the segment that starts with or holds the present time, never on one that
// ends there. So the state is the checkpoint's own, with its new mappings or the user's changes.
#include <inttypes.h>

#include "base/search.h"
#include "record/cursor_state.h"
#include "record/recorder.h"

Cursor *cursor_new(Recording *recording) {
  Cursor *cursor = heap_zeroed(1, sizeof *cursor);
  cursor->recording = recording;
  cursor->generation = recording->generation;
  window_open(&cursor->window, recording, recording_segment_at(recording, 0));
  return cursor;
}

void cursor_free(Cursor *cursor) {
  if (!cursor) return;
  window_close(&cursor->window);
  heap_free(cursor);
}

// ---- The state

Recording *cursor_recording(const Cursor *cursor) { return cursor->recording; }
Time cursor_time(const Cursor *cursor) { return cursor->window.machine->time; }
uint64_t cursor_step(const Cursor *cursor) { return cursor->window.machine->step; }
const Registers *cursor_registers(const Cursor *cursor) { return &cursor->window.registers; }
uint32_t cursor_depth(const Cursor *cursor) { return cursor->window.machine->calls.count; }

uint64_t cursor_register(const Cursor *cursor, int index) {
  return register_value(&cursor->recording->platform->cpu, &cursor->window.registers, index);
}

uint64_t cursor_pc(const Cursor *cursor) {
  return cursor_register(cursor, cursor->recording->platform->cpu.counter);
}

uint64_t cursor_sp(const Cursor *cursor) {
  return cursor_register(cursor, cursor->recording->platform->cpu.stack_pointer);
}

size_t cursor_read(const Cursor *cursor, uint64_t address, void *bytes, size_t size) {
  Memory *memory = &cursor->window.machine->memory;
  size = memory_extent(memory, address, size, 0);
  window_bring((Window *)&cursor->window, address, size); // which changes nothing that shows
  memory_get(memory, address, bytes, size);
  return size;
}

size_t cursor_string_length(const Cursor *cursor, uint64_t address) {
  size_t length = 0;
  for (char byte; cursor_read(cursor, address + length, &byte, 1) && byte;) length++;
  return length;
}

Effect cursor_effect_at(const Cursor *cursor, uint64_t address) {
  char code[MAX_INSTRUCTION_LENGTH];
  Text bytes = {code, cursor_read(cursor, address, code, sizeof code)};
  return processor_for(cursor->recording->platform->cpu.machine)->effect_of(bytes, address);
}

const Mapping *cursor_mappings(const Cursor *cursor, uint32_t *count) {
  *count = cursor->window.machine->memory.mappings.count;
  return cursor->window.machine->memory.mappings.items;
}

const Mapping *cursor_mapping_at(const Cursor *cursor, uint64_t address) {
  return memory_mapping_at(&cursor->window.machine->memory, address);
}

const Call *cursor_call(const Cursor *cursor, uint32_t level) {
  return &cursor->window.machine->calls.items[cursor_depth(cursor) - 1 - level];
}

uint32_t cursor_level_above(const Cursor *cursor, uint64_t address) {
  uint32_t level;
  FIND_FIRST(level, cursor_depth(cursor), cursor_call(cursor, level)->frame_address > address);
  return level;
}

bool cursor_is_in_call(const Cursor *cursor, uint32_t depth, Time time) {
  const CallVector *calls = &cursor->window.machine->calls;
  return !depth || (depth <= calls->count && calls->items[depth - 1].time == time);
}

// ---- Moving

// Only a file that was altered, or another version of the emulator, can bring this about.
static void end_where_replay_failed(Cursor *cursor) {
  Recording *recording = cursor->recording;
  recording_cut(recording, cursor_time(cursor), cursor_step(cursor));
  recording_end(recording, ENDING_UNSUPPORTED,
                "the recording does not replay past instruction %" PRIu64, recording->time);
}

// Brings the window to the segment of `time`, and replays that if it has not reached `needed`.
static void bring_window(Cursor *cursor, Time time, Time needed) {
  Recording *recording = cursor->recording;
  Window *window = &cursor->window;
  uint32_t segment = recording_segment_at(recording, time);
  bool is_broken = window->machine->stop == STOP_ENGINE_BROKEN && segment != window->segment;
  if (cursor->generation != recording->generation || is_broken) {
    window_close(window);
    window_open(window, recording, segment);
    cursor->generation = recording->generation;
  } else if (segment != window->segment) {
    window_move(window, segment);
  }
  if (needed > window_end(window) && !window_extend(window)) {
    end_where_replay_failed(cursor);
    bring_window(cursor, recording->time, recording->time);
  }
}

// Whether the window can be walked to that time as it is, and is the right one there.
static bool is_at_hand(const Cursor *cursor, Time time) {
  const Window *window = &cursor->window;
  return cursor->generation == cursor->recording->generation && time >= window->start &&
         time < window_end(window);
}

bool cursor_go_to(Cursor *cursor, Time time) {
  Recording *recording = cursor->recording;
  Time reached = time;
  if (!is_at_hand(cursor, time)) {
    while (recording->time < time && recording_grow(recording)) continue;
    bring_window(cursor, MIN(time, recording->time), MIN(time, recording->time));
    reached = MIN(time, recording->time);
  }
  window_go_to(&cursor->window, reached);
  recording->furthest_seen = MAX(recording->furthest_seen, reached);
  return reached == time;
}

const Notes *cursor_next_notes(Cursor *cursor) {
  Recording *recording = cursor->recording;
  Time time = MIN(cursor_time(cursor), recording->time);
  if (!is_at_hand(cursor, time)) {
    if (time == recording->time) recording_grow(recording);
    bring_window(cursor, time, MIN(time + 1, recording->time));
    window_go_to(&cursor->window, MIN(time, recording->time));
  }
  return time < recording->time ? window_notes(&cursor->window, time) : NULL;
}

bool cursor_forward(Cursor *cursor) { return cursor_go_to(cursor, cursor_time(cursor) + 1); }

bool cursor_backward(Cursor *cursor) {
  return cursor_time(cursor) > 0 && cursor_go_to(cursor, cursor_time(cursor) - 1);
}

static uint64_t checkpoint_step(const void *checkpoint) {
  return ((const Checkpoint *)checkpoint)->step;
}

static bool has_reached_step(const Recording *recording, uint64_t step) {
  if (recording->steps != step || recording->ending.kind) return recording->steps >= step;
  return recording_is_own_code(recording, recording_last_pc(recording));
}

bool cursor_go_to_step(Cursor *cursor, uint64_t step) {
  Recording *recording = cursor->recording;
  while (!has_reached_step(recording, step) && recording_grow(recording)) continue;
  bool exists = has_reached_step(recording, step);
  if (step >= recording->steps) return cursor_go_to(cursor, recording->time) && exists;
  uint32_t segment = COUNT_BELOW(&recording->checkpoints, checkpoint_step, step + 1) - 1;
  bool is_near = segment == cursor->window.segment && cursor->generation == recording->generation;
  if (!is_near) cursor_go_to(cursor, recording->checkpoints.items[segment].time);
  while (cursor_step(cursor) > step && cursor_backward(cursor)) continue;
  for (const Notes *next; (next = cursor_next_notes(cursor)); cursor_forward(cursor)) {
    if (next->is_own && cursor_step(cursor) >= step) return true;
  }
  return false;
}

// ---- Changing the past

bool cursor_is_in_the_past(const Cursor *cursor) {
  return cursor_time(cursor) < cursor->recording->furthest_seen;
}

// Leaves the recorder in the cursor's state, with nothing after it.
static Recorder *drop_future(Cursor *cursor) {
  Recording *recording = cursor->recording;
  Recorder *recorder = recording->recorder;
  cursor_go_to(cursor, cursor_time(cursor));
  const Window *window = &cursor->window;
  const Machine *present = window->machine;
  recording->patches.length = window_patch_offset(window);
  recorder_rewind(recorder, present->time, present->step);
  for (uint32_t i = 0; i < window_notes(window, present->time)->writes; i++) {
    const WindowWrite *write = &window->writes.items[i];
    recorder_put(recorder, write->address, window->after.bytes + write->offset, write->size);
  }
  Machine *machine = recorder->machine;
  machine->time = present->time;
  machine->step = present->step;
  machine->calls.count = 0;
  for (uint32_t i = 0; i < present->calls.count; i++)
    VECTOR_PUSH(&machine->calls, present->calls.items[i]);
  machine_set_registers(machine, &window->registers);
  return recorder;
}

static const char *go_on_from_change(Cursor *cursor) {
  recorder_checkpoint(cursor->recording->recorder);
  cursor_go_to(cursor, cursor_time(cursor));
  return NULL;
}

static const char *obstacle_to_change(const Cursor *cursor) {
  const Recording *recording = cursor->recording;
  if (!recording->recorder) return "a saved recording cannot be changed";
  uint32_t count = recording->system_calls.count;
  bool is_just_after_call =
      count && recording->system_calls.items[count - 1].time + 1 == cursor_time(cursor);
  bool is_over = recording->ending.kind == ENDING_EXIT || recording->ending.kind == ENDING_SIGNAL;
  return is_over && is_just_after_call && cursor_time(cursor) == recording->time
             ? "the program has ended"
             : NULL;
}

const char *cursor_set_register(Cursor *cursor, int index, const void *bytes) {
  if (obstacle_to_change(cursor)) return obstacle_to_change(cursor);
  const RegisterInfo *info = &cursor->recording->platform->cpu.registers[index];
  Registers registers = cursor->window.registers;
  memcpy(registers.bytes + info->offset, bytes, info->size);
  machine_set_registers(drop_future(cursor)->machine, &registers);
  return go_on_from_change(cursor);
}

const char *cursor_set_memory(Cursor *cursor, uint64_t address, Text bytes) {
  if (obstacle_to_change(cursor)) return obstacle_to_change(cursor);
  bool is_mapped =
      memory_extent(&cursor->window.machine->memory, address, bytes.length, 0) == bytes.length;
  const char *unmapped = "that memory is not mapped";
  if (!is_mapped && cursor->recording->recorder->kernel) return unmapped;
  Recorder *recorder = drop_future(cursor);
  is_mapped = is_mapped || recorder_supply_pages(recorder, address, bytes.length);
  if (is_mapped) recorder_put(recorder, address, bytes.bytes, bytes.length);
  go_on_from_change(cursor);
  return is_mapped ? NULL : unmapped;
}
