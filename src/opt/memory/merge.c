// Merging bytes: a word that is put together from single bytes, or stored a byte at a time, becomes
// one load or store, with a byte swap if the order is the reverse of the machine's.
#include "opt/analysis/alias.h"

enum { WORD_BYTES = 8, TRACE_BUDGET = 64, MOST_OPEN_STORES = 16 };

// Byte `index` of the value `source`. With no source, the constant `index`.
typedef struct {
  IrValue source;
  uint32_t index;
} ByteSource;

typedef struct {
  ByteSource bytes[WORD_BYTES];
} Word;

static bool is_zero(ByteSource byte) { return !byte.source && !byte.index; }

static Word whole_word(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  Word word = {0};
  for (uint32_t i = 0; i < mt_size(inst->type); i++)
    word.bytes[i] = inst->op == IR_CONST ? (ByteSource){0, (uint8_t)((uint64_t)inst->bits >> 8 * i)}
                                         : (ByteSource){value, i};
  return word;
}

// Where byte `index` of an operation's result comes from in its first operand: -1 for a zero, or
// WORD_BYTES if it is not just a moved byte.
static int moved_from(const IrFunction *function, const IrInst *inst, int index) {
  int size = (int)mt_size(inst->type);
  if (inst->op == IR_BSWAP) return size - 1 - index;
  if (inst->op == IR_TRUNC || inst->op == IR_ZEXT) return index;
  const IrInst *right = ir_inst(function, inst->b);
  if (!ir_is_integer(right)) return WORD_BYTES;
  uint8_t mask = (uint8_t)((uint64_t)right->bits >> 8 * index);
  if (inst->op == IR_AND) return !mask ? -1 : mask == UINT8_MAX ? index : WORD_BYTES;
  if (right->bits % 8 || right->bits < 0 || right->bits >= 8 * size) return WORD_BYTES;
  int count = (int)right->bits / 8;
  int from = inst->op == IR_SHL || inst->op == IR_ROTL ? index - count : index + count;
  if (inst->op >= IR_ROTL) return from & (size - 1);
  return from >= 0 && from < size ? from : inst->op == IR_ASHR ? WORD_BYTES : -1;
}

static bool joins_bytes(IrOp op) { return op == IR_OR || op == IR_ADD || op == IR_XOR; }

static bool moves_bytes(IrOp op) {
  return op == IR_AND || (op >= IR_SHL && op <= IR_ROTR) || op == IR_BSWAP || op == IR_TRUNC ||
         op == IR_ZEXT;
}

static Word trace(const IrFunction *function, IrValue value, int *budget) {
  value = ir_resolved(function, value);
  const IrInst *inst = ir_inst(function, value);
  Word word = whole_word(function, value);
  if (--*budget < 0 || !(joins_bytes(inst->op) || moves_bytes(inst->op)) ||
      ir_type(function, inst->a) > MT_I64)
    return word;
  Word left = trace(function, inst->a, budget);
  if (joins_bytes(inst->op)) {
    Word right = trace(function, inst->b, budget);
    for (uint32_t i = 0; i < WORD_BYTES; i++) {
      if (!is_zero(left.bytes[i]) && !is_zero(right.bytes[i])) return word;
      if (is_zero(left.bytes[i])) left.bytes[i] = right.bytes[i];
    }
    return left;
  }
  for (int i = 0; i < (int)mt_size(inst->type); i++) {
    int from = moved_from(function, inst, i);
    if (from < WORD_BYTES) word.bytes[i] = from < 0 ? (ByteSource){0} : left.bytes[from];
  }
  return word;
}

// 1 if the positions rise by one, -1 if they fall by one, or else 0.
static int direction_of(const int64_t *positions, uint32_t count) {
  int64_t step = (int64_t)((uint64_t)positions[1] - (uint64_t)positions[0]);
  for (uint32_t i = 1; i < count; i++)
    if ((uint64_t)positions[i] - (uint64_t)positions[i - 1] != (uint64_t)step) return 0;
  return step == 1 || step == -1 ? (int)step : 0;
}

