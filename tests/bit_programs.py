"""Random functions of masks, shifts, extensions and conditions, which selection folds together."""

import random

TYPES = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
EDGES = [0, 1, -1, 2, 31, 32, -31, 127, 128, 255, 256, 4095, 4096, 4097, -4096, 65535, 0x123456,
         0x7fffffff, 0x80000000, 0xffffffff, -0x80000000, 0x5555555555555555, 0x123456789abcdef]
RELATIONS = ["==", "!=", "<", "<=", ">", ">="]


def width_of(type_name):
    return int(type_name.strip("uint_"))


def constant(chance):
    run = (1 << chance.randint(1, 32)) - 1 << chance.choice([0, 0, chance.randrange(31)])
    return f"({chance.choice([chance.choice(EDGES), run, ~run, 1 << chance.randrange(63)])})"


def condition(chance, depth):
    def operand():
        return expression(chance, depth - 1)
    return chance.choice([
        lambda: f"({operand()} {chance.choice(RELATIONS)} {operand()})",
        lambda: f"({operand()} {chance.choice(RELATIONS)} {chance.choice([0, *EDGES])})",
        lambda: f"(({operand()} & {constant(chance)}) {chance.choice(RELATIONS[:2])} 0)",
        lambda: f"({condition(chance, depth - 1)} {chance.choice(['&', '|', '&&', '||'])} "
                f"{condition(chance, depth - 1)})" if depth > 0 else "(a < b)",
        lambda: f"((float){operand()} {chance.choice(RELATIONS)} real)",
        lambda: f"(({chance.choice(TYPES[6:])})(a + b) < b)",
    ])()


def expression(chance, depth):
    if depth <= 0:
        return chance.choice(["a", "b", "c", "p[0]", "p[1]", "p[2]", "p[b & 3]", "q[1]", "q[2]"])
    type_name = chance.choice(TYPES)
    bits = width_of(type_name)
    count = chance.randrange(1, max(bits, 32))
    field = (1 << chance.randint(1, 12)) - 1
    left, right = (f"({type_name}){expression(chance, depth - chance.randint(1, 2))}"
                   for _ in range(2))
    unsigned = f"(uint{bits}_t)"
    return "(" + chance.choice([
        lambda: left,
        lambda: f"{left} {chance.choice(['<<', '>>'])} {count}",
        lambda: f"{left} << {count} >> {chance.randrange(max(bits, 32))}",
        lambda: f"{left} {chance.choice(['<<', '>>'])} ({right} & {bits - 1})",
        lambda: f"{left} {chance.choice('&&|^+-*')} {constant(chance)}",
        lambda: f"{left} {chance.choice('&|^+-*')} {chance.choice(['', '', '~', '-'])}{right}",
        lambda: f"{left} {chance.choice('/%')} (({right} & 127) + 1)",
        lambda: f"({left} & ~({field}UL << {count})) | ({right} & {field}UL) << {count}",
        lambda: f"({left} & ~{field}) | ({right} >> {count} & {field})",
        lambda: f"{unsigned}{left} << {count % bits} | {unsigned}{chance.choice([left, right])} >> "
                f"{-count % bits}",
        lambda: f"{left} {chance.choice('+-')} {right} {chance.choice('+-')} "
                f"{condition(chance, depth - 1)}",
        lambda: f"{condition(chance, depth - 1)} ? {chance.choice([left, constant(chance), 0])} : "
                f"{chance.choice([right, f'{right} + 1', f'~{right}', f'-{right}', 1, -1])}",
    ])() + ")"


def function(chance, index):
    a, b, c, pointed, result = (chance.choice(TYPES) for _ in range(5))
    return f"""
__attribute__((noipa)) static {result} f{index}({a} a, {b} b, {c} c, void *memory, void *other) {{
  {pointed} *p = memory, *q = other;
  p[{chance.randrange(4)}] = {expression(chance, 2)};
  q[{chance.randrange(4)}] = {expression(chance, 1)};
  for (int i = 0; i < (b & 3); i++) c = {expression(chance, 2)};
  if ({condition(chance, 2)}) p[{chance.randrange(4)}] = {expression(chance, 2)}, calls++;
  return {expression(chance, 3)};
}}"""


def program(seed, count):
    chance = random.Random(seed)
    functions = "".join(function(chance, index) for index in range(count))
    runs = "\n".join(f"  RUN(f{index});" for index in range(count))
    return f"""#include <stdint.h>
#include <stdio.h>
static const int64_t edges[] = {{{", ".join(map(str, EDGES))}}};
static uint64_t state = 1, hash, calls, words[8];
static float real;
static uint64_t next(void) {{
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 62 ? state ^ state >> 29 : edges[(state >> 32) % {len(EDGES)}];
}}
static void shake(void) {{
  for (int i = 0; i < 8; i++) hash = hash * 31 + words[i] + calls, words[i] = next();
  real = words[7] & 3 ? (int)words[7] : __builtin_nanf("");
}}
#define RUN(f) \\
  for (int i = 0; i < 100; i++, shake()) \\
    hash ^= f(words[4], words[5], words[6], words, words + i % 2); \\
  printf(#f " %lx\\n", hash), hash = 0
{functions}
int main(void) {{
{runs}
}}
"""
