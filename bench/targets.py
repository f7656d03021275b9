"""The other targets' table: compile time beside x86-64's, and their code beside gcc's."""

import sys

from harness import Bench, Command

TARGETS = ("x86_64", "i386", "aarch64")
GCC_I386 = ("gcc", "-m32", "-msse2", "-mfpmath=sse", "-idirafter", "/usr/include/x86_64-linux-gnu")


def compile_time(bench: Bench, level: str) -> None:
    bench.table(f"{level} -c for each target", {
        source.name: {target: [bench.program("vitro-cc"), f"--target={target}", level, "-w", "-c",
                               source, "-o", "out.o"] for target in TARGETS}
        for source in bench.sources}, "x86_64")


def i386_run_time(bench: Bench) -> None:
    compilers: dict[str, Command] = {"vitro": [bench.program("vitro-cc"), "-m32"], "gcc": GCC_I386}
    rows: dict[str, dict[str, Command]] = {}
    for source in bench.sources:
        programs = {name: bench.scratch / f"{source.stem}-i386-{name}" for name in compilers}
        for name, command in compilers.items():
            bench.run(*command, "-O2", "-w", source, "-lm", "-o", programs[name])
        if bench.run(programs["vitro"]) != bench.run(programs["gcc"]):
            sys.exit(f"{source.name} prints the wrong result on i386")
        rows[source.name] = {name: [program] for name, program in programs.items()}
    bench.table("Running -O2 code on i386", rows, "gcc")


def targets(bench: Bench) -> None:
    for level in ("-O0", "-O2"):
        compile_time(bench, level)
    i386_run_time(bench)


TABLES = {"targets": targets}
