"""The runtime library and the unwinder, against libgcc's."""

import shutil
import signal

import support

DATA = support.TESTS / "runtime"

BETWEEN = """
#include <stdio.h>
static void say(const char **word) { printf("%s ", *word); }
static void inner(void (*function)(int)) {
  const char *word __attribute__((cleanup(say))) = "inner";
  function(2);
}
void through_c(void (*function)(int)) {
  const char *word __attribute__((cleanup(say))) = "outer";
  inner(function);
}
"""

LIBRARY = r"""
#include <stdio.h>
#include <stdlib.h>
static void handler(void) { printf("handler "); }
__attribute__((constructor)) static void start(void) { atexit(handler); }
__attribute__((destructor)) static void end(void) { printf("destructor "); }
__int128 divide(__int128 a, __int128 b) { return a / b; }
"""

LOADER = r"""
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  dlclose(dlopen("./library.so", RTLD_NOW));
  printf("closed");
}
"""


class Runtime(support.TestCase):
    def oracle_output(self, source, *flags):
        """Leaves gcc's object in gcc.o."""
        self.gcc("-c", source, *flags, "-o", "gcc.o")
        self.gcc("gcc.o", "-lm", "-o", "oracle")
        return set(self.run_program("./oracle").stdout.splitlines())

    def our_output(self, *words):
        self.cc(*words, "-lm", "-o", "ours")
        return set(self.run_program("./ours").stdout.splitlines())

    def check_helpers_serve_gcc_objects(self):
        expected = self.oracle_output(DATA / "helpers.c", "-DWITH_BINARY16")
        self.assertEqual(self.our_output("gcc.o"), expected)

    def check_helpers_serve_our_objects(self):
        expected = self.oracle_output(DATA / "helpers.c")
        for level in support.LEVELS:
            self.assertEqual(self.our_output(DATA / "helpers.c", level), expected, level)

    def check_branch_protection_survives(self):
        """x86's unwinder makes no claim, since it does not pop the shadow stack."""
        is_arm = self.target == support.AARCH64
        source = self.write("library.c", """
            _Complex double product(_Complex double a, _Complex double b) { return a * b; }
            #ifdef __aarch64__
            int _Unwind_Backtrace(void *, void *);
            int trace(void) { return _Unwind_Backtrace(0, 0); }
            #endif""")
        self.cc(source, "-mbranch-protection=bti" if is_arm else "-fcf-protection", "-shared",
                "-fPIC", "-nostartfiles", "-static-libgcc", "-o", "library.so")
        listing = self.command("readelf", "-nsW", "library.so").stdout
        self.assertRegex(listing, r"\d __muldc3")
        self.assertIn("BTI" if is_arm else "IBT, SHSTK", listing)

    def test_processor_model(self):
        expected = self.oracle_output(DATA / "cpu_report.c")
        self.assertEqual(self.our_output("gcc.o"), expected)
        self.assertEqual(self.our_output(DATA / "cpu_report.c"), expected)

    def check_atomics_serve_gcc_objects(self):
        self.gcc("-O2", "-c", support.TESTS / "programs" / "atomic_operations.c", "-o", "gcc.o")
        self.our_output("gcc.o", "-static")

    def test_trapping_arithmetic_aborts(self):
        self.write("main.c", "int main(int count, char **) { return count + 0x7fffffff; }")
        self.command("gcc", "-ftrapv", "-c", "main.c")
        self.cc("main.o", "-o", "main")
        self.command("./main", status=-signal.SIGABRT)

    def test_unloading_runs_exit_handlers(self):
        self.cc(self.write("library.c", LIBRARY), "-shared", "-fPIC", "-o", "library.so")
        self.assertEqual(self.output_of(LOADER), "destructor handler closed")

    def test_libraries_share_atomic_locks(self):
        load = "extern _Atomic struct big { char c[99]; } big; struct big NAME() { return big; }"
        self.cc(self.write("library.c", load), "-shared", "-fPIC", "-o", "library.so")
        self.write("main.c", load + "_Atomic struct big big; int main(void) {}")
        self.cc("main.c", "-DNAME=other", "-Wl,--no-as-needed", "./library.so", "-o", "main")
        bindings = self.command("./main", env={"LD_DEBUG": "bindings"}).stderr
        self.assertRegex(bindings, r"library.so \[0\] to ./main .*__vitro_atomic_locks")

    def test_helpers_are_not_exported(self):
        self.cc(self.write("library.c", LIBRARY), "-shared", "-fPIC", "-o", "library.so")
        dynamic = self.command("readelf", "--dyn-syms", "-d", "library.so").stdout
        self.assertIn("divide", dynamic)
        self.assertNotRegex(dynamic, "__divti3|__dso_handle|libgcc")


