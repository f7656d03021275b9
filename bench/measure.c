// Runs a command, and prints its wall time in seconds and its peak memory in kilobytes.
//
// A child starts out with its parent's peak memory, so the parent has to be a small program.
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 127 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  if (argc < 2) return EXIT_CANNOT_RUN;
  int report = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  double start = now();
  pid_t child = fork();
  if (child == 0) {
    execv(argv[1], argv + 1);
    perror(argv[1]);
    _exit(EXIT_CANNOT_RUN);
  }
  int status;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) != child) return EXIT_CANNOT_RUN;
  dprintf(report, "%.6f %ld\n", now() - start, usage.ru_maxrss);
  return status != 0;
}
