// The holes as text: a few lines for each.
#include <inttypes.h>

#include "view/links.h"
#include "view/table.h"

const RouteFacts route_facts[] = {
    [ROUTE_ASSEMBLER] = {"within the section", "assembler"},
    [ROUTE_DIRECT] = {"direct", "linker"},
    [ROUTE_THUNK] = {"through a thunk", "linker"},
    [ROUTE_ABSENT] = {"absent", "linker"},
    [ROUTE_PLT] = {"through the PLT", "linker"},
    [ROUTE_INDIRECT] = {"through a resolver", "linker"},
    [ROUTE_GOT] = {"through the GOT", "linker"},
    [ROUTE_COPY] = {"to a copy", "linker"},
    [ROUTE_TO_ADDRESS] = {"rewritten to direct", "linker"},
    [ROUTE_TO_TLS_LOCAL] = {"rewritten to local-exec", "linker"},
    [ROUTE_TO_TLS_INITIAL] = {"rewritten to initial-exec", "linker"},
    [ROUTE_SWALLOWED] = {"rewritten away", "linker"},
    [ROUTE_LOAD_ADDRESS] = {"moved at load time", "loader"},
    [ROUTE_LOOKUP] = {"looked up at load time", "loader"},
    [ROUTE_OPEN] = {"open", NULL},
    [ROUTE_UNLINKED] = {"not linked", NULL},
};

static const struct {
  const char *letter;
  const char *meaning;
} letters[] = {{"S", "the symbol"},
               {"A", "the addend"},
               {"P", "the hole"},
               {"L", "the symbol's PLT entry"},
               {"T", "the thunk"},
               {"G", "the symbol's slot in the GOT"},
               {"GOT", "the base of that table"},
               {"Z", "the symbol's size"},
               {"TLS", "the start of the thread-local data"},
               {"TP", "where the thread pointer is among that data"}};

// ---- Words

static const char *signed_hex(Arena *arena, uint64_t value) {
  bool is_negative = (int64_t)value < 0;
  return arena_format(arena, "%s0x%" PRIx64, is_negative ? "-" : "", is_negative ? -value : value);
}

// " + 0x36" or " - 4".
static const char *added(Arena *arena, int64_t value) {
  uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
  return arena_format(arena, size < 10 ? " %c %" PRIu64 : " %c 0x%" PRIx64, value < 0 ? '-' : '+',
                      size);
}

static const char *paged_if(Arena *arena, bool is_paged, const char *text) {
  return is_paged ? arena_format(arena, "Page(%s)", text) : text;
}

// The formula's shape, around letters or around numbers.
static const char *difference(Arena *arena, const LinkFormula *formula, const char *sum,
                              const char *minus) {
  return joined(arena, paged_if(arena, formula->is_plus_paged, sum), " - ",
                paged_if(arena, formula->is_minus_paged, minus));
}

const char *hole_formula(Arena *arena, const LinkHole *hole) {
  const LinkFormula *formula = &hole->formula;
  if (!formula->plus) return NULL;
  return difference(arena, formula,
                    joined(arena, formula->plus, " + ", formula->has_addend ? "A" : NULL),
                    formula->minus);
}

static const char *home_clause(Arena *arena, const LinkHole *hole) {
  if (!hole->home) return "no input defines it";
  if (strcmp(hole->home, "<linker>") == 0) return "the linker defines it";
  return arena_format(arena, "defined in %s", basename(hole->home));
}

static const char *slot_clause(Arena *arena, const HoleReport *report, const LinkHole *hole) {
  const char *when =
      hole->route == ROUTE_PLT && !report->binds_now ? "at the first call" : "at the start";
  if (!hole->loader_type)
    return arena_format(arena, "slot 0x%" PRIx64 ", which the linker fills", hole->slot);
  return arena_format(arena, "slot 0x%" PRIx64 ", which the loader fills %s (%s)", hole->slot, when,
                      hole->loader_type);
}

