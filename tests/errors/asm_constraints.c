// An asm whose operands cannot be given a place is refused, with the reason.
struct big {
  long words[4];
};

void f(int value, struct big big) {
  asm("" : "=y"(value));             // error: asm constraint "=y" is not supported
  asm("" : "=r"(big));               // error: cannot hold a value of this type
  asm("" : : "1"(value));            // error: names no output
  asm("" : "+r"(value) : "0"(1));    // error: must name an output that is in a register
  asm("" : : "I"(32));               // error: does not allow this value
  asm("" : : : "rzz");               // error: unknown register 'rzz' in asm clobbers
  asm("%[nope]" : : [yes] "r"(1));   // error: no operand named 'nope'
}
