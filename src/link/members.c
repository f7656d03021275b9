// Choosing the members of an archive to link.
//
// GNU ld walks the index from start to end, loads each member that defines a name still wanted,
// and walks it again until a walk adds nothing. Which of two members supplies a name, and the order
// of constructors, follow from that, so we load the same members in the same order. But we keep a
// bit for each entry that is wanted, and a walk visits only those: a long chain of members that
// need each other backwards costs no more than one that runs forwards. The members with a bit set
// are nearly sure to be loaded, so other threads prepare them meanwhile.
#include <errno.h>

#include "link/context.h"

enum { WORD_BITS = 64 };

typedef struct {
  Link *link;
  StaticLibrary *archive;
  uint64_t *wanted;
} Search;

void index_archive(Worker *worker, StaticLibrary *archive) {
  const Archive *file = &archive->archive;
  if (!file->has_index && file->first_member < file->bytes.length) {
    archive->problem = "it has no symbol index; run ranlib on it";
    return;
  }
  Text names = file->symbol_names;
  bool has_versions = names.length && memchr(names.bytes, '@', names.length);
  VECTOR_RESERVE_IN(&worker->arena, &archive->entries, file->symbol_count);
  for (uint32_t i = 0; i < file->symbol_count; i++) {
    const char *end = memchr(names.bytes, '\0', names.length);
    uint64_t offset = archive_symbol_member(file, i);
    if (!end || offset >= file->bytes.length) {
      archive->problem = "damaged archive: the symbol index points outside the file";
      return;
    }
    // A member's symbols come together.
    if (!archive->members.count || VECTOR_LAST(&archive->members).offset != offset) {
      VECTOR_PUSH_IN(&worker->arena, &archive->members, (Member){offset, NULL});
    }
    Text name = {names.bytes, (size_t)(end - names.bytes)};
    archive->entries.items[archive->entries.count++] =
        (IndexEntry){name.bytes, name_key(name, has_versions), archive->members.count - 1, 0};
    names = (Text){end + 1, names.length - name.length - 1};
  }
}

// ---- Members as objects

static bool is_excluded(const Link *link, const char *path) {
  const StringVector *names = &link->options.excluded_libraries;
  for (uint32_t i = 0; i < names->count; i++) {
    Text file = text_of(basename(path));
    Text name = text_of(names->items[i]);
    if (text_is(name, "ALL") || text_equal(name, file)) return true;
    if (text_ends_with(file, ".a") && text_equal(name, (Text){file.bytes, file.length - 2})) {
      return true;
    }
  }
  return false;
}

// A thin archive's paths start from its own folder.
static void read_thin_member(Link *link, ObjectFile *object) {
  const char *folder = object->archive_path;
  int folder_length = *object->file_name == '/' ? 0 : (int)(basename(folder) - folder);
  const char *path = arena_format(link->arena, "%.*s%s", folder_length, folder, object->file_name);
  if (read_input_file(link->workers, path, &object->bytes)) return;
  object->problem = arena_format(link->arena, "cannot open '%s': %s", path, strerror(errno));
}

static const char *member_display_name(Arena *arena, Text archive, Text member) {
  char *name = arena_alloc(arena, archive.length + member.length + sizeof "()");
  char *end = mempcpy(name, archive.bytes, archive.length);
  *end++ = '(';
  memcpy(mempcpy(end, member.bytes, member.length), ")", sizeof ")");
  return name;
}

uint64_t open_member(Worker *worker, ObjectFile *object) {
  const Archive *archive = object->archive;
  object->archive = NULL;
  ArchiveMember member;
  const char *problem = archive_member_at(archive, object->member_offset, &member);
  if (problem) {
    object->problem = arena_format(&worker->arena, "damaged archive: %s", problem);
    return UINT64_MAX;
  }
  object->name = member_display_name(&worker->arena, text_of(object->archive_path), member.name);
  object->file_name = arena_string(&worker->arena, member.name.bytes, member.name.length);
  object->bytes = member.bytes;
  if (archive->is_thin) read_thin_member(worker->link, object);
  return member.next;
}

static ObjectFile *member_at(Link *link, const StaticLibrary *archive, uint64_t offset) {
  ObjectFile *object = ARENA_NEW(link->arena, ObjectFile);
  object->name = object->file_name = object->archive_path = archive->path;
  object->archive = &archive->archive;
  object->member_offset = offset;
  object->is_excluded_from_exports = is_excluded(link, archive->path);
  return object;
}

void load_whole_archive(Link *link, StaticLibrary *archive) {
  VECTOR(ObjectFile *) objects = {0};
  for (uint64_t offset = archive->archive.first_member; offset < archive->archive.bytes.length;) {
    VECTOR_PUSH_IN(link->arena, &objects, member_at(link, archive, offset));
    offset = open_member(link->workers, VECTOR_LAST(&objects));
    prepare_soon(link, VECTOR_LAST(&objects));
  }
  for (uint32_t i = 0; i < objects.count; i++) load_object(link, objects.items[i]);
}

// ---- The search

static bool is_wanted(const Symbol *symbol) {
  if (symbol->kind == SYMBOL_COMMON) return true;
  return symbol->kind == SYMBOL_UNDEFINED &&
         (symbol->is_required || symbol->is_required_by_library);
}

// A common symbol draws in only a member that gives it a value.
static bool initialises(const ObjectFile *object, const Symbol *symbol) {
  const ElfSymbols *table = &object->table;
  for (uint32_t i = table->first_global; !object->problem && i < table->count; i++) {
    const ElfSymbol *entry = &table->items[i];
    if (strcmp(table->names.bytes + entry->st_name, symbol->name) != 0) continue;
    return elf_symbol_section(table, i) && ELF64_ST_BIND(entry->st_info) != STB_WEAK &&
           ELF64_ST_TYPE(entry->st_info) != STT_FUNC;
  }
  return false;
}

