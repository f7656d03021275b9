"""Whole programs, linked by vitro-ld as gcc's linker, and run."""

import hashlib
import random
import re

import support
from link_support import DATA, FEATURES, FEATURES_OUTPUT, MODES, LinkCase

HELLO = '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }\n'


class Features(LinkCase):
    def check(self, flags):
        self.assertEqual(self.run_linked(*flags, *FEATURES), FEATURES_OUTPUT)

    def test_after_a_relocatable_link(self):
        self.command("gcc", "-c", "-g", "-fPIC", "-O2", "-ffunction-sections", *FEATURES)
        self.ld("-r", "features.o", "features_other.o", "-o", "both.o")
        self.readelf("-a", "both.o")
        self.assertEqual(self.run_linked("both.o", "-Wl,--gc-sections"), FEATURES_OUTPUT)
        self.command("gcc", "both.o", "-o", "by_gnu")
        self.assertEqual(self.command("./by_gnu").stdout, FEATURES_OUTPUT)

    def test_under_the_default_script_of_gnu_ld(self):
        self.command("gcc", "-c", *FEATURES)
        for mode, option in (("-pie", "-pie"), ("-static", "-static")):
            script = self.command("ld", option, "--verbose").stdout.split("=" * 50)[1]
            output = self.run_linked(mode, "features.o", "features_other.o", "-Wl,--gc-sections",
                                     "-T", self.write("default.ld", script))
            self.assertEqual(output, FEATURES_OUTPUT)
            self.assertIn("GNU_RELRO", self.readelf("-l", "program"))


