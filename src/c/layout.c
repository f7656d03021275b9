// The layout of structs and unions, by the System V rules as gcc applies them.
//
// A bit-field starts at the next free bit, unless it would then span more aligned units than its
// type does. Packing, by attribute or by pragma, lifts that rule.
//
// A member of variable size makes all later offsets variable. They are then a computed base, of
// which some alignment is known, plus a fixed part.
#include "c/declaration.h"
#include "c/expression.h"
#include "c/record.h"

typedef struct {
  Parser *parser;
  SourceLoc loc;
  bool is_packed;
  uint64_t pack_limit; // or 0
  uint64_t alignment;
  Wide position; // in bits
  const Expr *base;
  uint64_t base_alignment;
} Layout;

static Wide round_up(Wide bits, uint64_t alignment) {
  Wide unit = (Wide)alignment * 8;
  return (bits + unit - 1) & ~(unit - 1);
}

static uint64_t limited(const Layout *layout, uint64_t alignment) {
  return layout->pack_limit ? MIN(alignment, layout->pack_limit) : alignment;
}

// ---- Variable offsets

static const Expr *add_constant(const Layout *layout, ExprKind kind, const Expr *size,
                                uint64_t bytes) {
  Parser *parser = layout->parser;
  return binary_operation(parser, kind, size, size_constant(parser, bytes, layout->loc),
                          layout->loc);
}

static const Expr *bytes_so_far(const Layout *layout) {
  uint64_t fixed = round_up(layout->position, 1) / 8;
  if (!layout->base) return size_constant(layout->parser, fixed, layout->loc);
  return add_constant(layout, EXPR_ADD, layout->base, fixed);
}

static void rebase(Layout *layout, const Expr *base, uint64_t known_alignment) {
  layout->base = save_size(layout->parser, base);
  layout->base_alignment = known_alignment;
  layout->position = 0;
}

static void align_position(Layout *layout, uint64_t alignment) {
  if (!layout->base || alignment <= layout->base_alignment) {
    layout->position = round_up(layout->position, alignment);
    return;
  }
  const Expr *padded = add_constant(layout, EXPR_ADD, bytes_so_far(layout), alignment - 1);
  rebase(layout, add_constant(layout, EXPR_AND, padded, -alignment), alignment);
}

static const Expr *larger_size(const Layout *layout, const Expr *a, const Expr *b) {
  Parser *parser = layout->parser;
  if (!a) return b;
  const Expr *is_greater = binary_operation(parser, EXPR_GREATER, a, b, layout->loc);
  return save_size(parser, make_conditional(parser, is_greater, a, b, layout->loc));
}

// ---- Members

static void take_place(Layout *layout, Member *member, Wide bits) {
  member->offset = layout->position / 8;
  member->bit_offset = layout->position % 8;
  member->variable_offset = layout->base;
  layout->position += bits;
}

static bool spans_too_many_units(const Layout *layout, const Member *member) {
  uint64_t unit = type_alignment(member->type) * 8;
  uint64_t start = (uint64_t)layout->position & (unit - 1);
  return (start + member->bit_width + unit - 1) / unit > member->type->size * 8 / unit;
}

static void place_bit_field(Layout *layout, Member *member, bool is_packed, uint64_t requested) {
  uint64_t natural = type_alignment(member->type);
  if (!member->bit_width) {
    // Only the command line's limit applies to these, not the pragma's.
    uint64_t limit = layout->parser->options->pack_limit;
    uint64_t alignment = limit ? MIN(natural, limit) : MAX(natural, requested);
    align_position(layout, alignment);
    if (layout->parser->target->unnamed_bit_fields_align)
      layout->alignment = MAX(layout->alignment, alignment);
  } else {
    if (requested) align_position(layout, limited(layout, requested));
    bool is_unknown = layout->base && layout->base_alignment < natural;
    if (!is_packed && !layout->pack_limit && (is_unknown || spans_too_many_units(layout, member)))
      align_position(layout, natural);
  }
  if (is_packed && !layout->pack_limit) natural = 1;
  member->alignment_log2 = lowest_bit(limited(layout, MAX(natural, requested)));
  if (member->name || layout->parser->target->unnamed_bit_fields_align)
    layout->alignment = MAX(layout->alignment, 1U << member->alignment_log2);
  take_place(layout, member, member->bit_width);
}

