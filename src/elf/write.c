// Writing a relocatable ELF file.
//
// The section headers come in this order: the groups, each section followed by its relocations,
// and the symbol and string tables. Symbols come with the local ones first, as ELF requires.
//
// Every record is built in its 64-bit form, and narrowed on its way into a 32-bit file. There a
// relocation has no field for its addend, which goes in the bytes that it patches.
#include "elf/write.h"

#include "elf/class.h"

enum { LARGEST_FILE_ALIGNMENT = 16 };

typedef struct {
  ObjSymbolId signature;
  IndexVector words; // the flags, then the members' header indices
} Group;

typedef struct {
  Object *object;
  Arena *arena;
  uint32_t *header_of_section;
  uint32_t *index_of_symbol;
  VECTOR(Group) groups;
  uint32_t symbol_table_index;
  uint32_t first_global;
  VECTOR(Elf64_Sym) symbols;
  IndexVector extended_indices; // one a symbol, if there are too many sections for st_shndx
  bool is_narrow;
  bool has_many_sections;
  bool uses_gnu_extensions;
  Buffer strings;
  Buffer section_names;
  VECTOR(Elf64_Shdr) headers;
  VECTOR(Text) parts;
  size_t size;
} Writer;

static uint32_t add_string(Buffer *table, const char *string) {
  uint32_t offset = (uint32_t)table->length;
  buffer_append(table, string, strlen(string) + 1);
  return offset;
}

// Before there is a symbol table, `index_of_symbol` serves to find a signature's group.
static Group *group_of(Writer *writer, const ObjSection *section) {
  uint32_t *number = &writer->index_of_symbol[section->key.group];
  if (!*number) {
    Group group = {.signature = section->key.group};
    VECTOR_PUSH_IN(writer->arena, &group.words, 0);
    VECTOR_PUSH_IN(writer->arena, &writer->groups, group);
    *number = writer->groups.count;
    obj_symbol(writer->object, group.signature)->is_relocated = true;
  }
  return &writer->groups.items[*number - 1];
}

static void number_sections(Writer *writer) {
  const Object *object = writer->object;
  for (uint32_t i = 0; i < object->sections.count; i++) {
    if (object->sections.items[i]->key.group) group_of(writer, object->sections.items[i]);
  }
  uint32_t next = 1 + writer->groups.count;
  for (uint32_t i = 0; i < object->sections.count; i++) {
    const ObjSection *section = object->sections.items[i];
    if (section->key.subsection) continue;
    writer->header_of_section[i] = next;
    next += section->fixups.count ? 2 : 1;
    if (!section->key.group) continue;
    IndexVector *words = &group_of(writer, section)->words;
    if (section->is_comdat) words->items[0] = GRP_COMDAT;
    for (uint32_t member = writer->header_of_section[i]; member < next; member++)
      VECTOR_PUSH_IN(writer->arena, words, member);
  }
  writer->symbol_table_index = next;
  writer->has_many_sections = next > SHN_LORESERVE;
}

static void add_symbol(Writer *writer, Elf64_Sym symbol, uint32_t header) {
  if (header) symbol.st_shndx = elf_short_index(header);
  VECTOR_PUSH(&writer->symbols, symbol);
  if (writer->has_many_sections)
    VECTOR_PUSH_IN(writer->arena, &writer->extended_indices, header < SHN_LORESERVE ? 0 : header);
}

static unsigned binding_of(const ObjSymbol *symbol) {
  static const uint8_t bindings[] = {[OBJ_UNBOUND] = STB_LOCAL,
                                     [OBJ_LOCAL] = STB_LOCAL,
                                     [OBJ_GLOBAL] = STB_GLOBAL,
                                     [OBJ_WEAK] = STB_WEAK,
                                     [OBJ_UNIQUE] = STB_GNU_UNIQUE};
  if (symbol->kind != OBJ_UNDEFINED || !obj_is_local(symbol)) return bindings[symbol->binding];
  return symbol->is_used_weakly && !symbol->is_used_strongly ? STB_WEAK : STB_GLOBAL;
}

