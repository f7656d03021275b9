// Splitting aggregates: a slot that is reached only at constant offsets becomes one slot for each
// piece, which promotion can then turn into values.
//
// Loads and stores decide where the pieces lie. Copies and fills are first turned into loads and
// stores that follow those pieces. An access that does not match a piece exactly, as with a union
// or a struct that travels in a register, is put together from pieces by shifts and masks.
#include "opt/analysis/alias.h"
#include "opt/analysis/bytes.h"

enum {
  LARGEST_SPLIT = 1024,
  LARGEST_EXPANDED_MOVE = 256,
  MOST_MOVED_PIECES = 32,
  LARGEST_BLIND_MOVE = 64, // with no loads or stores on either side to follow
  MOST_GUIDED_ROUNDS = 3,
  WORD_SIZE = 8,
  VECTOR_SIZE = 16
};

typedef struct {
  IrValue inst;
  uint32_t offset;
  uint32_t size;
  MachineType type; // void for a copy, a fill or a lifetime marker
  bool is_store;
  uint32_t next;
} Access;

// What is known of one byte of a slot.
typedef struct {
  uint16_t piece_start;
  MachineType type; // of its piece; void if nothing loads or stores it
  bool is_stored;
  IrValue slot; // at the start of a piece
} Byte;

typedef struct {
  uint32_t first_access;
  uint64_t sizes; // a bit for each size of load or store
  bool stays;
  bool is_irregular; // something other than loads and stores of one type at its start
  bool has_moves;
  Byte *bytes;
} Aggregate;

typedef struct {
  Pass *pass;
  IrFunction *function;
  Aggregate *aggregates; // by slot
  uint32_t aggregate_count;
  VECTOR(Access) accesses;
  IndexVector moves;
} Splitter;

static bool is_move(IrOp op) { return op == IR_COPY || op == IR_FILL; }

// Returns false for a use that is no access of a known size.
static bool describe_access(const IrFunction *function, uint32_t operand, Access *access) {
  const IrInst *inst = ir_inst(function, access->inst);
  if (!is_plain_access(inst) || operand > (inst->op == IR_COPY)) return false;
  if (is_move(inst->op)) {
    const IrInst *size = ir_inst(function, inst->c);
    access->size = (uint32_t)size->bits;
    return ir_is_integer(size) && (uint64_t)size->bits <= LARGEST_EXPANDED_MOVE;
  }
  access->is_store = inst->op == IR_STORE;
  access->type = ir_accessed_type(function, inst);
  access->size = mt_size(access->type);
  return true;
}

static void note_use(Splitter *splitter, IrValue user, uint32_t operand, const IrInst *address) {
  const IrFunction *function = splitter->function;
  Aggregate *aggregate = &splitter->aggregates[address->a];
  uint32_t slot_size = function->slots.items[address->a].size;
  Access access = {user, (uint32_t)address->bits, .next = aggregate->first_access};
  if (aggregate->stays || slot_size > LARGEST_SPLIT || (uint64_t)address->bits > slot_size ||
      !describe_access(function, operand, &access) || access.offset + access.size > slot_size) {
    aggregate->stays = true;
    return;
  }
  if (is_move(ir_op(function, user))) {
    aggregate->has_moves = aggregate->is_irregular = true;
    VECTOR_PUSH_IN(splitter->pass->scratch, &splitter->moves, user);
  } else if (access.type == MT_VOID) {
    access.offset = 0;
  } else {
    aggregate->sizes |= access.size;
    uint32_t other = aggregate->first_access;
    while (other && splitter->accesses.items[other].type == MT_VOID && !aggregate->is_irregular)
      other = splitter->accesses.items[other].next;
    aggregate->is_irregular |=
        access.offset || (other && splitter->accesses.items[other].type != access.type);
  }
  aggregate->first_access = splitter->accesses.count;
  VECTOR_PUSH_IN(splitter->pass->scratch, &splitter->accesses, access);
}

