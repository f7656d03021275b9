// From an instruction to its bytes: find the row, and fill in its fields.
//
//   [prefixes] [REX or VEX] [escape] opcode [ModRM [SIB] [displacement]] [immediate]
//
// This runs once for every instruction that Vitro compiles, so the common cases come first.
#include "isa/x86/match.h"

enum {
  ROOM = 32, // for the longest instruction, and for stores that are wider than their field
  REX = 0x40,
  REX_W = 8,
  REX_R = 4,
  REX_X = 2,
  REX_B = 1,
  VEX2 = 0xc5,
  VEX3 = 0xc4,
  ESCAPE = 0x0f,
  ESCAPE_38 = 0x38,
  OPCODE_LEA = 0x8d,

  MOD_DISP8 = 0x40,
  MOD_DISP32 = 0x80,
  MOD_REGISTER = 0xc0,
  RM_SIB = 4,
  NO_INDEX = 4 << 3,
  HAS_INDEX = 1 << 8, // beyond the SIB byte, to tell r12 from no index
  RM_NO_BASE = 5, // with no displacement bits in MOD: from rip, or absolute in a SIB or in 32 bits
  NOWHERE = X86_MOST_OPERANDS
};

// Which operand goes in each field.
static const struct {
  uint8_t reg;
  uint8_t rm;
  uint8_t vex;
} places[X86_FORM_JUMP + 1] = {[X86_FORM_MR] = {1, 0, NOWHERE},
                               [X86_FORM_RM] = {0, 1, NOWHERE},
                               [X86_FORM_M] = {NOWHERE, 0, NOWHERE},
                               [X86_FORM_SECOND_M] = {NOWHERE, 1, NOWHERE},
                               [X86_FORM_TWICE] = {0, 0, NOWHERE},
                               [X86_FORM_VM] = {NOWHERE, 1, 0},
                               [X86_FORM_RVM] = {0, 2, 1},
                               [X86_FORM_RMV] = {0, 1, 2},
                               [X86_FORM_MVR] = {2, 0, 1},
                               [X86_FORM_RVMR] = {0, 2, 1},
                               [X86_FORM_O... X86_FORM_JUMP] = {NOWHERE, NOWHERE, NOWHERE}};

// `bias` is added to the value.
static NOINLINE void add_fixup(ObjSection *section, const char *at, const McInst *inst,
                               const McValue *value, ObjField field, uint8_t size, int64_t bias) {
  *VECTOR_ADD(&section->fixups) =
      (ObjFixup){.addend = (int64_t)((uint64_t)bias + (uint64_t)value->addend),
                 .symbol = value->referent == MC_NUMBER ? 0 : value->id,
                 .offset = (uint32_t)(at - section->bytes.bytes),
                 .loc = inst->loc,
                 .size = size,
                 .field = field,
                 .modifier = value->modifier};
}

static char *write_legacy_prefixes(char *at, unsigned prefixes, uint64_t encoding) {
  static const uint8_t segments[] = {0, 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65};
  if (encoding & X86_VEX) encoding = 0;
  if (encoding & X86_WAITS) *at++ = (char)0x9b;
  if (prefixes & X86_PREFIX_SEGMENT) *at++ = (char)segments[prefixes & X86_PREFIX_SEGMENT];
  if (prefixes & X86_PREFIX_NOTRACK) *at++ = 0x3e;
  if (prefixes & X86_PREFIX_ADDRESS32 || encoding & X86_P67) *at++ = 0x67;
  if (prefixes & X86_PREFIX_DATA16 || encoding & (X86_O16 | X86_P66)) *at++ = 0x66;
  if (prefixes & X86_PREFIX_REP || encoding & X86_PF3) *at++ = (char)0xf3;
  if (prefixes & X86_PREFIX_REPNE || encoding & X86_PF2) *at++ = (char)0xf2;
  if (prefixes & X86_PREFIX_LOCK) *at++ = (char)0xf0;
  return at;
}

void x86_encode_prefixes(Object *object, unsigned prefixes) {
  Buffer *bytes = &object->current->bytes;
  char *end = write_legacy_prefixes(buffer_reserve(bytes, ROOM), prefixes, 0);
  if (prefixes & X86_PREFIX_REX64) *end++ = REX | REX_W;
  bytes->length = (size_t)(end - bytes->bytes);
}

