// The line table, .debug_line: which place in the source each instruction came from.
//
// The table is a program for a small machine whose registers are the columns of a row. Each
// section's rows make one sequence. Most rows take one byte, a "special" opcode, which advances
// both the address and the line.
#include <stdlib.h>

#include "dwarf/state.h"

enum {
  OPCODE_BASE = DW_LNS_set_isa + 1,
  LINE_BASE = -5,
  LINE_RANGE = 14,
  CONST_ADVANCE = (UINT8_MAX - OPCODE_BASE) / LINE_RANGE
};

static Text copy_text(Arena *arena, Text text) {
  return text_of(arena_string(arena, text.bytes, text.length));
}

bool line_has_file(const Dwarf *dwarf, uint32_t number) {
  return number < dwarf->lines.files.count && dwarf->lines.files.items[number].name.bytes;
}

void line_define_file(Dwarf *dwarf, uint32_t number, LineFile file, SourceLoc loc) {
  Lines *lines = &dwarf->lines;
  Object *object = dwarf->object;
  if (number >= LINE_MOST_FILES) {
    diag_error(object->diag, loc, "a file's number must be below %d", LINE_MOST_FILES);
    return;
  }
  if (line_has_file(dwarf, number) && !text_equal(lines->files.items[number].name, file.name)) {
    diag_error(object->diag, loc, "file %u is already \"%s\"", number,
               lines->files.items[number].name.bytes);
    return;
  }
  while (lines->files.count <= number) VECTOR_PUSH(&lines->files, (LineFile){0});
  file.directory = copy_text(&object->arena, file.directory);
  file.name = copy_text(&object->arena, file.name);
  lines->files.items[number] = file;
}

void line_expect_rows(Dwarf *dwarf, uint32_t count) {
  VECTOR_RESERVE(&dwarf->lines.rows, (size_t)dwarf->lines.rows.count + count);
}

void line_add_row(Dwarf *dwarf, LineRow row, ObjSymbolId label) {
  VECTOR_PUSH(&dwarf->lines.rows, (PlacedRow){row, label});
}

void line_renumber_files(Dwarf *dwarf, uint32_t count, const uint32_t *numbers) {
  PlacedRow *rows = dwarf->lines.rows.items;
  for (uint32_t i = dwarf->lines.rows.count - count; i < dwarf->lines.rows.count; i++)
    rows[i].row.file = numbers[rows[i].row.file];
}

static void put_string(Buffer *out, Text text) {
  buffer_text(out, text);
  buffer_byte(out, '\0');
}

// The header's two lists. Directory 0 is the one that the compiler ran in.
typedef struct {
  VECTOR(Text) directories;
  Map directory_numbers;
  Buffer files;
} Paths;

static uintptr_t directory_number(Paths *paths, Text directory) {
  if (!directory.length || text_equal(directory, paths->directories.items[0])) return 0;
  void **slot = map_slot(&paths->directory_numbers, directory);
  if (!*slot) {
    *slot = (void *)(uintptr_t)paths->directories.count;
    VECTOR_PUSH(&paths->directories, directory);
  }
  return (uintptr_t)*slot;
}

// A file with no directory of its own gives up the front of its name for one.
static void add_file_entry(Paths *paths, LineFile file, unsigned version, bool has_md5) {
  if (!file.name.length) file.name = TEXT("<unknown>");
  const char *slash = memrchr(file.name.bytes, '/', file.name.length - 1);
  if (!file.directory.length && slash && slash > file.name.bytes) {
    file.directory = (Text){file.name.bytes, (size_t)(slash - file.name.bytes)};
    file.name = (Text){slash + 1, file.name.length - file.directory.length - 1};
  }
  put_string(&paths->files, file.name);
  obj_append_leb128(&paths->files, (int64_t)directory_number(paths, file.directory), false);
  if (version < 5) buffer_fill(&paths->files, 0, 2); // its time and size are unknown
  if (has_md5) buffer_append(&paths->files, file.md5, sizeof file.md5);
}

