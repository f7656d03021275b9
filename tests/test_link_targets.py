"""Linking for i386, which runs natively, and for AArch64, which runs under qemu."""

import random
import re

import support
from link_support import DATA, FEATURES, FEATURES_OUTPUT, LinkCase

START = ".globl _start\n_start:\n"
AARCH64_EXIT = "mov x8, 93\nsvc 0\n"
I386_EXIT = "mov $1, %eax\nint $0x80\n"


class TargetCase(LinkCase):
    def check_features(self, flags):
        self.assertEqual(self.run_linked(*flags, *FEATURES), FEATURES_OUTPUT)

    def check_library(self, flags):
        library_flags, program_flags = flags
        self.gcc("-shared", "-O1", "-fPIC", *library_flags, DATA / "library.c", "-o", "liba.so")
        self.readelf("-a", "liba.so")
        self.run_linked("-DUSER", "-O1", *program_flags, DATA / "library.c", "./liba.so")

    def check_relocatable(self):
        self.gcc("-c", "-g", "-fPIC", "-O1", *FEATURES)
        self.ld("-r", "features.o", "features_other.o", "-o", "both.o")
        self.readelf("-a", "both.o")
        self.assertEqual(self.run_linked("both.o", "-Wl,--gc-sections"), FEATURES_OUTPUT)
        self.command(*self.target.gcc, "both.o", "-o", "by_gnu")
        self.assertEqual(self.run_program("./by_gnu").stdout, FEATURES_OUTPUT)
        address = self.symbols("program")["chosen"]
        place = self.command("addr2line", "-se", "program", hex(address)).stdout
        self.assertRegex(place, r"^features_other.c:\d")

        script = self.command(*self.gnu("ld"), "-static", "--verbose").stdout.split("=" * 50)[1]
        output = self.run_linked("-static", "both.o", "-T", self.write("default.ld", script))
        self.assertEqual(output, FEATURES_OUTPUT)

    def check_damage(self):
        self.gcc("-c", "-O1", "-fPIC", DATA / "library.c")
        self.ld("-shared", "library.o", "-z", "max-page-size=16", "-o", "library.so")
        chance = random.Random(self.target.name)
        for name in "library.o", "library.so":
            whole = self.read_bytes(name)
            self.ld_refuses(self.write("bad", whole[:chance.randrange(9, 999)]), mention="bad")
            for trial in range(60):
                damaged = bytearray(whole)
                for _ in range(3):
                    damaged[chance.randrange(len(whole))] = chance.choice([0, 1, 0xff, trial])
                mode = chance.choice(["-shared", "-pie", "-r", "-no-pie"])
                result = self.ld(self.write("bad", bytes(damaged)), mode,
                                 "--warn-unresolved-symbols", status=None)
                self.assertIn(result.returncode, (0, 1), result.stderr)

    def code_of(self, path):
        return self.command(*self.gnu("objdump"), "-d", path).stdout

    def status_of(self, *words):
        self.ld(*words, "-o", "program")
        self.readelf("-a", "program")
        return self.run_program("./program", status=None).returncode


class I386(TargetCase):
    target = support.I386

    def test_relocatable(self):
        self.check_relocatable()

    def test_damage(self):
        self.check_damage()

    def test_unwinding_tables_of_the_plt(self):
        self.run_linked(self.write("main.c", "int main(void) { return 0; }"))
        start = re.search(r"\.plt +PROGBITS +(\w+)", self.readelf("-S", "program"))[1]
        self.assertRegex(self.readelf("-wf", "program"), rf"pc={start}(.*\n){{5}}.*\(esp\): 4")

    def test_a_plain_call_needs_no_fixed_address(self):
        main = self.assemble("main", ".globl main\nmain: push $7\ncall exit\n"
                                     '.section .note.GNU-stack, ""')
        self.gcc(main, "-no-pie", "-o", "fixed")
        self.assertRegex(self.readelf("--dyn-syms", "fixed"), r" 00000000 .* UND exit")
        self.assertIn("DT_TEXTREL", self.gcc(main, "-pie", "-o", "moving").stderr)
        self.assertRegex(self.readelf("-r", "moving"), "R_386_PC32 .* exit")
        for program in "./fixed", "./moving":
            self.command(program, status=7)

    def test_the_got_with_no_base_register(self):
        main = self.assemble("main", START + "mov $0, %ebx\nadd value@GOT, %ebx\n"
                             "mov value@GOT, %ecx\nmov (%ecx), %ecx\nadd (%ebx), %ecx\n"
                             "mov %ecx, %ebx\njmp *leave@GOT\nleave:" + I386_EXIT +
                             ".data\nvalue: .long 21")
        for flags in [], ["--no-relax"]:
            self.assertEqual(self.status_of(main, *flags), 42)
            self.ld_refuses(main, "-pie", *flags, mention="R_386_GOT32X against 'value'.*-fPIE")

    def test_sections_that_are_linked_once(self):
        thunk = '.section .gnu.linkonce.t.get, "ax"\n.globl get\nget: mov $4, %ebx\nret\n'
        first = self.assemble("first", START + "call get\n" + I386_EXIT + thunk)
        self.assertEqual(self.status_of(first, self.assemble("second", thunk)), 4)

    def test_a_boot_sector(self):
        boot = self.assemble("boot", ".code16\n" + START + "mov $text, %si\ncall far\n.word minus\n"
                                     'text: .section .far, "ax"\nfar: ret')
        self.ld(boot, self.assemble("minus", ".globl minus\nminus = -2"), "-Ttext=0x7c00",
                "--oformat=binary")
        self.assertEqual(self.read_bytes("a.out").hex(), "be087ce80200feffc3")

    def test_refusals(self):
        self.ld_refuses(self.assemble("short", START + ".word _start"),
                        mention="short.o: in function '_start': R_386_16 .* fit in 16 bits")
        self.ld_refuses(self.assemble("high", START + ".skip 32"), "-Ttext=0xfffffff0",
                        mention="'.text' runs past the end of the address space")
        indirect = self.assemble("indirect", START + "lea f@GOTOFF(%ebx), %eax\n"
                                                     ".type f, @gnu_indirect_function\nf: ret")
        self.ld_refuses(indirect, "-pie", mention="R_386_GOTOFF .* indirect function")


