// Runs a program for the first time, and notes what a replay will need.
#include "record/recorder.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "disassemble/disassemble.h"
#include "record/kernel.h"

enum { PROBE_INTERVAL = 4096 };

// ---- Watching the machine

static void get_all_registers(const Machine *machine, Registers *registers) {
  *registers = (Registers){0};
  machine_get_registers(machine, registers, machine->platform->cpu.register_count);
}

// With the same registers and the same memory, the program will come back here for ever.
static NOINLINE void probe_for_loop(Recorder *recorder, uint64_t next) {
  Machine *machine = recorder->machine;
  LoopProbe *probe = &recorder->probe;
  Registers now;
  get_all_registers(machine, &now);
  if (next != probe->address) {
    *probe = (LoopProbe){next, machine->time, now};
    return;
  }
  probe->address = 0;
  if (memcmp(&now, &probe->registers, sizeof now) != 0) return;
  recorder->loop_length = machine->time - probe->time;
  machine->time_limit = machine->time;
}

static void on_completed(void *context, uint64_t next) {
  Recorder *recorder = context;
  const Machine *machine = recorder->machine;
  filter_add(recorder->filter, next);
  if (machine->current.kind != INSTRUCTION_PLAIN) {
    Checkpoint *checkpoint = &VECTOR_LAST(&recorder->recording->checkpoints);
    checkpoint->least_depth = MIN(checkpoint->least_depth, machine->calls.count);
    recorder->saved_calls.count = MIN(recorder->saved_calls.count, machine->calls.count);
  }
  if (UNLIKELY(next == recorder->probe.address || machine->time % PROBE_INTERVAL == 0) && next) {
    probe_for_loop(recorder, next);
  }
}

static void on_write(uc_engine *engine, uc_mem_type type, uint64_t address, int size, int64_t value,
                     void *context) {
  (void)engine, (void)type;
  Recorder *recorder = context;
  history_note_write(&recorder->recording->history, address, (size_t)size);
  if (LIKELY(!recorder->probe.address)) return;
  Memory *memory = &recorder->machine->memory;
  uint8_t old[sizeof value] = {0};
  size_t known = memory_extent(memory, address, MIN((size_t)size, sizeof value), 0);
  memory_get(memory, address, old, known);
  if (memcmp(old, &value, known) != 0) recorder->probe.address = 0;
}

// ---- Patches

static Buffer *open_patch(Recorder *recorder) {
  Buffer *patches = &recorder->recording->patches;
  if (!recorder->has_open_patch)
    store16(buffer_extend(patches, sizeof(uint16_t)), (uint16_t)recorder->machine->time);
  recorder->has_open_patch = true;
  return patches;
}

static void close_patch(Recorder *recorder) {
  if (recorder->has_open_patch) buffer_byte(&recorder->recording->patches, PATCH_END);
  recorder->has_open_patch = false;
}

// Both have just been written, in small parts. The wide reads of memcmp would have to wait for
// that.
static bool is_same_register(const uint8_t *a, const uint8_t *b, unsigned size) {
  for (unsigned i = 0; i < size; i += sizeof(uint16_t)) {
    if (load16(a + i) != load16(b + i)) return false;
  }
  return true;
}

// Gives the machine's register the value that it has in `wanted`. Returns whether that is a change.
static bool patch_register(Recorder *recorder, int index, const Registers *wanted) {
  const RegisterInfo *info = &recorder->machine->platform->cpu.registers[index];
  const uint8_t *bytes = wanted->bytes + info->offset;
  uint8_t now[MAX_REGISTER_SIZE];
  machine_get_register(recorder->machine, index, now);
  if (is_same_register(now, bytes, info->size)) return false;
  machine_set_register(recorder->machine, index, bytes);
  Buffer *patches = open_patch(recorder);
  buffer_byte(patches, index);
  buffer_append(patches, bytes, info->size);
  return true;
}

static void patch_memory(Recorder *recorder, const Outcome *outcome) {
  uint8_t stored[sizeof outcome->bytes];
  memory_get(&recorder->machine->memory, outcome->address, stored, outcome->size);
  if (memcmp(stored, outcome->bytes, outcome->size) != 0)
    recorder_store(recorder, outcome->address, outcome->bytes, outcome->size);
}

static bool on_starting(void *context) {
  Recorder *recorder = context;
  Machine *machine = recorder->machine;
  uint8_t code[CODE_ROOM] = {0};
  memory_get(&machine->memory, machine->current.address, code, machine->current.length);
  Outcome *outcome = &recorder->outcome;
  outcome->count = 0;
  outcome->address = outcome->size = 0;
  recorder->verdict = machine->platform->foresee(machine, code, outcome);
  return recorder->verdict == VERDICT_RUNS;
}

