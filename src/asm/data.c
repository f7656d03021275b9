// The directives that add data or padding to a section.
#include <elf.h>

#include "asm/directive.h"
#include "elf/relocation_names.h"

enum {
  LARGEST_ALIGNMENT_POWER = 31,
  X86_NOP = 0x90,
  // Beyond these a fill becomes a fragment, which takes no memory until it is known to fit.
  LONGEST_WRITTEN_FILL = 1 << 20,
  LARGEST_SECTION_FOR_WRITTEN_FILL = 1 << 28
};

// A size of 0 is that of an address.
void asm_do_integers(Assembler *as, int size) {
  if (!size) size = as->object->machine->address_size;
  if (asm_at_end(as)) return;
  do {
    const char *start = as->at;
    ObjValue value = asm_expression(as);
    if (obj_is_number(value) && !obj_fits(value.addend, (unsigned)size))
      asm_warn(as, start, "%lld does not fit in %d bits, and is cut short", (long long)value.addend,
               8 * size);
    obj_value(as->object, value, (unsigned)size, asm_loc(as, start));
  } while (asm_accept(as, ','));
}

// Only a literal, perhaps negated, can be wider than 64 bits.
static unsigned __int128 wide_integer(Assembler *as) {
  const char *start = as->at;
  bool is_negative = asm_accept(as, '-');
  if (is_digit(*as->at)) {
    unsigned __int128 value = asm_wide_literal(as);
    if (*as->at == ',' || asm_at_end(as)) return is_negative ? -value : value;
  }
  as->at = start;
  return (unsigned __int128)(__int128)asm_number(as);
}

void asm_do_wide_integers(Assembler *as, ASM_NO_ARGUMENT) {
  do {
    unsigned __int128 value = wide_integer(as);
    obj_bytes(as->object, &value, sizeof value);
  } while (asm_accept(as, ','));
}

void asm_do_leb128s(Assembler *as, int is_signed) {
  do {
    SourceLoc loc = asm_loc(as, as->at);
    obj_leb128(as->object, asm_expression(as), is_signed, loc);
  } while (asm_accept(as, ','));
}

Real asm_real(Assembler *as, RealFormat format) {
  // GNU as lets a zero and a letter mark the number as a float.
  const char *at = as->at;
  if (at[0] == '0' && at[1] && strchr("fFdDrR", at[1])) at += 2;
  const char *end = at;
  while (obj_continues_name(*end) || *end == '+' || *end == '-') end++;
  Real value;
  size_t length = real_read(format, (Text){at, (size_t)(end - at)}, &value);
  if (!length) asm_fail_expecting(as, "a floating-point number");
  asm_move_to(as, at + length);
  return value;
}

void asm_do_reals(Assembler *as, int format) {
  do {
    char bytes[2 * sizeof(uint64_t)];
    obj_bytes(as->object, bytes, real_encode(asm_real(as, (RealFormat)format), bytes));
  } while (asm_accept(as, ','));
}

// `width` is that of a character, or zero for bytes with no NUL after them.
void asm_do_strings(Assembler *as, int width) {
  if (asm_at_end(as)) return;
  do {
    do {
      if (width <= 1) {
        asm_string_into(as, &as->object->current->bytes);
        continue;
      }
      Text text = asm_string(as);
      for (size_t i = 0; i < text.length; i++)
        obj_integer(as->object, (uint8_t)text.bytes[i], (unsigned)width);
    } while (*as->at == '"');
    if (width) obj_integer(as->object, 0, (unsigned)width);
  } while (asm_accept(as, ','));
}

void asm_do_base64(Assembler *as, ASM_NO_ARGUMENT) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  do {
    const char *start = as->at;
    Text text = asm_string(as);
    while (text_ends_with(text, "=")) text.length--;
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; i < text.length; i++) {
      const char *digit = memchr(digits, text.bytes[i], sizeof digits - 1);
      if (!digit) asm_fail(as, start, "this string is not base 64");
      bits = bits << 6 | (uint32_t)(digit - digits);
      count += 6;
      if (count < 8) continue;
      count -= 8;
      obj_integer(as->object, bits >> count, 1);
    }
  } while (asm_accept(as, ','));
}

// Reads ", NUMBER", in which the number or both may be left out.
static bool accept_argument(Assembler *as, int64_t *value) {
  if (!asm_accept(as, ',') || *as->at == ',' || asm_at_end(as)) return false;
  *value = asm_number(as);
  return true;
}

static void add_patterns(Assembler *as, const char *where, ObjStretch stretch) {
  Object *object = as->object;
  stretch.loc = asm_loc(as, where);
  if (obj_is_number(stretch.amount)) {
    int64_t count = stretch.amount.addend;
    if (count < 0) {
      asm_warn(as, where, "this count is negative, so nothing is added");
      return;
    }
    if (count > UINT32_MAX / stretch.width)
      asm_fail(as, where, "a section cannot be larger than 4 GB");
    if (!stretch.pattern) {
      obj_zeros(object, (uint64_t)count * stretch.width);
      return;
    }
    if (count * stretch.width <= LONGEST_WRITTEN_FILL &&
        object->current->bytes.length < LARGEST_SECTION_FOR_WRITTEN_FILL) {
      while (count--) obj_integer(object, stretch.pattern, stretch.width);
      return;
    }
  }
  obj_stretch(object, OBJ_SPACE, stretch);
}