support.add_cases(I386, I386.check_features, {
    "pie": ["-fPIC", "-O1", "-gz", "-g", "-Wl,--compress-debug-sections=zlib"],
    "fixed": ["-fno-pie", "-no-pie", "-Wl,--hash-style=sysv"],
    "static_without_plt": ["-fPIC", "-O1", "-fno-plt", "-static"],
    "static_pie": ["-fPIC", "-mtls-dialect=gnu2", "-static-pie"],
})
support.add_cases(I386, I386.check_library, {
    "library": ([], ["-fPIE", "-pie"]),
    "library_and_copies": (["-ftls-model=initial-exec"], ["-fno-pie", "-no-pie"]),
    "library_and_general_tls": (["-fno-plt", "-Wl,-z,now"], ["-fPIC"]),
    "library_with_descriptors": (["-mtls-dialect=gnu2"], ["-fPIC", "-mtls-dialect=gnu2"]),
    "library_with_landing_pads": (["-Wl,-z,ibt"], ["-fno-pie", "-no-pie", "-Wl,-z,ibt"]),
})


class AArch64(TargetCase):
    target = support.AARCH64

    def test_relocatable(self):
        self.check_relocatable()

    def test_damage(self):
        self.check_damage()

    def test_fields_are_those_of_gnu_ld(self):
        words = [self.assemble("fields", (DATA / "aarch64_fields.s").read_text()),
                 "--defsym=small=0x7654", "--defsym=large=0x123456789abcdef0",
                 "--defsym=negative=-0x1234", "-Ttext=0x500000", "-Tdata=0x7654320"]
        self.ld(*words, "-o", "ours")
        self.command(*self.gnu("ld"), *words, "-o", "theirs")
        ours, theirs = (re.findall(r"(?m)^ +\w+:\t(\w+)", self.code_of(name))
                        for name in ("ours", "theirs"))
        # A call of a missing function does nothing, in either of two ways.
        theirs[16] = "94000001"
        self.assertEqual(ours, theirs)

    def test_pages(self):
        self.ld(self.assemble("main", START + AARCH64_EXIT + ".section .rodata\n.byte 1"))
        loads = re.findall(r"LOAD +(\S+) (\S+) .* (\S+)", self.readelf("-l", "a.out"))
        self.assertEqual(loads, [("0x000000", "0x0000000000400000", "0x10000"),
                                 ("0x001000", "0x0000000000411000", "0x10000"),
                                 ("0x002000", "0x0000000000422000", "0x10000")])

    def test_initial_exec_into_another_register(self):
        main = self.assemble("main", START + "adrp x5, :gottprel:local\n"
                             "ldr x0, [x5, :gottprel_lo12:local]\n" + AARCH64_EXIT +
                             ".section .tbss\n.skip 8\nlocal: .skip 8")
        for flags in [], ["--no-relax"]:
            self.assertEqual(self.status_of(main, *flags), 24)

    def test_a_missing_weak_symbol(self):
        main = self.assemble("main", START + "bl gone\nadrp x0, gone\nlsr x0, x0, 40\n" +
                             AARCH64_EXIT + ".weak gone")
        self.assertEqual(self.status_of(main), 0)
        self.assertEqual(self.status_of(main, "-Ttext=0x30000000000"), 3)

    def test_variant_calls(self):
        mark = ".variant_pcs f\n"
        self.ld("-shared", self.assemble("f", mark + ".globl f\nf: ret"), "-o", "libf.so")
        self.ld(self.assemble("main", START + "bl f"), "libf.so")
        self.assertRegex(self.readelf("--dyn-syms", "a.out"), r"\[VARIANT_PCS\] +UND f")
        self.assertIn("AARCH64_VARIANT_PCS", self.readelf("-d", "a.out"))
        self.assertRegex(self.readelf("-s", "a.out"), r"LOCAL .* \$x\n(.*\n)*.*LOCAL .* \$x")

    def test_landing_pads(self):
        """qemu enforces them."""
        flags = ["-mbranch-protection=bti", "-O1"]
        self.gcc("-shared", "-nostdlib", *flags, "-o", "libf.so",
                 self.write("f.c", "int f(void) { return 3; }"))
        main = self.compile("main", """
            int f(void);
            void _start(void) {
              int (*volatile pointer)(void) = f;
              register long status __asm__("x0") = f() + pointer();
              __asm__("mov x8, 93; svc 0" : : "r"(status));
            }""", "-fno-pie", *flags)
        self.assertEqual(self.status_of(main, "./libf.so"), 6)
        self.assertIn("BTI", self.readelf("-n", "program"))
        self.assertIn("AARCH64_BTI_PLT", self.readelf("-d", "program"))
        plain = self.assemble("plain", "nop")
        self.assertEqual(self.status_of(main, plain, "./libf.so"), 6)
        self.assertNotIn("BTI", self.readelf("-nd", "program"))
        self.assertIn("plain.o: -z force-bti",
                      self.ld(main, plain, "./libf.so", "-z", "force-bti").stderr)

    def test_thunks(self):
        main = self.assemble("main", START + "mov x0, 1\nbl far\nbl far\nb leave\n"
                             "back: add x0, x0, 10\nret\n"
                             '.section .far, "ax"\nfar: add x0, x0, x0\nb back\n'
                             "leave:" + AARCH64_EXIT)
        for address, flags in (("0x10000000", ["-pie", "-static"]), ("0x1234500000", []),
                               ("0x10000000", ["-z", "force-bti", "-e", "_start"])):
            self.assertEqual(self.status_of(main, f"--section-start=.far={address}", *flags), 34)
        self.assertEqual(len(re.findall("__thunk_to", self.readelf("-s", "program"))), 3)
        self.ld_refuses(main, "-pie", "--section-start=.far=0x1234500000",
                        mention="main.o: in function '_start': .* even through a thunk")

    def test_thunks_within_one_output_section(self):
        first = self.assemble("first", START + "mov x0, 1\nb last\n.globl leave\nleave:" +
                              AARCH64_EXIT)
        last = self.assemble("last", ".globl last\nlast: mov x0, 5\nb leave")
        script = self.write("gap.ld", "SECTIONS { .text 0x400000 : { first.o(.text)"
                                      " . += 0x8000000; last.o(.text) code_end = .; } }")
        self.assertEqual(self.status_of("-T", script, first, last), 5)
        symbols = self.symbols("program")
        self.assertEqual(symbols["_start"], 0x400000)
        self.assertLess(symbols["__thunk_to_leave"], symbols["code_end"])

    def test_erratum_843419(self):
        sequence = "adrp x1, value\nstr xzr, [sp]\n{}ldr x2, [x1, :lo12:value]\nadd x0, x0, x2\n"
        main = self.assemble("main", ".balign 4096\n" + START + "mov x0, 0\n"
                             ".rept 1021\nnop\n.endr\n" + sequence.format("") +
                             ".rept 1021\nnop\n.endr\n" + sequence.format("nop\n") + AARCH64_EXIT +
                             ".org 0x2ff8\n.word 0x90000001, 0xf90003ff, 0xf9400022\n"
                             ".data\n.balign 8\nvalue: .quad 21")
        self.assertEqual(self.status_of(main), 42)
        self.assertEqual(len(re.findall(r"ff[8c]:.*\tadrp", self.code_of("program"))), 2)
        for flags, mend in ([], "adr"), (["-Tdata=0x8000000"], "b"):
            self.assertEqual(self.status_of(main, "--fix-cortex-a53-843419", *flags), 42)
            code = self.code_of("program")
            self.assertEqual(len(re.findall(rf"ff[8c]:.*\t{mend}\t", code)), 2)
            self.assertIn(".word\t0x90000001", code)

    def check_refusal(self, case):
        code, mention, *flags = case
        main = self.assemble("main", f"{START}{code}\n.data\n.globl value\n.byte 0\nvalue: .quad 0")
        self.ld_refuses(main, "-Tdata=0x8000000", *flags,
                        mention="main.o: in function '_start': R_AARCH64_" + mention)


