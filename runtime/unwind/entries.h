// For the assembly files: the functions that need their caller's registers, and the C behind each.
#ifndef VITRO_RUNTIME_UNWIND_ENTRIES_H
#define VITRO_RUNTIME_UNWIND_ENTRIES_H

// clang-format off
#define BEGIN(name) .weak name; .hidden name; .type name, %function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

#define ENTRIES                                      \
  ENTRY(_Unwind_RaiseException, __vitro_raise);      \
  ENTRY(_Unwind_ForcedUnwind, __vitro_force);        \
  ENTRY(_Unwind_Resume, __vitro_resume);             \
  ENTRY(_Unwind_Resume_or_Rethrow, __vitro_rethrow); \
  ENTRY(_Unwind_Backtrace, __vitro_trace)
// clang-format on

#endif
