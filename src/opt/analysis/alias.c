#include "opt/analysis/alias.h"

#include "opt/unit.h"

Aliases find_aliases(Pass *pass) {
  const IrOrder *order = pass_order(pass);
  return (Aliases){pass, pass->function,
                   find_roots(pass->function, order->blocks, order->count, pass->scratch)};
}

IrValue split_address(const IrFunction *function, IrValue address, int64_t *offset) {
  const IrInst *inst = ir_inst(function, address);
  *offset = 0;
  if (inst->op == IR_OFFSET && ir_is_integer(ir_inst(function, inst->b))) {
    *offset = ir_inst(function, inst->b)->bits;
    return inst->a;
  }
  if (inst->op != IR_SLOT && inst->op != IR_GLOBAL) return address;
  *offset = inst->bits;
  return inst->op == IR_SLOT ? function->slots.items[inst->a].address
                             : function->globals.items[inst->a].address;
}

IrValue root_of(const Aliases *aliases, IrValue pointer) {
  while (pointer >= aliases->roots.count) {
    const IrInst *inst = ir_inst(aliases->function, pointer);
    int64_t offset = 0;
    IrValue base =
        inst->op == IR_OFFSET ? inst->a : split_address(aliases->function, pointer, &offset);
    if (base == pointer) return 0;
    pointer = base;
  }
  return aliases->roots.of[pointer];
}

static void classify_global(const Aliases *aliases, Place *place, Global *global) {
  const Pass *pass = aliases->pass;
  if (!global || global->definition >= DEFINITION_ALIAS) {
    place->escapes = true;
    return;
  }
  bool is_constant =
      global_is_constant(pass, global) || (global->is_read_only && !global->is_volatile);
  place->kind = is_constant ? OBJECT_CONSTANT : OBJECT_GLOBAL;
  place->escapes |= pass->stage == STAGE_EARLY || unit_facts(pass->unit, global)->escapes;
}

static void classify(const Aliases *aliases, Place *place) {
  const IrFunction *function = aliases->function;
  const IrInst *root = ir_inst(function, place->root);
  place->kind = place->root ? OBJECT_UNKNOWN : OBJECT_ANY;
  place->escapes = aliases->roots.uses[place->root] & ROOT_ESCAPES;
  if (root->op == IR_SLOT) {
    place->kind = OBJECT_LOCAL;
  } else if (root->op == IR_GLOBAL) {
    classify_global(aliases, place, function->globals.items[root->a].ref.global);
  } else if (root->op == IR_PARAM) {
    bool is_restrict = root->a < 64 && function->restrict_parameters >> root->a & 1;
    place->kind = is_restrict ? OBJECT_LOCAL : OBJECT_ARGUMENT;
  } else if (root->op == IR_RESULT) {
    const IrInst *call = ir_inst(function, root->a);
    if (call->op == IR_CALL && call_signature(function, call)->attributes & IR_ALLOCATES)
      place->kind = OBJECT_LOCAL;
  }
  if (place->kind < OBJECT_GLOBAL) place->escapes = true;
}

Place place_at(const Aliases *aliases, IrValue address, uint32_t size, uint32_t alias_class) {
  Place place = {.size = size, .alias_class = alias_class};
  address = ir_resolved(aliases->function, address);
  place.base = split_address(aliases->function, address, &place.offset);
  place.base = ir_resolved(aliases->function, place.base);
  place.root = root_of(aliases, place.base);
  classify(aliases, &place);
  return place;
}

static uint32_t size_of_block_move(const IrFunction *function, const IrInst *inst) {
  const IrInst *size = ir_inst(function, inst->c);
  return ir_is_integer(size) && fits_uint32(size->bits) ? (uint32_t)size->bits : UNKNOWN_SIZE;
}

Place place_of(const Aliases *aliases, const IrInst *inst) {
  const IrFunction *function = aliases->function;
  switch (inst->op) {
  case IR_LOAD:
    return place_at(aliases, inst->a, ir_value_size(inst->type), inst->c);
  case IR_STORE:
    return place_at(aliases, inst->a, ir_value_size(ir_type(function, inst->b)), inst->c);
  case IR_COPY:
  case IR_FILL:
    return place_at(aliases, inst->a, size_of_block_move(function, inst), 0);
  default:
    return place_at(aliases, inst->a, function->slots.items[ir_inst(function, inst->a)->a].size, 0);
  }
}

