#include "debugger/packets.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/ascii.h"

enum { READ_SIZE = 4096, ESCAPE = '}', ESCAPE_FLIP = 0x20, INTERRUPT = 0x03 };

int packets_listen(const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (!*path || strlen(path) >= sizeof address.sun_path) {
    errno = *path ? ENAMETOOLONG : ENOENT;
    return -1;
  }
  memcpy(address.sun_path, path, strlen(path));
  int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener < 0) return -1;
  mode_t former_mask = umask(S_IRWXG | S_IRWXO);
  bool is_bound = bind(listener, (struct sockaddr *)&address, sizeof address) == 0;
  umask(former_mask);
  if (is_bound && listen(listener, 1) == 0) return listener;
  int cause = errno;
  close(listener);
  errno = cause;
  return -1;
}

Connection packets_accept(int listener, const char *path) {
  Connection connection = {accept4(listener, NULL, NULL, SOCK_CLOEXEC), .acknowledges = true};
  close(listener);
  unlink(path);
  return connection;
}

void packets_close(Connection *connection) {
  close(connection->descriptor);
  buffer_free(&connection->input);
  buffer_free(&connection->sent);
}

static int next_byte(Connection *connection) {
  Buffer *input = &connection->input;
  if (connection->taken == input->length) {
    input->length = connection->taken = 0;
    ssize_t count = read(connection->descriptor, buffer_reserve(input, READ_SIZE), READ_SIZE);
    if (count <= 0) return -1;
    input->length = (size_t)count;
  }
  return (uint8_t)input->bytes[connection->taken++];
}

static bool send_all(const Connection *connection, Text bytes) {
  for (size_t sent = 0; sent < bytes.length;) {
    ssize_t count =
        send(connection->descriptor, bytes.bytes + sent, bytes.length - sent, MSG_NOSIGNAL);
    if (count < 0) return false;
    sent += (size_t)count;
  }
  return true;
}

bool packet_receive(Connection *connection, Buffer *packet) {
  for (int byte; (byte = next_byte(connection)) >= 0;) {
    if (byte == '-' && connection->acknowledges)
      send_all(connection, buffer_contents(&connection->sent));
    connection->is_interrupted |= byte == INTERRUPT;
    if (byte != '$') continue;
    uint8_t sum = 0;
    for (packet->length = 0; (byte = next_byte(connection)) != '#'; sum += (uint8_t)byte) {
      if (byte < 0 || packet->length > LONGEST_PACKET) return false;
      buffer_byte(packet, byte);
    }
    char digits[3] = {0};
    for (size_t i = 0; i + 1 < sizeof digits; i++) digits[i] = (char)next_byte(connection);
    if (!connection->acknowledges) return true; // so it could not be asked for again
    bool is_sound = strtoul(digits, NULL, 16) == sum;
    if (!send_all(connection, is_sound ? TEXT("+") : TEXT("-"))) break;
    if (is_sound) return true;
  }
  return false;
}

bool packet_send(Connection *connection, Text packet) {
  Buffer *framed = &connection->sent;
  framed->length = 0;
  buffer_byte(framed, '$');
  for (size_t i = 0; i < packet.length; i++) {
    bool is_special = packet.bytes[i] && strchr("$#}*", packet.bytes[i]);
    if (is_special) buffer_byte(framed, ESCAPE);
    buffer_byte(framed, is_special ? packet.bytes[i] ^ ESCAPE_FLIP : packet.bytes[i]);
  }
  uint8_t sum = 0;
  for (size_t i = 1; i < framed->length; i++) sum += (uint8_t)framed->bytes[i];
  buffer_format(framed, "#%02x", sum);
  return send_all(connection, buffer_contents(framed));
}

static bool has_input(const Connection *connection) {
  return connection->taken < connection->input.length ||
         poll(&(struct pollfd){connection->descriptor, .events = POLLIN}, 1, 0) > 0;
}

// A packet that comes early stops the program too, and is answered after that.
bool packets_ask_to_stop(Connection *connection) {
  while (!connection->is_interrupted && has_input(connection)) {
    int byte = next_byte(connection);
    connection->taken -= byte == '$';
    connection->is_interrupted = byte != '+';
  }
  return connection->is_interrupted;
}

// ---- Fields

static void end_field(Fields *fields, const char *separators) {
  if (!*fields->rest) return;
  fields->is_malformed |= !strchr(separators, *fields->rest++);
}

uint64_t fields_take_number(Fields *fields, const char *separators) {
  uint64_t number = 0;
  fields->is_malformed |= digit_value(*fields->rest) == NOT_A_DIGIT;
  for (; digit_value(*fields->rest) != NOT_A_DIGIT; fields->rest++) {
    fields->is_malformed |= number > UINT64_MAX / 16;
    number = number * 16 + digit_value(*fields->rest);
  }
  end_field(fields, separators);
  return number;
}

// "xx" is a byte that the client was told nothing of. The bytes are followed by a NUL.
Text fields_take_bytes(Fields *fields, const char *separators, Arena *arena) {
  size_t count = strspn(fields->rest, "0123456789abcdefABCDEFx") / 2;
  char *bytes = arena_zeroed(arena, count + 1);
  for (size_t i = 0; i < count; i++, fields->rest += 2)
    bytes[i] = (char)(digit_value(fields->rest[0]) % 16 * 16 + digit_value(fields->rest[1]) % 16);
  end_field(fields, separators);
  return (Text){bytes, count};
}

bool fields_take_name(Fields *fields, const char *name) {
  size_t length = strlen(name);
  if (strncmp(fields->rest, name, length) != 0 || !strchr(":;,", fields->rest[length]))
    return false;
  fields->rest += length + (fields->rest[length] != '\0');
  return true;
}

void fields_skip(Fields *fields, const char *separators) {
  fields->rest += strcspn(fields->rest, separators);
  end_field(fields, separators);
}
