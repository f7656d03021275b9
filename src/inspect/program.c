// Opening a program: its sections get addresses, and its symbols become items.
#include "base/search.h"
#include "inspect/entries.h"
#include "inspect/labels.h"
#include "inspect/unwind.h"

enum { FIRST_OBJECT_ADDRESS = 0x1000 };

// What the C library's and gcc's start files add, besides names that start with an underscore.
static const char *const start_up_names[] = {
    "data_start",  "frame_dummy",          "call_weak_fn", "register_tm_clones",
    "completed.0", "deregister_tm_clones", "etext",        "edata",
    "end"};

bool is_address_thunk(const char *name) {
  return name && text_starts_with(text_of(name), "__x86.get_pc_thunk.");
}

static bool is_loaded(const BinarySection *section) { return section->header.sh_flags & SHF_ALLOC; }

// The zeroed part of the threads' block takes no addresses of its own.
static bool takes_addresses(const Program *program, const BinarySection *section) {
  return is_loaded(section) && (program->is_object || section->header.sh_type != SHT_NOBITS ||
                                !(section->header.sh_flags & SHF_TLS));
}

static void place_sections(Program *program) {
  const Binary *binary = &program->binary;
  program->section_addresses = ARENA_ARRAY(&program->arena, uint64_t, binary->sections.count);
  uint64_t next = FIRST_OBJECT_ADDRESS;
  for (uint32_t i = 0; i < binary->sections.count; i++) {
    const BinarySection *section = &binary->sections.items[i];
    if (!is_loaded(section)) continue;
    uint64_t address = section->header.sh_addr;
    if (program->is_object) {
      address = program->lines ? address + source_lines_shift(program->lines, section) : next;
      next += section->header.sh_size + 1;
    }
    program->section_addresses[i] = address;
    if (takes_addresses(program, section) && section->header.sh_size) {
      VECTOR_PUSH_IN(&program->arena, &program->placed, (PlacedSection){address, section});
    }
  }
}

uint64_t program_symbol_address(const Program *program, const BinarySymbol *symbol) {
  if (!symbol->section) return symbol->special == SHN_ABS ? symbol->value : 0;
  if (program->is_object) return program->section_addresses[symbol->section->index] + symbol->value;
  const GElf_Phdr *block =
      symbol->type == STT_TLS ? binary_segment_of_type(&program->binary, PT_TLS) : NULL;
  return symbol->value + (block ? block->p_vaddr : 0);
}

// ---- Items

static bool is_start_up_name(const char *name) {
  for (size_t i = 0; i < COUNT_OF(start_up_names); i++) {
    if (strcmp(name, start_up_names[i]) == 0) return true;
  }
  return name[0] == '_';
}

static uint64_t hole_address(const void *hole) { return ((const Hole *)hole)->address; }
static uint64_t placed_address(const void *placed) {
  return ((const PlacedSection *)placed)->address;
}

// For code with no symbol types, where a local label may be a function's or a loop's.
static bool is_called(Program *program, const BinarySymbol *label, Map *targets) {
  const BinarySection *section = label->section;
  Text key = KEY_OF(section->index);
  bool *is_target = map_get(targets, key);
  if (!is_target) {
    map_put(targets, key, is_target = ARENA_ARRAY(&program->arena, bool, section->bytes.length));
    for (size_t at = 0; at < section->bytes.length;) {
      Effect effect = program->processor->effect_of(text_after(section->bytes, at), at);
      at += effect.length;
      // An unfilled hole looks like a call of the next instruction.
      if (effect.kind == DECODED_CALL && effect.is_relative && !effect.access.size &&
          effect.address < section->bytes.length && effect.address != at) {
        is_target[effect.address] = true;
      }
    }
  }
  uint64_t offset = label->value - section->header.sh_addr;
  return offset < section->bytes.length && is_target[offset];
}

// In assembly written by hand a label may have no type.
static bool makes_an_item(Program *program, const BinarySymbol *symbol, Map *call_targets) {
  if (symbol->special == SHN_COMMON) return program->is_object;
  if (!symbol->section || !is_loaded(symbol->section) || !*symbol->name) return false;
  if (labels_is_mapping_symbol(&program->binary, symbol) ||
      text_starts_with(text_of(symbol->name), ".L"))
    return false;
  if (symbol->type != STT_NOTYPE) return symbol->type != STT_SECTION;
  bool is_code = symbol->section->header.sh_flags & SHF_EXECINSTR;
  if (!is_code || symbol->binding != STB_LOCAL) return true;
  return program->processor && is_called(program, symbol, call_targets);
}

