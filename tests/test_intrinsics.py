"""Runs every x86 intrinsic on seeded inputs, built by Vitro and by gcc, and compares the results.

The names and signatures come from gcc's headers, so one that Vitro lacks fails to build.
"""

import random
import re

import support

# The oracle's headers, and the target under which their intrinsics are tried.
GROUPS = {
    "sse2": ("mm xmm emm", "sse2"),
    "sse4": ("pmm tmm smm popcnt wmm", "sse4.2,aes,pclmul"),
    "sse_under_avx": ("emm tmm smm", "avx"),
    "sha": ("sha", "sha"),
    "avx": ("avx f16c fma", "avx,f16c,fma"),
    "avx2": ("avx2", "avx2"),
    "integer": ("ia32 adx bmi bmi2 lzcnt", "bmi,bmi2,lzcnt,adx,sse4.2"),
}
KERNEL_NAMES = {"sse4.2": "sse4_2", "pclmul": "pclmulqdq", "sha": "sha_ni", "bmi": "bmi1",
                "lzcnt": "abm"}

# These have no one right answer, or change the processor's state.
UNPREDICTABLE = re.compile(r"undefined|rdtsc|rdpmc|eflags|csr|_MM_[GS]ET|prefetch|cast..128_..256")

# What the last argument is below, for each intrinsic that wants a constant there.
IMMEDIATES = [
    (r"(insert|extract)([fi]128|_epi64)", 2),
    (r"(insert|extract)_(pi16|epi32)|extract_ps|_m_p(insr|extr)w", 4),
    (r"(insert|extract)_epi(8|16)", 8),
    (r"_mm_(blend|shuffle|permute)_pd|sha1rnds4", 4),
    (r"round|_mm_blend_(ps|epi32)|(blend|shuffle|permute)_pd|cvtps_ph|cvtss_sh", 16),
    (r"_cmp_|alignr|s[lr]li_(si128|si256|epi128)", 32),
    (r"cmp[ie]str", 128),
    (r"shuffle(hi|lo|_ps|_epi32|_pi16)|pshufw|blend_|permute[24_]|dp_|insert_ps|mpsadbw|clmul"
     r"|keygen", 256),
]

SIGNATURE = re.compile(r"extern __inline(?:__)?\s+([\w\s]*?)\s*__attribute__\s*\(\(.*?\)\)"
                       r"\s*([\w\s]*?)\s*(\w+)\s*\(([^()]*)\)\s*\{")


def signatures(preprocessed, headers):
    """Yields the result type, name and parameter types of each function in the headers."""
    parts = re.split(r'(?m)^# \d+ ".*?([^/"]*)".*$', preprocessed)
    wanted = {header + "intrin.h" for header in headers.split()}
    text = "".join(part for file, part in zip(parts[1::2], parts[2::2]) if file in wanted)
    for before, after, name, parameters in SIGNATURE.findall(text):
        types = [re.sub(r"\b(__\w+\s*$|const\b)", "", p).strip() for p in parameters.split(",")]
        yield (before + after).strip(), name, [kind for kind in types if kind not in ("", "void")]


def argument(name, kind, position):
    if "*" in kind:
        return f"({kind})(memory + MIDDLE + {32 * position})"
    source = "whole"
    if kind in ("float", "__m128", "__m256"):
        source = "floats"
    elif kind in ("double", "__m128d", "__m256d"):
        source = "doubles"
    elif "gather" in name and position == (2 if "mask" in name else 1):
        source = "indices32" if "i32gather" in name else "indices64"
    elif re.search(r"bs[fr][dq]", name):
        source = "nonzero"
    elif position and re.search(r"s[lr][la]|bextr|bzhi|estr", name) and (
            "estr" not in name or kind == "int"):
        source = "counts"
    return f"*({kind} *)in.{source}[{position % 4}]"


def calls(name, types, chance):
    arguments = [argument(name, kind, position) for position, kind in enumerate(types)]
    limit = next((limit for pattern, limit in IMMEDIATES if re.search(pattern, name)), None)
    constants = chance.sample(range(limit), 2) if limit else [1, 8] if "gather" in name else []
    lists = [arguments[:-1] + [str(constant)] for constant in constants] or [arguments]
    return [f"{name}({', '.join(words)})" for words in lists]


def program(preprocessed, headers, target):
    chance = random.Random(1)
    lines = ["#include <x86intrin.h>", '#include "intrinsics.h"']
    entries = []
    for result, name, types in signatures(preprocessed, headers):
        if UNPREDICTABLE.search(name):
            continue
        body = " ".join(f"{call};" if result == "void" else f"KEEP({result}, {call});"
                        for call in calls(name, types, chance))
        # gcc 12 reads a NaN as equal to anything here; Intel defines these as C's operators.
        guard = "if (!in.has_nan)" if "comi" in name else ""
        lines.append(f'__attribute__((target("{target}")))'
                     f" static void try{name}(void) {{ {guard} {{ {body} }} }}")
        entries.append(f'  report("{name}", try{name});')
    return "\n".join(lines + ["int main(void) {"] + entries + ["}\n"])


class Intrinsics(support.TestCase):
    def check(self, case):
        self.target, (headers, target) = case
        if not support.processor_has(*(KERNEL_NAMES.get(name, name) for name in target.split(","))):
            self.skipTest(f"the processor lacks {target}")
        header = self.gcc("-O1", "-E", "-include", "x86intrin.h", "-xc", "-").stdout
        source = [self.write("all.c", program(header, headers, target)),
                  "-fno-strict-aliasing", "-I", support.TESTS / "runtime"]
        self.gcc(*source, "-o", "oracle")
        expected = self.command("./oracle").stdout.splitlines()
        self.assertGreater(len(expected), 5)
        for flags in [[level] for level in support.LEVELS] + [["-masm=intel"]]:
            self.cc(*source, *flags, "-Wall", "-Wextra", "-Werror", "-o", "ours")
            differences = set(expected) - set(self.command("./ours").stdout.splitlines())
            self.assertEqual(sorted(differences), [], flags)


support.add_cases(Intrinsics, Intrinsics.check, {
    **{name: (support.X86_64, group) for name, group in GROUPS.items()},
    **{name + "_i386": (support.I386, GROUPS[name]) for name in ("sse2", "integer")}})
