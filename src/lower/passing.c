// Between C values and the machine values of a call: the target decides, and this file moves them.
#include "lower/lowering.h"

// Unions of unions, or empty records, can hold exponentially many members. Each is described once
// for an offset.
typedef struct {
  Map leaves;
  Arena arena;
  unsigned open_unions;
} KnownUnions;

static void add_leaves(KnownUnions *known, AbiType *described, const Type *type, unsigned offset);

// To gcc, a bit-field of a union is the smallest integer that holds it, even with no bits, and may
// be misaligned.
static void add_bit_field_leaf(AbiType *described, const Tag *tag, const Member *member,
                               unsigned start) {
  unsigned bytes = MAX((member->bit_width + 7) / 8, 1);
  if (tag->kind == TAG_UNION)
    abi_add_scalar_leaf(described, start, mt_integer(1U << floor_log2(2 * bytes - 1)));
  else if (member->bit_width)
    abi_add_bit_field_leaf(described, start * 8 + member->bit_offset, member->bit_width);
}

// Whether the floats of a record leave some of its bytes unused.
static bool has_gaps(const AbiType *described, uint64_t size) {
  return bit_count(described->float_bytes | described->upper_bytes) != size;
}

static AbiType member_leaves(KnownUnions *known, const Tag *tag, unsigned offset) {
  AbiType record = {0};
  known->open_unions += tag->kind == TAG_UNION;
  for (uint32_t i = 0; i < tag->count; i++) {
    const Member *member = &tag->members[i];
    unsigned start = offset + (unsigned)member->offset;
    AbiType part = {0};
    if (member->is_bit_field)
      add_bit_field_leaf(&part, tag, member, start);
    else
      add_leaves(known, &part, member->type, start);
    abi_add_member(&record, &part);
  }
  record.is_mixed |= has_gaps(&record, tag->type->size);
  known->open_unions -= tag->kind == TAG_UNION;
  return record;
}

static void add_member_leaves(KnownUnions *known, AbiType *described, const Tag *tag,
                              unsigned offset) {
  const uint32_t place[] = {tag->id, offset};
  Text key = {(const char *)place, sizeof place};
  bool may_recur = (tag->kind == TAG_UNION && known->open_unions) || !tag->type->size;
  const AbiType *earlier = may_recur ? map_get(&known->leaves, key) : NULL;
  AbiType record = earlier ? *earlier : member_leaves(known, tag, offset);
  if (may_recur && !earlier) {
    key.bytes = arena_copy(&known->arena, place, sizeof place);
    map_put(&known->leaves, key, arena_copy(&known->arena, &record, sizeof record));
  }
  abi_add_member(described, &record);
}

// For an array or a complex type. As with gcc, only the first element need be aligned.
static void add_element_leaves(KnownUnions *known, AbiType *described, const Type *type,
                               unsigned offset) {
  add_leaves(known, described, type->base, offset);
  bool needs_memory = described->needs_memory;
  for (uint64_t at = type->base->size; at < type->size; at += type->base->size)
    add_leaves(known, described, type->base, offset + (unsigned)at);
  described->needs_memory = needs_memory;
}

// An array of length zero that starts within an eightbyte counts, to gcc, as if its first element
// were there. A flexible array does not.
static void add_empty_array(KnownUnions *known, AbiType *described, const Type *type,
                            unsigned offset) {
  enum { EIGHTBYTE = 8 };
  unsigned start = offset % EIGHTBYTE;
  described->is_mixed |= !type->length;
  if (!start || !type->is_complete) return;
  AbiType first = {.needs_memory = start + type->base->size > 2 * EIGHTBYTE};
  if (!first.needs_memory) add_leaves(known, &first, type->base, start);
  described->needs_memory |= first.needs_memory;
  if ((uint8_t)first.integer_bytes) abi_add_scalar_leaf(described, offset, MT_I8);
}

static void add_leaves(KnownUnions *known, AbiType *described, const Type *type, unsigned offset) {
  if (type->kind == TYPE_ARRAY && !type->size) {
    add_empty_array(known, described, type, offset);
  } else if (type->kind == TYPE_BIT_INT && type->machine_type == MT_I128) {
    abi_add_scalar_leaf(described, offset, MT_I64);
    abi_add_scalar_leaf(described, offset + mt_size(MT_I64), MT_I64);
  } else if (type->machine_type) {
    abi_add_scalar_leaf(described, offset, type->machine_type);
  } else if (type->kind == TYPE_VECTOR) {
    abi_add_vector_leaf(described, offset, type->base->machine_type, (unsigned)type->size);
  } else if (type_is_record(type)) {
    add_member_leaves(known, described, type->tag, offset);
  } else {
    add_element_leaves(known, described, type, offset);
  }
}

enum { VECTOR_ALIGNMENT = 16 };

static bool has_aligned_leaf(const Type *type) {
  while (type->kind == TYPE_ARRAY && type_alignment(type) >= VECTOR_ALIGNMENT) type = type->base;
  if (type_alignment(type) < VECTOR_ALIGNMENT || type->machine_type == MT_F80) return false;
  if (!type_is_record(type)) return true;
  for (uint32_t i = 0; i < type->tag->count; i++)
    if (has_aligned_leaf(type->tag->members[i].type)) return true;
  return false;
}

// Looks through structs and arrays that one member fills.
static const Type *unwrapped(const Type *type) {
  for (const Type *inner = type; inner;) {
    type = inner;
    inner = type->kind == TYPE_ARRAY && type->length == 1 ? type->base : NULL;
    if (type->kind != TYPE_STRUCT || type->tag->has_flexible_array) continue;
    for (uint32_t i = 0; i < type->tag->count; i++) {
      const Member *member = &type->tag->members[i];
      if (!member->is_bit_field && member->type->size == type->size) inner = member->type;
    }
  }
  return type;
}

