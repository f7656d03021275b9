// --compress-debug-sections. These sections must be written before their sizes are known.
//
// One of them is mostly larger than all the others together, so each is cut into slices that are
// compressed in parallel. The cuts do not depend on the count of threads.
#include "elf/compression.h"
#include "link/context.h"

enum { SLICE_SIZE = 1 << 20, WORK_PER_BYTE = 16 };

typedef struct {
  OutputSection *output;
  char *plain;
  uint32_t first_slice;
  uint32_t slice_count;
} Packing;

typedef struct {
  VECTOR(Packing) packings;
  VECTOR(ElfSlice) slices;
} Compression;

static void add_packing(Compression *compression, OutputSection *output) {
  Packing packing = {output, heap_alloc(output->size), compression->slices.count, 0};
  for (uint64_t start = 0; start < output->size; start += SLICE_SIZE, packing.slice_count++) {
    Text plain = {packing.plain + start, MIN(SLICE_SIZE, output->size - start)};
    VECTOR_PUSH(&compression->slices,
                (ElfSlice){.plain = plain, .is_last = start + plain.length == output->size});
  }
  VECTOR_PUSH(&compression->packings, packing);
}

static void write_plain(Worker *worker, void *packings, size_t index) {
  const Packing *packing = (const Packing *)packings + index;
  write_range(worker, packing->output, 0, 0, packing->output->size, (uint8_t *)packing->plain);
}

static void shrink(Worker *worker, void *slices, size_t index) {
  elf_shrink_slice(worker->link->options.debug_compression, (ElfSlice *)slices + index);
}

// A section that would not get smaller stays as it is.
static void replace_contents(Link *link, OutputSection *output, ElfSlice *slices, size_t count) {
  Elf64_Chdr header = {.ch_type = link->options.debug_compression,
                       .ch_size = output->size,
                       .ch_addralign = output->alignment};
  Buffer packed = {0};
  put_record(link, ELF_COMPRESSION_HEADER,
             (uint8_t *)buffer_extend(&packed, size_of(link, ELF_COMPRESSION_HEADER)), &header);
  const char *problem = elf_join_slices(header.ch_type, slices, count, &packed);
  if (problem) {
    link_error(link, "cannot compress '%s': %s", output->name, problem);
  } else if (packed.length < output->size) {
    InputSection *whole = own_section_new(link, output->name, output->type, 0);
    set_contents(whole, arena_copy(link->arena, packed.bytes, packed.length), packed.length);
    output->members.count = 0;
    output_add(link, output, whole);
    output->size = packed.length;
    output->alignment = size_of(link, ELF_WORD);
    output->flags |= SHF_COMPRESSED;
  }
  buffer_free(&packed);
}

void compress_debug_sections(Link *link) {
  if (!link->options.debug_compression) return;
  Compression compression = {0};
  size_t size = 0;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if ((output->flags & SHF_ALLOC) || !output_file_size(output) ||
        !text_starts_with(text_of(output->name), ".debug"))
      continue;
    add_packing(&compression, output);
    size += output->size;
  }
  Packing *packings = compression.packings.items;
  ElfSlice *slices = compression.slices.items;
  link_parallel(link, compression.packings.count, size, write_plain, packings);
  if (!link->has_failed)
    link_parallel(link, compression.slices.count, size * WORK_PER_BYTE, shrink, slices);
  bool is_shrunk = !link->has_failed;
  for (uint32_t i = 0; i < compression.packings.count; i++) {
    heap_free(packings[i].plain);
    if (is_shrunk)
      replace_contents(link, packings[i].output, slices + packings[i].first_slice,
                       packings[i].slice_count);
  }
  VECTOR_FREE(&compression.packings);
  VECTOR_FREE(&compression.slices);
}
