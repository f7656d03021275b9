// flags: -w
#include "check.h"

int main(void) {
  CHECK_EQUAL(8388607 + 1, 8388608);
  CHECK_EQUAL(017 + 0x1F + 0b101, 51);
  CHECK(18446744073709551615u == 0xffffffffffffffff);
  CHECK(01777777777777777777777 == 0xffffffffffffffff);
  CHECK(09.5 == 9.5 && .5e1 == 5 && 0x1.8p1 == 3 && 1.e+1f == 10);
  CHECK_EQUAL('\a' + '\b' + '\f' + '\v' + '\e', 7 + 8 + 12 + 11 + 27);
  CHECK_EQUAL('\377', (char)255);
  CHECK_EQUAL('ab', 0x6162);
  CHECK_EQUAL('é', 0xc3a9);
  CHECK_EQUAL(L'é', 0xe9);
  CHECK_EQUAL(u'\xffff', 65535);
  CHECK_EQUAL(U'\U0001F600', 0x1f600);
  CHECK_STRING("\1011\x41" "1", "A1A1");
  CHECK_STRING("\u00e9\u6f22", "\303\251\346\274\242");
  CHECK_STRING(R"x(a\n")x", "a\\n\"");
  CHECK_EQUAL(sizeof u"\U0001F600", 6);
  CHECK_EQUAL(u"\U0001F600"[0], 0xd83d);
  CHECK_EQUAL(u"😀"[1], 0xde00);
  CHECK_EQUAL(("é" L"x")[0], 0xe9);
  CHECK_EQUAL(L"\x12345678"[0], 0x12345678);
  return 0;
}
