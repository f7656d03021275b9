// `vitro frames`: where each variable lives. Frames are worked out, printed and dropped one by one.
#include "view/frames.h"

#include "view/view.h"

enum { OPTION_FUNCTION, OPTION_ASM, OPTION_BASE, OPTION_DEPTH, OPTION_MAX_STACK, OPTION_COUNT };

static const ViewOption options[OPTION_COUNT] = {
    [OPTION_FUNCTION] = {"-f", "FUNC", "only this function"},
    [OPTION_ASM] = {"--asm", NULL, "list the code under its source lines, with the slots named"},
    [OPTION_BASE] = {"--base", "fp|sp|cfa", "what offsets count from"},
    [OPTION_DEPTH] = {"--depth", NULL, "the deepest chain of calls, from main or from FUNC"},
    [OPTION_MAX_STACK] = {"--max-stack", "N", "fail unless that is proved to fit in N bytes"},
};

typedef struct {
  Program *program;
  const Item *function;
} Chosen;

typedef struct {
  Subject subject;
  VECTOR(Chosen) chosen;
  uint32_t hidden_count;
  StackDepth depth;
} Side;

typedef struct {
  ViewRequest *request;
  FrameBase base;
  uint64_t most_stack;
  bool shows_depth;
  Side sides[2];
  int side_count;
  Arena scratch;
  Quoter quoter;
} Frames;

static ViewStatus read_options(Frames *frames) {
  static const char *const bases[] = {
      [BASE_FRAME_POINTER] = "fp", [BASE_STACK_POINTER] = "sp", [BASE_CFA] = "cfa"};
  ViewRequest *request = frames->request;
  const char *base = request->values[OPTION_BASE];
  for (FrameBase each = BASE_FRAME_POINTER; base && each <= BASE_CFA; each++) {
    if (strcmp(base, bases[each]) == 0) frames->base = each;
  }
  if (base && !frames->base) {
    return view_fail(request, VIEW_BAD_USAGE, "--base takes 'fp', 'sp' or 'cfa', not '%s'", base);
  }
  const char *limit = request->values[OPTION_MAX_STACK];
  frames->shows_depth = limit || request->values[OPTION_DEPTH];
  return view_take_number(request, OPTION_MAX_STACK, "--max-stack", &frames->most_stack);
}

// ---- Which functions

static void choose_functions(const ViewRequest *request, Side *side, Program *program) {
  const char *wanted = request->values[OPTION_FUNCTION];
  for (uint32_t i = 0; i < program->items.count; i++) {
    const Item *item = &program->items.items[i];
    bool is_alias = program_item_at(program, item->range.start) != item;
    if (!item->is_function || (wanted ? !item_is_named(item, wanted) : is_alias)) continue;
    if (wanted || item->is_own || request->shows_all) {
      VECTOR_PUSH_IN(request->arena, &side->chosen, (Chosen){program, item});
    } else {
      side->hidden_count++;
    }
  }
}

static ViewStatus open_side(Frames *frames, int index) {
  ViewRequest *request = frames->request;
  Side *side = &frames->sides[index];
  ViewStatus status = view_open(request, index, &side->subject);
  for (uint32_t i = 0; status == VIEW_DONE && i < side->subject.program_count; i++) {
    Program *program = &side->subject.programs[i];
    if (!program->processor) {
      return view_fail(request, VIEW_FAILED,
                       "%s: frames can be shown only for x86_64, AArch64 and i386", program->name);
    }
    choose_functions(request, side, program);
  }
  return status;
}

static ViewStatus refuse_if_empty(Frames *frames) {
  ViewRequest *request = frames->request;
  const char *wanted = request->values[OPTION_FUNCTION];
  const Subject *subject = &frames->sides[0].subject;
  if (frames->sides[0].chosen.count || frames->sides[1].chosen.count) return VIEW_DONE;
  if (wanted) {
    return view_fail(request, VIEW_FAILED, "no function '%s': %s", wanted,
                     subject_explain_missing(subject, wanted, request->arena));
  }
  if (subject->programs[0].binary.symbols.count) return VIEW_DONE;
  return view_fail(request, VIEW_FAILED, "%s: it has no symbols, so its functions are unknown",
                   subject->programs[0].name);
}

