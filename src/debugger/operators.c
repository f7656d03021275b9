#include "debugger/operators.h"

#include "debugger/types.h"

enum { DEEPEST_ANONYMOUS_MEMBER = 64 };

static bool is_pointer(Value value) { return type_kind(value.type) == DATA_POINTER; }

static Value not_a_number(Inquiry *inquiry, Value value) {
  if (type_kind(value.type) == DATA_UNKNOWN) {
    return inquiry_fail(inquiry, "The variable has unknown type; cast it to its declared type");
  }
  return inquiry_fail(inquiry, "Argument to arithmetic operation not a number or boolean.");
}

static Value address_of(Inquiry *inquiry, Value value) {
  if (value.home == HOME_REGISTER)
    return inquiry_fail(inquiry, "That is in a register, so it has no address.");
  if (value.bit_size) return inquiry_fail(inquiry, "A bit-field has no address.");
  if (value.home != HOME_MEMORY)
    return inquiry_fail(inquiry, "Attempt to take address of value not located in memory.");
  return value_of_integer(inquiry, pointer_to(inquiry->debuggee, value.type), value.address);
}

// An array or a function as a pointer; any other value as it is.
static Value value_decayed(Inquiry *inquiry, Value value) {
  const DataType *type = data_type_plain(value.type);
  if (type->kind != DATA_ARRAY && type->kind != DATA_FUNCTION) return value;
  if (type->kind == DATA_ARRAY) value.type = type->target;
  return address_of(inquiry, value);
}

bool value_is_true(Inquiry *inquiry, Value value) {
  value = value_decayed(inquiry, value);
  if (type_kind(value.type) == DATA_FLOATING) return !real_is_zero(value_floating(inquiry, value));
  return value_integer(inquiry, is_pointer(value) || type_is_integral(value.type)
                                    ? value
                                    : not_a_number(inquiry, value)) != 0;
}

Value value_of_truth(Inquiry *inquiry, bool truth) {
  return value_of_integer(inquiry, DEBUG_INT, truth);
}

static bool is_scalar(const DataType *type) {
  return type_is_numeric(type) || type_kind(type) == DATA_POINTER;
}

// A string may be shorter than the array that it is given to.
static Value reinterpreted(Inquiry *inquiry, Value value, const DataType *type) {
  bool are_arrays = type_kind(type) == DATA_ARRAY && type_kind(value.type) == DATA_ARRAY;
  if (are_arrays && value.type->size < type->size && type->size <= LARGEST_VALUE) {
    uint8_t *bytes = arena_zeroed(inquiry->arena, type->size);
    return (Value){type,
                   .bytes = memcpy(bytes, value_loaded(inquiry, value).bytes, value.type->size)};
  }
  if (value.type->size != type->size || type_kind(type) != type_kind(value.type))
    return inquiry_fail(inquiry, "Invalid cast.");
  value.type = type;
  return value;
}

Value value_converted(Inquiry *inquiry, Value value, const DataType *type) {
  if (type_kind(value.type) == DATA_UNKNOWN && value.home == HOME_MEMORY)
    return value_in_memory(type, value.address);
  if (type_kind(type) == DATA_VOID) return value_of_integer(inquiry, type, 0);
  if (!is_scalar(type)) return reinterpreted(inquiry, value, type);
  value = value_decayed(inquiry, value);
  if (!is_scalar(value.type)) return inquiry_fail(inquiry, "Invalid cast.");
  if (type_is_boolean(type)) return value_of_integer(inquiry, type, value_is_true(inquiry, value));
  if (type_kind(type) == DATA_FLOATING)
    return value_of_floating(inquiry, type, value_floating(inquiry, value));
  return value_of_integer(inquiry, type, value_integer(inquiry, value));
}

// ---- Arithmetic

