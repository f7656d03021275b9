#include "page/heap.h"

#include "base/search.h"

// An argument is known by its place, from 1.
typedef struct {
  const char *name;
  uint8_t freed;
  uint8_t size;
  uint8_t count;
  bool is_filled;
  bool is_string; // the size is that of what it returns
  bool is_line;   // the first two arguments point at the block's address and its size
} Allocator;

static const Allocator allocators[] = {
    {"malloc", .size = 1},
    {"calloc", .size = 2, .count = 1, .is_filled = true},
    {"realloc", .freed = 1, .size = 2, .is_filled = true},
    {"reallocarray", .freed = 1, .size = 3, .count = 2, .is_filled = true},
    {"aligned_alloc", .size = 2},
    {"strdup", .is_filled = true, .is_string = true},
    {"strndup", .is_filled = true, .is_string = true},
    {"getline", .is_filled = true, .is_line = true},
    {"getdelim", .is_filled = true, .is_line = true},
    {"free", .freed = 1},
};

static const Allocator *allocator_called(Run *run, const Cursor *cursor, const Effects *effects,
                                         Arena *scratch) {
  Decoded decoded;
  if (effects->end - effects->start == 1 ||
      !run_instruction_text(run, cursor, effects->address, SPELT_AS_GDB, &decoded, scratch) ||
      !decoded.has_target) {
    return NULL;
  }
  const char *name = run_site(run, effects->start, decoded.address)->name;
  for (size_t i = 0; name && i < COUNT_OF(allocators); i++) {
    if (text_is(name_stem(name), allocators[i].name)) return &allocators[i];
  }
  return NULL;
}

static uint64_t argument(const Cursor *cursor, const Effects *effects, unsigned place) {
  return cursor_argument(cursor, effects, place - 1);
}

// What a word in memory holds after the step, or with `is_old` before it.
static uint64_t word_at(const Cursor *cursor, const Effects *effects, uint64_t address,
                        bool is_old) {
  uint8_t bytes[sizeof(uint64_t)] = {0};
  unsigned size = recording_cpu(cursor_recording(cursor))->address_size;
  cursor_read(cursor, address, bytes, size);
  for (uint32_t i = effects->writes.count; is_old && i-- > 0;) {
    const MemoryWrite *write = &effects->writes.items[i];
    for (unsigned at = 0; at < size; at++) {
      if (address + at - write->address < write->size)
        bytes[at] = write->before[address + at - write->address];
    }
  }
  return load64(bytes);
}

static HeapChange change_by_line(const Cursor *cursor, const Effects *effects, uint64_t line,
                                 uint64_t size) {
  uint64_t start = word_at(cursor, effects, line, false);
  HeapChange change = {word_at(cursor, effects, line, true),
                       {start, start + word_at(cursor, effects, size, false)},
                       true};
  bool is_same =
      start == change.freed && word_at(cursor, effects, size, true) == change.block.end - start;
  return is_same ? (HeapChange){0} : change;
}

static uint64_t start_of(const void *block) { return ((const AddressRange *)block)->start; }

static void apply(Heap *heap, HeapChange change) {
  uint32_t at = COUNT_BELOW(heap, start_of, change.freed);
  if (at < heap->count && heap->items[at].start == change.freed) {
    memmove(heap->items + at, heap->items + at + 1, (--heap->count - at) * sizeof *heap->items);
  }
  if (!change.block.start) return;
  at = COUNT_BELOW(heap, start_of, change.block.start);
  VECTOR_PUSH(heap, change.block);
  memmove(heap->items + at + 1, heap->items + at, (heap->count - 1 - at) * sizeof *heap->items);
  heap->items[at] = change.block;
}

HeapChange heap_follow(Heap *heap, Run *run, const Cursor *cursor, const Effects *effects,
                       Arena *scratch) {
  const Allocator *allocator = allocator_called(run, cursor, effects, scratch);
  // A call that crashed or aborted has done nothing to speak of.
  if (!allocator || !recording_is_own_code(run->recording, cursor_pc(cursor)))
    return (HeapChange){0};
  const Cpu *cpu = recording_cpu(run->recording);
  HeapChange change = {.is_filled = allocator->is_filled};
  if (allocator->freed) change.freed = argument(cursor, effects, allocator->freed);
  if (allocator->size || allocator->is_string) {
    uint64_t start = register_value(cpu, &effects->after, cpu->result);
    uint64_t size = allocator->size ? argument(cursor, effects, allocator->size)
                                    : cursor_string_length(cursor, start) + 1;
    if (allocator->count) size *= argument(cursor, effects, allocator->count);
    if (!start && size) return (HeapChange){0};
    change.block = (AddressRange){start, start + size};
  }
  if (allocator->is_line)
    change =
        change_by_line(cursor, effects, argument(cursor, effects, 1), argument(cursor, effects, 2));
  apply(heap, change);
  return change;
}

bool heap_overlaps(const Heap *heap, AddressRange range) {
  uint32_t after = COUNT_BELOW(heap, start_of, range.end);
  return after && heap->items[after - 1].end > range.start;
}
