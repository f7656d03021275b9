// Addresses.
//
// Without a script the image is: headers and the loader's tables, code, constants, data. Each
// change of permissions starts a page. The data that becomes read-only after loading (RELRO) is
// slid up to end exactly at a page's end, so that one segment holds it and the writable data too.
#include <inttypes.h>
#include <stdlib.h>

#include "link/relocation.h"
#include "link/script.h"

enum { ADDRESS_BITS = 62 };

bool find_section_start(const Link *link, const char *name, uint64_t *address) {
  for (uint32_t i = link->options.section_starts.count; i--;) {
    const SectionStart *start = &link->options.section_starts.items[i];
    if (strcmp(start->section, name) != 0) continue;
    *address = start->address;
    return true;
  }
  return false;
}

uint64_t headers_size(const Link *link) {
  return size_of(link, ELF_FILE_HEADER) + link->reserved_segments * size_of(link, ELF_SEGMENT);
}

static bool is_relro_area(const Link *link, const OutputSection *output) {
  return output->area >= AREA_TLS_DATA && output->area <= AREA_RELRO && link->has_relro;
}

typedef struct {
  uint64_t address;
  uint64_t tls_end; // past any .tbss so far
} Cursor;

static void place_output(OutputSection *output, Cursor *cursor) {
  bool is_tls_zeros = output->area == AREA_TLS_ZEROS;
  uint64_t start = is_tls_zeros ? MAX(cursor->address, cursor->tls_end) : cursor->address;
  output->address = output->load_address = align_up(start, output->alignment);
  if (output->is_omitted) return;
  *(is_tls_zeros ? &cursor->tls_end : &cursor->address) = output->address + output->size;
}

// Returns how far into a page the RELRO sections, which start at `first`, should begin.
static uint64_t relro_slide(const Link *link, uint32_t first, uint64_t page_start) {
  Cursor cursor = {page_start, 0};
  uint64_t alignment = 1;
  for (uint32_t i = first; i < link->outputs.count && is_relro_area(link, link->outputs.items[i]);
       i++) {
    place_output(link->outputs.items[i], &cursor);
    alignment = MAX(alignment, link->outputs.items[i]->alignment);
  }
  return (align_up(cursor.address, link->options.page_size) - cursor.address) & ~(alignment - 1);
}

static bool starts_page(const Link *link, const OutputSection *previous,
                        const OutputSection *output) {
  const uint64_t permissions = SHF_WRITE | SHF_EXECINSTR;
  if (link->options.paging == PAGING_JOINED) return false;
  if (!previous) return output->flags & permissions;
  return ((previous->flags ^ output->flags) & permissions) ||
         is_relro_area(link, previous) != is_relro_area(link, output) ||
         (previous->area == AREA_ZEROS && output->area == AREA_LARGE_DATA);
}

static void lay_out_by_area(Link *link) {
  Cursor cursor = {link->header_address + (link->loads_headers ? headers_size(link) : 0), 0};
  const OutputSection *previous = NULL;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if (!(output->flags & SHF_ALLOC)) break;
    if (!find_section_start(link, output->name, &cursor.address) && !output->is_omitted &&
        starts_page(link, previous, output)) {
      uint64_t page_size = link->options.page_size;
      uint64_t page = align_up(cursor.address, page_size);
      // Starting as far into a large page as the file has come saves padding the file.
      uint64_t in_page = align_up(cursor.address, link->options.file_page_size) & (page_size - 1);
      cursor.address = page + (is_relro_area(link, output) ? relro_slide(link, i, page) : in_page);
    }
    place_output(output, &cursor);
    if (!output->is_omitted) previous = output;
  }
}

static uint32_t notes_after_code(const void *item) {
  const OutputSection *output = item;
  return output->area < AREA_CODE ? AREA_CONSTANTS : output->area;
}

// A program that says where its code goes, and has no use for its own headers, starts with code.
static void choose_image_start(Link *link, bool has_tls) {
  const LinkOptions *options = &link->options;
  uint64_t base = link->is_position_independent ? 0 : link->machine->image_base;
  link->header_address = options->has_image_base ? options->image_base : base;
  bool pins_code = !link->is_dynamic && !has_tls && find_section_start(link, ".text", &base);
  link->loads_headers = !options->is_flat_binary && !pins_code;
  if (pins_code) link->header_address = base;
  if (!link->loads_headers)
    sort_pointers(link->outputs.items, link->outputs.count, notes_after_code);
}

