// Call frame information: how to find the caller's frame and registers at each instruction.
//
// A record is encoded as it arrives. Only the advances from place to place must wait until the
// code is relaxed. Each procedure becomes a frame description entry (FDE), which points to a common
// information entry (CIE) that it shares with others.
#include "dwarf/state.h"

enum {
  SMALL_OPERAND_LIMIT = 64, // of those that share a byte with their opcode
  POINTER_SIZE_BITS = 0x07,
  POINTER_BASE_BITS = 0x70,

  // Older ones are not searched, so that odd input cannot make the search quadratic.
  MOST_SHARED_CIES = 16,
  MOST_OPEN_PROCEDURES = 64
};

const CfiSyntax cfi_syntax[CFI_OPERATION_COUNT] = {
    [CFI_DEF_CFA] = {"def_cfa", true, true},
    [CFI_DEF_CFA_OFFSET] = {"def_cfa_offset", false, true},
    [CFI_DEF_CFA_REGISTER] = {"def_cfa_register", true, false},
    [CFI_ADJUST_CFA_OFFSET] = {"adjust_cfa_offset", false, true},
    [CFI_OFFSET] = {"offset", true, true},
    [CFI_REL_OFFSET] = {"rel_offset", true, true},
    [CFI_VAL_OFFSET] = {"val_offset", true, true},
    [CFI_REGISTER] = {"register", true, true},
    [CFI_RESTORE] = {"restore", true, false},
    [CFI_UNDEFINED] = {"undefined", true, false},
    [CFI_SAME_VALUE] = {"same_value", true, false},
    [CFI_REMEMBER_STATE] = {"remember_state", false, false},
    [CFI_RESTORE_STATE] = {"restore_state", false, false},
    [CFI_NEGATE_RA_STATE] = {"negate_ra_state", false, false},
    [CFI_WINDOW_SAVE] = {"window_save", false, false}};

void cfi_print(Buffer *out, CfiRecord record) {
  const CfiSyntax *syntax = &cfi_syntax[record.operation];
  buffer_text(out, TEXT("\t.cfi_"));
  buffer_string(out, syntax->name);
  if (syntax->has_register) {
    buffer_byte(out, ' ');
    buffer_unsigned(out, record.reg);
  }
  if (syntax->has_offset) {
    buffer_text(out, syntax->has_register ? TEXT(", ") : TEXT(" "));
    buffer_signed(out, record.offset);
  }
  buffer_byte(out, '\n');
}

static OpenProcedure *find_open(Dwarf *dwarf) {
  Frames *frames = &dwarf->frames;
  for (uint32_t i = 0; i < frames->open_count; i++) {
    if (frames->open.items[i].section == dwarf->object->current) return &frames->open.items[i];
  }
  return NULL;
}

static OpenProcedure *require_open(Dwarf *dwarf, SourceLoc loc) {
  OpenProcedure *open = find_open(dwarf);
  if (!open)
    diag_error(dwarf->object->diag, loc, "this needs a .cfi_startproc in the same section");
  return open;
}

static void add_step(Object *object, OpenProcedure *open) {
  VECTOR_PUSH(&open->steps, (CfiStep){obj_here(object), (uint32_t)open->program.length});
}

// Returns the program, with a step at the current place.
static Buffer *program_here(Object *object, OpenProcedure *open) {
  const ObjSymbol *last = obj_symbol(object, VECTOR_LAST(&open->steps).label);
  const ObjSection *section = object->current;
  if (last->offset != section->bytes.length || last->fragment != section->fragments.count)
    add_step(object, open);
  return &open->program;
}

