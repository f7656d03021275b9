// What obj/ must know about AArch64: its padding, its relocations, and how a value that comes late
// gets into an instruction.
#include <elf.h>

#include "isa/aarch64/table.h"

enum { DWARF_V0 = 64, LOW_PAGE_BITS = 12, PIECE_BITS = 16, MOVES_PLAINLY = 1 << 30 };

// A column for each field that can have a relocation. The last has one for each size of access.
#define IN(field, relocation) [A64_FIELD_##field - A64_FIELD_NOTE_CALL] = R_AARCH64_##relocation
#define IN_ACCESS(size, relocation)                                                                \
  [A64_FIELD_SCALED - A64_FIELD_NOTE_CALL + LOG2_OF_##size] = R_AARCH64_##relocation
#define IN_ACCESSES(front, back)                                                                   \
  IN_ACCESS(1, front##8##back), IN_ACCESS(2, front##16##back), IN_ACCESS(4, front##32##back),      \
      IN_ACCESS(8, front##64##back), IN_ACCESS(16, front##128##back)
enum { LOG2_OF_1, LOG2_OF_2, LOG2_OF_4, LOG2_OF_8, LOG2_OF_16 };

static const struct {
  char name[sizeof "TLSDESC_OFF_G0_NC"];
  ObjModifier reach;
  uint8_t shift;
  uint16_t relocations[A64_FIELD_SCALED - A64_FIELD_NOTE_CALL + LOG2_OF_16 + 1];
} modifiers[A64_MODIFIER_COUNT] = {
    {.relocations = {IN(JUMP, JUMP26), IN(CALL, CALL26), IN(CONDITIONAL, CONDBR19),
                     IN(TEST, TSTBR14), IN(LITERAL, LD_PREL_LO19), IN(NEAR, ADR_PREL_LO21),
                     IN(PAGE, ADR_PREL_PG_HI21), IN(NOTE_CALL, TLSDESC_CALL),
                     IN(NOTE_ADD, TLSDESC_ADD), IN(NOTE_LOAD, TLSDESC_LDR)}},
#define MODIFIER(name, reach, shift, ...) {#name, reach, shift, {__VA_ARGS__}},
#include "isa/aarch64/modifiers.def"
#undef MODIFIER
};

uint16_t a64_relocation(A64Modifier modifier, A64Field field, unsigned size) {
  if (field < A64_FIELD_NOTE_CALL || field > A64_FIELD_SCALED) return 0;
  if (field == A64_FIELD_LOW_SUMMAND) field = A64_FIELD_SUMMAND;
  unsigned column = field - A64_FIELD_NOTE_CALL + (field == A64_FIELD_SCALED ? size : 0);
  return modifiers[modifier].relocations[column];
}

unsigned a64_modifier_shift(A64Modifier modifier) { return modifiers[modifier].shift; }
const char *a64_modifier_name(A64Modifier modifier) { return modifiers[modifier].name; }

// What an instruction's fixup keeps in its `type` until it is resolved.
typedef union {
  uint16_t type;
  struct {
    uint16_t field : 7;
    uint16_t size : 3;
    uint16_t modifier : 6;
  };
} Hole;
_Static_assert(A64_FIELD_COUNT <= 1 << 7 && A64_MODIFIER_COUNT <= 1 << 6, "a Hole must hold these");

void a64_add_fixup(Object *object, const A64Encoding *encoding, SourceLoc loc) {
  ObjSection *section = object->current;
  const McValue *value = encoding->waiting;
  A64Field field = encoding->waiting_field;
  Hole hole = {
      .field = field & 0x7f, .size = encoding->size & 7, .modifier = value->modifier & 0x3f};
  *VECTOR_ADD(&section->fixups) =
      (ObjFixup){.addend = value->addend,
                 .symbol = value->referent ? value->id : 0,
                 .offset = (uint32_t)section->bytes.length,
                 .loc = loc,
                 .size = A64_INSTRUCTION_SIZE,
                 .field = a64_is_distance(field) ? OBJ_FIELD_RELATIVE : OBJ_FIELD_DATA,
                 .modifier = a64_is_note(field) ? OBJ_TPOFF : modifiers[value->modifier].reach,
                 .type = hole.type};
}

// Takes from a number the bits that the modifier asks for.
static int64_t modified(A64Encoding *encoding, A64Modifier modifier, int64_t value) {
  Text name = text_of(modifiers[modifier].name);
  if (modifier == A64_LO12) return (int64_t)zero_extend((uint64_t)value, LOW_PAGE_BITS);
  if (text_ends_with(name, "_S")) {
    encoding->word = value < 0 ? encoding->word & ~MOVES_PLAINLY : encoding->word | MOVES_PLAINLY;
    if (value < 0) value = ~value;
  }
  uint64_t piece = (uint64_t)value >> modifiers[modifier].shift;
  return (int64_t)(text_ends_with(name, "_NC") ? zero_extend(piece, PIECE_BITS) : piece);
}

static void fill_instruction(Object *object, char *place, const ObjFixup *fixup, int64_t value) {
  Hole hole = {fixup->type};
  A64Encoding encoding = {.word = load32(place), .size = hole.size};
  if (hole.modifier) value = modified(&encoding, hole.modifier, value);
  if (LIKELY(a64_place_number(&encoding, hole.field, value, 0))) {
    store32(place, encoding.word);
    return;
  }
  Buffer wanted = {0};
  a64_describe_numbers(&wanted, &encoding, hole.field);
  diag_error(object->diag, fixup->loc, "the %s is %lld, and must be %s",
             a64_is_distance(hole.field) ? "distance" : "value", (long long)value,
             buffer_terminated(&wanted));
  buffer_free(&wanted);
}

static uint16_t relocation_type(const Object *object, const ObjFixup *fixup) {
  static const uint16_t absolute[] = {
      [2] = R_AARCH64_ABS16, [4] = R_AARCH64_ABS32, [8] = R_AARCH64_ABS64};
  static const uint16_t relative[] = {
      [2] = R_AARCH64_PREL16, [4] = R_AARCH64_PREL32, [8] = R_AARCH64_PREL64};
  (void)object;
  Hole hole = {fixup->type};
  bool is_relative = fixup->field >= OBJ_FIELD_RELATIVE;
  if (!hole.type) return fixup->modifier ? 0 : (is_relative ? relative : absolute)[fixup->size];
  if (is_relative != a64_is_distance(hole.field)) return 0;
  return a64_relocation(hole.modifier, hole.field, hole.size);
}

// A gap that starts in the middle of a word starts with zeros.
static void write_nops(char *to, size_t size) {
  size_t at = size % A64_INSTRUCTION_SIZE;
  memset(to, 0, at);
  for (; at < size; at += A64_INSTRUCTION_SIZE) store32(to + at, a64_first_row(A64_NOP)->bits);
}

int a64_dwarf_register(McRegister reg) {
  if (reg == A64_ZR) return -1;
  return (int)(reg < A64_V0 ? reg : DWARF_V0 + reg - A64_V0);
}

const ObjMachine aarch64_obj_machine = {.elf_machine = EM_AARCH64,
                                        .address_size = 8,
                                        .instruction_size = A64_INSTRUCTION_SIZE,
                                        .stack_register = A64_SP,
                                        .return_register = A64_LR,
                                        .write_nops = write_nops,
                                        .fill_instruction = fill_instruction,
                                        .relocation_type = relocation_type};
