// The values of builtins and library functions whose arguments are constant.
#include <stdlib.h>

#include "c/builtin_call.h"
#include "c/expression.h"

// ---- Operations

static unsigned leading_zeros(uint64_t bits, unsigned width) {
  return bits ? width - 1 - floor_log2(bits) : width;
}

static Wide swap_bytes(Wide value, unsigned size) {
  Wide swapped = 0;
  for (unsigned i = 0; i < size; i++, value >>= 8) swapped = swapped << 8 | (uint8_t)value;
  return swapped;
}

static Wide fold_bits(Builtin builtin, const Expr *number) {
  unsigned width = number->type->width;
  Wide value = integer_value(number);
  uint64_t bits = zero_extend(number->value, MIN(width, 64));
  switch (builtin) {
  case BUILTIN_CLZ:
    return leading_zeros(bits, width);
  case BUILTIN_CTZ:
    return bits ? lowest_bit(bits) : width;
  case BUILTIN_CLRSB:
    return leading_zeros(number->value < 0 ? ~number->value : number->value, width) - 1;
  case BUILTIN_FFS:
    return bits ? lowest_bit(bits) + 1 : 0;
  case BUILTIN_POPCOUNT:
    return __builtin_popcountll(bits);
  case BUILTIN_PARITY:
    return __builtin_parityll(bits);
  case BUILTIN_BSWAP:
    return swap_bytes(value, number->type->size);
  default:
    return integer_is_negative(number) ? -value : value;
  }
}

static int classify(Builtin builtin, Real a, Real b) {
  switch (builtin) {
  case BUILTIN_SIGNBIT:
    return real_sign(a);
  case BUILTIN_ISNAN:
    return real_is_nan(a);
  case BUILTIN_ISINF_SIGN:
    return real_classify(a) != REAL_INFINITE ? 0 : real_sign(a) ? -1 : 1;
  case BUILTIN_ISFINITE:
    return real_is_finite(a);
  case BUILTIN_ISNORMAL:
    return real_classify(a) == REAL_NORMAL;
  case BUILTIN_ISUNORDERED:
    return real_compare(a, b) == REAL_UNORDERED;
  default:
    return real_compare(a, b) == REAL_LESS || real_compare(a, b) == REAL_GREATER;
  }
}

const Expr *make_builtin(Parser *parser, Builtin builtin, const Type *type,
                         const Expr *const *arguments, uint32_t count, SourceLoc loc) {
  if (builtin >= BUILTIN_CLZ && builtin <= BUILTIN_ABS && arguments[0]->kind == EXPR_INTEGER)
    return integer_node(parser, type, fold_bits(builtin, arguments[0]), loc);
  if (builtin < BUILTIN_FABS || builtin > BUILTIN_ISLESSGREATER ||
      arguments[0]->kind != EXPR_REAL || arguments[count - 1]->kind != EXPR_REAL)
    return builtin_node(parser, builtin, type, arguments, count, loc);
  Real a = arguments[0]->real;
  Real b = arguments[count - 1]->real;
  if (builtin == BUILTIN_FABS || builtin == BUILTIN_COPYSIGN)
    return real_node(parser, type, real_with_sign(a, builtin == BUILTIN_COPYSIGN && real_sign(b)),
                     loc);
  return integer_node(parser, type, (Wide)classify(builtin, a, b), loc);
}

// ---- Library functions

static const Expr *fold_nan(const BuiltinCall *call, const Type *type) {
  Text text;
  char *end;
  if (!constant_string(call->arguments[0], &text)) return NULL;
  uint64_t payload = strtoull(text.bytes, &end, 0);
  if (*end) return NULL;
  Real value = real_nan(real_format_of(type), call->info->operation, payload);
  return real_node(call->parser, type, value, call->loc);
}

static const Expr *fold_real_function(const BuiltinCall *call, const Type *type) {
  const Expr *argument = call->arguments[0];
  if (argument->kind != EXPR_REAL || real_is_nan(argument->real)) return NULL;
  bool is_root = call->info->form == FORM_SQUARE_ROOT;
  if (is_root && real_sign(argument->real)) return NULL;
  unsigned exceptions = 0;
  Real value = is_root ? real_sqrt(argument->real, &exceptions)
                       : real_round_to_whole(argument->real, call->info->operation);
  if (exceptions && rounds_at_run_time(call->parser)) return NULL;
  return real_node(call->parser, type, value, call->loc);
}

