"""The other targets' table: compile time beside x86-64's, and their code beside gcc's."""

import subprocess
import sys
from pathlib import Path

from harness import HERE, TARGETS, Bench, Command, print_head, print_line, print_means, ratio_text

QEMU = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "cortex-a72")


def compile_time(bench: Bench, level: str) -> None:
    bench.table(f"{level} -c for each target", {
        source.name: {target: [bench.program("vitro-cc"), f"--target={target}", level, "-w", "-c",
                               source, "-o", "out.o"] for target in TARGETS}
        for source in bench.sources}, "x86_64")


def i386_run_time(bench: Bench) -> None:
    compilers: dict[str, Command] = {"vitro": [bench.program("vitro-cc"), "-m32"],
                                     "gcc": TARGETS["i386"]}
    rows: dict[str, dict[str, Command]] = {}
    for source in bench.sources:
        programs = {name: bench.scratch / f"{source.stem}-i386-{name}" for name in compilers}
        for name, command in compilers.items():
            bench.run(*command, "-O2", "-w", source, "-lm", "-o", programs[name])
        if bench.run(programs["vitro"]) != bench.run(programs["gcc"]):
            sys.exit(f"{source.name} prints the wrong result on i386")
        rows[source.name] = {name: [program] for name, program in programs.items()}
    bench.table("Running -O2 code on i386", rows, "gcc")


def count_instructions(bench: Bench, compiler: Command, source: Path) -> tuple[str, int]:
    """Returns what the program prints, and how many instructions it runs."""
    bench.run(*compiler, "-O2", "-w", source, "-lm", "-o", "counted")
    result = subprocess.run([*QEMU, "-plugin", "./count_instructions.so", "./counted"],
                            cwd=bench.scratch, check=True, capture_output=True, text=True)
    return result.stdout, int(result.stderr.split()[-1])


def aarch64_instructions(bench: Bench) -> None:
    bench.run("gcc", "-O2", "-shared", "-fPIC", HERE / "count_instructions.c", "-o",
              "count_instructions.so")
    print_head("Running -O2 code on AArch64: instructions over gcc's", ["gcc, millions", "vitro"])
    ratios = []
    for source in bench.sources:
        expected, unit = count_instructions(bench, TARGETS["aarch64"], source)
        output, count = count_instructions(
            bench, [bench.program("vitro-cc"), "--target=aarch64"], source)
        if output != expected:
            sys.exit(f"{source.name} prints the wrong result on AArch64")
        ratios.append(count / unit)
        print_line([source.name, f"{unit / 1e6:.0f}", ratio_text(ratios[-1])])
    print_means(ratios)


def targets(bench: Bench) -> None:
    for level in ("-O0", "-O2"):
        compile_time(bench, level)
    i386_run_time(bench)
    aarch64_instructions(bench)


TABLES = {"targets": targets}
