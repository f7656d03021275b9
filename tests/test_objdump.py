"""vitro-objdump, with GNU objdump as the oracle."""

import os
import pty
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import support
from support import OBJDUMP

SHOP = support.EXAMPLES / "shop.c"
AARCH64 = "aarch64-linux-gnu-"
COLOUR = re.compile(r"\x1b\[[\d;]*m")

PROGRAM = """\
int printf(const char *, ...);
int counter;
static __thread int step = 3;
static const char greeting[] = "a string that is longer than a line";
__attribute__((visibility("hidden"), weak)) int limit = 2;

static int add(int a, int b) {
  int sum = a + b;
  return sum;
}

int main(void) {
  for (int i = 0; i < limit; i++)
    printf("%s %d\\n", greeting, add(1, counter + step));
  return 0;
}
"""

AARCH64_SOURCE = """\
    .globl f
    .type f, %function
f:  paciasp
    stp x29, x30, [sp, #-32]!
    mov w0, #-2
    mov x1, #0x5555555555555555
    movk x1, #1, lsl #16
1:  adrp x2, table
    ldr w3, [x2, #:lo12:table]
    ldaddal w0, w1, [x2]
    casb w0, w1, [sp]
    caspal x0, x1, x30, xzr, [x2]
    staddlh w0, [x2]
    ldclra x0, xzr, [x2]
    swp w0, wzr, [x2]
    mrs x0, s2_3_c4_c5_7
    csel w0, w0, w3, hs
    tbz x0, #33, 1b
    b.lo 1b
    fmov d0, #1.5
    ld1 {v0.16b-v3.16b}, [x0], #64
    ldr x0, 2f
    bl outside
    ret
2:  .word 0x12345678, 1
    .data
table: .quad f + 4
"""

VIEWS = ["-d", "-dr", "-dR", "-x", "-s", "-TR", "-hw", "-drw", "-dz -M intel", "-d -j .rodata",
         "-D -j .bss", "-d --no-show-raw-insn --no-addresses", "--disassemble=main", "-t -j .text",
         "-ds --start-address=0x20 --stop-address=0x1100"]


class ObjdumpCase(support.TestCase):
    def dump(self, *words):
        return self.command(OBJDUMP, *words).stdout

    def check_like_gnu(self, name, views, prefix=""):
        for view in views:
            with self.subTest(view=view):
                theirs = self.command(prefix + "objdump", *view.split(), name, status=None)
                if theirs.returncode == 0:
                    self.assertEqual(self.dump(*view.split(), name), theirs.stdout)

    def check_nearly_like_gnu(self, name, view, prefix="", share=0.995):
        theirs = Counter(self.command(prefix + "objdump", *view.split(), name).stdout.split("\n"))
        ours = Counter(self.dump(*view.split(), name).split("\n"))
        self.assertGreater(sum((theirs & ours).values()), share * sum((theirs | ours).values()),
                           list(theirs - ours)[:20])

    def build(self, *flags, compiler="gcc"):
        self.command(compiler, self.write("main.c", PROGRAM), *flags, "-o", "built")
        return "built"


