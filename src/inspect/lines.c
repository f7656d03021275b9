// The line table and the functions' ranges, each read once into an array that is sorted by address.
//
// libdw's own search by address needs .debug_aranges, which clang does not write.
#include "inspect/lines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/search.h"

enum { DEEPEST_SCOPE = 4096 };

typedef struct {
  uint64_t start;
  uint64_t end;
  const char *name;
  uint32_t order;
} Range;

struct SourceLines {
  const Binary *binary;
  char *copy; // libdwfl relocates an object in place
  Dwfl *session;
  Dwarf *dwarf;
  Elf *placed;
  Arena arena;
  bool is_read;
  PlaceRows rows;
  PlaceRows functions;
  VECTOR(Range) ranges;
};

// Looking for separate debug files could reach the network.
static int find_no_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *path, const char *link, GElf_Word sum, char **found) {
  (void)module, (void)data, (void)name, (void)base, (void)path, (void)link, (void)sum, (void)found;
  return -1;
}

SourceLines *source_lines_open(const Binary *binary) {
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_file,
                                           .section_address = dwfl_offline_section_address};
  if (!binary_section_named(binary, ".debug_info") && !binary_section_named(binary, ".zdebug_info"))
    return NULL;
  SourceLines *lines = heap_zeroed(1, sizeof *lines);
  lines->binary = binary;
  lines->copy = memcpy(heap_alloc(binary->bytes.length), binary->bytes.bytes, binary->bytes.length);
  lines->session = dwfl_begin(&callbacks);
  Dwfl_Module *module =
      dwfl_report_offline_memory(lines->session, "", "", lines->copy, binary->bytes.length);
  dwfl_report_end(lines->session, NULL, NULL);
  Dwarf_Addr bias;
  lines->dwarf = module ? dwfl_module_getdwarf(module, &bias) : NULL;
  lines->placed = lines->dwarf ? dwfl_module_getelf(module, &bias) : NULL;
  if (lines->placed) return lines;
  source_lines_close(lines);
  return NULL;
}

void source_lines_close(SourceLines *lines) {
  if (!lines) return;
  dwfl_end(lines->session);
  heap_free(lines->copy);
  arena_free(&lines->arena);
  VECTOR_FREE(&lines->rows);
  VECTOR_FREE(&lines->functions);
  VECTOR_FREE(&lines->ranges);
  heap_free(lines);
}

void *source_lines_dwarf(const SourceLines *lines) { return lines->dwarf; }

uint64_t source_lines_shift(const SourceLines *lines, const BinarySection *section) {
  GElf_Shdr header;
  if (lines->binary->header.e_type != ET_REL ||
      !gelf_getshdr(elf_getscn(lines->placed, section->index), &header))
    return 0;
  return header.sh_addr - section->header.sh_addr;
}

static const char *whole_path(SourceLines *lines, Map *paths, const char *directory,
                              const char *path) {
  if (!path || !directory || path[0] == '/') return path;
  void **slot = map_slot(paths, text_of(path));
  if (!*slot) *slot = arena_format(&lines->arena, "%s/%s", directory, path);
  return *slot;
}

static void read_rows(SourceLines *lines, Dwarf_Die *unit) {
  Dwarf_Lines *table;
  Dwarf_Attribute attribute;
  size_t count;
  if (dwarf_getsrclines(unit, &table, &count)) return;
  const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  Map paths = {0};
  for (size_t i = 0; i < count; i++) {
    Dwarf_Line *row = dwarf_onesrcline(table, i);
    PlaceRow mark = {0};
    bool ends = false;
    dwarf_lineaddr(row, &mark.address);
    dwarf_lineendsequence(row, &ends);
    if (!ends) {
      mark.order = lines->rows.count + 1;
      mark.place.path = whole_path(lines, &paths, directory, dwarf_linesrc(row, NULL, NULL));
      dwarf_lineno(row, (int *)&mark.place.line);
      dwarf_linecol(row, (int *)&mark.place.column);
      dwarf_linediscriminator(row, &mark.place.discriminator);
      dwarf_linebeginstatement(row, &mark.place.is_statement);
      dwarf_lineprologueend(row, &mark.place.ends_prologue);
    }
    VECTOR_PUSH(&lines->rows, mark);
  }
  map_free(&paths);
}

