// Replays a segment. Nothing here reaches the host: what the kernel did comes from the patches.
#include "record/window.h"

// ---- Taking notes

void window_bring(Window *window, uint64_t address, size_t size) {
  history_bring(&window->recording->history, &window->machine->memory, &window->place,
                (AddressRange){address, address + size});
}

static void note_write(Window *window, uint64_t address, size_t size) {
  Memory *memory = &window->machine->memory;
  if (memory_extent(memory, address, size, 0) < size) return; // only in a damaged recording
  window_bring(window, address, size);
  bool has_written = window->writes.count > VECTOR_LAST(&window->notes).writes;
  WindowWrite *last = has_written ? &VECTOR_LAST(&window->writes) : NULL;
  if (last && address >= last->address && address + size <= last->address + last->size) return;
  if (last && address == last->address + last->size) {
    last->size += (uint32_t)size;
  } else {
    VECTOR_PUSH(&window->writes, (WindowWrite){address, window->before.length, (uint32_t)size});
  }
  memory_get(memory, address, buffer_extend(&window->before, size), size);
}

static void on_write(uc_engine *engine, uc_mem_type type, uint64_t address, int size, int64_t value,
                     void *window) {
  (void)engine, (void)type, (void)value;
  note_write(window, address, (size_t)size);
}

static void on_read(uc_engine *engine, uc_mem_type type, uint64_t address, int size, int64_t value,
                    void *context) {
  (void)engine, (void)type, (void)value;
  Window *window = context;
  window_bring(window, address, (size_t)size);
  bool has_read = window->reads.count > VECTOR_LAST(&window->notes).reads;
  AddressRange *last = has_read ? &VECTOR_LAST(&window->reads) : NULL;
  if (last && address == last->end) {
    last->end += (uint64_t)size;
  } else if (!last || address >= last->end || address + (uint64_t)size <= last->start) {
    VECTOR_PUSH(&window->reads, (AddressRange){address, address + (uint64_t)size});
  } // or else the engine is reading the two halves of an operand that crosses a page
}

// Except on an x86 host, the engine reports only the first read of a page, until it has been made
// to forget its pages. It does so when a permission changes, so a page that no program can have is
// kept for that.
#ifdef __x86_64__
enum { REPORTS_EVERY_READ = true };
#else
enum { REPORTS_EVERY_READ = false };
#endif

static uint64_t spare_page(const Window *window) {
  return window->machine->platform->stack_top + GUEST_PAGE;
}

static void have_reads_reported(Window *window) {
  window->is_spare_writable = !window->is_spare_writable;
  uc_mem_protect(window->machine->engine, spare_page(window), GUEST_PAGE,
                 window->is_spare_writable ? UC_PROT_WRITE : UC_PROT_NONE);
}

static void note_registers(Window *window, uint64_t next) {
  const Machine *machine = window->machine;
  const Platform *platform = machine->platform;
  const Cpu *cpu = &platform->cpu;
  int count =
      machine->current.uses_floating ? cpu->register_count : platform->common_register_count;
  size_t size =
      cpu->registers[count - 1].offset + align_up(cpu->registers[count - 1].size, sizeof next);
  Registers old;
  memcpy(&old, &window->registers, size);
  machine_get_registers(machine, &window->registers, count);
  register_set(cpu, &window->registers, cpu->counter, next);
  for (uint32_t offset = 0; offset < size; offset += sizeof next) {
    uint64_t flipped = load64(old.bytes + offset) ^ load64(window->registers.bytes + offset);
    if (flipped) VECTOR_PUSH(&window->flips, (RegisterFlip){flipped, offset});
  }
}

static void note_calls(Window *window) {
  const CallVector *calls = &window->machine->calls;
  for (uint32_t i = MIN(window->depth, calls->count); i < MAX(window->depth, calls->count); i++) {
    VECTOR_PUSH(&window->calls, calls->items[i]);
  }
  window->depth = calls->count;
}

