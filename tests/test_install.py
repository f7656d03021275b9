"""Installing and packaging, and what comes with the programs: --help, man pages and completion."""

import re
import shlex
import shutil
import tarfile
from pathlib import Path

import support

PROGRAMS = ("vitro", "vitro-cc", "vitro-as", "vitro-ld", "vitro-objdump")
COMMANDS = ("frames", "layout", "links", "trace", "debug", "explain")
SHOP = [support.EXAMPLES / name for name in ("shop.c", "cost.c")]


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class InstallTest(support.TestCase):
    def setUp(self):
        if support.SANITIZED:
            self.skipTest("the scripts are the same under the sanitizers")
        super().setUp()

    def make(self, *words, **options):
        """Runs a target of the Makefile on the build under test, which it takes as up to date."""
        return self.command("make", "-C", support.ROOT, f"BUILD={support.BUILD}", "CFLAGS=",
                            "-o", "all", *words, **options)

    def check_works(self, prefix):
        alone = {"PATH": "/nonexistent"}
        self.command(prefix / "bin/vitro-cc", "-O2", *SHOP, "-o", "shop", env=alone)
        self.assertEqual(self.command("./shop").stdout, "due 790\n")
        self.command(prefix / "bin/vitro", "explain", *SHOP, "-o", "shop.html", env=alone)
        self.assertTrue("long sum = it-" in self.read("shop.html"))
        (self.dir / "shop.html").unlink()


class Install(InstallTest):
    def test_a_moved_tree_serves_every_target(self):
        self.make("install", f"DESTDIR={self.dir}/a 'stage'", "PREFIX=/opt/my tools")
        prefix = (self.dir / "a 'stage'/opt/my tools").rename(self.dir / "new home")
        self.check_works(prefix)
        self.write("wide.c", "#include <stdatomic.h>\n#include <stdio.h>\n"
                   "volatile _Complex double z = 6;\n"
                   'int main(void) { printf("%g", (double)(z * z / z)); }')
        for triple, self.target in zip(("x86_64", "i686", "aarch64"), support.TARGETS):
            rule = self.command(prefix / f"bin/{triple}-linux-gnu-vitro-cc", "wide.c", "-static",
                                "-MD", "-MF", "-").stdout
            self.assertIn("new\\ home/lib/vitro", rule)
            self.assertEqual(self.run_program("./a.out").stdout, "6")
        (self.dir / "musl").mkdir()
        for folder in "include", "lib":
            (self.dir / "musl" / folder).symlink_to(f"/usr/{folder}/x86_64-linux-musl")
        self.command(prefix / "bin/vitro-cc", "--sysroot=musl", "wide.c")
        self.assertIn(b"ld-musl", self.read_bytes("a.out"))
        self.assertEqual(self.command("./a.out").stdout, "6")
        self.assertEqual([path for path in prefix.rglob("*") if not path.exists()], [])

    def test_only_its_own_files_are_touched(self):
        others = [self.write(name, "") for name in ("x/bin/other", "x/lib/vitro/notes")]
        (self.dir / "x/bin").chmod(0o2775)
        home = {"HOME": str(self.dir)}
        self.make("install", "PREFIX=~/x", env=home, umask=0o077)
        self.assertEqual({name: (self.dir / "x" / name).stat().st_mode & 0o7777 for name in
                          ("bin", "bin/vitro", "share", "share/man/man1/vitro.1")},
                         {"bin": 0o2775, "bin/vitro": 0o755, "share": 0o755,
                          "share/man/man1/vitro.1": 0o644})
        self.write("x/lib/vitro/older.h", "")
        self.write("x/lib/vitro/installed-files",
                   self.read("x/lib/vitro/installed-files") + "lib/vitro/older.h\n")
        self.make("install", "PREFIX=~/x", env=home)
        self.make("uninstall", "PREFIX=~/x", env=home)
        self.assertEqual(files_under(self.dir), others)
        self.assertIn("has not put Vitro in",
                      self.make("uninstall", "PREFIX=~/x", env=home, status=2).stderr)

    def test_the_build_is_no_prefix(self):
        self.assertIn("would overwrite",
                      self.make("install", f"PREFIX={support.BUILD}", status=2).stderr)

    def test_man_pages(self):
        self.make("install", f"PREFIX={self.dir}")
        wanted = {"vitro": "reverse-continue", "vitro-cc": "-fprofile-use=FILE",
                  "vitro-as": "\\@ and \\()", "vitro-ld": "--compress-debug-sections=zlib|zstd",
                  "vitro-objdump": "|,-> mov"}
        for program in PROGRAMS:
            page = self.command("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=120n",
                                f"share/man/man1/{program}.1")
            self.assertEqual(page.stderr, "")
            self.assertRegex(page.stdout,
                             rf"(?s)\nNAME\n +{program} - \w.*\nSYNOPSIS\n.*\nSEE ALSO")
            self.assertIn(wanted[program], page.stdout)
            self.assertNotRegex(page.stdout, r"```|\]\([a-z#]|\|---|\*\*|\n *##+ ")
            for line in self.command(f"bin/{program}", "--help").stdout.splitlines()[2:]:
                self.assertIn(line, page.stdout)


