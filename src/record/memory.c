// The address space of an emulated process, and keeping the engine's view of it up to date.
#include "record/memory.h"

#include <sys/mman.h>

#include "base/search.h"

enum { BANK_SIZE = 256 << 20 };

static uint64_t bank_start(uint64_t address) { return address & ~(uint64_t)(BANK_SIZE - 1); }

uint8_t *memory_bytes(Memory *memory, uint64_t address) {
  uint64_t start = bank_start(address);
  for (uint32_t i = 0; i < memory->banks.count; i++) {
    if (memory->banks.items[i].start == start)
      return memory->banks.items[i].bytes + (address - start);
  }
  uint8_t *bytes = mmap(NULL, BANK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) out_of_memory();
  madvise(bytes, BANK_SIZE, MADV_NOHUGEPAGE);
  VECTOR_PUSH(&memory->banks, (Bank){start, bytes});
  return bytes + (address - start);
}

static size_t part_in_bank(uint64_t address, size_t size) {
  return MIN(size, BANK_SIZE - address % BANK_SIZE);
}

void memory_get(Memory *memory, uint64_t address, void *bytes, size_t size) {
  for (size_t done = 0, part; done < size; done += part) {
    part = part_in_bank(address + done, size - done);
    memcpy((char *)bytes + done, memory_bytes(memory, address + done), part);
  }
}

void memory_put(Memory *memory, uint64_t address, const void *bytes, size_t size) {
  for (size_t done = 0, part; done < size; done += part) {
    part = part_in_bank(address + done, size - done);
    memcpy(memory_bytes(memory, address + done), (const char *)bytes + done, part);
  }
}

const Mapping *memory_mapping_at(const Memory *memory, uint64_t address) {
  uint32_t index;
  FIND_FIRST(index, memory->mappings.count, memory->mappings.items[index].end > address);
  if (index == memory->mappings.count || memory->mappings.items[index].start > address) return NULL;
  return &memory->mappings.items[index];
}

size_t memory_extent(const Memory *memory, uint64_t address, size_t size, unsigned permissions) {
  size_t extent = 0;
  while (extent < size) {
    const Mapping *mapping = memory_mapping_at(memory, address + extent);
    if (!mapping || (mapping->permissions & permissions) != permissions) return extent;
    extent = mapping->end - address;
  }
  return size;
}

bool mappings_are_valid(const Mapping *mappings, uint32_t count) {
  uint64_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    const Mapping *mapping = &mappings[i];
    if ((mapping->start | mapping->end) % GUEST_PAGE || mapping->start >= mapping->end)
      return false;
    if (i && mapping->start < mappings[i - 1].end) return false;
    if (mapping->permissions > (MAY_READ | MAY_WRITE | MAY_EXECUTE)) return false;
    total += mapping->end - mapping->start;
  }
  return count <= MAX_MAPPINGS && total <= MAX_MAPPED_BYTES;
}

static bool are_alike(const Mapping *a, const Mapping *b) {
  return a->permissions == b->permissions && a->kind == b->kind && a->module == b->module;
}

// Adds the part of `mapping` that lies between the bounds, joined to the last one if it can be.
static void add_part(MappingVector *mappings, Mapping mapping, uint64_t low, uint64_t high) {
  mapping.start = MAX(mapping.start, low);
  mapping.end = MIN(mapping.end, high);
  if (mapping.start >= mapping.end) return;
  Mapping *last = mappings->count ? &VECTOR_LAST(mappings) : NULL;
  if (last && last->end == mapping.start && are_alike(last, &mapping)) {
    last->end = mapping.end;
  } else {
    VECTOR_PUSH(mappings, mapping);
  }
}

bool memory_replace(Memory *memory, Mapping mapping, bool is_hole) {
  MappingVector result = {0};
  const MappingVector *old = &memory->mappings;
  for (uint32_t i = 0; i < old->count; i++) add_part(&result, old->items[i], 0, mapping.start);
  if (!is_hole) add_part(&result, mapping, 0, UINT64_MAX);
  for (uint32_t i = 0; i < old->count; i++)
    add_part(&result, old->items[i], mapping.end, UINT64_MAX);
  bool is_valid = mappings_are_valid(result.items, result.count);
  if (is_valid) memory_set_mappings(memory, result.items, result.count);
  VECTOR_FREE(&result);
  return is_valid;
}

static bool has_region(const MappingVector *regions, const Mapping *region) {
  for (uint32_t i = 0; i < regions->count; i++) {
    const Mapping *other = &regions->items[i];
    if (other->start == region->start) return other->end == region->end && are_alike(other, region);
  }
  return false;
}

// The mappings, cut at the borders of banks.
static MappingVector regions_of(const MappingVector *mappings) {
  MappingVector regions = {0};
  for (uint32_t i = 0; i < mappings->count; i++) {
    const Mapping *mapping = &mappings->items[i];
    for (Mapping region = *mapping; region.start < mapping->end; region.start = region.end) {
      region.end = region.start + part_in_bank(region.start, mapping->end - region.start);
      VECTOR_PUSH(&regions, region);
    }
  }
  return regions;
}

static void map_region(Memory *memory, const Mapping *region) {
  // The processor can read whatever it can write or execute.
  uint32_t permissions = region->permissions ? region->permissions | UC_PROT_READ : UC_PROT_NONE;
  uc_err error = uc_mem_map_ptr(memory->engine, region->start, region->end - region->start,
                                permissions, memory_bytes(memory, region->start));
  if (error) INTERNAL_ERROR("the emulator cannot map memory: %s", uc_strerror(error));
}

void memory_set_mappings(Memory *memory, const Mapping *mappings, uint32_t count) {
  memory->mappings.count = 0;
  for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&memory->mappings, mappings[i]);
  MappingVector wanted = regions_of(&memory->mappings);
  for (uint32_t i = 0; i < memory->regions.count; i++) {
    const Mapping *region = &memory->regions.items[i];
    if (has_region(&wanted, region)) continue;
    memory_forget_code(memory, region->start, region->end);
    uc_mem_unmap(memory->engine, region->start, region->end - region->start);
  }
  for (uint32_t i = 0; i < wanted.count; i++) {
    if (!has_region(&memory->regions, &wanted.items[i])) map_region(memory, &wanted.items[i]);
  }
  VECTOR_FREE(&memory->regions);
  memory->regions = wanted;
}

void memory_forget_code(Memory *memory, uint64_t start, uint64_t end) {
  for (uint32_t i = 0; i < memory->regions.count; i++) {
    const Mapping *region = &memory->regions.items[i];
    if (!(region->permissions & MAY_EXECUTE) || region->start >= end || region->end <= start)
      continue;
    uc_ctl_remove_cache(memory->engine, MAX(start, region->start), MIN(end, region->end));
  }
}

void memory_free(Memory *memory) {
  for (uint32_t i = 0; i < memory->banks.count; i++)
    munmap(memory->banks.items[i].bytes, BANK_SIZE);
  VECTOR_FREE(&memory->banks);
  VECTOR_FREE(&memory->mappings);
  VECTOR_FREE(&memory->regions);
}
