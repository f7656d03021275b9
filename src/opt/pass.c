#include "opt/pass.h"

const IrOrder *pass_order(Pass *pass) {
  IrFunction *function = pass->function;
  GraphCache *cache = &pass->graph;
  if (cache->order.blocks && cache->version == function->graph_version &&
      cache->block_count == function->blocks.count)
    return &cache->order;
  arena_reset(cache->arena);
  *cache = (GraphCache){.arena = cache->arena, .order = ir_find_order(function, cache->arena)};
  for (IrBlockId block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
    if (!cache->order.rank[block] && ir_block(function, block)->first)
      ir_clear_block(function, block);
  cache->version = function->graph_version;
  cache->block_count = function->blocks.count;
  return &cache->order;
}

const IrDominators *pass_dominators(Pass *pass) {
  const IrOrder *order = pass_order(pass);
  GraphCache *cache = &pass->graph;
  if (!cache->dominators.nodes)
    cache->dominators = ir_find_dominators(pass->function, order, cache->arena);
  return &cache->dominators;
}

const IrLoopForest *pass_loops(Pass *pass) {
  const IrDominators *tree = pass_dominators(pass);
  GraphCache *cache = &pass->graph;
  if (!cache->loops.loops)
    cache->loops = ir_find_loops(pass->function, &cache->order, tree, cache->arena);
  return &cache->loops;
}

void pass_remark(const Pass *pass, const char *kind, SourceLoc loc, const char *format, ...) {
  Buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&message, format, arguments);
  va_end(arguments);
  if (loc & IR_INLINED_LOC)
    buffer_format(&message, " (in code inlined into '%.*s')",
                  TEXT_ARGS(pass->function->home.global->name));
  loc = ir_source_loc(pass->function, loc);
  diag_remark(pass->diag, loc ? loc : pass->function->loc, "%s: %s", kind,
              buffer_terminated(&message));
  buffer_free(&message);
}
