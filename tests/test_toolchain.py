"""Whole programs through all four stages: kinds of output, hardening and repeatability."""

import re
import signal
from collections import Counter

import support
from support import WORKLOADS

CHECKSUMS = dict(line.split() for line in (WORKLOADS / "checksums").read_text().splitlines())
QUICK_WORKLOADS = ("png",)  # enough for the other targets, since qemu is slow
SHOP = support.EXAMPLES / "shop.c"
COST = support.EXAMPLES / "cost.c"


class Workloads(support.TestCase):
    def check(self, case):
        self.target, name, level = case
        self.cc(level, WORKLOADS / f"{name}.c", "-ffp-contract=off", "-lm")
        self.assertEqual(self.run_program("./a.out").stdout.strip(), CHECKSUMS[name])


support.add_cases(Workloads, Workloads.check, {
    f"{name}{level}_{target.name}": (target, name, level)
    for name in CHECKSUMS for level in support.LEVELS for target in support.TARGETS
    if target == support.X86_64 or (name in QUICK_WORKLOADS and level != "-O0")})


class Kinds(support.TestCase):
    def headers(self, *words):
        self.cc(*words, SHOP, COST, "-o", "shop")
        self.assertEqual(self.command("./shop").stdout, "due 790\n")
        return self.command("readelf", "-hldSW", "shop").stdout

    def test_the_default_is_hardened(self):
        headers = self.headers()
        for pattern in ("Type: +DYN", "GNU_RELRO", "GNU_STACK.* RW  ", "GNU_EH_FRAME", "INTERP"):
            self.assertRegex(headers, pattern)
        self.assertRegex(self.headers("-Wl,-z,relro", "-z", "now"), "FLAGS.*NOW")

    def test_other_kinds_of_program(self):
        self.assertRegex(self.headers("-fno-pie", "-no-pie"), "(?s)Type: +EXEC.*INTERP")
        for option, kind in (("-static", "EXEC"), ("-static-pie", "DYN")):
            headers = self.headers(option)
            self.assertRegex(headers, f"Type: +{kind}")
            self.assertNotIn("INTERP", headers)

    def test_shared_library(self):
        self.cc("-shared", "-fPIC", COST, "-Wl,-soname,libcost.so", "-o", "libcost.so")
        self.cc(SHOP, "-L.", "-lcost", "-Xlinker", "-rpath", "-Xlinker", "$ORIGIN")
        self.assertEqual(self.command("./a.out").stdout, "due 790\n")

    def check_each_model_of_thread_local_variable(self):
        self.write("library.c", "__thread int shared = 5; static __thread long own[600] = {1};\n"
                                "long bump(long n) { own[599] += n; return own[599] + shared++; }")
        self.write("main.c", "extern __thread int shared; __thread char far[70000];"
                             "long bump(long); int main(int n) { far[69999] = n;"
                             "shared += far[69999];"
                             "return bump(2) + bump(3) + shared != 8 + 12 + 8; }")
        for level in support.LEVELS:
            for model in "global-dynamic", "local-dynamic", "initial-exec":
                self.cc(level, "-fPIC", f"-ftls-model={model}", "-c", "library.c")
                self.cc("-shared", "library.o", "-o", "library.so")
                for library in "./library.so", "library.o":
                    self.cc(level, "-w", "main.c", library)
                    self.run_program("./a.out")

    def test_partial_link(self):
        self.cc("-r", SHOP, COST, "-o", "both.o")
        self.cc("both.o")
        self.assertEqual(self.command("./a.out").stdout, "due 790\n")

    def test_no_library_at_all(self):
        self.write("bare.c", 'void begin(void) { __asm__("syscall" : : "a"(60), "D"(42)); }')
        self.cc("-nostdlib", "-static", "-e", "begin", "bare.c")
        self.command("./a.out", status=42)

    def test_rdynamic(self):
        source = ("#include <dlfcn.h>\n#include <stdio.h>\n"
                  'int main(void) { printf("%d", !!dlsym(dlopen(0, RTLD_NOW), "main")); }')
        self.assertEqual(self.output_of(source), "0")
        self.assertEqual(self.output_of(source, "-rdynamic"), "1")

    def test_the_stack_can_be_unwound(self):
        source = """#include <execinfo.h>
            #include <stdio.h>
            __attribute__((noinline)) int depth(int n) {
              void *frames[32];
              volatile int found = n ? depth(n - 1) : backtrace(frames, 32);
              return found;
            }
            int main(void) { printf("%d", depth(5) - depth(0)); }"""
        for level in support.LEVELS:
            self.assertEqual(self.output_of(source, level), "5")

    def test_objects_mix_with_gccs(self):
        for compiler, other in ((support.CC, "gcc"), ("gcc", support.CC)):
            self.command(compiler, "-c", COST)
            self.assertEqual(self.command(other, SHOP, "cost.o").stderr, "")
            self.assertEqual(self.command("./a.out").stdout, "due 790\n")

    def test_an_object_from_the_cxx_compiler(self):
        self.write("initial.cpp", '#include <stdexcept>\nextern "C" int initial() {\n'
                   '  try { throw std::runtime_error("x"); }\n'
                   '  catch (std::exception &error) { return *error.what(); }\n}')
        self.command("g++", "-c", "initial.cpp")
        source = "int initial(void), putchar(int);\nint main(void) { putchar(initial()); }"
        for kind in ("-pie", "-static"):
            self.assertEqual(self.output_of(source, kind, "initial.o", "-lstdc++"), "x")