static Place source_of_copy(const Aliases *aliases, const IrInst *copy) {
  return place_at(aliases, copy->b, size_of_block_move(aliases->function, copy), 0);
}

static bool classes_may_overlap(uint32_t a, uint32_t b) {
  if (!a || !b || a == b) return true;
  return common_class(a, b) && !(a >> IR_ALIAS_KIND_BITS && b >> IR_ALIAS_KIND_BITS);
}

static bool ends_before(const Place *a, const Place *b) {
  return a->size != UNKNOWN_SIZE && b->offset >= a->offset &&
         (uint64_t)b->offset - (uint64_t)a->offset >= a->size;
}

// `a` is of the later kind.
static bool objects_differ(const Place *a, const Place *b) {
  if (b->kind == OBJECT_ANY || a->kind < OBJECT_GLOBAL) return false;
  if (b->kind >= OBJECT_GLOBAL || !a->escapes) return true;
  return a->kind == OBJECT_LOCAL && b->kind == OBJECT_ARGUMENT;
}

bool places_may_overlap(const Place *a, const Place *b) {
  if (a->base == b->base) return !ends_before(a, b) && !ends_before(b, a);
  // Within one named object, people pun types and expect it to work, as it does with gcc.
  if (a->root == b->root)
    return a->kind >= OBJECT_GLOBAL
               ? classes_may_overlap(a->alias_class, b->alias_class) ||
                     !(a->alias_class >> IR_ALIAS_KIND_BITS && b->alias_class >> IR_ALIAS_KIND_BITS)
               : classes_may_overlap(a->alias_class, b->alias_class);
  if (a->kind >= b->kind ? objects_differ(a, b) : objects_differ(b, a)) return false;
  return classes_may_overlap(a->alias_class, b->alias_class);
}

// Programs share what a restrict pointer leads to between threads, and expect locks to order it.
static bool is_private(const Aliases *aliases, const Place *place) {
  return place->kind == OBJECT_LOCAL && !place->escapes &&
         ir_op(aliases->function, place->root) != IR_PARAM;
}

static bool asm_touches_memory(const IrAsm *statement) {
  for (uint32_t i = 0; i < statement->operand_count; i++)
    if (statement->operands[i].kind == ASM_MEMORY) return true;
  return statement->clobbers_memory || statement->is_basic;
}

// For instructions with no place of their own.
static bool may_touch(const Aliases *aliases, const IrInst *inst, const Place *place,
                      bool is_writing) {
  if (is_private(aliases, place)) return false;
  switch (inst->op) {
  case IR_CALL: {
    Effects effects = call_effects(aliases->pass, inst);
    uint32_t kinds = is_writing ? effects.kinds_written : effects.kinds_read;
    return kinds & kinds_of_class(place->alias_class);
  }
  case IR_ASM:
  case IR_ASM_GOTO:
    return asm_touches_memory(aliases->function->asms.items[inst->a]);
  case IR_ATOMIC_LOAD ... IR_STACK_RESTORE:
    return true;
  default:
    return false;
  }
}

bool may_write(const Aliases *aliases, const IrInst *inst, const Place *place) {
  if (inst->op == IR_LOAD || place->kind == OBJECT_CONSTANT) return false;
  if (!has_place(inst->op)) return may_touch(aliases, inst, place, true);
  Place written = place_of(aliases, inst);
  return places_may_overlap(&written, place);
}

bool may_read(const Aliases *aliases, const IrInst *inst, const Place *place) {
  if (!has_place(inst->op)) return may_touch(aliases, inst, place, false);
  if (inst->op != IR_LOAD && inst->op != IR_COPY) return false;
  Place read = inst->op == IR_LOAD ? place_of(aliases, inst) : source_of_copy(aliases, inst);
  return places_may_overlap(&read, place);
}

bool is_always_readable(const IrFunction *function, IrValue address, uint32_t size) {
  const IrInst *inst = ir_inst(function, address);
  uint64_t room = inst->op == IR_SLOT ? function->slots.items[inst->a].size : 0;
  if (inst->op == IR_GLOBAL) {
    const GlobalRef *ref = &function->globals.items[inst->a].ref;
    if (ref->global && !ref->may_be_null) room = ref->global->size;
  }
  return size <= room && (uint64_t)inst->bits <= room - size;
}

bool may_not_continue(const Pass *pass, const IrInst *inst) {
  if (inst->op == IR_CALL) return !call_effects(pass, inst).always_returns;
  return inst->op == IR_ASM || inst->flags & IR_VOLATILE;
}
