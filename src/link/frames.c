// .eh_frame, the rules for unwinding each function, and .eh_frame_hdr, the sorted index to them.
//
// The section is a run of records. An FDE covers one function, and points back to a CIE with the
// rules that many share. The FDEs of dropped functions must go too, so the section is read record
// by record. A zero length ends the whole output section, and the linker supplies that itself.
#include "dwarf/constants.h"
#include "link/relocation.h"

enum {
  LENGTH_SIZE = 4,
  FUNCTION_OFFSET = 8, // past an FDE's length and its pointer to the CIE
  INDEX_VERSION = 1
};

typedef struct {
  uint8_t version;
  uint8_t pointer_encoding;
  uint8_t count_encoding;
  uint8_t table_encoding;
  int32_t frames;
  uint32_t count;
} IndexHeader;

static void sort_relocations(Worker *worker, InputSection *section) {
  uint32_t count = section->relocation_count;
  uint32_t i = 1;
  while (i < count && section->relocations[i - 1].r_offset <= section->relocations[i].r_offset) i++;
  if (i >= count) return;
  uint64_t *pairs = ARENA_ARRAY(&worker->arena, uint64_t, count);
  for (i = 0; i < count; i++) pairs[i] = sort_pair((uint32_t)section->relocations[i].r_offset, i);
  sort_pairs(pairs, count);
  Elf64_Rela *sorted = ARENA_ARRAY(&worker->arena, Elf64_Rela, count);
  for (i = 0; i < count; i++) sorted[i] = section->relocations[(uint32_t)pairs[i]];
  section->relocations = sorted;
}

// The function is this object's own copy, even if another's was chosen for its name.
static InputSection *find_function(FrameRecord *frame) {
  const ObjectFile *object = frame->section->object;
  if (!frame->relocation_count) return NULL;
  const ElfRelocation *relocation = &frame->section->relocations[frame->first_relocation];
  uint32_t symbol = ELF64_R_SYM(relocation->r_info);
  if (relocation->r_offset != frame->offset + FUNCTION_OFFSET || symbol >= object->table.count) {
    return NULL;
  }
  InputSection *function = object->sections[elf_symbol_section(&object->table, symbol)];
  uint64_t offset = object->table.items[symbol].st_value + (uint64_t)relocation->r_addend;
  frame->function_offset = (uint32_t)offset;
  return function && offset <= UINT32_MAX && function->kind == SECTION_PLAIN &&
                 section_is_loaded(function)
             ? function
             : NULL;
}

static bool add_fde(ObjectFile *object, FrameRecord frame, const IndexVector *cies,
                    uint32_t distance) {
  uint32_t cie_offset = frame.offset + LENGTH_SIZE - distance;
  uint32_t i = cies->count;
  while (i && object->frames.items[cies->items[i - 1]].offset != cie_offset) i--;
  if (!i) return false;
  frame.cie = cies->items[i - 1];
  frame.function = find_function(&frame);
  if (!frame.function) return true;
  if (frame.relocation_count > 1 || object->frames.items[frame.cie].relocation_count) {
    frame.next_frame = frame.function->first_frame;
    frame.function->first_frame = object->frames.count + 1;
  }
  object->frames.items[object->frames.count++] = frame;
  return true;
}

// Returns zero if a record does not fit in the section.
static uint32_t record_size(const InputSection *section, uint32_t offset) {
  if (section->size - offset < LENGTH_SIZE) return 0;
  uint32_t length = load32(section->bytes + offset);
  bool fits = length <= section->size - offset - LENGTH_SIZE && (!length || length >= LENGTH_SIZE);
  return fits ? LENGTH_SIZE + length : 0;
}