// The largest naturally aligned integer that fits from `offset` up to `end`.
static MachineType chunk_type(uint32_t offset, uint32_t end) {
  uint32_t size = 1U << lowest_bit(offset | WORD_SIZE);
  while (size > end - offset) size /= 2;
  return mt_integer(size);
}

static void make_piece(Byte *bytes, uint32_t offset, MachineType type) {
  for (uint32_t i = offset; i < offset + mt_size(type); i++) {
    bytes[i].piece_start = (uint16_t)offset;
    bytes[i].type = type;
  }
}

// Where the bytes from `offset` that belong to no piece end.
static uint32_t end_of_gap(const Byte *bytes, uint32_t offset, uint32_t end) {
  while (offset < end && (!bytes || bytes[offset].type == MT_VOID)) offset++;
  return offset;
}

static bool can_be_reinterpreted(MachineType type) { return type != MT_F80 && type != MT_F128; }

// Narrower accesses have had their say. Returns false if this one cannot be served from pieces.
static bool fit_access(Byte *bytes, const Access *access, bool prefers_scalars) {
  uint32_t end = access->offset + access->size;
  const Byte *first = &bytes[access->offset];
  if (first->type == access->type && first->piece_start == access->offset) return true;
  uint32_t inner_count = 0;
  bool is_stored_inside = false;
  bool has_float_inside = false;
  for (uint32_t at = access->offset; at < end; at += MAX(mt_size(bytes[at].type), 1)) {
    MachineType type = bytes[at].type;
    if (type == MT_VOID) continue;
    if (bytes[at].piece_start != at || at + mt_size(type) > end) return false;
    if (!can_be_reinterpreted(type) || !can_be_reinterpreted(access->type)) return false;
    if (mt_size(type) < access->size && mt_is_vector(access->type) &&
        (mt_size(type) > WORD_SIZE || (at - access->offset) % mt_size(type)))
      return false;
    inner_count++;
    is_stored_inside |= bytes[at].is_stored;
    has_float_inside |= mt_is_float(type);
  }
  bool stays_whole =
      mt_is_vector(access->type) && !(prefers_scalars && is_stored_inside && inner_count > 1);
  if (stays_whole || !inner_count) {
    make_piece(bytes, access->offset, access->type);
  } else if (inner_count == 1 || !(is_stored_inside || has_float_inside)) {
    if (!mt_is_vector(first->type)) make_piece(bytes, access->offset, mt_integer(access->size));
  } else {
    for (uint32_t at = access->offset; at < end; at += mt_size(bytes[at].type))
      if (bytes[at].type == MT_VOID)
        make_piece(bytes, at, chunk_type(at, end_of_gap(bytes, at, end)));
  }
  return true;
}

// A piece made for one access can reach across the end of another that was fitted before it.
static bool straddles_a_piece(const Byte *bytes, const Access *access) {
  uint32_t end = access->offset + access->size;
  const Byte *first = &bytes[access->offset];
  const Byte *last = &bytes[end - 1];
  return first->piece_start != last->piece_start &&
         (first->piece_start != access->offset || last->piece_start + mt_size(last->type) != end);
}

static bool find_pieces(const Splitter *splitter, Aggregate *aggregate, uint32_t slot_size) {
  // The vectors that are still in slots so late are the vectoriser's, on what is really an array.
  bool prefers_scalars = splitter->pass->stage == STAGE_LATE;
  aggregate->bytes = ARENA_ARRAY(splitter->pass->scratch, Byte, slot_size);
  for (uint64_t sizes = aggregate->sizes; sizes; sizes &= sizes - 1) {
    for (uint32_t i = aggregate->first_access; i; i = splitter->accesses.items[i].next) {
      const Access *access = &splitter->accesses.items[i];
      if (access->type == MT_VOID || access->size != (sizes & -sizes)) continue;
      if (!fit_access(aggregate->bytes, access, prefers_scalars)) return false;
      aggregate->bytes[access->offset].is_stored |= access->is_store;
    }
  }
  for (uint32_t i = aggregate->first_access; i; i = splitter->accesses.items[i].next) {
    const Access *access = &splitter->accesses.items[i];
    if (access->type != MT_VOID && straddles_a_piece(aggregate->bytes, access)) return false;
  }
  return true;
}

