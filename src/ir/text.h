// The IR as text, for people and for tests. docs/ir.md describes the form.
#ifndef VITRO_IR_TEXT_H
#define VITRO_IR_TEXT_H

#include "base/buffer.h"
#include "ir/ir.h"

// Values and blocks are numbered afresh, in the order of their printing.
void ir_print(Buffer *buffer, const IrFunction *function);

// The words of the text form. Each returns NULL past the last one.
const char *ir_detail_name(IrOp op, unsigned detail); // of a COMPARE or an OVERFLOWS
const char *ir_flag_name(unsigned bit);
const char *ir_attribute_name(unsigned bit);

#endif
