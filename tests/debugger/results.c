// Functions whose results come back in unusual ways. Each prints as its comment says.
#define GIVES(name, type, ...)                                                                     \
  typedef type name##_type;                                                                        \
  name##_type name(void) { return (name##_type){__VA_ARGS__}; }

// clang-format off
GIVES(floats, struct { float x[3]; }, {1, 2, 3})                   // {x = {1, 2, 3}}
GIVES(mixed, struct { double d; int i : 5; }, 0.5, -3)             // {d = 0.5, i = -3}
GIVES(nested, struct { struct { float f; } s; float g; }, {1}, 2)  // {s = {f = 1}, g = 2}
GIVES(either, union { double d; float f; }, 2)                     // {d = 2, f = 0}
GIVES(bits, union { int i : 3; char c; }, 1)                       // {i = 1, c = 1 '\001'}
GIVES(packed, struct __attribute__((packed)) { short s; int i; }, 1, 2) // {s = 1, i = 2}
GIVES(ending, struct { float f; int none[0]; }, 4)                 // {f = 4, none = {}}
GIVES(turn, _Complex float, 1 + 2i)                                // 1 + 2i
GIVES(whole_turn, _Complex int, 3 - 4i)                            // 3 + -4i
GIVES(large, struct { int i[20]; }, {7})                           // {i = {7, 0 <repeats 19 times>}}
// clang-format on

int main(void) {
  floats(), mixed(), nested(), either(), bits(), packed(), ending(), turn(), whole_turn(), large();
}
