// Finds a function's entry in .eh_frame, through the sorted table in its file's .eh_frame_hdr.
#include "frame.h"

enum { PT_LOAD = 1, PT_GNU_EH_FRAME = 0x6474e550 };

// An ELF program header. The 64-bit one has its flags earlier.
typedef struct {
  uint32_t type;
#ifdef __LP64__
  uint32_t flags;
#endif
  Word offset;
  Word address;
  Word physical_address;
  Word file_size;
  Word memory_size;
#ifndef __LP64__
  uint32_t flags;
#endif
  Word alignment;
} Segment;

// The start of the C library's struct dl_phdr_info.
typedef struct {
  Word base;
  const char *name;
  const Segment *segments;
  uint16_t segment_count;
} LoadedFile;

int dl_iterate_phdr(int (*visit)(LoadedFile *file, size_t size, void *data), void *data);

typedef struct {
  uintptr_t address;
  Cursor header;
} Search;

// Both are relative to the start of .eh_frame_hdr.
typedef struct {
  int32_t start;
  int32_t entry;
} TableRow;

static int search_file(LoadedFile *file, size_t size, void *data) {
  (void)size;
  Search *search = data;
  Cursor header = NULL;
  bool holds_address = false;
  for (size_t i = 0; i < file->segment_count; i++) {
    const Segment *segment = &file->segments[i];
    uintptr_t start = file->base + segment->address;
    if (segment->type == PT_GNU_EH_FRAME) header = (Cursor)start;
    holds_address |= segment->type == PT_LOAD && search->address - start < segment->memory_size;
  }
  if (holds_address) search->header = header;
  return holds_address;
}

// Returns the last entry that starts at or before `address`, or NULL.
static Cursor search_table(Cursor header, uintptr_t address) {
  Cursor cursor = header + 1; // past the version
  uint8_t section_encoding = read_byte(&cursor);
  uint8_t count_encoding = read_byte(&cursor);
  if (read_byte(&cursor) != (BASE_DATA | FORM_S32)) return NULL;
  read_pointer(&cursor, section_encoding);
  size_t low = 0;
  size_t high = read_pointer(&cursor, count_encoding);
  const TableRow *rows = (const TableRow *)cursor;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if ((uintptr_t)(header + rows[middle].start) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low ? header + rows[low - 1].entry : NULL;
}

// Returns where the entry ends.
static Cursor read_length(Cursor *cursor) {
  uintptr_t length = read_fixed(cursor, 4, false);
  if (length == UINT32_MAX) length = read_fixed(cursor, 8, false);
  return *cursor + length;
}

// What a shared entry says of the layout of those that use it.
typedef struct {
  bool has_extras;
  uint8_t language_data_encoding;
} EntryLayout;

// Each letter of the "augmentation" announces an extra field.
static EntryLayout read_shared_entry(Cursor cursor, FunctionEntry *function) {
  function->shared_program_end = read_length(&cursor);
  cursor += sizeof(uint32_t); // the zero that marks a shared entry
  uint8_t version = read_byte(&cursor);
  Cursor letter = cursor;
  while (read_byte(&cursor)) {
  }
  function->code_unit = read_unsigned(&cursor);
  function->data_unit = read_signed(&cursor);
  function->return_column = version == 1 ? read_byte(&cursor) : read_unsigned(&cursor);
  EntryLayout layout = {*letter == 'z', POINTER_OMITTED};
  uintptr_t extras_size = layout.has_extras ? read_unsigned(&cursor) : 0;
  function->shared_program = cursor + extras_size;
  for (; *letter; letter++) {
    if (*letter == 'L') layout.language_data_encoding = read_byte(&cursor);
    if (*letter == 'R') function->pointer_encoding = read_byte(&cursor);
    if (*letter == 'S') function->is_signal_trampoline = true;
    if (*letter == 'P') {
      uint8_t encoding = read_byte(&cursor);
      function->personality = (_Unwind_Personality_Fn)read_pointer(&cursor, encoding);
    }
  }
  return layout;
}

static void read_entry(Cursor cursor, FunctionEntry *function) {
  function->program_end = read_length(&cursor);
  Cursor link = cursor;
  EntryLayout layout = read_shared_entry(link - read_fixed(&cursor, 4, false), function);
  function->start = read_pointer(&cursor, function->pointer_encoding);
  function->end = function->start + read_form(&cursor, function->pointer_encoding & FORM_MASK);
  uintptr_t extras_size = layout.has_extras ? read_unsigned(&cursor) : 0;
  function->program = cursor + extras_size;
  function->language_data = (void *)read_pointer(&cursor, layout.language_data_encoding);
}

bool __vitro_find_function(uintptr_t address, FunctionEntry *function) {
  Search search = {address, NULL};
  dl_iterate_phdr(search_file, &search);
  Cursor entry = search.header ? search_table(search.header, address) : NULL;
  *function = (FunctionEntry){0};
  if (entry) read_entry(entry, function);
  if (address < function->end) return true;
  *function = (FunctionEntry){0};
  return false;
}
