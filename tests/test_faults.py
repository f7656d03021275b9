"""Failed runs: each says why, leaves no output, and harms no input."""

import os
import resource
import subprocess

import support

GOOD = "int main(void) { return 0; }\n"
CALLER = "int needed(void);\nint main(void) { return needed(); }\n"
CALLEE = "int needed(void) { return 0; }\n"
FILES = {"good.c": GOOD, "caller.c": CALLER, "a.c": CALLEE, "b.c": CALLEE, "folder.c/x": "",
         "bad.c": GOOD + "int late = ;\n", "stop.c": "int v;\n#error stop\n",
         "bad.s": "nop\nnonsense\n", "good.s": "nop\n", "part.inc": "int v;\n",
         "binary.s": '.incbin "part.inc"\n',
         "whole.c": '#include "part.inc"\n', "bulky.c": GOOD + "char a[1 << 20] = {1};\n"}


class Faults(support.TestCase):
    def setUp(self):
        super().setUp()
        for name, text in FILES.items():
            self.write(name, text)

    def check_refusal(self, case, **options):
        line, mention = case
        self.refused(support.CC, *line.split(), mention=mention, **options)
        left = {str(path.relative_to(self.dir)): path.read_text()
                for path in self.dir.rglob("*") if path.is_file()}
        self.assertEqual(left, FILES)

    def test_an_old_output_goes(self):
        for line in ("-c bad.c", "bad.c", "caller.c", "-E stop.c"):
            self.write("out", "old")
            self.cc(*line.split(), "-o", "out", status=1)
            self.assertFalse((self.dir / "out").exists(), line)

    def test_other_files_are_still_compiled(self):
        self.cc("-c", "bad.c", "good.c", status=1)
        self.assertEqual([path.name for path in self.dir.glob("*.o")], ["good.o"])

    def test_a_link_to_an_input_is_no_output(self):
        (self.dir / "soft").symlink_to("good.c")
        os.link(self.dir / "good.c", self.dir / "hard")
        for name in ("soft", "hard"):
            self.refused(support.CC, "good.c", "-o", name, mention="same as output")
        self.assertEqual(self.read("good.c"), GOOD)

    def test_a_write_that_fails_part_way(self):
        for stage in ("-c", "-S", "-pie"):
            limit = support.limited(resource.RLIMIT_FSIZE, 100)
            self.check_refusal((f"{stage} bulky.c -o out", "out.*too large"), preexec_fn=limit)

    def test_a_running_program_can_be_replaced(self):
        self.write("wait.c", "int getchar(void);\nint main(void) { return getchar() + 4; }\n")
        self.cc("wait.c", "-o", "program")
        with subprocess.Popen(["./program"], cwd=self.dir, stdin=subprocess.PIPE) as old:
            self.cc("good.c", "-o", "program")
        self.assertEqual(old.returncode, 3)
        self.command("./program")

    def test_little_memory_or_stack(self):
        if support.SANITIZED:
            self.skipTest("the sanitizers need more address space")
        self.write("deep.c", "int main(void) { return " + "(" * 4000 + "0" + ")" * 4000 + "; }")
        for kind, value in ((resource.RLIMIT_STACK, 256 << 10), (resource.RLIMIT_AS, 200 << 20)):
            self.cc("deep.c", "a.c", preexec_fn=support.limited(kind, value))
            self.command("./a.out")

    def test_files_that_end_at_a_page_boundary(self):
        for size in (1 << 16, (1 << 16) - 1):
            self.cc("-c", self.write("full.c", (GOOD + "//").ljust(size, "x")))


support.add_cases(Faults, Faults.check_refusal, {
    "missing_input": ("nosuch.c -o out", r"nosuch\.c: No such file"),
    "missing_assembly": ("-c nosuch.s", r"nosuch\.s: No such file"),
    "missing_object": ("good.c nosuch.o", r"nosuch\.o"),
    "missing_library": ("good.c -lnosuch", "nosuch"),
    "missing_output_folder": ("-c good.c -o nosuch/out", "nosuch/out"),
    "input_is_folder": ("-c folder.c", r"folder\.c"),
    "output_is_folder": ("-c good.c -o folder.c", "Is a directory"),
    "output_is_input": ("good.c -o good.c", "same as output"),
    "output_is_input_by_another_name": ("-E good.c -o ./good.c", "same as output"),
    "output_is_included": ("-c whole.c -o part.inc", "same as output"),
    "output_is_included_in_assembly": ("-c binary.s -o part.inc", "same as output"),
    "default_output_is_input": ("-S -x c good.s", "same as output"),
    "rule_file_is_input": ("-c good.c -MD -MF good.c", "same as output"),
    "program_name_forgotten": ("-o caller.c a.c", "overwrite a source file"),
    "failed_preprocessing": ("-E stop.c -o out", r"stop\.c:2"),
    "failed_compiling": ("-c -MD bad.c", r"bad\.c:2:12: error"),
    "failed_assembling": ("-c bad.s", r"bad\.s:2"),
    "undefined_symbol": ("caller.c", r"(?s)needed.*caller\.c|caller\.c.*needed"),
    "duplicate_symbol": ("caller.c a.c b.c", r"(?s)needed.*b\.c|b\.c.*needed"),
})
