// Finding the holes of each object, and joining each with what the linker did and with the bytes
// that the linked file has there.
//
// A relocation is a hole that the object lists. The assembler's own holes are long filled, and are
// found again by decoding: an instruction that leads somewhere and has no relocation had one.
#include <ctype.h>
#include <inttypes.h>

#include "base/search.h"
#include "disassemble/disassemble.h"
#include "inspect/labels.h"
#include "inspect/lines.h"
#include "view/links.h"
#include "view/links_watch.h"

enum { LONGEST_STRING_SHOWN = 24, DISPLACEMENT_SIZE = 4 };

typedef struct {
  ViewRequest *request;
  Arena *arena;
  const char *wanted_symbol;
  HoleReport *report;
  Binary linked;
  BinaryRelocations loader_work; // by address
  Buffer text;

  // The object and the section at hand.
  const WatchedObject *object;
  Binary binary;
  Labels labels;
  SourceLines *lines;
  Disassembler *disassembler;
  const BinarySection *section;
  WatchedSection watched;
} Finder;

typedef struct {
  uint64_t start;
  Decoded decoded;
} Instruction;

static Text slice(Text bytes, uint64_t start, uint64_t size) {
  if (start > bytes.length) return (Text){0};
  return (Text){bytes.bytes + start, MIN(size, bytes.length - start)};
}

// ---- Names

// The function or variable that covers an offset of one of the object's sections, or NULL.
static const BinarySymbol *symbol_covering(const Finder *finder, const BinarySection *section,
                                           uint64_t offset) {
  const BinarySymbol *symbol = labels_find(&finder->labels, section, offset);
  if (!symbol || symbol->section != section || symbol->value > offset ||
      symbol->type == STT_SECTION)
    return NULL;
  if (text_starts_with(text_of(symbol->name), ".L")) return NULL;
  bool is_label =
      !symbol->size && (symbol->value == offset || section->header.sh_flags & SHF_EXECINSTR);
  return is_label || offset - symbol->value < symbol->size ? symbol : NULL;
}

static const char *with_offset(Arena *arena, const char *name, int64_t offset) {
  uint64_t size = offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
  return arena_format(arena, offset ? "%s%c0x%" PRIx64 : "%s", name, offset < 0 ? '-' : '+', size);
}

// Returns NULL unless there is readable text with a NUL after it.
static const char *string_at(Finder *finder, const BinarySection *section, uint64_t offset) {
  if (section->header.sh_flags & (SHF_WRITE | SHF_EXECINSTR)) return NULL;
  Text text = slice(section->bytes, offset, UINT64_MAX);
  size_t length = 0;
  while (length < text.length && ((uint8_t)text.bytes[length] >= ' ' ||
                                  text.bytes[length] == '\n' || text.bytes[length] == '\t'))
    length++;
  bool is_sure =
      (section->header.sh_flags & SHF_STRINGS) || (length > 1 && !section->header.sh_entsize);
  if (!is_sure || length == text.length || text.bytes[length]) return NULL;
  finder->text.length = 0;
  buffer_quoted(&finder->text, (Text){text.bytes, MIN(length, LONGEST_STRING_SHOWN)});
  if (length > LONGEST_STRING_SHOWN) buffer_string(&finder->text, "...");
  return arena_copy_string(finder->arena, buffer_terminated(&finder->text));
}

static const char *name_place(Finder *finder, const BinarySection *section, uint64_t offset) {
  const BinarySymbol *symbol = symbol_covering(finder, section, offset);
  if (symbol) return with_offset(finder->arena, symbol->name, (int64_t)(offset - symbol->value));
  const char *string = string_at(finder, section, offset);
  return string ? string : with_offset(finder->arena, section->name, (int64_t)offset);
}

// A relocation names a static variable or a string by its section, and an x86 instruction counts
// from its own end, which the addend allows for.
static const char *name_target(Finder *finder, const BinaryRelocation *relocation,
                               const LinkHole *hole) {
  const BinarySymbol *symbol = relocation->symbol;
  if (!symbol) return with_offset(finder->arena, "0", hole->addend);
  uint64_t offset = (uint64_t)hole->addend;
  bool is_instruction = hole->before.instructions.count;
  if (hole->before.has_destination) {
    offset += hole->before.origin - relocation->offset;
  } else if (hole->formula.minus && strcmp(hole->formula.minus, "P") == 0 &&
             !(is_instruction && hole->formula.end_bit) &&
             strcmp(finder->section->name, ".eh_frame") != 0) {
    // It is a distance from somewhere else, such as the start of a jump table.
    return arena_copy_string(finder->arena, symbol->name);
  }
  bool is_anonymous = symbol->type == STT_SECTION || text_starts_with(text_of(symbol->name), ".L");
  if (is_anonymous && symbol->section)
    return name_place(finder, symbol->section, symbol->value + offset);
  return with_offset(finder->arena, symbol->name, (int64_t)offset);
}

