"""The recorder is exact, can be walked in any order, ends by name, and saves what it has."""

import json
import os
import platform
import signal
import struct
import subprocess
import unittest
from pathlib import Path

import support
from support import AARCH64, I386, VITRO, X86_64

SOURCES = support.TESTS / "record"
LIBRARY_INPUT = "2.5\n"


class RecorderCase(support.TestCase):
    def build(self, source, *flags):
        self.cc(source, *flags, "-g", "-lm", "-o", "program")
        return "./program"

    def trace(self, *words, **options):
        return json.loads(self.command(VITRO, "trace", "--json", *words, **options).stdout)


@unittest.skipUnless(platform.machine() == "x86_64", "needs the real processor")
class Lockstep(RecorderCase):
    def check(self, case):
        self.target, source, flags, ending = case
        if not isinstance(source, Path):
            source = self.write("main.c", source)
        self.gcc(source, *flags, "-w", "-lm", "-o", "program")
        report = self.command(support.unit_program("record_lockstep"), "./program",
                              input=LIBRARY_INPUT)
        self.assertRegex(report.stdout, rf"^\d{{4,}} instructions agree; {ending}")


STATIC = ["-static", "-O2"]
for target in X86_64, I386:
    support.add_cases(Lockstep, Lockstep.check, {
        f"{target.name} loader and library": (target, SOURCES / "library.c", [], "exit status 3"),
        f"{target.name} arithmetic": (target, SOURCES / "arithmetic.c", STATIC, "exit status 0"),
        f"{target.name} corrections": (target, SOURCES / "x86.c", STATIC, "exit status 0"),
    })
support.add_cases(Lockstep, Lockstep.check, {
    "aarch64 loader and arithmetic": (AARCH64, SOURCES / "arithmetic.c", ["-O2"], "exit status 0"),
    "misaligned vector": (X86_64, 'int main(void) { __asm__("movaps 4(%rsp), %xmm0"); }', STATIC,
                          "killed by SIGSEGV: vector operand"),
    "floating trap": (X86_64, """#include <fenv.h>
        int main(int n) { feenableexcept(FE_DIVBYZERO); return 1.0 / (n - 1); }""", STATIC,
                      "killed by SIGFPE: a floating exception"),
})


class Travel(RecorderCase):
    def check(self, case):
        self.target, flags = case
        program = self.build(SOURCES / "library.c", *flags)
        native = self.run_program(program, "two words", "x", input=LIBRARY_INPUT, status=3).stdout
        travel = support.unit_program("record_travel")
        recorded = self.command(travel, "saved", program, "two words", "x", input=LIBRARY_INPUT)
        self.assertEqual(recorded.stdout, native + "exit status 3\n")


support.add_cases(Travel, Travel.check, {
    "static": (X86_64, STATIC), **{target.name: (target, []) for target in support.TARGETS}})


class Targets(RecorderCase):
    def check_system_calls(self):
        program = self.build(SOURCES / "system.c", "-w")
        self.assertEqual(self.trace(program)["output"], self.run_program(program).stdout)

    def check_ending(self, case):
        target, instruction, pattern = case
        source = self.write("main.c", f'int main(void) {{ __asm__("{instruction}"); }}')
        self.assertRegex(self.trace(source, *target.flags)["ending"]["text"], pattern)

    def test_the_sysroot_has_the_loader_and_the_libraries(self):
        self.target = AARCH64
        self.cc(self.write("two.c", "int two(void) { return 2; }"), "-shared", "-o", "libtwo.so")
        self.write("main.c", "int two(void); int main(void) { return two(); }")
        program = self.build("main.c", "-L.", "-ltwo")
        self.assertIn("libtwo.so: cannot open", self.trace(program)["output"])
        self.refused(VITRO, "trace", program, "--sysroot=root", mention="its loader .* under root")
        (self.dir / "root/lib").mkdir(parents=True)
        (self.dir / "libtwo.so").rename(self.dir / "root/lib/libtwo.so")
        for name in "ld-linux-aarch64.so.1", "libc.so.6":
            (self.dir / "root/lib" / name).symlink_to(f"/usr/aarch64-linux-gnu/lib/{name}")
        self.assertEqual(self.trace(program, "--sysroot=root")["ending"]["status"], 2)


