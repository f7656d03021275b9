// The logs of pages. Each entry is a header and its contents, a multiple of 8 bytes in all.
//
// Copying makes the same whole pages again and again, and faster than anything else can fill a log.
// So such contents are kept once, and in memory an entry has only their address.
#include "record/history.h"

#include "base/search.h"

typedef struct {
  uint32_t checkpoint;
  uint16_t first_word; // or one of the kinds below
  uint16_t word_count; // of the contents
} Entry;

enum {
  ENTRY_COPY = PAGE_WORDS, // the whole page, which was not all written
  ENTRY_ZEROS,
  ENTRY_MODULE, // two words: a module, and an offset in its file
  ENTRY_FILL    // the whole page was written with this one word
};

enum { WORD = sizeof(uint64_t), MAX_LOG_BETWEEN_BASELINES = 2 * GUEST_PAGE };

static Entry entry_at(const Page *page, size_t offset) {
  Entry entry;
  memcpy(&entry, page->log.bytes + offset, sizeof entry);
  return entry;
}

static bool is_whole_page(Entry entry) { return entry.word_count == PAGE_WORDS; }
static size_t contents_size(Entry entry) { return (size_t)entry.word_count * WORD; }

static size_t entry_size(Entry entry) {
  return sizeof entry + (is_whole_page(entry) ? WORD : contents_size(entry));
}

static const char *contents_at(const Page *page, size_t offset) {
  const char *contents = page->log.bytes + offset + sizeof(Entry);
  return is_whole_page(entry_at(page, offset)) ? (const char *)load64(contents) : contents;
}

static bool is_baseline(Entry entry) {
  return entry.first_word >= ENTRY_COPY || is_whole_page(entry);
}

static Page *find_page(const History *history, uint64_t address) {
  return map_get(&history->by_address, KEY_OF(address));
}

bool history_has_page(const History *history, uint64_t address) {
  return find_page(history, address);
}

static Page *history_page(History *history, uint64_t address) {
  Page **recent = &history->recent[address / GUEST_PAGE % RECENT_PAGE_COUNT];
  if (LIKELY(*recent && (*recent)->address == address)) return *recent;
  *recent = find_page(history, address);
  if (*recent) return *recent;
  Page *page = ARENA_NEW(&history->arena, Page);
  page->address = address;
  page->index = history->pages.count;
  VECTOR_PUSH(&history->pages, page);
  map_put(&history->by_address, KEY_OF(page->address), page);
  return *recent = page;
}

// Calls `visit` for each page of the range that has a log, whichever way is shorter.
static void for_each_page(const History *history, AddressRange range,
                          void (*visit)(Page *page, void *context), void *context) {
  range.start = page_start(range.start);
  if ((range.end - range.start) / GUEST_PAGE > history->pages.count) {
    for (uint32_t i = 0; i < history->pages.count; i++) {
      Page *page = history->pages.items[i];
      if (page->address >= range.start && page->address < range.end) visit(page, context);
    }
    return;
  }
  for (uint64_t offset = 0; offset < range.end - range.start; offset += GUEST_PAGE) {
    Page *page = find_page(history, range.start + offset);
    if (page) visit(page, context);
  }
}

// ---- Writing

static void list_as_changed(History *history, Page *page) {
  if (LIKELY(page->changed_at == history->checkpoint_count + 1)) return;
  page->changed_at = history->checkpoint_count + 1;
  VECTOR_PUSH(&history->changing, page->index);
}

void history_note_write(History *history, uint64_t address, size_t size) {
  Page *page = NULL;
  for (uint64_t word = address / WORD; word <= (address + size - 1) / WORD; word++) {
    unsigned index = word % PAGE_WORDS;
    if (!page || index == 0) {
      page = history_page(history, page_start(word * WORD));
      list_as_changed(history, page);
    }
    page->written[index / 64] |= (uint64_t)1 << index % 64;
  }
}

