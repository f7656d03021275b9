"""vitro-as, with GNU as as the oracle.

Each file in tests/assembler must give the object that GNU as gives. Each in its errors folder says
what it must get, with `# error at WORD: TEXT` or `# warning ...`, where WORD is at the caret.
"""

import random
import re
import shutil

import support
from object_file import ObjectFile
from support import AS, WORKLOADS

EXPECTATION = re.compile(r"(?:#|//) (error|warning)(?: at (.+?))?: (.*)")
MESSAGE = re.compile(r"(?m)^\S+?:(\d+):(\d+): (error|warning): (.*)$")

# The two assemblers encode these in their own ways, so what they mean is compared.
FRAME_SECTIONS = {".eh_frame", ".debug_frame"}
LINE_SECTIONS = {".debug_line", ".debug_line_str"}
UNIT_SECTIONS = {".debug_info", ".debug_abbrev", ".debug_aranges", ".debug_ranges", ".debug_str"}

AARCH64 = "--target=aarch64"
GNU_AARCH64 = ("aarch64-linux-gnu-as", "-march=armv8.6-a+crypto+sha3+sm4+fp16fml+memtag+rng")

# GNU as names the GOT whenever a relocation implies it, and has more mapping symbols than it needs.
NEEDLESS_SYMBOLS = {"_GLOBAL_OFFSET_TABLE_", "$x", "$d"}

SUM = """\
    .globl main
main:
    movl $40, %eax
    addl $2, %eax
    ret
"""


def mode_of(words):
    """The assembler's option for a file's name or a compiler's options."""
    if "aarch64" in words:
        return AARCH64
    return "--32" if "i386" in words or "-m32" in words else "--64"


class AssemblerCase(support.TestCase):
    def assemble(self, source, *flags):
        self.command(AS, self.write("in.s", source), *flags, "-o", "out.o")
        return ObjectFile(self.dir / "out.o")

    def code_of(self, source, *flags):
        return self.assemble(source, *flags).sections[".text"].contents

    def refuses(self, source, mention, *flags):
        result = self.refused(AS, self.write("in.s", source), *flags, "-o", "out.o",
                              mention=mention)
        self.assertFalse((self.dir / "out.o").exists())
        return result

    def frames(self, name):
        """Each procedure's table of rules, in any order."""
        text = self.command("readelf", "--debug-dump=frames-interp", name).stdout
        return sorted(entry.split("pc=")[1] for entry in text.split("\n\n") if "pc=" in entry)

    def lines(self, name):
        """The rows of the line table, less those for line 0, which GNU as drops."""
        text = self.command("readelf", "-W", "--debug-dump=decodedline", name).stdout
        rows = re.findall(r"(?m)^\S*?([^/\s]+) +(-|[1-9]\d*) +(0\w*) *(\d*) *(x?)$", text)
        self.assertTrue(rows)
        return rows

    def check_like_gnu(self, path, unlike=frozenset(), mode="--64"):
        self.command(*(GNU_AARCH64 if mode == AARCH64 else ("as", mode)), "-W", path, "-o", "gnu.o")
        self.assertEqual(self.command(AS, mode, path, "-o", "out.o").stderr, "")
        theirs, ours = ObjectFile(self.dir / "gnu.o"), ObjectFile(self.dir / "out.o")
        skipped = FRAME_SECTIONS | LINE_SECTIONS | unlike | {".note.gnu.property"}
        self.assertEqual(ours.sections.keys() - skipped, theirs.sections.keys() - skipped)
        for name in ours.sections.keys() - skipped:
            for field, value in theirs.sections[name]._asdict().items():
                self.assertTrue(getattr(ours.sections[name], field) == value, f"{name}: {field}")
        self.assertEqual(*({symbol for symbol in file.symbols
                            if symbol.name not in NEEDLESS_SYMBOLS} for file in (ours, theirs)))
        self.assertEqual(ours.groups, theirs.groups)
        if FRAME_SECTIONS & theirs.sections.keys():
            self.assertEqual(self.frames("out.o"), self.frames("gnu.o"))
        if ".debug_line" in theirs.sections:
            self.assertEqual(self.lines("out.o"), self.lines("gnu.o"))


