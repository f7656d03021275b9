// The grammar of initializers: braces, designators, and the braces that may be left out.
//
// Each pair of braces keeps a stack of subobjects, from its own aggregate down to the one whose
// member or element is next. A designator rebuilds the stack, and a value that is too small for
// the next place deepens it. No tree of the whole initializer is ever built.
#include "c/initializer.h"

#include "c/constraint.h"
#include "c/entity.h"
#include "c/filler.h"

static bool is_aggregate(const Type *type) {
  return type->kind >= TYPE_VECTOR && type->kind <= TYPE_ARRAY;
}

// ---- Values

static bool is_string_for(const Expr *value, const Type *type) {
  return value->kind == EXPR_STRING && type_is_array(type) && type_is_integer(type->base) &&
         (value->type->base->size == type->base->size || type_is_character(type->base));
}

static void report_inexact(Parser *parser, SourceLoc loc) {
  report_error(parser, loc, "'constexpr' initializer not representable in type of object");
}

static void check_exact_string(Parser *parser, const Expr *string, const Type *element) {
  if (element->is_unsigned == string->type->base->is_unsigned) return;
  bool has_top_bit = false;
  for (size_t i = 0; i < string->string.length; i++)
    has_top_bit |= (uint8_t)string->string.bytes[i] > INT8_MAX;
  if (has_top_bit) report_inexact(parser, string->loc);
}

static void store_string(Filler *filler, Place place, const Expr *string) {
  Parser *parser = filler->parser;
  const Type *type = place.type;
  const Type *character = string->type->base;
  if (character->size == 1 ? !type_is_character(type->base) : character->kind != type->base->kind) {
    report_error(parser, string->loc,
                 "cannot initialize array of %s from a string literal with type array of %s",
                 quoted_type(parser, type->base), quoted_type(parser, character));
    return;
  }
  if (UNLIKELY(filler->is_constexpr)) check_exact_string(parser, string, type->base);
  uint64_t length = string->type->length;
  if (!type->is_complete) {
    grow_open_array(filler, &(Subobject){type, place.offset, length - 1});
  } else if (length > type->length) {
    if (length - 1 > type->length)
      report_violation(parser, WARN_ALWAYS, string->loc,
                       "initializer-string for array of %s is too long",
                       quoted_type(parser, character->plain));
    length = type->length;
  }
  refill(filler, place.offset, type->size);
  if (!length) return;
  Expr *value = filler->is_static ? (Expr *)string : string_object(parser, string);
  if (length != string->type->length) value->type = array_of(parser, character, length, value->loc);
  fill(filler, (Store){.offset = place.offset, .size = value->type->size, .value = value});
}

static bool is_exact(Parser *parser, const Expr *value, const Expr *converted,
                     const Member *bit_field) {
  if (!type_is_arithmetic(converted->type)) return expr_is_zero(converted);
  if (!type_is_arithmetic(value->type)) return false;
  if (type_is_complex(value->type) && !type_is_complex(converted->type)) return false;
  if (type_is_integer(converted->type)) {
    const Type *type = converted->type;
    if (bit_field) type = bit_field_value_type(parser, bit_field->bit_width, type->is_unsigned);
    return type_is_integer(value->type) && integer_fits(value, type);
  }
  if (value->kind == EXPR_REAL && real_is_nan(value->real)) return true;
  const Expr *back = fold_cast(parser, converted, value->type);
  return constant_truth(fold_binary(parser, EXPR_EQUAL, back, value, int_type(parser), value->loc));
}

static void check_exact(Parser *parser, const Expr *value, const Expr *converted,
                        const Member *bit_field) {
  if (expr_is_number(value) && expr_is_number(converted)) {
    if (!is_exact(parser, value, converted, bit_field)) report_inexact(parser, value->loc);
  } else if (type_is_integer(converted->type) && !constant_length(parser, converted)) {
    report_error(parser, value->loc,
                 "'constexpr' integer initializer is not an integer constant expression");
  }
}

