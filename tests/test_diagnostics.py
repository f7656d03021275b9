"""How diagnostics look, and the options that control them."""

import support

UNDEFINED = "#if UNSET\n#endif\n"


class Case(support.TestCase):
    def messages(self, source, *flags, status=None):
        return self.cc("-E", *flags, self.write("main.c", source), status=status).stderr


class Layout(Case):
    def test_caret_allows_for_tabs_and_wide_characters(self):
        self.assertEqual(self.messages("#if\t/* é漢 */ UNSET\n#endif", "-Wundef"),
                         'main.c:1:19: warning: "UNSET" is not defined, evaluates to 0 [-Wundef]\n'
                         "    1 | #if     /* é漢 */ UNSET\n"
                         "      |                   ^~~~~\n")

    def test_controls_never_reach_the_terminal(self):
        text = self.messages(b'#error "\x1b[2J \xff \xe2\x80\xae"\r\n')
        self.assertEqual(text.count('"<1b>[2J <ff> <U+202E>"\n'), 2)

    def test_a_long_line_is_cut_around_the_caret(self):
        lines = self.messages(f"#if {'0 + ' * 9000}UNSET{' + 0' * 9000}\n#endif", "-Wundef")
        _, source, caret = lines.splitlines()
        self.assertIn("main.c:1:36005:", lines)
        self.assertLess(len(source), 400)
        self.assertEqual(source.index("UNSET"), caret.index("^"))

    def test_trails(self):
        self.write("a.h", '\n#include "b.h"')
        self.write("b.h", "#define INNER 1 / 0\n#define OUTER INNER\n#if OUTER\n#endif")
        self.assertEqual(self.messages('#include "a.h"', "-fno-diagnostics-show-caret"),
                         "In file included from a.h:2,\n"
                         "                 from main.c:1:\n"
                         "b.h:3:5: error: division by zero in #if\n"
                         "b.h:2:15: note: expanded from macro 'OUTER'\n"
                         "b.h:1:17: note: expanded from macro 'INNER'\n")

    def test_a_long_macro_trail_keeps_its_ends(self):
        source = "".join(f"#define M{i} M{i + 1}\n" for i in range(50)) + "#if M0\n#endif"
        text = self.messages(source, "-Wundef")
        self.assertEqual(text.count("note:"), 8)
        self.assertIn("'M3', then through 42 more", text)
        self.assertIn("'M49'", text)

    def test_an_argument_used_twice_is_blamed_once(self):
        text = self.messages("#define TWICE(a) a + a\n#if TWICE(UNSET)\n#endif", "-Wundef")
        self.assertEqual(text.count("warning:"), 1)

    def test_color(self):
        self.assertNotIn("\x1b", self.messages("#error x"))
        self.assertIn("\x1b[01;31merror: ", self.messages("#error x", "-fdiagnostics-color=always"))


class Options(Case):
    def check_outcome(self, case):
        flags, source, expected = case
        text = self.messages(source, *flags.split(), status=int(expected == "error"))
        self.assertEqual([word for word in ("warning", "error") if f" {word}: " in text],
                         [expected] if expected else [])

    def test_unknown_names(self):
        self.assertIn("-Wundef", self.messages("", "-Wundfe", status=1))
        self.messages("", "-Werror=nonsense", status=1)
        self.assertEqual(self.messages("", "-Wno-nonsense", "-Wlogical-op", "-Wstack-usage=99",
                                       "-Wformat=2", "-W", status=0), "")

    def test_limits_on_errors(self):
        source = "#error a\n#error b\n#error c\n"
        for flags, count in (([], 3), (["-fmax-errors=2"], 2), (["-Wfatal-errors"], 1)):
            self.assertEqual(self.messages(source, *flags, status=1).count(" error: "), count)

    def test_system_headers_are_silent(self):
        self.write("system/s.h", UNDEFINED + "#define HIDDEN UNSET\n")
        source = "#include <s.h>\n#if HIDDEN\n#endif"
        flags = ["-Wundef", "-isystem", "system"]
        self.assertEqual(self.messages(source, *flags), "")
        self.assertEqual(self.messages(source, *flags, "-Wsystem-headers").count("warning"), 2)

    def test_errors_come_in_the_order_of_the_text(self):
        source = "int a = ;\nint b, c;\nint d @;\nint e = ;\nint f, g;\n#error last\n"
        self.write("main.c", source)
        result = self.cc("-c", "-fno-diagnostics-show-caret", "main.c", status=1)
        self.assertEqual([line.split(":")[1] for line in result.stderr.splitlines()],
                         ["1", "3", "4", "6"])


def pragma(words):
    return f"#pragma GCC diagnostic {words}\n"


NESTED_COMMENT = "/* /* */"
EXTRA_TOKENS = "#undef A B"
support.add_cases(Options, Options.check_outcome, {
    "off by default": ("-Wall", UNDEFINED, ""),
    "group": ("-Wall", NESTED_COMMENT, "warning"),
    "comment that swallows a line": ("-Wall", "// C:\\\nint x;", "warning"),
    "missing folder": ("-Wmissing-include-dirs -Iabsent", "", "warning"),
    "named variadic": ("-pedantic", "#define F(a...)", "warning"),
    "named variadic allowed": ("-pedantic -Wno-variadic-macros", "#define F(a...)", ""),
    "name beats a later group": ("-Wno-comment -Wall", NESTED_COMMENT, ""),
    "last wins": ("-Wno-undef -Wundef", UNDEFINED, "warning"),
    "all errors": ("-Wundef -Werror", UNDEFINED, "error"),
    "one error": ("-Werror=undef", UNDEFINED, "error"),
    "group of errors": ("-Werror=all", NESTED_COMMENT, "error"),
    "all errors but one": ("-Wno-error=undef -Wundef -Werror", UNDEFINED, "warning"),
    "no-error does not enable": ("-Wno-error=undef", UNDEFINED, ""),
    "silence": ("-w -Werror=undef", UNDEFINED, ""),
    "required by the standard": ("", EXTRA_TOKENS, "warning"),
    "pedantic errors": ("-pedantic-errors", EXTRA_TOKENS, "error"),
    "pragma enables": ("", pragma('error "-Wundef"') + UNDEFINED, "error"),
    "pragma beats -Werror": ("-Werror", pragma('warning "-Wundef"') + UNDEFINED, "warning"),
    "pragma ignores": ("-Wundef", pragma('ignored "-Wundef"') + UNDEFINED, ""),
    "pop restores": ("-Wundef", pragma("push") + pragma('ignored "-Wundef"') + pragma("pop")
                     + UNDEFINED, "warning"),
})
