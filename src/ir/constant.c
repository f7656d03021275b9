// The values that float outside blocks: constants, and the addresses of slots and globals.
//
// Each is made once a function, so two are equal exactly when their indices are.
#include "ir/build.h"

enum { FIRST_TABLE_SIZE = 128 };

typedef uint32_t ValueHash(const IrFunction *function, IrValue value);

static inline uint32_t hash_parts(IrOp op, MachineType type, uint32_t index, int64_t bits) {
  uint64_t head = (uint64_t)index << 40 | (uint64_t)type << 32 | (uint64_t)op << 24;
  return (uint32_t)(hash_mix(0, head + (uint64_t)bits) >> 32);
}

static uint32_t hash_wide(MachineType type, const IrWideConstant *constant) {
  uint64_t hash = type;
  for (size_t i = 0; i < IR_WIDEST_VALUE; i += sizeof hash)
    hash = hash_mix(hash, load64(constant->bytes + i));
  return (uint32_t)(hash >> 32);
}

static bool is_wide_constant(const IrInst *inst) {
  return inst->op == IR_CONST && mt_size(inst->type) > sizeof inst->bits;
}

static uint32_t hash_constant(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  if (is_wide_constant(inst))
    return hash_wide(inst->type, &function->wide_constants.items[inst->a]);
  return hash_parts(inst->op, inst->type, inst->index, inst->bits);
}

static uint32_t hash_global(const Global *global) {
  return (uint32_t)(hash_mix(0, global->id) >> 32);
}

static const Global *global_of(const IrFunction *function, IrValue value) {
  return function->globals.items[ir_inst(function, value)->a].ref.global;
}

static uint32_t hash_global_address(const IrFunction *function, IrValue value) {
  return hash_global(global_of(function, value));
}

// A hash's top bits are the ones that spread consecutive numbers evenly.
static inline uint32_t first_entry(const IrValueTable *table, uint32_t hash) {
  return (uint32_t)((uint64_t)hash * table->mask >> 32);
}

static NOINLINE void resize_table(IrFunction *function, IrValueTable *table, uint32_t size,
                                  ValueHash *hash) {
  IrValueTable old = *table;
  table->entries = ARENA_ARRAY(function->arena, IrValue, size);
  table->mask = size - 1;
  for (uint32_t i = 0; old.entries && i <= old.mask; i++) {
    if (!old.entries[i]) continue;
    uint32_t at = first_entry(table, hash(function, old.entries[i]));
    while (table->entries[at]) at = (at + 1) & table->mask;
    table->entries[at] = old.entries[i];
  }
}

static inline void make_room(IrFunction *function, IrValueTable *table, ValueHash *hash) {
  if (UNLIKELY(table->count * 2 >= table->mask))
    resize_table(function, table, table->entries ? (table->mask + 1) * 4 : FIRST_TABLE_SIZE, hash);
}

void ir_expect_constants(IrFunction *function, uint32_t constant_count, uint32_t global_count) {
  enum { SPARE = 4 };
  resize_table(function, &function->constants, 4U << floor_log2(constant_count + SPARE),
               hash_constant);
  resize_table(function, &function->global_addresses, 4U << floor_log2(global_count + SPARE),
               hash_global_address);
}

static inline IrValue add_floating(IrFunction *function, IrOp op, MachineType type, uint32_t index,
                                   int64_t bits) {
  *VECTOR_ADD_IN(function->arena, &function->insts) =
      (IrInst){.op = op, .type = type, .index = index, .bits = bits};
  function->types_used |= 1U << type;
  return function->insts.count - 1;
}

static inline IrValue intern(IrFunction *function, IrOp op, MachineType type, uint32_t index,
                             int64_t bits) {
  IrValueTable *table = &function->constants;
  make_room(function, table, hash_constant);
  uint32_t at = first_entry(table, hash_parts(op, type, index, bits));
  for (; table->entries[at]; at = (at + 1) & table->mask) {
    const IrInst *inst = ir_inst(function, table->entries[at]);
    if (inst->bits == bits && inst->type == type && inst->op == op && inst->index == index)
      return table->entries[at];
  }
  table->count++;
  return table->entries[at] = add_floating(function, op, type, index, bits);
}

