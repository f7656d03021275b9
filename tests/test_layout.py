"""`vitro layout`, against readelf and against the running program."""

import random
import re

import frame_programs
import support
from support import VITRO, WORKLOADS
from view_support import ViewCase, by_name

SHOP = ["shop.c", "cost.c"]
FIXED_SHOP = [*SHOP, "-fno-pie", "-no-pie"]


class LayoutCase(ViewCase):
    def regions(self, *words):
        return by_name(self.facts("layout", *words)["files"][0]["regions"])

    def occupants(self, *words):
        return {each["name"]: each | {"region": name}
                for name, region in self.regions(*words).items() for each in region["holds"]}


class AgainstReadelf(LayoutCase):
    def readelf(self, name):
        text = self.command("readelf", "-SsW", name).stdout
        sections = {name: (int(address, 16), int(size, 16)) for name, address, size in re.findall(
            r"\] (\.\S+) +\w+ +(\w{8,16}) \w+ (\w+)", text)}
        symbols = {(name, int(value, 16), int(size, 0)) for value, size, name in re.findall(
            r": (\w{8,16}) +(\w+) (?:FUNC|OBJECT) +\w+ +\w+ +\d+ (\S+)",
            text.split("'.symtab'")[1])}
        return sections, symbols

    def check(self, case):
        compiler, source, *flags = case
        self.write("made.c", frame_programs.program(len(flags), 30))
        self.command(compiler, "-g", "-w", source, *flags, "-o", "built")
        sections, symbols = self.readelf("built")
        for inputs in [["built"]] + [[source, *flags]] * (compiler == support.CC):
            regions = self.regions(*inputs, "--all")
            for name, region in regions.items():
                self.assertEqual((region["address"], region["memory_size"]), sections[name])
            shown = {(each["symbol"], each["address"], each["size"])
                     for region in regions.values() for each in region["holds"]}
            self.assertEqual({each for each in symbols - shown
                              if each[2] and not re.search(r"\.cold|@|^\.L", each[0])},
                             set())
            tables = self.facts("layout", *inputs, "--sections", "--symbols")
            self.assertEqual({each["name"]: (each["address"], each["size"])
                              for each in tables["sections"] if each["name"] in sections}, sections)
            self.assertLessEqual({each for each in symbols if "@" not in each[0]}, {
                (each["name"], each["value"], each["size"]) for each in tables["symbols"]})


support.add_cases(AgainstReadelf, AgainstReadelf.check, {
    "vitro": [support.CC, "made.c"],
    "vitro_fixed_O2": [support.CC, "made.c", "-O2", "-no-pie", "-fdata-sections"],
    "vitro_object": [support.CC, "made.c", "-c", "-ffunction-sections", "-O1"],
    "vitro_library": [support.CC, "made.c", "-shared", "-fPIC"],
    "gcc": ["gcc", "made.c", "-O2"],
    "clang_object": ["clang-19", "made.c", "-c"],
    "workload": [support.CC, WORKLOADS / "jpeg.c", "-lm"],
    "i386": [support.CC, "made.c", "-m32"],
    "aarch64": [support.CC, "made.c", "--target=aarch64", "-O1"],
})

VALUES = {"counter": "-3", "names": r'{"a", "b\n"}', "origin": "{1, 2, 2.5}", "start": "&origin",
          "paint": "GREEN", "word": '"hi"', "mine": "4", "zeros": None}


