// A target for gdb's `target remote`, which can run backwards.
//
// gdb fetches the program and its libraries from the recording, so it needs no files of its own,
// and no other file can be had this way. The program's exit is shown as the end of the history, not
// as the death of a process, so that one can go back from there.
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "debugger/packets.h"
#include "debugger/remote_registers.h"

enum { REMOTE_STAT_SIZE = 64, REMOTE_SIZE_END = 36 };

typedef VECTOR(AddressRange) Points;

typedef struct {
  Session *session;
  Cursor *cursor;
  Recording *recording;
  Connection connection;
  Buffer reply;
  Buffer description;
  RemoteRegisters registers;
  Points software_breakpoints;
  Points hardware_breakpoints;
  Points watches;
  bool tells_software_breaks; // gdb has said that it knows these reasons for a stop
  bool tells_hardware_breaks;
  bool has_left;
} Server;

// ---- Fields

// Also takes the separator after it.
static uint64_t take_number(const char **text) {
  char *end;
  uint64_t number = strtoull(*text, &end, 16);
  *text = end + (*end != '\0');
  return number;
}

static Text take_bytes(Server *server, const char *text) {
  size_t count = strspn(text, "0123456789abcdefABCDEF") / 2;
  char *bytes = arena_zeroed(&server->session->arena, count + MAX_REGISTER_SIZE);
  for (size_t i = 0; i < count; i++)
    bytes[i] = (char)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
  return (Text){bytes, count};
}

static void reply_in_hexadecimal(Server *server, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    buffer_hexadecimal(&server->reply, ((const uint8_t *)bytes)[i], 2);
}

static void reply(Server *server, const char *text) { buffer_string(&server->reply, text); }

static void print_in_gdb(Server *server, const char *text) {
  reply(server, "O");
  reply_in_hexadecimal(server, text, strlen(text));
  packet_send(&server->connection, buffer_contents(&server->reply));
  server->reply.length = 0;
}

static Text slice(Text whole, uint64_t offset, uint64_t length) {
  offset = MIN(offset, whole.length);
  length = MIN(length, LONGEST_PACKET / 4);
  return (Text){whole.bytes + offset, MIN(length, whole.length - offset)};
}

// ---- State

static void reply_with_register(Server *server, RemoteRegister remote) {
  uint8_t bytes[MAX_REGISTER_SIZE] = {0};
  if (remote.reg != NO_REGISTER) {
    const RegisterInfo *info = &server->session->debuggee.cpu->registers[remote.reg];
    memcpy(bytes, cursor_registers(server->cursor)->bytes + info->offset, info->size);
  }
  reply_in_hexadecimal(server, bytes, remote.size);
}

static void read_registers(Server *server, const char *rest) {
  (void)rest;
  for (uint32_t i = 0; i < server->registers.count; i++)
    reply_with_register(server, server->registers.items[i]);
}

static void read_register(Server *server, const char *rest) {
  uint64_t number = take_number(&rest);
  if (number < server->registers.count)
    reply_with_register(server, server->registers.items[number]);
  else
    reply(server, "E01");
}

// gdb cannot be asked to confirm, so the past may be changed only after `set confirm off` here.
static bool may_change(const Server *server) {
  return !server->session->confirms || !cursor_is_in_the_past(server->cursor);
}

// Writing the value that it has changes nothing, and so is allowed in the past too.
static bool set_register(Server *server, int reg, const void *bytes) {
  if (reg == NO_REGISTER) return true;
  const RegisterInfo *info = &server->session->debuggee.cpu->registers[reg];
  return memcmp(cursor_registers(server->cursor)->bytes + info->offset, bytes, info->size) == 0 ||
         (may_change(server) && !cursor_set_register(server->cursor, reg, bytes));
}

static void write_register(Server *server, const char *rest) {
  uint64_t number = take_number(&rest);
  Text bytes = take_bytes(server, rest);
  bool is_done = number < server->registers.count &&
                 bytes.length == server->registers.items[number].size &&
                 set_register(server, server->registers.items[number].reg, bytes.bytes);
  reply(server, is_done ? "OK" : "E01");
}

