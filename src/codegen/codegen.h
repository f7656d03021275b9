// The back end's front door: IR goes in, and an object or assembly text comes out.
//
// Functions are compiled on any thread, in any order. They are then emitted one at a time in an
// order that the caller fixes, so the output never depends on how many threads there were.
#ifndef VITRO_CODEGEN_CODEGEN_H
#define VITRO_CODEGEN_CODEGEN_H

#include "base/buffer.h"
#include "base/diag.h"
#include "ir/ir.h"

typedef struct McFunction McFunction;
typedef struct Object Object;
typedef struct Emitter Emitter;

// Legalises, selects, allocates and frames one function, changing it on the way. The result lives
// in the function's arena. Returns NULL after an error.
McFunction *codegen_function(IrFunction *function, Diagnostics *diag);

// The registers that the finished function never changes on its way back to a caller.
RegisterSet spared_registers(const McFunction *function);

// With a `text` buffer the emitter writes assembly there; with NULL it makes an object.
Emitter *emitter_new(const CodeOptions *options, const char *source_name, Buffer *text,
                     Diagnostics *diag);
void emitter_free(Emitter *emitter);

// These two may run while the unit is still being parsed. They keep nothing of their arguments
// but the globals.
void emit_function(Emitter *emitter, McFunction *function);
void emit_top_level_asm(Emitter *emitter, Text text, SourceLoc loc);

// The rest need the whole unit. This one emits each variable and alias that is not discardable.
void emit_variables(Emitter *emitter, const GlobalList *globals);

// Returns a discardable function that something emitted refers to, each one once, or NULL when
// there is none for now. Discardable data is emitted on the way.
Global *emitter_next_wanted(Emitter *emitter);

// Completes the output. Returns the finished object, which the emitter still owns, or NULL for
// text and after an error.
Object *emitter_finish(Emitter *emitter, const GlobalList *globals);

#endif
