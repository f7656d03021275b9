"""The linker against the gABI's chapter on relocation and x86-64's thread-local storage."""

import re

import support
from link_support import LinkCase

VARIABLES = """
    .section .first, "awT", @progbits; .globl early; early: .quad 1
    .section .second, "awT", @nobits; .p2align 5; .globl late; late: .zero 8
    """
GENERAL = """
    .text; .globl _start; _start:
    .byte 0x66; leaq late@tlsgd(%rip), %rdi; .word 0x6666; rex64; call {}@plt
    """


class RelocationCase(LinkCase):
    def words(self, section):
        self.command("objcopy", "-Obinary", "-j", section, "a.out", "bytes")
        data = self.read_bytes("bytes")
        return [int.from_bytes(data[i:i + 4], "little", signed=True)
                for i in range(0, len(data), 4)]


class Generic(RelocationCase):
    def test_symbol_zero_is_zero(self):
        self.ld("-e0", self.assemble("a", ".data; .long 0; .reloc 0, R_X86_64_32, 77"))
        self.assertEqual(self.words(".data"), [77])

    def check_composed_relocations_are_refused(self):
        self.ld("-e0", self.assemble("a", """
            .data; here: .long here; .reloc 0, BFD_RELOC_NONE, here"""))
        for section in (".data", ".section .debug_info"):
            composed = self.assemble("b", f"""
                {section}; here: .reloc ., BFD_RELOC_NONE, here; .reloc ., BFD_RELOC_32, here
                .long here""")
            self.ld_refuses("-e0", composed, mention="b.o: .*several relocations fill one place")

    def test_a_size_that_only_the_loader_knows(self):
        self.ld_refuses("-shared", self.assemble("a", ".data; .quad outside@SIZE"),
                        mention="R_X86_64_SIZE64 against 'outside' needs the size")


class ThreadLocal(RelocationCase):
    def test_the_block_is_found_by_flags_and_not_by_names(self):
        self.ld("-e0", self.assemble("a", VARIABLES + ".data; .long early@tpoff, late@tpoff"))
        self.assertEqual(self.words(".data"), [-64, -32])
        symbols = self.symbols("a.out")
        self.assertEqual((symbols["early"], symbols["late"]), (0, 32))
        self.assertRegex(self.readelf("-l", "a.out"), r"TLS .* 0x0+8 0x0+28 R +0x20\n")

    def test_an_offset_in_the_module_stays_one_in_data(self):
        uses = self.assemble("a", VARIABLES + """
            .data; .long late@dtpoff; .quad late@dtpoff
            .text; .long late@dtpoff""")
        for linker in ("ld", support.LD):
            self.command(linker, "-e0", uses)
            self.assertEqual((self.words(".data"), self.words(".text")), ([32, 32, 0], [-32]))

    def test_an_offset_in_another_module(self):
        self.ld_refuses("-shared", self.assemble("a", "leaq outside@dtpoff(%rax), %rax"),
                        mention="R_X86_64_DTPOFF32 against 'outside' cannot reach")

    def test_only_a_call_of_tls_get_addr_is_rewritten(self):
        self.ld(self.assemble("a", VARIABLES + GENERAL.format("__tls_get_addr")))
        self.assertRegex(self.command("objdump", "-d", "a.out").stdout,
                         r"mov +%fs:0x0,%rax\n(.*\n)+.*lea +-0x20\(%rax\),%rax")
        other = self.assemble("b", VARIABLES + GENERAL.format("mine") + ".globl mine; mine: ret")
        self.ld_refuses(other, mention="not in one of the instruction sequences")

    def test_only_a_load_of_the_entry_itself_is_rewritten(self):
        self.ld("-e0", self.assemble("a", VARIABLES + """
            .text; movq late@gottpoff(%rip), %r12; movq late@gottpoff+8(%rip), %r12"""))
        listing = self.command("objdump", "-d", "a.out").stdout
        self.assertEqual(re.findall(r"mov +(\$|0x)", listing), ["$", "0x"])

    def test_a_script_cannot_part_the_block(self):
        variables = self.assemble("a", VARIABLES + ".data; .long 1")
        for order in (".first .data .second", ".second .first .data"):
            outputs = "".join(f"{name} : {{ *({name}) }}\n" for name in order.split())
            script = self.write("script", f"SECTIONS {{ . = 0x10000; {outputs} }}")
            self.ld_refuses("-T", script, variables, mention="must be next to each other")


support.add_target_cases(Generic, Generic.check_composed_relocations_are_refused,
                         (support.X86_64, support.I386))
