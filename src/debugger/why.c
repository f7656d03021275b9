// `why`: follows a value back through the instructions that made it.
//
// From the last write of the value, the scout walks backwards and keeps the set of registers that
// went into it. Each thread of that ends at a variable that was read, or at a call that returned.
// The first variable is then explained in the same way.
#include "base/search.h"
#include "debugger/session.h"

enum {
  MOST_LINKS = 8,
  MOST_SOURCES = 4,
  LONGEST_WALK = 10000,
  DEEPEST_DETOUR = 8,
  LINE_WIDTH = 100
};

typedef struct {
  const char *text;
  AddressRange range; // empty for the result of a call
  Time time;          // at which it was read
} Source;

typedef struct {
  Session *session;
  Cursor *scout;
  unsigned budget; // of instructions to walk over
  Effects effects;
  VECTOR(Source) sources; // the latest first
} Tracer;

static Inquiry inquiry_now(Tracer *tracer) {
  return inquiry_at(&tracer->session->debuggee, tracer->scout, &tracer->session->arena);
}

static void add_source(Tracer *tracer, const char *text, AddressRange range) {
  if (tracer->sources.count == MOST_SOURCES) return;
  VECTOR_PUSH_IN(&tracer->session->arena, &tracer->sources,
                 (Source){text, range, cursor_time(tracer->scout)});
}

// Moves to just before the last write, which must be by the program and not by its loader.
static bool go_to_write(Tracer *tracer, AddressRange range) {
  Search search = {.watches = &range, .watch_count = 1};
  return cursor_search(tracer->scout, BACKWARDS, &search).kind == FOUND_WRITE &&
         cursor_time(tracer->scout) >= tracer->session->origin;
}

static bool is_in_own_code(const Tracer *tracer) {
  return recording_is_own_code(tracer->session->debuggee.run->recording, cursor_pc(tracer->scout));
}

static void trace_store(Tracer *tracer, unsigned detours);

// Memory in the frame that has no name is the compiler's own, so the value is followed through it.
static void trace_read(Tracer *tracer, AddressRange range, unsigned detours) {
  Time time = cursor_time(tracer->scout);
  Inquiry inquiry = inquiry_now(tracer);
  NamedValue holder = holder_of(&inquiry, range);
  const Mapping *mapping = cursor_mapping_at(tracer->scout, range.start);
  if (holder.name) {
    add_source(tracer,
               arena_format(inquiry.arena, "%s = %s", holder.name,
                            value_text(&inquiry, holder.value, STYLE_BRIEF, 0)),
               range);
  } else if (mapping && mapping->kind == MAPPING_STACK) {
    if (detours < DEEPEST_DETOUR && go_to_write(tracer, range) && is_in_own_code(tracer))
      trace_store(tracer, detours + 1);
    cursor_go_to(tracer->scout, time);
  } else if (mapping && mapping->permissions & MAY_WRITE) {
    uint64_t bits = 0;
    cursor_read(tracer->scout, range.start, &bits, MIN(range.end - range.start, sizeof bits));
    add_source(tracer, arena_format(inquiry.arena, "[0x%" PRIx64 "] = %" PRIu64, range.start, bits),
               range);
  }
}

// Notes the memory that the scout's instruction reads, and returns the registers.
static uint64_t trace_instruction(Tracer *tracer, const Effect *effect, uint64_t wanted,
                                  unsigned detours) {
  const Processor *processor = tracer->session->debuggee.program->processor;
  cursor_take_instruction(tracer->scout, &tracer->effects);
  cursor_go_to(tracer->scout, tracer->effects.start);
  if (tracer->effects.reads.count) {
    AddressRange read = tracer->effects.reads.items[0];
    uint64_t middle = read.start + (read.end - read.start) / 2;
    if (effect->paired >= 0 && !(wanted & followed_bit(effect->paired))) read.end = middle;
    if (effect->paired >= 0 && !(wanted & followed_bit(effect->copies_to))) read.start = middle;
    trace_read(tracer, read, detours);
  }
  bool takes_address = !effect->access.size && effect->access.base == processor->frame_pointer;
  return effect->read &
         ~(1ULL << processor->stack_pointer | (uint64_t)takes_address << processor->frame_pointer);
}

