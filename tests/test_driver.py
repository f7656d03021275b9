"""gcc's command line: stages, names of outputs, search paths, make rules and probes."""

import os
import shlex
import shutil

import support

MAIN = "int helper(void);\nint main(void) { return helper() - 7; }\n"
HELPER = "int helper(void) { return 7; }\n"
HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); }\n'


class DriverCase(support.TestCase):
    def setUp(self):
        super().setUp()
        self.write("main.c", MAIN)
        self.write("lib/helper.c", HELPER)

    def made_by(self, *words):
        """The files that a command adds to the folder."""
        def listing():
            return {str(path.relative_to(self.dir)) for path in self.dir.rglob("*")}
        before = listing()
        self.cc(*words)
        return sorted(listing() - before)

    def expansion(self, text, *words, **options):
        return self.cc("-E", "-P", *words, "-", input=text, **options).stdout.strip()


class Outputs(DriverCase):
    def test_default_names(self):
        self.assertEqual(self.made_by("-c", "main.c", "lib/helper.c"), ["helper.o", "main.o"])
        self.assertEqual(self.made_by("-S", "main.c", "lib/helper.c"), ["helper.s", "main.s"])
        self.assertEqual(self.made_by("main.o", "helper.s"), ["a.out"])
        self.command("./a.out")

    def test_the_earliest_stage_wins(self):
        self.assertEqual(self.made_by("-S", "-c", "main.c"), ["main.s"])

    def test_syntax_only_makes_nothing(self):
        self.assertEqual(self.made_by("-fsyntax-only", "main.c", "-o", "out"), [])
        self.refused(support.CC, "-fsyntax-only", self.write("bad.c", "int x = ;"),
                     mention=r"bad\.c:1:9: error")

    def test_standard_input_and_output(self):
        self.assertIn("helper:", self.cc("-S", "-xc", "-", "-o", "-", input=HELPER).stdout)
        self.assertIn("helper:", self.cc("-S", "lib/helper.c", "-o", "/dev/stdout").stdout)
        self.refused(support.CC, "-c", "-", mention="'-E' or '-x' is required")

    def test_devices_and_pipes_are_written_to_and_never_replaced(self):
        (self.dir / "null").symlink_to(os.devnull)
        self.cc("-x", "c", "-Werror", "-", "-o", "null", input=HELLO)
        self.cc("main.c", "-o", "null", status=1)
        self.assertTrue((self.dir / "null").is_symlink())
        os.mkfifo(self.dir / "pipe")
        pipe = os.open(self.dir / "pipe", os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, pipe)
        self.cc("-c", "main.c", "-o", "pipe")
        self.assertEqual(os.read(pipe, 4), b"\x7fELF")

    def test_language_holds_until_none(self):
        self.cc("-xc", self.write("main.txt", MAIN), "-x", "none", "lib/helper.c")
        self.command("./a.out")

    def test_assembly_with_macros(self):
        self.write("helper.S", "#define RESULT (SIX + 1)\n.globl helper\nhelper:\n"
                   "#ifdef __ASSEMBLER__\n  movl $RESULT, %eax\n#endif\n  ret\n")
        self.cc("-DSIX=6", "-Wa,--noexecstack", "main.c", "helper.S")
        self.command("./a.out")

    def test_save_temps(self):
        self.assertEqual(self.made_by("-save-temps", "-c", "main.c", "-o", "lib/m.o"),
                         ["lib/m.i", "lib/m.o", "lib/m.s"])
        self.assertEqual(self.made_by("-save-temps", "lib/m.o", "lib/helper.c", "-o", "p"),
                         ["p", "p-helper.i", "p-helper.o", "p-helper.s"])
        self.command("./p")

    def test_a_header_is_checked_and_not_linked(self):
        self.assertEqual(self.made_by("main.c", self.write("h.h", "int f(void);"), "lib/helper.c"),
                         ["a.out"])

    def test_preprocessed_files_come_out_in_order(self):
        names = [self.write(f"{i}.c", f"int v{i};\n" * (2000 - i * 200)) for i in range(8)]
        lines = self.cc("-E", "-P", *names, env={"VITRO_THREADS": "4"}).stdout.split("\n")
        self.assertEqual(list(filter(None, lines)), sorted(filter(None, lines)))

    def test_outputs_follow_the_umask(self):
        self.cc("main.c", "lib/helper.c", umask=0o027)
        self.cc("-c", "main.c", umask=0o027)
        self.assertEqual((self.dir / "a.out").stat().st_mode & 0o777, 0o750)
        self.assertEqual((self.dir / "main.o").stat().st_mode & 0o777, 0o640)

    def test_dry_run_makes_nothing(self):
        self.assertEqual(self.made_by("-###", "main.c"), [])


