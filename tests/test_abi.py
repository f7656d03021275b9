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
    def test_microsoft_functions_keep_more_registers_and_take_variable_floats(self):
        self.write("theirs.c", """
            #define MS __attribute__((ms_abi))
            MS long work(long size);
            MS double total(int count, ...) {
              __builtin_ms_va_list list;
              __builtin_ms_va_start(list, count);
              double sum = 0;
              while (count--) sum += __builtin_va_arg(list, double);
              return sum;
            }
            void spoil(char *room) {
              __asm__ volatile("xor %%esi, %%esi; xor %%edi, %%edi; pxor %%xmm6, %%xmm6;"
                               "pxor %%xmm15, %%xmm15" ::: "rsi", "rdi", "xmm6", "xmm15");
            }
            int main(void) {
              register long a __asm__("rsi") = 1, b __asm__("rdi") = 2;
              register double c __asm__("xmm6") = 3, d __asm__("xmm15") = 4;
              __asm__ volatile("" : "+r"(a), "+r"(b), "+x"(c), "+x"(d));
              long result = work(100);
              __asm__ volatile("" : "+r"(a), "+r"(b), "+x"(c), "+x"(d));
              return result != 15 || a != 1 || b != 2 || c != 3 || d != 4;
            }""")
        self.write("ours.c", """
            __attribute__((ms_abi)) double total(int count, ...);
            void spoil(char *room);
            __attribute__((ms_abi)) long work(long size) {
              char room[SIZE];
              spoil(room);
              return total(5, 1.0, 2.0, 3.0, 4.0, 5.0);
            }""")
        self.gcc("-O2", "-c", "theirs.c")
        for level in support.LEVELS:
            for size in ("8", "size"):
                self.cc(level, f"-DSIZE={size}", "ours.c", "theirs.o", "-o", "program")
                self.run_program("./program")

    def test_va_start_is_refused_in_a_microsoft_function(self):
        self.write("list.c", """__attribute__((ms_abi)) void f(int n, ...) {
            __builtin_va_list list; __builtin_va_start(list, n); }""")
        self.assertIn("'ms_abi' function", self.cc("-c", "list.c", status=1).stderr)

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
