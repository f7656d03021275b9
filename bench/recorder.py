"""The recorder's table: its rate beside gdb's `record full`, its memory, and its jumps."""

import re

from harness import HERE, TARGETS, Bench, print_head, print_line

INSTRUCTIONS = 100_000_000
PATTERNS = {"calls": "recursive calls", "sort": "sorting 1 MB", "list": "malloc and lists",
            "scatter": "random writes to 128 MB", "floating": "floating arithmetic",
            "memcpy": "copying 1 MB"}

# gdb runs freely to a breakpoint, which is its fastest way to record. It cannot record AVX.
GDB_COMMANDS = ["set environment GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F,-AVX_Fast_Unaligned_Load",
                "break main", "run", "set record full insn-number-max unlimited", "record full",
                "break finished", "python import time; start = time.time()", "continue",
                "python print('seconds', time.time() - start)", "info record"]


def gdb_rate(bench: Bench, pattern: str) -> float:
    """Instructions a second, over one short round of the x86-64 program."""
    words = [word for command in GDB_COMMANDS for word in ("-ex", command)]
    report = bench.run("gdb", "-nx", "-batch", *words, "--args", "./recorded-x86_64", pattern,
                       "1000", "1")
    seconds, count = re.findall(r"(?:seconds|Log contains) ([\d.]+)", report)
    return int(count) / float(seconds)


def recording(bench: Bench) -> None:
    # gdb cannot record the xsave of lazy binding.
    for target in TARGETS:
        bench.run(bench.program("vitro-cc"), f"--target={target}", "-g", "-Wl,-z,now",
                  HERE / "recorded.c", "-o", f"recorded-{target}")
    columns = ["target", "million a s", "gdb, a s", "times gdb", "peak MB", "jump, ms",
               "longest, ms"]
    print_head(f"Recording {INSTRUCTIONS:,} instructions", columns)
    for pattern, title in PATTERNS.items():
        peer = gdb_rate(bench, pattern)
        for target in TARGETS:
            report = bench.run(bench.build / "bench" / "record_jumps", str(INSTRUCTIONS),
                               f"./recorded-{target}", pattern, "250000", "1000000")
            count, seconds, median, longest, kilobytes = map(float, report.split())
            figures = (peer, count / seconds / peer, kilobytes / 1024, median * 1000,
                       longest * 1000)
            print_line([title, target, f"{count / seconds / 1e6:.1f}",
                        *(f"{figure:.0f}" for figure in figures)])


TABLES = {"record": recording}
