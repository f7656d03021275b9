// The framing of gdb's remote protocol, on a Unix socket that takes one connection.
#ifndef VITRO_DEBUGGER_PACKETS_H
#define VITRO_DEBUGGER_PACKETS_H

#include "base/buffer.h"

enum { LONGEST_PACKET = 1 << 16 };

typedef struct {
  int descriptor;
  bool acknowledges;
  Buffer input; // what has been read and not yet taken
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

// Whether the client has sent anything, as it does for Ctrl-C, or has gone.
bool packets_are_waiting(const Connection *connection);

#endif
