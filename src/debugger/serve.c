// A target for gdb's `target remote`, which can run backwards.
//
// The program's exit is shown as the end of the history, not as the death of a process, so that one
// can go back from there.
#include <errno.h>
#include <signal.h>

#include "debugger/locate.h"
#include "debugger/server.h"

// ---- Fields

static uint64_t take_number(Server *server, const char *separators) {
  return fields_take_number(&server->fields, separators);
}

// They are the last field, and there must be `count` of them.
static Text take_bytes(Server *server, uint64_t count) {
  Text bytes = fields_take_bytes(&server->fields, "", &server->session->arena);
  server->fields.is_malformed |= bytes.length != count;
  return bytes;
}

static void reply_in_hexadecimal(Server *server, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    buffer_hexadecimal(&server->reply, ((const uint8_t *)bytes)[i], 2);
}

static void reply(Server *server, const char *text) { buffer_string(&server->reply, text); }

// `cause` is an errno, or zero for success.
static void reply_with_outcome(Server *server, int cause) {
  if (cause)
    buffer_format(&server->reply, "E%02x", cause);
  else
    reply(server, "OK");
}

// Returns false after replying with an error.
static bool is_well_formed(Server *server) {
  if (server->fields.is_malformed) reply_with_outcome(server, EINVAL);
  return !server->fields.is_malformed;
}

static void print_in_gdb(Server *server, const char *text) {
  reply(server, "O");
  reply_in_hexadecimal(server, text, strlen(text));
  packet_send(&server->connection, buffer_contents(&server->reply));
  server->reply.length = 0;
}

// ---- State

// gdb shows a register of "x"s as unavailable.
static void reply_with_register(Server *server, RemoteRegister remote) {
  if (remote.reg == NO_REGISTER) {
    buffer_fill(&server->reply, 'x', (size_t)2 * remote.size);
    return;
  }
  const RegisterInfo *info = &server->session->debuggee.cpu->registers[remote.reg];
  uint8_t bytes[MAX_REGISTER_SIZE] = {0};
  memcpy(bytes, cursor_registers(server->cursor)->bytes + info->offset, info->size);
  reply_in_hexadecimal(server, bytes, remote.size);
}

static void read_registers(Server *server) {
  for (uint32_t i = 0; i < server->registers.count; i++)
    reply_with_register(server, server->registers.items[i]);
}

static RemoteRegister take_register(Server *server, const char *separators) {
  uint64_t number = take_number(server, separators);
  server->fields.is_malformed |= number >= server->registers.count;
  return server->registers.items[number % server->registers.count];
}

static void read_register(Server *server) {
  RemoteRegister remote = take_register(server, "");
  if (is_well_formed(server)) reply_with_register(server, remote);
}

// gdb cannot be asked to confirm, so the past may be changed only after `set confirm off` here.
static bool may_change(const Server *server) {
  return !server->session->confirms || !cursor_is_in_the_past(server->cursor);
}

// Writing the value that it has changes nothing, and so is allowed in the past too. gdb writes
// `orig_rax` along with the counter, so a register that the recording lacks takes any value.
static bool set_register(Server *server, RemoteRegister remote, const void *value) {
  if (remote.reg == NO_REGISTER) return true;
  const RegisterInfo *info = &server->session->debuggee.cpu->registers[remote.reg];
  const uint8_t *old = cursor_registers(server->cursor)->bytes + info->offset;
  uint8_t bytes[MAX_REGISTER_SIZE] = {0};
  memcpy(bytes, value, remote.size);
  return memcmp(old, bytes, MIN(info->size, remote.size)) == 0 ||
         (may_change(server) && !cursor_set_register(server->cursor, remote.reg, bytes));
}

static void write_register(Server *server) {
  RemoteRegister remote = take_register(server, "=");
  Text bytes = take_bytes(server, remote.size);
  if (is_well_formed(server))
    reply_with_outcome(server, set_register(server, remote, bytes.bytes) ? 0 : EPERM);
}

static void write_registers(Server *server) {
  size_t offset = 0;
  for (uint32_t i = 0; i < server->registers.count; i++) offset += server->registers.items[i].size;
  Text bytes = take_bytes(server, offset);
  if (!is_well_formed(server)) return;
  bool is_done = true;
  for (uint32_t i = server->registers.count; is_done && i-- > 0;) {
    offset -= server->registers.items[i].size;
    is_done = set_register(server, server->registers.items[i], bytes.bytes + offset);
  }
  reply_with_outcome(server, is_done ? 0 : EPERM);
}

static void read_memory(Server *server) {
  uint8_t bytes[LONGEST_PACKET / 2];
  uint64_t address = take_number(server, ",");
  uint64_t length = take_number(server, "");
  if (!is_well_formed(server)) return;
  size_t count = cursor_read(server->cursor, address, bytes, MIN(length, sizeof bytes));
  reply_in_hexadecimal(server, bytes, count);
  if (!count) reply_with_outcome(server, EFAULT);
}

