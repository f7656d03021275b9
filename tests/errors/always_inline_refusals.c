// What cannot be expanded in place is refused rather than called.
static inline __attribute__((always_inline, target("avx2"))) int wide(int value) { return value; }

int narrow(int value) {
  return wide(value); // error: cannot inline always_inline function 'wide': it needs -mavx2
}