support.add_cases(AArch64, AArch64.check_features, {
    "pie": ["-O1"],
    "static_large": ["-fno-pie", "-mcmodel=large", "-static"],
    "static_pie": ["-fpic", "-mtls-dialect=trad", "-static-pie"],
    "tiny": ["-fPIC", "-mcmodel=tiny", "-Wl,-z,now,--no-relax"],
})
support.add_cases(AArch64, AArch64.check_library, {
    "library": ([], ["-fPIC"]),
    "library_and_copies": (["-ftls-model=initial-exec", "-fpic"], ["-fno-pie", "-no-pie"]),
    "library_and_general_tls": (["-mtls-dialect=trad"], ["-fPIC", "-mtls-dialect=trad"]),
    "library_tiny": (["-mcmodel=tiny", "-Wl,-z,now"], ["-fPIC", "-mcmodel=tiny"]),
})
support.add_cases(AArch64, AArch64.check_refusal, {
    "too_far": ("adr x0, value", "ADR_PREL_LO21 against 'value' is out of range: .* 21 bits"),
    "short_branch": ("cbz x0, value + 3", "CONDBR19 .* out of range"),
    "misaligned": ("ldr x0, [x0, :lo12:value]", "LDST64_ABS_LO12_NC .* not a multiple of 8"),
    "not_pic": ("adrp x0, value", "ADR_PREL_PG_HI21 .* -fPIC", "-shared"),
    "absolute": ("movz x0, :abs_g1:value", "MOVW_UABS_G1 .* -fPIE", "-pie"),
    "got_addend": ("adrp x0, :got:value + 8", "ADR_GOT_PAGE .* has an addend"),
    "odd_sequence": ("ldr x1, [x0, :gottprel_lo12:local]\n.section .tbss\n.skip 4096\nlocal:",
                     "TLSIE_LD64_GOTTPREL_LO12_NC .* --no-relax"),
})