static const char *route_reason(Arena *arena, const HoleReport *report, const LinkHole *hole) {
  const char *home = home_clause(arena, hole);
  const char *slot = hole->slot ? slot_clause(arena, report, hole) : NULL;
  switch (hole->route) {
  case ROUTE_ASSEMBLER:
    return "the target is in the same section, so the distance is already known";
  case ROUTE_DIRECT:
    return arena_format(arena, "%s, so it is %s directly", home,
                        strcmp(hole->use, "call") == 0 ? "called" : "reached");
  case ROUTE_THUNK:
    return home;
  case ROUTE_ABSENT:
    return "no input defines it, and the link allows that, so its address is 0";
  case ROUTE_PLT:
    return arena_format(arena, "%s; %s@plt jumps through %s", home, hole->symbol, slot);
  case ROUTE_INDIRECT:
    return arena_format(arena,
                        "%s as an indirect function; its PLT entry jumps through slot 0x%" PRIx64
                        ", which its resolver fills at the start",
                        home, hole->slot);
  case ROUTE_GOT:
    return arena_format(arena, "%s; the code goes through %s", home, slot);
  case ROUTE_COPY:
    return arena_format(arena, "%s; the loader copies it into the program, to 0x%" PRIx64 " (%s)",
                        home, hole->loader_place, hole->loader_type);
  case ROUTE_TO_ADDRESS:
    return arena_format(arena, "%s, so the instruction is rewritten to do without the GOT", home);
  case ROUTE_TO_TLS_LOCAL:
    return arena_format(
        arena, "%s, at a known distance from the thread pointer, so the code is rewritten", home);
  case ROUTE_TO_TLS_INITIAL:
    return arena_format(arena, "%s, which is loaded with the program, so the code is rewritten%s%s",
                        home, slot ? " to read an offset from " : "", slot ? slot : "");
  case ROUTE_SWALLOWED:
    return "the call went with the sequence that was rewritten";
  case ROUTE_LOAD_ADDRESS:
    return arena_format(arena, "%s; the loader adds the load address to the linker's value (%s)",
                        home, hole->loader_type);
  case ROUTE_LOOKUP:
    return arena_format(arena, "%s; the loader looks it up by name (%s)", home, hole->loader_type);
  case ROUTE_OPEN:
    return "the linker found no definition";
  case ROUTE_UNLINKED:
    break;
  }
  return "left for the linker";
}

const char *hole_reason(Arena *arena, const HoleReport *report, const LinkHole *hole) {
  const char *reason = route_reason(arena, report, hole);
  if (!hole->thunk) return reason;
  return arena_format(arena,
                      "%s; a branch cannot reach 0x%" PRIx64 ", so it goes to a thunk at 0x%" PRIx64
                      " that jumps there",
                      reason, hole->thunk_target, hole->thunk);
}

// ---- One hole

// "e8 [36 00 00 00]"
static const char *spell_bytes(Arena *arena, const HoleForm *form, uint32_t first,
                               size_t end_index) {
  char *text = arena_alloc(arena, form->bytes.length * strlen(" 00") + sizeof "[]");
  char *end = text;
  for (uint32_t i = first; i < MIN(end_index, form->bytes.length); i++) {
    uint8_t byte = (uint8_t)form->bytes.bytes[i];
    if (i > first) *end++ = ' ';
    if (form->hole_size && i == form->hole) *end++ = '[';
    *end++ = "0123456789abcdef"[byte / 16];
    *end++ = "0123456789abcdef"[byte % 16];
    if (form->hole_size && i + 1 == form->hole + form->hole_size) *end++ = ']';
  }
  *end = '\0';
  return text;
}

static const char *spell_arithmetic(Arena *arena, const LinkHole *hole) {
  const char *formula = hole_formula(arena, hole);
  if (hole->is_type_unknown) return "formula unknown: the linker lacks this type";
  if (!formula) return NULL;
  if (!hole->has_address)
    return arena_format(arena, "%s, with A = %" PRId64, formula, hole->addend);
  const char *minus = hole->formula.minus ? arena_format(arena, "0x%" PRIx64, hole->minus) : NULL;
  const char *addend = hole->formula.has_addend ? added(arena, hole->addend) : "";
  if (!minus && !*addend) return arena_format(arena, "%s = 0x%" PRIx64, formula, hole->plus);
  const char *sum = arena_format(arena, "0x%" PRIx64 "%s", hole->plus, addend);
  const char *value =
      minus ? signed_hex(arena, hole->value) : arena_format(arena, "0x%" PRIx64, hole->value);
  return arena_format(arena, "%s = %s = %s", formula, difference(arena, &hole->formula, sum, minus),
                      value);
}

// Which part of the value an instruction of a fixed size holds, or NULL.
static const char *spell_field(Arena *arena, const LinkHole *hole) {
  const LinkFormula *formula = &hole->formula;
  if (!formula->plus || !formula->end_bit) return NULL;
  const char *bits = arena_format(arena, "the instruction holds bits %u to %u", formula->first_bit,
                                  formula->end_bit - 1U);
  if (!hole->has_address) return bits;
  return arena_format(arena, "%s: 0x%" PRIx64, bits,
                      zero_extend(hole->value, formula->end_bit) >> formula->first_bit);
}

