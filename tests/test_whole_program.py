"""-flto and profiles: the same results as without them, and the gains that they are for."""

import re
import struct

import support
from support import CC, TESTS

UNITS = sorted((TESTS / "lto").glob("*.c"))
MAIN = "int twice(int);\nint main(int count, char **words) { return twice(count) != 2; }\n"
TWICE = "int twice(int x) {\n  return 2 * x;\n}\nint unused(void) { return 7; }\n"
MAGIC = b"VITROLTO"


class LinkTimeOptimisation(support.TestCase):
    def setUp(self):
        super().setUp()
        self.compile("main", MAIN)
        self.compile("twice", TWICE)

    def compile(self, name, source, *flags, **options):
        self.cc("-O2", "-flto", *flags, "-c", self.write(f"{name}.c", source), **options)

    def link(self, *words, status=0):
        """Links and runs the program, and returns the names of the symbols that it defines."""
        self.cc(*words, "-fverify-ir", "-o", "program")
        self.command("./program", status=status)
        return self.command("nm", "-j", "--defined-only", "program").stdout.split()

    def test_every_kind_of_shared_name(self):
        for flags in ["-O2", "-O1 -g", "-Os -fPIC", "-Og", "-O3 -static", "-O2 -fno-pie -no-pie",
                      "-O2 -g -ffunction-sections -fdata-sections -Wl,--gc-sections"]:
            for units in UNITS, UNITS[::-1]:
                self.link("-flto", "-fcommon", "-w", *flags.split(), *units)

    def test_calls_are_inlined_and_unused_code_goes(self):
        self.assertFalse({"twice", "unused"} & set(self.link("main.o", "twice.o")))
        remarks = self.cc("main.o", "twice.o", "-fopt-info-inline").stderr
        self.assertRegex(remarks, r"main\.c:2:\d+: .*'twice' inlined into 'main'")

    def test_a_variable_that_nothing_writes_is_a_constant(self):
        self.compile("main", "extern int level; void gone(void); int main() { if (level) gone(); }")
        self.compile("level", "int level; void gone(void) { __builtin_trap(); }")
        self.assertFalse({"level", "gone"} & set(self.link("main.o", "level.o")))

    def test_no_register_is_saved_around_a_callee_that_leaves_it_alone(self):
        self.compile("main", "int twice(int); int main(int n) { return twice(n) + twice(n + 1) * n"
                     " - 6; }")
        self.compile("twice", TWICE, "-fno-inline")
        for flags, saves in (["-fno-lto"], True), ([], False):
            self.link("main.o", "twice.o", *flags)
            code = self.command("objdump", "-d", "--disassemble=main", "program").stdout
            self.assertEqual(bool(re.search(r"push +%rb", code)), saves)

    def test_the_objects_also_link_as_they_are(self):
        self.assertIn("twice", self.link("main.o", "twice.o", "-fno-lto"))
        self.command("gcc", "main.o", "twice.o", "-o", "program")
        self.command("./program")
        self.assertNotIn(MAGIC, self.read_bytes("program"))

    def test_archives_give_only_the_members_that_are_needed(self):
        self.compile("extra", "__attribute__((constructor)) void stop() { __builtin_trap(); }")
        self.compile("twice", "int factor; __attribute__((constructor)) static void f() "
                     "{ factor = 2; } int twice(int x) { return factor * x; }")
        self.command("ar", "rcs", "lib.a", "extra.o", "twice.o")
        self.assertFalse({"twice", "stop"} & set(self.link("main.o", "lib.a", "lib.a")))

    def test_what_others_can_see_stays(self):
        self.cc("-c", self.write("plain.c", "int unused(void); int f() { return unused(); }"))
        for words in ["plain.o"], ["-rdynamic"], ["-u", "unused"], ["-Wl,--defsym=x=unused"]:
            self.assertIn("unused", self.link("main.o", "twice.o", *words))
        for attribute in "used", "externally_visible":
            self.compile("kept", f"__attribute__(({attribute})) int kept;")
            self.assertIn("kept", self.link("main.o", "twice.o", "kept.o"))

    def test_a_library_keeps_its_exports_open_to_replacement(self):
        self.compile("outer", "int inner(int); int twice(int x) { return inner(x); }", "-fPIC")
        self.compile("inner", "int inner(int x) { return 0; }", "-fPIC")
        self.cc("-shared", "outer.o", "inner.o", "-o", "lib.so")
        self.compile("own", "int inner(int x) { return 2; }")
        self.link("main.o", "own.o", "./lib.so")

    def test_names_that_the_linker_bends(self):
        self.compile("wrap", "int __real_twice(int);"
                     "int __wrap_twice(int x) { return __real_twice(x) + 1; }")
        self.link("main.o", "twice.o", "wrap.o", "-Wl,--wrap=twice", status=1)
        self.link("main.o", "twice.o", "-Wl,--defsym=twice=unused", status=1)

    def test_assembly_that_names_symbols(self):
        for source in ['asm(".globl twice; .set twice, doubled"); '
                       "int doubled(int x) { return 2 * x; }",
                       'int two = 2; int twice(int x) { asm("imul two(%%rip), %0" : "+r"(x)); '
                       "return x; }"]:
            self.compile("twice", source)
            self.link("main.o", "twice.o")

    def test_each_unit_keeps_its_own_options(self):
        self.compile("twice", "int twice(int x) { return ((char)-x > 0) + (x + 0x7fffffff < x); }",
                     "-funsigned-char", "-fwrapv")
        self.link("main.o", "twice.o")
        self.compile("twice", TWICE, "-fstack-protector-all")
        self.assertIn("twice", self.link("main.o", "twice.o"))

    def test_an_object_that_a_tool_has_changed_is_taken_as_it_is(self):
        self.command("objcopy", "--redefine-sym=unused=renamed", "twice.o", "changed.o")
        self.assertIn("renamed", self.link("main.o", "changed.o"))
        self.cc("-c", self.write("plain.c", "int plain;"))
        for linker in "ld", support.LD:
            self.command(linker, "-r", "twice.o", "plain.o", "-o", "joined.o")
            self.assertIn("plain", self.link("main.o", "joined.o"))

    def test_a_newer_or_damaged_section_is_named(self):
        whole = self.read_bytes("twice.o")
        for changed, words in [(whole.replace(MAGIC + b"\1", MAGIC + b"\2"), "from a newer Vitro"),
                               (whole.replace(b"2 * x", b"3 * x"), "damaged")]:
            self.write("twice.o", changed)
            self.assertIn(f"twice.o: its LTO section is {words}",
                          self.cc("main.o", "twice.o").stderr)
            self.command("./a.out")

    def test_the_section_is_as_documented(self):
        section = MAGIC + self.read_bytes("twice.o").split(MAGIC)[1]
        version, _, _, directory, options, profile, source = struct.unpack_from("<7Q", section, 8)
        self.assertEqual((version, directory, profile), (1, 0, 0))
        self.assertIn(b"-O2\0", section[64:][:options])
        self.assertTrue(section[64 + options:][:source].endswith(TWICE.encode()))

    def test_debug_information_leads_to_each_units_folder(self):
        self.compile("main", MAIN, "-g")
        self.write("far/twice.c", TWICE.replace("2 * x", "2 * *(volatile int *)&x"))
        self.cc("-O2", "-g", "-flto", "-c", "twice.c", cwd=self.dir / "far")
        self.link("main.o", "far/twice.o")
        self.command("llvm-dwarfdump", "--verify", "program")
        lines = self.command("objdump", "-dl", "--disassemble=main", "program").stdout
        self.assertIn(f"{self.dir}/far/twice.c:2", lines)

    def test_the_same_bytes_from_any_folder_and_on_any_number_of_threads(self):
        programs = set()
        for folder, threads in ("one", "1"), ("two", "3"):
            for path in UNITS:
                self.write(f"{folder}/lto/{path.name}", path.read_text())
            self.write(f"{folder}/programs/check.h", (TESTS / "programs/check.h").read_text())
            here = {"cwd": self.dir / folder, "env": {"VITRO_THREADS": threads}}
            self.cc("-O2", "-g", "-flto", "-fcommon", "-w", f"-ffile-prefix-map={here['cwd']}=.",
                    "-c", *(here["cwd"] / "lto" / path.name for path in UNITS), **here)
            self.cc("main.o", "other.o", **here)
            programs.add(self.read_bytes(f"{folder}/main.o") + self.read_bytes(f"{folder}/a.out"))
        self.assertEqual(len(programs), 1)

    def test_standard_input(self):
        self.cc("-O2", "-flto", "-xc", "-", "-c", "-o", "twice.o", input=TWICE)
        self.link("main.o", "twice.o")