static IrValue intern_wide(IrFunction *function, MachineType type, const IrWideConstant *constant) {
  IrValueTable *table = &function->constants;
  make_room(function, table, hash_constant);
  uint32_t at = first_entry(table, hash_wide(type, constant));
  for (; table->entries[at]; at = (at + 1) & table->mask) {
    const IrInst *inst = ir_inst(function, table->entries[at]);
    if (inst->op == IR_CONST && inst->type == type &&
        memcmp(ir_constant_bytes(function, inst), constant, sizeof *constant) == 0)
      return table->entries[at];
  }
  uint32_t index = function->wide_constants.count;
  VECTOR_PUSH_IN(function->arena, &function->wide_constants, *constant);
  table->count++;
  return table->entries[at] =
             add_floating(function, IR_CONST, type, index, (int64_t)load64(constant->bytes));
}

static NOINLINE IrValue wide_const(IrFunction *function, MachineType type, int64_t bits) {
  uint8_t bytes[IR_WIDEST_VALUE];
  if (mt_is_vector(type)) {
    unsigned lane_size = mt_size(mt_lane(type));
    for (unsigned at = 0; at < mt_size(type); at += lane_size) memcpy(bytes + at, &bits, lane_size);
  } else {
    store64(bytes, (uint64_t)bits);
    store64(bytes + sizeof bits, bits < 0 ? UINT64_MAX : 0);
  }
  return ir_const_bytes(function, type, bytes);
}

IrValue ir_const(IrFunction *function, MachineType type, int64_t bits) {
  if (LIKELY(type <= MT_I64))
    bits = sign_extend((uint64_t)bits, mt_bits(type));
  else if (type == MT_F32)
    bits = (uint32_t)bits;
  else if (type != MT_F64)
    return wide_const(function, type, bits);
  return intern(function, IR_CONST, type, 0, bits);
}

IrValue ir_const_bytes(IrFunction *function, MachineType type, const void *bytes) {

  IrWideConstant constant = {0};
  memcpy(constant.bytes, bytes, ir_value_size(type));
  if (mt_size(type) > sizeof(int64_t)) return intern_wide(function, type, &constant);
  return ir_const(function, type, (int64_t)load64(constant.bytes));
}

IrValue ir_undef(IrFunction *function, MachineType type) {
  return type == MT_VOID ? 0 : intern(function, IR_UNDEF, type, 0, 0);
}

// An address with no addend is kept with its slot or global, not in the table.
IrValue ir_displaced(IrFunction *function, IrValue address, int64_t bytes) {
  const IrInst *inst = ir_inst(function, address);
  int64_t addend = sign_extend((uint64_t)inst->bits + (uint64_t)bytes, mt_bits(inst->type));
  if (addend) return intern(function, inst->op, inst->type, inst->index, addend);
  return inst->op == IR_SLOT ? function->slots.items[inst->index].address
                             : function->globals.items[inst->index].address;
}

static IrValue add_global(IrFunction *function, IrGlobal global) {
  MachineType type = function->options->target->pointer_type;
  global.address = add_floating(function, IR_GLOBAL, type, function->globals.count, 0);
  VECTOR_PUSH_IN(function->arena, &function->globals, global);
  return global.address;
}

IrValue ir_global(IrFunction *function, GlobalRef ref, int64_t addend) {
  IrValueTable *table = &function->global_addresses;
  make_room(function, table, hash_global_address);
  uint32_t at = first_entry(table, hash_global(ref.global));
  while (table->entries[at] && global_of(function, table->entries[at]) != ref.global)
    at = (at + 1) & table->mask;
  if (!table->entries[at]) {
    table->count++;
    table->entries[at] = add_global(function, (IrGlobal){.ref = ref});
  }
  return addend ? ir_displaced(function, table->entries[at], addend) : table->entries[at];
}

IrValue ir_support_function(IrFunction *function, const char *name) {
  for (uint32_t i = 0; i < function->support_addresses.count; i++) {
    IrValue address = function->support_addresses.items[i];
    if (strcmp(function->globals.items[ir_inst(function, address)->a].support_name, name) == 0)
      return address;
  }
  IrValue address = add_global(function, (IrGlobal){.support_name = name});
  VECTOR_PUSH_IN(function->arena, &function->support_addresses, address);
  return address;
}

IrValue ir_new_slot(IrFunction *function, IrSlot slot) {
  MachineType type = function->options->target->pointer_type;
  slot.address = add_floating(function, IR_SLOT, type, function->slots.count, 0);
  *VECTOR_ADD_IN(function->arena, &function->slots) = slot;
  return slot.address;
}
