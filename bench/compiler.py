"""The compiler's tables: how soon it is done, and how fast its code runs."""

import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from harness import EXAMPLES, HERE, WORKLOADS, Bench, Command

SMALL_FILE_COUNT = 100
INTERPRETER = Path("/usr/share/duktape")
INTERPRETER_COPIES = 10


def each_compiler(bench: Bench, level: str, *words: str | Path) -> dict[str, Command]:
    programs: dict[str, str | Path] = {"vitro": bench.program("vitro-cc"), "tcc": "tcc",
                                       "gcc": "gcc", "clang": "clang-19"}
    if level != "-O0":
        del programs["tcc"]
    return {name: [program, level, "-w", *words] for name, program in programs.items()}


def vitro_and_tcc(bench: Bench) -> dict[str, str | Path]:
    return {"vitro": bench.program("vitro-cc"), "tcc": "tcc"}


def compile_time(bench: Bench, level: str, baseline: str, *flags: str) -> None:
    bench.table(" ".join([level, *flags, "-c"]), {
        source.name: each_compiler(bench, level, *flags, "-c", source, "-o", "out.o")
        for source in bench.sources}, baseline)


def million_lines(bench: Bench) -> None:
    """The large file is javascript.c's interpreter over and over, under other names."""
    parts = ("duk_config.h", "duktape.h", "duktape.c")
    text = "".join((INTERPRETER / name).read_text(encoding="latin-1") for name in parts)
    text = re.sub(r'#include "duk.*', "", text)
    large = bench.scratch / "million.c"
    large.write_text("".join(re.sub("(?i)duk", rf"\g<0>{copy}", text)
                             for copy in range(INTERPRETER_COPIES)), encoding="latin-1")
    sources = {"javascript.c": WORKLOADS / "javascript.c", "a million lines": large}
    bench.table("Growth at -O0", {
        name: {title: [program, "-w", "-c", source, "-o", "out.o"]
               for title, source in sources.items()}
        for name, program in vitro_and_tcc(bench).items()}, "javascript.c")


def configure(bench: Bench) -> None:
    shutil.copy(HERE / "configure.ac", bench.scratch)
    bench.run("autoconf")
    bench.table("Configuring at -O0", {"configure.ac": {
        name: ["sh", "configure", "--quiet", f"CC={program}", "CFLAGS=-O0"]
        for name, program in vitro_and_tcc(bench).items()}}, "tcc")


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
    "compile-g": lambda bench: compile_time(bench, "-O0", "tcc", "-g"),
    "million": million_lines,
    "configure": configure,
    "preprocess": preprocessing,
    "everyday": everyday,
    "run-O0": lambda bench: run_time(bench, "-O0"),
    "compile-O2": lambda bench: compile_time(bench, "-O2", "gcc"),
    "run-O2": lambda bench: run_time(bench, "-O2"),
}
