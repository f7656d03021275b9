// -r: combining objects into one, for a later link to finish.
//
// Sections of the same name and kind are joined, but those of a group stay apart so that the later
// link can still drop the group. No relocation is applied: each is copied, with its offset, symbol
// and addend restated for the joined sections.
#include "link/relocation.h"
#include "link/script.h"

enum { FRAME_ALIGNMENT_LOG2 = 2 };

// The output's sections come in this order, and those of the second kind have section symbols.
typedef enum { TIER_GROUPS, TIER_CONTENTS, TIER_RELOCATIONS, TIER_TABLES } Tier;

static uint32_t tier_of(const void *item) {
  const OutputSection *output = item;
  if (output->type == SHT_GROUP) return TIER_GROUPS;
  if (output->type == SHT_RELA || output->type == SHT_REL) return TIER_RELOCATIONS;
  bool is_table =
      output->type == SHT_SYMTAB || output->type == SHT_SYMTAB_SHNDX || output->type == SHT_STRTAB;
  return is_table ? TIER_TABLES : TIER_CONTENTS;
}

// ---- Sections

static void place(Link *link, InputSection *section) {
  if (strcmp(section->name, ".eh_frame") == 0) {
    // Padding between the parts would read as the end.
    section->alignment_log2 = FRAME_ALIGNMENT_LOG2;
    section->type = link->machine->unwind_section_type;
  }
  if (section->flags & (SHF_GROUP | SHF_LINK_ORDER)) {
    output_add(link, output_section_new(link, section->name), section);
    return;
  }
  const char *key = arena_format(link->arena, "%x %x %x %s", section->type, section->flags,
                                 section->entry_size, section->name);
  OutputSection *output = output_find(link, key);
  if (!output) {
    output = output_section_new(link, key);
    output->name = section->name;
  }
  output_add(link, output, section);
}

static bool is_placed(const InputSection *section, const ObjectFile *object) {
  return section && section->output && section->object == object;
}

// A generated section that stands for section `index` of the object.
static InputSection *companion(Link *link, ObjectFile *object, uint32_t index, const char *name,
                               uint32_t type) {
  InputSection *section = own_section_new(link, name, type, 0);
  section->object = object;
  section->index = index;
  return section;
}

// ---- Relocations

static uint32_t section_symbol(const Link *link, const OutputSection *output) {
  return output->index - link->group_count;
}

static uint32_t symbol_number(const Link *link, const Symbol *symbol) {
  if (!symbol->is_local) return symbol->number;
  if (symbol->type != STT_SECTION) return symbol->object->local_numbers[symbol->index];
  return symbol->section ? section_symbol(link, symbol->section->output) : 0;
}

static int64_t restated_addend(Place place, const Symbol *symbol) {
  uint64_t start = symbol->type == STT_SECTION ? definition_address(symbol, 0) : 0;
  return (int64_t)((uint64_t)place.relocation->r_addend + start);
}

void restate_addends(Worker *worker, const InputSection *section, uint8_t *out) {
  for (uint32_t i = 0; i < section->relocation_count; i++) {
    Place place = {section, &section->relocations[i]};
    const RelocationType *type = checked_type(worker, place, section->size);
    if (!type) return;
    Symbol scratch;
    const Symbol *symbol = place_symbol(place, &scratch);
    if (!type->size || symbol->type != STT_SECTION) continue;
    uint64_t addend = symbol_is_dropped(symbol) ? 0 : (uint64_t)restated_addend(place, symbol);
    store_field(out + place.relocation->r_offset, type->size, addend);
    if (is_in_range(type, addend)) continue;
    worker_error(worker, "%s: the addend of %s no longer fits once '%s' is joined with others",
                 describe_place(worker, section, place.relocation->r_offset),
                 relocation_name(worker->link, place), symbol_display_name(worker, symbol));
  }
}

static void write_relocations(Worker *worker, const InputSection *table, uint8_t *out) {
  const InputSection *section = table->object->sections[table->index];
  memset(out, 0, table->size);
  for (uint32_t i = 0; i < section->relocation_count; i++) {
    Place place = {section, &section->relocations[i]};
    if (!checked_type(worker, place, section->size)) return;
    Symbol scratch;
    const Symbol *symbol = place_symbol(place, &scratch);
    Elf64_Rela relocation = {.r_offset = place.relocation->r_offset + section->offset};
    if (!symbol_is_dropped(symbol)) {
      relocation.r_info =
          ELF64_R_INFO(symbol_number(worker->link, symbol), ELF64_R_TYPE(place.relocation->r_info));
      relocation.r_addend = restated_addend(place, symbol);
    } else if (section_is_loaded(section) && !may_refer_to_discarded(section)) {
      worker_error(worker, "%s: refers to '%s', which was discarded",
                   describe_place(worker, section, place.relocation->r_offset),
                   symbol->section->name);
    }
    out = put_record(worker->link, ELF_RELOCATION, out, &relocation);
  }
}

static void add_relocation_table(Link *link, InputSection *section) {
  OutputSection *output = section->output;
  if (!output->relocations) {
    output->relocations = output_section_new(
        link, arena_format(link->arena, "%s%s", relocation_prefix(link), output->name));
    output->relocations->described = output;
    output->relocations->linked = link->own[OWN_SYMTAB].output;
  }
  InputSection *table = companion(link, section->object, section->index, output->relocations->name,
                                  relocation_section_type(link));
  table->flags = SHF_INFO_LINK | (section->flags & SHF_GROUP);
  table->entry_size = (uint16_t)size_of(link, ELF_RELOCATION);
  table->alignment_log2 = (uint8_t)floor_log2(size_of(link, ELF_WORD));
  set_writer(table, write_relocations, section->relocation_count * size_of(link, ELF_RELOCATION));
  output_add(link, output->relocations, table);
}