// Builds `count` bytes that all come from one value, in order or reversed. Returns 0 if they do
// not.
static IrValue from_one_value(IrBuilder *builder, const ByteSource *bytes, uint32_t count) {
  int64_t positions[WORD_BYTES];
  for (uint32_t i = 0; i < count; i++) {
    if (bytes[i].source != bytes[0].source) return 0;
    positions[i] = bytes[i].index;
  }
  int direction = direction_of(positions, count);
  if (!direction || !mt_is_integer(ir_type(builder->function, bytes[0].source))) return 0;
  IrValue shifted = ir_binary_const(builder, IR_LSHR, bytes[0].source,
                                    8 * MIN(positions[0], positions[count - 1]));
  IrValue value = ir_resize(builder, mt_integer(count), shifted, false);
  return direction > 0 ? value : ir_unary(builder, IR_BSWAP, value);
}

// The same for bytes of several loads. `epochs` are equal where no write comes between.
static IrValue from_memory(IrBuilder *builder, const ByteSource *bytes, uint32_t count,
                           const uint32_t *epochs, uint32_t epoch_count) {
  IrFunction *function = builder->function;
  int64_t positions[WORD_BYTES];
  IrValue base = 0;
  uint32_t alias_class = ir_inst(function, bytes[0].source)->c;
  for (uint32_t i = 0; i < count; i++) {
    IrValue source = bytes[i].source;
    const IrInst *load = ir_inst(function, source);
    if (load->op != IR_LOAD || source >= epoch_count || load->flags & IR_VOLATILE ||
        epochs[source] != epochs[bytes[0].source])
      return 0;
    IrValue own_base = split_address(function, load->a, &positions[i]);
    if (i && own_base != base) return 0;
    base = own_base;
    positions[i] = (int64_t)((uint64_t)positions[i] + bytes[i].index);
    alias_class = common_class(alias_class, load->c);
  }
  int direction = direction_of(positions, count);
  if (!direction) return 0;
  IrBuilder at_load = ir_builder_before(function, bytes[0].source);
  IrValue address = ir_offset(&at_load, base, positions[direction > 0 ? 0 : count - 1]);
  IrValue value =
      ir_load(&at_load, mt_integer(count), address, (IrAccess){.alias_class = alias_class});
  return direction > 0 ? value : ir_unary(builder, IR_BSWAP, value);
}

static bool merge_word(IrFunction *function, IrValue value, const uint32_t *epochs,
                       uint32_t epoch_count) {
  int budget = TRACE_BUDGET;
  Word word = trace(function, value, &budget);
  uint32_t first = 0;
  uint32_t end = WORD_BYTES;
  while (first < end && is_zero(word.bytes[first])) first++;
  while (first < end && is_zero(word.bytes[end - 1])) end--;
  uint32_t count = end - first;
  if (count < 2 || !is_power_of_two(count) || word.bytes[first].source == value) return false;
  IrBuilder builder = ir_builder_before(function, value);
  IrValue merged = from_one_value(&builder, word.bytes + first, count);
  if (!merged) merged = from_memory(&builder, word.bytes + first, count, epochs, epoch_count);
  if (!merged) return false;
  merged = ir_resize(&builder, ir_type(function, value), merged, false);
  ir_replace(function, value, ir_binary_const(&builder, IR_SHL, merged, 8 * first));
  return true;
}

static bool may_be_assembled(const IrFunction *function, const IrInst *inst) {
  if (!joins_bytes(inst->op) || inst->type < MT_I16 || inst->type > MT_I64) return false;
  for (unsigned i = 0; i < 2; i++) {
    IrOp op = ir_op(function, inst->values[i]);
    if (!moves_bytes(op) && op != inst->op) return false;
  }
  return true;
}

// Backwards, so that a whole word is tried before its parts.
bool merge_bytes(Pass *pass) {
  IrFunction *function = pass->function;
  uint32_t count = function->insts.count;
  uint32_t *epochs = NEW_BY_VALUE(pass, uint32_t);
  uint32_t epoch = 0;
  IndexVector candidates = {0};
  const IrOrder *order = pass_order(pass);
  FOR_EACH_BLOCK(block, order) {
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      epoch += ir_op_is(inst->op, IR_EFFECT);
      epochs[value] = epoch;
      if (may_be_assembled(function, inst)) VECTOR_PUSH_IN(pass->scratch, &candidates, value);
    }
  }
  bool changed = false;
  while (candidates.count) changed |= merge_word(function, VECTOR_POP(&candidates), epochs, count);
  return changed;
}