class Packages(InstallTest):
    def unpack_source(self, folder):
        """The files of the tarball that `make dist` writes for this tree."""
        self.make("dist", f"BUILD={self.dir}/first")
        tarball, = (self.dir / "first").iterdir()
        with tarfile.open(tarball) as archive:
            members = archive.getmembers()
        self.assertEqual({(Path(each.name).parts[0], each.uid, each.mtime) for each in members},
                         {(tarball.name.removesuffix(".tar.gz"), 0, members[0].mtime)})
        (self.dir / folder).mkdir()
        self.command("tar", "-xf", tarball, "-C", folder, "--strip-components=1")
        return tarball.read_bytes(), members[0].mtime

    def build(self, folder, *words, **options):
        """Returns the package and the tarball. Vitro builds itself here, since gcc is slow."""
        self.command("make", "-C", folder, f"CC={support.CC}", "CFLAGS=-g", "deb", "dist", *words,
                     env={"DPKG_DEB_COMPRESSOR_TYPE": "none"}, **options)
        build = self.dir / folder / "build"
        return [path.read_bytes() for pattern in ("*.deb", "*.tar.gz", "bin/vitro")
                for path in build.glob(pattern)]

    def test_from_a_tarball_a_clone_and_a_package(self):
        tarball, date = self.unpack_source("unpacked")
        from_tarball = self.build("unpacked")

        git = ("git", "-C", "unpacked", "-c", "user.name=test", "-c", "user.email=")
        quiet = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_COMMITTER_DATE": f"@{date} +0000"}
        for words in ["init"], ["add", "."], ["commit", "-m", "Start"]:
            self.command(*git, *words, env=quiet)
        self.command("git", "clone", (self.dir / "unpacked").as_uri(), "a clone", umask=0o077)
        from_clone = self.build("a clone", umask=0o077)
        self.command("make", "-C", "a clone", "-o", "all", "install", f"PREFIX={self.dir}/local")
        for folder in "unpacked", "a clone":
            shutil.rmtree(self.dir / folder)
        self.check_works(self.dir / "local")

        self.assertEqual([a == b for a, b in zip(from_tarball, from_clone)], [True] * 3)
        self.assertTrue(from_clone[1] == tarball)
        self.command("dpkg", "-x", self.write("vitro.deb", from_clone[0]), "root")
        self.check_works(self.dir / "root/usr")
        depends = self.command("dpkg-deb", "-f", "vitro.deb", "Depends").stdout
        for package in "libc6 ", "libc6-dev", "libunicorn", "libzydis", "libedit", "libdw":
            self.assertIn(package, depends)
        self.command("sh", "-c", "dpkg-deb -I ../vitro.deb md5sums | md5sum -c",
                     cwd=self.dir / "root")
        self.assertIn("GPL", self.read("root/usr/share/doc/vitro/copyright"))
        self.assertTrue(self.read_bytes("root/usr/share/man/man1/i686-linux-gnu-vitro-ld.1.gz"))


