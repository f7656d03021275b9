// From an instruction to its bytes: classify the operands, find the row, and fill in its fields.
//
//   [prefixes] [REX or VEX] [escape] opcode [ModRM [SIB] [displacement]] [immediate]
//
// This runs once for every instruction that Vitro compiles, so the common cases come first.
#include "isa/x86/table.h"

#define HOT static inline __attribute__((always_inline))

// Two more bits of an operand's set, which no row asks for.
#define NEEDS_REX ((X86Classes)1 << X86_CLASS_COUNT)   // spl, bpl, sil or dil
#define FORBIDS_REX ((X86Classes)2 << X86_CLASS_COUNT) // ah, ch, dh or bh
_Static_assert(X86_CLASS_COUNT + 2 <= 64, "the classes fit in one word");

#define SIZED_1 (X86_IN(R8) | X86_IN(RM8))
#define SIZED_2 (X86_IN(R16) | X86_IN(RM16))
#define SIZED_4 (X86_IN(R32) | X86_IN(RM32) | X86_IN(R32_M8) | X86_IN(R32_M16))
#define SIZED_8 (X86_IN(R64) | X86_IN(RM64))
#define GENERAL (SIZED_1 | SIZED_2 | SIZED_4 | SIZED_8)
#define NARROW_VECTOR                                                                              \
  (X86_IN(XMM) | X86_IN(XM8) | X86_IN(XM16) | X86_IN(XM32) | X86_IN(XM64) | X86_IN(XM128))
#define WIDE_VECTOR (X86_IN(YMM) | X86_IN(YM256))
#define MMX (X86_IN(MM) | X86_IN(MM32) | X86_IN(MM64))
#define OF_ANY_SIZE                                                                                \
  (NARROW_VECTOR | X86_IN(XMM0) | MMX | X86_IN(ST) | X86_IN(ST0) | X86_IN(SEGMENT) | X86_IN(FS) |  \
   X86_IN(GS) | X86_IN(CR) | X86_IN(DR))

// A register is in the classes that both its number and its size allow.
static const X86Classes classes_by_number[X86_REGISTER_LIMIT] = {
    [X86_RAX] = GENERAL | X86_IN(AL) | X86_IN(AX) | X86_IN(EAX) | X86_IN(RAX),
    [X86_RCX] = GENERAL | X86_IN(CL),
    [X86_RDX] = GENERAL | X86_IN(DX),
    [X86_RBX] = GENERAL,
    [X86_RSP... X86_RDI] = GENERAL | NEEDS_REX,
    [X86_R8... X86_R15] = GENERAL,
    [X86_XMM0] = NARROW_VECTOR | WIDE_VECTOR | X86_IN(XMM0),
    [X86_XMM0 + 1 ... X86_XMM0 + 15] = NARROW_VECTOR | WIDE_VECTOR,
    [X86_ST0] = X86_IN(ST) | X86_IN(ST0),
    [X86_ST0 + 1 ... X86_ST0 + 7] = X86_IN(ST),
    [X86_AH... X86_AH + 3] = SIZED_1 | FORBIDS_REX,
    [X86_MM0... X86_MM0 + 7] = MMX,
    [X86_ES... X86_DS] = X86_IN(SEGMENT),
    [X86_FS] = X86_IN(SEGMENT) | X86_IN(FS),
    [X86_GS] = X86_IN(SEGMENT) | X86_IN(GS),
    [X86_CR0... X86_CR0 + 15] = X86_IN(CR),
    [X86_DR0... X86_DR0 + 15] = X86_IN(DR)};

static const X86Classes classes_by_size[UINT8_MAX + 1] = {
    [0] = OF_ANY_SIZE,
    [1] = OF_ANY_SIZE | SIZED_1 | X86_IN(AL) | X86_IN(CL) | NEEDS_REX | FORBIDS_REX,
    [2] = OF_ANY_SIZE | SIZED_2 | X86_IN(AX) | X86_IN(DX),
    [4] = OF_ANY_SIZE | SIZED_4 | X86_IN(EAX) | X86_IN(CL), // inline assembly shifts by ecx
    [8] = OF_ANY_SIZE | SIZED_8 | X86_IN(RAX),
    [10] = OF_ANY_SIZE,
    [16] = OF_ANY_SIZE,
    [32] = WIDE_VECTOR};

