// Drives the Unicorn engine, which calls back before every instruction.
//
// An instruction is known to be complete only when the next one is about to start, or when the next
// one cannot be fetched. So one that faults is never counted.
#include "record/machine.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/search.h"

static uint64_t last_byte(const void *range) { return ((const AddressRange *)range)->end - 1; }

bool is_own_code(const RangeVector *own_code, uint64_t address) {
  uint32_t index = COUNT_BELOW(own_code, last_byte, address);
  return index < own_code->count ? own_code->items[index].start <= address : own_code->count == 0;
}

// ---- State

void machine_get_register(const Machine *machine, int index, void *bytes) {
  const Platform *platform = machine->platform;
  if (UNLIKELY(!platform->engine_registers[index])) {
    memcpy(bytes, &machine->thread_pointer, platform->cpu.address_size);
  } else {
    uc_reg_read(machine->engine, platform->engine_registers[index], bytes);
  }
}

void machine_set_register(Machine *machine, int index, const void *bytes) {
  const Platform *platform = machine->platform;
  if (UNLIKELY(!platform->engine_registers[index])) {
    memcpy(&machine->thread_pointer, bytes, platform->cpu.address_size);
    platform->set_thread_pointer(machine->engine, machine->thread_pointer);
  } else {
    uc_reg_write(machine->engine, platform->engine_registers[index], bytes);
  }
}

uint64_t machine_register(const Machine *machine, int index) {
  uint64_t value = 0;
  machine_get_register(machine, index, &value);
  return value;
}

uint64_t machine_pc(const Machine *machine) {
  return machine_register(machine, machine->platform->cpu.counter);
}

void machine_get_registers(const Machine *machine, Registers *registers, int count) {
  const Platform *platform = machine->platform;
  void *places[MAX_REGISTER_COUNT];
  for (int i = 0; i < count; i++) places[i] = registers->bytes + platform->cpu.registers[i].offset;
  uc_reg_read_batch(machine->engine, (int *)platform->engine_registers, places, count);
  if (platform->set_thread_pointer)
    register_set(&platform->cpu, registers, platform->thread_pointer, machine->thread_pointer);
}

void machine_set_registers(Machine *machine, const Registers *registers) {
  const Cpu *cpu = &machine->platform->cpu;
  uc_context_restore(machine->engine, machine->fresh_state);
  for (int i = 0; i < cpu->register_count; i++)
    machine_set_register(machine, i, registers->bytes + cpu->registers[i].offset);
}

void machine_aim(Machine *machine, uint64_t pc, uint64_t sp) {
  machine_set_register(machine, machine->platform->cpu.counter, &pc);
  machine_set_register(machine, machine->platform->cpu.stack_pointer, &sp);
}

void machine_get_code(Machine *machine, uint64_t address, uint8_t *code) {
  memset(code, 0, CODE_ROOM);
  memory_get(&machine->memory, address, code,
             memory_extent(&machine->memory, address, MAX_INSTRUCTION_LENGTH, 0));
}

