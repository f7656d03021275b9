"""Random programs of small functions, in the shapes that the scalar passes look for.

Each function runs on awkward arguments and prints a checksum. Nothing has undefined behaviour:
signed arithmetic is kept to operands too small to overflow.
"""

import random

TYPES = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "int32_t", "uint32_t", "uint32_t",
         "int64_t", "uint64_t"]
CONSTANTS = ["0", "0", "1", "1", "2", "3", "4", "7", "8", "9", "10", "15", "16", "31", "32", "63",
             "127", "128", "255", "256", "0xff00", "32767", "65535", "0x7fffffff", "0x80000000",
             "0xffffffff", "-1", "-1", "-2", "-128", "-32768", "0xffffffff00000000", "INT64_MAX"]
DIVISORS = ["2", "3", "4", "5", "6", "7", "10", "14", "16", "19", "60", "255", "641", "1000", "-3",
            "-8", "65537", "1000000007", "0x7fffffff", "0x80000001", "10000000000",
            "(1ull << 63) + 5"]
ORDERS = ["<", "<=", ">", ">=", "==", "!="]
MEMBERS = ["u.q", "u.d[0]", "u.d[1]", "u.w[0]", "u.w[3]", "u.b[0]", "u.b[5]", "s.x", "s.y", "s.z",
           "s.bits", "t.x", "t.y", "t.z", "t.bits", "p->x", "p->y", "q->x", "q->z", "shared.x",
           "*cell", "bytes[0]", "bytes[1]", "bytes[2]", "bytes[3]", "table[a & 3]", "table[1]"]
MOVES = ["s = t;", "t = *p;", "*q = s;", "s = changed(*q, 3);", "t = changed(s, 1);",
         "memcpy(&u, &s, 6);", "memset(&t, 0, sizeof t);", "memset(u.b + 2, 7, 3);",
         "memmove(bytes, bytes + 1, 3);", "v ^= !memcmp(bytes, u.b, 3);"]

PRELUDE = """
#include <stdint.h>
#include <stdio.h>
#include <string.h>
typedef struct { int32_t x; int16_t y; uint8_t z; signed bits : 5; int64_t rest; } Record;
typedef union { uint64_t q; uint32_t d[2]; uint16_t w[4]; uint8_t b[8]; } Word;
static Record shared, other;
static uint64_t seen;
__attribute__((noinline)) static void observe(uint64_t value) {
  seen = seen * 33 + value + (uint32_t)shared.x;
  other.y ^= (int16_t)value;
}
static Record changed(Record record, int by) { record.z += (uint8_t)by; return record; }
static int classify(int64_t value, int *rest) {
  if (value < 0) return 0;
  *rest = (int)(value & 7);
  return value > 100 ? 2 : 1;
}
static const int64_t awkward[] = {0, 1, -1, 2, 7, 8, 9, 10, 31, 32, 127, 128, -128, 255, 256, 32767,
  -32768, 65535, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN, 0x123456789abcdef, -1000};
enum { AWKWARD = sizeof awkward / sizeof *awkward };
#define TRY(function) do { \\
    seen = 0; \\
    for (int i = 0; i < AWKWARD * AWKWARD; i++) { \\
      Record *q = i % 3 ? &shared : &other; \\
      observe(function(awkward[i % AWKWARD], awkward[i / AWKWARD], awkward[i * 7 % 23], \\
                       &shared, q, i % 2 ? &q->x : &other.x, (uint8_t *)q + i % 4)); \\
      observe(other.x ^ other.y ^ other.z ^ shared.y ^ shared.z); \\
    } \\
    printf(#function " %llx\\n", (unsigned long long)seen); \\
    memset(&shared, 1, sizeof shared), memset(&other, 2, sizeof other); \\
  } while (0)
"""