static void write_registers(Server *server, const char *rest) {
  Text bytes = take_bytes(server, rest);
  size_t offset = 0;
  for (uint32_t i = 0; i < server->registers.count; i++) offset += server->registers.items[i].size;
  bool is_done = offset == bytes.length;
  for (uint32_t i = server->registers.count; is_done && i-- > 0;) {
    offset -= server->registers.items[i].size;
    is_done = set_register(server, server->registers.items[i].reg, bytes.bytes + offset);
  }
  reply(server, is_done ? "OK" : "E01");
}

static void read_memory(Server *server, const char *rest) {
  uint8_t bytes[LONGEST_PACKET / 2];
  uint64_t address = take_number(&rest);
  uint64_t length = take_number(&rest);
  size_t count = cursor_read(server->cursor, address, bytes, MIN(length, sizeof bytes));
  reply_in_hexadecimal(server, bytes, count);
  if (!count) reply(server, "E01");
}

static void write_memory(Server *server, const char *rest) {
  uint64_t address = take_number(&rest);
  uint64_t length = take_number(&rest);
  Text bytes = take_bytes(server, rest);
  bool is_done =
      bytes.length == length &&
      (!length || (may_change(server) && !cursor_set_memory(server->cursor, address, bytes)));
  reply(server, is_done ? "OK" : "E01");
}

// ---- Running

// Asking twice is the same as asking once. Any other kind gets the empty reply of "not supported".
static void change_point(Server *server, const char *rest, bool inserts) {
  Points *const kinds[] = {&server->software_breakpoints, &server->hardware_breakpoints,
                           &server->watches};
  uint64_t kind = take_number(&rest);
  if (kind >= COUNT_OF(kinds)) return;
  Points *points = kinds[kind];
  AddressRange range = {.start = take_number(&rest)};
  range.end = range.start + (points == &server->watches ? take_number(&rest) : 1);
  for (uint32_t i = 0; i < points->count; i++) {
    if (memcmp(&points->items[i], &range, sizeof range) == 0) points->items[i] = VECTOR_POP(points);
  }
  if (inserts) VECTOR_PUSH(points, range);
  reply(server, "OK");
}

static void insert_point(Server *server, const char *rest) { change_point(server, rest, true); }
static void remove_point(Server *server, const char *rest) { change_point(server, rest, false); }

// gdb has numbers of its own for signals.
static int remote_signal(int signal) {
  static const uint8_t renumbered[] = {
      [SIGBUS] = 10, [SIGUSR1] = 30, [SIGUSR2] = 31, [SIGSTKFLT] = 143,
      [SIGIO] = 23,  [SIGPWR] = 32,  [SIGSYS] = 12};
  enum { UNKNOWN = 143 };
  if (signal < 0 || signal >= (int)COUNT_OF(renumbered)) return UNKNOWN;
  return renumbered[signal] ? renumbered[signal] : signal;
}

static void report_end(Server *server) {
  const Ending *ending = recording_ending(server->recording);
  print_in_gdb(server, arena_format(&server->session->arena, "The recording ends here: %s.\n",
                                    ending->text));
  if (ending->kind == ENDING_SIGNAL)
    buffer_format(&server->reply, "T%02x", remote_signal(ending->status));
  else
    buffer_format(&server->reply, "T%02xreplaylog:end;", SIGTRAP);
}

// An AArch64 processor stops before a watched write, and gdb then steps over that itself.
static void report_write(Server *server, Direction direction, AddressRange watch) {
  if (server->session->debuggee.target->architecture == ARCH_AARCH64)
    (direction == FORWARDS ? cursor_backward : cursor_forward)(server->cursor);
  buffer_format(&server->reply, "watch:%" PRIx64 ";", watch.start);
}

static void resume(Server *server, Direction direction, bool is_one_step) {
  VECTOR(uint64_t) addresses = {0};
  const Points *const kinds[] = {&server->software_breakpoints, &server->hardware_breakpoints};
  for (size_t kind = 0; !is_one_step && kind < COUNT_OF(kinds); kind++) {
    for (uint32_t i = 0; i < kinds[kind]->count; i++)
      VECTOR_PUSH_IN(&server->session->arena, &addresses, kinds[kind]->items[i].start);
  }
  Search search = {addresses.items, addresses.count, server->watches.items, server->watches.count,
                   is_one_step ? UINT32_MAX : 0};
  Found found = cursor_search(server->cursor, direction, &search);
  if (found.kind == FOUND_NOTHING && direction == FORWARDS) {
    report_end(server);
    return;
  }
  buffer_format(&server->reply, "T%02x", found.kind == FOUND_INTERRUPTED ? SIGINT : SIGTRAP);
  if (found.kind == FOUND_NOTHING) reply(server, "replaylog:begin;");
  if (found.kind == FOUND_WRITE)
    report_write(server, direction, server->watches.items[found.index]);
  bool is_software = found.index < server->software_breakpoints.count;
  if (found.kind == FOUND_BREAKPOINT &&
      (is_software ? server->tells_software_breaks : server->tells_hardware_breaks))
    reply(server, is_software ? "swbreak:;" : "hwbreak:;");
}