void cfi_start(Dwarf *dwarf, SourceLoc loc) {
  Frames *frames = &dwarf->frames;
  Object *object = dwarf->object;
  if (find_open(dwarf) || frames->open_count == MOST_OPEN_PROCEDURES) {
    diag_error(object->diag, loc, "the previous .cfi_startproc has no .cfi_endproc");
    return;
  }
  if (frames->open_count == frames->open.count) VECTOR_PUSH(&frames->open, (OpenProcedure){0});
  OpenProcedure *open = &frames->open.items[frames->open_count++];
  CfiCommon common = {.return_register = object->machine->return_register,
                      .personality_encoding = DW_EH_PE_omit,
                      .lsda_encoding = DW_EH_PE_omit};
  open->procedure = (CfiProcedure){.traits.common = common, .loc = loc};
  open->section = object->current;
  open->cfa_offset = object->machine->entry_frame_size;
  open->steps.count = 0;
  open->program.length = 0;
  open->remembered_offsets.count = 0;
  add_step(object, open);
}

void cfi_end(Dwarf *dwarf, SourceLoc loc) {
  Frames *frames = &dwarf->frames;
  OpenProcedure *open = require_open(dwarf, loc);
  if (!open) return;
  add_step(dwarf->object, open);
  open->procedure.first_step = frames->steps.count;
  VECTOR_PUSH(&frames->procedures, open->procedure);
  for (uint32_t i = 0; i < open->steps.count; i++) {
    CfiStep step = open->steps.items[i];
    step.program_offset += (uint32_t)frames->program.length;
    VECTOR_PUSH(&frames->steps, step);
  }
  buffer_text(&frames->program, buffer_contents(&open->program));

  OpenProcedure *last = &frames->open.items[--frames->open_count];
  if (open == last) return;
  OpenProcedure spare = *open;
  *open = *last;
  *last = spare;
}

CfiTraits *cfi_traits(Dwarf *dwarf, SourceLoc loc) {
  OpenProcedure *open = require_open(dwarf, loc);
  return open ? &open->procedure.traits : NULL;
}

void cfi_choose_sections(Dwarf *dwarf, bool eh_frame, bool debug_frame) {
  dwarf->frames.omits_eh_frame = !eh_frame;
  dwarf->frames.has_debug_frame = debug_frame;
}

void cfi_escape(Dwarf *dwarf, Text bytes, SourceLoc loc) {
  OpenProcedure *open = require_open(dwarf, loc);
  if (open) buffer_text(program_here(dwarf->object, open), bytes);
}

static void put_register(Buffer *out, uint8_t opcode, uint32_t reg) {
  buffer_byte(out, opcode);
  obj_append_leb128(out, reg, false);
}

// Most offsets are stored as a count of stack slots, downwards.
static int64_t in_slots(Object *object, int64_t offset, SourceLoc loc) {
  int64_t slot = object->machine->address_size;
  if (offset % slot)
    diag_error(object->diag, loc, "this offset must be a multiple of %d", (int)slot);
  return -(offset / slot);
}

static void put_saved_register(Buffer *out, bool is_value, uint32_t reg, int64_t slots) {
  if (is_value) {
    put_register(out, slots < 0 ? DW_CFA_val_offset_sf : DW_CFA_val_offset, reg);
  } else if (slots < 0 || reg >= SMALL_OPERAND_LIMIT) {
    put_register(out, slots < 0 ? DW_CFA_offset_extended_sf : DW_CFA_offset_extended, reg);
  } else {
    buffer_byte(out, (int)(DW_CFA_offset + reg));
  }
  obj_append_leb128(out, slots, slots < 0);
}

static void put_cfa(Object *object, OpenProcedure *open, CfiRecord record, SourceLoc loc) {
  Buffer *out = &open->program;
  uint64_t base = record.operation == CFI_ADJUST_CFA_OFFSET ? (uint64_t)open->cfa_offset : 0;
  int64_t offset = open->cfa_offset = (int64_t)(base + (uint64_t)record.offset);
  if (record.operation == CFI_DEF_CFA) {
    put_register(out, offset < 0 ? DW_CFA_def_cfa_sf : DW_CFA_def_cfa, record.reg);
  } else {
    buffer_byte(out, offset < 0 ? DW_CFA_def_cfa_offset_sf : DW_CFA_def_cfa_offset);
  }
  obj_append_leb128(out, offset < 0 ? in_slots(object, offset, loc) : offset, offset < 0);
}