static const DataType *promoted(const Inquiry *inquiry, Value value) {
  const DataType *type = data_type_plain(value.type);
  if (type->kind == DATA_FLOATING) return type;
  bool is_narrow =
      type->size < DEBUG_INT->size || (value.bit_size && value.bit_size < DEBUG_INT->size * 8);
  return is_narrow ? DEBUG_INT : c_integer_type(inquiry->debuggee, type->size, type->is_negatable);
}

const DataType *type_in_common(Inquiry *inquiry, Value left, Value right) {
  if (!type_is_numeric(left.type) || !type_is_numeric(right.type)) {
    Value other = type_is_numeric(left.type) ? right : left;
    return other.home == HOME_MEMORY ? value_decayed(inquiry, other).type : other.type;
  }
  const DataType *first = promoted(inquiry, left);
  const DataType *second = promoted(inquiry, right);
  if ((first->kind == DATA_FLOATING) != (second->kind == DATA_FLOATING))
    return first->kind == DATA_FLOATING ? first : second;
  if (first->size != second->size) return first->size > second->size ? first : second;
  return first->is_negatable ? second : first;
}

// Returns false if the operation is no comparison.
static bool compare(int operation, bool is_less, bool is_equal, bool is_greater, bool *truth) {
  switch (operation) {
  case '<':
    *truth = is_less;
    return true;
  case '>':
    *truth = is_greater;
    return true;
  case PAIR('<', '='):
    *truth = is_less || is_equal;
    return true;
  case PAIR('>', '='):
    *truth = is_greater || is_equal;
    return true;
  case PAIR('=', '='):
    *truth = is_equal;
    return true;
  case PAIR('!', '='):
    *truth = !is_equal;
    return true;
  default:
    return false;
  }
}

static Value floating_operation(Inquiry *inquiry, int operation, const DataType *type, Real a,
                                Real b) {
  RealOrder order = real_compare(a, b);
  bool truth;
  if (compare(operation, order == REAL_LESS, order == REAL_EQUAL, order == REAL_GREATER, &truth))
    return value_of_truth(inquiry, truth);
  switch (operation) {
  case '+':
    return value_of_floating(inquiry, type, real_add(a, b, NULL));
  case '-':
    return value_of_floating(inquiry, type, real_subtract(a, b, NULL));
  case '*':
    return value_of_floating(inquiry, type, real_multiply(a, b, NULL));
  case '/':
    return value_of_floating(inquiry, type, real_divide(a, b, NULL));
  default:
    return inquiry_fail(inquiry, "Integer-only operation on floating point number.");
  }
}

static Wide divide(Inquiry *inquiry, bool wants_remainder, bool is_signed, Wide a, Wide b) {
  if (!b && !inquiry->is_dry) inquiry_fail(inquiry, "Division by zero");
  if (!b) return 0;
  if (!is_signed) return wants_remainder ? a % b : a / b;
  if ((__int128)b == -1) return wants_remainder ? 0 : -a;
  return (Wide)(wants_remainder ? (__int128)a % (__int128)b : (__int128)a / (__int128)b);
}

static Value integer_operation(Inquiry *inquiry, int operation, const DataType *type, Wide a,
                               Wide b) {
  bool is_less = type->is_negatable ? (__int128)a < (__int128)b : a < b;
  bool truth;
  if (compare(operation, is_less, a == b, !is_less && a != b, &truth))
    return value_of_truth(inquiry, truth);
  switch (operation) {
  case '+':
    return value_of_integer(inquiry, type, a + b);
  case '-':
    return value_of_integer(inquiry, type, a - b);
  case '*':
    return value_of_integer(inquiry, type, a * b);
  case '&':
    return value_of_integer(inquiry, type, a & b);
  case '|':
    return value_of_integer(inquiry, type, a | b);
  case '^':
    return value_of_integer(inquiry, type, a ^ b);
  default:
    return value_of_integer(inquiry, type,
                            divide(inquiry, operation == '%', type->is_negatable, a, b));
  }
}