// The scout is just before a return. It leaves just before the call.
static uint64_t trace_call(Tracer *tracer, uint32_t depth, uint64_t wanted) {
  Debuggee *debuggee = &tracer->session->debuggee;
  const Processor *processor = debuggee->program->processor;
  const Call *call = cursor_call(tracer->scout, cursor_depth(tracer->scout) - depth - 1);
  const char *name = debuggee_symbol_at(debuggee, call->target).name;
  Time called_at = call->time;
  uint64_t results =
      followed_bit(processor->integer_result) | followed_bit(processor->floating_result);
  if (wanted & results && !is_address_thunk(name)) {
    name = name ? name : "a library function";
    uint64_t step = cursor_step(tracer->scout) + is_in_own_code(tracer);
    add_source(tracer,
               arena_format(&tracer->session->arena, "returned by %.*s, step %" PRIu64,
                            TEXT_ARGS(name_stem(name)), step),
               (AddressRange){0});
  }
  cursor_go_to(tracer->scout, called_at);
  return wanted & ~results;
}

// The scout is just before the instruction that stores.
static void trace_store(Tracer *tracer, unsigned detours) {
  Cursor *scout = tracer->scout;
  Effect effect = cursor_effect_at(scout, cursor_pc(scout));
  uint64_t wanted = trace_instruction(tracer, &effect, UINT64_MAX, detours);
  while (wanted && tracer->budget && tracer->sources.count < MOST_SOURCES) {
    uint32_t depth = cursor_depth(scout);
    tracer->budget--;
    if (!cursor_backward(scout)) return;
    if (cursor_depth(scout) > depth) {
      wanted = trace_call(tracer, depth, wanted);
      continue;
    }
    if (!is_in_own_code(tracer)) return;
    effect = cursor_effect_at(scout, cursor_pc(scout));
    if (effect.written & wanted)
      wanted = (wanted & ~effect.written) | trace_instruction(tracer, &effect, wanted, detours);
  }
}

// ---- The story

// Parts are set two spaces apart, on as many lines as they need.
static void print_part(Session *session, const char *part) {
  const char *newline = memrchr(session->out.bytes, '\n', session->out.length);
  size_t column = newline ? (size_t)(session->out.bytes + session->out.length - newline - 1)
                          : session->out.length;
  PRINT(session, "%s  %s", column + 2 + strlen(part) > LINE_WIDTH ? "\n" : "", part);
}

// "step 30, shop.c:8", or "step 12 by read, called at shop.c:8". The scout is just before the
// write.
static const char *describe_write(Tracer *tracer, bool is_first) {
  Debuggee *debuggee = &tracer->session->debuggee;
  Arena *arena = &tracer->session->arena;
  const char *text =
      arena_format(arena, "step %" PRIu64, cursor_step(tracer->scout) + is_in_own_code(tracer));
  uint64_t address = cursor_pc(tracer->scout);
  for (uint32_t level = 0; !is_in_own_code(tracer) && level < cursor_depth(tracer->scout);
       level++) {
    const Call *call = cursor_call(tracer->scout, level);
    if (!recording_is_own_code(debuggee->run->recording, call->site)) continue;
    const char *name = debuggee_symbol_at(debuggee, call->target).name;
    name = name ? name : "a library function";
    text = arena_format(arena, "%s by %.*s", text, TEXT_ARGS(name_stem(name)));
    address = call->site;
    break;
  }
  CodeLine line = debuggee_line_at(debuggee, address);
  const char *label = debuggee_label(debuggee, address, arena);
  if (!is_first || !(line.path || label)) return text;
  return line.path ? arena_format(arena, "%s, %s:%u", text, line.path, line.line)
                   : arena_format(arena, "%s, %s", text, label);
}

// The source to go on with. In `x += y` that is y, and x's own earlier value only if nothing else
// went into it.
static Source *main_source(Tracer *tracer, AddressRange written) {
  Source *chosen = NULL;
  for (Source *each = tracer->sources.items; each < tracer->sources.items + tracer->sources.count;
       each++) {
    if (!chosen || each->range.start != written.start) chosen = each;
  }
  return chosen;
}

