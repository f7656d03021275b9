// Literal pools: where the value of "ldr x0, =value" goes. Each section gathers its values until
// .ltorg, or the end of the text, puts them down.
#include "asm/directive.h"

typedef struct {
  ObjValue value;
  ObjSymbolId label;
  SourceLoc loc;
  unsigned size;
} Literal;

struct AsmPool {
  ObjSection *section;
  VECTOR(Literal) literals;
  uint32_t round; // counts the times that it has been put down
};

static AsmPool *current_pool(Assembler *as) {
  ObjSection *section = as->object->current;
  while (as->pools.count <= section->index) VECTOR_PUSH_IN(&as->arena, &as->pools, NULL);
  AsmPool **pool = &as->pools.items[section->index];
  if (!*pool) *pool = ARENA_NEW(&as->arena, AsmPool);
  (*pool)->section = section;
  return *pool;
}

ObjSymbolId asm_pool_entry(Assembler *as, unsigned size) {
  const char *start = as->at;
  ObjValue value = asm_expression(as);
  if (obj_is_number(value) && !obj_fits(value.addend, size))
    asm_fail(as, start, "%lld does not fit in %u bits", (long long)value.addend, 8 * size);
  AsmPool *pool = current_pool(as);
  uint64_t key[] = {(uint64_t)value.addend, value.symbol, value.minus, value.modifier, size,
                    pool->section->index,   pool->round};
  void **slot =
      map_slot(&as->literal_labels, (Text){arena_copy(&as->arena, key, sizeof key), sizeof key});
  if (!*slot) {
    Literal literal = {value, obj_new_label(as->object), asm_loc(as, start), size};
    VECTOR_PUSH_IN(&as->arena, &pool->literals, literal);
    *slot = (void *)(uintptr_t)literal.label;
  }
  return (ObjSymbolId)(uintptr_t)*slot;
}

static void put_literals_of_size(Object *object, const AsmPool *pool, unsigned size) {
  bool is_aligned = false;
  for (uint32_t i = 0; i < pool->literals.count; i++) {
    const Literal *literal = &pool->literals.items[i];
    if (literal->size != size) continue;
    if (!is_aligned)
      obj_stretch(object, OBJ_ALIGN, (ObjStretch){.amount.addend = size, .width = 1});
    is_aligned = true;
    obj_define(object, literal->label);
    obj_value(object, literal->value, size, literal->loc);
  }
}

void asm_do_pool(Assembler *as, ASM_NO_ARGUMENT) {
  AsmPool *pool = current_pool(as);
  put_literals_of_size(as->object, pool, sizeof(uint32_t));
  put_literals_of_size(as->object, pool, sizeof(uint64_t));
  pool->literals.count = 0;
  pool->round++;
}

void asm_finish_pools(Assembler *as) {
  for (uint32_t i = 0; i < as->pools.count; i++) {
    if (!as->pools.items[i]) continue;
    obj_switch(as->object, as->pools.items[i]->section);
    asm_do_pool(as, 0);
  }
}
