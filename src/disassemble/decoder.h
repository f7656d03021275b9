// What the files of disassemble/ share: one decoder for each kind of processor.
#ifndef VITRO_DISASSEMBLE_DECODER_H
#define VITRO_DISASSEMBLE_DECODER_H

#include "disassemble/disassemble.h"

typedef struct X86Decoder X86Decoder;
typedef struct Aarch64Decoder Aarch64Decoder;

// Both kinds are freed by heap_free, the second after aarch64_decoder_close.
X86Decoder *x86_decoder_new(bool is_64_bit, AsmSyntax syntax);
Aarch64Decoder *aarch64_decoder_new(void);
void aarch64_decoder_close(Aarch64Decoder *decoder);

Decoded x86_decode(X86Decoder *decoder, Text code, uint64_t address, Buffer *out);
Decoded aarch64_decode(Aarch64Decoder *decoder, Text code, uint64_t address, Buffer *out);

#endif
