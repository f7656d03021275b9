// A target for gdb's `target remote`, which can run backwards.
//
// gdb fetches the program and its libraries from the recording, so it needs no files of its own,
// and no other file can be had this way. The program's exit is shown as the end of the history, not
// as the death of a process, so that one can go back from there.
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "debugger/packets.h"
#include "debugger/session.h"

enum {
  GDB_SIGINT = 2,
  GDB_SIGTRAP = 5,
  GDB_SIGBUS = 10,
  REMOTE_STAT_SIZE = 64,
  REMOTE_SIZE_END = 36
};

// A register as gdb wants it. Those that the recording does not have read as zero.
typedef struct {
  int reg;
  unsigned size;
} RemoteRegister;

typedef struct {
  Session *session;
  Cursor *cursor;
  Recording *recording;
  Connection connection;
  Buffer reply;
  Buffer description;
  VECTOR(RemoteRegister) registers;
  VECTOR(uint64_t) breakpoints;
  VECTOR(AddressRange) watches;
} Server;

// ---- The target's description

// Each run of registers has one type. A feature's name starts a new feature.
static const struct {
  const char *feature;
  const char *names;
  unsigned size;
  const char *type;
} x86_64_registers[] = {
    {"core", "rax rbx rcx rdx rsi rdi", 8, "int64"},
    {NULL, "rbp rsp", 8, "data_ptr"},
    {NULL, "r8 r9 r10 r11 r12 r13 r14 r15", 8, "int64"},
    {NULL, "rip", 8, "code_ptr"},
    {NULL, "eflags", 4, "flags"},
    {NULL, "cs ss ds es fs gs", 4, "int32"},
    {NULL, "st0 st1 st2 st3 st4 st5 st6 st7", 10, "i387_ext"},
    {NULL, "fctrl fstat ftag fiseg fioff foseg fooff fop", 4, "int32"},
    {"sse", "xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7 xmm8 xmm9 xmm10 xmm11 xmm12 xmm13 xmm14 xmm15",
     16, "lanes"},
    {NULL, "mxcsr", 4, "int32"},
    {"linux", "orig_rax", 8, "int64"},
    {"segments", "fs_base gs_base", 8, "int64"},
};

// Each feature must define the types that it uses, so all are given both.
static void describe_types(const Cpu *cpu, Buffer *out) {
  static const struct {
    const char *name;
    const char *type;
    unsigned count;
  } lanes[] = {{"v4_float", "ieee_single", 4}, {"v2_double", "ieee_double", 2},
               {"v16_int8", "int8", 16},       {"v8_int16", "int16", 8},
               {"v4_int32", "int32", 4},       {"v2_int64", "int64", 2}};
  buffer_string(out, "<flags id=\"flags\" size=\"4\">");
  for (int bit = 0; bit < 32; bit++) {
    if (cpu->flag_names[bit])
      buffer_format(out, "<field name=\"%s\" start=\"%d\" end=\"%d\"/>", cpu->flag_names[bit], bit,
                    bit);
  }
  buffer_string(out, "</flags>");
  for (size_t i = 0; i < COUNT_OF(lanes); i++) {
    buffer_format(out, "<vector id=\"%s\" type=\"%s\" count=\"%u\"/>", lanes[i].name, lanes[i].type,
                  lanes[i].count);
  }
  buffer_string(out, "<union id=\"lanes\">");
  for (size_t i = 0; i < COUNT_OF(lanes); i++)
    buffer_format(out, "<field name=\"%s\" type=\"%s\"/>", lanes[i].name, lanes[i].name);
  buffer_string(out, "</union>");
}

static void describe_target(Server *server) {
  Session *session = server->session;
  Buffer *out = &server->description;
  buffer_string(out, "<target><architecture>i386:x86-64</architecture><osabi>GNU/Linux</osabi>");
  for (size_t i = 0; i < COUNT_OF(x86_64_registers); i++) {
    const char *feature = x86_64_registers[i].feature;
    if (feature)
      buffer_format(out, "%s<feature name=\"org.gnu.gdb.i386.%s\">", i ? "</feature>" : "",
                    feature);
    if (feature) describe_types(session->debuggee.cpu, out);
    for (const char *names = x86_64_registers[i].names; *names;) {
      const char *name = take_word(session, &names);
      RemoteRegister remote = {cpu_register_named(session->debuggee.cpu, text_of(name)),
                               x86_64_registers[i].size};
      buffer_format(out, "<reg name=\"%s\" bitsize=\"%u\" type=\"%s\"/>", name, remote.size * 8,
                    x86_64_registers[i].type);
      VECTOR_PUSH_IN(&session->arena, &server->registers, remote);
    }
  }
  buffer_string(out, "</feature></target>");
}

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
  length = MIN(length, LONGEST_PACKET / 2);
  return (Text){whole.bytes + offset, MIN(length, whole.length - offset)};
}

