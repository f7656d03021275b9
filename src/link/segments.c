// Segments: the program headers that tell the kernel and the loader what to map, and where.
//
// A segment is first a run of output sections. The loadable runs then get their places in the
// file, at offsets that agree with their addresses modulo the page size, and every header is read
// off its run.
#include "link/script.h"

enum { STACK_ALIGNMENT = 16 };

typedef struct {
  uint32_t type;
  uint32_t first; // in the loaded sections
  uint32_t end;
  bool has_headers;
  const SegmentCommand *command;
} Run;

typedef struct {
  Link *link;
  OutputVector sections; // the loaded ones
  VECTOR(Run) runs;
} Plan;

static uint32_t permissions_of(const OutputSection *output) {
  return PF_R | (output->flags & SHF_WRITE ? PF_W : 0) | (output->flags & SHF_EXECINSTR ? PF_X : 0);
}

static void add_run(Plan *plan, uint32_t type, uint32_t first, uint32_t end) {
  VECTOR_PUSH(&plan->runs, (Run){.type = type, .first = first, .end = end});
}

// ---- Choosing the runs

// Two sections on one page must share a segment, whatever their permissions.
static bool shares_segment(const Link *link, const OutputSection *previous,
                           const OutputSection *output) {
  uint64_t page_size = link->options.page_size;
  uint64_t end = previous->address + output_extent(previous);
  if (output->address < end ||
      output->load_address - output->address != previous->load_address - previous->address) {
    return false;
  }
  bool is_adjacent = output->address == align_up(end, output->alignment);
  if (output->address < align_up(end, page_size) ||
      (link->options.paging == PAGING_JOINED && is_adjacent)) {
    return true;
  }
  if (permissions_of(previous) != permissions_of(output)) return false;
  if (previous->type == SHT_NOBITS && output->type != SHT_NOBITS) return false;
  return is_adjacent || output->address - end < 2 * page_size;
}

static void add_loads(Plan *plan) {
  const Link *link = plan->link;
  // The headers count as a read-only section.
  OutputSection headers = {.address = link->header_address,
                           .load_address = link->header_address,
                           .size = headers_size(link),
                           .type = SHT_PROGBITS};
  const OutputSection *previous = link->loads_headers ? &headers : NULL;
  if (link->loads_headers) VECTOR_PUSH(&plan->runs, (Run){.type = PT_LOAD, .has_headers = true});
  for (uint32_t i = 0; i < plan->sections.count; i++) {
    const OutputSection *output = plan->sections.items[i];
    if (output->area == AREA_TLS_ZEROS) continue;
    if (!previous || !shares_segment(link, previous, output)) add_run(plan, PT_LOAD, i, i);
    VECTOR_LAST(&plan->runs).end = i + 1;
    previous = output;
  }
}

// An object may bring an .interp of its own, to make a shared library runnable.
static void add_own(Plan *plan, uint32_t type, OwnSection which) {
  const InputSection *section = &plan->link->own[which];
  for (uint32_t i = 0; (section->size || which == OWN_INTERP) && i < plan->sections.count; i++) {
    if (plan->sections.items[i] == section->output) add_run(plan, type, i, i + 1);
  }
}

static void add_notes(Plan *plan) {
  const OutputSection *previous = NULL;
  for (uint32_t i = 0; i < plan->sections.count; i++) {
    const OutputSection *output = plan->sections.items[i];
    if (output->type == SHT_NOTE) {
      bool continues = previous && previous->alignment == output->alignment &&
                       previous->address + previous->size == output->address;
      if (!continues) add_run(plan, PT_NOTE, i, i);
      VECTOR_LAST(&plan->runs).end = i + 1;
    }
    previous = output->type == SHT_NOTE ? output : NULL;
  }
}

// Covers the first stretch of sections whose areas are in the range.
static void add_areas(Plan *plan, uint32_t type, Area first_area, Area last_area) {
  uint32_t first = 0;
  uint32_t end = 0;
  for (uint32_t i = 0; i < plan->sections.count; i++) {
    Area area = plan->sections.items[i]->area;
    if (area < first_area || area > last_area || (end && end != i)) continue;
    if (!end) first = i;
    end = i + 1;
  }
  if (end) add_run(plan, type, first, end);
}

