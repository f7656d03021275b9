#include "base/jobserver.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

// Returns the value of the last jobserver option, or NULL.
static const char *find_address(const char *make_flags) {
  static const char option[] = "--jobserver-auth=";
  const char *address = NULL;
  for (const char *at = make_flags; at && (at = strstr(at, option));) {
    at += strlen(option);
    address = at;
  }
  return address;
}

// For that, make starts no jobserver.
static bool asks_for_one_job(const char *make_flags) {
  static const char option[] = " -j1";
  const char *at = make_flags ? strstr(make_flags, option) : NULL;
  return at && (at[strlen(option)] == ' ' || !at[strlen(option)]);
}

// For most recipes make closes the pipe, and its numbers may since have gone to other files.
static bool are_ends_of_one_pipe(int reader, int writer) {
  struct stat first;
  struct stat second;
  return fstat(reader, &first) == 0 && fstat(writer, &second) == 0 && S_ISFIFO(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// The address is "fifo:PATH" or "READER,WRITER". An inherited pipe is opened anew, so that reading
// without waiting does not change how the other processes read.
static int open_pipe(const char *address) {
  static const char named[] = "fifo:";
  Buffer path = {0};
  if (text_starts_with(text_of(address), named)) {
    address += strlen(named);
    buffer_append(&path, address, strcspn(address, " "));
  } else {
    char *end;
    int reader = (int)strtol(address, &end, 10);
    if (*end != ',' || !are_ends_of_one_pipe(reader, (int)strtol(end + 1, NULL, 10))) return -1;
    buffer_format(&path, "/proc/self/fd/%d", reader);
  }
  int descriptor = open(buffer_terminated(&path), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  buffer_free(&path);
  if (descriptor < 0 || are_ends_of_one_pipe(descriptor, descriptor)) return descriptor;
  close(descriptor);
  return -1;
}

static bool move_tokens(Jobserver *jobserver, uint32_t count) {
  char *tokens = jobserver->tokens;
  for (; jobserver->token_count > count; jobserver->token_count--) {
    if (write(jobserver->descriptor, &tokens[jobserver->token_count - 1], 1) != 1) return false;
  }
  for (; jobserver->token_count < count; jobserver->token_count++) {
    if (read(jobserver->descriptor, &tokens[jobserver->token_count], 1) != 1) return false;
  }
  return true;
}

static void return_tokens(void *jobserver) { move_tokens(jobserver, 0); }

void jobserver_connect(Jobserver *jobserver, const char *make_flags) {
  const char *address = find_address(make_flags);
  *jobserver = (Jobserver){.is_announced = address || asks_for_one_job(make_flags),
                           .descriptor = address ? open_pipe(address) : -1,
                           .at_exit = {.run = return_tokens, .context = jobserver}};
  if (jobserver->descriptor < 0) return;
  exit_tasks_lock();
  exit_task_add(&jobserver->at_exit);
  exit_tasks_unlock();
}

bool jobserver_hold(Jobserver *jobserver, uint32_t count) {
  if (!jobserver->is_announced) return true;
  if (count) exit_tasks_catch_interrupts();
  exit_tasks_lock();
  bool is_held = move_tokens(jobserver, count);
  exit_tasks_unlock();
  return is_held;
}
