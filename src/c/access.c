// The operators that reach objects: & * [] . -> __real__ __imag__, and the sizes of things.
#include "c/entity.h"
#include "c/expression.h"
#include "c/record.h"

const Expr *whole_object(const Expr *lvalue) {
  // The operand of a part and the left side of a lane are the same field.
  while (lvalue->kind >= EXPR_MEMBER && lvalue->kind <= EXPR_LANE &&
         !(lvalue->flags & EXPR_NO_LVALUE))
    lvalue = lvalue->operand;
  return lvalue;
}

bool expr_is_lvalue(const Expr *expr) {
  const Expr *object = whole_object(expr);
  return object->kind <= EXPR_ERROR && !(object->flags & EXPR_NO_LVALUE);
}

// ---- Addresses

// The address of a member of an object at a fixed address, as in the old offsetof macro.
static const Expr *fixed_address(Parser *parser, const Expr *operand, const Type *type,
                                 SourceLoc loc) {
  uint64_t offset = 0;
  for (; operand->kind == EXPR_MEMBER; operand = operand->operand)
    offset += operand->member->offset;
  if (operand->kind != EXPR_DEREF || operand->operand->kind != EXPR_INTEGER) return NULL;
  return flagged(integer_node(parser, type, integer_value(operand->operand) + offset, loc),
                 EXPR_NOT_STRICTLY_CONSTANT);
}

const Expr *address_as(Parser *parser, const Expr *operand, const Type *pointee, SourceLoc loc) {
  const Type *type = pointer_to(parser, pointee);
  if (operand->kind == EXPR_STRING) operand = string_object(parser, operand);
  const Expr *object = operand;
  while (object->kind >= EXPR_MEMBER && object->kind <= EXPR_LANE) object = object->operand;
  if (object->kind == EXPR_LOCAL || object->kind == EXPR_LITERAL) {
    ((Local *)object->local)->is_address_taken = true;
  } else if (object->kind == EXPR_DEREF && object->operand->kind == EXPR_INTEGER) {
    const Expr *constant = fixed_address(parser, operand, type, loc);
    if (constant) return constant;
  }
  Expr *address = unary_node(parser, EXPR_ADDRESS, type, operand, loc);
  // Taking the address of a volatile variable does not read it.
  if (operand->kind <= EXPR_GLOBAL) address->flags = 0;
  return address;
}

const Expr *make_address(Parser *parser, const Expr *operand, SourceLoc loc) {
  if (expr_is_error(operand)) return operand;
  if (!expr_is_lvalue(operand)) return invalid(parser, loc, "lvalue required as unary '&' operand");
  if (expr_is_bit_field(operand))
    return invalid(parser, loc, "cannot take address of bit-field '%s'", operand->member->name);
  const Expr *object = whole_object(operand);
  if (object->kind == EXPR_LITERAL && object->local->is_register)
    return invalid(parser, loc, "address of register compound literal requested");
  if (object->kind == EXPR_LOCAL && object->local->is_register)
    return invalid(parser, loc, "address of register variable '%s' requested", object->local->name);
  return address_as(parser, operand, operand->type, loc);
}

static const Expr *dereference(Parser *parser, const Expr *pointer, SourceLoc loc) {
  return mark_access(unary_node(parser, EXPR_DEREF, pointer->type->base, pointer, loc));
}

const Expr *make_dereference(Parser *parser, const Expr *operand, SourceLoc loc) {
  const Expr *pointer = value_of(parser, operand);
  if (LIKELY(type_is_pointer(pointer->type))) return dereference(parser, pointer, loc);
  if (expr_is_error(pointer)) return pointer;
  return invalid(parser, loc, "invalid type argument of unary '*' (have %s)",
                 quoted_type(parser, pointer->type));
}

const Expr *make_index(Parser *parser, const Expr *base, const Expr *index, SourceLoc loc) {
  base = value_of(parser, base);
  index = value_of(parser, index);
  if (expr_is_error(base) || expr_is_error(index)) return error_node(parser);
  if (!type_is_pointer(base->type) && !type_is_vector(base->type)) {
    if (!type_is_pointer(index->type))
      return invalid(parser, loc, "subscripted value is neither array nor pointer nor vector");
    return make_index(parser, index, base, loc);
  }
  if (!type_is_integer(index->type))
    return invalid(parser, loc, "array subscript is not an integer");
  if (index->type->kind == TYPE_CHAR && index->kind != EXPR_INTEGER)
    report_warning(parser, WARN_CHAR_SUBSCRIPTS, loc, "array subscript has type 'char'");
  if (type_is_vector(base->type)) {
    const Type *lane = qualified(parser, base->type->base, base->type->qualifiers);
    index = convert(parser, index, parser->types.ptrdiff);
    return binary_node(parser, EXPR_LANE, lane, base, index, loc);
  }
  if (type_is_function(base->type->base))
    return invalid(parser, loc, "subscripted value is pointer to function");
  const Expr *address = binary_operation(parser, EXPR_ADD, base, index, loc);
  return expr_is_error(address) ? address : dereference(parser, address, loc);
}

