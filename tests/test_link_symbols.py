"""Which definition vitro-ld gives each name: archives, shared libraries, versions and exports."""

import random
import re

import support
from link_support import EXIT_PROGRAM, LinkCase

PRINT = '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%d", answer()); }\n'


class Archives(LinkCase):
    def member(self, name, defines=(), needs=(), weak=()):
        return self.assemble(name, "".join(
            [f".globl {name}_is_in\n{name}_is_in: nop\n"]
            + [f".weak {symbol}\n{symbol}: nop\n" for symbol in defines]
            + [f".quad {symbol}\n" for symbol in needs]
            + [f".weak {symbol}\n.quad {symbol}\n" for symbol in weak]))

    def members_in(self, path):
        addresses = self.symbols(path)
        return [name[:-6] for name in sorted(addresses, key=addresses.get) if "_is_in" in name]

    def test_members_and_their_order_are_gnu_lds(self):
        chance = random.Random(5)
        names = [f"s{i}" for i in range(30)]
        members = []
        for i in range(40):
            picked = chance.sample(names, 5)
            members.append(self.member(f"m{i}", picked[:2], picked[2:chance.randint(2, 4)],
                                       picked[4:]))
        for trial in range(12):
            chance.shuffle(members)
            first = self.archive(f"a{trial}.a", *members[:15])
            second = self.archive(f"b{trial}.a", *members[15:], flags=chance.choice(["rc", "rcT"]))
            inputs = ["-(", first, second, "-)"] if trial % 2 else [first, second]
            words = ["-e0", "--unresolved-symbols=ignore-all", f"-u{chance.choice(names)}", *inputs]
            self.command("ld", *words, "-o", "expected")
            self.ld(*words, "-o", "actual")
            self.assertEqual(self.members_in("actual"), self.members_in("expected"))

    def test_whole_archive(self):
        self.archive("all.a", self.member("a_member_with_a_long_name"), self.member("b"))
        self.archive("none.a", self.member("c"))
        self.ld("-e0", "--whole-archive", "all.a", "--no-whole-archive", "none.a")
        self.assertEqual(self.members_in("a.out"), ["a_member_with_a_long_name", "b"])

    def test_thin_archive_in_another_folder(self):
        self.write("deep/er/.keep", "")
        self.archive("deep/er/libthin.a", self.member("inside", ["wanted"]), flags="rcT")
        self.ld("-e", "wanted", "-Ldeep/er", "-lthin")
        self.assertEqual(self.members_in("a.out"), ["inside"])
        (self.dir / "inside.o").unlink()
        self.ld_refuses("-ewanted", "deep/er/libthin.a", mention=r"libthin.a\(.*cannot open")

    def test_a_common_symbol_draws_in_only_a_value(self):
        main = self.assemble("main", EXIT_PROGRAM + ".comm a, 4\n.comm b, 4")
        self.archive("lib.a", self.assemble("m", ".globl m_is_in\nm_is_in:\n.comm a, 8"),
                     self.assemble("n", ".data\n.globl n_is_in, b\nn_is_in: b: .long 1"))
        self.ld(main, "lib.a")
        self.assertEqual(self.members_in("a.out"), ["n"])

    def test_the_earlier_of_a_library_and_an_archive_wins(self):
        main = self.compile("main", PRINT)
        library = self.shared("one", "int answer(void) { return 1; }")
        archive = self.archive("libone.a", self.compile("two", "int answer(void) { return 2; }"))
        self.assertEqual(self.run_linked(main, library, archive), "1")
        self.assertEqual(self.run_linked(main, archive, library), "2")
        self.assertEqual(self.run_linked(main, "-L.", "-lone"), "1")
        self.assertEqual(self.run_linked(main, "-L.", "-Wl,-Bstatic,-lone,-Bdynamic"), "2")


