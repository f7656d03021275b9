"""`vitro links`, against the linked bytes and against what GNU's tools read in the same files."""

import random
import re
import shutil

import support
from support import VITRO
from view_support import ViewCase

SHOP = [support.EXAMPLES / name for name in ("shop.c", "cost.c")]
KINDS = r"""
#include <stdio.h>
extern int maybe __attribute__((weak));
__thread int depth;
int total;
static int counts[4];
int *third = &counts[2];
int (*printer)(const char *) = puts;
static int one(void) { return 1; }
static int (*pick(void))(void) { return one; }
int picked(void) __attribute__((ifunc("pick")));
int main(int argc, char **argv) {
  if (argc > 1) counts[3] = 7;
  fputs(argv[0], stdout);
  return depth + total + picked() + (&maybe != 0);
}
"""


def generated_program(seed):
    """Functions that call and jump at random, and use data of each kind."""
    chance = random.Random(seed)
    storage = ["", "static", "__thread", "static __thread", "const", "__attribute__((weak))"]
    lines = ["#include <stdlib.h>"]
    lines += [f"{chance.choice(storage)} int v{i}[3] = {{{i % 2}}};" for i in range(12)]
    for i in range(12):
        callee = f"f{chance.randrange(i)}" if i else "abs"
        cases = " ".join(f"case {j}: x += v{chance.randrange(12)}[{j % 3}]; break;"
                         for j in range(chance.randrange(1, 9)))
        lines.append(f"{chance.choice(['', 'static'])} int f{i}(int x) {{ switch (x) {{ {cases} }}"
                     f" return {callee}(x) + rand(); }}\nint (*p{i})(int) = {callee};")
    return "\n".join(lines + ["int main(int n, char **v) { return f11(n) + !v; }\n"])


class LinksCase(ViewCase):
    def text(self, *words, **options):
        return self.view("links", *words, **options)

    def report(self, *words, **options):
        return self.facts("links", *words, **options)

    def routes(self, *words):
        return {hole["target"]: hole["route"] for hole in self.report(*words)["holes"]}


class CheckedCase(LinksCase):
    def memory_of(self, path):
        """A function from an address and a size to the file's bytes there."""
        data = self.read_bytes(path)
        loads = [[int(field, 16) for field in fields] for fields in re.findall(
            r"LOAD +(\S+) (\S+) \S+ (\S+)", self.command("readelf", "-lW", path).stdout)]
        return lambda address, size: next(
            data[offset + address - start:][:size]
            for offset, start, length in loads if start <= address < start + length)

    def check_hole(self, hole, memory, symbols):
        form = hole["after"] or hole["before"]
        start = hole["address"] - hole["before"]["hole_offset"]
        shown = bytes.fromhex(form["bytes"])
        self.assertEqual(shown, memory(start, len(shown)), hole)
        if not hole["formula"]:
            return
        value = eval(hole["formula"], {"Page": lambda address: address & ~0xfff}, hole["terms"])
        self.assertEqual((value - hole["value"]) % 2**64, 0)
        if (size := form["hole_size"]) and hole["last_bit"] is None:
            field = int.from_bytes(memory(hole["address"], size), "little")
            self.assertEqual(field, hole["value"] % 256**size, hole)
        if hole["route"] == "direct" and "P" in hole["terms"] and hole["symbol"] in symbols:
            self.assertIn(hole["terms"].get("S"), (symbols[hole["symbol"]], None), hole)


