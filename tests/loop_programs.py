"""Random programs of small loops over arrays, of the kinds that the loop passes transform.

Each program prints one checksum for each loop, and has no undefined behaviour: it is the same at
every level and with every compiler.
"""

import random
import re

INTEGERS = ["int8_t", "uint8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t",
            "uint64_t"]
FLOATS = ["float", "double"]
COUNTERS = ["int", "int", "unsigned", "long", "size_t", "short", "uint8_t"]
CONSTANTS = [0, 1, 1, 2, 3, 7, 10, 15, 100, 127, 128, 255, 256, 1000, 32767, 65535, -1, -128]

PRELUDE = """
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { COUNT = 1200 };
static uint64_t state, sum;
static uint64_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32 ^ state << 7;
}
static void mix(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) sum = sum * 31 + ((const uint8_t *)bytes)[i];
}
#define FILL(array, value) for (int k = 0; k < COUNT; k++) array[k] = value
static const int lengths[] = {0, 1, 2, 7, 8, 15, 16, 17, 32, 33, 64, 100};
"""


class Kernel:
    """One function with a loop, and the code that tries it on several lengths and overlaps."""

    def __init__(self, chance, name):
        self.chance = chance
        self.name = name
        self.is_plain = chance.random() < 0.6  # so that the vectoriser will mostly take it
        self.is_float = chance.random() < 0.2
        family = FLOATS + ["int16_t"] if self.is_float else INTEGERS
        first = chance.choice(FLOATS if self.is_float else INTEGERS)
        self.types = {array: chance.choice([first, first, chance.choice(family)]) for array in "bc"}
        self.types["a"] = first
        self.mirrored_share = chance.choice([0, 0, 0, 0, 0.5, 1])
        self.fields = chance.choice([1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 6])
        self.total = first if self.is_float else chance.choice(INTEGERS)

    def element(self, array):
        pick = self.chance.choice
        if self.fields > 1 and (self.is_plain or self.chance.random() < 0.7):
            return f"{array}[{self.fields} * i + {self.chance.randrange(self.fields)}]"
        awkward = [] if self.is_plain else ["120 - i", "i * k", "i + 5", "k"]
        if array != "a" and self.chance.random() < 0.05:
            return f"{array}[{pick([3, 5, 8])} * i + {self.chance.randrange(3)}]"
        if self.chance.random() < self.mirrored_share:
            return f"{array}[{pick(['120 - i', '120 - i', '121 - i', '129 - i'])}]"
        return f"{array}[{pick(['i'] * 12 + ['i + 1', 'i + 9', 'i + k'] + awkward)}]"

    def leaf(self):
        kind = self.chance.random()
        if kind < 0.75:
            return self.element(self.chance.choice("abbcc"))
        # gcc 12 wrongly turns `0.0 - n` into a negation, which gives -0.0.
        number = self.chance.choice(CONSTANTS[self.is_float:])
        return self.chance.choice(["k", "(int)i", str(number)])

    def floating(self, depth):
        if not depth:
            return self.leaf()
        x, y = self.floating(depth - 1), self.floating(self.chance.randrange(depth))
        return self.chance.choice([
            f"((float){x} + {y})", f"((double){x} - {y})", f"({x} * 0.5f)", f"({x} / 3.0)",
            f"MIN({x}, {y})", f"({x} < {y} ? 1.5f : {x})", f"(- {x})"])

    def integer(self, depth):
        """Arithmetic is on small operands or is unsigned, so that it cannot overflow."""
        if not depth:
            return self.leaf()
        pick = self.chance.choice
        x, y = self.integer(depth - 1), self.integer(self.chance.randrange(depth))
        small = pick(["(uint8_t)", "(uint8_t)", "(int8_t)", "(int16_t)"])
        wide = pick(["(uint32_t)", "(uint32_t)", "(uint64_t)"])
        order = pick(["<", "<=", ">", ">=", "==", "!="])
        return pick([
            f"({small}{x} {pick('+-*')} {small}{y})", f"({small}{x} {pick('+-*')} {small}{y})",
            f"({wide}{x} {pick('+-*')} {wide}{y})", f"({x} {pick('&|^')} {y})",
            f"({x} >> {self.chance.randrange(1, 20)})",
            f"({pick(['', '(uint32_t)'])}({small}{x} * {pick([small + y, 77, 3000, -9])})"
            f" >> {pick([7, 12, 15, 16, 16, 19])})",
            f"({pick(['', '(int32_t)'])}((uint32_t)(uint16_t){x} * (uint16_t){y}) >> 17)",
            f"({wide}{x} << {pick([1, 3, 8, 17, 'k'])})",
            f"({x} {pick('/%')} {pick([2, 3, 7, 8, 10, 255, 1000])})", f"({x} {order} {y})",
            f"({x} {order} {y} ? {self.leaf()} : {pick(CONSTANTS)})",
            f"MIN({x}, {y})", f"MAX({x}, {y})", f"abs({small}{x} - {small}{y})",
            f"MIN(MAX({x}, 0), 255)", f"MAX(MIN({x}, 32767), -32768)",
            f"(({small}{x} + {small}{y} + 1) >> 1)", f"({pick(INTEGERS)}){x}", f"(~{x})"])

    def statement(self):
        pick = self.chance.choice
        value = (self.floating if self.is_float else self.integer)(pick([0, 1, 1, 2, 2, 3]))
        if self.fields > 1 and self.chance.random() < 0.4:
            alike = re.sub(rf"\[{self.fields} \* i \+ \d\]", "[@]", f"a[@] = {value};")
            return " ".join(alike.replace("@", f"{self.fields} * i + {field}")
                            for field in self.chance.sample(range(self.fields), self.fields))
        if self.fields > 1 and self.chance.random() < (0.8 if self.is_plain else 0.4):
            return " ".join(f"a[{self.fields} * i + {field}] = {value} {pick('+-')} 1u;"
                            for field in range(self.fields))
        forms = [f"{self.element('a')} = {value};"] * 4 + [f"total = MAX(total, {value});"]
        target = self.element("a")
        guard = f"x {pick(['<', '>=', '==', '!='])} {pick([target, '0'])}"
        forms.append(f"{{ {self.types['a']} x = {value}; if ({guard}) {target} = x; }}")
        if self.is_float:
            return pick(forms + [f"total += {value};"])
        return pick(forms + [
            f"total = (uint64_t)total {pick('++-^|')} {value};", f"total = total + 0ull + {value};",
            f"small += (uint8_t){value};", f"small += (int8_t){value} * (int8_t){self.leaf()};",
            f"if ({self.integer(1)}) small += (int16_t){value};", f"total = {value};",
            f"if (k > 1) a[i] = {value};", f"if ({self.integer(1)} == 3) break;",
            f"for (int j = i + 2; a[j] < a[j - 1] && j > 1; j--) "
            f"{{ total = a[j]; a[j] = {pick(['a[j - 1]', 'b[j]'])}; "
            f"{pick('aab')}[j - 1] = total; }}"])

    def head(self):
        pick = self.chance.choice
        limit = pick(["n", "n", "n", "3", "4", "8", "16", "20", "64"])
        counter = pick(COUNTERS[:5] if self.is_plain else COUNTERS)
        if self.is_plain and self.chance.random() < 0.25:
            return f"for ({pick(['int', 'long'])} i = {limit} - 1; i >= 0; i--)"
        if self.is_plain:
            return f"for ({counter} i = {pick('000k')}; i < {limit}; i++)"
        return pick([f"for ({counter} i = 0; i < {limit}; i++)"] * 6 + [
            f"for ({counter} i = k; i < {limit}; i++)", f"for ({counter} i = 0; i <= {limit}; i++)",
            f"for ({counter} i = 0; i != {limit}; i++)", f"for ({counter} i = {limit}; i-- > 0;)",
            f"for ({counter} i = 0; i < {limit}; i += {pick([2, 3, 4])})",
            f"for (int i = {limit}; i >= 0; i--)"])

    def source(self):
        types = self.types
        body = " ".join(self.statement() for _ in range(self.chance.choice([1, 1, 1, 2, 3])))
        fills = "".join(
            f"    FILL({array}, {'(int)(next() % 200) - 100' if self.is_float else 'next()'});\n"
            for array in "abc")
        overlapped = "a + shift" if types["a"] == types["b"] else "b"
        return f"""
__attribute__((noinline))
void {self.name}({types['a']} *a, {types['b']} *b, {types['c']} *c, int n, int k) {{
  {self.total} total = k;
  int small = 5;
  {self.head()} {{ {body} }}
  mix(&total, sizeof total);
  mix(&small, sizeof small);
}}
static void try_{self.name}(void) {{
  static {types['a']} a[COUNT];
  static {types['b']} b[COUNT];
  static {types['c']} c[COUNT];
  sum = 0;
  for (int round = 0; round < 36; round++) {{
{fills}    int shift = 20 + next() % 41;
    {self.name}(a + 40, round % 3 ? {overlapped} : b, c, lengths[round / 3], next() % 4);
    mix(a, sizeof a);
  }}
  printf("{self.name} %llx\\n", (unsigned long long)sum);
}}
"""