class Help(support.TestCase):
    def check(self, command):
        """Each example is run, on files with the names that it uses."""
        shutil.copytree(support.EXAMPLES, self.dir, dirs_exist_ok=True)
        self.command("sh", "-ec", PREPARATIONS.get(command, ""), env=support.ON_PATH)
        text = self.command(*command.split(), "--help", env=support.ON_PATH).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        examples = re.search(r"\nExamples:\n((?:  .*\n)+)", text)[1].splitlines()
        self.assertGreater(len(examples), 1)
        for example in examples:
            self.assertTrue(example.startswith(f"  {command} "))
            if command != "vitro":  # whose examples are those of its commands
                self.command(*shlex.split(example), env=support.ON_PATH)


PREPARATIONS = {
    "vitro-cc": """echo 'int main(void) { return 0; }' | tee hello.c parse.c >main.c
                   cp cost.c shape.c""",
    "vitro-as": "echo nop | tee sum.s >start.s",
    "vitro-ld": """echo 'void _start(void) {}' | vitro-cc -xc -c - -o start.o; cp start.o boot.o
                   vitro-cc -fPIC -c cost.c; cp cost.o main.o
                   echo 'ENTRY(_start) SECTIONS { .text 0x8000 : { *(.text) } }' >board.ld""",
    "vitro-objdump": "vitro-cc -g -c shop.c; vitro-cc shop.o cost.c -o shop",
}

support.add_cases(Help, Help.check, {
    command: command for command in (*PROGRAMS, *(f"vitro {name}" for name in COMMANDS))})


class Completion(support.TestCase):
    def check(self, case):
        """Calls the function as bash does, which parts words at an equals sign too."""
        line, wanted = case
        words = re.findall(r"=|[^ =]+|(?<= )$", line)
        script = """. "$1"; COMP_LINE=$2; COMP_POINT=${#2}; shift 2
            COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            read -ra rule < <(complete -p "${1##*/}")
            "${rule[-2]}" "$1" "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[*]}" """
        result = self.command("bash", "-c", script, "bash",
                              support.ROOT / "packaging/completion.bash", line, *words,
                              env=support.ON_PATH)
        self.assertEqual((result.stdout, result.stderr), (wanted + "\n", ""))


support.add_cases(Completion, Completion.check, {line: (line, wanted) for line, wanted in {
    "vitro ": "debug explain frames layout links trace",
    "vitro l": "layout links",
    "vitro --v": "--version",
    "vitro frames --max": "--max-stack",
    "vitro frames sh": "",
    "vitro trace shop.c --by ": "call insn line",
    "vitro explain --target=a": "aarch64",
    "vitro nonsense --q": "",
    "vitro-cc ": "",
    "vitro-cc -fprofile-g": "-fprofile-generate -fprofile-generate=",
    "vitro-cc -fno-lt": "-fno-lto",
    "vitro-cc -Wno-unused-l": "-Wno-unused-label",
    "vitro-cc -Werror=vl": "vla",
    "vitro-cc -std=gnu1": "gnu11 gnu17",
    "vitro-cc --target=": "aarch64 i386 x86_64",
    "vitro-cc -x as": "assembler assembler-with-cpp",
    "vitro-cc --sysroot=": "",
    "aarch64-linux-gnu-vitro-cc -fPI": "-fPIC -fPIE",
    "vitro-as --no": "--no-warn --noexecstack",
    "vitro-ld --gc": "--gc-sections",
    "vitro-ld -z no": "noexecstack norelro now",
    "vitro-ld --hash-style=s": "sysv",
    "vitro-objdump --disassemble-": "--disassemble-all --disassemble-zeroes",
    "vitro-objdump -M ": "att intel",
}.items()})