static const Expr *fold_string_function(const BuiltinCall *call, const Type *type) {
  Text first;
  Text last;
  if (!constant_string(call->arguments[0], &first) ||
      !constant_string(call->arguments[call->count > 1], &last))
    return NULL;
  size_t limit = MIN(first.length, last.length) + 1;
  if (call->count == 3) {
    // Past a terminator, memcmp would go on comparing.
    const Expr *given = call->arguments[2];
    if (given->kind != EXPR_INTEGER || integer_value(given) > limit) return NULL;
    limit = given->value;
  }
  int order = strncmp(first.bytes, last.bytes, limit);
  Wide value = call->count == 1 ? first.length : (Wide)((order > 0) - (order < 0));
  return flagged(integer_node(call->parser, type, value, call->loc), EXPR_NOT_STRICTLY_CONSTANT);
}

const Expr *fold_library_call(const BuiltinCall *call, const Type *type) {
  switch (call->info->form) {
  case FORM_INFINITY:
    return real_node(call->parser, type, real_infinity(real_format_of(type)), call->loc);
  case FORM_MATH:
    return fold_math(call, type);
  case FORM_NAN:
    return fold_nan(call, type);
  case FORM_SQUARE_ROOT:
  case FORM_ROUND:
    return fold_real_function(call, type);
  default:
    return fold_string_function(call, type);
  }
}

// ---- Object sizes

enum { SIZE_OF_MEMBER = 1 << 0, SIZE_AT_LEAST = 1 << 1 };

// How far a pointer is from the end of its object, and from the end of its innermost member.
typedef struct {
  int64_t in_object;
  int64_t in_member;
} Room;

static bool room_after_pointer(const Expr *pointer, Room *room, unsigned depth);

static bool room_in_lvalue(const Expr *lvalue, Room *room, unsigned depth) {
  const Type *type = lvalue->type;
  if (lvalue->kind == EXPR_DEREF) return room_after_pointer(lvalue->operand, room, depth + 1);
  if (lvalue->kind == EXPR_MEMBER) {
    if (!room_in_lvalue(lvalue->operand, room, depth + 1)) return false;
    room->in_object -= (int64_t)lvalue->member->offset;
    room->in_member = type->is_complete ? (int64_t)type->size : room->in_object;
    return true;
  }
  if (lvalue->kind > EXPR_GLOBAL || !type->is_complete || type->is_variable_size) return false;
  *room = (Room){(int64_t)type->size, (int64_t)type->size};
  return !type_is_record(type) || !type->tag->has_flexible_array;
}

static bool room_after_pointer(const Expr *pointer, Room *room, unsigned depth) {
  if (depth > NESTING_LIMIT) return false;
  if (pointer->kind == EXPR_CAST && type_is_pointer(pointer->operand->type))
    return room_after_pointer(pointer->operand, room, depth + 1);
  if (pointer->kind == EXPR_ADDRESS) return room_in_lvalue(pointer->operand, room, depth + 1);
  if (pointer->kind != EXPR_POINTER_ADD || pointer->right->kind != EXPR_INTEGER ||
      !room_after_pointer(pointer->left, room, depth + 1))
    return false;
  uint64_t bytes = (uint64_t)pointer->right->value * pointer->type->base->size;
  *room = (Room){(int64_t)(room->in_object - bytes), (int64_t)(room->in_member - bytes)};
  return true;
}

// Returns NULL if only the optimiser can tell.
const Expr *fold_object_size(Parser *parser, const Expr *pointer, unsigned mode, SourceLoc loc) {
  Room room;
  if (!expr_has_effects(pointer) && room_after_pointer(pointer, &room, 0))
    return size_constant(parser, MAX(0, mode & SIZE_OF_MEMBER ? room.in_member : room.in_object),
                         loc);
  if (!expr_has_effects(pointer) && parser->body.function && parser->code->level != LEVEL_O0)
    return NULL;
  return integer_node(parser, parser->types.size, mode & SIZE_AT_LEAST ? 0 : (Wide)-1, loc);
}