static bool read_records(Worker *worker, InputSection *section) {
  ObjectFile *object = section->object;
  uint32_t count = object->frames.count;
  for (uint32_t offset = 0, size; offset < section->size; offset += size, count++) {
    size = record_size(section, offset);
    if (!size) return false;
  }
  VECTOR_RESERVE_IN(&worker->arena, &object->frames, count);
  IndexVector cies = {0};
  uint32_t relocation = 0;
  for (uint32_t offset = 0, size; offset < section->size; offset += size) {
    size = record_size(section, offset);
    FrameRecord frame = {section, .offset = offset, .size = size, .first_relocation = relocation};
    while (relocation < section->relocation_count &&
           section->relocations[relocation].r_offset < offset + size) {
      if (section->relocations[relocation++].r_offset < offset) return false;
    }
    frame.relocation_count = relocation - frame.first_relocation;
    if (size == LENGTH_SIZE) continue;
    uint32_t distance_to_cie = load32(section->bytes + offset + LENGTH_SIZE);
    if (!distance_to_cie) {
      VECTOR_PUSH_IN(&worker->arena, &cies, object->frames.count);
      object->frames.items[object->frames.count++] = frame;
    } else if (!add_fde(object, frame, &cies, distance_to_cie)) {
      return false;
    }
  }
  return relocation == section->relocation_count;
}

void read_frames(Worker *worker, InputSection *section) {
  // Padding between two of these would read as the end.
  section->alignment_log2 = 0;
  sort_relocations(worker, section);
  if (section->size > INT32_MAX || !read_records(worker, section)) {
    section->object->problem = "damaged object: .eh_frame or its relocations are malformed";
  }
}

void drop_dead_frames(ObjectFile *object) {
  FrameRecord *frames = object->frames.items;
  for (uint32_t i = 0; i < object->frames.count; i++) {
    FrameRecord *frame = &frames[i];
    if (!frame->function || !frame->function->output || !frame->section->output) continue;
    // An empty function would hide the next one in the index.
    if (!frame->function->size) continue;
    frame->is_live = frames[frame->cie].is_live = true;
    object->live_frame_count++;
  }
  for (uint32_t i = 0; i < object->input_count; i++) {
    if (object->inputs[i].kind == SECTION_FRAMES) object->inputs[i].size = 0;
  }
  for (uint32_t i = 0; i < object->frames.count; i++) {
    FrameRecord *frame = &frames[i];
    if (frame->is_live)
      frame->output_offset = (uint32_t)section_extend(frame->section, frame->size, 1);
  }
}

void write_frames(Worker *worker, const InputSection *section, uint8_t *out) {
  const ObjectFile *object = section->object;
  for (uint32_t i = 0; i < object->frames.count; i++) {
    const FrameRecord *frame = &object->frames.items[i];
    if (!frame->is_live || frame->section != section) continue;
    Site site = {out + frame->output_offset, section_address(section) + frame->output_offset};
    memcpy(site.bytes, section->bytes + frame->offset, frame->size);
    if (frame->function) {
      uint32_t cie_offset = object->frames.items[frame->cie].output_offset;
      store32(site.bytes + LENGTH_SIZE, frame->output_offset + LENGTH_SIZE - cie_offset);
    }
    apply_relocations(worker, section, frame->first_relocation, frame->relocation_count,
                      frame->offset, site);
  }
}

// ---- The PLT's own records: a CIE, and an FDE for each of its one or two tables

typedef struct {
  uint32_t length;
  uint32_t distance_to_cie;
  uint32_t function;
  uint32_t function_size;
} FdeHeader;

static uint32_t plt_table_count(const Link *link) {
  return link->plt.count && link->machine->plt_cie.length ? 1 + plt_shape(link)->has_second_table
                                                          : 0;
}

static const InputSection *plt_table(const Link *link, uint32_t table) {
  return &link->own[table ? OWN_PLT_SEC : OWN_PLT];
}

// The second table only jumps, so the CIE's rules hold throughout.
static Text plt_rules(const Link *link, uint32_t table) {
  return table ? TEXT("") : plt_shape(link)->unwinding_rules;
}

// An FDE's rules follow one byte that says it has no further data.
static uint32_t plt_fde_offset(const Link *link, uint32_t table) {
  uint64_t offset = align_up(FUNCTION_OFFSET + link->machine->plt_cie.length, LENGTH_SIZE);
  for (uint32_t i = 0; i < table; i++)
    offset += align_up(sizeof(FdeHeader) + 1 + plt_rules(link, i).length, LENGTH_SIZE);
  return (uint32_t)offset;
}

