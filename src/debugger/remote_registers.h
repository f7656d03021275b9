// A processor's registers as gdb wants them over its remote protocol.
#ifndef VITRO_DEBUGGER_REMOTE_REGISTERS_H
#define VITRO_DEBUGGER_REMOTE_REGISTERS_H

#include "debugger/session.h"

typedef struct {
  int reg; // NO_REGISTER if the recording does not have it; then it reads as zero
  unsigned size;
} RemoteRegister;

typedef VECTOR(RemoteRegister) RemoteRegisters;

// Appends gdb's target description, and returns the registers in its order, in the session's arena.
RemoteRegisters describe_remote_registers(Session *session, Buffer *out);

#endif