class Options(DriverCase):
    def test_response_files(self):
        self.write("inner", "\ufeff-DB='x  y'\r\n-DC=\\\"z\\\"\r\n")
        self.write("outer", '"-DA=1 2" @inner')
        self.assertEqual(self.expansion("A B C", "@outer"), '1 2 x y "z"')
        self.refused(support.CC, "@" + self.write("loop", "@loop"), mention="name itself")

    def test_macros_apply_in_order(self):
        self.assertEqual(self.expansion("A B C", "-DA", "-D", "B=2", "-UA", "-Wp,-DC=3"), "A 2 3")
        self.assertEqual(self.expansion("_REENTRANT", "-pthread"), "1")

    def test_options_reach_the_predefined_macros(self):
        for words, macro, value in (
                ("", "__STDC_VERSION__", "201710L"), ("-std=c99", "__STDC_VERSION__", "199901L"),
                ("--std=iso9899:2011", "__STDC_VERSION__", "201112L"),
                ("-ansi", "__STRICT_ANSI__", "1"), ("-std=gnu89", "__GNUC_GNU_INLINE__", "1"),
                ("-O", "__OPTIMIZE__", "1"), ("-O2 -O0", "__OPTIMIZE__", None),
                ("-Os", "__OPTIMIZE_SIZE__", "1"), ("-Ofast", "__FAST_MATH__", "1"),
                ("-ffast-math -fno-finite-math-only", "__FAST_MATH__", None),
                ("", "__PIE__", "2"), ("-fPIC", "__PIE__", None), ("-fno-pie", "__PIC__", None),
                ("-funsigned-char", "__CHAR_UNSIGNED__", "1"),
                ("-fno-signed-char", "__CHAR_UNSIGNED__", "1"),
                ("-ffreestanding", "__STDC_HOSTED__", "0"), ("-mavx2", "__SSE4_2__", "1"),
                ("-mpclmul", "__PCLMUL__", "1"), ("-march=haswell -mno-bmi2", "__BMI2__", None),
                ("-fstack-protector-strong", "__SSP_STRONG__", "3")):
            with self.subTest(words=words):
                self.assertEqual(self.expansion(macro, *words.split()), value or macro)

    def test_harmless_options_are_taken(self):
        self.cc("-c", "main.c", "-Werror", *"""-g -g3 -ggdb3 -gdwarf-4 -pipe -flto=auto -m64
            -funroll-loops -fno-tree-vectorize -fno-sanitize=all -mtune=generic -Wno-no-such-thing
            --param ssp-buffer-size=4 -fdiagnostics-color=never -fno-semantic-interposition
            -ffile-prefix-map=/a=. -fexceptions -fno-strict-overflow -fno-builtin-memcpy
            -mcmodel=small -fjump-tables""".split())

    def test_a_switch_can_do_without_a_jump_table(self):
        cases = "".join(f"case {i}: return f{i}();" for i in range(9))
        functions = "".join(f"int f{i}(void);" for i in range(9))
        self.write("switch.c", f"{functions} int pick(int i) {{ switch (i) {{ {cases} }} }}")
        for level in ("-O0", "-O2"):
            for option in ("-fjump-tables", "-fno-jump-tables"):
                text = self.cc("--target=x86_64", level, option, "-S", "switch.c", "-o-").stdout
                self.assertEqual("*%r" in text, option == "-fjump-tables")

    def test_options_that_vitro_lacks_are_refused_by_name(self):
        for option in ("-fsanitize=address", "-fopenmp", "-ftrapv", "--coverage", "-pg", "-mx32",
                       "-mavx512f", "-mcmodel=large", "-ftrivial-auto-var-init=zero",
                       "-fno-signed-bitfields", "-I-"):
            self.refused(support.CC, "-c", "main.c", option, mention=f"not support.*'{option}'")

    def test_mistakes(self):
        for words, mention in (
                ("", "no input files"), ("main.c -o", "missing argument to '-o'"),
                ("-c main.c -fwarpv", "did you mean '-fwrapv'"),
                ("-c main.c -Wunsued", "did you mean '-Wunused'"),
                ("-c main.c -std=c98", "-std=c98"), ("-c main.c -Ox", "-Ox"),
                ("-c main.c -x fortran", "language 'fortran'"),
                ("-c main.c -Wa,--nonsense", "--nonsense"), ("-c x.cpp", r"x\.cpp: Vitro takes C"),
                ("-c main.c -fpack-struct=3", "power of two"),
                ("-c main.c lib/helper.c -o x.o", "multiple files"),
                ("-c main.c lib/../main.c", r"both be written to 'main\.o'")):
            with self.subTest(words=words):
                self.refused(support.CC, *words.split(), mention=mention)

    def test_an_unused_object_gets_a_warning(self):
        self.cc("-c", "main.c")
        self.assertIn("linker input file unused", self.cc("-c", "main.o", "-Werror").stderr)