class LikeGnu(ObjdumpCase):
    def check_built(self, command):
        compiler, *flags = command.split()
        name = self.build("-g", *flags, compiler=support.CC if compiler == "vitro" else compiler)
        self.check_like_gnu(name, VIEWS + ["-S", "-dl"])

    def check_installed(self, case):
        path, prefix = case
        if not Path(path).exists() or not shutil.which(prefix + "objdump"):
            self.skipTest(f"needs {path} and {prefix}objdump")
        self.check_like_gnu(path, ["-x", "-TR"], prefix)
        self.check_nearly_like_gnu(path, "-d", prefix)

    def test_every_row_of_the_assembler(self):
        self.command(support.unit_program("x86_rows"), "att", "rows.o")
        for view in ("-dw", "-dw -M intel"):
            self.check_nearly_like_gnu("rows.o", view, share=0.99)

    def test_instructions_beyond_the_assembler(self):
        self.command("as", "-o", "odd.o", self.write("odd.s", """
            vaddps {rn-sae}, %zmm1, %zmm2, %zmm3{%k1}{z}
            vpaddd 64(%rax){1to16}, %zmm20, %zmm21
            vpcmpltub (%rdi), %ymm16, %k1{%k2}
            vprotd $14, %xmm4, %xmm5
            .byte 0x66, 0x66, 0x48, 0xe8, 0, 0, 0, 0, 0x8d, 0x74, 0x26, 0, 0x41, 0x2e, 0x90, 6
            notrack jmp *%rax; bnd ret; repz cmpsb; rep stosq; fstcw (%rax)
            .byte 0xb8
            """))
        self.check_like_gnu("odd.o", ["-d", "-d -M intel"])

    def test_aarch64_object(self):
        if not shutil.which(AARCH64 + "as"):
            self.skipTest(f"needs {AARCH64}as")
        self.command(AARCH64 + "as", "-march=armv8.3-a", self.write("f.s", AARCH64_SOURCE))
        self.check_like_gnu("a.out", ["-d", "-dr", "-x", "-s"], AARCH64)

    def test_archives(self):
        (self.dir / "folder").mkdir()
        self.command("gcc", "-c", self.write("main.c", PROGRAM), SHOP)
        self.command("ar", "rc", "plain.a", "main.o", "shop.o")
        self.command("ar", "rcT", "folder/thin.a", "main.o", "shop.o")
        self.check_like_gnu("plain.a", ["-x", "-dr"])
        self.check_like_gnu("folder/thin.a", ["-t"])

    def test_demangling_and_groups(self):
        self.write("main.cc", "template <class T> T twice(T n) { return n + n; }\n"
                              "int outside(char *); int f() { return twice(outside(0)); }\n")
        self.command("g++", "-c", "main.cc")
        self.check_like_gnu("main.o", ["-xC", "-drC"])
        self.assertIn("<f()>:", self.dump("-C", "--disassemble=f()", "main.o"))

    def test_a_stripped_static_program(self):
        self.write("start.s", ".globl _start\n_start: jmp 1f\nnop\n1: lea 1b(%rip), %rax\n")
        self.command("gcc", "-nostdlib", "-static", "-s", "start.s", "-o", "bare")
        self.check_like_gnu("bare", ["-d", "-x"])

    def test_lines_of_inlined_code(self):
        self.write("helper.h", "\n\nstatic inline int triple(int n) { return n * 3 + 1; }\n")
        self.write("f.c", '#include "helper.h"\nint f(int n) { return triple(n); }\n')
        self.command("gcc", "-O1", "-g", "-c", "-ffunction-sections", "f.c")
        self.assertRegex(self.dump("-dl", "f.o"),
                         r"(?s)triple\(\):\n\S*/helper.h:3\n.*lea.*f\(\):\n\S*/f.c:2\n.*ret")


class Lessons(ObjdumpCase):
    def test_offset_bytes_and_instruction(self):
        name = self.build("-c", compiler=support.CC)
        self.assertRegex(self.dump("-d", name), r"<\w+>:\n +0:\t55 +\tpush   %rbp\n")
        self.assertRegex(self.dump("-t", name), r"g +F \.text\t\w+ main\n")

    def test_arguments_and_results_in_intel_syntax(self):
        name = self.build("-O0", "-g3", "-Wall", compiler=support.CC)
        text = self.dump("-M", "intel", "-j", ".text", "-d", name)
        add, main = (re.search(rf"(?s)<{function}>:\n.*?\tret", text)[0]
                     for function in ("add", "main"))
        self.assertRegex(add, r"(?s)DWORD PTR \[rbp-\w+\],edi.*DWORD PTR \[rbp-\w+\],esi")
        self.assertRegex(add, r"mov +eax,DWORD PTR \[rbp-\w+\]\n.*(pop|leave)")
        self.assertRegex(main, r"(mov +eax,0x0|xor +eax,eax)\n.*call +\w+ <printf@plt>")