static bool is_wanted(const Object *object, const ObjSymbol *symbol) {
  switch (symbol->kind) {
  case OBJ_UNDEFINED:
    return symbol->is_relocated || symbol->binding == OBJ_GLOBAL ||
           (symbol->binding == OBJ_UNBOUND && symbol->visibility);
  case OBJ_RETIRED:
    return false;
  case OBJ_EQUATED: {
    ObjValue value = obj_expression(object, symbol)->result;
    if (value.minus || symbol->is_weakref) return false;
    if (value.symbol && obj_symbol(object, value.symbol)->kind != OBJ_LABEL) return false;
    break;
  }
  default:
    break;
  }
  return symbol->is_relocated || !symbol->is_temporary || !obj_is_local(symbol);
}

// Fills in where the symbol is, and returns its section's header index if it has one.
static uint32_t locate(const Writer *writer, const ObjSymbol *symbol, Elf64_Sym *entry) {
  const Object *object = writer->object;
  if (symbol->kind == OBJ_EQUATED) {
    ObjValue value = obj_expression(object, symbol)->result;
    entry->st_value = (uint64_t)value.addend;
    entry->st_shndx = SHN_ABS;
    symbol = obj_symbol(object, value.symbol);
  }
  entry->st_value += symbol->offset;
  if (symbol->kind == OBJ_NUMBER) entry->st_shndx = SHN_ABS;
  if (symbol->kind == OBJ_COMMON) entry->st_shndx = SHN_COMMON;
  return symbol->kind == OBJ_LABEL ? writer->header_of_section[symbol->section] : 0;
}

static void add_object_symbol(Writer *writer, ObjSymbolId id) {
  const Object *object = writer->object;
  const ObjSymbol *symbol = obj_symbol(object, id);
  unsigned type = symbol->type;
  Elf64_Sym entry = {.st_other = symbol->visibility |
                                 (symbol->has_variant_calls ? STO_AARCH64_VARIANT_PCS : 0)};
  if (symbol->name) {
    entry.st_name = add_string(&writer->strings, obj_name(object, id));
  } else if (type != STT_SECTION) {
    entry.st_name = (uint32_t)writer->strings.length;
    obj_print_symbol(&writer->strings, object, id);
    buffer_byte(&writer->strings, '\0');
  }
  if (symbol->kind == OBJ_LABEL && type != STT_SECTION &&
      object->sections.items[symbol->section]->flags & SHF_TLS)
    type = STT_TLS;
  entry.st_info = (uint8_t)ELF64_ST_INFO(binding_of(symbol), type);
  if (symbol->size) entry.st_size = (uint64_t)object->sizes.items[symbol->size - 1].size.addend;
  writer->uses_gnu_extensions |= type == STT_GNU_IFUNC || symbol->binding == OBJ_UNIQUE;
  writer->index_of_symbol[id] = writer->symbols.count;
  uint32_t header = locate(writer, symbol, &entry);
  add_symbol(writer, entry, header);
}

// A signature that nothing defines or uses is a local symbol in its group's own section.
static void add_bare_signatures(Writer *writer) {
  for (uint32_t i = 0; i < writer->groups.count; i++) {
    ObjSymbolId id = writer->groups.items[i].signature;
    ObjSymbol *symbol = obj_symbol(writer->object, id);
    bool is_used = symbol->is_used_strongly || symbol->is_used_weakly;
    if (is_wanted(writer->object, symbol) &&
        (symbol->kind != OBJ_UNDEFINED || is_used || symbol->binding == OBJ_GLOBAL))
      continue;
    symbol->kind = OBJ_RETIRED;
    writer->index_of_symbol[id] = writer->symbols.count;
    uint32_t name = add_string(&writer->strings, obj_name(writer->object, id));
    add_symbol(writer, (Elf64_Sym){.st_name = name}, 1 + i);
  }
}

static void build_symbol_table(Writer *writer) {
  const Object *object = writer->object;
  add_string(&writer->strings, "");
  add_symbol(writer, (Elf64_Sym){0}, 0);
  for (uint32_t i = 0; i < object->file_names.count; i++) {
    Elf64_Sym file = {.st_name = add_string(&writer->strings, object->file_names.items[i]),
                      .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FILE),
                      .st_shndx = SHN_ABS};
    add_symbol(writer, file, 0);
  }
  add_bare_signatures(writer);

  IndexVector globals = {0};
  for (ObjSymbolId id = 1; id < object->symbols.count; id++) {
    const ObjSymbol *symbol = obj_symbol(object, id);
    if ((!symbol->name && !symbol->is_relocated) || !is_wanted(object, symbol)) continue;
    if (binding_of(symbol) == STB_LOCAL) {
      add_object_symbol(writer, id);
    } else {
      VECTOR_PUSH(&globals, id);
    }
  }
  writer->first_global = writer->symbols.count;
  for (uint32_t i = 0; i < globals.count; i++) add_object_symbol(writer, globals.items[i]);
  VECTOR_FREE(&globals);
}

