"""What holds for every view: usage, bad input, and looking without touching."""

import random
import re

import support
from support import VITRO
from view_support import ViewCase

LOOKS = [["frames", "--asm"], ["frames", "--depth"], ["layout", "--all"],
         ["layout", "--sections", "--symbols", "--why", "origin", "--type", "point"]]


class Usage(ViewCase):
    def test_bad_usage_is_status_2(self):
        self.cc("shop.c", "cost.c", "-o", "shop")
        for line, mention in {
                "frame": "did you mean 'frames'",
                "frames": "no input files",
                "frames cost.c --bogus": "--bogus",
                "frames cost.c -f": "missing",
                "frames cost.c --base x": "--base",
                "layout cost.c -M x": "-M",
                "frames cost.c --max-stack -1": "number",
                "frames cost.c -E": "stop",
                "frames cost.c --run": "--run",
                "layout shop --vs -O1": "source files",
                "frames -xc - --vs -O1": "source files",
                "layout -xc - --symbols": "standard input",
                "frames cost.c --target=sparc": "sparc"}.items():
            result = self.command(VITRO, *line.split(), status=2)
            self.assertIn(mention, result.stderr)
            self.assertEqual(result.stdout, "")

    def test_bad_input_is_status_1(self):
        self.write("bad.c", "int f(void) { return missing; }")
        self.write("notes.txt", "hello")
        for words, mention in ((["frames", "bad.c"], "bad.c:1:.*missing"),
                               (["frames", "absent.c"], "absent.c"),
                               (["layout", "absent"], "absent"),
                               (["layout", "notes.txt"], "not C, assembly, or an ELF"),
                               (["layout", "shop.c"], "undefined.*cost"),
                               (["frames", "cost.c", "-f", "cots"], "did you mean 'cost'"),
                               (["frames", "cost.c", "-f", "fee"], "it is a variable")):
            self.assertEqual(self.refused(VITRO, *words, mention=mention).stdout, "")

    def test_help(self):
        self.assertRegex(self.view("--help"), r"frames .*\n +layout ")
        self.assertIn("--max-stack N", self.view("frames", "--help"))

    def test_no_file_is_written_and_every_run_is_the_same(self):
        self.write("scratch/keep", "")
        before = sorted(self.dir.rglob("*"))
        for look in LOOKS:
            words = [*look, "shapes.c", "-O2", "-o", "shop.c", "-MD", "-save-temps"]
            texts = {self.view(*words, env={"TMPDIR": "scratch", "VITRO_THREADS": threads})
                     for threads in "14"}
            self.assertEqual(len(texts), 1)
        self.assertEqual(sorted(self.dir.rglob("*")), before)
        self.assertIn("int main", self.read("shop.c"))


class Untrusted(ViewCase):
    def test_names_cannot_reach_the_terminal(self):
        self.write("caf\u00e9 \x1b[2J.c", "\ufeffint caf\u00e9 = 1;\r\nint XXXXX(void) {\r\n"
                   f"  int YYYYY = 1, {'long' * 60} = 2; // \x1b[2J\r\n  return YYYYY;\r\n}}\r\n")
        self.cc("-g", "-c", "caf\u00e9 \x1b[2J.c", "-o", "odd.o")
        self.write("odd.o", self.read_bytes("odd.o").replace(b"XXXXX", b"f\x1b[2J").replace(
            b"YYYYY", b'\x9b"\n\\\x07'))
        self.assertRegex(self.view("frames", "odd.o", "--asm"), r"f\\x1b\[2J(.|\n)*return YYYYY;\n")
        self.assertIn(r"caf\u00e9", self.view("layout", "odd.o"))
        self.view("layout", "odd.o", "--symbols")
        function, = self.facts("frames", "odd.o")["functions"]
        self.assertEqual(function["variables"][0]["name"], '\ufffd"\n\\\x07')
        self.assertNotIn("\x1b", self.refused(VITRO, "frames", "odd.o", "-f", "fx[2J",
                                              mention="did you mean").stderr)

    def test_a_cut_file_gets_an_error(self):
        self.cc("-g", "shapes.c", "-o", "whole")
        whole = self.read_bytes("whole")
        for length in (4, 40, 200, len(whole) // 2, len(whole) - 1):
            self.write("cut", whole[:length])
            self.refused(VITRO, "frames", "cut", mention=r"error: cut: \w")

    def test_damaged_debug_information_gets_an_error(self):
        self.cc("-g", "-c", "cost.c")
        start = by_offset(self, "cost.o")[".debug_abbrev"][0]
        data = bytearray(self.read_bytes("cost.o"))
        data[start:start + 40] = bytes(40)
        self.write("cost.o", data)
        self.refused(VITRO, "frames", "cost.o", mention="damaged debug information")

    def check_damage(self, command):
        """Random bytes go into one section at a time. Any answer will do, but no crash."""
        self.command(*command, "-g", "shapes.c", "-o", "whole")
        whole = self.read_bytes("whole")
        spans = [span for span in by_offset(self, "whole").values() if span[1]]
        chance = random.Random(len(command))
        for round in range(60):
            start, size = chance.choice(spans + [(0, len(whole))] * 3)
            data = bytearray(whole)
            for _ in range(chance.choice([1, 4, 20])):
                byte = chance.choice([0, 255, chance.randrange(256)])
                data[start + chance.randrange(size)] = byte
            self.write("damaged", data)
            result = self.command(VITRO, *LOOKS[round % len(LOOKS)], "damaged", status=None)
            self.assertIn(result.returncode, (0, 1), (round, result.stderr))
            self.assertEqual(bool(result.returncode), "error" in result.stderr, round)
            self.assertNotRegex(result.stdout + result.stderr, r"[^ -~\n]")


def by_offset(case, name):
    sections = case.facts("layout", name, "--sections")["sections"]
    return {each["name"]: (each["offset"], each["size"]) for each in sections
            if each["type"] != "zeroed" and not re.match(r"\.note|\.comment", each["name"])}


support.add_cases(Untrusted, Untrusted.check_damage, {
    "damaged_program": [support.CC, "-O1"], "damaged_object": ["gcc", "-O2", "-c"]})