class Terminal(ObjdumpCase):
    LOOP = "f: jmp 2f\n1: movabs $1, %rax\n2: dec %eax\njne 1b\njmp outside\nret\n"

    def on_terminal(self, *words, env=None):
        reader, writer = pty.openpty()
        self.command(OBJDUMP, *words, stdout=writer, env={"NO_COLOR": ""} | (env or {}))
        text = os.read(reader, 4096).decode()
        os.close(reader)
        os.close(writer)
        return text

    def loop(self):
        self.command(support.AS, self.write("loop.s", self.LOOP), "-o", "loop.o")
        return "loop.o"

    def test_colour_adds_nothing_else(self):
        name = self.build("-g", "-c")
        coloured = self.dump("-drS", "--disassembler-color=on", name)
        self.assertRegex(coloured, COLOUR)
        self.assertEqual(COLOUR.sub("", coloured), self.dump("-drS", name))

    def test_arrows(self):
        text = self.dump("-d", "--visualize-jumps", self.loop())
        self.assertEqual(re.findall(r"(?m)^ +\w+:\t(.{5})", text),
                         [",--- ", "|,-> ", "||   ", "'|-> ", " '-- ", "     ", "     "])

    def test_both_are_on_for_a_terminal(self):
        self.assertRegex(self.on_terminal("-d", self.loop()), r"\x1b\[33m\|,-> ")
        self.assertNotRegex(self.on_terminal("-d", "loop.o", env={"NO_COLOR": "1"}), COLOUR)
        self.assertNotIn("->", self.on_terminal("-d", "--visualize-jumps=off", "loop.o"))

    def test_control_characters_stay_text(self):
        self.write("odd\x1b.c", b'// \x1b[2J\x07 \xc2\x9b\n__attribute__((section("s_marked")))\n'
                                b'int f_marked(void) { return f_marked(); }\n')
        self.command("gcc", "-g", "-c", "odd\x1b.c", "-o", "odd.o")
        self.write("odd\x1b.o", self.read_bytes("odd.o").replace(b"_marked", b"\x1b[31m\x9b\n"))
        text = self.dump("-xsSl", "odd\x1b.o")
        self.assertIn(r"<f^[[31m\x9b^J>:", text)
        self.assertIn("// ^[[2J^G", text)
        self.assertNotRegex(text, r"[^\t\n -~]")


class BadInput(ObjdumpCase):
    def test_options(self):
        name = self.build("-c")
        self.refused(OBJDUMP, name, mention="say what to show")
        self.refused(OBJDUMP, "-dq", name, mention="unrecognized option '-q'")
        self.refused(OBJDUMP, "--dwarf", name, mention="unrecognized option '--dwarf'")
        self.refused(OBJDUMP, "-d", "-M", "suffix", name, mention="'intel' or 'att'")
        self.refused(OBJDUMP, "-d", "--start-address=x", name, mention="not an address")
        self.refused(OBJDUMP, "-d", "-j", ".nothing", name, mention="no file has a section")
        self.refused(OBJDUMP, "-T", name, mention="not a dynamic object")
        self.assertIn("--disassemble", self.dump("--help"))

    def test_files(self):
        whole = self.read_bytes(self.build())
        self.refused(OBJDUMP, "-d", "main.c", mention="main.c: file format not recognized")
        for size in (20, 100, len(whole) - 1):
            self.refused(OBJDUMP, "-d", self.write("cut", whole[:size]), mention="cut: .*cut short")
        result = self.refused(OBJDUMP, "-t", "missing", "built", mention="missing: No such file")
        self.assertIn(" main\n", result.stdout)

    def test_damage_never_crashes(self):
        generator = random.Random(1)
        for flags in (["-c"], []):
            whole = self.read_bytes(self.build("-g", *flags))
            places = [i for i in range(len(whole)) if any(whole[max(i - 3, 0):i + 1])]
            for _ in range(40):
                damaged = bytearray(whole)
                for place in generator.sample(places, 12):
                    damaged[place] = generator.choice((0, 1, 0x80, 0xFF, generator.randrange(256)))
                result = self.command(OBJDUMP, "-xsDSlT", self.write("damaged", bytes(damaged)),
                                      status=None, stdout=subprocess.DEVNULL)
                self.assertIn(result.returncode, (0, 1), result.stderr[-2000:])


support.add_cases(LikeGnu, LikeGnu.check_built, {command: command for command in (
    "gcc -c -fcommon", "gcc -m32 -c", "gcc", "gcc -no-pie -fcf-protection -Wl,-z,ibtplt",
    "gcc -shared -fPIC", "vitro -c", "vitro")})
support.add_cases(LikeGnu, LikeGnu.check_installed, {
    "ls": ("/bin/ls", ""),
    "i386": ("/usr/lib32/ld-linux.so.2", ""),
    "aarch64": ("/usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1", AARCH64)})