static const void *kept_once(History *history, const void *contents) {
  void *kept = map_get(&history->whole_pages, (Text){contents, GUEST_PAGE});
  if (kept) return kept;
  kept = arena_copy(&history->arena, contents, GUEST_PAGE);
  map_put(&history->whole_pages, (Text){kept, GUEST_PAGE}, kept);
  return kept;
}

static void add_entry(History *history, Page *page, Entry entry, const void *contents) {
  if (is_baseline(entry)) {
    VECTOR_PUSH(&page->baselines, (Baseline){entry.checkpoint, (uint32_t)page->log.length});
  }
  buffer_append(&page->log, &entry, sizeof entry);
  if (is_whole_page(entry))
    store64(buffer_extend(&page->log, WORD), (uintptr_t)kept_once(history, contents));
  else
    buffer_append(&page->log, contents, contents_size(entry));
}

static void apply_entry(const History *history, Entry entry, const char *contents, uint8_t *bytes) {
  if (entry.first_word <= ENTRY_COPY) {
    memcpy(bytes + (size_t)(entry.first_word % PAGE_WORDS) * WORD, contents, contents_size(entry));
    return;
  }
  if (entry.first_word == ENTRY_FILL) {
    for (size_t at = 0; at < GUEST_PAGE; at += WORD) memcpy(bytes + at, contents, WORD);
    return;
  }
  memset(bytes, 0, GUEST_PAGE);
  if (entry.first_word == ENTRY_ZEROS) return;
  Text file = history->modules->items[load64(contents)]->bytes;
  uint64_t offset = load64(contents + WORD);
  if (offset < file.length)
    memcpy(bytes, file.bytes + offset, MIN(GUEST_PAGE, file.length - offset));
}

typedef struct {
  History *history;
  Memory *memory;
} Writer;

static void replace_page(Writer writer, Page *page, uint16_t kind, const uint64_t *words,
                         uint16_t count) {
  Entry entry = {writer.history->checkpoint_count, kind, count};
  list_as_changed(writer.history, page);
  add_entry(writer.history, page, entry, words);
  apply_entry(writer.history, entry, (const char *)words,
              memory_bytes(writer.memory, page->address));
}

static void clear_page(Page *page, void *writer) {
  replace_page(*(Writer *)writer, page, ENTRY_ZEROS, NULL, 0);
}

void history_clear(History *history, Memory *memory, AddressRange range) {
  for_each_page(history, range, clear_page, &(Writer){history, memory});
  memory_forget_code(memory, range.start, range.end);
}

void history_map_module(History *history, Memory *memory, AddressRange range, uint32_t module,
                        uint64_t offset) {
  for (uint64_t address = range.start; address < range.end; address += GUEST_PAGE) {
    const uint64_t words[] = {module, offset + (address - range.start)};
    replace_page((Writer){history, memory}, history_page(history, address), ENTRY_MODULE, words,
                 COUNT_OF(words));
  }
  memory_forget_code(memory, range.start, range.end);
}

// The first word from `word` on that was written, or with `flip` all ones, that was not.
static unsigned next_word(const Page *page, unsigned word, uint64_t flip) {
  for (; word < PAGE_WORDS; word = (word | 63) + 1) {
    uint64_t bits = (page->written[word / 64] ^ flip) >> word % 64;
    if (bits) return word + lowest_bit(bits);
  }
  return PAGE_WORDS;
}