static bool on_correcting(void *context) {
  Recorder *recorder = context;
  Machine *machine = recorder->machine;
  const Cpu *cpu = &machine->platform->cpu;
  Outcome *outcome = &recorder->outcome;
  bool has_new_flags = false;
  for (int i = 0; i < outcome->count; i++) {
    int index = outcome->indices[i];
    if (index == cpu->flags) {
      register_set(cpu, &outcome->registers, index,
                   (machine_register(machine, index) & ~outcome->flag_mask) |
                       (register_value(cpu, &outcome->registers, index) & outcome->flag_mask));
    }
    has_new_flags |= patch_register(recorder, index, &outcome->registers) && index == cpu->flags;
  }
  if (outcome->size) patch_memory(recorder, outcome);
  close_patch(recorder);
  return has_new_flags;
}

// ---- Starting and stopping

static void start_machine(Recorder *recorder) {
  Recording *recording = recorder->recording;
  recorder->machine =
      machine_new(recording->platform, &recording->own_code,
                  (Observer){on_completed, on_starting, on_correcting, on_write, NULL, recorder});
  recorder->machine->step_limit = recorder->step_limit;
}

Recorder *recorder_new(Recording *recording, uint64_t step_limit, Time time_limit) {
  Recorder *recorder = heap_zeroed(1, sizeof *recorder);
  recorder->recording = recording;
  recorder->step_limit = step_limit ? step_limit : UINT64_MAX;
  recorder->time_limit = time_limit ? time_limit : END_OF_TIME;
  start_machine(recorder);
  return recording->recorder = recorder;
}

void recorder_free(Recorder *recorder) {
  if (!recorder) return;
  kernel_free(recorder->kernel);
  machine_free(recorder->machine);
  VECTOR_FREE(&recorder->saved_calls);
  heap_free(recorder);
}

// ---- Checkpoints

static uint32_t save_calls(Recorder *recorder) {
  Recording *recording = recorder->recording;
  IndexVector *saved = &recorder->saved_calls;
  const CallVector *calls = &recorder->machine->calls;
  uint32_t innermost = saved->count ? VECTOR_LAST(saved) : NO_CALL;
  while (saved->count < calls->count) {
    VECTOR_PUSH(&recording->calls, (SavedCall){calls->items[saved->count], innermost});
    innermost = recording->calls.count - 1;
    VECTOR_PUSH(saved, innermost);
  }
  return innermost;
}

// Returns where they start in the recording.
static uint32_t save_mappings(Recorder *recorder) {
  MappingVector *saved = &recorder->recording->mappings;
  const MappingVector *now = &recorder->machine->memory.mappings;
  if (recorder->needs_checkpoint) {
    for (uint32_t i = 0; i < now->count; i++) VECTOR_PUSH(saved, now->items[i]);
  }
  return saved->count - now->count;
}

void recorder_checkpoint(Recorder *recorder) {
  Recording *recording = recorder->recording;
  Machine *machine = recorder->machine;
  Checkpoint checkpoint = {.time = machine->time,
                           .step = machine->step,
                           .patch_offset = recording->patches.length,
                           .first_mapping = save_mappings(recorder),
                           .mapping_count = machine->memory.mappings.count,
                           .innermost_call = save_calls(recorder),
                           .least_depth = machine->calls.count};
  get_all_registers(machine, &checkpoint.registers);
  machine_set_registers(machine, &checkpoint.registers); // exactly as a replay will have them
  VECTOR_PUSH(&recording->checkpoints, checkpoint);
  history_checkpoint(&recording->history, &machine->memory);

  uint32_t interval = (uint32_t)(machine->time / CHECKPOINT_INTERVAL);
  if (recording->filters.count == interval) VECTOR_PUSH(&recording->filters, (Filter){0});
  recording->filters.count = interval + 1;
  recorder->filter = &VECTOR_LAST(&recording->filters);
  filter_add(recorder->filter, machine_pc(machine));
  if (recorder->needs_checkpoint) machine_forget_instructions(machine);
  recorder->needs_checkpoint = false;
}