// A run of stores to one base that do not overlap, with no other use of memory among them.
typedef struct {
  IrFunction *function;
  IrValue base;
  uint32_t count;
  struct {
    IrValue store;
    int64_t offset;
    uint32_t size;
    uint32_t turn;
  } stores[MOST_OPEN_STORES]; // by rising offset
  bool changed;
} StoreRun;

static IrValue from_constants(IrFunction *function, const ByteSource *bytes, uint32_t count) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (bytes[i].source) return 0;
    bits |= (uint64_t)bytes[i].index << 8 * i;
  }
  return ir_const(function, mt_integer(count), (int64_t)bits);
}

// Tries to make one store of `size` bytes from those at `first` on. Returns how many it took.
static uint32_t merge_stores_from(StoreRun *run, uint32_t first, uint32_t size) {
  IrFunction *function = run->function;
  ByteSource bytes[2 * WORD_BYTES];
  uint32_t filled = 0;
  uint32_t end = first;
  uint32_t last = first;
  for (; end < run->count && filled < size; filled += run->stores[end++].size) {
    if (run->stores[end].offset != run->stores[first].offset + filled) return 0;
    int budget = TRACE_BUDGET / 8;
    Word word = trace(function, ir_inst(function, run->stores[end].store)->b, &budget);
    memcpy(bytes + filled, word.bytes, run->stores[end].size * sizeof *bytes);
    if (run->stores[end].turn > run->stores[last].turn) last = end;
  }
  if (filled != size || end - first < 2) return 0;
  IrBuilder builder = ir_builder_before(function, run->stores[last].store);
  IrValue value = from_constants(function, bytes, size);
  if (!value) value = from_one_value(&builder, bytes, size);
  if (!value) return 0;
  ir_store(&builder, ir_offset(&builder, run->base, run->stores[first].offset), value,
           (IrAccess){0});
  for (uint32_t i = first; i < end; i++) ir_remove(function, run->stores[i].store);
  run->changed = true;
  return end - first;
}

static void close_run(StoreRun *run) {
  for (uint32_t first = 0; first + 1 < run->count;) {
    uint32_t taken = 0;
    for (uint32_t size = WORD_BYTES; size > 1 && !taken; size /= 2)
      taken = merge_stores_from(run, first, size);
    first += MAX(taken, 1);
  }
  run->count = 0;
}

static void add_to_run(StoreRun *run, IrValue store) {
  const IrInst *inst = ir_inst(run->function, store);
  uint32_t size = mt_size(ir_type(run->function, inst->b));
  int64_t offset = 0;
  IrValue base = split_address(run->function, inst->a, &offset);
  bool fits = base == run->base && run->count < MOST_OPEN_STORES;
  for (uint32_t i = 0; fits && i < run->count; i++)
    fits = offset + size <= run->stores[i].offset ||
           run->stores[i].offset + run->stores[i].size <= offset;
  if (!fits) close_run(run);
  run->base = base;
  uint32_t at = run->count++;
  for (; at && run->stores[at - 1].offset > offset; at--) run->stores[at] = run->stores[at - 1];
  run->stores[at].store = store;
  run->stores[at].offset = offset;
  run->stores[at].size = size;
  run->stores[at].turn = run->count;
}

static bool can_join_run(const IrFunction *function, const IrInst *inst) {
  int64_t offset = 0;
  if (inst->op != IR_STORE || inst->flags & IR_VOLATILE) return false;
  split_address(function, inst->a, &offset);
  return mt_size(ir_type(function, inst->b)) <= WORD_BYTES && fits_int32(offset);
}

bool merge_stores(Pass *pass) {
  IrFunction *function = pass->function;
  StoreRun run = {.function = function};
  const IrOrder *order = pass_order(pass);
  FOR_EACH_BLOCK(block, order) {
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (can_join_run(function, inst))
        add_to_run(&run, value);
      else if (ir_op_is(inst->op, IR_READS | IR_EFFECT))
        close_run(&run);
    }
  }
  return run.changed;
}