// GNU C lets a static array take its value from a compound literal.
static bool is_literal_for(const Filler *filler, const Expr *value, const Type *type) {
  return filler->is_static && type_is_array(type) && value->kind == EXPR_GLOBAL &&
         value->ref.global->linkage == LINKAGE_PRIVATE &&
         types_match_unqualified(type, value->type);
}

static bool fills_whole(const Filler *filler, const Expr *value, const Type *type) {
  if (!is_aggregate(type) || expr_is_error(value)) return true;
  if (type_is_array(type)) return is_string_for(value, type) || is_literal_for(filler, value, type);
  return type_is_vector(type) ? type_is_vector(value->type) : type->plain == value->type->plain;
}

static void store_value(Filler *filler, Place place, const Expr *value) {
  Parser *parser = filler->parser;
  const Type *type = place.type;
  if (type_is_error(type) || expr_is_error(value)) return;
  if (!type_is_array(type)) {
    const Expr *converted = convert_for(parser, value, type, (Use){.kind = USE_INITIALIZER});
    if (expr_is_error(converted)) return;
    const Member *field = place.bit_field;
    if (UNLIKELY(filler->is_constexpr))
      check_exact(parser, value_of(parser, value), converted, field);
    if (filler->is_static && !filler->is_constexpr && value->kind == EXPR_GLOBAL &&
        type_is_record(type) && !value->ref.global->is_constexpr)
      report_extension(parser, value->loc, "initializer element is not constant");
    uint64_t size = field ? (field->bit_offset + field->bit_width + 7U) / 8 : type->size;
    fill(filler, (Store){place.offset, size, field, converted});
  } else if (is_string_for(value, type)) {
    store_string(filler, place, value);
  } else if (is_literal_for(filler, value, type)) {
    report_extension(parser, value->loc,
                     "ISO C forbids initializing an array from a compound literal");
    if (!type->is_complete && value->type->length)
      grow_open_array(filler, &(Subobject){type, place.offset, value->type->length - 1});
    fill(filler, (Store){.offset = place.offset, .size = value->type->size, .value = value});
  } else {
    report_error(parser, value->loc, "invalid initializer");
  }
}

static void warn_excess(Parser *parser, const Type *type, SourceLoc loc) {
  if (type_is_error(type)) return;
  const char *what = type_is_record(type)   ? tag_keyword(type->tag->kind)
                     : type_is_array(type)  ? "array"
                     : type_is_vector(type) ? "vector"
                                            : "scalar";
  report_violation(parser, WARN_ALWAYS, loc, "excess elements in %s initializer", what);
}

// ---- Lists

void skip_initializer(Parser *parser) {
  if (peek(parser) == TOKEN_LEFT_BRACE)
    skip_brackets(parser);
  else
    parse_assignment(parser);
}

static void skip_designated_item(Parser *parser) {
  while (peek(parser) != TOKEN_COMMA && peek(parser) != TOKEN_RIGHT_BRACE &&
         peek(parser) != TOKEN_END) {
    unsigned kind = peek(parser);
    if (kind == TOKEN_LEFT_BRACE || kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET)
      skip_brackets(parser);
    else
      advance(parser);
  }
}

static void parse_list(Filler *filler, Place place);

// Gives the next place a value. At the start of a list, a string may be for all of it.
static void parse_next_value(Filler *filler, bool is_start) {
  Parser *parser = filler->parser;
  Subobject *subobject = &VECTOR_LAST(&parser->subobjects);
  if (peek(parser) == TOKEN_LEFT_BRACE) {
    parse_list(filler, next_place(filler, subobject));
    return;
  }
  const Expr *value = parse_assignment(parser);
  subobject = &VECTOR_LAST(&parser->subobjects);
  if (is_start && is_string_for(value, subobject->type)) {
    store_string(filler, (Place){subobject->type, subobject->offset, NULL}, value);
    subobject->index = subobject->type->length;
    return;
  }
  filler->has_nonzero |= !expr_is_zero(value);
  Place place = next_place(filler, subobject);
  while (!fills_whole(filler, value, place.type)) {
    filler->omits_braces = true;
    subobject = enter_subobject(parser, place);
    if (subobject_is_full(subobject)) {
      warn_excess(parser, place.type, value->loc);
      return;
    }
    place = next_place(filler, subobject);
  }
  store_value(filler, place, value);
}