static void place_member(Layout *layout, Member *member) {
  const Type *type = member->type;
  bool is_packed = layout->is_packed || member->is_packed;
  uint64_t requested = member->has_user_alignment ? 1U << member->alignment_log2 : 0;
  if (member->is_bit_field) {
    place_bit_field(layout, member, is_packed, requested);
    return;
  }
  uint64_t natural = is_packed ? 1 : type_alignment(type);
  uint64_t alignment = limited(layout, MAX(natural, requested));
  member->alignment_log2 = lowest_bit(alignment);
  layout->alignment = MAX(layout->alignment, alignment);
  align_position(layout, alignment);
  take_place(layout, member, (Wide)type->size * 8);
  if (!type->is_variable_size) return;
  const Expr *size = size_of(layout->parser, type, layout->loc);
  rebase(layout,
         binary_operation(layout->parser, EXPR_ADD, bytes_so_far(layout), size, layout->loc),
         MIN(alignment, type_alignment(type)));
}

static void place_union_members(Layout *layout, const Tag *tag) {
  Wide largest = 0;
  const Expr *largest_variable = NULL;
  for (uint32_t i = 0; i < tag->count; i++) {
    place_member(layout, &tag->members[i]);
    largest = MAX(largest, layout->position);
    if (layout->base) largest_variable = larger_size(layout, largest_variable, layout->base);
    layout->position = 0;
    layout->base = NULL;
  }
  layout->position = largest;
  if (largest_variable)
    rebase(layout, larger_size(layout, largest_variable, bytes_so_far(layout)), 1);
}

// ---- Runs of bit-fields

static bool has_bits(const Member *member) { return member->is_bit_field && member->bit_width; }

// A run also owns the padding after it, so that its accesses can be wider and fewer.
static uint64_t end_of_run(const Tag *tag, uint32_t after) {
  const Member *last = &tag->members[after - 1];
  uint64_t end = last->offset + (last->bit_offset + last->bit_width + 7) / 8;
  bool is_followed = tag->kind == TAG_STRUCT && after < tag->count;
  if (tag->type->is_variable_size) return end;
  uint64_t limit = is_followed ? tag->members[after].offset : tag->type->size;
  return MIN(limit, end + sizeof(Wide));
}

static void mark_runs(const Tag *tag) {
  Member *members = tag->members;
  for (uint32_t first = 0, after; first < tag->count; first = after) {
    after = first + 1;
    if (!has_bits(&members[first])) continue;
    while (tag->kind == TAG_STRUCT && after < tag->count && has_bits(&members[after]) &&
           members[after].variable_offset == members[first].variable_offset)
      after++;
    uint64_t end = end_of_run(tag, after);
    for (uint32_t i = first; i < after; i++) {
      members[i].run_bytes_before = members[i].offset - members[first].offset;
      members[i].run_size = end - members[first].offset;
    }
  }
}

void lay_out_record(Parser *parser, Tag *tag, const Attributes *attributes) {
  Type *type = tag->type;
  Layout layout = {.parser = parser,
                   .loc = tag->loc,
                   .is_packed = has_attribute(attributes, ATTRIBUTE_PACKED),
                   .pack_limit = parser->pragmas.pack_limit,
                   .alignment = MAX(1, requested_alignment(attributes))};
  if (tag->kind == TAG_UNION) {
    place_union_members(&layout, tag);
  } else {
    for (uint32_t i = 0; i < tag->count; i++) place_member(&layout, &tag->members[i]);
  }
  align_position(&layout, layout.alignment);
  for (uint32_t i = 0; i < tag->count; i++) {
    const Member *member = &tag->members[i];
    type->is_variably_modified |= member->type->is_variably_modified;
    type->has_user_alignment |= member->has_user_alignment || member->type->has_user_alignment;
  }
  type->alignment_log2 = lowest_bit(layout.alignment);
  type->is_complete = true;
  if (layout.base) {
    type->is_variable_size = true;
    tag->variable_size = save_size(parser, bytes_so_far(&layout));
  } else if (layout.position / 8 > type_size_limit(parser)) {
    report_error(parser, tag->loc, "type %s is too large", quoted_type(parser, type));
  } else {
    type->size = layout.position / 8;
  }
  mark_runs(tag);
}
