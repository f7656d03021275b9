// Which subobject an initializer's next value is for: the one after the last, or a designated one.
#include "c/filler.h"
#include "c/record.h"

static bool takes_no_value(const Member *member) { return member->is_bit_field && !member->name; }

// ---- Moving through subobjects

static void skip_padding_members(Subobject *subobject) {
  if (!type_is_record(subobject->type)) return;
  const Tag *tag = subobject->type->tag;
  while (subobject->index < tag->count && takes_no_value(&tag->members[subobject->index]))
    subobject->index++;
}

Subobject *enter_subobject(Parser *parser, Place place) {
  Subobject *subobject = VECTOR_ADD(&parser->subobjects);
  *subobject = (Subobject){place.type, place.offset, 0};
  skip_padding_members(subobject);
  return subobject;
}

void step_subobject(Subobject *subobject) {
  subobject->index++;
  if (subobject->type->kind == TYPE_UNION) subobject->index = subobject->type->tag->count;
  skip_padding_members(subobject);
}

bool subobject_is_full(const Subobject *subobject) {
  const Type *type = subobject->type;
  if (type_is_record(type)) return subobject->index >= type->tag->count;
  return type->is_complete && subobject->index >= type->length;
}

// A union that gets another member loses what it held.
static void choose_member(Filler *filler, const Subobject *subobject, const Member *member) {
  const uint64_t place[] = {subobject->offset, subobject->type->tag->id};
  Text key = {arena_copy(&filler->keys, place, sizeof place), sizeof place};
  void **held = map_slot(&filler->union_members, key);
  if (*held != member) refill(filler, subobject->offset, subobject->type->size);
  *held = (void *)member;
}

bool grow_open_array(Filler *filler, const Subobject *array) {
  Parser *parser = filler->parser;
  Wide extent = array->offset + ((Wide)array->index + 1) * array->type->base->size;
  if (extent > OBJECT_SIZE_LIMIT) {
    report_error(parser, here(parser), "the initialized array is too large; the limit is 2 GB");
    panic(parser);
    return false;
  }
  filler->length = MAX(filler->length, array->index + 1);
  filler->extent = MAX(filler->extent, (uint64_t)extent);
  return true;
}

static bool check_flexible_array(Filler *filler, const Subobject *record) {
  Parser *parser = filler->parser;
  bool is_last = record->offset + record->type->size >= filler->type->size;
  if (filler->is_static && type_is_record(filler->type) &&
      (is_last || filler->type->kind == TYPE_UNION)) {
    report_extension(parser, here(parser), "initialization of a flexible array member");
    return true;
  }
  if (peek(parser) == TOKEN_LEFT_BRACE && peek_at(parser, 1) == TOKEN_RIGHT_BRACE) return true;
  report_error(parser, here(parser),
               filler->is_static ? "initialization of flexible array member in a nested context"
                                 : "non-static initialization of a flexible array member");
  return false;
}

Place next_place(Filler *filler, const Subobject *subobject) {
  const Type *type = subobject->type;
  const Place nowhere = {.type = error_type(filler->parser)};
  if (!type_is_record(type)) {
    if (!type->is_complete && !grow_open_array(filler, subobject)) return nowhere;
    return (Place){type->base, subobject->offset + subobject->index * type->base->size, NULL};
  }
  const Member *member = &type->tag->members[subobject->index];
  if (type->kind == TYPE_UNION) choose_member(filler, subobject, member);
  if (!member->type->is_complete && !check_flexible_array(filler, subobject)) return nowhere;
  return (Place){member->type, subobject->offset + member->offset,
                 member->is_bit_field ? member : NULL};
}

// ---- Designators

static void turn_to_member(Filler *filler, const MemberPath *path) {
  Parser *parser = filler->parser;
  if (path->outer) {
    turn_to_member(filler, path->outer);
    enter_subobject(parser, next_place(filler, &VECTOR_LAST(&parser->subobjects)));
  }
  Subobject *subobject = &VECTOR_LAST(&parser->subobjects);
  subobject->index = path->member - subobject->type->tag->members;
}

static bool designate_member(Filler *filler, Identifier *name, SourceLoc loc) {
  Parser *parser = filler->parser;
  const Type *type = VECTOR_LAST(&parser->subobjects).type;
  if (!name) return false;
  if (!type_is_record(type)) {
    report_error(parser, loc, "field name not in record or union initializer");
    return false;
  }
  // The braces may be those of an anonymous member.
  if (type->tag->is_defined) index_members(parser, type->tag);
  MemberPath path = find_member(type->tag, name);
  if (path.member)
    turn_to_member(filler, &path);
  else
    report_no_member(parser, type, name, loc);
  return path.member;
}

static bool designate_element(Filler *filler, RangeDesignator **ranges) {
  Parser *parser = filler->parser;
  SourceLoc loc = advance(parser).loc;
  const char *complaint = "nonconstant array index in initializer";
  const Expr *low = parse_integer_constant(parser, complaint);
  const Expr *high =
      accept(parser, TOKEN_ELLIPSIS) ? parse_integer_constant(parser, complaint) : low;
  expect(parser, TOKEN_RIGHT_BRACKET);
  if (!low || !high) return false;
  if (high != low)
    report_extension(parser, loc, "ISO C forbids specifying range of elements to initialize");
  Subobject *subobject = &VECTOR_LAST(&parser->subobjects);
  const Type *type = subobject->type;
  uint64_t limit = type->is_complete ? type->length : type_size_limit(parser);
  complaint = NULL;
  if (!type_is_array(type))
    complaint = "array index in non-array initializer";
  else if (integer_value(low) >= limit || integer_value(high) >= limit)
    complaint = "array index in initializer exceeds array bounds";
  else if (high->value < low->value)
    complaint = "empty index range in initializer";
  if (complaint) {
    report_error(parser, loc, "%s", complaint);
    return false;
  }
  subobject->index = high->value;
  if (high->value == low->value || !type->base->size) return true;
  RangeDesignator *range = arena_alloc(&filler->keys, sizeof *range);
  *range = (RangeDesignator){*ranges, high->value - low->value, type->base->size};
  *ranges = range;
  return true;
}

bool at_designator(const Parser *parser) {
  unsigned kind = peek(parser);
  return kind == TOKEN_DOT || kind == TOKEN_LEFT_BRACKET ||
         (kind == TOKEN_IDENTIFIER && peek_at(parser, 1) == TOKEN_COLON);
}

bool parse_designators(Filler *filler, RangeDesignator **ranges) {
  Parser *parser = filler->parser;
  SourceLoc loc = here(parser);
  if (peek(parser) == TOKEN_IDENTIFIER) {
    Identifier *name = expect_identifier(parser);
    report_extension(parser, advance(parser).loc,
                     "obsolete use of designated initializer with ':'");
    return designate_member(filler, name, loc);
  }
  for (;;) {
    bool is_member = accept(parser, TOKEN_DOT);
    if (!(is_member ? designate_member(filler, expect_identifier(parser), loc)
                    : designate_element(filler, ranges)))
      return false;
    if (peek(parser) != TOKEN_DOT && peek(parser) != TOKEN_LEFT_BRACKET) {
      // Old GNU C has no '=' after an index.
      if (accept(parser, TOKEN_ASSIGN)) return true;
      if (is_member)
        missing_punctuator(parser, TOKEN_ASSIGN);
      else
        report_extension(parser, loc, "obsolete use of designated initializer without '='");
      return true;
    }
    loc = here(parser);
    enter_subobject(parser, next_place(filler, &VECTOR_LAST(&parser->subobjects)));
  }
}
