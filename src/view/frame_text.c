// Frames as text: the table of variables, the picture, two builds side by side, and the depth.
#include "view/frames.h"

enum { WIDEST_LABEL = 40 };

static void print_heading(const FrameView *view, Buffer *out) {
  const Frame *frame = view->frame;
  Arena *arena = view->arena;
  const char *line = joined(arena, frame->function->symbol->name, "  ",
                            position_text(arena, frame->function->declared));
  line =
      joined(arena, line, "  ", joined(arena, frame->program->processor->name, " ", frame->level));
  line = joined(arena, line, "  ", frame->is_leaf ? "leaf" : NULL);
  const char *bound = frame->code.is_unbounded ? "at least "
                      : frame->code.gap_size   ? "at most "
                                               : "";
  const char *stack = arena_format(arena, "stack %s%s", bound, decimal_text(arena, frame->size));
  stack = joined(arena, stack, " = ", frame_sum_text(view));
  if (strlen(line) + strlen("  ") + strlen(stack) <= PAGE_WIDTH) {
    print_prose(out, "%s  %s", line, stack);
  } else {
    print_prose(out, "%s", line);
    print_prose(out, "  %s", stack);
  }
}

// ---- The table

static bool starts_in(const FrameVariable *variable, PlaceKind kind) {
  return variable->places.count && variable->places.items[0].kind == kind;
}

static const char *variable_note(const FrameView *view, const FrameVariable *variable) {
  Arena *arena = view->arena;
  const ProgramVariable *source = variable->source;
  const char *note = source->is_parameter ? "parameter" : "local";
  if (starts_in(variable, PLACE_STATIC) || starts_in(variable, PLACE_THREAD)) {
    note = "static: not in the frame";
  }
  if (source->owner) note = arena_format(arena, "%s of inlined %s", note, source->owner);
  note = joined(arena, note, variable->arrives_on_stack ? ", arrives at " : ", arrives in ",
                arrival_text(view, variable));
  if (source->type->is_variable) note = joined(arena, note, ", ", "run-time size");
  bool is_kept = variable->why && !variable->why->is_done;
  return is_kept ? joined(arena, note, "; in memory: ", variable->why->reason) : note;
}

static const char *size_text(Arena *arena, const DataType *type) {
  return type->has_size ? decimal_text(arena, type->size) : "?";
}

static void print_variables(const FrameView *view, Buffer *out) {
  const Frame *frame = view->frame;
  Table table = table_new(view->arena, "  ", "llrll");
  bool are_all_offsets = true;
  for (uint32_t i = 0; i < frame->variables.count; i++) {
    are_all_offsets &= starts_in(&frame->variables.items[i], PLACE_MEMORY);
  }
  TABLE_ROW(&table, "NAME", "TYPE", "SIZE", are_all_offsets ? "OFFSET" : "WHERE", "NOTE");
  for (uint32_t i = 0; i < frame->variables.count; i++) {
    const FrameVariable *variable = &frame->variables.items[i];
    const DataType *type = variable->source->type;
    StringVector lines = location_lines(view, variable);
    TABLE_ROW(&table, variable->source->name, data_type_spelling(frame->program, type),
              size_text(view->arena, type), lines.items[0], variable_note(view, variable));
    for (uint32_t j = 1; j < lines.count; j++) TABLE_ROW(&table, NULL, NULL, NULL, lines.items[j]);
  }
  if (frame->variables.count) {
    table_print(&table, out);
  } else if (!frame->function->type) {
    print_prose(out, "  variables unknown: no debug information names any (for C, -g adds it)");
  }
  if (result_text(view)) print_prose(out, "  the result leaves in %s", result_text(view));
}

// ---- The picture

static const char *slot_note(const FrameView *view, const FrameSlot *slot) {
  if (slot->offset >= 0) return slot->use == USE_PADDING ? NULL : "in the caller's frame";
  switch (slot->use) {
  case USE_RETURN_ADDRESS:
    return "pushed by the caller's call";
  case USE_SAVED:
    return slot_has_return_address(view->frame, slot)
               ? arena_format(view->arena, "saved from %s, where the caller's call left it",
                              register_text(view, slot->reg, 0))
               : NULL;
  case USE_CANARY:
    return "checked before returning, to catch an overrun";
  case USE_SPILL:
    return "did not get a register";
  case USE_TEMPORARY:
    return "a value with no name in the source";
  case USE_ARGUMENTS:
    return "for the calls that this function makes";
  case USE_UNKNOWN:
    return "the code uses it, but no debug information names it";
  case USE_ALIGNMENT:
    return arena_format(view->arena, "up to %s, to align the stack",
                        counted(view->arena, slot->size, "byte"));
  default:
    return slot->names.count > 1 ? "shared: they are not alive at once" : NULL;
  }
}

static const char *pointers_at(const FrameView *view, int64_t offset) {
  const Code *code = &view->frame->code;
  const Processor *processor = code->program->processor;
  const char *list = NULL;
  if (code->frame_depth && offset == -code->frame_depth) {
    list = register_text(view, processor->frame_pointer, 0);
  }
  if (offset == -code->body_depth) {
    list = joined(view->arena, list, ", ", register_text(view, processor->stack_pointer, 0));
  }
  return list ? joined(view->arena, "<-", " ", list) : NULL;
}