// ---- Members

// After a member of variable size, the fixed offsets count from a place that is computed.
static const Expr *shift_record(Parser *parser, const Expr *record, const Expr *bytes,
                                SourceLoc loc) {
  const Expr *address = address_as(parser, record, basic_type(parser, TYPE_CHAR), loc);
  address = binary_operation(parser, EXPR_ADD, address, bytes, loc);
  return dereference(parser, convert(parser, address, pointer_to(parser, record->type)), loc);
}

static const Expr *member_node(Parser *parser, const Expr *record, const Member *member,
                               SourceLoc loc) {
  if (UNLIKELY(member->variable_offset))
    record = shift_record(parser, record, member->variable_offset, loc);
  unsigned inherited = record->type->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
  const Type *type = qualified(parser, member->type, inherited);
  Expr *expr = expr_new(parser, EXPR_MEMBER, type, loc, EXPR_SIZE_THROUGH(member));
  expr->operand = record;
  expr->member = member;
  adopt(parser, expr, record);
  return mark_access(expr);
}

static const Expr *refuse_member(Parser *parser, const Type *type, const Identifier *name,
                                 SourceLoc loc) {
  if (type_is_error(type)) return error_node(parser);
  if (type_is_pointer(type) && type_is_record(type->base))
    return invalid(parser, loc, "the operand of '.%s' is a pointer; did you mean to use '->'?",
                   name->name);
  if (!type_is_record(type))
    return invalid(parser, loc, "request for member '%s' in something not a structure or union",
                   name->name);
  if (!type->is_complete)
    return invalid(parser, loc, "invalid use of undefined type %s", quoted_type(parser, type));
  report_no_member(parser, type, name, loc);
  return error_node(parser);
}

static const Expr *follow_path(Parser *parser, const Expr *record, const MemberPath *path,
                               SourceLoc loc) {
  if (path->outer) record = follow_path(parser, record, path->outer, loc);
  return member_node(parser, record, path->member, loc);
}

const Expr *make_member(Parser *parser, const Expr *record, Identifier *name, SourceLoc loc) {
  const Type *type = record->type;
  MemberPath path = type_is_record(type) ? find_member(type->tag, name) : (MemberPath){0};
  if (UNLIKELY(!path.member)) return refuse_member(parser, type, name, loc);
  if (UNLIKELY(path.member->is_deprecated))
    report_warning(parser, WARN_DEPRECATED_DECLARATIONS, loc, "'%s' is deprecated", name->name);
  if (UNLIKELY(path.outer)) record = follow_path(parser, record, path.outer, loc);
  return member_node(parser, record, path.member, loc);
}

const Expr *make_arrow(Parser *parser, const Expr *pointer, Identifier *name, SourceLoc loc) {
  pointer = value_of(parser, pointer);
  if (LIKELY(type_is_pointer(pointer->type)))
    return make_member(parser, dereference(parser, pointer, loc), name, loc);
  if (expr_is_error(pointer)) return pointer;
  return invalid(parser, loc, "invalid type argument of '->' (have %s)",
                 quoted_type(parser, pointer->type));
}

const Expr *make_part(Parser *parser, const Expr *operand, bool is_imaginary, SourceLoc loc) {
  const Type *type = operand->type;
  if (type_is_error(type)) return operand;
  if (!type_is_arithmetic(type))
    return invalid(parser, loc, "wrong type argument to %s",
                   is_imaginary ? "__imag__" : "__real__");
  if (!type_is_complex(type)) {
    if (!is_imaginary) return operand;
    const Expr *zero = fold_cast(parser, int_constant(parser, 0, loc), type->plain);
    return sequence(parser, expr_has_effects(operand) ? operand : NULL, zero);
  }
  if (expr_is_number(operand)) return operand->arguments[is_imaginary];
  const Type *part = qualified(parser, type->base, type->qualifiers & ~QUALIFIER_ATOMIC);
  return flagged(unary_node(parser, EXPR_PART, part, operand, loc),
                 is_imaginary ? EXPR_IMAGINARY : 0);
}

// ---- Sizes

const Expr *size_of(Parser *parser, const Type *type, SourceLoc loc) {
  if (LIKELY(!type->is_variable_size)) return size_constant(parser, type->size, loc);
  const Expr *size = type_is_array(type) ? type->variable_size : type->tag->variable_size;
  if (!size) return invalid(parser, loc, "the size of an array declared with '[*]' is not known");
  return unary_node(parser, EXPR_CAST, parser->types.size, size, loc);
}

uint64_t alignment_of_expression(const Expr *expr) {
  unsigned alignment_log2 = preferred_alignment_log2(expr->type);
  if (expr->kind == EXPR_LOCAL)
    alignment_log2 = expr->local->alignment_log2;
  else if (expr->kind == EXPR_MEMBER)
    alignment_log2 = expr->member->alignment_log2;
  else if (expr->kind == EXPR_GLOBAL && expr->ref.global->has_user_alignment)
    alignment_log2 = expr->ref.global->alignment_log2;
  return (uint64_t)1 << alignment_log2;
}
