// Drives the Unicorn engine, which calls back before every instruction.
//
// An instruction is known to be complete only when the next one is about to start, or when the next
// one cannot be fetched. So one that faults is never counted.
#include "record/machine.h"

#include "inspect/search.h"

static uint64_t last_byte(const void *range) { return ((const AddressRange *)range)->end - 1; }

bool is_own_code(const RangeVector *own_code, uint64_t address) {
  uint32_t index = COUNT_BELOW(own_code, last_byte, address);
  return index < own_code->count ? own_code->items[index].start <= address : own_code->count == 0;
}

static uint64_t engine_register(const Machine *machine, int index) {
  uint64_t value = 0;
  uc_reg_read(machine->engine, machine->platform->engine_registers[index], &value);
  return value;
}

uint64_t machine_pc(const Machine *machine) {
  return engine_register(machine, machine->platform->cpu.counter);
}

void machine_get_registers(const Machine *machine, Registers *registers, int count) {
  const Platform *platform = machine->platform;
  void *places[MAX_REGISTER_COUNT];
  for (int i = 0; i < count; i++) places[i] = registers->bytes + platform->cpu.registers[i].offset;
  uc_reg_read_batch(machine->engine, (int *)platform->engine_registers, places, count);
}

void machine_set_registers(Machine *machine, const Registers *registers) {
  const Platform *platform = machine->platform;
  for (int i = 0; i < platform->cpu.register_count; i++) {
    uc_reg_write(machine->engine, platform->engine_registers[i],
                 registers->bytes + platform->cpu.registers[i].offset);
  }
}

void machine_get_code(Machine *machine, uint64_t address, uint8_t *code) {
  memset(code, 0, MAX_INSTRUCTION_LENGTH);
  memory_get(&machine->memory, address, code,
             memory_extent(&machine->memory, address, MAX_INSTRUCTION_LENGTH, 0));
}

void machine_forget_instructions(Machine *machine) {
  memset(machine->classified, 0, sizeof machine->classified);
}

// A return or a jump ends every call whose return address it leaves below the stack pointer.
static void follow_calls(Machine *machine, uint64_t next) {
  const Classified *instruction = &machine->current;
  const Platform *platform = machine->platform;
  uint64_t frame =
      engine_register(machine, platform->cpu.stack_pointer) + platform->cpu.pushed_by_call;
  CallVector *calls = &machine->calls;
  if (instruction->kind == INSTRUCTION_CALL) {
    VECTOR_PUSH(calls, (Call){.time = machine->time,
                              .site = instruction->address,
                              .target = next,
                              .return_address = instruction->address + instruction->length,
                              .frame_address = frame});
  } else if (instruction->kind != INSTRUCTION_SYSTEM_CALL) {
    while (calls->count && VECTOR_LAST(calls).frame_address < frame) calls->count--;
  }
}

void machine_complete(Machine *machine, uint64_t next) {
  if (machine->current.kind != INSTRUCTION_PLAIN) follow_calls(machine, next);
  machine->is_in_flight = false;
  machine->time++;
  machine->step += machine->current.is_own;
  machine->observer.completed(machine->observer.context, next);
}

static void stop(Machine *machine, Stop reason) {
  machine->stop = reason;
  uc_emu_stop(machine->engine);
}

// Sets `current`, and keeps it for next time unless the code can change.
static NOINLINE void classify(Machine *machine, uint64_t address, uint32_t length) {
  uint8_t code[MAX_INSTRUCTION_LENGTH + sizeof(uint64_t)] = {0};
  machine_get_code(machine, address, code);
  machine->current = (Classified){.address = address,
                                  .length = (uint8_t)MIN(length, MAX_INSTRUCTION_LENGTH),
                                  .is_own = is_own_code(machine->own_code, address)};
  machine->platform->classify(code, &machine->current);
  if (memory_extent(&machine->memory, address, 1, MAY_WRITE)) return;
  machine->classified[address % CLASSIFIED_COUNT] = machine->current;
}

static NOINLINE Stop obstacle_to(Machine *machine, const Classified *instruction) {
  if (instruction->handling == HANDLING_REPEATED) return STOP_NONE;
  if (instruction->handling >= HANDLING_PERFORMED) return STOP_NOT_EMULATED;
  const Platform *platform = machine->platform;
  Memory *memory = &machine->memory;
  uint8_t code[MAX_INSTRUCTION_LENGTH + sizeof(uint64_t)] = {0};
  memory_get(memory, instruction->address, code, instruction->length);
  uint64_t address =
      platform->operand_address(machine->engine, code, instruction->address + instruction->length);
  if (instruction->handling == HANDLING_ALIGNED) {
    machine->bad_address = address;
    return address % VECTOR_ALIGNMENT ? STOP_MISALIGNED : STOP_NONE;
  }
  uint64_t operand = 0;
  memory_get(memory, address, &operand, memory_extent(memory, address, sizeof operand, 0));
  machine->correction =
      platform->correction_for(machine->engine, code, instruction->length, operand);
  return STOP_NONE;
}

