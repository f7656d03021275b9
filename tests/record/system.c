// Prints what comes through the system calls whose numbers or layouts differ between targets,
// or that the recorder imitates.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static _Thread_local int per_thread = 7;

static void use_file(void) {
  int file = open("folder/file", O_RDWR | O_CREAT | O_NOFOLLOW | O_APPEND, 0600);
  writev(file, (struct iovec[]){{"one ", 4}, {"two three", 9}}, 2);
  char word[4] = "";
  pread(file, word, 3, 4);
  ftruncate(file, 4096 + 11);
  futimens(file, (struct timespec[]){{5, 6}, {7, 8}});
  struct stat status;
  fstat(file, &status);
  printf("%s %ld %o %ld.%ld\n", word, (long)status.st_size, status.st_mode, (long)status.st_mtime,
         status.st_mtim.tv_nsec);
  printf("%ld %d\n", (long)lseek(file, -3, SEEK_END), !!(fcntl(file, F_GETFL) & O_APPEND));
  write(file, "end", 3);
  puts((char *)mmap(NULL, 99, PROT_READ, MAP_PRIVATE, file, 4096) + 11);
  symlink("file", "folder/link");
  lstat("folder/link", &status);
  printf("%d %d\n", S_ISLNK(status.st_mode), open("folder/link", O_NOFOLLOW) < 0 ? errno : 0);
  printf("%d\n", open("folder/file", O_DIRECTORY) < 0 ? errno : 0);
}

static void use_folder(void) {
  struct dirent **entries;
  int count = scandir("folder", &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) puts(entries[i]->d_name);
  printf("%d\n", rename("folder/link", "folder/other") + unlink("folder/other"));
  printf("%d\n", unlink("folder/file"));
  printf("%d\n", rmdir("folder"));
}

static void use_process(void) {
  struct sigaction action = {.sa_handler = SIG_IGN, .sa_flags = SA_RESTART};
  sigaddset(&action.sa_mask, 40);
  sigaction(SIGUSR1, &action, NULL);
  action = (struct sigaction){0};
  sigaction(SIGUSR1, NULL, &action);
  printf("%d %d %d\n", action.sa_handler == SIG_IGN, sigismember(&action.sa_mask, 40),
         raise(SIGUSR1));
  struct rusage usage;
  struct rlimit limit;
  struct tms ticks;
  printf("%d %d %d\n", getrusage(RUSAGE_SELF, &usage), getrlimit(RLIMIT_STACK, &limit),
         times(&ticks) == -1);
  printf("%d %d %d\n", usleep(1), clock() >= 0, getuid() == geteuid());
  printf("%ld %d\n", sysconf(_SC_PHYS_PAGES), per_thread);
}

static long cause(long result) { return result < 0 ? errno : 0; }

static void use_descriptors(void) {
  int ends[2];
  pipe2(ends, O_CLOEXEC);
  printf("%d %ld ", dup2(ends[0], ends[0]) == ends[0], cause(dup3(ends[0], ends[0], 0)));
  printf("%d %ld\n", fcntl(ends[0], F_GETFD), cause(fcntl(ends[0], F_DUPFD, -1)));
  char first[3] = "", second[9] = "";
  write(ends[1], "one two", 7);
  readv(ends[0], (struct iovec[]){{first, 2}, {NULL, 0}, {second, 8}}, 3);
  printf("%s|%s\n", first, second);
  close(ends[0]);
  signal(SIGPIPE, SIG_IGN);
  printf("%ld\n", cause(write(ends[1], "x", 1)));
}

static long cause_of_mapping(int flags, int file) {
  return mmap(NULL, 1, PROT_READ, flags, file, 0) == MAP_FAILED ? errno : 0;
}

static void use_mappings(void) {
  static _Alignas(1 << 16) char aligned;
  char *volatile address = &aligned;
  int file = creat("written", 0600);
  printf("%ld %ld %ld\n", (long)address & 0xffff, cause_of_mapping(MAP_PRIVATE, file),
         cause_of_mapping(MAP_ANONYMOUS, -1));
  char *zeros = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE, open("/dev/zero", O_RDWR), 0);
  printf("%d\n", ++*zeros);
}

static void use_blocked_signals(void) {
  sigset_t all, seen;
  sigfillset(&all);
  printf("%ld ", cause(sigprocmask(9, &all, NULL)));
  sigprocmask(SIG_BLOCK, &all, NULL);
  raise(SIGUSR2);
  sigpending(&seen);
  printf("%d ", sigismember(&seen, SIGUSR2));
  signal(SIGUSR2, SIG_IGN);
  sigprocmask(SIG_UNBLOCK, &all, &seen);
  printf("%d ", sigismember(&seen, SIGTERM));
  static char room[1 << 16];
  stack_t before, after;
  sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &before);
  sigaltstack(NULL, &after);
  printf("%d %d %d\n", before.ss_flags, after.ss_flags, after.ss_sp == room);
}

static void use_floating_flags(void) {
  volatile double one = 1, zero = 0, tiny = 1e-300, sink;
  volatile long double long_sink;
  printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
  sink = one / zero;
  printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
  sink = tiny * tiny;
  printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
  feclearexcept(FE_ALL_EXCEPT);
  fesetround(FE_UPWARD);
  long_sink = one / 3.0L;
  printf("%x %La\n", fetestexcept(FE_ALL_EXCEPT), long_sink);
}

int main(void) {
  use_floating_flags();
  mkdir("folder", 0700);
  use_file();
  use_folder();
  use_process();
  use_descriptors();
  use_mappings();
  use_blocked_signals();
  return 0;
}