static void start_notes(Window *window) {
  VECTOR_PUSH(&window->notes, (Notes){.flips = window->flips.count,
                                      .writes = window->writes.count,
                                      .reads = window->reads.count,
                                      .calls = window->calls.count,
                                      .patches = window->patches_used});
}

static void on_completed(void *context, uint64_t next) {
  Window *window = context;
  Machine *machine = window->machine;
  Notes *notes = &VECTOR_LAST(&window->notes);
  notes->length = machine->current.length;
  notes->kind = machine->current.kind;
  notes->is_own = machine->current.is_own;
  for (uint32_t i = notes->writes; i < window->writes.count; i++) {
    const WindowWrite *write = &window->writes.items[i];
    memory_get(&machine->memory, write->address, buffer_extend(&window->after, write->size),
               write->size);
  }
  if (!REPORTS_EVERY_READ &&
      (notes->reads < window->reads.count || notes->writes < window->writes.count))
    have_reads_reported(window);
  note_registers(window, next);
  note_calls(window);
  start_notes(window);
}

// ---- Replaying

// Returns NULL if there are not so many left.
static const char *take_patch_bytes(Window *window, size_t size) {
  size_t offset = window->patch_offset + window->patches_used;
  if (size > window->patch_end - offset) return NULL;
  window->patches_used += size;
  return window->recording->patches.bytes + offset;
}

// Starts on the patch for the instruction in hand, if it has one.
static bool take_patch_time(Window *window) {
  const char *time = take_patch_bytes(window, sizeof(uint16_t));
  if (!time || load16(time) == (uint16_t)window->machine->time) return time;
  window->patches_used -= sizeof(uint16_t);
  return false;
}

static bool patch_memory(Window *window) {
  Memory *memory = &window->machine->memory;
  const char *header = take_patch_bytes(window, sizeof(uint64_t) + sizeof(uint32_t));
  if (!header) return false;
  uint64_t address = load64(header);
  size_t size = load32(header + sizeof address);
  const char *bytes = take_patch_bytes(window, size);
  if (!bytes || memory_extent(memory, address, size, MAY_WRITE) < size) return false;
  note_write(window, address, size);
  memory_put(memory, address, bytes, size);
  memory_forget_code(memory, address, address + size);
  return true;
}

static bool patch_register(Window *window, unsigned index) {
  const Cpu *cpu = &window->machine->platform->cpu;
  if (index >= (unsigned)cpu->register_count) return false;
  const char *bytes = take_patch_bytes(window, cpu->registers[index].size);
  if (!bytes) return false;
  uint64_t value[MAX_REGISTER_SIZE / sizeof(uint64_t)] = {0};
  memcpy(value, bytes, cpu->registers[index].size);
  machine_set_register(window->machine, (int)index, value);
  window->has_new_flags |= index == (unsigned)cpu->flags;
  return true;
}

static bool apply_patch(Window *window) {
  for (;;) {
    const uint8_t *kind = (const uint8_t *)take_patch_bytes(window, 1);
    if (!kind || *kind == PATCH_END) return kind;
    if (!(*kind == PATCH_MEMORY ? patch_memory(window) : patch_register(window, *kind)))
      return false;
  }
}

static bool on_correcting(void *context) {
  Window *window = context;
  window->has_new_flags = false;
  if (take_patch_time(window)) apply_patch(window);
  return window->has_new_flags;
}

bool window_extend(Window *window) {
  Machine *machine = window->machine;
  Time end = recording_segment_end(window->recording, window->segment);
  window->patch_end = recording_patch_end(window->recording, window->segment);
  window_go_to(window, window_end(window));
  while (machine->time < end) {
    Stop stop = machine_run(machine, end);
    if (machine->time >= end) break;
    bool is_performed =
        stop == STOP_NOT_EMULATED && machine->current.handling == HANDLING_PERFORMED;
    if (!is_performed || !take_patch_time(window) || !apply_patch(window)) return false;
    machine_complete(machine, machine_pc(machine));
  }
  return true;
}