static Stop begin(Machine *machine, uint64_t address, uint32_t length) {
  if (UNLIKELY(machine->time >= machine->time_limit)) return STOP_AT_TIME_LIMIT;
  const Classified *known = &machine->classified[address % CLASSIFIED_COUNT];
  if (LIKELY(known->address == address && known->length)) {
    machine->current = *known;
  } else {
    classify(machine, address, length);
  }
  const Classified *instruction = &machine->current;
  if (UNLIKELY(machine->step == machine->step_limit) && instruction->is_own)
    return STOP_AT_STEP_LIMIT;
  return LIKELY(instruction->handling == HANDLING_EMULATED) ? STOP_NONE
                                                            : obstacle_to(machine, instruction);
}

static void on_instruction(uc_engine *engine, uint64_t address, uint32_t length, void *context) {
  Machine *machine = context;
  if (UNLIKELY(machine->stop)) return;
  if (LIKELY(machine->is_in_flight)) {
    // The engine comes back once more to find the count at zero, which a processor does not.
    if (UNLIKELY(machine->current.handling == HANDLING_REPEATED) &&
        address == machine->current.address && machine->platform->has_finished_repeating(engine)) {
      return;
    }
    if (UNLIKELY(machine->current.handling == HANDLING_CORRECTED)) {
      stop(machine, STOP_TO_CORRECT); // translated code would not notice new flags
      return;
    }
    machine_complete(machine, address);
  }
  Stop reason = begin(machine, address, length);
  if (UNLIKELY(reason)) stop(machine, reason);
  machine->is_in_flight = !reason;
}

static bool on_bad_access(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
                          int64_t value, void *context) {
  (void)engine, (void)size, (void)value;
  Machine *machine = context;
  if (machine->stop) return false;
  machine->stop = STOP_BAD_ACCESS;
  machine->bad_address = address;
  machine->bad_access = MAY_READ;
  if (type == UC_MEM_WRITE_UNMAPPED || type == UC_MEM_WRITE_PROT) machine->bad_access = MAY_WRITE;
  if (type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT) machine->bad_access = MAY_EXECUTE;
  return false;
}

static void on_interrupt(uc_engine *engine, uint32_t number, void *context) {
  (void)engine;
  Machine *machine = context;
  machine->interrupt = number;
  stop(machine, STOP_INTERRUPT);
}

static void correct_flags(Machine *machine) {
  int index = machine->platform->cpu.flags;
  uint64_t flags =
      (engine_register(machine, index) & ~machine->correction.mask) | machine->correction.flags;
  uc_reg_write(machine->engine, machine->platform->engine_registers[index], &flags);
}

Stop machine_run(Machine *machine, Time time_limit) {
  machine->time_limit = time_limit;
  do {
    machine->stop = STOP_NONE;
    machine->is_in_flight = false;
    uc_emu_start(machine->engine, machine_pc(machine), 0, 0, 0);
    bool cannot_fetch = machine->stop == STOP_BAD_ACCESS && machine->bad_access == MAY_EXECUTE;
    if (machine->stop == STOP_TO_CORRECT) correct_flags(machine);
    if (machine->stop == STOP_TO_CORRECT || (cannot_fetch && machine->is_in_flight))
      machine_complete(machine, machine_pc(machine));
  } while (machine->stop == STOP_TO_CORRECT);
  if (machine->time >= machine->time_limit) return STOP_AT_TIME_LIMIT;
  return machine->stop ? machine->stop : STOP_UNKNOWN_INSTRUCTION;
}

static void add_hook(Machine *machine, int type, void *callback, void *context) {
  uc_hook hook;
  if (callback) uc_hook_add(machine->engine, &hook, type, callback, context, 1, 0);
}

Machine *machine_new(const Platform *platform, const RangeVector *own_code, Observer observer) {
  Machine *machine = heap_zeroed(1, sizeof *machine);
  machine->platform = platform;
  machine->own_code = own_code;
  machine->observer = observer;
  machine->step_limit = UINT64_MAX;
  uc_err error = uc_open(platform->architecture, platform->mode, &machine->engine);
  if (error) INTERNAL_ERROR("the emulator cannot start: %s", uc_strerror(error));
  machine->memory.engine = machine->engine;
  platform->prepare_engine(machine->engine);
  uc_ctl_exits_enable(machine->engine); // with none listed, no address stops the engine
  add_hook(machine, UC_HOOK_CODE, (void *)on_instruction, machine);
  add_hook(machine, UC_HOOK_MEM_INVALID, (void *)on_bad_access, machine);
  add_hook(machine, UC_HOOK_INTR, (void *)on_interrupt, machine);
  add_hook(machine, UC_HOOK_MEM_WRITE, (void *)observer.writing, observer.context);
  add_hook(machine, UC_HOOK_MEM_READ, (void *)observer.reading, observer.context);
  return machine;
}

void machine_free(Machine *machine) {
  if (!machine) return;
  uc_close(machine->engine);
  memory_free(&machine->memory);
  VECTOR_FREE(&machine->calls);
  heap_free(machine);
}
