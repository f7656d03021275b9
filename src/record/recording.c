// A recording as data: what can be asked of it without running anything.
#include <stdio.h>

#include "base/search.h"
#include "record/recorder.h"

Recording *recording_new(const Platform *platform) {
  Recording *recording = heap_zeroed(1, sizeof *recording);
  recording->platform = platform;
  recording->history.modules = &recording->modules;
  return recording;
}

void recording_free(Recording *recording) {
  if (!recording) return;
  recorder_free(recording->recorder);
  history_free(&recording->history);
  VECTOR_FREE(&recording->arguments);
  VECTOR_FREE(&recording->own_code);
  VECTOR_FREE(&recording->modules);
  VECTOR_FREE(&recording->attachments);
  VECTOR_FREE(&recording->checkpoints);
  VECTOR_FREE(&recording->filters);
  VECTOR_FREE(&recording->mappings);
  VECTOR_FREE(&recording->calls);
  VECTOR_FREE(&recording->system_calls);
  VECTOR_FREE(&recording->transfers);
  buffer_free(&recording->patches);
  buffer_free(&recording->transferred);
  arena_free(&recording->arena);
  heap_free(recording);
}

Time recording_time(const Recording *recording) { return recording->time; }
uint64_t recording_steps(const Recording *recording) { return recording->steps; }
StringVector recording_arguments(const Recording *recording) { return recording->arguments; }
const Ending *recording_ending(const Recording *recording) { return &recording->ending; }

const Cpu *recording_cpu(const Recording *recording) { return &recording->platform->cpu; }

bool recording_is_own_code(const Recording *recording, uint64_t address) {
  return is_own_code(&recording->own_code, address);
}

void recording_set_progress(Recording *recording, ProgressCallback callback, void *context) {
  recording->progress = callback;
  recording->progress_context = context;
}

bool recording_may_continue(const Recording *recording, Time reached) {
  return !recording->progress || recording->progress(recording->progress_context, reached);
}

void recording_end(Recording *recording, EndingKind kind, const char *format, ...) {
  recording->ending = (Ending){.kind = kind};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(recording->ending.text, sizeof recording->ending.text, format, arguments);
  va_end(arguments);
}

// ---- Modules and attachments

static Text copy_of(Recording *recording, Text text) {
  return (Text){arena_string(&recording->arena, text.length ? text.bytes : "", text.length),
                text.length};
}

Module *recording_add_module(Recording *recording, const char *path, Text bytes) {
  Module *module = ARENA_NEW(&recording->arena, Module);
  module->name = copy_of(recording, text_of(basename(path))).bytes;
  module->bytes = copy_of(recording, bytes);
  module->loaded_at = recording->time;
  VECTOR_PUSH(&recording->modules, module);
  return module;
}

uint32_t recording_module_count(const Recording *recording) { return recording->modules.count; }

const Module *recording_module(const Recording *recording, uint32_t index) {
  return recording->modules.items[index];
}

int recording_module_at(const Recording *recording, uint64_t address, Time time) {
  for (int i = (int)recording->modules.count - 1; i >= 0; i--) {
    const Module *module = recording->modules.items[i];
    if (module->loaded_at <= time && range_holds(module->range, address)) return i;
  }
  return -1;
}

void recording_attach(Recording *recording, const char *name, Text bytes) {
  VECTOR_PUSH(&recording->attachments,
              (Attachment){copy_of(recording, text_of(name)).bytes, copy_of(recording, bytes)});
}

Text recording_attachment(const Recording *recording, const char *name) {
  for (uint32_t i = 0; i < recording->attachments.count; i++) {
    if (strcmp(recording->attachments.items[i].name, name) == 0)
      return recording->attachments.items[i].bytes;
  }
  return (Text){0};
}

// ---- System calls

uint32_t recording_system_call_count(const Recording *recording) {
  return recording->system_calls.count;
}

const SystemCall *recording_system_call(const Recording *recording, uint32_t index) {
  return &recording->system_calls.items[index];
}

const char *recording_system_call_name(const Recording *recording, uint32_t number) {
  const Platform *platform = recording->platform;
  return number < platform->system_call_count ? platform->system_call_names[number] : NULL;
}

uint32_t recording_transfer_count(const Recording *recording) { return recording->transfers.count; }

Transfer recording_transfer(const Recording *recording, uint32_t index) {
  const SavedTransfer *saved = &recording->transfers.items[index];
  return (Transfer){
      saved->time, (int)saved->stream, {recording->transferred.bytes + saved->offset, saved->size}};
}

void recording_output(const Recording *recording, Time time, Buffer *out) {
  for (uint32_t i = 0; i < recording->transfers.count; i++) {
    Transfer transfer = recording_transfer(recording, i);
    if (transfer.time >= time) return;
    if (transfer.stream != 0) buffer_text(out, transfer.bytes);
  }
}

// ---- Checkpoints

static uint64_t checkpoint_time(const void *checkpoint) {
  return ((const Checkpoint *)checkpoint)->time;
}

uint32_t recording_segment_at(const Recording *recording, Time time) {
  return COUNT_BELOW(&recording->checkpoints, checkpoint_time, time + 1) - 1;
}

Time recording_segment_end(const Recording *recording, uint32_t segment) {
  bool is_last = segment + 1 == recording->checkpoints.count;
  return is_last ? recording->time : recording->checkpoints.items[segment + 1].time;
}

size_t recording_patch_end(const Recording *recording, uint32_t segment) {
  bool is_last = segment + 1 == recording->checkpoints.count;
  return is_last ? recording->patches.length
                 : recording->checkpoints.items[segment + 1].patch_offset;
}

static void restore_calls(const Recording *recording, uint32_t innermost, CallVector *calls) {
  const SavedCall *saved = recording->calls.items;
  uint32_t depth = 0;
  for (uint32_t at = innermost; at != NO_CALL; at = saved[at].caller) depth++;
  VECTOR_RESERVE(calls, depth);
  calls->count = depth;
  for (uint32_t at = innermost; at != NO_CALL; at = saved[at].caller)
    calls->items[--depth] = saved[at].call;
}

void recording_restore(const Recording *recording, uint32_t checkpoint, Machine *machine,
                       HistoryPlace *place) {
  const Checkpoint *state = &recording->checkpoints.items[checkpoint];
  memory_set_mappings(&machine->memory, recording->mappings.items + state->first_mapping,
                      state->mapping_count);
  history_aim(place, checkpoint);
  for (uint32_t i = 0; i < state->mapping_count; i++) {
    const Mapping *mapping = &machine->memory.mappings.items[i];
    if (!(mapping->permissions & MAY_EXECUTE)) continue;
    history_bring(&recording->history, &machine->memory, place,
                  (AddressRange){mapping->start, mapping->end});
  }
  machine_forget_instructions(machine);
  machine_set_registers(machine, &state->registers);
  restore_calls(recording, state->innermost_call, &machine->calls);
  machine->time = state->time;
  machine->step = state->step;
}

void recording_cut(Recording *recording, Time time, uint64_t steps) {
  recording->checkpoints.count = recording_segment_at(recording, time) + 1;
  history_cut(&recording->history, recording->checkpoints.count);
  while (recording->system_calls.count && VECTOR_LAST(&recording->system_calls).time >= time) {
    recording->system_calls.count--;
  }
  while (recording->transfers.count && VECTOR_LAST(&recording->transfers).time >= time) {
    recording->transferred.length = VECTOR_POP(&recording->transfers).offset;
  }
  recording->time = time;
  recording->steps = steps;
  recording->furthest_seen = time;
  recording->ending = (Ending){0};
  recording->generation++;
}