#define MEMORY_1 (X86_IN(M8) | X86_IN(RM8) | X86_IN(R32_M8) | X86_IN(XM8))
#define MEMORY_2 (X86_IN(M16) | X86_IN(RM16) | X86_IN(R32_M16) | X86_IN(XM16))
#define MEMORY_4 (X86_IN(M32) | X86_IN(RM32) | X86_IN(XM32) | X86_IN(MM32))
#define MEMORY_8 (X86_IN(M64) | X86_IN(RM64) | X86_IN(XM64) | X86_IN(MM64))
#define MEMORY_16 (X86_IN(M128) | X86_IN(XM128))
#define MEMORY_32 (X86_IN(M256) | X86_IN(YM256))

static const X86Classes classes_of_memory[UINT8_MAX + 1] = {
    [0] = MEMORY_1 | MEMORY_2 | MEMORY_4 | MEMORY_8 | X86_IN(M80) | MEMORY_16 | MEMORY_32,
    [1] = MEMORY_1,
    [2] = MEMORY_2,
    [4] = MEMORY_4,
    [8] = MEMORY_8,
    [10] = X86_IN(M80),
    [16] = MEMORY_16,
    [32] = MEMORY_32};

#define ANY_ADDRESS (X86_IN(I8) | X86_IN(I16) | X86_IN(I32) | X86_IN(S32) | X86_IN(I64))
#define ANY_SIGNED_BYTE (ANY_ADDRESS | X86_IN(S8) | X86_IN(S8_OF_16) | X86_IN(S8_OF_32))

static X86Classes classes_of_large_number(int64_t number) {
  X86Classes classes = X86_IN(I64);
  if (fits_int32(number)) classes |= X86_IN(S32);
  if (!obj_fits(number, 4)) return classes;
  classes |= X86_IN(I32) | (fits_int8((int32_t)number) ? X86_IN(S8_OF_32) : 0);
  if (!obj_fits(number, 2)) return classes;
  classes |= X86_IN(I16) | (fits_int8((int16_t)number) ? X86_IN(S8_OF_16) : 0);
  return classes | (obj_fits(number, 1) ? X86_IN(I8) : 0);
}

HOT X86Classes classes_of_value(const McValue *value) {
  if (value->referent != MC_NUMBER) return ANY_ADDRESS;
  if (!fits_int8(value->addend)) return classes_of_large_number(value->addend);
  return value->addend == 1 ? ANY_SIGNED_BYTE | X86_IN(ONE) : ANY_SIGNED_BYTE;
}

HOT X86Classes classes_of(const McInst *inst, const McOperand *operand) {
  if (operand->kind == MC_REGISTER) {
    if (UNLIKELY(operand->reg >= X86_REGISTER_LIMIT)) return 0;
    return classes_by_number[operand->reg] & classes_by_size[operand->size];
  }
  if (operand->kind == MC_MEMORY) {
    X86Classes classes = classes_of_memory[operand->size] | X86_IN(MEMORY);
    if (!inst->scale) return operand->reg == MC_NO_REGISTER ? classes | X86_IN(ABSOLUTE) : classes;
    if (LIKELY(inst->index < X86_XMM0 || inst->index >= MC_FIRST_VIRTUAL)) return classes;
    return inst->prefixes & X86_PREFIX_YMM_INDEX ? X86_IN(YMM_INDEXED) : X86_IN(XMM_INDEXED);
  }
  return operand->kind == MC_TARGET ? X86_IN(TARGET) : classes_of_value(&inst->immediate);
}

static NOINLINE X86Classes classes_of_later_operand(const McInst *inst, unsigned i) {
  if (i >= inst->operand_count) return X86_IN(NONE);
  const McOperand *operand = &inst->operands[i];
  bool is_second_immediate = inst->opcode == X86_ENTER && operand->kind == MC_IMMEDIATE;
  return is_second_immediate ? classes_of_value(&inst->displacement) : classes_of(inst, operand);
}

HOT X86Signature signature_of(const McInst *inst) {
  X86Signature signature = {{X86_IN(NONE), X86_IN(NONE), X86_IN(NONE), X86_IN(NONE)}};
  if (inst->operand_count > 0) signature.of[0] = classes_of(inst, &inst->operands[0]);
  if (inst->operand_count > 1) signature.of[1] = classes_of(inst, &inst->operands[1]);
  if (UNLIKELY(inst->operand_count > 2 || inst->opcode == X86_ENTER)) {
    signature.of[1] = classes_of_later_operand(inst, 1);
    signature.of[2] = classes_of_later_operand(inst, 2);
    signature.of[3] = classes_of_later_operand(inst, 3);
  }
  return signature;
}

