"""All five programs when the machine lets them down, or when they crash or are killed."""

import os
import resource
import signal
import subprocess
import unittest

import support
from support import AS, CC, LD, OBJDUMP, VITRO

CRASHES = support.unit_program("crashes")
HINDER = support.unit_program("hinder")
FILES = {
    "main.c": "int step(int);\nint main(void) { return step(1) - 2; }\n",
    "step.c": "char ballast[3000] = {1};\n"
              + "".join(f"int step{i or ''}(int x) {{ return x + 1; }}\n" for i in range(60)),
    "start.s": ".globl _start\n_start: ret\n.data\n.fill 3000\n"}

# Each command, and the files that it writes.
WRITERS = {
    "compile": ([CC, "-c", "-MD", "-MF", "rules", "step.c", "-o", "out"], ["rules", "out"]),
    "preprocess": ([CC, "-E", "step.c", "-o", "out"], ["out"]),
    "build": ([CC, "-O2", "-flto", "-g", "main.c", "step.c", "-o", "out"], ["out"]),
    "assemble": ([AS, "start.s", "-o", "out"], ["out"]),
    "link": ([LD, "start.o", "-Map", "map", "-o", "out"], ["map", "out"]),
    "combine": ([LD, "-r", "start.o", "--dependency-file=rules", "-o", "out"], ["rules", "out"]),
    "record": ([VITRO, "trace", "main.c", "step.c", "-o", "out"], ["out"]),
    "explain": ([VITRO, "explain", "main.c", "step.c", "-o", "out"], ["out"])}
PRINTERS = {
    "preprocess": [CC, "-E", "step.c"], "objdump": [OBJDUMP, "-ds", "start.o"],
    "map": [LD, "-M", "start.o", "-o", "/dev/null"],
    **{view: [VITRO, view, "main.c", "step.c"] for view in ("frames", "layout", "links", "trace")},
    "debug": [VITRO, "debug", "main.c", "step.c", "-batch", "-ex", "print 1"],
    **{f"{program.name}{option}": [program, option]
       for program in (CC, AS, LD, OBJDUMP, VITRO) for option in ("--help", "--version")}}
EACH_PROGRAM = {name: WRITERS[name][0] for name in ("build", "assemble", "link")} | {
    name: PRINTERS[name] for name in ("objdump", "layout", "trace")}

needs_plain_build = unittest.skipIf(
    support.SANITIZED, "the sanitizers catch crashes themselves, and need threads and memory")


class Case(support.TestCase):
    def setUp(self):
        super().setUp()
        for name, text in FILES.items():
            self.write(name, text)
        self.command(AS, "start.s", "-o", "start.o")

    def take_new_files(self):
        paths = [path for path in self.dir.iterdir() if path.name not in (*FILES, "start.o")]
        contents = {path.name: path.read_bytes() for path in paths}
        for path in paths:
            path.unlink()
        return contents

    def hindered(self, words, lack="nothing", number=0, call=0, **options):
        environment = {"VITRO_THREADS": "4" if lack == "threads" else "1", "TMPDIR": str(self.dir)}
        return self.command(HINDER, lack, int(number), call, *words, env=environment, **options)

    def count_calls(self, words, lack="nothing"):
        return int(self.hindered(words, lack).stderr.split()[-1])


class FullDisk(Case):
    def check_file(self, case):
        words, outputs = case
        self.command(*words)
        size = len(self.take_new_files()["out"])
        for room in (0, size - 1):
            self.refused(*words, mention="File too large",
                         preexec_fn=support.limited(resource.RLIMIT_FSIZE, room))
            self.assertLessEqual(self.take_new_files().keys(), set(outputs) - {"out"})

    def test_a_profile(self):
        self.cc("-O2", "-fprofile-generate", "main.c", "step.c", "-o", "program")
        full = {"preexec_fn": support.limited(resource.RLIMIT_FSIZE, 200), "restore_signals": False}
        self.assertIn("cannot write the profile", self.command("./program", **full).stderr)
        self.assertEqual([path.name for path in self.dir.glob("*.vprof")], ["main.vprof"])


