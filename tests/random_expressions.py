"""Generates programs that mix every arithmetic type, and print what each statement leaves.

They have no undefined behaviour under -fwrapv, so any two compilers must agree.
"""

import random

INTEGERS = {"_Bool": 1, "signed char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16,
            "int": 32, "unsigned": 32, "long": 64, "unsigned long": 64, "__int128": 128,
            "unsigned __int128": 128}
REALS = ["float", "double", "long double", "_Float128"]
WRAPPING = ["+", "-", "*", "&", "|", "^"]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]

PRELUDE = """#include <stdio.h>
static void show(int line, unsigned __int128 bits) {
  printf("%d: %lx %lx\\n", line, (unsigned long)(bits >> 64), (unsigned long)bits);
}
static void show_real(int line, _Float128 real) {
  unsigned __int128 bits = 0;
  if (real == real && real) __builtin_memcpy(&bits, &real, sizeof bits);
  show(line, bits);
}
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.integers = []
        self.reals = []

    def number(self):
        bits = self.pick([1, 3, 7, 8, 15, 16, 31, 32, 63, 64])
        value = self.pick([self.random.getrandbits(bits), 2**bits - 1, 2**(bits - 1)])
        return self.pick(["", "", "-"]) + f"{value}{'u' if value >> 63 else self.pick(['', 'u'])}"

    def integer(self, depth):
        if depth <= 0:
            return self.pick([*self.integers, *[f"({self.number()})"] * 8])
        a, b, c = (self.integer(depth - self.random.randint(1, 3)) for _ in range(3))
        kind = self.pick(list(INTEGERS))
        longest_shift = max(INTEGERS[kind], 32) - 1
        return self.pick([
            lambda: f"({a} {self.pick(WRAPPING)} {b})",
            lambda: f"({a} {self.pick(WRAPPING)} ({kind}){b})",
            lambda: f"({a} {self.pick(COMPARISONS + ['&&', '||'])} {b})",
            lambda: f"({a} {self.pick('/%')} (({b} | 2) & ~1))",
            lambda: f"({a} {self.pick('/%')} {self.pick([2, 3, 7, 8, 10, -5, -16, 1000003])})",
            lambda: f"(({kind}){a} {self.pick(['<<', '>>'])} ({b} & {longest_shift}))",
            lambda: f"({self.pick('-~!')}{a})",
            lambda: f"({a} ? {b} : {c})",
            lambda: f"same_{kind.replace(' ', '_')}({a})",
            lambda: f"({self.real(depth - 1)} {self.pick(COMPARISONS)} {self.real(depth - 2)})",
            lambda: f"({kind})(({self.pick(REALS)})(({kind}){a} / 4))",
        ])()

    def real(self, depth):
        if depth <= 0:
            return self.pick([*self.reals, "0.1", "3.0f", "1e10L"])
        a, b = (self.real(depth - self.random.randint(1, 2)) for _ in range(2))
        kind = self.pick(REALS)
        return self.pick([
            lambda: f"({a} {self.pick('+-*')} {b})",
            lambda: f"({a} / ({b} * {b} + 1))",
            lambda: f"(-({kind}){a})",
            lambda: f"({kind}){self.integer(depth - 1)}",
            lambda: f"({self.integer(depth - 2)} ? {a} : {b})",
            lambda: f"same_{kind.replace(' ', '_')}({a})",
        ])()

    def statement(self):
        if self.random.random() < 0.25:
            place = self.pick(self.reals)
            return (f"{place} {self.pick(['', '+', '-'])}= {self.real(3)}; "
                    f"show_real(__LINE__, {place}); if (!({place} * {place} < 1e30)) {place} = 7;")
        place = self.pick(self.integers)
        change = f"{place} {self.pick(['', '', *WRAPPING])}= {self.integer(4)}"
        change = self.pick([change] * 6 + [f"{place}++", f"--{place}", f"{place} >>= 1"])
        return f"show(__LINE__, {change}); show(__LINE__, {place});"

    def variables(self, prefix):
        names = {f"{prefix}{i}": kind for i, kind in enumerate([*INTEGERS, *REALS])}
        for name, kind in names.items():
            (self.reals if kind in REALS else self.integers).append(name)
        return [f"{kind} {name} = ({kind}){self.number()};" for name, kind in names.items()]

    def bit_fields(self, name):
        kinds = [self.pick(list(INTEGERS)) for _ in range(8)]
        self.integers += [f"{name}.f{i}" for i in range(len(kinds))]
        fields = " ".join(f"{kind} f{i} : {self.random.randint(1, INTEGERS[kind])};"
                          for i, kind in enumerate(kinds))
        return [f"struct __attribute__(({self.pick(['', 'packed'])})) {{ {fields} }} {name};"]


def generate(seed, statements):
    generator = Generator(seed)
    lines = [f"static __attribute__((noinline)) {kind} same_{kind.replace(' ', '_')}({kind} x) "
             "{ return x; }" for kind in [*INTEGERS, *REALS]]
    lines += generator.variables("global") + generator.bit_fields("a") + generator.bit_fields("b")
    lines += ["int main(void) {", *generator.variables("local")]
    lines += [generator.statement() for _ in range(statements)]
    return PRELUDE + "\n".join(lines) + "\n}\n"
