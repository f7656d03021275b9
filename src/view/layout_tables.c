// The full tables of sections and of symbols, as the file has them.
#include "view/layout.h"

typedef void (*RowMaker)(const LayoutPage *page, const Program *program, uint32_t index,
                         Table *table);

typedef struct {
  const char *key;
  const char *alignments;
  const char *titles[8];
  RowMaker add_row;
  uint32_t (*count)(const Binary *binary);
} Listing;

// The first entry of either table is the null one.
static void show_listing(const LayoutPage *page, const Listing *listing) {
  ViewRequest *request = page->request;
  if (page->json) json_open_array(page->json, listing->key);
  for (uint32_t i = 0; i < page->subject->program_count; i++) {
    const Program *program = &page->subject->programs[i];
    Table table = table_new(request->arena, "  ", listing->alignments);
    table_add_row(&table, listing->titles, COUNT_OF(listing->titles));
    for (uint32_t j = 1; j < listing->count(&program->binary); j++)
      listing->add_row(page, program, j, &table);
    if (page->json) continue;
    part_from_last(request->out);
    print_prose(request->out, "%s of %s", listing->key, program->name);
    table_print(&table, request->out);
  }
  if (page->json) json_close_array(page->json);
}

static const char *name_in(const char *const *names, size_t count, uint64_t index, Arena *arena) {
  return index < count && names[index] ? names[index] : address_text(arena, index);
}

// ---- Sections

static const char *section_type(uint32_t type, Arena *arena) {
  static const char *const names[] = {[SHT_PROGBITS] = "bytes",
                                      [SHT_SYMTAB] = "symbols",
                                      [SHT_STRTAB] = "names",
                                      [SHT_RELA] = "relocations",
                                      [SHT_REL] = "relocations",
                                      [SHT_RELR] = "relocations",
                                      [SHT_HASH] = "hash table",
                                      [SHT_DYNAMIC] = "for the loader",
                                      [SHT_NOTE] = "note",
                                      [SHT_NOBITS] = "zeroed",
                                      [SHT_DYNSYM] = "symbols",
                                      [SHT_INIT_ARRAY] = "constructors",
                                      [SHT_FINI_ARRAY] = "destructors",
                                      [SHT_PREINIT_ARRAY] = "constructors",
                                      [SHT_GROUP] = "group"};
  if (type == SHT_GNU_HASH) return names[SHT_HASH];
  if (type >= SHT_GNU_verdef && type <= SHT_GNU_versym) return "versions";
  return name_in(names, COUNT_OF(names), type == SHT_X86_64_UNWIND ? SHT_PROGBITS : type, arena);
}

static const char *section_flags(uint64_t flags, Arena *arena) {
  static const struct {
    uint64_t flag;
    const char *name;
  } names[] = {{SHF_ALLOC, "loaded"}, {SHF_WRITE, "writable"}, {SHF_EXECINSTR, "code"},
               {SHF_MERGE, "merged"}, {SHF_TLS, "per thread"}, {SHF_COMPRESSED, "compressed"}};
  const char *text = NULL;
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (flags & names[i].flag) text = joined(arena, text, ", ", names[i].name);
  }
  return text ? text : "";
}

static void add_section(const LayoutPage *page, const Program *program, uint32_t index,
                        Table *table) {
  Arena *arena = table->arena;
  Json *json = page->json;
  const BinarySection *section = &program->binary.sections.items[index];
  const GElf_Shdr *header = &section->header;
  const char *type = section_type(header->sh_type, arena);
  const char *flags = section_flags(header->sh_flags, arena);
  if (!json) {
    bool has_address = header->sh_flags & SHF_ALLOC && !program->is_object;
    TABLE_ROW(table, decimal_text(arena, index), section->name, type,
              has_address ? address_text(arena, header->sh_addr) : "-",
              address_text(arena, header->sh_offset), decimal_text(arena, header->sh_size),
              decimal_text(arena, header->sh_addralign), flags);
    return;
  }
  json_open_object(json, NULL);
  json_string(json, "input", program->name);
  json_unsigned(json, "index", index);
  json_string(json, "name", section->name);
  json_string(json, "type", type);
  json_unsigned(json, "address", header->sh_addr);
  json_unsigned(json, "offset", header->sh_offset);
  json_unsigned(json, "size", header->sh_size);
  json_unsigned(json, "alignment", header->sh_addralign);
  json_string(json, "flags", flags);
  json_close_object(json);
}

static uint32_t section_count(const Binary *binary) { return binary->sections.count; }

void show_sections(const LayoutPage *page) {
  show_listing(page,
               &(Listing){"sections",
                          "rllrrrrl",
                          {"#", "NAME", "HOLDS", "ADDRESS", "OFFSET", "SIZE", "ALIGN", "FLAGS"},
                          add_section,
                          section_count});
}

// ---- Symbols

// A stripped file still has the loader's table.
static const BinarySymbols *symbols_of(const Binary *binary) {
  return binary->symbols.count ? &binary->symbols : &binary->dynamic_symbols;
}

static const char *symbol_section(const BinarySymbol *symbol) {
  if (symbol->section) return symbol->section->name;
  return symbol->special == SHN_ABS      ? "(absolute)"
         : symbol->special == SHN_COMMON ? "(common)"
                                         : "(undefined)";
}

static void add_symbol(const LayoutPage *page, const Program *program, uint32_t index,
                       Table *table) {
  static const char *const types[] = {
      [STT_NOTYPE] = "label",    [STT_OBJECT] = "variable",  [STT_FUNC] = "function",
      [STT_SECTION] = "section", [STT_FILE] = "file",        [STT_COMMON] = "variable",
      [STT_TLS] = "per thread",  [STT_GNU_IFUNC] = "chooser"};
  static const char *const bindings[] = {[STB_LOCAL] = "local",
                                         [STB_GLOBAL] = "global",
                                         [STB_WEAK] = "weak",
                                         [STB_GNU_UNIQUE] = "unique"};
  Arena *arena = table->arena;
  Json *json = page->json;
  const BinarySymbol *symbol = &symbols_of(&program->binary)->items[index];
  const char *type = name_in(types, COUNT_OF(types), symbol->type, arena);
  if (symbol->type == STT_NOTYPE && !symbol->section) type = "-";
  const char *binding = name_in(bindings, COUNT_OF(bindings), symbol->binding, arena);
  if (!json) {
    TABLE_ROW(table, address_text(arena, symbol->value), decimal_text(arena, symbol->size), type,
              binding, symbol_section(symbol), symbol->name);
    return;
  }
  json_open_object(json, NULL);
  json_string(json, "input", program->name);
  json_string(json, "name", symbol->name);
  json_unsigned(json, "value", symbol->value);
  json_unsigned(json, "size", symbol->size);
  json_string(json, "type", type);
  json_string(json, "binding", binding);
  json_string(json, "section", symbol_section(symbol));
  json_close_object(json);
}

static uint32_t symbol_count(const Binary *binary) { return symbols_of(binary)->count; }

void show_symbols(const LayoutPage *page) {
  show_listing(page, &(Listing){"symbols",
                                "rrllll",
                                {"VALUE", "SIZE", "TYPE", "BINDING", "SECTION", "NAME"},
                                add_symbol,
                                symbol_count});
}
