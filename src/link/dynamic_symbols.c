// .dynsym and .dynstr, and the hash tables through which the loader searches them.
#include "link/dynamic.h"
#include "link/relocation.h"

enum {
  SYMBOLS_PER_BUCKET = 2,
  FILTER_BITS_PER_SYMBOL = 12,
  FILTER_SHIFT = 26,

  SYMBOLS_PER_TASK = 2048,
  BYTES_PER_SYMBOL = 256
};

static Text dynamic_name(const Link *link, uint32_t index) {
  return symbol_plain_name(link->dynamic->symbols.items[index]);
}

static void hash_names(Worker *worker, void *hashes, size_t task) {
  const DynamicTables *tables = worker->link->dynamic;
  size_t start = tables->first_hashed + task * SYMBOLS_PER_TASK;
  for (size_t i = start; i < MIN(start + SYMBOLS_PER_TASK, tables->symbols.count); i++) {
    ((uint32_t *)hashes)[i - tables->first_hashed] =
        elf_hash_gnu(dynamic_name(worker->link, (uint32_t)i));
  }
}

// GNU's table needs the symbols of each bucket side by side.
static void sort_by_bucket(Link *link, const SymbolVector *hashed) {
  DynamicTables *tables = link->dynamic;
  uint32_t count = hashed->count;
  uint32_t *hashes = heap_alloc(count * sizeof *hashes);
  uint64_t *pairs = heap_alloc(count * sizeof *pairs);
  link_parallel(link, count / SYMBOLS_PER_TASK + 1, (size_t)count * BYTES_PER_SYMBOL, hash_names,
                hashes);
  tables->bucket_count = count / SYMBOLS_PER_BUCKET | 1;
  for (uint32_t i = 0; i < count; i++) pairs[i] = sort_pair(hashes[i] % tables->bucket_count, i);
  sort_pairs(pairs, count);
  tables->hashes = arena_alloc(link->arena, count * sizeof *hashes);
  for (uint32_t i = 0; i < count; i++) {
    tables->symbols.items[tables->first_hashed + i] = hashed->items[(uint32_t)pairs[i]];
    tables->hashes[i] = hashes[(uint32_t)pairs[i]];
  }
  heap_free(pairs);
  heap_free(hashes);
}

void choose_dynamic_symbols(Link *link) {
  DynamicTables *tables = link->dynamic;
  SymbolVector hashed = {0};
  for (uint32_t i = 0; i < link->symbols.count; i++) {
    Symbol *symbol = globals_at(&link->symbols, i);
    // Libraries look up a function whose address is our PLT entry, to use the same address.
    if ((symbol->is_exported && !symbol_is_dropped(symbol)) ||
        symbol->needs & NEEDS_FIXED_ADDRESS) {
      VECTOR_PUSH(&hashed, symbol);
    } else if (symbol->needs & NEEDS_DYNAMIC_SYMBOL) {
      VECTOR_PUSH_IN(link->arena, &tables->symbols, symbol);
    }
  }
  tables->first_hashed = tables->symbols.count;
  VECTOR_RESERVE_IN(link->arena, &tables->symbols, (size_t)tables->first_hashed + hashed.count);
  for (uint32_t i = 0; i < hashed.count; i++)
    tables->symbols.items[tables->symbols.count++] = hashed.items[i];
  sort_by_bucket(link, &hashed);
  VECTOR_FREE(&hashed);
  for (uint32_t i = 0; i < tables->symbols.count; i++) tables->symbols.items[i]->number = i + 1;
}

// ---- Writing

static void write_symbols(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  const Link *link = worker->link;
  const DynamicTables *tables = link->dynamic;
  size_t name_offset = tables->strings.length;
  out = put_record(link, ELF_SYMBOL, out, &(Elf64_Sym){0});
  for (uint32_t i = 0; i < tables->symbols.count; i++) {
    const Symbol *symbol = tables->symbols.items[i];
    Elf64_Sym entry = output_symbol(link, symbol);
    // All modules must agree on an indirect function's address, and ours has taken its PLT entry.
    if (symbol->type == STT_GNU_IFUNC && (symbol->needs & NEEDS_PLT) && !link->is_shared &&
        !is_known_by_resolver(link, symbol)) {
      entry.st_info = ELF64_ST_INFO(ELF64_ST_BIND(entry.st_info), STT_FUNC);
      entry.st_value = symbol->address;
      entry.st_size = 0;
    }
    entry.st_name = (uint32_t)name_offset;
    name_offset += dynamic_name(link, i).length + 1;
    out = put_record(link, ELF_SYMBOL, out, &entry);
  }
}