support.add_target_cases(Kinds, Kinds.check_each_model_of_thread_local_variable)


class Hardening(support.TestCase):
    def stops_with(self, message, source, *words):
        self.cc(self.write("main.c", source), *words)
        self.command("./a.out", "short")
        self.assertIn(message, self.command("./a.out", "x" * 40, status=-signal.SIGABRT).stderr)

    def test_stack_protector(self):
        source = """__attribute__((noinline)) void copy(char *to, const char *from) {
              while ((*to++ = *from++)) continue;
            }
            int main(int argc, char **argv) { char name[16]; copy(name, argv[1]); return 0; }"""
        for level in support.LEVELS:
            self.stops_with("stack smashing", source, level, "-fstack-protector-strong")

    def test_fortified_library_calls(self):
        source = """#include <string.h>
            char name[16];
            int main(int argc, char **argv) { strcpy(name, argv[1]); }"""
        self.stops_with("buffer overflow", source, "-O2", "-D_FORTIFY_SOURCE=2")


class Repeatability(support.TestCase):
    def code_of(self, name):
        listing = self.command("objdump", "-dr", name).stdout
        return re.sub(r"\.L\w+", ".L", listing[listing.index("Disassembly"):])

    def check_assembly_text(self, level):
        source = WORKLOADS / "png.c"
        self.cc(level, "-c", source, "-o", "direct.o")
        self.cc(level, "-S", source)
        self.cc("-c", "png.s")
        self.assertTrue(self.code_of("png.o") == self.code_of("direct.o"))
        self.command("gcc", "png.s", "-lm")
        self.assertEqual(self.command("./a.out").stdout.strip(), CHECKSUMS["png"])

    def check_thread_counts(self, level):
        results = set()
        for threads in ("1", "2", "7"):
            result = self.cc(level, "-Wall", "-Wextra", WORKLOADS / "glyphs.c", COST, "-lm",
                             env={"VITRO_THREADS": threads})
            results.add((self.read_bytes("a.out"), result.stderr))
        self.assertEqual(len(results), 1)

    def test_errors_come_in_order(self):
        def source(count):
            return "".join(f'void f{i}(int x) {{ {"x++;" * 30} __asm__("nonsense"); }}\n'
                           for i in range(count))
        counts = {"a.c": 90, "b.c": 3, "c.c": 40}
        names = [self.write(name, source(count)) for name, count in counts.items()]
        result = self.cc("-c", *names, status=1, env={"VITRO_THREADS": "4"})
        places = re.findall(r"(?m)^(\w\.c):(\d+):\d+: error", result.stderr)
        self.assertEqual([(name, int(line)) for name, line in places],
                         [(name, i + 1) for name, count in counts.items() for i in range(count)])

    def check_fixed_point(self, level):
        words = [level, *self.words_to_build_vitro(), "-o"]
        self.cc(*words, "bin/second")
        self.command("bin/second", *words, "bin/third")
        self.assertTrue(self.read_bytes("bin/second") == self.read_bytes("bin/third"))


for check in (Repeatability.check_assembly_text, Repeatability.check_thread_counts,
              Repeatability.check_fixed_point):
    support.add_cases(Repeatability, check, {
        check.__name__.removeprefix("check_") + level: level for level in support.LEVELS})


class Libraries(support.TestCase):
    def test_no_name_is_defined_twice(self):
        """From archives, the linker would take the first of the two and say nothing."""
        listing = self.command("nm", "-gPA", "--defined-only", *support.BUILD.glob("libvitro*.a"))
        names = [line.split()[1] for line in listing.stdout.splitlines()]
        self.assertIn("codegen_function", names)
        self.assertEqual([name for name, count in Counter(names).items() if count > 1], [])
