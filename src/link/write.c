// Writing the output.
//
// The file is cut into chunks at the boundaries of input sections. A thread copies a chunk's
// sections into a buffer that it reuses, relocates them while they are in its cache, and writes
// the buffer out. That is cheaper than faulting in the pages of a mapped file, and the output
// takes none of the linker's memory. The cuts do not depend on the count of threads, so neither
// does the build ID, which by default is a hash of the chunks' hashes.
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "link/relocation.h"

enum { CHUNK_SIZE = 256 << 10, LARGEST_FILE_LOG2 = 35, GIGABYTE_LOG2 = 30, WORK_PER_BYTE = 2 };

typedef struct {
  uint64_t start;
  uint64_t end;
  uint32_t output; // the first that it touches
  uint32_t member;
  const uint8_t *bytes; // if it is one input section that needs no change
} Chunk;

typedef struct {
  OutputVector outputs; // those with bytes in the file, in its order
  VECTOR(Chunk) chunks;
  uint8_t (*digests)[DIGEST_SIZE];
  Hasher *hasher; // takes the chunks in order, and so on one thread
  OutputFile file;
  uint8_t *staged; // all of the file, if it is a pipe or a device
  int failure;     // an errno
} Writing;

static void relocate(Worker *worker, const InputSection *section, uint8_t *out) {
  if (worker->link->is_relocatable) {
    if (worker->link->machine->is_narrow) restate_addends(worker, section, out);
  } else if (section_is_loaded(section)) {
    apply_relocations(worker, section, 0, section->relocation_count, 0,
                      (Site){out, section_address(section)});
  } else {
    apply_debug_relocations(worker, section, out);
  }
}

static void write_member(Worker *worker, const InputSection *section, uint8_t *out) {
  if (section->kind == SECTION_GENERATED) {
    section->write(worker, section, out);
  } else if (section->kind == SECTION_FRAMES) {
    write_frames(worker, section, out);
  } else if (!section->bytes) {
    memset(out, 0, section->size);
  } else {
    memcpy(out, section->bytes, section->size);
    if (section->relocation_count) relocate(worker, section, out);
    if (worker->link->options.avoids_erratum && worker->link->stubs)
      take_detours(worker->link, section, out);
  }
}

// The pattern starts afresh in each gap, with its most significant byte.
static void fill_gap(uint8_t *out, uint64_t size, uint32_t pattern) {
  if (pattern >> 8 == (pattern & 0xffffff)) {
    if (size) memset(out, (uint8_t)pattern, size);
    return;
  }
  for (uint64_t i = 0; i < size; i++) out[i] = (uint8_t)(pattern >> (24 - i % 4 * 8));
}

static ALWAYS_INLINE void prefetch_members(const SectionVector *members, uint32_t current) {
  enum { STRIDE = 2 };
  if (current + 2 * STRIDE >= members->count) return;
  __builtin_prefetch(members->items[current + 2 * STRIDE]);
  __builtin_prefetch(&members->items[current + 2 * STRIDE]->relocation_count);
  const InputSection *near = members->items[current + STRIDE];
  if (near->bytes) prefetch_start(near->bytes, near->size);
  prefetch_start(near->relocations, near->relocation_count * sizeof(ElfRelocation));
}

void write_range(Worker *worker, const OutputSection *output, uint32_t first_member, uint64_t start,
                 uint64_t end, uint8_t *out) {
  uint64_t done = start;
  for (uint32_t i = first_member; i < output->members.count; i++) {
    const InputSection *member = output->members.items[i];
    if (!member->size) continue;
    if (member->offset >= end) break;
    prefetch_members(&output->members, i);
    fill_gap(out + (done - start), member->offset - done, output->fill);
    write_member(worker, member, out + (member->offset - start));
    done = member->offset + member->size;
  }
  fill_gap(out + (done - start), end - done, output->fill);
}

// ---- Chunks