// ---- Groups

// Returns the size of the group's section. With no `out`, it only measures.
static size_t list_group(const ObjectFile *object, uint32_t group, uint8_t *out) {
  Text members = group_members(object, group);
  size_t size = sizeof(uint32_t);
  if (out) memcpy(out, members.bytes - size, size);
  for (size_t i = 0; i < members.length; i += sizeof(uint32_t)) {
    const InputSection *section = object->sections[load32(members.bytes + i)];
    if (!is_placed(section, object)) continue;
    for (const OutputSection *output = section->output; output; output = output->relocations) {
      if (out) store32(out + size, output->index);
      size += sizeof(uint32_t);
    }
  }
  return size;
}

static void write_group(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)worker;
  list_group(section->object, section->index, out);
}

static void add_group(Link *link, ObjectFile *object, uint32_t group) {
  size_t size = list_group(object, group, NULL);
  if (size == sizeof(uint32_t)) return;
  InputSection *section = companion(link, object, group, ".group", SHT_GROUP);
  section->entry_size = sizeof(uint32_t);
  section->alignment_log2 = (uint8_t)floor_log2(sizeof(uint32_t));
  set_writer(section, write_group, size);
  OutputSection *output = output_section_new(link, section->name);
  output->linked = link->own[OWN_SYMTAB].output;
  output_add(link, output, section);
  link->group_count++;
}

static void name_groups(Link *link) {
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if (output->type != SHT_GROUP) break;
    const InputSection *group = output->members.items[0];
    Symbol scratch;
    const Symbol *signature =
        object_symbol(group->object, group->object->file.sections[group->index].sh_info, &scratch);
    if (!symbol_is_dropped(signature)) output->info = symbol_number(link, signature);
  }
}

// ---- The whole

static void write_section_symbols(Worker *worker, const InputSection *section, uint8_t *out) {
  for (size_t i = 0; i < section->size / size_of(worker->link, ELF_SYMBOL); i++) {
    Elf64_Sym symbol = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                        .st_shndx = elf_short_index(worker->link->group_count + 1 + (uint32_t)i)};
    out = put_record(worker->link, ELF_SYMBOL, out, &symbol);
  }
}

static void place_all(Link *link) {
  for (uint32_t i = 0; i < link->objects.count; i++) {
    ObjectFile *object = link->objects.items[i];
    for (uint32_t j = 0; j < object->input_count; j++) {
      if (object->inputs[j].state == SECTION_LIVE) place(link, &object->inputs[j]);
    }
  }
  for (uint32_t i = 0; i < OWN_COUNT; i++) {
    if (link->own[i].size || i >= OWN_SYMTAB) place(link, &link->own[i]);
  }
  place(link, own_section_new(link, ".note.GNU-stack", SHT_PROGBITS,
                              link->has_executable_stack ? SHF_EXECINSTR : 0));
}

static void add_tables_of(Link *link, ObjectFile *object) {
  for (uint32_t i = 0; i < object->input_count; i++) {
    InputSection *section = &object->inputs[i];
    if (!section->output) continue;
    if (section->relocation_count) add_relocation_table(link, section);
    const InputSection *described = described_section(section);
    if (described) section->output->linked = described->output;
  }
  for (uint32_t i = 0; i < object->groups.count; i++)
    add_group(link, object, object->groups.items[i]);
}

static void add_section_symbols(Link *link) {
  size_t count = 0;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    output->type = output->members.items[0]->type;
    count += tier_of(output) == TIER_CONTENTS;
  }
  InputSection *symbols = arena_copy(link->arena, &link->own[OWN_SYMTAB], sizeof *symbols);
  set_writer(symbols, write_section_symbols, count * size_of(link, ELF_SYMBOL));
  output_add(link, symbols->output, symbols);
}

static void write_index_table(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  memset(out, 0, section->size);
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    if (tier_of(output) == TIER_CONTENTS)
      put_large_index(out, section_symbol(link, output), output->index);
  }
  write_large_indexes(link, out);
}

// Each function of C++ may have a group of its own, so 16 bits can be too few to number sections.
static void add_index_table(Link *link) {
  OutputSection *symbols = link->own[OWN_SYMTAB].output;
  InputSection *table = own_section_new(link, ".symtab_shndx", SHT_SYMTAB_SHNDX, 0);
  table->entry_size = sizeof(uint32_t);
  table->alignment_log2 = (uint8_t)floor_log2(sizeof(uint32_t));
  set_writer(table, write_index_table,
             symbols->size / size_of(link, ELF_SYMBOL) * sizeof(uint32_t));
  place(link, table);
  table->output->linked = symbols;
  settle_output(link, table->output);
}

void lay_out_relocatable(Link *link) {
  if (link->options.defines_common) allocate_commons(link);
  script_define_symbols(link);
  place_all(link);
  for (uint32_t i = 0; i < link->objects.count; i++) add_tables_of(link, link->objects.items[i]);
  add_section_symbols(link);
  plan_symbol_table(link);
  connect_own_sections(link);
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    settle_output(link, link->outputs.items[i]);
    link->outputs.items[i]->is_omitted = false;
  }
  if (link->outputs.count >= SHN_LORESERVE) add_index_table(link);
  sort_pointers(link->outputs.items, link->outputs.count, tier_of);
  script_assign_addresses(link, true);
  number_sections(link);
  number_symbols(link);
  name_groups(link);
}
