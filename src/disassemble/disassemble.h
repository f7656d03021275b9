// From machine code to text, one instruction at a time, spelt as GNU objdump spells it.
//
// Zydis decodes x86 and Capstone decodes AArch64. One thread uses a Disassembler at a time.
#ifndef VITRO_DISASSEMBLE_DISASSEMBLE_H
#define VITRO_DISASSEMBLE_DISASSEMBLE_H

#include "base/buffer.h"
#include "target/target.h"

typedef struct Disassembler Disassembler;

// `machine` is EM_X86_64, EM_386 or EM_AARCH64. Returns NULL for any other.
Disassembler *disassembler_new(uint16_t machine, AsmSyntax syntax);
void disassembler_free(Disassembler *disassembler);

typedef enum __attribute__((packed)) {
  DECODED_OTHER,
  DECODED_CALL,
  DECODED_JUMP,
  DECODED_BRANCH, // a conditional jump
  DECODED_RETURN,
  DECODED_INVALID
} DecodedKind;

// An operand in memory. The names are lower case with no "%", last for ever, and may be NULL.
typedef struct {
  const char *base;
  const char *index;
  int64_t displacement;
  uint16_t size; // of the access in bytes; zero where it is unknown or there is none, as for lea
  bool is_present;
} DecodedMemory;

typedef struct {
  uint8_t length; // never zero
  DecodedKind kind;
  bool has_target;    // a direct jump or call, or an AArch64 operand relative to the instruction
  bool has_reference; // an x86 address relative to rip
  uint64_t address;   // which either one comes to
  DecodedMemory memory;

  // Offsets from the start of the text.
  uint16_t name_end;   // of the prefixes and the mnemonic
  uint16_t address_at; // where the text of `address` belongs
} Decoded;

// Decodes the instruction that starts `code`, which is not empty and is at `address`, and appends
// its text to `out`. The text leaves out Decoded.address, since only the caller knows what is
// there: it ends in "call   " or in "# ", or has an AArch64 comment after the place.
Decoded disassemble(Disassembler *disassembler, Text code, uint64_t address, Buffer *out);

// A field of an AArch64 instruction.
static inline unsigned bits_at(uint32_t word, unsigned low, unsigned count) {
  return word >> low & ((1U << count) - 1);
}

// Finds the address of an AArch64 branch, adr, adrp or load of a literal that is at `address`.
bool aarch64_target(uint32_t word, uint64_t address, uint64_t *target);

// Completes the text that started at offset `start` of `out`, with "1040 <printf@plt>" or the like.
void disassemble_insert_address(Buffer *out, size_t start, const Decoded *decoded, Text text);

#endif
