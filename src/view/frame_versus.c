// --vs: one function's variables in two builds, side by side.
#include "view/frames.h"

static bool is_same_variable(const ProgramVariable *a, const ProgramVariable *b) {
  return a->declared.line == b->declared.line && a->declared.column == b->declared.column &&
         !a->owner == !b->owner && strcmp(a->name, b->name) == 0;
}

// The two lists are mostly in the same order, so the search starts where the last one ended.
static const FrameVariable *take_match(const Frame *frame, const FrameVariable *wanted,
                                       bool *is_taken, uint32_t *cursor) {
  for (uint32_t tries = 0; tries < frame->variables.count; tries++) {
    uint32_t index = (*cursor)++ % frame->variables.count;
    const FrameVariable *candidate = &frame->variables.items[index];
    if (is_taken[index] || !is_same_variable(candidate->source, wanted->source)) continue;
    is_taken[index] = true;
    return candidate;
  }
  return NULL;
}

static const char *reason_for_change(const FrameView sides[2], const FrameVariable *const pair[2]) {
  const FrameVariable *only = pair[0] && pair[1] ? NULL : pair[0] ? pair[0] : pair[1];
  if (only) {
    const char *owner = only->source->owner;
    return owner ? arena_format(sides->arena, "belongs to %s, which was inlined", owner) : NULL;
  }
  uint64_t sizes[] = {pair[0]->source->type->size, pair[1]->source->type->size};
  if (sizes[0] != sizes[1]) {
    return arena_format(sides->arena, "takes %s, against %s",
                        counted(sides->arena, sizes[1], "byte"),
                        decimal_text(sides->arena, sizes[0]));
  }
  const Remark *why = pair[1]->why ? pair[1]->why : pair[0]->why;
  if (why) return why->is_done ? why->reason : joined(sides->arena, "in memory", ": ", why->reason);
  if (sides[0].frame->program->processor == sides[1].frame->program->processor &&
      starts_in(pair[0], PLACE_MEMORY) && starts_in(pair[1], PLACE_MEMORY) &&
      !sides[0].frame->code.frame_depth != !sides[1].frame->code.frame_depth) {
    return "only one has a frame pointer";
  }
  return NULL;
}

static void add_pair_rows(Table *table, const FrameView sides[2],
                          const FrameVariable *const pair[2]) {
  StringVector lines[2] = {0};
  for (int side = 0; side < 2; side++) {
    if (pair[side]) lines[side] = location_lines(&sides[side], pair[side]);
    if (!pair[side]) VECTOR_PUSH_IN(table->arena, &lines[side], "-");
  }
  for (uint32_t i = 0; i < MAX(lines[0].count, lines[1].count); i++) {
    TABLE_ROW(table, i ? NULL : pair[!pair[0]]->source->name,
              i < lines[0].count ? lines[0].items[i] : NULL,
              i < lines[1].count ? lines[1].items[i] : NULL,
              i ? NULL : reason_for_change(sides, pair));
  }
}

static const char *reason_for_size(const FrameView sides[2]) {
  const Frame *other = sides[1].frame;
  if (other->size) return frame_sum_text(&sides[1]);
  return other->is_leaf ? "leaf, nothing spilled: no frame" : "no frame";
}

void print_frame_pair(const FrameView sides[2], const char *const titles[2], const char *absence,
                      Buffer *out) {
  Arena *arena = sides->arena;
  const Frame *left = sides[0].frame;
  const Frame *right = sides[1].frame;
  const Item *function = (left ? left : right)->function;
  print_prose(
      out, "%s",
      joined(arena, function->symbol->name, "  ", position_text(arena, function->declared)));
  if (!left || !right) {
    print_prose(out, "  stack %s with %s; absent with %s: %s",
                decimal_text(arena, (left ? left : right)->size), titles[!left], titles[!right],
                absence);
    return;
  }
  Table table = table_new(arena, "  ", "llll");
  TABLE_ROW(&table, "NAME", titles[0], titles[1], "WHY");
  bool *is_taken = ARENA_ARRAY(arena, bool, right->variables.count);
  uint32_t cursor = 0;
  for (uint32_t i = 0; i < left->variables.count; i++) {
    const FrameVariable *own = &left->variables.items[i];
    add_pair_rows(&table, sides,
                  (const FrameVariable *[]){own, take_match(right, own, is_taken, &cursor)});
  }
  for (uint32_t i = 0; i < right->variables.count; i++) {
    if (is_taken[i]) continue;
    add_pair_rows(&table, sides, (const FrameVariable *[]){NULL, &right->variables.items[i]});
  }
  TABLE_ROW(&table, "stack", decimal_text(arena, left->size), decimal_text(arena, right->size),
            reason_for_size(sides));
  table_print(&table, out);
}