static void choose_runs(Plan *plan) {
  const Link *link = plan->link;
  const OutputSection *interpreter = link->own[OWN_INTERP].output;
  if (link->loads_headers && interpreter && output_is_loaded(interpreter))
    add_run(plan, PT_PHDR, 0, 0);
  add_own(plan, PT_INTERP, OWN_INTERP);
  add_loads(plan);
  add_own(plan, PT_DYNAMIC, OWN_DYNAMIC);
  add_notes(plan);
  add_areas(plan, PT_TLS, AREA_TLS_DATA, AREA_TLS_ZEROS);
  add_own(plan, PT_GNU_PROPERTY, OWN_PROPERTIES);
  add_own(plan, PT_GNU_EH_FRAME, OWN_FRAME_INDEX);
  add_run(plan, PT_GNU_STACK, 0, 0);
  if (link->has_relro) add_areas(plan, PT_GNU_RELRO, AREA_TLS_DATA, AREA_RELRO);
}

static bool names_segment(const OutputSection *output, const char *name) {
  const StringVector *names = &output->command->segments;
  for (uint32_t i = 0; i < names->count; i++) {
    if (strcmp(names->items[i], name) == 0) return true;
  }
  return false;
}

static void follow_script(Plan *plan) {
  const Script *script = plan->link->script;
  for (uint32_t i = 0; i < script->segments.count; i++) {
    const SegmentCommand *command = &script->segments.items[i];
    Run run = {command->type, 0, 0, command->has_headers && command->type == PT_LOAD, command};
    for (uint32_t j = 0; j < plan->sections.count; j++) {
      if (!names_segment(plan->sections.items[j], command->name)) continue;
      if (!run.end) run.first = j;
      run.end = j + 1;
    }
    VECTOR_PUSH(&plan->runs, run);
  }
}

// ---- Reading the headers off the runs

static uint64_t run_alignment(const Plan *plan, const Run *run) {
  const LinkOptions *options = &plan->link->options;
  bool is_mapped = options->paging == PAGING_FULL || plan->link->loads_headers;
  uint64_t alignment = run->type == PT_LOAD && is_mapped ? options->page_size : 1;
  for (uint32_t i = run->first; run->type != PT_GNU_RELRO && i < run->end; i++) {
    alignment = MAX(alignment, plan->sections.items[i]->alignment);
  }
  return alignment;
}

// Returns the offset after the run.
static uint64_t place_in_file(const Plan *plan, const Run *run, uint64_t offset) {
  if (run->first == run->end) return offset;
  uint64_t address = plan->sections.items[run->first]->address;
  uint64_t start = offset + ((address - offset) & (run_alignment(plan, run) - 1));
  if (run->has_headers) start = address - plan->link->header_address;
  for (uint32_t i = run->first; i < run->end; i++) {
    OutputSection *output = plan->sections.items[i];
    output->file_offset = start + (output->address - address);
    if (output_file_size(output)) offset = output->file_offset + output->size;
  }
  return offset;
}

static void place_all_in_file(const Plan *plan) {
  uint64_t offset = headers_size(plan->link);
  uint32_t next = 0;
  for (uint32_t i = 0; i <= plan->runs.count; i++) {
    const Run *run = i < plan->runs.count ? &plan->runs.items[i] : NULL;
    if (run && (run->type != PT_LOAD || !run->end)) continue;
    // Sections that no segment loads, such as a lone .tbss.
    for (; next < (run ? run->first : plan->sections.count); next++) {
      offset = place_in_file(plan, &(Run){.first = next, .end = next + 1}, offset);
    }
    if (!run) break;
    offset = place_in_file(plan, run, offset);
    next = MAX(next, run->end);
  }
  plan->link->file_size = offset;
}

