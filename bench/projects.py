"""Whole programs of the user's own at -O2, described in a JSON file; see docs/benchmarks.md."""

import json

from compiler import each_compiler
from harness import Bench, Command


def projects(bench: Bench) -> None:
    if not bench.projects:
        return
    building: dict[str, dict[str, Command]] = {}
    running: dict[str, dict[str, Command]] = {}
    for name, project in json.loads(bench.projects.read_text()).items():
        building[name] = {}
        running[name] = {}
        for compiler, command in each_compiler(bench, "-O2", *project["build"]).items():
            program = bench.scratch / f"{name}-{compiler}"
            building[name][compiler] = [*command, "-o", program]
            running[name][compiler] = [program, *project.get("run", [])]
    bench.table("Building projects at -O2", building, "gcc", fewest_runs=1)
    bench.table("Running projects at -O2", running, "gcc")


TABLES = {"projects": projects}