static Value shift(Inquiry *inquiry, bool is_left, Value left, Value right) {
  if (!type_is_integral(left.type) || !type_is_integral(right.type)) {
    return inquiry_fail(inquiry, "Integer-only operation on floating point number.");
  }
  const DataType *type = promoted(inquiry, left);
  Wide bits = value_integer(inquiry, left);
  Wide count = value_integer(inquiry, right);
  if (count >= type->size * 8) {
    return inquiry->is_dry ? value_of_integer(inquiry, type, 0)
                           : inquiry_fail(inquiry, "The shift count is out of range.");
  }
  if (is_left) return value_of_integer(inquiry, type, bits << count);
  return value_of_integer(inquiry, type,
                          type->is_negatable ? (Wide)((__int128)bits >> count) : bits >> count);
}

static uint64_t stride_of(Inquiry *inquiry, Value pointer) {
  const DataType *target = type_defined(inquiry->debuggee, data_type_plain(pointer.type)->target);
  if (!target->has_size && type_has_members(target))
    inquiry_fail(inquiry, "Cannot do arithmetic on a pointer to an incomplete type.");
  return MAX(target->size, 1);
}

static Value pointer_operation(Inquiry *inquiry, int operation, Value left, Value right) {
  Value other = is_pointer(left) ? right : left;
  if (!is_pointer(other) && !type_is_integral(other.type)) return not_a_number(inquiry, other);
  uint64_t a = (uint64_t)value_integer(inquiry, left);
  uint64_t b = (uint64_t)value_integer(inquiry, right);
  bool truth;
  if (compare(operation, a<b, a == b, a> b, &truth)) return value_of_truth(inquiry, truth);
  if (operation == '-' && is_pointer(left) && is_pointer(right)) {
    if (stride_of(inquiry, left) != stride_of(inquiry, right))
      return inquiry_fail(inquiry, "The pointers are to different types.");
    return value_of_integer(inquiry, long_type(inquiry->debuggee, true),
                            (Wide)((__int128)(int64_t)(a - b) / stride_of(inquiry, left)));
  }
  if (is_pointer(other) || (operation != '+' && (operation != '-' || is_pointer(right))))
    return not_a_number(inquiry, other);
  if (is_pointer(right))
    return value_of_integer(inquiry, right.type, b + a * stride_of(inquiry, right));
  return value_of_integer(inquiry, left.type,
                          a + (operation == '-' ? -b : b) * stride_of(inquiry, left));
}

static Value repeat(Inquiry *inquiry, Value first, Value count) {
  if (first.home != HOME_MEMORY || first.bit_size)
    return inquiry_fail(inquiry, "Only values in memory can be extended with '@'.");
  if (!type_is_integral(count.type)) return not_a_number(inquiry, count);
  int64_t number = (int64_t)value_integer(inquiry, count);
  if (number <= 0 && !inquiry->is_dry)
    return inquiry_fail(inquiry, "Invalid number %lld of repetitions.", (long long)number);
  return value_in_memory(array_type(inquiry->debuggee, first.type, (uint64_t)number),
                         first.address);
}

Value apply_binary(Inquiry *inquiry, int operation, Value left, Value right) {
  if (operation == '@') return repeat(inquiry, left, right);
  left = value_decayed(inquiry, left);
  right = value_decayed(inquiry, right);
  if (is_pointer(left) || is_pointer(right))
    return pointer_operation(inquiry, operation, left, right);
  if (!type_is_numeric(left.type)) return not_a_number(inquiry, left);
  if (!type_is_numeric(right.type)) return not_a_number(inquiry, right);
  if (operation == PAIR('<', '<') || operation == PAIR('>', '>'))
    return shift(inquiry, operation == PAIR('<', '<'), left, right);
  const DataType *type = type_in_common(inquiry, left, right);
  left = value_converted(inquiry, left, type);
  right = value_converted(inquiry, right, type);
  if (type->kind == DATA_FLOATING) {
    return floating_operation(inquiry, operation, type, value_floating(inquiry, left),
                              value_floating(inquiry, right));
  }
  return integer_operation(inquiry, operation, type, value_integer(inquiry, left),
                           value_integer(inquiry, right));
}

