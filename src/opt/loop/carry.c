// Carrying values round a loop: a load of what the last round stored, as in a[i] = a[i - 1] + x,
// takes it from a phi instead of waiting for it to pass through memory.
#include "opt/analysis/alias.h"
#include "opt/loop/evolution.h"

enum { MOST_WRITES = 8 };

typedef struct {
  const Loop *loop;
  const IrDominators *tree;
  const Aliases *aliases;
  IrValue writes[MOST_WRITES];
  uint32_t write_count;
  uint32_t earlier_count; // of the writes, which come before the load at hand
} Carrier;

static bool gather_stores(Carrier *carrier) {
  const IrFunction *function = carrier->loop->function;
  FOR_EACH_BLOCK(block, carrier->loop) {
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (inst->flags & IR_VOLATILE) return false;
      if (!touches_memory(inst->op) || inst->op == IR_LOAD) continue;
      if (inst->op != IR_STORE || carrier->write_count == MOST_WRITES) return false;
      carrier->writes[carrier->write_count++] = value;
    }
  }
  return carrier->write_count;
}

// The only store that can touch what the next round loads, if it runs in every round and stores
// just that.
static IrValue find_source(const Carrier *carrier, const IrInst *load) {
  const IrFunction *function = carrier->loop->function;
  Place place = place_of(carrier->aliases, load);
  Stride stride;
  if (!find_stride(carrier->loop, place.base, &stride) || stride.scale ||
      (stride.factor < place.size && -stride.factor < place.size))
    return 0;
  Place next = place;
  next.offset = (int64_t)((uint64_t)place.offset + (uint64_t)stride.factor);
  IrValue source = 0;
  for (uint32_t i = 0; i < carrier->write_count; i++) {
    const IrInst *store = ir_inst(function, carrier->writes[i]);
    Place written = place_of(carrier->aliases, store);
    if (i < carrier->earlier_count && places_may_overlap(&written, &place)) return 0;
    if (!places_may_overlap(&written, &next)) continue;
    if (source || written.base != next.base || written.offset != next.offset ||
        ir_type(function, store->b) != load->type ||
        !ir_dominates(carrier->tree, store->block, carrier->loop->latch))
      return 0;
    source = carrier->writes[i];
  }
  return source;
}

// Only the header's loads are sure to run in the first round, whose value is loaded in front.
static bool carry_in_loop(const Pass *pass, Carrier *carrier) {
  const Loop *loop = carrier->loop;
  IrFunction *function = loop->function;
  bool changed = false;
  IR_FOR_EACH_INST (value, function, loop->header) {
    IrInst load = *ir_inst(function, value);
    carrier->earlier_count += load.op == IR_STORE;
    IrValue source = load.op == IR_LOAD ? find_source(carrier, &load) : 0;
    if (!source) continue;
    IrBuilder builder = before_loop(loop);
    load.a = first_value(loop, &builder, load.a, ir_type(function, load.a));
    IrValue first = ir_append(&builder, load);
    IrValue phi = ir_new_phi(function, loop->header, load.type);
    *entry_operand(loop, phi) = first;
    *latch_operand(loop, phi) = ir_inst(function, source)->b;
    ir_replace(function, value, phi);
    REMARK_DONE(pass, load.loc, "load replaced by the value that the last round stored");
    changed = true;
  }
  return changed;
}

bool carry_stored_values(Pass *pass) {
  Loops loops = find_loops(pass);
  Aliases aliases = {0};
  bool changed = false;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
    Carrier carrier = {loop, pass_dominators(pass), .aliases = &aliases};
    if (loop->height || !loop->latch || !gather_stores(&carrier)) continue;
    if (!aliases.function) aliases = find_aliases(pass);
    changed |= carry_in_loop(pass, &carrier);
  }
  return changed;
}