class Folders(DriverCase):
    def test_header_search_order(self):
        order = ["quote", "user", "cpath", "system", "environment", "root/usr/include", "after"]
        for folder in order:
            more = "" if folder == "after" else "#include_next <h.h>\n"
            self.write(f"{folder}/h.h", f"{folder}\n{more}")
        found = self.expansion('#include "h.h"', "-idirafter", "after", "--sysroot=root",
                               "-isystem", "system", "-Iuser", "-iquote", "quote",
                               env={"CPATH": "cpath", "C_INCLUDE_PATH": "environment"})
        self.assertEqual(found.split(), order)

    def test_nostdinc(self):
        self.refused(support.CC, "-E", "-nostdinc", "-", input="#include <stddef.h>",
                     mention=r"stddef\.h")

    def test_library_path(self):
        self.cc("-c", "lib/helper.c")
        self.command("ar", "rcs", "lib/libhelper.a", "helper.o")
        self.cc("main.c", "-l", "helper", env={"LIBRARY_PATH": "nowhere:lib"})
        self.command("./a.out")

    def test_a_root_without_a_c_library_is_named(self):
        self.refused(support.CC, "--sysroot", "lib", "main.c", mention="--sysroot=lib",
                     env={"LIBRARY_PATH": ""})

    def test_a_moved_tree_works_with_an_empty_path(self):
        home = self.dir / "new home"
        shutil.copytree(support.BUILD / "lib", home / "lib")
        (home / "bin").mkdir()
        (self.dir / "cc").symlink_to(shutil.copy(support.CC, home / "bin"))
        self.command("./cc", "-M", "-MF", "rule", self.write("hello.c", HELLO), env={"PATH": ""})
        self.assertIn("new\\ home/lib/vitro/x86_64/include/stddef.h", self.read("rule"))
        result = self.command("./cc", "-v", "hello.c", "-lgcc", "-latomic", "-lgcc_s", "-lgcc_eh",
                              env={"PATH": "", "LIBRARY_PATH": ""})
        self.assertNotIn("/gcc/", result.stderr)
        self.assertNotIn(str(support.BUILD), result.stderr)
        self.assertEqual(self.command("./a.out").stdout, "hello\n")


class Rules(DriverCase):
    """Each command must give the same files, with the same rules in them, as it does with gcc."""

    def check(self, line):
        self.write("a b.h", "")
        self.write("inc/$#.h", "#include <stdio.h>\n")
        self.write("lib/use.c", '#include "../a b.h"\n#include <$#.h>\nint main(void) {}\n')
        self.write("lost.c", '#include "made/later.h"\n')
        results = []
        for compiler in ("gcc", support.CC):
            printed = self.command(compiler, "-I./inc", *shlex.split(line)).stdout
            rules = {"": printed}
            for path in self.dir.rglob("*.d"):
                rules[str(path.relative_to(self.dir))] = path.read_text()
                path.unlink()
            results.append({name: text.replace("\\\n", "").split() for name, text in rules.items()})
        self.assertEqual(results[1], results[0])

    def test_system_headers_are_listed_on_request(self):
        self.assertIn("/usr/include/stdio.h", self.cc("-M", self.write("h.c", HELLO)).stdout)


support.add_cases(Rules, Rules.check, {
    "to_standard_output": "-MM lib/use.c main.c",
    "to_output": "-MM lib/use.c -o out.d",
    "beside_source_name": "-MMD -c lib/use.c main.c",
    "beside_output": "-MMD -MP -c lib/use.c -o 'lib/x y.o'",
    "named": "-MMD -MF named.d -MT '$(A)' -MQ '$(B)' -c lib/use.c",
    "while_linking": "-MMD lib/use.c -o program",
    "while_preprocessing": "-MMD -E lib/use.c -o out.i",
    "through_wp": "-Wp,-MMD,kernel.d -c lib/use.c",
    "missing_header": "-MM -MG lost.c",
})


class Probes(DriverCase):
    def test_short_answers(self):
        for option, answer in (("-dumpmachine", "x86_64-linux-gnu"), ("-dumpversion", "12"),
                               ("-dumpfullversion", "12.2.0"), ("-print-sysroot", ""),
                               ("-print-multiarch", "x86_64-linux-gnu"),
                               ("-print-multi-os-directory", "../lib"),
                               ("-print-prog-name=ld", str(support.LD)),
                               ("-print-prog-name=nm", "nm"), ("-print-file-name=none", "none"),
                               ("-print-file-name=include",
                                f"{support.BUILD}/lib/vitro/x86_64/include")):
            for word in (option, "-" + option):
                self.assertEqual(self.cc(word).stdout.strip(), answer)

    def test_files_that_are_found(self):
        for option in ("-print-file-name=libc.so", "-print-libgcc-file-name"):
            self.assertTrue(os.path.isfile(self.cc(option).stdout.strip()))
        self.assertRegex(self.cc("-print-search-dirs").stdout, "(?m)^libraries: =.*/usr/lib/:")

    def test_words_that_build_systems_look_for(self):
        self.assertIn("not a product of the Free Software Foundation", self.cc("--version").stdout)
        self.assertIn("gcc", self.cc("-v").stderr)
        self.assertIn("GNU", self.cc("-Wl,--version").stdout)
        self.assertIn("#include <...> search starts here:", self.cc("-xc", "-E", "-v", "-").stderr)
        self.assertRegex(self.cc("-###", "main.c").stderr, r"(?m)^ \S*vitro-ld .* -L/usr/lib ")