void recorder_rewind(Recorder *recorder, Time time, uint64_t steps) {
  Recording *recording = recorder->recording;
  if (recorder->kernel) kernel_rewind(recorder->kernel, time);
  recording_cut(recording, time, steps);
  machine_free(recorder->machine);
  start_machine(recorder);
  HistoryPlace place = {0};
  recording_restore(recording, recording->checkpoints.count - 1, recorder->machine, &place);
  history_bring(&recording->history, &recorder->machine->memory, &place,
                (AddressRange){0, UINT64_MAX});
  VECTOR_FREE(&place.pages);
  recorder->saved_calls.count = 0;
  recorder->probe.address = 0;
  recorder->loop_length = 0;
  recorder->needs_checkpoint = true;
}

// ---- Changes that no emulated instruction makes

void recorder_put(Recorder *recorder, uint64_t address, const void *bytes, size_t size) {
  if (size == 0) return;
  Memory *memory = &recorder->machine->memory;
  history_note_write(&recorder->recording->history, address, size);
  memory_put(memory, address, bytes, size);
  memory_forget_code(memory, address, address + size);
}

bool recorder_store(Recorder *recorder, uint64_t address, const void *bytes, size_t size) {
  if (memory_extent(&recorder->machine->memory, address, size, MAY_WRITE) < size) return false;
  if (size == 0) return true;
  recorder_put(recorder, address, bytes, size);
  Buffer *patches = open_patch(recorder);
  buffer_byte(patches, PATCH_MEMORY);
  store64(buffer_extend(patches, sizeof(uint64_t)), address);
  store32(buffer_extend(patches, sizeof(uint32_t)), (uint32_t)size);
  buffer_append(patches, bytes, size);
  return true;
}

static bool replace_memory(Recorder *recorder, Mapping mapping, bool is_hole) {
  Memory *memory = &recorder->machine->memory;
  if (!memory_replace(memory, mapping, is_hole)) return false;
  history_clear(&recorder->recording->history, memory, (AddressRange){mapping.start, mapping.end});
  recorder->needs_checkpoint = true;
  return true;
}

bool recorder_map(Recorder *recorder, Mapping mapping) {
  return replace_memory(recorder, mapping, false);
}

bool recorder_unmap(Recorder *recorder, AddressRange range) {
  return replace_memory(recorder, (Mapping){.start = range.start, .end = range.end}, true);
}

bool recorder_supply_pages(Recorder *recorder, uint64_t address, size_t size) {
  if (recorder->kernel || address + size < address) return false;
  for (uint64_t page = page_start(address); page < address + size; page += GUEST_PAGE) {
    if (memory_mapping_at(&recorder->machine->memory, page)) continue;
    Mapping mapping = {page, page + GUEST_PAGE, MAY_READ | MAY_WRITE, MAPPING_ANONYMOUS, 0};
    if (!recorder_map(recorder, mapping)) return false;
  }
  return true;
}

// ---- Endings

void recorder_end_by_signal(Recorder *recorder, int signal, const char *cause) {
  Recording *recording = recorder->recording;
  if (recorder->kernel && kernel_has_handler(recorder->kernel, signal)) {
    recording_end(recording, ENDING_UNSUPPORTED, "unsupported: running the handler for SIG%s (%s)",
                  signal_name(signal), cause);
    return;
  }
  recording_end(recording, ENDING_SIGNAL, "killed by SIG%s: %s", signal_name(signal), cause);
  recording->ending.status = signal;
}

static const char *why_inaccessible(const Memory *memory, uint64_t address, unsigned access) {
  enum { STACK_GUARD = 1 << 20 };
  if (memory_mapping_at(memory, address)) {
    if (!memory_extent(memory, address, 1, MAY_READ)) return "which is protected";
    return access == MAY_WRITE ? "which is read-only" : "which is not executable";
  }
  const Mapping *above = memory_mapping_at(memory, address + STACK_GUARD);
  return above && above->kind == MAPPING_STACK ? "past the end of the stack (stack overflow)"
                                               : "which is not mapped";
}

static void end_by_bad_access(Recorder *recorder) {
  const Machine *machine = recorder->machine;
  uint64_t address = machine->bad_address;
  unsigned access = machine->bad_access;
  char cause[sizeof recorder->recording->ending.text];
  const char *verb = access == MAY_READ    ? "read from"
                     : access == MAY_WRITE ? "write to"
                                           : "jump to";
  snprintf(cause, sizeof cause, "%s 0x%" PRIx64 ", %s", verb, address,
           why_inaccessible(&machine->memory, address, access));
  recorder_end_by_signal(recorder, SIGSEGV, cause);
  recorder->recording->ending.address = address;
}

