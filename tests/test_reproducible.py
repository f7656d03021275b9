"""The same source gives the same bytes, whenever and wherever it is built."""

import os

import support

SOURCES = {
    "include/where.h": """#define LIMIT 3
        static inline const char *header(void) { return __FILE__; }""",
    "main.c": """#include <assert.h>
        #include <stdio.h>
        #include "where.h"
        extern int plain, with_macros;
        int main(void) {
          assert(with_macros == LIMIT);
          printf("%s %s %s %d\\n", __builtin_FILE(), __BASE_FILE__, header(), plain);
        }""",
    "plain.s": ".text\nnop\n.data\n.globl plain\nplain: .long 7\n",
    "macros.S": ".text\nnop\n.data\n.globl with_macros\nwith_macros: .long 3\n.asciz __FILE__\n",
}
UNITS = ("main.c", "plain.s", "macros.S")


class Dates(support.TestCase):
    def expand(self, compiler, text, epoch, **options):
        os.utime(self.dir / self.write("date.c", text), (5e8, 5e8))
        return self.command(compiler, "-E", "-P", "date.c", **options,
                            env={"SOURCE_DATE_EPOCH": epoch, "TZ": "EST5"})

    def test_the_epoch_is_read_as_gcc_reads_it(self):
        for epoch in "0", "86461", "1700000000", "253402300799":
            ours, theirs = (self.expand(compiler, "__DATE__ __TIME__", epoch).stdout.strip()
                            for compiler in (support.CC, "gcc"))
            self.assertEqual(ours, theirs)

    def test_the_epoch_outweighs_the_time_of_the_file(self):
        self.assertEqual(self.expand(support.CC, "__TIMESTAMP__", "86461").stdout.strip(),
                         '"Fri Jan  2 00:01:01 1970"')

    def test_a_bad_epoch_is_an_error(self):
        for epoch in "", "soon", "-1", "12x", "1.5", "253402300800", "9" * 30:
            self.assertIn("SOURCE_DATE_EPOCH must be",
                          self.expand(support.CC, "__TIME__", epoch, status=1).stderr)


class Folders(support.TestCase):
    def check_twice(self, build):
        """Calls build(run, folder) in two copies of the sources; all that it writes must agree."""
        results = []
        (self.dir / "real").mkdir()
        (self.dir / "second by a link").symlink_to("real")
        for folder in self.dir / "first", self.dir / "second by a link":
            for name, text in SOURCES.items():
                self.write(folder / name, text)

            def run(*words, folder=folder):
                return self.command(*words, f"-ffile-prefix-map={folder}=/src",
                                    f"-I{folder}/include", cwd=folder, env={"PWD": str(folder)})

            build(run, folder)
            results.append({path.name: path.read_bytes() for path in folder.glob("*.*")})
        self.assertGreater(len(results[0]), len(UNITS))
        for name, contents in results[0].items():
            self.assertFalse(bytes(self.dir) in contents, f"{name} names the folder")
            self.assertTrue(contents == results[1][name], f"{name} differs")

    def check(self, flags):
        def build(run, folder):
            run(support.CC, *flags, "-c", *(folder / name for name in UNITS))
            run(support.CC, *flags, "-S", folder / "main.c")
            run(support.CC, *flags, *sorted(folder.glob("*.o")), "-Wl,--build-id")
            run(support.CC, *flags, *UNITS, "-o", "direct.out")

        self.check_twice(build)
        self.assertEqual(self.command("first/a.out").stdout,
                         "/src/main.c /src/main.c /src/include/where.h 7\n")

    def test_a_page(self):
        self.check_twice(lambda run, folder: run(
            support.VITRO, "explain", "--vs=-O1", *(folder / name for name in UNITS)))
        self.assertTrue("assert(with_macros == LIMIT)" in self.read("first/explain.html"))

    def test_rules_for_make_keep_the_true_paths(self):
        self.write("where.h", "")
        words = ("-MM", self.dir / self.write("a.c", '#include "where.h"'),
                 f"-ffile-prefix-map={self.dir}=/src")
        ours, theirs = (compile(*words).stdout.replace("\\\n", "").split()
                        for compile in (self.cc, self.gcc))
        self.assertEqual(ours, theirs)

    def test_a_map_needs_both_parts(self):
        self.refused(support.CC, "-ffile-prefix-map=/src", "-c", "a.c", mention="takes OLD=NEW")


support.add_cases(Folders, Folders.check, {
    flags: flags.split() for flags in ("-O0", "-g", "-O2 -g3", "-O2 -flto", "-O2 -g -flto")})
