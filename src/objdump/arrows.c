// Jumps to one target share an arrow, and shorter arrows take the inner lanes, so few cross:
//
//    ,-- jmp  test
//   ,|-> add  ...
//   |'-> cmp  ...
//   '--- jle  body
#include "objdump/arrows.h"

#include <stdlib.h>

enum { MOST_LANES = 8, LONGEST_ARROW = 2000 }; // in rows

// The rows that an arrow spans.
typedef struct {
  uint32_t first;
  uint32_t last;
  uint32_t target;
} Arrow;

static int compare_address(const void *key, const void *row) {
  uint64_t wanted = *(const uint64_t *)key;
  uint64_t address = ((const ArrowRow *)row)->address;
  return (wanted > address) - (wanted < address);
}

static int compare_lengths(const void *a, const void *b) {
  const Arrow *left = a;
  const Arrow *right = b;
  if (left->last - left->first != right->last - right->first)
    return left->last - left->first < right->last - right->first ? -1 : 1;
  return left->target < right->target ? -1 : 1;
}

static void give_lane(Arrows *arrows, Arrow arrow) {
  ArrowRow *rows = arrows->rows.items;
  unsigned taken = 0;
  for (uint32_t i = arrow.first; i <= arrow.last; i++) taken |= rows[i].upward | rows[i].downward;
  unsigned lane = lowest_bit(~(uint64_t)taken);
  if (lane >= MOST_LANES) return;
  arrows->lane_count = MAX(arrows->lane_count, lane + 1);
  for (uint32_t i = arrow.first; i <= arrow.last; i++) {
    if (i > arrow.first) rows[i].upward |= 1 << lane;
    if (i < arrow.last) rows[i].downward |= 1 << lane;
    if (rows[i].jumps && rows[i].target == rows[arrow.target].address) rows[i].leaving = 1 << lane;
  }
  rows[arrow.target].arriving = 1 << lane;
}

void arrows_route(Arrows *arrows) {
  ArrowRow *rows = arrows->rows.items;
  uint32_t count = arrows->rows.count;
  Arrow *by_target = heap_alloc(((size_t)count + 1) * sizeof *by_target);
  for (uint32_t i = 0; i < count; i++) by_target[i] = (Arrow){i, i, i};
  for (uint32_t i = 0; i < count; i++) {
    const ArrowRow *target =
        rows[i].jumps ? bsearch(&rows[i].target, rows, count, sizeof *rows, compare_address) : NULL;
    if (!target || labs(target - &rows[i]) > LONGEST_ARROW) continue;
    Arrow *arrow = &by_target[target - rows];
    arrow->first = MIN(arrow->first, i);
    arrow->last = MAX(arrow->last, i);
  }
  uint32_t arrow_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (by_target[i].first < by_target[i].last) by_target[arrow_count++] = by_target[i];
  }
  qsort(by_target, arrow_count, sizeof *by_target, compare_lengths);
  arrows->lane_count = 0;
  for (uint32_t i = 0; i < arrow_count; i++) give_lane(arrows, by_target[i]);
  heap_free(by_target);
}

void arrows_draw(Buffer *out, const Arrows *arrows, uint32_t index) {
  if (!arrows->lane_count) return;
  const ArrowRow *row = &arrows->rows.items[index];
  unsigned ends = row->leaving | row->arriving;
  for (unsigned lane = arrows->lane_count; lane--;) {
    bool goes_up = row->upward >> lane & 1;
    bool goes_down = row->downward >> lane & 1;
    if (ends >> lane & 1) {
      buffer_byte(out, goes_up && goes_down ? '+' : goes_up ? '\'' : ',');
    } else {
      buffer_byte(out, goes_up ? '|' : ends >> lane ? '-' : ' ');
    }
  }
  buffer_string(out, row->arriving ? "-> " : row->leaving ? "-- " : "   ");
}

void arrows_draw_below(Buffer *out, const Arrows *arrows, uint32_t row) {
  if (!arrows->lane_count) return;
  for (unsigned lane = arrows->lane_count; lane--;)
    buffer_byte(out, arrows->rows.items[row].downward >> lane & 1 ? '|' : ' ');
  buffer_string(out, "   ");
}
