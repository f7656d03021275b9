// Lvalues: finding where one is and what is known of it, then loading from it or storing to it.
#include "lower/lowering.h"

// Types that may alias each other have the same number, and those that alias anything have 0.
static uint32_t alias_kind(const Type *type) {
  enum { POINTER_KIND = MT_F128 + 1 };
  return type->kind == TYPE_POINTER || type->kind == TYPE_NULLPTR ? POINTER_KIND
                                                                  : type->machine_type;
}

static void set_type(const Lowering *lower, Place *place, const Type *type) {
  place->type = type;
  if (type->qualifiers & QUALIFIER_VOLATILE) place->access.flags |= IR_VOLATILE;
  if (!lower->tells_aliases) return;
  place->may_be_punned |= type->may_alias || type->kind == TYPE_UNION || type->kind == TYPE_VECTOR;
  // Characters can be the bytes of any object, unless one is a member all by itself.
  if (type->kind == TYPE_ARRAY && type_is_character(type->base)) place->member = 0;
  bool is_any = place->may_be_punned || (type_is_character(type) && !place->member);
  place->access.alias_class = is_any ? 0 : ir_alias_class(alias_kind(type), place->member);
}

Place whole_place(const Lowering *lower, IrValue address, const Type *type) {
  Place place = {.address = address, .access.alignment_log2 = type->alignment_log2};
  set_type(lower, &place, type);
  return place;
}

// For a move by an unknown multiple of `step` bytes, or by exactly that many.
static void reduce_alignment(Place *place, uint64_t step) {
  if (step) place->access.alignment_log2 = MIN(place->access.alignment_log2, lowest_bit(step));
}

static void move_place(Lowering *lower, Place *place, uint64_t offset) {
  place->address = ir_offset(&lower->builder, place->address, (int64_t)offset);
  reduce_alignment(place, offset);
}

// Two members that share a number are merely taken to alias. Across units, only a struct's shape
// tells whether it is the same one.
static uint32_t member_number(const Lowering *lower, const Type *record, const Member *member) {
  uint64_t identity = lower->function->options->is_whole_program
                          ? hash_mix(record->tag->type->size, record->tag->count)
                          : record->tag->id;
  return (uint32_t)(hash_mix(identity, member->offset) >> (32 + IR_ALIAS_KIND_BITS));
}

static Place member_place(Lowering *lower, const Expr *expr) {
  Place place = lower_place(lower, expr->operand);
  const Member *member = expr->member;
  if (lower->tells_aliases) place.member = member_number(lower, place.type, member);
  move_place(lower, &place, member->offset);
  set_type(lower, &place, expr->type);
  if (member->is_bit_field) place.bit_field = member;
  return place;
}

// An element keeps what is known of its array: that may be packed, or in a union.
static Place element_place(Lowering *lower, const Expr *whole, const Expr *index,
                           const Type *type) {
  bool index_goes_first = has_effects(index) && whole->kind <= EXPR_GLOBAL;
  IrValue position = index_goes_first ? lower_value(lower, index) : 0;
  Place place = lower_place(lower, whole);
  if (!position) position = lower_value(lower, index);
  position = ir_resize(&lower->builder, lower->pointer_type, position, !index->type->is_unsigned);
  place.address = index_pointer(lower, place.address, position, (int64_t)type->size);
  reduce_alignment(&place, type->size);
  set_type(lower, &place, type);
  return place;
}

static bool is_decayed_array(const Expr *expr) {
  return expr->kind == EXPR_ADDRESS && expr->operand->type->kind == TYPE_ARRAY;
}

static Place pointed_place(Lowering *lower, const Expr *expr) {
  const Expr *pointer = expr->operand;
  if (pointer->kind == EXPR_POINTER_ADD && is_decayed_array(pointer->left) &&
      pointer->left->type->base->size == expr->type->size)
    return element_place(lower, pointer->left->operand, pointer->right, expr->type);
  if (!is_decayed_array(pointer))
    return whole_place(lower, lower_value(lower, pointer), expr->type);
  Place place = lower_place(lower, pointer->operand);
  set_type(lower, &place, expr->type);
  return place;
}

