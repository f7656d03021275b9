"""What a learner must be able to see, on the running example."""

import re
import shutil

import support


class Lessons(support.TestCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(support.EXAMPLES, self.dir, dirs_exist_ok=True)

    def instructions_of(self, source, function):
        """The instructions of one function in -S output, with single spaces."""
        text = self.cc("-S", "-xc", "-", "-o", "-", input=source).stdout
        body = text.split(f"\n{function}:")[1].split(".size")[0]
        lines = (" ".join(line.split("#")[0].split()) for line in body.split("\n"))
        return [line for line in lines if line and not line.startswith(".")]

    def disassembly(self, name, function):
        return self.command("objdump", "-dr", f"--disassemble={function}", name).stdout

    def test_each_stage_starts_from_the_file_of_the_one_before(self):
        self.cc("-E", "shop.c", "-o", "shop.i")
        self.cc("-S", "shop.i")
        self.cc("-c", "shop.s")
        self.cc("-c", "cost.c")
        self.cc("shop.o", "cost.o", "-o", "shop")
        self.assertEqual(self.command("./shop").stdout, "due 790\n")

    def test_the_demonstration(self):
        (self.dir / "bin").symlink_to(support.BUILD / "bin")
        self.assertIn("\ndue 790\n", self.command(support.ROOT / "tools/demo", self.dir).stdout)

    def test_a_name_is_a_label_and_a_statement_is_several_instructions(self):
        self.assertGreater(len(self.instructions_of(self.read("cost.c"), "cost")), 8)

    def test_the_linker_fills_in_a_call(self):
        self.cc("-c", "shop.c")
        self.assertRegex(self.disassembly("shop.o", "main"),
                         r"e8 00 00 00 00 .*\n.*R_X86_64_PLT32\s+cost")
        self.cc("shop.o", "cost.c", "-o", "shop")
        address = int(re.search(r"(\w+) T cost", self.command("nm", "shop").stdout)[1], 16)
        self.assertRegex(self.disassembly("shop", "main"), rf"call +{address:x} <cost>")

    def test_who_fills_which_hole(self):
        self.cc("-c", self.write("loop.c", "int f(int n) { while (n > 9) n /= 2; return n; }"))
        listing = self.disassembly("loop.o", "f")
        self.assertRegex(listing, r"\tj\w+ ")
        self.assertNotIn("R_X86_64", listing)
        self.cc("shop.c", "cost.c", "-o", "shop")
        self.assertRegex(self.disassembly("shop", "main"), r"<sold>(.|\n)*<printf@plt>")
        self.assertRegex(self.command("readelf", "-r", "shop").stdout, "JUMP_SLO.*printf")

    def test_a_declaration_makes_no_instruction(self):
        plain = self.instructions_of("int f(void) { int a = 1; return a; }", "f")
        declared = self.instructions_of("int f(void) { int a = 1, b; return a; }", "f")
        self.assertEqual(len(declared), len(plain))
        self.assertEqual(len(re.findall(r"-\d+\(%rbp\)", " ".join(plain))), 2)

    def test_the_linker_fills_in_a_bl(self):
        self.target = support.AARCH64
        self.cc("-c", "shop.c", "cost.c")
        self.cc("shop.o", "cost.o", "-o", "shop")
        dump = [support.OBJDUMP, "-dr"]
        self.assertRegex(self.command(*dump, "shop.o").stdout,
                         r"94000000 \tbl\t.*\n.*R_AARCH64_CALL26\tcost")
        code = self.command(*dump, "shop").stdout
        place, word = re.search(r"(\w+):\t(\w+) \tbl\t\w+ <cost>", code).groups()
        start = re.search(r"(\w+) <cost>:", code)[1]
        self.assertEqual(int(place, 16) + 4 * (int(word, 16) - 0x94000000), int(start, 16))

    def test_three_pointers_move_with_each_call_on_i386(self):
        steps = self.command(support.VITRO, "trace", "-m32", "-fno-pie",
                             "-no-pie", "shop.c", "cost.c", "--by", "insn").stdout
        before, after, pushed, back = re.search(
            r"(?s)call cost +esp \.\.(\w+) -> \.\.(\w+);.*?main\+(\d+).*?push %ebp .*?"
            r"mov %esp,%ebp .*?ret +eip = main\+(\d+); esp \.\.\2 -> \.\.\1", steps).groups()
        self.assertEqual((int(before, 16) - int(after, 16), pushed), (4, back))

    def test_prologue_and_epilogue(self):
        code = self.instructions_of(self.read("shop.c"), "main")
        self.assertEqual(code[:2], ["pushq %rbp", "movq %rsp, %rbp"])
        self.assertRegex(code[2], r"subq \$\d+, %rsp")
        self.assertEqual(code[-2:], ["leave", "ret"])
