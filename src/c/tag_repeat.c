// In C23, two definitions of a tag that say the same give the same type, in whatever scopes.
//
// The later type takes the earlier one as its `plain`, so no other part need know of this.
#include "c/record.h"
#include "c/typing.h"

// So that many unlike types of one name take linear time.
enum { MOST_CANDIDATES = 64 };

static bool tags_match(const Tag *a, const Tag *b, bool wants_same);

static bool members_match(const Member *a, const Member *b, bool wants_same) {
  if (a->name != b->name || a->offset != b->offset || a->bit_width != b->bit_width ||
      a->bit_offset != b->bit_offset || a->alignment_log2 != b->alignment_log2)
    return false;
  if ((wants_same ? types_are_same : types_are_compatible)(a->type, b->type)) return true;
  return type_is_record(a->type) && type_is_record(b->type) && !a->type->tag->name &&
         !b->type->tag->name && a->type->qualifiers == b->type->qualifiers &&
         tags_match(a->type->tag, b->type->tag, wants_same);
}

// They may come in any order.
static bool enumerators_match(const Tag *a, const Tag *b) {
  Map by_name = {0};
  for (uint32_t i = 0; i < a->count; i++)
    map_put(&by_name, text_of(a->enumerators[i].name), &a->enumerators[i]);
  bool is_match = by_name.count == b->count;
  for (uint32_t i = 0; is_match && i < b->count; i++) {
    const Enumerator *other = map_get(&by_name, text_of(b->enumerators[i].name));
    is_match = other && other->value == b->enumerators[i].value;
  }
  map_free(&by_name);
  return is_match;
}

static bool shapes_match(const Type *a, const Type *b) {
  return a->kind == b->kind && a->size == b->size && a->alignment_log2 == b->alignment_log2 &&
         a->may_alias == b->may_alias && a->is_transparent == b->is_transparent &&
         !a->is_variably_modified && !b->is_variably_modified && !a->is_variable_size &&
         !b->is_variable_size;
}

static bool tags_match(const Tag *a, const Tag *b, bool wants_same) {
  if (a->count != b->count || !shapes_match(a->type, b->type)) return false;
  if (a->kind == TAG_ENUM) return a->has_fixed_type == b->has_fixed_type && enumerators_match(a, b);
  for (uint32_t i = 0; i < a->count; i++)
    if (!members_match(&a->members[i], &b->members[i], wants_same)) return false;
  return true;
}

static void set_plain(const Tag *tag, const Type *plain) {
  Type *variant = tag->type;
  do {
    variant->plain = plain;
    variant = variant->next_variant;
  } while (variant != tag->type);
}

// For the comparison, a member that points to its own struct must count as the same in both.
bool tag_merge(const Tag *tag, const Tag *earlier, bool wants_same) {
  set_plain(tag, earlier->type->plain);
  if (tags_match(tag, earlier, wants_same)) return true;
  set_plain(tag, tag->type);
  return false;
}

void tag_merge_with_any(Parser *parser, Tag *tag) {
  void **latest = map_slot(&parser->defined_tags, text_of(tag->name));
  const Tag *earlier = *latest;
  for (int i = 0; earlier && i < MOST_CANDIDATES; i++, earlier = earlier->namesake)
    if (tag_merge(tag, earlier, false)) return;
  tag->namesake = *latest;
  *latest = tag;
}
