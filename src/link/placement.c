// Placement without a script: which output section each input section joins, and in what order the
// output sections come.
#include <stdlib.h>

#include "link/relocation.h"

enum { LOWEST_PRIORITY = 65535, ORDERS_PER_AREA = 64 };

// A row takes the sections named `name` or `name.anything`. Code is grouped by row, so that what
// seldom runs stays off the pages of the rest.
typedef struct {
  char name[18];
  char output[18];
} Rule;

static const Rule rules[] = {
    {".text.unlikely", ".text"},
    {".text.exit", ".text"},
    {".text.startup", ".text"},
    {".text.hot", ".text"},
    {".text", ".text"},
    {".rodata", ".rodata"},
    {".data.rel.ro", ".data.rel.ro"},
    {".data", ".data"},
    {".bss", ".bss"},
    {".gcc_except_table", ".gcc_except_table"},
    {".tdata", ".tdata"},
    {".tbss", ".tbss"},
    {".init_array", ".init_array"},
    {".fini_array", ".fini_array"},
    {".ctors", ".init_array"},
    {".dtors", ".fini_array"},
    {".lrodata", ".lrodata"},
    {".ldata", ".ldata"},
    {".lbss", ".lbss"},
    {".dynbss", ".bss"},
    {"COMMON", ".bss"},
    {"LARGE_COMMON", ".lbss"},
};

// Within an area, these come in this order, with all others where the empty name is.
static const char customary_order[][20] = {".note.gnu.property",
                                           ".note.gnu.build-id",
                                           ".init",
                                           ".plt",
                                           ".plt.sec",
                                           ".text",
                                           ".rodata",
                                           ".preinit_array",
                                           ".init_array",
                                           ".fini_array",
                                           ".data.rel.ro",
                                           ".dynamic",
                                           ".got",
                                           ".got.plt",
                                           ".data",
                                           ".bss",
                                           ".comment",
                                           "",
                                           ".fini",
                                           ".eh_frame_hdr",
                                           ".eh_frame",
                                           ".gcc_except_table"};

static const char relro_names[][16] = {".preinit_array", ".init_array",  ".fini_array", ".ctors",
                                       ".dtors",         ".data.rel.ro", ".dynamic",    ".got"};

static bool has_stem(const char *name, const char *stem) {
  for (; *stem && *name == *stem; stem++) name++;
  return !*stem && (!*name || *name == '.');
}

uint32_t default_rule(const char *name) {
  char start[sizeof(uint64_t)] = {0};
  memcpy(start, name, strnlen(name, sizeof start));
  for (uint32_t i = 0; i < COUNT_OF(rules); i++) {
    // A quick test that most rows fail: a prefix has no bit that the name lacks.
    if (load64(rules[i].name) & ~load64(start)) continue;
    if (has_stem(name, rules[i].name)) return i + 1;
  }
  return 0;
}

static bool is_old_constructor_list(const char *name) {
  return has_stem(name, ".ctors") || has_stem(name, ".dtors");
}

bool is_run_at_start_or_exit(const char *name) {
  return has_stem(name, ".init") || has_stem(name, ".fini") || has_stem(name, ".init_array") ||
         has_stem(name, ".fini_array") || has_stem(name, ".preinit_array") ||
         is_old_constructor_list(name);
}

uint32_t init_priority(const InputSection *section) {
  const char *dot = strrchr(section->name, '.');
  char *end;
  unsigned long number = dot ? strtoul(dot + 1, &end, 10) : 0;
  if (!dot || end == dot + 1 || *end || number > LOWEST_PRIORITY) return LOWEST_PRIORITY + 1;
  return (uint32_t)(is_old_constructor_list(section->name) ? LOWEST_PRIORITY - number : number);
}

// ---- Output sections

OutputSection *output_section_new(Link *link, const char *name) {
  OutputSection *output = ARENA_NEW(link->arena, OutputSection);
  output->name = name;
  output->alignment = 1;
  VECTOR_PUSH_IN(link->arena, &link->outputs, output);
  void **slot = map_slot(&link->outputs_by_name, text_of(name));
  if (!*slot) *slot = output;
  return output;
}

OutputSection *output_find(const Link *link, const char *name) {
  return map_get(&link->outputs_by_name, text_of(name));
}

static OutputSection *output_named(Link *link, const char *name) {
  OutputSection *output = output_find(link, name);
  return output ? output : output_section_new(link, name);
}

void output_add(Link *link, OutputSection *output, InputSection *section) {
  section->output = output;
  if (section->kind == SECTION_MERGED) {
    add_merged_section(link, output, section);
  } else {
    VECTOR_PUSH_IN(link->arena, &output->members, section);
  }
}