static void log_written_words(History *history, Page *page, const uint8_t *bytes) {
  uint32_t checkpoint = history->checkpoint_count;
  for (unsigned start = next_word(page, 0, 0), end; start < PAGE_WORDS;
       start = next_word(page, end, 0)) {
    end = next_word(page, start, UINT64_MAX);
    Entry entry = {checkpoint, (uint16_t)start, (uint16_t)(end - start)};
    if (is_whole_page(entry) && memcmp(bytes, bytes + WORD, GUEST_PAGE - WORD) == 0)
      entry = (Entry){checkpoint, ENTRY_FILL, 1};
    add_entry(history, page, entry, bytes + (size_t)start * WORD);
  }
  memset(page->written, 0, sizeof page->written);
  size_t baseline = page->baselines.count ? VECTOR_LAST(&page->baselines).offset : 0;
  if (page->log.length > baseline + MAX_LOG_BETWEEN_BASELINES) {
    add_entry(history, page, (Entry){checkpoint, ENTRY_COPY, PAGE_WORDS}, bytes);
  }
}

void history_checkpoint(History *history, Memory *memory) {
  for (uint32_t i = 0; i < history->changing.count; i++) {
    Page *page = history->pages.items[history->changing.items[i]];
    log_written_words(history, page, memory_bytes(memory, page->address));
  }
  history->checkpoint_count++;
  history->changing.count = 0;
}

// ---- Reading

static uint64_t baseline_checkpoint(const void *baseline) {
  return ((const Baseline *)baseline)->checkpoint;
}

// How many of the page's baselines belong to this checkpoint or to earlier ones.
static uint32_t baselines_by(const Page *page, uint32_t checkpoint) {
  return COUNT_BELOW(&page->baselines, baseline_checkpoint, (uint64_t)checkpoint + 1);
}

// Where to start reading the log to learn what the page held at the checkpoint.
static size_t baseline_offset(const Page *page, uint32_t checkpoint) {
  uint32_t count = baselines_by(page, checkpoint);
  return count ? page->baselines.items[count - 1].offset : 0;
}

void history_aim(HistoryPlace *place, uint32_t checkpoint) {
  place->checkpoint = checkpoint;
  memset(place->brought, 0, sizeof place->brought);
}

typedef struct {
  const History *history;
  Memory *memory;
  HistoryPlace *place;
} Reader;

static bool has_entry_by(const Page *page, size_t offset, uint32_t checkpoint) {
  return offset < page->log.length && entry_at(page, offset).checkpoint <= checkpoint;
}

static void bring_page(Page *page, void *context) {
  const Reader *reader = context;
  HistoryPlace *place = reader->place;
  while (place->pages.count <= page->index) VECTOR_PUSH(&place->pages, (PagePlace){0});
  PagePlace *reached = &place->pages.items[page->index];
  bool is_ahead = reached->checkpoint > place->checkpoint;
  if (!is_ahead && !has_entry_by(page, reached->offset, place->checkpoint)) return;
  uint8_t *bytes = memory_bytes(reader->memory, page->address);
  if (is_ahead) *reached = (PagePlace){0};
  reached->offset = MAX(reached->offset, (uint32_t)baseline_offset(page, place->checkpoint));
  if (is_ahead && reached->offset == 0) memset(bytes, 0, GUEST_PAGE);
  while (has_entry_by(page, reached->offset, place->checkpoint)) {
    Entry entry = entry_at(page, reached->offset);
    apply_entry(reader->history, entry, contents_at(page, reached->offset), bytes);
    *reached = (PagePlace){reached->offset + (uint32_t)entry_size(entry), entry.checkpoint};
  }
  if (memory_extent(reader->memory, page->address, 1, MAY_EXECUTE))
    memory_forget_code(reader->memory, page->address, page->address + GUEST_PAGE);
}

void history_bring(const History *history, Memory *memory, HistoryPlace *place,
                   AddressRange range) {
  if (range.start >= range.end) return;
  uint64_t last_byte = range.start | (GUEST_PAGE - 1);
  uint64_t *brought = &place->brought[range.start / GUEST_PAGE % RECENT_PAGE_COUNT];
  if (LIKELY(*brought == last_byte && range.end - 1 <= last_byte)) return;
  *brought = last_byte;
  for_each_page(history, range, bring_page, &(Reader){history, memory, place});
}

