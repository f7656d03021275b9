// The trace by call: a tree of calls, each with its arguments and its result.
#include "view/library_calls.h"
#include "view/table.h"
#include "view/trace.h"

enum { DEEPEST_INDENT = 20, LIBRARY_NOTE_COLUMN = 38 };

typedef enum { CALL_UNFINISHED, CALL_RETURNED, CALL_ABANDONED } CallOutcome;

typedef struct {
  uint64_t step;
  uint32_t depth; // in the tree
  const char *name;
  const char *arguments;
  const char *result;   // or NULL
  const Item *function; // the user's own; NULL for the library's
  CallOutcome outcome;
  bool is_tail_call;
} CallNode;

typedef struct {
  uint32_t node;
  uint32_t depth; // of the machine's calls
  Call call;
  uint64_t body; // where the parameters will be in their places; zero once they have been read
  Registers registers; // at its first instruction
} OpenCall;

typedef struct {
  Trace *trace;
  Arena *arena;
  Debuggee *debuggee;
  VECTOR(CallNode) nodes; // in the order of their starts
  VECTOR(OpenCall) open;
} CallTree;

// ---- Following the calls

static void read_parameters(CallTree *tree) {
  Trace *trace = tree->trace;
  OpenCall *open = tree->open.count ? &VECTOR_LAST(&tree->open) : NULL;
  if (!open || !open->body || open->body != cursor_pc(trace->cursor)) return;
  open->body = 0;
  Inquiry inquiry = inquiry_at(tree->debuggee, trace->cursor, &trace->scratch);
  while (frame_is_inlined(&inquiry.frame))
    frame_go_out(tree->debuggee, trace->cursor, &inquiry.frame);
  NamedValues variables = frame_variables(&inquiry);
  CallNode *node = &tree->nodes.items[open->node];
  uint32_t position = 0;
  const char *text = NULL;
  for (const NamedValue *variable = variables.items; variable < variables.items + variables.count;
       variable++) {
    if (!variable->is_parameter) continue;
    // Optimised code may have lost a parameter by now, or changed it.
    Value passed = passed_value(&inquiry, node->function, position++, &open->registers);
    const char *value = brief_value(&inquiry, passed.type ? passed : variable->value);
    text = joined(&trace->scratch, text, ", ",
                  arena_format(&trace->scratch, "%s=%s", variable->name, value));
    inquiry.error = NULL;
  }
  node->arguments = text ? arena_copy_string(tree->arena, text) : "";
}

static const char *result_of(const CallTree *tree, const CallNode *node) {
  Trace *trace = tree->trace;
  if (!node->function)
    return library_result(trace->teller, trace->cursor, node->name, &trace->scratch);
  if (!node->function->type) return NULL;
  Inquiry inquiry = inquiry_at(tree->debuggee, trace->cursor, &trace->scratch);
  Value value = returned_value(&inquiry, node->function);
  return value.type ? brief_value(&inquiry, value) : NULL;
}

static bool is_live(const Cursor *cursor, const OpenCall *open) {
  return cursor_is_in_call(cursor, open->depth, open->call.time);
}

static void close_calls(CallTree *tree) {
  const Cursor *cursor = tree->trace->cursor;
  while (tree->open.count && !is_live(cursor, &VECTOR_LAST(&tree->open))) {
    OpenCall open = VECTOR_POP(&tree->open);
    CallNode *node = &tree->nodes.items[open.node];
    bool has_returned = cursor_pc(cursor) == open.call.return_address &&
                        cursor_sp(cursor) >= open.call.frame_address;
    node->outcome = has_returned ? CALL_RETURNED : CALL_ABANDONED;
    if (has_returned) node->result = arena_copy_string(tree->arena, result_of(tree, node));
  }
}

// With the cursor at the function's first instruction.
static void open_call(CallTree *tree, const Item *function) {
  Trace *trace = tree->trace;
  Cursor *cursor = trace->cursor;
  const char *name =
      function ? function->name
               : arena_copy_string(tree->arena, callee_name(trace->run, cursor, &trace->scratch));
  if (is_address_thunk(name) && !trace->request->shows_all) return;
  if (trace->function && !tree->open.count && strcmp(name, trace->function) != 0) return;
  OpenCall open = {tree->nodes.count, cursor_depth(cursor),
                   cursor_depth(cursor) ? *cursor_call(cursor, 0) : (Call){0}, 0,
                   *cursor_registers(cursor)};
  CallNode node = {.step = trace_next_step(trace) - 1,
                   .depth = tree->open.count,
                   .name = name,
                   .arguments = "...",
                   .function = function,
                   .is_tail_call =
                       tree->open.count && VECTOR_LAST(&tree->open).depth == open.depth};
  if (!function) {
    node.arguments = arena_copy_string(
        tree->arena, library_arguments(trace->teller, cursor, name, &trace->scratch));
  } else if (function->type) {
    open.body = debuggee_body_start(tree->debuggee, function);
  }
  VECTOR_PUSH(&tree->nodes, node);
  VECTOR_PUSH(&tree->open, open);
}

