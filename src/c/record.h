// Structs, unions and enums: their tags, their definitions, and the layout of members.
#ifndef VITRO_C_RECORD_H
#define VITRO_C_RECORD_H

#include "c/attribute.h"

// What follows the keyword struct, union or enum.
const Type *parse_tagged_type(Parser *parser, Token keyword);

// From the '{' to the attributes after the '}'. `attributes` are those that came before.
void parse_record_body(Parser *parser, Tag *tag, Attributes *attributes);

// `repeated` is an earlier definition in the same scope, whose enumerators may come again, or NULL.
void parse_enum_body(Parser *parser, Tag *tag, const Tag *repeated, Attributes *attributes);

// Each makes a tag that was just defined one with an earlier tag, if their definitions agree.
bool tag_merge(const Tag *tag, const Tag *earlier, bool wants_same);
void tag_merge_with_any(Parser *parser, Tag *tag);

// Makes the enum another name for the integer type.
void set_underlying_type(Tag *tag, const Type *integer);

// Gives each member its place, and the tag's type its size and alignment. Until then, the alignment
// of a member is only what its attributes ask for.
void lay_out_record(Parser *parser, Tag *tag, const Attributes *attributes);

// Reports duplicate members and prepares for find_member, once. parse_record_body leaves it undone
// for a body with no tag that a ';' follows: its members belong to the record around it, if any.
void index_members(Parser *parser, Tag *tag);

// A member, and the anonymous ones that it lies in, from the innermost outwards.
typedef struct MemberPath {
  const Member *member; // NULL if there is none
  const struct MemberPath *outer;
} MemberPath;

MemberPath search_members(const Tag *tag, Identifier *name);

static inline MemberPath find_member(const Tag *tag, Identifier *name) {
  // Most names belong to one struct, so the place where this one was found last is tried first.
  if (name->member_hint < tag->count && tag->members[name->member_hint].name == name->name)
    return (MemberPath){&tag->members[name->member_hint], NULL};
  return search_members(tag, name);
}

void report_no_member(Parser *parser, const Type *record, const Identifier *name, SourceLoc loc);

#endif
