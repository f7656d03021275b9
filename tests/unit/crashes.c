// Goes wrong in the way that its first argument names, while an output is half written. A second
// argument, "helper", moves the fault to another thread.
#include <unistd.h>

#include "base/activity.h"
#include "base/file.h"
#include "base/process.h"
#include "base/thread.h"

static volatile size_t huge = SIZE_MAX / 2;

static size_t recurse(const volatile char *outer) {
  volatile char frame[100] = {*outer};
  return huge ? recurse(frame) + (size_t)frame[0] : 0;
}

static char read_shrunk_file(void) {
  FileContents contents;
  REQUIRE(file_read("input", &contents) && contents.mapped_size && truncate("input", 0) == 0);
  return contents.text.bytes[contents.text.length - 1];
}

static void go_wrong(void *context) {
  const char *way = context;
  activity_begin("optimising", TEXT("victim"));
  current_activity.pass = "simplify";
  REQUIRE(strcmp(way, "require") != 0);
  if (strcmp(way, "pointer") == 0) *(volatile char *)(huge & 8) = 0;
  if (strcmp(way, "recursion") == 0) huge = recurse("");
  if (strcmp(way, "shrink") == 0) huge = (size_t)read_shrunk_file();
  if (strcmp(way, "memory") == 0) heap_free(heap_alloc(huge));
}

static int run(int argc, char **argv) {
  activity_begin_file("parsing", "user.c");
  OutputFile output;
  REQUIRE(output_open(&output, "out", false) && output_append(&output, &TEXT("half"), 1));
  Crew crew = {.work = go_wrong, .context = argv[1]};
  if (argc == 2) go_wrong(argv[1]);
  REQUIRE(crew_add(&crew));
  pause();
  return 0;
}

int main(int argc, char **argv) { return process_run(run, HEAP_STARTS_HUGE, argc, argv); }