static void survey(Splitter *splitter) {
  IrFunction *function = splitter->function;
  splitter->aggregate_count = function->slots.count;
  splitter->aggregates = ARENA_ARRAY(splitter->pass->scratch, Aggregate, function->slots.count);
  splitter->moves.count = splitter->accesses.count = 0;
  VECTOR_PUSH_IN(splitter->pass->scratch, &splitter->accesses, (Access){0});
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (!inst->block) continue;
    IrOperands operands = ir_operands(function, inst);
    for (uint32_t i = 0; i < operands.count; i++) {
      const IrInst *operand = ir_inst(function, operands.items[i]);
      if (operand->op == IR_SLOT) note_use(splitter, value, i, operand);
    }
  }
  for (uint32_t i = 0; i < splitter->aggregate_count; i++) {
    Aggregate *aggregate = &splitter->aggregates[i];
    if (aggregate->stays || !aggregate->sizes) continue;
    if (aggregate->is_irregular || splitter->moves.count)
      aggregate->stays = !find_pieces(splitter, aggregate, function->slots.items[i].size);
  }
}

// The slot that an address is in, if that is to be split.
static const Aggregate *aggregate_at(const Splitter *splitter, IrValue address) {
  const IrInst *inst = ir_inst(splitter->function, address);
  if (inst->op != IR_SLOT || splitter->aggregates[inst->a].stays) return NULL;
  return &splitter->aggregates[inst->a];
}

static MachineType moved_type(const Byte *bytes, uint32_t offset, uint32_t end) {
  if (!bytes && end - offset >= VECTOR_SIZE) return MT_I64X2;
  if (!bytes || bytes[offset].type == MT_VOID)
    return chunk_type(offset, end_of_gap(bytes, offset, MIN(end, offset + WORD_SIZE)));
  uint32_t piece_end = bytes[offset].piece_start + mt_size(bytes[offset].type);
  if (bytes[offset].piece_start == offset && piece_end <= end) {
    // An integer takes the padding behind it along. Whoever next reads the whole word then need not
    // wait for two stores to be put together.
    if (!mt_is_integer(bytes[offset].type)) return bytes[offset].type;
    return MAX(bytes[offset].type,
               chunk_type(offset, end_of_gap(bytes, piece_end, MIN(end, offset + WORD_SIZE))));
  }
  return chunk_type(offset, MIN(end, piece_end));
}

// `bytes` are those of the slot that `guide` is in, or NULL.
static bool expand_move(IrFunction *function, IrValue move, IrValue guide, const Byte *bytes) {
  IrInst inst = *ir_inst(function, move);
  uint32_t start = (uint32_t)ir_inst(function, guide)->bits;
  uint32_t end = start + (uint32_t)ir_inst(function, inst.c)->bits;
  if (inst.op == IR_FILL && ir_op(function, inst.b) != IR_CONST) return false;
  uint32_t count = 0;
  for (uint32_t at = start; at < end; at += mt_size(moved_type(bytes, at, end)), count++)
    if (moved_type(bytes, at, end) == MT_F80) return false; // its padding may be another member
  if (count > MOST_MOVED_PIECES || (!bytes && end - start > LARGEST_BLIND_MOVE)) return false;
  IrBuilder builder = ir_builder_before(function, move);
  for (uint32_t at = start; at < end; at += mt_size(moved_type(bytes, at, end))) {
    MachineType type = moved_type(bytes, at, end);
    IrValue value =
        inst.op == IR_FILL
            ? repeated_byte(function, type, inst.b)
            : ir_load(&builder, type, ir_offset(&builder, inst.b, at - start), (IrAccess){0});
    ir_store(&builder, ir_offset(&builder, inst.a, at - start), value, (IrAccess){0});
  }
  ir_remove(function, move);
  return true;
}

