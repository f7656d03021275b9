"""Generated callers and callees, one side built by gcc and the other by Vitro, both ways."""

import call_pairs
import support

FUNCTIONS = 60


class CallPairs(support.TestCase):
    def check(self, case):
        self.target, seed, flags = case
        if flags and not support.processor_has("avx"):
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


class X86_64(support.TestCase):
    def test_arrays_of_16_bytes_are_aligned_to_16(self):
        source = """
            char gap, global[17];
            __attribute__((noinline)) int spare(void *p) { return (unsigned long)p % 16; }
            int main(int count, char **words) {
              char a, text[17], b, sized[count], c;
              float lanes[4];
              spare(&a), spare(&b), spare(&c);
              return spare(global) | spare(text) | spare(sized) | spare(lanes);
            }"""
        for level in support.LEVELS:
            self.output_of(source, level)

    def test_offsets_from_symbols_keep_to_the_small_code_model(self):
        source = """
            char padding[1500000000], last[4];
            __attribute__((noinline)) char *far(long i) { return last + 1000000000 + i; }
            int main(void) { return far(-1000000000) != last; }"""
        for flags in ([], ["-fno-pie", "-no-pie"]):
            self.output_of(source, "-O2", *flags)


support.add_cases(CallPairs, CallPairs.check, {
    f"{target.name}_{seed}{''.join(flags)}": (target, seed, flags) for target in support.TARGETS
    for seed, flags in ((1, []), (2, [] if target == support.AARCH64 else ["-mavx"]))})
