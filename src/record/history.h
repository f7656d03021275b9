// What each page of memory held at each checkpoint.
//
// A page has a log of its own. At a checkpoint, the words written since the last one are added to
// it. When those have come to more than the page is worth, a copy of the whole page follows. So
// bringing a page to any checkpoint reads a bounded amount, however long the run; and the log also
// tells between which checkpoints a word was written.
//
// A replay brings a page only when it is about to use it. So the cost of a jump does not depend on
// how much memory the program has.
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
  Map whole_pages; // the contents of entries, by themselves
  VECTOR(Page *) pages;
  Page *recent[RECENT_PAGE_COUNT];
  uint32_t checkpoint_count;
  IndexVector changing; // the pages with entries for the next checkpoint
} History;

// How much of its log a page of some Memory has had.
typedef struct {
  uint32_t offset;
  uint32_t checkpoint; // of the last of those entries
} PagePlace;

// The checkpoint that a Memory is to be at, and where each of its pages is. Start with a zeroed
// one.
typedef struct {
  uint32_t checkpoint;
  VECTOR(PagePlace) pages;
  uint64_t brought[RECENT_PAGE_COUNT]; // the last bytes of some that are known to be there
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

// Picks the checkpoint. Any other changes to the memory must have been undone.
void history_aim(HistoryPlace *place, uint32_t checkpoint);

// Brings the pages of the range to that checkpoint. Those that are there already are left alone.
void history_bring(const History *history, Memory *memory, HistoryPlace *place, AddressRange range);

// Whether a word of the range was written between this checkpoint and the one before.
bool history_was_written(const History *history, AddressRange range, uint32_t checkpoint);

// Keeps the first `checkpoint_count` checkpoints.
void history_cut(History *history, uint32_t checkpoint_count);

// Appends the page's log as it is saved.
void history_export(const Page *page, Buffer *log);

// For loading, once `checkpoint_count` is set: gives a page its log. False if that is damaged.
bool history_adopt(History *history, uint64_t address, Text log);

void history_free(History *history);

#endif