// A dynamic program that copies a library's variable has a symbol for the copy.
static bool is_library_copy(const Program *program, const BinarySymbol *symbol) {
  const Hole *hole = program_hole_in(program, (AddressRange){symbol->value, symbol->value + 1});
  return !program->is_object && hole && hole->symbol && hole->symbol->value == symbol->value &&
         symbol->section->header.sh_type == SHT_NOBITS;
}

static void list_items(Program *program) {
  const Binary *binary = &program->binary;
  const BinarySymbols *symbols =
      binary->symbols.count ? &binary->symbols : &binary->dynamic_symbols;
  Map call_targets = {0}; // by section: for each byte, whether a call goes there
  bool has_libc = false;
  bool has_start_files = false;
  for (uint32_t i = 0; i < symbols->count; i++) {
    const BinarySymbol *symbol = &symbols->items[i];
    bool starts_libc = text_starts_with(text_of(symbol->name), "__libc_start_main");
    has_libc |= starts_libc && symbol->section;
    has_start_files |= starts_libc;
    if (!makes_an_item(program, symbol, &call_targets)) continue;
    uint64_t address = program_symbol_address(program, symbol);
    Item item = {symbol->name,
                 symbol,
                 {address, address + symbol->size},
                 .is_function = symbol->section && symbol->type != STT_OBJECT &&
                                symbol->section->header.sh_flags & SHF_EXECINSTR};
    VECTOR_PUSH_IN(&program->arena, &program->items, item);
  }
  map_free(&call_targets);
  SORT_BY(&program->items, item_start);
  for (uint32_t i = 0; i < program->items.count; i++) {
    Item *item = &program->items.items[i];
    bool is_foreign = has_libc || is_start_up_name(item->name) ||
                      (item->symbol->section && is_library_copy(program, item->symbol));
    item->is_own = program->is_object || !is_foreign || strcmp(item->name, "main") == 0 ||
                   (!has_start_files && strcmp(item->name, "_start") == 0);
    item->is_own &= !is_address_thunk(item->name);
  }
}

// A label with no size reaches to the next item, and nothing reaches past its section.
static void settle_ends(Program *program) {
  uint64_t next_start = UINT64_MAX;
  for (uint32_t i = program->items.count; i-- > 0;) {
    Item *item = &program->items.items[i];
    if (i + 1 < program->items.count && item[1].range.start > item->range.start) {
      next_start = item[1].range.start;
    }
    const BinarySection *section = item->symbol->section;
    if (!section) continue;
    uint64_t end = program->section_addresses[section->index] + section->header.sh_size;
    bool is_open = !item->symbol->size && (item->is_function || item->symbol->type == STT_NOTYPE);
    if (is_open) item->range.end = item->is_function || item->is_own ? next_start : 0;
    item->range.end = MAX(item->range.start, MIN(item->range.end, end));
  }
}

// gcc moves the unlikely blocks of f to "f.cold", which runs in f's frame.
static void join_cold_parts(Program *program) {
  Map cold_parts = {0};
  uint32_t count = 0;
  for (uint32_t i = 0; i < program->items.count; i++) {
    Item item = program->items.items[i];
    Text name = text_of(item.symbol->name);
    if (item.is_function && text_ends_with(name, ".cold")) {
      name.length -= strlen(".cold");
      map_put(&cold_parts, name, arena_copy(&program->arena, &item.range, sizeof item.range));
    } else {
      program->items.items[count++] = item;
    }
  }
  program->items.count = count;
  for (uint32_t i = 0; cold_parts.count && i < count; i++) {
    Item *item = &program->items.items[i];
    const AddressRange *cold = map_get(&cold_parts, text_of(item->symbol->name));
    if (cold && item->is_function) item->cold = *cold;
  }
  map_free(&cold_parts);
}

// ---- Holes

static void add_holes(Program *program, const BinaryRelocations *relocations, uint64_t base) {
  for (uint32_t i = 0; i < relocations->count; i++) {
    const BinaryRelocation *relocation = &relocations->items[i];
    Hole hole = {base + relocation->offset, relocation->addend, relocation->symbol,
                 relocation->type};
    Text bytes = program_bytes_at(program, hole.address);
    if (program->binary.header.e_machine == EM_386 && bytes.length >= sizeof(int32_t)) {
      hole.addend = (int32_t)load32(bytes.bytes);
    }
    VECTOR_PUSH_IN(&program->arena, &program->holes, hole);
  }
}

