// `stack`: the live frames as a picture, with high addresses on top.
//
// Variables are drawn where they are now, and the function's static layout names the bytes between
// them. A return address belongs to the caller's frame.
#include "base/search.h"
#include "debugger/session.h"
#include "debugger/types.h"

enum {
  USUAL_FRAME_COUNT = 20,
  MOST_UNNAMED_WORDS = 32,
  ADDRESS_WIDTH = 12,
  NAME_WIDTH = 18,
  VALUE_WIDTH = 44
};

typedef struct {
  AddressRange range;
  const char *name;
  const char *text;
} Row;

typedef struct {
  Session *session;
  Inquiry inquiry;
  AddressRange extent; // of the frame's bytes that exist by now
  VECTOR(Row) rows;
} Picture;

static uint64_t descending_address(const void *row) { return ~((const Row *)row)->range.start; }

static void add_row(Picture *picture, AddressRange range, const char *name, const char *text) {
  for (const Row *row = picture->rows.items; row < picture->rows.items + picture->rows.count;
       row++) {
    if (ranges_overlap(row->range, range)) return;
  }
  if (range.start >= picture->extent.start && range.start < range.end)
    VECTOR_PUSH_IN(picture->inquiry.arena, &picture->rows, (Row){range, name, text});
}

static bool was_written_in_call(Picture *picture, AddressRange range) {
  Cursor *cursor = picture->inquiry.cursor;
  Cursor *scout = debuggee_scout(picture->inquiry.debuggee);
  Search search = {.watches = &range,
                   .watch_count = 1,
                   .depth_below = cursor_depth(cursor) - picture->inquiry.frame.level};
  cursor_go_to(scout, cursor_time(cursor));
  return cursor_search(scout, BACKWARDS, &search).kind == FOUND_WRITE;
}

static void add_variables(Picture *picture) {
  Inquiry *inquiry = &picture->inquiry;
  NamedValues variables = frame_variables(inquiry);
  for (const NamedValue *each = variables.items; each < variables.items + variables.count; each++) {
    AddressRange range = {each->value.address, each->value.address + each->value.type->size};
    if (each->value.home != HOME_MEMORY || !range_holds(picture->extent, range.start)) continue;
    add_row(picture, range, each->name,
            was_written_in_call(picture, range) ? value_text(inquiry, each->value, STYLE_BRIEF, 0)
                                                : "unset");
  }
}

static const char *word_text(Picture *picture, uint64_t address) {
  return value_text(&picture->inquiry,
                    value_in_memory(pointer_to(picture->inquiry.debuggee, &debug_void), address),
                    STYLE_PLAIN, 0);
}

static const char *return_address_text(Picture *picture, uint64_t address, const Call *call) {
  Inquiry *inquiry = &picture->inquiry;
  const char *text = word_text(picture, address);
  bool is_intact = value_integer(inquiry, value_in_memory(long_type(inquiry->debuggee, false),
                                                          address)) == call->return_address;
  return is_intact ? text : arena_format(inquiry->arena, "%s, OVERWRITTEN", text);
}

static void add_return_address(Picture *picture, const Call *call) {
  AddressRange range = {call->frame_address - picture->inquiry.debuggee->cpu->pushed_by_call,
                        call->frame_address};
  VECTOR_PUSH_IN(picture->inquiry.arena, &picture->rows,
                 (Row){range, "return address", return_address_text(picture, range.start, call)});
}

static void add_slot(Picture *picture, const Frame *layout, const FrameSlot *slot) {
  Inquiry *inquiry = &picture->inquiry;
  const Processor *processor = inquiry->debuggee->program->processor;
  uint64_t start = inquiry->frame.frame_address + (uint64_t)slot->offset;
  AddressRange range = {start, start + slot->size};
  bool has_word = slot->size == processor->word && slot->use != USE_PADDING &&
                  slot->use != USE_VARIABLE && was_written_in_call(picture, range);
  const char *name =
      slot->use == USE_SAVED
          ? arena_format(inquiry->arena, "saved %s",
                         processor->register_name(inquiry->arena, slot->reg, 0))
          : arena_format(inquiry->arena, "(%s)",
                         slot->names.count ? slot->names.items[0]
                                           : picture->session->options->slot_use_name(slot->use));
  const char *text = has_word ? word_text(picture, start) : "";
  if (has_word && slot_has_return_address(layout, slot))
    text = return_address_text(picture, start, cursor_call(inquiry->cursor, inquiry->frame.level));
  add_row(picture, range, name, text);
}