void cfi_record(Dwarf *dwarf, CfiRecord record, SourceLoc loc) {
  Object *object = dwarf->object;
  OpenProcedure *open = require_open(dwarf, loc);
  if (!open) return;
  Buffer *out = program_here(object, open);
  switch (record.operation) {
  case CFI_DEF_CFA:
  case CFI_DEF_CFA_OFFSET:
  case CFI_ADJUST_CFA_OFFSET:
    put_cfa(object, open, record, loc);
    break;
  case CFI_DEF_CFA_REGISTER:
    put_register(out, DW_CFA_def_cfa_register, record.reg);
    break;
  case CFI_REL_OFFSET:
    record.offset = (int64_t)((uint64_t)record.offset - (uint64_t)open->cfa_offset);
    FALLTHROUGH;
  case CFI_OFFSET:
  case CFI_VAL_OFFSET:
    put_saved_register(out, record.operation == CFI_VAL_OFFSET, record.reg,
                       in_slots(object, record.offset, loc));
    break;
  case CFI_REGISTER:
    put_register(out, DW_CFA_register, record.reg);
    obj_append_leb128(out, record.offset, false);
    break;
  case CFI_RESTORE:
    if (record.reg < SMALL_OPERAND_LIMIT) {
      buffer_byte(out, (int)(DW_CFA_restore + record.reg));
    } else {
      put_register(out, DW_CFA_restore_extended, record.reg);
    }
    break;
  case CFI_UNDEFINED:
    put_register(out, DW_CFA_undefined, record.reg);
    break;
  case CFI_SAME_VALUE:
    put_register(out, DW_CFA_same_value, record.reg);
    break;
  case CFI_NEGATE_RA_STATE:
  case CFI_WINDOW_SAVE:
    buffer_byte(out, DW_CFA_AARCH64_negate_ra_state);
    break;
  case CFI_REMEMBER_STATE:
    VECTOR_PUSH(&open->remembered_offsets, open->cfa_offset);
    buffer_byte(out, DW_CFA_remember_state);
    break;
  default:
    if (open->remembered_offsets.count) {
      open->cfa_offset = VECTOR_POP(&open->remembered_offsets);
    } else {
      diag_error(object->diag, loc, "this needs a .cfi_remember_state before it");
    }
    buffer_byte(out, DW_CFA_restore_state);
    break;
  }
}

bool cfi_is_known_encoding(int64_t encoding) {
  unsigned size = encoding & POINTER_SIZE_BITS;
  if (encoding == DW_EH_PE_omit) return true;
  return (uint64_t)encoding <= UINT8_MAX && (encoding & POINTER_BASE_BITS) <= DW_EH_PE_pcrel &&
         (size == DW_EH_PE_absptr || (size >= DW_EH_PE_udata2 && size <= DW_EH_PE_udata8));
}

static unsigned pointer_size(const Object *object, uint8_t encoding) {
  unsigned size = encoding & POINTER_SIZE_BITS;
  if (encoding == DW_EH_PE_omit) return 0;
  return size == DW_EH_PE_absptr ? object->machine->address_size : 2U << (size - DW_EH_PE_udata2);
}

static void put_pointer(Object *object, ObjValue value, uint8_t encoding, SourceLoc loc) {
  if (encoding == DW_EH_PE_omit) return;
  obj_value(object, value, pointer_size(object, encoding), loc);
  if (encoding & DW_EH_PE_pcrel && !obj_is_number(value))
    VECTOR_LAST(&object->current->fixups).field = OBJ_FIELD_RELATIVE;
}

typedef struct {
  CfiCommon common;
  ObjSymbolId label;
} Cie;

typedef struct {
  Object *object;
  const Frames *frames;
  Buffer *out;
  bool is_eh;         // .eh_frame, not .debug_frame
  unsigned unit_log2; // of advances
  Cie cies[MOST_SHARED_CIES];
  uint32_t cie_count;
} Table;

// The zeros are DW_CFA_nop.
static void end_entry(const Table *table, size_t start, unsigned alignment) {
  buffer_fill(table->out, 0, align_up(table->out->length, alignment) - table->out->length);
  dwarf_end_length(table->object, start);
}

