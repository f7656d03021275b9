// Preparing an object: all that can be learnt from it without looking at any other file.
#include "elf/compression.h"
#include "link/relocation.h"

#ifndef SHF_GNU_RETAIN
#define SHF_GNU_RETAIN (1 << 21)
#endif

enum {
  LARGEST_ALIGNMENT_LOG2 = 30,
  LARGEST_SIZE_LOG2 = 47,
  BEST_COMPRESSION_RATIO = 1 << 16, // more than zlib or zstd can reach
  SHT_LLVM_FIRST = 0x6fff4c00,      // tables for lld, which the output has no use for
  SHT_LLVM_LAST = 0x6fff4cff
};

#define BITCODE_MAGIC "BC\xc0\xde"

static bool fail(ObjectFile *object, const char *problem) {
  if (!object->problem) object->problem = problem;
  return false;
}

static bool damaged(Worker *worker, ObjectFile *object, const char *problem) {
  return fail(object, arena_format(&worker->arena, "damaged object: %s", problem));
}

static bool has_prefix(const char *name, const char *prefix) {
  return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool open_file(Worker *worker, ObjectFile *object) {
  if (text_starts_with(object->bytes, BITCODE_MAGIC)) {
    return fail(object, "it holds only LLVM bitcode; compile it without -flto");
  }
  if (!elf_has_magic(object->bytes)) return fail(object, "the file's format is not recognised");
  const char *mismatch = machine_mismatch(worker, object->bytes);
  if (mismatch) return fail(object, mismatch);
  const char *problem = elf_open(&object->file, object->bytes, &worker->arena);
  if (problem) return damaged(worker, object, problem);
  if (object->file.header->e_machine == EM_NONE)
    return damaged(worker, object, "it names no machine");
  object->uses_gnu_extensions = object->file.header->e_ident[EI_OSABI] == ELFOSABI_GNU;
  if (object->file.header->e_type == ET_EXEC) return fail(object, "cannot link with an executable");
  return object->file.header->e_type == ET_REL || fail(object, "it is not a relocatable object");
}

// ---- Sections

static bool is_table(uint32_t type) {
  return type == SHT_NULL || type == SHT_SYMTAB || type == SHT_RELA || type == SHT_REL ||
         type == SHT_GROUP || type == SHT_SYMTAB_SHNDX;
}

static bool is_debug_name(const char *name) {
  return has_prefix(name, ".debug") || has_prefix(name, ".zdebug") || has_prefix(name, ".stab");
}

// Takes note of the sections that speak to the linker, and of those that are to be left out.
static bool is_consumed(Worker *worker, ObjectFile *object, uint32_t index, const char *name) {
  const Link *link = worker->link;
  const ElfSectionHeader *header = &object->file.sections[index];
  if (header->sh_type == SHT_NOTE && strcmp(name, ".note.gnu.property") == 0) {
    object->properties = elf_section_bytes(&object->file, header);
    return true;
  }
  // A second table for unwinding, whose parts cannot just be joined. .eh_frame says the same.
  if (header->sh_type >= SHT_LOOS && strcmp(name, ".sframe") == 0) return true;
  if (header->sh_flags & SHF_ALLOC)
    return (header->sh_flags & SHF_EXCLUDE) && !link->is_relocatable;
  if (strcmp(name, ".note.GNU-stack") == 0) {
    object->wants_executable_stack |= (header->sh_flags & SHF_EXECINSTR) != 0;
    return true;
  }
  if (header->sh_type >= SHT_LLVM_FIRST && header->sh_type <= SHT_LLVM_LAST) return true;
  // Attributes of the build, which cannot just be joined either.
  if (header->sh_type == SHT_GNU_ATTRIBUTES || strcmp(name, ".ARM.attributes") == 0) return true;
  if (header->sh_type == SHT_STRTAB && !has_prefix(name, ".stab")) return true;
  if (link->options.strip != STRIP_NOTHING && is_debug_name(name)) return true;
  if (has_prefix(name, ".gnu.lto_") || has_prefix(name, ".gnu.debuglto_")) return true;
  if (header->sh_flags & SHF_EXCLUDE && strcmp(name, ELF_LTO_SECTION) == 0) {
    object->has_stored_unit = true;
    return true;
  }
  if (link->is_relocatable) return false;
  if (has_prefix(name, ".gnu.warning.")) {
    VECTOR_PUSH_IN(&worker->arena, &object->warnings, index);
    return true;
  }
  return (header->sh_flags & SHF_EXCLUDE) || strcmp(name, ".gnu_debuglink") == 0;
}

static bool expand(Worker *worker, InputSection *section, uint32_t format, size_t header_size,
                   uint64_t size) {
  Text compressed = {(const char *)section->bytes + header_size, section->size - header_size};
  const char *problem = "its size is impossible";
  if (size / BEST_COMPRESSION_RATIO <= compressed.length) {
    uint8_t *bytes = arena_alloc(&worker->arena, size);
    problem = elf_expand(format, compressed, bytes, size);
    section->bytes = bytes;
    section->size = size;
  }
  return !problem ||
         fail(section->object,
              arena_format(&worker->arena, "cannot decompress '%s': %s", section->name, problem));
}

// GNU's older form is named .zdebug, and has "ZLIB" and a big-endian size before the data.
static bool decompress(Worker *worker, InputSection *section, uint64_t *alignment) {
  if (section->flags & SHF_COMPRESSED) {
    Elf64_Chdr header;
    size_t size = size_of(worker->link, ELF_COMPRESSION_HEADER);
    if (!section->bytes || section->size < size) {
      return damaged(worker, section->object, "a compressed section is cut short");
    }
    elf_get(section->object->file.is_narrow, ELF_COMPRESSION_HEADER, &header, section->bytes);
    section->flags &= ~(uint32_t)SHF_COMPRESSED;
    *alignment = header.ch_addralign;
    return expand(worker, section, header.ch_type, size, header.ch_size);
  }
  size_t magic_size = strlen("ZLIB");
  size_t header_size = magic_size + sizeof(uint64_t);
  if (section_is_loaded(section) || !has_prefix(section->name, ".zdebug") || !section->bytes ||
      section->size < header_size) {
    return true;
  }
  section->name = arena_format(&worker->arena, ".%s", section->name + strlen(".z"));
  return expand(worker, section, ELF_COMPRESS_ZLIB, header_size,
                __builtin_bswap64(load64(section->bytes + magic_size)));
}

static SectionKind section_kind(const InputSection *section) {
  if (!section->bytes) return SECTION_PLAIN;
  if ((section->flags & (SHF_MERGE | SHF_WRITE | SHF_LINK_ORDER)) == SHF_MERGE &&
      section->entry_size && section->size && section->size % section->entry_size == 0 &&
      section->size <= INT32_MAX) {
    return SECTION_MERGED;
  }
  bool is_frames = !section->rule && strcmp(section->name, ".eh_frame") == 0;
  return is_frames && section_is_loaded(section) ? SECTION_FRAMES : SECTION_PLAIN;
}

static bool needs_unknown_treatment(const ElfSectionHeader *header) {
  if (!(header->sh_flags & SHF_OS_NONCONFORMING)) return false;
  return (header->sh_type >= SHT_LOOS && header->sh_type <= SHT_HIOS) ||
         (header->sh_flags & SHF_MASKOS & ~(uint64_t)SHF_GNU_RETAIN);
}

static bool add_section(Worker *worker, ObjectFile *object, uint32_t index) {
  const Link *link = worker->link;
  const ElfSectionHeader *header = &object->file.sections[index];
  const char *name = elf_section_name(&object->file, header);
  if (is_consumed(worker, object, index, name)) return true;
  if (needs_unknown_treatment(header)) {
    return fail(object,
                arena_format(&worker->arena,
                             "section '%s' needs treatment that is special to some system", name));
  }
  InputSection *section = &object->inputs[object->input_count++];
  object->sections[index] = section;
  *section = (InputSection){.object = object,
                            .name = name,
                            .index = index,
                            .type = header->sh_type,
                            .flags = (uint32_t)header->sh_flags,
                            .size = header->sh_size,
                            .is_kept = header->sh_flags & SHF_GNU_RETAIN};
  if (header->sh_entsize <= UINT16_MAX) section->entry_size = (uint16_t)header->sh_entsize;
  if (section->type != SHT_NOBITS) {
    section->bytes = (const uint8_t *)object->bytes.bytes + header->sh_offset;
  }
  uint64_t alignment = header->sh_addralign;
  if (!decompress(worker, section, &alignment)) return false;
  alignment = MAX(alignment, 1);
  if (!is_power_of_two(alignment) || floor_log2(alignment) > LARGEST_ALIGNMENT_LOG2) {
    return damaged(worker, object, "a section's alignment is not a power of two up to 1 GB");
  }
  if (section->size >> LARGEST_SIZE_LOG2) return damaged(worker, object, "a section is too large");
  section->alignment_log2 = (uint8_t)floor_log2(alignment);
  if (link->is_relocatable) return true;
  if (section_is_loaded(section)) section->rule = (uint16_t)default_rule(name);
  section->kind = (uint8_t)section_kind(section);
  return true;
}

// A relocation that is unknown or out of range is reported later, if its section is used.
static void read_addends(const Machine *machine, const InputSection *section) {
  Elf64_Rela *relocations = (Elf64_Rela *)section->relocations; // widened, and so a copy
  for (uint32_t i = 0; i < section->relocation_count; i++) {
    uint32_t number = ELF64_R_TYPE(relocations[i].r_info);
    const RelocationType *type = &machine->types[number < machine->type_count ? number : 0];
    if (relocations[i].r_offset + type->size <= section->size)
      relocations[i].r_addend = load_addend(type, section->bytes + relocations[i].r_offset);
  }
}

static bool attach_relocations(Worker *worker, ObjectFile *object, const ElfSectionHeader *header) {
  const Link *link = worker->link;
  if (header->sh_type != relocation_section_type(link))
    return damaged(worker, object,
                   header->sh_type == SHT_REL ? "it has SHT_REL relocations"
                                              : "it has SHT_RELA relocations");
  size_t size = size_of(link, ELF_RELOCATION);
  uint64_t count = object->file.is_narrow ? header->sh_size / sizeof(Elf32_Rel)
                                          : header->sh_size / sizeof(Elf64_Rela);
  if (header->sh_info >= object->file.section_count || count * size != header->sh_size ||
      count > INT32_MAX) {
    return damaged(worker, object, "a relocation section is malformed");
  }
  InputSection *target = object->sections[header->sh_info];
  if (!target || !count) return true;
  if (!target->bytes || target->relocations) {
    return damaged(worker, object, "a relocation section has the wrong target");
  }
  target->relocations =
      elf_records(&object->file, ELF_RELOCATION, header->sh_offset, count, &worker->arena);
  target->relocation_count = (uint32_t)count;
  if (object->file.is_narrow) read_addends(link->machine, target);
  if (target->kind == SECTION_MERGED) target->kind = SECTION_PLAIN;
  return true;
}

static bool add_group(Worker *worker, ObjectFile *object, uint32_t index) {
  const ElfSectionHeader *header = &object->file.sections[index];
  if (!header->sh_size || header->sh_size % sizeof(uint32_t) ||
      header->sh_info >= object->table.count) {
    return damaged(worker, object, "a section group is malformed");
  }
  Text members = group_members(object, index);
  for (size_t i = 0; i < members.length; i += sizeof(uint32_t)) {
    if (load32(members.bytes + i) >= object->file.section_count) {
      return damaged(worker, object, "a group's member is out of range");
    }
  }
  object->groups.items[object->groups.count++] = index;
  return true;
}

static bool read_sections(Worker *worker, ObjectFile *object) {
  const ElfFile *file = &object->file;
  const ElfSectionHeader *symbols = NULL;
  uint32_t content_count = 0;
  for (uint32_t i = 1; i < file->section_count; i++) {
    uint32_t type = file->sections[i].sh_type;
    content_count += !is_table(type);
    object->groups.capacity += type == SHT_GROUP;
    if (type == SHT_SYMTAB) symbols = &file->sections[i];
  }
  static const Elf64_Sym null_symbol;
  object->table = (ElfSymbols){&null_symbol, 1, 1, {"", 1}, {0}};
  const char *problem =
      symbols ? elf_open_symbols(file, symbols, &object->table, &worker->arena) : NULL;
  if (problem) return damaged(worker, object, problem);

  // This sweep also brings the names into the cache, far sooner than a miss for each would.
  object->has_versioned_names = memchr(object->table.names.bytes, '@', object->table.names.length);

  // Each common symbol may become a section too.
  for (uint32_t i = object->table.first_global; i < object->table.count; i++) {
    content_count += object->table.items[i].st_shndx >= SHN_LORESERVE;
  }
  object->inputs = arena_alloc(&worker->arena, content_count * sizeof(InputSection));
  object->sections = ARENA_ARRAY(&worker->arena, InputSection *, MAX(file->section_count, 1));
  object->groups.items = arena_alloc(&worker->arena, object->groups.capacity * sizeof(uint32_t));
  for (uint32_t i = 1; i < file->section_count; i++) {
    if (!is_table(file->sections[i].sh_type) && !add_section(worker, object, i)) return false;
  }
  for (uint32_t i = 1; i < file->section_count; i++) {
    uint32_t type = file->sections[i].sh_type;
    if (type == SHT_GROUP && !add_group(worker, object, i)) return false;
    if (type != SHT_RELA && type != SHT_REL) continue;
    if (!attach_relocations(worker, object, &file->sections[i])) return false;
  }
  return true;
}

// ---- Symbols

NameKey name_key(Text name, bool may_have_version) {
  const char *at = may_have_version ? memchr(name.bytes, '@', name.length) : NULL;
  if (at && at[1] == '@') name.length = (size_t)(at - name.bytes);
  return (NameKey){text_hash(name), (uint32_t)name.length};
}

static const char *symbol_problem(const Link *link, const ObjectFile *object, uint32_t index) {
  const ElfSymbols *table = &object->table;
  const ElfSymbol *symbol = &table->items[index];
  bool is_local = index < table->first_global;
  if (symbol->st_name >= table->names.length) return "a symbol's name is out of range";
  if (is_local != (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL)) {
    return "local and global symbols are mixed";
  }
  uint32_t section = elf_symbol_section(table, index);
  if (section >= object->file.section_count) return "a symbol's section is out of range";
  if (section || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS) return NULL;
  if (is_local ||
      (symbol->st_shndx != SHN_COMMON && symbol->st_shndx != link->machine->large_common_index)) {
    return "a symbol's section is out of range";
  }
  bool is_sound = is_power_of_two(MAX(symbol->st_value, 1)) &&
                  symbol->st_value <= 1U << LARGEST_ALIGNMENT_LOG2 &&
                  !(symbol->st_size >> LARGEST_SIZE_LOG2);
  return is_sound ? NULL : "a common symbol's size or alignment is impossible";
}

static bool read_symbols(Worker *worker, ObjectFile *object) {
  const ElfSymbols *table = &object->table;
  object->symbols = ARENA_ARRAY(&worker->arena, Symbol *, table->count);
  object->keys =
      arena_alloc(&worker->arena, (table->count - table->first_global) * sizeof(NameKey));
  for (uint32_t i = 0; i < table->count; i++) {
    const char *problem = symbol_problem(worker->link, object, i);
    if (problem) return damaged(worker, object, problem);
    if (i < table->first_global) continue;
    Text name = text_of(table->names.bytes + table->items[i].st_name);
    object->keys[i - table->first_global] = name_key(name, object->has_versioned_names);
    if (text_is(name, "__gnu_lto_slim")) {
      return fail(object, "it holds only GCC's LTO bytecode; compile it without -flto, or with "
                          "-ffat-lto-objects");
    }
  }
  return true;
}

void object_prepare(Worker *worker, ObjectFile *object) {
  if (object->archive) open_member(worker, object);
  if (object->problem || !open_file(worker, object)) return;
  if (!read_sections(worker, object) || !read_symbols(worker, object)) return;
  for (uint32_t i = 0; i < object->input_count; i++) {
    if (object->inputs[i].kind == SECTION_FRAMES) read_frames(worker, &object->inputs[i]);
  }
  if (worker->link->options.collects_garbage) prepare_collection(worker, object);
}
