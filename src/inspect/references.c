#include "inspect/references.h"

#include "inspect/code.h"

bool symbol_stands_for(const BinarySymbol *symbol, const char *name) {
  return text_is(name_stem(symbol->name), name);
}

static bool is_global_offset_table(const BinarySection *section) {
  return section && strcmp(section->name, ".got") == 0;
}

static References references_of_code(Program *program, const Item *function, Arena *arena) {
  References references = {0};
  Arena scratch = {0};
  Code code = code_decode(program, function, &scratch);
  for (uint32_t i = 0; i < code.instructions.count; i++) {
    const Instruction *instruction = &code.instructions.items[i];
    const Effect *effect = &instruction->effect;
    Reference reference = {instruction->address, effect->address, instruction->outside,
                           effect->access.size};
    if (!reference.outside) {
      if (!effect->has_address || range_holds(function->range, effect->address)) continue;
      if (is_global_offset_table(program_section_at(program, effect->address))) {
        program_pointer_at(program, effect->address, &reference.target, &reference.outside);
        reference.size = 0;
      }
    }
    VECTOR_PUSH_IN(arena, &references, reference);
  }
  arena_free(&scratch);
  return references;
}

static bool may_hold_pointers(const DataType *type) {
  if (!type) return true;
  for (type = data_type_plain(type); type->kind == DATA_ARRAY;)
    type = data_type_plain(type->target);
  return type->kind == DATA_POINTER || type->kind == DATA_STRUCT || type->kind == DATA_UNION;
}

// A program at a fixed address has no holes left to say which words are pointers.
static References references_of_data(Program *program, AddressRange range, Arena *arena) {
  References references = {0};
  unsigned word = program->binary.address_size;
  range.end =
      range.start + MIN(range.end - range.start, program_bytes_at(program, range.start).length);
  for (uint64_t at = align_up(range.start, word); at >= range.start && at + word <= range.end;
       at += word) {
    Reference reference = {.from = at};
    bool is_hole = program_hole_in(program, (AddressRange){at, at + 1});
    if ((is_hole || program->binary.header.e_type == ET_EXEC) &&
        program_pointer_at(program, at, &reference.target, &reference.outside) &&
        (reference.outside || program_section_at(program, reference.target))) {
      VECTOR_PUSH_IN(arena, &references, reference);
    }
  }
  return references;
}

References references_of(Program *program, const Item *item, Arena *arena) {
  if (item->is_function) {
    return program->processor ? references_of_code(program, item, arena) : (References){0};
  }
  return may_hold_pointers(item->type) ? references_of_data(program, item->range, arena)
                                       : (References){0};
}

// ---- Chains, by a search that goes breadth first

typedef struct {
  const Item *item;
  const char *root; // what leads to the item, if no other item does
  uint32_t parent;  // its index plus one
  uint64_t from;
} Reached;

typedef struct {
  Program *program;
  Arena *arena;
  bool *is_reached; // by item
  VECTOR(Reached) reached;
} Search;

static void reach(Search *search, uint64_t address, Reached how) {
  how.item = program_item_at(search->program, address);
  if (!how.item || search->is_reached[how.item - search->program->items.items]) return;
  search->is_reached[how.item - search->program->items.items] = true;
  VECTOR_PUSH_IN(search->arena, &search->reached, how);
}

static void reach_other_roots(Search *search) {
  Program *program = search->program;
  const Binary *binary = &program->binary;
  for (uint32_t i = 0; i < binary->sections.count; i++) {
    const GElf_Shdr *header = &binary->sections.items[i].header;
    if (header->sh_type < SHT_INIT_ARRAY || header->sh_type > SHT_PREINIT_ARRAY) continue;
    AddressRange range = {header->sh_addr, header->sh_addr + header->sh_size};
    References listed = references_of_data(program, range, search->arena);
    for (uint32_t j = 0; j < listed.count; j++) {
      reach(search, listed.items[j].target, (Reached){.root = binary->sections.items[i].name});
    }
  }
  for (uint32_t i = 0; i < binary->dynamic_symbols.count; i++) {
    const BinarySymbol *symbol = &binary->dynamic_symbols.items[i];
    if (symbol->section) reach(search, symbol->value, (Reached){.root = "(exported)"});
  }
}

static ReferenceChain chain_from(Search *search, Reached last, const char *name) {
  ReferenceChain chain = {0};
  VECTOR_PUSH_IN(search->arena, &chain, (ChainStep){.name = name});
  while (last.parent) {
    uint64_t from = last.from;
    last = search->reached.items[last.parent - 1];
    ChainStep step = {last.item->name, last.item->declared};
    if (last.item->is_function) step.at = program_position_at(search->program, last.item, from);
    VECTOR_PUSH_IN(search->arena, &chain, step);
  }
  if (last.root) VECTOR_PUSH_IN(search->arena, &chain, (ChainStep){.name = last.root});
  for (uint32_t i = 0; i < chain.count / 2; i++) {
    ChainStep early = chain.items[i];
    chain.items[i] = chain.items[chain.count - 1 - i];
    chain.items[chain.count - 1 - i] = early;
  }
  return chain;
}

// Ways from the entry point come before ways from anywhere else.
ReferenceChain reference_chain_to(Program *program, const Item *item, const char *name,
                                  ThreadUses uses, Arena *arena) {
  Search search = {program, arena, .is_reached = ARENA_ARRAY(arena, bool, program->items.count)};
  reach(&search, program->binary.header.e_entry, (Reached){0});
  bool has_all_roots = false;
  for (uint32_t i = 0;; i++) {
    if (i == search.reached.count && !has_all_roots) {
      reach_other_roots(&search);
      has_all_roots = true;
    }
    if (i == search.reached.count) return (ReferenceChain){0};
    Reached next = search.reached.items[i];
    if (item && next.item->range.start == item->range.start) return chain_from(&search, next, name);
    for (uint32_t j = 0; j < uses.count; j++) {
      if (uses.items[j].function != next.item) continue;
      return chain_from(&search, (Reached){.parent = i + 1, .from = uses.items[j].address}, name);
    }
    References references = references_of(program, next.item, arena);
    for (const Reference *each = references.items; each < references.items + references.count;
         each++) {
      Reached how = {.parent = i + 1, .from = each->from};
      if (each->outside && symbol_stands_for(each->outside, name))
        return chain_from(&search, how, name);
      if (!each->outside) reach(&search, each->target, how);
    }
  }
}