static void parse_designated_item(Filler *filler, uint32_t base) {
  Parser *parser = filler->parser;
  RangeDesignator *ranges = NULL;
  parser->subobjects.count = base + 1;
  if (!parse_designators(filler, &ranges)) {
    parser->subobjects.count = base + 1;
    skip_designated_item(parser);
    return;
  }
  uint32_t first_store = parser->stores.count;
  uint64_t end = filler->end;
  filler->open_ranges += ranges != NULL;
  // The lower elements of a range may have values to lose even if the highest has none.
  if (ranges && end) filler->end = OBJECT_SIZE_LIMIT;
  parse_next_value(filler, false);
  if (!ranges) return;
  filler->end = end;
  for (uint32_t i = first_store; i < parser->stores.count; i++)
    filler->end = MAX(filler->end, parser->stores.items[i].offset + parser->stores.items[i].size);
  for (; ranges; ranges = ranges->outer) {
    filler->open_ranges -= !ranges->outer;
    repeat_stores(filler, first_store, ranges->extra_count, ranges->stride);
  }
  if (filler->is_static && !filler->open_ranges) flush_stores(filler, first_store);
}

static void parse_item(Filler *filler, uint32_t base) {
  Parser *parser = filler->parser;
  if (at_designator(parser)) {
    filler->has_designators = true;
    parse_designated_item(filler, base);
  } else {
    while (parser->subobjects.count > base + 1 &&
           subobject_is_full(&VECTOR_LAST(&parser->subobjects))) {
      parser->subobjects.count--;
      step_subobject(&VECTOR_LAST(&parser->subobjects));
    }
    if (subobject_is_full(&VECTOR_LAST(&parser->subobjects))) {
      warn_excess(parser, VECTOR_LAST(&parser->subobjects).type, here(parser));
      skip_initializer(parser);
      return;
    }
    parse_next_value(filler, parser->subobjects.count == base + 1 &&
                                 !VECTOR_LAST(&parser->subobjects).index);
  }
  step_subobject(&VECTOR_LAST(&parser->subobjects));
}

// Generated tables are long runs of integers that fit their array, and need no more than storing.
static bool parse_plain_element(Filler *filler) {
  Parser *parser = filler->parser;
  Subobject *array = &VECTOR_LAST(&parser->subobjects);
  const Type *type = array->type->base;
  unsigned kind = peek(parser);
  bool is_number = kind == TOKEN_SMALL_INTEGER || kind == TOKEN_NUMBER || kind == TOKEN_CHARACTER;
  if (!is_number || peek_at(parser, 1) != TOKEN_COMMA || !type_is_array(array->type) ||
      !type_is_integer(type) || subobject_is_full(array))
    return false;
  Expr *value = (Expr *)parse_unary(parser);
  Place place = next_place(filler, array);
  array->index++;
  if (value->kind == EXPR_INTEGER && place.type == type && integer_fits(value, type)) {
    value->type = type->plain;
    fill(filler, (Store){.offset = place.offset, .size = type->size, .value = value});
  } else {
    store_value(filler, place, value);
  }
  return true;
}

static void warn_missing_member(const Filler *filler, const Subobject *record) {
  Parser *parser = filler->parser;
  if (!wants(parser, WARN_MISSING_FIELD_INITIALIZERS) || subobject_is_full(record) ||
      record->index < 2 || !filler->has_nonzero || filler->has_designators || filler->omits_braces)
    return;
  const Member *member = &record->type->tag->members[record->index];
  if (member->name && member->type->size)
    report_warning(parser, WARN_MISSING_FIELD_INITIALIZERS, here(parser),
                   "missing initializer for field '%s' of %s", member->name,
                   quoted_type(parser, record->type));
}