static const char *use_of(const Decoded *decoded) {
  if (decoded->kind == DECODED_CALL) return "call";
  if (decoded->kind == DECODED_JUMP || decoded->kind == DECODED_BRANCH) return "jump to";
  return decoded->memory.size ? "use" : "address of";
}

// ---- Forms

static Decoded decode(Finder *finder, Text code, uint64_t address) {
  finder->text.length = 0;
  return disassemble(finder->disassembler, code, address, &finder->text);
}

// The text of the instruction that was decoded last, with single spaces.
static const char *last_instruction(Finder *finder, const Decoded *decoded) {
  if (decoded->has_target || decoded->has_reference) {
    const char *address = arena_format(finder->arena, "%" PRIx64, decoded->address);
    disassemble_insert_address(&finder->text, 0, decoded, text_of(address));
  }
  char *start = arena_string(finder->arena, finder->text.bytes, finder->text.length);
  char *end = start;
  for (const char *next = start; *next; next++) {
    if (!isblank((unsigned char)*next)) {
      *end++ = *next;
    } else if (!isblank((unsigned char)next[1])) {
      *end++ = ' ';
    }
  }
  *end = '\0';
  return start;
}

static HoleForm data_form(Finder *finder, Text bytes) {
  return (HoleForm){.bytes = {arena_copy(finder->arena, bytes.bytes, bytes.length), bytes.length},
                    .hole_size = (uint32_t)bytes.length};
}

// The destination is that of the first instruction, which has the hole.
static HoleForm code_form(Finder *finder, Text bytes, uint64_t address, uint32_t hole,
                          uint32_t hole_size) {
  HoleForm form = data_form(finder, bytes);
  form.hole = hole;
  form.hole_size = hole + hole_size <= bytes.length ? hole_size : 0;
  for (uint64_t done = 0; done < bytes.length;) {
    Decoded decoded = decode(finder, slice(bytes, done, UINT64_MAX), address + done);
    VECTOR_PUSH_IN(finder->arena, &form.instructions, last_instruction(finder, &decoded));
    done += decoded.length;
    VECTOR_PUSH_IN(finder->arena, &form.instruction_ends, (uint32_t)done);
    if (form.instructions.count > 1 || !(decoded.has_target || decoded.has_reference)) continue;
    form.has_destination = true;
    form.counts_from_start = finder->binary.header.e_machine == EM_AARCH64;
    form.origin = address + done - (form.counts_from_start ? decoded.length : 0);
    form.destination = decoded.address;
  }
  return form;
}

static Text linked_bytes(const Finder *finder, uint64_t address, uint64_t size) {
  const BinarySection *section = binary_section_at(&finder->linked, address);
  return section ? slice(section->bytes, address - section->header.sh_addr, size) : (Text){0};
}

// ---- What became of a relocation

static uint64_t place_of(const void *relocation) {
  return ((const BinaryRelocation *)relocation)->offset;
}

// Notes what the loader is to do at an address, and tells whether its type's name has the suffix.
static bool find_loader_work(const Finder *finder, LinkHole *hole, uint64_t address,
                             const char *suffix) {
  const BinaryRelocations *work = &finder->loader_work;
  uint32_t index = COUNT_BELOW(work, place_of, address);
  if (index == work->count || work->items[index].offset != address) return false;
  const char *type = binary_relocation_name(&finder->linked, work->items[index].type);
  if (!type || !text_ends_with(text_of(type), suffix)) return false;
  hole->loader_type = type;
  hole->loader_place = address;
  return true;
}