static void end_by_misalignment(Recorder *recorder) {
  const Platform *platform = recorder->machine->platform;
  char cause[sizeof recorder->recording->ending.text];
  snprintf(cause, sizeof cause, "%s at 0x%" PRIx64 ", which is not a multiple of %d",
           platform->aligned_thing, recorder->outcome.address, STRICT_ALIGNMENT);
  recorder_end_by_signal(recorder, platform->misalignment_signal, cause);
  recorder->recording->ending.address = recorder->outcome.address;
}

// With no `reason`, it is that the processor has no such instruction.
static void end_by_unsupported_instruction(Recorder *recorder, const char *reason) {
  Machine *machine = recorder->machine;
  uint8_t code[CODE_ROOM];
  machine_get_code(machine, machine_pc(machine), code);
  Buffer text = {0};
  Disassembler *disassembler = disassembler_new(machine->platform->cpu.machine, SYNTAX_ATT);
  Decoded decoded = disassemble(disassembler, (Text){(char *)code, MAX_INSTRUCTION_LENGTH},
                                machine_pc(machine), &text);
  disassembler_free(disassembler);
  if (decoded.kind == DECODED_INVALID) {
    recorder_end_by_signal(recorder, SIGILL, "the bytes are not an instruction of this processor");
  } else {
    recording_end(recorder->recording, ENDING_UNSUPPORTED, "unsupported instruction %.*s; %s%s",
                  decoded.name_end, text.bytes, reason ? reason : "the processor is ",
                  reason ? "" : machine->platform->cpu.model);
  }
  buffer_free(&text);
}

static void end_by_verdict(Recorder *recorder) {
  switch (recorder->verdict) {
  case VERDICT_MISALIGNED:
    end_by_misalignment(recorder);
    break;
  case VERDICT_FLOATING_TRAP:
    recorder_end_by_signal(recorder, SIGFPE, "a floating exception whose trap is enabled");
    break;
  case VERDICT_UNSUPPORTED_TRAP:
    end_by_unsupported_instruction(recorder, "it raises an x87 exception whose trap is enabled");
    break;
  default:
    end_by_unsupported_instruction(recorder, "its exact result needs an x86-64 host");
  }
}

static void end_by_instruction(Recorder *recorder) {
  switch (recorder->machine->current.handling) {
  case HANDLING_ILLEGAL:
    recorder_end_by_signal(recorder, SIGILL, "illegal instruction");
    break;
  case HANDLING_TRAP:
    recorder_end_by_signal(recorder, SIGTRAP, "breakpoint instruction");
    break;
  case HANDLING_PRIVILEGED:
    recorder_end_by_signal(recorder, SIGSEGV, "an instruction that only the kernel may run");
    break;
  default:
    end_by_unsupported_instruction(recorder, NULL);
  }
}

static void end_by_interrupt(Recorder *recorder) {
  int signal = recorder->machine->platform->signal_for_interrupt(recorder->machine->interrupt);
  if (!signal) {
    end_by_unsupported_instruction(recorder, NULL);
    return;
  }
  recorder_end_by_signal(recorder, signal,
                         signal == SIGFPE   ? "division by zero, or a quotient that does not fit"
                         : signal == SIGBUS ? "a misaligned address"
                                            : "the processor refused the instruction");
}

static void end_at_limit(Recorder *recorder, uint64_t limit, const char *unit) {
  recording_end(recorder->recording, ENDING_LIMIT, "stopped at the limit of %" PRIu64 " %s%s",
                limit, unit, limit == 1 ? "" : "s");
}

// ---- Running

// Returns false if the instruction did not take place.
static bool perform(Recorder *recorder) {
  Machine *machine = recorder->machine;
  const Cpu *cpu = &machine->platform->cpu;
  uint8_t code[CODE_ROOM];
  machine_get_code(machine, machine->current.address, code);
  Registers after;
  get_all_registers(machine, &after);
  uint64_t next = machine->current.address + machine->current.length;
  register_set(cpu, &after, cpu->counter, next);
  machine->platform->perform(cpu, code, &after, machine->time);
  if (machine->current.kind == INSTRUCTION_SYSTEM_CALL) {
    if (!recorder->kernel) {
      recording_end(recorder->recording, ENDING_UNSUPPORTED, "a blank machine has no system calls");
    }
    if (!recorder->kernel || !kernel_call(recorder->kernel, &after)) return false;
  }
  for (int i = 0; i < cpu->register_count; i++) patch_register(recorder, i, &after);
  close_patch(recorder);
  recorder->probe.address = 0;
  machine_complete(machine, next);
  return true;
}