// ---- Walking

static void flip_registers(Window *window, const Notes *notes) {
  for (uint32_t i = notes[0].flips; i < notes[1].flips; i++) {
    uint8_t *word = window->registers.bytes + window->flips.items[i].offset;
    store64(word, load64(word) ^ window->flips.items[i].flipped);
  }
}

static void put_write(Window *window, uint32_t index, const Buffer *bytes) {
  const WindowWrite *write = &window->writes.items[index];
  memory_put(&window->machine->memory, write->address, bytes->bytes + write->offset, write->size);
}

static void change_calls(Window *window, const Notes *notes, bool adds) {
  CallVector *calls = &window->machine->calls;
  for (uint32_t i = notes[0].calls; i < notes[1].calls; i++) {
    if (adds) {
      VECTOR_PUSH(calls, window->calls.items[i]);
    } else {
      calls->count--;
    }
  }
}

void window_go_to(Window *window, Time time) {
  Machine *machine = window->machine;
  while (machine->time < time) {
    const Notes *notes = window_notes(window, machine->time++);
    flip_registers(window, notes);
    for (uint32_t i = notes[0].writes; i < notes[1].writes; i++)
      put_write(window, i, &window->after);
    change_calls(window, notes, notes->kind == INSTRUCTION_CALL);
    machine->step += notes->is_own;
  }
  while (machine->time > time) {
    const Notes *notes = window_notes(window, --machine->time);
    flip_registers(window, notes);
    for (uint32_t i = notes[1].writes; i-- > notes[0].writes;)
      put_write(window, i, &window->before);
    change_calls(window, notes, notes->kind != INSTRUCTION_CALL);
    machine->step -= notes->is_own;
  }
}

size_t window_patch_offset(const Window *window) {
  return window->patch_offset + window_notes(window, window->machine->time)->patches;
}

// ---- Moving

static void enter(Window *window, uint32_t segment) {
  const Checkpoint *checkpoint = &window->recording->checkpoints.items[segment];
  recording_restore(window->recording, segment, window->machine, &window->place);
  window->registers = checkpoint->registers;
  window->segment = segment;
  window->start = checkpoint->time;
  window->patch_offset = checkpoint->patch_offset;
  window->patches_used = 0;
  window->depth = window->machine->calls.count;
  window->notes.count = window->flips.count = window->writes.count = 0;
  window->reads.count = window->calls.count = 0;
  window->before.length = window->after.length = 0;
  start_notes(window);
}

void window_open(Window *window, Recording *recording, uint32_t segment) {
  *window = (Window){.recording = recording};
  window->machine =
      machine_new(recording->platform, &recording->own_code,
                  (Observer){on_completed, NULL, on_correcting, on_write, on_read, window});
  if (!REPORTS_EVERY_READ)
    uc_mem_map(window->machine->engine, spare_page(window), GUEST_PAGE, UC_PROT_NONE);
  enter(window, segment);
}

// The engine's translations are of the code as it was at the window's end.
static void forget_writable_code(Memory *memory) {
  for (uint32_t i = 0; i < memory->mappings.count; i++) {
    const Mapping *mapping = &memory->mappings.items[i];
    if (mapping->permissions & MAY_WRITE) memory_forget_code(memory, mapping->start, mapping->end);
  }
}

void window_move(Window *window, uint32_t segment) {
  for (uint32_t i = window_notes(window, window->machine->time)->writes; i-- > 0;) {
    put_write(window, i, &window->before);
  }
  forget_writable_code(&window->machine->memory);
  enter(window, segment);
}

void window_close(Window *window) {
  machine_free(window->machine);
  VECTOR_FREE(&window->place.pages);
  VECTOR_FREE(&window->notes);
  VECTOR_FREE(&window->flips);
  VECTOR_FREE(&window->writes);
  VECTOR_FREE(&window->reads);
  VECTOR_FREE(&window->calls);
  buffer_free(&window->before);
  buffer_free(&window->after);
}
