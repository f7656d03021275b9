"""What the tests share: where the programs are, and a test case with a scratch folder."""

import os
import re
import resource
import shlex
import subprocess
import tempfile
import time
import unittest
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
BUILD = (ROOT / os.environ.get("VITRO_BUILD", "build")).resolve()
CC = BUILD / "bin" / "vitro-cc"
AS = BUILD / "bin" / "vitro-as"
LD = BUILD / "bin" / "vitro-ld"
OBJDUMP = BUILD / "bin" / "vitro-objdump"
VITRO = BUILD / "bin" / "vitro"
EXAMPLES = ROOT / "examples"
WORKLOADS = ROOT / "bench" / "workloads"

# The programs were built with sanitizers, which need far more memory than `ulimit -v` would allow.
SANITIZED = bool(os.environ.get("VITRO_SANITIZED"))
LEVELS = os.environ.get("VITRO_LEVELS", "-O0 -O2").split()
TIMEOUT = 300

# make passes these on, but the projects that tests build must not see them.
OF_OUR_OWN_BUILD = ("MAKEFLAGS", "MAKELEVEL", "BUILD", "CC", "CFLAGS", "CPPFLAGS", "LDFLAGS")

# A sanitizer's report must not pass for the exit status 1 of a refusal.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name not in OF_OUR_OWN_BUILD},
    "LC_ALL": "C",
    "ASAN_OPTIONS": "exitcode=99",
    "TSAN_OPTIONS": "exitcode=99",
    "UBSAN_OPTIONS": "exitcode=99:halt_on_error=1:print_stacktrace=1",
}
# For `env`, where a shell or make is to find the programs by their names.
ON_PATH = {"PATH": f"{BUILD / 'bin'}:{ENVIRONMENT['PATH']}"}


@dataclass(frozen=True)
class Target:
    """How to build for a target and run the result. The last three are words of a command."""

    name: str
    flags: tuple  # for vitro-cc
    gcc: tuple  # the oracle, with Vitro's choice of instructions
    runner: tuple = ()  # goes before a program


X86_64 = Target("x86_64", (), ("gcc",))
I386 = Target("i386", ("--target=i386",),
              ("gcc", "-m32", "-msse2", "-mfpmath=sse",
               "-idirafter", "/usr/include/x86_64-linux-gnu"))
