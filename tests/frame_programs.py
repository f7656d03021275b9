"""Random programs with frames and globals of every shape.

Each prints "NAME ADDRESS SIZE" for its globals, so a view can be held against the running program.
"""

import random

PRELUDE = r"""
#include <stdio.h>
#include <string.h>
struct pair { char tag; long value; };
struct big { int words[9]; short last; };
typedef unsigned char byte;
volatile long sink;
__attribute__((noinline)) void touch(void *bytes, size_t size) { memset(bytes, 1, size); }
__attribute__((noinline)) long mix(long value) { return sink += value; }
"""
SCALARS = ["char", "short", "int", "unsigned", "long", "float", "double", "byte", "long double"]
RECORDS = ["struct pair", "struct big"]


def local(chance, name, uses):
    kind = chance.randrange(12)
    scalar = chance.choice(SCALARS)
    if kind < 6:
        uses.append(f"mix({name});")
        return f"{scalar} {name} = mix({chance.randrange(9)}) & 7;"
    declaration = [f"{scalar} {name}[{chance.randrange(1, 40)}]", f"{scalar} {name}",
                   f"{chance.choice(RECORDS)} {name}", f"static {scalar} {name}",
                   f"_Alignas({chance.choice([16, 64])}) {scalar} {name}",
                   f"{scalar} {name}[(sink & 3) + 1]"][kind - 6]
    return f"{declaration}; touch(&{name}, sizeof {name});"


def function(chance, index):
    types = [chance.choice(SCALARS + RECORDS) for _ in range(chance.randrange(10))]
    parameters = ", ".join(f"{each} p{i}" for i, each in enumerate(types)) or "void"
    uses = [f"mix(p{i});" if each in SCALARS else f"touch(&p{i}, sizeof p{i});"
            for i, each in enumerate(types)]
    lines = [f"__attribute__((noinline)) int f{index}({parameters}) {{"]
    lines += [local(chance, f"v{i}", uses) for i in range(chance.randrange(9))]
    for block in range(chance.randrange(3)):
        inner = []
        lines += ["{", *(local(chance, f"b{block}_{i}", inner) for i in range(2)), *inner, "}"]
    arguments = ", ".join("1" if each in SCALARS else f"({each}){{0}}" for each in types)
    return lines + uses + [f"return {index};", "}"], f"f{index}({arguments});"


def program(seed, count):
    chance = random.Random(seed)
    lines, calls = [PRELUDE], []
    for index in range(count):
        storage = chance.choice(["", "static", "const", "static const"])
        lines.append(f"{storage} {chance.choice(SCALARS)} g{index}[{chance.randrange(1, 30)}]"
                     f" = {{{chance.randrange(2)}}};")
        body, call = function(chance, index)
        lines += body
        calls += [call, f'printf("g{index} %p %zu\\n", (void *)g{index}, sizeof g{index});']
    return "\n".join([*lines, "int main(void) {", *calls, "}", ""])