// VEX packs REX's bits, a third register, the length, the opcode's prefix and its escape.
static char *write_vex(char *at, const McInst *inst, const X86Row *row, unsigned rex) {
  uint64_t encoding = row->encoding;
  uint8_t escape = (uint8_t)(encoding >> X86_ESCAPE_SHIFT);
  unsigned third = places[row->form].vex == NOWHERE ? 0 : inst->operands[places[row->form].vex].reg;
  unsigned prefix = encoding & X86_P66 ? 1 : encoding & X86_PF3 ? 2 : encoding & X86_PF2 ? 3 : 0;
  unsigned last = (~third & 15) << 3 | (encoding & X86_VEX_L ? 4 : 0) | prefix;
  if (escape == ESCAPE && !(rex & (REX_W | REX_X | REX_B)) && !(inst->prefixes & X86_PREFIX_VEX3)) {
    *at++ = (char)VEX2;
    *at++ = (char)((rex & REX_R ? 0 : 0x80) | last);
    return at;
  }
  *at++ = (char)VEX3;
  *at++ = (char)((~rex & 7) << 5 | (escape == ESCAPE ? 1 : escape == ESCAPE_38 ? 2 : 3));
  *at++ = (char)((rex & REX_W ? 0x80 : 0) | last);
  return at;
}

HOT unsigned digit_of(uint64_t encoding) { return encoding >> X86_DIGIT_SHIFT & 7; }

#define PREFIXED (X86_O16 | X86_P66 | X86_PF3 | X86_PF2 | X86_P67 | X86_WAITS | X86_VEX)

HOT char *write_rex_and_opcode(char *at, uint64_t encoding, unsigned rex) {
  if (rex) *at++ = (char)(REX | rex);
  uint8_t escape = (uint8_t)(encoding >> X86_ESCAPE_SHIFT);
  if (UNLIKELY(escape)) {
    *at++ = ESCAPE;
    if (escape != ESCAPE) *at++ = (char)escape;
  }
  *at = (char)encoding;
  return at + 1;
}

// Writes all up to and including the opcode.
HOT char *write_opcode(char *at, const McInst *inst, const X86Row *row, unsigned rex) {
  uint64_t encoding = row->encoding;
  if (UNLIKELY(inst->prefixes || encoding & PREFIXED)) {
    at = write_legacy_prefixes(at, inst->prefixes, encoding);
    if (inst->prefixes & X86_PREFIX_REX64) rex |= REX_W;
    if (encoding & X86_VEX) {
      at = write_vex(at, inst, row, rex);
      *at = (char)encoding;
      return at + 1;
    }
  }
  return write_rex_and_opcode(at, encoding, rex);
}

static NOINLINE void add_displacement_fixup(ObjSection *section, const char *at, const McInst *inst,
                                            const X86Row *row, McRegister base, unsigned rex,
                                            X86Mode mode) {
  ObjField field = OBJ_FIELD_SIGNED;
  int64_t bias = 0;
  bool relaxes = row->encoding & X86_RELAXES && x86_row_suffix(row) >= X86_SUFFIX_L;
  bool is_narrow_lea = (uint16_t)row->encoding == OPCODE_LEA && !(rex & REX_W);
  if (base == X86_RIP) {
    // The processor counts from the end of the instruction.
    bias = -(int64_t)sizeof(int32_t) - row->immediate_size - (row->form == X86_FORM_RVMR);
    field = OBJ_FIELD_RELATIVE;
    if (relaxes && !inst->prefixes)
      field = rex ? OBJ_FIELD_RELAXABLE_PREFIXED : OBJ_FIELD_RELAXABLE;
  } else if (mode == X86_MODE_32) {
    relaxes &= inst->displacement.modifier == OBJ_GOT && (base != MC_NO_REGISTER || !inst->scale);
    field = relaxes ? OBJ_FIELD_RELAXABLE : OBJ_FIELD_DATA;
  } else if (is_narrow_lea || inst->prefixes & X86_PREFIX_ADDRESS32) {
    field = OBJ_FIELD_DATA;
  }
  add_fixup(section, at, inst, &inst->displacement, field, sizeof(int32_t), bias);
}

// The SIB byte's scale and index.
HOT unsigned index_bits(const McInst *inst) {
  if (!inst->scale) return NO_INDEX;
  return HAS_INDEX | lowest_bit(inst->scale) << 6 | (inst->index & 7) << 3;
}