static void put_paths(const Dwarf *dwarf, Buffer *out, unsigned version) {
  const LineFile *files = dwarf->lines.files.items;
  uint32_t count = dwarf->lines.files.count;
  LineFile unit = files[line_has_file(dwarf, 0) || count == 1 ? 0 : 1];
  bool has_md5 = version >= 5 && unit.has_md5;
  for (uint32_t i = 1; i < count; i++) has_md5 &= files[i].has_md5;

  Paths paths = {0};
  bool knows_directory = version >= 5 && line_has_file(dwarf, 0) && unit.directory.length;
  VECTOR_PUSH(&paths.directories, knows_directory ? unit.directory : TEXT("."));
  if (version >= 5) add_file_entry(&paths, unit, version, has_md5);
  for (uint32_t i = 1; i < count; i++) add_file_entry(&paths, files[i], version, has_md5);

  if (version >= 5) {
    buffer_append(out, (char[]){1, DW_LNCT_path, DW_FORM_string}, 3);
    obj_append_leb128(out, paths.directories.count, false);
  }
  for (uint32_t i = version < 5; i < paths.directories.count; i++)
    put_string(out, paths.directories.items[i]);
  if (version >= 5) {
    static const char format[] = {DW_LNCT_path,  DW_FORM_string, DW_LNCT_directory_index,
                                  DW_FORM_udata, DW_LNCT_MD5,    DW_FORM_data16};
    int columns = has_md5 ? 3 : 2;
    buffer_byte(out, columns);
    buffer_append(out, format, 2 * (size_t)columns);
    obj_append_leb128(out, count, false);
    buffer_text(out, buffer_contents(&paths.files));
  } else {
    buffer_byte(out, '\0');
    put_string(out, buffer_contents(&paths.files));
  }
  VECTOR_FREE(&paths.directories);
  map_free(&paths.directory_numbers);
  buffer_free(&paths.files);
}

static void put_header(const Dwarf *dwarf, Buffer *out, unsigned unit_log2) {
  static const char operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
  Object *object = dwarf->object;
  unsigned version = dwarf_version(dwarf);
  obj_integer(object, version, sizeof(uint16_t));
  if (version >= 5) obj_integer(object, object->machine->address_size, 2); // and no segments
  size_t start = dwarf_begin_length(object);
  buffer_byte(out, 1 << unit_log2);
  if (version >= 4) buffer_byte(out, 1); // operations in an instruction
  buffer_byte(out, true);                // whether rows start as statements
  buffer_append(out, (char[]){(char)LINE_BASE, LINE_RANGE, OPCODE_BASE}, 3);
  buffer_append(out, operand_counts, sizeof operand_counts);
  put_paths(dwarf, out, version);
  dwarf_end_length(object, start);
}

static inline void put_operation(Buffer *out, uint8_t opcode, int64_t operand) {
  buffer_byte(out, opcode);
  obj_append_leb128(out, operand, opcode == DW_LNS_advance_line);
}

static void put_extended(Buffer *out, uint8_t opcode, unsigned operand_size) {
  buffer_append(out, (char[]){0, (char)(1 + operand_size), (char)opcode}, 3);
}

// Advances, and adds a row to the table.
static void put_advance(Buffer *out, uint32_t distance, int64_t lines) {
  if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
    put_operation(out, DW_LNS_advance_line, lines);
    lines = 0;
  }
  unsigned opcode = (unsigned)(lines - LINE_BASE) + OPCODE_BASE;
  uint32_t reach = (UINT8_MAX - opcode) / LINE_RANGE;
  if (distance > reach + CONST_ADVANCE) {
    put_operation(out, DW_LNS_advance_pc, distance);
    distance = 0;
  } else if (distance > reach) {
    buffer_byte(out, DW_LNS_const_add_pc);
    distance -= CONST_ADVANCE;
  }
  buffer_byte(out, distance || lines ? (int)(opcode + distance * LINE_RANGE) : DW_LNS_copy);
}

static void put_columns(Buffer *out, const LineRow *row, const LineRow *previous) {
  if (row->file != previous->file) put_operation(out, DW_LNS_set_file, row->file);
  if (row->column != previous->column) put_operation(out, DW_LNS_set_column, row->column);
  if (row->discriminator) {
    put_extended(out, DW_LNE_set_discriminator, obj_leb128_size(row->discriminator, false));
    obj_append_leb128(out, row->discriminator, false);
  }
  if ((row->flags ^ previous->flags) & LINE_IS_STATEMENT) buffer_byte(out, DW_LNS_negate_stmt);
  if (row->flags & LINE_BASIC_BLOCK) buffer_byte(out, DW_LNS_set_basic_block);
  if (row->flags & LINE_PROLOGUE_END) buffer_byte(out, DW_LNS_set_prologue_end);
  if (row->flags & LINE_EPILOGUE_BEGIN) buffer_byte(out, DW_LNS_set_epilogue_begin);
}

static uint32_t section_of(const Object *object, const PlacedRow *row) {
  return obj_symbol(object, row->label)->section;
}

