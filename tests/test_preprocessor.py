"""The preprocessor, through -E.

In the files of tests/pp, the comments that start with "=>" together spell the expected tokens.
"""

import random
import re
import resource
import unittest

import macro_programs
import support
from macro_programs import tokens


class Case(support.TestCase):
    def expand(self, source, *flags, **options):
        """The tokens that the source gives, with a space between each two."""
        result = self.cc("-E", "-P", *flags, self.write("main.c", source), **options)
        return " ".join(tokens(result.stdout))

    def fails(self, source, mention, *flags, **options):
        return self.refused(support.CC, "-E", *flags, self.write("main.c", source),
                            mention=mention, **options)


class Examples(Case):
    def check(self, path):
        source = path.read_text()
        expected = re.findall(r"(?m)(?:// => (.*)$|/\* => (.*) \*/$)", source)
        result = self.cc("-E", "-P", *support.directive(source, "flags"), path)
        self.assertEqual(tokens(result.stdout), tokens("\n".join(map("".join, expected))))


support.add_cases(Examples, Examples.check, support.files_in("pp", "*.[cS]"))


class AgainstGcc(Case):
    def test_random_macros(self):
        """Spaces inside strings are left out: beside an empty argument they are unspecified."""
        compared = 0
        for seed in range(120):
            self.write("main.c", macro_programs.program(random.Random(seed)))
            theirs = self.command("gcc", "-E", "-P", "main.c", status=None)
            ours = self.cc("-E", "-P", "main.c", status=theirs.returncode)
            if theirs.returncode == 0:
                compared += 1
                self.assertEqual([token.replace(" ", "") for token in tokens(ours.stdout)],
                                 [token.replace(" ", "") for token in tokens(theirs.stdout)], seed)
        self.assertGreater(compared, 50)

    def test_random_conditions(self):
        rng = random.Random(1)
        operators = "+ - * & | ^ < > <= >= == != && ||".split()

        def expression(depth):
            if depth == 0:
                return rng.choice(["0", "1", "3", "7u", "-5", "~0u", "0x7fffffffffffffff", "'a'"])
            a, b, c = (expression(rng.randrange(depth)) for _ in range(3))
            return rng.choice([f"{a} {rng.choice(operators)} {b}", f"({a} ? {b} : {c})", f"!({a})",
                               f"-({a})", f"({a}) / (({b}) | 1)", f"({a}) % (({b}) | 1)",
                               f"(({a}) << (({b}) & 63))", f"(({a}) >> (({b}) & 63))"])

        source = "".join(f"#if ({expression(4)}) {test}\nyes{i}\n#endif\n"
                         for i in range(400) for test in ("< 0", "& 1"))
        self.assertEqual(self.expand(source, "-w").split(),
                         self.command("gcc", "-w", "-E", "-P", "main.c").stdout.split())

    def test_system_headers(self):
        """With gcc's own headers on both sides, so that only the preprocessors differ."""
        folder = self.command("gcc", "-print-file-name=include").stdout.strip()
        names = "stdio stdlib string stdint limits math signal pthread sys/socket sys/stat wchar"
        source = "".join(f"#include <{name}.h>\n" for name in names.split())
        flags = ["-D_GNU_SOURCE", "-O2", "-isystem", folder, "-nostdinc",
                 "-isystem", "/usr/include/x86_64-linux-gnu", "-isystem", "/usr/include"]
        self.assertEqual(self.expand(source, *flags).split(),
                         " ".join(tokens(self.command("gcc", "-E", "-P", *flags,
                                                      "main.c").stdout)).split())

    def check_predefined(self, flags):
        lacking = re.compile("__(DEC[0-9_]|DECIMAL_BID|FLT16|SEG_|ATOMIC_HLE|HAVE_SPECULATION)")
        own = re.compile("__(VITRO|VERSION__|STDC_EMBED|BITINT_MAXWIDTH)")
        ours, theirs = (set(self.command(compiler, "-dM", "-E", *flags.split(), "-").stdout
                            .splitlines()) for compiler in (support.CC, "gcc"))
        self.assertEqual({line for line in ours if not own.search(line)},
                         {line for line in theirs if not own.search(line)
                          and not lacking.search(line)})