// Adds a section to the output section that its name implies, making that if need be.
static void place_by_name(Link *link, InputSection *section) {
  if (!section->rule) {
    output_add(link, output_named(link, section->name), section);
    return;
  }
  if (!link->outputs_by_rule) {
    link->outputs_by_rule = ARENA_ARRAY(link->arena, OutputSection *, COUNT_OF(rules));
  }
  OutputSection **output = &link->outputs_by_rule[section->rule - 1];
  if (!*output) *output = output_named(link, rules[section->rule - 1].output);
  output_add(link, *output, section);
}

// .ctors ran from its end, and .init_array runs from its start.
static void reverse_words(Link *link, InputSection *section) {
  size_t word_size = size_of(link, ELF_WORD);
  if (!section->bytes || section->size % word_size) return;
  uint8_t *bytes = arena_alloc(link->arena, section->size);
  for (uint64_t i = 0; i < section->size; i += word_size) {
    memcpy(bytes + i, section->bytes + section->size - word_size - i, word_size);
  }
  Elf64_Rela *relocations =
      arena_copy(link->arena, section->relocations, section->relocation_count * sizeof(Elf64_Rela));
  for (uint32_t i = 0; i < section->relocation_count; i++) {
    relocations[i].r_offset = section->size - word_size - relocations[i].r_offset;
  }
  section->bytes = bytes;
  section->relocations = relocations;
}

static uint32_t by_priority(const void *section) { return init_priority(section); }
static uint32_t by_rule(const void *section) { return ((const InputSection *)section)->rule; }

static void order_function_list(Link *link, const char *name) {
  OutputSection *output = output_find(link, name);
  if (!output || output->command) return;
  sort_pointers(output->members.items, output->members.count, by_priority);
  for (uint32_t i = 0; i < output->members.count; i++) {
    InputSection *section = output->members.items[i];
    if (is_old_constructor_list(section->name)) reverse_words(link, section);
  }
}

static void place_if_orphan(Link *link, InputSection *section) {
  if (section->state != SECTION_LIVE || section->output) return;
  const InputSection *described = described_section(section);
  if (described && described->state == SECTION_DISCARDED) {
    section->state = SECTION_DISCARDED;
    return;
  }
  // A list with no relocations holds only the end marks of an old crtbegin.o or crtend.o.
  if (!section->relocation_count && section->rule &&
      is_old_constructor_list(rules[section->rule - 1].name)) {
    section->rule = 0;
  }
  place_by_name(link, section);
}

void place_sections(Link *link) {
  uint64_t loaded_size = 0;
  for (uint32_t i = 0; i < link->objects.count; i++) {
    ObjectFile *object = link->objects.items[i];
    for (uint32_t j = 0; j < object->input_count; j++) {
      InputSection *section = &object->inputs[j];
      place_if_orphan(link, section);
      bool is_near =
          section_is_loaded(section) && !(section->flags & link->machine->large_section_flag);
      if (is_near && section->output) loaded_size += section->size;
    }
  }
  for (uint32_t i = 0; i < OWN_COUNT; i++) place_if_orphan(link, &link->own[i]);
  // The rest of the reach is left for the linker's own tables.
  link->is_huge = loaded_size > INT32_MAX / 8 * 7;
  order_function_list(link, ".init_array");
  order_function_list(link, ".fini_array");
  OutputSection *text = output_find(link, ".text");
  if (text && !text->command) sort_pointers(text->members.items, text->members.count, by_rule);
}

// ---- Their attributes and their order

static bool is_relro(const Link *link, const OutputSection *output) {
  for (size_t i = 0; i < COUNT_OF(relro_names); i++) {
    if (strcmp(output->name, relro_names[i]) == 0) return true;
  }
  return link->options.binds_now && strcmp(output->name, ".got.plt") == 0;
}

static bool is_loader_table(uint32_t type) {
  return type == SHT_HASH || type == SHT_GNU_HASH || type == SHT_DYNSYM || type == SHT_STRTAB ||
         type == SHT_RELA || type == SHT_REL || (type >= SHT_GNU_verdef && type <= SHT_GNU_versym);
}

Area output_area(const Link *link, const OutputSection *output) {
  bool is_zeros = output->type == SHT_NOBITS;
  if (!(output->flags & SHF_ALLOC)) {
    return output->type == SHT_SYMTAB || output->type == SHT_STRTAB ? AREA_SYMBOL_TABLES
                                                                    : AREA_UNLOADED;
  }
  if (output->flags & SHF_TLS) return is_zeros ? AREA_TLS_ZEROS : AREA_TLS_DATA;
  if (output->flags & SHF_EXECINSTR) return AREA_CODE;
  if (output->flags & link->machine->large_section_flag) {
    return is_zeros ? AREA_LARGE_ZEROS : AREA_LARGE_DATA;
  }
  if (is_zeros) return AREA_ZEROS;
  if (output->flags & SHF_WRITE) return is_relro(link, output) ? AREA_RELRO : AREA_DATA;
  if (output->type == SHT_NOTE) return AREA_NOTES;
  if (output == link->own[OWN_INTERP].output) return AREA_INTERPRETER;
  return is_loader_table(output->type) ? AREA_LOADER_TABLES : AREA_CONSTANTS;
}