// Writes an address with a general register for its base. `modrm` has its reg field already.
HOT char *write_based_address(char *at, unsigned modrm, McRegister base, unsigned index,
                              int64_t displacement, unsigned prefixes) {
  char *modrm_at = at++;
  if (index != NO_INDEX || (base & 7) == RM_SIB) {
    modrm |= RM_SIB;
    *at++ = (char)(index | (base & 7));
  } else {
    modrm |= base & 7;
  }
  store32(at, (uint32_t)displacement);
  if (!fits_int8(displacement) || prefixes & X86_PREFIX_DISP32) {
    modrm |= MOD_DISP32;
    at += sizeof(int32_t);
  } else if (displacement || (base & 7) == RM_NO_BASE || prefixes & X86_PREFIX_DISP8) {
    modrm |= MOD_DISP8;
    at++;
  }
  *modrm_at = (char)modrm;
  return at;
}

HOT char *write_address(ObjSection *section, char *at, const McInst *inst, const X86Row *row,
                        McRegister base, unsigned modrm, unsigned rex, X86Mode mode) {
  bool is_number = inst->displacement.referent == MC_NUMBER;
  int64_t displacement = is_number ? inst->displacement.addend : 0;
  if (base < X86_XMM0) {
    at = write_based_address(at, modrm, base, index_bits(inst), displacement,
                             is_number ? inst->prefixes : X86_PREFIX_DISP32);
  } else {
    bool has_sib = mode == X86_MODE_32 ? inst->scale : base != X86_RIP;
    *at++ = (char)(modrm | (has_sib ? RM_SIB : RM_NO_BASE));
    if (has_sib) *at++ = (char)(index_bits(inst) | RM_NO_BASE);
    store32(at, (uint32_t)displacement);
    at += sizeof(int32_t);
  }
  if (!is_number) add_displacement_fixup(section, at - sizeof(int32_t), inst, row, base, rex, mode);
  return at;
}

HOT char *write_value(ObjSection *section, char *at, const McInst *inst, const McValue *value,
                      uint8_t size, bool is_extended) {
  bool is_number = value->referent == MC_NUMBER;
  store64(at, is_number ? (uint64_t)value->addend : 0);
  if (UNLIKELY(!is_number))
    add_fixup(section, at, inst, value, is_extended ? OBJ_FIELD_SIGNED : OBJ_FIELD_DATA, size, 0);
  return at + size;
}

static NOINLINE ObjSymbolId symbol_for_target(Object *object, const McInst *inst) {
  const McValue *target = &inst->immediate;
  ObjSymbolId id = obj_new_label(object);
  ObjValue value = {.addend = target->addend,
                    .symbol = target->referent == MC_NUMBER ? 0 : target->id,
                    .modifier = target->modifier == OBJ_PLT ? OBJ_PLAIN : target->modifier};
  obj_equate(object, id, value, inst->loc);
  return id;
}

HOT void add_jump(Object *object, const McInst *inst, const X86Row *row) {
  const McValue *target = &inst->immediate;
  ObjSymbolId id = target->id;
  ObjFragmentKind kind = target->modifier ? OBJ_PLT_JUMP : OBJ_SHORT_JUMP;
  if (UNLIKELY(target->addend || target->referent == MC_NUMBER || target->modifier > OBJ_PLT))
    id = symbol_for_target(object, inst);
  if (UNLIKELY(inst->prefixes)) {
    x86_encode_prefixes(object, inst->prefixes);
    if (inst->prefixes & X86_PREFIX_DISP32) kind = OBJ_FAR_JUMP;
  }
  obj_add_fragment(object, kind, id, (uint8_t)row->encoding);
}

// Writes what follows the opcode in a form with no ModRM byte, but for the immediate.
HOT char *write_plain_operands(ObjSection *section, char *at, const McInst *inst, const X86Row *row,
                               X86Mode mode) {
  uint8_t then = (uint8_t)(row->encoding >> X86_THEN_SHIFT);
  if (then) *at++ = (char)then;
  if (row->form == X86_FORM_FD) {
    bool is_narrow = mode == X86_MODE_32 || inst->prefixes & X86_PREFIX_ADDRESS32;
    uint8_t width = is_narrow ? sizeof(int32_t) : sizeof(int64_t);
    return write_value(section, at, inst, &inst->displacement, width, false);
  }
  if (row->form < X86_FORM_D8) return at;
  uint8_t size = row->form == X86_FORM_D8 ? sizeof(int8_t) : sizeof(int32_t);
  store32(at, 0);
  add_fixup(section, at, inst, &inst->immediate, OBJ_FIELD_BRANCH, size, -size);
  return at + size;
}

// A move between registers can be a load or a store. Only its reg field reaches the high registers
// with the two-byte VEX prefix.
static bool is_shorter_as_store(const McInst *inst) {
  const McOperand *source = &inst->operands[inst->operand_count - 1];
  return source->kind == MC_REGISTER && source->reg & 8 && !(inst->operands[0].reg & 8) &&
         !(inst->prefixes & X86_PREFIX_VEX3);
}