class LostOutput(Case):
    def check(self, words):
        with open("/dev/full", "w") as full:
            self.refused(*words, stdout=full, mention="No space left")
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.command(*words, stdout=writer, status=-signal.SIGPIPE).stderr, "")
        self.refused(*words, stdout=writer, restore_signals=False, mention="Broken pipe")


@needs_plain_build
class Killed(Case):
    def kill_everywhere(self, case, lack, number):
        words, outputs = case
        calls = self.count_calls(words, lack)
        whole = self.take_new_files()
        self.assertEqual(whole.keys(), set(outputs))
        for call in range(max(calls - (6 if words[0] == VITRO else 24), 2), calls):
            for name in outputs:
                os.utime(self.dir / self.write(name, "old"), (1, 1))
            self.hindered(words, lack, number, call, status=None)
            # What is left of an earlier run is as stale to make as it was.
            for path in (self.dir / name for name in outputs):
                if path.exists() and path.read_bytes() == b"old":
                    self.assertEqual(path.stat().st_mtime, 1)
            for name, contents in self.take_new_files().items():
                self.assertIn(name, outputs)
                # A recording holds the time.
                self.assertIn(len(contents), (len("old"), len(whole[name])), (name, call))

    def check(self, case):
        self.kill_everywhere(case, "nothing", signal.SIGKILL)
        self.kill_everywhere(case, "unnamed-files", signal.SIGTERM)


