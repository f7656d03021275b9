// The attributes that change a type: mode, vector_size, aligned, may_alias and their kin.
#include <stdlib.h>

#include "c/attribute.h"
#include "c/typing.h"
#include "target/abi.h"

static unsigned integer_mode_size(const Parser *parser, const char *mode) {
  static const char names[][4] = {"QI", "HI", "SI", "DI", "TI"};
  for (unsigned i = 0; i < COUNT_OF(names); i++)
    if (strcmp(mode, names[i]) == 0) return 1U << i;
  Text name = text_of(mode);
  if (text_is(name, "byte")) return 1;
  bool is_word = text_is(name, "word") || text_is(name, "pointer") || text_is(name, "unwind_word");
  return is_word ? parser->target->pointer_size : 0;
}

// Returns NULL for an unknown mode.
static const Type *scalar_of_mode(Parser *parser, const char *mode, bool is_unsigned) {
  static const char real_letters[] = "SDXT";
  static const TypeKind reals[] = {TYPE_FLOAT, TYPE_DOUBLE, TYPE_LONG_DOUBLE, TYPE_FLOAT128};
  unsigned size = integer_mode_size(parser, mode);
  if (size) return integer_of_size(parser, size, is_unsigned);
  const char *letter = strlen(mode) == 2 ? strchr(real_letters, mode[0]) : NULL;
  if (!letter) return NULL;
  bool has_x87 = target_is_x86(parser->target);
  if (*letter == 'X' && !has_x87) return NULL;
  const Type *real = basic_type(parser, *letter == 'T' && !has_x87 ? TYPE_LONG_DOUBLE
                                                                   : reals[letter - real_letters]);
  if (mode[1] == 'C') return complex_of(parser, real);
  return mode[1] == 'F' ? real : NULL;
}

const Type *type_with_mode(Parser *parser, const Type *type, const AttributeValue *mode) {
  char *lane_mode = (char *)mode->string;
  uint64_t lanes = *lane_mode == 'V' ? strtoull(lane_mode + 1, &lane_mode, 10) : 0;
  const Type *result = scalar_of_mode(parser, lane_mode, type->is_unsigned);
  if (!result || (lanes && (!is_power_of_two(lanes) || lanes > 64 || type_is_complex(result)))) {
    report_error(parser, mode->loc, "unknown machine mode '%s'", mode->string);
    return error_type(parser);
  }
  if (type_is_error(type) || (type_is_pointer(type) && result->size == type->size)) return type;
  if (!type_is_arithmetic(type) || type_is_integer(type) != type_is_integer(result) ||
      type_is_complex(type) != type_is_complex(result)) {
    report_error(parser, mode->loc, "mode '%s' applied to inappropriate type", mode->string);
    return error_type(parser);
  }
  return qualified(parser, lanes ? vector_of(parser, result, lanes) : result, type->qualifiers);
}

// The attribute reaches through pointers, arrays and functions to the type that they derive from.
static const Type *vectorize(Parser *parser, const Type *type, const AttributeValue *size) {
  if (type_is_error(type)) return type;
  if (type_is_pointer(type) || type_is_array(type) || type_is_function(type))
    return type_rebased(parser, type, vectorize(parser, type->base, size));
  const char *problem = NULL;
  if (type->kind == TYPE_BOOL || type->kind == TYPE_BIT_INT || type->kind > TYPE_FLOAT128)
    problem = "invalid vector type for attribute 'vector_size'";
  else if (!size->number)
    problem = "zero vector size";
  else if (size->number > OBJECT_SIZE_LIMIT)
    problem = "'vector_size' attribute argument is too large";
  else if (size->number % type->size)
    problem = "vector size not an integral multiple of component size";
  else if (!is_power_of_two(size->number / type->size))
    problem = "number of vector components not a power of two";
  if (problem) {
    report_error(parser, size->loc, "%s", problem);
    return error_type(parser);
  }
  return qualified(parser, vector_of(parser, type, size->number / type->size), type->qualifiers);
}

static const Type *never_returning(Parser *parser, const Type *type) {
  if (type_is_pointer(type) && type_is_function(type->base))
    return type_rebased(parser, type, never_returning(parser, type->base));
  if (!type_is_function(type)) return type;
  Type *copy = type_copy(parser, type);
  copy->never_returns = true;
  return copy;
}

uint8_t requested_convention(Parser *parser, const Attributes *attributes) {
  if (parser->target == &target_x86_64 && has_attribute(attributes, ATTRIBUTE_MS_ABI))
    return CONVENTION_MICROSOFT;
  if (parser->target != &target_i386) return 0;
  if (has_attribute(attributes, ATTRIBUTE_FASTCALL)) return CONVENTION_FASTCALL;
  if (has_attribute(attributes, ATTRIBUTE_THISCALL)) return CONVENTION_THISCALL;
  Convention convention = has_attribute(attributes, ATTRIBUTE_STDCALL) ? CONVENTION_CALLEE_POPS : 0;
  const AttributeValue *count = find_attribute(attributes, ATTRIBUTE_REGPARM);
  if (!count) return convention;
  if (count->number <= CONVENTION_REGISTER_COUNT) return convention | count->number;
  report_warning(parser, WARN_ATTRIBUTES, count->loc,
                 "argument to 'regparm' attribute larger than 3");
  return convention;
}

static const Type *with_convention(Parser *parser, const Type *type, Convention convention) {
  if (type_is_pointer(type) && type_is_function(type->base))
    return type_rebased(parser, type, with_convention(parser, type->base, convention));
  if (!type_is_function(type)) return type;
  Type *copy = type_copy(parser, type);
  copy->plain = copy;
  copy->typedef_name = NULL;
  copy->convention |= convention;
  return copy;
}

const Type *change_type_by_attributes(Parser *parser, const Type *type,
                                      const Attributes *attributes) {
  const AttributeValue *mode = find_attribute(attributes, ATTRIBUTE_MODE);
  const AttributeValue *size = find_attribute(attributes, ATTRIBUTE_VECTOR_SIZE);
  if (mode) type = type_with_mode(parser, type, mode);
  if (size) type = vectorize(parser, type, size);
  Convention convention = requested_convention(parser, attributes);
  if (convention) type = with_convention(parser, type, convention);
  return has_attribute(attributes, ATTRIBUTE_NO_RETURN) ? never_returning(parser, type) : type;
}

static bool can_be_transparent(const Type *type) {
  if (type->kind != TYPE_UNION || !type->is_complete || !type->tag->count) return false;
  const Type *first = type->tag->members[0].type;
  return first->size == type->size && !type_is_real(first) && !type_is_array(first);
}

void adorn_type(Parser *parser, Type *type, const Attributes *attributes, SourceLoc loc) {
  uint64_t alignment = requested_alignment(attributes);
  if (alignment) {
    // A typedef may lower the alignment, but the definition of a tag may not.
    bool is_tag = type->plain == type;
    if (!is_tag || alignment > type_alignment(type)) type->alignment_log2 = lowest_bit(alignment);
    type->has_user_alignment = true;
  }
  type->may_alias |= has_attribute(attributes, ATTRIBUTE_MAY_ALIAS);
  if (!has_attribute(attributes, ATTRIBUTE_TRANSPARENT_UNION)) return;
  if (can_be_transparent(type))
    type->is_transparent = true;
  else
    report_warning(parser, WARN_ATTRIBUTES, loc, "union cannot be made transparent");
}