static FrameView view_of(Frames *frames, const Chosen *choice) {
  FrameView view = {NULL, &frames->scratch, frames->request->syntax, frames->base};
  if (!choice) return view;
  Frame frame = frame_of(choice->program, choice->function, &frames->scratch);
  view.frame = arena_copy(&frames->scratch, &frame, sizeof frame);
  return view;
}

// ---- JSON

static void write_side(Frames *frames, const Side *side, Json *json) {
  if (frames->shows_depth) write_depth(&side->depth, json);
  json_open_array(json, "functions");
  for (uint32_t i = 0; i < side->chosen.count; i++) {
    FrameView view = view_of(frames, &side->chosen.items[i]);
    write_frame(&view, frames->request->values[OPTION_ASM], json);
    arena_reset(&frames->scratch);
  }
  json_close_array(json);
  json_unsigned(json, "hidden_functions", side->hidden_count);
}

static void write_frames(Frames *frames) {
  Json json = json_start(frames->request->out, "frames");
  write_side(frames, &frames->sides[0], &json);
  if (frames->request->versus) {
    json_open_versus(&json, frames->request->versus);
    write_side(frames, &frames->sides[1], &json);
    json_close_object(&json);
  }
  json_finish(&json);
}

// ---- Text

static void print_alone(Frames *frames, const Chosen *choice) {
  Buffer *out = frames->request->out;
  FrameView view = view_of(frames, choice);
  part_from_last(out);
  print_frame(&view, out);
  if (frames->request->values[OPTION_ASM]) {
    print_listing(&view, &frames->quoter, out);
    print_frame_remarks(&view, out);
  }
  arena_reset(&frames->scratch);
}

static void print_pair(Frames *frames, const Chosen *left, const Chosen *right) {
  ViewRequest *request = frames->request;
  FrameView views[2] = {view_of(frames, left), view_of(frames, right)};
  const char *level = left ? views[0].frame->level : NULL;
  const char *titles[2] = {level && strstr(request->versus, "-O") ? level : "the first build",
                           request->versus};
  if (left && right && left->program->processor != right->program->processor)
    titles[0] = left->program->processor->name;
  const char *absence = NULL;
  if (!left || !right) {
    const char *name = (left ? left : right)->function->name;
    absence = subject_explain_missing(&frames->sides[!right].subject, name, &frames->scratch);
  }
  part_from_last(request->out);
  print_frame_pair(views, titles, absence, request->out);
  if (right) print_frame_remarks(&views[1], request->out);
  for (int side = 0; request->values[OPTION_ASM] && side < 2; side++) {
    if (!views[side].frame) continue;
    print_prose(request->out, "  ---- %s", titles[side]);
    print_listing(&views[side], &frames->quoter, request->out);
  }
  arena_reset(&frames->scratch);
}

// Static functions of two files may have one name.
static Text key_of(const Chosen *choice, Arena *arena) {
  const Item *function = choice->function;
  return text_of(joined(arena, function->symbol->name, " ", function->unit));
}

static void print_pairs(Frames *frames) {
  Arena *arena = frames->request->arena;
  const Side *left = &frames->sides[0];
  const Side *right = &frames->sides[1];
  Map unmatched = {0};
  for (uint32_t i = 0; i < right->chosen.count; i++) {
    map_put(&unmatched, key_of(&right->chosen.items[i], arena), &right->chosen.items[i]);
  }
  for (uint32_t i = 0; i < left->chosen.count; i++) {
    void **match = map_slot(&unmatched, key_of(&left->chosen.items[i], arena));
    print_pair(frames, &left->chosen.items[i], *match);
    *match = NULL;
  }
  for (uint32_t i = 0; i < right->chosen.count; i++) {
    const Chosen *choice = &right->chosen.items[i];
    if (map_get(&unmatched, key_of(choice, arena)) == choice) print_pair(frames, NULL, choice);
  }
  map_free(&unmatched);
}

