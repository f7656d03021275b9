#!/usr/bin/env python3
"""Times Vitro beside its peers. With no table named, it prints them all."""

import argparse
import tempfile
from pathlib import Path

import assembler
import compiler
import linker
import objdump
import projects
import recorder
import size
import targets
import views
from harness import HERE, WORKLOADS, Bench

TABLES = (compiler.TABLES | projects.TABLES
          | assembler.TABLES | linker.TABLES | objdump.TABLES | recorder.TABLES
          | views.TABLES | size.TABLES | targets.TABLES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--source", type=Path, action="append", default=[],
                        help="a one-file C program to time besides the workloads")
    parser.add_argument("--projects", type=Path, help="a JSON file of whole programs to time")
    parser.add_argument("--seconds", type=float, default=1, help="to spend on each command")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - TABLES.keys():
        parser.error(f"no such table: {', '.join(sorted(unknown))}")

    sources = sorted(WORKLOADS.glob("*.c")) + [path.resolve() for path in arguments.source]
    with tempfile.TemporaryDirectory(prefix="vitro-bench-") as scratch:
        bench = Bench(arguments.build.resolve(), Path(scratch), sources, arguments.seconds,
                      arguments.projects)
        bench.run("gcc", "-O2", "-static", HERE / "measure.c", "-o", "measure")
        for name in arguments.tables or TABLES:
            TABLES[name](bench)


if __name__ == "__main__":
    main()