class Table(AssemblerCase):
    def check(self, way):
        """Samples of every row: GNU as and the parser both read the printed text as encoded."""
        syntax, mode = way.split()
        text = self.command(support.unit_program("x86_rows"), syntax, "encoded.o", mode).stdout
        self.check_like_gnu(self.write("rows.s", text), mode=mode)
        self.assertTrue(self.read_bytes("out.o") == self.read_bytes("encoded.o"))

    def test_aarch64(self):
        text = self.command(support.unit_program("aarch64_rows"), "encoded.o").stdout
        self.check_like_gnu(self.write("rows.s", text), mode=AARCH64)
        parsed, encoded = (ObjectFile(self.dir / name) for name in ("out.o", "encoded.o"))
        self.assertTrue(parsed.sections == encoded.sections)


class AArch64(AssemblerCase):
    def test_mapping_symbols(self):
        source = "nop; .p2align 3; nop; .byte 1; nop; .skip 100; ldr x0, =1; .data; .word 1\n"
        marks = sorted((mark.value, mark.name) for mark in self.assemble(source, AARCH64).symbols)
        self.assertEqual(marks, [(0, "$x"), (12, "$d"), (16, "$x"), (20, "$d"), (120, "$x"),
                                 (124, "$d")])

    def test_branches_at_the_edge_of_their_reach(self):
        for branch, reach in (("tbz x0, 1,", 1 << 15), ("cbz x0,", 1 << 20), ("b.ne", 1 << 20)):
            both_ways = "1: .skip {}; {branch} 1b; {branch} 2f; .skip {}; 2:\n"
            source = both_ways.format(reach, reach - 8, branch=branch)
            self.check_like_gnu(self.write("edge.s", source), mode=AARCH64)
            for gaps in ((reach + 4, 0), (0, reach - 4)):
                (self.dir / "out.o").unlink(missing_ok=True)
                self.refuses(both_ways.format(*gaps, branch=branch), "the distance is", AARCH64)

    def test_the_target_comes_from_the_programs_name(self):
        (self.dir / "aarch64-linux-gnu-vitro-as").symlink_to(AS)
        self.command("./aarch64-linux-gnu-vitro-as", "-EL", "-mabi=lp64", input="ret\n")
        self.assertEqual(ObjectFile(self.dir / "a.out").sections[".text"].contents.hex(),
                         "c0035fd6")
        self.refuses("ret\n", "unknown target 'mips'", "--target=mips")

    def test_debugging_the_text(self):
        self.assemble("nop\n\n.byte 1\nret\n.byte 2\n", AARCH64, "-g")
        self.assertEqual([row[1:3] for row in self.lines("out.o")],
                         [("1", "0"), ("4", "0x8"), ("-", "0xd")])


class ByHand(AssemblerCase):
    def check(self, path):
        self.check_like_gnu(path, UNIT_SECTIONS, mode_of(path.name))

    def test_forms_that_only_clang_takes(self):
        self.assertEqual(self.code_of(".intel_syntax\nmov al, 0ffh // a comment\n.addrsig\n"),
                         b"\xb0\xff")

    def test_base64(self):
        self.assertEqual(self.code_of('.base64 "QQ==", "QkM=", "+/8A"\n'), b"ABC\xfb\xff\0")
        self.refuses('.base64 "Q!=="\n', "not base 64")

    def test_textbook_listing(self):
        listing = "PUSHQ %RBP\nMovq %rsp , %rbp\nCALLQ f\nf: popq %rbp\nRETQ"
        self.assertEqual(self.code_of(listing).hex(), "554889e5e8000000005dc3")

    def test_files_as_people_save_them(self):
        saved = b"\xef\xbb\xbf" + SUM.replace("\n", "\r\n").encode() + b"# caf\xe9"
        self.assertEqual(self.code_of(saved), self.code_of(SUM))
        self.refuses(SUM.encode("utf-16"), "UTF-16")

    def test_jumps_at_the_edge_of_their_reach(self):
        parts = []
        for gap in range(120, 132):
            parts.append(f"1: .skip {gap}, 0x90; jne 1b; jmp 2f; je 3f; .skip {gap - 2}, 0x90\n"
                         f"2: .p2align {gap % 5}; 3:\n")
        self.check_like_gnu(self.write("edge.s", "".join(parts)))


