// x86 instructions: their names and registers, and how one becomes bytes or text.
//
// An McInst names a mnemonic and its operands, never an encoding. The first row of the mnemonic
// that the operands fit gives the encoding, whether a compiler or a parser made the instruction.
//
// A general register's size picks its name: X86_RAX of size 4 is eax. An xmm register of size 32 is
// the ymm register, and of any other size is itself. Memory of size 0 fits an access of any size.
// The size of an immediate does not count.
#ifndef VITRO_ISA_X86_X86_H
#define VITRO_ISA_X86_X86_H

#include "mc/inst.h"
#include "obj/obj.h"
#include "target/target.h"
#include "target/x86_registers.h"

// The low four bits of every register's number are its encoding.
enum {
  X86_RIP = X86_VALUE_REGISTER_COUNT, // only as a base
  X86_AH = 48 + 4,                    // plus X86_RAX to X86_RBX, for ah, ch, dh and bh
  X86_MM0 = 64,
  X86_ES = 80,
  X86_CS,
  X86_SS,
  X86_DS,
  X86_FS,
  X86_GS,
  X86_CR0 = 96,
  X86_DR0 = 112,
  X86_REGISTER_LIMIT = 128
};

// Added to X86_JO, X86_SETO or X86_CMOVO. Flipping the low bit gives the opposite condition.
typedef enum {
  X86_CC_O,
  X86_CC_NO,
  X86_CC_B,
  X86_CC_AE,
  X86_CC_E,
  X86_CC_NE,
  X86_CC_BE,
  X86_CC_A,
  X86_CC_S,
  X86_CC_NS,
  X86_CC_P,
  X86_CC_NP,
  X86_CC_L,
  X86_CC_GE,
  X86_CC_LE,
  X86_CC_G,
  X86_CC_COUNT
} X86Condition;

// McInst.prefixes. The low bits hold a segment override: one more than its number from X86_ES.
enum {
  X86_PREFIX_FS = X86_FS - X86_ES + 1,
  X86_PREFIX_GS = X86_GS - X86_ES + 1,
  X86_PREFIX_SEGMENT = 7,
  X86_PREFIX_LOCK = 1 << 3,
  X86_PREFIX_REP = 1 << 4,
  X86_PREFIX_REPNE = 1 << 5,
  X86_PREFIX_NOTRACK = 1 << 6,
  X86_PREFIX_DATA16 = 1 << 7,
  X86_PREFIX_REX64 = 1 << 8,
  X86_PREFIX_ADDRESS32 = 1 << 9,  // in 64-bit mode, the base and index have 32 bits
  X86_PREFIX_YMM_INDEX = 1 << 10, // a gather's index is a ymm register
  X86_PREFIX_DISP32 = 1 << 11,    // the long displacement, even where a short one would do
  X86_PREFIX_DISP8 = 1 << 12,     // a displacement, even of zero
  X86_PREFIX_VEX3 = 1 << 13
};

// X86_MOV, X86_MOVZX, X86_ADDSD and so on: Intel's names, but that the string instructions end in
// B, W, L or Q. Sign extension from 32 bits is X86_MOVSX too.
typedef enum {
#define INSTRUCTION(name, traits, rows) X86_##name,
#include "isa/x86/instructions.def"
#undef INSTRUCTION
  X86_MNEMONIC_COUNT
} X86Mnemonic;

// Each SSE mnemonic that has a VEX form is followed by it.
static inline X86Mnemonic x86_vex_twin(X86Mnemonic sse) { return sse + 1; }

extern const ObjMachine x86_64_obj_machine;
extern const ObjMachine i386_obj_machine;

// The processor reads the same bytes in two ways. In 32-bit mode an address's registers have 32
// bits with no prefix, and there is no REX prefix, so no register that needs one.
typedef enum __attribute__((packed)) { X86_MODE_64, X86_MODE_32 } X86Mode;

// The mode of an object's code, unless its assembly text says otherwise.
static inline X86Mode x86_mode_of(const Object *object) {
  return object->machine->address_size == sizeof(uint64_t) ? X86_MODE_64 : X86_MODE_32;
}

#define X86_GOT_NAME "_GLOBAL_OFFSET_TABLE_"

static inline bool x86_is_got(const Object *object, ObjSymbolId symbol) {
  const char *name = obj_name(object, symbol);
  return name[0] == '_' && text_is(text_of(name), X86_GOT_NAME);
}

// Whether the table has a row for the mnemonic and operands. A virtual register fits no row.
bool x86_has_row(const McInst *inst, X86Mode mode);

// Adds an instruction, which must have a row, to the current section. A value's modifier is an
// ObjModifier. As in GNU as, a jump to a global symbol of its own section is bound at once, unless
// it has OBJ_PLT; a call to one always gets a relocation.
void x86_encode(Object *object, const McInst *inst);

// Writes an instruction, which must have a row, as gcc would: a tab, the text and a newline.
void x86_print(Buffer *out, const Object *object, const McInst *inst, AsmSyntax syntax);

// Writes one operand at its own size. MC_TARGET gives a value with no "$" or "OFFSET".
void x86_print_operand(Buffer *out, const Object *object, const McInst *inst, McOperand operand,
                       AsmSyntax syntax);
void x86_print_register(Buffer *out, McRegister reg, unsigned size, AsmSyntax syntax);

// "e", "ne" and so on.
const char *x86_condition_name(X86Condition condition);

typedef struct {
  uint8_t number;
  uint8_t size; // zero if there is no such register
} X86Register;

// The name has no "%", and may be in any case. "st" is X86_ST0.
X86Register x86_find_register(Text name);

// Returns -1 for a register that DWARF has no number for.
int x86_dwarf_register(McRegister reg);
int i386_dwarf_register(McRegister reg);

#endif
