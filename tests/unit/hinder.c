// Runs a command under bad conditions: hinder LACK SIGNAL CALL COMMAND...
//
// LACK is "threads", "unnamed-files", "proc" or "nothing". The signal comes just before the first
// thread's system call of that number. With a CALL of 0 none comes, and the number of calls is
// printed on standard error. The exit status is the command's, or 128 plus the signal that ended
// it.
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/base.h"

enum { AT_SYSTEM_CALL = SIGTRAP | 0x80, SIGNALLED = 128 };

// Makes the call fail whenever its third argument has all the bits of `flags`.
static void refuse(unsigned call, unsigned flags, unsigned error) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND, flags),
      BPF_JUMP(BPF_JMP | BPF_JEQ, flags, 0, 1),
      BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | error),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                &(struct sock_fprog){COUNT_OF(steps), steps}) == 0);
}

static void start(const char *lack, char **command) {
  if (strcmp(lack, "unnamed-files") == 0) refuse(SYS_openat, O_TMPFILE, EOPNOTSUPP);
  if (strcmp(lack, "proc") == 0) { // as for an ordinary user before Linux 6.10
    refuse(SYS_linkat, 0, ENOENT);
#ifdef SYS_readlink
    refuse(SYS_readlink, 0, EINVAL);
#endif
  }
  if (strcmp(lack, "threads") == 0) {
    refuse(SYS_clone, 0, EAGAIN);
    refuse(SYS_clone3, 0, EAGAIN);
  }
  signal(SIGINT, SIG_DFL); // a shell ignores it for what runs in the background
  REQUIRE(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
  REQUIRE(execvp(command[0], command) == 0);
}

int main(int argc, char **argv) {
  REQUIRE(argc > 4);
  long wanted_call = strtol(argv[3], NULL, 10);
  pid_t child = fork();
  if (!child) start(argv[1], argv + 4);
  int status;
  REQUIRE(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
  ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
  long stops = 0; // there are two for each call
  for (long pending = 0; WIFSTOPPED(status);) {
    ptrace(PTRACE_SYSCALL, child, NULL, pending);
    REQUIRE(waitpid(child, &status, 0) == child);
    pending = WSTOPSIG(status) == AT_SYSTEM_CALL ? 0 : WSTOPSIG(status);
    if (WIFSTOPPED(status) && !pending && ++stops == 2 * (wanted_call - 1))
      kill(child, (int)strtol(argv[2], NULL, 10));
  }
  if (!wanted_call) fprintf(stderr, "%ld\n", (stops + 1) / 2);
  return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}
