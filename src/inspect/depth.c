// A depth-first walk of the call graph. Chains may be long, so it keeps its own stack.
#include "inspect/depth.h"

#include "inspect/frame.h"

typedef enum { NODE_UNSEEN, NODE_OPEN, NODE_DONE } NodeState;
typedef struct Node Node;

typedef struct {
  Node *callee;
  uint64_t size; // of the caller's frame and the return address; zero for a tail call
  uint64_t address;
} Call;

struct Node {
  Program *program;
  const Item *function;
  NodeState state;
  VECTOR(Call) calls;
  uint32_t next_call;
  uint64_t size; // of the deepest chain from here
  const Call *deepest;
};

typedef struct {
  const Subject *subject;
  Arena *arena;
  Arena scratch;
  bool follows_all;
  Node **nodes; // by program, and then by item
  Map exported;
  Map noted; // the obstacles so far
  StackDepth depth;
} Walker;

static void note_obstacle(Walker *walker, Node *node, Obstacle obstacle, uint64_t address) {
  const char *key = arena_format(walker->arena, "%d %p %s", obstacle.kind,
                                 obstacle.kind == OBSTACLE_LIBRARY_CALL ? NULL : (void *)node,
                                 obstacle.callee ? obstacle.callee : "");
  if (map_get(&walker->noted, text_of(key))) return;
  map_put(&walker->noted, text_of(key), node);
  obstacle.function = node->function;
  obstacle.at = program_position_at(node->program, node->function, address);
  VECTOR_PUSH_IN(walker->arena, &walker->depth.obstacles, obstacle);
}

// A weak definition in the caller's own file may lose to another file's.
static Node *find_callee(Walker *walker, const Node *caller, const Instruction *call,
                         const char **name) {
  Program *program = caller->program;
  const BinarySymbol *symbol = call->outside;
  Node *callee = NULL;
  if (!symbol) {
    const Item *item = program_item_at(program, call->effect.address);
    *name = item ? item->name : NULL;
    if (!item || !item->is_function || item->range.start != call->effect.address) return NULL;
    callee = &walker->nodes[program - walker->subject->programs][item - program->items.items];
    if (item->symbol->binding == STB_WEAK) symbol = item->symbol;
  }
  if (symbol) {
    *name = arena_string(walker->arena, symbol->name, name_stem(symbol->name).length);
    callee = map_get(&walker->exported, text_of(*name));
  }
  bool is_chosen_late = callee && callee->function->symbol->type == STT_GNU_IFUNC;
  bool is_followed = callee && (callee->function->is_own || walker->follows_all ||
                                is_address_thunk(callee->function->name));
  return is_followed && !is_chosen_late ? callee : NULL;
}

// With the frame gone, an indirect jump may be a tail call. It is not if it adds to a table's
// entry.
static bool may_leave(const Code *code, const Instruction *jump) {
  if (jump->before.stack_depth > code->program->processor->pushed_by_call) return false;
  const Effect *before = jump > code->instructions.items ? &jump[-1].effect : NULL;
  if (before && before->is_sum && before->written & jump->effect.read) return false;
  uint64_t first_case;
  const BinarySymbol *outside;
  return !jump->effect.access.is_indexed || !jump->effect.has_address ||
         !program_pointer_at(code->program, jump->effect.address, &first_case, &outside) ||
         first_case == code->function->range.start || !code_at(code, first_case);
}

static void note_call(Walker *walker, Node *node, const Code *code, const Instruction *call) {
  bool is_call = call->effect.kind == DECODED_CALL;
  uint64_t size = (uint64_t)MAX(call->before.stack_depth, 0);
  if (!is_call) size -= MIN(size, node->program->processor->pushed_by_call);
  if (call->is_indirect) {
    if (!is_call && !may_leave(code, call)) return;
    note_obstacle(walker, node, (Obstacle){.kind = OBSTACLE_INDIRECT_CALL}, call->address);
  } else if (!is_call && !call->leaves) {
    return;
  } else {
    const char *name = NULL;
    Node *callee = find_callee(walker, node, call, &name);
    if (callee) {
      VECTOR_PUSH_IN(walker->arena, &node->calls, (Call){callee, size, call->address});
    } else {
      note_obstacle(walker, node, (Obstacle){OBSTACLE_LIBRARY_CALL, .callee = name}, call->address);
    }
  }
  node->size = MAX(node->size, size);
}

