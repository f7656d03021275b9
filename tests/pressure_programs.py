"""Random programs that strain the back end: more live values than registers, of every scalar type,
around loops, switches, rare calls and instructions that need particular registers.

With -fwrapv they have no undefined behaviour. Each function prints a hash of its variables.
"""

import random

INTEGERS = ["signed char", "unsigned char", "short", "unsigned short", "int", "int", "unsigned",
            "unsigned", "long", "long", "unsigned long", "unsigned long", "__int128",
            "unsigned __int128"]
FLOATS = ["float", "double", "double", "long double"]
NUMBERS = [0, 1, 2, 3, 5, 7, 9, 15, 16, 17, 24, 45, 127, 128, 255, 256, 65535, 65536, 2**31 - 1,
           2**31, 2**32 - 1, 2**32, 2**63 - 1, -1, -2, -128, -129, -2**31]

PRELUDE = r"""
int printf(const char *, ...);
unsigned long hash, words[16];
unsigned char bytes[16];
short shorts[16];
_Thread_local int counters[16];
__attribute__((noinline)) long mix(long a) { return (hash = hash * 31 + a) >> 7; }
__attribute__((noinline)) long many(int a, double b, long c, char d, long e, short f, long g,
                                    float h, long i, int j) {
  return mix(a + (long)b + c * 3 + d + e * 5 + f + g * 7 + (long)h + i * 9 + j);
}
static unsigned long spin(unsigned long value, unsigned char count) {
#ifdef __x86_64__
  __asm__("rolq %b1, %0" : "+r"(value) : "c"(count) : "rsi", "r12");
  return value;
#else
  return value << (count & 63) | value >> (-count & 63);
#endif
}
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.integers = []
        self.floats = []
        self.labels = 0

    def pick(self, choices):
        return self.random.choice(choices)

    def element(self, depth):
        return f"{self.pick(['words', 'bytes', 'shorts', 'counters'])}[{self.integer(depth)} & 15]"

    def floating(self, depth):
        """Its size stays below that of the largest variable plus 2**32."""
        if depth <= 0:
            return self.pick([self.pick(self.floats), str(self.random.randint(-99, 99) / 8)])
        a, b = self.floating(depth - 1), self.floating(depth - 1)
        return self.pick([
            f"({a} * 0.25f {self.pick('+-')} {b} / 4)", f"(- {a})", f"({a} < {b} ? {a} : {b})",
            f"({self.integer(depth - 1)} & 1 ? {a} : {b})",
            f"(({self.pick(FLOATS)})({self.pick(INTEGERS[:8])}){self.integer(depth - 1)})",
            f"(({self.pick(FLOATS)})(unsigned long){self.integer(depth - 1)} / 0x1p40f)"])

    def integer(self, depth):
        if depth <= 0 or self.random.random() < 0.1:
            number = f"({self.pick(NUMBERS)})"
            return self.pick(self.integers) if self.random.random() < 0.8 else number
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        relation = self.pick(["<", "<=", "==", "!=", ">", ">="])
        return self.pick([
            *[lambda: f"({a} {self.pick('++--**&|^')} {b})"] * 6,
            lambda: f"({a} {self.pick(['<<', '>>'])} ({b} & 31))",
            lambda: f"((unsigned __int128){a} {self.pick(['<<', '>>'])} ({b} & 127))",
            lambda: f"({a} {self.pick('/%')} (({b} & 1023) + 1))",
            lambda: f"({a} {self.pick('/%')} {self.pick([2, 3, 7, 10, 64, 1000, -5])})",
            lambda: f"({self.pick('-~!')} {a})",
            lambda: f"(({self.pick(INTEGERS)}){a})",
            lambda: f"({a} {relation} {b})",
            lambda: f"({a} {self.pick(['&&', '||'])} {b})",
            lambda: f"({a} {relation} {b} ? {self.integer(depth - 1)} : {self.integer(0)})",
            lambda: f"({self.floating(depth - 1)} {relation} {self.floating(depth - 1)})",
            lambda: f"((long){self.floating(depth - 1)})",
            lambda: f"__builtin_{self.pick(['popcountl', 'clzl', 'ctzl', 'bswap64'])}({a} | 256)",
            lambda: f"__builtin_{self.pick(['add', 'sub', 'mul'])}_overflow_p({a} + 0, {b} + 0, "
                    f"({self.pick(INTEGERS)})0)",
            lambda: f"spin({a}, {b})",
            lambda: self.element(depth - 1)])()

    def block(self, depth):
        statements = [self.statement(depth) for _ in range(self.random.randint(1, 4))]
        return "{\n" + "".join(statements) + "}"

    def switch(self, depth):
        values = self.random.sample(range(-3, self.pick([9, 16])), self.random.randint(2, 7))
        cases = "".join(f"case {value}: {self.block(depth)} {self.pick(['break;', 'break;', ''])}\n"
                        for value in values)
        return f"switch ((int)({self.integer(1)} % 16)) {{\n{cases}default: {self.block(0)}}}"

    def computed_goto(self, depth):
        self.labels += 2
        first, second = f"l{self.labels - 1}", f"l{self.labels}"
        return (f"goto *({self.integer(1)} & 2 ? &&{first} : &&{second});\n"
                f"{first}: {self.block(depth)}\n{second}:;")

    def statement(self, depth):
        target = self.pick(self.integers)
        arguments = ", ".join(self.floating(1) if i in (1, 7) else self.integer(1)
                              for i in range(10))
        simple = [
            *[lambda: f"{target} {self.pick(['', '+', '-', '^', '*'])}= {self.integer(3)};"] * 6,
            lambda: f"{self.pick(self.floats)} = {self.floating(2)};",
            lambda: f"{self.element(1)} {self.pick(['', '+', '|', '-'])}= {self.integer(2)};",
            lambda: f"{{ __auto_type t = {target}; {target} = {self.pick(self.integers)}; "
                    f"{self.pick(self.integers)} = t; }}",
            lambda: f"if (__builtin_expect({self.integer(1)} % 4 == 0, 0)) "
                    f"{target} ^= mix({self.integer(1)});",
            lambda: f"{target} += many({arguments});"]
        nested = [
            lambda: f"if ({self.integer(2)}) {self.block(depth - 1)} else {self.block(depth - 1)}",
            lambda: f"for (int i = {self.integer(1)} & 3; i < 5; i++) {self.block(depth - 1)}",
            lambda: f"for (int i = {self.integer(1)} & 3; i < 5; i++) {self.block(depth - 1)}",
            lambda: self.switch(depth - 1),
            lambda: self.computed_goto(depth - 1)]
        return self.pick(simple + nested * (depth > 0))() + "\n"

    def function(self, name):
        kinds = INTEGERS if self.random.random() < 0.3 else INTEGERS[:-2]
        self.integers = [f"v{i}" for i in range(self.pick([4, 9, 14, 25]))]
        self.floats = [f"f{i}" for i in range(self.pick([1, 4, 20]))]
        declared = [f"{self.pick(kinds)} {v} = seed * {i + 3} >> {i};\n"
                    for i, v in enumerate(self.integers)]
        declared += [f"{self.pick(FLOATS)} {f} = seed % {i + 50};\n"
                     for i, f in enumerate(self.floats)]
        body = "".join(self.statement(2) for _ in range(6))
        total = "".join(f"seed = seed * 33 + (long){v};\n" for v in self.integers + self.floats)
        return (f"__attribute__((noinline)) long {name}(long seed) {{\n"
                "if (seed % 5 == 0) return 1;\n"
                f"{''.join(declared)}{body}{total}return seed;\n}}\n")


def generate(seed, function_count):
    generator = Generator(seed)
    names = [f"function{i}" for i in range(function_count)]
    calls = "".join(f'for (int i = 0; i < 8; i++) mix({name}(hash + i));\n'
                    f'printf("{name} %lx\\n", hash);\n' for name in names)
    return PRELUDE + "".join(map(generator.function, names)) + f"int main(void) {{\n{calls}}}\n"
