// The IR as text, for people and for tests. docs/ir.md describes the form.
#ifndef VITRO_IR_TEXT_H
#define VITRO_IR_TEXT_H

#include "base/buffer.h"
#include "ir/ir.h"

// Values and blocks are numbered afresh, in the order of their printing.
void ir_print(Buffer *buffer, const IrFunction *function);

typedef struct {
  GlobalList globals; // on the heap
  VECTOR(IrFunction *) functions;
} IrModule;

// Fills a zeroed module, which refers to `text`. Returns what is wrong with the text, or NULL; the
// functions are still to be verified.
const char *ir_parse(IrModule *module, const char *text, const CodeOptions *options, Arena *arena);

// The words of the text form. Each returns NULL past the last one.
const char *ir_detail_name(IrOp op, unsigned detail); // of a COMPARE or an OVERFLOWS
const char *ir_flag_name(unsigned bit);
const char *ir_attribute_name(unsigned bit);

#endif
