// --type: the members of a type, and the padding between them. Places are counted in bits.
#include "view/layout.h"

// Past either of these, a member's own members are not listed.
enum { DEEPEST_MEMBER = 8, MOST_ROWS = 1 << 16 };

typedef struct {
  const char *name; // NULL for padding
  const char *type;
  uint64_t offset;
  uint64_t size;
  bool is_bit_field;
  unsigned depth;
} MemberRow;

typedef struct {
  Program *program;
  Arena *arena;
  const DataType *type;
  VECTOR(MemberRow) rows;
} Shape;

static bool is_record(const DataType *type) {
  return type->kind == DATA_STRUCT || type->kind == DATA_UNION;
}

// Padding is told in whole bytes where it can be, so a gap may take three rows.
static void add_padding(Shape *shape, uint64_t from, uint64_t to, unsigned depth) {
  uint64_t first_byte = MIN(align_up(from, 8), to);
  uint64_t cuts[] = {from, first_byte, MAX(to - to % 8, first_byte), to};
  for (size_t i = 0; from < to && i + 1 < COUNT_OF(cuts); i++) {
    MemberRow row = {
        .offset = cuts[i], .size = cuts[i + 1] - cuts[i], .is_bit_field = i != 1, .depth = depth};
    if (row.size) VECTOR_PUSH_IN(shape->arena, &shape->rows, row);
  }
}

static void add_members(Shape *shape, const DataType *record, uint64_t start, unsigned depth) {
  const DataMembers *members = data_type_members(shape->program, record);
  uint64_t end = start;
  for (uint32_t i = 0; i < members->count; i++) {
    const DataMember *member = &members->items[i];
    MemberRow row = {member->name ? member->name : "(unnamed)",
                     data_type_spelling(shape->program, member->type),
                     start + member->bit_offset,
                     member->bit_size ? member->bit_size : member->type->size * 8,
                     member->bit_size,
                     depth};
    add_padding(shape, end, row.offset, depth);
    VECTOR_PUSH_IN(shape->arena, &shape->rows, row);
    const DataType *inner = data_type_plain(member->type);
    if (is_record(inner) && depth < DEEPEST_MEMBER && shape->rows.count < MOST_ROWS) {
      add_members(shape, inner, row.offset, depth + 1);
    }
    end = MAX(end, row.offset + row.size);
  }
  add_padding(shape, end, start + record->size * 8, depth);
}

static uint64_t padding_of(const Shape *shape) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < shape->rows.count; i++) {
    if (!shape->rows.items[i].name && !shape->rows.items[i].depth)
      bits += shape->rows.items[i].size;
  }
  return bits / 8;
}

static const char *heading_of(const Shape *shape) {
  Program *program = shape->program;
  Arena *arena = shape->arena;
  const DataType *type = shape->type;
  const char *name = data_type_spelling(program, type);
  if (type->kind == DATA_TYPEDEF)
    name = joined(arena, name, " = ", data_type_spelling(program, data_type_plain(type)));
  if (!type->has_size)
    return joined(arena, name, "  ", "size unknown: the type is not complete here");
  uint64_t alignment = data_type_alignment(program, type);
  const char *aligned = alignment ? decimal_text(arena, alignment) : "unknown (packed)";
  if (data_type_may_be_packed(program, type))
    aligned = arena_format(arena, "at most %s (its compiler does not record packing)", aligned);
  const char *heading =
      arena_format(arena, "%s  size %s, align %s", name, decimal_text(arena, type->size), aligned);
  return padding_of(shape) ? arena_format(arena, "%s, %s of padding", heading,
                                          counted(arena, padding_of(shape), "byte"))
                           : heading;
}

