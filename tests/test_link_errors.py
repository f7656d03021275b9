"""What vitro-ld says when a link cannot be done, and what it says of itself."""

import random
import re
import resource

import support
from link_support import EXIT_PROGRAM, LinkCase


class Undefined(LinkCase):
    def caller_of(self, name):
        return self.compile("main", f"void {name}(void);\nint main(void) {{ {name}(); }}",
                            "-fno-builtin")

    def test_names_the_function_and_a_near_name(self):
        other = self.compile("cost", "void total_cost(void) {}")
        message = self.gcc_refuses(self.caller_of("totl_cost"), other, mention="totl_cost")
        self.assertIn("main.o (from main.c): in function 'main': undefined reference", message)
        self.assertIn("did you mean 'total_cost', which cost.o defines?", message)

    def test_near_name_in_libc(self):
        self.gcc_refuses(self.caller_of("pritnf"), mention="did you mean 'printf'")

    def test_no_far_fetched_name(self):
        message = self.gcc_refuses(self.caller_of("cost"), mention="no input defines it")
        self.assertNotIn("did you mean", message)

    def test_likely_library(self):
        self.gcc_refuses(self.caller_of("sqrt"), mention="add -lm ")
        self.archive("libshop.a", self.compile("cost", "void cost(void) {}"))
        self.gcc_refuses(self.caller_of("cost"), "-L.", mention="add -lshop ")

    def test_library_order(self):
        self.archive("libshop.a", self.compile("cost", "void cost(void) {}"))
        self.gcc_refuses("libshop.a", self.caller_of("cost"),
                         mention="libshop.a defines it, but was searched before")

    def test_static_definition(self):
        self.gcc_refuses(self.caller_of("cost"), self.compile("cost", "static void cost(void) {}"),
                         mention=r"cost.o \(from cost.c\) defines it as static")

    def test_cxx_definition(self):
        self.gcc_refuses(self.caller_of("cost"), self.assemble("cxx", ".globl _Z4costi\n_Z4costi:"),
                         mention=r"defines 'cost\(int\)'.*extern \"C\"")

    def test_no_main(self):
        self.gcc_refuses(self.compile("cost", "int cost;"), mention="starts in 'main'")

    def test_in_a_shared_library(self):
        caller = self.caller_of("elsewhere")
        self.ld("-shared", caller)
        self.ld_refuses("-shared", "--no-undefined", caller, mention="'elsewhere'")

    def test_as_a_warning(self):
        words = [self.caller_of("elsewhere"), "-emain", "--warn-unresolved-symbols"]
        self.assertIn("warning", self.ld(*words).stderr)
        self.ld_refuses(*words, "--fatal-warnings", mention="'elsewhere'")


class Refusals(LinkCase):
    def test_duplicate(self):
        inputs = [self.compile(name, "int count;") for name in ("a", "b")]
        self.ld_refuses(*inputs, mention=r"b.o.*multiple definition of 'count'\n.*first.* a.o")
        self.ld("-e0", *inputs, "--allow-multiple-definition")

    def test_code_that_is_not_position_independent(self):
        code = self.compile("code", "int v;\nint *f(void) { return &v; }", "-fno-pie")
        self.ld_refuses("-shared", code, mention="in function 'f': R_X86_64_32 .*'v'.*-fPIC")
        self.ld_refuses("-pie", code, mention="-fPIE")

    def test_missing_weak_symbol_at_a_distance(self):
        code = self.assemble("code", EXIT_PROGRAM + ".weak gone\nlea gone(%rip), %rax")
        self.ld(code)
        self.ld_refuses("-static", "-pie", code, mention="'gone'.*-fPIE")

    def test_overflow(self):
        code = self.assemble("code", EXIT_PROGRAM + "mov $far, %eax")
        self.ld(code, "--defsym=far=0xffffffff")
        self.ld_refuses(code, "--defsym=far=0x100000000",
                        mention="R_X86_64_32 .*'far'.*out of range")

    def test_thread_local_mismatch(self):
        user = self.compile("user", "extern int v;\nint _start(void) { return v; }")
        self.ld_refuses(user, self.compile("owner", "__thread int v;"),
                        mention="owner.o, which is thread-local")

    def test_lto_bytecode(self):
        source = "int main(void) { return 0; }"
        self.gcc_refuses(self.compile("slim", source, "-flto"), mention="slim.o: .*LTO bytecode")
        self.ld_refuses(self.write("llvm.o", b"BC\xc0\xde\0\0"), mention="llvm.o: .*LLVM bitcode")
        self.run_linked(self.compile("fat", source, "-flto", "-ffat-lto-objects"))

    def test_other_machine(self):
        self.ld_refuses(self.assemble("new", "nop"), self.assemble("old", "nop", "--32"),
                        mention="old.o: it is for i386")
        self.archive("libold.a", "old.o")
        self.ld_refuses("-L.", "-lold", "new.o", mention="cannot find -lold\n.*not for x86-64")

    def test_warning_in_a_library(self):
        user = self.assemble("user", EXIT_PROGRAM + "call risky")
        risky = self.assemble("risky", '.globl risky\nrisky: ret\n'
                                       '.section .gnu.warning.risky\n.string "take care"')
        self.assertRegex(self.ld(user, risky).stderr, "warning: user.o: .*take care")

    def check_options(self, case):
        *words, mention = case
        self.ld_refuses(self.assemble("main", EXIT_PROGRAM), *words, mention=mention)