static void open_node(Walker *walker, Node *node) {
  arena_reset(&walker->scratch);
  Frame frame = frame_of(node->program, node->function, &walker->scratch);
  node->state = NODE_OPEN;
  node->size = frame.size;
  for (uint32_t i = 0; i < frame.code.instructions.count; i++) {
    const Instruction *instruction = &frame.code.instructions.items[i];
    if (!instruction->is_reached) continue;
    if (frame.code.is_unbounded && instruction->before.is_adrift) {
      note_obstacle(walker, node, (Obstacle){.kind = OBSTACLE_RUN_TIME_SIZE}, instruction->address);
    }
    note_call(walker, node, &frame.code, instruction);
  }
}

static void weigh_call(Walker *walker, Node *node, const Call *call) {
  if (call->callee->state == NODE_OPEN) {
    Obstacle obstacle = {OBSTACLE_RECURSION, .callee = call->callee->function->name};
    note_obstacle(walker, node, obstacle, call->address);
    node->size = MAX(node->size, call->size);
  } else if (call->size + call->callee->size > node->size ||
             (call->size + call->callee->size == node->size && !node->deepest)) {
    node->size = call->size + call->callee->size;
    node->deepest = call;
  }
}

static void walk_from(Walker *walker, Node *root) {
  VECTOR(Node *) open = {0};
  if (root->state == NODE_UNSEEN) VECTOR_PUSH(&open, root);
  while (open.count) {
    Node *node = VECTOR_LAST(&open);
    if (node->state == NODE_UNSEEN) open_node(walker, node);
    if (node->next_call == node->calls.count) {
      VECTOR_POP(&open)->state = NODE_DONE;
    } else if (node->calls.items[node->next_call].callee->state == NODE_UNSEEN) {
      VECTOR_PUSH(&open, node->calls.items[node->next_call].callee);
    } else {
      weigh_call(walker, node, &node->calls.items[node->next_call++]);
    }
  }
  VECTOR_FREE(&open);
}

static void make_nodes(Walker *walker) {
  const Subject *subject = walker->subject;
  walker->nodes = ARENA_ARRAY(walker->arena, Node *, subject->program_count);
  for (uint32_t i = 0; i < subject->program_count; i++) {
    Program *program = &subject->programs[i];
    walker->nodes[i] = ARENA_ARRAY(walker->arena, Node, program->items.count);
    for (uint32_t j = 0; j < program->items.count; j++) {
      const Item *item = &program->items.items[j];
      walker->nodes[i][j] = (Node){.program = program, .function = item};
      if (!item->is_function || item->symbol->binding == STB_LOCAL) continue;
      void **known = map_slot(&walker->exported, text_of(item->symbol->name));
      if (!*known || item->symbol->binding == STB_GLOBAL) *known = &walker->nodes[i][j];
    }
  }
}

static const Node *deepest_root(Walker *walker, const char *name) {
  const Node *best = NULL;
  for (uint32_t i = 0; i < walker->subject->program_count; i++) {
    for (uint32_t j = 0; j < walker->subject->programs[i].items.count; j++) {
      Node *node = &walker->nodes[i][j];
      const Item *item = node->function;
      if (!item->is_function || !(name ? item_is_named(item, name) : item->is_own)) continue;
      walk_from(walker, node);
      if (!best || node->size > best->size) best = node;
    }
  }
  return best;
}

StackDepth stack_depth_of(const Subject *subject, const char *root, bool follows_all,
                          Arena *arena) {
  Walker walker = {subject, arena, .follows_all = follows_all};
  make_nodes(&walker);
  const Node *node = deepest_root(&walker, root ? root : "main");
  if (!node && !root) node = deepest_root(&walker, NULL);
  if (node) walker.depth.size = node->size;
  while (node) {
    const Call *call = node->deepest;
    if (call && call->size + call->callee->size < node->size) call = NULL;
    DepthStep step = {node->function, .size = call ? call->size : node->size};
    if (call) step.at = program_position_at(node->program, node->function, call->address);
    step.is_tail_call = call && !call->size;
    VECTOR_PUSH_IN(arena, &walker.depth.chain, step);
    node = call ? call->callee : NULL;
  }
  arena_free(&walker.scratch);
  map_free(&walker.exported);
  map_free(&walker.noted);
  return walker.depth;
}