support.add_target_cases(Targets, Targets.check_system_calls)
support.add_cases(Targets, Targets.check_ending, {
    "misaligned stack": (AARCH64, "sub sp, sp, 8; str x0, [sp]", "SIGBUS: stack pointer"),
    "system register": (AARCH64, "mrs x0, midr_el1", "unsupported instruction mrs"),
    "later extension": (AARCH64, ".inst 0xf8200020", "unsupported instruction|not an instruction"),
    "breakpoint": (AARCH64, "brk 1", "SIGTRAP"),
    "segment": (I386, "push %ds", "unsupported instruction push"),
    "string compare": (X86_64, "pcmpestri $0, %xmm1, %xmm2", "unsupported instruction pcmpestri"),
    "untranslatable": (X86_64, "jmp 1f; 1: .byte 0xff, 0xd8", "an invalid instruction at"),
    "x87 trap": (X86_64, "push $0x37b; fldcw (%rsp); fld1; fldz; fdivrp", "x87 exception"),
})


class Programs(RecorderCase):
    def check(self, path):
        source = path.read_text()
        flags = support.directive(source, "levels")[:1] + support.directive(source, "flags")
        ending = self.trace(self.build(path, *flags), "--limit", "0", "-o", "saved")["ending"]
        self.assertEqual(ending["text"], "exit status 0")


# Those that start threads or handle signals are beyond the recorder.
support.add_cases(Programs, Programs.check, {
    name: path for name, path in support.files_in("programs").items()
    if not any(word in path.read_text() for word in ("pthread", "signal.h"))})


class Endings(RecorderCase):
    def check(self, case):
        body, kind, pattern = case
        headers = "".join(f"#include <{name}.h>\n" for name in (
            "assert", "pthread", "signal", "stdio", "stdlib", "unistd", "fcntl", "sys/mman"))
        source = f"""{headers}
            static int sink(volatile int n) {{ volatile char a[4000]; return sink(n) + a[n]; }}
            static void *nothing(void *x) {{ return x; }}
            int main(int argc, char **argv) {{ puts("before"); {body} }}"""
        report = self.trace(self.write("main.c", source), "-w", "--limit", "50000")
        self.assertEqual(report["ending"]["kind"], kind)
        self.assertRegex(report["ending"]["text"], pattern)
        self.assertRegex(report["ending"]["place"], r"(main|sink) at main\.c:\d+")
        self.assertEqual(report["calls"][1]["result"], "7")
        self.assertTrue(report["output"].startswith("before\n"))


support.add_cases(Endings, Endings.check, {
    "null": ("*(int *)8 = 1;", "signal", "SIGSEGV: write to 0x8, which is not mapped"),
    "literal": ('*"text" = 1;', "signal", "SIGSEGV: write to .*read-only"),
    "in_the_library": ("puts((char *)16);", "signal", "SIGSEGV: read from 0x10"),
    "bad_jump": ("((void (*)(void))argv)();", "signal", "SIGSEGV: jump to .*not executable"),
    "overflow": ("sink(0);", "signal", "SIGSEGV: .*stack overflow"),
    "division": ("return 7 / (argc - 1);", "signal", "SIGFPE: division by zero"),
    "trap": ("__builtin_trap();", "signal", "SIGILL"),
    "assertion": ("assert(argc == 2);", "signal", "SIGABRT"),
    "privileged": ('__asm__("hlt");', "signal", "SIGSEGV: .*only the kernel"),
    "endless": ("for (;;) argc = 1;", "endless loop", "endless loop"),
    "limit": ("for (;;) argc++;", "limit", "limit of 50000 steps"),
    "avx": ('__asm__("vaddps %xmm0, %xmm1, %xmm2");', "unsupported", "instruction vaddps"),
    "system_call": ("alarm(9);", "unsupported", r"system call 37 \(alarm\)"),
    "thread": ("pthread_t t; pthread_create(&t, 0, nothing, 0);", "unsupported", "second thread"),
    "process": ("fork();", "unsupported", "second process"),
    "handler": ("signal(SIGUSR1, exit); raise(SIGUSR1);", "unsupported", "handler for SIGUSR1"),
    "broken_pipe": ('int p[2]; pipe(p); close(p[0]); write(p[1], "x", 1);', "signal", "SIGPIPE"),
    "unblocked": ("sigblock(-1); raise(SIGTERM); sigsetmask(0);", "signal", "SIGTERM: it came"),
    "unblockable": ("sigblock(-1); raise(SIGKILL);", "signal", "SIGKILL: sent"),
    "shared_file": ('mprotect(mmap(0, 1, 1, MAP_SHARED, open("main.c", O_RDWR), 0), 1, 3);',
                    "unsupported", "writing to a file through memory"),
    "own_number": ('open("/proc/1000/maps", O_RDONLY);', "unsupported", "/proc/1000/maps"),
    "own_maps": ('open("/proc/self/maps", O_RDONLY);', "unsupported", "/proc/self/maps"),
})