// A jump to the start of the function that is running is a loop, not a call.
static void notice_own_function(CallTree *tree) {
  const Trace *trace = tree->trace;
  uint64_t pc = cursor_pc(trace->cursor);
  if (!recording_is_own_code(trace->run->recording, pc)) return;
  const Site *site = run_site(trace->run, cursor_time(trace->cursor), pc);
  const OpenCall *open = tree->open.count ? &VECTOR_LAST(&tree->open) : NULL;
  bool is_new_call = !open || open->depth != cursor_depth(trace->cursor);
  if (!site->item || site->offset) return;
  // In assembly, a label that is reached without a call is not a function.
  if (is_new_call || (tree->nodes.items[open->node].function != site->item &&
                      site->item->symbol->type == STT_FUNC))
    open_call(tree, site->item);
}

// The library is followed an instruction at a time too, for the moment at which each call returns.
static void follow_calls(CallTree *tree) {
  Trace *trace = tree->trace;
  Cursor *cursor = trace->cursor;
  const Recording *recording = trace->run->recording;
  notice_own_function(tree);
  read_parameters(tree);
  bool was_own = recording_is_own_code(recording, cursor_pc(cursor));
  for (uint32_t depth = cursor_depth(cursor); trace_goes_on(trace) && cursor_forward(cursor);
       depth = cursor_depth(cursor)) {
    bool is_own = recording_is_own_code(recording, cursor_pc(cursor));
    bool is_deeper = cursor_depth(cursor) > depth;
    if (cursor_depth(cursor) < depth) {
      close_calls(tree);
    } else if (!is_own && (was_own || (is_deeper && trace->request->shows_all))) {
      open_call(tree, NULL);
    } else if (is_own) {
      notice_own_function(tree);
    }
    read_parameters(tree);
    was_own = is_own;
  }
}

// ---- Presenting them

static void write_calls(const CallTree *tree, Json *json) {
  static const char *const outcomes[] = {[CALL_UNFINISHED] = "unfinished",
                                         [CALL_RETURNED] = "returned",
                                         [CALL_ABANDONED] = "abandoned"};
  json_open_array(json, "calls");
  for (const CallNode *node = tree->nodes.items; node < tree->nodes.items + tree->nodes.count;
       node++) {
    json_open_object(json, NULL);
    json_unsigned(json, "step", node->step);
    json_unsigned(json, "depth", node->depth);
    json_string(json, "function", node->name);
    json_string(json, "arguments", node->arguments);
    json_string(json, "result", node->result);
    json_string(json, "outcome", outcomes[node->outcome]);
    json_bool(json, "is_library", !node->function);
    json_bool(json, "is_tail_call", node->is_tail_call);
    json_close_object(json);
  }
  json_close_array(json);
}

static const char *indented(Arena *arena, const CallNode *node, const char *text) {
  if (node->depth <= DEEPEST_INDENT)
    return arena_format(arena, "%*s%s", 2 * (int)node->depth, "", text);
  return arena_format(arena, "%*u: %s", 2 * DEEPEST_INDENT, node->depth, text);
}

static const char *outcome_text(Arena *arena, const CallNode *node) {
  if (node->outcome == CALL_ABANDONED) return " does not return";
  return node->result ? arena_format(arena, " = %s", node->result) : "";
}

static void print_start(const CallTree *tree, const CallNode *node, bool is_leaf) {
  Arena *arena = &tree->trace->scratch;
  const char *text = indented(arena, node,
                              arena_format(arena, "%s(%s)%s", node->name, node->arguments,
                                           is_leaf ? outcome_text(arena, node) : ""));
  const char *note = joined(arena, node->function ? NULL : "library", ", ",
                            node->is_tail_call ? "tail call" : NULL);
  if (note) text = arena_format(arena, "%-*s  [%s]", LIBRARY_NOTE_COLUMN - 2, text, note);
  print_prose(tree->trace->request->out, "%s", text);
}

// NULL if there is nothing to say.
static const char *end_text(Arena *arena, const CallNode *node) {
  const char *outcome = outcome_text(arena, node);
  return *outcome ? indented(arena, node, arena_format(arena, "%s%s", node->name, outcome)) : NULL;
}

static const char *print_calls(const CallTree *tree) {
  Arena *arena = &tree->trace->scratch;
  IndexVector parents = {0};
  const char *last = NULL;
  for (uint32_t i = 0; i < tree->nodes.count; i++) {
    arena_reset(arena);
    const CallNode *node = &tree->nodes.items[i];
    bool is_last = i + 1 == tree->nodes.count;
    uint32_t next_depth = is_last ? 0 : node[1].depth;
    print_start(tree, node, next_depth <= node->depth);
    if (next_depth > node->depth) VECTOR_PUSH(&parents, i);
    while (parents.count > next_depth) {
      const char *text = end_text(arena, &tree->nodes.items[VECTOR_POP(&parents)]);
      if (is_last && !parents.count) {
        last = arena_copy_string(tree->arena, text);
      } else if (text) {
        print_prose(tree->trace->request->out, "%s", text);
      }
    }
  }
  VECTOR_FREE(&parents);
  return last;
}

const char *trace_calls(Trace *trace) {
  CallTree tree = {.trace = trace,
                   .arena = trace->request->arena,
                   .debuggee = storyteller_debuggee(trace->teller)};
  follow_calls(&tree);
  const char *last = NULL;
  if (trace->json) {
    write_calls(&tree, trace->json);
  } else {
    last = print_calls(&tree);
  }
  VECTOR_FREE(&tree.nodes);
  VECTOR_FREE(&tree.open);
  return last;
}