// Expanding one move shows where the pieces lie on its other side, so moves with no guide wait.
static bool expand_moves(const Splitter *splitter, bool needs_guide) {
  bool changed = false;
  FOR_EACH_IN(move, splitter->moves.items, splitter->moves.count) {
    IrInst inst = *ir_inst(splitter->function, move);
    if (!inst.block) continue;
    const Aggregate *target = aggregate_at(splitter, inst.a);
    const Aggregate *source = inst.op == IR_COPY ? aggregate_at(splitter, inst.b) : NULL;
    bool follows_source = source && (!target || (!target->bytes && source->bytes));
    const Aggregate *guide = follows_source ? source : target;
    if (guide && (guide->bytes || !needs_guide))
      changed |=
          expand_move(splitter->function, move, follows_source ? inst.b : inst.a, guide->bytes);
  }
  return changed;
}

static IrValue piece_slot(IrFunction *function, Byte *piece, IrSlot whole) {
  if (!piece->slot) {
    IrSlot slot = {.size = mt_size(piece->type), .loc = whole.loc, .kind = SLOT_TEMPORARY};
    slot.alignment_log2 = (uint8_t)floor_log2(slot.size);
    slot.variable = whole.variable;
    slot.variable_offset = whole.variable_offset + piece->piece_start;
    slot.is_piece = true;
    piece->slot = ir_new_slot(function, slot);
  }
  return piece->slot;
}

// An access lies within one piece, or is made of whole pieces.
static void rewrite_access(IrFunction *function, Byte *bytes, IrSlot whole, const Access *access) {
  IrBuilder builder = ir_builder_before(function, access->inst);
  IrValue stored = access->is_store ? ir_inst(function, access->inst)->b : 0;
  IrValue loaded = 0;
  uint32_t at = bytes[access->offset].piece_start;
  for (; at < access->offset + access->size; at += mt_size(bytes[at].type)) {
    MachineType type = bytes[at].type;
    IrValue slot = piece_slot(function, &bytes[at], whole);
    bool is_within = access->size <= mt_size(type);
    if (stored && access->size >= mt_size(type)) {
      ir_store(&builder, slot, extract_bytes(&builder, stored, at - access->offset, type),
               (IrAccess){0});
      continue;
    }
    IrValue piece = ir_load(&builder, type, slot, (IrAccess){0});
    if (stored)
      ir_store(&builder, slot, insert_bytes(&builder, piece, access->offset - at, stored),
               (IrAccess){0});
    else if (is_within)
      loaded = extract_bytes(&builder, piece, access->offset - at, access->type);
    else
      loaded = insert_bytes(&builder, loaded ? loaded : ir_const(function, access->type, 0),
                            at - access->offset, piece);
  }
  ir_replace(function, access->inst, loaded);
}

static void split(const Splitter *splitter, uint32_t slot) {
  IrFunction *function = splitter->function;
  const Aggregate *aggregate = &splitter->aggregates[slot];
  IrSlot whole = function->slots.items[slot];
  for (uint32_t i = aggregate->first_access; i; i = splitter->accesses.items[i].next) {
    const Access *access = &splitter->accesses.items[i];
    if (access->type == MT_VOID)
      ir_remove(function, access->inst);
    else
      rewrite_access(function, aggregate->bytes, whole, access);
  }
  function->slots.items[slot].size = 0;
  if (whole.name)
    REMARK_DONE(splitter->pass, whole.loc,
                "'%s' split into scalars: it is reached only at constant offsets", whole.name);
}

bool split_slots(Pass *pass) {
  if (!pass->function->slots.count) return false;
  pass_order(pass);
  Splitter splitter = {.pass = pass, .function = pass->function};
  bool changed = false;
  survey(&splitter);
  for (uint32_t round = 0; round < MOST_GUIDED_ROUNDS && expand_moves(&splitter, true); round++) {
    changed = true;
    survey(&splitter);
  }
  if (expand_moves(&splitter, false)) {
    changed = true;
    survey(&splitter);
  }
  for (uint32_t i = 0; i < splitter.aggregate_count; i++) {
    const Aggregate *aggregate = &splitter.aggregates[i];
    if (aggregate->stays || aggregate->has_moves || !aggregate->is_irregular) continue;
    split(&splitter, i);
    changed = true;
  }
  return changed;
}
