// Choosing the decoder for a machine.
#include <elf.h>

#include "disassemble/decoder.h"

struct Disassembler {
  X86Decoder *x86;
  Aarch64Decoder *aarch64;
};

Disassembler *disassembler_new(uint16_t machine, AsmSyntax syntax) {
  if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64) return NULL;
  Disassembler *disassembler = heap_zeroed(1, sizeof *disassembler);
  if (machine == EM_AARCH64) {
    disassembler->aarch64 = aarch64_decoder_new();
  } else {
    disassembler->x86 = x86_decoder_new(machine == EM_X86_64, syntax);
  }
  return disassembler;
}

void disassembler_free(Disassembler *disassembler) {
  if (!disassembler) return;
  if (disassembler->aarch64) aarch64_decoder_close(disassembler->aarch64);
  heap_free(disassembler->aarch64);
  heap_free(disassembler->x86);
  heap_free(disassembler);
}

Decoded disassemble(Disassembler *disassembler, Text code, uint64_t address, Buffer *out) {
  return disassembler->x86 ? x86_decode(disassembler->x86, code, address, out)
                           : aarch64_decode(disassembler->aarch64, code, address, out);
}

void disassemble_insert_address(Buffer *out, size_t start, const Decoded *decoded, Text text) {
  size_t at = start + decoded->address_at;
  size_t rest = out->length - at;
  buffer_extend(out, text.length);
  memmove(out->bytes + at + text.length, out->bytes + at, rest);
  memcpy(out->bytes + at, text.bytes, text.length);
}
