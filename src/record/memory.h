// The address space of an emulated process.
//
// Its bytes lie in banks: large, aligned and mostly untouched blocks of the host's memory. Where a
// byte lies depends on its address alone, so mappings can be split and joined without copying.
#ifndef VITRO_RECORD_MEMORY_H
#define VITRO_RECORD_MEMORY_H

#include "record/platform.h"

enum {
  GUEST_PAGE = 4096,
  MAX_MAPPINGS = 700 // with the banks' borders, all the regions that the emulator can hold
};

#define MAX_MAPPED_BYTES ((uint64_t)64 << 30)

typedef VECTOR(Mapping) MappingVector;

typedef struct {
  uint64_t start;
  uint8_t *bytes;
} Bank;

typedef struct {
  uc_engine *engine;
  VECTOR(Bank) banks;
  MappingVector mappings; // by address
  MappingVector regions;  // what the engine has been told
} Memory;

static inline uint64_t page_start(uint64_t address) {
  return address & ~(uint64_t)(GUEST_PAGE - 1);
}

// Valid to the end of the page. These three take no notice of the mappings.
uint8_t *memory_bytes(Memory *memory, uint64_t address);
void memory_get(Memory *memory, uint64_t address, void *bytes, size_t size);
void memory_put(Memory *memory, uint64_t address, const void *bytes, size_t size);

const Mapping *memory_mapping_at(const Memory *memory, uint64_t address); // or NULL

// How many bytes from `address`, up to `size`, are mapped with all these permissions.
size_t memory_extent(const Memory *memory, uint64_t address, size_t size, unsigned permissions);

// Whether the mappings are whole pages, in order, apart, and within the limits above.
bool mappings_are_valid(const Mapping *mappings, uint32_t count);

// Puts `mapping` in the place of whatever is in its range; or with `is_hole`, nothing. The bytes
// stay as they are. Returns false, and changes nothing, if that would pass a limit.
bool memory_replace(Memory *memory, Mapping mapping, bool is_hole);
void memory_set_mappings(Memory *memory, const Mapping *mappings, uint32_t count);

// To be called when bytes have changed other than by an instruction, since the engine keeps
// translations of code.
void memory_forget_code(Memory *memory, uint64_t start, uint64_t end);

void memory_free(Memory *memory);

#endif
