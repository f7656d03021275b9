// The parts of the x86 back ends that follow selection.
#ifndef VITRO_CODEGEN_X86_BACKEND_H
#define VITRO_CODEGEN_X86_BACKEND_H

#include "codegen/backend.h"
#include "isel/x86/x86.h"

FlagEffect x86_flag_effect(const McInst *inst);
void x86_polish(McFunction *function, const McFlow *flow);
void x86_end_guarded_call(McInst *call, const Cursor *returned, const Cursor *pad);
bool x86_add_frame(McFunction *function);
const char *x86_expand_asm(Buffer *text, const Output *output, const AsmInstance *instance);

#endif