// A bit-field counts with its type's alignment, even when it is packed.
static void describe_record(AbiType *described, const Type *type) {
  described->member_alignment = 1;
  for (uint32_t i = 0; i < type->tag->count; i++) {
    const Member *member = &type->tag->members[i];
    unsigned of_type = member->is_bit_field ? member->type->alignment_log2 : 0;
    described->member_alignment =
        MAX(described->member_alignment, 1U << MAX(member->alignment_log2, of_type));
  }
  const Type *inner = unwrapped(type);
  described->wraps_non_integer =
      type_is_real(inner) || inner->kind == TYPE_COMPLEX || inner->kind == TYPE_VECTOR;
}

void lower_describe_aggregate(AbiType *described, const Type *type) {
  described->is_complex = type->kind == TYPE_COMPLEX;
  described->is_vector = type->kind == TYPE_VECTOR;
  described->has_aligned_leaf = has_aligned_leaf(type);
  if (type_is_record(type)) describe_record(described, type);
  KnownUnions known = {0};
  if (type->size <= ABI_LARGEST_DESCRIBED) add_leaves(&known, described, type, 0);
  map_free(&known.leaves);
  arena_free(&known.arena);
}

// Code that passes structs mostly passes the same one again and again. The result lasts until the
// next call.
static const AbiType *describe(Lowering *lower, const Type *type) {
  MachineType scalar = machine_type_of(lower, type);
  AbiType *described = scalar ? &lower->described_scalar : &lower->described_aggregate;
  // A typedef's alignment has no say in how its type is passed.
  const Type *plain = type->plain ? type->plain : type;
  if (plain == lower->last_aggregate) return described;
  uint32_t alignment = (uint32_t)type_alignment(plain);
  *described = (AbiType){
      .size = type->size, .alignment = alignment, .member_alignment = alignment, .scalar = scalar};
  if (scalar) return described;
  lower_describe_aggregate(described, plain);
  lower->last_aggregate = plain;
  return described;
}

AbiPassing add_result(Lowering *lower, AbiSignature *signature, const Type *type) {
  if (type->kind == TYPE_VOID) return (AbiPassing){0};
  return lower->abi->add_result(signature, describe(lower, type), lower->function->features);
}

AbiPassing add_parameter(Lowering *lower, AbiSignature *signature, const Type *type,
                         bool is_named) {
  AbiPassing passing = lower->abi->add_parameter(signature, describe(lower, type),
                                                 lower->function->features, is_named);
  if (UNLIKELY(type->size > INT32_MAX || signature->stack_size > INT32_MAX))
    diag_fatal(lower->diag, ir_source_loc(lower->function, lower->builder.loc),
               "the arguments are too large for a frame (the limit is 2 GB)");
  return passing;
}

uint32_t split_value(Lowering *lower, Operand operand, AbiPassing passing, const AbiPart *parts,
                     IrValue *values) {
  IrBuilder *builder = &lower->builder;
  if (passing.way != ABI_IN_PIECES) {
    // The callee may change what it gets by reference.
    if (passing.way == ABI_BY_REFERENCE)
      operand.value = snapshot(lower, operand.value, operand.type);
    values[0] = address_of_value(lower, operand.value, operand.type);
    return 1;
  }
  MachineType type = machine_type_of(lower, operand.type);
  for (unsigned i = 0; i < passing.piece_count; i++) {
    AbiPiece piece = passing.pieces[i];
    IrValue value = operand.value;
    if (!type) {
      IrValue address = ir_offset(builder, value, piece.offset);
      value = load_bytes(lower, parts[i].type, address, piece.size, (IrAccess){0});
    } else if (type != parts[i].type && mt_size(type) == mt_size(parts[i].type)) {
      value = ir_convert(builder, IR_BITCAST, parts[i].type, value);
    } else if (type != parts[i].type) {
      if (piece.offset) value = ir_binary_const(builder, IR_LSHR, value, piece.offset * 8);
      value = ir_resize(builder, parts[i].type, value, !operand.type->is_unsigned);
    }
    values[i] = value;
  }
  return passing.piece_count;
}

static IrValue join_in_register(Lowering *lower, const Type *type, MachineType machine_type,
                                AbiPassing passing, const IrValue *values) {
  if (passing.way != ABI_IN_PIECES) return value_at(lower, values[0], type);
  IrValue value = values[0];
  if (type_of_value(lower, value) == machine_type) return wrap_to_width(lower, value, type);
  if (mt_size(type_of_value(lower, value)) == mt_size(machine_type))
    return ir_convert(&lower->builder, IR_BITCAST, machine_type, value);
  if (passing.piece_count == 2)
    value = ir_build(&lower->builder,
                     (IrInst){.op = IR_PAIR, .type = machine_type, .a = value, .b = values[1]});
  return wrap_to_width(lower, ir_resize(&lower->builder, machine_type, value, false), type);
}

IrValue join_value(Lowering *lower, const Type *type, AbiPassing passing, const IrValue *values,
                   IrValue destination) {
  MachineType machine_type = machine_type_of(lower, type);
  if (machine_type) return join_in_register(lower, type, machine_type, passing, values);
  if (!destination) destination = new_temporary(lower, type);
  if (passing.way != ABI_IN_PIECES) copy_bytes(lower, destination, values[0], type->size, 0);
  for (unsigned i = 0; i < passing.piece_count; i++) {
    IrValue address = ir_offset(&lower->builder, destination, passing.pieces[i].offset);
    store_bytes(lower, address, values[i], passing.pieces[i].size, (IrAccess){0});
  }
  return destination;
}
