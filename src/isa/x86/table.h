// The words of the instruction table, and the matcher that picks a row.
//
// A row lists a class for each operand. An operand belongs to many classes at once (eax is EAX, R32
// and RM32), which a 64-bit set holds, so trying a row costs one bit test an operand.
#ifndef VITRO_ISA_X86_TABLE_H
#define VITRO_ISA_X86_TABLE_H

#include "isa/x86/x86.h"

enum { X86_MOST_OPERANDS = 4, X86_LONGEST_NAME = 16, X86_FAR_POINTER_SIZE = 6 };

// Each class, with the size of its memory access or immediate, and how a message names it.
#define X86_EACH_CLASS(X)                                                                          \
  X(NONE, 0, "nothing")                                                                            \
  X(R8, 0, "an 8-bit register")                                                                    \
  X(R16, 0, "a 16-bit register")                                                                   \
  X(R32, 0, "a 32-bit register")                                                                   \
  X(R64, 0, "a 64-bit register")                                                                   \
  X(AL, 0, "al")                                                                                   \
  X(CL, 0, "cl")                                                                                   \
  X(AX, 0, "ax")                                                                                   \
  X(DX, 0, "dx")                                                                                   \
  X(EAX, 0, "eax")                                                                                 \
  X(RAX, 0, "rax")                                                                                 \
  X(XMM, 0, "an xmm register")                                                                     \
  X(XMM0, 0, "xmm0")                                                                               \
  X(YMM, 0, "a ymm register")                                                                      \
  X(MM, 0, "an mm register")                                                                       \
  X(ST, 0, "an x87 register")                                                                      \
  X(ST0, 0, "st(0)")                                                                               \
  X(SEGMENT, 0, "a segment register")                                                              \
  X(ES, 0, "es")                                                                                   \
  X(CS, 0, "cs")                                                                                   \
  X(SS, 0, "ss")                                                                                   \
  X(DS, 0, "ds")                                                                                   \
  X(FS, 0, "fs")                                                                                   \
  X(GS, 0, "gs")                                                                                   \
  X(CR, 0, "a control register")                                                                   \
  X(DR, 0, "a debug register")                                                                     \
  X(RM8, 1, "an 8-bit register or memory")                                                         \
  X(RM16, 2, "a 16-bit register or memory")                                                        \
  X(RM32, 4, "a 32-bit register or memory")                                                        \
  X(RM64, 8, "a 64-bit register or memory")                                                        \
  X(R32_M8, 1, "a 32-bit register or 8-bit memory")                                                \
  X(R32_M16, 2, "a 32-bit register or 16-bit memory")                                              \
  X(XM8, 1, "an xmm register or 8-bit memory")                                                     \
  X(XM16, 2, "an xmm register or 16-bit memory")                                                   \
  X(XM32, 4, "an xmm register or 32-bit memory")                                                   \
  X(XM64, 8, "an xmm register or 64-bit memory")                                                   \
  X(XM128, 16, "an xmm register or 128-bit memory")                                                \
  X(YM256, 32, "a ymm register or 256-bit memory")                                                 \
  X(MM32, 4, "an mm register or 32-bit memory")                                                    \
  X(MM64, 8, "an mm register or 64-bit memory")                                                    \
  X(M8, 1, "8-bit memory")                                                                         \
  X(M16, 2, "16-bit memory")                                                                       \
  X(M32, 4, "32-bit memory")                                                                       \
  X(M64, 8, "64-bit memory")                                                                       \
  X(M80, 10, "80-bit memory")                                                                      \
  X(M128, 16, "128-bit memory")                                                                    \
  X(M256, 32, "256-bit memory")                                                                    \
  X(MEMORY, 0, "memory")                                                                           \
  X(ABSOLUTE, 0, "an address with no register")                                                    \
  X(XMM_INDEXED, 0, "memory with an xmm index")                                                    \
  X(YMM_INDEXED, 0, "memory with a ymm index")                                                     \
  X(TARGET, 0, "a label")                                                                          \
  X(ONE, 0, "the number 1")                                                                        \
  X(I8, 1, "an 8-bit number")                                                                      \
  X(I16, 2, "a 16-bit number")                                                                     \
  X(I32, 4, "a 32-bit number")                                                                     \
  X(I64, 8, "a 64-bit number")                                                                     \
  X(S8, 1, "a signed 8-bit number")                                                                \
  X(S8_OF_16, 1, "a signed 8-bit number")                                                          \
  X(S8_OF_32, 1, "a signed 8-bit number")                                                          \
  X(S32, 4, "a signed 32-bit number")

