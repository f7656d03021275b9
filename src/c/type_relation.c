// How types relate: compatibility, composite types, and the arithmetic conversions.
#include "c/typing.h"

// Typedefs can repeat a function type exponentially often, so a comparison that has met more than
// this many remembers the pairs that matched.
enum { FUNCTIONS_BEFORE_REMEMBERING = 32 };

typedef struct {
  bool wants_same; // and not merely compatible
  uint32_t function_count;
  Map matched;
  Arena keys;
} Comparison;

static bool types_match(Comparison *comparison, const Type *a, const Type *b,
                        bool minds_qualifiers);

static bool survives_promotion(const Type *type) {
  return type->kind >= TYPE_INT && type->kind != TYPE_FLOAT;
}

// As in gcc, a transparent union matches the type of any of its members.
static bool is_transparent_for(const Type *wrapper, const Type *type) {
  if (wrapper->kind != TYPE_UNION || (!wrapper->is_transparent && wrapper->tag->name)) return false;
  if (wrapper->size != type->size) return false;
  for (uint32_t i = 0; i < wrapper->tag->count; i++)
    if (types_match_unqualified(wrapper->tag->members[i].type, type)) return true;
  return false;
}

static bool are_alike_in_atomicity(const Type *a, const Type *b) {
  return !((a->qualifiers ^ b->qualifiers) & QUALIFIER_ATOMIC);
}

static bool parameter_lists_match(Comparison *comparison, const Type *a, const Type *b) {
  if (a->parameter_count != b->parameter_count) return false;
  for (uint32_t i = 0; i < a->parameter_count; i++) {
    const Type *first = a->parameters[i];
    const Type *second = b->parameters[i];
    if (!are_alike_in_atomicity(first, second)) return false;
    if (!types_match(comparison, first, second, false) && !is_transparent_for(first, second) &&
        !is_transparent_for(second, first))
      return false;
  }
  return true;
}

static bool parameters_are_compatible(Comparison *comparison, const Type *a, const Type *b) {
  if (a->has_prototype && b->has_prototype)
    return a->is_variadic == b->is_variadic && parameter_lists_match(comparison, a, b);
  if (!a->has_prototype && !b->has_prototype) return true;
  if (comparison->wants_same) return false;
  const Type *prototype = a->has_prototype ? a : b;
  const Type *other = a->has_prototype ? b : a;
  if (prototype->is_variadic) return false;
  if (other->has_old_style_parameters) return parameter_lists_match(comparison, prototype, other);
  for (uint32_t i = 0; i < prototype->parameter_count; i++)
    if (!survives_promotion(prototype->parameters[i])) return false;
  return true;
}

static bool has_fixed_length(const Type *array) {
  return array->length || !array->is_variable_size;
}

static bool lengths_are_compatible(const Type *a, const Type *b) {
  if (!a->is_complete || !b->is_complete) return true;
  return !has_fixed_length(a) || !has_fixed_length(b) || a->length == b->length;
}

static bool functions_match(Comparison *comparison, const Type *a, const Type *b) {
  const Type *pair[] = {a, b};
  Text key = {(const char *)pair, sizeof pair};
  bool remembers = ++comparison->function_count > FUNCTIONS_BEFORE_REMEMBERING;
  if (remembers && map_get(&comparison->matched, key)) return true;
  if (a->convention != b->convention || !parameters_are_compatible(comparison, a, b) ||
      !types_match(comparison, a->base, b->base, false))
    return false;
  if (remembers) {
    key.bytes = arena_copy(&comparison->keys, pair, sizeof pair);
    map_put(&comparison->matched, key, comparison);
  }
  return true;
}