uint64_t *machine_host_code(Machine *machine) {
  if (LIKELY(machine->host_code)) return machine->host_code;
  machine->host_code = mmap(NULL, HOST_CODE_SLOTS * sizeof *machine->host_code,
                            PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (machine->host_code == MAP_FAILED) out_of_memory();
  return machine->host_code;
}

void machine_forget_instructions(Machine *machine) {
  memset(machine->classified, 0, sizeof machine->classified);
}

// ---- Running

// A return or a jump ends every call whose frame address it leaves below the stack pointer. One
// that is level with it has ended too if calls push something. If they do not, it may only have
// made a tail call; but not if this is a return, or a longjmp that has ended deeper calls.
static void end_calls(Machine *machine, uint64_t sp, uint64_t next) {
  CallVector *calls = &machine->calls;
  uint32_t depth = calls->count;
  unsigned pushed = machine->platform->cpu.pushed_by_call;
  while (calls->count && VECTOR_LAST(calls).frame_address < sp + pushed) calls->count--;
  if (pushed || !calls->count || VECTOR_LAST(calls).frame_address != sp) return;
  calls->count -= machine->current.kind == INSTRUCTION_RETURN || calls->count < depth ||
                  next == VECTOR_LAST(calls).return_address;
}

static void follow_calls(Machine *machine, uint64_t next) {
  const Classified *instruction = &machine->current;
  const Cpu *cpu = &machine->platform->cpu;
  uint64_t sp = machine_register(machine, cpu->stack_pointer);
  if (instruction->kind == INSTRUCTION_CALL) {
    VECTOR_PUSH(&machine->calls,
                (Call){.time = machine->time,
                       .site = instruction->address,
                       .target = next,
                       .return_address = instruction->address + instruction->length,
                       .frame_address = sp + cpu->pushed_by_call});
  } else if (instruction->kind != INSTRUCTION_SYSTEM_CALL) {
    end_calls(machine, sp, next);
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
  uint8_t code[CODE_ROOM];
  machine_get_code(machine, address, code);
  machine->current = (Classified){.address = address,
                                  .length = (uint8_t)MIN(length, MAX_INSTRUCTION_LENGTH),
                                  .is_own = is_own_code(machine->own_code, address)};
  machine->platform->classify(code, &machine->current);
  machine->current.uses_floating |= machine->current.handling == HANDLING_PERFORMED;
  if (memory_extent(&machine->memory, address, 1, MAY_WRITE)) return;
  machine->classified[address % CLASSIFIED_COUNT] = machine->current;
}

static NOINLINE Stop obstacle_to(Machine *machine, const Classified *instruction) {
  if (instruction->handling == HANDLING_REPEATED) return STOP_NONE;
  if (instruction->handling >= HANDLING_PERFORMED) return STOP_NOT_EMULATED;
  const Observer *observer = &machine->observer;
  return !observer->allows || observer->allows(observer->context) ? STOP_NONE : STOP_NOT_ALLOWED;
}

// Returns whether the flags have changed, which translated code would not notice.
static bool correct(Machine *machine) {
  return UNLIKELY(machine->current.handling == HANDLING_CHECKED) &&
         machine->observer.correct(machine->observer.context);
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
  (void)engine;
  Machine *machine = context;
  if (UNLIKELY(machine->stop)) return;
  if (LIKELY(machine->is_in_flight)) {
    // The engine comes back once more to find the count at zero, which a processor does not.
    if (UNLIKELY(machine->current.handling == HANDLING_REPEATED) &&
        address == machine->current.address && machine->platform->has_finished_repeating(machine)) {
      return;
    }
    if (correct(machine)) {
      stop(machine, STOP_FOR_NEW_FLAGS);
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

// The engine aborts when it translates some invalid x86 instructions, which it does before any hook
// can see them. A signal handler can reach only globals.
static _Thread_local sigjmp_buf *escape;
static struct sigaction former_action;

static void on_abort(int number) {
  if (escape) siglongjmp(*escape, 1);
  sigaction(number, &former_action, NULL);
  raise(number);
}

static void catch_aborts(void) {
  struct sigaction former;
  sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = SA_NODEFER}, &former);
  if (former.sa_handler != on_abort) former_action = former;
}

static void run_engine(Machine *machine) {
  sigjmp_buf here;
  escape = &here;
  if (sigsetjmp(here, false) == 0)
    uc_emu_start(machine->engine, machine_pc(machine), 0, 0, 0);
  else
    machine->stop = STOP_ENGINE_BROKEN;
  escape = NULL;
}

Stop machine_run(Machine *machine, Time time_limit) {
  machine->time_limit = time_limit;
  do {
    machine->stop = STOP_NONE;
    machine->is_in_flight = false;
    run_engine(machine);
    bool cannot_fetch = machine->stop == STOP_BAD_ACCESS && machine->bad_access == MAY_EXECUTE;
    bool has_run = (cannot_fetch || machine->stop == STOP_ENGINE_BROKEN) && machine->is_in_flight;
    if (has_run) correct(machine);
    if (has_run || machine->stop == STOP_FOR_NEW_FLAGS)
      machine_complete(machine, machine_pc(machine));
  } while (machine->stop == STOP_FOR_NEW_FLAGS);
  if (machine->time >= machine->time_limit && machine->stop != STOP_ENGINE_BROKEN)
    return STOP_AT_TIME_LIMIT;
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
  catch_aborts();
  uc_err error = uc_open(platform->architecture, platform->mode, &machine->engine);
  if (error) INTERNAL_ERROR("the emulator cannot start: %s", uc_strerror(error));
  machine->memory.engine = machine->engine;
  platform->prepare_engine(machine->engine);
  if (uc_context_alloc(machine->engine, &machine->fresh_state)) out_of_memory();
  uc_context_save(machine->engine, machine->fresh_state);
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
  uc_context_free(machine->fresh_state);
  uc_close(machine->engine);
  if (machine->host_code) munmap(machine->host_code, HOST_CODE_SLOTS * sizeof *machine->host_code);
  memory_free(&machine->memory);
  VECTOR_FREE(&machine->calls);
  heap_free(machine);
}