static Elf64_Phdr measure(const Plan *plan, const Run *run) {
  const Link *link = plan->link;
  Elf64_Phdr header = {.p_type = run->type, .p_flags = PF_R, .p_align = run_alignment(plan, run)};
  if (run->has_headers || run->type == PT_PHDR) {
    header.p_offset = run->has_headers ? 0 : size_of(link, ELF_FILE_HEADER);
    header.p_vaddr = header.p_paddr = link->header_address + header.p_offset;
    header.p_filesz = header.p_memsz = size_of(link, ELF_FILE_HEADER) +
                                       plan->runs.count * size_of(link, ELF_SEGMENT) -
                                       header.p_offset;
    header.p_align = MAX(header.p_align, size_of(link, ELF_WORD));
  } else if (run->first < run->end) {
    const OutputSection *first = plan->sections.items[run->first];
    header.p_offset = first->file_offset;
    header.p_vaddr = first->address;
    header.p_paddr = first->load_address;
  }
  for (uint32_t i = run->first; i < run->end; i++) {
    const OutputSection *output = plan->sections.items[i];
    if (output->area == AREA_TLS_ZEROS && run->type != PT_TLS) continue;
    header.p_memsz = output->address + output->size - header.p_vaddr;
    if (output_file_size(output)) header.p_filesz = header.p_memsz;
    if (run->type != PT_TLS && run->type != PT_GNU_RELRO) header.p_flags |= permissions_of(output);
  }
  return header;
}

static Elf64_Phdr header_of(const Plan *plan, const Run *run) {
  Link *link = plan->link;
  Elf64_Phdr header = measure(plan, run);
  if (run->type == PT_GNU_STACK) {
    header.p_flags = PF_R | PF_W | (link->has_executable_stack ? PF_X : 0);
    header.p_memsz = link->options.stack_size;
    header.p_align = STACK_ALIGNMENT;
  } else if (run->type == PT_GNU_RELRO && header.p_memsz) {
    // The loader protects whole pages only, so the segment takes in the padding after it.
    uint64_t end = header.p_vaddr + header.p_memsz;
    end = link->script->has_sections ? MAX(end, link->script->relro_end)
                                     : align_up(end, link->options.page_size);
    header.p_memsz = end - header.p_vaddr;
  } else if (run->type == PT_LOAD && link->options.paging == PAGING_JOINED) {
    header.p_flags |= PF_W;
  } else if (run->type == PT_TLS) {
    link->tls_address = header.p_vaddr;
    link->thread_pointer = link->machine->thread_pointer(&header);
  }
  const SegmentCommand *command = run->command;
  Evaluation evaluation = {.link = link};
  if (command && command->flags)
    header.p_flags = (uint32_t)script_evaluate(&evaluation, command->flags).number;
  if (command && command->load_address)
    header.p_paddr = script_evaluate(&evaluation, command->load_address).number;
  return header;
}

// The loader wants the loadable segments in the order of their addresses.
static void sort_loads(Link *link) {
  Elf64_Phdr *headers = link->segments.items;
  for (uint32_t i = 1; i < link->segments.count; i++) {
    Elf64_Phdr header = headers[i];
    uint32_t j = i;
    for (; j && header.p_type == PT_LOAD && headers[j - 1].p_type == PT_LOAD &&
           headers[j - 1].p_vaddr > header.p_vaddr;
         j--) {
      headers[j] = headers[j - 1];
    }
    headers[j] = header;
  }
}

void build_segments(Link *link) {
  Plan plan = {.link = link};
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    if (output_is_loaded(link->outputs.items[i]))
      VECTOR_PUSH(&plan.sections, link->outputs.items[i]);
  }
  if (link->script->segments.count) {
    follow_script(&plan);
  } else {
    choose_runs(&plan);
  }
  place_all_in_file(&plan);
  link->segments.count = 0;
  for (uint32_t i = 0; i < plan.runs.count; i++) {
    VECTOR_PUSH_IN(link->arena, &link->segments, header_of(&plan, &plan.runs.items[i]));
  }
  if (!link->script->segments.count) sort_loads(link);
  VECTOR_FREE(&plan.sections);
  VECTOR_FREE(&plan.runs);
}