class Function:
    """Subexpressions are often used again, because most rules need two equal operands."""

    def __init__(self, chance):
        self.chance = chance
        self.pick = chance.choice
        self.uses_memory = chance.random() < 0.4
        self.recent = ["a", "b"]
        self.unsigned = self.pick(["uint32_t", "uint32_t", "uint64_t"])

    def leaf(self):
        kind = self.chance.random()
        if kind < 0.25:
            return f"({self.pick(CONSTANTS)})"
        if kind < 0.5 and self.uses_memory:
            return self.pick(MEMBERS)
        return self.pick(self.recent[-4:] + ["a", "b", "c", "v"])

    def small(self, depth):
        """A signed expression of magnitude below 2^(8 << depth)."""
        if not depth:
            return self.pick([f"(int8_t){self.pick('aabc')}", f"({self.pick('ab')} & 15)",
                              str(self.chance.randrange(-4, 9))])
        x, y = self.small(depth - 1), self.small(self.chance.randrange(depth))
        return self.pick([f"({x} + {y})", f"({x} - {y})", f"({x} * {y})", f"(- {x})",
                          f"({x} < 0 ? - {x} : {x})", f"({x} > {y} ? {x} - {y} : {y} - {x})"])

    def test(self, depth):
        pick = self.pick
        x = self.value(depth)
        one, other = (f"({x} {pick(ORDERS)} {pick(CONSTANTS)})" for _ in range(2))
        equalities = (f"{x} == {pick(CONSTANTS[:17])}" for _ in range(pick([2, 3, 5])))
        return pick([
            f"({x} {pick(ORDERS)} {self.value(depth)})", one, other, f"(!{x})",
            f"({x} % ({pick(DIVISORS)}) {pick(['==', '!='])} 0)",
            f"({x} >> {pick([1, 7, 30])} == 0)",
            f"({self.small(1)} {pick(ORDERS)} {self.small(pick([0, 1]))})",
            f"({one} {pick(['&&', '||'])} {other})", f"({one} {pick('&|')} {other})",
            f"({' || '.join(equalities)})"])

    def assembled(self):
        count = self.pick([2, 4])
        source = self.pick(["bytes[{}]", "(uint8_t)((uint32_t)a >> 8 * {})"])
        order = self.pick([range(count), range(count)[::-1], self.chance.sample(range(4), count)])
        return "(" + " | ".join(f"(uint32_t){source.format(byte)} << {8 * place}"
                                for place, byte in enumerate(order)) + ")"

    def value(self, depth):
        if not depth:
            return self.leaf()
        pick = self.pick
        x, y = self.value(depth - 1), self.value(self.chance.randrange(depth))
        u = f"({self.unsigned})"
        width = 32 if self.unsigned == "uint32_t" else 64
        count = pick([1, 3, 8, 16, 24, 31, width - 8, width - 1])
        value = pick([
            lambda: f"({u}{x} {pick('++--*')} {u}{y})",
            lambda: f"({u}{x} {pick('+-*')} {u}{pick(CONSTANTS)})",
            lambda: f"({x} {pick('&|^')} {y})", lambda: f"({x} {pick('&&|^')} {pick(CONSTANTS)})",
            lambda: f"({u}{x} << {count})",
            lambda: f"({pick([u, u.replace('u', '')])}{x} >> {count})",
            lambda: f"({u}{x} {pick(['<<', '>>'])} ({y} & {width - 1}))",
            lambda: f"(({u}{x} << {count}) {pick('|+^')} ({u}{x} >> {width - count}))",
            lambda: f"({u}{x} >> ({y} & {width - 1}) | {u}{x} << (-{u}{y} & {width - 1}))",
            lambda: f"({x} {pick('/%')} ({pick(DIVISORS)}))",
            lambda: f"({x} {pick('/%')} (({y} & 255) + 1))",
            lambda: f"(({pick(TYPES)}){x})", lambda: f"(({pick(TYPES)}){x})",
            lambda: f"({pick(['~', '-' + u])}{x})", lambda: self.test(depth - 1),
            lambda: f"({self.test(depth - 1)} ? {x} : {y})",
            lambda: f"({x} {pick(ORDERS)} {y} ? {x} : {y})",
            lambda: f"({self.test(0)} ? {u}{x} + {pick([1, -1, 4])} : {u}{x})",
            lambda: f"({self.test(0)} ? {u}{x} + {u}{y} : {u}{x} - {u}{y})",
            lambda: f"({x} & {pick([1, 3, 6])} ? 5 : {x} / {pick([2, 4, 8])})",
            lambda: f"(uint64_t)((unsigned __int128){x} {pick('+-')} {y} >> 64)",
            lambda: f"((__int128){x} * (int32_t){y} {pick(ORDERS)} -(__int128){self.leaf()})",
            lambda: self.small(pick([1, 2])), self.assembled,
            lambda: f"(uint64_t)((unsigned __int128){x} * {u}{y} >> {pick([0, 32, 64, 70])})",
        ])()
        if len(value) < 80:
            self.recent.append(value)
        return value

    def statement(self, depth):
        pick = self.pick
        plain = [lambda: f"{pick('vvab')} = {self.value(pick([1, 2, 3]))};"] * 3 + [
            lambda: f"observe({self.value(2)});",
            lambda: f"if (classify({self.value(1)}, &rest) {pick(ORDERS)} 1) v ^= rest;"]
        if self.uses_memory:
            plain += [lambda: f"{pick(MEMBERS)} = {self.value(1)};"] * 4 + [
                lambda: pick(MOVES),
                lambda: "".join(f"bytes[{i}] = (uint32_t)v >> {pick([8 * i, 24 - 8 * i])};"
                                for i in range(4))]
        if not depth or self.chance.random() < 0.4:
            return pick(plain)()
        cases = self.chance.sample(range(-1, 9), pick([1, 3, 6]))
        return pick([
            lambda: f"if ({self.test(1)}) {self.block(depth)}",
            lambda: f"if ({self.test(pick([0, 1]))}) {self.block(depth)} else {self.block(depth)}",
            lambda: f"if ({self.test(0)}) return {self.value(2)};",
            lambda: f"for (int i = {pick(['0', 'c & 3'])}; "
                    f"i < {pick(['3', '(b & 7)', '20'])}; i++) "
                    f"{{ v ^= i; {self.statement(depth - 1)} }}",
            lambda: f"switch ({pick(['a', 'v', 'b & 7'])}) {{"
                    + "".join(f"case {case}: {pick([self.statement(0), f'v = {pick(CONSTANTS)};'])}"
                              f"{pick(['break;', 'break;', ''])}" for case in cases) + "}",
            lambda: f"switch ({pick(['a', 'v', 'b & 15'])}) {{"
                    + "".join(f"case {case}: return {pick(CONSTANTS)};" for case in cases)
                    + pick(["", "default: return 9;"]) + "}",
            lambda: f"if ({self.test(0)}) {self.access(depth)} else {self.access(depth)}",
            lambda: f"for (int h = {self.small(0)}, left = c & 7; left--; v += h / 4) "
                    f"h = (h * 31 + {self.small(pick([0, 0, 1]))}) {pick('%/')} {pick([8, 1009])};",
            self.machine,
        ])()

    def access(self, depth):
        """Two of these at one depth are both loads or both stores."""
        place = self.pick(["p->x", "q->x", "*cell", "shared.x", "table[a & 3]", "table[1]"])
        step = self.pick(["", "rest++;", "rest--;"])
        assignment = f"v = {place}" if depth % 2 else f"{place} = {self.pick('abv')}"
        return f"{{ {assignment}; {step} }}"

    def machine(self):
        def step():
            return self.pick([f"state = {self.chance.randrange(6)};"] * 4 + ["", "state = v & 7;"])

        cases = "".join(f"case {case}: {self.statement(0)} if ({self.test(0)}) {{ {step()} }} "
                        f"else {{ {step()} }} {self.pick(['break;', 'break;', 'continue;', ''])}"
                        for case in range(self.pick([2, 5])))
        return (f"for (int state = 0, left = c & 15; left-- && state != 5; v ^= left) "
                f"switch (state) {{ {cases} }}")

    def block(self, depth):
        statements = (self.statement(depth - 1) for _ in range(self.pick([1, 1, 2, 3])))
        return "{ " + "\n  ".join(statements) + " }"

    def source(self, name):
        parameters = ", ".join(f"{self.pick(TYPES)} {letter}" for letter in "abc")
        return f"""
__attribute__((noinline))
uint64_t {name}({parameters}, Record *p, Record *q, int32_t *cell, uint8_t *bytes) {{
  {self.pick(TYPES)} v = c;
  int rest = 0, table[4] = {{1, 2, 3, 4}};
  Record s = {{a, b, c, 1, 0}}, t = {{0}};
  Word u = {{b}};
  {self.block(3)}
  return {self.value(3)} ^ v;
}}
"""


def program(seed, count):
    chance = random.Random(seed)
    names = [f"function{i}" for i in range(count)]
    return (PRELUDE + "".join(Function(chance).source(name) for name in names)
            + "int main(void) {\n" + "".join(f"  TRY({name});\n" for name in names) + "}\n")