class Choice(LinkCase):
    def setUp(self):
        super().setUp()
        for self.target in reversed(support.TARGETS):
            self.assemble(self.target.name, START + ".long value")

    def machine(self):
        return re.search(r"Machine: +(.*)", self.readelf("-h", "a.out"))[1]

    def test_by_option_name_script_or_object(self):
        self.write("data", "x")
        (self.dir / "i686-linux-gnu-ld").symlink_to(support.LD)
        for words, machine in (
                ([support.LD, "-maarch64elf"], "AArch64"),
                ([support.LD, "--oformat=elf32-i386"], "Intel 80386"),
                (["./i686-linux-gnu-ld"], "Intel 80386"),
                (["./i686-linux-gnu-ld", "-m", "aarch64linux"], "AArch64"),
                ([support.LD, "-T", self.write("a.ld", "OUTPUT_ARCH(aarch64)")], "AArch64"),
                ([support.LD, "i386.o"], "Intel 80386")):
            self.command(*words, "-r", "-b", "binary", "data")
            self.assertEqual(self.machine(), machine)
            self.assertIn("_binary_data_size", self.readelf("-s", "a.out"))

    def test_mixtures(self):
        self.ld_refuses("aarch64.o", "i386.o", mention="i386.o: it is for i386, .* for AArch64")
        self.ld_refuses("-m", "elf_i386", "x86_64.o", mention="x86_64.o: it is for x86-64")
        self.ld_refuses("x86_64.o", self.assemble("x32", "nop", "--x32"),
                        mention="x32.o: it is for x86-64 with 32-bit pointers")
        self.ld("-shared", self.assemble("empty", ""), "-o", "wide.so")
        self.ld_refuses("i386.o", "wide.so", mention="wide.so: it is for x86-64")
        self.ld_refuses("i386.o", "-T", self.write("a.ld", "OUTPUT_FORMAT(elf64-x86-64)"),
                        mention="a.ld:1: the output format is 'elf64-x86-64', .* for i386")
        self.ld_refuses("aarch64.o", "-z", "ibt", mention="not for AArch64")
        self.ld_refuses("i386.o", "--fix-cortex-a53-843419", mention="not for i386")

    def test_libraries_of_other_machines_are_passed_over(self):
        for folder in "shared", "script", "archive", "right":
            (self.dir / folder).mkdir()
        self.ld("-shared", self.assemble("wide", ".globl value\nvalue:"), "-o", "shared/libv.so")
        self.write("script/libv.so", "OUTPUT_FORMAT(elf64-x86-64)\nINPUT(wide.o)")
        self.archive("archive/libv.a", "wide.o")
        self.archive("right/libv.a", self.assemble("narrow", ".globl value\nvalue:", "--32"))
        self.ld("-Lshared", "-Lscript", "-Larchive", "-Lright", "-u", "value", "-lv", "i386.o")
        self.assertEqual(self.machine(), "Intel 80386")
