"""Generated callers and callees, one side built by gcc and the other by Vitro, both ways."""

from pathlib import Path

import call_pairs
import support

FUNCTIONS = 60


class CallPairs(support.TestCase):
    def check(self, case):
        self.target, seed, flags = case
        if flags and " avx " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("this processor has no AVX")
        texts = call_pairs.generate(seed, FUNCTIONS, self.target.name)
        for side, text in zip(("caller", "callee"), texts):
            self.write(f"{side}.c", text)
            self.gcc("-w", "-Wno-psabi", *flags, "-c", f"{side}.c", "-o", f"{side}.o")
        for level in support.LEVELS:
            for ours, theirs in (("caller", "callee"), ("callee", "caller")):
                with self.subTest(level=level, ours=ours):
                    self.cc(level, "-w", "-fverify-ir", *flags, f"{ours}.c", f"{theirs}.o",
                            "-o", "pair")
                    self.run_program("./pair")


support.add_cases(CallPairs, CallPairs.check, {
    f"{target.name}_{seed}{''.join(flags)}": (target, seed, flags) for target in support.TARGETS
    for seed, flags in ((1, []), (2, [] if target == support.AARCH64 else ["-mavx"]))})
