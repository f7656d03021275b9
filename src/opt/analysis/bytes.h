// Values seen as the bytes that memory would hold.
#ifndef VITRO_OPT_ANALYSIS_BYTES_H
#define VITRO_OPT_ANALYSIS_BYTES_H

#include "opt/pass.h"

// Whether the two functions below can reach a part of this type at this offset.
bool can_extract_bytes(MachineType whole, uint32_t offset, MachineType part);

IrValue extract_bytes(IrBuilder *builder, IrValue whole, uint32_t offset, MachineType type);
IrValue insert_bytes(IrBuilder *builder, IrValue whole, uint32_t offset, IrValue part);

// For some of the bytes that a plain load or store reaches.
static inline IrAccess access_to_part(const IrInst *whole, uint32_t offset) {
  return (IrAccess){whole->c, (uint8_t)lowest_bit(offset | 1U << whole->detail), 0};
}

// Reads some of a plain load's bytes, just before it.
IrValue load_again(IrFunction *function, IrValue load, uint32_t offset, MachineType type);

// The constant whose every byte is the constant `byte`.
IrValue repeated_byte(IrFunction *function, MachineType type, IrValue byte);

// What a load from a GLOBAL gives if that never changes, or 0.
IrValue constant_at(const Pass *pass, IrValue address, MachineType type);

// The string that starts at an address in constant data, without its NUL.
bool constant_string_at(const Pass *pass, IrValue address, Text *string);

#endif
