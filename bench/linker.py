"""The linker's table: vitro-ld beside mold and lld, on the command lines that gcc makes."""

import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import EXAMPLES, HERE, WORKLOADS, Bench

LLVM_CONFIG = "llvm-config-19"
PYTHON_CHECK = ["-c", "import decimal, ssl, sqlite3; print(decimal.Decimal(1) / 8)"]


@dataclass
class Link:
    command: list[str]  # for gcc or g++
    arguments: list[str]  # with which the program is tried
    expected: str  # in what it prints


def small_links(bench: Bench) -> dict[str, Link]:
    bench.run("gcc", "-c", EXAMPLES / "shop.c", EXAMPLES / "cost.c")
    bench.run("gcc", "-c", "-g", "-w", WORKLOADS / "javascript.c")
    shop = ["gcc", "shop.o", "cost.o"]
    return {"two small files": Link(shop, [], "due"),
            "the same, static": Link([*shop, "-static"], [], "due"),
            "javascript.c with -g": Link(["gcc", "javascript.o", "-lm"], [], "")}


def python_links() -> dict[str, Link]:
    archive = next(Path("/usr/lib").glob("python3*/config-*/libpython3*[0-9].a"))
    python = ["gcc", "-no-pie", "-rdynamic", str(archive.parent / "python.o"), str(archive),
              "-lexpat", "-lz", "-lm"]
    more = ["-Wl,--whole-archive", "-l:libcrypto.a", "-l:libsqlite3.a", "-Wl,--no-whole-archive"]
    return {"Python": Link(python, PYTHON_CHECK, "0.125"),
            "Python, crypto, SQLite": Link([*python, *more, "-lm"], PYTHON_CHECK, "0.125")}


def llvm_links(bench: Bench) -> dict[str, Link]:
    bench.run("gcc", "-c", *bench.run(LLVM_CONFIG, "--cflags").split(), HERE / "llvm_client.c")
    libraries = bench.run(LLVM_CONFIG, "--ldflags", "--link-static", "--libs", "all-targets",
                          "passes", "irreader").split()
    llvm = ["g++", "llvm_client.o", *libraries, "-lz", "-l:libzstd.so.1"]
    return {"LLVM": Link(llvm, [], "lsl"),
            "LLVM, --gc-sections": Link([*llvm, "-Wl,--gc-sections"], [], "lsl")}


def linker_arguments(bench: Bench, link: Link) -> list[str]:
    """What gcc would pass to its linker, without the LTO plug-in, which only mold would load."""
    plan = subprocess.run([*link.command, "-###", "-fno-use-linker-plugin"], cwd=bench.scratch,
                          capture_output=True, text=True, check=True).stderr
    return shlex.split(next(line for line in plan.splitlines() if "collect2" in line))[1:]


def linking(bench: Bench) -> None:
    rows = {}
    for title, link in (small_links(bench) | python_links() | llvm_links(bench)).items():
        arguments = linker_arguments(bench, link)
        bench.run(bench.program("vitro-ld"), *arguments, "-o", "vitro.out")
        if link.expected not in bench.run("./vitro.out", *link.arguments):
            raise SystemExit(f"{title}: the linked program prints the wrong thing")
        rows[title] = {"vitro": [str(bench.program("vitro-ld")), *arguments, "-o", "vitro.out"],
                       "mold": ["mold", "--no-fork", *arguments, "-o", "mold.out"],
                       "lld": ["ld.lld-19", *arguments, "-o", "lld.out"]}
    bench.table("Linking", rows, "mold")


TABLES = {"link": linking}