// The disassembler's reading of the bytes, which owes nothing to the linker's arithmetic.
static const char *spell_check(Arena *arena, const LinkHole *hole, const HoleForm *form) {
  enum { PAGE_SIZE = 4096 };
  if (!form->has_destination || !form->hole_size) return NULL;
  const char *name = hole->target;
  if (hole->route == ROUTE_GOT) name = "the slot";
  if (hole->route == ROUTE_PLT || hole->route == ROUTE_INDIRECT)
    name = arena_format(arena, "%s@plt", hole->symbol);
  if (hole->thunk) name = "the thunk";
  const char *from = form->counts_from_start ? "this instruction" : "next instruction";
  uint64_t origin = form->origin;
  if (hole->formula.is_plus_paged) {
    from = "this page";
    origin -= origin % PAGE_SIZE;
    name = arena_format(arena, "the page of %s", name);
  }
  uint64_t distance = form->destination - origin;
  if (hole->route != ROUTE_ASSEMBLER && (!hole->formula.minus || distance != hole->value))
    return NULL;
  return arena_format(arena, "%s 0x%" PRIx64 "%s = 0x%" PRIx64 ", %s", from, origin,
                      added(arena, (int64_t)distance), form->destination, name);
}

static void add_instructions(Table *table, const char *title, const HoleForm *form) {
  for (uint32_t i = 0, start = 0; i < form->instructions.count; i++) {
    uint32_t end = form->instruction_ends.items[i];
    TABLE_ROW(table, i ? NULL : title, spell_bytes(table->arena, form, start, end),
              form->instructions.items[i]);
    start = end;
  }
}

static void print_forms(Arena *arena, const LinkHole *hole, Buffer *out) {
  const char *before = spell_bytes(arena, &hole->before, 0, SIZE_MAX);
  const char *after = spell_bytes(arena, &hole->after, 0, SIZE_MAX);
  const char *arithmetic = spell_arithmetic(arena, hole);
  const char *field = spell_field(arena, hole);
  const char *check = spell_check(arena, hole, &hole->after);
  Table table = table_new(arena, "  ", "lll");
  if (hole->route == ROUTE_ASSEMBLER) {
    TABLE_ROW(&table, "bytes", before, spell_check(arena, hole, &hole->before));
  } else if (hole->route >= ROUTE_TO_ADDRESS && hole->route <= ROUTE_TO_TLS_INITIAL) {
    add_instructions(&table, "before", &hole->before);
    add_instructions(&table, "after", &hole->after);
    if (arithmetic) TABLE_ROW(&table, "value", NULL, arithmetic);
    if (field) TABLE_ROW(&table, NULL, NULL, field);
  } else if (hole->route != ROUTE_SWALLOWED) {
    TABLE_ROW(&table, "before", before, arithmetic);
    if (field) TABLE_ROW(&table, NULL, NULL, field);
    if (*after)
      TABLE_ROW(&table, "after", after, check ? joined(arena, "check", ": ", check) : NULL);
  }
  table_print(&table, out);
}

static const char *spell_word(Arena *arena, const LoadedWord *word) {
  if (!word->module) return signed_hex(arena, word->value);
  return arena_format(arena, "0x%" PRIx64 " (%s)", word->value,
                      joined(arena, word->name, " in ", word->module));
}

static void print_loaded(Arena *arena, const HoleReport *report, const LinkHole *hole,
                         Buffer *out) {
  const LoadedWord *start = &hole->loaded[AT_START];
  const LoadedWord *end = &hole->loaded[AT_END];
  uint64_t address = hole->loader_place + report->load_address;
  const char *place = hole->route == ROUTE_COPY ? "copy" : hole->slot ? "slot" : "hole";
  const char *text = arena_format(arena, "  running: the %s is at 0x%" PRIx64, place, address);
  if (start->is_known) text = joined(arena, text, " and holds ", spell_word(arena, start));
  if (end->is_known && (!start->is_known || end->value != start->value)) {
    text = joined(arena, text, "; at the end it holds ", spell_word(arena, end));
  }
  print_prose(out, "%s", text);
}

static void print_hole(Arena *arena, const HoleReport *report, const LinkHole *hole, Buffer *out) {
  const char *where =
      hole->source ? arena_format(arena, "%s:%u", hole->source, hole->line) : hole->owner;
  const char *what = arena_format(arena, "%s %s", hole->use, hole->target);
  const char *place =
      arena_format(arena, "%s %s+0x%" PRIx64, basename(hole->file), hole->section, hole->offset);
  print_prose(out, "%s  %s", joined(arena, where, "  ", what),
              joined(arena, place, "  ", hole->type));
  const char *filler = route_facts[hole->route].filler;
  if (hole->route == ROUTE_OPEN) filler = "open";
  print_prose(out, "  %s", joined(arena, filler, ": ", hole_reason(arena, report, hole)));
  print_forms(arena, hole, out);
  if (report->ending && hole->loader_type) print_loaded(arena, report, hole, out);
}

