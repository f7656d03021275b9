"""Linker scripts, against what GNU ld makes of the same ones."""

import support
from link_support import DATA, EXIT_PROGRAM, LinkCase


class Layouts(LinkCase):
    def setUp(self):
        super().setUp()
        self.command("as", DATA / "board.s", "-o", "board.o")

    def image_of(self, path):
        self.command("objcopy", "-O", "binary", path, "image")
        return self.read_bytes("image")

    def check_like_gnu_ld(self, words):
        self.command("ld", "board.o", *words, "-o", "expected")
        self.ld("board.o", *words, "-o", "actual")
        self.readelf("-a", "actual")
        self.assertEqual(self.symbols("actual"), self.symbols("expected"))
        self.ld("board.o", *words, "--oformat", "binary", "-o", "flat")
        self.assertEqual(self.read_bytes("flat"), self.image_of("actual"))

    def test_image_is_the_same_as_gnu_lds(self):
        self.command("ld", "board.o", "-T", DATA / "flash.ld", "-o", "expected")
        self.ld("board.o", "-T", DATA / "flash.ld", "-o", "actual")
        self.assertEqual(self.image_of("actual"), self.image_of("expected"))

    def test_program_runs(self):
        self.ld("board.o", "-T", DATA / "plain.ld")
        self.command("./a.out")

    def test_orphans_follow_their_kind(self):
        self.write("short.ld", "SECTIONS { . = 1M; .text : { *(.text) } . = 2M;\n"
                               ".data : { *(.data) } wanted = .; }")
        self.ld("board.o", "-Tshort.ld")
        self.command("./a.out")
        symbols = self.symbols("a.out")
        names = ["_start", "zebra", "constant", "value", "wanted", "counter"]
        self.assertEqual(sorted(names, key=symbols.get), names)
        self.assertEqual(symbols["value"], 2 << 20)

    def test_section_addresses_from_options(self):
        self.ld("board.o", "--defsym=wanted=0", "-Ttext=0x700000", "-Tdata", "900000")
        self.command("./a.out")
        symbols = self.symbols("a.out")
        self.assertEqual((symbols["_start"], symbols["value"]), (0x700000, 0x900000))

    def test_full_region(self):
        self.ld_refuses("board.o", "--defsym=stack_size=8K", "-T", DATA / "flash.ld",
                        mention=r"flash.ld:\d+: '.stack' does not fit in the region 'RAM', by 160")

    def test_memory_usage(self):
        usage = self.ld("board.o", "-T", DATA / "flash.ld", "--print-memory-usage").stdout
        self.assertRegex(usage, r"RAM +1184 B +8192 B +14.45%")


support.add_cases(Layouts, Layouts.check_like_gnu_ld, {
    "flash": ["-T", DATA / "flash.ld"],
    "flash_collected": ["--defsym=stack_size=64", "-T", DATA / "flash.ld", "--gc-sections"],
    "kernel": ["-T", DATA / "kernel.ld"],
    "kernel_unpaged": ["-n", "-T", DATA / "kernel.ld"],
})


class Commands(LinkCase):
    def test_a_script_in_place_of_a_library(self):
        main = self.assemble("main", EXIT_PROGRAM + "call first")
        self.write("root/usr/lib/.keep", "")
        self.archive("root/usr/lib/liba.a", self.assemble("a", ".globl first\nfirst: call second"),
                     self.assemble("c", ".globl third\nthird: ret"))
        self.archive("root/usr/lib/libb.a", self.assemble("b", ".globl second\nsecond: jmp third"))
        self.write("root/usr/lib/libboth.so",
                   "\ufeff/* Both. */\r\nGROUP(/usr/lib/liba.a, -lb)\r\n")
        self.ld(main, "--sysroot=root", "-lboth")
        self.assertIn("third", self.symbols("a.out"))

    def test_include_and_file_patterns(self):
        self.archive("lib.a", self.assemble("member", ".globl member\nmember: ret"))
        inputs = [self.assemble(name, f".globl {name}\n{name}: ret") for name in ("a", "b", "c")]
        self.write("body.ld", "c.o(.text) lib.a:(.text) *(EXCLUDE_FILE(*a.o) .text) *(.text)")
        self.write("main.ld",
                   "EXTERN(member) INPUT(lib.a) SECTIONS { .text : { INCLUDE body.ld } }")
        self.ld(*inputs, "-T", "main.ld")
        self.assertEqual(self.symbols("a.out"), {"c": 0, "member": 1, "b": 2, "a": 3})

    def check_refused(self, case):
        script, mention = case
        main = self.assemble("main", EXIT_PROGRAM + ".data\n.quad _start")
        self.ld_refuses(main, "-T", self.write("bad.ld", script), mention=mention)


support.add_cases(Commands, Commands.check_refused, {
    "syntax": ("SECTIONS {\n.text : { *(.text) }\n.data { }\n}", r"bad.ld:3: expected an expr"),
    "unclosed": ("SECTIONS {", "expected '}', but the text ends"),
    "comment": ("/* never", "bad.ld:1: the comment has no end"),
    "assertion": ('\nASSERT(1 > 2, "too big")', "bad.ld:2: too big"),
    "undefined": ("a = b;", "undefined symbol 'b'"),
    "division": ("a = 1 / 0;", "division by zero"),
    "backwards": ("SECTIONS { .text : { *(.text) . = 1; } }", "cannot move back"),
    "unsettled": ("a = b + 1; b = a + 1;", "never settle"),
    "overlap": ("SECTIONS { .text 0 : { *(.text) } .data 4 : { *(.data) } }", "overlaps '.text'"),
    "discarded": ("SECTIONS { /DISCARD/ : { *(.text) } }", "'_start'.*discarded"),
    "in_discard": ("SECTIONS { /DISCARD/ : { a = .; } }", "1: 'a' is assigned in a section that"),
    "in_unused": ("SECTIONS { .x : ONLY_IF_RO { *(.data) a = .; } }", "'a' is assigned in a sect"),
    "region": ("SECTIONS { .text : { *(.text) } > ROM }", "no memory region 'ROM'"),
    "missing_file": ("SECTIONS { .text : { boot.o(.text) } }", "'boot.o' is not among the inputs"),
    "lacking": ("SECTIONS { } INSERT AFTER .text;", "INSERT is not supported"),
    "format": ("OUTPUT_FORMAT(elf32-littlearm)", "unsupported output format"),
    "names_itself": ("INPUT(bad.ld bad.ld)", "name itself"),
    "includes_itself": ("INCLUDE bad.ld INCLUDE bad.ld", "INCLUDE nests"),
    "deep": ("a = " + "(" * 5000 + "1" + ")" * 5000 + ";", "nests more than 4096"),
})


class Chains(LinkCase):
    def test_a_long_one(self):
        script = self.write("long.ld", "a = _start" + " + 2 * 3 - 5" * 20000 + " - _start;")
        self.ld(self.assemble("main", ".globl _start\n_start: nop"), script, "-pie")
        self.assertIn(f"{20000:016x} A a", self.command("nm", "a.out").stdout)