BODY = " ".join(f"x = x * {2 * i + 3} + (x >> {i % 7 + 1});" for i in range(45))
TRAINED = f"""#include <stdio.h>
#include <stdlib.h>
unsigned busy(unsigned x) {{ {BODY} return x; }}
unsigned idle(unsigned x) {{ return x * 3 + (x >> 2) + (x << 7) * x - (x ^ 99) / 5; }}
int main(int count, char **words) {{
  unsigned x = 1;
  for (int i = 0; i < 1000; i++) {{
    if (i + count == 5000) x = idle(x);
    else x = busy(x);
    if (count == 1) puts("usual");
    else fflush(stdout);
  }}
  exit(printf("%u\\n", x) < 0);
}}
"""


class Profiles(support.TestCase):
    def train(self, *flags, runs=1):
        self.cc(self.write("main.c", TRAINED), "-O2", "-fprofile-generate", "-fverify-ir", *flags)
        return [self.command("./a.out").stdout for _ in range(runs)][-1]

    def counters(self, path="main.vprof"):
        profile = self.read_bytes(path)
        magic, version, function_count, total = struct.unpack_from("<8sIIQ", profile)
        counters = [word for word, in struct.iter_unpack("<Q", profile[24 + 16 * function_count:])]
        self.assertEqual((magic, version, total), (b"VITROPRF", 1, sum(counters)))
        return counters

    def test_counts_are_exact_and_runs_add_up(self):
        busy, idle, calls, loop, rare, usual = [1000], [0], [1], [1000, 1], [0, 1000], [1000, 0]
        once = busy + idle + calls + loop + rare + usual
        self.train()
        self.assertEqual(self.counters(), once)
        self.train("-O0", runs=2)
        self.assertEqual(self.counters(), [3 * count for count in once])

    def test_inlining_and_layout_follow_the_counts(self):
        printed = self.train()
        for flags, inlined in ([], "idle"), (["-fprofile-use"], "busy"):
            result = self.cc("main.c", "-O2", "-S", "-o", "-", "-fopt-info-inline", *flags)
            self.assertEqual(re.findall(r"'(\w+)' inlined", result.stderr), [inlined])
        self.assertRegex(result.stdout, r"(?s)call\s+puts.*call\s+exit.*call\s+fflush")
        for flags in [], ["-flto"]:
            self.cc("main.c", "-O2", "-fprofile-use", "-fverify-ir", "-Werror", *flags, "-o", "b")
            self.assertEqual(self.command("./b").stdout, printed)

    def test_a_folder_for_profiles_and_separate_objects(self):
        self.write("main.c", TRAINED)
        self.cc("main.c", "-O2", "-c", "-fprofile-generate=a b/c")
        self.cc("main.o", "-fprofile-generate", "-static", "-Wl,--gc-sections")
        self.command(self.dir / "a.out", cwd="/")
        profile, = (self.dir / "a b/c").iterdir()
        self.assertTrue(self.counters(profile))
        for place in "a b/c", profile:
            self.cc("main.c", "-O2", "-c", f"-fprofile-use={place}", "-Werror")

    def test_a_profile_that_is_missing_outdated_or_damaged(self):
        use = [CC, self.write("main.c", TRAINED), "-O2", "-fprofile-use"]
        self.assertRegex(self.command(*use).stderr, r"no profile .*main\.vprof.*-Wmissing-profile")
        self.cc(self.write("data.c", "int table[4];"), "-c", "-O2", "-fprofile-use", "-Werror")
        self.train()
        self.write("main.c", TRAINED.replace("x = 1;", "x = 1; if (count > 9) return 1;"))
        self.assertRegex(self.command(*use).stderr, r"main\.c:5:.*'main' has changed")
        self.write("main.vprof", self.read_bytes("main.vprof")[:-8])
        self.refused(*use, mention="cannot use the profile .* damaged")