static unsigned entry_alignment(const Table *table, bool is_last) {
  return table->is_eh && !is_last ? sizeof(uint32_t) : table->object->machine->address_size;
}

static void put_augmentation_string(const Table *table, const CfiCommon *common) {
  Buffer *out = table->out;
  if (table->is_eh) {
    buffer_byte(out, 'z');
    if (common->personality_encoding != DW_EH_PE_omit) buffer_byte(out, 'P');
    if (common->lsda_encoding != DW_EH_PE_omit) buffer_byte(out, 'L');
    buffer_byte(out, 'R');
    if (common->has_b_key) buffer_byte(out, 'B');
  }
  if (common->is_signal_frame) buffer_byte(out, 'S');
  buffer_byte(out, '\0');
}

static void put_augmentation_data(const Table *table, const CfiCommon *common, SourceLoc loc) {
  Buffer *out = table->out;
  size_t length_at = out->length;
  buffer_byte(out, 0);
  if (common->personality_encoding != DW_EH_PE_omit) {
    buffer_byte(out, common->personality_encoding);
    put_pointer(table->object, common->personality, common->personality_encoding, loc);
  }
  if (common->lsda_encoding != DW_EH_PE_omit) buffer_byte(out, common->lsda_encoding);
  buffer_byte(out, DW_EH_PE_pcrel | DW_EH_PE_sdata4);
  out->bytes[length_at] = (char)(out->length - length_at - 1);
}

static ObjSymbolId put_cie(const Table *table, const CfiProcedure *procedure) {
  Object *object = table->object;
  const ObjMachine *machine = object->machine;
  const CfiCommon *common = &procedure->traits.common;
  Buffer *out = table->out;
  ObjSymbolId label = obj_here(object);
  size_t start = dwarf_begin_length(object);
  obj_integer(object, table->is_eh ? 0 : UINT32_MAX, sizeof(uint32_t));
  buffer_byte(out, 1); // the version
  put_augmentation_string(table, common);
  buffer_byte(out, 1 << table->unit_log2);
  obj_append_leb128(out, -machine->address_size, true);
  buffer_byte(out, (int)common->return_register);
  if (table->is_eh) put_augmentation_data(table, common, procedure->loc);
  if (!common->is_simple) {
    put_register(out, DW_CFA_def_cfa, machine->stack_register);
    obj_append_leb128(out, machine->entry_frame_size, false);
    if (machine->entry_frame_size) put_saved_register(out, false, machine->return_register, 1);
  }
  end_entry(table, start, entry_alignment(table, false));
  return label;
}

static bool have_same_cie(const CfiCommon *a, const CfiCommon *b) {
  return a->personality.symbol == b->personality.symbol &&
         a->personality.addend == b->personality.addend &&
         a->return_register == b->return_register &&
         a->personality_encoding == b->personality_encoding &&
         a->lsda_encoding == b->lsda_encoding && a->is_signal_frame == b->is_signal_frame &&
         a->has_b_key == b->has_b_key && a->is_simple == b->is_simple;
}

static ObjSymbolId cie_for(Table *table, const CfiProcedure *procedure) {
  for (uint32_t i = 0; i < MIN(table->cie_count, MOST_SHARED_CIES); i++) {
    if (have_same_cie(&table->cies[i].common, &procedure->traits.common))
      return table->cies[i].label;
  }
  Cie *cie = &table->cies[table->cie_count++ % MOST_SHARED_CIES];
  *cie = (Cie){procedure->traits.common, put_cie(table, procedure)};
  return cie->label;
}

static void put_advance(Object *object, uint32_t distance) {
  if (distance < SMALL_OPERAND_LIMIT) {
    if (distance) obj_integer(object, DW_CFA_advance_loc + distance, 1);
    return;
  }
  unsigned width = distance <= UINT8_MAX ? 0 : distance <= UINT16_MAX ? 1 : 2;
  obj_integer(object, (uint64_t)distance << 8 | (DW_CFA_advance_loc1 + width), 1 + (1 << width));
}