static void absorb(OutputSection *output, const InputSection *member, bool is_first) {
  const uint64_t if_all_agree = SHF_MERGE | SHF_STRINGS;
  if (is_first) {
    output->type = member->type;
    output->flags = member->flags;
    output->entry_size = member->entry_size;
    return;
  }
  if (member->type != output->type && member->type != SHT_NOBITS) {
    output->type = output->type == SHT_NOBITS ? member->type : SHT_PROGBITS;
  }
  output->flags =
      (output->flags | (member->flags & ~if_all_agree)) & (member->flags | ~if_all_agree);
  if (member->entry_size != output->entry_size) {
    output->entry_size = 0;
    output->flags &= ~if_all_agree;
  }
}

static void check_members(Link *link, const OutputSection *output) {
  for (uint32_t i = 0; i < output->members.count; i++) {
    const InputSection *member = output->members.items[i];
    if (member->size && (member->flags ^ output->flags) & SHF_TLS) {
      link_error(link, "%s: '%s' is not thread-local, but the rest of '%s' is",
                 member->object->name, member->name, output->name);
    }
  }
}

void lay_out_members(OutputSection *output) {
  output->size = 0;
  for (uint32_t i = 0; i < output->members.count; i++)
    output->size = place_member(output->members.items[i], output->size);
}

void settle_output(Link *link, OutputSection *output) {
  bool has_contents = false;
  for (uint32_t i = 0; i < output->members.count; i++) {
    InputSection *member = output->members.items[i];
    // An empty member decides only for an empty output.
    if (member->size || !i) absorb(output, member, !has_contents);
    has_contents |= member->size != 0;
    output->has_ordered_members |= (member->flags & SHF_LINK_ORDER) != 0;
    if (member->size || member->object != &link->own_object) {
      output->alignment = MAX(output->alignment, (uint64_t)1 << member->alignment_log2);
    }
    output->size = place_member(member, output->size);
  }
  output->is_omitted = !output->size;
  if (output->flags & SHF_EXECINSTR) output->fill = link->machine->code_fill;
  if (link->is_relocatable) return;
  output->flags &= SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS | SHF_MERGE | SHF_STRINGS |
                   SHF_INFO_LINK | link->machine->large_section_flag;
  if (output->type == link->machine->unwind_section_type) output->type = SHT_PROGBITS;
  if (strcmp(output->name, ".init_array") == 0) output->type = SHT_INIT_ARRAY;
  if (strcmp(output->name, ".fini_array") == 0) output->type = SHT_FINI_ARRAY;
  if (output->flags & SHF_TLS) check_members(link, output);
  if (output->type == SHT_PREINIT_ARRAY && output->size && link->is_shared)
    link_error(link, "a shared library cannot have '%s'", output->name);
  output->area = output_area(link, output);
}

static uint32_t by_area_and_custom(const void *item) {
  const OutputSection *output = item;
  uint32_t order = 0;
  for (uint32_t i = 0; i < COUNT_OF(customary_order); i++) {
    if (!customary_order[i][0]) order = i;
    if (strcmp(customary_order[i], output->name) == 0) return output->area * ORDERS_PER_AREA + i;
  }
  return output->area * ORDERS_PER_AREA + order;
}

void sort_outputs(OutputVector *outputs) {
  sort_pointers(outputs->items, outputs->count, by_area_and_custom);
}

static uint32_t by_described_offset(const void *item) {
  return (uint32_t)described_section(item)->offset;
}

static uint32_t by_described_output(const void *item) {
  return described_section(item)->output->index;
}

static bool is_ordered(const InputSection *section) {
  const InputSection *described = described_section(section);
  return described && described->output;
}

// What a script's patterns have put apart stays apart, so each run of members is sorted by itself.
static void sort_ordered_members_of(OutputSection *output) {
  InputSection **members = output->members.items;
  for (uint32_t start = 0, end; start < output->members.count; start = MAX(end, start + 1)) {
    end = start;
    while (end < output->members.count && is_ordered(members[end]) &&
           members[end]->rule == members[start]->rule)
      end++;
    sort_pointers(members + start, end - start, by_described_offset);
    sort_pointers(members + start, end - start, by_described_output);
  }
  lay_out_members(output);
}

void sort_ordered_members(OutputVector *outputs) {
  for (uint32_t i = 0; i < outputs->count; i++) outputs->items[i]->index = i;
  for (uint32_t i = 0; i < outputs->count; i++) {
    if (outputs->items[i]->has_ordered_members) sort_ordered_members_of(outputs->items[i]);
  }
  for (uint32_t i = 0; i < outputs->count; i++) outputs->items[i]->index = 0;
}
