// Steps through the first call of a library's function, and counts the instructions in the PLT from
// which the unwinder finds its way back to main.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

enum { TRAP_FLAG = 0x100 };

// The PLT lies between these two.
void _init(void);
void _start(void);

int main(void);
static volatile int stops;

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *context, void *has_found) {
  if (_Unwind_GetRegionStart(context) == (_Unwind_Ptr)main) *(int *)has_found = 1;
  return _URC_NO_REASON;
}

static void on_step(int signal, siginfo_t *info, void *context) {
  greg_t address = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  if (signal != info->si_signo || address < (greg_t)_init || address >= (greg_t)_start) return;
  int has_found = 0;
  _Unwind_Backtrace(look_for_main, &has_found);
  stops += has_found;
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
  getppid();
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
  printf("%d\n", stops);
  return 0;
}