static OutputSection *header_section(Link *link, SectionWriter *write, uint64_t offset,
                                     uint64_t size) {
  OutputSection *output = ARENA_NEW(link->arena, OutputSection);
  *output = (OutputSection){.name = "the headers", .file_offset = offset, .size = size};
  InputSection *section = own_section_new(link, output->name, SHT_PROGBITS, 0);
  set_writer(section, write, size);
  output_add(link, output, section);
  return output;
}

static uint32_t by_file_offset(const void *output) {
  return (uint32_t)((const OutputSection *)output)->file_offset;
}

static void list_outputs(Link *link, OutputVector *list) {
  bool is_flat = link->options.is_flat_binary;
  if (!is_flat) VECTOR_PUSH(list, header_section(link, write_file_header, 0, headers_size(link)));
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if (output_file_size(output) && (!is_flat || output_is_loaded(output)))
      VECTOR_PUSH(list, output);
  }
  if (is_flat) {
    sort_pointers(list->items, list->count, by_file_offset);
  } else {
    VECTOR_PUSH(list, header_section(link, write_section_table, link->section_table_offset,
                                     link->file_size - link->section_table_offset));
  }
}

static void cut_at(Writing *writing, Chunk next) {
  VECTOR_LAST(&writing->chunks).end = next.start;
  VECTOR_PUSH(&writing->chunks, next);
}

static void cut_between_members(Writing *writing, uint32_t index) {
  const OutputSection *output = writing->outputs.items[index];
  for (uint32_t i = 0; i < output->members.count; i++) {
    const InputSection *member = output->members.items[i];
    uint64_t start = output->file_offset + member->offset;
    if (member->size >= CHUNK_SIZE && member->kind == SECTION_PLAIN && member->bytes &&
        !member->relocation_count) {
      cut_at(writing, (Chunk){start, 0, index, i, member->bytes});
      cut_at(writing, (Chunk){start + member->size, 0, index, i + 1, NULL});
    } else if (start - VECTOR_LAST(&writing->chunks).start >= CHUNK_SIZE) {
      cut_at(writing, (Chunk){start, 0, index, i, NULL});
    }
  }
}

static void cut_chunks(Link *link, Writing *writing) {
  uint64_t end = 0;
  for (uint32_t i = 0; i < writing->outputs.count; i++) {
    const OutputSection *output = writing->outputs.items[i];
    if (output->file_offset < end || output->file_offset + output->size > link->file_size) {
      link_error(link, "'%s' is out of order within its segment", output->name);
      return;
    }
    if (!i || output->file_offset - VECTOR_LAST(&writing->chunks).start >= CHUNK_SIZE) {
      VECTOR_PUSH(&writing->chunks, (Chunk){.start = output->file_offset, .output = i});
    }
    if (output->size > CHUNK_SIZE) cut_between_members(writing, i);
    end = VECTOR_LAST(&writing->chunks).end = output->file_offset + output->size;
  }
}

static void put_bytes(Writing *writing, uint64_t offset, const uint8_t *bytes, size_t size) {
  if (writing->staged) {
    memcpy(writing->staged + offset, bytes, size);
    return;
  }
  for (size_t done = 0; done < size;) {
    ssize_t count =
        pwrite(writing->file.descriptor, bytes + done, size - done, (off_t)(offset + done));
    if (count < 0) {
      __atomic_store_n(&writing->failure, errno, __ATOMIC_RELAXED);
      return;
    }
    done += (size_t)count;
  }
}

static const uint8_t *fill_chunk(Worker *worker, const Writing *writing, const Chunk *chunk) {
  worker->scratch.length = 0;
  uint8_t *out = (uint8_t *)buffer_reserve(&worker->scratch, chunk->end - chunk->start);
  uint32_t member = chunk->member;
  for (uint64_t done = chunk->start, i = chunk->output; done < chunk->end; i++, member = 0) {
    const OutputSection *output = writing->outputs.items[i];
    uint64_t start = MAX(done, output->file_offset);
    fill_gap(out + (done - chunk->start), start - done, 0);
    done = MIN(chunk->end, output->file_offset + output->size);
    write_range(worker, output, member, start - output->file_offset, done - output->file_offset,
                out + (start - chunk->start));
  }
  return out;
}

