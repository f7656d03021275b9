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
  return is_c23(parser) && tag->is_defined;
}

// The definition that the one in hand repeats in the same scope, if any.
static const Tag *repeated_tag(const Symbol *symbol) {
  const Symbol *old = symbol ? symbol->shadowed : NULL;
  return old && old->depth == symbol->depth ? old->type->tag : NULL;
}

static const Type *merge_repeated_tag(Parser *parser, Symbol *symbol) {
  Tag *tag = symbol->type->tag;
  const Tag *repeated = repeated_tag(symbol);
  if (!repeated)
    tag_merge_with_any(parser, tag);
  else if (!tag_merge(tag, repeated, true))
    report_redefinition(parser, repeated, symbol->loc);
  symbol->type = tag->type->plain;
  return symbol->type;
}

// A definition, or a declaration of the tag alone, looks only in the current scope.
static Tag *resolve_tag(Parser *parser, TagKind kind, Identifier *name, bool states_type,
                        SourceLoc loc) {
  const Symbol *symbol = name ? name->tag : NULL;
  bool is_definition = peek(parser) == TOKEN_LEFT_BRACE;
  bool is_declaration = peek(parser) == TOKEN_SEMICOLON && (kind != TAG_ENUM || states_type);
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
    if (tag->is_deprecated && !is_definition && !is_declaration)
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

static void check_enum_head(Parser *parser, const Tag *tag, bool states_type, SourceLoc loc) {
  bool is_definition = peek(parser) == TOKEN_LEFT_BRACE;
  if (is_definition && tag->has_fixed_type && !states_type)
    report_error(parser, loc, "'enum' declared with but defined without fixed underlying type");
  else if (!is_definition && states_type && peek(parser) != TOKEN_SEMICOLON)
    report_error(parser, loc, "'enum' underlying type may not be specified here");
  else if (!is_definition && !tag->type->is_complete)
    report_extension(parser, loc, "ISO C forbids forward references to 'enum' types");
}

static void note_attributes(Tag *tag, const Attributes *attributes) {
  tag->is_deprecated |= has_attribute(attributes, ATTRIBUTE_DEPRECATED);
  tag->may_be_unused |= has_attribute(attributes, ATTRIBUTE_UNUSED);
  tag->is_no_discard |= has_attribute(attributes, ATTRIBUTE_NO_DISCARD);
}

const Type *parse_tagged_type(Parser *parser, Token keyword) {
  TagKind kind = keyword.kind - KEYWORD_STRUCT;
  Attributes attributes = {0};
  bool is_standard = at_standard_attribute(parser);
  parse_attributes(parser, &attributes);
  SourceLoc loc = here(parser);
  Identifier *name = peek(parser) == TOKEN_IDENTIFIER ? expect_identifier(parser) : NULL;
  const Type *fixed_type = kind == TAG_ENUM ? parse_fixed_type(parser) : NULL;
  if (!name && peek(parser) != TOKEN_LEFT_BRACE) {
    missing_punctuator(parser, TOKEN_LEFT_BRACE);
    return error_type(parser);
  }
  Tag *tag = resolve_tag(parser, kind, name, fixed_type, loc);
  if (!tag) return error_type(parser);
  if (fixed_type) {
    report_before(parser, STANDARD_C23, loc,
                  "ISO C does not support specifying 'enum' underlying types before C2X");
    fix_enum_type(parser, tag, fixed_type, loc);
  }
  if (kind == TAG_ENUM) check_enum_head(parser, tag, fixed_type, loc);
  // Unlike the standard's, GNU's attributes count only in a definition.
  if (peek(parser) == TOKEN_SEMICOLON && is_standard) note_attributes(tag, &attributes);
  if (peek(parser) != TOKEN_LEFT_BRACE) return tag->type;

  tag->loc = loc;
  tag->is_being_defined = true;
  enter_nesting(parser);
  if (kind == TAG_ENUM)
    parse_enum_body(parser, tag, name ? repeated_tag(name->tag) : NULL, &attributes);
  else
    parse_record_body(parser, tag, &attributes);
  leave_nesting(parser);
  tag->is_being_defined = false;
  tag->is_defined = true;
  note_attributes(tag, &attributes);
  adorn_type(parser, tag->type, &attributes, loc);
  tag_complete(tag);
  if (parser->code->describes) outline_tag(parser, tag);
  Symbol *symbol = name && is_c23(parser) ? name->tag : NULL;
  return symbol && symbol->type == tag->type ? merge_repeated_tag(parser, symbol) : tag->type;
}