support.add_cases(AgainstGcc, AgainstGcc.check_predefined, {f"macros {flags}": flags for flags in [
    "", "-O2 -fPIC -pthread", "-Os -fno-pie -std=c89", "-Og -std=c99 -fstack-protector-strong",
    "-O2 -fno-inline -ffast-math -std=gnu11", "-funsigned-char -fshort-wchar -ffreestanding",
    "-msse4.2 -mbmi2", "-undef"]})


class Includes(Case):
    def test_search_order(self):
        for folder in (".", "quote", "user", "system", "after"):
            self.write(f"{folder}/h.h", f"{folder}\n#if __has_include_next(<h.h>)\n"
                                        "#include_next <h.h>\n#endif\n")
        flags = "-idirafter after -isystem system -Iuser -iquote quote".split()
        self.assertEqual(self.expand('#include "h.h"', *flags), ". quote user system after")
        self.assertEqual(self.expand("#include <h.h>", *flags), "user system after")
        self.assertEqual(self.expand("#include <h.h>", "-I./system/", "-Iuser", *flags),
                         "user system after")

    def test_quotes_look_beside_the_includer(self):
        self.write("sub/a.h", '#include "b.h"\n__FILE__')
        self.write("sub/b.h", "near __INCLUDE_LEVEL__ __BASE_FILE__")
        self.write("b.h", "far")
        self.assertEqual(self.expand('#include "sub/a.h"'), 'near 2 "main.c" "sub/a.h"')

    def test_names(self):
        self.write("it's/linux.h", "odd")
        self.write("sub/b.h", "computed")
        self.write("-", "dash")
        source = '#include <it\'s//linux.h>\n#define H(x) <sub/x.h>\n#include H(b)\n#include "-"'
        self.assertEqual(self.expand(source, "-I."), "odd computed dash")

    def test_only_true_guards_skip_a_file(self):
        for text, expected in {"/**/\n#if !defined(G)\n#define G\nx\n#endif // G\n": "x",
                               "#ifndef G\n#define G\nx\n#endif\ny": "x y y",
                               "y\n#ifndef G\n#define G\nx\n#endif": "y x y",
                               "#ifndef G\n#define G\nx\n#else\ny\n#endif": "x y",
                               "#if !defined G || 1\n#define G\nx\n#endif": "x x",
                               "#ifndef G\nx\n#endif": "x x"}.items():
            self.write("h.h", text)
            self.assertEqual(self.expand('#include "h.h"\n' * 2), expected, text)

    def test_once_knows_a_file_by_any_name(self):
        self.write("sub/h.h", "#pragma once\nx")
        (self.dir / "link.h").symlink_to("sub/h.h")
        source = '#include "sub/h.h"\n#include "sub/../sub/h.h"\n#include "link.h"'
        self.assertEqual(self.expand(source), "x")

    def test_command_line(self):
        self.write("first.h", "A M")
        self.write("macros.h", "#define M 5\ndropped")
        flags = ["-DA", "-DB=2 3", "-DF(x)=-x", "-DC", "-UC", "-DE=", "-DS=\\", "-DT=4\n#error",
                 "-include", "first.h", "-imacros", "macros.h"]
        self.assertEqual(self.expand("B F(1) C E T", *flags), "1 5 2 3 - 1 C 4")

    def test_reproducible_macros(self):
        self.write("src/h.h", "__FILE__")
        self.assertEqual(
            self.expand('#include "src/h.h"\n__DATE__ __TIME__', "-fmacro-prefix-map=src=/new",
                        env={"SOURCE_DATE_EPOCH": "86461", "TZ": "EST5"}),
            '"/new/h.h" "Jan  2 1970" "00:01:01"')
        self.fails("__DATE__", "SOURCE_DATE_EPOCH", env={"SOURCE_DATE_EPOCH": "soon"})

    def test_missing_headers(self):
        self.write("util.h", "")
        self.fails("#include <stdoi.h>", r"main\.c:1:10: fatal error: .*did you mean 'stdio\.h'")
        self.fails("#include <sys/Types.h>", r"did you mean 'sys/types\.h'")
        self.fails("#include <util.h>", r'did you mean "util\.h", with quotes')
        self.fails("#include <qqqqqq.h>", r"qqqqqq\.h: No such file or directory\n")

    def test_embedding_a_large_file(self):
        data = bytes(range(256)) * 20
        self.write("data", data)
        self.assertEqual(self.expand('#embed "data" suffix(;)\nx'),
                         " , ".join(map(str, data)) + " ; x")