static void put_fde(Table *table, uint32_t index) {
  Object *object = table->object;
  const Frames *frames = table->frames;
  const CfiProcedure *procedure = &frames->procedures.items[index];
  bool is_last = index + 1 == frames->procedures.count;
  const CfiStep *step = &frames->steps.items[procedure->first_step];
  const CfiStep *last =
      &frames->steps.items[(is_last ? frames->steps.count : procedure[1].first_step) - 1];
  uint32_t address = obj_address(object, step->label);
  uint32_t size = obj_address(object, last->label) - address;
  ObjValue entry = {.symbol = step->label};

  ObjSymbolId cie = cie_for(table, procedure);
  size_t start = dwarf_begin_length(object);
  if (table->is_eh) {
    uint8_t lsda_encoding = procedure->traits.common.lsda_encoding;
    obj_integer(object, start - obj_symbol(object, cie)->offset, sizeof(uint32_t));
    put_pointer(object, entry, DW_EH_PE_pcrel | DW_EH_PE_sdata4, procedure->loc);
    obj_integer(object, size, sizeof(uint32_t));
    obj_integer(object, pointer_size(object, lsda_encoding), 1);
    put_pointer(object, procedure->traits.lsda, lsda_encoding, procedure->loc);
  } else {
    obj_value(object, (ObjValue){.symbol = cie}, sizeof(uint32_t), procedure->loc);
    put_pointer(object, entry, DW_EH_PE_absptr, procedure->loc);
    obj_integer(object, size, object->machine->address_size);
  }
  for (; step < last; step++) {
    uint32_t next_address = obj_address(object, step->label);
    uint32_t length = step[1].program_offset - step->program_offset;
    put_advance(object, (next_address - address) >> table->unit_log2);
    if (length) obj_bytes(object, frames->program.bytes + step->program_offset, length);
    address = next_address;
  }
  end_entry(table, start, entry_alignment(table, is_last));
}

// Advances count instructions, unless data has put a step between two.
static unsigned advance_unit_log2(const Dwarf *dwarf) {
  uint32_t bits = MAX(dwarf->object->machine->instruction_size, 1);
  for (uint32_t i = 0; bits % 2 == 0 && i < dwarf->frames.steps.count; i++)
    bits |= obj_address(dwarf->object, dwarf->frames.steps.items[i].label);
  return lowest_bit(bits);
}

static void put_table(Dwarf *dwarf, Text name, bool is_eh) {
  Object *object = dwarf->object;
  ObjSection *section = obj_section(object, name);
  section->alignment = MAX(section->alignment, object->machine->address_size);
  obj_switch(object, section);
  Table table = {object, &dwarf->frames, &section->bytes, .is_eh = is_eh,
                 .unit_log2 = advance_unit_log2(dwarf)};
  for (uint32_t i = 0; i < dwarf->frames.procedures.count; i++) put_fde(&table, i);
}

void frames_write(Dwarf *dwarf) {
  const Frames *frames = &dwarf->frames;
  for (uint32_t i = 0; i < frames->open_count; i++)
    diag_error(dwarf->object->diag, frames->open.items[i].procedure.loc,
               "this .cfi_startproc has no .cfi_endproc");
  if (!frames->procedures.count) return;
  if (!frames->omits_eh_frame) put_table(dwarf, TEXT(".eh_frame"), true);
  if (frames->has_debug_frame) put_table(dwarf, TEXT(".debug_frame"), false);
}

void frames_free(Frames *frames) {
  for (uint32_t i = 0; i < frames->open.count; i++) {
    OpenProcedure *open = &frames->open.items[i];
    VECTOR_FREE(&open->steps);
    VECTOR_FREE(&open->remembered_offsets);
    buffer_free(&open->program);
  }
  VECTOR_FREE(&frames->open);
  VECTOR_FREE(&frames->procedures);
  VECTOR_FREE(&frames->steps);
  buffer_free(&frames->program);
}
