// Tags: which struct, union or enum a name means, and when it starts a new one.
#include "c/declaration.h"
#include "c/outliner.h"
#include "c/record.h"
#include "c/typing.h"

static Tag *declare_tag(Parser *parser, TagKind kind, Identifier *name, SourceLoc loc) {
  Tag *tag = tag_new(parser, kind, name ? name->name : NULL, loc);
  if (name) declare_symbol(parser, SYMBOL_TAG, name, tag->type, loc);
  if (parser->in_parameters && name && !(is_c23(parser) && peek(parser) == TOKEN_LEFT_BRACE))
    report_warning(parser, WARN_ALWAYS, loc,
                   "'%s %s' declared inside parameter list will not be visible outside of this "
                   "definition or declaration",
                   tag_keyword(kind), name->name);
  return tag;
}

static void report_redefinition(Parser *parser, const Tag *tag, SourceLoc loc) {
  report_error(parser, loc, "%sredefinition of '%s %s'", tag->is_being_defined ? "nested " : "",
               tag_keyword(tag->kind), tag->name);
  report_note(parser, tag->loc, "originally defined here");
}

static bool may_repeat(const Parser *parser, const Tag *tag) {
  return is_c23(parser) && tag->is_defined && tag->kind != TAG_ENUM;
}

static bool have_same_members(const Tag *a, const Tag *b) {
  if (a->kind != b->kind || a->count != b->count) return false;
  for (uint32_t i = 0; i < a->count; i++) {
    const Member *first = &a->members[i];
    const Member *second = &b->members[i];
    if (first->name != second->name || first->offset != second->offset ||
        first->bit_width != second->bit_width)
      return false;
    if (!types_are_compatible(first->type, second->type) &&
        !(type_is_record(first->type) && type_is_record(second->type) && !first->type->tag->name &&
          have_same_members(first->type->tag, second->type->tag)))
      return false;
  }
  return true;
}

// In C23, defining a visible struct or union again in the same way gives the same type.
static const Type *merge_repeated_tag(Parser *parser, Symbol *symbol) {
  const Symbol *old = symbol->shadowed;
  Type *type = symbol->type->tag->type;
  if (!old || !may_repeat(parser, old->type->tag)) return type;
  // For the comparison, a member that points to its own struct must count as the same in both.
  type->plain = old->type;
  if (have_same_members(type->tag, old->type->tag)) {
    symbol->type = old->type;
    return old->type;
  }
  type->plain = type;
  if (old->depth == symbol->depth) report_redefinition(parser, old->type->tag, symbol->loc);
  return type;
}

// A definition, or a declaration of the tag alone, looks only in the current scope.
static Tag *resolve_tag(Parser *parser, TagKind kind, Identifier *name, SourceLoc loc) {
  const Symbol *symbol = name ? name->tag : NULL;
  bool is_definition = peek(parser) == TOKEN_LEFT_BRACE;
  bool is_declaration = peek(parser) == TOKEN_SEMICOLON && kind != TAG_ENUM;
  if (!symbol || ((is_definition || is_declaration) && !is_in_this_scope(parser, symbol)))
    return declare_tag(parser, kind, name, loc);
  Tag *tag = symbol->type->tag;
  if (tag->kind != kind) {
    report_error(parser, loc, "'%s' defined as wrong kind of tag", name->name);
  } else if (is_definition && may_repeat(parser, tag)) {
    return declare_tag(parser, kind, name, loc);
  } else if (is_definition && (tag->is_defined || tag->is_being_defined)) {
    report_redefinition(parser, tag, loc);
  } else {
    if (tag->is_deprecated)
      report_warning(parser, WARN_DEPRECATED_DECLARATIONS, loc, "'%s' is deprecated", name->name);
    return tag;
  }
  return is_definition ? tag_new(parser, kind, name->name, loc) : NULL;
}

// The ": type" of an enum. In a struct, a colon may start the width of a bit-field instead.
static const Type *parse_fixed_type(Parser *parser) {
  if (peek(parser) != TOKEN_COLON || !starts_type_name(parser, 1)) return NULL;
  advance(parser);
  Specifiers specifiers = {0};
  enter_nesting(parser);
  parse_specifiers(parser, &specifiers);
  leave_nesting(parser);
  const Type *type = specifiers.type;
  if (type->kind < TYPE_BIT_INT && !type->tag) return type->plain;
  if (!type_is_error(type)) report_error(parser, specifiers.loc, "invalid 'enum' underlying type");
  return int_type(parser);
}

static void fix_enum_type(Parser *parser, Tag *tag, const Type *type, SourceLoc loc) {
  if (tag->type->is_complete && (!tag->has_fixed_type || tag->type->kind != type->kind)) {
    report_error(parser, loc, "'enum' underlying type incompatible with previous declaration");
  } else if (!tag->has_fixed_type) {
    tag->has_fixed_type = true;
    set_underlying_type(tag, type);
    tag_complete(tag);
  }
}

const Type *parse_tagged_type(Parser *parser, Token keyword) {
  TagKind kind = keyword.kind - KEYWORD_STRUCT;
  Attributes attributes = {0};
  parse_attributes(parser, &attributes);
  SourceLoc loc = here(parser);
  Identifier *name = peek(parser) == TOKEN_IDENTIFIER ? expect_identifier(parser) : NULL;
  const Type *fixed_type = kind == TAG_ENUM ? parse_fixed_type(parser) : NULL;
  if (!name && peek(parser) != TOKEN_LEFT_BRACE) {
    missing_punctuator(parser, TOKEN_LEFT_BRACE);
    return error_type(parser);
  }
  Tag *tag = resolve_tag(parser, kind, name, loc);
  if (!tag) return error_type(parser);
  if (fixed_type) fix_enum_type(parser, tag, fixed_type, loc);
  if (peek(parser) != TOKEN_LEFT_BRACE) return tag->type;

  tag->loc = loc;
  tag->is_being_defined = true;
  enter_nesting(parser);
  if (kind == TAG_ENUM)
    parse_enum_body(parser, tag, &attributes);
  else
    parse_record_body(parser, tag, &attributes);
  leave_nesting(parser);
  tag->is_being_defined = false;
  tag->is_defined = true;
  tag->is_deprecated = has_attribute(&attributes, ATTRIBUTE_DEPRECATED);
  tag->may_be_unused = has_attribute(&attributes, ATTRIBUTE_UNUSED);
  adorn_type(parser, tag->type, &attributes, loc);
  tag_complete(tag);
  if (parser->code->describes) outline_tag(parser, tag);
  Symbol *symbol = name ? name->tag : NULL;
  return symbol && symbol->type == tag->type ? merge_repeated_tag(parser, symbol) : tag->type;
}
