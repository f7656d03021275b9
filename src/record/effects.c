// What an instruction did, and what a whole call of the library comes to.
#include "base/search.h"
#include "record/cursor_state.h"

void effects_free(Effects *effects) {
  VECTOR_FREE(&effects->writes);
  VECTOR_FREE(&effects->reads);
  arena_free(&effects->arena);
}

static void finish(Effects *effects, const Cursor *cursor) {
  effects->end = cursor_time(cursor);
  effects->after = *cursor_registers(cursor);
}

bool cursor_take_instruction(Cursor *cursor, Effects *effects) {
  const Notes *notes = cursor_next_notes(cursor);
  if (!notes) return false;
  const Window *window = &cursor->window;
  arena_reset(&effects->arena);
  effects->start = cursor_time(cursor);
  effects->address = cursor_pc(cursor);
  effects->length = notes->length;
  effects->kind = notes->kind;
  effects->before = *cursor_registers(cursor);
  effects->writes.count = effects->reads.count = 0;
  for (uint32_t i = notes[0].writes; i < notes[1].writes; i++) {
    const WindowWrite *write = &window->writes.items[i];
    VECTOR_PUSH(&effects->writes,
                (MemoryWrite){
                    write->address, write->size,
                    arena_copy(&effects->arena, window->before.bytes + write->offset, write->size),
                    arena_copy(&effects->arena, window->after.bytes + write->offset, write->size)});
  }
  effects->own_write_count = effects->writes.count;
  for (uint32_t i = notes[0].reads; i < notes[1].reads; i++)
    VECTOR_PUSH(&effects->reads, window->reads.items[i]);
  cursor_forward(cursor);
  finish(effects, cursor);
  return true;
}

// ---- The library's writes

enum { BLOCK_SIZE = 64 };

// An aligned piece of memory, with what each written byte held before its first write.
typedef struct {
  uint64_t address;
  uint64_t written; // a bit a byte
  uint8_t before[BLOCK_SIZE];
} Block;

typedef struct {
  Cursor *cursor;
  Effects *effects;
  uint64_t lowest_live_stack;
  Map by_address;
  VECTOR(Block *) blocks;
} NetWrites;

static bool belongs_to_the_program(const NetWrites *net, uint64_t address) {
  const Mapping *mapping = cursor_mapping_at(net->cursor, address);
  if (mapping->kind == MAPPING_STACK) return address >= net->lowest_live_stack;
  return mapping->kind != MAPPING_MODULE || mapping->module == 0;
}

static Block *block_at(NetWrites *net, uint64_t address) {
  Block *block = map_get(&net->by_address, KEY_OF(address));
  if (block) return block;
  block = ARENA_NEW(&net->effects->arena, Block);
  block->address = address;
  map_put(&net->by_address, KEY_OF(block->address), block);
  VECTOR_PUSH(&net->blocks, block);
  return block;
}

static void add_write(NetWrites *net, const WindowWrite *write) {
  if (!belongs_to_the_program(net, write->address)) return;
  const char *before = net->cursor->window.before.bytes + write->offset;
  Block *block = NULL;
  for (uint32_t i = 0; i < write->size; i++) {
    unsigned index = (write->address + i) % BLOCK_SIZE;
    if (!block || index == 0) block = block_at(net, write->address + i - index);
    if (!(block->written >> index & 1)) block->before[index] = (uint8_t)before[i];
    block->written |= (uint64_t)1 << index;
  }
}

// `before` is for the bytes that end at `end`. Memory that has been unmapped since is left out.
static void add_run(NetWrites *net, uint64_t end, Buffer *before) {
  Effects *effects = net->effects;
  if (before->length == 0) return;
  uint64_t address = end - before->length;
  uint8_t *after = arena_alloc(&effects->arena, before->length);
  size_t size = cursor_read(net->cursor, address, after, before->length);
  if (size) {
    VECTOR_PUSH(&effects->writes,
                (MemoryWrite){address, (uint32_t)size,
                              arena_copy(&effects->arena, before->bytes, size), after});
  }
  before->length = 0;
}

static uint64_t block_address(const void *block) { return (*(Block *const *)block)->address; }

static void add_runs(NetWrites *net) {
  SORT_BY(&net->blocks, block_address);
  Buffer before = {0};
  uint64_t end = 0;
  for (uint32_t i = 0; i < net->blocks.count; i++) {
    const Block *block = net->blocks.items[i];
    for (uint64_t bits = block->written; bits; bits &= bits - 1) {
      unsigned index = lowest_bit(bits);
      if (block->address + index != end) add_run(net, end, &before);
      buffer_byte(&before, block->before[index]);
      end = block->address + index + 1;
    }
  }
  add_run(net, end, &before);
  buffer_free(&before);
}

void cursor_finish_step(Cursor *cursor, Effects *effects) {
  if (recording_is_own_code(cursor->recording, cursor_pc(cursor))) return;
  const Cpu *cpu = recording_cpu(cursor->recording);
  NetWrites net = {.cursor = cursor,
                   .effects = effects,
                   .lowest_live_stack = register_value(cpu, &effects->before, cpu->stack_pointer)};
  while (!recording_is_own_code(cursor->recording, cursor_pc(cursor))) {
    const Notes *notes = cursor_next_notes(cursor);
    if (!notes) break;
    for (uint32_t i = notes[0].writes; i < notes[1].writes; i++)
      add_write(&net, &cursor->window.writes.items[i]);
    cursor_forward(cursor);
  }
  add_runs(&net);
  map_free(&net.by_address);
  VECTOR_FREE(&net.blocks);
  finish(effects, cursor);
}

bool cursor_take_step(Cursor *cursor, Effects *effects) {
  if (!cursor_take_instruction(cursor, effects)) return false;
  cursor_finish_step(cursor, effects);
  return true;
}

uint64_t cursor_argument(const Cursor *cursor, const Effects *step, unsigned position) {
  const Cpu *cpu = recording_cpu(cursor->recording);
  unsigned in_registers = (unsigned)cpu->integer_argument_count;
  if (position < in_registers)
    return register_value(cpu, &step->before, cpu->integer_arguments[position]);
  uint64_t first = register_value(cpu, &step->before, cpu->stack_pointer) +
                   (step->kind == INSTRUCTION_CALL ? 0 : cpu->pushed_by_call);
  uint64_t word = 0;
  cursor_read(cursor, first + (uint64_t)(position - in_registers) * cpu->address_size, &word,
              cpu->address_size);
  return word;
}
