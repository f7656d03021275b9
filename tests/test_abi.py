"""Generated callers and callees, one side built by gcc and the other by Vitro, both ways."""

from pathlib import Path

import call_pairs
import support

FUNCTIONS = 60


class CallPairs(support.TestCase):
    def check(self, case):
        seed, flags = case
        if flags and " avx " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("this processor has no AVX")
        for side, text in zip(("caller", "callee"), call_pairs.generate(seed, FUNCTIONS)):
            self.write(f"{side}.c", text)
            self.command("gcc", "-w", "-Wno-psabi", *flags, "-c", f"{side}.c", "-o", f"{side}.o")
        for level in support.LEVELS:
            for ours, theirs in (("caller", "callee"), ("callee", "caller")):
                with self.subTest(level=level, ours=ours):
                    self.cc(level, "-w", "-fverify-ir", *flags, f"{ours}.c", f"{theirs}.o",
                            "-o", "pair")
                    self.command("./pair")


support.add_cases(CallPairs, CallPairs.check,
                  {"seed_1": (1, []), "seed_2": (2, []), "seed_3_avx": (3, ["-mavx"])})
