// A frame as text: the table of its variables, and its picture.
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

bool starts_in(const FrameVariable *variable, PlaceKind kind) {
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
