// C's part in unwinding: a function built with -fexceptions never catches, but its cleanup
// attributes run. Its exception table maps each range of calls to a landing pad.
//
// This uses only the public interface, so it works with whichever unwinder the program has.
#include <unwind.h>

#include "reader.h"

// Where a landing pad finds the exception, and which of its handlers to run.
#ifdef __i386__
enum { EXCEPTION_REGISTER = 0, SELECTOR_REGISTER = 2 };
#else
enum { EXCEPTION_REGISTER = 0, SELECTOR_REGISTER = 1 };
#endif

// Returns zero if the code at `address` has nothing to clean up.
static uintptr_t find_landing_pad(Cursor table, uintptr_t function, uintptr_t address) {
  uint8_t base_encoding = read_byte(&table);
  uintptr_t base =
      base_encoding == POINTER_OMITTED ? function : read_pointer(&table, base_encoding);
  if (read_byte(&table) != POINTER_OMITTED) read_unsigned(&table); // C++'s table of types
  uint8_t encoding = read_byte(&table);
  uintptr_t size = read_unsigned(&table);
  for (Cursor end = table + size; table < end;) {
    uintptr_t start = function + read_pointer(&table, encoding);
    uintptr_t length = read_pointer(&table, encoding);
    uintptr_t pad = read_pointer(&table, encoding);
    read_unsigned(&table); // C++'s action
    if (address - start < length) return pad ? base + pad : 0;
  }
  return 0;
}

HELPER _Unwind_Reason_Code __gcc_personality_v0(int version, _Unwind_Action action,
                                                _Unwind_Exception_Class language,
                                                struct _Unwind_Exception *exception,
                                                struct _Unwind_Context *frame) {
  (void)language;
  if (version != 1) return _URC_FATAL_PHASE1_ERROR;
  Cursor table = _Unwind_GetLanguageSpecificData(frame);
  if (!table || !(action & _UA_CLEANUP_PHASE)) return _URC_CONTINUE_UNWIND;
  int was_interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
  uintptr_t pad =
      find_landing_pad(table, _Unwind_GetRegionStart(frame), address - !was_interrupted);
  if (!pad) return _URC_CONTINUE_UNWIND;
  _Unwind_SetGR(frame, EXCEPTION_REGISTER, (uintptr_t)exception);
  _Unwind_SetGR(frame, SELECTOR_REGISTER, 0);
  _Unwind_SetIP(frame, pad);
  return _URC_INSTALL_CONTEXT;
}
