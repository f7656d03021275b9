// What the files that answer gdb share. The protocol is that of the appendix to gdb's manual.
#ifndef VITRO_DEBUGGER_SERVER_H
#define VITRO_DEBUGGER_SERVER_H

#include "debugger/packets.h"
#include "debugger/session.h"

typedef struct {
  int reg; // NO_REGISTER if the recording does not have it
  unsigned size;
} RemoteRegister;

typedef VECTOR(AddressRange) Points;

typedef struct {
  Session *session;
  Cursor *cursor;
  Recording *recording;
  Connection connection;
  Fields fields; // of the packet in hand
  Buffer reply;  // an empty one says that the packet is not supported
  Buffer last_stop;
  Buffer description;
  VECTOR(RemoteRegister) registers;
  Points software_breakpoints;
  Points hardware_breakpoints;
  Points watches;
  bool tells_software_breaks; // gdb has said that it knows these reasons for a stop
  bool tells_hardware_breaks;
  bool has_left;
} Server;

// ---- remote_registers.c

// Fills in gdb's target description, and the registers in its order, in the session's arena.
void describe_remote_registers(Server *server);

// ---- remote_files.c

typedef void Request(Server *server);

Request transfer_auxiliary_vector, transfer_description, transfer_program_name;
Request open_remote_file, close_remote_file, read_remote_file, describe_remote_file;

#endif