class World(RecorderCase):
    ADDRESSES = """#include <stdio.h>
        #include <stdlib.h>
        int main(int n) { printf("%p %p %p %p", &n, malloc(1), main, stdout); }"""

    def test_addresses_are_fixed_unless_they_are_moved(self):
        program = self.build(self.write("main.c", self.ADDRESSES), "-w")
        plain, again, moved, other = (
            self.trace(program, *words, env={"PADDING": "x" * 100 * i})["output"].split()
            for i, words in enumerate([[], [], ["--aslr", "1"], ["--aslr", "2"]]))
        self.assertEqual(plain, again)
        for addresses in zip(plain, moved, other, strict=True):
            self.assertEqual(len(set(addresses)), 3)

    def test_only_the_named_environment_is_seen_or_saved(self):
        source = """#include <stdio.h>
            extern char **environ;
            int main(void) { for (char **each = environ; *each; each++) puts(*each); }"""
        report = self.trace(self.write("main.c", source), "--env", "A=1", "-o", "saved",
                            env={"PRIVATE": "keep-this-out"})
        self.assertEqual(report["output"], "A=1\n")
        self.assertNotIn(b"keep-this-out", self.read_bytes("saved"))

    def test_changing_folder_leaves_vitro_where_it_is(self):
        source = """#include <stdio.h>
            #include <unistd.h>
            int main(void) { chdir("inner"); puts(getcwd(0, 0)); fopen("made", "w"); }"""
        (self.dir / "inner").mkdir()
        report = self.trace(self.write("main.c", source), "-o", "saved")
        self.assertEqual(report["output"], f"{self.dir.resolve()}/inner\n")
        self.assertTrue((self.dir / "inner/made").exists() and (self.dir / "saved").exists())

    def test_a_read_may_ask_for_more_than_is_mapped(self):
        source = "int main(void) { char line[8]; return read(0, line, 1 << 20); }"
        report = self.trace(self.write("main.c", source), "-include", "unistd.h", input="four")
        self.assertEqual(report["ending"]["status"], 4)

    @unittest.skipIf(support.SANITIZED, "the sanitizers hold on to freed memory")
    def test_copies_of_a_page_are_kept_once(self):
        program = self.build(self.write("main.c", """#include <string.h>
            int from[1 << 16], to[1 << 16];
            int main(int count) {
              for (int i = 0; i < 1 << 16; i++) from[i] = i;
              for (int i = 0; i < 200 * (count - 1); i++) from[i]++, memcpy(to, from, sizeof to);
            }"""), "-w")
        peaks = []
        for arguments in [], ["50 MB"]:
            words = [VITRO, "debug", program, "-batch", "-ex", "run", "--", *arguments]
            with subprocess.Popen(words, cwd=self.dir, stdout=subprocess.DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(status, 0)
            peaks.append(usage.ru_maxrss)
        self.assertLess(peaks[1] - peaks[0], 35 << 10)

    def test_a_program_on_musl(self):
        source = """#include <stdio.h>
            #include <stdlib.h>
            int main(void) { char in[9] = ""; fread(in, 1, 4, stdin); puts(in); abort(); }"""
        program = self.build(self.write("main.c", source), "--target=x86_64-linux-musl", "-static")
        report = self.trace(program, input="words")
        self.assertEqual(report["output"], "word\n")
        self.assertEqual(report["ending"]["text"], "killed by SIGABRT: the program aborted")

    def test_a_library_beside_the_program(self):
        self.cc(self.write("two.c", "int two(void) { return 2; }"), "-shared", "-o", "libtwo.so")
        self.write("main.c", "int two(void); int main(void) { return two(); }")
        program = self.build("main.c", "-L.", "-ltwo", "-Wl,-rpath,$ORIGIN")
        self.assertEqual(self.trace(program)["ending"]["status"], 2)

    def check_interruption(self, rest):
        source = f"""#include <stdio.h>
            int main(int n) {{ fclose(fopen("ready", "w")); {rest} }}"""
        os.mkfifo(self.dir / "ready")
        words = [VITRO, "trace", self.write("main.c", source), "-w", "--limit", "0", "-o", "saved"]
        with subprocess.Popen(words, cwd=self.dir, stdin=subprocess.PIPE, text=True,
                              stdout=subprocess.PIPE, env=support.ENVIRONMENT) as process:
            self.read("ready")
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(support.TIMEOUT), 0)
            self.assertIn("interrupted", process.stdout.read())
        self.assertEqual(self.trace("saved")["calls"][1]["function"], "fopen")

    def test_control_c_keeps_what_there_is(self):
        self.check_interruption("for (;;) n++;")

    def test_control_c_while_waiting_for_input(self):
        self.check_interruption("getchar();")


