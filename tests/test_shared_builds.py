"""Builds that are shared out: by ccache, by distcc and by make's jobserver."""

import os
import re
import shutil
import socket
import subprocess

import support

MAKEFILE = """
main: main.o shape.o varied.o ; $(CC) $^ -o $@ -lm
%.o: %.c ; $(CC) $(CFLAGS) -DSIZEOF_LONG=8 -c $< -o $@
"""
# What the text of -E has to carry over besides the tokens.
VARIED = r"""#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#define TWICE(x) ((x) + (x))
#pragma weak optional
#pragma GCC visibility push(hidden)
int optional(void);
static const char bytes[] = {
#embed "bytes.txt"
};
int varied(const char *text, int step) {
  struct { char c; long n; } item = {bytes[step], __COUNTER__};
  assert(text);
  errno = TWICE(step + 1) -
          -step;
#line 70 "Makefile"
  return strlen(__FILE__) + __LINE__ + item.c + (optional ? optional() : 0);
}
_Pragma("pack(1)")
struct { char c; long n; } packed = {1, 2};
int limits;
#undef TWICE
"""
UNIT_COUNT = 3


class ProjectTest(support.TestCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(support.TESTS / "project", self.dir, dirs_exist_ok=True)
        self.write("Makefile", MAKEFILE)
        self.write("varied.c", VARIED)
        self.write("bytes.txt", "first")

    def build(self, wrapper, flags, env=None):
        """Builds and runs the project, and takes away what was made to return it."""
        result = self.command("make", "-j2", f"CC={wrapper} {support.CC}", f"CFLAGS=-Wall {flags}",
                              env=env)
        self.assertEqual(result.stderr, "")
        self.assertEqual(self.command("./main").stdout, "5 8\n")
        made = {path: path.read_bytes() for path in (*self.dir.glob("*.[od]"), self.dir / "main")}
        for path in made:
            path.unlink()
        return made

    def check_same(self, first, second):
        differing = [path.name for path in first | second if first.get(path) != second.get(path)]
        self.assertEqual(differing, [])


class Ccache(ProjectTest):
    def check(self, case):
        mode, flags = case
        env = {"CCACHE_DIR": f"{self.dir}/cache", "CCACHE_TEMPDIR": f"{self.dir}/cache/tmp",
               "CCACHE_CONFIGPATH": "/dev/null",
               # Otherwise it distrusts files that are only a moment old.
               "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime",
               "CCACHE_DIRECT" if mode == "direct" else "CCACHE_NODIRECT": "1"}

        def count(name):
            table = self.command("ccache", "--print-stats", env=env).stdout
            return int(re.search(rf"(?m)^{name}\t(\d+)", table)[1])

        local = self.build("", flags)
        for hits in 0, UNIT_COUNT:
            self.check_same(local, self.build("ccache", flags, env))
            self.assertEqual((count("cache_miss"), count(f"{mode}_cache_hit")), (UNIT_COUNT, hits))
        self.write("bytes.txt", "second")
        self.check_same(self.build("", flags), self.build("ccache", flags, env))


support.add_cases(Ccache, Ccache.check, {
    f"{mode} {flags}": (mode, flags)
    for mode in ("direct", "preprocessed") for flags in ("-O0", "-O2 -g -MD", "-O2 -g3 -flto")})


class Distcc(ProjectTest):
    def start_server(self):
        """Returns the port. The server's log has a line for each job that it has done."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        server = subprocess.Popen(
            ["distccd", "--daemon", "--no-detach", "--listen=127.0.0.1", f"--port={port}",
             "--allow=127.0.0.1", "--jobs=2", "--log-stderr", "--log-level=info"],
            env=support.ENVIRONMENT | {"DISTCC_CMDLIST": str(self.dir / "compilers")},
            stderr=subprocess.PIPE, text=True, cwd="/")
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        self.log = server.stderr
        self.wait_for("listening on")
        return port

    def wait_for(self, text):
        lines = []
        for line in self.log:
            lines.append(line)
            if text in line:
                return line
        self.fail("distccd has ended:\n" + "".join(lines))

    def test_remote_objects_are_the_local_ones(self):
        # distccd gives up root's rights, and must still reach the compiler.
        self.dir.chmod(0o755)
        (self.dir / "server/bin").mkdir(parents=True)
        self.write("compilers", shutil.copy(support.CC, self.dir / "server/bin") + "\n")
        env = {"DISTCC_HOSTS": f"127.0.0.1:{self.start_server()}", "DISTCC_FALLBACK": "0",
               "DISTCC_DIR": str(self.dir)}
        # distcc keeps -flto and profiles at home. Expanding a macro moves the columns after it.
        for flags in "-O0 -MD", "-O2", "-g -gno-column-info", "-O2 -g3 -gno-column-info":
            with self.subTest(flags):
                self.check_same(self.build("", flags), self.build("distcc", flags, env))
                for _ in range(UNIT_COUNT):
                    self.assertIn("COMPILE_OK", self.wait_for("client: 127.0.0.1"))


# Loaded into a program, it writes a line for each thread that is started.
THREAD_COUNTER = r"""#define _GNU_SOURCE
#include <dlfcn.h>
#include <unistd.h>
typedef int Create(void *, void *, void *, void *);
int pthread_create(void *thread, void *attributes, void *run, void *argument) {
  write(2, "thread\n", 7);
  return ((Create *)dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, run, argument);
}"""
# Work that is large enough to be shared among threads.
PARALLEL_COMMANDS = ("vitro-cc -c many.c", "vitro-cc -O2 -c a.c b.c c.c", "vitro-ld -r big.o",
                     "vitro frames a.c b.c c.c")
SERIAL_COMMANDS = ("vitro-as big.s", "vitro-objdump -d many.o", "vitro trace a.c")


class Jobserver(support.TestCase):
    def setUp(self):
        if support.SANITIZED:
            self.skipTest("the sanitizers have their own pthread_create")
        super().setUp()
        self.cc("-shared", "-fPIC", self.write("counter.c", THREAD_COUNTER), "-o", "counter.so")
        self.write("many.c", "".join(f"int f{i}(int x) {{ return x * {i}; }}\n"
                                     for i in range(5000)))
        for file, name in ("a.c", "main"), ("b.c", "b"), ("c.c", "c"):
            self.write(file, f"int {name}(void) {{ return 0; }}")
        self.cc("-c", self.write("big.s", "".join(f'.section .d{i},"a"\n.fill 1000000\n'
                                                  for i in range(8))))
        self.env = support.ON_PATH | {"VITRO_THREADS": "8"}

    def threads_of(self, command, make_flags, **options):
        env = self.env | {"MAKEFLAGS": make_flags, "LD_PRELOAD": str(self.dir / "counter.so")}
        return self.command(*command.split(), env=env, **options).stderr.count("thread\n")

    def check_tokens(self, reader, writer, address):
        os.set_blocking(reader, False)
        for command in PARALLEL_COMMANDS + SERIAL_COMMANDS:
            for spare in 0, 1:
                os.write(writer, b"+" * spare)
                threads = self.threads_of(command, f"-j2 --jobserver-auth={address}",
                                          pass_fds=(reader, writer))
                # A thread that waits lends its job to another, so more may start than ever run.
                self.assertEqual(bool(threads), spare and command in PARALLEL_COMMANDS, command)
                os.write(writer, b".")
                self.assertEqual(os.read(reader, 10), b"+" * spare + b".", command)

    def test_a_pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        self.check_tokens(reader, writer, f"{reader},{writer}")

    def test_a_named_pipe(self):
        os.mkfifo(self.dir / "jobs")
        pipe = os.open(self.dir / "jobs", os.O_RDWR)
        self.addCleanup(os.close, pipe)
        self.check_tokens(pipe, pipe, f"fifo:{self.dir}/jobs")

    def test_under_make(self):
        """make itself complains if a token is lost, as it might be when a compile fails."""
        self.write("bad.c", self.read("many.c") + '#include "missing.h"')
        self.write("Makefile", "all: ; +-LD_PRELOAD=./counter.so vitro-cc -c a.c b.c c.c bad.c")
        messages = self.command("make", "-j3", env=self.env).stderr
        self.assertIn("thread\n", messages)
        self.assertNotIn("jobserver", messages)
        self.assertNotIn("thread\n", self.command("make", "-j1", env=self.env).stderr)
