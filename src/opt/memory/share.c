// Sharing the stack: slots whose lifetimes never meet become one, and the markers go.
//
// A slot may be alive wherever some path from a LIFE_START leads without passing a LIFE_END.
#include "opt/analysis/alias.h"

enum { SET_WORDS = 4, MOST_SHARED = 64 * SET_WORDS, MOST_ROUNDS = 12 };

typedef struct {
  uint64_t words[SET_WORDS];
} SlotSet;

typedef struct {
  IrFunction *function;
  uint32_t *numbers; // by slot: its place in a set plus one, or 0 if it is not shared
  uint32_t slots[MOST_SHARED];
  uint32_t count;
  SlotSet *alive_at_start; // by block
  SlotSet *conflicts;      // by place: what was alive when it started
} Sharer;

static bool set_has(const SlotSet *set, uint32_t member) {
  return set->words[member / 64] >> member % 64 & 1;
}

// Returns whether `set` grew.
static bool set_join(SlotSet *set, const SlotSet *other) {
  uint64_t added = 0;
  for (size_t i = 0; i < SET_WORDS; i++) {
    added |= other->words[i] & ~set->words[i];
    set->words[i] |= other->words[i];
  }
  return added;
}

// Returns whether more became alive at a block that this round has passed.
static bool flow_through(const Sharer *sharer, const IrOrder *order, IrBlockId block) {
  const IrFunction *function = sharer->function;
  SlotSet alive = sharer->alive_at_start[block];
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    uint32_t number =
        ir_is_lifetime_marker(inst->op) ? sharer->numbers[ir_inst(function, inst->a)->a] : 0;
    if (!number--) continue;
    alive.words[number / 64] &= ~(1ULL << number % 64);
    if (inst->op == IR_LIFE_END) continue;
    set_join(&sharer->conflicts[number], &alive);
    alive.words[number / 64] |= 1ULL << number % 64;
  }
  bool must_repeat = false;
  const IrEdgeVector *successors = &ir_block(function, block)->successors;
  for (uint32_t i = 0; i < successors->count; i++) {
    IrBlockId next = successors->items[i].block;
    must_repeat |=
        set_join(&sharer->alive_at_start[next], &alive) && order->rank[next] <= order->rank[block];
  }
  return must_repeat;
}

static bool find_conflicts(const Sharer *sharer, const IrOrder *order) {
  for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
    bool must_repeat = false;
    FOR_EACH_BLOCK(block, order) { must_repeat |= flow_through(sharer, order, block); }
    if (!must_repeat) return true;
  }
  return false;
}

static void absorb_slot(IrSlot *host, IrSlot *guest) {
  host->size = MAX(host->size, guest->size);
  host->alignment_log2 = MAX(host->alignment_log2, guest->alignment_log2);
  host->is_array |= guest->is_array;
  host->is_character_array |= guest->is_character_array;
  host->is_address_taken |= guest->is_address_taken;
  guest->size = 0;
}

// Returns, by slot, the address of the one that it has moved into, or 0.
static IrValue *choose_hosts(const Sharer *sharer, Arena *scratch) {
  IrSlot *slots = sharer->function->slots.items;
  IrValue *host_addresses = ARENA_ARRAY(scratch, IrValue, sharer->function->slots.count);
  uint32_t hosts[MOST_SHARED];
  for (uint32_t guest = 0; guest < sharer->count; guest++) {
    bool is_barred[MOST_SHARED + 1] = {0};
    for (uint32_t other = 0; other < guest; other++)
      is_barred[hosts[other]] |=
          set_has(&sharer->conflicts[guest], other) || set_has(&sharer->conflicts[other], guest);
    uint32_t host = 0;
    while (host < guest && (hosts[host] != host || is_barred[host])) host++;
    hosts[guest] = host;
    if (host == guest) continue;
    absorb_slot(&slots[sharer->slots[host]], &slots[sharer->slots[guest]]);
    slots[sharer->slots[guest]].host = sharer->slots[host] + 1;
    host_addresses[sharer->slots[guest]] = slots[sharer->slots[host]].address;
  }
  return host_addresses;
}

static void move_guests(IrFunction *function, const IrValue *host_addresses) {
  for (IrValue value = 1, count = function->insts.count; value < count; value++) {
    IrInst inst = *ir_inst(function, value);
    if (inst.op != IR_SLOT || !host_addresses[inst.a]) continue;
    IrValue moved = ir_displaced(function, host_addresses[inst.a], inst.bits);
    *ir_inst(function, value) = (IrInst){.op = IR_NONE, .type = inst.type, .a = moved};
    function->has_replacements = true;
  }
}

static void explain_slots(Pass *pass) {
  Aliases aliases = find_aliases(pass);
  for (uint32_t i = 0; i < pass->function->slots.count; i++) {
    const IrSlot *slot = &pass->function->slots.items[i];
    if (!slot->name || !slot->size) continue;
    const char *reason = "it is reached at offsets that are not constant, or is too large";
    if (aliases.roots.uses[slot->address] & ROOT_ESCAPES)
      reason = "it is volatile, or its address escapes";
    if (pass->function->calls_returns_twice) reason = "the function calls setjmp";
    REMARK_MISSED(pass, slot->loc, "'%s' kept in memory: %s", slot->name, reason);
  }
}

bool share_slots(Pass *pass) {
  IrFunction *function = pass->function;
  if (!function->slots.count) return false;
  if (pass->reporting.remarks_missed) explain_slots(pass);
  const IrOrder *order = pass_order(pass);
  Sharer sharer = {function,
                   .numbers = ARENA_ARRAY(pass->scratch, uint32_t, function->slots.count)};
  IndexVector markers = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (ir_is_lifetime_marker(inst->op)) VECTOR_PUSH_IN(pass->scratch, &markers, value);
    uint32_t slot = inst->op == IR_LIFE_START ? ir_inst(function, inst->a)->a : 0;
    if (inst->op != IR_LIFE_START || sharer.numbers[slot] || sharer.count == MOST_SHARED) continue;
    sharer.slots[sharer.count++] = slot;
    sharer.numbers[slot] = sharer.count;
  }
  if (sharer.count > 1 && !function->calls_returns_twice && pass->options->level != LEVEL_OG) {
    sharer.alive_at_start = NEW_BY_BLOCK(pass, SlotSet);
    sharer.conflicts = ARENA_ARRAY(pass->scratch, SlotSet, sharer.count);
    if (find_conflicts(&sharer, order)) move_guests(function, choose_hosts(&sharer, pass->scratch));
  }
  FOR_EACH_IN(marker, markers.items, markers.count) { ir_remove(function, marker); }
  return markers.count;
}
