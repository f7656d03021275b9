// What i386 code calls when its stack canary is wrong. Being hidden, it is reached without the PLT,
// whose register the overrun may have spoilt. glibc has its own, and musl has none.
#include "../runtime.h"

_Noreturn void __stack_chk_fail(void);

HELPER _Noreturn void __stack_chk_fail_local(void) { __stack_chk_fail(); }