void asm_do_space(Assembler *as, ASM_NO_ARGUMENT) {
  const char *start = as->at;
  ObjValue count = asm_expression(as);
  int64_t byte = 0;
  accept_argument(as, &byte);
  add_patterns(as, start, (ObjStretch){.amount = count, .pattern = (uint8_t)byte, .width = 1});
}

// As in GNU as, only the low four bytes of a pattern come from the value.
void asm_do_fill(Assembler *as, ASM_NO_ARGUMENT) {
  const char *start = as->at;
  ObjValue count = asm_expression(as);
  int64_t width = asm_accept(as, ',') ? asm_number_between(as, 0, sizeof(uint64_t), "the size") : 1;
  int64_t value = 0;
  accept_argument(as, &value);
  if (!width) return;
  add_patterns(as, start,
               (ObjStretch){.amount = count, .pattern = (uint32_t)value, .width = (uint8_t)width});
}

void asm_do_nops(Assembler *as, ASM_NO_ARGUMENT) {
  ObjStretch stretch = {.width = OBJ_FILL_NOPS, .loc = asm_loc(as, as->at)};
  stretch.amount = asm_expression(as);
  obj_stretch(as->object, OBJ_SPACE, stretch);
}

// .balign ALIGNMENT [, [FILL] [, MOST]]
void asm_do_align(Assembler *as, int kind) {
  const char *start = as->at;
  int64_t alignment =
      kind & ASM_ALIGN_BY_POWER
          ? (int64_t)1 << asm_number_between(as, 0, LARGEST_ALIGNMENT_POWER, "the power of two")
          : asm_number_between(as, 0, (int64_t)1 << LARGEST_ALIGNMENT_POWER, "an alignment");
  if (alignment && !is_power_of_two((uint64_t)alignment))
    asm_fail(as, start, "an alignment must be a power of two");
  int64_t fill = 0;
  int64_t most = 0;
  bool has_fill = accept_argument(as, &fill);
  accept_argument(as, &most);
  ObjStretch stretch = {.amount.addend = alignment,
                        .pattern = (uint64_t)fill,
                        .most = fits_uint32(most) ? (uint32_t)most : 0,
                        .width = (uint8_t)(kind & ~ASM_ALIGN_BY_POWER)};
  // Compilers ask for one-byte nops, and mean any.
  bool asks_for_nops =
      !has_fill || (stretch.width == 1 && (uint8_t)fill == X86_NOP && !as->is_aarch64);
  if (asks_for_nops && as->object->current->flags & SHF_EXECINSTR) stretch.width = OBJ_FILL_NOPS;
  obj_stretch(as->object, OBJ_ALIGN, stretch);
}

void asm_do_origin(Assembler *as, ASM_NO_ARGUMENT) {
  ObjStretch stretch = {.width = 1, .loc = asm_loc(as, as->at)};
  stretch.amount = asm_expression(as);
  int64_t byte = 0;
  accept_argument(as, &byte);
  stretch.pattern = (uint8_t)byte;
  obj_stretch(as->object, OBJ_ORIGIN, stretch);
}

// GNU as also has names that hold for any machine.
static uint16_t read_relocation_type(Assembler *as) {
  const ObjMachine *machine = as->object->machine;
  Text name = asm_word(as, "a type of relocation");
  int type = elf_relocation_named(machine->elf_machine, name);
  if (type >= 0) return (uint16_t)type;
  if (obj_is_word(name, "BFD_RELOC_NONE")) return 0;
  static const char sized[][sizeof "BFD_RELOC_16"] = {"BFD_RELOC_8", "BFD_RELOC_16", "BFD_RELOC_32",
                                                      "BFD_RELOC_64"};
  for (size_t i = 0; i < COUNT_OF(sized); i++) {
    ObjFixup data = {.size = 1 << i, .field = OBJ_FIELD_DATA};
    type = obj_is_word(name, sized[i]) ? machine->relocation_type(as->object, &data) : 0;
    if (type) return (uint16_t)type;
  }
  asm_fail(as, name.bytes, "unknown relocation '%.*s'", TEXT_ARGS(name));
}

// i386 keeps a relocation's addend in the bytes that it fills, so their count must be known.
static uint8_t addend_size(const Object *object, uint16_t type) {
  if (object->machine->elf_machine != EM_386 || type == R_386_NONE || type == R_386_TLS_DESC_CALL)
    return 0;
  if (type == R_386_8 || type == R_386_PC8) return sizeof(uint8_t);
  return type == R_386_16 || type == R_386_PC16 ? sizeof(uint16_t) : sizeof(uint32_t);
}

// .reloc PLACE, TYPE [, VALUE]
void asm_do_relocation(Assembler *as, ASM_NO_ARGUMENT) {
  Object *object = as->object;
  SourceLoc loc = asm_loc(as, as->at);
  ObjValue place = asm_expression(as);
  if (obj_is_number(place)) place.symbol = object->current->start;
  asm_expect(as, ',');
  uint16_t type = read_relocation_type(as);
  const char *start = as->at;
  ObjValue value = asm_accept(as, ',') ? asm_expression(as) : (ObjValue){0};
  if (value.minus) asm_fail(as, start, "a relocation cannot subtract a symbol");
  ObjFixup fixup = {.addend = value.addend,
                    .symbol = value.symbol,
                    .minus = obj_new_label(object),
                    .offset = (uint32_t)object->current->bytes.length,
                    .loc = loc,
                    .size = addend_size(object, type),
                    .field = OBJ_FIELD_EXPLICIT,
                    .type = type};
  obj_equate(object, fixup.minus, place, loc);
  VECTOR_PUSH(&object->current->fixups, fixup);
}
