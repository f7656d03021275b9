"""What the linker's tests share. GNU's compilers make the inputs, and its tools read the output."""

import re

import support

DATA = support.TESTS / "link"
EXIT_PROGRAM = ".globl _start\n_start: mov $60, %eax\n xor %edi, %edi\n syscall\n"
MODES = {
    "pie": ["-fPIE", "-pie"],
    "fixed": ["-fno-pie", "-no-pie"],
    "static": ["-fno-pie", "-static"],
    "static_pie": ["-fPIE", "-static-pie"],
}
FEATURES = ["-fcommon", DATA / "features.c", DATA / "features_other.c"]
FEATURES_OUTPUT = """\
main 6 71 0
thread 6 71 0
constructors abcd
table 42
weak strong 0 0
indirect 42 1
merged 0
environ LINKED=yes
unwinds 1
image ELF 1
errno 1
at exit
destructor
"""


class LinkCase(support.TestCase):
    def setUp(self):
        super().setUp()
        (self.dir / "tools").mkdir()
        (self.dir / "tools" / "ld").symlink_to(support.LD)

    def ld(self, *words, **options):
        return self.command(support.LD, *words, **options)

    def ld_refuses(self, *words, mention):
        result = self.refused(support.LD, *words, "-o", "out", mention=mention)
        self.assertFalse((self.dir / "out").exists())
        return result.stderr

    def gcc(self, *words, compiler=None, **options):
        """Runs gcc with vitro-ld as its linker."""
        driver = [compiler] if compiler else self.target.gcc
        return self.command(*driver, "-Btools", "-Wl,-rpath,$ORIGIN", *words, **options)

    def gcc_refuses(self, *words, mention):
        result = self.refused("gcc", "-Btools", *words, "-o", "out", mention=mention)
        self.assertFalse((self.dir / "out").exists())
        return result.stderr

    def gnu(self, tool):
        """The words that run one of the binutils for the target."""
        if self.target == support.AARCH64:
            return ["aarch64-linux-gnu-" + tool]
        narrowing = {"as": ["--32"], "ld": ["-m", "elf_i386"]}
        return [tool, *(narrowing.get(tool, []) if self.target == support.I386 else [])]

    def compile(self, name, source, *flags):
        """Makes NAME.o from C text."""
        self.gcc("-c", *flags, self.write(f"{name}.c", source))
        return f"{name}.o"

    def assemble(self, name, source, *flags):
        path = self.write(f"{name}.s", source + "\n")
        self.command(*self.gnu("as"), *flags, path, "-o", f"{name}.o")
        return f"{name}.o"

    def shared(self, name, source, *flags):
        self.gcc("-shared", "-fPIC", self.write(f"{name}.c", source), *flags, "-o", f"lib{name}.so")
        return f"./lib{name}.so"

    def archive(self, name, *members, flags="rc"):
        self.command("ar", flags, name, *members)
        return name

    def run_linked(self, *words, **options):
        """Links with gcc, checks that readelf has no complaint, and returns what it prints."""
        self.gcc(*words, "-o", "program", **options)
        self.readelf("-a", "program")
        return self.run_program("./program").stdout

    def readelf(self, *words):
        result = self.command("readelf", "-W", *words)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def symbols(self, path, *flags):
        """The addresses of the defined symbols."""
        lines = self.command("nm", "--defined-only", *flags, path).stdout.splitlines()
        return {line.split()[2]: int(line.split()[0], 16) for line in lines}

    def exports(self, path):
        return set(self.symbols(path, "-D"))

    def needed(self, path):
        return re.findall(r"\(NEEDED\).*\[(.*)\]", self.readelf("-d", path))