// Returns the offset in the file.
static size_t add_part(Writer *writer, const void *bytes, size_t size, size_t alignment) {
  static const char zeros[LARGEST_FILE_ALIGNMENT];
  size_t offset = align_up(writer->size, MIN(alignment, LARGEST_FILE_ALIGNMENT));
  if (offset > writer->size)
    VECTOR_PUSH_IN(writer->arena, &writer->parts, (Text){zeros, offset - writer->size});
  if (size) VECTOR_PUSH_IN(writer->arena, &writer->parts, (Text){bytes, size});
  writer->size = offset + size;
  return offset;
}

static void add_section(Writer *writer, Elf64_Shdr header, const void *contents) {
  size_t size = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
  header.sh_offset = add_part(writer, contents, size, header.sh_addralign);
  VECTOR_PUSH_IN(writer->arena, &writer->headers, header);
}

// The header of a table that refers to the symbol table.
static Elf64_Shdr table_header(const Writer *writer, uint32_t type, size_t count,
                               size_t entry_size) {
  return (Elf64_Shdr){.sh_type = type,
                      .sh_size = count * entry_size,
                      .sh_link = writer->symbol_table_index,
                      .sh_addralign = MIN(entry_size, writer->object->machine->address_size),
                      .sh_entsize = entry_size};
}

static void add_groups(Writer *writer) {
  uint32_t name = writer->groups.count ? add_string(&writer->section_names, ".group") : 0;
  for (uint32_t i = 0; i < writer->groups.count; i++) {
    const Group *group = &writer->groups.items[i];
    Elf64_Shdr header = table_header(writer, SHT_GROUP, group->words.count, sizeof(uint32_t));
    header.sh_name = name;
    header.sh_info = writer->index_of_symbol[group->signature];
    add_section(writer, header, group->words.items);
  }
}

// Returns records in the file's own form, given them in the 64-bit one.
static const void *in_file_form(const Writer *writer, ElfRecord record, const void *wide,
                                size_t count) {
  if (!writer->is_narrow) return wide;
  void *narrow = arena_alloc(writer->arena, count * elf_record_size(true, record));
  elf_narrow(record, narrow, wide, count);
  return narrow;
}

// That of a .reloc adds to what is there.
static void store_addend(const ObjSection *section, const ObjFixup *fixup) {
  char *field = section->bytes.bytes + fixup->offset;
  uint64_t addend = 0;
  if (fixup->field == OBJ_FIELD_EXPLICIT) memcpy(&addend, field, fixup->size);
  addend += (uint64_t)fixup->addend;
  memcpy(field, &addend, fixup->size);
}

static void add_relocations(Writer *writer, const ObjSection *section, uint32_t name) {
  uint32_t count = section->fixups.count;
  Elf64_Rela *entries = arena_alloc(writer->arena, count * sizeof *entries);
  for (uint32_t i = 0; i < count; i++) {
    const ObjFixup *fixup = &section->fixups.items[i];
    uint64_t info = ELF64_R_INFO(writer->index_of_symbol[fixup->symbol], fixup->type);
    entries[i] = (Elf64_Rela){fixup->offset, info, fixup->addend};
    if (writer->is_narrow && fixup->size) store_addend(section, fixup);
  }
  Elf64_Shdr header = table_header(writer, writer->is_narrow ? SHT_REL : SHT_RELA, count,
                                   elf_record_size(writer->is_narrow, ELF_RELOCATION));
  header.sh_name = name;
  header.sh_flags = SHF_INFO_LINK | (section->key.group ? SHF_GROUP : 0);
  header.sh_info = writer->header_of_section[section->index];
  add_section(writer, header, in_file_form(writer, ELF_RELOCATION, entries, count));
}

