// Finds the variables of a recorded program by their DWARF.
#ifndef VITRO_DEBUGGER_LOCATE_H
#define VITRO_DEBUGGER_LOCATE_H

#include "debugger/value.h"
#include "inspect/entries.h"

// The variable's value in the inquiry's frame, which may be missing in whole or in part.
Value locate_variable(Inquiry *inquiry, Dwarf_Die *variable, const DataType *type);

// An attribute that may be a constant, an expression or another variable, as an array's bound is.
bool locate_number(Inquiry *inquiry, Dwarf_Attribute *attribute, uint64_t *number);

// The address of a thread-local variable that is `offset` bytes into a module's block.
uint64_t locate_thread_local(Inquiry *inquiry, int module, uint64_t offset);

#endif