// Writes the first section's rows, and returns the rest. A reader counts views as this does: from
// zero at each new address, and again after DW_LNE_set_address.
static const PlacedRow *put_sequence(Object *object, Buffer *out, const PlacedRow *rows,
                                     const PlacedRow *end, unsigned unit_log2) {
  static const LineRow start = {.file = 1, .line = 1, .flags = LINE_IS_STATEMENT};
  const LineRow *previous = &start;
  uint32_t address = 0;
  int64_t view = 0;
  const ObjSection *section = object->sections.items[section_of(object, rows)];
  const PlacedRow *placed = rows;
  for (; placed < end && section_of(object, placed) == section->index; placed++) {
    const LineRow *row = &placed->row;
    uint32_t distance = obj_address(object, placed->label) - address;
    address += distance;
    view = distance ? 0 : view + 1;
    put_columns(out, row, previous);
    if (placed == rows || (row->flags & LINE_RESETS_VIEW && !distance)) {
      put_extended(out, DW_LNE_set_address, object->machine->address_size);
      obj_value(object, (ObjValue){.symbol = placed->label}, object->machine->address_size, 0);
      distance = 0;
      view = 0;
    }
    put_advance(out, distance >> unit_log2, (int64_t)row->line - previous->line);
    if (row->view && obj_check_undefined(object, row->view, 0))
      obj_define_number(object, row->view, (uint32_t)view);
    previous = row;
  }
  if (section->size > address)
    put_operation(out, DW_LNS_advance_pc, (int64_t)(section->size - address) >> unit_log2);
  put_extended(out, DW_LNE_end_sequence, 0);
  return placed;
}

// Labels are numbered in order of making, which keeps rows at one address in order.
static int compare_places(const void *a, const void *b, void *context) {
  ObjSymbolId left_id = ((const PlacedRow *)a)->label;
  ObjSymbolId right_id = ((const PlacedRow *)b)->label;
  const ObjSymbol *left = obj_symbol(context, left_id);
  const ObjSymbol *right = obj_symbol(context, right_id);
  if (left->section != right->section) return left->section < right->section ? -1 : 1;
  if (left->fragment != right->fragment) return left->fragment < right->fragment ? -1 : 1;
  if (left->offset != right->offset) return left->offset < right->offset ? -1 : 1;
  return left_id < right_id ? -1 : 1;
}

static bool are_in_order(Object *object, const Lines *lines) {
  const PlacedRow *rows = lines->rows.items;
  for (uint32_t i = 1; i < lines->rows.count; i++) {
    if (compare_places(&rows[i - 1], &rows[i], object) > 0) return false;
  }
  return true;
}

// In one counting pass.
static void group_by_section(const Object *object, Lines *lines) {
  const PlacedRow *rows = lines->rows.items;
  PlacedRow *grouped = heap_alloc(lines->rows.count * sizeof *grouped);
  uint32_t *ends = heap_zeroed(object->sections.count + 1, sizeof *ends);
  for (uint32_t i = 0; i < lines->rows.count; i++) ends[section_of(object, &rows[i]) + 1]++;
  for (uint32_t i = 1; i < object->sections.count; i++) ends[i] += ends[i - 1];
  for (uint32_t i = 0; i < lines->rows.count; i++)
    grouped[ends[section_of(object, &rows[i])]++] = rows[i];
  heap_free(ends);
  heap_free(lines->rows.items);
  lines->rows.items = grouped;
  lines->rows.capacity = lines->rows.count;
}

// Most units have all their code in one section, and only subsections leave a group out of order.
static void sort_rows(Object *object, Lines *lines) {
  if (are_in_order(object, lines)) return;
  group_by_section(object, lines);
  if (are_in_order(object, lines)) return;
  qsort_r(lines->rows.items, lines->rows.count, sizeof(PlacedRow), compare_places, object);
}

static void put_sequences(Object *object, Lines *lines, Buffer *out, unsigned unit_log2) {
  obj_address(object, lines->rows.items[0].label); // joins the subsections
  sort_rows(object, lines);
  const PlacedRow *end = lines->rows.items + lines->rows.count;
  for (const PlacedRow *rows = lines->rows.items; rows < end;)
    rows = put_sequence(object, out, rows, end, unit_log2);
}

// Addresses count instructions, unless data has put a row or a section's end between two.
static unsigned address_unit_log2(Object *object, const Lines *lines) {
  uint64_t bits = MAX(object->machine->instruction_size, 1);
  for (uint32_t i = 0; bits % 2 == 0 && i < lines->rows.count; i++) {
    bits |= obj_address(object, lines->rows.items[i].label);
    bits |= object->sections.items[section_of(object, &lines->rows.items[i])]->size;
  }
  return lowest_bit(bits);
}

void lines_write(Dwarf *dwarf) {
  Lines *lines = &dwarf->lines;
  Object *object = dwarf->object;
  if (!lines->files.count) return;
  ObjSection *section = obj_section(object, TEXT(".debug_line"));
  if (section->bytes.length) {
    if (lines->rows.count)
      diag_error(object->diag, 0, ".loc makes .debug_line, which has contents of its own too");
    return;
  }
  obj_switch(object, section);
  size_t start = dwarf_begin_length(object);
  unsigned unit_log2 = address_unit_log2(object, lines);
  put_header(dwarf, &section->bytes, unit_log2);
  if (lines->rows.count) put_sequences(object, lines, &section->bytes, unit_log2);
  dwarf_end_length(object, start);
}
