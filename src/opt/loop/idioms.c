// Loops that need not be loops: those that fill or copy memory, and those that only count.
#include "opt/analysis/alias.h"
#include "opt/analysis/clone.h"
#include "opt/loop/evolution.h"

// For fewer bytes than this, the loop is better unrolled or vectorised.
enum { LEAST_CALL_SIZE = 129 };

typedef struct {
  Pass *pass;
  IrFunction *function;
  const Loop *loop;
  const bool *escapes;
  ExitTest test;
  IrValue store; // its only effect, or 0
} Idiom;

static bool survey(Idiom *idiom) {
  const IrFunction *function = idiom->function;
  FOR_EACH_BLOCK(block, idiom->loop) {
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      Stride stride;
      if (inst->flags & IR_VOLATILE ||
          (idiom->escapes[value] && !find_stride(idiom->loop, value, &stride)))
        return false;
      if (!touches_memory(inst->op) || inst->op == IR_LOAD) continue;
      if (inst->op != IR_STORE || idiom->store || idiom->loop->count > 1 ||
          ir_type(function, inst->b) == MT_F80)
        return false;
      idiom->store = value;
    }
  }
  return true;
}

static bool walks_by(const Idiom *idiom, IrValue address, int64_t step) {
  Stride stride;
  return find_stride(idiom->loop, address, &stride) && !stride.scale && stride.factor == step;
}

// The byte that a stored value is made of, or 0.
static IrValue fill_byte(const Idiom *idiom, IrValue value) {
  const IrInst *inst = ir_inst(idiom->function, value);
  if (inst->type == MT_I8) return is_invariant(idiom->loop, value) ? value : 0;
  if (inst->op != IR_CONST) return 0;
  const uint8_t *bytes = ir_constant_bytes(idiom->function, inst);
  return memcmp(bytes, bytes + 1, mt_size(inst->type) - 1) == 0
             ? ir_const(idiom->function, MT_I8, bytes[0])
             : 0;
}

static bool copies_apart(const Idiom *idiom, const Aliases *aliases, const IrInst *store,
                         int64_t step) {
  const IrInst *load = ir_inst(idiom->function, store->b);
  if (load->op != IR_LOAD || is_invariant(idiom->loop, store->b) || !walks_by(idiom, load->a, step))
    return false;
  Place from = place_at(aliases, load->a, UNKNOWN_SIZE, 0);
  Place to = place_at(aliases, store->a, UNKNOWN_SIZE, 0);
  return from.root != to.root && !places_may_overlap(&from, &to);
}

// The C library's own memset and memcpy may be written as such loops.
static bool may_call_library(const Idiom *idiom) {
  Text name = idiom->function->home.global->name;
  uint64_t repeats = 0;
  if (!idiom->pass->options->uses_builtins || memmem(name.bytes, name.length, "mem", strlen("mem")))
    return false;
  uint64_t size = mt_size(ir_type(idiom->function, ir_inst(idiom->function, idiom->store)->b));
  return !constant_repeat_count(idiom->loop, &idiom->test, &repeats) ||
         repeats >= LEAST_CALL_SIZE / size;
}

static bool replace_store(const Idiom *idiom, const Aliases *aliases) {
  IrFunction *function = idiom->function;
  const Loop *loop = idiom->loop;
  IrInst store = *ir_inst(function, idiom->store);
  int64_t size = mt_size(ir_type(function, store.b));
  bool is_backwards = walks_by(idiom, store.a, -size);
  if ((!is_backwards && !walks_by(idiom, store.a, size)) || !may_call_library(idiom)) return false;
  IrInst move = {.op = IR_FILL, .b = fill_byte(idiom, store.b)};
  if (!move.b && !copies_apart(idiom, aliases, &store, is_backwards ? -size : size)) return false;
  IrBuilder builder = before_loop(loop);
  IrValue repeats = ir_resize(&builder, ir_type(function, store.a),
                              build_repeat_count(loop, &builder, &idiom->test), false);
  IrValue lowest_round = is_backwards ? repeats : ir_const(function, MT_I32, 0);
  move.a = value_after(loop, &builder, store.a, lowest_round);
  move.c = ir_binary_const(&builder, IR_MUL, ir_binary_const(&builder, IR_ADD, repeats, 1), size);
  if (!move.b) {
    move.op = IR_COPY;
    move.b = value_after(loop, &builder, ir_inst(function, store.b)->a, lowest_round);
  }
  ir_append(&builder, move);
  REMARK_DONE(idiom->pass, store.loc, "loop turned into %s",
              move.op == IR_FILL ? "memset" : "memcpy");
  return true;
}

static void remove_loop(const Idiom *idiom) {
  IrFunction *function = idiom->function;
  const Loop *loop = idiom->loop;
  IrBuilder builder = before_loop(loop);
  IrValue repeats = build_repeat_count(loop, &builder, &idiom->test);
  IndexVector finals = {0};
  FOR_EACH_BLOCK(block, loop) {
    IR_FOR_EACH_INST (value, function, block) {
      if (!idiom->escapes[value]) continue;
      VECTOR_PUSH_IN(idiom->pass->scratch, &finals, value_after(loop, &builder, value, repeats));
      VECTOR_PUSH_IN(idiom->pass->scratch, &finals, value);
    }
  }
  add_edge_like(
      function, loop->preheader,
      ir_block(function, loop->latch)->successors.items[exit_successor(loop, loop->latch)]);
  ir_keep_successor(function, loop->preheader, 1);
  for (uint32_t i = 0; i < finals.count; i += 2)
    ir_replace(function, finals.items[i + 1], finals.items[i]);
  FOR_EACH_BLOCK(block, loop) {
    ir_void_notes_at_end(function, block, loop->preheader);
    ir_clear_block(function, block);
  }
}

bool replace_loop_idioms(Pass *pass) {
  Loops loops = find_loops(pass);
  if (!loops.count) return false;
  const bool *escapes = find_escaping_values(pass);
  Aliases aliases = find_aliases(pass);
  bool changed = false;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
    Idiom idiom = {pass, pass->function, loop, .escapes = escapes};
    if (loop->height || !leaves_only_from_latch(loop) || !find_exit_test(loop, &idiom.test) ||
        !survey(&idiom) || (idiom.store && !replace_store(&idiom, &aliases)))
      continue;
    if (!idiom.store) REMARK_DONE(pass, loop_loc(loop), "loop replaced by its results");
    remove_loop(&idiom);
    changed = true;
  }
  return changed;
}