class Truth(CheckedCase):
    def check_lists(self, holes):
        """The object's relocations are readelf's, and the assembler's holes are objdump's jumps."""
        listing = self.command("readelf", "-rW", "main.o").stdout
        expected = [(section, int(offset, 16), kind)
                    for section, rows in re.findall(r"'\.rela(\S+)'.*\n((?:.+\n)+)", listing)
                    if not re.match(r"\.debug|\.eh_frame", section)
                    for offset, kind in re.findall(r"(?m)^(\w{16}) +\w+ (\w+)", rows)]
        self.assertEqual(sorted((hole["section"], hole["offset"], hole["type"])
                                for hole in holes if hole["type"]), sorted(expected))
        code = self.command("objdump", "-dr", "--no-show-raw-insn", "main.o").stdout
        jumps = re.findall(r"\t(?:j\w+|call) +\w+ <.*>\n(?!\t\t\t)", code)
        assembled = [hole for hole in holes if hole["filled_by"] == "assembler"]
        self.assertEqual(sum(hole["use"] in ("call", "jump to") for hole in assembled), len(jumps))

    def check(self, case):
        source, *flags = case
        if isinstance(source, str):
            source = self.write("main.c", source)
        self.cc("-g", "-w", "-c", source, *flags, "-o", "main.o")
        self.cc("main.o", *flags, "-o", "program")
        holes = self.report(source, "-w", *flags)["holes"]
        self.check_lists(holes)
        memory = self.memory_of("program")
        lines = self.command("nm", "--defined-only", "-g", "program").stdout.splitlines()
        symbols = {line.split()[2]: int(line.split()[0], 16) for line in lines}
        for hole in holes:
            if hole["route"] != "rewritten away":
                self.check_hole(hole, memory, symbols)


support.add_cases(Truth, Truth.check, {
    "kinds": (KINDS,),
    "kinds_fixed": (KINDS, "-fno-pie", "-no-pie"),
    "kinds_static": (KINDS, "-fPIC", "-static"),
    "kinds_shared": (KINDS, "-fPIC", "-shared"),
    "generated_1": (generated_program(1), "-O2", "-fPIC"),
    "generated_2": (generated_program(2), "-fno-pie", "-no-pie", "-ffunction-sections"),
    "generated_3": (generated_program(3), "-O1", "-fPIC", "-shared"),
    "workload": (support.WORKLOADS / "jpeg.c", "-lm"),
})


class OtherTargets(CheckedCase):
    def holes(self, *words):
        """Each hole's bytes and arithmetic are checked on the way."""
        self.cc(*words, "-o", "program")
        holes = self.report(*self.target.flags, *words)["holes"]
        memory = self.memory_of("program")
        for hole in holes:
            if hole["route"] != "rewritten away":
                self.check_hole(hole, memory, {})
        return {(hole["target"], hole["type"]): hole for hole in holes}

    def test_i386(self):
        self.target = support.I386
        self.gcc("-c", "-fPIC", self.write("main.c", KINDS))
        holes = self.holes("main.o", self.write("more.c", "int more;"))
        self.assertEqual(holes["counts+0xc", "R_386_GOTOFF"]["formula"], "S + A - GOT")
        self.assertEqual(holes["total", "R_386_GOT32X"]["route"], "rewritten to direct")
        self.assertEqual(holes["stdout", "R_386_GOT32X"]["loader_type"], "R_386_GLOB_DAT")
        self.assertEqual(holes["depth", "R_386_TLS_GD"]["formula"], "S - TP")
        self.assertEqual(holes["fputs", "R_386_PLT32"]["terms"]["A"], -4)

    def test_aarch64(self):
        self.target = support.AARCH64
        self.gcc("-c", "-fPIC", self.write("main.c", KINDS))
        inputs = ["main.o", self.write("more.c", "int more;")]
        holes = self.holes(*inputs)
        page = holes["stdout", "R_AARCH64_ADR_GOT_PAGE"]
        self.assertEqual((page["formula"], page["first_bit"], page["last_bit"]),
                         ("Page(G + A) - Page(P)", 12, 32))
        self.assertEqual(holes["depth", "R_AARCH64_TLSDESC_CALL"]["value"], 16)
        text = self.text(*self.target.flags, *inputs)
        self.assertRegex(text, r"check: this page 0x\w+ \+ 0x\w+ = 0x\w+000, the page of the slot")
        self.assertRegex(text, r"bits 2 to 27: 0x\w+\n.*check: this instruction .*, fputs@plt")

    def test_a_thunk(self):
        self.target = support.AARCH64
        self.gcc("-c", self.write("main.c", '__attribute__((section(".far"))) void far(void) {}\n'
                                            "int main(void) { far(); }"))
        inputs = ["main.o", self.write("more.c", "int more;"), "-no-pie",
                  "-Wl,--section-start=.far=0x20000000"]
        hole = self.holes(*inputs)["far", "R_AARCH64_CALL26"]
        self.assertEqual((hole["route"], hole["formula"]), ("through a thunk", "T - P"))
        self.assertIn(f"{hole['thunk']:016x} t __thunk_to_far",
                      self.command("nm", "program").stdout)
        self.assertRegex(self.text(*self.target.flags, *inputs),
                         r"cannot reach 0x20000000(.*\n)*.*check: .*, the thunk")


