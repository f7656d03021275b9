// The packets of gdb's remote protocol and their fields, on a Unix socket that takes one
// connection.
#ifndef VITRO_DEBUGGER_PACKETS_H
#define VITRO_DEBUGGER_PACKETS_H

#include "base/arena.h"
#include "base/buffer.h"

enum { LONGEST_PACKET = 1 << 16 };

typedef struct {
  int descriptor;
  bool acknowledges;
  bool is_interrupted; // by a Ctrl-C that has yet to stop the program
  Buffer input;        // what has been read and not yet taken
  size_t taken;
  Buffer sent; // the latest packet, which may be asked for again
} Connection;

// Makes the socket, which only its owner may use, and returns its descriptor; or else -1, with the
// cause in errno. An existing file is never replaced.
int packets_listen(const char *path);

// Waits for a client, and then removes the socket. The descriptor is -1 if none came.
Connection packets_accept(int listener, const char *path);
void packets_close(Connection *connection);

// Both return false once the other side has gone. A packet with a wrong checksum is asked for
// again.
bool packet_receive(Connection *connection, Buffer *packet);
bool packet_send(Connection *connection, Text packet);

// Whether the program is to stop: the client has sent Ctrl-C, now or while it was stopped, or has
// gone.
bool packets_ask_to_stop(Connection *connection);

// What is left of a packet. A fault in it is sticky, so a caller checks once, before it acts.
typedef struct {
  const char *rest;
  bool is_malformed;
} Fields;

// Each takes a field in hexadecimal, and what follows it: one of `separators`, or else the end.
uint64_t fields_take_number(Fields *fields, const char *separators);
Text fields_take_bytes(Fields *fields, const char *separators, Arena *arena);

// Takes a name if it is all of the next field, or fields.
bool fields_take_name(Fields *fields, const char *name);

// Passes over the next field, whatever it holds.
void fields_skip(Fields *fields, const char *separators);

#endif
