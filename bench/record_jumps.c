// Usage: record_jumps INSTRUCTIONS PROGRAM [ARGUMENT...]
//
// Records so many instructions and jumps about in them. Prints how many there were, the seconds
// that recording took, the median and the longest jump in seconds, and the peak memory in
// kilobytes.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "base/file.h"
#include "record/cursor.h"

enum { JUMP_COUNT = 101 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int by_size(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  FileContents file;
  if (argc < 3 || !file_read(argv[2], &file)) return 1;
  RecordOptions options = {
      .executable = file.text, .time_limit = strtoull(argv[1], NULL, 10), .streams = {-1, -1, -1}};
  for (int i = 2; i < argc; i++) VECTOR_PUSH(&options.arguments, argv[i]);
  double start = now();
  Recording *recording = recording_start(&options, &(Buffer){0});
  if (!recording) return 1;
  recording_finish(recording);
  double recording_seconds = now() - start;

  Time length = recording_time(recording);
  Cursor *cursor = cursor_new(recording);
  double jumps[JUMP_COUNT];
  for (uint64_t i = 0; i < JUMP_COUNT; i++) {
    Time target = i < 2 ? length * (1 - i) : hash_mix(0, i) % length; // first from end to end
    start = now();
    if (!cursor_go_to(cursor, target)) return 1;
    jumps[i] = now() - start;
  }
  qsort(jumps, JUMP_COUNT, sizeof *jumps, by_size);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%" PRIu64 " %f %f %f %ld\n", length, recording_seconds, jumps[JUMP_COUNT / 2],
         jumps[JUMP_COUNT - 1], usage.ru_maxrss);
  return 0;
}