class Lessons(LinksCase):
    def test_a_call_is_zeros_until_the_link(self):
        text = self.text(*SHOP, "-fno-pie", "-no-pie", "-s", "cost")
        self.assertRegex(text, r"^shop.c:\d+  call cost  shop.c \.text\+0x\w+  R_X86_64_PLT32\n"
                               r"  linker: defined in cost.c, so it is called directly\n"
                               r"  before  e8 \[00 00 00 00\]  S \+ A - P = ")
        self.cc("-g", *SHOP, "-fno-pie", "-no-pie")
        address = re.search(r"0*(\w+) T cost", self.command("nm", "a.out").stdout)[1]
        self.assertRegex(text, rf"  after   e8 .* check: next instruction .* = 0x{address}, cost\n")

    def test_who_fills_what(self):
        holes = {hole["target"]: hole for hole in self.report(self.write("main.c", KINDS))["holes"]}
        jumps = {hole["filled_by"] for hole in holes.values() if hole["use"] == "jump to"}
        self.assertEqual(jumps, {"assembler"})
        self.assertEqual([holes[name]["filled_by"] for name in ("counts+0xc", "fputs", "puts")],
                         ["linker", "linker", "loader"])
        self.assertEqual(holes["fputs"]["loader_type"], "R_X86_64_JUMP_SLOT")
        for binding, when in ("lazy", "at the first call"), ("now", "at the start"):
            text = " ".join(self.text(*SHOP, f"-Wl,-z,{binding}").split())
            self.assertRegex(text, f"printf@plt jumps through slot .* the loader fills {when}")


class Routes(LinksCase):
    def setUp(self):
        super().setUp()
        self.write("main.c", KINDS)

    def test_position_independent_code_in_an_executable(self):
        expected = {"total": "rewritten to direct", "depth": "rewritten to local-exec",
                    "__tls_get_addr": "rewritten away", "stdout": "through the GOT",
                    "fputs": "through the PLT", "picked": "through a resolver",
                    "counts+0x8": "moved at load time", "puts": "looked up at load time",
                    "counts+0xc": "direct"}
        self.assertLessEqual(expected.items(), self.routes("main.c", "-fPIC").items())

    def test_objects_from_gcc(self):
        self.command("gcc", "-c", "-g", "-fno-pie", "main.c")
        routes = self.routes("main.o", "-no-pie")
        self.assertEqual((routes["stdout"], routes["maybe"]), ("to a copy", "absent"))

    def test_both_forms_of_a_rewritten_instruction(self):
        self.assertRegex(self.text("main.c", "-fPIC", "-s", "total"),
                         r"before  48 8b .. \[00 00 00 00\]  mov .*\n  after   48 8d .*  lea ")
        self.assertRegex(self.text("main.c", "-fPIC", "-s", "depth", "-M", "intel"),
                         r"before .* lea .*\n.* call .*\n  after .* mov rax,QWORD PTR fs:0x0\n")

    def test_versus(self):
        self.assertRegex(self.text("main.c", "--vs", "-fPIC"),
                         r"\ntotal +1 R_X86_64_PC32, direct +1 R_X86_64_REX_GOTPCRELX, rewritten")
        report = self.report("main.c", "-s", "fputs", "--vs=-static")
        self.assertEqual([side["holes"][0]["route"] for side in (report, report["versus"])],
                         ["through the PLT", "direct"])

    def test_all(self):
        own, everything = self.report("main.c"), self.report("main.c", "--all")
        listed = [sum(bool(hole["type"]) for hole in side["holes"]) for side in (own, everything)]
        self.assertEqual((listed[0] + own["hidden"], everything["hidden"]), (listed[1], 0))
        self.assertRegex(self.text("main.c", "--all", "-s", "main"), r"_start  address of main")

    def test_dropped_code(self):
        self.write("extra.c", "int rand(void);\nint unused(void) { return rand(); }")
        text = self.text("main.c", "extra.c", "-ffunction-sections", "-Wl,--gc-sections")
        self.assertNotIn("rand", text)
        self.assertIn("that the linker dropped", text)


