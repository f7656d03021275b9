// Usage: record_lockstep PROGRAM [ARGUMENT...]
//
// Single-steps the program beside its recording, from the loader's first instruction to the last,
// and compares every register and every written byte after each one. x86 programs run on the real
// processor, and AArch64 ones under qemu. What comes from outside the program, such as the effects
// of a system call, is copied from the recording.
#include <sched.h>
#include <sys/mman.h>

#include "record_twin_qemu.h"

#ifdef __x86_64__
#include "record_twin_ptrace.h"
#endif

enum { GADGET_PAGE = 0x20000000 }; // holds a system call, where no program has anything
#define I386_TOP 0xffffe000

typedef struct {
  const Twin *twin;
  const Platform *platform;
  uint64_t gadget;
  VECTOR(Mapping) mappings;
  Cursor *cursor;
  Effects effects;
} Pair;

// ---- Copying from the recording

static void call_kernel(Pair *pair, const char *name, AddressRange range, uint64_t permissions) {
  const Platform *platform = pair->platform;
  const Cpu *cpu = &platform->cpu;
  if (strcmp(name, "mmap") == 0 && cpu->machine == EM_386) name = "mmap2";
  uint32_t number = 0;
  while (!platform->system_call_names[number] ||
         strcmp(platform->system_call_names[number], name) != 0)
    number++;
  const uint64_t arguments[SYSTEM_CALL_ARGUMENTS] = {
      range.start, range.end - range.start, permissions, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED};
  Registers registers = *cursor_registers(pair->cursor);
  register_set(cpu, &registers, cpu->counter, pair->gadget);
  register_set(cpu, &registers, platform->system_call_number, number);
  for (int i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
    register_set(cpu, &registers, platform->system_call_arguments[i], arguments[i]);
  pair->twin->set_registers(&registers);
  pair->twin->step();
  pair->twin->get_registers(&registers, false);
  uint64_t result = register_value(cpu, &registers, cpu->result);
  if (result && result != range.start) FAIL("%s fails at %" PRIx64, name, range.start);
}

// The first call is made from the program's first instruction. qemu will not write there, so it is
// made from a system call that the program has.
static void start_twin(Pair *pair, char **words) {
  const Cpu *cpu = &pair->platform->cpu;
  cpu_set_t one = {0}; // the two processes take turns, which costs far less on one processor
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  pair->gadget = pair->twin->start(cpu, words);
  uint32_t system_call = cpu->machine == EM_AARCH64 ? 0xd4000001
                         : cpu->machine == EM_386   ? 0x80cd
                                                    : 0x050f;
  uint32_t gadget[] = {system_call,
                       0xd503201f}; // qemu's step goes on to the next instruction, a nop
  if (cpu->machine == EM_AARCH64) {
    for (uint32_t word = 0; word != system_call;)
      pair->twin->read(pair->gadget += sizeof word, &word, sizeof word);
  } else {
    pair->twin->write(pair->gadget, gadget, sizeof gadget);
  }
  AddressRange page = {GADGET_PAGE, GADGET_PAGE + PAGE};
  call_kernel(pair, "mmap", page, PROT_READ | PROT_WRITE | PROT_EXEC);
  pair->twin->write(pair->gadget = GADGET_PAGE, gadget, sizeof gadget);
  // The vDSO, which cannot be mapped over in part, has few places to go in 32 bits.
  if (cpu->machine == EM_386) call_kernel(pair, "munmap", (AddressRange){page.end, I386_TOP}, 0);
}

static void copy_mapping(Pair *pair, const Mapping *mapping) {
  static const char zeros[PAGE];
  AddressRange range = {mapping->start, mapping->end};
  call_kernel(pair, "mmap", range, PROT_READ | PROT_WRITE);
  for (uint64_t page = range.start; page < range.end; page += PAGE) {
    char bytes[PAGE];
    cursor_read(pair->cursor, page, bytes, PAGE);
    if (memcmp(bytes, zeros, PAGE) != 0) pair->twin->write(page, bytes, PAGE);
  }
  call_kernel(pair, "mprotect", range, mapping->permissions);
}

static bool is_among(const Mapping *mapping, const Mapping *others, uint32_t count) {
  for (const Mapping *other = others; other < others + count; other++) {
    if (other->start == mapping->start)
      return other->end == mapping->end && other->permissions == mapping->permissions;
  }
  return false;
}

// A mapping that looks the same is new all the same if a call has just returned an address in it.
static void copy_mappings(Pair *pair) {
  uint32_t count;
  const Mapping *now = cursor_mappings(pair->cursor, &count);
  uint64_t result = cursor_register(pair->cursor, pair->platform->cpu.result);
  for (uint32_t i = 0; i < pair->mappings.count; i++) {
    const Mapping *old = &pair->mappings.items[i];
    if (!is_among(old, now, count))
      call_kernel(pair, "munmap", (AddressRange){old->start, old->end}, 0);
  }
  for (const Mapping *mapping = now; mapping < now + count; mapping++) {
    if (!is_among(mapping, pair->mappings.items, pair->mappings.count) ||
        range_holds((AddressRange){mapping->start, mapping->end}, result))
      copy_mapping(pair, mapping);
  }
  pair->mappings.count = 0;
  for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&pair->mappings, now[i]);
}