static bool types_match(Comparison *comparison, const Type *a, const Type *b,
                        bool minds_qualifiers) {
  for (;; a = a->base, b = b->base) {
    if (type_is_error(a) || type_is_error(b)) return true;
    if (a->kind != b->kind) return false;
    if (minds_qualifiers && a->qualifiers != b->qualifiers) return false;
    if (a->plain == b->plain) return true;
    switch (a->kind) {
    case TYPE_POINTER:
      minds_qualifiers = true;
      break;
    case TYPE_ARRAY:
      if (!lengths_are_compatible(a, b)) return false;
      if (comparison->wants_same && a->is_complete != b->is_complete) return false;
      break;
    case TYPE_FUNCTION:
      return functions_match(comparison, a, b);
    case TYPE_VECTOR:
      return a->length == b->length && a->base == b->base;
    default:
      // An enum is compatible with its underlying type, but not with another enum.
      return a->kind < TYPE_BIT_INT &&
             (comparison->wants_same ? a->tag == b->tag : !a->tag || !b->tag);
    }
  }
}

static bool compare(const Type *a, const Type *b, bool minds_qualifiers, bool wants_same) {
  Comparison comparison = {.wants_same = wants_same};
  bool is_match = types_match(&comparison, a, b, minds_qualifiers);
  if (comparison.matched.count) {
    map_free(&comparison.matched);
    arena_free(&comparison.keys);
  }
  return is_match;
}

bool types_are_same(const Type *a, const Type *b) { return compare(a, b, true, true); }
bool types_are_compatible(const Type *a, const Type *b) { return compare(a, b, true, false); }
bool types_match_unqualified(const Type *a, const Type *b) { return compare(a, b, false, false); }

bool pointees_match(const Type *a, const Type *b) {
  return are_alike_in_atomicity(a, b) && (a->plain == b->plain || types_match_unqualified(a, b));
}

// A length that is known beats one that is computed, which beats none.
static int length_knowledge(const Type *array) {
  if (!array->is_complete) return 0;
  if (array->is_variable_size) return array->variable_size ? 2 : 1;
  return 3;
}

// The parameters of the result are those of `b`, unless only `a` has them.
const Type *composite_type(Parser *parser, const Type *a, const Type *b) {
  if (a == b || a->kind != b->kind) return b;
  const Type *shape = b;
  switch (a->kind) {
  case TYPE_POINTER:
    break;
  case TYPE_ARRAY:
    if (length_knowledge(a) > length_knowledge(b)) shape = a;
    if (shape->is_variable_size) return shape;
    break;
  case TYPE_FUNCTION:
    if (!b->has_prototype && (a->has_prototype || !b->has_old_style_parameters)) shape = a;
    break;
  default:
    return b;
  }
  const Type *other = shape == a ? b : a;
  return type_rebased(parser, shape, composite_type(parser, other->base, shape->base));
}

const Type *argument_type(Parser *parser, const Type *type) {
  if (type->kind == TYPE_FLOAT) return basic_type(parser, TYPE_DOUBLE);
  return type->kind < TYPE_INT ? int_type(parser) : type;
}

// Of two types as wide as each other, a standard one has the higher rank.
static unsigned integer_rank(const Type *type) {
  unsigned order = type->kind == TYPE_BIT_INT ? 0 : type->kind / 2;
  return type->width * TYPE_KIND_COUNT + order;
}

static const Type *common_integer_type(Parser *parser, const Type *a, const Type *b) {
  if (a == b) return a;
  const Type *higher = integer_rank(a) >= integer_rank(b) ? a : b;
  const Type *lower = higher == a ? b : a;
  if (lower->is_unsigned && lower->width == higher->width) return unsigned_version(parser, higher);
  return higher;
}

const Type *common_type(Parser *parser, const Type *a, const Type *b) {
  if (LIKELY(type_is_integer(a) && type_is_integer(b)))
    return common_integer_type(parser, promoted_type(parser, a), promoted_type(parser, b));
  if (type_is_complex(a) || type_is_complex(b)) {
    if (a->plain == b->plain) return a->plain;
    return complex_of(parser, common_type(parser, part_type(a), part_type(b)));
  }
  // The kinds of the real types rise with their rank, above those of the integers.
  return basic_type(parser, MAX(a->kind, b->kind));
}