// ---- State

static void read_registers(Server *server, const char *rest) {
  (void)rest;
  for (uint32_t i = 0; i < server->registers.count; i++) {
    RemoteRegister remote = server->registers.items[i];
    uint8_t bytes[MAX_REGISTER_SIZE] = {0};
    if (remote.reg != NO_REGISTER) {
      const RegisterInfo *info = &server->session->debuggee.cpu->registers[remote.reg];
      memcpy(bytes, cursor_registers(server->cursor)->bytes + info->offset, info->size);
    }
    reply_in_hexadecimal(server, bytes, remote.size);
  }
}

// gdb cannot be asked to confirm, so the past may be changed only after `set confirm off` here.
static bool may_change(const Server *server) {
  return !server->session->confirms || !cursor_is_in_the_past(server->cursor);
}

static void write_register(Server *server, const char *rest) {
  uint64_t number = take_number(&rest);
  int reg = number < server->registers.count ? server->registers.items[number].reg : NO_REGISTER;
  bool is_done = reg == NO_REGISTER ||
                 (may_change(server) &&
                  !cursor_set_register(server->cursor, reg, take_bytes(server, rest).bytes));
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
  take_number(&rest);
  reply(server,
        may_change(server) && !cursor_set_memory(server->cursor, address, take_bytes(server, rest))
            ? "OK"
            : "E01");
}

// ---- Running

static void insert_breakpoint(Server *server, const char *rest) {
  VECTOR_PUSH(&server->breakpoints, take_number(&rest));
  reply(server, "OK");
}

static void remove_breakpoint(Server *server, const char *rest) {
  uint64_t address = take_number(&rest);
  uint32_t index = 0;
  while (index < server->breakpoints.count && server->breakpoints.items[index] != address) index++;
  if (index < server->breakpoints.count)
    server->breakpoints.items[index] = VECTOR_POP(&server->breakpoints);
  reply(server, "OK");
}

static void insert_watch(Server *server, const char *rest) {
  uint64_t address = take_number(&rest);
  VECTOR_PUSH(&server->watches, (AddressRange){address, address + take_number(&rest)});
  reply(server, "OK");
}

static void remove_watch(Server *server, const char *rest) {
  uint64_t address = take_number(&rest);
  uint32_t index = 0;
  while (index < server->watches.count && server->watches.items[index].start != address) index++;
  if (index < server->watches.count) server->watches.items[index] = VECTOR_POP(&server->watches);
  reply(server, "OK");
}

static void report_end(Server *server) {
  const Ending *ending = recording_ending(server->recording);
  print_in_gdb(server, arena_format(&server->session->arena, "The recording ends here: %s.\n",
                                    ending->text));
  if (ending->kind == ENDING_SIGNAL)
    buffer_format(&server->reply, "T%02x", ending->status == SIGBUS ? GDB_SIGBUS : ending->status);
  else
    buffer_format(&server->reply, "T%02xreplaylog:end;", GDB_SIGTRAP);
}

static void resume(Server *server, Direction direction, bool is_one_step) {
  Search search = {server->breakpoints.items, is_one_step ? 0 : server->breakpoints.count,
                   server->watches.items, server->watches.count, is_one_step ? UINT32_MAX : 0};
  Found found = cursor_search(server->cursor, direction, &search);
  if (found.kind == FOUND_NOTHING && direction == FORWARDS) {
    report_end(server);
    return;
  }
  buffer_format(&server->reply, "T%02x",
                found.kind == FOUND_INTERRUPTED ? GDB_SIGINT : GDB_SIGTRAP);
  if (found.kind == FOUND_NOTHING) reply(server, "replaylog:begin;");
  if (found.kind == FOUND_BREAKPOINT) reply(server, "swbreak:;");
  if (found.kind == FOUND_WRITE)
    buffer_format(&server->reply, "watch:%" PRIx64 ";", server->watches.items[found.index].start);
}

