// The psABI's unwinding interface: walking the stack, and letting each frame's language clean up.
//
// Throwing takes two passes. The first only looks for a frame that will catch. The second goes up
// to that frame again, and jumps into each landing pad on the way; a pad that merely cleans up ends
// by calling _Unwind_Resume. A forced unwind, which ends a thread, is the second pass alone, with
// a function that says where to stop.
//
// The entry points that need their caller's registers are in each target's assembly file, and come
// here with them.
#include "frame.h"

typedef struct _Unwind_Exception Exception;
typedef _Unwind_Reason_Code Reason;

enum { INTERFACE_VERSION = 1 };

static void step_to_caller(Frame *frame) {
  frame->registers = frame->caller;
  frame->was_interrupted = frame->function.is_signal_trampoline;
}

// A signal handler's caller can have the stack pointer of the frame that was interrupted.
static uintptr_t identity_of(const Frame *frame) {
  return get_register(&frame->registers, REGISTER_SP) - frame->was_interrupted;
}

static Reason ask_personality(Frame *frame, _Unwind_Action action, Exception *exception) {
  _Unwind_Personality_Fn personality = frame->function.personality;
  if (!personality) return _URC_CONTINUE_UNWIND;
  return personality(INTERFACE_VERSION, action, exception->exception_class, exception, frame);
}

static _Noreturn void enter_landing_pad(const Frame *frame) {
  Registers loaded = {0};
  for (size_t i = 0; i < REGISTER_COUNT; i++) loaded.values[i] = get_register(&frame->registers, i);
  loaded.values[REGISTER_SP] += frame->pushed_arguments;
  __vitro_jump_to(&loaded);
}

// private_1 is the stop function of a forced unwind, and private_2 is its argument.
// For a thrown exception they are zero and the frame that catches.
static Reason clean_up(const Registers *registers, Exception *exception) {
  _Unwind_Stop_Fn stop = (_Unwind_Stop_Fn)exception->private_1;
  for (Frame frame = {.registers = *registers};; step_to_caller(&frame)) {
    bool is_end = !__vitro_describe_frame(&frame);
    _Unwind_Action action = _UA_CLEANUP_PHASE;
    if (stop) {
      action |= _UA_FORCE_UNWIND | (is_end ? _UA_END_OF_STACK : 0);
      Reason answer = stop(INTERFACE_VERSION, action, exception->exception_class, exception, &frame,
                           (void *)exception->private_2);
      if (answer != _URC_NO_REASON) return _URC_FATAL_PHASE2_ERROR;
    } else if (identity_of(&frame) == exception->private_2) {
      action |= _UA_HANDLER_FRAME;
    }
    if (is_end) return stop ? _URC_END_OF_STACK : _URC_FATAL_PHASE2_ERROR;
    Reason reason = ask_personality(&frame, action, exception);
    if (reason == _URC_INSTALL_CONTEXT) enter_landing_pad(&frame);
    if (reason != _URC_CONTINUE_UNWIND) return _URC_FATAL_PHASE2_ERROR;
  }
}

INTERNAL Reason __vitro_raise(const Registers *registers, Exception *exception) {
  for (Frame frame = {.registers = *registers}; __vitro_describe_frame(&frame);
       step_to_caller(&frame)) {
    Reason reason = ask_personality(&frame, _UA_SEARCH_PHASE, exception);
    if (reason == _URC_HANDLER_FOUND) {
      exception->private_1 = 0;
      exception->private_2 = identity_of(&frame);
      return clean_up(registers, exception);
    }
    if (reason != _URC_CONTINUE_UNWIND) return _URC_FATAL_PHASE1_ERROR;
  }
  return _URC_END_OF_STACK;
}

INTERNAL Reason __vitro_force(const Registers *registers, Exception *exception,
                              _Unwind_Stop_Fn stop, void *argument) {
  exception->private_1 = (uintptr_t)stop;
  exception->private_2 = (uintptr_t)argument;
  return clean_up(registers, exception);
}

INTERNAL _Noreturn void __vitro_resume(const Registers *registers, Exception *exception) {
  clean_up(registers, exception);
  __builtin_abort();
}

INTERNAL Reason __vitro_rethrow(const Registers *registers, Exception *exception) {
  if (exception->private_1) __vitro_resume(registers, exception);
  return __vitro_raise(registers, exception);
}

INTERNAL Reason __vitro_trace(const Registers *registers, _Unwind_Trace_Fn visit, void *argument) {
  for (Frame frame = {.registers = *registers};; step_to_caller(&frame)) {
    bool is_end = !__vitro_describe_frame(&frame);
    if (visit(&frame, argument) != _URC_NO_REASON) return _URC_FATAL_PHASE1_ERROR;
    if (is_end) return _URC_END_OF_STACK;
  }
}

HELPER void _Unwind_DeleteException(Exception *exception) {
  if (exception->exception_cleanup) {
    exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
  }
}

HELPER _Unwind_Word _Unwind_GetGR(Frame *frame, int number) {
  return get_register(&frame->registers, register_index((uintptr_t)number));
}

HELPER void _Unwind_SetGR(Frame *frame, int number, _Unwind_Word value) {
  set_register(&frame->registers, register_index((uintptr_t)number), value);
}

HELPER _Unwind_Ptr _Unwind_GetIP(Frame *frame) { return _Unwind_GetGR(frame, REGISTER_IP); }
HELPER void _Unwind_SetIP(Frame *frame, _Unwind_Ptr ip) { _Unwind_SetGR(frame, REGISTER_IP, ip); }

HELPER _Unwind_Ptr _Unwind_GetIPInfo(Frame *frame, int *was_interrupted) {
  *was_interrupted = frame->was_interrupted;
  return _Unwind_GetIP(frame);
}

// glibc expects the CFA of the frame's callee, which is the frame's own stack pointer.
HELPER _Unwind_Word _Unwind_GetCFA(Frame *frame) { return _Unwind_GetGR(frame, REGISTER_SP); }

HELPER void *_Unwind_GetLanguageSpecificData(Frame *frame) { return frame->function.language_data; }
HELPER _Unwind_Ptr _Unwind_GetRegionStart(Frame *frame) { return frame->function.start; }

// Nothing in these targets' tables is relative to the start of the text or the data.
HELPER _Unwind_Ptr _Unwind_GetTextRelBase(Frame *frame __attribute__((unused))) { return 0; }
HELPER _Unwind_Ptr _Unwind_GetDataRelBase(Frame *frame __attribute__((unused))) { return 0; }

HELPER void *_Unwind_FindEnclosingFunction(void *return_address) {
  FunctionEntry function;
  __vitro_find_function((uintptr_t)return_address - 1, &function);
  return (void *)function.start;
}
