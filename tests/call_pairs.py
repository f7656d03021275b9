"""Generates random callers and callees that check every value that passes between them."""

import random
from dataclasses import dataclass, field

INTEGERS = {"signed char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32,
            "unsigned": 32, "long long": 64, "unsigned long long": 64, "__int128": 128,
            "unsigned __int128": 128}
REALS = ["float", "double", "long double", "_Float128"]
COMPLEX_PARTS = ["float", "double", "long double", "int", "signed char", "long long"]
LANES = {"signed char": 1, "short": 2, "int": 4, "long long": 8, "float": 4, "double": 8}

# Small members make small structs, which are the ones that travel in registers.
COMMON = ["signed char", "short", "int", "long long", "float", "float", "double", "_Bool"]
PROMOTED = ("_Bool", "signed char", "unsigned char", "short", "unsigned short", "float")

CONVENTIONS = ["", "", "", "stdcall", "fastcall", "thiscall", "regparm(1)", "regparm(2)",
               "regparm(3)", "regparm(3), stdcall"]

# Members of no size that still change how a record is passed. Each record has a float `m`.
CORNERS = ["struct { float m; int none[0]; }", "struct { float m; int flexible[]; }",
           "struct { float m; char none[0]; double d; }", "struct { float m, n; int none[0]; }",
           "struct { float m; struct { int none[0]; } inner; }", "union { float m; int : 0; }",
           "struct { float m; struct { int many[5]; } none[0]; }",
           "struct { float m; struct { float f; int i; } none[0]; }",
           "struct __attribute__((packed)) { float m; double none[0]; }"]

PRELUDE = """#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#define SAME(a, b) if ((a) != (b)) printf("%s:%d: %s\\n", __FILE__, __LINE__, #a), exit(1)
"""


@dataclass
class Type:
    """`leaves` has an expression with @ for the object, a scalar type and a width for each."""
    name: str
    leaves: list = field(default_factory=list)

    def within(self, path):
        return [(text.replace("@", "@" + path), name, bits) for text, name, bits in self.leaves]


