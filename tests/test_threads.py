"""The thread pool, its share of make's jobs, and the work that is spread over it.

`make test-races` runs these under ThreadSanitizer.
"""

import os
import resource

import support

PROGRAM = support.unit_program("threads")


class Threads(support.TestCase):
    def most_running(self, threads, flags="", **options):
        environment = {"VITRO_THREADS": str(threads), "MAKEFLAGS": flags}
        return int(self.command(PROGRAM, env=environment, **options).stdout)

    def test_work_is_done_once_and_in_order(self):
        for threads in (1, 2, 3, 16):
            self.assertLessEqual(self.most_running(threads), threads)

    def test_tokens_from_an_inherited_pipe_are_returned(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.write(writer, b"ab")
        flags = f"-j3 --jobserver-auth={reader},{writer}"
        self.assertLessEqual(self.most_running(16, flags, pass_fds=(reader, writer)), 3)
        self.assertEqual(sorted(os.read(reader, 10)), list(b"ab"))

    def test_tokens_from_a_named_pipe_are_returned(self):
        os.mkfifo(self.dir / "jobs")
        pipe = os.open(self.dir / "jobs", os.O_RDWR)
        self.addCleanup(os.close, pipe)
        os.write(pipe, b"+")
        self.assertLessEqual(self.most_running(16, "--jobserver-auth=fifo:jobs -j2"), 2)
        self.assertEqual(os.read(pipe, 10), b"+")

    def test_a_jobserver_out_of_reach_means_one_thread(self):
        self.assertEqual(self.most_running(16, "-j8 --jobserver-auth=40,41"), 1)

    def test_no_room_for_a_stack_means_one_thread(self):
        if support.SANITIZED:
            self.skipTest("the sanitizers need more address space")
        limit = support.limited(resource.RLIMIT_AS, 64 << 20)
        self.assertEqual(self.most_running(16, preexec_fn=limit), 1)


def unit(number, count=120):
    """Much of what the parser and the workers share: types, globals, inline bodies and warnings."""
    lines = ["#include <stdio.h>", "#include <string.h>", "struct late; extern struct late *late;",
             "static inline __attribute__((always_inline)) int twice(int x) { return 2 * x; }",
             f"static int f{number}_0(int x) {{ return x; }}"]
    for i in range(1, count):
        name, callee = f"f{number}_{i}", f"f{number}_{i // 2}"
        lines.append(f"""
            typedef struct s{i} {{ int a[{i % 5 + 1}]; double d; struct s{i + 1} *next; }} t{i};
            extern int v{number}_{i}; static int later{i}(t{i});
            {"static" if i % 3 else ""} int {name}(int x) {{
              t{i} s = {{{{x}}, x}};
              static const char *words[] = {{"one", "{name}"}};
              for (int i = 0; i < x; i++) s.d += twice(i) * strlen(words[i & 1]);
              if (x == -1) printf("%p %d", (void *)s.next, 1 / (x - x));
              return {callee}(s.d) % 5 + later{i}(s) + v{number}_{i};
            }}
            int v{number}_{i} = {i};
            static int later{i}(t{i} s) {{ return s.a[0] & 1; }}""")
    calls = " + ".join(f"f{number}_{i}(x)" for i in range(count))
    return "\n".join([*lines, f"int unit{number}(int x) {{ return {calls}; }}\n"])


class SameOnAnyThreads(support.TestCase):
    def same(self, *words):
        results = set()
        for threads in ("1", "4"):
            result = self.command(*words, "-o", "out", env={"VITRO_THREADS": threads})
            results.add((result.stderr, self.read_bytes("out")))
        self.assertEqual(len(results), 1)

    def check_one_file(self, flags):
        self.same(support.CC, "-Wall", *flags.split(), self.write("one.c", unit(0)))

    def test_files_that_only_the_line_table_names(self):
        source = "".join(f'#line 1 "head{i % 7}.c"\nint f{i}(int x) {{\n'
                         f'#line 9 "body{i % 11}.c"\nreturn x * x + {i}; }}\n' for i in range(5000))
        self.same(support.CC, "-g", "-c", self.write("lines.c", source))

    def check_program(self, flags):
        names = [self.write(f"{i}.c", unit(i, 50)) for i in range(3)]
        self.write("main.c", "int unit0(int), unit1(int), unit2(int);\n"
                   "int main(int n) { return unit0(n) != unit1(n) || unit1(n) != unit2(n); }")
        self.same(support.CC, "-w", *flags.split(), "main.c", *names)
        self.command("./out")

    def test_a_large_link(self):
        self.cc("-c", "-g", "-ffunction-sections", self.write("one.c", unit(0)))
        self.write("main.c", "int unit0(int); char ballast[8 << 20] = {1};\n"
                   "int main(int n) { return unit0(n) + ballast[n] == 0; }")
        self.same(support.CC, "-static", "-Wl,--gc-sections,--build-id", "main.c", "one.o")
        self.command("./out")


support.add_cases(SameOnAnyThreads, SameOnAnyThreads.check_one_file, {
    flags: flags for flags in ("-c", "-S", "-c -g", "-c -O2", "-c -O2 -g", "-c --target=aarch64")})
support.add_cases(SameOnAnyThreads, SameOnAnyThreads.check_program, {
    f"program {flags}": flags for flags in ("-O0 -g", "-O2", "-O2 -g -flto")})