// The first thread-local section takes the alignment of the whole block. Returns if there is one.
static bool align_tls(Link *link) {
  OutputSection *first = NULL;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if (!(output->flags & SHF_TLS) || output->is_omitted) continue;
    if (!first) first = output;
    first->alignment = MAX(first->alignment, output->alignment);
  }
  return first;
}

// ---- Checks

typedef struct {
  uint64_t start;
  uint64_t size;
  const char *name;
} Span;

static int compare_spans(const void *left, const void *right) {
  const Span *a = left;
  const Span *b = right;
  return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                              : strcmp(a->name, b->name);
}

static void check_overlaps(Link *link, bool as_loaded) {
  Span *spans = arena_alloc(link->arena, (link->outputs.count + 1) * sizeof(Span));
  size_t count = 0;
  if (link->loads_headers)
    spans[count++] = (Span){link->header_address, headers_size(link), "the headers"};
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    Span span = {as_loaded ? output->load_address : output->address,
                 as_loaded ? output_file_size(output) : output_extent(output), output->name};
    if (!output_is_loaded(output) || !span.size) continue;
    uint64_t last = span.start + span.size - 1;
    if (span.size >> ADDRESS_BITS || last < span.start ||
        (link->machine->is_narrow && last > UINT32_MAX)) {
      link_error(link, "'%s' runs past the end of the address space", span.name);
    }
    spans[count++] = span;
  }
  qsort(spans, count, sizeof *spans, compare_spans);
  for (size_t i = 1; i < count; i++) {
    if (spans[i].start - spans[i - 1].start >= spans[i - 1].size) continue;
    link_error(link, "'%s' at %s 0x%" PRIx64 " overlaps '%s', which ends at 0x%" PRIx64,
               spans[i].name, as_loaded ? "load address" : "address", spans[i].start,
               spans[i - 1].name, spans[i - 1].start + spans[i - 1].size);
  }
}

// Each thread gets a copy of one block: an image from the file, and then zeros.
static void check_tls_order(Link *link) {
  const OutputSection *last_tls = NULL;
  const OutputSection *previous = NULL;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    if (!output_is_loaded(output)) continue;
    if (output->flags & SHF_TLS) {
      if (last_tls && (last_tls != previous || last_tls->area > output->area)) {
        link_error(link,
                   "the thread-local sections '%s' and '%s' must be next to each other, "
                   "with those of zeros last",
                   last_tls->name, output->name);
      }
      last_tls = output;
    }
    previous = output;
  }
}

// The headers come first, but how many there are depends on the addresses, as do the thunks.
void assign_addresses(Link *link) {
  bool has_tls = align_tls(link);
  if (!link->script->has_sections) choose_image_start(link, has_tls);
  do {
    link->reserved_segments = link->segments.count;
    if (link->script->has_sections) {
      script_assign_addresses(link, false);
    } else {
      lay_out_by_area(link);
    }
    build_segments(link);
    locate_landmarks(link);
  } while (link->segments.count > link->reserved_segments || add_stubs(link));
  script_assign_addresses(link, true);
  check_tls_order(link);
  if (!link->has_failed) check_overlaps(link, false);
  if (!link->has_failed && link->script->has_sections) check_overlaps(link, true);
}

// ---- Places in the file

static void assign_flat_offsets(Link *link) {
  uint64_t start = UINT64_MAX;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    if (output_is_loaded(output) && output_file_size(output))
      start = MIN(start, output->load_address);
  }
  link->file_size = 0;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if (!output_is_loaded(output) || !output_file_size(output)) continue;
    output->file_offset = output->load_address - start;
    link->file_size = MAX(link->file_size, output->file_offset + output->size);
    if (link->file_size <= INT32_MAX) continue;
    link_error(link, "'%s' is loaded more than 2 GB from the start of the image", output->name);
    return;
  }
}

void assign_file_offsets(Link *link) {
  if (link->options.is_flat_binary) {
    assign_flat_offsets(link);
    return;
  }
  uint64_t offset = MAX(link->file_size, headers_size(link));
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if (output->is_omitted || (output_is_loaded(output) && !link->is_relocatable)) continue;
    output->file_offset = align_up(offset, MIN(output->alignment, link->options.page_size));
    offset = output->file_offset + output_file_size(output);
  }
  link->section_table_offset = align_up(offset, size_of(link, ELF_WORD));
  link->file_size = link->section_table_offset + link->section_count * size_of(link, ELF_SECTION);
}