// ---- Following pointers

// As in gdb, a plain number leads to an int.
static Value dereferenced(Inquiry *inquiry, Value pointer) {
  if (type_kind(pointer.type) == DATA_ARRAY) return value_element(inquiry, pointer, 0);
  if (type_kind(pointer.type) == DATA_FUNCTION) return pointer;
  if (pointer.pointee) return *pointer.pointee;
  if (type_is_integral(pointer.type))
    return value_in_memory(DEBUG_INT, (uint64_t)value_integer(inquiry, pointer));
  const DataType *target =
      is_pointer(pointer) ? data_type_plain(pointer.type)->target : &debug_void;
  if (type_kind(target) == DATA_VOID)
    return inquiry_fail(inquiry, "Attempt to take contents of a non-pointer value.");
  if (!target->has_size && type_has_members(target))
    target = type_defined(inquiry->debuggee, target);
  return value_in_memory(target, (uint64_t)value_integer(inquiry, pointer));
}

Value apply_unary(Inquiry *inquiry, int operation, Value operand) {
  if (operation == '&') return address_of(inquiry, operand);
  if (operation == '*') return dereferenced(inquiry, operand);
  if (operation == '!') return value_of_truth(inquiry, !value_is_true(inquiry, operand));
  if (!type_is_numeric(operand.type)) return not_a_number(inquiry, operand);
  const DataType *type = promoted(inquiry, operand);
  if (operation == '+') return value_converted(inquiry, operand, type);
  if (type->kind != DATA_FLOATING)
    return value_of_integer(inquiry, type, ~value_integer(inquiry, operand) + (operation == '-'));
  if (operation == '~')
    return inquiry_fail(inquiry, "Integer-only operation on floating point number.");
  return value_of_floating(inquiry, type, real_negate(value_floating(inquiry, operand)));
}

Value apply_subscript(Inquiry *inquiry, Value base, Value index) {
  if (type_kind(base.type) == DATA_ARRAY && type_is_integral(index.type)) {
    return value_element(inquiry, base, (int64_t)value_integer(inquiry, index));
  }
  Value pointer = apply_binary(inquiry, '+', base, index);
  if (is_pointer(pointer)) return dereferenced(inquiry, pointer);
  return inquiry_fail(inquiry, "cannot subscript something of type `%s'",
                      data_type_spelling(inquiry->debuggee->program, base.type));
}

// The type is NULL if there is no such member.
static Value find_member(Inquiry *inquiry, Value whole, Text name, unsigned depth) {
  const DataMembers *members =
      data_type_members(inquiry->debuggee->program, data_type_plain(whole.type));
  for (uint32_t i = 0; i < members->count && depth < DEEPEST_ANONYMOUS_MEMBER; i++) {
    const DataMember *member = &members->items[i];
    if (member->name && text_is(name, member->name)) return value_member(inquiry, whole, member);
    if (member->name || !type_has_members(member->type)) continue;
    Value inner = find_member(inquiry, value_member(inquiry, whole, member), name, depth + 1);
    if (inner.type) return inner;
  }
  return (Value){0};
}

Value apply_member(Inquiry *inquiry, Value whole, Text name) {
  if (is_pointer(whole) || type_kind(whole.type) == DATA_ARRAY)
    whole = dereferenced(inquiry, whole);
  if (!type_has_members(whole.type)) {
    return inquiry_fail(inquiry,
                        "Attempt to extract a component of a value that is not a structure.");
  }
  Value member = find_member(inquiry, whole, name, 0);
  return member.type ? member
                     : inquiry_fail(inquiry, "There is no member named %.*s.", TEXT_ARGS(name));
}