static void write_memory(Server *server) {
  uint64_t address = take_number(server, ",");
  Text bytes = take_bytes(server, take_number(server, ":"));
  if (!is_well_formed(server)) return;
  bool is_done =
      !bytes.length || (may_change(server) && !cursor_set_memory(server->cursor, address, bytes));
  reply_with_outcome(server, is_done ? 0 : EPERM);
}

// gdb names the file by the loader's record of it, which starts with its bias. A static program has
// no such record.
static void find_thread_local(Server *server) {
  Debuggee *debuggee = &server->session->debuggee;
  fields_skip(&server->fields, ",");
  uint64_t offset = take_number(server, ",");
  uint64_t record = take_number(server, "");
  if (!is_well_formed(server)) return;
  uint64_t bias = debuggee->bias;
  if (record) cursor_read(server->cursor, record, &bias, debuggee->cpu->address_size);
  uint32_t module = recording_module_count(server->recording) - 1;
  while (module && recording_module(server->recording, module)->bias != bias) module--;
  Inquiry inquiry = session_aside(server->session);
  uint64_t address = locate_thread_local(&inquiry, (int)module, offset);
  if (inquiry.error)
    reply_with_outcome(server, EFAULT);
  else
    buffer_hexadecimal(&server->reply, address, 2 * debuggee->cpu->address_size);
}

// ---- Running

// Asking twice is the same as asking once. Any other kind gets the empty reply of "not supported".
static void change_point(Server *server, bool inserts) {
  Points *const kinds[] = {&server->software_breakpoints, &server->hardware_breakpoints,
                           &server->watches};
  uint64_t kind = take_number(server, ",");
  if (kind >= COUNT_OF(kinds)) return;
  Points *points = kinds[kind];
  AddressRange range = {.start = take_number(server, ",")};
  uint64_t size = take_number(server, "");
  if (!is_well_formed(server)) return;
  range.end = range.start + (points == &server->watches ? size : 1);
  for (uint32_t i = 0; i < points->count; i++) {
    if (memcmp(&points->items[i], &range, sizeof range) == 0) points->items[i] = VECTOR_POP(points);
  }
  if (inserts) VECTOR_PUSH(points, range);
  reply(server, "OK");
}

static void insert_point(Server *server) { change_point(server, true); }
static void remove_point(Server *server) { change_point(server, false); }