// ".text" shares its name's bytes with ".rela.text".
static void add_object_section(Writer *writer, const ObjSection *section) {
  uint32_t relocations_name = (uint32_t)writer->section_names.length;
  if (section->fixups.count)
    buffer_string(&writer->section_names, writer->is_narrow ? ".rel" : ".rela");
  Elf64_Shdr header = {.sh_name = add_string(&writer->section_names, section->key.name.bytes),
                       .sh_type = section->type,
                       .sh_flags = section->flags | (section->key.group ? SHF_GROUP : 0),
                       .sh_size = section->size,
                       .sh_addralign = section->alignment,
                       .sh_entsize = section->entry_size};
  if (section->key.linked)
    header.sh_link =
        writer->header_of_section[obj_symbol(writer->object, section->key.linked)->section];
  writer->uses_gnu_extensions |= (section->flags & SHF_GNU_RETAIN) != 0;
  add_section(writer, header, section->bytes.bytes);
  if (section->fixups.count) add_relocations(writer, section, relocations_name);
}

// The contents move to the arena, so that the object owns all parts.
static void add_string_table(Writer *writer, const char *name, Buffer *strings) {
  Elf64_Shdr header = {.sh_type = SHT_STRTAB, .sh_addralign = 1};
  header.sh_name = add_string(&writer->section_names, name);
  header.sh_size = strings->length;
  add_section(writer, header, arena_copy(writer->arena, strings->bytes, strings->length));
  buffer_free(strings);
}

static void add_symbol_tables(Writer *writer) {
  uint32_t count = writer->symbols.count;
  Elf64_Shdr header =
      table_header(writer, SHT_SYMTAB, count, elf_record_size(writer->is_narrow, ELF_SYMBOL));
  header.sh_name = add_string(&writer->section_names, ".symtab");
  header.sh_link = writer->symbol_table_index + 1;
  header.sh_info = writer->first_global;
  const void *symbols = arena_copy(writer->arena, writer->symbols.items, count * sizeof(Elf64_Sym));
  add_section(writer, header, in_file_form(writer, ELF_SYMBOL, symbols, count));
  VECTOR_FREE(&writer->symbols);
  add_string_table(writer, ".strtab", &writer->strings);
  if (writer->has_many_sections) {
    header = table_header(writer, SHT_SYMTAB_SHNDX, count, sizeof(uint32_t));
    header.sh_name = add_string(&writer->section_names, ".symtab_shndx");
    add_section(writer, header, writer->extended_indices.items);
  }
  add_string_table(writer, ".shstrtab", &writer->section_names);
}

static void add_headers(Writer *writer, uint8_t *to) {
  const ObjMachine *machine = writer->object->machine;
  Elf64_Shdr *headers = writer->headers.items;
  uint32_t count = writer->headers.count;
  Elf64_Ehdr file =
      elf_new_header(writer->is_narrow, ET_REL, machine->elf_machine, writer->uses_gnu_extensions);
  elf_count_sections(&file, headers, count, count - 1);
  file.e_shoff = add_part(writer, in_file_form(writer, ELF_SECTION, headers, count),
                          (size_t)count * file.e_shentsize, machine->address_size);
  elf_put(writer->is_narrow, ELF_FILE_HEADER, to, &file);
}

ElfParts elf_write_object(Object *object) {
  Writer writer = {.object = object,
                   .arena = &object->arena,
                   .is_narrow = object->machine->address_size == sizeof(uint32_t)};
  writer.header_of_section = ARENA_ARRAY(writer.arena, uint32_t, object->sections.count);
  writer.index_of_symbol = heap_zeroed(object->symbols.count, sizeof(uint32_t));
  number_sections(&writer);
  build_symbol_table(&writer);

  uint8_t *file = arena_alloc(writer.arena, sizeof(Elf64_Ehdr));
  add_part(&writer, file, elf_record_size(writer.is_narrow, ELF_FILE_HEADER), 1);
  add_string(&writer.section_names, "");
  VECTOR_PUSH_IN(writer.arena, &writer.headers, (Elf64_Shdr){0});
  add_groups(&writer);
  for (uint32_t i = 0; i < object->sections.count; i++) {
    const ObjSection *section = object->sections.items[i];
    if (!section->key.subsection) add_object_section(&writer, section);
  }
  add_symbol_tables(&writer);
  add_headers(&writer, file);
  heap_free(writer.index_of_symbol);
  return (ElfParts){writer.parts.items, writer.parts.count, writer.size};
}

void elf_append_object(Buffer *out, Object *object) {
  ElfParts file = elf_write_object(object);
  buffer_reserve(out, file.size);
  for (size_t i = 0; i < file.part_count; i++) buffer_text(out, file.parts[i]);
}