support.add_cases(Refusals, Refusals.check_options, {
    "misspelt": ("--gc-section", "did you mean '--gc-sections'"),
    "lacking": ("--emit-relocs", "unsupported linker option '--emit-relocs'"),
    "lacking_with_one_dash": ("-emit-relocs", "unsupported linker option"),
    "keyword": ("-z", "bndplt", "'-z bndplt'"),
    "value": ("--hash-style=new", "unsupported value 'new'"),
    "emulation": ("-m", "elf32ppc", "unsupported emulation"),
    "group": ("--end-group", "ends no group"),
    "library": ("-lnosuch", "cannot find -lnosuch"),
    "file": ("nosuch.o", "cannot open 'nosuch.o': No such file"),
    "folder": (".", "cannot open '.': Is a directory"),
    "source": ("main.s", "main.s:1: expected an object"),
    "required": ("--require-defined=gone", "'gone' is not defined"),
})


class Files(LinkCase):
    def test_inputs_are_never_overwritten(self):
        self.archive("liba.a", self.assemble("main", EXIT_PROGRAM))
        self.write("versions", "{ local: *; };")
        for victim in "liba.a", "versions":
            before = self.read_bytes(victim)
            for extra in [], ["-lnosuch"]:
                self.ld("-L.", "-la", "--version-script=versions", *extra, "-o", victim, status=1)
                self.assertEqual(self.read_bytes(victim), before)

    def test_a_failure_removes_the_old_output(self):
        self.write("out", "stale")
        self.ld_refuses(self.assemble("main", EXIT_PROGRAM + "call gone"), mention="gone")

    def test_a_failed_write_leaves_nothing(self):
        main = self.assemble("main", EXIT_PROGRAM + ".fill 1000000")
        self.refused(support.LD, main, "-o", "out", mention="cannot write 'out'",
                     preexec_fn=support.limited(resource.RLIMIT_FSIZE, 9999))
        self.assertFalse((self.dir / "out").exists())

    def test_output_to_a_pipe(self):
        main = self.assemble("main", EXIT_PROGRAM + ".fill 1000000")
        self.ld(main, "--build-id")
        piped = self.ld(main, "--build-id", "-o", "/dev/stdout", encoding=None, errors=None)
        self.assertEqual(piped.stdout, self.read_bytes("a.out"))

    def check_damage(self, name):
        """Any damage gives either a link or an error, and a file that is cut short is named."""
        self.compile("cost", """
            __thread int rate = 2;
            int fee, *fees[] = {&fee};
            const char *name(void) { return "cost"; }
            int cost(void) { return rate + fee; }""", "-O1", "-g", "-fPIC", "-fcommon")
        self.archive("cost.a", "cost.o")
        self.ld("-shared", "cost.o", "-z", "max-page-size=16", "-S", "-o", "cost.so",
                "--version-script", self.write("versions", "V1 { *; };"))
        main = self.assemble("main", EXIT_PROGRAM + "call cost\nmov fee(%rip), %eax\n"
                                                    ".globl __tls_get_addr\n__tls_get_addr:")
        whole = self.read_bytes(name)
        self.ld(main, name)
        chance = random.Random(name)
        for size in chance.sample(range(9, len(whole) - 1), 20):
            self.ld_refuses(main, self.write("bad", whole[:size]), mention="bad")
        for trial in range(150):
            damaged = bytearray(whole)
            for _ in range(3):
                damaged[chance.randrange(len(whole))] = chance.choice([0, 1, 0x7f, 0xff, trial])
            mode = chance.choice(["--gc-sections", "-pie", "-r", "-Map=map"])
            result = self.ld(main, self.write("bad", bytes(damaged)), mode, status=None)
            self.assertIn(result.returncode, (0, 1), f"trial {trial}: {result.stderr}")


support.add_cases(Files, Files.check_damage, {
    "damaged_object": "cost.o", "damaged_archive": "cost.a", "damaged_library": "cost.so"})


class Identity(LinkCase):
    def test_what_build_systems_look_for(self):
        for option in "-v", "--version":
            version = self.ld(option).stdout
            self.assertIn("compatible with GNU ld", version)
            # libtool takes these for versions of GNU ld that lack version scripts.
            self.assertNotRegex(version, r" [01]\.| 2\.\d\.")
        text = self.ld("--help").stdout
        self.assertRegex(text, ": supported targets:.* elf")
        self.assertIn("no-whole-archive", text)

    def test_every_option_in_the_help_exists(self):
        for option in sorted(set(re.findall(r" (--[a-z-]+)", self.ld("--help").stdout))):
            self.assertNotIn("unsupported linker option", self.ld(option, status=None).stderr)
