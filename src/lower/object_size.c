// __builtin_object_size, where the parser has no answer; at -O0 it always has one.
//
// The optimiser finds which object a pointer is into, but only the tree tells which member of it,
// and that is what _FORTIFY_SOURCE=2 checks strings against.
#include "lower/lowering.h"

// The bits of the builtin's mode.
enum { WANTS_MEMBER = 1, WANTS_LOWER_BOUND = 2 };

// A last member may run on past its declared size, and the members of a union overlap.
static uint64_t member_size(const Expr *expr) {
  const Type *record = expr->operand->type;
  bool is_last = expr->member == &record->tag->members[record->tag->count - 1];
  return is_last || record->kind == TYPE_UNION ? 0 : expr->type->size;
}

uint64_t room_in_member(const Body *body, const Expr *pointer) {
  uint64_t offset = 0;
  for (;;) {
    if (pointer->kind == EXPR_CAST && type_is_pointer(pointer->operand->type)) {
      pointer = pointer->operand;
    } else if (pointer->kind == EXPR_ADDRESS && pointer->operand->kind == EXPR_DEREF) {
      pointer = pointer->operand->operand;
    } else if (pointer->kind == EXPR_POINTER_ADD && pointer->right->kind == EXPR_INTEGER &&
               fits_uint32(pointer->right->value)) {
      offset += (uint64_t)pointer->right->value * pointer->left->type->base->size;
      pointer = pointer->left;
    } else {
      break;
    }
  }
  uint64_t size = 0;
  if (pointer->kind == EXPR_LOCAL) size = body->bindings[pointer->local->index].room;
  if (pointer->kind == EXPR_ADDRESS && pointer->operand->kind == EXPR_MEMBER)
    size = member_size(pointer->operand);
  return offset < size ? size - offset : 0;
}

IrValue lower_object_size(Lowering *lower, const Expr *expr) {
  MachineType type = lower->pointer_type;
  uint8_t mode = (uint8_t)expr->arguments[1]->value;
  uint64_t room = mode & WANTS_MEMBER ? room_in_member(&lower->body, expr->arguments[0]) : 0;
  if (mode == (WANTS_MEMBER | WANTS_LOWER_BOUND)) return constant(lower, type, (int64_t)room);
  IrInst whole = {.op = IR_OBJECT_SIZE, .type = type, .detail = mode};
  whole.a = lower_value(lower, expr->arguments[0]);
  IrValue size = ir_append(&lower->builder, whole);
  return room ? ir_binary_const(&lower->builder, IR_UMIN, size, (int64_t)room) : size;
}