// gdb has numbers of its own for the signals that can end a recording.
static unsigned remote_signal(int signal) {
  enum { UNKNOWN = 143, REAL_TIME_33 = 45, SIGNALS_END = 65 };
  static const uint8_t renumbered[SIGNALS_END] = {
      [SIGBUS] = 10,         [SIGUSR1] = 30, [SIGUSR2] = 31,
      [SIGSTKFLT] = UNKNOWN, [SIGIO] = 23,   [SIGPWR] = 32,
      [SIGSYS] = 12,         [32] = 77,      [64] = 78};
  if (signal < 0 || signal >= SIGNALS_END) return UNKNOWN;
  if (renumbered[signal]) return renumbered[signal];
  return (unsigned)(signal < 33 ? signal : signal - 33 + REAL_TIME_33);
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

static Found search_for_points(Server *server, Direction direction, bool is_one_step) {
  VECTOR(uint64_t) addresses = {0};
  const Points *const kinds[] = {&server->software_breakpoints, &server->hardware_breakpoints};
  for (size_t kind = 0; !is_one_step && kind < COUNT_OF(kinds); kind++) {
    for (uint32_t i = 0; i < kinds[kind]->count; i++)
      VECTOR_PUSH_IN(&server->session->arena, &addresses, kinds[kind]->items[i].start);
  }
  Search search = {addresses.items, addresses.count, server->watches.items, server->watches.count,
                   is_one_step ? UINT32_MAX : 0};
  return cursor_search(server->cursor, direction, &search);
}

static void report_stop(Server *server, Direction direction, Found found) {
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

// gdb makes many short moves for one command, so its Ctrl-C often comes between two of them.
static void resume(Server *server, Direction direction, bool is_one_step) {
  Found found = packets_ask_to_stop(&server->connection)
                    ? (Found){FOUND_INTERRUPTED, 0}
                    : search_for_points(server, direction, is_one_step);
  server->connection.is_interrupted = false;
  report_stop(server, direction, found);
  server->last_stop.length = 0;
  buffer_text(&server->last_stop, buffer_contents(&server->reply));
}

static void repeat_stop(Server *server) {
  buffer_text(&server->reply, buffer_contents(&server->last_stop));
}

// There may be an address to go on from.
static void resume_forwards(Server *server, bool is_one_step) {
  const Cpu *cpu = server->session->debuggee.cpu;
  uint64_t address = *server->fields.rest ? take_number(server, "") : cursor_pc(server->cursor);
  if (!is_well_formed(server)) return;
  if (set_register(server, (RemoteRegister){cpu->counter, cpu->address_size}, &address))
    resume(server, FORWARDS, is_one_step);
  else
    reply_with_outcome(server, EPERM);
}

// The only signal that can be passed on is the one that ends the recording.
static void resume_with_signal(Server *server, bool is_one_step) {
  const Ending *ending = recording_ending(server->recording);
  uint64_t signal = take_number(server, ";");
  if (signal && !(ending->kind == ENDING_SIGNAL && signal == remote_signal(ending->status))) {
    print_in_gdb(server, "A recorded program cannot be sent a signal.\n");
    reply_with_outcome(server, EPERM);
  } else {
    resume_forwards(server, is_one_step);
  }
}

static void go_on(Server *server) { resume_forwards(server, false); }
static void step(Server *server) { resume_forwards(server, true); }
static void go_on_with_signal(Server *server) { resume_with_signal(server, false); }
static void step_with_signal(Server *server) { resume_with_signal(server, true); }
static void go_back(Server *server) { resume(server, BACKWARDS, false); }
static void step_back(Server *server) { resume(server, BACKWARDS, true); }

static bool may_go_on(void *context, Time reached) {
  (void)reached;
  Server *server = context;
  return !packets_ask_to_stop(&server->connection) && !server->session->options->end_progress();
}

// ---- The conversation

static void exchange_features(Server *server) {
  server->tells_software_breaks = strstr(server->fields.rest, "swbreak+");
  server->tells_hardware_breaks = strstr(server->fields.rest, "hwbreak+");
  reply(server, "PacketSize=8000;QStartNoAckMode+;swbreak+;hwbreak+;ReverseStep+;ReverseContinue+;"
                "qXfer:features:read+;qXfer:auxv:read+;qXfer:exec-file:read+");
}

static void stop_acknowledging(Server *server) {
  server->connection.acknowledges = false;
  reply(server, "OK");
}

static void leave(Server *server) {
  server->has_left = true;
  reply(server, "OK");
}

// A name of one letter has its fields straight after it, and any other must match whole.
static void answer(Server *server) {
  static const struct {
    const char *name;
    Request *handle;
    const char *reply;
  } requests[] = {
      {"qSupported", .handle = exchange_features},
      {"QStartNoAckMode", .handle = stop_acknowledging},
      {"?", .handle = repeat_stop},
      {"H", .reply = "OK"},
      {"T", .reply = "OK"},
      {"D", .handle = leave},
      {"vKill", .handle = leave},
      {"qAttached", .reply = "0"},
      {"qGetTLSAddr", .handle = find_thread_local},
      {"vFile:setfs", .reply = "F0"},
      {"vFile:open", .handle = open_remote_file},
      {"vFile:close", .handle = close_remote_file},
      {"vFile:pread", .handle = read_remote_file},
      {"vFile:fstat", .handle = describe_remote_file},
      {"qXfer:auxv:read", .handle = transfer_auxiliary_vector},
      {"qXfer:features:read", .handle = transfer_description},
      {"qXfer:exec-file:read", .handle = transfer_program_name},
      {"g", .handle = read_registers},
      {"G", .handle = write_registers},
      {"p", .handle = read_register},
      {"P", .handle = write_register},
      {"m", .handle = read_memory},
      {"M", .handle = write_memory},
      {"Z", .handle = insert_point},
      {"z", .handle = remove_point},
      {"c", .handle = go_on},
      {"C", .handle = go_on_with_signal},
      {"s", .handle = step},
      {"S", .handle = step_with_signal},
      {"bc", .handle = go_back},
      {"bs", .handle = step_back},
  };
  for (size_t i = 0; i < COUNT_OF(requests); i++) {
    const char *name = requests[i].name;
    if (!name[1] && *name == *server->fields.rest)
      server->fields.rest++;
    else if (!fields_take_name(&server->fields, name))
      continue;
    if (requests[i].handle)
      requests[i].handle(server);
    else
      reply(server, requests[i].reply);
    return;
  }
}

// "k" kills, and has no reply.
static void converse(Server *server) {
  Buffer packet = {0};
  while (!server->has_left && packet_receive(&server->connection, &packet) &&
         !text_is(buffer_contents(&packet), "k")) {
    ArenaMark mark = arena_mark(&server->session->arena);
    server->fields = (Fields){.rest = buffer_terminated(&packet)};
    server->reply.length = 0;
    answer(server);
    server->has_left |= !packet_send(&server->connection, buffer_contents(&server->reply));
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
  describe_remote_registers(&server);
  buffer_format(&server.last_stop, "T%02x", SIGTRAP);
  recording_set_progress(server.recording, may_go_on, &server);
  converse(&server);
  recording_set_progress(server.recording, NULL, NULL);
  packets_close(&server.connection);
  buffer_free(&server.reply);
  buffer_free(&server.last_stop);
  buffer_free(&server.description);
  VECTOR_FREE(&server.software_breakpoints);
  VECTOR_FREE(&server.hardware_breakpoints);
  VECTOR_FREE(&server.watches);
}