static void write_strings(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  const DynamicTables *tables = worker->link->dynamic;
  out = mempcpy(out, tables->strings.bytes, tables->strings.length);
  for (uint32_t i = 0; i < tables->symbols.count; i++) {
    Text name = dynamic_name(worker->link, i);
    out = mempcpy(out, name.bytes, name.length);
    *out++ = '\0';
  }
}

static uint8_t *word_at(uint8_t *words, size_t index) { return words + index * sizeof(uint32_t); }

static void set_bit(uint8_t *bytes, uint32_t bit) { bytes[bit / 8] |= 1U << bit % 8; }

static void write_gnu_hash(Worker *worker, const InputSection *section, uint8_t *out) {
  const DynamicTables *tables = worker->link->dynamic;
  ElfGnuHashHeader header = {tables->bucket_count, tables->first_hashed + 1, tables->filter_words,
                             FILTER_SHIFT};
  memset(out, 0, section->size);
  uint8_t *filter = mempcpy(out, &header, sizeof header);
  size_t word_size = size_of(worker->link, ELF_WORD);
  uint32_t word_bits = (uint32_t)word_size * 8;
  uint8_t *buckets = filter + header.filter_words * word_size;
  uint8_t *chains = word_at(buckets, header.bucket_count);
  uint32_t next_bucket = UINT32_MAX;
  for (uint32_t i = tables->symbols.count - tables->first_hashed; i--;) {
    uint32_t hash = tables->hashes[i];
    uint32_t bucket = hash % header.bucket_count;
    uint8_t *word =
        filter + (hash >> lowest_bit(word_bits) & (header.filter_words - 1)) * word_size;
    set_bit(word, hash & (word_bits - 1));
    set_bit(word, hash >> FILTER_SHIFT & (word_bits - 1));
    store32(word_at(buckets, bucket), header.first_symbol + i);
    store32(word_at(chains, i), (hash & ~1U) | (bucket != next_bucket));
    next_bucket = bucket;
  }
}

// It has as many buckets as symbols.
static void write_sysv_hash(Worker *worker, const InputSection *section, uint8_t *out) {
  uint32_t count = worker->link->dynamic->symbols.count + 1;
  memset(out, 0, section->size);
  store32(word_at(out, 0), count);
  store32(word_at(out, 1), count);
  uint8_t *buckets = word_at(out, 2);
  uint8_t *chains = word_at(buckets, count);
  for (uint32_t i = 1; i < count; i++) {
    uint8_t *bucket = word_at(buckets, elf_hash_sysv(dynamic_name(worker->link, i - 1)) % count);
    store32(word_at(chains, i), load32(bucket));
    store32(bucket, i);
  }
}

void plan_dynamic_symbol_tables(Link *link) {
  DynamicTables *tables = link->dynamic;
  InputSection *own = link->own;
  uint64_t count = tables->symbols.count;
  uint64_t strings_size = tables->strings.length;
  for (uint32_t i = 0; i < count; i++) strings_size += dynamic_name(link, i).length + 1;
  set_writer(&own[OWN_DYNSYM], write_symbols, (count + 1) * size_of(link, ELF_SYMBOL));
  set_writer(&own[OWN_DYNSTR], write_strings, strings_size);
  if (own[OWN_DYNSYM].output) own[OWN_DYNSYM].output->info = 1;
  if (link->options.hash_style != HASH_GNU) {
    set_writer(&own[OWN_HASH], write_sysv_hash, (2 + 2 * (count + 1)) * sizeof(uint32_t));
  }
  if (link->options.hash_style == HASH_SYSV) return;
  uint64_t hashed = count - tables->first_hashed;
  size_t word_size = size_of(link, ELF_WORD);
  tables->filter_words =
      1U << floor_log2(2 * hashed * FILTER_BITS_PER_SYMBOL / (word_size * 8) + 1);
  set_writer(&own[OWN_GNU_HASH], write_gnu_hash,
             sizeof(ElfGnuHashHeader) + tables->filter_words * word_size +
                 (tables->bucket_count + hashed) * sizeof(uint32_t));
}