class Running(LinksCase):
    def test_a_slot_is_bound_at_its_first_call(self):
        report = self.report(*SHOP, "--run", "-s", "printf")
        hole, = report["holes"]
        self.assertEqual(hole["at_start"]["value"], report["load_address"] + hole["terms"]["L"] + 6)
        self.assertEqual(hole["at_end"]["module"], "libc.so.6")
        self.assertIn("printf", hole["at_end"]["name"])
        self.assertRegex(" ".join(self.text(*SHOP, "--run").split()),
                         r"holds \w+ \(printf@plt.*; at the end it holds .*printf in libc")

    def test_a_pointer_gets_the_load_address(self):
        report = self.report(self.write("main.c", KINDS), "--run", "--aslr", "3", "--", "one")
        hole, = (hole for hole in report["holes"] if hole["in"] == "third")
        self.assertEqual(hole["at_start"]["value"], report["load_address"] + hole["value"])
        self.assertEqual(report["ending"], "exit status 1")

    def test_refusals(self):
        self.command(VITRO, "links", *SHOP, "--aslr", "3", status=2)
        self.refused(VITRO, "links", SHOP[1], "--run", mention="needs a whole program")


class NoProgram(LinksCase):
    def test_a_failed_link(self):
        self.write("main.c", "int totl(void);\nint total(void) { return 0; }\n"
                             "int main(void) {\n  return totl();\n}\n")
        result = self.refused(VITRO, "links", "main.c", mention="did you mean 'total'")
        self.assertRegex(result.stdout, r"^main.c:4  call totl .*\n  open: (.*\n)*  main.c\n"
                                        r"(.*\n)*  .*/libc.so.6\n")
        report = self.report("main.c", status=1)
        self.assertEqual([hole["route"] for hole in report["holes"]], ["open"])
        self.assertIn("did you mean 'total'", report["messages"][1])

    def test_an_object_alone(self):
        for words in [SHOP[1]], [*SHOP, "-c"], [*SHOP, "-r"]:
            self.assertEqual(self.routes(*words)["fee"], "not linked")

    def test_an_object_for_another_machine(self):
        self.command("as", "--32", self.write("old.s", "f: call g\njmp f\n"), "-o", "old.o")
        self.assertEqual(self.routes("old.o"), {"g": "not linked", "f": "within the section"})
        self.assertIn("S + A - P, with A = -4", self.text("old.o"))

    def test_refusals(self):
        shutil.copy(support.LD, self.dir / "program")
        self.refused(VITRO, "links", "program", mention="give its sources or objects")
        self.refused(VITRO, "links", *SHOP, "-s", "nosuch", mention="no hole .* leads to 'nosuch'")
        self.cc("-c", SHOP[0])
        self.refused(VITRO, "links", self.write("cut.o", self.read_bytes("shop.o")[:200]),
                     mention="cut.o")

    def test_names_cannot_steer_the_terminal(self):
        self.command("as", self.write("odd.s", 'call "a\x1bb"\n'), "-o", "odd.o")
        self.assertIn(r"call a\x1bb", self.text("odd.o"))