class Output(Case):
    def test_line_markers(self):
        self.write("system/s.h", "#define NIL 0\nint s;\n")
        source = ("int a;\n\n  int b;\n#include <s.h>\nint c = NIL;" + "\n" * 20 +
                  'int d; _Pragma("x") int e;\n')
        text = self.cc("-E", "-isystem", "system", self.write("main.c", source)).stdout
        self.assertTrue(text.startswith('# 0 "main.c"\n# 0 "<built-in>"\n# 0 "<command-line>"\n'))
        self.assertEqual(text[text.index('# 1 "main.c"'):].splitlines(), [
            '# 1 "main.c"', "int a;", "", "  int b;", '# 1 "system/s.h" 1 3 4', "", "int s;",
            '# 5 "main.c" 2', "int c =", '# 5 "main.c" 3 4', "0", '# 5 "main.c"', ";",
            '# 25 "main.c"', "int d;", '# 25 "main.c"', "#pragma x", '# 25 "main.c"',
            " " * 20 + "int e;"])

    def test_paths_are_escaped(self):
        text = self.cc("-E", self.write('a"\\\né.c', "x")).stdout
        self.assertIn('# 1 "a\\"\\\\\\012é.c"\n', text)

    def test_a_macro_call_stays_on_one_line_of_assembly(self):
        self.write("a.S", "#define M(a, b) mov a, b\nM(x,\n y) ; nop\nret\n")
        self.assertIn("\nmov x, y ; nop\n\nret\n", self.cc("-E", "a.S").stdout)

    def test_comments_and_definitions(self):
        self.write("main.c",
                   "#define F( a , ... )  a  /* c */ +1\nx /* one\ntwo */ y // z\n#undef F")
        self.assertIn("x /* one\ntwo */ y // z\n", self.cc("-E", "-C", "main.c").stdout)
        self.assertRegex(self.cc("-E", "-P", "-dD", "main.c").stdout,
                         r"#define F\(a,\.\.\.\) a \+1\nx y\n#undef F\n$")

    def test_header_tree(self):
        self.write("a.h", '#include "b.h"')
        self.write("b.h", "")
        self.assertEqual(self.cc("-E", "-H", self.write("main.c", '#include "a.h"')).stderr,
                         ". a.h\n.. b.h\n")

    def test_output_compiles_with_the_original_places(self):
        self.write("h.h", "\nint x = ;\n")
        self.write("main.c", '\n\n#include "h.h"\nint linux;')
        self.cc("-E", "main.c", "-Ulinux", "-o", "m.i")
        result = self.refused(support.CC, "-c", "m.i",
                              mention=r"^In file included from main\.c:3:\nh\.h:2:9: error")
        self.assertEqual(result.stderr.count("error"), 1)


class Forms(Case):
    SOURCE = b'#define A \\\n 1 // c\n#if 0\n#else\nA "x\\\ny" __LINE__ /* \xe9 */\n#endif\n'

    def test_ways_of_saving_a_file(self):
        for source in (self.SOURCE.replace(b"\n", b"\r\n"), self.SOURCE.replace(b"\n", b"\r"),
                       b"\xef\xbb\xbf" + self.SOURCE, self.SOURCE.rstrip(),
                       self.SOURCE.replace(b"\\\n", b"\\ \t\n")):
            self.assertEqual(self.expand(source), '1 "xy" 6', source)

    def test_utf16(self):
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.fails("int x;".encode(encoding), r"main\.c:1:1: fatal error: .*UTF-16")

    def test_a_file_cut_anywhere(self):
        source = self.SOURCE + b"#define F(a, ...) #a __VA_OPT__(a##a)\nF('\\'', R\"(r)\") \\u00e9"
        for length in range(len(source)):
            result = self.cc("-E", self.write("main.c", source[:length]), status=None)
            self.assertEqual(result.returncode, "error" in result.stderr, source[:length])


