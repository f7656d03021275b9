// The calling convention: where each piece of an argument or a result travels.
#ifndef VITRO_TARGET_ABI_H
#define VITRO_TARGET_ABI_H

#include "base/arena.h"
#include "target/target.h"

typedef enum __attribute__((packed)) {
  ABI_REGISTER,
  ABI_STACK,     // a scalar in the argument area
  ABI_STACK_COPY // an aggregate in the argument area; its IR value is the address of its bytes
} AbiPlace;

// One machine value of a call. A struct in two registers, or an __int128, is two parts.
typedef struct {
  AbiPlace place;
  MachineType type;
  uint8_t reg;
  uint8_t alignment_log2; // of an ABI_STACK_COPY
  uint32_t stack_offset;  // from the start of the argument area
  uint32_t size;          // of an ABI_STACK_COPY
} AbiPart;

enum { ABI_MOST_RESULTS = 4 };

// How a function's type changes the convention. x86-64 heeds CONVENTION_MICROSOFT, and
// i386 the rest.
typedef uint8_t Convention;

enum {
  CONVENTION_REGISTER_COUNT = 3, // a mask for the N of regparm(N)
  CONVENTION_STARTS_AT_ECX = 4,
  CONVENTION_CALLEE_POPS = 8,
  CONVENTION_ALL_ON_STACK = 16, // the prototype ends in "..."
  CONVENTION_MICROSOFT = 32,
  CONVENTION_THISCALL = CONVENTION_STARTS_AT_ECX | CONVENTION_CALLEE_POPS | 1,
  CONVENTION_FASTCALL = CONVENTION_STARTS_AT_ECX | CONVENTION_CALLEE_POPS | 2
};

// A call or a function entry with every place decided. A hidden result pointer is a parameter
// like any other, and also a result where the convention returns it.
typedef struct {
  AbiPart *parameters;
  uint32_t parameter_count;
  uint32_t stack_size; // of the argument area, before rounding
  uint32_t stack_alignment;
  uint32_t popped_size; // the bytes of the argument area that the callee takes off the stack
  Convention convention;
  uint8_t integer_registers_used;
  uint8_t vector_registers_used;
  uint8_t register_places_used; // of either kind, under CONVENTION_MICROSOFT
  bool is_variadic;             // also set for a call without a prototype
  uint8_t result_count;
  AbiPart results[ABI_MOST_RESULTS];
} AbiSignature;

// Fills `signature` for a function of scalars, such as memcpy or __divti3; `result` may be MT_VOID.
// An integer of two words becomes two parts, the low one first, and an i8 or i16 an i32 that the
// sender extends. A result that goes through memory makes the first parameter its address.
void abi_scalar_signature(AbiSignature *signature, Arena *arena, const Target *target,
                          MachineType result, const MachineType *parameters, uint32_t count);

// ---- The general form: describe each type, then add the result and the parameters in order.

// No convention passes a larger value in registers, so its leaves need not be described.
enum { ABI_LARGEST_DESCRIBED = 64, ABI_MOST_PIECES = 4 };

// All that a convention needs to know of a type. The masks have a bit for each byte.
typedef struct {
  uint64_t size;
  uint32_t alignment;
  uint32_t member_alignment; // the largest among a record's members; otherwise `alignment`
  MachineType scalar;        // void for anything that is not one machine value
  MachineType uniform;       // the machine type that carries each leaf, unless `is_mixed`
  bool is_mixed;             // the leaves are not all the same kind of float or short vector
  bool has_aligned_leaf;     // one that needs 16 bytes or more
  bool wraps_non_integer;    // it is a struct around one floating, complex or vector member
  bool has_vector_leaf;
  bool is_complex;
  bool is_vector;
  bool needs_memory;      // a leaf is misaligned, or of a kind that no register holds
  uint64_t integer_bytes; // pointers and bit-fields too
  uint64_t x87_bytes;
  uint64_t float_bytes; // the first eight bytes of any other floating or vector leaf
  uint64_t upper_bytes; // and the rest of it
} AbiType;

// These record a leaf that starts `offset` bytes into a type of at most ABI_LARGEST_DESCRIBED.
void abi_add_scalar_leaf(AbiType *type, unsigned offset, MachineType leaf);
void abi_add_vector_leaf(AbiType *type, unsigned offset, MachineType lane, unsigned size);
void abi_add_bit_field_leaf(AbiType *type, unsigned bit_offset, unsigned width);

