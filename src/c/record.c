// The definitions of structs and unions, and finding their members by name.
#include "c/record.h"

#include "c/constraint.h"
#include "c/declaration.h"
#include "c/expression.h"

// Up to so many members are searched one by one.
enum { SHORT_MEMBER_LIST = 64 };

// ---- Finding members

static bool is_anonymous(const Member *member) { return !member->name && !member->is_bit_field; }

static void report_duplicate(Parser *parser, const Member *member) {
  report_error(parser, member->loc, "duplicate member '%s'", member->name);
}

// Enters all the names in `tag`, which lies in the anonymous members `outer`.
static void enter_names(Parser *parser, Map *names, const Tag *tag, const MemberPath *outer) {
  MemberPath *paths = arena_alloc(&parser->unit, tag->count * sizeof *paths);
  for (uint32_t i = 0; i < tag->count; i++) {
    const Member *member = &tag->members[i];
    paths[i] = (MemberPath){member, outer};
    if (is_anonymous(member)) enter_names(parser, names, member->type->tag, &paths[i]);
    if (!member->name) continue;
    void **slot = map_slot(names, text_of(member->name));
    if (*slot) report_duplicate(parser, member);
    *slot = &paths[i];
  }
}

void index_members(Parser *parser, Tag *tag) {
  if (tag->is_indexed) return;
  tag->is_indexed = true;
  bool needs_map = tag->count > SHORT_MEMBER_LIST;
  for (uint32_t i = 0; i < tag->count; i++) needs_map |= is_anonymous(&tag->members[i]);
  if (needs_map) {
    tag->members_by_name = ARENA_NEW(&parser->unit, Map);
    VECTOR_PUSH(&parser->member_maps, tag->members_by_name);
    enter_names(parser, tag->members_by_name, tag, NULL);
    return;
  }
  for (uint32_t i = 0; i < tag->count; i++) {
    const Member *member = &tag->members[i];
    if (!member->name) continue;
    Identifier *name = identifier_named(member->name);
    if (name->member_hint < i && tag->members[name->member_hint].name == member->name)
      report_duplicate(parser, member);
    name->member_hint = i;
  }
}

MemberPath search_members(const Tag *tag, Identifier *name) {
  MemberPath found = {0};
  if (tag->members_by_name) {
    const MemberPath *entered = map_get(tag->members_by_name, identifier_text(name));
    if (entered) found = *entered;
  }
  for (uint32_t i = 0; !tag->members_by_name && !found.member && i < tag->count; i++)
    if (tag->members[i].name == name->name) found.member = &tag->members[i];
  if (found.member && !found.outer) name->member_hint = found.member - tag->members;
  return found;
}

static void offer_members(Suggestion *suggestion, const Tag *tag) {
  for (uint32_t i = 0; i < tag->count; i++) {
    const Member *member = &tag->members[i];
    if (member->name)
      suggestion_offer(suggestion, text_of(member->name));
    else if (is_anonymous(member))
      offer_members(suggestion, member->type->tag);
  }
}

void report_no_member(Parser *parser, const Type *record, const Identifier *name, SourceLoc loc) {
  Suggestion suggestion = {.wanted = identifier_text(name)};
  if (may_suggest(parser)) offer_members(&suggestion, record->tag);
  report_error(parser, loc, "%s has no member named '%s'%s",
               quoted_type(parser, unqualified(parser, record)), name->name,
               suggestion_text(parser, &suggestion));
}

// ---- Members

