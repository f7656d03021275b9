// Merged sections: keeping one copy of each string or constant.
//
// Sections of the same kind in one output section form a group. Each is cut into pieces and the
// pieces are hashed, in parallel. A large group is then split by hash into shards, each with a
// table and a part of the output to itself, so the shards too proceed in parallel with no locks.
// A shard keeps its pieces in the order of first appearance, whichever thread fills it.
#include "link/context.h"

enum {
  SHARD_BITS = 2,
  SHARD_COUNT = 1 << SHARD_BITS,
  LARGEST_UNSHARDED = 256 << 10,
  STRETCH_SIZE = 32,
  PIECES_PER_BATCH = 32,
  BYTES_PER_KEPT_PIECE = 512 // of input, for each in one shard: a low guess
};

typedef struct {
  uint32_t input_offset;
  uint32_t hash;
  uint32_t output_offset; // in its shard
} Piece;

struct MergeInput {
  MergeGroup *group;
  Piece *pieces; // and one more, which marks the end
  uint32_t piece_count;
  uint32_t *first_pieces; // for each stretch of the input, the piece that its first byte is in
};

typedef struct {
  const uint8_t *bytes;
  uint32_t size;
  uint32_t offset;
} KeptPiece;

typedef struct {
  InputSection *section;
  VECTOR(KeptPiece) kept;
} Shard;

struct MergeGroup {
  MergeGroup *next; // in the same output section
  SectionVector inputs;
  uint64_t input_size;
  Shard shards[SHARD_COUNT];
};

static uint32_t shard_of(const MergeGroup *group, uint32_t hash) {
  return group->input_size > LARGEST_UNSHARDED ? hash >> (32 - SHARD_BITS) : 0;
}

static Shard *shard_at(const Link *link, size_t index) {
  return &link->merge_groups.items[index / SHARD_COUNT]->shards[index % SHARD_COUNT];
}

static void write_shard(Worker *worker, const InputSection *section, uint8_t *out) {
  const Shard *shard = shard_at(worker->link, section->index);
  if (section->alignment_log2) memset(out, 0, section->size);
  for (uint32_t i = 0; i < shard->kept.count; i++) {
    const KeptPiece *piece = &shard->kept.items[i];
    memcpy(out + piece->offset, piece->bytes, piece->size);
  }
}

static MergeGroup *group_new(Link *link, OutputSection *output, const InputSection *model) {
  MergeGroup *group = ARENA_NEW(link->arena, MergeGroup);
  group->next = output->merge_groups;
  output->merge_groups = group;
  for (uint32_t i = 0; i < SHARD_COUNT; i++) {
    InputSection *section = own_section_new(link, model->name, model->type, model->flags);
    section->alignment_log2 = model->alignment_log2;
    section->entry_size = model->entry_size;
    section->index = link->merge_groups.count * SHARD_COUNT + i;
    set_writer(section, write_shard, 0);
    group->shards[i].section = section;
    output_add(link, output, section);
  }
  VECTOR_PUSH_IN(link->arena, &link->merge_groups, group);
  return group;
}

static bool belongs_in(const MergeGroup *group, const InputSection *section) {
  const InputSection *model = group->shards[0].section;
  return model->entry_size == section->entry_size &&
         model->alignment_log2 == section->alignment_log2 &&
         !((model->flags ^ section->flags) & SHF_STRINGS);
}

void add_merged_section(Link *link, OutputSection *output, InputSection *section) {
  MergeGroup *group = output->merge_groups;
  while (group && !belongs_in(group, section)) group = group->next;
  if (!group) group = group_new(link, output, section);
  section->merge = ARENA_NEW(link->arena, MergeInput);
  section->merge->group = group;
  group->input_size += section->size;
  VECTOR_PUSH_IN(link->arena, &group->inputs, section);
}

// ---- Cutting

static bool is_zero(const uint8_t *bytes, uint32_t size) {
  while (size && !bytes[size - 1]) size--;
  return !size;
}

static uint32_t piece_end(const InputSection *section, uint32_t start) {
  uint32_t width = section->entry_size;
  if (!(section->flags & SHF_STRINGS)) return start + width;
  if (width == 1) {
    const uint8_t *end = memchr(section->bytes + start, 0, section->size - start);
    return (uint32_t)(end ? (uint64_t)(end + 1 - section->bytes) : section->size);
  }
  while (start + width < section->size && !is_zero(section->bytes + start, width)) start += width;
  return start + width;
}

static void cut_section(Worker *worker, InputSection *section) {
  Buffer *pieces = &worker->scratch;
  pieces->length = 0;
  for (uint32_t start = 0, end; start < section->size; start = end) {
    end = piece_end(section, start);
    uint32_t hash = text_hash((Text){(const char *)section->bytes + start, end - start});
    buffer_append(pieces, &(Piece){start, hash, 0}, sizeof(Piece));
  }
  section->merge->piece_count = (uint32_t)(pieces->length / sizeof(Piece));
  buffer_append(pieces, &(Piece){(uint32_t)section->size, 0, 0}, sizeof(Piece));
  section->merge->pieces = arena_copy(&worker->arena, pieces->bytes, pieces->length);
}