// Returns false to pause. `start` is the time at which this stretch of recording began.
static bool handle(Recorder *recorder, Stop stop, Time start) {
  const Machine *machine = recorder->machine;
  switch (stop) {
  case STOP_AT_STEP_LIMIT:
    end_at_limit(recorder, recorder->step_limit, "step");
    break;
  case STOP_NOT_ALLOWED:
    end_by_verdict(recorder);
    break;
  case STOP_BAD_ACCESS:
    end_by_bad_access(recorder);
    break;
  case STOP_ENGINE_BROKEN:
    recording_end(recorder->recording, ENDING_UNSUPPORTED,
                  "unsupported: an invalid instruction at or soon after 0x%" PRIx64
                  ", which the emulator cannot read",
                  machine_pc(machine));
    break;
  case STOP_INTERRUPT:
    end_by_interrupt(recorder);
    break;
  case STOP_UNKNOWN_INSTRUCTION:
    end_by_unsupported_instruction(recorder, NULL);
    break;
  case STOP_NOT_EMULATED:
    if (machine->current.handling == HANDLING_PERFORMED) {
      if (machine->current.kind == INSTRUCTION_SYSTEM_CALL && machine->time != start) return false;
      return perform(recorder);
    }
    end_by_instruction(recorder);
    break;
  default:
    break;
  }
  return true;
}

// One instruction at a time, so that one that touches a new page can start again with it there.
static Stop run_blank(Recorder *recorder) {
  Machine *machine = recorder->machine;
  uint64_t pc = machine_pc(machine);
  if (!range_holds(recorder->blank_code, pc)) {
    recording_end(recorder->recording, ENDING_LEFT_CODE, "left the code for 0x%" PRIx64, pc);
    return STOP_NONE;
  }
  Registers before;
  get_all_registers(machine, &before);
  Stop stop = machine_run(machine, machine->time + 1);
  if (stop != STOP_BAD_ACCESS || memory_mapping_at(&machine->memory, machine->bad_address))
    return stop;
  machine_set_registers(machine, &before);
  return recorder_supply_pages(recorder, machine->bad_address, 1) ? STOP_NONE : stop;
}

static void end_if_futile(Recorder *recorder) {
  if (recorder->loop_length) {
    recording_end(recorder->recording, ENDING_ENDLESS_LOOP,
                  "stopped in an endless loop: nothing changes from one round of %" PRIu64
                  " instruction%s to the next",
                  recorder->loop_length, recorder->loop_length == 1 ? "" : "s");
  } else if (recorder->machine->time >= recorder->time_limit) {
    end_at_limit(recorder, recorder->time_limit, "instruction");
  }
}

bool recording_grow(Recording *recording) {
  Recorder *recorder = recording->recorder;
  if (!recorder || recording->ending.kind || !recording_may_continue(recording, recording->time))
    return false;
  Machine *machine = recorder->machine;
  Time start = machine->time;
  Time border = (start / CHECKPOINT_INTERVAL + 1) * CHECKPOINT_INTERVAL;
  for (bool goes_on = true; goes_on && machine->time < border && !recording->ending.kind;) {
    Stop stop = recorder->kernel ? machine_run(machine, MIN(border, recorder->time_limit))
                                 : run_blank(recorder);
    goes_on = handle(recorder, stop, start);
    recording->time = machine->time;
    recording->steps = machine->step;
    if (recorder->needs_checkpoint || machine->time == border) recorder_checkpoint(recorder);
    if (!recording->ending.kind) end_if_futile(recorder);
  }
  return machine->time > start;
}

uint64_t recording_last_pc(const Recording *recording) {
  return machine_pc(recording->recorder->machine);
}

void recording_finish(Recording *recording) {
  while (recording_grow(recording)) continue;
  if (!recording->ending.kind) recording_end(recording, ENDING_INTERRUPTED, "interrupted");
}

Recording *recording_start_blank(const Cpu *cpu, Text code, uint64_t address, uint64_t step_limit) {
  Recording *recording = recording_new(platform_of(cpu));
  Recorder *recorder = recorder_new(recording, step_limit, 0);
  recorder->blank_code = (AddressRange){address, address + code.length};
  // The engine reads ahead of the last instruction, as far as a block of them can reach.
  uint64_t end = align_up(address + code.length, GUEST_PAGE) + (uint64_t)2 * GUEST_PAGE;
  recorder_map(recorder,
               (Mapping){page_start(address), end, MAY_READ | MAY_EXECUTE, MAPPING_ANONYMOUS, 0});
  recorder_put(recorder, address, code.bytes, code.length);
  machine_aim(recorder->machine, address, recording->platform->stack_top);
  recorder_checkpoint(recorder);
  return recording;
}
