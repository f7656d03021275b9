"""Runs NEON's and ACLE's intrinsics on seeded inputs, built by Vitro and by gcc, under qemu.

The names and signatures come from gcc's headers. Vitro compiles a call of every one; gcc is slow,
so the results are compared for a sample, unless VITRO_ALL_INTRINSICS is set.
"""

import os
import random
import re

import support

ARCHITECTURE = "-march=armv8.2-a+crypto+sha3+dotprod+i8mm"
SAMPLE_SIZE = 450

# What docs/runtime.md says is missing.
LACKING = re.compile(
    r"f16|bf|vcadd|vcmla|vsm[34]|vrnd(32|64)|(vmulx|vqrdml[as]h)q?_lane"
    r"|^v(ld[234]|st[234]|add|ceqz|s[lr]i)\w*_p\d|_p\d+_x[234]|^__(?!crc)")
RARER_SCALARS = re.compile(r"v(q\w+|mulx|dup)[bhsd]_lane")

SIGNATURE = re.compile(r"(\w+)\s+__attribute__\s*\(\([^{}]*?\)\)\s*(\w+)\s*\(([^()]*)\)\s*\{")
LANES = re.compile(r"[a-z]+(\d+)(?:x(\d+))?")


def signatures(preprocessed):
    """Yields the result type, name and parameter types of each function in the headers."""
    for result, name, parameters in SIGNATURE.findall(preprocessed):
        types = [re.sub(r"\b(\w+\s*$|(__)?const\b)", "", p).strip() for p in parameters.split(",")]
        yield result, name, types


def may_be_missing(result, name, types):
    is_scalar = name[0] == "v" and "x" not in result + "".join(types)
    return is_scalar or LACKING.search(name) or RARER_SCALARS.match(name)


def constants(result, name, types, position):
    """The values that an immediate may have."""
    bits, lanes = LANES.match(types[position - 1]).groups()
    narrowest = min(int(bits), int(LANES.match(result)[1]) if result != "void" else 64)
    if "lane" in name or "vext" in name:
        return range(int(lanes) // (4 if "dot" in name else 1))
    if "shll" in name:
        return range(narrowest + 1)
    return range(narrowest) if re.search("shl|sli|xar", name) else range(1, narrowest + 1)


def argument(name, kind, position, is_last):
    if "*" in kind:
        return f"({kind})(memory + MIDDLE)"
    source = {"float32": "floats", "float64": "doubles"}.get(kind[:7], "whole")
    if is_last and re.search(r"tb[lx]|shlq?_[su]", name):
        source = "small"
    return f"*({kind} *)in.{source}[{position % 3}]"


def calls(result, name, types, chance):
    """One call, or with immediates one at the top of their range and one anywhere."""
    for pick in (max, chance.choice)[:1 + ("int" in types)]:
        words = [str(pick(constants(result, name, types, i))) if kind == "int"
                 else argument(name, kind, i, i == len(types) - 1) for i, kind in enumerate(types)]
        call = f"{name}({', '.join(words)})"
        yield f"{call};" if result == "void" else f"KEEP({result}, {call});"


def program(functions):
    chance = random.Random(1)
    lines = ["#include <arm_acle.h>", "#include <arm_neon.h>", '#include "intrinsics.h"']
    lines += [f"static void try{name}(void) {{ {' '.join(calls(result, name, types, chance))} }}"
              for result, name, types in functions]
    entries = [f'  report("{name}", try{name});' for _, name, _ in functions]
    return "\n".join(lines + ["int main(void) {"] + entries + ["}\n"])


class Neon(support.TestCase):
    target = support.AARCH64

    def functions(self):
        source = self.write("both.c", "#include <arm_acle.h>\n#include <arm_neon.h>\n")
        ours = set(re.findall(r"\w+", self.cc("-E", source).stdout))
        theirs = list(signatures(self.gcc("-O1", "-E", "-P", source).stdout))
        missing = [name for result, name, types in theirs
                   if name not in ours and not may_be_missing(result, name, types)]
        self.assertEqual(missing, [])
        ours.remove("vfma_n_f64")  # gcc 12 rounds its product, unless it optimises
        return [function for function in theirs if function[1] in ours]

    def test_like_gcc(self):
        functions = self.functions()
        self.assertGreater(len(functions), 3000)
        flags = [ARCHITECTURE, "-fno-strict-aliasing", "-I", support.TESTS / "runtime"]
        self.cc(self.write("all.c", program(functions)), *flags, "-c", "-O1")
        if not os.environ.get("VITRO_ALL_INTRINSICS"):
            functions = random.Random(1).sample(functions, SAMPLE_SIZE)
        source = self.write("some.c", program(functions))
        self.gcc(source, *flags, "-w", "-o", "oracle")
        expected = self.run_program("./oracle").stdout.splitlines()
        self.assertEqual(len(expected), len(functions))
        for level in ("-O0", "-O2"):
            self.cc(source, *flags, level, "-Wall", "-Wextra", "-Werror", "-o", "ours")
            differences = set(expected) - set(self.run_program("./ours").stdout.splitlines())
            self.assertEqual(" ".join(sorted(line.split()[0] for line in differences)), "", level)

    def test_bits(self):
        self.write("main.c", """
            #define s 1
            #define q 2
            #include <arm_acle.h>
            #include <arm_neon.h>
            int main(void) {
              __dmb(11);
              __yield();
              return __clz(0) != 32 || __clzll(1) != 63 || __cls(-1) != 31 ||
                     __rbit(1) != 1u << 31 || __revl(1) != 1ul << 56 ||
                     __rev16(0x01020304) != 0x02010403 || __revsh(0x80) != -32768 ||
                     __ror(1, 33) != 1u << 31 || __rorll(5, 0) != 5 || s + q != 3;
            }""")
        self.cc("main.c", "-o", "main")
        self.run_program("./main")