static Route choose_route(const Finder *finder, LinkHole *hole, LinkOutcome outcome) {
  if (hole->slot) find_loader_work(finder, hole, hole->slot, "");
  if (outcome == LINK_TO_ADDRESS) return ROUTE_TO_ADDRESS;
  if (outcome == LINK_TO_TLS_LOCAL) return ROUTE_TO_TLS_LOCAL;
  if (outcome == LINK_TO_TLS_INITIAL) return ROUTE_TO_TLS_INITIAL;
  if (find_loader_work(finder, hole, hole->address, "_RELATIVE")) return ROUTE_LOAD_ADDRESS;
  if (find_loader_work(finder, hole, hole->address, "")) return ROUTE_LOOKUP;
  if (hole->slot == hole->plus && hole->slot) return ROUTE_GOT;
  if (hole->slot)
    return find_loader_work(finder, hole, hole->slot, "_IRELATIVE") ? ROUTE_INDIRECT : ROUTE_PLT;
  if (hole->is_preemptible && hole->home && find_loader_work(finder, hole, hole->plus, "_COPY"))
    return ROUTE_COPY;
  if (hole->thunk) return ROUTE_THUNK;
  return hole->home ? ROUTE_DIRECT : ROUTE_ABSENT;
}

static void add_outcome(Finder *finder, LinkHole *hole, const LinkRelocation *linked) {
  hole->route = linked->outcome == LINK_OPEN ? ROUTE_OPEN : ROUTE_SWALLOWED;
  if (linked->outcome == LINK_OPEN || linked->outcome == LINK_SWALLOWED) return;
  hole->home = linked->home;
  hole->is_preemptible = linked->is_preemptible;
  hole->has_address = true;
  hole->address = linked->address;
  hole->formula = linked->formula;
  if (linked->formula.plus) hole->addend = linked->addend;
  hole->plus = linked->plus;
  hole->minus = linked->minus;
  hole->value = linked->value;
  hole->slot = linked->slot;
  hole->thunk = linked->thunk;
  hole->thunk_target = linked->thunk_target;
  hole->route = choose_route(finder, hole, linked->outcome);

  const HoleForm *before = &hole->before;
  uint64_t start = linked->address - before->hole;
  Text bytes = linked_bytes(finder, start, before->bytes.length);
  // A rewritten thread-local sequence has its number somewhere else, or nowhere.
  uint32_t size =
      linked->outcome == LINK_FILLED || linked->outcome == LINK_TO_ADDRESS ? before->hole_size : 0;
  hole->after = before->instructions.count ? code_form(finder, bytes, start, before->hole, size)
                                           : data_form(finder, bytes);
}

// ---- Holes

static bool is_wanted(const Finder *finder, const char *symbol, const char *target) {
  const char *wanted = finder->wanted_symbol;
  if (!wanted || (symbol && strcmp(symbol, wanted) == 0)) return true;
  return text_starts_with(text_of(target), wanted) && strchr("+-", target[strlen(wanted)]);
}

static void add_hole(Finder *finder, LinkHole *hole) {
  hole->file = finder->object->name;
  hole->section = arena_copy_string(finder->arena, finder->section->name);
  const BinarySymbol *owner = symbol_covering(finder, finder->section, hole->offset);
  if (owner) hole->owner = arena_copy_string(finder->arena, owner->name);
  if (finder->lines && hole->before.instructions.count) {
    LinePlace place = source_lines_find(finder->lines, finder->section, hole->offset);
    if (place.path) hole->source = arena_copy_string(finder->arena, basename(place.path));
    hole->line = place.line;
  }
  VECTOR_PUSH_IN(finder->arena, &finder->report->holes, *hole);
}

// i386 keeps the addend in the hole.
static int64_t addend_in(Text field) {
  uint64_t bits = 0;
  if (!field.length) return 0;
  memcpy(&bits, field.bytes, field.length);
  return sign_extend(bits, (unsigned)field.length * 8);
}