// "c" and "s" may have an address to go on from, and "C" and "S" a signal before that. The only
// signal that gdb can have to pass on is the one that ends the recording.
static void resume_forwards(Server *server, const char *packet) {
  const char *rest = packet + 1;
  if (*packet == 'C' || *packet == 'S') take_number(&rest);
  if (*rest && !set_register(server, server->session->debuggee.cpu->counter,
                             &(uint64_t){take_number(&rest)}))
    reply(server, "E01");
  else
    resume(server, FORWARDS, *packet == 's' || *packet == 'S');
}

static bool may_go_on(void *context, Time reached) {
  (void)reached;
  const Server *server = context;
  return !packets_are_waiting(&server->connection) && !server->session->options->end_progress();
}

// ---- Files

// The auxiliary vector follows the arguments and the environment on the first stack.
static Text auxiliary_vector(Server *server) {
  enum { MOST_ENTRIES = 64 };
  Debuggee *debuggee = &server->session->debuggee;
  size_t size = debuggee->cpu->address_size;
  Cursor *scout = debuggee_scout(debuggee);
  cursor_go_to(scout, 0);
  uint64_t address = cursor_sp(scout) + size;
  uint64_t word = 0;
  for (int lists = 2; lists > 0 && cursor_read(scout, address, &word, size); address += size)
    lists -= !word;
  size_t entry_size = 2 * size;
  char *entries = arena_zeroed(&server->session->arena, (MOST_ENTRIES + 1) * entry_size);
  cursor_read(scout, address, entries, MOST_ENTRIES * entry_size);
  debuggee_drop_scout(debuggee);
  size_t length = 0;
  while (load32(entries + length)) length += entry_size;
  return (Text){entries, length + entry_size};
}

static void transfer(Server *server, const char *rest) {
  Text object = text_of(rest);
  Text whole = {0};
  if (text_starts_with(object, "auxv:read::")) {
    whole = auxiliary_vector(server);
  } else if (text_starts_with(object, "features:read:target.xml:")) {
    whole = buffer_contents(&server->description);
  } else if (text_starts_with(object, "exec-file:read:")) {
    whole = text_of(
        arena_format(&server->session->arena, "/%s", recording_module(server->recording, 0)->name));
  } else if (text_starts_with(object, "auxv:read:") || text_starts_with(object, "features:read:")) {
    reply(server, "E00"); // there is no such annex
  }
  if (!whole.bytes) return;
  rest = strrchr(rest, ':') + 1;
  uint64_t offset = take_number(&rest);
  Text part = slice(whole, offset, take_number(&rest));
  reply(server, offset + part.length < whole.length ? "m" : "l");
  buffer_text(&server->reply, part);
}

// A file's descriptor is its module's number.
static void open_file(Server *server, const char *rest) {
  const char *name = basename(take_bytes(server, rest).bytes);
  rest += strcspn(rest, ",");
  rest += *rest == ',';
  bool is_for_reading = take_number(&rest) == 0;
  for (uint32_t i = 0; is_for_reading && i < recording_module_count(server->recording); i++) {
    if (strcmp(recording_module(server->recording, i)->name, name) != 0) continue;
    buffer_format(&server->reply, "F%x", i);
    return;
  }
  buffer_format(&server->reply, "F-1,%x", is_for_reading ? ENOENT : EROFS);
}

static Text take_file(Server *server, const char **rest) {
  uint64_t module = take_number(rest);
  return module < recording_module_count(server->recording)
             ? recording_module(server->recording, (uint32_t)module)->bytes
             : TEXT("");
}

static void reply_with_data(Server *server, Text data) {
  buffer_format(&server->reply, "F%zx;", data.length);
  buffer_text(&server->reply, data);
}

static void read_file(Server *server, const char *rest) {
  Text file = take_file(server, &rest);
  uint64_t length = take_number(&rest);
  reply_with_data(server, slice(file, take_number(&rest), length));
}