static Place part_place(Lowering *lower, const Expr *expr) {
  Place place = lower_place(lower, expr->operand);
  if (expr->flags & EXPR_IMAGINARY) move_place(lower, &place, expr->type->size);
  set_type(lower, &place, expr->type);
  return place;
}

static IrValue local_address(Lowering *lower, const Expr *expr) {
  const Binding *binding = &lower->body.bindings[expr->local->index];
  if (UNLIKELY(binding->value)) return address_of_value(lower, binding->value, expr->type);
  IrValue slot = local_slot(lower, expr->local);
  return expr->local->variable_size ? load_at(lower, lower->pointer_type, slot, 0) : slot;
}

static IrValue global_address(Lowering *lower, const Expr *expr) {
  IrValue address = ir_global(lower->function, expr->ref, 0);
  if (LIKELY(expr->ref.global->kind != GLOBAL_THREAD_VARIABLE)) return address;
  return ir_append(&lower->builder,
                   (IrInst){.op = IR_THREAD_ADDRESS, .type = lower->pointer_type, .a = address});
}

static IrValue literal_address(Lowering *lower, const Expr *expr) {
  IrValue slot = local_slot(lower, expr->local);
  lower_initializer(lower, slot, expr->type, expr->initializer);
  return slot;
}

// Unlike lower_place, this looks at no type that may be incomplete.
IrValue lower_address(Lowering *lower, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_LOCAL:
    return local_address(lower, expr);
  case EXPR_GLOBAL:
    return global_address(lower, expr);
  case EXPR_DEREF:
    return lower_value(lower, expr->operand);
  case EXPR_MEMBER:
    return ir_offset(&lower->builder, lower_address(lower, expr->operand),
                     (int64_t)expr->member->offset);
  case EXPR_PART:
  case EXPR_LANE:
    return lower_place(lower, expr).address;
  case EXPR_LITERAL:
    return literal_address(lower, expr);
  default:
    return address_of_value(lower, lower_value(lower, expr), expr->type);
  }
}

Place lower_place(Lowering *lower, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_DEREF:
    return pointed_place(lower, expr);
  case EXPR_MEMBER:
    return member_place(lower, expr);
  case EXPR_PART:
    return part_place(lower, expr);
  case EXPR_LANE:
    return element_place(lower, expr->left, expr->right, expr->type);
  default:
    break;
  }
  Place place = whole_place(lower, lower_address(lower, expr), expr->type);
  if (expr->kind > EXPR_LITERAL) {
    // A value may be held at an address of any alignment and any type.
    place.access = (IrAccess){0};
    place.may_be_punned = true;
  }
  return place;
}

static IrValue load_unusual(Lowering *lower, const Place *place) {
  const Type *type = place->type;
  if (place->bit_field) return load_bit_field(lower, place);
  if (type->kind == TYPE_VOID) return 0;
  if (type->qualifiers & QUALIFIER_ATOMIC) return load_atomic(lower, place);
  MachineType machine_type = machine_type_of(lower, type);
  if (machine_type)
    return wrap_to_width(
        lower, ir_load(&lower->builder, machine_type, place->address, place->access), type);
  if (!(place->access.flags & IR_VOLATILE) || type->is_variable_size) return place->address;
  IrValue copy = new_temporary(lower, type);
  copy_bytes(lower, copy, place->address, type->size, IR_VOLATILE);
  return copy;
}

IrValue load_place(Lowering *lower, const Place *place) {
  if (UNLIKELY(place->bit_field || !is_plain_scalar(place->type)))
    return load_unusual(lower, place);
  return ir_load(&lower->builder, place->type->machine_type, place->address, place->access);
}

void store_place(Lowering *lower, const Place *place, IrValue value) {
  if (place->bit_field)
    store_bit_field(lower, place, value);
  else if (place->type->qualifiers & QUALIFIER_ATOMIC)
    store_atomic(lower, place, value);
  else if (machine_type_of(lower, place->type))
    ir_store(&lower->builder, place->address, value, place->access);
  else
    copy_bytes(lower, place->address, value, place->type->size, place->access.flags);
}