HOT bool encode(Object *object, const McInst *inst, const X86Row *row, X86Classes classes,
                X86Mode mode) {
  if (row->form == X86_FORM_JUMP) {
    add_jump(object, inst, row);
    return true;
  }
  if (UNLIKELY(row->encoding & X86_TURNS) && is_shorter_as_store(inst)) row++;
  ObjSection *section = object->current;
  char *at = buffer_reserve(&section->bytes, ROOM);
  unsigned rex = (row->encoding & X86_REX_W ? REX_W : 0) | (classes & NEEDS_REX ? REX : 0);
  if (row->form < X86_FORM_O) {
    unsigned place = places[row->form].reg;
    unsigned reg = place == NOWHERE ? digit_of(row->encoding) : inst->operands[place].reg;
    const McOperand *rm = &inst->operands[places[row->form].rm];
    McRegister base = rm->reg;
    rex |= reg & 8 ? REX_R : 0;
    if (rm->kind == MC_REGISTER) {
      rex |= base & 8 ? REX_B : 0;
      at = write_opcode(at, inst, row, rex);
      *at++ = (char)(MOD_REGISTER | (reg & 7) << 3 | (base & 7));
    } else {
      if (base >= X86_R8 && base <= X86_R15) rex |= REX_B;
      if (inst->scale && inst->index & 8) rex |= REX_X;
      at = write_opcode(at, inst, row, rex);
      at = write_address(section, at, inst, row, base, (reg & 7) << 3, rex, mode);
    }
    if (UNLIKELY(row->form == X86_FORM_RVMR)) *at++ = (char)(inst->operands[3].reg << 4);
  } else if (row->form < X86_FORM_ZO) {
    McRegister reg = inst->operands[row->form - X86_FORM_O].reg;
    rex |= reg & 8 ? REX_B : 0;
    at = write_opcode(at, inst, row, rex);
    at[-1] = (char)(at[-1] | (reg & 7));
  } else {
    at = write_plain_operands(section, write_opcode(at, inst, row, rex), inst, row, mode);
  }
  if (UNLIKELY(classes & FORBIDS_REX) && rex) return false;
  if (row->immediate_size) {
    at = write_value(section, at, inst, &inst->immediate, row->immediate_size,
                     row->extends_immediate);
    if (UNLIKELY(row->form == X86_FORM_II)) at[-1] = (char)inst->displacement.addend;
  }
  section->bytes.length = (size_t)(at - section->bytes.bytes);
  return true;
}

// The accumulator moves to and from a bare address with no ModRM byte. A load from the GOT keeps
// that byte, so that the linker can rewrite it.
static const X86Row *shortest_move(const McInst *inst, const X86Row *row,
                                   const X86Signature *signature) {
  if (inst->opcode != X86_MOV || inst->displacement.modifier == OBJ_GOT ||
      !((signature->of[0] | signature->of[1]) & X86_IN(ABSOLUTE)))
    return row;
  const X86Row *shorter = first_fitting_row(X86_MOVABS, signature, false);
  return shorter ? shorter : row;
}

// In an operand, the GOT's name means its distance from the start of the instruction.
static NOINLINE bool encode_32(Object *object, const McInst *inst, const X86Row *row,
                               const X86Signature *signature) {
  ObjSection *section = object->current;
  size_t start = section->bytes.length;
  uint32_t first_fixup = section->fixups.count;
  bool is_encoded = encode(object, inst, shortest_move(inst, row, signature),
                           signature->of[0] | signature->of[1], X86_MODE_32);
  for (uint32_t i = first_fixup; i < section->fixups.count; i++) {
    ObjFixup *fixup = &section->fixups.items[i];
    if (fixup->field == OBJ_FIELD_DATA && x86_is_got(object, fixup->symbol))
      fixup->addend += (int64_t)(fixup->offset - start);
  }
  return is_encoded;
}

HOT bool encode_row(Object *object, const McInst *inst, const X86Row *row,
                    const X86Signature *signature) {
  if (signature->mode == X86_MODE_32) return encode_32(object, inst, row, signature);
  return encode(object, inst, row, signature->of[0] | signature->of[1], X86_MODE_64);
}

bool x86_encode_row(Object *object, const McInst *inst, const X86Row *row,
                    const X86Signature *signature) {
  return encode_row(object, inst, row, signature);
}

