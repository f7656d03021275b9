#include "driver/leaves.h"

#include "base/thread.h"

// A large or tall function leaves no register alone, and its code would only take up memory.
enum { LARGEST_LEAF = 300, TALLEST_LEAF = 3, LEAVES_PER_THREAD = 8 };

typedef struct {
  uint32_t index;
  Diagnostics diag;
  Buffer printed;
} Task;

struct Leaves {
  Optimiser *optimiser;
  McFunction **code;   // by function
  RegisterSet *spared; // by global
  Arena *arenas;       // by worker
  VECTOR(Task) tasks;
};

McFunction *code_of_optimised(const Leaves *leaves, Optimiser *optimiser, uint32_t index,
                              Arena *arena, Diagnostics *diag, Buffer *printed) {
  if (leaves && leaves->code[index]) return leaves->code[index];
  IrFunction *function = optimiser_finish(optimiser, index, arena, diag, printed);
  for (uint32_t i = 0; leaves && i < function->globals.count; i++) {
    IrGlobal *global = &function->globals.items[i];
    if (global->ref.global) global->spared = leaves->spared[global->ref.global->id];
  }
  return codegen_function(function, diag);
}

static bool calls_only_leaves(const Leaves *leaves, const IrFunction *body) {
  for (IrValue value = 1; value < body->insts.count; value++) {
    const IrInst *inst = ir_inst(body, value);
    if (inst->op != IR_CALL || ir_is_dead_end(body, inst->block)) continue;
    const IrInst *address = ir_inst(body, body->lists.items[inst->b]);
    const Global *callee =
        address->op == IR_GLOBAL ? body->globals.items[address->index].ref.global : NULL;
    if (!callee || !leaves->spared[callee->id]) return false;
  }
  return true;
}

// A function that forbids inlining may be meant to be patched or traced.
static bool is_next_leaf(const Leaves *leaves, uint32_t index) {
  if (leaves->code[index] || !optimiser_is_wanted(leaves->optimiser, index)) return false;
  const IrFunction *body = optimiser_body(leaves->optimiser, index);
  return body->options->level >= LEVEL_OS && !(body->signature.attributes & IR_NO_INLINE) &&
         body->insts.count <= LARGEST_LEAF &&
         optimiser_is_called(leaves->optimiser, body->home.global) &&
         definition_is_final(body->home.global, body->options) && calls_only_leaves(leaves, body);
}

static void run_task(void *context, size_t number, uint32_t worker) {
  Leaves *leaves = context;
  Task *task = &leaves->tasks.items[number];
  leaves->code[task->index] = code_of_optimised(
      leaves, leaves->optimiser, task->index, &leaves->arenas[worker], &task->diag, &task->printed);
}

static void finish_task(const Leaves *leaves, Task *task, Diagnostics *diag, Buffer *printed) {
  const McFunction *code = leaves->code[task->index];
  const Global *global = optimiser_body(leaves->optimiser, task->index)->home.global;
  if (code) leaves->spared[global->id] = spared_registers(code);
  diag_take(diag, &task->diag);
  buffer_text(printed, buffer_contents(&task->printed));
  diag_free(&task->diag);
  buffer_free(&task->printed);
}

Leaves *leaves_compile(Optimiser *optimiser, Diagnostics *diag, Buffer *printed) {
  uint32_t count = optimiser_function_count(optimiser);
  Leaves *leaves = heap_zeroed(1, sizeof *leaves);
  leaves->optimiser = optimiser;
  leaves->code = heap_zeroed(count, sizeof(McFunction *));
  leaves->spared = heap_zeroed(optimiser_globals(optimiser)->count, sizeof(RegisterSet));
  leaves->arenas = heap_zeroed(thread_limit(), sizeof(Arena));
  for (int height = 0; height < TALLEST_LEAF && !diag->error_count; height++) {
    for (uint32_t i = 0; i < count; i++)
      if (is_next_leaf(leaves, i)) VECTOR_PUSH(&leaves->tasks, (Task){.index = i});
    parallel_for(leaves->tasks.count, leaves->tasks.count / LEAVES_PER_THREAD + 1, run_task,
                 leaves);
    for (uint32_t i = 0; i < leaves->tasks.count; i++)
      finish_task(leaves, &leaves->tasks.items[i], diag, printed);
    VECTOR_FREE(&leaves->tasks);
  }
  return leaves;
}

void leaves_free(Leaves *leaves) {
  for (uint32_t i = 0; i < thread_limit(); i++) arena_free(&leaves->arenas[i]);
  heap_free(leaves->arenas);
  heap_free(leaves->spared);
  heap_free(leaves->code);
  heap_free(leaves);
}