// ---- The whole

static bool uses_letter(const HoleReport *report, const char *letter) {
  for (uint32_t i = 0; i < report->holes.count; i++) {
    const LinkFormula *formula = &report->holes.items[i].formula;
    if (!formula->plus) continue;
    if (strcmp(formula->plus, letter) == 0 ||
        (formula->minus && strcmp(formula->minus, letter) == 0) ||
        (formula->has_addend && strcmp(letter, "A") == 0)) {
      return true;
    }
  }
  return false;
}

static void print_legend(ViewRequest *request, const HoleReport *report) {
  Arena *arena = request->arena;
  const char *legend = NULL;
  for (size_t i = 0; i < COUNT_OF(letters); i++) {
    if (!uses_letter(report, letters[i].letter)) continue;
    legend = joined(arena, legend, ", ",
                    joined(arena, letters[i].letter, legend ? " " : " is ", letters[i].meaning));
  }
  if (legend) print_prose(request->out, "%s.", legend);
  for (uint32_t i = 0; i < report->holes.count; i++) {
    if (!report->holes.items[i].formula.is_minus_paged) continue;
    print_prose(request->out, "Page(X) is X with its lowest 12 bits cleared.");
    return;
  }
}

static void print_counts(ViewRequest *request, const HoleReport *report) {
  static const char *const fillers[] = {"assembler", "linker", "loader"};
  Arena *arena = request->arena;
  const char *list = NULL;
  uint32_t rest = report->holes.count;
  for (size_t i = 0; i < COUNT_OF(fillers); i++) {
    uint32_t count = 0;
    for (uint32_t j = 0; j < report->holes.count; j++) {
      const char *filler = route_facts[report->holes.items[j].route].filler;
      count += filler && strcmp(filler, fillers[i]) == 0;
    }
    if (count)
      list =
          joined(arena, list, ", ",
                 arena_format(arena, "%u %sby the %s", count, list ? "" : "filled ", fillers[i]));
    rest -= count;
  }
  if (rest)
    list = joined(
        arena, list, ", ",
        arena_format(arena, "%u %s", rest, report->has_failed ? "open" : "left for the linker"));
  print_prose(request->out, "%s.",
              joined(arena, counted(arena, report->holes.count, "hole"), ": ", list));
}

static void print_loader_share(ViewRequest *request, const HoleReport *report) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < report->holes.count; i++) {
    const LinkHole *hole = &report->holes.items[i];
    count += hole->loader_type && hole->loader_place != hole->address;
  }
  if (!count) return;
  print_prose(request->out, "%u of them lead%s to a slot or a copy that the loader fills.", count,
              count == 1 ? "s" : "");
}

static void print_ending(ViewRequest *request, const HoleReport *report) {
  Arena *arena = request->arena;
  if (report->has_failed) {
    print_prose(request->out, "The link failed, so nothing was filled. It took these files in "
                              "order, and an archive gives only what the files before it need:");
    for (uint32_t i = 0; i < report->files.count; i++)
      print_prose(request->out, "  %s", report->files.items[i]);
    return;
  }
  if (report->ending)
    print_prose(request->out, "The run had the load address 0x%" PRIx64 ", and ended: %s.",
                report->load_address, report->ending);
  if (!report->is_linked)
    print_prose(request->out,
                "Nothing was linked: that takes a 'main' or -shared, and no -c or -r.");
  if (report->unfilled_count)
    print_prose(request->out, "%s went with code or data that the linker dropped.",
                counted(arena, report->unfilled_count, "hole"));
  if (report->hidden_count) {
    print_prose(request->out,
                "Hidden: %s in start-up code, libraries and unwinding tables (--all).",
                counted(arena, report->hidden_count, "hole"));
  }
}

void print_holes(ViewRequest *request, const HoleReport *report) {
  for (uint32_t i = 0; i < report->holes.count; i++) {
    ArenaMark mark = arena_mark(request->arena);
    print_hole(request->arena, report, &report->holes.items[i], request->out);
    arena_rewind(request->arena, mark);
  }
  if (report->holes.count) buffer_byte(request->out, '\n');
  print_legend(request, report);
  print_counts(request, report);
  print_loader_share(request, report);
  print_ending(request, report);
}