static void print_frames(Frames *frames) {
  ViewRequest *request = frames->request;
  const Side *first = &frames->sides[0];
  if (frames->shows_depth) {
    for (int side = 0; side < frames->side_count; side++) {
      if (side) print_prose(request->out, "with %s:", request->versus);
      print_depth(&frames->sides[side].depth, request->arena, request->out);
    }
    if (!request->values[OPTION_ASM]) return;
  }
  if (request->versus) print_pairs(frames);
  for (uint32_t i = 0; !request->versus && i < first->chosen.count; i++) {
    print_alone(frames, &first->chosen.items[i]);
  }
  if (first->hidden_count) {
    part_from_last(request->out);
    print_prose(request->out, "%s hidden: start-up and library code; --all shows it",
                counted(request->arena, first->hidden_count, "function"));
  } else if (!request->out->length) {
    print_prose(request->out, "no function is defined here");
  }
}

// ---- The whole

static ViewStatus find_depths(Frames *frames) {
  ViewRequest *request = frames->request;
  for (Side *side = frames->sides; side < frames->sides + frames->side_count; side++) {
    side->depth = stack_depth_of(&side->subject, request->values[OPTION_FUNCTION],
                                 request->shows_all, request->arena);
    if (side->depth.chain.count) continue;
    return view_fail(request, VIEW_FAILED, "there is no function to measure the depth from");
  }
  return VIEW_DONE;
}

static ViewStatus check_depth(Frames *frames, const StackDepth *depth) {
  ViewRequest *request = frames->request;
  const char *limit = counted(request->arena, frames->most_stack, "byte");
  if (depth->size > frames->most_stack) {
    return view_fail(request, VIEW_FAILED, "the stack can reach %s, over the limit of %s",
                     counted(request->arena, depth->size, "byte"), limit);
  }
  if (!depth->obstacles.count) return VIEW_DONE;
  return view_fail(request, VIEW_FAILED, "the stack cannot be proved to stay within %s", limit);
}

static ViewStatus run_steps(Frames *frames) {
  ViewRequest *request = frames->request;
  ViewStatus status = read_options(frames);
  for (int side = 0; status == VIEW_DONE && side < frames->side_count; side++) {
    status = open_side(frames, side);
  }
  if (status == VIEW_DONE) status = refuse_if_empty(frames);
  if (status == VIEW_DONE && frames->shows_depth) status = find_depths(frames);
  if (status != VIEW_DONE) return status;
  (request->as_json ? write_frames : print_frames)(frames);
  for (const Side *side = frames->sides; side < frames->sides + frames->side_count; side++) {
    if (!subject_check(&side->subject, request->diag)) {
      request->out->length = 0;
      return VIEW_FAILED;
    }
    if (status == VIEW_DONE && request->values[OPTION_MAX_STACK])
      status = check_depth(frames, &side->depth);
  }
  return status;
}

// A frame is settled before the link, which is needed only to bring in other code.
static ViewStatus show_frames(ViewRequest *request) {
  Frames frames = {.request = request, .side_count = request->versus ? 2 : 1};
  request->build.link = request->shows_all ? LINK_IF_WHOLE : LINK_NEVER;
  request->build.wants_remarks = true;
  ViewStatus status = run_steps(&frames);
  for (int side = 0; side < frames.side_count; side++) subject_free(&frames.sides[side].subject);
  quoter_free(&frames.quoter);
  arena_free(&frames.scratch);
  return status;
}

const View frames_view = {
    .name = "frames",
    .summary = "where each variable lives: in a register, or in the stack frame",
    .examples = {"cost.c --asm", "cost.c --vs -O1", "shop.c cost.c --depth --target=aarch64"},
    .options = options,
    .option_count = OPTION_COUNT,
    .show = show_frames};