static void copy_writes(const Pair *pair) {
  for (uint32_t i = 0; i < pair->effects.writes.count; i++) {
    const MemoryWrite *write = &pair->effects.writes.items[i];
    pair->twin->write(write->address, write->after, write->size);
  }
}

// The emulator leaves out the padding among the x87 registers, so all that lies between is copied.
static void copy_written_span(const Pair *pair) {
  enum { X87_PART = 160, ALIGNMENT = 16 };
  char bytes[X87_PART];
  uint64_t address = pair->effects.writes.items[0].address & -(uint64_t)ALIGNMENT;
  pair->twin->write(address, bytes, cursor_read(pair->cursor, address, bytes, sizeof bytes));
}

// ---- Comparing

static void compare(const Pair *pair, const char *what, const uint8_t *recorded,
                    const uint8_t *real, size_t size) {
  if (memcmp(recorded, real, size) == 0) return;
  fprintf(stderr, "instruction %" PRIu64 " at %" PRIx64 ": %s differs\n", pair->effects.start,
          pair->effects.address, what);
  for (size_t i = 0; i < size; i++) {
    if (recorded[i] != real[i])
      fprintf(stderr, "byte %zu: recorded %02x, real %02x\n", i, recorded[i], real[i]);
  }
  exit(1);
}

static void compare_memory(const Pair *pair, uint64_t address, size_t size) {
  uint8_t recorded[PAGE];
  uint8_t real[PAGE];
  cursor_read(pair->cursor, address, recorded, size);
  pair->twin->read(address, real, size);
  compare(pair, "memory", recorded, real, size);
}

static void compare_all_memory(const Pair *pair) {
  enum { STACK_COMPARED = 64 * PAGE };
  for (uint32_t i = 0; i < pair->mappings.count; i++) {
    const Mapping *mapping = &pair->mappings.items[i];
    if (!(mapping->permissions & MAY_WRITE)) continue;
    uint64_t page = mapping->kind == MAPPING_STACK ? mapping->end - STACK_COMPARED : mapping->start;
    for (; page < mapping->end; page += PAGE) compare_memory(pair, page, PAGE);
  }
}

// Flags that are not compared are taken from the recording.
static void compare_registers(const Pair *pair, Advice advice) {
  enum { SOME_STATUS_FLAG = 0xcd5 };
  const Cpu *cpu = &pair->platform->cpu;
  const Registers *recorded = &pair->effects.after;
  Registers real = *recorded;
  pair->twin->get_registers(&real, advice.may_use_floating);
  uint64_t flags = register_value(cpu, &real, cpu->flags);
  uint64_t differing = flags ^ register_value(cpu, recorded, cpu->flags);
  register_set(cpu, &real, cpu->flags, flags ^ (differing & ~advice.compared_flags));
  for (int i = 0; i < cpu->register_count; i++) {
    const RegisterInfo *info = &cpu->registers[i];
    compare(pair, info->name, recorded->bytes + info->offset, real.bytes + info->offset,
            info->size);
  }
  if (differing & SOME_STATUS_FLAG) pair->twin->set_registers(recorded);
}

static void follow(Pair *pair) {
  uint8_t code[MAX_INSTRUCTION_LENGTH];
  cursor_read(pair->cursor, pair->effects.address, code, sizeof code);
  Advice advice = pair->twin->advise(code, &pair->effects);
  if (advice.is_copied) {
    if (pair->effects.kind == INSTRUCTION_SYSTEM_CALL) copy_mappings(pair);
    copy_writes(pair);
    pair->twin->set_registers(&pair->effects.after);
    return;
  }
  int signal = pair->twin->step();
  if (signal != SIGTRAP)
    FAIL("signal %d at %" PRIx64 " is not in the recording", signal, pair->effects.address);
  if (advice.stores_own_make) copy_written_span(pair);
  compare_registers(pair, advice);
  for (uint32_t i = 0; i < pair->effects.writes.count; i++)
    compare_memory(pair, pair->effects.writes.items[i].address, pair->effects.writes.items[i].size);
}

static const Twin *twin_for(const Cpu *cpu) {
  if (cpu->machine == EM_AARCH64) return &qemu_twin;
#ifdef __x86_64__
  return &traced_twin;
#else
  FAIL("this needs an x86-64 host");
#endif
}

int main(int argc, char **argv) {
  (void)argc;
  static Pair pair;
  Recording *recording = start_recording(argv + 1);
  pair.cursor = cursor_new(recording);
  pair.platform = platform_of(recording_cpu(recording));
  pair.twin = twin_for(recording_cpu(recording));
  start_twin(&pair, argv + 1);
  copy_mappings(&pair);
  pair.twin->set_registers(cursor_registers(pair.cursor));
  while (cursor_take_instruction(pair.cursor, &pair.effects)) follow(&pair);
  compare_all_memory(&pair);
  const Ending *ending = recording_ending(recording);
  bool is_fault = ending->kind == ENDING_SIGNAL && pair.effects.kind != INSTRUCTION_SYSTEM_CALL;
  if (is_fault && pair.twin->step() != ending->status)
    FAIL("the real process was not %s", ending->text);
  printf("%" PRIu64 " instructions agree; %s\n", recording_time(recording), ending->text);
  return 0;
}