AARCH64 = Target("aarch64", ("--target=aarch64",), ("aarch64-linux-gnu-gcc",),
                 ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"))
TARGETS = (X86_64, I386, AARCH64)


def unit_program(name):
    """The program that make builds from tests/unit/NAME.c and Vitro's own code."""
    return BUILD / "tests" / name


def processor_has(*features):
    """Whether this machine's processor has them all, by the kernel's names."""
    return set(features) <= set(Path("/proc/cpuinfo").read_text().split())


def limited(kind, value):
    """A preexec_fn that sets a resource limit, as `ulimit` does."""
    return lambda: resource.setrlimit(kind, (value, value))


def little_memory(size):
    """The same for the address space, unless the sanitizers need all of it."""
    return None if SANITIZED else limited(resource.RLIMIT_AS, size)


def directive(source, name):
    """The words after each `// NAME:` that starts a line of the source."""
    lines = re.findall(rf"(?m)^// {name}:(.*)$", source)
    return [word for line in lines for word in shlex.split(line)]


def add_cases(case_class, check, cases):
    """For each name and value in `cases`, adds a test that calls check(self, value)."""
    for name, value in cases.items():
        setattr(case_class, "test_" + re.sub(r"\W", "_", name),
                lambda self, value=value: check(self, value))


def add_target_cases(case_class, check, targets=TARGETS):
    """For each target, adds a test that calls check(self) with that as self.target."""
    def run(self, target):
        self.target = target
        check(self)
    name = check.__name__.removeprefix("check_")
    add_cases(case_class, run, {f"{name}_{target.name}": target for target in targets})


def files_in(folder, pattern="*.c"):
    """The matching files of a folder of tests/, by their names without the suffix."""
    return {path.stem: path for path in sorted((TESTS / folder).glob(pattern))}


class TestCase(unittest.TestCase):
    """Each test has an empty folder, self.dir, in which its commands run.

    cc, gcc, run_program and output_of work for `target`, which a subclass or a test may set.
    """

    maxDiff = 3000
    target = X86_64

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="vitro-test-")
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def write(self, name, contents):
        """Writes text or bytes, making folders as needed, and returns the name."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def read(self, name):
        return (self.dir / name).read_text(errors="surrogateescape")

    def read_bytes(self, name):
        return (self.dir / name).read_bytes()

    def command(self, *words, status=0, env=None, **options):
        """Runs a command and checks its exit status, unless `status` is None.

        The result has .stdout and .stderr as text. `env` adds to the environment, and other
        options, such as `input`, go to subprocess.run.
        """
        words = [str(word) for word in words]
        defaults = {"cwd": self.dir, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                    "encoding": "utf-8", "errors": "surrogateescape", "timeout": TIMEOUT}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        result = subprocess.run(words, env=ENVIRONMENT | (env or {}), **(defaults | options))
        if status is not None and result.returncode != status:
            self.fail(f"exit {result.returncode}, not {status}: {shlex.join(words)}\n"
                      f"{(result.stdout or '')[-2000:]}{(result.stderr or '')[-4000:]}")
        return result

    def cc(self, *words, **options):
        return self.command(CC, *self.target.flags, *words, **options)

    def gcc(self, *words, **options):
        return self.command(*self.target.gcc, *words, **options)

    def run_program(self, *words, **options):
        return self.command(*self.target.runner, *words, **options)

    def run_gdb(self, program, script, **options):
        """Runs a script in gdb. Under an emulator the program has started, and waits."""
        if not self.target.runner:
            return self.command("gdb", "-nx", "-batch", "-x", script, program, **options)
        socket = self.dir / "stub"
        socket.unlink(missing_ok=True)
        # gdb cannot unwind past signed return addresses here, so the processor is one without them.
        words = [*self.target.runner, "-cpu", "cortex-a72", "-g", socket, program]
        with subprocess.Popen(words, cwd=self.dir, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as emulator:
            try:
                while not socket.exists() and emulator.poll() is None:
                    time.sleep(0.01)
                return self.command("gdb-multiarch", "-nx", "-batch", program, "-ex",
                                    f"target remote {socket}", "-x", script, **options)
            finally:
                emulator.kill()

    def refused(self, *words, mention, **options):
        """Checks that a command exits with 1 and that its message matches the pattern."""
        result = self.command(*words, status=1, **options)
        self.assertRegex(result.stderr, mention)
        return result

    def output_of(self, source, *flags):
        """Builds C source text with vitro-cc, runs it, and returns what it prints."""
        self.cc(self.write("main.c", source), *flags, "-o", "main")
        return self.run_program("./main").stdout

    def instructions(self, source, *flags):
        """The instructions that vitro-cc makes of C source text, with single spaces."""
        text = self.cc("-S", *flags, self.write("shape.c", source), "-o", "-").stdout
        return [" ".join(line.split()) for line in re.findall(r"(?m)^\t([^.].*)$", text)]

    def assert_prints_as_with_gcc(self, *words, levels=LEVELS, own_flags=()):
        """Checks that the program which these words build prints the same at each level."""
        self.gcc("-w", *words, "-o", "expected")
        expected = self.run_program("./expected").stdout.split("\n")
        for level in dict.fromkeys(levels):
            with self.subTest(level=level):
                self.cc(level, "-w", "-fverify-ir", *own_flags, *words, "-o", "actual")
                actual = self.run_program("./actual").stdout.split("\n")
                differences = [pair for pair in zip(actual, expected) if pair[0] != pair[1]]
                self.assertEqual(differences[:1], [])
                self.assertEqual(len(actual), len(expected))

    def words_to_build_vitro(self):
        """What builds vitro-cc from its source, and a folder `bin` in which the result can run."""
        source = ROOT / "src"
        members = self.command("ar", "t", BUILD / "libvitro.a").stdout.splitlines()
        files = [source / Path(member).relative_to(BUILD / "obj").with_suffix(".c")
                 for member in members] + [source / "programs" / "vitro-cc.c"]
        (self.dir / "lib").symlink_to(BUILD / "lib")
        (self.dir / "bin").mkdir()
        return ["-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-I", source, *files]
