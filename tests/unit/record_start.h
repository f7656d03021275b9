// What the recorder's test programs share.
#ifndef VITRO_TESTS_RECORD_START_H
#define VITRO_TESTS_RECORD_START_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "record/cursor.h"

#define FAIL(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))

// `words` are the program and its arguments, up to a NULL. It reads this process's input.
static Recording *start_recording(char **words) {
  FileContents file;
  if (!words[0] || !file_read(words[0], &file)) FAIL("cannot read the program");
  RecordOptions options = {.executable = file.text, .streams = {0, -1, -1}};
  for (; *words; words++) VECTOR_PUSH(&options.arguments, *words);
  Buffer error = {0};
  Recording *recording = recording_start(&options, &error);
  if (!recording) FAIL("%s", buffer_terminated(&error));
  VECTOR_FREE(&options.arguments);
  file_release(&file);
  return recording;
}

#endif