static void list_holes(Program *program) {
  const Binary *binary = &program->binary;
  add_holes(program, &binary->dynamic_relocations, 0);
  for (uint32_t i = 0; program->is_object && i < binary->sections.count; i++) {
    const BinarySection *section = &binary->sections.items[i];
    if (is_loaded(section))
      add_holes(program, &section->relocations, program->section_addresses[i]);
  }
  SORT_BY(&program->holes, hole_address);
}

// ---- The whole

bool program_check(const Program *program, Diagnostics *diag) {
  if (!program->fault) return true;
  diag_error(diag, 0, "%s: damaged debug information: %s", program->name, program->fault);
  return false;
}

bool program_open(Program *program, const BuiltFile *file, Diagnostics *diag) {
  *program = (Program){.name = file->name};
  Binary *binary = &program->binary;
  const char *fault = binary_open(binary, file->bytes);
  if (fault) {
    diag_error(diag, 0, "%s: %s", file->name, fault);
    return false;
  }
  program->is_object = binary->header.e_type == ET_REL;
  program->processor = processor_for(binary->header.e_machine);
  program->lines = source_lines_open(binary);
  const BinarySection *entries = binary_section_named(binary, ".debug_info");
  if (!program->lines && entries && entries->bytes.length) program->fault = "libdw cannot open it";
  place_sections(program);
  SORT_BY(&program->placed, placed_address);
  list_holes(program);
  list_items(program);
  settle_ends(program);
  join_cold_parts(program);
  describe_items(program);
  return program_check(program, diag);
}

void program_close(Program *program) {
  unwinder_free(program->unwinder);
  source_lines_close(program->lines);
  binary_close(&program->binary);
  map_free(&program->types);
  arena_free(&program->arena);
}

// ---- Questions

const BinarySection *program_section_at(const Program *program, uint64_t address) {
  uint32_t count = COUNT_BELOW(&program->placed, placed_address, address + 1);
  if (!count) return NULL;
  const PlacedSection *placed = &program->placed.items[count - 1];
  return address - placed->address < placed->section->header.sh_size ? placed->section : NULL;
}

// Of several names for one place, prefers one that the source has.
const Item *program_item_at(const Program *program, uint64_t address) {
  const Item *items = program->items.items;
  const Item *found = NULL;
  uint32_t count = COUNT_BELOW(&program->items, item_start, address + 1);
  for (uint32_t i = count; i-- > 0 && items[i].range.start == items[count - 1].range.start;) {
    const BinarySection *section = items[i].symbol->section;
    if (!section || !takes_addresses(program, section) || !range_holds(items[i].range, address))
      continue;
    if (!found || !found->type) found = &items[i];
  }
  return found;
}

const Hole *program_hole_in(const Program *program, AddressRange range) {
  uint32_t index = COUNT_BELOW(&program->holes, hole_address, range.start);
  if (index == program->holes.count) return NULL;
  return range_holds(range, program->holes.items[index].address) ? &program->holes.items[index]
                                                                 : NULL;
}

Text program_bytes_at(const Program *program, uint64_t address) {
  const BinarySection *section = program_section_at(program, address);
  uint64_t offset = section ? address - program->section_addresses[section->index] : 0;
  if (!section || offset >= section->bytes.length) return TEXT("");
  return text_after(section->bytes, offset);
}

bool program_pointer_at(const Program *program, uint64_t address, uint64_t *target,
                        const BinarySymbol **outside) {
  Text bytes = program_bytes_at(program, address);
  const Hole *hole = program_hole_in(program, (AddressRange){address, address + 1});
  *target = 0;
  *outside = hole && hole->symbol && !hole->symbol->section ? hole->symbol : NULL;
  if (bytes.length < program->binary.address_size) return false;
  memcpy(target, bytes.bytes, program->binary.address_size);
  if (hole) *target = (uint64_t)hole->addend;
  if (hole && hole->symbol) *target += program_symbol_address(program, hole->symbol);
  return true;
}

SourcePosition program_position_at(Program *program, const Item *function, uint64_t address) {
  const BinarySection *section = program_section_at(program, address);
  if (!program->lines || !section) return (SourcePosition){0};
  address += section->header.sh_addr - program->section_addresses[section->index];
  LinePlace place = source_lines_find(program->lines, section, address);
  const char *directory = function->directory ? function->directory : program->directory;
  return (SourcePosition){path_within(directory, place.path), place.line, place.column};
}