static void write_plt_frames(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  memset(out, 0, section->size);
  store32(out, plt_fde_offset(link, 0) - LENGTH_SIZE);
  memcpy(out + FUNCTION_OFFSET, link->machine->plt_cie.bytes, link->machine->plt_cie.length);
  for (uint32_t i = 0; i < plt_table_count(link); i++) {
    uint32_t offset = plt_fde_offset(link, i);
    uint64_t field = section_address(section) + offset + FUNCTION_OFFSET;
    FdeHeader header = {plt_fde_offset(link, i + 1) - offset - LENGTH_SIZE, offset + LENGTH_SIZE,
                        (uint32_t)(section_address(plt_table(link, i)) - field),
                        (uint32_t)plt_table(link, i)->size};
    memcpy(out + offset, &header, sizeof header);
    memcpy(out + offset + sizeof header + 1, plt_rules(link, i).bytes, plt_rules(link, i).length);
  }
}

// ---- The index

// The sign is flipped in a key, so that signed offsets sort as unsigned numbers.
#define KEY_SIGN 0x80000000U

static uint64_t index_entry(Worker *worker, const InputSection *code, uint64_t function,
                            uint64_t record) {
  uint64_t base = section_address(&worker->link->own[OWN_FRAME_INDEX]);
  if (!fits_int32((int64_t)(function - base)) || !fits_int32((int64_t)(record - base))) {
    worker_error(worker,
                 "%s: '%s' is more than 2 GB from .eh_frame_hdr; link with --no-eh-frame-hdr",
                 code->object->name, code->name);
  }
  return sort_pair((uint32_t)(function - base) ^ KEY_SIGN, (uint32_t)(record - base));
}

// Returns their count.
static uint32_t list_index_entries(Worker *worker, uint64_t *pairs) {
  const Link *link = worker->link;
  uint32_t count = 0;
  for (uint32_t i = 0; i < plt_table_count(link); i++) {
    uint64_t record = section_address(&link->own[OWN_PLT_FRAMES]) + plt_fde_offset(link, i);
    pairs[count++] =
        index_entry(worker, plt_table(link, i), section_address(plt_table(link, i)), record);
  }
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const ObjectFile *object = link->objects.items[i];
    for (uint32_t j = 0; j < object->frames.count; j++) {
      const FrameRecord *frame = &object->frames.items[j];
      if (!frame->is_live || !frame->function) continue;
      uint64_t record = section_address(frame->section) + frame->output_offset;
      uint64_t function = section_address(frame->function) + frame->function_offset;
      pairs[count++] = index_entry(worker, frame->function, function, record);
    }
  }
  return count;
}

static void write_index(Worker *worker, const InputSection *section, uint8_t *out) {
  uint64_t *pairs = heap_alloc(section->size);
  uint32_t count = list_index_entries(worker, pairs);
  sort_pairs(pairs, count);
  uint64_t field = section_address(section) + offsetof(IndexHeader, frames);
  IndexHeader header = {.version = INDEX_VERSION,
                        .pointer_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
                        .count_encoding = DW_EH_PE_udata4,
                        .table_encoding = DW_EH_PE_datarel | DW_EH_PE_sdata4,
                        .frames =
                            (int32_t)(worker->link->own[OWN_FRAME_END].output->address - field),
                        .count = count};
  out = mempcpy(out, &header, sizeof header);
  for (uint32_t i = 0; i < count; i++, out += 2 * sizeof(uint32_t)) {
    store32(out, (uint32_t)(pairs[i] >> 32) ^ KEY_SIGN);
    store32(out + sizeof(uint32_t), (uint32_t)pairs[i]);
  }
  heap_free(pairs);
}

void plan_frame_tables(Link *link) {
  size_t count = 0;
  for (uint32_t i = 0; i < link->objects.count; i++)
    count += link->objects.items[i]->live_frame_count;
  if (!count || !link->own[OWN_FRAME_END].output) return;
  link->own[OWN_FRAME_END].size = LENGTH_SIZE;
  uint32_t plt_tables = plt_table_count(link);
  if (plt_tables)
    set_writer(&link->own[OWN_PLT_FRAMES], write_plt_frames, plt_fde_offset(link, plt_tables));
  // Only a loader can tell a program where the index is.
  Choice choice = link->options.has_frame_index;
  if (choice == CHOICE_NO || (choice == CHOICE_UNSET && link->is_bare)) return;
  set_writer(&link->own[OWN_FRAME_INDEX], write_index,
             sizeof(IndexHeader) + (count + plt_tables) * 2 * sizeof(uint32_t));
}
