// Giving objects values: assignment, compound assignment and initialisers.
#include "lower/lowering.h"

// Lowers both sides of an assignment or an update, and returns the value of the right one.
static IrValue lower_sides(Lowering *lower, const Expr *expr, Place *place) {
  bool left_goes_first = has_effects(expr->left) && !has_effects(expr->right);
  IrValue right = left_goes_first ? 0 : lower_value(lower, expr->right);
  *place = lower_place(lower, expr->left);
  if (left_goes_first) right = lower_value(lower, expr->right);
  set_loc(lower, expr->loc);
  return right;
}

// What the place holds once `value` is stored in it, without reading it again.
static IrValue stored_value(Lowering *lower, const Place *place, IrValue value) {
  if (!place->bit_field) return snapshot(lower, value, place->type);
  return extend_from_width(lower, value, place->bit_field->bit_width, !place->type->is_unsigned);
}

// Whether a call can leave its result in the variable that it is assigned to, with no copy. Nothing
// may see the old value meanwhile, by a pointer or after a longjmp. The optimiser does better with
// the copy, which keeps the variable's address from escaping.
static bool can_receive_result(const Lowering *lower, const Expr *variable) {
  return !lower->optimises && type_is_record(variable->type) && !has_effects(variable) &&
         !variable->local->is_address_taken && !variable->type->is_variable_size &&
         variable->local->alignment_log2 >= variable->type->plain->alignment_log2 &&
         !lower->function->calls_returns_twice;
}

IrValue lower_assignment(Lowering *lower, const Expr *expr, bool is_used) {
  IrValue slot = expr->left->kind == EXPR_LOCAL ? plain_slot(lower, expr->left) : 0;
  if (slot) {
    IrValue value = lower_value(lower, expr->right);
    set_loc(lower, expr->loc);
    ir_store(&lower->builder, slot, value,
             (IrAccess){.alignment_log2 = expr->left->type->alignment_log2});
    return value;
  }
  if (expr->right->kind == EXPR_CALL && expr->left->kind == EXPR_LOCAL && !is_used &&
      can_receive_result(lower, expr->left)) {
    lower_into(lower, expr->right, local_slot(lower, expr->left->local));
    return 0;
  }
  Place place;
  IrValue value = lower_sides(lower, expr, &place);
  store_place(lower, &place, value);
  return is_used ? stored_value(lower, &place, value) : 0;
}

IrValue updated_value(Lowering *lower, const Expr *update, IrValue old, IrValue right) {
  const Type *type = update->left->type;
  const Type *operation_type = update->operation_type;
  Operand left = {convert_value(lower, old, type, operation_type), operation_type};
  IrValue result =
      compute_binary(lower, update->operation, left, (Operand){right, update->right->type});
  return convert_value(lower, result, operation_type, type);
}

IrValue lower_update(Lowering *lower, const Expr *expr, bool is_used) {
  Place place;
  IrValue right = lower_sides(lower, expr, &place);
  if (place.type->qualifiers & QUALIFIER_ATOMIC) return update_atomic(lower, expr, &place, right);
  bool yields_old = is_used && (expr->flags & EXPR_YIELDS_OLD);
  IrValue old = load_place(lower, &place);
  if (yields_old) old = snapshot(lower, old, place.type);
  IrValue value = updated_value(lower, expr, old, right);
  store_place(lower, &place, value);
  if (yields_old) return old;
  return is_used ? stored_value(lower, &place, value) : 0;
}

// An initial store is no atomic operation, and says nothing about aliases: it may be in a union.
static void store_part(Lowering *lower, IrValue object, const Type *object_type,
                       const InitializerPart *part) {
  const Type *type = part->value->type;
  IrValue address = ir_offset(&lower->builder, object, (int64_t)part->offset);
  unsigned alignment_log2 = lowest_bit(part->offset | type_alignment(object_type));
  unsigned flags = object_type->qualifiers & QUALIFIER_VOLATILE ? IR_VOLATILE : 0;
  bool is_in_memory = !machine_type_of(lower, type);
  if (is_in_memory && !flags && alignment_log2 >= type->plain->alignment_log2) {
    lower_into(lower, part->value, address);
    return;
  }
  IrValue value = lower_value(lower, part->value);
  Place place = {address, {0, alignment_log2, flags}, .type = type, .bit_field = part->bit_field};
  if (part->bit_field)
    store_bit_field(lower, &place, value);
  else if (is_in_memory)
    copy_bytes(lower, address, value, type->size, flags);
  else
    ir_store(&lower->builder, address, value, place.access);
}

void lower_initializer(Lowering *lower, IrValue address, const Type *type,
                       const Initializer *initializer) {
  IrValue vector = vector_from_initializer(lower, type, initializer);
  if (vector) {
    ir_store(&lower->builder, address, vector, whole_place(lower, address, type).access);
    return;
  }
  if (initializer->clears) fill_bytes(lower, address, constant(lower, MT_I8, 0), type->size);
  for (uint32_t i = 0; i < initializer->count; i++)
    store_part(lower, address, type, &initializer->parts[i]);
}