static void parse_bit_width(Parser *parser, Member *member, const char *name) {
  const Expr *expr = parse_conditional(parser);
  const Expr *width = integer_constant(parser, expr);
  const char *problem = NULL;
  member->is_bit_field = true;
  member->bit_width = 1;
  if (expr_is_error(expr) || type_is_error(member->type))
    member->type = int_type(parser);
  else if (!width)
    problem = "has a width that is not an integer constant";
  else if (!type_is_integer(member->type) || (member->type->qualifiers & QUALIFIER_ATOMIC))
    problem = "has invalid type";
  else if (integer_is_negative(width))
    problem = "has a negative width";
  else if (integer_value(width) > member->type->width)
    problem = "is wider than its type";
  else if (!width->value && member->name)
    problem = "has zero width";
  else
    member->bit_width = width->value;
  if (!problem) return;
  report_error(parser, member->loc, "bit-field '%s' %s", name, problem);
  member->type = int_type(parser);
}

static void add_member(Parser *parser, Member member, const Attributes *attributes) {
  const Type *type = member.type;
  const char *name = member.name ? member.name : "<anonymous>";
  if (type_is_function(type) || (!type->is_complete && !type_is_array(type))) {
    report_error(parser, member.loc, "field '%s' %s", name,
                 type_is_function(type) ? "declared as a function" : "has incomplete type");
    if (is_anonymous(&member)) return;
    member.type = member.is_bit_field ? int_type(parser) : error_type(parser);
  }
  if (attributes->present) {
    uint64_t alignment = requested_alignment(attributes);
    member.has_user_alignment = alignment;
    member.alignment_log2 = alignment ? lowest_bit(alignment) : 0;
    member.is_packed = has_attribute(attributes, ATTRIBUTE_PACKED);
    member.is_deprecated = has_attribute(attributes, ATTRIBUTE_DEPRECATED);
  }
  VECTOR_PUSH(&parser->members, member);
}

static void parse_member_declarator(Parser *parser, const Specifiers *specifiers) {
  Declarator declarator;
  if (peek(parser) == TOKEN_COLON)
    declarator = (Declarator){
        .loc = here(parser), .type = specifiers->type, .attributes = specifiers->attributes};
  else
    parse_declarator(parser, specifiers, DECLARES_NAME, &declarator);
  Member member = {.name = declarator.name ? declarator.name->name : NULL,
                   .type = declarator.type,
                   .loc = declarator.loc};
  if (accept(parser, TOKEN_COLON)) {
    parse_bit_width(parser, &member, declarator_name(&declarator));
    parse_attributes(parser, &declarator.attributes);
  }
  check_specifiers(parser, specifiers, &declarator,
                   member.is_bit_field ? DECLARING_BIT_FIELD : DECLARING_MEMBER);
  if (member.name || member.is_bit_field) add_member(parser, member, &declarator.attributes);
}

static void add_anonymous_member(Parser *parser, const Specifiers *specifiers) {
  const Type *type = specifiers->type;
  bool is_plain = type_is_record(type) && specifiers->has_tag && !type->tag->name;
  if (is_plain || (type_is_record(type) && parser->options->ms_extensions))
    add_member(parser, (Member){.type = type, .loc = specifiers->loc}, &specifiers->attributes);
  else if (!type_is_error(type))
    report_violation(parser, WARN_ALWAYS, here(parser), "declaration does not declare anything");
}

static void parse_member_declaration(Parser *parser) {
  Specifiers specifiers = {0};
  if (!at_type_name(parser) && !at_unknown_type(parser) && !at_standard_attribute(parser))
    syntax_error(parser, "specifier-qualifier-list");
  parse_specifiers(parser, &specifiers);
  if (specifiers.storage || specifiers.is_inferred)
    report_error(parser, specifiers.loc, "storage class specified for a member");
  if (peek(parser) == TOKEN_SEMICOLON || peek(parser) == TOKEN_RIGHT_BRACE) {
    add_anonymous_member(parser, &specifiers);
  } else {
    do parse_member_declarator(parser, &specifiers);
    while (accept(parser, TOKEN_COMMA));
  }
  if (peek(parser) == TOKEN_RIGHT_BRACE)
    report_violation(parser, WARN_ALWAYS, here(parser), "no semicolon at end of struct or union");
  else if (!accept(parser, TOKEN_SEMICOLON))
    missing_semicolon(parser, "':', ',', ';', '}' or '__attribute__'");
}

