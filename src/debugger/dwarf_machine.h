// The stack machine that runs DWARF's expressions against a recorded program.
#ifndef VITRO_DEBUGGER_DWARF_MACHINE_H
#define VITRO_DEBUGGER_DWARF_MACHINE_H

#include "debugger/value.h"
#include "inspect/entries.h"

typedef enum {
  SPOT_MEMORY,
  SPOT_REGISTER,
  SPOT_NUMBER,
  SPOT_BYTES,
  SPOT_POINTER, // to something that is not in memory
  SPOT_NONE
} SpotKind;

// Where an expression with no pieces says that a value is.
typedef struct {
  SpotKind kind;
  Wide number;          // the address, the register or the value
  const DataType *type; // of the value; NULL if that is DWARF's plain word
  Dwarf_Block block;
  const Dwarf_Op *step; // that gives the pointer
} Spot;

// The attribute's expression for the code that the inquiry's frame is at. False if it has none.
bool expression_here(const Inquiry *inquiry, Dwarf_Attribute *attribute, Dwarf_Op **steps,
                     size_t *count);

// The steps are the attribute's.
Spot run_expression(Inquiry *inquiry, Dwarf_Attribute *attribute, const Dwarf_Op *steps,
                    size_t count);

// The number that an expression comes to; if it names a register, that register's contents.
bool run_for_number(Inquiry *inquiry, Dwarf_Attribute *attribute, uint64_t *number);

#endif
