// What gdb reads in pieces: the files of the recording, and the objects of "qXfer".
//
// gdb fetches the program and its libraries from the recording, so it needs no files of its own,
// and no other file can be had this way. A file's descriptor is its module's number.
#include <errno.h>
#include <sys/stat.h>

#include "debugger/server.h"

// In the protocol's struct stat, which is big-endian.
enum { REMOTE_MODE_OFFSET = 8, REMOTE_SIZE_OFFSET = 28, REMOTE_STAT_SIZE = 64 };

// Escaping may double it.
static Text slice(Text whole, uint64_t offset, uint64_t length) {
  offset = MIN(offset, whole.length);
  length = MIN(length, LONGEST_PACKET / 4);
  return (Text){whole.bytes + offset, MIN(length, whole.length - offset)};
}

// ---- Objects

static void transfer(Server *server, bool has_annex, Text whole) {
  uint64_t offset = fields_take_number(&server->fields, ",");
  uint64_t length = fields_take_number(&server->fields, "");
  if (!has_annex || server->fields.is_malformed || !length) {
    buffer_string(&server->reply, "E00");
  } else if (offset > whole.length) {
    buffer_format(&server->reply, "E%02x", EINVAL);
  } else {
    Text part = slice(whole, offset, length);
    buffer_byte(&server->reply, offset + part.length < whole.length ? 'm' : 'l');
    buffer_text(&server->reply, part);
  }
}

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

void transfer_auxiliary_vector(Server *server) {
  transfer(server, fields_take_name(&server->fields, ""), auxiliary_vector(server));
}

void transfer_description(Server *server) {
  transfer(server, fields_take_name(&server->fields, "target.xml"),
           buffer_contents(&server->description));
}

// The annex is the number of a process, and there is only one.
void transfer_program_name(Server *server) {
  const char *name = recording_module(server->recording, 0)->name;
  fields_skip(&server->fields, ":");
  transfer(server, true, text_of(arena_format(&server->session->arena, "/%s", name)));
}

// ---- Files

// The protocol has Linux's numbers for the causes that are used here.
static void fail(Server *server, int cause) {
  buffer_format(&server->reply, "F-1,%x", server->fields.is_malformed ? EINVAL : cause);
}

void open_remote_file(Server *server) {
  Text path = fields_take_bytes(&server->fields, ",", &server->session->arena);
  if (fields_take_number(&server->fields, ",") || server->fields.is_malformed) {
    fail(server, EROFS); // any flag is for writing
    return;
  }
  for (uint32_t i = 0; i < recording_module_count(server->recording); i++) {
    if (strcmp(recording_module(server->recording, i)->name, basename(path.bytes)) != 0) continue;
    buffer_format(&server->reply, "F%x", i);
    return;
  }
  fail(server, ENOENT);
}

// To be called once the other fields have been taken. Returns NULL after replying with a failure.
static const Text *file_numbered(Server *server, uint64_t descriptor) {
  if (!server->fields.is_malformed && descriptor < recording_module_count(server->recording))
    return &recording_module(server->recording, (uint32_t)descriptor)->bytes;
  fail(server, EBADF);
  return NULL;
}

static void reply_with_data(Server *server, Text data) {
  buffer_format(&server->reply, "F%zx;", data.length);
  buffer_text(&server->reply, data);
}

void close_remote_file(Server *server) {
  if (file_numbered(server, fields_take_number(&server->fields, "")))
    buffer_string(&server->reply, "F0");
}

void read_remote_file(Server *server) {
  uint64_t descriptor = fields_take_number(&server->fields, ",");
  uint64_t length = fields_take_number(&server->fields, ",");
  uint64_t offset = fields_take_number(&server->fields, "");
  const Text *file = file_numbered(server, descriptor);
  if (file) reply_with_data(server, slice(*file, offset, length));
}

void describe_remote_file(Server *server) {
  const Text *file = file_numbered(server, fields_take_number(&server->fields, ""));
  if (!file) return;
  char status[REMOTE_STAT_SIZE] = {0};
  store32(status + REMOTE_MODE_OFFSET, __builtin_bswap32(S_IFREG | S_IRUSR));
  store64(status + REMOTE_SIZE_OFFSET, __builtin_bswap64(file->length));
  reply_with_data(server, (Text){status, sizeof status});
}
