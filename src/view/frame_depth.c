// --depth as text: the deepest chain of calls, and what could not be counted.
#include "view/frames.h"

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