class Saved(RecorderCase):
    def setUp(self):
        super().setUp()
        self.write("main.c", """#include <stdio.h>
            int main(void) {
              fputc(getchar(), fopen("log", "a"));
            }""")
        self.live = self.trace("main.c", "--by", "line", "-o", "saved", input="x")
        self.saved = self.read_bytes("saved")

    def test_it_needs_nothing_else_and_repeats_no_system_call(self):
        self.assertEqual(self.read("log"), "x")
        (self.dir / "main.c").unlink()
        (self.dir / "log").unlink()
        self.assertEqual(self.trace("saved", "--by", "line", input="y"), self.live)
        self.assertFalse((self.dir / "log").exists())

    def refuses(self, contents, mention):
        self.refused(VITRO, "trace", self.write("bad", contents), mention=f"bad: .*{mention}")

    def test_damage_is_named(self):
        saved, middle = self.saved, len(self.saved) // 2
        self.refuses(saved[:20], "cut short")
        self.refuses(saved[:-5], "cut short: 5 bytes")
        self.refuses(saved + b"\0", "damaged")
        self.refuses(saved[:middle] + bytes([saved[middle] ^ 1]) + saved[middle + 1:], "checksum")
        self.refuses(saved[:8] + b"\x09" + saved[9:], "format version 9")

    def sealed(self, body):
        """The recording with another body of the same size, and its checksum."""
        total = 0
        for (word,) in struct.iter_unpack("<Q", body + bytes(-len(body) % 8)):
            total = ((total << 32 | total >> 32) ^ word) * 0x9e3779b97f4a7c15 % 2**64
        return self.saved[:24] + struct.pack("<Q", total) + body

    def test_a_program_of_another_machine_is_damage(self):
        body = bytearray(self.saved[32:])
        body[body.index(b"\x7fELF") + 18] = 243
        self.refuses(self.sealed(body), "program .* is damaged")

    def test_too_large_a_stack_is_damage(self):
        def stack_of(size):
            ends = 0x7ffffffff000 - size, 0x7ffffffff000
            return bytes(end >> 7 * i & 127 | (i < 6) << 7 for end in ends for i in range(7))
        body = self.saved[32:].replace(stack_of(8 << 20), stack_of(9 << 20))
        self.refuses(self.sealed(body), "damaged")

    def test_it_cannot_be_run_differently_or_overwritten(self):
        self.command(VITRO, "trace", "saved", "--", "argument", status=2)
        self.refused(VITRO, "trace", "main.c", "-o", "main.c", mention="same as output")