static const char *function_name(Dwarf_Die *die) {
  Dwarf_Attribute attribute;
  const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
  return name ? name : dwarf_diename(die);
}

static void read_ranges(SourceLines *lines, Dwarf_Die *parent, unsigned depth) {
  Dwarf_Die die;
  if (depth > DEEPEST_SCOPE || dwarf_child(parent, &die)) return;
  do {
    int tag = dwarf_tag(&die);
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
      Range range = {.name = function_name(&die)};
      Dwarf_Addr base;
      for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &range.start, &range.end)) > 0;) {
        range.order = lines->ranges.count;
        if (range.start < range.end) VECTOR_PUSH(&lines->ranges, range);
      }
    }
    read_ranges(lines, &die, depth + 1);
  } while (dwarf_siblingof(&die, &die) == 0);
}

static int compare_marks(const void *a, const void *b) {
  const PlaceRow *left = a;
  const PlaceRow *right = b;
  if (left->address != right->address) return left->address < right->address ? -1 : 1;
  return (left->order > right->order) - (left->order < right->order);
}

static int compare_ranges(const void *a, const void *b) {
  const Range *left = a;
  const Range *right = b;
  if (left->start != right->start) return left->start < right->start ? -1 : 1;
  if (left->end != right->end) return left->end > right->end ? -1 : 1;
  return left->order < right->order ? -1 : 1;
}

// Ranges nest. A mark goes wherever the innermost one changes.
static void mark_functions(SourceLines *lines) {
  VECTOR(const Range *) open = {0};
  for (uint32_t i = 0; i <= lines->ranges.count; i++) {
    const Range *next = i < lines->ranges.count ? &lines->ranges.items[i] : NULL;
    while (open.count && (!next || VECTOR_LAST(&open)->end <= next->start)) {
      uint64_t end = MAX(VECTOR_LAST(&open)->end, VECTOR_LAST(&lines->functions).address);
      open.count--;
      VECTOR_PUSH(&lines->functions,
                  (PlaceRow){end, .place.function = open.count ? VECTOR_LAST(&open)->name : NULL});
    }
    if (!next) break;
    VECTOR_PUSH(&open, next);
    VECTOR_PUSH(&lines->functions, (PlaceRow){next->start, .place.function = next->name});
  }
  VECTOR_FREE(&open);
}

static void read_all(SourceLines *lines) {
  Dwarf_Die unit;
  uint8_t type;
  for (Dwarf_CU *next = NULL;
       dwarf_get_units(lines->dwarf, next, &next, NULL, &type, &unit, NULL) == 0;) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    read_rows(lines, &unit);
    read_ranges(lines, &unit, 0);
  }
  if (lines->rows.count)
    qsort(lines->rows.items, lines->rows.count, sizeof(PlaceRow), compare_marks);
  if (lines->ranges.count)
    qsort(lines->ranges.items, lines->ranges.count, sizeof(Range), compare_ranges);
  mark_functions(lines);
  lines->is_read = true;
}

static LinePlace place_at(const PlaceRows *marks, uint64_t address) {
  uint32_t index;
  FIND_FIRST(index, marks->count, marks->items[index].address > address);
  return index ? marks->items[index - 1].place : (LinePlace){0};
}

const PlaceRows *source_lines_rows(SourceLines *lines) {
  if (!lines->is_read) read_all(lines);
  return &lines->rows;
}

LinePlace source_lines_find(SourceLines *lines, const BinarySection *section, uint64_t address) {
  if (!(section->header.sh_flags & SHF_ALLOC)) return (LinePlace){0};
  if (!lines->is_read) read_all(lines);
  address += source_lines_shift(lines, section);
  LinePlace place = place_at(&lines->rows, address);
  place.function = place_at(&lines->functions, address).function;
  return place;
}
