"""The compiler's tables: how soon it is done, and how fast its code runs."""

import sys
from collections.abc import Callable
from pathlib import Path

from harness import HERE, WORKLOADS, Bench, Command

EXAMPLES = HERE.parent / "examples"
SMALL_FILE_COUNT = 100


def each_compiler(bench: Bench, level: str, *words: str | Path) -> dict[str, Command]:
    programs: dict[str, str | Path] = {"vitro": bench.program("vitro-cc"), "tcc": "tcc",
                                       "gcc": "gcc", "clang": "clang-19"}
    if level != "-O0":
        del programs["tcc"]
    return {name: [program, level, "-w", *words] for name, program in programs.items()}


def compile_time(bench: Bench, level: str, baseline: str) -> None:
    bench.table(f"{level} -c", {
        source.name: each_compiler(bench, level, "-c", source, "-o", "out.o")
        for source in bench.sources}, baseline)


def preprocessing(bench: Bench) -> None:
    bench.table("-E", {source.name: each_compiler(bench, "-O0", "-E", source, "-o", "out.i")
                       for source in bench.sources}, "tcc")


def everyday(bench: Bench) -> None:
    small = [bench.scratch / f"small{i}.c" for i in range(SMALL_FILE_COUNT)]
    for path in small:
        path.write_text((EXAMPLES / "shop.c").read_text())
    bench.table("Everyday commands at -O0", {
        "one small file": each_compiler(bench, "-O0", "-c", EXAMPLES / "shop.c"),
        "two files to a program": each_compiler(bench, "-O0", EXAMPLES / "shop.c",
                                                EXAMPLES / "cost.c"),
        f"{SMALL_FILE_COUNT} small files": each_compiler(bench, "-O0", "-c", *small),
        "all workloads at once": each_compiler(bench, "-O0", "-c", *bench.sources),
    }, "tcc")


def run_time(bench: Bench, level: str) -> None:
    checksums = dict(line.split() for line in (WORKLOADS / "checksums").read_text().splitlines())
    rows: dict[str, dict[str, Command]] = {}
    for source in bench.sources:
        rows[source.name] = {}
        for name, command in each_compiler(bench, level, source, "-lm").items():
            program = bench.scratch / f"{source.stem}-{name}"
            bench.run(*command, "-o", program)
            rows[source.name][name] = [program]
        expected = checksums.get(source.stem) or bench.run(*rows[source.name]["gcc"]).strip()
        if bench.run(*rows[source.name]["vitro"]).strip() != expected:
            sys.exit(f"{source.name} prints the wrong result at {level}")
    bench.table(f"Running {level} code", rows, "gcc")


TABLES: dict[str, Callable[[Bench], None]] = {
    "compile-O0": lambda bench: compile_time(bench, "-O0", "tcc"),
    "preprocess": preprocessing,
    "everyday": everyday,
    "run-O0": lambda bench: run_time(bench, "-O0"),
    "compile-O2": lambda bench: compile_time(bench, "-O2", "gcc"),
    "run-O2": lambda bench: run_time(bench, "-O2"),
}
