"""Choosing a target, finding its C library, and the facts in which targets differ."""

import re

import call_pairs
import support

HELLO = '#include <stdio.h>\nint main(void) { printf("%zu %.1Lf", sizeof(long), 2.5L); }\n'
NAMES = {"x86_64": "x86_64-linux-gnu", "amd64": "x86_64-linux-gnu", "i386": "i686-linux-gnu",
         "i686-pc-linux-gnu": "i686-linux-gnu", "arm64": "aarch64-linux-gnu",
         "aarch64-unknown-linux-gnu": "aarch64-linux-gnu"}

# Types and extensions that Vitro lacks, and the compiler's own name.
OTHER_MACROS = re.compile(r"__(DEC[\d_]|DECIMAL_B|FLT16|ATOMIC_HLE|SEG_|ARM_FP16|VERSION|HAVE_SP)")

THREADS = r"""
#include <pthread.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
static _Thread_local long long count = 40;
static void *work(void *step) { return (void *)(size_t)((count += (size_t)step) / 2); }
int main(void) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, NULL, work, (void *)2);
  pthread_join(thread, &result);
#ifndef __GLIBC__
  printf("%zu", (size_t)result);
#endif
}
"""

CONVENTIONS = r"""
#include <pthread.h>
#include <stdio.h>
#define STDCALL __attribute__((stdcall))
static int STDCALL subtract(int a, int b) { return a - b; }
static int(STDCALL *choose(int unused))(int, int) { return subtract; }
static int(STDCALL *volatile table[])(int, int) = {subtract};
typedef int Pair(int, int) __attribute__((regparm(2)));
Pair divide;
int __attribute__((regparm(2))) divide(int a, int b) { return a / b; }
static void say(void *text) { printf("%s", (char *)text); }
int main(void) {
  Pair *volatile pointer = divide;
  printf("%d %d %d ", choose(0)(5, 3), table[0](9, 2), pointer(12, 4));
  pthread_cleanup_push(say, "left");
  pthread_exit(NULL);
  pthread_cleanup_pop(0);
}
"""


def layout_program(target):
    """Prints the size and alignments of random types, and where each of their leaves lies."""
    generator = call_pairs.Generator(1, target.name)
    blocks = []
    for kind in [generator.type() for _ in range(300)]:
        name = kind.name
        sets = "".join(f"{text.replace('@', 'x')} = -1;" for text, leaf, _ in kind.leaves
                       if leaf != "long double")
        blocks.append(f"{{ static {name} x; {sets} show(&x, sizeof x, _Alignof({name}),"
                      f" __alignof__({name}), _Alignof(_Atomic({name}))); }}")
    return "\n".join([call_pairs.PRELUDE, *generator.declarations, r"""
        static void show(void *bytes, int size, int least, int preferred, int atomic) {
          for (int i = 0; i < size; i++) printf("%02x", ((unsigned char *)bytes)[i]);
          printf(" %d %d %d\n", least, preferred, atomic);
        }
        int main(void) {""", *blocks, "}"])


class Choosing(support.TestCase):
    def machine(self, *words):
        return self.command(*words, "-dumpmachine").stdout.strip()

    def test_names(self):
        for name, triple in NAMES.items():
            self.assertEqual(self.machine(support.CC, f"--target={name}"), triple)
            self.assertEqual(self.machine(support.CC.with_name(f"{triple}-vitro-cc")), triple)
        for name in "riscv64", "x86_64-w64-mingw32", "aarch64_be-linux-gnu", "x86_64-linux-gnux32":
            self.refused(support.CC, "--target", name, "-dumpmachine", mention="unknown target")

    def test_word_size(self):
        self.assertEqual(self.machine(support.CC, "-m64", "-m32"), "i686-linux-gnu")
        self.assertEqual(self.machine(support.CC, "-m64", "--target=i386"), "x86_64-linux-gnu")
        self.assertEqual(self.cc("-m32", "-print-multiarch").stdout, "i386-linux-gnu\n")
        self.assertEqual(self.cc("-m32", "-print-multi-os-directory").stdout, "../lib32\n")

    def test_options_belong_to_their_targets(self):
        self.write("main.c", "int main(void) {}")
        for target, taken, refused in (
                ("aarch64", "-mcpu=cortex-a72 -mtune=native -mabi=lp64 -mlittle-endian -ffixed-x18",
                 "-m32 -msse2 -mbig-endian -mabi=ilp32 -mgeneral-regs-only -mstrict-align "
                 "-march=armv8-a+nosimd -march=armv8-a+sve -masm=intel -fcf-protection "
                 "-mbranch-protection=pac-ret+leaf"),
                ("i386", "-msse2 -mfpmath=sse -march=pentium4 -mno-align-double",
                 "-mfpmath=387 -mno-sse2 -mregparm=3 -malign-double -mrtd -mcmodel=small "
                 "-mlittle-endian -freg-struct-return")):
            self.assertEqual(self.cc(*taken.split(), "--target", target, "main.c").stderr, "")
            for option in refused.split():
                self.refused(support.CC, option, "--target", target, "main.c",
                             mention=re.escape(f"'{option}'"))
        self.assertIn("SSE2", self.cc("-m32", "-march=i686", "main.c").stderr)
        self.assertEqual(self.cc("-m32", "-march=i686", "-msse2", "main.c").stderr, "")

    def test_an_inline_definition_may_use_intrinsics_and_reserved_builtins(self):
        self.write("main.c", """#include <emmintrin.h>
            inline __m128i all(short lane) { return _mm_set1_epi16(lane); }
            void flush(char *code) { __clear_cache(code, code + 1); }""")
        self.assertEqual(self.cc("--target=x86_64", "-Wall", "-c", "main.c").stderr, "")

    def test_mmx_vectors_are_warned_of(self):
        self.write("main.c", "typedef int V __attribute__((vector_size(8))); V twice(V);")
        self.assertIn("-Wpsabi", self.cc("-m32", "-c", "main.c").stderr)
        self.assertEqual(self.cc("-c", "main.c").stderr, "")

    def test_what_a_target_lacks_is_refused(self):
        for flag, source, mention in (
                ("-m32", "__int128 x;", "__int128"), ("-m32", "_BitInt(65) x;", "64 bits"),
                ("-m32", "int f(int); int __attribute__((stdcall)) f(int);", "conflicting"),
                ("--target=aarch64", "void f(void) { __builtin_ia32_pause(); }", "ia32_pause")):
            self.refused(support.CC, flag, "-c", self.write("main.c", source), mention=mention)