class Map(LayoutCase):
    def test_a_fixed_program_runs_at_the_addresses_shown(self):
        self.write("made.c", frame_programs.program(9, 20))
        for self.target in support.TARGETS:
            self.cc("made.c", "-no-pie", "-o", "made")
            shown = self.occupants("made.c", "-no-pie", *self.target.flags)
            for line in self.run_program("./made").stdout.splitlines():
                name, address, size = line.split()
                self.assertEqual((shown[name]["address"], shown[name]["size"]),
                                 (int(address, 16), int(size)))

    def test_strings_chains_and_running_values_on_the_other_targets(self):
        for target in (support.I386, support.AARCH64):
            shop = ["shop.c", "cost.c", *target.flags]
            self.assertEqual(self.occupants(*shop)[r'"due %ld\n"']["region"], ".rodata")
            self.assertRegex(self.view("layout", *shop, "--why", "fee"),
                             r"_start -> main \(shop.c:7\) -> cost \(cost.c:5\) -> fee")
            self.assertRegex(self.view("layout", *shop, "--run", "--at", "shop.c:9"),
                             r"(?s)stack .* main; grows down.*sold .*= 790")

    def test_initial_values(self):
        for compiler in (support.CC, "gcc", "clang-19"):
            for flags in ([], ["-c"], ["-fno-pie", "-no-pie"]):
                self.command(compiler, "-g", *flags, "shapes.c", "-o", "built")
                shown = self.occupants("built")
                self.assertEqual({name: shown[name]["value"] for name in VALUES}, VALUES)
                self.assertEqual(shown[r'"%s %ld\n"']["size"], 8)

    def test_variables_of_each_thread(self):
        self.write("a.c", "static __thread int n = 1; int f(void) { return n++; }")
        self.write("b.c", "int main(void) { static __thread int n = 2; return n++; }")
        held = self.regions("a.c", "b.c")[".tdata"]["holds"]
        self.assertEqual([(each["name"], each["file"], each["value"]) for each in held],
                         [("n", "a.c", "1"), ("n", "b.c", "2")])

    def test_two_builds(self):
        self.assertRegex(self.view("layout", "shapes.c", "--vs", "-O2"),
                         r"add +\.text \w+ +\d+ +absent")

    def test_the_compilers_labels_are_those_of_its_assembly(self):
        labels = set(re.findall(r"(?m)^(\.L\w+):", self.cc("-S", "shapes.c", "-o", "-").stdout))
        for flags in ([], ["-c"]):
            symbols = by_name(self.facts("layout", "shapes.c", *flags, "--symbols")["symbols"])
            self.assertEqual({name for name in symbols if name.startswith(".L")}, labels)

    def test_why_a_thread_local_variable(self):
        self.write("a.c", "__thread int depth;\nstatic __thread int own;\n"
                          "int get(void) {\n  return own;\n}\n")
        self.write("b.c", "extern __thread int depth;\nint get(void);\n"
                          "int main(void) {\n  return depth + get();\n}\n")
        self.assertIn("main (b.c:4) -> depth", self.view("layout", "a.c", "b.c", "--why", "depth"))
        self.assertIn("get (a.c:4) -> own", self.view("layout", "a.c", "b.c", "--why", "own"))

    def test_why(self):
        shop = ["shop.c", "cost.c"]
        collected = ["shapes.c", "-ffunction-sections", "-Wl,--gc-sections"]
        for name, words, pattern in (
                ("cost", shop, r"cost.c .text\+0x0 .*\n.* _start -> main \(shop.c:7\) -> cost"),
                ("fee", [*shop, "-no-pie"], r"linked (\w+) -> running \1 .*\n.*c:5\) -> fee"),
                ("printf", shop, r"shared library.*\n.*main \(shop.c:9\) -> printf"),
                ("origin", ["shapes.c"], r"-> start \(shapes.c:10\) -> origin"),
                ("add", ["shapes.c", "-O2"], "every call of it was inlined"),
                ("never_called", ["shapes.c"], "with the rest of its section"),
                ("never_called", collected, "dropped by the linker")):
            self.assertRegex(self.view("layout", *words, "--why", name), pattern)
        self.refused(VITRO, "layout", "shapes.c", "--why", "orign", mention="did you mean 'origin'")


def random_structs(seed, count):
    """Source that prints the size and alignment of each struct, and the bits of each member."""
    chance = random.Random(seed)
    types = ["char", "short", "int", "long", "double", "long double", "void *"]
    lines, checks = ["#include <stdio.h>\n#include <string.h>"], []
    for i in range(count):
        members = []
        for j in range(chance.randrange(1, 7)):
            if chance.randrange(4):
                members.append(f"{chance.choice(types)} m{j}{chance.choice(['', '', '[3]'])};")
                fill = f"memset(&v{i}.m{j}, 255, sizeof v{i}.m{j})"
            else:
                members.append(f"int m{j} : {chance.randrange(1, 20)};")
                fill = f"v{i}.m{j} = -1"
            checks.append(f'memset(&v{i}, 0, sizeof v{i}); {fill}; bits(&v{i}, sizeof v{i});')
        types.append(f"{chance.choice(['struct', 'struct', 'union'])} s{i}")
        lines.append(f"{types[-1]} {{ {' '.join(members)} }} v{i};")
        checks.append(f'printf("%zu %zu\\n", sizeof v{i}, _Alignof({types[-1]}));')
    lines.append(r"""void bits(void *bytes, int size) {
      int first = -1, count = 0;
      for (int i = 0; i < size * 8; i++)
        if (((char *)bytes)[i / 8] >> i % 8 & 1 && !count++) first = i;
      printf("%d %d ", first, count);
    }""")
    return "\n".join([*lines, "int main(void) {", *checks, "}"])