class Limits(Case):
    def test_include_depth(self):
        source = "#if __INCLUDE_LEVEL__ < DEPTH\n#include __FILE__\n#else\nend\n#endif"
        self.assertEqual(self.expand(source, "-DDEPTH=200"), "end")
        self.fails(source, r"main\.c:2:\d+: fatal error: .* 200", "-DDEPTH=201")

    def test_argument_depth(self):
        def source(depth):
            return "#define F(a) a\n#define X 1\n" + "F(" * depth + "X" + ")" * depth
        self.assertEqual(self.expand(source(1024)), "1")
        self.fails(source(1025), r"main\.c:3:1: fatal error: .* 1024")

    def test_absurd_argument_depth_takes_little_memory(self):
        self.fails("#define F(a) a\n" + "F(" * 100000 + "x" + ")" * 100000,
                   r"main\.c:2:1: fatal error: .* limit", preexec_fn=support.little_memory(1 << 30))

    def test_expression_depth(self):
        for left, right in (("(", ")"), ("+ ", ""), ("0 ? 0 : ", "")):
            def source(depth):
                return f"#if {left * depth}1{right * depth}\nx\n#endif"
            self.assertEqual(self.expand(source(4096)), "x")
            self.fails(source(4097), r"main\.c:1:\d+: fatal error: .* 4096")

    def test_expansion_steps(self):
        source = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(30)) + "#define M0\n"
        self.assertEqual(self.expand(source + "M21 M21 x"), "x")
        self.fails(source + "M23", r"main\.c:32:1: fatal error: .* steps")

    def test_token_length(self):
        self.assertEqual(self.expand("#define F(a) x\nF(" + "v" * 2**24 + ")"), "x")
        self.fails("v" * (2**24 + 1), r"main\.c:1:1: fatal error: .* 16 MB")
        self.fails("#define C(a) a##a\n#define D(a) C(a)\n" + "D(" * 40 + "v" + ")" * 40, "16 MB")

    @unittest.skipIf(support.SANITIZED, "takes a gigabyte even without")
    def test_more_names_than_a_token_has_bits_for(self):
        """Each level of N pastes one more digit on, and N0 swallows the finished name."""
        source = "#define N0(x)\n"
        for level in range(1, 7):
            calls = " ".join(f"N{level - 1}(x##{digit})" for digit in range(10))
            source += f"#define N{level}(x) {calls}\n"
        source += "".join(f"N5(n{i}_)\n" for i in range(85))
        source += """
            typedef int late_type;
            struct late_tag { late_type late_member; };
            static late_type late_self = 40;
            #define late_self (late_self + 1)
            #define LATE(late_parameter) late_parameter + 1
            int main(void) {
              struct late_tag late_local = {LATE(LATE(late_self))};
              goto late_label;
            late_label:
              return late_local.late_member;
            }"""
        self.cc(self.write("main.c", source), "-o", "main")
        self.command("./main", status=43)

    def test_literals_of_very_many_macros(self):
        source = "".join(f"#define M{i}(x) x 0x{i} x##'{i}'\n" for i in range(70000))
        self.assertEqual(self.expand(source + "M0() M69999(L)"), "0x0 '0' L 0x69999 L'69999'")

    def test_chains_need_no_stack(self):
        count = 50000
        source = "".join(f"#define M{i} M{i + 1}\n" for i in range(count))
        source += "#if 1\n" * count + "#if 0" + " + 1" * count + "\nM0\n" + "#endif\n" * (count + 1)
        self.assertEqual(self.expand(source, preexec_fn=support.limited(resource.RLIMIT_CPU, 20)),
                         f"M{count}")