class Unwinder(support.TestCase):
    def check_threads_end_through_our_frames(self):
        for level in support.LEVELS:
            for linking in "-static", "-pie":
                self.cc(DATA / "cleanups.c", level, linking, "-pthread", "-o", "main")
                self.run_program("./main")

    def test_every_instruction_unwinds(self):
        self.command("gcc", "-O2", "-c", DATA / "stepping.c")
        ours = [[DATA / "stepping.c", level, *flags] for level in support.LEVELS
                for flags in ([], ["-fstack-clash-protection"])]
        for words in [["stepping.o"]] + ours:
            self.cc(*words, "-static", "-o", "main")
            self.command("./main")

    def test_expressions(self):
        self.cc(DATA / "expressions.c", "-o", "main")
        self.command("./main")

    def check_landing_pads_run(self):
        signing = ["-mbranch-protection=standard"] * (self.target == support.AARCH64)
        self.gcc("-O2", "-fexceptions", *signing, "-c", DATA / "cleanups.c")
        for linking in "-static", "-pie":
            self.cc("cleanups.o", linking, "-pthread", "-o", "main")
            self.run_program("./main")

    def check_our_cleanups_run(self):
        self.gcc("-O2", "-fexceptions", DATA / "landing.c", "-lm", "-o", "main")
        self.run_program("./main")
        marking = "-mbranch-protection=standard" if self.target.runner else "-fcf-protection"
        for flags in (["-O0", "-g"], ["-O2", "-flto"], ["-Os", "-static", marking],
                      ["-O2", "-save-temps", "-ffunction-sections", "-Wl,--gc-sections", marking]):
            with self.subTest(flags=flags):
                self.cc(DATA / "landing.c", "-fexceptions", "-fverify-ir", *flags, "-lm",
                        "-o", "main")
                self.run_program("./main")
        self.cc("-O2", "-fexceptions", "-c", DATA / "cleanups.c")
        self.assertIn(b".gcc_except_table", self.read_bytes("cleanups.o"))
        self.gcc("cleanups.o", "-o", "main")
        self.run_program("./main")

    def test_only_calls_that_may_throw_have_landing_pads(self):
        source = """void drop(int *), calm(void) __attribute__((nothrow)), wild(void);
                    void f(void) { wild(); int x __attribute__((cleanup(drop))); CALL(); }"""
        for call, flag, count in (("calm", "-fexceptions", 0), ("wild", "-fno-exceptions", 0),
                                  ("wild", "-fexceptions", 1)):
            code = self.instructions(source, flag, f"-DCALL={call}")
            self.assertEqual(code.count("call _Unwind_Resume@PLT"), count)

    def test_exceptions_are_caught(self):
        if not shutil.which("g++"):
            self.skipTest("g++ is not installed")
        self.command("g++", "-O2", "-c", DATA / "throwing.cc")
        library = self.command("g++", "-print-file-name=libstdc++.a").stdout.strip()
        for linking in "-static", "-pie":
            self.cc("-O2", "-fexceptions", self.write("between.c", BETWEEN), "throwing.o", library,
                    linking, "-o", "main")
            self.assertEqual(self.command("./main").stdout, "0 1 2 inner outer caught 42\n")


for check in (Runtime.check_helpers_serve_gcc_objects, Runtime.check_helpers_serve_our_objects,
              Runtime.check_atomics_serve_gcc_objects, Runtime.check_branch_protection_survives):
    support.add_target_cases(Runtime, check)
for check in (Unwinder.check_threads_end_through_our_frames, Unwinder.check_landing_pads_run,
              Unwinder.check_our_cleanups_run):
    support.add_target_cases(Unwinder, check)