static void print_chain(Tracer *tracer, AddressRange range) {
  Session *session = tracer->session;
  for (unsigned link = 0; is_in_own_code(tracer); link++) {
    tracer->sources.count = 0;
    tracer->budget = LONGEST_WALK;
    trace_store(tracer, 0);
    Source *source = main_source(tracer, range);
    if (!source) return;
    if (link == MOST_LINKS) {
      print_part(session, "<- ...");
      return;
    }
    const char *others = "";
    for (Source *each = tracer->sources.items; each < tracer->sources.items + tracer->sources.count;
         each++) {
      if (each->range.start != range.start && strcmp(each->text, source->text) != 0)
        others = arena_format(&session->arena, "%s (with %s)", others, each->text);
    }
    range = source->range;
    cursor_go_to(tracer->scout, source->time);
    bool was_written = range.start && go_to_write(tracer, range);
    const char *when = was_written
                           ? arena_format(&session->arena, ", %s", describe_write(tracer, false))
                       : range.start ? ", from the start"
                                     : "";
    print_part(session, arena_format(&session->arena, "<- %s%s%s", source->text, when, others));
    if (!was_written) return;
  }
}

// A write from before the call began was to some other variable that had the same place.
static void explain_memory(Tracer *tracer, AddressRange range) {
  Session *session = tracer->session;
  uint32_t depth = cursor_depth(session->cursor);
  uint32_t level = cursor_level_above(session->cursor, range.start);
  bool is_on_stack = cursor_mapping_at(session->cursor, range.start)->kind == MAPPING_STACK;
  Time birth = is_on_stack && level < depth ? cursor_call(session->cursor, level)->time : 0;
  bool was_written = go_to_write(tracer, range);
  if (session->options->end_progress()) {
    print_part(session, "interrupted");
  } else if (birth && (cursor_time(tracer->scout) < birth ||
                       (!was_written && birth + 1 >= session->origin))) {
    print_part(session, "unset: these bytes are left over from before this call");
  } else if (!was_written) {
    print_part(session, "never written since the program started");
  } else {
    print_part(session,
               arena_format(&session->arena, "written at %s", describe_write(tracer, true)));
    print_chain(tracer, range);
  }
}

static void explain_register(Tracer *tracer, int reg) {
  Session *session = tracer->session;
  Cursor *scout = tracer->scout;
  const RegisterInfo *info = &session->debuggee.cpu->registers[reg];
  if (session->inquiry.frame.level)
    cursor_go_to(scout, cursor_call(scout, session->inquiry.frame.level - 1)->time);
  Registers now = *cursor_registers(scout);
  uint32_t depth = cursor_depth(scout);
  while (cursor_time(scout) > session->origin && cursor_backward(scout)) {
    bool is_deeper = cursor_depth(scout) > depth;
    if (is_deeper) cursor_go_to(scout, cursor_call(scout, cursor_depth(scout) - depth - 1)->time);
    depth = cursor_depth(scout);
    if (memcmp(cursor_registers(scout)->bytes + info->offset, now.bytes + info->offset,
               info->size) == 0)
      continue;
    print_part(session, arena_format(&session->arena, "%s %s at %s", info->name,
                                     is_deeper ? "changed by the call" : "changed",
                                     describe_write(tracer, true)));
    if (!is_deeper) print_chain(tracer, (AddressRange){1, 1});
    return;
  }
  print_part(session, "unchanged since the program started");
}

void why_command(Session *session, const char *arguments) {
  Inquiry inquiry = session_aside(session);
  DEMAND(session, session->is_running, "The program is not being run.");
  DEMAND(session, *arguments, "Argument required (a variable or another lvalue).");
  Value value = value_loaded(&inquiry, evaluate(&inquiry, arguments));
  DEMAND(session, !inquiry.error, "%s", inquiry.error);
  uint64_t size = value_span(value);
  bool is_stored = value.home == HOME_REGISTER ||
                   (value.home == HOME_MEMORY && cursor_mapping_at(session->cursor, value.address));
  DEMAND(session, size && is_stored, "'%s' is not stored in memory or in a register here.",
         arguments);
  PRINT(session, "%s = %s", arguments, value_text(&inquiry, value, STYLE_BRIEF, 0));
  Tracer tracer = {session, .scout = cursor_new(session->debuggee.run->recording)};
  cursor_go_to(tracer.scout, cursor_time(session->cursor));
  if (value.home == HOME_REGISTER)
    explain_register(&tracer, value.reg);
  else
    explain_memory(&tracer, (AddressRange){value.address, value.address + size});
  PRINT(session, "\n");
  effects_free(&tracer.effects);
  cursor_free(tracer.scout);
}