// Below a point where the stack pointer was aligned, the layout's offsets are not exact.
static void add_slots(Picture *picture, const Frame *layout) {
  for (const FrameSlot *slot = layout->slots.items;
       slot < layout->slots.items + layout->slots.count; slot++) {
    bool is_exact = !layout->code.gap_size || -slot->offset <= layout->code.gap_depth;
    if (slot->offset < 0 && slot->use != USE_RETURN_ADDRESS && is_exact)
      add_slot(picture, layout, slot);
  }
}

// What nothing names, such as the pushes of code written by hand, is drawn word by word.
static void add_other_words(Picture *picture, uint64_t bottom) {
  uint64_t size = picture->inquiry.debuggee->cpu->address_size;
  uint64_t top = MIN(picture->extent.end, bottom + MOST_UNNAMED_WORDS * size);
  for (uint64_t address = bottom; address + size <= top; address += size) {
    add_row(picture, (AddressRange){address, address + size}, "", word_text(picture, address));
  }
}

// The code that nothing called owns all that is below the first stack pointer.
static uint64_t top_of_frame(Debuggee *debuggee, const StackFrame *frame) {
  if (frame->called_at != END_OF_TIME) return frame->frame_address - debuggee->cpu->pushed_by_call;
  Cursor *scout = debuggee_scout(debuggee);
  cursor_go_to(scout, 0);
  return cursor_sp(scout);
}

static void print_row(Session *session, const Row *row) {
  const Cpu *cpu = session->debuggee.cpu;
  int length = (int)MIN(strlen(row->text), VALUE_WIDTH);
  PRINT(session, "  0x%0*" PRIx64 " | %-*s |%s%.*s%s",
        MIN(2 * (int)cpu->address_size, ADDRESS_WIDTH), row->range.start, NAME_WIDTH, row->name,
        length ? " " : "", length, row->text, row->text[length] ? "..." : "");
  const char *separator = "  <- ";
  const int pointers[] = {cpu->frame_pointer, cpu->stack_pointer};
  for (size_t i = 0; i < COUNT_OF(pointers); i++) {
    if (!range_holds(row->range, cursor_register(session->cursor, pointers[i]))) continue;
    PRINT(session, "%s%s", separator, cpu->registers[pointers[i]].name);
    separator = ", ";
  }
  PRINT(session, "\n");
}

// The innermost frame may reach into the red zone, once its prologue is over.
static void draw_frame(Session *session, const StackFrame *frame) {
  Debuggee *debuggee = &session->debuggee;
  Picture picture = {session, .inquiry = session_aside(session)};
  picture.inquiry.frame = *frame;
  const Call *inner = frame->level ? cursor_call(session->cursor, frame->level - 1) : NULL;
  uint64_t bottom = inner ? inner->frame_address : cursor_sp(session->cursor);
  picture.extent = (AddressRange){bottom, top_of_frame(debuggee, frame)};
  const Frame *layout = frame->function && frame->called_at != END_OF_TIME
                            ? session_layout(session, frame->function)
                            : NULL;
  const Instruction *next = layout ? code_at(&layout->code, frame->pc - debuggee->bias) : NULL;
  if (!inner && next && next->part == PART_BODY) picture.extent.start -= layout->red_zone_size;
  do {
    add_variables(&picture);
  } while (frame_is_inlined(&picture.inquiry.frame) &&
           frame_go_out(debuggee, session->cursor, &picture.inquiry.frame));
  if (layout) add_slots(&picture, layout);
  if (frame->function && frame->function->is_own) add_other_words(&picture, bottom);
  if (inner && debuggee->cpu->pushed_by_call) add_return_address(&picture, inner);
  CodeLine line = frame_line(debuggee, &picture.inquiry.frame);
  PRINT(session, "%s", frame_name(debuggee, &picture.inquiry.frame));
  if (line.path) PRINT(session, "  %s:%u", line.path, line.line);
  PRINT(session, "\n");
  SORT_BY(&picture.rows, descending_address);
  for (uint32_t i = 0; i < picture.rows.count; i++) print_row(session, &picture.rows.items[i]);
}

void stack_command(Session *session, const char *arguments) {
  uint64_t wanted = count_argument(session, arguments, USUAL_FRAME_COUNT);
  DEMAND(session, session->is_running, "No stack.");
  StackFrame outermost = innermost_frame(session);
  while (session_go_out(session, &outermost)) continue;
  uint32_t count = (uint32_t)MIN(wanted, outermost.level + 1);
  if (count <= outermost.level)
    PRINT(session, "(%u outer frames are not drawn)\n", outermost.level + 1 - count);
  while (count--) {
    StackFrame frame = frame_at_level(&session->debuggee, session->cursor, count);
    draw_frame(session, &frame);
  }
}