X86Signature x86_signature(const McInst *inst) { return signature_of(inst); }

HOT const X86Row *first_fitting_row(X86Mnemonic mnemonic, const X86Signature *signature) {
  const X86Row *end = x86_end_row(mnemonic);
  for (const X86Row *row = x86_first_row(mnemonic); row != end; row++) {
    if (x86_row_fits(row, signature)) return row;
  }
  return NULL;
}

const X86Row *x86_find_row(const McInst *inst) {
  X86Signature signature = x86_signature(inst);
  return first_fitting_row(inst->opcode, &signature);
}

bool x86_has_row(const McInst *inst) { return x86_find_row(inst); }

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
  RM_SIB = 4,     // also, as an index: none
  RM_NO_BASE = 5, // with no displacement bits in MOD: relative to rip, or in a SIB, absolute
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

static NOINLINE void add_fixup(ObjSection *section, const char *at, const McInst *inst,
                               const McValue *value, ObjFixup fixup) {
  fixup.addend = (int64_t)((uint64_t)fixup.addend + (uint64_t)value->addend);
  fixup.symbol = value->referent == MC_NUMBER ? 0 : value->id;
  fixup.offset = (uint32_t)(at - section->bytes.bytes);
  fixup.loc = inst->loc;
  fixup.modifier = value->modifier;
  *VECTOR_ADD(&section->fixups) = fixup;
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

// Writes all up to and including the opcode.
HOT char *write_opcode(char *at, const McInst *inst, const X86Row *row, unsigned rex) {
  const uint64_t prefixed = X86_O16 | X86_P66 | X86_PF3 | X86_PF2 | X86_P67 | X86_WAITS | X86_VEX;
  uint64_t encoding = row->encoding;
  if (UNLIKELY(inst->prefixes || encoding & prefixed)) {
    at = write_legacy_prefixes(at, inst->prefixes, encoding);
    if (inst->prefixes & X86_PREFIX_REX64) rex |= REX_W;
    if (encoding & X86_VEX) {
      at = write_vex(at, inst, row, rex);
      *at = (char)encoding;
      return at + 1;
    }
  }
  if (rex) *at++ = (char)(REX | rex);
  uint8_t escape = (uint8_t)(encoding >> X86_ESCAPE_SHIFT);
  if (escape) {
    *at++ = ESCAPE;
    if (escape != ESCAPE) *at++ = (char)escape;
  }
  *at = (char)encoding;
  return at + 1;
}

static NOINLINE void add_displacement_fixup(ObjSection *section, const char *at, const McInst *inst,
                                            const X86Row *row, McRegister base, unsigned rex) {
  ObjFixup fixup = {.size = sizeof(int32_t), .field = OBJ_FIELD_SIGNED};
  bool is_narrow_lea = (uint16_t)row->encoding == OPCODE_LEA && !(rex & REX_W);
  if (base == X86_RIP) {
    // The processor counts from the end of the instruction.
    fixup.addend = -(int64_t)sizeof(int32_t) - row->immediate_size - (row->form == X86_FORM_RVMR);
    fixup.field = OBJ_FIELD_RELATIVE;
    if (row->encoding & X86_RELAXES && x86_row_suffix(row) >= X86_SUFFIX_L && !inst->prefixes)
      fixup.field = rex ? OBJ_FIELD_RELAXABLE_PREFIXED : OBJ_FIELD_RELAXABLE;
  } else if (is_narrow_lea || inst->prefixes & X86_PREFIX_ADDRESS32) {
    fixup.field = OBJ_FIELD_DATA;
  }
  add_fixup(section, at, inst, &inst->displacement, fixup);
}

HOT uint8_t sib_byte(const McInst *inst, unsigned base_bits) {
  if (!inst->scale) return (uint8_t)(RM_SIB << 3 | base_bits);
  return (uint8_t)(lowest_bit(inst->scale) << 6 | (inst->index & 7) << 3 | base_bits);
}

// `modrm` has its reg field already.
HOT char *write_address(ObjSection *section, char *at, const McInst *inst, const X86Row *row,
                        McRegister base, unsigned modrm, unsigned rex) {
  const McValue *displacement = &inst->displacement;
  bool is_number = displacement->referent == MC_NUMBER;
  if (LIKELY(base < X86_XMM0)) {
    char *modrm_at = at++;
    if (inst->scale || (base & 7) == RM_SIB) {
      modrm |= RM_SIB;
      *at++ = (char)sib_byte(inst, base & 7);
    } else {
      modrm |= base & 7;
    }
    if (is_number && fits_int8(displacement->addend) && !(inst->prefixes & X86_PREFIX_DISP32)) {
      bool is_needed =
          displacement->addend || (base & 7) == RM_NO_BASE || inst->prefixes & X86_PREFIX_DISP8;
      *modrm_at = (char)(is_needed ? modrm | MOD_DISP8 : modrm);
      *at = (char)displacement->addend;
      return at + is_needed;
    }
    *modrm_at = (char)(modrm | MOD_DISP32);
  } else if (base == X86_RIP) {
    *at++ = (char)(modrm | RM_NO_BASE);
  } else {
    *at++ = (char)(modrm | RM_SIB);
    *at++ = (char)sib_byte(inst, RM_NO_BASE);
  }
  store32(at, is_number ? (uint32_t)displacement->addend : 0);
  if (!is_number) add_displacement_fixup(section, at, inst, row, base, rex);
  return at + sizeof(int32_t);
}

HOT char *write_value(ObjSection *section, char *at, const McInst *inst, const McValue *value,
                      uint8_t size, bool is_extended) {
  bool is_number = value->referent == MC_NUMBER;
  store64(at, is_number ? (uint64_t)value->addend : 0);
  if (UNLIKELY(!is_number)) {
    ObjFixup fixup = {.size = size, .field = is_extended ? OBJ_FIELD_SIGNED : OBJ_FIELD_DATA};
    add_fixup(section, at, inst, value, fixup);
  }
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
HOT char *write_plain_operands(ObjSection *section, char *at, const McInst *inst,
                               const X86Row *row) {
  uint8_t then = (uint8_t)(row->encoding >> X86_THEN_SHIFT);
  if (then) *at++ = (char)then;
  if (row->form == X86_FORM_FD) {
    uint8_t width = inst->prefixes & X86_PREFIX_ADDRESS32 ? sizeof(int32_t) : sizeof(int64_t);
    return write_value(section, at, inst, &inst->displacement, width, false);
  }
  if (row->form < X86_FORM_D8) return at;
  uint8_t size = row->form == X86_FORM_D8 ? sizeof(int8_t) : sizeof(int32_t);
  store32(at, 0);
  add_fixup(section, at, inst, &inst->immediate,
            (ObjFixup){.addend = -size, .size = size, .field = OBJ_FIELD_BRANCH});
  return at + size;
}

// A move between registers can be a load or a store. Only its reg field reaches the high registers
// with the two-byte VEX prefix.
static bool is_shorter_as_store(const McInst *inst) {
  const McOperand *source = &inst->operands[inst->operand_count - 1];
  return source->kind == MC_REGISTER && source->reg & 8 && !(inst->operands[0].reg & 8) &&
         !(inst->prefixes & X86_PREFIX_VEX3);
}

HOT bool encode(Object *object, const McInst *inst, const X86Row *row, X86Classes classes) {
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
    unsigned reg =
        place == NOWHERE ? row->encoding >> X86_DIGIT_SHIFT & 7 : inst->operands[place].reg;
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
      at = write_address(section, at, inst, row, base, (reg & 7) << 3, rex);
    }
    if (UNLIKELY(row->form == X86_FORM_RVMR)) *at++ = (char)(inst->operands[3].reg << 4);
  } else if (row->form < X86_FORM_ZO) {
    McRegister reg = inst->operands[row->form - X86_FORM_O].reg;
    rex |= reg & 8 ? REX_B : 0;
    at = write_opcode(at, inst, row, rex);
    at[-1] = (char)(at[-1] | (reg & 7));
  } else {
    at = write_plain_operands(section, write_opcode(at, inst, row, rex), inst, row);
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

bool x86_encode_row(Object *object, const McInst *inst, const X86Row *row,
                    const X86Signature *signature) {
  return encode(object, inst, row, signature->of[0] | signature->of[1]);
}

void x86_encode(Object *object, const McInst *inst) {
  X86Signature signature = signature_of(inst);
  const X86Row *row = first_fitting_row(inst->opcode, &signature);
  if (UNLIKELY(!row || !encode(object, inst, row, signature.of[0] | signature.of[1])))
    INTERNAL_ERROR("no form of %s takes these operands", x86_names[inst->opcode]);
}
