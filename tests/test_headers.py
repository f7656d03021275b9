"""The compiler's own headers, against gcc's."""

import re
from pathlib import Path

import support

LIMIT_HEADERS = ["float.h", "limits.h", "stdint.h", "stdatomic.h"]
X86_HEADERS = ["cpuid.h", "xmmintrin.h", "immintrin.h"]
CONSTANT = re.compile(r"(?m)^#define ([A-Z]\w+|bit_\w+|_(?:MM|CMP|SIDD)_\w+) \S")

# Decimal and 16-bit floating types, AVX-512, and macros that are not numbers.
NOT_COMPARED = re.compile(r"DEC\d|DEC_|FLT16|_MM_CMPINT|_MM_GET|_INIT$|^NULL$|^FD_|^WCOREFLAG")

PRINTER = r"""
int printf(const char *, ...);
#define SHOW(name) printf(#name " %d %d %d %La\n", (int)sizeof(name), \
  __builtin_classify_type(name), (name) * 0 - 1 < 0, (long double)(name));
"""

MODES = {
    "c89": ["-std=c89"],
    "gnu17": ["-D_GNU_SOURCE"],
    "c2x": ["-std=c2x", "-D__STDC_WANT_IEC_60559_TYPES_EXT__"],
    "freestanding": ["-ffreestanding", "-std=c2x"],
}


def includes(names):
    return "".join(f"#include <{name}>\n" for name in names)


class Headers(support.TestCase):
    def check_constants(self, case):
        """Every constant that gcc's headers define has the same type and value in ours."""
        self.target, flags = case
        head = includes(LIMIT_HEADERS + X86_HEADERS * (self.target != support.AARCH64))
        macros = self.gcc(*flags, "-dM", "-E", "-", input=head).stdout
        names = sorted(name for name in CONSTANT.findall(macros) if not NOT_COMPARED.search(name))
        self.assertIn("INT_MAX", names)
        shows = "".join(f"SHOW({name})\n" for name in names)
        source = f"{head}{PRINTER}int main(void) {{\n{shows}return 0;\n}}\n"
        self.gcc(*flags, self.write("oracle.c", source), "-o", "oracle")
        expected = set(self.run_program("./oracle").stdout.splitlines())
        self.assertEqual(set(self.output_of(source, *flags).splitlines()), expected)

    def check_each_stands_alone(self):
        folder = Path(self.cc("-print-file-name=include").stdout.strip())
        self.assertEqual((folder / "cpuid.h").exists(), self.target != support.AARCH64)
        for header in sorted(folder.glob("[a-z]*.h")):
            source = includes([header.name] * 2) + "int declared;\n"
            for standard in "-std=c89", "-std=c2x":
                self.cc(standard, "-pedantic", "-Wall", "-Wextra", "-Werror",
                        "-fsyntax-only", "-xc", "-", input=source)

    def test_libc_gets_only_what_it_asks_for(self):
        self.assertEqual(self.output_of(r"""
            #include <stdio.h>
            int ptrdiff_t, wchar_t, offsetof, max_align_t;
            #ifdef va_start
            #error
            #endif
            int main(void) { printf("%zu", sizeof(size_t)); }
            """), "8")

    def test_the_rest_comes_when_asked_later(self):
        self.assertEqual(self.output_of(r"""
            #include <stdio.h>
            #include <stdarg.h>
            #include <stddef.h>
            struct pair { char c; max_align_t most; };
            int main(void) {
              printf("%zu %zu %zu", offsetof(struct pair, most), sizeof(max_align_t),
                     sizeof(va_list));
            }
            """), "16 32 24")

    def test_c23_additions(self):
        self.assertEqual(self.output_of(r"""
            #include <stdarg.h>
            #include <stdckdint.h>
            #include <stddef.h>
            #include <stdio.h>
            static int first(...) {
              va_list list;
              va_start(list);
              int value = va_arg(list, int);
              va_end(list);
              if (!value) unreachable();
              return value;
            }
            int main(void) {
              nullptr_t none = nullptr;
              signed char sum;
              bool wrapped = ckd_add(&sum, 100, 100);
              printf("%d %d %d %d", first(7), wrapped, sum, !none);
            }
            """, "-std=c2x"), "7 1 -56 1")


support.add_target_cases(Headers, Headers.check_each_stands_alone)
support.add_cases(Headers, Headers.check_constants, {
    **{name: (support.X86_64, flags) for name, flags in MODES.items()},
    **{target.name: (target, MODES["c2x"]) for target in (support.I386, support.AARCH64)}})