static NOINLINE void encode_any(Object *object, const McInst *inst) {
  X86Signature signature = signature_of(inst, x86_mode_of(object));
  const X86Row *row = first_fitting_row(inst->opcode, &signature, true);
  if (UNLIKELY(!row || !encode_row(object, inst, row, &signature)))
    INTERNAL_ERROR("no form of %s takes these operands", x86_names[inst->opcode]);
}

// Most instructions have two operands and no prefix, and their address is a register plus a number.
// The kinds are constants, so each pair of them gets code with few tests and no calls.
// Both modes encode these alike.
// Returns false, having added nothing, for an instruction that needs more.
HOT bool encode_common(Object *object, const McInst *inst, McOperandKind first,
                       McOperandKind second) {
  const McOperand *operands = inst->operands;
  bool has_memory = first == MC_MEMORY || second == MC_MEMORY;
  if (has_memory && (operands[second == MC_MEMORY].reg >= X86_XMM0 || inst->scale ||
                     inst->displacement.referent != MC_NUMBER))
    return false;
  if (second == MC_IMMEDIATE && inst->immediate.referent != MC_NUMBER) return false;
  X86Signature signature = {
      {first == MC_MEMORY ? classes_of_memory(&operands[0]) : classes_of_register(&operands[0]),
       second == MC_MEMORY      ? classes_of_memory(&operands[1])
       : second == MC_IMMEDIATE ? classes_of_value(&inst->immediate)
                                : classes_of_register(&operands[1]),
       X86_IN(NONE), X86_IN(NONE)},
      X86_MODE_64};
  if ((signature.of[0] | signature.of[1]) & (NEEDS_REX | FORBIDS_REX)) return false;
  const X86Row *row = first_fitting_row(inst->opcode, &signature, false);
  Buffer *bytes = &object->current->bytes;
  if (!row || row->encoding & (PREFIXED | X86_ONLY_32) || bytes->capacity - bytes->length <= ROOM)
    return false;

  uint64_t encoding = row->encoding;
  bool is_load = second == MC_MEMORY ||
                 (first == MC_REGISTER && second == MC_REGISTER && row->form == X86_FORM_RM);
  bool is_short_move = first == MC_REGISTER && second == MC_IMMEDIATE && row->form == X86_FORM_O;
  X86Form form = second == MC_IMMEDIATE ? X86_FORM_M : is_load ? X86_FORM_RM : X86_FORM_MR;
  if (row->form != form && !is_short_move) return false;
  unsigned reg = second == MC_IMMEDIATE ? digit_of(encoding) : operands[!is_load].reg;
  unsigned rm = operands[is_load].reg;
  unsigned rex = (encoding & X86_REX_W ? REX_W : 0) | (reg & 8 ? REX_R : 0) | (rm & 8 ? REX_B : 0);
  int64_t displacement = inst->displacement.addend;
  char *start = bytes->bytes;
  char *at = write_rex_and_opcode(start + bytes->length,
                                  is_short_move ? encoding | (rm & 7) : encoding, rex);
  if (has_memory) {
    at = write_based_address(at, (reg & 7) << 3, rm, NO_INDEX, displacement, 0);
  } else if (!is_short_move) {
    *at++ = (char)(MOD_REGISTER | (reg & 7) << 3 | (rm & 7));
  }
  if (second == MC_IMMEDIATE) {
    store64(at, (uint64_t)inst->immediate.addend);
    at += row->immediate_size;
  }
  bytes->length = (size_t)(at - start);
  return true;
}

HOT bool encode_if_common(Object *object, const McInst *inst) {
  if (inst->operand_count != 2 || inst->prefixes) return false;
  McOperandKind first = inst->operands[0].kind;
  McOperandKind second = inst->operands[1].kind;
  if (first == MC_REGISTER) {
    if (second == MC_MEMORY) return encode_common(object, inst, MC_REGISTER, MC_MEMORY);
    if (second == MC_REGISTER) return encode_common(object, inst, MC_REGISTER, MC_REGISTER);
    return second == MC_IMMEDIATE && encode_common(object, inst, MC_REGISTER, MC_IMMEDIATE);
  }
  if (first != MC_MEMORY) return false;
  if (second == MC_REGISTER) return encode_common(object, inst, MC_MEMORY, MC_REGISTER);
  return second == MC_IMMEDIATE && encode_common(object, inst, MC_MEMORY, MC_IMMEDIATE);
}

void x86_encode(Object *object, const McInst *inst) {
  if (!encode_if_common(object, inst)) encode_any(object, inst);
}