class Redirection(LinkCase):
    def test_wrap(self):
        wrapper = self.write("wrapper.c", "int __real_answer(void);\n"
                                          "int __wrap_answer(void) { return __real_answer() + 1; }")
        archive = self.archive("lib.a", self.compile("real", "int answer(void) { return 41; }"))
        output = self.run_linked(self.write("main.c", PRINT), wrapper, archive, "-Wl,--wrap=answer")
        self.assertEqual(output, "42")

    def test_defsym(self):
        archive = self.archive("lib.a", self.compile("real", "int other(void) { return 7; }"))
        output = self.run_linked(self.write("main.c", PRINT), archive, "-Wl,--gc-sections",
                                 "-Wl,--defsym=answer=other,--defsym,size=4K+2")
        self.assertEqual(output, "7")
        self.assertEqual(self.symbols("program")["size"], 4098)


class SharedLibraries(LinkCase):
    def test_interposition_and_symbolic_binding(self):
        main = self.compile("main", PRINT + "int function(void) { return 10; }\nint data = 200;\n")
        source = ("int data = 100;\nint function(void) { return 1; }\n"
                  "int answer(void) { return function() + data; }\n")
        self.write("list", "{ function; };")
        for flag, expected in (("-g0", "210"), ("-Wl,-Bsymbolic-functions", "201"),
                               ("-Wl,-Bsymbolic", "101"), ("-Wl,--dynamic-list=list", "110"),
                               ("-fvisibility=protected", "101")):
            with self.subTest(flag):
                self.assertEqual(self.run_linked(main, self.shared("a", source, flag)), expected)

    def test_addresses_agree_between_modules(self):
        library = self.shared("a", """
            int variable = 5;
            extern int alias __attribute__((alias("variable")));
            const int constant = 6;
            void function(void) {}
            int agrees(const void *a, const void *b, const void *c) {
              return a == &alias && b == &constant && c == function;
            }""")
        main = self.write("main.c", """
            extern int variable;
            extern const int constant;
            void function(void);
            int agrees(const void *, const void *, const void *);
            int main(void) { return !agrees(&variable, &constant, function) || variable != 5; }""")
        for flags in ["-fno-pie", "-no-pie"], ["-fPIE"], ["-fPIC"]:
            self.run_linked(main, library, *flags)

    def check_tls(self, flags):
        library = self.shared("a", """
            __thread int exported = 30;
            static __thread int first = 4, second = 8;
            int add(void) { return exported + first++ + second++; }""", "-O2", *flags)
        main = self.write("main.c", PRINT + "extern __thread int exported;\nint add(void);\n"
                                            "int answer(void) { exported++; return 2 * add(); }")
        self.assertEqual(self.run_linked(main, library, "-O2", *flags), "86")

    def test_as_needed(self):
        used = self.shared("used", "int answer(void) { return 1; }", "-Wl,-soname,libused.so")
        unused = self.shared("unused", "int optional;")
        main = self.compile("main", PRINT + "extern int optional __attribute__((weak));\n"
                                            "int *pointer = &optional;")
        self.run_linked(main, "-Wl,--as-needed", unused, used)
        self.assertEqual(self.needed("program"), ["libused.so", "libc.so.6"])
        self.run_linked(main, "-Wl,--no-as-needed", "-L.", "-lunused", used, used)
        self.assertEqual(self.needed("program"), ["libunused.so", "libused.so", "libc.so.6"])

    def test_a_librarys_own_needs(self):
        main = self.compile("main", PRINT)
        needy = self.shared("needy", "int helper(void);\nint answer(void) { return helper(); }")
        helper = "int helper(void) { return 9; }"
        self.gcc_refuses(main, needy, mention="libneedy.so: undefined reference to 'helper'")
        self.gcc(main, needy, "-Wl,--allow-shlib-undefined")
        self.assertEqual(self.run_linked(main, needy, self.shared("helper", helper)), "9")
        archive = self.archive("lib.a", self.compile("helper", helper))
        self.assertEqual(self.run_linked(main, needy, archive), "9")

    def test_libraries_that_a_library_needs(self):
        (self.dir / "deep").mkdir()
        self.gcc("-shared", "-fPIC", "-Wl,-soname,libdeep.so", "-o", "deep/libdeep.so",
                 self.write("deep.c", "int hook(void);\nint deep(void) { return hook(); }"))
        source = "int deep(void);\nint answer(void) { return deep(); }"
        upper = self.shared("upper", source, "deep/libdeep.so")
        main = self.compile("main", PRINT)
        hook = self.compile("hook", "int hook(void) { return 4; }")
        self.gcc_refuses(main, hook, upper, mention="libupper.so: needs libdeep.so, .*-rpath-link")
        self.gcc(main, hook, upper, "-Wl,-rpath-link,nowhere:deep")
        self.gcc(main, hook, upper, env={"LD_LIBRARY_PATH": "deep"})
        self.assertIn("hook", self.exports("a.out"))

        upper = self.shared("upper", source, "deep/libdeep.so", "-Wl,-rpath,$ORIGIN/deep")
        spare = self.shared("spare", "int deep(void) { return 0; }")
        self.assertEqual(self.run_linked(main, hook, "-Wl,--as-needed", upper, spare), "4")
        self.assertEqual(self.needed("program"), [upper, "libc.so.6"])
        self.gcc_refuses(main, upper, mention="libdeep.so: undefined reference to 'hook'")
        self.gcc_refuses(main, hook, upper, self.compile("user", source.replace("answer", "f")),
                         mention="libdeep.so defines it, but only ./libupper.so names")
        self.gcc("-shared", "-Wl,--no-as-needed", upper)
        self.gcc_refuses("-shared", "-Wl,--no-as-needed,--no-allow-shlib-undefined", upper,
                         mention="undefined reference to 'hook'")

    def test_a_library_that_is_too_old_for_another(self):
        def make_base(version):
            return self.shared("base", "int base(void) { return 1; }", "-Wl,--version-script=" +
                               self.write("versions", version + " { global: base; };"))
        upper = self.shared("upper", "int base(void);\nint answer(void) { return base(); }",
                            make_base("NEW"))
        make_base("OLD")
        self.gcc_refuses(self.compile("main", PRINT), upper,
                         mention="libupper.so: needs the version 'NEW', which .*libbase.so lacks")

    def test_a_default_version(self):
        library = self.shared("a", "int one, two, three;", "-Wl,--default-symver,-soname,liba.so",
                              "-Wl,--version-script=" +
                              self.write("versions", "V1 { global: one; local: three; };"))
        self.assertEqual({name for name in self.exports(library) if "@" in name},
                         {"one@@V1", "two@@liba.so"})

    def test_keeping_and_exporting_what_nothing_uses(self):
        main = self.compile("main", "int data = 1;\nvoid spare(void) {}\nint main(void) {}",
                            "-ffunction-sections")
        self.run_linked(main, "-Wl,--gc-sections,--gc-keep-exported,--dynamic-list-data")
        self.assertIn("spare", self.symbols("program"))
        self.assertEqual(self.exports("program") & {"data", "spare"}, {"data"})

    def test_verbose_and_quiet(self):
        result = self.ld(self.assemble("main", "nop"), "--verbose", "-w", "--fatal-warnings")
        self.assertEqual((result.stdout, result.stderr), ("main.o\n", ""))

    def test_library_with_only_the_old_hash_table(self):
        library = self.shared("a", "int answer(void) { return 3; }", "-Wl,--hash-style=sysv")
        self.assertEqual(self.run_linked(self.write("main.c", PRINT), library), "3")

    def test_text_relocations(self):
        code = self.assemble("code", ".globl answer\nanswer: movabs $value, %rax\n"
                                     "mov (%rax), %eax\nret\nvalue: .long 8")
        self.assertIn("DT_TEXTREL", self.ld("-shared", code, "-o", "liba.so").stderr)
        self.assertEqual(self.run_linked(self.write("main.c", PRINT), "./liba.so"), "8")
        self.ld_refuses("-shared", "-z", "text", code, mention="'answer'.*read-only")