static void parse_record_item(Parser *parser) {
  uint32_t extensions = parser->extensions;
  while (accept(parser, KEYWORD_EXTENSION)) parser->extensions++;
  if (peek(parser) == TOKEN_SEMICOLON)
    report_extension(parser, advance(parser).loc, "extra semicolon in struct or union specified");
  else if (peek(parser) == TOKEN_PRAGMA)
    parse_pragma(parser);
  else if (peek(parser) == KEYWORD_STATIC_ASSERT)
    parse_static_assertion(parser);
  else
    parse_member_declaration(parser);
  parser->extensions = extensions;
}

// ---- The whole

static bool has_other_named_member(const Tag *tag) {
  for (uint32_t i = 0; i + 1 < tag->count; i++)
    if (tag->members[i].name || is_anonymous(&tag->members[i])) return true;
  return false;
}

static void check_flexible_array(Parser *parser, Tag *tag, const Member *member) {
  const char *problem = NULL;
  if (tag->kind == TAG_UNION)
    problem = "in union";
  else if (member != &tag->members[tag->count - 1])
    problem = "not at end of struct";
  else if (!has_other_named_member(tag))
    problem = "in a struct with no named members";
  if (problem) report_error(parser, member->loc, "flexible array member %s", problem);
  tag->has_flexible_array = tag->holds_flexible_array = true;
}

static void note_member(Parser *parser, Tag *tag, const Member *member) {
  const Type *type = member->type;
  const Type *element = element_type(type);
  if (type_is_array(type)) {
    if (!type->is_complete) check_flexible_array(parser, tag, member);
    tag->has_array = true;
    tag->has_character_array |= type_is_character(element);
  }
  tag->has_const_member |= (type->qualifiers & QUALIFIER_CONST) != 0;
  tag->has_volatile_member |= (type->qualifiers & QUALIFIER_VOLATILE) != 0;
  tag->member_qualifiers |= type->qualifiers;
  if (UNLIKELY(type->is_variably_modified))
    report_extension(parser, member->loc,
                     "a member of a structure or union cannot have a variably modified type");
  if (!type_is_record(element)) return;
  tag->depth = MAX(tag->depth, type_depth(type));
  const Tag *inner = element->tag;
  if (inner->holds_flexible_array && tag->kind == TAG_STRUCT && type == element)
    report_extension(parser, member->loc, "invalid use of structure with flexible array member");
  tag->holds_flexible_array |= inner->holds_flexible_array && tag->kind == TAG_UNION;
  tag->member_qualifiers |= inner->member_qualifiers;
  tag->has_const_member |= inner->has_const_member;
  tag->has_volatile_member |= inner->has_volatile_member;
  tag->has_array |= inner->has_array;
  tag->has_character_array |= inner->has_character_array;
}

void parse_record_body(Parser *parser, Tag *tag, Attributes *attributes) {
  uint32_t first = parser->members.count;
  advance(parser);
  while (has_next_item(parser, TOKEN_RIGHT_BRACE)) parse_record_item(parser);
  expect(parser, TOKEN_RIGHT_BRACE);
  while (peek(parser) == KEYWORD_ATTRIBUTE) parse_attribute_list(parser, attributes);
  tag->count = parser->members.count - first;
  parser->members.count = first;
  if (tag->count)
    tag->members =
        arena_copy(&parser->unit, &parser->members.items[first], tag->count * sizeof(Member));
  else
    report_extension(parser, tag->loc, "struct or union has no members");
  for (uint32_t i = 0; i < tag->count; i++) note_member(parser, tag, &tag->members[i]);
  check_type_depth(parser, ++tag->depth);
  if (tag->name || peek(parser) != TOKEN_SEMICOLON) index_members(parser, tag);
  lay_out_record(parser, tag, attributes);
}
