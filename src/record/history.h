// What each page of memory held at each checkpoint.
//
// A page has a log of its own. At a checkpoint, the words written since the last one are added to
// it. When those have come to more than the page is worth, a copy of the whole page follows. So
// bringing a page to any checkpoint reads a bounded amount, however long the run; and the log also
// tells between which checkpoints a word was written.
#ifndef VITRO_RECORD_HISTORY_H
#define VITRO_RECORD_HISTORY_H

#include "base/map.h"
#include "record/memory.h"

enum { PAGE_WORDS = GUEST_PAGE / sizeof(uint64_t), RECENT_PAGE_COUNT = 256 };

// Where in a log there is an entry that needs none before it.
typedef struct {
  uint32_t checkpoint;
  uint32_t offset;
} Baseline;

typedef struct {
  uint64_t address;
  uint32_t index;
  uint32_t changed_at; // one more than the last checkpoint whose list has it
  Buffer log;
  VECTOR(Baseline) baselines;
  uint64_t written[PAGE_WORDS / 64]; // since the last checkpoint, a bit a word
} Page;

typedef VECTOR(const Module *) ModuleVector;

// A zeroed History is ready once it has its `modules`.
typedef struct {
  const ModuleVector *modules;
  Arena arena;
  Map by_address;
  VECTOR(Page *) pages;
  Page *recent[RECENT_PAGE_COUNT];
  VECTOR(IndexVector) changed; // the pages with entries for each checkpoint
  IndexVector changing;        // and for the next
} History;

// How far into each page's log a Memory has been brought. A zeroed one has seen no checkpoint.
typedef struct {
  uint32_t checkpoint_count;
  IndexVector offsets;
} HistoryPlace;

void history_note_write(History *history, uint64_t address, size_t size);

// These two change `memory` too, and are to be followed by a checkpoint. The ranges are whole
// pages.
void history_clear(History *history, Memory *memory, AddressRange range);
void history_map_module(History *history, Memory *memory, AddressRange range, uint32_t module,
                        uint64_t offset);

// Whether the page may hold anything but zeros.
bool history_has_page(const History *history, uint64_t address);

void history_checkpoint(History *history, Memory *memory);

// `memory` is as it was at the place's last checkpoint.
void history_restore(const History *history, Memory *memory, HistoryPlace *place,
                     uint32_t checkpoint);

// Whether a word of the range was written between this checkpoint and the one before.
bool history_was_written(const History *history, AddressRange range, uint32_t checkpoint);

// Keeps the first `checkpoint_count` checkpoints.
void history_cut(History *history, uint32_t checkpoint_count);

// For loading: gives a history its checkpoints, and then each page its log. False if that is
// damaged.
void history_expect(History *history, uint32_t checkpoint_count);
bool history_adopt(History *history, uint64_t address, Text log);

void history_free(History *history);

#endif