static void want(Search *search, uint32_t entry) {
  StaticLibrary *archive = search->archive;
  Member *member = &archive->members.items[archive->entries.items[entry].member];
  search->wanted[entry / WORD_BITS] |= (uint64_t)1 << entry % WORD_BITS;
  if (member->object) return;
  member->object = member_at(search->link, archive, member->offset);
  // The first look at a member is a page fault, which is left to whoever prepares it.
  if (archive->archive.is_thin) {
    open_member(search->link->workers, member->object);
  } else {
    uint64_t end = member == &VECTOR_LAST(&archive->members) ? archive->archive.bytes.length
                                                             : member[1].offset;
    member->object->bytes.length = MAX(end, member->offset) - member->offset;
  }
  prepare_soon(search->link, member->object);
}

static bool is_loaded(const StaticLibrary *archive, const IndexEntry *entry) {
  const ObjectFile *object = archive->members.items[entry->member].object;
  return object && object->is_loaded;
}

// Equal hashes are enough here: the names are compared when the walk comes to the entry.
static bool may_be_wanted(const Link *link, uint32_t hash) {
  const HashSlots *names = &link->symbols.names;
  const HashSlot *slot;
  for (uint32_t index = hash; (slot = &names->slots[index & names->mask])->number; index++) {
    if (slot->hash != hash) continue;
    const Symbol *symbol = globals_at(&link->symbols, slot->number - 1);
    if (is_wanted(symbol) && !is_defined_in_library(link, symbol)) return true;
  }
  return false;
}

static void want_undefined(Search *search) {
  const StaticLibrary *archive = search->archive;
  for (uint32_t i = 0; i < archive->entries.count; i++) {
    const IndexEntry *entry = &archive->entries.items[i];
    if (i + 2 * PREFETCH_STRIDE < archive->entries.count)
      globals_prefetch_symbol(&search->link->symbols, entry[PREFETCH_STRIDE].key,
                              entry[2 * PREFETCH_STRIDE].key);
    if (!is_loaded(archive, entry) && may_be_wanted(search->link, entry->key.hash)) want(search, i);
  }
}

static void build_slots(Link *link, StaticLibrary *archive) {
  size_t size = (size_t)4 << floor_log2(archive->entries.count);
  archive->slots = ARENA_ARRAY(link->arena, uint32_t, size);
  archive->slot_mask = (uint32_t)(size - 1);
  for (uint32_t i = 0; i < archive->entries.count; i++) {
    IndexEntry *entry = &archive->entries.items[i];
    uint32_t *slot = &archive->slots[entry->key.hash & archive->slot_mask];
    entry->next = *slot;
    *slot = i + 1;
  }
}

static void want_definitions(Search *search, NameKey key) {
  const StaticLibrary *archive = search->archive;
  for (uint32_t number = archive->slots[key.hash & archive->slot_mask]; number;) {
    const IndexEntry *entry = &archive->entries.items[number - 1];
    if (entry->key.hash == key.hash && entry->key.length == key.length) want(search, number - 1);
    number = entry->next;
  }
}

static void want_needs_of(Search *search, const ObjectFile *object) {
  if (!search->archive->slots) build_slots(search->link, search->archive);
  for (uint32_t i = object->table.first_global; i < object->table.count; i++) {
    const Symbol *symbol = object->symbols[i];
    if (!is_wanted(symbol)) continue;
    NameKey key = object->keys[i - object->table.first_global];
    if (search->link->wrappers.count) key = name_key((Text){symbol->name, symbol->length}, false);
    want_definitions(search, key);
  }
}

static bool visit(Search *search, const IndexEntry *entry) {
  Link *link = search->link;
  if (is_loaded(search->archive, entry)) return false;
  const Symbol *symbol = globals_find(&link->symbols, entry->name, entry->key);
  if (!symbol || !is_wanted(symbol) || is_defined_in_library(link, symbol)) return false;
  ObjectFile *object = search->archive->members.items[entry->member].object;
  prepare_now(link, object);
  if (symbol->kind == SYMBOL_COMMON && !initialises(object, symbol)) return false;
  object->wanted_symbol = symbol;
  object->wanting_object = symbol->object;
  load_object(link, object);
  if (!object->problem) want_needs_of(search, object);
  return true;
}

// Returns whether it loaded anything.
static bool walk(Search *search, size_t word_count) {
  bool has_loaded = false;
  for (size_t word = 0; word < word_count; word++) {
    // Bits behind the walk wait for the next one.
    for (uint64_t ahead = UINT64_MAX; search->wanted[word] & ahead;) {
      unsigned bit = lowest_bit(search->wanted[word] & ahead);
      search->wanted[word] &= ~((uint64_t)1 << bit);
      ahead = UINT64_MAX << bit << 1;
      has_loaded |= visit(search, &search->archive->entries.items[word * WORD_BITS + bit]);
    }
  }
  return has_loaded;
}

bool search_archive(Link *link, StaticLibrary *archive) {
  if (archive->problem) {
    link_error(link, "%s: %s", archive->path, archive->problem);
    archive->problem = NULL;
    archive->entries.count = 0;
  }
  size_t word_count = archive->entries.count / WORD_BITS + 1;
  Search search = {.link = link, .archive = archive};
  search.wanted = heap_zeroed(word_count, sizeof(uint64_t));
  want_undefined(&search);
  bool has_loaded = false;
  while (walk(&search, word_count)) has_loaded = true;
  heap_free(search.wanted);
  return has_loaded;
}