static void index_pieces(Worker *worker, const InputSection *section) {
  MergeInput *merge = section->merge;
  size_t count = (section->size - 1) / STRETCH_SIZE + 1;
  merge->first_pieces = arena_alloc(&worker->arena, count * sizeof(uint32_t));
  for (uint32_t i = 0, piece = 0; i < count; i++) {
    while (merge->pieces[piece + 1].input_offset <= i * STRETCH_SIZE) piece++;
    merge->first_pieces[i] = piece;
  }
}

static void cut_task(Worker *worker, void *sections, size_t index) {
  cut_section(worker, ((InputSection **)sections)[index]);
  index_pieces(worker, ((InputSection **)sections)[index]);
}

// ---- Filling a shard

// Returns the offset of the shard's copy of the piece, making one if it is the first.
static uint32_t keep_piece(Shard *shard, HashSlots *table, KeptPiece piece, uint32_t hash) {
  HashSlot *slot;
  for (uint32_t index = hash; (slot = &table->slots[index & table->mask])->number; index++) {
    if (slot->hash != hash) continue;
    const KeptPiece *kept = &shard->kept.items[slot->number - 1];
    if (kept->size == piece.size && memcmp(kept->bytes, piece.bytes, piece.size) == 0) {
      return kept->offset;
    }
  }
  InputSection *section = shard->section;
  piece.offset =
      (uint32_t)section_extend(section, piece.size, (uint64_t)1 << section->alignment_log2);
  VECTOR_PUSH(&shard->kept, piece);
  *slot = (HashSlot){hash, shard->kept.count};
  hash_slots_reserve(table, shard->kept.count);
  return piece.offset;
}

// A piece is mostly a repeat, whose slot and bytes must then be read, and each misses the cache. So
// the shard's own pieces are picked out in batches, and asked for before any is read.
static void keep_pieces(Shard *shard, HashSlots *table, const InputSection *input,
                        uint32_t number) {
  const MergeInput *merge = input->merge;
  for (uint32_t next = 0; next < merge->piece_count;) {
    Piece *batch[PIECES_PER_BATCH];
    size_t count = 0;
    for (; next < merge->piece_count && count < PIECES_PER_BATCH; next++) {
      batch[count] = &merge->pieces[next];
      count += shard_of(merge->group, merge->pieces[next].hash) == number;
    }
    for (size_t i = 0; i < count; i++) {
      __builtin_prefetch(&table->slots[batch[i]->hash & table->mask]);
      prefetch_start(input->bytes + batch[i]->input_offset,
                     batch[i][1].input_offset - batch[i]->input_offset);
    }
    for (size_t i = 0; i < count; i++) {
      Piece *piece = batch[i];
      KeptPiece bytes = {input->bytes + piece->input_offset,
                         piece[1].input_offset - piece->input_offset, 0};
      piece->output_offset = keep_piece(shard, table, bytes, piece->hash);
    }
  }
}

static void fill_shard(Worker *worker, void *context, size_t index) {
  (void)context;
  const MergeGroup *group = worker->link->merge_groups.items[index / SHARD_COUNT];
  if (index % SHARD_COUNT > shard_of(group, UINT32_MAX)) return;
  Shard shard = *shard_at(worker->link, index);
  HashSlots table = {0};
  hash_slots_reserve(&table, 1 + group->input_size / BYTES_PER_KEPT_PIECE);
  for (uint32_t i = 0; i < group->inputs.count; i++)
    keep_pieces(&shard, &table, group->inputs.items[i], index % SHARD_COUNT);
  if (shard.section->size > UINT32_MAX) {
    worker_error(worker, "the merged section '%s' is larger than 4 GB", shard.section->name);
  }
  heap_free(table.slots);
  *shard_at(worker->link, index) = shard;
}

void merge_sections(Link *link) {
  enum { WORK_PER_BYTE = 4 };
  SectionVector sections = {0};
  size_t work = 0;
  for (uint32_t i = 0; i < link->merge_groups.count; i++) {
    const MergeGroup *group = link->merge_groups.items[i];
    work += group->input_size * WORK_PER_BYTE;
    for (uint32_t j = 0; j < group->inputs.count; j++)
      VECTOR_PUSH(&sections, group->inputs.items[j]);
  }
  link_parallel(link, sections.count, work, cut_task, sections.items);
  link_parallel(link, (size_t)link->merge_groups.count * SHARD_COUNT, work, fill_shard, NULL);
  VECTOR_FREE(&sections);
}

void free_merge_groups(Link *link) {
  for (size_t i = 0; i < (size_t)link->merge_groups.count * SHARD_COUNT; i++) {
    VECTOR_FREE(&shard_at(link, i)->kept);
  }
}

// An offset outside the section counts from its first piece or its last.
uint64_t merged_address(const InputSection *section, uint64_t offset) {
  const MergeInput *merge = section->merge;
  uint64_t inside = (int64_t)offset < 0 ? 0 : MIN(offset, section->size - 1);
  const Piece *piece = &merge->pieces[merge->first_pieces[inside / STRETCH_SIZE]];
  while (piece[1].input_offset <= inside) piece++;
  const InputSection *shard = merge->group->shards[shard_of(merge->group, piece->hash)].section;
  return section_address(shard) + piece->output_offset + (offset - piece->input_offset);
}