// The S classes are sign-extended: to 64 bits, or to 16 or 32, where 0xffff and so on fit too.
typedef enum __attribute__((packed)) {
#define CLASS(name, size, text) X86_CLASS_##name,
  X86_EACH_CLASS(CLASS)
#undef CLASS
      X86_CLASS_COUNT
} X86Class;

typedef uint64_t X86Classes;
#define X86_IN(class) ((X86Classes)1 << X86_CLASS_##class)

extern const uint8_t x86_class_sizes[X86_CLASS_COUNT];
const char *x86_class_name(X86Class class);

// Where the operands go, in order: M is the ModRM byte's r/m field, R its reg field, V the VEX
// prefix's register, and O the opcode's low bits. An immediate comes last in any form.
typedef enum __attribute__((packed)) {
  X86_FORM_MR,
  X86_FORM_RM,
  X86_FORM_M,
  X86_FORM_SECOND_M, // the first operand is implied
  X86_FORM_TWICE,    // one operand is both R and M
  X86_FORM_VM,
  X86_FORM_RVM,
  X86_FORM_RMV,
  X86_FORM_MVR,
  X86_FORM_RVMR, // the last register is in an immediate byte
  X86_FORM_O,    // this and the rest have no ModRM byte
  X86_FORM_SECOND_O,
  X86_FORM_ZO, // no operand needs a field
  X86_FORM_II, // two immediates, of which McInst.displacement holds the second
  X86_FORM_FD, // a whole address
  X86_FORM_D8, // a distance of that many bits
  X86_FORM_D32,
  X86_FORM_JUMP // a distance of either size, as relaxation finds
} X86Form;

// The letters that AT&T syntax puts after a name to give a size.
typedef enum {
  X86_SUFFIX_NONE,
  X86_SUFFIX_B,
  X86_SUFFIX_W,
  X86_SUFFIX_L,
  X86_SUFFIX_Q,
  X86_SUFFIX_S,
  X86_SUFFIX_T,
  X86_SUFFIX_X,
  X86_SUFFIX_Y
} X86Suffix;

#define X86_SUFFIX_LETTERS " bwlqstxy"

// A row's encoding. The low byte is the opcode, and the next is its escape: 0x0f, or 0x38 or 0x3a
// for the two that follow 0x0f. Flags lie above.
#define X86_ESCAPE_SHIFT 8
#define X86_THEN_SHIFT 16   // a byte that follows the opcode, if not zero
#define X86_DIGIT_SHIFT 24  // three bits, for the ModRM byte's reg field
#define X86_SUFFIX_SHIFT 27 // four bits
#define X86_FLAG(bit) ((uint64_t)1 << (32 + (bit)))
#define X86_REX_W X86_FLAG(0)
#define X86_O16 X86_FLAG(1) // 0x66 as the operand size
#define X86_P66 X86_FLAG(2) // these three are part of the opcode
#define X86_PF3 X86_FLAG(3)
#define X86_PF2 X86_FLAG(4)
#define X86_P67 X86_FLAG(5)
#define X86_WAITS X86_FLAG(6) // fwait comes first
#define X86_VEX X86_FLAG(7)
#define X86_VEX_L X86_FLAG(8)
#define X86_TURNS X86_FLAG(9)    // the next row, a store, may do with a shorter VEX prefix
#define X86_RELAXES X86_FLAG(10) // the linker can rewrite it to avoid the GOT
#define X86_USUAL X86_FLAG(11)   // the size to assume when nothing gives one
#define X86_ONLY_32 X86_FLAG(12) // the other mode has no such row
#define X86_ONLY_64 X86_FLAG(13)

typedef struct {
  uint64_t encoding;
  X86Class operands[X86_MOST_OPERANDS];
  X86Form form;
  uint8_t immediate_size;
  bool extends_immediate; // it has an S32
} X86Row;

static inline X86Suffix x86_row_suffix(const X86Row *row) {
  return row->encoding >> X86_SUFFIX_SHIFT & 15;
}

// What holds for all rows of a mnemonic.
enum {
  X86_TRAIT_QUIET = 1, // gcc writes it without a suffix
  X86_TRAIT_LOCKS = 2,
  X86_TRAIT_BRANCHES = 4,
  X86_TRAIT_STRING = 8,
  // AT&T syntax swaps the names of these two kinds when the result is not in st(0).
  X86_TRAIT_FORWARD = 16,
  X86_TRAIT_REVERSED = 32
};

