#include "elf/shared.h"

#include "base/vector.h"

enum { GNU_HASH_SEED = 5381, GNU_HASH_FACTOR = 33, OLD_HASH_HEADER_WORDS = 2 };

uint32_t elf_hash_gnu(Text name) {
  uint32_t hash = GNU_HASH_SEED;
  for (size_t i = 0; i < name.length; i++) hash = hash * GNU_HASH_FACTOR + (uint8_t)name.bytes[i];
  return hash;
}

uint32_t elf_hash_sysv(Text name) {
  uint32_t hash = 0;
  for (size_t i = 0; i < name.length; i++) {
    hash = (hash << 4) + (uint8_t)name.bytes[i];
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

static uint32_t word_at(const char *words, size_t index) {
  return load32(words + index * sizeof(uint32_t));
}

static const char *open_gnu_hash(ElfShared *shared, Text table) {
  ElfGnuHashHeader *header = &shared->hash;
  if (table.length < sizeof *header) return "the hash table is cut short";
  memcpy(header, table.bytes, sizeof *header);
  size_t buckets =
      sizeof *header + header->filter_words * elf_record_size(shared->file.is_narrow, ELF_WORD);
  size_t chains = buckets + (size_t)header->bucket_count * sizeof(uint32_t);
  if (!header->bucket_count || !is_power_of_two(header->filter_words) ||
      header->filter_shift >= 32 || chains > table.length) {
    return "the hash table is malformed";
  }
  shared->filter = table.bytes + sizeof *header;
  shared->buckets = table.bytes + buckets;
  shared->chains = (Text){table.bytes + chains, table.length - chains};
  return NULL;
}

static const char *open_old_hash(ElfShared *shared, Text table) {
  size_t words = table.length / sizeof(uint32_t);
  if (words < OLD_HASH_HEADER_WORDS || !word_at(table.bytes, 0) ||
      words < (size_t)OLD_HASH_HEADER_WORDS + word_at(table.bytes, 0) + shared->symbols.count) {
    return "the hash table is malformed";
  }
  shared->old_hash = table;
  return NULL;
}

static const char *open_version_names(ElfShared *shared, Text table, Arena *arena) {
  StringVector names = {0};
  for (size_t offset = 0; table.length;) {
    Elf64_Verdef definition;
    Elf64_Verdaux name;
    if (offset + sizeof definition > table.length) return "a version lies outside its table";
    memcpy(&definition, table.bytes + offset, sizeof definition);
    if (offset + definition.vd_aux + sizeof name > table.length) return "a version has no name";
    memcpy(&name, table.bytes + offset + definition.vd_aux, sizeof name);
    uint32_t number = definition.vd_ndx & ELF_VERSION_NUMBER;
    while (names.count <= number) VECTOR_PUSH_IN(arena, &names, NULL);
    if (number > VER_NDX_GLOBAL) {
      names.items[number] = elf_string(shared->symbols.names, name.vda_name);
    }
    if (!definition.vd_next) break;
    offset += definition.vd_next;
  }
  shared->version_names = names.items;
  shared->version_count = names.count;
  return NULL;
}

static void open_dynamic(ElfShared *shared, Arena *arena) {
  const ElfSectionHeader *table = elf_find_section(&shared->file, SHT_DYNAMIC);
  if (!table) return;
  size_t count = table->sh_size / elf_record_size(shared->file.is_narrow, ELF_DYNAMIC);
  shared->dynamic = elf_records(&shared->file, ELF_DYNAMIC, table->sh_offset, count, arena);
  for (; shared->dynamic_count < count; shared->dynamic_count++) {
    const ElfDynamic *entry = &shared->dynamic[shared->dynamic_count];
    if (entry->d_tag == DT_NULL) break;
    if (entry->d_tag == DT_FLAGS_1) shared->is_executable = entry->d_un.d_val & DF_1_PIE;
    const char *string = elf_string(shared->symbols.names, entry->d_un.d_val);
    if (entry->d_tag == DT_SONAME) shared->soname = string;
    if (entry->d_tag == DT_RUNPATH || (entry->d_tag == DT_RPATH && !shared->run_path))
      shared->run_path = string;
  }
}

static Text section_of_type(const ElfFile *file, uint32_t type) {
  const ElfSectionHeader *section = elf_find_section(file, type);
  return section ? elf_section_bytes(file, section) : TEXT("");
}

const char *elf_shared_open(ElfShared *shared, Text bytes, Arena *arena) {
  *shared = (ElfShared){0};
  const ElfFile *file = &shared->file;
  const char *problem = elf_open(&shared->file, bytes, arena);
  if (problem) return problem;
  const ElfSectionHeader *symbols = elf_find_section(file, SHT_DYNSYM);
  if (!symbols) return "it has no dynamic symbol table";
  problem = elf_open_symbols(file, symbols, &shared->symbols, arena);
  if (problem) return problem;
  open_dynamic(shared, arena);

  Text versions = section_of_type(file, SHT_GNU_versym);
  if (versions.length) {
    if (versions.length / sizeof(uint16_t) < shared->symbols.count) {
      return "the table of symbol versions is cut short";
    }
    shared->versions = versions.bytes;
  }
  problem = open_version_names(shared, section_of_type(file, SHT_GNU_verdef), arena);
  if (problem) return problem;
  shared->version_needs = section_of_type(file, SHT_GNU_verneed);
  Text hash = section_of_type(file, SHT_GNU_HASH);
  if (hash.length) return open_gnu_hash(shared, hash);
  return open_old_hash(shared, section_of_type(file, SHT_HASH));
}

const char *elf_shared_version_name(const ElfShared *shared, uint32_t index) {
  uint32_t number = elf_shared_version(shared, index) & ELF_VERSION_NUMBER;
  return number < shared->version_count ? shared->version_names[number] : NULL;
}

static bool defines_version(const ElfShared *shared, const char *name) {
  for (uint32_t i = 0; i < shared->version_count; i++) {
    if (shared->version_names[i] && strcmp(shared->version_names[i], name) == 0) return true;
  }
  return false;
}

static const char *first_missing_version(const ElfShared *shared, size_t offset,
                                         const ElfShared *supplier) {
  Elf64_Vernaux version = {.vna_next = 1};
  for (; version.vna_next && offset + sizeof version <= shared->version_needs.length;
       offset += version.vna_next) {
    memcpy(&version, shared->version_needs.bytes + offset, sizeof version);
    const char *name = elf_string(shared->symbols.names, version.vna_name);
    if (!(version.vna_flags & VER_FLG_WEAK) && !defines_version(supplier, name)) return name;
  }
  return NULL;
}

// The loader lets a library with no versions at all stand for one that has them.
const char *elf_shared_missing_version(const ElfShared *shared, const char *name,
                                       const ElfShared *supplier) {
  Elf64_Verneed need = {.vn_next = supplier->version_count};
  for (size_t offset = 0; need.vn_next && offset + sizeof need <= shared->version_needs.length;
       offset += need.vn_next) {
    memcpy(&need, shared->version_needs.bytes + offset, sizeof need);
    if (strcmp(elf_string(shared->symbols.names, need.vn_file), name) == 0)
      return first_missing_version(shared, offset + need.vn_aux, supplier);
  }
  return NULL;
}

static bool defines(const ElfShared *shared, uint32_t index, Text name, const char *version) {
  const ElfSymbol *symbol = &shared->symbols.items[index];
  if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL) return false;
  if (!text_is(name, elf_shared_symbol_name(shared, index))) return false;
  if (version) {
    const char *own_version = elf_shared_version_name(shared, index);
    return own_version && strcmp(own_version, version) == 0;
  }
  uint16_t number = elf_shared_version(shared, index);
  return number != VER_NDX_LOCAL && !(number & ELF_VERSION_HIDDEN);
}

static uint32_t find_in_old_hash(const ElfShared *shared, Text name, const char *version) {
  const char *words = shared->old_hash.bytes;
  size_t bucket_count = word_at(words, 0);
  uint32_t index = word_at(words, OLD_HASH_HEADER_WORDS + elf_hash_sysv(name) % bucket_count);
  // Counting the steps ends a damaged chain that runs in a circle.
  for (uint32_t steps = shared->symbols.count; steps && index < shared->symbols.count; steps--) {
    if (!index || defines(shared, index, name, version)) return index;
    index = word_at(words, OLD_HASH_HEADER_WORDS + bucket_count + index);
  }
  return 0;
}

// Each name sets two bits in one word of the filter.
static bool passes_filter(const ElfShared *shared, uint32_t hash) {
  unsigned word_log2 = shared->file.is_narrow ? 5 : 6;
  uint32_t bit_mask = (1U << word_log2) - 1;
  size_t start = (size_t)(hash >> word_log2 & (shared->hash.filter_words - 1)) << word_log2;
  size_t first = start + (hash & bit_mask);
  size_t second = start + (hash >> shared->hash.filter_shift & bit_mask);
  const uint8_t *filter = (const uint8_t *)shared->filter;
  return filter[first / 8] >> first % 8 & filter[second / 8] >> second % 8 & 1;
}

uint32_t elf_shared_find(const ElfShared *shared, Text name, uint32_t hash, const char *version) {
  const ElfGnuHashHeader *table = &shared->hash;
  if (!table->bucket_count) return find_in_old_hash(shared, name, version);
  if (!passes_filter(shared, hash)) return 0;

  // A chain holds the hashes of consecutive symbols, and a set lowest bit ends it.
  uint32_t index = word_at(shared->buckets, hash % table->bucket_count);
  if (!index || index < table->first_symbol) return 0;
  size_t end = table->first_symbol + shared->chains.length / sizeof(uint32_t);
  for (; index < MIN(end, shared->symbols.count); index++) {
    uint32_t link = word_at(shared->chains.bytes, index - table->first_symbol);
    if ((link | 1) == (hash | 1) && defines(shared, index, name, version)) return index;
    if (link & 1) break;
  }
  return 0;
}

uint32_t elf_shared_undefined_end(const ElfShared *shared) {
  // GNU's table covers the defined symbols, which come last. An empty one says nothing.
  if (!shared->chains.length) return shared->symbols.count;
  return MIN(shared->hash.first_symbol, shared->symbols.count);
}