class Types(LayoutCase):
    def check_members(self, compiler, *flags):
        self.write("types.c", random_structs(2, 12))
        self.compile(compiler, *flags, "-g", "types.c", "-o", "types")
        for i, line in enumerate(self.run_program("./types").stdout.splitlines()):
            shape, = self.facts("layout", "types", "--type", f"s{i}")["types"]
            own = [each for each in shape["members"] if not each["depth"]]
            numbers = [each[key] for each in own if each["name"]
                       for key in ("bit_offset", "bit_size")]
            self.assertEqual([*numbers, shape["size"], shape["alignment"]],
                             list(map(int, line.split())))
            if shape["name"].startswith("struct"):
                self.assertEqual(sum(each["bit_size"] for each in own), shape["size"] * 8)

    def test_members_are_where_the_program_finds_them(self):
        for compiler in (["vitro"], ["gcc"], ["clang-19"], ["gcc", "-gdwarf-2"]):
            self.check_members(*compiler)

    def test_members_on_the_other_targets(self):
        for self.target in (support.I386, support.AARCH64):
            self.check_members("vitro")
            self.check_members("gcc")

    def test_one_type_in_two_files_is_shown_once(self):
        text = self.view("layout", "shop.c", "cost.c", "--type", "struct item")
        self.assertEqual(text.count("size 16, align 8, 3 bytes of padding"), 1)
        self.refused(VITRO, "layout", "cost.c", "--type", "struct itme", mention="'struct item'")

    def test_a_packed_struct(self):
        self.write("packed.c", "struct __attribute__((packed)) s { char c; int i; } v;")
        self.command("gcc", "-g", "-c", "packed.c")
        self.assertIn("size 5, align unknown", self.view("layout", "packed.o", "--type", "s"))
        self.assertIn("size 5, align 1", self.view("layout", "packed.c", "--type", "s"))

    def test_a_packed_struct_with_every_member_in_line(self):
        self.write("packed.c", "struct __attribute__((packed)) s { int a, b; } v;"
                               "struct padded { char c; int i; } w; struct plain { int a; } x;")
        self.command("gcc", "-g", "-c", "packed.c")
        for file, name, words in (("o", "s", "at most 4"), ("o", "padded", "4,"), ("c", "s", "1\n"),
                                  ("c", "plain", "4\n")):
            self.assertIn(f"align {words}", self.view("layout", f"packed.{file}", "--type", name))


class RunningLayout(LayoutCase):
    def test_at_a_function(self):
        text = self.view("layout", *FIXED_SHOP, "--run", "--at", "cost")
        self.assertRegex(text, r"stack +0x7f\w+ +rw- .* main, cost; grows down")
        self.assertRegex(text, r"libs +0x7f\w+ .* libc.so.6")
        self.assertRegex(text, r"heap +\(none yet\)")

    def test_values_and_the_heap_are_those_of_the_moment(self):
        text = self.view("layout", *FIXED_SHOP, "--run", "--at", "shop.c:10")
        self.assertRegex(text, r"sold .* = 790")
        self.assertRegex(text, r"heap +0x40\w+ +rw-")

    def test_a_running_address_is_the_linked_one_plus_the_base(self):
        text = self.view("layout", *SHOP, "--run", "--why", "cost", "--aslr", "3")
        linked, running, base = (int(each, 16) for each in re.search(
            r"linked (\w+) -> running (\w+) \(load base\s+(\w+)\)", text).groups())
        self.assertEqual(running, linked + base)
        facts = self.facts("layout", *SHOP, "--run", "--aslr", "3")
        self.assertEqual(facts["running"]["load_base"], base)

    def test_a_place_that_is_never_reached(self):
        self.write("main.c", "void idle(void) {}\nint main(void) {}")
        self.refused(VITRO, "layout", "main.c", "--run", "--at", "idle",
                     mention="never gets to idle: exit status 0")
        self.command(VITRO, "layout", "main.c", "--at", "idle", status=2)


class Lessons(LayoutCase):
    def test_an_address_comes_in_three_kinds(self):
        self.assertRegex(self.view("layout", "shop.c", "cost.c", "--why", "main"),
                         r"shop.c .text\+0x0 -> linked (0x\w+) -> running base \+ \1")

    def test_everything_has_its_place(self):
        self.write("common.c", "int shared; const int limit = 9;")
        self.assertEqual(self.occupants("common.c", "-fcommon")["shared"]["region"], "(common)")
        inputs = ["shop.c", "cost.c", "common.c", "-fcommon"]
        self.assertEqual({name: each["region"] for name, each in self.occupants(*inputs).items()},
                         {"main": ".text", "cost": ".text", r'"due %ld\n"': ".rodata",
                          "limit": ".rodata", "fee": ".data", "sold": ".bss", "shared": ".bss"})
        self.assertEqual({name: (each["permissions"], each["file_size"] > 0)
                          for name, each in self.regions(*inputs).items()},
                         {".text": ("r-x", True), ".rodata": ("r--", True), ".data": ("rw-", True),
                          ".bss": ("rw-", False)})
        self.assertRegex(self.view("layout", *inputs), r"stack .*\n.*libc.so.6.*\n +heap ")