// `instruction` is NULL in data.
static void add_relocation(Finder *finder, const BinaryRelocation *relocation,
                           const Instruction *instruction) {
  HoleReport *report = finder->report;
  uint32_t index = (uint32_t)(relocation - finder->section->relocations.items);
  const LinkRelocation *linked =
      index < finder->watched.relocations.count ? finder->watched.relocations.items[index] : NULL;
  if (report->has_failed ? !linked || linked->outcome != LINK_OPEN : report->is_linked && !linked) {
    report->unfilled_count += finder->object->is_own;
    return;
  }
  const char *type = binary_relocation_name(&finder->binary, relocation->type);
  LinkHole hole = {.offset = relocation->offset,
                   .use = instruction ? use_of(&instruction->decoded) : "pointer to",
                   .symbol = relocation->symbol
                                 ? arena_copy_string(finder->arena, relocation->symbol->name)
                                 : NULL,
                   .type = type ? type : arena_format(finder->arena, "type %u", relocation->type),
                   .addend = relocation->addend,
                   .route = ROUTE_UNLINKED};
  unsigned size = 0;
  hole.is_type_unknown =
      !link_describe_type(finder->binary.header.e_machine, relocation->type, &hole.formula, &size);
  Text field = slice(finder->section->bytes, hole.offset, size);
  if (finder->binary.header.e_machine == EM_386) hole.addend = addend_in(field);
  if (instruction) {
    bool reads_slot = hole.formula.plus && strcmp(hole.formula.plus, "G") == 0;
    if (reads_slot && instruction->decoded.kind == DECODED_OTHER) hole.use = "address of";
    uint64_t start = instruction->start;
    uint64_t end = MAX(start + instruction->decoded.length,
                       hole.offset + (linked ? linked->rewritten_size : 0));
    hole.before = code_form(finder, slice(finder->section->bytes, start, end - start), start,
                            (uint32_t)(hole.offset - start), size);
  } else {
    if (hole.formula.minus) hole.use = "distance to";
    hole.before = data_form(finder, field);
  }
  hole.target = name_target(finder, relocation, &hole);
  if (!is_wanted(finder, hole.symbol, hole.target)) return;
  if (linked) add_outcome(finder, &hole, linked);
  add_hole(finder, &hole);
}

// On x86 a jump ends in its distance, and an operand's displacement may have a constant after it.
static void mark_distance(HoleForm *form, const Decoded *decoded) {
  uint32_t length = (uint32_t)form->bytes.length;
  form->hole_size = length > DISPLACEMENT_SIZE ? DISPLACEMENT_SIZE : 1;
  form->hole = length - form->hole_size;
  uint32_t distance = (uint32_t)(form->destination - form->origin);
  while (decoded->has_reference && form->hole && load32(form->bytes.bytes + form->hole) != distance)
    form->hole--;
}

static void add_assembled(Finder *finder, const Instruction *instruction) {
  if (finder->report->has_failed || (finder->report->is_linked && !finder->watched.is_placed))
    return;
  const Decoded *decoded = &instruction->decoded;
  LinkHole hole = {.use = use_of(decoded),
                   .target = name_place(finder, finder->section, decoded->address),
                   .route = ROUTE_ASSEMBLER};
  if (!is_wanted(finder, NULL, hole.target)) return;
  hole.before =
      code_form(finder, slice(finder->section->bytes, instruction->start, decoded->length),
                instruction->start, 0, 0);
  if (hole.before.counts_from_start) {
    hole.before.hole_size = decoded->length;
  } else {
    mark_distance(&hole.before, decoded);
  }
  hole.offset = instruction->start + hole.before.hole;
  hole.has_address = finder->report->is_linked;
  hole.address = finder->watched.address + hole.offset;
  add_hole(finder, &hole);
}

// ---- Sections and objects

static uint64_t place_of_pointer(const void *pointer) {
  return place_of(*(const BinaryRelocation *const *)pointer);
}

// Data among the code can lead the decoder astray, so it starts afresh at each symbol.
static Instruction instruction_at(Finder *finder, uint64_t start) {
  Instruction instruction = {
      start, decode(finder, slice(finder->section->bytes, start, UINT64_MAX), start)};
  const BinarySymbol *next =
      labels_find(&finder->labels, finder->section, start + instruction.decoded.length - 1);
  if (next && next->section == finder->section && next->value > start &&
      next->value < start + instruction.decoded.length) {
    instruction.decoded =
        (Decoded){.length = (uint8_t)(next->value - start), .kind = DECODED_INVALID};
  }
  return instruction;
}

static void search_section(Finder *finder) {
  const BinarySection *section = finder->section;
  VECTOR(const BinaryRelocation *) relocations = {0};
  for (uint32_t i = 0; i < section->relocations.count; i++)
    VECTOR_PUSH(&relocations, &section->relocations.items[i]);
  SORT_BY(&relocations, place_of_pointer);
  uint32_t next = 0;
  bool is_code = (section->header.sh_flags & SHF_EXECINSTR) && finder->disassembler;
  for (uint64_t start = 0; is_code && start < section->bytes.length;) {
    Instruction instruction = instruction_at(finder, start);
    const Decoded *decoded = &instruction.decoded;
    start += decoded->length;
    uint32_t first = next;
    for (; next < relocations.count && relocations.items[next]->offset < start; next++) {
      add_relocation(finder, relocations.items[next],
                     decoded->kind == DECODED_INVALID ? NULL : &instruction);
    }
    if (next == first && (decoded->has_target || decoded->has_reference))
      add_assembled(finder, &instruction);
  }
  for (; next < relocations.count; next++) add_relocation(finder, relocations.items[next], NULL);
  VECTOR_FREE(&relocations);
}