static void parse_items(Filler *filler, Place place) {
  Parser *parser = filler->parser;
  uint32_t base = parser->subobjects.count;
  enter_subobject(parser, place);
  // Outside functions, nothing refers to the nodes of an item once it is in the image.
  bool frees_nodes = filler->is_static && !filler->open_ranges && !parser->body.function &&
                     parser->tree == &parser->scratch;
  while (peek(parser) != TOKEN_RIGHT_BRACE) {
    ArenaMark mark = arena_mark(parser->tree);
    if (!parse_plain_element(filler)) parse_item(filler, base);
    if (frees_nodes) arena_rewind(parser->tree, mark);
    if (!accept(parser, TOKEN_COMMA)) break;
  }
  if (place.type->kind == TYPE_STRUCT) warn_missing_member(filler, &parser->subobjects.items[base]);
  parser->subobjects.count = base;
}

static void parse_scalar_list(Filler *filler, Place place) {
  Parser *parser = filler->parser;
  if (peek(parser) == TOKEN_RIGHT_BRACE) {
    if (place.bit_field) store_value(filler, place, int_constant(parser, 0, here(parser)));
    return;
  }
  if (peek(parser) == TOKEN_LEFT_BRACE) {
    report_extension(parser, here(parser), "too many braces around scalar initializer");
    parse_list(filler, place);
  } else {
    store_value(filler, place, parse_assignment(parser));
  }
  while (accept(parser, TOKEN_COMMA) && peek(parser) != TOKEN_RIGHT_BRACE) {
    warn_excess(parser, place.type, here(parser));
    skip_initializer(parser);
  }
}

static void parse_list(Filler *filler, Place place) {
  Parser *parser = filler->parser;
  if (type_is_error(place.type)) {
    skip_brackets(parser);
    return;
  }
  SourceLoc loc = advance(parser).loc;
  if (peek(parser) == TOKEN_RIGHT_BRACE)
    report_before(parser, STANDARD_C23, loc, "ISO C forbids empty initializer braces before C2X");
  enter_nesting(parser);
  if (!place.bit_field) refill(filler, place.offset, place.type->size);
  if (is_aggregate(place.type))
    parse_items(filler, place);
  else
    parse_scalar_list(filler, place);
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_BRACE);
}

// ---- Whole initializers

// Returns the type of the object, which may have become complete.
static const Type *parse_whole(Filler *filler, const Expr *value) {
  Parser *parser = filler->parser;
  const Type *type = filler->type;
  SourceLoc loc = here(parser);
  Place place = {.type = type};
  bool has_braces = !value && peek(parser) == TOKEN_LEFT_BRACE;
  if (type->is_variable_size && !(has_braces && peek_at(parser, 1) == TOKEN_RIGHT_BRACE)) {
    report_error(parser, loc, "variable-sized object may not be initialized");
    place.type = error_type(parser);
  }
  if (has_braces)
    parse_list(filler, place);
  else
    store_value(filler, place, value ? value : parse_assignment(parser));
  if (filler->omits_braces && filler->has_nonzero)
    report_warning(parser, WARN_MISSING_BRACES, loc, "missing braces around initializer");
  map_free(&filler->union_members);
  arena_free(&filler->keys);
  if (!type_is_array(type) || type->is_complete) return type;
  if (!filler->length) report_extension(parser, loc, "ISO C forbids zero-size array");
  return array_of(parser, type->base, filler->length, loc);
}