class Stalled(Case):
    """Vitro is held up in mid-work by including a pipe."""

    def start_until_reading(self, *words, env=None):
        os.mkfifo(self.dir / "pipe")
        process = subprocess.Popen(
            [CC, *words], cwd=self.dir, stderr=subprocess.PIPE, text=True,
            env=support.ENVIRONMENT | (env or {}),
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        pipe = open(self.dir / "pipe", "w")
        self.addCleanup(pipe.close)
        (self.dir / "pipe").unlink()
        return process, pipe

    @needs_plain_build
    def test_a_crash_names_the_function_and_leaves_no_output(self):
        self.write("user.c", "void victim(int x) {" + "x++;" * 3000 + '\n#include "pipe"\n}')
        self.write("user.o", "old")
        process, _ = self.start_until_reading("-c", "user.c")
        process.send_signal(signal.SIGSEGV)
        self.assertRegex(process.communicate()[1], r"internal error: Segmentation fault\n"
                         r" +file: +user.c\n +function: victim\n +stage: +parsing\n.*open an issue")
        self.assertEqual(process.returncode, 4)
        self.assertFalse((self.dir / "user.o").exists())

    @needs_plain_build
    def test_an_input_that_shrinks(self):
        self.write("long.c", '#include "pipe"\n' + "extern int v;\n" * 20000)
        process, pipe = self.start_until_reading("-c", "long.c")
        os.truncate(self.dir / "long.c", 0)
        pipe.close()
        self.assertRegex(process.communicate()[1], r"error: .*long\.c: the file was cut short")
        self.assertEqual(process.returncode, 1)

    def test_tokens_go_back_to_make(self):
        os.mkfifo(self.dir / "jobs")
        jobs = os.open(self.dir / "jobs", os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, jobs)
        self.write("wait.c", '#include "pipe"\n')
        environment = {"MAKEFLAGS": "-j2 --jobserver-auth=fifo:jobs", "VITRO_THREADS": "2"}
        endings = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
        for number in endings + [signal.SIGSEGV] * (not support.SANITIZED):
            os.write(jobs, b"+")
            process, _ = self.start_until_reading("-fsyntax-only", "wait.c", "wait.c",
                                                  env=environment)
            process.send_signal(number)
            process.communicate()
            self.assertEqual(process.returncode, -number if number in endings else 4)
            self.assertEqual(os.read(jobs, 10), b"+")


@needs_plain_build
class Crashes(Case):
    def check_program(self, words):
        calls = self.count_calls(words)
        for number in (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE):
            self.take_new_files()
            message = self.hindered(words, "nothing", number, calls - 4, status=4).stderr
            self.assertRegex(message, rf"^{words[0].name}: internal error: "
                             rf"{signal.strsignal(number)}\n(?s:.*)stage: (?s:.*)open an issue")
            self.assertNotIn("out", self.take_new_files())

    def check_cause(self, case):
        way, status, message = case
        for thread in ([], ["helper"]):
            for lack in ("nothing", "unnamed-files"):
                self.write("input", bytes(1 << 18))
                result = self.command(HINDER, lack, 0, 0, CRASHES, way, *thread, status=status,
                                      env={"VITRO_THREADS": "2"})
                self.assertRegex(result.stderr, message)
                self.assertEqual(list(self.take_new_files()), ["input"])


@needs_plain_build
class Scarcity(Case):
    def check_memory(self, words):
        self.command(*words)
        whole = self.take_new_files()
        statuses = set()
        for megabytes in (2, 3, 4, 6, 9, 14, 24, 48, 64, 96, 160, 400, 1200, 1500, 8000):
            limit = support.limited(resource.RLIMIT_AS, megabytes << 20)
            # With too little to load the program, nothing is Vitro's doing.
            if not statuses and self.command(words[0], "--version", status=None,
                                             preexec_fn=limit).returncode not in (0, 1):
                continue
            result = self.command(*words, status=None, preexec_fn=limit)
            statuses.add(result.returncode)
            files = self.take_new_files()
            if result.returncode:
                self.assertEqual(result.returncode, 1, result.stderr)
                self.assertRegex(result.stderr, "memory|allocate")
                self.assertNotIn("out", files)
            else:
                self.assertEqual(files, whole)
        self.assertIn(0, statuses)

    def check_threads(self, words):
        expected = self.command(*words).stdout, self.take_new_files()
        self.assertEqual((self.hindered(words, "threads").stdout, self.take_new_files()), expected)

    def test_no_proc(self):
        source = "#include <stddef.h>\nint main(void) { return sizeof(size_t); }"
        self.command(HINDER, "proc", 0, 0, CC.name, "-xc", "-", input=source,
                     env={"PATH": str(CC.parent)})
        self.run_program("./a.out", status=8)
        self.assertEqual(list(self.take_new_files()), ["a.out"])

    def test_no_room_for_a_deep_stack(self):
        self.write("deep.c", "int v = " + "(" * 4000 + "0" + ")" * 4000 + ";")
        result = self.hindered([CC, "-c", "deep.c"], "threads", status=1,
                               preexec_fn=support.limited(resource.RLIMIT_STACK, 128 << 10))
        self.assertIn("out of memory", result.stderr)


def prefixed(prefix, cases):
    return {f"{prefix}_{name}": case for name, case in cases.items()}


PLACE = r"\n +file: +user.c\n +function: victim\n +stage: +optimising\n +pass: +simplify\n"
support.add_cases(FullDisk, FullDisk.check_file, WRITERS)
support.add_cases(LostOutput, LostOutput.check, PRINTERS)
support.add_cases(Killed, Killed.check, WRITERS)
support.add_cases(Crashes, Crashes.check_program, EACH_PROGRAM)
support.add_cases(Crashes, Crashes.check_cause, {
    "broken_invariant": ("require", 4, "internal error: go_wrong: strcmp.*" + PLACE),
    "bad_pointer": ("pointer", 4, "Segmentation fault at address 0x8" + PLACE),
    "endless_recursion": ("recursion", 4, "Stack overflow at address .*" + PLACE),
    "shrunk_file": ("shrink", 1, "input: the file was cut short"),
    "no_memory": ("memory", 1, "error: out of memory")})
support.add_cases(Scarcity, Scarcity.check_memory, prefixed("memory", EACH_PROGRAM))
support.add_cases(Scarcity, Scarcity.check_threads, prefixed("threads", EACH_PROGRAM))
