#include "base/process.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/crash.h"
#include "base/file.h"
#include "base/thread.h"
#include "base/vector.h"

enum { MOST_RESPONSE_FILES = 2000 }; // ends a file that names itself

typedef struct {
  ProgramBody body;
  Arena arena;
  VECTOR(char *) words;
  unsigned response_file_count;
  int status;
} Invocation;

// Takes the next word off `*cursor` and removes its quotes and backslashes in place.
static char *take_word(char **cursor) {
  char *from = *cursor;
  while (isspace((unsigned char)*from)) from++;
  if (!*from) return NULL;
  char *word = from;
  char *to = from;
  for (char quote = 0; *from && (quote || !isspace((unsigned char)*from)); from++) {
    if (*from == '\\' && from[1]) {
      *to++ = *++from;
    } else if (*from == quote) {
      quote = 0;
    } else if (!quote && (*from == '"' || *from == '\'')) {
      quote = *from;
    } else {
      *to++ = *from;
    }
  }
  *cursor = *from ? from + 1 : from;
  *to = '\0';
  return word;
}

// As in gcc, "@name" is an ordinary argument when there is no such file.
static bool add_argument(Invocation *invocation, char *argument) {
  FileContents file;
  if (argument[0] != '@' || !file_read(argument + 1, &file)) {
    VECTOR_PUSH_IN(&invocation->arena, &invocation->words, argument);
    return true;
  }
  Text text = text_without_byte_order_mark(file.text);
  char *cursor = arena_string(&invocation->arena, text.bytes, text.length);
  file_release(&file);
  if (++invocation->response_file_count > MOST_RESPONSE_FILES) {
    fprintf(stderr, "%s: error: %s: more than %d response files; does one name itself?\n",
            program_name(), argument, MOST_RESPONSE_FILES);
    return false;
  }
  for (char *word; (word = take_word(&cursor));) {
    if (!add_argument(invocation, word)) return false;
  }
  return true;
}

// There is one standard output for the process.
static int output_failure;

void process_print(Text text) {
  if (text.length && !output_failure && !file_write("-", &text, 1, false)) output_failure = errno;
}

static void run_body(void *context) {
  Invocation *invocation = context;
  invocation->status = invocation->body((int)invocation->words.count - 1, invocation->words.items);
}

int process_run(ProgramBody body, HeapStart heap, int argc, char **argv) {
  crash_watch_process();
  heap_prepare(heap);
  signal(SIGXFSZ, SIG_IGN);
  Invocation invocation = {.body = body, .status = EXIT_FAILURE};
  VECTOR_PUSH_IN(&invocation.arena, &invocation.words, argv[0]);
  bool is_expanded = true;
  for (int i = 1; is_expanded && i < argc; i++) is_expanded = add_argument(&invocation, argv[i]);
  VECTOR_PUSH_IN(&invocation.arena, &invocation.words, NULL);
  if (is_expanded) thread_call_with_deep_stack(run_body, &invocation);
  arena_free(&invocation.arena);
  if (fflush(stdout) != 0) output_failure = errno;
  if (output_failure) {
    fprintf(stderr, "%s: error: cannot write standard output: %s\n", program_name(),
            strerror(output_failure));
    return EXIT_FAILURE;
  }
  return invocation.status;
}
