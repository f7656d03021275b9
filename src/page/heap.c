#include "page/heap.h"

#include "inspect/search.h"

// An argument is known by its place, from 1.
typedef struct {
  const char *name;
  uint8_t freed;
  uint8_t size;
  uint8_t count;
  bool is_filled;
  bool is_string; // the size is that of what it returns
} Allocator;

static const Allocator allocators[] = {
    {"malloc", .size = 1},
    {"calloc", .size = 2, .count = 1, .is_filled = true},
    {"realloc", .freed = 1, .size = 2, .is_filled = true},
    {"reallocarray", .freed = 1, .size = 3, .count = 2, .is_filled = true},
    {"aligned_alloc", .size = 2},
    {"strdup", .is_filled = true, .is_string = true},
    {"strndup", .is_filled = true, .is_string = true},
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
    if (text_is((Text){name, strcspn(name, "@")}, allocators[i].name)) return &allocators[i];
  }
  return NULL;
}

static uint64_t argument(const Cpu *cpu, const Effects *effects, unsigned place) {
  static const char *const names[] = {"rdi", "rsi", "rdx"};
  return register_value(cpu, &effects->before, cpu_register_named(cpu, text_of(names[place - 1])));
}

static uint64_t string_size(const Cursor *cursor, uint64_t address) {
  uint64_t length = 0;
  for (char byte; cursor_read(cursor, address + length, &byte, 1) && byte;) length++;
  return length + 1;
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
  if (allocator->freed) change.freed = argument(cpu, effects, allocator->freed);
  if (allocator->size || allocator->is_string) {
    uint64_t start = register_value(cpu, &effects->after, cpu->result);
    uint64_t size =
        allocator->size ? argument(cpu, effects, allocator->size) : string_size(cursor, start);
    if (allocator->count) size *= argument(cpu, effects, allocator->count);
    if (!start && size) return (HeapChange){0};
    change.block = (AddressRange){start, start + size};
  }
  apply(heap, change);
  return change;
}

bool heap_overlaps(const Heap *heap, AddressRange range) {
  uint32_t after = COUNT_BELOW(heap, start_of, range.end);
  return after && heap->items[after - 1].end > range.start;
}