class FromCompilers(AssemblerCase):
    def check(self, command):
        compiler, name, *flags = command.split()
        if not shutil.which(compiler):
            self.skipTest(f"needs {compiler}")
        self.command(compiler, "-w", "-S", WORKLOADS / name, *flags, "-o", "in.s")
        self.check_like_gnu("in.s", mode=mode_of(command))

    def test_as_the_assembler_of_gxx(self):
        (self.dir / "as").symlink_to(AS)
        self.write("main.cc", """
            #include <stdexcept>
            template <class T> T checked(T n) { if (n) throw std::runtime_error("*"); return n; }
            thread_local int calls;
            int main(int count, char **) {
              try { checked(count + calls++); } catch (std::exception &e) { return *e.what(); }
            }""")
        result = self.command("g++", "-B.", "-v", "-g", "-O1", "main.cc", "-o", "main")
        self.assertIn("vitro-as (Vitro)", result.stderr)
        self.command("./main", status=ord("*"))


class FromVitro(AssemblerCase):
    def check(self, flags):
        """GNU as reads what -S writes, and -S then -c gives the code that -c gives."""
        source = WORKLOADS / "format.c"
        self.cc("-S", source, *flags.split(), "-o", "in.s")
        self.cc("-c", source, *flags.split(), "-o", "direct.o")
        self.check_like_gnu("in.s", mode=mode_of(flags))
        direct, by_text = (ObjectFile(self.dir / name) for name in ("direct.o", "out.o"))
        for name in (".text", ".eh_frame"):
            self.assertTrue(direct.sections[name].contents == by_text.sections[name].contents, name)

    def test_an_error_in_inline_assembly(self):
        self.write("main.c", 'void f(void) {\n  __asm__("nop\\n\\taddq $1, %eax");\n}\n')
        self.refused(support.CC, "-c", "main.c",
                     mention=r"(?s)main.c:2:\d+: error: 'addq' takes.*note: .*addq \$1, %eax")


class Errors(AssemblerCase):
    def check(self, path):
        lines = path.read_text().expandtabs().split("\n")
        expected = {number: found.groups("") for number, line in enumerate(lines, 1)
                    if (found := EXPECTATION.search(line))}
        result = self.command(AS, mode_of(path.name), path.name, "-o", self.dir / "out.o",
                              cwd=path.parent, status=1)
        problems = []
        for line, column, severity, text in MESSAGE.findall(result.stderr):
            kind, word, part = expected.pop(int(line), (None, "", ""))
            at_caret = lines[int(line) - 1][int(column) - 1:]
            if kind != severity or not at_caret.startswith(word) or part not in text:
                problems.append(f"unexpected: {line}:{column}: {severity}: {text}")
        problems += [f"missing: {line}: {wanted}" for line, wanted in expected.items()]
        self.assertFalse(problems, "\n" + "\n".join(problems))

    def test_line_markers_name_the_original_line(self):
        self.refuses('# 41 "original.S"\nnop\nwrong\n', "original.S:42:1: error")
        self.refuses('# 41 "inline.c" 1\nnop\n# 0 "" 2\nwrong\n', "in.s:4:1: error")

    def test_an_expansion_is_quoted(self):
        self.refuses(".macro m a\nincl \\a\n.endm\nm $1\n", r"expansion of 'm': incl \$1")

    def test_open_things(self):
        for source, mention in {".macro m\n": r"no \.endm", ".rept 2\n": r"no \.endr",
                                ".if 0\n": r"no \.endif", "nop /* x\n": "no end",
                                ".cfi_startproc\n": r"no \.cfi_endproc",
                                ".bss\n.byte 1\n": "only zeros"}.items():
            self.refuses(source, mention)