static bool may_go_on(void *context, Time reached) {
  (void)reached;
  const Server *server = context;
  return !packets_are_waiting(&server->connection) && !server->session->options->end_progress();
}

// ---- Files

// The auxiliary vector follows the arguments and the environment on the first stack.
static Text auxiliary_vector(Server *server) {
  enum { MOST_WORDS = 128 };
  Debuggee *debuggee = &server->session->debuggee;
  Cursor *scout = debuggee_scout(debuggee);
  cursor_go_to(scout, 0);
  uint64_t address = cursor_sp(scout) + sizeof address;
  uint64_t word;
  for (int lists = 2; lists > 0 && cursor_read(scout, address, &word, sizeof word);
       address += sizeof word)
    lists -= !word;
  uint64_t *words = ARENA_ARRAY(&server->session->arena, uint64_t, MOST_WORDS);
  cursor_read(scout, address, words, (MOST_WORDS - 2) * sizeof word);
  debuggee_drop_scout(debuggee);
  size_t count = 0;
  while (words[count]) count += 2;
  return (Text){(const char *)words, (count + 2) * sizeof word};
}

static void transfer(Server *server, const char *rest) {
  Text object = text_of(rest);
  Text whole = text_starts_with(object, "auxv:read:")       ? auxiliary_vector(server)
               : text_starts_with(object, "features:read:") ? buffer_contents(&server->description)
               : text_starts_with(object, "exec-file:read:")
                   ? text_of(arena_format(&server->session->arena, "/%s",
                                          recording_module(server->recording, 0)->name))
                   : (Text){0};
  if (!whole.bytes) return;
  rest = strrchr(rest, ':') + 1;
  uint64_t offset = take_number(&rest);
  Text part = slice(whole, offset, take_number(&rest));
  reply(server, part.length ? "m" : "l");
  buffer_text(&server->reply, part);
}

// A file's descriptor is its module's number.
static void open_file(Server *server, const char *rest) {
  const char *name = basename(take_bytes(server, rest).bytes);
  for (uint32_t i = 0; i < recording_module_count(server->recording); i++) {
    if (strcmp(recording_module(server->recording, i)->name, name) != 0) continue;
    buffer_format(&server->reply, "F%x", i);
    return;
  }
  buffer_format(&server->reply, "F-1,%x", ENOENT);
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

static void answer(Server *server, const char *packet) {
  static const struct {
    const char *start;
    void (*handle)(Server *server, const char *rest);
    const char *reply;
  } requests[] = {
      {"qSupported", .reply =
                         "PacketSize=8000;QStartNoAckMode+;swbreak+;ReverseStep+;ReverseContinue+;"
                         "qXfer:features:read+;qXfer:auxv:read+;qXfer:exec-file:read+"},
      {"QStartNoAckMode", .reply = "OK"},
      {"?", .reply = "S05"},
      {"H", .reply = "OK"},
      {"T", .reply = "OK"},
      {"D", .reply = "OK"},
      {"vKill", .reply = "OK"},
      {"qAttached", .reply = "0"},
      {"vFile:setfs:", .reply = "F0"},
      {"vFile:close:", .reply = "F0"},
      {"vFile:open:", .handle = open_file},
      {"vFile:pread:", .handle = read_file},
      {"vFile:fstat:", .handle = describe_file},
      {"qXfer:", .handle = transfer},
      {"g", .handle = read_registers},
      {"P", .handle = write_register},
      {"m", .handle = read_memory},
      {"M", .handle = write_memory},
      {"Z0,", .handle = insert_breakpoint},
      {"z0,", .handle = remove_breakpoint},
      {"Z2,", .handle = insert_watch},
      {"z2,", .handle = remove_watch},
  };
  bool is_backwards = packet[0] == 'b';
  char motion = packet[is_backwards];
  if (motion && strchr("cCsS", motion))
    resume(server, is_backwards ? BACKWARDS : FORWARDS, strchr("sS", motion));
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
    goes_on = *text != 'k' && packet_send(&server->connection, buffer_contents(&server->reply));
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
  describe_target(&server);
  recording_set_progress(server.recording, may_go_on, &server);
  converse(&server);
  recording_set_progress(server.recording, NULL, NULL);
  packets_close(&server.connection);
  buffer_free(&server.reply);
  buffer_free(&server.description);
  VECTOR_FREE(&server.breakpoints);
  VECTOR_FREE(&server.watches);
}
