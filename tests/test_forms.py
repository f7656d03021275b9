"""Files as people really save and name them work like clean ones, and mangled ones are blamed."""

import re

import support
from support import AS, CC, LD, OBJDUMP, VITRO

FILES = {
    "value.h": "#ifndef VALUE_H\n#define VALUE_H\n#define TWICE(a) \\\n    ((a) + (a))\n#endif\n",
    "main.c": '#include "value.h"\n/* remark */\nint main(void) {\n'
              "    int value = 7 - 4; // remark\n    return TWICE(value) + __LINE__;\n}\n",
    "data.s": '/* remark */\n.data\n.globl table\ntable:\n    .long 7 - 4\n    .asciz "a b"\n',
    "place.ld": "/* remark */\nSECTIONS {\n    . = 0x10000;\n    .data : { *(.data) }\n}\n",
    "words": "-e table\n-T place.ld\n",
    "script": "break 5\nrun\nprint value\n"}

SAVED = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "mixed_line_ends": lambda text: re.sub(rb"(?<![\\;])\n", b"\r\n", text),
    "byte_order_mark": lambda text: b"\xef\xbb\xbf" + text,
    "no_final_line_end": lambda text: text.rstrip(),
    "blank_lines_at_the_end": lambda text: text + b"\n \n\n",
    "blanks_at_line_ends": lambda text: text.replace(b"\n", b" \t\n"),
    "tabs": lambda text: text.replace(b"    ", b"\t"),
    "form_feeds": lambda text: text.replace(b"*/\n", b"*/\f\n"),
    "latin_1": lambda text: text.replace(b"remark", b"caf\xe9 \xff"),
    "utf_8": lambda text: text.replace(b"remark", "größe π".encode())}

MANGLED = {
    "utf_16": lambda text: text.encode("utf-16"),
    "no_break_space": lambda text: text.replace("7 -", "7\u00a0-").replace(". =", ".\u00a0="),
    "dash": lambda text: text.replace("7 - 4", "7 \u2013 4").replace("0x10000", "2 \u2013 1"),
    "zeros": lambda text: bytes(range(256)) * 4}


class Forms(support.TestCase):
    def results(self, save):
        for name, text in FILES.items():
            self.write(name, save(text.encode()))
        self.cc("-w", "main.c", "-o", "main")
        self.command(AS, "data.s", "-o", "data.o")
        self.command(LD, "@words", "data.o", "-o", "data")
        debugged = self.command(VITRO, "debug", "-w", "main.c", "-batch", "-x", "script").stdout
        return (self.command("./main", status=11).stdout, self.read_bytes("data"),
                re.findall(r"(?m)^\$1 = 3$|^5\b", debugged),
                self.command(VITRO, "frames", "-w", "main.c").stdout)

    def check_saved(self, save):
        self.assertEqual(self.results(save), self.results(lambda text: text))

    def check_mangled(self, mangle):
        self.write("value.h", FILES["value.h"])
        self.command(AS, "-o", "data.o", input=FILES["data.s"])
        for name, words in (("main.c", [CC]), ("main.c", [VITRO, "frames"]), ("data.s", [AS]),
                            ("place.ld", [LD, "data.o", "-T"])):
            self.write(name, mangle(FILES[name]))
            self.refused(*words, name, mention=rf"{name}(:\d+| is in UTF-16)")
            self.assertFalse((self.dir / "a.out").exists())

    def check_names(self, name):
        self.write(f"{name}/value.h", FILES["value.h"])
        source = self.write(f"{name}/{name}.c", FILES["main.c"])
        self.cc("-g", "-S", source, "-o", f"{name}.s")
        self.command(AS, f"{name}.s", "-o", f"{name}.o")
        self.command(LD, "-r", f"{name}.o", "-o", f"{name} whole.o")
        self.cc(f"{name} whole.o", "-o", f"{name}/{name}")
        self.command(f"./{name}/{name}", status=11)
        self.assertIn("return TWICE(value)", self.command(OBJDUMP, "-S", f"{name}/{name}").stdout)
        self.command(VITRO, "explain", source, "-o", f"{name}.html")

    def test_lines_that_end_in_a_carriage_return_alone(self):
        for name, text in FILES.items():
            self.write(name, text.replace("\n", "\r"))
        self.refused(AS, "data.s", mention="data.s ends its lines with CR alone")
        self.cc("main.c")
        self.command("./a.out", status=11)

    def test_empty_files(self):
        self.write("main.c", "int main(void) { return 0; }")
        self.command(AS, self.write("empty.s", ""), "-o", "empty.o")
        self.cc(self.write("empty.c", ""), "main.c", "empty.o", "@" + self.write("empty", ""))
        self.command("./a.out")

    def check_inputs_that_cannot_be_read(self):
        self.write("value.h", FILES["value.h"])
        self.cc("-g", "-c", self.write("main.c", FILES["main.c"]))
        whole = self.read_bytes("main.o")
        self.write("header.o", whole[:30])
        self.write("half.o", whole[:len(whole) // 2])
        self.write("end.o", whole[:-1])
        self.write("folder.o/inside", "")
        (self.dir / "loop.o").symlink_to("loop.o")
        for words in ([CC, *self.target.flags], [AS], [LD], [OBJDUMP, "-x"], [VITRO, "layout"],
                      [VITRO, "trace"]):
            for name in ("missing.o", "folder.o", "loop.o", "header.o", "half.o", "end.o"):
                self.refused(*words, name, mention=name)
                self.assertFalse((self.dir / "a.out").exists())


support.add_cases(Forms, Forms.check_saved, SAVED)
support.add_cases(Forms, Forms.check_mangled, MANGLED)
support.add_cases(Forms, Forms.check_names, {
    "spaces": "my files", "accents": "été", "signs": "a\"b'c$d#e%s", "not_utf_8": "caf\udce9"})
support.add_target_cases(Forms, Forms.check_inputs_that_cannot_be_read)