class Libraries(support.TestCase):
    def root(self, links):
        for name, place in links.items():
            (self.dir / "root" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.dir / "root" / name).symlink_to(place)
        return f"--sysroot={self.dir / 'root'}"

    def check_each_kind_of_program(self):
        expected = "4 2.5" if self.target == support.I386 else "8 2.5"
        for flags in [], ["-fno-pie", "-no-pie"], ["-static"], ["-static-pie"]:
            self.assertEqual(self.output_of(HELLO, *flags), expected)

    def test_a_missing_library_names_its_package(self):
        words = (support.CC, "--target=aarch64-linux-musl")
        self.refused(*words, "-c", self.write("hello.c", HELLO), mention="stdio.h.*musl-dev")
        self.refused(*words, self.write("bare.c", "int main() {}"), mention="package musl-dev")
        self.command(*words, "-c", "bare.c")

    def test_a_root_of_the_wrong_target_is_not_used(self):
        root = self.root({"usr/lib32": "/usr/lib32"})
        self.refused(support.CC, "--target=aarch64", root, self.write("bare.c", "int main() {}"),
                     mention="should hold the C library for aarch64")

    def test_musl(self):
        root = self.root({"include": "/usr/include/x86_64-linux-musl",
                          "lib": "/usr/lib/x86_64-linux-musl"})
        for choice in root, "--target=x86_64-linux-musl":
            for flags in ["-static"], ["-static-pie"], ["-O2", "-Wall", "-pedantic", "-Werror"]:
                self.assertEqual(self.output_of(THREADS, choice, "-pthread", *flags), "21")
            self.assertIn(b"/lib/ld-musl-x86_64.so.1", self.read_bytes("main"))


class Facts(support.TestCase):
    def check_macros(self):
        options = [[]]
        if self.target == support.AARCH64:
            options += [["-march=armv8.1-a+crypto", "-mbranch-protection=standard"]]
        for flags in options:
            theirs, ours = ({line.strip() for line in compile(*flags, "-dM", "-E", "-", input="")
                             .stdout.splitlines()} for compile in (self.gcc, self.cc))
            self.assertEqual([line for line in theirs - ours if not OTHER_MACROS.search(line)], [])

    def check_layouts(self):
        source = layout_program(self.target)
        ours = self.output_of(source, "-w").splitlines()
        self.gcc("-w", "main.c", "-o", "oracle")
        self.assertEqual(ours, self.run_program("./oracle").stdout.splitlines())

    def test_i386_conventions_are_part_of_a_type(self):
        self.target = support.I386
        for level in support.LEVELS:
            self.assertEqual(self.output_of(CONVENTIONS, level, "-Werror"), "2 7 3 left")


class AArch64Host(support.TestCase):
    def test_vitro_builds_itself_to_the_same_bytes(self):
        self.target = support.AARCH64
        words = [*self.words_to_build_vitro(), "-o"]
        self.cc("-O2", *words, "bin/cross")
        self.cc(*words, "bin/expected")
        self.run_program("bin/cross", *words, "bin/native")
        self.assertTrue(self.read_bytes("bin/native") == self.read_bytes("bin/expected"))


support.add_target_cases(Libraries, Libraries.check_each_kind_of_program)
support.add_target_cases(Facts, Facts.check_macros)
support.add_target_cases(Facts, Facts.check_layouts)