class Generator:
    def __init__(self, seed, target):
        self.random = random.Random(seed)
        self.target = target
        self.integers = [name for name in INTEGERS if target != "i386" or INTEGERS[name] < 128]
        self.declarations = []

    def chance(self, probability):
        return self.random.random() < probability

    def define(self, text, leaves):
        name = f"T{len(self.declarations)}"
        self.declarations.append(f"typedef {text} {name};")
        return Type(name, leaves)

    def scalar(self):
        name = self.random.choice(COMMON if self.chance(0.7) else [*self.integers, *REALS])
        return Type(name, [("@", name, INTEGERS.get(name))])

    def complex(self):
        part = self.random.choice(COMPLEX_PARTS)
        return Type(f"_Complex {part}",
                    [(f"__{half}__ @", part, INTEGERS.get(part)) for half in ("real", "imag")])

    def vector(self):
        lane = self.random.choice(list(LANES))
        size = max(self.random.choice([2, 4, 8, 8, 16, 16, 32, 64]), LANES[lane])
        if self.target == "i386" and size == 8:
            size = 16  # gcc would use MMX registers
        if self.target == "i386" and (lane, size) == ("short", 2):
            size = 4  # with regparm, gcc takes it for a short
        if self.target == "aarch64" and lane == "float" and size == 4:
            size = 8  # AAPCS64 is silent, and gcc and clang differ
        lanes = sorted({0, size // LANES[lane] // 2, size // LANES[lane] - 1})
        return self.define(f"{lane} __attribute__((vector_size({size})))",
                           [(f"@[{i}]", lane, INTEGERS.get(lane)) for i in lanes])

    def uniform_record(self):
        """A few of one floating or vector type, which AArch64 passes in vector registers."""
        real = self.random.choice(REALS)
        inner = self.vector() if self.chance(0.3) else Type(real, [("@", real, None)])
        names = [f"m{i}" for i in range(self.random.randint(1, 5))]
        # gcc and clang differ on an empty array after a lone vector.
        extra = self.random.choice(["", "", "", "int : 0;", "struct {} none;",
                                    "float none[0];" * (len(names) > 1)])
        return self.define(f"struct {{ {inner.name} {', '.join(names)}; {extra} }}",
                           [leaf for name in names for leaf in inner.within(f".{name}")])

    def member(self, name, depth):
        if self.chance(0.03):
            kind = self.random.choice(list(INTEGERS)[:8])
            return f"{kind} : {self.random.choice([0, 3])};", []
        if self.chance(0.15):
            kind = self.random.choice(list(INTEGERS)[:8])
            bits = self.random.randint(1, INTEGERS[kind])
            return f"{kind} {name} : {bits};", [(f"@.{name}", kind, bits)]
        inner = self.type(depth + 1)
        if self.chance(0.2):
            length = self.random.randint(1, 3)
            leaves = [leaf for i in range(length) for leaf in inner.within(f".{name}[{i}]")]
            return f"{inner.name} {name}[{length}];", leaves
        return f"{inner.name} {name};", inner.within(f".{name}")

    def record(self, depth):
        count = self.random.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4])
        members = [self.member(f"m{i}", depth) for i in range(count)]
        is_union = members and self.chance(0.25)
        live = [self.random.choice(members)] if is_union else members
        attribute = ""
        if self.chance(0.2):
            attribute = self.random.choice(["packed", "packed", "aligned(16)", "aligned(32)"])
        body = " ".join(text for text, _ in members)
        return self.define(
            f"{'union' if is_union else 'struct'} __attribute__(({attribute})) {{ {body} }}",
            [leaf for _, leaves in live for leaf in leaves])

    def type(self, depth=0):
        if depth < 3 and self.chance(0.2 if depth else 0.55):
            return self.uniform_record() if self.chance(0.2) else self.record(depth)
        return self.random.choices([self.scalar, self.complex, self.vector], [8, 1, 1])[0]()

    def literal(self, name, bits):
        if name == "_Bool":
            return str(self.random.getrandbits(1))
        if name in REALS:
            return f"({name}){self.random.randint(-10**6, 10**6)} / 8"
        value = self.random.getrandbits(bits)
        if not name.startswith("unsigned") and value >> (bits - 1):
            value += 2**128 - 2**bits
        if bits < 128:
            return f"({name}){value % 2**64}u"
        return f"({name})((unsigned __int128){value >> 64}u << 64 | {value % 2**64}u)"

    def value(self, kind, variable):
        """Returns the lines that give a new variable a value, and those that check it."""
        pairs = [(text.replace("@", variable), self.literal(name, bits))
                 for text, name, bits in kind.leaves]
        return ([f"{kind.name} {variable};"] + [f"{place} = {value};" for place, value in pairs],
                [f"SAME({place}, {value});" for place, value in pairs])

    def parameters(self):
        # A run of one kind of scalar uses up the registers of that kind.
        filler = self.random.choice(["long long", "double"])
        kinds = [Type(filler, [("@", filler, INTEGERS.get(filler))])] * self.random.randint(0, 8)
        return kinds * self.chance(0.4) + [self.type() for _ in range(self.random.randint(1, 6))]

    def pair(self, name, corner=None):
        """Returns a function's prototype, its body, and a block that calls it."""
        kinds = [self.define(corner, [("@.m", "float", None)])] if corner else self.parameters()
        named = self.random.randint(1, len(kinds)) if self.chance(0.35) else None
        if named:
            kinds[named - 1:] = [self.record(0) if kind.name in PROMOTED else kind
                                 for kind in kinds[named - 1:]]
        result = self.type()
        words = [f"{kind.name} a{i}" for i, kind in enumerate(kinds[:named])]
        prototype = f"{result.name} {name}({', '.join(words + ['...'] * bool(named))})"
        if self.target == "i386":
            prototype = f"__attribute__(({self.random.choice(CONVENTIONS)})) {prototype}"
        # With ms_abi, gcc passes a vector of one floating lane by reference.
        has_lone_lane = any(kind.leaves == [("@[0]", real, None)]
                            for kind in kinds for real in REALS)
        if self.target == "x86_64" and not named and not has_lone_lane and self.chance(0.3):
            prototype = f"__attribute__((ms_abi)) {prototype}"
        callee = [f"va_list list; va_start(list, a{named - 1});"] if named else []
        caller = []
        for i, kind in enumerate(kinds):
            if named and i >= named:
                callee.append(f"{kind.name} a{i} = va_arg(list, {kind.name});")
            sets, checks = self.value(kind, f"a{i}")
            caller += sets
            callee += checks
        sets, checks = self.value(result, "r")
        callee += sets + ["return r;"]
        arguments = ", ".join(f"a{i}" for i in range(len(kinds)))
        caller += [f"{result.name} r = {name}({arguments});"] + checks
        return prototype, "\n".join(callee), "\n".join(caller)


def generate(seed, count, target="x86_64"):
    """Returns the text of a caller, which has main, and of its callees: `count` random ones."""
    generator = Generator(seed, target)
    pairs = [generator.pair(f"f{i}") for i in range(count)]
    pairs += [generator.pair(f"corner{i}", corner) for i, corner in enumerate(CORNERS)]
    head = PRELUDE + "\n".join(generator.declarations) + "\n"
    callees = "".join(f"{prototype} {{\n{body}\n}}\n" for prototype, body, _ in pairs)
    callers = "".join(f"{prototype};\nstatic void call{i}(void) {{\n{block}\n}}\n"
                      for i, (prototype, _, block) in enumerate(pairs))
    main = "".join(f"call{i}();\n" for i in range(len(pairs)))
    return f"{head}{callers}int main(void) {{\n{main}}}\n", head + callees
