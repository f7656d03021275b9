#include "inspect/memory.h"

#include "base/search.h"
#include "inspect/values.h"

static const char *const usual_sections[] = {".text", ".rodata", ".data", ".bss"};

typedef struct {
  Program *program;
  Arena *arena;
  bool has_all;
  Region *regions; // by section; the null section's is for common symbols
  MemoryMap map;
} Mapper;

const char *item_linkage(const Item *item) {
  if (item->symbol->special == SHN_COMMON) return "common";
  if (item->symbol->binding == STB_WEAK) return "weak";
  bool is_hidden = GELF_ST_VISIBILITY(item->symbol->other) != STV_DEFAULT;
  return item->symbol->binding == STB_LOCAL && !is_hidden ? "static" : "global";
}

// ---- Regions

static void set_permissions(Region *region, bool is_writable, bool is_executable) {
  memcpy(region->permissions, "r--", sizeof region->permissions);
  if (is_writable) region->permissions[1] = 'w';
  if (is_executable) region->permissions[2] = 'x';
}

// A section gets the rights of the segment that it is in.
static Region region_of(const Binary *binary, const BinarySection *section) {
  const GElf_Shdr *header = &section->header;
  Region region = {section->name, section, .is_per_thread = header->sh_flags & SHF_TLS,
                   .file_size = section->bytes.length, .memory_size = header->sh_size};
  set_permissions(&region, header->sh_flags & SHF_WRITE, header->sh_flags & SHF_EXECINSTR);
  for (uint32_t i = 0; !region.is_per_thread && i < binary->segments.count; i++) {
    const GElf_Phdr *segment = &binary->segments.items[i];
    if (header->sh_addr - segment->p_vaddr >= segment->p_memsz) continue;
    region.becomes_read_only |= segment->p_type == PT_GNU_RELRO;
    if (segment->p_type == PT_LOAD)
      set_permissions(&region, segment->p_flags & PF_W, segment->p_flags & PF_X);
  }
  return region;
}

static void add_occupant(Mapper *mapper, const BinarySection *section, Occupant occupant) {
  Region *region = &mapper->regions[section ? section->index : 0];
  if (!section) region->memory_size += occupant.size;
  if (section && mapper->program->is_object) {
    occupant.address -= mapper->program->section_addresses[section->index];
  }
  VECTOR_PUSH_IN(mapper->arena, &region->occupants, occupant);
}

// Literals have no symbols, so they are known only by what refers to them.
static void add_literals(Mapper *mapper, const Item *user) {
  Program *program = mapper->program;
  References references = references_of(program, user, mapper->arena);
  for (const Reference *each = references.items; each < references.items + references.count;
       each++) {
    const BinarySection *section = each->outside ? NULL : program_section_at(program, each->target);
    if (!section || section->header.sh_flags & (SHF_WRITE | SHF_EXECINSTR) ||
        program_item_at(program, each->target)) {
      continue;
    }
    Text string;
    if (each->size) {
      add_occupant(mapper, section,
                   (Occupant){HOLDS_CONSTANT, NULL, each->target, .size = each->size});
    } else if (string_at(program, each->target, &string)) {
      add_occupant(mapper, section,
                   (Occupant){HOLDS_STRING, string_text(string, mapper->arena), each->target,
                              .size = string.length + 1});
    }
  }
}

static void add_item(Mapper *mapper, const Item *item) {
  if (!item->is_own && !mapper->has_all) {
    mapper->map.hidden_symbols++;
    return;
  }
  const BinarySection *section = item->symbol->section;
  Occupant occupant = {item->is_function ? HOLDS_FUNCTION : HOLDS_VARIABLE, item->name,
                       item->range.start, item->range.end - item->range.start, .item = item};
  if (!item->is_function && item->type && section && section->bytes.length) {
    occupant.value =
        initial_value_text(mapper->program, item->type, item->range.start, mapper->arena);
  }
  add_occupant(mapper, section, occupant);
  add_literals(mapper, item);
}

static uint64_t occupant_address(const void *occupant) {
  return ((const Occupant *)occupant)->address;
}

static void settle_occupants(Region *region) {
  SORT_BY(&region->occupants, occupant_address);
  Occupant *occupants = region->occupants.items;
  uint32_t count = 0;
  for (uint32_t i = 0; i < region->occupants.count; i++) {
    bool is_repeat =
        count && !occupants[i].item && occupants[i].address == occupants[count - 1].address;
    if (!is_repeat) occupants[count++] = occupants[i];
  }
  region->occupants.count = count;
}

static bool is_usual(const Region *region) {
  for (size_t i = 0; i < COUNT_OF(usual_sections); i++) {
    if (strcmp(region->name, usual_sections[i]) == 0) return true;
  }
  return false;
}

static uint64_t region_order(const void *region) {
  const BinarySection *section = ((const Region *)region)->section;
  return section ? ~section->header.sh_addr : UINT64_MAX;
}

// An object's sections all start at zero, so they are listed from the last to the first.
static void choose_regions(Mapper *mapper) {
  for (uint32_t i = mapper->program->binary.sections.count; i-- > 0;) {
    Region *region = &mapper->regions[i];
    settle_occupants(region);
    bool is_loaded = i && region->section->header.sh_flags & SHF_ALLOC && region->memory_size;
    if (region->occupants.count || (is_loaded && (mapper->has_all || is_usual(region)))) {
      VECTOR_PUSH_IN(mapper->arena, &mapper->map.regions, *region);
    } else {
      mapper->map.hidden_sections += is_loaded;
    }
  }
  SORT_BY(&mapper->map.regions, region_order);
}

// ---- What the loader adds

static void read_needs(Mapper *mapper) {
  const Binary *binary = &mapper->program->binary;
  const BinarySection *dynamic = binary_section_of_type(binary, SHT_DYNAMIC);
  Elf_Data *data = binary_table(binary, dynamic);
  GElf_Dyn entry;
  for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
    const char *name = entry.d_tag == DT_NEEDED
                           ? binary_string(binary, dynamic->header.sh_link, entry.d_un.d_val)
                           : NULL;
    if (name) VECTOR_PUSH_IN(mapper->arena, &mapper->map.libraries, name);
  }
  const BinarySection *loader = binary_section_named(binary, ".interp");
  if (loader && loader->bytes.length) {
    mapper->map.loader = arena_string(mapper->arena, loader->bytes.bytes, loader->bytes.length);
  }
  const GElf_Phdr *stack = binary_segment_of_type(binary, PT_GNU_STACK);
  mapper->map.stack_permissions = stack && !(stack->p_flags & PF_X) ? "rw-" : "rwx";
}

MemoryMap memory_map_of(Program *program, bool has_all, Arena *arena) {
  const Binary *binary = &program->binary;
  Mapper mapper = {program,
                   arena,
                   has_all,
                   ARENA_ARRAY(arena, Region, binary->sections.count + 1),
                   {.program = program}};
  mapper.regions[0] = (Region){"(common)", .permissions = "rw-"};
  for (uint32_t i = 1; i < binary->sections.count; i++) {
    mapper.regions[i] = region_of(binary, &binary->sections.items[i]);
  }
  for (uint32_t i = 0; i < program->items.count; i++) add_item(&mapper, &program->items.items[i]);
  choose_regions(&mapper);
  read_needs(&mapper);
  return mapper.map;
}
