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

// A call or a function entry with every place decided. A hidden result pointer is a parameter
// like any other, and also a result where the convention returns it.
typedef struct {
  AbiPart *parameters;
  uint32_t parameter_count;
  uint32_t stack_size; // of the argument area, before rounding
  uint32_t stack_alignment;
  uint8_t integer_registers_used;
  uint8_t vector_registers_used;
  bool is_variadic; // also set for a call without a prototype
  uint8_t result_count;
  AbiPart results[ABI_MOST_RESULTS];
} AbiSignature;

// Fills `signature` for a function of scalars, such as memcpy or __divti3; `result` may be MT_VOID.
// An i128 becomes two i64 parts, the low one first, and an i8 or i16 an i32 that the sender
// extends.
void abi_scalar_signature(AbiSignature *signature, Arena *arena, const Target *target,
                          MachineType result, const MachineType *parameters, uint32_t count);

// ---- The general form: describe each type, then add the result and the parameters in order.

// No convention passes a larger value in registers, so its leaves need not be described.
enum { ABI_LARGEST_DESCRIBED = 64, ABI_MOST_PIECES = 4 };

// All that a convention needs to know of a type. The masks have a bit for each byte.
typedef struct {
  uint64_t size;
  uint32_t alignment;
  MachineType scalar; // void for anything that is not one machine value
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

// Both work on a signature that starts zeroed, but for `parameters`, which has room for
// ABI_MOST_PIECES more parts at each step. The result, unless it is void, comes first.
struct AbiRules {
  AbiPassing (*add_result)(AbiSignature *signature, const AbiType *type, Features features);
  AbiPassing (*add_parameter)(AbiSignature *signature, const AbiType *type, Features features,
                              bool is_named);
  const uint8_t *integer_registers; // that take arguments, in order
  uint8_t integer_register_count;
};

// Adds a part in the next integer register, and returns false if there is none. That is all there
// is to most arguments, so a caller with an i32 or a pointer may try this before add_parameter.
static inline bool abi_take_integer_register(AbiSignature *signature, const AbiRules *rules,
                                             MachineType type) {
  if (signature->integer_registers_used == rules->integer_register_count) return false;
  uint8_t reg = rules->integer_registers[signature->integer_registers_used++];
  signature->parameters[signature->parameter_count++] =
      (AbiPart){.place = ABI_REGISTER, .type = type, .reg = reg};
  return true;
}

static inline AbiType abi_scalar_type(MachineType scalar) {
  return (AbiType){.size = mt_size(scalar), .alignment = mt_size(scalar), .scalar = scalar};
}

#endif