support.add_cases(SharedLibraries, SharedLibraries.check_tls, {
    "general_tls": ["-fPIC"],
    "initial_tls": ["-ftls-model=initial-exec"],
    "tls_descriptors": ["-fPIC", "-mtls-dialect=gnu2"],
    "tls_in_the_large_model": ["-fPIC", "-mcmodel=large"],
})


class Exports(LinkCase):
    def check_like_gnu_ld(self, flags):
        names = ["shop_open", "shop_close", "shop_secret", "cost", "_ZN4shop3addEi", "_Z5otherv"]
        code = self.assemble("code", ".globl hidden\n.hidden hidden\nhidden: call member@plt\n"
                             + "".join(f".globl {name}\n{name}: ret\n" for name in names))
        self.archive("libm.a", self.assemble("member", ".globl member\nmember: ret"))
        self.write("anonymous", "{ global: shop_*; local: *; shop_secret; };")
        self.write("named", '# Comments are allowed.\r\nV1 { global: cost; "shop_*"; };\r\n'
                            'V2 { global: shop_[oc]*; extern "C++" { shop::*; "other()" };'
                            "local: *; } V1;")
        self.write("list", "{ shop_o*; cost; };")
        words = [code, "libm.a", *flags, "-e0"]
        self.command("ld", *words, "-o", "expected")
        self.ld(*words, "-o", "actual")
        landmarks = {"__bss_start", "_edata", "_end"}
        self.assertEqual(self.exports("actual"), self.exports("expected") - landmarks)

    def test_versions_given_to_a_function_of_the_same_name(self):
        code = self.assemble("code", ".globl a, b\na: ret\nb: ret\n"
                                     ".symver a, a@@V2\n.symver b, b@V1\n.symver a, a@V1")
        self.ld("-shared", code, "--version-script", self.write("versions", "V1 { a; }; V2 {};"))
        self.assertEqual(self.exports("a.out"), {"V1", "V2", "a@V1", "a@@V2", "b@V1"})

    def test_symbol_versions(self):
        main = self.compile("main", PRINT)
        self.write("old", "V1 { answer; local: *; };")
        self.write("new", "V1 { local: *_answer; }; V2 {} V1;")
        library = self.shared("a", "int answer(void) { return 1; }", "-Wl,--version-script=old")
        self.gcc(main, library, "-o", "old_program")
        self.shared("a", """
            __attribute__((symver("answer@V1"))) int old_answer(void) { return 10; }
            __attribute__((symver("answer@@V2"))) int new_answer(void) { return 20; }""",
                    "-Wl,--version-script=new")
        self.assertEqual(self.exports(library), {"V1", "V2", "answer@V1", "answer@@V2"})
        self.assertEqual(self.command("./old_program").stdout, "10")
        self.assertEqual(self.run_linked(main, library), "20")
        asker = self.write("asker.c", PRINT + '__asm__(".symver answer, answer@V1");')
        self.assertEqual(self.run_linked(asker, library), "10")
        self.assertEqual(re.findall(r"Name: (V\d)", self.readelf("-V", "program")), ["V1"])
        self.assertEqual(self.run_linked(main, "a.c"), "20")
        self.gcc_refuses("-shared", "a.c", mention="no version script defines.*answer@")
        both = self.write("both.c", """
            __attribute__((symver("answer@V1"), symver("answer@@V2"))) int one_answer(void);
            __attribute__((symver("answer@V1"))) int one_answer(void) { return 30; }""")
        self.cc("-shared", both, "-Wl,--version-script=new", "-o", library)
        self.assertEqual(self.exports(library), {"V1", "V2", "answer@V1", "answer@@V2"})


support.add_cases(Exports, Exports.check_like_gnu_ld, {
    "library": ["-shared"],
    "anonymous_version": ["-shared", "--version-script", "anonymous"],
    "named_versions": ["-shared", "--version-script=named"],
    "excluded_library": ["-shared", "--exclude-libs", "libm.a"],
    "executable": ["-pie", "-E"],
    "dynamic_list": ["-pie", "--dynamic-list", "list", "--export-dynamic-symbol=mem*"],
})