support.add_cases(Features, Features.check, MODES | {
    "collected": ["-O2", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-s"],
    "general_tls": ["-fPIC", "-O1", "-Wl,-z,now,--hash-style=sysv"],
    "general_tls_without_plt": ["-fPIC", "-O1", "-fno-plt", "-static"],
    "tls_descriptors": ["-fPIC", "-O1", "-mtls-dialect=gnu2"],
    "large_model": ["-fPIC", "-O1", "-mcmodel=large"],
    "medium_model": ["-mcmodel=medium", "-mlarge-data-threshold=16", "-Wl,--no-relax"],
    "landing_pads": ["-fcf-protection", "-Wl,-z,ibt,-z,max-page-size=0x10000"],
})


class Exceptions(LinkCase):
    def test_in_every_kind_of_link(self):
        for name, flags in (("first.o", []), ("second.o", ["-DSECOND"])):
            self.command("g++", "-c", "-g3", "-fPIC", *flags, DATA / "exceptions.cc", "-o", name)
        self.gcc("-shared", "second.o", "-o", "libsecond.so", compiler="g++")
        self.ld("-r", "second.o", "first.o", "-o", "both.o")
        self.command("g++", "both.o", "second.o", "-Wl,-z,muldefs", "-o", "by_gnu")
        self.assertEqual(self.command("./by_gnu").stdout, "first 1\nsecond 2\n")
        for inputs in (["first.o", "second.o"], ["first.o", "./libsecond.so"], ["both.o"],
                       ["-static", "-Wl,--gc-sections", "first.o", "second.o"]):
            with self.subTest(inputs):
                self.assertEqual(self.run_linked(*inputs, compiler="g++"), "first 1\nsecond 2\n")


class Unwinding(LinkCase):
    def test_from_every_instruction_of_the_plt(self):
        for flags in [], ["-fcf-protection", "-Wl,-z,ibt"]:
            stops = int(self.run_linked(DATA / "step_through_plt.c", *flags))
            self.assertEqual(stops, 7 if flags else 5)


class Hardening(LinkCase):
    def segments(self, *flags):
        self.assertEqual(self.run_linked(self.write("main.c", HELLO), *flags), "hello\n")
        return self.readelf("-l", "program")

    def test_defaults(self):
        segments = self.segments()
        self.assertRegex(segments, r"GNU_STACK.* RW ")
        self.assertEqual(re.findall(r"LOAD.* (R..) 0x", segments), ["R  ", "R E", "R  ", "RW "])
        self.assertIn("<puts@plt>:", self.command("objdump", "-d", "program").stdout)

    def test_options(self):
        segments = self.segments("-Wl,-z,execstack,-z,norelro")
        self.assertRegex(segments, r"GNU_STACK.* RWE")
        self.assertNotIn("GNU_RELRO", segments)

    def test_an_object_may_ask_for_an_executable_stack(self):
        asker = self.assemble("asker", '.section .note.GNU-stack, "x"')
        self.assertRegex(self.segments(asker), r"GNU_STACK.* RWE")
        self.assertRegex(self.segments(asker, "-Wl,-z,noexecstack"), r"GNU_STACK.* RW ")

    def test_relro_protects_the_plt_slots_with_z_now(self):
        source = self.write("main.c", HELLO.replace("return", """
            volatile long *slot; __asm__("lea _GLOBAL_OFFSET_TABLE_(%%rip), %0" : "=r"(slot));
            slot[3] = slot[3]; return"""))
        self.assertEqual(self.run_linked(source), "hello\n")
        self.gcc(source, "-Wl,-z,now", "-o", "bound")
        self.command("./bound", status=-11)

    def test_a_protection_is_claimed_only_if_all_objects_have_it(self):
        marked = self.compile("marked", "void _start(void) {}", "-fcf-protection")
        self.ld(marked, "-o", "all")
        self.assertIn("IBT, SHSTK", self.readelf("-n", "all"))
        self.ld(marked, self.compile("half", "int x;", "-fcf-protection=return"), "-o", "half")
        self.assertRegex(self.readelf("-n", "half"), "feature: SHSTK")
        self.ld(marked, self.assemble("unmarked", "nop"), "-o", "some")
        self.assertNotIn("SHSTK", self.readelf("-n", "some"))


class DebugSections(LinkCase):
    def check(self, flags):
        sources = [self.write("main.c", "#include <stdio.h>\nint other(void);\n"
                                        "int main(void) { return other(); }\n"),
                   self.write("other.c", "#include <stdio.h>\nint unused(void) { return 1; }\n"
                                         "int other(void) { return 0; }\n")]
        self.run_linked("-g3", "-ffunction-sections", "-Wl,--gc-sections", *flags, *sources)
        address = self.symbols("program")["other"]
        place = self.command("addr2line", "-fse", "program", hex(address)).stdout
        self.assertEqual(place.split(), ["other", "other.c:3"])
        # Both files import the macros of stdio.h, of which one copy is kept.
        imports = re.findall(r"import - offset : (\S+)", self.readelf("-wm", "program"))
        self.assertEqual(imports[:len(imports) // 2], imports[len(imports) // 2:])
        is_compressed = bool(re.search(r"\.debug_str .* MSC ", self.readelf("-S", "program")))
        self.assertEqual(is_compressed, any(flag.startswith("-Wl") for flag in flags))

    def test_a_large_section_is_compressed_in_slices(self):
        data = random.Random(1).randbytes(1 << 19).hex().encode() * 2 + b"end"
        source = f'.section .debug_info\n.incbin "{self.write("data", data)}"'
        large = self.assemble("large", source)
        for style in ("zlib", "zstd"):
            self.ld("-e0", large, f"--compress-debug-sections={style}")
            self.assertLess(len(self.read_bytes("a.out")), len(data))
            self.command("objcopy", "--decompress-debug-sections", "a.out", "plain")
            self.assertIn(data, self.read_bytes("plain"))

    def test_stripping(self):
        main = self.compile("main", HELLO, "-g")
        for flag, kept in (("-g", [".debug_info", ".symtab"]), ("-Wl,-S", [".symtab"]), ("-s", [])):
            self.run_linked(main, flag)
            sections = self.readelf("-S", "program")
            self.assertEqual(re.findall(r"\.debug_info|\.symtab", sections), kept)


support.add_cases(DebugSections, DebugSections.check, {
    "plain": [],
    "zlib_in_zstd_out": ["-Wa,--compress-debug-sections=zlib",
                         "-Wl,--compress-debug-sections=zstd"],
    "zstd_in_zlib_out": ["-Wa,--compress-debug-sections=zstd",
                         "-Wl,--compress-debug-sections=zlib"],
    "old_gnu_form": ["-Wa,--compress-debug-sections=zlib-gnu"],
})


class Output(LinkCase):
    def test_bytes_do_not_depend_on_threads(self):
        strings = "".join(f'.L{i}: .string "string {i % 30000}"\n' for i in range(40000))
        table = "".join(f".quad .L{i}\n" for i in range(0, 40000, 7))
        big = self.assemble("big", f'.section .rodata.str1.1, "aMS", @progbits, 1\n{strings}'
                                   f".data\n.globl table\ntable:\n{table}.fill 3000000, 1, 7\n")
        main = self.compile("main", """
            #include <stdio.h>
            extern char *table[];
            int main(void) { printf("%s %s\\n", table[3], table[5000]); }""")
        outputs = set()
        for threads in "1", "2", "5":
            self.gcc(main, big, "-static-pie", "-Wl,--gc-sections,-u,table", "-o", "program",
                     env={"VITRO_THREADS": threads})
            outputs.add(self.read_bytes("program"))
        self.assertEqual(len(outputs), 1)
        self.assertEqual(outputs.pop().count(b"string 5000\0"), 1)
        self.assertEqual(self.command("./program").stdout, "string 21 string 5000\n")

    def test_build_id_of_a_named_hash(self):
        for size in 0, 600000:
            main = self.assemble("main", f".globl _start\n_start: .fill {size}\n.data\n.byte 1")
            for style in "sha1", "md5":
                self.ld(main, f"--build-id={style}")
                digest = bytes.fromhex(re.search(r"ID: (\w+)", self.readelf("-n", "a.out"))[1])
                blank = self.read_bytes("a.out").replace(digest, bytes(len(digest)))
                self.assertEqual(hashlib.new(style, blank).digest(), digest)

    def test_build_id_follows_the_contents(self):
        def build_id(value, style="--build-id"):
            self.ld(self.assemble("main", f".globl _start\n_start: .byte {value}"), style)
            return re.search(r"Build ID: (\w+)", self.readelf("-n", "a.out"))[1]

        self.assertEqual(len(build_id(1)), 40)
        self.assertEqual(build_id(1), build_id(1))
        self.assertNotEqual(build_id(1), build_id(2))
        self.assertEqual(build_id(1, "--build-id=0x0123abcdef"), "0123abcdef")

    def test_a_file_as_data(self):
        self.ld("-r", "-b", "binary", self.write("the text.txt", "été"), "-o", "text.o")
        main = self.write("main.c", """
            #include <stdio.h>
            extern char _binary_the_text_txt_start[], _binary_the_text_txt_end[];
            int main(void) {
              for (char *c = _binary_the_text_txt_start; c < _binary_the_text_txt_end; c++)
                putchar(*c);
            }""")
        self.assertEqual(self.run_linked(main, "text.o"), "été")

    def test_writable_code(self):
        code = self.assemble("code", ".globl _start\n_start: movb $7, 1f + 1\n1: mov $1, %edi\n"
                                     "mov $60, %eax\nsyscall")
        for option, status in ("-N", 7), ("-n", -11):
            self.ld(code, option)
            self.command("./a.out", status=status)

    def test_a_shared_library_that_can_be_run(self):
        self.shared("run", """
            #include <unistd.h>
            const char loader[] __attribute__((section(".interp"))) = "/lib64/ld-linux-x86-64.so.2";
            __attribute__((force_align_arg_pointer)) void start(void) { _exit(7); }""", "-estart")
        self.command("./librun.so", status=7)

    def test_descriptions_of_dropped_code_go_with_it(self):
        group = ('.section .text.f, "axG", @progbits, f, comdat\n.weak f\nf:\n.Lf: ret\n'
                 '.section notes, "ao", @progbits, .Lf\n.quad .Lf')
        self.ld("-ef", self.assemble("a", group), self.assemble("b", group), "--gc-sections")
        self.assertRegex(self.readelf("-S", "a.out"), r"notes +PROGBITS +\w+ \w+ 000008")

    def test_descriptions_are_not_merged(self):
        source = 'f: ret\n.section table, "aMo", @progbits, 1, f\n.byte 7, 7'
        self.ld("-e0", self.assemble("a", source))
        self.assertRegex(self.readelf("-S", "a.out"), r"table +PROGBITS +\w+ \w+ 000002")

    def test_descriptions_are_in_the_order_of_their_code(self):
        parts = {"last": ".fini", "usual": ".text", "early": ".text.startup"}
        source = "".join(f'.section {section}, "ax"\n{name}: ret\n'
                         f'.section table, "ao", @progbits, {name}\nof_{name}: .byte 0\n'
                         for name, section in parts.items())
        self.ld("-e0", self.assemble("a", source))
        symbols = self.symbols("a.out")
        self.assertEqual(sorted(parts, key=lambda name: symbols[f"of_{name}"]),
                         sorted(parts, key=symbols.get))

    def test_garbage_collection_takes_a_group_whole(self):
        source = ".globl _start\n_start: call used\n"
        for name in ("used", "unused"):
            source += f"""
                .section .text.{name}, "axG", @progbits, {name}, comdat; {name}: ret
                .section .table, "aG", @progbits, {name}, comdat; {name}_row: .quad {name}_other
                .section .about, "G", @progbits, {name}, comdat; {name}_text: .quad {name}_named
                .section .text.{name}_other, "ax"; {name}_other: ret
                .section .text.{name}_named, "ax"; {name}_named: ret
                """
        self.ld("--gc-sections", self.assemble("a", source))
        self.assertEqual({name for name in self.symbols("a.out") if "used" in name},
                         {"used", "used_row", "used_text", "used_other"})
        for discarded, kept in ((".table", {"used_text"}), (".about", {"used_row", "used_other"})):
            script = self.write("script", f"SECTIONS {{ /DISCARD/ : {{ *({discarded}) }} }}")
            self.ld("--gc-sections", "-T", script, "a.o")
            self.assertEqual({name for name in self.symbols("a.out") if "used_" in name}, kept)

    def test_sections_that_would_not_work_are_refused(self):
        early = self.assemble("a", '.section .preinit_array, "aw", @preinit_array\n.quad 0')
        self.ld_refuses("-shared", early, mention="cannot have '.preinit_array'")
        special = self.assemble("b", '.section odd, "0x102", @0x60000123\n.byte 1')
        self.ld_refuses("-e0", special, mention="section 'odd' needs treatment")

    def test_more_sections_than_fit_in_16_bits(self):
        sections = "".join(f'.section .text.{i}, "ax"\nnop\n' for i in range(66000))
        many = self.assemble("many", sections + ".globl last\nlast: ret")
        self.ld("-elast", "-Ttext=0", many)
        self.assertEqual(self.symbols("a.out")["last"], 66000)
        users = self.assemble("users", '.section .user, "a"\n.quad last, .user + 8')
        self.ld("-r", many, users, "-o", "joined.o")
        indexes = re.findall(r"\[ *(\d+)\] \.(?:text\.65999|user) ", self.readelf("-S", "joined.o"))
        table = self.readelf("-s", "joined.o")
        for index, name in zip(indexes, ("last", ".user"), strict=True):
            self.assertIn(f" {index} {name}\n", table)
        self.ld("-elast", "-Ttext=0", "--section-start=.user=0x100000", "joined.o")
        self.assertIn("d0010100 00000000 08001000", self.readelf("-x.user", "a.out"))

    def test_old_constructor_lists_run_backwards(self):
        source = self.write("main.c", """
            #include <stdio.h>
            static void a(void) { putchar('a'); }
            static void b(void) { putchar('b'); }
            __attribute__((section(".ctors"), used, aligned(8))) static void *list[] = {a, b};
            int main(void) { return 0; }""")
        self.assertEqual(self.run_linked(source), "ba")

    def test_garbage_collection_drops_only_what_is_unused(self):
        source = self.write("main.c", """
            int nowhere(void);
            int unused(void) { return nowhere(); }
            int asked_for(void) { return 1; }
            __attribute__((retain)) int retained(void) { return 2; }
            int used(void) { return 0; }
            int main(void) { return used(); }""")
        result = self.gcc(source, "-ffunction-sections", "-o", "program",
                          "-Wl,--gc-sections,--print-gc-sections,-u,asked_for")
        self.assertIn("removing unused section '.text.unused'", result.stderr)
        kept = self.symbols("program").keys() & {"unused", "asked_for", "retained", "used"}
        self.assertEqual(kept, {"asked_for", "retained", "used"})

    def test_data_beyond_two_gigabytes(self):
        first = self.write("first.c", "char a[3L << 30], b[1L << 30];")
        main = self.write("main.c", """
            extern char a[], b[];
            int small;
            int main(void) { b[5] = a[1L << 31] = 1; return small + b[5] - a[1L << 31]; }""")
        self.run_linked("-mcmodel=medium", "-fPIC", first, main)
        self.gcc_refuses(first, main, "-w", mention="out of range.*-mcmodel=medium")

    def test_map_and_dependencies(self):
        self.archive("libcost.a", self.compile("cost", "int cost(void) { return 0; }"))
        main = self.compile("main", "int cost(void);\nint main(void) { return cost(); }")
        self.run_linked(main, "-L.", "-lcost", "-Wl,-Map=map,--cref,--dependency-file=inputs.d")
        self.assertIn("libcost.a(cost.o)\n    main.o wants cost\n", self.read("map"))
        address = self.symbols("program")["cost"]
        self.assertRegex(self.read("map"), rf"\.text +0x0*{address:x} .*libcost.a\(cost.o\)\n"
                                           rf" +0x0*{address:x} +cost\n")
        self.assertRegex(self.read("map"), r"\ncost +./libcost.a\(cost.o\)\n +main.o\n")
        self.assertRegex(self.read("inputs.d"), r"^program: \\\n(.*\n)*  \./libcost.a")
        printed = self.command(support.LD, "-t", "-M", "-e", "main", main, "libcost.a").stdout
        self.assertRegex(printed, r"^main.o\nlibcost.a\(cost.o\)\n")
