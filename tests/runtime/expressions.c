// The unwinder's DWARF expressions, written as the bytes that DWARF 5 gives in section 7.7.1.
#include "../../runtime/unwind/frame.h"
#include "../programs/check.h"

static const uintptr_t saved = 0x1122334455667788;
static Registers registers;

#define VALUE(...)                                                                                 \
  __vitro_evaluate((const uint8_t[]){sizeof((uint8_t[]){__VA_ARGS__}), __VA_ARGS__}, &registers,   \
                   100)

int main(void) {
  registers.values[REGISTER_SP] = (uintptr_t)&saved + 8;
  registers.values[REGISTER_IP] = 0x102b;
  CHECK_EQUAL(VALUE(0x96), 100);                       // nop
  CHECK_EQUAL(VALUE(0x23, 0x80, 0x01), 228);           // plus_uconst 128
  CHECK_EQUAL(VALUE(0x0b, 0xfe, 0xff), -2);            // const2s
  CHECK_EQUAL(VALUE(0x0a, 0xfe, 0xff), 0xfffe);        // const2u
  CHECK_EQUAL(VALUE(0x11, 0x7f, 0x1e, 0x19), 100);     // consts -1, mul, abs
  CHECK_EQUAL(VALUE(0x1f, 0x37, 0x1b), -14);           // neg, lit7, div
  CHECK_EQUAL(VALUE(0x37, 0x1d, 0x20), ~2);            // lit7, mod, not
  CHECK_EQUAL(VALUE(0x1f, 0x32, 0x26), -25);           // neg, lit2, shra
  CHECK_EQUAL(VALUE(0x31, 0x16, 0x1c), -99);           // lit1, swap, minus
  CHECK_EQUAL(VALUE(0x31, 0x32, 0x17, 0x1c), 99);      // lit1, lit2, rot, minus
  CHECK_EQUAL(VALUE(0x31, 0x32, 0x17, 0x13, 0x13), 2); // lit1, lit2, rot, drop, drop
  CHECK_EQUAL(VALUE(0x31, 0x32, 0x15, 0x02), 100);     // lit1, lit2, pick 2
  CHECK_EQUAL(VALUE(0x31, 0x28, 1, 0, 0x1f), 100);     // lit1, bra over neg
  CHECK_EQUAL(VALUE(0x30, 0x28, 1, 0, 0x1f), -100);    // lit0, bra over neg
  CHECK_EQUAL(VALUE(0x77, 0x78, 0x06), saved);         // breg7 -8, deref
  CHECK_EQUAL(VALUE(0x77, 0x78, 0x94, 2), 0x7788);     // breg7 -8, deref_size 2
  // As for a PLT entry: breg16 0, lit15, and, lit11, ge, lit3, shl, plus.
  CHECK_EQUAL(VALUE(0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22), 108);
}