// Only the size is filled in. It is big-endian.
static void describe_file(Server *server, const char *rest) {
  char status[REMOTE_STAT_SIZE] = {0};
  store64(status + REMOTE_SIZE_END - sizeof(uint64_t),
          __builtin_bswap64(take_file(server, &rest).length));
  reply_with_data(server, (Text){status, sizeof status});
}

// ---- The conversation

static void exchange_features(Server *server, const char *rest) {
  server->tells_software_breaks = strstr(rest, "swbreak+");
  server->tells_hardware_breaks = strstr(rest, "hwbreak+");
  reply(server, "PacketSize=8000;QStartNoAckMode+;swbreak+;hwbreak+;ReverseStep+;ReverseContinue+;"
                "qXfer:features:read+;qXfer:auxv:read+;qXfer:exec-file:read+");
}

static void leave(Server *server, const char *rest) {
  (void)rest;
  server->has_left = true;
  reply(server, "OK");
}

static void answer(Server *server, const char *packet) {
  static const struct {
    const char *start;
    void (*handle)(Server *server, const char *rest);
    const char *reply;
  } requests[] = {
      {"qSupported", .handle = exchange_features},
      {"QStartNoAckMode", .reply = "OK"},
      {"?", .reply = "S05"},
      {"H", .reply = "OK"},
      {"T", .reply = "OK"},
      {"D", .handle = leave},
      {"vKill", .handle = leave},
      {"qAttached", .reply = "0"},
      {"vFile:setfs:", .reply = "F0"},
      {"vFile:close:", .reply = "F0"},
      {"vFile:open:", .handle = open_file},
      {"vFile:pread:", .handle = read_file},
      {"vFile:fstat:", .handle = describe_file},
      {"qXfer:", .handle = transfer},
      {"g", .handle = read_registers},
      {"G", .handle = write_registers},
      {"p", .handle = read_register},
      {"P", .handle = write_register},
      {"m", .handle = read_memory},
      {"M", .handle = write_memory},
      {"Z", .handle = insert_point},
      {"z", .handle = remove_point},
  };
  if (strcmp(packet, "bc") == 0 || strcmp(packet, "bs") == 0)
    resume(server, BACKWARDS, packet[1] == 's');
  if (*packet && strchr("cCsS", *packet)) resume_forwards(server, packet);
  for (size_t i = 0; i < COUNT_OF(requests); i++) {
    if (!text_starts_with(text_of(packet), requests[i].start)) continue;
    if (requests[i].handle)
      requests[i].handle(server, packet + strlen(requests[i].start));
    else
      reply(server, requests[i].reply);
  }
}

static void converse(Server *server) {
  Buffer packet = {0};
  for (bool goes_on = true; goes_on && packet_receive(&server->connection, &packet);) {
    ArenaMark mark = arena_mark(&server->session->arena);
    const char *text = buffer_terminated(&packet);
    server->reply.length = 0;
    answer(server, text);
    goes_on = *text != 'k' && packet_send(&server->connection, buffer_contents(&server->reply)) &&
              !server->has_left;
    if (strcmp(text, "QStartNoAckMode") == 0) server->connection.acknowledges = false;
    arena_rewind(&server->session->arena, mark);
  }
  buffer_free(&packet);
}

void serve_gdb(Session *session, const char *socket_path) {
  int listener = packets_listen(socket_path);
  DEMAND(session, listener >= 0, "Cannot listen on %s: %s.", socket_path, strerror(errno));
  PRINT(session, "Waiting for gdb: target remote %s\n", socket_path);
  session_flush(session);
  Server server = {session, session->cursor, session->debuggee.run->recording,
                   .connection = packets_accept(listener, socket_path)};
  DEMAND(session, server.connection.descriptor >= 0, "No gdb has connected.");
  debuggee_drop_scout(&session->debuggee);
  server.registers = describe_remote_registers(session, &server.description);
  recording_set_progress(server.recording, may_go_on, &server);
  converse(&server);
  recording_set_progress(server.recording, NULL, NULL);
  packets_close(&server.connection);
  buffer_free(&server.reply);
  buffer_free(&server.description);
  VECTOR_FREE(&server.software_breakpoints);
  VECTOR_FREE(&server.hardware_breakpoints);
  VECTOR_FREE(&server.watches);
}