typedef struct {
  AddressRange range;
  uint32_t checkpoint;
  bool was_written;
} WriteQuery;

static void find_write_in(Page *page, void *context) {
  WriteQuery *query = context;
  size_t offset = baseline_offset(page, query->checkpoint - 1);
  for (; offset < page->log.length; offset += entry_size(entry_at(page, offset))) {
    Entry entry = entry_at(page, offset);
    if (entry.checkpoint > query->checkpoint) return;
    if (entry.first_word == ENTRY_FILL) entry = (Entry){entry.checkpoint, 0, PAGE_WORDS};
    if (entry.checkpoint < query->checkpoint || entry.first_word >= ENTRY_COPY) continue;
    uint64_t start = page->address + (uint64_t)entry.first_word * WORD;
    uint64_t end = start + contents_size(entry);
    query->was_written |= ranges_overlap((AddressRange){start, end}, query->range);
  }
}

bool history_was_written(const History *history, AddressRange range, uint32_t checkpoint) {
  WriteQuery query = {range, checkpoint, false};
  for_each_page(history, range, find_write_in, &query);
  return query.was_written;
}

// ---- Cutting, saving and loading

void history_cut(History *history, uint32_t checkpoint_count) {
  for (uint32_t i = 0; i < history->pages.count; i++) {
    Page *page = history->pages.items[i];
    page->baselines.count = baselines_by(page, checkpoint_count - 1);
    size_t offset = baseline_offset(page, checkpoint_count - 1);
    while (offset < page->log.length && entry_at(page, offset).checkpoint < checkpoint_count) {
      offset += entry_size(entry_at(page, offset));
    }
    page->log.length = offset;
    page->changed_at = 0;
    memset(page->written, 0, sizeof page->written);
  }
  history->checkpoint_count = checkpoint_count;
  history->changing.count = 0;
}

void history_export(const Page *page, Buffer *log) {
  for (size_t offset = 0; offset < page->log.length; offset += entry_size(entry_at(page, offset))) {
    Entry entry = entry_at(page, offset);
    buffer_append(log, &entry, sizeof entry);
    buffer_append(log, contents_at(page, offset), contents_size(entry));
  }
}

static bool is_sound(const History *history, Entry entry, const char *contents) {
  if (entry.checkpoint >= history->checkpoint_count) return false;
  switch (entry.first_word) {
  case ENTRY_COPY:
    return entry.word_count == PAGE_WORDS;
  case ENTRY_ZEROS:
    return entry.word_count == 0;
  case ENTRY_FILL:
    return entry.word_count == 1;
  case ENTRY_MODULE:
    return entry.word_count == 2 && load64(contents) < history->modules->count;
  default:
    return entry.first_word + entry.word_count <= PAGE_WORDS;
  }
}

bool history_adopt(History *history, uint64_t address, Text log) {
  if (address % GUEST_PAGE || find_page(history, address) || log.length > UINT32_MAX) return false;
  Page *page = history_page(history, address);
  while (log.length) {
    Entry entry;
    if (log.length < sizeof entry) return false;
    memcpy(&entry, log.bytes, sizeof entry);
    log = text_after(log, sizeof entry);
    if (log.length < contents_size(entry) || !is_sound(history, entry, log.bytes)) return false;
    if (entry.checkpoint + 1 < page->changed_at) return false;
    page->changed_at = entry.checkpoint + 1;
    add_entry(history, page, entry, log.bytes);
    log = text_after(log, contents_size(entry));
  }
  return true;
}

void history_free(History *history) {
  for (uint32_t i = 0; i < history->pages.count; i++) {
    buffer_free(&history->pages.items[i]->log);
    VECTOR_FREE(&history->pages.items[i]->baselines);
  }
  VECTOR_FREE(&history->changing);
  VECTOR_FREE(&history->pages);
  map_free(&history->by_address);
  map_free(&history->whole_pages);
  arena_free(&history->arena);
}