class Options(AssemblerCase):
    def test_version_and_help(self):
        self.assertIn("GNU assembler", self.command(AS, "--version").stdout)
        self.assertIn("--defsym", self.command(AS, "--help").stdout)

    def test_standard_input_and_default_output(self):
        self.command(AS, "--64", input=SUM)
        self.assertEqual(ObjectFile(self.dir / "a.out").symbol("main").section, ".text")

    def test_files_are_read_as_one(self):
        self.write("first.s", ".macro one\n.byte 1\n.endm\n")
        self.command(AS, "first.s", self.write("second.s", "one"), "-oout.o")
        self.assertEqual(ObjectFile(self.dir / "out.o").sections[".text"].contents, b"\1")

    def test_includes_and_definitions(self):
        self.write("in c/part.s", ".byte N + 1")
        self.write("in c/blob", "abcdef")
        self.write("options", '-I "in c" --defsym N=0x40')
        self.assertEqual(self.code_of('.include "part.s"\n.incbin "blob", 1, 2\n', "@options"),
                         b"Abc")

    def test_stack_marks(self):
        for flag, flags in (("--noexecstack", 0), ("--execstack", 4)):
            self.assertEqual(self.assemble(SUM, flag).sections[".note.GNU-stack"].flags, flags)

    def test_syntax_and_local_symbols(self):
        file = self.assemble(".Lhere: push rbp\n", "-msyntax=intel", "-L")
        self.assertEqual(file.sections[".text"].contents, b"\x55")
        self.assertEqual(file.symbol(".Lhere").value, 0)

    def test_warnings(self):
        self.refuses(".byte 300\n", "error: 300", "--fatal-warnings")
        self.assertEqual(self.command(AS, "in.s", "-W").stderr, "")

    def test_debugging_the_text_itself(self):
        for flag in ("-g", "--gdwarf-4", "--gdwarf-5"):
            self.assemble('.section .text.other, "ax"\nnop\n.text\n' + SUM, flag, "--noexecstack")
            self.command("gcc", "out.o", "-o", "main")
            address = ObjectFile(self.dir / "main").symbol("main").value
            self.assertEqual(self.command("addr2line", "-e", "main", hex(address + 5)).stdout,
                             f"{self.dir}/in.s:7\n")

    def test_prefix_map(self):
        file = self.assemble(SUM, "--gdwarf-5", "--debug-prefix-map", f"{self.dir}=/moved")
        self.assertNotIn(bytes(self.dir), file.data)
        self.assertIn(b"/moved\0", file.sections[".debug_info"].contents)

    def test_refusals(self):
        self.refuses(SUM, "unrecognized option '-mwhatever'", "-mwhatever")
        self.refuses(SUM, "no x32 target", "--x32")
        self.refuses(SUM, "NAME=VALUE", "--defsym", "x")
        self.refuses(SUM, "missing.s: No such file", "missing.s")
        self.refused(AS, "in.s", "-o", mention="needs a value")

    def test_a_failure_removes_the_old_output(self):
        self.write("out.o", "stale")
        self.refuses("wrong\n", "unknown instruction")

    def test_no_input_is_overwritten(self):
        self.write("part.s", "nop\n")
        for output, rest in (("in.s", ""), ("part.s", ""), ("part.s", "wrong\n")):
            source = self.write("in.s", '.include "part.s"\n' + rest)
            self.refused(AS, source, "-o", output, mention="also an input")
            self.assertEqual(self.read("part.s"), "nop\n")


