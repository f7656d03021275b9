"""Whole programs of the user's own at -O2, described in a JSON file; see docs/benchmarks.md."""

import json

from compiler import each_compiler
from harness import Bench, Command


def described_projects(bench: Bench) -> dict[str, dict[str, list[str]]]:
    return dict(json.loads(bench.projects.read_text())) if bench.projects else {}


def projects(bench: Bench) -> None:
    building: dict[str, dict[str, Command]] = {}
    running: dict[str, dict[str, Command]] = {}
    for name, project in described_projects(bench).items():
        builds = each_compiler(bench, "-O2", *project["build"])
        arguments = project.get("run", [])
        profiles = f"{name}-profiles"
        bench.run(*builds["vitro"], f"-fprofile-generate={profiles}", "-o", "training")
        bench.run("./training", *arguments)
        builds["-flto"] = [*builds["vitro"], "-flto"]
        builds["and a profile"] = [*builds["-flto"], f"-fprofile-use={profiles}"]
        programs = {column: bench.scratch / f"{name}-{column}" for column in builds}
        building[name] = {column: [*builds[column], "-o", programs[column]] for column in builds}
        running[name] = {column: [programs[column], *arguments] for column in builds}
    if building:
        bench.table("Building projects at -O2", building, "gcc", fewest_runs=1)
        bench.table("Running projects at -O2", running, "gcc")


TABLES = {"projects": projects}