// What lies between two chunks is zeros.
static void hash_chunk(Hasher *hasher, const Chunk *chunk, const uint8_t *bytes) {
  static const uint8_t zeros[HASH_BLOCK_SIZE];
  while (hasher->length < chunk->start)
    hasher_add(hasher, zeros, MIN(sizeof zeros, chunk->start - hasher->length));
  hasher_add(hasher, bytes, chunk->end - chunk->start);
}

static void write_chunk(Worker *worker, void *context, size_t index) {
  Writing *writing = context;
  const Chunk *chunk = &writing->chunks.items[index];
  const uint8_t *bytes = chunk->bytes ? chunk->bytes : fill_chunk(worker, writing, chunk);
  if (writing->digests) digest_bytes(bytes, chunk->end - chunk->start, writing->digests[index]);
  if (writing->hasher) hash_chunk(writing->hasher, chunk, bytes);
  put_bytes(writing, chunk->start, bytes, chunk->end - chunk->start);
}

static void write_chunks(Link *link, Writing *writing) {
  size_t count = writing->chunks.count;
  uint64_t id_offset = build_id_offset(link);
  Hasher hasher = hasher_start(link->options.build_id_style);
  bool is_in_order = id_offset && hasher.style != ID_FAST;
  writing->hasher = is_in_order ? &hasher : NULL;
  if (id_offset && !is_in_order) writing->digests = arena_alloc(link->arena, count * DIGEST_SIZE);
  size_t work = link->request->observer || is_in_order ? 0 : link->file_size * WORK_PER_BYTE;
  link_parallel(link, count, work, write_chunk, writing);
  writing->hasher = NULL;
  if (!id_offset) return;
  uint8_t id[DIGEST_SIZE];
  if (is_in_order) {
    hasher_finish(&hasher, id);
  } else {
    digest_bytes(writing->digests, count * DIGEST_SIZE, id);
  }
  put_bytes(writing, id_offset, id, link->options.build_id_size);
}

static bool write_file(Link *link, Writing *writing) {
  if (!output_open(&writing->file, link->options.output_path, !link->is_relocatable)) return false;
  if (writing->file.method == OUTPUT_IN_PLACE) {
    writing->staged = heap_zeroed(link->file_size, 1);
  } else if (writing->chunks.count > 1) {
    // Claiming the blocks at once makes the writes much cheaper. If it fails, they will say why.
    (void)!fallocate(writing->file.descriptor, 0, 0, (off_t)link->file_size);
  }
  write_chunks(link, writing);
  Text staged = {(const char *)writing->staged, link->file_size};
  if (writing->staged && !link->has_failed && !output_append(&writing->file, &staged, 1)) {
    writing->failure = errno;
  }
  heap_free(writing->staged);
  if (!writing->failure && !link->has_failed) return output_commit(&writing->file);
  output_abandon(&writing->file);
  errno = writing->failure;
  return !writing->failure;
}

static unsigned largest_file_log2(const Link *link) {
  return link->machine->is_narrow ? 32 : LARGEST_FILE_LOG2;
}

static void report_too_large(Link *link) {
  const InputSection *largest = &link->own[OWN_SHSTRTAB];
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    for (uint32_t j = 0; output_file_size(output) && j < output->members.count; j++) {
      if (output->members.items[j]->size > largest->size) largest = output->members.items[j];
    }
  }
  link_error(link, "the output would be larger than %d GB; its largest part is '%s' of %s",
             1 << (largest_file_log2(link) - GIGABYTE_LOG2), largest->name, largest->object->name);
}

void write_output(Link *link) {
  if (link->file_size >> largest_file_log2(link)) {
    report_too_large(link);
    return;
  }
  Writing writing = {0};
  list_outputs(link, &writing.outputs);
  cut_chunks(link, &writing);
  if (!link->has_failed && !write_file(link, &writing)) {
    link_error(link, "cannot write '%s': %s", link->options.output_path, strerror(errno));
  }
  VECTOR_FREE(&writing.outputs);
  VECTOR_FREE(&writing.chunks);
}