class Limits(AssemblerCase):
    def test_more_sections_than_a_header_can_count(self):
        count = 33000
        file = self.assemble("".join(f'.section .text.{i}, "ax"\n.globl f{i}\nf{i}: jmp f{i + 1}\n'
                                     for i in range(count)) + f"f{count}: movl $7, %eax; ret\n"
                             ".globl main; main: jmp f0\n", "--noexecstack")
        self.assertEqual(file.symbol("main").section, f".text.{count - 1}")
        self.command("gcc", "out.o", "-o", "main")
        self.command("./main", status=7)

    def test_long_chains(self):
        count = 50000
        forward = "".join(f".set a{i}, a{i + 1} * 1 + 1\n" for i in range(count))
        self.assertEqual(self.code_of(f".long a0\n{forward}a{count} = 0\n"
                                      f".long 0{' + 1' * count}\n"
                                      f"x = .\n.rept {count}\nx = x + 1\n.endr\n.long x - . + 0\n"),
                         count.to_bytes(4, "little") * 3)

    def test_jumps_that_grow_one_at_a_time(self):
        count = 2000
        chain = "".join(f"jmp l{i + 1}\nl{i}: .skip 125, 0x90\n" for i in range(count))
        code = self.code_of(f"{chain}.skip 9, 0x90\nl{count}:\n")
        self.assertEqual(len(code), count * 130 + 9)

    def test_nesting(self):
        self.assertEqual(self.code_of(f".byte {'(' * 4096}1{')' * 4096}\n"), b"\1")
        self.refuses(f".byte {'(' * 4097}1{')' * 4097}\n", "more than 4096 deep")
        self.refuses(f".byte {'-' * 100000}1\n", "more than 4096 deep")
        self.refuses(f".intel_syntax\npush {'[' * 100000}\n", "more than 4096 deep")
        self.refuses(".macro m\nm\n.endm\nm\n", "more than 200 deep")
        self.refuses('.include "in.s"\n', "more than 200 deep")

    def test_endless_expansion(self):
        self.refuses(".rept 1 << 40\nnop\n.endr\n", "more than 128 MB")
        self.refuses('.macro m a\nm "\\a\\a"\n.endm\nm x\n', "more than 128 MB")

    def test_an_addend_needs_room_in_its_section(self):
        self.refuses(".short 0; .reloc 0, R_386_32, x + 1\n", "must be in the current", "--32")
        self.refuses(".bss; .zero 4; .reloc 0, R_386_32, x + 1\n", "bss", "--32")

    def test_sizes(self):
        self.assertEqual(self.assemble(".bss\n.zero 3 << 30\n").sections[".bss"].size, 3 << 30)
        self.refuses(".data\n.zero 3 << 30\n.zero 3 << 30\n", "larger than 4 GB")
        self.refuses("1: .skip 2f - 1b + 1\n2:\n", "without end")

    def test_scrambled_text_never_crashes(self):
        generator = random.Random(1)
        for path in support.files_in("assembler", "*.s").values():
            pieces = re.findall(r"(?s)\w+|.", path.read_text())
            for _ in range(10):
                scrambled = list(pieces)
                for _ in range(generator.choice((1, 30))):
                    scrambled[generator.randrange(len(pieces))] = generator.choice(pieces)
                result = self.command(AS, self.write("in.s", "".join(scrambled)), status=None)
                self.assertIn(result.returncode, (0, 1), result.stderr[-2000:])

    def test_errors_stop_at_a_hundred(self):
        result = self.refuses("wrong\n" * 1000, "too many errors")
        self.assertEqual(result.stderr.count("unknown instruction"), 100)
        result = self.refuses(".byte a - b\n" * 1000, "cannot subtract")
        self.assertEqual(result.stderr.count("cannot subtract"), 100)


support.add_cases(Table, Table.check, {
    way: way for way in ("att --64", "intel --64", "att --32", "intel --32")})
support.add_cases(ByHand, ByHand.check, support.files_in("assembler", "*.s"))
support.add_cases(FromVitro, FromVitro.check, {
    flags: flags for level in support.LEVELS
    for flags in (level, f"{level} -masm=intel -fno-pie", f"{level} {AARCH64}",
                  f"{level} -m32", f"{level} -m32 -masm=intel -fno-pie")})
support.add_cases(Errors, Errors.check, support.files_in("assembler/errors", "*.s"))
support.add_cases(FromCompilers, FromCompilers.check, {command: command for command in (
    "gcc format.c -O0 -g3",
    "gcc format.c -O2 -g -fPIC",
    "gcc arrays.c -O3 -march=haswell -masm=intel -fno-pie",
    "gcc search.c -Os -masm=intel -fPIC -fno-plt -mcmodel=large",
    "gcc format.c -m32 -O2 -g -fPIC -idirafter /usr/include/x86_64-linux-gnu",
    "gcc arrays.c -m32 -O1 -masm=intel -fno-pie -idirafter /usr/include/x86_64-linux-gnu",
    "aarch64-linux-gnu-gcc format.c -O2 -g -fPIC -idirafter /usr/include",
    "aarch64-linux-gnu-gcc arrays.c -O3 -mcmodel=tiny -mbranch-protection=pac-ret+b-key+leaf",
    "clang-19 search.c --target=aarch64-linux-gnu -O2 -fno-addrsig -g",
    "clang-19 arrays.c -O2 -march=haswell -fno-addrsig",
    "clang-19 search.c -O1 -masm=intel -fno-addrsig -ffunction-sections -g")})