StaticValue parse_static_initializer(Parser *parser, const Type *type, const Expr *value,
                                     bool is_constexpr) {
  Filler filler = {.parser = parser, .type = type, .is_static = true, .is_constexpr = is_constexpr};
  bool was_static = parser->in_static_initializer;
  parser->in_static_initializer = true;
  StaticValue result = {.type = parse_whole(&filler, value)};
  parser->in_static_initializer = was_static;
  result.image = image_finish(&filler.image, &parser->unit);
  result.size = MAX(result.type->size, filler.extent);
  return result;
}

// Most locals are scalars with a plain value.
static const Initializer *single_value(Parser *parser, const Expr *value) {
  Initializer *initializer =
      arena_alloc(parser->tree, sizeof *initializer + sizeof(InitializerPart));
  initializer->clears = false;
  initializer->count = 1;
  initializer->parts[0] = (InitializerPart){.value = value};
  return initializer;
}

const Initializer *parse_local_initializer(Parser *parser, const Type **type, const Expr *value) {
  if (type_is_scalar(*type) && peek(parser) != TOKEN_LEFT_BRACE) {
    if (!value) value = parse_assignment(parser);
    return single_value(parser, convert_for(parser, value, *type, (Use){.kind = USE_INITIALIZER}));
  }
  SourceLoc loc = here(parser);
  Filler filler = {.parser = parser, .type = *type, .first_store = parser->stores.count};
  *type = parse_whole(&filler, value);
  return finish_local_stores(&filler, *type, loc);
}

const Expr *literal_holding(Parser *parser, const Type *type, const Expr *value, SourceLoc loc) {
  Initializer *initializer = (Initializer *)single_value(parser, value);
  initializer->clears = value->type->size < type->size;
  Local *local = local_new(parser, NULL, type, loc);
  return flagged(literal_node(parser, local, initializer, loc), EXPR_NO_LVALUE);
}

static const Expr *parse_static_literal(Parser *parser, const Type *type, const TypeName *name,
                                        SourceLoc loc) {
  bool is_constexpr = name->is_constexpr;
  if (is_constexpr) {
    check_constexpr_type(parser, type, loc);
    type = qualified(parser, type, QUALIFIER_CONST);
  }
  StaticValue value = parse_static_initializer(parser, type, NULL, is_constexpr);
  Global *global = private_global(
      parser, name->is_thread_local ? GLOBAL_THREAD_VARIABLE : GLOBAL_VARIABLE, value.type, loc);
  global->image = value.image;
  global->size = value.size;
  global->has_value = true;
  global->is_constexpr = is_constexpr;
  parser->has_constexpr |= is_constexpr;
  return global_node(parser, global, value.type, loc);
}

const Expr *parse_compound_literal(Parser *parser, const TypeName *name, SourceLoc loc) {
  const Type *type = name->type;
  report_before(parser, STANDARD_C99, loc, "ISO C90 forbids compound literals");
  if (type->is_variable_size || (!type->is_complete && !type_is_array(type))) {
    report_error(parser, loc, "compound literal has %s",
                 type->is_variable_size ? "variable size" : "an incomplete type");
    type = error_type(parser);
  } else if (!check_object_size(parser, type, "compound literal", loc)) {
    type = error_type(parser);
  }
  bool has_frame = parser->body.function || parser->in_parameters;
  if (!has_frame || name->storage == STORAGE_STATIC || name->is_constexpr)
    return parse_static_literal(parser, type, name, loc);
  if (parser->in_static_initializer && !parser->unevaluated) {
    report_extension(parser, loc, "a compound literal in a function is not a constant");
    return parse_static_literal(parser, type, name, loc);
  }
  Local *local = local_new(parser, NULL, type, loc);
  local->is_register = name->storage == STORAGE_REGISTER;
  const Initializer *initializer = parse_local_initializer(parser, &local->type, NULL);
  const Expr *literal = literal_node(parser, local, initializer, loc);
  if (!name->sizes || expr_is_error(literal)) return literal;
  const Expr *address = address_as(parser, literal, literal->type, loc);
  return make_dereference(parser, sequence(parser, name->sizes, address), loc);
}
