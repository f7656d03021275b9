"""Generates programs that call observe() here and there, for a debugger to look around."""

import random

TYPES = ["int", "int", "long", "long", "short", "signed char", "double", "__int128"]

PRELUDE = """struct pair { int first; long second; };
void observe(long);
volatile int seed = 3;
long cells[16];
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.lines = []
        self.functions = []
        self.count = 0

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def value(self, names, depth=2):
        if not depth:
            return self.pick([*(f"(long){name}" for name in names), "seed", "7", "cells[3]"])
        a, b = self.value(names, depth - 1), self.value(names, self.random.randrange(depth))
        return self.pick([f"({a} {self.pick('+-*^&<')} {b}) % 1000", f"cells[({a}) & 15]", a,
                          f"({a} & 1 ? {b} : 2)", str(self.random.randrange(100))])

    def declare(self, names, places):
        name = self.name()
        if self.random.random() < 0.2:
            self.lines.append(f"struct pair {name} = {{{self.value(names)}, {self.value(names)}}};")
            parts = [f"{name}.first", f"{name}.second"]
        else:
            self.lines.append(f"{self.pick(TYPES)} {name} = {self.value(names)};")
            parts = [name]
        names += parts
        places += parts

    def nest(self, names, places, depth):
        counter = self.name()
        if self.random.random() < 0.5:
            limit = self.pick(["3", "seed", "seed + 1"])
            self.lines.append(f"for (int {counter} = 0; {counter} < {limit}; {counter}++) {{")
            self.block([*names, counter], places, depth - 1)
        else:
            self.lines.append(f"if ({self.value(names)} & 1) {{")
            self.block(names, places, depth - 1)
            self.lines.append("} else {")
            self.block(names, places, depth - 1)
        self.lines.append("}")

    def block(self, names, places, depth):
        names, places = list(names), list(places)
        for _ in range(self.random.randint(1, 3 + 2 * depth)):
            choice = self.random.randrange(10)
            if choice < 2:
                self.declare(names, places)
            elif choice < 3 and depth:
                self.nest(names, places, depth)
            elif choice < 4:
                self.lines.append(f"observe({self.value(names)});")
            elif choice < 5 and self.functions:
                arguments = f"{self.value(names)}, {self.value(names)}"
                call = f"{self.pick(self.functions)}({arguments})"
                self.lines.append(f"{self.pick(places)} = {call};")
            elif choice < 6:
                self.lines.append(f"cells[{self.value(names, 0)} & 15] = {self.value(names)};")
            else:
                change = f"{self.pick(places)} {self.pick(['=', '+='])}"
                self.lines.append(f"{change} {self.value(names)};")
        return names

    def function(self):
        name = f"f{len(self.functions)}"
        attribute = self.pick(["", "", "__attribute__((noinline))",
                               "inline __attribute__((always_inline))"])
        self.lines.append(f"static {attribute} long {name}(int a, long b) {{")
        names = self.block(["a", "b"], ["a"], 2)
        self.lines += ["observe(a);", f"return {self.value(names)};", "}"]
        self.functions.append(name)


def generate(seed):
    """The program needs -fwrapv, and an observe() from another file."""
    generator = Generator(seed)
    for _ in range(4):
        generator.function()
    return PRELUDE + "\n".join(generator.lines) + "\nint main(void) {\nseed = f3(seed, 5);\n}\n"