static void search_sections(Finder *finder) {
  const WatchedObject *object = finder->object;
  for (uint32_t i = 0; i < finder->binary.sections.count; i++) {
    const BinarySection *section = finder->section = &finder->binary.sections.items[i];
    if (!(section->header.sh_flags & SHF_ALLOC)) continue;
    finder->watched = i < object->sections.count ? object->sections.items[i] : (WatchedSection){0};
    bool is_unwinding = strcmp(section->name, ".eh_frame") == 0;
    if (is_unwinding && !finder->request->shows_all && !finder->report->has_failed) {
      finder->report->hidden_count += section->relocations.count;
    } else {
      search_section(finder);
    }
  }
}

static ViewStatus search_object(Finder *finder, const WatchedObject *object) {
  finder->object = object;
  const char *problem = binary_open(&finder->binary, object->bytes);
  if (!problem) {
    finder->labels = labels_of(&finder->binary);
    finder->lines = source_lines_open(&finder->binary);
    finder->disassembler =
        disassembler_new(finder->binary.header.e_machine, finder->request->syntax);
    search_sections(finder);
    if (finder->disassembler) disassembler_free(finder->disassembler);
    if (finder->lines) source_lines_close(finder->lines);
    labels_free(&finder->labels);
  }
  ViewStatus status = problem
                          ? view_fail(finder->request, VIEW_FAILED, "%s: %s", object->name, problem)
                          : VIEW_DONE;
  binary_close(&finder->binary);
  return status;
}

static bool binds_now(const Binary *linked) {
  const BinarySection *dynamic = binary_section_named(linked, ".dynamic");
  size_t word = linked->address_size;
  for (size_t i = 0; dynamic && i + 2 * word <= dynamic->bytes.length; i += 2 * word) {
    if (load32(dynamic->bytes.bytes + i) == DT_FLAGS)
      return load32(dynamic->bytes.bytes + i + word) & DF_BIND_NOW;
  }
  return false;
}

static ViewStatus search_build(Finder *finder, const WatchedLink *watched) {
  HoleReport *report = finder->report;
  Text linked = watched->build.linked.bytes;
  if (linked.length) {
    if (binary_open(&finder->linked, linked)) {
      return view_fail(finder->request, VIEW_FAILED, "the link's output is not an ELF file");
    }
    report->is_linked = finder->linked.header.e_type != ET_REL;
    report->binds_now = binds_now(&finder->linked);
    report->address_size = finder->linked.address_size;
    finder->loader_work = finder->linked.dynamic_relocations;
    SORT_BY(&finder->loader_work, place_of);
  }
  report->files = watched->files;
  report->hidden_count = watched->ignored_count;
  ViewStatus status = VIEW_DONE;
  for (uint32_t i = 0; status == VIEW_DONE && i < watched->objects.count; i++) {
    status = search_object(finder, watched->objects.items[i]);
  }
  return status;
}

ViewStatus find_holes(ViewRequest *request, bool is_versus, const char *symbol,
                      HoleReport *report) {
  *report = (HoleReport){0};
  Finder finder = {
      .request = request, .arena = request->arena, .wanted_symbol = symbol, .report = report};
  const Diagnostics *diag = request->diag;
  uint32_t first_message = diag->records.count;
  WatchedLink watched;
  ViewStatus status = watch_link(&watched, request, is_versus);
  report->has_failed = status == VIEW_FAILED && watched.files.count;
  for (uint32_t i = first_message; i < diag->records.count; i++) {
    VECTOR_PUSH_IN(request->arena, &report->messages,
                   arena_copy_string(finder.arena, diag->records.items[i].message));
  }
  if (watched.build.was_given_linked) {
    status = view_fail(request, VIEW_FAILED,
                       "%s is already linked, and its holes are gone; give its sources or objects",
                       watched.build.linked.name);
  } else if (status == VIEW_DONE || report->has_failed) {
    status = search_build(&finder, &watched);
    if (watched.build.linked.bytes.length) binary_close(&finder.linked);
    if (status == VIEW_DONE && !report->has_failed && request->values[LINKS_RUN])
      status = read_loaded_holes(request, &watched.build, report);
  }
  buffer_free(&finder.text);
  watched_link_free(&watched);
  return status;
}