// Adds the leaves of a whole member, whose offsets are already counted.
void abi_add_member(AbiType *type, const AbiType *member);

typedef enum __attribute__((packed)) {
  ABI_IN_PIECES,   // one part a piece; an empty type has none
  ABI_BY_COPY,     // one ABI_STACK_COPY part
  ABI_BY_REFERENCE // one part, the address of memory that the caller supplies
} AbiWay;

// The bytes of a value that one part carries. They may be fewer than the part's type holds.
typedef struct {
  uint8_t offset;
  uint8_t size;
} AbiPiece;

// How one argument or result is spread over the parts that were added for it.
typedef struct {
  AbiWay way;
  uint8_t piece_count;
  AbiPiece pieces[ABI_MOST_PIECES];
} AbiPassing;

void microsoft_begin_signature(AbiSignature *signature);
AbiPassing microsoft_add_result(AbiSignature *signature, const AbiType *type);
AbiPassing microsoft_add_parameter(AbiSignature *signature, const AbiType *type, bool is_named);

static inline void abi_set_convention(AbiSignature *signature, Convention convention) {
  signature->convention = convention;
  if (UNLIKELY(convention & CONVENTION_MICROSOFT)) microsoft_begin_signature(signature);
}

// Both work on a signature that starts zeroed, but for its convention, and `parameters`, which has
// room for ABI_MOST_PIECES more parts at each step. The result, unless it is void, comes first.
struct AbiRules {
  AbiPassing (*add_result)(AbiSignature *signature, const AbiType *type, Features features);
  AbiPassing (*add_parameter)(AbiSignature *signature, const AbiType *type, Features features,
                              bool is_named);
  const uint8_t *integer_registers; // that take arguments, in order
  uint8_t integer_register_count;
  uint8_t vector_register_count;
};

// Adds a part in the next integer register, and returns false if there is none. That is all there
// is to most arguments, so a caller with an i32 or a pointer may try this before add_parameter.
static inline bool abi_take_integer_register(AbiSignature *signature, const AbiRules *rules,
                                             MachineType type) {
  if (signature->integer_registers_used >= rules->integer_register_count) return false;
  uint8_t reg = rules->integer_registers[signature->integer_registers_used++];
  signature->parameters[signature->parameter_count++] =
      (AbiPart){.place = ABI_REGISTER, .type = type, .reg = reg};
  return true;
}

static inline AbiType abi_scalar_type(MachineType scalar) {
  unsigned size = mt_size(scalar);
  return (AbiType){.size = size, .alignment = size, .member_alignment = size, .scalar = scalar};
}

// ---- For the conventions themselves

static inline void abi_add_register_part(AbiSignature *signature, MachineType type, unsigned reg) {
  signature->parameters[signature->parameter_count++] =
      (AbiPart){.place = ABI_REGISTER, .type = type, .reg = reg};
}

static inline void abi_add_result_part(AbiSignature *signature, MachineType type, unsigned reg) {
  signature->results[signature->result_count++] =
      (AbiPart){.place = ABI_REGISTER, .type = type, .reg = reg};
}

// A value cut into the pieces that registers would carry, if its way is ABI_IN_PIECES.
typedef struct {
  AbiPassing passing;
  MachineType types[ABI_MOST_PIECES];
} AbiCut;

static inline void abi_add_piece(AbiCut *cut, MachineType type, unsigned offset, unsigned size) {
  cut->types[cut->passing.piece_count] = type;
  cut->passing.pieces[cut->passing.piece_count++] = (AbiPiece){offset, size};
}

// One piece of at least 32 bits.
static inline AbiCut abi_whole(MachineType type, unsigned size) {
  return (AbiCut){{ABI_IN_PIECES, 1, {{0, size}}}, {MAX(type, MT_I32)}};
}

// Integer pieces of a `word` each.
AbiCut abi_in_words(uint64_t size, MachineType word);

// Puts an argument in the argument area, whose slots are a `word` each: a scalar as the pieces of
// `cut`, and anything else as a copy.
AbiPassing abi_add_stack_parts(AbiSignature *signature, const AbiType *type, const AbiCut *cut,
                               uint32_t alignment, MachineType word);

#endif
