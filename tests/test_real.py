"""Exact floating constants, against the processor, libgcc and glibc."""

import support


class Reals(support.TestCase):
    def test_properties(self):
        # gcc builds this whichever compiler built Vitro: its arithmetic is the oracle.
        base = support.ROOT / "src" / "base"
        names = ("real", "real_text", "buffer", "utf8", "heap", "crash", "exit_task")
        sources = [base / f"{name}.c" for name in names]
        sanitizers = ["-fsanitize=address,undefined"] if support.SANITIZED else []
        self.command("gcc", "-O1", "-D_GNU_SOURCE", "-I", base.parent, *sanitizers, *sources,
                     support.TESTS / "runtime" / "real_properties.c", "-lm", "-o", "properties")
        self.assertEqual(self.command("./properties", 500).stdout, "")