typedef struct {
  uint16_t first_row;
  uint8_t row_count;
  uint8_t traits;
} X86Instruction;

extern const X86Row x86_rows[];
extern const X86Instruction x86_instructions[X86_MNEMONIC_COUNT];

// In upper case, and padded with NULs.
extern const char x86_names[X86_MNEMONIC_COUNT][X86_LONGEST_NAME + 1];

static inline const X86Row *x86_first_row(X86Mnemonic mnemonic) {
  return &x86_rows[x86_instructions[mnemonic].first_row];
}

static inline const X86Row *x86_end_row(X86Mnemonic mnemonic) {
  return x86_first_row(mnemonic) + x86_instructions[mnemonic].row_count;
}

typedef struct {
  X86Classes of[X86_MOST_OPERANDS];
  X86Mode mode;
} X86Signature;

X86Signature x86_signature(const McInst *inst, X86Mode mode);

static inline bool x86_mode_has_row(X86Mode mode, const X86Row *row) {
  return !(row->encoding & (mode == X86_MODE_64 ? X86_ONLY_32 : X86_ONLY_64));
}

static inline bool x86_operand_fits(const X86Row *row, const X86Signature *signature, unsigned i) {
  return signature->of[i] >> row->operands[i] & 1;
}

static inline bool x86_operands_fit(const X86Row *row, const X86Signature *signature) {
  if (!x86_operand_fits(row, signature, 0) || !x86_operand_fits(row, signature, 1)) return false;
  if (signature->of[2] == X86_IN(NONE)) return row->operands[2] == X86_CLASS_NONE;
  return x86_operand_fits(row, signature, 2) && x86_operand_fits(row, signature, 3);
}

static inline bool x86_row_fits(const X86Row *row, const X86Signature *signature) {
  return x86_operands_fit(row, signature) && x86_mode_has_row(signature->mode, row);
}

// The first row that fits, or NULL.
const X86Row *x86_find_row(const McInst *inst, X86Mode mode);

// Returns false if ah, bh, ch or dh meets something that needs a REX prefix.
bool x86_encode_row(Object *object, const McInst *inst, const X86Row *row,
                    const X86Signature *signature);

// Adds prefixes that stand alone.
void x86_encode_prefixes(Object *object, unsigned prefixes);

// The mnemonic that AT&T syntax and Intel's each call what the other calls this instruction.
X86Mnemonic x86_across_syntaxes(const McInst *inst);

// A name that one syntax has in place of the table's, as AT&T's has "cltq" for cdqe.
typedef struct {
  char name[12];
  uint16_t mnemonic;
  uint8_t syntax;
} X86OwnName;

typedef struct {
  char name[10];
  uint16_t bit;
} X86PrefixName;

enum { X86_OWN_NAME_COUNT = 18, X86_PREFIX_NAME_COUNT = 10 };
extern const X86PrefixName x86_prefix_names[X86_PREFIX_NAME_COUNT];
extern const X86OwnName x86_own_names[X86_OWN_NAME_COUNT];

static inline bool x86_is_floating_comparison(X86Mnemonic mnemonic) {
  return mnemonic >= X86_CMPPS && mnemonic <= X86_VCMPSD;
}

// What a floating comparison's immediate is called within its name, as in "cmpltsd".
enum { X86_SSE_PREDICATE_COUNT = 8, X86_VEX_PREDICATE_COUNT = 32 };
extern const char x86_predicates[X86_VEX_PREDICATE_COUNT][sizeof "false_os"];

// The size of memory that Intel syntax calls by this word, such as "dword", or zero.
unsigned x86_size_named(Text word);
const char *x86_size_name(unsigned size);

// Also true for AVX-512's, such as zmm0 and xmm16, which x86_find_register does not know.
bool x86_names_vector_register(Text word);

// Whether Intel syntax gives the word a meaning, so that a symbol of that name needs quotes.
bool x86_is_intel_keyword(Text word);

// Or NULL.
static inline const McOperand *x86_memory_operand(const McInst *inst) {
  for (unsigned i = 0; i < inst->operand_count; i++) {
    if (inst->operands[i].kind == MC_MEMORY) return &inst->operands[i];
  }
  return NULL;
}

#endif