static void print_shape(const Shape *shape, Buffer *out) {
  Arena *arena = shape->arena;
  print_prose(out, "%s", heading_of(shape));
  Table table = table_new(arena, "  ", "rrll");
  if (shape->rows.count) TABLE_ROW(&table, "OFFSET", "SIZE", "MEMBER", "TYPE");
  for (const MemberRow *row = shape->rows.items; row < shape->rows.items + shape->rows.count;
       row++) {
    const char *offset = decimal_text(arena, row->offset / 8);
    if (row->is_bit_field)
      offset = arena_format(arena, "%s bit %u", offset, (unsigned)(row->offset % 8));
    TABLE_ROW(
        &table, offset,
        row->is_bit_field ? counted(arena, row->size, "bit") : decimal_text(arena, row->size / 8),
        arena_format(arena, "%*s%s", (int)row->depth * 2, "", row->name ? row->name : "(padding)"),
        row->type);
  }
  table_print(&table, out);
}

static void write_shape(const Shape *shape, Json *json) {
  uint64_t alignment = data_type_alignment(shape->program, shape->type);
  json_open_object(json, NULL);
  json_string(json, "name", data_type_spelling(shape->program, shape->type));
  json_if_known(json, "size", shape->type->has_size, (int64_t)shape->type->size);
  json_if_known(json, "alignment", alignment, (int64_t)alignment);
  json_bool(json, "may_be_packed", data_type_may_be_packed(shape->program, shape->type));
  json_open_array(json, "members");
  for (const MemberRow *row = shape->rows.items; row < shape->rows.items + shape->rows.count;
       row++) {
    json_open_object(json, NULL);
    json_string(json, "name", row->name);
    json_string(json, "type", row->type);
    json_unsigned(json, "depth", row->depth);
    json_unsigned(json, "offset", row->offset / 8);
    json_if_known(json, "size", !row->is_bit_field, (int64_t)(row->size / 8));
    json_unsigned(json, "bit_offset", row->offset);
    json_unsigned(json, "bit_size", row->size);
    json_close_object(json);
  }
  json_close_array(json);
  json_close_object(json);
}

typedef VECTOR(Shape) Shapes;

// Each unit has its own copy of a type, and two types of one name may differ. The text tells which.
static void add_shape(Shapes *shapes, Map *seen, Shape shape) {
  const DataType *plain = data_type_plain(shape.type);
  if (is_record(plain) && plain->has_size) add_members(&shape, plain, 0, 0);
  Buffer text = {0};
  print_shape(&shape, &text);
  void **is_seen =
      map_slot(seen, (Text){arena_copy(shape.arena, text.bytes, text.length), text.length});
  if (!*is_seen) VECTOR_PUSH_IN(shape.arena, shapes, shape);
  *is_seen = seen;
  buffer_free(&text);
}

static Shapes find_shapes(const LayoutPage *page, Suggestion *near) {
  Shapes shapes = {0};
  Shape incomplete = {0};
  Map seen = {0};
  for (uint32_t i = 0; i < page->subject->program_count; i++) {
    Program *program = &page->subject->programs[i];
    DataTypes types = program_find_types(program, near->wanted.bytes, near);
    for (uint32_t j = 0; j < types.count; j++) {
      Shape shape = {program, page->request->arena, .type = types.items[j]};
      if (shape.type->has_size) add_shape(&shapes, &seen, shape);
      if (!shape.type->has_size) incomplete = shape;
    }
  }
  if (!shapes.count && incomplete.type) add_shape(&shapes, &seen, incomplete);
  map_free(&seen);
  return shapes;
}

bool show_type(const LayoutPage *page, const char *spelling) {
  ViewRequest *request = page->request;
  Suggestion near = {.wanted = text_of(spelling)};
  Shapes shapes = find_shapes(page, &near);
  if (!shapes.count) {
    const char *hint =
        !page->subject->programs->lines ? "there is no debug information, which -g adds"
        : near.best.length
            ? arena_format(request->arena, "did you mean '%.*s'?", TEXT_ARGS(near.best))
            : "debug information has only the types that the program uses";
    view_fail(request, VIEW_FAILED, "no type '%s': %s", spelling, hint);
    return false;
  }
  if (page->json) json_open_array(page->json, "types");
  for (uint32_t i = 0; i < shapes.count; i++) {
    if (page->json) {
      write_shape(&shapes.items[i], page->json);
    } else {
      part_from_last(request->out);
      print_shape(&shapes.items[i], request->out);
    }
  }
  if (page->json) json_close_array(page->json);
  return true;
}