class StraightKernel(Kernel):
    """In place of the loop, much the same arithmetic for each of some neighbouring elements."""

    def __init__(self, chance, name):
        super().__init__(chance, name)
        first = chance.choice(FLOATS if self.is_float else ["uint32_t", "uint64_t"])
        self.types = dict.fromkeys("abc", first)

    def shape(self, depth):
        """`@` stands for the element's number."""
        pick = self.chance.choice
        if not depth:
            return pick(["a[i + @]", "b[@]", "b[i + @]", "c[@ + 4]", "c[9 - @]", "b[k]", "(@ + 3)"])
        operator = pick("+-*" if self.is_float else "+-*&|^")
        return f"({self.shape(depth - 1)} {operator} {self.shape(self.chance.randrange(depth))})"

    def statement(self):
        shape = self.shape(self.chance.randrange(1, 4))
        lanes = self.chance.sample(range(4), 4)
        values = [(shape if self.chance.random() < 0.95 else self.shape(1)).replace("@", str(lane))
                  for lane in lanes]
        kept = [f"{self.types['a']} t{lane} = {value};" for lane, value in zip(lanes, values)]
        stores = [f"a[i + {lane}] = t{lane};" for lane in lanes]
        lines = self.chance.choice([kept + stores] * 3 + [list(map(str.__add__, kept, stores))])
        lines.insert(self.chance.randrange(len(lines)),
                     self.chance.choice(["", "", "", "b[k] = 5;", "total = b[2];"]))
        return f"{{ {' '.join(lines)} {self.chance.choice(['', '', 'total = t1;'])} }}"

    def head(self):
        return "long i = n % 5;"


def program(seed, count):
    chance = random.Random(seed)
    kernels = [(Kernel if i % 6 else StraightKernel)(chance, f"loop{i}") for i in range(count)]
    calls = "".join(f"  try_{kernel.name}();\n" for kernel in kernels)
    sources = "".join(kernel.source() for kernel in kernels)
    return f"{PRELUDE}{sources}int main(void) {{\n{calls}}}\n"