static const char *row_offset(const FrameView *view, int64_t offset) {
  int64_t rebased = offset;
  if (frame_rebase(view->frame, frame_view_base(view), &rebased) != frame_view_base(view)) {
    return frame_offset_text(view, offset);
  }
  return arena_format(view->arena, rebased ? "%+lld" : "0", (long long)rebased);
}

static bool saves_return_address(const Frame *frame) {
  for (uint32_t i = 0; i < frame->slots.count; i++) {
    if (slot_has_return_address(frame, &frame->slots.items[i])) return true;
  }
  return false;
}

static void print_picture(const FrameView *view, Buffer *out) {
  const Frame *frame = view->frame;
  const Processor *processor = frame->program->processor;
  Arena *arena = view->arena;
  const char **labels = ARENA_ARRAY(arena, const char *, frame->slots.count);
  size_t width = 0;
  for (uint32_t i = 0; i < frame->slots.count; i++) {
    labels[i] = as_ascii(arena, slot_label(view, &frame->slots.items[i]));
    width = MAX(width, MIN(strlen(labels[i]), WIDEST_LABEL));
  }
  Table table = table_new(arena, "    ", "rll");
  for (uint32_t i = frame->slots.count; i-- > 0;) {
    const FrameSlot *slot = &frame->slots.items[i];
    const char *note = joined(arena, pointers_at(view, slot->offset), "; ", slot_note(view, slot));
    if (slot->offset + (int64_t)slot->size == -frame->code.deepest && processor->red_zone) {
      note = joined(arena, note, "; ",
                    arena_format(arena, "red zone: a leaf may use %d bytes below %s",
                                 processor->red_zone,
                                 register_text(view, processor->stack_pointer, 0)));
    }
    TABLE_ROW(&table, row_offset(view, slot->offset),
              arena_format(arena, "| %-*s |", (int)width, labels[i]), note);
  }
  if (frame->code.is_unbounded) {
    TABLE_ROW(&table, NULL, arena_format(arena, "| %-*s |", (int)width, "..."),
              "run-time size: the stack pointer moves on down");
  }
  table_print(&table, out);
  if (!processor->pushed_by_call && !saves_return_address(frame)) {
    print_prose(out, "  the return address stays in %s",
                register_text(view, processor->return_address, 0));
  }
}

void print_frame_remarks(const FrameView *view, Buffer *out) {
  Table table = table_new(view->arena, "  ", "ll");
  for (uint32_t i = 0; i < view->frame->remarks.count; i++) {
    const FrameRemark *remark = &view->frame->remarks.items[i];
    TABLE_ROW(&table, position_text(view->arena, remark->position), remark->text);
  }
  table_print(&table, out);
}

void print_frame(const FrameView *view, Buffer *out) {
  print_heading(view, out);
  print_variables(view, out);
  const char *base = register_text(view, frame_view_base(view), 0);
  if (view->base == BASE_FRAME_POINTER && !view->frame->code.frame_depth) {
    print_prose(out, "  it has no frame pointer, so offsets count from %s", base);
  } else if (view->base == BASE_STACK_POINTER && view->frame->code.is_unbounded) {
    print_prose(out, "  its stack pointer moves at run time, so offsets count from %s", base);
  }
  print_picture(view, out);
}

// ---- Two builds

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

// ---- Depth

static const char *obstacle_text(const Obstacle *obstacle, Arena *arena) {
  const char *name = obstacle->function->name;
  const char *callee = obstacle->callee;
  switch (obstacle->kind) {
  case OBSTACLE_RECURSION:
    return arena_format(arena, "recursion: %s calls %s again", name, callee);
  case OBSTACLE_INDIRECT_CALL:
    return arena_format(arena, "indirect call: %s calls through a pointer", name);
  case OBSTACLE_RUN_TIME_SIZE:
    return arena_format(arena, "run-time size: %s has alloca or a variable-length array", name);
  default:
    return arena_format(arena, "library call: %s calls %s", name,
                        callee ? callee : "code with no name");
  }
}

void print_depth(const StackDepth *depth, Arena *arena, Buffer *out) {
  print_prose(out, "stack depth from %s: %s%s", depth->chain.items[0].function->name,
              depth->obstacles.count ? "at least " : "", counted(arena, depth->size, "byte"));
  Table table = table_new(arena, "  ", "lrrl");
  TABLE_ROW(&table, "FUNCTION", "ADDS", "TOTAL", "THEN");
  uint64_t total = 0;
  for (uint32_t i = 0; i < depth->chain.count; i++) {
    const DepthStep *step = &depth->chain.items[i];
    const char *then = NULL;
    if (i + 1 < depth->chain.count) {
      then = joined(arena, step->is_tail_call ? "jumps to" : "calls", " ", step[1].function->name);
      then = joined(arena, then, " at ", position_text(arena, step->at));
    }
    total += step->size;
    TABLE_ROW(&table, step->function->name, decimal_text(arena, step->size),
              decimal_text(arena, total), then);
  }
  table_print(&table, out);
  if (depth->obstacles.count) print_prose(out, "not counted:");
  table = table_new(arena, "  ", "ll");
  for (uint32_t i = 0; i < depth->obstacles.count; i++) {
    const Obstacle *obstacle = &depth->obstacles.items[i];
    TABLE_ROW(&table, position_text(arena, obstacle->at), obstacle_text(obstacle, arena));
  }
  table_print(&table, out);
}
